//! Products of 16 x 16 matrices that a wave holds across its lanes. How they lie there depends on the chip and the wave
//! size, and only this file knows it.

use super::boundary::{choice, flags};
use super::builder::{act, amdgcn_builder, amdgcn_value, build, build_type};
use super::types::amdgcn_type;
use crate::ir::{BinaryOp, Gpu, Type, Value};
use crate::target::{Features, WaveSize};
use crate::{Error, Result};
use derive_more::TryFrom;
use smallvec::SmallVec;
use std::mem::MaybeUninit;

/// The part that a matrix plays in `left * right + sum`.
#[derive(Clone, Copy, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_matrix {
    /// Of f16, bf16 or i8.
    Left = 0,
    /// Of the same type.
    Right = 1,
    /// Of f32, or of i32 if the factors are integers.
    Sum = 2,
}

/// `AMDGCN_PRODUCT_` bits, for matrices of integers.
pub type amdgcn_product_flags = u32;
/// The elements of the left factor are signed.
pub const AMDGCN_PRODUCT_SIGNED_LEFT: amdgcn_product_flags = 1 << 0;
/// Those of the right factor are.
pub const AMDGCN_PRODUCT_SIGNED_RIGHT: amdgcn_product_flags = 1 << 1;
/// The sum saturates, and does not wrap.
pub const AMDGCN_PRODUCT_SATURATE: amdgcn_product_flags = 1 << 2;

const PRODUCT_FLAGS: [u32; 3] = [AMDGCN_PRODUCT_SIGNED_LEFT, AMDGCN_PRODUCT_SIGNED_RIGHT, AMDGCN_PRODUCT_SATURATE];
const SIDE: u32 = 16;

/// Each lane of a group of 16 has part of one line: a row of the left factor, or a column of the other two.
struct Layout {
    elements: u32,
    /// From one of a lane's elements to the next, along the line.
    step: u32,
    /// What each bit of the group's number adds to the position of its first element.
    group_steps: [u32; 2],
}

impl amdgcn_matrix {
    fn check_element(self, element: Type) -> Result<()> {
        match (self, element) {
            (Self::Sum, Type::FLOAT | Type::I32) | (Self::Left | Self::Right, Type::HALF | Type::BFLOAT | Type::I8) => {
                Ok(())
            }
            _ => Err(Error::invalid("a factor has elements of f16, bf16 or i8, and a sum of f32 or i32")),
        }
    }
}

impl amdgcn_builder {
    fn matrix_layout(&self, role: amdgcn_matrix) -> Result<Layout> {
        if !self.chip.has(Features::WMMA) {
            return Err(self.lacks("matrix instructions", "multiply and add the elements, or use dot products"));
        }
        let wave = self.open_function()?.wave;
        let groups = wave.lanes() / SIDE;
        let elements = SIDE / groups;
        Ok(match (self.chip.has(Features::WMMA_SPREAD), role, wave) {
            (false, amdgcn_matrix::Sum, _) => Layout { elements, step: groups, group_steps: [1, 2] },
            (false, ..) => Layout { elements: SIDE, step: 1, group_steps: [0, 0] },
            (true, amdgcn_matrix::Sum, _) | (true, _, WaveSize::Wave32) => {
                Layout { elements, step: 1, group_steps: [8, 4] }
            }
            // The terms of a product may come in any order that both factors share, so a lane takes neighbours.
            (true, ..) => Layout { elements, step: 1, group_steps: [4, 8] },
        })
    }

    /// The address of each element that the lane holds. `strides` lead to the next row and to the next column.
    fn matrix_addresses(
        &mut self,
        role: amdgcn_matrix,
        element: Type,
        pointer: Value,
        [row_stride, column_stride]: [u32; 2],
    ) -> Result<SmallVec<[Value; SIDE as usize]>> {
        let (layout, lane) = (self.matrix_layout(role)?, self.subgroup()?.lane_id()?);
        role.check_element(element)?;
        let (across, along) =
            if role == amdgcn_matrix::Left { (row_stride, column_stride) } else { (column_stride, row_stride) };
        let [low, high] = layout.group_steps.map(|step| step.wrapping_mul(along));
        let (ir, mut first) = (&mut self.ir, pointer);
        for (shift, mask, stride) in [(0, SIDE - 1, across), (4, 1, low), (5, 1, high)] {
            let steps = [(BinaryOp::LShr, shift), (BinaryOp::And, mask), (BinaryOp::Mul, stride)];
            let index = steps.into_iter().try_fold(lane, |value, (op, constant)| {
                let constant = ir.i32(constant);
                ir.binary(op, value, constant)
            })?;
            first = ir.gep(element, &[first, index])?;
        }
        let address = |position: u32| {
            let index = ir.i32((position * layout.step).wrapping_mul(along));
            ir.gep(element, &[first, index])
        };
        (0..layout.elements).map(address).collect()
    }

