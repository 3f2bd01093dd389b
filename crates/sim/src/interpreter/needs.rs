//! Which lanes must compute an instruction, and how exactly, for the sake of those that read it.

use super::plan::Plan;
use amdgcn::ir::{BinaryOp, CastOp, Effects, Flags, Gpu, Intrinsic, Op, Value};
use cranelift_entity::SecondaryMap;

bitflags::bitflags! {
    /// What an instruction's users ask of it.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Needs: u8 {
        /// It leads to a derivative, so helper lanes surely run it.
        const HELPERS = 1 << 0;
        /// It leads to `strict.wqm`, so it runs in the inactive lanes of active quads too.
        const WHOLE_QUADS = 1 << 1;
        /// It leads to `strict.wwm`, so it runs in all lanes.
        const WHOLE_WAVE = 1 << 2;
        /// It leads to a sum that may take a product unrounded.
        const UNROUNDED = 1 << 3;
    }
}

impl Plan<'_> {
    /// Spreads each need from the instructions that have it back to those that they read.
    pub(super) fn find_needs(&mut self) {
        let mut pending: Vec<Value> = self.steps().filter(|&value| !self.asks(value).is_empty()).collect();
        let mut needs = SecondaryMap::<Value, Needs>::with_capacity(self.module.values.len());
        while let Some(value) = pending.pop() {
            let wanted = self.asks(value) | needs[value] & self.passes_on(value);
            self.for_each_read(value, |slot| {
                let producer = self.slots[slot].producer;
                let new = wanted & !needs[producer] & self.can_meet(producer);
                if !new.is_empty() {
                    needs[producer] |= new;
                    pending.push(producer);
                }
            });
        }
        self.needs = needs;
    }

    fn asks(&self, value: Value) -> Needs {
        let contracts = (self.module[value].flags | self.float_flags).contains(Flags::CONTRACT);
        match self.module[value].op {
            Op::Intrinsic(Intrinsic::Gpu(Gpu::Wqm), _) => Needs::HELPERS,
            Op::Intrinsic(Intrinsic::Image(image), _) if image.has_implicit_derivatives() => Needs::HELPERS,
            Op::Intrinsic(Intrinsic::Gpu(Gpu::StrictWqm), _) => Needs::WHOLE_QUADS,
            Op::Intrinsic(Intrinsic::Gpu(Gpu::StrictWwm), _) => Needs::WHOLE_WAVE,
            Op::Binary(BinaryOp::FAdd | BinaryOp::FSub, ..) if contracts => Needs::UNROUNDED,
            _ => Needs::empty(),
        }
    }

    fn passes_on(&self, value: Value) -> Needs {
        match self.module[value].op {
            Op::Intrinsic(Intrinsic::Gpu(Gpu::SetInactive | Gpu::StrictWwm | Gpu::StrictWqm), _) => Needs::HELPERS,
            // A compiler may see through a phi or a select whose other operands it has proved dead.
            Op::FNeg(_) | Op::Cast(CastOp::FpExt, _) | Op::Phi(_) | Op::Select(..) | Op::Freeze(_) => Needs::all(),
            _ => Needs::all() - Needs::UNROUNDED,
        }
    }

    /// Only what has no effects can run in lanes that are not active.
    fn can_meet(&self, value: Value) -> Needs {
        let is_pure = match self.module[value].op {
            Op::Intrinsic(Intrinsic::Gpu(gpu), _) => {
                (Intrinsic::Gpu(gpu).effects() - Effects::CONVERGENT).is_empty()
                    && !matches!(gpu, Gpu::Ballot | Gpu::ICmp | Gpu::FCmp | Gpu::ReadFirstLane | Gpu::SBufferLoad)
            }
            Op::Intrinsic(intrinsic, _) => matches!(intrinsic, Intrinsic::Math(_)),
            op => !matches!(
                op,
                Op::Param(_) | Op::Phi(_) | Op::Call(..) | Op::Load(..) | Op::AtomicRmw(..) | Op::CmpXchg(..)
            ),
        };
        if is_pure { Needs::all() } else { Needs::HELPERS | Needs::UNROUNDED }
    }
}
