//! Shrinks a module for as long as it keeps failing.
//!
//! Each kind of edit is tried on runs of instructions that halve in length, as in delta debugging. An edit may make the
//! module undefined; the check then finds nothing to compare, so the edit is not kept.

use amdgcn::cfg::Graph;
use amdgcn::ir::{Block, Edges, Effects, Flags, FunctionId, Inst, Module, Op, Type, Value};
use amdgcn::text::{Reader, print};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Edit {
    /// Drops a store, an export or the like.
    Delete,
    /// Makes a branch go always to this successor.
    Force(usize),
    /// Puts this operand in the place of an instruction, if it has the same type.
    Bypass(usize),
    /// Puts the first parameter of the same type, in SGPRs or not, in its place.
    Parameter {
        in_sgprs: bool,
    },
    Zero,
}

const EDITS: [Edit; 9] = [
    Edit::Delete,
    Edit::Force(0),
    Edit::Force(1),
    Edit::Zero,
    Edit::Parameter { in_sgprs: true },
    Edit::Parameter { in_sgprs: false },
    Edit::Bypass(0),
    Edit::Bypass(1),
    Edit::Bypass(2),
];

/// The smallest module found of which `fails` holds. Each one that it is asked about has been printed and read again,
/// so the text of the result fails too.
pub fn reduce(module: &Module, mut fails: impl FnMut(&Module) -> bool) -> Module {
    let (mut reader, mut best) = (Reader::new(), module.clone());
    loop {
        let before = size(&best);
        for edit in EDITS {
            let mut length = sites(&best, edit).len().next_power_of_two();
            while length > 0 {
                let (mut start, mut all) = (0, sites(&best, edit));
                while start < all.len() {
                    let edited = apply(&best, edit, &all[start..all.len().min(start + length)]);
                    let mut candidate = Module::default();
                    let is_sound = reader.read(print(&edited).as_bytes(), &mut candidate).is_ok();
                    if is_sound && size(&candidate) < size(&best) && fails(&candidate) {
                        (all, best) = (sites(&candidate, edit), candidate);
                    } else {
                        start += length;
                    }
                }
                length /= 2;
            }
        }
        if size(&best) == before {
            return best;
        }
    }
}

fn instructions(module: &Module, function: FunctionId) -> impl Iterator<Item = Value> {
    module.functions[function].blocks.iter().flat_map(|&block| module.instructions(block))
}

/// Instructions and edges.
fn size(module: &Module) -> usize {
    let blocks = module.functions.values().flat_map(|function| &function.blocks);
    blocks.map(|&block| module.instructions(block).count() + module.successors(block).count()).sum()
}

fn sites(module: &Module, edit: Edit) -> Vec<(FunctionId, Value)> {
    let all = module.functions.keys().flat_map(|id| instructions(module, id).map(move |value| (id, value)));
    let applies = |&(function, value): &(FunctionId, Value)| match edit {
        Edit::Delete => {
            has_effect(module[value].op) && module[value].ty == Type::VOID && !module[value].op.is_terminator()
        }
        Edit::Force(_) => matches!(module[value].op, Op::Branch(..) | Op::Switch(_)),
        Edit::Zero => module[value].ty != Type::VOID && module[value].ty.address_space().is_none(),
        _ => substitute(module, function, value, edit).is_some(),
    };
    all.filter(applies).collect()
}

fn substitute(module: &Module, function: FunctionId, value: Value, edit: Edit) -> Option<Value> {
    let mut options = Vec::new();
    match edit {
        Edit::Bypass(position) => {
            module.for_each_operand(value, |operand| options.push(operand));
            options = options.get(position).copied().into_iter().collect();
        }
        Edit::Parameter { in_sgprs } => {
            let params = module.functions[function].params.iter();
            options.extend(params.filter(|param| param.in_sgprs == in_sgprs).map(|param| param.value));
        }
        _ => {}
    }
    options.into_iter().find(|&option| option != value && module[option].ty == module[value].ty)
}

fn has_effect(op: Op) -> bool {
    match op {
        Op::Intrinsic(intrinsic, _) => intrinsic.effects().intersects(Effects::WRITES | Effects::ORDERED),
        Op::Store(..) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) | Op::Call(..) | Op::Asm(..) => true,
        _ => op.is_terminator(),
    }
}

fn apply(module: &Module, edit: Edit, sites: &[(FunctionId, Value)]) -> Module {
    let mut surgery = Surgery { module: module.clone(), replacements: FxHashMap::default() };
    for &(function, value) in sites {
        let inst = module[value];
        match (edit, inst.op) {
            (Edit::Force(way), Op::Branch(_, yes, no)) => surgery.module.values[value].op = Op::Jump([yes, no][way]),
            (Edit::Force(way), Op::Switch(edges)) => {
                let edges = module.edges(edges);
                surgery.module.values[value].op = Op::Jump(edges[way % edges.len()].0);
            }
            (Edit::Zero | Edit::Delete, _) => {
                let zero = surgery.module.values.push(Inst { op: Op::Zero, flags: Flags::CONSTANT, ..inst });
                surgery.replace(value, zero);
            }
            _ => substitute(module, function, value, edit).into_iter().for_each(|other| surgery.replace(value, other)),
        }
    }
    for function in module.functions.keys().filter(|&id| !module.functions[id].blocks.is_empty()) {
        surgery.drop_dead_edges(function);
        surgery.join_blocks(function);
        surgery.drop_dead_values(function);
    }
    surgery.module
}

