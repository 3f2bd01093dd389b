//! A group of waves that share LDS and barriers.

use super::{Code, Config, LANES, Status, Wave};
use crate::image::{Attributes, Images};
use crate::memory::{Bytes, Memory};
use crate::{Fault, Result, Word};

/// The world outside a group.
pub struct Devices<'a> {
    pub memory: &'a mut dyn Memory,
    pub images: &'a mut dyn Images,
    pub attributes: &'a mut dyn Attributes,
}

/// One `exp` instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub wave: u32,
    /// In bytes from the start of the code.
    pub instruction: u64,
    pub target: u32,
    /// A bit for each channel; when compressed, two for each register.
    pub enabled: u32,
    pub done: bool,
    pub compressed: bool,
    pub valid_mask: bool,
    /// EXEC.
    pub lanes: u64,
    /// By register and lane; a compressed export has two registers. Undefined where nothing is exported.
    pub values: Box<[[Word; LANES]; 4]>,
}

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
    lds: Bytes,
    exports: Vec<Export>,
    messages: Vec<Message>,
    warnings: Vec<Fault>,
    steps: u64,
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
        let lds = Bytes::undefined(config.lds as usize);
        Ok(Self {
            code: code.clone(),
            config,
            waves: vec![],
            lds,
            exports: vec![],
            messages: vec![],
            warnings: vec![],
            steps: 0,
        })
    }

    /// Adds a wave in which EXEC is set and all other registers are undefined.
    pub fn add_wave(&mut self, exec: u64) -> &mut Wave {
        let index = self.waves.len();
        self.waves.push(Wave::new(&self.config, self.code.wave().lanes(), exec));
        &mut self.waves[index]
    }

    pub fn waves(&self) -> &[Wave] {
        &self.waves
    }

    pub fn waves_mut(&mut self) -> &mut [Wave] {
        &mut self.waves
    }

    pub fn lds(&self) -> &Bytes {
        &self.lds
    }

    pub fn lds_mut(&mut self) -> &mut Bytes {
        &mut self.lds
    }

    /// In the order in which they ran, as are the messages.
    pub fn exports(&self) -> &[Export] {
        &self.exports
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The disputed rules that foreign code broke, once for each instruction.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// The instructions run so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn is_finished(&self) -> bool {
        self.waves.iter().all(|wave| matches!(wave.status, Status::Ended | Status::FellThrough))
    }

    /// Runs until every wave has ended.
    pub fn run(&mut self, devices: &mut Devices) -> Result<()> {
        while !self.is_finished() {
            self.step(devices)?;
        }
        Ok(())
    }

    /// Runs one instruction of the wave whose turn it is.
    pub fn step(&mut self, _devices: &mut Devices) -> Result<()> {
        Err(Fault::unsupported("instructions cannot be decoded yet"))
    }
}
