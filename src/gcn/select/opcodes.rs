//! Which opcode does what. A choice between chips is made by asking which of them exists.

use crate::ir::{FloatPredicate, Gpu, IntPredicate};
use crate::isa::Op::{self, *};
use crate::opt::{self, Format};
use crate::target::WaveSize;

pub fn for_wave([narrow, wide]: [Op; 2], wave: WaveSize) -> Op {
    if wave == WaveSize::Wave32 { narrow } else { wide }
}

// Operations on lane masks, in wave32 and in wave64.
pub const MOVE: [Op; 2] = [s_mov_b32, s_mov_b64];
pub const NOT: [Op; 2] = [s_not_b32, s_not_b64];
pub const AND: [Op; 2] = [s_and_b32, s_and_b64];
pub const OR: [Op; 2] = [s_or_b32, s_or_b64];
pub const XOR: [Op; 2] = [s_xor_b32, s_xor_b64];
pub const AND_NOT: [Op; 2] = [s_andn2_b32, s_andn2_b64];
pub const OR_NOT: [Op; 2] = [s_orn2_b32, s_orn2_b64];
pub const NAND: [Op; 2] = [s_nand_b32, s_nand_b64];
pub const NOR: [Op; 2] = [s_nor_b32, s_nor_b64];
pub const XNOR: [Op; 2] = [s_xnor_b32, s_xnor_b64];
pub const SELECT: [Op; 2] = [s_cselect_b32, s_cselect_b64];
pub const WHOLE_QUADS: [Op; 2] = [s_wqm_b32, s_wqm_b64];
pub const AND_SAVE_EXEC: [Op; 2] = [s_and_saveexec_b32, s_and_saveexec_b64];
pub const AND_NOT_SAVE_EXEC: [Op; 2] = [s_andn1_saveexec_b32, s_andn1_saveexec_b64];
pub const OR_SAVE_EXEC: [Op; 2] = [s_or_saveexec_b32, s_or_saveexec_b64];

/// The scalar and the vector opcode of an operation on words. Vector shifts take the amount first.
pub fn on_words(op: opt::Op) -> Option<(Op, Op)> {
    use opt::Op::*;
    Some(match op {
        Add => (s_add_i32, v_add_nc_u32),
        Sub => (s_sub_i32, v_sub_nc_u32),
        Mul => (s_mul_i32, v_mul_lo_u32),
        MulHiU => (s_mul_hi_u32, v_mul_hi_u32),
        MulHiS => (s_mul_hi_i32, v_mul_hi_i32),
        And => (s_and_b32, v_and_b32),
        Or => (s_or_b32, v_or_b32),
        Xor => (s_xor_b32, v_xor_b32),
        Shl => (s_lshl_b32, v_lshlrev_b32),
        LShr => (s_lshr_b32, v_lshrrev_b32),
        AShr => (s_ashr_i32, v_ashrrev_i32),
        UBfe => (s_bfe_u32, v_bfe_u32),
        SBfe => (s_bfe_i32, v_bfe_i32),
        UMin => (s_min_u32, v_min_u32),
        UMax => (s_max_u32, v_max_u32),
        SMin => (s_min_i32, v_min_i32),
        SMax => (s_max_i32, v_max_i32),
        Ctpop => (s_bcnt1_i32_b32, v_bcnt_u32_b32),
        LeadingZeros => (s_flbit_i32_b32, v_ffbh_u32),
        TrailingZeros => (s_ff1_i32_b32, v_ffbl_b32),
        BitReverse => (s_brev_b32, v_bfrev_b32),
        Gpu(self::Gpu::SFfbh) => (s_flbit_i32, v_ffbh_i32),
        _ => return None,
    })
}

/// The instruction for `outer(inner(a, b), c)` on words.
pub fn fused(outer: opt::Op, inner: opt::Op) -> Option<Op> {
    use opt::Op::*;
    Some(match (outer, inner) {
        (Add, Add) => v_add3_u32,
        (Add, Shl) => v_lshl_add_u32,
        (Add, Xor) => v_xad_u32,
        (Shl, Add) => v_add_lshl_u32,
        (Or, Shl) => v_lshl_or_b32,
        (Or, And) => v_and_or_b32,
        (Or, Or) => v_or3_b32,
        (Xor, Xor) => v_xor3_b32,
        (UMin, UMin) => v_min3_u32,
        (UMax, UMax) => v_max3_u32,
        (SMin, SMin) => v_min3_i32,
        (SMax, SMax) => v_max3_i32,
        (UMin, UMax) => v_maxmin_u32,
        (UMax, UMin) => v_minmax_u32,
        (SMin, SMax) => v_maxmin_i32,
        (SMax, SMin) => v_minmax_i32,
        _ => return None,
    })
}

