//! The bits that tell the formats apart, and where each keeps its opcode.

use super::Format;
use super::op::GENERATIONS;
use crate::target::{Chip, Generation};

/// Generations that lay their instructions out alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Gfx6,
    Gfx8,
    Gfx10,
}

impl Family {
    const OF_GENERATION: [Self; GENERATIONS] = [
        Self::Gfx6,
        Self::Gfx6,
        Self::Gfx8,
        Self::Gfx8,
        Self::Gfx10,
        Self::Gfx10,
        Self::Gfx10,
        Self::Gfx10,
        Self::Gfx10,
    ];

    #[inline]
    pub fn of(chip: &Chip) -> Self {
        Self::OF_GENERATION[chip.generation as usize]
    }
}

/// Whether the chip's encodings have what came with `generation`.
#[inline]
pub fn since(chip: &Chip, generation: Generation) -> bool {
    chip.generation >= generation
}

#[derive(Clone, Copy)]
pub struct Header {
    mask: u32,
    pattern: u32,
    opcode_at: u8,
    opcode_bits: u8,
    /// The place of a further opcode bit, in a format that outgrew its field.
    high_bit: Option<u8>,
    pub words: u8,
}

const fn header(prefix: u32, prefix_bits: u32, opcode_at: u8, opcode_bits: u8, words: u8) -> Header {
    let shift = 32 - prefix_bits;
    Header { mask: u32::MAX << shift, pattern: prefix << shift, opcode_at, opcode_bits, high_bit: None, words }
}

const fn flat(segment: u32) -> Header {
    let flat = header(0x37, 6, 18, 7, 2);
    Header { mask: flat.mask | 3 << 14, pattern: flat.pattern | segment << 14, ..flat }
}

const fn describe(format: Format, family: Family) -> Header {
    use Family::{Gfx6, Gfx8, Gfx10};
    match (format, family) {
        (Format::Sop1, _) => header(0x17d, 9, 8, 8, 1),
        (Format::Sop2, _) => header(2, 2, 23, 7, 1),
        (Format::Sopk, _) => header(0xb, 4, 23, 5, 1),
        (Format::Sopc, _) => header(0x17e, 9, 16, 7, 1),
        (Format::Sopp, _) => header(0x17f, 9, 16, 7, 1),
        (Format::Smem, Gfx6) => header(0x18, 5, 22, 5, 1),
        (Format::Smem, Gfx8) => header(0x30, 6, 18, 8, 2),
        (Format::Smem, Gfx10) => header(0x3d, 6, 18, 8, 2),
        (Format::Vop1, _) => header(0x3f, 7, 9, 8, 1),
        (Format::Vop2, _) => header(0, 1, 25, 6, 1),
        (Format::Vopc, _) => header(0x3e, 7, 17, 8, 1),
        (Format::Vop3, Gfx6) => header(0x34, 6, 17, 9, 2),
        (Format::Vop3, Gfx8) => header(0x34, 6, 16, 10, 2),
        (Format::Vop3, Gfx10) => header(0x35, 6, 16, 10, 2),
        (Format::Vop3p, Gfx10) => header(0x198, 9, 16, 7, 2),
        (Format::Vop3p, _) => header(0x1a7, 9, 16, 7, 2),
        (Format::Vintrp, Gfx8) => header(0x35, 6, 16, 2, 1),
        (Format::Vintrp, _) => header(0x32, 6, 16, 2, 1),
        (Format::Ds, Gfx8) => header(0x36, 6, 17, 8, 2),
        (Format::Ds, _) => header(0x36, 6, 18, 8, 2),
        (Format::Mubuf, _) => header(0x38, 6, 18, 8, 2),
        (Format::Mtbuf, Gfx8) => header(0x3a, 6, 15, 4, 2),
        (Format::Mtbuf, _) => Header { high_bit: Some(53), ..header(0x3a, 6, 16, 3, 2) },
        (Format::Mimg, _) => Header { high_bit: Some(0), ..header(0x3c, 6, 18, 7, 2) },
        (Format::Flat, _) => flat(0),
        (Format::Scratch, _) => flat(1),
        (Format::Global, _) => flat(2),
        (Format::Exp, Gfx8) => header(0x31, 6, 0, 0, 2),
        (Format::Exp, _) => header(0x3e, 6, 0, 0, 2),
    }
}

static HEADERS: [[Header; Format::ALL.len()]; GENERATIONS] = {
    let mut headers = [[flat(0); Format::ALL.len()]; GENERATIONS];
    let mut index = 0;
    while index < GENERATIONS * Format::ALL.len() {
        let (generation, format) = (index / Format::ALL.len(), index % Format::ALL.len());
        headers[generation][format] = describe(Format::ALL[format], Family::OF_GENERATION[generation]);
        index += 1;
    }
    headers
};

impl Header {
    #[inline]
    pub fn of(chip: &Chip, format: Format) -> &'static Self {
        &HEADERS[chip.generation as usize][format as usize]
    }

    #[inline]
    pub fn pack(&self, number: u16) -> u64 {
        let number = u64::from(number);
        let (low, high) = (number & ((1 << self.opcode_bits) - 1), number >> self.opcode_bits);
        u64::from(self.pattern) | low << self.opcode_at | high << self.high_bit.unwrap_or(0)
    }

    /// The opcode number, if `bits` begin as this format does.
    pub fn unpack(&self, bits: u64) -> Option<u16> {
        let low = bits >> self.opcode_at & ((1 << self.opcode_bits) - 1);
        let high = self.high_bit.map_or(0, |at| bits >> at & 1);
        (bits as u32 & self.mask == self.pattern).then_some((low | high << self.opcode_bits) as u16)
    }
}

/// Where the numbers of a short format begin among VOP3's.
#[inline]
pub fn long_base(format: Format, family: Family) -> u16 {
    match (format, family) {
        (Format::Vop2, _) => 256,
        (Format::Vop1, Family::Gfx8) => 320,
        (Format::Vop1, _) => 384,
        (Format::Vintrp, Family::Gfx8) => 624,
        (Format::Vintrp, _) => 512,
        _ => 0,
    }
}
