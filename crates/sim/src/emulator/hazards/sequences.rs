//! The hazards that take more than two instructions.

use amdgcn::isa::{Format, Op};
use amdgcn::target::Generation;

use super::Roles;
use super::dependencies::Dependencies;
use super::protocols::Protocols;
use super::rules::Standing::{self, Agreed, Disputed};
use crate::bits;
use crate::emulator::registers::Registers;
use crate::emulator::step::Facts;
use crate::emulator::waits::{Queue, Waits};

pub type Finding = Option<(Standing, &'static str)>;

#[derive(Default)]
pub struct Sequences {
    /// Why VCCZ may not match VCC.
    stale_vccz: Option<&'static str>,
    /// Whether the last LDS or vector memory instruction was for LDS, and whether a branch has followed it.
    last_access: Option<(bool, bool)>,
    /// The instructions left in the clause that `s_clause` announced.
    hard_clause: u32,
    /// The run of memory instructions up to here: whether it is scalar, what it reads and what it writes.
    soft_clause: Option<(bool, Registers, Registers)>,
    dependencies: Dependencies,
    protocols: Protocols,
}

impl Sequences {
    #[inline]
    pub fn watch(&mut self, facts: &Facts, roles: &Roles, waits: &Waits) -> Finding {
        match facts.chip.generation {
            Generation::Gfx10 => self.branch_between_accesses(facts).or(self.nsa_in_clause(facts)),
            Generation::Gfx10_3 => None,
            Generation::Gfx11 | Generation::Gfx11_5 | Generation::Gfx12 => {
                self.dependencies.watch(facts, &roles.usage).or(self.protocols.watch(facts, waits))
            }
            _ if roles.may_be_replayed => self.vccz(facts, waits).or(self.replay(facts)),
            _ => self.vccz(facts, waits),
        }
    }

    fn vccz(&mut self, facts: &Facts, waits: &Waits) -> Finding {
        const CORRUPTED: &str = "before gfx8 a scalar load corrupts VCCZ; wait for it, then write VCC";
        let loads_corrupt = facts.is_before(Generation::Gfx8);
        if loads_corrupt && facts.format == Format::Smem {
            self.stale_vccz = Some(CORRUPTED);
        } else if facts.writes.meets(Registers::VCC) {
            self.stale_vccz = match facts.writes & Registers::VCC == Registers::VCC {
                true => (loads_corrupt && waits.is_busy(Queue::Scalar)).then_some(CORRUPTED),
                false => Some("a write of one half of VCC leaves VCCZ stale"),
            };
        }
        let reads_vccz = matches!(facts.inst.op, Op::s_cbranch_vccz | Op::s_cbranch_vccnz);
        self.stale_vccz.filter(|_| reads_vccz).map(|what| (Agreed, what))
    }

    /// After a page fault, a run of memory instructions starts over.
    fn replay(&mut self, facts: &Facts) -> Finding {
        let is_scalar = facts.format == Format::Smem;
        let earlier = self.soft_clause.take().filter(|clause| clause.0 == is_scalar);
        if !is_scalar && !facts.is_vmem() {
            return None;
        }
        let (_, read, written) = earlier.unwrap_or_default();
        self.soft_clause = Some((is_scalar, read | facts.reads, written | facts.writes));
        let is_unsafe = !written.is_empty() && (facts.stores() || (read | facts.reads).meets(written | facts.writes));
        let what = "with XNACK, a run of memory instructions must not overwrite its own operands or go on with a store";
        is_unsafe.then_some((if is_scalar { Agreed } else { Disputed }, what))
    }

    fn branch_between_accesses(&mut self, facts: &Facts) -> Finding {
        let is_lds = facts.format == Format::Ds;
        if is_lds || facts.is_vmem() && facts.format != Format::Flat {
            let follows_other_kind = self.last_access.replace((is_lds, false)) == Some((!is_lds, true));
            let what =
                "on gfx10.1, LDS and vector memory accesses with a branch between them need s_waitcnt_vscnt null, 0";
            return follows_other_kind.then_some((Agreed, what));
        }
        if facts.format == Format::Sopp && facts.is_branch() {
            self.last_access = self.last_access.map(|(was_lds, _)| (was_lds, true));
        } else if facts.inst.op == Op::s_waitcnt_vscnt && facts.immediate() == 0 {
            self.last_access = None;
        }
        None
    }

    fn nsa_in_clause(&mut self, facts: &Facts) -> Finding {
        let is_inside = self.hard_clause > 0;
        self.hard_clause = match facts.inst.op {
            Op::s_clause => bits(facts.immediate(), 0, 6) + 1,
            _ => self.hard_clause.saturating_sub(1),
        };
        (is_inside && facts.is_nsa()).then_some((Agreed, "on gfx10.1, an NSA instruction must stay out of a clause"))
    }
}
