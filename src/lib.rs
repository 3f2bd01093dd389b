//! A compiler back end for AMD GPUs.

mod capi;
pub mod cfg;
mod compile;
pub mod descriptor;
mod error;
mod gcn;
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
