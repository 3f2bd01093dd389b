//! Gives the control flow the shape that the back ends rely on, in near-linear time.
//!
//! Afterwards every loop has one way in (its preheader) and one way back (its latch, which is its last block), and
//! is left through blocks of its own that end in a jump. In the order of the body's nest, loops and dominated
//! regions are contiguous, so the function reads as a tree of ifs and loops whose jumps go forwards and outwards.

use super::{Body, Exit, Format, Node, Op, irreducible};
use smallvec::SmallVec;

/// A block with more predecessors than this is taken to end a nest of ifs.
const NEST_ARRIVALS: u8 = 3;

pub fn structure(body: &mut Body) {
    body.analyse_flow(&[]);
    if body.nest.irreducible {
        irreducible::make_reducible(body);
        body.analyse_flow(&[]);
    }
    if body.nest.has_loops() {
        body.nest.arrange(&body.graph);
        let mut exits = find_exits(body);
        (1..body.nest.loops.len() as u32).for_each(|index| unite_edges(body, index));
        exits.sort_unstable();
        body.analyse_flow(&exits);
        for exit in exits {
            body.nest.adopt(exit, body.nest.loop_of(body.graph.predecessors(exit)[0]));
        }
    }
    body.nest.arrange(&body.graph);
}

/// Gives every branch out of a loop a target that does nothing but jump, and returns those blocks.
fn find_exits(body: &mut Body) -> SmallVec<[u32; 16]> {
    let mut exits = SmallVec::new();
    for position in 0..body.nest.order.len() {
        let block = body.nest.order[position];
        let Exit::Branch(condition, yes, no) = body.block(block).exit else { continue };
        let [yes, no] = [yes, no].map(|target| {
            if body.nest.contains(body.nest.loop_of(block), target) {
                return target;
            }
            let exit = if can_be_exit(body, target) { target } else { body.forwarder(target) };
            exits.push(exit);
            exit
        });
        body.block_mut(block).exit = Exit::Branch(condition, yes, no);
    }
    exits
}

/// Whether a block is empty and jumps on. It must not become a preheader or a latch, which lie in other loops.
fn can_be_exit(body: &Body, block: u32) -> bool {
    let heads_loop = |next| body.nest.loops[body.nest.loop_of(next) as usize].header == next;
    body.block(block).nodes.is_empty() && matches!(body.block(block).exit, Exit::Jump(next) if !heads_loop(next))
}

/// Leads the edges into a loop through one block, and its back edges through another.
fn unite_edges(body: &mut Body, index: u32) {
    let header = body.nest.loops[index as usize].header;
    let sources = body.graph.predecessors(header).iter().copied().filter(|&source| body.graph.is_reachable(source));
    let (inside, outside): (SmallVec<[u32; 4]>, _) = sources.partition(|&source| body.nest.contains(index, source));
    for sources in [inside, outside] {
        if sources.len() > 1 {
            let united = body.forwarder(header);
            sources.into_iter().for_each(|source| body.block_mut(source).exit = Exit::Jump(united));
        }
    }
}

impl Body {
    /// Of a branch's two targets, one that is among the sorted `first` comes first. So does an empty one that leaves a
    /// nest of ifs, so that the lanes which take it need not be remembered. Any other empty one comes last.
    fn analyse_flow(&mut self, first: &[u32]) {
        let mut arrivals = SmallVec::<[u8; 256]>::from_elem(0, self.blocks.len());
        for target in self.blocks.iter().flat_map(|block| block.exit.targets()) {
            arrivals[target as usize] = arrivals[target as usize].saturating_add(1);
        }
        self.graph.clear();
        for block in self.blocks.iter() {
            match block.exit {
                Exit::Branch(_, yes, no) => {
                    let rank = |target: u32| {
                        let block = &self.blocks[target as usize];
                        let order =
                            match block.exit {
                                Exit::Jump(next) if block.nodes.is_empty() => {
                                    if arrivals[next as usize] > NEST_ARRIVALS { 0 } else { 2 }
                                }
                                _ => 1,
                            };
                        (first.binary_search(&target).is_err(), order)
                    };
                    self.graph.add_node(if rank(no) < rank(yes) { [no, yes] } else { [yes, no] });
                }
                exit => self.graph.add_node(exit.targets()),
            }
        }
        self.graph.analyse();
        self.nest.find(&self.graph);
    }

    /// A new block that has phis like `target`'s and passes them on to it.
    pub(super) fn forwarder(&mut self, target: u32) -> u32 {
        let block = self.blocks.add();
        self.block_mut(block).exit = Exit::Jump(target);
        for index in 0..self.block(target).phis.len() {
            let phi = self.add_phi(block, self[self.block(target).phis[index]].format);
            self.block_mut(block).args.push(phi);
        }
        block
    }

    pub(super) fn add_phi(&mut self, block: u32, format: Format) -> super::Id {
        let node = Node::new(Op::Phi, format, &[]).imm(self.block(block).phis.len() as u32);
        let phi = self.create(Node { block, ..node }, 0);
        self.block_mut(block).phis.push(phi);
        phi
    }
}
