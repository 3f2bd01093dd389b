use amdgcn_sim::Rule::MissingWait;
use amdgcn_sim::Stage;
use amdgcn_sim::emulator::Config;

use crate::{Bed, GENERATIONS, contrast};

const ALL: &str = "gfx600 gfx700 gfx803 gfx900 gfx1010 gfx1030";
const LOAD_V4: &str = "buffer_load_dword v4, v1, s[0:3], 0 offen";
const LOAD_V5: &str = "buffer_load_dword v5, v1, s[0:3], 0 offen";
const STORE_V6: &str = "buffer_store_dword v6, v1, s[0:3], 0 offen";

#[track_caller]
fn needs(chips: &str, words: &str, program: &str, wrong: &str, right: &str) {
    let wait = |counts: &str| if counts.is_empty() { String::new() } else { format!("s_waitcnt {counts}") };
    contrast(chips, MissingWait, words, program, &wait(wrong), &wait(right));
}

#[test]
fn vector_loads_return_in_order() {
    needs(ALL, "v4 is read", &format!("{LOAD_V4}; {LOAD_V5}; %; v_mov_b32 v7, v4"), "vmcnt(2)", "vmcnt(1)");
    needs(ALL, "v5 is read", &format!("{LOAD_V4}; {LOAD_V5}; %; v_mov_b32 v7, v5"), "vmcnt(1)", "vmcnt(0)");
    needs(ALL, "v4 is written", &format!("{LOAD_V4}; %; v_mov_b32 v4, 0"), "lgkmcnt(0)", "vmcnt(0)");
}

#[test]
fn stores_count_with_loads_only_before_gfx10() {
    let program = format!("{LOAD_V4}; {STORE_V6}; %; v_mov_b32 v7, v4");
    needs("gfx600 gfx900", "vmcnt", &program, "", "vmcnt(1)");
    needs("gfx1010 gfx1030", "vmcnt", &program, "vmcnt(1)", "vmcnt(0)");
}

#[test]
fn a_full_counter_proves_the_oldest_load() {
    let stores = |count| format!("{STORE_V6};").repeat(count);
    contrast("gfx803", MissingWait, "v4", &format!("{LOAD_V4}; %; v_mov_b32 v7, v4"), &stores(14), &stores(15));
}

#[test]
fn a_load_may_overwrite_one_of_its_own_class() {
    let sample = "image_sample_lz v4, v8, s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D";
    contrast("gfx1030", MissingWait, "v4 is written", &format!("{LOAD_V4}; %"), sample, LOAD_V4);
    contrast("gfx900", MissingWait, "v4 is written", &format!("{LOAD_V4}; %"), "ds_swizzle_b32 v4, v0", LOAD_V4);
}

#[test]
fn other_lanes_of_a_pending_register_are_free() {
    let program = format!("s_mov_b64 exec, 1; {LOAD_V4}; s_mov_b64 exec, 2; %");
    contrast("gfx900", MissingWait, "v4 is read", &program, "v_readlane_b32 s8, v4, 0", "v_mov_b32 v4, 0");
}

#[test]
fn scalar_loads_return_in_any_order() {
    let program = "s_load_dword s8, s[4:5], 0; s_load_dword s9, s[4:5], 4; %; s_mov_b32 s10, s8";
    needs(ALL, "s8 is read", program, "lgkmcnt(1)", "lgkmcnt(0)");
}

#[test]
fn lds_is_ordered_only_among_itself() {
    let (first, rest) = ("ds_swizzle_b32 v4, v0", "%; v_mov_b32 v7, v4");
    needs(ALL, "lgkmcnt", &format!("{first}; ds_write_b32 v1, v0; {rest}"), "lgkmcnt(2)", "lgkmcnt(1)");
    needs(ALL, "lgkmcnt", &format!("{first}; s_load_dword s8, s[4:5], 0; {rest}"), "lgkmcnt(1)", "lgkmcnt(0)");
}

#[test]
fn flat_that_reaches_lds_is_unordered_before_gfx10() {
    let aperture = format!("v_mov_b32 v3, {}", Config::SHARED_APERTURE);
    let program = format!("{aperture}; flat_load_dword v4, v[2:3]; ds_swizzle_b32 v5, v0; %; v_mov_b32 v7, v4");
    needs("gfx700 gfx900", "lgkmcnt", &program, "vmcnt(0) lgkmcnt(1)", "vmcnt(0) lgkmcnt(0)");
    needs("gfx1030", "lgkmcnt", &program, "vmcnt(0)", "vmcnt(0) lgkmcnt(1)");
}

#[test]
fn an_export_holds_its_sources_and_exec() {
    let (first, second) = ("exp param0 v4, v4, v4, v4", "exp param1 v5, v5, v5, v5");
    needs(ALL, "v4 is written", &format!("{first}; {second}; %; v_mov_b32 v4, v5"), "expcnt(2)", "expcnt(1)");
    needs(ALL, "exec is written", &format!("{first}; %; s_mov_b64 exec, 1"), "", "expcnt(0)");
    let other_kind = format!("{first}; exp pos0 v5, v5, v5, v5 done; %; v_mov_b32 v4, 0");
    needs(ALL, "expcnt", &other_kind, "expcnt(1)", "expcnt(0)");
}

#[test]
fn gfx6_holds_the_data_of_a_store() {
    let program = format!("{STORE_V6}; %; v_mov_b32 v6, 0");
    needs("gfx600", "v6 is written", &program, "", "expcnt(0)");
    needs("gfx600", "v6 is written", &program, "lgkmcnt(0)", "vmcnt(0)");
    Bed::new("gfx700", &program.replace('%', "")).ran();
}

#[test]
fn gds_holds_its_operands() {
    needs("gfx900 gfx1030", "expcnt", "ds_add_u32 v4, v5 gds; %; v_mov_b32 v5, 1", "", "expcnt(0)");
}

#[test]
fn lds_stores_must_be_complete_at_a_barrier() {
    for chip in GENERATIONS {
        let program = |wait| format!("ds_write_b32 v1, v0; {wait}; s_barrier; ds_read_b32 v4, v1; s_endpgm");
        Bed::with(chip, &program(""), 2, |_| {}).breaks(MissingWait, "before the barrier");
        Bed::with(chip, &program("s_waitcnt lgkmcnt(0)"), 2, |_| {}).ran();
    }
}

#[test]
fn a_part_leaves_nothing_pending() {
    let part = |program: &str| {
        let size = 8 + 4 * program.matches("s_waitcnt").count() as u64;
        Bed::with("gfx1030", program, 1, |config| (config.stage, config.end) = (Stage::Part, Some(config.entry + size)))
    };
    part(LOAD_V4).breaks(MissingWait, "the next part");
    assert_eq!(part(&format!("{LOAD_V4}; s_waitcnt vmcnt(0)")).ran().vgprs(4, 9), [9]);
}
