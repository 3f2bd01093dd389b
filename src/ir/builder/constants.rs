//! Constants and constant expressions.

use super::Builder;
use crate::ir::{Aggregate, BinaryOp, CastOp, Flags, GlobalId, Op, Type, TypeKind, Value};
use crate::short_float;
use crate::{Error, Result};
use cranelift_entity::EntityRef;

/// A direct-mapped cache that lets most uses of a scalar constant share one value.
///
/// A hit is confirmed against the module, so the cache is never cleared. A stale entry cannot hit, because making
/// the constant that it seems to name would have replaced it.
#[derive(Debug)]
pub(super) struct RecentConstants([Value; 256]);

impl Default for RecentConstants {
    fn default() -> Self {
        Self([Value::new(0); 256])
    }
}

impl Builder {
    #[inline(always)]
    fn shared_constant(&mut self, op: Op, ty: Type, key: u64) -> Result<Value> {
        let slot = ((key ^ u64::from(ty.to_bits()) << 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize;
        let recent = self.constants.0[slot];
        let is_same = |found: &Op| match (found, op) {
            (&Op::Bits(a, b), Op::Bits(c, d)) => (a, b) == (c, d),
            (found, op) => matches!((found, op), (Op::Undef, Op::Undef)),
        };
        if self.module.values.get(recent).is_some_and(|inst| inst.ty == ty && is_same(&inst.op)) {
            return Ok(recent);
        }
        let value = self.new_scalar(op, ty)?;
        self.constants.0[slot] = value;
        Ok(value)
    }

    #[inline(never)]
    fn new_scalar(&mut self, op: Op, ty: Type) -> Result<Value> {
        if op != Op::Undef && !has_bits(ty) {
            return Err(self.mismatch("a constant that is given as a number", ty, "a scalar of up to 64 bits"));
        }
        self.constant_of(op, ty)
    }

    fn constant_of(&mut self, op: Op, ty: Type) -> Result<Value> {
        self.check_sized(ty)?;
        Ok(self.push(op, ty, Flags::CONSTANT))
    }

    /// An integer, float or pointer of up to 64 bits. Bits beyond its width are dropped.
    #[inline(always)]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Result<Value> {
        let bits = bits & u64::MAX >> (ty.element_bits().wrapping_neg() % 64);
        self.shared_constant(Op::Bits(bits as u32, (bits >> 32) as u32), ty, bits)
    }

    /// An integer of any width. Bits beyond its width are dropped.
    pub fn wide_constant(&mut self, ty: Type, bits: u128) -> Result<Value> {
        self.check_sized(ty)?;
        if ty.kind() != TypeKind::Int || ty.is_vector() || has_bits(ty) {
            return self.constant(ty, bits as u64);
        }
        let bytes = (bits & u128::MAX >> (128 - ty.bits())).to_le_bytes();
        self.push_bytes(ty, bytes[..ty.bits().div_ceil(8) as usize].to_vec())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::I1, value.into()).expect("i1 is a scalar")
    }

    pub fn i32(&mut self, value: u32) -> Value {
        self.constant(Type::I32, value.into()).expect("i32 is a scalar")
    }

    pub fn i64(&mut self, value: u64) -> Value {
        self.constant(Type::I64, value).expect("i64 is a scalar")
    }

    pub fn f32(&mut self, value: f32) -> Value {
        self.constant(Type::FLOAT, value.to_bits().into()).expect("float is a scalar")
    }

    /// The float of this type that is nearest to `value`.
    pub fn float(&mut self, ty: Type, value: f64) -> Result<Value> {
        let bits = match ty {
            Type::HALF => short_float::half(value).to_bits().into(),
            Type::BFLOAT => short_float::bfloat(value).to_bits().into(),
            Type::FLOAT => (value as f32).to_bits().into(),
            Type::DOUBLE => value.to_bits(),
            _ => return Err(self.mismatch("the type of a float constant", ty, "a float")),
        };
        self.constant(ty, bits)
    }

    pub fn zero(&mut self, ty: Type) -> Result<Value> {
        if has_bits(ty) { self.constant(ty, 0) } else { self.constant_of(Op::Zero, ty) }
    }

    pub fn undef(&mut self, ty: Type) -> Result<Value> {
        self.shared_constant(Op::Undef, ty, 0x7fff_ffff)
    }

    /// Always a new value, so it can stand in for one that is not built yet.
    pub fn poison(&mut self, ty: Type) -> Result<Value> {
        self.constant_of(Op::Poison, ty)
    }

    /// An array of `i8`.
    pub fn byte_string(&mut self, bytes: Vec<u8>) -> Result<Value> {
        let length = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        let ty = self.module.aggregate_type(Aggregate::Array { element: Type::I8, length })?;
        self.push_bytes(ty, bytes)
    }

    fn push_bytes(&mut self, ty: Type, bytes: Vec<u8>) -> Result<Value> {
        self.module.byte_strings.push(bytes);
        self.constant_of(Op::Bytes(self.module.byte_strings.len() as u32 - 1), ty)
    }

    /// A vector, an array or a struct of constants.
    pub fn constant_elements(&mut self, ty: Type, elements: &[Value]) -> Result<Value> {
        let count = match self.module.aggregate(ty) {
            Some(Aggregate::Array { length, .. }) => *length as usize,
            Some(Aggregate::Struct { fields, .. }) => fields.len(),
            None if ty.is_vector() => ty.element_count(),
            None => return Err(self.mismatch("a constant with elements", ty, "a vector, an array or a struct")),
        };
        if elements.len() != count {
            let (name, found) = (self.module.type_name(ty), elements.len());
            return Err(Error::invalid(format!("{name} has {count} elements, but {found} are given")));
        }
        for (index, &element) in (0..).zip(elements) {
            self.require_constant("an element of a constant", element)?;
            let expected = self.module.member(ty, index).map_or(ty.element(), |(member, _)| member);
            self.require_type("the element", element, expected)?;
        }
        let list = self.module.push_operands(elements);
        self.constant_of(Op::Elements(list), ty)
    }

    /// A constant in every lane of a vector; itself for 0 lanes.
    pub fn constant_splat(&mut self, lanes: u8, element: Value) -> Result<Value> {
        if lanes == 0 {
            return Ok(element);
        }
        self.constant_elements(self.type_of(element).with_lanes(lanes), &[element; 256][..lanes.into()])
    }

    pub fn global_address(&mut self, global: GlobalId) -> Value {
        self.push(Op::Global(global), self.module.pointer(self.module.globals[global].space), Flags::CONSTANT)
    }

    pub fn constant_cast(&mut self, op: CastOp, value: Value, to: Type) -> Result<Value> {
        self.check_cast(op, value, to)?;
        self.constant_expression(Op::Cast(op, value), to, &[value])
    }

    pub fn constant_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        let ty = self.check_binary(op, left, right)?;
        self.constant_expression(Op::Binary(op, left, right), ty, &[left, right])
    }

    /// `operands` are the pointer and then the indices.
    pub fn constant_gep(&mut self, indexed: Type, operands: &[Value]) -> Result<Value> {
        let ty = self.check_gep(indexed, operands)?;
        let list = self.module.push_operands(operands);
        self.constant_expression(Op::Gep(indexed, list), ty, operands)
    }

    fn constant_expression(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Value> {
        operands.iter().try_for_each(|&value| self.require_constant("an operand of a constant expression", value))?;
        self.constant_of(op, ty)
    }
}

/// Whether [`Op::Bits`] can hold a constant of this type.
fn has_bits(ty: Type) -> bool {
    !ty.is_vector() && (1..=64).contains(&ty.element_bits())
}
