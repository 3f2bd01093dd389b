//! Properties of the shared arithmetic, against the host's.

use amdgcn_sim::math::{Float, Mode, f16, trig_preop};
use fastrand::Rng;

/// Any bits, often with few of them set, so that ties and cancellations come up.
fn any<F: Float>(random: &mut Rng) -> F {
    let kept = if random.bool() { u64::MAX } else { u64::MAX << random.u32(..F::FRACTION_BITS) };
    F::from_raw(random.u64(..) & kept)
}

fn same<F: Float>(a: F, b: F) -> bool {
    a.raw() == b.raw() || a.is_a_nan() && b.is_a_nan()
}

fn rounding(direction: u32) -> Mode {
    Mode::from_register(0xf0 | direction | direction << 2)
}

#[test]
fn fused_results_are_the_hosts() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..200_000 {
        let (a, b): (f32, f32) = (any(random), any(random));
        let c = if random.bool() { any(random) } else { -a * b };
        assert!(same(Mode::EXACT.fma(a, b, c), a.mul_add(b, c)), "{a:e} {b:e} {c:e}");
        let (a, b): (f64, f64) = (any(random), any(random));
        let c = if random.bool() { any(random) } else { -a * b };
        assert!(same(Mode::EXACT.div_fmas(a, b, c, false), a.mul_add(b, c)), "{a:e} {b:e} {c:e}");
    }
}

#[test]
fn directed_products_enclose_the_exact_one() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..100_000 {
        let (a, b): (f32, f32) = (any(random), any(random));
        let exact = a.widen() * b.widen();
        let [up, down, to_zero] = [1, 2, 3].map(|direction| rounding(direction).mul(a, b));
        if exact.is_finite() {
            assert!(down.widen() <= exact && exact <= up.widen(), "{a:e} {b:e}");
            assert_eq!(up, if down.widen() == exact { down } else { down.next_up() });
            assert!(same(to_zero, if exact.is_sign_negative() { up } else { down }));
        }
    }
    assert!(same(rounding(2).sub(1f32, 1.0), -0.0) && same(rounding(1).sub(1f32, 1.0), 0.0));
}

#[test]
fn conversions_round_once() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..100_000 {
        let (single, double, integer): (f32, f64, i64) = (any(random), any(random), random.i64(..) >> random.u32(..64));
        assert!(same(Mode::EXACT.convert(single), f16::from_f32(single)), "{single:e}");
        assert!(same(Mode::EXACT.convert(double), double as f32), "{double:e}");
        assert_eq!(Mode::EXACT.integer::<f32>(integer.into()), integer as f32);
    }
    assert_eq!(f16::nearest(1.0 + 1.0 / 2048.0 + f64::EPSILON).to_bits(), 0x3c01);
}

/// The sequence that LLVM emits.
fn divide<F: Float>(numerator: F, denominator: F, mode: Mode) -> F {
    let (below, _) = mode.div_scale(denominator, denominator, numerator);
    let (above, scaled) = mode.div_scale(numerator, denominator, numerator);
    let refine = |inverse| mode.fma(mode.fma(below.negated(), inverse, F::nearest(1.0)), inverse, inverse);
    let inverse = refine(mode.rcp(below));
    let remainder = |quotient| mode.fma(below.negated(), quotient, above);
    let estimate = mode.mul(above, inverse);
    let quotient = mode.fma(remainder(estimate), inverse, estimate);
    mode.div_fixup(mode.div_fmas(remainder(quotient), inverse, quotient, scaled), denominator, numerator)
}

#[test]
fn the_division_sequence_divides_over_the_whole_range() {
    let random = &mut Rng::with_seed(4);
    for _ in 0..100_000 {
        let (a, b): (f32, f32) = (any(random), any(random));
        assert!(same(divide(a, b, Mode::EXACT), a / b), "{a:e} / {b:e}");
        let (a, b): (f64, f64) = (any(random), any(random));
        assert!(same(divide(a, b, Mode::EXACT), a / b), "{a:e} / {b:e}");
    }
}

#[test]
fn segments_of_two_over_pi_join_up() {
    assert_eq!(trig_preop(1.0, 0) + trig_preop(1.0, 1), std::f64::consts::FRAC_2_PI);
    assert_eq!(trig_preop(2f64.powi(54 + 53), 0), trig_preop(1.0, 1));
}
