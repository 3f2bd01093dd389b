//! Types. Scalars and vectors are spelled out in their number, so that C can name them with constants.

use super::boundary::array;
use super::builder::{Handle, amdgcn_builder, amdgcn_value, build_type};
use crate::ir::{Aggregate, Type, TypeKind};
use crate::{Error, Result};
use cranelift_entity::{EntityRef, entity_impl};

/// A scalar, a vector, an array or a struct. Integers have no sign; operations do.
///
/// Arrays and structs are handles. The others are constants, with a byte each, from the lowest: the kind, the lanes (0
/// for a scalar), the bits of an element, and a pointer's address space.
pub type amdgcn_type = u64;

pub const AMDGCN_VOID: amdgcn_type = 0;
pub const AMDGCN_I1: amdgcn_type = 1 | 1 << 16;
pub const AMDGCN_I8: amdgcn_type = 1 | 8 << 16;
pub const AMDGCN_I16: amdgcn_type = 1 | 16 << 16;
pub const AMDGCN_I32: amdgcn_type = 1 | 32 << 16;
pub const AMDGCN_I64: amdgcn_type = 1 | 64 << 16;
pub const AMDGCN_F16: amdgcn_type = 2 | 16 << 16;
pub const AMDGCN_F32: amdgcn_type = 2 | 32 << 16;
pub const AMDGCN_F64: amdgcn_type = 2 | 64 << 16;
pub const AMDGCN_BF16: amdgcn_type = 3 | 16 << 16;
/// A pointer to global memory, LDS or private memory.
pub const AMDGCN_PTR_GENERIC: amdgcn_type = 4 | 64 << 16;
pub const AMDGCN_PTR_GLOBAL: amdgcn_type = 4 | 64 << 16 | 1 << 24;
/// A pointer into the data share of the whole device, for atomic counters. gfx12 has none.
pub const AMDGCN_PTR_GDS: amdgcn_type = 4 | 32 << 16 | 2 << 24;
pub const AMDGCN_PTR_LDS: amdgcn_type = 4 | 32 << 16 | 3 << 24;
/// A pointer to global memory that does not change while the shader runs.
pub const AMDGCN_PTR_CONSTANT: amdgcn_type = 4 | 64 << 16 | 4 << 24;
pub const AMDGCN_PTR_PRIVATE: amdgcn_type = 4 | 32 << 16 | 5 << 24;
/// The lower half of an `AMDGCN_PTR_CONSTANT`; the upper is `AMDGCN_ATTRIBUTE_ADDRESS_HIGH_BITS`.
pub const AMDGCN_PTR_CONSTANT32: amdgcn_type = 4 | 32 << 16 | 6 << 24;

const SCALARS: [(amdgcn_type, Type); 17] = {
    use crate::ir::space::*;
    [
        (AMDGCN_I32, Type::I32),
        (AMDGCN_F32, Type::FLOAT),
        (AMDGCN_VOID, Type::VOID),
        (AMDGCN_I1, Type::I1),
        (AMDGCN_I8, Type::I8),
        (AMDGCN_I16, Type::I16),
        (AMDGCN_I64, Type::I64),
        (AMDGCN_F16, Type::HALF),
        (AMDGCN_F64, Type::DOUBLE),
        (AMDGCN_BF16, Type::BFLOAT),
        (AMDGCN_PTR_GENERIC, Type::pointer(GENERIC)),
        (AMDGCN_PTR_GLOBAL, Type::pointer(GLOBAL)),
        (AMDGCN_PTR_LDS, Type::pointer(LDS)),
        (AMDGCN_PTR_CONSTANT, Type::pointer(CONSTANT)),
        (AMDGCN_PTR_PRIVATE, Type::pointer(PRIVATE)),
        (AMDGCN_PTR_CONSTANT32, Type::pointer(CONSTANT_32BIT)),
        (AMDGCN_PTR_GDS, Type::pointer(GDS)),
    ]
};

const INTEGER_KIND: u8 = AMDGCN_I1 as u8;

#[derive(Clone, Copy, PartialEq, Eq)]
struct AggregateIndex(u32);
entity_impl!(AggregateIndex);

impl Handle for AggregateIndex {
    const KIND: u32 = 4;

    fn exists(self, builder: &amdgcn_builder) -> bool {
        builder.module().aggregate_types().nth(self.index()).is_some()
    }
}

impl amdgcn_builder {
    /// The triple decides how wide pointers are.
    fn scalars(&self) -> impl Iterator<Item = (amdgcn_type, Type)> {
        SCALARS
            .iter()
            .map(|&(number, ty)| (number, ty.address_space().map_or(ty, |space| self.module().pointer(space))))
    }

    pub(super) fn ty(&self, number: amdgcn_type, name: &str) -> Result<Type> {
        let Ok([kind, lanes, bits, space]) = u32::try_from(number).map(u32::to_le_bytes) else {
            return self.entity(number, name).map(|AggregateIndex(index)| Type::aggregate(index as u16));
        };
        let scalar = u32::from_le_bytes([kind, 0, bits, space]).into();
        match self.scalars().find(|&(known, _)| known == scalar) {
            _ if kind == INTEGER_KIND && space == 0 => Ok(Type::int(bits.into()).with_lanes(lanes)),
            Some((_, ty)) if ty != Type::VOID || lanes == 0 => Ok(ty.with_lanes(lanes)),
            _ => Err(Error::invalid(format!("{name} is {number:#x}, which is no type"))),
        }
    }

    pub(super) fn type_number(&self, ty: Type) -> amdgcn_type {
        let scalar = match (ty.aggregate_index(), ty.kind()) {
            (Some(index), _) => return self.handle(AggregateIndex::new(index)),
            (None, TypeKind::Int) => u32::from_le_bytes([INTEGER_KIND, 0, ty.element_bits() as u8, 0]).into(),
            _ => self.scalars().find(|&(_, known)| known == ty.element()).map_or(AMDGCN_VOID, |(number, _)| number),
        };
        scalar | u64::from(ty.lanes()) << 8
    }
}

/// An array type.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_array_type(
    builder: Option<&mut amdgcn_builder>,
    element: amdgcn_type,
    length: u32,
) -> amdgcn_type {
    build_type(builder, |b| {
        let element = b.ty(element, "element")?;
        b.ir.module_mut().aggregate_type(Aggregate::Array { element, length })
    })
}

/// A struct type, with each field at its natural alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_struct_type(
    builder: Option<&mut amdgcn_builder>,
    fields: *const amdgcn_type,
    count: usize,
) -> amdgcn_type {
    build_type(builder, |b| {
        let fields = array(fields, count, "fields")?.iter().map(|&field| b.ty(field, "a field"));
        let fields = fields.collect::<Result<_>>()?;
        b.ir.module_mut().aggregate_type(Aggregate::Struct { fields, packed: false })
    })
}

/// The type of a value. Equal types have equal numbers.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_type_of(builder: Option<&mut amdgcn_builder>, value: amdgcn_value) -> amdgcn_type {
    build_type(builder, |b| Ok(b.ir.type_of(b.value(value, "value")?)))
}
