//! Orders each stretch of a block to hide latency, within a budget of registers.
//!
//! It is a list scheduler that prefers the order it was given. An instruction goes early only to start a load or to
//! fill a stall, and only if all that it passes still fits the budget when run in the given order. So the budget is
//! never exceeded by scheduling, and the scheduler never runs into a corner.

use super::liveness::{Liveness, Pressure};
use super::machine::{Arg, ArgFlags, Function, Instr, Traits, Unit};
use crate::recycled::refill;
use crate::target::Latency;

/// How far ahead of the first waiting instruction a load, and anything else, may be taken from.
const LOAD_WINDOW: usize = 384;
const WINDOW: usize = 128;
/// How many instructions are considered for one place.
const CANDIDATES: usize = 12;
const NONE: u32 = u32::MAX;
/// The pressure of an instruction that has its place.
const PLACED: i16 = i16::MIN / 2;

#[derive(Debug, Default)]
pub struct Scheduler {
    nodes: Vec<Node>,
    /// Lists of dependent nodes: the node, the next entry, and whether it waits for the result.
    edges: Vec<(u32, u32, bool)>,
    values: Vec<Value>,
    /// For SGPRs and VGPRs, the pressure at each node if the rest keep their order.
    pressure: [Vec<i16>; 2],
    /// The nodes whose predecessors all have their places: loads and what leads to them, and the others.
    ready: [Vec<u64>; 2],
    /// For global memory and LDS, the nodes that have read it since it was last written.
    readers: [Vec<u32>; 2],
    placed: Vec<Instr>,
    /// Tells the entries of `values` that belong to the current stretch.
    stretch: u32,
    now: u32,
}

/// An instruction with those that are glued to it.
#[derive(Clone, Copy, Debug)]
struct Node {
    start: u32,
    len: u8,
    leads_to_load: bool,
    latency: u16,
    waiting_for: u32,
    first_edge: u32,
    earliest: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Value {
    stretch: u32,
    /// The node that defines it, and the last to have read it.
    def: u32,
    reader: u32,
    /// Readers that have no place yet.
    readers: u32,
    dies: bool,
    /// When it arrives, if an earlier stretch is still computing it.
    arrival: u32,
}

/// What stays the same throughout a function.
struct Context<'a> {
    args: &'a mut [Arg],
    latency: &'a Latency,
    budget: [i16; 2],
}

impl Scheduler {
    pub fn schedule(&mut self, function: &mut Function, liveness: &Liveness, latency: &Latency, budget: Pressure) {
        refill(&mut self.values, function.files.len(), Value::default());
        (self.stretch, self.now) = (0, 0);
        let Function { blocks, args, files, .. } = function;
        let mut context = Context { args, latency, budget: [budget[0] as i16, budget[1] as i16] };
        for (index, block) in (0..).zip(blocks.iter_mut()) {
            if block.instrs.len() < 2 {
                continue;
            }
            let mut live = [0; 3];
            liveness.live_in(index).iter().for_each(|&value| live[files[value as usize] as usize] += 1);
            let is_free = |instr: &Instr| !instr.has(Traits::BOUNDARY);
            for stretch in block.instrs.chunk_by_mut(|a, b| is_free(a) == is_free(b)) {
                self.build(stretch, &context, &mut live);
                if is_free(&stretch[0]) && self.nodes.len() > 1 {
                    self.place_all(stretch, &mut context);
                }
            }
        }
    }

    /// Finds the dependences of a stretch and its pressure in the given order.
    fn build(&mut self, instrs: &[Instr], context: &Context<'_>, live: &mut [i32; 3]) {
        self.stretch += 1;
        self.nodes.clear();
        self.edges.clear();
        self.pressure.iter_mut().for_each(Vec::clear);
        self.readers.iter_mut().for_each(Vec::clear);
        let (mut start, mut last_writes) = (0, [NONE; 3]);
        for bundle in instrs.chunk_by(|instr, _| instr.has(Traits::GLUED)) {
            let (index, last) = (self.nodes.len() as u32, &bundle[bundle.len() - 1]);
            let is_load = last.defs > 0 && matches!(last.unit, Unit::ScalarMemory | Unit::Lds | Unit::VectorMemory);
            let latency = latency_of(last.unit, context.latency);
            let node = Node {
                start,
                len: bundle.len() as u8,
                leads_to_load: is_load,
                latency,
                waiting_for: 0,
                first_edge: NONE,
                earliest: 0,
            };
            self.nodes.push(node);
            start += bundle.len() as u32;
            let mut most = *live;
            for instr in bundle {
                self.add_operands(index, instr, context.args, live, &mut most);
                if instr.has(Traits::FENCE | Traits::READS_MEMORY | Traits::READS_LDS) {
                    self.add_order(index, instr.traits, &mut last_writes);
                }
            }
            (0..2).for_each(|file| self.pressure[file].push(most[file].min(4096) as i16));
        }
    }

