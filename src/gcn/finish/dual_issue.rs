//! Pairs simple VALU operations of a wave32, so that two issue as one.
//!
//! Each joins the earliest single one, among the last few lines, that it can move up to.

use super::Line;
use super::registers::{EXEC, each_alu_read, overlap, writes};
use crate::isa::{self, Format, Inst, Operand};
use crate::recycled::make_room;
use crate::target::{Chip, Features, WaveSize};

const WINDOW: u32 = 12;
const CODES: usize = Operand::NONE.code as usize + 1;

/// For each register, the earliest line that an instruction may join if it reads it, and if it writes it.
struct Floors {
    reading: [u32; CODES],
    writing: [u32; CODES],
}

impl Floors {
    /// For an instruction that [may pair](isa::may_pair), whose operands are single words.
    #[inline]
    fn of(&self, inst: &Inst) -> u32 {
        let entry = |operand: Operand| usize::from(operand.code.min(Operand::NONE.code));
        let [a, b, c, _] = inst.src.map(|source| self.reading[entry(source)]);
        a.max(b).max(c).max(self.writing[entry(inst.dst[0])])
    }

    /// Both halves of a pair read before either writes, so a reader can be joined by what overwrites its source.
    #[inline(always)]
    fn record(&mut self, inst: &Inst, line: u32) {
        each_alu_read(inst, |source| raise(&mut self.writing, source, line));
        for written in writes(inst).into_iter().filter(|written| !written.is_none()) {
            raise(&mut self.reading, written, line + 1);
            raise(&mut self.writing, written, line + 1);
        }
    }
}

#[inline(always)]
fn raise(floors: &mut [u32; CODES], operand: Operand, line: u32) {
    let first = usize::from(operand.code.min(Operand::NONE.code));
    floors[first] = floors[first].max(line);
    if operand.words > 1 {
        floors[first..].iter_mut().take(operand.words.into()).for_each(|floor| *floor = line.max(*floor));
    }
}

/// Nothing moves past such a line.
#[inline]
fn is_barrier(line: &Line) -> bool {
    line.is_target() || !line.format.is_arithmetic() || writes(&line.inst).into_iter().any(|to| overlap(to, EXEC))
}

#[derive(Debug, Default)]
pub(super) struct Pairer {
    /// The new number of each line that stays.
    numbers: Vec<u32>,
}

impl Pairer {
    #[inline(never)]
    pub(super) fn pair(&mut self, chip: &Chip, wave: WaveSize, lines: &mut Vec<Line>) {
        if wave != WaveSize::Wave32 || !chip.has(Features::DUAL_ISSUE) {
            return;
        }
        make_room(&mut self.numbers, lines.len() + 1, 0);
        let mut floors = Floors { reading: [0; CODES], writing: [0; CODES] };
        // The lines that lack a partner, by the parity of their results. Bit 0 is the last line kept.
        let (mut singles, mut kept) = ([0u16; 2], 0);
        for index in 0..lines.len() {
            let (before, [line, ..]) = lines.split_at_mut(index) else { break };
            let (may_pair, parity) = (isa::may_pair(&line.inst), usize::from(line.inst.dst[0].code % 2));
            if singles != [0; 2] && is_barrier(line) {
                singles = [0; 2];
            }
            if may_pair && singles[1 - parity] != 0 {
                let in_reach = singles[1 - parity] & ((1 << (kept - floors.of(&line.inst)).min(WINDOW)) - 1);
                if let Some(distance) = join(chip, &mut before[..kept as usize], in_reach, &line.inst) {
                    singles[1 - parity] ^= 1 << distance;
                    floors.record(&line.inst, kept - 1 - distance);
                    continue;
                }
            }
            singles = singles.map(|single| single << 1);
            singles[parity] |= u16::from(may_pair);
            if singles != [0; 2] {
                floors.record(&line.inst, kept);
            }
            (lines[kept as usize], self.numbers[index]) = (*line, kept);
            kept += 1;
        }
        self.numbers[lines.len()] = kept;
        lines.truncate(kept as usize);
        for line in lines {
            line.inst.imm = line.target().map_or(line.inst.imm, |target| self.numbers[target] as i32);
        }
    }
}

/// Pairs `second` with the earliest that suits it of some lines, which are bits counted from the end. Returns its bit.
#[inline]
fn join(chip: &Chip, lines: &mut [Line], mut candidates: u16, second: &Inst) -> Option<u32> {
    loop {
        let distance = candidates.checked_ilog2()?;
        let first = &mut lines[lines.len() - 1 - distance as usize];
        if let Some(pair) = isa::pair(chip, WaveSize::Wave32, &first.inst, second) {
            (first.inst, first.format) = (pair, Format::Vopd);
            return Some(distance);
        }
        candidates ^= 1 << distance;
    }
}
