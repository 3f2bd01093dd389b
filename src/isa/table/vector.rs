//! The vector ALU, interpolation and dual issue.

#[rustfmt::skip]
macro_rules! vector { ($next:ident $($earlier:tt)*) => { $next! { $($earlier)*
    Vop1 {
        [Gfx6 0] (=) NO_SDWA: v_nop;
        [Gfx6 1] (B32 = B32): v_mov_b32;
        [Gfx6 2] (B32 = B32) SCALAR_RESULT REGISTER_SOURCE NATIVE_ONLY: v_readfirstlane_b32;
        [Gfx6 3] (B32 = F64) OMOD: v_cvt_i32_f64;
        [Gfx6 4] (F64 = B32): v_cvt_f64_i32;
        [Gfx6 5] (F32 = B32): v_cvt_f32_i32 v_cvt_f32_u32;
        [Gfx6 7] (B32 = F32) OMOD: v_cvt_u32_f32 v_cvt_i32_f32;
        [Gfx6 10] (F16 = F32): v_cvt_f16_f32;
        [Gfx6 11] (F32 = F16): v_cvt_f32_f16;
        [Gfx6 12] (B32 = F32): v_cvt_rpi_i32_f32 v_cvt_flr_i32_f32;
        [Gfx6 14] (F32 = B32): v_cvt_off_f32_i4;
        [Gfx6 15] (F32 = F64): v_cvt_f32_f64;
        [Gfx6 16] (F64 = F32): v_cvt_f64_f32;
        [Gfx6 17] (F32 = B32): v_cvt_f32_ubyte0 v_cvt_f32_ubyte1 v_cvt_f32_ubyte2 v_cvt_f32_ubyte3;
        [Gfx6 21] (B32 = F64) OMOD: v_cvt_u32_f64;
        [Gfx6 22] (F64 = B32): v_cvt_f64_u32;
        [Gfx7 23] (F64 = F64): v_trunc_f64 v_ceil_f64 v_rndne_f64 v_floor_f64;
        [Gfx10 27] (=) NO_SDWA NO_DPP: v_pipeflush;
        [Gfx6 32, Gfx8 27, Gfx10 32] (F32 = F32): v_fract_f32 v_trunc_f32 v_ceil_f32 v_rndne_f32 v_floor_f32;
        [Gfx6 37, Gfx8 32, Gfx10 37] (F32 = F32) TRANSCENDENTAL: v_exp_f32;
        [Gfx6 38, Gfx8 GONE] (F32 = F32) TRANSCENDENTAL: v_log_clamp_f32;
        [Gfx6 39, Gfx8 33, Gfx10 39] (F32 = F32) TRANSCENDENTAL: v_log_f32;
        [Gfx6 40, Gfx8 GONE] (F32 = F32) TRANSCENDENTAL: v_rcp_clamp_f32 v_rcp_legacy_f32;
        [Gfx6 42, Gfx8 34, Gfx10 42] (F32 = F32) TRANSCENDENTAL: v_rcp_f32 v_rcp_iflag_f32;
        [Gfx6 44, Gfx8 GONE] (F32 = F32) TRANSCENDENTAL: v_rsq_clamp_f32 v_rsq_legacy_f32;
        [Gfx6 46, Gfx8 36, Gfx10 46] (F32 = F32) TRANSCENDENTAL: v_rsq_f32;
        [Gfx6 47, Gfx8 37, Gfx10 47] (F64 = F64) TRANSCENDENTAL: v_rcp_f64;
        [Gfx6 48, Gfx8 GONE] *2 (F64 = F64) TRANSCENDENTAL: v_rcp_clamp_f64 v_rsq_clamp_f64;
        [Gfx6 49, Gfx8 38, Gfx10 49] (F64 = F64) TRANSCENDENTAL: v_rsq_f64;
        [Gfx6 51, Gfx8 39, Gfx10 51] (F32 = F32) TRANSCENDENTAL: v_sqrt_f32;
        [Gfx6 52, Gfx8 40, Gfx10 52] (F64 = F64) TRANSCENDENTAL: v_sqrt_f64;
        [Gfx6 53, Gfx8 41, Gfx10 53] (F32 = F32) TRANSCENDENTAL: v_sin_f32 v_cos_f32;
        [Gfx6 55, Gfx8 43, Gfx10 55] (B32 = B32): v_not_b32 v_bfrev_b32 v_ffbh_u32 v_ffbl_b32 v_ffbh_i32;
        [Gfx6 60, Gfx8 48, Gfx10 60] (B32 = F64) OMOD: v_frexp_exp_i32_f64;
        [Gfx6 61, Gfx8 49, Gfx10 61] (F64 = F64): v_frexp_mant_f64 v_fract_f64;
        [Gfx6 63, Gfx8 51, Gfx10 63] (B32 = F32): v_frexp_exp_i32_f32;
        [Gfx6 64, Gfx8 52, Gfx10 64] (F32 = F32): v_frexp_mant_f32;
        [Gfx6 65, Gfx8 53, Gfx10 65, Gfx11 GONE] (=) NO_SDWA NO_DPP: v_clrexcp;
        [Gfx6 66, Gfx8 54, Gfx9 GONE, Gfx10 66] (B32 = B32) READS_M0: v_movreld_b32;
        [Gfx6 67, Gfx8 55, Gfx9 GONE, Gfx10 67] (B32 = B32) READS_M0 REGISTER_SOURCE: v_movrels_b32 v_movrelsd_b32;
        [Gfx9 55, Gfx10 GONE] (B32 = B32): v_screen_partition_4se_b32;
        [Gfx7 69, Gfx8 76, Gfx10 GONE] (F32 = F32) TRANSCENDENTAL: v_log_legacy_f32;
        [Gfx7 70, Gfx8 75, Gfx10 GONE] (F32 = F32) TRANSCENDENTAL: v_exp_legacy_f32;
        [Gfx10 72] (B32 = B32) READS_M0 REGISTER_SOURCE: v_movrelsd_2_b32;
        [Gfx8 57, Gfx10 80] (F16 = B16): v_cvt_f16_u16 v_cvt_f16_i16;
        [Gfx8 59, Gfx10 82] (B16 = F16) OMOD: v_cvt_u16_f16 v_cvt_i16_f16;
        [Gfx8 61, Gfx10 84] (F16 = F16) TRANSCENDENTAL: v_rcp_f16 v_sqrt_f16 v_rsq_f16 v_log_f16 v_exp_f16;
        [Gfx8 66, Gfx10 89] (F16 = F16): v_frexp_mant_f16;
        [Gfx8 67, Gfx10 90] (B16 = F16) OMOD: v_frexp_exp_i16_f16;
        [Gfx8 68, Gfx10 91] (F16 = F16): v_floor_f16 v_ceil_f16 v_trunc_f16 v_rndne_f16 v_fract_f16;
        [Gfx8 73, Gfx10 96] (F16 = F16) TRANSCENDENTAL: v_sin_f16 v_cos_f16;
        [Gfx9 79, Gfx10 98] (B16 = B32): v_sat_pk_u8_i16;
        [Gfx9 77, Gfx10 99] (B16 = F16) OMOD: v_cvt_norm_i16_f16 v_cvt_norm_u16_f16;
        [Gfx9 81, Gfx10 101] (B32 = B32) REGISTER_SOURCE NATIVE_ONLY: v_swap_b32;
        [Gfx10 104] (B32 = B32) READS_M0 REGISTER_SOURCE NATIVE_ONLY: v_swaprel_b32;
        [Gfx11 28] (B16 = B16): v_mov_b16;
        [Gfx11 102] (B16 = B16) REGISTER_SOURCE NATIVE_ONLY: v_swap_b16;
        [Gfx11 103] (B32 = B32) REGISTER_SOURCE NATIVE_ONLY: v_permlane64_b32;
        [Gfx11 105] (B16 = B16): v_not_b16;
        [Gfx11 106] (B32 = B16): v_cvt_i32_i16 v_cvt_u32_u16;
        [Gfx12 108] (F32 = B32) BYTE_SEL: v_cvt_f32_fp8 v_cvt_f32_bf8;
        [Gfx12 110] (B64 = B16) OP_SEL: v_cvt_pk_f32_fp8 v_cvt_pk_f32_bf8;
    }
    Vop2 {
        [Gfx10 0] (=) NATIVE_ONLY: v_illegal;
        [Gfx6 0, Gfx10 1] (B32 = B32 B32 Mask) NEG_ABS: v_cndmask_b32;
        [Gfx6 1, Gfx8 649, Gfx10 864] (B32 = B32 B32) SCALAR_RESULT REGISTER_SOURCE NATIVE_ONLY: v_readlane_b32;
        [Gfx6 2, Gfx8 650, Gfx10 865] (B32 = B32 B32 B32) ACCUMULATES NATIVE_ONLY: v_writelane_b32;
        [Gfx10 2, Gfx12 PAIRED] (F32 = PackedF16 PackedF16 F32) ACCUMULATES NO_LONG NO_SDWA ?DOT_PRODUCTS:
            v_dot2c_f32_f16;
        [Gfx6 3, Gfx8 1, Gfx10 3] (F32 = F32 F32): v_add_f32 v_sub_f32 v_subrev_f32;
        [Gfx6 6, Gfx8 GONE, Gfx10 6, Gfx10_3 GONE] (F32 = F32 F32 F32) ACCUMULATES NO_DPP: v_mac_legacy_f32;
        [Gfx10_3 6, Gfx12 GONE] (F32 = F32 F32 F32) ACCUMULATES NO_DPP: v_fmac_legacy_f32;
        [Gfx6 7, Gfx8 4, Gfx10 7] (F32 = F32 F32): v_mul_legacy_f32 v_mul_f32;
        [Gfx6 9, Gfx8 6, Gfx10 9] *2 (B32 = B32 B32) CLAMP: v_mul_i32_i24 v_mul_u32_u24;
        [Gfx6 10, Gfx8 7, Gfx10 10] *2 (B32 = B32 B32): v_mul_hi_i32_i24 v_mul_hi_u32_u24;
        [Gfx6 13, Gfx8 GONE] (F32 = F32 F32): v_min_legacy_f32 v_max_legacy_f32;
        [Gfx10 13, Gfx11 GONE] (B32 = B32 B32 B32) ACCUMULATES NO_LONG NO_SDWA ?DOT_PRODUCTS: v_dot4c_i32_i8;
        [Gfx6 15, Gfx8 10, Gfx10 15, Gfx12 21] (F32 = F32 F32): v_min_f32 v_max_f32;
        [Gfx6 17, Gfx8 12, Gfx10 17] (B32 = B32 B32): v_min_i32 v_max_i32 v_min_u32 v_max_u32;
        [Gfx6 21, Gfx8 GONE] *2 (B32 = B32 B32): v_lshr_b32 v_ashr_i32 v_lshl_b32;
        [Gfx6 22, Gfx8 16, Gfx10 22, Gfx11 25] (B32 = B32 B32): v_lshrrev_b32;
        [Gfx6 24, Gfx8 17, Gfx10 24, Gfx11 26] (B32 = B32 B32): v_ashrrev_i32;
        [Gfx6 26, Gfx8 18, Gfx10 26, Gfx11 24] (B32 = B32 B32): v_lshlrev_b32;
        [Gfx6 27, Gfx8 19, Gfx10 27] (B32 = B32 B32): v_and_b32 v_or_b32 v_xor_b32;
        [Gfx6 30, Gfx8 659, Gfx10 867, Gfx11 797] (B32 = B32 B32): v_bfm_b32;
        [Gfx9 61, Gfx10 30] (B32 = B32 B32) ?FMAC32: v_xnor_b32;
        [Gfx6 31, Gfx8 22, Gfx10 31, Gfx10_3 GONE] (F32 = F32 F32 F32) ACCUMULATES: v_mac_f32;
        [Gfx6 32, Gfx8 23, Gfx10 32, Gfx10_3 GONE] (F32 = F32 F32 F32) LITERAL_1 NATIVE_ONLY: v_madmk_f32;
        [Gfx6 33, Gfx8 24, Gfx10 33, Gfx10_3 GONE] (F32 = F32 F32 F32) LITERAL_2 NATIVE_ONLY: v_madak_f32;
        [Gfx6 34, Gfx8 651, Gfx10 868, Gfx11 798] (B32 = B32 B32): v_bcnt_u32_b32 v_mbcnt_lo_u32_b32 v_mbcnt_hi_u32_b32;
        [Gfx6 37, Gfx8 25, Gfx10 783, Gfx11 768] (B32 Mask = B32 B32) CLAMP: v_add_co_u32 v_sub_co_u32;
        [Gfx6 39, Gfx8 27, Gfx10 793, Gfx11 770] (B32 Mask = B32 B32) CLAMP: v_subrev_co_u32;
        [Gfx9 52, Gfx10 37] (B32 = B32 B32) CLAMP: v_add_nc_u32 v_sub_nc_u32 v_subrev_nc_u32;
        [Gfx6 40, Gfx8 28, Gfx10 40, Gfx11 32] (B32 Mask = B32 B32 Mask) CLAMP:
            v_add_co_ci_u32 v_sub_co_ci_u32 v_subrev_co_ci_u32;
        [Gfx6 43, Gfx8 648, Gfx10 866, Gfx11 796] (F32 = F32 B32): v_ldexp_f32;
        [Gfx9 59, Gfx10 43] (F32 = F32 F32 F32) ACCUMULATES ?FMAC32: v_fmac_f32;
        [Gfx10 44] (F32 = F32 F32 F32) LITERAL_1 NATIVE_ONLY: v_fmamk_f32;
        [Gfx10 45] (F32 = F32 F32 F32) LITERAL_2 NATIVE_ONLY: v_fmaak_f32;
        [Gfx6 44, Gfx8 496, Gfx10 GONE] (B32 = F32 B32 B32) ACCUMULATES: v_cvt_pkaccum_u8_f32;
        [Gfx6 45, Gfx8 660, Gfx10 872, Gfx11 801] (PackedB16 = F32 F32): v_cvt_pknorm_i16_f32 v_cvt_pknorm_u16_f32;
        [Gfx6 47, Gfx8 662, Gfx10 47] (PackedF16 = F32 F32) NO_SDWA: v_cvt_pkrtz_f16_f32;
        [Gfx6 48, Gfx8 663, Gfx10 874, Gfx11 803] (PackedB16 = B32 B32): v_cvt_pk_u16_u32 v_cvt_pk_i16_i32;
        [Gfx8 31, Gfx10 50] (F16 = F16 F16): v_add_f16 v_sub_f16 v_subrev_f16 v_mul_f16;
        [Gfx8 35, Gfx10 GONE] (F16 = F16 F16 F16) ACCUMULATES: v_mac_f16;
        [Gfx8 36, Gfx10 GONE] (F16 = F16 F16 F16) LITERAL_1 NATIVE_ONLY: v_madmk_f16;
        [Gfx8 37, Gfx10 GONE] (F16 = F16 F16 F16) LITERAL_2 NATIVE_ONLY: v_madak_f16;
        [Gfx10 54] (F16 = F16 F16 F16) ACCUMULATES: v_fmac_f16;
        [Gfx10 55] (F16 = F16 F16 F16) LITERAL_1 NATIVE_ONLY: v_fmamk_f16;
        [Gfx10 56] (F16 = F16 F16 F16) LITERAL_2 NATIVE_ONLY: v_fmaak_f16;
        [Gfx8 38, Gfx10 771] (B16 = B16 B16) CLAMP OP_SEL: v_add_nc_u16 v_sub_nc_u16;
        [Gfx8 40, Gfx10 GONE] (B16 = B16 B16) CLAMP: v_subrev_u16;
        [Gfx8 41, Gfx10 773] (B16 = B16 B16) OP_SEL: v_mul_lo_u16;
        [Gfx8 42, Gfx10 788, Gfx11 824] (B16 = B16 B16) OP_SEL: v_lshlrev_b16;
        [Gfx8 43, Gfx10 775, Gfx11 825] (B16 = B16 B16) OP_SEL: v_lshrrev_b16 v_ashrrev_i16;
        [Gfx8 45, Gfx10 57, Gfx12 49] (F16 = F16 F16): v_max_f16;
        [Gfx8 46, Gfx10 58, Gfx12 48] (F16 = F16 F16): v_min_f16;
        [Gfx8 47, Gfx10 777] (B16 = B16 B16) OP_SEL: v_max_u16 v_max_i16 v_min_u16 v_min_i16;
        [Gfx8 51, Gfx10 59] (F16 = F16 B16): v_ldexp_f16;
        [Gfx10 60] (PackedF16 = PackedF16 PackedF16 PackedF16) ACCUMULATES NO_LONG: v_pk_fmac_f16;
        [Gfx6 356, Gfx8 640, Gfx10 356, Gfx11 807, Gfx12 2] (F64 = F64 F64): v_add_f64;
        [Gfx6 357, Gfx8 641, Gfx10 357, Gfx11 808, Gfx12 6] (F64 = F64 F64): v_mul_f64;
        [Gfx6 358, Gfx8 642, Gfx10 358, Gfx11 809, Gfx12 13] (F64 = F64 F64): v_min_f64 v_max_f64;
        [Gfx8 655, Gfx10 767, Gfx11 828, Gfx12 31] (B64 = B32 B64): v_lshlrev_b64;
        [Gfx8 656, Gfx10 768, Gfx11 829] (B64 = B32 B64): v_lshrrev_b64 v_ashrrev_i64;
        [Gfx11 PAIRED] (F32 = PackedB16 PackedB16 F32) ACCUMULATES NATIVE_ONLY: v_dot2acc_f32_bf16;
    }
    Vopc {
        [Gfx6 0, Gfx8 64, Gfx10 0, Gfx11 16, Gfx12 GONE] (Mask = F32 F32): v_cmp_f_f32;
        [Gfx6 1, Gfx8 65, Gfx10 1, Gfx11 17] (Mask = F32 F32):
            v_cmp_lt_f32 v_cmp_eq_f32 v_cmp_le_f32 v_cmp_gt_f32 v_cmp_lg_f32 v_cmp_ge_f32 v_cmp_o_f32 v_cmp_u_f32
            v_cmp_nge_f32 v_cmp_nlg_f32 v_cmp_ngt_f32 v_cmp_nle_f32 v_cmp_neq_f32 v_cmp_nlt_f32;
        [Gfx6 15, Gfx8 79, Gfx10 15, Gfx11 31, Gfx12 GONE] (Mask = F32 F32): v_cmp_tru_f32;
        [Gfx6 16, Gfx8 80, Gfx10 16, Gfx11 144, Gfx12 GONE] (Mask = F32 F32) WRITES_EXEC: v_cmpx_f_f32;
        [Gfx6 17, Gfx8 81, Gfx10 17, Gfx11 145] (Mask = F32 F32) WRITES_EXEC:
            v_cmpx_lt_f32 v_cmpx_eq_f32 v_cmpx_le_f32 v_cmpx_gt_f32 v_cmpx_lg_f32 v_cmpx_ge_f32 v_cmpx_o_f32
            v_cmpx_u_f32 v_cmpx_nge_f32 v_cmpx_nlg_f32 v_cmpx_ngt_f32 v_cmpx_nle_f32 v_cmpx_neq_f32 v_cmpx_nlt_f32;
        [Gfx6 31, Gfx8 95, Gfx10 31, Gfx11 159, Gfx12 GONE] (Mask = F32 F32) WRITES_EXEC: v_cmpx_tru_f32;
        [Gfx6 32, Gfx8 96, Gfx10 32, Gfx12 GONE] (Mask = F64 F64): v_cmp_f_f64;
        [Gfx6 33, Gfx8 97, Gfx10 33] (Mask = F64 F64):
            v_cmp_lt_f64 v_cmp_eq_f64 v_cmp_le_f64 v_cmp_gt_f64 v_cmp_lg_f64 v_cmp_ge_f64 v_cmp_o_f64 v_cmp_u_f64
            v_cmp_nge_f64 v_cmp_nlg_f64 v_cmp_ngt_f64 v_cmp_nle_f64 v_cmp_neq_f64 v_cmp_nlt_f64;
        [Gfx6 47, Gfx8 111, Gfx10 47, Gfx12 GONE] (Mask = F64 F64): v_cmp_tru_f64;
        [Gfx6 48, Gfx8 112, Gfx10 48, Gfx11 160, Gfx12 GONE] (Mask = F64 F64) WRITES_EXEC: v_cmpx_f_f64;
        [Gfx6 49, Gfx8 113, Gfx10 49, Gfx11 161] (Mask = F64 F64) WRITES_EXEC:
            v_cmpx_lt_f64 v_cmpx_eq_f64 v_cmpx_le_f64 v_cmpx_gt_f64 v_cmpx_lg_f64 v_cmpx_ge_f64 v_cmpx_o_f64
            v_cmpx_u_f64 v_cmpx_nge_f64 v_cmpx_nlg_f64 v_cmpx_ngt_f64 v_cmpx_nle_f64 v_cmpx_neq_f64 v_cmpx_nlt_f64;
        [Gfx6 63, Gfx8 127, Gfx10 63, Gfx11 175, Gfx12 GONE] (Mask = F64 F64) WRITES_EXEC: v_cmpx_tru_f64;
        [Gfx6 64, Gfx8 GONE] (Mask = F32 F32):
            v_cmps_f_f32 v_cmps_lt_f32 v_cmps_eq_f32 v_cmps_le_f32 v_cmps_gt_f32 v_cmps_lg_f32 v_cmps_ge_f32
            v_cmps_o_f32 v_cmps_u_f32 v_cmps_nge_f32 v_cmps_nlg_f32 v_cmps_ngt_f32 v_cmps_nle_f32 v_cmps_neq_f32
            v_cmps_nlt_f32 v_cmps_tru_f32;
        [Gfx6 80, Gfx8 GONE] (Mask = F32 F32) WRITES_EXEC:
            v_cmpsx_f_f32 v_cmpsx_lt_f32 v_cmpsx_eq_f32 v_cmpsx_le_f32 v_cmpsx_gt_f32 v_cmpsx_lg_f32 v_cmpsx_ge_f32
            v_cmpsx_o_f32 v_cmpsx_u_f32 v_cmpsx_nge_f32 v_cmpsx_nlg_f32 v_cmpsx_ngt_f32 v_cmpsx_nle_f32 v_cmpsx_neq_f32
            v_cmpsx_nlt_f32 v_cmpsx_tru_f32;
        [Gfx6 96, Gfx8 GONE] (Mask = F64 F64):
            v_cmps_f_f64 v_cmps_lt_f64 v_cmps_eq_f64 v_cmps_le_f64 v_cmps_gt_f64 v_cmps_lg_f64 v_cmps_ge_f64
            v_cmps_o_f64 v_cmps_u_f64 v_cmps_nge_f64 v_cmps_nlg_f64 v_cmps_ngt_f64 v_cmps_nle_f64 v_cmps_neq_f64
            v_cmps_nlt_f64 v_cmps_tru_f64;
        [Gfx6 112, Gfx8 GONE] (Mask = F64 F64) WRITES_EXEC:
            v_cmpsx_f_f64 v_cmpsx_lt_f64 v_cmpsx_eq_f64 v_cmpsx_le_f64 v_cmpsx_gt_f64 v_cmpsx_lg_f64 v_cmpsx_ge_f64
            v_cmpsx_o_f64 v_cmpsx_u_f64 v_cmpsx_nge_f64 v_cmpsx_nlg_f64 v_cmpsx_ngt_f64 v_cmpsx_nle_f64 v_cmpsx_neq_f64
            v_cmpsx_nlt_f64 v_cmpsx_tru_f64;
        [Gfx8 32, Gfx10 200, Gfx11 0, Gfx12 GONE] (Mask = F16 F16): v_cmp_f_f16;
        [Gfx8 33, Gfx10 201, Gfx11 1] (Mask = F16 F16):
            v_cmp_lt_f16 v_cmp_eq_f16 v_cmp_le_f16 v_cmp_gt_f16 v_cmp_lg_f16 v_cmp_ge_f16 v_cmp_o_f16;
        [Gfx8 40, Gfx10 232, Gfx11 8] (Mask = F16 F16):
            v_cmp_u_f16 v_cmp_nge_f16 v_cmp_nlg_f16 v_cmp_ngt_f16 v_cmp_nle_f16 v_cmp_neq_f16 v_cmp_nlt_f16;
        [Gfx8 47, Gfx10 239, Gfx11 15, Gfx12 GONE] (Mask = F16 F16): v_cmp_tru_f16;
        [Gfx8 48, Gfx10 216, Gfx11 128, Gfx12 GONE] (Mask = F16 F16) WRITES_EXEC: v_cmpx_f_f16;
        [Gfx8 49, Gfx10 217, Gfx11 129] (Mask = F16 F16) WRITES_EXEC:
            v_cmpx_lt_f16 v_cmpx_eq_f16 v_cmpx_le_f16 v_cmpx_gt_f16 v_cmpx_lg_f16 v_cmpx_ge_f16 v_cmpx_o_f16;
        [Gfx8 56, Gfx10 248, Gfx11 136] (Mask = F16 F16) WRITES_EXEC:
            v_cmpx_u_f16 v_cmpx_nge_f16 v_cmpx_nlg_f16 v_cmpx_ngt_f16 v_cmpx_nle_f16 v_cmpx_neq_f16 v_cmpx_nlt_f16;
        [Gfx8 63, Gfx10 255, Gfx11 143, Gfx12 GONE] (Mask = F16 F16) WRITES_EXEC: v_cmpx_tru_f16;
        [Gfx6 128, Gfx8 192, Gfx10 128, Gfx11 64, Gfx12 GONE] (Mask = B32 B32): v_cmp_f_i32;
        [Gfx6 129, Gfx8 193, Gfx10 129, Gfx11 65] (Mask = B32 B32):
            v_cmp_lt_i32 v_cmp_eq_i32 v_cmp_le_i32 v_cmp_gt_i32 v_cmp_ne_i32 v_cmp_ge_i32;
        [Gfx6 135, Gfx8 199, Gfx10 135, Gfx11 71, Gfx12 GONE] (Mask = B32 B32): v_cmp_t_i32;
        [Gfx6 144, Gfx8 208, Gfx10 144, Gfx11 192, Gfx12 GONE] (Mask = B32 B32) WRITES_EXEC: v_cmpx_f_i32;
        [Gfx6 145, Gfx8 209, Gfx10 145, Gfx11 193] (Mask = B32 B32) WRITES_EXEC:
            v_cmpx_lt_i32 v_cmpx_eq_i32 v_cmpx_le_i32 v_cmpx_gt_i32 v_cmpx_ne_i32 v_cmpx_ge_i32;
        [Gfx6 151, Gfx8 215, Gfx10 151, Gfx11 199, Gfx12 GONE] (Mask = B32 B32) WRITES_EXEC: v_cmpx_t_i32;
        [Gfx6 192, Gfx8 200, Gfx10 192, Gfx11 72, Gfx12 GONE] (Mask = B32 B32): v_cmp_f_u32;
        [Gfx6 193, Gfx8 201, Gfx10 193, Gfx11 73] (Mask = B32 B32):
            v_cmp_lt_u32 v_cmp_eq_u32 v_cmp_le_u32 v_cmp_gt_u32 v_cmp_ne_u32 v_cmp_ge_u32;
        [Gfx6 199, Gfx8 207, Gfx10 199, Gfx11 79, Gfx12 GONE] (Mask = B32 B32): v_cmp_t_u32;
        [Gfx6 208, Gfx8 216, Gfx10 208, Gfx11 200, Gfx12 GONE] (Mask = B32 B32) WRITES_EXEC: v_cmpx_f_u32;
        [Gfx6 209, Gfx8 217, Gfx10 209, Gfx11 201] (Mask = B32 B32) WRITES_EXEC:
            v_cmpx_lt_u32 v_cmpx_eq_u32 v_cmpx_le_u32 v_cmpx_gt_u32 v_cmpx_ne_u32 v_cmpx_ge_u32;
        [Gfx6 215, Gfx8 223, Gfx10 215, Gfx11 207, Gfx12 GONE] (Mask = B32 B32) WRITES_EXEC: v_cmpx_t_u32;
        [Gfx6 160, Gfx8 224, Gfx10 160, Gfx11 80, Gfx12 GONE] (Mask = B64 B64): v_cmp_f_i64;
        [Gfx6 161, Gfx8 225, Gfx10 161, Gfx11 81] (Mask = B64 B64):
            v_cmp_lt_i64 v_cmp_eq_i64 v_cmp_le_i64 v_cmp_gt_i64 v_cmp_ne_i64 v_cmp_ge_i64;
        [Gfx6 167, Gfx8 231, Gfx10 167, Gfx11 87, Gfx12 GONE] (Mask = B64 B64): v_cmp_t_i64;
        [Gfx6 176, Gfx8 240, Gfx10 176, Gfx11 208, Gfx12 GONE] (Mask = B64 B64) WRITES_EXEC: v_cmpx_f_i64;
        [Gfx6 177, Gfx8 241, Gfx10 177, Gfx11 209] (Mask = B64 B64) WRITES_EXEC:
            v_cmpx_lt_i64 v_cmpx_eq_i64 v_cmpx_le_i64 v_cmpx_gt_i64 v_cmpx_ne_i64 v_cmpx_ge_i64;
        [Gfx6 183, Gfx8 247, Gfx10 183, Gfx11 215, Gfx12 GONE] (Mask = B64 B64) WRITES_EXEC: v_cmpx_t_i64;
        [Gfx6 224, Gfx8 232, Gfx10 224, Gfx11 88, Gfx12 GONE] (Mask = B64 B64): v_cmp_f_u64;
        [Gfx6 225, Gfx8 233, Gfx10 225, Gfx11 89] (Mask = B64 B64):
            v_cmp_lt_u64 v_cmp_eq_u64 v_cmp_le_u64 v_cmp_gt_u64 v_cmp_ne_u64 v_cmp_ge_u64;
        [Gfx6 231, Gfx8 239, Gfx10 231, Gfx11 95, Gfx12 GONE] (Mask = B64 B64): v_cmp_t_u64;
        [Gfx6 240, Gfx8 248, Gfx10 240, Gfx11 216, Gfx12 GONE] (Mask = B64 B64) WRITES_EXEC: v_cmpx_f_u64;
        [Gfx6 241, Gfx8 249, Gfx10 241, Gfx11 217] (Mask = B64 B64) WRITES_EXEC:
            v_cmpx_lt_u64 v_cmpx_eq_u64 v_cmpx_le_u64 v_cmpx_gt_u64 v_cmpx_ne_u64 v_cmpx_ge_u64;
        [Gfx6 247, Gfx8 255, Gfx10 247, Gfx11 223, Gfx12 GONE] (Mask = B64 B64) WRITES_EXEC: v_cmpx_t_u64;
        [Gfx8 161, Gfx10 137, Gfx11 49] (Mask = B16 B16):
            v_cmp_lt_i16 v_cmp_eq_i16 v_cmp_le_i16 v_cmp_gt_i16 v_cmp_ne_i16 v_cmp_ge_i16;
        [Gfx8 160, Gfx10 GONE] *7 (Mask = B16 B16): v_cmp_f_i16 v_cmp_t_i16;
        [Gfx8 177, Gfx10 153, Gfx11 177] (Mask = B16 B16) WRITES_EXEC:
            v_cmpx_lt_i16 v_cmpx_eq_i16 v_cmpx_le_i16 v_cmpx_gt_i16 v_cmpx_ne_i16 v_cmpx_ge_i16;
        [Gfx8 176, Gfx10 GONE] *7 (Mask = B16 B16) WRITES_EXEC: v_cmpx_f_i16 v_cmpx_t_i16;
        [Gfx8 169, Gfx11 57] (Mask = B16 B16):
            v_cmp_lt_u16 v_cmp_eq_u16 v_cmp_le_u16 v_cmp_gt_u16 v_cmp_ne_u16 v_cmp_ge_u16;
        [Gfx8 168, Gfx10 GONE] *7 (Mask = B16 B16): v_cmp_f_u16 v_cmp_t_u16;
        [Gfx8 185] (Mask = B16 B16) WRITES_EXEC:
            v_cmpx_lt_u16 v_cmpx_eq_u16 v_cmpx_le_u16 v_cmpx_gt_u16 v_cmpx_ne_u16 v_cmpx_ge_u16;
        [Gfx8 184, Gfx10 GONE] *7 (Mask = B16 B16) WRITES_EXEC: v_cmpx_f_u16 v_cmpx_t_u16;
        [Gfx6 136, Gfx8 16, Gfx10 136, Gfx11 126] (Mask = F32 B32): v_cmp_class_f32;
        [Gfx6 152, Gfx8 17, Gfx10 152, Gfx11 254] (Mask = F32 B32) WRITES_EXEC: v_cmpx_class_f32;
        [Gfx6 168, Gfx8 18, Gfx10 168, Gfx11 127] (Mask = F64 B32): v_cmp_class_f64;
        [Gfx6 184, Gfx8 19, Gfx10 184, Gfx11 255] (Mask = F64 B32) WRITES_EXEC: v_cmpx_class_f64;
        [Gfx8 20, Gfx10 143, Gfx11 125] (Mask = F16 B32): v_cmp_class_f16;
        [Gfx8 21, Gfx10 159, Gfx11 253] (Mask = F16 B32) WRITES_EXEC: v_cmpx_class_f16;
    }
    Vop3 {
        [Gfx6 320, Gfx8 448, Gfx10 320, Gfx10_3 GONE] (F32 = F32 F32 F32): v_mad_legacy_f32 v_mad_f32;
        [Gfx10_3 320, Gfx11 521] (F32 = F32 F32 F32) NO_DPP: v_fma_legacy_f32;
        [Gfx6 322, Gfx8 450, Gfx10 322, Gfx11 522] (B32 = B32 B32 B32) CLAMP: v_mad_i32_i24 v_mad_u32_u24;
        [Gfx6 324, Gfx8 452, Gfx10 324, Gfx11 524] (F32 = F32 F32 F32):
            v_cubeid_f32 v_cubesc_f32 v_cubetc_f32 v_cubema_f32;
        [Gfx6 328, Gfx8 456, Gfx10 328, Gfx11 528] (B32 = B32 B32 B32): v_bfe_u32 v_bfe_i32 v_bfi_b32;
        [Gfx6 331, Gfx8 459, Gfx10 331, Gfx11 531] (F32 = F32 F32 F32): v_fma_f32;
        [Gfx6 332, Gfx8 460, Gfx10 332, Gfx11 532] (F64 = F64 F64 F64): v_fma_f64;
        [Gfx6 333, Gfx8 461, Gfx10 333, Gfx11 533] (B32 = B32 B32 B32): v_lerp_u8;
        [Gfx6 334, Gfx8 462, Gfx10 334, Gfx11 534] (B32 = B32 B32 B32) SHORT_THIRD: v_alignbit_b32 v_alignbyte_b32;
        [Gfx6 336, Gfx8 GONE, Gfx10 336, Gfx11 536] (F32 = F32 F32 F32): v_mullit_f32;
        [Gfx6 337, Gfx8 464, Gfx10 337, Gfx11 537, Gfx12 553] (F32 = F32 F32 F32): v_min3_f32;
        [Gfx6 340, Gfx8 467, Gfx10 340, Gfx11 540, Gfx12 554] (F32 = F32 F32 F32): v_max3_f32;
        [Gfx6 343, Gfx8 470, Gfx10 343, Gfx11 543, Gfx12 561] (F32 = F32 F32 F32): v_med3_f32;
        [Gfx6 338, Gfx8 465, Gfx10 338, Gfx11 538] *3 (B32 = B32 B32 B32): v_min3_i32 v_max3_i32 v_med3_i32;
        [Gfx6 339, Gfx8 466, Gfx10 339, Gfx11 539] *3 (B32 = B32 B32 B32): v_min3_u32 v_max3_u32 v_med3_u32;
        [Gfx6 346, Gfx8 473, Gfx10 346, Gfx11 546] (B32 = B32 B32 B32) CLAMP: v_sad_u8 v_sad_hi_u8 v_sad_u16 v_sad_u32;
        [Gfx6 350, Gfx8 477, Gfx10 350, Gfx11 550] (B32 = F32 B32 B32): v_cvt_pk_u8_f32;
        [Gfx6 351, Gfx8 478, Gfx10 351, Gfx11 551] (F32 = F32 F32 F32) NO_DPP: v_div_fixup_f32;
        [Gfx6 352, Gfx8 479, Gfx10 352, Gfx11 552] (F64 = F64 F64 F64): v_div_fixup_f64;
        [Gfx6 353, Gfx8 GONE] (B64 = B64 B32): v_lshl_b64 v_lshr_b64 v_ashr_i64;
        [Gfx6 360, Gfx8 644, Gfx10 360, Gfx11 811] (F64 = F64 B32): v_ldexp_f64;
        [Gfx6 361, Gfx8 645, Gfx10 361, Gfx11 812] (B32 = B32 B32) NO_DPP: v_mul_lo_u32 v_mul_hi_u32;
        [Gfx6 363, Gfx8 GONE, Gfx10 363, Gfx10_3 GONE] (B32 = B32 B32): v_mul_lo_i32;
        [Gfx6 364, Gfx8 647, Gfx10 364, Gfx11 814] (B32 = B32 B32) NO_DPP: v_mul_hi_i32;
        [Gfx6 365, Gfx8 480, Gfx10 365, Gfx11 764] (F32 Mask = F32 F32 F32) NO_DPP: v_div_scale_f32;
        [Gfx6 366, Gfx8 481, Gfx10 366, Gfx11 765] (F64 Mask = F64 F64 F64): v_div_scale_f64;
        [Gfx6 367, Gfx8 482, Gfx10 367, Gfx11 567] (F32 = F32 F32 F32) READS_VCC NO_DPP: v_div_fmas_f32;
        [Gfx6 368, Gfx8 483, Gfx10 368, Gfx11 568] (F64 = F64 F64 F64) READS_VCC: v_div_fmas_f64;
        [Gfx6 369, Gfx8 484, Gfx10 369, Gfx11 569] (B32 = B32 B32 B32) CLAMP: v_msad_u8;
        [Gfx7 370, Gfx8 485, Gfx10 370, Gfx11 570] (B64 = B64 B32 B64) CLAMP EARLY_CLOBBER: v_qsad_pk_u16_u8;
        [Gfx6 371, Gfx8 486, Gfx10 371, Gfx11 571] (B64 = B64 B32 B64) CLAMP EARLY_CLOBBER: v_mqsad_pk_u16_u8;
        [Gfx6 372, Gfx8 658, Gfx10 372, Gfx11 815] (F64 = F64 B32): v_trig_preop_f64;
        [Gfx7 373, Gfx8 487, Gfx10 373, Gfx11 573] (B128 = B64 B32 B128) CLAMP EARLY_CLOBBER: v_mqsad_u32_u8;
        [Gfx7 374, Gfx8 488, Gfx10 374, Gfx11 766] (B64 Mask = B32 B32 B64) CLAMP: v_mad_u64_u32 v_mad_i64_i32;
        [Gfx10 376, Gfx11 576] (B32 = B32 B32 B32): v_xor3_b32;
        [Gfx9 670, Gfx10 781] (B16 = B16 B16) CLAMP OP_SEL: v_add_nc_i16 v_sub_nc_i16;
        [Gfx9 672, Gfx10 785] (B32 = F16 F16) OP_SEL: v_pack_b32_f16;
        [Gfx9 665, Gfx10 786] (PackedB16 = F16 F16) OP_SEL: v_cvt_pknorm_i16_f16 v_cvt_pknorm_u16_f16;
        [Gfx8 490, Gfx9 515, Gfx10 GONE] (F16 = F16 F16 F16) OP_SEL: v_mad_f16;
        [Gfx8 491, Gfx9 516, Gfx10 832, Gfx11 577] (B16 = B16 B16 B16) CLAMP OP_SEL: v_mad_u16;
        [Gfx8 492, Gfx9 517, Gfx10 862, Gfx11 595] (B16 = B16 B16 B16) CLAMP OP_SEL: v_mad_i16;
        [Gfx8 494, Gfx9 518, Gfx10 843, Gfx11 584] (F16 = F16 F16 F16) OP_SEL: v_fma_f16;
        [Gfx8 495, Gfx9 519, Gfx10 863, Gfx11 596] (F16 = F16 F16 F16) OP_SEL: v_div_fixup_f16;
        [Gfx9 490, Gfx10 GONE] (F16 = F16 F16 F16): v_mad_legacy_f16;
        [Gfx9 491, Gfx10 GONE] (B16 = B16 B16 B16) CLAMP: v_mad_legacy_u16 v_mad_legacy_i16;
        [Gfx9 494, Gfx10 GONE] (F16 = F16 F16 F16): v_fma_legacy_f16 v_div_fixup_legacy_f16;
        [Gfx8 493, Gfx10 836, Gfx11 580] (B32 = B32 B32 B32): v_perm_b32;
        [Gfx9 499, Gfx10 837, Gfx11 581] (B32 = B32 B32 B32): v_xad_u32;
        [Gfx9 509, Gfx10 838, Gfx11 582] (B32 = B32 B32 B32): v_lshl_add_u32 v_add_lshl_u32;
        [Gfx9 500, Gfx10 849, Gfx11 585, Gfx12 555] (F16 = F16 F16 F16) OP_SEL: v_min3_f16;
        [Gfx9 503, Gfx10 852, Gfx11 588, Gfx12 556] (F16 = F16 F16 F16) OP_SEL: v_max3_f16;
        [Gfx9 506, Gfx10 855, Gfx11 591, Gfx12 562] (F16 = F16 F16 F16) OP_SEL: v_med3_f16;
        [Gfx9 501, Gfx10 850, Gfx11 586] *3 (B16 = B16 B16 B16) CLAMP OP_SEL: v_min3_i16 v_max3_i16 v_med3_i16;
        [Gfx9 502, Gfx10 851, Gfx11 587] *3 (B16 = B16 B16 B16) CLAMP OP_SEL: v_min3_u16 v_max3_u16 v_med3_u16;
        [Gfx9 511, Gfx10 877, Gfx11 597] (B32 = B32 B32 B32): v_add3_u32;
        [Gfx9 512, Gfx10 879, Gfx11 598] (B32 = B32 B32 B32): v_lshl_or_b32;
        [Gfx9 513, Gfx10 881, Gfx11 599] (B32 = B32 B32 B32): v_and_or_b32 v_or3_b32;
        [Gfx9 497, Gfx10 883, Gfx11 601] (B32 = B16 B16 B32) CLAMP OP_SEL: v_mad_u32_u16;
        [Gfx9 498, Gfx10 885, Gfx11 602] (B32 = B16 B16 B32) CLAMP OP_SEL: v_mad_i32_i16;
        [Gfx9 669, Gfx10 886, Gfx11 805] (B32 = B32 B32) CLAMP: v_sub_nc_i32;
        [Gfx9 668, Gfx10 895, Gfx11 806] (B32 = B32 B32) CLAMP: v_add_nc_i32;
        [Gfx10 887, Gfx11 603] (B32 = B32 B32 B32) PERMUTES_LANES OP_SEL REGISTER_SOURCE NO_DPP:
            v_permlane16_b32 v_permlanex16_b32;
        // The attribute stands where the second source would.
        [Gfx8 628, Gfx10 834, Gfx11 GONE] (F32 = F32) INTERPOLATES: v_interp_p1ll_f16;
        [Gfx8 629, Gfx10 835, Gfx11 GONE] (F32 = F32 None F16) INTERPOLATES: v_interp_p1lv_f16;
        [Gfx8 630, Gfx9 631, Gfx10 858, Gfx11 GONE] (B16 = F32 None F32) INTERPOLATES: v_interp_p2_f16;
        [Gfx9 630, Gfx10 GONE] (B16 = F32 None F32) INTERPOLATES: v_interp_p2_legacy_f16;
        [Gfx11 605] (B16 = B16 B16 Mask) NEG_ABS OP_SEL: v_cndmask_b16;
        [Gfx11 866] (B16 = B16 B16) OP_SEL: v_and_b16 v_or_b16 v_xor_b16;
        [Gfx11 606, Gfx12 617] (F32 = F32 F32 F32): v_maxmin_f32;
        [Gfx11 607, Gfx12 616] (F32 = F32 F32 F32): v_minmax_f32;
        [Gfx11 608, Gfx12 619] (F16 = F16 F16 F16) OP_SEL: v_maxmin_f16;
        [Gfx11 609, Gfx12 618] (F16 = F16 F16 F16) OP_SEL: v_minmax_f16;
        [Gfx11 610] (B32 = B32 B32 B32): v_maxmin_u32 v_minmax_u32 v_maxmin_i32 v_minmax_i32;
        [Gfx11 614] (F16 = PackedF16 PackedF16 F16) OP_SEL: v_dot2_f16_f16;
        [Gfx11 615] (B16 = PackedB16 PackedB16 B16) NEG_ABS OP_SEL: v_dot2_bf16_bf16;
        [Gfx11 774] (PackedB16 = F32 F32): v_cvt_pk_i16_f32 v_cvt_pk_u16_f32;
        [Gfx12 869] (F32 = F32 F32): v_minimum_f32 v_maximum_f32;
        [Gfx12 871] (F16 = F16 F16) OP_SEL: v_minimum_f16 v_maximum_f16;
        [Gfx12 833] (F64 = F64 F64): v_minimum_f64 v_maximum_f64;
        [Gfx12 557] (F32 = F32 F32 F32): v_minimum3_f32 v_maximum3_f32;
        [Gfx12 620] (F32 = F32 F32 F32): v_minimummaximum_f32 v_maximumminimum_f32;
        [Gfx12 559] (F16 = F16 F16 F16) OP_SEL: v_minimum3_f16 v_maximum3_f16;
        [Gfx12 622] (F16 = F16 F16 F16) OP_SEL: v_minimummaximum_f16 v_maximumminimum_f16;
        [Gfx12 640] *2 (F32 = F32) SCALAR_RESULT TRANSCENDENTAL NO_DPP:
            v_s_exp_f32 v_s_log_f32 v_s_rcp_f32 v_s_rsq_f32 v_s_sqrt_f32;
        [Gfx12 641] *2 (F16 = F16) SCALAR_RESULT TRANSCENDENTAL NO_DPP:
            v_s_exp_f16 v_s_log_f16 v_s_rcp_f16 v_s_rsq_f16 v_s_sqrt_f16;
        [Gfx12 783] (B32 = B32 B32) PERMUTES_LANES OP_SEL REGISTER_SOURCE NO_DPP:
            v_permlane16_var_b32 v_permlanex16_var_b32;
        [Gfx12 873] (B16 = F32 F32) OP_SEL: v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32;
        [Gfx12 875] (B32 = F32 B32) BYTE_SEL: v_cvt_sr_fp8_f32 v_cvt_sr_bf8_f32;
    }
    Vop3p {
        [Gfx9 0] *9 (PackedB16 = PackedB16 PackedB16 PackedB16): v_pk_mad_i16 v_pk_mad_u16;
        [Gfx9 1] (PackedB16 = PackedB16 PackedB16):
            v_pk_mul_lo_u16 v_pk_add_i16 v_pk_sub_i16 v_pk_lshlrev_b16 v_pk_lshrrev_b16 v_pk_ashrrev_i16 v_pk_max_i16
            v_pk_min_i16;
        [Gfx9 10] (PackedB16 = PackedB16 PackedB16): v_pk_add_u16 v_pk_sub_u16 v_pk_max_u16 v_pk_min_u16;
        [Gfx9 14] (PackedF16 = PackedF16 PackedF16 PackedF16): v_pk_fma_f16;
        [Gfx9 15] (PackedF16 = PackedF16 PackedF16): v_pk_add_f16 v_pk_mul_f16;
        [Gfx9 17, Gfx12 27] (PackedF16 = PackedF16 PackedF16): v_pk_min_f16 v_pk_max_f16;
        [Gfx9 35, Gfx10 19] (F32 = PackedF16 PackedF16 F32) ?DOT_PRODUCTS: v_dot2_f32_f16;
        [Gfx9 38, Gfx10 20, Gfx11 GONE] (B32 = PackedB16 PackedB16 B32) ?DOT_PRODUCTS: v_dot2_i32_i16 v_dot2_u32_u16;
        [Gfx9 40, Gfx10 22, Gfx11 GONE] (B32 = B32 B32 B32) ?DOT_PRODUCTS: v_dot4_i32_i8;
        [Gfx9 41, Gfx10 23] (B32 = B32 B32 B32) ?DOT_PRODUCTS: v_dot4_u32_u8;
        [Gfx9 42, Gfx10 24, Gfx11 GONE] (B32 = B32 B32 B32) ?DOT_PRODUCTS: v_dot8_i32_i4;
        [Gfx9 43, Gfx10 25] (B32 = B32 B32 B32) ?DOT_PRODUCTS: v_dot8_u32_u4;
        [Gfx9 32, Gfx10 GONE] (F32 = F16 F16 F16) MIXED ?MAD_MIX: v_mad_mix_f32;
        [Gfx9 33, Gfx10 GONE] (F16 = F16 F16 F16) MIXED ?MAD_MIX: v_mad_mixlo_f16 v_mad_mixhi_f16;
        [Gfx9 32] (F32 = F16 F16 F16) MIXED ?FMA_MIX: v_fma_mix_f32;
        [Gfx9 33] (F16 = F16 F16 F16) MIXED ?FMA_MIX: v_fma_mixlo_f16 v_fma_mixhi_f16;
        [Gfx12 29] (PackedF16 = PackedF16 PackedF16): v_pk_minimum_f16 v_pk_maximum_f16;
        [Gfx11 22] *2 (B32 = B32 B32 B32): v_dot4_i32_iu8 v_dot8_i32_iu4;
        [Gfx11 26] (F32 = PackedB16 PackedB16 F32): v_dot2_f32_bf16;
        [Gfx12 36] (F32 = B32 B32 F32): v_dot4_f32_fp8_bf8 v_dot4_f32_bf8_fp8 v_dot4_f32_fp8_fp8 v_dot4_f32_bf8_bf8;
        // The widths of matrices are those of a wave32 that spreads them over all its lanes.
        [Gfx11 64] (B256 = B128 B128 B256) MATRIX: v_wmma_f32_16x16x16_f16 v_wmma_f32_16x16x16_bf16;
        [Gfx11 66] (B128 = B128 B128 B128) MATRIX: v_wmma_f16_16x16x16_f16 v_wmma_bf16_16x16x16_bf16;
        [Gfx11 68] (B256 = B64 B64 B256) MATRIX: v_wmma_i32_16x16x16_iu8;
        [Gfx11 69] (B256 = B32 B32 B256) MATRIX: v_wmma_i32_16x16x16_iu4;
        [Gfx12 70] (B256 = B64 B64 B256) MATRIX:
            v_wmma_f32_16x16x16_fp8_fp8 v_wmma_f32_16x16x16_fp8_bf8 v_wmma_f32_16x16x16_bf8_fp8
            v_wmma_f32_16x16x16_bf8_bf8 v_wmma_i32_16x16x32_iu4;
        [Gfx12 80] (B256 = B128 B256 B32) MATRIX SPARSE: v_swmmac_f32_16x16x32_f16 v_swmmac_f32_16x16x32_bf16;
        [Gfx12 82] (B128 = B128 B256 B32) MATRIX SPARSE: v_swmmac_f16_16x16x32_f16 v_swmmac_bf16_16x16x32_bf16;
        [Gfx12 85] (B256 = B32 B64 B32) MATRIX SPARSE: v_swmmac_i32_16x16x32_iu4;
        [Gfx12 84] *2 (B256 = B64 B128 B32) MATRIX SPARSE: v_swmmac_i32_16x16x32_iu8 v_swmmac_i32_16x16x64_iu4;
        [Gfx12 87] (B256 = B64 B128 B32) MATRIX SPARSE:
            v_swmmac_f32_16x16x32_fp8_fp8 v_swmmac_f32_16x16x32_fp8_bf8 v_swmmac_f32_16x16x32_bf8_fp8
            v_swmmac_f32_16x16x32_bf8_bf8;
    }
    Vintrp {
        [Gfx6 0, Gfx11 GONE] (F32 = F32) INTERPOLATES: v_interp_p1_f32;
        [Gfx6 1, Gfx11 GONE] (F32 = F32 None F32) INTERPOLATES ACCUMULATES: v_interp_p2_f32;
        [Gfx6 2, Gfx11 GONE] (F32 =) INTERPOLATES: v_interp_mov_f32;
    }
    Vinterp {
        [Gfx11 0] (F32 = F32 F32 F32): v_interp_p10_f32 v_interp_p2_f32_inreg;
        [Gfx11 2] *2 (F32 = F16 F32 F16) OP_SEL: v_interp_p10_f16_f32 v_interp_p10_rtz_f16_f32;
        [Gfx11 3] *2 (F16 = F16 F32 F32) OP_SEL: v_interp_p2_f16_f32 v_interp_p2_rtz_f16_f32;
    }
    Ldsdir {
        [Gfx11 0] (B32 =) READS_M0: lds_param_load lds_direct_load;
    }
    Vopd {
        [Gfx11 0] (B32 B32 = B32 B32 B32 B32) NATIVE_ONLY: v_dual;
    }
}}}

pub(super) use vector;
