//! Counts the uses of every value, starting from the operations with effects, and drops what has none.

use super::{Body, Exit, Id, Marks, Node, Op, low_mask};

#[derive(Debug, Default)]
pub struct Pruner {
    /// Nodes that the walk had passed when a back edge made them live.
    late: Vec<Id>,
    /// The blocks from this position on have been passed.
    passed: u32,
}

impl Pruner {
    pub fn prune(&mut self, body: &mut Body) {
        self.passed = u32::MAX;
        (0..body.results.len()).for_each(|index| self.count::<false>(body, body.results[index].0, Marks::MIXED_USERS));
        for position in (0..body.nest.order.len()).rev() {
            let block = body.nest.order[position];
            if let Exit::Branch(condition, ..) = body.block(block).exit {
                self.count::<false>(body, condition, Marks::MIXED_USERS);
            }
            for index in (0..body.block(block).nodes.len()).rev() {
                let id = body.block(block).nodes[index];
                if is_live(&body[id]) {
                    self.visit::<false>(body, id);
                }
            }
            self.passed = position as u32;
            self.late.extend(body.block(block).phis.iter().filter(|&&phi| body[phi].uses > 0));
            while let Some(id) = self.late.pop() {
                self.visit::<true>(body, id);
            }
        }
        sweep(body);
    }

    #[inline(always)]
    fn count<const LATE: bool>(&mut self, body: &mut Body, mut id: Id, user: Marks) {
        let mut words = !0;
        loop {
            let node = &mut body.nodes[id];
            if LATE
                && !is_live(node)
                && node.op != Op::Part
                && node.block != 0
                && body.nest.position(node.block) >= self.passed
            {
                self.late.push(id);
            }
            (node.uses, node.marks) = (node.uses.saturating_add(1), node.marks | user);
            if node.words > 1 {
                node.bits |= words & low_mask(node.words.into());
            }
            // Parts stand in no block, so the walk does not come to them.
            if node.uses != 1 || !matches!(node.op, Op::Part) {
                return;
            }
            (id, words) = (node.args[0], 1 << node.imm);
        }
    }

    #[inline(always)]
    fn visit<const LATE: bool>(&mut self, body: &mut Body, id: Id) {
        let Node { op, block, imm, arg_count, args, .. } = body[id];
        let user = if matches!(op, Op::FAdd | Op::FNeg) { Marks::empty() } else { Marks::MIXED_USERS };
        if LATE && op == Op::Phi {
            for index in 0..body.graph.predecessors(block).len() {
                let source = body.graph.predecessors(block)[index];
                self.count::<LATE>(body, body.block(source).args[imm as usize], user);
            }
        } else if usize::from(arg_count) <= args.len() {
            // Absent arguments are counted too, since that is quicker than a loop of varying length.
            args.into_iter().for_each(|arg| self.count::<LATE>(body, arg, user));
        } else {
            (0..arg_count.into()).for_each(|index| self.count::<LATE>(body, body.args(id)[index], user));
        }
    }
}

#[inline]
fn is_live(node: &Node) -> bool {
    node.uses > 0 || node.marks.contains(Marks::KEEP)
}

fn sweep(body: &mut Body) {
    let Body { blocks, nodes, nest, .. } = body;
    for &index in &nest.order {
        let block = &mut blocks[index as usize];
        block.nodes.retain(|&id| is_live(&nodes[id]));
        if let Exit::Jump(target) = block.exit {
            let mut args = std::mem::take(&mut block.args);
            let mut phis = blocks[target as usize].phis.iter();
            args.retain(|_| phis.next().is_some_and(|&phi| nodes[phi].uses > 0));
            blocks[index as usize].args = args;
        }
    }
    for &index in &nest.order {
        let phis = &mut blocks[index as usize].phis;
        phis.retain(|&phi| nodes[phi].uses > 0);
        (0..).zip(phis).for_each(|(position, &mut phi)| nodes[phi].imm = position);
    }
}
