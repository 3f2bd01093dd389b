//! A group of waves that share LDS and barriers.

use std::collections::HashSet;

use amdgcn::target::{Chip, Generation};

use super::hazards::fixed_sgprs;
use super::machine::Machine;
use super::memory::Lds;
use super::vector::Bench;
use super::{Code, Config, Wave};
use crate::memory::Bytes;
use crate::streamout::Counters;
use crate::{Devices, Export, Fault, Result, Rule, Status, Word};

/// One `s_sendmsg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    pub wave: u32,
    /// In bytes from the start of the code.
    pub instruction: u64,
    /// The instruction's immediate.
    pub message: u32,
    pub m0: Word,
    /// EXEC.
    pub lanes: u64,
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
    pub lds: Lds,
    /// Allocated by its first use.
    pub gds: Lds,
    pub counters: Counters,
    /// Some wave has arrived at the barrier.
    pub is_signalled: bool,
    pub exports: Vec<Export>,
    pub messages: Vec<Message>,
    pub warnings: Vec<Fault>,
    /// The instructions that have a warning.
    pub warned: HashSet<u64>,
    pub steps: u64,
    pub mix: Mix,
    pub bench: Option<Box<Bench>>,
}

/// How many instructions of each kind have run. The rest are branches, waits and other SOPP instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mix {
    pub valu: u64,
    pub salu: u64,
    /// Scalar and vector memory, LDS and exports.
    pub memory: u64,
}

impl std::ops::AddAssign for Mix {
    fn add_assign(&mut self, other: Self) {
        *self = Self { valu: self.valu + other.valu, salu: self.salu + other.salu, memory: self.memory + other.memory };
    }
}

impl Shared {
    /// Keeps an endless loop from filling memory before it meets the step limit.
    pub fn check_room(&self) -> Result<()> {
        const MOST_EVENTS: usize = 1 << 16;
        if self.exports.len() + self.messages.len() < MOST_EVENTS {
            return Ok(());
        }
        Err(Fault::new(Rule::StepLimit, format!("still running after {MOST_EVENTS} exports and messages")))
    }
}

impl Message {
    /// Whether it only hands the wave's VGPRs back. Such a message is not recorded.
    pub fn releases_vgprs(chip: &Chip, message: u32) -> bool {
        message == 3 && chip.generation >= Generation::Gfx11
    }
}

impl Group {
    pub fn new(code: &Code, config: Config) -> Result<Self> {
        let chip = code.chip();
        if config.lds > chip.limits.lds {
            return Err(Fault::invalid(format!(
                "{} has {} bytes of LDS, not {}",
                chip.name, chip.limits.lds, config.lds
            )));
        }
        if let Some(count) = fixed_sgprs(chip).filter(|&count| count != config.sgprs) {
            return Err(Fault::new(
                Rule::Hazard,
                format!("{} needs exactly {count} SGPRs declared, not {}", chip.name, config.sgprs),
            ));
        }
        let shared = Shared { lds: Lds::new(Bytes::undefined(config.lds as usize)), ..Shared::default() };
        Ok(Self { code: code.clone(), config, waves: Vec::new(), shared })
    }

    /// Adds a wave in which EXEC is set and all other registers are undefined.
    pub fn add_wave(&mut self, exec: u64) -> &mut Wave {
        let index = self.waves.len();
        self.waves.push(Wave::new(&self.code, &self.config, exec));
        &mut self.waves[index]
    }

    pub fn waves(&self) -> &[Wave] {
        &self.waves
    }

    pub fn waves_mut(&mut self) -> &mut [Wave] {
        &mut self.waves
    }

    pub fn lds(&self) -> &Bytes {
        &self.shared.lds.bytes
    }

    pub fn lds_mut(&mut self) -> &mut Bytes {
        &mut self.shared.lds.bytes
    }

    /// In the order in which they ran, as are the messages.
    pub fn exports(&self) -> &[Export] {
        &self.shared.exports
    }

    pub fn messages(&self) -> &[Message] {
        &self.shared.messages
    }

    pub(crate) fn counters(&self) -> &Counters {
        &self.shared.counters
    }

    /// The disputed rules that foreign code broke, once for each instruction.
    pub fn warnings(&self) -> &[Fault] {
        &self.shared.warnings
    }

    /// The instructions run so far.
    pub fn steps(&self) -> u64 {
        self.shared.steps
    }

    pub fn mix(&self) -> Mix {
        self.shared.mix
    }

    /// Lets the groups of a dispatch share one limit.
    pub(super) fn count_steps_from(&mut self, steps: u64, limit: u64) {
        (self.shared.steps, self.config.step_limit) = (steps, limit);
    }

    pub fn is_finished(&self) -> bool {
        self.waves.iter().all(|wave| matches!(wave.status, Status::Ended | Status::FellThrough))
    }

    /// Runs until every wave has ended.
    pub fn run(&mut self, devices: &mut Devices) -> Result<()> {
        while let Some(mut machine) = self.next_turn(devices) {
            while machine.wave.status == Status::Running {
                machine.step()?;
            }
        }
        Ok(())
    }

    /// Runs one instruction of the wave whose turn it is.
    pub fn step(&mut self, devices: &mut Devices) -> Result<()> {
        self.next_turn(devices).map_or(Ok(()), |mut machine| machine.step())
    }

    fn next_turn<'a, 'd>(&'a mut self, devices: &'a mut Devices<'d>) -> Option<Machine<'a, 'd>> {
        let first_running = |waves: &[Wave]| waves.iter().position(|wave| wave.status == Status::Running);
        if first_running(&self.waves).is_none() {
            self.shared.lds.pass_barrier();
            self.shared.is_signalled = false;
            let waiting = self.waves.iter_mut().filter(|wave| wave.status == Status::AtBarrier);
            waiting.for_each(|wave| wave.status = Status::Running);
        }
        let index = first_running(&self.waves)?;
        let (code, config, shared, is_alone) = (&self.code, &self.config, &mut self.shared, self.waves.len() == 1);
        let wave = &mut self.waves[index];
        Some(Machine { code, config, wave, index: index as u32, is_alone, shared, devices, offset: 0 })
    }
}
