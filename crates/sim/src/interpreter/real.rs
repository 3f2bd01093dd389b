//! Float formats, and intervals of real numbers.

use super::scalar::Scalar;
use crate::low_bits;
use amdgcn::ir::{Type, TypeKind};
use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    BFloat,
    Single,
    Double,
}

/// What is known of a float, whatever its format.
#[derive(Clone, Copy, Debug)]
pub enum Real {
    /// In the order that puts -0 before +0.
    Between(f64, f64),
    /// A quiet NaN, with any sign and payload.
    NaN,
    Unknown,
}

impl Real {
    #[inline]
    pub fn point(x: f64) -> Self {
        if x.is_nan() { Self::NaN } else { Self::Between(x, x) }
    }

    #[inline]
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Between(a, b), Self::Between(c, d)) => Self::Between(lesser(a, c), greater(b, d)),
            (Self::NaN, Self::NaN) => Self::NaN,
            _ => Self::Unknown,
        }
    }

    /// Moves each end by its own function.
    #[inline]
    pub fn map_ends(self, low: impl FnOnce(f64) -> f64, high: impl FnOnce(f64) -> f64) -> Self {
        match self {
            Self::Between(a, b) => Self::Between(low(a), high(b)),
            other => other,
        }
    }

    #[inline]
    pub fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        self.map_ends(&rising, &rising)
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Between(low, high) => Self::Between(-high, -low),
            other => other,
        }
    }

    pub fn magnitude(self) -> Self {
        match self {
            Self::Between(..) if self.has_both_signs() => self.or(self.negated()).map_ends(|_| 0.0, |high| high),
            Self::Between(low, _) if low.is_sign_negative() => self.negated(),
            other => other,
        }
    }

    pub fn has_both_signs(self) -> bool {
        matches!(self, Self::Between(low, high) if low.is_sign_negative() && high.is_sign_positive())
    }

    pub fn with_either_zero(self) -> Self {
        self.map_ends(|low| if low == 0.0 { -0.0 } else { low }, |high| if high == 0.0 { 0.0 } else { high })
    }

    #[inline]
    pub fn any_end(self, test: impl Fn(f64) -> bool) -> bool {
        matches!(self, Self::Between(low, high) if test(low) || test(high))
    }

    /// The values of a function that, with the other operands fixed, only rises or only falls in each.
    pub fn corners<const N: usize>(operands: [Self; N], function: impl Fn([f64; N]) -> f64) -> Self {
        let (mut ends, mut wide) = ([[f64::NAN; 2]; N], 0);
        for (index, operand) in operands.into_iter().enumerate() {
            match operand {
                Self::Between(low, high) => {
                    ends[index] = [low, high];
                    wide |= usize::from(low.to_bits() != high.to_bits()) << index;
                }
                Self::NaN => {}
                Self::Unknown => return Self::Unknown,
            }
        }
        // An infinity could meet a zero that lies inside an interval, and give a NaN that no corner shows.
        if N > 1 && wide != 0 && ends.as_flattened().iter().any(|end| end.is_infinite()) {
            return Self::Unknown;
        }
        let at = |corner: usize| Self::point(function(std::array::from_fn(|index| ends[index][corner >> index & 1])));
        (1..1 << N).filter(|corner| corner & !wide == 0).fold(at(0), |hull, corner| hull.or(at(corner)))
    }
}

#[inline]
pub fn lesser(a: f64, b: f64) -> f64 {
    std::cmp::min_by(a, b, f64::total_cmp)
}

#[inline]
pub fn greater(a: f64, b: f64) -> f64 {
    std::cmp::max_by(a, b, f64::total_cmp)
}

/// Two to a power in the range of normal doubles.
#[inline]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Format {
    /// Of a float type or its elements; `Single` for anything else.
    pub fn of(ty: Type) -> Self {
        match ty.kind() {
            TypeKind::Half => Self::Half,
            TypeKind::BFloat => Self::BFloat,
            TypeKind::Double => Self::Double,
            _ => Self::Single,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    /// The stored bits of the significand.
    #[inline]
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    #[inline]
    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    #[inline]
    pub const fn infinity(self) -> u64 {
        low_bits(self.bits() - 1) & !low_bits(self.fraction_bits())
    }

    /// The least encoding of a quiet NaN.
    #[inline]
    pub const fn quiet(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    #[inline]
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.bits() - self.fraction_bits() - 2))
    }

    #[inline]
    pub fn least_normal(self) -> f64 {
        power_of_two(self.least_exponent())
    }

    #[inline]
    pub fn is_denormal(self, x: f64) -> bool {
        x != 0.0 && x.abs() < self.least_normal()
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f64(),
            Self::BFloat => bf16::from_bits(bits as u16).to_f64(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Rounds to the nearest value, and a tie to the even one.
    #[inline]
    pub fn encode(self, x: f64) -> u64 {
        // The `half` crate may round twice, so it gets a number that needs no rounding.
        let rounded = || {
            let exponent = ((x.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(self.least_exponent(), 200);
            let unit = power_of_two(exponent - self.fraction_bits() as i32);
            ((x / unit).round_ties_even() * unit) as f32
        };
        match self {
            Self::Half => f16::from_f32(rounded()).to_bits().into(),
            Self::BFloat => bf16::from_f32(rounded()).to_bits().into(),
            Self::Single => (x as f32).to_bits().into(),
            Self::Double => x.to_bits(),
        }
    }

    #[inline]
    pub fn round(self, x: f64) -> f64 {
        self.decode(self.encode(x))
    }

    /// An encoding's place among all of them in rising order; +0 has place 0.
    pub fn rank(self, bits: u64) -> i64 {
        let magnitude = (bits & !self.sign()) as i64;
        if bits & self.sign() == 0 { magnitude } else { !magnitude }
    }

    /// The value that lies `steps` values above `x`, but has its sign.
    pub fn step(self, x: f64, steps: i64) -> f64 {
        let away = if x.is_sign_negative() { -steps } else { steps };
        self.decode(self.encode(x.abs()).saturating_add_signed(away).min(self.infinity())).copysign(x)
    }

    pub fn round_down(self, x: f64) -> f64 {
        let nearest = self.round(x);
        if nearest > x { self.step(nearest, -1) } else { nearest }
    }

    /// A signalling NaN counts as unknown: LLVM may or may not treat it as a quiet one.
    #[inline]
    pub fn real(self, scalar: Scalar) -> Real {
        if let Scalar::Between { low, high, format } = scalar
            && format == self
        {
            return Real::Between(self.decode(low), self.decode(high));
        }
        let (value, unknown) = scalar.field(0, self.bits()).bits();
        let (least, most) = (value & !self.sign(), (value | unknown) & !self.sign());
        if most > self.infinity() {
            return if least >= self.quiet() { Real::NaN } else { Real::Unknown };
        }
        let positive = Real::Between(self.decode(least), self.decode(most));
        match (unknown & self.sign(), value & self.sign()) {
            (0, 0) => positive,
            (0, _) => positive.negated(),
            _ => positive.or(positive.negated()),
        }
    }

    #[inline]
    pub fn scalar(self, real: Real) -> Scalar {
        match real {
            Real::Between(low, high) => match (self.encode(low), self.encode(high)) {
                (low, high) if low == high => Scalar::exact(low),
                (low, high) => Scalar::Between { low, high, format: self },
            },
            Real::NaN => Scalar::partial(self.quiet(), low_bits(self.bits()) & !self.quiet()),
            Real::Unknown => Scalar::Poison,
        }
    }
}
