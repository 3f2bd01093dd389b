//! Unrolls loops whose trip count is a constant: in full where the result is small, and else in part.
//!
//! A loop must have one edge in, one back and one out. Its count comes from running its integer arithmetic. All
//! iterations but the last are copies, so values that are used after the loop need no change. A round takes no loop
//! that encloses another that it takes.
//!
//! Only an innermost loop that tests a counter at its top is unrolled in part. An optimiser would have moved that test.

use super::copy::Copier;
use super::editor::Editor;
use super::fold::evaluate;
use super::pointers::is_pointer;
use super::regions::{PRIVATE, Regions};
use crate::Result;
use crate::cfg::Loop;
use crate::ir::{BinaryOp, Block, Flags, IntPredicate, Op, Type, Value};
use crate::recycled::refill;
use rustc_hash::FxHashMap;

/// The most instructions in an unrolled loop, and in one whose counter indexes private memory. Phis, jumps, vector
/// packing and arithmetic on the counters, which mostly vanish, do not count.
const SMALL: usize = 256;
const FOR_AN_ARRAY: usize = 4096;
/// The same for a short loop that no optimiser has seen, whose set-up weighs the most.
const FOR_FEW: usize = 768;
const FEW_ITERATIONS: usize = 4;
/// A loop that carries more values has no registers to spare for the loads of several iterations.
const FEW_PHIS: usize = 32;
/// The most instructions and iterations in a round of a loop that is unrolled in part.
const ROUND: usize = 128;
const MOST_IN_A_ROUND: usize = 16;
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

#[derive(Clone, Copy)]
enum Plan {
    /// The header runs this often.
    Full {
        trips: usize,
    },
    Part {
        counter: Counter,
        factor: usize,
    },
}

