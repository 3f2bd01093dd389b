//! A machine instruction with its registers assigned.

use super::{Modifiers, Op, Operand};

/// Which of an operation's encodings is used. Only vector ALU and interpolation operations have a choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    /// The operation's own format: VOP1, VOP2, VOPC or VINTRP where it has one.
    #[default]
    Native,
    /// VOP3, for an operation that has a shorter native format.
    Long,
    Sdwa,
    Dpp16,
    Dpp8,
}

/// Vector ALU and scalar ALU operands stand in the order of the assembly syntax, and what the short forms imply is
/// spelled out: a compare's VCC is `dst[0]`, a carry out is `dst[1]`, a carry in or a select mask is `src[2]`, the
/// accumulator of `v_mac` and its like is `src[2]`, and the constant of `v_madmk` is a literal in `src[1]`.
/// Memory instructions use the positions in [`slot`]. SCC, M0 and EXEC stay implicit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub form: Form,
    pub dst: [Operand; 2],
    pub src: [Operand; 4],
    pub literal: u32,
    /// A memory offset in bytes, or the 16-bit immediate of SOPK and SOPP. The two offsets of `ds_read2` and its
    /// like are its low two bytes, in elements.
    pub imm: i32,
    pub modifiers: Modifiers,
    /// The VGPR numbers of an image's further addresses; [`Field::NSA`](super::Field::NSA) says how many.
    pub nsa: [u8; 12],
}

/// Positions in [`Inst::src`] for scalar, buffer, image, flat and LDS memory. A loaded or returned value is `dst[0]`.
pub mod slot {
    /// The descriptor or scalar base address.
    pub const BASE: usize = 0;
    /// The scalar offset, or an image's sampler.
    pub const OFFSET: usize = 1;
    pub const SAMPLER: usize = 1;
    /// The vector address.
    pub const ADDRESS: usize = 2;
    /// What is stored.
    pub const DATA: usize = 3;
    /// The second data operand of an LDS instruction.
    pub const DATA2: usize = 1;
}

impl Inst {
    pub const fn new(op: Op) -> Self {
        Self {
            op,
            form: Form::Native,
            dst: [Operand::NONE; 2],
            src: [Operand::NONE; 4],
            literal: 0,
            imm: 0,
            modifiers: Modifiers::NONE,
            nsa: [0; 12],
        }
    }
}
