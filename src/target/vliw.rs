//! The chips before GCN, whose ALUs issue bundles of instructions: Radeon HD 2000 to 6000.

use super::chips::GFX6;
use super::{Chip, Features, Hazards, Limits};

/// Selects a column of the encoding and descriptor tables of [`r600`](crate::r600).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    R600,
    R700,
    Evergreen,
    Cayman,
}

impl Family {
    pub const ALL: [Self; 4] = [Self::R600, Self::R700, Self::Evergreen, Self::Cayman];
}

bitflags::bitflags! {
    /// What a VLIW chip can do, and what goes wrong on it. Whether it has an opcode is in the instruction tables.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Quirks: u32 {
        /// It runs kernels, with LDS and writes to global memory.
        const COMPUTE = 1 << 0;
        /// Extraction of bit fields, funnel shifts and the counting of bits.
        const BIT_FIELDS = 1 << 1;
        const FMA = 1 << 2;
        /// A pixel shader interpolates its inputs itself. Without this they arrive in registers.
        const INTERPOLATES = 1 << 3;
        const GATHER = 1 << 4;
        /// A gather gives its texels in another order than APIs do.
        const ROTATED_GATHER = 1 << 5;
        /// Sine and cosine take radians, and not turns.
        const RADIANS = 1 << 6;
        /// Buffers are read in clauses of their own kind, apart from textures.
        const VERTEX_CLAUSES = 1 << 7;
        /// A fetch from a buffer says how many bytes to read ahead.
        const MEGA_FETCH = 1 << 8;
        /// The address register is loaded by `MOVA_GPR_INT`.
        const MOVA_GPR = 1 << 9;
        /// A register that was written by a relative address cannot be read in the next bundle.
        const RELATIVE_WRITE_GAP = 1 << 10;
        /// `ALU_PUSH_BEFORE` fails at the boundary between two entries of the stack.
        const PUSH_AT_BOUNDARY = 1 << 11;
        /// `ALU_PUSH_BEFORE` fails in nested loops.
        const PUSH_IN_NESTED_LOOPS = 1 << 12;
        /// An instruction turns a half into an f32.
        const WIDENS_HALVES = 1 << 13;
        /// A clause must say that it has a `MOVA_INT`.
        const WATERFALL_BIT = 1 << 14;
        /// A bundle has no slot for transcendentals.
        const FOUR_SLOTS = 1 << 15;
        /// Global memory is written by `STORE_DWORD`, and a compare-and-swap has what it expects in z, not w.
        const DWORD_RATS = 1 << 16;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Vliw {
    pub family: Family,
    pub quirks: Quirks,
    /// The lanes of a wave.
    pub lanes: u32,
    /// The most instructions in a fetch clause.
    pub fetch_clause: u8,
    /// How many reads of constants a bundle can make, and how many neighbouring channels each of them gives.
    pub constant_ports: (u8, u8),
    /// Elements of the stack that the hardware takes for itself once anything is pushed.
    pub stack_reserve: u32,
}

impl Vliw {
    /// The registers that a program can keep values in. The four after them last only for a clause.
    pub const GPRS: u32 = 124;

    pub fn has(&self, quirks: Quirks) -> bool {
        self.quirks.contains(quirks)
    }

    /// The elements in an entry of the stack. A branch takes an element, and a loop an entry.
    pub fn stack_entry(&self) -> u32 {
        if self.lanes == 64 { 4 } else { 8 }
    }

    const fn with(self, quirks: Quirks) -> Self {
        Self { quirks: self.quirks.union(quirks), ..self }
    }

    const fn without(self, quirks: Quirks) -> Self {
        Self { quirks: self.quirks.difference(quirks), ..self }
    }

    const fn lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    const fn called(self, name: &'static str, elf_machine: u8, aliases: &'static [&'static str]) -> Chip {
        let lds = if self.quirks.contains(Quirks::COMPUTE) { 32 << 10 } else { 0 };
        Chip {
            name,
            aliases,
            elf_machine,
            vliw: Some(self),
            features: Features::WORDS_ONLY.union(Features::SLOTS).union(Features::WIDE_ACCESSES),
            hazards: Hazards::empty(),
            limits: Limits { lds, buffer_offset: 0xffff, ..GFX6.limits },
            ..GFX6
        }
    }
}

const R700: Vliw = Vliw {
    family: Family::R700,
    quirks: Quirks::VERTEX_CLAUSES.union(Quirks::MEGA_FETCH),
    lanes: 64,
    fetch_clause: 16,
    constant_ports: (2, 2),
    stack_reserve: 2,
};

const R600: Vliw = Vliw {
    family: Family::R600,
    fetch_clause: 8,
    constant_ports: (4, 1),
    ..R700.with(Quirks::RADIANS).with(Quirks::WATERFALL_BIT)
};
const EARLY_R600: Vliw = R600.with(Quirks::MOVA_GPR).with(Quirks::RELATIVE_WRITE_GAP);

const SINCE_EVERGREEN: Quirks = Quirks::COMPUTE
    .union(Quirks::BIT_FIELDS)
    .union(Quirks::INTERPOLATES)
    .union(Quirks::GATHER)
    .union(Quirks::WIDENS_HALVES);

const EVERGREEN: Vliw = Vliw {
    family: Family::Evergreen,
    quirks: SINCE_EVERGREEN.union(Quirks::MEGA_FETCH).union(Quirks::ROTATED_GATHER).union(Quirks::PUSH_AT_BOUNDARY),
    stack_reserve: 1,
    ..R700
};

const CAYMAN: Vliw = Vliw {
    family: Family::Cayman,
    quirks: SINCE_EVERGREEN
        .union(Quirks::FMA)
        .union(Quirks::PUSH_IN_NESTED_LOOPS)
        .union(Quirks::FOUR_SLOTS)
        .union(Quirks::DWORD_RATS),
    ..R700
};

/// They are apart from [`CHIPS`](super::CHIPS), since no table of GCN has a column for them.
pub static VLIW_CHIPS: &[Chip] = &[
    EARLY_R600.called("r600", 0x01, &[]),
    EARLY_R600.lanes(32).called("r630", 0x02, &["rv630", "rv635"]),
    R600.lanes(16).called("rs880", 0x03, &["rs780"]),
    // LLVM counts these two as rs880, whose address register works in another way.
    EARLY_R600.lanes(16).called("rv610", 0x03, &["rv620"]),
    R600.called("rv670", 0x04, &[]),
    R700.lanes(32).called("rv710", 0x05, &[]),
    R700.lanes(32).called("rv730", 0x06, &[]),
    R700.with(Quirks::RELATIVE_WRITE_GAP).called("rv770", 0x07, &["rv740"]),
    EVERGREEN.lanes(32).called("cedar", 0x08, &["palm"]),
    EVERGREEN.without(Quirks::PUSH_AT_BOUNDARY).with(Quirks::FMA).called("cypress", 0x09, &["hemlock"]),
    EVERGREEN.without(Quirks::PUSH_AT_BOUNDARY).called("juniper", 0x0a, &[]),
    EVERGREEN.called("redwood", 0x0b, &[]),
    EVERGREEN.called("sumo", 0x0c, &["sumo2"]),
    EVERGREEN.called("barts", 0x0d, &[]),
    EVERGREEN.called("caicos", 0x0e, &[]),
    CAYMAN.called("cayman", 0x0f, &["aruba"]),
    EVERGREEN.called("turks", 0x10, &[]),
];
