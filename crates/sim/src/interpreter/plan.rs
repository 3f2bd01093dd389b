//! What the interpreter works out once for a module, before any run.
//!
//! Every value is a list of scalar parts, each in a slot. An instruction that only regroups parts, such as most
//! bitcasts and `insertelement`, shares its operands' slots and takes no step. Nothing is folded.

use super::column::Column;
use super::layout::Layout;
use super::needs::Needs;
use super::order::{Place, places};
use super::scalar::Scalar;
use super::{Stop, StopKind};
use amdgcn::ir::*;
use amdgcn::target::{Chip, WaveSize};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// The low or the high 32 bits of a slot: the place where a word of input enters the program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(u32);
entity_impl!(Site, "site");

impl Slot {
    pub fn site(self, half: u32) -> Site {
        Site(2 * self.0 + half.min(1))
    }
}

impl Site {
    pub fn slot(self) -> Slot {
        Slot(self.0 / 2)
    }

    pub fn half(self) -> u32 {
        self.0 % 2
    }
}

/// A scalar of up to 64 bits within a value. A wider one is two parts.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// In bits from the start of the value, as it lies in memory.
    pub offset: u32,
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub struct SlotData {
    pub producer: Value,
    /// Its place among the producer's parts.
    pub index: u32,
    pub part: Part,
    /// It lives past its block, so lanes that write it at different times must keep each other's values.
    pub escapes: bool,
}

#[derive(Clone)]
pub struct Step {
    pub value: Value,
    /// The slots that nothing reads afterwards.
    pub last_reads: SmallVec<[Slot; 4]>,
}

#[derive(Clone, Default)]
pub struct BlockPlan {
    /// Indices into [`Plan::places`]: of the block, and of the end of the loop that it heads.
    pub place: u32,
    pub repeat: u32,
    pub phis: Vec<Value>,
    pub steps: Vec<Step>,
}

pub struct Plan<'m> {
    pub module: &'m Module,
    pub chip: &'static Chip,
    pub entry: &'m Function,
    pub wave: WaveSize,
    /// Added to the flags of every float operation.
    pub float_flags: Flags,
    pub layout: Layout,
    /// Those of the entry point, then those of each function that it may call.
    pub places: Vec<Place>,
    pub blocks: SecondaryMap<Block, BlockPlan>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// For each slot; only the constants are set.
    pub initial: Vec<Column>,
    /// Constant expressions, which each wave works out first.
    pub prologue: Vec<Value>,
    pub needs: SecondaryMap<Value, Needs>,
    pub writes_lds: bool,
    /// The address of the private copy behind each `byval` parameter, and of the LDS behind each of a kernel's.
    pub pointees: SecondaryMap<Value, u64>,
    parts: SecondaryMap<Value, Option<Range<u32>>>,
    pool: Vec<Slot>,
}

/// Bounds the memory that one value takes.
const MOST_PARTS: usize = 1 << 14;

impl<'m> Plan<'m> {
    pub fn new(module: &'m Module, entry: FunctionId, chip: &'static Chip, relaxed_float: bool) -> Result<Self, Stop> {
        let mut plan = Self {
            module,
            chip,
            entry: &module.functions[entry],
            wave: match chip.vliw {
                Some(vliw) if vliw.lanes == 32 => WaveSize::Wave32,
                _ => module.functions[entry].attributes.wave.unwrap_or(chip.default_wave()),
            },
            float_flags: if relaxed_float { Flags::CONTRACT | Flags::NSZ } else { Flags::empty() },
            layout: Layout::new(module, chip.limits.lds),
            places: Vec::new(),
            blocks: SecondaryMap::new(),
            slots: PrimaryMap::new(),
            initial: Vec::new(),
            prologue: Vec::new(),
            needs: SecondaryMap::new(),
            writes_lds: false,
            pointees: SecondaryMap::new(),
            parts: SecondaryMap::with_capacity(module.values.len()),
            pool: Vec::new(),
        };
        let (mut functions, mut done) = (vec![entry], 0);
        while let Some(&function) = functions.get(done) {
            plan.add_function(&module.functions[function], &mut functions)?;
            done += 1;
        }
        for value in plan.lds_arguments().collect::<Vec<_>>() {
            plan.pointees[value] = plan.layout.add_lds(plan.lds_argument_size());
        }
        plan.find_last_reads();
        plan.find_needs();
        Ok(plan)
    }

