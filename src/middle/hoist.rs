//! Moves what does not change in a loop to the block that jumps to its header, if it has such a block.
//!
//! Arithmetic cannot trap, so it always moves. A load moves only if entering the loop means running it.

use super::editor::Editor;
use super::pointers::{is_instruction, is_plain};
use super::regions::{Regions, STOPS};
use super::sweep::has_effect;
use crate::cfg::{Loop, Nest};
use crate::ir::{Gpu, Intrinsic, Op, Value};
use crate::recycled::refill;
use cranelift_entity::SecondaryMap;

/// The most loops that one instruction leaves.
const MOST_LEVELS: usize = 8;

#[derive(Debug, Default)]
pub struct Hoister {
    summaries: Vec<Summary>,
    /// The node of each instruction that has been walked.
    homes: SecondaryMap<Value, u32>,
    /// Each with its node. They stay out until the end, so that other instructions can be appended.
    terminators: Vec<(u32, Value)>,
}

#[derive(Clone, Copy, Debug)]
struct Summary {
    preheader: Option<u32>,
    /// Of the dominator ranks of the blocks that end an iteration, by leaving the loop or by going round.
    ends: Bounds,
    /// Of the positions to which those go.
    targets: Bounds,
}

#[derive(Clone, Copy, Debug)]
struct Bounds {
    least: u32,
    most: u32,
}

impl Bounds {
    const EMPTY: Self = Self { least: u32::MAX, most: 0 };

    fn of(number: u32) -> Self {
        Self { least: number, most: number }
    }

    fn are_within(self, range: std::ops::Range<u32>) -> bool {
        self.least >= range.start && self.most < range.end
    }

    fn include(&mut self, other: Self) {
        (self.least, self.most) = (self.least.min(other.least), self.most.max(other.most));
    }
}

impl Hoister {
    /// The function must be reducible.
    pub fn hoist(&mut self, e: &mut Editor, regions: &Regions) {
        if !e.nest.has_loops() {
            return;
        }
        self.summarise(e);
        for position in 0..e.nest.order.len() {
            let node = e.nest.order[position];
            e.retain(e.block(node), |e, value| {
                if e[value].op.is_terminator() {
                    self.terminators.push((node, value));
                    return false;
                }
                let home = self.best_home(e, regions, node, value);
                self.homes[value] = home;
                if home != node {
                    e.append(e.block(home), value);
                }
                home == node
            });
        }
        self.terminators.drain(..).for_each(|(node, terminator)| e.append(e.block(node), terminator));
    }

    fn summarise(&mut self, e: &Editor) {
        let (graph, nest) = (&e.graph, &e.nest);
        let empty = Summary { preheader: None, ends: Bounds::EMPTY, targets: Bounds::EMPTY };
        refill(&mut self.summaries, nest.loops.len(), empty);
        let note = |summaries: &mut [Summary], index: u32, ends: Bounds, targets: Bounds| {
            let Loop { start, end, .. } = nest.loops[index as usize];
            if !targets.are_within(start + 1..end) {
                summaries[index as usize].ends.include(ends);
                summaries[index as usize].targets.include(targets);
            }
        };
        for &node in &nest.order {
            for &target in graph.successors(node) {
                let (rank, position) = (Bounds::of(graph.rank(node)), Bounds::of(nest.position(target)));
                note(&mut self.summaries, nest.loop_of(node), rank, position);
            }
        }
        for (index, &Loop { header, parent, .. }) in (0..).zip(&nest.loops).skip(1) {
            let Summary { ends, targets, .. } = self.summaries[index as usize];
            note(&mut self.summaries, parent, ends, targets);
            let mut entries = graph.predecessors(header).iter().filter(|&&from| !nest.contains(index, from));
            let only = entries.next().filter(|&&from| entries.next().is_none() && graph.successors(from).len() == 1);
            self.summaries[index as usize].preheader = only.copied();
        }
    }

    fn best_home(&self, e: &Editor, regions: &Regions, mut node: u32, value: Value) -> u32 {
        let read = match e[value].op {
            _ if e.nest.loop_of(node) == Nest::ROOT => return node,
            Op::Load(_, pointer) if is_plain(&e[value]) => Some(regions.read_by(e, value, pointer)),
            // The descriptor of a scalar load may be valid only where the load is.
            Op::Phi(_) | Op::Alloca(..) | Op::Intrinsic(Intrinsic::Gpu(Gpu::SBufferLoad), _) => return node,
            _ if has_effect(&e[value]) => return node,
            _ => None,
        };
        for _ in 0..MOST_LEVELS {
            let index = e.nest.loop_of(node);
            let Summary { preheader: Some(preheader), ends, .. } = self.summaries[index as usize] else { break };
            let always_runs = || ends.are_within(e.graph.rank(node)..e.graph.rank(node) + e.graph.dominated(node));
            let mut moves = read.is_none_or(|read| regions.changed_in(index) & (read | STOPS) == 0 && always_runs());
            e.module().for_each_operand(value, |operand| {
                moves &= !(is_instruction(&e[operand]) && e.nest.contains(index, self.homes[operand]));
            });
            if !moves {
                break;
            }
            node = preheader;
        }
        node
    }
}
