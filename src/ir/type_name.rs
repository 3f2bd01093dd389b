//! Types in LLVM's syntax, for messages and for the printer.

use super::{Aggregate, Module, Type, TypeKind};
use std::fmt::{Display, Formatter, Result};

#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    module: &'a Module,
    ty: Type,
    spell_out: bool,
}

impl Module {
    #[inline]
    pub fn type_name(&self, ty: Type) -> TypeName<'_> {
        TypeName { module: self, ty, spell_out: false }
    }
}

impl TypeName<'_> {
    /// The body of a struct that goes by a name. Large and nested ones do, so that no use of a type is long.
    pub fn definition(self) -> Option<Self> {
        let is_named = matches!(self.module.aggregate(self.ty), Some(Aggregate::Struct { fields, .. })
            if fields.len() > 8 || fields.iter().any(|field| field.kind() == TypeKind::Aggregate));
        is_named.then_some(Self { spell_out: true, ..self })
    }

    fn aggregate(self, index: usize, f: &mut Formatter<'_>) -> Result {
        let name = |ty| self.module.type_name(ty);
        match self.module.aggregate(self.ty) {
            Some(Aggregate::Array { element, length }) => write!(f, "[{length} x {}]", name(*element)),
            Some(Aggregate::Struct { fields, packed }) if self.spell_out || self.definition().is_none() => {
                f.write_str(if *packed { "<{" } else { "{" })?;
                for (position, &field) in fields.iter().enumerate() {
                    write!(f, "{} {}", if position == 0 { "" } else { "," }, name(field))?;
                }
                f.write_str(if *packed { " }>" } else { " }" })
            }
            _ => write!(f, "%struct.{index}"),
        }
    }
}

impl Display for TypeName<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let ty = self.ty;
        if ty.is_vector() {
            return write!(f, "<{} x {}>", ty.lanes(), self.module.type_name(ty.element()));
        }
        match ty.kind() {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Int => write!(f, "i{}", ty.bits()),
            TypeKind::Half => f.write_str("half"),
            TypeKind::BFloat => f.write_str("bfloat"),
            TypeKind::Float => f.write_str("float"),
            TypeKind::Double => f.write_str("double"),
            TypeKind::Pointer => match ty.address_space() {
                Some(space @ 1..) => write!(f, "ptr addrspace({space})"),
                _ => f.write_str("ptr"),
            },
            TypeKind::Aggregate => self.aggregate(ty.aggregate_index().unwrap_or_default(), f),
        }
    }
}
