//! The formats and swizzles of the VLIW chips, in the terms of GCN's.

use amdgcn::r600::isa::{DataFormat, NumberFormat};
use amdgcn::target::Family;

use super::{Format, Swizzle};
use crate::{Fault, Result, bits};

/// From four selects of three bits each.
pub fn swizzle(selects: u32) -> Swizzle {
    const ON_GCN: [u32; 8] = [4, 5, 6, 7, 0, 1, 0, 0];
    Swizzle::decode([0, 3, 6, 9].map(|at| ON_GCN[bits(selects, at, 3) as usize] << at).iter().sum())
}

pub fn data_format(layout: u32, number: u32, signed: bool) -> DataFormat {
    let numbers = [NumberFormat::Normalised, NumberFormat::Integer, NumberFormat::Scaled];
    DataFormat { layout: layout as u8, number: numbers[number.min(2) as usize], signed, no_zero: false }
}

/// A layout's number for fields that are integers, its number for floats (0 if there is none), and GCN's for both.
#[rustfmt::skip]
const LAYOUTS: [(u8, u8, u32); 20] = [
    (1, 0, 1), (5, 6, 2), (7, 0, 3), (8, 0, 16), (10, 0, 17), (11, 0, 19), (12, 0, 18), (13, 14, 4), (15, 16, 5),
    (17, 0, 20), (19, 0, 21), (21, 22, 6), (23, 24, 7), (25, 0, 9), (26, 0, 10), (27, 0, 8), (29, 30, 11), (31, 32, 12),
    (34, 35, 14), (47, 48, 13),
];

pub fn format(format: DataFormat, is_srgb: bool) -> Result<Format> {
    let unknown = || Fault::unsupported(format!("data format {}", format.layout));
    let row = LAYOUTS.iter().find(|row| format.layout != 0 && [row.0, row.1].contains(&format.layout));
    let &(_, float, layout) = row.ok_or_else(unknown)?;
    let number = match format.number {
        _ if format.layout == float => 7,
        _ if is_srgb => 9,
        NumberFormat::Normalised => u32::from(format.signed),
        NumberFormat::Scaled => 2 + u32::from(format.signed),
        NumberFormat::Integer => 4 + u32::from(format.signed),
    };
    Format::split(layout, number)?.ok_or_else(unknown)
}

/// The format in a texture's words, whose first channel says whether all are signed.
pub fn image_format(family: Family, words: &[u32; 8]) -> Result<Format> {
    let layout = if family >= Family::Evergreen { bits(words[7], 0, 6) } else { bits(words[1], 26, 6) };
    format(data_format(layout, bits(words[4], 8, 2), bits(words[4], 0, 2) == 1), bits(words[4], 11, 1) != 0)
}
