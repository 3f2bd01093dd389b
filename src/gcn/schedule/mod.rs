//! Orders each stretch of a block to hide latency, within a budget of registers.
//!
//! It is a list scheduler that prefers the order it was given. An instruction goes early only to start a load or to
//! fill a stall, and only if all that it passes still fits the budget when run in the given order. So the budget is
//! never exceeded by scheduling, and the scheduler never runs into a corner.

mod dependences;
mod occupancy;

pub use occupancy::{Allowance, Level};

use super::liveness::{Liveness, Pressure};
use super::machine::{Arg, ArgFlags, Function, Instr, Traits, Unit};
use crate::recycled::refill;
use crate::target::{Chip, DPP_WAIT_STATES, Hazards, Latency};
use occupancy::Trade;
use std::ops::Range;

/// What an instruction is for. Scalar loads are the most urgent, since vector loads tend to need them.
const FOR_SCALAR_LOAD: u8 = 0;
const FOR_LOAD: u8 = 1;
const LOAD: u8 = 2;
const NOT_URGENT: u8 = 3;
const URGENCIES: usize = 4;
/// How far ahead of the first waiting instruction a load, and anything else, may be taken from.
const LOAD_WINDOW: usize = 384;
const WINDOW: usize = 128;
/// The addresses of loads this close together are computed first, so that the loads can form a clause.
const CLAUSE_WINDOW: usize = 48;
/// How many instructions are considered for one place. One that does not fit counts as several.
const CANDIDATES: i32 = 16;
const MISFIT: i32 = 4;
/// The least and the most VGPRs that filling a stall leaves for the loads still to come.
const LOAD_MARGINS: (u32, u32) = (4, 16);
/// The VGPRs that stay free while loads are to come, so that their tuples fit without moving other values.
pub const VECTOR_SLACK: u32 = 1;
const UNITS: usize = Unit::Other as usize + 1;
const NONE: u32 = u32::MAX;
/// The pressure of an instruction that has its place.
const PLACED: i16 = i16::MIN / 2;

/// SGPRs and VGPRs. Whole-wave VGPRs are too few to count.
type Registers = [i16; 2];

#[derive(Debug, Default)]
pub struct Scheduler {
    nodes: Vec<Node>,
    /// What each node in turn depends on.
    edges: Vec<Edge>,
    values: Vec<Value>,
    /// The pressure at each node if the rest keep their order.
    pressure: [Vec<i16>; 2],
    /// The nodes whose predecessors all have their places, by urgency.
    ready: Vec<[u64; URGENCIES]>,
    ready_counts: [i32; URGENCIES],
    /// For global memory and LDS, the nodes that have read it since it was last written.
    readers: [Vec<u32>; 2],
    placed: Vec<Instr>,
    /// The number, in the whole function, of the first node of the stretch.
    base: u32,
    /// The pressure after the last instruction placed, and the highest so far.
    live: Registers,
    most: Registers,
    loads_to_come: u32,
    words_to_come: u32,
    /// The last instruction placed is a vector load.
    is_in_clause: bool,
    now: u32,
}

/// An instruction with those that are glued to it.
#[derive(Clone, Copy, Debug)]
struct Node {
    start: u32,
    edges: (u32, u32),
    len: u8,
    unit: Unit,
    is_load: bool,
    results: u8,
    /// The wait states that it needs after its operands are made.
    delay: u8,
    urgency: u8,
    /// How many vector loads must arrive one after the other before it can start.
    depth: u8,
    /// How many more registers are live after it than before, if it goes next.
    growth: Registers,
    waiting_for: u32,
    first_dependent: u32,
    earliest: u32,
}

