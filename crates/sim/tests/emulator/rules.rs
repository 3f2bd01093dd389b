//! The strict rules other than waits and hazards.

use amdgcn::target::Chip;
use amdgcn_sim::{Rule, Stage, Word};

use crate::{Bed, GENERATIONS, contrast};

#[test]
fn registers_past_the_declared_count() {
    contrast("gfx600 gfx1030", Rule::RegisterCount, "v32", "v_mov_b32 %, 0", "v32", "v31");
    contrast("gfx900", Rule::RegisterCount, "v32", "buffer_load_dwordx2 %, off, s[0:3], 0", "v[31:32]", "v[30:31]");
    contrast("gfx803 gfx1030", Rule::RegisterCount, "index", "s_mov_b32 m0, %; v_movreld_b32 v4, v0", "28", "27");
    let gather = "image_gather4 %, v[8:9], s[8:15], s[16:19] dmask:1 d16";
    contrast("gfx900", Rule::RegisterCount, "v32", gather, "v[29:30]", "v[28:29]");
    let bed = |chip, program: &str| Bed::with(chip, &format!("{program}; s_endpgm"), 1, |config| config.sgprs = 16);
    bed("gfx600", "s_mov_b32 s16, 0").breaks(Rule::RegisterCount, "17 SGPRs");
    bed("gfx600", "s_mov_b32 s14, 0; s_mov_b64 vcc, 0").breaks(Rule::RegisterCount, "2 for VCC");
    bed("gfx900", "s_mov_b64 flat_scratch, s[10:11]").breaks(Rule::RegisterCount, "6 for VCC");
    bed("gfx600", "s_mov_b32 s13, 0; s_mov_b64 vcc, 0").ran();
    bed("gfx1030", "s_mov_b32 s105, 0").ran();
}

#[test]
fn stray_addresses() {
    let stray = |chips, words, program, wrong, right| contrast(chips, Rule::StrayAddress, words, program, wrong, right);
    stray("gfx900 gfx1030", "0x200001000", "s_movk_i32 s4, 0xf00; global_load_dword v4, v1, s[4:5] offset:%", "4", "0");
    stray("gfx803 gfx1030", "0x200001000", "s_load_dwordx2 s[8:9], s[4:5], %", "0xffc", "0xff8");
    stray("gfx600 gfx1030", "1024 bytes of LDS", "ds_read_b32 v4, v1 offset:%", "772", "768");
    stray("gfx600 gfx803", "limit", "s_mov_b32 m0, %; ds_read_b32 v4, v1", "252", "256");
    stray("gfx600 gfx803", "not aligned", "ds_read_b32 v4, v1 offset:%", "2", "4");
    stray("gfx900", "not aligned", "global_atomic_add v[2:3], v4, off offset:%", "2", "4");
    stray("gfx900", "left its code", "s_branch %", "100", "0");
    stray("gfx900", "was not set", "v_interp_mov_f32 v4, p0, attr%.x", "1", "0");
    stray("gfx1030", "past the end", "%", "s_code_end", "s_nop 0");
}

#[test]
fn opcodes_that_the_chip_lacks() {
    let run = |chip, words: [u32; 2]| {
        Bed::of_words(Chip::named(chip).unwrap(), &[words[0], words[1], 0xbf81_0000], 1, |_| {})
    };
    let (load_dwordx3, mad_f32) = ([0xe03c_0000, 0x8000_0400], [0xd541_0004, 0x0412_0904]);
    run("gfx600", load_dwordx3).breaks(Rule::IllegalInstruction, "gfx600");
    run("gfx700", load_dwordx3).ran();
    run("gfx1030", mad_f32).breaks(Rule::IllegalInstruction, "gfx1030");
    run("gfx1010", mad_f32).ran();
}

#[test]
fn shaders_end_with_their_done_export() {
    let (pixel, discarding) = (Stage::Pixel { discards: false }, Stage::Pixel { discards: true });
    let cases = [
        ("gfx900", Stage::Vertex, "", false),
        ("gfx900", Stage::Vertex, "exp pos0 v4, v4, v4, v4", false),
        ("gfx900", Stage::Vertex, "exp pos0 v4, v4, v4, v4 done; exp param0 v4, v4, v4, v4", true),
        ("gfx1030", Stage::General, "exp pos0 v4, v4, v4, v4", false),
        ("gfx1030", Stage::General, "", true),
        ("gfx900", pixel, "", false),
        ("gfx1030", pixel, "", true),
        ("gfx1030", discarding, "", false),
        ("gfx1030", pixel, "exp mrt0 v4, v4, v4, v4 vm", false),
        ("gfx1030", pixel, "exp mrt0 v4, v4, v4, v4 done", false),
        ("gfx1030", discarding, "exp null off, off, off, off done vm", true),
    ];
    for (chip, stage, program, is_complete) in cases {
        let outcome = Bed::with(chip, &format!("{program}; s_endpgm"), 1, |config| config.stage = stage).run();
        assert_eq!(outcome.err().map(|fault| fault.rule()), (!is_complete).then_some(Rule::MissingExport), "{program}");
    }
}

