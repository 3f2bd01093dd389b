//! ALU instructions, and the bundles that they issue in.

use super::bits::{Bits, Reader, Writer, choice, unencodable};
use super::{AluOp, Generation, LdsOp, Slots};
use crate::{Error, Result};

/// The channels of a register, x to w, which are also the vector slots of a bundle.
pub const CHANNELS: usize = 4;
/// The slot after the vector ones, which Cayman lacks.
pub const TRANS_SLOT: usize = CHANNELS;

/// What a source reads: a vector of four channels, or one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Operand(pub u16);

impl Operand {
    /// The oldest word of an LDS queue, which stays there.
    pub const QUEUE_A: Self = Self(219);
    pub const QUEUE_B: Self = Self(220);
    /// The oldest word of an LDS queue, which leaves it when the bundle ends.
    pub const POP_A: Self = Self(221);
    pub const POP_B: Self = Self(222);
    /// Words of LDS at addresses that the bundle's literals give.
    pub const LDS_DIRECT_A: Self = Self(223);
    pub const LDS_DIRECT_B: Self = Self(224);
    pub const TIME_HI: Self = Self(227);
    pub const TIME_LO: Self = Self(228);
    pub const MASK_HI: Self = Self(229);
    pub const MASK_LO: Self = Self(230);
    /// The wave's number in its SIMD, the SIMD's in its shader engine, and the engine's.
    pub const WAVE_ID: Self = Self(231);
    pub const SIMD_ID: Self = Self(232);
    pub const ENGINE_ID: Self = Self(233);
    pub const ZERO: Self = Self(248);
    /// 1.0
    pub const ONE: Self = Self(249);
    pub const INT_ONE: Self = Self(250);
    pub const INT_MINUS_ONE: Self = Self(251);
    /// 0.5
    pub const HALF: Self = Self(252);
    /// The bundle's literals. The channel picks one.
    pub const LITERAL: Self = Self(253);
    /// What the vector slots of the bundle before made (PV). The channel picks the slot.
    pub const PREVIOUS_VECTOR: Self = Self(254);
    /// What the transcendental slot of the bundle before made (PS).
    pub const PREVIOUS_SCALAR: Self = Self(255);

    const GPRS: u16 = 128;
    const LOCKS: [u16; 4] = [128, 160, 256, 288];
    const PARAMETERS: u16 = 448;
    const INLINE: [(Self, u32); 5] = [
        (Self::ZERO, 0),
        (Self::ONE, 1f32.to_bits()),
        (Self::INT_ONE, 1),
        (Self::INT_MINUS_ONE, u32::MAX),
        (Self::HALF, 0.5f32.to_bits()),
    ];

    /// One of 128 registers. The last four are temporaries, which last until the clause ends.
    pub const fn gpr(number: u8) -> Self {
        Self(number as u16)
    }

    /// One of the 32 vectors from the start of the clause's [`Lock`](super::Lock) number `lock`.
    pub const fn constant(lock: usize, index: u8) -> Self {
        Self(Self::LOCKS[lock] + index as u16)
    }

    /// One of a pixel shader's 32 inputs, for the `INTERP` operations.
    pub const fn parameter(number: u8) -> Self {
        Self(Self::PARAMETERS + number as u16)
    }

    /// The operand that stands for these bits without a literal.
    pub fn inline(bits: u32) -> Option<Self> {
        Self::INLINE.iter().find(|known| known.1 == bits).map(|known| known.0)
    }

    pub fn as_gpr(self) -> Option<u8> {
        self.within(0, Self::GPRS)
    }

    /// The lock, and the index from its start.
    pub fn as_constant(self) -> Option<(usize, u8)> {
        Self::LOCKS.iter().enumerate().find_map(|(lock, &first)| Some((lock, self.within(first, 32)?)))
    }

    pub fn as_parameter(self) -> Option<u8> {
        self.within(Self::PARAMETERS, 32)
    }

    pub fn as_inline(self) -> Option<u32> {
        Self::INLINE.iter().find(|known| known.0 == self).map(|known| known.1)
    }

    fn within(self, first: u16, count: u16) -> Option<u8> {
        self.0.checked_sub(first).filter(|&index| index < count).map(|index| index as u8)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    pub operand: Operand,
    pub channel: u8,
    /// Flips the sign bit, after `absolute`.
    pub negate: bool,
    pub absolute: bool,
    /// Adds the index that [`Alu::index_mode`] names to the number of the register or constant.
    pub relative: bool,
}

impl Source {
    pub const fn new(operand: Operand, channel: u8) -> Self {
        Self { operand, channel, negate: false, absolute: false, relative: false }
    }

