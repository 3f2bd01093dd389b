//! Which registers are live into each block, where each is last read, and how many are live at once.
//!
//! One backward walk does it. Only a loop is walked twice: what is live into its header is live all around it.
//! A block that changes nothing in a file shares that file's list with its successor.

use super::machine::{ArgFlags, FILES, Function};
use crate::recycled::refill;
use std::ops::Range;

/// A count of registers for each file.
pub type Pressure = [u32; 3];

/// A run in the pool of lists.
type List = (u32, u32);

#[derive(Debug, Default)]
pub struct Liveness {
    live_in: Vec<[List; 3]>,
    pool: Vec<u32>,
    /// The most at any point of each block, and of the function.
    pub block_pressure: Vec<Pressure>,
    pub pressure: Pressure,
    live: LiveSets,
    /// The blocks of each outermost loop, and then of the loops open at a point.
    loops: Vec<Range<usize>>,
}

/// A sparse set (Briggs and Torczon) for each file.
#[derive(Debug, Default)]
struct LiveSets {
    members: [Vec<u32>; 3],
    places: Vec<u32>,
    /// A list that is known to equal the set.
    recorded: [Option<List>; 3],
}

impl LiveSets {
    /// Returns whether it is new.
    #[inline]
    fn insert(&mut self, value: u32, file: usize) -> bool {
        let (members, place) = (&mut self.members[file], &mut self.places[value as usize]);
        let is_new = members.get(*place as usize) != Some(&value);
        if is_new {
            *place = members.len() as u32;
            members.push(value);
            self.recorded[file] = None;
        }
        is_new
    }

    /// Returns whether it was there.
    #[inline]
    fn remove(&mut self, value: u32, file: usize) -> bool {
        let (members, place) = (&mut self.members[file], self.places[value as usize]);
        let is_member = members.get(place as usize) == Some(&value);
        if is_member {
            self.places[members[members.len() - 1] as usize] = place;
            members.swap_remove(place as usize);
            self.recorded[file] = None;
        }
        is_member
    }

    /// Makes one set the union of some lists, starting from what it holds if that is among them.
    fn gather(&mut self, file: usize, pool: &[u32], lists: impl Iterator<Item = List> + Clone) {
        let values = |(start, end): List| &pool[start as usize..end as usize];
        let mut first = self.recorded[file].filter(|&held| lists.clone().any(|list| list == held));
        if first.is_none() {
            first = Some(lists.clone().next().unwrap_or_default());
            self.members[file].clear();
            self.members[file].extend_from_slice(first.map_or(&[], values));
            (0..).zip(&self.members[file]).for_each(|(place, &value)| self.places[value as usize] = place);
            self.recorded[file] = first;
        }
        for &value in lists.filter(|&list| Some(list) != first).flat_map(values) {
            self.insert(value, file);
        }
    }

    fn record(&mut self, file: usize, pool: &mut Vec<u32>) -> List {
        *self.recorded[file].get_or_insert_with(|| {
            pool.extend_from_slice(&self.members[file]);
            ((pool.len() - self.members[file].len()) as u32, pool.len() as u32)
        })
    }

    #[inline]
    fn count(&self) -> Pressure {
        self.members.each_ref().map(|members| members.len() as u32)
    }
}

#[inline]
pub fn highest(a: Pressure, b: Pressure) -> Pressure {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].max(b[2])]
}

impl Liveness {
    /// Phis are not among them.
    #[inline]
    pub fn live_in(&self, block: u32, file: usize) -> &[u32] {
        let (start, end) = self.live_in[block as usize][file];
        &self.pool[start as usize..end as usize]
    }

    pub fn analyse(&mut self, function: &mut Function) {
        let count = function.blocks.len();
        refill(&mut self.live_in, count, Default::default());
        refill(&mut self.block_pressure, count, [0; 3]);
        self.pool.clear();
        self.live.recorded = [None; 3];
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
            for (outer, file) in
                self.loops[base..].last().into_iter().flat_map(|outer| [0, 1, 2].map(|file| (outer.start, file)))
            {
                self.live.gather(file, &self.pool, [outer, header].into_iter().map(|block| self.live_in[block][file]));
                self.live_in[header][file] = self.live.record(file, &mut self.pool);
            }
            self.loops.push(header..end as usize);
        }
        self.loops.truncate(base);
    }

    fn walk(&mut self, function: &mut Function, index: usize) {
        let (block, args) = (&function.blocks[index], &mut function.args);
        // No lanes pass through a gate, and the VGPRs of the block behind it may well be wanted next.
        let files = || {
            (0..FILES.len())
                .filter(|&file| block.next.is_none() || block.edges.iter().any(|edge| edge.carries(FILES[file])))
        };
        for file in files() {
            let lists = block
                .edges
                .iter()
                .filter(|edge| edge.carries(FILES[file]))
                .map(|edge| self.live_in[edge.target as usize][file]);
            self.live.gather(file, &self.pool, lists);
        }
        let mut most = [0; 3];
        for instr in block.instrs.iter().rev() {
            let mut during = self.live.count();
            for def in args[instr.def_range()].iter_mut().filter(|def| def.is_virtual()) {
                let is_dead = !self.live.remove(def.value, def.file());
                def.flags.set(ArgFlags::LAST, is_dead);
                during[def.file()] += u32::from(is_dead);
            }
            for arg in args[instr.use_range()].iter_mut().filter(|arg| arg.is_virtual()) {
                arg.flags.set(ArgFlags::LAST, self.live.insert(arg.value, arg.file()));
            }
            most = highest(most, during);
        }
        self.block_pressure[index] = highest(most, self.live.count());
        files().for_each(|file| self.live_in[index][file] = self.live.record(file, &mut self.pool));
    }
}
