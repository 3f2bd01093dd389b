//! What an operation reads and writes, on every chip that has it.

use super::row::Row;
use super::{Format, slot};
use crate::target::WaveSize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandType {
    /// The operation has no such operand.
    None,
    B16,
    F16,
    PackedB16,
    PackedF16,
    B32,
    F32,
    B64,
    F64,
    /// A bit for each lane, in SGPRs.
    Mask,
    B96,
    B128,
    B256,
    B512,
}

impl OperandType {
    #[inline]
    pub const fn words(self, wave: WaveSize) -> u8 {
        match self {
            Self::None => 0,
            Self::B16 | Self::F16 | Self::PackedB16 | Self::PackedF16 | Self::B32 | Self::F32 => 1,
            Self::B64 | Self::F64 => 2,
            Self::Mask => wave.mask_words() as u8,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B256 => 8,
            Self::B512 => 16,
        }
    }

    pub const fn is_none(self) -> bool {
        matches!(self, Self::None)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::PackedF16 | Self::F32 | Self::F64)
    }

    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::B16 | Self::F16)
    }

    pub const fn is_64_bit(self) -> bool {
        matches!(self, Self::B64 | Self::F64)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u64 {
        const READS_SCC = 1 << 0;
        const WRITES_SCC = 1 << 1;
        /// VCC is read though no operand names it.
        const READS_VCC = 1 << 2;
        /// M0 is read on every chip; the LDS limit and GDS come on top.
        const READS_M0 = 1 << 3;
        const WRITES_EXEC = 1 << 4;
        /// The old value of the destination is an input. The vector ALU has it as `src[2]`.
        const ACCUMULATES = 1 << 5;
        /// The destination must not overlap a source.
        const EARLY_CLOBBER = 1 << 6;
        /// A vector instruction whose result goes to an SGPR.
        const SCALAR_RESULT = 1 << 7;
        /// The first source is a register of the instruction's own unit.
        const REGISTER_SOURCE = 1 << 8;
        /// That source is always the literal.
        const LITERAL_0 = 1 << 9;
        const LITERAL_1 = 1 << 10;
        const LITERAL_2 = 1 << 11;
        /// `imm` is a signed distance in words from the next instruction.
        const BRANCH = 1 << 12;
        /// A SOPP or SOPC instruction that uses `imm`.
        const IMMEDIATE = 1 << 13;
        const UNSIGNED_IMMEDIATE = 1 << 14;
        const TRANSCENDENTAL = 1 << 15;
        const INTERPOLATES = 1 << 16;

        /// Some source takes `neg` and `abs`: see [`Signature::takes_neg_abs`].
        const NEG_ABS = 1 << 17;
        /// On an integer result this also needs `Features::INTEGER_CLAMP`.
        const CLAMP = 1 << 18;
        const OMOD = 1 << 19;
        /// Takes `op_sel` from gfx9 on, on chips where its own format is VOP3 or VOP3P.
        const OP_SEL = 1 << 20;
        /// `op_sel_hi` says which sources are f16; the others are f32.
        const MIXED = 1 << 21;
        const NO_LONG = 1 << 22;
        const NO_SDWA = 1 << 23;
        const NO_DPP = 1 << 24;
        const NATIVE_ONLY = Self::NO_LONG.bits() | Self::NO_SDWA.bits() | Self::NO_DPP.bits();

        const LOAD = 1 << 25;
        const STORE = 1 << 26;
        /// Outside LDS, an atomic has its result only under GLC.
        const ATOMIC = 1 << 27;
        const TWO_OFFSETS = 1 << 28;
        const GDS_ONLY = 1 << 29;
        /// The LDS bit may stand in for the data registers.
        const TO_LDS = 1 << 30;
        /// The data type counts 16-bit channels, which share registers under `Features::D16_PACKED`.
        const D16 = 1 << 31;

        const SAMPLER = 1 << 32;
        const GATHER = 1 << 33;
        const RAY = 1 << 34;
        // The parts of an image address, in their order. The coordinates come after the derivatives.
        const TEXEL_OFFSET = 1 << 35;
        const BIAS = 1 << 36;
        const COMPARE = 1 << 37;
        const DERIVATIVES = 1 << 38;
        /// An explicit level: `_l` or `_mip`.
        const LOD = 1 << 39;
        const LOD_CLAMP = 1 << 40;
        const LEVEL_ZERO = 1 << 41;
        /// The derivatives are 16 bits wide.
        const G16 = 1 << 42;

        /// The two low bits of `op_sel` are "fetch inactive" and "bound control".
        const PERMUTES_LANES = 1 << 43;
        /// Under `Features::TRUE16` the third source is half of a register, whatever its type.
        const SHORT_THIRD = 1 << 44;
        /// Takes [`Field::BYTE_SEL`](super::Field::BYTE_SEL).
        const BYTE_SEL = 1 << 45;
        /// The operands are matrices, whose widths depend on the chip and the wave size.
        const MATRIX = 1 << 46;
        /// The third source says where the elements of the first lie, and the product is added to the destination.
        const SPARSE = 1 << 47;
        /// [`Field::PROBE`](super::Field::PROBE) adds to the length of what is fetched.
        const PREFETCH = 1 << 48;
    }
}

