//! Counting and moving the bits of integers. The results are in containers.

use super::long::{Words, container};
use crate::ir::{BinaryOp, Gpu, IntPredicate};
use crate::opt::{Builder, Format, Id, Node, Op};
use crate::target::Features;

impl Builder {
    pub(super) fn count_ones(&mut self, bits: u32, a: Id) -> Id {
        let a = self.fill(a, bits, false);
        self.words_of(a).into_iter().fold(Id::ZERO, |sum, word| {
            let count = self.count(Op::Ctpop, word);
            self.int(Op::Add, sum, count)
        })
    }

    /// With `zero_is_poison`, an integer that fills its container gives -1 for zero.
    pub(super) fn count_zeros(&mut self, op: Op, bits: u32, a: Id, zero_is_poison: bool) -> Id {
        let (mut a, spare) = (self.contain_loosely(a, bits), container(bits) - bits);
        if op == Op::LeadingZeros {
            a = self.long_by(Op::Shl, a, spare.into());
        }
        if spare > 0 && !zero_is_poison {
            // A one just past the end stops the count there.
            a = self.long_by(Op::Or, a, 1 << if op == Op::LeadingZeros { spare - 1 } else { bits });
        }
        let mut words = self.words_of(a);
        if op == Op::LeadingZeros {
            words.reverse();
        }
        // A word of zeros counts as -1, which stays large when an offset is or-ed in, so the least count is the answer.
        let mut least = self.word_constant(if zero_is_poison || spare > 0 { !0 } else { bits });
        for (offset, word) in (0..).step_by(32).zip(words) {
            let count = self.count(op, word);
            let count = self.int_by(Op::Or, count, offset);
            least = self.int(Op::UMin, count, least);
        }
        least
    }

    /// How many bits from the top equal the sign, itself included; -1 if all do.
    pub(super) fn count_sign_bits(&mut self, a: Id) -> Id {
        if self[a].words == 1 && self.constant(a).is_none() {
            return self.intern(Node::new(Op::Gpu(Gpu::SFfbh), Format::B32, &[a]));
        }
        let sign = self.sign_fill(a);
        let differing = self.long(Op::Xor, a, sign);
        self.count_zeros(Op::LeadingZeros, self.width(a), differing, true)
    }

    /// Reverses the order of an integer's bits or bytes, given how to do so in a word.
    pub(super) fn reverse(&mut self, bits: u32, a: Id, in_word: fn(&mut Self, Id) -> Id) -> Id {
        let a = self.contain_loosely(a, bits);
        let words: Words = self.words_of(a).into_iter().rev().map(|word| in_word(self, word)).collect();
        let reversed = self.tuple(&words);
        self.long_by(Op::LShr, reversed, (container(bits) - bits).into())
    }

    pub(super) fn swap_bytes(&mut self, bits: u32, a: Id) -> Id {
        match bits {
            16 if self.chip.has(Features::BYTE_PERMUTE) && self.constant(a).is_none() => self.permute(a, 0x0c0c_0001),
            16 => {
                let (low, high) = (self.extract(a, 8, 8, false), self.int_by(Op::Shl, a, 8));
                self.int(Op::Or, low, high)
            }
            _ => self.reverse(bits, a, Self::swap_word),
        }
    }

    fn swap_word(&mut self, word: Id) -> Id {
        match self.constant(word) {
            Some(value) => self.word_constant(value.swap_bytes()),
            None if self.chip.has(Features::BYTE_PERMUTE) => self.permute(word, 0x0001_0203),
            None => {
                let [even, odd] = [24, 8].map(|amount| self.window(word, word, amount));
                self.blend(0x00ff_00ff, even, odd)
            }
        }
    }

    fn permute(&mut self, word: Id, selector: u32) -> Id {
        let selector = self.word_constant(selector);
        self.intern(Node::new(Op::Gpu(Gpu::Perm), Format::B32, &[Id::ZERO, word, selector]))
    }

