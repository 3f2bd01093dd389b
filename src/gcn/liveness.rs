//! Which registers are live into each block, where each is last read, and how many are live at once.
//!
//! One backward walk does it. Only a loop is walked twice: what is live into its header is live all around it.
//! A block that changes nothing in a file shares that file's list with its successor.
//!
//! Where far more is live than a file holds, the values that are needed last are *stowed*: they are kept in spill slots
//! and left off the list. So no list is long, and the work stays linear in the number of blocks.

use super::machine::{Arg, FILES, Function, Instr, Kind};
use super::pressure::{Counts, Peak, Pressure, highest};
use crate::recycled::{Thrift, make_room, refill};
use std::mem::replace;
use std::ops::Range;

/// The longest list of each file. A longer one is cut to a quarter of this. Whole-wave VGPRs cannot be spilled.
const LONGEST: [usize; 3] = [160, 384, usize::MAX];
const THRIFTY_LONGEST: [usize; 3] = [64, 256, usize::MAX];
const STRESSED_LONGEST: [usize; 3] = [36, 26, usize::MAX];

/// A run in the pool of lists.
type List = (u32, u32);

#[derive(Debug, Default)]
pub struct Liveness {
    live_in: Vec<[List; 3]>,
    pool: Vec<u32>,
    pub stowed: Vec<u32>,
    /// What is live at the start of each block, with the values that are stowed there.
    pub at_entry: Vec<Counts>,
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

    /// Moves the sets back over some instructions. Returns the highest pressure.
    #[inline]
    fn pass(&mut self, instrs: &[Instr], args: &mut [Arg], files: &[Kind]) -> Pressure {
        let (before, is_live) = (self.pressure(), self.is_live.as_mut_slice());
        if instrs.is_empty() {
            return before;
        }
        let (live, peak, met) = mark_last_uses(instrs, args, is_live, &mut self.met, Counts::of(before));
        let listed = self.members.each_ref().map(Vec::len);
        for &value in self.met[..met].iter().filter(|&&value| is_live[value as usize]) {
            self.members[files[value as usize] as usize].push(value);
        }
        for (file, members) in self.members.iter_mut().enumerate() {
            if members.len() != listed[file] || live.pressure()[file] != before[file] {
                // A mask that is written several times may be listed as often.
                members.retain(|&value| replace(&mut is_live[value as usize], false));
                members.iter().for_each(|&value| is_live[value as usize] = true);
                self.recorded[file] = None;
            }
        }
        highest(peak.pressure(), live.pressure())
    }

    fn pressure(&self) -> Pressure {
        self.members.each_ref().map(|members| members.len() as u32)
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

/// Goes backwards from where `live` values are, and lists in `met` those that it meets the last use of. Returns the
/// counts at the start, their peak, and the length of the list.
#[inline(never)]
fn mark_last_uses(
    instrs: &[Instr],
    args: &mut [Arg],
    is_live: &mut [bool],
    met: &mut [u32],
    mut live: Counts,
) -> (Counts, Peak, usize) {
    let (mut peak, mut listed) = (Peak::default(), 0);
    for instr in instrs.iter().rev() {
        let (defs, uses) = instr.split(args);
        // A result that nothing reads takes a register too, beside all the others.
        let mut made = Counts::NONE;
        for def in defs.iter_mut().filter(|def| def.is_virtual()) {
            let is_dead = !replace(&mut is_live[def.index()], false);
            (live, made) = (live + Counts::word_if(is_dead, def), made + Counts::word(def));
            def.set_last(is_dead);
        }
        peak.include(live);
        live = live - made;
        for arg in uses.iter_mut().rev().filter(|arg| arg.is_virtual()) {
            let is_last = !replace(&mut is_live[arg.index()], true);
            (met[listed], live) = (arg.value, live + Counts::word_if(is_last, arg));
            listed += usize::from(is_last);
            arg.set_last(is_last);
        }
    }
    (live, peak, listed)
}

impl Liveness {
    /// Phis are not among them.
    #[inline]
    pub fn live_in(&self, block: u32, file: usize) -> &[u32] {
        let (start, end) = self.live_in[block as usize][file];
        &self.pool[start as usize..end as usize]
    }

    pub fn analyse(&mut self, function: &mut Function, is_stressed: bool, thrift: Thrift) {
        self.live.longest = match (is_stressed, thrift.is_huge()) {
            (true, _) => STRESSED_LONGEST,
            (_, true) => THRIFTY_LONGEST,
            _ => LONGEST,
        };
        let count = function.blocks.len();
        refill(&mut self.live_in, count, Default::default());
        refill(&mut self.block_pressure, count, [0; 3]);
        refill(&mut self.at_entry, count, Counts::NONE);
        self.pool.clear();
        self.files_in_use = FILES.len() - usize::from(!function.has_whole_wave);
        self.stowed.clear();
        self.live.recorded = [None; 3];
        self.live.members.iter_mut().for_each(Vec::clear);
        refill(&mut self.live.is_live, function.files.len(), false);
        make_room(&mut self.live.met, function.args.len() + 1, 0);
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
        thrift.release(&mut self.live);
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
        self.block_pressure[index] = self.live.pass(&function.instrs[block.instrs()], args, &function.files);
        self.at_entry[index] = Counts::of(self.live.pressure());
        files().for_each(|file| self.live_in[index][file] = self.live.record(file, &mut self.pool, &mut self.stowed));
    }
}
