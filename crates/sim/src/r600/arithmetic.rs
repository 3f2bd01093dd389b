//! What each ALU operation computes, for one lane.

use std::cmp::Ordering;
use std::f32::consts::{PI, TAU};

use amdgcn::r600::isa::AluOp::{self, *};
use amdgcn::target::Family;

use crate::Word;
use crate::definedness::{Dependence, Wide, fillings};
use crate::math::{self, Float, Mode, Rounding, f16};

/// One lane's sources, with the state that bears on the result.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub a: u32,
    pub b: u32,
    pub c: u32,
    pub mode: Mode,
    pub family: Family,
}

/// `None` where the hardware's result is not known.
type Function = fn(Inputs) -> Option<u32>;

#[derive(Clone, Copy)]
pub enum Kind {
    Value(Function, Dependence),
    Predicate(Test),
    Kill(Test),
    /// Loads the address register.
    Address(Function),
    /// Takes the sources of several slots, or the lane's number.
    Joint,
    Lds,
    Barrier,
    Nothing,
    NotEmulated,
}

/// A comparison of the first two sources.
#[derive(Clone, Copy)]
pub struct Test(pub Function, pub Dependence);

impl Inputs {
    fn x(self) -> f32 {
        f32::from_bits(self.a)
    }

    fn y(self) -> f32 {
        f32::from_bits(self.b)
    }

    fn z(self) -> f32 {
        f32::from_bits(self.c)
    }

    fn floats(self) -> Option<Ordering> {
        self.x().flushed().partial_cmp(&self.y().flushed())
    }

    fn signed(self) -> Ordering {
        self.a.cast_signed().cmp(&self.b.cast_signed())
    }

    fn choose(self, first: bool) -> u32 {
        if first { self.b } else { self.c }
    }

    /// From Evergreen on `FLT_TO_INT` rounds to nearest, so compilers truncate first. Out of range it keeps the low
    /// bits, since nothing says that it saturates.
    fn to_integer(self) -> u32 {
        let rounding = if self.family >= Family::Evergreen { Rounding::NearestEven } else { Rounding::TowardZero };
        self.mode.whole(self.x(), rounding) as i64 as u32
    }

    fn turns(self) -> Option<f32> {
        match self.family {
            Family::R600 => (self.x().abs() <= PI).then(|| self.x() / TAU),
            _ => (self.x().abs() <= 256.0 || !self.x().is_finite()).then(|| self.x()),
        }
    }
}

/// Computes a word, with the bits of it that stem from undefined ones.
#[inline]
pub fn evaluate(function: Function, dependence: Dependence, sources: [Word; 3], mode: Mode, family: Family) -> Word {
    let apply = |[a, b, c]: [u32; 3]| function(Inputs { a, b, c, mode, family });
    let Some(bits) = apply(sources.map(|source| source.bits)) else { return Word::UNDEFINED };
    let tainted = (0..3).map(|index| u32::from(!sources[index].is_defined()) << index).sum();
    if tainted == 0 {
        return Word::new(bits);
    }
    let operands = sources.map(Wide::from);
    let filled = |ones: u32| apply([0, 1, 2].map(|index| operands[index].filled(ones >> index & 1 != 0) as u32));
    let differing = fillings(tainted).fold(0, |differing, ones| differing | filled(ones).map_or(!0, |got| got ^ bits));
    Word { bits, undefined: dependence.of_value(&operands, differing.into()) as u32 }
}

/// Gives operations their kinds. `$result` turns the value of each formula into a word.
macro_rules! formulas {
    ($op:ident, $i:ident, $result:expr; $($($name:ident)|+ => $dependence:expr, $formula:expr;)*) => {
        Some(match $op {
            $($($name)|+ => Kind::Value(|$i| $result($formula), $dependence),)*
            _ => return None,
        })
    };
}

const WHOLE: Dependence = Dependence::Whole;
const BITWISE: Dependence = Dependence::BITWISE;
const SHIFT: Dependence = Dependence::Steered([0, 31, 0]);
const FIELD: Dependence = Dependence::Steered([0, 31, 31]);
const SELECT: Dependence = Dependence::Steered([u32::MAX, 0, 0]);
const PRODUCT: Dependence = Dependence::Product([0; 3]);

