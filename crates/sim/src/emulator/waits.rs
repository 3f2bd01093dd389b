//! What `s_waitcnt` has proved complete, and which registers still belong to operations that may not be.
//!
//! Operations take effect at once. A wait for `n` proves one complete only if `n` later ones of its own ordered queue
//! were issued, since those cannot overtake it. Only a wait for zero proves anything about an unordered queue.

use amdgcn::isa::{Format, slot};
use amdgcn::target::{Chip, Generation};

use super::registers::Registers;
use super::step::Facts;
use crate::{Fault, Result, Rule, bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Vm,
    Lgkm,
    Export,
    Store,
}

impl Counter {
    /// Its count in the immediate of `s_waitcnt`.
    pub fn count(self, chip: &Chip, immediate: u32) -> u32 {
        let field = match self {
            Self::Vm => bits(immediate, 0, 4) | bits(immediate, 14, 2) << 4,
            Self::Lgkm => bits(immediate, 8, 6),
            Self::Export => bits(immediate, 4, 3),
            Self::Store => u32::MAX,
        };
        field & self.most(chip)
    }

    /// An instruction stalls rather than take the counter past this.
    fn most(self, chip: &Chip) -> u32 {
        match self {
            Self::Export => 7,
            Self::Vm if chip.generation < Generation::Gfx9 => 15,
            Self::Lgkm if chip.generation < Generation::Gfx10 => 15,
            _ => 63,
        }
    }

    fn name(self) -> &'static str {
        ["vmcnt", "lgkmcnt", "expcnt", "vscnt"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// Loads, and before gfx10 stores too.
    Vector,
    Store,
    Lds,
    Gds,
    Scalar,
    /// FLAT that reaches LDS, before gfx10.
    FlatLds,
    Colour,
    Position,
    Parameter,
    /// The data of a store on gfx6.
    StoreData,
    GdsData,
}

/// The counter of each queue, and whether the queue is ordered.
const QUEUES: [(Counter, bool); 11] = [
    (Counter::Vm, true),
    (Counter::Store, true),
    (Counter::Lgkm, true),
    (Counter::Lgkm, true),
    (Counter::Lgkm, false),
    (Counter::Lgkm, false),
    (Counter::Export, true),
    (Counter::Export, true),
    (Counter::Export, true),
    (Counter::Export, true),
    (Counter::Export, true),
];

/// Loads of one queue and class write their results in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Plain,
    Sampled,
    Ray,
}

impl Queue {
    pub fn of_load(facts: &Facts) -> Option<(Self, Class)> {
        match facts.format {
            _ if facts.writes.is_empty() => None,
            Format::Ds => Some((if facts.is_gds() { Self::Gds } else { Self::Lds }, Class::Plain)),
            Format::Mimg if facts.name.contains("_bvh") => Some((Self::Vector, Class::Ray)),
            Format::Mimg if !facts.inst.src[slot::SAMPLER].is_none() => Some((Self::Vector, Class::Sampled)),
            _ => facts.is_vmem().then_some((Self::Vector, Class::Plain)),
        }
    }
}

/// One operation, by its place in its queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    queue: Queue,
    number: u64,
}

/// Registers that belong to an operation.
pub struct Claim {
    /// Either one's completion ends the claim.
    pub tickets: [Ticket; 2],
    pub registers: Registers,
    pub lanes: u64,
    /// For a result, which may be neither read nor written, its class. Operands that are held may still be read.
    pub result: Option<Class>,
    pub instruction: u64,
}

#[derive(Default)]
pub struct Waits {
    issued: [u64; QUEUES.len()],
    complete: [u64; QUEUES.len()],
    claims: Vec<Claim>,
    /// The registers of all claims.
    claimed: Registers,
}

impl Waits {
    pub fn issue(&mut self, chip: &Chip, queue: Queue) -> Ticket {
        let (counter, is_ordered) = QUEUES[queue as usize];
        self.issued[queue as usize] += 1;
        if is_ordered {
            self.leave(queue as usize, counter.most(chip));
            self.release();
        }
        Ticket { queue, number: self.issued[queue as usize] }
    }

    pub fn claim(&mut self, claim: Claim) {
        if !claim.registers.is_empty() {
            self.claimed = self.claimed | claim.registers;
            self.claims.push(claim);
        }
    }

    fn leave(&mut self, queue: usize, outstanding: u32) {
        self.complete[queue] = self.complete[queue].max(self.issued[queue].saturating_sub(outstanding.into()));
    }

    pub fn wait(&mut self, counter: Counter, count: u32) {
        for (queue, &(its_counter, is_ordered)) in QUEUES.iter().enumerate() {
            if its_counter == counter && (is_ordered || count == 0) {
                self.leave(queue, count);
            }
        }
        self.release();
    }

    fn release(&mut self) {
        let complete = self.complete;
        self.claims.retain(|claim| claim.tickets.iter().all(|ticket| ticket.number > complete[ticket.queue as usize]));
        self.claimed = self.claims.iter().fold(Registers::NONE, |all, claim| all | claim.registers);
    }

    pub fn is_complete(&self, ticket: Ticket) -> bool {
        ticket.number <= self.complete[ticket.queue as usize]
    }

    pub fn is_busy(&self, queue: Queue) -> bool {
        self.complete[queue as usize] < self.issued[queue as usize]
    }

    /// Fails if an instruction that touches VGPRs in `lanes` would disturb a claim.
    #[inline]
    pub fn check(
        &self,
        reads: Registers,
        writes: Registers,
        lanes: u64,
        returns_in: Option<(Queue, Class)>,
    ) -> Result<()> {
        if !self.claimed.meets(reads | writes) {
            return Ok(());
        }
        self.claims.iter().try_for_each(|claim| {
            let at_stake =
                claim.registers & if claim.lanes & lanes == 0 { Registers::SCALARS } else { claim.registers };
            let follows_in_order =
                claim.result.is_some_and(|class| returns_in == Some((claim.tickets[0].queue, class)));
            if claim.result.is_some() && at_stake.meets(reads) {
                Err(claim.fault(at_stake & reads, "is read"))
            } else if !follows_in_order && at_stake.meets(writes) {
                Err(claim.fault(at_stake & writes, "is written"))
            } else {
                Ok(())
            }
        })
    }

    /// The next part of a shader knows nothing of what is outstanding.
    pub fn check_settled(&self) -> Result<()> {
        self.claims.first().map_or(Ok(()), |claim| Err(claim.fault(claim.registers, "is left to the next part")))
    }
}

impl Claim {
    #[cold]
    fn fault(&self, registers: Registers, event: &str) -> Fault {
        let role = if self.result.is_some() { "write" } else { "read" };
        let (counter, at) = (QUEUES[self.tickets[0].queue as usize].0.name(), self.instruction);
        let detail =
            format!("{registers} {event} while the instruction at {at:#x} may yet {role} it: wait on {counter}");
        Fault::new(Rule::MissingWait, detail)
    }
}
