//! Parameter loads and direct loads from LDS. Both write whole quads.

use amdgcn::isa::{Field, Op};

use crate::emulator::machine::Machine;
use crate::emulator::step::Facts;
use crate::emulator::waits::Queue;
use crate::image::Parameters;
use crate::math::whole_quads;
use crate::memory::Memory;
use crate::{Fault, Result, Word, bits, ones};

pub fn run(machine: &mut Machine, facts: &Facts) -> Result<()> {
    for lane in ones(whole_quads(machine.exec()?)) {
        let value = match facts.inst.op {
            Op::lds_param_load => parameter(machine, facts, lane)?,
            _ => direct(machine, lane)?,
        };
        machine.set_word(facts.inst.dst[0], 0, lane, value);
    }
    machine.issue(facts, Queue::Attribute);
    Ok(())
}

fn parameter(machine: &mut Machine, facts: &Facts, lane: usize) -> Result<Word> {
    let (m0, origin) = (machine.m0().defined("the place of the attributes in M0")?, machine.origin(lane));
    let (attribute, channel) = (facts.get(Field::ATTRIBUTE), facts.get(Field::CHANNEL));
    let parameters = machine.devices.attributes.parameters(attribute, channel, m0, origin)?;
    Ok(Parameters::IN_QUAD.get(lane % 4).map_or(Word::ZERO, |&parameter| parameters.select(parameter)))
}

/// M0 has the address and the type.
fn direct(machine: &mut Machine, lane: usize) -> Result<Word> {
    let (m0, origin) = (machine.m0().extract(0, 19).defined("the address in M0")?, machine.origin(lane));
    let (bytes, is_signed) = match bits(m0, 16, 3) {
        ty @ (0..=2 | 4 | 5) => (1 << (ty & 3), ty >= 4),
        ty => return Err(Fault::invalid(format!("M0 gives a direct load the reserved type {ty}"))),
    };
    let word = machine.shared.lds.load(bits(m0, 0, 16).into(), bytes, origin)?;
    Ok(if is_signed { word.extract_signed(0, 8 * bytes) } else { word })
}
