//! The waits and hazards of gfx11 and gfx12.

use amdgcn::target::Chip;
use amdgcn::target::WaveSize::Wave32;
use amdgcn_sim::Rule::{Hazard, MissingWait};
use amdgcn_sim::Strictness;
use amdgcn_sim::emulator::Code;

use crate::{Bed, CODE, DATA, bytes, contrast};

const GFX11: &str = "gfx1100 gfx1151";
const VA_VDST: &str = "s_waitcnt_depctr 0x0fff";
const SA_SDST: &str = "s_waitcnt_depctr 0xfffe";
const VA_VCC: &str = "s_waitcnt_depctr 0xfffd";
const LOAD_V4: &str = "global_load_b32 v4, v[2:3], off";

#[test]
fn each_kind_of_access_has_its_counter_on_gfx12() {
    let needs = |program: &str, wrong, right| contrast("gfx1200", MissingWait, "is read", program, wrong, right);
    needs(&format!("{LOAD_V4}; %; v_mov_b32 v7, v4"), "s_wait_samplecnt 0", "s_wait_loadcnt 0");
    needs(&format!("{LOAD_V4}; %; v_mov_b32 v7, v4"), "s_wait_storecnt_dscnt 0", "s_wait_loadcnt_dscnt 0");
    needs("s_load_b32 s8, s[4:5], 0; %; s_mov_b32 s9, s8", "s_wait_dscnt 0", "s_wait_kmcnt 0");
    needs("ds_swizzle_b32 v4, v0; %; v_mov_b32 v7, v4", "s_wait_kmcnt 0", "s_wait_dscnt 0");
    needs(
        "ds_swizzle_b32 v4, v0; s_load_b32 s8, s[4:5], 0; ds_swizzle_b32 v5, v0; %; v_mov_b32 v7, v4",
        "s_wait_dscnt 2",
        "s_wait_dscnt 1",
    );
}

#[test]
fn parameter_loads_and_answers_are_counted() {
    let program = "s_mov_b32 m0, 0; lds_param_load v6, attr0.x; v_interp_p10_f32 v7, v6, v4, v6 wait_exp:%";
    contrast(GFX11, MissingWait, "v6 is read", program, "1", "0");
    let program = "s_sendmsg_rtn_b32 s8, sendmsg(MSG_RTN_GET_REALTIME); %; s_mov_b32 s9, s8";
    contrast(GFX11, MissingWait, "s8 is read", program, "s_delay_alu 0", "s_waitcnt lgkmcnt(0)");
}

#[test]
fn fresh_transcendentals() {
    let program = "v_rcp_f32 v4, 2.0; %; v_mov_b32 v5, v4";
    contrast("gfx1100", Hazard, "transcendental", program, "s_nop 7", VA_VDST);
    contrast("gfx1100", Hazard, "transcendental", program, &"v_nop;".repeat(5), &"v_nop;".repeat(6));
    Bed::new("gfx1151", &program.replace('%', "")).ran();
}

#[test]
fn partial_forwarding() {
    let program = "v_mov_b32 v4, 1; s_mov_b64 exec, -1; v_mov_b32 v5, 2; %; v_add_nc_u32 v6, v4, v5";
    contrast(GFX11, Hazard, "either side of a change of EXEC", program, "s_nop 7", VA_VDST);
    Bed::new("gfx1200", &program.replace('%', "")).ran();
}

#[test]
fn rewritten_lane_masks() {
    let read = "v_cndmask_b32 v4, 0, v0, vcc";
    contrast(GFX11, Hazard, "sa_sdst", &format!("{read}; s_mov_b64 vcc, 0; %; s_mov_b64 s[8:9], vcc"), "", SA_SDST);
    contrast(GFX11, Hazard, "va_vcc", &format!("{read}; v_cmp_eq_u32 vcc, 0, v0; %; {read}"), "", VA_VCC);
    let program = "v_cndmask_b32 v4, 0, v0, vcc_lo; s_mov_b32 vcc_lo, 0; s_mov_b32 s8, vcc_lo";
    Bed::sized("gfx1100", Wave32, program).ran();
}

#[test]
fn only_our_code_must_wait_after_a_second_rewrite() {
    let program =
        format!("v_cndmask_b32 v4, 0, v0, vcc; s_mov_b64 vcc, 0; {SA_SDST}; s_mov_b64 vcc, 1; s_mov_b64 s[8:9], vcc");
    Bed::new("gfx1100", &program).breaks(Hazard, "sa_sdst");
    Bed::with("gfx1100", &format!("{program}; s_endpgm"), 1, |config| config.strictness = Strictness::Foreign).ran();
}

#[test]
fn only_our_code_must_wait_after_a_mask_is_read_as_data() {
    let program = "v_cndmask_b32 v4, 0, v0, s[8:9]; v_mov_b32 v5, s8; s_mov_b32 s9, 1; v_mov_b32 v5, s9";
    Bed::new("gfx1100", program).breaks(Hazard, "sa_sdst");
    Bed::with("gfx1100", &format!("{program}; s_endpgm"), 1, |config| config.strictness = Strictness::Foreign).ran();
}

#[test]
fn rewritten_sgprs_on_gfx12() {
    contrast("gfx1200", Hazard, "sa_sdst", "v_mov_b32 v4, s8; s_mov_b32 s9, 1; %; v_mov_b32 v5, s9", "", SA_SDST);
    let program = "v_mov_b32 v4, s8; v_readfirstlane_b32 s8, v0; %; v_mov_b32 v5, s8";
    contrast("gfx1200", Hazard, "va_sdst", program, SA_SDST, "s_waitcnt_depctr 0xf1ff");
    Bed::new("gfx1200", "v_mov_b32 v4, s8; s_mov_b32 s10, 1; v_mov_b32 v5, s10").ran();
}

