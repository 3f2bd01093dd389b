//! Addresses, loads, stores and atomics.

use super::{Builder, check_alignment, no_function};
use crate::ir::{Access, Aggregate, Contents, Op, Ordering, RmwOp, Scope, Type, TypeKind, Value, space};
use crate::{Error, Result};

impl Builder {
    /// A plain access at the alignment that the data layout gives the type.
    pub fn natural_access(&self, ty: Type) -> Access {
        Access { align_log2: self.module.layout(ty).align.ilog2() as u8, ..Access::default() }
    }

    pub(super) fn check_gep(&self, indexed: Type, operands: &[Value]) -> Result<Type> {
        self.check_sized(indexed)?;
        let (&base, indices) = operands.split_first().ok_or_else(|| Error::invalid("getelementptr needs a pointer"))?;
        let mut result = self.type_of(base);
        if result.kind() != TypeKind::Pointer {
            return Err(self.mismatch("the base of getelementptr", result, "a pointer"));
        }
        let mut outer = None;
        for &index in indices {
            let ty = self.type_of(index);
            if ty.kind() != TypeKind::Int || ty.is_vector() && result.is_vector() && ty.lanes() != result.lanes() {
                return Err(self.mismatch("an index of getelementptr", ty, "an integer for each pointer"));
            }
            result = result.with_lanes(result.lanes().max(ty.lanes()));
            outer = Some(outer.map_or(Ok(indexed), |outer| self.step_into(outer, index))?);
        }
        Ok(result)
    }

    fn step_into(&self, outer: Type, index: Value) -> Result<Type> {
        let inner = match self.module.aggregate(outer) {
            Some(Aggregate::Array { element, .. }) => Some(*element),
            Some(Aggregate::Struct { fields, .. }) => {
                self.require_type("an index into a struct", index, Type::I32)?;
                self.module.constant_bits(index).and_then(|field| fields.get(field as usize).copied())
            }
            None => outer.is_vector().then(|| outer.element()),
        };
        let name = self.module.type_name(outer);
        inner.ok_or_else(|| Error::invalid(format!("an index of getelementptr names no member of {name}")))
    }

    /// `operands` are the pointer and then the indices.
    pub fn gep(&mut self, indexed: Type, operands: &[Value]) -> Result<Value> {
        let ty = self.check_gep(indexed, operands)?;
        let list = self.module.push_operands(operands);
        self.append(Op::Gep(indexed, list), ty)
    }

    /// Private memory for `count` elements.
    pub fn alloca(&mut self, element: Type, count: Value, align_log2: u8) -> Result<Value> {
        self.check_sized(element)?;
        self.check_integer("the count of alloca", count)?;
        check_alignment(align_log2)?;
        self.module.contents |= Contents::ALLOCAS;
        self.append(Op::Alloca(element, count, align_log2), Type::pointer(space::PRIVATE))
    }

    /// Private memory for one element, made at the start of the function wherever the Builder stands.
    pub fn entry_alloca(&mut self, element: Type) -> Result<Value> {
        self.check_sized(element)?;
        let entry = self.module.functions[self.function.ok_or_else(no_function)?].blocks[0];
        let op = Op::Alloca(element, self.i32(1), self.natural_access(element).align_log2);
        self.module.contents |= Contents::ALLOCAS;
        Ok(self.prepend(entry, op, Type::pointer(space::PRIVATE)))
    }

    #[inline]
    pub(super) fn note_access(&mut self, pointer: Value) {
        if self.type_of(pointer) == Type::pointer(space::GENERIC) {
            self.module.contents |= Contents::GENERIC_ACCESSES;
        }
    }

    /// `refused` are the orderings that the instruction cannot have.
    #[inline]
    fn check_access(
        &mut self,
        name: &str,
        access: Access,
        pointer: Value,
        ty: Type,
        refused: [Ordering; 2],
    ) -> Result<()> {
        self.check_value_type(ty)?;
        check_alignment(access.align_log2)?;
        self.note_access(pointer);
        let pointer = self.type_of(pointer);
        if pointer.kind() != TypeKind::Pointer || pointer.is_vector() {
            return Err(self.mismatch(format_args!("the address of {name}"), pointer, "a pointer"));
        }
        if refused.contains(&access.ordering) {
            return Err(bad_ordering(name, access.ordering));
        }
        if access.ordering != Ordering::NotAtomic && !(ty.bits() >= 8 && ty.bits().is_power_of_two()) {
            return Err(self.mismatch(format_args!("the value of an atomic {name}"), ty, "a power of two of bytes"));
        }
        Ok(())
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Result<Value> {
        self.check_access("load", access, pointer, ty, [Ordering::Release, Ordering::AcqRel])?;
        self.append(Op::Load(access, pointer), ty)
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) -> Result<Value> {
        self.check_access("store", access, pointer, self.type_of(value), [Ordering::Acquire, Ordering::AcqRel])?;
        self.append(Op::Store(access, pointer, value), Type::VOID)
    }

    pub fn atomic_rmw(&mut self, op: RmwOp, pointer: Value, value: Value, access: Access) -> Result<Value> {
        let ty = self.type_of(value);
        self.check_access("atomicrmw", access, pointer, ty, TOO_WEAK)?;
        let (fits, expected) = match op {
            RmwOp::Xchg => (!ty.is_vector(), "a scalar"),
            RmwOp::FAdd | RmwOp::FSub | RmwOp::FMax | RmwOp::FMin | RmwOp::FMaximum | RmwOp::FMinimum => {
                (ty.is_float(), "a float")
            }
            _ => (ty.kind() == TypeKind::Int && !ty.is_vector(), "an integer"),
        };
        if !fits {
            return Err(self.mismatch(format_args!("the value of atomicrmw {}", op.name()), ty, expected));
        }
        self.append(Op::AtomicRmw(op, access, pointer, value), ty)
    }

    /// Gives a struct of the old value and whether it was replaced.
    pub fn cmpxchg(&mut self, pointer: Value, expected: Value, new: Value, access: Access) -> Result<Value> {
        let ty = self.type_of(expected);
        self.check_access("cmpxchg", access, pointer, ty, TOO_WEAK)?;
        if ty.is_float() || ty.is_vector() {
            return Err(self.mismatch("the expected value of cmpxchg", ty, "an integer or a pointer"));
        }
        self.require_type("the new value of cmpxchg", new, ty)?;
        let result = self.module.struct_type(&[ty, Type::I1])?;
        self.append(Op::CmpXchg(access, pointer, expected, new), result)
    }

    pub fn fence(&mut self, ordering: Ordering, scope: Scope) -> Result<Value> {
        if TOO_WEAK.contains(&ordering) || ordering == Ordering::Monotonic {
            return Err(bad_ordering("fence", ordering));
        }
        self.append(Op::Fence(ordering, scope), Type::VOID)
    }
}

/// For an operation that both reads and writes.
const TOO_WEAK: [Ordering; 2] = [Ordering::NotAtomic, Ordering::Unordered];

#[cold]
fn bad_ordering(name: &str, ordering: Ordering) -> Error {
    Error::invalid(match ordering {
        Ordering::NotAtomic => format!("{name} needs an ordering"),
        _ => format!("{name} cannot be {}", ordering.name()),
    })
}
