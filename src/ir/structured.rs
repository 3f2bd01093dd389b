//! Ifs, loops and variables on top of the [`Builder`], for callers whose own IR has that shape.
//!
//! Variables become SSA by the method of Braun et al., "Simple and Efficient Construction of Static Single Assignment
//! Form", with every block sealed at once when the function is finished. So they work across hand-made blocks too.

use super::{Block, Builder, CastOp, Op, Type, TypeKind, Value};
use crate::cfg::Graph;
use crate::{Error, Result};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An open `if` or loop.
#[derive(Clone, Copy, Debug)]
enum Construct {
    /// `other` is where a false condition leads: the `else`, if one comes, and otherwise the end.
    Then {
        other: Block,
    },
    Else {
        end: Block,
    },
    Loop {
        around: Option<Loop>,
    },
}

#[derive(Clone, Copy, Debug)]
struct Loop {
    header: Block,
    exit: Block,
}

/// The ifs and loops that are open.
#[derive(Debug, Default)]
pub struct Nesting {
    open: Vec<Construct>,
    innermost_loop: Option<Loop>,
}

impl Nesting {
    pub fn clear(&mut self) {
        self.open.clear();
        self.innermost_loop = None;
    }

    pub fn begin_if(&mut self, builder: &mut Builder, condition: Value) -> Result<()> {
        let (then, other) = (builder.create_block(), builder.create_block());
        builder.branch(condition, then, other)?;
        self.open.push(Construct::Then { other });
        builder.position_at_end(then)
    }

    pub fn begin_else(&mut self, builder: &mut Builder) -> Result<()> {
        let Some(Construct::Then { other }) = self.open.pop() else {
            return Err(Error::invalid("the innermost open construct must be an if with no else"));
        };
        let end = builder.create_block();
        self.open.push(Construct::Else { end });
        leave(builder, end, other)
    }

    pub fn end_if(&mut self, builder: &mut Builder) -> Result<()> {
        match self.open.pop() {
            Some(Construct::Then { other: end } | Construct::Else { end }) => leave(builder, end, end),
            _ => Err(Error::invalid("the innermost open construct must be an if")),
        }
    }

    pub fn begin_loop(&mut self, builder: &mut Builder) -> Result<()> {
        let (header, exit) = (builder.create_block(), builder.create_block());
        builder.jump(header)?;
        self.open.push(Construct::Loop { around: self.innermost_loop.replace(Loop { header, exit }) });
        builder.position_at_end(header)
    }

    /// The end of a loop's body leads back to its start; only a `break` leaves it.
    pub fn end_loop(&mut self, builder: &mut Builder) -> Result<()> {
        let Some(Construct::Loop { around }) = self.open.pop() else {
            return Err(Error::invalid("the innermost open construct must be a loop"));
        };
        let Loop { header, exit } = self.current_loop()?;
        self.innermost_loop = around;
        leave(builder, header, exit)
    }

    pub fn break_loop(&self, builder: &mut Builder) -> Result<()> {
        builder.jump(self.current_loop()?.exit).map(drop)
    }

    pub fn continue_loop(&self, builder: &mut Builder) -> Result<()> {
        builder.jump(self.current_loop()?.header).map(drop)
    }

    fn current_loop(&self) -> Result<Loop> {
        self.innermost_loop.ok_or_else(|| Error::invalid("no loop is open"))
    }

    pub fn require_closed(&self) -> Result<()> {
        match self.open.last() {
            None => Ok(()),
            Some(Construct::Loop { .. }) => Err(Error::invalid("a loop was never ended")),
            Some(_) => Err(Error::invalid("an if was never ended")),
        }
    }
}

/// Ends the current block with a jump to `target`, unless it has ended already, and goes on in `next`.
fn leave(builder: &mut Builder, target: Block, next: Block) -> Result<()> {
    if !builder.is_terminated() {
        builder.jump(target)?;
    }
    builder.position_at_end(next)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "variable");

/// What a variable holds at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Known(Value),
    /// Whatever reaches the start of a block: an index into [`Variables::joins`].
    Joined(u32),
}

/// A variable at the start of a block. It becomes a phi only if different values meet there.
#[derive(Debug)]
struct Join {
    variable: Variable,
    block: Block,
    /// The copy that stands for it, if the caller has read it.
    read: Option<Value>,
    /// In [`Variables::sources`]: one for each edge into the block.
    sources: Range<usize>,
    /// The one thing that it has turned out to be.
    same_as: Option<Content>,
}