    #[inline]
    fn add_operands(&mut self, index: u32, instr: &Instr, args: &[Arg], live: &mut [i32; 3], most: &mut [i32; 3]) {
        for arg in args[instr.use_range()].iter().filter(|arg| arg.is_virtual()) {
            let value = &mut self.values[arg.index()];
            if value.stretch != self.stretch {
                *value = Value { stretch: self.stretch, def: NONE, reader: NONE, readers: 0, dies: false, ..*value };
            }
            if arg.has(ArgFlags::LAST) && !std::mem::replace(&mut value.dies, true) {
                live[arg.file()] -= 1;
            }
            if std::mem::replace(&mut value.reader, index) != index {
                value.readers += 1;
                let (def, arrival) = (value.def, value.arrival);
                self.nodes[index as usize].earliest = self.nodes[index as usize].earliest.max(arrival);
                self.depend(def, index, true);
            }
        }
        let mut during = *live;
        for def in args[instr.def_range()].iter().filter(|def| def.is_virtual()) {
            self.values[def.index()] = Value { stretch: self.stretch, def: index, reader: NONE, ..Value::default() };
            during[def.file()] += 1;
            live[def.file()] += i32::from(!def.has(ArgFlags::LAST));
        }
        (0..2).for_each(|file| most[file] = most[file].max(during[file]));
    }

    /// `last` holds the last writers of global memory and LDS, and the last ordered node.
    fn add_order(&mut self, index: u32, traits: Traits, last: &mut [u32; 3]) {
        let kinds = [(Traits::READS_MEMORY, Traits::WRITES_MEMORY), (Traits::READS_LDS, Traits::WRITES_LDS)];
        for (kind, (reads, writes)) in kinds.into_iter().enumerate() {
            if traits.intersects(reads | writes) {
                self.depend(last[kind], index, false);
                self.readers[kind].push(index);
            }
            if traits.contains(writes) {
                while let Some(reader) = self.readers[kind].pop() {
                    self.depend(reader, index, false);
                }
                last[kind] = index;
            }
        }
        if traits.contains(Traits::ORDERED) {
            self.depend(std::mem::replace(&mut last[2], index), index, false);
        }
    }

    #[inline]
    fn depend(&mut self, before: u32, after: u32, needs_result: bool) {
        if before != NONE && before != after {
            let next = std::mem::replace(&mut self.nodes[before as usize].first_edge, self.edges.len() as u32);
            self.edges.push((after, next, needs_result));
            self.nodes[after as usize].waiting_for += 1;
        }
    }

    fn dependents(&self, node: usize) -> impl Iterator<Item = (usize, bool)> {
        let get = |edge: u32| self.edges.get(edge as usize);
        std::iter::successors(get(self.nodes[node].first_edge), move |edge| get(edge.1))
            .map(|edge| (edge.0 as usize, edge.2))
    }

    fn place_all(&mut self, instrs: &mut [Instr], context: &mut Context<'_>) {
        let count = self.nodes.len();
        self.ready.iter_mut().for_each(|set| refill(set, count.div_ceil(64), 0));
        for node in (0..count).rev() {
            let leads =
                self.dependents(node).any(|(after, needs_result)| needs_result && self.nodes[after].leads_to_load);
            self.nodes[node].leads_to_load |= leads;
            if self.nodes[node].waiting_for == 0 {
                self.flip_ready(node);
            }
        }
        self.placed.clear();
        let mut first = 0;
        while first < count {
            let chosen = self.choose(first, instrs, context);
            self.place(chosen, first, instrs, context);
            while first < count && self.nodes[first].waiting_for == NONE {
                first += 1;
            }
        }
        instrs.copy_from_slice(&self.placed);
    }

    #[inline]
    fn flip_ready(&mut self, node: usize) {
        self.ready[usize::from(!self.nodes[node].leads_to_load)][node / 64] ^= 1 << (node % 64);
    }

