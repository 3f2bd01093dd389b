//! Branches, waits, hardware registers, and the end of a wave.

use amdgcn::isa::{Inst, Op, Operand};
use amdgcn::target::Generation;

use super::machine::Machine;
use super::step::{Action, Facts};
use super::waits::Counter;
use super::{Config, Wave, barrier, messages};
use crate::definedness::Wide;
use crate::{Fault, Result, Rule, Stage, Status, Word, bits};

const MODE: u32 = 1;
const STATUS: u32 = 2;
const MEMORY_BASES: u32 = 15;
const FLAT_SCRATCH_LOW: u32 = 20;
const FLAT_SCRATCH_HIGH: u32 = 21;
const SHADER_CYCLES: u32 = 29;

pub fn prepare(facts: &Facts) -> Option<Action> {
    use Op::*;
    let action: fn(&mut Machine, &Facts) -> Result<()> = match facts.inst.op {
        s_nop | s_sleep | s_wakeup | s_setprio | s_icache_inv | s_incperflevel | s_decperflevel | s_ttracedata
        | s_ttracedata_imm | s_inst_prefetch | s_clause | s_waitcnt_depctr | s_version => |_, _| Ok(()),
        s_delay_alu | s_wait_event | s_sleep_var => |_, _| Ok(()),
        // No debugger is attached.
        s_cbranch_cdbgsys | s_cbranch_cdbguser | s_cbranch_cdbgsys_or_user | s_cbranch_cdbgsys_and_user => {
            |_, _| Ok(())
        }
        s_branch => |machine, facts| machine.branch(facts, Word::ZERO, 0),
        s_cbranch_scc0 => |machine, facts| machine.branch(facts, machine.wave.scc, 0),
        s_cbranch_scc1 => |machine, facts| machine.branch(facts, machine.wave.scc, 1),
        s_cbranch_vccz => |machine, facts| machine.branch(facts, machine.wave.mask(Operand::VCC).is_zero(), 1),
        s_cbranch_vccnz => |machine, facts| machine.branch(facts, machine.wave.mask(Operand::VCC).is_zero(), 0),
        s_cbranch_execz => |machine, facts| machine.branch(facts, machine.wave.mask(Operand::EXEC).is_zero(), 1),
        s_cbranch_execnz => |machine, facts| machine.branch(facts, machine.wave.mask(Operand::EXEC).is_zero(), 0),
        s_getpc_b64 | s_setpc_b64 | s_swappc_b64 | s_call_b64 => jump,
        s_endpgm | s_endpgm_ordered_ps_done => |machine, _| machine.end(),
        s_code_end => |_, _| Err(past_the_end()),
        s_trap | s_sethalt | s_sendmsghalt => |_, _| Err(Fault::new(Rule::Trap, "the program stops itself")),
        s_barrier => barrier::whole,
        s_barrier_signal | s_barrier_signal_isfirst => barrier::signal,
        s_barrier_wait => barrier::wait,
        s_sendmsg => messages::send,
        s_sendmsg_rtn_b32 | s_sendmsg_rtn_b64 => messages::ask,
        s_getreg_b32 => get_register,
        s_setreg_b32 | s_setreg_imm32_b32 | s_round_mode | s_denorm_mode => set_register,
        s_set_gpr_idx_on | s_set_gpr_idx_off | s_set_gpr_idx_idx | s_set_gpr_idx_mode => set_indexing,
        s_movrels_b32 | s_movrels_b64 | s_movreld_b32 | s_movreld_b64 | s_movrelsd_2_b32 => move_relative,
        _ if Counter::ALL.into_iter().any(|counter| facts.waits_for(counter).is_some()) => wait,
        _ => return None,
    };
    Some(Box::new(action))
}

fn past_the_end() -> Fault {
    Fault::new(Rule::StrayAddress, "the wave runs past the end of its code")
}

