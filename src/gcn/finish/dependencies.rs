//! Waits for ALU results where a chip that counts them has no interlock.
//!
//! Each rule holds on every path, back edges included. Memory instructions wait for such results by themselves.

use super::flow::{Flow, State};
use super::registers::{EXEC, each_alu_read, is_permlane, overlap, writes};
use super::{Line, Remedies, Stream, with_formats};
use crate::isa::{Flags, Format, Inst, Op, Operand, OperandType};
use crate::recycled::{Reset, emptied};
use crate::target::{Chip, Hazards, WaveSize};

/// A transcendental result is safe after this many VALU instructions, or this many of its own kind.
const TRANSCENDENTAL_AGE: u8 = 6;
const TRANSCENDENTAL_SUCCESSORS: u8 = 2;
/// Two results on either side of a change of EXEC are forwarded wrongly if they are at most so far apart, and the
/// later one is at most so old.
const FORWARDING_GAP: u8 = 3;
const FORWARDING_AGE: u8 = 4;
const MOST_EXEC_CHANGES: u8 = 3;

/// A bit for each SGPR and half of VCC.
type Sgprs = u128;
const ALL_SGPRS: Sgprs = (1 << (Operand::VCC + 2)) - 1;
const VCC_BITS: Sgprs = 3 << Operand::VCC;
const LOW_HALVES: Sgprs = Sgprs::MAX / 3;

const SGPR_HAZARDS: Hazards = Hazards::VALU_READ_SGPR.union(Hazards::MASK_WRITE);
const RESULT_WAITS: Remedies =
    Remedies::SCALAR_RESULTS.union(Remedies::VECTOR_RESULTS).union(Remedies::MASK_RESULTS).union(Remedies::VCC_RESULT);

/// VGPRs that the VALU has just written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Write {
    registers: Operand,
    /// The VALU instructions since, and the changes of EXEC.
    age: u8,
    exec_changes: u8,
    /// How many more transcendentals must follow before it can be read.
    transcendentals_left: u8,
    is_matrix: bool,
}

#[derive(Debug, Default)]
pub(super) struct InFlight {
    writes: Vec<Write>,
    /// The SGPRs that the VALU has read in a way that makes a later write unsafe, and those that each unit then wrote.
    armed: Sgprs,
    from_scalar: Sgprs,
    from_vector: Sgprs,
    /// The last VALU instruction wrote EXEC.
    has_compared: bool,
}

impl Reset for InFlight {
    fn reset(&mut self) {
        *self = Self { writes: emptied(&mut self.writes), ..Self::default() };
    }
}

impl State for InFlight {
    fn merge(&mut self, other: &Self) -> bool {
        let summary =
            |this: &Self| (this.writes.len(), this.armed, this.from_scalar, this.from_vector, this.has_compared);
        let before = summary(self);
        for theirs in &other.writes {
            if !self.writes.contains(theirs) {
                self.writes.push(*theirs);
            }
        }
        self.armed |= other.armed;
        self.from_scalar |= other.from_scalar;
        self.from_vector |= other.from_vector;
        self.has_compared |= other.has_compared;
        summary(self) != before
    }
}

#[inline(never)]
pub(super) fn await_results(chip: &Chip, wave: WaveSize, stream: &mut Stream, flow: &mut Flow<InFlight>) {
    if !chip.suffers(Hazards::COUNTED_DEPENDENCIES) {
        return;
    }
    let wave64_only = Hazards::PARTIAL_FORWARDING | Hazards::MASK_WRITE;
    let hazards = if wave == WaveSize::Wave32 { chip.hazards - wave64_only } else { chip.hazards };
    let last = if stream.falls_through { stream.lines.len() - 1 } else { usize::MAX };
    flow.run(&mut stream.lines, |state, lines, index, format| {
        let line = &mut lines[index];
        if index == 0 && stream.follows_part && hazards.intersects(SGPR_HAZARDS) {
            state.armed = ALL_SGPRS;
        }
        if line.is_verbatim() || index == last {
            line.remedies = state.settle() | if index == last { Remedies::MEMORY_SOURCES } else { Remedies::empty() };
            let insts = if line.is_verbatim() { &stream.verbatim[line.inst.imm as usize][..] } else { &[] };
            for (inst, format) in with_formats(chip, insts) {
                state.pass_verbatim(hazards, inst, format);
            }
        } else {
            state.pass(hazards, line, format);
        }
    });
}

