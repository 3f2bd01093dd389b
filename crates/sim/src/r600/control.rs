//! The control-flow program: the stack of masks, branches, loops, and the start and the end of clauses.

use std::rc::Rc;

use amdgcn::r600::isa::{AluClause, Control, ControlOp, ExportKind, Flow, Operands};
use amdgcn::target::Family;

use super::code::Step;
use super::group::Machine;
use super::rules::{illegal, pushes_badly_at_boundaries};
use super::wave::{Clause, Frame};
use crate::math::whole_quads;
use crate::{Fault, Result, Rule, Stage, Status};

/// The elements in a unit of the declared size of the stack, on every chip.
const DECLARED_ELEMENTS: u32 = 4;

fn unbalanced(detail: &str) -> Fault {
    Fault::new(Rule::Stack, detail)
}

impl Machine<'_, '_> {
    pub fn advance(&mut self) -> Result<()> {
        if let Some(clause) = &mut self.wave.clause {
            let (step, index) = (clause.step.clone(), clause.next);
            clause.next += 1;
            self.at = step.bundles[index].address;
            step.bundles[index].dispute.map_or(Ok(()), |rule| self.dispute(Rule::Hazard, rule))?;
            self.run_bundle(&step.bundles[index].instruction)?;
            return if index + 1 == step.bundles.len() { self.end_clause() } else { Ok(()) };
        }
        let step = self.code.step(&mut self.at)?;
        let (control, lanes) = (&step.control, self.lanes_of(&step.control));
        if let Operands::AluClause(clause) = &control.operands {
            return self.start_clause(&step, clause, lanes);
        }
        if self.wave.more_locks.is_some() {
            return Err(illegal("ALU_EXT is not followed by an ALU clause"));
        }
        self.wave.pc += 1;
        match control.operands {
            Operands::Flow(flow) => self.flow(control, flow)?,
            Operands::FetchClause(_) => self.run_fetches(&step, lanes)?,
            Operands::MoreLocks(more) => self.wave.more_locks = Some(more),
            Operands::Export(export) => self.export(control, &export)?,
            Operands::MemoryWrite(write) => self.write_stream(control, &write)?,
            Operands::Rat(rat) => self.write_target(control, &rat, lanes)?,
            Operands::AluClause(_) => {}
        }
        if control.end_of_program || control.op == ControlOp::CF_END { self.end(control) } else { Ok(()) }
    }

    /// The lanes that an instruction takes to be active.
    fn lanes_of(&self, control: &Control) -> u64 {
        let only_valid = control.valid_pixel_mode || control.op == ControlOp::ALU_VALID_PIXEL_MODE;
        let lanes = self.wave.active & if only_valid { self.wave.valid } else { u64::MAX };
        if control.whole_quad_mode { whole_quads(lanes) } else { lanes }
    }

    fn start_clause(&mut self, step: &Rc<Step>, clause: &AluClause, lanes: u64) -> Result<()> {
        let more = self.wave.more_locks.take().unwrap_or_default();
        if more.index_modes != [0; 4] || clause.alternate && self.code.family() != Family::R600 {
            return Err(Fault::unsupported("constants by an index register, or from another stage"));
        }
        if step.control.op == ControlOp::ALU_PUSH_BEFORE {
            self.push(false)?;
            self.check_push_before()?;
        }
        let locks = [clause.locks[0], clause.locks[1], more.locks[0], more.locks[1]];
        self.wave.clause = Some(Clause { step: step.clone(), next: 0, lanes, locks, failed: 0 });
        Ok(())
    }

    fn end_clause(&mut self) -> Result<()> {
        let Some(Clause { step, failed, .. }) = self.wave.end_clause() else { return Ok(()) };
        let failed = failed & self.wave.active;
        self.at = self.wave.pc;
        self.wave.pc += 1;
        self.wave.active &= !failed;
        match step.control.op {
            ControlOp::ALU_POP_AFTER => self.pop(1),
            ControlOp::ALU_POP2_AFTER => self.pop(2),
            ControlOp::ALU_ELSE_AFTER => self.invert(),
            ControlOp::ALU_BREAK => self.innermost_loop().map(|(_, frame)| frame.broken |= failed),
            ControlOp::ALU_CONTINUE => self.innermost_loop().map(|(_, frame)| frame.continued |= failed),
            _ => Ok(()),
        }
    }

    fn flow(&mut self, control: &Control, flow: Flow) -> Result<()> {
        if flow.condition != 0 {
            return Err(Fault::unsupported("a condition on a boolean constant"));
        }
        match control.op {
            ControlOp::NOP | ControlOp::CF_END => return Ok(()),
            ControlOp::WAIT_ACK if flow.address == 0 => {
                self.shared.unsettled.settle(self.index, false);
                return Ok(());
            }
            ControlOp::LOOP_START_DX10 if self.lanes_of(control) != 0 => {
                self.push(true)?;
                self.wave.active = self.lanes_of(control);
                return Ok(());
            }
            ControlOp::LOOP_END => return self.end_loop(flow),
            ControlOp::LOOP_BREAK | ControlOp::LOOP_CONTINUE => return self.leave_iteration(control.op, flow),
            ControlOp::POP => self.pop(flow.pop_count)?,
            ControlOp::PUSH => self.push(false)?,
            ControlOp::ELSE => self.invert()?,
            ControlOp::JUMP | ControlOp::LOOP_START_DX10 => {}
            op => return Err(Fault::unsupported(op.name())),
        }
        if self.lanes_of(control) == 0 {
            self.wave.pc = flow.address;
            return self.pop(if control.op == ControlOp::POP { 0 } else { flow.pop_count });
        }
        Ok(())
    }

