//! Arithmetic, comparisons and casts, and the calls that reach every other intrinsic.

use super::boundary::{choice, text};
use super::builder::{amdgcn_builder, amdgcn_value, build};
use super::types::{AMDGCN_VOID, amdgcn_type};
use crate::ir::{
    BinaryOp, Builder, CastOp, FloatPredicate, Gpu, InlineAsm, IntPredicate, Intrinsic, Math, Type, Value,
};
use crate::{Error, Result};
use derive_more::TryFrom;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// An operation for `amdgcn_build_op1`, 2 or 3; the hundreds of its number say which. Each has the meaning of LLVM's
/// instruction or intrinsic of that name. Those under a comment that says "scalars" take no vectors.
#[derive(Clone, Copy, Debug, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_op {
    Not = 100,
    Neg = 101,
    Abs = 102,
    Ctpop = 103,
    /// 0 gives the width.
    Ctlz = 104,
    Cttz = 105,
    Bitreverse = 106,
    Bswap = 107,
    Fneg = 108,
    Fabs = 109,
    Floor = 110,
    Ceil = 111,
    Trunc = 112,
    RoundEven = 113,
    Sqrt = 114,
    Canonicalize = 115,
    Freeze = 116,
    /// The hardware's own instructions, on scalars. They are good to about 1 ULP, and may flush denormals.
    HwRcp = 150,
    HwRsq = 151,
    HwSqrt = 152,
    HwExp2 = 153,
    HwLog2 = 154,
    /// Of an angle in turns: radians over 2 pi.
    HwSin = 155,
    HwCos = 156,
    Fract = 157,
    FrexpMant = 158,

    Add = 200,
    Sub = 201,
    Mul = 202,
    Udiv = 203,
    Sdiv = 204,
    Urem = 205,
    Srem = 206,
    /// A shift by the width or more is undefined.
    Shl = 207,
    Lshr = 208,
    Ashr = 209,
    And = 210,
    Or = 211,
    Xor = 212,
    Smin = 213,
    Smax = 214,
    Umin = 215,
    Umax = 216,
    SaddSat = 217,
    UaddSat = 218,
    SsubSat = 219,
    UsubSat = 220,
    Fadd = 221,
    Fsub = 222,
    Fmul = 223,
    Fdiv = 224,
    Frem = 225,
    /// A NaN gives way to the other operand.
    Fmin = 226,
    Fmax = 227,
    Copysign = 228,
    Ldexp = 229,
    /// A vector and an index that need not be a constant.
    ExtractElement = 230,
    /// On f32 scalars: 0 times anything is 0.
    FmulLegacy = 250,
    /// Two f32 scalars to a vector of two f16, rounded toward zero.
    PackF16 = 251,
    /// Two f32 scalars to a vector of two i16.
    PackSnorm16 = 252,
    PackUnorm16 = 253,
    /// Two i32 scalars to a vector of two i16, saturated.
    PackI16 = 254,
    PackU16 = 255,

    /// A condition, the value if it is true, and the value if it is false.
    Select = 300,
    Fma = 301,
    /// A multiply and an add, fused if that is faster.
    Fmuladd = 302,
    /// A float, its lower bound and its upper bound. A NaN gives the lower. Between 0 and 1 it is usually free.
    Clamp = 303,
    Fshl = 304,
    Fshr = 305,
    /// A vector, an element and an index that need not be a constant.
    InsertElement = 306,
    /// On scalars: the median.
    Fmed3 = 350,
    /// A scalar, the offset of a bit field in it, and the field's width.
    Ubfe = 351,
    Sbfe = 352,
}

/// How an operation is built.
enum Recipe {
    Binary(BinaryOp),
    Math(Math),
    Gpu(Gpu),
    /// The intrinsic has a last operand that would make one input poison.
    Total(Math),
    Other(fn(&mut Builder, &[Value]) -> Result<Value>),
}

macro_rules! recipes {
    ($($recipe:ident $set:ident { $($op:ident $variant:ident),* })* ; Other { $($other:ident $build:expr,)* }) => {
        fn recipe(op: amdgcn_op) -> Recipe {
            match op {
                $($(amdgcn_op::$op => Recipe::$recipe($set::$variant),)*)*
                $(amdgcn_op::$other => Recipe::Other($build),)*
            }
        }
    };
}

