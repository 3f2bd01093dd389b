//! Pairs simple VALU operations of a wave32, so that two issue as one.
//!
//! Each takes the first partner from the next few lines that can move up to it.

use super::Line;
use super::registers::{EXEC, each_alu_read, overlap, writes};
use crate::isa::{self, Format, Inst, Operand};
use crate::recycled::refill;
use crate::target::{Chip, Features, WaveSize};

const WINDOW: usize = 12;
const TAKEN: u32 = u32::MAX;

/// The registers that lines read and write. Those that share a bit only keep a pair from forming.
#[derive(Clone, Copy, Debug, Default)]
struct Footprint {
    read: u128,
    written: u128,
}

impl Footprint {
    /// None for a line that nothing moves past.
    fn of(line: &Line) -> Option<Self> {
        let [first, second] = writes(&line.inst);
        if line.is_target() || !line.format.is_arithmetic() || overlap(first, EXEC) || overlap(second, EXEC) {
            return None;
        }
        let mut read = 0;
        each_alu_read(&line.inst, |source| read |= bits(source));
        Some(Self { read, written: bits(first) | bits(second) })
    }
}

/// The low VGPRs, which are the busy ones, have their bits to themselves. All scalar codes share the top quarter.
#[inline]
fn bits(operand: Operand) -> u128 {
    let words = ((1u64 << operand.words) - 1) as u32;
    match operand.code {
        _ if operand.is_vgpr() => u128::from(words).rotate_left(operand.code.into()),
        code if operand.is_scalar_register() => u128::from(words.rotate_left(code.into())) << 96,
        _ => 0,
    }
}

#[derive(Debug, Default)]
pub(super) struct Pairer {
    /// The new number of each line.
    numbers: Vec<u32>,
    /// Those of the lines before `seen`, as a ring.
    footprints: [Option<Footprint>; WINDOW.next_power_of_two()],
    seen: usize,
}

impl Pairer {
    #[inline(never)]
    pub(super) fn pair(&mut self, chip: &Chip, wave: WaveSize, lines: &mut Vec<Line>) {
        if wave != WaveSize::Wave32 || !chip.has(Features::DUAL_ISSUE) {
            return;
        }
        refill(&mut self.numbers, lines.len() + 1, 0);
        let mut kept = 0;
        self.seen = 0;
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

    fn find_partner(&mut self, chip: &Chip, lines: &[Line], first: usize) -> Option<(usize, Inst)> {
        let mut between = Footprint::default();
        for (index, line) in lines.iter().enumerate().skip(first + 1).take(WINDOW) {
            let known = &mut self.footprints[index % WINDOW.next_power_of_two()];
            if index >= self.seen {
                (*known, self.seen) = (Footprint::of(line), index + 1);
            }
            if self.numbers[index] == TAKEN {
                continue;
            }
            let Footprint { read, written } = (*known)?;
            let has_other_parity = (line.inst.dst[0].code ^ lines[first].inst.dst[0].code) & 1 != 0;
            if has_other_parity
                && (read | written) & between.written | written & between.read == 0
                && isa::may_pair(&line.inst)
                && let Some(pair) = isa::pair(chip, WaveSize::Wave32, &lines[first].inst, &line.inst)
            {
                return Some((index, pair));
            }
            between = Footprint { read: between.read | read, written: between.written | written };
        }
        None
    }
}