/// A phi of the header that counts up to a limit.
#[derive(Clone, Copy)]
struct Counter {
    phi: Value,
    /// How often the test lets the loop go on.
    iterations: usize,
    last: u64,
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
                && let Some(plan) = self.weigh(e, regions, index, shape)
            {
                match plan {
                    Plan::Full { trips } => self.unroll_in_full(e, shape, trips)?,
                    Plan::Part { counter, factor } => self.unroll_in_part(e, shape, counter, factor)?,
                }
                (self.heights[index], has_changed) = (super::LEVELS, true);
            }
            let parent = e.nest.loops[index].parent as usize;
            self.heights[parent] = self.heights[parent].max(self.heights[index] + 1);
        }
        Ok(has_changed)
    }

    fn weigh(&mut self, e: &Editor, regions: &Regions, index: usize, shape: Shape) -> Option<Plan> {
        let Loop { start, end, .. } = e.nest.loops[index];
        self.blocks.clear();
        self.blocks.extend(e.nest.order[start as usize..end as usize].iter().map(|&node| e.block(node)));
        let body = || self.blocks.iter().flat_map(|&block| e.module().instructions(block));
        let size = body().take(FOR_AN_ARRAY + 1).count();
        if size > FOR_AN_ARRAY {
            return None;
        }
        let cost = body().filter(|&value| !is_free(e[value].op)).count();
        let indexes_array = self.find_counted(e, regions, shape)?;
        let (cost, counter) = (cost.saturating_sub(self.arithmetic.len()).max(1), self.counter(e, shape));
        let limit = match counter {
            _ if indexes_array => FOR_AN_ARRAY,
            Some(counter) if counter.iterations <= FEW_ITERATIONS && self.phis.len() <= FEW_PHIS => FOR_FEW,
            _ => SMALL,
        };
        let most = MOST_TRIPS.min(limit / cost);
        let trips = counter.map(|counter| counter.iterations + 1).or_else(|| self.count_trips(e, shape, most))?;
        let (plan, copies) = if trips <= most + usize::from(counter.is_some()) {
            (Plan::Full { trips }, trips - 1)
        } else {
            let counter = counter.filter(|_| self.heights[index] == 0)?;
            let factor = 1 << (ROUND / cost).min(MOST_IN_A_ROUND).checked_ilog2().filter(|&doublings| doublings > 0)?;
            (Plan::Part { counter, factor }, counter.iterations % factor + factor - 1)
        };
        self.allowance = self.allowance.checked_sub(copies * size)?;
        Some(plan)
    }

    /// The loop's counter, if the header is `if (i < limit)` and `i` goes up in constant steps.
    fn counter(&self, e: &Editor, shape: Shape) -> Option<Counter> {
        let (condition, leaves_if) = shape.condition;
        let Op::ICmp(IntPredicate::Ult | IntPredicate::Slt, phi, limit) = e[condition].op else { return None };
        let carried = self.phis.iter().find(|carried| carried.phi == phi && e[phi].ty == Type::I32)?;
        let Op::Binary(BinaryOp::Add, base, step) = e[carried.next].op else { return None };
        let small = |value| e.module().constant_bits(value).filter(|&number| number < 1 << 30);
        let (first, step, limit) = (small(carried.first)?, small(step).filter(|&step| step > 0)?, small(limit)?);
        let iterations = limit.saturating_sub(first).div_ceil(step);
        let is_plain = base == phi && !leaves_if && shape.test == shape.header && shape.header != shape.latch;
        is_plain.then_some(Counter { phi, iterations: iterations as usize, last: first + iterations * step })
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

    /// Adds `count` iterations without their tests to the edge from `from` to the header. The phis' `first` are what
    /// comes along that edge, before and after. Returns the block that then jumps to the header.
    fn add_iterations(&mut self, e: &mut Editor, shape: Shape, from: Block, count: usize) -> Result<Block> {
        let (mut last, mut to, mut start) = (None, shape.header, shape.header);
        for _ in 0..count {
            self.copier.start();
            self.phis.iter().for_each(|carried| self.copier.bind(carried.phi, carried.first));
            self.copier.copy(e, &self.blocks)?;
            let [header, latch, test, stay] =
                [shape.header, shape.latch, shape.test, shape.stay].map(|block| self.copier.block(block));
            make_jump(e, test, stay);
            match last {
                Some(last) => redirect(e, last, to, header),
                None => start = header,
            }
            (last, to) = (Some(latch), header);
            self.phis.iter_mut().for_each(|carried| carried.first = self.copier.value(carried.next));
        }
        last.inspect(|&last| redirect(e, last, to, shape.header));
        // Only now, since `from` may be among the blocks that were copied.
        redirect(e, from, shape.header, start);
        Ok(last.unwrap_or(from))
    }

    fn unroll_in_full(&mut self, e: &mut Editor, shape: Shape, trips: usize) -> Result<()> {
        let from = self.add_iterations(e, shape, shape.entry, trips - 1)?;
        make_jump(e, shape.test, shape.exit);
        self.phis.iter().try_for_each(|carried| e.set_incoming(carried.phi, &[(from, carried.first)]))
    }

    /// What the factor leaves over runs before the loop, so only the first iteration of each round needs its test.
    fn unroll_in_part(&mut self, e: &mut Editor, shape: Shape, counter: Counter, factor: usize) -> Result<()> {
        self.mark_exact_arithmetic(e, counter);
        let entry = self.add_iterations(e, shape, shape.entry, counter.iterations % factor)?;
        let firsts: Vec<Value> = self.phis.iter_mut().map(|phi| std::mem::replace(&mut phi.first, phi.next)).collect();
        let latch = self.add_iterations(e, shape, shape.latch, factor - 1)?;
        let mut phis = self.phis.iter().zip(firsts);
        phis.try_for_each(|(carried, first)| e.set_incoming(carried.phi, &[(entry, first), (latch, carried.first)]))
    }

    /// What grows with the counter cannot wrap if it does not at the counter's last value. With that known, the
    /// addresses of a round's iterations differ by constants.
    fn mark_exact_arithmetic(&mut self, e: &mut Editor, counter: Counter) {
        self.counted.clear();
        self.counted.insert(counter.phi, Some(counter.last));
        for &value in &self.arithmetic {
            let most = |value| e.module().constant_bits(value).or_else(|| *self.counted.get(&value)?);
            let Op::Binary(op, a, b) = e[value].op else { continue };
            let most = most(a).zip(most(b)).filter(|_| e[value].ty == Type::I32).and_then(|(a, b)| match op {
                BinaryOp::Add => Some(a + b),
                BinaryOp::Mul => Some(a * b),
                BinaryOp::Shl => (b < 32).then(|| a << b),
                _ => None,
            });
            if most.is_some_and(|most| most <= i32::MAX as u64) {
                self.counted.insert(value, most);
                e[value].flags |= Flags::NUW | Flags::NSW;
            }
        }
    }
}

fn is_free(op: Op) -> bool {
    matches!(op, Op::Phi(_) | Op::Jump(_) | Op::ExtractElement(..) | Op::InsertElement(..))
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
