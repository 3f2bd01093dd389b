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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(4))]
pub struct Type {
    kind: TypeKind,
    /// 0 for a scalar: `<1 x i32>` is not `i32`.
    lanes: u8,
    /// An integer's width, a pointer's address space or an aggregate's index.
    detail: u16,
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
    pub const BUFFER_RESOURCE: u16 = 8;

    pub const fn is_supported(space: u16) -> bool {
        matches!(space, GENERIC..=CONSTANT_32BIT | BUFFER_RESOURCE)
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
    pub const HALF: Self = Self::scalar(TypeKind::Half, 0);
    pub const BFLOAT: Self = Self::scalar(TypeKind::BFloat, 0);
    pub const FLOAT: Self = Self::scalar(TypeKind::Float, 0);
    pub const DOUBLE: Self = Self::scalar(TypeKind::Double, 0);

    const fn scalar(kind: TypeKind, detail: u16) -> Self {
        Self { kind, lanes: 0, detail }
    }

    pub const fn int(bits: u16) -> Self {
        Self::scalar(TypeKind::Int, bits)
    }

    pub const fn pointer(space: u16) -> Self {
        Self::scalar(TypeKind::Pointer, space)
    }

    pub(super) const fn aggregate(index: u16) -> Self {
        Self::scalar(TypeKind::Aggregate, index)
    }

    /// A vector of this type's elements; a scalar for 0 lanes.
    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    pub const fn element(self) -> Self {
        self.with_lanes(0)
    }

    /// A number that no other type of the module has.
    #[inline(always)]
    pub(super) const fn to_bits(self) -> u32 {
        self.kind as u32 | (self.lanes as u32) << 8 | (self.detail as u32) << 16
    }

    /// The kind of the type, or of a vector's elements.
    pub const fn kind(self) -> TypeKind {
        self.kind
    }

    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// 0 for a scalar.
    pub const fn lanes(self) -> u8 {
        self.lanes
    }

    /// 1 for a scalar.
    pub const fn element_count(self) -> usize {
        if self.lanes == 0 { 1 } else { self.lanes as usize }
    }

    /// Whether memory can hold it: not void, and within what is supported.
    #[inline(always)]
    pub(super) const fn is_sized(self) -> bool {
        match self.kind {
            TypeKind::Void => false,
            TypeKind::Int => self.detail != 0 && self.detail as u32 <= super::limits::INT_BITS,
            TypeKind::Pointer => space::is_supported(self.detail),
            TypeKind::Aggregate => !self.is_vector(),
            _ => true,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self.kind, TypeKind::Half | TypeKind::BFloat | TypeKind::Float | TypeKind::Double)
    }

    pub const fn address_space(self) -> Option<u16> {
        if matches!(self.kind, TypeKind::Pointer) { Some(self.detail) } else { None }
    }

    pub(super) const fn aggregate_index(self) -> Option<usize> {
        if matches!(self.kind, TypeKind::Aggregate) { Some(self.detail as usize) } else { None }
    }

    /// The width of a scalar or of a vector's element; 0 for void and aggregates.
    pub const fn element_bits(self) -> u32 {
        match self.kind {
            TypeKind::Void | TypeKind::Aggregate => 0,
            TypeKind::Int => self.detail as u32,
            TypeKind::Half | TypeKind::BFloat => 16,
            TypeKind::Float => 32,
            TypeKind::Double => 64,
            TypeKind::Pointer => space::pointer_bits(self.detail),
        }
    }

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
