//! Division and remainder of floats.
//!
//! A correctly rounded quotient comes from refining the reciprocal and then correcting by exact residuals
//! (Markstein, IBM Journal of Research and Development 34, 1990). The operands are scaled so that those cannot underflow.

use super::power_of_two;
use crate::ir::{Flags, FloatPredicate, Gpu, IntPredicate};
use crate::opt::{Builder, Format, Id, Marks, Node, Op};
use crate::target::{Hazards, Quirks};

/// Each step of a remainder takes this many bits off the quotient, which a double then estimates to within 1/4.
const REMAINDER_STEP: u32 = 48;

impl Builder {
    pub(super) fn float_division(&mut self, format: Format, a: Id, b: Id, flags: Flags) -> Id {
        self.in_format(format, [a, b], |this, computed, [a, b]| {
            let by_constant = this.divide_by_float_constant(computed, a, b, flags);
            by_constant
                .unwrap_or_else(|| this.marked(Marks::empty(), |this| this.quotient(format, computed, [a, b], flags)))
        })
    }

    /// The operands are in the `computed` format, which stands in for `format` if the chip lacks that.
    fn quotient(&mut self, format: Format, computed: Format, [a, b]: [Id; 2], flags: Flags) -> Id {
        let is_loose_reciprocal = flags.contains(Flags::ULP_1) && self.is_unit(computed, a);
        match format {
            Format::F64 if flags.contains(Flags::AFN) => {
                let quotient = self.refined_quotient(format, a, b, None);
                self.instruction(Gpu::DivFixup, format, &[quotient, b, a])
            }
            _ if flags.contains(Flags::AFN) => self.times_reciprocal(computed, a, b),
            Format::F16 if is_loose_reciprocal => self.times_reciprocal(computed, a, b),
            Format::F16 if !self.has_words_only() => self.divide_halves(computed, [a, b], flags),
            Format::F32 | Format::BF16 if flags.contains(Flags::ULP_2_5) || is_loose_reciprocal => {
                self.relaxed_quotient(a, b)
            }
            _ => self.nearest_quotient(computed, a, b),
        }
    }

    fn is_unit(&self, format: Format, a: Id) -> bool {
        self.float_value(format, a).is_some_and(|value| value.abs() == 1.0)
    }

    /// A product with the rounded reciprocal is within 1.5 ULP, and is the same for a power of two.
    fn divide_by_float_constant(&mut self, format: Format, a: Id, b: Id, flags: Flags) -> Option<Id> {
        let divisor = self.float_value(format, b)?;
        if let Some(quotient) = self.float_value(format, a).and_then(|a| self.rounded(format, a / divisor)) {
            return Some(quotient);
        }
        let reciprocal = self.float_constant(format, 1.0 / divisor);
        let is_normal = self.float_value(format, reciprocal).is_some_and(f64::is_normal);
        let is_allowed = divisor.to_bits() << 12 == 0 || flags.intersects(Flags::ARCP | Flags::AFN | Flags::ULP_2_5);
        (is_normal && is_allowed).then(|| self.float(Op::FMul, format, a, reciprocal))
    }

    fn times_reciprocal(&mut self, format: Format, a: Id, b: Id) -> Id {
        let reciprocal = self.instruction(Gpu::Rcp, format, &[b]);
        self.float(Op::FMul, format, a, reciprocal)
    }

    /// In f32 no quotient of halves leaves the range. One correction brings it within 2^-24, and it is never nearer
    /// than 2^-23 to a midpoint of halves that it does not equal.
    fn divide_halves(&mut self, format: Format, args: [Id; 2], flags: Flags) -> Id {
        const F: Format = Format::F32;
        self.in_single(format, args, |this, [a, b]| {
            let estimate = this.times_reciprocal(F, a, b);
            if flags.intersects(Flags::ULP_1 | Flags::ARCP) {
                return estimate;
            }
            let (reciprocal, residual) = (this.instruction(Gpu::Rcp, F, &[b]), this.residual(F, b, estimate, a));
            let quotient = this.fma(F, residual, reciprocal, estimate);
            this.instruction(Gpu::DivFixup, F, &[quotient, b, a])
        })
    }

    /// An f32 quotient within 2.5 ULP, or a reciprocal within 1. `v_rcp_f32` neither takes nor gives denormals.
    pub(super) fn relaxed_quotient(&mut self, a: Id, b: Id) -> Id {
        const F: Format = Format::F32;
        if self.is_moderate(b) || self.flushes(F) && self.is_unit(F, a) {
            return self.times_reciprocal(F, a, b);
        }
        if self.flushes(F) {
            let magnitude = self.fabs(F, b);
            let is_huge = self.fcmp_with(FloatPredicate::Ogt, F, magnitude, power_of_two(96));
            let [small, one] = [power_of_two(-32), 1.0].map(|value| self.float_constant(F, value));
            let scale = self.select(is_huge, small, one);
            let divisor = self.float(Op::FMul, F, b, scale);
            let quotient = self.times_reciprocal(F, a, divisor);
            return self.float(Op::FMul, F, quotient, scale);
        }
        let [numerator, above] = if self.is_unit(F, a) { [a, Id::ZERO] } else { self.split_float(F, a) };
        let [divisor, below] = self.split_float(F, b);
        let (quotient, exponent) = (self.times_reciprocal(F, numerator, divisor), self.int(Op::Sub, above, below));
        self.ldexp(F, quotient, exponent)
    }

