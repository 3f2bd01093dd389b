//! How a value of the IR maps to values of the scalar IR: one *lane* for each element, aggregates flattened.

use super::Lowerer;
use crate::ir::{self, Aggregate, Inst, IntPredicate, Type, Value};
use crate::opt::expand::words_for;
use crate::opt::{Id, Op};
use crate::{Error, Result};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// A value's only lane, or the place of its lanes in the pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot(u32);

pub(super) type Lanes = SmallVec<[Id; 16]>;

/// Aggregates live in registers, so one that no register file could hold is refused.
const MOST_LANES: usize = 4096;

impl Slot {
    pub const EMPTY: Self = Self(u32::MAX);
    const POOLED: u32 = 1 << 31;

    pub fn one(id: Id) -> Self {
        Self(id.as_u32())
    }
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn slot(&mut self, value: Value) -> Slot {
        match self.state.slots[value.index()] {
            Slot::EMPTY => self.constant_slot(value),
            slot => slot,
        }
    }

    /// Constants other than plain words are lowered at each use, since an expression may need nodes in the user's block.
    fn constant_slot(&mut self, value: Value) -> Slot {
        let inst = &self.module[value];
        if let (ir::Op::Bits(low, _), 2..=32) = (inst.op, inst.ty.element_bits()) {
            self.state.slots[value.index()] = Slot::one(self.b.word_constant(low));
            self.state.numbers.push(value);
            return self.state.slots[value.index()];
        }
        self.instruction(value, inst).unwrap_or_else(|error| {
            self.failure.get_or_insert(error.at(self.b.origin));
            Slot::one(Id::UNDEF)
        })
    }

    /// A slot with one lane gives it for every index, which is how a scalar operand meets a vector.
    #[inline]
    pub(super) fn lane(&self, slot: Slot, index: usize) -> Id {
        match slot.0.checked_sub(Slot::POOLED) {
            Some(start) => self.state.lanes[start as usize + index],
            None => Id::from_u32(slot.0),
        }
    }

    #[inline]
    pub(super) fn scalar(&mut self, value: Value) -> Id {
        let slot = self.slot(value);
        self.lane(slot, 0)
    }

    pub(super) fn lanes(&mut self, value: Value) -> Result<Lanes> {
        let (slot, count) = (self.slot(value), self.lane_count(self.type_of(value))?);
        Ok((0..count).map(|index| self.lane(slot, index)).collect())
    }

    #[inline]
    pub(super) fn keep(&mut self, lanes: &[Id]) -> Slot {
        if let [only] = lanes {
            return Slot::one(*only);
        }
        let start = self.state.lanes.len() as u32;
        self.state.lanes.extend_from_slice(lanes);
        Slot(Slot::POOLED + start)
    }

    /// Builds `count` lanes, each from the same lane of every operand.
    #[inline(always)]
    pub(super) fn map<const N: usize>(
        &mut self,
        count: usize,
        operands: [Value; N],
        mut build: impl FnMut(&mut Self, [Id; N]) -> Result<Id>,
    ) -> Result<Slot> {
        let slots = operands.map(|operand| self.slot(operand));
        if count == 1 {
            let args = slots.map(|slot| self.lane(slot, 0));
            return build(self, args).map(Slot::one);
        }
        let lanes = (0..count).map(|index| {
            let args = slots.map(|slot| self.lane(slot, index));
            build(self, args)
        });
        let lanes = lanes.collect::<Result<Lanes>>()?;
        Ok(self.keep(&lanes))
    }

    /// The scalars and vectors in a type, each with its offset in memory.
    pub(super) fn leaves(&self, ty: Type) -> Result<SmallVec<[(Type, u32); 4]>> {
        let (mut leaves, mut stack) = (SmallVec::new(), SmallVec::<[(Type, u32); 4]>::from_slice(&[(ty, 0)]));
        let mut budget = 2 * MOST_LANES;
        while let Some((ty, offset)) = stack.pop() {
            let members = match self.module.aggregate(ty) {
                Some(Aggregate::Array { length, .. }) => *length,
                Some(Aggregate::Struct { fields, .. }) => fields.len() as u32,
                None => {
                    leaves.extend((ty != Type::VOID).then_some((ty, offset)));
                    continue;
                }
            };
            budget = budget.checked_sub(members as usize).ok_or_else(|| {
                Error::limit(format!("a struct or array held in registers may have at most {MOST_LANES} members"))
            })?;
            let members = (0..members).rev().filter_map(|index| self.module.member(ty, index));
            stack.extend(members.map(|(member, within)| (member, offset + within)));
        }
        Ok(leaves)
    }

