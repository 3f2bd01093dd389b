//! A compiler back end for AMD GPUs.

pub mod cfg;
mod compile;
mod error;
pub mod ir;
pub mod isa;
pub mod object;
pub mod target;
pub mod text;

pub use compile::{Compiler, Options, Stress};
pub use error::{Error, ErrorKind, Result};
