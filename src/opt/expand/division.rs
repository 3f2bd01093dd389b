//! Integer division and remainder, in straight-line code.
//!
//! Constants divide by multiplication (Granlund and Montgomery, PLDI 1994). Any other divisor starts from the
//! hardware's reciprocal. The bounds below allow that to be one ULP off, and hold in every rounding mode.

use super::long::{container, ones};
use super::power_of_two;
use crate::ir::{BinaryOp, Gpu, IntPredicate};
use crate::opt::{Builder, Format, Id, Marks, Op};

/// Numerators of up to this many bits divide exactly in f32.
const FLOAT_BITS: u32 = 20;
/// An estimate in f64 falls short of the quotient by less than one part in 2 to this power.
const ESTIMATE_BITS: u32 = 40;

/// Division by a constant: multiply by `factor`, and shift right by `shift`.
#[derive(Clone, Copy, Debug)]
struct Reciprocal {
    factor: u128,
    shift: u32,
    /// The factor has one more bit, above the container.
    overflows: bool,
}

impl Reciprocal {
    /// The smallest for numerators of up to `bits`. The divisor is no power of two.
    fn new(divisor: u128, bits: u32, width: u32) -> Self {
        let (mut quotient, mut remainder, mut shift, mut overflows) = (0u128, 1, 0u32, false);
        // Rounding 2^shift / divisor up must not add a whole step to any quotient.
        while shift < bits || 1u128.checked_shl(shift - bits).is_some_and(|slack| divisor - remainder > slack) {
            let bit = remainder >= divisor - remainder;
            remainder = if bit { remainder - (divisor - remainder) } else { 2 * remainder };
            overflows |= quotient >> (width - 1) != 0;
            (quotient, shift) = (quotient << 1 | u128::from(bit), shift + 1);
        }
        Self { factor: quotient.wrapping_add(1) & ones(width), shift, overflows }
    }

    /// The factor for the upper half of a product, and the shift that follows it.
    fn for_high_product(self, width: u32) -> (u128, u128) {
        (self.factor << width.saturating_sub(self.shift), self.shift.saturating_sub(width).into())
    }
}

