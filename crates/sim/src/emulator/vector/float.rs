//! What the vector ALU does with floats.

use amdgcn::target::Generation;

use super::kernel::{Kernel, Lane, kernel, whole};
use crate::definedness::Dependence::{Halves, Steered};
use crate::math::Element::{Bf16, F16, F32};
use crate::math::{self, Float, Mode, Rounding, cube, dot_pairs, f16};
use crate::{bits, signed_bits};

/// `name` lacks its `v_`.
pub fn find(name: &str, generation: Generation) -> Option<Kernel> {
    let (stem, suffix) = name.rsplit_once('_')?;
    let by_type = match suffix {
        "f16" => typed::<f16>(stem.strip_suffix("_legacy").unwrap_or(stem), generation),
        "f32" => single(stem).or_else(|| typed::<f32>(stem, generation)),
        "f64" => typed::<f64>(stem, generation),
        _ => None,
    };
    by_type.or_else(|| conversion(name)).or_else(|| packing(name))
}

/// One loop serves all the operations that are too slow to gain from a loop of their own.
fn unary<F: Float + Lane>(function: fn(Mode, F) -> F) -> Kernel {
    whole(move |mode, [a]: [F; 1]| function(mode, a))
}

fn ternary<F: Float + Lane>(function: fn(Mode, F, F, F) -> F) -> Kernel {
    whole(move |mode, [a, b, c]: [F; 3]| function(mode, a, b, c))
}

/// Infinity becomes the largest number.
fn finite<F: Float>(value: F) -> F {
    F::from_raw(value.raw() - u64::from(value.magnitude().raw() == F::INFINITE))
}

fn typed<F: Float + Lane>(stem: &str, generation: Generation) -> Option<Kernel> {
    // Before gfx9, sine and cosine give up beyond 256 turns.
    fn near<F: Float>(turns: F) -> F {
        if turns.widen().is_finite() && turns.widen().abs() > 256.0 { F::from_raw(0) } else { turns }
    }
    Some(match stem {
        "add" => whole(|mode, [a, b]: [F; 2]| mode.add(a, b)),
        "sub" => whole(|mode, [a, b]: [F; 2]| mode.sub(a, b)),
        "subrev" => whole(|mode, [a, b]: [F; 2]| mode.sub(b, a)),
        "mul" => whole(|mode, [a, b]: [F; 2]| mode.mul(a, b)),
        "mad" | "mac" | "madmk" | "madak" => whole(|mode, [a, b, c]: [F; 3]| mode.mad(a, b, c)),
        "fma" | "fmac" | "fmamk" | "fmaak" => whole(|mode, [a, b, c]: [F; 3]| mode.fma(a, b, c)),
        "min" if generation >= Generation::Gfx12 => whole(|mode, [a, b]: [F; 2]| mode.min(a, b).quieted()),
        "max" if generation >= Generation::Gfx12 => whole(|mode, [a, b]: [F; 2]| mode.max(a, b).quieted()),
        "min" => whole(|mode, [a, b]: [F; 2]| mode.min(a, b)),
        "max" => whole(|mode, [a, b]: [F; 2]| mode.max(a, b)),
        "min3" => ternary::<F>(|mode, a, b, c| mode.min(mode.min(a, b), c)),
        "max3" => ternary::<F>(|mode, a, b, c| mode.max(mode.max(a, b), c)),
        "minmax" => ternary::<F>(|mode, a, b, c| mode.max(mode.min(a, b), c)),
        "maxmin" => ternary::<F>(|mode, a, b, c| mode.min(mode.max(a, b), c)),
        "minimum" => whole(|mode, [a, b]: [F; 2]| mode.minimum(a, b)),
        "maximum" => whole(|mode, [a, b]: [F; 2]| mode.maximum(a, b)),
        "minimum3" => ternary::<F>(|mode, a, b, c| mode.minimum(mode.minimum(a, b), c)),
        "maximum3" => ternary::<F>(|mode, a, b, c| mode.maximum(mode.maximum(a, b), c)),
        "minimummaximum" => ternary::<F>(|mode, a, b, c| mode.maximum(mode.minimum(a, b), c)),
        "maximumminimum" => ternary::<F>(|mode, a, b, c| mode.minimum(mode.maximum(a, b), c)),
        "med3" => ternary::<F>(Mode::med3),
        "trunc" => unary::<F>(|mode, a| mode.whole(a, Rounding::TowardZero)),
        "ceil" => unary::<F>(|mode, a| mode.whole(a, Rounding::Up)),
        "floor" => unary::<F>(|mode, a| mode.whole(a, Rounding::Down)),
        "rndne" => unary::<F>(|mode, a| mode.whole(a, Rounding::NearestEven)),
        // In f64, gfx6 lets the result reach one.
        "fract" if F::BITS == 64 && generation == Generation::Gfx6 => {
            unary::<F>(|mode, a| mode.sub(a, mode.whole(a, Rounding::Down)))
        }
        "fract" => unary::<F>(Mode::fract),
        "rcp" | "rcp_iflag" => unary::<F>(Mode::rcp),
        "rsq" => unary::<F>(Mode::rsq),
        "sqrt" => unary::<F>(Mode::sqrt),
        "exp" | "exp_legacy" => unary::<F>(Mode::exp2),
        "log" | "log_legacy" => unary::<F>(Mode::log2),
        "rcp_clamp" => unary::<F>(|mode, a| finite(mode.rcp(a))),
        "rsq_clamp" => unary::<F>(|mode, a| finite(mode.rsq(a))),
        "log_clamp" => unary::<F>(|mode, a| finite(mode.log2(a))),
        "sin" if generation < Generation::Gfx9 => unary::<F>(|mode, a| mode.sin(near(a))),
        "cos" if generation < Generation::Gfx9 => unary::<F>(|mode, a| mode.cos(near(a))),
        "sin" => unary::<F>(Mode::sin),
        "cos" => unary::<F>(Mode::cos),
        "frexp_mant" => unary::<F>(|mode, a| math::frexp_mant(mode.input(a))),
        "frexp_exp_i32" => whole(|mode, [a]: [F; 1]| math::frexp_exp(mode.input(a))),
        "frexp_exp_i16" => whole(|mode, [a]: [F; 1]| math::frexp_exp(mode.input(a)) as i16),
        "ldexp" if F::BITS == 16 => whole(|mode, (a, b): (F, i16)| mode.ldexp(a, b.into())),
        "ldexp" => whole(|mode, (a, b): (F, i32)| mode.ldexp(a, b)),
        "div_scale" => whole(|mode, [a, b, c]: [F; 3]| mode.div_scale(a, b, c)),
        "div_fmas" => whole(|mode, (a, b, c, vcc): (F, F, F, bool)| mode.div_fmas(a, b, c, vcc)),
        "div_fixup" => ternary::<F>(Mode::div_fixup),
        "cvt_i32" => whole(|_, [a]: [F; 1]| a.widen() as i32),
        "cvt_u32" => whole(|_, [a]: [F; 1]| a.widen() as u32),
        "cvt_f16" => whole(|mode, [a]: [F; 1]| mode.convert::<F, f16>(a)),
        "cvt_f32" | "cvt_hi_f32" => whole(|mode, [a]: [F; 1]| mode.convert::<F, f32>(a)),
        "cvt_f64" => whole(|mode, [a]: [F; 1]| mode.convert::<F, f64>(a)),
        _ => return None,
    })
}

