//! Float arithmetic on intervals that hold every result which the IR allows.

use super::integer::Int;
use super::real::{Format, Real, greater, lesser, power_of_two};
use super::scalar::Scalar;
use crate::math::{Mode, frexp_exp, frexp_mant};
use amdgcn::ir::{Flags, FloatMode, FloatPredicate, Rounding, Type};

/// The rules for one operation on one format.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic {
    pub format: Format,
    pub flags: Flags,
    pub mode: FloatMode,
    flush: bool,
    /// The mode rounds in a direction. LLVM has no words for that, so both neighbours are allowed.
    directed: bool,
}

impl Arithmetic {
    pub fn new(ty: Type, flags: Flags, mode: FloatMode) -> Self {
        let format = Format::of(ty);
        let (flush, rounding) = match format {
            Format::Single | Format::BFloat => (mode.flush_f32, mode.round_f32),
            Format::Half | Format::Double => (mode.flush_f16_f64, mode.round_f16_f64),
        };
        Self { format, flags, mode, flush, directed: rounding != Rounding::NearestEven }
    }

    pub fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// Applies the flags that make some operands and results poison, and some signs arbitrary.
    #[inline]
    fn flagged(self, real: Real) -> Real {
        match real {
            Real::NaN if self.flags.contains(Flags::NNAN) => Real::Unknown,
            _ if self.flags.contains(Flags::NINF) && real.any_end(f64::is_infinite) => Real::Unknown,
            _ if self.flags.contains(Flags::NSZ) => real.with_either_zero(),
            _ => real,
        }
    }

    #[inline]
    fn flushed(self, real: Real) -> Real {
        real.map(|x| if self.flush && self.format.is_denormal(x) { 0f64.copysign(x) } else { x })
    }

    #[inline]
    pub fn operand(self, scalar: Scalar) -> Real {
        self.flagged(self.flushed(self.format.real(scalar)))
    }

    fn rounded(self, real: Real) -> Real {
        self.flushed(if self.directed { self.widened(real, 1) } else { real.map(|x| self.format.round(x)) })
    }

    pub fn result(self, real: Real) -> Scalar {
        self.format.scalar(self.flagged(self.rounded(real)))
    }

    /// Allows an error of `ulps`, except in a zero or an infinity that is exact.
    pub fn widened(self, real: Real, ulps: i64) -> Real {
        let moved = |x: f64, steps| if x == 0.0 || x.is_infinite() { x } else { self.format.step(x, steps) };
        real.map_ends(|low| moved(low, -ulps), |high| moved(high, ulps))
    }

