//! A parameter load writes its VGPR from outside the VALU's pipeline, so it must wait for earlier users itself.

use super::registers::{each_alu_read, overlap, reads, writes};
use super::{Line, Remedies};
use crate::isa::{Field, Flags, Format, Operand};
use crate::target::{Chip, Features};

/// With this many VALU instructions allowed in flight, a load does not wait.
const NO_WAIT: u32 = 15;
/// How many lines are searched for a user before one is assumed.
const LOOK_BACK: usize = 64;

pub(super) fn protect(chip: &Chip, lines: &mut [Line]) {
    if !chip.has(Features::PARAMETER_LOADS) {
        return;
    }
    for index in 0..lines.len() {
        if lines[index].format != Format::Ldsdir {
            continue;
        }
        let (result, earlier) = (lines[index].inst.dst[0], &lines[..=index]);
        let (in_flight, is_held) = (allowed_in_flight(earlier, result), is_held_by_memory(chip, earlier, result));
        let line = &mut lines[index];
        line.inst.modifiers = line.inst.modifiers.with(Field::WAIT_VDST, in_flight);
        if chip.has(Features::SPLIT_COUNTERS) {
            line.inst.modifiers = line.inst.modifiers.with_flag(Field::WAIT_VSRC, !is_held);
        } else {
            line.remedies.set(Remedies::MEMORY_SOURCES, is_held);
        }
    }
}

/// The lines before the last, backwards, and then `None` if the path cannot be followed to the shader's start.
fn history(lines: &[Line]) -> impl Iterator<Item = Option<(&Line, Format)>> {
    lines.windows(2).rev().enumerate().map(|(distance, pair)| {
        let is_known = !pair[1].is_target() && !pair[0].is_verbatim() && distance < LOOK_BACK;
        is_known.then(|| (&pair[0], pair[0].format))
    })
}

/// How many VALU instructions may still run when the last line loads into `result`.
fn allowed_in_flight(lines: &[Line], result: Operand) -> u32 {
    // A transcendental finishes out of order, so a count says nothing once there is one.
    let (mut count, mut is_ordered) = (0, true);
    for step in history(lines) {
        let Some((line, format)) = step else { return 0 };
        if format.is_vector_alu() {
            let mut is_user = writes(&line.inst).into_iter().any(|written| overlap(written, result));
            each_alu_read(&line.inst, |source| is_user |= overlap(source, result));
            is_ordered &= !line.inst.op.has(Flags::TRANSCENDENTAL);
            if is_user {
                return if is_ordered { count } else { 0 };
            }
            count += 1;
        }
        let has_drained = match format {
            Format::Ldsdir => !line.inst.modifiers.has(Field::WAIT_VDST),
            _ => format.is_vector_memory() || matches!(format, Format::Ds | Format::Exp),
        };
        if has_drained || count == NO_WAIT || line.remedies.contains(Remedies::VECTOR_RESULTS) {
            break;
        }
    }
    NO_WAIT
}

/// Whether a memory instruction may have yet to read `result`. The VALU and exports wait for all that do.
fn is_held_by_memory(chip: &Chip, lines: &[Line], result: Operand) -> bool {
    for step in history(lines) {
        let Some((line, format)) = step else { return true };
        if format.is_vector_memory() || format == Format::Ds {
            let mut operands = reads(&line.inst, format == Format::Mimg).chain(line.inst.dst);
            if operands.any(|operand| overlap(operand, result)) {
                return true;
            }
        }
        let has_waited = format == Format::Ldsdir
            && chip.has(Features::SPLIT_COUNTERS)
            && !line.inst.modifiers.has(Field::WAIT_VSRC);
        if has_waited
            || format.is_vector_alu()
            || format == Format::Exp
            || line.remedies.contains(Remedies::MEMORY_SOURCES)
        {
            break;
        }
    }
    false
}
