//! Orders each stretch of a block to hide latency, within a budget of registers.
//!
//! It is a list scheduler that prefers the order it was given. An instruction goes early only to start a load or to
//! fill a stall, and only if all that it passes still fits the budget when run in the given order. So the budget is
//! never exceeded by scheduling, and the scheduler never runs into a corner.

mod choose;
mod dependences;
mod occupancy;
mod stores;

pub use occupancy::{Allowance, Level};

use super::liveness::Liveness;
use super::machine::{Arg, ArgFlags, Function, Instr, Traits, Unit};
use super::pressure::{Counts, Peak, Pressure, highest};
use crate::recycled::refill;
use crate::target::{Chip, DPP_WAIT_STATES, Hazards, Latency};
use dependences::{Edge, Node, Urgency, Value};
use occupancy::Trade;
use std::cell::Cell;

/// The VGPRs that stay free while loads are to come, so that their tuples fit without moving other values.
pub const VECTOR_SLACK: u32 = 1;
/// Bounds the size of the tables.
const LONGEST_STRETCH: usize = 4096;
const URGENCIES: usize = Urgency::Other as usize + 1;
const UNITS: usize = Unit::Other as usize + 1;
const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Scheduler {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// How many of the edges are for operands.
    operand_edges: usize,
    values: Vec<Value>,
    /// The pressure after each node if the rest keep their order. Before the first of those, it is `live`.
    pressure: Vec<Counts>,
    /// The nodes whose predecessors all have their places, by urgency.
    ready: Vec<[u64; URGENCIES]>,
    ready_counts: [u32; URGENCIES],
    /// For global memory and LDS, the nodes that have read it since it was last written.
    readers: [Vec<u32>; 2],
    /// The positions of the instructions in their new order, and a copy of them in the old one.
    placed: Vec<u32>,
    given: Vec<Instr>,
    /// The number, in the whole function, of the stretch's node 0.
    base: u32,
    /// The pressure after the last instruction placed, and the highest so far.
    live: Counts,
    most: Peak,
    loads_to_come: u32,
    words_to_come: u32,
    /// A vector load of the stretch waits for a scalar one.
    awaits_scalar_load: bool,
    /// The last instruction placed is a vector load.
    is_in_clause: bool,
    now: u32,
    /// By [`Unit`].
    latencies: [u16; UNITS],
    dpp_delay: u8,
    /// The budget of SGPRs.
    sgprs: i32,
    /// The node whose pressure last kept another from passing. It is likely to do so again.
    obstacle: Cell<usize>,
}

/// Instructions that no boundary parts, in the given order.
struct Stretch<'a> {
    instrs: &'a [Instr],
    args: &'a mut [Arg],
    /// Its budget of VGPRs.
    vgprs: i32,
}

impl<'a> Stretch<'a> {
    #[inline(always)]
    fn instrs_of(&self, node: &Node) -> &'a [Instr] {
        &self.instrs[node.start as usize..][..node.len.into()]
    }
}

impl Scheduler {
    /// Returns the highest pressure of the new order.
    pub fn schedule(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        chip: &Chip,
        allowance: Allowance,
    ) -> Pressure {
        refill(&mut self.values, function.files.len(), Value::default());
        (self.base, self.now, self.is_in_clause, self.most) = (1, 0, false, Peak::default());
        (self.latencies, self.sgprs) = (by_unit(&chip.limits.latency), allowance.sgprs as i32);
        self.dpp_delay = if chip.suffers(Hazards::WAIT_STATES) { DPP_WAIT_STATES } else { 0 };
        let mut trade = Trade::new(allowance, function, &chip.limits.latency);
        for index in 0..function.blocks.len() {
            let instrs = &mut function.instrs[function.blocks[index].instrs()];
            if instrs.len() > 2 || instrs.iter().any(|instr| instr.unit == Unit::VectorMemory) {
                self.live = liveness.at_entry[index];
                self.schedule_block(instrs, &mut function.args, &mut trade);
            }
            self.pass_arrivals_on(function, index);
        }
        let [sgprs, vgprs, _] = self.most.pressure();
        highest(liveness.pressure, [sgprs, vgprs, 0])
    }

