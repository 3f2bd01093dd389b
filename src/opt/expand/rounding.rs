//! Rounding to integral values. The formats are ones in which the chip computes.

use super::power_of_two;
use crate::ir::{FloatPredicate, Gpu, IntPredicate};
use crate::opt::{Builder, Format, Id, Op};
use crate::target::{Features, Hazards};

impl Builder {
    /// `Floor`, `Ceil`, `Trunc` or `Rint`.
    #[inline]
    pub(super) fn integral(&mut self, op: Op, format: Format, x: Id) -> Id {
        if format != Format::F64 || self.chip.has(Features::ROUND_F64) {
            return self.convert(op, format, x);
        }
        match op {
            Op::Trunc => self.truncate_double(x),
            Op::Rint if self.rounds_to_nearest(format) => self.round_double_by_adding(x),
            Op::Rint => self.round_by_fraction(format, x, true),
            _ => {
                let (predicate, step) =
                    if op == Op::Floor { (FloatPredicate::Olt, -1.0) } else { (FloatPredicate::Ogt, 1.0) };
                let whole = self.truncate_double(x);
                let (is_beyond, next) =
                    (self.fcmp(predicate, format, x, whole), self.float_by(Op::FAdd, format, whole, step));
                self.select(is_beyond, next, whole)
            }
        }
    }

    /// Masks off the bits below the point. Of a number below 1 only the sign is left.
    fn truncate_double(&mut self, x: Id) -> Id {
        let field = self.extract(self.top_word(x), 20, 11, false);
        let (is_fraction, below_sign) =
            (self.icmp_with(IntPredicate::Ult, field, 1023), self.int_by(Op::Sub, field, 1023 - 11));
        let at_most_all = self.int_by(Op::UMin, below_sign, 63);
        let (kept, sign) = (self.select(is_fraction, Id::ZERO, at_most_all), self.pair_constant(1 << 63));
        let mask = self.wide(Op::AShr, sign, kept);
        self.wide(Op::And, x, mask)
    }

    /// From 2^52 up a double has no fraction, so adding that much rounds it away.
    fn round_double_by_adding(&mut self, x: Id) -> Id {
        const F: Format = Format::F64;
        let magnitude = self.fabs(F, x);
        let (raised, is_whole) = (
            self.float_by(Op::FAdd, F, magnitude, power_of_two(52)),
            self.fcmp_with(FloatPredicate::Oge, F, magnitude, power_of_two(52)),
        );
        let threshold = self.float_constant(F, power_of_two(52));
        let rounded = self.fsub(F, raised, threshold);
        let rounded = self.copy_sign(F, rounded, x);
        self.select(is_whole, x, rounded)
    }

    /// `llvm.round`.
    pub(super) fn round_half_away(&mut self, format: Format, x: Id) -> Id {
        if !self.rounds_to_nearest(format) {
            return self.round_by_fraction(format, x, false);
        }
        // With a half that is one ULP short, the sum reaches the next integer from a tie and from nothing less.
        let almost_half = self.float_below(format, 0.5);
        let step = self.copy_sign(format, almost_half, x);
        let sum = self.float(Op::FAdd, format, x, step);
        self.integral(Op::Trunc, format, sum)
    }

    /// To the nearest integer in steps that are all exact, so that the rounding mode has no say.
    fn round_by_fraction(&mut self, format: Format, x: Id, ties_to_even: bool) -> Id {
        let magnitude = self.fabs(format, x);
        let whole = self.integral(Op::Trunc, format, magnitude);
        let fraction = self.fsub(format, magnitude, whole);
        let mut goes_up = self.fcmp_with(FloatPredicate::Oge, format, fraction, 0.5);
        if ties_to_even {
            let (is_odd, is_past) =
                (self.is_odd(format, whole), self.fcmp_with(FloatPredicate::Ogt, format, fraction, 0.5));
            let may_go_up = self.logic(Op::Or, is_odd, is_past);
            goes_up = self.logic(Op::And, goes_up, may_go_up);
        }
        let next = self.float_by(Op::FAdd, format, whole, 1.0);
        let rounded = self.select(goes_up, next, whole);
        self.copy_sign(format, rounded, x)
    }

    /// For an integral value.
    pub(super) fn is_odd(&mut self, format: Format, x: Id) -> Id {
        let half = self.float_by(Op::FMul, format, x, 0.5);
        let whole = self.integral(Op::Trunc, format, half);
        self.fcmp(FloatPredicate::One, format, half, whole)
    }

    /// `llvm.amdgcn.fract`, which stays below 1.
    pub(super) fn fraction(&mut self, format: Format, x: Id) -> Id {
        let fraction = match format {
            Format::F64 if self.chip.suffers(Hazards::DOUBLE_HELPERS) => {
                let floor = self.integral(Op::Floor, format, x);
                self.fsub(format, x, floor)
            }
            _ if self.computes(format) => return self.instruction(Gpu::Fract, format, &[x]),
            _ => self.in_single(format, [x], |b, x| b.instruction(Gpu::Fract, Format::F32, &x)),
        };
        let (one, almost_one) = (self.float_constant(format, 1.0), self.float_below(format, 1.0));
        let is_one = self.float_compare(FloatPredicate::Oeq, format, fraction, one);
        self.select(is_one, almost_one, fraction)
    }

    /// The greatest constant below a positive one.
    fn float_below(&mut self, format: Format, value: f64) -> Id {
        let constant = self.float_constant(format, value);
        self.long_by(Op::Sub, constant, 1)
    }
}
