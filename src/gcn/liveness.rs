//! Which registers are live into each block, where each is last read, and how many are live at once.
//!
//! One backward walk does it. Only a loop is walked twice: what is live into its header is live all around it.
//! A block that changes nothing in a file shares that file's list with its successor.
//!
//! Where far more is live than a file holds, the values that are needed last are *stowed*: they are kept in spill slots
//! and left off the list. So no list is long, and the work stays linear in the number of blocks.

use super::machine::{Arg, FILES, Function, Instr, Kind};
use crate::recycled::refill;
use std::mem::replace;
use std::ops::Range;

/// A count of registers for each file.
pub type Pressure = [u32; 3];

/// The longest list of each file. A longer one is cut to a quarter of this. Whole-wave VGPRs cannot be spilled.
const LONGEST: [usize; 3] = [160, 384, usize::MAX];
const STRESSED_LONGEST: [usize; 3] = [36, 26, usize::MAX];

/// A run in the pool of lists.
type List = (u32, u32);

#[derive(Debug, Default)]
pub struct Liveness {
    live_in: Vec<[List; 3]>,
    pool: Vec<u32>,
    pub stowed: Vec<u32>,
    /// The most at any point of each block, or of the loop that it heads; and of the function.
    pub block_pressure: Vec<Pressure>,
    pub pressure: Pressure,
    live: LiveSets,
    /// Most functions do without the last.
    files_in_use: usize,
    /// The blocks of each outermost loop, and then of the loops open at a point.
    loops: Vec<Range<usize>>,
}

/// The live values of each file. A value that dies stays listed until its block has been walked.
#[derive(Debug, Default)]
struct LiveSets {
    members: [Vec<u32>; 3],
    is_live: Vec<bool>,
    /// Room for the values whose last uses a block has.
    met: Vec<u32>,
    longest: [usize; 3],
    /// A list that is known to equal the set.
    recorded: [Option<List>; 3],
}

/// A [`Pressure`] in one word, so that it stays in a register whichever file changes.
#[derive(Clone, Copy)]
struct Counts(u128);

impl Counts {
    /// Nothing, and then one for each file.
    const ONES: [u128; 4] = [0, 1, 1 << 32, 1 << 64];

    fn of(pressure: Pressure) -> Self {
        Self(pressure.into_iter().zip(&Self::ONES[1..]).map(|(count, one)| u128::from(count) * one).sum())
    }

    #[inline(always)]
    fn plus(self, arg: &Arg, counts: bool) -> Self {
        Self(self.0 + Self::ONES[(arg.file() + 1) * usize::from(counts)])
    }

    #[inline(always)]
    fn minus(self, arg: &Arg, counts: bool) -> Self {
        Self(self.0 - Self::ONES[(arg.file() + 1) * usize::from(counts)])
    }

    #[inline(always)]
    fn pressure(self) -> Pressure {
        [0, 32, 64].map(|shift| (self.0 >> shift) as u32)
    }
}

impl LiveSets {
    /// Makes one set the union of some lists, starting from what it holds if that is among them.
    fn gather(&mut self, file: usize, pool: &[u32], lists: impl Iterator<Item = List> + Clone) {
        let values = |(start, end): List| &pool[start as usize..end as usize];
        let mut first = self.recorded[file].filter(|&held| lists.clone().any(|list| list == held));
        let members = &mut self.members[file];
        if first.is_none() {
            first = Some(lists.clone().next().unwrap_or_default());
            members.drain(..).for_each(|value| self.is_live[value as usize] = false);
            members.extend_from_slice(first.map_or(&[], values));
            members.iter().for_each(|&value| self.is_live[value as usize] = true);
        }
        let (known, others) = (members.len(), lists.filter(|&list| Some(list) != first).flat_map(values));
        members.extend(others.filter(|&&value| !replace(&mut self.is_live[value as usize], true)));
        self.recorded[file] = first.filter(|_| members.len() == known);
    }

