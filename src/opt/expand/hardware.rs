//! The `llvm.amdgcn` intrinsics that are arithmetic. Most are one instruction; the rest are made up here.

use super::unsupported;
use crate::Result;
use crate::ir::{FloatPredicate, Gpu, IntPredicate, Type};
use crate::opt::{Builder, Format, Id, Marks, Node, Op};
use crate::target::Features;

impl Builder {
    /// An intrinsic that computes one value from its operands alone. `ty` is its first operand's type.
    pub fn hardware_math(&mut self, op: Gpu, ty: Type, result: Type, args: &[Id]) -> Result<Id> {
        use Gpu::*;
        let format = if ty.is_float() && !ty.is_vector() { Format::of_float(ty)? } else { Format::B32 };
        let is_wide = result == Type::I64;
        let lacks_signed_dots = self.chip.has(Features::DOT_PRODUCTS) && !self.chip.has(Features::SIGNED_DOTS);
        Ok(match (op, args) {
            (UBfe | SBfe, &[a, offset, width]) if is_wide => self.wide_bit_field([a, offset, width], op == SBfe),
            (UBfe | SBfe, &[a, offset, width]) => self.bit_field(a, offset, width, op == SBfe),
            (SFfbh, &[a]) => {
                let count = self.count_sign_bits(a);
                self.resize(count, 32, result.bits(), true)
            }
            (MulU24 | MulI24, _) if is_wide => {
                let halves = [op, if op == MulU24 { MulHiU24 } else { MulHiI24 }];
                let words = halves.map(|op| self.intern(Node::new(Op::Gpu(op), format, args)));
                self.tuple(&words)
            }
            (FMed3, &[a, b, c]) if format == Format::F16 && !self.chip.has(Features::MEDIAN16) => {
                self.in_single(format, [a, b, c], |b, args| b.median(Format::F32, args))
            }
            (FMed3, &[a, b, c]) => self.in_format(format, [a, b, c], Self::median),
            (Fract, &[x]) => self.marked(Marks::empty(), |this| this.fraction(format, x)),
            (FrexpMant | FrexpExp, &[x]) => self.split_float(format, x)[usize::from(op == FrexpExp)],
            (Ldexp, &[x, exponent]) => self.load_exponent(format, x, exponent, 32),
            (Class, &[x, classes]) => self.is_in_class(format, x, classes),
            (FDivFast, &[a, b]) => self.marked(Marks::empty(), |this| this.relaxed_quotient(a, b)),
            (FmaLegacy, &[a, b, c]) if !self.chip.has(Features::FMA_LEGACY) => self.legacy_fma([a, b], c),
            (SDot4 | SDot8, &[a, b, c, clamp]) if lacks_signed_dots => {
                let op = if op == SDot4 { SuDot4 } else { SuDot8 };
                return self.hardware_math(op, ty, result, &[Id::TRUE, a, Id::TRUE, b, c, clamp]);
            }
            (SDot2 | UDot2, &[a, b, c, clamp]) if lacks_signed_dots => {
                self.dot_of_halves([a, b], c, op == SDot2, clamp == Id::TRUE)
            }
            (TrigPreop, _) if format != Format::F64 => return Err(unsupported(op, format)),
            (_, &[x]) if !self.computes(format) => {
                self.in_single(format, [x], |b, x| b.instruction(op, Format::F32, &x))
            }
            (_, &[a, b, c]) if !self.computes(format) => {
                self.in_single(format, [a, b, c], |b, args| b.instruction(op, Format::F32, &args))
            }
            _ => {
                let node = self.node_with(Op::Gpu(op), format, args).marks(self.marks);
                self.intern(node.words(result.bits().div_ceil(32) as u8))
            }
        })
    }

    fn dot_of_halves(&mut self, factors: [Id; 2], addend: Id, signed: bool, saturates: bool) -> Id {
        let mut sum = if saturates { self.widen(addend, signed) } else { addend };
        for offset in [0, 16] {
            let [a, b] = factors.map(|factor| self.extract(factor, offset, 16, signed));
            let product = self.int(Op::Mul, a, b);
            let product = if saturates { self.widen(product, signed) } else { product };
            sum = if saturates { self.wide(Op::Add, sum, product) } else { self.int(Op::Add, sum, product) };
        }
        if !saturates {
            return sum;
        }
        let (low, high) = self.halves(sum);
        let (extension, limit) = if signed {
            let sign = self.int_by(Op::AShr, high, 31);
            (self.int_by(Op::AShr, low, 31), self.int_by(Op::Xor, sign, i32::MAX as u32))
        } else {
            (Id::ZERO, self.word_constant(!0))
        };
        let fits = self.icmp(IntPredicate::Eq, high, extension);
        self.select(fits, low, limit)
    }

    /// A zero factor makes the product +0, whatever the other is.
    fn legacy_fma(&mut self, factors: [Id; 2], addend: Id) -> Id {
        let [first, second] = factors.map(|factor| self.fcmp(FloatPredicate::Oeq, Format::F32, factor, Id::ZERO));
        let has_zero = self.logic(Op::Or, first, second);
        let [a, b] = factors.map(|factor| self.select(has_zero, Id::ZERO, factor));
        self.fma(Format::F32, a, b, addend)
    }
}
