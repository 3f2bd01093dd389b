//! A compiler back end for AMD GPUs.

mod capi;
pub mod cfg;
mod compile;
pub mod descriptor;
mod error;
mod gcn;
pub mod import;
pub mod ir;
pub mod isa;
mod middle;
pub mod object;
mod opt;
pub mod r600;
mod recycled;
pub mod target;
pub mod text;

pub use compile::{Compiler, Options, Stress};
pub use error::{Error, ErrorKind, Result};

/// The library's version and a hash of its source. The same id and input give the same code.
pub const BUILD_ID: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("AMDGCN_SOURCE_HASH"));
