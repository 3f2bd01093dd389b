//! Counts the uses of every value, starting from the operations with effects, and drops what has none.

use super::{Body, Exit, Id, Marks, Node, Op, low_mask};

#[derive(Debug, Default)]
pub struct Pruner {
    stack: Vec<Id>,
}

impl Pruner {
    pub fn prune(&mut self, body: &mut Body) {
        for position in 0..body.nest.order.len() {
            let block = &body.blocks[body.nest.order[position] as usize];
            self.stack.extend(block.nodes.iter().filter(|&&id| body.nodes[id].marks.contains(Marks::KEEP)));
            if let Exit::Branch(condition, ..) = block.exit {
                self.count(body, condition, true);
            }
        }
        (0..body.results.len()).for_each(|index| self.count(body, body.results[index].0, true));
        while let Some(id) = self.stack.pop() {
            self.visit(body, id);
        }
        sweep(body);
    }

    #[inline]
    fn count(&mut self, body: &mut Body, id: Id, is_mixed: bool) {
        let node = &mut body.nodes[id];
        if node.uses == 0 && !node.marks.contains(Marks::KEEP) {
            self.stack.push(id);
        }
        node.uses = node.uses.saturating_add(1);
        node.marks |= if is_mixed { Marks::MIXED_USERS } else { Marks::empty() };
        if node.words > 1 {
            node.bits = low_mask(node.words.into());
        }
    }

    #[inline]
    fn visit(&mut self, body: &mut Body, id: Id) {
        let node = body[id];
        match node {
            Node { op: Op::Phi, block, imm, .. } => {
                for index in 0..body.graph.predecessors(block).len() {
                    let source = body.graph.predecessors(block)[index];
                    self.count(body, body.block(source).args[imm as usize], true);
                }
            }
            Node { op: Op::Part, args: [whole, ..], imm, .. } => {
                let used = body[whole].bits | 1 << imm;
                self.count(body, whole, true);
                body.nodes[whole].bits = used;
            }
            _ => {
                let is_mixed = !matches!(node.op, Op::FAdd | Op::FNeg);
                (0..node.arg_count.into()).for_each(|index| self.count(body, body.args_of(&node)[index], is_mixed));
            }
        }
    }
}

fn sweep(body: &mut Body) {
    let Body { blocks, nodes, nest, .. } = body;
    for &index in &nest.order {
        let block = &mut blocks[index as usize];
        block.nodes.retain(|&id| nodes[id].uses > 0 || nodes[id].marks.contains(Marks::KEEP));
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
