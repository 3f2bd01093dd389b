//! Comparisons, and what can absorb one: a select, a branch and a kill.

use super::Selector;
use super::arithmetic::negated;
use crate::ir::{FloatPredicate, IntPredicate};
use crate::opt::{Id, Op};
use crate::r600::isa::AluOp::{self, *};
use crate::r600::machine::{Arg, Source, Value};

/// The operations that make one test, each to another end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Test {
    set: AluOp,
    pub branch: AluOp,
    pub kill: AluOp,
    /// Chooses by testing against zero, and whether it takes its first choice where the test fails.
    choose: Option<(AluOp, bool)>,
}

const fn test(set: AluOp, branch: AluOp, kill: AluOp, choose: Option<(AluOp, bool)>) -> Test {
    Test { set, branch, kill, choose }
}

const EQUAL: Test = test(SETE_INT, PRED_SETE_INT, KILLE_INT, Some((CNDE_INT, false)));
const UNEQUAL: Test = test(SETNE_INT, PRED_SETNE_INT, KILLNE_INT, Some((CNDE_INT, true)));
const GREATER: Test = test(SETGT_INT, PRED_SETGT_INT, KILLGT_INT, Some((CNDGT_INT, false)));
const AT_LEAST: Test = test(SETGE_INT, PRED_SETGE_INT, KILLGE_INT, Some((CNDGE_INT, false)));
const ABOVE: Test = test(SETGT_UINT, PRED_SETGT_UINT, KILLGT_UINT, None);
const NOT_BELOW: Test = test(SETGE_UINT, PRED_SETGE_UINT, KILLGE_UINT, None);
const FLOAT_EQUAL: Test = test(SETE_DX10, PRED_SETE, KILLE, Some((CNDE, false)));
const FLOAT_UNEQUAL: Test = test(SETNE_DX10, PRED_SETNE, KILLNE, Some((CNDE, true)));
const FLOAT_GREATER: Test = test(SETGT_DX10, PRED_SETGT, KILLGT, Some((CNDGT, false)));
const FLOAT_AT_LEAST: Test = test(SETGE_DX10, PRED_SETGE, KILLGE, Some((CNDGE, false)));

/// The float tests that give 1.0 and 0.0.
const TO_FLOAT: [(Test, AluOp); 4] =
    [(FLOAT_EQUAL, SETE), (FLOAT_UNEQUAL, SETNE), (FLOAT_GREATER, SETGT), (FLOAT_AT_LEAST, SETGE)];

fn is_zero(arg: Arg) -> bool {
    arg.source == Source::Literal(0)
}

impl Selector<'_> {
    /// The one test that is true where a comparison has the value `holds`.
    fn comparison(&self, id: Id, holds: bool) -> Option<(Test, [Arg; 2])> {
        let [a, b, _] = self.body[id].args;
        let (test, is_swapped, mut args) = match self.body[id].op {
            Op::ICmp(predicate) => {
                use IntPredicate::*;
                let predicate = if holds { predicate } else { predicate.inverse() };
                // These two have forms that test against zero.
                let (predicate, b) = match (predicate, self.body.constant(b)) {
                    (Sgt, Some(u32::MAX)) => (Sge, Id::ZERO),
                    (Slt, Some(1)) => (Sle, Id::ZERO),
                    (Sle, Some(u32::MAX)) => (Slt, Id::ZERO),
                    (Sge, Some(1)) => (Sgt, Id::ZERO),
                    _ => (predicate, b),
                };
                let tests = [EQUAL, UNEQUAL, ABOVE, NOT_BELOW, ABOVE, NOT_BELOW, GREATER, AT_LEAST, GREATER, AT_LEAST];
                (tests[predicate as usize], matches!(predicate, Ult | Ule | Slt | Sle), [a, b].map(|id| self.arg(id)))
            }
            Op::FCmp(predicate) => {
                use FloatPredicate::*;
                let predicate = if holds { predicate } else { predicate.inverse() };
                let test = match predicate {
                    Oeq => FLOAT_EQUAL,
                    Une => FLOAT_UNEQUAL,
                    Ogt | Olt => FLOAT_GREATER,
                    Oge | Ole => FLOAT_AT_LEAST,
                    _ => return None,
                };
                (test, matches!(predicate, Olt | Ole), [a, b].map(|id| self.float(id, true)))
            }
            _ => return None,
        };
        if is_swapped {
            args.reverse();
        }
        Some((test, args))
    }

    /// A test that is true where any boolean has the value `holds`.
    pub(super) fn test(&self, id: Id, holds: bool) -> (Test, [Arg; 2]) {
        let (id, holds) = self.body.complement_of(id).map_or((id, holds), |inner| (inner, !holds));
        self.comparison(id, holds)
            .unwrap_or_else(|| (if holds { UNEQUAL } else { EQUAL }, [self.arg(id), Arg::literal(0)]))
    }

    /// Makes that test's boolean.
    pub(super) fn condition(&mut self, id: Id, holds: bool, result: Option<Value>) -> Arg {
        let (test, args) = self.test(id, holds);
        self.alu_into(result, test.set, &args)
    }

    /// The forms that need no instruction for a complement.
    pub(super) fn logic(&mut self, op: Op, a: Id, b: Id) -> Option<Arg> {
        if op == Op::Xor {
            return (b == Id::TRUE).then(|| self.condition(a, false, None));
        }
        let is_inverse = |id| self.body.complement_of(id).filter(|&inner| self.comparison(inner, false).is_none());
        let (inner, other) = is_inverse(a).map(|inner| (inner, b)).or(is_inverse(b).map(|inner| (inner, a)))?;
        let choices =
            if op == Op::And { [self.arg(other), Arg::literal(0)] } else { [Arg::literal(!0), self.arg(other)] };
        Some(self.alu(CNDE_INT, &[self.arg(inner), choices[0], choices[1]]))
    }

    pub(super) fn choose(&mut self, [condition, yes, no]: [Id; 3]) -> Arg {
        let (yes, no) = (self.arg(yes), self.arg(no));
        for (holds, set, clear) in [(true, yes, no), (false, no, yes)] {
            let Some((test, args)) = self.comparison(condition, holds) else { continue };
            let to_float = TO_FLOAT.iter().find(|row| row.0 == test);
            match (set.source, to_float) {
                (Source::Literal(u32::MAX), _) if is_zero(clear) && !holds => return self.alu(test.set, &args),
                (Source::Literal(bits), Some(row)) if is_zero(clear) && bits == 1f32.to_bits() => {
                    return self.alu(row.1, &args);
                }
                _ => {}
            }
            // A float is below zero where its negative is above.
            let tested = match args {
                [tested, zero] if is_zero(zero) => tested,
                [zero, tested] if is_zero(zero) && to_float.is_some() => negated(tested),
                _ => continue,
            };
            if let Some((op, is_inverse)) = test.choose.filter(|_| !tested.absolute) {
                return self.alu(op, &if is_inverse { [tested, clear, set] } else { [tested, set, clear] });
            }
        }
        if yes.source == Source::Literal(!0) && is_zero(no) {
            return self.arg(condition);
        }
        self.alu(CNDE_INT, &[self.arg(condition), no, yes])
    }
}
