//! Integers of any width.

use super::words_for;
use crate::ir::{BinaryOp, IntPredicate, Math};
use crate::opt::{Builder, Id, Marks, Op};
use crate::{Error, Result};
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
    pub fn integer_binary(&mut self, op: BinaryOp, bits: u32, a: Id, b: Id, marks: Marks) -> Result<Id> {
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
            _ => return Err(Error::unsupported("integer division is not supported")),
        };
        if bits == 32 {
            return Ok(self.int_marked(op, a, b, marks));
        }
        let shifts = matches!(op, Op::Shl | Op::LShr | Op::AShr);
        if bits == 1 {
            return Ok(match op {
                _ if shifts => a,
                Op::Add | Op::Sub => self.logic(Op::Xor, a, b),
                Op::Mul => self.logic(Op::And, a, b),
                _ => self.logic(op, a, b),
            });
        }
        let a = if matches!(op, Op::LShr | Op::AShr) { self.fill(a, bits, op == Op::AShr) } else { a };
        let b = if shifts { self.resize(b, bits, 32, false) } else { b };
        match bits {
            ..32 if op == Op::Mul => {
                // With clean operands it is a full-rate 24-bit multiplication.
                let (a, b) = (self.extend(a, bits, false), self.extend(b, bits, false));
                Ok(self.int(op, a, b))
            }
            ..32 => Ok(self.int(op, a, b)),
            ..=64 => Ok(self.wide(op, a, b)),
            _ => Err(Error::unsupported("integers of over 64 bits are not supported")),
        }
    }

    pub fn integer_compare(&mut self, predicate: IntPredicate, bits: u32, a: Id, b: Id) -> Result<Id> {
        if bits > 64 {
            return Err(Error::unsupported("integers of over 64 bits are not supported"));
        }
        if bits == 1 && predicate.is_equality() {
            let differ = self.logic(Op::Xor, a, b);
            return Ok(if predicate == IntPredicate::Ne { differ } else { self.not(differ) });
        }
        let (a, b) = (self.fill(a, bits, predicate.is_signed()), self.fill(b, bits, predicate.is_signed()));
        Ok(self.icmp(predicate, a, b))
    }

    /// An integer intrinsic with one result. `bits` is the width of its first operand.
    pub fn integer_math(&mut self, op: Math, bits: u32, args: &[Id]) -> Result<Id> {
        let a = args[0];
        Ok(match (op, bits) {
            (Math::SMin, 2..=64) => self.extreme(Op::SMin, IntPredicate::Slt, bits, a, args[1])?,
            (Math::SMax, 2..=64) => self.extreme(Op::SMax, IntPredicate::Sgt, bits, a, args[1])?,
            (Math::UMin, 2..=64) => self.extreme(Op::UMin, IntPredicate::Ult, bits, a, args[1])?,
            (Math::UMax, 2..=64) => self.extreme(Op::UMax, IntPredicate::Ugt, bits, a, args[1])?,
            (Math::Ctpop, 2..=64) => {
                let (a, mut sum) = (self.fill(a, bits, false), Id::ZERO);
                for index in 0..words_for(bits) {
                    let word = self.word(a, index);
                    let count = self.count(Op::Ctpop, word);
                    sum = self.int(Op::Add, sum, count);
                }
                self.resize(sum, 32, bits, false)
            }
            (Math::Ctlz, 32 | 64) => self.count_zeros(Op::LeadingZeros, bits, a, args[1] == Id::TRUE),
            (Math::Cttz, 32 | 64) => self.count_zeros(Op::TrailingZeros, bits, a, args[1] == Id::TRUE),
            (Math::BitReverse, 32) => self.count(Op::BitReverse, a),
            (Math::Fshr, 32) => self.align_bit(a, args[1], args[2]),
            _ => return Err(Error::unsupported(format!("{op:?} of {bits}-bit integers is not supported"))),
        })
    }

    fn extreme(&mut self, op: Op, predicate: IntPredicate, bits: u32, a: Id, b: Id) -> Result<Id> {
        let (a, b) = (self.fill(a, bits, predicate.is_signed()), self.fill(b, bits, predicate.is_signed()));
        if bits <= 32 {
            return Ok(self.int(op, a, b));
        }
        let first = self.integer_compare(predicate, bits, a, b)?;
        Ok(self.select(first, a, b))
    }

    /// A word of zeros counts as -1, which stays large when an offset is or-ed in, so the least count is the answer.
    fn count_zeros(&mut self, op: Op, bits: u32, a: Id, zero_is_poison: bool) -> Id {
        let words = words_for(bits);
        let mut least = self.word_constant(if zero_is_poison { !0 } else { bits });
        for index in 0..words {
            let word = self.word(a, if op == Op::LeadingZeros { words - 1 - index } else { index });
            let count = self.count(op, word);
            let count = self.int_by(Op::Or, count, 32 * index as u32);
            least = self.int(Op::UMin, count, least);
        }
        self.resize(least, 32, bits, false)
    }
}
