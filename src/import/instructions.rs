//! Instructions that LLVM writes otherwise than the IR holds them.

use super::excerpt;
use crate::ir::{Builder, CastOp, Flags, FunctionId, Op, Ordering, Scope, Type, Value, space};
use crate::{Error, Result};
use smallvec::SmallVec;

/// Whether the instruction at the Builder's origin made this value. What it says of its result must not reach an
/// older one.
pub fn is_new(builder: &Builder, value: Value) -> bool {
    let inst = &builder.module()[value];
    inst.origin == builder.origin() && !inst.flags.contains(Flags::CONSTANT)
}

/// The flags of a call of which `aligned` operands are said to be aligned to a word.
pub fn alignment_flags(builder: &Builder, operands: &[Value], aligned: usize) -> Flags {
    let pointers = operands.iter().filter(|&&value| builder.type_of(value).address_space().is_some());
    if aligned != 0 && pointers.count() == aligned { Flags::WORD_ALIGNED } else { Flags::empty() }
}

/// The memory is private wherever the module claims it to be, and the pointer is cast to that space.
pub fn alloca(builder: &mut Builder, element: Type, count: Value, align_log2: u8, claimed: u16) -> Result<Value> {
    let pointer = builder.alloca(element, count, align_log2)?;
    if claimed == space::PRIVATE {
        return Ok(pointer);
    }
    builder.cast(CastOp::AddrSpaceCast, pointer, builder.module().pointer(claimed))
}

/// A path of indices takes the aggregate apart on the way down, and puts it together on the way up.
pub fn insert_value(builder: &mut Builder, aggregate: Value, member: Value, path: &[u32]) -> Result<Value> {
    let mut levels = SmallVec::<[Value; 4]>::from_elem(aggregate, 1);
    for (depth, &index) in path[..path.len().saturating_sub(1)].iter().enumerate() {
        levels.push(builder.extract_value(levels[depth], index)?);
    }
    let mut steps = levels.iter().zip(path);
    steps.try_rfold(member, |member, (&outer, &index)| builder.insert_value(outer, member, index))
}

/// What a `syncscope` says.
pub fn scope_named(name: &[u8]) -> Result<(Scope, Flags)> {
    let stem = name.strip_suffix(b"-one-as").or(name.strip_suffix(b"one-as").filter(|stem| stem.is_empty()));
    let unknown = || Error::unsupported(format!("the scope \"{}\" is not supported", excerpt(name)));
    let scope = Scope::named(stem.unwrap_or(name)).ok_or_else(unknown)?;
    Ok((scope, if stem.is_some() { Flags::ONE_ADDRESS_SPACE } else { Flags::empty() }))
}

/// The ordering that covers both outcomes of a `cmpxchg`.
pub fn exchange_ordering(on_success: Ordering, on_failure: Ordering) -> Ordering {
    match (on_success, on_failure) {
        (_, Ordering::SeqCst) => Ordering::SeqCst,
        (Ordering::Monotonic, Ordering::Acquire) => Ordering::Acquire,
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => on_success,
    }
}

/// Rewrites the operands of a function, or of its phis, in which stand-ins were used for values that came later.
pub fn replace_stand_ins(
    builder: &mut Builder,
    function: FunctionId,
    only_phis: bool,
    resolve: impl Fn(Value) -> Value,
) {
    let module = builder.module_mut();
    for index in 0..module.functions[function].blocks.len() {
        let mut next = module.blocks[module.functions[function].blocks[index]].first.expand();
        while let Some(value) = next.filter(|&value| !only_phis || matches!(module[value].op, Op::Phi(_))) {
            module.map_operands(value, &resolve);
            next = module[value].next.expand();
        }
    }
}

/// Checks the type that a call claims for its result.
pub fn check_result(builder: &Builder, value: Value, claimed: Type) -> Result<()> {
    if builder.type_of(value) == claimed {
        return Ok(());
    }
    let [found, claimed] = [builder.type_of(value), claimed].map(|ty| builder.module().type_name(ty));
    Err(Error::invalid(format!("the callee returns {found}, not {claimed}")))
}

pub fn cpu_instruction() -> Error {
    Error::unsupported("exceptions, variable arguments and computed branches are not supported")
}

pub fn variable_arguments() -> Error {
    Error::unsupported("variable arguments, as of printf, are not supported")
}

pub fn address_of_function(name: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("the address of the function @{name} is taken, which is not supported"))
}
