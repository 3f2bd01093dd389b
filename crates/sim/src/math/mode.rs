//! Float arithmetic under the MODE register.

use amdgcn::ir::FloatMode;

use super::float::{Exact, convert, scaled_fma};
use super::{Float, Rounding};
use crate::bits;

/// How floats round and flush. The operations flush their own operands and results. The common ones are always
/// inlined, so that a loop over lanes tests the mode once and vectorises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// The MODE register.
    pub register: u32,
    /// Which neighbour an inexact f32 reciprocal, root, exponential, logarithm, sine or cosine gives. The hardware
    /// promises one ULP, so right code works with all of them.
    pub approximation: Rounding,
}

const ROUNDINGS: [Rounding; 4] = [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero];

impl Mode {
    /// The clamp bit turns NaN into zero.
    pub const DX10_CLAMP: u32 = 1 << 8;
    /// min and max heed signalling NaNs, and output multipliers do nothing.
    pub const IEEE: u32 = 1 << 9;
    /// Rounds to nearest and keeps all denormals.
    pub const EXACT: Self = Self::from_register(0xf0 | Self::DX10_CLAMP);

    pub const fn from_register(register: u32) -> Self {
        Self { register, approximation: Rounding::NearestEven }
    }

    /// The mode in which a wave with this RSRC1 word starts.
    pub const fn from_rsrc1(rsrc1: u32) -> Self {
        Self::from_register(
            bits(rsrc1, 12, 8) | (bits(rsrc1, 21, 1) * Self::DX10_CLAMP) | (bits(rsrc1, 23, 1) * Self::IEEE),
        )
    }

    pub fn new(mode: FloatMode, ieee: bool) -> Self {
        let keep = |flush: bool| if flush { 0 } else { 3 };
        let rounding = mode.round_f32 as u32 | (mode.round_f16_f64 as u32) << 2;
        let denormals = keep(mode.flush_f32) << 4 | keep(mode.flush_f16_f64) << 6;
        Self::from_register(rounding | denormals | Self::DX10_CLAMP | (u32::from(ieee) * Self::IEEE))
    }

    /// f16 and f64 share their fields, which lie two bits above those of f32.
    #[inline]
    fn field<F: Float>(self, first: u32, width: u32) -> u32 {
        bits(self.register, first + if F::BITS == 32 { 0 } else { 2 }, width)
    }

    #[inline]
    pub fn rounding<F: Float>(self) -> Rounding {
        ROUNDINGS[self.field::<F>(0, 2) as usize]
    }

    #[inline]
    fn rounds_to_nearest<F: Float>(self) -> bool {
        self.field::<F>(0, 2) == 0
    }

    #[inline]
    pub fn flushes_results<F: Float>(self) -> bool {
        self.field::<F>(5, 1) == 0
    }

    /// An operand as arithmetic sees it.
    #[inline]
    pub fn input<F: Float>(self, value: F) -> F {
        if self.field::<F>(4, 1) == 0 { value.flushed() } else { value }
    }

    /// A result as it is written.
    #[inline]
    pub fn output<F: Float>(self, value: F) -> F {
        if self.flushes_results::<F>() { value.flushed() } else { value }
    }

    #[inline(always)]
    pub fn add<F: Float>(self, a: F, b: F) -> F {
        let (a, b) = (self.input(a), self.input(b));
        self.output(if self.rounds_to_nearest::<F>() { a.sum(b) } else { self.directed(a, F::nearest(1.0), b) })
    }

    #[inline(always)]
    pub fn sub<F: Float>(self, a: F, b: F) -> F {
        self.add(a, b.negated())
    }

    #[inline(always)]
    pub fn mul<F: Float>(self, a: F, b: F) -> F {
        let (a, b) = (self.input(a), self.input(b));
        let zero = || F::signed(a.is_negative() != b.is_negative(), 0);
        self.output(if self.rounds_to_nearest::<F>() { a.product(b) } else { self.directed(a, b, zero()) })
    }

    #[inline(always)]
    pub fn fma<F: Float>(self, a: F, b: F, c: F) -> F {
        let (a, b, c) = (self.input(a), self.input(b), self.input(c));
        self.output(if self.rounds_to_nearest::<F>() { a.fused(b, c) } else { self.directed(a, b, c) })
    }

    #[cold]
    fn directed<F: Float>(self, a: F, b: F, c: F) -> F {
        scaled_fma(a, b, c, 0, self.rounding::<F>())
    }

    /// `v_mad`: two roundings, and no denormals whatever the mode.
    #[inline(always)]
    pub fn mad<F: Float>(self, a: F, b: F, c: F) -> F {
        let flushing = Self { register: self.register & !0xf0, ..self };
        flushing.add(flushing.mul(a, b), c)
    }

