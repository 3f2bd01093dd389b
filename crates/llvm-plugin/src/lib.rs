//! Puts amdgcn in the place of LLVM's AMDGPU code generator. docs/llvm-plugin.md is the manual.
//!
//! This library suits every LLVM. Linked with the adapter of one major version, it is that version's plugin.

mod bridge;
mod llvm;
mod report;
mod session;
mod walk;
