//! Unrolls loops in full, where the trip count is a constant and the result is small.
//!
//! A loop must have one edge in, one back and one out. Its count comes from running its integer arithmetic. All
//! iterations but the last are copies, so values that are used after the loop need no change. A round takes no loop
//! that encloses another that it takes.

use super::copy::Copier;
use super::editor::Editor;
use super::fold::evaluate;
use super::pointers::is_pointer;
use super::regions::{PRIVATE, Regions};
use crate::Result;
use crate::cfg::Loop;
use crate::ir::{Block, Op, Value};
use crate::recycled::refill;
use rustc_hash::FxHashMap;

/// The most instructions in an unrolled loop, and in one whose counter indexes private memory. Phis and jumps,
/// which vanish, do not count.
const SMALL: usize = 256;
const FOR_AN_ARRAY: usize = 4096;
const MOST_TRIPS: usize = 128;
/// A function may grow by this many instructions, and by four times its size.
const GROWTH: usize = 32768;

#[derive(Debug, Default)]
pub struct Unroller {
    allowance: usize,
    /// For each loop, the levels of loops within it, or more than any if this round has changed it.
    heights: Vec<usize>,
    /// The values that follow from the loop's counters, with their numbers in the iteration that is being run.
    counted: FxHashMap<Value, Option<u64>>,
    /// Those of them that are not the header's phis, in order.
    arithmetic: Vec<Value>,
    phis: Vec<Carried>,
    blocks: Vec<Block>,
    copier: Copier,
}

/// A phi of the header.
#[derive(Clone, Copy, Debug)]
struct Carried {
    phi: Value,
    /// Its value from the way in, which is from the copy before once there is one.
    first: Value,
    next: Value,
    number: Option<u64>,
}

#[derive(Clone, Copy)]
struct Shape {
    entry: Block,
    header: Block,
    latch: Block,
    /// The block that leaves the loop, on this condition having this value, and where else it goes.
    test: Block,
    condition: (Value, bool),
    stay: Block,
    exit: Block,
}

impl Unroller {
    pub fn start(&mut self, e: &Editor) {
        self.allowance = if e.nest.has_loops() { GROWTH + 4 * e.walk().count() } else { 0 };
    }

    /// One round. If it unrolls anything, the function must be analysed again.
    pub fn unroll(&mut self, e: &mut Editor, regions: &mut Regions) -> Result<bool> {
        if !e.nest.has_loops() || e.nest.irreducible {
            return Ok(false);
        }
        regions.trace(e);
        refill(&mut self.heights, e.nest.loops.len(), 0);
        let mut has_changed = false;
        for index in 1..e.nest.loops.len() {
            if self.heights[index] < super::LEVELS
                && let Some(shape) = shape(e, index as u32)
                && let Some(trips) = self.weigh(e, regions, index, shape)
            {
                self.peel(e, shape, trips)?;
                (self.heights[index], has_changed) = (super::LEVELS, true);
            }
            let parent = e.nest.loops[index].parent as usize;
            self.heights[parent] = self.heights[parent].max(self.heights[index] + 1);
        }
        Ok(has_changed)
    }

    /// How often the header runs, if the loop is worth unrolling.
    fn weigh(&mut self, e: &Editor, regions: &Regions, index: usize, shape: Shape) -> Option<usize> {
        let Loop { start, end, .. } = e.nest.loops[index];
        self.blocks.clear();
        self.blocks.extend(e.nest.order[start as usize..end as usize].iter().map(|&node| e.block(node)));
        let body = || self.blocks.iter().flat_map(|&block| e.module().instructions(block));
        let size = body().take(FOR_AN_ARRAY + 1).count();
        if size > FOR_AN_ARRAY {
            return None;
        }
        let cost = body().filter(|&value| !matches!(e[value].op, Op::Phi(_) | Op::Jump(_))).count();
        let limit = if self.find_counted(e, regions, shape)? { FOR_AN_ARRAY } else { SMALL };
        let trips = self.count_trips(e, shape, MOST_TRIPS.min(limit / cost))?;
        self.allowance = self.allowance.checked_sub((trips - 1) * size)?;
        Some(trips)
    }

