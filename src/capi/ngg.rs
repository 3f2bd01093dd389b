//! The geometry stage of gfx10 and later, NGG, whose shaders do what fixed hardware did before.

use super::boundary::array;
use super::builder::{act, amdgcn_builder, amdgcn_value, build};
use super::stage::{AMDGCN_EXPORT_DONE, AMDGCN_TARGET_PARAM0, AMDGCN_TARGET_PRIM};
use crate::ir::{
    Access, BinaryOp, BufferKind, BufferOperands, CachePolicy, CastOp, Gpu, IntPredicate, Ordering, RmwOp, Scope, Type,
    Value, space,
};

use crate::target::Features;
use crate::{Error, Result};
use smallvec::SmallVec;

const GS_ALLOC_REQ: u32 = 9;
/// Where M0 has the count of primitives in that message.
const PRIMITIVE_COUNT_AT: u32 = 12;
const NULL_PRIMITIVE_AT: u32 = 31;

const PARAMETERS: u32 = 32;
const PARAMETER_BYTES: u32 = 16;
/// The hardware gives the group's offset in the attribute ring in these bits, and in these units.
const RING_OFFSET_MASK: u32 = 0x7fff;
const RING_OFFSET_UNIT: u32 = 512;

const STREAMOUT_BUFFERS: usize = 4;
/// The index operand of `ds.ordered.add` for the first counter and one lane.
const ORDERED_COUNTER: u32 = 1 << 24;

/// A value for each stream-output buffer.
type PerBuffer = SmallVec<[Value; STREAMOUT_BUFFERS]>;

impl amdgcn_builder {
    fn require_ngg(&self) -> Result<()> {
        match self.chip.limits.primitive_index_stride {
            0 => Err(self.lacks("NGG", "build a vertex shader in AMDGCN_STAGE_VS")),
            _ => Ok(()),
        }
    }

    fn with_constant(&mut self, op: BinaryOp, value: Value, constant: u32) -> Result<Value> {
        let constant = self.ir.i32(constant);
        self.ir.binary(op, value, constant)
    }

    /// `word | field << at`
    fn with_field(&mut self, word: Value, field: Value, at: u32) -> Result<Value> {
        let shifted = self.with_constant(BinaryOp::Shl, field, at)?;
        self.ir.binary(BinaryOp::Or, word, shifted)
    }

    fn store_in_ring(&mut self, parameter: u32, handles: &[amdgcn_value], place: [amdgcn_value; 3]) -> Result<Value> {
        if handles.len() > 4 {
            return Err(Error::invalid(format!("count is {}, but a parameter has room for 4", handles.len())));
        }
        // The ring is fastest if each vertex writes all sixteen bytes.
        let mut channels = [self.ir.undef(Type::FLOAT)?; 4];
        for (channel, &handle) in channels.iter_mut().zip(handles) {
            if let Some(value) = self.optional(handle, "a value")? {
                *channel = self.ir.bitcast(value, Type::FLOAT)?;
            }
        }
        let [ring, ring_offset, vertex] = place;
        let units = self.with_constant(BinaryOp::And, self.value(ring_offset, "ring_offset")?, RING_OFFSET_MASK)?;
        let cache = CachePolicy { glc: true, swizzled: true, ..CachePolicy::default() }.operand(self.chip, false);
        let operands = BufferOperands {
            data: Some(self.ir.gather(&channels)?),
            compare: None,
            resource: self.value(ring, "ring")?,
            index: Some(self.value(vertex, "vertex")?),
            offset: self.ir.i32(parameter * PARAMETER_BYTES),
            scalar_offset: self.with_constant(BinaryOp::Mul, units, RING_OFFSET_UNIT)?,
            format: None,
            cache: self.ir.i32(cache),
        };
        self.ir.buffer(BufferKind::Store, Type::VOID, operands)
    }

    fn streamout_sizes(&mut self, sizes: amdgcn_value) -> Result<PerBuffer> {
        if !self.chip.has(Features::NGG_ONLY) {
            return Err(self.lacks("stream output in NGG", "call amdgcn_build_tbuffer_store in AMDGCN_STAGE_VS"));
        }
        let sizes = self.value(sizes, "sizes")?;
        let ty = self.ir.type_of(sizes);
        if ty.element() != Type::I32 || ty.element_count() > STREAMOUT_BUFFERS {
            return Err(Error::invalid("sizes must be an i32, or a vector of up to 4"));
        }
        (0..ty.element_count() as u32).map(|buffer| self.ir.element(sizes, buffer)).collect()
    }

