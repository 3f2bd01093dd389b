//! The address operands of vector memory instructions: which family reaches a storage, and how a sum is spread over its fields.

use super::stage::{absent, flagged, row};
use super::values::{Purpose, Words};
use super::vector::Source;
use super::{Selector, memory_opcodes as opcodes};
use crate::gcn::machine::{Arg, ArgFlags, Kind, Special, Traits};
use crate::ir::Triple;
use crate::isa::{self, Field, Modifiers};
use crate::opt::{self, Access, Format, Home, Id, Op, Storage, arg};
use crate::target::Features;
use smallvec::SmallVec;

/// The last word of a descriptor through which gfx6 reaches global memory: any 32-bit format.
const RAW_FORMAT: u32 = 0xf000;
const BIAS: u32 = 1 << 31;

/// The address operands of a vector memory instruction.
pub(super) struct Address {
    pub family: opcodes::Family,
    pub base: Words,
    pub scalar_offset: Arg,
    pub vector: Words,
    pub offset: i32,
    pub modifiers: Modifiers,
    pub traits: Traits,
}

impl Address {
    fn flat(family: opcodes::Family, base: Words, vector: Words, offset: i32) -> Self {
        Self {
            family,
            base,
            scalar_offset: Arg::ABSENT,
            vector,
            offset,
            modifiers: Modifiers::NONE,
            traits: Traits::empty(),
        }
    }
}

/// The part of an offset that an instruction with this range cannot hold. Offsets near each other have the same.
fn step_towards(offset: i32, (least, most): (i32, i32)) -> i64 {
    let [offset, least, most] = [offset, least, most].map(i64::from);
    (offset - least) & !(most - least)
}

