//! Tells the sequencer where the VALU would stall on a result, so that it can issue for another wave meanwhile.
//!
//! A missing delay costs only time, so one walk in the order of the code is enough.

use super::registers::each_alu_read;
use super::{Line, Remedies};
use crate::isa::{AluDelay, Flags, Format, Operand, OperandType};
use crate::target::{Chip, Features, VGPRS};

/// How many instructions back `s_delay_alu` can point, among all of the VALU's and among its transcendentals.
const REACH: [u32; 2] = [4, 3];
/// A stall of one cycle is over before another wave could use it.
const LEAST_STALL: u32 = 2;

#[derive(Clone, Copy, Default)]
struct Result {
    ready: u32,
    /// Its instruction's number among those of its pipeline, doubled, plus 1 for the transcendental one.
    serial: u32,
}

#[inline(never)]
pub(super) fn announce(chip: &Chip, lines: &mut [Line]) {
    if !chip.has(Features::ALU_DELAY) {
        return;
    }
    let (mut results, latency) = ([Result::default(); VGPRS as usize + 1], &chip.limits.latency);
    // A lane mask is forwarded at once, so all but VGPRs share one entry. Of a wide operand, the last word comes last.
    let entry = |operand: Operand| {
        let first = usize::from(operand.code.wrapping_sub(Operand::FIRST_VGPR));
        (first + usize::from(operand.words) - 1).min(VGPRS as usize)
    };
    let (mut now, mut issued) = (0, [0; 2]);
    for line in lines {
        let (inst, format) = (&line.inst, line.format);
        let drains = format.is_vector_memory() || matches!(format, Format::Ds | Format::Exp);
        let has_waited = line.wait.awaits_memory() || line.remedies.contains(Remedies::VECTOR_RESULTS);
        now += if drains || has_waited { latency.double.into() } else { 1 };
        if !format.is_vector_alu() {
            continue;
        }
        let (mut distances, mut ready) = ([u32::MAX; 2], now);
        each_alu_read(inst, |source| {
            let result = results[entry(source)];
            if result.ready >= now + LEAST_STALL {
                let pipeline = result.serial as usize % 2;
                distances[pipeline] = distances[pipeline].min(issued[pipeline] - result.serial / 2);
                ready = ready.max(result.ready);
            }
        });
        let delay = |pipeline: usize, id: fn(u8) -> u8| {
            if distances[pipeline] <= REACH[pipeline] { id(distances[pipeline] as u8) } else { 0 }
        };
        line.delays = [delay(0, AluDelay::valu), delay(1, AluDelay::transcendental)];
        let pipeline = usize::from(inst.op.has(Flags::TRANSCENDENTAL));
        let cycles = match inst.op.signature().src[0] {
            OperandType::F64 => latency.double,
            _ => [latency.vector, latency.transcendental][pipeline],
        };
        let result = Result { ready: ready + u32::from(cycles), serial: 2 * issued[pipeline] + pipeline as u32 };
        for written in inst.dst.into_iter().filter(|written| written.is_vgpr()) {
            (results[entry(Operand { words: 1, ..written })], results[entry(written)]) = (result, result);
        }
        (now, issued[pipeline]) = (ready, issued[pipeline] + 1);
    }
}
