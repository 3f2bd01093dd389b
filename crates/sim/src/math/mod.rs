//! What the hardware computes, for one lane. The interpreter and the emulator both call these functions, so that
//! they agree to the bit even where the hardware only promises to be close.

mod approximate;
mod atomic;
mod division;
mod float;
mod graphics;
mod integer;
mod lanes;
mod matrix;
mod mode;

pub use amdgcn::ir::Rounding;
pub use atomic::{atomic, ordered_add};
pub use division::trig_preop;
pub use float::{Float, class, frexp_exp, frexp_mant, fused_to_odd};
pub use graphics::{cube, pack_i16, pack_norm_i16, pack_norm_u16, pack_u8, pack_u16, to_snorm, to_unorm};
pub use half::f16;
pub use integer::{
    align_byte, bfe_i32, bfe_u32, dot, leading_sign_bits, lerp, msad_u8, mul_i24, mul_u24, perm, sad_u8, sad_u16,
};
pub use lanes::{dpp_enabled, dpp_source, dpp8_source, permlane_source, permute_reach, swizzle_source, whole_quads};
pub use matrix::{Element, MatrixProduct, add_pairs, dot_pairs};
pub use mode::Mode;