/// Operations that only the vector unit has, whatever their operands' types.
pub fn vector_only(op: opt::Op, format: Format) -> Option<Op> {
    use self::Gpu::*;
    let opt::Op::Gpu(op) = op else {
        return match (op, format) {
            (opt::Op::AlignBit, _) => Some(v_alignbit_b32),
            (opt::Op::Add, Format::V2B16) => Some(v_pk_add_u16),
            (opt::Op::Sub, Format::V2B16) => Some(v_pk_sub_u16),
            (opt::Op::Mul, Format::V2B16) => Some(v_pk_mul_lo_u16),
            (opt::Op::Shl, Format::V2B16) => Some(v_pk_lshlrev_b16),
            (opt::Op::LShr, Format::V2B16) => Some(v_pk_lshrrev_b16),
            (opt::Op::AShr, Format::V2B16) => Some(v_pk_ashrrev_i16),
            (opt::Op::UMin, Format::V2B16) => Some(v_pk_min_u16),
            (opt::Op::UMax, Format::V2B16) => Some(v_pk_max_u16),
            (opt::Op::SMin, Format::V2B16) => Some(v_pk_min_i16),
            (opt::Op::SMax, Format::V2B16) => Some(v_pk_max_i16),
            _ => None,
        };
    };
    Some(match op {
        CvtPkI16 => v_cvt_pk_i16_i32,
        CvtPkU16 => v_cvt_pk_u16_u32,
        MulU24 => v_mul_u32_u24,
        MulI24 => v_mul_i32_i24,
        MulHiU24 => v_mul_hi_u32_u24,
        MulHiI24 => v_mul_hi_i32_i24,
        AlignByte => v_alignbyte_b32,
        Perm => v_perm_b32,
        Lerp => v_lerp_u8,
        SadU8 => v_sad_u8,
        SadHiU8 => v_sad_hi_u8,
        SadU16 => v_sad_u16,
        MsadU8 => v_msad_u8,
        SDot2 => v_dot2_i32_i16,
        UDot2 => v_dot2_u32_u16,
        SDot4 => v_dot4_i32_i8,
        UDot4 => v_dot4_u32_u8,
        SDot8 => v_dot8_i32_i4,
        UDot8 => v_dot8_u32_u4,
        FDot2 => v_dot2_f32_f16,
        MbcntLo => v_mbcnt_lo_u32_b32,
        MbcntHi => v_mbcnt_hi_u32_b32,
        _ => return None,
    })
}

/// The opcodes that saturate under the clamp bit: for words, and for pairs of halves.
pub fn saturating(op: opt::Op) -> Option<[Op; 2]> {
    match op {
        opt::Op::UAddSat => Some([v_add_nc_u32, v_pk_add_u16]),
        opt::Op::USubSat => Some([v_sub_nc_u32, v_pk_sub_u16]),
        opt::Op::SAddSat => Some([v_add_nc_i32, v_pk_add_i16]),
        opt::Op::SSubSat => Some([v_sub_nc_i32, v_pk_sub_i16]),
        _ => None,
    }
}

/// Marks a format that an operation does not have.
const NO: Op = v_illegal;

