//! A machine instruction with its registers assigned.

use super::{Flags, Format, Modifiers, Op, Operand, OperandType};

/// Which of an operation's encodings is used. Only vector ALU and interpolation operations have a choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    /// The operation's own format: VOP1, VOP2, VOPC or VINTRP where it has one.
    #[default]
    Native,
    /// VOP3, for an operation that has a shorter native format.
    Long,
    Sdwa,
    /// DPP on the operation's own format, which from gfx11 on may be VOPC, VOP3 or VOP3P.
    Dpp16,
    Dpp8,
    /// DPP on [`Form::Long`].
    LongDpp16,
    LongDpp8,
}

impl Form {
    /// In the order of their discriminants.
    pub const ALL: [Self; 7] =
        [Self::Native, Self::Long, Self::Sdwa, Self::Dpp16, Self::Dpp8, Self::LongDpp16, Self::LongDpp8];

    /// Whether VOP3 stands in for a shorter format.
    #[inline]
    pub const fn is_long(self) -> bool {
        matches!(self, Self::Long | Self::LongDpp16 | Self::LongDpp8)
    }

    #[inline]
    pub const fn is_dpp16(self) -> bool {
        matches!(self, Self::Dpp16 | Self::LongDpp16)
    }

    #[inline]
    pub const fn is_dpp8(self) -> bool {
        matches!(self, Self::Dpp8 | Self::LongDpp8)
    }

    #[inline]
    pub const fn is_dpp(self) -> bool {
        self.is_dpp16() || self.is_dpp8()
    }

    /// The same with VOP3 in place of a short format. SDWA has no such form, and stays.
    #[inline]
    #[must_use]
    pub const fn lengthened(self) -> Self {
        match self {
            Self::Native => Self::Long,
            Self::Dpp16 => Self::LongDpp16,
            Self::Dpp8 => Self::LongDpp8,
            _ => self,
        }
    }
}

/// Vector ALU and scalar ALU operands stand in the order of the assembly syntax, and what the short forms imply is
/// spelled out: a compare's VCC is `dst[0]`, a carry out is `dst[1]`, a carry in or a select mask is `src[2]`, the
/// accumulator of `v_mac` and its like is `src[2]`, and the constant of `v_madmk` is a literal in `src[1]`.
/// Interpolation has its coordinate in `src[0]` and its addend in `src[2]`.
/// Memory instructions use the positions in [`slot`]. SCC, M0 and EXEC stay implicit.
///
/// A dual instruction has `dst = [X, Y]` and `src = [X0, X1, Y0, Y1]`: see [`pair`](super::pair) and
/// [`split`](super::split).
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
    /// The VGPR numbers of an image's further addresses; [`Field::NSA`](super::Field::NSA) says how many. There is one
    /// for every word, also where the encoding names only the first register of a range.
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
    /// The second data operand of an LDS instruction. In `ds_cmpst` it is the new value, on every chip.
    pub const DATA2: usize = 1;
}

/// An operand of an [`Inst`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Dst(usize),
    Src(usize),
}

impl Place {
    pub const ALL: [Self; 6] = [Self::Dst(0), Self::Dst(1), Self::Src(0), Self::Src(1), Self::Src(2), Self::Src(3)];

    /// The operand in the one field that a buffer, image or scalar memory instruction has for its data.
    #[inline]
    pub fn data(op: Op) -> Self {
        if op.signature().src[slot::DATA].is_none() { Self::Dst(0) } else { Self::Src(slot::DATA) }
    }

    #[inline]
    pub fn pick<T: Copy>(self, dst: [T; 2], src: [T; 4]) -> T {
        match self {
            Self::Dst(index) => dst[index],
            Self::Src(index) => src[index],
        }
    }

    #[inline]
    pub fn type_in(self, op: Op) -> OperandType {
        self.pick(op.signature().dst, op.signature().src)
    }

    pub fn is_always_literal(self, op: Op) -> bool {
        op.has(self.pick([Flags::empty(); 2], [Flags::LITERAL_0, Flags::LITERAL_1, Flags::LITERAL_2, Flags::empty()]))
    }

    /// Its bit in [`Field::OP_SEL`](super::Field::OP_SEL) and [`Signature::halves`](super::Signature::halves).
    #[inline]
    pub fn half_bit(self) -> Option<usize> {
        self.pick([Some(3), None], [Some(0), Some(1), Some(2), None])
    }

    /// What a message calls it.
    pub fn role(self, format: Format) -> &'static str {
        let sources = match format {
            Format::Ds => ["base", "second data operand", "address", "data"],
            Format::Mimg => ["descriptor", "sampler", "address", "data"],
            Format::Mubuf | Format::Mtbuf => ["descriptor", "scalar offset", "address", "data"],
            _ if format == Format::Smem || format.is_flat() => ["base", "scalar offset", "address", "data"],
            _ => ["first source", "second source", "third source", "fourth source"],
        };
        self.pick(["destination", "carry out"], sources)
    }
}

impl Inst {
    #[inline]
    pub(super) fn operand(&self, place: Place) -> Operand {
        place.pick(self.dst, self.src)
    }

    #[inline]
    pub(super) fn operand_mut(&mut self, place: Place) -> &mut Operand {
        match place {
            Place::Dst(index) => &mut self.dst[index],
            Place::Src(index) => &mut self.src[index],
        }
    }

    #[inline]
    pub fn has_literal(&self) -> bool {
        self.src[..3].iter().any(|source| source.code == Operand::LITERAL)
            || self.op == Op::v_dual && super::dual::has_constant(self)
    }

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
