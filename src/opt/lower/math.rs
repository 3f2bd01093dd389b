//! The generic intrinsics that are arithmetic.

use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::Result;
use crate::ir::{Inst, Math, Type, Value};
use crate::opt::{Builder, Format, Id, Node, Op};

impl Lowerer<'_> {
    pub(super) fn arithmetic_intrinsic(&mut self, op: Math, operands: &[Value], inst: &Inst) -> Result<Slot> {
        let operands: [Value; 3] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let (ty, marks) = (self.type_of(operands[0]), self.marks(inst.flags));
        let (bits, result_bits, second_bits) =
            (ty.element_bits(), inst.ty.element_bits(), self.type_of(operands[1]).element_bits());
        if result_bits == 0 {
            return self.with_two_results(op, [operands[0], operands[1]], inst.ty);
        }
        if self.has_packed_math(ty)
            && let Some(slot) = self.packed_math(op, operands, inst)
        {
            return Ok(slot);
        }
        self.map(ty.element_count(), operands, |this, args @ [x, y, _]| match op {
            Math::SCmp | Math::UCmp => Ok(this.b.three_way_compare(op == Math::SCmp, bits, [x, y], result_bits)),
            _ if !ty.is_float() => this.b.integer_math(op, bits, args),
            Math::Ldexp => Ok(this.b.load_exponent(Format::of_float(ty)?, x, y, second_bits)),
            Math::FpToSiSat | Math::FpToUiSat => {
                Ok(this.b.saturate_to_integer(Format::of_float(ty)?, result_bits, op == Math::FpToSiSat, x))
            }
            _ => this.b.marked(marks, |b| b.float_math(op, Format::of_float(ty)?, args, inst.flags)),
        })
    }

    fn packed_math(&mut self, op: Math, operands: [Value; 3], inst: &Inst) -> Option<Slot> {
        let op = match op {
            Math::Fma | Math::FMulAdd | Math::MinNum | Math::MaxNum | Math::Canonicalize | Math::Fabs => {
                let build = |b: &mut Builder, args| b.single_step(op, Format::V2F16, args).unwrap_or(Id::UNDEF);
                return Some(self.pairwise(operands, inst, build));
            }
            Math::SMin => Op::SMin,
            Math::SMax => Op::SMax,
            Math::UMin => Op::UMin,
            Math::UMax => Op::UMax,
            Math::SAddSat => Op::SAddSat,
            Math::UAddSat => Op::UAddSat,
            Math::SSubSat => Op::SSubSat,
            Math::USubSat => Op::USubSat,
            _ => return None,
        };
        Some(self.pairwise([operands[0], operands[1]], inst, |b, args| b.intern(Node::new(op, Format::V2B16, &args))))
    }

    /// `frexp`, and arithmetic with overflow. The result is a struct of two scalars or of two vectors.
    fn with_two_results(&mut self, op: Math, operands: [Value; 2], result: Type) -> Result<Slot> {
        let (ty, slots) = (self.type_of(operands[0]), operands.map(|operand| self.slot(operand)));
        let second_bits = self.module.member(result, 1).map_or(32, |(member, _)| member.element_bits());
        let signed = matches!(op, Math::SAddOverflow | Math::SSubOverflow | Math::SMulOverflow);
        let (mut firsts, mut seconds) = (Lanes::new(), Lanes::new());
        for index in 0..ty.element_count() {
            let (args, bits) = (slots.map(|slot| self.lane(slot, index)), ty.element_bits());
            let [first, second] = match op {
                Math::SAddOverflow | Math::UAddOverflow => self.b.with_overflow(Op::Add, signed, bits, args),
                Math::SSubOverflow | Math::USubOverflow => self.b.with_overflow(Op::Sub, signed, bits, args),
                Math::SMulOverflow | Math::UMulOverflow => self.b.with_overflow(Op::Mul, signed, bits, args),
                _ => {
                    let [fraction, exponent] = self.b.split_float(Format::of_float(ty)?, args[0]);
                    [fraction, self.b.resize(exponent, 32, second_bits, true)]
                }
            };
            firsts.push(first);
            seconds.push(second);
        }
        firsts.extend(seconds);
        Ok(self.keep(&firsts))
    }
}
