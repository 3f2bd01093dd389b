//! Buffer, image and sampler descriptors, and the layout of a shader's input SGPRs.
//!
//! The structs and enums here are also the C ABI's, so their layouts and numbers are fixed, and zero is the default
//! of every field. Descriptors are made on a driver's hot paths: nothing allocates unless it fails.

mod buffer;
mod fields;
mod format;
mod image;
mod layout;
mod sampler;
#[cfg(test)]
mod tests;
mod vliw;
mod words;

pub use buffer::{Bounds, BufferDescriptor};
pub use format::{DataFormat, NumberFormat, Swizzle};
pub use image::{BorderOrder, Dimension, ImageDescriptor};
pub use layout::{SgprInput, SgprKind, SgprLayout};
pub use sampler::{AddressMode, BorderColor, CompareFunction, Filter, MipFilter, Reduction, SamplerDescriptor};