    /// The first node that can start now and fits, a load's before any other; or else the one that can start soonest.
    #[inline]
    fn choose(&self, first: usize, instrs: &[Instr], context: &Context<'_>) -> usize {
        let mut soonest = (self.nodes[first].earliest, first);
        for (set, window) in self.ready.iter().zip([LOAD_WINDOW, WINDOW]) {
            let mut budget = CANDIDATES;
            'set: for (word, &bits) in set.iter().enumerate().take((first + window) / 64 + 1).skip(first / 64) {
                let mut bits = bits;
                while bits != 0 {
                    let node = 64 * word + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    let earliest = self.nodes[node].earliest;
                    if earliest <= self.now || earliest < soonest.0 {
                        if node != first && !self.fits(node, first, instrs, context) {
                            budget = budget.saturating_sub(CANDIDATES / 3);
                        } else if earliest <= self.now {
                            return node;
                        } else {
                            soonest = (earliest, node);
                        }
                    }
                    budget = budget.saturating_sub(1);
                    if budget == 0 {
                        break 'set;
                    }
                }
            }
        }
        soonest.1
    }

    fn bundle<'a>(&self, node: usize, instrs: &'a [Instr]) -> &'a [Instr] {
        &instrs[self.nodes[node].start as usize..][..self.nodes[node].len as usize]
    }

    /// How many more SGPRs and VGPRs are live after a node than before, if it goes next.
    #[inline]
    fn growth(&self, node: usize, instrs: &[Instr], args: &[Arg]) -> [i16; 3] {
        let mut growth = [0; 3];
        for instr in self.bundle(node, instrs) {
            for def in args[instr.def_range()].iter().filter(|def| def.is_virtual() && !def.has(ArgFlags::LAST)) {
                growth[def.file()] += 1;
            }
            let uses = &args[instr.use_range()];
            for (position, arg) in uses.iter().enumerate().filter(|(_, arg)| arg.is_virtual()) {
                let value = &self.values[arg.index()];
                let is_repeat =
                    || uses[..position].iter().any(|other| (other.value, other.kind) == (arg.value, arg.kind));
                growth[arg.file()] -= i16::from(value.dies && value.readers == 1 && !is_repeat());
            }
        }
        growth
    }

    fn fits(&self, node: usize, first: usize, instrs: &[Instr], context: &Context<'_>) -> bool {
        let growth = self.growth(node, instrs, context.args);
        (0..2).all(|file| {
            let most = || self.pressure[file][first..node].iter().copied().max().unwrap_or(0);
            growth[file] <= 0 || most() + growth[file] <= context.budget[file]
        })
    }

    #[inline]
    fn place(&mut self, node: usize, first: usize, instrs: &[Instr], context: &mut Context<'_>) {
        if node != first {
            let growth = self.growth(node, instrs, context.args);
            for (pressure, growth) in self.pressure.iter_mut().zip(growth) {
                if growth != 0 {
                    pressure[first..node].iter_mut().for_each(|at| *at = at.saturating_add(growth));
                }
                pressure[node] = PLACED;
            }
        }
        let Node { len, latency, earliest, mut first_edge, .. } = self.nodes[node];
        self.now = self.now.max(earliest) + u32::from(len);
        let arrival = self.now - 1 + u32::from(latency);
        self.retire_operands(node, instrs, context.args, arrival);
        self.flip_ready(node);
        self.nodes[node].waiting_for = NONE;
        while let Some(&(after, next, needs_result)) = self.edges.get(first_edge as usize) {
            let dependent = &mut self.nodes[after as usize];
            dependent.earliest = dependent.earliest.max(if needs_result { arrival } else { 0 });
            dependent.waiting_for -= 1;
            if dependent.waiting_for == 0 {
                self.flip_ready(after as usize);
            }
            first_edge = next;
        }
    }

    /// Appends a node's instructions, and moves the marks of last uses to where they now belong.
    #[inline]
    fn retire_operands(&mut self, node: usize, instrs: &[Instr], args: &mut [Arg], arrival: u32) {
        let (bundle, visit) = (self.bundle(node, instrs), NONE - 1 - node as u32);
        for (position, instr) in bundle.iter().enumerate() {
            for index in instr.use_range() {
                let arg = args[index];
                if arg.is_virtual() {
                    let value = &mut self.values[arg.index()];
                    value.readers -= u32::from(std::mem::replace(&mut value.reader, visit) != visit);
                    let reads = |later: &Instr| {
                        args[later.use_range()].iter().any(|other| (other.value, other.kind) == (arg.value, arg.kind))
                    };
                    let is_last = value.dies && value.readers == 0 && !bundle[position + 1..].iter().any(reads);
                    args[index].flags.set(ArgFlags::LAST, is_last);
                }
            }
            for def in args[instr.def_range()].iter().filter(|def| def.is_virtual()) {
                self.values[def.index()].arrival = arrival;
            }
            self.placed.push(*instr);
        }
    }
}

fn latency_of(unit: Unit, latency: &Latency) -> u16 {
    match unit {
        Unit::Scalar => latency.scalar,
        Unit::Vector => latency.vector,
        Unit::Transcendental => latency.transcendental,
        Unit::Double => latency.double,
        Unit::ScalarMemory => latency.scalar_memory,
        Unit::Lds => latency.lds,
        Unit::VectorMemory => latency.vector_memory,
        Unit::Other => 0,
    }
}
