//! Every operation, with its opcode numbers and operand types. `tools/isa/sweep` lists the numbers that LLVM knows.
//!
//! A row reads `[numbers] *step (results = sources) FLAGS ?FEATURE: names;`.
//! - A number holds from its generation until the next one that is listed. It is the first name's; the others follow
//!   at intervals of `step`, or 1. Under `Vop2`, a number above 255 means that only a VOP3 form exists.
//! - Memory rows list their sources as the comment on the format says.
//! - Float modifiers follow from the types, and the parts of an image address from the name.

use super::row::{GONE, operations};

operations! {
    Sop1 {
        [Gfx6 3, Gfx8 0, Gfx10 3] (B32 = B32): s_mov_b32;
        [Gfx6 4, Gfx8 1, Gfx10 4] (B64 = B64): s_mov_b64;
        [Gfx6 5, Gfx8 2, Gfx10 5] (B32 = B32) READS_SCC ACCUMULATES: s_cmov_b32;
        [Gfx6 6, Gfx8 3, Gfx10 6] (B64 = B64) READS_SCC ACCUMULATES: s_cmov_b64;
        [Gfx6 7, Gfx8 4, Gfx10 7] *2 (B32 = B32) WRITES_SCC: s_not_b32 s_wqm_b32;
        [Gfx6 8, Gfx8 5, Gfx10 8] *2 (B64 = B64) WRITES_SCC: s_not_b64 s_wqm_b64;
        [Gfx6 11, Gfx8 8, Gfx10 11] (B32 = B32): s_brev_b32;
        [Gfx6 12, Gfx8 9, Gfx10 12] (B64 = B64): s_brev_b64;
        [Gfx6 13, Gfx8 10, Gfx10 13] *2 (B32 = B32) WRITES_SCC: s_bcnt0_i32_b32 s_bcnt1_i32_b32;
        [Gfx6 14, Gfx8 11, Gfx10 14] *2 (B32 = B64) WRITES_SCC: s_bcnt0_i32_b64 s_bcnt1_i32_b64;
        [Gfx6 17, Gfx8 14, Gfx10 17] *2 (B32 = B32): s_ff0_i32_b32 s_ff1_i32_b32 s_flbit_i32_b32 s_flbit_i32;
        [Gfx6 18, Gfx8 15, Gfx10 18] *2 (B32 = B64): s_ff0_i32_b64 s_ff1_i32_b64 s_flbit_i32_b64 s_flbit_i32_i64;
        [Gfx6 25, Gfx8 22, Gfx10 25] (B32 = B32): s_sext_i32_i8 s_sext_i32_i16;
        [Gfx6 27, Gfx8 24, Gfx10 27] *2 (B32 = B32) ACCUMULATES: s_bitset0_b32 s_bitset1_b32;
        [Gfx6 28, Gfx8 25, Gfx10 28] *2 (B64 = B32) ACCUMULATES: s_bitset0_b64 s_bitset1_b64;
        [Gfx6 31, Gfx8 28, Gfx10 31] (B64 =): s_getpc_b64;
        [Gfx6 32, Gfx8 29, Gfx10 32] (= B64) REGISTER_SOURCE: s_setpc_b64;
        [Gfx6 33, Gfx8 30, Gfx10 33] (B64 = B64): s_swappc_b64;
        [Gfx6 34, Gfx8 31, Gfx10 34] (= B64) REGISTER_SOURCE: s_rfe_b64;
        [Gfx6 36, Gfx8 32, Gfx10 36] (B64 = B64) WRITES_SCC WRITES_EXEC:
            s_and_saveexec_b64 s_or_saveexec_b64 s_xor_saveexec_b64 s_andn2_saveexec_b64 s_orn2_saveexec_b64
            s_nand_saveexec_b64 s_nor_saveexec_b64 s_xnor_saveexec_b64;
        [Gfx6 44, Gfx8 40, Gfx10 44] (B32 = B32) WRITES_SCC: s_quadmask_b32;
        [Gfx6 45, Gfx8 41, Gfx10 45] (B64 = B64) WRITES_SCC: s_quadmask_b64;
        [Gfx6 46, Gfx8 42, Gfx10 46] (B32 = B32) READS_M0 REGISTER_SOURCE: s_movrels_b32;
        [Gfx6 47, Gfx8 43, Gfx10 47] (B64 = B64) READS_M0 REGISTER_SOURCE: s_movrels_b64;
        [Gfx6 48, Gfx8 44, Gfx10 48] (B32 = B32) READS_M0: s_movreld_b32;
        [Gfx6 49, Gfx8 45, Gfx10 49] (B64 = B64) READS_M0: s_movreld_b64;
        [Gfx6 50, Gfx8 46, Gfx10 GONE] (= B32) WRITES_EXEC REGISTER_SOURCE: s_cbranch_join;
        [Gfx6 52, Gfx8 48, Gfx10 52] (B32 = B32) WRITES_SCC: s_abs_i32;
        [Gfx8 50, Gfx10 GONE] (= B32) READS_M0: s_set_gpr_idx_idx;
        [Gfx9 51, Gfx10 55] (B64 = B64) WRITES_SCC WRITES_EXEC:
            s_andn1_saveexec_b64 s_orn1_saveexec_b64 s_andn1_wrexec_b64 s_andn2_wrexec_b64;
        [Gfx9 55, Gfx10 59] (B64 = B32): s_bitreplicate_b64_b32;
        [Gfx10 60] (B32 = B32) WRITES_SCC WRITES_EXEC:
            s_and_saveexec_b32 s_or_saveexec_b32 s_xor_saveexec_b32 s_andn2_saveexec_b32 s_orn2_saveexec_b32
            s_nand_saveexec_b32 s_nor_saveexec_b32 s_xnor_saveexec_b32 s_andn1_saveexec_b32 s_orn1_saveexec_b32
            s_andn1_wrexec_b32 s_andn2_wrexec_b32;
        [Gfx10 73] (B32 = B32) READS_M0: s_movrelsd_2_b32;
    }
    Sop2 {
        [Gfx6 0] (B32 = B32 B32) WRITES_SCC: s_add_u32 s_sub_u32 s_add_i32 s_sub_i32;
        [Gfx6 4] (B32 = B32 B32) READS_SCC WRITES_SCC: s_addc_u32 s_subb_u32;
        [Gfx6 6] (B32 = B32 B32) WRITES_SCC: s_min_i32 s_min_u32 s_max_i32 s_max_u32;
        [Gfx6 10] (B32 = B32 B32) READS_SCC: s_cselect_b32;
        [Gfx6 11] (B64 = B64 B64) READS_SCC: s_cselect_b64;
        [Gfx6 14, Gfx8 12, Gfx10 14] *2 (B32 = B32 B32) WRITES_SCC:
            s_and_b32 s_or_b32 s_xor_b32 s_andn2_b32 s_orn2_b32 s_nand_b32 s_nor_b32 s_xnor_b32 s_lshl_b32 s_lshr_b32
            s_ashr_i32;
        [Gfx6 15, Gfx8 13, Gfx10 15] *2 (B64 = B64 B64) WRITES_SCC:
            s_and_b64 s_or_b64 s_xor_b64 s_andn2_b64 s_orn2_b64 s_nand_b64 s_nor_b64 s_xnor_b64;
        [Gfx6 31, Gfx8 29, Gfx10 31] *2 (B64 = B64 B32) WRITES_SCC: s_lshl_b64 s_lshr_b64 s_ashr_i64;
        [Gfx6 36, Gfx8 34, Gfx10 36] *2 (B32 = B32 B32): s_bfm_b32 s_mul_i32;
        [Gfx6 37, Gfx8 35, Gfx10 37] (B64 = B32 B32): s_bfm_b64;
        [Gfx6 39, Gfx8 37, Gfx10 39] (B32 = B32 B32) WRITES_SCC: s_bfe_u32 s_bfe_i32;
        [Gfx6 41, Gfx8 39, Gfx10 41] (B64 = B64 B32) WRITES_SCC: s_bfe_u64 s_bfe_i64;
        [Gfx6 43, Gfx8 41, Gfx10 GONE] (= B64 B64) WRITES_EXEC: s_cbranch_g_fork;
        [Gfx6 44, Gfx8 42, Gfx10 44] (B32 = B32 B32) WRITES_SCC: s_absdiff_i32;
        [Gfx8 43, Gfx10 GONE] (= B64 B32): s_rfe_restore_b64;
        [Gfx9 44, Gfx10 53] (B32 = B32 B32): s_mul_hi_u32 s_mul_hi_i32;
        [Gfx9 46] (B32 = B32 B32) WRITES_SCC: s_lshl1_add_u32 s_lshl2_add_u32 s_lshl3_add_u32 s_lshl4_add_u32;
        [Gfx9 50] (B32 = B32 B32): s_pack_ll_b32_b16 s_pack_lh_b32_b16 s_pack_hh_b32_b16;
    }
    Sopk {
        [Gfx6 0] (B32 =): s_movk_i32;
        [Gfx10 1] (=) UNSIGNED_IMMEDIATE: s_version;
        [Gfx6 2, Gfx8 1, Gfx10 2] (B32 =) READS_SCC ACCUMULATES: s_cmovk_i32;
        [Gfx6 3, Gfx8 2, Gfx10 3] (= B32) WRITES_SCC:
            s_cmpk_eq_i32 s_cmpk_lg_i32 s_cmpk_gt_i32 s_cmpk_ge_i32 s_cmpk_lt_i32 s_cmpk_le_i32;
        [Gfx6 9, Gfx8 8, Gfx10 9] (= B32) WRITES_SCC UNSIGNED_IMMEDIATE:
            s_cmpk_eq_u32 s_cmpk_lg_u32 s_cmpk_gt_u32 s_cmpk_ge_u32 s_cmpk_lt_u32 s_cmpk_le_u32;
        [Gfx6 15, Gfx8 14, Gfx10 15] (B32 =) WRITES_SCC ACCUMULATES: s_addk_i32;
        [Gfx6 16, Gfx8 15, Gfx10 16] (B32 =) ACCUMULATES: s_mulk_i32;
        [Gfx6 17, Gfx8 16, Gfx10 GONE] (= B64) BRANCH WRITES_EXEC: s_cbranch_i_fork;
        [Gfx6 18, Gfx8 17, Gfx10 18] (B32 =) UNSIGNED_IMMEDIATE: s_getreg_b32;
        [Gfx6 19, Gfx8 18, Gfx10 19] (= B32) UNSIGNED_IMMEDIATE: s_setreg_b32;
        [Gfx6 21, Gfx8 20, Gfx10 21] (= B32) UNSIGNED_IMMEDIATE LITERAL_0: s_setreg_imm32_b32;
        [Gfx9 21, Gfx10 22] (B64 =) BRANCH: s_call_b64;
        [Gfx10 23] (= B32) UNSIGNED_IMMEDIATE: s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt;
        [Gfx10 27] (B32 =) BRANCH WRITES_EXEC ACCUMULATES: s_subvector_loop_begin s_subvector_loop_end;
    }
    Sopc {
        [Gfx6 0] (= B32 B32) WRITES_SCC:
            s_cmp_eq_i32 s_cmp_lg_i32 s_cmp_gt_i32 s_cmp_ge_i32 s_cmp_lt_i32 s_cmp_le_i32
            s_cmp_eq_u32 s_cmp_lg_u32 s_cmp_gt_u32 s_cmp_ge_u32 s_cmp_lt_u32 s_cmp_le_u32 s_bitcmp0_b32 s_bitcmp1_b32;
        [Gfx6 14] (= B64 B32) WRITES_SCC: s_bitcmp0_b64 s_bitcmp1_b64;
        [Gfx6 16, Gfx10 GONE] (= B32 B32): s_setvskip;
        [Gfx8 17, Gfx10 GONE] (= B32) IMMEDIATE READS_M0: s_set_gpr_idx_on;
        [Gfx8 18] (= B64 B64) WRITES_SCC: s_cmp_eq_u64 s_cmp_lg_u64;
    }
    Sopp {
        [Gfx6 0] (=) IMMEDIATE: s_nop s_endpgm;
        [Gfx6 2] (=) BRANCH: s_branch;
        [Gfx8 3] (=): s_wakeup;
        [Gfx6 4] (=) BRANCH READS_SCC: s_cbranch_scc0 s_cbranch_scc1;
        [Gfx6 6] (=) BRANCH READS_VCC: s_cbranch_vccz s_cbranch_vccnz;
        [Gfx6 8] (=) BRANCH: s_cbranch_execz s_cbranch_execnz;
        [Gfx6 10] (=): s_barrier;
        [Gfx6 11] (=) IMMEDIATE: s_setkill s_waitcnt s_sethalt s_sleep s_setprio;
        [Gfx6 16] (=) IMMEDIATE READS_M0: s_sendmsg s_sendmsghalt;
        [Gfx6 18] (=) IMMEDIATE: s_trap;
        [Gfx6 19] (=): s_icache_inv;
        [Gfx6 20] (=) IMMEDIATE: s_incperflevel s_decperflevel;
        [Gfx6 22] (=) READS_M0: s_ttracedata;
        [Gfx6 23] (=) BRANCH: s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user;
        [Gfx8 27] (=): s_endpgm_saved;
        [Gfx8 28, Gfx10 GONE] (=): s_set_gpr_idx_off;
        [Gfx8 29, Gfx10 GONE] (=) IMMEDIATE READS_M0: s_set_gpr_idx_mode;
        [Gfx9 30] (=): s_endpgm_ordered_ps_done;
        [Gfx10 31] (=): s_code_end;
        [Gfx10 32] (=) IMMEDIATE: s_inst_prefetch s_clause;
        [Gfx10 34] (=): s_wait_idle;
        [Gfx10 35] (=) IMMEDIATE: s_waitcnt_depctr s_round_mode s_denorm_mode;
        [Gfx10 40] (=) IMMEDIATE: s_ttracedata_imm;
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
        [Gfx6 8] (B32 = B128) LOAD: s_buffer_load_dword;
        [Gfx6 9] (B64 = B128) LOAD: s_buffer_load_dwordx2;
        [Gfx6 10] (B128 = B128) LOAD: s_buffer_load_dwordx4;
        [Gfx6 11] (B256 = B128) LOAD: s_buffer_load_dwordx8;
        [Gfx6 12] (B512 = B128) LOAD: s_buffer_load_dwordx16;
        [Gfx8 16, Gfx10_3 GONE] (= B64 B32) STORE: s_store_dword;
        [Gfx8 17, Gfx10_3 GONE] (= B64 B64) STORE: s_store_dwordx2;
        [Gfx8 18, Gfx10_3 GONE] (= B64 B128) STORE: s_store_dwordx4;
        [Gfx9 21, Gfx10_3 GONE] (= B64 B32) STORE: s_scratch_store_dword;
        [Gfx9 22, Gfx10_3 GONE] (= B64 B64) STORE: s_scratch_store_dwordx2;
        [Gfx9 23, Gfx10_3 GONE] (= B64 B128) STORE: s_scratch_store_dwordx4;
        [Gfx8 24, Gfx10_3 GONE] (= B128 B32) STORE: s_buffer_store_dword;
        [Gfx8 25, Gfx10_3 GONE] (= B128 B64) STORE: s_buffer_store_dwordx2;
        [Gfx8 26, Gfx10_3 GONE] (= B128 B128) STORE: s_buffer_store_dwordx4;
        [Gfx10 31] (=): s_gl1_inv;
        [Gfx6 31, Gfx8 32] (=): s_dcache_inv;
        [Gfx8 33, Gfx10_3 GONE] (=): s_dcache_wb;
        [Gfx7 29, Gfx8 34, Gfx10 GONE] (=): s_dcache_inv_vol;
        [Gfx8 35, Gfx10 GONE] (=): s_dcache_wb_vol;
        [Gfx6 30, Gfx8 36] (B64 =): s_memtime;
        [Gfx8 37] (B64 =): s_memrealtime;
        [Gfx8 38] (= B64): s_atc_probe;
        [Gfx8 39] (= B128): s_atc_probe_buffer;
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
    }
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
        [Gfx6 65, Gfx8 53, Gfx10 65] (=) NO_SDWA NO_DPP: v_clrexcp;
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
    }
    Vop2 {
        [Gfx10 0] (=) NATIVE_ONLY: v_illegal;
        [Gfx6 0, Gfx10 1] (B32 = B32 B32 Mask) NEG_ABS: v_cndmask_b32;
        [Gfx6 1, Gfx8 649, Gfx10 864] (B32 = B32 B32) SCALAR_RESULT REGISTER_SOURCE NATIVE_ONLY: v_readlane_b32;
        [Gfx6 2, Gfx8 650, Gfx10 865] (B32 = B32 B32 B32) ACCUMULATES NATIVE_ONLY: v_writelane_b32;
        [Gfx10 2] (F32 = PackedF16 PackedF16 F32) ACCUMULATES NO_LONG NO_SDWA ?DOT_PRODUCTS: v_dot2c_f32_f16;
        [Gfx6 3, Gfx8 1, Gfx10 3] (F32 = F32 F32): v_add_f32 v_sub_f32 v_subrev_f32;
        [Gfx6 6, Gfx8 GONE, Gfx10 6, Gfx10_3 GONE] (F32 = F32 F32 F32) ACCUMULATES NO_DPP: v_mac_legacy_f32;
        [Gfx10_3 6] (F32 = F32 F32 F32) ACCUMULATES NO_DPP: v_fmac_legacy_f32;
        [Gfx6 7, Gfx8 4, Gfx10 7] (F32 = F32 F32): v_mul_legacy_f32 v_mul_f32;
        [Gfx6 9, Gfx8 6, Gfx10 9] *2 (B32 = B32 B32) CLAMP: v_mul_i32_i24 v_mul_u32_u24;
        [Gfx6 10, Gfx8 7, Gfx10 10] *2 (B32 = B32 B32): v_mul_hi_i32_i24 v_mul_hi_u32_u24;
        [Gfx6 13, Gfx8 GONE] (F32 = F32 F32): v_min_legacy_f32 v_max_legacy_f32;
        [Gfx10 13] (B32 = B32 B32 B32) ACCUMULATES NO_LONG NO_SDWA ?DOT_PRODUCTS: v_dot4c_i32_i8;
        [Gfx6 15, Gfx8 10, Gfx10 15] (F32 = F32 F32): v_min_f32 v_max_f32;
        [Gfx6 17, Gfx8 12, Gfx10 17] (B32 = B32 B32): v_min_i32 v_max_i32 v_min_u32 v_max_u32;
        [Gfx6 21, Gfx8 GONE] *2 (B32 = B32 B32): v_lshr_b32 v_ashr_i32 v_lshl_b32;
        [Gfx6 22, Gfx8 16, Gfx10 22] (B32 = B32 B32): v_lshrrev_b32;
        [Gfx6 24, Gfx8 17, Gfx10 24] (B32 = B32 B32): v_ashrrev_i32;
        [Gfx6 26, Gfx8 18, Gfx10 26] (B32 = B32 B32): v_lshlrev_b32 v_and_b32 v_or_b32 v_xor_b32;
        [Gfx6 30, Gfx8 659, Gfx10 867] (B32 = B32 B32): v_bfm_b32;
        [Gfx9 61, Gfx10 30] (B32 = B32 B32) ?FMAC32: v_xnor_b32;
        [Gfx6 31, Gfx8 22, Gfx10 31, Gfx10_3 GONE] (F32 = F32 F32 F32) ACCUMULATES: v_mac_f32;
        [Gfx6 32, Gfx8 23, Gfx10 32, Gfx10_3 GONE] (F32 = F32 F32 F32) LITERAL_1 NATIVE_ONLY: v_madmk_f32;
        [Gfx6 33, Gfx8 24, Gfx10 33, Gfx10_3 GONE] (F32 = F32 F32 F32) LITERAL_2 NATIVE_ONLY: v_madak_f32;
        [Gfx6 34, Gfx8 651, Gfx10 868] (B32 = B32 B32): v_bcnt_u32_b32 v_mbcnt_lo_u32_b32 v_mbcnt_hi_u32_b32;
        [Gfx6 37, Gfx8 25, Gfx10 783] (B32 Mask = B32 B32) CLAMP: v_add_co_u32 v_sub_co_u32;
        [Gfx6 39, Gfx8 27, Gfx10 793] (B32 Mask = B32 B32) CLAMP: v_subrev_co_u32;
        [Gfx9 52, Gfx10 37] (B32 = B32 B32) CLAMP: v_add_nc_u32 v_sub_nc_u32 v_subrev_nc_u32;
        [Gfx6 40, Gfx8 28, Gfx10 40] (B32 Mask = B32 B32 Mask) CLAMP:
            v_add_co_ci_u32 v_sub_co_ci_u32 v_subrev_co_ci_u32;
        [Gfx6 43, Gfx8 648, Gfx10 866] (F32 = F32 B32): v_ldexp_f32;
        [Gfx9 59, Gfx10 43] (F32 = F32 F32 F32) ACCUMULATES ?FMAC32: v_fmac_f32;
        [Gfx10 44] (F32 = F32 F32 F32) LITERAL_1 NATIVE_ONLY: v_fmamk_f32;
        [Gfx10 45] (F32 = F32 F32 F32) LITERAL_2 NATIVE_ONLY: v_fmaak_f32;
        [Gfx6 44, Gfx8 496, Gfx10 GONE] (B32 = F32 B32 B32) ACCUMULATES: v_cvt_pkaccum_u8_f32;
        [Gfx6 45, Gfx8 660, Gfx10 872] (PackedB16 = F32 F32): v_cvt_pknorm_i16_f32 v_cvt_pknorm_u16_f32;
        [Gfx6 47, Gfx8 662, Gfx10 47] (PackedF16 = F32 F32) NO_SDWA: v_cvt_pkrtz_f16_f32;
        [Gfx6 48, Gfx8 663, Gfx10 874] (PackedB16 = B32 B32): v_cvt_pk_u16_u32 v_cvt_pk_i16_i32;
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
        [Gfx8 42, Gfx10 788] (B16 = B16 B16) OP_SEL: v_lshlrev_b16;
        [Gfx8 43, Gfx10 775] (B16 = B16 B16) OP_SEL: v_lshrrev_b16 v_ashrrev_i16;
        [Gfx8 45, Gfx10 57] (F16 = F16 F16): v_max_f16 v_min_f16;
        [Gfx8 47, Gfx10 777] (B16 = B16 B16) OP_SEL: v_max_u16 v_max_i16 v_min_u16 v_min_i16;
        [Gfx8 51, Gfx10 59] (F16 = F16 B16): v_ldexp_f16;
        [Gfx10 60] (PackedF16 = PackedF16 PackedF16 PackedF16) ACCUMULATES NO_LONG: v_pk_fmac_f16;
    }
    Vopc {
        [Gfx6 0, Gfx8 64, Gfx10 0] (Mask = F32 F32):
            v_cmp_f_f32 v_cmp_lt_f32 v_cmp_eq_f32 v_cmp_le_f32 v_cmp_gt_f32 v_cmp_lg_f32 v_cmp_ge_f32 v_cmp_o_f32
            v_cmp_u_f32 v_cmp_nge_f32 v_cmp_nlg_f32 v_cmp_ngt_f32 v_cmp_nle_f32 v_cmp_neq_f32 v_cmp_nlt_f32
            v_cmp_tru_f32;
        [Gfx6 16, Gfx8 80, Gfx10 16] (Mask = F32 F32) WRITES_EXEC:
            v_cmpx_f_f32 v_cmpx_lt_f32 v_cmpx_eq_f32 v_cmpx_le_f32 v_cmpx_gt_f32 v_cmpx_lg_f32 v_cmpx_ge_f32
            v_cmpx_o_f32 v_cmpx_u_f32 v_cmpx_nge_f32 v_cmpx_nlg_f32 v_cmpx_ngt_f32 v_cmpx_nle_f32 v_cmpx_neq_f32
            v_cmpx_nlt_f32 v_cmpx_tru_f32;
        [Gfx6 32, Gfx8 96, Gfx10 32] (Mask = F64 F64):
            v_cmp_f_f64 v_cmp_lt_f64 v_cmp_eq_f64 v_cmp_le_f64 v_cmp_gt_f64 v_cmp_lg_f64 v_cmp_ge_f64 v_cmp_o_f64
            v_cmp_u_f64 v_cmp_nge_f64 v_cmp_nlg_f64 v_cmp_ngt_f64 v_cmp_nle_f64 v_cmp_neq_f64 v_cmp_nlt_f64
            v_cmp_tru_f64;
        [Gfx6 48, Gfx8 112, Gfx10 48] (Mask = F64 F64) WRITES_EXEC:
            v_cmpx_f_f64 v_cmpx_lt_f64 v_cmpx_eq_f64 v_cmpx_le_f64 v_cmpx_gt_f64 v_cmpx_lg_f64 v_cmpx_ge_f64
            v_cmpx_o_f64 v_cmpx_u_f64 v_cmpx_nge_f64 v_cmpx_nlg_f64 v_cmpx_ngt_f64 v_cmpx_nle_f64 v_cmpx_neq_f64
            v_cmpx_nlt_f64 v_cmpx_tru_f64;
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
        [Gfx8 32, Gfx10 200] (Mask = F16 F16):
            v_cmp_f_f16 v_cmp_lt_f16 v_cmp_eq_f16 v_cmp_le_f16 v_cmp_gt_f16 v_cmp_lg_f16 v_cmp_ge_f16 v_cmp_o_f16;
        [Gfx8 40, Gfx10 232] (Mask = F16 F16):
            v_cmp_u_f16 v_cmp_nge_f16 v_cmp_nlg_f16 v_cmp_ngt_f16 v_cmp_nle_f16 v_cmp_neq_f16 v_cmp_nlt_f16
            v_cmp_tru_f16;
        [Gfx8 48, Gfx10 216] (Mask = F16 F16) WRITES_EXEC:
            v_cmpx_f_f16 v_cmpx_lt_f16 v_cmpx_eq_f16 v_cmpx_le_f16 v_cmpx_gt_f16 v_cmpx_lg_f16 v_cmpx_ge_f16
            v_cmpx_o_f16;
        [Gfx8 56, Gfx10 248] (Mask = F16 F16) WRITES_EXEC:
            v_cmpx_u_f16 v_cmpx_nge_f16 v_cmpx_nlg_f16 v_cmpx_ngt_f16 v_cmpx_nle_f16 v_cmpx_neq_f16 v_cmpx_nlt_f16
            v_cmpx_tru_f16;
        [Gfx6 128, Gfx8 192, Gfx10 128] (Mask = B32 B32):
            v_cmp_f_i32 v_cmp_lt_i32 v_cmp_eq_i32 v_cmp_le_i32 v_cmp_gt_i32 v_cmp_ne_i32 v_cmp_ge_i32 v_cmp_t_i32;
        [Gfx6 144, Gfx8 208, Gfx10 144] (Mask = B32 B32) WRITES_EXEC:
            v_cmpx_f_i32 v_cmpx_lt_i32 v_cmpx_eq_i32 v_cmpx_le_i32 v_cmpx_gt_i32 v_cmpx_ne_i32 v_cmpx_ge_i32
            v_cmpx_t_i32;
        [Gfx6 192, Gfx8 200, Gfx10 192] (Mask = B32 B32):
            v_cmp_f_u32 v_cmp_lt_u32 v_cmp_eq_u32 v_cmp_le_u32 v_cmp_gt_u32 v_cmp_ne_u32 v_cmp_ge_u32 v_cmp_t_u32;
        [Gfx6 208, Gfx8 216, Gfx10 208] (Mask = B32 B32) WRITES_EXEC:
            v_cmpx_f_u32 v_cmpx_lt_u32 v_cmpx_eq_u32 v_cmpx_le_u32 v_cmpx_gt_u32 v_cmpx_ne_u32 v_cmpx_ge_u32
            v_cmpx_t_u32;
        [Gfx6 160, Gfx8 224, Gfx10 160] (Mask = B64 B64):
            v_cmp_f_i64 v_cmp_lt_i64 v_cmp_eq_i64 v_cmp_le_i64 v_cmp_gt_i64 v_cmp_ne_i64 v_cmp_ge_i64 v_cmp_t_i64;
        [Gfx6 176, Gfx8 240, Gfx10 176] (Mask = B64 B64) WRITES_EXEC:
            v_cmpx_f_i64 v_cmpx_lt_i64 v_cmpx_eq_i64 v_cmpx_le_i64 v_cmpx_gt_i64 v_cmpx_ne_i64 v_cmpx_ge_i64
            v_cmpx_t_i64;
        [Gfx6 224, Gfx8 232, Gfx10 224] (Mask = B64 B64):
            v_cmp_f_u64 v_cmp_lt_u64 v_cmp_eq_u64 v_cmp_le_u64 v_cmp_gt_u64 v_cmp_ne_u64 v_cmp_ge_u64 v_cmp_t_u64;
        [Gfx6 240, Gfx8 248, Gfx10 240] (Mask = B64 B64) WRITES_EXEC:
            v_cmpx_f_u64 v_cmpx_lt_u64 v_cmpx_eq_u64 v_cmpx_le_u64 v_cmpx_gt_u64 v_cmpx_ne_u64 v_cmpx_ge_u64
            v_cmpx_t_u64;
        [Gfx8 161, Gfx10 137] (Mask = B16 B16):
            v_cmp_lt_i16 v_cmp_eq_i16 v_cmp_le_i16 v_cmp_gt_i16 v_cmp_ne_i16 v_cmp_ge_i16;
        [Gfx8 160, Gfx10 GONE] *7 (Mask = B16 B16): v_cmp_f_i16 v_cmp_t_i16;
        [Gfx8 177, Gfx10 153] (Mask = B16 B16) WRITES_EXEC:
            v_cmpx_lt_i16 v_cmpx_eq_i16 v_cmpx_le_i16 v_cmpx_gt_i16 v_cmpx_ne_i16 v_cmpx_ge_i16;
        [Gfx8 176, Gfx10 GONE] *7 (Mask = B16 B16) WRITES_EXEC: v_cmpx_f_i16 v_cmpx_t_i16;
        [Gfx8 169, Gfx10 169] (Mask = B16 B16):
            v_cmp_lt_u16 v_cmp_eq_u16 v_cmp_le_u16 v_cmp_gt_u16 v_cmp_ne_u16 v_cmp_ge_u16;
        [Gfx8 168, Gfx10 GONE] *7 (Mask = B16 B16): v_cmp_f_u16 v_cmp_t_u16;
        [Gfx8 185, Gfx10 185] (Mask = B16 B16) WRITES_EXEC:
            v_cmpx_lt_u16 v_cmpx_eq_u16 v_cmpx_le_u16 v_cmpx_gt_u16 v_cmpx_ne_u16 v_cmpx_ge_u16;
        [Gfx8 184, Gfx10 GONE] *7 (Mask = B16 B16) WRITES_EXEC: v_cmpx_f_u16 v_cmpx_t_u16;
        [Gfx6 136, Gfx8 16, Gfx10 136] (Mask = F32 B32): v_cmp_class_f32;
        [Gfx6 152, Gfx8 17, Gfx10 152] (Mask = F32 B32) WRITES_EXEC: v_cmpx_class_f32;
        [Gfx6 168, Gfx8 18, Gfx10 168] (Mask = F64 B32): v_cmp_class_f64;
        [Gfx6 184, Gfx8 19, Gfx10 184] (Mask = F64 B32) WRITES_EXEC: v_cmpx_class_f64;
        [Gfx8 20, Gfx10 143] (Mask = F16 B32): v_cmp_class_f16;
        [Gfx8 21, Gfx10 159] (Mask = F16 B32) WRITES_EXEC: v_cmpx_class_f16;
    }
    Vop3 {
        [Gfx6 320, Gfx8 448, Gfx10 320, Gfx10_3 GONE] (F32 = F32 F32 F32): v_mad_legacy_f32 v_mad_f32;
        [Gfx10_3 320] (F32 = F32 F32 F32): v_fma_legacy_f32;
        [Gfx6 322, Gfx8 450, Gfx10 322] (B32 = B32 B32 B32) CLAMP: v_mad_i32_i24 v_mad_u32_u24;
        [Gfx6 324, Gfx8 452, Gfx10 324] (F32 = F32 F32 F32): v_cubeid_f32 v_cubesc_f32 v_cubetc_f32 v_cubema_f32;
        [Gfx6 328, Gfx8 456, Gfx10 328] (B32 = B32 B32 B32): v_bfe_u32 v_bfe_i32 v_bfi_b32;
        [Gfx6 331, Gfx8 459, Gfx10 331] (F32 = F32 F32 F32): v_fma_f32;
        [Gfx6 332, Gfx8 460, Gfx10 332] (F64 = F64 F64 F64): v_fma_f64;
        [Gfx6 333, Gfx8 461, Gfx10 333] (B32 = B32 B32 B32): v_lerp_u8 v_alignbit_b32 v_alignbyte_b32;
        [Gfx6 336, Gfx8 GONE, Gfx10 336] (F32 = F32 F32 F32): v_mullit_f32;
        [Gfx6 337, Gfx8 464, Gfx10 337] *3 (F32 = F32 F32 F32): v_min3_f32 v_max3_f32 v_med3_f32;
        [Gfx6 338, Gfx8 465, Gfx10 338] *3 (B32 = B32 B32 B32): v_min3_i32 v_max3_i32 v_med3_i32;
        [Gfx6 339, Gfx8 466, Gfx10 339] *3 (B32 = B32 B32 B32): v_min3_u32 v_max3_u32 v_med3_u32;
        [Gfx6 346, Gfx8 473, Gfx10 346] (B32 = B32 B32 B32) CLAMP: v_sad_u8 v_sad_hi_u8 v_sad_u16 v_sad_u32;
        [Gfx6 350, Gfx8 477, Gfx10 350] (B32 = F32 B32 B32): v_cvt_pk_u8_f32;
        [Gfx6 351, Gfx8 478, Gfx10 351] (F32 = F32 F32 F32): v_div_fixup_f32;
        [Gfx6 352, Gfx8 479, Gfx10 352] (F64 = F64 F64 F64): v_div_fixup_f64;
        [Gfx6 353, Gfx8 GONE] (B64 = B64 B32): v_lshl_b64 v_lshr_b64 v_ashr_i64;
        [Gfx6 356, Gfx8 640, Gfx10 356] (F64 = F64 F64): v_add_f64 v_mul_f64 v_min_f64 v_max_f64;
        [Gfx6 360, Gfx8 644, Gfx10 360] (F64 = F64 B32): v_ldexp_f64;
        [Gfx6 361, Gfx8 645, Gfx10 361] (B32 = B32 B32): v_mul_lo_u32 v_mul_hi_u32;
        [Gfx6 363, Gfx8 GONE, Gfx10 363, Gfx10_3 GONE] (B32 = B32 B32): v_mul_lo_i32;
        [Gfx6 364, Gfx8 647, Gfx10 364] (B32 = B32 B32): v_mul_hi_i32;
        [Gfx6 365, Gfx8 480, Gfx10 365] (F32 Mask = F32 F32 F32): v_div_scale_f32;
        [Gfx6 366, Gfx8 481, Gfx10 366] (F64 Mask = F64 F64 F64): v_div_scale_f64;
        [Gfx6 367, Gfx8 482, Gfx10 367] (F32 = F32 F32 F32) READS_VCC: v_div_fmas_f32;
        [Gfx6 368, Gfx8 483, Gfx10 368] (F64 = F64 F64 F64) READS_VCC: v_div_fmas_f64;
        [Gfx6 369, Gfx8 484, Gfx10 369] (B32 = B32 B32 B32) CLAMP: v_msad_u8;
        [Gfx7 370, Gfx8 485, Gfx10 370] (B64 = B64 B32 B64) CLAMP EARLY_CLOBBER: v_qsad_pk_u16_u8;
        [Gfx6 371, Gfx8 486, Gfx10 371] (B64 = B64 B32 B64) CLAMP EARLY_CLOBBER: v_mqsad_pk_u16_u8;
        [Gfx6 372, Gfx8 658, Gfx10 372] (F64 = F64 B32): v_trig_preop_f64;
        [Gfx7 373, Gfx8 487, Gfx10 373] (B128 = B64 B32 B128) CLAMP EARLY_CLOBBER: v_mqsad_u32_u8;
        [Gfx7 374, Gfx8 488, Gfx10 374] (B64 Mask = B32 B32 B64) CLAMP: v_mad_u64_u32 v_mad_i64_i32;
        [Gfx10 376] (B32 = B32 B32 B32): v_xor3_b32;
        [Gfx8 655, Gfx10 767] (B64 = B32 B64): v_lshlrev_b64 v_lshrrev_b64 v_ashrrev_i64;
        [Gfx9 670, Gfx10 781] (B16 = B16 B16) CLAMP OP_SEL: v_add_nc_i16 v_sub_nc_i16;
        [Gfx9 672, Gfx10 785] (B32 = F16 F16) OP_SEL: v_pack_b32_f16;
        [Gfx9 665, Gfx10 786] (PackedB16 = F16 F16) OP_SEL: v_cvt_pknorm_i16_f16 v_cvt_pknorm_u16_f16;
        [Gfx8 490, Gfx9 515, Gfx10 GONE] (F16 = F16 F16 F16) OP_SEL: v_mad_f16;
        [Gfx8 491, Gfx9 516, Gfx10 832] (B16 = B16 B16 B16) CLAMP OP_SEL: v_mad_u16;
        [Gfx8 492, Gfx9 517, Gfx10 862] (B16 = B16 B16 B16) CLAMP OP_SEL: v_mad_i16;
        [Gfx8 494, Gfx9 518, Gfx10 843] (F16 = F16 F16 F16) OP_SEL: v_fma_f16;
        [Gfx8 495, Gfx9 519, Gfx10 863] (F16 = F16 F16 F16) OP_SEL: v_div_fixup_f16;
        [Gfx9 490, Gfx10 GONE] (F16 = F16 F16 F16): v_mad_legacy_f16;
        [Gfx9 491, Gfx10 GONE] (B16 = B16 B16 B16) CLAMP: v_mad_legacy_u16 v_mad_legacy_i16;
        [Gfx9 494, Gfx10 GONE] (F16 = F16 F16 F16): v_fma_legacy_f16 v_div_fixup_legacy_f16;
        [Gfx8 493, Gfx10 836] (B32 = B32 B32 B32): v_perm_b32;
        [Gfx9 499, Gfx10 837] (B32 = B32 B32 B32): v_xad_u32;
        [Gfx9 509, Gfx10 838] (B32 = B32 B32 B32): v_lshl_add_u32 v_add_lshl_u32;
        [Gfx9 500, Gfx10 849] *3 (F16 = F16 F16 F16) OP_SEL: v_min3_f16 v_max3_f16 v_med3_f16;
        [Gfx9 501, Gfx10 850] *3 (B16 = B16 B16 B16) CLAMP OP_SEL: v_min3_i16 v_max3_i16 v_med3_i16;
        [Gfx9 502, Gfx10 851] *3 (B16 = B16 B16 B16) CLAMP OP_SEL: v_min3_u16 v_max3_u16 v_med3_u16;
        [Gfx9 511, Gfx10 877] (B32 = B32 B32 B32): v_add3_u32;
        [Gfx9 512, Gfx10 879] (B32 = B32 B32 B32): v_lshl_or_b32;
        [Gfx9 513, Gfx10 881] (B32 = B32 B32 B32): v_and_or_b32 v_or3_b32;
        [Gfx9 497, Gfx10 883] (B32 = B16 B16 B32) CLAMP OP_SEL: v_mad_u32_u16;
        [Gfx9 498, Gfx10 885] (B32 = B16 B16 B32) CLAMP OP_SEL: v_mad_i32_i16;
        [Gfx9 669, Gfx10 886] (B32 = B32 B32) CLAMP: v_sub_nc_i32;
        [Gfx9 668, Gfx10 895] (B32 = B32 B32) CLAMP: v_add_nc_i32;
        // The two low bits of op_sel are "fetch inactive" and "bound control".
        [Gfx10 887] (B32 = B32 B32 B32) OP_SEL REGISTER_SOURCE: v_permlane16_b32 v_permlanex16_b32;
        // The attribute stands where the second source would.
        [Gfx8 628, Gfx10 834] (F32 = F32) INTERPOLATES: v_interp_p1ll_f16;
        [Gfx8 629, Gfx10 835] (F32 = F32 None F16) INTERPOLATES: v_interp_p1lv_f16;
        [Gfx8 630, Gfx9 631, Gfx10 858] (B16 = F32 None F32) INTERPOLATES: v_interp_p2_f16;
        [Gfx9 630, Gfx10 GONE] (B16 = F32 None F32) INTERPOLATES: v_interp_p2_legacy_f16;
    }
    Vop3p {
        [Gfx9 0] *9 (PackedB16 = PackedB16 PackedB16 PackedB16): v_pk_mad_i16 v_pk_mad_u16;
        [Gfx9 1] (PackedB16 = PackedB16 PackedB16):
            v_pk_mul_lo_u16 v_pk_add_i16 v_pk_sub_i16 v_pk_lshlrev_b16 v_pk_lshrrev_b16 v_pk_ashrrev_i16 v_pk_max_i16
            v_pk_min_i16;
        [Gfx9 10] (PackedB16 = PackedB16 PackedB16): v_pk_add_u16 v_pk_sub_u16 v_pk_max_u16 v_pk_min_u16;
        [Gfx9 14] (PackedF16 = PackedF16 PackedF16 PackedF16): v_pk_fma_f16;
        [Gfx9 15] (PackedF16 = PackedF16 PackedF16): v_pk_add_f16 v_pk_mul_f16 v_pk_min_f16 v_pk_max_f16;
        [Gfx9 35, Gfx10 19] (F32 = PackedF16 PackedF16 F32) ?DOT_PRODUCTS: v_dot2_f32_f16;
        [Gfx9 38, Gfx10 20] (B32 = PackedB16 PackedB16 B32) ?DOT_PRODUCTS: v_dot2_i32_i16 v_dot2_u32_u16;
        [Gfx9 40, Gfx10 22] (B32 = B32 B32 B32) ?DOT_PRODUCTS: v_dot4_i32_i8 v_dot4_u32_u8 v_dot8_i32_i4 v_dot8_u32_u4;
        [Gfx9 32, Gfx10 GONE] (F32 = F16 F16 F16) MIXED ?MAD_MIX: v_mad_mix_f32;
        [Gfx9 33, Gfx10 GONE] (F16 = F16 F16 F16) MIXED ?MAD_MIX: v_mad_mixlo_f16 v_mad_mixhi_f16;
        [Gfx9 32] (F32 = F16 F16 F16) MIXED ?FMA_MIX: v_fma_mix_f32;
        [Gfx9 33] (F16 = F16 F16 F16) MIXED ?FMA_MIX: v_fma_mixlo_f16 v_fma_mixhi_f16;
    }
    Vintrp {
        [Gfx6 0] (F32 = F32) INTERPOLATES: v_interp_p1_f32;
        [Gfx6 1] (F32 = F32 None F32) INTERPOLATES ACCUMULATES: v_interp_p2_f32;
        [Gfx6 2] (F32 =) INTERPOLATES: v_interp_mov_f32;
    }
    // The sources are the address and the two data operands.
    Ds {
        [Gfx6 0] (= B32 B32) ATOMIC:
            ds_add_u32 ds_sub_u32 ds_rsub_u32 ds_inc_u32 ds_dec_u32 ds_min_i32 ds_max_i32 ds_min_u32 ds_max_u32
            ds_and_b32 ds_or_b32 ds_xor_b32;
        [Gfx6 12] (= B32 B32 B32) ATOMIC: ds_mskor_b32;
        [Gfx6 13] (= B32 B32) STORE: ds_write_b32;
        [Gfx6 14] (= B32 B32 B32) STORE TWO_OFFSETS: ds_write2_b32 ds_write2st64_b32;
        [Gfx6 16] (= B32 B32 B32) ATOMIC: ds_cmpst_b32 ds_cmpst_f32;
        [Gfx6 18] (= B32 B32) ATOMIC: ds_min_f32 ds_max_f32;
        [Gfx7 20] (=): ds_nop;
        [Gfx8 21] (= B32 B32) ATOMIC: ds_add_f32;
        [Gfx7 24, Gfx8 152, Gfx10 24] (=) GDS_ONLY: ds_gws_sema_release_all;
        [Gfx6 25, Gfx8 153, Gfx10 25] *2 (= B32) GDS_ONLY: ds_gws_init ds_gws_sema_br ds_gws_barrier;
        [Gfx6 26, Gfx8 154, Gfx10 26] *2 (=) GDS_ONLY: ds_gws_sema_v ds_gws_sema_p;
        [Gfx6 30] (= B32 B32) STORE: ds_write_b8 ds_write_b16;
        [Gfx6 32] (B32 = B32 B32) ATOMIC:
            ds_add_rtn_u32 ds_sub_rtn_u32 ds_rsub_rtn_u32 ds_inc_rtn_u32 ds_dec_rtn_u32 ds_min_rtn_i32 ds_max_rtn_i32
            ds_min_rtn_u32 ds_max_rtn_u32 ds_and_rtn_b32 ds_or_rtn_b32 ds_xor_rtn_b32;
        [Gfx6 44] (B32 = B32 B32 B32) ATOMIC: ds_mskor_rtn_b32;
        [Gfx6 45] (B32 = B32 B32) ATOMIC: ds_wrxchg_rtn_b32;
        [Gfx6 46] (B64 = B32 B32 B32) ATOMIC TWO_OFFSETS: ds_wrxchg2_rtn_b32 ds_wrxchg2st64_rtn_b32;
        [Gfx6 48] (B32 = B32 B32 B32) ATOMIC: ds_cmpst_rtn_b32 ds_cmpst_rtn_f32;
        [Gfx6 50] (B32 = B32 B32) ATOMIC: ds_min_rtn_f32 ds_max_rtn_f32;
        [Gfx7 52] (B32 = B32 B32 B32) ATOMIC: ds_wrap_rtn_b32;
        [Gfx8 53, Gfx10 85] (B32 = B32 B32) ATOMIC: ds_add_rtn_f32;
        [Gfx6 53, Gfx8 61, Gfx10 53] (B32 = B32): ds_swizzle_b32;
        [Gfx6 54] (B32 = B32) LOAD: ds_read_b32;
        [Gfx6 55] (B64 = B32) LOAD TWO_OFFSETS: ds_read2_b32 ds_read2st64_b32;
        [Gfx6 57] (B32 = B32) LOAD: ds_read_i8 ds_read_u8 ds_read_i16 ds_read_u16;
        [Gfx6 61, Gfx8 189, Gfx10 61] (B32 =) ATOMIC READS_M0: ds_consume ds_append;
        [Gfx6 63, Gfx8 191, Gfx10 63] (B32 = B32) ATOMIC GDS_ONLY: ds_ordered_count;
        [Gfx6 64] (= B32 B64) ATOMIC:
            ds_add_u64 ds_sub_u64 ds_rsub_u64 ds_inc_u64 ds_dec_u64 ds_min_i64 ds_max_i64 ds_min_u64 ds_max_u64
            ds_and_b64 ds_or_b64 ds_xor_b64;
        [Gfx6 76] (= B32 B64 B64) ATOMIC: ds_mskor_b64;
        [Gfx6 77] (= B32 B64) STORE: ds_write_b64;
        [Gfx6 78] (= B32 B64 B64) STORE TWO_OFFSETS: ds_write2_b64 ds_write2st64_b64;
        [Gfx6 80] (= B32 B64 B64) ATOMIC: ds_cmpst_b64 ds_cmpst_f64;
        [Gfx6 82] (= B32 B64) ATOMIC: ds_min_f64 ds_max_f64;
        [Gfx6 96] (B64 = B32 B64) ATOMIC:
            ds_add_rtn_u64 ds_sub_rtn_u64 ds_rsub_rtn_u64 ds_inc_rtn_u64 ds_dec_rtn_u64 ds_min_rtn_i64 ds_max_rtn_i64
            ds_min_rtn_u64 ds_max_rtn_u64 ds_and_rtn_b64 ds_or_rtn_b64 ds_xor_rtn_b64;
        [Gfx6 108] (B64 = B32 B64 B64) ATOMIC: ds_mskor_rtn_b64;
        [Gfx6 109] (B64 = B32 B64) ATOMIC: ds_wrxchg_rtn_b64;
        [Gfx6 110] (B128 = B32 B64 B64) ATOMIC TWO_OFFSETS: ds_wrxchg2_rtn_b64 ds_wrxchg2st64_rtn_b64;
        [Gfx6 112] (B64 = B32 B64 B64) ATOMIC: ds_cmpst_rtn_b64 ds_cmpst_rtn_f64;
        [Gfx6 114] (B64 = B32 B64) ATOMIC: ds_min_rtn_f64 ds_max_rtn_f64;
        [Gfx6 118] (B64 = B32) LOAD: ds_read_b64;
        [Gfx6 119] (B128 = B32) LOAD TWO_OFFSETS: ds_read2_b64 ds_read2st64_b64;
        [Gfx7 126] (B64 = B32 B64) ATOMIC: ds_condxchg32_rtn_b64;
        [Gfx6 128, Gfx10_3 GONE] (= B32) ATOMIC:
            ds_add_src2_u32 ds_sub_src2_u32 ds_rsub_src2_u32 ds_inc_src2_u32 ds_dec_src2_u32 ds_min_src2_i32
            ds_max_src2_i32 ds_min_src2_u32 ds_max_src2_u32 ds_and_src2_b32 ds_or_src2_b32 ds_xor_src2_b32;
        [Gfx6 141, Gfx10_3 GONE] *64 (= B32) ATOMIC: ds_write_src2_b32 ds_write_src2_b64;
        [Gfx6 146, Gfx10_3 GONE] (= B32) ATOMIC: ds_min_src2_f32 ds_max_src2_f32;
        [Gfx8 149, Gfx10_3 GONE] (= B32) ATOMIC: ds_add_src2_f32;
        [Gfx9 84, Gfx10 160] (= B32 B32) STORE: ds_write_b8_d16_hi ds_write_b16_d16_hi;
        [Gfx9 86, Gfx10 162] (B32 = B32) LOAD ACCUMULATES:
            ds_read_u8_d16 ds_read_u8_d16_hi ds_read_i8_d16 ds_read_i8_d16_hi ds_read_u16_d16 ds_read_u16_d16_hi;
        [Gfx9 29, Gfx10 176] (= None B32) STORE READS_M0: ds_write_addtid_b32;
        [Gfx9 182, Gfx10 177] (B32 =) LOAD READS_M0: ds_read_addtid_b32;
        [Gfx8 62, Gfx10 178] (B32 = B32 B32): ds_permute_b32 ds_bpermute_b32;
        [Gfx6 192, Gfx10_3 GONE] (= B32) ATOMIC:
            ds_add_src2_u64 ds_sub_src2_u64 ds_rsub_src2_u64 ds_inc_src2_u64 ds_dec_src2_u64 ds_min_src2_i64
            ds_max_src2_i64 ds_min_src2_u64 ds_max_src2_u64 ds_and_src2_b64 ds_or_src2_b64 ds_xor_src2_b64;
        [Gfx6 210, Gfx10_3 GONE] (= B32) ATOMIC: ds_min_src2_f64 ds_max_src2_f64;
        [Gfx7 222] (= B32 B96) STORE: ds_write_b96;
        [Gfx7 223] (= B32 B128) STORE: ds_write_b128;
        [Gfx7 254] (B96 = B32) LOAD: ds_read_b96;
        [Gfx7 255] (B128 = B32) LOAD: ds_read_b128;
    }
    // In the vector memory formats the source is the data.
    Mubuf {
        [Gfx6 0] (B32 =) LOAD TO_LDS: buffer_load_format_x;
        [Gfx6 1] (B64 =) LOAD: buffer_load_format_xy;
        [Gfx6 2] (B96 =) LOAD: buffer_load_format_xyz;
        [Gfx6 3] (B128 =) LOAD: buffer_load_format_xyzw;
        [Gfx6 4] (= B32) STORE: buffer_store_format_x;
        [Gfx6 5] (= B64) STORE: buffer_store_format_xy;
        [Gfx6 6] (= B96) STORE: buffer_store_format_xyz;
        [Gfx6 7] (= B128) STORE: buffer_store_format_xyzw;
        [Gfx8 8, Gfx10 128] (B32 =) LOAD D16: buffer_load_format_d16_x;
        [Gfx8 9, Gfx10 129] (B64 =) LOAD D16: buffer_load_format_d16_xy;
        [Gfx8 10, Gfx10 130] (B96 =) LOAD D16: buffer_load_format_d16_xyz;
        [Gfx8 11, Gfx10 131] (B128 =) LOAD D16: buffer_load_format_d16_xyzw;
        [Gfx8 12, Gfx10 132] (= B32) STORE D16: buffer_store_format_d16_x;
        [Gfx8 13, Gfx10 133] (= B64) STORE D16: buffer_store_format_d16_xy;
        [Gfx8 14, Gfx10 134] (= B96) STORE D16: buffer_store_format_d16_xyz;
        [Gfx8 15, Gfx10 135] (= B128) STORE D16: buffer_store_format_d16_xyzw;
        [Gfx6 8, Gfx8 16, Gfx10 8] (B32 =) LOAD TO_LDS:
            buffer_load_ubyte buffer_load_sbyte buffer_load_ushort buffer_load_sshort buffer_load_dword;
        [Gfx6 13, Gfx8 21, Gfx10 13] (B64 =) LOAD: buffer_load_dwordx2;
        [Gfx6 14, Gfx8 23, Gfx10 14] (B128 =) LOAD: buffer_load_dwordx4;
        [Gfx7 15, Gfx8 22, Gfx10 15] (B96 =) LOAD: buffer_load_dwordx3;
        [Gfx6 24] *2 (= B32) STORE: buffer_store_byte buffer_store_short buffer_store_dword;
        [Gfx9 25] *2 (= B32) STORE: buffer_store_byte_d16_hi buffer_store_short_d16_hi;
        [Gfx6 29] (= B64) STORE: buffer_store_dwordx2;
        [Gfx6 30, Gfx8 31, Gfx10 30] (= B128) STORE: buffer_store_dwordx4;
        [Gfx7 31, Gfx8 30, Gfx10 31] (= B96) STORE: buffer_store_dwordx3;
        [Gfx9 32] (B32 =) LOAD ACCUMULATES:
            buffer_load_ubyte_d16 buffer_load_ubyte_d16_hi buffer_load_sbyte_d16 buffer_load_sbyte_d16_hi
            buffer_load_short_d16 buffer_load_short_d16_hi;
        [Gfx6 48, Gfx8 64, Gfx10 48] (B32 = B32) ATOMIC: buffer_atomic_swap;
        [Gfx6 49, Gfx8 65, Gfx10 49] (B32 = B64) ATOMIC: buffer_atomic_cmpswap;
        [Gfx6 50, Gfx8 66, Gfx10 50] (B32 = B32) ATOMIC: buffer_atomic_add buffer_atomic_sub;
        [Gfx10_3 52] (B32 = B32) ATOMIC: buffer_atomic_csub;
        [Gfx6 53, Gfx8 68, Gfx10 53] (B32 = B32) ATOMIC:
            buffer_atomic_smin buffer_atomic_umin buffer_atomic_smax buffer_atomic_umax buffer_atomic_and
            buffer_atomic_or buffer_atomic_xor buffer_atomic_inc buffer_atomic_dec;
        [Gfx6 62, Gfx8 GONE, Gfx10 62] (B32 = B64) ATOMIC: buffer_atomic_fcmpswap;
        [Gfx6 63, Gfx8 GONE, Gfx10 63] (B32 = B32) ATOMIC: buffer_atomic_fmin buffer_atomic_fmax;
        [Gfx6 80, Gfx8 96, Gfx10 80] (B64 = B64) ATOMIC: buffer_atomic_swap_x2;
        [Gfx6 81, Gfx8 97, Gfx10 81] (B64 = B128) ATOMIC: buffer_atomic_cmpswap_x2;
        [Gfx6 82, Gfx8 98, Gfx10 82] (B64 = B64) ATOMIC: buffer_atomic_add_x2 buffer_atomic_sub_x2;
        [Gfx6 85, Gfx8 100, Gfx10 85] (B64 = B64) ATOMIC:
            buffer_atomic_smin_x2 buffer_atomic_umin_x2 buffer_atomic_smax_x2 buffer_atomic_umax_x2 buffer_atomic_and_x2
            buffer_atomic_or_x2 buffer_atomic_xor_x2 buffer_atomic_inc_x2 buffer_atomic_dec_x2;
        [Gfx6 94, Gfx8 GONE, Gfx10 94] (B64 = B128) ATOMIC: buffer_atomic_fcmpswap_x2;
        [Gfx6 95, Gfx8 GONE, Gfx10 95] (B64 = B64) ATOMIC: buffer_atomic_fmin_x2 buffer_atomic_fmax_x2;
        [Gfx9 38] (B32 =) LOAD ACCUMULATES: buffer_load_format_d16_hi_x;
        [Gfx9 39] (= B32) STORE: buffer_store_format_d16_hi_x;
        [Gfx8 61, Gfx10 GONE] (=) STORE TO_LDS: buffer_store_lds_dword;
        [Gfx6 112, Gfx7 GONE] (=): buffer_wbinvl1_sc;
        [Gfx7 112, Gfx8 63, Gfx10 GONE] (=): buffer_wbinvl1_vol;
        [Gfx6 113, Gfx8 62, Gfx10 GONE] (=): buffer_wbinvl1;
        [Gfx10 113] (=): buffer_gl0_inv buffer_gl1_inv;
    }
    Mtbuf {
        [Gfx6 0] (B32 =) LOAD: tbuffer_load_format_x;
        [Gfx6 1] (B64 =) LOAD: tbuffer_load_format_xy;
        [Gfx6 2] (B96 =) LOAD: tbuffer_load_format_xyz;
        [Gfx6 3] (B128 =) LOAD: tbuffer_load_format_xyzw;
        [Gfx6 4] (= B32) STORE: tbuffer_store_format_x;
        [Gfx6 5] (= B64) STORE: tbuffer_store_format_xy;
        [Gfx6 6] (= B96) STORE: tbuffer_store_format_xyz;
        [Gfx6 7] (= B128) STORE: tbuffer_store_format_xyzw;
        [Gfx8 8] (B32 =) LOAD D16: tbuffer_load_format_d16_x;
        [Gfx8 9] (B64 =) LOAD D16: tbuffer_load_format_d16_xy;
        [Gfx8 10] (B96 =) LOAD D16: tbuffer_load_format_d16_xyz;
        [Gfx8 11] (B128 =) LOAD D16: tbuffer_load_format_d16_xyzw;
        [Gfx8 12] (= B32) STORE D16: tbuffer_store_format_d16_x;
        [Gfx8 13] (= B64) STORE D16: tbuffer_store_format_d16_xy;
        [Gfx8 14] (= B96) STORE D16: tbuffer_store_format_d16_xyz;
        [Gfx8 15] (= B128) STORE D16: tbuffer_store_format_d16_xyzw;
    }
    Flat {
        [Gfx7 8, Gfx8 16, Gfx10 8] (B32 =) LOAD:
            flat_load_ubyte flat_load_sbyte flat_load_ushort flat_load_sshort flat_load_dword;
        [Gfx7 13, Gfx8 21, Gfx10 13] (B64 =) LOAD: flat_load_dwordx2;
        [Gfx7 14, Gfx8 23, Gfx10 14] (B128 =) LOAD: flat_load_dwordx4;
        [Gfx7 15, Gfx8 22, Gfx10 15] (B96 =) LOAD: flat_load_dwordx3;
        [Gfx7 24] *2 (= B32) STORE: flat_store_byte flat_store_short flat_store_dword;
        [Gfx9 25] *2 (= B32) STORE: flat_store_byte_d16_hi flat_store_short_d16_hi;
        [Gfx7 29] (= B64) STORE: flat_store_dwordx2;
        [Gfx7 30, Gfx8 31, Gfx10 30] (= B128) STORE: flat_store_dwordx4;
        [Gfx7 31, Gfx8 30, Gfx10 31] (= B96) STORE: flat_store_dwordx3;
        [Gfx9 32] (B32 =) LOAD ACCUMULATES:
            flat_load_ubyte_d16 flat_load_ubyte_d16_hi flat_load_sbyte_d16 flat_load_sbyte_d16_hi flat_load_short_d16
            flat_load_short_d16_hi;
        [Gfx7 48, Gfx8 64, Gfx10 48] (B32 = B32) ATOMIC: flat_atomic_swap;
        [Gfx7 49, Gfx8 65, Gfx10 49] (B32 = B64) ATOMIC: flat_atomic_cmpswap;
        [Gfx7 50, Gfx8 66, Gfx10 50] (B32 = B32) ATOMIC: flat_atomic_add flat_atomic_sub;
        [Gfx7 53, Gfx8 68, Gfx10 53] (B32 = B32) ATOMIC:
            flat_atomic_smin flat_atomic_umin flat_atomic_smax flat_atomic_umax flat_atomic_and flat_atomic_or
            flat_atomic_xor flat_atomic_inc flat_atomic_dec;
        [Gfx7 62, Gfx8 GONE, Gfx10 62] (B32 = B64) ATOMIC: flat_atomic_fcmpswap;
        [Gfx7 63, Gfx8 GONE, Gfx10 63] (B32 = B32) ATOMIC: flat_atomic_fmin flat_atomic_fmax;
        [Gfx7 80, Gfx8 96, Gfx10 80] (B64 = B64) ATOMIC: flat_atomic_swap_x2;
        [Gfx7 81, Gfx8 97, Gfx10 81] (B64 = B128) ATOMIC: flat_atomic_cmpswap_x2;
        [Gfx7 82, Gfx8 98, Gfx10 82] (B64 = B64) ATOMIC: flat_atomic_add_x2 flat_atomic_sub_x2;
        [Gfx7 85, Gfx8 100, Gfx10 85] (B64 = B64) ATOMIC:
            flat_atomic_smin_x2 flat_atomic_umin_x2 flat_atomic_smax_x2 flat_atomic_umax_x2 flat_atomic_and_x2
            flat_atomic_or_x2 flat_atomic_xor_x2 flat_atomic_inc_x2 flat_atomic_dec_x2;
        [Gfx7 94, Gfx8 GONE, Gfx10 94] (B64 = B128) ATOMIC: flat_atomic_fcmpswap_x2;
        [Gfx7 95, Gfx8 GONE, Gfx10 95] (B64 = B64) ATOMIC: flat_atomic_fmin_x2 flat_atomic_fmax_x2;
    }
    Global {
        [Gfx9 16, Gfx10 8] (B32 =) LOAD TO_LDS:
            global_load_ubyte global_load_sbyte global_load_ushort global_load_sshort global_load_dword;
        [Gfx9 21, Gfx10 13] (B64 =) LOAD: global_load_dwordx2;
        [Gfx9 23, Gfx10 14] (B128 =) LOAD: global_load_dwordx4;
        [Gfx9 22, Gfx10 15] (B96 =) LOAD: global_load_dwordx3;
        [Gfx9 24] *2 (= B32) STORE: global_store_byte global_store_short global_store_dword;
        [Gfx9 25] *2 (= B32) STORE: global_store_byte_d16_hi global_store_short_d16_hi;
        [Gfx9 29] (= B64) STORE: global_store_dwordx2;
        [Gfx9 31, Gfx10 30] (= B128) STORE: global_store_dwordx4;
        [Gfx9 30, Gfx10 31] (= B96) STORE: global_store_dwordx3;
        [Gfx9 32] (B32 =) LOAD ACCUMULATES:
            global_load_ubyte_d16 global_load_ubyte_d16_hi global_load_sbyte_d16 global_load_sbyte_d16_hi
            global_load_short_d16 global_load_short_d16_hi;
        [Gfx9 64, Gfx10 48] (B32 = B32) ATOMIC: global_atomic_swap;
        [Gfx9 65, Gfx10 49] (B32 = B64) ATOMIC: global_atomic_cmpswap;
        [Gfx9 66, Gfx10 50] (B32 = B32) ATOMIC: global_atomic_add global_atomic_sub;
        [Gfx10_3 52] (B32 = B32) ATOMIC: global_atomic_csub;
        [Gfx9 68, Gfx10 53] (B32 = B32) ATOMIC:
            global_atomic_smin global_atomic_umin global_atomic_smax global_atomic_umax global_atomic_and
            global_atomic_or global_atomic_xor global_atomic_inc global_atomic_dec;
        [Gfx10 62] (B32 = B64) ATOMIC: global_atomic_fcmpswap;
        [Gfx10 63] (B32 = B32) ATOMIC: global_atomic_fmin global_atomic_fmax;
        [Gfx9 96, Gfx10 80] (B64 = B64) ATOMIC: global_atomic_swap_x2;
        [Gfx9 97, Gfx10 81] (B64 = B128) ATOMIC: global_atomic_cmpswap_x2;
        [Gfx9 98, Gfx10 82] (B64 = B64) ATOMIC: global_atomic_add_x2 global_atomic_sub_x2;
        [Gfx9 100, Gfx10 85] (B64 = B64) ATOMIC:
            global_atomic_smin_x2 global_atomic_umin_x2 global_atomic_smax_x2 global_atomic_umax_x2 global_atomic_and_x2
            global_atomic_or_x2 global_atomic_xor_x2 global_atomic_inc_x2 global_atomic_dec_x2;
        [Gfx10 94] (B64 = B128) ATOMIC: global_atomic_fcmpswap_x2;
        [Gfx10 95] (B64 = B64) ATOMIC: global_atomic_fmin_x2 global_atomic_fmax_x2;
        [Gfx10_3 22] (B32 =) LOAD: global_load_dword_addtid;
        [Gfx10_3 23] (= B32) STORE: global_store_dword_addtid;
    }
    Scratch {
        [Gfx9 16, Gfx10 8] (B32 =) LOAD TO_LDS:
            scratch_load_ubyte scratch_load_sbyte scratch_load_ushort scratch_load_sshort scratch_load_dword;
        [Gfx9 21, Gfx10 13] (B64 =) LOAD: scratch_load_dwordx2;
        [Gfx9 23, Gfx10 14] (B128 =) LOAD: scratch_load_dwordx4;
        [Gfx9 22, Gfx10 15] (B96 =) LOAD: scratch_load_dwordx3;
        [Gfx9 24] *2 (= B32) STORE: scratch_store_byte scratch_store_short scratch_store_dword;
        [Gfx9 25] *2 (= B32) STORE: scratch_store_byte_d16_hi scratch_store_short_d16_hi;
        [Gfx9 29] (= B64) STORE: scratch_store_dwordx2;
        [Gfx9 31, Gfx10 30] (= B128) STORE: scratch_store_dwordx4;
        [Gfx9 30, Gfx10 31] (= B96) STORE: scratch_store_dwordx3;
        [Gfx9 32] (B32 =) LOAD ACCUMULATES:
            scratch_load_ubyte_d16 scratch_load_ubyte_d16_hi scratch_load_sbyte_d16 scratch_load_sbyte_d16_hi
            scratch_load_short_d16 scratch_load_short_d16_hi;
    }
    // `B32` stands for as many registers as the channel mask asks for.
    Mimg {
        [Gfx6 0] (B32 =) LOAD:
            image_load image_load_mip image_load_pck image_load_pck_sgn image_load_mip_pck image_load_mip_pck_sgn;
        [Gfx6 8] (= B32) STORE: image_store image_store_mip image_store_pck image_store_mip_pck;
        [Gfx6 14] (B32 =) LOD: image_get_resinfo;
        [Gfx6 15, Gfx8 16, Gfx10 15] (B32 = B32) ATOMIC:
            image_atomic_swap image_atomic_cmpswap image_atomic_add image_atomic_sub;
        [Gfx6 19, Gfx8 GONE] (B32 = B32) ATOMIC: image_atomic_rsub;
        [Gfx6 20] (B32 = B32) ATOMIC:
            image_atomic_smin image_atomic_umin image_atomic_smax image_atomic_umax image_atomic_and image_atomic_or
            image_atomic_xor image_atomic_inc image_atomic_dec;
        [Gfx6 29, Gfx8 GONE, Gfx10 29] (B32 = B32) ATOMIC: image_atomic_fcmpswap image_atomic_fmin image_atomic_fmax;
        [Gfx6 32] (B32 =) LOAD SAMPLER:
            image_sample image_sample_cl image_sample_d image_sample_d_cl image_sample_l image_sample_b
            image_sample_b_cl image_sample_lz image_sample_c image_sample_c_cl image_sample_c_d image_sample_c_d_cl
            image_sample_c_l image_sample_c_b image_sample_c_b_cl image_sample_c_lz image_sample_o image_sample_cl_o
            image_sample_d_o image_sample_d_cl_o image_sample_l_o image_sample_b_o image_sample_b_cl_o image_sample_lz_o
            image_sample_c_o image_sample_c_cl_o image_sample_c_d_o image_sample_c_d_cl_o image_sample_c_l_o
            image_sample_c_b_o image_sample_c_b_cl_o image_sample_c_lz_o;
        [Gfx6 64] *8 (B32 =) LOAD SAMPLER GATHER: image_gather4 image_gather4_c image_gather4_o image_gather4_c_o;
        [Gfx6 65] *8 (B32 =) LOAD SAMPLER GATHER:
            image_gather4_cl image_gather4_c_cl image_gather4_cl_o image_gather4_c_cl_o;
        [Gfx6 68] *8 (B32 =) LOAD SAMPLER GATHER:
            image_gather4_l image_gather4_c_l image_gather4_l_o image_gather4_c_l_o;
        [Gfx6 69] *8 (B32 =) LOAD SAMPLER GATHER:
            image_gather4_b image_gather4_c_b image_gather4_b_o image_gather4_c_b_o;
        [Gfx6 70] *8 (B32 =) LOAD SAMPLER GATHER:
            image_gather4_b_cl image_gather4_c_b_cl image_gather4_b_cl_o image_gather4_c_b_cl_o;
        [Gfx6 71] *8 (B32 =) LOAD SAMPLER GATHER:
            image_gather4_lz image_gather4_c_lz image_gather4_lz_o image_gather4_c_lz_o;
        [Gfx6 96] (B32 =) SAMPLER: image_get_lod;
        [Gfx9 66, Gfx10 97] (B32 =) LOAD SAMPLER GATHER: image_gather4h;
        [Gfx6 104] (B32 =) LOAD SAMPLER:
            image_sample_cd image_sample_cd_cl image_sample_c_cd image_sample_c_cd_cl image_sample_cd_o
            image_sample_cd_cl_o image_sample_c_cd_o image_sample_c_cd_cl_o;
        [Gfx10 128] (B32 =) LOAD ?RAY_TRACING: image_msaa_load;
        [Gfx10 162] *8 (B32 =) LOAD SAMPLER:
            image_sample_d_g16 image_sample_c_d_g16 image_sample_d_o_g16 image_sample_c_d_o_g16;
        [Gfx10 163] *8 (B32 =) LOAD SAMPLER:
            image_sample_d_cl_g16 image_sample_c_d_cl_g16 image_sample_d_cl_o_g16 image_sample_c_d_cl_o_g16;
        [Gfx10 230] (B128 =) LOAD RAY ?RAY_TRACING: image_bvh_intersect_ray image_bvh64_intersect_ray;
        [Gfx10 232] (B32 =) LOAD SAMPLER:
            image_sample_cd_g16 image_sample_cd_cl_g16 image_sample_c_cd_g16 image_sample_c_cd_cl_g16
            image_sample_cd_o_g16 image_sample_cd_cl_o_g16 image_sample_c_cd_o_g16 image_sample_c_cd_cl_o_g16;
    }
    Exp {
        [Gfx6 0] (= B32 B32 B32 B32): exp;
    }
}