/// Pairs of a variable and a block through which it is live.
const MOST_JOINS: usize = 1 << 22;

/// Each sweep clears needless phis from about one more level of loops. Those that stay do no harm.
const MOST_SWEEPS: usize = 16;

/// The variables of a module. A read that its own block cannot answer is a copy, which [`Self::resolve`] completes.
#[derive(Debug, Default)]
pub struct Variables {
    types: PrimaryMap<Variable, Type>,
    /// At the end of each block, as far as it is built.
    latest: FxHashMap<(Variable, Block), Content>,
    joins: Vec<Join>,
    sources: Vec<Content>,
    graph: Graph,
}

impl Variables {
    pub fn clear(&mut self) {
        self.types.clear();
        self.forget_function();
    }

    fn forget_function(&mut self) {
        self.latest.clear();
        self.joins.clear();
        self.sources.clear();
    }

    pub fn count(&self) -> usize {
        self.types.len()
    }

    /// A variable is undefined until it is set.
    pub fn add(&mut self, ty: Type) -> Result<Variable> {
        if matches!(ty.kind(), TypeKind::Void | TypeKind::Aggregate) {
            return Err(Error::invalid("a variable must be a scalar or a vector"));
        }
        Ok(self.types.push(ty))
    }

    pub fn set(&mut self, builder: &Builder, variable: Variable, value: Value) -> Result<()> {
        let (expected, found) = (self.types[variable], builder.type_of(value));
        if found != expected {
            let (expected, found) = (builder.module().type_name(expected), builder.module().type_name(found));
            return Err(Error::invalid(format!("value must be {expected}, but is {found}")));
        }
        self.latest.insert((variable, open_block(builder)?), Content::Known(value));
        Ok(())
    }

    pub fn get(&mut self, builder: &mut Builder, variable: Variable) -> Result<Value> {
        let read = match self.content_at_end(variable, open_block(builder)?) {
            Content::Known(value) => return Ok(value),
            Content::Joined(join) => &mut self.joins[join as usize].read,
        };
        if let Some(copy) = *read {
            return Ok(copy);
        }
        let ty = self.types[variable];
        let pending = builder.undef(ty)?;
        Ok(*read.insert(builder.cast(CastOp::Bitcast, pending, ty)?))
    }

    fn content_at_end(&mut self, variable: Variable, block: Block) -> Content {
        *self.latest.entry((variable, block)).or_insert_with(|| {
            self.joins.push(Join { variable, block, read: None, sources: 0..0, same_as: None });
            Content::Joined(self.joins.len() as u32 - 1)
        })
    }

    /// Completes the reads of a finished function, whose blocks are `entry` and all that were created after it.
    pub fn resolve(&mut self, builder: &mut Builder, entry: Block) -> Result<()> {
        if !self.joins.is_empty() {
            self.find_sources(builder, entry)?;
            for _ in 0..MOST_SWEEPS {
                if !self.drop_needless_joins() {
                    break;
                }
            }
            self.make_phis(builder, entry)?;
        }
        self.forget_function();
        Ok(())
    }

    fn find_sources(&mut self, builder: &Builder, entry: Block) -> Result<()> {
        let module = builder.module();
        self.graph.clear();
        for block in module.blocks.keys().skip(entry.index()) {
            self.graph.add_node(module.successors(block).map(|target| (target.index() - entry.index()) as u32));
        }
        self.graph.analyse();
        let graph = std::mem::take(&mut self.graph);
        let mut next = 0;
        while let Some(&Join { variable, block, .. }) = self.joins.get(next) {
            if self.joins.len() > MOST_JOINS {
                return Err(Error::limit(format!("variables may be live through at most {MOST_JOINS} blocks in all")));
            }
            let start = self.sources.len();
            for from in predecessors(&graph, entry, block) {
                let source = self.content_at_end(variable, from);
                self.sources.push(source);
            }
            self.joins[next].sources = start..self.sources.len();
            next += 1;
        }
        self.graph = graph;
        Ok(())
    }

    /// Joins were found by walking backwards, so this goes roughly the way that values flow.
    fn drop_needless_joins(&mut self) -> bool {
        let mut has_changed = false;
        for join in (0..self.joins.len()).rev() {
            if self.joins[join].same_as.is_none() {
                self.joins[join].same_as = self.only_source(join);
                has_changed |= self.joins[join].same_as.is_some();
            }
        }
        has_changed
    }

