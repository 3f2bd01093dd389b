//! Floats by their bits, for chips that have little more than a sum, a product and rough reciprocals and roots.
//!
//! Such chips round to nearest and take a denormal f32 as zero.

use super::power_of_two;
use crate::ir::{CastOp, FloatPredicate, Gpu, IntPredicate, Type};
use crate::opt::{Builder, Format, Id, Node, Op};
use crate::target::Quirks;

const F: Format = Format::F32;
const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;
const FRACTION: u32 = (1 << 23) - 1;
/// One step of the exponent, which is also the digit that is not stored.
const UNIT: u32 = 1 << 23;
const BIAS: u32 = 127;
/// What makes the exponent of a half that of an f32.
const HALF_REBIAS: u32 = (BIAS - 15) * UNIT;

/// Where each class of `llvm.is.fpclass` starts among the positive floats, and its bit for them and for the negative.
const CLASSES: [(u32, [u32; 2]); 6] = [
    (0, [6, 5]),
    (1, [7, 4]),
    (UNIT, [8, 3]),
    (EXPONENT, [9, 2]),
    (EXPONENT + 1, [0, 0]),
    (EXPONENT + UNIT / 2, [1, 1]),
];

impl Builder {
    pub(super) fn soft_float(&mut self, node: Node) -> Option<Id> {
        let [a, b, c] = node.args;
        Some(match (node.op, node.format) {
            (Op::Gpu(Gpu::Ldexp), F) => self.move_exponent(a, b),
            (Op::Gpu(Gpu::FrexpMant), F) => {
                let half = self.float_constant(F, 0.5);
                let (fraction, same) = (self.blend(!EXPONENT, a, half), self.canonicalize(F, a));
                let is_normal = self.is_normal(a);
                self.select(is_normal, fraction, same)
            }
            (Op::Gpu(Gpu::FrexpExp), F) => {
                let field = self.exponent_field(a);
                let (exponent, is_normal) = (self.int_by(Op::Sub, field, BIAS - 1), self.is_normal(a));
                self.select(is_normal, exponent, Id::ZERO)
            }
            (Op::Gpu(Gpu::Class), F) => self.class_by_ranges(a, self.constant(b)?),
            (Op::Fma, F) if self.lacks(Quirks::FMA) => self.fma_in_integers([a, b, c]),
            (Op::Narrow, Format::F16) => self.single_to_half(a),
            (Op::Widen, Format::F16) if self.lacks(Quirks::WIDENS_HALVES) => self.half_to_single(a),
            _ => return None,
        })
    }

    fn exponent_field(&mut self, x: Id) -> Id {
        self.extract(x, 23, 8, false)
    }

    /// The 24 digits of a normal float.
    fn digits(&mut self, x: Id) -> Id {
        let fraction = self.int_by(Op::And, x, FRACTION);
        self.int_by(Op::Or, fraction, UNIT)
    }

    /// Whether a word is at least `start` and less than `end`, which may have wrapped.
    fn is_between(&mut self, word: Id, start: u32, end: u32) -> Id {
        let distance = self.int_by(Op::Sub, word, start);
        self.icmp_with(IntPredicate::Ult, distance, end.wrapping_sub(start))
    }

    fn is_normal(&mut self, x: Id) -> Id {
        let field = self.exponent_field(x);
        self.is_between(field, 1, 0xff)
    }

    /// Adds or takes away one where a boolean holds.
    fn step_if(&mut self, op: Op, word: Id, condition: Id) -> Id {
        let one = self.fill(condition, 1, false);
        self.int(op, word, one)
    }

