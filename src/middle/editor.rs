//! The working copy of a module, and the means by which a pass rewrites one of its functions.
//!
//! There are no use lists. A pass takes the blocks with dominators first and says what replaces an instruction; its
//! users are mended when the walk reaches them, and the phis at its end.

use super::fold;
use crate::Result;
use crate::cfg::{Graph, Nest};
use crate::ir::{Block, Builder, Edges, Flags, Function, FunctionId, Inst, Module, Op, Type, Value};
use crate::recycled::refill;
use cranelift_entity::{EntityRef, SecondaryMap, packed_option::PackedOption};

#[derive(Debug, Default)]
pub struct Editor {
    /// Owns the module. While a block is rewritten, what it builds goes before the instruction at hand.
    pub b: Builder,
    /// Of the open function, whose blocks are all reachable. A block's *node* is its index in the function.
    pub graph: Graph,
    pub nest: Nest,
    /// The nodes in a preorder of the dominator tree.
    pub preorder: Vec<u32>,
    function: usize,
    nodes: SecondaryMap<Block, u32>,
    replacements: SecondaryMap<Value, PackedOption<Value>>,
}

/// What becomes of an instruction.
pub enum Outcome {
    Keep,
    Remove,
    Replace(Value),
    /// It stays, and this instruction from [`Editor::create`] follows it.
    Follow(Value),
}

/// Instructions that have been taken out of their block.
pub struct Chain(Option<Value>);

impl Chain {
    pub fn next(&mut self, e: &Editor) -> Option<Value> {
        let value = self.0?;
        self.0 = e[value].next.expand();
        Some(value)
    }
}

impl std::ops::Index<Value> for Editor {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.module()[value]
    }
}

impl std::ops::IndexMut<Value> for Editor {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.b.module_mut().values[value]
    }
}

impl Editor {
    pub fn load(&mut self, source: &Module) {
        // A new Builder remembers no constant, so that the result does not depend on earlier modules.
        self.b = Builder::new();
        self.b.module_mut().clone_from(source);
        self.replacements.clear();
    }

    pub fn module(&self) -> &Module {
        self.b.module()
    }

    pub fn function(&self) -> &Function {
        &self.module().functions[FunctionId::new(self.function)]
    }

    pub fn block(&self, node: u32) -> Block {
        self.function().blocks[node as usize]
    }

    pub fn node(&self, block: Block) -> u32 {
        self.nodes[block]
    }

    pub fn instructions(&self, node: u32) -> impl Iterator<Item = Value> {
        self.module().instructions(self.block(node))
    }

    /// Every instruction with its node, dominators first.
    pub fn walk(&self) -> impl Iterator<Item = (u32, Value)> {
        self.preorder.iter().flat_map(|&node| self.instructions(node).map(move |value| (node, value)))
    }

    pub fn terminator(&self, block: Block) -> Value {
        self.module().blocks[block].last.expect("the verifier has seen a terminator in every block")
    }

    /// A phi's incoming values; none for anything else.
    pub fn incoming(&self, phi: Value) -> &[(Block, Value)] {
        if let Op::Phi(edges) = self[phi].op { self.module().edges(edges) } else { &[] }
    }

    pub fn set_incoming(&mut self, phi: Value, incoming: &[(Block, Value)]) -> Result<()> {
        self[phi].op = Op::Phi(Edges::default());
        incoming.iter().try_for_each(|&(from, value)| self.b.add_incoming(phi, from, value))
    }

    pub fn open(&mut self, function: FunctionId) -> Result<()> {
        self.function = function.index();
        self.b.position_at_end(self.block(0))?;
        self.analyse()
    }

    /// Call after a change to the control flow. It drops the blocks that cannot be reached.
    pub fn analyse(&mut self) -> Result<()> {
        self.build_graph();
        if self.graph.order().len() < self.graph.node_count() {
            self.drop_unreachable()?;
            self.build_graph();
        }
        self.nest.find(&self.graph);
        self.nest.arrange(&self.graph);
        refill(&mut self.preorder, self.graph.node_count(), 0);
        self.graph.order().iter().for_each(|&node| self.preorder[self.graph.rank(node) as usize] = node);
        Ok(())
    }

