//! Operations that look at other lanes. They read only lanes that are sure to be there.

use super::shader::lane_count;
use super::{Generator, Spread};
use crate::math::permute_reach;
use amdgcn::Result;
use amdgcn::ir::{BinaryOp, CastOp, Gpu, Math, Type, Value};
use amdgcn::target::{Features, Generation, WaveSize};

/// DPP controls that every chip with DPP has: permutations of a quad, shifts, a rotation and mirrors of a row.
const DPP_CONTROLS: [u32; 8] = [0xb1, 0x4e, 0x00, 0x101, 0x112, 0x123, 0x140, 0x141];

impl Generator {
    fn ballot(&mut self, condition: Value) -> Result<Value> {
        self.b.typed_intrinsic(Gpu::Ballot, self.mask_type(), &[condition])
    }

    fn mask_type(&self) -> Type {
        Type::int(self.resources.wave.lanes() as u16)
    }

    fn last_active_lane(&mut self) -> Result<Value> {
        let (yes, last) = (self.b.bool(true), self.resources.wave.lanes() - 1);
        let zeros = self.ballot(yes).and_then(|active| self.b.intrinsic(Math::Ctlz, &[active, yes]))?;
        let zeros = if last == 31 { zeros } else { self.b.cast(CastOp::Trunc, zeros, Type::I32)? };
        self.with_constant(BinaryOp::Xor, zeros, last.into())
    }

    pub(super) fn cross_lane(&mut self) -> Result<()> {
        if !self.flow.is_converged {
            return Ok(());
        }
        let kind = self.dice.u32(..8);
        let x = self.operand(if kind < 2 { Type::I1 } else { Type::I32 }, Spread::Divergent, 2)?;
        let (value, spread) = match kind {
            0 => (self.ballot(x)?, Spread::Uniform),
            1 => (
                self.ballot(x).and_then(|mask| lane_count(&mut self.b, self.resources.wave, Some(mask)))?,
                Spread::Divergent,
            ),
            2 => {
                let lane = self.last_active_lane()?;
                (self.b.intrinsic(Gpu::ReadLane, &[x, lane])?, Spread::Uniform)
            }
            3 => {
                let mask = self.operand(self.mask_type(), Spread::Invariant, 1)?;
                (self.b.intrinsic(Gpu::InverseBallot, &[mask])?, Spread::Divergent)
            }
            4.. if self.has_all_lanes() => (self.shuffle_lanes(x)?, Spread::Divergent),
            _ => (self.b.intrinsic(Gpu::ReadFirstLane, &[x])?, Spread::Uniform),
        };
        self.keep_without_helpers(value, spread)
    }

    /// Needs every lane of the wave.
    fn shuffle_lanes(&mut self, x: Value) -> Result<Value> {
        let has_halves = self.resources.wave == WaveSize::Wave64 && self.chip.generation >= Generation::Gfx11;
        match self.dice.u32(..5 + u32::from(has_halves)) {
            5 => self.b.intrinsic(Gpu::Permlane64, &[x]),
            0 | 1 if self.chip_has(Features::DPP) => {
                let (old, control) = (self.operand(Type::I32, Spread::Invariant, 0)?, self.pick(&DPP_CONTROLS));
                let [rows, banks] = [(); 2].map(|()| self.pick(&[15, 15, 10, 12]));
                let [control, rows, banks] = [control, rows, banks].map(|number| self.b.i32(number));
                let bound_control = self.b.bool(self.dice.bool());
                self.b.intrinsic(Gpu::UpdateDpp, &[old, x, control, rows, banks, bound_control])
            }
            // On gfx10 and gfx11 it reaches only 32 lanes.
            2 if self.chip_has(Features::DPP) => {
                let crosses = has_halves && permute_reach(self.chip, self.resources.wave) == 63;
                let distance = self.masked(Spread::Divergent, if crosses { 63 } else { 31 })?;
                let lane = lane_count(&mut self.b, self.resources.wave, None)?;
                let source = self.b.binary(BinaryOp::Xor, lane, distance)?;
                let address = self.with_constant(BinaryOp::Shl, source, 2)?;
                self.b.intrinsic(Gpu::DsBPermute, &[address, x])
            }
            3 if self.chip_has(Features::WAVE32) => {
                let [low, high] = [(); 2].map(|()| self.b.i32(self.dice.u32(..)));
                let (op, no) = (self.pick(&[Gpu::Permlane16, Gpu::PermlaneX16]), self.b.bool(false));
                self.b.intrinsic(op, &[x, x, low, high, no, no])
            }
            _ => {
                let flipped = self.dice.u32(1..32);
                let pattern = self.b.i32(flipped << 10 | 31);
                self.b.intrinsic(Gpu::DsSwizzle, &[x, pattern])
            }
        }
    }

    /// Combines lanes in whole-wave mode, as a subgroup reduction or scan does.
    pub(super) fn reduction(&mut self) -> Result<()> {
        if !self.flow.is_converged {
            return Ok(());
        }
        let (x, filler) = (self.operand(Type::I32, Spread::Divergent, 1)?, self.pick(&[0, 1, u32::MAX]));
        // LLVM takes the result to be uniform if both operands are.
        let (x, filler) = (self.b.binary(BinaryOp::Add, x, self.resources.thread)?, self.b.i32(filler));
        let mut total = self.b.intrinsic(Gpu::SetInactive, &[x, filler])?;
        for _ in 0..self.dice.u32(1..4) {
            // Whole-wave code may read only what was made for all lanes, which leaves out the variables.
            let variables = self.variables.clone();
            self.variables.retain(|variable| variable.spread == Spread::Invariant);
            let other = self.shuffle_lanes(total);
            self.variables = variables;
            let op = self.pick(&[BinaryOp::Add, BinaryOp::Xor, BinaryOp::Sub]);
            total = self.b.binary(op, total, other?)?;
        }
        let spread = self.pick(&[Spread::Uniform, Spread::Divergent]);
        if spread == Spread::Uniform {
            let lane = self.b.i32(self.dice.u32(..self.resources.wave.lanes()));
            total = self.b.intrinsic(Gpu::ReadLane, &[total, lane])?;
        }
        let total = self.b.intrinsic(Gpu::StrictWwm, &[total])?;
        self.keep_without_helpers(total, spread)
    }
}