impl Machine<'_, '_> {
    fn branch(&mut self, facts: &Facts, condition: Word, taken_on: u32) -> Result<()> {
        if condition.defined("the branch")? == taken_on {
            self.wave.pc = self.wave.pc.wrapping_add_signed(4 * i64::from(facts.immediate() as i16));
        }
        Ok(())
    }

    /// Whether the wave ends here, at [`Config::end`]. It goes on if a function that it calls starts there.
    pub fn reach_end(&mut self) -> Result<bool> {
        if self.config.stage != Stage::Part {
            return if self.wave.last_jump == Some(self.wave.pc) { Ok(false) } else { Err(past_the_end()) };
        }
        self.wave.status = Status::FellThrough;
        self.wave.waits.check_settled().map(|()| true)
    }

    fn end(&mut self) -> Result<()> {
        self.wave.status = Status::Ended;
        let exports = || self.shared.exports.iter().filter(|export| export.wave == self.index);
        let positions = || exports().filter(|export| export.is_position());
        let last_is_done = exports().next_back().map(|export| export.done);
        let lack = match self.config.stage {
            Stage::Pixel { discards } => match last_is_done {
                None if !discards && self.code.chip().generation >= Generation::Gfx10 => None,
                None | Some(false) => Some("a last export that is marked done"),
                Some(true) => (!exports().any(|export| export.valid_mask)).then_some("an export with the valid mask"),
            },
            stage => match positions().next_back() {
                None if stage != Stage::Vertex => None,
                last => last.is_none_or(|export| !export.done).then_some("a last position export that is marked done"),
            },
        };
        lack.map_or(Ok(()), |lack| Err(Fault::new(Rule::MissingExport, format!("the wave ends without {lack}"))))
    }
}

fn jump(machine: &mut Machine, facts: &Facts) -> Result<()> {
    const ADDRESS: u64 = (1 << 48) - 1;
    // gfx12 leaves out the sign of an address, so the upper bits are right only by luck.
    let lacks_sign = facts.inst.op == Op::s_getpc_b64 && !facts.is_before(Generation::Gfx12);
    let next = Wide { bits: machine.wave.pc, undefined: if lacks_sign { !ADDRESS } else { 0 } };
    match facts.inst.op {
        Op::s_getpc_b64 => {}
        Op::s_call_b64 => machine.branch(facts, Word::ZERO, 0)?,
        _ => machine.wave.pc = machine.source(facts, 0)?.masked(ADDRESS).defined("the jump")?,
    }
    machine.wave.last_jump = Some(machine.wave.pc).filter(|&pc| pc != next.bits);
    machine.wave.write(facts.inst.dst[0], next);
    Ok(())
}

fn wait(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let addend = machine.source(facts, 0)?.defined("the count")? as u32;
    for counter in Counter::ALL {
        if let Some(count) = facts.waits_for(counter) {
            machine.wave.waits.wait(counter, count.saturating_add(addend));
        }
    }
    Ok(())
}

impl Facts {
    /// The number of a hardware register, and the first bit and the width of the field in it.
    pub fn hardware_field(&self) -> (u32, u32, u32) {
        let first = bits(self.immediate(), 6, 5);
        match self.inst.op {
            Op::s_round_mode => (MODE, 0, 4),
            Op::s_denorm_mode => (MODE, 4, 4),
            _ => (bits(self.immediate(), 0, 6), first, (bits(self.immediate(), 11, 5) + 1).min(32 - first)),
        }
    }
}

fn get_register(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (number, first, width) = facts.hardware_field();
    let value = match number {
        MODE => machine.wave.mode.register.into(),
        STATUS if facts.is_before(Generation::Gfx12) => Word::UNDEFINED.insert(0, 1, machine.wave.scc),
        STATUS => Word::UNDEFINED,
        MEMORY_BASES => (Config::SHARED_APERTURE & !0xffff | Config::PRIVATE_APERTURE >> 16).into(),
        FLAT_SCRATCH_LOW | FLAT_SCRATCH_HIGH => machine.wave.flat_scratch[(number - FLAT_SCRATCH_LOW) as usize],
        SHADER_CYCLES if !facts.is_before(Generation::Gfx12) => Word::new(machine.shared.steps as u32),
        SHADER_CYCLES => bits(machine.shared.steps as u32, 0, 20).into(),
        // The rest say where the wave runs and what has befallen it: in the first slot, and nothing.
        _ => Word::ZERO,
    };
    machine.wave.write(facts.inst.dst[0], value.extract(first, width).into());
    Ok(())
}

