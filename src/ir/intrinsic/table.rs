//! A row for each intrinsic that has one fixed name: variant, name, operands, results and effects.

use super::Effects;
use super::signature::Slot::{Any, Field, Immediate, Is, Truth};
use super::signature::{Class, F32, I1, I32, IMM1, IMM32, Signature, Slot, V4I32};
use crate::ir::{Type, space};

pub(super) struct Row {
    pub name: &'static str,
    pub signature: Signature,
    pub effects: Effects,
}

macro_rules! intrinsics {
    ($(#[$meta:meta])* $set:ident {
        $($variant:ident $name:literal ($($param:expr),*) -> ($($result:expr),*) $($effect:ident)*;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $set {
            $($variant,)*
        }

        impl $set {
            /// Every variant, at the index of its number.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) fn row(self) -> &'static Row {
                static ROWS: [Row; $set::ALL.len()] = [$(Row {
                    name: $name,
                    signature: Signature::new(&[$($result),*], &[$($param),*]),
                    effects: Effects::empty()$(.union(Effects::$effect))*,
                }),*];
                &ROWS[self as usize]
            }
        }
    };
}

const I8: Slot = Is(Type::I8);
const I64: Slot = Is(Type::I64);
const F16: Slot = Is(Type::HALF);
const V2I16: Slot = Is(Type::I16.with_lanes(2));
const V2F16: Slot = Is(Type::HALF.with_lanes(2));
const BF16: Slot = Is(Type::BFLOAT);
const V2BF16: Slot = Is(Type::BFLOAT.with_lanes(2));
const IMM16: Slot = Immediate(Type::I16);
const V3F32: Slot = Is(Type::FLOAT.with_lanes(3));
const CONSTANT_PTR: Slot = Is(Type::pointer(space::CONSTANT));
const GLOBAL_PTR: Slot = Is(Type::pointer(space::GLOBAL));
const GDS_PTR: Slot = Is(Type::pointer(space::GDS));
const GENERIC_PTR: Slot = Is(Type::pointer(space::GENERIC));

// Overloads. A plural admits vectors; a trailing 1 or 2 is the overload's number.
const FLOATS: Slot = Any(0, Class::Floats);
const FLOATS1: Slot = Any(1, Class::Floats);
const INTS: Slot = Any(0, Class::Ints);
const INTS1: Slot = Any(1, Class::Ints);
const BYTE_PAIRS: Slot = Any(0, Class::BytePairs);
const PTRS: Slot = Any(0, Class::Pointers);
const PTR: Slot = Any(0, Class::Pointer);
const PTR1: Slot = Any(1, Class::Pointer);
const FLOAT: Slot = Any(0, Class::Float);
const FLOAT1: Slot = Any(1, Class::Float);
const NARROW: Slot = Any(0, Class::HalfOrFloat);
const WIDE: Slot = Any(0, Class::FloatOrDouble);
const INT1: Slot = Any(1, Class::Int);
const INT2: Slot = Any(2, Class::Int);
const WORDS: Slot = Any(0, Class::I32OrI64);
const DATA: Slot = Any(0, Class::Data);
const CHANNEL: Slot = Any(0, Class::Channel);
const PAIR: Slot = Any(0, Class::ChannelPair);
const DIRECTION1: Slot = Any(1, Class::Direction);

// Immediates that go into instruction fields.
const TARGET: Slot = Field(6);
const MASK: Slot = Field(4);
const COMPONENT: Slot = Field(2);
const ATTRIBUTE: Slot = Slot::Below(33);
const DPP_CONTROL: Slot = Field(9);

intrinsics! {
    /// `llvm.*`: what every target has. Vectors are taken element by element.
    Math {
        Fabs "fabs" (FLOATS) -> (FLOATS);
        Copysign "copysign" (FLOATS, FLOATS) -> (FLOATS);
        Canonicalize "canonicalize" (FLOATS) -> (FLOATS);
        Fma "fma" (FLOATS, FLOATS, FLOATS) -> (FLOATS);
        FMulAdd "fmuladd" (FLOATS, FLOATS, FLOATS) -> (FLOATS);
        Sqrt "sqrt" (FLOATS) -> (FLOATS);
        Floor "floor" (FLOATS) -> (FLOATS);
        Ceil "ceil" (FLOATS) -> (FLOATS);
        Trunc "trunc" (FLOATS) -> (FLOATS);
        Rint "rint" (FLOATS) -> (FLOATS);
        NearbyInt "nearbyint" (FLOATS) -> (FLOATS);
        Round "round" (FLOATS) -> (FLOATS);
        RoundEven "roundeven" (FLOATS) -> (FLOATS);
        MinNum "minnum" (FLOATS, FLOATS) -> (FLOATS);
        MaxNum "maxnum" (FLOATS, FLOATS) -> (FLOATS);
        Minimum "minimum" (FLOATS, FLOATS) -> (FLOATS);
        Maximum "maximum" (FLOATS, FLOATS) -> (FLOATS);
        Exp "exp" (FLOATS) -> (FLOATS);
        Exp2 "exp2" (FLOATS) -> (FLOATS);
        Exp10 "exp10" (FLOATS) -> (FLOATS);
        Log "log" (FLOATS) -> (FLOATS);
        Log2 "log2" (FLOATS) -> (FLOATS);
        Log10 "log10" (FLOATS) -> (FLOATS);
        Pow "pow" (FLOATS, FLOATS) -> (FLOATS);
        Sin "sin" (FLOATS) -> (FLOATS);
        Cos "cos" (FLOATS) -> (FLOATS);
        Ldexp "ldexp" (FLOATS, INTS1) -> (FLOATS);
        Frexp "frexp" (FLOATS) -> (FLOATS, INTS1);
        IsFpClass "is.fpclass" (FLOATS, Field(10)) -> (Truth);
        FpToSiSat "fptosi.sat" (FLOATS1) -> (INTS);
        FpToUiSat "fptoui.sat" (FLOATS1) -> (INTS);

        Abs "abs" (INTS, IMM1) -> (INTS);
        SMin "smin" (INTS, INTS) -> (INTS);
        SMax "smax" (INTS, INTS) -> (INTS);
        UMin "umin" (INTS, INTS) -> (INTS);
        UMax "umax" (INTS, INTS) -> (INTS);
        SCmp "scmp" (INTS1, INTS1) -> (INTS);
        UCmp "ucmp" (INTS1, INTS1) -> (INTS);
        Ctpop "ctpop" (INTS) -> (INTS);
        Ctlz "ctlz" (INTS, IMM1) -> (INTS);
        Cttz "cttz" (INTS, IMM1) -> (INTS);
        BitReverse "bitreverse" (INTS) -> (INTS);
        Bswap "bswap" (BYTE_PAIRS) -> (BYTE_PAIRS);
        Fshl "fshl" (INTS, INTS, INTS) -> (INTS);
        Fshr "fshr" (INTS, INTS, INTS) -> (INTS);
        SAddSat "sadd.sat" (INTS, INTS) -> (INTS);
        UAddSat "uadd.sat" (INTS, INTS) -> (INTS);
        SSubSat "ssub.sat" (INTS, INTS) -> (INTS);
        USubSat "usub.sat" (INTS, INTS) -> (INTS);
        SAddOverflow "sadd.with.overflow" (INTS, INTS) -> (INTS, Truth);
        UAddOverflow "uadd.with.overflow" (INTS, INTS) -> (INTS, Truth);
        SSubOverflow "ssub.with.overflow" (INTS, INTS) -> (INTS, Truth);
        USubOverflow "usub.with.overflow" (INTS, INTS) -> (INTS, Truth);
        SMulOverflow "smul.with.overflow" (INTS, INTS) -> (INTS, Truth);
        UMulOverflow "umul.with.overflow" (INTS, INTS) -> (INTS, Truth);

        Memcpy "memcpy" (PTR, PTR1, INT2, IMM1) -> () READS WRITES;
        Memmove "memmove" (PTR, PTR1, INT2, IMM1) -> () READS WRITES;
        Memset "memset" (PTR, I8, INT1, IMM1) -> () WRITES;
        PtrMask "ptrmask" (PTRS, INTS1) -> (PTRS);
        Trap "trap" () -> () ORDERED;
    }
}

intrinsics! {
    /// `llvm.amdgcn.*`, less buffers and images.
    Gpu {
        Rcp "rcp" (FLOAT) -> (FLOAT);
        Rsq "rsq" (FLOAT) -> (FLOAT);
        Sqrt "sqrt" (FLOAT) -> (FLOAT);
        Sin "sin" (NARROW) -> (NARROW);
        Cos "cos" (NARROW) -> (NARROW);
        Exp2 "exp2" (NARROW) -> (NARROW);
        Log "log" (NARROW) -> (NARROW);
        Fract "fract" (FLOAT) -> (FLOAT);
        FrexpMant "frexp.mant" (FLOAT) -> (FLOAT);
        FrexpExp "frexp.exp" (FLOAT1) -> (Any(0, Class::I16OrI32));
        Ldexp "ldexp" (FLOAT, I32) -> (FLOAT);
        Class "class" (FLOAT, I32) -> (I1);
        FMed3 "fmed3" (NARROW, NARROW, NARROW) -> (NARROW);
        FMulLegacy "fmul.legacy" (F32, F32) -> (F32);
        FmaLegacy "fma.legacy" (F32, F32, F32) -> (F32);
        FDivFast "fdiv.fast" (F32, F32) -> (F32);
        DivScale "div.scale" (WIDE, WIDE, IMM1) -> (WIDE, I1);
        DivFmas "div.fmas" (WIDE, WIDE, WIDE, I1) -> (WIDE);
        DivFixup "div.fixup" (FLOAT, FLOAT, FLOAT) -> (FLOAT);
        TrigPreop "trig.preop" (WIDE, I32) -> (WIDE);
        CubeId "cubeid" (F32, F32, F32) -> (F32);
        CubeSc "cubesc" (F32, F32, F32) -> (F32);
        CubeTc "cubetc" (F32, F32, F32) -> (F32);
        CubeMa "cubema" (F32, F32, F32) -> (F32);
        CvtPkRtz "cvt.pkrtz" (F32, F32) -> (V2F16);
        CvtPkNormI16 "cvt.pknorm.i16" (F32, F32) -> (V2I16);
        CvtPkNormU16 "cvt.pknorm.u16" (F32, F32) -> (V2I16);
        CvtPkI16 "cvt.pk.i16" (I32, I32) -> (V2I16);
        CvtPkU16 "cvt.pk.u16" (I32, I32) -> (V2I16);
        CvtPkU8F32 "cvt.pk.u8.f32" (F32, I32, I32) -> (I32);

        UBfe "ubfe" (WORDS, I32, I32) -> (WORDS);
        SBfe "sbfe" (WORDS, I32, I32) -> (WORDS);
        SFfbh "sffbh" (WORDS) -> (WORDS);
        MulU24 "mul.u24" (I32, I32) -> (WORDS);
        MulI24 "mul.i24" (I32, I32) -> (WORDS);
        MulHiU24 "mulhi.u24" (I32, I32) -> (I32);
        MulHiI24 "mulhi.i24" (I32, I32) -> (I32);
        AlignByte "alignbyte" (I32, I32, I32) -> (I32);
        Perm "perm" (I32, I32, I32) -> (I32);
        Lerp "lerp" (I32, I32, I32) -> (I32);
        SadU8 "sad.u8" (I32, I32, I32) -> (I32);
        SadHiU8 "sad.hi.u8" (I32, I32, I32) -> (I32);
        SadU16 "sad.u16" (I32, I32, I32) -> (I32);
        MsadU8 "msad.u8" (I32, I32, I32) -> (I32);
        SDot2 "sdot2" (V2I16, V2I16, I32, IMM1) -> (I32);
        UDot2 "udot2" (V2I16, V2I16, I32, IMM1) -> (I32);
        SDot4 "sdot4" (I32, I32, I32, IMM1) -> (I32);
        UDot4 "udot4" (I32, I32, I32, IMM1) -> (I32);
        SDot8 "sdot8" (I32, I32, I32, IMM1) -> (I32);
        UDot8 "udot8" (I32, I32, I32, IMM1) -> (I32);
        SuDot4 "sudot4" (IMM1, I32, IMM1, I32, I32, IMM1) -> (I32);
        SuDot8 "sudot8" (IMM1, I32, IMM1, I32, I32, IMM1) -> (I32);
        FDot2 "fdot2" (V2F16, V2F16, F32, IMM1) -> (F32);
        FDot2F16 "fdot2.f16.f16" (V2F16, V2F16, F16) -> (F16);
        FDot2Bf16 "fdot2.bf16.bf16" (V2BF16, V2BF16, BF16) -> (BF16);
        FDot2F32Bf16 "fdot2.f32.bf16" (V2BF16, V2BF16, F32, IMM1) -> (F32);

        WmmaF32F16 "wmma.f32.16x16x16.f16" (FLOATS1, FLOATS1, FLOATS) -> (FLOATS) CONVERGENT;
        WmmaF32Bf16 "wmma.f32.16x16x16.bf16" (INTS1, INTS1, FLOATS) -> (FLOATS) CONVERGENT;
        WmmaF16 "wmma.f16.16x16x16.f16" (FLOATS1, FLOATS1, FLOATS, IMM1) -> (FLOATS) CONVERGENT;
        WmmaBf16 "wmma.bf16.16x16x16.bf16" (INTS1, INTS1, INTS, IMM1) -> (INTS) CONVERGENT;
        WmmaIu8 "wmma.i32.16x16x16.iu8" (IMM1, INTS1, IMM1, INTS1, INTS, IMM1) -> (INTS) CONVERGENT;
        WmmaIu4 "wmma.i32.16x16x16.iu4" (IMM1, INTS1, IMM1, INTS1, INTS, IMM1) -> (INTS) CONVERGENT;

        InterpMov "interp.mov" (Slot::Below(3), COMPONENT, ATTRIBUTE, I32) -> (F32);
        InterpP1 "interp.p1" (F32, COMPONENT, ATTRIBUTE, I32) -> (F32);
        InterpP2 "interp.p2" (F32, F32, COMPONENT, ATTRIBUTE, I32) -> (F32);
        InterpP1F16 "interp.p1.f16" (F32, COMPONENT, ATTRIBUTE, IMM1, I32) -> (F32);
        InterpP2F16 "interp.p2.f16" (F32, F32, COMPONENT, ATTRIBUTE, IMM1, I32) -> (F16);
        LdsParamLoad "lds.param.load" (COMPONENT, ATTRIBUTE, I32) -> (F32);
        InterpInregP10 "interp.inreg.p10" (F32, F32, F32) -> (F32);
        InterpInregP2 "interp.inreg.p2" (F32, F32, F32) -> (F32);
        InterpInregP10F16 "interp.inreg.p10.f16" (F32, F32, F32, IMM1) -> (F32);
        InterpInregP2F16 "interp.inreg.p2.f16" (F32, F32, F32, IMM1) -> (F16);
        Export "exp" (TARGET, MASK, CHANNEL, CHANNEL, CHANNEL, CHANNEL, IMM1, IMM1) -> () ORDERED;
        ExportCompressed "exp.compr" (TARGET, MASK, PAIR, PAIR, IMM1, IMM1) -> () ORDERED;

        Kill "kill" (I1) -> () CONVERGENT ORDERED;
        WqmDemote "wqm.demote" (I1) -> () CONVERGENT ORDERED;
        PsLive "ps.live" () -> (I1) CONVERGENT;
        LiveMask "live.mask" () -> (I1) CONVERGENT ORDERED;
        Wqm "wqm" (DATA) -> (DATA) CONVERGENT;
        SoftWqm "softwqm" (DATA) -> (DATA) CONVERGENT;
        WqmVote "wqm.vote" (I1) -> (I1) CONVERGENT;
        StrictWqm "strict.wqm" (DATA) -> (DATA) CONVERGENT;
        StrictWwm "strict.wwm" (DATA) -> (DATA) CONVERGENT;
        SetInactive "set.inactive" (DATA, DATA) -> (DATA) CONVERGENT;
        InitExec "init.exec" (Immediate(Type::I64)) -> () CONVERGENT ORDERED;
        InitExecFromInput "init.exec.from.input" (I32, IMM32) -> () CONVERGENT ORDERED;
        EndPgm "endpgm" () -> () CONVERGENT ORDERED;

        MbcntLo "mbcnt.lo" (I32, I32) -> (I32);
        MbcntHi "mbcnt.hi" (I32, I32) -> (I32);
        Ballot "ballot" (I1) -> (WORDS) CONVERGENT;
        InverseBallot "inverse.ballot" (WORDS) -> (I1) CONVERGENT;
        ICmp "icmp" (INT1, INT1, Field(6)) -> (WORDS) CONVERGENT;
        FCmp "fcmp" (FLOAT1, FLOAT1, Field(4)) -> (WORDS) CONVERGENT;
        ReadFirstLane "readfirstlane" (DATA) -> (DATA) CONVERGENT;
        ReadLane "readlane" (DATA, I32) -> (DATA) CONVERGENT;
        WriteLane "writelane" (DATA, I32, DATA) -> (DATA) CONVERGENT;
        UpdateDpp "update.dpp" (DATA, DATA, DPP_CONTROL, MASK, MASK, IMM1) -> (DATA) CONVERGENT;
        MovDpp "mov.dpp" (DATA, DPP_CONTROL, MASK, MASK, IMM1) -> (DATA) CONVERGENT;
        MovDpp8 "mov.dpp8" (DATA, Field(24)) -> (DATA) CONVERGENT;
        DsSwizzle "ds.swizzle" (I32, Field(16)) -> (I32) CONVERGENT;
        DsPermute "ds.permute" (I32, I32) -> (I32) CONVERGENT;
        DsBPermute "ds.bpermute" (I32, I32) -> (I32) CONVERGENT;
        Permlane16 "permlane16" (DATA, DATA, I32, I32, IMM1, IMM1) -> (DATA) CONVERGENT;
        PermlaneX16 "permlanex16" (DATA, DATA, I32, I32, IMM1, IMM1) -> (DATA) CONVERGENT;
        Permlane64 "permlane64" (DATA) -> (DATA) CONVERGENT;

        DsOrderedAdd "ds.ordered.add" (GDS_PTR, I32, IMM32, IMM32, IMM1, IMM32, IMM1, IMM1) -> (I32) READS WRITES ORDERED;
        DsAddGsReg "ds.add.gs.reg.rtn" (I32, Field(6)) -> (WORDS) ORDERED;
        DsSubGsReg "ds.sub.gs.reg.rtn" (I32, Field(6)) -> (WORDS) ORDERED;
        GlobalOrderedAdd "global.atomic.ordered.add.b64" (GLOBAL_PTR, I64) -> (I64) READS WRITES ORDERED;

        SBufferLoad "s.buffer.load" (V4I32, I32, IMM32) -> (DATA);
        SBarrier "s.barrier" () -> () CONVERGENT READS WRITES ORDERED;
        SBarrierSignal "s.barrier.signal" (IMM32) -> () CONVERGENT READS WRITES ORDERED;
        SBarrierWait "s.barrier.wait" (IMM16) -> () CONVERGENT READS WRITES ORDERED;
        WaveBarrier "wave.barrier" () -> () CONVERGENT READS WRITES ORDERED;
        SWaitcnt "s.waitcnt" (IMM32) -> () READS WRITES ORDERED;
        SWaitLoadcnt "s.wait.loadcnt" (IMM16) -> () READS WRITES ORDERED;
        SWaitStorecnt "s.wait.storecnt" (IMM16) -> () READS WRITES ORDERED;
        SWaitSamplecnt "s.wait.samplecnt" (IMM16) -> () READS WRITES ORDERED;
        SWaitBvhcnt "s.wait.bvhcnt" (IMM16) -> () READS WRITES ORDERED;
        SWaitDscnt "s.wait.dscnt" (IMM16) -> () READS WRITES ORDERED;
        SWaitKmcnt "s.wait.kmcnt" (IMM16) -> () READS WRITES ORDERED;
        SWaitExpcnt "s.wait.expcnt" (IMM16) -> () READS WRITES ORDERED;
        SSendMsg "s.sendmsg" (Field(16), I32) -> () READS ORDERED;
        SSendMsgRtn "s.sendmsg.rtn" (Field(8)) -> (WORDS) ORDERED;
        SSleep "s.sleep" (Field(16)) -> () ORDERED;
        SNop "s.nop" (IMM16) -> () ORDERED;
        SMemTime "s.memtime" () -> (I64) ORDERED;
        SMemRealTime "s.memrealtime" () -> (I64) ORDERED;
        SGetReg "s.getreg" (Field(16)) -> (I32) ORDERED;

        ImplicitBufferPtr "implicit.buffer.ptr" () -> (CONSTANT_PTR);
        KernargSegmentPtr "kernarg.segment.ptr" () -> (CONSTANT_PTR);
        ImplicitArgPtr "implicitarg.ptr" () -> (CONSTANT_PTR);
        ImplicitArguments "implicit.arguments" () -> (Is(Type::short_pointer(space::ARGUMENTS)));
        DispatchPtr "dispatch.ptr" () -> (CONSTANT_PTR);
        QueuePtr "queue.ptr" () -> (CONSTANT_PTR);
        DispatchId "dispatch.id" () -> (I64);
        IsShared "is.shared" (GENERIC_PTR) -> (I1);
        IsPrivate "is.private" (GENERIC_PTR) -> (I1);
        WorkitemIdX "workitem.id.x" () -> (I32);
        WorkitemIdY "workitem.id.y" () -> (I32);
        WorkitemIdZ "workitem.id.z" () -> (I32);
        WorkgroupIdX "workgroup.id.x" () -> (I32);
        WorkgroupIdY "workgroup.id.y" () -> (I32);
        WorkgroupIdZ "workgroup.id.z" () -> (I32);
        WaveId "wave.id" () -> (I32);
        WavefrontSize "wavefrontsize" () -> (I32);
        GroupStaticSize "groupstaticsize" () -> (I32);
        BvhIntersectRay "image.bvh.intersect.ray" (WORDS, F32, V3F32, DIRECTION1, DIRECTION1, V4I32) -> (V4I32) READS;
    }
}
