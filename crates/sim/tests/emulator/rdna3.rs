//! What gfx11 and gfx12 compute that no older chip does.

use amdgcn::target::WaveSize::{Wave32, Wave64};
use amdgcn_sim::Rule::Hazard;

use crate::{Bed, DATA};

const BOTH: [&str; 2] = ["gfx1100", "gfx1200"];

#[test]
fn halves_are_registers_of_their_own() {
    for chip in BOTH {
        let mut bed = Bed::new(chip, "v_add_f16 v4.h, v5.l, v5.h; v_mov_b16 v6.l, v5.h; v_cvt_f32_f16 v7, v5.h");
        bed.set_vgprs(4, &[0x1111_2222, 0x4000_3c00, 0x3333_4444]);
        assert_eq!(bed.ran().vgprs(4, 9), [0x4200_2222, 0x4000_3c00, 0x3333_4000, 2f32.to_bits()]);
    }
}

#[test]
fn dual_operations_read_before_either_writes() {
    let mut bed = Bed::sized("gfx1100", Wave32, "v_dual_mov_b32 v4, v5 :: v_dual_add_nc_u32 v5, 1, v4");
    bed.set_vgprs(4, &[10, 20]);
    assert_eq!(bed.ran().vgprs(4, 31), [20, 11]);
}

#[test]
fn dpp_on_three_operands_and_across_halves() {
    for chip in BOTH {
        let bed = Bed::new(chip, "v_add3_u32_e64_dpp v4, v0, v1, v0 row_shr:1; v_permlane64_b32 v5, v0").ran();
        assert_eq!(bed.vgprs(4, 5), [4 + 20 + 5, 37]);
        assert_eq!(bed.vgprs(4, 48), [0, 16]);
    }
}

#[test]
fn bpermute_crosses_halves_only_on_gfx12() {
    for (chip, lane) in [("gfx1100", 8), ("gfx1200", 40)] {
        let bed = Bed::new(chip, "v_mov_b32 v4, 160; ds_bpermute_b32 v5, v4, v0").ran();
        assert_eq!(bed.vgprs(5, 0), [lane]);
    }
}

#[test]
fn scalar_floats() {
    for chip in ["gfx1151", "gfx1200"] {
        let program = "s_cvt_f32_u32 s8, 3; s_mul_f32 s9, s8, 0.5; s_fmaak_f32 s10, s8, s9, 0x41200000; \
            s_cvt_f16_f32 s11, s9; s_cmp_lt_f32 s9, s8; s_cselect_b32 s12, 7, 8";
        let [three, half_of_it, sum] = [3.0, 1.5, 14.5].map(f32::to_bits);
        assert_eq!(Bed::new(chip, program).ran().sgprs(8), [three, half_of_it, sum, 0x3e00, 7]);
    }
    assert_eq!(Bed::new("gfx1200", "v_s_rcp_f32 s8, 4.0").ran().sgprs(8), [0.25f32.to_bits()]);
}

#[test]
fn interpolation_takes_its_parameters_from_the_quad() {
    for (chip, load) in [("gfx1100", "lds_param_load"), ("gfx1200", "ds_param_load")] {
        let steps = "v_interp_p10_f32 v7, v6, v4, v6 wait_exp:0; v_interp_p2_f32 v7, v6, v5, v7 wait_exp:7";
        let mut bed = Bed::new(chip, &format!("s_mov_b32 m0, 0; {load} v6, attr0.x; {steps}"));
        bed.set_vgprs(4, &[0.5, 0.25].map(f32::to_bits));
        let bed = bed.ran();
        assert_eq!([0, 1, 2].map(|lane| bed.vgprs(6, lane)), [1.0, 2.0, 8.0].map(|x: f32| [x.to_bits()]));
        assert_eq!(bed.vgprs(7, 3), [4f32.to_bits()]);
    }
}