    /// Goes backwards through some instructions and marks their last uses. Returns the highest pressure.
    #[inline]
    fn pass(&mut self, instrs: &[Instr], args: &mut [Arg], files: &[Kind]) -> Pressure {
        let before = Counts::of(self.members.each_ref().map(|members| members.len() as u32));
        let (mut live, mut most, is_live) = (before, [0; 3], self.is_live.as_mut_slice());
        let mut met = 0;
        for instr in instrs.iter().rev() {
            let (defs, uses) = instr.split(args);
            // A result that nothing reads takes a register too, beside all the others.
            let mut during = live;
            for def in defs.iter_mut().filter(|def| def.is_virtual()) {
                let is_dead = !replace(&mut is_live[def.index()], false);
                def.set_last(is_dead);
                (during, live) = (during.plus(def, is_dead), live.minus(def, !is_dead));
            }
            most = highest(most, during.pressure());
            if self.met.len() < met + uses.len() {
                self.met.resize(2 * (met + uses.len()), 0);
            }
            for arg in uses.iter_mut().filter(|arg| arg.is_virtual()) {
                let is_last = !replace(&mut is_live[arg.index()], true);
                (self.met[met], live) = (arg.value, live.plus(arg, is_last));
                met += usize::from(is_last);
                arg.set_last(is_last);
            }
        }
        let listed = self.members.each_ref().map(Vec::len);
        for &value in self.met[..met].iter().filter(|&&value| is_live[value as usize]) {
            self.members[files[value as usize] as usize].push(value);
        }
        for (file, members) in self.members.iter_mut().enumerate() {
            if members.len() != listed[file] || live.pressure()[file] != before.pressure()[file] {
                // A mask that is written several times may be listed as often.
                members.retain(|&value| replace(&mut is_live[value as usize], false));
                members.iter().for_each(|&value| is_live[value as usize] = true);
                self.recorded[file] = None;
            }
        }
        highest(most, live.pressure())
    }

    fn record(&mut self, file: usize, pool: &mut Vec<u32>, stowed: &mut Vec<u32>) -> List {
        let members = &mut self.members[file];
        if members.len() > self.longest[file] {
            stowed.extend(
                members
                    .drain(..members.len() - self.longest[file] / 4)
                    .inspect(|&value| self.is_live[value as usize] = false),
            );
            self.recorded[file] = None;
        }
        *self.recorded[file].get_or_insert_with(|| {
            pool.extend_from_slice(&self.members[file]);
            ((pool.len() - self.members[file].len()) as u32, pool.len() as u32)
        })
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

    pub fn analyse(&mut self, function: &mut Function, is_stressed: bool) {
        self.live.longest = if is_stressed { STRESSED_LONGEST } else { LONGEST };
        let count = function.blocks.len();
        refill(&mut self.live_in, count, Default::default());
        refill(&mut self.block_pressure, count, [0; 3]);
        self.pool.clear();
        self.files_in_use = FILES.len() - usize::from(!function.has_whole_wave);
        self.stowed.clear();
        self.live.recorded = [None; 3];
        self.live.members.iter_mut().for_each(Vec::clear);
        refill(&mut self.live.is_live, function.files.len(), false);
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
            self.total_loop(function, block);
        }
        self.pressure = self.block_pressure.iter().copied().fold([0; 3], highest);
    }

    fn total_loop(&mut self, function: &Function, header: usize) {
        let (mut block, end) = (header + 1, function.blocks[header].loop_end.unwrap_or(0) as usize);
        while block < end {
            self.block_pressure[header] = highest(self.block_pressure[header], self.block_pressure[block]);
            block = function.blocks[block].loop_end.map_or(block + 1, |inner| inner as usize);
        }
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
                self.live_in[header][file] = self.live.record(file, &mut self.pool, &mut self.stowed);
            }
            self.loops.push(header..end as usize);
        }
        self.loops.truncate(base);
    }

    fn walk(&mut self, function: &mut Function, index: usize) {
        let (block, args) = (&function.blocks[index], &mut function.args);
        // No lanes pass through a gate, and the VGPRs of the block behind it may well be wanted next.
        let files_in_use = self.files_in_use;
        let files = || {
            (0..files_in_use)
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
        self.block_pressure[index] = self.live.pass(&block.instrs, args, &function.files);
        files().for_each(|file| self.live_in[index][file] = self.live.record(file, &mut self.pool, &mut self.stowed));
    }
}