recipes! {
    Binary BinaryOp {
        Add Add, Sub Sub, Mul Mul, Udiv UDiv, Sdiv SDiv, Urem URem, Srem SRem, Shl Shl, Lshr LShr, Ashr AShr,
        And And, Or Or, Xor Xor, Fadd FAdd, Fsub FSub, Fmul FMul, Fdiv FDiv, Frem FRem
    }
    Math Math {
        Ctpop Ctpop, Bitreverse BitReverse, Bswap Bswap, Fabs Fabs, Floor Floor, Ceil Ceil, Trunc Trunc,
        RoundEven RoundEven, Sqrt Sqrt, Canonicalize Canonicalize, Smin SMin, Smax SMax, Umin UMin, Umax UMax,
        SaddSat SAddSat, UaddSat UAddSat, SsubSat SSubSat, UsubSat USubSat, Fmin MinNum, Fmax MaxNum,
        Copysign Copysign, Ldexp Ldexp, Fma Fma, Fmuladd FMulAdd, Fshl Fshl, Fshr Fshr
    }
    Gpu Gpu {
        HwRcp Rcp, HwRsq Rsq, HwSqrt Sqrt, HwExp2 Exp2, HwLog2 Log, HwSin Sin, HwCos Cos, Fract Fract,
        FrexpMant FrexpMant, FmulLegacy FMulLegacy, PackF16 CvtPkRtz, PackSnorm16 CvtPkNormI16,
        PackUnorm16 CvtPkNormU16, PackI16 CvtPkI16, PackU16 CvtPkU16, Fmed3 FMed3, Ubfe UBfe, Sbfe SBfe
    }
    Total Math { Abs Abs, Ctlz Ctlz, Cttz Cttz };
    Other {
        Not |ir, x| from_constant(ir, BinaryOp::Xor, u128::MAX, x[0]),
        Neg |ir, x| from_constant(ir, BinaryOp::Sub, 0, x[0]),
        Fneg |ir, x| ir.fneg(x[0]),
        Freeze |ir, x| ir.freeze(x[0]),
        ExtractElement |ir, x| ir.extract_element(x[0], x[1]),
        InsertElement |ir, x| ir.insert_element(x[0], x[1], x[2]),
        Select |ir, x| ir.select(x[0], x[1], x[2]),
        Clamp |ir, x| ir.clamp(x[0], x[1], x[2]),
    }
}

/// `bits op value`, in every lane.
fn from_constant(ir: &mut Builder, op: BinaryOp, bits: u128, value: Value) -> Result<Value> {
    let ty = ir.type_of(value);
    let element = ir.wide_constant(ty.element(), bits)?;
    let constant = ir.constant_splat(ty.lanes(), element)?;
    ir.binary(op, constant, value)
}

fn operate(ir: &mut Builder, op: amdgcn_op, operands: &[Value]) -> Result<Value> {
    let expected = op as usize / 100;
    if operands.len() != expected {
        return Err(Error::invalid(format!("op is {op:?}, which is for amdgcn_build_op{expected}")));
    }
    match recipe(op) {
        Recipe::Binary(op) => ir.binary(op, operands[0], operands[1]),
        Recipe::Math(op) => ir.intrinsic(op, operands),
        Recipe::Gpu(op) => ir.intrinsic(op, operands),
        Recipe::Total(op) => {
            let no_poison = ir.bool(false);
            ir.intrinsic(op, &[operands[0], no_poison])
        }
        Recipe::Other(build) => build(ir, operands),
    }
}

/// A comparison of integers or pointers.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_icmp {
    Eq = 0,
    Ne = 1,
    Ugt = 2,
    Uge = 3,
    Ult = 4,
    Ule = 5,
    Sgt = 6,
    Sge = 7,
    Slt = 8,
    Sle = 9,
}

convert!(amdgcn_icmp => IntPredicate: Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle);

/// A comparison of floats. With a NaN, an ordered one (`O`) is false and an unordered one (`U`) is true.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_fcmp {
    Oeq = 1,
    Ogt = 2,
    Oge = 3,
    Olt = 4,
    Ole = 5,
    One = 6,
    Ord = 7,
    Uno = 8,
    Ueq = 9,
    Ugt = 10,
    Uge = 11,
    Ult = 12,
    Ule = 13,
    Une = 14,
}

convert!(amdgcn_fcmp => FloatPredicate: Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une);

/// A conversion, with the meaning of LLVM's instruction of that name.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_cast {
    Bitcast = 0,
    Trunc = 1,
    Zext = 2,
    Sext = 3,
    Fptrunc = 4,
    Fpext = 5,
    Fptoui = 6,
    Fptosi = 7,
    Uitofp = 8,
    Sitofp = 9,
    Ptrtoint = 10,
    Inttoptr = 11,
    Addrspacecast = 12,
}

convert!(amdgcn_cast => CastOp: Bitcast, Trunc, Zext = ZExt, Sext = SExt, Fptrunc = FpTrunc, Fpext = FpExt,
    Fptoui = FpToUi, Fptosi = FpToSi, Uitofp = UiToFp, Sitofp = SiToFp, Ptrtoint = PtrToInt, Inttoptr = IntToPtr,
    Addrspacecast = AddrSpaceCast);

