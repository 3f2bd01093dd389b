//! Makes each instruction wait for the memory operations that still use its registers, and for no others.
//!
//! An operation's *age* is how many later ones must finish after it, which is the count to wait for.

use super::flow::{Flow, State};
use super::registers::{EXEC, Registers, overlap, reads, writes};
use super::{Line, Stream};
use crate::isa::{Field, Flags, Format, Inst, Op, Operand, Waitcnt, slot};
use crate::recycled::{Reset, emptied};
use crate::target::{Chip, Features, Hazards};

const VM: usize = 0;
const LGKM: usize = 1;
const EXPORT: usize = 2;
const STORE: usize = 3;

/// A wait also serves the instructions this close behind it, if that delays it by at most so many operations.
const FORESIGHT: usize = 24;
const PATIENCE: u8 = 8;

/// How many operations may be outstanding on each counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Counts([u8; 4]);

impl Counts {
    pub const NONE: Self = Self([u8::MAX; 4]);

    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|counter| self.0[counter].min(other.0[counter])))
    }

    pub fn waitcnt(self) -> Waitcnt {
        Waitcnt { vm: self.0[VM], lgkm: self.0[LGKM], export: self.0[EXPORT] }
    }

    pub fn stores(self) -> Option<u8> {
        Some(self.0[STORE]).filter(|&count| count != u8::MAX)
    }
}

/// Operations of one queue finish in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Queue {
    Unordered,
    /// Loads that go through a sampler or the ray unit write their registers in order only among themselves.
    Memory {
        class: u8,
    },
    Lds,
    Export {
        class: u8,
    },
}

impl Queue {
    fn precedes(self, later: Self) -> bool {
        self != Self::Unordered
            && (self == later || matches!((self, later), (Self::Memory { .. }, Self::Memory { .. })))
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    registers: Operand,
    counter: u8,
    queue: Queue,
    age: u8,
}

#[derive(Debug, Default)]
pub(super) struct Pending {
    /// Under the export counter the registers are still being read; under the others, written.
    entries: Vec<Entry>,
    busy: Registers,
    outstanding: [u8; 4],
    /// A scalar load is on its way that a store could overtake.
    races_stores: bool,
}

impl Reset for Pending {
    fn reset(&mut self) {
        *self = Self { entries: emptied(&mut self.entries), ..Self::default() };
    }
}

impl State for Pending {
    fn merge(&mut self, other: &Self) -> bool {
        let mut changed = false;
        for theirs in &other.entries {
            let is_same = |ours: &&mut Entry| {
                (ours.registers, ours.counter, ours.queue) == (theirs.registers, theirs.counter, theirs.queue)
            };
            match self.entries.iter_mut().find(is_same) {
                Some(ours) if ours.age <= theirs.age => continue,
                Some(ours) => ours.age = theirs.age,
                None => self.entries.push(*theirs),
            }
            changed = true;
        }
        self.busy.add_all(&other.busy);
        changed |= other.races_stores && !std::mem::replace(&mut self.races_stores, true);
        // Only whether anything is outstanding crosses a branch, so that a loop does not count up round by round.
        for (ours, theirs) in self.outstanding.iter_mut().zip(other.outstanding) {
            changed |= theirs != 0 && std::mem::replace(ours, u8::MAX) != u8::MAX;
        }
        changed
    }
}

pub(super) fn count(chip: &Chip, stream: &mut Stream, flow: &mut Flow<Pending>) {
    flow.run(&mut stream.lines, |pending, lines, index| {
        let inst = &lines[index].inst;
        if lines[index].is_verbatim {
            lines[index].wait = pending.pass_verbatim(chip, &stream.verbatim[inst.imm as usize]);
            return;
        }
        let Some(format) = inst.op.format(chip) else { return };
        let mut wait =
            if lines[index].is_request() { pending.requested(chip, inst) } else { pending.needed(inst, format) };
        if format == Format::Global && inst.op.has(Flags::LOAD) {
            wait.0[LGKM] = wait.0[LGKM].min(pending.wait_of_next_load(chip, &lines[index + 1..]));
        }
        if wait != Counts::NONE {
            wait = pending.with_neighbours(chip, wait, &lines[index..]);
            pending.retire(wait);
        }
        if is_counted(inst, format) {
            pending.issue(chip, inst, format);
            pending.races_stores |= lines[index].races_stores;
        }
        lines[index].wait = wait;
    });
}

#[inline]
fn is_counted(inst: &Inst, format: Format) -> bool {
    !format.is_vector_alu() && (!format.is_scalar_alu() || inst.op == Op::s_sendmsg)
}

fn memory_queue(inst: &Inst) -> Queue {
    Queue::Memory { class: u8::from(inst.op.has(Flags::SAMPLER)) + 2 * u8::from(inst.op.has(Flags::RAY)) }
}

impl Pending {
    fn requested(&self, chip: &Chip, inst: &Inst) -> Counts {
        let (Waitcnt { vm, lgkm, export }, limits) = (Waitcnt::decode(chip, inst.imm as u16), &chip.limits);
        let counts =
            if inst.op == Op::s_waitcnt { [vm, lgkm, export, u8::MAX] } else { [u8::MAX, u8::MAX, u8::MAX, 0] };
        let most = [limits.vm_count, limits.lgkm_count, limits.export_count, limits.store_count];
        Counts(std::array::from_fn(
            |at| if counts[at] < self.outstanding[at].min(most[at]) { counts[at] } else { u8::MAX },
        ))
    }