    #[inline]
    pub fn parts(&self, value: Value) -> &[Slot] {
        self.parts[value].as_ref().map_or(&[], |range| &self.pool[range.start as usize..range.end as usize])
    }

    /// The part of `operand` that goes with part `index` of `count` in an operation that works element by element.
    #[inline]
    pub fn matching_part(&self, operand: Value, index: usize, count: usize) -> Slot {
        let parts = self.parts(operand);
        if parts.len() == count { parts[index] } else { parts[index * parts.len() / count] }
    }

    /// The instruction that computes a scalar, past all that only regroup it.
    pub fn producer(&self, value: Value) -> Value {
        self.slots[self.parts(value)[0]].producer
    }

    pub fn constant(&self, slot: Slot) -> Option<u64> {
        self.initial[slot.0 as usize].at(0).known()
    }

    fn lds_arguments(&self) -> impl Iterator<Item = Value> {
        let params = self.entry.params.iter().filter(|_| self.entry.convention == Convention::Kernel);
        params.map(|param| param.value).filter(|&value| self.module[value].ty.address_space() == Some(space::LDS))
    }

    /// A kernel's pointers to LDS share what its variables leave.
    pub fn lds_argument_size(&self) -> u32 {
        let share =
            self.chip.limits.lds.saturating_sub(self.layout.fixed_lds) / self.lds_arguments().count().max(1) as u32;
        share.saturating_sub(256) & !255
    }

    /// In the order of their places.
    pub fn block_order(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.places.iter().filter_map(|place| if let Place::Block(block) = place { Some(*block) } else { None })
    }