#[test]
fn destinations_of_parameter_loads() {
    let program = "s_mov_b32 m0, 0; v_mov_b32 v5, v4; v_nop; lds_param_load v4, attr0.x wait_vdst:%";
    contrast(GFX11, Hazard, "does not wait for a VALU", program, "2", "1");
    let program = "s_mov_b32 m0, 0; global_store_b32 v[2:3], v4, off; %; lds_param_load v4, attr0.x";
    contrast(GFX11, Hazard, "VGPR of a memory instruction", program, "s_nop 7", "s_waitcnt_depctr 0xffe3");
}

#[test]
fn permutes_after_cmpx_and_chained_matrix_products() {
    let program = "v_cmpx_eq_u32 v4, v4; %; v_permlane64_b32 v5, v0";
    contrast("gfx1100 gfx1200", Hazard, "permlane", program, "s_nop 7", "v_mov_b32 v6, v6");
    let program =
        "v_wmma_i32_16x16x16_iu4 v[16:19], v[4:5], v[6:7], 0; %; v_wmma_i32_16x16x16_iu4 v[20:23], v[16:17], v[6:7], 0";
    contrast(GFX11, Hazard, "matrix product", program, "s_nop 7", "v_nop");
}

#[test]
fn forms_that_go_wrong() {
    contrast("gfx1100", Hazard, "multiply-add", "v_mad_u64_u32 %, null, v4, v5, 0", "v[4:5]", "v[6:7]");
    Bed::new("gfx1151", "v_mad_u64_u32 v[4:5], null, v4, v5, 0").ran();
    Bed::sized("gfx1100", Wave32, "v_dual_mov_b32 v4, 0 :: v_dual_add_f32 v5, v4, v9").ran();
    Bed::sized("gfx1200", Wave32, "v_dual_mov_b32 v4, 0 :: v_dual_add_f32 v5, v4, v9")
        .breaks(Hazard, "what the second reads");
}

#[test]
fn clauses_are_of_one_kind() {
    let program = format!("s_clause 1; {LOAD_V4}; %");
    contrast(
        "gfx1100 gfx1200",
        Hazard,
        "clause",
        &program,
        "global_store_b32 v[2:3], v5, off",
        "global_load_b32 v5, v[2:3], off",
    );
}

#[test]
fn handing_back_vgprs() {
    contrast("gfx1100 gfx1200", Hazard, "needs a nop", "%; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "", "s_nop 0");
}

#[test]
fn exports_change_priority_on_gfx11_5() {
    let export = "exp pos0 v4, v4, v4, v4 done";
    contrast("gfx1151", Hazard, "need priority 2", &format!("%; {export}; s_setprio 0; s_nop 1"), "", "s_setprio 2");
    contrast(
        "gfx1151",
        Hazard,
        "followed by",
        &format!("s_setprio 2; {export}; %"),
        "",
        "s_setprio 0; s_nop 0; s_nop 0",
    );
    Bed::new("gfx1100", export).ran();
}

#[test]
fn stores_of_system_scope_wait() {
    let program = format!("{LOAD_V4}; %; global_store_b32 v[2:3], v5, off scope:SCOPE_SYS");
    contrast("gfx1200", Hazard, "system scope", &program, "", "s_wait_loadcnt 0");
}

/// The assembler refuses such a pair, so it is made by hand.
#[test]
fn dual_operations_need_different_banks() {
    let chip = Chip::named("gfx1100").unwrap();
    let mut words =
        amdgcn::isa::assemble(chip, Wave32, "v_dual_add_f32 v4, v8, v9 :: v_dual_add_f32 v5, v13, v10").unwrap();
    words[1] -= 1;
    let fault = Bed::of_code(&Code::new(chip, Wave32, CODE, &bytes(words)), 1, |_| {}).run().unwrap_err();
    assert!(fault.to_string().contains("VGPR banks"), "{fault}");
}

#[test]
fn terms_of_scratch_addresses() {
    let bed = |chip, scalar: i32, vector: i32| {
        let mut bed =
            Bed::new(chip, &format!("s_mov_b32 s8, {scalar}; v_mov_b32 v4, {vector}; scratch_load_u8 v5, v4, s8"));
        bed.group.waves_mut()[0].set_scratch(DATA);
        bed
    };
    bed("gfx1100", 8, -4).breaks(Hazard, "may be negative");
    bed("gfx1100", 3, 1).breaks(Hazard, "carry out of bit 1");
    for (chip, scalar, vector) in [("gfx1100", 2, 1), ("gfx1200", 8, -4), ("gfx1200", 3, 1)] {
        bed(chip, scalar, vector).ran();
    }
}

#[test]
fn the_attribute_ring_is_filled_before_the_last_position() {
    let (swizzled, store) = ("s_mov_b32 s1, 0xc0100002", "buffer_store_b128 v[4:7], v0, s[0:3], 0 idxen");
    let (export, wait) = ("exp pos0 v4, v4, v4, v4 done", "s_waitcnt_vscnt null, 0");
    contrast("gfx1100", Hazard, "must end before", &format!("{swizzled}; {store}; %; {export}"), "", wait);
    Bed::new("gfx1100", &format!("{swizzled}; {export}; {store}")).breaks(Hazard, "has freed");
    contrast(
        "gfx1100",
        Hazard,
        "needs idxen",
        &format!("{swizzled}; buffer_load_b32 v4, v5, s[0:3], 0 %"),
        "offen",
        "idxen",
    );
}