    fn build_graph(&mut self) {
        let module = self.b.module();
        let blocks = &module.functions[FunctionId::new(self.function)].blocks;
        (0..).zip(blocks).for_each(|(node, &block)| self.nodes[block] = node);
        self.graph.clear();
        blocks.iter().for_each(|&block| self.graph.add_node(module.successors(block).map(|to| self.nodes[to])));
        self.graph.analyse();
    }

    fn drop_unreachable(&mut self) -> Result<()> {
        let mut kept = Vec::new();
        for node in 0..self.graph.node_count() as u32 {
            let mut chain = self.chain(self.block(node));
            while let Some(phi) = chain.next(self).filter(|&value| matches!(self[value].op, Op::Phi(_))) {
                kept.clear();
                kept.extend(self.incoming(phi).iter().filter(|&&(from, _)| self.graph.is_reachable(self.node(from))));
                if kept.len() < self.incoming(phi).len() {
                    self.set_incoming(phi, &kept)?;
                }
            }
        }
        let blocks = &mut self.b.module_mut().functions[FunctionId::new(self.function)].blocks;
        blocks.retain(|&block| self.graph.is_reachable(self.nodes[block]));
        Ok(())
    }

    /// A walk over a block that leaves the Editor free to change.
    pub fn chain(&self, block: Block) -> Chain {
        Chain(self.module().blocks[block].first.expand())
    }

    /// Empties a block.
    pub fn take(&mut self, block: Block) -> Chain {
        let data = &mut self.b.module_mut().blocks[block];
        data.last = None.into();
        Chain(data.first.take())
    }

    /// Makes an instruction that is in no block yet.
    pub fn create(&mut self, op: Op, ty: Type) -> Value {
        let inst = Inst { op, ty, flags: Flags::empty(), next: None.into(), origin: self.b.origin() };
        self.b.module_mut().values.push(inst)
    }

    #[inline]
    pub fn append(&mut self, block: Block, value: Value) {
        let module = self.b.module_mut();
        module.values[value].next = None.into();
        match std::mem::replace(&mut module.blocks[block].last, value.into()).expand() {
            Some(last) => module.values[last].next = value.into(),
            None => module.blocks[block].first = value.into(),
        }
    }

    /// The block must not be empty.
    pub fn prepend(&mut self, block: Block, value: Value) {
        self[value].next = std::mem::replace(&mut self.b.module_mut().blocks[block].first, value.into());
    }

    /// Drops the instructions of a block that fail a test.
    pub fn retain(&mut self, block: Block, mut keep: impl FnMut(&mut Self, Value) -> bool) {
        let mut chain = self.take(block);
        while let Some(value) = chain.next(self) {
            if keep(self, value) {
                self.append(block, value);
            }
        }
    }

    fn mend(&mut self, value: Value) {
        self.b.module_mut().map_operands(value, |operand| self.replacements[operand].expand().unwrap_or(operand));
    }

    /// Asks `edit` about each instruction of a block that does not fold. End the walk with [`Self::mend_phis`].
    pub fn rewrite(&mut self, node: u32, mut edit: impl FnMut(&mut Self, Value) -> Result<Outcome>) -> Result<()> {
        let block = self.block(node);
        let mut chain = self.take(block);
        self.b.position_at_end(block)?;
        while let Some(value) = chain.next(self) {
            self.mend(value);
            self.b.set_origin(self[value].origin);
            let outcome = match fold::fold(self, value) {
                Some(simpler) => Outcome::Replace(simpler),
                None => edit(self, value)?,
            };
            match outcome {
                Outcome::Keep => self.append(block, value),
                Outcome::Remove => {}
                Outcome::Replace(other) => self.replacements[value] = other.into(),
                Outcome::Follow(second) => [value, second].into_iter().for_each(|value| self.append(block, value)),
            }
        }
        Ok(())
    }

    pub fn mend_phis(&mut self) {
        for node in 1..self.graph.node_count() as u32 {
            let mut chain = self.chain(self.block(node));
            while let Some(phi) = chain.next(self).filter(|&value| matches!(self[value].op, Op::Phi(_))) {
                self.mend(phi);
            }
        }
    }

    /// A walk that only folds.
    pub fn simplify(&mut self) -> Result<()> {
        for rank in 0..self.preorder.len() {
            self.rewrite(self.preorder[rank], |_, _| Ok(Outcome::Keep))?;
        }
        self.mend_phis();
        Ok(())
    }
}
