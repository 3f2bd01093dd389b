//! Order and dominators.
//!
//! Dominators come from Semi-NCA (Georgiadis, Tarjan and Werneck, "Finding Dominators in Practice").

use crate::recycled::Thrift;

/// Nodes are numbered as they are added, and node 0 is the entry.
#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    successors: Vec<u32>,
    predecessors: Vec<u32>,
    order: Vec<u32>,
    visits: Vec<Visit>,
    stack: Vec<(u32, u32)>,
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    successors: (u32, u32),
    predecessors: (u32, u32),
    /// Its index in `visits`.
    visit: u32,
    idom: u32,
    /// Its place in a preorder of the dominator tree, and the size of its subtree.
    rank: u32,
    subtree: u32,
    /// The rank that its next child will get.
    next_rank: u32,
}

/// A node in depth-first preorder. All fields but `node` are indices of other visits.
#[derive(Clone, Copy, Debug)]
struct Visit {
    node: u32,
    idom: u32,
    ancestor: u32,
    semi: u32,
    /// The least semidominator on the path up to `ancestor`.
    least: u32,
}

impl Graph {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.successors.clear();
    }

    pub fn add_node(&mut self, successors: impl IntoIterator<Item = u32>) {
        let start = self.successors.len() as u32;
        self.successors.extend(successors);
        let successors = (start, self.successors.len() as u32);
        let node =
            Node { successors, predecessors: (0, 0), visit: NONE, idom: 0, rank: NONE, subtree: 1, next_rank: 1 };
        self.nodes.push(node);
    }

    /// Call once, after the last node is added and before any query.
    pub fn analyse(&mut self) {
        self.search();
        self.collect_predecessors();
        self.find_dominators();
        self.rank_dominator_tree();
        let thrift = Thrift::for_size(self.nodes.len());
        thrift.release(&mut self.visits);
        thrift.release(&mut self.stack);
    }

    /// The reachable nodes in reverse postorder, a node's first successor before its second where that is free.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn successors(&self, node: u32) -> &[u32] {
        let (start, end) = self.nodes[node as usize].successors;
        &self.successors[start as usize..end as usize]
    }

    /// One for each edge, unreachable ones included.
    pub fn predecessors(&self, node: u32) -> &[u32] {
        let (start, end) = self.nodes[node as usize].predecessors;
        &self.predecessors[start as usize..end as usize]
    }

    pub fn is_reachable(&self, node: u32) -> bool {
        self.nodes[node as usize].visit != NONE
    }

    /// The entry is its own.
    pub fn idom(&self, node: u32) -> u32 {
        self.nodes[node as usize].idom
    }

    /// A reachable node's place in the preorder of the dominator tree. Without back edges, this order is topological.
    pub fn rank(&self, node: u32) -> u32 {
        self.nodes[node as usize].rank
    }

    /// How many nodes a reachable node dominates, itself included. Their ranks follow its own.
    pub fn dominated(&self, node: u32) -> u32 {
        self.nodes[node as usize].subtree
    }

    /// A node dominates itself. False if either is unreachable.
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        let (a, b) = (&self.nodes[a as usize], &self.nodes[b as usize]);
        b.rank != NONE && b.rank >= a.rank && b.rank - a.rank < a.subtree
    }

    fn search(&mut self) {
        self.order.clear();
        self.visits.clear();
        self.stack.clear();
        self.enter(0, 0);
        while let Some((node, next)) = self.stack.last_mut() {
            let from = self.nodes[*node as usize];
            if *next == from.successors.0 {
                self.order.push(*node);
                self.stack.pop();
                continue;
            }
            *next -= 1;
            let successor = self.successors[*next as usize];
            if !self.is_reachable(successor) {
                self.enter(successor, from.visit);
            }
        }
        self.order.reverse();
    }

    fn enter(&mut self, node: u32, parent: u32) {
        let visit = self.visits.len() as u32;
        self.nodes[node as usize].visit = visit;
        self.visits.push(Visit { node, idom: parent, ancestor: parent, semi: visit, least: visit });
        self.stack.push((node, self.nodes[node as usize].successors.1));
    }

    fn collect_predecessors(&mut self) {
        for &target in &self.successors {
            self.nodes[target as usize].predecessors.1 += 1;
        }
        let mut start = 0;
        for node in &mut self.nodes {
            let count = node.predecessors.1;
            node.predecessors = (start, start);
            start += count;
        }
        self.predecessors.resize(start as usize, 0);
        for source in 0..self.nodes.len() {
            let (start, end) = self.nodes[source].successors;
            for &target in &self.successors[start as usize..end as usize] {
                let end = &mut self.nodes[target as usize].predecessors.1;
                self.predecessors[*end as usize] = source as u32;
                *end += 1;
            }
        }
    }

    fn find_dominators(&mut self) {
        for visit in (1..self.visits.len()).rev() {
            let (start, end) = self.nodes[self.visits[visit].node as usize].predecessors;
            let mut semi = self.visits[visit].idom;
            for edge in start..end {
                let source = self.nodes[self.predecessors[edge as usize] as usize].visit;
                if source != NONE {
                    semi = semi.min(self.least_semi(source, visit as u32));
                }
            }
            (self.visits[visit].semi, self.visits[visit].least) = (semi, semi);
        }
        for visit in 1..self.visits.len() {
            let Visit { node, mut idom, semi, .. } = self.visits[visit];
            while idom > semi {
                idom = self.visits[idom as usize].idom;
            }
            self.visits[visit].idom = idom;
            self.nodes[node as usize].idom = self.visits[idom as usize].node;
        }
    }

    /// The least semidominator on the tree path from `source` through visits after `current`, compressing the path.
    fn least_semi(&mut self, source: u32, current: u32) -> u32 {
        if source <= current {
            return source;
        }
        let mut top = source;
        while self.visits[top as usize].ancestor > current {
            self.stack.push((top, 0));
            top = self.visits[top as usize].ancestor;
        }
        let Visit { ancestor, mut least, .. } = self.visits[top as usize];
        while let Some((below, _)) = self.stack.pop() {
            let below = &mut self.visits[below as usize];
            least = least.min(below.least);
            (below.least, below.ancestor) = (least, ancestor);
        }
        least
    }

    fn rank_dominator_tree(&mut self) {
        for &node in self.order[1..].iter().rev() {
            let Node { idom, subtree, .. } = self.nodes[node as usize];
            self.nodes[idom as usize].subtree += subtree;
        }
        self.nodes[0].rank = 0;
        for &node in &self.order[1..] {
            let Node { idom, subtree, .. } = self.nodes[node as usize];
            let rank = self.nodes[idom as usize].next_rank;
            self.nodes[idom as usize].next_rank += subtree;
            (self.nodes[node as usize].rank, self.nodes[node as usize].next_rank) = (rank, rank + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Graph;

    fn reaches(edges: &[Vec<u32>], target: u32, avoiding: Option<u32>) -> bool {
        let (mut seen, mut stack) = (vec![false; edges.len()], vec![0]);
        while let Some(node) = stack.pop() {
            if Some(node) != avoiding && !std::mem::replace(&mut seen[node as usize], true) {
                stack.extend(&edges[node as usize]);
            }
        }
        seen[target as usize]
    }

    #[test]
    fn dominance_matches_its_definition_on_random_graphs() {
        let mut seed = 1u32;
        let mut below = |bound: u32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) % bound
        };
        let mut graph = Graph::default();
        for _ in 0..2000 {
            let count = 1 + below(14);
            let edges: Vec<Vec<u32>> = (0..count).map(|_| (0..below(4)).map(|_| below(count)).collect()).collect();
            graph.clear();
            edges.iter().for_each(|targets| graph.add_node(targets.iter().copied()));
            graph.analyse();
            for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let expected = reaches(&edges, b, None) && !reaches(&edges, b, Some(a));
                assert_eq!(graph.dominates(a, b), expected, "{a} over {b} in {edges:?}");
            }
        }
    }
}
