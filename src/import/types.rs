//! The types that the IR can hold.

use crate::ir::{Module, Triple, Type, TypeKind, limits, space};
use crate::{Error, Result};

pub fn integer_type(bits: u32) -> Result<Type> {
    if bits > limits::INT_BITS {
        return Err(Error::limit(format!("an integer has at most {} bits", limits::INT_BITS)));
    }
    Ok(Type::int(bits as u16))
}

pub fn vector_type(lanes: u32, element: Type) -> Result<Type> {
    if lanes == 0 || element.is_vector() || matches!(element.kind(), TypeKind::Void | TypeKind::Aggregate) {
        return Err(Error::invalid("a vector must hold at least one integer, float or pointer"));
    }
    if lanes > limits::VECTOR_LANES {
        return Err(Error::limit(format!("a vector has at most {} elements", limits::VECTOR_LANES)));
    }
    Ok(element.with_lanes(lanes as u8))
}

pub fn address_space(module: &Module, number: u32) -> Result<u16> {
    let foreign = if module.triple == Triple::R600 { space::BUFFER_RESOURCE } else { space::ARGUMENTS };
    let space = u16::try_from(number).ok().filter(|&space| space::is_supported(space) && space != foreign);
    space.ok_or_else(|| Error::unsupported(format!("address space {number} is not supported")))
}

/// Bounds the recursion over types within types, and constants within constants.
pub fn check_nesting(depth: u32) -> Result<()> {
    if depth > limits::NESTING {
        return Err(Error::limit(format!("types and constants may nest at most {} deep", limits::NESTING)));
    }
    Ok(())
}