/// What only f32 has.
fn single(stem: &str) -> Option<Kernel> {
    fn or_zero(value: f32) -> f32 {
        if value.is_infinite() { 0.0 } else { value }
    }
    Some(match stem {
        "mul_legacy" => whole(|mode, [a, b]: [f32; 2]| mode.mul_legacy(a, b)),
        "fma_legacy" | "fmac_legacy" => ternary(Mode::fma_legacy),
        "mad_legacy" | "mac_legacy" => ternary(|mode, a: f32, b, c| {
            let (a, b) = mode.legacy_factors(a.flushed(), b.flushed());
            mode.mad(a, b, c)
        }),
        "mullit" => {
            ternary(|mode, a: f32, b, c| if c > 0.0 && b > f32::MIN { mode.mul_legacy(a, b) } else { f32::MIN })
        }
        "min_legacy" => whole(|_, [a, b]: [f32; 2]| if a < b { a } else { b }),
        "max_legacy" => whole(|_, [a, b]: [f32; 2]| if a >= b { a } else { b }),
        "rcp_legacy" => unary(|mode, a| or_zero(mode.rcp(a))),
        "rsq_legacy" => unary(|mode, a| or_zero(mode.rsq(a))),
        "cubeid" => ternary(|_, x, y, z| cube(x, y, z).id),
        "cubesc" => ternary(|_, x, y, z| cube(x, y, z).sc),
        "cubetc" => ternary(|_, x, y, z| cube(x, y, z).tc),
        "cubema" => ternary(|_, x, y, z| cube(x, y, z).ma),
        "mad_mix" => ternary::<f32>(Mode::mad),
        "fma_mix" => ternary::<f32>(Mode::fma),
        "interp_p1" | "interp_p10" | "interp_p2" => ternary(Mode::interpolate),
        "cvt_flr_i32" => whole(|mode, [a]: [f32; 1]| mode.input(a).floor() as i32),
        "cvt_rpi_i32" => whole(|_, [a]: [f32; 1]| (a + 0.5).floor() as i32),
        _ => return None,
    })
}

