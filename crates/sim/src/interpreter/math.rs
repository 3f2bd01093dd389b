//! The generic intrinsics, `llvm.*`.

use super::float::{Arithmetic, max_number, min_number};
use super::hardware::native;
use super::integer::{self, Int, signed, truncated};
use super::real::{Format, Real, power_of_two};
use super::scalar::Scalar;
use super::wave::{Result, Run};
use super::{Stop, StopKind};
use amdgcn::ir::{Flags, Gpu, Math, Value};
use std::f64::consts::TAU;

impl Run<'_> {
    pub fn math(&mut self, value: Value, math: Math, operands: &[Value]) -> Result {
        match (math, operands) {
            (Math::Trap, _) => return Err(Stop { at: value, kind: StopKind::Undefined("it traps") }),
            (Math::Memcpy | Math::Memmove, &[to, from, size, _]) => {
                self.copy_bytes(value, to, from, &self.first(size))?
            }
            (Math::Memset, &[to, byte, size, _]) => self.fill_bytes(value, to, byte, &self.first(size))?,
            (Math::FpToSiSat | Math::FpToUiSat, &[x]) => self.float_to_integer(value, x, math == Math::FpToSiSat, true),
            _ if self.plan.module[operands[0]].ty.is_float() => self.float_math(value, math, operands),
            _ => self.integer_math(value, math, operands),
        }
        Ok(())
    }

    fn integer_math(&mut self, value: Value, math: Math, operands: &[Value]) {
        let (results, width) = (self.plan.parts(value), self.width(operands[0]));
        if self.plan.module.aggregate(self.plan.module[value].ty).is_some() {
            let (sums, flags) = results.split_at(self.plan.parts(operands[0]).len());
            let checked = |[a, b]: [Int; 2]| integer::with_overflow(math, width, a.known()?, b.known()?);
            self.on_ints(sums, [operands[0], operands[1]], |x| truncated(checked(x).map(|sum| sum.0), width));
            self.on_ints(flags, [operands[0], operands[1]], |x| truncated(checked(x).map(|sum| sum.1.into()), 1));
        } else {
            let result_width = self.width(value);
            let padded = [0, 1, 2].map(|index| operands[index.min(operands.len() - 1)]);
            let known = |[a, b, c]: [Int; 3]| integer::intrinsic(math, width, [a.known()?, b.known()?, c.known()?]);
            self.on_ints(results, padded, |operands| truncated(known(operands), result_width));
        }
    }

    pub fn float_math(&mut self, value: Value, math: Math, operands: &[Value]) {
        let (float, results) = (self.arithmetic(value, operands[0]), self.plan.parts(value));
        match (math, operands) {
            (Math::Fma, &[a, b, c]) => self.on_scalars(results, [a, b, c], |x| float.monotonic(x, |x| float.fused(x))),
            (Math::FMulAdd, &[a, b, c]) => self.on_scalars(results, [a, b, c], |x| float.fused_or_not(x)),
            (Math::Copysign, &[a, b]) => self.on_scalars(results, [a, b], |[a, b]| float.copy_sign(a, b)),
            (Math::Fabs, &[x]) => self.on_scalars(results, [x], |[x]| float.absolute(x)),
            (Math::MinNum, &[a, b]) => self.on_scalars(results, [a, b], |x| float.pick(x, min_number)),
            (Math::MaxNum, &[a, b]) => self.on_scalars(results, [a, b], |x| float.pick(x, max_number)),
            (Math::Minimum | Math::Maximum, &[a, b]) => {
                let pick = if math == Math::Minimum { min_number } else { max_number };
                let strict = |[a, b]: [f64; 2]| if a.is_nan() || b.is_nan() { f64::NAN } else { pick([a, b]) };
                self.on_scalars(results, [a, b], |x| float.monotonic(x, strict));
            }
            (Math::Pow, &[a, b]) => self.on_scalars(results, [a, b], |x| {
                let power = float.at_points(x, |[a, b]| a.powf(b));
                let is_plain = float.operand(x[0]).any_end(|base| base > 0.0 && base.is_finite());
                if is_plain && !matches!(power, Real::NaN) { by_exponential(float, power) } else { Scalar::Poison }
            }),
            (Math::Ldexp, &[x, exponent]) => {
                let width = self.width(exponent).min(64);
                self.on_scalars(results, [x, exponent], |[x, n]| {
                    float.scale(x, n.known().map(|n| signed(n.into(), width)))
                });
            }
            (Math::Frexp, &[x]) => {
                let (fractions, exponents) = results.split_at(self.plan.parts(x).len());
                let width = self.plan.slots[exponents[0]].part.bits;
                self.on_scalars(fractions, [x], |[x]| float.split(x).0);
                self.on_scalars(exponents, [x], |[x]| truncated(float.split(x).1.map(|n| n as u128), width).half(0));
            }
            (Math::IsFpClass, &[x, mask]) => self.on_scalars(results, [x, mask], |[x, mask]| {
                mask.known32().map_or(Scalar::Poison, |mask| float.is_in_class(x, mask))
            }),
            _ => self.on_scalars(results, [operands[0]], |[x]| unary(float, math, x)),
        }
    }
}

