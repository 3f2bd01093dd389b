//! Loads, stores and atomics, through pointers and for the instructions that have other ways to an address.

use super::column::Column;
use super::memory::{Accessor, Address, SEVERAL, Space};
use super::plan::{Part, Slot, unsupported};
use super::scalar::Scalar;
use super::wave::{Result, Run};
use super::{Stop, StopKind};
use crate::{low_bits, math, ones};
use amdgcn::ir::{Access, AtomicOp, Flags, Op, Ordering, RmwOp, Triple, Value, space};
use smallvec::SmallVec;

/// Where one part of one lane's access goes.
#[derive(Clone, Copy)]
pub enum Target {
    At(Address),
    /// Out of a buffer's bounds: a load gives zero, and a store does nothing.
    Nowhere,
    Unknown,
}

/// One instruction's accesses.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub instruction: Value,
    /// It is atomic or volatile.
    pub ordered: bool,
    pub invariant: bool,
    /// Every lane has the same targets.
    pub uniform: bool,
}

/// Finds the target of a lane's access to `size` bytes at a distance from its address.
pub trait Locate: Fn(usize, u32, u32) -> Result<Target> {}
impl<F: Fn(usize, u32, u32) -> Result<Target>> Locate for F {}

pub fn undefined(at: Value, why: &'static str) -> Stop {
    Stop { at, kind: StopKind::Undefined(why) }
}

fn is_constant(pointer_space: u16) -> bool {
    matches!(pointer_space, space::CONSTANT | space::CONSTANT_32BIT)
}

/// A copy of more bytes than this counts as an endless loop.
const LONGEST_COPY: u64 = 1 << 16;

impl<'a> Run<'a> {
    pub fn accessor(&self, transfer: Transfer, lane: usize) -> Accessor {
        Accessor {
            instruction: transfer.instruction,
            thread: self.wave.thread(lane),
            step: self.trace.steps as u32,
            ordered_with: if transfer.ordered { self.wave.active } else { 0 },
            invariant: transfer.invariant,
        }
    }

    /// Reads up to 8 bytes on their way to `slot`.
    #[inline]
    pub fn read(&mut self, address: Address, size: u32, who: Accessor, slot: Slot) -> Scalar {
        let (plan, inputs) = (self.plan, &mut *self.inputs);
        if *self.lds_is_unknown && matches!(address.space(), Space::Lds | Space::StageLds) {
            return Scalar::Poison;
        }
        self.trace.memory.read(address, size, who, |piece, cell| match address.space() {
            Space::Lds | Space::Private => Scalar::undefined(32),
            Space::Static => plan.layout.initial_word(plan.module, piece.word.offset()),
            Space::Global | Space::Image | Space::Attribute | Space::StageLds => {
                let site = slot.site(piece.done / 4);
                let (word, first) = *cell.initial.get_or_insert_with(|| (inputs.word(piece.word, site), site));
                if first != site {
                    inputs.read_again(piece.word, first, site);
                }
                Scalar::exact(word.into())
            }
        })
    }

    fn read_target(&mut self, target: Target, size: u32, who: Accessor, slot: Slot) -> Scalar {
        match target {
            Target::At(address) => self.read(address, size, who, slot),
            Target::Nowhere => Scalar::exact(0),
            Target::Unknown => {
                self.trace.first_doubt.get_or_insert(who.instruction);
                Scalar::Poison
            }
        }
    }

    fn write_target(&mut self, target: Target, size: u32, value: Scalar, who: Accessor) {
        let lane = 1 << (who.thread % 64);
        match target {
            // A helper lane writes only its private memory.
            Target::At(address) if self.wave.helpers & lane == 0 || address.space() == Space::Private => {
                self.trace.memory.write(address, size, value, who);
            }
            Target::Unknown => self.lose(who.instruction, lane),
            _ => {}
        }
    }

    fn bytes_of(instruction: Value, part: Part) -> Result<(u32, u32)> {
        if !part.offset.is_multiple_of(8) {
            return Err(unsupported(instruction, "an access to a vector whose elements are not whole bytes"));
        }
        Ok((part.offset / 8, part.bits.div_ceil(8)))
    }

    pub fn finish_transfer(&self, instruction: Value) -> Result {
        if self.trace.memory.broke_invariant {
            return Err(undefined(instruction, "it writes memory that it reads as constant"));
        }
        Ok(())
    }

