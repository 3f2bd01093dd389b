//! LDS, buffers, flat memory, images and exports.

#[rustfmt::skip]
macro_rules! memory { ($next:ident $($earlier:tt)*) => { $next! { $($earlier)*
    // The sources are the address and the two data operands.
    Ds {
        [Gfx6 0] (= B32 B32) ATOMIC:
            ds_add_u32 ds_sub_u32 ds_rsub_u32 ds_inc_u32 ds_dec_u32 ds_min_i32 ds_max_i32 ds_min_u32 ds_max_u32
            ds_and_b32 ds_or_b32 ds_xor_b32;
        [Gfx6 12] (= B32 B32 B32) ATOMIC: ds_mskor_b32;
        [Gfx6 13] (= B32 B32) STORE: ds_write_b32;
        [Gfx6 14] (= B32 B32 B32) STORE TWO_OFFSETS: ds_write2_b32 ds_write2st64_b32;
        [Gfx6 16] (= B32 B32 B32) ATOMIC: ds_cmpst_b32;
        [Gfx6 17, Gfx12 GONE] (= B32 B32 B32) ATOMIC: ds_cmpst_f32;
        [Gfx6 18] (= B32 B32) ATOMIC: ds_min_f32 ds_max_f32;
        [Gfx7 20] (=): ds_nop;
        [Gfx8 21] (= B32 B32) ATOMIC: ds_add_f32;
        [Gfx7 24, Gfx8 152, Gfx10 24, Gfx12 GONE] (=) GDS_ONLY: ds_gws_sema_release_all;
        [Gfx6 25, Gfx8 153, Gfx10 25, Gfx12 GONE] *2 (= B32) GDS_ONLY: ds_gws_init ds_gws_sema_br ds_gws_barrier;
        [Gfx6 26, Gfx8 154, Gfx10 26, Gfx12 GONE] *2 (=) GDS_ONLY: ds_gws_sema_v ds_gws_sema_p;
        [Gfx6 30] (= B32 B32) STORE: ds_write_b8 ds_write_b16;
        [Gfx6 32] (B32 = B32 B32) ATOMIC:
            ds_add_rtn_u32 ds_sub_rtn_u32 ds_rsub_rtn_u32 ds_inc_rtn_u32 ds_dec_rtn_u32 ds_min_rtn_i32 ds_max_rtn_i32
            ds_min_rtn_u32 ds_max_rtn_u32 ds_and_rtn_b32 ds_or_rtn_b32 ds_xor_rtn_b32;
        [Gfx6 44] (B32 = B32 B32 B32) ATOMIC: ds_mskor_rtn_b32;
        [Gfx6 45] (B32 = B32 B32) ATOMIC: ds_wrxchg_rtn_b32;
        [Gfx6 46] (B64 = B32 B32 B32) ATOMIC TWO_OFFSETS: ds_wrxchg2_rtn_b32 ds_wrxchg2st64_rtn_b32;
        [Gfx6 48] (B32 = B32 B32 B32) ATOMIC: ds_cmpst_rtn_b32;
        [Gfx6 49, Gfx12 GONE] (B32 = B32 B32 B32) ATOMIC: ds_cmpst_rtn_f32;
        [Gfx6 50] (B32 = B32 B32) ATOMIC: ds_min_rtn_f32 ds_max_rtn_f32;
        [Gfx7 52, Gfx12 GONE] (B32 = B32 B32 B32) ATOMIC: ds_wrap_rtn_b32;
        [Gfx8 53, Gfx10 85, Gfx11 121] (B32 = B32 B32) ATOMIC: ds_add_rtn_f32;
        [Gfx6 53, Gfx8 61, Gfx10 53] (B32 = B32): ds_swizzle_b32;
        [Gfx6 54] (B32 = B32) LOAD: ds_read_b32;
        [Gfx6 55] (B64 = B32) LOAD TWO_OFFSETS: ds_read2_b32 ds_read2st64_b32;
        [Gfx6 57] (B32 = B32) LOAD: ds_read_i8 ds_read_u8 ds_read_i16 ds_read_u16;
        [Gfx6 61, Gfx8 189, Gfx10 61] (B32 =) ATOMIC READS_M0: ds_consume ds_append;
        [Gfx6 63, Gfx8 191, Gfx10 63, Gfx12 GONE] (B32 = B32) ATOMIC GDS_ONLY: ds_ordered_count;
        [Gfx6 64] (= B32 B64) ATOMIC:
            ds_add_u64 ds_sub_u64 ds_rsub_u64 ds_inc_u64 ds_dec_u64 ds_min_i64 ds_max_i64 ds_min_u64 ds_max_u64
            ds_and_b64 ds_or_b64 ds_xor_b64;
        [Gfx6 76] (= B32 B64 B64) ATOMIC: ds_mskor_b64;
        [Gfx6 77] (= B32 B64) STORE: ds_write_b64;
        [Gfx6 78] (= B32 B64 B64) STORE TWO_OFFSETS: ds_write2_b64 ds_write2st64_b64;
        [Gfx6 80] (= B32 B64 B64) ATOMIC: ds_cmpst_b64;
        [Gfx6 81, Gfx12 GONE] (= B32 B64 B64) ATOMIC: ds_cmpst_f64;
        [Gfx6 82] (= B32 B64) ATOMIC: ds_min_f64 ds_max_f64;
        [Gfx6 96] (B64 = B32 B64) ATOMIC:
            ds_add_rtn_u64 ds_sub_rtn_u64 ds_rsub_rtn_u64 ds_inc_rtn_u64 ds_dec_rtn_u64 ds_min_rtn_i64 ds_max_rtn_i64
            ds_min_rtn_u64 ds_max_rtn_u64 ds_and_rtn_b64 ds_or_rtn_b64 ds_xor_rtn_b64;
        [Gfx6 108] (B64 = B32 B64 B64) ATOMIC: ds_mskor_rtn_b64;
        [Gfx6 109] (B64 = B32 B64) ATOMIC: ds_wrxchg_rtn_b64;
        [Gfx6 110] (B128 = B32 B64 B64) ATOMIC TWO_OFFSETS: ds_wrxchg2_rtn_b64 ds_wrxchg2st64_rtn_b64;
        [Gfx6 112] (B64 = B32 B64 B64) ATOMIC: ds_cmpst_rtn_b64;
        [Gfx6 113, Gfx12 GONE] (B64 = B32 B64 B64) ATOMIC: ds_cmpst_rtn_f64;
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
        [Gfx11 122, Gfx12 GONE] (B64 = None B32) ATOMIC GDS_ONLY: ds_add_gs_reg_rtn ds_sub_gs_reg_rtn;
        [Gfx12 152] (= B32 B32) ATOMIC: ds_cond_sub_u32 ds_sub_clamp_u32 ds_pk_add_f16 ds_pk_add_bf16;
        [Gfx12 168] (B32 = B32 B32) ATOMIC:
            ds_cond_sub_rtn_u32 ds_sub_clamp_rtn_u32 ds_pk_add_rtn_f16 ds_pk_add_rtn_bf16;
        [Gfx12 205] (B32 = B32 B32): ds_bpermute_fi_b32;
        // These write their address too.
        [Gfx11 173, Gfx12 GONE] (B32 = B32 B32 B128) ATOMIC: ds_bvh_stack_rtn_b32;
        [Gfx12 224] (B32 = B32 B32 B128) ATOMIC: ds_bvh_stack_push4_pop1_rtn_b32;
        [Gfx12 225] (B32 = B32 B32 B256) ATOMIC: ds_bvh_stack_push8_pop1_rtn_b32;
        [Gfx12 226] (B64 = B32 B32 B256) ATOMIC: ds_bvh_stack_push8_pop2_rtn_b64;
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
        [Gfx8 8, Gfx10 128, Gfx11 8] (B32 =) LOAD D16: buffer_load_format_d16_x;
        [Gfx8 9, Gfx10 129, Gfx11 9] (B64 =) LOAD D16: buffer_load_format_d16_xy;
        [Gfx8 10, Gfx10 130, Gfx11 10] (B96 =) LOAD D16: buffer_load_format_d16_xyz;
        [Gfx8 11, Gfx10 131, Gfx11 11] (B128 =) LOAD D16: buffer_load_format_d16_xyzw;
        [Gfx8 12, Gfx10 132, Gfx11 12] (= B32) STORE D16: buffer_store_format_d16_x;
        [Gfx8 13, Gfx10 133, Gfx11 13] (= B64) STORE D16: buffer_store_format_d16_xy;
        [Gfx8 14, Gfx10 134, Gfx11 14] (= B96) STORE D16: buffer_store_format_d16_xyz;
        [Gfx8 15, Gfx10 135, Gfx11 15] (= B128) STORE D16: buffer_store_format_d16_xyzw;
        [Gfx6 8, Gfx8 16, Gfx10 8, Gfx11 16] (B32 =) LOAD TO_LDS:
            buffer_load_ubyte buffer_load_sbyte buffer_load_ushort buffer_load_sshort buffer_load_dword;
        [Gfx6 13, Gfx8 21, Gfx10 13, Gfx11 21] (B64 =) LOAD: buffer_load_dwordx2;
        [Gfx6 14, Gfx8 23, Gfx10 14, Gfx11 23] (B128 =) LOAD: buffer_load_dwordx4;
        [Gfx7 15, Gfx8 22, Gfx10 15, Gfx11 22] (B96 =) LOAD: buffer_load_dwordx3;
        [Gfx6 24] (= B32) STORE: buffer_store_byte;
        [Gfx6 26, Gfx11 25] (= B32) STORE: buffer_store_short;
        [Gfx6 28, Gfx11 26] (= B32) STORE: buffer_store_dword;
        [Gfx9 25, Gfx11 36] (= B32) STORE: buffer_store_byte_d16_hi;
        [Gfx9 27, Gfx11 37] (= B32) STORE: buffer_store_short_d16_hi;
        [Gfx6 29, Gfx11 27] (= B64) STORE: buffer_store_dwordx2;
        [Gfx6 30, Gfx8 31, Gfx10 30, Gfx11 29] (= B128) STORE: buffer_store_dwordx4;
        [Gfx7 31, Gfx8 30, Gfx10 31, Gfx11 28] (= B96) STORE: buffer_store_dwordx3;
        [Gfx9 32, Gfx11 30] (B32 =) LOAD ACCUMULATES: buffer_load_ubyte_d16;
        [Gfx9 33] (B32 =) LOAD ACCUMULATES: buffer_load_ubyte_d16_hi;
        [Gfx9 34, Gfx11 31] (B32 =) LOAD ACCUMULATES: buffer_load_sbyte_d16;
        [Gfx9 35, Gfx11 34] (B32 =) LOAD ACCUMULATES: buffer_load_sbyte_d16_hi;
        [Gfx9 36, Gfx11 32] (B32 =) LOAD ACCUMULATES: buffer_load_short_d16;
        [Gfx9 37, Gfx11 35] (B32 =) LOAD ACCUMULATES: buffer_load_short_d16_hi;
        [Gfx6 48, Gfx8 64, Gfx10 48, Gfx11 51] (B32 = B32) ATOMIC: buffer_atomic_swap;
        [Gfx6 49, Gfx8 65, Gfx10 49, Gfx11 52] (B32 = B64) ATOMIC: buffer_atomic_cmpswap;
        [Gfx6 50, Gfx8 66, Gfx10 50, Gfx11 53] (B32 = B32) ATOMIC: buffer_atomic_add buffer_atomic_sub;
        [Gfx10_3 52, Gfx11 55] (B32 = B32) ATOMIC: buffer_atomic_csub;
        [Gfx6 53, Gfx8 68, Gfx10 53, Gfx11 56] (B32 = B32) ATOMIC:
            buffer_atomic_smin buffer_atomic_umin buffer_atomic_smax buffer_atomic_umax buffer_atomic_and
            buffer_atomic_or buffer_atomic_xor buffer_atomic_inc buffer_atomic_dec;
        [Gfx6 62, Gfx8 GONE, Gfx10 62, Gfx11 80, Gfx12 GONE] (B32 = B64) ATOMIC: buffer_atomic_fcmpswap;
        [Gfx6 63, Gfx8 GONE, Gfx10 63, Gfx11 81] (B32 = B32) ATOMIC: buffer_atomic_fmin buffer_atomic_fmax;
        [Gfx6 80, Gfx8 96, Gfx10 80, Gfx11 65] (B64 = B64) ATOMIC: buffer_atomic_swap_x2;
        [Gfx6 81, Gfx8 97, Gfx10 81, Gfx11 66] (B64 = B128) ATOMIC: buffer_atomic_cmpswap_x2;
        [Gfx6 82, Gfx8 98, Gfx10 82, Gfx11 67] (B64 = B64) ATOMIC: buffer_atomic_add_x2 buffer_atomic_sub_x2;
        [Gfx6 85, Gfx8 100, Gfx10 85, Gfx11 69] (B64 = B64) ATOMIC:
            buffer_atomic_smin_x2 buffer_atomic_umin_x2 buffer_atomic_smax_x2 buffer_atomic_umax_x2 buffer_atomic_and_x2
            buffer_atomic_or_x2 buffer_atomic_xor_x2 buffer_atomic_inc_x2 buffer_atomic_dec_x2;
        [Gfx6 94, Gfx8 GONE, Gfx10 94, Gfx11 GONE] (B64 = B128) ATOMIC: buffer_atomic_fcmpswap_x2;
        [Gfx6 95, Gfx8 GONE, Gfx10 95, Gfx11 GONE] (B64 = B64) ATOMIC: buffer_atomic_fmin_x2 buffer_atomic_fmax_x2;
        [Gfx9 38] (B32 =) LOAD ACCUMULATES: buffer_load_format_d16_hi_x;
        [Gfx9 39] (= B32) STORE: buffer_store_format_d16_hi_x;
        [Gfx8 61, Gfx10 GONE] (=) STORE TO_LDS: buffer_store_lds_dword;
        [Gfx6 112, Gfx7 GONE] (=): buffer_wbinvl1_sc;
        [Gfx7 112, Gfx8 63, Gfx10 GONE] (=): buffer_wbinvl1_vol;
        [Gfx6 113, Gfx8 62, Gfx10 GONE] (=): buffer_wbinvl1;
        [Gfx10 113, Gfx11 43, Gfx12 GONE] (=): buffer_gl0_inv buffer_gl1_inv;
        [Gfx12 80] (B32 = B32) ATOMIC: buffer_atomic_cond_sub_u32;
        [Gfx11 86] (B32 = B32) ATOMIC: buffer_atomic_add_f32;
        [Gfx12 89] (B32 = B32) ATOMIC: buffer_atomic_pk_add_f16 buffer_atomic_pk_add_bf16;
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
        [Gfx7 8, Gfx8 16, Gfx10 8, Gfx11 16] (B32 =) LOAD:
            flat_load_ubyte flat_load_sbyte flat_load_ushort flat_load_sshort flat_load_dword;
        [Gfx7 13, Gfx8 21, Gfx10 13, Gfx11 21] (B64 =) LOAD: flat_load_dwordx2;
        [Gfx7 14, Gfx8 23, Gfx10 14, Gfx11 23] (B128 =) LOAD: flat_load_dwordx4;
        [Gfx7 15, Gfx8 22, Gfx10 15, Gfx11 22] (B96 =) LOAD: flat_load_dwordx3;
        [Gfx7 24] (= B32) STORE: flat_store_byte;
        [Gfx7 26, Gfx11 25] (= B32) STORE: flat_store_short;
        [Gfx7 28, Gfx11 26] (= B32) STORE: flat_store_dword;
        [Gfx9 25, Gfx11 36] (= B32) STORE: flat_store_byte_d16_hi;
        [Gfx9 27, Gfx11 37] (= B32) STORE: flat_store_short_d16_hi;
        [Gfx7 29, Gfx11 27] (= B64) STORE: flat_store_dwordx2;
        [Gfx7 30, Gfx8 31, Gfx10 30, Gfx11 29] (= B128) STORE: flat_store_dwordx4;
        [Gfx7 31, Gfx8 30, Gfx10 31, Gfx11 28] (= B96) STORE: flat_store_dwordx3;
        [Gfx9 32, Gfx11 30] (B32 =) LOAD ACCUMULATES: flat_load_ubyte_d16;
        [Gfx9 33] (B32 =) LOAD ACCUMULATES: flat_load_ubyte_d16_hi;
        [Gfx9 34, Gfx11 31] (B32 =) LOAD ACCUMULATES: flat_load_sbyte_d16;
        [Gfx9 35, Gfx11 34] (B32 =) LOAD ACCUMULATES: flat_load_sbyte_d16_hi;
        [Gfx9 36, Gfx11 32] (B32 =) LOAD ACCUMULATES: flat_load_short_d16;
        [Gfx9 37, Gfx11 35] (B32 =) LOAD ACCUMULATES: flat_load_short_d16_hi;
        [Gfx7 48, Gfx8 64, Gfx10 48, Gfx11 51] (B32 = B32) ATOMIC: flat_atomic_swap;
        [Gfx7 49, Gfx8 65, Gfx10 49, Gfx11 52] (B32 = B64) ATOMIC: flat_atomic_cmpswap;
        [Gfx7 50, Gfx8 66, Gfx10 50, Gfx11 53] (B32 = B32) ATOMIC: flat_atomic_add flat_atomic_sub;
        [Gfx7 53, Gfx8 68, Gfx10 53, Gfx11 56] (B32 = B32) ATOMIC:
            flat_atomic_smin flat_atomic_umin flat_atomic_smax flat_atomic_umax flat_atomic_and flat_atomic_or
            flat_atomic_xor flat_atomic_inc flat_atomic_dec;
        [Gfx7 62, Gfx8 GONE, Gfx10 62, Gfx11 80, Gfx12 GONE] (B32 = B64) ATOMIC: flat_atomic_fcmpswap;
        [Gfx7 63, Gfx8 GONE, Gfx10 63, Gfx11 81] (B32 = B32) ATOMIC: flat_atomic_fmin flat_atomic_fmax;
        [Gfx7 80, Gfx8 96, Gfx10 80, Gfx11 65] (B64 = B64) ATOMIC: flat_atomic_swap_x2;
        [Gfx7 81, Gfx8 97, Gfx10 81, Gfx11 66] (B64 = B128) ATOMIC: flat_atomic_cmpswap_x2;
        [Gfx7 82, Gfx8 98, Gfx10 82, Gfx11 67] (B64 = B64) ATOMIC: flat_atomic_add_x2 flat_atomic_sub_x2;
        [Gfx7 85, Gfx8 100, Gfx10 85, Gfx11 69] (B64 = B64) ATOMIC:
            flat_atomic_smin_x2 flat_atomic_umin_x2 flat_atomic_smax_x2 flat_atomic_umax_x2 flat_atomic_and_x2
            flat_atomic_or_x2 flat_atomic_xor_x2 flat_atomic_inc_x2 flat_atomic_dec_x2;
        [Gfx7 94, Gfx8 GONE, Gfx10 94, Gfx11 GONE] (B64 = B128) ATOMIC: flat_atomic_fcmpswap_x2;
        [Gfx7 95, Gfx8 GONE, Gfx10 95, Gfx11 GONE] (B64 = B64) ATOMIC: flat_atomic_fmin_x2 flat_atomic_fmax_x2;
        [Gfx12 80] (B32 = B32) ATOMIC: flat_atomic_cond_sub_u32;
        [Gfx11 86] (B32 = B32) ATOMIC: flat_atomic_add_f32;
        [Gfx12 89] (B32 = B32) ATOMIC: flat_atomic_pk_add_f16 flat_atomic_pk_add_bf16;
        [Gfx12 55] (B32 = B32) ATOMIC: flat_atomic_csub;
    }
    Global {
        [Gfx9 16, Gfx10 8, Gfx11 16] (B32 =) LOAD TO_LDS:
            global_load_ubyte global_load_sbyte global_load_ushort global_load_sshort global_load_dword;
        [Gfx9 21, Gfx10 13, Gfx11 21] (B64 =) LOAD: global_load_dwordx2;
        [Gfx9 23, Gfx10 14, Gfx11 23] (B128 =) LOAD: global_load_dwordx4;
        [Gfx9 22, Gfx10 15, Gfx11 22] (B96 =) LOAD: global_load_dwordx3;
        [Gfx9 24] (= B32) STORE: global_store_byte;
        [Gfx9 26, Gfx11 25] (= B32) STORE: global_store_short;
        [Gfx9 28, Gfx11 26] (= B32) STORE: global_store_dword;
        [Gfx9 25, Gfx11 36] (= B32) STORE: global_store_byte_d16_hi;
        [Gfx9 27, Gfx11 37] (= B32) STORE: global_store_short_d16_hi;
        [Gfx9 29, Gfx11 27] (= B64) STORE: global_store_dwordx2;
        [Gfx9 31, Gfx10 30, Gfx11 29] (= B128) STORE: global_store_dwordx4;
        [Gfx9 30, Gfx10 31, Gfx11 28] (= B96) STORE: global_store_dwordx3;
        [Gfx9 32, Gfx11 30] (B32 =) LOAD ACCUMULATES: global_load_ubyte_d16;
        [Gfx9 33] (B32 =) LOAD ACCUMULATES: global_load_ubyte_d16_hi;
        [Gfx9 34, Gfx11 31] (B32 =) LOAD ACCUMULATES: global_load_sbyte_d16;
        [Gfx9 35, Gfx11 34] (B32 =) LOAD ACCUMULATES: global_load_sbyte_d16_hi;
        [Gfx9 36, Gfx11 32] (B32 =) LOAD ACCUMULATES: global_load_short_d16;
        [Gfx9 37, Gfx11 35] (B32 =) LOAD ACCUMULATES: global_load_short_d16_hi;
        [Gfx9 64, Gfx10 48, Gfx11 51] (B32 = B32) ATOMIC: global_atomic_swap;
        [Gfx9 65, Gfx10 49, Gfx11 52] (B32 = B64) ATOMIC: global_atomic_cmpswap;
        [Gfx9 66, Gfx10 50, Gfx11 53] (B32 = B32) ATOMIC: global_atomic_add global_atomic_sub;
        [Gfx10_3 52, Gfx11 55] (B32 = B32) ATOMIC: global_atomic_csub;
        [Gfx9 68, Gfx10 53, Gfx11 56] (B32 = B32) ATOMIC:
            global_atomic_smin global_atomic_umin global_atomic_smax global_atomic_umax global_atomic_and
            global_atomic_or global_atomic_xor global_atomic_inc global_atomic_dec;
        [Gfx10 62, Gfx11 80, Gfx12 GONE] (B32 = B64) ATOMIC: global_atomic_fcmpswap;
        [Gfx10 63, Gfx11 81] (B32 = B32) ATOMIC: global_atomic_fmin global_atomic_fmax;
        [Gfx9 96, Gfx10 80, Gfx11 65] (B64 = B64) ATOMIC: global_atomic_swap_x2;
        [Gfx9 97, Gfx10 81, Gfx11 66] (B64 = B128) ATOMIC: global_atomic_cmpswap_x2;
        [Gfx9 98, Gfx10 82, Gfx11 67] (B64 = B64) ATOMIC: global_atomic_add_x2 global_atomic_sub_x2;
        [Gfx9 100, Gfx10 85, Gfx11 69] (B64 = B64) ATOMIC:
            global_atomic_smin_x2 global_atomic_umin_x2 global_atomic_smax_x2 global_atomic_umax_x2 global_atomic_and_x2
            global_atomic_or_x2 global_atomic_xor_x2 global_atomic_inc_x2 global_atomic_dec_x2;
        [Gfx10 94, Gfx11 GONE] (B64 = B128) ATOMIC: global_atomic_fcmpswap_x2;
        [Gfx10 95, Gfx11 GONE] (B64 = B64) ATOMIC: global_atomic_fmin_x2 global_atomic_fmax_x2;
        [Gfx10_3 22, Gfx11 40] (B32 =) LOAD: global_load_dword_addtid;
        [Gfx10_3 23, Gfx11 41] (= B32) STORE: global_store_dword_addtid;
        [Gfx12 80] (B32 = B32) ATOMIC: global_atomic_cond_sub_u32;
        [Gfx11 86] (B32 = B32) ATOMIC: global_atomic_add_f32;
        [Gfx12 89] (B32 = B32) ATOMIC: global_atomic_pk_add_f16 global_atomic_pk_add_bf16;
        [Gfx12 115] (B64 = B64) ATOMIC: global_atomic_ordered_add_b64;
        [Gfx12 43] (=): global_inv global_wb;
        [Gfx12 79] (=): global_wbinv;
        [Gfx12 87] (B128 =) LOAD MATRIX: global_load_tr_b128;
        [Gfx12 88] (B64 =) LOAD MATRIX: global_load_tr_b64;
    }
    Scratch {
        [Gfx9 16, Gfx10 8, Gfx11 16] (B32 =) LOAD TO_LDS:
            scratch_load_ubyte scratch_load_sbyte scratch_load_ushort scratch_load_sshort scratch_load_dword;
        [Gfx9 21, Gfx10 13, Gfx11 21] (B64 =) LOAD: scratch_load_dwordx2;
        [Gfx9 23, Gfx10 14, Gfx11 23] (B128 =) LOAD: scratch_load_dwordx4;
        [Gfx9 22, Gfx10 15, Gfx11 22] (B96 =) LOAD: scratch_load_dwordx3;
        [Gfx9 24] (= B32) STORE: scratch_store_byte;
        [Gfx9 26, Gfx11 25] (= B32) STORE: scratch_store_short;
        [Gfx9 28, Gfx11 26] (= B32) STORE: scratch_store_dword;
        [Gfx9 25, Gfx11 36] (= B32) STORE: scratch_store_byte_d16_hi;
        [Gfx9 27, Gfx11 37] (= B32) STORE: scratch_store_short_d16_hi;
        [Gfx9 29, Gfx11 27] (= B64) STORE: scratch_store_dwordx2;
        [Gfx9 31, Gfx10 30, Gfx11 29] (= B128) STORE: scratch_store_dwordx4;
        [Gfx9 30, Gfx10 31, Gfx11 28] (= B96) STORE: scratch_store_dwordx3;
        [Gfx9 32, Gfx11 30] (B32 =) LOAD ACCUMULATES: scratch_load_ubyte_d16;
        [Gfx9 33] (B32 =) LOAD ACCUMULATES: scratch_load_ubyte_d16_hi;
        [Gfx9 34, Gfx11 31] (B32 =) LOAD ACCUMULATES: scratch_load_sbyte_d16;
        [Gfx9 35, Gfx11 34] (B32 =) LOAD ACCUMULATES: scratch_load_sbyte_d16_hi;
        [Gfx9 36, Gfx11 32] (B32 =) LOAD ACCUMULATES: scratch_load_short_d16;
        [Gfx9 37, Gfx11 35] (B32 =) LOAD ACCUMULATES: scratch_load_short_d16_hi;
    }
    // `B32` stands for as many registers as the channel mask asks for. On gfx12, numbers from 256 on are VSAMPLE's.
    Mimg {
        [Gfx6 0] (B32 =) LOAD:
            image_load image_load_mip image_load_pck image_load_pck_sgn image_load_mip_pck image_load_mip_pck_sgn;
        [Gfx6 8, Gfx11 6] (= B32) STORE: image_store image_store_mip image_store_pck image_store_mip_pck;
        [Gfx6 14, Gfx11 23] (B32 =) LOD: image_get_resinfo;
        [Gfx6 15, Gfx8 16, Gfx10 15, Gfx11 10] (B32 = B32) ATOMIC:
            image_atomic_swap image_atomic_cmpswap image_atomic_add image_atomic_sub;
        [Gfx6 19, Gfx8 GONE] (B32 = B32) ATOMIC: image_atomic_rsub;
        [Gfx6 20, Gfx11 14] (B32 = B32) ATOMIC:
            image_atomic_smin image_atomic_umin image_atomic_smax image_atomic_umax image_atomic_and image_atomic_or
            image_atomic_xor image_atomic_inc image_atomic_dec;
        [Gfx6 29, Gfx8 GONE, Gfx10 29, Gfx11 GONE] (B32 = B32) ATOMIC: image_atomic_fcmpswap;
        [Gfx6 30, Gfx8 GONE, Gfx10 30, Gfx11 GONE, Gfx12 132] (B32 = B32) ATOMIC: image_atomic_fmin image_atomic_fmax;
        [Gfx6 32, Gfx11 27, Gfx12 283] (B32 =) LOAD SAMPLER: image_sample;
        [Gfx6 33, Gfx11 64, Gfx12 320] (B32 =) LOAD SAMPLER: image_sample_cl;
        [Gfx6 34, Gfx11 28, Gfx12 284] (B32 =) LOAD SAMPLER: image_sample_d;
        [Gfx6 35, Gfx11 65, Gfx12 321] (B32 =) LOAD SAMPLER: image_sample_d_cl;
        [Gfx6 36, Gfx11 29, Gfx12 285] (B32 =) LOAD SAMPLER: image_sample_l image_sample_b;
        [Gfx6 38, Gfx11 66, Gfx12 322] (B32 =) LOAD SAMPLER: image_sample_b_cl;
        [Gfx6 39, Gfx11 31, Gfx12 287] (B32 =) LOAD SAMPLER: image_sample_lz image_sample_c;
        [Gfx6 41, Gfx11 67, Gfx12 323] (B32 =) LOAD SAMPLER: image_sample_c_cl;
        [Gfx6 42, Gfx11 33, Gfx12 289] (B32 =) LOAD SAMPLER: image_sample_c_d;
        [Gfx6 43, Gfx11 68, Gfx12 324] (B32 =) LOAD SAMPLER: image_sample_c_d_cl;
        [Gfx6 44, Gfx11 34, Gfx12 290] (B32 =) LOAD SAMPLER: image_sample_c_l image_sample_c_b;
        [Gfx6 46, Gfx11 69, Gfx12 325] (B32 =) LOAD SAMPLER: image_sample_c_b_cl;
        [Gfx6 47, Gfx11 36, Gfx12 292] (B32 =) LOAD SAMPLER: image_sample_c_lz image_sample_o;
        [Gfx6 49, Gfx11 70, Gfx12 326] (B32 =) LOAD SAMPLER: image_sample_cl_o;
        [Gfx6 50, Gfx11 38, Gfx12 294] (B32 =) LOAD SAMPLER: image_sample_d_o;
        [Gfx6 51, Gfx11 71, Gfx12 327] (B32 =) LOAD SAMPLER: image_sample_d_cl_o;
        [Gfx6 52, Gfx11 39, Gfx12 295] (B32 =) LOAD SAMPLER: image_sample_l_o image_sample_b_o;
        [Gfx6 54, Gfx11 72, Gfx12 328] (B32 =) LOAD SAMPLER: image_sample_b_cl_o;
        [Gfx6 55, Gfx11 41, Gfx12 297] (B32 =) LOAD SAMPLER: image_sample_lz_o image_sample_c_o;
        [Gfx6 57, Gfx11 73, Gfx12 329] (B32 =) LOAD SAMPLER: image_sample_c_cl_o;
        [Gfx6 58, Gfx11 43, Gfx12 299] (B32 =) LOAD SAMPLER: image_sample_c_d_o;
        [Gfx6 59, Gfx11 74, Gfx12 330] (B32 =) LOAD SAMPLER: image_sample_c_d_cl_o;
        [Gfx6 60, Gfx11 44, Gfx12 300] (B32 =) LOAD SAMPLER: image_sample_c_l_o image_sample_c_b_o;
        [Gfx6 62, Gfx11 75, Gfx12 331] (B32 =) LOAD SAMPLER: image_sample_c_b_cl_o;
        [Gfx6 63, Gfx11 46, Gfx12 302] (B32 =) LOAD SAMPLER: image_sample_c_lz_o;
        [Gfx6 64, Gfx11 47, Gfx12 303] (B32 =) LOAD SAMPLER GATHER: image_gather4;
        [Gfx6 72, Gfx11 51, Gfx12 307] (B32 =) LOAD SAMPLER GATHER: image_gather4_c;
        [Gfx6 80, Gfx11 53, Gfx12 309] (B32 =) LOAD SAMPLER GATHER: image_gather4_o;
        [Gfx6 88, Gfx11 GONE] (B32 =) LOAD SAMPLER GATHER: image_gather4_c_o;
        [Gfx6 65, Gfx11 96, Gfx12 352] (B32 =) LOAD SAMPLER GATHER: image_gather4_cl;
        [Gfx6 73, Gfx11 98, Gfx12 354] (B32 =) LOAD SAMPLER GATHER: image_gather4_c_cl;
        [Gfx6 81, Gfx11 GONE] *8 (B32 =) LOAD SAMPLER GATHER: image_gather4_cl_o image_gather4_c_cl_o;
        [Gfx6 68, Gfx11 48, Gfx12 304] (B32 =) LOAD SAMPLER GATHER: image_gather4_l;
        [Gfx6 76, Gfx11 99, Gfx12 355] (B32 =) LOAD SAMPLER GATHER: image_gather4_c_l;
        [Gfx6 84, Gfx11 GONE] *8 (B32 =) LOAD SAMPLER GATHER: image_gather4_l_o image_gather4_c_l_o;
        [Gfx6 69, Gfx11 49, Gfx12 305] (B32 =) LOAD SAMPLER GATHER: image_gather4_b;
        [Gfx6 77, Gfx11 100, Gfx12 356] (B32 =) LOAD SAMPLER GATHER: image_gather4_c_b;
        [Gfx6 85, Gfx11 GONE] *8 (B32 =) LOAD SAMPLER GATHER: image_gather4_b_o image_gather4_c_b_o;
        [Gfx6 70, Gfx11 97, Gfx12 353] (B32 =) LOAD SAMPLER GATHER: image_gather4_b_cl;
        [Gfx6 78, Gfx11 101, Gfx12 357] (B32 =) LOAD SAMPLER GATHER: image_gather4_c_b_cl;
        [Gfx6 86, Gfx11 GONE] *8 (B32 =) LOAD SAMPLER GATHER: image_gather4_b_cl_o image_gather4_c_b_cl_o;
        [Gfx6 71, Gfx11 50, Gfx12 306] (B32 =) LOAD SAMPLER GATHER: image_gather4_lz;
        [Gfx6 79, Gfx11 52, Gfx12 308] (B32 =) LOAD SAMPLER GATHER: image_gather4_c_lz;
        [Gfx6 87, Gfx11 54, Gfx12 310] (B32 =) LOAD SAMPLER GATHER: image_gather4_lz_o;
        [Gfx6 95, Gfx11 55, Gfx12 311] (B32 =) LOAD SAMPLER GATHER: image_gather4_c_lz_o;
        [Gfx6 96, Gfx11 56, Gfx12 312] (B32 =) SAMPLER: image_get_lod;
        [Gfx9 66, Gfx10 97, Gfx11 144, Gfx12 400] (B32 =) LOAD SAMPLER GATHER: image_gather4h;
        [Gfx6 104, Gfx11 GONE] (B32 =) LOAD SAMPLER:
            image_sample_cd image_sample_cd_cl image_sample_c_cd image_sample_c_cd_cl image_sample_cd_o
            image_sample_cd_cl_o image_sample_c_cd_o image_sample_c_cd_cl_o;
        [Gfx10 128, Gfx11 24, Gfx12 280] (B32 =) LOAD ?RAY_TRACING: image_msaa_load;
        [Gfx10 162, Gfx11 57, Gfx12 313] (B32 =) LOAD SAMPLER: image_sample_d_g16;
        [Gfx10 170, Gfx11 58, Gfx12 314] (B32 =) LOAD SAMPLER: image_sample_c_d_g16;
        [Gfx10 178, Gfx11 59, Gfx12 315] (B32 =) LOAD SAMPLER: image_sample_d_o_g16;
        [Gfx10 186, Gfx11 60, Gfx12 316] (B32 =) LOAD SAMPLER: image_sample_c_d_o_g16;
        [Gfx10 163, Gfx11 95, Gfx12 351] (B32 =) LOAD SAMPLER: image_sample_d_cl_g16;
        [Gfx10 171, Gfx11 84, Gfx12 340] (B32 =) LOAD SAMPLER: image_sample_c_d_cl_g16;
        [Gfx10 179, Gfx11 85, Gfx12 341] (B32 =) LOAD SAMPLER: image_sample_d_cl_o_g16;
        [Gfx10 187, Gfx11 86, Gfx12 342] (B32 =) LOAD SAMPLER: image_sample_c_d_cl_o_g16;
        [Gfx10 230, Gfx11 25] (B128 =) LOAD RAY ?RAY_TRACING: image_bvh_intersect_ray image_bvh64_intersect_ray;
        [Gfx10 232, Gfx11 GONE] (B32 =) LOAD SAMPLER:
            image_sample_cd_g16 image_sample_cd_cl_g16 image_sample_c_cd_g16 image_sample_c_cd_cl_g16
            image_sample_cd_o_g16 image_sample_cd_cl_o_g16 image_sample_c_cd_o_g16 image_sample_c_cd_cl_o_g16;
        [Gfx12 131] *3 (B32 = B32) ATOMIC: image_atomic_add_flt image_atomic_pk_add_f16;
        [Gfx12 135] (B32 = B32) ATOMIC: image_atomic_pk_add_bf16;
    }
    Exp {
        [Gfx6 0] (= B32 B32 B32 B32): exp;
    }
}}}

pub(super) use memory;
