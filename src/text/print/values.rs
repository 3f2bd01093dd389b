//! Operands: constants in full, and other values by number.

use super::{Printer, Quoted};
use crate::ir::{Aggregate, Flags, Op, Type, TypeKind, Value};
use cranelift_entity::EntityRef;
use std::fmt::{self, Write};

impl Printer<'_> {
    pub fn typed(&mut self, value: Value) -> fmt::Result {
        write!(self.out, "{} ", self.name(self.module[value].ty))?;
        self.value(value)
    }

    pub fn typed_list(&mut self, values: &[Value]) -> fmt::Result {
        self.list(values.iter().copied(), Self::typed)
    }

    pub fn value(&mut self, value: Value) -> fmt::Result {
        let module = self.module;
        let inst = &module[value];
        if !inst.flags.contains(Flags::CONSTANT) {
            return write!(self.out, "%{}", self.value_numbers[value.index()]);
        }
        match inst.op {
            Op::Bits(low, high) => self.scalar(inst.ty, u64::from(low) | u64::from(high) << 32),
            Op::Bytes(index) if inst.ty.kind() == TypeKind::Int => {
                let bits =
                    module.byte_strings[index as usize].iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
                write!(self.out, "{}", signed(bits, inst.ty))
            }
            Op::Bytes(index) => write!(self.out, "c{}", Quoted(&module.byte_strings[index as usize])),
            Op::Zero => self.out.write_str("zeroinitializer"),
            Op::Undef => self.out.write_str("undef"),
            Op::Poison => self.out.write_str("poison"),
            Op::Global(id) => self.out.write_str(&self.global_names[id]),
            Op::Elements(list) => {
                let (open, close) = match module.aggregate(inst.ty) {
                    None => ("<", ">"),
                    Some(Aggregate::Array { .. }) => ("[", "]"),
                    Some(Aggregate::Struct { packed: false, .. }) => ("{ ", " }"),
                    Some(Aggregate::Struct { packed: true, .. }) => ("<{ ", " }>"),
                };
                self.out.push_str(open);
                self.typed_list(module.operands(list))?;
                self.out.write_str(close)
            }
            _ => self.constant_expression(value),
        }
    }

    fn constant_expression(&mut self, value: Value) -> fmt::Result {
        self.opcode(value)?;
        self.out.push('(');
        match self.module[value].op {
            Op::Binary(_, left, right) => self.typed_list(&[left, right])?,
            _ => self.operands(value)?,
        }
        self.out.write_str(")")
    }

    fn scalar(&mut self, ty: Type, bits: u64) -> fmt::Result {
        match ty.kind() {
            TypeKind::Int if ty == Type::I1 => write!(self.out, "{}", bits != 0),
            TypeKind::Half => write!(self.out, "0xH{bits:04X}"),
            TypeKind::BFloat => write!(self.out, "0xR{bits:04X}"),
            TypeKind::Float => self.double(widen(bits as u32)),
            TypeKind::Double => self.double(bits),
            TypeKind::Pointer if bits == 0 => self.out.write_str("null"),
            TypeKind::Pointer => write!(self.out, "inttoptr (i{} {bits} to {})", ty.bits(), self.name(ty)),
            _ => write!(self.out, "{}", signed(bits.into(), ty)),
        }
    }

    /// In decimal where that is short. Rust prints the digits that read back as the same double.
    fn double(&mut self, bits: u64) -> fmt::Result {
        let decimal = format!("{:?}", f64::from_bits(bits));
        if decimal.len() <= 10 && decimal.contains('.') {
            self.out.write_str(&decimal)
        } else {
            write!(self.out, "0x{bits:016X}")
        }
    }
}

pub(super) fn signed(bits: u128, ty: Type) -> i128 {
    let unused = 128 - ty.bits();
    (bits << unused) as i128 >> unused
}

/// The bits of the double that equals a float. A NaN keeps its payload, which a conversion need not.
fn widen(bits: u32) -> u64 {
    if !f32::from_bits(bits).is_nan() {
        return f64::from(f32::from_bits(bits)).to_bits();
    }
    u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
}
