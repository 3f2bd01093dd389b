//! What the vector ALU does with integers and bits.

use amdgcn::isa::Field;

use super::kernel::{Kernel, Lane, kernel, whole};
use crate::definedness::Dependence::{self, Halves, Monotonic, Product, Steered, Sum};
use crate::emulator::step::Facts;
use crate::math::{self, mul_i24, mul_u24};
use crate::{bits, signed_bits};

const BITWISE: Dependence = Dependence::BITWISE;
const PRODUCT: Dependence = Product([0; 3]);
const LOW_24: Dependence = Steered([0xff_ffff, 0xff_ffff, 0]);

/// An integer of at most 32 bits, whose arithmetic is done in 64.
trait Narrow: Lane + Ord + Into<i64> {
    /// Wraps, or with `saturate` stops at the ends of the range.
    #[inline]
    fn narrow(value: i64, saturate: bool) -> Self {
        let least = if Self::TYPE.is_signed { -1 << (Self::TYPE.bits - 1) } else { 0 };
        Self::from_bits(if saturate { value.clamp(least, least + (1 << Self::TYPE.bits) - 1) } else { value } as u64)
    }
}

impl<T: Lane + Ord + Into<i64>> Narrow for T {}

/// Zero stands for the operands that are not there.
#[inline]
fn widen<T: Narrow>(operands: &[T]) -> [i64; 3] {
    let wide = |at: usize| if at < operands.len() { operands[at].into() } else { 0 };
    [wide(0), wide(1), wide(2)]
}

/// A kernel that wraps, or that saturates under the clamp bit.
fn clamped<T: Narrow, R: Narrow, const N: usize>(
    clamp: bool,
    wrapping: Dependence,
    function: impl Fn([i64; 3]) -> i64 + 'static,
) -> Kernel {
    if clamp {
        whole(move |_, operands: [T; N]| R::narrow(function(widen(&operands)), true))
    } else {
        kernel(wrapping, move |_, operands: [T; N]| R::narrow(function(widen(&operands)), false))
    }
}