    /// Finds the counters and what follows from them, and says whether an address of private memory does.
    fn find_counted(&mut self, e: &Editor, regions: &Regions, shape: Shape) -> Option<bool> {
        let module = e.module();
        let is_private = |value: Value| is_pointer(e[value].ty) && regions.of(e, value) & !PRIVATE == 0;
        self.counted.clear();
        self.arithmetic.clear();
        self.phis.clear();
        for phi in module.instructions(shape.header).take_while(|&value| matches!(e[value].op, Op::Phi(_))) {
            let from = |block| e.incoming(phi).iter().find(|&&(from, _)| from == block).map(|&(_, value)| value);
            let (first, next) = (from(shape.entry)?, from(shape.latch)?);
            let number = module.constant_bits(first);
            self.phis.push(Carried { phi, first, next, number });
            if number.is_some() || is_private(phi) {
                self.counted.insert(phi, number);
            }
        }
        for value in self.blocks.iter().flat_map(|&block| module.instructions(block)) {
            let mut follows = false;
            if let Op::Binary(..) | Op::Cast(..) | Op::ICmp(..) | Op::Select(..) | Op::Gep(..) = e[value].op {
                module.for_each_operand(value, |operand| follows |= self.counted.contains_key(&operand));
            }
            if follows && !e[value].ty.is_float() {
                self.counted.insert(value, None);
                self.arithmetic.push(value);
            }
        }
        Some(self.arithmetic.iter().any(|&value| is_private(value)))
    }

    fn count_trips(&mut self, e: &Editor, shape: Shape, most: usize) -> Option<usize> {
        let module = e.module();
        let known = |counted: &FxHashMap<Value, Option<u64>>, value: Value| {
            module.constant_bits(value).or_else(|| *counted.get(&value)?)
        };
        for trips in 1..=most {
            for &value in &self.arithmetic {
                self.counted.insert(value, evaluate(module, value, |operand| known(&self.counted, operand)));
            }
            if (known(&self.counted, shape.condition.0)? != 0) == shape.condition.1 {
                return Some(trips);
            }
            self.phis.iter_mut().for_each(|carried| carried.number = known(&self.counted, carried.next));
            self.counted.extend(self.phis.iter().map(|carried| (carried.phi, carried.number)));
        }
        None
    }

    fn peel(&mut self, e: &mut Editor, shape: Shape, trips: usize) -> Result<()> {
        let (mut from, mut to) = (shape.entry, shape.header);
        for _ in 1..trips {
            self.copier.start();
            self.phis.iter().for_each(|carried| self.copier.bind(carried.phi, carried.first));
            self.copier.copy(e, &self.blocks)?;
            let [header, latch, test, stay] =
                [shape.header, shape.latch, shape.test, shape.stay].map(|block| self.copier.block(block));
            make_jump(e, test, stay);
            redirect(e, from, to, header);
            (from, to) = (latch, header);
            self.phis.iter_mut().for_each(|carried| carried.first = self.copier.value(carried.next));
        }
        redirect(e, from, to, shape.header);
        make_jump(e, shape.test, shape.exit);
        self.phis.iter().try_for_each(|carried| e.set_incoming(carried.phi, &[(from, carried.first)]))
    }
}

fn shape(e: &Editor, index: u32) -> Option<Shape> {
    let (graph, nest) = (&e.graph, &e.nest);
    let Loop { header, start, end, .. } = nest.loops[index as usize];
    let (entry, latch) = match *graph.predecessors(header) {
        [entry, latch] | [latch, entry] if !nest.contains(index, entry) => (entry, latch),
        _ => return None,
    };
    let edges = nest.order[start as usize..end as usize]
        .iter()
        .flat_map(|&from| (0..).zip(graph.successors(from)).map(move |(side, &to)| (from, side, to)));
    let mut exits = edges.filter(|&(.., to)| !nest.contains(index, to));
    let (test, side, _) = exits.next().filter(|_| exits.next().is_none())?;
    // The targets come from the branch, since unrolling a loop that follows may have changed them.
    let Op::Branch(condition, yes, no) = e[e.terminator(e.block(test))].op else { return None };
    let (exit, stay) = if side == 0 { (yes, no) } else { (no, yes) };
    let [entry_block, header, latch_block, test_block] = [entry, header, latch, test].map(|node| e.block(node));
    (nest.loop_of(test) == index && graph.dominates(test, latch)).then_some(Shape {
        entry: entry_block,
        header,
        latch: latch_block,
        test: test_block,
        condition: (condition, side == 0),
        stay,
        exit,
    })
}

fn make_jump(e: &mut Editor, block: Block, target: Block) {
    let terminator = e.terminator(block);
    e[terminator].op = Op::Jump(target);
}

fn redirect(e: &mut Editor, block: Block, old: Block, new: Block) {
    let terminator = e.terminator(block);
    e.b.module_mut().map_blocks(terminator, |target| if target == old { new } else { target });
}
