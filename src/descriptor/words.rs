//! Reading and writing the fields of a descriptor.

use super::fields::MORE_LEVELS;
use crate::target::{Chip, Generation};
use crate::{Error, Result};

/// Where a field lies on a range of generations.
pub(super) struct Place {
    pub first: Generation,
    pub last: Generation,
    pub word: usize,
    pub low: u32,
    pub high: u32,
}

impl Place {
    fn largest(&self) -> u32 {
        u32::MAX >> (31 - (self.high - self.low))
    }
}

pub(super) type Field = &'static [Place];

/// Levels of detail are fixed-point numbers with this many steps to a level.
pub(super) const LOD_STEPS: f32 = 256.0;

/// An unsigned level of detail, as `MIN_LOD` and `MAX_LOD` hold it.
pub(super) fn lod_bits(chip: &Chip, lod: f32) -> u32 {
    let most = if MORE_LEVELS.contains(&chip.generation) { 17.0 } else { 15.0 };
    (lod.clamp(0.0, most) * LOD_STEPS) as u32
}

/// A descriptor of one chip. A field that the chip lacks reads as 0 and ignores writes.
pub(super) struct Words<const N: usize> {
    pub chip: &'static Chip,
    pub words: [u32; N],
}

impl<const N: usize> Words<N> {
    pub fn new(chip: &'static Chip, words: [u32; N]) -> Result<Self> {
        chip.require_gcn("descriptors, but resources in slots").map(|()| Self { chip, words })
    }

    #[inline]
    fn place(&self, field: Field) -> Option<&'static Place> {
        field.iter().find(|place| (place.first..=place.last).contains(&self.chip.generation))
    }

    pub fn has(&self, field: Field) -> bool {
        self.place(field).is_some()
    }

    #[inline]
    pub fn get(&self, field: Field) -> u32 {
        self.place(field).map_or(0, |place| self.words[place.word] >> place.low & place.largest())
    }

    pub fn flag(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    /// Reads a field that holds an enum's number.
    pub fn choice<T: TryFrom<isize>>(&self, field: Field, name: &str) -> Result<T> {
        let number = self.get(field);
        T::try_from(number as isize).map_err(|_| Error::invalid(format!("{name} has the reserved number {number}")))
    }

    /// Writes as many low bits of `value` as the field has.
    #[inline]
    pub fn set(&mut self, field: Field, value: impl Into<u32>) {
        if let Some(place) = self.place(field) {
            self.words[place.word] |= (value.into() & place.largest()) << place.low;
        }
    }

    /// Writes a number that the caller chose.
    #[inline]
    pub fn put(&mut self, field: Field, value: u32, name: &str) -> Result<()> {
        self.put_across(&[field], value.into(), 0, name)
    }

    /// Writes `value - least` across the fields that the chip has, lowest bits first.
    #[inline]
    pub fn put_across(&mut self, fields: &[Field], value: u64, least: u64, name: &str) -> Result<()> {
        let (stored, mut shift) = (value.wrapping_sub(least), 0);
        for &field in fields {
            self.set(field, (stored >> shift) as u32);
            shift += self.width(field);
        }
        if shift != 0 && stored >> shift != 0 {
            return Err(out_of_range(name, value, least, least + (1 << shift) - 1));
        }
        Ok(())
    }

    pub fn get_across(&self, fields: &[Field]) -> u64 {
        fields.iter().rev().fold(0, |upper, field| upper << self.width(field) | u64::from(self.get(field)))
    }

    fn width(&self, field: Field) -> u32 {
        self.place(field).map_or(0, |place| place.high - place.low + 1)
    }
}

#[cold]
pub(super) fn out_of_range(name: &str, value: u64, least: u64, most: u64) -> Error {
    Error::invalid(format!("{name} is {value}, and must be from {least} to {most}"))
}

/// An image's address counts units of this many bytes.
pub(super) const IMAGE_ALIGN: u64 = 256;

pub(super) fn check_image_alignment(address: u64) -> Result<()> {
    if !address.is_multiple_of(IMAGE_ALIGN) {
        return Err(Error::invalid(format!("address {address:#x} is not a multiple of {IMAGE_ALIGN}")));
    }
    Ok(())
}

/// The 48 bits of an address that descriptors hold. The upper half of the address space may come sign-extended.
pub(super) fn address_bits(address: u64) -> Result<u64> {
    if address >> 48 != 0 && (address as i64) >> 47 != -1 {
        return Err(Error::invalid(format!("address {address:#x} does not fit in 48 bits")));
    }
    Ok(address & ((1 << 48) - 1))
}

/// The logarithm of a size that must be a power of two within `range`; 0 stands for the least.
pub(super) fn size_log2(size: u32, range: std::ops::RangeInclusive<u32>, name: &str) -> Result<u32> {
    let (least, most) = (*range.start(), *range.end());
    match size {
        0 => Ok(0),
        _ if size.is_power_of_two() && range.contains(&size) => Ok((size / least).ilog2()),
        _ => Err(Error::invalid(format!("{name} is {size}, and must be a power of two from {least} to {most}"))),
    }
}