    #[inline]
    pub(super) fn lane_count(&self, ty: Type) -> Result<usize> {
        if ty.element_bits() != 0 {
            return Ok(ty.element_count());
        }
        Ok(self.leaves(ty)?.iter().map(|(leaf, _)| leaf.element_count()).sum())
    }

    pub(super) fn constant(&mut self, inst: &Inst) -> Result<Slot> {
        let mut lanes = Lanes::new();
        match inst.op {
            ir::Op::Bits(low, high) => lanes.push(self.scalar_constant(inst.ty, [low, high])),
            ir::Op::Global(global) => lanes.push(self.global_address(global)?),
            ir::Op::Elements(elements) => {
                for &element in self.module.operands(elements) {
                    lanes.extend(self.lanes(element)?);
                }
            }
            ir::Op::Bytes(index) => {
                let bytes = &self.module.byte_strings[index as usize];
                if inst.ty.element_bits() == 0 {
                    self.lane_count(inst.ty)?;
                    lanes.extend(bytes.iter().map(|&byte| self.b.word_constant(byte.into())));
                } else {
                    let word = |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
                    lanes.push(self.scalar_constant(inst.ty, bytes.chunks(4).map(word)));
                }
            }
            ir::Op::Param(_) => return Err(Error::invalid("a parameter of another function is used")),
            _ => {
                let word = if inst.op == ir::Op::Zero { Id::ZERO } else { Id::UNDEF };
                for (leaf, _) in self.leaves(inst.ty)? {
                    let lane = self.filled_with(leaf, word);
                    lanes.extend(std::iter::repeat_n(lane, leaf.element_count()));
                }
            }
        }
        Ok(self.keep(&lanes))
    }

    fn scalar_constant(&mut self, ty: Type, words: impl IntoIterator<Item = u32>) -> Id {
        let words = words.into_iter().chain(std::iter::repeat(0)).take(words_for(ty.element_bits()));
        let words: Lanes = words.map(|word| self.b.word_constant(word)).collect();
        if ty.element_bits() == 1 { crate::opt::Builder::boolean(words[0] != Id::ZERO) } else { self.b.tuple(&words) }
    }

    /// An element of this type whose words are all `word`.
    fn filled_with(&mut self, ty: Type, word: Id) -> Id {
        match ty.element_bits() {
            1 => Id::FALSE,
            bits => self.b.tuple(&Lanes::from_elem(word, words_for(bits))),
        }
    }

    /// A scalar or a vector as it lies in memory or in registers: its bits, packed into words.
    pub(super) fn words(&mut self, value: Value) -> Lanes {
        let (slot, ty) = (self.slot(value), self.type_of(value));
        let lanes: Lanes = (0..ty.element_count()).map(|index| self.lane(slot, index)).collect();
        self.pack(lanes, ty.element_bits())
    }

    /// The same, as one value.
    #[inline]
    pub(super) fn packed(&mut self, value: Value) -> Id {
        if !self.type_of(value).is_vector() {
            return self.scalar(value);
        }
        let words = self.words(value);
        self.b.tuple(&words)
    }

    pub(super) fn words_of(&self, id: Id) -> Lanes {
        (0..self.b[id].words.into()).map(|index| self.b.word(id, index)).collect()
    }

    pub(super) fn pack(&mut self, lanes: Lanes, bits: u32) -> Lanes {
        match bits {
            32 => lanes,
            16 => lanes.chunks(2).map(|pair| self.b.pack(pair[0], pair.get(1).copied().unwrap_or(Id::UNDEF))).collect(),
            8 => {
                let halves = lanes.chunks(2).map(|pair| self.pack_bytes(pair)).collect();
                self.pack(halves, 16)
            }
            _ if bits.is_multiple_of(32) || lanes.len() == 1 && bits > 1 => {
                let body = &self.b.body;
                lanes.iter().flat_map(|&lane| (0..words_for(bits)).map(move |index| body.word(lane, index))).collect()
            }
            _ => self.pack_bits(&lanes, bits),
        }
    }