    fn move_exponent(&mut self, x: Id, by: Id) -> Id {
        if self.fits_signed(by, 7) || self.constant(by).is_some_and(|by| (by as i32).unsigned_abs() < BIAS) {
            let field = self.int_by(Op::Add, by, BIAS);
            let factor = self.int_by(Op::Shl, field, 23);
            return self.float(Op::FMul, F, x, factor);
        }
        let (by, field) = (self.clamp_signed(by, 10), self.exponent_field(x));
        let (field, step) = (self.int(Op::Add, field, by), self.int_by(Op::Shl, by, 23));
        let (moved, fits) = (self.int(Op::Add, x, step), self.is_between(field, 1, 0xff));
        let (grows, infinity) = (self.icmp(IntPredicate::Sgt, by, Id::ZERO), self.word_constant(EXPONENT));
        let (is_normal, limit) = (self.is_normal(x), self.select(grows, infinity, Id::ZERO));
        let one = self.float_constant(F, 1.0);
        let (stays_normal, factor) = (self.logic(Op::And, is_normal, fits), self.select(is_normal, limit, one));
        let extreme = self.float(Op::FMul, F, x, factor);
        self.select(stays_normal, moved, extreme)
    }

    /// Each class is a range of words, and neighbouring ones take a single test.
    fn class_by_ranges(&mut self, x: Id, classes: u32) -> Id {
        let has = |bit: u32| classes >> bit & 1 != 0;
        let is_symmetric = CLASSES.iter().all(|(_, [plus, minus])| has(*plus) == has(*minus));
        let (word, sides) = if is_symmetric { (self.int_by(Op::And, x, !SIGN), 1) } else { (x, 2) };
        let ranges =
            (0..sides).flat_map(|side| CLASSES.map(|(start, bits)| (start | (side as u32) << 31, has(bits[side]))));
        let (mut result, mut open) = (Id::FALSE, None);
        for (start, is_asked) in ranges.chain([(SIGN << (sides - 1), false)]) {
            if is_asked {
                open.get_or_insert(start);
            } else if let Some(first) = open.take() {
                let is_within = self.is_between(word, first, start);
                result = self.logic(Op::Or, result, is_within);
            }
        }
        result
    }

    fn single_to_half(&mut self, x: Id) -> Id {
        let (size, parity) = (self.int_by(Op::And, x, !SIGN), self.extract(x, 13, 1, false));
        let raised = self.int_by(Op::Add, size, 0xfff_u32.wrapping_sub(HALF_REBIAS));
        let rounded = self.int(Op::Add, raised, parity);
        let normal = self.int_by(Op::LShr, rounded, 13);
        let normal = self.int_by(Op::UMin, normal, 0x7c00);
        // The last place of 0.5 is that of a denormal half, so a sum rounds to it.
        let sum = self.float_by(Op::FAdd, F, size, 0.5);
        let (denormal, nan) = (self.int_by(Op::And, sum, 0x7ff), self.word_constant(0x7e00));
        let is_tiny = self.icmp_with(IntPredicate::Ult, size, HALF_REBIAS + UNIT);
        let (number, is_nan) =
            (self.select(is_tiny, denormal, normal), self.icmp_with(IntPredicate::Ugt, size, EXPONENT));
        let (magnitude, sign) = (self.select(is_nan, nan, number), self.int_by(Op::LShr, x, 16));
        self.blend(0x7fff, magnitude, sign)
    }

    fn half_to_single(&mut self, half: Id) -> Id {
        let (size, sign) = (self.int_by(Op::And, half, 0x7fff), self.int_by(Op::Shl, half, 16));
        let (moved, count) = (self.int_by(Op::Shl, size, 13), self.convert(Op::UToF, F, size));
        let (normal, special) = (self.int_by(Op::Add, moved, HALF_REBIAS), self.int_by(Op::Or, moved, EXPONENT));
        let denormal = self.float_by(Op::FMul, F, count, power_of_two(-24));
        let [is_denormal, is_finite] = [0x400, 0x7c00].map(|end| self.icmp_with(IntPredicate::Ult, size, end));
        let finite = self.select(is_denormal, denormal, normal);
        let magnitude = self.select(is_finite, finite, special);
        self.blend(!SIGN, magnitude, sign)
    }