/// The types of [`Inst::dst`](super::Inst::dst) and [`Inst::src`](super::Inst::src), slot by slot. Of memory
/// operands it has those that no modifier changes; `operand_words` knows them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub dst: [OperandType; 2],
    pub src: [OperandType; 4],
    pub flags: Flags,
    /// The operands that are halves of registers under `Features::TRUE16`, by their bits in `op_sel`.
    pub halves: u8,
}

impl Signature {
    pub(super) const EMPTY: Self =
        Self { dst: [OperandType::None; 2], src: [OperandType::None; 4], flags: Flags::empty(), halves: 0 };

    /// Whether it has any of `flags`.
    #[inline]
    pub const fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether a source takes `neg` and `abs` in the forms that have them.
    #[inline]
    pub const fn takes_neg_abs(&self, source: usize) -> bool {
        // A select or a bfloat operation has no float type, but the modifiers work on all its values.
        let untyped = !self.src[0].is_float() && !matches!(self.src[source], OperandType::Mask | OperandType::None);
        self.has(Flags::NEG_ABS) && (self.src[source].is_float() || untyped) && !self.is_accumulator(source)
    }

    /// Whether a source is the destination over again, with no field of its own.
    #[inline]
    pub const fn is_accumulator(&self, source: usize) -> bool {
        source == 2 && self.has(Flags::ACCUMULATES)
    }

    /// The number of sources of an ALU operation, up to its last.
    pub fn sources(&self) -> usize {
        self.src.iter().rposition(|ty| !ty.is_none()).map_or(0, |last| last + 1)
    }

    pub(super) const fn of_row(row: &Row) -> Self {
        let slots: &[usize] = match row.format {
            Format::Smem => &[slot::BASE, slot::DATA],
            Format::Ds => &[slot::ADDRESS, slot::DATA, slot::DATA2],
            format if format.is_vector_memory() => &[slot::DATA],
            _ => &[0, 1, 2, 3],
        };
        let mut signature = Self { flags: row.flags, ..Self::EMPTY };
        signature.dst.split_at_mut(row.results.len()).0.copy_from_slice(row.results);
        let mut index = 0;
        while index < row.sources.len() {
            signature.src[slots[index]] = row.sources[index];
            index += 1;
        }
        if row.format.is_vector_alu() && !row.flags.contains(Flags::NATIVE_ONLY) {
            signature.flags = row.flags.union(signature.implied_flags(row.format));
        }
        if row.format.is_vector_alu() && !matches!(row.format, Format::Vop3p) && !signature.has(Flags::SCALAR_RESULT) {
            signature.halves = signature.half_operands(row.format);
        }
        signature
    }

    const fn half_operands(&self, format: Format) -> u8 {
        let first = self.src[0].is_16_bit();
        // A class test's mask is as wide as its value.
        let second = self.src[1].is_16_bit() || first && matches!(format, Format::Vopc);
        let third = self.src[2].is_16_bit() && !self.is_accumulator(2) || self.has(Flags::SHORT_THIRD);
        first as u8 | (second as u8) << 1 | (third as u8) << 2 | (self.dst[0].is_16_bit() as u8) << 3
    }

    const fn implied_flags(&self, format: Format) -> Flags {
        const fn when(condition: bool, flags: Flags) -> Flags {
            if condition { flags } else { Flags::empty() }
        }
        let packed = matches!(format, Format::Vop3p);
        let (float_in, float_out) = (self.src[0].is_float(), self.dst[0].is_float());
        let class_test = matches!(format, Format::Vopc) && !self.src[1].is_float();
        when(float_in, Flags::NEG_ABS)
            .union(when((float_in || float_out || packed) && !class_test, Flags::CLAMP))
            .union(when(float_out && !packed, Flags::OMOD))
            .union(when(packed, Flags::OP_SEL))
            .union(when(self.has(Flags::INTERPOLATES), Flags::READS_M0))
    }

    /// Adds the parts of an image address that the suffixes of `name` stand for.
    pub(super) const fn with_image_suffixes(mut self, name: &[u8]) -> Self {
        let mut rest = name;
        while let [first, tail @ ..] = rest {
            rest = tail;
            if *first == b'_' {
                self.flags = self.flags.union(match tail {
                    [b'o'] | [b'o', b'_', ..] => Flags::TEXEL_OFFSET,
                    [b'b'] | [b'b', b'_', ..] => Flags::BIAS,
                    [b'c'] | [b'c', b'_', ..] => Flags::COMPARE,
                    [b'd'] | [b'd', b'_', ..] | [b'c', b'd', ..] => Flags::DERIVATIVES,
                    [b'l'] | [b'l', b'_', ..] | [b'm', b'i', b'p', ..] => Flags::LOD,
                    [b'c', b'l', ..] => Flags::LOD_CLAMP,
                    [b'l', b'z', ..] => Flags::LEVEL_ZERO,
                    b"g16" => Flags::G16,
                    _ => Flags::empty(),
                });
            }
        }
        self
    }
}