    fn nearest_quotient(&mut self, format: Format, a: Id, b: Id) -> Id {
        if self.has_words_only() && format == Format::F32 {
            let refine = |this: &mut Self, a, b| this.refined_quotient(Format::F32, a, b, None);
            return self.quotient_by_fractions(
                a,
                b,
                if self.lacks(Quirks::FMA) { Self::quotient_by_remainder } else { refine },
            );
        }
        let quotient = if self.flushes(format) {
            // `v_div_scale` leaves residuals that are denormal. Those of two fractions never are.
            let ([numerator, above], [divisor, below]) = (self.frexp(format, a), self.frexp(format, b));
            let (quotient, exponent) =
                (self.refined_quotient(format, numerator, divisor, None), self.int(Op::Sub, above, below));
            self.ldexp(format, quotient, exponent)
        } else {
            let divisor = self.scaled_operand(format, a, b, false);
            let [numerator, is_scaled] = self.scale_for_division(format, a, b, true);
            self.refined_quotient(format, numerator, divisor, Some(is_scaled))
        };
        self.instruction(Gpu::DivFixup, format, &[quotient, b, a])
    }

    /// With a flag from `v_div_scale`, the last step undoes the scaling before it rounds.
    fn refined_quotient(&mut self, format: Format, a: Id, b: Id, is_scaled: Option<Id>) -> Id {
        let (mut reciprocal, one) = (self.instruction(Gpu::Rcp, format, &[b]), self.float_constant(format, 1.0));
        for step in 1..=format.words() {
            let mut error = self.residual(format, b, reciprocal, one);
            if step == format.words() {
                // Newton's step falls short by the error's square. If the divisor's digits are all ones, that decides
                // a near tie wrongly, so as much is added back.
                let most = self.float_constant(format, power_of_two(if format == Format::F32 { -23 } else { -40 }));
                let size = self.fabs(format, error);
                error = self.fma(format, size, most, error);
            }
            reciprocal = self.fma(format, error, reciprocal, reciprocal);
        }
        let mut quotient = self.float(Op::FMul, format, a, reciprocal);
        if format == Format::F32 {
            let residual = self.residual(format, b, quotient, a);
            quotient = self.fma(format, residual, reciprocal, quotient);
        }
        let residual = self.residual(format, b, quotient, a);
        let Some(is_scaled) = is_scaled else { return self.fma(format, residual, reciprocal, quotient) };
        let node = self.node_with(Op::Gpu(Gpu::DivFmas), format, &[residual, reciprocal, quotient, is_scaled]);
        self.intern(node)
    }

    fn scaled_operand(&mut self, format: Format, a: Id, b: Id, is_numerator: bool) -> Id {
        self.instruction(Gpu::DivScale, format, &[a, b, Self::boolean(is_numerator)])
    }

    /// `llvm.amdgcn.div.scale`: one operand of `a / b`, and whether the scaling changes the quotient.
    pub fn scale_for_division(&mut self, format: Format, a: Id, b: Id, is_numerator: bool) -> [Id; 2] {
        let scaled = self.scaled_operand(format, a, b, is_numerator);
        if !self.chip.suffers(Hazards::DOUBLE_HELPERS) {
            return [scaled, self.intern(Node::new(Op::Flag, Format::Bool, &[scaled]))];
        }
        // It does if just one of the operands is scaled.
        let [first, second] = [(a, true), (b, false)].map(|(operand, is_numerator)| {
            let scaled = self.scaled_operand(format, a, b, is_numerator);
            self.icmp(IntPredicate::Eq, self.top_word(scaled), self.top_word(operand))
        });
        [scaled, self.logic(Op::Xor, first, second)]
    }

    /// `frem`, which is exact: the numerator's fraction is doubled as often as the exponents differ, modulo the
    /// divisor's. Every partial remainder is a multiple of 2^-53 and below 1, so a fused multiply-add gives it exactly.
    pub(super) fn float_remainder(&mut self, format: Format, args: [Id; 2]) -> Id {
        const F: Format = Format::F64;
        let widest_gap: u32 = match format {
            Format::F16 => 39,
            Format::F64 => 2097,
            _ => 276,
        };
        let [a, b] = args.map(|arg| self.extend_float(format, F, arg));
        let [a_size, b_size] = [a, b].map(|value| self.fabs(F, value));
        let ([mut rest, above], [modulus, below]) = (self.frexp(F, a_size), self.frexp(F, b_size));
        let (one, mut gap) = (self.float_constant(F, 1.0), self.int(Op::Sub, above, below));
        let reciprocal = self.refined_quotient(F, one, modulus, None);
        for _ in 0..widest_gap.div_ceil(REMAINDER_STEP) {
            let step = self.int_by(Op::UMin, gap, REMAINDER_STEP);
            let raised = self.ldexp(F, rest, step);
            let estimate = self.float(Op::FMul, F, raised, reciprocal);
            let quotient = self.integral(Op::Rint, F, estimate);
            (rest, gap) = (self.residual(F, quotient, modulus, raised), self.int(Op::Sub, gap, step));
        }
        let (is_negative, wrapped) =
            (self.fcmp_with(FloatPredicate::Olt, F, rest, 0.0), self.float(Op::FAdd, F, rest, modulus));
        let fraction = self.select(is_negative, wrapped, rest);
        let size = self.ldexp(F, fraction, below);
        let remainder = self.copy_sign(F, size, a);
        // The result is exact in every format, so rounding it twice does no harm.
        let remainder = match format {
            Format::F64 => remainder,
            _ => {
                let single = self.convert(Op::Narrow, Format::F32, remainder);
                self.narrow_single(format, single)
            }
        };
        let is_smaller = self.fcmp(FloatPredicate::Olt, F, a_size, b_size);
        self.select(is_smaller, args[0], remainder)
    }
}
