//! Square roots.

use super::float::class;
use super::power_of_two;
use crate::ir::{Flags, FloatPredicate, Gpu};
use crate::opt::{Builder, Format, Id, Op};

impl Builder {
    pub(super) fn square_root(&mut self, format: Format, x: Id, flags: Flags) -> Id {
        if let Some(root) = self.float_value(format, x).and_then(|value| self.rounded(format, value.sqrt())) {
            return root;
        }
        self.in_format(format, [x], |b, format, [x]| match format {
            Format::F64 => b.double_root(x),
            Format::F32 if !flags.intersects(Flags::ULP_1 | Flags::AFN) => b.scaled_root(x, Self::nearest_root),
            Format::F32 if !flags.contains(Flags::AFN) && !b.flushes(format) => {
                b.scaled_root(x, |b, x| b.instruction(Gpu::Sqrt, Format::F32, &[x]))
            }
            _ => b.instruction(Gpu::Sqrt, format, &[x]),
        })
    }

    /// The instruction takes no denormals, and residuals must not underflow, so a small f32 is scaled up first.
    fn scaled_root(&mut self, x: Id, root: fn(&mut Self, Id) -> Id) -> Id {
        let is_small = match self.is_moderate(x) {
            true => Id::FALSE,
            false => self.fcmp_with(FloatPredicate::Olt, Format::F32, x, power_of_two(-64)),
        };
        let scaled = self.changed_if(is_small, Op::FMul, x, power_of_two(64));
        let root = root(self, scaled);
        self.changed_if(is_small, Op::FMul, root, power_of_two(-32))
    }

    /// The instruction is within one ULP, and Tuckerman's test decides among its neighbours: a root `s` is the
    /// nearest exactly if `below * s < x <= s * above`. Zeros, infinities and NaNs move neither way.
    fn nearest_root(&mut self, x: Id) -> Id {
        const F: Format = Format::F32;
        let root = self.instruction(Gpu::Sqrt, F, &[x]);
        [(u32::MAX, FloatPredicate::Ole), (1, FloatPredicate::Ogt)].into_iter().fold(
            root,
            |nearest, (step, predicate)| {
                let neighbour = self.int_by(Op::Add, root, step);
                let residual = self.residual(F, neighbour, root, x);
                let is_nearer = self.fcmp(predicate, F, residual, Id::ZERO);
                self.select(is_nearer, neighbour, nearest)
            },
        )
    }

    /// Refines the root and half its reciprocal together, and ends with a correction by the exact residual
    /// (Markstein, "Software division and square root using Goldschmidt's algorithms", 2004).
    fn double_root(&mut self, x: Id) -> Id {
        const F: Format = Format::F64;
        let is_small = self.fcmp_with(FloatPredicate::Olt, F, x, power_of_two(-512));
        let [up, down] = [512, -256i32].map(|exponent| {
            let exponent = self.word_constant(exponent as u32);
            self.select(is_small, exponent, Id::ZERO)
        });
        let (x, half) = (self.ldexp(F, x, up), self.float_constant(F, 0.5));
        let reciprocal = self.instruction(Gpu::Rsq, F, &[x]);
        let (root, slope) = (self.float(Op::FMul, F, x, reciprocal), self.float(Op::FMul, F, reciprocal, half));
        let error = self.residual(F, slope, root, half);
        let [root, slope] = [root, slope].map(|value| self.fma(F, value, error, value));
        let root = self.corrected_root(x, root, slope);
        // A root that lies very near a midpoint needs a slope of full precision.
        let error = self.residual(F, slope, root, half);
        let slope = self.fma(F, reciprocal, error, slope);
        let root = self.corrected_root(x, root, slope);
        let (root, own_roots) = (self.ldexp(F, root, down), self.word_constant(class::ZERO | class::PLUS_INFINITY));
        let is_own_root = self.is_in_class(F, x, own_roots);
        self.select(is_own_root, x, root)
    }

    fn corrected_root(&mut self, x: Id, root: Id, slope: Id) -> Id {
        let residual = self.residual(Format::F64, root, root, x);
        self.fma(Format::F64, residual, slope, root)
    }
}
