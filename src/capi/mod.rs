//! The C ABI. `tools/headers` turns this folder, with its doc comments, into `include/amdgcn.h`.
//!
//! An entry point is `unsafe` if it takes what no Rust type can vouch for: a raw pointer, or an enum, which arrives as
//! `MaybeUninit` because C can pass any number. The header's opening comment is the contract for all of them, and only
//! the helpers in [`boundary`] touch such an argument.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, non_camel_case_types)]

#[macro_use]
mod boundary;

// cbindgen declares the functions in this order, so the header reads from creation to result.
mod chip;

mod builder;

mod function;

mod types;

mod value;

mod arithmetic;

mod flow;

mod memory;

mod buffer;

mod image;

mod stage;

mod ngg;

mod subgroup;

mod matrix;

mod compiler;

mod result;

mod descriptor;
mod r600;

#[cfg(test)]
mod tests;

use std::ffi::c_char;

/// Success, or the class of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum amdgcn_status {
    Ok = 0,
    /// The call or the shader is malformed.
    Invalid = 1,
    /// It is sound, but the chip or this library cannot do what it asks.
    Unsupported = 2,
    /// It is over a limit, which the message states.
    Limit = 3,
    /// A bug in the library. Every object can still be reset or destroyed.
    Internal = 4,
}

/// Why a call failed. A call that succeeds leaves it as it was.
#[repr(C)]
pub struct amdgcn_error {
    pub status: amdgcn_status,
    /// The place in IR text, counted from 1. Both are 0 for other errors.
    pub line: u32,
    pub column: u32,
    /// UTF-8 with a final NUL. It starts with the name of the call that was at fault.
    pub message: [c_char; 500],
}

/// The library's version and a hash of its source. The same id and input give the same code, so a driver can put it
/// in the key of its shader cache.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_id() -> *const c_char {
    concat!(build_id!(), "\0").as_ptr().cast()
}
