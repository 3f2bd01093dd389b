//! Announces runs of loads or stores, so that no other wave comes between them and evicts their cache lines.

use super::registers::{EXEC, Registers, overlap, reads, writes};
use super::{Line, Stream};
use crate::isa::{Field, Flags, Format};
use crate::target::{Chip, Features, Hazards};

/// A shorter run gains less than the announcement costs.
const SHORTEST: usize = 3;

/// How many lines of arithmetic between two stores may move.
const LONGEST_GAP: usize = 8;

/// Moves the arithmetic between stores before the first of them, where their registers allow it.
pub(super) fn gather_stores(chip: &Chip, lines: &mut [Line]) {
    if !chip.has(Features::STORE_CLAUSES) {
        return;
    }
    let is_store = |line: &Line| line.format.is_vector_memory() && line.inst.op.has(Flags::STORE) && !line.is_target();
    let (mut start, mut end, mut read) = (0, 0, Registers::default());
    for index in 0..lines.len() {
        if !is_store(&lines[index]) {
            continue;
        }
        let can_move = |line: &Line| {
            line.format.is_arithmetic()
                && !line.is_target()
                && !writes(&line.inst).into_iter().any(|written| read.meets(written) || overlap(written, EXEC))
        };
        let joins = (1..chip.limits.clause as usize).contains(&(end - start)) && index - end <= LONGEST_GAP;
        if joins && lines[end..index].iter().all(can_move) {
            lines[start..index].rotate_right(index - end);
            start += index - end;
        } else {
            (start, read) = (index, Registers::default());
        }
        end = index + 1;
        reads(&lines[index].inst, lines[index].format == Format::Mimg).for_each(|source| read.insert(source));
    }
}

pub(super) fn form(chip: &Chip, stream: &mut Stream) {
    if chip.limits.clause == 0 {
        return;
    }
    let members = if chip.has(Features::STORE_CLAUSES) { Flags::LOAD | Flags::STORE } else { Flags::LOAD };
    // Instructions may share a clause if this is the same for them.
    let kind = |line: &Line| {
        let format = line.inst.op.has(members).then_some(line.format)?;
        let is_barred = format == Format::Mimg && line.inst.modifiers.has(Field::NSA) && chip.suffers(Hazards::NSA);
        (format.is_vector_memory() && !is_barred)
            .then_some((format, line.inst.op.signature().flags & (Flags::SAMPLER | Flags::STORE)))
    };
    let mut rest = &mut stream.lines[..];
    while let Some(start) = rest.iter().position(|line| line.format.is_vector_memory()) {
        let own = kind(&rest[start]);
        let joins = |line: &&Line| own.is_some() && kind(line) == own && line.follows_at_once();
        let len = 1 + rest[start + 1..].iter().take(chip.limits.clause as usize - 1).take_while(joins).count();
        let clause;
        (clause, rest) = rest[start..].split_at_mut(len);
        clause.iter_mut().for_each(|line| line.clause = 0);
        clause[0].clause = if len >= SHORTEST { len as u8 } else { 0 };
    }
}
