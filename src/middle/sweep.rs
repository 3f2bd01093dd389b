//! Drops the instructions on which no effect depends.
//!
//! The back end would too, but a dead use of a pointer stops promotion, and gfx6 cannot even lower a dead cast to a
//! generic address.

use super::editor::Editor;
use crate::ir::{Inst, Op, Value};
use cranelift_entity::SecondaryMap;

#[derive(Debug, Default)]
pub struct Sweeper {
    /// Counts the sweeps. A value is live if it has this stamp.
    stamp: u64,
    marks: SecondaryMap<Value, u64>,
    stack: Vec<Value>,
}

impl Sweeper {
    pub fn sweep(&mut self, e: &mut Editor) {
        self.stamp += 1;
        e.walk().filter(|&(_, value)| has_effect(&e[value])).for_each(|(_, value)| self.mark(value));
        while let Some(value) = self.stack.pop() {
            e.module().for_each_operand(value, |operand| self.mark(operand));
        }
        for node in 0..e.graph.node_count() as u32 {
            e.retain(e.block(node), |_, value| self.marks[value] == self.stamp);
        }
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        if std::mem::replace(&mut self.marks[value], self.stamp) != self.stamp {
            self.stack.push(value);
        }
    }
}

/// Whether an instruction must stay even if its result is not used.
pub fn has_effect(inst: &Inst) -> bool {
    match inst.op {
        Op::Load(..) => !super::pointers::is_plain(inst),
        Op::Store(..) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) | Op::Asm(..) | Op::Call(..) => true,
        Op::Intrinsic(intrinsic, _) => !intrinsic.effects().is_empty(),
        op => op.is_terminator(),
    }
}
