//! Conversions between floats, and between floats and integers. Each rounds once.
//!
//! Where two steps are needed, the first *rounds to odd*: it truncates, and sets the last bit if anything was lost.
//! With two digits to spare, the second then gives what a single rounding would (Boldo and Melquiond, 2008).

use super::long::{Words, container, ones};
use super::{power_of_two, words_for};
use crate::Result;
use crate::ir::{CastOp, FloatPredicate, Type};
use crate::opt::{Builder, Format, Id, Marks, Op};
use crate::target::{Features, Quirks};

impl Builder {
    /// Any cast from or to a float type but a bitcast.
    #[inline]
    pub fn float_cast(&mut self, op: CastOp, from: Type, to: Type, a: Id) -> Result<Id> {
        let signed = matches!(op, CastOp::SiToFp | CastOp::FpToSi);
        Ok(match op {
            CastOp::FpExt => self.extend_float(Format::of_float(from)?, Format::of_float(to)?, a),
            CastOp::FpTrunc => self.narrow_float(Format::of_float(from)?, Format::of_float(to)?, a),
            CastOp::UiToFp | CastOp::SiToFp => {
                self.integer_to_float(from.element_bits(), signed, Format::of_float(to)?, a)
            }
            _ => self.float_to_integer(Format::of_float(from)?, to.element_bits(), signed, a),
        })
    }

    /// `to` is f32 or f64, and no narrower than `from`.
    pub(super) fn extend_float(&mut self, from: Format, to: Format, a: Id) -> Id {
        let single = match from {
            _ if from == to => return a,
            Format::F16 => self.convert(Op::Widen, from, a),
            Format::BF16 => self.int_by(Op::Shl, a, 16),
            _ => a,
        };
        if to == Format::F64 { self.convert(Op::Widen, Format::F32, single) } else { single }
    }

    /// `from` is f32 or f64, and no narrower than `to`.
    pub(super) fn narrow_float(&mut self, from: Format, to: Format, a: Id) -> Id {
        match (from, to) {
            (Format::F32, _) => self.narrow_single(to, a),
            (_, Format::F64) => a,
            (_, Format::F32) => self.convert(Op::Narrow, to, a),
            _ => self.marked(Marks::empty(), |b| {
                let single = b.convert(Op::Narrow, Format::F32, a);
                let back = b.convert(Op::Widen, Format::F32, single);
                let [kept, exact] = [back, a].map(|value| b.fabs(from, value));
                let [is_inexact, overshoots] =
                    [FloatPredicate::One, FloatPredicate::Ogt].map(|predicate| b.fcmp(predicate, from, kept, exact));
                let odd = b.made_odd(single, is_inexact, overshoots);
                b.narrow_single(to, odd)
            }),
        }
    }

    pub(super) fn narrow_single(&mut self, to: Format, a: Id) -> Id {
        match to {
            Format::F16 => self.convert(Op::Narrow, to, a),
            Format::BF16 => self.single_to_bfloat(a),
            _ => a,
        }
    }

    /// Always to nearest. A carry out of the fraction is the right exponent, or infinity.
    fn single_to_bfloat(&mut self, a: Id) -> Id {
        let (parity, raised) = (self.extract(a, 16, 1, false), self.int_by(Op::Add, a, 0x7fff));
        let (rounded, quiet) = (self.int(Op::Add, raised, parity), self.int_by(Op::Or, a, 1 << 22));
        let is_nan = self.fcmp(FloatPredicate::Uno, Format::F32, a, a);
        let chosen = self.select(is_nan, quiet, rounded);
        self.int_by(Op::LShr, chosen, 16)
    }

    /// Turns a result that was rounded in any way into the one rounded to odd.
    pub(super) fn made_odd(&mut self, rounded: Id, is_inexact: Id, overshoots: Id) -> Id {
        let [sticky, excess] = [is_inexact, overshoots].map(|flag| self.resize(flag, 1, self.width(rounded), false));
        let truncated = self.long(Op::Sub, rounded, excess);
        self.long(Op::Or, truncated, sticky)
    }

