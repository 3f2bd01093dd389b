//! Cube maps, interpolation, and the conversions that pack two values into a word.

use super::float::convert;
use super::{Float, Mode, Rounding, f16};

/// The results of `v_cubeid`, `v_cubesc`, `v_cubetc` and `v_cubema`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cube {
    pub id: f32,
    pub sc: f32,
    pub tc: f32,
    pub ma: f32,
}

pub fn cube(x: f32, y: f32, z: f32) -> Cube {
    let face = |first: f32, major: f32, positive: (f32, f32), negative: (f32, f32)| {
        let (id, (sc, tc)) = if major < 0.0 { (first + 1.0, negative) } else { (first, positive) };
        Cube { id, sc, tc, ma: 2.0 * major }
    };
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        face(4.0, z, (x, -y), (-x, -y))
    } else if y.abs() >= x.abs() {
        face(2.0, y, (x, z), (x, -z))
    } else {
        face(0.0, x, (-z, -y), (z, -y))
    }
}

impl Mode {
    /// Either step of an interpolation: P10 * i + P0, or P20 * j plus the first step's result.
    pub fn interpolate(self, slope: f32, barycentric: f32, base: f32) -> f32 {
        self.fma(slope, barycentric, base)
    }

    /// The first step for an f16 attribute, which gives an f32.
    pub fn interpolate_p1_f16(self, p10: f16, i: f32, p0: f16) -> f32 {
        self.interpolate(self.convert(p10), i, self.convert(p0))
    }

    pub fn interpolate_p2_f16(self, p20: f16, j: f32, first_step: f32) -> f16 {
        self.convert(self.interpolate(self.convert(p20), j, first_step))
    }

    /// `v_cvt_pkrtz_f16_f32`.
    pub fn pack_rtz(self, low: f32, high: f32) -> u32 {
        let half = |value: f32| self.output::<f16>(convert(self.input(value), 0, Rounding::TowardZero)).raw() as u32;
        half(low) | half(high) << 16
    }

    /// `v_dot2_f32_f16`, on two packed pairs. It knows no f32 denormals.
    pub fn dot2(self, a: u32, b: u32, addend: f32) -> f32 {
        let half = |pair: u32, shift: u32| f16::from_raw((pair >> shift).into()).widen();
        let sum = half(a, 0) * half(b, 0) + half(a, 16) * half(b, 16) + addend.flushed().widen();
        f32::nearest(sum).flushed()
    }
}

/// NaN gives zero, here and in [`to_snorm`].
pub fn to_unorm(value: f32, width: u32) -> u32 {
    (f64::from(value).clamp(0.0, 1.0) * ((1u64 << width) - 1) as f64).round_ties_even() as u32
}

pub fn to_snorm(value: f32, width: u32) -> i32 {
    (f64::from(value).clamp(-1.0, 1.0) * ((1u64 << (width - 1)) - 1) as f64).round_ties_even() as i32
}

pub fn pack_u16(low: u32, high: u32) -> u32 {
    low.min(0xffff) | high.min(0xffff) << 16
}

pub fn pack_i16(low: i32, high: i32) -> u32 {
    let half = |value: i32| value.clamp(-0x8000, 0x7fff) as u32 & 0xffff;
    half(low) | half(high) << 16
}

pub fn pack_norm_u16(low: f32, high: f32) -> u32 {
    pack_u16(to_unorm(low, 16), to_unorm(high, 16))
}

pub fn pack_norm_i16(low: f32, high: f32) -> u32 {
    pack_i16(to_snorm(low, 16), to_snorm(high, 16))
}

/// `v_cvt_pk_u8_f32`: puts `value` into one byte of `word`.
pub fn pack_u8(value: f32, byte: u32, word: u32) -> u32 {
    let shift = 8 * (byte & 3);
    word & !(0xff << shift) | u32::from(value.round_ties_even() as u8) << shift
}
