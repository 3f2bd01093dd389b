//! Which registers are live into each block, where each is last read, and how many are live at once.
//!
//! One backward walk does it. Only a loop is walked twice: what is live into its header is live all around it.

use super::machine::{ArgFlags, Function, Kind};
use crate::recycled::refill;
use std::ops::Range;

/// A count of registers for each file.
pub type Pressure = [u32; 3];

#[derive(Debug, Default)]
pub struct Liveness {
    live_in: Vec<Range<u32>>,
    lists: Vec<u32>,
    /// The most at any point of each block, and of the function.
    pub block_pressure: Vec<Pressure>,
    pub pressure: Pressure,
    live: LiveSet,
    /// The first and the last block of each outermost loop, and then of the loops open at a point.
    loops: Vec<Range<usize>>,
}

/// A sparse set (Briggs and Torczon), which is emptied in constant time.
#[derive(Debug, Default)]
struct LiveSet {
    members: Vec<u32>,
    places: Vec<u32>,
    count: Pressure,
}

impl LiveSet {
    fn clear(&mut self) {
        self.members.clear();
        self.count = [0; 3];
    }

    #[inline]
    fn contains(&self, value: u32) -> bool {
        self.members.get(self.places[value as usize] as usize) == Some(&value)
    }

    #[inline]
    fn insert(&mut self, value: u32, file: Kind) {
        if !self.contains(value) {
            self.places[value as usize] = self.members.len() as u32;
            self.members.push(value);
            self.count[file as usize] += 1;
        }
    }

    #[inline]
    fn remove(&mut self, value: u32, file: Kind) -> bool {
        let (place, is_member) = (self.places[value as usize], self.contains(value));
        if is_member {
            let last = self.members[self.members.len() - 1];
            self.members.swap_remove(place as usize);
            self.places[last as usize] = place;
            self.count[file as usize] -= 1;
        }
        is_member
    }
}

pub fn highest(a: Pressure, b: Pressure) -> Pressure {
    std::array::from_fn(|file| a[file].max(b[file]))
}

impl Liveness {
    /// Where a block's live-in registers lie among those of all blocks.
    pub fn span(&self, block: u32) -> Range<usize> {
        self.live_in[block as usize].start as usize..self.live_in[block as usize].end as usize
    }

    pub fn total_span(&self) -> usize {
        self.lists.len()
    }

    /// Phis are not among them.
    pub fn live_in(&self, block: u32) -> &[u32] {
        &self.lists[self.span(block)]
    }

    pub fn analyse(&mut self, function: &mut Function) {
        let count = function.blocks.len();
        refill(&mut self.live_in, count, 0..0);
        refill(&mut self.block_pressure, count, [0; 3]);
        self.lists.clear();
        self.live.places.resize(self.live.places.len().max(function.files.len()), 0);
        let mut index = 0;
        while index < count {
            let end = function.blocks[index].loop_end.map(|end| end as usize);
            self.loops.extend(end.map(|end| index..end));
            index = end.unwrap_or(index + 1);
        }
        for block in (0..count).rev() {
            if let Some(outermost) = self.loops.pop_if(|last| last.end == block + 1) {
                outermost.clone().rev().for_each(|block| self.walk(function, block));
                self.spread_inwards(function, outermost);
            }
            self.walk(function, block);
        }
        self.pressure = self.block_pressure.iter().copied().fold([0; 3], highest);
    }

    /// Adds what is live into a header to the headers of the loops inside.
    fn spread_inwards(&mut self, function: &Function, outermost: Range<usize>) {
        let base = self.loops.len();
        for header in outermost {
            let Some(end) = function.blocks[header].loop_end else { continue };
            while self.loops.len() > base && self.loops.pop_if(|last| last.end <= header).is_some() {}
            if let Some(outer) = self.loops[base..].last() {
                self.live.clear();
                for index in self.span(outer.start as u32).chain(self.span(header as u32)) {
                    self.live.insert(self.lists[index], function.files[self.lists[index] as usize]);
                }
                self.record(header);
            }
            self.loops.push(header..end as usize);
        }
        self.loops.truncate(base);
    }

    fn record(&mut self, block: usize) {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(&self.live.members);
        self.live_in[block] = start..self.lists.len() as u32;
    }

    fn walk(&mut self, function: &mut Function, index: usize) {
        let Function { blocks, args, files, .. } = function;
        self.live.clear();
        for edge in &blocks[index].edges {
            for &value in &self.lists[self.span(edge.target)] {
                if edge.carries(files[value as usize]) {
                    self.live.insert(value, files[value as usize]);
                }
            }
        }
        let mut most = self.live.count;
        for instr in blocks[index].instrs.iter().rev() {
            let mut during = self.live.count;
            for def in args[instr.def_range()].iter_mut().filter(|def| def.is_virtual()) {
                let is_dead = !self.live.remove(def.value, def.kind);
                def.flags.set(ArgFlags::LAST, is_dead);
                during[def.file()] += u32::from(is_dead);
            }
            let uses = &mut args[instr.use_range()];
            for arg in uses.iter_mut().filter(|arg| arg.is_virtual()) {
                arg.flags.set(ArgFlags::LAST, !self.live.contains(arg.value));
            }
            for arg in uses.iter().filter(|arg| arg.has(ArgFlags::LAST)) {
                self.live.insert(arg.value, arg.kind);
            }
            most = highest(most, during);
        }
        self.block_pressure[index] = highest(most, self.live.count);
        self.record(index);
    }
}
