//! From gfx11 on: what must come before and after certain instructions.

use amdgcn::isa::{Field, Format, Op, slot};
use amdgcn::target::Generation;

use super::rules::Standing::{Agreed, Disputed};
use super::sequences::Finding;
use crate::bits;
use crate::emulator::step::Facts;
use crate::emulator::waits::{Counter, Queue, Waits};

/// The instructions of a clause are all of one kind.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Alu,
    Scalar,
    Lds,
    Vector(Path, Direction),
}

#[derive(Clone, Copy, PartialEq)]
enum Path {
    Flat,
    /// Buffers, global memory and scratch, and on gfx12 images too.
    Plain,
    Image,
    Sampler,
    Ray,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Load,
    Store,
    Atomic,
}

impl Kind {
    /// `None` for what no clause can consist of.
    fn of(facts: &Facts) -> Option<Self> {
        let path = match facts.format {
            _ if facts.is_valu() => return Some(Self::Alu),
            Format::Smem => return Some(Self::Scalar),
            Format::Ds if !facts.is_gds() => return Some(Self::Lds),
            Format::Flat => Path::Flat,
            Format::Mimg if facts.is_before(Generation::Gfx12) => match facts.inst.src[slot::SAMPLER].is_none() {
                _ if facts.name.contains("_bvh") => Path::Ray,
                true => Path::Image,
                false => Path::Sampler,
            },
            _ if facts.is_vmem() => Path::Plain,
            _ => return None,
        };
        let direction = match facts.stores() {
            _ if facts.name.contains("_atomic") => Direction::Atomic,
            true => Direction::Store,
            false => Direction::Load,
        };
        Some(Self::Vector(path, direction))
    }
}

/// How far a wave of gfx11.5 has come with what must follow its exports.
#[derive(Clone, Copy, Default, PartialEq)]
enum Exports {
    #[default]
    Settled,
    Sent,
    Yielding {
        nops: u32,
        has_waited: bool,
    },
}

#[derive(Default)]
pub struct Protocols {
    /// The instructions left in the clause that `s_clause` announced, and its kind once the first has shown that.
    clause: (u32, Option<Kind>),
    follows_nop: bool,
    priority: u32,
    exports: Exports,
}

impl Protocols {
    #[inline]
    pub fn watch(&mut self, facts: &Facts, waits: &Waits) -> Finding {
        let for_chip = match facts.chip.generation {
            Generation::Gfx11_5 => self.export_priority(facts),
            Generation::Gfx12 => system_store(facts, waits),
            _ => None,
        };
        for_chip.or(self.clause(facts)).or(self.release(facts))
    }

    fn clause(&mut self, facts: &Facts) -> Finding {
        let (left, kind) = self.clause;
        if left == 0 {
            self.clause = (if facts.inst.op == Op::s_clause { bits(facts.immediate(), 0, 6) + 1 } else { 0 }, None);
            return None;
        }
        let own = Kind::of(facts);
        self.clause = (left - 1, kind.or(own));
        let is_filler = kind.is_some() && matches!(facts.inst.op, Op::s_nop | Op::s_sleep | Op::s_delay_alu);
        let fits = is_filler || own.is_some() && own == kind.or(own);
        (!fits).then_some((Disputed, "a clause holds an instruction of another kind"))
    }

    fn release(&mut self, facts: &Facts) -> Finding {
        let follows_nop = std::mem::replace(&mut self.follows_nop, facts.inst.op == Op::s_nop);
        (facts.releases_vgprs() && !follows_nop)
            .then_some((Agreed, "the message that hands back VGPRs needs a nop first"))
    }

    fn export_priority(&mut self, facts: &Facts) -> Finding {
        const BEFORE: &str = "on gfx11.5, exports need priority 2";
        const AFTER: &str = "on gfx11.5, exports must be followed by priority 0, a wait for them, and two nops";
        let (op, before) = (facts.inst.op, std::mem::take(&mut self.exports));
        if op == Op::s_setprio {
            self.priority = bits(facts.immediate(), 0, 2);
        }
        let (after, is_right) = match before {
            Exports::Settled | Exports::Sent if facts.format == Format::Exp => {
                self.exports = Exports::Sent;
                return (self.priority < 2).then_some((Agreed, BEFORE));
            }
            Exports::Settled => (before, true),
            Exports::Sent if self.priority == 0 => (Exports::Yielding { nops: 0, has_waited: false }, true),
            Exports::Sent => (Exports::Settled, false),
            Exports::Yielding { nops, has_waited } if op == Op::s_nop => {
                (Exports::Yielding { nops: nops + 1 + bits(facts.immediate(), 0, 4), has_waited }, true)
            }
            Exports::Yielding { nops: 0, .. } if facts.waits_for(Counter::Export) == Some(0) => {
                (Exports::Yielding { nops: 0, has_waited: true }, true)
            }
            Exports::Yielding { nops, has_waited } => {
                (Exports::Settled, nops >= 2 && (has_waited || op == Op::s_endpgm))
            }
        };
        self.exports = after;
        (!is_right).then_some((Agreed, AFTER))
    }
}

fn system_store(facts: &Facts, waits: &Waits) -> Finding {
    const QUEUES: [Queue; 5] = [Queue::Vector, Queue::Sample, Queue::Ray, Queue::Scalar, Queue::Store];
    let is_system_store = facts.stores() && facts.get(Field::SCOPE) == 3 && !facts.name.contains("_atomic");
    let what = "on gfx12, a store of system scope must wait for all loads and stores before it";
    (is_system_store && QUEUES.into_iter().any(|queue| waits.is_busy(queue))).then_some((Disputed, what))
}