    /// Changes gfx11's counters, and gives what they held.
    fn update_gs_registers(&mut self, op: Gpu, sizes: &[Value]) -> Result<PerBuffer> {
        let update = |(size, buffer): (&Value, u32)| {
            let offset = self.ir.i32(4 * buffer);
            self.ir.typed_intrinsic(op, Type::I32, &[*size, offset])
        };
        sizes.iter().zip(0..).map(update).collect()
    }

    /// An ordered add of nothing, which waits for the group's turn, and ends that turn if `is_last`.
    fn take_turn(&mut self, ordered_id: Value, is_last: bool) -> Result<()> {
        let ir = &mut self.ir;
        let id = ir.cast(CastOp::IntToPtr, ordered_id, Type::pointer(space::GDS))?;
        let (zero, volatile, counter, last) = (ir.i32(0), ir.bool(false), ir.i32(ORDERED_COUNTER), ir.bool(is_last));
        ir.intrinsic(Gpu::DsOrderedAdd, &[id, zero, zero, zero, volatile, counter, last, last]).map(drop)
    }

    fn reserve_in_gds(&mut self, ordered_id: Value, sizes: &[Value]) -> Result<PerBuffer> {
        self.take_turn(ordered_id, false)?;
        self.wait_for_data_share()?;
        let offsets = self.update_gs_registers(Gpu::DsAddGsReg, sizes)?;
        self.wait_for_data_share()?;
        self.take_turn(ordered_id, true)?;
        offsets.into_iter().map(|offset| self.ir.intrinsic(Gpu::ReadFirstLane, &[offset])).collect()
    }

    /// Begins an if in which each lane works for one buffer. Gives the address of its entry in `state`, and its size.
    fn begin_lane_for_each_buffer(&mut self, state: amdgcn_value, sizes: &[Value]) -> Result<(Value, Value)> {
        let (state, lane) = (self.value(state, "state")?, self.subgroup()?.lane_id()?);
        if self.ir.type_of(state) != Type::pointer(space::GLOBAL) {
            return Err(Error::invalid("state must be an AMDGCN_PTR_GLOBAL"));
        }
        let (ir, mut size) = (&mut self.ir, sizes[0]);
        for (&other, buffer) in sizes.iter().zip(0..).skip(1) {
            let buffer = ir.i32(buffer);
            let is_its_lane = ir.icmp(IntPredicate::Eq, lane, buffer)?;
            size = ir.select(is_its_lane, other, size)?;
        }
        let count = ir.i32(sizes.len() as u32);
        let has_buffer = ir.icmp(IntPredicate::Ult, lane, count)?;
        self.nesting.begin_if(ir, has_buffer)?;
        Ok((ir.gep(Type::I64, &[state, lane])?, size))
    }

    /// gfx12's atomic adds only if the entry has our id, so it is repeated until then.
    fn reserve_in_memory(&mut self, ordered_id: Value, state: amdgcn_value, sizes: &[Value]) -> Result<PerBuffer> {
        let found = self.variables.add(Type::I32)?;
        let (entry, size) = self.begin_lane_for_each_buffer(state, sizes)?;
        let (ir, nesting) = (&mut self.ir, &mut self.nesting);
        let request = ir.gather(&[ordered_id, size])?;
        let request = ir.bitcast(request, Type::I64)?;
        nesting.begin_loop(ir)?;
        let old = ir.intrinsic(Gpu::GlobalOrderedAdd, &[entry, request])?;
        let old = ir.bitcast(old, Type::I32.with_lanes(2))?;
        let (old_id, old_offset) = (ir.element(old, 0)?, ir.element(old, 1)?);
        self.variables.set(ir, found, old_offset)?;
        let is_our_turn = ir.icmp(IntPredicate::Eq, old_id, ordered_id)?;
        nesting.begin_if(ir, is_our_turn)?;
        nesting.break_loop(ir)?;
        nesting.end_if(ir)?;
        nesting.end_loop(ir)?;
        nesting.end_if(ir)?;
        let offsets = self.variables.get(ir, found)?;
        let of_buffer = |buffer| {
            let lane = ir.i32(buffer);
            ir.intrinsic(Gpu::ReadLane, &[offsets, lane])
        };
        (0..sizes.len() as u32).map(of_buffer).collect()
    }
}

/// Asks for room for the group's `vertices` and `primitives`, which are uniform i32. The group's first wave must do
/// this, and no other, before any export. gfx10.1 hangs if the group then exports nothing.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_ngg_allocate(
    builder: Option<&mut amdgcn_builder>,
    vertices: amdgcn_value,
    primitives: amdgcn_value,
) {
    act(builder, |b| {
        b.require_ngg()?;
        let (vertices, primitives) = (b.value(vertices, "vertices")?, b.value(primitives, "primitives")?);
        let operands = [b.ir.i32(GS_ALLOC_REQ), b.with_field(vertices, primitives, PRIMITIVE_COUNT_AT)?];
        b.ir.intrinsic(Gpu::SSendMsg, &operands)
    });
}

