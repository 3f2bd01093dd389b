//! Turns a stretch into nodes, each with a list of those that must follow it.

use super::stores::Run;
use super::{NONE, Scheduler};
use crate::gcn::machine::{Arg, ArgFlags, Instr, Traits, Unit};
use crate::gcn::pressure::Counts;
use crate::isa::Form;
use std::mem::replace;

/// What an instruction is for. Scalar loads are the most urgent, since vector loads tend to need them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    ForScalarLoad,
    ForLoad,
    VectorLoad,
    Other,
}

/// An instruction with those that are glued to it. Node 0 stands for all that comes before the stretch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The registers of its results that something reads.
    pub made: Counts,
    pub start: u32,
    /// Its predecessors that have no place yet, or [`NONE`] once it has its own.
    pub waiting_for: u32,
    pub first_dependent: u32,
    pub earliest: u32,
    pub len: u8,
    pub unit: Unit,
    pub is_load: bool,
    pub results: u8,
    /// The wait states that it needs after its operands are made.
    pub delay: u8,
    pub urgency: Urgency,
    /// How many vector loads must arrive one after the other before it ends.
    pub depth: u8,
}

impl Node {
    const BLANK: Self = Self {
        made: Counts::NONE,
        start: 0,
        waiting_for: 0,
        first_dependent: NONE,
        earliest: 0,
        len: 0,
        unit: Unit::Other,
        is_load: false,
        results: 0,
        delay: 0,
        urgency: Urgency::Other,
        depth: 0,
    };

    /// The same, before it starts.
    pub fn depth_before(&self) -> u8 {
        self.depth - u8::from(self.urgency == Urgency::VectorLoad)
    }
}

/// That a node follows another. Each operand has an edge, and those that only keep an order come after all of these.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub node: u32,
    /// The next edge that comes from the same node.
    pub next: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value {
    /// The node that makes it, numbered in the whole function.
    pub def: u32,
    /// Its reads in the stretch that have no place yet, plus [`OUTLIVES`] if it is live after them.
    pub readers: u32,
    /// When it arrives, if an earlier stretch loads it.
    pub arrival: u32,
}

const OUTLIVES: u32 = 1 << 31;

#[derive(Default)]
struct LastEffects {
    /// Of global memory and of LDS.
    writers: [u32; 2],
    ordered: u32,
    stores: Option<Run>,
}

impl Scheduler {
    /// Finds the dependences of a stretch and its pressure in the given order.
    #[inline(never)]
    pub(super) fn build(&mut self, instrs: &[Instr], args: &[Arg]) {
        self.nodes.clear();
        self.nodes.resize(instrs.len() + 1, Node::BLANK);
        self.pressure.clear();
        self.pressure.push(self.live);
        self.operand_edges = instrs.iter().map(|instr| usize::from(instr.uses)).sum();
        self.edges.resize(self.operand_edges, Edge::default());
        self.readers.iter_mut().for_each(Vec::clear);
        let (mut index, mut edge, mut last_effects, mut live) = (1, 0, LastEffects::default(), self.live);
        for (position, instr) in instrs.iter().enumerate() {
            live = self.add_operands(index, edge, instr, args, live);
            edge += u32::from(instr.uses);
            if instr.has(Traits::FENCE | Traits::READS_MEMORY | Traits::READS_LDS) {
                self.add_order(index, instr, args, &mut last_effects);
            }
            let node = &mut self.nodes[index as usize];
            node.len += 1;
            if instr.has(Traits::GLUED) && position + 1 < instrs.len() {
                continue;
            }
            (node.start, node.unit) = (position as u32 + 1 - u32::from(node.len), instr.unit);
            node.delay = if instr.form == Form::Dpp16 { self.dpp_delay } else { 0 };
            if matches!(instr.unit, Unit::ScalarMemory | Unit::Lds | Unit::VectorMemory) && instr.defs > 0 {
                self.add_load(index, instr);
            }
            self.pressure.push(live);
            index += 1;
        }
        self.nodes.truncate(index as usize);
    }

