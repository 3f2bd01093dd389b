//! The intrinsics: one table for the reader, the printer, the Builder and the verifier.
//!
//! Each takes LLVM's operands in LLVM's order.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Math(Math),
    Gpu(Gpu),
    Buffer(BufferOp),
    Image(ImageOp),
}

/// `llvm.*`: what every target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Math {
    Fabs, Copysign, Canonicalize, Fma, FMulAdd, Sqrt, Floor, Ceil, Trunc, Rint, NearbyInt, Round, RoundEven,
    MinNum, MaxNum, Minimum, Maximum, Exp, Exp2, Exp10, Log, Log2, Log10, Pow, Sin, Cos, Ldexp, Frexp, IsFpClass,
    FpToSiSat, FpToUiSat,
    Abs, SMin, SMax, UMin, UMax, SCmp, UCmp, Ctpop, Ctlz, Cttz, BitReverse, Bswap, Fshl, Fshr,
    SAddSat, UAddSat, SSubSat, USubSat,
    SAddOverflow, UAddOverflow, SSubOverflow, USubOverflow, SMulOverflow, UMulOverflow,
    Memcpy, Memmove, Memset, PtrMask, Trap,
}

/// `llvm.amdgcn.*`, less buffers and images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Gpu {
    Rcp, Rsq, Sqrt, Sin, Cos, Exp2, Log, Fract, FrexpMant, FrexpExp, Ldexp, Class, FMed3, FMulLegacy, FmaLegacy,
    FDivFast, DivScale, DivFmas, DivFixup, TrigPreop, CubeId, CubeSc, CubeTc, CubeMa,
    CvtPkRtz, CvtPkNormI16, CvtPkNormU16, CvtPkI16, CvtPkU16, CvtPkU8F32,
    UBfe, SBfe, SFfbh, MulU24, MulI24, MulHiU24, MulHiI24, AlignByte, Perm, Lerp, SadU8, SadHiU8, SadU16, MsadU8,
    SDot2, UDot2, SDot4, UDot4, SDot8, UDot8, FDot2,
    InterpMov, InterpP1, InterpP2, InterpP1F16, InterpP2F16, Export, ExportCompressed,
    Kill, WqmDemote, PsLive, LiveMask, Wqm, SoftWqm, WqmVote, StrictWqm, StrictWwm, SetInactive,
    InitExec, InitExecFromInput, EndPgm,
    MbcntLo, MbcntHi, Ballot, InverseBallot, ICmp, FCmp, ReadFirstLane, ReadLane, WriteLane,
    UpdateDpp, MovDpp, MovDpp8, DsSwizzle, DsPermute, DsBPermute, Permlane16, PermlaneX16,
    SBufferLoad, SBarrier, WaveBarrier, SWaitcnt, SSendMsg, SSleep, SMemTime, SMemRealTime, SGetReg,
    ImplicitBufferPtr, KernargSegmentPtr, ImplicitArgPtr, DispatchPtr, QueuePtr, DispatchId, IsShared, IsPrivate,
    WorkitemIdX, WorkitemIdY, WorkitemIdZ, WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ, WavefrontSize, GroupStaticSize,
    BvhIntersectRay,
}

/// `llvm.amdgcn.{raw,struct}.{buffer,tbuffer}.*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferOp {
    pub kind: BufferKind,
    /// `struct`: it has an index as well as an offset.
    pub indexed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferKind {
    Load,
    LoadFormat,
    TypedLoad,
    Store,
    StoreFormat,
    TypedStore,
    Atomic(AtomicOp),
}

/// The atomic operations of buffers and images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Swap,
    CmpSwap,
    Add,
    Sub,
    SMin,
    UMin,
    SMax,
    UMax,
    And,
    Or,
    Xor,
    Inc,
    Dec,
    FAdd,
    FMin,
    FMax,
}

/// `llvm.amdgcn.image.*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOp {
    pub kind: ImageKind,
    pub dim: Dim,
    pub variant: ImageVariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    Sample,
    Gather4,
    GetLod,
    GetResInfo,
    Load,
    MsaaLoad,
    Store,
    Atomic(AtomicOp),
}

/// With the hardware's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dim {
    D1,
    D2,
    D3,
    Cube,
    D1Array,
    D2Array,
    D2Msaa,
    D2ArrayMsaa,
}

bitflags::bitflags! {
    /// The suffixes of an image operation's name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageVariant: u16 {
        const COMPARE = 1 << 0;
        const BIAS = 1 << 1;
        const LOD = 1 << 2;
        const LOD_ZERO = 1 << 3;
        const DERIVATIVES = 1 << 4;
        const COARSE_DERIVATIVES = 1 << 5;
        const CLAMP = 1 << 6;
        const OFFSET = 1 << 7;
        const MIP = 1 << 8;
        /// `_pck`, which LLVM cannot spell.
        const PACKED = 1 << 9;
        /// With `PACKED`: `_pck_sgn`.
        const SIGNED = 1 << 10;
    }
}
