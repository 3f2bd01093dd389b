//! Buffer intrinsics. Their names and signatures follow from their parts.

use super::signature::{Class, I32, IMM32, Signature, Slot, V4I32};
use super::{AtomicOp, Effects, after_word, is_overload_suffix};
use crate::ir::Value;

/// `llvm.amdgcn.{raw,struct}.{buffer,tbuffer}.*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferOp {
    pub kind: BufferKind,
    /// `struct`: it has an index as well as an offset.
    pub indexed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferKind {
    Load,
    LoadFormat,
    TypedLoad,
    Store,
    StoreFormat,
    TypedStore,
    Atomic(AtomicOp),
}

#[derive(Clone, Copy, Debug)]
pub struct BufferOperands {
    pub data: Option<Value>,
    /// What a compare-and-swap expects to find.
    pub compare: Option<Value>,
    pub resource: Value,
    pub index: Option<Value>,
    pub offset: Value,
    pub scalar_offset: Value,
    /// The chip's own format field: `dfmt | nfmt << 4`, or the unified format from gfx10 on.
    pub format: Option<Value>,
    /// Bit 0 is glc, 1 slc, 2 dlc, 3 swizzled and 31 volatile.
    pub cache: Value,
}

impl BufferKind {
    const PLAIN: [Self; 6] =
        [Self::Load, Self::LoadFormat, Self::TypedLoad, Self::Store, Self::StoreFormat, Self::TypedStore];

    pub fn is_load(self) -> bool {
        matches!(self, Self::Load | Self::LoadFormat | Self::TypedLoad)
    }

    pub fn is_store(self) -> bool {
        matches!(self, Self::Store | Self::StoreFormat | Self::TypedStore)
    }

    /// The instruction names the format, where otherwise the descriptor does.
    pub fn is_typed(self) -> bool {
        matches!(self, Self::TypedLoad | Self::TypedStore)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Load => "buffer.load",
            Self::LoadFormat => "buffer.load.format",
            Self::TypedLoad => "tbuffer.load",
            Self::Store => "buffer.store",
            Self::StoreFormat => "buffer.store.format",
            Self::TypedStore => "tbuffer.store",
            Self::Atomic(_) => "buffer.atomic",
        }
    }
}

impl BufferOp {
    /// Names the operands of a call that the Builder has accepted.
    pub fn operands(self, operands: &[Value]) -> BufferOperands {
        let mut rest = operands.iter().copied();
        let mut take = |present: bool| present.then(|| rest.next()).flatten();
        let checked = "the Builder checks the number of operands";
        BufferOperands {
            data: take(!self.kind.is_load()),
            compare: take(self.kind == BufferKind::Atomic(AtomicOp::CmpSwap)),
            resource: take(true).expect(checked),
            index: take(self.indexed),
            offset: take(true).expect(checked),
            scalar_offset: take(true).expect(checked),
            format: take(self.kind.is_typed()),
            cache: take(true).expect(checked),
        }
    }

    pub(super) fn effects(self) -> Effects {
        match self.kind {
            BufferKind::Atomic(_) => Effects::READS | Effects::WRITES,
            kind if kind.is_load() => Effects::READS,
            _ => Effects::WRITES,
        }
    }

    pub(super) fn signature(self) -> Signature {
        let class = match self.kind {
            BufferKind::Load | BufferKind::Store => Class::Data,
            BufferKind::LoadFormat => Class::TexelOrStatus,
            BufferKind::TypedLoad | BufferKind::StoreFormat | BufferKind::TypedStore => Class::Texel,
            BufferKind::Atomic(_) => Class::Atomic,
        };
        let data = Slot::Any(0, class);
        let mut signature = Signature::returning((!self.kind.is_store()).then_some(data));
        signature.add_if(!self.kind.is_load(), data);
        signature.add_if(self.kind == BufferKind::Atomic(AtomicOp::CmpSwap), data);
        signature.add(V4I32);
        signature.add_if(self.indexed, I32);
        signature.add(I32);
        signature.add(I32);
        signature.add_if(self.kind.is_typed(), Slot::Field(7));
        signature.add(IMM32);
        signature
    }

    /// Reads what follows `llvm.amdgcn.`. The `ptr` spelling names the same operation.
    pub(super) fn named(name: &str) -> Option<Self> {
        let (indexed, name) = match after_word(name, "struct") {
            Some(rest) => (true, rest),
            None => (false, after_word(name, "raw")?),
        };
        let name = after_word(name, "ptr").unwrap_or(name);
        let kind = match after_word(name, "buffer.atomic") {
            Some(rest) => {
                AtomicOp::split(rest).filter(|(_, rest)| is_overload_suffix(rest)).map(|(op, _)| BufferKind::Atomic(op))
            }
            None => {
                BufferKind::PLAIN.into_iter().find(|kind| after_word(name, kind.name()).is_some_and(is_overload_suffix))
            }
        };
        Some(Self { kind: kind?, indexed })
    }
}

impl std::fmt::Display for BufferOp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "llvm.amdgcn.{}.{}", if self.indexed { "struct" } else { "raw" }, self.kind.name())?;
        match self.kind {
            BufferKind::Atomic(op) => write!(f, ".{}", op.name()),
            _ => Ok(()),
        }
    }
}
