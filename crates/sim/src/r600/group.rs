//! A group of waves that share LDS and barriers.

use amdgcn::target::Family;

use super::alu::Bench;
use super::code::UNIT;
use super::wave::FIRST_TEMPORARY;
use super::writes::Unsettled;
use super::{Bindings, Code, Wave};
use crate::math::{Mode, whole_quads};
use crate::memory::{Bytes, Origin};
use crate::{Devices, Export, Fault, Result, Rule, Stage, Status, Strictness, bits};

#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub gprs: u32,
    /// In entries of four elements.
    pub stack: u32,
    pub mode: Mode,
    /// Bytes.
    pub lds: u32,
    pub stage: Stage,
    pub strictness: Strictness,
    /// The most control-flow instructions, bundles and fetches that all waves together may run.
    pub step_limit: u64,
}

impl Config {
    /// Takes the registers, the stack and the clamp's mode from an SQ_PGM_RESOURCES word. Denormals are flushed.
    pub fn from_resources(word: u32) -> Self {
        const KEEPS_HALF_DENORMALS: u32 = 0xc0;
        Self {
            gprs: bits(word, 0, 8),
            stack: bits(word, 8, 8),
            mode: Mode::from_register(KEEPS_HALF_DENORMALS | (bits(word, 21, 1) * Mode::DX10_CLAMP)),
            lds: 0,
            stage: Stage::General,
            strictness: Strictness::Own,
            step_limit: crate::DEFAULT_STEP_LIMIT,
        }
    }
}

/// Waves run in index order, each until it ends or meets a barrier.
pub struct Group {
    code: Code,
    config: Config,
    waves: Vec<Wave>,
    shared: Shared,
}

/// What all waves of a group work on.
#[derive(Default)]
pub(super) struct Shared {
    pub lds: Bytes,
    pub exports: Vec<Export>,
    pub unsettled: Unsettled,
    pub bench: Option<Box<Bench>>,
    warnings: Vec<Fault>,
    steps: u64,
}

impl Group {
    pub fn new(code: &Code, config: Config) -> Result<Self> {
        let (name, most) = (code.chip().name, if code.family() >= Family::Evergreen { 32 << 10 } else { 0 });
        if config.lds > most {
            return Err(Fault::invalid(format!("{name} has {most} bytes of LDS, not {}", config.lds)));
        }
        // Mesa keeps the last four for the temporaries of clauses, and LLVM does not.
        let most = if config.strictness == Strictness::Own { FIRST_TEMPORARY } else { 128 };
        if config.gprs > most {
            return Err(Fault::new(Rule::RegisterCount, format!("{name} has {most} registers, not {}", config.gprs)));
        }
        let shared = Shared { lds: Bytes::undefined(config.lds as usize), ..Shared::default() };
        Ok(Self { code: code.clone(), config, waves: Vec::new(), shared })
    }

    /// Adds a wave whose registers are undefined. In a pixel shader the other lanes of its quads run as helpers.
    pub fn add_wave(&mut self, lanes: u64) -> Result<&mut Wave> {
        if lanes.unbounded_shr(self.code.lanes()) != 0 {
            return Err(Fault::invalid(format!("a wave of {} has {} lanes", self.code.chip().name, self.code.lanes())));
        }
        let active = if matches!(self.config.stage, Stage::Pixel { .. }) { whole_quads(lanes) } else { lanes };
        let (index, first_vertex) = (self.waves.len(), self.waves.iter().map(|wave| wave.valid.count_ones()).sum());
        self.waves.push(Wave::new(self.config.gprs, active, lanes, first_vertex));
        Ok(&mut self.waves[index])
    }

    pub fn waves(&self) -> &[Wave] {
        &self.waves
    }

    pub fn waves_mut(&mut self) -> &mut [Wave] {
        &mut self.waves
    }

    pub fn lds_mut(&mut self) -> &mut Bytes {
        &mut self.shared.lds
    }

    /// In the order in which they ran, one for each register, and with GCN's numbers for their targets.
    pub fn exports(&self) -> &[Export] {
        &self.shared.exports
    }

    /// The disputed rules that foreign code broke, once for each instruction.
    pub fn warnings(&self) -> &[Fault] {
        &self.shared.warnings
    }

    pub fn steps(&self) -> u64 {
        self.shared.steps
    }

    /// Lets the groups of a dispatch share one limit.
    pub(super) fn count_steps_from(&mut self, steps: u64) {
        self.shared.steps = steps;
    }

    pub fn is_finished(&self) -> bool {
        self.waves.iter().all(|wave| wave.status == Status::Ended)
    }

    /// Runs until every wave has ended.
    pub fn run(&mut self, bindings: &Bindings, devices: &mut Devices) -> Result<()> {
        while !self.is_finished() {
            self.step(bindings, devices)?;
        }
        Ok(())
    }

    /// Runs a bundle or a control-flow instruction, with its fetch clause, in the wave whose turn it is.
    pub fn step(&mut self, bindings: &Bindings, devices: &mut Devices) -> Result<()> {
        if self.waves.iter().all(|wave| wave.status != Status::Running) {
            self.shared.unsettled.pass_barrier();
            let waiting = self.waves.iter_mut().filter(|wave| wave.status == Status::AtBarrier);
            waiting.for_each(|wave| wave.status = Status::Running);
        }
        let Some((index, wave)) = (0..).zip(&mut self.waves).find(|(_, wave)| wave.status == Status::Running) else {
            return Ok(());
        };
        let (code, config, shared, at) = (&self.code, &self.config, &mut self.shared, wave.pc);
        let mut machine = Machine { code, config, bindings, wave, index, shared, devices, at };
        let outcome = machine.count_step().and_then(|()| machine.advance());
        outcome.map_err(|fault| fault.at(code.place(index, machine.at)))
    }
}

/// One wave at work, with all that an instruction can reach.
pub(super) struct Machine<'a, 'd> {
    pub code: &'a Code,
    pub config: &'a Config,
    pub bindings: &'a Bindings,
    pub wave: &'a mut Wave,
    pub index: u32,
    pub shared: &'a mut Shared,
    pub devices: &'a mut Devices<'d>,
    /// The address of the running instruction.
    pub at: u32,
}

impl Machine<'_, '_> {
    pub fn count_step(&mut self) -> Result<()> {
        if self.shared.steps >= self.config.step_limit {
            return Err(Fault::new(Rule::StepLimit, format!("still running after {} instructions", self.shared.steps)));
        }
        self.shared.steps += 1;
        Ok(())
    }

    pub fn origin(&self, lane: usize) -> Origin {
        Origin { instruction: u64::from(self.at) * UNIT, wave: self.index, lane: lane as u32 }
    }

    /// Reports a rule that only one of Mesa and LLVM keeps, which lets foreign code go on.
    #[cold]
    pub fn dispute(&mut self, rule: Rule, detail: &str) -> Result<()> {
        if self.config.strictness == Strictness::Own {
            return Err(Fault::new(rule, detail));
        }
        let offset = self.origin(0).instruction;
        if !self.shared.warnings.iter().filter_map(Fault::place).any(|place| place.offset == offset) {
            self.shared.warnings.push(Fault::new(rule, detail).at(self.code.place(self.index, self.at)));
        }
        Ok(())
    }
}
