//! A compiler back end for AMD GPUs.
//!
//! ```
//! use amdgcn::{Compiler, Options, ir, object, target::Chip, text};
//!
//! let source = "define amdgpu_vs float @main(float %x) {
//!   %y = fmul float %x, 3.0
//!   ret float %y
//! }";
//! let chip = Chip::named("gfx1030")?;
//! let mut module = ir::Module::default();
//! text::Reader::for_chip(chip).read(source.as_bytes(), &mut module)?;
//! let program = Compiler::new(chip).compile(&module, &Options::default())?;
//! assert_eq!(program.entries[0].usage.vgprs, 1);
//! assert!(object::elf(&program).starts_with(b"\x7fELF"));
//! # Ok::<(), amdgcn::Error>(())
//! ```
//!
//! A module comes from [`text::Reader`] or from [`ir::Builder`]. A [`Compiler`] turns it into an [`object::Program`],
//! which has the code and what it needs of the hardware. Keep the reader, the module and the compiler from one shader to
//! the next, one of each for a thread: they keep their memory. [`descriptor`] encodes buffers, images and samplers, and
//! [`isa`] assembles and disassembles.
//!
//! Only the C ABI is stable; this API may change in any release.

macro_rules! build_id {
    () => {
        concat!(env!("CARGO_PKG_VERSION"), "-", env!("AMDGCN_SOURCE_HASH"))
    };
}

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
mod short_float;
pub mod target;
pub mod text;

pub use compile::{Compiler, Options, Stress};
pub use error::{Error, ErrorKind, Result};

/// The library's version and a hash of its source. The same id and input give the same code.
pub const BUILD_ID: &str = build_id!();
