//! Integer operations that only the hardware defines.

use crate::{bits, signed_bits};

#[inline]
pub fn bfe_u32(value: u32, offset: u32, width: u32) -> u32 {
    bits(value, offset & 31, width & 31)
}

#[inline]
pub fn bfe_i32(value: i32, offset: u32, width: u32) -> i32 {
    if width & 31 == 0 { 0 } else { signed_bits((value >> (offset & 31)) as u32, 0, width & 31) }
}

/// `v_ffbh_i32`: how many bits from the top equal the sign, or -1 if all do.
pub fn leading_sign_bits(value: i32) -> u32 {
    match value ^ value >> 31 {
        0 => u32::MAX,
        differing => differing.leading_zeros(),
    }
}

/// The whole product of the low 24 bits.
#[inline]
pub fn mul_u24(a: u32, b: u32) -> u64 {
    u64::from(bits(a, 0, 24)) * u64::from(bits(b, 0, 24))
}

#[inline]
pub fn mul_i24(a: u32, b: u32) -> i64 {
    i64::from(signed_bits(a, 0, 24)) * i64::from(signed_bits(b, 0, 24))
}

pub fn align_byte(high: u32, low: u32, bytes: u32) -> u32 {
    ((u64::from(high) << 32 | u64::from(low)) >> (8 * (bytes & 3))) as u32
}

pub fn perm(high: u32, low: u32, selectors: u32) -> u32 {
    let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match usize::from(selector) {
        byte @ 0..8 => bytes[byte],
        sign @ 8..12 => (bytes[2 * (sign - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

/// The mean of each pair of bytes; the low bit of each byte of `round_up` says how it rounds.
pub fn lerp(a: u32, b: u32, round_up: u32) -> u32 {
    (0..32).step_by(8).map(|at| ((bits(a, at, 8) + bits(b, at, 8) + bits(round_up, at, 1)) / 2) << at).sum()
}

/// The elements of `width` bits in `a` and `b`, pair by pair.
fn pairs(a: u32, b: u32, width: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..32 / width).map(move |index| (bits(a, index * width, width), bits(b, index * width, width)))
}

/// The sum of absolute differences, without the accumulator.
pub fn sad_u8(a: u32, b: u32) -> u32 {
    pairs(a, b, 8).map(|(a, b)| a.abs_diff(b)).sum()
}

pub fn sad_u16(a: u32, b: u32) -> u32 {
    pairs(a, b, 16).map(|(a, b)| a.abs_diff(b)).sum()
}

/// As [`sad_u8`], less the bytes that are zero in `reference`.
pub fn msad_u8(a: u32, reference: u32) -> u32 {
    pairs(a, reference, 8).filter(|&(_, reference)| reference != 0).map(|(a, b)| a.abs_diff(b)).sum()
}

/// The dot product of elements of `width` bits, plus `addend`. `signed` has a flag for each of the three.
pub fn dot(a: u32, b: u32, addend: u32, width: u32, signed: [bool; 3], saturate: bool) -> u32 {
    let number = |at: usize, word, width| if signed[at] { signed_bits(word, 0, width).into() } else { i64::from(word) };
    let products = pairs(a, b, width).map(|(a, b)| number(0, a, width) * number(1, b, width));
    let sum = products.sum::<i64>() + number(2, addend, 32);
    let (least, most) = if signed[2] { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
    (if saturate { sum.clamp(least, most) } else { sum }) as u32
}
