//! Constants, vectors, and what a caller can promise about a value.

use super::boundary::{array, flags};
use super::builder::{Values, act, amdgcn_builder, amdgcn_value, build};
use super::types::amdgcn_type;
use crate::ir::{Flags, TypeKind};
use crate::{Error, Result};

/// Promises about one instruction, with LLVM's meanings. Those that mean nothing to the instruction are ignored.
pub type amdgcn_flags = u32;
/// No operand or result is a NaN.
pub const AMDGCN_FLAG_NNAN: amdgcn_flags = 1 << 0;
/// No operand or result is infinite.
pub const AMDGCN_FLAG_NINF: amdgcn_flags = 1 << 1;
/// The sign of a zero does not matter.
pub const AMDGCN_FLAG_NSZ: amdgcn_flags = 1 << 2;
/// A division may multiply by the reciprocal.
pub const AMDGCN_FLAG_ARCP: amdgcn_flags = 1 << 3;
/// It may be fused with another operation that has this flag.
pub const AMDGCN_FLAG_CONTRACT: amdgcn_flags = 1 << 4;
/// A function may be approximated.
pub const AMDGCN_FLAG_AFN: amdgcn_flags = 1 << 5;
/// It may be reassociated.
pub const AMDGCN_FLAG_REASSOC: amdgcn_flags = 1 << 6;
/// A division or a square root may be 2.5 ULP off, as graphics APIs allow.
pub const AMDGCN_FLAG_RELAXED_ULP: amdgcn_flags = 1 << 7;
/// It does not wrap as an unsigned number.
pub const AMDGCN_FLAG_NUW: amdgcn_flags = 1 << 8;
/// It does not wrap as a signed number.
pub const AMDGCN_FLAG_NSW: amdgcn_flags = 1 << 9;
/// A division or a right shift drops no bit that is set.
pub const AMDGCN_FLAG_EXACT: amdgcn_flags = 1 << 10;
/// The operands of an or have no set bit in common.
pub const AMDGCN_FLAG_DISJOINT: amdgcn_flags = 1 << 11;
/// An address stays within its object.
pub const AMDGCN_FLAG_INBOUNDS: amdgcn_flags = 1 << 12;
/// A memory access happens exactly as it is written.
pub const AMDGCN_FLAG_VOLATILE: amdgcn_flags = 1 << 13;
/// The data need not stay in a cache.
pub const AMDGCN_FLAG_NONTEMPORAL: amdgcn_flags = 1 << 14;
/// What a load reads does not change while the shader runs.
pub const AMDGCN_FLAG_INVARIANT: amdgcn_flags = 1 << 15;
/// An atomic operation orders only the accesses to its own address space.
pub const AMDGCN_FLAG_ONE_ADDRESS_SPACE: amdgcn_flags = 1 << 16;

const FLAGS: [(amdgcn_flags, Flags); 17] = [
    (AMDGCN_FLAG_NNAN, Flags::NNAN),
    (AMDGCN_FLAG_NINF, Flags::NINF),
    (AMDGCN_FLAG_NSZ, Flags::NSZ),
    (AMDGCN_FLAG_ARCP, Flags::ARCP),
    (AMDGCN_FLAG_CONTRACT, Flags::CONTRACT),
    (AMDGCN_FLAG_AFN, Flags::AFN),
    (AMDGCN_FLAG_REASSOC, Flags::REASSOC),
    (AMDGCN_FLAG_RELAXED_ULP, Flags::ULP_1.union(Flags::ULP_2_5)),
    (AMDGCN_FLAG_NUW, Flags::NUW),
    (AMDGCN_FLAG_NSW, Flags::NSW),
    (AMDGCN_FLAG_EXACT, Flags::EXACT),
    (AMDGCN_FLAG_DISJOINT, Flags::DISJOINT),
    (AMDGCN_FLAG_INBOUNDS, Flags::INBOUNDS),
    (AMDGCN_FLAG_VOLATILE, Flags::VOLATILE),
    (AMDGCN_FLAG_NONTEMPORAL, Flags::NONTEMPORAL),
    (AMDGCN_FLAG_INVARIANT, Flags::INVARIANT),
    (AMDGCN_FLAG_ONE_ADDRESS_SPACE, Flags::ONE_ADDRESS_SPACE),
];

