//! Watches the instructions that a wave runs, in their real order, for the hazards in [`rules`].

mod dependencies;
mod protocols;
mod rules;
mod sequences;

use amdgcn::isa::Op;
use amdgcn::target::{Chip, Generation, WaveSize};

use super::machine::Machine;
use super::registers::Registers;
use super::step::{Facts, Step};
use crate::{Result, bits, ones};
use dependencies::Usage;
use rules::{ERRATA, Erratum, PAIRS};
use sequences::Sequences;

/// The one SGPR count that works on a chip whose initialisation goes wrong with any other.
pub fn fixed_sgprs(chip: &Chip) -> Option<u32> {
    matches!(chip.name, "gfx802" | "gfx805").then_some(96)
}

/// The user and system SGPRs that a kernel needs on a chip whose initialisation goes wrong with fewer.
pub fn least_initial_sgprs(chip: &Chip, wave: WaveSize) -> usize {
    if wave == WaveSize::Wave32 && matches!(chip.name, "gfx1100" | "gfx1102") { 16 } else { 0 }
}

/// The parts that an instruction can play in the rules of its chip. Rules go by their place in [`PAIRS`].
#[derive(Default)]
pub struct Roles {
    first: Vec<(usize, Registers)>,
    second: Vec<(usize, Registers)>,
    cures: u64,
    erratum: Option<&'static Erratum>,
    /// The wait states that it stands for.
    states: u64,
    may_be_replayed: bool,
    usage: Usage,
}

impl Roles {
    pub fn of(facts: &Facts) -> Self {
        let generation = facts.chip.generation;
        let mut roles = Self {
            erratum: ERRATA.iter().find(|erratum| erratum.on.contains(&generation) && (erratum.applies)(facts)),
            states: 1 + if facts.inst.op == Op::s_nop { nop_count(facts) } else { 0 },
            may_be_replayed: matches!(facts.chip.name, "gfx801" | "gfx810" | "gfx902" | "gfx909" | "gfx90c"),
            usage: if generation >= Generation::Gfx11 { Usage::of(facts) } else { Usage::default() },
            ..Self::default()
        };
        for (rule, pair) in PAIRS.iter().enumerate().filter(|(_, pair)| pair.on.contains(&generation)) {
            let role = |side: fn(&Facts) -> Registers| Some((rule, side(facts))).filter(|(_, set)| !set.is_empty());
            roles.first.extend(role(pair.first));
            roles.second.extend(role(pair.second));
            roles.cures |= u64::from((pair.cure)(facts)) << rule;
        }
        roles
    }
}

/// The field of `s_nop` has three bits before gfx8, and four from then on.
fn nop_count(facts: &Facts) -> u64 {
    bits(facts.immediate(), 0, if facts.is_before(Generation::Gfx8) { 3 } else { 4 }).into()
}

/// An instruction that was the first of a pair.
#[derive(Clone, Copy, Default)]
struct Trace {
    registers: Registers,
    /// The wave's count of wait states just after it.
    clock: u64,
    instruction: u64,
}

/// As many as the wait states of any rule.
const TRACES: usize = 5;

pub struct History {
    clock: u64,
    /// The rules whose traces count.
    armed: u64,
    /// For each rule, a ring of its latest traces and the next place in it. A rule that lasts uses only the first.
    traces: Box<[([Trace; TRACES], usize); PAIRS.len()]>,
    sequences: Sequences,
}

impl Default for History {
    fn default() -> Self {
        let traces = Box::new([Default::default(); PAIRS.len()]);
        Self { clock: 0, armed: 0, traces, sequences: Sequences::default() }
    }
}

impl History {
    /// What is wrong if `registers` are the second side of `rule` now.
    fn conflict(&self, rule: usize, registers: Registers) -> Option<String> {
        let pair = &PAIRS[rule];
        let is_close = |trace: &&Trace| pair.states.is_none_or(|states| self.clock - trace.clock < states);
        let traces = self.traces[rule].0.iter().filter(is_close);
        let trace = traces.filter(|trace| trace.registers.meets(registers)).max_by_key(|trace| trace.clock)?;
        let (what, at, passed) = (pair.what, trace.instruction, self.clock - trace.clock);
        Some(match pair.states {
            Some(states) => format!("{what}; {passed} of {states} wait states have passed since {at:#x}"),
            None => format!("{what}; see {at:#x}"),
        })
    }

    #[inline]
    fn record(&mut self, roles: &Roles, instruction: u64) {
        for rule in ones(self.armed & roles.cures) {
            self.traces[rule] = Default::default();
        }
        self.armed &= !roles.cures;
        self.clock += roles.states;
        for &(rule, registers) in &roles.first {
            let (ring, next) = &mut self.traces[rule];
            if PAIRS[rule].states.is_some() {
                ring[*next] = Trace { registers, clock: self.clock, instruction };
                *next = (*next + 1) % TRACES;
            } else {
                ring[0] = Trace { registers: registers | ring[0].registers, clock: self.clock, instruction };
            }
            self.armed |= 1 << rule;
        }
    }
}

impl Machine<'_, '_> {
    #[inline]
    pub(super) fn watch_hazards(&mut self, step: &Step) -> Result<()> {
        let roles = &step.roles;
        if let Some(erratum) = roles.erratum {
            self.hazard(
                erratum.standing.is_disputed(&step.facts),
                format!("on {}, {}", step.facts.chip.name, erratum.what),
            )?;
        }
        for &(rule, registers) in &roles.second {
            if self.wave.history.armed >> rule & 1 != 0
                && let Some(detail) = self.wave.history.conflict(rule, registers)
            {
                self.hazard(PAIRS[rule].standing.is_disputed(&step.facts), detail)?;
            }
        }
        self.wave.history.record(roles, self.offset);
        match self.wave.history.sequences.watch(&step.facts, roles, &self.wave.waits) {
            Some((standing, what)) => self.hazard(standing.is_disputed(&step.facts), what),
            None => Ok(()),
        }
    }
}
