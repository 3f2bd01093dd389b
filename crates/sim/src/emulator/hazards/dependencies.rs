//! From gfx11 on: the dependencies between ALU instructions that only `s_waitcnt_depctr` settles.

use std::collections::VecDeque;

use amdgcn::isa::{Field, Format, Op};
use amdgcn::target::{Generation, WaveSize};

use super::rules::Standing::{Agreed, Disputed};
use super::sequences::Finding;
use crate::bits;
use crate::emulator::registers::Registers;
use crate::emulator::step::Facts;
use crate::emulator::waits::{Counter, Queue};

bitflags::bitflags! {
    /// The dependency counters that are zero before an instruction runs, because it says so or cannot issue sooner.
    #[derive(Clone, Copy, Default)]
    struct Drained: u8 {
        /// VALU results in VGPRs, in SGPRs and in VCC.
        const VA_VDST = 1 << 0;
        const VA_SDST = 1 << 1;
        const VA_VCC = 1 << 2;
        /// SALU results.
        const SA_SDST = 1 << 3;
        /// The VGPRs that memory instructions read.
        const VM_VSRC = 1 << 4;
    }
}

impl Drained {
    fn by(facts: &Facts) -> Self {
        let when = |condition: bool, drained: Self| if condition { drained } else { Self::empty() };
        let field = |first, width, drained| when(bits(facts.immediate(), first, width) == 0, drained);
        let (scalars, touched) = (Self::VA_SDST | Self::VA_VCC | Self::SA_SDST, facts.reads | facts.writes);
        match facts.format {
            _ if facts.inst.op == Op::s_wait_idle => Self::all(),
            _ if facts.inst.op == Op::s_waitcnt_depctr => {
                field(12, 4, Self::VA_VDST)
                    | field(9, 3, Self::VA_SDST)
                    | field(2, 3, Self::VM_VSRC)
                    | field(1, 1, Self::VA_VCC)
                    | field(0, 1, Self::SA_SDST)
            }
            _ if facts.is_salu() => {
                when(touched.meets(Registers::SGPRS.without(Registers::VCC)), Self::VA_SDST)
                    | when(touched.meets(Registers::VCC), Self::VA_VCC)
            }
            _ if facts.is_vmem() => Self::VA_VDST | scalars,
            Format::Smem => scalars,
            Format::Ds => Self::VA_VDST,
            Format::Exp => Self::VA_VDST | Self::VM_VSRC,
            Format::Ldsdir => {
                let waits_for_sources = !facts.is_before(Generation::Gfx12) && !facts.has(Field::WAIT_VSRC);
                when(!facts.has(Field::WAIT_VDST), Self::VA_VDST) | when(waits_for_sources, Self::VM_VSRC)
            }
            _ => Self::VM_VSRC,
        }
    }
}

/// What these rules ask about an instruction.
#[derive(Default)]
pub struct Usage {
    drained: Drained,
    is_transcendental: bool,
    /// The SGPRs that it reads as a lane mask.
    masks: Registers,
    /// For a memory instruction, the counter that proves that it has read its operands.
    counted_by: Option<Counter>,
    /// A bit for each counter on which it waits for zero.
    emptied: u8,
}

impl Usage {
    pub fn of(facts: &Facts) -> Self {
        let stem = facts.name.trim_start_matches("v_").trim_start_matches("s_").split('_').next();
        let masks = match facts.name {
            name if name.starts_with("v_div_fmas") => Registers::VCC,
            name => facts.source(2).when(name.starts_with("v_cndmask") || name.contains("_co_ci_")),
        };
        let is_emptied = |&counter: &Counter| facts.waits_for(counter) == Some(0);
        Self {
            drained: Drained::by(facts),
            is_transcendental: matches!(stem, Some("exp" | "log" | "rcp" | "rsq" | "sqrt" | "sin" | "cos")),
            masks: masks & Registers::SGPRS,
            counted_by: match facts.format {
                Format::Ds => Some(Counter::Lgkm),
                _ => facts.is_vmem().then(|| Queue::of_vector(facts).counter()),
            },
            emptied: Counter::ALL.into_iter().filter(is_emptied).map(|counter| 1 << counter as u8).sum(),
        }
    }
}

