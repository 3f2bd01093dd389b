//! Control flow, and the phis that carry the variables through it.

use super::{Classes, Generator, Spread, Variable};
use amdgcn::Result;
use amdgcn::ir::{BinaryOp, Block, Convention, IntPredicate, Type, Value};

/// The most times that loops may run one statement.
const MOST_REPEATS: u32 = 16;

/// What is known of the lanes at the current place.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    /// Every thread of the group comes here, and at the same time.
    pub is_whole: bool,
    /// The four lanes of a quad come here together.
    pub has_whole_quads: bool,
    /// Every right compiler brings the same lanes here together, so they may look at one another.
    pub is_converged: bool,
    /// How often this place may run.
    pub repeats: u32,
}

impl Flow {
    pub const START: Self = Self { is_whole: true, has_whole_quads: true, is_converged: true, repeats: 1 };
}

/// Which lanes a branch keeps together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Together {
    Group,
    Quads,
    None,
}

/// A place further on, and the edges that lead to it so far, each with its values of the variables.
pub(super) struct Target {
    block: Block,
    edges: Vec<(Block, Vec<Value>)>,
    variables: Vec<Variable>,
    /// What will be known there: an exit that passes it takes lanes away.
    flow: Flow,
}

/// A block that back edges lead to. It has a phi for each variable that may change on the way round.
struct Header {
    block: Block,
    phis: Vec<(usize, Value)>,
}

impl Generator {
    fn here(&self) -> Block {
        self.b.current_block().expect("a function has been begun")
    }

    fn new_target(&mut self) -> Target {
        Target { block: self.b.create_block(), edges: Vec::new(), variables: self.variables.clone(), flow: self.flow }
    }

    /// Notes an edge from the current block to the target at `depth`.
    fn edge_to(&mut self, depth: usize) -> Block {
        let edge = (self.here(), self.variables.iter().map(|variable| variable.value).collect());
        self.targets[depth].edges.push(edge);
        self.targets[depth].block
    }

    /// Runs `inner`, which may leave for the place after it, and goes there.
    pub(super) fn with_target(&mut self, inner: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (target, depth) = (self.new_target(), self.targets.len());
        self.targets.push(target);
        inner(self)?;
        if !self.b.is_terminated() {
            self.jump_to(depth)?;
        }
        let Target { block, edges, mut variables, flow } = self.targets.remove(depth);
        self.b.position_at_end(block)?;
        for (index, variable) in variables.iter_mut().enumerate() {
            let first = edges[0].1[index];
            // LLVM's passes leave phis with only one value too.
            if edges.iter().all(|edge| edge.1[index] == first) && (first == variable.value || !self.one_in(6)) {
                variable.value = first;
                continue;
            }
            variable.value = self.b.phi(self.b.type_of(first))?;
            edges.iter().try_for_each(|(from, values)| self.b.add_incoming(variable.value, *from, values[index]))?;
        }
        (self.variables, self.flow) = (variables, flow);
        Ok(())
    }

    fn jump_to(&mut self, depth: usize) -> Result<()> {
        let target = self.edge_to(depth);
        self.b.jump(target).map(drop)
    }

    /// Branches on either sense of the condition.
    fn branch(&mut self, condition: Value, mut ways: [Block; 2]) -> Result<()> {
        let is_swapped = self.one_in(4);
        let condition = if is_swapped { self.with_constant(BinaryOp::Xor, condition, 1)? } else { condition };
        ways.rotate_left(is_swapped.into());
        self.b.branch(condition, ways[0], ways[1]).map(drop)
    }

    fn branch_spread(&mut self) -> Spread {
        if self.allows(Classes::DIVERGENCE) { self.any_spread() } else { Spread::Invariant }
    }

    fn branch_condition(&mut self) -> Result<(Value, Together)> {
        if self.stage == Convention::Ps && self.allows(Classes::DIVERGENCE | Classes::DERIVATIVES) && self.one_in(3) {
            return Ok((self.quad_condition()?, Together::Quads));
        }
        let spread = self.branch_spread();
        Ok((self.operand(Type::I1, spread, 2)?, together(spread)))
    }

    /// Takes lanes away from here, and from the targets from `depth` in.
    fn part(&mut self, together: Together, depth: usize) {
        for flow in self.targets[depth..].iter_mut().map(|target| &mut target.flow).chain([&mut self.flow]) {
            flow.is_whole &= together == Together::Group;
            flow.has_whole_quads &= together != Together::None;
        }
    }

    /// Some lanes have gone for good.
    pub(super) fn lose_lanes(&mut self) {
        self.part(Together::None, 0);
    }

