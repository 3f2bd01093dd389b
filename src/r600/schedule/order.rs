//! Lists a block's live instructions in the order in which they enter the window.
//!
//! That is the order of the source, unless it keeps many values alive, as code does that was written for long vectors.
//! Then each result is computed just before its first use, depth first, if that keeps fewer.

use super::{Task, Walk};
use crate::r600::machine::{Function, Kind, Value};
use crate::recycled::refill;

/// The values that an order may keep alive before another is looked for.
const MODEST_PRESSURE: u32 = 48;
/// What a fetch counts for on the critical path, in bundles.
const FETCH_LATENCY: u32 = 8;

#[derive(Debug, Default)]
pub(super) struct Orders {
    /// Of instructions.
    source: Vec<u32>,
    depth_first: Vec<u32>,
    stack: Vec<u32>,
    /// For each instruction of the block.
    is_listed: Vec<bool>,
}

impl Orders {
    /// Starts from the instructions in chains, which so keep their order, and then from what the block leaves behind.
    fn find_depth_first(&mut self, function: &Function, block: u32, is_kept: impl Fn(Value) -> bool) {
        let insts = &function.blocks[block as usize].insts;
        refill(&mut self.is_listed, insts.len(), false);
        self.depth_first.clear();
        let is_chained = |&&index: &&u32| !function.insts[index as usize].chains.is_empty();
        let is_root =
            |&&index: &&u32| function.insts[index as usize].results.iter().flatten().all(|&result| is_kept(result));
        let backwards = || self.source.iter().rev();
        self.stack.extend(backwards().chain(backwards().filter(is_root)).chain(backwards().filter(is_chained)));
        while let Some(&index) = self.stack.last() {
            let values = function.reads(&function.insts[index as usize].args).map(|value| &function.values[value]);
            let mut makers = values.filter(|data| data.block == block).filter_map(|data| data.maker);
            if let Some(maker) = makers.find(|&maker| !self.is_listed[(maker - insts.start) as usize]) {
                self.stack.push(maker);
                continue;
            }
            self.stack.pop();
            if !std::mem::replace(&mut self.is_listed[(index - insts.start) as usize], true) {
                self.depth_first.push(index);
            }
        }
    }
}

impl Walk<'_> {
    /// Whether the end of the block or a later one needs a value. Ask before the tasks' uses are counted.
    fn is_kept(&self, value: Value) -> bool {
        !self.ends_here(value) || self.state.values[value].remaining > 0
    }

    /// The most values of the block's own that are alive at once in an order.
    fn pressure(&mut self, order: &[u32]) -> u32 {
        let (function, (mut alive, mut most)) = (&*self.function, (0i32, 0));
        for inst in order.iter().rev().map(|&index| &function.insts[index as usize]) {
            for &result in inst.results.iter().flatten() {
                alive -= i32::from(std::mem::take(&mut self.state.values[result].is_awaited) || self.is_kept(result));
            }
            for value in function.reads(&inst.args).filter(|&value| function.values[value].block == self.block) {
                let is_own = function.values[value].maker.is_some() && !self.is_kept(value);
                alive += i32::from(is_own && !std::mem::replace(&mut self.state.values[value].is_awaited, true));
            }
            most = most.max(alive);
        }
        (most - alive) as u32
    }

    pub(super) fn list_tasks(&mut self) {
        let mut orders = std::mem::take(&mut self.state.orders);
        let insts = self.function.blocks[self.block as usize].insts.clone();
        orders.source.clear();
        orders.source.extend(insts.filter(|&index| self.function.is_live(&self.function.insts[index as usize])));
        let pressure = if orders.source.len() as u32 > MODEST_PRESSURE { self.pressure(&orders.source) } else { 0 };
        if pressure > MODEST_PRESSURE || self.subject.is_stressed {
            orders.find_depth_first(self.function, self.block, |value| self.is_kept(value));
            if self.pressure(&orders.depth_first) < pressure || self.subject.is_stressed {
                std::mem::swap(&mut orders.source, &mut orders.depth_first);
            }
        }
        self.measure_heights(&orders.source);
        self.link_chains();
        self.state.orders = orders;
    }

    fn measure_heights(&mut self, order: &[u32]) {
        let (function, values) = (&*self.function, &mut self.state.values);
        self.state.tasks.clear();
        for &index in order.iter().rev() {
            let (inst, mut height) = (&function.insts[index as usize], 0);
            for &result in inst.results.iter().flatten() {
                (height, values[result].is_awaited) = (values[result].height.max(height), true);
            }
            height += if matches!(inst.kind, Kind::Vertex { .. } | Kind::Texture { .. }) { FETCH_LATENCY } else { 1 };
            for value in function.reads(&inst.args) {
                let state = &mut values[value];
                state.remaining += 1;
                if function.values[value].block == self.block {
                    state.height = state.height.max(height);
                }
            }
            self.state.tasks.push(Task { inst: index, height, after: [0; 2], is_done: false });
        }
    }

    /// An effect comes after all before it in a chain, and anything else after the last effect.
    fn link_chains(&mut self) {
        let (mut seen, mut to_last_effect) = ([0; 2], [0; 2]);
        for task in self.state.tasks.iter_mut().rev() {
            let inst = &self.function.insts[task.inst as usize];
            for chain in (0..2).filter(|chain| inst.chains.bits() >> chain & 1 != 0) {
                task.after[chain] = if inst.has_effect { seen[chain] } else { to_last_effect[chain] };
                seen[chain] += 1;
                to_last_effect[chain] = if inst.has_effect { seen[chain] } else { to_last_effect[chain] };
            }
        }
    }
}