/// The opcode of a float operation in this format.
pub fn float(op: opt::Op, format: Format) -> Option<Op> {
    use self::Gpu::*;
    let [half, single, double, packed] = match op {
        opt::Op::FAdd => [v_add_f16, v_add_f32, v_add_f64, v_pk_add_f16],
        opt::Op::FMul => [v_mul_f16, v_mul_f32, v_mul_f64, v_pk_mul_f16],
        opt::Op::Fma => [v_fma_f16, v_fma_f32, v_fma_f64, v_pk_fma_f16],
        opt::Op::FMin => [v_min_f16, v_min_f32, v_min_f64, v_pk_min_f16],
        opt::Op::FMax => [v_max_f16, v_max_f32, v_max_f64, v_pk_max_f16],
        opt::Op::Floor => [v_floor_f16, v_floor_f32, v_floor_f64, NO],
        opt::Op::Ceil => [v_ceil_f16, v_ceil_f32, v_ceil_f64, NO],
        opt::Op::Trunc => [v_trunc_f16, v_trunc_f32, v_trunc_f64, NO],
        opt::Op::Rint => [v_rndne_f16, v_rndne_f32, v_rndne_f64, NO],
        opt::Op::Widen => [v_cvt_f32_f16, v_cvt_f64_f32, NO, NO],
        opt::Op::Narrow => [v_cvt_f16_f32, v_cvt_f32_f64, NO, NO],
        opt::Op::UToF => [NO, v_cvt_f32_u32, v_cvt_f64_u32, NO],
        opt::Op::SToF => [NO, v_cvt_f32_i32, v_cvt_f64_i32, NO],
        opt::Op::FToU => [NO, v_cvt_u32_f32, v_cvt_u32_f64, NO],
        opt::Op::FToS => [NO, v_cvt_i32_f32, v_cvt_i32_f64, NO],
        opt::Op::Gpu(Rcp) => [v_rcp_f16, v_rcp_f32, v_rcp_f64, NO],
        opt::Op::Gpu(Rsq) => [v_rsq_f16, v_rsq_f32, v_rsq_f64, NO],
        opt::Op::Gpu(Sqrt) => [v_sqrt_f16, v_sqrt_f32, v_sqrt_f64, NO],
        opt::Op::Gpu(Sin) => [v_sin_f16, v_sin_f32, NO, NO],
        opt::Op::Gpu(Cos) => [v_cos_f16, v_cos_f32, NO, NO],
        opt::Op::Gpu(Exp2) => [v_exp_f16, v_exp_f32, NO, NO],
        opt::Op::Gpu(Log) => [v_log_f16, v_log_f32, NO, NO],
        opt::Op::Gpu(Fract) => [v_fract_f16, v_fract_f32, v_fract_f64, NO],
        opt::Op::Gpu(FrexpMant) => [v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64, NO],
        opt::Op::Gpu(FrexpExp) => [v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64, NO],
        opt::Op::Gpu(Ldexp) => [v_ldexp_f16, v_ldexp_f32, v_ldexp_f64, NO],
        opt::Op::Gpu(Class) => [v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64, NO],
        opt::Op::Gpu(FMed3) => [v_med3_f16, v_med3_f32, NO, NO],
        opt::Op::Gpu(DivScale) => [NO, v_div_scale_f32, v_div_scale_f64, NO],
        opt::Op::Gpu(DivFmas) => [NO, v_div_fmas_f32, v_div_fmas_f64, NO],
        opt::Op::Gpu(DivFixup) => [v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64, NO],
        opt::Op::Gpu(TrigPreop) => [NO, NO, v_trig_preop_f64, NO],
        opt::Op::Gpu(FMulLegacy) => [NO, v_mul_legacy_f32, NO, NO],
        opt::Op::Gpu(FmaLegacy) => [NO, v_fma_legacy_f32, NO, NO],
        opt::Op::Gpu(CubeId) => [NO, v_cubeid_f32, NO, NO],
        opt::Op::Gpu(CubeSc) => [NO, v_cubesc_f32, NO, NO],
        opt::Op::Gpu(CubeTc) => [NO, v_cubetc_f32, NO, NO],
        opt::Op::Gpu(CubeMa) => [NO, v_cubema_f32, NO, NO],
        opt::Op::Gpu(CvtPkRtz) => [NO, v_cvt_pkrtz_f16_f32, NO, NO],
        opt::Op::Gpu(CvtPkNormI16) => [NO, v_cvt_pknorm_i16_f32, NO, NO],
        opt::Op::Gpu(CvtPkNormU16) => [NO, v_cvt_pknorm_u16_f32, NO, NO],
        opt::Op::Gpu(CvtPkU8F32) => [NO, v_cvt_pk_u8_f32, NO, NO],
        _ => return None,
    };
    let chosen = match format {
        Format::F16 => half,
        Format::F32 => single,
        Format::F64 => double,
        _ => packed,
    };
    Some(chosen).filter(|&chosen| chosen != NO)
}

