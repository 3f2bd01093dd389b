//! Barriers: in one piece, or from gfx12 on as a signal and a wait.

use amdgcn::isa::Op;

use super::machine::Machine;
use super::step::Facts;
use crate::{Fault, Result, Status, Word};

/// The number of the group's own barrier.
const GROUP_BARRIER: i16 = -1;

pub fn whole(machine: &mut Machine, _: &Facts) -> Result<()> {
    machine.shared.lds.arrive(machine.index, &machine.wave.waits);
    machine.wave.status = Status::AtBarrier;
    Ok(())
}

fn check_number(number: i16) -> Result<()> {
    if number == GROUP_BARRIER { Ok(()) } else { Err(Fault::unsupported(format!("barrier {number}"))) }
}

pub fn signal(machine: &mut Machine, facts: &Facts) -> Result<()> {
    check_number(machine.source(facts, 0)?.defined("the barrier's number")? as i16)?;
    if std::mem::replace(&mut machine.wave.has_signalled, true) && !machine.is_alone {
        machine.hazard(false, "the barrier is signalled again before the wave has waited for it")?;
    }
    let is_first = !std::mem::replace(&mut machine.shared.is_signalled, true);
    if facts.inst.op == Op::s_barrier_signal_isfirst {
        machine.wave.scc = Word::new(is_first.into());
    }
    machine.shared.lds.arrive(machine.index, &machine.wave.waits);
    Ok(())
}

/// Every wave signals before it waits, so the barrier is complete once none can run.
pub fn wait(machine: &mut Machine, facts: &Facts) -> Result<()> {
    check_number(facts.immediate() as i16)?;
    if !std::mem::take(&mut machine.wave.has_signalled) && !machine.is_alone {
        machine.hazard(false, "the wave waits for a barrier that it has not signalled, and hangs")?;
    }
    machine.wave.status = Status::AtBarrier;
    Ok(())
}
