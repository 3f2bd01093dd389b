//! What each generation calls the operations.

use std::borrow::Cow;

use super::Op;
use crate::target::Chip;
use crate::target::Generation::{self, Gfx6, Gfx7, Gfx8, Gfx9, Gfx11, Gfx12};

/// Rules for the names that begin with one of `prefixes`. The rule `old>new` replaces the end of a name, or any part
/// of it if `old` ends in `_`. A name is changed by the first rule that fits it.
struct Renaming {
    generations: (Generation, Generation),
    prefixes: &'static [&'static str],
    rules: &'static str,
}

const fn on(first: Generation, last: Generation, prefixes: &'static [&'static str], rules: &'static str) -> Renaming {
    Renaming { generations: (first, last), prefixes, rules }
}

const MEMORY: &[&str] = &["buffer_", "tbuffer_", "flat_", "global_", "scratch_", "s_load_", "s_buffer_"];

#[rustfmt::skip]
const RENAMINGS: &[Renaming] = &[
    on(Gfx6, Gfx7, &["v_add", "v_sub"], "_co_u32>_i32"),
    on(Gfx8, Gfx8, &["v_add", "v_sub"], "_co_u32>_u32"),
    on(Gfx6, Gfx8, &["v_add", "v_sub"], "add_co_ci_>addc_ sub_co_ci_>subb_ subrev_co_ci_>subbrev_"),
    on(Gfx9, Gfx9, &["v_add", "v_sub"], "add_co_ci_>addc_co_ sub_co_ci_>subb_co_ subrev_co_ci_>subbrev_co_"),
    on(Gfx8, Gfx9, &["v_add", "v_sub"], "add_nc_>add_ sub_nc_>sub_ subrev_nc_>subrev_"),

    on(Gfx12, Gfx12, &["s_add", "s_sub"],
        "add_u32>add_co_u32 sub_u32>sub_co_u32 add_i32>add_co_i32 sub_i32>sub_co_i32 addc_>add_co_ci_ subb_>sub_co_ci_
         addk_>addk_co_"),
    on(Gfx12, Gfx12, &["s_min_", "s_max_", "v_min_", "v_max_", "v_pk_min_", "v_pk_max_"],
        "_f16>_num_f16 _f32>_num_f32 _f64>_num_f64"),
    on(Gfx12, Gfx12, &["v_min3_", "v_max3_", "v_med3_", "v_minmax_", "v_maxmin_", "ds_min_", "ds_max_"],
        "_rtn_f32>_num_rtn_f32 _rtn_f64>_num_rtn_f64 _f16>_num_f16 _f32>_num_f32 _f64>_num_f64"),
    on(Gfx12, Gfx12, &["v_mad_"], "mad_u64_>mad_co_u64_ mad_i64_>mad_co_i64_"),
    on(Gfx12, Gfx12, &["s_waitcnt_", "exp", "lds_"], "waitcnt_depctr>wait_alu exp>export lds_>ds_"),
    on(Gfx12, Gfx12, MEMORY, "_csub>_sub_clamp_u32 _fmin>_min_num_f32 _fmax>_max_num_f32"),
    on(Gfx12, Gfx12, &["image_atomic_"],
        "_add>_add_uint _sub>_sub_uint _smin>_min_int _umin>_min_uint _smax>_max_int _umax>_max_uint _inc>_inc_uint
         _dec>_dec_uint _fmin>_min_flt _fmax>_max_flt"),

    on(Gfx11, Gfx12, &["s_and", "s_or"], "andn1_>and_not0_ andn2_>and_not1_ orn1_>or_not0_ orn2_>or_not1_"),
    on(Gfx11, Gfx12, &["s_f", "s_inst_"],
        "ff1_>ctz_ flbit_i32_b32>clz_i32_u32 flbit_i32_b64>clz_i32_u64 flbit_i32>cls_i32 flbit_i32_i64>cls_i32_i64
         inst_prefetch>set_inst_prefetch_distance"),
    on(Gfx11, Gfx12, &["v_cmp"], "_tru_>_t_"),
    on(Gfx11, Gfx12, &["v_cvt_"], "_rpi_>_nearest_ _flr_>_floor_ _pkrtz_>_pk_rtz_ _pknorm_>_pk_norm_"),
    on(Gfx11, Gfx12, &["v_f", "v_mul_", "v_dot2c_", "v_interp_"],
        "ffbh_u32>clz_i32_u32 ffbl_b32>ctz_i32_b32 ffbh_i32>cls_i32 _legacy_>_dx9_zero_ dot2c_>dot2acc_
         p2_f32_inreg>p2_f32"),
    on(Gfx11, Gfx12, &["ds_"],
        "read_>load_ read2_>load_2addr_ read2st64_>load_2addr_stride64_ write_>store_ write2_>store_2addr_
         write2st64_>store_2addr_stride64_ wrxchg_>storexchg_ wrxchg2_>storexchg_2addr_
         wrxchg2st64_>storexchg_2addr_stride64_ cmpst_>cmpstore_"),
    on(Gfx11, Gfx12, MEMORY,
        "_dword>_b32 _dwordx2>_b64 _dwordx3>_b96 _dwordx4>_b128 _dwordx8>_b256 _dwordx16>_b512
         _ubyte>_u8 _sbyte>_i8 _ushort>_u16 _sshort>_i16 _byte>_b8 _short>_b16 _dword_addtid>_addtid_b32
         _ubyte_d16>_d16_u8 _sbyte_d16>_d16_i8 _short_d16>_d16_b16 _ubyte_d16_hi>_d16_hi_u8 _sbyte_d16_hi>_d16_hi_i8
         _byte_d16_hi>_d16_hi_b8 _short_d16_hi>_d16_hi_b16 _format_d16_hi_>_d16_hi_format_ _format_d16_>_d16_format_
         _swap>_swap_b32 _cmpswap>_cmpswap_b32 _add>_add_u32 _sub>_sub_u32 _csub>_csub_u32 _smin>_min_i32 _umin>_min_u32
         _smax>_max_i32 _umax>_max_u32 _and>_and_b32 _or>_or_b32 _xor>_xor_b32 _inc>_inc_u32 _dec>_dec_u32
         _fcmpswap>_cmpswap_f32 _fmin>_min_f32 _fmax>_max_f32
         _swap_x2>_swap_b64 _cmpswap_x2>_cmpswap_b64 _add_x2>_add_u64 _sub_x2>_sub_u64 _smin_x2>_min_i64
         _umin_x2>_min_u64 _smax_x2>_max_i64 _umax_x2>_max_u64 _and_x2>_and_b64 _or_x2>_or_b64 _xor_x2>_xor_b64
         _inc_x2>_inc_u64 _dec_x2>_dec_u64"),
];

/// The chip's rules as `(old, new)`, from the renamings that have a prefix for which `applies` holds.
fn rules(chip: &Chip, applies: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'static str, &'static str)> {
    let current = RENAMINGS.iter().filter(move |Renaming { generations: (first, last), prefixes, .. }| {
        (*first..=*last).contains(&chip.generation) && prefixes.iter().any(|prefix| applies(prefix))
    });
    current.flat_map(|renaming| renaming.rules.split_ascii_whitespace()).filter_map(|rule| rule.split_once('>'))
}

fn replace(name: &str, from: &str, to: &str) -> Option<String> {
    let (before, after) = if from.ends_with('_') { name.split_once(from)? } else { (name.strip_suffix(from)?, "") };
    Some([before, to, after].concat())
}

impl Op {
    /// What LLVM calls it on this chip.
    pub fn mnemonic(self, chip: &Chip) -> Cow<'static, str> {
        let name = self.name();
        let renamed = rules(chip, |prefix| name.starts_with(prefix)).find_map(|(old, new)| replace(name, old, new));
        renamed.filter(|_| self.format(chip).is_some()).map_or(name.into(), Cow::Owned)
    }

    /// The inverse of [`Op::mnemonic`]. It also takes the name of the variant, and on gfx12 those of gfx11.
    pub fn from_mnemonic(chip: &Chip, mnemonic: &str) -> Option<Self> {
        let (named, is_there) = (Self::named(mnemonic), |op: &Self| op.format(chip).is_some());
        let renamed = || {
            rules(chip, |_| true).find_map(|(old, new)| {
                let op = Self::named(&replace(mnemonic, new, old)?).filter(is_there)?;
                rules(chip, |prefix| op.name().starts_with(prefix)).any(|rule| rule == (old, new)).then_some(op)
            })
        };
        named.filter(is_there).or_else(renamed).or(named)
    }
}
