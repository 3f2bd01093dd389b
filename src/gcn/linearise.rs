//! Plans how EXEC follows the control flow, and lays out the machine blocks.
//!
//! A block that lanes wait for gets a *gate*: a block of its own that sets EXEC and skips ahead if it is empty.
//! Where all the lanes that passed a block's dominator must arrive, the gate restores a saved mask; elsewhere each
//! edge adds its lanes to one. Gates lie only on the wave's path, so no VGPR is ever touched under the wrong mask.

use super::machine::{Arg, Function, Kind};
use crate::cfg::Nest;
use crate::ir::{self, Convention, Gpu};
use crate::isa;
use crate::opt::{Body, Exit, Home, Id, Marks, Op};
use crate::recycled::refill;
use crate::target::WaveSize;

#[derive(Debug, Default)]
pub struct Plan {
    /// For each block of the body.
    pub steps: Vec<Step>,
    /// Whole-quad mode lasts from the start until this many nodes into this block.
    pub whole_quad_end: Option<(u32, usize)>,
    /// Or else it may last to the end, if helper lanes can do no harm there.
    pub keeps_helpers: bool,
    /// Some pixels may be taken from their quads by `kill`, or may become helpers.
    pub kills: bool,
    pub demotes: bool,
    /// Jumps that left their lanes waiting, as positions.
    parked: Vec<(u32, u32)>,
    /// The furthest position that an edge has led to so far.
    reach: u32,
}

/// How a block's EXEC is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// It is right already.
    Unchanged,
    /// As it was at the end of the anchor.
    Restored,
    /// The lanes of the anchor that its branch did not take. `closed`: EXEC holds just those that it took.
    Otherwise { closed: bool },
    /// Each edge adds its lanes to this mask.
    Gathered(Arg),
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Its machine blocks. They are the same if it needs no gate.
    pub gate: u32,
    pub body: u32,
    pub entry: Entry,
    /// Its nearest dominator outside the loops that it is outside of.
    pub anchor: u32,
    /// Lanes may have been killed since the anchor.
    pub has_losses: bool,
    /// The block to skip to if it has no lanes.
    pub skip: Option<u32>,
    /// Neither it nor anything after it does any work.
    pub is_idle: bool,
    /// Every lane that is alive runs it, once.
    pub is_top_level: bool,
    /// A mask that equals EXEC at its end, and whether it has to save that itself.
    pub saved: Option<Arg>,
    pub saves: bool,
    /// The first of the blocks whose masks start empty at its end, and the next one in that list.
    pub first_gatherer: Option<u32>,
    pub next_gatherer: Option<u32>,
    /// The first of the blocks that run with the same lanes. That one knows which block has them in a mask.
    leader: u32,
    holder: Option<u32>,
    kills_before: u32,
    /// The ways in which the wave can get here, other than straight from a branch.
    arrivals: u32,
}

impl Plan {
    pub fn step(&self, block: u32) -> &Step {
        &self.steps[block as usize]
    }

    /// Whether no branch and no kill has split a quad by this block.
    pub fn has_whole_quads(&self, block: u32) -> bool {
        self.step(block).leader == 0
    }

    fn step_mut(&mut self, block: u32) -> &mut Step {
        &mut self.steps[block as usize]
    }

    pub fn make(&mut self, body: &Body, source: &ir::Function, wave: WaveSize, function: &mut Function) {
        let blank = Step {
            gate: 0,
            body: 0,
            entry: Entry::Unchanged,
            anchor: 0,
            has_losses: false,
            skip: None,
            is_idle: false,
            is_top_level: true,
            saved: None,
            saves: false,
            first_gatherer: None,
            next_gatherer: None,
            leader: 0,
            holder: None,
            kills_before: 0,
            arrivals: 0,
        };
        refill(&mut self.steps, body.blocks.len(), blank);
        self.parked.clear();
        self.reach = 0;
        let ends_with = |op| {
            let is_last = |&block: &u32| body.block(block).nodes.last().is_some_and(|&id| body[id].op == Op::Gpu(op));
            body.nest.order.iter().any(is_last)
        };
        (self.kills, self.demotes) = (ends_with(Gpu::Kill), ends_with(Gpu::WqmDemote));
        self.find_idle_blocks(body);
        for pair in body.nest.order.windows(2) {
            self.choose_entry(body, pair[0], pair[1], wave, function);
        }
        self.whole_quad_end =
            (source.convention == Convention::Ps).then(|| self.end_of_whole_quads(body, source)).flatten();
        let may_keep_helpers = !self.kills && !self.demotes && source.result == ir::Type::VOID;
        self.keeps_helpers =
            self.whole_quad_end.take_if(|end| may_keep_helpers && only_computes_after(body, *end)).is_some();
        self.share_masks(body, wave, function);
        self.lay_out(body, function);
    }

