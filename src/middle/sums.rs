//! Addresses and their indices, each as a term plus a constant. Equal terms have one number.
//!
//! A pointer equals its sum modulo its width. An integer, taken as signed, equals it exactly, so a constant moves out
//! through arithmetic that does not wrap.

use super::editor::Editor;
use super::fold::signed;
use super::pointers::{gep_offset, is_instruction};
use crate::ir::{BinaryOp, CastOp, Flags, Op, Type, Value};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

/// The most additions in one round of a counter, as an unrolled loop has them.
const COUNTER_STEPS: usize = 16;

#[derive(Debug, Default)]
pub struct Sums {
    /// For the instructions that have been walked, where they compute an address or a part of one.
    sums: SecondaryMap<Value, Option<Sum>>,
    terms: FxHashMap<Term, u32>,
    /// For each term, how many of its low bits are known to be zero.
    zeros: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sum {
    pub term: u32,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Term {
    Opaque(usize),
    Number(Type, u64),
    Global(usize),
    Cast(CastOp, Type, Sum),
    Binary(BinaryOp, Sum, Sum),
    /// These three are of other terms, and do not wrap.
    Added(u32, u32),
    Scaled(u32, i64),
    Widened(u32, Type),
    /// A pointer's term, an index's term and its stride.
    Step(u32, u32, u32),
}

impl Sums {
    pub fn start(&mut self) {
        // Clearing a map takes as long as it once was large, which many small functions must not pay for.
        self.terms = FxHashMap::default();
        self.zeros.clear();
    }

    /// Call for each instruction, dominators first.
    #[inline]
    pub fn walk(&mut self, e: &Editor, value: Value) {
        self.sums[value] = self.compute(e, value);
    }

    /// Call for an instruction that was made after the walk had passed its place.
    pub fn forget(&mut self, value: Value) {
        self.sums[value] = None;
    }

    pub fn of(&mut self, e: &Editor, value: Value) -> Sum {
        let walked = self.sums[value].filter(|_| is_instruction(&e[value]));
        walked.unwrap_or_else(|| match (e[value].op, e.module().constant_bits(value)) {
            (_, Some(bits)) => self.intern(Term::Number(e[value].ty, bits), bits.trailing_zeros()),
            (Op::Global(id), _) => self.intern(Term::Global(id.index()), e.module().globals[id].align_log2.into()),
            (Op::Param(position), _) => {
                self.intern(Term::Opaque(value.index()), e.function().params[position as usize].align_log2.into())
            }
            _ => self.intern(Term::Opaque(value.index()), 0),
        })
    }

    /// How many low bits of a sum are known to be zero.
    pub fn zeros(&self, sum: Sum) -> u32 {
        self.zeros[sum.term as usize].min(sum.offset.trailing_zeros())
    }

    fn intern(&mut self, term: Term, zeros: u32) -> Sum {
        let number = *self.terms.entry(term).or_insert_with(|| {
            self.zeros.push(zeros.min(u64::BITS));
            self.zeros.len() as u32 - 1
        });
        Sum { term: number, offset: 0 }
    }

    fn compute(&mut self, e: &Editor, value: Value) -> Option<Sum> {
        let (module, ty) = (e.module(), e[value].ty);
        match e[value].op {
            _ if ty.is_float() || ty.is_vector() => None,
            Op::Cast(CastOp::SExt, a) => {
                let Sum { term, offset } = self.of(e, a);
                Some(Sum { offset, ..self.intern(Term::Widened(term, ty), self.zeros[term as usize]) })
            }
            Op::Cast(op, a) => {
                let a = self.of(e, a);
                Some(self.intern(
                    Term::Cast(op, ty, a),
                    if matches!(op, CastOp::ZExt | CastOp::AddrSpaceCast) { self.zeros(a) } else { 0 },
                ))
            }
            Op::Phi(_) => counter_zeros(e, value).map(|zeros| self.intern(Term::Opaque(value.index()), zeros)),
            Op::Binary(op, a, b) => Some(self.binary(e, value, op, [a, b])),
            Op::Gep(indexed, list) => {
                let (&base, indices) = module.operands(list).split_first()?;
                let Sum { mut term, mut offset } = self.of(e, base);
                let further = gep_offset(module, indexed, indices, |index, stride| {
                    let index = self.of(e, index);
                    let zeros =
                        self.zeros[term as usize].min(self.zeros[index.term as usize] + stride.trailing_zeros());
                    term = self.intern(Term::Step(term, index.term, stride), zeros).term;
                    offset = offset.wrapping_add(index.offset.wrapping_mul(stride.into()));
                });
                Some(Sum { term, offset: offset.wrapping_add(further) })
            }
            _ => None,
        }
    }

    fn binary(&mut self, e: &Editor, value: Value, op: BinaryOp, [a, b]: [Value; 2]) -> Sum {
        let bits = e[value].ty.bits();
        let number = |value| e.module().constant_bits(value).filter(|_| bits <= 64).map(|raw| signed(raw, bits));
        let is_swapped = matches!(op, BinaryOp::Add | BinaryOp::Mul) && number(a).is_some();
        let (a, b) = if is_swapped { (b, a) } else { (a, b) };
        let factor = match op {
            BinaryOp::Mul => number(b),
            BinaryOp::Shl => number(b).filter(|amount| (0..32).contains(amount)).map(|amount| 1 << amount),
            _ => None,
        };
        let (x, is_exact) = (self.of(e, a), e[value].flags.contains(Flags::NSW));
        if let (true, BinaryOp::Add, Some(offset)) = (is_exact, op, number(b).and_then(|c| x.offset.checked_add(c))) {
            return Sum { offset, ..x };
        }
        if let Some(factor) = factor.filter(|_| is_exact)
            && let Some(offset) = x.offset.checked_mul(factor)
        {
            let zeros = self.zeros[x.term as usize] + factor.trailing_zeros();
            return Sum { offset, ..self.intern(Term::Scaled(x.term, factor), zeros) };
        }
        let y = self.of(e, b);
        if let (true, BinaryOp::Add, Some(offset)) = (is_exact, op, x.offset.checked_add(y.offset)) {
            let zeros = self.zeros[x.term as usize].min(self.zeros[y.term as usize]);
            return Sum { offset, ..self.intern(Term::Added(x.term, y.term), zeros) };
        }
        let zeros = match (op, factor) {
            (_, Some(factor)) => self.zeros(x) + factor.trailing_zeros(),
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or, _) => self.zeros(x).min(self.zeros(y)),
            (BinaryOp::And, _) => self.zeros(x).max(self.zeros(y)),
            _ => 0,
        };
        self.intern(Term::Binary(op, x, y), zeros)
    }
}

/// The low bits that stay zero in a phi that starts from constants and only adds constants to itself.
fn counter_zeros(e: &Editor, phi: Value) -> Option<u32> {
    let zeros_of = |mut value: Value| {
        let mut added = 0u64;
        for _ in 0..COUNTER_STEPS {
            let Op::Binary(BinaryOp::Add, rest, step) = e[value].op else { break };
            (value, added) = (rest, added.wrapping_add(e.module().constant_bits(step)?));
        }
        let start = if value == phi { 0 } else { e.module().constant_bits(value)? };
        Some(start.wrapping_add(added).trailing_zeros())
    };
    e.incoming(phi).iter().try_fold(u64::BITS, |zeros, &(_, value)| Some(zeros.min(zeros_of(value)?)))
}
