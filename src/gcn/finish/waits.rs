//! Makes each instruction wait for the memory operations that still use its registers, and for no others.
//!
//! An operation's *age* is how many later ones must finish after it, which is the count to wait for.

use super::flow::{Flow, State};
use super::registers::{EXEC, Marked, overlap, reads, writes};
use super::{Line, Notes, Stream, with_formats};
use crate::Result;
use crate::isa::{Field, Flags, Format, Inst, Op, Operand, Waitcnt, slot};
use crate::recycled::Reset;
use crate::target::{Chip, Features, Hazards};
use smallvec::SmallVec;

// The counters, in the order of a [`Request`]'s bits. A chip that lacks one counts its operations on another.
const LOAD: usize = 0;
const SAMPLE: usize = 1;
const RAY: usize = 2;
const STORE: usize = 3;
const LDS: usize = 4;
const SCALAR: usize = 5;
const EXPORT: usize = 6;
const COUNTERS: usize = 8;

bitflags::bitflags! {
    /// The kinds of operation to wait for. The bits from 8 on say how many of each may still be outstanding.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Request: i32 {
        const LOADS = 1 << LOAD;
        const SAMPLES = 1 << SAMPLE;
        const RAYS = 1 << RAY;
        const STORES = 1 << STORE;
        const LDS = 1 << LDS;
        const SCALAR = 1 << SCALAR;
        const EXPORTS = 1 << EXPORT;
        const READS = Self::LOADS.bits() | Self::SAMPLES.bits() | Self::RAYS.bits();
        const MEMORY = Self::READS.bits() | Self::STORES.bits();
        const ALL = Self::MEMORY.bits() | Self::LDS.bits() | Self::SCALAR.bits() | Self::EXPORTS.bits();
    }
}

impl Request {
    #[must_use]
    pub fn leaving(self, count: u8) -> Self {
        Self::from_bits_retain(self.bits() | i32::from(count) << 8)
    }

    /// What the immediate of an `s_waitcnt` asks for.
    pub fn of_waitcnt(chip: &Chip, immediate: u16) -> [Self; 3] {
        let Waitcnt { vm, lgkm, export } = Waitcnt::decode(chip, immediate);
        [Self::READS.leaving(vm), (Self::LDS | Self::SCALAR).leaving(lgkm), Self::EXPORTS.leaving(export)]
    }
}

/// The counter on which a chip counts a kind of operation, and its largest value.
#[inline]
fn counter_of(chip: &Chip, kind: usize) -> (usize, u8) {
    let (limits, is_split) = (&chip.limits, chip.has(Features::SPLIT_COUNTERS));
    match kind {
        SAMPLE if is_split => (SAMPLE, limits.vm_count),
        RAY if is_split => (RAY, limits.ray_count),
        STORE if limits.store_count != 0 => (STORE, limits.store_count),
        // Scalar loads return in any order, so no count but 0 is of use.
        SCALAR if is_split => (SCALAR, 1),
        LDS | SCALAR => (LDS, limits.lgkm_count),
        EXPORT => (EXPORT, limits.export_count),
        _ => (LOAD, limits.vm_count),
    }
}

/// A wait also serves the instructions this close behind it, if that delays it by at most so many operations.
const FORESIGHT: usize = 6;
const PATIENCE: u8 = 3;

/// How many operations may be outstanding on each counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Counts([u8; COUNTERS]);

impl Counts {
    pub const NONE: Self = Self([u8::MAX; COUNTERS]);

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|counter| self.0[counter].min(other.0[counter])))
    }

    pub fn drains_scalar_loads(self) -> bool {
        self.0[LDS] == 0
    }

    #[inline]
    pub fn awaits_memory(self) -> bool {
        self.0[LOAD] & self.0[SAMPLE] & self.0[RAY] != u8::MAX
    }

    /// Takes out the count of exports and parameter loads, for an instruction that has a field for it.
    pub fn take_exports(&mut self) -> u8 {
        std::mem::replace(&mut self.0[EXPORT], u8::MAX)
    }

    /// The instructions that wait for these counts.
    #[inline]
    pub fn spell(self, chip: &Chip, mut put: impl FnMut(Inst) -> Result<()>) -> Result<()> {
        let Self(mut counts) = self;
        let with = |op, imm: u16| Inst { imm: imm.into(), ..Inst::new(op) };
        if !chip.has(Features::SPLIT_COUNTERS) {
            let joint = Waitcnt { vm: counts[LOAD], lgkm: counts[LDS], export: counts[EXPORT] };
            if joint != Waitcnt::NONE {
                put(with(Op::s_waitcnt, joint.encode(chip)))?;
            }
            return if counts[STORE] == u8::MAX { Ok(()) } else { put(store_wait(counts[STORE])) };
        }
        for (counter, op) in [(LOAD, Op::s_wait_loadcnt_dscnt), (STORE, Op::s_wait_storecnt_dscnt)] {
            if counts[counter] != u8::MAX && counts[LDS] != u8::MAX {
                put(with(op, u16::from_le_bytes([counts[LDS], counts[counter]])))?;
                (counts[counter], counts[LDS]) = (u8::MAX, u8::MAX);
            }
        }
        let singles = [
            Op::s_wait_loadcnt,
            Op::s_wait_samplecnt,
            Op::s_wait_bvhcnt,
            Op::s_wait_storecnt,
            Op::s_wait_dscnt,
            Op::s_wait_kmcnt,
            Op::s_wait_expcnt,
        ];
        singles
            .into_iter()
            .zip(counts)
            .filter(|&(_, count)| count != u8::MAX)
            .try_for_each(|(op, count)| put(with(op, count.into())))
    }
}

