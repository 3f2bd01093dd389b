//! Raw code, for either kind of chip.

#![no_main]

use amdgcn::target::Chip;
use amdgcn_fuzz::{round_trip, wave_sizes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| amdgcn_fuzz::run(input, test));

fn test(chip: &'static Chip, bytes: &[u8]) {
    let code: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let Some(vliw) = chip.vliw else { return wave_sizes(chip).for_each(|wave| round_trip(chip, wave, &code)) };
    amdgcn::r600::isa::disassemble(vliw.family, &code);
    if let Ok(code) = amdgcn_sim::r600::Code::new(chip, bytes) {
        code.faults();
    }
}
