//! Runs programs without a GPU: IR in the interpreter, machine code in the emulators.
//!
//! Each row imports only from those below it:
//!
//! | Modules | Their job |
//! |---|---|
//! | [`check`], [`random`], `capi` | Comparing the two sides, random programs for that, and the C ABI |
//! | `interpreter`, [`emulator`], [`r600`] | Running IR, code for GCN and RDNA, and code for the VLIW chips |
//! | [`loader`], [`image`], `buffer`, [`mod@format`] | Objects, and the units that all three reach |
//! | [`math`], [`memory`] and the rest | Values, and what the hardware computes for one lane |
//!
//! The emulators test a chip's generation, not the compiler's features and hazards, so that one mistake cannot hide in both.

mod buffer;
mod capi;
pub mod check;
mod definedness;
mod dispatch;
pub mod emulator;
mod fault;
pub mod format;
mod group;
pub mod image;
mod interpreter;
pub mod loader;
pub mod math;
pub mod memory;
pub mod r600;
pub mod random;
mod streamout;
mod word;

pub use dispatch::{Argument, Dispatch, Summary};
pub use fault::{Fault, Place, Result, Rule};
pub use group::{DEFAULT_STEP_LIMIT, Devices, Export, LANES, Stage, Status, Strictness};
pub use word::Word;

use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

#[inline]
pub(crate) const fn low_bits(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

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
pub(crate) fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// Well-mixed bits that depend on nothing but the key.
pub(crate) fn dice(key: impl Hash) -> fastrand::Rng {
    fastrand::Rng::with_seed(FxBuildHasher.hash_one(key))
}
