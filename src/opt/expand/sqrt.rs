//! Square roots.

use super::float::class;
use super::power_of_two;
use crate::ir::{Flags, FloatPredicate, Gpu};
use crate::opt::{Builder, Format, Id, Op};
use crate::target::Quirks;

impl Builder {
    pub(super) fn square_root(&mut self, format: Format, x: Id, flags: Flags) -> Id {
        if let Some(root) = self.float_value(format, x).and_then(|value| self.rounded(format, value.sqrt())) {
            return root;
        }
        self.in_format(format, [x], |b, format, [x]| match format {
            Format::F64 => b.double_root(x),
            Format::F32 if b.lacks(Quirks::FMA) && !flags.intersects(Flags::ULP_1 | Flags::AFN) => {
                b.root_by_remainder(x)
            }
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

    /// The instruction is within one ULP, so the answer is its result or a neighbour.
    fn nearest_root(&mut self, x: Id) -> Id {
        let root = self.instruction(Gpu::Sqrt, Format::F32, &[x]);
        [Op::Sub, Op::Add].into_iter().fold(root, |nearest, step| {
            let (neighbour, is_nearer) = self.neighbouring_root(Format::F32, x, root, step);
            self.select(is_nearer, neighbour, nearest)
        })
    }

    /// A root's neighbour, and whether that is nearer. By Tuckerman's test a root `s` is the nearest exactly if
    /// `below * s < x <= s * above`. Zeros, infinities and NaNs move neither way.
    fn neighbouring_root(&mut self, format: Format, x: Id, root: Id, step: Op) -> (Id, Id) {
        let neighbour = self.long_by(step, root, 1);
        let residual = self.residual(format, neighbour, root, x);
        let predicate = if step == Op::Add { FloatPredicate::Ogt } else { FloatPredicate::Ole };
        (neighbour, self.fcmp_with(predicate, format, residual, 0.0))
    }

    /// One of Goldschmidt's steps refines the root and half its reciprocal to 43 bits, and one of Newton's gives the
    /// root over 80. That is rounded from slightly below, so the answer is this value or the next.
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
        let (residual, margin) = (self.residual(F, root, root, x), self.ldexp_by(F, root, -64));
        let margin = self.fneg(F, margin);
        let correction = self.fma(F, residual, slope, margin);
        let root = self.float(Op::FAdd, F, root, correction);
        let (next, is_nearer) = self.neighbouring_root(F, x, root, Op::Add);
        let root = self.select(is_nearer, next, root);
        let (root, own_roots) = (self.ldexp(F, root, down), self.word_constant(class::ZERO | class::PLUS_INFINITY));
        let is_own_root = self.is_in_class(F, x, own_roots);
        self.select(is_own_root, x, root)
    }
}
