//! The three float formats, and exact arithmetic with one rounding in any direction.

use half::f16;

use super::Rounding;

pub trait Float: Copy + PartialOrd + std::fmt::Debug {
    const BITS: u32;
    const FRACTION_BITS: u32;
    const BIAS: i32 = (1 << (Self::BITS - Self::FRACTION_BITS - 2)) - 1;
    const SIGN: u64 = 1 << (Self::BITS - 1);
    /// The bits of infinity, and so the mask of the exponent.
    const INFINITE: u64 = Self::SIGN - (1 << Self::FRACTION_BITS);
    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);

    /// Ignores the bits past [`Self::BITS`].
    fn from_raw(bits: u64) -> Self;
    fn raw(self) -> u64;
    /// Exact.
    fn widen(self) -> f64;
    /// Rounds to nearest even, as do the three below.
    fn nearest(value: f64) -> Self;
    fn sum(self, other: Self) -> Self;
    fn product(self, other: Self) -> Self;
    fn fused(self, factor: Self, addend: Self) -> Self;

    #[inline]
    fn is_negative(self) -> bool {
        self.raw() & Self::SIGN != 0
    }

    #[inline]
    fn negated(self) -> Self {
        Self::from_raw(self.raw() ^ Self::SIGN)
    }

    #[inline]
    fn magnitude(self) -> Self {
        Self::from_raw(self.raw() & !Self::SIGN)
    }

    #[inline]
    fn is_a_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.magnitude().raw() == 0
    }

    #[inline]
    fn is_signalling(self) -> bool {
        self.is_a_nan() && self.raw() & Self::QUIET == 0
    }

    /// A NaN made quiet, and any other value as it is.
    #[inline]
    fn quieted(self) -> Self {
        if self.is_a_nan() { Self::from_raw(self.raw() | Self::QUIET) } else { self }
    }

    /// The exponent as it is stored.
    #[inline]
    fn exponent_field(self) -> i32 {
        ((self.raw() & Self::INFINITE) >> Self::FRACTION_BITS) as i32
    }

    /// A denormal becomes a zero of its sign.
    #[inline]
    fn flushed(self) -> Self {
        if self.raw() & Self::INFINITE == 0 { Self::from_raw(self.raw() & Self::SIGN) } else { self }
    }

    /// What an invalid operation gives.
    fn default_nan() -> Self {
        Self::from_raw(Self::SIGN | Self::INFINITE | Self::QUIET)
    }

    /// The value with these bits and this sign.
    #[inline]
    fn signed(negative: bool, magnitude: u64) -> Self {
        Self::from_raw(if negative { Self::SIGN | magnitude } else { magnitude })
    }
}

macro_rules! native {
    ($float:ty, $raw:ty, $fused:expr) => {
        impl Float for $float {
            const BITS: u32 = <$raw>::BITS;
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;

            #[inline]
            fn from_raw(bits: u64) -> Self {
                Self::from_bits(bits as $raw)
            }

            #[inline]
            fn raw(self) -> u64 {
                self.to_bits().into()
            }

            #[inline]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline]
            fn sum(self, other: Self) -> Self {
                self + other
            }

            #[inline]
            fn product(self, other: Self) -> Self {
                self * other
            }

            #[inline]
            fn fused(self, factor: Self, addend: Self) -> Self {
                $fused(self, factor, addend)
            }
        }
    };
}

native!(f32, u32, |a: f32, b: f32, c: f32| fused_to_odd(a.into(), b.into(), c.into()) as f32);
native!(f64, u64, f64::mul_add);

impl Float for f16 {
    const BITS: u32 = 16;
    const FRACTION_BITS: u32 = 10;

    #[inline]
    fn from_raw(bits: u64) -> Self {
        Self::from_bits(bits as u16)
    }

    #[inline]
    fn raw(self) -> u64 {
        self.to_bits().into()
    }

    #[inline]
    fn widen(self) -> f64 {
        self.to_f64_const()
    }

    // `f16::from_f64` rounds twice.
    fn nearest(value: f64) -> Self {
        convert(value, 0, Rounding::NearestEven)
    }

    fn sum(self, other: Self) -> Self {
        Self::nearest(self.widen() + other.widen())
    }

    fn product(self, other: Self) -> Self {
        Self::nearest(self.widen() * other.widen())
    }

    fn fused(self, factor: Self, addend: Self) -> Self {
        Self::nearest(fused_to_odd(self.widen(), factor.widen(), addend.widen()))
    }
}

/// `a * b + c` for operands whose product is exact, rounded to odd so that a second rounding does no harm (Boldo and
/// Melquiond). Unlike `mul_add`, this vectorises on hosts without a fused instruction.
#[inline]
pub fn fused_to_odd(a: f64, b: f64, c: f64) -> f64 {
    let product = a * b;
    let sum = product + c;
    let part = sum - product;
    let error = (product - (sum - part)) + (c - part);
    let inexact = u64::from(error.abs() > 0.0);
    let overshot = (error.to_bits() ^ sum.to_bits()) >> 63 & inexact;
    f64::from_bits(sum.to_bits().wrapping_sub(overshot) | inexact)
}

