//! The GDS instructions that count for streamout.

use amdgcn::isa::{Op, slot};

use crate::definedness::Wide;
use crate::emulator::machine::Machine;
use crate::emulator::step::Facts;
use crate::streamout::Counter;
use crate::{Fault, Result, Word, bits, ones};
use amdgcn::target::Generation;

/// `ds_ordered_count`. Its first few active lanes each add to a counter.
pub fn ordered_count(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (offset, m0) = (facts.immediate(), machine.m0().defined("the counters' base in M0")?);
    if bits(offset, 12, 2) != 0 {
        return Err(Fault::unsupported("an ordered count that does not add"));
    }
    let more = if facts.is_before(Generation::Gfx10) { 0 } else { bits(offset, 14, 2) };
    count(machine, facts, slot::ADDRESS, (0..=more).map(|at| Counter::ordered(m0, bits(offset, 2, 6) + at)))
}

pub fn change_register(machine: &mut Machine, facts: &Facts) -> Result<()> {
    count(machine, facts, slot::DATA, [Counter::geometry(facts.immediate())].into_iter())
}

fn count(machine: &mut Machine, facts: &Facts, slot: usize, mut counters: impl Iterator<Item = Counter>) -> Result<()> {
    let (result, sign) = (facts.inst.dst[0], if facts.inst.op == Op::ds_sub_gs_reg_rtn { -1 } else { 1 });
    for lane in ones(machine.exec()?) {
        let amount = Some(machine.word(facts.inst.src[slot], 0, lane)).filter(|amount| amount.is_defined());
        let old = counters.next().and_then(|counter| {
            let bits = machine.shared.counters.add(counter, amount.map(|amount| sign * i64::from(amount.bits)))?;
            Some(Wide { bits, undefined: !counter.mask() })
        });
        for word in 0..result.words {
            machine.set_word(result, word.into(), lane, old.map_or(Word::UNDEFINED, |old| old.word(word.into())));
        }
    }
    machine.issue_share(facts);
    Ok(())
}
