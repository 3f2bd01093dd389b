//! What a module says of itself and of its symbols.

use super::excerpt;
use crate::ir::{Builder, CodeObjectVersion, Global, GlobalId, Gpu, Intrinsic, Module, Op, Triple, Type, Value};
use crate::{Error, Result};

/// Lists that only keep other symbols alive.
pub const USED_LISTS: [&[u8]; 2] = [b"llvm.used", b"llvm.compiler.used"];

/// The names of the module flag that gives the code object's version, before and since LLVM 19.
pub const VERSION_FLAGS: [&[u8]; 2] = [b"amdgpu_code_object_version", b"amdhsa_code_object_version"];

/// The name of the symbol `@0` and its kin.
pub fn unnamed_symbol(number: u32) -> String {
    format!("__unnamed_{number}")
}

/// Linkages, as far as they differ here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    /// `private` and `internal`.
    Local,
    /// `linkonce_odr`, `weak_odr` and `available_externally`.
    Mergeable,
    Other,
}

impl Linkage {
    /// Every module that uses a hidden, mergeable variable brings its own copy.
    pub fn is_local(self, is_hidden: bool) -> bool {
        self == Self::Local || self == Self::Mergeable && is_hidden
    }
}

/// A variable of which only the address space is known yet, and its address.
pub fn add_variable(builder: &mut Builder, space: u16) -> Result<(GlobalId, Value)> {
    let (name, ty, initializer, origin) = (String::new(), Type::I8, None, builder.origin());
    let global = Global { name, ty, space, align_log2: 0, is_constant: false, is_local: false, initializer, origin };
    let id = builder.add_global(global)?;
    Ok((id, builder.global_address(id)))
}

/// Call once the module's functions are built.
pub fn set_code_object_version(module: &mut Module, version: u64) -> Result<()> {
    if version >= 600 {
        module.code_object = CodeObjectVersion::V6;
    }
    // Hidden kernel arguments moved in version 5, so older code would read the wrong ones.
    let reads_hidden = |op| matches!(op, Op::Intrinsic(Intrinsic::Gpu(Gpu::ImplicitArgPtr), _));
    if version < 500 && module.values.values().any(|inst| reads_hidden(inst.op)) {
        return Err(Error::unsupported(
            "hidden arguments need code object version 5 or later: give clang -mcode-object-version=5",
        ));
    }
    Ok(())
}

/// What the triple says of every function. Call once they are all built.
pub fn apply_triple(module: &mut Module) {
    if module.triple == Triple::R600 {
        module.functions.values_mut().for_each(|function| function.attributes.float_mode.flush_f32 = true);
    }
}

/// An empty triple is none.
pub fn triple_named(name: &[u8]) -> Result<Option<Triple>> {
    let mut parts = name.split(|&byte| byte == b'-');
    match (parts.next().unwrap_or_default(), parts.nth(1).unwrap_or_default()) {
        (b"", b"") => Ok(None),
        (b"r600", _) => Ok(Some(Triple::R600)),
        (b"amdgcn", b"amdhsa") => Ok(Some(Triple::Hsa)),
        (b"amdgcn", b"mesa3d") => Ok(Some(Triple::Mesa3d)),
        (b"amdgcn", b"" | b"unknown") => Ok(Some(Triple::Bare)),
        _ => Err(Error::unsupported(format!(
            "the module is for \"{}\"; make it for amdgcn-amd-amdhsa, amdgcn-mesa-mesa3d, amdgcn-- or r600--",
            excerpt(name)
        ))),
    }
}
