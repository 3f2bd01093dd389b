//! What a chip under [`Features::WORDS_ONLY`] lacks, in terms of what it has.
//!
//! The Builder offers every node here before it adds it, so the other expansions need not know about such chips.

use super::long::Words;
use super::power_of_two;
use crate::ir::{FloatPredicate, Gpu, IntPredicate};
use crate::opt::{Builder, Format, Id, Marks, Node, Op};
use crate::target::{Features, Quirks};

/// An estimate in f32 falls short of a quotient by less than one part in 2 to this power.
const ESTIMATE_BITS: u32 = 17;

impl Builder {
    #[inline]
    pub(in crate::opt) fn has_words_only(&self) -> bool {
        self.chip.has(Features::WORDS_ONLY)
    }

    /// Whether it is a VLIW chip without this.
    pub(super) fn lacks(&self, quirks: Quirks) -> bool {
        self.chip.vliw.is_some_and(|vliw| !vliw.has(quirks))
    }

    /// The node's value by other means, if the chip has no instruction for it.
    #[inline(never)]
    pub(in crate::opt) fn substitute(&mut self, node: Node) -> Option<Id> {
        let [a, b, c] = node.args;
        Some(match (node.op, node.format) {
            (Op::Add | Op::Sub, Format::B64 | Format::B128) => self.sum_with_carries(node.op, a, b),
            (Op::Shl | Op::LShr | Op::AShr, Format::B64) => self.shift_pair(node.op, a, b),
            (Op::MulWideU | Op::MulWideS, _) => {
                let high = if node.op == Op::MulWideU { Op::MulHiU } else { Op::MulHiS };
                let words = [Op::Mul, high].map(|op| self.int(op, a, b));
                self.tuple(&words)
            }
            (Op::ICmp(predicate), Format::B64) => self.compare_pairs(predicate, a, b),
            (Op::FCmp(predicate), Format::F32) => return self.compare_by_order(predicate, a, b),
            (Op::Pack, _) => {
                let high = self.int_by(Op::Shl, b, 16);
                self.blend(0xffff, a, high)
            }
            (Op::Gpu(Gpu::SFfbh), _) => {
                let sign = self.sign_fill(a);
                let differing = self.int(Op::Xor, a, sign);
                self.count(Op::LeadingZeros, differing)
            }
            (_, Format::B32) if self.lacks(Quirks::BIT_FIELDS) => return self.bits_by_shifts(node.op, [a, b, c]),
            (Op::Gpu(_) | Op::Fma | Op::Narrow | Op::Widen, _) => {
                return self.marked(Marks::empty(), |this| this.soft_float(node));
            }
            _ => return None,
        })
    }

    fn sum_with_carries(&mut self, op: Op, a: Id, b: Id) -> Id {
        let (mut words, mut carry) = (self.words_of(a), Id::FALSE);
        for (word, other) in words.iter_mut().zip(self.words_of(b)) {
            let carried = self.fill(std::mem::replace(&mut carry, Id::FALSE), 1, false);
            for term in [other, carried] {
                let next = self.int(op, *word, term);
                let wraps = self.icmp(IntPredicate::Ult, if op == Op::Add { next } else { *word }, term);
                (*word, carry) = (next, self.logic(Op::Or, carry, wraps));
            }
        }
        self.tuple(&words)
    }

    fn shift_pair(&mut self, op: Op, a: Id, amount: Id) -> Id {
        let ((low, high), whole_word) = (self.halves(a), self.int_by(Op::And, amount, 32));
        let is_near = self.icmp(IntPredicate::Eq, whole_word, Id::ZERO);
        // Bits cross from the leading word into the trailing one.
        let leading = self.int(op, if op == Op::Shl { low } else { high }, amount);
        let trailing = self.funnel_shift(op == Op::Shl, 32, [high, low, amount]);
        let outside = if op == Op::AShr { self.sign_fill(high) } else { Id::ZERO };
        let (leading, trailing) = (self.select(is_near, leading, outside), self.select(is_near, trailing, leading));
        if op == Op::Shl { self.pair(leading, trailing) } else { self.pair(trailing, leading) }
    }

    fn compare_pairs(&mut self, predicate: IntPredicate, a: Id, b: Id) -> Id {
        let ((a_low, a_high), (b_low, b_high)) = (self.halves(a), self.halves(b));
        let (low, high) = (self.icmp(predicate.unsigned(), a_low, b_low), self.icmp(predicate, a_high, b_high));
        if predicate.is_equality() {
            return self.logic(if predicate == IntPredicate::Eq { Op::And } else { Op::Or }, low, high);
        }
        let is_tie = self.icmp(IntPredicate::Eq, a_high, b_high);
        if [is_tie, low, high].iter().any(|&id| self.constant(id).is_some()) {
            return self.select(is_tie, low, high);
        }
        // Booleans are words here, so one instruction chooses between two.
        self.intern(Node::new(Op::Select, Format::Bool, &[is_tie, low, high]))
    }

