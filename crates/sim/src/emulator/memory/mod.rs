//! Memory instructions and exports. Each format finds its addresses; [`transfer`] moves the data for all of them.

mod buffer;
mod export;
mod flat;
mod image;
mod lds;
mod scalar;
mod transfer;

use amdgcn::isa::{Format, slot};
use amdgcn::target::Generation;

pub use lds::Lds;

use super::machine::Machine;
use super::registers::Registers;
use super::step::{Action, Facts};
use super::waits::{Claim, Class, Queue, Ticket};

pub fn prepare(facts: &Facts) -> Option<Action> {
    // Memory has no caches here, so there is nothing to flush.
    if ["_inv", "_wb", "dcache", "atc_probe", "ds_nop"].iter().any(|part| facts.name.contains(part)) {
        return Some(Box::new(|_, _| Ok(())));
    }
    match facts.format {
        Format::Smem => scalar::prepare(facts),
        Format::Mubuf | Format::Mtbuf => buffer::prepare(facts),
        Format::Ds => lds::prepare(facts),
        Format::Mimg => image::prepare(facts),
        Format::Exp => Some(Box::new(export::run)),
        _ => flat::prepare(facts),
    }
}

impl Machine<'_, '_> {
    /// Counts the instruction in `queue`, and keeps its results from use until it is waited for.
    fn issue(&mut self, facts: &Facts, queue: Queue) -> Ticket {
        let ticket = self.wave.waits.issue(facts.chip, queue);
        let result = Some(Queue::of_load(facts).map_or(Class::Plain, |(_, class)| class));
        let (lanes, instruction) = (self.wave.exec(), self.offset);
        self.wave.waits.claim(Claim { tickets: [ticket; 2], registers: facts.writes, lanes, result, instruction });
        ticket
    }

    /// Counts it under the export counter, and keeps `registers` from change until it has read them, or is `complete`.
    fn hold(&mut self, facts: &Facts, queue: Queue, registers: Registers, complete: Option<Ticket>) {
        let ticket = self.wave.waits.issue(facts.chip, queue);
        let (tickets, lanes) = ([ticket, complete.unwrap_or(ticket)], self.wave.exec());
        self.wave.waits.claim(Claim { tickets, registers, lanes, result: None, instruction: self.offset });
    }

    fn issue_vector(&mut self, facts: &Facts) {
        let only_stores = facts.stores() && facts.writes.is_empty();
        let queue = if only_stores && !facts.is_before(Generation::Gfx10) { Queue::Store } else { Queue::Vector };
        let ticket = self.issue(facts, queue);
        if facts.loads_into_lds() {
            self.track_lds_stores(ticket);
        }
        if facts.stores() && facts.is_before(Generation::Gfx7) {
            self.hold(facts, Queue::StoreData, facts.source(slot::DATA), Some(ticket));
        }
    }
}
