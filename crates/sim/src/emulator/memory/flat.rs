//! FLAT, GLOBAL and SCRATCH.

use amdgcn::isa::{Format, Operand, slot};
use amdgcn::target::Generation;

use super::transfer::{Space, Target, Transfer};
use crate::definedness::Wide;
use crate::emulator::Config;
use crate::emulator::machine::Machine;
use crate::emulator::step::{Action, Facts};
use crate::emulator::waits::Queue;
use crate::{Result, Word, ones};

pub fn prepare(facts: &Facts) -> Option<Action> {
    let transfer = Transfer::named(facts.name)?;
    Some(Box::new(move |machine, facts| run(machine, facts, transfer)))
}

fn run(machine: &mut Machine, facts: &Facts, transfer: Transfer) -> Result<()> {
    let (exec, mut in_lds, mut stores_to_scratch) = (machine.exec()?, 0, false);
    for lane in ones(exec) {
        let target = target(machine, facts, lane)?;
        if let Target::Linear(Space::Lds, address) = target {
            machine.check_lds_alignment(facts, address, transfer.bytes)?;
            in_lds |= 1 << lane;
        }
        stores_to_scratch |= matches!(target, Target::Scratch { .. }) && facts.stores();
        machine.transfer(facts, transfer, transfer.data(facts), target, lane)?;
    }
    // The half of a FLAT instruction that has no lanes returns at once, out of order before gfx10.
    let is_ordered = !facts.is_before(Generation::Gfx10);
    if is_ordered || in_lds == 0 || in_lds != exec {
        let ticket = machine.issue_vector(facts);
        if stores_to_scratch {
            machine.wave.scratch_store = Some(ticket);
        }
    }
    if in_lds != 0 {
        machine.issue_lds(facts, if is_ordered { Queue::Lds } else { Queue::FlatLds });
    } else if is_ordered && facts.format == Format::Flat {
        machine.wave.waits.issue(Queue::Lds);
    }
    Ok(())
}

fn target(machine: &mut Machine, facts: &Facts, lane: usize) -> Result<Target> {
    let vector = facts.inst.src[slot::ADDRESS];
    let high = if vector.words == 2 { machine.word(vector, 1, lane) } else { Word::ZERO };
    let own = match facts.name.ends_with("addtid") {
        true => 4 * lane as u64,
        false => Wide::join(machine.word(vector, 0, lane), high).defined("the address")?,
    };
    let shared = machine.source(facts, slot::BASE)?.defined("the address")?;
    if facts.format == Format::Scratch && matches!(facts.chip.generation, Generation::Gfx11 | Generation::Gfx11_5) {
        check_scratch_terms(machine, facts, own as u32, shared as u32)?;
    }
    let base = shared.wrapping_add(own);
    let address = base.wrapping_add_signed(facts.inst.imm.into());
    // The aperture is chosen before the offset is added.
    match (facts.format, (base >> 32) as u32) {
        (Format::Flat, Config::SHARED_APERTURE) => Ok(Target::Linear(Space::Lds, (address as u32).into())),
        (Format::Scratch, _) | (Format::Flat, Config::PRIVATE_APERTURE) => {
            let start = scratch_base(machine, facts)?.wrapping_add(4 * lane as u64);
            Ok(Target::Scratch { start, stride: 4 * u64::from(facts.wave.lanes()), offset: address as u32 })
        }
        _ => Ok(Target::Linear(Space::Global, address)),
    }
}

fn check_scratch_terms(machine: &mut Machine, facts: &Facts, vector: u32, scalar: u32) -> Result<()> {
    if ((vector | scalar) as i32) < 0 {
        return machine.hazard(false, "before gfx12, no register of a scratch address may be negative");
    }
    let has_both = !facts.inst.src[slot::ADDRESS].is_none() && !facts.inst.src[slot::BASE].is_none();
    if has_both && vector % 4 + scalar.wrapping_add_signed(facts.inst.imm) % 4 > 3 {
        return machine.hazard(false, "on gfx11, a scratch address of an SGPR and a VGPR must not carry out of bit 1");
    }
    Ok(())
}

fn scratch_base(machine: &Machine, facts: &Facts) -> Result<u64> {
    let [low, high] = machine.wave.flat_scratch;
    let pair = match facts.chip.generation {
        Generation::Gfx7 => machine.wave.read(Operand::new(104, 2)),
        Generation::Gfx8 | Generation::Gfx9 => machine.wave.read(Operand::new(102, 2)),
        _ => Wide::join(low, high),
    };
    let pair = pair.defined("FLAT_SCRATCH")?;
    // Before gfx9 it holds a size, and an offset in units of 256 bytes.
    Ok(if facts.is_before(Generation::Gfx9) { machine.config.private_base.wrapping_add(pair >> 32 << 8) } else { pair })
}
