//! Memory instructions and exports. Each format finds its addresses; [`transfer`] moves the data for all of them.

mod attributes;
mod buffer;
mod export;
mod flat;
mod image;
mod lds;
mod scalar;
mod streamout;
mod transfer;

use amdgcn::isa::{Format, Op, slot};
use amdgcn::target::Generation;

pub use lds::Lds;

use super::machine::Machine;
use super::registers::Registers;
use super::step::{Action, Facts};
use super::waits::{Claim, Class, Queue, Ticket};

pub fn prepare(facts: &Facts) -> Option<Action> {
    // Memory has no caches here, so there is nothing to flush or to fetch ahead. gfx12 still counts its flushes.
    if matches!(facts.inst.op, Op::global_inv | Op::global_wb | Op::global_wbinv) {
        let queue = if facts.inst.op == Op::global_inv { Queue::Vector } else { Queue::Store };
        return Some(Box::new(move |machine, facts| {
            machine.issue(facts, queue);
            Ok(())
        }));
    }
    if ["_inv", "_wb", "dcache", "atc_probe", "ds_nop", "prefetch"].iter().any(|part| facts.name.contains(part)) {
        return Some(Box::new(|_, _| Ok(())));
    }
    match facts.format {
        Format::Smem => scalar::prepare(facts),
        Format::Mubuf | Format::Mtbuf => buffer::prepare(facts),
        Format::Ds => lds::prepare(facts),
        Format::Mimg => image::prepare(facts),
        Format::Ldsdir => Some(Box::new(attributes::run)),
        Format::Exp => Some(Box::new(export::run)),
        _ => flat::prepare(facts),
    }
}

impl Machine<'_, '_> {
    /// Counts the instruction in `queue`, and keeps its results from use until it is waited for.
    pub(super) fn issue(&mut self, facts: &Facts, queue: Queue) -> Ticket {
        let ticket = self.wave.waits.issue(queue);
        let result = Some(Queue::of_load(facts).map_or(Class::Plain, |(_, class)| class));
        // From gfx11 on, a load disturbs even the lanes that it does not write.
        let lanes = if facts.is_before(Generation::Gfx11) { self.wave.exec() } else { u64::MAX };
        let instruction = self.offset;
        self.wave.waits.claim(Claim { tickets: [ticket; 2], registers: facts.writes, lanes, result, instruction });
        ticket
    }

    /// Counts it under the export counter, and keeps `registers` from change until it has read them, or is `complete`.
    fn hold(&mut self, queue: Queue, registers: Registers, complete: Option<Ticket>) {
        let ticket = self.wave.waits.issue(queue);
        let (tickets, lanes) = ([ticket, complete.unwrap_or(ticket)], self.wave.exec());
        self.wave.waits.claim(Claim { tickets, registers, lanes, result: None, instruction: self.offset });
    }

    fn issue_vector(&mut self, facts: &Facts) -> Ticket {
        let ticket = self.issue(facts, Queue::of_vector(facts));
        if facts.loads_into_lds() {
            self.track_lds_stores(ticket);
        }
        if facts.stores() && facts.is_before(Generation::Gfx7) {
            self.hold(Queue::StoreData, facts.source(slot::DATA), Some(ticket));
        }
        ticket
    }
}