    #[inline]
    fn needed(&self, inst: &Inst, format: Format) -> Counts {
        let mut counts = Counts::NONE;
        // After a barrier, the store may be another wave's.
        if self.races_stores
            && (format.is_vector_memory() && inst.op.has(Flags::STORE | Flags::ATOMIC) || inst.op == Op::s_barrier)
        {
            counts.0[LGKM] = 0;
        }
        let (written, read) = (writes(inst), || reads(inst, format == Format::Mimg));
        if self.entries.is_empty() || !written.into_iter().chain(read()).any(|operand| self.busy.meets(operand)) {
            return counts;
        }
        let keeps_result = inst.modifiers.has(Field::TFE) || inst.op.has(Flags::ATOMIC);
        for entry in &self.entries {
            let follows = format.is_vector_memory()
                && format != Format::Flat
                && entry.queue == memory_queue(inst)
                && !keeps_result
                && entry.counter as usize == VM;
            let is_written = written.iter().any(|&operand| overlap(operand, entry.registers)) && !follows;
            if is_written || entry.counter as usize != EXPORT && read().any(|operand| overlap(operand, entry.registers))
            {
                counts.0[entry.counter as usize] = counts.0[entry.counter as usize].min(entry.age);
            }
        }
        counts
    }

    /// Results that were asked for together arrive together, so one wait can stand for several.
    fn with_neighbours(&self, chip: &Chip, wait: Counts, lines: &[Line]) -> Counts {
        let formats = lines
            .iter()
            .skip(1)
            .take(FORESIGHT)
            .map_while(|line| Some((line, line.inst.op.format(chip).filter(|_| !line.is_target)?)));
        let neighbours = formats.take_while(|(_, format)| {
            format.is_vector_alu() || *format == Format::Exp || format.is_scalar_alu() && *format != Format::Sopp
        });
        neighbours.fold(wait, |mut merged, (line, format)| {
            let next = self.needed(&line.inst, format);
            for counter in [VM, LGKM] {
                // Beside a wait for memory, one for LDS or constants costs nothing.
                let is_free = counter == LGKM && wait.0[VM] != u8::MAX;
                if is_free || wait.0[counter] != u8::MAX && next.0[counter].saturating_add(PATIENCE) >= wait.0[counter]
                {
                    merged.0[counter] = merged.0[counter].min(next.0[counter]);
                }
            }
            merged
        })
    }

    /// What the load just after this one waits for on the scalar side. Results come back in order, so waiting for
    /// that one load earlier delays nothing, and the two can go out together.
    fn wait_of_next_load(&self, chip: &Chip, lines: &[Line]) -> u8 {
        let next = lines.first().filter(|line| !line.is_target && line.inst.op.has(Flags::LOAD));
        let next = next
            .and_then(|line| Some((&line.inst, line.inst.op.format(chip).filter(|format| format.is_vector_memory())?)));
        next.map_or(u8::MAX, |(inst, format)| self.needed(inst, format).0[LGKM])
    }