pub(super) fn store_wait(count: u8) -> Inst {
    Inst { imm: count.into(), ..Inst::with(Op::s_waitcnt_vscnt, Operand::NONE, &[Operand::new(Operand::NULL, 1)]) }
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
    Parameters,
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

impl Entry {
    /// Whether its registers are still being read, and not written.
    fn is_source(&self) -> bool {
        self.counter as usize == EXPORT && self.queue != Queue::Parameters
    }
}

#[derive(Debug, Default)]
pub(super) struct Pending {
    entries: Vec<Entry>,
    /// The registers of the entries. The states that wait at branch targets go without.
    busy: Option<Box<Marked>>,
    outstanding: [u8; COUNTERS],
    /// A scalar load is on its way that a store could overtake.
    races_stores: bool,
}

impl Reset for Pending {
    fn reset(&mut self) {
        self.keep(|_| false);
        (self.outstanding, self.races_stores) = Default::default();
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
                None => {
                    self.entries.push(*theirs);
                    mark(&mut self.busy, theirs.registers, 1);
                }
            }
            changed = true;
        }
        changed |= other.races_stores && !std::mem::replace(&mut self.races_stores, true);
        // Only whether anything is outstanding crosses a branch, so that a loop does not count up round by round.
        for (ours, theirs) in self.outstanding.iter_mut().zip(other.outstanding) {
            changed |= theirs != 0 && std::mem::replace(ours, u8::MAX) != u8::MAX;
        }
        changed
    }
}

#[inline(never)]
pub(super) fn count(chip: &Chip, stream: &mut Stream, flow: &mut Flow<Pending>) {
    let releases = stream.lacks_vgprs && chip.has(Features::VGPR_RELEASE) && !stream.paces_exports(chip);
    flow.current.busy.get_or_insert_default();
    flow.run(&mut stream.lines, |pending, lines, index, format| {
        let inst = &lines[index].inst;
        if format.is_arithmetic()
            && !is_counted(inst, format)
            && (pending.entries.is_empty() || !pending.may_hold_up(inst))
        {
            lines[index].wait = Counts::NONE;
            return;
        }
        if lines[index].is_verbatim() {
            lines[index].wait = pending.pass_verbatim(chip, &stream.verbatim[inst.imm as usize]);
            return;
        }
        let mut wait = if lines[index].is_request() {
            pending.requested(chip, inst.imm)
        } else {
            pending.needed(chip, inst, format)
        };
        if format == Format::Global && inst.op.has(Flags::LOAD) {
            let (scalar, _) = counter_of(chip, SCALAR);
            wait.0[scalar] = wait.0[scalar].min(pending.wait_of_next_load(chip, &lines[index + 1..]));
        }
        if wait != Counts::NONE {
            wait = pending.with_neighbours(chip, wait, &lines[index..]);
            pending.retire(chip, wait);
        }
        if is_counted(inst, format) {
            pending.issue(chip, inst, format);
            pending.races_stores |= lines[index].notes.contains(Notes::RACES_STORES);
        } else if releases && inst.op == Op::s_endpgm {
            lines[index].notes.set(Notes::RELEASES_VGPRS, pending.outstanding[STORE] != 0);
        }
        lines[index].wait = wait;
    });
}

#[inline]
fn is_counted(inst: &Inst, format: Format) -> bool {
    let is_message = matches!(inst.op, Op::s_sendmsg | Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64);
    !format.is_vector_alu() && (!format.is_scalar_alu() || is_message)
}

/// The first few instructions, as far as no branch leads among them.
fn following(lines: &[Line]) -> impl Iterator<Item = (&Inst, Format)> {
    lines.iter().take(FORESIGHT).take_while(|line| !line.is_target()).map(|line| (&line.inst, line.format))
}

