//! Integers that fill a *container* of one, two or four words. Most expansions are written once, on these.

use crate::ir::IntPredicate;
use crate::opt::{Builder, Format, Id, Node, Op};
use smallvec::SmallVec;

pub(super) type Words = SmallVec<[Id; 8]>;

/// The width of the container for an integer of this many bits.
pub(super) fn container(bits: u32) -> u32 {
    bits.next_power_of_two().max(32)
}

/// The greatest unsigned value of 1 to 128 bits.
pub(super) const fn ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

impl Builder {
    /// Extends an integer over its container.
    pub(super) fn contain(&mut self, a: Id, bits: u32, signed: bool) -> Id {
        self.resize(a, bits, container(bits), signed)
    }

    /// The same, with anything in the added bits.
    pub(super) fn contain_loosely(&mut self, a: Id, bits: u32) -> Id {
        self.contain(a, if bits == 1 { 1 } else { bits.next_multiple_of(32) }, false)
    }

    /// A container's value as an integer of `bits`.
    pub(super) fn release(&mut self, a: Id, bits: u32, signed: bool) -> Id {
        self.resize(a, self.width(a), bits, signed)
    }

    pub(super) fn width(&self, a: Id) -> u32 {
        32 * u32::from(self[a].words)
    }

    pub(super) fn words_of(&self, a: Id) -> Words {
        (0..self[a].words.into()).map(|index| self.word(a, index)).collect()
    }

    pub(super) fn top_word(&self, a: Id) -> Id {
        self.word(a, usize::from(self[a].words) - 1)
    }

    pub(super) fn with_top_word(&mut self, a: Id, top: Id) -> Id {
        let mut words = self.words_of(a);
        words.pop();
        words.push(top);
        self.tuple(&words)
    }

    pub(super) fn map_words(&mut self, a: Id, mut change: impl FnMut(&mut Self, Id) -> Id) -> Id {
        let words: Words = self.words_of(a).into_iter().map(|word| change(self, word)).collect();
        self.tuple(&words)
    }

    pub(super) fn long_constant(&mut self, width: u32, value: u128) -> Id {
        let words: Words = (0..width).step_by(32).map(|bit| self.word_constant((value >> bit) as u32)).collect();
        self.tuple(&words)
    }

    pub(super) fn long_value(&self, a: Id) -> Option<u128> {
        self.words_of(a).iter().try_rfold(0, |value, &word| Some(value << 32 | u128::from(self.constant(word)?)))
    }

    /// How many bits are known to hold it as an unsigned number.
    pub(super) fn significant_bits(&self, a: Id) -> u32 {
        let max = self.words_of(a).iter().rfold(0, |max, &word| max << 32 | u128::from(self.max(word)));
        128 - max.leading_zeros()
    }

    /// Ones throughout for a negative value, else zeros.
    pub(super) fn sign_fill(&mut self, a: Id) -> Id {
        let sign = self.int_by(Op::AShr, self.top_word(a), 31);
        self.map_words(a, |_, _| sign)
    }

    pub(super) fn is_negative(&mut self, a: Id) -> Id {
        self.icmp(IntPredicate::Slt, self.top_word(a), Id::ZERO)
    }

    /// Negates it where `sign` is all ones.
    pub(super) fn negated_by(&mut self, a: Id, sign: Id) -> Id {
        let flipped = self.long(Op::Xor, a, sign);
        self.long(Op::Sub, flipped, sign)
    }

    /// The absolute value, as an unsigned number.
    pub(super) fn magnitude(&mut self, a: Id) -> Id {
        let (width, low) = (self.width(a), self.word(a, 0));
        if self.significant_bits(a) < width {
            return a;
        }
        if self.resize(low, 32, width, true) != a {
            let sign = self.sign_fill(a);
            return self.negated_by(a, sign);
        }
        let negated = self.int(Op::Sub, Id::ZERO, low);
        let magnitude = self.int(Op::SMax, low, negated);
        if let Some(bits) = [8, 16].into_iter().find(|&bits| self.fits_signed(low, bits)) {
            self.bound(magnitude, 1 << (bits - 1));
        }
        self.resize(magnitude, 32, width, false)
    }

    /// Any binary operation of the IR but division. A shift's amount is a word, and is taken modulo the width.
    pub(super) fn long(&mut self, op: Op, a: Id, b: Id) -> Id {
        match (self[a].words, op) {
            (1, _) => self.int(op, a, b),
            (2, _) => self.wide(op, a, b),
            (_, Op::Add | Op::Sub) => self.quad_sum(op, a, b),
            (_, Op::Mul) => {
                let words = self.long_product(a, b, 4);
                self.tuple(&words)
            }
            (_, Op::Shl | Op::LShr | Op::AShr) => self.quad_shift(op, a, b),
            _ => self.word_by_word(op, a, b),
        }
    }

    /// The same with a constant second argument.
    pub(super) fn long_by(&mut self, op: Op, a: Id, b: u128) -> Id {
        let b = self.long_constant(if matches!(op, Op::Shl | Op::LShr | Op::AShr) { 32 } else { self.width(a) }, b);
        self.long(op, a, b)
    }