    /// Returns the wait before a block of inline assembly that serves all of it, and notes what it leaves on its way.
    fn pass_verbatim(&mut self, chip: &Chip, insts: &[Inst]) -> Counts {
        let insts = || insts.iter().filter_map(|inst| Some((inst, inst.op.format(chip)?)));
        let wait = insts().fold(Counts::NONE, |wait, (inst, format)| wait.and(self.needed(inst, format)));
        self.retire(wait);
        // With a branch in it, any of its instructions may be skipped.
        let is_straight = insts().all(|(inst, _)| !inst.op.has(Flags::BRANCH));
        for (inst, format) in insts() {
            if inst.op == Op::s_waitcnt && is_straight {
                self.retire(self.requested(chip, inst));
            } else if is_counted(inst, format) {
                self.issue(chip, inst, format);
                self.entries.iter_mut().filter(|_| !is_straight).for_each(|entry| entry.age = 0);
            }
        }
        wait
    }

    fn retire(&mut self, wait: Counts) {
        self.outstanding = Counts(self.outstanding).and(wait).0;
        self.races_stores &= wait.0[LGKM] != 0;
        self.entries.retain(|entry| entry.age < wait.0[entry.counter as usize]);
        self.busy = Registers::default();
        self.entries.iter().for_each(|entry| self.busy.insert(entry.registers));
    }

    fn issue(&mut self, chip: &Chip, inst: &Inst, format: Format) {
        let (result, limits) = (&inst.dst[..1], &chip.limits);
        match format {
            Format::Ds if inst.modifiers.has(Field::GDS) => {
                self.add(LGKM, limits.lgkm_count, Queue::Unordered, result);
                let [_, a, b, c] = inst.src;
                self.add(EXPORT, limits.export_count, Queue::Unordered, &[a, b, c, EXEC]);
            }
            Format::Ds => self.add(LGKM, limits.lgkm_count, Queue::Lds, result),
            Format::Exp => {
                let target = inst.modifiers.get(Field::TARGET);
                let queue =
                    Queue::Export { class: [12, 20, 32].into_iter().filter(|&first| target >= first).count() as u8 };
                let [a, b, c, d] = inst.src;
                self.add(EXPORT, limits.export_count, queue, &[a, b, c, d, EXEC]);
            }
            _ if !format.is_vector_memory() => self.add(LGKM, limits.lgkm_count, Queue::Unordered, result),
            _ => {
                let (is_flat, data) = (format == Format::Flat, inst.src[slot::DATA]);
                if is_flat {
                    self.add(LGKM, limits.lgkm_count, Queue::Unordered, result);
                }
                if inst.dst[0].is_none() && !data.is_none() && limits.store_count != 0 {
                    self.outstanding[STORE] = u8::MAX;
                } else if !inst.dst[0].is_none() || !data.is_none() {
                    // Where FLAT is all that reaches global memory, it cannot be told from an access to LDS.
                    let is_ordered = !is_flat || chip.has(Features::WGP);
                    self.add(
                        VM,
                        limits.vm_count,
                        if is_ordered { memory_queue(inst) } else { Queue::Unordered },
                        result,
                    );
                }
                if !data.is_none() && chip.suffers(Hazards::STORE_HOLDS_DATA) {
                    self.add(EXPORT, limits.export_count, Queue::Memory { class: 0 }, &[data]);
                }
            }
        }
    }

    /// A counter at its largest value means no wait, so ages stop one below.
    fn add(&mut self, counter: usize, largest: u8, queue: Queue, registers: &[Operand]) {
        self.outstanding[counter] = self.outstanding[counter].saturating_add(1);
        self.entries.retain_mut(|entry| {
            let is_here = entry.counter as usize == counter;
            entry.age += u8::from(is_here && entry.queue.precedes(queue) && entry.age < largest - 1);
            !(is_here && entry.queue == queue && registers.contains(&entry.registers))
        });
        for &registers in registers.iter().filter(|operand| !operand.is_none()) {
            self.entries.push(Entry { registers, counter: counter as u8, queue, age: 0 });
            self.busy.insert(registers);
        }
    }
}
