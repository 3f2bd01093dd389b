//! What can be read during and after a run.

use std::ffi::c_char;

use super::loaded::Loaded;
use super::{amdgcn_sim, amdgcn_sim_status, give, inspect};
use crate::memory::{Memory, Origin};
use crate::{Fault, Result, Status, Word};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct amdgcn_sim_word {
    pub bits: u32,
    /// A one for each bit that stems from something never written.
    pub undefined: u32,
}

impl From<Word> for amdgcn_sim_word {
    fn from(Word { bits, undefined }: Word) -> Self {
        Self { bits, undefined }
    }
}

#[repr(C)]
pub enum amdgcn_sim_wave_state {
    AMDGCN_SIM_WAVE_RUNNING = 0,
    AMDGCN_SIM_WAVE_AT_BARRIER = 1,
    /// By s_endpgm.
    AMDGCN_SIM_WAVE_ENDED = 2,
    /// A shader part ran into the end of its code.
    AMDGCN_SIM_WAVE_FELL_THROUGH = 3,
}

#[repr(C)]
pub struct amdgcn_sim_wave {
    /// The GPU address of the next instruction.
    pub pc: u64,
    pub exec: u64,
    /// An amdgcn_sim_wave_state.
    pub state: u32,
}

/// One exp instruction, or one register of a VLIW chip's export.
#[repr(C)]
pub struct amdgcn_sim_export {
    /// In bytes from the start of the code.
    pub instruction: u64,
    /// EXEC.
    pub lanes: u64,
    pub wave: u32,
    /// 0 to 7 are colours, 8 is depth, 9 is null, 12 to 16 are positions, 20 is the primitive, 32 to 63 are parameters.
    pub target: u32,
    /// A bit for each channel; when compressed, two for each register.
    pub enabled: u32,
    pub done: bool,
    pub compressed: bool,
    pub valid_mask: bool,
    /// By register and lane. A compressed export has two registers, of two halves each.
    pub values: [[amdgcn_sim_word; 64]; 4],
}

/// One s_sendmsg instruction.
#[repr(C)]
pub struct amdgcn_sim_message {
    /// In bytes from the start of the code.
    pub instruction: u64,
    /// EXEC.
    pub lanes: u64,
    pub wave: u32,
    /// The instruction's immediate.
    pub message: u32,
    pub m0: amdgcn_sim_word,
}

/// Zero or false where there is no group.
unsafe fn of_group<T: Default>(sim: *const amdgcn_sim, query: impl FnOnce(&Loaded) -> T) -> T {
    unsafe { sim.as_ref() }.and_then(|sim| sim.loaded.as_ref()).map(query).unwrap_or_default()
}

fn missing(what: &str, number: impl std::fmt::Display) -> Fault {
    Fault::invalid(format!("there is no {what} {number}"))
}

fn nth<'a, T>(all: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    all.get(index).ok_or_else(|| missing(what, index))
}

/// Whether a wave has yet to end, and no error has occurred: the condition for a loop of amdgcn_sim_step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_is_running(sim: *const amdgcn_sim) -> bool {
    unsafe { super::amdgcn_sim_get_status(sim) == super::AMDGCN_SIM_OK && of_group(sim, |group| !group.is_finished()) }
}

/// The instructions run so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_step_count(sim: *const amdgcn_sim) -> u64 {
    unsafe { of_group(sim, Loaded::steps) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_wave(
    sim: *mut amdgcn_sim,
    wave: u32,
    out: *mut amdgcn_sim_wave,
) -> amdgcn_sim_status {
    use amdgcn_sim_wave_state::*;
    unsafe {
        inspect(sim, "get_wave", |sim| {
            let (status, pc, exec) = sim.loaded()?.state(wave)?;
            let state = match status {
                Status::Running => AMDGCN_SIM_WAVE_RUNNING,
                Status::AtBarrier => AMDGCN_SIM_WAVE_AT_BARRIER,
                Status::Ended => AMDGCN_SIM_WAVE_ENDED,
                Status::FellThrough => AMDGCN_SIM_WAVE_FELL_THROUGH,
            };
            give(out, amdgcn_sim_wave { pc, exec, state: state as u32 })
        })
    }
}

/// `number` is an operand code, as for amdgcn_sim_set_sgprs. A register that the wave lacks reads as undefined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_sgpr(
    sim: *mut amdgcn_sim,
    wave: u32,
    number: u32,
    out: *mut amdgcn_sim_word,
) -> amdgcn_sim_status {
    unsafe { inspect(sim, "get_sgpr", |sim| give(out, sim.wave(wave)?.sgpr(number).into())) }
}

/// A register or a lane that the wave lacks reads as undefined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_vgpr(
    sim: *mut amdgcn_sim,
    wave: u32,
    number: u32,
    lane: u32,
    out: *mut amdgcn_sim_word,
) -> amdgcn_sim_status {
    unsafe { inspect(sim, "get_vgpr", |sim| give(out, sim.loaded()?.vgpr(wave, number, lane)?.into())) }
}

/// The dword at a GPU address, with what is undefined in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_memory(
    sim: *mut amdgcn_sim,
    address: u64,
    out: *mut amdgcn_sim_word,
) -> amdgcn_sim_status {
    unsafe { inspect(sim, "get_memory", |sim| give(out, sim.memory.load(address, 4, Origin::default())?.into())) }
}

/// The dword at a byte offset in LDS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_lds(
    sim: *mut amdgcn_sim,
    offset: u32,
    out: *mut amdgcn_sim_word,
) -> amdgcn_sim_status {
    unsafe {
        inspect(sim, "get_lds", |sim| {
            give(out, sim.loaded()?.lds().load(offset.into(), 4).ok_or_else(|| missing("LDS dword at", offset))?.into())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_export_count(sim: *const amdgcn_sim) -> usize {
    unsafe { of_group(sim, |group| group.exports().len()) }
}

/// Exports are in the order in which they ran, as are messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_export(
    sim: *mut amdgcn_sim,
    index: usize,
    out: *mut amdgcn_sim_export,
) -> amdgcn_sim_status {
    unsafe {
        inspect(sim, "get_export", |sim| {
            let export = nth(sim.loaded()?.exports(), index, "export")?;
            let &crate::Export { instruction, lanes, wave, target, enabled, done, compressed, valid_mask, .. } = export;
            let values = export.values.map(|register| register.map(Into::into));
            give(
                out,
                amdgcn_sim_export { instruction, lanes, wave, target, enabled, done, compressed, valid_mask, values },
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_message_count(sim: *const amdgcn_sim) -> usize {
    unsafe { of_group(sim, |loaded| if let Loaded::Gcn(group) = loaded { group.messages().len() } else { 0 }) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_message(
    sim: *mut amdgcn_sim,
    index: usize,
    out: *mut amdgcn_sim_message,
) -> amdgcn_sim_status {
    unsafe {
        inspect(sim, "get_message", |sim| {
            let &crate::emulator::Message { instruction, lanes, wave, message, m0 } =
                nth(sim.group()?.messages(), index, "message")?;
            give(out, amdgcn_sim_message { instruction, lanes, wave, message, m0: m0.into() })
        })
    }
}

/// A warning about foreign code, or null past the last one. It lasts as long as the simulator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_warning(sim: *const amdgcn_sim, index: usize) -> *const c_char {
    unsafe { sim.as_ref() }.and_then(|sim| sim.warnings.get(index)).map_or(std::ptr::null(), |warning| warning.as_ptr())
}
