//! Arithmetic, casts, comparisons, vectors and aggregates.

use super::Builder;
use crate::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, Type, TypeKind, Value};
use crate::{Error, Result};

impl BinaryOp {
    pub const fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

impl CastOp {
    #[inline(always)]
    fn converts(self, from: Type, to: Type) -> bool {
        let is_int = |ty: Type| ty.kind() == TypeKind::Int;
        let is_pointer = |ty: Type| ty.kind() == TypeKind::Pointer;
        let (from_bits, to_bits) = (from.element_bits(), to.element_bits());
        if self == Self::Bitcast && !is_pointer(from) && !is_pointer(to) {
            return from.bits() == to.bits() && from_bits != 0;
        }
        let elements_fit = match self {
            Self::Bitcast => from == to,
            Self::Trunc => is_int(from) && is_int(to) && from_bits > to_bits,
            Self::ZExt | Self::SExt => is_int(from) && is_int(to) && from_bits < to_bits,
            Self::FpTrunc => from.is_float() && to.is_float() && from_bits > to_bits,
            Self::FpExt => from.is_float() && to.is_float() && from_bits < to_bits,
            Self::FpToUi | Self::FpToSi => from.is_float() && is_int(to),
            Self::UiToFp | Self::SiToFp => is_int(from) && to.is_float(),
            Self::PtrToInt => is_pointer(from) && is_int(to),
            Self::IntToPtr => is_int(from) && is_pointer(to),
            Self::AddrSpaceCast => is_pointer(from) && is_pointer(to) && from != to,
        };
        elements_fit && from.lanes() == to.lanes()
    }
}

impl Builder {
    /// The type that two operands share, if it is of this class.
    #[inline(always)]
    fn check_pair(&self, name: impl Fn() -> &'static str, left: Value, right: Value, class: Operand) -> Result<Type> {
        let (ty, other) = (self.type_of(left), self.type_of(right));
        if ty == other && class.admits(ty) { Ok(ty) } else { Err(self.bad_pair(name(), ty, other, class)) }
    }

    #[cold]
    fn bad_pair(&self, name: &str, left: Type, right: Type, class: Operand) -> Error {
        if class.admits(left) {
            return self.mismatch(format_args!("the second operand of {name}"), right, self.module.type_name(left));
        }
        self.mismatch(format_args!("an operand of {name}"), left, class.description())
    }

    #[inline(always)]
    pub(super) fn check_binary(&self, op: BinaryOp, left: Value, right: Value) -> Result<Type> {
        self.check_pair(|| op.name(), left, right, if op.is_float() { Operand::Float } else { Operand::Int })
    }

    #[inline(always)]
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        let ty = self.check_binary(op, left, right)?;
        self.append(Op::Binary(op, left, right), ty)
    }

    pub fn fneg(&mut self, value: Value) -> Result<Value> {
        let ty = self.check_pair(|| "fneg", value, value, Operand::Float)?;
        self.append(Op::FNeg(value), ty)
    }

    #[inline(always)]
    pub(super) fn check_cast(&self, op: CastOp, value: Value, to: Type) -> Result<()> {
        let from = self.type_of(value);
        // A third of a shader's instructions are these.
        if op == CastOp::Bitcast && matches!((from, to), (Type::I32, Type::FLOAT) | (Type::FLOAT, Type::I32)) {
            return Ok(());
        }
        if op.converts(from, to) { self.check_sized(to) } else { Err(self.bad_cast(op, from, to)) }
    }

    #[cold]
    fn bad_cast(&self, op: CastOp, from: Type, to: Type) -> Error {
        let (from, to) = (self.module.type_name(from), self.module.type_name(to));
        Error::invalid(format!("{} cannot turn {from} into {to}", op.name()))
    }

    #[inline(always)]
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Result<Value> {
        self.check_cast(op, value, to)?;
        self.append(Op::Cast(op, value), to)
    }

