//! The ends of blocks: tests, the values that go to phis, and the flags of [`flow`](crate::r600::flow).

use super::Selector;
use crate::opt::{Exit, Id};
use crate::r600::flow::Plan;
use crate::r600::isa::AluOp;
use crate::r600::machine::{Arg, Value};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// The sides of branches that have been done before their branch, so that they need no `else`.
#[derive(Default)]
pub(super) struct Prepared(SmallVec<[u32; 16]>);

impl Selector<'_> {
    pub(super) fn declare_phis_and_flags(&mut self) {
        let body = self.body;
        for &block in &body.nest.order {
            self.block = block;
            let first = self.function.values.len() as u32;
            for &phi in &body.block(block).phis {
                self.state.words[phi.index()] = Arg::of(self.new_value());
            }
            self.function.blocks[block as usize].phis = first..self.function.values.len() as u32;
            if self.subject.plan.step(block).has_flag {
                let flag = self.new_value();
                self.function.values[flag].uses = 1;
                self.function.blocks[block as usize].flag = Some(flag);
            }
        }
    }

    fn flag(&self, block: u32) -> Option<Value> {
        self.function.blocks[block as usize].flag
    }

    fn set_flag(&mut self, block: u32, bits: u32) {
        self.flag(block).into_iter().for_each(|flag| _ = self.alu_into(Some(flag), AluOp::MOV, &[Arg::literal(bits)]));
    }

    pub(super) fn leave(&mut self) {
        let (body, block, plan) = (self.body, self.block, self.subject.plan);
        let mut is_set = None;
        match body.block(block).exit {
            Exit::Branch(condition, yes, no) => {
                let is_yes_first = body.nest.position(yes) < body.nest.position(no);
                let (first, second) = if is_yes_first { (yes, no) } else { (no, yes) };
                if !Plan::breaks(body, first) {
                    is_set = self.prepare_side(second, condition, !is_yes_first);
                }
                let (test, args) = self.test(condition, is_yes_first);
                let args = self.function.push_args(args);
                let block = &mut self.function.blocks[block as usize];
                (block.test, block.args, block.bare_side) =
                    (Some(test.branch), args, is_set.map(|target| (second, target)));
            }
            Exit::Jump(_) if self.prepared.0.last() == Some(&block) => drop(self.prepared.0.pop()),
            Exit::Jump(target) => {
                if body.nest.loops[body.nest.loop_of(target) as usize].header != target {
                    self.set_flag(target, !0);
                }
                let mut left = Plan::loops_left(&body.nest, block, target).peekable();
                while let Some(header) = left.next().filter(|_| left.peek().is_some()) {
                    self.set_flag(header, !0);
                }
                self.pass(block, |_, arg| arg);
            }
            Exit::Return => {}
        }
        plan.flags_of(block).filter(|&flagged| Some(flagged) != is_set).for_each(|flagged| self.set_flag(flagged, 0));
    }

    fn pass(&mut self, block: u32, change: fn(&mut Self, Arg) -> Arg) {
        let args: SmallVec<[Arg; 16]> =
            self.body.block(block).args.iter().map(|&id| change(self, self.arg(id))).collect();
        self.function.blocks[block as usize].args = self.function.push_args(args);
    }

    /// Does the work of a side that only jumps on: it sets the target's flag in the lanes that take it, and puts its
    /// constants in registers. Returns that target.
    fn prepare_side(&mut self, side: u32, condition: Id, holds: bool) -> Option<u32> {
        let (body, block) = (self.body, self.body.block(side));
        let Exit::Jump(target) = block.exit else { return None };
        let enters_loop = body.nest.loops[body.nest.loop_of(target) as usize].header == target;
        (block.nodes.is_empty() && block.phis.is_empty() && !enters_loop && !Plan::breaks(body, side)).then_some(())?;
        self.flag(target).into_iter().for_each(|flag| _ = self.condition(condition, holds, Some(flag)));
        self.pass(side, |this, arg| if arg == Arg::default() { arg } else { this.in_register(arg) });
        self.prepared.0.push(side);
        Some(target)
    }
}
