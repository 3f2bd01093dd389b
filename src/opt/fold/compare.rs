//! Comparisons, booleans and selects.

use crate::ir::{FloatPredicate, IntPredicate};
use crate::opt::{Builder, Format, Id, Node, Op};

impl IntPredicate {
    pub fn from_llvm(number: u32) -> Option<Self> {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle].get(number.checked_sub(32)? as usize).copied()
    }

    /// The predicate that holds for the operands in the other order.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self as u8 >= Self::Sgt as u8
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub fn unsigned(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule][self as usize]
    }

    fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self.unsigned() {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt => order.is_gt(),
            Self::Uge => order.is_ge(),
            Self::Ult => order.is_lt(),
            _ => order.is_le(),
        }
    }

    fn holds(self, a: u32, b: u32) -> bool {
        self.accepts(if self.is_signed() { (a as i32).cmp(&(b as i32)) } else { a.cmp(&b) })
    }
}

impl FloatPredicate {
    pub fn from_bits(bits: u8) -> Self {
        use FloatPredicate::*;
        [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True][bits as usize]
    }

    pub fn swapped(self) -> Self {
        let bits = self as u8;
        Self::from_bits(bits & 9 | (bits & 2) << 1 | (bits & 4) >> 1)
    }

    pub fn inverse(self) -> Self {
        Self::from_bits(self as u8 ^ 15)
    }
}

impl Builder {
    /// Compares two words, or two 64-bit values.
    pub fn icmp(&mut self, predicate: IntPredicate, a: Id, b: Id) -> Id {
        if a == b || a == Id::UNDEF || b == Id::UNDEF {
            return Self::boolean(predicate.holds(0, 0));
        }
        if self.wide_constant(a).is_some() && self.wide_constant(b).is_none() {
            return self.icmp(predicate.swapped(), b, a);
        }
        let (format, folded) = match self[a].words {
            1 => (Format::B32, self.constant(b).and_then(|b| self.compare_with_constant(predicate, a, b))),
            _ => (Format::B64, self.compare_words(predicate, a, b)),
        };
        folded.unwrap_or_else(|| self.intern(Node::new(Op::ICmp(predicate), format, &[a, b]).words(0)))
    }

    pub fn icmp_with(&mut self, predicate: IntPredicate, a: Id, b: u32) -> Id {
        let b = self.word_constant(b);
        self.icmp(predicate, a, b)
    }

    fn compare_with_constant(&mut self, predicate: IntPredicate, a: Id, b: u32) -> Option<Id> {
        if let Some(a) = self.constant(a) {
            return Some(Self::boolean(predicate.holds(a, b)));
        }
        let max = self.max(a);
        let decided = match predicate.is_equality() {
            true => b & !max != 0,
            false => (!predicate.is_signed() || max >> 31 == 0) && predicate.holds(0, b) == predicate.holds(max, b),
        };
        if decided {
            return Some(Self::boolean(predicate.holds(0, b)));
        }
        let Node { op, format: Format::B32, args: [x, y, z], .. } = self[a] else { return None };
        match op {
            Op::Select => {
                let [yes, no] = [self.constant(y)?, self.constant(z)?].map(|c| Self::boolean(predicate.holds(c, b)));
                Some(self.select(x, yes, no))
            }
            Op::Sub | Op::Xor if b == 0 && predicate.is_equality() => Some(self.icmp(predicate, x, y)),
            _ => None,
        }
    }