/// A VALU instruction that may still be in the pipeline.
struct InFlight {
    reads: Registers,
    writes: Registers,
    is_transcendental: bool,
    /// How often the SALU had written EXEC before it.
    epoch: u32,
}

/// A parameter load's wait field counts no further.
const MOST_IN_FLIGHT: usize = 15;

#[derive(Default)]
pub struct Dependencies {
    /// The latest first.
    in_flight: VecDeque<InFlight>,
    epoch: u32,
    /// The VGPRs of memory instructions, by their counter.
    memory_operands: [Registers; Counter::ALL.len()],
    /// The SGPRs that are unsafe to rewrite, since the VALU has read them.
    exposed: Registers,
    /// Those of them that are unsafe to all compilers' minds. On gfx11 one write ends the danger to LLVM's, and to ACO's
    /// any read of an SGPR by the VALU.
    surely_exposed: Registers,
    /// Those that have been rewritten.
    by_salu: Registers,
    surely_by_salu: Registers,
    by_valu: Registers,
}

impl Dependencies {
    #[inline]
    pub fn watch(&mut self, facts: &Facts, usage: &Usage) -> Finding {
        let has_sgpr_rule = facts.wave == WaveSize::Wave64 || !facts.is_before(Generation::Gfx12);
        let in_sgprs = if has_sgpr_rule { self.watch_sgprs(facts, usage) } else { None };
        self.watch_vgprs(facts, usage).or(in_sgprs)
    }

    fn watch_vgprs(&mut self, facts: &Facts, usage: &Usage) -> Finding {
        if usage.drained.contains(Drained::VA_VDST) {
            self.in_flight.clear();
        }
        for (counter, operands) in self.memory_operands.iter_mut().enumerate() {
            if usage.drained.contains(Drained::VM_VSRC) || usage.emptied >> counter & 1 != 0 {
                *operands = Registers::NONE;
            }
        }
        let (reads, writes) = (facts.reads & Registers::VECTORS, facts.writes & Registers::VECTORS);
        if facts.is_valu() {
            let finding = self.transcendental_use(facts, reads).or_else(|| self.partial_forwarding(facts, reads));
            let (is_transcendental, epoch) = (usage.is_transcendental, self.epoch);
            self.in_flight.truncate(MOST_IN_FLIGHT - 1);
            self.in_flight.push_front(InFlight { reads, writes, is_transcendental, epoch });
            return finding;
        }
        if let Some(counter) = usage.counted_by {
            self.memory_operands[counter as usize] = self.memory_operands[counter as usize] | reads | writes;
        }
        self.epoch += u32::from(facts.writes.meets(Registers::EXEC));
        if facts.format == Format::Ldsdir { self.parameter_load(facts) } else { None }
    }

    fn transcendental_use(&self, facts: &Facts, reads: Registers) -> Finding {
        let close = self.in_flight.iter().take(if facts.chip.generation == Generation::Gfx11 { 6 } else { 0 });
        let mut results = close.filter(|earlier| earlier.is_transcendental).take(2);
        let what = "on gfx11.0, a fresh transcendental result is read before any va_vdst(0)";
        results.any(|earlier| earlier.writes.meets(reads)).then_some((Agreed, what))
    }

    fn partial_forwarding(&self, facts: &Facts, mut reads: Registers) -> Finding {
        if facts.wave == WaveSize::Wave32 || !facts.is_before(Generation::Gfx12) {
            return None;
        }
        // LLVM takes an operand for one register, with the age of its youngest word, and tells a VGPR's halves apart.
        let (mut later, mut whole_operands) = (None::<(usize, u32)>, reads.when(!facts.name.ends_with("16")));
        for (age, earlier) in self.in_flight.iter().enumerate().take(8) {
            if !earlier.writes.meets(reads) {
                continue;
            }
            if later.is_some_and(|(later_age, epoch)| epoch != earlier.epoch && age - later_age <= 3) {
                let what = "two VGPRs that were written on either side of a change of EXEC are read before any \
                    va_vdst(0)";
                return Some((if earlier.writes.meets(whole_operands) { Agreed } else { Disputed }, what));
            }
            reads = reads.without(earlier.writes);
            for source in (0..3).map(|slot| facts.source(slot)).filter(|source| source.meets(earlier.writes)) {
                whole_operands = whole_operands.without(source);
            }
            later = if age < 5 { Some((age, earlier.epoch)) } else { later };
        }
        None
    }