    /// The one thing that reaches a join, apart from the join itself.
    fn only_source(&mut self, join: usize) -> Option<Content> {
        let sources = self.joins[join].sources.clone().map(|index| self.representative(self.sources[index]));
        let mut others = sources.filter(|&source| source != Content::Joined(join as u32));
        others.next().filter(|&first| others.all(|other| other == first))
    }

    /// Follows `same_as` to its end, and shortens the way for the next time.
    fn representative(&mut self, content: Content) -> Content {
        let step = |joins: &[Join], content| match content {
            Content::Joined(join) => joins[join as usize].same_as,
            Content::Known(_) => None,
        };
        let mut end = content;
        while let Some(next) = step(&self.joins, end) {
            end = next;
        }
        let mut on_the_way = content;
        while let (Content::Joined(join), Some(next)) = (on_the_way, step(&self.joins, on_the_way)) {
            self.joins[join as usize].same_as = Some(end);
            on_the_way = next;
        }
        end
    }

    fn make_phis(&mut self, builder: &mut Builder, entry: Block) -> Result<()> {
        let mut phis = Vec::new();
        for (index, join) in self.joins.iter_mut().enumerate().filter(|(_, join)| join.same_as.is_none()) {
            let ty = self.types[join.variable];
            let value = if join.sources.is_empty() {
                builder.undef(ty)?
            } else {
                builder.position_at_end(join.block)?;
                builder.phi(ty)?
            };
            join.same_as = Some(Content::Known(value));
            phis.push((index, value));
        }
        for (join, phi) in phis {
            let edges: Vec<_> = predecessors(&self.graph, entry, self.joins[join].block).collect();
            for (from, source) in edges.into_iter().zip(self.joins[join].sources.clone()) {
                builder.add_incoming(phi, from, self.value(self.sources[source]))?;
            }
        }
        for join in 0..self.joins.len() {
            if let Some(copy) = self.joins[join].read {
                builder.module_mut().values[copy].op =
                    Op::Cast(CastOp::Bitcast, self.value(Content::Joined(join as u32)));
            }
        }
        Ok(())
    }

    fn value(&mut self, content: Content) -> Value {
        match self.representative(content) {
            Content::Known(value) => value,
            Content::Joined(_) => unreachable!("every join that is left has been given a value"),
        }
    }
}

fn predecessors(graph: &Graph, entry: Block, block: Block) -> impl Iterator<Item = Block> {
    let nodes = graph.predecessors((block.index() - entry.index()) as u32);
    nodes.iter().map(move |&node| Block::new(entry.index() + node as usize))
}

fn open_block(builder: &Builder) -> Result<Block> {
    let block = builder.current_block().filter(|_| !builder.is_terminated());
    block.ok_or_else(|| Error::invalid("the block has ended, so no variable can be used here"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{BinaryOp, Convention, verify};

    /// Two nested loops, with an `if` in the inner one. `counter` changes there; `fixed` is only read.
    #[test]
    fn only_a_variable_that_changes_gets_phis() -> Result<()> {
        let (builder, mut nesting, mut variables) = (&mut Builder::new(), Nesting::default(), Variables::default());
        let function = builder.declare_function("main", Convention::Cs, Type::VOID, &[Type::I1])?;
        let condition = builder.module().functions[function].params[0].value;
        let entry = builder.begin_function(function)?;
        let (counter, fixed, seven) = (variables.add(Type::I32)?, variables.add(Type::I32)?, builder.i32(7));
        variables.set(builder, counter, seven)?;
        variables.set(builder, fixed, seven)?;
        nesting.begin_loop(builder)?;
        nesting.begin_loop(builder)?;
        nesting.begin_if(builder, condition)?;
        let (count, step) = (variables.get(builder, counter)?, variables.get(builder, fixed)?);
        let sum = builder.binary(BinaryOp::Add, count, step)?;
        variables.set(builder, counter, sum)?;
        nesting.end_if(builder)?;
        for _ in 0..2 {
            nesting.begin_if(builder, condition)?;
            nesting.break_loop(builder)?;
            nesting.end_if(builder)?;
            nesting.end_loop(builder)?;
        }
        builder.ret(None)?;
        nesting.require_closed()?;
        variables.resolve(builder, entry)?;

        let module = builder.module();
        assert_eq!(module[step].op, Op::Cast(CastOp::Bitcast, seven));
        assert_eq!(module.values.values().filter(|inst| matches!(inst.op, Op::Phi(_))).count(), 3);
        verify(module)
    }
}
