//! Announces runs of loads, so that no other wave comes between them and evicts their cache lines.

use super::waits::Counts;
use super::{Line, Stream};
use crate::isa::{Field, Flags, Format};
use crate::target::{Chip, Hazards};

/// A shorter run gains less than the announcement costs.
const SHORTEST: usize = 3;

pub(super) fn form(chip: &Chip, stream: &mut Stream) {
    if chip.limits.clause == 0 {
        return;
    }
    // Instructions may share a clause if this is the same for them.
    let kind = |line: &Line| {
        let format = line.inst.op.has(Flags::LOAD).then(|| line.inst.op.format(chip))??;
        let is_barred = format == Format::Mimg && line.inst.modifiers.has(Field::NSA) && chip.suffers(Hazards::NSA);
        (format.is_vector_memory() && !is_barred).then_some((format, line.inst.op.has(Flags::SAMPLER)))
    };
    let is_plain =
        |line: &Line| !line.is_target && line.wait == Counts::NONE && line.nops == 0 && line.remedies.is_empty();
    for run in stream.lines.chunk_by_mut(|a, b| kind(a).is_some() && kind(a) == kind(b) && is_plain(b)) {
        for clause in run.chunks_mut(chip.limits.clause as usize) {
            clause.iter_mut().for_each(|line| line.clause = 0);
            clause[0].clause = if clause.len() >= SHORTEST { clause.len() as u8 } else { 0 };
        }
    }
}