    /// Loads the instruction's result.
    pub fn gather(&mut self, transfer: Transfer, locate: impl Locate) -> Result {
        let active = self.wave.active;
        for &slot in self.plan.parts(transfer.instruction) {
            let part = self.plan.slots[slot].part;
            let (offset, size) = Self::bytes_of(transfer.instruction, part)?;
            let mut stop = None;
            let mut load = |run: &mut Self, lane: usize, who: Accessor| {
                let target = locate(lane, offset, size).unwrap_or_else(|error| {
                    stop = Some(error);
                    Target::Nowhere
                });
                run.read_target(target, size, who, slot).field(0, part.bits)
            };
            let column = if transfer.uniform && active.count_ones() > 1 {
                let lane = active.trailing_zeros() as usize;
                Column::Uniform(load(self, lane, Accessor { thread: SEVERAL, ..self.accessor(transfer, lane) }))
            } else {
                Column::from_fn(active, |lane| load(self, lane, self.accessor(transfer, lane)))
            };
            stop.map_or(Ok(()), Err)?;
            self.set(slot, column);
        }
        self.finish_transfer(transfer.instruction)
    }

    pub fn scatter(&mut self, transfer: Transfer, data: Value, locate: impl Locate) -> Result {
        self.note_ran(transfer.instruction);
        let shape = self.plan.shape(transfer.instruction, self.plan.module[data].ty)?;
        for (part, column) in shape.into_iter().zip(self.columns(data)) {
            let (offset, size) = Self::bytes_of(transfer.instruction, part)?;
            for lane in ones(self.wave.active) {
                let padded = match column.at(lane) {
                    whole if part.bits == 8 * size => whole,
                    bits => Scalar::undefined(8 * size).with_field(0, part.bits, bits),
                };
                self.write_target(locate(lane, offset, size)?, size, padded, self.accessor(transfer, lane));
            }
        }
        self.finish_transfer(transfer.instruction)
    }

    /// An atomic operation, lane by lane. `update` has the old value and the lane; the old values are the result.
    pub fn update(
        &mut self,
        instruction: Value,
        data: Value,
        locate: impl Locate,
        update: impl Fn(Scalar, usize) -> Scalar,
    ) -> Result<Column> {
        self.note_ran(instruction);
        let transfer = Transfer { instruction, ordered: true, invariant: false, uniform: false };
        let (size, slot) = (self.plan.module[data].ty.bits().div_ceil(8), self.plan.parts(instruction)[0]);
        if self.plan.parts(data).len() != 1 {
            return Err(unsupported(instruction, "an atomic operation on more than a scalar of 64 bits"));
        }
        let (mut old, live) = ([Scalar::Poison; 64], self.wave.live());
        for lane in ones(live) {
            let (target, who) = (locate(lane, 0, size)?, self.accessor(transfer, lane));
            old[lane] = self.read_target(target, size, who, slot);
            self.write_target(target, size, update(old[lane], lane), who);
        }
        let old = Column::from_fn(live, |lane| old[lane]);
        self.set(slot, old.clone());
        self.finish_transfer(instruction).map(|()| old)
    }

    /// An atomic operation that the hardware has.
    pub fn atomic(
        &mut self,
        instruction: Value,
        op: AtomicOp,
        data: [Value; 2],
        locate: impl Locate,
    ) -> Result<Column> {
        let (float, width) = (self.arithmetic(instruction, data[0]), self.width(data[0]));
        let [operand, expected] = data.map(|value| self.first(value));
        self.update(instruction, data[0], locate, |old, lane| {
            let known =
                || Some(math::atomic(op, width, old.known()?, operand.at(lane).known()?, expected.at(lane).known()?));
            match op {
                AtomicOp::Swap => operand.at(lane),
                AtomicOp::CmpSwap if old.known().is_some() && old == expected.at(lane) => operand.at(lane),
                AtomicOp::FAdd => float.monotonic([old, operand.at(lane)], |[a, b]| a + b),
                AtomicOp::FMin => float.pick([old, operand.at(lane)], super::float::min_number),
                AtomicOp::FMax => float.pick([old, operand.at(lane)], super::float::max_number),
                _ => known().map_or(Scalar::Poison, Scalar::exact),
            }
        })
    }