    /// Statements in a block of their own, which then go on to the target at `depth`.
    fn arm(&mut self, block: Block, depth: usize) -> Result<()> {
        let (variables, flow) = (self.variables.clone(), self.flow);
        self.b.position_at_end(block)?;
        self.body()?;
        self.jump_to(depth)?;
        (self.variables, self.flow) = (variables, flow);
        Ok(())
    }

    pub(super) fn conditional(&mut self) -> Result<()> {
        let ((condition, together), join) = (self.branch_condition()?, self.targets.len());
        self.with_target(|this| {
            this.part(together, join + 1);
            let arms = [Some(this.b.create_block()), this.dice.bool().then(|| this.b.create_block())];
            let ways = arms.map(|arm| arm.unwrap_or_else(|| this.edge_to(join)));
            this.branch(condition, ways)?;
            arms.into_iter().flatten().try_for_each(|arm| this.arm(arm, join))
        })
    }

    /// Cases may share an arm, skip to the end, or fall through into the next arm.
    pub(super) fn switch(&mut self) -> Result<()> {
        let (spread, join) = (self.branch_spread(), self.targets.len());
        let selector = self.masked(spread, 7)?;
        let ty = self.int_type().element();
        let selector = self.convert(selector, ty)?;
        self.with_target(|this| {
            this.part(together(spread), join + 1);
            // Whether lanes that come by different cases run an arm together is the compiler's choice.
            this.flow.is_converged &= spread == Spread::Invariant;
            let arms = this.dice.usize(1..4);
            this.switch_arms(selector, join, arms)
        })
    }

    /// Nests a target for each arm, so that the first arm is made first and can leave for any later one.
    fn switch_arms(&mut self, selector: Value, join: usize, arms: usize) -> Result<()> {
        if arms > 0 {
            self.with_target(|this| this.switch_arms(selector, join, arms - 1))?;
            self.body()?;
            return if self.one_in(3) { Ok(()) } else { self.jump_to(join) };
        }
        let mut depths: Vec<_> = (join + 1..self.targets.len()).collect();
        (0..self.dice.u32(1..4)).for_each(|_| depths.push(self.dice.usize(join..self.targets.len())));
        self.dice.shuffle(&mut depths);
        let mut numbers: Vec<u64> = (0..8).collect();
        self.dice.shuffle(&mut numbers);
        let mut cases = Vec::new();
        for (depth, number) in depths.into_iter().zip(numbers) {
            cases.push((self.edge_to(depth), self.b.constant(self.b.type_of(selector), number)?));
        }
        self.b.switch(selector, cases[0].0, &cases[1..]).map(drop)
    }

    /// Leaves, on a condition, for any enclosing target or out of the shader.
    pub(super) fn exit(&mut self) -> Result<()> {
        let (condition, together) = self.branch_condition()?;
        let (inner, rest) = (self.targets.len(), self.b.create_block());
        let depth = self.dice.usize(..inner).max(self.dice.usize(..inner));
        let returns = self.is_compute() && self.one_in(5);
        self.part(together, if returns { 0 } else { depth + 1 });
        if !returns && self.dice.bool() {
            let away = self.edge_to(depth);
            self.branch(condition, [away, rest])?;
            return self.b.position_at_end(rest);
        }
        let (away, variables, flow) = (self.b.create_block(), self.variables.clone(), self.flow);
        self.branch(condition, [away, rest])?;
        // On the way out of a loop, lanes may run this as they leave, or all at once afterwards.
        self.flow.is_converged &= self.flow.repeats == 1;
        self.b.position_at_end(away)?;
        self.body()?;
        if returns {
            let index = self.dice.usize(..self.variables.len());
            self.output(self.variables[index].value)?;
            self.b.ret(None)?;
        } else {
            self.jump_to(depth)?;
        }
        (self.variables, self.flow) = (variables, flow);
        self.b.position_at_end(rest)
    }

    /// Adds a counter, and narrows the writable variables to those that the loop will carry.
    fn begin_cycle(&mut self, repeats: u32) -> usize {
        let carried = self.dice.u32(..) | self.dice.u32(..);
        (0..).zip(&mut self.variables).for_each(|(bit, variable)| variable.writable &= carried >> (bit % 32) & 1 != 0);
        self.variables.push(Variable { value: self.b.i32(0), spread: Spread::Uniform, writable: false });
        // A later exit or kill takes lanes from the earlier statements of the next round.
        let may_lose_lanes = self.allows(Classes::EXITS | Classes::DIVERGENCE) || self.allows(Classes::DISCARD);
        if may_lose_lanes {
            self.part(Together::None, self.targets.len());
        }
        self.flow.repeats *= repeats;
        self.variables.len() - 1
    }