/// The kind of a vector memory instruction that has a result.
fn kind_of_load(inst: &Inst) -> usize {
    match inst.op {
        op if op.has(Flags::RAY) => RAY,
        op if op.has(Flags::SAMPLER) || op == Op::image_msaa_load => SAMPLE,
        _ => LOAD,
    }
}

fn memory_queue(inst: &Inst) -> Queue {
    // Which way `image_msaa_load` takes depends on the chip, so it has a class of its own.
    Queue::Memory { class: if inst.op == Op::image_msaa_load { u8::MAX } else { kind_of_load(inst) as u8 } }
}

/// Whether a load may write registers that an earlier one of its queue has yet to write.
fn writes_in_order(chip: &Chip, inst: &Inst, format: Format) -> bool {
    let keeps_result = inst.modifiers.has(Field::TFE) || inst.op.has(Flags::ATOMIC);
    let may_skip_sampler = inst.op.has(Flags::SAMPLER) && chip.suffers(Hazards::POINT_SAMPLE_ORDER);
    format.is_vector_memory()
        && format != Format::Flat
        && !keeps_result
        && !may_skip_sampler
        && !chip.has(Features::SPLIT_COUNTERS)
}

#[inline]
fn mark(busy: &mut Option<Box<Marked>>, registers: Operand, by: i8) {
    busy.iter_mut().for_each(|busy| busy.change(registers, by));
}

impl Pending {
    #[inline(always)]
    fn may_hold_up(&self, inst: &Inst) -> bool {
        self.busy.as_ref().is_none_or(|busy| busy.is_touched_by(inst))
    }

    fn requested(&self, chip: &Chip, request: i32) -> Counts {
        let (mut counts, count) = (Counts::NONE, (request >> 8) as u8);
        for (counter, largest) in
            (0..=EXPORT).filter(|kind| request >> kind & 1 != 0).map(|kind| counter_of(chip, kind))
        {
            counts.0[counter] = if count < self.outstanding[counter].min(largest) { count } else { u8::MAX };
        }
        counts
    }

    fn needed(&self, chip: &Chip, inst: &Inst, format: Format) -> Counts {
        let mut counts = Counts::NONE;
        // After a barrier, the store may be another wave's.
        let is_barrier = matches!(inst.op, Op::s_barrier | Op::s_barrier_signal);
        if self.races_stores && (format.is_vector_memory() && inst.op.has(Flags::STORE | Flags::ATOMIC) || is_barrier) {
            counts.0[counter_of(chip, SCALAR).0] = 0;
        }
        if format != Format::Mimg && !self.may_hold_up(inst) {
            return counts;
        }
        let (written, mut read) = (writes(inst), SmallVec::<[Operand; 20]>::new());
        reads(inst, format == Format::Mimg).filter(|source| !source.is_none()).for_each(|source| read.push(source));
        let follows = writes_in_order(chip, inst, format).then(|| memory_queue(inst));
        for entry in &self.entries {
            let follows = Some(entry.queue) == follows && entry.counter as usize == LOAD;
            let is_written = written.iter().any(|&operand| overlap(operand, entry.registers)) && !follows;
            if is_written || !entry.is_source() && read.iter().any(|&operand| overlap(operand, entry.registers)) {
                counts.0[entry.counter as usize] = counts.0[entry.counter as usize].min(entry.age);
            }
        }
        counts
    }

    /// Results that were asked for together arrive together, so one wait can stand for several.
    fn with_neighbours(&self, chip: &Chip, wait: Counts, lines: &[Line]) -> Counts {
        let neighbours =
            following(&lines[1..]).take_while(|&(_, format)| format.is_arithmetic() || format == Format::Exp);
        // An interpolation has a field for its own wait.
        let has_field = lines[0].format == Format::Vinterp;
        let patience: [u8; COUNTERS] = std::array::from_fn(|counter| match counter {
            // Beside a wait for memory, one for LDS or constants costs nothing.
            LDS | SCALAR if wait.awaits_memory() => u8::MAX,
            _ if wait.0[counter] == u8::MAX || counter == EXPORT && has_field => 0,
            _ => PATIENCE,
        });
        if patience == [0; COUNTERS] {
            return wait;
        }
        neighbours.filter(|(inst, _)| self.may_hold_up(inst)).fold(wait, |merged, (inst, format)| {
            let Counts(next) = self.needed(chip, inst, format);
            let is_close = |counter: usize| {
                patience[counter] != 0 && next[counter].saturating_add(patience[counter]) >= wait.0[counter]
            };
            merged.and(Counts(std::array::from_fn(|counter| if is_close(counter) { next[counter] } else { u8::MAX })))
        })
    }

