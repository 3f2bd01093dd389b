//! Values from the manuals' descriptions and examples.

use crate::Bed;

const ONE: u32 = 0x3f80_0000;
const NAN: u32 = 0x7fc0_0000;
const SIGN: u32 = 1 << 31;

fn float(value: f32) -> u32 {
    value.to_bits()
}

/// Each instruction reads v5, v6 and v7, and writes v4, which starts as 0xaaaabbbb.
#[track_caller]
fn vector(chip: &str, cases: &[(&str, [u32; 3], u32)]) {
    for &(program, operands, expected) in cases {
        let mut bed = Bed::new(chip, program);
        bed.set_vgprs(4, &[0xaaaa_bbbb, operands[0], operands[1], operands[2]]);
        let [found] = bed.ran().vgprs(4, 63);
        assert_eq!(found, expected, "{chip}: {program} of {operands:x?} is {found:#x}");
    }
}

#[test]
fn scalar_results_and_conditions() {
    let cases: [(&str, [u32; 2], u32, u32); 20] = [
        ("s_add_u32 s8, s10, s11", [u32::MAX, 2], 1, 1),
        ("s_add_i32 s8, s10, s11", [u32::MAX, 2], 1, 0),
        ("s_sub_i32 s8, s10, s11", [SIGN, 1], !SIGN, 1),
        ("s_cmp_eq_u32 0, 0; s_subb_u32 s8, s10, s11", [5, 5], u32::MAX, 1),
        ("s_min_i32 s8, s10, s11", [u32::MAX, 2], u32::MAX, 1),
        ("s_absdiff_i32 s8, s10, s11", [SIGN, 1], !SIGN, 1),
        ("s_bfe_i32 s8, s10, s11", [0xf00, 0x4_0008], u32::MAX, 1),
        ("s_bfe_u32 s8, s10, s11", [0xf00, 8], 0, 0),
        ("s_lshl2_add_u32 s8, s10, s11", [1 << 30, 3], 3, 1),
        ("s_wqm_b32 s8, s10", [0x0280, 0], 0x0ff0, 1),
        ("s_quadmask_b64 s[8:9], s[10:11]", [0x0280, 1], 0x106, 1),
        ("s_bcnt0_i32_b64 s8, s[10:11]", [7, 1], 60, 1),
        ("s_ff1_i32_b64 s8, s[10:11]", [0, 2], 33, 0),
        ("s_flbit_i32_b32 s8, s10", [0, 0], u32::MAX, 0),
        ("s_flbit_i32 s8, s10", [0xffff_0000, 0], 16, 0),
        ("s_bitreplicate_b64_b32 s[8:9], s10", [5, 0], 0x33, 0),
        ("s_movk_i32 s8, 0xfffe; s_mulk_i32 s8, 3", [0, 0], -6i32 as u32, 0),
        ("s_cmpk_eq_u32 s10, 0xffff", [0xffff, 0], 0, 1),
        ("s_andn2_saveexec_b64 s[8:9], s[10:11]", [1, 1], u32::MAX, 0),
        ("s_mov_b32 m0, 1; s_movrels_b32 s8, s10", [3, 4], 4, 0),
    ];
    for (program, operands, value, scc) in cases {
        let mut bed = Bed::new("gfx1030", &format!("s_cmp_eq_u32 0, 1; {program}; s_cselect_b32 s9, 1, 0"));
        bed.set_sgprs(10, &operands);
        assert_eq!(bed.ran().sgprs(8), [value, scc], "{program}");
    }
}

#[test]
fn literals_widen_by_type() {
    let program = "s_mov_b64 s[8:9], 0x80000000; s_ashr_i64 s[10:11], 0x80000000, 0; v_add_f64 v[4:5], 0x40080000, 1.0";
    let bed = Bed::new("gfx1030", program).ran();
    assert_eq!((bed.sgprs(8), bed.vgprs(4, 0)), ([SIGN, 0, SIGN, u32::MAX], [0, 0x4010_0000]));
}