pub(super) fn instruction_flags(bits: amdgcn_flags) -> Result<Flags> {
    flags(bits, FLAGS.iter().map(|&(bit, _)| bit).sum(), "flags")?;
    Ok(FLAGS.iter().filter(|&&(bit, _)| bits & bit != 0).map(|&(_, flag)| flag).collect())
}

/// A constant from its bits, which are cut or zero-extended to fit. A vector has it in every lane.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_const_bits(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    bits: u64,
) -> amdgcn_value {
    build(builder, |b| {
        let ty = b.ty(r#type, "type")?;
        if !ty.is_vector() && (1..=u64::BITS).contains(&ty.element_bits()) {
            return b.ir.constant(ty, bits);
        }
        let element = b.ir.wide_constant(ty.element(), bits.into())?;
        b.ir.constant_splat(ty.lanes(), element)
    })
}

/// A float constant, rounded to the nearest of its type. A vector has it in every lane.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_const_float(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    value: f64,
) -> amdgcn_value {
    build(builder, |b| {
        let ty = b.ty(r#type, "type")?;
        let element = b.ir.float(ty.element(), value)?;
        b.ir.constant_splat(ty.lanes(), element)
    })
}

/// An i32 constant.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_const_i32(builder: Option<&mut amdgcn_builder>, value: u32) -> amdgcn_value {
    build(builder, |b| Ok(b.ir.i32(value)))
}

/// An f32 constant.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_const_f32(builder: Option<&mut amdgcn_builder>, value: f32) -> amdgcn_value {
    build(builder, |b| Ok(b.ir.f32(value)))
}

/// A value that may be anything.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_undef(builder: Option<&mut amdgcn_builder>, r#type: amdgcn_type) -> amdgcn_value {
    build(builder, |b| b.ir.undef(b.ty(r#type, "type")?))
}

/// A vector of 2 to 255 scalars of one type. One value comes back as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_vector(
    builder: Option<&mut amdgcn_builder>,
    elements: *const amdgcn_value,
    count: usize,
) -> amdgcn_value {
    build(builder, |b| b.ir.gather(&b.values(elements, count, "elements")?))
}

/// An element of a vector or an array, or a field of a struct. A scalar is its own element 0.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_extract(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
    index: u32,
) -> amdgcn_value {
    build(builder, |b| match b.value(value, "value")? {
        value if b.ir.type_of(value).kind() == TypeKind::Aggregate => b.ir.extract_value(value, index),
        value => b.ir.element(value, index),
    })
}

/// A copy of a vector, an array or a struct with one element replaced.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_insert(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
    element: amdgcn_value,
    index: u32,
) -> amdgcn_value {
    build(builder, |b| {
        let (value, element) = (b.value(value, "value")?, b.value(element, "element")?);
        let ty = b.ir.type_of(value);
        if index >= ty.lanes().into() {
            return b.ir.insert_value(value, element, index);
        }
        let index = b.ir.i32(index);
        b.ir.insert_element(value, element, index)
    })
}

/// Picks `count` elements of a vector, by their indices. One comes back as a scalar.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_swizzle(
    builder: Option<&mut amdgcn_builder>,
    vector: amdgcn_value,
    indices: *const u8,
    count: usize,
) -> amdgcn_value {
    build(builder, |b| {
        let (vector, indices) = (b.value(vector, "vector")?, array(indices, count, "indices")?);
        let elements = indices.iter().map(|&index| b.ir.element(vector, index.into())).collect::<Result<Values>>()?;
        b.ir.gather(&elements)
    })
}

/// Adds flags to the instruction that gave `value`, and returns `value`.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_add_flags(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
    flags: amdgcn_flags,
) -> amdgcn_value {
    build(builder, |b| {
        let value = b.value(value, "value")?;
        b.ir.add_flags(value, instruction_flags(flags)?);
        Ok(value)
    })
}

/// Promises that an integer is at least `low` and less than `high`, without sign. The promise is kept only for
/// an argument, and for a scalar that a load, an intrinsic or a call gives.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_set_range(builder: Option<&mut amdgcn_builder>, value: amdgcn_value, low: u64, high: u64) {
    act(builder, |b| {
        let value = b.value(value, "value")?;
        let bits = b.ir.type_of(value).bits().clamp(1, u64::BITS);
        let mask = u64::MAX >> (u64::BITS - bits);
        if low >= high || high - 1 > mask {
            return Err(Error::invalid(format!("{low} up to {high} is no range of a {bits}-bit number")));
        }
        b.ir.set_range(value, low, high & mask);
        Ok(())
    });
}