#[test]
fn dot_products_with_mixed_signs() {
    let mut bed = Bed::new("gfx1100", "v_dot4_i32_iu8 v6, v4, v5, 1 neg_lo:[1,0,0]");
    bed.set_vgprs(4, &[0x0000_02ff, 0x0000_03ff]);
    assert_eq!(bed.ran().vgprs(6, 0), [(1 - 255 + 6) as u32]);
}

/// Row `i` of A is all `i`, and column `j` of B all `j + 1`, so the product has `16 * i * (j + 1)` there.
#[test]
fn matrix_products_in_each_layout() {
    type RowOf = fn(u32, u32) -> u32;
    let layouts: [(_, _, _, RowOf); 4] = [
        ("gfx1100", Wave32, "v[16:23], v[4:7], v[8:11]", |register, lane| 2 * register + lane / 16),
        ("gfx1100", Wave64, "v[16:19], v[4:7], v[8:11]", |register, lane| 4 * register + lane / 16),
        ("gfx1200", Wave32, "v[16:23], v[4:5], v[8:9]", |register, lane| register + 8 * (lane / 16)),
        ("gfx1200", Wave64, "v[16:19], v4, v8", |register, lane| register + 8 * (lane / 16 % 2) + 4 * (lane / 32)),
    ];
    for (chip, wave, operands, row) in layouts {
        let copies: String = [5, 6, 7, 9, 10, 11].map(|to| format!("v_mov_b32 v{to}, v{};", to & !3)).concat();
        let factors = "v_and_b32 v4, 15, v0; v_mul_lo_u32 v4, v4, 0x01010101; v_add_nc_u32 v8, 0x01010101, v4";
        let bed = Bed::sized(chip, wave, &format!("{factors}; {copies} v_wmma_i32_16x16x16_iu8 {operands}, 1")).ran();
        for (register, lane) in (0..256).map(|at| (at / wave.lanes(), at % wave.lanes())) {
            let wanted = 16 * row(register, lane) * (lane % 16 + 1) + 1;
            assert_eq!(bed.vgprs(16 + register, lane), [wanted], "{chip} {wave:?} {register} {lane}");
        }
    }
}

#[test]
fn scratch_needs_no_setting_up() {
    for chip in BOTH {
        let mut bed = Bed::new(chip, "scratch_store_b32 off, v0, off offset:4; scratch_load_b32 v4, v5, off offset:4");
        bed.group.waves_mut()[0].set_scratch(DATA);
        let mut bed = bed.ran();
        assert_eq!(bed.vgprs(4, 7), [7]);
        assert_eq!(bed.dwords(DATA + 256), [0, 1, 2]);
    }
}

#[test]
fn narrow_scalar_loads() {
    let bed = Bed::new(
        "gfx1200",
        "s_load_i8 s8, s[4:5], 0x3fc; s_load_u16 s9, s[4:5], 0x404; s_load_b96 s[12:14], s[4:5], 8",
    );
    let bed = bed.ran();
    assert_eq!((bed.sgprs(8), bed.sgprs(12)), ([u32::MAX, 257], [2, 3, 4]));
}

#[test]
fn streamout_registers_count() {
    let add = |result| format!("ds_add_gs_reg_rtn v[{result}], v4 offset:8 gds; s_waitcnt lgkmcnt(0)");
    let bed = Bed::new("gfx1100", &format!("v_mov_b32 v4, 5; {}; {}", add("6:7"), add("8:9"))).ran();
    assert_eq!(bed.word(8, 0).bits.wrapping_sub(bed.word(6, 0).bits), 5);
}

#[test]
fn a_split_barrier_is_signalled_and_then_awaited() {
    let two_waves = |program: &str| Bed::with("gfx1200", &format!("{program}; s_endpgm"), 2, |_| {});
    two_waves("s_barrier_signal -1; s_barrier_wait -1; s_barrier_signal -1; s_barrier_wait -1").ran();
    two_waves("s_barrier_wait -1").breaks(Hazard, "has not signalled");
    two_waves("s_barrier_signal -1; s_barrier_signal -1").breaks(Hazard, "signalled again");
}