    /// The result of an operation that only moves bits, which keeps even a NaN as it is.
    #[inline]
    pub fn passed_on(self, scalar: Scalar) -> Scalar {
        if !self.flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            return scalar;
        }
        match self.flagged(self.format.real(scalar)) {
            Real::NaN => scalar,
            real => self.format.scalar(real),
        }
    }

    /// The usual case, in which no flag, mode or interval has a say.
    #[inline(always)]
    fn plain<const N: usize>(self, operands: [Scalar; N], function: impl Fn([f64; N]) -> f64) -> Option<Scalar> {
        let mut values = [0.0; N];
        for index in 0..N {
            let x = f32::from_bits(operands[index].known32()?);
            if !x.is_normal() && x.to_bits() != 0 {
                return None;
            }
            values[index] = x.into();
        }
        let result = function(values);
        let is_plain = (result as f32).is_normal() || result == 0.0 && !self.flags.contains(Flags::NSZ);
        (self.format == Format::Single && !self.directed && is_plain)
            .then_some(Scalar::exact((result as f32).to_bits().into()))
    }

    /// A correctly rounded function that is monotonic in each operand.
    #[inline(always)]
    pub fn monotonic<const N: usize>(self, operands: [Scalar; N], function: impl Fn([f64; N]) -> f64) -> Scalar {
        match self.plain(operands, &function) {
            Some(result) => result,
            None => self.monotonic_in_full(operands, &function),
        }
    }

    fn monotonic_in_full<const N: usize>(self, operands: [Scalar; N], function: &dyn Fn([f64; N]) -> f64) -> Scalar {
        let mut result = self.rounded(Real::corners(operands.map(|operand| self.operand(operand)), function));
        let raw = operands.map(|operand| self.format.real(operand));
        if self.flush && raw.iter().any(|real| real.any_end(|x| self.format.is_denormal(x))) {
            // An operation that gives an operand back, as `x * 1` does, may have been dropped, and its flush with it.
            let unflushed = Real::corners(raw, function);
            let is_operand = |x: f64| raw.iter().any(|real| real.any_end(|end| end.abs() == x.abs()));
            if unflushed.any_end(|x| self.format.is_denormal(x) && is_operand(x)) {
                result = result.or(unflushed);
            }
        }
        self.format.scalar(self.flagged(result))
    }

    /// A function that the compiler may approximate to within `ulps`.
    pub fn approximate(self, x: Scalar, ulps: i64, function: impl Fn(f64) -> f64) -> Scalar {
        self.result(self.widened(Real::corners([self.operand(x)], |[x]| function(x)), ulps))
    }

    /// A product that a later sum may take unrounded. The interval holds the exact product, so the sum's interval
    /// holds the fused result, whichever way the product gets there.
    pub fn fusible_product(self, a: Scalar, b: Scalar, multiply: impl Fn([f64; 2]) -> f64) -> Scalar {
        let exact = Real::corners([self.operand(a), self.operand(b)], &multiply);
        let exact = if self.format == Format::Double { self.widened(exact, 1) } else { exact };
        let down = |x: f64| match self.format.round_down(x) {
            low if self.flush && self.format.is_denormal(low) && low < 0.0 => -self.format.least_normal(),
            low => low,
        };
        let rounded = self.format.real(self.monotonic([a, b], &multiply));
        self.format.scalar(rounded.or(self.flushed(exact.map_ends(down, |high| -down(-high)))))
    }

    #[inline(always)]
    pub fn fused(self, [a, b, c]: [f64; 3]) -> f64 {
        // A double holds a half's result closely enough that rounding it again does no harm.
        match self.format {
            Format::Single => (a as f32).mul_add(b as f32, c as f32).into(),
            Format::BFloat => crate::math::fused_to_odd(a, b, c),
            _ => a.mul_add(b, c),
        }
    }

    pub fn fused_or_not(self, [a, b, c]: [Scalar; 3]) -> Scalar {
        let fused = self.monotonic([a, b, c], |operands| self.fused(operands));
        let apart = self.monotonic([self.monotonic([a, b], |[a, b]| a * b), c], |[product, c]| product + c);
        self.either(fused, apart)
    }

    pub fn either(self, a: Scalar, b: Scalar) -> Scalar {
        if a == b { a } else { self.format.scalar(self.format.real(a).or(self.format.real(b))) }
    }

    pub fn divide(self, a: Scalar, b: Scalar) -> Scalar {
        let divisor = self.operand(b);
        if divisor.has_both_signs() {
            return Scalar::Poison;
        }
        let by_reciprocal = self.flags.intersects(Flags::ARCP | Flags::AFN);
        let extreme = |x: f64| self.format.is_denormal(x) || self.format.is_denormal(1.0 / x);
        if by_reciprocal && divisor.any_end(extreme) {
            return Scalar::Poison;
        }
        let rounded = self.monotonic([a, b], |[a, b]| a / b);
        let ulps = match () {
            () if by_reciprocal || self.flags.contains(Flags::ULP_2_5) => 3,
            () if self.flags.contains(Flags::ULP_1) || self.format == Format::Half => 1,
            () => return rounded,
        };
        let quotient = Real::corners([self.operand(a), divisor], |[a, b]| a / b);
        self.either(rounded, self.result(self.widened(quotient, ulps)))
    }

    /// A function of no particular shape, which only single values can go through.
    pub fn at_points<const N: usize>(self, operands: [Scalar; N], function: impl Fn([f64; N]) -> f64) -> Real {
        let operands = operands.map(|operand| self.operand(operand));
        let is_wide = |real: &Real| matches!(real, Real::Between(low, high) if low != high);
        if operands.iter().any(is_wide) { Real::Unknown } else { Real::corners(operands, function) }
    }

    pub fn negate(self, x: Scalar) -> Scalar {
        self.passed_on(match x {
            Scalar::Bits { value, unknown } => Scalar::partial(value ^ self.format.sign(), unknown),
            _ => self.format.scalar(self.format.real(x).negated()),
        })
    }

    pub fn absolute(self, x: Scalar) -> Scalar {
        self.with_sign(x, Scalar::exact(0))
    }

    pub fn copy_sign(self, magnitude: Scalar, sign: Scalar) -> Scalar {
        self.with_sign(magnitude, self.passed_on(sign).field(self.format.bits() - 1, 1))
    }

    fn with_sign(self, magnitude: Scalar, sign: Scalar) -> Scalar {
        self.passed_on(match (magnitude, sign.known()) {
            (Scalar::Poison, _) => Scalar::Poison,
            (Scalar::Between { .. }, Some(negative)) => {
                let positive = self.format.real(magnitude).magnitude();
                self.format.scalar(if negative == 1 { positive.negated() } else { positive })
            }
            _ => magnitude.with_field(self.format.bits() - 1, 1, sign),
        })
    }

    /// An operation that picks one of its operands. It may or may not flush a denormal, and takes -0 and +0 as equal.
    #[inline(always)]
    pub fn pick<const N: usize>(self, operands: [Scalar; N], function: impl Fn([f64; N]) -> f64) -> Scalar {
        match self.plain(operands, &function) {
            Some(result) => result,
            None => self.pick_in_full(operands, &function),
        }
    }

    fn pick_in_full<const N: usize>(self, operands: [Scalar; N], function: &dyn Fn([f64; N]) -> f64) -> Scalar {
        let raw = operands.map(|operand| self.flagged(self.format.real(operand)));
        let all = raw.map(|real| real.or(self.flushed(real)));
        let may_be = |zero: f64| {
            let holds = |low: f64, high: f64| low.total_cmp(&zero).is_le() && zero.total_cmp(&high).is_le();
            all.iter().any(|real| matches!(*real, Real::Between(low, high) if holds(low, high)))
        };
        let picked = Real::corners(all, function);
        self.format.scalar(self.flagged(if may_be(0.0) && may_be(-0.0) { picked.with_either_zero() } else { picked }))
    }

    #[inline]
    pub fn compare(self, predicate: FloatPredicate, a: Scalar, b: Scalar) -> Scalar {
        // The outcomes that are possible, numbered as in the predicate: equal, greater, less, unordered.
        let possible = match (self.operand(a), self.operand(b)) {
            (Real::Unknown, _) | (_, Real::Unknown) => return Scalar::Poison,
            (Real::Between(a_low, a_high), Real::Between(b_low, b_high)) => {
                u8::from(a_low <= b_high && b_low <= a_high)
                    | u8::from(a_high > b_low) << 1
                    | u8::from(a_low < b_high) << 2
            }
            _ => 8,
        };
        decided(possible.into(), predicate as u32)
    }

    /// `mask` has a bit each for signalling and quiet NaNs, then for the eight other classes from -inf to +inf.
    pub fn is_in_class(self, x: Scalar, mask: u32) -> Scalar {
        let class = |x: f64| {
            let size =
                [0.0, self.format.least_normal().next_down(), f64::MAX].partition_point(|&up_to| x.abs() > up_to);
            if x.is_sign_negative() { 5 - size } else { 6 + size }
        };
        let possible = match self.format.real(x) {
            Real::Between(low, high) => (2 << class(high)) - (1 << class(low)),
            Real::NaN => 2,
            Real::Unknown if x.known().is_some() => 1,
            Real::Unknown => return Scalar::Poison,
        };
        decided(possible, mask)
    }

    pub fn scale(self, x: Scalar, exponent: Option<i128>) -> Scalar {
        let Some(exponent) = exponent.map(|exponent| exponent.clamp(-2200, 2200) as i32) else { return Scalar::Poison };
        self.monotonic([x], |[x]| Mode::EXACT.ldexp(x, exponent))
    }

    /// A fraction from 0.5 up to 1, and its exponent. An infinity or a NaN has no exponent.
    pub fn split(self, x: Scalar) -> (Scalar, Option<i32>) {
        match self.operand(x) {
            Real::Between(low, high) if low.is_finite() && high.is_finite() => {
                let [(least, exponent), (most, other)] = [low, high].map(|x| (frexp_mant(x), frexp_exp(x)));
                if exponent == other && least.signum() == most.signum() && (low == 0.0) == (high == 0.0) {
                    (self.result(Real::Between(least, most)), Some(exponent))
                } else {
                    (Scalar::Poison, None)
                }
            }
            Real::Between(low, high) if low != high => (Scalar::Poison, None),
            real => (self.result(real), None),
        }
    }

    /// `fpext` and `fptrunc`. Under `contract` the operation before may round straight to the narrow format.
    pub fn convert(self, from: Self, x: Scalar) -> Scalar {
        let narrows = self.format.bits() < from.format.bits();
        let real = from.operand(x);
        self.result(if narrows && self.flags.contains(Flags::CONTRACT) { from.widened(real, 1) } else { real })
    }

    /// Out of range is poison, unless the conversion saturates.
    pub fn to_integer(self, x: Scalar, width: u32, signed: bool, saturates: bool) -> Int {
        let limit = power_of_two(width as i32 - i32::from(signed));
        let least = if signed { -limit } else { 0.0 };
        let convert = |x: f64| match x.trunc() {
            x if x >= limit => saturates.then_some(u128::MAX >> (128 - width) >> u32::from(signed)),
            x if x < least => saturates.then_some(least as i128 as u128),
            x => Some(if signed { x as i128 as u128 } else { x as u128 }),
        };
        match self.operand(x) {
            Real::Between(low, high) => match (convert(low), convert(high)) {
                (Some(low), Some(high)) => Int::between(low, high, width),
                _ => Int::Poison,
            },
            Real::NaN if saturates => Int::exact(0),
            _ => Int::Poison,
        }
    }

    pub fn of_integer(self, x: Int, width: u32, signed: bool) -> Scalar {
        let unsigned = |x: u128| match self.format {
            Format::Double => x as f64,
            // Bits that a double would lose stick to the last one, so that only the later rounding counts.
            _ => {
                let lost = 75u32.saturating_sub(x.leading_zeros());
                (x >> lost | u128::from(x >> lost << lost != x)) as u64 as f64 * power_of_two(lost as i32)
            }
        };
        let with_sign = |x: i128| if x < 0 { -unsigned(x.unsigned_abs()) } else { unsigned(x as u128) };
        let ends = if signed {
            x.signed_bounds(width).map(|ends| ends.map(with_sign))
        } else {
            x.bounds().map(|ends| ends.map(unsigned))
        };
        self.result(ends.map_or(Real::Unknown, |[low, high]| Real::Between(low, high)))
    }
}

/// Whether the outcome is among the `wanted` ones, given those that are `possible`.
#[inline]
fn decided(possible: u32, wanted: u32) -> Scalar {
    Scalar::boolean((possible & wanted == 0 || possible & !wanted == 0).then_some(possible & wanted != 0))
}

/// `minnum`: a NaN loses.
#[inline]
pub fn min_number([a, b]: [f64; 2]) -> f64 {
    if a.is_nan() || b.is_nan() { a.min(b) } else { lesser(a, b) }
}

#[inline]
pub fn max_number([a, b]: [f64; 2]) -> f64 {
    if a.is_nan() || b.is_nan() { a.max(b) } else { greater(a, b) }
}