    /// Of the predicates that accept a NaN, the chip has only `une`.
    fn compare_by_order(&mut self, predicate: FloatPredicate, a: Id, b: Id) -> Option<Id> {
        use FloatPredicate::*;
        let mut both = |op, tests: [(FloatPredicate, Id, Id); 2]| {
            let [first, second] = tests.map(|(predicate, x, y)| self.fcmp(predicate, Format::F32, x, y));
            Some(self.logic(op, first, second))
        };
        match predicate {
            One => both(Op::Or, [(Ogt, a, b), (Olt, a, b)]),
            Ord => both(Op::And, [(Oeq, a, a), (Oeq, b, b)]),
            Uno => both(Op::Or, [(Une, a, a), (Une, b, b)]),
            Ueq | Ugt | Uge | Ult | Ule => {
                let inverse = self.fcmp(predicate.inverse(), Format::F32, a, b);
                Some(self.not(inverse))
            }
            _ => None,
        }
    }

    /// A field at a constant place stays a node, since folding would only make it again.
    fn bits_by_shifts(&mut self, op: Op, [a, b, c]: [Id; 3]) -> Option<Id> {
        Some(match op {
            Op::UBfe | Op::SBfe if self.constant(b).and(self.constant(c)).is_none() => {
                let right = if op == Op::SBfe { Op::AShr } else { Op::LShr };
                let (lowered, spare) = (self.int(right, a, b), self.int(Op::Sub, Id::ZERO, c));
                let (raised, width) = (self.int(Op::Shl, lowered, spare), self.int_by(Op::And, c, 31));
                let (field, is_empty) = (self.int(right, raised, spare), self.icmp(IntPredicate::Eq, width, Id::ZERO));
                self.select(is_empty, Id::ZERO, field)
            }
            Op::AlignBit => {
                let (doubled, rest) = (self.int_by(Op::Shl, a, 1), self.int_by(Op::Xor, c, !0));
                let (high, low) = (self.int(Op::Shl, doubled, rest), self.int(Op::LShr, b, c));
                self.int(Op::Or, high, low)
            }
            Op::Ctpop => self.fold_halves(a, |this, [low, high], _| this.int(Op::Add, low, high)),
            Op::BitReverse => self.fold_halves(a, |this, [low, high], width| {
                let raised = this.int_by(Op::Shl, low, width);
                this.int(Op::Or, raised, high)
            }),
            Op::LeadingZeros | Op::TrailingZeros => {
                let towards = if op == Op::LeadingZeros { Op::LShr } else { Op::Shl };
                let smeared = [1, 2, 4, 8, 16].into_iter().fold(a, |word, amount| {
                    let moved = self.int_by(towards, word, amount);
                    self.int(Op::Or, word, moved)
                });
                let (zeros, is_zero) = (self.int_by(Op::Xor, smeared, !0), self.icmp(IntPredicate::Eq, a, Id::ZERO));
                let (count, none) = (self.count(Op::Ctpop, zeros), self.word_constant(!0));
                self.select(is_zero, none, count)
            }
            _ => return None,
        })
    }

    /// Joins the halves of every field of 2 bits, then of 4, and so on up to the word.
    fn fold_halves(&mut self, word: Id, join: fn(&mut Self, [Id; 2], u32) -> Id) -> Id {
        [1, 2, 4, 8, 16].into_iter().fold(word, |word, width| {
            let lowered = self.int_by(Op::LShr, word, width);
            let halves = [word, lowered].map(|half| self.int_by(Op::And, half, u32::MAX / ((1 << width) + 1)));
            join(self, halves, width)
        })
    }

    /// Long division whose digits are estimated in f32, from below. The remainder may still hold the divisor once.
    pub(super) fn divide_by_singles(&mut self, a: Id, b: Id) -> [Id; 2] {
        const F: Format = Format::F32;
        let (width, divisor) = (self.width(a), self.approximate_single(b));
        let reciprocal = self.instruction(Gpu::Rcp, F, &[divisor]);
        // The roundings of both operands, the reciprocal and two products come to less than this.
        let reciprocal = self.float_by(Op::FMul, F, reciprocal, 1.0 - power_of_two(-19));
        let (mut quotient, mut remainder) = (self.long_constant(width, 0), a);
        let mut lacking = self.significant_bits(a);
        while lacking > 1 {
            let numerator = self.approximate_single(remainder);
            let estimate = self.float(Op::FMul, F, numerator, reciprocal);
            let digit = self.float_to_unsigned(F, estimate, lacking);
            let digit = self.release(digit, width, false);
            let product = self.long(Op::Mul, digit, b);
            (quotient, remainder) = (self.long(Op::Add, quotient, digit), self.long(Op::Sub, remainder, product));
            lacking = lacking.saturating_sub(ESTIMATE_BITS) + 1;
        }
        [quotient, remainder]
    }

    /// An unsigned integer over 2^32, which keeps 128 bits and their reciprocal in range.
    fn approximate_single(&mut self, a: Id) -> Id {
        let terms: Words = (-32..).step_by(32).zip(self.words_of(a)).fold(Words::new(), |mut terms, (place, word)| {
            let digit = self.convert(Op::UToF, Format::F32, word);
            terms.extend((word != Id::ZERO).then(|| self.ldexp_by(Format::F32, digit, place)));
            terms
        });
        terms.into_iter().reduce(|sum, term| self.float(Op::FAdd, Format::F32, sum, term)).unwrap_or(Id::ZERO)
    }
}