    #[inline]
    fn integer_to_float(&mut self, bits: u32, signed: bool, format: Format, a: Id) -> Id {
        let (a, op) = (self.contain(a, bits, signed), if signed { Op::SToF } else { Op::UToF });
        if bits <= 32 && matches!(format, Format::F32 | Format::F64) {
            return self.convert(op, format, a);
        }
        self.marked(Marks::empty(), |b| {
            let low = b.word(a, 0);
            let a = if b.resize(low, 32, b.width(a), signed) == a { low } else { a };
            if format == Format::F64 {
                return b.long_to_double(a, signed);
            }
            // An integer that f32 rounds is too large for f16 either way.
            let single = match format {
                Format::BF16 if bits > 24 => b.integer_to_odd_single(a, signed),
                _ if b[a].words == 1 => b.convert(op, Format::F32, a),
                _ => {
                    let (word, exponent) = b.leading_digits(a, signed, 32, b.width(a) - 32);
                    let single = b.convert(op, Format::F32, word);
                    b.ldexp(Format::F32, single, exponent)
                }
            };
            b.narrow_single(format, single)
        })
    }

    fn long_to_double(&mut self, a: Id, signed: bool) -> Id {
        if self[a].words <= 2 {
            return self.sum_of_words(a, signed);
        }
        let (leading, exponent) = self.leading_digits(a, signed, 64, 64);
        let double = self.sum_of_words(leading, signed);
        self.ldexp(Format::F64, double, exponent)
    }

    /// An unsigned integer to within 3 ULP.
    pub(super) fn approximate_double(&mut self, a: Id) -> Id {
        self.sum_of_words(a, false)
    }

    /// Each word after the highest costs a rounding.
    fn sum_of_words(&mut self, a: Id, signed: bool) -> Id {
        const F: Format = Format::F64;
        let top = self.convert(if signed { Op::SToF } else { Op::UToF }, F, self.top_word(a));
        self.words_of(a).into_iter().rev().skip(1).fold(top, |higher, word| {
            let (scaled, digit) = (self.ldexp_by(F, higher, 32), self.convert(Op::UToF, F, word));
            if self.is_float(F, scaled, 0.0) { digit } else { self.float(Op::FAdd, F, scaled, digit) }
        })
    }

    fn integer_to_odd_single(&mut self, a: Id, signed: bool) -> Id {
        let (word, exponent) = self.leading_digits(a, signed, 32, self.width(a) - 1);
        // Any of the low 8 bits carries into the ninth, which leaves the 24 that f32 holds.
        let lost = self.int_by(Op::And, word, 0xff);
        let carried = self.int_by(Op::Add, lost, 0xff);
        let sticky = self.int(Op::Or, word, carried);
        let odd = self.int_by(Op::And, sticky, !0xff);
        let single = self.convert(if signed { Op::SToF } else { Op::UToF }, Format::F32, odd);
        self.ldexp(Format::F32, single, exponent)
    }

    /// Shifts out up to `most` leading bits that say nothing. Gives the top `bits` of that, rounded to odd, and the
    /// exponent that puts them back in their place.
    fn leading_digits(&mut self, a: Id, signed: bool, bits: u32, most: u32) -> (Id, Id) {
        let width = self.width(a);
        let shift = match (signed, width, most) {
            (false, 64, 32) => self.count(Op::LeadingZeros, self.top_word(a)),
            (false, ..) => self.count_zeros(Op::LeadingZeros, width, a, true),
            (true, 64, 32) => self.spare_sign_bits_of_pair(a),
            (true, ..) => {
                let count = self.count_sign_bits(a);
                self.int_by(Op::Add, count, !0)
            }
        };
        let shift = if signed && (width, most) == (64, 32) { shift } else { self.int_by(Op::UMin, shift, most) };
        let normal = self.long(Op::Shl, a, shift);
        let mut words = self.words_of(normal);
        let lost = words.drain(..words_for(width - bits)).fold(Id::ZERO, |lost, word| self.int(Op::Or, lost, word));
        let sticky = self.int_by(Op::UMin, lost, 1);
        words[0] = self.int(Op::Or, words[0], sticky);
        let dropped = self.word_constant(width - bits);
        (self.tuple(&words), self.int(Op::Sub, dropped, shift))
    }

    /// How many copies of its sign a 64-bit value can lose, up to 32. The last is the low word's top bit.
    fn spare_sign_bits_of_pair(&mut self, a: Id) -> Id {
        let (low, high) = self.halves(a);
        let (count, differing) = (self.count_sign_bits(high), self.int(Op::Xor, low, high));
        let (spare, lacking) = (self.int_by(Op::Add, count, !0), self.int_by(Op::AShr, differing, 31));
        let most = self.int_by(Op::Add, lacking, 32);
        self.int(Op::UMin, spare, most)
    }

    /// Conversions to integers start from f32 or f64.
    fn convertible(&mut self, format: Format, a: Id) -> (Format, Id) {
        if format == Format::F64 { (format, a) } else { (Format::F32, self.extend_float(format, Format::F32, a)) }
    }

