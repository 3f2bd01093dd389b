//! Assembly text. Its code must come back from its listing.

#![no_main]

use amdgcn::isa;
use amdgcn::target::Chip;
use amdgcn_fuzz::{accepted, round_trip, wave_sizes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| amdgcn_fuzz::run(input, test));

fn test(chip: &'static Chip, source: &[u8]) {
    let Some(()) = accepted(chip.require_gcn("assembler")) else { return };
    for wave in wave_sizes(chip) {
        if let Some(code) = accepted(isa::assemble(chip, wave, &String::from_utf8_lossy(source))) {
            round_trip(chip, wave, &code);
        }
    }
}
