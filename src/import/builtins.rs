//! Calls of reserved names. The call's own types say what is called, so declarations are never needed.

use super::excerpt;
use super::expansions::{self, Call, Expansion};
use crate::ir::{Builder, CastOp, Intrinsic, Op, Type, Value};
use crate::target::Chip;
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// What a reserved name stands for.
#[derive(Clone, Copy)]
pub enum Builtin {
    Intrinsic(Intrinsic),
    /// A buffer intrinsic whose descriptor is a `ptr addrspace(8)`.
    ByPointer(Intrinsic),
    Expansion(Expansion),
    /// A hint, whose operands are not even read.
    Dropped,
}

impl Builtin {
    fn named(name: &[u8]) -> Option<Self> {
        let name = str::from_utf8(name).ok().filter(|name| name.starts_with("llvm.") || name.starts_with("amdgcn."))?;
        Some(match Intrinsic::named(name) {
            Some(op @ Intrinsic::Buffer(_)) if name.contains(".ptr.") => Self::ByPointer(op),
            Some(op) => Self::Intrinsic(op),
            None if expansions::is_hint(name) => Self::Dropped,
            None => Self::Expansion(expansions::named(name)?),
        })
    }

    /// Builds a call whose result has the type `ty`. A hint that has no result gives nothing.
    pub fn call(
        self,
        builder: &mut Builder,
        chip: Option<&'static Chip>,
        ty: Type,
        operands: &mut [Value],
    ) -> Result<Option<Value>> {
        Ok(Some(match self {
            Self::Dropped if ty == Type::VOID => return Ok(None),
            Self::Dropped => builder.poison(ty)?,
            Self::Intrinsic(op) => builder.typed_intrinsic(op, ty, operands)?,
            Self::ByPointer(op) => {
                for operand in operands.iter_mut() {
                    if builder.type_of(*operand).bits() == 128 && !builder.type_of(*operand).is_vector() {
                        *operand = builder.descriptor(*operand)?;
                    }
                }
                builder.typed_intrinsic(op, ty, operands)?
            }
            Self::Expansion(expand) => {
                let value = expand(&mut Call { builder, chip, ty, operands })?;
                // The stand-in for a later value must not get a name, or it would outlive the function.
                let may_stand_in = builder.module()[value].op == Op::Poison;
                if may_stand_in { builder.cast(CastOp::Bitcast, value, ty)? } else { value }
            }
        }))
    }
}

/// The reserved names that have been met, in any module.
#[derive(Default)]
pub struct Builtins(FxHashMap<Box<[u8]>, Builtin>);

/// Suffixes can be varied without end, so the names that are kept must be bounded.
const KEPT_BUILTINS: usize = 4096;

impl Builtins {
    #[inline(always)]
    pub fn known(&self, name: &[u8]) -> Option<Builtin> {
        self.0.get(name).copied()
    }

    /// Nothing for the name of an ordinary function.
    pub fn find(&mut self, name: &[u8]) -> Result<Option<Builtin>> {
        if let Some(known) = self.known(name) {
            return Ok(Some(known));
        }
        match Builtin::named(name) {
            None if name.starts_with(b"llvm.") => {
                Err(Error::unsupported(format!("the intrinsic {} is not supported", excerpt(name))))
            }
            Some(builtin) if self.0.len() < KEPT_BUILTINS && name.len() < 128 => {
                self.0.insert(name.into(), builtin);
                Ok(Some(builtin))
            }
            other => Ok(other),
        }
    }
}
