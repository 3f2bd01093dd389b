//! ELF objects, through the loader of `amdgcn run`, `check` and `disasm`, with its relocations and metadata.

#![no_main]

use amdgcn::target::Chip;
use amdgcn_sim::{Dispatch, loader, r600};

libfuzzer_sys::fuzz_target!(|input: &[u8]| amdgcn_fuzz::run(input, test));

fn test(chip: &'static Chip, bytes: &[u8]) {
    if chip.vliw.is_some() {
        let Ok(object) = r600::Object::load(bytes, chip) else { return };
        for entry in &object.entries {
            entry.config();
            let _ = object.code(entry);
        }
    } else if let Ok(object) = loader::Object::load(bytes, chip, Dispatch::CODE, &|_| Some(0x1000)) {
        let code = object.code(chip.default_wave());
        for entry in &object.entries {
            entry.config(&code);
        }
    }
}
