//! One element of each of the IR's arithmetic operations, in terms of what the chip has.

mod bits;
mod conversion;
mod division;
mod float;
mod float_division;
mod hardware;
mod integer;
mod long;
mod overflow;
mod rounding;
mod soft_float;
mod sqrt;
mod transcendental;
mod words;

use super::Format;
use crate::ir::{Intrinsic, Type, TypeKind};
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
            TypeKind::BFloat => Ok(Self::BF16),
            TypeKind::Float => Ok(Self::F32),
            TypeKind::Double => Ok(Self::F64),
            _ => Err(Error::internal("a float operation has an operand that is no float")),
        }
    }

    /// LLVM's name for the type.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "i1",
            Self::B32 => "i32",
            Self::B64 => "i64",
            Self::B128 => "i128",
            Self::V2B16 => "<2 x i16>",
            Self::F16 => "half",
            Self::BF16 => "bfloat",
            Self::F32 => "float",
            Self::F64 => "double",
            Self::V2F16 => "<2 x half>",
        }
    }
}

#[cold]
fn unsupported(intrinsic: impl Into<Intrinsic>, format: Format) -> Error {
    Error::unsupported(format!("{} of {} is not supported", intrinsic.into(), format.name()))
}

/// For the exponents of normal doubles.
const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