    fn find_idle_blocks(&mut self, body: &Body) {
        for &index in body.nest.order.iter().rev() {
            let block = body.block(index);
            self.step_mut(index).is_idle = block.nodes.is_empty()
                && match block.exit {
                    Exit::Jump(target) => self.step(target).is_idle,
                    Exit::Return => body.results.is_empty(),
                    Exit::Branch(..) => false,
                };
        }
    }

    /// The block to which the wave goes when a block jumps to `target`.
    pub fn destination(body: &Body, block: u32, target: u32) -> u32 {
        body.block(block)
            .lanes
            .next_awaited
            .filter(|&next| body.nest.position(next) < body.nest.position(target))
            .unwrap_or(target)
    }

    fn choose_entry(&mut self, body: &Body, previous: u32, index: u32, wave: WaveSize, function: &mut Function) {
        let (block, nest, position) = (body.block(index), &body.nest, body.nest.position(index));
        self.note_departures(body, previous);
        while self.parked.pop_if(|&mut (_, target)| target <= position).is_some() {}
        let mut anchor = body.graph.idom(index);
        while !nest.contains(nest.loop_of(anchor), index) {
            anchor = body.graph.idom(nest.loops[nest.loop_of(anchor) as usize].header);
        }
        let above = *self.step(anchor);
        let is_side = body.block(anchor).exit.targets().count() == 2 && body.graph.predecessors(index) == [anchor];
        let is_taken_side = is_side
            && matches!(body.block(anchor).exit, Exit::Branch(condition, ..) if body[condition].home == Home::Divergent);
        let has_all_lanes =
            !is_taken_side && self.parked.last().is_none_or(|&(source, _)| source < nest.position(anchor));
        let kills_before = self.step(previous).kills_before + u32::from(block.follows_kill);
        let has_losses = kills_before > above.kills_before;
        let entry = match (block.lanes.awaited && !self.step(index).is_idle, is_side) {
            (false, _) => Entry::Unchanged,
            (true, true) => {
                let taken = nest.order[nest.position(anchor) as usize + 1];
                let is_closed = self.step(previous).leader == taken && self.step(index).arrivals == 1;
                Entry::Otherwise { closed: is_closed && !has_losses }
            }
            (true, false) if has_all_lanes => Entry::Restored,
            (true, false) => Entry::Gathered(function.new_registers(Kind::Scalar, wave.mask_words())),
        };
        let may_be_empty = block.follows_kill || entry != Entry::Unchanged && (entry != Entry::Restored || has_losses);
        let around = nest.loops[nest.loop_of(index) as usize];
        let loop_loses_lanes = || {
            block.lanes.divergent_loop
                || (self.kills || self.demotes)
                    && nest.order[around.start as usize..around.end as usize]
                        .iter()
                        .any(|&inner| body.block(inner).follows_kill)
        };
        let keeps_lanes = has_all_lanes && !has_losses && !(around.header == index && loop_loses_lanes());
        let gathers = block.lanes.awaited
            && (matches!(entry, Entry::Gathered(_)) || block.phis.iter().any(|&phi| body[phi].is_bool()));
        *self.step_mut(index) = Step {
            entry,
            anchor,
            has_losses,
            skip: block.lanes.next_awaited.filter(|_| may_be_empty),
            is_top_level: self.reach <= position && nest.loop_of(index) == Nest::ROOT,
            next_gatherer: above.first_gatherer.filter(|_| gathers),
            leader: if keeps_lanes { above.leader } else { index },
            kills_before,
            ..*self.step(index)
        };
        let above = self.step_mut(anchor);
        above.saves |= matches!(entry, Entry::Restored | Entry::Otherwise { .. });
        above.first_gatherer = if gathers { Some(index) } else { above.first_gatherer };
    }

    fn note_departures(&mut self, body: &Body, block: u32) {
        let (exit, position) = (body.block(block).exit, |block| body.nest.position(block));
        self.reach = exit.targets().map(position).fold(self.reach, u32::max);
        if let Exit::Jump(target) = exit {
            let destination = Self::destination(body, block, target);
            self.step_mut(destination).arrivals += 1;
            self.parked.extend((destination != target).then(|| (position(block), position(target))));
        }
        if let Some(skip) = self.step(block).skip {
            self.step_mut(skip).arrivals += 1;
        }
    }

    /// The first point on every lane's path after which nothing needs helper lanes.
    fn end_of_whole_quads(&self, body: &Body, source: &ir::Function) -> Option<(u32, usize)> {
        let needs_helpers = |&id: &Id| match body[id].op {
            Op::Image => body.images[body[id].imm as usize].op.has_implicit_derivatives(),
            Op::Gpu(Gpu::Wqm) => true,
            // A parameter in an ordinary VGPR may be copied, which must take its whole quad along.
            Op::Gpu(_) => {
                self.has_whole_quads(body[id].block) && body.args(id).iter().any(|&arg| body.is_parameter(arg))
            }
            _ => false,
        };
        let last = *body.nest.order.last()?;
        if source.attributes.wqm_outputs {
            return Some((last, body.block(last).nodes.len()));
        }
        let mut end = (last, body.block(last).nodes.len());
        for &block in body.nest.order.iter().rev() {
            let is_top_level = self.step(block).is_top_level;
            match body.block(block).nodes.iter().rposition(needs_helpers) {
                Some(node) => return Some(if is_top_level { (block, node + 1) } else { end }),
                None if is_top_level => end = (block, 0),
                None => {}
            }
        }
        None
    }