    #[inline]
    fn float_to_integer(&mut self, from: Format, bits: u32, signed: bool, a: Id) -> Id {
        let (format, a) = self.convertible(from, a);
        let result = if bits <= 32 || from == Format::F16 {
            self.convert(if signed { Op::FToS } else { Op::FToU }, format, a)
        } else {
            self.float_to_long(format, bits, signed, a)
        };
        self.release(result, bits, signed)
    }

    /// In the container. A NaN gives 0, and so does a negative number if the result is unsigned.
    fn float_to_long(&mut self, format: Format, bits: u32, signed: bool, a: Id) -> Id {
        self.marked(Marks::empty(), |b| {
            if !signed {
                return b.float_to_unsigned(format, a, bits);
            }
            if bits <= 64 && format == Format::F64 && b.chip.has(Features::ROUND_F64) {
                return b.double_to_signed_pair(a);
            }
            let (magnitude, sign) = (b.fabs(format, a), b.int_by(Op::AShr, b.top_word(a), 31));
            let unsigned = b.float_to_unsigned(format, magnitude, bits);
            let sign = b.map_words(unsigned, |_, _| sign);
            b.negated_by(unsigned, sign)
        })
    }

    /// Takes off a word at a time, from the top. Each is a run of the float's own digits, so every step is exact.
    pub(super) fn float_to_unsigned(&mut self, format: Format, mut rest: Id, bits: u32) -> Id {
        let mut words = Words::from_elem(Id::ZERO, words_for(container(bits)));
        for index in (1..words_for(bits)).rev() {
            let place = 32 * index as i32;
            let scaled = self.ldexp_by(format, rest, -place);
            words[index] = self.convert(Op::FToU, format, scaled);
            let (digit, weight) =
                (self.convert(Op::UToF, format, words[index]), self.float_constant(format, power_of_two(place)));
            rest = if self.lacks(Quirks::FMA) {
                let taken = self.float(Op::FMul, format, digit, weight);
                self.fsub(format, rest, taken)
            } else {
                self.residual(format, digit, weight, rest)
            };
        }
        words[0] = self.convert(Op::FToU, format, rest);
        self.tuple(&words)
    }

    /// The high word is rounded down, which leaves a low word that is positive and that a double holds exactly.
    fn double_to_signed_pair(&mut self, a: Id) -> Id {
        const F: Format = Format::F64;
        let whole = self.convert(Op::Trunc, F, a);
        let scaled = self.ldexp_by(F, whole, -32);
        let (high, weight) = (self.convert(Op::Floor, F, scaled), self.float_constant(F, power_of_two(32)));
        let low = self.residual(F, high, weight, whole);
        let (low, high) = (self.convert(Op::FToU, F, low), self.convert(Op::FToS, F, high));
        self.pair(low, high)
    }

    /// `llvm.fptosi.sat` and `llvm.fptoui.sat`.
    pub fn saturate_to_integer(&mut self, from: Format, bits: u32, signed: bool, a: Id) -> Id {
        let (format, a) = self.convertible(from, a);
        if bits <= 32 {
            let word = match self.has_words_only() {
                true => self.saturate_by_limits(format, 32, signed, a),
                false => self.convert(if signed { Op::FToS } else { Op::FToU }, format, a),
            };
            let word =
                if signed { self.clamp_signed(word, bits) } else { self.int_by(Op::UMin, word, ones(bits) as u32) };
            return self.release(word, bits, false);
        }
        self.saturate_by_limits(format, bits, signed, a)
    }

    fn saturate_by_limits(&mut self, format: Format, bits: u32, signed: bool, a: Id) -> Id {
        let (mut result, digits) = (self.float_to_long(format, bits, signed, a), bits - u32::from(signed));
        if self.has_words_only() {
            // The conversions of such a chip give nothing certain out of range.
            let size = if signed { self.fabs(format, a) } else { a };
            let (counts, zero) =
                (self.fcmp_with(FloatPredicate::Ogt, format, size, 0.0), self.long_constant(container(bits), 0));
            result = self.select(counts, result, zero);
        }
        let limit = power_of_two(digits as i32);
        let ends = [(FloatPredicate::Oge, limit, ones(digits)), (FloatPredicate::Ole, -limit, !ones(digits))];
        for (predicate, limit, value) in ends.into_iter().take(1 + usize::from(signed)) {
            let (is_beyond, value) =
                (self.fcmp_with(predicate, format, a, limit), self.long_constant(container(bits), value));
            result = self.select(is_beyond, value, result);
        }
        self.release(result, bits, false)
    }
}
