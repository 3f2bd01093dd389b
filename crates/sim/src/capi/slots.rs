//! The slots through which the shaders of a VLIW chip reach memory.

use std::collections::BTreeMap;

use super::{amdgcn_sim, amdgcn_sim_status, change, slice};
use crate::r600::{Buffer, Stream, Target, resource_words};
use crate::{Fault, Result};

fn bind<T>(slots: &mut BTreeMap<u8, T>, slot: u32, count: u32, value: T) -> Result<()> {
    if slot >= count {
        return Err(Fault::invalid(format!("`slot` is {slot}, and there are {count}")));
    }
    slots.insert(slot as u8, value);
    Ok(())
}

/// Runs the body of an entry point that only VLIW chips have.
unsafe fn on_vliw(
    sim: *mut amdgcn_sim,
    name: &str,
    body: impl FnOnce(&mut amdgcn_sim) -> Result<()>,
) -> amdgcn_sim_status {
    unsafe { change(sim, name, |sim| sim.family().and_then(|_| body(sim))) }
}

/// On a VLIW chip, binds one of the 16 constant buffers that ALU clauses lock. `address` is a multiple of 256. A
/// constant past `size` reads as 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_bind_constants(
    sim: *mut amdgcn_sim,
    slot: u32,
    address: u64,
    size: u32,
) -> amdgcn_sim_status {
    unsafe {
        on_vliw(sim, "bind_constants", |sim| match address % 256 {
            0 => bind(&mut sim.bindings.constants, slot, 16, Buffer { address, size: size.into() }),
            _ => Err(Fault::invalid("`address` is not a multiple of 256")),
        })
    }
}

/// On a VLIW chip, binds a buffer or a texture to the number that fetches name, from 0 to 175. `count` is 7 before
/// Evergreen, and 8 from it on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_bind_resource(
    sim: *mut amdgcn_sim,
    slot: u32,
    words: *const u32,
    count: usize,
) -> amdgcn_sim_status {
    unsafe {
        on_vliw(sim, "bind_resource", |sim| match resource_words(sim.family()?) {
            wanted if wanted == count => {
                let words = sim.descriptor(words, "words")?;
                bind(&mut sim.bindings.resources, slot, 176, words)
            }
            wanted => Err(Fault::invalid(format!("`count` is {count}, and a resource has {wanted} words"))),
        })
    }
}

/// On a VLIW chip, binds the three words of one of the 18 samplers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_bind_sampler(
    sim: *mut amdgcn_sim,
    slot: u32,
    words: *const u32,
) -> amdgcn_sim_status {
    unsafe {
        on_vliw(sim, "bind_sampler", |sim| {
            let words = slice(words, 3, "words")?;
            bind(&mut sim.bindings.samplers, slot, 18, [words[0], words[1], words[2]])
        })
    }
}

/// On a VLIW chip, binds a stream-output buffer. `slot` is four times the stream, plus the buffer. The lanes of all
/// waves are its vertices, in order and `stride` bytes apart; one that does not fit whole is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_bind_stream(
    sim: *mut amdgcn_sim,
    slot: u32,
    address: u64,
    size: u32,
    stride: u32,
) -> amdgcn_sim_status {
    let stream = Stream { buffer: Buffer { address, size: size.into() }, stride };
    unsafe { on_vliw(sim, "bind_stream", |sim| bind(&mut sim.bindings.streams, slot, 16, stream)) }
}

/// On a VLIW chip, binds one of the 12 random access targets to a buffer of words. Atomics leave the words that they
/// found at `return_address`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_bind_target(
    sim: *mut amdgcn_sim,
    slot: u32,
    address: u64,
    size: u64,
    return_address: u64,
) -> amdgcn_sim_status {
    let target = Target { buffer: Buffer { address, size }, returns: return_address };
    unsafe { on_vliw(sim, "bind_target", |sim| bind(&mut sim.bindings.targets, slot, 12, target)) }
}
