//! Replaces a load by what an earlier store wrote or an earlier load read, if nothing can have changed it.
//!
//! In the order of the loop nest, every write between an access and one that it dominates lies either between the two
//! or in a loop that starts between them. So one walk and one log of the writes are enough, if a loop's writes are
//! also logged at its header.

use super::editor::{Editor, Outcome};
use super::pointers::{gep_offset, is_plain, stored_size};
use super::promote::bytes;
use super::regions::Regions;
use crate::Result;
use crate::cfg::Nest;
use crate::ir::{BinaryOp, CastOp, Op, Type, Value};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

/// How many writes are compared one by one. Beyond that, any write to the same region counts.
const RECENT_WRITES: usize = 128;

#[derive(Debug, Default)]
pub struct Forwarder {
    /// For the instructions that have been walked, where they compute an address or a part of one.
    sums: SecondaryMap<Value, Option<Sum>>,
    terms: FxHashMap<Term, u32>,
    contents: FxHashMap<(Sum, u32), Content>,
    log: Vec<Write>,
    /// For each region, the length of the log after the last write to it.
    last_writes: Vec<usize>,
}

/// A value as a term's number plus a constant. Equal terms have one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Sum {
    term: u32,
    offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Term {
    Opaque(usize),
    Number(Type, u64),
    Global(usize),
    Cast(CastOp, Type, Sum),
    Binary(BinaryOp, Sum, Sum),
    /// A pointer's term, an index and its stride.
    Step(u32, Sum, u32),
}

/// What some bytes held at some time.
#[derive(Clone, Copy, Debug)]
struct Content {
    value: Value,
    node: u32,
    time: usize,
}

#[derive(Clone, Copy, Debug)]
struct Write {
    regions: u64,
    /// The address and the size, if they are known.
    extent: Option<(Sum, u32)>,
}

impl Forwarder {
    /// The function must be reducible.
    pub fn forward(&mut self, e: &mut Editor, regions: &Regions) -> Result<()> {
        // Clearing a map takes as long as it once was large, which many small functions must not pay for.
        (self.terms, self.contents) = Default::default();
        self.log.clear();
        crate::recycled::refill(&mut self.last_writes, u64::BITS as usize, 0);
        for position in 0..e.nest.order.len() {
            let node = e.nest.order[position];
            let index = e.nest.loop_of(node);
            if index != Nest::ROOT && e.nest.loops[index as usize].header == node {
                self.record(Write { regions: regions.changed_in(index), extent: None });
            }
            e.rewrite(node, |e, value| self.visit(e, regions, node, value))?;
        }
        e.mend_phis();
        Ok(())
    }

    fn visit(&mut self, e: &mut Editor, regions: &Regions, node: u32, value: Value) -> Result<Outcome> {
        self.sums[value] = self.compute(e, value);
        match e[value].op {
            Op::Load(_, pointer) if is_plain(&e[value]) => {
                let (ty, extent) = (e[value].ty, self.extent(e, pointer, value));
                let is_current = |known: &Content| {
                    e.graph.dominates(known.node, node)
                        && bytes::converts(e[known.value].ty, ty)
                        && self.is_unchanged(known.time, regions.read_by(e, value, pointer), extent)
                };
                match self.contents.get(&extent).copied().filter(is_current) {
                    // A pointer has been traced only as far as its own load, and must not turn into a new one.
                    Some(known) if e[known.value].ty == ty || ty.address_space().is_none() => {
                        return bytes::convert(&mut e.b, known.value, ty).map(|same| self.fresh(same, known.value));
                    }
                    _ => self.contents.insert(extent, Content { value, node, time: self.log.len() }),
                };
            }
            Op::Store(_, pointer, data) if is_plain(&e[value]) => {
                let extent = self.extent(e, pointer, data);
                self.record(Write { regions: regions.of(e, pointer), extent: Some(extent) });
                self.contents.insert(extent, Content { value: data, node, time: self.log.len() });
            }
            _ => self.record(Write { regions: regions.changed_by(e, value), extent: None }),
        }
        Ok(Outcome::Keep)
    }

    /// Replaces a load. A conversion that was made for it has not been walked, so its entry is stale.
    fn fresh(&mut self, replacement: Value, converted: Value) -> Outcome {
        if replacement != converted {
            self.sums[replacement] = None;
        }
        Outcome::Replace(replacement)
    }

    fn record(&mut self, write: Write) {
        if write.regions != 0 {
            self.log.push(write);
            members(write.regions).for_each(|region| self.last_writes[region] = self.log.len());
        }
    }

    fn is_unchanged(&self, since: usize, regions: u64, (address, size): (Sum, u32)) -> bool {
        // Differences are taken modulo 2^32, which is right for narrow pointers and safe for wide ones.
        let is_apart = |(other, other_size): (Sum, u32)| {
            let distance = other.offset.wrapping_sub(address.offset) as u32;
            other.term == address.term && distance >= size && distance.wrapping_neg() >= other_size
        };
        let misses = |write: &Write| write.regions & regions == 0 || write.extent.is_some_and(is_apart);
        members(regions).all(|region| self.last_writes[region] <= since)
            || self.log.len() - since <= RECENT_WRITES && self.log[since..].iter().all(misses)
    }

    fn extent(&mut self, e: &Editor, pointer: Value, data: Value) -> (Sum, u32) {
        (self.sum(e, pointer), stored_size(e.module(), e[data].ty))
    }

    fn intern(&mut self, term: Term) -> Sum {
        let next = self.terms.len() as u32;
        Sum { term: *self.terms.entry(term).or_insert(next), offset: 0 }
    }

    fn sum(&mut self, e: &Editor, value: Value) -> Sum {
        let walked = self.sums[value].filter(|_| super::pointers::is_instruction(&e[value]));
        walked.unwrap_or_else(|| {
            self.intern(match (e[value].op, e.module().constant_bits(value)) {
                (_, Some(bits)) => Term::Number(e[value].ty, bits),
                (Op::Global(global), _) => Term::Global(global.index()),
                _ => Term::Opaque(value.index()),
            })
        })
    }

    fn compute(&mut self, e: &Editor, value: Value) -> Option<Sum> {
        let (module, ty) = (e.module(), e[value].ty);
        let term = match e[value].op {
            _ if ty.is_float() || ty.is_vector() => return None,
            Op::Cast(op, a) => Term::Cast(op, ty, self.sum(e, a)),
            Op::Binary(op, a, b) => Term::Binary(op, self.sum(e, a), self.sum(e, b)),
            Op::Gep(indexed, list) => {
                let (&base, indices) = module.operands(list).split_first()?;
                let Sum { mut term, offset } = self.sum(e, base);
                let further = gep_offset(module, indexed, indices, |index, stride| {
                    let index = self.sum(e, index);
                    term = self.intern(Term::Step(term, index, stride)).term;
                });
                return Some(Sum { term, offset: offset.wrapping_add(further) });
            }
            _ => return None,
        };
        Some(self.intern(term))
    }
}

fn members(set: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
