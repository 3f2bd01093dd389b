//! Operations across the lanes of a wave.

use super::boundary::choice;
use super::builder::{amdgcn_builder, amdgcn_value, build};
use crate::Result;
use crate::ir::{BinaryOp, Combine, Gpu, Subgroup};
use derive_more::TryFrom;
use std::mem::MaybeUninit;

/// How a reduction or a scan combines values. The order in which floats are combined is not specified.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_combine {
    Add = 0,
    Mul = 1,
    Smin = 2,
    Smax = 3,
    Umin = 4,
    Umax = 5,
    And = 6,
    Or = 7,
    Xor = 8,
    Fadd = 9,
    Fmul = 10,
    Fmin = 11,
    Fmax = 12,
}

convert!(amdgcn_combine => Combine: Add, Mul, Smin = SMin, Smax = SMax, Umin = UMin, Umax = UMax, And, Or, Xor,
    Fadd = FAdd, Fmul = FMul, Fmin = FMin, Fmax = FMax);

/// A difference between neighbouring pixels. A coarse one is the same for the whole quad.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_derivative {
    CoarseX = 0,
    CoarseY = 1,
    FineX = 2,
    FineY = 3,
}

impl amdgcn_builder {
    pub(super) fn subgroup(&mut self) -> Result<Subgroup<'_>> {
        Ok(Subgroup { wave: self.open_function()?.wave, chip: self.chip, builder: &mut self.ir })
    }
}

/// The lane's number in its wave, as an i32.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_lane_id(builder: Option<&mut amdgcn_builder>) -> amdgcn_value {
    build(builder, |b| b.subgroup()?.lane_id())
}

/// A bit for each active lane where the i1 `condition` is true: an i32 in wave32, and an i64 in wave64.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_ballot(builder: Option<&mut amdgcn_builder>, condition: amdgcn_value) -> amdgcn_value {
    build(builder, |b| b.value(condition, "condition").and_then(|condition| b.subgroup()?.ballot(condition)))
}

/// How many bits of such a `mask` are set below the lane's own, as an i32.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_mbcnt(builder: Option<&mut amdgcn_builder>, mask: amdgcn_value) -> amdgcn_value {
    build(builder, |b| b.value(mask, "mask").and_then(|mask| b.subgroup()?.count_below(mask)))
}

/// The value of the first active lane. It is also how to promise that a value is uniform, so that it goes into SGPRs;
/// where the compiler knows that already, it costs nothing.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_readfirstlane(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| b.ir.intrinsic(Gpu::ReadFirstLane, &[b.value(value, "value")?]))
}

/// The value of one `lane`, which is a uniform i32.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_readlane(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
    lane: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| b.ir.intrinsic(Gpu::ReadLane, &[b.value(value, "value")?, b.value(lane, "lane")?]))
}

/// The value of an active `lane` that each lane chooses for itself.
///
/// Here and below, `value` is a scalar of 1, 8, 16, 32 or 64 bits. Before gfx8, and in wave64 on gfx10, a shuffle
/// is a loop over the active lanes, and so ends the current block.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_shuffle(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
    lane: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let (value, lane) = (b.value(value, "value")?, b.value(lane, "lane")?);
        b.subgroup()?.shuffle(value, lane)
    })
}

/// Each of the four lanes of a quad takes the value of the lane (0 to 3) that is named for it.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_quad_swizzle(
    builder: Option<&mut amdgcn_builder>,
    value: amdgcn_value,
    lane0: u32,
    lane1: u32,
    lane2: u32,
    lane3: u32,
) -> amdgcn_value {
    build(builder, |b| {
        let value = b.value(value, "value")?;
        b.subgroup()?.quad_swizzle(value, [lane0, lane1, lane2, lane3])
    })
}

/// The derivative of a float across the screen. It turns whole-quad mode on for what `value` is made from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_derivative(
    builder: Option<&mut amdgcn_builder>,
    kind: MaybeUninit<amdgcn_derivative>,
    value: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        // A quad's lanes are top left, top right, bottom left and bottom right.
        let (near, far) = match choice(kind, "kind")? {
            amdgcn_derivative::CoarseX => ([0; 4], [1; 4]),
            amdgcn_derivative::CoarseY => ([0; 4], [2; 4]),
            amdgcn_derivative::FineX => ([0, 0, 2, 2], [1, 1, 3, 3]),
            amdgcn_derivative::FineY => ([0, 1, 0, 1], [2, 3, 2, 3]),
        };
        let value = b.value(value, "value")?;
        let (near, far) = (b.subgroup()?.quad_swizzle(value, near)?, b.subgroup()?.quad_swizzle(value, far)?);
        let difference = b.ir.binary(BinaryOp::FSub, far, near)?;
        b.ir.intrinsic(Gpu::Wqm, &[difference])
    })
}

/// Combines the active lanes of each `cluster`: a power of two of neighbouring lanes, or the whole wave for 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_reduce(
    builder: Option<&mut amdgcn_builder>,
    op: MaybeUninit<amdgcn_combine>,
    value: amdgcn_value,
    cluster: u32,
) -> amdgcn_value {
    build(builder, |b| {
        let (op, value) = (choice(op, "op")?.into(), b.value(value, "value")?);
        b.subgroup()?.reduce(op, value, cluster)
    })
}

/// Combines the active lanes below each lane, and the lane itself if `inclusive`. No lanes give the identity of `op`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_scan(
    builder: Option<&mut amdgcn_builder>,
    op: MaybeUninit<amdgcn_combine>,
    value: amdgcn_value,
    inclusive: bool,
) -> amdgcn_value {
    build(builder, |b| {
        let (op, value) = (choice(op, "op")?.into(), b.value(value, "value")?);
        b.subgroup()?.scan(op, value, inclusive)
    })
}
