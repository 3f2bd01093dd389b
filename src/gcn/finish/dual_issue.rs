//! Pairs simple VALU operations of a wave32, so that two issue as one.
//!
//! Each takes the first partner from the next few lines that can move up to it.

use super::Line;
use super::registers::{EXEC, Registers, each_alu_read, overlap, writes};
use crate::isa::{self, Format, Inst};
use crate::recycled::refill;
use crate::target::{Chip, Features, WaveSize};

const WINDOW: usize = 12;
const TAKEN: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Pairer {
    /// The new number of each line.
    numbers: Vec<u32>,
}

impl Pairer {
    #[inline(never)]
    pub(super) fn pair(&mut self, chip: &Chip, wave: WaveSize, lines: &mut Vec<Line>) {
        if wave != WaveSize::Wave32 || !chip.has(Features::DUAL_ISSUE) {
            return;
        }
        refill(&mut self.numbers, lines.len() + 1, 0);
        let mut kept = 0;
        for index in 0..lines.len() {
            if self.numbers[index] == TAKEN {
                continue;
            }
            let mut line = lines[index];
            if isa::may_pair(&line.inst)
                && let Some((partner, pair)) = self.find_partner(chip, lines, index)
            {
                (line.inst, line.format, self.numbers[partner]) = (pair, Format::Vopd, TAKEN);
            }
            (lines[kept], self.numbers[index]) = (line, kept as u32);
            kept += 1;
        }
        self.numbers[lines.len()] = kept as u32;
        lines.truncate(kept);
        for line in lines {
            line.inst.imm = line.target().map_or(line.inst.imm, |target| self.numbers[target] as i32);
        }
    }

    fn find_partner(&self, chip: &Chip, lines: &[Line], first: usize) -> Option<(usize, Inst)> {
        // What the lines in between do.
        let (mut read, mut written) = (Registers::default(), Registers::default());
        for (index, line) in lines.iter().enumerate().skip(first + 1).take(WINDOW) {
            let (inst, is_arithmetic) = (&line.inst, line.format.is_arithmetic());
            if self.numbers[index] == TAKEN {
                continue;
            }
            if line.is_target() || !is_arithmetic || writes(inst).into_iter().any(|result| overlap(result, EXEC)) {
                return None;
            }
            let has_other_parity = (inst.dst[0].code ^ lines[first].inst.dst[0].code) & 1 != 0;
            if has_other_parity && isa::may_pair(inst) {
                let mut is_free = !read.meets(inst.dst[0]) && !written.meets(inst.dst[0]);
                each_alu_read(inst, |source| is_free &= !written.meets(source));
                if let Some(pair) =
                    is_free.then(|| isa::pair(chip, WaveSize::Wave32, &lines[first].inst, inst)).flatten()
                {
                    return Some((index, pair));
                }
            }
            each_alu_read(inst, |source| read.insert(source));
            writes(inst).into_iter().for_each(|result| written.insert(result));
        }
        None
    }
}