    /// The bits of `inside` where the mask is set, and those of `outside` elsewhere.
    pub(super) fn blend(&mut self, mask: u32, inside: Id, outside: Id) -> Id {
        let (inside, outside) = (self.int_by(Op::And, inside, mask), self.int_by(Op::And, outside, !mask));
        self.int(Op::Or, inside, outside)
    }

    pub(super) fn funnel_shift(&mut self, is_left: bool, bits: u32, [high, low, amount]: [Id; 3]) -> Id {
        if bits == 32 {
            return if is_left { self.funnel_word_left(high, low, amount) } else { self.align_bit(high, low, amount) };
        }
        let modulus = self.word_constant(bits);
        let modulus = self.resize(modulus, 32, bits, false);
        let amount = self.integer_division(BinaryOp::URem, bits, [amount, modulus], false);
        let amount = if bits == 1 { Id::ZERO } else { self.resize(amount, bits, 32, false) };
        let (high, low) = (self.contain_loosely(high, bits), self.contain(low, bits, false));
        if let Some(amount) = self.constant(amount).filter(|_| bits == container(bits)) {
            return self.window(high, low, if is_left { bits - amount } else { amount });
        }
        if bits <= 16 {
            let high = self.int_by(Op::Shl, high, bits);
            let both = self.int(Op::Or, high, low);
            let shifted = self.int(if is_left { Op::Shl } else { Op::LShr }, both, amount);
            return self.int_by(Op::LShr, shifted, if is_left { bits } else { 0 });
        }
        if bits == 128 {
            return self.funnel_quad(is_left, [high, low], amount);
        }
        // The other operand moves in two steps, since one could be by the whole width.
        let (kept, along, other, against) =
            if is_left { (high, Op::Shl, low, Op::LShr) } else { (low, Op::LShr, high, Op::Shl) };
        let (first, last) = (self.long_by(against, other, 1), self.word_constant(bits - 1));
        let rest = match bits {
            64 => self.int_by(Op::Xor, self.low_bits(amount, 6), !0),
            _ => self.int(Op::Sub, last, amount),
        };
        let (kept, entering) = (self.long(along, kept, amount), self.long(against, first, rest));
        self.long(Op::Or, kept, entering)
    }

    /// The result lies within three of the four halves.
    fn funnel_quad(&mut self, is_left: bool, [high, low]: [Id; 2], amount: Id) -> Id {
        let ([first, second], [third, fourth]) = (self.pairs(low), self.pairs(high));
        let is_near = self.stays_within_half(amount);
        let [bottom, middle, top] = [(first, second), (second, third), (third, fourth)].map(|(lower, upper)| {
            if is_left { self.select(is_near, upper, lower) } else { self.select(is_near, lower, upper) }
        });
        let amount = self.widen(amount, false);
        let [low, high] =
            [[middle, bottom, amount], [top, middle, amount]].map(|args| self.funnel_shift(is_left, 64, args));
        self.quad(low, high)
    }

    fn funnel_word_left(&mut self, high: Id, low: Id, amount: Id) -> Id {
        match self.constant(amount) {
            Some(amount) => self.window(high, low, 32 - amount % 32),
            None if high == low => {
                let backwards = self.int(Op::Sub, Id::ZERO, amount);
                self.align_bit(high, low, backwards)
            }
            None => {
                let (upper, lower) = (self.int_by(Op::LShr, high, 1), self.window(high, low, 1));
                let rest = self.int_by(Op::Xor, amount, !0);
                self.align_bit(upper, lower, rest)
            }
        }
    }

    /// A field of a 64-bit value. Its offset and width are taken modulo 64.
    pub(super) fn wide_bit_field(&mut self, [source, offset, width]: [Id; 3], signed: bool) -> Id {
        let right = if signed { Op::AShr } else { Op::LShr };
        let (lowered, spare) = (self.wide(right, source, offset), self.int(Op::Sub, Id::ZERO, width));
        let raised = self.wide(Op::Shl, lowered, spare);
        let (field, width) = (self.wide(right, raised, spare), self.int_by(Op::And, width, 63));
        let (is_empty, zero) = (self.icmp(IntPredicate::Eq, width, Id::ZERO), self.pair_constant(0));
        self.select(is_empty, zero, field)
    }
}