    /// A phi arrives with the last of its sources.
    fn pass_arrivals_on(&mut self, function: &Function, block: usize) {
        for (phi, source) in function.phis_after(&function.blocks[block]).filter(|(_, source)| source.is_virtual()) {
            self.values[phi.index()].arrival =
                self.values[source.index()].arrival.max(self.values[phi.index()].arrival);
        }
    }

    fn schedule_block(&mut self, mut rest: &mut [Instr], args: &mut [Arg], trade: &mut Trade) {
        while !rest.is_empty() {
            let instrs;
            (instrs, rest) = rest.split_at_mut(stretch_len(rest));
            match instrs {
                [only] if only.unit != Unit::VectorMemory => self.pass_over(only, args),
                _ => {
                    self.build(instrs, args);
                    if self.loads_to_come > 1 {
                        trade.weigh(&self.nodes, &self.pressure);
                    }
                    let mut stretch = Stretch { instrs, args, vgprs: trade.vgprs() as i32 };
                    self.find_ready(&stretch);
                    self.place_all(&mut stretch);
                    self.given.clear();
                    self.given.extend_from_slice(instrs);
                    instrs.iter_mut().zip(&self.placed).for_each(|(instr, &from)| *instr = self.given[from as usize]);
                    self.base += self.nodes.len() as u32;
                }
            }
        }
    }

    /// Goes backwards, so that what a load needs becomes urgent before it is filed.
    #[inline(never)]
    fn find_ready(&mut self, stretch: &Stretch<'_>) {
        refill(&mut self.ready, self.nodes.len().div_ceil(64), [0; URGENCIES]);
        self.awaits_scalar_load = false;
        for index in (1..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            if node.waiting_for == 0 {
                self.ready[index / 64][node.urgency as usize] |= 1 << (index % 64);
                self.ready_counts[node.urgency as usize] += 1;
            } else if node.urgency != Urgency::Other {
                self.mark_feeders(index, stretch);
            }
        }
    }

    fn mark_feeders(&mut self, index: usize, stretch: &Stretch<'_>) {
        let urgency = self.nodes[index].urgency.min(Urgency::ForLoad);
        for instr in stretch.instrs_of(&self.nodes[index]) {
            for arg in stretch.args[instr.use_range()].iter().filter(|arg| arg.is_virtual()) {
                let feeder = self.nodes.get_mut(self.values[arg.index()].def.wrapping_sub(self.base) as usize);
                if let Some(feeder) = feeder.filter(|feeder| feeder.urgency != Urgency::VectorLoad) {
                    self.awaits_scalar_load |= feeder.unit == Unit::ScalarMemory && urgency == Urgency::ForLoad;
                    feeder.urgency = feeder.urgency.min(urgency);
                }
            }
        }
    }

    #[inline(never)]
    fn place_all(&mut self, stretch: &mut Stretch<'_>) {
        self.placed.clear();
        for first in 1..self.nodes.len() {
            while self.nodes[first].waiting_for != NONE {
                let is_due = self.is_calm() && self.nodes[first].earliest <= self.now;
                let chosen = if is_due { first } else { self.choose(first, stretch) };
                self.place(chosen, first, stretch);
            }
        }
    }

