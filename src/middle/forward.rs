//! Replaces a load by what an earlier store wrote or an earlier load read, if nothing can have changed it.
//!
//! In the order of the loop nest, every write between an access and one that it dominates lies either between the two
//! or in a loop that starts between them. So one walk and one log of the writes are enough, if a loop's writes are
//! also logged at its header.

use super::editor::{Editor, Outcome};
use super::neighbours::Located;
use super::pointers::{is_plain, stored_size};
use super::promote::bytes;
use super::regions::{Regions, STOPS};
use super::sums::{Sum, Sums};
use crate::Result;
use crate::cfg::Nest;
use crate::ir::{Op, Value};
use rustc_hash::FxHashMap;

/// How many writes are compared one by one. Beyond that, any write to the same region counts.
const RECENT_WRITES: usize = 128;

#[derive(Debug, Default)]
pub struct Forwarder {
    pub sums: Sums,
    /// The loads and stores that stay.
    pub accesses: Vec<Located>,
    contents: FxHashMap<(Sum, u32), Content>,
    log: Vec<Write>,
    /// For each region, the length of the log after the last write to it.
    last_writes: Vec<usize>,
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
        self.contents = FxHashMap::default();
        self.sums.start();
        self.accesses.clear();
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
        self.sums.walk(e, value);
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
                let writes = members(regions.read_by(e, value, pointer) | STOPS).map(|region| self.last_writes[region]);
                self.accesses.push(Located { value, node, address: extent.0, epoch: writes.max().unwrap_or(0) });
            }
            Op::Store(_, pointer, data) if is_plain(&e[value]) => {
                let extent = self.extent(e, pointer, data);
                self.record(Write { regions: regions.of(e, pointer), extent: Some(extent) });
                self.contents.insert(extent, Content { value: data, node, time: self.log.len() });
                self.accesses.push(Located { value, node, address: extent.0, epoch: 0 });
            }
            _ => self.record(Write { regions: regions.changed_by(e, value), extent: None }),
        }
        Ok(Outcome::Keep)
    }

    /// Replaces a load. A conversion that was made for it has not been walked, so its entry is stale.
    fn fresh(&mut self, replacement: Value, converted: Value) -> Outcome {
        if replacement != converted {
            self.sums.forget(replacement);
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
        (self.sums.of(e, pointer), stored_size(e.module(), e[data].ty))
    }
}

fn members(set: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
