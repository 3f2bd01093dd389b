//! Operations on words.

use crate::opt::known::low_mask;
use crate::opt::{Builder, Field, Format, Id, Marks, Node, Op};

fn evaluate(op: Op, a: u32, b: u32) -> Option<u32> {
    let (signed_a, signed_b) = (a as i32, b as i32);
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::MulHiU => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        Op::MulHiS => ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a.wrapping_shl(b),
        Op::LShr => a.wrapping_shr(b),
        Op::AShr => signed_a.wrapping_shr(b) as u32,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => signed_a.min(signed_b) as u32,
        Op::SMax => signed_a.max(signed_b) as u32,
        _ => return None,
    })
}

impl Builder {
    /// An operation on two words.
    #[inline]
    pub fn int(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.int_marked(op, a, b, Marks::empty())
    }

    /// The same with a constant second argument.
    pub fn int_by(&mut self, op: Op, a: Id, b: u32) -> Id {
        let b = self.word_constant(b);
        self.int(op, a, b)
    }

    /// `marks` are promises that it does not wrap.
    pub fn int_marked(&mut self, op: Op, a: Id, b: Id, marks: Marks) -> Id {
        let defined = |id| if id == Id::UNDEF { Id::ZERO } else { id };
        let (mut a, mut b) = (defined(a), defined(b));
        let commutes = !matches!(op, Op::Sub | Op::Shl | Op::LShr | Op::AShr);
        if commutes && self[b].op != Op::Const && (self[a].op == Op::Const || a > b) {
            (a, b) = (b, a);
        }
        let folded = match self.constant(b) {
            Some(b) => match self.constant(a).and_then(|a| evaluate(op, a, b)) {
                Some(value) => Some(self.word_constant(value)),
                None => self.fold_by_constant(op, a, b, marks),
            },
            None => self.fold_variables(op, a, b),
        };
        folded.unwrap_or_else(|| self.intern(Node::new(op, Format::B32, &[a, b]).marks(marks)))
    }

