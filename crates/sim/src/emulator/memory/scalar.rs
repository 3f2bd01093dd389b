//! Scalar memory.

use amdgcn::isa::{Op, slot};
use amdgcn::target::Generation;

use super::transfer::{Data, Kind, Space, Target, Transfer, rest_of};
use crate::buffer::Buffer;
use crate::definedness::Wide;
use crate::emulator::machine::Machine;
use crate::emulator::step::{Action, Facts};
use crate::emulator::waits::Queue;
use crate::{Fault, Result, Rule, Word};

pub fn prepare(facts: &Facts) -> Option<Action> {
    if matches!(facts.inst.op, Op::s_memtime | Op::s_memrealtime | Op::s_get_waveid_in_workgroup) {
        return Some(Box::new(query));
    }
    let transfer = Transfer::named(facts.name).filter(|_| !facts.name.starts_with("s_scratch"))?;
    Some(Box::new(move |machine, facts| run(machine, facts, transfer)))
}

/// Time is counted in instructions.
fn query(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let value =
        if facts.inst.op == Op::s_get_waveid_in_workgroup { machine.index.into() } else { machine.shared.steps };
    machine.wave.write(facts.inst.dst[0], Wide::new(value));
    machine.issue(facts, Queue::Scalar);
    Ok(())
}

fn run(machine: &mut Machine, facts: &Facts, transfer: Transfer) -> Result<()> {
    let base = facts.inst.src[slot::BASE];
    let register = machine.source(facts, slot::OFFSET)?.defined("the offset")?;
    // The literal of gfx7 reaches the sign bit without being negative.
    let immediate =
        if facts.is_before(Generation::Gfx8) { (facts.inst.imm as u32).into() } else { i64::from(facts.inst.imm) };
    let unit = transfer.bytes.min(4);
    let aligned = -i64::from(unit);
    // gfx12 aligns each term, not their sum.
    let offset = register as i64 + if facts.is_before(Generation::Gfx12) { immediate } else { immediate & aligned };
    if offset < 0 && !facts.inst.src[slot::OFFSET].is_none() {
        return Err(Fault::new(Rule::Hazard, "the two offsets of a scalar access have a negative sum"));
    }
    let buffer = if base.words == 4 { Some(Buffer::new(facts.chip, machine.descriptor(base)?)) } else { None };
    let start = if buffer.is_none() { machine.wave.read(base).defined("the address")? } else { 0 };
    let locate = |at: u32| match buffer {
        Some(buffer) => buffer.locate_scalar(u32::try_from(offset + i64::from(at)).ok()?, unit),
        None => Some((start & aligned as u64).wrapping_add_signed((offset & aligned) + i64::from(at))),
    };
    let (data, piece) =
        (transfer.data(facts), if matches!(transfer.kind, Kind::Atomic(_)) { transfer.bytes } else { unit });
    for word in (0..transfer.words()).step_by(piece.div_ceil(4) as usize) {
        let data = Data { result: rest_of(data.result, word), first: rest_of(data.first, word), ..data };
        match locate(4 * word).map(|address| Target::Linear(Space::Global, address)) {
            Some(target) => machine.transfer(facts, Transfer { bytes: piece, ..transfer }, data, target, 0)?,
            None => (0..piece.div_ceil(4)).for_each(|word| machine.set_word(data.result, word, 0, Word::ZERO)),
        }
    }
    machine.issue(facts, Queue::Scalar);
    Ok(())
}
