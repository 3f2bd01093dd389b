//! The intrinsics: one table for the reader, the printer, the Builder and the verifier.
//!
//! Each takes LLVM's operands in LLVM's order.

mod buffer;
mod image;
mod signature;
mod table;

pub use buffer::{BufferKind, BufferOp, BufferOperands};
pub use image::{Dim, ImageKind, ImageOp, ImageOperands, ImageVariant};
pub use signature::{Class, Overloads, Signature, Slot};
pub use table::{Gpu, Math};

use super::spelling::spelled;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Math(Math),
    Gpu(Gpu),
    Buffer(BufferOp),
    Image(ImageOp),
}

spelled! {
    /// The atomic operations of buffers and images.
    pub enum AtomicOp {
        Swap "swap", CmpSwap "cmpswap", Add "add", Sub "sub", SMin "smin", UMin "umin", SMax "smax", UMax "umax",
        And "and", Or "or", Xor "xor", Inc "inc", Dec "dec", FAdd "fadd", FMin "fmin", FMax "fmax",
    }
}

impl AtomicOp {
    /// The operation that a name starts with, and the rest of the name.
    fn split(name: &str) -> Option<(Self, &str)> {
        let (word, rest) = name.split_once('.').unwrap_or((name, ""));
        Some((Self::named(word.as_bytes())?, rest))
    }
}

bitflags::bitflags! {
    /// What an intrinsic does beyond turning operands into a result. A pure one has none of these.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// It depends on which lanes run, so it neither moves nor merges across a change of EXEC.
        const CONVERGENT = 1 << 0;
        const READS = 1 << 1;
        const WRITES = 1 << 2;
        /// It acts on the wave or on fixed-function hardware: it stays, in order with the others of its kind.
        const ORDERED = 1 << 3;
    }
}

/// LLVM's other names for what the table has.
const ALIASES: [(&str, Intrinsic); 7] = [
    ("amdgcn.wwm", Intrinsic::Gpu(Gpu::StrictWwm)),
    ("amdgcn.alignbit", Intrinsic::Math(Math::Fshr)),
    ("amdgcn.ldexp", Intrinsic::Math(Math::Ldexp)),
    ("minimumnum", Intrinsic::Math(Math::MinNum)),
    ("maximumnum", Intrinsic::Math(Math::MaxNum)),
    ("memcpy.inline", Intrinsic::Math(Math::Memcpy)),
    ("memset.inline", Intrinsic::Math(Math::Memset)),
];

/// What follows `llvm.r600.` in the names that LLVM's R600 target has for these.
pub(crate) const R600_NAMES: [(Gpu, &str); 9] = [
    (Gpu::WorkitemIdX, "read.tidig.x"),
    (Gpu::WorkitemIdY, "read.tidig.y"),
    (Gpu::WorkitemIdZ, "read.tidig.z"),
    (Gpu::WorkgroupIdX, "read.tgid.x"),
    (Gpu::WorkgroupIdY, "read.tgid.y"),
    (Gpu::WorkgroupIdZ, "read.tgid.z"),
    (Gpu::SBarrier, "group.barrier"),
    (Gpu::ImplicitArguments, "implicitarg.ptr"),
    (Gpu::Rsq, "recipsqrt.ieee"),
];

impl Intrinsic {
    /// Finds an intrinsic by its full name. Overload suffixes may be missing or stale: the call's types decide.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(image) = after_word(name, "amdgcn.image") {
            return ImageOp::named(image).filter(|op| op.variant.contains(ImageVariant::PACKED)).map(Self::Image);
        }
        let name = after_word(name, "llvm")?;
        if let Some(name) = after_word(name, "r600") {
            return find_named(name, R600_NAMES.map(|(op, name)| (name, Self::Gpu(op))));
        }
        let in_table = match after_word(name, "amdgcn") {
            Some(name) => BufferOp::named(name)
                .map(Self::Buffer)
                .or_else(|| ImageOp::named(after_word(name, "image")?).map(Self::Image))
                .or_else(|| find_named(name, Gpu::ALL.iter().map(|&op| (op.row().name, Self::Gpu(op))))),
            None => find_named(name, Math::ALL.iter().map(|&op| (op.row().name, Self::Math(op)))),
        };
        find_named(name, ALIASES).or(in_table)
    }

    pub fn effects(self) -> Effects {
        match self {
            Self::Math(op) => op.row().effects,
            Self::Gpu(op) => op.row().effects,
            Self::Buffer(op) => op.effects(),
            Self::Image(op) => op.effects(),
        }
    }

    #[inline]
    pub fn signature(self) -> Signature {
        match self {
            Self::Math(op) => op.row().signature,
            Self::Gpu(op) => op.row().signature,
            Self::Buffer(op) => op.signature(),
            Self::Image(op) => op.signature(),
        }
    }
}

/// The name without overload suffixes.
impl std::fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Math(op) => write!(f, "llvm.{}", op.row().name),
            Self::Gpu(op) => write!(f, "llvm.amdgcn.{}", op.row().name),
            Self::Buffer(op) => op.fmt(f),
            Self::Image(op) => op.fmt(f),
        }
    }
}

impl From<Math> for Intrinsic {
    fn from(op: Math) -> Self {
        Self::Math(op)
    }
}

impl From<Gpu> for Intrinsic {
    fn from(op: Gpu) -> Self {
        Self::Gpu(op)
    }
}

impl From<BufferOp> for Intrinsic {
    fn from(op: BufferOp) -> Self {
        Self::Buffer(op)
    }
}

impl From<ImageOp> for Intrinsic {
    fn from(op: ImageOp) -> Self {
        Self::Image(op)
    }
}

/// The row whose name, with overload suffixes, gives `name`. The longest wins: `interp.p1.f16` is not `interp.p1`.
pub(crate) fn find_named<T>(name: &str, rows: impl IntoIterator<Item = (&'static str, T)>) -> Option<T> {
    let fitting = rows.into_iter().filter(|(stem, _)| after_word(name, stem).is_some_and(is_overload_suffix));
    fitting.max_by_key(|(stem, _)| stem.len()).map(|(_, row)| row)
}

/// What follows the leading dotted words `words`.
fn after_word<'a>(name: &'a str, words: &str) -> Option<&'a str> {
    match name.as_bytes().get(words.len()) {
        None => (name == words).then_some(""),
        Some(b'.') => name.strip_prefix(words).map(|rest| &rest[1..]),
        Some(_) => None,
    }
}

/// Whether this is nothing but mangled types, such as `v4f32.i32`, `p5i8` or `sl_f32i32s`, or names of float types.
fn is_overload_suffix(suffix: &str) -> bool {
    suffix.split('.').all(|word| {
        matches!(
            word.as_bytes(),
            [] | [b'v' | b'i' | b'f' | b'p' | b'a', b'0'..=b'9', ..] | b"bf16" | [b's', b'l', b'_', ..]
        ) || matches!(word, "half" | "bfloat" | "float" | "double")
    })
}

impl Gpu {
    /// The operand of [`Self::InterpMov`] that names the first vertex's own value.
    pub const FIRST_VERTEX: u32 = 2;
}
