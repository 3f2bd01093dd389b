//! Values that are used after a loop which lanes leave at different times.
//!
//! Each lane must keep the value of its own last iteration, so the value is copied to a vector register where it
//! is made, and the later uses read the copy. A boolean travels as a word.

use super::{Body, Exit, Format, Home, Id, Node, Op};
use crate::ir::IntPredicate;
use rustc_hash::FxHashMap;

impl Body {
    /// Whether a use in `block` lies outside a divergent loop around the value.
    #[inline]
    pub(super) fn escapes(&self, id: Id, block: u32) -> bool {
        if self[id].block == block || self[id].block == 0 {
            return false;
        }
        let mut index = self.nest.loop_of(self[id].block);
        while !self.nest.contains(index, block) {
            let around = &self.nest.loops[index as usize];
            if self.block(around.header).lanes.divergent_loop {
                return true;
            }
            index = around.parent;
        }
        false
    }
}

#[derive(Default)]
struct Router {
    copies: FxHashMap<Id, Id>,
    /// The nodes of the block being rewritten.
    nodes: Vec<Id>,
}

#[inline(never)]
pub(super) fn route_escaping_values(body: &mut Body) {
    let mut router = Router::default();
    let first = body.nest.order.iter().position(|&block| body.block(block).lanes.divergent_loop).unwrap_or(0);
    for position in first..body.nest.order.len() {
        let block = body.nest.order[position];
        for index in 0..body.block(block).nodes.len() {
            let id = body.block(block).nodes[index];
            for arg in 0..body.args(id).len() {
                body.args_mut(id)[arg] = router.route(body, body.args(id)[arg], block);
            }
            router.nodes.push(id);
        }
        for arg in 0..body.block(block).args.len() {
            body.block_mut(block).args[arg] = router.route(body, body.block(block).args[arg], block);
        }
        match body.block(block).exit {
            Exit::Branch(condition, yes, no) => {
                body.block_mut(block).exit = Exit::Branch(router.route(body, condition, block), yes, no)
            }
            Exit::Return => (0..body.results.len())
                .for_each(|index| body.results[index].0 = router.route(body, body.results[index].0, block)),
            Exit::Jump(_) => {}
        }
        std::mem::swap(&mut body.block_mut(block).nodes, &mut router.nodes);
        router.nodes.clear();
    }
}

impl Router {
    /// What a use in `block` reads in place of `id`.
    #[inline]
    fn route(&mut self, body: &mut Body, id: Id, block: u32) -> Id {
        if body.escapes(id, block) { self.reroute(body, id, block) } else { id }
    }

    fn reroute(&mut self, body: &mut Body, id: Id, block: u32) -> Id {
        let original = body[id];
        let divergent = |node: Node, block| Node { home: Home::Divergent, uses: u8::MAX, block, ..node };
        let copy = *self.copies.entry(id).or_insert_with(|| {
            let node = Node::new(Op::Escape, Format::B32, &[id]).words(original.words.max(1));
            let copy = body.create(divergent(Node { bits: original.bits, ..node }, original.block), body.origin(id));
            body.block_mut(original.block).nodes.push(copy);
            body.nodes[id].uses = u8::MAX;
            copy
        });
        if !original.is_bool() {
            return copy;
        }
        let test = Node::new(Op::ICmp(IntPredicate::Ne), Format::B32, &[copy, Id::ZERO]).words(0);
        let test = body.create(Node { uses: 1, ..divergent(test, block) }, body.origin(id));
        self.nodes.push(test);
        test
    }
}
