//! What all back ends share: the scalar IR, and the passes that bring a function into it.

mod assembly;
mod body;
mod build;
mod escape;
mod expand;
mod fold;
mod irreducible;
mod known;
mod lower;
mod memory;
mod merge;
mod node;
mod prune;
mod structure;
mod uniformity;

pub use assembly::{Assembly, Location, Piece, Template};
pub use body::{Body, Exit, Input};
pub use build::Builder;
pub use known::{Field, low_mask};
pub use lower::{Lowering, Source};
pub use memory::{Access, Conversion, Image, Storage, Traits, arg};
pub use merge::Merger;
pub use node::{Format, Home, Id, Marks, Node, Op};
pub use prune::Pruner;
pub use structure::structure;
pub use uniformity::Uniformity;
