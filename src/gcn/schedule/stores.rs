//! Lets a load pass the stores just before it, if they go to other offsets from the same address.

use crate::gcn::machine::{Arg, Instr, Traits, operands};
use crate::isa::{Field, slot};
use std::ops::Range;

/// Stores to one address, with no other write to memory among them.
pub(super) struct Run {
    first: Instr,
    /// The offsets that hold all of them.
    span: Range<i32>,
    /// The node that wrote memory before them.
    previous: u32,
}

impl Run {
    /// The run that a write to memory continues or starts.
    pub fn after(run: Option<Self>, write: &Instr, args: &[Arg], previous: u32) -> Option<Self> {
        let span = write.has(Traits::LINEAR).then(|| span_of(write, args))?;
        Some(match run.filter(|run| run.shares_address(write, args)) {
            Some(run) => Self { span: run.span.start.min(span.start)..run.span.end.max(span.end), ..run },
            None => Self { first: *write, span, previous },
        })
    }

    /// The node that a load must follow, if that is none of the run.
    pub fn passed_by(&self, load: &Instr, args: &[Arg]) -> Option<u32> {
        let span = load.has(Traits::LINEAR).then(|| span_of(load, args))?;
        let is_apart = span.end <= self.span.start || self.span.end <= span.start;
        (is_apart && self.shares_address(load, args)).then_some(self.previous)
    }

    fn shares_address(&self, other: &Instr, args: &[Arg]) -> bool {
        let way = |instr: &Instr| [Field::OFFEN, Field::IDXEN, Field::ADDR64].map(|field| instr.modifiers.has(field));
        let address = |instr: &Instr| {
            operands(&args[instr.use_range()]).take(slot::DATA).flatten().map(|word| (word.kind, word.value))
        };
        way(&self.first) == way(other) && address(&self.first).eq(address(other))
    }
}

/// An access of less than a word counts as a whole one.
fn span_of(instr: &Instr, args: &[Arg]) -> Range<i32> {
    let data = operands(&args[instr.use_range()]).nth(slot::DATA).map_or(0, <[Arg]>::len);
    instr.imm..instr.imm + 4 * data.max(instr.defs.into()) as i32
}