    fn pack_bytes(&mut self, pair: &[Id]) -> Id {
        let &[low, high] = pair else { return pair[0] };
        let place = |id| {
            let field = self.b.field(id).filter(|field| field.width >= 8);
            field.map_or((id, 0), |field| (field.source, field.offset))
        };
        let (source, offset) = place(low);
        if high == Id::UNDEF {
            return low;
        }
        if place(high) == (source, offset + 8) {
            return self.b.int_by(Op::LShr, source, offset);
        }
        let (low, high) = (self.b.extend(low, 8, false), self.b.int_by(Op::Shl, high, 8));
        self.b.int(Op::Or, low, high)
    }

    fn pack_bits(&mut self, lanes: &[Id], bits: u32) -> Lanes {
        let mut words = Lanes::from_elem(Id::ZERO, words_for(bits * lanes.len() as u32) + 1);
        for (position, &lane) in (0..).step_by(bits as usize).zip(lanes) {
            let (lane, shift) = (self.b.fill(lane, bits, false), position % 32);
            for index in 0..words_for(bits) {
                let (word, at) = (self.b.word(lane, index), position as usize / 32 + index);
                let low = self.b.int_by(Op::Shl, word, shift);
                words[at] = self.b.int(Op::Or, words[at], low);
                if shift != 0 {
                    words[at + 1] = self.b.int_by(Op::LShr, word, 32 - shift);
                }
            }
        }
        words.pop();
        words
    }

    /// The lanes of a scalar or a vector whose bits are in `words`.
    pub(super) fn unpack(&mut self, words: &[Id], ty: Type) -> Lanes {
        let (bits, count) = (ty.element_bits(), ty.element_count());
        if bits == 32 {
            return Lanes::from_slice(&words[..count]);
        }
        let mut word_at = |position: u32, width: u32| {
            let (index, shift) = (position as usize / 32, position % 32);
            if shift == 0 {
                return words[index];
            }
            let (high, amount) =
                (if shift + width > 32 { words[index + 1] } else { Id::ZERO }, self.b.word_constant(shift));
            self.b.align_bit(high, words[index], amount)
        };
        let pieces =
            (0..count as u32).flat_map(|lane| (0..bits).step_by(32).map(move |bit| (lane * bits + bit, bits - bit)));
        let pieces: Lanes = pieces.map(|(position, left)| word_at(position, left.min(32))).collect();
        let element =
            |words: &[Id]| if bits == 1 { self.b.resize(words[0], 32, 1, false) } else { self.b.tuple(words) };
        pieces.chunks(words_for(bits)).map(element).collect()
    }

    /// A scalar or a vector from one value that holds its bits. An `i1` must be a truth value already.
    #[inline]
    pub(super) fn unpacked(&mut self, id: Id, ty: Type) -> Slot {
        if ty.element_count() == 1 && words_for(ty.bits()) >= usize::from(self.b[id].words) {
            return Slot::one(id);
        }
        let words: Lanes = (0..words_for(ty.bits())).map(|index| self.b.word(id, index)).collect();
        let lanes = self.unpack(&words, ty);
        self.keep(&lanes)
    }

    #[inline(always)]
    pub(super) fn bitcast(&mut self, value: Value, to: Type) -> Slot {
        if self.type_of(value).element_count() == to.element_count() { self.slot(value) } else { self.recut(value, to) }
    }

    fn recut(&mut self, value: Value, to: Type) -> Slot {
        let words = self.words(value);
        let lanes = self.unpack(&words, to);
        self.keep(&lanes)
    }

    pub(super) fn freeze(&mut self, value: Value, ty: Type) -> Result<Slot> {
        self.map(self.lane_count(ty)?, [value], |this, [lane]| {
            if this.b[lane].is_bool() {
                return Ok(lane);
            }
            let words = (0..this.b[lane].words.into()).map(|index| this.b.word(lane, index));
            let words: Lanes = words.map(|word| if word == Id::UNDEF { Id::ZERO } else { word }).collect();
            Ok(this.b.tuple(&words))
        })
    }

    fn lane_index(&mut self, index: Value) -> Id {
        let (id, bits) = (self.scalar(index), self.type_of(index).element_bits());
        self.b.resize(id, bits, 32, false)
    }