fn float(op: AluOp) -> Option<Kind> {
    formulas! { op, i, |value: f32| Some(value.to_bits());
        ADD => WHOLE, i.mode.add(i.x(), i.y());
        MUL => WHOLE, i.mode.mul_legacy(i.x(), i.y());
        MUL_IEEE => WHOLE, i.mode.mul(i.x(), i.y());
        MULADD => WHOLE, i.mode.add(i.mode.mul_legacy(i.x(), i.y()), i.z());
        MULADD_M2 => WHOLE, i.mode.mul(i.mode.add(i.mode.mul_legacy(i.x(), i.y()), i.z()), 2.0);
        MULADD_M4 => WHOLE, i.mode.mul(i.mode.add(i.mode.mul_legacy(i.x(), i.y()), i.z()), 4.0);
        MULADD_D2 => WHOLE, i.mode.mul(i.mode.add(i.mode.mul_legacy(i.x(), i.y()), i.z()), 0.5);
        MULADD_IEEE => WHOLE, i.mode.mad(i.x(), i.y(), i.z());
        FMA => WHOLE, i.mode.fma(i.x(), i.y(), i.z());
        MAX => WHOLE, if i.floats().is_some_and(Ordering::is_ge) { i.x() } else { i.y() }.flushed();
        MIN => WHOLE, if i.floats().is_some_and(Ordering::is_lt) { i.x() } else { i.y() }.flushed();
        MAX_DX10 => WHOLE, i.mode.max(i.x(), i.y());
        MIN_DX10 => WHOLE, i.mode.min(i.x(), i.y());
        SETE => WHOLE, f32::from(i.floats().is_some_and(Ordering::is_eq));
        SETGT => WHOLE, f32::from(i.floats().is_some_and(Ordering::is_gt));
        SETGE => WHOLE, f32::from(i.floats().is_some_and(Ordering::is_ge));
        SETNE => WHOLE, f32::from(i.floats().is_none_or(Ordering::is_ne));
        FRACT => WHOLE, i.mode.fract(i.x());
        TRUNC => WHOLE, i.mode.whole(i.x(), Rounding::TowardZero);
        CEIL => WHOLE, i.mode.whole(i.x(), Rounding::Up);
        RNDNE => WHOLE, i.mode.whole(i.x(), Rounding::NearestEven);
        FLOOR => WHOLE, i.mode.whole(i.x(), Rounding::Down);
        EXP_IEEE => WHOLE, i.mode.exp2(i.x());
        LOG_IEEE => WHOLE, i.mode.log2(i.x());
        LOG_CLAMPED => WHOLE, i.mode.log2(i.x()).clamp(f32::MIN, f32::INFINITY);
        RECIP_IEEE => WHOLE, i.mode.rcp(i.x());
        RECIP_CLAMPED => WHOLE, i.mode.rcp(i.x()).clamp(f32::MIN, f32::MAX);
        RECIP_FF => WHOLE, finite_or_zero(i.mode.rcp(i.x()));
        RECIPSQRT_IEEE => WHOLE, i.mode.rsq(i.x());
        RECIPSQRT_CLAMPED => WHOLE, i.mode.rsq(i.x()).clamp(f32::MIN, f32::MAX);
        RECIPSQRT_FF => WHOLE, finite_or_zero(i.mode.rsq(i.x()));
        SQRT_IEEE => WHOLE, i.mode.sqrt(i.x());
        INT_TO_FLT => WHOLE, i.mode.integer(i.a.cast_signed().into());
        UINT_TO_FLT => WHOLE, i.mode.integer(i.a.into());
        FLT16_TO_FLT32 => Dependence::Steered([0xffff, 0, 0]), i.mode.convert(f16::from_bits(i.a as u16));
        UBYTE0_FLT => Dependence::Steered([0xff, 0, 0]), f32::from(i.a.to_le_bytes()[0]);
        UBYTE1_FLT => Dependence::Steered([0xff << 8, 0, 0]), f32::from(i.a.to_le_bytes()[1]);
        UBYTE2_FLT => Dependence::Steered([0xff << 16, 0, 0]), f32::from(i.a.to_le_bytes()[2]);
        UBYTE3_FLT => Dependence::Steered([0xff << 24, 0, 0]), f32::from(i.a.to_le_bytes()[3]);
    }
}