/// The forms of a multiply-add: accumulating, with a constant factor, and with a constant addend.
pub fn accumulating(op: Op) -> Option<[Op; 3]> {
    match op {
        v_fma_f32 => Some([v_fmac_f32, v_fmamk_f32, v_fmaak_f32]),
        v_mad_f32 => Some([v_mac_f32, v_madmk_f32, v_madak_f32]),
        v_fma_f16 => Some([v_fmac_f16, v_fmamk_f16, v_fmaak_f16]),
        _ => None,
    }
}

/// The opcode that gives the same result with the two sources swapped.
pub fn swapped(op: Op) -> Option<Op> {
    const PAIRS: [(Op, Op); 8] = [
        (v_sub_f32, v_subrev_f32),
        (v_sub_f16, v_subrev_f16),
        (v_sub_nc_u32, v_subrev_nc_u32),
        (v_sub_co_u32, v_subrev_co_u32),
        (v_sub_co_ci_u32, v_subrev_co_ci_u32),
        (v_lshlrev_b32, v_lshl_b32),
        (v_lshrrev_b32, v_lshr_b32),
        (v_ashrrev_i32, v_ashr_i32),
    ];
    match op {
        v_add_f32 | v_mul_f32 | v_min_f32 | v_max_f32 | v_mul_legacy_f32 | v_add_f16 | v_mul_f16 | v_min_f16
        | v_max_f16 => Some(op),
        v_add_nc_u32 | v_add_co_u32 | v_add_co_ci_u32 | v_and_b32 | v_or_b32 | v_xor_b32 | v_mul_u32_u24
        | v_mul_i32_i24 => Some(op),
        v_min_u32 | v_max_u32 | v_min_i32 | v_max_i32 | v_mul_hi_u32_u24 | v_mul_hi_i32_i24 => Some(op),
        _ => PAIRS.iter().find_map(|&(a, b)| if op == a { Some(b) } else { (op == b).then_some(a) }),
    }
}

/// Compares come in runs of conditions, each condition a set of the outcomes less (1), equal (2) and greater (4).
fn in_run(less: Op, condition: usize) -> Op {
    Op::ALL[less as usize + condition - 1]
}

pub fn integer_compare(predicate: IntPredicate, format: Format, writes_exec: bool) -> Op {
    let runs = match (format, predicate.is_signed()) {
        (Format::B64, true) => [v_cmp_lt_i64, v_cmpx_lt_i64],
        (Format::B64, false) => [v_cmp_lt_u64, v_cmpx_lt_u64],
        (_, true) => [v_cmp_lt_i32, v_cmpx_lt_i32],
        (_, false) => [v_cmp_lt_u32, v_cmpx_lt_u32],
    };
    in_run(runs[usize::from(writes_exec)], [2, 5, 4, 6, 1, 3, 4, 6, 1, 3][predicate as usize])
}

pub fn scalar_compare(predicate: IntPredicate, format: Format) -> Op {
    const WORDS: [Op; 10] = [
        s_cmp_eq_u32,
        s_cmp_lg_u32,
        s_cmp_gt_u32,
        s_cmp_ge_u32,
        s_cmp_lt_u32,
        s_cmp_le_u32,
        s_cmp_gt_i32,
        s_cmp_ge_i32,
        s_cmp_lt_i32,
        s_cmp_le_i32,
    ];
    if format == Format::B64 { [s_cmp_eq_u64, s_cmp_lg_u64][predicate as usize] } else { WORDS[predicate as usize] }
}

/// Not for the predicates that are always true or always false.
pub fn float_compare(predicate: FloatPredicate, format: Format, writes_exec: bool) -> Op {
    let bits = predicate as usize;
    let runs = match (format, bits >= 8) {
        (Format::F16, false) => [v_cmp_lt_f16, v_cmpx_lt_f16],
        (Format::F16, true) => [v_cmp_nge_f16, v_cmpx_nge_f16],
        (Format::F32, false) => [v_cmp_lt_f32, v_cmpx_lt_f32],
        (Format::F32, true) => [v_cmp_nge_f32, v_cmpx_nge_f32],
        (_, false) => [v_cmp_lt_f64, v_cmpx_lt_f64],
        (_, true) => [v_cmp_nge_f64, v_cmpx_nge_f64],
    };
    in_run(runs[usize::from(writes_exec)], bits >> 2 & 1 | (bits & 3) << 1)
}