    #[inline]
    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Id {
        let (slot, count) = (self.slot(vector), self.type_of(vector).element_count());
        if let Some(index) = self.module.constant_bits(index) {
            return self.lane(slot, index.min(count as u64 - 1) as usize);
        }
        let index = self.lane_index(index);
        (1..count).fold(self.lane(slot, 0), |chosen, lane| {
            let (hit, element) = (self.b.icmp_with(IntPredicate::Eq, index, lane as u32), self.lane(slot, lane));
            self.b.select(hit, element, chosen)
        })
    }

    pub(super) fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Slot {
        let (slot, element) = (self.slot(vector), self.scalar(element));
        let mut lanes: Lanes = (0..self.type_of(vector).element_count()).map(|lane| self.lane(slot, lane)).collect();
        if let Some(index) = self.module.constant_bits(index) {
            let last = lanes.len() - 1;
            lanes[index.min(last as u64) as usize] = element;
        } else {
            let index = self.lane_index(index);
            for (number, lane) in (0..).zip(&mut lanes) {
                let hit = self.b.icmp_with(IntPredicate::Eq, index, number);
                *lane = self.b.select(hit, element, *lane);
            }
        }
        self.keep(&lanes)
    }

    pub(super) fn shuffle(&mut self, a: Value, b: Value, mask: Value) -> Result<Slot> {
        let mut sources = self.lanes(a)?;
        sources.extend(self.lanes(b)?);
        let undefined = self.filled_with(self.type_of(a), Id::UNDEF);
        self.map(self.type_of(mask).element_count(), [mask], |this, [index]| {
            Ok(this.b.constant(index).and_then(|index| sources.get(index as usize)).copied().unwrap_or(undefined))
        })
    }

    fn member_lanes(&self, ty: Type, index: u32) -> Result<std::ops::Range<usize>> {
        let count = |index| self.module.member(ty, index).map_or(Ok(0), |(member, _)| self.lane_count(member));
        let start = match self.module.aggregate(ty) {
            Some(Aggregate::Array { .. }) => index as usize * count(0)?,
            _ => (0..index).map(count).sum::<Result<usize>>()?,
        };
        Ok(start..start + count(index)?)
    }

    pub(super) fn extract_value(&mut self, aggregate: Value, index: u32) -> Result<Slot> {
        let (lanes, member) = (self.lanes(aggregate)?, self.member_lanes(self.type_of(aggregate), index)?);
        Ok(self.keep(&lanes[member]))
    }

    pub(super) fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Result<Slot> {
        let (mut lanes, range) = (self.lanes(aggregate)?, self.member_lanes(self.type_of(aggregate), index)?);
        lanes[range].copy_from_slice(&self.lanes(member)?);
        Ok(self.keep(&lanes))
    }

    /// A value as the booleans and words in which it crosses a phi. Small elements travel packed.
    pub(super) fn pieces(&mut self, value: Value) -> Result<Lanes> {
        let (ty, mut pieces) = (self.type_of(value), Lanes::new());
        if !ty.is_vector() && (1..=32).contains(&ty.element_bits()) {
            pieces.push(self.scalar(value));
            return Ok(pieces);
        }
        let mut lanes = self.lanes(value)?.into_iter();
        for (leaf, _) in self.leaves(ty)? {
            let lanes = lanes.by_ref().take(leaf.element_count()).collect();
            pieces.extend(if leaf.element_bits() == 1 { lanes } else { self.pack(lanes, leaf.element_bits()) });
        }
        Ok(pieces)
    }

    /// Makes a value of this type from pieces, asking for each by whether it is a boolean.
    pub(super) fn assemble(&mut self, ty: Type, mut piece: impl FnMut(&mut Self, bool) -> Id) -> Result<Slot> {
        let mut lanes = Lanes::new();
        for (leaf, _) in self.leaves(ty)? {
            if leaf.element_bits() == 1 {
                lanes.extend((0..leaf.element_count()).map(|_| piece(self, true)));
            } else {
                let words: Lanes = (0..words_for(leaf.bits())).map(|_| piece(self, false)).collect();
                lanes.extend(self.unpack(&words, leaf));
            }
        }
        Ok(self.keep(&lanes))
    }
}