    /// What the next load waits for on the scalar side, if only a little arithmetic comes before it. Results come back
    /// in order, so waiting for that one load earlier delays nothing.
    fn wait_of_next_load(&self, chip: &Chip, lines: &[Line]) -> u8 {
        let next = following(lines).find(|&(_, format)| !format.is_arithmetic());
        let load = next.filter(|(inst, format)| format.is_vector_memory() && inst.op.has(Flags::LOAD));
        load.map_or(u8::MAX, |(inst, format)| self.needed(chip, inst, format).0[counter_of(chip, SCALAR).0])
    }

    /// Returns the wait before a block of inline assembly that serves all of it, and notes what it leaves on its way.
    fn pass_verbatim(&mut self, chip: &Chip, insts: &[Inst]) -> Counts {
        let insts = || with_formats(chip, insts);
        let wait = insts().fold(Counts::NONE, |wait, (inst, format)| wait.and(self.needed(chip, inst, format)));
        self.retire(chip, wait);
        // With a branch in it, any of its instructions may be skipped.
        let is_straight = insts().all(|(inst, _)| !inst.op.has(Flags::BRANCH));
        for (inst, format) in insts() {
            if inst.op == Op::s_waitcnt && is_straight {
                for request in Request::of_waitcnt(chip, inst.imm as u16) {
                    self.retire(chip, self.requested(chip, request.bits()));
                }
            } else if is_counted(inst, format) {
                self.issue(chip, inst, format);
                self.entries.iter_mut().filter(|_| !is_straight).for_each(|entry| entry.age = 0);
            }
        }
        wait
    }

    fn retire(&mut self, chip: &Chip, wait: Counts) {
        self.outstanding = Counts(self.outstanding).and(wait).0;
        self.races_stores &= wait.0[counter_of(chip, SCALAR).0] != 0;
        self.keep(|entry| entry.age < wait.0[entry.counter as usize]);
    }

    #[inline]
    fn keep(&mut self, mut stays: impl FnMut(&mut Entry) -> bool) {
        self.entries.retain_mut(|entry| {
            let stays = stays(entry);
            if !stays {
                mark(&mut self.busy, entry.registers, -1);
            }
            stays
        });
    }

    fn issue(&mut self, chip: &Chip, inst: &Inst, format: Format) {
        let result = &inst.dst[..1];
        match format {
            Format::Ds if inst.modifiers.has(Field::GDS) => {
                self.add(chip, LDS, Queue::Unordered, result);
                let [_, a, b, c] = inst.src;
                self.add(chip, EXPORT, Queue::Unordered, &[a, b, c, EXEC]);
            }
            Format::Ds => self.add(chip, LDS, Queue::Lds, result),
            Format::Ldsdir => self.add(chip, EXPORT, Queue::Parameters, result),
            Format::Exp => {
                let target = inst.modifiers.get(Field::TARGET);
                let class = [12, 20, 21, 32].into_iter().filter(|&first| target >= first).count() as u8;
                let [a, b, c, d] = inst.src;
                self.add(chip, EXPORT, Queue::Export { class }, &[a, b, c, d, EXEC]);
            }
            _ if !format.is_vector_memory() => self.add(chip, SCALAR, Queue::Unordered, result),
            _ => {
                let (is_flat, data) = (format == Format::Flat, inst.src[slot::DATA]);
                if is_flat {
                    self.add(chip, LDS, Queue::Unordered, result);
                }
                let only_writes = inst.dst[0].is_none() && (!data.is_none() || inst.op == Op::global_wb);
                if only_writes && chip.limits.store_count != 0 {
                    self.outstanding[STORE] = u8::MAX;
                } else if !inst.dst[0].is_none() || only_writes {
                    // Where FLAT is all that reaches global memory, it cannot be told from an access to LDS.
                    let is_ordered = !is_flat || chip.has(Features::WGP);
                    self.add(
                        chip,
                        kind_of_load(inst),
                        if is_ordered { memory_queue(inst) } else { Queue::Unordered },
                        result,
                    );
                }
                if !data.is_none() && chip.suffers(Hazards::STORE_HOLDS_DATA) {
                    self.add(chip, EXPORT, Queue::Memory { class: 0 }, &[data]);
                }
            }
        }
    }

    /// A counter at its largest value means no wait, so ages stop one below.
    fn add(&mut self, chip: &Chip, kind: usize, queue: Queue, registers: &[Operand]) {
        let (counter, largest) = counter_of(chip, kind);
        self.outstanding[counter] = self.outstanding[counter].saturating_add(1);
        self.keep(|entry| {
            let is_here = entry.counter as usize == counter;
            entry.age += u8::from(is_here && entry.queue.precedes(queue) && entry.age < largest - 1);
            !(is_here && entry.queue == queue && registers.contains(&entry.registers))
        });
        for &registers in registers.iter().filter(|operand| !operand.is_none()) {
            self.entries.push(Entry { registers, counter: counter as u8, queue, age: 0 });
            mark(&mut self.busy, registers, 1);
        }
    }
}
