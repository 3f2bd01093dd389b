//! Exponentials, logarithms, powers, sines and cosines, from the hardware's approximations. It has none for f64.

use super::power_of_two;
use crate::ir::{Flags, FloatPredicate, Gpu, Math};
use crate::opt::{Builder, Format, Id, Op};
use crate::target::Features;
use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

const F: Format = Format::F32;

/// How much of f32 a result must get right.
#[derive(Clone, Copy)]
struct Care {
    denormals: bool,
    last_digits: bool,
}

/// A constant as the sum of two f32 values, both positive, so that an infinite factor gives no NaN.
fn in_two_parts(value: f64) -> [f64; 2] {
    let high = f64::from_bits(value.to_bits() & !0 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS));
    [high, value - high]
}

impl Builder {
    pub(super) fn transcendental(&mut self, op: Math, format: Format, args: [Id; 2], flags: Flags) -> Option<Id> {
        let is_rough = flags.contains(Flags::AFN);
        let denormals = format != Format::F16 && !self.flushes(F);
        let care = Care { denormals, last_digits: format == F && !is_rough };
        let x = [args[0]];
        Some(match op {
            _ if format == Format::F64 => return None,
            Math::Exp2 => self.in_format(format, x, |b, format, [x]| b.exp2(format, x, denormals && !is_rough)),
            Math::Log2 => self.in_format(format, x, |b, format, [x]| b.log2(format, x, denormals && !is_rough)),
            Math::Exp => self.in_single(format, x, |b, [x]| b.exponential(x, LOG2_E, care)),
            Math::Exp10 => self.in_single(format, x, |b, [x]| b.exponential(x, LOG2_10, care)),
            Math::Log => self.in_single(format, x, |b, [x]| b.logarithm(x, LN_2, care)),
            Math::Log10 => self.in_single(format, x, |b, [x]| b.logarithm(x, LOG10_2, care)),
            Math::Pow if is_rough => self.in_single(format, args, |b, [x, y]| b.positive_power(x, y, denormals)),
            Math::Pow => self.in_single(format, args, |b, [x, y]| b.power(x, y, denormals)),
            Math::Sin => self.in_format(format, x, |b, format, [x]| b.wave(Gpu::Sin, format, x)),
            Math::Cos => self.in_format(format, x, |b, format, [x]| b.wave(Gpu::Cos, format, x)),
            _ => return None,
        })
    }

    /// `v_exp_f32` gives no denormals, so a result that would be one is computed larger.
    fn exp2(&mut self, format: Format, x: Id, denormals: bool) -> Id {
        let is_tiny = if denormals { self.fcmp_with(FloatPredicate::Olt, F, x, -126.0) } else { Id::FALSE };
        let raised = self.changed_if(is_tiny, Op::FAdd, x, 64.0);
        let power = self.instruction(Gpu::Exp2, format, &[raised]);
        self.changed_if(is_tiny, Op::FMul, power, power_of_two(-64))
    }

    /// `v_log_f32` takes no denormals.
    fn log2(&mut self, format: Format, x: Id, denormals: bool) -> Id {
        let is_tiny = match denormals && !self.is_moderate(x) {
            true => self.fcmp_with(FloatPredicate::Olt, F, x, f32::MIN_POSITIVE.into()),
            false => Id::FALSE,
        };
        let raised = self.changed_if(is_tiny, Op::FMul, x, power_of_two(32));
        let logarithm = self.instruction(Gpu::Log, format, &[raised]);
        self.changed_if(is_tiny, Op::FAdd, logarithm, -32.0)
    }

    /// `2^(x * factor)`. The product's rounding error would grow with it, so its integer part is split off and the
    /// error added to the fraction.
    fn exponential(&mut self, x: Id, factor: f64, care: Care) -> Id {
        if !care.last_digits {
            let product = self.float_by(Op::FMul, F, x, factor);
            return self.exp2(F, product, care.denormals);
        }
        let [high, low] = in_two_parts(factor).map(|part| self.float_constant(F, part));
        let product = self.float(Op::FMul, F, x, high);
        let whole = self.convert(Op::Rint, F, product);
        let negated = self.fneg(F, whole);
        let fraction = self.fma(F, x, high, negated);
        let fraction = self.fma(F, x, low, fraction);
        // Far out the fraction means nothing, and the product alone gives zero or infinity.
        let magnitude = self.fabs(F, product);
        let is_near = self.fcmp_with(FloatPredicate::Olt, F, magnitude, 256.0);
        let reduced = self.select(is_near, fraction, product);
        let (power, exponent) = (self.instruction(Gpu::Exp2, F, &[reduced]), self.convert(Op::FToS, F, whole));
        self.ldexp(F, power, exponent)
    }

    /// `log2(x) * factor`.
    fn logarithm(&mut self, x: Id, factor: f64, care: Care) -> Id {
        let binary = self.log2(F, x, care.denormals);
        if !care.last_digits {
            return self.float_by(Op::FMul, F, binary, factor);
        }
        let [high, low] = in_two_parts(factor).map(|part| self.float_constant(F, part));
        let small = self.float(Op::FMul, F, binary, low);
        self.fma(F, binary, high, small)
    }

    /// In the legacy product zero wins over everything, which makes `1^y` and `x^0` right.
    fn positive_power(&mut self, x: Id, y: Id, denormals: bool) -> Id {
        let logarithm = self.log2(F, x, denormals);
        let product = self.instruction(Gpu::FMulLegacy, F, &[y, logarithm]);
        self.exp2(F, product, denormals)
    }

    /// A negative base gives its sign to an odd power. If it is finite, it has no fractional powers.
    fn power(&mut self, x: Id, y: Id, denormals: bool) -> Id {
        let magnitude = self.fabs(F, x);
        let (size, whole) = (self.positive_power(magnitude, y, denormals), self.convert(Op::Trunc, F, y));
        let (is_whole, is_odd) = (self.fcmp(FloatPredicate::Oeq, F, y, whole), self.is_odd(F, y));
        let (keeps_sign, signed) = (self.logic(Op::And, is_whole, is_odd), self.copy_sign(F, size, x));
        let power = self.select(keeps_sign, signed, size);
        let is_positive = self.fcmp_with(FloatPredicate::Uge, F, x, 0.0);
        let is_infinite = self.fcmp_with(FloatPredicate::Oeq, F, x, f64::NEG_INFINITY);
        let takes_any = self.logic(Op::Or, is_positive, is_infinite);
        let (is_real, nan) = (self.logic(Op::Or, is_whole, takes_any), self.float_constant(F, f64::NAN));
        self.select(is_real, power, nan)
    }

    /// The instructions take their angle in turns, and older ones only a few hundred of those.
    fn wave(&mut self, op: Gpu, format: Format, radians: Id) -> Id {
        let mut turns = self.float_by(Op::FMul, format, radians, TAU.recip());
        if !self.chip.has(Features::TRIG_FULL_RANGE) {
            turns = self.instruction(Gpu::Fract, format, &[turns]);
        }
        self.instruction(op, format, &[turns])
    }
}
