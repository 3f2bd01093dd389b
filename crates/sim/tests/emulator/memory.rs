use amdgcn::target::Generation;
use amdgcn_sim::emulator::Config;
use amdgcn_sim::format::Format;
use amdgcn_sim::memory::Regions;

use crate::{Bed, DATA, GENERATIONS};

#[test]
fn raw_buffers_are_checked_dword_by_dword() {
    for chip in GENERATIONS {
        let program = "s_movk_i32 s2, 24; buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen offset:4; buffer_store_dword v1, v1, s[0:3], 0 offen";
        let mut bed = Bed::new(chip, program).ran();
        assert_eq!((bed.vgprs(4, 3), bed.dwords(DATA + 16)), ([4, 5, 0, 0], [16, 20, 6]), "{chip}");
    }
}

#[test]
fn the_scalar_offset_is_checked_from_gfx8_on() {
    let program = "s_movk_i32 s2, 8; s_movk_i32 s8, 8; buffer_load_dword v4, off, s[0:3], s8";
    assert_eq!(GENERATIONS.map(|chip| Bed::new(chip, program).ran().vgprs::<1>(4, 0)[0]), [2, 2, 0, 0, 0, 0]);
}

#[test]
fn records_count_elements_except_on_gfx8() {
    for chip in GENERATIONS {
        let mut bed = Bed::new(chip, "buffer_load_dword v4, v0, s[0:3], 0 idxen offset:4");
        bed.set_sgprs(1, &[2 | 8 << 16, if chip == "gfx803" { 24 } else { 3 }, bed.buffer_word() & !(3 << 28)]);
        let bed = bed.ran();
        assert_eq!([2, 3].map(|lane| bed.vgprs(4, lane)), [[5], [0]], "{chip}");
    }
}

#[test]
fn scratch_is_interleaved_alike_through_a_buffer_and_directly() {
    let program = "s_mov_b64 flat_scratch, s[4:5]; buffer_load_dword v4, off, s[0:3], 0 offset:8; scratch_load_dword v5, off, s8 offset:8";
    let mut bed = Bed::new("gfx900", program);
    bed.set_sgprs(1, &[2 | 1 << 31, u32::MAX, 1 << 23 | 3 << 21]);
    assert_eq!(bed.ran().vgprs(4, 5), [133, 133]);
    let mut misaligned = Bed::new("gfx900", &program.replace("offset:8", "offset:6"));
    misaligned.set_sgprs(1, &[2 | 1 << 31, u32::MAX, 1 << 23 | 3 << 21]);
    assert_eq!(misaligned.ran().vgprs(4, 5), [133 << 16; 2]);
}

#[test]
fn flat_addresses_choose_their_space() {
    let (shared, private) = (Config::SHARED_APERTURE, Config::PRIVATE_APERTURE);
    let program = format!(
        "s_mov_b64 flat_scratch, s[4:5]; flat_load_dword v4, v[2:3]; ds_write_b32 v1, v1; s_waitcnt lgkmcnt(0);
         v_mov_b32 v3, {shared}; flat_load_dword v5, v[2:3]; v_mov_b32 v9, {private}; flat_load_dword v6, v[8:9] offset:4"
    );
    assert_eq!(Bed::new("gfx900", &program).ran().vgprs(4, 3), [3, 12, 67]);
    assert_eq!(Bed::new("gfx600", "buffer_load_dword v4, v[2:3], s[8:11], 4 addr64 offset:4").ran().vgprs(4, 3), [5]);
}

#[test]
fn narrow_loads_extend_or_keep() {
    let program =
        "v_mov_b32 v6, -1; global_load_sbyte v4, v1, s[4:5] offset:512; global_load_ushort v5, v1, s[4:5] offset:1024;
                   global_load_ubyte_d16_hi v6, v1, s[4:5]";
    assert_eq!(Bed::new("gfx1030", program).ran().vgprs(4, 1), [-127i32 as u32, 257, 0x1_ffff]);
}