    /// The value itself if it has that type already.
    pub fn bitcast(&mut self, value: Value, to: Type) -> Result<Value> {
        if self.type_of(value) == to { Ok(value) } else { self.cast(CastOp::Bitcast, value, to) }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Value> {
        let ty = self.check_pair(|| "icmp", left, right, Operand::IntOrPointer)?;
        self.append(Op::ICmp(predicate, left, right), Type::I1.with_lanes(ty.lanes()))
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Result<Value> {
        let ty = self.check_pair(|| "fcmp", left, right, Operand::Float)?;
        self.append(Op::FCmp(predicate, left, right), Type::I1.with_lanes(ty.lanes()))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Result<Value> {
        let ty = self.type_of(if_true);
        self.check_value_type(ty)?;
        self.require_type("the last operand of select", if_false, ty)?;
        if self.type_of(condition) != Type::I1 {
            self.require_type("the condition of select", condition, Type::I1.with_lanes(ty.lanes()))?;
        }
        self.append(Op::Select(condition, if_true, if_false), ty)
    }

    pub fn freeze(&mut self, value: Value) -> Result<Value> {
        let ty = self.type_of(value);
        self.check_value_type(ty)?;
        self.append(Op::Freeze(value), ty)
    }

    #[inline(always)]
    fn check_vector(&self, role: &str, vector: Value) -> Result<Type> {
        let ty = self.type_of(vector);
        if ty.is_vector() { Ok(ty) } else { Err(self.mismatch(role, ty, "a vector")) }
    }

    #[inline(always)]
    pub(super) fn check_integer(&self, role: &str, value: Value) -> Result<()> {
        let ty = self.type_of(value);
        if ty.kind() == TypeKind::Int && !ty.is_vector() { Ok(()) } else { Err(self.mismatch(role, ty, "an integer")) }
    }

    #[inline(always)]
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Result<Value> {
        let ty = self.check_vector("the first operand of extractelement", vector)?;
        self.check_integer("the index of extractelement", index)?;
        self.append(Op::ExtractElement(vector, index), ty.element())
    }

    #[inline(always)]
    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Result<Value> {
        let ty = self.check_vector("the first operand of insertelement", vector)?;
        self.require_type("the element of insertelement", element, ty.element())?;
        self.check_integer("the index of insertelement", index)?;
        self.append(Op::InsertElement(vector, element, index), ty)
    }

    /// `mask` is a constant vector of `i32`, any of which may be undefined.
    pub fn shuffle_vector(&mut self, first: Value, second: Value, mask: Value) -> Result<Value> {
        let ty = self.check_vector("the first operand of shufflevector", first)?;
        self.require_type("the second operand of shufflevector", second, ty)?;
        let lanes = self.check_vector("the mask of shufflevector", mask)?.lanes();
        self.require_type("the mask of shufflevector", mask, Type::I32.with_lanes(lanes))?;
        let selects_a_lane = |&value: &Value| match self.module[value].op {
            Op::Bits(lane, _) => lane < 2 * u32::from(ty.lanes()),
            op => matches!(op, Op::Zero | Op::Undef | Op::Poison),
        };
        let is_sound = match self.module[mask].op {
            Op::Elements(list) => self.module.operands(list).iter().all(selects_a_lane),
            _ => selects_a_lane(&mask),
        };
        if !is_sound {
            return Err(Error::invalid("the mask of shufflevector must be constants that name lanes of its operands"));
        }
        self.append(Op::ShuffleVector(first, second, mask), ty.with_lanes(lanes))
    }

    fn check_member(&self, aggregate: Value, index: u32) -> Result<Type> {
        let ty = self.type_of(aggregate);
        self.check_value_type(ty)?;
        let missing = || Error::invalid(format!("{} has no member {index}", self.module.type_name(ty)));
        self.module.member(ty, index).map(|(member, _)| member).ok_or_else(missing)
    }

    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Result<Value> {
        let ty = self.check_member(aggregate, index)?;
        self.append(Op::ExtractValue(aggregate, index), ty)
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Result<Value> {
        self.require_type("the member of insertvalue", member, self.check_member(aggregate, index)?)?;
        self.append(Op::InsertValue(aggregate, member, index), self.type_of(aggregate))
    }

    /// A vector of these scalars, or the scalar if there is only one.
    pub fn gather(&mut self, elements: &[Value]) -> Result<Value> {
        let lanes = u8::try_from(elements.len()).ok().filter(|&lanes| lanes > 0);
        let lanes = lanes.ok_or_else(|| Error::invalid("a vector has 1 to 255 elements"))?;
        if lanes == 1 {
            return Ok(elements[0]);
        }
        let empty = self.undef(self.type_of(elements[0]).with_lanes(lanes))?;
        (0..).zip(elements).try_fold(empty, |vector, (lane, &element)| {
            let lane = self.i32(lane);
            self.insert_element(vector, element, lane)
        })
    }

    /// One element of a vector. A scalar is its own element 0.
    pub fn element(&mut self, value: Value, lane: u32) -> Result<Value> {
        let ty = self.type_of(value);
        if lane as usize >= ty.element_count() {
            return Err(Error::invalid(format!("{} has no element {lane}", self.module.type_name(ty))));
        }
        if !ty.is_vector() {
            return Ok(value);
        }
        let lane = self.i32(lane);
        self.extract_element(value, lane)
    }
}

/// The scalars, or vectors of them, that an operation works on.
#[derive(Clone, Copy)]
enum Operand {
    Int,
    IntOrPointer,
    Float,
}

impl Operand {
    #[inline(always)]
    fn admits(self, ty: Type) -> bool {
        match self {
            Self::Int => ty.kind() == TypeKind::Int,
            Self::IntOrPointer => matches!(ty.kind(), TypeKind::Int | TypeKind::Pointer),
            Self::Float => ty.is_float(),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Int => "an integer",
            Self::IntOrPointer => "an integer or a pointer",
            Self::Float => "a float",
        }
    }
}