    fn fold_by_constant(&mut self, op: Op, a: Id, b: u32, marks: Marks) -> Option<Id> {
        Some(match (op, b) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr | Op::UMax, 0) | (Op::Mul, 1) => a,
            (Op::Mul | Op::MulHiU | Op::MulHiS, 0) => Id::ZERO,
            (Op::Shl | Op::LShr | Op::AShr, 32..) => self.int_by(op, a, b & 31),
            (Op::Sub, _) => self.int_by(Op::Add, a, b.wrapping_neg()),
            (Op::Mul, u32::MAX) => self.int(Op::Sub, Id::ZERO, a),
            (Op::Mul, _) if b.is_power_of_two() => {
                let amount = self.word_constant(b.trailing_zeros());
                self.int_marked(Op::Shl, a, amount, marks & Marks::NUW)
            }
            (Op::And | Op::UMin, _) if self.max(a) & !b == 0 => a,
            (Op::Or, _) if self.max(a) & !b == 0 => self.word_constant(b),
            (Op::UMin, _) if self.max(a) <= b => a,
            (Op::SMax, 0) if self.fits_unsigned(a, 31) => a,
            (Op::And, _) => return self.fold_mask(a, b),
            (Op::LShr | Op::AShr, _) => return self.fold_field(a, b, 32 - b, op == Op::AShr),
            (Op::Shl, _) => return self.fold_left_shift(a, b),
            (Op::Add, _)
                if self[a].op == Op::Sub
                    && self[a].format == Format::B32
                    && self.constant(self[a].args[0]).is_some() =>
            {
                let [first, subtrahend, _] = self[a].args;
                let sum = self.word_constant(self[first].imm.wrapping_add(b));
                self.int(Op::Sub, sum, subtrahend)
            }
            (Op::Add | Op::Mul | Op::Or | Op::Xor | Op::UMin | Op::UMax | Op::SMin | Op::SMax, _) => {
                let Some((inner, first)) = self.with_constant(a, op) else { return self.fold_into_select(op, a, b) };
                let both = self.word_constant(evaluate(op, first, b)?);
                let marks = marks & self[a].marks & Marks::NUW;
                self.int_marked(op, inner, both, marks)
            }
            _ => return None,
        })
    }

    /// An operation on a choice between constants is a choice between constants.
    fn fold_into_select(&mut self, op: Op, a: Id, b: u32) -> Option<Id> {
        let [condition, yes, no] = self.matching(a, Op::Select, Format::B32)?;
        let (yes, no) = (evaluate(op, self.constant(yes)?, b)?, evaluate(op, self.constant(no)?, b)?);
        let (yes, no) = (self.word_constant(yes), self.word_constant(no));
        Some(self.select(condition, yes, no))
    }

    fn fold_mask(&mut self, a: Id, mask: u32) -> Option<Id> {
        if let Some((inner, first)) = self.with_constant(a, Op::And) {
            return Some(self.int_by(Op::And, inner, first & mask));
        }
        if mask != 0 && mask & mask.wrapping_add(1) == 0 {
            return self.fold_field(a, 0, mask.count_ones(), false);
        }
        let needed = self.low_bits(a, 32 - mask.leading_zeros());
        if needed != a { Some(self.int_by(Op::And, needed, mask)) } else { self.fold_into_select(Op::And, a, mask) }
    }

    fn fold_left_shift(&mut self, a: Id, amount: u32) -> Option<Id> {
        if let Some((inner, first)) = self.with_constant(a, Op::Shl) {
            return Some(if first + amount < 32 { self.int_by(Op::Shl, inner, first + amount) } else { Id::ZERO });
        }
        if let Some((inner, first)) = self.with_constant(a, Op::LShr).or_else(|| self.with_constant(a, Op::AShr))
            && first == amount
        {
            return Some(self.int_by(Op::And, inner, !0 << amount));
        }
        let needed = self.low_bits(a, 32 - amount);
        if needed != a { Some(self.int_by(Op::Shl, needed, amount)) } else { self.fold_into_select(Op::Shl, a, amount) }
    }

    fn fold_variables(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        match op {
            Op::Sub | Op::Xor if a == b => Some(Id::ZERO),
            Op::And | Op::Or | Op::UMin | Op::UMax | Op::SMin | Op::SMax if a == b => Some(a),
            Op::Shl | Op::LShr | Op::AShr => {
                let amount = self.low_bits(b, 5);
                (amount != b).then(|| self.int(op, a, amount))
            }
            Op::Add => match self.negation_of(b).map(|b| (a, b)).or_else(|| self.negation_of(a).map(|a| (b, a))) {
                Some((a, b)) => Some(self.int(Op::Sub, a, b)),
                None => self.fold_dot_product(a, b),
            },
            Op::Sub => self.negation_of(b).map(|b| self.int(Op::Add, a, b)),
            Op::Mul => self.multiply_by_flag(a, b).or_else(|| self.multiply_by_flag(b, a)),
            _ => None,
        }
    }

    fn negation_of(&self, id: Id) -> Option<Id> {
        self.matching(id, Op::Sub, Format::B32).filter(|args| args[0] == Id::ZERO).map(|args| args[1])
    }

    fn multiply_by_flag(&mut self, a: Id, flag: Id) -> Option<Id> {
        let [condition, yes, no] = self.matching(flag, Op::Select, Format::B32)?;
        (self.constant(yes) == Some(1) && no == Id::ZERO).then(|| self.select(condition, a, Id::ZERO))
    }

    /// `width` bits from `offset` on, extended to a word. The field lies within the word and is not empty.
    pub fn extract(&mut self, source: Id, offset: u32, width: u32, signed: bool) -> Id {
        if let Some(folded) = self.fold_field(source, offset, width, signed) {
            return folded;
        }
        let (op, args) = match (offset, signed) {
            _ if offset + width == 32 => (if signed { Op::AShr } else { Op::LShr }, &[offset][..]),
            (0, false) => (Op::And, &[low_mask(width)][..]),
            _ => (if signed { Op::SBfe } else { Op::UBfe }, &[offset, width][..]),
        };
        let mut all = [source; 3];
        all[1..].iter_mut().zip(args).for_each(|(id, &value)| *id = self.word_constant(value));
        self.intern(Node::new(op, Format::B32, &all[..=args.len()]))
    }

    /// Extends the low `bits` of a word over the rest of it.
    pub fn extend(&mut self, id: Id, bits: u32, signed: bool) -> Id {
        if bits >= 32 { id } else { self.extract(id, 0, bits, signed) }
    }

    fn fold_field(&mut self, source: Id, offset: u32, width: u32, signed: bool) -> Option<Id> {
        let end = offset + width;
        if let Some(value) = self.constant(source).or((source == Id::UNDEF).then_some(0)) {
            let top = value << (32 - end);
            return Some(self.word_constant(evaluate(if signed { Op::AShr } else { Op::LShr }, top, 32 - width)?));
        }
        if signed && self.max(source) >> (end - 1) & 1 == 0 {
            return Some(self.extract(source, offset, width, false));
        }
        let fits = if signed { self.fits_signed(source, end) } else { self.fits_unsigned(source, end) };
        if fits && offset == 0 {
            return Some(source);
        }
        if let Some(inner) = self.field(source) {
            return self.fold_field_of_field(inner, offset, width, signed);
        }
        if fits && end < 32 {
            return Some(self.extract(source, offset, 32 - offset, signed));
        }
        if let Some((inner, amount)) = self.with_constant(source, Op::Shl)
            && amount <= offset
        {
            return Some(self.extract(inner, offset - amount, width, signed));
        }
        if let Some([_, high, _]) = self.matching(source, Op::Pack, Format::B32)
            && offset >= 16
        {
            return Some(self.extract(high, offset - 16, width, signed));
        }
        let needed = self.low_bits(source, end);
        (needed != source).then(|| self.extract(needed, offset, width, signed))
    }

    fn fold_field_of_field(&mut self, inner: Field, offset: u32, width: u32, signed: bool) -> Option<Id> {
        let start = inner.offset + offset;
        if offset + width <= inner.width {
            Some(self.extract(inner.source, start, width, signed))
        } else if offset < inner.width && signed == inner.signed {
            Some(self.extract(inner.source, start, inner.width - offset, signed))
        } else {
            None
        }
    }

    /// The hardware's extraction, whose offset and width are taken modulo 32.
    pub fn bit_field(&mut self, source: Id, offset: Id, width: Id, signed: bool) -> Id {
        match (self.constant(offset).map(|offset| offset & 31), self.constant(width).map(|width| width & 31)) {
            (_, Some(0)) => Id::ZERO,
            (Some(offset), Some(width)) => self.extract(source, offset, width.min(32 - offset), signed),
            _ => {
                let args = [source, self.low_bits(offset, 5), self.low_bits(width, 5)];
                self.intern(Node::new(if signed { Op::SBfe } else { Op::UBfe }, Format::B32, &args))
            }
        }
    }

    /// One of the operations that count or reverse bits.
    pub fn count(&mut self, op: Op, a: Id) -> Id {
        let Some(value) = self.constant(a) else { return self.intern(Node::new(op, Format::B32, &[a])) };
        self.word_constant(match op {
            Op::Ctpop => value.count_ones(),
            Op::BitReverse => value.reverse_bits(),
            _ if value == 0 => !0,
            Op::LeadingZeros => value.leading_zeros(),
            _ => value.trailing_zeros(),
        })
    }

    pub fn align_bit(&mut self, high: Id, low: Id, amount: Id) -> Id {
        match self.constant(amount).map(|amount| amount & 31) {
            Some(0) => low,
            Some(amount) if self.constant(high).and(self.constant(low)).is_some() => {
                self.word_constant(self[high].imm << (32 - amount) | self[low].imm >> amount)
            }
            _ if high == Id::ZERO => self.int(Op::LShr, low, amount),
            Some(amount) if self.max(low) >> amount == 0 => self.int_by(Op::Shl, high, 32 - amount),
            _ => self.intern(Node::new(Op::AlignBit, Format::B32, &[high, low, amount])),
        }
    }

    pub fn pack(&mut self, low: Id, high: Id) -> Id {
        let (low, high) = (self.low_bits(low, 16), self.low_bits(high, 16));
        if high == Id::UNDEF || self.field(high).is_some_and(|f| (f.source, f.offset, f.width) == (low, 16, 16)) {
            return low;
        }
        match (self.constant(low), self.constant(high)) {
            (Some(low), Some(high)) => self.word_constant(low & 0xffff | high << 16),
            (_, Some(0)) => self.extend(low, 16, false),
            _ if low == Id::UNDEF || low == Id::ZERO => self.int_by(Op::Shl, high, 16),
            _ => self.intern(Node::new(Op::Pack, Format::B32, &[low, high])),
        }
    }
}