    /// The product and the addend are brought to one exponent in 64 bits, where what is shifted out is rounded to odd.
    fn fma_in_integers(&mut self, [a, b, c]: [Id; 3]) -> Id {
        /// The place that stands for 1 in both terms.
        const POINT: u32 = 60;
        let [a_digits, b_digits, c_digits] = [a, b, c].map(|x| self.digits(x));
        let [a_field, b_field, c_field] = [a, b, c].map(|x| self.exponent_field(x));
        let (product, addend) = (self.multiply_wide(a_digits, b_digits, false), self.widen(c_digits, false));
        let fields = self.int(Op::Add, a_field, b_field);
        let (product_field, product_sign) = (self.int_by(Op::Sub, fields, BIAS), self.int(Op::Xor, a, b));
        let field = self.int(Op::SMax, product_field, c_field);
        let terms = [(product, 46, product_field, product_sign), (addend, 23, c_field, c)];
        let [first, second] = terms.map(|(digits, point, own_field, sign)| {
            let (placed, gap) =
                (self.long_by(Op::Shl, digits, (POINT - point).into()), self.int(Op::Sub, field, own_field));
            let gap = self.int_by(Op::UMin, gap, 63);
            let kept = self.wide(Op::LShr, placed, gap);
            let back = self.wide(Op::Shl, kept, gap);
            let is_inexact = self.icmp(IntPredicate::Ne, back, placed);
            let (odd, sign) = (self.made_odd(kept, is_inexact, Id::FALSE), self.sign_fill(sign));
            let sign = self.pair(sign, sign);
            self.negated_by(odd, sign)
        });
        let (sum, exponent) = (self.wide(Op::Add, first, second), self.int_by(Op::Sub, field, BIAS + POINT));
        let rounded = self.float_cast(CastOp::SiToFp, Type::I64, Type::FLOAT, sum).unwrap_or(Id::UNDEF);
        let exact = self.ldexp(F, rounded, exponent);

        // If any operand is not normal, one rounding or none is left.
        let [a_is_normal, b_is_normal, c_is_normal] = [a, b, c].map(|x| self.is_normal(x));
        let (product, c_is_zero) = (self.float(Op::FMul, F, a, b), self.icmp(IntPredicate::Eq, c_field, Id::ZERO));
        let (unfused, one_term) = (self.float(Op::FAdd, F, product, c), self.select(c_is_zero, product, c));
        let (are_normal, fused) =
            (self.logic(Op::And, a_is_normal, b_is_normal), self.select(c_is_normal, exact, one_term));
        self.select(are_normal, fused, unfused)
    }

    /// A correctly rounded quotient: that of the two fractions, which `divide` gives, times powers of two.
    pub(super) fn quotient_by_fractions(&mut self, a: Id, b: Id, divide: fn(&mut Self, Id, Id) -> Id) -> Id {
        let one = self.float_constant(F, 1.0);
        let [numerator, divisor] = [a, b].map(|x| self.blend(FRACTION, x, one));
        let quotient = divide(self, numerator, divisor);
        // Twice the reciprocal of a power of two. Zeros and infinities come out right by themselves.
        let ([above, below], infinity) =
            ([a, b].map(|x| self.int_by(Op::And, x, !FRACTION)), self.word_constant(EXPONENT));
        let inverse = self.int(Op::Sub, infinity, below);
        let is_moderate =
            |x| self.float_value(F, x).is_some_and(|x| (power_of_two(-100)..power_of_two(100)).contains(&x.abs()));
        let (factors, unordered) = match [a, b].map(is_moderate) {
            [_, true] => ([self.float_by(Op::FMul, F, inverse, 0.5), above, one, one], a),
            [true, _] => ([self.float_by(Op::FMul, F, above, 0.5), inverse, one, one], b),
            _ => {
                // Half is taken first or last, so that no product leaves the range unless the quotient does.
                let [a_size, b_size] = [a, b].map(|x| self.fabs(F, x));
                let is_large = self.fcmp(FloatPredicate::Oge, F, a_size, one);
                let [first, last] = [[0.5, 2.0], [1.0, 0.25]].map(|factors| {
                    let [large, small] = factors.map(|factor| self.float_constant(F, factor));
                    self.select(is_large, large, small)
                });
                ([first, above, inverse, last], self.float(Op::FAdd, F, a_size, b_size))
            }
        };
        let scaled = factors.into_iter().fold(quotient, |x, by| self.float(Op::FMul, F, x, by));
        let is_number = self.fcmp(FloatPredicate::Oeq, F, unordered, unordered);
        self.select(is_number, scaled, unordered)
    }

