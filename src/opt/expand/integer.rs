//! Integers of any width.

use super::{unsupported, words_for};
use crate::Result;
use crate::ir::{BinaryOp, Flags, IntPredicate, Math};
use crate::opt::{Builder, Format, Id, Marks, Op};
use smallvec::SmallVec;

impl Builder {
    /// Defines the bits above a value's own, up to a whole number of words.
    pub fn fill(&mut self, a: Id, bits: u32, signed: bool) -> Id {
        match bits {
            1 => {
                let set = self.word_constant(if signed { !0 } else { 1 });
                self.select(a, set, Id::ZERO)
            }
            ..=32 => self.extend(a, bits, signed),
            _ if bits.is_multiple_of(32) => a,
            _ => {
                let mut words: SmallVec<[Id; 4]> = (0..words_for(bits)).map(|index| self.word(a, index)).collect();
                let top = words.len() - 1;
                words[top] = self.extend(words[top], bits % 32, signed);
                self.tuple(&words)
            }
        }
    }

    /// Truncates or extends.
    #[inline]
    pub fn resize(&mut self, a: Id, from: u32, to: u32, signed: bool) -> Id {
        let a = if to > from { self.fill(a, from, signed) } else { a };
        match (to, words_for(from), words_for(to)) {
            (1, ..) if from > 1 => {
                let low = self.word(a, 0);
                let bit = self.extend(low, 1, false);
                self.icmp(IntPredicate::Ne, bit, Id::ZERO)
            }
            (_, have, want) if have == want => a,
            (_, have, want) => {
                let top = self.word(a, have - 1);
                let filler = if signed && want > have { self.int_by(Op::AShr, top, 31) } else { Id::ZERO };
                let words: SmallVec<[Id; 4]> =
                    (0..want).map(|index| if index < have { self.word(a, index) } else { filler }).collect();
                self.tuple(&words)
            }
        }
    }

