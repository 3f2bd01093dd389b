//! What the fuzzers share. An input is a line that names a chip, and then the bytes for the reader.

use amdgcn::target::{Chip, Features, WaveSize};
use amdgcn::{ErrorKind, Result};

const DRIVER_STACK: usize = 256 << 10;

/// Runs `test` on the input's chip and bytes, on as small a stack as a driver's thread has.
pub fn run(input: &[u8], test: fn(&'static Chip, &[u8])) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let chip = parts.next().and_then(|name| Chip::named(str::from_utf8(name).ok()?).ok());
    let Some((chip, bytes)) = chip.zip(parts.next()) else { return };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(DRIVER_STACK).spawn_scoped(scope, || test(chip, bytes)).unwrap();
    });
}

/// Any error is a right answer to damaged input, except one that admits a bug.
#[track_caller]
pub fn accepted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}")).ok()
}

pub fn wave_sizes(chip: &Chip) -> impl Iterator<Item = WaveSize> {
    chip.has(Features::WAVE32).then_some(WaveSize::Wave32).into_iter().chain([WaveSize::Wave64])
}

/// Any words have a listing, and it assembles to the same words.
pub fn round_trip(chip: &Chip, wave: WaveSize, code: &[u32]) {
    let listing = amdgcn::isa::disassemble(chip, wave, code);
    assert_eq!(amdgcn::isa::assemble(chip, wave, &listing).as_deref(), Ok(code), "{listing}");
}
