//! Instructions and constants. Each is a [`Value`].

use super::spelling::spelled;
use super::{Block, FunctionId, GlobalId, Intrinsic, Type};
use cranelift_entity::{entity_impl, packed_option::PackedOption};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// A run in the module's pool of operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operands {
    pub(super) start: u32,
    pub(super) len: u32,
}

/// A run in the module's pool of (block, value) pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edges {
    pub(super) start: u32,
    pub(super) len: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    /// The next instruction of the block.
    pub next: PackedOption<Value>,
    /// Where it came from, for errors: see [`Error::origin`](crate::Error::origin).
    pub origin: u32,
}

const _: () = assert!(size_of::<Inst>() == 32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    // These stand in no block. Nor do constant expressions: casts, `Binary` and `Gep` under `Flags::CONSTANT`.
    /// The function's parameter at this position.
    Param(u32),
    /// An integer, float or pointer of up to 64 bits, zero-extended: the low word, then the high one.
    Bits(u32, u32),
    /// A scalar of over 64 bits, or an array of `i8`: the index of its little-endian bytes in the module.
    Bytes(u32),
    /// `zeroinitializer` of any type.
    Zero,
    Undef,
    Poison,
    /// A constant vector, array or struct.
    Elements(Operands),
    /// The address of a global variable.
    Global(GlobalId),

    Binary(BinaryOp, Value, Value),
    FNeg(Value),
    Cast(CastOp, Value),
    ICmp(IntPredicate, Value, Value),
    FCmp(FloatPredicate, Value, Value),
    /// Condition, value if true, value if false.
    Select(Value, Value, Value),
    Freeze(Value),
    /// Vector, index.
    ExtractElement(Value, Value),
    /// Vector, element, index.
    InsertElement(Value, Value, Value),
    /// Two vectors and a constant mask.
    ShuffleVector(Value, Value, Value),
    /// One level of `extractvalue`; a path of indices is a chain of these.
    ExtractValue(Value, u32),
    /// Aggregate, member, index.
    InsertValue(Value, Value, u32),
    /// The type that is indexed; the pointer and then the indices.
    Gep(Type, Operands),
    /// The element type, their number, and the alignment's logarithm.
    Alloca(Type, Value, u8),
    Load(Access, Value),
    /// Pointer, value.
    Store(Access, Value, Value),
    /// Pointer, operand.
    AtomicRmw(RmwOp, Access, Value, Value),
    /// Pointer, expected value, new value. The ordering covers both success and failure.
    CmpXchg(Access, Value, Value, Value),
    Fence(Ordering, Scope),
    Intrinsic(Intrinsic, Operands),
    Call(FunctionId, Operands),
    /// An index into the module's inline assembly.
    Asm(u32, Operands),
    Phi(Edges),

    Jump(Block),
    /// Condition, target if true, target if false.
    Branch(Value, Block, Block),
    /// The first edge is the default, and its value is the selector; the others have constants.
    Switch(Edges),
    Return(PackedOption<Value>),
    Unreachable,
}

spelled! {
    pub enum BinaryOp {
        Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem", Shl "shl", LShr "lshr",
        AShr "ashr", And "and", Or "or", Xor "xor", FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem",
    }
}

spelled! {
    pub enum CastOp {
        Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext", FpToUi "fptoui", FpToSi "fptosi",
        UiToFp "uitofp", SiToFp "sitofp", PtrToInt "ptrtoint", IntToPtr "inttoptr", Bitcast "bitcast",
        AddrSpaceCast "addrspacecast",
    }
}

spelled! {
    /// In LLVM's order: its number for a predicate is 32 more.
    pub enum IntPredicate {
        Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
    }
}

spelled! {
    /// With LLVM's numbers: a bit each for equal, greater, less and unordered.
    pub enum FloatPredicate {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord", Uno "uno",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", True "true",
    }
}

spelled! {
    pub enum RmwOp {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", UIncWrap "uinc_wrap",
        UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat", FMaximum "fmaximum", FMinimum "fminimum",
    }
}

spelled! {
    #[derive(Default)]
    pub enum Ordering {
        #[default] NotAtomic "", Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst",
    }
}

spelled! {
    /// Who must see an atomic operation. LLVM's `-one-as` is [`Flags::ONE_ADDRESS_SPACE`].
    #[derive(Default, PartialOrd, Ord)]
    pub enum Scope {
        SingleThread "singlethread", Wavefront "wavefront", Workgroup "workgroup", Agent "agent", #[default] System "",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub align_log2: u8,
    pub ordering: Ordering,
    pub scope: Scope,
}

bitflags::bitflags! {
    /// Instruction flags, and the metadata that fits in a bit.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NNAN = 1 << 0;
        const NINF = 1 << 1;
        const NSZ = 1 << 2;
        const ARCP = 1 << 3;
        const CONTRACT = 1 << 4;
        const AFN = 1 << 5;
        const REASSOC = 1 << 6;
        const FAST = (1 << 7) - 1;

        const NUW = 1 << 7;
        /// Also `nusw` on a `Gep`.
        const NSW = 1 << 8;
        const EXACT = 1 << 9;
        const DISJOINT = 1 << 10;
        const NNEG = 1 << 11;
        const INBOUNDS = 1 << 12;

        const VOLATILE = 1 << 13;
        const NONTEMPORAL = 1 << 14;
        /// `!invariant.load`.
        const INVARIANT = 1 << 15;
        /// `!amdgpu.uniform`: the caller's promise that all lanes have the same value.
        const UNIFORM = 1 << 16;
        const ONE_ADDRESS_SPACE = 1 << 17;

        /// `!fpmath` allows at least 1 ULP.
        const ULP_1 = 1 << 18;
        /// `!fpmath` allows at least 2.5 ULP; [`Self::ULP_1`] is set too.
        const ULP_2_5 = 1 << 19;
        /// The module has a `!range` for this value.
        const RANGE = 1 << 20;
        /// A constant or a constant expression.
        const CONSTANT = 1 << 21;
        /// The pointers that a call passes are all multiples of 4.
        const WORD_ALIGNED = 1 << 26;
    }
}