#[test]
fn vector_integers() {
    vector(
        "gfx1030",
        &[
            ("v_add_nc_u32 v4, v5, v6 clamp", [u32::MAX, 2, 0], u32::MAX),
            ("v_sub_nc_i32 v4, v5, v6 clamp", [SIGN, 1, 0], SIGN),
            ("v_sub_co_u32 v4, vcc, v5, v6; v_add_co_ci_u32 v4, vcc, 0, v7, vcc", [1, 2, 40], 41),
            ("v_mul_i32_i24 v4, v5, v6", [0x12ff_ffff, 3, 0], -3i32 as u32),
            ("v_mul_hi_u32_u24 v4, v5, v6", [u32::MAX, u32::MAX, 0], 0xffff),
            ("v_bfe_i32 v4, v5, v6, v7", [SIGN, 28, 8], -8i32 as u32),
            ("v_alignbyte_b32 v4, v5, v6, v7", [0x1122_3344, 0x5566_7788, 5], 0x4455_6677),
            ("v_perm_b32 v4, v5, v6, v7", [0x8122_3344, 0x5566_7788, 0x0b0c_0401], 0xff00_4477),
            ("v_sad_u32 v4, v5, v6, v7", [-5i32 as u32, 0, 0], -5i32 as u32),
            ("v_msad_u8 v4, v5, v6, v7", [0x0909_0909, 0x0001_000a, 100], 109),
            ("v_lerp_u8 v4, v5, v6, v7", [0x0101, 0x0202, 0x0100], 0x0201),
            ("v_ffbh_i32 v4, v5", [0x0fff_ffff, 0, 0], 4),
            ("v_bcnt_u32_b32 v4, v5, v6", [0xf0, 3, 0], 7),
            ("v_mbcnt_lo_u32_b32 v4, -1, 0; v_mbcnt_hi_u32_b32 v4, -1, v4", [0; 3], 63),
            ("v_med3_i32 v4, v5, v6, v7", [7, u32::MAX, 3], 3),
            ("v_dot4_i32_i8 v4, v5, v6, v7", [0xff02, 0x0304, 10], 15),
            ("v_cvt_pk_i16_i32 v4, v5, v6", [1 << 20, SIGN, 0], 0x8000_7fff),
            ("v_mad_u64_u32 v[4:5], vcc, v5, v6, 1", [6, 7, 0], 43),
        ],
    );
}

#[test]
fn vector_floats() {
    vector(
        "gfx1030",
        &[
            ("v_add_f32 v4, -|v5|, v6", [float(2.0), ONE, 0], float(-1.0)),
            ("v_mul_f32 v4, v5, v6 clamp", [NAN, ONE, 0], 0),
            ("v_mul_legacy_f32 v4, v5, v6", [SIGN, NAN, 0], 0),
            ("v_min_f32 v4, v5, v6", [0, SIGN, 0], SIGN),
            ("v_max_f32 v4, v5, v6", [NAN, ONE, 0], ONE),
            ("v_med3_f32 v4, v5, v6, v7", [NAN, ONE, float(2.0)], ONE),
            ("v_fract_f32 v4, v5", [float(-1e-20), 0, 0], ONE - 1),
            ("v_rcp_f32 v4, v5", [1, 0, 0], 0x7f80_0000),
            ("v_rsq_f32 v4, v5", [float(-1.0), 0, 0], 0xffc0_0000),
            ("v_sin_f32 v4, v5", [float(1000.25), 0, 0], ONE),
            ("v_cos_f32 v4, v5", [float(0.25), 0, 0], 0),
            ("v_cvt_i32_f32 v4, v5", [float(-3e10), 0, 0], SIGN),
            ("v_cvt_off_f32_i4 v4, v5", [9, 0, 0], float(-0.4375)),
            ("v_cvt_pkrtz_f16_f32 v4, v5, v6", [float(1e9), float(1.9999), 0], 0x3fff_7bff),
            ("v_cubeid_f32 v4, v5, v6, v7", [ONE, float(-2.0), ONE], float(3.0)),
            ("v_frexp_exp_i32_f32 v4, v5", [1, 0, 0], -148i32 as u32),
            ("s_round_mode 1; v_add_f32 v4, v5, v6", [ONE, 1, 0], ONE + 1),
            ("s_denorm_mode 0; v_add_f32 v4, v5, v6", [1, 1, 0], 0),
            ("s_denorm_mode 0; v_add_f32 v4, v5, v6 mul:4", [ONE, ONE, 0], float(8.0)),
            ("v_add_f32 v4, v5, v6 mul:4", [ONE, ONE, 0], float(2.0)),
            ("v_cmp_class_f32 vcc, v5, v6; v_cndmask_b32 v4, 0, 1, vcc", [SIGN | 1, 1 << 4, 0], 1),
            ("v_cmp_nlt_f32 vcc, v5, v6; v_cndmask_b32 v4, 0, 1, vcc", [NAN, ONE, 0], 1),
            (
                "v_interp_p1_f32 v4, v5, attr0.x; v_interp_p2_f32 v4, v6, attr0.x",
                [float(0.5), float(0.25), 0],
                float(4.0),
            ),
        ],
    );
    let flushing = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 0; v_max_f32 v4, v5, v6";
    vector(
        "gfx803",
        &[
            (flushing, [1, 0, 0], 1),
            ("v_sin_f32 v4, v5", [float(1000.25), 0, 0], 0),
            ("v_mad_f32 v4, v5, v6, v7", [1, ONE, 0], 0),
        ],
    );
    vector("gfx900", &[(flushing, [1, 0, 0], 0)]);
}

