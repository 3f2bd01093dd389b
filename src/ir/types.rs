//! Types. All but structs and arrays are spelled out in the handle, so the common ones need no table.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum TypeKind {
    Void,
    Int,
    Half,
    BFloat,
    Float,
    Double,
    Pointer,
    /// A struct or an array, described by an [`Aggregate`] of the module.
    Aggregate,
}

/// One word, so that comparing two types is one instruction. From the lowest bit up:
///
/// | Bits | Field |
/// |---|---|
/// | 3 | The [`TypeKind`] |
/// | 5 | A pointer's address space |
/// | 8 | The lanes; 0 for a scalar, since `<1 x i32>` is not `i32` |
/// | 16 | The width of an element, or an aggregate's index |
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

const SPACE_SHIFT: u32 = 3;
const LAST_SPACE: u16 = 31;
const LANES_SHIFT: u32 = 8;
const DETAIL_SHIFT: u32 = 16;

impl std::fmt::Debug for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_vector() {
            write!(f, "{} x ", self.lanes())?;
        }
        write!(f, "{:?}({})", self.kind(), self.address_space().unwrap_or(self.detail()))
    }
}

/// AMDGPU's address spaces.
pub mod space {
    pub const GENERIC: u16 = 0;
    pub const GLOBAL: u16 = 1;
    pub const GDS: u16 = 2;
    pub const LDS: u16 = 3;
    pub const CONSTANT: u16 = 4;
    pub const PRIVATE: u16 = 5;
    pub const CONSTANT_32BIT: u16 = 6;
    /// A kernel's arguments, from the start of their header. Only the r600 triple has it.
    pub const ARGUMENTS: u16 = 7;
    pub const BUFFER_RESOURCE: u16 = 8;

    pub const fn is_supported(space: u16) -> bool {
        space <= BUFFER_RESOURCE
    }

    pub const fn pointer_bits(space: u16) -> u32 {
        match space {
            GDS | LDS | PRIVATE | CONSTANT_32BIT => 32,
            BUFFER_RESOURCE => 128,
            _ => 64,
        }
    }
}

impl Type {
    pub const VOID: Self = Self::scalar(TypeKind::Void, 0);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const HALF: Self = Self::scalar(TypeKind::Half, 16);
    pub const BFLOAT: Self = Self::scalar(TypeKind::BFloat, 16);
    pub const FLOAT: Self = Self::scalar(TypeKind::Float, 32);
    pub const DOUBLE: Self = Self::scalar(TypeKind::Double, 64);

    const fn scalar(kind: TypeKind, detail: u16) -> Self {
        Self(kind as u32 | (detail as u32) << DETAIL_SHIFT)
    }

    const fn space(self) -> u16 {
        self.0 as u16 >> SPACE_SHIFT & LAST_SPACE
    }

    const fn detail(self) -> u16 {
        (self.0 >> DETAIL_SHIFT) as u16
    }

    pub const fn int(bits: u16) -> Self {
        Self::scalar(TypeKind::Int, bits)
    }

    /// Spaces from 31 up are one type, which the Builder refuses.
    pub const fn pointer(space: u16) -> Self {
        let space = if space < LAST_SPACE { space } else { LAST_SPACE };
        Self(Self::scalar(TypeKind::Pointer, space::pointer_bits(space) as u16).0 | (space as u32) << SPACE_SHIFT)
    }

    /// A pointer of 32 bits, as all are under the r600 triple.
    pub const fn short_pointer(space: u16) -> Self {
        Self(Self::pointer(space).0 & 0xffff | 32 << DETAIL_SHIFT)
    }

    pub(crate) const fn aggregate(index: u16) -> Self {
        Self::scalar(TypeKind::Aggregate, index)
    }

    /// A vector of this type's elements; a scalar for 0 lanes.
    #[inline]
    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self(self.0 & !(0xff << LANES_SHIFT) | (lanes as u32) << LANES_SHIFT)
    }

    #[inline]
    pub const fn element(self) -> Self {
        self.with_lanes(0)
    }

    /// A number that no other type of the module has.
    #[inline(always)]
    pub(super) const fn to_bits(self) -> u32 {
        self.0
    }

    /// The kind of the type, or of a vector's elements.
    #[inline]
    pub const fn kind(self) -> TypeKind {
        match self.0 & 7 {
            0 => TypeKind::Void,
            1 => TypeKind::Int,
            2 => TypeKind::Half,
            3 => TypeKind::BFloat,
            4 => TypeKind::Float,
            5 => TypeKind::Double,
            6 => TypeKind::Pointer,
            _ => TypeKind::Aggregate,
        }
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.lanes() != 0
    }

    /// 0 for a scalar.
    #[inline]
    pub const fn lanes(self) -> u8 {
        (self.0 >> LANES_SHIFT) as u8
    }

    /// 1 for a scalar.
    #[inline]
    pub const fn element_count(self) -> usize {
        if self.lanes() == 0 { 1 } else { self.lanes() as usize }
    }

    /// Whether memory can hold it: not void, and within what is supported.
    #[inline(always)]
    pub(super) const fn is_sized(self) -> bool {
        if matches!(self.kind(), TypeKind::Aggregate) {
            return !self.is_vector();
        }
        self.detail() != 0 && self.detail() as u32 <= super::limits::INT_BITS && space::is_supported(self.space())
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), TypeKind::Half | TypeKind::BFloat | TypeKind::Float | TypeKind::Double)
    }

    #[inline]
    pub const fn address_space(self) -> Option<u16> {
        if matches!(self.kind(), TypeKind::Pointer) { Some(self.space()) } else { None }
    }

    pub(crate) const fn aggregate_index(self) -> Option<usize> {
        if matches!(self.kind(), TypeKind::Aggregate) { Some(self.detail() as usize) } else { None }
    }

    /// The width of a scalar or of a vector's element; 0 for void and aggregates.
    #[inline]
    pub const fn element_bits(self) -> u32 {
        if matches!(self.kind(), TypeKind::Aggregate) { 0 } else { self.detail() as u32 }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.element_bits() * self.element_count() as u32
    }
}

/// A struct or an array. Equal ones are one type, whatever their names were.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    Array { element: Type, length: u32 },
    Struct { fields: Vec<Type>, packed: bool },
}

/// How a type lies in memory under AMDGPU's data layout, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between array elements: padding included.
    pub size: u32,
    pub align: u32,
}
