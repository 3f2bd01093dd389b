//! The C ABI of libamdgcn-sim, and the crate's only unsafe code. include/amdgcn-sim.h is made from it.

// The header states the one safety rule, on pointers, once for all functions.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod host_memory;
mod loaded;
mod results;
mod setup;
mod slots;

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use amdgcn::target::{Chip, Family};

use crate::emulator::Group;
use crate::image::{AttributeTable, TextureUnit};
use crate::r600::{self, Bindings};
use crate::{Devices, Fault, Result, Rule};
use host_memory::HostMemory;
use loaded::Loaded;

/// The outcome of a call. From 3 on, it is the rule that the code broke.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum amdgcn_sim_status {
    AMDGCN_SIM_OK = 0,
    /// A wrong argument or order of calls, or a malformed object or descriptor.
    AMDGCN_SIM_INVALID = 1,
    /// A bug in the emulator.
    AMDGCN_SIM_INTERNAL = 2,
    /// Valid, but not emulated.
    AMDGCN_SIM_UNSUPPORTED = 3,
    AMDGCN_SIM_MISSING_WAIT = 4,
    AMDGCN_SIM_HAZARD = 5,
    AMDGCN_SIM_REGISTER_COUNT = 6,
    AMDGCN_SIM_STRAY_ADDRESS = 7,
    AMDGCN_SIM_ILLEGAL_INSTRUCTION = 8,
    AMDGCN_SIM_MISSING_EXPORT = 9,
    /// An address, a branch or a descriptor depends on something never written.
    AMDGCN_SIM_UNDEFINED = 10,
    AMDGCN_SIM_STEP_LIMIT = 11,
    AMDGCN_SIM_TRAP = 12,
    /// On a VLIW chip, the stack outgrew its declared size, or its pushes and pops do not match.
    AMDGCN_SIM_STACK = 13,
}

use amdgcn_sim_status::*;

impl From<Rule> for amdgcn_sim_status {
    fn from(rule: Rule) -> Self {
        match rule {
            Rule::Invalid => AMDGCN_SIM_INVALID,
            Rule::Unsupported => AMDGCN_SIM_UNSUPPORTED,
            Rule::MissingWait => AMDGCN_SIM_MISSING_WAIT,
            Rule::Hazard => AMDGCN_SIM_HAZARD,
            Rule::RegisterCount => AMDGCN_SIM_REGISTER_COUNT,
            Rule::StrayAddress => AMDGCN_SIM_STRAY_ADDRESS,
            Rule::IllegalInstruction => AMDGCN_SIM_ILLEGAL_INSTRUCTION,
            Rule::MissingExport => AMDGCN_SIM_MISSING_EXPORT,
            Rule::Undefined => AMDGCN_SIM_UNDEFINED,
            Rule::StepLimit => AMDGCN_SIM_STEP_LIMIT,
            Rule::Stack => AMDGCN_SIM_STACK,
            Rule::Trap => AMDGCN_SIM_TRAP,
        }
    }
}

/// One chip with its memory, one program, and one group of waves.
pub struct amdgcn_sim {
    chip: Option<&'static Chip>,
    memory: HostMemory,
    attributes: AttributeTable,
    symbols: Vec<(String, u64)>,
    bindings: Bindings,
    loaded: Option<Loaded>,
    status: amdgcn_sim_status,
    error: CString,
    warnings: Vec<CString>,
}

impl amdgcn_sim {
    fn chip(&self) -> Result<&'static Chip> {
        self.chip.ok_or_else(|| Fault::invalid("the simulator has no chip"))
    }

    fn family(&self) -> Result<Family> {
        let chip = self.chip()?;
        chip.vliw.map(|vliw| vliw.family).ok_or_else(|| Fault::invalid(format!("{} has no slots", chip.name)))
    }

    /// The words of an image's descriptor or of a VLIW chip's resource, with a zero after seven.
    unsafe fn descriptor(&self, words: *const u32, name: &str) -> Result<[u32; 8]> {
        let words =
            unsafe { slice(words, self.chip()?.vliw.map_or(8, |vliw| r600::resource_words(vliw.family)), name) }?;
        Ok(std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)))
    }

    fn loaded(&mut self) -> Result<&mut Loaded> {
        self.loaded.as_mut().ok_or_else(no_code)
    }

    /// For what only GCN and RDNA have.
    fn group(&mut self) -> Result<&mut Group> {
        match self.loaded()? {
            Loaded::Gcn(group) => Ok(group),
            Loaded::Vliw(..) => Err(Fault::invalid("a VLIW chip has no such state")),
        }
    }

    fn advance(&mut self, to_end: bool) -> Result<()> {
        let images = &mut TextureUnit(self.chip()?);
        let group = self.loaded.as_mut().ok_or_else(no_code)?;
        if group.wave_count() == 0 {
            return Err(Fault::invalid("no wave was added"));
        }
        let outcome = group.advance(
            to_end,
            &self.bindings,
            &mut Devices { memory: &mut self.memory, images, attributes: &mut self.attributes },
        );
        self.warnings.extend(group.warnings()[self.warnings.len()..].iter().map(|warning| c_text(warning.to_string())));
        outcome
    }
}

