//! Whole-wave mode. What feeds `strict.wwm` is computed again, by copies that run in every lane.
//!
//! The originals stay for any other users, so no value is ever needed in both modes.

use super::{Lowerer, Slot};
use crate::Result;
use crate::ir::{Gpu, Type, Value};
use crate::opt::{Format, Id, Marks, Node, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

impl Lowerer<'_> {
    pub(super) fn whole_wave(&mut self, value: Value, ty: Type) -> Result<Slot> {
        let (mut words, mut copies) = (self.lane_words(value)?, FxHashMap::default());
        for &word in &words {
            self.copy_for_whole_wave(word, &mut copies);
        }
        for word in &mut words {
            *word = self.b.append(Node::new(Op::Gpu(Gpu::StrictWwm), Format::B32, &[copies[word]]));
        }
        let lanes = self.unpack(&words, ty);
        Ok(self.keep(&lanes))
    }

    fn copy_for_whole_wave(&mut self, root: Id, copies: &mut FxHashMap<Id, Id>) {
        let mut stack = vec![root];
        while let Some(&id) = stack.last() {
            let node = self.b[id];
            if copies.contains_key(&id) || !is_recomputed(&node) {
                copies.entry(id).or_insert(id);
                stack.pop();
                continue;
            }
            let mut args: SmallVec<[Id; 6]> = self.b.args(id).into();
            // `set.inactive` is where the active lanes' values come in.
            let inner = &mut args[usize::from(node.op == Op::Gpu(Gpu::SetInactive))..];
            let depth = stack.len();
            stack.extend(inner.iter().filter(|arg| !copies.contains_key(arg)));
            if stack.len() > depth {
                continue;
            }
            inner.iter_mut().for_each(|arg| *arg = copies[arg]);
            let copy = if node.op == Op::Part {
                self.b.word(args[0], node.imm as usize)
            } else {
                let args = self.b.node_with(node.op, node.format, &args).args;
                self.b.append(Node { args, marks: node.marks | Marks::WHOLE_WAVE, ..node })
            };
            copies.insert(id, copy);
        }
    }
}

/// Everything else is read as it is, and is undefined in the inactive lanes unless it is uniform.
fn is_recomputed(node: &Node) -> bool {
    match node.op {
        Op::Undef | Op::Const | Op::Input | Op::Symbol | Op::Phi | Op::Load | Op::Atomic | Op::Image => false,
        Op::Gpu(Gpu::StrictWwm | Gpu::Ballot | Gpu::ReadFirstLane | Gpu::PsLive | Gpu::LiveMask | Gpu::Wqm) => false,
        Op::Gpu(Gpu::BvhIntersectRay | Gpu::LdsParamLoad) => false,
        _ => !node.marks.contains(Marks::KEEP),
    }
}