    fn parameter_load(&self, facts: &Facts) -> Finding {
        if self.memory_operands.iter().any(|operands| operands.meets(facts.writes)) {
            let what =
                "a parameter load writes a VGPR of a memory instruction before any VALU instruction or vm_vsrc(0)";
            return Some((Agreed, what));
        }
        let age = self.in_flight.iter().position(|earlier| (earlier.reads | earlier.writes).meets(facts.writes))?;
        // Transcendentals run beside the rest, so a count says nothing once one is among them.
        let is_counted = !self.in_flight.iter().take(age + 1).any(|earlier| earlier.is_transcendental);
        let what = "a parameter load does not wait for a VALU instruction that uses its destination";
        (facts.get(Field::WAIT_VDST) as usize > if is_counted { age } else { 0 }).then_some((Agreed, what))
    }

    /// An SGPR that the VALU has read is rewritten, and read again. On gfx11 only lane masks of a wave64 count as read,
    /// until the VALU reads any other SGPR. On gfx12 every read counts, for its whole pair and for good.
    fn watch_sgprs(&mut self, facts: &Facts, usage: &Usage) -> Finding {
        let (reads, writes) = (facts.reads & Registers::SGPRS, facts.writes & Registers::SGPRS);
        let (is_gfx12, is_valu, is_salu) = (!facts.is_before(Generation::Gfx12), facts.is_valu(), facts.is_salu());
        let reads_valu_result = reads.meets(self.by_valu) && (is_valu || is_salu && !is_gfx12);
        let finding = if reads.meets(self.by_salu) && (is_valu || is_salu) {
            let what = "an SGPR that the VALU has read is rewritten by the SALU, and read before any sa_sdst(0)";
            Some((if reads.meets(self.surely_by_salu) { Agreed } else { Disputed }, what))
        } else {
            let what = "an SGPR that the VALU has read is rewritten by it, and read before any va_sdst(0) or va_vcc(0)";
            reads_valu_result.then_some((if is_gfx12 { Agreed } else { Disputed }, what))
        };
        let has = |drained| usage.drained.contains(drained);
        let settled = Registers::VCC.when(has(Drained::VA_VCC))
            | Registers::SGPRS.without(Registers::VCC).when(has(Drained::VA_SDST));
        self.by_valu = self.by_valu.without(settled).when(is_gfx12 || !has(Drained::VA_VDST));
        self.by_salu = self.by_salu.when(!has(Drained::SA_SDST));
        self.surely_by_salu = self.surely_by_salu & self.by_salu;
        if is_salu {
            self.by_salu = self.by_salu | writes & self.exposed;
            // LLVM does not wait for the return address of a call.
            let is_call = matches!(facts.inst.op, Op::s_swappc_b64 | Op::s_call_b64);
            self.surely_by_salu = self.surely_by_salu | writes.when(!is_call) & self.surely_exposed;
        } else if is_valu {
            self.exposed = match is_gfx12 {
                true => self.exposed | reads.scalar_pairs(),
                false => self.exposed.when(reads.without(self.exposed).is_empty()),
            };
            self.by_valu = self.by_valu | writes & self.exposed;
            self.by_salu = self.by_salu.without(writes);
            self.exposed = self.exposed | usage.masks;
        }
        self.surely_exposed = match is_gfx12 {
            true => self.exposed,
            false if is_valu && !reads.is_empty() => usage.masks & self.exposed,
            false => self.surely_exposed.without(writes) & self.exposed,
        };
        finding
    }
}