fn no_code() -> Fault {
    Fault::invalid("no code was loaded")
}

fn c_text(text: String) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Runs the body of the entry point `name`, even after an error, and keeps its error if it is the first.
unsafe fn inspect(
    sim: *mut amdgcn_sim,
    name: &str,
    body: impl FnOnce(&mut amdgcn_sim) -> Result<()>,
) -> amdgcn_sim_status {
    let Some(sim) = (unsafe { sim.as_mut() }) else { return AMDGCN_SIM_INVALID };
    let (status, text) = match catch_unwind(AssertUnwindSafe(|| body(sim))) {
        Ok(Ok(())) => return AMDGCN_SIM_OK,
        Ok(Err(fault)) => (fault.rule().into(), fault.to_string()),
        Err(_) => (AMDGCN_SIM_INTERNAL, "a bug in the emulator".into()),
    };
    if sim.status == AMDGCN_SIM_OK {
        (sim.status, sim.error) = (status, c_text(format!("amdgcn_sim_{name}: {text}")));
    }
    status
}

/// As [`inspect`], but does nothing after an error.
unsafe fn change(
    sim: *mut amdgcn_sim,
    name: &str,
    body: impl FnOnce(&mut amdgcn_sim) -> Result<()>,
) -> amdgcn_sim_status {
    match unsafe { amdgcn_sim_get_status(sim) } {
        AMDGCN_SIM_OK => unsafe { inspect(sim, name, body) },
        status => status,
    }
}

fn null(name: &str) -> Fault {
    Fault::invalid(format!("`{name}` is null"))
}

unsafe fn slice<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(Fault::invalid(format!("`{name}` is too long"))),
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<std::borrow::Cow<'a, str>> {
    if start.is_null() { Err(null(name)) } else { Ok(unsafe { CStr::from_ptr(start) }.to_string_lossy()) }
}

/// Writes a result where the caller asked for it.
unsafe fn give<T>(out: *mut T, value: T) -> Result<()> {
    if out.is_null() {
        return Err(null("out"));
    }
    unsafe { out.write(value) };
    Ok(())
}

/// Never returns null. `chip` is LLVM's name or Mesa's; an unknown one becomes the simulator's error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_create(chip: *const c_char) -> *mut amdgcn_sim {
    let sim = Box::into_raw(Box::new(amdgcn_sim {
        chip: None,
        memory: HostMemory::default(),
        attributes: AttributeTable::default(),
        symbols: Vec::new(),
        bindings: Bindings::default(),
        loaded: None,
        status: AMDGCN_SIM_OK,
        error: CString::default(),
        warnings: Vec::new(),
    }));
    unsafe {
        change(sim, "create", |sim| {
            sim.chip = Some(Chip::named(&text(chip, "chip")?).map_err(|error| Fault::invalid(error.message()))?);
            Ok(())
        })
    };
    sim
}

/// Accepts null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_destroy(sim: *mut amdgcn_sim) {
    if !sim.is_null() {
        drop(unsafe { Box::from_raw(sim) });
    }
}

/// The first error, or AMDGCN_SIM_OK.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_status(sim: *const amdgcn_sim) -> amdgcn_sim_status {
    unsafe { sim.as_ref() }.map_or(AMDGCN_SIM_INVALID, |sim| sim.status)
}

/// The first error's text, which names the call, the rule and the instruction; "" if there is none. It lasts as long
/// as the simulator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_get_error(sim: *const amdgcn_sim) -> *const c_char {
    match unsafe { sim.as_ref() } {
        Some(sim) if sim.status == AMDGCN_SIM_OK => c"",
        Some(sim) => sim.error.as_c_str(),
        None => c"`sim` is null",
    }
    .as_ptr()
}

/// Runs the waves in index order, each until it ends or meets a barrier, until all have ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_run(sim: *mut amdgcn_sim) -> amdgcn_sim_status {
    unsafe { change(sim, "run", |sim| sim.advance(true)) }
}

/// Runs one instruction of the wave whose turn it is; on a VLIW chip, a bundle or a fetch clause counts as one.
/// Does nothing once all have ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_step(sim: *mut amdgcn_sim) -> amdgcn_sim_status {
    unsafe { change(sim, "step", |sim| sim.advance(false)) }
}
