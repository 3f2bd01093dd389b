//! The helpers of division and of range reduction.
//!
//! The manuals' pseudocode for the two scaling steps does not divide correctly. The conditions here are on exponent
//! fields, as AMD reports them from measured hardware in its rocjitsu emulator.

use super::float::{Exact, convert, scaled_fma};
use super::{Float, Mode, Rounding};

/// The power of two by which operands are moved away from the ends of the range.
fn step<F: Float>() -> i32 {
    if F::BITS == 32 { 64 } else { 128 }
}

impl Mode {
    /// Scales `value`, which is one of the other two operands. The flag says that the quotient changes by it.
    pub fn div_scale<F: Float>(self, value: F, denominator: F, numerator: F) -> (F, bool) {
        let (value, denominator, numerator) = (self.input(value), self.input(denominator), self.input(numerator));
        let (below, above) = (denominator.exponent_field(), numerator.exponent_field());
        let far = (F::BIAS + 1) * 3 / 4;
        let (huge_quotient, tiny_quotient) = (above - below >= far, below - above >= far);
        let tiny_numerator = above <= if F::BITS == 32 { 24 } else { 53 };
        let (denominator_steps, numerator_steps) = match below >= 2 * F::BIAS - 1 {
            _ if huge_quotient => (1, 0),
            true if tiny_quotient => (-1, 0),
            true => (-1, -1),
            false if tiny_quotient => (0, 1),
            false if below == 0 || tiny_numerator => (1, 1),
            false => (0, 0),
        };
        let steps = if value.raw() == denominator.raw() { denominator_steps } else { numerator_steps };
        let has_zero = denominator.is_zero() || numerator.is_zero();
        let scaled = if has_zero { F::default_nan() } else { self.ldexp(value, steps * step::<F>()) };
        (scaled, denominator_steps != numerator_steps)
    }

    /// The last fused step, which undoes the scaling if `scaled` is set.
    pub fn div_fmas<F: Float>(self, a: F, b: F, c: F, scaled: bool) -> F {
        let direction = if c.exponent_field() > F::BIAS { 1 } else { -1 };
        self.output(scaled_fma(a, b, c, i32::from(scaled) * direction * step::<F>(), self.rounding::<F>()))
    }

    /// Gives the quotient its sign and its special cases.
    pub fn div_fixup<F: Float>(self, quotient: F, denominator: F, numerator: F) -> F {
        let (denominator, numerator) = (self.input(denominator), self.input(numerator));
        let negative = denominator.is_negative() != numerator.is_negative();
        let is_special = |value: F| value.is_zero() || !value.widen().is_finite();
        let out_of_range = |exponent| Exact { negative, significand: 1, exponent }.round(self.rounding::<F>());
        let gap = denominator.exponent_field() - numerator.exponent_field();
        if let Some(nan) = [numerator, denominator].into_iter().find(|operand| operand.is_a_nan()) {
            nan.quieted()
        } else if is_special(numerator) || is_special(denominator) {
            let exact = numerator.widen() / denominator.widen();
            if exact.is_nan() { F::default_nan() } else { F::nearest(exact) }
        } else if F::BITS > 16 && gap > F::BIAS + F::FRACTION_BITS as i32 {
            self.output(out_of_range(-4 * F::BIAS))
        } else if !quotient.widen().is_finite() {
            out_of_range(4 * F::BIAS)
        } else {
            F::signed(negative, quotient.magnitude().raw())
        }
    }
}

/// The fraction bits of 2/π.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
];

/// The 53 bits of 2/π numbered `segment` among those that matter for the angle `value`.
pub fn trig_preop(value: f64, segment: u32) -> f64 {
    let exponent = value.exponent_field();
    let skipped = 53 * (segment & 31) as i32 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let window = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64);
    let boost = if exponent >= 1968 { 128 } else { 0 };
    convert((window >> (128 - 53)) as f64, boost - 53 - skipped, Rounding::TowardZero)
}
