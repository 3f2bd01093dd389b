//! Sequences of calls of the C ABI. `calls.c` makes them, so that the C compiler holds each to the header.

#![no_main]

use amdgcn::target::Chip;
use std::ffi::{CString, c_char};

#[link(name = "calls", kind = "static")]
unsafe extern "C" {
    fn make_calls(chip: *const c_char, bytes: *const u8, size: usize);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| amdgcn_fuzz::run(input, test));

fn test(chip: &'static Chip, bytes: &[u8]) {
    let name = CString::new(chip.name).unwrap();
    // SAFETY: it reads the string and `size` bytes, and keeps neither.
    unsafe { make_calls(name.as_ptr(), bytes.as_ptr(), bytes.len()) }
}