#[test]
fn typed_accesses_convert() {
    for (chip, format) in
        [("gfx600", "[BUF_DATA_FORMAT_8_8_8_8,BUF_NUM_FORMAT_SNORM]"), ("gfx1030", "[BUF_FMT_8_8_8_8_SNORM]")]
    {
        let access = format!("off, s[0:3], 0 format:{format}");
        let mut bed = Bed::new(
            chip,
            &format!("tbuffer_store_format_xyzw v[4:7], {access}; tbuffer_load_format_xyzw v[8:11], {access}"),
        );
        bed.set_vgprs(4, &[1.0, -2.0, 0.5, f32::NAN].map(f32::to_bits));
        let mut bed = bed.ran();
        assert_eq!(
            (bed.dwords(DATA), bed.vgprs(8, 0)),
            ([0x0040_817f], [1.0, -1.0, 64.0 / 127.0, 0.0].map(f32::to_bits))
        );
    }
}

#[test]
fn a_formatted_load_takes_the_swizzle_and_packs_by_chip() {
    let load =
        |chip, result| Bed::new(chip, &format!("buffer_load_format_d16_xyzw {result}, v1, s[0:3], 0 offen")).ran();
    assert_eq!(load("gfx803", "v[4:7]").vgprs(4, 9), [9, 0, 0, 1]);
    assert_eq!(load("gfx900", "v[4:5]").vgprs(4, 9), [9, 0x1_0000]);
}

#[test]
fn unified_formats_have_the_numbers_of_the_manual() {
    for (unified, data, number) in
        [(1, 1, 0), (13, 2, 7), (22, 4, 7), (36, 6, 7), (50, 9, 0), (56, 10, 0), (77, 14, 7), (130, 10, 9)]
    {
        assert_eq!(Format::unified(Generation::Gfx10, unified), Format::split(data, number));
    }
    assert!(Format::unified(Generation::Gfx10, 78).is_err());
    for (unified, data, number) in [(22, 4, 7), (30, 6, 7), (34, 8, 4), (36, 9, 0), (63, 14, 7), (66, 10, 9)] {
        assert_eq!(Format::unified(Generation::Gfx11, unified), Format::split(data, number));
    }
}

#[test]
fn atomics_run_in_lane_order() {
    let mut bed = Bed::new("gfx1030", "v_mov_b32 v4, v0; buffer_atomic_add v4, off, s[0:3], 0 glc").ran();
    assert_eq!((bed.vgprs(4, 4), bed.dwords(DATA)), ([6], [2016]));
    let program = "v_mov_b32 v4, 77; v_mov_b32 v5, 3; global_atomic_cmpswap v6, v[2:3], v[4:5], off glc;
                   ds_write_b32 v1, v0; ds_cmpst_b32 v1, v5, v4; ds_read2_b32 v[8:9], v1 offset1:1";
    let mut bed = Bed::new("gfx1030", program).ran();
    assert_eq!((bed.dwords(DATA + 8), bed.vgprs(8, 2)), ([2, 77, 4], [2, 77]));
}

#[test]
fn scalar_buffer_loads_stop_at_the_end() {
    let bed = Bed::new("gfx1030", "s_movk_i32 s2, 16; s_buffer_load_dwordx4 s[8:11], s[0:3], 8").ran();
    assert_eq!(bed.sgprs(8), [2, 3, 0, 0]);
}

#[test]
fn waves_meet_at_barriers() {
    let program =
        "s_get_waveid_in_workgroup s8; s_waitcnt lgkmcnt(0); s_lshl_b32 s9, s8, 2; v_mov_b32 v4, s9; v_mov_b32 v5, s8;
                   ds_write_b32 v4, v5; s_waitcnt lgkmcnt(0); s_barrier; ds_read_b96 v[8:10], v6; s_endpgm";
    assert_eq!(Bed::with("gfx1010", program, 3, |_| {}).ran().vgprs(8, 0), [0, 1, 2]);
}

#[test]
fn regions_do_not_overlap() {
    let mut memory = Regions::default();
    let outcomes = [(16, 8), (23, 4), (12, 5), (24, 4), (12, 4), (u64::MAX, 2)]
        .map(|(at, size)| memory.map(at, vec![0; size]).is_ok());
    assert_eq!(outcomes, [true, false, false, true, true, false]);
}
