//! One element of each of the IR's arithmetic operations, in terms of what the chip has.

mod float;
mod integer;
mod sqrt;

use super::Format;
use crate::ir::{Type, TypeKind};
use crate::{Error, Result};

/// The words that hold a scalar of this many bits.
pub const fn words_for(bits: u32) -> usize {
    bits.div_ceil(32) as usize
}

impl Format {
    /// The format in which a float type computes.
    pub fn of_float(ty: Type) -> Result<Self> {
        match ty.kind() {
            TypeKind::Half => Ok(Self::F16),
            TypeKind::Float => Ok(Self::F32),
            TypeKind::Double => Ok(Self::F64),
            _ => Err(Error::unsupported("bfloat is only a storage type: extend it to float first")),
        }
    }
}
