//! Messages to the hardware around the shader.

use super::Message;
use super::machine::Machine;
use super::step::Facts;
use super::waits::Queue;
use crate::Result;
use crate::definedness::Wide;

const GET_REALTIME: u32 = 0x83;

pub fn send(machine: &mut Machine, facts: &Facts) -> Result<()> {
    if facts.releases_vgprs() {
        machine.wave.has_released_vgprs = true;
        return match machine.wave.waits.is_pending(machine.wave.scratch_store) {
            true => machine.hazard(false, "the VGPRs and scratch are handed back while a scratch store is in flight"),
            false => Ok(()),
        };
    }
    let (wave, instruction, lanes) = (machine.index, machine.offset, machine.wave.exec());
    machine.shared.check_room()?;
    machine.shared.messages.push(Message { wave, instruction, message: facts.immediate(), m0: machine.m0(), lanes });
    Ok(())
}

/// Time is counted in instructions. There is no queue and no trap handler to ask about.
pub fn ask(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let answer = if facts.immediate() == GET_REALTIME { machine.shared.steps } else { 0 };
    machine.wave.write(facts.inst.dst[0], Wide::new(answer));
    machine.issue(facts, Queue::Scalar);
    Ok(())
}
