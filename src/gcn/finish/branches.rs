//! Removes the branches and the writes of EXEC that turn out to be needless once copies have vanished.

use super::{Line, Notes, Stream};
use crate::gcn::select::{AND, AND_NOT, AND_NOT_SAVE_EXEC, AND_SAVE_EXEC, MOVE, for_wave};
use crate::isa::{Field, Flags, Format, Inst, Op, Operand};
use crate::recycled::refill;
use crate::target::{Chip, WaveSize};

/// Running this much with no lanes costs no more than the branch that would skip it.
const SKIP_WORTH: u32 = 12;
const MEMORY_COST: u32 = 4;
/// What must not run with no lanes.
const UNSKIPPABLE: u32 = SKIP_WORTH + 1;

pub fn inverse_branch(op: Op) -> Op {
    match op {
        Op::s_cbranch_scc0 => Op::s_cbranch_scc1,
        Op::s_cbranch_scc1 => Op::s_cbranch_scc0,
        Op::s_cbranch_execz => Op::s_cbranch_execnz,
        _ => Op::s_cbranch_execz,
    }
}

#[derive(Debug, Default)]
pub(super) struct Tidier {
    ahead: Vec<Ahead>,
    /// For each line, the branches that go to it; then its new number.
    counts: Vec<u32>,
    /// The new numbers of the branches.
    branches: Vec<usize>,
}

/// What lies ahead of a line.
#[derive(Clone, Copy, Debug, Default)]
struct Ahead {
    /// The first line from here on that stays.
    next: u32,
    /// The cost of all that stays from here on.
    cost: u32,
    reads_exec: bool,
}

impl Tidier {
    pub(super) fn tidy(&mut self, chip: &Chip, wave: WaveSize, stream: &mut Stream) {
        if stream.lines.iter().any(|line| line.target().is_some() || line.inst.dst[0].code == Operand::EXEC) {
            self.look_ahead(chip, wave, stream);
            self.compact(chip, wave, &mut stream.lines);
        }
    }

    /// Walks backwards, deciding what stays.
    fn look_ahead(&mut self, chip: &Chip, wave: WaveSize, stream: &mut Stream) {
        let (count, lines) = (stream.lines.len(), &mut stream.lines);
        refill(&mut self.ahead, count + 1, Ahead { next: count as u32, cost: 0, reads_exec: stream.falls_through });
        refill(&mut self.counts, count + 1, 0);
        for index in (0..count).rev() {
            let after = self.ahead[index + 1];
            self.ahead[index] = match lines[index].target() {
                Some(_) => self.branch(lines, index),
                None if lines[index].is_verbatim() => Some((UNSKIPPABLE, true)),
                None if lines[index].is_request() => Some((1, after.reads_exec)),
                None => step(chip, wave, &lines[index].inst, after),
            }
            .map_or(after, |(cost, reads_exec)| Ahead {
                next: index as u32,
                cost: after.cost.wrapping_add(cost),
                reads_exec,
            });
        }
    }

    /// Leads a branch to where it ends up. Returns its cost and whether EXEC matters before it, unless it goes.
    fn branch(&mut self, lines: &mut [Line], index: usize) -> Option<(u32, bool)> {
        let (op, after, mut target) = (lines[index].inst.op, self.ahead[index + 1], lines[index].inst.imm as usize);
        let mut reads_exec = true;
        if target > index {
            let there = self.ahead[target];
            if there.next == after.next
                || op == Op::s_cbranch_execz && after.cost.wrapping_sub(there.cost) <= SKIP_WORTH
            {
                return None;
            }
            (target, reads_exec) = (there.next as usize, there.reads_exec || op != Op::s_branch && after.reads_exec);
            match lines.get(target).map(|line| line.inst) {
                Some(end @ Inst { op: Op::s_endpgm, .. }) if op == Op::s_branch => {
                    lines[index].inst = end;
                    return Some((UNSKIPPABLE, false));
                }
                Some(next) if next.op == Op::s_branch || next.op == op => target = next.imm as usize,
                _ => {}
            }
        }
        lines[index].inst.imm = target as i32;
        self.counts[target] += 1;
        Some((UNSKIPPABLE, reads_exec || matches!(op, Op::s_cbranch_execz | Op::s_cbranch_execnz)))
    }

