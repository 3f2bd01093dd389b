//! Square roots.

use crate::ir::{FloatPredicate, Gpu};
use crate::opt::{Builder, Format, Id, Marks, Op};

impl Builder {
    /// Correctly rounded. The instruction is within one ULP, and Tuckerman's test decides among its neighbours: a
    /// root `s` is the nearest exactly if `below * s < x <= s * above`. Zeros, infinities and NaNs fail both tests.
    pub(super) fn exact_sqrt_f32(&mut self, x: Id) -> Id {
        const F: Format = Format::F32;
        self.marked(Marks::empty(), |b| {
            // The instruction takes no denormals, and the residuals must not underflow.
            let limit = b.float_constant(F, 2f64.powi(-64));
            let is_small = b.fcmp(FloatPredicate::Olt, F, x, limit);
            let x = b.scaled_if(is_small, x, 2f64.powi(64));
            let root = b.float_node(Op::Gpu(Gpu::Sqrt), F, &[x]);
            let mut nearest = root;
            for (step, predicate) in [(u32::MAX, FloatPredicate::Ole), (1, FloatPredicate::Ogt)] {
                let neighbour = b.int_by(Op::Add, root, step);
                let negated = b.fneg(F, neighbour);
                let residual = b.fma(F, negated, root, x);
                let is_nearer = b.fcmp(predicate, F, residual, Id::ZERO);
                nearest = b.select(is_nearer, neighbour, nearest);
            }
            b.scaled_if(is_small, nearest, 2f64.powi(-32))
        })
    }

    fn scaled_if(&mut self, condition: Id, x: Id, factor: f64) -> Id {
        let factor = self.float_constant(Format::F32, factor);
        let scaled = self.float(Op::FMul, Format::F32, x, factor);
        self.select(condition, scaled, x)
    }
}
