//! Natural loops, and an order of the nodes in which loops and dominated regions are contiguous.

use super::Graph;

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub header: u32,
    pub parent: u32,
    /// Its positions in [`Nest::order`], from the header's on.
    pub start: u32,
    pub end: u32,
    /// The outermost enclosing loop found so far.
    top: u32,
    size: u32,
}

/// The loop forest. Loop [`Nest::ROOT`] is the whole graph; the others come before those that enclose them.
#[derive(Debug, Default)]
pub struct Nest {
    pub loops: Vec<Loop>,
    /// The reachable nodes. If the graph is reducible, only back edges go backwards.
    pub order: Vec<u32>,
    /// Some cycle has more than one entry.
    pub irreducible: bool,
    innermost: Vec<u32>,
    positions: Vec<u32>,
    stack: Vec<u32>,
}

impl Nest {
    pub const ROOT: u32 = 0;

    pub fn loop_of(&self, node: u32) -> u32 {
        self.innermost[node as usize]
    }

    pub fn position(&self, node: u32) -> u32 {
        self.positions[node as usize]
    }

    pub fn contains(&self, index: u32, node: u32) -> bool {
        let Loop { start, end, .. } = self.loops[index as usize];
        (start..end).contains(&self.position(node))
    }

    pub fn has_loops(&self) -> bool {
        self.loops.len() > 1
    }

    /// Finds the loops. [`Self::arrange`] must follow before positions are asked for.
    pub fn find(&mut self, graph: &Graph) {
        let new_loop = |header, top| Loop { header, parent: Self::ROOT, start: 0, end: 0, top, size: 0 };
        self.loops.clear();
        self.loops.push(new_loop(0, Self::ROOT));
        self.innermost.clear();
        self.innermost.resize(graph.node_count(), Self::ROOT);
        self.irreducible = false;
        for &header in graph.order().iter().rev() {
            for &source in graph.predecessors(header) {
                if graph.dominates(header, source) {
                    self.stack.push(source);
                } else {
                    self.irreducible |= graph.is_reachable(source) && graph.rank(source) > graph.rank(header);
                }
            }
            if !self.stack.is_empty() {
                let index = self.loops.len() as u32;
                self.loops.push(new_loop(header, index));
                self.innermost[header as usize] = index;
                self.claim_body(graph, index);
            }
        }
    }

    /// Walks back from the sources of the back edges, stepping over inner loops.
    fn claim_body(&mut self, graph: &Graph, index: u32) {
        while let Some(mut node) = self.stack.pop() {
            if self.loop_of(node) == Self::ROOT {
                self.innermost[node as usize] = index;
            } else {
                let inner = self.outermost(self.loop_of(node));
                if inner == index {
                    continue;
                }
                let inner = &mut self.loops[inner as usize];
                (inner.parent, inner.top, node) = (index, index, inner.header);
            }
            self.stack.extend(graph.predecessors(node).iter().filter(|&&source| graph.is_reachable(source)));
        }
    }

    fn outermost(&mut self, mut index: u32) -> u32 {
        loop {
            let top = self.loops[index as usize].top;
            if top == index {
                return index;
            }
            self.loops[index as usize].top = self.loops[top as usize].top;
            index = top;
        }
    }

    /// Counts a node to a loop although it does not lead back to the header.
    pub fn adopt(&mut self, node: u32, index: u32) {
        self.innermost[node as usize] = index;
    }

    /// Orders the nodes as a preorder of the dominator tree does, but puts off those that leave a loop until its end.
    pub fn arrange(&mut self, graph: &Graph) {
        self.stack.resize(graph.order().len(), 0);
        for &node in graph.order() {
            self.stack[graph.rank(node) as usize] = node;
            self.loops[self.innermost[node as usize] as usize].size += 1;
        }
        for index in 1..self.loops.len() {
            let Loop { parent, size, .. } = self.loops[index];
            self.loops[parent as usize].size += size;
        }
        self.order.resize(graph.order().len(), 0);
        self.positions.clear();
        self.positions.resize(graph.node_count(), u32::MAX);
        for node in self.stack.drain(..) {
            let index = self.innermost[node as usize] as usize;
            let Loop { header, parent, size, .. } = self.loops[index];
            if node == header && index as u32 != Self::ROOT {
                let start = self.loops[parent as usize].end;
                self.loops[parent as usize].end += size;
                (self.loops[index].start, self.loops[index].end) = (start, start);
            }
            let position = self.loops[index].end;
            self.loops[index].end += 1;
            (self.order[position as usize], self.positions[node as usize]) = (node, position);
        }
    }
}
