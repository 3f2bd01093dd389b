//! Exports.

use amdgcn::isa::Field;
use amdgcn::target::Generation;

use crate::emulator::machine::Machine;
use crate::emulator::registers::Registers;
use crate::emulator::step::Facts;
use crate::emulator::waits::Queue;
use crate::{Export, LANES, Result, Stage, Word, ones};

pub fn run(machine: &mut Machine, facts: &Facts) -> Result<()> {
    // The rasteriser's coverage still decides, so a helper lane's export has no effect.
    let covered = if matches!(machine.config.stage, Stage::Pixel { .. }) { machine.wave.launched } else { !0 };
    let mut export = Export {
        wave: machine.index,
        instruction: machine.offset,
        target: facts.get(Field::TARGET),
        enabled: facts.get(Field::ENABLE),
        done: facts.has(Field::DONE),
        compressed: facts.has(Field::COMPRESSED),
        valid_mask: facts.has(Field::VALID_MASK),
        lanes: machine.exec()? & covered,
        values: Box::new([[Word::UNDEFINED; LANES]; 4]),
    };
    if !facts.is_before(Generation::Gfx11) {
        export.valid_mask = export.done && !export.is_position() && export.target != Export::PRIMITIVE;
    }
    if export.is_position() && export.done && machine.wave.waits.is_pending(machine.wave.ring_store) {
        machine.hazard(false, "on gfx11, stores to the attribute ring must end before the last position export")?;
    }
    for (values, source) in export.values.iter_mut().zip(facts.inst.src).filter(|(_, source)| !source.is_none()) {
        ones(export.lanes).for_each(|lane| values[lane] = machine.word(source, 0, lane));
    }
    let is_dropped = export.lanes == 0 && !export.done && !export.valid_mask;
    if is_dropped && export.target == Export::FIRST_POSITION && facts.chip.generation == Generation::Gfx10 {
        machine
            .hazard(true, "on gfx10.1, an export of position 0 with no lanes needs the valid mask or the done bit")?;
    }
    let queue = match export.target {
        _ if export.is_position() => Queue::Position,
        Export::FIRST_PARAMETER.. => Queue::Parameter,
        _ => Queue::Colour,
    };
    machine.hold(queue, facts.reads & Registers::VECTORS | Registers::EXEC, None);
    machine.shared.check_room()?;
    machine.shared.exports.push(export);
    Ok(())
}
