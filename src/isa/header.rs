//! The bits that tell the formats apart, and where each keeps its opcode.

use super::Format;
use super::op::GENERATIONS;
use crate::target::{Chip, Generation};

/// Generations that lay their instructions out alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Gfx6,
    Gfx8,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Family {
    const OF_GENERATION: [Self; GENERATIONS] = {
        use Family::*;
        [Gfx6, Gfx6, Gfx8, Gfx8, Gfx10, Gfx10, Gfx11, Gfx11, Gfx12]
    };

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
    /// The bits that flip for a number which is too large for the field.
    overflow: u64,
    pub words: u8,
}

const fn header(prefix: u32, prefix_bits: u32, opcode_at: u8, opcode_bits: u8, words: u8) -> Header {
    let shift = 32 - prefix_bits;
    Header { mask: u32::MAX << shift, pattern: prefix << shift, opcode_at, opcode_bits, overflow: 0, words }
}

impl Header {
    /// With more bits of a fixed value, for formats that share a prefix.
    const fn and(self, value: u32, bits: u32, at: u32) -> Self {
        Self { mask: self.mask | ((1 << bits) - 1) << at, pattern: self.pattern | value << at, ..self }
    }
}

const fn flat(segment: u32, family: Family) -> Header {
    match family {
        Family::Gfx12 => header(0x3b, 6, 14, 8, 3).and(segment, 2, 24),
        Family::Gfx11 => header(0x37, 6, 18, 7, 2).and(segment, 2, 16),
        _ => header(0x37, 6, 18, 7, 2).and(segment, 2, 14),
    }
}

/// The prefixes of gfx12's two image formats.
const VIMAGE: u32 = 0x34;
const VSAMPLE: u32 = 0x39;

const fn describe(format: Format, family: Family) -> Header {
    use Family::{Gfx6, Gfx8, Gfx10, Gfx11, Gfx12};
    match (format, family) {
        (Format::Sop1, _) => header(0x17d, 9, 8, 8, 1),
        (Format::Sop2, _) => header(2, 2, 23, 7, 1),
        (Format::Sopk, _) => header(0xb, 4, 23, 5, 1),
        (Format::Sopc, _) => header(0x17e, 9, 16, 7, 1),
        (Format::Sopp, _) => header(0x17f, 9, 16, 7, 1),
        (Format::Smem, Gfx6) => header(0x18, 5, 22, 5, 1),
        (Format::Smem, Gfx8) => header(0x30, 6, 18, 8, 2),
        (Format::Smem, Gfx10 | Gfx11) => header(0x3d, 6, 18, 8, 2),
        (Format::Smem, Gfx12) => header(0x3d, 6, 13, 8, 2),
        (Format::Vop1, _) => header(0x3f, 7, 9, 8, 1),
        (Format::Vop2, _) => header(0, 1, 25, 6, 1),
        (Format::Vopc, _) => header(0x3e, 7, 17, 8, 1),
        (Format::Vop3, Gfx6) => header(0x34, 6, 17, 9, 2),
        (Format::Vop3, Gfx8) => header(0x34, 6, 16, 10, 2),
        (Format::Vop3, _) => header(0x35, 6, 16, 10, 2),
        (Format::Vop3p, Gfx6 | Gfx8) => header(0x1a7, 9, 16, 7, 2),
        (Format::Vop3p, _) => header(0x198, 9, 16, 7, 2),
        (Format::Vinterp, _) => header(0x19a, 9, 16, 7, 2),
        (Format::Ldsdir, _) => header(0xce, 8, 20, 2, 1),
        (Format::Vopd, _) => header(0x32, 6, 0, 0, 2),
        (Format::Vintrp, Gfx8) => header(0x35, 6, 16, 2, 1),
        (Format::Vintrp, _) => header(0x32, 6, 16, 2, 1),
        (Format::Ds, Gfx8) => header(0x36, 6, 17, 8, 2),
        (Format::Ds, _) => header(0x36, 6, 18, 8, 2),
        (Format::Mubuf, Gfx12) => header(0x31, 6, 14, 7, 3).and(0, 1, 21),
        (Format::Mubuf, _) => header(0x38, 6, 18, 8, 2),
        (Format::Mtbuf, Gfx12) => header(0x31, 6, 14, 7, 3).and(1, 1, 21),
        (Format::Mtbuf, Gfx8 | Gfx11) => header(0x3a, 6, 15, 4, 2),
        (Format::Mtbuf, _) => Header { overflow: 1 << 53, ..header(0x3a, 6, 16, 3, 2) },
        (Format::Mimg, Gfx12) => Header { overflow: ((VIMAGE ^ VSAMPLE) as u64) << 26, ..header(VIMAGE, 6, 14, 8, 3) },
        (Format::Mimg, Gfx11) => header(0x3c, 6, 18, 8, 2),
        (Format::Mimg, _) => Header { overflow: 1, ..header(0x3c, 6, 18, 7, 2) },
        (Format::Flat, _) => flat(0, family),
        (Format::Scratch, _) => flat(1, family),
        (Format::Global, _) => flat(2, family),
        (Format::Exp, Gfx8) => header(0x31, 6, 0, 0, 2),
        (Format::Exp, _) => header(0x3e, 6, 0, 0, 2),
    }
}

static HEADERS: [[Header; Format::ALL.len()]; GENERATIONS] = {
    let mut headers = [[flat(0, Family::Gfx6); Format::ALL.len()]; GENERATIONS];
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

    /// Of a format whose header never changed.
    pub const fn on_every_chip(format: Format) -> Self {
        let (first, last) = (describe(format, Family::Gfx6), describe(format, Family::Gfx12));
        assert!(first.pattern == last.pattern && first.opcode_at == last.opcode_at);
        last
    }

    #[inline]
    pub fn pack(&self, number: u16) -> u64 {
        let number = u64::from(number);
        let (low, high) = (number & ((1 << self.opcode_bits) - 1), number >> self.opcode_bits);
        u64::from(self.pattern) ^ (high * self.overflow) | low << self.opcode_at
    }

    /// The opcode number, if `bits` begin as this format does.
    pub fn unpack(&self, bits: u64) -> Option<u16> {
        let low = bits >> self.opcode_at & ((1 << self.opcode_bits) - 1);
        let differences = (bits ^ u64::from(self.pattern)) & (u64::from(self.mask) | self.overflow);
        let high = u64::from(differences != 0);
        (differences == high * self.overflow).then_some((low | high << self.opcode_bits) as u16)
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
