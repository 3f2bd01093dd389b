//! The 16-bit floats nearest to a double. The `half` crate's own conversions round twice, or drop low bits first.

use half::{bf16, f16};

pub fn half(value: f64) -> f16 {
    f16::from_f32(rounded_to_odd(value))
}

pub fn bfloat(value: f64) -> bf16 {
    bf16::from_f32(rounded_to_odd(value))
}

/// Its last bit tells whether anything was lost, so that a second rounding comes out as a single one would.
fn rounded_to_odd(value: f64) -> f32 {
    let single = value as f32;
    let excess = f64::from(single).abs() - value.abs();
    f32::from_bits((single.to_bits() - u32::from(excess > 0.0)) | u32::from(excess.abs() > 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distant_bit_breaks_a_tie() {
        let tiny = 2f64.powi(-50);
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(
            [tie - tiny, tie, tie + tiny, -tie - tiny].map(|x| half(x).to_bits()),
            [0x3c00, 0x3c00, 0x3c01, 0xbc01]
        );
        let tie = 1.0 + 3.0 * 2f64.powi(-8);
        assert_eq!([tie - tiny, tie, 1e300, 1e-300].map(|x| bfloat(x).to_bits()), [0x3f81, 0x3f82, 0x7f80, 0]);
        assert!(half(f64::NAN).is_nan() && half(f64::INFINITY).is_infinite());
    }
}