fn unary(float: Arithmetic, math: Math, x: Scalar) -> Scalar {
    let exactly = |function: fn(f64) -> f64| float.monotonic([x], |[x]| function(x));
    let exponential = |function: fn(f64) -> f64| {
        if float.flags.contains(Flags::AFN) {
            by_exponential(float, Real::corners([float.operand(x)], |[x]| function(x)))
        } else {
            float.approximate(x, 3, function)
        }
    };
    match math {
        Math::Floor => exactly(f64::floor),
        Math::Ceil => exactly(f64::ceil),
        Math::Trunc => exactly(f64::trunc),
        Math::Round => exactly(f64::round),
        Math::Rint | Math::NearbyInt | Math::RoundEven => exactly(f64::round_ties_even),
        Math::Sqrt => by_instruction(float, Gpu::Sqrt, x, 0, f64::sqrt),
        Math::Exp2 => by_instruction(float, Gpu::Exp2, x, 1, f64::exp2),
        Math::Log2 => by_instruction(float, Gpu::Log, x, 1, f64::log2),
        Math::Exp => exponential(f64::exp),
        Math::Exp10 => exponential(|x| 10f64.powf(x)),
        Math::Log => float.approximate(x, 3, f64::ln),
        Math::Log10 => float.approximate(x, 3, f64::log10),
        Math::Sin | Math::Cos => float.result(radian_wave(float, x, math == Math::Cos)),
        _ => float.result(float.operand(x)),
    }
}

/// A function that is one instruction for normal f32 values, and is otherwise within `ulps`.
fn by_instruction(float: Arithmetic, gpu: Gpu, x: Scalar, ulps: i64, function: fn(f64) -> f64) -> Scalar {
    let operand = float.operand(x);
    let is_denormal = |x: f64| float.format.is_denormal(x);
    let has_denormals = operand.any_end(|x| is_denormal(x) || gpu == Gpu::Exp2 && is_denormal(function(x)));
    match (float.format, has_denormals, float.flags.contains(Flags::AFN)) {
        (Format::Single, false, _) => float.result(Real::corners([operand], |[x]| native(float, gpu, x))),
        (_, true, true) => Scalar::Poison,
        (_, _, true) => float.approximate(x, 3, function),
        _ => float.approximate(x, ulps.max(float.flags.contains(Flags::ULP_1).into()), function),
    }
}

/// A result that is computed as `exp2` of a rounded product, whose error grows with the exponent.
fn by_exponential(float: Arithmetic, exact: Real) -> Scalar {
    let Real::Between(low, high) = exact else { return float.result(exact) };
    if low < float.format.least_normal() || high.is_infinite() {
        return Scalar::Poison;
    }
    float.result(float.widened(exact, 4 + 4 * low.log2().abs().max(high.log2().abs()) as i64))
}

/// `llvm.sin` and `llvm.cos`. The angle is rounded on its way to whole turns, which makes the error an absolute one.
fn radian_wave(float: Arithmetic, x: Scalar, is_cosine: bool) -> Real {
    let angle = float.operand(x);
    let Real::Between(low, high) = angle else { return angle };
    let error = (low.abs().max(high.abs()) + 1.0) * power_of_two(2 - float.format.fraction_bits() as i32);
    let function = if is_cosine { f64::cos } else { f64::sin };
    wave(angle.map(|x| x / TAU), is_cosine, |turns| function(turns * TAU))
        .map_ends(|low| low - error, |high| high + error)
}

/// The values of a sine or a cosine over an interval of turns.
pub fn wave(turns: Real, is_cosine: bool, function: impl Fn(f64) -> f64) -> Real {
    let ends = Real::corners([turns], |[x]| function(x));
    let (Real::Between(low, high), Real::Between(..)) = (turns, ends) else {
        return if matches!(turns, Real::Between(low, high) if low != high) { Real::Unknown } else { ends };
    };
    let passes = |peak: f64| low != high && (low - peak).floor() != (high - peak).floor();
    let crest = if is_cosine { 0.0 } else { 0.25 };
    ends.map_ends(|low| if passes(crest + 0.5) { -1.0 } else { low }, |high| if passes(crest) { 1.0 } else { high })
}
