//! Just enough folding to see constant indices, trip counts, and where a pointer comes from.

use super::editor::Editor;
use crate::ir::{BinaryOp, CastOp, IntPredicate, Math, Module, Op, Type, TypeKind, Value};

/// How many `insertvalue`s an `extractvalue` looks through.
const INSERTIONS: usize = 32;

/// An existing value or a constant that equals an instruction. It may also give the instruction a plainer form.
#[inline]
pub fn fold(e: &mut Editor, value: Value) -> Option<Value> {
    let (module, ty) = (e.module(), e[value].ty);
    match e[value].op {
        Op::Phi(_) => {
            let mut others = e.incoming(value).iter().map(|&(_, other)| other).filter(|&other| other != value);
            others.next().filter(|&first| others.all(|other| other == first))
        }
        Op::Select(condition, yes, no) if !module[condition].ty.is_vector() => {
            if let Some(extreme) = as_extreme(module, condition, yes, no) {
                e[value].op = Op::Intrinsic(extreme.into(), e.b.module_mut().push_operands(&[yes, no]));
                return None;
            }
            module.constant_bits(condition).map(|bits| if bits != 0 { yes } else { no })
        }
        Op::Cast(CastOp::Bitcast, source) => (module[source].ty == ty).then_some(source),
        Op::ExtractValue(aggregate, index) => inserted_member(module, aggregate, index),
        Op::Binary(..) | Op::Cast(..) | Op::ICmp(..) => {
            let bits = evaluate(module, value, |operand| module.constant_bits(operand))?;
            e.b.constant(ty, bits).ok()
        }
        _ => None,
    }
}

/// The minimum or maximum that a select of narrow integers is. Once they are widened, the back end cannot see it.
fn as_extreme(module: &Module, condition: Value, yes: Value, no: Value) -> Option<Math> {
    use IntPredicate::*;
    let Op::ICmp(predicate, a, b) = module[condition].op else { return None };
    let [if_first, if_second] = match predicate {
        _ if !matches!(module[yes].ty, Type::I8 | Type::I16) => return None,
        Ult | Ule => [Math::UMin, Math::UMax],
        Ugt | Uge => [Math::UMax, Math::UMin],
        Slt | Sle => [Math::SMin, Math::SMax],
        Sgt | Sge => [Math::SMax, Math::SMin],
        Eq | Ne => return None,
    };
    ((yes, no) == (a, b)).then_some(if_first).or(((yes, no) == (b, a)).then_some(if_second))
}

fn inserted_member(module: &Module, mut aggregate: Value, index: u32) -> Option<Value> {
    for _ in 0..INSERTIONS {
        match module[aggregate].op {
            Op::InsertValue(_, member, at) if at == index => return Some(member),
            Op::InsertValue(rest, ..) => aggregate = rest,
            _ => break,
        }
    }
    None
}

/// A number of this many bits, as a signed one.
pub fn signed(number: u64, bits: u32) -> i64 {
    let spare = 64u32.saturating_sub(bits);
    ((number << spare) as i64) >> spare
}

fn is_small_integer(ty: Type) -> bool {
    ty.kind() == TypeKind::Int && !ty.is_vector() && ty.bits() <= 64
}

/// The bits of an integer instruction, from what `known` says of its operands.
#[inline]
pub fn evaluate(module: &Module, value: Value, known: impl Fn(Value) -> Option<u64>) -> Option<u64> {
    let ty = module[value].ty;
    let number = |operand: Value| known(operand).filter(|_| is_small_integer(module[operand].ty));
    let result = match module[value].op {
        Op::Binary(op, a, b) => binary(op, number(a)?, number(b)?, ty.bits())?,
        Op::ICmp(predicate, a, b) => compare(predicate, number(a)?, number(b)?, module[a].ty.bits()).into(),
        Op::Cast(CastOp::Trunc | CastOp::ZExt, a) => number(a)?,
        Op::Cast(CastOp::SExt, a) => signed(number(a)?, module[a].ty.bits()) as u64,
        Op::Select(condition, yes, no) => number(if number(condition)? != 0 { yes } else { no })?,
        _ => return None,
    };
    is_small_integer(ty).then(|| result & u64::MAX >> (64 - ty.bits()))
}

fn binary(op: BinaryOp, a: u64, b: u64, bits: u32) -> Option<u64> {
    use BinaryOp::*;
    Some(match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        UDiv => a.checked_div(b)?,
        URem => a.checked_rem(b)?,
        SDiv => signed(a, bits).checked_div(signed(b, bits))? as u64,
        SRem => signed(a, bits).checked_rem(signed(b, bits))? as u64,
        Shl | LShr | AShr if b >= bits.into() => return None,
        Shl => a << b,
        LShr => a >> b,
        AShr => (signed(a, bits) >> b) as u64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => return None,
    })
}

fn compare(predicate: IntPredicate, a: u64, b: u64, bits: u32) -> bool {
    use IntPredicate::*;
    let order = match predicate {
        Sgt | Sge | Slt | Sle => signed(a, bits).cmp(&signed(b, bits)),
        _ => a.cmp(&b),
    };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}
