//! The ends of blocks: inputs, phis, branches and what the [`Plan`](crate::gcn::linearise::Plan) says about EXEC.

use super::values::Words;
use super::{Selector, opcodes};
use crate::gcn::abi::Field;
use crate::gcn::linearise::Entry;
use crate::gcn::machine::{Arg, Kind, Role, Traits};
use crate::ir::Gpu;
use crate::isa::{self, Op::*};
use crate::opt::{Exit, Home, Id, Op, low_mask};
use crate::target::WaveSize;

impl Selector<'_> {
    /// A mask operation that nothing may move across.
    pub(super) fn fixed_mask_op(&mut self, op: [isa::Op; 2], result: &[Arg], sources: &[&[Arg]]) {
        self.emit(self.for_wave(op), &[result], sources).add(Traits::BOUNDARY);
    }

    /// A boolean phi of a block that lanes wait for is a mask to which each edge adds its lanes.
    fn is_gathered(&self, phi: Id) -> bool {
        self.body[phi].is_bool() && self.body.block(self.body[phi].block).lanes.awaited
    }

    pub(super) fn enter_block(&mut self) {
        if self.block == 0 {
            return self.enter_function();
        }
        let mut defs = Words::new();
        for &phi in &self.body.block(self.block).phis {
            if !self.is_gathered(phi) {
                defs.extend(self.result(phi));
            }
        }
        if !defs.is_empty() {
            self.pseudo(Role::Phis, &defs, &[]).add(Traits::BOUNDARY);
        }
    }

    /// The VGPR inputs come after EXEC is set, in case they are spilled.
    fn enter_function(&mut self) {
        self.define_inputs(Kind::Scalar);
        self.set_lasting_m0();
        let inits = |&&id: &&Id| matches!(self.body[id].op, Op::Gpu(Gpu::InitExec | Gpu::InitExecFromInput));
        if let Some(&id) = self.body.block(0).nodes.iter().find(inits) {
            self.initialise_exec(id);
        }
        self.start_pixels();
        self.define_inputs(Kind::Vector);
    }

    fn define_inputs(&mut self, file: Kind) {
        let mut defs = Words::new();
        for &(id, _, first) in self.abi.registers.iter().filter(|input| input.1 == file) {
            defs.extend(self.result(id).into_iter().zip(first..).map(|(word, reg)| word.pinned(reg)));
        }
        let fields = || self.abi.fields.iter().filter(|(_, field)| field.register.is_some() == (file == Kind::Scalar));
        let packed = (file == Kind::Vector && fields().next().is_some()).then(|| self.function.new_registers(file, 1));
        defs.extend(packed.map(|word| word.pinned(0)));
        self.pseudo(Role::Defines, &defs, &[]).add(Traits::BOUNDARY);
        for &(id, field) in fields() {
            self.extract_input(id, field.register.map(Arg::fixed).or(packed).unwrap_or(Arg::ZERO), field);
        }
    }

    fn extract_input(&mut self, id: Id, word: Arg, Field { offset, width, .. }: Field) {
        let (result, number) = (self.result(id), |bits| [self.number(bits)]);
        match (word.is_vgpr(), offset) {
            (true, 0) => self.emit(v_and_b32, &[&result], &[&number(low_mask(width)), &[word]]),
            (true, _) => self.emit(v_bfe_u32, &[&result], &[&[word], &number(offset), &number(width)]),
            _ if width == 32 => self.emit(s_mov_b32, &[&result], &[&[word]]),
            _ => self.emit(s_bfe_u32, &[&result], &[&[word], &number(offset | width << 16)]),
        };
    }

    fn initialise_exec(&mut self, id: Id) {
        let ([value, offset, _], exec) = (self.body[id].args, self.exec());
        if let Some(mask) = self.body.wide_constant(value).filter(|_| self.body[id].op == Op::Gpu(Gpu::InitExec)) {
            if mask == !0 {
                return self.fixed_mask_op(opcodes::MOVE, &exec, &[&self.mask_at(Arg::ALL_ONES)]);
            }
            for half in 0..self.wave.mask_words() {
                let (to, from) =
                    (Arg::fixed(isa::Operand::EXEC + half as u16), self.number((mask >> (32 * half)) as u32));
                self.emit(s_mov_b32, &[&[to]], &[&[from]]).add(Traits::BOUNDARY);
            }
            return;
        }
        if self.body[value].op != Op::Input || self.body[value].home != Home::Scalar {
            return self.fail(crate::Error::invalid("EXEC must be initialised from an SGPR parameter"));
        }
        // Seven bits count the lanes. A full wave's count is too wide for the instruction that makes a mask.
        let (count, input, field) =
            (self.temporary(Kind::Scalar, 1), self.sgpr(value), self.body[offset].imm & 31 | 7 << 16);
        self.emit(s_bfe_u32, &[&count], &[&[input], &[self.number(field)]]).add(Traits::BOUNDARY);
        let make = if self.wave == WaveSize::Wave32 { s_bfm_b32 } else { s_bfm_b64 };
        self.emit(make, &[&exec], &[&count, &[Arg::ZERO]]).add(Traits::BOUNDARY);
        self.emit(s_cmp_eq_u32, &[], &[&count, &[self.number(self.wave.lanes())]]).add(Traits::BOUNDARY);
        self.fixed_mask_op(opcodes::SELECT, &exec, &[&self.mask_at(Arg::ALL_ONES), &exec]);
    }

    pub(super) fn open_gate(&mut self) {
        let (step, exec) = (self.plan.step(self.block), self.exec());
        let saved = self.mask_at(self.plan.step(step.anchor).saved.unwrap_or(Arg::ZERO));
        let lanes = match step.entry {
            Entry::Unchanged => return,
            Entry::Restored => saved,
            Entry::Gathered(mask) => self.mask_at(mask),
            Entry::Otherwise { closed } => {
                let (condition, taken_if) = self.divergent_condition(step.anchor);
                match closed {
                    true => self.fixed_mask_op(opcodes::AND_NOT, &exec, &[&saved, &exec]),
                    false => {
                        let mask = self.mask(condition);
                        self.fixed_mask_op(
                            if taken_if { opcodes::AND_NOT } else { opcodes::AND },
                            &exec,
                            &[&saved, &mask],
                        );
                    }
                }
                exec.clone()
            }
        };
        if step.has_losses {
            let survivors = self.survivors();
            self.fixed_mask_op(opcodes::AND, &exec, &[&lanes, &survivors]);
        } else if lanes != exec {
            self.fixed_mask_op(opcodes::MOVE, &exec, &[&lanes]);
        }
    }

    /// A block's branch condition, and its value in the lanes that go first.
    fn divergent_condition(&self, block: u32) -> (Id, bool) {
        let Exit::Branch(condition, yes, no) = self.body.block(block).exit else { return (Id::TRUE, true) };
        (condition, self.body.nest.position(yes) < self.body.nest.position(no))
    }

    pub(super) fn leave_block(&mut self) {
        let step = self.plan.step(self.block);
        let mut gatherer = step.first_gatherer;
        while let Some(block) = gatherer {
            self.clear_gathered_masks(block);
            gatherer = self.plan.step(block).next_gatherer;
        }
        let saves = step.saved.filter(|_| step.saves).map(|saved| self.mask_at(saved));
        let exit = self.body.block(self.block).exit;
        if let Exit::Branch(condition, yes, no) = exit
            && self.body[condition].home == Home::Divergent
        {
            let is_break = |side| {
                self.body
                    .block(side)
                    .exit
                    .targets()
                    .any(|next| !self.body.nest.contains(self.body.nest.loop_of(side), next))
            };
            let [first, second] = if self.divergent_condition(self.block).1 { [yes, no] } else { [no, yes] };
            if !self.prepare_phi_args(second) && !is_break(first) {
                self.prepare_phi_args(first);
            }
            return self.branch_lanes(saves);
        }
        if let Some(saved) = saves {
            self.fixed_mask_op(opcodes::MOVE, &saved, &[&self.exec()]);
        }
        match exit {
            Exit::Jump(target) => self.jump(target),
            Exit::Branch(..) => self.branch_wave(),
            Exit::Return => self.return_results(),
        }
    }

    fn clear_gathered_masks(&mut self, block: u32) {
        let none = self.mask(Id::FALSE);
        if let Entry::Gathered(mask) = self.plan.step(block).entry {
            self.fixed_mask_op(opcodes::MOVE, &self.mask_at(mask), &[&none]);
        }
        for &phi in &self.body.block(block).phis {
            if self.is_gathered(phi) {
                let mask = self.result(phi);
                self.fixed_mask_op(opcodes::MOVE, &mask, &[&none]);
            }
        }
    }

    fn branch_lanes(&mut self, saves: Option<Words>) {
        let ((condition, taken_if), exec) = (self.divergent_condition(self.block), self.exec());
        // A compare can do the work itself unless something else has asked for its mask.
        let is_spare = self.is_plain_compare(condition) && !self.is_wanted(condition);
        let op = if taken_if { opcodes::AND } else { opcodes::AND_NOT };
        match saves {
            None if is_spare => self.compare_into_exec(condition, !taken_if),
            Some(saved) if taken_if || is_spare => {
                let mask = if taken_if { self.mask(condition) } else { self.new_mask() };
                if !taken_if {
                    self.vector_compare(&mask, &self.body[condition], true, false);
                }
                self.fixed_mask_op(opcodes::AND_SAVE_EXEC, &saved, &[&mask]);
            }
            Some(saved) if self.for_wave(opcodes::AND_NOT_SAVE_EXEC).exists_on(self.chip) => {
                let mask = self.mask(condition);
                self.fixed_mask_op(opcodes::AND_NOT_SAVE_EXEC, &saved, &[&mask]);
            }
            _ => {
                let mask = self.mask(condition);
                saves.inspect(|saved| self.fixed_mask_op(opcodes::MOVE, saved, &[&exec]));
                self.fixed_mask_op(op, &exec, &[&exec, &mask]);
            }
        }
    }

    fn branch_wave(&mut self) {
        let (condition, first_if) = self.divergent_condition(self.block);
        let skips_if_set = self.test(condition) == first_if;
        if let Some(test) = self.function.instrs.last_mut() {
            test.traits = Traits::BOUNDARY;
        }
        let branch = &mut self.function.blocks[self.plan.step(self.block).body as usize].branch;
        *branch = branch.map(|(_, target)| (if skips_if_set { s_cbranch_scc1 } else { s_cbranch_scc0 }, target));
    }

    /// Where one side of a divergent branch only sets phis to uniform values, they are set for all lanes
    /// before the branch, and that side needs no code. It has been selected already, so its arguments are patched.
    fn prepare_phi_args(&mut self, side: u32) -> bool {
        let block = &self.function.blocks[self.plan.step(side).body as usize];
        let (1, Exit::Jump(target)) = (block.instrs.len(), self.body.block(side).exit) else { return false };
        for (index, phi) in block.phi_args().zip(self.function.blocks[self.plan.step(target).body as usize].phis()) {
            let from = self.function.args[index];
            if from.kind != Kind::Absent && !from.is_vgpr() && self.function.args[phi].is_vgpr() {
                self.function.args[index] = self.function.new_registers(Kind::Vector, 1);
                self.copy(self.function.args[index], from);
            }
        }
        true
    }

    fn jump(&mut self, target: u32) {
        let (exec, mut args) = (self.exec(), Words::new());
        if let Entry::Gathered(mask) = self.plan.step(target).entry {
            let mask = self.mask_at(mask);
            self.fixed_mask_op(opcodes::OR, &mask, &[&mask, &exec]);
        }
        for (&phi, &arg) in self.body.block(target).phis.iter().zip(&self.body.block(self.block).args) {
            match (self.body[phi].is_bool(), arg) {
                _ if self.is_gathered(phi) => self.gather(phi, arg),
                (true, _) => args.extend(self.mask(arg)),
                (false, Id::UNDEF) => args.push(Arg::ABSENT),
                (false, _) => args.push(self.word(arg)),
            }
        }
        if !args.is_empty() {
            self.pseudo(Role::PhiArgs, &[], &args).add(Traits::BOUNDARY);
        }
    }

    fn gather(&mut self, phi: Id, arg: Id) {
        let lanes = match arg {
            Id::FALSE | Id::UNDEF => return,
            Id::TRUE => self.exec(),
            _ => self.active_lanes_of(arg),
        };
        let mask = self.result(phi);
        self.fixed_mask_op(opcodes::OR, &mask, &[&mask, &lanes]);
    }

    /// The active lanes in which a boolean is true.
    pub(super) fn active_lanes_of(&mut self, id: Id) -> Words {
        if self.is_clean(id, 2) {
            return self.mask(id);
        }
        let ((id, is_inverse), lanes) = (self.literal_of(id), self.new_mask());
        let (mask, op) = (self.mask(id), if is_inverse { opcodes::AND_NOT } else { opcodes::AND });
        self.emit(self.for_wave(op), &[&lanes], &[&self.exec(), &mask]).add(Traits::ORDERED);
        lanes
    }

    /// A shader part leaves its results in the first registers of each file.
    fn return_results(&mut self) {
        let (mut next, mut uses) = ([0, 0], Words::new());
        for &(id, in_vgpr) in &self.body.results {
            let reg = next[usize::from(in_vgpr)];
            next[usize::from(in_vgpr)] += 1;
            if id != Id::UNDEF {
                uses.push(if in_vgpr { self.vgpr(id) } else { self.sgpr(id) }.pinned(reg));
            }
        }
        if u32::from(next[0]) > self.chip.limits.sgprs || u32::from(next[1]) > crate::target::VGPRS {
            self.fail(crate::Error::limit("the results do not fit in the registers").at(self.source.origin));
        }
        self.finish_pixels();
        self.pseudo(Role::Reads, &[], &uses).add(Traits::BOUNDARY);
    }
}