    /// The nearest quotient of two floats from 1 up to 2. An estimate is a few places off, so its remainder fits in a word.
    pub(super) fn quotient_by_remainder(&mut self, a: Id, b: Id) -> Id {
        let reciprocal = match self.float_value(F, b) {
            Some(value) => self.float_constant(F, value.recip()),
            None => self.instruction(Gpu::Rcp, F, &[b]),
        };
        let divisor = self.int_by(Op::Sub, b, (BIAS - 1) * UNIT);
        let (estimate, is_less) = (self.float(Op::FMul, F, a, reciprocal), self.icmp(IntPredicate::Ult, a, b));
        let [shift, base] = [[24, 23], [(BIAS - 2) * UNIT, (BIAS - 1) * UNIT]].map(|words| {
            let [below_one, from_one] = words.map(|word| self.word_constant(word));
            self.select(is_less, below_one, from_one)
        });
        let (numerator, digits) = (self.int(Op::Shl, a, shift), self.int(Op::Sub, estimate, base));
        let taken = self.int(Op::Mul, digits, divisor);
        let remainder = self.int(Op::Sub, numerator, taken);

        // This may be one off where the remainder is nearly a multiple of the divisor, and then the last test mends it.
        let (rest, per_place) = (self.convert(Op::SToF, F, remainder), self.ldexp_by(F, reciprocal, -23));
        let places = self.float(Op::FMul, F, rest, per_place);
        let places = self.convert(Op::Floor, F, places);
        let places = self.convert(Op::FToS, F, places);
        let (taken, half) = (self.int(Op::Mul, places, divisor), self.int_by(Op::LShr, divisor, 1));
        let (remainder, floor) = (self.int(Op::Sub, remainder, taken), self.int(Op::Add, estimate, places));
        let goes_up = self.icmp(IntPredicate::Sgt, remainder, half);
        self.step_if(Op::Add, floor, goes_up)
    }

    /// The nearest root, by Tuckerman's test on the low words of the products.
    pub(super) fn root_by_remainder(&mut self, x: Id) -> Id {
        let (estimate, raised) = (self.instruction(Gpu::Sqrt, F, &[x]), self.int_by(Op::Add, x, (BIAS - 2) * UNIT));
        let halved = self.int_by(Op::LShr, raised, 1);
        let base = self.int_by(Op::And, halved, EXPONENT);
        let digits = self.int(Op::Sub, estimate, base);
        let (digits, parity) = (self.int_by(Op::UMax, digits, UNIT), self.extract(x, 23, 1, false));
        let widest = self.word_constant(24);
        let shift = self.int(Op::Sub, widest, parity);
        let (radicand, square) = (self.int(Op::Shl, x, shift), self.int(Op::Mul, digits, digits));
        let (lack, excess) = (self.int(Op::Sub, radicand, square), self.int(Op::Sub, square, radicand));
        let (goes_up, goes_down) =
            (self.icmp(IntPredicate::Sgt, lack, digits), self.icmp(IntPredicate::Sge, excess, digits));
        let root = self.int(Op::Add, base, digits);
        let root = self.step_if(Op::Add, root, goes_up);
        let (root, is_ordinary) = (self.step_if(Op::Sub, root, goes_down), self.is_between(x, UNIT, EXPONENT));
        self.select(is_ordinary, root, estimate)
    }
}