/// A module that is being edited, and the instructions that are to go.
struct Surgery {
    module: Module,
    replacements: FxHashMap<Value, Value>,
}

fn resolve(replacements: &FxHashMap<Value, Value>, value: Value) -> Value {
    std::iter::successors(Some(value), |value| replacements.get(value).copied()).last().unwrap_or(value)
}

impl Surgery {
    fn replace(&mut self, value: Value, other: Value) {
        if resolve(&self.replacements, other) != value && !self.replacements.contains_key(&value) {
            self.replacements.insert(value, other);
        }
    }

    fn link(&mut self, block: Block, values: &[Value]) {
        let data = &mut self.module.blocks[block];
        (data.first, data.last) = (values.first().copied().into(), values.last().copied().into());
        for (position, &value) in values.iter().enumerate() {
            self.module.values[value].next = values.get(position + 1).copied().into();
        }
    }

    /// Drops the blocks that cannot be reached, and the phis' values for edges that are gone.
    fn drop_dead_edges(&mut self, function: FunctionId) {
        let blocks = self.module.functions[function].blocks.clone();
        let nodes: FxHashMap<Block, u32> = blocks.iter().copied().zip(0..).collect();
        let mut graph = Graph::default();
        blocks.iter().for_each(|&block| graph.add_node(self.module.successors(block).map(|next| nodes[&next])));
        graph.analyse();
        self.module.functions[function].blocks = graph.order().iter().map(|&node| blocks[node as usize]).collect();
        for &node in graph.order() {
            let sources = || graph.predecessors(node).iter().filter(|&&from| graph.is_reachable(from));
            for phi in self.module.instructions(blocks[node as usize]).collect::<Vec<_>>() {
                let Op::Phi(old) = self.module[phi].op else { break };
                let from =
                    |&from: &u32| self.module.edges(old).iter().copied().find(|edge| edge.0 == blocks[from as usize]);
                let edges: Vec<_> = sources().filter_map(from).collect();
                let list = edges.iter().fold(Edges::default(), |list, &edge| self.module.push_edge(list, edge));
                self.module.values[phi].op = Op::Phi(list);
            }
        }
    }

    /// Joins each block to its only successor, if it is that one's only predecessor and no phi stands between.
    fn join_blocks(&mut self, function: FunctionId) {
        let mut entries = FxHashMap::<Block, u32>::default();
        let blocks = self.module.functions[function].blocks.clone();
        blocks
            .iter()
            .flat_map(|&block| self.module.successors(block))
            .for_each(|next| *entries.entry(next).or_default() += 1);
        for &block in blocks.iter().rev() {
            let mut values: Vec<_> = self.module.instructions(block).collect();
            let Some(Op::Jump(next)) = values.pop().map(|last| self.module[last].op) else { continue };
            let rest = || self.module.instructions(next).filter(|value| !self.replacements.contains_key(value));
            if entries[&next] > 1 || rest().any(|value| matches!(self.module[value].op, Op::Phi(_))) {
                continue;
            }
            values.extend(rest());
            self.link(block, &values);
            self.module.functions[function].blocks.retain(|&other| other != next);
            for successor in self.module.successors(block).collect::<Vec<_>>() {
                let phis = self
                    .module
                    .instructions(successor)
                    .take_while(|&value| matches!(self.module[value].op, Op::Phi(_)));
                for phi in phis.collect::<Vec<_>>() {
                    self.module.map_blocks(phi, |from| if from == next { block } else { from });
                }
            }
        }
    }

    /// Makes the replacements, and keeps only what has an effect or feeds one.
    fn drop_dead_values(&mut self, function: FunctionId) {
        let is_root = |value: &Value| has_effect(self.module[*value].op) && !self.replacements.contains_key(value);
        let mut pending: Vec<_> = instructions(&self.module, function).filter(is_root).collect();
        let mut live = EntitySet::new();
        while let Some(value) = pending.pop() {
            if live.insert(value) {
                self.module.map_operands(value, |operand| resolve(&self.replacements, operand));
                self.module.for_each_operand(value, |operand| pending.push(operand));
            }
        }
        for block in self.module.functions[function].blocks.clone() {
            let values: Vec<_> = self.module.instructions(block).filter(|&value| live.contains(value)).collect();
            self.link(block, &values);
        }
    }
}