    /// Accesses through `pointer` that promise an alignment.
    fn through(&self, instruction: Value, pointer: Value, align_log2: u8) -> impl Locate + use<'a> {
        let (plan, pointers, first_thread) = (self.plan, self.first(pointer), self.wave.thread(0));
        let pointer_space = plan.module[pointer].ty.address_space().unwrap_or(space::GENERIC);
        // Mesa claims natural alignment for vectors of constants that only have a dword's, which is all that loads need.
        let align_log2 = if is_constant(pointer_space) { align_log2.min(2) } else { align_log2 };
        let high_bits =
            if pointer_space == space::CONSTANT_32BIT { plan.entry.attributes.address_high_bits } else { 0 };
        // With 32 bits, a large index leads from a variable to other memory, which is no less out of bounds.
        let is_in_variable = pointer_space == space::CONSTANT && plan.module.triple == Triple::R600 && {
            let base = |&pointer: &Value| match plan.module[pointer].op {
                Op::Gep(_, operands) => Some(plan.module.operands(operands)[0]),
                _ => None,
            };
            std::iter::successors(Some(pointer), base).any(|value| matches!(plan.module[value].op, Op::Global(_)))
        };
        move |lane: usize, offset: u32, size: u32| {
            let Some(bits) = pointers.at(lane).known() else { return Ok(Target::Unknown) };
            if bits & low_bits(align_log2.into()) != 0 {
                return Err(undefined(instruction, "an address lacks its alignment"));
            }
            let bits = (u64::from(high_bits) << 32 | bits).wrapping_add(offset.into());
            let address = plan.layout.resolve(pointer_space, bits, size.into(), first_thread + lane as u16);
            let address = address.filter(|address| !is_in_variable || address.space() == Space::Static);
            address.map(Target::At).ok_or_else(|| undefined(instruction, "an address is out of bounds"))
        }
    }

    fn transfer(&self, instruction: Value, access: Access, pointer: Value) -> Transfer {
        let (flags, pointer_space) =
            (self.plan.module[instruction].flags, self.plan.module[pointer].ty.address_space());
        Transfer {
            instruction,
            ordered: access.ordering != Ordering::NotAtomic || flags.contains(Flags::VOLATILE),
            invariant: flags.contains(Flags::INVARIANT) || pointer_space.is_some_and(is_constant),
            uniform: self.first(pointer).is_uniform()
                && !matches!(pointer_space, Some(space::PRIVATE | space::GENERIC)),
        }
    }

    pub fn load(&mut self, value: Value, access: Access, pointer: Value) -> Result {
        if (self.plan.module[pointer].flags | self.plan.module[self.plan.producer(pointer)].flags)
            .contains(Flags::UNIFORM)
        {
            let pointers = self.first(pointer);
            let mut known = ones(self.wave.active).filter_map(|lane| pointers.at(lane).known());
            if known.next().is_some_and(|first| known.any(|other| other != first)) {
                return Err(undefined(value, "a pointer that is marked as uniform differs between lanes"));
            }
        }
        self.gather(self.transfer(value, access, pointer), self.through(value, pointer, access.align_log2))
    }

    pub fn store(&mut self, value: Value, access: Access, pointer: Value, data: Value) -> Result {
        self.scatter(self.transfer(value, access, pointer), data, self.through(value, pointer, access.align_log2))
    }

    pub fn modify(&mut self, value: Value, access: Access, pointer: Value, op: RmwOp, data: Value) -> Result {
        let locate = self.through(value, pointer, access.align_log2);
        let (float, operand, mask) = (self.arithmetic(value, data), self.first(data), low_bits(self.width(data)));
        let op = match op {
            RmwOp::FSub | RmwOp::FMaximum | RmwOp::FMinimum | RmwOp::Nand | RmwOp::USubCond | RmwOp::USubSat => {
                let integer = |old: Scalar, lane, combine: fn(_, _) -> _| {
                    let both = old.known().zip(operand.at(lane).known());
                    both.map_or(Scalar::Poison, |(a, b)| Scalar::exact(mask & combine(a, b)))
                };
                let update = |old, lane| match op {
                    RmwOp::Nand => integer(old, lane, |a, b| !(a & b)),
                    RmwOp::USubCond => integer(old, lane, |a, b| if a >= b { a - b } else { a }),
                    RmwOp::USubSat => integer(old, lane, |a, b| a - b.min(a)),
                    RmwOp::FSub => float.monotonic([old, operand.at(lane)], |[a, b]| a - b),
                    _ => float.monotonic([old, operand.at(lane)], |[a, b]| {
                        let keeps = a.total_cmp(&b).is_gt() == (op == RmwOp::FMaximum);
                        if a.is_nan() || keeps && !b.is_nan() { a } else { b }
                    }),
                };
                return self.update(value, data, locate, update).map(drop);
            }
            RmwOp::Xchg => AtomicOp::Swap,
            RmwOp::Add => AtomicOp::Add,
            RmwOp::Sub => AtomicOp::Sub,
            RmwOp::And => AtomicOp::And,
            RmwOp::Or => AtomicOp::Or,
            RmwOp::Xor => AtomicOp::Xor,
            RmwOp::Max => AtomicOp::SMax,
            RmwOp::Min => AtomicOp::SMin,
            RmwOp::UMax => AtomicOp::UMax,
            RmwOp::UMin => AtomicOp::UMin,
            RmwOp::FAdd => AtomicOp::FAdd,
            RmwOp::FMax => AtomicOp::FMax,
            RmwOp::FMin => AtomicOp::FMin,
            RmwOp::UIncWrap => AtomicOp::Inc,
            RmwOp::UDecWrap => AtomicOp::Dec,
        };
        self.atomic(value, op, [data, data], locate).map(drop)
    }

    /// `global.atomic.ordered.add.b64`.
    pub fn add_in_turn(&mut self, value: Value, pointer: Value, data: Value) -> Result {
        let operand = self.first(data);
        let update = |old: Scalar, lane| {
            let both = old.known().zip(operand.at(lane).known());
            both.map_or(Scalar::Poison, |(old, data)| Scalar::exact(math::ordered_add(old, data)))
        };
        self.update(value, data, self.through(value, pointer, 3), update).map(drop)
    }

    pub fn exchange(&mut self, value: Value, access: Access, pointer: Value, expected: Value, new: Value) -> Result {
        let old =
            self.atomic(value, AtomicOp::CmpSwap, [new, expected], self.through(value, pointer, access.align_log2))?;
        let equal =
            |[old, expected]: [Scalar; 2]| Scalar::boolean(old.known().zip(expected.known()).map(|(a, b)| a == b));
        self.set(self.plan.parts(value)[1], Column::map(self.wave.mask, &[old, self.first(expected)], equal));
        Ok(())
    }

    /// `memcpy` and `memmove`.
    pub fn copy_bytes(&mut self, instruction: Value, to: Value, from: Value, sizes: &Column) -> Result {
        let (source, slot) = (self.through(instruction, from, 0), self.plan.parts(to)[0]);
        self.write_bytes(instruction, to, sizes, |run, who, offset, size| {
            Ok(run.read_target(source(usize::from(who.thread % 64), offset, size)?, size, who, slot))
        })
    }

    pub fn fill_bytes(&mut self, instruction: Value, to: Value, byte: Value, sizes: &Column) -> Result {
        let bytes = self.first(byte);
        self.write_bytes(instruction, to, sizes, |_, who, _, size| {
            let byte = bytes.at(usize::from(who.thread % 64));
            Ok((0..size).fold(Scalar::exact(0), |word, index| word.with_field(8 * index, 8, byte)))
        })
    }

    /// Each lane fetches all its words before it writes any.
    fn write_bytes(
        &mut self,
        instruction: Value,
        to: Value,
        sizes: &Column,
        fetch: impl Fn(&mut Self, Accessor, u32, u32) -> Result<Scalar>,
    ) -> Result {
        self.note_ran(instruction);
        self.lose(instruction, sizes.truth(self.wave.active).1);
        let transfer = Transfer { instruction, ordered: false, invariant: false, uniform: false };
        let destination = self.through(instruction, to, 0);
        for lane in ones(self.wave.active) {
            let (size, who) = (sizes.at(lane).known().unwrap_or(0), self.accessor(transfer, lane));
            if size > LONGEST_COPY {
                return Err(Stop { at: instruction, kind: StopKind::StepLimit });
            }
            self.trace.steps += size / 64;
            let pieces = (0..size as u32).step_by(4).map(|offset| (offset, (size as u32 - offset).min(4)));
            let words: SmallVec<[Scalar; 16]> =
                pieces.clone().map(|(offset, size)| fetch(self, who, offset, size)).collect::<Result<_>>()?;
            for ((offset, size), word) in pieces.zip(words) {
                self.write_target(destination(lane, offset, size)?, size, word, who);
            }
        }
        self.finish_transfer(instruction)
    }
}
