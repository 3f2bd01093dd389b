//! Fetch clauses, exports and writes to memory.

use super::Walk;
use crate::Result;
use crate::cfg::Nest;
use crate::opt::Body;
use crate::r600::bundle::ALL_CHANNELS;
use crate::r600::isa::{CHANNELS, Control, ControlOp, Destination, Fetch, FetchOp, Flow, Operands, Select, Texture};
use crate::r600::machine::{Arg, Function, Inst, Kind, Register, Source};
use crate::r600::registers::Registers;
use crate::target::Quirks;
use smallvec::SmallVec;

type Fetches = SmallVec<[Fetch; 16]>;

/// A write to global memory runs on by itself. Whatever may depend on it waits for its acknowledgement.
#[derive(Clone, Copy, Debug)]
pub(super) struct Writes {
    /// The function has both writes and something that waits for them.
    are_awaited: bool,
    has_begun: bool,
    may_be_pending: bool,
}

impl Writes {
    pub fn new(function: &Function) -> Self {
        let live = || function.insts.iter().filter(|inst| function.is_live(inst)).map(|inst| &inst.kind);
        let are_awaited = live().any(|kind| matches!(kind, Kind::Wait | Kind::Vertex { waits: true, .. }))
            && live().any(|kind| matches!(kind, Kind::Output(Control { operands: Operands::Rat(_), .. })));
        Self { are_awaited, has_begun: false, may_be_pending: false }
    }

    pub fn enter(&mut self, body: &Body, block: u32) {
        self.may_be_pending = self.are_awaited && (self.has_begun || body.nest.loop_of(block) != Nest::ROOT);
    }
}

/// The GPR that a vector of arguments lies in, and where each of them comes from.
fn gathered(args: &[Arg<Register>], unused: Select) -> (u8, [Select; CHANNELS]) {
    let selects = std::array::from_fn(|index| match args[index].source {
        Source::Value(register) => Select::XYZW[usize::from(register.channel)],
        Source::Literal(0) => Select::Zero,
        Source::Literal(_) => Select::One,
        _ => unused,
    });
    (args[..CHANNELS].iter().find_map(|arg| arg.value()).map_or(0, |register| register.row), selects)
}

