//! Blocks, edges and phis.
//!
//! A branch on a constant becomes a jump, and what it cuts off is never lowered. Every edge to a block with several
//! predecessors leaves from a block that ends in a jump, and all returns meet in one block.

use super::Lowerer;
use super::values::Lanes;
use crate::Result;
use crate::ir::{self, Block, IntPredicate, Module, Value};
use crate::opt::{Exit, Id, Op};
use crate::recycled::{Thrift, refill};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Flow {
    /// For each block of the module, its node in its function's graph.
    nodes: Vec<u32>,
    targets: Vec<Target>,
    arrivals: Vec<Arrival>,
    /// For each node, its block that jumps to the target whose phis are being filled.
    departures: Vec<u32>,
    /// The node being lowered.
    current: u32,
    /// Targets whose phis wait for a back edge.
    unfinished: Vec<u32>,
    /// The blocks that end the function, each with what it returns.
    returns: Vec<(u32, Option<Value>)>,
    /// A row of phi arguments for each arrival.
    incoming: Vec<Lanes>,
}

/// What is known of a node of the source function.
#[derive(Clone, Copy, Debug)]
struct Target {
    /// Its first block, once there is an edge to it.
    block: u32,
    last_arrival: u32,
}

#[derive(Clone, Copy, Debug)]
struct Arrival {
    node: u32,
    block: u32,
    previous: u32,
}

impl Flow {
    pub(super) fn finish(&mut self, thrift: Thrift) {
        let nodes = std::mem::take(&mut self.nodes);
        thrift.release(self);
        self.nodes = nodes;
    }

    pub(super) fn start(&mut self, module: &Module) {
        refill(&mut self.nodes, module.blocks.len(), NONE);
    }
}