    /// The instructions that take a step, each after those that it reads.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Value> {
        self.block_order().flat_map(|block| self.blocks[block].steps.iter().map(|step| step.value))
    }

    pub fn for_each_read(&self, value: Value, mut visit: impl FnMut(Slot)) {
        self.module.for_each_operand(value, |operand| self.parts(operand).iter().for_each(|&slot| visit(slot)));
    }

    fn add_function(&mut self, function: &Function, functions: &mut Vec<FunctionId>) -> Result<(), Stop> {
        let module = self.module;
        for param in &function.params {
            self.add_slots(param.value, |_| Column::Unset)?;
            if let Pointee::ByValue(ty) = param.pointee {
                self.pointees[param.value] = self.layout.add_private(module.layout(ty).size.into());
            }
        }
        let first = self.places.len();
        self.places.extend(places(module, function.blocks[0]));
        for index in first..self.places.len() {
            let block = match self.places[index] {
                Place::Block(block) => block,
                Place::Repeat(header) => {
                    self.blocks[header].repeat = index as u32;
                    continue;
                }
            };
            self.blocks[block].place = index as u32;
            for value in module.instructions(block) {
                self.add_constants_of(value)?;
                match module[value].op {
                    Op::Call(callee, _) if module.functions[callee].blocks.is_empty() => {
                        return Err(unsupported(value, "a call to a function without a body"));
                    }
                    Op::Call(callee, _) if !functions.contains(&callee) => functions.push(callee),
                    _ => {}
                }
                match (self.add_instruction(value)?, module[value].op) {
                    (true, Op::Phi(_)) => self.blocks[block].phis.push(value),
                    (true, _) => self.blocks[block].steps.push(Step { value, last_reads: SmallVec::new() }),
                    (false, _) => {}
                }
            }
        }
        Ok(())
    }

    /// Gives slots to the constants among the operands, the innermost first.
    fn add_constants_of(&mut self, user: Value) -> Result<(), Stop> {
        let mut pending: SmallVec<[Value; 8]> = SmallVec::from_slice(&[user]);
        while let Some(&value) = pending.last() {
            let before = pending.len();
            self.module.for_each_operand(value, |operand| {
                if self.parts[operand].is_none() && self.module[operand].flags.contains(Flags::CONSTANT) {
                    pending.push(operand);
                }
            });
            if pending.len() == before {
                pending.pop();
                if value != user && self.parts[value].is_none() && self.add_instruction(value)? {
                    self.prologue.push(value);
                }
            }
        }
        Ok(())
    }

    /// Says whether the value takes a step.
    fn add_instruction(&mut self, value: Value) -> Result<bool, Stop> {
        let module = self.module;
        if let Some(shared) = self.regrouped(value)? {
            let start = self.pool.len() as u32;
            self.pool.extend(shared);
            self.parts[value] = Some(start..self.pool.len() as u32);
            return Ok(false);
        }
        let mut fixed = |bits: u64| self.add_slots(value, |_| Column::exact(bits)).map(|()| false);
        match module[value].op {
            Op::Bits(..) | Op::Zero => fixed(module.constant_bits(value).unwrap_or(0)),
            Op::Global(global) => {
                let address = self.layout.address(global);
                self.add_slots(value, |_| Column::exact(address)).map(|()| false)
            }
            Op::Alloca(ty, count, _) => {
                let count = module.constant_bits(count).ok_or_else(|| unsupported(value, "a dynamic alloca"))?;
                let address = self.layout.add_private(u64::from(module.layout(ty).size) * u64::from(count as u32));
                self.add_slots(value, |_| Column::exact(address)).map(|()| false)
            }
            Op::Bytes(index) => {
                let bytes =
                    |part: Part| module.byte_strings[index as usize].iter().skip(part.offset as usize / 8).take(8);
                let bits = |part| Scalar::exact(bytes(part).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
                self.add_slots(value, |part| Column::Uniform(bits(part).field(0, part.bits))).map(|()| false)
            }
            Op::Undef => self.add_slots(value, |part| Column::Uniform(Scalar::undefined(part.bits))).map(|()| false),
            Op::Poison => self.add_slots(value, |_| Column::POISON).map(|()| false),
            op => {
                self.writes_lds |= self.may_write_lds(op);
                self.add_slots(value, |_| Column::Unset).map(|()| true)
            }
        }
    }

    fn may_write_lds(&self, op: Op) -> bool {
        let pointer = match op {
            Op::Store(_, pointer, _) | Op::AtomicRmw(_, _, pointer, _) | Op::CmpXchg(_, pointer, ..) => pointer,
            Op::Intrinsic(Intrinsic::Math(Math::Memcpy | Math::Memmove | Math::Memset), operands) => {
                self.module.operands(operands)[0]
            }
            _ => return false,
        };
        matches!(self.module[pointer].ty.address_space(), Some(space::LDS | space::GENERIC))
    }

    fn add_slots(&mut self, value: Value, initial: impl Fn(Part) -> Column) -> Result<(), Stop> {
        let start = self.pool.len() as u32;
        for (index, part) in self.shape(value, self.module[value].ty)?.into_iter().enumerate() {
            self.pool.push(self.slots.push(SlotData { producer: value, index: index as u32, part, escapes: true }));
            self.initial.push(initial(part));
        }
        self.parts[value] = Some(start..self.pool.len() as u32);
        Ok(())
    }

    /// The parts of a type. `user` takes the blame if there are too many.
    pub fn shape(&self, user: Value, ty: Type) -> Result<SmallVec<[Part; 4]>, Stop> {
        let mut parts = SmallVec::new();
        let mut pending: SmallVec<[(Type, u32, u32); 4]> = SmallVec::from_slice(&[(ty, 0, 0)]);
        let mut visits = 0;
        while let Some((ty, offset, index)) = pending.pop() {
            if let Some((member, at)) = self.module.member(ty, index) {
                pending.extend([(ty, offset, index + 1), (member, offset.saturating_add(at.saturating_mul(8)), 0)]);
            }
            let width = ty.element_bits();
            for start in (0..ty.element_count() as u32).map(|element| offset.saturating_add(element * width)) {
                let part = |at: u32| Part { offset: start.saturating_add(at), bits: (width - at).min(64) };
                parts.extend((0..width).step_by(64).map(part));
            }
            visits += 1;
            if parts.len().max(visits / 4) > MOST_PARTS || width > 128 {
                return Err(unsupported(user, "a value this large"));
            }
        }
        Ok(parts)
    }

    /// The slots of a value that only picks among its operands' parts.
    fn regrouped(&mut self, value: Value) -> Result<Option<SmallVec<[Slot; 8]>>, Stop> {
        let module = self.module;
        let ty = module[value].ty;
        let per_element = ty.element_bits().div_ceil(64) as usize;
        let index_in = |vector: Value, index: Value| {
            module
                .constant_bits(index)
                .filter(|&at| at < module[vector].ty.lanes().into())
                .map(|at| at as usize * per_element)
        };
        let replaced = |whole: Value, at: usize, piece: Value| {
            let mut slots = SmallVec::from_slice(self.parts(whole));
            slots[at..][..self.parts(piece).len()].copy_from_slice(self.parts(piece));
            slots
        };
        let same = |source: Value| SmallVec::from_slice(self.parts(source));
        Ok(match module[value].op {
            Op::Elements(list) => Some(module.operands(list).iter().flat_map(|&member| same(member)).collect()),
            Op::Cast(CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr, source) => {
                (module[source].ty.element_bits() == ty.element_bits()).then(|| same(source))
            }
            Op::ExtractElement(vector, index) => {
                index_in(vector, index).map(|at| self.parts(vector)[at..][..per_element].into())
            }
            Op::InsertElement(vector, element, index) => {
                index_in(vector, index).map(|at| replaced(vector, at, element))
            }
            Op::ExtractValue(whole, index) => Some(
                self.parts(whole)[self.member_start(value, whole, index)?..][..self.shape(value, ty)?.len()].into(),
            ),
            Op::InsertValue(whole, member, index) => {
                Some(replaced(whole, self.member_start(value, whole, index)?, member))
            }
            Op::ShuffleVector(first, second, mask) => {
                let both: SmallVec<[Slot; 8]> = same(first).into_iter().chain(same(second)).collect();
                let pick = |(lane, half): (Slot, usize)| {
                    self.constant(lane).and_then(|at| both.get(at as usize * per_element + half).copied())
                };
                let halves = self.parts(mask).iter().flat_map(|&lane| (0..per_element).map(move |half| (lane, half)));
                let picks: SmallVec<[_; 8]> = halves.map(pick).collect();
                self.add_slots(value, |_| Column::POISON)?;
                Some(picks.into_iter().zip(self.parts(value)).map(|(pick, &poison)| pick.unwrap_or(poison)).collect())
            }
            Op::Asm(index, operands) => match (&module.asms[index as usize], module.operands(operands)) {
                (asm, _) if !asm.text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with(';')) => {
                    return Err(unsupported(value, "inline assembly that is not empty"));
                }
                (asm, &[source]) if asm.constraints.split(',').nth(1) == Some("0") => Some(same(source)),
                _ => None,
            },
            _ => None,
        })
    }

    /// How many parts of an aggregate come before one of its members.
    fn member_start(&self, user: Value, whole: Value, index: u32) -> Result<usize, Stop> {
        let ty = self.module[whole].ty;
        let start = self.module.member(ty, index).map_or(0, |(_, offset)| 8 * offset);
        Ok(self.shape(user, ty)?.partition_point(|part| part.offset < start))
    }

    fn find_last_reads(&mut self) {
        let order: Vec<Block> = self.block_order().collect();
        let mut home: SecondaryMap<Slot, Option<Block>> = SecondaryMap::with_capacity(self.slots.len());
        for &block in &order {
            for step in
                self.blocks[block].steps.iter().filter(|step| !matches!(self.module[step.value].op, Op::Call(..)))
            {
                self.parts(step.value).iter().for_each(|&slot| home[slot] = Some(block));
            }
        }
        for &block in &order {
            self.blocks[block].phis.iter().for_each(|&phi| self.for_each_read(phi, |slot| home[slot] = None));
            for step in &self.blocks[block].steps {
                self.for_each_read(step.value, |slot| home[slot] = home[slot].filter(|&home| home == block));
            }
        }
        self.slots.iter_mut().for_each(|(slot, data)| data.escapes = home[slot].is_none());
        for block in order {
            let mut steps = std::mem::take(&mut self.blocks[block].steps);
            for Step { value, last_reads } in steps.iter_mut().rev() {
                self.for_each_read(*value, |slot| last_reads.extend(home[slot].take().map(|_| slot)));
            }
            self.blocks[block].steps = steps;
        }
    }
}

pub fn unsupported(at: Value, what: &'static str) -> Stop {
    Stop { at, kind: StopKind::Unsupported(what) }
}