impl Walk<'_> {
    fn await_writes(&mut self) -> Result<()> {
        if std::mem::take(&mut self.writes.may_be_pending) {
            self.stream.control(Control::new(ControlOp::WAIT_ACK, Flow::default()))?;
        }
        Ok(())
    }

    /// False if none was ready.
    pub(super) fn run_outputs(&mut self) -> Result<bool> {
        let mut has_run = false;
        for at in 0..self.state.window.len() {
            let task = self.state.window[at];
            match self.function.insts[task.inst as usize].kind {
                Kind::Output(control) if self.is_ready(&task) => self.output(task.inst, control)?,
                Kind::Wait if self.is_ready(&task) => self.await_writes()?,
                _ => continue,
            }
            self.consume(task.inst);
            self.state.in_flight.push(task.inst);
            self.retire();
            (self.state.window[at].is_done, has_run) = (true, true);
        }
        Ok(has_run)
    }

    fn output(&mut self, inst: u32, mut control: Control) -> Result<()> {
        let args = self.locate_all::<{ CHANNELS + 1 }>(self.function.args(&self.function.insts[inst as usize].args));
        let (gpr, selects) = gathered(&args, Select::Masked);
        match &mut control.operands {
            Operands::Export(export) => (export.gpr, export.selects) = (gpr, selects),
            Operands::MemoryWrite(write) => write.gpr = gpr,
            Operands::Rat(rat) => {
                let is_awaited = self.writes.are_awaited;
                (rat.write.gpr, rat.write.index_gpr) = (gpr, args[CHANNELS].value().map_or(0, |index| index.row));
                (rat.write.acknowledged, control.mark) = (is_awaited, is_awaited);
                (self.writes.has_begun, self.writes.may_be_pending) = (true, is_awaited);
            }
            _ => {}
        }
        self.stream.control(control)
    }

    fn clause_for(&self, inst: &Inst) -> Option<ControlOp> {
        match inst.kind {
            Kind::Vertex { .. } if self.subject.vliw.has(Quirks::VERTEX_CLAUSES) => Some(ControlOp::VTX),
            Kind::Vertex { .. } | Kind::Texture { .. } => Some(ControlOp::TEX),
            _ => None,
        }
    }

    /// A bit for each GPR that an instruction reads.
    fn rows_read(&self, inst: u32) -> u128 {
        let values = self.function.reads(&self.function.insts[inst as usize].args);
        values
            .filter_map(|value| self.function.values[value].register)
            .fold(0, |rows, register| rows | 1 << register.row)
    }

    /// Makes one clause of the fetches that are ready. None reads a GPR that an earlier one writes.
    pub(super) fn run_fetches(&mut self) -> Result<bool> {
        let (mut batch, mut clause, mut size) = (SmallVec::<[(usize, u32); 16]>::new(), None, 0);
        for (at, task) in self.state.window.iter().enumerate() {
            let inst = &self.function.insts[task.inst as usize];
            let Some(op) = self.clause_for(inst).filter(|_| self.is_ready(task)) else { continue };
            let length = inst.args.len().div_ceil(CHANNELS);
            if *clause.get_or_insert(op) == op && size + length <= self.subject.vliw.fetch_clause.into() {
                batch.push((at, task.inst));
                size += length;
            }
        }
        let (mut fetches, mut written, mut waits) = (Fetches::new(), 0u128, false);
        for (position, &(at, inst)) in batch.iter().enumerate() {
            let read_later = batch[position + 1..].iter().fold(0, |rows, &(_, later)| rows | self.rows_read(later));
            if self.rows_read(inst) & written == 0
                && let Some(row) = self.add_fetch(inst, Registers::of_rows(read_later), &mut fetches)
            {
                waits |= matches!(self.function.insts[inst as usize].kind, Kind::Vertex { waits: true, .. });
                (written, self.state.window[at].is_done) = (written | 1 << row, true);
            }
        }
        let Some(clause) = clause.filter(|_| !fetches.is_empty()) else { return Ok(false) };
        if waits {
            self.await_writes()?;
        }
        self.retire();
        self.stream.fetch_clause(clause, &fetches).map(|()| true)
    }

    /// Returns the GPR that it writes.
    fn add_fetch(&mut self, index: u32, avoided: Registers, fetches: &mut Fetches) -> Option<u8> {
        let (inst, free) = (self.function.insts[index as usize].clone(), self.free_after(index));
        let args = self.locate_all::<{ 3 * CHANNELS }>(self.function.args(&inst.args));
        let results = inst.results.map(|result| result.filter(|&value| self.function.values[value].uses > 0));
        let mut destination = Destination::new(0, [Select::Masked; CHANNELS]);
        if let Some(&first) = results.iter().flatten().next() {
            let register =
                [free - avoided, free].into_iter().find_map(|set| self.choose(first, set, [ALL_CHANNELS; 2]))?;
            self.consume(index);
            self.define(first, register);
            destination.gpr = register.row;
        } else {
            self.consume(index);
        }
        let order = if let Kind::Texture { order, .. } = inst.kind { order } else { Select::XYZW };
        for (result, select) in results.into_iter().zip(order) {
            if let Some(register) = result.and_then(|value| self.function.values[value].register) {
                destination.selects[usize::from(register.channel)] = select;
            }
        }
        match inst.kind {
            Kind::Vertex { mut fetch, .. } => {
                let Register { row, channel } = args[0].value()?;
                (fetch.destination, fetch.gpr, fetch.channel) = (destination, row, channel);
                fetches.push(Fetch::Vertex(fetch));
            }
            Kind::Texture { fetch, .. } => {
                let nowhere = Destination::new(0, [Select::Masked; CHANNELS]);
                let steps = [
                    (1, FetchOp::SET_GRADIENTS_H, nowhere),
                    (2, FetchOp::SET_GRADIENTS_V, nowhere),
                    (0, fetch.op, destination),
                ];
                for (vector, op, destination) in steps.into_iter().filter(|step| CHANNELS * step.0 < inst.args.len()) {
                    let (gpr, selects) = gathered(&args[CHANNELS * vector..], Select::Zero);
                    fetches.push(Fetch::Texture(Texture { op, destination, gpr, selects, ..fetch }));
                }
            }
            _ => {}
        }
        self.state.in_flight.push(index);
        Some(destination.gpr)
    }
}
