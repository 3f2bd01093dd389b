//! Spilling, after Braun and Hack: the value whose next use is furthest away loses its register.
//!
//! A spilled value is stored once, where it is defined, so dropping it costs nothing. A constant is made again.

use super::Allocator;
use crate::gcn::liveness::Liveness;
use crate::gcn::machine::{Arg, FILES, Function, Role};
use crate::recycled::refill;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Where a value is found when it is in no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backing {
    None,
    /// A lane of a VGPR for an SGPR; a word of scratch memory for a VGPR.
    Slot(u32),
    Constant(Arg),
}

#[derive(Debug, Default)]
pub struct Spills {
    /// Empty if nothing may be spilled.
    backings: Vec<Backing>,
    /// The slots that SGPRs and VGPRs take.
    pub slots: [u32; 3],
    /// Every use as (value, position), sorted, and where each value's begin.
    uses: Vec<(u32, u32)>,
    first_uses: Vec<u32>,
    /// The position before each block's first instruction, and after the last block's last.
    block_starts: Vec<u32>,
    /// The positions of the loops around the current block, the innermost last.
    loops: Vec<Range<u32>>,
}

impl Spills {
    #[inline]
    pub fn backing(&self, value: u32) -> Backing {
        self.backings.get(value as usize).copied().unwrap_or(Backing::None)
    }

    pub(super) fn start(&mut self, function: &Function, may_spill: bool) {
        refill(&mut self.backings, if may_spill { function.files.len() } else { 0 }, Backing::None);
        self.slots = [0; 3];
        if !may_spill {
            return;
        }
        self.uses.clear();
        self.block_starts.clear();
        self.loops.clear();
        let (mut position, mut is_defined) = (0, vec![false; function.files.len()]);
        for block in &function.blocks {
            self.block_starts.push(position);
            for instr in function.instrs_of(block) {
                position += 1;
                self.uses.extend(
                    function.uses(instr).iter().filter(|arg| arg.is_virtual()).map(|arg| (arg.value, position)),
                );
                for def in function.defs(instr).iter().filter(|def| def.is_virtual()) {
                    let is_first = !std::mem::replace(&mut is_defined[def.index()], true);
                    self.backings[def.index()] = match *function.uses(instr) {
                        [from] if is_first && instr.role == Role::Copy && from.is_constant() => Backing::Constant(from),
                        _ => Backing::None,
                    };
                }
            }
        }
        self.block_starts.push(position);
        self.uses.sort_unstable();
        self.first_uses.clear();
        self.first_uses.extend(
            (0..=function.files.len() as u32)
                .map(|value| self.uses.partition_point(|&(other, _)| other < value) as u32),
        );
    }

    pub(super) fn mark(&mut self, value: u32) {
        if self.backing(value) == Backing::None {
            self.backings[value as usize] = Backing::Slot(0);
        }
    }

    fn uses_of(&self, value: u32) -> &[(u32, u32)] {
        self.first_uses
            .get(value as usize..=value as usize + 1)
            .map_or(&[], |ends| &self.uses[ends[0] as usize..ends[1] as usize])
    }

    /// Orders values by how long they can do without a register. Any use in the current loop comes before one after it.
    pub(super) fn next_use(&self, value: u32, position: u32) -> (bool, u32) {
        if self.backings.is_empty() {
            return (false, 0);
        }
        let uses = self.uses_of(value);
        let after =
            |position| uses.get(uses.partition_point(|&(_, at)| at <= position)).map_or(u32::MAX, |&(_, at)| at);
        let (next, around) = (after(position), self.loops.last().cloned().unwrap_or(0..u32::MAX));
        match after(around.start) {
            _ if next <= around.end => (false, next - position),
            again if again <= position => (false, around.end - position + again - around.start),
            _ => (true, next),
        }
    }

    /// For each value, from its first mention to its last, and on to the end of the loops that it enters.
    fn spans(&self, function: &Function) -> Vec<(u32, u32)> {
        let (mut spans, mut loops) = (vec![(u32::MAX, 0); self.backings.len()], Vec::<Range<u32>>::new());
        for (index, block) in function.blocks.iter().enumerate() {
            let (start, end) = (self.block_starts[index], self.block_starts[index + 1]);
            while loops.pop_if(|innermost| innermost.end <= start && innermost.start < start).is_some() {}
            loops.extend(block.loop_end.map(|after| start..self.block_starts[after as usize]));
            let mut cover = |arg: &Arg, at: u32| {
                let (first, last) = &mut spans[arg.index()];
                *first = at.min(*first);
                let entered = loops.get(loops.partition_point(|around| around.start < *first));
                *last = entered.map_or(at, |around| around.end).max(*last);
            };
            for (instr, position) in function.instrs_of(block).iter().zip(start + 1..) {
                let args = &function.args[instr.def_range().start..instr.use_range().end];
                args.iter().filter(|arg| arg.is_virtual()).for_each(|arg| cover(arg, position));
            }
            for edge in &block.edges {
                function.args[function.blocks[edge.target as usize].phis()].iter().for_each(|phi| cover(phi, end));
            }
        }
        spans
    }

    /// Gives out the slots by a linear scan.
    pub(super) fn assign_slots(&mut self, function: &Function) {
        if self.backings.is_empty() {
            return;
        }
        let spans = self.spans(function);
        let mut spilled: Vec<usize> =
            (0..spans.len()).filter(|&value| matches!(self.backings[value], Backing::Slot(_))).collect();
        spilled.sort_unstable_by_key(|&value| (spans[value], value));
        let mut busy: [BinaryHeap<Reverse<(u32, u32)>>; 3] = Default::default();
        for value in spilled {
            let (file, (start, end)) = (function.files[value] as usize, spans[value]);
            let reused = if busy[file].peek().is_some_and(|Reverse((until, _))| *until < start) {
                busy[file].pop()
            } else {
                None
            };
            let slot = reused.map_or(self.slots[file], |Reverse((_, slot))| slot);
            self.slots[file] = self.slots[file].max(slot + 1);
            busy[file].push(Reverse((end, slot)));
            self.backings[value] = Backing::Slot(slot);
        }
    }
}

impl Allocator {
    /// Before a loop that overflows, drops what it does not use, so that nothing is reloaded for each iteration.
    pub(super) fn spill_at_entry(&mut self, function: &Function, liveness: &Liveness, block: u32) {
        while self.spills.loops.pop_if(|innermost| innermost.end <= self.position).is_some() {}
        let Some(end) = function.blocks[block as usize].loop_end else { return };
        self.spills.loops.push(self.position..self.spills.block_starts[end as usize]);
        let may_spill = self.may_spill;
        for (file, kind) in FILES.into_iter().enumerate().filter(|&(file, _)| may_spill[file]) {
            let needed = liveness.block_pressure[block as usize][file];
            let excess = needed.saturating_sub(self.files[file].capacity.into()) as usize;
            let Some(snapshot) = self.entries[block as usize][file].snapshot.filter(|_| excess > 0) else { continue };
            let mut idle: Vec<_> = (liveness.live_in(block, file).iter().copied().zip(snapshot as usize..))
                .map(|(value, entry)| (self.spills.next_use(value, self.position), value, entry))
                .filter(|&((is_after_loop, _), ..)| is_after_loop)
                .collect();
            idle.sort_unstable();
            for &(_, value, entry) in idle.iter().rev().take(excess) {
                self.release(Arg::new(kind, value));
                self.spills.mark(value);
                self.snapshots[entry] = Arg::NOWHERE;
            }
        }
    }
}
