//! Operations on 64-bit integers. They become operations on words wherever no carry can cross between the two.

use crate::opt::known::low_mask;
use crate::opt::{Builder, Format, Id, Node, Op};
use smallvec::SmallVec;

impl Builder {
    pub fn widen(&mut self, low: Id, signed: bool) -> Id {
        let high = if signed { self.int_by(Op::AShr, low, 31) } else { Id::ZERO };
        self.pair(low, high)
    }

    /// Any binary operation of the IR but division. A shift's amount is a word.
    pub fn wide(&mut self, op: Op, a: Id, b: Id) -> Id {
        match op {
            Op::Add => self.wide_add(a, b),
            Op::Sub => self.wide_subtract(a, b),
            Op::Mul => self.wide_multiply(a, b),
            Op::Shl | Op::LShr | Op::AShr => self.wide_shift(op, a, b),
            _ => self.word_by_word(op, a, b),
        }
    }

    pub fn word_by_word(&mut self, op: Op, a: Id, b: Id) -> Id {
        let words: SmallVec<[Id; 4]> =
            (0..self[a].words.into()).map(|index| self.int(op, self.word(a, index), self.word(b, index))).collect();
        self.tuple(&words)
    }

    fn wide_node(&mut self, op: Op, args: [Id; 2], max: u64) -> Id {
        let id = self.intern(Node::new(op, Format::B64, &args));
        let (low, high) = self.halves(id);
        self.nodes[low].bits |= !max as u32;
        self.nodes[high].bits |= !(max >> 32) as u32;
        id
    }

    fn wide_add(&mut self, mut a: Id, mut b: Id) -> Id {
        if self.wide_constant(a).is_some() {
            (a, b) = (b, a);
        }
        if let Some(second) = self.wide_constant(b) {
            if let Some(first) = self.wide_constant(a) {
                return self.pair_constant(first.wrapping_add(second));
            }
            if let Some([inner, first, _]) = self.matching(a, Op::Add, Format::B64)
                && let Some(first) = self.wide_constant(first)
            {
                (a, b) = (inner, self.pair_constant(first.wrapping_add(second)));
            }
        }
        let (max_a, max_b) = (self.wide_max(a), self.wide_max(b));
        if (max_a as u32).checked_add(max_b as u32).is_some() {
            return self.word_by_word(Op::Add, a, b);
        }
        let bound = max_a.checked_add(max_b).map_or(!0, |sum| !0 >> sum.leading_zeros());
        self.wide_node(Op::Add, [a, b], bound & !0 << (max_a | max_b).trailing_zeros())
    }

    fn wide_subtract(&mut self, a: Id, b: Id) -> Id {
        match self.wide_constant(b) {
            Some(b) => {
                let negated = self.pair_constant(b.wrapping_neg());
                self.wide_add(a, negated)
            }
            None if self.word(b, 0) == Id::ZERO => self.word_by_word(Op::Sub, a, b),
            None => self.wide_node(Op::Sub, [a, b], !0),
        }
    }

    /// The whole product of two words.
    pub fn multiply_wide(&mut self, a: Id, b: Id, signed: bool) -> Id {
        let max = u64::from(self.max(a)) * u64::from(self.max(b));
        let signed = signed && !(self.fits_unsigned(a, 31) && self.fits_unsigned(b, 31));
        if !signed && max >> 32 == 0 || self.constant(a).and(self.constant(b)).is_some() {
            let (low, high) = (self.int(Op::Mul, a, b), self.int(if signed { Op::MulHiS } else { Op::MulHiU }, a, b));
            return self.pair(low, high);
        }
        let (op, max) = if signed { (Op::MulWideS, !0) } else { (Op::MulWideU, !0 >> max.leading_zeros()) };
        let trailing = self.max(a).trailing_zeros() + self.max(b).trailing_zeros();
        self.wide_node(op, [a, b], max & !u64::from(low_mask(trailing)))
    }

    fn wide_multiply(&mut self, a: Id, b: Id) -> Id {
        for (a, b) in [(a, b), (b, a)] {
            if let Some(factor) = self.wide_constant(b).filter(|factor| factor.is_power_of_two()) {
                let amount = self.word_constant(factor.trailing_zeros());
                return self.wide_shift(Op::Shl, a, amount);
            }
        }
        if let (Some(a), Some(b)) = (self.narrow(a, true), self.narrow(b, true)) {
            return self.multiply_wide(a, b, true);
        }
        let ((a_low, a_high), (b_low, b_high)) = (self.halves(a), self.halves(b));
        let product = self.multiply_wide(a_low, b_low, false);
        let (low, mut high) = self.halves(product);
        for (x, y) in [(a_low, b_high), (a_high, b_low)] {
            let cross = self.int(Op::Mul, x, y);
            high = self.int(Op::Add, high, cross);
        }
        self.pair(low, high)
    }

    fn wide_shift(&mut self, op: Op, a: Id, amount: Id) -> Id {
        let ((low, high), max) = (self.halves(a), self.wide_max(a));
        let op = if op == Op::AShr && max >> 63 == 0 { Op::LShr } else { op };
        let Some(by) = self.constant(amount).map(|by| by & 63) else {
            let amount = self.low_bits(amount, 6);
            return self.wide_node(op, [a, amount], !0);
        };
        if let Some(value) = self.wide_constant(a) {
            return self.pair_constant(match op {
                Op::Shl => value << by,
                Op::LShr => value >> by,
                _ => (value as i64 >> by) as u64,
            });
        }
        let (low, high) = match (op, by) {
            (_, 0) => return a,
            (Op::Shl, 32..) => (Id::ZERO, self.int_by(op, low, by - 32)),
            (Op::LShr, 32..) => (self.int_by(op, high, by - 32), Id::ZERO),
            (_, 32..) => (self.int_by(op, high, by - 32), self.int_by(op, high, 31)),
            (Op::Shl, _) if self.fits_unsigned(low, 32 - by) => (self.int_by(op, low, by), self.int_by(op, high, by)),
            (Op::Shl, _) => return self.wide_node(op, [a, amount], max << by),
            _ if high == Id::ZERO => (self.int_by(Op::LShr, low, by), Id::ZERO),
            // A sign extension that is shifted on: the usual index of an array.
            _ if low == Id::ZERO => (self.int_by(Op::Shl, high, 32 - by), self.int_by(op, high, by)),
            _ => return self.wide_node(op, [a, amount], if op == Op::LShr { max >> by } else { !0 }),
        };
        self.pair(low, high)
    }
}
