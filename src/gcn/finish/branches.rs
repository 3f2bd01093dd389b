//! Removes the branches and the writes of EXEC that turn out to be needless once copies have vanished.

use super::{Line, Notes, Stream};
use crate::gcn::select::{AND, AND_NOT, AND_NOT_SAVE_EXEC, AND_SAVE_EXEC, MOVE, for_wave};
use crate::isa::{Field, Flags, Format, Inst, Op, Operand};
use crate::recycled::{make_room, refill};
use crate::target::WaveSize;
use std::mem::replace;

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
    #[inline(never)]
    pub(super) fn tidy(&mut self, wave: WaveSize, stream: &mut Stream) {
        // All that comes before the first branch or write of EXEC stays as it is, unless a loop leads back there.
        let changes_flow = |line: &Line| line.target().is_some() || line.inst.dst[0].code == Operand::EXEC;
        if let Some(first) = stream.lines.iter().position(changes_flow) {
            self.look_ahead(wave, stream, first);
            self.compact(wave, &mut stream.lines, first);
        }
    }

    /// Walks backwards as far as `first`, deciding what stays.
    fn look_ahead(&mut self, wave: WaveSize, stream: &mut Stream, first: usize) {
        let (count, lines) = (stream.lines.len(), &mut stream.lines[..]);
        let mut after = Ahead { next: count as u32, cost: 0, reads_exec: stream.falls_through };
        make_room(&mut self.ahead, count + 1, after);
        refill(&mut self.counts, count + 1, 0);
        self.ahead[count] = after;
        for index in (first..count).rev() {
            let line = &lines[index];
            let kept = match line.format {
                format if format.is_vector_alu() => Some((1, true)),
                Format::Sopp if line.target().is_some() => self.branch(lines, index),
                Format::Sopp if line.is_verbatim() => Some((UNSKIPPABLE, true)),
                Format::Sopp if line.is_request() => Some((1, after.reads_exec)),
                format => step(wave, &line.inst, format, after),
            };
            if let Some((cost, reads_exec)) = kept {
                after = Ahead { next: index as u32, cost: after.cost.wrapping_add(cost), reads_exec };
            }
            self.ahead[index] = after;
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

    /// Walks forwards from `first`, closing the gaps and joining pairs of lines.
    fn compact(&mut self, wave: WaveSize, stream: &mut Vec<Line>, first: usize) {
        let (lines, mut kept, mut is_target, mut is_dead) = (&mut stream[..], first, false, false);
        for (index, count) in self.counts[..first].iter_mut().enumerate() {
            if replace(count, index as u32) != 0 {
                lines[index].notes |= Notes::TARGET;
            }
        }
        for index in first..lines.len() {
            is_target |= replace(&mut self.counts[index], kept as u32) != 0;
            if self.ahead[index].next != index as u32 || is_dead && !is_target {
                continue;
            }
            is_dead = false;
            if is_target || lines[index].format.is_scalar_alu() {
                let (before, line) = lines.split_at_mut(index);
                let previous =
                    before[..kept].last_mut().filter(|previous| previous.format.is_scalar_alu() && !is_target);
                if previous.is_some_and(|previous| self.join(wave, previous, &line[0], index)) {
                    continue;
                }
                lines[index].notes.set(Notes::TARGET, replace(&mut is_target, false));
                self.branches.extend(lines[index].target().map(|_| kept));
                is_dead = lines[index].is_final();
            }
            lines[kept] = lines[index];
            kept += 1;
        }
        self.counts[lines.len()] = kept as u32;
        for branch in self.branches.drain(..) {
            let target = &mut lines[branch].inst.imm;
            *target = self.counts[*target as usize] as i32;
        }
        stream.truncate(kept);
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
            (first.inst, first.format) = (Inst::with(b.op, exec, &[a.src[0], b.src[1]]), second.format);
            return true;
        }
        // Lanes that leave a loop with nothing to do on the way.
        let is_break = b.op == for_wave(AND_NOT, wave)
            && second.notes.contains(Notes::FREES_SOURCE)
            && b.src[..2] == [a.dst[0], exec];
        let mut forms = [(AND_SAVE_EXEC, AND_NOT), (AND_NOT_SAVE_EXEC, AND)].into_iter();
        if let Some((_, stay)) = forms.find(|&(leave, _)| is_break && b.dst[0] == exec && a.op == for_wave(leave, wave))
        {
            (first.inst, first.format) = (Inst::with(for_wave(stay, wave), exec, &[exec, a.src[0]]), second.format);
            return true;
        }
        false
    }
}

/// The cost of an instruction and whether EXEC matters before it, unless it only writes an EXEC that nothing reads.
#[inline]
fn step(wave: WaveSize, inst: &Inst, format: Format, after: Ahead) -> Option<(u32, bool)> {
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