/// A finite number: `significand` times two to the power of `exponent`.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Exact {
    fn of<F: Float>(value: F) -> Self {
        let field = value.exponent_field();
        let fraction = value.raw() & ((1 << F::FRACTION_BITS) - 1);
        Self {
            negative: value.is_negative(),
            significand: (fraction | u64::from(field != 0) << F::FRACTION_BITS).into(),
            exponent: field.max(1) - F::BIAS - F::FRACTION_BITS as i32,
        }
    }

    /// The exponent of the lowest power of two above the magnitude.
    fn top(self) -> i32 {
        self.exponent + (u128::BITS - self.significand.leading_zeros()) as i32
    }

    /// The significand in units of two to the power of `exponent`. Lost bits leave a one in the last place.
    fn in_units(self, exponent: i32) -> u128 {
        match u32::try_from(exponent - self.exponent) {
            Ok(u128::BITS..) => (self.significand != 0).into(),
            Ok(lost) => self.significand >> lost | u128::from(self.significand.trailing_zeros() < lost),
            Err(_) => self.significand << (self.exponent - exponent),
        }
    }

    fn plus(self, other: Self, rounding: Rounding) -> Self {
        let sum = match (self.significand, other.significand) {
            (0, _) => other,
            (_, 0) => self,
            _ => {
                let exponent = self.top().max(other.top()) - 125;
                let units = |term: Self| term.in_units(exponent) as i128 * if term.negative { -1 } else { 1 };
                let sum = units(self) + units(other);
                Self { negative: sum < 0, significand: sum.unsigned_abs(), exponent }
            }
        };
        let cancels = sum.significand == 0 && self.negative != other.negative;
        Self { negative: if cancels { rounding == Rounding::Down } else { sum.negative }, ..sum }
    }

    pub fn round<F: Float>(self, rounding: Rounding) -> F {
        if self.significand == 0 {
            return F::signed(self.negative, 0);
        }
        let away = rounding == if self.negative { Rounding::Down } else { Rounding::Up };
        let exponent = (self.top() - 1).max(1 - F::BIAS);
        if exponent > F::BIAS {
            return F::signed(self.negative, F::INFINITE - u64::from(!away && rounding != Rounding::NearestEven));
        }
        let quarters = self.in_units(exponent - F::FRACTION_BITS as i32 - 2) as u64;
        let increment = match rounding {
            Rounding::NearestEven => 1 + (quarters >> 2 & 1),
            _ => 3 * u64::from(away),
        };
        // The leading one, and a carry out of the fraction, add themselves to the exponent field.
        let field = (exponent + F::BIAS - 1) as u64;
        F::signed(self.negative, (field << F::FRACTION_BITS) + ((quarters + increment) >> 2))
    }
}

/// `value` times two to the power of `scale`, in another format.
pub(super) fn convert<F: Float, To: Float>(value: F, scale: i32, rounding: Rounding) -> To {
    if value.is_a_nan() {
        let payload = value.raw() << (u64::BITS - F::FRACTION_BITS) >> (u64::BITS - To::FRACTION_BITS);
        return To::signed(value.is_negative(), To::INFINITE | To::QUIET | payload);
    }
    if value.magnitude().raw() == F::INFINITE {
        return To::signed(value.is_negative(), To::INFINITE);
    }
    let exact = Exact::of(value);
    Exact { exponent: exact.exponent + scale.clamp(-4096, 4096), ..exact }.round(rounding)
}

/// `a * b + c`, times two to the power of `scale`.
pub(super) fn scaled_fma<F: Float>(a: F, b: F, c: F, scale: i32, rounding: Rounding) -> F {
    if [a, b, c].iter().any(|operand| operand.raw() & F::INFINITE == F::INFINITE) {
        return a.fused(b, c);
    }
    let (a, b) = (Exact::of(a), Exact::of(b));
    let product = Exact {
        negative: a.negative != b.negative,
        significand: a.significand * b.significand,
        exponent: a.exponent + b.exponent,
    };
    let sum = product.plus(Exact::of(c), rounding);
    Exact { exponent: sum.exponent + scale, ..sum }.round(rounding)
}

/// The one bit that stands for the class of `value` in the mask of `v_cmp_class` and `llvm.is.fpclass`.
pub fn class<F: Float>(value: F) -> u32 {
    let distance = match value.magnitude().raw() {
        _ if value.is_a_nan() => return if value.is_signalling() { 1 } else { 2 },
        0 => 0,
        magnitude if magnitude == F::INFINITE => 3,
        _ => 1 + u32::from(value.exponent_field() != 0),
    };
    1 << if value.is_negative() { 5 - distance } else { 6 + distance }
}

/// The exponent that goes with [`frexp_mant`]; 0 for zero, infinity and NaN.
pub fn frexp_exp<F: Float>(value: F) -> i32 {
    if value.is_zero() || !value.widen().is_finite() { 0 } else { Exact::of(value).top() }
}

/// The significand, with a magnitude in [0.5, 1). Zero, infinity and NaN stay.
pub fn frexp_mant<F: Float>(value: F) -> F {
    convert(value, -frexp_exp(value), Rounding::NearestEven)
}
