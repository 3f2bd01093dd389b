use amdgcn::target::{Chip, WaveSize};
use amdgcn_sim::Rule::Hazard;
use amdgcn_sim::Strictness;
use amdgcn_sim::emulator::{Code, Config, Group};

use crate::{Bed, contrast};

const BEFORE_GFX10: &str = "gfx600 gfx700 gfx803 gfx900";
const VALU_TO_S8: &str = "v_readfirstlane_b32 s8, v4";
const NSA: &str = "image_sample_lz v4, [v8, v10], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D";

/// `second` needs exactly `states` wait states after `first`.
#[track_caller]
fn spaced(chips: &str, states: usize, words: &str, first: &str, second: &str) {
    let padding = |count| "s_nop 0;".repeat(count);
    let program = format!("{first}; %; {second}");
    contrast(chips, Hazard, words, &program, &padding(states - 1), &padding(states));
    contrast(chips, Hazard, words, &program, "", &format!("s_nop {}", states - 1));
}

/// On gfx10.1 only the cure helps, and gfx10.3 needs none.
#[track_caller]
fn lasting(words: &str, first: &str, cure: &str, second: &str) {
    contrast("gfx1010", Hazard, words, &format!("{first}; %; {second}"), "s_nop 7; s_nop 7", cure);
    Bed::new("gfx1030", &format!("{first}; {second}")).ran();
}

#[test]
fn results_of_the_valu_in_sgprs() {
    spaced("gfx600", 4, "scalar load reads an SGPR", VALU_TO_S8, "s_load_dword s9, s[4:5], s8");
    spaced(BEFORE_GFX10, 5, "vector memory", VALU_TO_S8, "buffer_load_dword v5, off, s[0:3], s8");
    spaced(BEFORE_GFX10, 4, "lane is chosen", VALU_TO_S8, "v_readlane_b32 s9, v0, s8");
    spaced(BEFORE_GFX10, 4, "v_div_fmas", "v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f32 v4, v5, v6, v7");
    spaced(BEFORE_GFX10, 5, "VCCZ or EXECZ", "v_cmp_eq_u32 vcc, 0, v0", "v_mov_b32 v4, src_vccz");
    Bed::new("gfx700", &format!("{VALU_TO_S8}; s_load_dword s9, s[4:5], s8")).ran();
    Bed::new("gfx900", &format!("{VALU_TO_S8}; buffer_load_dword v5, off, s[0:3], s9")).ran();
    Bed::new("gfx1010", &format!("{VALU_TO_S8}; buffer_load_dword v5, off, s[0:3], s8")).ran();
}

#[test]
fn results_in_vgprs() {
    let dpp = "v_mov_b32_dpp v5, v4 row_shr:1";
    spaced("gfx803 gfx900", 2, "DPP reads", "v_mov_b32 v4, 1", dpp);
    spaced("gfx803 gfx900", 5, "DPP follows", "v_cmpx_eq_u32 vcc, v4, v4", dpp);
    spaced("gfx600", 1, "interpolation result", "v_interp_mov_f32 v4, p0, attr0.x", VALU_TO_S8);
    let store = "buffer_store_dwordx4 v[4:7], off, s[0:3]";
    spaced("gfx700 gfx803 gfx900", 1, "more than 64 bits", &format!("{store}, 0"), "v_mov_b32 v7, 0");
    Bed::new("gfx600", &format!("{store}, 0; v_mov_b32 v7, 0")).breaks(Hazard, "more than 64 bits");
    Bed::new("gfx900", &format!("{store}, s8; v_mov_b32 v7, 0")).ran();
}

#[test]
fn results_of_the_salu() {
    let set = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s8";
    spaced("gfx600", 4, "descriptor", "s_mov_b32 s2, 64", "s_buffer_load_dword s8, s[0:3], 0");
    spaced(BEFORE_GFX10, 2, "just been set", set, "s_getreg_b32 s9, hwreg(HW_REG_MODE)");
    spaced(BEFORE_GFX10, 2, "set again", set, set);
    spaced(BEFORE_GFX10, 1, "message", "s_mov_b32 m0, 0", "s_sendmsg 3");
    spaced("gfx900", 1, "from M0", "s_mov_b32 m0, 0", "v_interp_mov_f32 v4, p0, attr0.x");
    spaced("gfx900", 1, "from M0", "s_mov_b32 m0, 0", "s_movrels_b32 s8, s9");
}