    /// The loops on the stack, and the elements that it holds.
    fn depth(&self) -> (u32, u32) {
        let loops = self.wave.stack.iter().filter(|frame| frame.is_loop).count() as u32;
        (loops, self.wave.stack.len() as u32 - loops + loops * self.entry_size())
    }

    fn entry_size(&self) -> u32 {
        if self.code.lanes() == 64 { 4 } else { 8 }
    }

    /// The elements that the hardware takes for itself.
    fn reserve(&self) -> u32 {
        let has_branch = self.wave.stack.iter().any(|frame| !frame.is_loop);
        match self.code.family() {
            Family::Cayman => 2,
            Family::Evergreen => has_branch.into(),
            Family::R600 | Family::R700 => 2 * u32::from(has_branch),
        }
    }

    fn push(&mut self, is_loop: bool) -> Result<()> {
        self.wave.stack.push(Frame { saved: self.wave.active, is_loop, broken: 0, continued: 0 });
        let ((loops, elements), declared) = (self.depth(), self.config.stack);
        let needed = (elements + self.reserve()).div_ceil(DECLARED_ELEMENTS);
        if needed <= declared {
            return Ok(());
        }
        // LLVM counts a loop as one entry on every chip, and reserves less than Mesa does.
        let least = loops + (self.wave.stack.len() as u32 - loops).div_ceil(DECLARED_ELEMENTS);
        let detail = format!("the stack needs {needed} entries, but {declared} are declared");
        if least <= declared { self.dispute(Rule::Stack, &detail) } else { Err(Fault::new(Rule::Stack, detail)) }
    }

    fn check_push_before(&mut self) -> Result<()> {
        let (family, (loops, elements)) = (self.code.family(), self.depth());
        if family == Family::Cayman && loops > 1 {
            return Err(Fault::new(Rule::Hazard, "ALU_PUSH_BEFORE fails in nested loops"));
        }
        if pushes_badly_at_boundaries(self.code.chip(), family) && (elements + self.reserve()) % self.entry_size() <= 1
        {
            return self
                .dispute(Rule::Hazard, "ALU_PUSH_BEFORE fails at the boundary between two entries of the stack");
        }
        Ok(())
    }

    /// The lanes that wait for the end of the innermost loop, or of its iteration.
    fn waiting(&mut self) -> u64 {
        self.wave.stack.iter().rfind(|frame| frame.is_loop).map_or(0, |frame| frame.broken | frame.continued)
    }

    fn branch_frame(&self) -> Result<Frame> {
        let frame = self.wave.stack.last().filter(|frame| !frame.is_loop);
        frame.copied().ok_or_else(|| unbalanced("no branch is on top of the stack"))
    }

    fn pop(&mut self, count: u8) -> Result<()> {
        for _ in 0..count {
            self.wave.active = self.branch_frame()?.saved & !self.waiting();
            self.wave.stack.pop();
        }
        Ok(())
    }

    fn invert(&mut self) -> Result<()> {
        self.wave.active = self.branch_frame()?.saved & !self.waiting() & !self.wave.active;
        Ok(())
    }

    /// With its index on the stack.
    fn innermost_loop(&mut self) -> Result<(usize, &mut Frame)> {
        let found = self.wave.stack.iter_mut().enumerate().rfind(|(_, frame)| frame.is_loop);
        found.ok_or_else(|| unbalanced("no loop is on the stack"))
    }

    /// Once no lane is left in the iteration, this goes to the loop's end and drops the branches on the way.
    fn leave_iteration(&mut self, op: ControlOp, flow: Flow) -> Result<()> {
        let leaving = std::mem::take(&mut self.wave.active);
        let (index, frame) = self.innermost_loop()?;
        *(if op == ControlOp::LOOP_BREAK { &mut frame.broken } else { &mut frame.continued }) |= leaving;
        if frame.saved & !frame.broken & !frame.continued == 0 {
            self.wave.stack.truncate(index + 1);
            self.wave.pc = flow.address;
        }
        Ok(())
    }

    fn end_loop(&mut self, flow: Flow) -> Result<()> {
        let frame = self.wave.stack.last_mut().filter(|frame| frame.is_loop);
        let frame = frame.ok_or_else(|| unbalanced("a loop ends, and is not on top of the stack"))?;
        self.wave.active |= std::mem::take(&mut frame.continued);
        if self.wave.active == 0 {
            self.wave.active = frame.saved;
            self.wave.stack.pop();
        } else {
            self.wave.pc = flow.address;
        }
        Ok(())
    }

    fn end(&mut self, control: &Control) -> Result<()> {
        if matches!(control.op, ControlOp::LOOP_END | ControlOp::POP) {
            return Err(Fault::new(Rule::Hazard, format!("{} cannot end a program", control.op.name())));
        }
        let wanted: &[ExportKind] = match self.config.stage {
            Stage::Vertex => &[ExportKind::Position, ExportKind::Parameter],
            Stage::Pixel { .. } => &[ExportKind::Pixel],
            Stage::General | Stage::Part => &[],
        };
        if let Some(kind) = wanted.iter().find(|&&kind| !self.wave.done[kind as usize]) {
            return Err(Fault::new(Rule::MissingExport, format!("the shader ends with no EXPORT_DONE of a {kind:?}")));
        }
        self.shared.unsettled.settle(self.index, true);
        self.wave.status = Status::Ended;
        Ok(())
    }
}