    pub(super) fn long_compare(&mut self, predicate: IntPredicate, a: Id, b: Id) -> Id {
        if self[a].words <= 2 {
            return self.icmp(predicate, a, b);
        }
        let ([a_low, a_high], [b_low, b_high]) = (self.pairs(a), self.pairs(b));
        let low = self.icmp(predicate.unsigned(), a_low, b_low);
        let high = self.icmp(predicate, a_high, b_high);
        if predicate.is_equality() {
            return self.logic(if predicate == IntPredicate::Eq { Op::And } else { Op::Or }, low, high);
        }
        let is_tie = self.icmp(IntPredicate::Eq, a_high, b_high);
        self.select(is_tie, low, high)
    }

    /// The low and the high 64 bits of four words.
    pub(super) fn pairs(&mut self, a: Id) -> [Id; 2] {
        let words = self.words_of(a);
        [self.tuple(&words[..2]), self.tuple(&words[2..])]
    }

    pub(super) fn quad(&mut self, low: Id, high: Id) -> Id {
        let ((first, second), (third, fourth)) = (self.halves(low), self.halves(high));
        self.tuple(&[first, second, third, fourth])
    }

    fn quad_sum(&mut self, op: Op, a: Id, b: Id) -> Id {
        match (self.long_value(a), self.long_value(b)) {
            (_, Some(0)) => a,
            (Some(0), _) if op == Op::Add => b,
            (Some(a), Some(b)) => {
                self.long_constant(128, if op == Op::Add { a.wrapping_add(b) } else { a.wrapping_sub(b) })
            }
            _ => self.intern(Node::new(op, Format::B128, &[a, b])),
        }
    }

    fn quad_shift(&mut self, op: Op, a: Id, amount: Id) -> Id {
        let outside = if op == Op::AShr { self.sign_fill(a) } else { self.long_constant(128, 0) };
        match self.constant(amount).map(|amount| amount & 127) {
            Some(amount) if op == Op::Shl => return self.window(a, outside, 128 - amount),
            Some(amount) => return self.window(outside, a, amount),
            None => {}
        }
        // Bits cross from the leading half into the trailing one.
        let ([low, high], [outside, _]) = (self.pairs(a), self.pairs(outside));
        let (leading, trailing, along, against) =
            if op == Op::Shl { (low, high, Op::Shl, Op::LShr) } else { (high, low, Op::LShr, Op::Shl) };
        let (first, rest) = (self.long_by(against, leading, 1), self.int_by(Op::Xor, amount, !0));
        let (crossing, staying) = (self.wide(against, first, rest), self.wide(along, trailing, amount));
        let (leading, trailing) = (self.wide(op, leading, amount), self.wide(Op::Or, staying, crossing));
        let is_near = self.stays_within_half(amount);
        let (leading, trailing) = (self.select(is_near, leading, outside), self.select(is_near, trailing, leading));
        if op == Op::Shl { self.quad(leading, trailing) } else { self.quad(trailing, leading) }
    }

    /// Whether a shift of four words moves them by less than two.
    pub(super) fn stays_within_half(&mut self, amount: Id) -> Id {
        let whole_half = self.int_by(Op::And, amount, 64);
        self.icmp(IntPredicate::Eq, whole_half, Id::ZERO)
    }

    /// A container's worth of (high, low) from bit `start` up.
    pub(super) fn window(&mut self, high: Id, low: Id, start: u32) -> Id {
        let mut all = self.words_of(low);
        all.extend(self.words_of(high));
        all.push(Id::ZERO);
        let amount = self.word_constant(start % 32);
        let neighbours = all[start as usize / 32..].windows(2).take(self[low].words.into());
        let words: Words = neighbours.map(|pair| self.align_bit(pair[1], pair[0], amount)).collect();
        self.tuple(&words)
    }

    /// The low `count` words of an unsigned product, by long multiplication. No step overflows its 64 bits.
    fn long_product(&mut self, a: Id, b: Id, count: usize) -> Words {
        let (a, b, mut result) = (self.words_of(a), self.words_of(b), Words::from_elem(Id::ZERO, count));
        for (row, &factor) in a.iter().enumerate() {
            let mut carry = Id::ZERO;
            for (place, &other) in (row..count).zip(&b) {
                if place == count - 1 {
                    let (product, addend) = (self.int(Op::Mul, factor, other), self.int(Op::Add, result[place], carry));
                    result[place] = self.int(Op::Add, product, addend);
                    break;
                }
                let [earlier, carried] = [result[place], carry].map(|word| self.widen(word, false));
                let (product, addend) =
                    (self.multiply_wide(factor, other, false), self.wide(Op::Add, earlier, carried));
                let sum = self.wide(Op::Add, product, addend);
                (result[place], carry) = self.halves(sum);
            }
            if let Some(next) = result.get_mut(row + b.len()) {
                *next = carry;
            }
        }
        result
    }

    /// The upper half of a product. `signed` is for each factor.
    pub(super) fn high_product(&mut self, a: Id, b: Id, signed: [bool; 2]) -> Id {
        let count = usize::from(self[a].words);
        let mut high = match count {
            1 if signed == [true; 2] => return self.int(Op::MulHiS, a, b),
            1 => self.int(Op::MulHiU, a, b),
            _ => {
                let words = self.long_product(a, b, 2 * count);
                self.tuple(&words[count..])
            }
        };
        // A negative factor was taken as larger by 2^width.
        for ((factor, other), _) in [(a, b), (b, a)].into_iter().zip(signed).filter(|&(_, signed)| signed) {
            let sign = self.sign_fill(factor);
            let excess = self.long(Op::And, sign, other);
            high = self.long(Op::Sub, high, excess);
        }
        high
    }
}
