//! The format of a typed buffer: a data and a number format, which gfx10 folds into one number.

use super::header::since;
use crate::target::{Chip, Features, Generation};

/// For each data format, a bit for each number format that it has. The unified formats count these from 1.
fn number_formats(chip: &Chip) -> [u8; 15] {
    let (integer, any, word) = (0x3f, 0xbf, 0xb0);
    // gfx11 drops some of those with 10 and 11 bits.
    let (eleven, ten) = if since(chip, Generation::Gfx11) { (0x80, 0x33) } else { (any, integer) };
    [0, integer, any, integer, word, any, eleven, eleven, ten, integer, integer, word, any, word, word]
}

fn unified_formats(chip: &Chip) -> impl Iterator<Item = (u32, u32)> {
    let pairs = (0..)
        .zip(number_formats(chip))
        .flat_map(|(dfmt, allowed)| (0..8).filter(move |nfmt| allowed >> nfmt & 1 != 0).map(move |nfmt| (dfmt, nfmt)));
    [(0, 0)].into_iter().chain(pairs)
}

/// The value of [`Field::FORMAT`](super::Field::FORMAT), if the chip has this pair.
pub fn buffer_format(chip: &Chip, dfmt: u32, nfmt: u32) -> Option<u32> {
    if chip.has(Features::UNIFIED_FORMAT) {
        unified_formats(chip).position(|pair| pair == (dfmt, nfmt)).map(|format| format as u32)
    } else {
        (dfmt < 16 && nfmt < 8).then_some(dfmt | nfmt << 4)
    }
}

/// The inverse of [`buffer_format`]: `(dfmt, nfmt)`.
pub fn split_buffer_format(chip: &Chip, format: u32) -> Option<(u32, u32)> {
    if chip.has(Features::UNIFIED_FORMAT) {
        unified_formats(chip).nth(format as usize)
    } else {
        (format < 128).then_some((format & 15, format >> 4))
    }
}