fn typed<T: Narrow>(stem: &str, clamp: bool) -> Option<Kernel> {
    Some(match stem {
        "add" | "add_nc" => clamped::<T, T, 2>(clamp, Sum, |[a, b, _]| a + b),
        "sub" | "sub_nc" => clamped::<T, T, 2>(clamp, Sum, |[a, b, _]| a - b),
        "subrev" | "subrev_nc" => clamped::<T, T, 2>(clamp, Sum, |[a, b, _]| b - a),
        "mul_lo" => clamped::<T, T, 2>(clamp, PRODUCT, |[a, b, _]| a.wrapping_mul(b)),
        "mad" | "mad_legacy" => clamped::<T, T, 3>(clamp, PRODUCT, |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
        "min" => whole(|_, [a, b]: [T; 2]| a.min(b)),
        "max" => whole(|_, [a, b]: [T; 2]| a.max(b)),
        "min3" => whole(|_, [a, b, c]: [T; 3]| a.min(b).min(c)),
        "max3" => whole(|_, [a, b, c]: [T; 3]| a.max(b).max(c)),
        "minmax" => whole(|_, [a, b, c]: [T; 3]| a.min(b).max(c)),
        "maxmin" => whole(|_, [a, b, c]: [T; 3]| a.max(b).min(c)),
        "med3" => whole(|_, [a, b, c]: [T; 3]| a.min(b).max(a.max(b).min(c))),
        _ => return None,
    })
}

/// Shifts of `T` by a count of type `N`. The sign of `T` decides how a right shift fills.
fn shift<T, N>(stem: &str) -> Option<Kernel>
where
    T: Lane + std::ops::Shl<u32, Output = T> + std::ops::Shr<u32, Output = T>,
    N: Lane,
{
    let mask = T::TYPE.bits - 1;
    let count = |count: N| count.to_bits() as u32 & (T::TYPE.bits - 1);
    Some(match stem {
        "lshl" => kernel(Steered([0, mask, 0]), move |_, (a, b): (T, N)| a << count(b)),
        "lshr" | "ashr" => kernel(Steered([0, mask, 0]), move |_, (a, b): (T, N)| a >> count(b)),
        "lshlrev" => kernel(Steered([mask, 0, 0]), move |_, (a, b): (N, T)| b << count(a)),
        "lshrrev" | "ashrrev" => kernel(Steered([mask, 0, 0]), move |_, (a, b): (N, T)| b >> count(a)),
        _ => return None,
    })
}

/// `name` lacks its `v_`.
pub fn find(name: &str, facts: &Facts) -> Option<Kernel> {
    let ((stem, suffix), clamp) = (name.rsplit_once('_')?, facts.has(Field::CLAMP));
    let by_type = match suffix {
        "u16" => typed::<u16>(stem, clamp),
        "i16" => typed::<i16>(stem, clamp).or_else(|| shift::<i16, u16>(stem)),
        "b16" => shift::<u16, u16>(stem).or_else(|| bitwise::<u16>(stem)),
        "u32" => typed::<u32>(stem, clamp).or_else(|| carrying(stem, clamp)),
        "i32" => typed::<i32>(stem, clamp).or_else(|| shift::<i32, u32>(stem)),
        "b32" => shift::<u32, u32>(stem).or_else(|| bitwise::<u32>(stem)),
        "iu8" | "iu4" => {
            let (width, is_signed) = (if suffix == "iu8" { 8 } else { 4 }, |at| facts.has(Field::NEG.bit(at)));
            let signed = [is_signed(0), is_signed(1), true];
            Some(whole(move |_, [a, b, c]: [u32; 3]| math::dot(a, b, c, width, signed, clamp)))
        }
        "i64" => shift::<i64, u32>(stem),
        "b64" => shift::<u64, u32>(stem),
        _ => None,
    };
    by_type.or_else(|| logic(name)).or_else(|| products(name, clamp)).or_else(|| bytes(name, clamp))
}

fn carrying(stem: &str, clamp: bool) -> Option<Kernel> {
    let finish = move |exact: i64| (u32::narrow(exact, clamp), exact >> 32 != 0);
    let (wide, dependence) = (i64::from, if clamp { Dependence::Whole } else { Sum });
    Some(match stem {
        "add_co" => kernel(dependence, move |_, [a, b]: [u32; 2]| finish(wide(a) + wide(b))),
        "sub_co" => kernel(dependence, move |_, [a, b]: [u32; 2]| finish(wide(a) - wide(b))),
        "subrev_co" => kernel(dependence, move |_, [a, b]: [u32; 2]| finish(wide(b) - wide(a))),
        "add_co_ci" => {
            kernel(dependence, move |_, (a, b, c): (u32, u32, bool)| finish(wide(a) + wide(b) + wide(c.into())))
        }
        "sub_co_ci" => {
            kernel(dependence, move |_, (a, b, c): (u32, u32, bool)| finish(wide(a) - wide(b) - wide(c.into())))
        }
        "subrev_co_ci" => {
            kernel(dependence, move |_, (a, b, c): (u32, u32, bool)| finish(wide(b) - wide(a) - wide(c.into())))
        }
        _ => return None,
    })
}

/// What halves and words both have.
fn bitwise<T: Lane>(stem: &str) -> Option<Kernel> {
    Some(match stem {
        "mov" => kernel(BITWISE, |_, [a]: [T; 1]| a),
        "not" => kernel(BITWISE, |_, [a]: [T; 1]| T::from_bits(!a.to_bits())),
        "and" => kernel(BITWISE, |_, [a, b]: [T; 2]| T::from_bits(a.to_bits() & b.to_bits())),
        "or" => kernel(BITWISE, |_, [a, b]: [T; 2]| T::from_bits(a.to_bits() | b.to_bits())),
        "xor" => kernel(BITWISE, |_, [a, b]: [T; 2]| T::from_bits(a.to_bits() ^ b.to_bits())),
        "cndmask" => kernel(BITWISE, |_, (a, b, c): (T, T, bool)| if c { b } else { a }),
        _ => return None,
    })
}

fn logic(name: &str) -> Option<Kernel> {
    let found = |position: u32| if position < 32 { position } else { u32::MAX };
    let count_below = |mask: u32, lanes: u32| bits(mask, 0, lanes.min(32)).count_ones();
    Some(match name {
        _ if name.starts_with("permlane") || name == "interp_mov_f32" => bitwise::<u32>("mov")?,
        "cvt_u32_u16" => kernel(BITWISE, |_, [a]: [u16; 1]| u32::from(a)),
        "cvt_i32_i16" => kernel(BITWISE, |_, [a]: [i16; 1]| i32::from(a)),
        "bfrev_b32" => kernel(BITWISE, |_, [a]: [u32; 1]| a.reverse_bits()),
        "xnor_b32" => kernel(BITWISE, |_, [a, b]: [u32; 2]| !(a ^ b)),
        "or3_b32" => kernel(BITWISE, |_, [a, b, c]: [u32; 3]| a | b | c),
        "xor3_b32" => kernel(BITWISE, |_, [a, b, c]: [u32; 3]| a ^ b ^ c),
        "and_or_b32" => kernel(BITWISE, |_, [a, b, c]: [u32; 3]| a & b | c),
        "bfi_b32" => kernel(BITWISE, |_, [a, b, c]: [u32; 3]| a & b | !a & c),
        "lshl_or_b32" => kernel(Steered([0, 31, 0]), |_, [a, b, c]: [u32; 3]| a.wrapping_shl(b) | c),
        "bfe_u32" => kernel(Steered([0, 31, 31]), |_, [a, b, c]: [u32; 3]| math::bfe_u32(a, b, c)),
        "bfe_i32" => kernel(Steered([0, 31, 31]), |_, [a, b, c]: [u32; 3]| math::bfe_i32(a as i32, b, c)),
        "bfm_b32" => kernel(Steered([31, 31, 0]), |_, [a, b]: [u32; 2]| bits(u32::MAX, 0, a & 31).wrapping_shl(b)),
        "alignbit_b32" => kernel(Steered([0, 0, 31]), |_, (a, b, c): (u32, u32, u16)| {
            ((u64::from(a) << 32 | u64::from(b)) >> (c & 31)) as u32
        }),
        "alignbyte_b32" => kernel(Steered([0, 0, 3]), |_, (a, b, c): (u32, u32, u16)| math::align_byte(a, b, c.into())),
        "perm_b32" => kernel(Steered([0, 0, u32::MAX]), |_, [a, b, c]: [u32; 3]| math::perm(a, b, c)),
        "ffbh_u32" => kernel(Monotonic, move |_, [a]: [u32; 1]| found(a.leading_zeros())),
        "ffbl_b32" => kernel(Monotonic, move |_, [a]: [u32; 1]| found(a.trailing_zeros())),
        "ffbh_i32" => whole(|_, [a]: [i32; 1]| math::leading_sign_bits(a)),
        "bcnt_u32_b32" => whole(|_, [a, b]: [u32; 2]| b.wrapping_add(a.count_ones())),
        "mbcnt_lo_u32_b32" => kernel(Monotonic, move |_, [a, b, lane]: [u32; 3]| b.wrapping_add(count_below(a, lane))),
        "mbcnt_hi_u32_b32" => {
            kernel(Monotonic, move |_, [a, b, lane]: [u32; 3]| b.wrapping_add(count_below(a, lane.saturating_sub(32))))
        }
        "add3_u32" => kernel(PRODUCT, |_, [a, b, c]: [u32; 3]| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => kernel(PRODUCT, |_, [a, b, c]: [u32; 3]| (a ^ b).wrapping_add(c)),
        "lshl_add_u32" => kernel(Product([0, 31, 0]), |_, [a, b, c]: [u32; 3]| a.wrapping_shl(b).wrapping_add(c)),
        "add_lshl_u32" => kernel(Product([0, 0, 31]), |_, [a, b, c]: [u32; 3]| a.wrapping_add(b).wrapping_shl(c)),
        _ => return None,
    })
}

fn products(name: &str, clamp: bool) -> Option<Kernel> {
    let (unsigned, signed) = (|a, b| mul_u24(a as u32, b as u32) as i64, |a, b| mul_i24(a as u32, b as u32));
    let dependence = if clamp { Dependence::Whole } else { PRODUCT };
    Some(match name {
        "mul_hi_u32" => whole(|_, [a, b]: [u32; 2]| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul_hi_i32" => whole(|_, [a, b]: [i32; 2]| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "mul_u32_u24" => clamped::<u32, u32, 2>(clamp, PRODUCT, move |[a, b, _]| unsigned(a, b)),
        "mul_i32_i24" => clamped::<i32, i32, 2>(clamp, PRODUCT, move |[a, b, _]| signed(a, b)),
        "mad_u32_u24" => clamped::<u32, u32, 3>(clamp, PRODUCT, move |[a, b, c]| unsigned(a, b) + c),
        "mad_i32_i24" => clamped::<i32, i32, 3>(clamp, PRODUCT, move |[a, b, c]| signed(a, b) + c),
        "mul_hi_u32_u24" => kernel(LOW_24, |_, [a, b]: [u32; 2]| (mul_u24(a, b) >> 32) as u32),
        "mul_hi_i32_i24" => kernel(LOW_24, |_, [a, b]: [u32; 2]| (mul_i24(a, b) >> 32) as i32),
        "mad_u32_u16" => kernel(dependence, move |_, (a, b, c): (u16, u16, u32)| {
            u32::narrow(i64::from(a) * i64::from(b) + i64::from(c), clamp)
        }),
        "mad_i32_i16" => kernel(dependence, move |_, (a, b, c): (i16, i16, i32)| {
            i32::narrow(i64::from(a) * i64::from(b) + i64::from(c), clamp)
        }),
        "mad_u64_u32" => kernel(dependence, move |_, (a, b, c): (u32, u32, u64)| {
            let (sum, carry) = (u64::from(a) * u64::from(b)).overflowing_add(c);
            (if clamp && carry { u64::MAX } else { sum }, carry)
        }),
        "mad_i64_i32" => kernel(dependence, move |_, (a, b, c): (i32, i32, i64)| {
            let product = i64::from(a) * i64::from(b);
            // The flag is bit 64 of the exact sum.
            (if clamp { product.saturating_add(c) } else { product.wrapping_add(c) }, product.saturating_add(c) < 0)
        }),
        _ => return None,
    })
}

/// Operations on the bytes and halves of a word.
fn bytes(name: &str, clamp: bool) -> Option<Kernel> {
    let accumulate = |term: fn(u32, u32) -> u32| {
        whole(move |_, [a, b, c]: [u32; 3]| u32::narrow(i64::from(term(a, b)) + i64::from(c), clamp))
    };
    let four_windows = |term: fn(u32, u32) -> u32| {
        whole(move |_, (a, b, c): (u64, u32, u64)| {
            let sum = |at: u32| i64::from(term((a >> (8 * at)) as u32, b)) + i64::from((c >> (16 * at)) as u16);
            (0..4).map(|at| u64::from(u16::narrow(sum(at), clamp)) << (16 * at)).sum::<u64>()
        })
    };
    let dot = |width, signed| whole(move |_, [a, b, c]: [u32; 3]| math::dot(a, b, c, width, [signed; 3], clamp));
    let saturated_byte = |pair: u32, first| signed_bits(pair, first, 16).clamp(0, 255) as u16;
    Some(match name {
        "lerp_u8" => whole(|_, [a, b, c]: [u32; 3]| math::lerp(a, b, c)),
        "sad_u8" => accumulate(math::sad_u8),
        "sad_hi_u8" => accumulate(|a, b| math::sad_u8(a, b) << 16),
        "sad_u16" => accumulate(math::sad_u16),
        "sad_u32" => accumulate(u32::abs_diff),
        "msad_u8" => accumulate(math::msad_u8),
        "qsad_pk_u16_u8" => four_windows(math::sad_u8),
        "mqsad_pk_u16_u8" => four_windows(math::msad_u8),
        "dot2_u32_u16" => dot(16, false),
        "dot2_i32_i16" => dot(16, true),
        "dot4_u32_u8" => dot(8, false),
        "dot4_i32_i8" | "dot4c_i32_i8" => dot(8, true),
        "dot8_u32_u4" => dot(4, false),
        "dot8_i32_i4" => dot(4, true),
        "cvt_pk_u16_u32" => kernel(Halves, |_, [a, b]: [u32; 2]| math::pack_u16(a, b)),
        "cvt_pk_i16_i32" => kernel(Halves, |_, [a, b]: [i32; 2]| math::pack_i16(a, b)),
        "sat_pk_u8_i16" => whole(move |_, [a]: [u32; 1]| saturated_byte(a, 0) | saturated_byte(a, 16) << 8),
        _ => return None,
    })
}
