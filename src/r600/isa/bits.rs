//! Fields of instruction words. A format lists its fields once, to a [`Bits`] that either reads or writes them.

use super::Generation;
use crate::{Error, Result};
use std::fmt::Display;

/// What a field can hold.
pub(super) trait Value: Copy {
    fn to_bits(self) -> u32;
    fn from_bits(bits: u32) -> Option<Self>;
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Value for $type {
            fn to_bits(self) -> u32 {
                self.into()
            }

            fn from_bits(bits: u32) -> Option<Self> {
                bits.try_into().ok()
            }
        }
    )*};
}

numbers!(u8 u16 u32);

impl Value for bool {
    fn to_bits(self) -> u32 {
        self.into()
    }

    fn from_bits(bits: u32) -> Option<Self> {
        Some(bits != 0)
    }
}

/// Defines an enum whose numbers are those of a field. The first variant is its default.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident {
        $(#[$first_meta:meta])* $first:ident = $zero:literal $(, $(#[$each:meta])* $variant:ident = $bits:literal)* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[$first_meta])*
            #[default]
            $first = $zero,
            $($(#[$each])* $variant = $bits,)*
        }

        impl $crate::r600::isa::bits::Value for $name {
            fn to_bits(self) -> u32 {
                self as u32
            }

            fn from_bits(bits: u32) -> Option<Self> {
                match bits {
                    $zero => Some(Self::$first),
                    $($bits => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

pub(super) use choice;

/// Bits are numbered through the whole instruction, and no field crosses a word.
pub(super) trait Bits {
    /// A field of no width is one that the generation lacks: it reads as 0, and only 0 can be written to it.
    fn field<T: Value>(&mut self, at: u32, width: u32, value: &mut T);

    #[inline(always)]
    fn flag(&mut self, at: u32, value: &mut bool) {
        self.field(at, 1, value);
    }

    #[inline(always)]
    fn absent<T: Value>(&mut self, value: &mut T) {
        self.field(0, 0, value);
    }

    #[inline(always)]
    fn field_if<T: Value>(&mut self, present: bool, at: u32, width: u32, value: &mut T) {
        self.field(at, if present { width } else { 0 }, value);
    }

    /// Fields of one width, side by side.
    #[inline(always)]
    fn fields<T: Value>(&mut self, at: u32, width: u32, values: &mut [T]) {
        for (index, value) in (0..).zip(values) {
            self.field(at + index * width, width, value);
        }
    }

    /// A count from 1, which the field holds less one.
    #[inline(always)]
    fn count(&mut self, at: u32, width: u32, value: &mut u8) {
        let mut less_one = value.wrapping_sub(1);
        self.field(at, width, &mut less_one);
        *value = less_one.wrapping_add(1);
    }

    #[inline(always)]
    fn signed(&mut self, at: u32, width: u32, value: &mut i8) {
        let extend = |bits: u32| (bits << (32 - width)).cast_signed() >> (32 - width);
        let low = i32::from(*value).cast_unsigned() & mask(width);
        let mut bits = if extend(low) == i32::from(*value) { low } else { u32::MAX };
        self.field(at, width, &mut bits);
        *value = extend(bits) as i8;
    }

    /// A number whose bits lie apart, the lowest at the first of `places`.
    #[inline(always)]
    fn scattered(&mut self, places: &[u32], value: &mut u8) {
        let mut rest = *value >> places.len();
        self.absent(&mut rest);
        let mut gathered = 0;
        for (index, &at) in places.iter().enumerate() {
            let mut bit = *value >> index & 1;
            self.field(at, 1, &mut bit);
            gathered |= bit << index;
        }
        *value = gathered;
    }
}

#[inline(always)]
fn mask(width: u32) -> u32 {
    ((1u64 << width) - 1) as u32
}

pub(super) struct Writer<const N: usize> {
    words: [u32; N],
    /// Bits that did not fit.
    lost: u32,
}

impl<const N: usize> Writer<N> {
    pub fn new() -> Self {
        Self { words: [0; N], lost: 0 }
    }

    #[inline(always)]
    pub fn put(&mut self, at: u32, width: u32, mut value: u32) {
        self.field(at, width, &mut value);
    }

    #[inline(always)]
    pub fn finish(self, generation: Generation, instruction: &dyn Display) -> Result<[u32; N]> {
        if self.lost == 0 { Ok(self.words) } else { Err(unencodable(generation, instruction)) }
    }
}

#[cold]
pub(super) fn unencodable(generation: Generation, instruction: &dyn Display) -> Error {
    Error::internal(format!("{generation:?} cannot encode `{instruction}`"))
}

impl<const N: usize> Bits for Writer<N> {
    #[inline(always)]
    fn field<T: Value>(&mut self, at: u32, width: u32, value: &mut T) {
        let bits = value.to_bits();
        self.lost |= bits & !mask(width);
        self.words[at as usize / 32] |= bits << (at % 32);
    }
}

pub(super) struct Reader<const N: usize> {
    words: [u32; N],
    /// Some field has a number that means nothing.
    reserved: bool,
}

impl<const N: usize> Reader<N> {
    pub fn new(words: [u32; N]) -> Self {
        Self { words, reserved: false }
    }

    pub fn get(&self, at: u32, width: u32) -> u32 {
        self.words[at as usize / 32] >> (at % 32) & mask(width)
    }

    pub fn known<T>(&self, generation: Generation, kind: &str, found: Option<T>) -> Result<T> {
        found
            .filter(|_| !self.reserved)
            .ok_or_else(|| Error::invalid(format!("{:08x?} is no {kind} instruction of {generation:?}", self.words)))
    }
}

impl<const N: usize> Bits for Reader<N> {
    fn field<T: Value>(&mut self, at: u32, width: u32, value: &mut T) {
        match T::from_bits(self.get(at, width)) {
            Some(read) => *value = read,
            None => self.reserved = true,
        }
    }
}
