//! Look-ups in the table of operations. Each is an array that is filled at compile time and holds no pointer.

use std::fmt;

use super::row::{GONE, PAIRED, Row};
use super::table::{NAMES, ROWS};
use super::{Flags, Form, Op, OperandType, Signature};
use crate::target::{Chip, Generation};

/// gfx12's VBUFFER, VIMAGE, VSAMPLE and VFLAT go by the names of the formats that they replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vintrp,
    /// Interpolation from registers.
    Vinterp,
    /// Loads of parameters from LDS.
    Ldsdir,
    /// Two vector operations in one instruction.
    Vopd,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Global,
    Scratch,
    Exp,
}

impl Format {
    /// In the order of their discriminants.
    pub const ALL: [Self; 23] = {
        use Format::*;
        [
            Sop1, Sop2, Sopk, Sopc, Sopp, Smem, Vop1, Vop2, Vopc, Vop3, Vop3p, Vintrp, Vinterp, Ldsdir, Vopd, Ds,
            Mubuf, Mtbuf, Mimg, Flat, Global, Scratch, Exp,
        ]
    };

    pub const fn is_scalar_alu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc | Self::Sopp)
    }

    /// Interpolation counts too.
    pub const fn is_vector_alu(self) -> bool {
        matches!(
            self,
            Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p | Self::Vintrp | Self::Vinterp | Self::Vopd
        )
    }

    /// It computes in registers, and neither branches nor waits.
    pub const fn is_arithmetic(self) -> bool {
        self.is_vector_alu() || self.is_scalar_alu() && !matches!(self, Self::Sopp)
    }

    /// VOP1, VOP2 or VOPC.
    pub const fn is_short(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc)
    }

    pub const fn is_vector_memory(self) -> bool {
        matches!(self, Self::Mubuf | Self::Mtbuf | Self::Mimg) || self.is_flat()
    }

    /// FLAT, in any of its segments.
    pub const fn is_flat(self) -> bool {
        matches!(self, Self::Flat | Self::Global | Self::Scratch)
    }
}

const COUNT: usize = Op::ALL.len();
pub(super) const GENERATIONS: usize = Generation::Gfx12 as usize + 1;

/// How one generation encodes an operation.
#[derive(Clone, Copy)]
struct Opcode {
    number: u16,
    format: Format,
    /// A bit for each [`Form`], or [`ONLY_PAIRED`]; none if the generation lacks the operation.
    forms: u8,
}

const NO_FEATURE: u8 = u128::BITS as u8;
const ONLY_PAIRED: u8 = 1 << Form::ALL.len();

impl Opcode {
    const ABSENT: Self = Self { number: GONE, format: Format::Sopp, forms: 0 };

    const fn of_row(row: &Row, signature: &Signature, generation: usize) -> Self {
        let number = row.number(generation);
        if number == GONE {
            return Self::ABSENT;
        }
        if number == PAIRED {
            return Self { format: row.format, forms: ONLY_PAIRED, ..Self::ABSENT };
        }
        let format = if matches!(row.format, Format::Vop2) && number > 255 { Format::Vop3 } else { row.format };
        Self { number, format, forms: forms(format, signature, generation) }
    }
}

const fn forms(format: Format, signature: &Signature, generation: usize) -> u8 {
    let (gfx8, gfx10, gfx11) = (Generation::Gfx8 as usize, Generation::Gfx10 as usize, Generation::Gfx11 as usize);
    let (short, accumulates) = (format.is_short(), signature.has(Flags::ACCUMULATES));
    let long = short && !signature.has(Flags::NO_LONG) || matches!(format, Format::Vintrp) && generation >= gfx8;
    let wide = signature.dst[0].is_64_bit() || signature.src[0].is_64_bit();
    let extensible = !wide && generation >= if signature.has(Flags::READS_M0) { gfx10 } else { gfx8 };
    let sdwa = extensible
        && short
        && generation < gfx11
        && !signature.has(Flags::NO_SDWA)
        && (!accumulates || generation == gfx8);
    let format_has_dpp = match format {
        Format::Vop1 => true,
        Format::Vop2 => generation < gfx11 || !(accumulates && matches!(signature.dst[0], OperandType::PackedF16)),
        Format::Vopc | Format::Vop3 => generation >= gfx11,
        Format::Vop3p => {
            generation >= gfx11 && (signature.has(Flags::MIXED) || matches!(signature.dst[0], OperandType::F32))
        }
        _ => false,
    };
    let dpp = extensible && format_has_dpp && !signature.has(Flags::NO_DPP);
    let long_dpp = dpp && long && generation >= gfx11 && !signature.src[0].is_none();
    1 << Form::Native as u8
        | (long as u8) << Form::Long as u8
        | (sdwa as u8) << Form::Sdwa as u8
        | (dpp as u8) << Form::Dpp16 as u8
        | ((dpp && generation >= gfx10) as u8) << Form::Dpp8 as u8
        | (long_dpp as u8) << Form::LongDpp16 as u8
        | (long_dpp as u8) << Form::LongDpp8 as u8
}

/// A hash table of operations, with linear probing. The caller tells the keys apart.
struct Index<const SIZE: usize>([u16; SIZE]);

impl<const SIZE: usize> Index<SIZE> {
    const EMPTY: Self = Self([u16::MAX; SIZE]);
    /// A table that outgrows this fails the build.
    const LONGEST_PROBE: usize = 128;

    const fn home(key: u32) -> usize {
        (key.wrapping_mul(0x9e37_79b1) >> (32 - SIZE.ilog2())) as usize
    }