fn conversion(name: &str) -> Option<Kernel> {
    fn from_integer<T: Lane + Into<i128>, F: Float + Lane>() -> Kernel {
        whole(|mode, [a]: [T; 1]| mode.integer::<F>(a.into()))
    }
    let byte = |first: u32| kernel(Steered([0xff << first, 0, 0]), move |_, [a]: [u32; 1]| bits(a, first, 8) as f32);
    Some(match name {
        "cvt_f16_i16" => from_integer::<i16, f16>(),
        "cvt_f16_u16" => from_integer::<u16, f16>(),
        "cvt_f32_i32" => from_integer::<i32, f32>(),
        "cvt_f32_u32" => from_integer::<u32, f32>(),
        "cvt_f64_i32" => from_integer::<i32, f64>(),
        "cvt_f64_u32" => from_integer::<u32, f64>(),
        "cvt_i16_f16" => whole(|_, [a]: [f16; 1]| a.widen() as i16),
        "cvt_u16_f16" => whole(|_, [a]: [f16; 1]| a.widen() as u16),
        "cvt_norm_i16_f16" => whole(|_, [a]: [f16; 1]| math::to_snorm(a.into(), 16) as i16),
        "cvt_norm_u16_f16" => whole(|_, [a]: [f16; 1]| math::to_unorm(a.into(), 16) as u16),
        "cvt_f32_ubyte0" => byte(0),
        "cvt_f32_ubyte1" => byte(8),
        "cvt_f32_ubyte2" => byte(16),
        "cvt_f32_ubyte3" => byte(24),
        "cvt_off_f32_i4" => kernel(Steered([15, 0, 0]), |_, [a]: [u32; 1]| signed_bits(a, 0, 4) as f32 / 16.0),
        "trig_preop_f64" => whole(|_, (a, b): (f64, u32)| math::trig_preop(a, b)),
        "mad_mixlo_f16" | "mad_mixhi_f16" => {
            whole(|mode, [a, b, c]: [f32; 3]| mode.convert::<_, f16>(mode.mad(a, b, c)))
        }
        "fma_mixlo_f16" | "fma_mixhi_f16" => {
            whole(|mode, [a, b, c]: [f32; 3]| mode.convert::<_, f16>(mode.fma(a, b, c)))
        }
        "interp_p2_f32_inreg" => ternary(Mode::interpolate),
        "interp_p1ll_f16" | "interp_p1lv_f16" | "interp_p10_f16_f32" | "interp_p10_rtz_f16_f32" => {
            whole(|mode, (p10, i, p0)| mode.interpolate_p1_f16(p10, i, p0))
        }
        "interp_p2_f16" | "interp_p2_legacy_f16" | "interp_p2_f16_f32" | "interp_p2_rtz_f16_f32" => {
            whole(|mode, (p20, j, sum)| mode.interpolate_p2_f16(p20, j, sum))
        }
        _ => return None,
    })
}

fn packing(name: &str) -> Option<Kernel> {
    Some(match name {
        "pack_b32_f16" => {
            kernel(Halves, |mode, [a, b]: [f16; 2]| (mode.input(a).raw() | mode.input(b).raw() << 16) as u32)
        }
        "cvt_pkrtz_f16_f32" | "cvt_pk_rtz_f16_f32" => kernel(Halves, |mode, [a, b]: [f32; 2]| mode.pack_rtz(a, b)),
        "cvt_pknorm_i16_f32" => kernel(Halves, |_, [a, b]: [f32; 2]| math::pack_norm_i16(a, b)),
        "cvt_pknorm_u16_f32" => kernel(Halves, |_, [a, b]: [f32; 2]| math::pack_norm_u16(a, b)),
        "cvt_pknorm_i16_f16" => kernel(Halves, |_, [a, b]: [f16; 2]| math::pack_norm_i16(a.into(), b.into())),
        "cvt_pknorm_u16_f16" => kernel(Halves, |_, [a, b]: [f16; 2]| math::pack_norm_u16(a.into(), b.into())),
        "cvt_pk_i16_f32" => kernel(Halves, |_, [a, b]: [f32; 2]| math::pack_i16(a as i32, b as i32)),
        "cvt_pk_u16_f32" => kernel(Halves, |_, [a, b]: [f32; 2]| math::pack_u16(a as u32, b as u32)),
        "cvt_pk_u8_f32" | "cvt_pkaccum_u8_f32" => {
            kernel(Steered([u32::MAX, 3, 0]), |_, (a, b, c): (f32, u32, u32)| math::pack_u8(a, b, c))
        }
        "dot2_f32_f16" | "dot2c_f32_f16" => whole(|mode, (a, b, c)| mode.dot2(a, b, c)),
        "dot2_f16_f16" => whole(|_, (a, b, c): (u32, u32, f16)| dot_pairs(F16, F16, [a, b, c.raw() as u32]) as u16),
        "dot2_bf16_bf16" => whole(|_, (a, b, c): (u32, u32, u16)| dot_pairs(Bf16, Bf16, [a, b, c.into()]) as u16),
        "dot2_f32_bf16" | "dot2acc_f32_bf16" => whole(|_, operands| f32::from_bits(dot_pairs(Bf16, F32, operands))),
        _ => return None,
    })
}