    pub const fn gpr(number: u8, channel: u8) -> Self {
        Self::new(Operand::gpr(number), channel)
    }

    #[inline(always)]
    fn layout(&mut self, at: u32, has_negate: bool, bits: &mut impl Bits) {
        bits.field(at, 9, &mut self.operand.0);
        bits.flag(at + 9, &mut self.relative);
        bits.field(at + 10, 2, &mut self.channel);
        bits.field_if(has_negate, at + 12, 1, &mut self.negate);
    }
}

choice! {
    /// Which of the active lanes run an instruction, by the bit that [`Alu::update_predicate`] last left them.
    pub enum Predicate { Always = 0, IfClear = 2, IfSet = 3 }
}

choice! {
    /// A factor on a float result, which comes before the clamp.
    pub enum Scale { One = 0, Two = 1, Four = 2, Half = 3 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alu {
    pub op: AluOp,
    /// The operation, if `op` is [`AluOp::LDS`]. Such an instruction stands in slot x, and has no destination register
    /// and no modifiers.
    pub lds: LdsOp,
    /// The distance in words between the two addresses of an LDS operation with `_REL` in its name.
    pub lds_offset: u8,
    /// Those that the operation does not have are encoded too, and mean nothing.
    pub sources: [Source; 3],
    pub gpr: u8,
    /// The destination's channel, which also picks the vector slot.
    pub channel: u8,
    /// Without it, the result only reaches the next bundle. Operations with three sources always write.
    pub write: bool,
    /// Adds the index that `index_mode` names to `gpr`.
    pub relative: bool,
    /// 0 is the address register AR.x, which the `MOVA` operations load; 4 is the loop's counter.
    pub index_mode: u8,
    /// Clamps a float result to [0, 1].
    pub clamp: bool,
    pub scale: Scale,
    /// The cycles in which the three sources are read. In a vector slot, 0 to 5 stand for 012, 021, 120, 102, 201 and
    /// 210. In the transcendental slot, 0 to 3 stand for 210, 122, 212 and 221.
    pub bank_swizzle: u8,
    pub predicate: Predicate,
    /// For a `PRED_SET` operation: the lanes where it fails become inactive when the clause ends.
    pub update_exec: bool,
    /// For a `PRED_SET` operation: its outcome is the predicate of the bundles that follow in the clause.
    pub update_predicate: bool,
    /// Ends the bundle.
    pub last: bool,
}

impl Alu {
    /// Writes `gpr.channel`, with no modifiers.
    pub const fn new(op: AluOp, gpr: u8, channel: u8, sources: [Source; 3]) -> Self {
        Self {
            op,
            lds: LdsOp::ADD,
            lds_offset: 0,
            sources,
            gpr,
            channel,
            write: true,
            relative: false,
            index_mode: 0,
            clamp: false,
            scale: Scale::One,
            bank_swizzle: 0,
            predicate: Predicate::Always,
            update_exec: false,
            update_predicate: false,
            last: false,
        }
    }

    pub const fn lds(op: LdsOp, sources: [Source; 3]) -> Self {
        Self { lds: op, write: false, ..Self::new(AluOp::LDS, 0, 0, sources) }
    }

    /// The sources that the operation reads.
    pub fn used_sources(&self) -> &[Source] {
        &self.sources[..if self.op == AluOp::LDS { self.lds.sources() } else { self.op.sources() }]
    }

    #[inline]
    pub fn encode(&self, generation: Generation) -> Result<[u32; 2]> {
        let always_writes = self.op.sources() == 3 && self.op != AluOp::LDS;
        let opcode = self.op.opcode(generation).filter(|_| self.write || !always_writes);
        let opcode = opcode.ok_or_else(|| unencodable(generation, self))?;
        let mut bits = Writer::new();
        let (at, width) = opcode_field(generation, self.op.sources() == 3);
        bits.put(at, width, opcode);
        { *self }.layout(generation, &mut bits);
        bits.finish(generation, self)
    }

    pub fn decode(generation: Generation, words: [u32; 2]) -> Result<Self> {
        let mut bits = Reader::new(words);
        // The opcodes with two sources stay below the top three bits of their field, and those with three do not.
        let three = bits.get(47, 3) != 0;
        let (at, width) = opcode_field(generation, three);
        let opcode = Some(bits.get(at, width));
        let op = AluOp::ALL.iter().find(|op| (op.sources() == 3) == three && op.opcode(generation) == opcode);
        let mut alu = Self::new(*bits.known(generation, "ALU", op)?, 0, 0, Default::default());
        alu.layout(generation, &mut bits);
        bits.known(generation, "ALU", Some(alu))
    }

    #[inline(always)]
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        let (plain, two) = (self.op != AluOp::LDS, self.op.sources() < 3);
        self.sources[0].layout(0, plain, bits);
        self.sources[1].layout(13, plain, bits);
        bits.field(26, 3, &mut self.index_mode);
        bits.field(29, 2, &mut self.predicate);
        bits.flag(31, &mut self.last);
        bits.field(50, 3, &mut self.bank_swizzle);
        bits.field_if(plain, 53, 7, &mut self.gpr);
        bits.field_if(plain, 60, 1, &mut self.relative);
        bits.field(61, 2, &mut self.channel);
        bits.field_if(plain, 63, 1, &mut self.clamp);
        bits.field_if(two, 32, 1, &mut self.sources[0].absolute);
        bits.field_if(two, 33, 1, &mut self.sources[1].absolute);
        bits.field_if(two, 34, 1, &mut self.update_exec);
        bits.field_if(two, 35, 1, &mut self.update_predicate);
        bits.field_if(two, if generation == Generation::R600 { 38 } else { 37 }, 2, &mut self.scale);
        if two {
            return bits.flag(36, &mut self.write);
        }
        self.sources[2].layout(32, plain, bits);
        bits.absent(&mut self.sources[2].absolute);
        if !plain {
            bits.absent(&mut self.write);
            bits.field(53, 6, &mut self.lds);
            bits.scattered(&[59, 44, 60, 63, 12, 25], &mut self.lds_offset);
        }
    }
}

#[inline(always)]
fn opcode_field(generation: Generation, three_sources: bool) -> (u32, u32) {
    match generation {
        _ if three_sources => (45, 5),
        Generation::R600 => (40, 10),
        _ => (39, 11),
    }
}

/// Appends a bundle. Its instructions come in the order of their slots, and this sets their `last`. `literals` has as
/// many words as the highest channel of [`Operand::LITERAL`] in them asks for.
pub fn encode_bundle(generation: Generation, bundle: &[Alu], literals: &[u32], code: &mut Vec<u32>) -> Result<()> {
    for (index, alu) in bundle.iter().enumerate() {
        code.extend(Alu { last: index + 1 == bundle.len(), ..*alu }.encode(generation)?);
    }
    code.extend(literals);
    code.extend((literals.len() % 2 == 1).then_some(0));
    Ok(())
}

/// A bundle as the decoder finds it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bundle {
    /// The instructions in the order of the code, each with the slot that the hardware gives it. In illegal code two
    /// can have the same slot.
    pub instructions: smallvec::SmallVec<[(usize, Alu); 5]>,
    /// None, two or four.
    pub literals: smallvec::SmallVec<[u32; 4]>,
}

impl Bundle {
    /// Reads the bundle that `code` starts with.
    pub fn decode(generation: Generation, code: &[u32]) -> Result<Self> {
        let cut = || Error::invalid("a bundle runs past the end of its clause");
        let slots = if generation == Generation::Cayman { CHANNELS } else { CHANNELS + 1 };
        let (mut bundle, mut units, mut literals) = (Self::default(), code.as_chunks().0.iter(), 0);
        while !bundle.instructions.last().is_some_and(|(_, alu)| alu.last) {
            if bundle.instructions.len() == slots {
                return Err(Error::invalid(format!("a bundle has more than {slots} instructions")));
            }
            let alu = Alu::decode(generation, *units.next().ok_or_else(cut)?)?;
            literals = alu.used_sources().iter().map(literals_read).fold(literals, usize::max);
            bundle.instructions.push((bundle.slot_for(generation, &alu), alu));
        }
        for _ in 0..literals.div_ceil(2) {
            bundle.literals.extend(*units.next().ok_or_else(cut)?);
        }
        Ok(bundle)
    }

    fn slot_for(&self, generation: Generation, alu: &Alu) -> usize {
        let own = usize::from(alu.channel);
        let taken = self.instructions.iter().any(|&(slot, _)| slot == own);
        let trans = alu.op.slots(generation) == Some(Slots::Trans) || taken && generation != Generation::Cayman;
        if trans { TRANS_SLOT } else { own }
    }

    /// Its size in units of 64 bits.
    pub fn size(&self) -> usize {
        self.instructions.len() + self.literals.len() / 2
    }
}

fn literals_read(source: &Source) -> usize {
    match source.operand {
        Operand::LITERAL => usize::from(source.channel) + 1,
        Operand::LDS_DIRECT_A | Operand::LDS_DIRECT_B => 2,
        _ => 0,
    }
}
