//! What waits have proved complete, and which registers still belong to operations that may not be.
//!
//! Operations take effect at once. A wait for `n` proves one complete only if `n` later ones of its own ordered queue
//! were issued, since those cannot overtake it. Only a wait for zero proves anything about an unordered queue.

use amdgcn::isa::{Field, Format, Op, slot};
use amdgcn::target::Generation;

use super::registers::Registers;
use super::step::Facts;
use crate::{Fault, Result, Rule, bits};

/// Only gfx12 has the last three. Before it, `Km` is part of `Lgkm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Vm,
    Lgkm,
    Export,
    Store,
    Sample,
    Ray,
    Km,
}

impl Counter {
    pub const ALL: [Self; 7] = [Self::Vm, Self::Lgkm, Self::Export, Self::Store, Self::Sample, Self::Ray, Self::Km];

    /// Its count in the immediate of `s_waitcnt`, if it has one there.
    fn count(self, generation: Generation, immediate: u32) -> Option<u32> {
        let field = match (self, generation >= Generation::Gfx11) {
            (Self::Vm, false) => bits(immediate, 0, 4) | bits(immediate, 14, 2) << 4,
            (Self::Lgkm, false) => bits(immediate, 8, 6),
            (Self::Export, false) => bits(immediate, 4, 3),
            (Self::Vm, true) => bits(immediate, 10, 6),
            (Self::Lgkm, true) => bits(immediate, 4, 6),
            (Self::Export, true) => bits(immediate, 0, 3),
            _ => return None,
        };
        Some(field & self.most(generation))
    }

    /// An instruction stalls rather than take the counter past this.
    fn most(self, generation: Generation) -> u32 {
        match self {
            Self::Export | Self::Ray => 7,
            Self::Km => 31,
            Self::Vm if generation < Generation::Gfx9 => 15,
            Self::Lgkm if generation < Generation::Gfx10 => 15,
            _ => 63,
        }
    }

    fn name(self, generation: Generation) -> &'static str {
        match generation >= Generation::Gfx12 {
            true => ["loadcnt", "dscnt", "expcnt", "storecnt", "samplecnt", "bvhcnt", "kmcnt"][self as usize],
            false => ["vmcnt", "lgkmcnt", "expcnt", "vscnt", "vmcnt", "vmcnt", "lgkmcnt"][self as usize],
        }
    }
}

