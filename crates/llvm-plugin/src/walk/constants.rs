//! Types, constants and constant expressions.

use super::instructions::{Operation, flags_of, operation};
use super::{Walk, operands};
use crate::llvm::{self, sys::*};
use amdgcn::import::{self, excerpt};
use amdgcn::ir::{Aggregate, CastOp, Type, Value};
use amdgcn::{Error, Result};

impl<'m> Walk<'_, 'm> {
    pub fn ty(&mut self, source: llvm::Type<'m>) -> Result<Type> {
        if let Some(&known) = self.tables.types.get(&source) {
            return Ok(known);
        }
        let ty = self.nested(|walk| walk.new_type(source))?;
        self.tables.types.insert(source, ty);
        Ok(ty)
    }

    pub fn space_of(&self, pointer: llvm::Type) -> Result<u16> {
        import::address_space(self.builder.module(), pointer.address_space())
    }

    fn new_type(&mut self, source: llvm::Type<'m>) -> Result<Type> {
        let aggregate = match source.kind() {
            LLVMVoidTypeKind => return Ok(Type::VOID),
            LLVMHalfTypeKind => return Ok(Type::HALF),
            LLVMBFloatTypeKind => return Ok(Type::BFLOAT),
            LLVMFloatTypeKind => return Ok(Type::FLOAT),
            LLVMDoubleTypeKind => return Ok(Type::DOUBLE),
            LLVMIntegerTypeKind => return import::integer_type(source.width()),
            LLVMPointerTypeKind => return self.space_of(source).map(|space| self.builder.module().pointer(space)),
            LLVMVectorTypeKind => return import::vector_type(source.lanes(), self.ty(source.element())?),
            LLVMArrayTypeKind => {
                let length = u32::try_from(source.length()).map_err(|_| Error::limit("an array is too long"))?;
                Aggregate::Array { element: self.ty(source.element())?, length }
            }
            LLVMStructTypeKind if !source.is_opaque() => {
                let fields = (0..source.field_count()).map(|index| self.ty(source.field(index)));
                Aggregate::Struct { fields: fields.collect::<Result<_>>()?, packed: source.is_packed() }
            }
            _ => return Err(Error::unsupported(format!("the type {} is not supported", excerpt(&source.text())))),
        };
        self.builder.module_mut().aggregate_type(aggregate)
    }

    pub fn constant(&mut self, source: llvm::Value<'m>, ty: Type) -> Result<Value> {
        match source.kind() {
            LLVMConstantIntValueKind | LLVMConstantFPValueKind => {
                let bits = source.bits();
                let bits = u128::from(bits.high) << 64 | u128::from(bits.low);
                let scalar = self.builder.wide_constant(ty.element(), bits)?;
                self.builder.constant_splat(ty.lanes(), scalar)
            }
            LLVMUndefValueValueKind => self.builder.undef(ty),
            LLVMPoisonValueValueKind => self.builder.poison(ty),
            LLVMConstantAggregateZeroValueKind | LLVMConstantPointerNullValueKind => self.builder.zero(ty),
            LLVMConstantDataArrayValueKind if source.is_string() => self.builder.byte_string(source.string().to_vec()),
            LLVMConstantDataArrayValueKind => self.elements(source, ty, source.ty().length() as u32),
            LLVMConstantDataVectorValueKind => self.elements(source, ty, ty.lanes().into()),
            LLVMConstantArrayValueKind | LLVMConstantStructValueKind | LLVMConstantVectorValueKind => {
                self.elements(source, ty, source.operand_count() as u32)
            }
            LLVMGlobalVariableValueKind => self.variable_entry(source).map(|(_, address)| address),
            LLVMConstantExprValueKind => self.expression(source, ty),
            LLVMFunctionValueKind => Err(import::address_of_function(excerpt(source.name()))),
            _ => Err(unsupported(source)),
        }
    }

    fn elements(&mut self, source: llvm::Value<'m>, ty: Type, count: u32) -> Result<Value> {
        let elements = (0..count).map(|index| source.element(index));
        self.with_values(elements, |builder, elements| builder.constant_elements(ty, elements))
    }

    fn expression(&mut self, source: llvm::Value<'m>, ty: Type) -> Result<Value> {
        let value = match operation(source.constant_opcode()) {
            Some(Operation::Cast(op)) => {
                let value = self.value(source.operand(0))?;
                // Between typed pointers, this is no cast at all.
                let is_idle = op == CastOp::Bitcast && self.builder.type_of(value) == ty;
                return if is_idle { Ok(value) } else { self.builder.constant_cast(op, value, ty) };
            }
            Some(Operation::Binary(op)) => {
                let [left, right] = self.first_operands(source)?;
                self.builder.constant_binary(op, left, right)?
            }
            None if source.constant_opcode() == LLVMGetElementPtr => {
                let indexed = self.ty(source.indexed_type())?;
                self.with_values(operands(source), |builder, operands| builder.constant_gep(indexed, operands))?
            }
            None => return Err(unsupported(source)),
        };
        self.builder.add_flags(value, flags_of(source));
        Ok(value)
    }
}

fn unsupported(constant: llvm::Value) -> Error {
    Error::unsupported(format!("the constant {} is not supported", excerpt(&constant.text())))
}
