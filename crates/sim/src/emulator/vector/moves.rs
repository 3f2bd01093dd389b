//! Vector instructions that only move: to and from single lanes, and between registers that M0 chooses.

use amdgcn::isa::{Field, Inst, Op, Operand};
use amdgcn::target::WaveSize;

use crate::emulator::control::{displaced, index_out_of_range};
use crate::emulator::machine::Machine;
use crate::emulator::row::Row;
use crate::emulator::step::{Action, Facts};
use crate::{Fault, Result, Rule, Word, bits};

pub fn prepare(facts: &Facts) -> Option<Action> {
    use Op::*;
    let action: fn(&mut Machine, &Facts) -> Result<()> = match facts.inst.op {
        v_nop | v_pipeflush | v_clrexcp => |_, _| Ok(()),
        v_illegal => |_, _| Err(Fault::new(Rule::IllegalInstruction, "a word of zeros is no instruction")),
        v_readlane_b32 | v_readfirstlane_b32 => read_lane,
        v_writelane_b32 => write_lane,
        v_swap_b32 | v_swap_b16 => swap,
        v_permlane64_b32 if facts.wave == WaveSize::Wave32 => |_, _| Ok(()),
        v_movrels_b32 | v_movreld_b32 | v_movrelsd_b32 | v_movrelsd_2_b32 | v_swaprel_b32 => move_relative,
        _ => return None,
    };
    Some(Box::new(action))
}

/// The lane that the second source names, as a word that is undefined if the choice is.
fn selected_lane(machine: &Machine, facts: &Facts) -> Result<Word> {
    Ok(machine.source(facts, 1)?.masked((facts.wave.lanes() - 1).into()).word(0))
}

fn read_lane(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let lane = match facts.inst.op {
        Op::v_readlane_b32 => selected_lane(machine, facts)?,
        _ => Word::new(machine.exec()?.trailing_zeros() % u64::BITS),
    };
    if !facts.inst.src[0].is_vgpr() {
        return Err(Fault::unsupported("a direct read of LDS"));
    }
    let value = machine.wave.row(facts.inst.src[0], 0).get(lane.bits as usize).spoiled_if(!lane.is_defined());
    machine.wave.write(facts.inst.dst[0], value.into());
    Ok(())
}

fn write_lane(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (value, lane) = (machine.source(facts, 0)?.word(0), selected_lane(machine, facts)?.defined("the lane")?);
    machine.wave.row_mut(facts.inst.dst[0], 0).set(lane as usize, value);
    Ok(())
}

fn swap(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (exec, pair) = (machine.exec()?, [facts.inst.dst[0], facts.inst.src[0]]);
    let mask = if facts.inst.op == Op::v_swap_b16 { 0xffff } else { u32::MAX };
    let firsts = [3, 0].map(|operand| 16 * facts.get(Field::OP_SEL.bit(operand)));
    let mut rows = pair.map(|operand| *machine.wave.row(operand, 0));
    for (to, from) in [(0, 1), (1, 0)] {
        rows[from].rearrange(|word| word >> firsts[from] << firsts[to]);
        machine.wave.row_mut(pair[to], 0).merge(&rows[from], mask << firsts[to], exec);
    }
    Ok(())
}

fn move_relative(machine: &mut Machine, facts: &Facts) -> Result<()> {
    if machine.exec()? == 0 {
        return Ok(());
    }
    let (from, to) = machine.relative_offsets(facts)?;
    let op = if facts.inst.op == Op::v_swaprel_b32 { Op::v_swap_b32 } else { Op::v_mov_b32 };
    run_displaced(machine, facts, Inst { op, ..facts.inst }, [from, 0, 0, to])
}

/// Runs a vector instruction in the indexing mode of gfx8 and gfx9.
pub fn run_indexed(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let m0 = machine.m0().rearrange(|m0| m0 & 0xf0ff).defined("the register index")?;
    run_displaced(machine, facts, facts.inst, [12, 13, 14, 15].map(|enable| bits(m0, enable, 1) * bits(m0, 0, 8)))
}

/// `offsets` are for three sources and the destination.
fn run_displaced(machine: &mut Machine, facts: &Facts, mut inst: Inst, offsets: [u32; 4]) -> Result<()> {
    let limit = u32::from(Operand::FIRST_VGPR) + machine.wave.vgprs.len() as u32;
    let displace =
        |operand: Operand, offset| if operand.is_vgpr() { displaced(operand, offset, limit) } else { Some(operand) };
    inst.dst[0] = displace(inst.dst[0], offsets[3]).ok_or_else(index_out_of_range)?;
    for (source, offset) in inst.src.iter_mut().zip(offsets).take(3) {
        match displace(*source, offset) {
            Some(moved) => *source = moved,
            // An index out of range is how poison is read, which is no error in itself.
            None if inst.op == Op::v_mov_b32 => {
                machine.check_vgprs(u32::from(inst.dst[0].code - Operand::FIRST_VGPR) + 1)?;
                let exec = machine.exec()?;
                machine.wave.row_mut(inst.dst[0], 0).merge(&Row::splat(Word::UNDEFINED), u32::MAX, exec);
                return Ok(());
            }
            None => return Err(index_out_of_range()),
        }
    }
    machine.execute_instead(facts, inst)
}
