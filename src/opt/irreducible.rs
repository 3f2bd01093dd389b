//! Gives each cycle with several entries a single one: a block that dispatches on which entry was meant.
//!
//! No code is copied, and no dominance among the old blocks is lost. Cycles are found by Tarjan's algorithm, the
//! outer ones first.

use super::{Body, Exit, Format, Id, Node, Op};
use crate::ir::IntPredicate;

const UNSEEN: u32 = u32::MAX;

pub(super) fn make_reducible(body: &mut Body) {
    let mut finder = Cycles::new(body.blocks.len());
    let mut regions = vec![body.graph.order().to_vec()];
    while let Some(region) = regions.pop() {
        for mut cycle in finder.within(body, &region) {
            cycle.sort_unstable();
            let comes_from_outside =
                |source: &u32| body.graph.is_reachable(*source) && cycle.binary_search(source).is_err();
            let (entries, rest): (Vec<u32>, _) =
                cycle.iter().partition(|&&block| body.graph.predecessors(block).iter().any(comes_from_outside));
            if entries.len() > 1 {
                dispatch(body, &entries);
            }
            regions.push(rest);
        }
    }
}

/// Sends every edge into one of `entries` to a chain of tests that passes it on.
fn dispatch(body: &mut Body, entries: &[u32]) {
    let head = body.blocks.add();
    let selector = body.add_phi(head, Format::B32);
    let mut blank = vec![Id::UNDEF];
    let mut test = head;
    let mut routes = Vec::new();
    for (number, &entry) in (0..).zip(entries) {
        let number = body.create(Node { bits: !number, ..Node::new(Op::Const, Format::B32, &[]).imm(number) }, 0);
        routes.push((number, blank.len()));
        let mut edge = test;
        if Some(&entry) != entries.last() {
            let compare = Node::new(Op::ICmp(IntPredicate::Eq), Format::B32, &[selector, number]).words(0);
            let (condition, next) = (body.create(Node { block: test, ..compare }, 0), body.blocks.add());
            edge = body.blocks.add();
            body.block_mut(test).nodes.push(condition);
            body.block_mut(test).exit = Exit::Branch(condition, edge, next);
            test = next;
        }
        body.block_mut(edge).exit = Exit::Jump(entry);
        for index in 0..body.block(entry).phis.len() {
            let format = body[body.block(entry).phis[index]].format;
            let phi = body.add_phi(head, format);
            body.block_mut(edge).args.push(phi);
            blank.push(if format == Format::Bool { Id::FALSE } else { Id::UNDEF });
        }
    }
    for (&entry, (number, start)) in entries.iter().zip(routes) {
        for &source in body.graph.predecessors(entry) {
            let source = &mut body.blocks[source as usize];
            let own = std::mem::replace(&mut source.args, blank.clone());
            source.args[0] = number;
            source.args[start..][..own.len()].copy_from_slice(&own);
            source.exit = Exit::Jump(head);
        }
    }
}

/// Finds the strongly connected components of parts of the graph as it was before any dispatch was added.
struct Cycles {
    /// Blocks outside the region being searched count as finished.
    index: Vec<u32>,
    lowest: Vec<u32>,
}

impl Cycles {
    const FINISHED: u32 = UNSEEN - 1;

    fn new(blocks: usize) -> Self {
        Self { index: vec![Self::FINISHED; blocks], lowest: vec![0; blocks] }
    }

    fn within(&mut self, body: &Body, region: &[u32]) -> Vec<Vec<u32>> {
        region.iter().for_each(|&block| self.index[block as usize] = UNSEEN);
        let (mut cycles, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
        for &root in region {
            path.extend((self.index[root as usize] == UNSEEN).then_some((root, 0)));
            while let Some((block, next)) = path.pop() {
                let at = block as usize;
                if next == 0 {
                    (self.index[at], self.lowest[at]) = (open.len() as u32, open.len() as u32);
                    open.push(block);
                }
                if let Some(&target) = body.graph.successors(block).get(next) {
                    path.push((block, next + 1));
                    path.extend((self.index[target as usize] == UNSEEN).then_some((target, 0)));
                    self.lowest[at] = self.lowest[at].min(self.index[target as usize]);
                } else if self.lowest[at] == self.index[at] {
                    let component = open.split_off(self.index[at] as usize);
                    component.iter().for_each(|&member| self.index[member as usize] = Self::FINISHED);
                    cycles.extend((component.len() > 1).then_some(component));
                } else if let Some(&(parent, _)) = path.last() {
                    self.lowest[parent as usize] = self.lowest[parent as usize].min(self.lowest[at]);
                }
            }
        }
        cycles
    }
}
