//! Variables to SSA form (Cytron et al.), with dominance frontiers as Cooper, Harvey and Kennedy find them.
//!
//! A variable's *scope* is a block that dominates its accesses and at whose start it is dead. Phis go only below
//! that, so most variables need none and cost nothing. Phis that turn out dead are left to the sweep.

use super::super::editor::Editor;
use crate::Result;
use crate::cfg::Graph;
use crate::ir::{Edges, Op, Type, Value};
use crate::recycled::refill;

const END: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Variables {
    variables: Vec<Variable>,
    nodes: Vec<Node>,
    /// The links of all lists of nodes: an item, and the index of the next link.
    links: Vec<(u32, u32)>,
    phis: Vec<Phi>,
    definitions: Vec<Definition>,
    work: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Variable {
    ty: Type,
    /// Where its life starts.
    birth: u32,
    scope: Option<u32>,
    /// The list of the nodes that write it.
    writers: u32,
    /// Its latest definition.
    definition: u32,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The list of its dominance frontier.
    frontier: u32,
    last_phi: u32,
}

#[derive(Clone, Copy, Debug)]
struct Phi {
    variable: u32,
    value: Value,
    previous: u32,
}

#[derive(Clone, Copy, Debug)]
struct Definition {
    value: Value,
    node: u32,
    previous: u32,
}

/// Puts a node at the head of a list. False if it was there.
fn push_once(links: &mut Vec<(u32, u32)>, list: &mut u32, node: u32) -> bool {
    let is_new = links.get(*list as usize).is_none_or(|&(first, _)| first != node);
    if is_new {
        links.push((node, *list));
        *list = links.len() as u32 - 1;
    }
    is_new
}

fn items(links: &[(u32, u32)], list: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(links.get(list as usize), |&&(_, next)| links.get(next as usize)).map(|&(node, _)| node)
}

impl Variables {
    pub fn clear(&mut self) {
        self.variables.clear();
        self.links.clear();
        self.phis.clear();
        self.definitions.clear();
    }

    /// Variables are numbered as they are added.
    pub fn add(&mut self, ty: Type, birth: u32) {
        self.variables.push(Variable { ty, birth, scope: None, writers: END, definition: END });
    }

    pub fn ty(&self, variable: usize) -> Type {
        self.variables[variable].ty
    }

    /// Announces an access, in the order of [`Editor::walk`].
    pub fn note(&mut self, graph: &Graph, variable: usize, node: u32, reads: bool, writes: bool) {
        let variable = &mut self.variables[variable];
        let first = variable.scope.unwrap_or(if reads { variable.birth } else { node });
        variable.scope = [first, variable.birth, 0].into_iter().find(|&scope| graph.dominates(scope, node));
        if writes {
            push_once(&mut self.links, &mut variable.writers, node);
        }
    }

    /// Makes the phis, which stand in no block yet. `None` if that takes more steps than the budget has.
    pub fn place_phis(&mut self, e: &mut Editor, mut budget: usize) -> Option<()> {
        refill(&mut self.nodes, e.graph.node_count(), Node { frontier: END, last_phi: END });
        for join in 1..e.graph.node_count() as u32 {
            for mut runner in e.graph.predecessors(join).iter().copied() {
                while runner != e.graph.idom(join)
                    && push_once(&mut self.links, &mut self.nodes[runner as usize].frontier, join)
                {
                    (runner, budget) = (e.graph.idom(runner), budget.checked_sub(1)?);
                }
            }
        }
        for (variable, &Variable { ty, scope, writers, .. }) in (0..).zip(&self.variables) {
            let Some(scope) = scope else { continue };
            self.work.clear();
            self.work.extend(items(&self.links, writers).filter(|&writer| writer != scope));
            while let Some(writer) = self.work.pop() {
                for join in items(&self.links, self.nodes[writer as usize].frontier) {
                    budget = budget.checked_sub(1)?;
                    let last_phi = &mut self.nodes[join as usize].last_phi;
                    let has_phi = self.phis.get(*last_phi as usize).is_some_and(|phi| phi.variable == variable);
                    if !has_phi && join != scope && e.graph.dominates(scope, join) {
                        budget = budget.checked_sub(e.graph.predecessors(join).len())?;
                        let previous = std::mem::replace(last_phi, self.phis.len() as u32);
                        self.phis.push(Phi { variable, value: e.create(Op::Phi(Edges::default()), ty), previous });
                        self.work.push(join);
                    }
                }
            }
        }
        Some(())
    }

    fn for_each_phi(&mut self, node: u32, mut visit: impl FnMut(&mut Self, Phi)) {
        let mut index = self.nodes[node as usize].last_phi;
        while let Some(&phi) = self.phis.get(index as usize) {
            visit(self, phi);
            index = phi.previous;
        }
    }

    /// Blocks must be entered in the Editor's preorder.
    pub fn enter(&mut self, node: u32) {
        self.for_each_phi(node, |this, phi| this.write(phi.variable as usize, node, phi.value));
    }

    pub fn write(&mut self, variable: usize, node: u32, value: Value) {
        let previous = std::mem::replace(&mut self.variables[variable].definition, self.definitions.len() as u32);
        self.definitions.push(Definition { value, node, previous });
    }

    /// A definition that does not dominate this block will dominate no later one, so it is dropped.
    pub fn read(&mut self, e: &mut Editor, variable: usize, node: u32) -> Result<Value> {
        let variable = &mut self.variables[variable];
        while let Some(definition) = self.definitions.get(variable.definition as usize) {
            if e.graph.dominates(definition.node, node) {
                return Ok(definition.value);
            }
            variable.definition = definition.previous;
        }
        e.b.undef(variable.ty)
    }

    /// Gives the successors' phis their values from this block.
    pub fn leave(&mut self, e: &mut Editor, node: u32) -> Result<()> {
        for edge in 0..e.graph.successors(node).len() {
            let mut index = self.nodes[e.graph.successors(node)[edge] as usize].last_phi;
            while let Some(&phi) = self.phis.get(index as usize) {
                let (from, value) = (e.block(node), self.read(e, phi.variable as usize, node)?);
                e.b.add_incoming(phi.value, from, value)?;
                index = phi.previous;
            }
        }
        Ok(())
    }

    pub fn insert_phis(&mut self, e: &mut Editor) {
        for node in 1..e.graph.node_count() as u32 {
            self.for_each_phi(node, |_, phi| e.prepend(e.block(node), phi.value));
        }
    }
}
