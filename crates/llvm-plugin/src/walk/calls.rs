//! Calls of intrinsics, functions and inline assembly.

use super::{Walk, add_range, operands};
use crate::llvm::{self, sys::*};
use amdgcn::import::{self, Builtin};
use amdgcn::ir::{FunctionId, InlineAsm, Value};
use amdgcn::{Error, Result};

enum Callee {
    Builtin(Builtin),
    Function(FunctionId),
    Asm(InlineAsm),
}

impl<'m> Walk<'_, 'm> {
    /// Gives nothing for a call that is dropped.
    pub fn call(&mut self, source: llvm::Value<'m>) -> Result<Option<Value>> {
        let (ty, callee, chip) = (self.ty(source.ty())?, self.callee(source.callee())?, Some(self.chip));
        let count = if matches!(callee, Callee::Builtin(Builtin::Dropped)) { 0 } else { source.argument_count() };
        let alignments = (1..=count).filter_map(|place| source.call_attribute(place, self.kinds.align));
        let aligned = alignments.filter(|align| align.number() >= 4).count();
        let range = source.call_attribute(LLVMAttributeReturnIndex as u32, self.kinds.range_attribute);
        self.with_values(operands(source).take(count as usize), |builder, arguments| {
            let built = match callee {
                Callee::Builtin(builtin) => builtin.call(builder, chip, ty, arguments)?,
                Callee::Function(function) => Some(builder.call(function, arguments)?),
                Callee::Asm(asm) => Some(builder.inline_asm(asm, ty, arguments)?),
            };
            let Some(value) = built else { return Ok(None) };
            import::check_result(builder, value, ty)?;
            if import::is_new(builder, value) {
                builder.add_flags(value, import::alignment_flags(builder, arguments, aligned));
                add_range(builder, value, range);
            }
            Ok(Some(value))
        })
    }

    fn callee(&mut self, source: llvm::Value<'m>) -> Result<Callee> {
        match source.kind() {
            LLVMFunctionValueKind => match self.builtins.find(source.name())? {
                Some(builtin) => Ok(Callee::Builtin(builtin)),
                None => self.function_entry(source).map(Callee::Function),
            },
            LLVMInlineAsmValueKind => {
                let asm = source.assembly();
                let [text, constraints] = [asm.text, asm.constraints].map(|text| String::from_utf8_lossy(text).into());
                Ok(Callee::Asm(InlineAsm { text, constraints, side_effects: asm.side_effects }))
            }
            _ => Err(Error::unsupported("indirect calls are not supported")),
        }
    }
}