#[inline]
fn sgprs(operand: Operand) -> Sgprs {
    if operand.code < Operand::VCC + 2 { ((1 << operand.words) - 1) << operand.code } else { 0 }
}

impl InFlight {
    /// Notes on a line what must go before it, and moves past it.
    #[inline]
    fn pass(&mut self, hazards: Hazards, line: &mut Line, format: Format) {
        let inst = &line.inst;
        if !format.is_vector_alu() && !format.is_scalar_alu() {
            return self.retire(match format {
                Format::Smem => RESULT_WAITS - Remedies::VECTOR_RESULTS,
                Format::Ds | Format::Exp => Remedies::VECTOR_RESULTS,
                Format::Ldsdir => Remedies::empty(),
                _ => RESULT_WAITS,
            });
        }
        let (mut read, mut remedies) = (0, Remedies::empty());
        if hazards.intersects(SGPR_HAZARDS) {
            each_alu_read(inst, |source| read |= sgprs(source));
            remedies.set(Remedies::SCALAR_RESULTS, read & self.from_scalar != 0);
            if format.is_vector_alu() || hazards.contains(Hazards::MASK_WRITE) {
                remedies.set(Remedies::MASK_RESULTS, read & self.from_vector & !VCC_BITS != 0);
                remedies.set(Remedies::VCC_RESULT, read & self.from_vector & VCC_BITS != 0);
            }
        }
        if format.is_vector_alu() {
            remedies.set(Remedies::VECTOR_INSTRUCTION, self.has_compared && is_permlane(inst.op));
            if self.writes.iter().any(|write| write.exec_changes | write.transcendentals_left != 0 || write.is_matrix) {
                remedies |= self.vgpr_remedies(inst);
            }
        }
        if !remedies.is_empty() {
            self.retire(remedies);
        }
        line.remedies = remedies;
        self.record(hazards, &line.inst, format, read);
    }

    /// What lies between the instructions of inline assembly is its author's business, but any may be the last.
    fn pass_verbatim(&mut self, hazards: Hazards, inst: &Inst, format: Format) {
        if format.is_vector_alu() || format.is_scalar_alu() {
            let (mut read, mut after) = (0, Self::default());
            each_alu_read(inst, |source| read |= sgprs(source));
            after.merge(self);
            after.record(hazards, inst, format, read);
            self.merge(&after);
        }
    }

    /// The remedies after which anything may follow.
    fn settle(&mut self) -> Remedies {
        let mut remedies = Remedies::empty();
        remedies.set(Remedies::SCALAR_RESULTS, self.from_scalar != 0);
        remedies.set(Remedies::MASK_RESULTS | Remedies::VCC_RESULT, self.from_vector != 0);
        remedies.set(Remedies::VECTOR_RESULTS, !self.writes.is_empty());
        remedies.set(Remedies::VECTOR_NOP, self.writes.iter().any(|write| write.is_matrix));
        self.retire(remedies);
        remedies
    }

    fn vgpr_remedies(&self, inst: &Inst) -> Remedies {
        let is_read = |write: &&Write| {
            let mut is_read = false;
            each_alu_read(inst, |source| is_read |= overlap(source, write.registers));
            is_read
        };
        let read = || self.writes.iter().filter(is_read);
        let is_forwarded_wrongly = |first: &Write, second: &Write| {
            (first.exec_changes > second.exec_changes || first.exec_changes == MOST_EXEC_CHANGES)
                && second.age <= FORWARDING_AGE
                && (second.age + 1..=second.age + FORWARDING_GAP).contains(&first.age)
        };
        let is_unsafe = |write: &Write| {
            write.transcendentals_left != 0
                || write.exec_changes != 0 && read().any(|second| is_forwarded_wrongly(write, second))
        };
        let is_factor =
            |write: &Write| write.is_matrix && inst.src[..2].iter().any(|&factor| overlap(factor, write.registers));
        let mut remedies = Remedies::empty();
        remedies.set(Remedies::VECTOR_RESULTS, read().any(is_unsafe));
        remedies.set(Remedies::VECTOR_NOP, inst.op.has(Flags::MATRIX) && self.writes.iter().any(is_factor));
        remedies
    }

