//! Turns a stretch into nodes, each with the edges from those that it must follow.

use super::{Context, Edge, FOR_LOAD, FOR_SCALAR_LOAD, LOAD, NONE, NOT_URGENT, Node, Registers, Scheduler, counted};
use crate::gcn::machine::{Arg, ArgFlags, Instr, Traits, Unit};
use crate::isa::Form;
use std::mem::replace;

/// Adds to the count of a counted argument's file. It has no index, so that the pair can stay in registers.
#[inline(always)]
fn changed([sgprs, vgprs]: Registers, arg: &Arg, by: i16) -> Registers {
    let in_vgprs = by * arg.file() as i16;
    [sgprs.wrapping_add(by - in_vgprs), vgprs.wrapping_add(in_vgprs)]
}

impl Scheduler {
    /// Finds the dependences of a stretch and its pressure in the given order.
    #[inline(never)]
    pub(super) fn build(&mut self, instrs: &[Instr], context: &mut Context<'_>) {
        self.nodes.clear();
        self.edges.clear();
        self.pressure.iter_mut().for_each(Vec::clear);
        self.readers.iter_mut().for_each(Vec::clear);
        let (mut start, mut last_writes, mut live) = (0, [NONE; 3], self.live);
        for bundle in instrs.chunk_by(|instr, _| instr.has(Traits::GLUED)) {
            let Instr { unit, defs, form, .. } = bundle[bundle.len() - 1];
            let is_load = defs > 0 && matches!(unit, Unit::ScalarMemory | Unit::Lds | Unit::VectorMemory);

            let mut node = Node {
                start,
                edges: (self.edges.len() as u32, 0),
                len: bundle.len() as u8,
                unit,
                is_load,
                results: defs as u8,
                delay: if form == Form::Dpp16 { context.dpp_delay } else { 0 },
                urgency: match unit {
                    _ if !is_load => NOT_URGENT,
                    Unit::ScalarMemory => FOR_SCALAR_LOAD,
                    Unit::VectorMemory => LOAD,
                    _ => FOR_LOAD,
                },
                depth: 0,
                growth: [0; 2],
                waiting_for: 0,
                first_dependent: NONE,
                earliest: 0,
            };
            for instr in bundle {
                self.add_operands(&mut node, instr, context.args, &mut live);
                if instr.has(Traits::FENCE | Traits::READS_MEMORY | Traits::READS_LDS) {
                    self.add_order(&mut node, instr.traits, &mut last_writes);
                }
            }
            node.edges.1 = self.edges.len() as u32;
            if node.urgency == LOAD {
                (self.loads_to_come, self.words_to_come) =
                    (self.loads_to_come + 1, self.words_to_come + u32::from(node.results));
            }
            self.nodes.push(node);
            self.pressure.iter_mut().zip(live).for_each(|(pressure, live)| pressure.push(live));
            start += bundle.len() as u32;
        }
    }

    #[inline(always)]
    fn add_operands(&mut self, node: &mut Node, instr: &Instr, args: &mut [Arg], live: &mut Registers) {
        let (index, (defs, uses)) = (self.nodes.len() as u32, instr.split(args));
        let number = self.base + index;
        for (place, arg) in (instr.use_range().start as u32..).zip(uses).filter(|(_, arg)| arg.is_virtual()) {
            let (value, is_last) = (&mut self.values[arg.index()], arg.has(ArgFlags::LAST));
            let (is_first, def) = (replace(&mut value.reader, number) != number, value.def);
            if is_first {
                (value.readers, value.reader_bits) = (value.readers + 1, value.reader_bits ^ index);
                (value.dies, node.earliest) = (false, node.earliest.max(value.arrival));
            }
            value.dies |= is_last;
            let frees = is_last & counted(arg);
            *live = changed(*live, arg, -i16::from(frees));
            node.growth = changed(node.growth, arg, -i16::from(frees & (value.readers == 1)));
            arg.flags -= ArgFlags::LAST;
            if is_first {
                value.edge = self.edges.len() as u32;
                self.depend(def.wrapping_sub(self.base), node, place);
            } else {
                self.edges[value.edge as usize].place = place;
            }
        }
        for def in defs.iter().filter(|def| def.is_virtual()) {
            self.values[def.index()].def = number;
            if counted(def) && !def.has(ArgFlags::LAST) {
                (*live, node.growth) = (changed(*live, def, 1), changed(node.growth, def, 1));
            }
        }
    }

    /// `last` holds the last writers of global memory and LDS, and the last ordered node.
    #[inline(always)]
    fn add_order(&mut self, node: &mut Node, traits: Traits, last: &mut [u32; 3]) {
        let kinds = [(Traits::READS_MEMORY, Traits::WRITES_MEMORY), (Traits::READS_LDS, Traits::WRITES_LDS)];
        let index = self.nodes.len() as u32;
        for (kind, (reads, writes)) in kinds.into_iter().enumerate() {
            if traits.intersects(reads | writes) {
                self.depend(last[kind], node, NONE);
                self.readers[kind].push(index);
            }
            if traits.contains(writes) {
                while let Some(reader) = self.readers[kind].pop() {
                    self.depend(reader, node, NONE);
                }
                last[kind] = index;
            }
        }
        if traits.contains(Traits::ORDERED) {
            self.depend(replace(&mut last[2], index), node, NONE);
        }
    }

    /// Makes the node being built follow another, if that is one.
    #[inline(always)]
    fn depend(&mut self, before: u32, after: &mut Node, place: u32) {
        let mut edge = Edge { node: self.nodes.len() as u32, place, next: NONE };
        if let Some(before) = self.nodes.get_mut(before as usize) {
            edge.next = replace(&mut before.first_dependent, self.edges.len() as u32);
            after.waiting_for += 1;
            after.depth =
                after.depth.max(before.depth.saturating_add(u8::from(place != NONE && before.urgency == LOAD)));
        }
        self.edges.push(edge);
    }
}
