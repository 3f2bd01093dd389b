//! Arithmetic that reports an overflow, or saturates.

use super::long::{container, ones};
use crate::ir::IntPredicate::{Ne, Sgt, Slt, Ugt, Ult};
use crate::opt::{Builder, Format, Id, Node, Op};
use crate::target::Features;

impl Builder {
    /// The wrapped result of `Add`, `Sub` or `Mul`, and whether it differs from the true one.
    pub fn with_overflow(&mut self, op: Op, signed: bool, bits: u32, args: [Id; 2]) -> [Id; 2] {
        let [a, b] = args.map(|arg| self.contain(arg, bits, signed));
        let result = self.long(op, a, b);
        let (wrapped, needed) = (self.release(result, bits, false), if op == Op::Mul { 2 * bits } else { bits + 1 });
        let escapes =
            if needed > container(bits) { self.leaves_container(op, signed, [a, b], result) } else { Id::FALSE };
        let extended = self.contain(wrapped, bits, signed);
        let is_cut = self.long_compare(Ne, extended, result);
        [wrapped, self.logic(Op::Or, escapes, is_cut)]
    }

    fn leaves_container(&mut self, op: Op, signed: bool, [a, b]: [Id; 2], result: Id) -> Id {
        match (op, signed) {
            (Op::Add, false) => self.long_compare(Ult, result, a),
            (Op::Sub, false) => self.long_compare(Ugt, b, a),
            (Op::Add | Op::Sub, true) => {
                if self[a].words == 1 {
                    // The result should be below `a` exactly if a negative number is added, or a positive one taken.
                    let should_fall = self.icmp(if op == Op::Add { Slt } else { Sgt }, b, Id::ZERO);
                    let falls = self.icmp(Slt, result, a);
                    return self.logic(Op::Xor, falls, should_fall);
                }
                // The sign of `a` is lost although `b` pulls the same way.
                let is_lost = self.long(Op::Xor, a, result);
                let pulls = self.long(Op::Xor, b, if op == Op::Add { result } else { a });
                let both = self.long(Op::And, is_lost, pulls);
                self.is_negative(both)
            }
            _ => {
                let expected = if signed { self.sign_fill(result) } else { self.long_constant(self.width(a), 0) };
                let high = self.high_product(a, b, [signed; 2]);
                self.long_compare(Ne, high, expected)
            }
        }
    }

    /// `Add` or `Sub`, in the container.
    pub(super) fn saturating(&mut self, op: Op, signed: bool, bits: u32, args: [Id; 2]) -> Id {
        let format = match bits {
            16 if self.chip.has(Features::PACKED_MATH) => Some(Format::V2B16),
            32 if self.chip.has(if signed { Features::SIGNED_CLAMP } else { Features::INTEGER_CLAMP }) => {
                Some(Format::B32)
            }
            _ => None,
        };
        if let Some(format) = format.filter(|_| args.iter().any(|&arg| self.constant(arg).is_none())) {
            return self.intern(Node::new(Op::saturating(op, signed), format, &args));
        }
        let ([a, b], width) = (args.map(|arg| self.contain(arg, bits, signed)), container(bits));
        match (op, signed) {
            (Op::Sub, false) if bits < 32 && self.chip.has(Features::INTEGER_CLAMP) => {
                self.saturating(op, signed, 32, [a, b])
            }
            (Op::Sub, false) if width == 32 => {
                let greater = self.int(Op::UMax, a, b);
                self.int(op, greater, b)
            }
            (Op::Add, false) if bits < width => {
                let (sum, greatest) = (self.long(op, a, b), self.long_constant(width, ones(bits)));
                self.extreme(Op::UMin, Ult, width, [sum, greatest])
            }
            (_, true) if bits < width => {
                let result = self.long(op, a, b);
                self.clamp_signed(result, bits)
            }
            _ => self.saturate_container(op, signed, [a, b]),
        }
    }

    fn saturate_container(&mut self, op: Op, signed: bool, [a, b]: [Id; 2]) -> Id {
        let (result, width) = (self.long(op, a, b), self.width(a));
        let limit = if signed {
            // A result that has wrapped has the wrong sign.
            let sign = self.sign_fill(result);
            self.long_by(Op::Xor, sign, 1 << (width - 1))
        } else {
            self.long_constant(width, if op == Op::Add { u128::MAX } else { 0 })
        };
        let overflows = self.leaves_container(op, signed, [a, b], result);
        self.select(overflows, limit, result)
    }
}

impl Op {
    fn saturating(op: Self, signed: bool) -> Self {
        match (op, signed) {
            (Self::Add, false) => Self::UAddSat,
            (Self::Add, true) => Self::SAddSat,
            (_, false) => Self::USubSat,
            (_, true) => Self::SSubSat,
        }
    }
}
