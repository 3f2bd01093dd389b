//! The intrinsics of LLVM's R600 target that read the sizes of a launch.

use super::expansions::{Call, Expansion};
use crate::ir::{Access, CastOp, Triple, Type, Value, space};
use crate::{Error, Result};

pub(super) const EXPANSIONS: &[(&str, Expansion)] = &[
    ("r600.read.ngroups.x", |call| header_word(call, 0)),
    ("r600.read.ngroups.y", |call| header_word(call, 1)),
    ("r600.read.ngroups.z", |call| header_word(call, 2)),
    ("r600.read.global.size.x", |call| header_word(call, 3)),
    ("r600.read.global.size.y", |call| header_word(call, 4)),
    ("r600.read.global.size.z", |call| header_word(call, 5)),
    ("r600.read.local.size.x", |call| header_word(call, 6)),
    ("r600.read.local.size.y", |call| header_word(call, 7)),
    ("r600.read.local.size.z", |call| header_word(call, 8)),
];

/// The sizes of a launch lie before the arguments.
fn header_word(call: &mut Call<'_>, index: u32) -> Result<Value> {
    let [] = call.operands()?;
    if call.builder.module().triple != Triple::R600 {
        return Err(Error::unsupported("this intrinsic needs the triple r600--"));
    }
    let offset = call.builder.i32(4 * index);
    let pointer = call.builder.constant_cast(CastOp::IntToPtr, offset, Type::short_pointer(space::ARGUMENTS))?;
    call.builder.load(Type::I32, pointer, Access { align_log2: 2, ..Access::default() })
}
