//! How many waves to give up for registers that let loads overlap.
//!
//! Loads that do not depend on each other share one round trip to memory if their results all fit. The waves of a SIMD
//! hide each other's round trips, so a level of occupancy is given up where the time falls by clearly more than it.

use super::dependences::{Node, Urgency};
use crate::gcn::machine::Function;
use crate::gcn::pressure::Counts;
use crate::target::Latency;
use smallvec::SmallVec;

/// Loads behind a longer chain of other loads are not weighed.
const DEPTHS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub vgprs: u32,
    pub waves: u32,
}

/// What the scheduler may raise the pressure to.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub sgprs: u32,
    /// From the most waves that the function can have, downwards.
    pub levels: SmallVec<[Level; 8]>,
}

/// The loads of a stretch that have the same depth.
#[derive(Clone, Copy, Default)]
struct Batch {
    count: u32,
    words: u32,
    first: usize,
    last: usize,
    /// The most VGPRs live between the first and the last, as they stand and if all went first.
    peak: u32,
    needed: u32,
}

impl Batch {
    /// The cycles spent waiting for them.
    fn stall(&self, vgprs: u32, latency: u32) -> u32 {
        let room = self.words.div_ceil(self.count) + vgprs.saturating_sub(self.peak);
        let trips = if vgprs >= self.needed { 1 } else { self.words.div_ceil(room).clamp(2, self.count) };
        // Only the first trip overlaps with what stands between the loads.
        latency.saturating_sub((self.last - self.first) as u32) + (trips - 1) * latency
    }
}

pub(super) struct Trade {
    levels: SmallVec<[Level; 8]>,
    /// Waves that are given up for one stretch are gone for all.
    level: usize,
    latency: u32,
    /// A guess at the cycles of one pass through all blocks, which gets better with each stretch.
    duration: u64,
}

impl Trade {
    pub(super) fn new(allowance: Allowance, function: &Function, latency: &Latency) -> Self {
        let latency = u32::from(latency.vector_memory);
        let duration = function
            .blocks
            .iter()
            .map(|block| block.instrs.len() as u64 + u64::from(block.has_loads) * u64::from(latency))
            .sum();
        Self { levels: allowance.levels, level: 0, latency, duration }
    }

    pub(super) fn vgprs(&self) -> u32 {
        self.levels[self.level].vgprs
    }

    /// Gives up the waves that are worth less to a stretch than their registers, given its pressure at each node.
    pub(super) fn weigh(&mut self, nodes: &[Node], pressure: &[Counts]) {
        let batches = batches(nodes, pressure);
        if !batches.is_empty() {
            let duration = |level: &Level| {
                let stalls: u64 = batches.iter().map(|batch| u64::from(batch.stall(level.vgprs, self.latency))).sum();
                (self.duration + stalls).saturating_sub(self.latency.into()).max(1)
            };
            // Waves count to the power of 1.5, since they also hide the latencies that are not weighed here.
            let worth = |&index: &usize| {
                let level = &self.levels[index];
                (u128::from(level.waves).pow(3) << 96) / u128::from(duration(level)).pow(2)
            };
            let best = (self.level..self.levels.len()).rev().max_by_key(worth).unwrap_or(self.level);
            (self.level, self.duration) = (best, duration(&self.levels[best]));
        }
    }
}

fn batches(nodes: &[Node], pressure: &[Counts]) -> SmallVec<[Batch; DEPTHS]> {
    let mut all = [Batch::default(); DEPTHS];
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.urgency == Urgency::VectorLoad) {
        if let Some(batch) = all.get_mut(usize::from(node.depth_before())) {
            batch.first = if batch.count == 0 { index } else { batch.first };
            (batch.count, batch.words, batch.last) = (batch.count + 1, batch.words + u32::from(node.results), index);
        }
    }
    let measure = |(depth, mut batch): (u8, Batch)| {
        let mut later = 0;
        for (node, &live) in nodes.iter().zip(pressure).take(batch.last + 1).skip(batch.first).rev() {
            let live = live.pressure()[1];
            (batch.peak, batch.needed) = (batch.peak.max(live), batch.needed.max(live + later));
            later += if node.urgency == Urgency::VectorLoad && node.depth_before() == depth {
                node.results.into()
            } else {
                0
            };
        }
        batch
    };
    (0..).zip(all).filter(|(_, batch)| batch.count > 1).map(measure).collect()
}