    fn new_header(&mut self, counter: usize) -> Result<Header> {
        let (back, block) = (self.here(), self.b.create_block());
        self.b.position_at_end(block)?;
        let carried = (0..=counter).filter(|&index| self.variables[index].writable || index == counter);
        let phis = carried.map(|index| Ok((index, self.b.phi(self.b.type_of(self.variables[index].value))?)));
        let phis = phis.collect::<Result<_>>()?;
        self.b.position_at_end(back)?;
        Ok(Header { block, phis })
    }

    fn edge_to_header(&mut self, header: &Header) -> Result<Block> {
        let from = self.here();
        header.phis.iter().try_for_each(|&(index, phi)| self.b.add_incoming(phi, from, self.variables[index].value))?;
        Ok(header.block)
    }

    fn enter(&mut self, header: &Header) -> Result<()> {
        header.phis.iter().for_each(|&(index, phi)| self.variables[index].value = phi);
        self.b.position_at_end(header.block)
    }

    fn count(&mut self, counter: usize) -> Result<Value> {
        self.variables[counter].value = self.with_constant(BinaryOp::Add, self.variables[counter].value, 1)?;
        Ok(self.variables[counter].value)
    }

    /// Up to four rounds, with the test at the top or at the bottom.
    pub(super) fn counted_loop(&mut self) -> Result<()> {
        if self.flow.repeats * 4 > MOST_REPEATS {
            return Ok(());
        }
        let (spread, after) = (self.branch_spread(), self.targets.len());
        let limit = if self.one_in(4) { self.b.i32(self.dice.u32(1..4)) } else { self.masked(spread, 3)? };
        self.with_target(|this| {
            this.part(together(spread), after + 1);
            let counter = this.begin_cycle(4);
            let header = this.new_header(counter)?;
            this.edge_to_header(&header).and_then(|block| this.b.jump(block))?;
            this.enter(&header)?;
            let tests_first = this.dice.bool();
            if tests_first {
                let goes_on = this.b.icmp(IntPredicate::Ult, this.variables[counter].value, limit)?;
                let ways = [this.b.create_block(), this.edge_to(after)];
                this.branch(goes_on, ways)?;
                this.b.position_at_end(ways[0])?;
            }
            this.with_target(|this| this.body().and_then(|()| this.body()))?;
            let count = this.count(counter)?;
            if tests_first {
                return this.edge_to_header(&header).and_then(|block| this.b.jump(block)).map(drop);
            }
            let goes_on = this.b.icmp(IntPredicate::Ule, count, limit)?;
            let ways = [this.edge_to_header(&header)?, this.edge_to(after)];
            this.branch(goes_on, ways)
        })
    }

    /// A ring of blocks with two ways in and shortcuts across, which lanes leave when a counter runs out.
    pub(super) fn tangle(&mut self) -> Result<()> {
        if self.flow.repeats * 4 > MOST_REPEATS {
            return Ok(());
        }
        let (after, steps) = (self.targets.len(), self.dice.u64(2..7));
        self.with_target(|this| {
            let counter = this.begin_cycle(4);
            this.part(Together::None, after + 1);
            this.flow.is_converged = false;
            let ring = (0..this.dice.u32(2..5)).map(|_| this.new_header(counter)).collect::<Result<Vec<_>>>()?;
            let (variables, flow) = (this.variables.clone(), this.flow);
            this.fork([&ring[0], &ring[1]])?;
            for (position, header) in ring.iter().enumerate() {
                (this.variables, this.flow) = (variables.clone(), flow);
                this.enter(header)?;
                this.body()?;
                let count = this.count(counter)?;
                let goes_on = this.compare_with(IntPredicate::Ult, count, steps)?;
                let ways = [this.b.create_block(), this.edge_to(after)];
                this.branch(goes_on, ways)?;
                this.b.position_at_end(ways[0])?;
                let shortcut = &ring[this.dice.usize(..ring.len())];
                this.fork([&ring[(position + 1) % ring.len()], shortcut])?;
            }
            Ok(())
        })
    }

    fn fork(&mut self, [first, second]: [&Header; 2]) -> Result<()> {
        let (condition, _) = self.branch_condition()?;
        let ways = [self.edge_to_header(first)?, self.edge_to_header(second)?];
        self.branch(condition, ways)
    }
}

fn together(spread: Spread) -> Together {
    if spread == Spread::Invariant { Together::Group } else { Together::None }
}
