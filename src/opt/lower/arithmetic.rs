//! Instructions that work element by element.

use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::Result;
use crate::ir::{BinaryOp, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Type, TypeKind, Value};
use crate::opt::{Builder, Format, Id, Node, Op};
use crate::target::Features;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn binary(&mut self, op: BinaryOp, a: Value, b: Value, inst: &Inst) -> Result<Slot> {
        let (ty, marks) = (inst.ty, self.marks(inst.flags));
        if self.has_packed_math(ty)
            && let Some(slot) = self.packed_binary(op, a, b, inst)
        {
            return Ok(slot);
        }
        if ty.is_float() {
            let format = Format::of_float(ty)?;
            return self.map(ty.element_count(), [a, b], |this, [a, b]| {
                Ok(this.b.marked(marks, |builder| builder.float_binary(op, format, a, b, inst.flags)))
            });
        }
        // An `or` of disjoint bits is marked as the addition that it also is.
        let marks = if inst.flags.contains(Flags::DISJOINT) { self.marks(Flags::NUW | Flags::NSW) } else { marks };
        self.map(ty.element_count(), [a, b], |this, args| {
            Ok(this.b.integer_binary(op, ty.element_bits(), args, marks, inst.flags))
        })
    }

    #[inline]
    pub(super) fn has_packed_math(&self, ty: Type) -> bool {
        ty.lanes() > 1
            && ty.element_bits() == 16
            && ty.kind() != TypeKind::BFloat
            && self.b.chip.has(Features::PACKED_MATH)
    }

    fn packed_binary(&mut self, op: BinaryOp, a: Value, b: Value, inst: &Inst) -> Option<Slot> {
        let integer = |op| move |b: &mut Builder, args: [Id; 2]| b.intern(Node::new(op, Format::V2B16, &args));
        let bitwise = |op| move |b: &mut Builder, [x, y]: [Id; 2]| b.int(op, x, y);
        let float = |op| move |b: &mut Builder, [x, y]: [Id; 2]| b.float(op, Format::V2F16, x, y);
        Some(match op {
            BinaryOp::FAdd => self.pairwise([a, b], inst, float(Op::FAdd)),
            BinaryOp::FMul => self.pairwise([a, b], inst, float(Op::FMul)),
            BinaryOp::FSub => self.pairwise([a, b], inst, |b, [x, y]| b.fsub(Format::V2F16, x, y)),
            BinaryOp::And => self.pairwise([a, b], inst, bitwise(Op::And)),
            BinaryOp::Or => self.pairwise([a, b], inst, bitwise(Op::Or)),
            BinaryOp::Xor => self.pairwise([a, b], inst, bitwise(Op::Xor)),
            BinaryOp::Add => self.pairwise([a, b], inst, integer(Op::Add)),
            BinaryOp::Sub => self.pairwise([a, b], inst, integer(Op::Sub)),
            BinaryOp::Mul => self.pairwise([a, b], inst, integer(Op::Mul)),
            BinaryOp::Shl => self.pairwise([a, b], inst, integer(Op::Shl)),
            BinaryOp::LShr => self.pairwise([a, b], inst, integer(Op::LShr)),
            BinaryOp::AShr => self.pairwise([a, b], inst, integer(Op::AShr)),
            _ => return None,
        })
    }

    /// An operation on vectors of 16-bit elements, two at a time.
    pub(super) fn pairwise<const N: usize>(
        &mut self,
        operands: [Value; N],
        inst: &Inst,
        build: impl Fn(&mut Builder, [Id; N]) -> Id,
    ) -> Slot {
        let (operands, marks) = (operands.map(|operand| self.words(operand)), self.marks(inst.flags));
        let word = |index: usize| self.b.marked(marks, |b| build(b, std::array::from_fn(|arg| operands[arg][index])));
        let words: Lanes = (0..operands[0].len()).map(word).collect();
        let lanes = self.unpack(&words, inst.ty);
        self.keep(&lanes)
    }

    pub(super) fn negate(&mut self, a: Value, ty: Type) -> Result<Slot> {
        let format = Format::of_float(ty)?.for_sign();
        self.map(ty.element_count(), [a], |this, [a]| Ok(this.b.fneg(format, a)))
    }

    #[inline]
    pub(super) fn cast(&mut self, op: CastOp, a: Value, inst: &Inst) -> Result<Slot> {
        let (from, to, marks) = (self.type_of(a).element(), inst.ty.element(), self.marks(inst.flags));
        self.map(inst.ty.element_count(), [a], |this, [a]| match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr => {
                let signed = op == CastOp::SExt && !inst.flags.contains(Flags::NNEG);
                Ok(this.b.resize(a, from.element_bits(), to.element_bits(), signed))
            }
            CastOp::AddrSpaceCast => this.change_space(a, from, to),
            _ => this.b.marked(marks, |b| b.float_cast(op, from, to, a)),
        })
    }

    pub(super) fn compare_integers(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Result<Slot> {
        let ty = self.type_of(a);
        self.map(ty.element_count(), [a, b], |this, [a, b]| {
            Ok(this.b.integer_compare(predicate, ty.element_bits(), a, b))
        })
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Result<Slot> {
        let ty = self.type_of(a);
        let format = Format::of_float(ty)?;
        self.map(ty.element_count(), [a, b], |this, [a, b]| Ok(this.b.float_compare(predicate, format, a, b)))
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value, ty: Type) -> Result<Slot> {
        self.map(self.lane_count(ty)?, [condition, yes, no], |this, [condition, yes, no]| {
            Ok(this.b.select(condition, yes, no))
        })
    }
}
