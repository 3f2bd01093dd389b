//! Runs programs without a GPU: IR in the interpreter, machine code in the emulator.

pub mod buffer;
mod capi;
pub mod check;
pub mod emulator;
mod fault;
pub mod format;
pub mod image;
pub mod interpreter;
pub mod loader;
pub mod math;
pub mod memory;
pub mod r600;
pub mod random;
pub mod streamout;
mod word;

pub use fault::{Fault, Place, Result, Rule};
pub use word::Word;

/// The `width` bits of `word` from bit `first` up.
#[inline]
pub(crate) const fn bits(word: u32, first: u32, width: u32) -> u32 {
    (word as u64 >> first & ((1 << width) - 1)) as u32
}

/// The same, extended by their sign.
#[inline]
pub(crate) const fn signed_bits(word: u32, first: u32, width: u32) -> i32 {
    ((word >> first) << (32 - width)) as i32 >> (32 - width)
}

/// The positions of the ones in `mask`, from the lowest up.
#[inline]
pub fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
