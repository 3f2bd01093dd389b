//! Wave instructions a second on plain ALU code, and the cost of a small launch. `cargo bench -p amdgcn-sim`

use std::hint::black_box;
use std::time::Instant;

use amdgcn::target::{Chip, WaveSize};
use amdgcn_sim::Devices;
use amdgcn_sim::emulator::{Code, Config, Group};
use amdgcn_sim::image::{AttributeTable, TextureUnit};
use amdgcn_sim::memory::Regions;

/// Runs s0 times.
const LOOP: &str = "
again:
    v_mul_f32 v1, 0.5, v0
    v_add_f32 v2, v1, v0
    v_fma_f32 v3, v1, v2, -v0
    v_max_f32 v3, v3, v1
    v_cmp_lt_f32 vcc, v3, v2
    v_cndmask_b32 v4, v1, v2, vcc
    v_lshlrev_b32 v5, 3, v4
    v_and_b32 v5, s0, v5
    v_mul_lo_u32 v6, v5, v4
    v_xor_b32 v7, v6, v5
    v_sub_f32 v1, v2, v3
    v_mov_b32 v8, v7
    v_bfe_u32 v9, v8, 4, 8
    s_sub_u32 s0, s0, 1
    s_cmp_lg_u32 s0, 0
    s_cbranch_scc1 again
    s_endpgm";

/// Decodes and runs the loop in one full wave, and returns the instructions run.
fn launch(chip: &'static Chip, wave: WaveSize, bytes: &[u8], rounds: u32) -> u64 {
    let code = Code::new(chip, wave, 0, bytes);
    let mut group = Group::new(&code, Config { vgprs: 32, ..Config::new(&code) }).unwrap();
    let registers = group.add_wave(u64::MAX);
    registers.set_sgpr(0, rounds).unwrap();
    (0..wave.lanes()).for_each(|lane| registers.set_vgpr(0, lane, lane as f32 - 20.0).unwrap());
    let (memory, attributes) = (&mut Regions::default(), &mut AttributeTable::default());
    group.run(&mut Devices { memory, images: &mut TextureUnit(chip), attributes }).unwrap();
    black_box(group.steps())
}

/// The least time of many short runs, which other work on the machine disturbs least.
fn seconds(work: impl Fn() -> u64) -> f64 {
    let time = |_| (Instant::now(), work()).0.elapsed().as_secs_f64();
    (0..1000).map(time).fold(f64::INFINITY, f64::min)
}

fn main() {
    for (name, wave) in [
        ("gfx600", WaveSize::Wave64),
        ("gfx900", WaveSize::Wave64),
        ("gfx1030", WaveSize::Wave64),
        ("gfx1030", WaveSize::Wave32),
    ] {
        let chip = Chip::named(name).unwrap();
        let text = if wave == WaveSize::Wave32 { LOOP.replace("vcc", "vcc_lo") } else { LOOP.into() };
        let bytes: Vec<_> =
            amdgcn::isa::assemble(chip, wave, &text).unwrap().into_iter().flat_map(u32::to_le_bytes).collect();
        let rate = launch(chip, wave, &bytes, 50) as f64 / seconds(|| launch(chip, wave, &bytes, 50)) / 1e6;
        let start = seconds(|| launch(chip, wave, &bytes, 1)) * 1e6;
        println!(
            "{name} wave{}: {rate:.1} million instructions a second; a launch of 17 takes {start:.0} us",
            wave.lanes()
        );
    }
}
