//! What the C++ adapter and the Rust code ask of each other. Nothing here depends on LLVM's version.

#![allow(unsafe_code, clippy::missing_safety_doc)]

use crate::llvm::{self, sys};
use crate::report::refuse_host;
use crate::session::Session;
pub use ffi::*;

#[cxx::bridge(namespace = "amdgcn")]
mod ffi {
    /// What the host's target machine was asked for.
    struct Request<'a> {
        triple: &'a [u8],
        processor: &'a [u8],
        wants_assembly: bool,
    }

    enum Verdict {
        /// The bytes are the output.
        Compiled,
        /// LLVM's own back end is to compile the module.
        Fallback,
        /// The bytes are a message for the host.
        Error,
    }

    struct Outcome {
        verdict: Verdict,
        bytes: Vec<u8>,
    }

    /// The flags of an instruction or a constant expression, as its text would show them.
    struct Promises {
        reassoc: bool,
        nnan: bool,
        ninf: bool,
        nsz: bool,
        arcp: bool,
        contract: bool,
        afn: bool,
        inbounds: bool,
        nuw: bool,
        nsw: bool,
        exact: bool,
        disjoint: bool,
        nneg: bool,
    }

    /// In LLVM's words.
    struct Atomicity<'a> {
        scope: &'a [u8],
        ordering: &'a [u8],
        on_failure: &'a [u8],
    }

    struct Assembly<'a> {
        text: &'a [u8],
        constraints: &'a [u8],
        side_effects: bool,
    }

    struct TwoWords {
        low: u64,
        high: u64,
    }

    extern "Rust" {
        type Session;

        fn new_session() -> Box<Session>;
        unsafe fn compile(session: &mut Session, module: *mut LLVMOpaqueModule, request: &Request) -> Outcome;
        fn refuse_host(major: u32);
    }

    // What the C API lacks in some LLVM that we support.
    unsafe extern "C++" {
        include!("amdgcn-llvm-plugin/adapter/adapter.h");

        #[namespace = ""]
        type LLVMOpaqueModule = crate::llvm::sys::LLVMOpaqueModule;
        #[namespace = ""]
        type LLVMOpaqueValue = crate::llvm::sys::LLVMOpaqueValue;
        #[namespace = ""]
        type LLVMOpaqueType = crate::llvm::sys::LLVMOpaqueType;
        #[namespace = ""]
        type LLVMOpaqueAttributeRef = crate::llvm::sys::LLVMOpaqueAttributeRef;

        unsafe fn array_length(array: *mut LLVMOpaqueType) -> u64;
        unsafe fn promises(operation: *mut LLVMOpaqueValue) -> Promises;
        unsafe fn atomicity<'a>(instruction: *mut LLVMOpaqueValue) -> Atomicity<'a>;
        unsafe fn assembly<'a>(callee: *mut LLVMOpaqueValue) -> Assembly<'a>;
        /// Of an integer or a float of up to 128 bits.
        unsafe fn constant_bits(constant: *mut LLVMOpaqueValue) -> TwoWords;
        /// The bounds in a `range` attribute.
        unsafe fn bounds(attribute: *mut LLVMOpaqueAttributeRef) -> TwoWords;
        unsafe fn case_value(instruction: *mut LLVMOpaqueValue, index: u32) -> *mut LLVMOpaqueValue;
        /// Null if the function has none of this kind.
        unsafe fn function_metadata(function: *mut LLVMOpaqueValue, kind: u32) -> *mut LLVMOpaqueValue;
    }
}

macro_rules! opaque_types {
    ($($ty:ident $name:tt),*) => {$(
        // SAFETY: both sides know it only as the incomplete type of this name.
        unsafe impl cxx::ExternType for sys::$ty {
            type Id = cxx::type_id!($name);
            type Kind = cxx::kind::Opaque;
        }
    )*};
}

opaque_types! {
    LLVMOpaqueModule "LLVMOpaqueModule",
    LLVMOpaqueValue "LLVMOpaqueValue",
    LLVMOpaqueType "LLVMOpaqueType",
    LLVMOpaqueAttributeRef "LLVMOpaqueAttributeRef"
}

fn new_session() -> Box<Session> {
    Box::default()
}

/// The module must stay alive and unchanged during the call.
unsafe fn compile(session: &mut Session, module: sys::LLVMModuleRef, request: &Request) -> Outcome {
    session.compile(unsafe { llvm::Module::new(module) }, request)
}
