//! Instructions that make or touch memory.

use super::Walk;
use crate::llvm::{self, sys::*};
use amdgcn::import;
use amdgcn::ir::{Access, Flags, Ordering, RmwOp, Value};
use amdgcn::{Error, Result};

/// The ordering and the scope of an atomic instruction. The caller fills in the alignment.
fn synchronisation(source: llvm::Value) -> Result<(Access, Flags)> {
    let atomicity = source.atomicity();
    let (scope, flags) = import::scope_named(atomicity.scope)?;
    let [ordering, on_failure] =
        [atomicity.ordering, atomicity.on_failure].map(|word| Ordering::named(word).unwrap_or_default());
    Ok((Access { align_log2: 0, ordering: import::exchange_ordering(ordering, on_failure), scope }, flags))
}

/// The C API gives 0 for LLVM's largest alignment, which the Builder then refuses.
fn align_log2(source: llvm::Value) -> u8 {
    source.alignment().trailing_zeros() as u8
}

impl<'m> Walk<'_, 'm> {
    pub fn alloca(&mut self, source: llvm::Value<'m>) -> Result<Value> {
        let (element, [count]) = (self.ty(source.allocated_type())?, self.first_operands(source)?);
        let claimed = self.space_of(source.ty())?;
        import::alloca(self.builder, element, count, align_log2(source), claimed)
    }

    pub fn access(&mut self, source: llvm::Value<'m>, opcode: LLVMOpcode) -> Result<Value> {
        let is_plain = matches!(opcode, LLVMLoad | LLVMStore) && source.plain_ordering() == LLVMAtomicOrderingNotAtomic;
        let (mut access, mut flags) = if is_plain { Default::default() } else { synchronisation(source)? };
        access.align_log2 = align_log2(source);
        flags.set(Flags::VOLATILE, source.is_volatile());
        let value = match opcode {
            LLVMLoad => {
                let (ty, [pointer]) = (self.ty(source.ty())?, self.first_operands(source)?);
                self.builder.load(ty, pointer, access)?
            }
            LLVMStore => {
                let [value, pointer] = self.first_operands(source)?;
                self.builder.store(pointer, value, access)?
            }
            LLVMAtomicRMW => {
                // The IR has these in LLVM's order.
                let op = RmwOp::ALL.get(source.update() as usize);
                let op = *op.ok_or_else(|| Error::unsupported("this operation of atomicrmw is not supported"))?;
                let [pointer, value] = self.first_operands(source)?;
                self.builder.atomic_rmw(op, pointer, value, access)?
            }
            _ => {
                let [pointer, expected, new] = self.first_operands(source)?;
                self.builder.cmpxchg(pointer, expected, new, access)?
            }
        };
        self.builder.add_flags(value, flags);
        Ok(value)
    }

    pub fn fence(&mut self, source: llvm::Value<'m>) -> Result<Value> {
        let (access, flags) = synchronisation(source)?;
        let fence = self.builder.fence(access.ordering, access.scope)?;
        self.builder.add_flags(fence, flags);
        Ok(fence)
    }
}