/// Exports the lane's primitive: the numbers in the group of its 1 to 3 vertices, as i32. Where the optional i1
/// `is_culled` is true, it is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_export_primitive(
    builder: Option<&mut amdgcn_builder>,
    vertices: *const amdgcn_value,
    count: usize,
    is_culled: amdgcn_value,
) {
    act(builder, |b| {
        b.require_ngg()?;
        if !(1..=3).contains(&count) {
            return Err(Error::invalid(format!("count is {count}, but a primitive has 1 to 3 vertices")));
        }
        let (stride, mut word) = (b.chip.limits.primitive_index_stride, b.ir.i32(0));
        for (vertex, position) in b.values(vertices, count, "vertices")?.into_iter().zip(0..) {
            word = b.with_field(word, vertex, position * stride)?;
        }
        if let Some(is_culled) = b.optional(is_culled, "is_culled")? {
            let (culled, kept) = (b.ir.i32(1 << NULL_PRIMITIVE_AT), b.ir.i32(0));
            let flag = b.ir.select(is_culled, culled, kept)?;
            word = b.ir.binary(BinaryOp::Or, word, flag)?;
        }
        b.export(AMDGCN_TARGET_PRIM, &[b.handle(word)], AMDGCN_EXPORT_DONE)
    });
}

/// Hands the pixel shader one of 32 parameters, on any chip. `values` are as for `amdgcn_build_export`. Call it before
/// the export of the last position.
///
/// From gfx11 on it stores to the attribute ring, and needs the last three operands; earlier chips ignore them. `ring`
/// is a buffer with 16 bytes of stride for each parameter, an `index_stride` of 32 and an `element_size` of 16.
/// `ring_offset` is the system SGPR that tells the group its place there, and `vertex` the lane's number in the group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_export_parameter(
    builder: Option<&mut amdgcn_builder>,
    parameter: u32,
    values: *const amdgcn_value,
    count: usize,
    ring: amdgcn_value,
    ring_offset: amdgcn_value,
    vertex: amdgcn_value,
) {
    act(builder, |b| {
        let values = array(values, count, "values")?;
        if parameter >= PARAMETERS {
            Err(Error::invalid(format!("parameter is {parameter}, and must be below {PARAMETERS}")))
        } else if b.chip.has(Features::NGG_ONLY) {
            b.store_in_ring(parameter, values, [ring, ring_offset, vertex])
        } else {
            b.export(AMDGCN_TARGET_PARAM0 + parameter, values, 0)
        }
    });
}

/// Takes the group's share of the stream-output buffers, in the order of the draw, from gfx11 on. It adds `sizes`, a
/// uniform i32 or a vector of one for each of up to four buffers, to their counters, and gives what those held.
///
/// One wave of every group must call it once, with its first four lanes active. It may end the current block.
/// `ordered_id` is the low 12 bits of the group-info SGPR. gfx11 has the counters in registers and ignores `state`. On
/// gfx12 that is a global pointer to 32 aligned bytes: for each buffer, the id of the next group and then the counter.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_streamout_reserve(
    builder: Option<&mut amdgcn_builder>,
    ordered_id: amdgcn_value,
    state: amdgcn_value,
    sizes: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let (sizes, ordered_id) = (b.streamout_sizes(sizes)?, b.value(ordered_id, "ordered_id")?);
        let offsets = match b.chip.has(Features::GDS) {
            true => b.reserve_in_gds(ordered_id, &sizes)?,
            false => b.reserve_in_memory(ordered_id, state, &sizes)?,
        };
        b.ir.gather(&offsets)
    })
}

/// Subtracts `sizes` from the counters again, for what did not fit. Lanes and operands are as for the reservation.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_streamout_release(
    builder: Option<&mut amdgcn_builder>,
    state: amdgcn_value,
    sizes: amdgcn_value,
) {
    act(builder, |b| {
        let sizes = b.streamout_sizes(sizes)?;
        if b.chip.has(Features::GDS) {
            return b.update_gs_registers(Gpu::DsSubGsReg, &sizes).map(drop);
        }
        let ((entry, size), second) = (b.begin_lane_for_each_buffer(state, &sizes)?, b.ir.i32(1));
        let counter = b.ir.gep(Type::I32, &[entry, second])?;
        let access = Access { ordering: Ordering::Monotonic, scope: Scope::Agent, ..b.ir.natural_access(Type::I32) };
        b.ir.atomic_rmw(RmwOp::Sub, counter, size, access)?;
        b.nesting.end_if(&mut b.ir)
    });
}