    /// An operation that is a candidate for the key already takes no further room.
    const fn insert(&mut self, key: u32, op: usize) {
        let mut at = Self::home(key);
        while self.0[at % SIZE] != u16::MAX && self.0[at % SIZE] != op as u16 {
            at += 1;
            assert!(at < Self::home(key) + Self::LONGEST_PROBE);
        }
        self.0[at % SIZE] = op as u16;
    }

    fn candidates(&self, key: u32) -> impl Iterator<Item = Op> {
        (Self::home(key)..).map_while(|at| Op::ALL.get(usize::from(self.0[at % SIZE])).copied())
    }
}

const fn name_key(mut name: &[u8]) -> u32 {
    let mut key = 0u32;
    while let [first, rest @ ..] = name {
        (key, name) = (key.wrapping_mul(33) ^ *first as u32, rest);
    }
    key
}

const fn number_key(format: Format, number: u16) -> u32 {
    (format as u32) << 10 | number as u32
}

struct Tables {
    name_starts: [u16; COUNT + 1],
    signatures: [Signature; COUNT],
    /// The position of the feature bit that a chip needs, or [`NO_FEATURE`].
    features: [u8; COUNT],
    opcodes: [[Opcode; COUNT]; GENERATIONS],
    by_name: Index<4096>,
    /// For all generations at once, since most keep the numbers of the one before.
    by_number: Index<8192>,
}

static TABLES: Tables = {
    let mut tables = Tables {
        name_starts: [0; COUNT + 1],
        signatures: [Signature::EMPTY; COUNT],
        features: [NO_FEATURE; COUNT],
        opcodes: [[Opcode::ABSENT; COUNT]; GENERATIONS],
        by_name: Index::EMPTY,
        by_number: Index::EMPTY,
    };
    let (mut rows, mut first) = (ROWS, 0);
    while let [row, rest @ ..] = rows {
        let signature = Signature::of_row(row);
        tables.add_operations(row, signature, first);
        let mut generation = 0;
        while generation < GENERATIONS {
            tables.add_opcodes(row, Opcode::of_row(row, &signature, generation), generation, first);
            generation += 1;
        }
        (rows, first) = (rest, first + row.count);
    }
    tables
};

impl Tables {
    const fn add_operations(&mut self, row: &Row, signature: Signature, first: usize) {
        let mut op = first;
        while op < first + row.count {
            let rest = NAMES.as_bytes().split_at(self.name_starts[op] as usize).1;
            let mut length = 0;
            while rest[length] != b' ' {
                length += 1;
            }
            let name = rest.split_at(length).0;
            self.name_starts[op + 1] = self.name_starts[op] + length as u16 + 1;
            self.by_name.insert(name_key(name), op);
            self.features[op] = row.feature.bits().trailing_zeros() as u8;
            self.signatures[op] =
                if matches!(row.format, Format::Mimg) { signature.with_image_suffixes(name) } else { signature };
            op += 1;
        }
    }

    const fn add_opcodes(&mut self, row: &Row, mut opcode: Opcode, generation: usize, first: usize) {
        let mut op = first;
        while op < first + row.count && opcode.forms != 0 {
            self.opcodes[generation][op] = opcode;
            self.by_number.insert(number_key(opcode.format, opcode.number), op);
            opcode.number = opcode.number.wrapping_add(row.step);
            op += 1;
        }
    }
}

impl Op {
    /// The name of the variant. [`Op::mnemonic`] is what a given chip calls it.
    pub fn name(self) -> &'static str {
        let start = |index: usize| usize::from(TABLES.name_starts[index]);
        &NAMES[start(self as usize)..start(self as usize + 1) - 1]
    }

    pub fn named(name: &str) -> Option<Self> {
        TABLES.by_name.candidates(name_key(name.as_bytes())).find(|op| op.name() == name)
    }

    #[inline]
    pub const fn signature(self) -> &'static Signature {
        &TABLES.signatures[self as usize]
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub const fn has(self, flags: Flags) -> bool {
        self.signature().has(flags)
    }

    /// The format of its native form, or `None` if the chip lacks it even as half of a dual instruction.
    #[inline]
    pub fn format(self, chip: &Chip) -> Option<Format> {
        let opcode = &TABLES.opcodes[chip.generation as usize][self as usize];
        (opcode.forms != 0 && self.suits(chip) || opcode.forms == ONLY_PAIRED).then_some(opcode.format)
    }

    #[inline]
    fn suits(self, chip: &Chip) -> bool {
        let feature = TABLES.features[self as usize];
        feature == NO_FEATURE || chip.features.bits() >> feature & 1 != 0
    }

    /// [`Self::format`], for an operation that the chip is known to have.
    #[inline]
    pub(crate) fn known_format(self, chip: &Chip) -> Format {
        TABLES.opcodes[chip.generation as usize][self as usize].format
    }

    #[inline]
    pub fn exists_on(self, chip: &Chip) -> bool {
        self.has_form(chip, Form::Native)
    }

    #[inline]
    pub fn has_form(self, chip: &Chip, form: Form) -> bool {
        self.opcode(chip, form).is_some()
    }

    /// The native format and the number in it, if the chip has the operation in `form`.
    #[inline]
    pub(super) fn opcode(self, chip: &Chip, form: Form) -> Option<(Format, u16)> {
        let opcode = &TABLES.opcodes[chip.generation as usize][self as usize];
        (self.suits(chip) && opcode.forms >> form as u8 & 1 != 0).then_some((opcode.format, opcode.number))
    }

    pub(super) fn numbered(chip: &Chip, format: Format, number: u16) -> Option<Self> {
        let mut candidates = TABLES.by_number.candidates(number_key(format, number));
        candidates.find(|op| op.opcode(chip, Form::Native) == Some((format, number)))
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