/// An operation on one value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_op1(
    builder: Option<&mut amdgcn_builder>,
    op: MaybeUninit<amdgcn_op>,
    x: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let operands = [b.value(x, "x")?];
        operate(&mut b.ir, choice(op, "op")?, &operands)
    })
}

/// An operation on two values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_op2(
    builder: Option<&mut amdgcn_builder>,
    op: MaybeUninit<amdgcn_op>,
    x: amdgcn_value,
    y: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let operands = [b.value(x, "x")?, b.value(y, "y")?];
        operate(&mut b.ir, choice(op, "op")?, &operands)
    })
}

/// An operation on three values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_op3(
    builder: Option<&mut amdgcn_builder>,
    op: MaybeUninit<amdgcn_op>,
    x: amdgcn_value,
    y: amdgcn_value,
    z: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let operands = [b.value(x, "x")?, b.value(y, "y")?, b.value(z, "z")?];
        operate(&mut b.ir, choice(op, "op")?, &operands)
    })
}

/// Compares integers or pointers, for an i1 or a vector of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_icmp(
    builder: Option<&mut amdgcn_builder>,
    predicate: MaybeUninit<amdgcn_icmp>,
    x: amdgcn_value,
    y: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| b.ir.icmp(choice(predicate, "predicate")?.into(), b.value(x, "x")?, b.value(y, "y")?))
}

/// Compares floats, for an i1 or a vector of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_fcmp(
    builder: Option<&mut amdgcn_builder>,
    predicate: MaybeUninit<amdgcn_fcmp>,
    x: amdgcn_value,
    y: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| b.ir.fcmp(choice(predicate, "predicate")?.into(), b.value(x, "x")?, b.value(y, "y")?))
}

/// Converts a value. One that has the type already comes back as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_cast(
    builder: Option<&mut amdgcn_builder>,
    cast: MaybeUninit<amdgcn_cast>,
    value: amdgcn_value,
    r#type: amdgcn_type,
) -> amdgcn_value {
    build(builder, |b| {
        let (cast, value, ty) = (choice(cast, "cast")?, b.value(value, "value")?, b.ty(r#type, "type")?);
        if b.ir.type_of(value) == ty { Ok(value) } else { b.ir.cast(cast.into(), value, ty) }
    })
}

/// Calls any intrinsic by LLVM's name, such as "llvm.amdgcn.udot4", with LLVM's operands.
///
/// The name needs no type suffixes. `result` may be `AMDGCN_VOID` wherever the operands decide the result's type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_intrinsic(
    builder: Option<&mut amdgcn_builder>,
    name: *const c_char,
    result: amdgcn_type,
    operands: *const amdgcn_value,
    count: usize,
) -> amdgcn_value {
    build(builder, |b| {
        let (intrinsic, operands) = (b.intrinsic_named(text(name, "name")?)?, b.values(operands, count, "operands")?);
        match result {
            AMDGCN_VOID => b.ir.intrinsic(intrinsic, &operands),
            _ => b.ir.typed_intrinsic(intrinsic, b.ty(result, "result")?, &operands),
        }
    })
}

impl amdgcn_builder {
    fn intrinsic_named(&mut self, name: &str) -> Result<Intrinsic> {
        if let Some(&known) = self.intrinsics.get(name) {
            return Ok(known);
        }
        let found = Intrinsic::named(name).ok_or_else(|| Error::unsupported(format!("unknown intrinsic {name:?}")))?;
        self.intrinsics.insert(name.into(), found);
        Ok(found)
    }
}

/// Inline assembly, with LLVM's constraints, such as "=v,v,s". Several outputs come back as a struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_asm(
    builder: Option<&mut amdgcn_builder>,
    assembly: *const c_char,
    constraints: *const c_char,
    side_effects: bool,
    result: amdgcn_type,
    operands: *const amdgcn_value,
    count: usize,
) -> amdgcn_value {
    build(builder, |b| {
        let (assembly, constraints) = (text(assembly, "assembly")?, text(constraints, "constraints")?);
        let asm = InlineAsm { text: assembly.into(), constraints: constraints.into(), side_effects };
        b.ir.inline_asm(asm, b.ty(result, "result")?, &b.values(operands, count, "operands")?)
    })
}

/// A copy of `value`, in SGPRs or in VGPRs, that the compiler knows nothing about and does not move or merge.
///
/// With `AMDGCN_NONE`, it only keeps other side effects from moving across this place.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_optimization_barrier(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
    in_sgprs: bool,
) -> amdgcn_value {
    build(builder, |b| {
        let value = b.optional(value, "value")?;
        let constraints = value.map_or("", |_| if in_sgprs { "=s,0" } else { "=v,0" });
        let asm = InlineAsm { text: String::new(), constraints: constraints.into(), side_effects: true };
        b.ir.inline_asm(asm, value.map_or(Type::VOID, |value| b.ir.type_of(value)), value.as_slice())
    })
}