impl Facts {
    /// The count that it waits for on a counter, less what an SGPR may add.
    pub fn waits_for(&self, counter: Counter) -> Option<u32> {
        use {Counter::*, Op::*};
        let (generation, immediate) = (self.chip.generation, self.immediate());
        let is_split = generation >= Generation::Gfx12;
        let counter = if counter == Km && !is_split { Lgkm } else { counter };
        match (self.inst.op, counter) {
            (s_wait_idle, _) => Some(0),
            (s_waitcnt, _) if is_split => Some(0),
            (s_waitcnt, _) => counter.count(generation, immediate),
            (s_waitcnt_vmcnt, Vm) | (s_waitcnt_lgkmcnt, Lgkm) | (s_waitcnt_expcnt, Export) => Some(immediate),
            (s_waitcnt_vscnt | s_wait_storecnt, Store) | (s_wait_loadcnt, Vm) | (s_wait_dscnt, Lgkm) => Some(immediate),
            (s_wait_expcnt, Export) | (s_wait_samplecnt, Sample) | (s_wait_bvhcnt, Ray) => Some(immediate),
            (s_wait_kmcnt, Km) => Some(immediate),
            (s_wait_loadcnt_dscnt, Vm) | (s_wait_storecnt_dscnt, Store) => Some(immediate >> 8),
            (s_wait_loadcnt_dscnt | s_wait_storecnt_dscnt, Lgkm) => Some(immediate & 0xff),
            (_, Export) if self.format == Format::Vinterp => Some(self.get(Field::WAIT_EXP)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// Loads, and before gfx10 stores too.
    Vector,
    Store,
    /// These two part from `Vector` on gfx12.
    Sample,
    Ray,
    Lds,
    Gds,
    /// Scalar memory, and messages that return a value.
    Scalar,
    /// FLAT that reaches LDS, before gfx10.
    FlatLds,
    Colour,
    Position,
    Parameter,
    /// Parameter loads and direct loads from LDS.
    Attribute,
    /// The data of a store on gfx6.
    StoreData,
    GdsData,
}

/// The counter of each queue, and whether the queue is ordered.
const QUEUES: [(Counter, bool); 14] = [
    (Counter::Vm, true),
    (Counter::Store, true),
    (Counter::Sample, true),
    (Counter::Ray, true),
    (Counter::Lgkm, true),
    (Counter::Lgkm, true),
    (Counter::Km, false),
    (Counter::Lgkm, false),
    (Counter::Export, true),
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
    /// Not even among themselves.
    Unordered,
}

impl Queue {
    pub fn counter(self) -> Counter {
        QUEUES[self as usize].0
    }

    pub fn of_load(facts: &Facts) -> Option<(Self, Class)> {
        let is_split = !facts.is_before(Generation::Gfx12);
        let class = match facts.format {
            _ if facts.writes.is_empty() => return None,
            Format::Ds => return Some((if facts.is_gds() { Self::Gds } else { Self::Lds }, Class::Plain)),
            Format::Ldsdir => return Some((Self::Attribute, Class::Plain)),
            Format::Mimg if facts.name.contains("_bvh") => Class::Ray,
            Format::Mimg if !facts.inst.src[slot::SAMPLER].is_none() => Class::Sampled,
            Format::Mimg if is_split && facts.inst.op == Op::image_msaa_load => Class::Sampled,
            _ if facts.is_vmem() => Class::Plain,
            _ => return None,
        };
        Some(match class {
            Class::Sampled if is_split => (Self::Sample, Class::Unordered),
            Class::Ray if is_split => (Self::Ray, Class::Unordered),
            _ if is_split || may_be_point_sample(facts) => (Self::Vector, Class::Unordered),
            _ => (Self::Vector, class),
        })
    }

    /// Where a vector memory instruction counts.
    pub fn of_vector(facts: &Facts) -> Self {
        match Self::of_load(facts) {
            Some((queue, _)) => queue,
            None if facts.stores() && !facts.is_before(Generation::Gfx10) => Self::Store,
            None => Self::Vector,
        }
    }
}

/// These chips may finish such a sample as a plain load.
fn may_be_point_sample(facts: &Facts) -> bool {
    matches!(facts.chip.name, "gfx1150" | "gfx1151" | "gfx1152")
        && matches!(facts.inst.op, Op::image_sample | Op::image_sample_l | Op::image_sample_lz)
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

pub struct Waits {
    generation: Generation,
    issued: [u64; QUEUES.len()],
    complete: [u64; QUEUES.len()],
    claims: Vec<Claim>,
    /// The registers of all claims.
    claimed: Registers,
}

impl Waits {
    pub fn new(generation: Generation) -> Self {
        let none = [0; QUEUES.len()];
        Self { generation, issued: none, complete: none, claims: Vec::new(), claimed: Registers::NONE }
    }

    pub fn issue(&mut self, queue: Queue) -> Ticket {
        let (counter, is_ordered) = QUEUES[queue as usize];
        self.issued[queue as usize] += 1;
        if is_ordered {
            self.leave(queue as usize, counter.most(self.generation));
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

    pub fn is_pending(&self, ticket: Option<Ticket>) -> bool {
        ticket.is_some_and(|ticket| !self.is_complete(ticket))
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
            let follows_in_order = claim
                .result
                .is_some_and(|class| class != Class::Unordered && returns_in == Some((claim.tickets[0].queue, class)));
            if claim.result.is_some() && at_stake.meets(reads) {
                Err(self.fault(claim, at_stake & reads, "is read"))
            } else if !follows_in_order && at_stake.meets(writes) {
                Err(self.fault(claim, at_stake & writes, "is written"))
            } else {
                Ok(())
            }
        })
    }

    /// The next part of a shader knows nothing of what is outstanding.
    pub fn check_settled(&self) -> Result<()> {
        self.claims.first().map_or(Ok(()), |claim| Err(self.fault(claim, claim.registers, "is left to the next part")))
    }

    #[cold]
    fn fault(&self, claim: &Claim, registers: Registers, event: &str) -> Fault {
        let role = if claim.result.is_some() { "write" } else { "read" };
        let (counter, at) = (claim.tickets[0].queue.counter().name(self.generation), claim.instruction);
        let detail =
            format!("{registers} {event} while the instruction at {at:#x} may yet {role} it: wait on {counter}");
        Fault::new(Rule::MissingWait, detail)
    }
}
