//! The registers of a wave.

use amdgcn::isa::Operand;

use super::Config;
use crate::{Fault, Result, Rule, Word};

/// The lanes of the widest wave.
pub const LANES: usize = 64;

/// What a register holds before its first write: a value that stands out, and is no small number or plain float.
const UNWRITTEN: Word = Word { bits: 0xcdcd_cdcd, undefined: u32::MAX };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier,
    /// By `s_endpgm`.
    Ended,
    /// A shader part ran into its end.
    FellThrough,
}

/// One VGPR.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub bits: [u32; LANES],
    /// The lanes with any undefined bit. Only for these does `undefined` mean anything, so most instructions never
    /// touch it.
    pub tainted: u64,
    pub undefined: [u32; LANES],
}

impl Row {
    pub const fn splat(word: Word) -> Self {
        let tainted = if word.is_defined() { 0 } else { u64::MAX };
        Self { bits: [word.bits; LANES], tainted, undefined: [word.undefined; LANES] }
    }

    pub fn get(&self, lane: usize) -> Word {
        Word { bits: self.bits[lane], undefined: if self.tainted >> lane & 1 != 0 { self.undefined[lane] } else { 0 } }
    }

    pub fn set(&mut self, lane: usize, word: Word) {
        (self.bits[lane], self.undefined[lane]) = (word.bits, word.undefined);
        self.tainted = self.tainted & !(1 << lane) | u64::from(!word.is_defined()) << lane;
    }
}

pub struct Wave {
    pub(super) lanes: u32,
    /// By operand code, so VCC, M0 and EXEC are among them.
    pub(super) sgprs: [Word; 128],
    pub(super) vgprs: Vec<Row>,
    pub(super) pc: u64,
    pub(super) status: Status,
}

impl Wave {
    pub(super) fn new(config: &Config, lanes: u32, exec: u64) -> Self {
        let vgprs = vec![Row::splat(UNWRITTEN); config.vgprs.min(256) as usize];
        let mut wave = Self { lanes, sgprs: [UNWRITTEN; 128], vgprs, pc: config.entry, status: Status::Running };
        wave.sgprs[usize::from(Operand::NULL)] = Word::ZERO;
        wave.set_exec(exec);
        wave
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// The address of the next instruction.
    pub fn pc(&self) -> u64 {
        self.pc
    }

    pub(super) fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.lanes)
    }

    pub fn exec(&self) -> u64 {
        let half = |index: usize| u64::from(self.sgprs[usize::from(Operand::EXEC) + index].bits);
        (half(0) | half(1) << 32) & self.all_lanes()
    }

    pub fn set_exec(&mut self, lanes: u64) {
        let lanes = lanes & self.all_lanes();
        self.sgprs[usize::from(Operand::EXEC)..].copy_from_slice(&[lanes as u32, (lanes >> 32) as u32].map(Word::new));
    }

    /// `number` is an operand code, so 106 is VCC and 124 is M0. Undefined if there is no such register.
    pub fn sgpr(&self, number: u32) -> Word {
        self.sgprs.get(number as usize).copied().unwrap_or(Word::UNDEFINED)
    }

    pub fn set_sgpr(&mut self, number: u32, value: impl Into<Word>) -> Result<()> {
        let register = self.sgprs.get_mut(number as usize).filter(|_| number != u32::from(Operand::NULL));
        *register.ok_or_else(|| Fault::invalid(format!("there is no SGPR {number}")))? = value.into();
        Ok(())
    }

    /// Undefined if there is no such register or lane.
    pub fn vgpr(&self, number: u32, lane: u32) -> Word {
        let row = self.vgprs.get(number as usize).filter(|_| lane < self.lanes);
        row.map_or(Word::UNDEFINED, |row| row.get(lane as usize))
    }

    /// Fails past the declared count, which must cover the inputs that the hardware loads.
    pub fn set_vgpr(&mut self, number: u32, lane: u32, value: impl Into<Word>) -> Result<()> {
        if lane >= self.lanes {
            return Err(Fault::invalid(format!("a wave of {} lanes has no lane {lane}", self.lanes)));
        }
        let declared = self.vgprs.len();
        let past_count =
            || Fault::new(Rule::RegisterCount, format!("v{number} is an input, but {declared} VGPRs are declared"));
        self.vgprs.get_mut(number as usize).ok_or_else(past_count)?.set(lane as usize, value.into());
        Ok(())
    }
}