    #[inline(always)]
    fn place(&mut self, index: usize, first: usize, stretch: &mut Stretch<'_>) {
        self.nodes[index].waiting_for = NONE;
        let node = &self.nodes[index];
        self.ready[index / 64][node.urgency as usize] ^= 1 << (index % 64);
        self.ready_counts[node.urgency as usize] -= 1;
        let mut growth = node.made;
        for position in node.start..node.start + u32::from(node.len) {
            self.placed.push(position);
            growth =
                growth - retire(&mut stretch.args[stretch.instrs[position as usize].use_range()], &mut self.values);
        }
        self.live = self.live + growth;
        self.most.include(self.live);
        if index != first && growth != Counts::NONE {
            self.pressure[first - 1..index].iter_mut().for_each(|counts| *counts = *counts + growth);
        }
        self.now = self.now.max(node.earliest) + u32::from(node.len);
        self.is_in_clause = node.urgency == Urgency::VectorLoad;
        let arrival = self.now - 1 + u32::from(self.latencies[node.unit as usize]);
        let first_dependent = node.first_dependent;
        if node.is_load {
            self.start_load(index, arrival, stretch);
        }
        self.release_dependents(first_dependent, arrival, self.operand_edges);
    }

    #[inline(never)]
    fn start_load(&mut self, index: usize, arrival: u32, stretch: &Stretch<'_>) {
        let node = &self.nodes[index];
        if node.urgency == Urgency::VectorLoad {
            self.loads_to_come -= 1;
            self.words_to_come -= u32::from(node.results);
        }
        if let Some(load) = stretch.instrs_of(node).last() {
            stretch.args[load.def_range()].iter().for_each(|def| self.values[def.index()].arrival = arrival);
        }
    }

    /// The edges below `operands` carry values.
    #[inline(always)]
    fn release_dependents(&mut self, mut edge: u32, arrival: u32, operands: usize) {
        while let Some(&Edge { node, next }) = self.edges.get(edge as usize) {
            let dependent = &mut self.nodes[node as usize];
            let earliest = if (edge as usize) < operands { arrival + u32::from(dependent.delay) } else { 0 };
            (dependent.earliest, dependent.waiting_for) = (dependent.earliest.max(earliest), dependent.waiting_for - 1);
            let is_ready = dependent.waiting_for == 0;
            self.ready[node as usize / 64][dependent.urgency as usize] |= u64::from(is_ready) << (node % 64);
            self.ready_counts[dependent.urgency as usize] += u32::from(is_ready);
            edge = next;
        }
    }

    /// Follows the pressure past an instruction that stays where it is.
    fn pass_over(&mut self, instr: &Instr, args: &[Arg]) {
        for arg in &args[instr.use_range()] {
            self.live = self.live - Counts::word_if(arg.has(ArgFlags::LAST), arg);
        }
        for def in &args[instr.def_range()] {
            self.live = self.live + Counts::word_if(!def.has(ArgFlags::LAST), def);
        }
    }
}

/// A boundary is a stretch by itself.
fn stretch_len(instrs: &[Instr]) -> usize {
    let len = instrs.iter().take(LONGEST_STRETCH).position(|instr| instr.has(Traits::BOUNDARY));
    let glued = || instrs.iter().skip(LONGEST_STRETCH - 1).take_while(|instr| instr.has(Traits::GLUED)).count();
    len.unwrap_or_else(|| instrs.len().min(LONGEST_STRETCH + glued())).max(1)
}

/// Marks the last uses among the operands of an instruction that has its place. Returns the registers that it frees.
#[inline(always)]
fn retire(uses: &mut [Arg], values: &mut [Value]) -> Counts {
    let mut freed = Counts::NONE;
    for arg in uses.iter_mut().filter(|arg| arg.is_virtual()) {
        let readers = &mut values[arg.index()].readers;
        *readers -= 1;
        freed = freed + Counts::word_if(*readers == 0, arg);
        arg.set_last(*readers == 0);
    }
    freed
}

fn by_unit(latency: &Latency) -> [u16; UNITS] {
    let mut latencies = [0; UNITS];
    for (unit, cycles) in [
        (Unit::Scalar, latency.scalar),
        (Unit::Vector, latency.vector),
        (Unit::Conversion, latency.conversion),
        (Unit::Transcendental, latency.transcendental),
        (Unit::Double, latency.double),
        (Unit::ScalarMemory, latency.scalar_memory),
        (Unit::Lds, latency.lds),
        (Unit::VectorMemory, latency.vector_memory),
    ] {
        latencies[unit as usize] = cycles;
    }
    latencies
}