#[test]
fn distance_is_counted_along_the_path_taken() {
    let program = format!("{VALU_TO_S8}; % far; s_nop 7; far:; v_readlane_b32 s9, v0, s8");
    contrast("gfx900", Hazard, "1 of 4 wait states", &program, "s_branch", "s_cbranch_execz");
}

#[test]
fn stale_vccz() {
    let (load, branch) = ("s_load_dword s8, s[4:5], 0", "s_cbranch_vccz next; next:");
    let (wait, rewrite) = ("s_waitcnt lgkmcnt(0)", "s_mov_b64 vcc, vcc");
    let cure = format!("{wait}; {rewrite}");
    contrast("gfx600 gfx700", Hazard, "corrupts VCCZ", &format!("{load}; %; {branch}"), wait, &cure);
    contrast(
        "gfx600 gfx700",
        Hazard,
        "corrupts VCCZ",
        &format!("{load}; %; {branch}"),
        &format!("{rewrite}; {wait}"),
        &cure,
    );
    contrast(BEFORE_GFX10, Hazard, "half of VCC", &format!("s_mov_b32 vcc_lo, 1; %; {branch}"), "", rewrite);
}

#[test]
fn replayed_clauses() {
    let scalar = "s_load_dword s8, s[4:5], 0; %; s_load_dword s4, s[4:5], 4";
    contrast("gfx801 gfx902", Hazard, "XNACK", scalar, "", "s_nop 0");
    let vector = "buffer_load_dword v4, off, s[0:3], 0; %; buffer_store_dword v5, off, s[0:3], 0";
    contrast("gfx810 gfx90c", Hazard, "XNACK", vector, "", "s_nop 0");
    Bed::new("gfx900", &scalar.replace('%', "")).ran();
}

#[test]
fn operands_that_gfx10_1_reads_late() {
    let (load, store) = ("buffer_load_dword v4, off, s[0:3], s8", "buffer_store_dword v4, off, s[0:3], s8");
    lasting("scalar operand", load, "v_nop", "s_mov_b32 s8, 0");
    lasting("scalar operand", store, "s_waitcnt_depctr 0xffe3", "s_mov_b32 s2, 0");
    lasting("scalar operand", "ds_write_b32 v1, v0", "s_waitcnt lgkmcnt(0)", "s_mov_b64 exec, 1");
    lasting("operand of a scalar load", "s_load_dword s9, s[4:5], s8", "s_mov_b32 null, 0", VALU_TO_S8);
    let cmpx = "v_cmpx_eq_u32 v4, v4";
    lasting("permlane", cmpx, "v_mov_b32 v4, v4", "v_permlane16_b32 v5, v0, 0, 0");
    lasting("writes EXEC", "s_mov_b64 s[8:9], exec", "s_waitcnt_depctr 0xfffe", cmpx);
    lasting("writes EXEC", store, "v_cmp_eq_u32 vcc, v4, v4", cmpx);
    lasting("with a branch", "ds_write_b32 v1, v0; s_branch next; next:", "s_waitcnt_vscnt null, 0", load);
    let scalar = "s_store_dword s8, s[4:5], 0; %; s_load_dword s9, s[4:5], 0";
    contrast("gfx1010", Hazard, "scalar store", scalar, "s_nop 7", "s_waitcnt lgkmcnt(0)");
}

#[test]
fn nsa_on_gfx10_1() {
    let sample = |addresses: &str, dim| {
        format!("image_sample_d v4, [{addresses}], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_{dim}")
    };
    let long = sample("v8, v10, v9, v11, v13, v12", "2D");
    let program = |middle| format!("{long}; {middle}; buffer_load_ushort v5, off, s[0:3], 0 offset:2; s_endpgm");
    Bed::new("gfx1010", &long).breaks(Hazard, "more than five");
    Bed::new("gfx1030", &program("")).ran();
    let warnings = |middle| {
        let mut bed = Bed::with("gfx1010", &program(middle), 1, |config| config.strictness = Strictness::Foreign);
        bed.run().err().map(|fault| fault.to_string().contains("long NSA"))
    };
    assert_eq!((warnings(""), warnings("s_nop 0")), (Some(true), None));
    spaced("gfx1010", 1, "follows v_writelane", "v_writelane_b32 v5, s8, 0", NSA);
    let clause = format!("s_clause %; buffer_load_dword v5, off, s[0:3], 0; {NSA}");
    contrast("gfx1010", Hazard, "out of a clause", &clause, "1", "0");
}

#[test]
fn float_atomics_before_a_change_of_mode() {
    spaced("gfx1010 gfx1030", 3, "float atomic", "buffer_atomic_fmax v4, off, s[0:3], 0", "s_denorm_mode 0");
}

