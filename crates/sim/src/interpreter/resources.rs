//! Buffers, exports and messages.

use super::access::{Locate, Target, Transfer, undefined};
use super::column::Column;
use super::memory::{Accessor, Address};
use super::plan::{Plan, Slot, unsupported};
use super::scalar::Scalar;
use super::wave::{Result, Run};
use super::{Export, Message};
use crate::buffer::{Access, Buffer, Conversion};
use crate::memory::{Memory, Origin};
use crate::{Fault, Word, bits, format, ones};
use amdgcn::ir::{BufferKind, BufferOp, BufferOperands, Flags, Value, space};
use amdgcn::target::{Features, Generation};
use smallvec::SmallVec;

/// A descriptor, if all its bits are known.
pub fn known_words<const N: usize>(columns: &[Column], lane: usize) -> Option<[u32; N]> {
    let mut words = [0; N];
    for (word, column) in words.iter_mut().zip(columns) {
        *word = column.at(lane).known32()?;
    }
    Some(words)
}

fn target(plan: &Plan, instruction: Value, address: Option<u64>, size: u32) -> Result<Target> {
    let Some(address) = address else { return Ok(Target::Nowhere) };
    let resolved = plan.layout.resolve(space::GLOBAL, address, size.into(), 0);
    resolved.map(Target::At).ok_or_else(|| undefined(instruction, "a buffer's address is out of bounds"))
}

/// The operands that address a buffer.
struct Addressing {
    resource: SmallVec<[Column; 4]>,
    index: Option<Column>,
    offset: Column,
    scalar_offset: Column,
}

impl Addressing {
    fn at(&self, plan: &Plan, lane: usize) -> Option<(Buffer, Access)> {
        let access = Access {
            index: self.index.as_ref().map_or(Some(None), |index| index.at(lane).known32().map(Some))?,
            offset: self.offset.at(lane).known32()?,
            scalar_offset: self.scalar_offset.at(lane).known32()?,
            origin: Origin { lane: lane as u32, ..Origin::default() },
        };
        Some((Buffer::new(plan.chip, known_words(&self.resource, lane)?), access))
    }

    fn locate(self, plan: &Plan, instruction: Value) -> impl Locate {
        move |lane: usize, offset: u32, size: u32| {
            let Some((buffer, access)) = self.at(plan, lane) else { return Ok(Target::Unknown) };
            let position = u64::from(access.offset.wrapping_add(access.scalar_offset).wrapping_add(offset));
            let address = buffer.locate(access.plus(offset), size);
            if address.is_some() && buffer.align(position, size) != position {
                return Err(undefined(instruction, "a buffer offset lacks its alignment"));
            }
            target(plan, instruction, address, size)
        }
    }
}

/// Lets the format conversions that the emulator uses reach the interpreter's memory.
struct Formatted<'r, 'a> {
    run: &'r mut Run<'a>,
    who: Accessor,
    slot: Slot,
}

impl Memory for Formatted<'_, '_> {
    fn load(&mut self, address: u64, size: u32, _: Origin) -> crate::Result<Word> {
        Ok(self.run.read(Address::global(address), size, self.who, self.slot).into())
    }

    fn store(&mut self, address: u64, size: u32, value: Word, _: Origin) -> crate::Result<()> {
        self.run.trace.memory.write(Address::global(address), size, value.into(), self.who);
        Ok(())
    }
}

