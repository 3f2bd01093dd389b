//! What LLVM's modules mean, in whatever form they arrive.
//!
//! The text reader and the LLVM plugin only take a module apart. Each decision on its meaning is made here, so the two
//! build the same IR.

pub(crate) mod attributes;
mod builtins;
mod expansions;
mod instructions;
mod interpolation;
mod legacy;
mod module;
mod r600;
mod types;

pub use attributes::{METADATA_FLAGS, Settings, accuracy, convention_numbered};
pub use builtins::{Builtin, Builtins};
pub use instructions::*;
pub(crate) use interpolation::{flat_input, interpolate};
pub use module::*;
pub use types::*;

/// A name from the module, made short and printable for a message.
pub fn excerpt(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    text.chars().take(100).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}
