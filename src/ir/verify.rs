//! The checks that need a whole function: terminators, phis, and that definitions dominate their uses.
//!
//! Blocks are ranked in a preorder of the dominator tree, so a value is available over one run of ranks. Walking the
//! blocks in that order, a use is sound if its value has been seen and its run is not over: one comparison. Ranks
//! keep growing from one function to the next, so the runs of another function's values are always over.

use super::{Block, Convention, Flags, Function, Module, Op, Type, Value, limits};
use crate::cfg::Graph;
use crate::recycled::Thrift;
use crate::{Error, Result};
use cranelift_entity::EntityRef;

/// Checks what the [`Builder`](super::Builder) could not. The back ends rely on both.
pub fn verify(module: &Module) -> Result<()> {
    Verifier::default().verify(module)
}

/// [`verify`] with buffers that are kept.
#[derive(Debug, Default)]
pub struct Verifier {
    graph: Graph,
    /// By value.
    available: Vec<Run>,
    /// By block: its index in its function.
    nodes: Vec<u32>,
    /// The reachable blocks of the function, by rank.
    preorder: Vec<Block>,
    /// By node, for the block whose phis are being checked.
    incoming: Vec<Incoming>,
    /// The rank of the function's entry. All that belongs to the function is available beyond the rank before.
    base: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Run {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Incoming {
    edges: u32,
    /// The last phi that named this predecessor, how often it did, and with what value.
    named: Option<(Value, u32, Value)>,
}

impl Verifier {
    pub fn verify(&mut self, module: &Module) -> Result<()> {
        if module.values.len() > limits::VALUES {
            return Err(Error::limit(format!("a module has at most {} instructions and constants", limits::VALUES)));
        }
        let everywhere = |flags: Flags| Run { start: 0, end: u32::from(flags.contains(Flags::CONSTANT)) * u32::MAX };
        self.available.clear();
        self.available.extend(module.values.values().map(|inst| everywhere(inst.flags)));
        self.nodes.resize(module.blocks.len(), 0);
        self.base = 1;
        for function in module.functions.values().filter(|function| !function.blocks.is_empty()) {
            self.function(module, function).map_err(|error| error.at(function.origin))?;
            self.base += function.blocks.len() as u32 + 1;
        }
        Thrift::for_size(module.values.len()).release(self);
        Ok(())
    }

    fn function(&mut self, module: &Module, function: &Function) -> Result<()> {
        if function.convention == Convention::Kernel && function.result != Type::VOID {
            return Err(Error::invalid("a kernel must return void"));
        }
        let items = function.attributes.required_group_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
        if items.is_some_and(|items| !(1..=limits::GROUP_ITEMS).contains(&items)) {
            return Err(Error::invalid(format!("a group must have from 1 to {} work-items", limits::GROUP_ITEMS)));
        }
        self.build_graph(module, function)?;
        let whole = Run { start: self.base, end: self.base + function.blocks.len() as u32 };
        function.params.iter().for_each(|param| self.available[param.value.index()] = whole);
        self.reachable_uses(module, function)?;
        if self.preorder.len() < function.blocks.len() {
            self.unreachable_uses(module, function)?;
        }
        self.incoming.clear();
        self.incoming.resize(function.blocks.len(), Incoming::default());
        (0..function.blocks.len() as u32).try_for_each(|node| self.phis(module, function, node))
    }

    fn node(&self, function: &Function, block: Block) -> Option<u32> {
        let node = self.nodes[block.index()];
        (function.blocks.get(node as usize) == Some(&block)).then_some(node)
    }

    fn build_graph(&mut self, module: &Module, function: &Function) -> Result<()> {
        (0..).zip(&function.blocks).for_each(|(node, block)| self.nodes[block.index()] = node);
        self.graph.clear();
        for (node, &block) in (0..).zip(&function.blocks) {
            let unfinished = || Error::invalid(format!("block {node} of {:?} has no terminator", function.name));
            let last = module[module.blocks[block].last.expand().ok_or_else(unfinished)?];
            if !last.op.is_terminator() {
                return Err(unfinished().at(last.origin));
            }
            self.graph.add_node(module.successors(block).map(|target| self.nodes[target.index()]));
            for target in module.successors(block) {
                let fault = match self.node(function, target) {
                    None => "a branch names a block that is not in its function",
                    Some(0) => "no branch may lead to the entry block",
                    Some(_) => continue,
                };
                return Err(Error::invalid(fault).at(last.origin));
            }
        }
        self.graph.analyse();
        Ok(())
    }

    fn reachable_uses(&mut self, module: &Module, function: &Function) -> Result<()> {
        self.preorder.clear();
        self.preorder.resize(self.graph.order().len(), function.blocks[0]);
        for &node in self.graph.order() {
            self.preorder[self.graph.rank(node) as usize] = function.blocks[node as usize];
        }
        let available = self.available.as_mut_slice();
        for (rank, &block) in (self.base..).zip(&self.preorder) {
            let run = Run { start: rank, end: rank + self.graph.dominated(self.nodes[block.index()]) };
            for value in module.instructions(block) {
                let mut soonest_end = u32::MAX;
                match module[value].op {
                    // Two thirds of all instructions, which a direct test predicts better than a table of jumps.
                    Op::Cast(_, a) => soonest_end = available[a.index()].end,
                    Op::Binary(_, a, b) => soonest_end = available[a.index()].end.min(available[b.index()].end),
                    // An alloca may have gone in front of it.
                    Op::Phi(_) if rank == self.base => {
                        return Err(Error::invalid("the entry block cannot have a phi").at(module[value].origin));
                    }
                    Op::Phi(_) => {}
                    Op::Call(callee, _) if is_shader(&module.functions[callee]) => {
                        return Err(Error::invalid("a shader cannot be called").at(module[value].origin));
                    }
                    _ => module
                        .for_each_operand(value, |used| soonest_end = soonest_end.min(available[used.index()].end)),
                }
                if soonest_end <= rank {
                    return Err(unavailable(module, value));
                }
                available[value.index()] = run;
            }
        }
        Ok(())
    }

    /// Dominance means nothing in code that cannot run, but its operands must still be of this function.
    fn unreachable_uses(&mut self, module: &Module, function: &Function) -> Result<()> {
        let blocks = (0..).zip(&function.blocks).filter(|&(node, _)| !self.graph.is_reachable(node));
        let values = blocks.flat_map(|(_, &block)| module.instructions(block)).collect::<Vec<_>>();
        values.iter().for_each(|value| self.available[value.index()] = Run { start: self.base, end: self.base });
        for &value in &values {
            let mut is_local = true;
            module.for_each_operand(value, |used| is_local &= self.available[used.index()].end >= self.base);
            if !is_local {
                return Err(unavailable(module, value));
            }
        }
        Ok(())
    }

    fn phis(&mut self, module: &Module, function: &Function, node: u32) -> Result<()> {
        let block = function.blocks[node as usize];
        let mut phis =
            module.instructions(block).take_while(|&value| matches!(module[value].op, Op::Phi(_))).peekable();
        if phis.peek().is_none() {
            return Ok(());
        }
        self.graph.predecessors(node).iter().for_each(|&from| self.incoming[from as usize].edges += 1);
        phis.try_for_each(|phi| self.phi(module, function, node, phi).map_err(|error| error.at(module[phi].origin)))?;
        self.graph.predecessors(node).iter().for_each(|&from| self.incoming[from as usize].edges = 0);
        Ok(())
    }

    fn phi(&mut self, module: &Module, function: &Function, node: u32, phi: Value) -> Result<()> {
        let Op::Phi(list) = module[phi].op else { return Ok(()) };
        let (found, expected) = (module.edges(list).len(), self.graph.predecessors(node).len());
        if found != expected {
            let message = format!("the phi has {found} incoming values, but {expected} edges lead to its block");
            return Err(Error::invalid(message));
        }
        for &(block, value) in module.edges(list) {
            let stranger = || Error::invalid("the phi's blocks are not the predecessors of its block");
            let from = self.node(function, block).ok_or_else(stranger)?;
            let incoming = &mut self.incoming[from as usize];
            let (times, earlier) = match incoming.named {
                Some((last, times, earlier)) if last == phi => (times + 1, earlier),
                _ => (1, value),
            };
            if times > incoming.edges {
                return Err(stranger());
            }
            if !may_be_equal(module, earlier, value) {
                return Err(Error::invalid("the phi has two different values for one predecessor"));
            }
            incoming.named = Some((phi, times, value));
            let Run { start, end } = self.available[value.index()];
            if self.graph.is_reachable(from) && !(start..end).contains(&(self.base + self.graph.rank(from)))
                || end < self.base
            {
                return Err(unavailable(module, phi));
            }
        }
        Ok(())
    }
}

fn is_shader(function: &Function) -> bool {
    !matches!(function.convention, Convention::Callable | Convention::Kernel)
}

/// Equal constants need not be one value.
fn may_be_equal(module: &Module, a: Value, b: Value) -> bool {
    a == b
        || (module[a].flags & module[b].flags).contains(Flags::CONSTANT)
            && module.constant_bits(a) == module.constant_bits(b)
}

#[cold]
fn unavailable(module: &Module, user: Value) -> Error {
    Error::invalid(
        "an operand is not defined on every path to its use: its definition must dominate it, in the same function",
    )
    .at(module[user].origin)
}