impl Run<'_> {
    /// Whether a cache policy is volatile, or has `glc` or a scope past the compute unit.
    pub fn is_coherent(&self, policy: Value) -> bool {
        let shared = if self.plan.chip.has(Features::CACHE_SCOPES) { 0x18 } else { 1 };
        self.immediate(policy) & (1 << 31 | shared) != 0
    }

    pub fn buffer(&mut self, value: Value, op: BufferOp, operands: BufferOperands) -> Result {
        let plan = self.plan;
        let addressing = Addressing {
            resource: self.columns(operands.resource),
            index: operands.index.map(|index| self.first(index)),
            offset: self.first(operands.offset),
            scalar_offset: self.first(operands.scalar_offset),
        };
        let transfer = Transfer {
            instruction: value,
            ordered: self.is_coherent(operands.cache),
            invariant: plan.module[value].flags.contains(Flags::INVARIANT),
            uniform: false,
        };
        match (op.kind, operands.data) {
            (BufferKind::Load, _) => self.gather(transfer, addressing.locate(plan, value)),
            (BufferKind::Store, Some(data)) => self.scatter(transfer, data, addressing.locate(plan, value)),
            (BufferKind::Atomic(op), Some(data)) => self
                .atomic(value, op, [data, operands.compare.unwrap_or(data)], addressing.locate(plan, value))
                .map(drop),
            _ => self
                .formatted(transfer, &addressing, operands)
                .map_err(|_| unsupported(value, "a buffer access in this format"))
                .and_then(|()| self.finish_transfer(value)),
        }
    }

    fn formatted(
        &mut self,
        transfer: Transfer,
        addressing: &Addressing,
        operands: BufferOperands,
    ) -> crate::Result<()> {
        let (plan, value) = (self.plan, transfer.instruction);
        let channels = plan.parts(operands.data.unwrap_or(value));
        let format = match operands.format.map(|field| format::Format::of_instruction(plan.chip, self.immediate(field)))
        {
            Some(format) => Some(format?.ok_or_else(|| Fault::unsupported("a typed access with the invalid format"))?),
            None => None,
        };
        let conversion = Conversion { format, d16: plan.slots[channels[0]].part.bits == 16 };
        let data = operands.data.map(|data| self.columns(data));
        let mut loaded = [[Scalar::Poison; 4]; 64];
        if data.is_some() {
            self.note_ran(value);
        }
        for lane in ones(if data.is_some() { self.wave.live() } else { self.wave.active }) {
            let who = self.accessor(transfer, lane);
            let mut memory = Formatted { run: self, who, slot: channels[0] };
            match (addressing.at(plan, lane), &data) {
                (Some((buffer, access)), Some(data)) => {
                    let words: SmallVec<[Word; 4]> = data.iter().map(|channel| channel.at(lane).into()).collect();
                    buffer.store_format(&mut memory, access, conversion, &words)?;
                }
                (Some((buffer, access)), None) => {
                    loaded[lane] = buffer.load_format(&mut memory, access, conversion)?.map(Scalar::from);
                }
                (None, Some(_)) => self.lose(value, 1 << lane),
                (None, None) => drop(self.trace.first_doubt.get_or_insert(value)),
            }
        }
        self.set_channels(value, 0xf, &loaded);
        Ok(())
    }

    /// Gives the result the channels in `mask`. Anything past them, such as a status word, is unknown.
    pub fn set_channels(&mut self, value: Value, mask: u32, texels: &[[Scalar; 4]; 64]) {
        let (module, slots) = (self.plan.module, self.plan.parts(value));
        let has_status = module.aggregate(module[value].ty).is_some();
        let mut channels = ones(mask.into()).take(slots.len() - usize::from(has_status));
        for &slot in slots {
            let (channel, bits) = (channels.next(), self.plan.slots[slot].part.bits);
            let column =
                |channel: usize| Column::from_fn(self.wave.active, |lane| texels[lane][channel].field(0, bits));
            self.set(slot, channel.map_or(Column::POISON, column));
        }
    }

    pub fn scalar_buffer_load(&mut self, value: Value, resource: Value, offset: Value) -> Result {
        let (plan, resource, offsets) = (self.plan, self.columns(resource), self.first(offset));
        // gfx12 has scalar loads of bytes and shorts.
        let is_narrow = plan.chip.generation >= Generation::Gfx12 && plan.module[value].ty.bits() <= 16;
        let unit = if is_narrow { plan.module[value].ty.bits().div_ceil(8) } else { 4 };
        let uniform = offsets.is_uniform() && resource.iter().all(Column::is_uniform);
        self.gather(
            Transfer { instruction: value, ordered: false, invariant: true, uniform },
            |lane, distance, size| {
                let Some((words, offset)) = known_words(&resource, lane).zip(offsets.at(lane).known32()) else {
                    return Ok(Target::Unknown);
                };
                // With offsets that differ between lanes this becomes a vector load, which treats these cases otherwise.
                let address =
                    offset.checked_add(distance).and_then(|at| Buffer::new(plan.chip, words).locate_scalar(at, unit));
                if offset % unit != 0 || offset > i32::MAX as u32 {
                    return Err(undefined(value, "a scalar buffer load has an unaligned or negative offset"));
                }
                target(plan, value, address.map(|address| address + u64::from(distance % unit)), size)
            },
        )
    }

    pub fn export(&mut self, instruction: Value, operands: &[Value]) {
        self.note_ran(instruction);
        let &[target, enabled, ref data @ .., done, valid_mask] = operands else { return };
        let [target, enabled] = [target, enabled].map(|operand| self.immediate(operand));
        let [done, valid_mask] = [done, valid_mask].map(|operand| self.immediate(operand) == 1);
        let compressed = data.len() == 2;
        let registers: [Option<Column>; 4] = std::array::from_fn(|index| {
            let (&value, step) = (data.get(index)?, 4 / data.len() as u32);
            (bits(enabled, step * index as u32, step) != 0).then(|| self.bits_of(value, 0, 32))
        });
        for lane in ones(self.wave.live()) {
            let words = registers.each_ref().map(|register| Some(register.as_ref()?.at(lane)));
            let thread = self.wave.thread(lane);
            self.trace.exports.push(Export { instruction, thread, target, words, compressed, done, valid_mask });
        }
    }

    pub fn send(&mut self, instruction: Value, code: Value, payload: Value) {
        let (code, payload) = (self.immediate(code), self.first_lane(&self.first(payload)));
        self.trace.messages.push(Message { instruction, wave: self.wave.index, code, payload });
    }
}