    /// Reduces a 64-bit comparison to one of words, where one pair of them decides.
    fn compare_words(&mut self, predicate: IntPredicate, a: Id, b: Id) -> Option<Id> {
        let ((a_low, a_high), (b_low, b_high)) = (self.halves(a), self.halves(b));
        if a_high == b_high {
            return Some(self.icmp(predicate.unsigned(), a_low, b_low));
        }
        if let (Some(a), Some(b)) = (self.narrow(a, true), self.narrow(b, true)) {
            return Some(self.icmp(predicate, a, b));
        }
        let low_is_moot = a_low == b_low
            || b_low == Id::ZERO && matches!(predicate.unsigned(), IntPredicate::Ult | IntPredicate::Uge);
        let highs_differ = self.constant(a_high).and(self.constant(b_high)).is_some();
        (low_is_moot || highs_differ).then(|| self.icmp(predicate, a_high, b_high))
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, format: Format, a: Id, b: Id) -> Id {
        let outcome = match (self.float_value(format, a), self.float_value(format, b)) {
            (Some(a), Some(b)) => a.partial_cmp(&b).map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize]),
            (Some(_), None) => return self.fcmp(predicate.swapped(), format, b, a),
            _ => 15,
        };
        match predicate as u8 & outcome {
            0 => Id::FALSE,
            accepted if accepted == outcome => Id::TRUE,
            _ => self.intern(Node::new(Op::FCmp(predicate), format, &[a, b].map(|id| self.raw(format, id))).words(0)),
        }
    }

    pub fn not(&mut self, a: Id) -> Id {
        match self.constant(a) {
            Some(value) => Self::boolean(value == 0),
            None => {
                self.complement_of(a).unwrap_or_else(|| self.intern(Node::new(Op::Xor, Format::Bool, &[a, Id::TRUE])))
            }
        }
    }

    /// `And`, `Or` or `Xor` of two booleans.
    pub fn logic(&mut self, op: Op, a: Id, b: Id) -> Id {
        let (first, second) = (a.min(b), a.max(b));
        match (op, first) {
            (Op::And, Id::FALSE) | (Op::Or, Id::TRUE) => first,
            (Op::Or, Id::FALSE) | (Op::And, Id::TRUE) | (Op::Xor, Id::FALSE) => second,
            (Op::Xor, Id::TRUE) => self.not(second),
            (Op::Xor, _) if a == b => Id::FALSE,
            _ if a == b => a,
            _ if self.complement_of(second) == Some(first) => Self::boolean(op != Op::And),
            _ => self
                .fold_range(op, first, second)
                .unwrap_or_else(|| self.intern(Node::new(op, Format::Bool, &[first, second]))),
        }
    }

    /// Whether a word lies between two constants, or outside them, is one comparison of its distance from the lower.
    fn fold_range(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        use IntPredicate::*;
        // The word, whether it is signed, and the values for which the whole can be inside.
        let allowed = |id: Id| {
            let Node { op: Op::ICmp(predicate), format: Format::B32, args: [word, bound, _], .. } = self[id] else {
                return None;
            };
            let bound = self.constant(bound)?;
            let bound = if predicate.is_signed() { i64::from(bound as i32) } else { bound.into() };
            let (least, most) = match if op == Op::And { predicate } else { predicate.inverse() } {
                Ugt | Sgt => (bound + 1, i64::MAX),
                Uge | Sge => (bound, i64::MAX),
                Ult | Slt => (i64::MIN, bound - 1),
                Ule | Sle => (i64::MIN, bound),
                Eq | Ne => return None,
            };
            Some(((word, predicate.is_signed()), least, most))
        };
        let (first, second) = allowed(a).zip(allowed(b)).filter(|(first, second)| first.0 == second.0)?;
        let (least, most) = (first.1.max(second.1), first.2.min(second.2));
        let span = most.checked_sub(least).and_then(|span| u32::try_from(span).ok()).filter(|_| op != Op::Xor)?;
        let distance = self.int_by(Op::Sub, first.0.0, least as u32);
        Some(self.icmp_with(if op == Op::And { Ule } else { Ugt }, distance, span))
    }

    /// Chooses between two values of any one size.
    pub fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        if condition == Id::TRUE || yes == no || no == Id::UNDEF {
            return yes;
        }
        if condition == Id::FALSE || yes == Id::UNDEF {
            return no;
        }
        if let Some(inverse) = self.complement_of(condition) {
            return self.select(inverse, no, yes);
        }
        match usize::from(self[yes].words) {
            0 => self.select_boolean(condition, yes, no),
            1 => self.select_word(condition, yes, no),
            count => {
                let words: smallvec::SmallVec<[Id; 4]> = (0..count)
                    .map(|index| {
                        let (yes, no) = (self.word(yes, index), self.word(no, index));
                        self.select(condition, yes, no)
                    })
                    .collect();
                self.tuple(&words)
            }
        }
    }

    fn select_boolean(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        if yes == Id::TRUE {
            return self.logic(Op::Or, condition, no);
        }
        let inverse = self.not(condition);
        if no == Id::TRUE {
            return self.logic(Op::Or, inverse, yes);
        }
        let (yes, no) = (self.logic(Op::And, condition, yes), self.logic(Op::And, inverse, no));
        self.logic(Op::Or, yes, no)
    }

    fn select_word(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        let chosen = |id, side: usize| match self.matching(id, Op::Select, Format::B32) {
            Some(args) if args[0] == condition => args[side],
            _ => id,
        };
        let (yes, no) = (chosen(yes, 1), chosen(no, 2));
        if let Node { op: Op::ICmp(predicate), format: Format::B32, args: [a, b, _], .. } = self[condition]
            && ((yes, no) == (a, b) || (yes, no) == (b, a))
        {
            use IntPredicate::*;
            return match if yes == a { predicate } else { predicate.swapped() } {
                Eq => no,
                Ne => yes,
                Ult | Ule => self.int(Op::UMin, a, b),
                Ugt | Uge => self.int(Op::UMax, a, b),
                Slt | Sle => self.int(Op::SMin, a, b),
                Sgt | Sge => self.int(Op::SMax, a, b),
            };
        }
        self.intern(Node::new(Op::Select, Format::B32, &[condition, yes, no]))
    }
}
