//! The state of one wave.

use std::collections::VecDeque;
use std::rc::Rc;

use amdgcn::r600::isa::{CHANNELS, Lock, MoreLocks};

use super::code::Step;
use crate::{Fault, LANES, Result, Rule, Status, Word};

/// One channel of a register, in every lane.
pub(super) type Row = [Word; LANES];
pub(super) const UNDEFINED_ROW: Row = [Word::UNDEFINED; LANES];

/// The registers from here on are the temporaries of a clause.
pub(super) const FIRST_TEMPORARY: u32 = 124;
const TEMPORARIES: usize = 4;

pub struct Wave {
    pub(super) status: Status,
    /// The next control-flow instruction, or the one whose clause is running.
    pub(super) pc: u32,
    pub(super) active: u64,
    /// The lanes that are neither helpers nor killed.
    pub(super) valid: u64,
    pub(super) stack: Vec<Frame>,
    pub(super) clause: Option<Clause>,
    /// From an `ALU_EXT`, for the clause after it.
    pub(super) more_locks: Option<MoreLocks>,
    pub(super) predicate: u64,
    pub(super) address: Row,
    /// What the slots of the last bundle made.
    pub(super) previous: Box<[Row; 5]>,
    pub(super) queues: [VecDeque<Row>; 2],
    /// For pixels, positions and parameters, whether the last one has been exported.
    pub(super) done: [bool; 3],
    /// How many vertices the waves before it have.
    pub(super) first_vertex: u32,
    registers: Vec<Row>,
    /// Empty until a clause writes one.
    temporaries: Vec<Row>,
}

/// An ALU clause that is running.
pub(super) struct Clause {
    pub step: Rc<Step>,
    pub next: usize,
    pub lanes: u64,
    pub locks: [Lock; 4],
    /// The lanes that failed a `PRED_SET` which updates the mask.
    pub failed: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The lanes that were active when it was pushed.
    pub saved: u64,
    pub is_loop: bool,
    pub broken: u64,
    pub continued: u64,
}

impl Wave {
    pub(super) fn new(gprs: u32, active: u64, valid: u64, first_vertex: u32) -> Self {
        Self {
            status: Status::Running,
            pc: 0,
            active,
            valid,
            stack: Vec::new(),
            clause: None,
            more_locks: None,
            predicate: 0,
            address: UNDEFINED_ROW,
            previous: Box::new([UNDEFINED_ROW; 5]),
            queues: Default::default(),
            done: [false; 3],
            first_vertex,
            registers: vec![UNDEFINED_ROW; gprs as usize * CHANNELS],
            temporaries: Vec::new(),
        }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// The control-flow instruction that runs next or whose clause is running, in bytes from the start of the code.
    pub fn offset(&self) -> u64 {
        u64::from(self.pc) * super::code::UNIT
    }

    pub fn active(&self) -> u64 {
        self.active
    }

    /// A register that the wave lacks reads as undefined.
    pub fn gpr(&self, gpr: u32, channel: u32, lane: u32) -> Word {
        let row = self.row(gpr, channel as usize).ok().filter(|_| (channel as usize) < CHANNELS);
        row.and_then(|row| row.get(lane as usize)).copied().unwrap_or(Word::UNDEFINED)
    }

    pub fn set_gpr(&mut self, gpr: u32, channel: u32, lane: u32, value: impl Into<Word>) -> Result<()> {
        if channel as usize >= CHANNELS || lane as usize >= LANES {
            return Err(Fault::invalid(format!("there is no lane {lane} of a channel {channel}")));
        }
        self.row_mut(gpr, channel as usize)?[lane as usize] = value.into();
        Ok(())
    }

    pub(super) fn gprs(&self) -> u32 {
        (self.registers.len() / CHANNELS) as u32
    }

    /// The row's index among the temporaries, if it is not among the declared registers.
    fn temporary(&self, gpr: u32, channel: usize) -> Result<Option<usize>> {
        match gpr.checked_sub(FIRST_TEMPORARY) {
            _ if gpr < self.gprs() => Ok(None),
            Some(number) if (number as usize) < TEMPORARIES && self.clause.is_some() => {
                Ok(Some(number as usize * CHANNELS + channel))
            }
            _ => Err(Fault::new(Rule::RegisterCount, format!("R{gpr} is used, but {} are declared", self.gprs()))),
        }
    }

    pub(super) fn row(&self, gpr: u32, channel: usize) -> Result<&Row> {
        let row = match self.temporary(gpr, channel)? {
            Some(index) => self.temporaries.get(index),
            None => self.registers.get(gpr as usize * CHANNELS + channel),
        };
        Ok(row.unwrap_or(&UNDEFINED_ROW))
    }

    pub(super) fn row_mut(&mut self, gpr: u32, channel: usize) -> Result<&mut Row> {
        let Some(index) = self.temporary(gpr, channel)? else {
            return Ok(&mut self.registers[gpr as usize * CHANNELS + channel]);
        };
        self.temporaries.resize(TEMPORARIES * CHANNELS, UNDEFINED_ROW);
        Ok(&mut self.temporaries[index])
    }

    /// The four channels of a register, outside ALU clauses.
    pub(super) fn vector(&self, gpr: u8, relative: bool) -> Result<[Row; CHANNELS]> {
        refuse_relative(relative)?;
        let row = |channel| self.row(gpr.into(), channel).copied();
        Ok([row(0)?, row(1)?, row(2)?, row(3)?])
    }

    pub(super) fn end_clause(&mut self) -> Option<Clause> {
        self.temporaries.clear();
        self.clause.take()
    }
}

/// Outside ALU clauses an address is relative to a loop's counter, which the loops of DX10 do not have.
pub(super) fn refuse_relative(relative: bool) -> Result<()> {
    if relative { Err(Fault::unsupported("an address that is relative to a loop's counter")) } else { Ok(()) }
}