impl Lowerer<'_> {
    pub(super) fn order_blocks(&mut self) {
        let (flow, body, blocks) = (&mut self.state.flow, &mut self.b.body, &self.source.function.blocks);
        for (node, block) in (0..).zip(blocks) {
            flow.nodes[block.index()] = node;
        }
        body.graph.clear();
        for &block in blocks {
            body.graph.add_node(self.module.successors(block).map(|successor| flow.nodes[successor.index()]));
        }
        body.graph.analyse();
        body.nest.find(&body.graph);
        body.nest.arrange(&body.graph);
        refill(&mut flow.targets, blocks.len(), Target { block: NONE, last_arrival: NONE });
        refill(&mut flow.departures, blocks.len(), NONE);
        flow.targets[0].block = self.b.block;
        flow.arrivals.clear();
        flow.unfinished.clear();
        flow.returns.clear();
    }

    /// The node being lowered.
    pub(super) fn current_node(&self) -> u32 {
        self.state.flow.current
    }

    /// Starts on a node and lowers its phis. False if no edge leads to it.
    pub(super) fn enter(&mut self, node: u32) -> Result<bool> {
        let block = self.state.flow.targets[node as usize].block;
        if block == NONE {
            return Ok(false);
        }
        (self.state.flow.current, self.b.block) = (node, block);
        let (graph, nest) = (&self.b.graph, &self.b.nest);
        let comes_later = |&source: &u32| graph.is_reachable(source) && nest.position(source) >= nest.position(node);
        let has_back_edge = graph.predecessors(node).iter().any(comes_later);
        if has_back_edge {
            self.state.flow.unfinished.push(node);
        }
        self.for_each_phi(node, |this, phi, edges| {
            let ty = this.type_of(phi);
            this.state.slots[phi.index()] = if has_back_edge {
                this.assemble(ty, |this, is_bool| this.b.phi(block, is_bool))?
            } else {
                let sources = this.gather(edges)?;
                let mut piece = 0..;
                this.assemble(ty, |this, _| this.join(block, &sources, piece.next().unwrap_or(0)))?
            };
            Ok(())
        })?;
        Ok(true)
    }

    fn for_each_phi(
        &mut self,
        node: u32,
        mut visit: impl FnMut(&mut Self, Value, &[(Block, Value)]) -> Result<()>,
    ) -> Result<()> {
        let module = self.module;
        for value in module.instructions(self.source.function.blocks[node as usize]) {
            let ir::Op::Phi(edges) = module[value].op else { break };
            let flow = &mut self.state.flow;
            let mut index = flow.targets[node as usize].last_arrival;
            while let Some(arrival) = flow.arrivals.get(index as usize) {
                (flow.departures[arrival.node as usize], index) = (arrival.block, arrival.previous);
            }
            self.b.origin = module[value].origin;
            visit(self, value, module.edges(edges))?;
        }
        Ok(())
    }

    /// Lowers a phi's incoming values, each at the end of its edge, into the rows of `incoming`. Returns those edges.
    fn gather(&mut self, edges: &[(Block, Value)]) -> Result<SmallVec<[u32; 4]>> {
        let (here, mut sources) = (self.b.block, SmallVec::new());
        self.state.flow.incoming.clear();
        for &(from, value) in edges {
            let node = self.state.flow.nodes[from.index()];
            // A switch may name one predecessor twice, so each is taken once.
            let source = std::mem::replace(&mut self.state.flow.departures[node as usize], NONE);
            if source != NONE {
                self.b.block = source;
                let pieces = self.pieces(value)?;
                self.state.flow.incoming.push(pieces);
                sources.push(source);
            }
        }
        self.b.block = here;
        Ok(sources)
    }

    /// The value of one piece of the gathered rows, through a phi if they differ.
    fn join(&mut self, block: u32, sources: &[u32], piece: usize) -> Id {
        let values = || self.state.flow.incoming.iter().map(|row| row[piece]);
        let defined = values().find(|&id| id != Id::UNDEF).unwrap_or(Id::UNDEF);
        let is_everywhere = self.b[defined].block == 0;
        if values().all(|id| id == defined || id == Id::UNDEF && is_everywhere) {
            return defined;
        }
        for (&source, row) in sources.iter().zip(&self.state.flow.incoming) {
            self.b.block_mut(source).args.push(row[piece]);
        }
        let is_bool = self.b[defined].is_bool();
        self.b.phi(block, is_bool)
    }

    pub(super) fn leave(&mut self, terminator: ir::Op) -> Result<()> {
        match terminator {
            ir::Op::Jump(target) => self.jump(target),
            ir::Op::Branch(condition, yes, no) => {
                let condition = self.scalar(condition);
                self.choose(std::iter::once((condition, yes)), no, |_, condition| condition);
            }
            ir::Op::Switch(edges) => self.switch(self.module.edges(edges))?,
            ir::Op::Return(result) => self.state.flow.returns.push((self.b.block, result.expand())),
            _ => self.state.flow.returns.push((self.b.block, None)),
        }
        Ok(())
    }

    fn switch(&mut self, edges: &[(Block, Value)]) -> Result<()> {
        let (default, selector) = edges[0];
        let (bits, selector) = (self.type_of(selector).element_bits(), self.scalar(selector));
        let mut cases = edges[1..].to_vec();
        cases.sort_by_key(|&(target, _)| target);
        let tests = cases.chunk_by(|a, b| a.0 == b.0).map(|cases| (cases, cases[0].0));
        self.choose(tests, default, |this, cases| {
            cases.iter().fold(Id::FALSE, |any, &(_, case)| {
                let case = this.scalar(case);
                let hit = this.b.integer_compare(IntPredicate::Eq, bits, selector, case);
                this.b.logic(Op::Or, any, hit)
            })
        });
        Ok(())
    }

    /// Goes to the first target whose condition holds. The targets differ from each other.
    /// Each condition is made where it is tested, so that only one is live at a time.
    fn choose<T>(
        &mut self,
        tests: impl Iterator<Item = (T, Block)>,
        default: Block,
        make: impl Fn(&mut Self, T) -> Id,
    ) {
        // In an irreducible graph a block may be lowered before its first edge, so no edge may vanish.
        let folds = !self.b.nest.irreducible;
        let mut tests = tests.filter(|&(_, target)| target != default).peekable();
        while let Some((test, target)) = tests.next() {
            let condition = make(self, test);
            match condition {
                Id::TRUE if folds => return self.jump(target),
                Id::FALSE if folds => continue,
                _ => {}
            }
            let (here, is_last) = (self.b.block, tests.peek().is_none());
            let yes = self.branch_target(target);
            let no = if is_last { self.branch_target(default) } else { self.b.sibling_block() };
            self.b.block_mut(here).exit = match self.b.complement_of(condition) {
                Some(inverse) => Exit::Branch(inverse, no, yes),
                None => Exit::Branch(condition, yes, no),
            };
            if is_last {
                return;
            }
            self.b.block = no;
            self.b.close(no);
        }
        self.jump(default);
    }

    /// The block to which a branch goes for this target: its own, or one on the edge.
    fn branch_target(&mut self, target: Block) -> u32 {
        let node = self.state.flow.nodes[target.index()];
        if self.b.graph.predecessors(node).len() == 1 {
            return self.arrive(node);
        }
        let (here, edge) = (self.b.block, self.b.sibling_block());
        self.b.close(edge);
        self.b.block = edge;
        self.jump(target);
        self.b.block = here;
        edge
    }

    fn jump(&mut self, target: Block) {
        let node = self.state.flow.nodes[target.index()];
        if self.b.graph.predecessors(node).len() == 1
            && self.b.nest.loop_of(node) == self.b.nest.loop_of(self.current_node())
            && self.b.is_open()
        {
            // Nothing else leads there, so the two become one block.
            self.state.flow.targets[node as usize].block = self.b.block;
            self.arrive(node);
        } else {
            let block = self.arrive(node);
            self.b.end_block(Exit::Jump(block));
        }
    }

    /// Notes an edge from the current block, and returns the node's first block.
    fn arrive(&mut self, node: u32) -> u32 {
        let flow = &mut self.state.flow;
        let target = &mut flow.targets[node as usize];
        if target.block == NONE {
            target.block = self.b.new_block(node);
        }
        let previous = std::mem::replace(&mut target.last_arrival, flow.arrivals.len() as u32);
        flow.arrivals.push(Arrival { node: flow.current, block: self.b.block, previous });
        target.block
    }

    /// Ends the block after a kill, so that the wave can skip what follows if no lane is left.
    pub(super) fn split_after_kill(&mut self) {
        let rest = self.b.sibling_block();
        self.b.block_mut(rest).follows_kill = true;
        self.b.end_block(Exit::Jump(rest));
        self.b.block = rest;
    }

    pub(super) fn finish_flow(&mut self) -> Result<()> {
        while let Some(node) = self.state.flow.unfinished.pop() {
            self.for_each_phi(node, |this, _, edges| {
                for (source, row) in this.gather(edges)?.into_iter().zip(&this.state.flow.incoming) {
                    this.b.block_mut(source).args.extend(row);
                }
                Ok(())
            })?;
        }
        self.merge_returns()
    }

    fn merge_returns(&mut self) -> Result<()> {
        let (returns, ty) = (std::mem::take(&mut self.state.flow.returns), self.source.function.result);
        let in_vgprs = self.result_files(ty)?;
        let sources: SmallVec<[u32; 4]> = returns.iter().map(|&(block, _)| block).collect();
        let last = if let [only] = sources[..] { only } else { self.b.new_block(0) };
        self.state.flow.incoming.clear();
        for &(block, result) in &returns {
            self.b.block = block;
            let row =
                result.map_or(Ok(Lanes::from_elem(Id::UNDEF, in_vgprs.len())), |result| self.result_words(result))?;
            self.state.flow.incoming.push(row);
            self.b.end_block(if block == last { Exit::Return } else { Exit::Jump(last) });
        }
        for (piece, in_vgpr) in in_vgprs.into_iter().enumerate() {
            let word = self.join(last, &sources, piece);
            self.b.results.push((word, in_vgpr));
        }
        self.state.flow.returns = returns;
        Ok(())
    }
}