    /// The lane's part of a matrix.
    fn matrix(&self, handle: amdgcn_value, role: amdgcn_matrix, name: &str) -> Result<(Value, Type)> {
        let (elements, value) = (self.matrix_layout(role)?.elements, self.value(handle, name)?);
        let ty = self.ir.type_of(value);
        if u32::from(ty.lanes()) != elements {
            return Err(Error::invalid(format!("{name} must be a matrix, which here is a vector of {elements}")));
        }
        Ok((value, ty))
    }
}

/// Loads a 16 x 16 matrix of `element`s, from gfx11 on. The strides count elements: a matrix that lies row by row has
/// a `row_stride` of at least 16 and a `column_stride` of 1.
///
/// Here and below, all lanes must be active, and `pointer` must be uniform. A matrix is a vector with the lane's share
/// of the elements, so an operation on vectors is one on each element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_matrix_load(
    builder: Option<&mut amdgcn_builder>,
    role: MaybeUninit<amdgcn_matrix>,
    element: amdgcn_type,
    pointer: amdgcn_value,
    row_stride: u32,
    column_stride: u32,
) -> amdgcn_value {
    build(builder, |b| {
        let (role, element, pointer) = (choice(role, "role")?, b.ty(element, "element")?, b.value(pointer, "pointer")?);
        let addresses = b.matrix_addresses(role, element, pointer, [row_stride, column_stride])?;
        let access = b.ir.natural_access(element);
        let elements = addresses.into_iter().map(|address| b.ir.load(element, address, access));
        let elements = elements.collect::<Result<SmallVec<[_; SIDE as usize]>>>()?;
        b.ir.gather(&elements)
    })
}

/// The vector in which a lane holds its share of a matrix of `element`s, in the function that is being built.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_matrix_type(
    builder: Option<&mut amdgcn_builder>,
    role: MaybeUninit<amdgcn_matrix>,
    element: amdgcn_type,
) -> amdgcn_type {
    build_type(builder, |b| {
        let (role, element) = (choice(role, "role")?, b.ty(element, "element")?);
        role.check_element(element)?;
        Ok(element.with_lanes(b.matrix_layout(role)?.elements as u8))
    })
}

/// Stores a `sum`.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_matrix_store(
    builder: Option<&mut amdgcn_builder>,
    pointer: amdgcn_value,
    sum: amdgcn_value,
    row_stride: u32,
    column_stride: u32,
) {
    act(builder, |b| {
        let ((sum, ty), pointer) = (b.matrix(sum, amdgcn_matrix::Sum, "sum")?, b.value(pointer, "pointer")?);
        let addresses = b.matrix_addresses(amdgcn_matrix::Sum, ty.element(), pointer, [row_stride, column_stride])?;
        addresses.into_iter().zip(0..).try_for_each(|(address, position)| {
            let element = b.ir.element(sum, position)?;
            b.ir.store(address, element, b.ir.natural_access(ty.element())).map(drop)
        })
    });
}

/// The matrix `left * right + sum`.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_matrix_multiply_add(
    builder: Option<&mut amdgcn_builder>,
    left: amdgcn_value,
    right: amdgcn_value,
    sum: amdgcn_value,
    flags: amdgcn_product_flags,
) -> amdgcn_value {
    build(builder, |b| {
        let (left, ty) = b.matrix(left, amdgcn_matrix::Left, "left")?;
        let (right, right_ty) = b.matrix(right, amdgcn_matrix::Right, "right")?;
        let (sum, sum_ty) = b.matrix(sum, amdgcn_matrix::Sum, "sum")?;
        let (op, bits) = match (ty.element(), sum_ty.element()) {
            _ if ty != right_ty => return Err(Error::invalid("left and right must have the same type")),
            (Type::HALF, Type::FLOAT) => (Gpu::WmmaF32F16, ty),
            (Type::BFLOAT, Type::FLOAT) => (Gpu::WmmaF32Bf16, Type::I16.with_lanes(ty.lanes())),
            (Type::I8, Type::I32) if ty.lanes() == 4 => (Gpu::WmmaIu8, Type::I32),
            (Type::I8, Type::I32) => (Gpu::WmmaIu8, Type::I32.with_lanes(ty.lanes() / 4)),
            _ => return Err(Error::invalid("factors of f16 or bf16 need a sum of f32, and those of i8 one of i32")),
        };
        let flags = self::flags(flags, if op == Gpu::WmmaIu8 { PRODUCT_FLAGS.iter().sum() } else { 0 }, "flags")?;
        let (left, right) = (b.ir.bitcast(left, bits)?, b.ir.bitcast(right, bits)?);
        if op != Gpu::WmmaIu8 {
            return b.ir.intrinsic(op, &[left, right, sum]);
        }
        let [signed_left, signed_right, saturates] = PRODUCT_FLAGS.map(|bit| b.ir.bool(flags & bit != 0));
        b.ir.intrinsic(op, &[signed_left, left, signed_right, right, sum, saturates])
    })
}
