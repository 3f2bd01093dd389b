//! What types an intrinsic takes and gives.

use crate::ir::{Aggregate, Module, Type, TypeKind};

/// One operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Is(Type),
    /// A constant of this type.
    Immediate(Type),
    /// An `i32` constant that goes into an instruction field of this many bits.
    Field(u8),
    /// An `i32` constant below this.
    Below(u8),
    /// An overload: all slots with one number have one type. Names are mangled in the order of these numbers.
    Any(u8, Class),
    /// `i1`, or a vector of it that is as long as overload 0.
    Truth,
}

pub(super) const I1: Slot = Slot::Is(Type::I1);
pub(super) const I32: Slot = Slot::Is(Type::I32);
pub(super) const F32: Slot = Slot::Is(Type::FLOAT);
pub(super) const V4I32: Slot = Slot::Is(Type::I32.with_lanes(4));
pub(super) const IMM1: Slot = Slot::Immediate(Type::I1);
pub(super) const IMM32: Slot = Slot::Immediate(Type::I32);

/// The types that an overload may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Floats,
    Ints,
    /// Integers of an even number of bytes.
    BytePairs,
    Pointers,
    Pointer,
    Float,
    HalfOrFloat,
    FloatOrDouble,
    Int,
    I16OrI32,
    I32OrI64,
    /// Any scalar or vector.
    Data,
    /// A scalar of 32 or 64 bits.
    Atomic,
    /// One 32-bit channel of an export.
    Channel,
    /// Two 16-bit channels of an export.
    ChannelPair,
    /// Up to four channels of 16 or 32 bits.
    Texel,
    /// That, or a struct of it and the `i32` status of `tfe`.
    TexelOrStatus,
    Image,
    Sampler,
    /// Three halves or floats.
    Direction,
}

impl Class {
    #[inline]
    pub fn admits(self, ty: Type, module: &Module) -> bool {
        let is_int = ty.kind() == TypeKind::Int;
        match self {
            Self::Floats => ty.is_float(),
            Self::Ints => is_int,
            Self::BytePairs => is_int && ty.element_bits().is_multiple_of(16),
            Self::Pointers => ty.kind() == TypeKind::Pointer,
            Self::Pointer => ty.kind() == TypeKind::Pointer && !ty.is_vector(),
            Self::Float => matches!(ty, Type::HALF | Type::FLOAT | Type::DOUBLE),
            Self::HalfOrFloat => matches!(ty, Type::HALF | Type::FLOAT),
            Self::FloatOrDouble => matches!(ty, Type::FLOAT | Type::DOUBLE),
            Self::Int => is_int && !ty.is_vector(),
            Self::I16OrI32 => matches!(ty, Type::I16 | Type::I32),
            Self::I32OrI64 => matches!(ty, Type::I32 | Type::I64),
            Self::Data => !matches!(ty.kind(), TypeKind::Void | TypeKind::Aggregate),
            Self::Atomic => matches!(ty.bits(), 32 | 64) && !ty.is_vector(),
            Self::Channel => matches!(ty, Type::I32 | Type::FLOAT),
            Self::ChannelPair => ty.lanes() == 2 && ty.element_bits() == 16,
            Self::Texel => is_texel(ty),
            Self::TexelOrStatus => match module.aggregate(ty) {
                Some(Aggregate::Struct { fields, .. }) => matches!(fields[..], [texel, Type::I32] if is_texel(texel)),
                _ => is_texel(ty),
            },
            Self::Image => ty.element() == Type::I32 && matches!(ty.lanes(), 4 | 8),
            Self::Sampler => ty == Type::I32.with_lanes(4),
            Self::Direction => ty.lanes() == 3 && matches!(ty.element(), Type::HALF | Type::FLOAT),
        }
    }

    /// For error messages.
    pub fn description(self) -> &'static str {
        match self {
            Self::Floats => "a float or a vector of floats",
            Self::Ints => "an integer or a vector of integers",
            Self::BytePairs => "integers of an even number of bytes",
            Self::Pointers | Self::Pointer => "a pointer",
            Self::Float => "half, float or double",
            Self::HalfOrFloat => "half or float",
            Self::FloatOrDouble => "float or double",
            Self::Int => "an integer",
            Self::I16OrI32 => "i16 or i32",
            Self::I32OrI64 => "i32 or i64",
            Self::Data => "a scalar or a vector",
            Self::Atomic => "a scalar of 32 or 64 bits",
            Self::Channel => "i32 or float",
            Self::ChannelPair => "<2 x i16> or <2 x half>",
            Self::Texel | Self::TexelOrStatus => "one to four channels of 16 or 32 bits",
            Self::Image => "<8 x i32> or <4 x i32>",
            Self::Sampler => "<4 x i32>",
            Self::Direction => "<3 x half> or <3 x float>",
        }
    }
}

fn is_texel(ty: Type) -> bool {
    ty.lanes() <= 4 && matches!(ty.element_bits(), 16 | 32) && ty.kind() != TypeKind::Pointer
}

/// The type of each overload; void for those that the signature lacks.
pub type Overloads = [Type; 6];

/// Enough for a 3D sample with every suffix.
const MAX_PARAMS: usize = 19;

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The results, then the parameters.
    slots: [Slot; 1 + MAX_PARAMS],
    results: u8,
    len: u8,
}

impl Signature {
    pub(super) const fn new(results: &[Slot], params: &[Slot]) -> Self {
        let mut signature = Self { slots: [Slot::Truth; 1 + MAX_PARAMS], results: results.len() as u8, len: 0 };
        let mut index = 0;
        while index < results.len() + params.len() {
            signature.add(if index < results.len() { results[index] } else { params[index - results.len()] });
            index += 1;
        }
        signature
    }

    pub(super) fn returning(result: Option<Slot>) -> Self {
        Self::new(result.as_slice(), &[])
    }

    pub(super) const fn add(&mut self, slot: Slot) {
        self.slots[self.len as usize] = slot;
        self.len += 1;
    }

    pub(super) fn add_if(&mut self, present: bool, slot: Slot) {
        if present {
            self.add(slot);
        }
    }

    /// None for void; two for a struct of them.
    pub fn results(&self) -> &[Slot] {
        &self.slots[..self.results.into()]
    }

    pub fn params(&self) -> &[Slot] {
        &self.slots[self.results.into()..self.len.into()]
    }
}

impl Slot {
    /// The slot's type, if the overloads that are known decide it.
    #[inline]
    pub fn resolve(self, overloads: &Overloads) -> Option<Type> {
        match self {
            Self::Is(ty) | Self::Immediate(ty) => Some(ty),
            Self::Field(_) | Self::Below(_) => Some(Type::I32),
            Self::Any(number, _) => Some(overloads[usize::from(number)]).filter(|&ty| ty != Type::VOID),
            Self::Truth => Some(Type::I1.with_lanes(overloads[0].lanes())),
        }
    }

    /// Whether `ty` fits. The first slot of an overload decides its type.
    #[inline]
    pub fn bind(self, ty: Type, overloads: &mut Overloads, module: &Module) -> bool {
        match (self, self.resolve(overloads)) {
            (Self::Any(number, class), None) if class.admits(ty, module) => {
                overloads[usize::from(number)] = ty;
                true
            }
            (_, expected) => expected == Some(ty),
        }
    }
}