    /// The factors of a `_legacy` product, in which zero times anything is +0.
    #[inline]
    pub fn legacy_factors(self, a: f32, b: f32) -> (f32, f32) {
        if self.input(a) == 0.0 || self.input(b) == 0.0 { (0.0, 0.0) } else { (a, b) }
    }

    pub fn mul_legacy(self, a: f32, b: f32) -> f32 {
        let (a, b) = self.legacy_factors(a, b);
        self.mul(a, b)
    }

    pub fn fma_legacy(self, a: f32, b: f32, c: f32) -> f32 {
        let (a, b) = self.legacy_factors(a, b);
        self.fma(a, b, c)
    }

    /// The smaller operand, with -0 below +0; if one is NaN, the other.
    #[inline(always)]
    pub fn min<F: Float>(self, a: F, b: F) -> F {
        self.choose(a, b, |a, b| a < b || (a == b && a.is_negative()))
    }

    #[inline(always)]
    pub fn max<F: Float>(self, a: F, b: F) -> F {
        self.choose(a, b, |a, b| a > b || (a == b && b.is_negative()))
    }

    #[inline(always)]
    fn choose<F: Float>(self, a: F, b: F, first_wins: impl Fn(F, F) -> bool) -> F {
        let (a, b) = (self.input(a), self.input(b));
        if self.register & Self::IEEE != 0 && (a.is_signalling() || b.is_signalling()) {
            return if a.is_signalling() { a } else { b }.quieted();
        }
        self.output(if !a.is_a_nan() && (b.is_a_nan() || first_wins(a, b)) { a } else { b })
    }

    /// As [`Self::min`], but a NaN wins.
    pub fn minimum<F: Float>(self, a: F, b: F) -> F {
        first_nan(a, b).unwrap_or_else(|| self.min(a, b))
    }

    pub fn maximum<F: Float>(self, a: F, b: F) -> F {
        first_nan(a, b).unwrap_or_else(|| self.max(a, b))
    }

    pub fn med3<F: Float>(self, a: F, b: F, c: F) -> F {
        let (a, b, c) = (self.input(a), self.input(b), self.input(c));
        match self.max(self.max(a, b), c) {
            _ if a.is_a_nan() || b.is_a_nan() || c.is_a_nan() => self.min(self.min(a, b), c),
            largest if largest == a => self.max(b, c),
            largest if largest == b => self.max(a, c),
            _ => self.max(a, b),
        }
    }

    /// The clamp bit: to [0, 1].
    pub fn clamp<F: Float>(self, value: F) -> F {
        match value.widen() {
            wide if wide.is_nan() && self.register & Self::DX10_CLAMP == 0 => value,
            wide if wide > 1.0 => F::nearest(1.0),
            wide if wide > 0.0 => value,
            _ => F::from_raw(0),
        }
    }

    pub fn convert<F: Float, To: Float>(self, value: F) -> To {
        self.output(convert(self.input(value), 0, self.rounding::<To>()))
    }

    /// An integer of any width and sign as a float.
    #[inline]
    pub fn integer<F: Float>(self, value: i128) -> F {
        match i32::try_from(value) {
            Ok(small) if self.rounds_to_nearest::<F>() => F::nearest(small.into()),
            _ => Exact { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 }
                .round(self.rounding::<F>()),
        }
    }

    pub fn ldexp<F: Float>(self, value: F, exponent: i32) -> F {
        self.output(convert(self.input(value), exponent, self.rounding::<F>()))
    }

    /// Rounds to a whole number in the given direction.
    pub fn whole<F: Float>(self, value: F, direction: Rounding) -> F {
        let value = self.input(value).widen();
        F::nearest(match direction {
            Rounding::NearestEven => value.round_ties_even(),
            Rounding::Up => value.ceil(),
            Rounding::Down => value.floor(),
            Rounding::TowardZero => value.trunc(),
        })
    }

    /// `value - floor(value)`, kept below one.
    pub fn fract<F: Float>(self, value: F) -> F {
        let (fraction, one) = (self.sub(value, self.whole(value, Rounding::Down)), F::nearest(1.0));
        if fraction >= one { F::from_raw(one.raw() - 1) } else { fraction }
    }
}

/// Made quiet. A signalling one goes first.
fn first_nan<F: Float>(a: F, b: F) -> Option<F> {
    let find = |test: fn(F) -> bool| [a, b].into_iter().find(|&value| test(value));
    find(F::is_signalling).or_else(|| find(F::is_a_nan)).map(F::quieted)
}