fn finite_or_zero(value: f32) -> f32 {
    if value.is_infinite() { 0f32.copysign(value) } else { value }
}

/// The operations whose result is not known for all sources.
fn partial(op: AluOp) -> Option<Kind> {
    formulas! { op, i, std::convert::identity;
        SIN => WHOLE, i.turns().map(|turns| i.mode.sin(turns).to_bits());
        COS => WHOLE, i.turns().map(|turns| i.mode.cos(turns).to_bits());
    }
}

fn integer(op: AluOp) -> Option<Kind> {
    formulas! { op, i, Some;
        MOV => BITWISE, i.a;
        AND_INT => BITWISE, i.a & i.b;
        OR_INT => BITWISE, i.a | i.b;
        XOR_INT => BITWISE, i.a ^ i.b;
        NOT_INT => BITWISE, !i.a;
        BFI_INT => BITWISE, i.a & i.b | !i.a & i.c;
        BFREV_INT => BITWISE, i.a.reverse_bits();
        ASHR_INT => SHIFT, i.a.cast_signed().wrapping_shr(i.b).cast_unsigned();
        LSHR_INT => SHIFT, i.a.wrapping_shr(i.b);
        LSHL_INT => SHIFT, i.a.wrapping_shl(i.b);
        BFE_UINT => FIELD, math::bfe_u32(i.a, i.b, i.c);
        BFE_INT => FIELD, math::bfe_i32(i.a.cast_signed(), i.b, i.c).cast_unsigned();
        BFM_INT => Dependence::Steered([31, 31, 0]), (1u32.wrapping_shl(i.a) - 1).wrapping_shl(i.b);
        BIT_ALIGN_INT => Dependence::Steered([0, 0, 31]), ((u64::from(i.a) << 32 | u64::from(i.b)) >> (i.c & 31)) as u32;
        BYTE_ALIGN_INT => Dependence::Steered([0, 0, 3]), math::align_byte(i.a, i.b, i.c);
        ADD_INT => Dependence::Sum, i.a.wrapping_add(i.b);
        SUB_INT => Dependence::Sum, i.a.wrapping_sub(i.b);
        ADDC_UINT => Dependence::Monotonic, i.a.overflowing_add(i.b).1.into();
        SUBB_UINT => Dependence::Monotonic, (i.a < i.b).into();
        MAX_INT => WHOLE, if i.signed().is_gt() { i.a } else { i.b };
        MIN_INT => WHOLE, if i.signed().is_lt() { i.a } else { i.b };
        MAX_UINT => WHOLE, i.a.max(i.b);
        MIN_UINT => WHOLE, i.a.min(i.b);
        MULLO_INT | MULLO_UINT => PRODUCT, i.a.wrapping_mul(i.b);
        MULHI_INT => WHOLE, ((i64::from(i.a.cast_signed()) * i64::from(i.b.cast_signed())) >> 32) as u32;
        MULHI_UINT => WHOLE, ((u64::from(i.a) * u64::from(i.b)) >> 32) as u32;
        MUL_UINT24 => PRODUCT, math::mul_u24(i.a, i.b) as u32;
        MUL_INT24 => PRODUCT, math::mul_i24(i.a, i.b) as u32;
        MULHI_UINT24 => WHOLE, (math::mul_u24(i.a, i.b) >> 32) as u32;
        MULHI_INT24 => WHOLE, (math::mul_i24(i.a, i.b) >> 32) as u32;
        MULADD_UINT24 => PRODUCT, (math::mul_u24(i.a, i.b) as u32).wrapping_add(i.c);
        MULADD_INT24 => PRODUCT, (math::mul_i24(i.a, i.b) as u32).wrapping_add(i.c);
        RECIP_UINT => WHOLE, u32::MAX / i.a.max(1);
        BCNT_INT => WHOLE, i.a.count_ones();
        FFBH_UINT => Dependence::Monotonic, if i.a == 0 { u32::MAX } else { i.a.leading_zeros() };
        FFBL_INT => Dependence::Monotonic, if i.a == 0 { u32::MAX } else { i.a.trailing_zeros() };
        FFBH_INT => WHOLE, math::leading_sign_bits(i.a.cast_signed());
        LERP_UINT => WHOLE, math::lerp(i.a, i.b, i.c);
        SAD_ACCUM_UINT => WHOLE, math::sad_u8(i.a, i.b).wrapping_add(i.c);
        CNDE => SELECT, i.choose(i.x().flushed() == 0.0);
        CNDGT => SELECT, i.choose(i.x().flushed() > 0.0);
        CNDGE => SELECT, i.choose(i.x().flushed() >= 0.0);
        CNDE_INT => BITWISE, i.choose(i.a == 0);
        CNDGT_INT => SELECT, i.choose(i.a.cast_signed() > 0);
        CNDGE_INT => BITWISE, i.choose(i.a.cast_signed() >= 0);
        FLT_TO_INT => WHOLE, i.to_integer();
        // LLVM's division on Cayman needs `FLT_TO_UINT` to truncate.
        FLT_TO_UINT | FLT_TO_INT_TRUNC => WHOLE, i.x() as i64 as u32;
        FLT_TO_INT_FLOOR => WHOLE, i.mode.whole(i.x(), Rounding::Down) as i64 as u32;
        FLT32_TO_FLT16 => WHOLE, i.mode.convert::<f32, f16>(i.x()).to_bits().into();
    }
}