    #[inline]
    pub fn integer_binary(&mut self, op: BinaryOp, bits: u32, [a, b]: [Id; 2], marks: Marks, flags: Flags) -> Id {
        let op = match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::Mul => Op::Mul,
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::Or,
            BinaryOp::Xor => Op::Xor,
            BinaryOp::Shl => Op::Shl,
            BinaryOp::LShr => Op::LShr,
            BinaryOp::AShr => Op::AShr,
            _ => return self.integer_division(op, bits, [a, b], flags.contains(Flags::EXACT)),
        };
        if bits == 32 { self.int_marked(op, a, b, marks) } else { self.of_other_width(op, bits, a, b) }
    }

    fn of_other_width(&mut self, op: Op, bits: u32, a: Id, b: Id) -> Id {
        let shifts = matches!(op, Op::Shl | Op::LShr | Op::AShr);
        if bits == 1 {
            return match op {
                _ if shifts => a,
                Op::Add | Op::Sub => self.logic(Op::Xor, a, b),
                Op::Mul => self.logic(Op::And, a, b),
                _ => self.logic(op, a, b),
            };
        }
        let a = if matches!(op, Op::LShr | Op::AShr) { self.fill(a, bits, op == Op::AShr) } else { a };
        let b = if shifts { self.resize(b, bits, 32, false) } else { b };
        match bits {
            ..=24 if op == Op::Mul => {
                // With clean operands it is a full-rate 24-bit multiplication.
                let (a, b) = (self.extend(a, bits, false), self.extend(b, bits, false));
                self.int(op, a, b)
            }
            65..=96 => {
                let a = self.contain(a, 96, op == Op::AShr);
                let b = if shifts { b } else { self.contain(b, 96, false) };
                let result = self.long(op, a, b);
                self.release(result, bits, false)
            }
            _ => self.long(op, a, b),
        }
    }

    pub fn integer_compare(&mut self, predicate: IntPredicate, bits: u32, a: Id, b: Id) -> Id {
        if bits == 32 {
            return self.icmp(predicate, a, b);
        }
        if bits == 1 && predicate.is_equality() {
            let differ = self.logic(Op::Xor, a, b);
            return if predicate == IntPredicate::Ne { differ } else { self.not(differ) };
        }
        let [a, b] = [a, b].map(|arg| self.contain(arg, bits, predicate.is_signed()));
        self.long_compare(predicate, a, b)
    }

    /// An integer intrinsic with one result, which is as wide as its first operand.
    pub fn integer_math(&mut self, op: Math, bits: u32, args: [Id; 3]) -> Result<Id> {
        let [a, b, _] = args;
        let result = match op {
            Math::SMin => self.extreme(Op::SMin, IntPredicate::Slt, bits, [a, b]),
            Math::SMax => self.extreme(Op::SMax, IntPredicate::Sgt, bits, [a, b]),
            Math::UMin => self.extreme(Op::UMin, IntPredicate::Ult, bits, [a, b]),
            Math::UMax => self.extreme(Op::UMax, IntPredicate::Ugt, bits, [a, b]),
            Math::Abs => {
                let a = self.contain(a, bits, true);
                self.magnitude(a)
            }
            Math::Ctpop => self.count_ones(bits, a),
            Math::Ctlz => self.count_zeros(Op::LeadingZeros, bits, a, b == Id::TRUE),
            Math::Cttz => self.count_zeros(Op::TrailingZeros, bits, a, b == Id::TRUE),
            Math::BitReverse => self.reverse(bits, a, |b, word| b.count(Op::BitReverse, word)),
            Math::Bswap => self.swap_bytes(bits, a),
            Math::Fshl | Math::Fshr => self.funnel_shift(op == Math::Fshl, bits, args),
            Math::UAddSat => self.saturating(Op::Add, false, bits, [a, b]),
            Math::USubSat => self.saturating(Op::Sub, false, bits, [a, b]),
            Math::SAddSat => self.saturating(Op::Add, true, bits, [a, b]),
            Math::SSubSat => self.saturating(Op::Sub, true, bits, [a, b]),
            _ => return Err(unsupported(op, Format::B32)),
        };
        Ok(self.release(result, bits, false))
    }

    /// -1, 0 or 1, as an integer of `to` bits.
    pub fn three_way_compare(&mut self, signed: bool, bits: u32, [a, b]: [Id; 2], to: u32) -> Id {
        let greater = if signed { IntPredicate::Sgt } else { IntPredicate::Ugt };
        let [is_greater, is_less] = [greater, greater.swapped()].map(|order| self.integer_compare(order, bits, a, b));
        let (above, below) = (self.fill(is_greater, 1, false), self.word_constant(!0));
        let word = self.select(is_less, below, above);
        self.resize(word, 32, to, true)
    }

    /// The one of two integers for which the predicate holds, in its container.
    pub(super) fn extreme(&mut self, op: Op, predicate: IntPredicate, bits: u32, args: [Id; 2]) -> Id {
        let [a, b] = args.map(|arg| self.contain(arg, bits, predicate.is_signed()));
        if bits <= 32 {
            return self.int(op, a, b);
        }
        let first = self.long_compare(predicate, a, b);
        self.select(first, a, b)
    }

    /// Limits a signed integer that fills its container to the range of a signed one of `bits`.
    pub(super) fn clamp_signed(&mut self, a: Id, bits: u32) -> Id {
        let (width, greatest) = (self.width(a), (1 << (bits - 1)) - 1);
        if bits >= width || width == 32 && self.fits_signed(a, bits) {
            return a;
        }
        let (least, greatest) = (self.long_constant(width, !greatest), self.long_constant(width, greatest));
        let raised = self.extreme(Op::SMax, IntPredicate::Sgt, width, [a, least]);
        self.extreme(Op::SMin, IntPredicate::Slt, width, [raised, greatest])
    }
}