    /// Walks forwards, closing the gaps and joining pairs of lines.
    fn compact(&mut self, chip: &Chip, wave: WaveSize, lines: &mut Vec<Line>) {
        let (mut kept, mut is_target) = (0, false);
        for index in 0..lines.len() {
            is_target |= std::mem::replace(&mut self.counts[index], kept as u32) != 0;
            if self.ahead[index].next != index as u32 {
                continue;
            }
            lines[index].notes.set(Notes::TARGET, std::mem::take(&mut is_target));
            let (before, rest) = lines.split_at_mut(index);
            let (line, is_scalar) = (&rest[0], rest[0].format(chip).is_scalar_alu());
            if let Some(previous) = before[..kept].last_mut().filter(|_| !line.is_target())
                && (previous.is_final() || is_scalar && self.join(wave, previous, line, index))
            {
                continue;
            }
            if is_scalar && line.target().is_some() {
                self.branches.push(kept);
            }
            if let Some(gap) = before.get_mut(kept) {
                *gap = *line;
            }
            kept += 1;
        }
        self.counts[lines.len()] = kept as u32;
        lines.truncate(kept);
        for branch in self.branches.drain(..) {
            let target = &mut lines[branch].inst.imm;
            *target = self.counts[*target as usize] as i32;
        }
    }

    /// Makes `first` do the work of the line after it too, if it can.
    #[inline(never)]
    fn join(&self, wave: WaveSize, first: &mut Line, second: &Line, index: usize) -> bool {
        let (a, b) = (&mut first.inst, &second.inst);
        if b.op == Op::s_branch && a.op.has(Flags::BRANCH) && a.imm as u32 == self.ahead[index + 1].next {
            (a.op, a.imm) = (inverse_branch(a.op), b.imm);
            return true;
        }
        let exec = Operand::new(Operand::EXEC, wave.mask_words() as u8);
        let narrows = [AND, AND_NOT].iter().any(|&op| b.op == for_wave(op, wave)) && b.src[1] != exec;
        if narrows && a.op == for_wave(MOVE, wave) && [a.dst[0], b.dst[0], b.src[0]] == [exec; 3] {
            *a = Inst::with(b.op, exec, &[a.src[0], b.src[1]]);
            return true;
        }
        // Lanes that leave a loop with nothing to do on the way.
        let is_break = b.op == for_wave(AND_NOT, wave)
            && second.notes.contains(Notes::FREES_SOURCE)
            && b.src[..2] == [a.dst[0], exec];
        let mut forms = [(AND_SAVE_EXEC, AND_NOT), (AND_NOT_SAVE_EXEC, AND)].into_iter();
        if let Some((_, stay)) = forms.find(|&(leave, _)| is_break && b.dst[0] == exec && a.op == for_wave(leave, wave))
        {
            *a = Inst::with(for_wave(stay, wave), exec, &[exec, a.src[0]]);
            return true;
        }
        false
    }
}

/// The cost of an instruction and whether EXEC matters before it, unless it only writes an EXEC that nothing reads.
#[inline]
fn step(chip: &Chip, wave: WaveSize, inst: &Inst, after: Ahead) -> Option<(u32, bool)> {
    let format = inst.op.known_format(chip);
    if format.is_vector_alu() {
        return Some((1, true));
    }
    if !format.is_scalar_alu() {
        let cost = match format {
            Format::Smem | Format::Exp => UNSKIPPABLE,
            Format::Ds if inst.modifiers.has(Field::GDS) => UNSKIPPABLE,
            _ if inst.op.has(Flags::SAMPLER) => UNSKIPPABLE,
            _ => MEMORY_COST,
        };
        return Some((cost, format != Format::Smem || after.reads_exec));
    }
    if format == Format::Sopp {
        return Some((UNSKIPPABLE, inst.op != Op::s_endpgm && after.reads_exec));
    }
    let is_exec = |operand: &Operand| operand.code & !1 == Operand::EXEC;
    let overwrites = inst.dst[0] == Operand::new(Operand::EXEC, wave.mask_words() as u8);
    if overwrites && !after.reads_exec {
        return None;
    }
    Some((1, inst.src.iter().any(is_exec) || inst.op.has(Flags::WRITES_EXEC) || after.reads_exec && !overwrites))
}