/// Each comparison has an operation that gives a mask, one that sets the predicate, and one that kills pixels.
fn comparison(op: AluOp) -> Option<Kind> {
    macro_rules! comparisons {
        ($i:ident; $($set:ident $predicate:ident $kill:ident => $dependence:expr, $holds:expr;)*) => {
            match op {
                $($set | $predicate | $kill => {
                    let test = Test(|$i| Some(u32::from($holds).wrapping_neg()), $dependence);
                    Some(match op {
                        $set => Kind::Value(test.0, test.1),
                        $predicate => Kind::Predicate(test),
                        _ => Kind::Kill(test),
                    })
                })*
                _ => None,
            }
        };
    }
    comparisons! { i;
        SETE_DX10 PRED_SETE KILLE => WHOLE, i.floats().is_some_and(Ordering::is_eq);
        SETGT_DX10 PRED_SETGT KILLGT => WHOLE, i.floats().is_some_and(Ordering::is_gt);
        SETGE_DX10 PRED_SETGE KILLGE => WHOLE, i.floats().is_some_and(Ordering::is_ge);
        SETNE_DX10 PRED_SETNE KILLNE => WHOLE, i.floats().is_none_or(Ordering::is_ne);
        SETE_INT PRED_SETE_INT KILLE_INT => Dependence::Equality, i.a == i.b;
        SETNE_INT PRED_SETNE_INT KILLNE_INT => Dependence::Equality, i.a != i.b;
        SETGT_INT PRED_SETGT_INT KILLGT_INT => WHOLE, i.signed().is_gt();
        SETGE_INT PRED_SETGE_INT KILLGE_INT => WHOLE, i.signed().is_ge();
        SETGT_UINT PRED_SETGT_UINT KILLGT_UINT => Dependence::Monotonic, i.a > i.b;
        SETGE_UINT PRED_SETGE_UINT KILLGE_UINT => Dependence::Monotonic, i.a >= i.b;
    }
}

pub fn kind(op: AluOp) -> Kind {
    let computed = || integer(op).or_else(|| float(op)).or_else(|| comparison(op)).or_else(|| partial(op));
    match op {
        NOP => Kind::Nothing,
        LDS => Kind::Lds,
        GROUP_BARRIER => Kind::Barrier,
        MOVA_INT | MOVA_GPR_INT => Kind::Address(|i| Some(i.a)),
        MOVA_FLOOR => Kind::Address(|i| Some((i.x().floor() as i32).cast_unsigned())),
        DOT4 | DOT4_IEEE | MAX4 | CUBE | MBCNT_32HI_INT | MBCNT_32LO_ACCUM_PREV_INT => Kind::Joint,
        INTERP_XY | INTERP_ZW | INTERP_X | INTERP_Z | INTERP_LOAD_P0 | INTERP_LOAD_P10 | INTERP_LOAD_P20 => Kind::Joint,
        _ => computed().unwrap_or(Kind::NotEmulated),
    }
}