    /// Returns the pressure after the instruction.
    #[inline(always)]
    fn add_operands(&mut self, index: u32, first_edge: u32, instr: &Instr, args: &[Arg], mut live: Counts) -> Counts {
        let (values, edges) = (self.values.as_mut_slice(), self.edges.as_mut_slice());
        let (earlier, [node, ..]) = self.nodes.split_at_mut(index as usize) else { return live };
        let (defs, uses) = args[instr.first as usize..instr.use_range().end].split_at(instr.defs.into());
        for (arg, edge) in uses.iter().zip(first_edge..).filter(|(arg, _)| arg.is_virtual()) {
            let (value, is_last) = (&mut values[arg.index()], arg.has(ArgFlags::LAST));
            value.readers = (value.readers | OUTLIVES) + 1 - u32::from(is_last) * OUTLIVES;
            live = live - Counts::word_if(is_last, arg);
            match earlier.get_mut(value.def.wrapping_sub(self.base) as usize) {
                Some(def) => {
                    edges[edge as usize] = Edge { node: index, next: replace(&mut def.first_dependent, edge) };
                    (node.waiting_for, node.depth) = (node.waiting_for + 1, node.depth.max(def.depth));
                }
                None => node.earliest = node.earliest.max(value.arrival),
            }
        }
        let mut made = Counts::NONE;
        for def in defs.iter().filter(|def| def.is_virtual()) {
            values[def.index()].def = self.base + index;
            made = made + Counts::word_if(!def.has(ArgFlags::LAST), def);
        }
        node.made = node.made + made;
        live + made
    }

    fn add_load(&mut self, index: u32, instr: &Instr) {
        let node = &mut self.nodes[index as usize];
        (node.is_load, node.results) = (true, instr.defs as u8);
        node.urgency = match instr.unit {
            Unit::ScalarMemory => Urgency::ForScalarLoad,
            Unit::VectorMemory => Urgency::VectorLoad,
            _ => Urgency::ForLoad,
        };
        if node.urgency == Urgency::VectorLoad {
            node.depth = node.depth.saturating_add(1);
            self.loads_to_come += 1;
            self.words_to_come += u32::from(node.results);
        }
    }

    #[inline(never)]
    fn add_order(&mut self, index: u32, instr: &Instr, args: &[Arg], last: &mut LastEffects) {
        let (traits, mut awaited) = (instr.traits, last.writers);
        if traits.contains(Traits::WRITES_MEMORY) {
            last.stores = Run::after(last.stores.take(), instr, args, last.writers[0]);
        } else if let Some(writer) = last.stores.as_ref().and_then(|run| run.passed_by(instr, args)) {
            awaited[0] = writer;
        }
        let kinds = [(Traits::READS_MEMORY, Traits::WRITES_MEMORY), (Traits::READS_LDS, Traits::WRITES_LDS)];
        for (kind, (reads, writes)) in kinds.into_iter().enumerate() {
            if traits.intersects(reads | writes) {
                self.keep_order(awaited[kind], index);
            }
            if traits.contains(writes) {
                while let Some(reader) = self.readers[kind].pop() {
                    self.keep_order(reader, index);
                }
                last.writers[kind] = index;
            } else if traits.contains(reads) {
                self.readers[kind].push(index);
            }
        }
        if traits.contains(Traits::ORDERED) {
            self.keep_order(replace(&mut last.ordered, index), index);
        }
    }

    fn keep_order(&mut self, before: u32, after: u32) {
        if before == 0 || before == after {
            return;
        }
        let before = &mut self.nodes[before as usize];
        let (next, depth) = (replace(&mut before.first_dependent, self.edges.len() as u32), before.depth_before());
        self.edges.push(Edge { node: after, next });
        let after = &mut self.nodes[after as usize];
        (after.waiting_for, after.depth) = (after.waiting_for + 1, after.depth.max(depth));
    }
}