    /// Lets blocks that run with the same lanes use one saved mask.
    fn share_masks(&mut self, body: &Body, wave: WaveSize, function: &mut Function) {
        let starts_full =
            |&id: &Id| body[id].op == Op::Gpu(Gpu::InitExec) && body.wide_constant(body[id].args[0]) == Some(!0);
        if body.block(0).nodes.iter().any(starts_full) && self.whole_quad_end.is_none() && !self.keeps_helpers {
            (self.steps[0].saved, self.steps[0].holder) = (Some(Arg::ALL_ONES), Some(0));
        }
        for &block in &body.nest.order {
            let Step { entry, has_losses, leader, saves, .. } = *self.step(block);
            let changes_mode = self.whole_quad_end.is_some_and(|(end, _)| end == block);
            let is_at_hand = |holder: &u32| {
                !changes_mode
                    && body.graph.dominates(*holder, block)
                    && body.nest.contains(body.nest.loop_of(*holder), block)
            };
            let mut saved = match entry {
                Entry::Gathered(mask) if !has_losses && !changes_mode => Some(mask),
                _ => self.step(leader).holder.filter(is_at_hand).and_then(|holder| self.step(holder).saved),
            };
            // A break is shortest with a mask of its own, which then vanishes.
            let next = body.nest.order.get(body.nest.position(block) as usize + 1);
            let breaks = next.is_some_and(|&next| {
                let leaves = |target| !body.nest.contains(body.nest.loop_of(next), target);
                body.graph.predecessors(next) == [block] && body.block(next).exit.targets().any(leaves)
            });
            let saves = saves && (saved.is_none() || breaks);
            if saves {
                saved = Some(function.new_registers(Kind::Scalar, wave.mask_words()));
            }
            (self.step_mut(block).saved, self.step_mut(block).saves) = (saved, saves);
            if changes_mode || (saves || matches!(entry, Entry::Gathered(_))) && !breaks {
                self.step_mut(leader).holder = saved.map(|_| block);
            }
        }
    }

    fn lay_out(&mut self, body: &Body, function: &mut Function) {
        for &block in &body.nest.order {
            let step = self.step_mut(block);
            step.gate = function.add_block();
            step.body =
                if step.entry != Entry::Unchanged || step.skip.is_some() { function.add_block() } else { step.gate };
        }
        for &block in &body.nest.order {
            let (step, exit) = (self.step(block), body.block(block).exit);
            if step.gate != step.body {
                let skip = step.skip.map(|skip| (isa::Op::s_cbranch_execz, self.step(skip).gate));
                link(function, step.gate, skip, step.body);
            }
            match exit {
                Exit::Jump(target) => {
                    link(function, step.body, None, self.step(Self::destination(body, block, target)).gate)
                }
                // Selection knows the kind of branch.
                Exit::Branch(_, yes, no) => {
                    let (first, second) =
                        (self.step(yes).gate.min(self.step(no).gate), self.step(yes).gate.max(self.step(no).gate));
                    link(function, step.body, Some((isa::Op::s_cbranch_execz, second)), first);
                }
                Exit::Return => {}
            }
            exit.targets()
                .for_each(|target| function.blocks[step.body as usize].add_edge(self.step(target).body, false, true));
        }
        for around in &body.nest.loops[1..] {
            let last = body.nest.order[around.end as usize - 1];
            function.blocks[self.step(around.header).body as usize].loop_end = Some(self.step(last).body + 1);
        }
    }
}

/// Whether the rest of a shader neither loops, nor touches memory lane by lane, nor asks which lanes run.
fn only_computes_after(body: &Body, (block, node): (u32, usize)) -> bool {
    let later = &body.nest.order[body.nest.position(block) as usize + 1..];
    let is_harmless = |&id: &Id| match body[id].op {
        Op::Gpu(Gpu::Export | Gpu::ExportCompressed) => true,
        Op::Gpu(op) => ir::Intrinsic::Gpu(op).effects().is_empty(),
        Op::Load if body[id].home != Home::Scalar => false,
        op => op != Op::Image && !body[id].marks.contains(Marks::KEEP),
    };
    body.block(block).nodes[node..].iter().all(is_harmless)
        && later
            .iter()
            .all(|&block| body.nest.loop_of(block) == Nest::ROOT && body.block(block).nodes.iter().all(is_harmless))
}

fn link(function: &mut Function, block: u32, branch: Option<(isa::Op, u32)>, next: u32) {
    let block = &mut function.blocks[block as usize];
    (block.branch, block.next) = (branch, Some(next));
    branch.map(|(_, target)| target).into_iter().chain([next]).for_each(|target| block.add_edge(target, true, false));
}
