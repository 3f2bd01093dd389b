//! The scalar ALU, program control and scalar memory.

#[rustfmt::skip]
macro_rules! scalar { ($next:ident $($earlier:tt)*) => { $next! { $($earlier)*
    Sop1 {
        [Gfx6 3, Gfx8 0, Gfx10 3, Gfx11 0] (B32 = B32): s_mov_b32;
        [Gfx6 4, Gfx8 1, Gfx10 4, Gfx11 1] (B64 = B64): s_mov_b64;
        [Gfx6 5, Gfx8 2, Gfx10 5, Gfx11 2] (B32 = B32) READS_SCC ACCUMULATES: s_cmov_b32;
        [Gfx6 6, Gfx8 3, Gfx10 6, Gfx11 3] (B64 = B64) READS_SCC ACCUMULATES: s_cmov_b64;
        [Gfx6 7, Gfx8 4, Gfx10 7, Gfx11 30] (B32 = B32) WRITES_SCC: s_not_b32;
        [Gfx6 9, Gfx8 6, Gfx10 9, Gfx11 28] (B32 = B32) WRITES_SCC: s_wqm_b32;
        [Gfx6 8, Gfx8 5, Gfx10 8, Gfx11 31] (B64 = B64) WRITES_SCC: s_not_b64;
        [Gfx6 10, Gfx8 7, Gfx10 10, Gfx11 29] (B64 = B64) WRITES_SCC: s_wqm_b64;
        [Gfx6 11, Gfx8 8, Gfx10 11, Gfx11 4] (B32 = B32): s_brev_b32;
        [Gfx6 12, Gfx8 9, Gfx10 12, Gfx11 5] (B64 = B64): s_brev_b64;
        [Gfx6 13, Gfx8 10, Gfx10 13, Gfx11 22] *2 (B32 = B32) WRITES_SCC: s_bcnt0_i32_b32 s_bcnt1_i32_b32;
        [Gfx6 14, Gfx8 11, Gfx10 14, Gfx11 23] *2 (B32 = B64) WRITES_SCC: s_bcnt0_i32_b64 s_bcnt1_i32_b64;
        [Gfx6 17, Gfx8 14, Gfx10 17, Gfx11 GONE] (B32 = B32): s_ff0_i32_b32;
        [Gfx6 19, Gfx8 16, Gfx10 19, Gfx11 8] *2 (B32 = B32): s_ff1_i32_b32 s_flbit_i32_b32 s_flbit_i32;
        [Gfx6 18, Gfx8 15, Gfx10 18, Gfx11 GONE] (B32 = B64): s_ff0_i32_b64;
        [Gfx6 20, Gfx8 17, Gfx10 20, Gfx11 9] *2 (B32 = B64): s_ff1_i32_b64 s_flbit_i32_b64 s_flbit_i32_i64;
        [Gfx6 25, Gfx8 22, Gfx10 25, Gfx11 14] (B32 = B32): s_sext_i32_i8 s_sext_i32_i16;
        [Gfx6 27, Gfx8 24, Gfx10 27, Gfx11 16] *2 (B32 = B32) ACCUMULATES: s_bitset0_b32 s_bitset1_b32;
        [Gfx6 28, Gfx8 25, Gfx10 28, Gfx11 17] *2 (B64 = B32) ACCUMULATES: s_bitset0_b64 s_bitset1_b64;
        [Gfx6 31, Gfx8 28, Gfx10 31, Gfx11 71] (B64 =): s_getpc_b64;
        [Gfx6 32, Gfx8 29, Gfx10 32, Gfx11 72] (= B64) REGISTER_SOURCE: s_setpc_b64;
        [Gfx6 33, Gfx8 30, Gfx10 33, Gfx11 73] (B64 = B64): s_swappc_b64;
        [Gfx6 34, Gfx8 31, Gfx10 34, Gfx11 74] (= B64) REGISTER_SOURCE: s_rfe_b64;
        [Gfx6 36, Gfx8 32, Gfx10 36, Gfx11 33] (B64 = B64) WRITES_SCC WRITES_EXEC: s_and_saveexec_b64;
        [Gfx6 37, Gfx8 33, Gfx10 37, Gfx11 35] (B64 = B64) WRITES_SCC WRITES_EXEC: s_or_saveexec_b64;
        [Gfx6 38, Gfx8 34, Gfx10 38, Gfx11 37] (B64 = B64) WRITES_SCC WRITES_EXEC: s_xor_saveexec_b64;
        [Gfx6 39, Gfx8 35, Gfx10 39, Gfx11 49] (B64 = B64) WRITES_SCC WRITES_EXEC: s_andn2_saveexec_b64;
        [Gfx6 40, Gfx8 36, Gfx10 40, Gfx11 51] (B64 = B64) WRITES_SCC WRITES_EXEC: s_orn2_saveexec_b64;
        [Gfx6 41, Gfx8 37, Gfx10 41, Gfx11 39] (B64 = B64) WRITES_SCC WRITES_EXEC: s_nand_saveexec_b64;
        [Gfx6 42, Gfx8 38, Gfx10 42, Gfx11 41] (B64 = B64) WRITES_SCC WRITES_EXEC: s_nor_saveexec_b64;
        [Gfx6 43, Gfx8 39, Gfx10 43] (B64 = B64) WRITES_SCC WRITES_EXEC: s_xnor_saveexec_b64;
        [Gfx6 44, Gfx8 40, Gfx10 44, Gfx11 26] (B32 = B32) WRITES_SCC: s_quadmask_b32;
        [Gfx6 45, Gfx8 41, Gfx10 45, Gfx11 27] (B64 = B64) WRITES_SCC: s_quadmask_b64;
        [Gfx6 46, Gfx8 42, Gfx10 46, Gfx11 64] (B32 = B32) READS_M0 REGISTER_SOURCE: s_movrels_b32;
        [Gfx6 47, Gfx8 43, Gfx10 47, Gfx11 65] (B64 = B64) READS_M0 REGISTER_SOURCE: s_movrels_b64;
        [Gfx6 48, Gfx8 44, Gfx10 48, Gfx11 66] (B32 = B32) READS_M0: s_movreld_b32;
        [Gfx6 49, Gfx8 45, Gfx10 49, Gfx11 67] (B64 = B64) READS_M0: s_movreld_b64;
        [Gfx6 50, Gfx8 46, Gfx10 GONE] (= B32) WRITES_EXEC REGISTER_SOURCE: s_cbranch_join;
        [Gfx6 52, Gfx8 48, Gfx10 52, Gfx11 21] (B32 = B32) WRITES_SCC: s_abs_i32;
        [Gfx8 50, Gfx10 GONE] (= B32) READS_M0: s_set_gpr_idx_idx;
        [Gfx9 51, Gfx10 55, Gfx11 45] (B64 = B64) WRITES_SCC WRITES_EXEC: s_andn1_saveexec_b64;
        [Gfx9 52, Gfx10 56, Gfx11 47] (B64 = B64) WRITES_SCC WRITES_EXEC: s_orn1_saveexec_b64;
        [Gfx9 53, Gfx10 57, Gfx11 53] (B64 = B64) WRITES_SCC WRITES_EXEC: s_andn1_wrexec_b64;
        [Gfx9 54, Gfx10 58, Gfx11 55] (B64 = B64) WRITES_SCC WRITES_EXEC: s_andn2_wrexec_b64;
        [Gfx9 55, Gfx10 59, Gfx11 20] (B64 = B32): s_bitreplicate_b64_b32;
        [Gfx10 60, Gfx11 32] (B32 = B32) WRITES_SCC WRITES_EXEC: s_and_saveexec_b32;
        [Gfx10 61, Gfx11 34] (B32 = B32) WRITES_SCC WRITES_EXEC: s_or_saveexec_b32;
        [Gfx10 62, Gfx11 36] (B32 = B32) WRITES_SCC WRITES_EXEC: s_xor_saveexec_b32;
        [Gfx10 63, Gfx11 48] (B32 = B32) WRITES_SCC WRITES_EXEC: s_andn2_saveexec_b32;
        [Gfx10 64, Gfx11 50] (B32 = B32) WRITES_SCC WRITES_EXEC: s_orn2_saveexec_b32;
        [Gfx10 65, Gfx11 38] (B32 = B32) WRITES_SCC WRITES_EXEC: s_nand_saveexec_b32;
        [Gfx10 66, Gfx11 40] (B32 = B32) WRITES_SCC WRITES_EXEC: s_nor_saveexec_b32;
        [Gfx10 67, Gfx11 42] (B32 = B32) WRITES_SCC WRITES_EXEC: s_xnor_saveexec_b32;
        [Gfx10 68, Gfx11 44] (B32 = B32) WRITES_SCC WRITES_EXEC: s_andn1_saveexec_b32;
        [Gfx10 69, Gfx11 46] (B32 = B32) WRITES_SCC WRITES_EXEC: s_orn1_saveexec_b32;
        [Gfx10 70, Gfx11 52] (B32 = B32) WRITES_SCC WRITES_EXEC: s_andn1_wrexec_b32;
        [Gfx10 71, Gfx11 54] (B32 = B32) WRITES_SCC WRITES_EXEC: s_andn2_wrexec_b32;
        [Gfx10 73, Gfx11 68] (B32 = B32) READS_M0: s_movrelsd_2_b32;
        [Gfx11 76] (B32 =) IMMEDIATE: s_sendmsg_rtn_b32;
        [Gfx11 77] (B64 =) IMMEDIATE: s_sendmsg_rtn_b64;
        [Gfx12 78] (= B32): s_barrier_signal;
        [Gfx12 79] (= B32) WRITES_SCC: s_barrier_signal_isfirst;
        [Gfx12 80] (B32 = B32): s_get_barrier_state;
        [Gfx12 81] (= B32): s_barrier_init s_barrier_join;
        [Gfx12 83] (= B32) WRITES_SCC: s_alloc_vgpr;
        [Gfx12 88] (= B32): s_sleep_var;
        [Gfx11_5 96] (F32 = F32): s_ceil_f32 s_floor_f32 s_trunc_f32 s_rndne_f32;
        [Gfx11_5 100] (F32 = B32): s_cvt_f32_i32 s_cvt_f32_u32;
        [Gfx11_5 102] (B32 = F32): s_cvt_i32_f32 s_cvt_u32_f32;
        [Gfx11_5 104] (F16 = F32): s_cvt_f16_f32;
        [Gfx11_5 105] (F32 = F16): s_cvt_f32_f16;
        [Gfx11_5 106] (F32 = B32): s_cvt_hi_f32_f16;
        [Gfx11_5 107] (F16 = F16): s_ceil_f16 s_floor_f16 s_trunc_f16 s_rndne_f16;
    }
    Sop2 {
        [Gfx6 0] (B32 = B32 B32) WRITES_SCC: s_add_u32 s_sub_u32 s_add_i32 s_sub_i32;
        [Gfx6 4] (B32 = B32 B32) READS_SCC WRITES_SCC: s_addc_u32 s_subb_u32;
        [Gfx6 6, Gfx11 18] (B32 = B32 B32) WRITES_SCC: s_min_i32 s_min_u32 s_max_i32 s_max_u32;
        [Gfx6 10, Gfx11 48] (B32 = B32 B32) READS_SCC: s_cselect_b32;
        [Gfx6 11, Gfx11 49] (B64 = B64 B64) READS_SCC: s_cselect_b64;
        [Gfx6 14, Gfx8 12, Gfx10 14, Gfx11 22] *2 (B32 = B32 B32) WRITES_SCC: s_and_b32 s_or_b32 s_xor_b32;
        [Gfx6 20, Gfx8 18, Gfx10 20, Gfx11 34] *2 (B32 = B32 B32) WRITES_SCC: s_andn2_b32 s_orn2_b32;
        [Gfx6 24, Gfx8 22, Gfx10 24, Gfx11 28] *2 (B32 = B32 B32) WRITES_SCC: s_nand_b32 s_nor_b32 s_xnor_b32;
        [Gfx6 30, Gfx8 28, Gfx10 30, Gfx11 8] *2 (B32 = B32 B32) WRITES_SCC: s_lshl_b32 s_lshr_b32 s_ashr_i32;
        [Gfx6 15, Gfx8 13, Gfx10 15, Gfx11 23] *2 (B64 = B64 B64) WRITES_SCC: s_and_b64 s_or_b64 s_xor_b64;
        [Gfx6 21, Gfx8 19, Gfx10 21, Gfx11 35] *2 (B64 = B64 B64) WRITES_SCC: s_andn2_b64 s_orn2_b64;
        [Gfx6 25, Gfx8 23, Gfx10 25, Gfx11 29] *2 (B64 = B64 B64) WRITES_SCC: s_nand_b64 s_nor_b64 s_xnor_b64;
        [Gfx6 31, Gfx8 29, Gfx10 31, Gfx11 9] *2 (B64 = B64 B32) WRITES_SCC: s_lshl_b64 s_lshr_b64 s_ashr_i64;
        [Gfx6 36, Gfx8 34, Gfx10 36, Gfx11 42] *2 (B32 = B32 B32): s_bfm_b32 s_mul_i32;
        [Gfx6 37, Gfx8 35, Gfx10 37, Gfx11 43] (B64 = B32 B32): s_bfm_b64;
        [Gfx6 39, Gfx8 37, Gfx10 39, Gfx11 38] (B32 = B32 B32) WRITES_SCC: s_bfe_u32 s_bfe_i32;
        [Gfx6 41, Gfx8 39, Gfx10 41, Gfx11 40] (B64 = B64 B32) WRITES_SCC: s_bfe_u64 s_bfe_i64;
        [Gfx6 43, Gfx8 41, Gfx10 GONE] (= B64 B64) WRITES_EXEC: s_cbranch_g_fork;
        [Gfx6 44, Gfx8 42, Gfx10 44, Gfx11 6] (B32 = B32 B32) WRITES_SCC: s_absdiff_i32;
        [Gfx8 43, Gfx10 GONE] (= B64 B32): s_rfe_restore_b64;
        [Gfx9 44, Gfx10 53, Gfx11 45] (B32 = B32 B32): s_mul_hi_u32 s_mul_hi_i32;
        [Gfx9 46, Gfx11 14] (B32 = B32 B32) WRITES_SCC: s_lshl1_add_u32 s_lshl2_add_u32 s_lshl3_add_u32 s_lshl4_add_u32;
        [Gfx9 50] (B32 = B32 B32): s_pack_ll_b32_b16 s_pack_lh_b32_b16 s_pack_hh_b32_b16;
        [Gfx11 53] (B32 = B32 B32): s_pack_hl_b32_b16;
        [Gfx11_5 64] (F32 = F32 F32): s_add_f32 s_sub_f32 s_min_f32 s_max_f32 s_mul_f32;
        [Gfx11_5 69] (F32 = F32 F32 F32) LITERAL_2: s_fmaak_f32;
        [Gfx11_5 70] (F32 = F32 F32 F32) LITERAL_1: s_fmamk_f32;
        [Gfx11_5 71] (F32 = F32 F32) ACCUMULATES: s_fmac_f32;
        [Gfx11_5 72] (PackedF16 = F32 F32): s_cvt_pk_rtz_f16_f32;
        [Gfx11_5 73] (F16 = F16 F16): s_add_f16 s_sub_f16 s_min_f16 s_max_f16 s_mul_f16;
        [Gfx11_5 78] (F16 = F16 F16) ACCUMULATES: s_fmac_f16;
        [Gfx12 79] (F32 = F32 F32): s_minimum_f32 s_maximum_f32;
        [Gfx12 81] (F16 = F16 F16): s_minimum_f16 s_maximum_f16;
        [Gfx12 83] (B64 = B64 B64): s_add_nc_u64 s_sub_nc_u64 s_mul_u64;
    }
    Sopk {
        [Gfx6 0] (B32 =): s_movk_i32;
        [Gfx10 1] (=) UNSIGNED_IMMEDIATE: s_version;
        [Gfx6 2, Gfx8 1, Gfx10 2] (B32 =) READS_SCC ACCUMULATES: s_cmovk_i32;
        [Gfx6 3, Gfx8 2, Gfx10 3, Gfx12 GONE] (= B32) WRITES_SCC:
            s_cmpk_eq_i32 s_cmpk_lg_i32 s_cmpk_gt_i32 s_cmpk_ge_i32 s_cmpk_lt_i32 s_cmpk_le_i32;
        [Gfx6 9, Gfx8 8, Gfx10 9, Gfx12 GONE] (= B32) WRITES_SCC UNSIGNED_IMMEDIATE:
            s_cmpk_eq_u32 s_cmpk_lg_u32 s_cmpk_gt_u32 s_cmpk_ge_u32 s_cmpk_lt_u32 s_cmpk_le_u32;
        [Gfx6 15, Gfx8 14, Gfx10 15] (B32 =) WRITES_SCC ACCUMULATES: s_addk_i32;
        [Gfx6 16, Gfx8 15, Gfx10 16] (B32 =) ACCUMULATES: s_mulk_i32;
        [Gfx6 17, Gfx8 16, Gfx10 GONE] (= B64) BRANCH WRITES_EXEC: s_cbranch_i_fork;
        [Gfx6 18, Gfx8 17, Gfx10 18, Gfx11 17] (B32 =) UNSIGNED_IMMEDIATE: s_getreg_b32;
        [Gfx6 19, Gfx8 18, Gfx10 19, Gfx11 18] (= B32) UNSIGNED_IMMEDIATE: s_setreg_b32;
        [Gfx6 21, Gfx8 20, Gfx10 21, Gfx11 19] (= B32) UNSIGNED_IMMEDIATE LITERAL_0: s_setreg_imm32_b32;
        [Gfx9 21, Gfx10 22, Gfx11 20] (B64 =) BRANCH: s_call_b64;
        [Gfx10 23, Gfx11 24, Gfx12 GONE] (= B32) UNSIGNED_IMMEDIATE:
            s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt;
        [Gfx10 27, Gfx11 22, Gfx12 GONE] (B32 =) BRANCH WRITES_EXEC ACCUMULATES:
            s_subvector_loop_begin s_subvector_loop_end;
    }
    Sopc {
        [Gfx6 0] (= B32 B32) WRITES_SCC:
            s_cmp_eq_i32 s_cmp_lg_i32 s_cmp_gt_i32 s_cmp_ge_i32 s_cmp_lt_i32 s_cmp_le_i32 s_cmp_eq_u32 s_cmp_lg_u32
            s_cmp_gt_u32 s_cmp_ge_u32 s_cmp_lt_u32 s_cmp_le_u32 s_bitcmp0_b32 s_bitcmp1_b32;
        [Gfx6 14] (= B64 B32) WRITES_SCC: s_bitcmp0_b64 s_bitcmp1_b64;
        [Gfx6 16, Gfx10 GONE] (= B32 B32): s_setvskip;
        [Gfx8 17, Gfx10 GONE] (= B32) IMMEDIATE READS_M0: s_set_gpr_idx_on;
        [Gfx8 18, Gfx11 16] (= B64 B64) WRITES_SCC: s_cmp_eq_u64 s_cmp_lg_u64;
        [Gfx11_5 65] (= F32 F32) WRITES_SCC:
            s_cmp_lt_f32 s_cmp_eq_f32 s_cmp_le_f32 s_cmp_gt_f32 s_cmp_lg_f32 s_cmp_ge_f32 s_cmp_o_f32 s_cmp_u_f32
            s_cmp_nge_f32 s_cmp_nlg_f32 s_cmp_ngt_f32 s_cmp_nle_f32 s_cmp_neq_f32 s_cmp_nlt_f32;
        [Gfx11_5 81] (= F16 F16) WRITES_SCC:
            s_cmp_lt_f16 s_cmp_eq_f16 s_cmp_le_f16 s_cmp_gt_f16 s_cmp_lg_f16 s_cmp_ge_f16 s_cmp_o_f16 s_cmp_u_f16
            s_cmp_nge_f16 s_cmp_nlg_f16 s_cmp_ngt_f16 s_cmp_nle_f16 s_cmp_neq_f16 s_cmp_nlt_f16;
    }
    Sopp {
        [Gfx6 0] (=) IMMEDIATE: s_nop;
        [Gfx6 1, Gfx11 48] (=) IMMEDIATE: s_endpgm;
        [Gfx6 2, Gfx11 32] (=) BRANCH: s_branch;
        [Gfx8 3, Gfx11 52] (=): s_wakeup;
        [Gfx6 4, Gfx11 33] (=) BRANCH READS_SCC: s_cbranch_scc0 s_cbranch_scc1;
        [Gfx6 6, Gfx11 35] (=) BRANCH READS_VCC: s_cbranch_vccz s_cbranch_vccnz;
        [Gfx6 8, Gfx11 37] (=) BRANCH: s_cbranch_execz s_cbranch_execnz;
        [Gfx6 10, Gfx11 61, Gfx12 GONE] (=): s_barrier;
        [Gfx6 11, Gfx11 1] (=) IMMEDIATE: s_setkill;
        [Gfx6 12, Gfx11 9] (=) IMMEDIATE: s_waitcnt;
        [Gfx6 13, Gfx11 2] (=) IMMEDIATE: s_sethalt s_sleep;
        [Gfx6 15, Gfx11 53] (=) IMMEDIATE: s_setprio;
        [Gfx6 16, Gfx11 54] (=) IMMEDIATE READS_M0: s_sendmsg s_sendmsghalt;
        [Gfx6 18, Gfx11 16] (=) IMMEDIATE: s_trap;
        [Gfx6 19, Gfx11 60] (=): s_icache_inv;
        [Gfx6 20, Gfx11 56] (=) IMMEDIATE: s_incperflevel s_decperflevel;
        [Gfx6 22, Gfx11 58] (=) READS_M0: s_ttracedata;
        [Gfx6 23, Gfx11 39, Gfx12 GONE] (=) BRANCH:
            s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user;
        [Gfx8 27, Gfx11 49] (=): s_endpgm_saved;
        [Gfx8 28, Gfx10 GONE] (=): s_set_gpr_idx_off;
        [Gfx8 29, Gfx10 GONE] (=) IMMEDIATE READS_M0: s_set_gpr_idx_mode;
        [Gfx9 30, Gfx11 50, Gfx12 GONE] (=): s_endpgm_ordered_ps_done;
        [Gfx10 31] (=): s_code_end;
        [Gfx10 32, Gfx11 4, Gfx12 GONE] (=) IMMEDIATE: s_inst_prefetch;
        [Gfx10 33, Gfx11 5] (=) IMMEDIATE: s_clause;
        [Gfx10 34, Gfx11 10] (=): s_wait_idle;
        [Gfx10 35, Gfx11 8] (=) IMMEDIATE: s_waitcnt_depctr;
        [Gfx10 36, Gfx11 17] (=) IMMEDIATE: s_round_mode s_denorm_mode;
        [Gfx10 40, Gfx11 59] (=) IMMEDIATE: s_ttracedata_imm;
        [Gfx11 7] *4 (=) IMMEDIATE: s_delay_alu s_wait_event;
        [Gfx12 20] (=) IMMEDIATE: s_barrier_wait;
        [Gfx12 21] (=) WRITES_SCC: s_barrier_leave;
        [Gfx12 64] (=) IMMEDIATE: s_wait_loadcnt s_wait_storecnt s_wait_samplecnt s_wait_bvhcnt s_wait_expcnt;
        [Gfx12 70] (=) IMMEDIATE: s_wait_dscnt s_wait_kmcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt;
    }
    // The sources are the base and the data.
    Smem {
        [Gfx6 0] (B32 = B64) LOAD: s_load_dword;
        [Gfx6 1] (B64 = B64) LOAD: s_load_dwordx2;
        [Gfx6 2] (B128 = B64) LOAD: s_load_dwordx4;
        [Gfx6 3] (B256 = B64) LOAD: s_load_dwordx8;
        [Gfx6 4] (B512 = B64) LOAD: s_load_dwordx16;
        [Gfx9 5, Gfx10_3 GONE] (B32 = B64) LOAD: s_scratch_load_dword;
        [Gfx9 6, Gfx10_3 GONE] (B64 = B64) LOAD: s_scratch_load_dwordx2;
        [Gfx9 7, Gfx10_3 GONE] (B128 = B64) LOAD: s_scratch_load_dwordx4;
        [Gfx6 8, Gfx12 16] (B32 = B128) LOAD: s_buffer_load_dword;
        [Gfx6 9, Gfx12 17] (B64 = B128) LOAD: s_buffer_load_dwordx2;
        [Gfx6 10, Gfx12 18] (B128 = B128) LOAD: s_buffer_load_dwordx4;
        [Gfx6 11, Gfx12 19] (B256 = B128) LOAD: s_buffer_load_dwordx8;
        [Gfx6 12, Gfx12 20] (B512 = B128) LOAD: s_buffer_load_dwordx16;
        [Gfx8 16, Gfx10_3 GONE] (= B64 B32) STORE: s_store_dword;
        [Gfx8 17, Gfx10_3 GONE] (= B64 B64) STORE: s_store_dwordx2;
        [Gfx8 18, Gfx10_3 GONE] (= B64 B128) STORE: s_store_dwordx4;
        [Gfx9 21, Gfx10_3 GONE] (= B64 B32) STORE: s_scratch_store_dword;
        [Gfx9 22, Gfx10_3 GONE] (= B64 B64) STORE: s_scratch_store_dwordx2;
        [Gfx9 23, Gfx10_3 GONE] (= B64 B128) STORE: s_scratch_store_dwordx4;
        [Gfx8 24, Gfx10_3 GONE] (= B128 B32) STORE: s_buffer_store_dword;
        [Gfx8 25, Gfx10_3 GONE] (= B128 B64) STORE: s_buffer_store_dwordx2;
        [Gfx8 26, Gfx10_3 GONE] (= B128 B128) STORE: s_buffer_store_dwordx4;
        [Gfx10 31, Gfx11 32, Gfx12 GONE] (=): s_gl1_inv;
        [Gfx6 31, Gfx8 32, Gfx11 33] (=): s_dcache_inv;
        [Gfx8 33, Gfx10_3 GONE] (=): s_dcache_wb;
        [Gfx7 29, Gfx8 34, Gfx10 GONE] (=): s_dcache_inv_vol;
        [Gfx8 35, Gfx10 GONE] (=): s_dcache_wb_vol;
        [Gfx6 30, Gfx8 36, Gfx11 GONE] (B64 =): s_memtime;
        [Gfx8 37, Gfx11 GONE] (B64 =): s_memrealtime;
        [Gfx8 38, Gfx11 34] (= B64): s_atc_probe;
        [Gfx8 39, Gfx11 35] (= B128): s_atc_probe_buffer;
        [Gfx9 40, Gfx10_3 GONE] (= B64): s_dcache_discard s_dcache_discard_x2;
        [Gfx10 42, Gfx10_3 GONE] (B32 =): s_get_waveid_in_workgroup;
        [Gfx9 64, Gfx10_3 GONE] (B32 = B128 B32) ATOMIC: s_buffer_atomic_swap;
        [Gfx9 65, Gfx10_3 GONE] (B32 = B128 B64) ATOMIC: s_buffer_atomic_cmpswap;
        [Gfx9 66, Gfx10_3 GONE] (B32 = B128 B32) ATOMIC:
            s_buffer_atomic_add s_buffer_atomic_sub s_buffer_atomic_smin s_buffer_atomic_umin s_buffer_atomic_smax
            s_buffer_atomic_umax s_buffer_atomic_and s_buffer_atomic_or s_buffer_atomic_xor s_buffer_atomic_inc
            s_buffer_atomic_dec;
        [Gfx9 96, Gfx10_3 GONE] (B64 = B128 B64) ATOMIC: s_buffer_atomic_swap_x2;
        [Gfx9 97, Gfx10_3 GONE] (B64 = B128 B128) ATOMIC: s_buffer_atomic_cmpswap_x2;
        [Gfx9 98, Gfx10_3 GONE] (B64 = B128 B64) ATOMIC:
            s_buffer_atomic_add_x2 s_buffer_atomic_sub_x2 s_buffer_atomic_smin_x2 s_buffer_atomic_umin_x2
            s_buffer_atomic_smax_x2 s_buffer_atomic_umax_x2 s_buffer_atomic_and_x2 s_buffer_atomic_or_x2
            s_buffer_atomic_xor_x2 s_buffer_atomic_inc_x2 s_buffer_atomic_dec_x2;
        [Gfx9 128, Gfx10_3 GONE] (B32 = B64 B32) ATOMIC: s_atomic_swap;
        [Gfx9 129, Gfx10_3 GONE] (B32 = B64 B64) ATOMIC: s_atomic_cmpswap;
        [Gfx9 130, Gfx10_3 GONE] (B32 = B64 B32) ATOMIC:
            s_atomic_add s_atomic_sub s_atomic_smin s_atomic_umin s_atomic_smax s_atomic_umax s_atomic_and s_atomic_or
            s_atomic_xor s_atomic_inc s_atomic_dec;
        [Gfx9 160, Gfx10_3 GONE] (B64 = B64 B64) ATOMIC: s_atomic_swap_x2;
        [Gfx9 161, Gfx10_3 GONE] (B64 = B64 B128) ATOMIC: s_atomic_cmpswap_x2;
        [Gfx9 162, Gfx10_3 GONE] (B64 = B64 B64) ATOMIC:
            s_atomic_add_x2 s_atomic_sub_x2 s_atomic_smin_x2 s_atomic_umin_x2 s_atomic_smax_x2 s_atomic_umax_x2
            s_atomic_and_x2 s_atomic_or_x2 s_atomic_xor_x2 s_atomic_inc_x2 s_atomic_dec_x2;
        [Gfx12 5] (B96 = B64) LOAD: s_load_dwordx3;
        [Gfx12 21] (B96 = B128) LOAD: s_buffer_load_dwordx3;
        [Gfx12 8] (B32 = B64) LOAD: s_load_i8 s_load_u8 s_load_i16 s_load_u16;
        [Gfx12 24] (B32 = B128) LOAD: s_buffer_load_i8 s_buffer_load_u8 s_buffer_load_i16 s_buffer_load_u16;
        [Gfx12 36] *2 (= B64) PREFETCH: s_prefetch_inst s_prefetch_data;
        [Gfx12 39] (= B128) PREFETCH: s_buffer_prefetch_data;
        [Gfx12 37] *3 (=) PREFETCH: s_prefetch_inst_pc_rel s_prefetch_data_pc_rel;
    }
}}}

pub(super) use scalar;