impl Builder {
    pub(super) fn integer_division(&mut self, op: BinaryOp, bits: u32, args: [Id; 2], is_exact: bool) -> Id {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let [a, b] = args.map(|arg| {
            let contained = self.contain(arg, bits, signed);
            self.map_words(contained, |_, word| if word == Id::UNDEF { Id::ZERO } else { word })
        });
        let signed = signed && self.significant_bits(a).max(self.significant_bits(b)) == container(bits);
        let [quotient, remainder] = self.marked(Marks::empty(), |this| match this.long_value(b) {
            Some(0) => [b, b],
            Some(divisor) if is_exact => [this.divide_exactly(a, divisor, signed), b],
            _ if signed => this.divide_signed(a, b),
            _ => this.divide_unsigned(a, b),
        });
        self.release(if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) { quotient } else { remainder }, bits, false)
    }

    /// The quotient and the remainder. Whichever is not used is pruned.
    fn with_remainder(&mut self, a: Id, b: Id, quotient: Id) -> [Id; 2] {
        let product = self.long(Op::Mul, quotient, b);
        [quotient, self.long(Op::Sub, a, product)]
    }

    /// With no remainder, dividing by an odd number is multiplying by its inverse modulo 2^width.
    fn divide_exactly(&mut self, a: Id, divisor: u128, signed: bool) -> Id {
        let (zeros, spare) = (divisor.trailing_zeros(), 128 - self.width(a));
        let odd = if signed { ((divisor << spare) as i128 >> spare >> zeros) as u128 } else { divisor >> zeros };
        // Each of Newton's steps doubles the three bits that are right at first.
        let inverse =
            (0..6).fold(odd, |inverse, _| inverse.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(inverse))));
        let shifted = self.long_by(if signed { Op::AShr } else { Op::LShr }, a, zeros.into());
        self.long_by(Op::Mul, shifted, inverse)
    }

    fn divide_unsigned(&mut self, a: Id, b: Id) -> [Id; 2] {
        let (width, bits, divisor_bits) = (self.width(a), self.significant_bits(a), self.significant_bits(b));
        let enough = container(bits.max(divisor_bits));
        if enough < width {
            let [a, b] = [a, b].map(|arg| self.release(arg, enough, false));
            return self.divide_unsigned(a, b).map(|result| self.release(result, width, false));
        }
        let [quotient, remainder] = match self.long_value(b) {
            Some(divisor) if divisor.is_power_of_two() => {
                return [self.long_by(Op::LShr, a, divisor.ilog2().into()), self.long_by(Op::And, a, divisor - 1)];
            }
            Some(divisor) => {
                let quotient = self.divide_by_constant(a, divisor);
                self.with_remainder(a, b, quotient)
            }
            None if width > 32 && self.has_words_only() => {
                let estimate = self.divide_by_singles(a, b);
                self.corrected(estimate, b)
            }
            None if width > 32 => self.divide_long(a, b),
            None if bits <= FLOAT_BITS => self.divide_in_float(a, b, false),
            None => self.divide_words(a, b),
        };
        if width == 32 {
            self.bound(quotient, self.max(a));
            self.bound(remainder, self.max(a).min(self.max(b)));
        }
        [quotient, remainder]
    }

    fn divide_signed(&mut self, a: Id, b: Id) -> [Id; 2] {
        let (width, divisor) = (self.width(a), self.magnitude(b));
        if let Some(divisor) = self.long_value(divisor) {
            let (quotient, sign) = (self.divide_signed_by_constant(a, divisor), self.sign_fill(b));
            let (zero, is_negative) = (self.long_constant(width, 0), self.long_value(sign) != Some(0));
            let quotient = if is_negative { self.long(Op::Sub, zero, quotient) } else { quotient };
            return self.with_remainder(a, b, quotient);
        }
        if width == 32 && self.fits_signed(a, FLOAT_BITS) {
            return self.divide_in_float(a, b, true);
        }
        let (numerator, a_sign, b_sign) = (self.magnitude(a), self.sign_fill(a), self.sign_fill(b));
        let ([quotient, remainder], sign) =
            (self.divide_unsigned(numerator, divisor), self.long(Op::Xor, a_sign, b_sign));
        [self.negated_by(quotient, sign), self.negated_by(remainder, a_sign)]
    }

    fn divide_by_constant(&mut self, a: Id, divisor: u128) -> Id {
        let (width, bits) = (self.width(a), self.significant_bits(a));
        if divisor.ilog2() >= bits {
            return self.long_constant(width, 0);
        }
        let reciprocal = Reciprocal::new(divisor, bits, width);
        if reciprocal.overflows && divisor.is_multiple_of(2) {
            let shifted = self.long_by(Op::LShr, a, divisor.trailing_zeros().into());
            return self.divide_by_constant(shifted, divisor >> divisor.trailing_zeros());
        }
        if bits + reciprocal.factor.checked_ilog2().unwrap_or(0) < width && reciprocal.shift < width {
            let product = self.long_by(Op::Mul, a, reciprocal.factor);
            return self.long_by(Op::LShr, product, reciprocal.shift.into());
        }
        let (factor, shift) = reciprocal.for_high_product(width);
        let factor = self.long_constant(width, factor);
        let high = self.high_product(a, factor, [false; 2]);
        if !reciprocal.overflows {
            return self.long_by(Op::LShr, high, shift);
        }
        // The missing bit adds `a`. Half of that sum fits.
        let gap = self.long(Op::Sub, a, high);
        let half_gap = self.long_by(Op::LShr, gap, 1);
        let mean = self.long(Op::Add, half_gap, high);
        self.long_by(Op::LShr, mean, shift - 1)
    }

    /// The divisor is positive.
    fn divide_signed_by_constant(&mut self, a: Id, divisor: u128) -> Id {
        let width = self.width(a);
        if divisor.is_power_of_two() {
            // The shift rounds down, so a negative number is raised first.
            let sign = self.sign_fill(a);
            let bias = self.long_by(Op::And, sign, divisor - 1);
            let raised = self.long(Op::Add, a, bias);
            return self.long_by(Op::AShr, raised, divisor.ilog2().into());
        }
        let floor = if width == 32 && self.fits_signed(a, 16) && divisor < 1 << 15 {
            let Reciprocal { factor, shift, .. } = Reciprocal::new(divisor, 15, width);
            let product = self.long_by(Op::Mul, a, factor);
            self.int_by(Op::AShr, product, shift)
        } else {
            let (factor, shift) = Reciprocal::new(divisor, width - 1, width).for_high_product(width);
            let (looks_negative, factor) = (factor >> (width - 1) != 0, self.long_constant(width, factor));
            let high = self.high_product(a, factor, [true, width == 32]);
            let high = if width == 32 && looks_negative { self.int(Op::Add, high, a) } else { high };
            self.long_by(Op::AShr, high, shift)
        };
        let is_negative = self.long_by(Op::LShr, a, (width - 1).into());
        self.long(Op::Add, floor, is_negative)
    }

    /// The reciprocal and two products err by under 3 parts in 2^23. A bias of 4 such parts therefore keeps a whole
    /// quotient from falling below itself, and with all 7 no other reaches the next integer, at least 1 / b away.
    fn divide_in_float(&mut self, a: Id, b: Id, signed: bool) -> [Id; 2] {
        const F: Format = Format::F32;
        let (to_float, to_integer) = if signed { (Op::SToF, Op::FToS) } else { (Op::UToF, Op::FToU) };
        let [numerator, divisor] = [a, b].map(|arg| self.convert(to_float, F, arg));
        let biased = self.float_by(Op::FMul, F, numerator, 1.0 + power_of_two(-21));
        let reciprocal = self.instruction(Gpu::Rcp, F, &[divisor]);
        let product = self.float(Op::FMul, F, biased, reciprocal);
        let quotient = self.convert(to_integer, F, product);
        if !signed {
            self.bound(quotient, self.max(a));
        }
        self.with_remainder(a, b, quotient)
    }

    /// After Rodeheffer, "Software Integer Division" (2008). The first inverse is below 2^32 / b by at most one part
    /// in 2^20, plus 1. One of Newton's steps brings it within 2, so the quotient is at most 2 too small.
    fn divide_words(&mut self, a: Id, b: Id) -> [Id; 2] {
        const F: Format = Format::F32;
        let divisor = self.convert(Op::UToF, F, b);
        let reciprocal = self.instruction(Gpu::Rcp, F, &[divisor]);
        let scaled = self.float_by(Op::FMul, F, reciprocal, power_of_two(32) - power_of_two(11));
        let (inverse, negated) = (self.convert(Op::FToU, F, scaled), self.int(Op::Sub, Id::ZERO, b));
        let error = self.int(Op::Mul, negated, inverse);
        let step = self.int(Op::MulHiU, inverse, error);
        let inverse = self.int(Op::Add, inverse, step);
        let quotient = self.int(Op::MulHiU, a, inverse);
        let estimate = self.with_remainder(a, b, quotient);
        let closer = self.corrected(estimate, b);
        self.corrected(closer, b)
    }

    /// Long division whose digits are estimated in f64, always from below.
    fn divide_long(&mut self, a: Id, b: Id) -> [Id; 2] {
        const F: Format = Format::F64;
        let (width, divisor) = (self.width(a), self.approximate_double(b));
        // `v_rcp_f64` has 22 good bits. Newton's step makes them 44, and aims low to cover the roundings.
        let (rough, almost_one) =
            (self.instruction(Gpu::Rcp, F, &[divisor]), self.float_constant(F, 1.0 - power_of_two(-42)));
        let error = self.residual(F, divisor, rough, almost_one);
        let reciprocal = self.fma(F, rough, error, rough);
        let (mut quotient, mut remainder) = (self.long_constant(width, 0), a);
        // The bits of what the quotient still lacks.
        let mut lacking = self.significant_bits(a);
        while lacking > 1 {
            let numerator = self.approximate_double(remainder);
            let estimate = self.float(Op::FMul, F, numerator, reciprocal);
            let digit = self.float_to_unsigned(F, estimate, lacking);
            let digit = self.release(digit, width, false);
            (quotient, remainder) = (self.long(Op::Add, quotient, digit), self.with_remainder(remainder, b, digit)[1]);
            lacking = lacking.saturating_sub(ESTIMATE_BITS) + 1;
        }
        self.corrected([quotient, remainder], b)
    }

    /// Moves one more divisor from the remainder to the quotient, if it is there.
    fn corrected(&mut self, [quotient, remainder]: [Id; 2], b: Id) -> [Id; 2] {
        let (is_short, reduced) =
            (self.long_compare(IntPredicate::Uge, remainder, b), self.long(Op::Sub, remainder, b));
        let one = self.resize(is_short, 1, self.width(b), false);
        // A difference that wraps is the greater one.
        let remainder = match self[b].words {
            1 => self.int(Op::UMin, remainder, reduced),
            _ => self.select(is_short, reduced, remainder),
        };
        [self.long(Op::Add, quotient, one), remainder]
    }
}
