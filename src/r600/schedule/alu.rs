//! Fills bundles from the window, the longest paths first.

use super::{Task, WINDOW, Walk};
use crate::Result;
use crate::r600::bundle::{ALL_CHANNELS, Request};
use crate::r600::isa::{Alu, AluOp, CHANNELS, LdsOp, Operand};
use crate::r600::machine::{Arg, Inst, Kind, Register, Source, Value};
use crate::r600::registers::{Registers, out_of_registers};
use crate::target::Quirks;
use smallvec::SmallVec;

/// What Mesa puts in the index mode of `MOVA_GPR_INT`.
const MOVA_GPR_INDEX_MODE: u8 = 4;

/// The second half of an instruction, which must be in the same clause as the first.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sequel {
    /// The result of this LDS instruction comes off the queue.
    Pop(u32),
    /// The address register has been loaded with this value.
    Address(Value),
}

impl Walk<'_> {
    /// False if nothing could be added. While `is_patient`, a result waits for the register that its phi has.
    pub(super) fn fill_bundle(&mut self, is_patient: bool) -> Result<bool> {
        let (mut has_added, must_add) = (false, self.sequel.is_some());
        match self.sequel.take() {
            Some(Sequel::Pop(inst)) => has_added = self.pop_lds(inst).ok_or_else(out_of_registers).map(|()| true)?,
            Some(Sequel::Address(value)) => self.stream.address = Some(value),
            None => {}
        }
        let ready = self.state.window.iter().enumerate().filter(|(_, task)| self.is_alu(task) && self.is_ready(task));
        let mut ready: SmallVec<[(u32, u32); WINDOW]> =
            ready.map(|(at, task)| (u32::MAX - task.height, at as u32)).collect();
        ready.sort_unstable();
        for at in ready.iter().map(|&(_, at)| at as usize) {
            let index = self.state.window[at].inst;
            if self.stream.bundle.is_full(self.subject.vliw) {
                break;
            }
            if let Kind::Closing(op) = self.function.insts[index as usize].kind {
                if has_added {
                    continue;
                }
                let args = self.locate_all::<2>(self.function.args(&self.function.insts[index as usize].args));
                self.stream.issue_last(Request::new(op, None, &args))?;
                self.consume(index);
                self.state.in_flight.push(index);
                self.state.window[at].is_done = true;
                return Ok(true);
            }
            self.state.window[at].is_done = self.place(index, is_patient).is_some();
            has_added = !self.stream.bundle.is_empty();
        }
        if must_add && !has_added { Err(out_of_registers()) } else { Ok(has_added) }
    }

    fn is_alu(&self, task: &Task) -> bool {
        let kind = &self.function.insts[task.inst as usize].kind;
        matches!(kind, Kind::Alu { .. } | Kind::Closing(_) | Kind::Wide(_) | Kind::Lds(_) | Kind::Frame { .. })
    }

    pub(super) fn end_bundle(&mut self) -> Result<()> {
        self.stream.end_bundle()?;
        self.retire();
        self.uses_address = false;
        let needs_gap = std::mem::take(&mut self.writes_relative) && self.subject.vliw.has(Quirks::RELATIVE_WRITE_GAP);
        if needs_gap && self.stream.is_in_clause() {
            self.stream.issue(Request::new(AluOp::NOP, None, &[]))?;
            self.stream.end_bundle()?;
        }
        Ok(())
    }

    /// Adds an instruction to the open bundle, if it fits.
    fn place(&mut self, index: u32, is_patient: bool) -> Option<()> {
        let Inst { kind, ref args, results, .. } = self.function.insts[index as usize];
        let args = args.clone();
        match kind {
            Kind::Alu { op, clamp } => {
                let (result, channels) = (results[0]?, self.stream.bundle.channels_for(self.subject.vliw, op));
                let free = (channels[1] != 0).then(|| self.free_after(index))?;
                (!is_patient || !self.should_wait(result, free)).then_some(())?;
                let mut request = Request::new(op, None, &self.locate_all::<3>(self.function.args(&args)));
                request.alu.clamp = clamp;
                let register = self.add_with_result(request, result, free)?;
                self.consume(index);
                self.define(result, register);
            }
            Kind::Wide(ops) => self.place_wide(index, ops)?,
            Kind::Lds(op) => return self.place_lds(index, op),
            Kind::Frame { cell, writes } => self.place_frame(index, cell, writes)?,
            _ => return None,
        }
        self.state.in_flight.push(index);
        Some(())
    }

    /// Whether the register that a result should take is held by a value that ends in this block.
    fn should_wait(&self, result: Value, free: Registers) -> bool {
        let hint = self.hint(result).filter(|&hint| !free.contains(hint) && !self.reserved.contains(hint));
        let owner = hint.and_then(|hint| self.state.owners[hint.index()]);
        owner.is_some_and(|owner| self.ends_here(owner) && self.state.values[owner].remaining > 0)
    }

    fn add_with_result(&mut self, mut request: Request, result: Value, free: Registers) -> Option<Register> {
        let register = self.choose(result, free, self.stream.bundle.channels_for(self.subject.vliw, request.alu.op))?;
        (request.alu.gpr, request.alu.channel, request.alu.write) = (register.row, register.channel, true);
        self.stream.bundle.add(self.subject.vliw, request).then_some(register)
    }

    fn place_wide(&mut self, index: u32, ops: [Option<AluOp>; CHANNELS]) -> Option<()> {
        let (inst, free) = (self.function.insts[index as usize].clone(), self.free_after(index));
        let results = inst.results.map(|result| result.filter(|&value| self.function.values[value].uses > 0));
        let mut registers = [None; CHANNELS];
        for (register, result) in registers.iter_mut().zip(results) {
            *register = result.map_or(Some(None), |result| self.choose(result, free, [ALL_CHANNELS; 2]).map(Some))?;
        }
        let args = self.locate_all::<{ 2 * CHANNELS }>(self.function.args(&inst.args));
        let requests = (0..CHANNELS).filter_map(|slot| {
            Some((slot, Request::new(ops[slot]?, registers[slot], &args[2 * slot..][..2]).in_channel(slot as u8)))
        });
        self.stream.bundle.add_all(self.subject.vliw, requests).then_some(())?;
        self.consume(index);
        results
            .into_iter()
            .zip(registers)
            .filter_map(|(result, register)| result.zip(register))
            .for_each(|(result, register)| self.define(result, register));
        Some(())
    }

    fn can_start_sequel(&self) -> bool {
        self.sequel.is_none() && !self.writes_relative && self.stream.has_room_for_next()
    }

    fn place_lds(&mut self, index: u32, op: LdsOp) -> Option<()> {
        let args = self.locate_all(self.function.args(&self.function.insts[index as usize].args));
        let request = Request { alu: Alu::lds(op, Default::default()), args };
        (self.can_start_sequel() && self.stream.bundle.add(self.subject.vliw, request)).then_some(())?;
        self.consume(index);
        match op.returns() {
            true => self.sequel = Some(Sequel::Pop(index)),
            false => self.state.in_flight.push(index),
        }
        Some(())
    }

    /// The bundle is empty. Slot x is left for another LDS instruction if that can be.
    fn pop_lds(&mut self, index: u32) -> Option<()> {
        let result = self.function.insts[index as usize].results[0]?;
        let register = self.choose(result, self.free, [ALL_CHANNELS - 1, ALL_CHANNELS])?;
        let is_used = self.function.values[result].uses > 0;
        let request =
            Request::new(AluOp::MOV, is_used.then_some(register), &[Source::Special(Operand::POP_A, 0).into()]);
        self.stream.bundle.add(self.subject.vliw, request).then_some(())?;
        if is_used {
            self.define(result, register);
        }
        self.state.in_flight.push(index);
        Some(())
    }

    fn place_frame(&mut self, index: u32, cell: Register, writes: bool) -> Option<()> {
        let inst = self.function.insts[index as usize].clone();
        let (row, data) =
            (self.function.args(&inst.args)[0].value(), self.locate_all::<2>(self.function.args(&inst.args))[1]);
        if let Some(row) = row.filter(|&row| self.stream.address != Some(row)) {
            self.load_address(row);
            return None;
        }
        let is_relative = row.is_some();
        if writes {
            let mut request = Request::new(AluOp::MOV, Some(cell), &[data]);
            request.alu.relative = is_relative;
            (self.sequel.is_none() && self.stream.bundle.add(self.subject.vliw, request)).then_some(())?;
            self.writes_relative |= is_relative;
            self.consume(index);
        } else {
            let (mut request, result) = (Request::new(AluOp::MOV, None, &[Arg::of(cell)]), inst.results[0]?);
            request.alu.sources[0].relative = is_relative;
            let register = self.add_with_result(request, result, self.free_after(index))?;
            self.consume(index);
            self.define(result, register);
        }
        self.uses_address |= is_relative;
        Some(())
    }

    fn load_address(&mut self, row: Value) {
        let vliw = self.subject.vliw;
        let mut request = Request::new(AluOp::MOVA_INT, None, &[self.locate(Arg::of(row))]);
        if vliw.has(Quirks::MOVA_GPR) {
            (request.alu.op, request.alu.index_mode) = (AluOp::MOVA_GPR_INT, MOVA_GPR_INDEX_MODE);
            // As in Mesa, a bundle comes between the write of the index and this.
            if request.args[0].value().is_some_and(|index| self.stream.bundle.follows_write_of(index)) {
                if self.stream.bundle.is_empty() {
                    self.stream.bundle.add(vliw, Request::new(AluOp::NOP, None, &[]));
                }
                return;
            }
        }
        let is_wanted = |task: &Task| {
            let inst = &self.function.insts[task.inst as usize];
            let index = self.function.args(&inst.args).first().and_then(|arg| arg.value());
            matches!(inst.kind, Kind::Frame { .. })
                && index.is_some()
                && index == self.stream.address
                && self.is_ready(task)
        };
        let is_busy = self.uses_address || self.state.window.iter().any(is_wanted);
        if !is_busy && self.can_start_sequel() && self.stream.bundle.add(vliw, request) {
            (self.sequel, self.stream.address) = (Some(Sequel::Address(row)), None);
        }
    }
}
