//! The compiler's result, and the files that hold it.
//!
//! A [`Program`] becomes [`raw`] bytes to go with its [`Config`] words, a relocatable [`elf()`] object for Mesa or
//! a linker, or an [`hsaco()`] that an HSA runtime loads as it is.

#[macro_use]
mod container;
mod config;
mod hsa;
mod image;
mod kernel;
mod program;
mod r600;
mod relocatable;
mod shared;
mod summary;
mod symbols;

pub use config::Config;
pub use image::{raw, relocate, unresolved};
pub use kernel::*;
pub use program::*;
pub use relocatable::elf;
pub use shared::hsaco;
pub(crate) use summary::summary;
