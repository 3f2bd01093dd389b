//! Announces runs of loads, so that no other wave comes between them and evicts their cache lines.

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
    let mut rest = &mut stream.lines[..];
    while let Some(start) = rest.iter().position(|line| line.inst.op.has(Flags::LOAD)) {
        let own = kind(&rest[start]);
        let joins = |line: &&Line| own.is_some() && kind(line) == own && line.follows_at_once();
        let len = 1 + rest[start + 1..].iter().take(chip.limits.clause as usize - 1).take_while(joins).count();
        let clause;
        (clause, rest) = rest[start..].split_at_mut(len);
        clause.iter_mut().for_each(|line| line.clause = 0);
        clause[0].clause = if len >= SHORTEST { len as u8 } else { 0 };
    }
}