#[test]
fn halves_of_registers() {
    let (add, fma, halves) = ("v_add_f16 v4, v5, v6", "v_fma_f16 v4, v5, v6, v7", [0x4400_3c00, 0x4200_4000, 0]);
    vector("gfx803", &[(add, halves, 0x4200), (fma, halves, 0x4000)]);
    vector("gfx900", &[(add, halves, 0x4200), (fma, halves, 0xaaaa_4000)]);
    vector(
        "gfx1030",
        &[
            (add, halves, 0xaaaa_4200),
            ("v_fma_f16 v4, v5, v6, v7 op_sel:[1,0,0,1]", halves, 0x4800_bbbb),
            ("v_pk_mul_f16 v4, v5, v6 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]", halves, 0xc200_4800),
            ("v_pk_add_f16 v4, v5, 1.0 op_sel_hi:[1,0]", halves, 0x4500_4000),
            ("v_pk_sub_u16 v4, v5, v6 clamp", [0x0005_0001, 0x0002_0002, 0], 0x0003_0000),
            (
                "v_fma_mixhi_f16 v4, v5, v7, v6 op_sel:[1,0,0] op_sel_hi:[1,0,1]",
                [halves[0], halves[1], ONE],
                0x4600_bbbb,
            ),
            ("v_dot2_f32_f16 v4, v5, v6, v7", halves, float(14.0)),
            (
                "v_add_nc_u32_sdwa v4, sext(v5), v6 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2 src1_sel:WORD_0",
                [0xfe_0000, 1, 0],
                !0xff,
            ),
        ],
    );
}

#[test]
fn lanes_read_other_lanes() {
    // Lane 18 is inactive, and v4 starts as 99.
    let cases = [
        ("gfx900", "v_mov_b32_dpp v4, v0 row_shr:1", [99, 99, 16, 99, 62]),
        ("gfx900", "v_mov_b32_dpp v4, v0 row_shr:1 bound_ctrl:0", [0, 0, 16, 0, 62]),
        ("gfx900", "v_mov_b32_dpp v4, v0 row_bcast:15 row_mask:0xa", [99, 15, 15, 15, 47]),
        ("gfx900", "v_mov_b32_dpp v4, v0 wave_ror:1 bank_mask:0x1", [63, 15, 16, 99, 99]),
        ("gfx1030", "v_mov_b32_dpp v4, v0 quad_perm:[3,2,1,0] fi:1", [3, 19, 18, 16, 60]),
        ("gfx1030", "v_mov_b32_dpp v4, v0 dpp8:[7,2,5,4,3,2,1,0]", [7, 23, 0, 20, 56]),
        ("gfx1030", "v_permlanex16_b32 v4, v0, 0x4321, 0x4321", [17, 1, 2, 4, 32]),
        ("gfx600", "ds_swizzle_b32 v4, v0 offset:0x041f; s_waitcnt lgkmcnt(0)", [1, 17, 16, 0, 62]),
        ("gfx900", "ds_bpermute_b32 v4, v1, v0 offset:4; s_waitcnt lgkmcnt(0)", [1, 17, 0, 20, 0]),
        ("gfx1030", "ds_bpermute_b32 v4, v1, v0 offset:4; s_waitcnt lgkmcnt(0)", [1, 17, 0, 20, 32]),
        ("gfx900", "ds_permute_b32 v4, v1, v0 offset:4; s_waitcnt lgkmcnt(0)", [63, 15, 16, 0, 62]),
        ("gfx600", "v_readlane_b32 s8, v0, 18; v_writelane_b32 v4, s8, 63", [99, 99, 99, 99, 18]),
        ("gfx900", "s_set_gpr_idx_on 1, gpr_idx(SRC0); v_mov_b32 v4, v0; s_set_gpr_idx_off", [0, 64, 68, 76, 252]),
        ("gfx1030", "s_mov_b32 m0, 1; v_movrels_b32 v4, v0", [0, 64, 68, 76, 252]),
    ];
    for (chip, program, expected) in cases {
        let mut bed = Bed::new(chip, &format!("s_bitset0_b32 exec_lo, 18; {program}"));
        bed.set_vgprs(4, &[99]);
        let bed = bed.ran();
        assert_eq!([0, 16, 17, 19, 63].map(|lane| bed.vgprs::<1>(4, lane)[0]), expected, "{chip}: {program}");
    }
}

#[test]
fn exports_and_messages_are_kept() {
    let bed = Bed::new("gfx1030", "s_mov_b64 exec, 6; s_sendmsg 9; exp param3 v0, off, v1, off").ran();
    let ([export], [message]) = (bed.group.exports(), bed.group.messages()) else { panic!() };
    assert_eq!((export.instruction, export.target, export.enabled, export.lanes), (8, 35, 5, 6));
    assert_eq!(export.values.map(|row| row[2].defined("").ok()), [Some(2), None, Some(8), None]);
    assert_eq!((message.message, message.m0.bits), (9, 0xffff));
}
