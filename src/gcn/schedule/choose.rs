//! Which node goes next.

use super::dependences::Urgency;
use super::{Scheduler, Stretch, VECTOR_SLACK};
use crate::gcn::machine::Unit;
use crate::gcn::pressure::Counts;

/// How far ahead of the first waiting instruction a load, and anything else, may be taken from.
const LOAD_WINDOW: usize = 384;
const WINDOW: usize = 128;
/// The addresses of loads this close together are computed first, so that the loads can form a clause.
const CLAUSE_WINDOW: usize = 48;
/// How many instructions are considered for one place. One that does not fit counts as several.
const CANDIDATES: i32 = 16;
const MISFIT: i32 = 4;
/// The least and the most VGPRs that filling a stall leaves for the loads still to come.
const LOAD_MARGINS: (u32, u32) = (4, 16);

/// The search for one place.
struct Search<'a> {
    scheduler: &'a Scheduler,
    stretch: &'a Stretch<'a>,
    /// The first node that has no place.
    first: usize,
    /// Of the nodes that fit, the one that can start soonest, and when.
    soonest: (usize, u32),
}

impl Scheduler {
    /// The most urgent node that can start now and fits; or else the one that can start soonest.
    #[inline(never)]
    pub(super) fn choose(&self, first: usize, stretch: &Stretch<'_>) -> usize {
        let mut search = Search { scheduler: self, stretch, first, soonest: (first, self.nodes[first].earliest) };
        let margin = self.words_to_come.clamp(LOAD_MARGINS.0, LOAD_MARGINS.1) as i32;
        let spare = if self.loads_to_come > 0 { stretch.vgprs - margin } else { stretch.vgprs + VECTOR_SLACK as i32 };
        let urgent = if self.is_calm() { None } else { search.urgent(spare) };
        urgent.or_else(|| search.among(Urgency::Other, WINDOW, self.now, spare)).unwrap_or(search.soonest.0)
    }

    /// Whether no load is ready, nor anything that one needs.
    #[inline]
    pub(super) fn is_calm(&self) -> bool {
        self.ready_counts[..Urgency::Other as usize] == [0; 3]
    }
}

impl Search<'_> {
    /// A load, or something that one needs. `spare` is the VGPR budget of what can wait.
    #[inline]
    fn urgent(&mut self, spare: i32) -> Option<usize> {
        let &Scheduler { now, loads_to_come, is_in_clause, ready_counts, awaits_scalar_load, .. } = self.scheduler;
        let vgprs = self.stretch.vgprs;
        // Scalar loads go first only as long as a vector load may be waiting for one.
        let are_loads_ready = loads_to_come > 0 && ready_counts[Urgency::VectorLoad as usize] == loads_to_come;
        let are_loads_apart = loads_to_come > 0 && !awaits_scalar_load;
        let loads_go_first = is_in_clause || are_loads_ready || are_loads_apart;
        if !loads_go_first && let Some(node) = self.among(Urgency::ForScalarLoad, LOAD_WINDOW, now, vgprs) {
            return Some(node);
        }
        if let Some(load) = self.among(Urgency::VectorLoad, LOAD_WINDOW, now, vgprs) {
            let deadline = now + u32::from(self.scheduler.latencies[Unit::Vector as usize]);
            let address = (!is_in_clause && loads_to_come > 1)
                .then(|| self.among(Urgency::ForLoad, load - self.first + CLAUSE_WINDOW, deadline, spare));
            return address.flatten().or(Some(load));
        }
        if are_loads_apart && let Some(node) = self.among(Urgency::ForLoad, LOAD_WINDOW, now, vgprs) {
            return Some(node);
        }
        (loads_go_first.then(|| self.among(Urgency::ForScalarLoad, LOAD_WINDOW, now, vgprs)).flatten())
            .or_else(|| self.among(Urgency::ForLoad, LOAD_WINDOW, now, vgprs))
    }

    /// The first ready node in a window that fits and can start by a deadline. Others that fit may improve `soonest`.
    #[inline(always)]
    fn among(&mut self, urgency: Urgency, window: usize, deadline: u32, vgprs: i32) -> Option<usize> {
        let is_any_ready = self.scheduler.ready_counts[urgency as usize] != 0;
        is_any_ready.then(|| self.among_ready(urgency, self.first + window, deadline, vgprs))?
    }

    #[inline(never)]
    fn among_ready(&mut self, urgency: Urgency, end: usize, deadline: u32, vgprs: i32) -> Option<usize> {
        let (nodes, ready) = (&self.scheduler.nodes[..], &self.scheduler.ready[..]);
        let (nodes, mut word, mut patience) = (&nodes[..end.min(nodes.len())], self.first / 64, CANDIDATES);
        while 64 * word < nodes.len() {
            let mut bits = ready[word][urgency as usize];
            while bits != 0 {
                let index = 64 * word + bits.trailing_zeros() as usize;
                let earliest = nodes.get(index).filter(|_| patience > 0)?.earliest;
                (bits, patience) = (bits & (bits - 1), patience - 1);
                if earliest > deadline && earliest >= self.soonest.1 {
                    continue;
                }
                if index != self.first && !self.fits(index, vgprs) {
                    patience -= MISFIT;
                } else if earliest <= deadline {
                    return Some(index);
                } else {
                    self.soonest = (index, earliest);
                }
            }
            word += 1;
        }
        None
    }

    /// Whether all that a node would pass stays within the budget.
    #[inline(never)]
    fn fits(&self, index: usize, vgprs: i32) -> bool {
        let (scheduler, node) = (self.scheduler, &self.scheduler.nodes[index]);
        let mut growth = node.made;
        for instr in self.stretch.instrs_of(node) {
            for arg in self.stretch.args[instr.use_range()].iter().filter(|arg| arg.is_virtual()) {
                growth = growth - Counts::word_if(scheduler.values[arg.index()].readers == 1, arg);
            }
        }
        let [scalar, vector] = growth.growth();
        if scalar.max(vector) <= 0 {
            return true;
        }
        let room = |budget: i32, growth: i32| if growth > 0 { budget - growth } else { i16::MAX.into() };
        let room = [room(scheduler.sgprs, scalar), room(vgprs, vector)];
        let (start, passed) = (self.first - 1, &scheduler.pressure[self.first - 1..index]);
        let exceeds = Counts::exceeds(room);
        if passed.get(scheduler.obstacle.get().wrapping_sub(start)).is_some_and(exceeds) {
            return false;
        }
        passed.iter().position(exceeds).inspect(|offset| scheduler.obstacle.set(start + offset)).is_none()
    }
}