#[test]
fn forms_that_go_wrong() {
    let forms = [
        ("gfx600", "X enable", "exp mrtz %, v4, off, off", "off", "v4"),
        ("gfx600", "needs glc", "buffer_store_byte v4, off, s[0:3], 0 %", "", "glc"),
        ("gfx600", "negative", "v_mov_b32 v4, %; ds_read_b32 v5, v4 offset:8", "-4", "4"),
        ("gfx702 gfx703 gfx810", "16 LDS banks", "v_interp_p1_f32 %, v4, attr0.x", "v4", "v5"),
        ("gfx1010", "s_inst_prefetch", "%", "s_inst_prefetch 1", "s_nop 0"),
        ("gfx1010", "0x3f", "s_cbranch_execz %", "0x3f", "0x3e"),
        ("gfx1010 gfx1030", "ignores its offset", "flat_load_dword v4, v[2:3] offset:%", "4", "0"),
        ("gfx1010 gfx1030", "dlc", "global_store_dword v[2:3], v4, off %", "dlc", "glc"),
        ("gfx1010 gfx1030", "second half", "v_cmp_eq_u32_e64 s[8:9], %, v0", "s8", "s9"),
        ("gfx1010", "no lanes", "s_mov_b64 exec, 0; exp pos0 v4, v4, v4, v4 %; exp pos1 v4, v4, v4, v4 done", "", "vm"),
        ("gfx900 gfx1030", "negative sum", "s_mov_b32 s8, %; s_load_dword s9, s[4:5], s8 offset:-8", "4", "8"),
    ];
    forms
        .into_iter()
        .for_each(|(chips, words, program, wrong, right)| contrast(chips, Hazard, words, program, wrong, right));
}

#[test]
fn scratch_offsets_that_go_wrong() {
    let gfx9 = "s_mov_b64 flat_scratch, s[4:5]; s_mov_b32 s8, 4; scratch_load_dword v4, off, s8 offset:%";
    contrast("gfx900", Hazard, "negative offset", gfx9, "-4", "4");
    let base = "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s4; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s5";
    contrast(
        "gfx1010",
        Hazard,
        "not aligned",
        &format!("{base}; v_mov_b32 v5, 8; scratch_load_ubyte v4, v5, off offset:%"),
        "-3",
        "-4",
    );
    let swizzled = "s_bitset1_b32 s1, 31; s_bitset1_b32 s3, 19";
    let negative = format!("{swizzled}; v_mov_b32 v5, %; buffer_load_dword v4, v5, s[0:3], 0 offen offset:8");
    contrast("gfx600 gfx803", Hazard, "range check", &negative, "-4", "4");
    let wide = format!("{swizzled}; %, off, s[0:3], 0");
    contrast("gfx803", Hazard, "end of an element", &wide, "buffer_load_dwordx2 v[4:5]", "buffer_load_dword v4");
}

#[test]
fn misaligned_lds_in_wgp_mode() {
    let bed = |chip, wgp| Bed::with(chip, "ds_read_b64 v[4:5], v1; s_endpgm", 1, |config| config.wgp = wgp);
    bed("gfx1010", true).breaks(Hazard, "WGP");
    bed("gfx1010", false).ran();
    bed("gfx1030", true).ran();
}

#[test]
fn tonga_takes_one_sgpr_count() {
    let code = Code::new(Chip::named("tonga").unwrap(), WaveSize::Wave64, 0, &[]);
    let rule = |sgprs| Group::new(&code, Config { sgprs, ..Config::new(&code) }).err().map(|fault| fault.rule());
    assert_eq!((rule(80), rule(96)), (Some(Hazard), None));
}

#[test]
fn disputed_rules_only_warn_about_foreign_code() {
    let program = format!("{VALU_TO_S8}; buffer_load_dword v5, off, s[0:3], s8; s_endpgm");
    let foreign = |chip| Bed::with(chip, &program, 2, |config| config.strictness = Strictness::Foreign);
    assert_eq!(foreign("gfx700").ran().group.warnings().len(), 1);
    foreign("gfx803").breaks(Hazard, "vector memory");
    let after_lds = |second| {
        let program = format!("ds_write_b32 v1, v0; {second}; s_endpgm");
        Bed::with("gfx1010", &program, 1, |config| config.strictness = Strictness::Foreign)
    };
    assert_eq!(after_lds("s_and_saveexec_b64 s[8:9], 1").ran().group.warnings().len(), 1);
    after_lds("s_mov_b64 exec, 1").breaks(Hazard, "scalar operand");
}