/// That a node reads a value, or only follows another node.
#[derive(Clone, Copy, Debug)]
struct Edge {
    node: u32,
    /// The place among the arguments where it last reads the value, or `NONE`.
    place: u32,
    /// The next edge that comes from the same node.
    next: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Value {
    /// The nodes that make it and that last read it, numbered in the whole function.
    def: u32,
    reader: u32,
    /// That reader's edge for it.
    edge: u32,
    /// The nodes that read it and have no place yet: how many, and the xor of their numbers.
    readers: u32,
    reader_bits: u32,
    /// When it arrives, if an earlier stretch loads it.
    arrival: u32,
    dies: bool,
}

/// What stays the same throughout a function.
struct Context<'a> {
    args: &'a mut [Arg],
    /// By [`Unit`].
    latencies: [u16; UNITS],
    dpp_delay: u8,
    budget: Registers,
}

#[inline]
fn counted(arg: &Arg) -> bool {
    arg.file() < 2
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
        let (latency, dpp_delay) =
            (&chip.limits.latency, if chip.suffers(Hazards::WAIT_STATES) { DPP_WAIT_STATES } else { 0 });
        refill(&mut self.values, function.files.len(), Value::default());
        (self.base, self.now, self.is_in_clause, self.most) = (1, 0, false, [0; 2]);
        let (budget, mut trade) = ([allowance.sgprs as i16, 0], Trade::new(allowance, function, latency));
        let mut context = Context { args: &mut function.args, latencies: by_unit(latency), dpp_delay, budget };
        for index in 0..function.blocks.len() {
            self.live = [0, 1].map(|file| liveness.live_in(index as u32, file).len() as i16);
            self.schedule_block(&mut function.blocks[index].instrs, &mut trade, &mut context);
            let block = &function.blocks[index];
            for edge in block.edges.iter().filter(|edge| edge.lanes) {
                let phis = &context.args[function.blocks[edge.target as usize].phis()];
                for (phi, arg) in phis.iter().zip(&context.args[block.phi_args()]).filter(|(_, arg)| arg.is_virtual()) {
                    let arrival = self.values[arg.index()].arrival.max(self.values[phi.index()].arrival);
                    self.values[phi.index()].arrival = arrival;
                }
            }
        }
        let most = |file: usize| liveness.pressure[file].max(self.most[file].max(0) as u32);
        [most(0), most(1), liveness.pressure[2]]
    }

    fn schedule_block(&mut self, instrs: &mut [Instr], trade: &mut Trade, context: &mut Context<'_>) {
        if instrs.len() <= 2 && !instrs.iter().any(|instr| instr.unit == Unit::VectorMemory) {
            return;
        }
        for stretch in instrs.chunk_by_mut(|a, b| !a.has(Traits::BOUNDARY) && !b.has(Traits::BOUNDARY)) {
            match stretch {
                [only] if only.unit != Unit::VectorMemory => self.pass_over(only, context.args),
                _ => {
                    self.build(stretch, context);
                    context.budget[1] = trade.vgprs_for(&self.nodes, &self.pressure[1]);
                    self.place_all(stretch, context);
                    self.base += self.nodes.len() as u32;
                }
            }
        }
    }

    #[inline(never)]
    fn place_all(&mut self, instrs: &mut [Instr], context: &mut Context<'_>) {
        let count = self.nodes.len();
        refill(&mut self.ready, count.div_ceil(64), [0; URGENCIES]);
        for index in (0..count).rev() {
            if self.nodes[index].urgency != NOT_URGENT {
                self.mark_feeders(index, context.args);
            }
            if self.nodes[index].waiting_for == 0 {
                self.flip_ready(index, 1);
            }
        }
        self.placed.clear();
        let mut first = 0;
        while first < count {
            let is_calm = self.ready_counts[..usize::from(NOT_URGENT)] == [0; 3];
            let chosen =
                if is_calm && self.nodes[first].earliest <= self.now { first } else { self.choose(first, context) };
            self.place(chosen, first, instrs, context);
            while first < count && self.nodes[first].waiting_for == NONE {
                first += 1;
            }
        }
        instrs.copy_from_slice(&self.placed);
    }

    fn mark_feeders(&mut self, index: usize, args: &[Arg]) {
        let Node { edges: (start, end), urgency, .. } = self.nodes[index];
        for arg in self.edges[start as usize..end as usize].iter().filter_map(|edge| args.get(edge.place as usize)) {
            if let Some(feeder) = self.nodes.get_mut(self.values[arg.index()].def.wrapping_sub(self.base) as usize) {
                feeder.urgency = if feeder.urgency == LOAD { LOAD } else { feeder.urgency.min(urgency).min(FOR_LOAD) };
            }
        }
    }

    #[inline]
    fn flip_ready(&mut self, node: usize, change: i32) {
        let urgency = usize::from(self.nodes[node].urgency) % URGENCIES;
        self.ready[node / 64][urgency] ^= 1 << (node % 64);
        self.ready_counts[urgency] += change;
    }

    /// The most urgent node that can start now and fits; or else the one that can start soonest.
    #[inline(never)]
    fn choose(&self, first: usize, context: &Context<'_>) -> usize {
        let mut soonest = (self.nodes[first].earliest, first);
        let for_loads @ [sgprs, vgprs] = context.budget;
        let margin = self.words_to_come.clamp(LOAD_MARGINS.0, LOAD_MARGINS.1) as i16;
        let for_others = [sgprs, if self.loads_to_come > 0 { vgprs - margin } else { vgprs + VECTOR_SLACK as i16 }];
        // Scalar loads go first only as long as a vector load may be waiting for one.
        let are_loads_ready =
            self.loads_to_come > 0 && self.ready_counts[usize::from(LOAD)] as u32 == self.loads_to_come;
        let loads_go_first = self.is_in_clause || are_loads_ready;
        let mut search = |urgency, window: usize, deadline, budget| {
            self.search(urgency, first..first + window, deadline, budget, &mut soonest)
        };
        if !loads_go_first && let Some(node) = search(FOR_SCALAR_LOAD, LOAD_WINDOW, self.now, for_loads) {
            return node;
        }
        if self.loads_to_come > 0
            && let Some(load) = search(LOAD, LOAD_WINDOW, self.now, for_loads)
        {
            let deadline = self.now + u32::from(context.latencies[Unit::Vector as usize]);
            let address = (!self.is_in_clause && self.loads_to_come > 1)
                .then(|| search(FOR_LOAD, load - first + CLAUSE_WINDOW, deadline, for_others));
            return address.flatten().unwrap_or(load);
        }
        (loads_go_first.then(|| search(FOR_SCALAR_LOAD, LOAD_WINDOW, self.now, for_loads)).flatten())
            .or_else(|| search(FOR_LOAD, LOAD_WINDOW, self.now, for_loads))
            .or_else(|| search(NOT_URGENT, WINDOW, self.now, for_others))
            .unwrap_or(soonest.1)
    }

    /// The first ready node in a window that fits and can start by a deadline. Others that fit may improve `soonest`.
    #[inline(always)]
    fn search(
        &self,
        urgency: u8,
        window: Range<usize>,
        deadline: u32,
        budget: Registers,
        soonest: &mut (u32, usize),
    ) -> Option<usize> {
        let is_any_ready = self.ready_counts[usize::from(urgency)] != 0;
        is_any_ready.then(|| self.search_ready(urgency, window, deadline, budget, soonest))?
    }

    fn search_ready(
        &self,
        urgency: u8,
        window: Range<usize>,
        deadline: u32,
        budget: Registers,
        soonest: &mut (u32, usize),
    ) -> Option<usize> {
        let (words, mut patience) = (window.start / 64..self.ready.len().min(window.end / 64 + 1), CANDIDATES);
        for (word, sets) in words.clone().zip(&self.ready[words]) {
            let mut bits = sets[usize::from(urgency) % URGENCIES];
            while bits != 0 {
                let node = 64 * word + bits.trailing_zeros() as usize;
                if patience <= 0 || node >= window.end {
                    return None;
                }
                let earliest = self.nodes[node].earliest;
                (bits, patience) = (bits & (bits - 1), patience - 1);
                if earliest > deadline && earliest >= soonest.0 {
                    continue;
                }
                if !self.fits(node, window.start, budget) {
                    patience -= MISFIT;
                } else if earliest <= deadline {
                    return Some(node);
                } else {
                    *soonest = (earliest, node);
                }
            }
        }
        None
    }

    #[inline]
    fn fits(&self, node: usize, first: usize, budget: Registers) -> bool {
        let growth = self.nodes[node].growth;
        let most =
            |file: usize| self.pressure[file][first..node].iter().fold(self.live[file], |most, &at| most.max(at));
        node == first || (0..2).all(|file| growth[file] <= 0 || most(file) <= budget[file] - growth[file])
    }

    #[inline]
    fn place(&mut self, index: usize, first: usize, instrs: &[Instr], context: &mut Context<'_>) {
        let node = self.nodes[index];
        for (file, (pressure, growth)) in self.pressure.iter_mut().zip(node.growth).enumerate() {
            if growth != 0 && index != first {
                pressure[first..index].iter_mut().for_each(|at| *at = at.wrapping_add(growth));
            }
            pressure[index] = PLACED;
            self.live[file] = self.live[file].wrapping_add(growth);
            self.most[file] = self.most[file].max(self.live[file]);
        }
        self.now = self.now.max(node.earliest) + u32::from(node.len);
        self.is_in_clause = node.urgency == LOAD;
        let arrival = self.now - 1 + u32::from(context.latencies[node.unit as usize]);
        let bundle = &instrs[node.start as usize..][..node.len as usize];
        match bundle {
            [only] => self.placed.push(*only),
            _ => self.placed.extend_from_slice(bundle),
        }
        if node.is_load {
            if node.urgency == LOAD {
                (self.loads_to_come, self.words_to_come) =
                    (self.loads_to_come - 1, self.words_to_come - u32::from(node.results));
            }
            context.args[bundle[bundle.len() - 1].def_range()]
                .iter()
                .for_each(|def| self.values[def.index()].arrival = arrival);
        }
        self.retire_operands(index, context.args);
        self.flip_ready(index, -1);
        self.nodes[index].waiting_for = NONE;
        let mut edge = node.first_dependent;
        while let Some(&Edge { node, place, next }) = self.edges.get(edge as usize) {
            let dependent = &mut self.nodes[node as usize];
            dependent.earliest =
                dependent.earliest.max(if place != NONE { arrival + u32::from(dependent.delay) } else { 0 });
            dependent.waiting_for -= 1;
            if dependent.waiting_for == 0 {
                self.flip_ready(node as usize, 1);
            }
            edge = next;
        }
    }

    /// Marks the last uses, and tells a value's only remaining reader that it will free a register.
    #[inline]
    fn retire_operands(&mut self, index: usize, args: &mut [Arg]) {
        let (start, end) = self.nodes[index].edges;
        for edge in &self.edges[start as usize..end as usize] {
            let Some(arg) = args.get_mut(edge.place as usize) else { continue };
            let value = &mut self.values[arg.index()];
            (value.readers, value.reader_bits) = (value.readers - 1, value.reader_bits ^ index as u32);
            arg.set_last(value.dies & (value.readers == 0));
            if value.dies & (value.readers == 1) & counted(arg) {
                self.nodes[value.reader_bits as usize].growth[arg.file()] -= 1;
            }
        }
    }

    /// Follows the pressure past an instruction that stays where it is.
    fn pass_over(&mut self, instr: &Instr, args: &[Arg]) {
        for (range, change, when_last) in [(instr.use_range(), -1, true), (instr.def_range(), 1, false)] {
            for arg in args[range].iter().filter(|arg| counted(arg) && arg.has(ArgFlags::LAST) == when_last) {
                self.live[arg.file()] = self.live[arg.file()].wrapping_add(change);
            }
        }
    }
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