#[test]
fn undefined_values_steer_nothing() {
    let refused =
        |words, program, wrong, right| contrast("gfx900 gfx1030", Rule::Undefined, words, program, wrong, right);
    refused("address", "buffer_load_dword v4, %, s[0:3], 0 offen", "v20", "v1");
    refused("address", "ds_write_b32 %", "v20, v1", "v1, v20");
    refused("address", "s_load_dword s8, %, 0", "s[40:41]", "s[4:5]");
    refused("descriptor", "s_mov_b32 s2, %; buffer_load_dword v4, off, s[0:3], 0", "s40", "s8");
    refused("branch", "s_cmp_eq_u32 %, 5; s_cbranch_scc1 0", "s40", "s8");
    refused("branch", "v_cmp_lt_f32 vcc, 0, %; s_cbranch_vccz 0", "v20", "v4");
    refused("EXEC", "s_and_b64 exec, exec, %; v_mov_b32 v4, 0", "s[40:41]", "s[8:9]");
    refused(
        "address",
        "buffer_store_dword %, v1, s[0:3], 0 offen; buffer_load_dword v4, v1, s[0:3], 0 offen; s_waitcnt vmcnt(0); ds_read_b32 v5, v4",
        "v20",
        "v1",
    );
}

#[test]
fn masks_may_be_undefined_in_inactive_lanes() {
    let phi = "s_mov_b64 exec, 15; v_cmp_gt_u32 vcc, 2, v0; s_andn2_b64 s[40:41], s[40:41], exec; s_or_b64 s[40:41], s[40:41], vcc";
    let bed =
        Bed::new("gfx900", &format!("{phi}; s_and_saveexec_b64 s[8:9], s[40:41]; s_cbranch_execz 1; v_mov_b32 v4, 7"))
            .ran();
    assert_eq!([0, 1, 2].map(|lane| bed.vgprs(4, lane)), [[7], [7], [0]]);
    assert_eq!(bed.group.waves()[0].sgpr(40).undefined, !15);
}

#[test]
fn defined_results_of_partly_defined_operands() {
    // v20 holds a 16-bit value under an undefined half, and v21 nothing.
    let cases = [
        ("v_and_b32 v4, 0xffff, v20", 0),
        ("v_and_b32 v4, 0x1ffff, v20", 0x1_0000),
        ("v_or_b32 v4, 0xff000000, v20", 0xff_0000),
        ("v_xor_b32 v4, v20, v21", u32::MAX),
        ("v_lshlrev_b32 v4, 16, v20", 0),
        ("v_lshlrev_b32 v4, v20, v0", 0),
        ("v_lshlrev_b32 v4, v21, v0", u32::MAX),
        ("v_ashrrev_i32 v4, 8, v20", !0xff),
        ("v_bfe_i32 v4, v20, 4, 12", 0),
        ("v_add_nc_u32 v4, v20, v0", !0xffff),
        ("v_mul_lo_u32 v4, v20, 12", !0x3_ffff),
        ("v_lshlrev_b32 v5, 8, v20; v_mul_u32_u24 v4, v5, v0", 0),
        ("v_lshlrev_b32 v5, 8, v20; v_mul_hi_u32_u24 v4, v5, v0", 0),
        ("v_mov_b32_sdwa v4, v20 src0_sel:BYTE_1", 0),
        ("v_mov_b32_sdwa v4, v20 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2", 0xff00),
        ("v_cndmask_b32 v4, v0, v21, vcc", 0),
        ("v_cndmask_b32 v4, v21, v0, vcc", u32::MAX),
        ("v_perm_b32 v4, v21, v20, 0x0c040100", 0xff_0000),
        ("v_cvt_f32_ubyte1 v4, v20", 0),
        ("v_cvt_f32_f16 v4, v20", 0),
        ("v_add_f32 v4, v20, v0", u32::MAX),
        ("v_pk_add_f16 v4, v20, v20", !0xffff),
        ("v_cvt_pkrtz_f16_f32 v4, v21, v0", 0xffff),
        ("s_pack_ll_b32_b16 s8, s9, s40; s_bfe_u32 s8, s8, 0x100004; v_mov_b32 v4, s8", 0xf000),
    ];
    for (program, undefined) in cases {
        let bed = Bed::new("gfx1030", &format!("v_add_nc_u16 v20, v0, 1; {program}")).ran();
        assert_eq!(bed.word(4, 5).undefined, undefined, "{program}");
    }
    assert_eq!(Bed::new("gfx803", "v_add_u16 v20, 1, v0").ran().word(20, 5), Word::new(6));
}

#[test]
fn a_program_that_never_ends_or_traps() {
    contrast("gfx600 gfx1030", Rule::StepLimit, "1000 instructions", "s_branch %", "-1", "0");
    contrast("gfx600 gfx1030", Rule::Trap, "s_trap 2", "%", "s_trap 2", "s_nop 0");
}

#[test]
fn a_fault_names_the_wave_and_the_instruction() {
    let fault = Bed::new("gfx900", "s_nop 0; v_mov_b32 v40, 0").run().unwrap_err();
    let text = "register past the declared count: v40 is used, but 32 VGPRs are declared (wave 0 at 0x4: v_mov_b32_e32 v40, 0)";
    assert_eq!(fault.to_string(), text);
}

#[test]
fn random_words_end_in_a_result_and_never_in_a_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for chip in GENERATIONS.map(|name| Chip::named(name).unwrap()) {
        let mut executed = 0;
        for _ in 0..4000 {
            // Clearing bits makes low register numbers, which are set, and legal modifiers likelier.
            let first = random.u32(..) & (random.u32(..) | 0xfffc_0000) | random.u32(..) & 1 << 31;
            let words = [first, random.u32(..) & random.u32(..) & random.u32(..), 0xbf81_0000, 0xbf81_0000];
            executed += u32::from(Bed::of_words(chip, &words, 1, |config| config.vgprs = 128).run().is_ok());
        }
        assert!(executed > 200, "{}: only {executed} programs ran", chip.name);
    }
}
