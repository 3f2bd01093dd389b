//! The operations of the scalar IR.
//!
//! A value is a boolean or a run of 32-bit words. Anything narrower than a word lives in the low bits of one and
//! leaves the others undefined, so a truncation or a bitcast is no operation at all.

use crate::ir::{FloatPredicate, Gpu, IntPredicate};
use cranelift_entity::entity_impl;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);
entity_impl!(Id, "n");

impl Id {
    /// An undefined word, and the argument that stands for an absent one.
    pub const UNDEF: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const TRUE: Self = Self(2);
    pub const ZERO: Self = Self(3);

    /// The [`Op::Part`] nodes of a wide result follow it.
    pub(super) fn part(self, index: usize) -> Self {
        Self(self.0 + 1 + index as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Undef,
    /// `imm` is the value.
    Const,
    /// A register that the hardware fills; `imm` indexes [`Body::inputs`](super::Body::inputs).
    Input,
    /// The address of symbol `imm` of the program.
    Symbol,
    /// The generic address at which private memory (`imm` is 0) or LDS (1) starts.
    Aperture,
    /// `imm` is its position among its block's phis.
    Phi,
    /// Words of a wide value, from word `imm` on. Costs nothing.
    Part,
    /// A wide value made of its arguments. Costs nothing.
    Tuple,
    /// Its argument as each lane last saw it, for uses after a loop that lanes leave at different times.
    Escape,
    /// Its argument, hidden from the optimiser. Costs nothing.
    Opaque,
    /// The boolean that its argument's instruction gives as a second result. Costs nothing.
    Flag,

    Add,
    Sub,
    UAddSat,
    SAddSat,
    USubSat,
    SSubSat,
    Mul,
    MulHiU,
    MulHiS,
    /// The 64-bit product of two words.
    MulWideU,
    MulWideS,
    And,
    Or,
    Xor,
    /// Shifts take their amount modulo the width.
    Shl,
    LShr,
    AShr,
    /// Value, offset, width; both modulo 32.
    UBfe,
    SBfe,
    UMin,
    UMax,
    SMin,
    SMax,
    Ctpop,
    /// These two give -1 for 0.
    LeadingZeros,
    TrailingZeros,
    BitReverse,
    /// The low word of (high, low) shifted right by the third argument, modulo 32.
    AlignBit,
    /// The low halves of two words, the first one low.
    Pack,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Select,

    FNeg,
    FAbs,
    FAdd,
    FMul,
    Fma,
    FMin,
    FMax,
    /// To [0, 1]; NaN gives 0.
    Clamp,
    Canonicalize,
    Floor,
    Ceil,
    Trunc,
    Rint,
    /// To the next wider float format from the node's, and to the node's from the next wider.
    Widen,
    Narrow,
    /// Between the node's format and a word. Out of range, the result saturates.
    UToF,
    SToF,
    FToU,
    FToS,

    /// An operation of the hardware, with the intrinsic's operands.
    Gpu(Gpu),
    /// `imm` indexes [`Body::accesses`](super::Body::accesses); the arguments stand as in [`arg`](super::arg).
    Load,
    Store,
    Atomic,
    /// `imm` indexes [`Body::accesses`](super::Body::accesses), for the ordering and the scope.
    Fence,
    /// `imm` indexes [`Body::images`](super::Body::images). Resource, sampler, address, data.
    Image,
    /// Calls the trap handler, with the queue's address if that needs it.
    Trap,
    /// `imm` indexes [`Body::assemblies`](super::Body::assemblies). The arguments are its inputs in registers.
    Assembly,
    /// An output of the [`Op::Assembly`] that is its argument. It is made with its home.
    Output,
}

/// What an operation takes its operands to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Bool,
    B32,
    B64,
    /// Only sums and differences have it.
    B128,
    /// Two 16-bit integers in a word.
    V2B16,
    F16,
    /// No node has it: it computes in f32.
    BF16,
    F32,
    F64,
    V2F16,
}

impl Format {
    /// 0 for a boolean.
    pub const fn words(self) -> u8 {
        match self {
            Self::Bool => 0,
            Self::B64 | Self::F64 => 2,
            Self::B128 => 4,
            _ => 1,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::V2F16)
    }

    /// The sign bits of a float, in its highest word.
    pub const fn sign_mask(self) -> u32 {
        match self {
            Self::F16 => 0x8000,
            Self::V2F16 => 0x8000_8000,
            _ => 0x8000_0000,
        }
    }
}

/// Where a value is computed and kept. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// Once for the wave. A scalar boolean is a mask with all bits equal.
    #[default]
    Scalar,
    /// Equal in all active lanes, but computed in each of them.
    Uniform,
    Divergent,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        const NNAN = 1 << 0;
        const NSZ = 1 << 1;
        const CONTRACT = 1 << 2;
        const NUW = 1 << 3;
        const NSW = 1 << 4;
        /// Runs in every lane of the wave, active or not.
        const WHOLE_WAVE = 1 << 5;
        /// Has an effect, so it stays even if nothing uses its result.
        const KEEP = 1 << 6;
        /// Some user is not a float addition. Set when uses are counted.
        const MIXED_USERS = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub format: Format,
    /// The size of the result; 0 for a boolean, and for no result.
    pub words: u8,
    pub marks: Marks,
    pub home: Home,
    /// Saturates.
    pub uses: u8,
    pub(super) arg_count: u8,
    pub imm: u32,
    /// More than three arguments lie in the body's pool. The last of these is then their place, and no node.
    pub args: [Id; 3],
    /// Of a word, the bits known to be zero. Of a wider value, once uses are counted, the words that are used.
    pub bits: u32,
    pub block: u32,
}

const _: () = assert!(size_of::<Node>() == 32);

impl Node {
    #[inline]
    pub fn new(op: Op, format: Format, args: &[Id]) -> Self {
        let arg = |index| args.get(index).copied().unwrap_or(Id::UNDEF);
        Self {
            op,
            format,
            words: format.words(),
            marks: Marks::empty(),
            home: Home::Scalar,
            uses: 0,
            arg_count: args.len() as u8,
            imm: 0,
            args: [arg(0), arg(1), arg(2)],
            bits: 0,
            block: 0,
        }
    }

    #[must_use]
    pub fn words(self, words: u8) -> Self {
        Self { words, ..self }
    }

    #[must_use]
    pub fn imm(self, imm: u32) -> Self {
        Self { imm, ..self }
    }

    #[must_use]
    pub fn marks(self, marks: Marks) -> Self {
        Self { marks, ..self }
    }

    pub fn is_bool(&self) -> bool {
        self.words == 0
    }

    pub fn is_whole_wave(&self) -> bool {
        self.marks.contains(Marks::WHOLE_WAVE)
    }

    /// Whether nodes for its words follow it.
    pub(super) fn has_parts(&self) -> bool {
        self.words > 1 && self.op != Op::Tuple
    }
}