    #[inline]
    fn retire(&mut self, waits: Remedies) {
        if waits.contains(Remedies::VECTOR_RESULTS) {
            self.writes.retain(|write| write.is_matrix && !waits.contains(Remedies::VECTOR_NOP));
        }
        for (wait, bits) in [(Remedies::MASK_RESULTS, !VCC_BITS), (Remedies::VCC_RESULT, VCC_BITS)] {
            self.from_vector &= if waits.contains(wait) { !bits } else { !0 };
        }
        self.from_scalar &= if waits.contains(Remedies::SCALAR_RESULTS) { 0 } else { !0 };
    }

    /// Moves past an ALU instruction that reads these SGPRs.
    #[inline(always)]
    fn record(&mut self, hazards: Hazards, inst: &Inst, format: Format, read: Sgprs) {
        let [first, second] = writes(inst);
        if hazards.intersects(SGPR_HAZARDS) {
            self.record_sgprs(hazards, inst, format, [read, sgprs(first) | sgprs(second)]);
        }
        let writes_exec = overlap(first, EXEC) || overlap(second, EXEC);
        if format.is_vector_alu() {
            self.has_compared = writes_exec || self.has_compared && inst.op == Op::v_nop;
            self.record_vgprs(hazards, inst, [first, second]);
        } else if writes_exec && hazards.contains(Hazards::PARTIAL_FORWARDING) {
            self.writes.iter_mut().for_each(|write| write.exec_changes = MOST_EXEC_CHANGES.min(write.exec_changes + 1));
        }
    }

    #[inline]
    fn record_sgprs(&mut self, hazards: Hazards, inst: &Inst, format: Format, [read, written]: [Sgprs; 2]) {
        if !format.is_vector_alu() {
            self.from_scalar |= written & self.armed;
            return;
        }
        if hazards.contains(Hazards::VALU_READ_SGPR) {
            let pairs = (read | read >> 1) & LOW_HALVES;
            self.armed |= pairs | pairs << 1;
        }
        let counts_masks = hazards.contains(Hazards::MASK_WRITE);
        // A read of any other SGPR ends the danger to those that were read as masks.
        if counts_masks && read != 0 && (read & !self.armed != 0 || self.armed == ALL_SGPRS) {
            self.armed &= if self.armed == ALL_SGPRS { read } else { 0 };
        }
        self.from_vector |= written & self.armed;
        if counts_masks && read != 0 {
            let mask = if inst.op.signature().src[2] == OperandType::Mask { sgprs(inst.src[2]) } else { 0 };
            self.armed |= if inst.op.has(Flags::READS_VCC) { VCC_BITS } else { mask };
        }
    }

    #[inline]
    fn record_vgprs(&mut self, hazards: Hazards, inst: &Inst, results: [Operand; 2]) {
        let is_transcendental = inst.op.has(Flags::TRANSCENDENTAL) && hazards.contains(Hazards::TRANS_USE);
        let (is_matrix, forwards) = (inst.op.has(Flags::MATRIX), hazards.contains(Hazards::PARTIAL_FORWARDING));
        if self.writes.is_empty() && !(forwards || is_transcendental || is_matrix) {
            return;
        }
        let is_split = self.writes.iter().any(|write| write.exec_changes != 0);
        let forwarding_age =
            if is_split { FORWARDING_AGE + FORWARDING_GAP + 1 } else { FORWARDING_GAP * u8::from(forwards) };
        self.writes.retain_mut(|write| {
            (write.age, write.is_matrix) = (write.age + 1, false);
            let left = write.transcendentals_left.saturating_sub(u8::from(is_transcendental));
            write.transcendentals_left = if write.age < TRANSCENDENTAL_AGE { left } else { 0 };
            write.transcendentals_left != 0 || write.age < forwarding_age
        });
        if forwards || is_transcendental || is_matrix {
            let transcendentals_left = TRANSCENDENTAL_SUCCESSORS * u8::from(is_transcendental);
            for registers in results.into_iter().filter(|result| result.is_vgpr()) {
                self.writes.push(Write { registers, age: 0, exec_changes: 0, transcendentals_left, is_matrix });
            }
        }
    }
}
