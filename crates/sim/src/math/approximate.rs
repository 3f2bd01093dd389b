//! The operations that the hardware approximates. In f32 they know no denormals, whatever the mode; sine and cosine aside.

use std::f64::consts::TAU;

use super::float::convert;
use super::{Float, Mode, Rounding};

impl Mode {
    fn approximate<F: Float>(self, value: F, function: impl Fn(f64) -> f64) -> F {
        let rounding = if F::BITS == 32 { self.approximation } else { Rounding::NearestEven };
        match function(self.input(value).widen()) {
            result if result.is_nan() && value.is_a_nan() => value.quieted(),
            result if result.is_nan() => F::default_nan(),
            result if F::nearest(result).widen().is_infinite() => F::nearest(result),
            result => self.output(convert(result, 0, rounding)),
        }
    }

    fn approximate_normal<F: Float>(self, value: F, function: impl Fn(f64) -> f64) -> F {
        Self { register: self.register & !0x30, ..self }.approximate(value, function)
    }

    pub fn rcp<F: Float>(self, value: F) -> F {
        self.approximate_normal(value, f64::recip)
    }

    pub fn rsq<F: Float>(self, value: F) -> F {
        self.approximate_normal(value, |value| value.sqrt().recip())
    }

    pub fn sqrt<F: Float>(self, value: F) -> F {
        self.approximate_normal(value, f64::sqrt)
    }

    pub fn exp2<F: Float>(self, value: F) -> F {
        self.approximate_normal(value, f64::exp2)
    }

    pub fn log2<F: Float>(self, value: F) -> F {
        self.approximate_normal(value, f64::log2)
    }

    /// `v_sin`: the angle is in whole turns.
    pub fn sin<F: Float>(self, turns: F) -> F {
        self.approximate(turns, |turns| if turns == 0.0 { turns } else { sine(turns - turns.round()) })
    }

    pub fn cos<F: Float>(self, turns: F) -> F {
        self.approximate(turns, |turns| sine(0.25 - (turns - turns.round()).abs()))
    }
}

/// For at most half a turn either way. Folding it into a quarter makes the zeros exact.
fn sine(turns: f64) -> f64 {
    let folded = if turns.abs() > 0.25 { 0.5f64.copysign(turns) - turns } else { turns };
    (folded * TAU).sin()
}