fn set_register(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (number, first, width) = facts.hardware_field();
    let value = if facts.inst.src[0].is_none() { facts.immediate().into() } else { machine.source(facts, 0)?.word(0) };
    let wave = &mut *machine.wave;
    match number {
        MODE => {
            let register = Word::new(wave.mode.register).insert(first, width, value).defined("the mode")?;
            wave.set_mode(facts.chip.generation, register);
        }
        FLAT_SCRATCH_LOW | FLAT_SCRATCH_HIGH if facts.is_before(Generation::Gfx11) => {
            let register = &mut wave.flat_scratch[(number - FLAT_SCRATCH_LOW) as usize];
            *register = register.insert(first, width, value);
        }
        _ => return Err(Fault::unsupported(format!("a write of hardware register {number}"))),
    }
    Ok(())
}

fn set_indexing(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (op, mut m0) = (facts.inst.op, machine.m0());
    if matches!(op, Op::s_set_gpr_idx_on | Op::s_set_gpr_idx_idx) {
        m0 = m0.insert(0, 8, machine.source(facts, 0)?.word(0));
    }
    if matches!(op, Op::s_set_gpr_idx_on | Op::s_set_gpr_idx_mode) {
        m0 = m0.insert(12, 4, facts.immediate().into());
    }
    match op {
        Op::s_set_gpr_idx_on => machine.wave.mode.register |= Wave::INDEXES_VGPRS,
        Op::s_set_gpr_idx_off => machine.wave.mode.register &= !Wave::INDEXES_VGPRS,
        _ => {}
    }
    machine.wave.write(Operand::new(Operand::M0, 1), m0.into());
    Ok(())
}

impl Machine<'_, '_> {
    /// What M0 adds to the source and to the destination of a relative move.
    pub fn relative_offsets(&self, facts: &Facts) -> Result<(u32, u32)> {
        let m0 = self.m0().defined("the register index")?;
        Ok(match facts.name.split('_').nth(1) {
            Some("movrels") => (m0, 0),
            Some("movreld") => (0, m0),
            _ if facts.inst.op == Op::v_movrelsd_b32 => (m0, m0),
            _ => (bits(m0, 0, 10), bits(m0, 16, 10)),
        })
    }
}

/// `operand` moved up by `offset` registers, if it then ends at or before the code `limit`.
pub fn displaced(operand: Operand, offset: u32, limit: u32) -> Option<Operand> {
    let code = u32::from(operand.code).checked_add(offset)?;
    (offset == 0 || code.checked_add(operand.words.into())? <= limit)
        .then_some(Operand { code: code as u16, ..operand })
}

pub fn index_out_of_range() -> Fault {
    Fault::new(Rule::RegisterCount, "the register index leads past the last register")
}

fn move_relative(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (from, to) = machine.relative_offsets(facts)?;
    let mut inst = Inst { op: if facts.inst.dst[0].words == 2 { Op::s_mov_b64 } else { Op::s_mov_b32 }, ..facts.inst };
    let limit = facts.chip.limits.sgprs.min(machine.config.sgprs);
    inst.dst[0] = displaced(inst.dst[0], to, facts.chip.limits.sgprs).ok_or_else(index_out_of_range)?;
    match displaced(inst.src[0], from, limit) {
        Some(source) => {
            machine.execute_instead(facts, Inst { src: [source, inst.src[1], inst.src[2], inst.src[3]], ..inst })
        }
        // An index out of range is how poison is read, which is no error in itself.
        None => {
            machine.wave.write(inst.dst[0], Wide { bits: 0, undefined: u64::MAX });
            Ok(())
        }
    }
}