impl Selector<'_> {
    pub(super) fn address_of(&mut self, access: &Access, args: &[Id]) -> Address {
        match access.storage {
            Storage::Buffer | Storage::ConstantBuffer => self.buffer_address(access, args),
            Storage::Private if self.chip.has(Features::ARCHITECTED_SCRATCH) => {
                self.scratch_address(args[arg::ADDRESS], access.offset)
            }
            Storage::Private => {
                let descriptor = row(self.function.special(Special::ScratchDescriptor, 4), 4);
                self.offset_into(descriptor, args[arg::ADDRESS], access.offset, None)
            }
            Storage::Global if !self.chip.has(Features::FLAT) => {
                self.address_by_descriptor(args[arg::ADDRESS], access.offset)
            }
            _ => self
                .buffer_from_pointer(access, args[arg::ADDRESS])
                .unwrap_or_else(|| self.flat_address(access, args[arg::ADDRESS])),
        }
    }

    /// An operand that the hardware takes from SGPRs. If it is divergent, the instruction goes into a waterfall loop.
    pub(super) fn descriptor(&mut self, id: Id, traits: &mut Traits) -> Words {
        if self.body[id].home != Home::Divergent {
            return self.wide_sgprs(id);
        }
        *traits |= Traits::WATERFALL | Traits::ORDERED;
        self.function.special(Special::Waterfall, 12);
        self.function.special(Special::WaterfallMasks, 6);
        let ids = self.word_ids(id);
        let word = |id| if self.peek(id, isa::OperandType::B32).is_vgpr() { self.vgpr(id) } else { self.sgpr(id) };
        flagged(ids.into_iter().map(word).collect(), ArgFlags::SCATTERED)
    }

    fn buffer_address(&mut self, access: &Access, args: &[Id]) -> Address {
        let mut traits = Traits::empty();
        let descriptor = self.descriptor(args[arg::RESOURCE], &mut traits);
        let index = access.traits.contains(opt::Traits::INDEXED).then_some(args[arg::INDEX]);
        let mut address = self.offset_into(descriptor, args[arg::ADDRESS], access.offset, index);
        let scalar_offset = args[arg::SCALAR_OFFSET];
        address.scalar_offset = match self.body[scalar_offset].home {
            Home::Divergent => self.descriptor(scalar_offset, &mut traits)[0],
            _ if !self.chip.has(Features::SCALAR_OFFSET_IN_REGISTER) => self.short_scalar(scalar_offset),
            _ if matches!(scalar_offset, Id::ZERO | Id::UNDEF) => Arg::fixed(isa::Operand::NULL),
            _ => self.sgpr(scalar_offset),
        };
        Address { traits, ..address }
    }

    fn offset_into(&mut self, base: Words, variable: Id, constant: i32, index: Option<Id>) -> Address {
        let offset = constant as u32 & self.chip.limits.buffer_offset;
        let (excess, has_offset) = (constant as u32 - offset, variable != Id::ZERO || offset != constant as u32);
        let ids: SmallVec<[Id; 2]> = index.into_iter().chain((has_offset && excess == 0).then_some(variable)).collect();
        let mut vector = self.vgprs(&ids);
        if excess != 0 {
            vector.extend(self.vector_sum(variable, excess));
        }
        let modifiers = Modifiers::NONE.with_flag(Field::OFFEN, has_offset).with_flag(Field::IDXEN, index.is_some());
        let vector = if vector.is_empty() { absent() } else { vector };
        Address {
            family: opcodes::Family::Buffer,
            base,
            scalar_offset: Arg::ZERO,
            vector,
            offset: offset as i32,
            modifiers,
            traits: Traits::empty(),
        }
    }

    /// An SGPR and a VGPR are never used together, since their sum must not carry out of the low two bits.
    fn scratch_address(&mut self, variable: Id, constant: i32) -> Address {
        let offset = constant & self.chip.limits.global_offsets.1;
        let (base, vector) = match variable {
            _ if offset != constant => (absent(), self.vector_sum(variable, (constant - offset) as u32)),
            Id::ZERO => (absent(), absent()),
            _ if self.is_scalar(variable) => (self.wide_sgprs(variable), absent()),
            _ => (absent(), self.vgprs(&[variable])),
        };
        Address::flat(opcodes::Family::Scratch, base, vector, offset)
    }

    /// Sees an address as a scalar pointer plus an extended word.
    fn scalar_plus_word(&self, address: Id, signed: bool) -> Option<(Id, Id, Id)> {
        let [a, b, _] = self.body.matching(address, Op::Add, Format::B64)?;
        [(a, b), (b, a)].into_iter().find_map(|(base, step)| {
            let word = self.body.narrow(step, false).or_else(|| self.body.narrow(step, true).filter(|_| signed))?;
            self.is_scalar(base).then_some((base, step, word))
        })
    }

    /// A 64-bit address in VGPRs, with the part of the offset that the instruction cannot hold added to it.
    fn vector_pointer(&mut self, address: Id, offset: i32, (least, most): (i32, i32)) -> (Words, i32) {
        if (least..=most).contains(&offset) {
            return (self.wide_vgprs(address), offset);
        }
        let (step, (low, high)) = (step_towards(offset, (least, most)), self.body.halves(address));
        let sum = self.shared(address, Purpose::Moved(step), (self.vector_file(), 2), |this, first| {
            let words = [[low.into(), Source::number(step as u32)], [high.into(), Source::number((step >> 32) as u32)]];
            this.vector_carry_chain(&row(first, 2), false, &words);
        });
        (row(sum, 2), (i64::from(offset) - step) as i32)
    }

    /// A scalar pointer plus `step`.
    pub(super) fn moved_pointer(&mut self, base: Id, step: i64) -> Words {
        let pointer = self.wide_sgprs(base);
        if step == 0 {
            return pointer;
        }
        let sum = self.shared(base, Purpose::Moved(step), (Kind::Scalar, 2), |this, first| {
            let [low, high] = [step, step >> 32].map(|half| [this.number(half as u32)]);
            this.emit(isa::Op::s_add_u32, &[&[first]], &[&pointer[..1], &low]).add(Traits::GLUED);
            this.emit(isa::Op::s_addc_u32, &[&[first.next(1)]], &[&pointer[1..], &high]);
        });
        row(sum, 2)
    }

    /// An address plus `step`, as a pointer in SGPRs and an unsigned word in a VGPR.
    fn scalar_base(&mut self, address: Id, step: i64) -> Option<(Words, Words)> {
        if self.is_scalar(address) {
            return Some((self.moved_pointer(address, step), self.vgprs(&[Id::ZERO])));
        }
        if let Some((base, _, word)) = self.scalar_plus_word(address, false) {
            return Some((self.moved_pointer(base, step), self.vgprs(&[word])));
        }
        // A signed word becomes unsigned by adding 2^31, which the pointer gives back.
        let (base, _, word) = self.scalar_plus_word(address, true)?;
        let lowered = self.moved_pointer(base, step - i64::from(BIAS));
        let raised = self.shared(word, Purpose::Biased, (self.vector_file(), 1), |this, to| {
            let sum = this.body.with_constant(word, Op::Add).filter(|_| this.is_near(&this.body[word]));
            let (variable, constant) = sum.unwrap_or((word, 0));
            this.vop(this.adder(false), &[to], &[variable.into(), Source::number(constant ^ BIAS)], Modifiers::NONE);
        });
        Some((lowered, row(raised, 1)))
    }

    pub(super) fn flat_address(&mut self, access: &Access, address: Id) -> Address {
        let is_global = access.storage == Storage::Global && self.chip.has(Features::GLOBAL);
        let range = if is_global { self.chip.limits.global_offsets } else { (0, 0) };
        let step = step_towards(access.offset, range);
        let (base, (vector, offset)) = match is_global.then(|| self.scalar_base(address, step)).flatten() {
            Some((base, word)) => (base, (word, (i64::from(access.offset) - step) as i32)),
            None => (absent(), self.vector_pointer(address, access.offset, range)),
        };
        let family = if is_global { opcodes::Family::Global } else { opcodes::Family::Flat };
        Address::flat(family, base, vector, offset)
    }

    /// A descriptor of all memory from a scalar pointer on, or from 0.
    fn descriptor_at(&mut self, base: Id) -> Words {
        let start = if base == Id::ZERO { row(Arg::ZERO, 2) } else { self.wide_sgprs(base) };
        let first = self.shared(base, Purpose::Descriptor, (Kind::Scalar, 4), |this, first| {
            this.copy(first, start[0]);
            this.copy(first.next(1), start[1]);
            this.copy(first.next(2), Arg::ALL_ONES);
            this.copy(first.next(3), this.number(RAW_FORMAT));
        });
        row(first, 4)
    }

    /// FLAT has no scalar base and no offset, and its results come in any order. So where nothing better exists, a
    /// scalar pointer becomes a buffer, except under HSA, whose memory a plain descriptor may not reach.
    fn buffer_from_pointer(&mut self, access: &Access, address: Id) -> Option<Address> {
        if access.storage != Storage::Global || self.chip.has(Features::GLOBAL) || self.triple == Triple::Hsa {
            return None;
        }
        let (base, _, word) =
            if self.is_scalar(address) { (address, address, Id::ZERO) } else { self.scalar_plus_word(address, false)? };
        let end = u32::try_from(access.offset).ok()?.checked_add(access.size.into())?;
        self.body.max(word).checked_add(end)?;
        let descriptor = self.descriptor_at(base);
        Some(self.offset_into(descriptor, word, access.offset, None))
    }

    /// Without FLAT, global memory is a buffer that starts at a scalar pointer, or at 0.
    fn address_by_descriptor(&mut self, address: Id, offset: i32) -> Address {
        let range = self.chip.limits.global_offsets;
        let is_whole = self.is_scalar(address) && (range.0..=range.1).contains(&offset);
        let (base, step) = if is_whole {
            (address, Id::ZERO)
        } else {
            self.scalar_plus_word(address, true).map_or((Id::ZERO, address), |(base, step, _)| (base, step))
        };
        let base = self.descriptor_at(base);
        let (vector, offset) = if is_whole { (absent(), offset) } else { self.vector_pointer(step, offset, range) };
        let modifiers = Modifiers::NONE.with_flag(Field::ADDR64, !is_whole);
        Address {
            family: opcodes::Family::Buffer,
            base,
            scalar_offset: Arg::ZERO,
            vector,
            offset,
            modifiers,
            traits: Traits::empty(),
        }
    }
}
