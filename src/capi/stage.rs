//! What ties a shader to the rest of the pipeline: inputs, exports, kills, messages and barriers.

use super::boundary::{array, flags};
use super::builder::{act, amdgcn_builder, amdgcn_value, build};
use crate::ir::{Gpu, Ordering, Scope, Type, Value};
use crate::isa::Waitcnt;
use crate::target::Features;
use crate::{Error, Result, import};

/// The export target of the first colour buffer. There are 8.
pub const AMDGCN_TARGET_MRT0: u32 = 0;
/// Depth, stencil and sample mask.
pub const AMDGCN_TARGET_MRTZ: u32 = 8;
/// For a pixel shader that writes nothing.
pub const AMDGCN_TARGET_NULL: u32 = 9;
/// The first position. There are 4.
pub const AMDGCN_TARGET_POS0: u32 = 12;
/// The primitive of an NGG shader.
pub const AMDGCN_TARGET_PRIM: u32 = 20;
/// The first of the two targets that dual-source blending has from gfx11 on.
pub const AMDGCN_TARGET_DUAL_SOURCE0: u32 = 21;
/// The first parameter for the pixel shader, before gfx11: see `amdgcn_build_export_parameter`. There are 32.
pub const AMDGCN_TARGET_PARAM0: u32 = 32;

/// `AMDGCN_EXPORT_` bits.
pub type amdgcn_export_flags = u32;
/// The last export of its kind. A vertex needs it on a position, and a pixel on its last export.
pub const AMDGCN_EXPORT_DONE: amdgcn_export_flags = 1 << 0;
/// EXEC says which pixels are alive. A pixel shader needs it on its last export.
pub const AMDGCN_EXPORT_VALID_MASK: amdgcn_export_flags = 1 << 1;
/// The values are up to two vectors of two 16-bit channels.
pub const AMDGCN_EXPORT_COMPRESSED: amdgcn_export_flags = 1 << 2;

const EXPORT_FLAGS: u32 = AMDGCN_EXPORT_DONE | AMDGCN_EXPORT_VALID_MASK | AMDGCN_EXPORT_COMPRESSED;

fn is_export_target(target: u32) -> bool {
    let runs = [(AMDGCN_TARGET_MRT0, 8), (AMDGCN_TARGET_MRTZ, 1), (AMDGCN_TARGET_NULL, 1), (AMDGCN_TARGET_POS0, 4)];
    let more = [(AMDGCN_TARGET_PRIM, 1), (AMDGCN_TARGET_DUAL_SOURCE0, 2), (AMDGCN_TARGET_PARAM0, 32)];
    runs.into_iter().chain(more).any(|(first, count)| (first..first + count).contains(&target))
}

impl amdgcn_builder {
    /// Waits for the accesses to LDS and GDS.
    pub(super) fn wait_for_data_share(&mut self) -> Result<Value> {
        let counts = self.ir.i32(Waitcnt { lgkm: 0, ..Waitcnt::NONE }.encode(self.chip).into());
        self.ir.intrinsic(Gpu::SWaitcnt, &[counts])
    }

    pub(super) fn export(
        &mut self,
        target: u32,
        handles: &[amdgcn_value],
        flags: amdgcn_export_flags,
    ) -> Result<Value> {
        let is_compressed = flags & AMDGCN_EXPORT_COMPRESSED != 0;
        let (op, slots) = if is_compressed { (Gpu::ExportCompressed, 2) } else { (Gpu::Export, 4) };
        if !is_export_target(target) {
            return Err(Error::invalid(format!("target is {target}, which is no export target")));
        }
        let is_dual_source = (AMDGCN_TARGET_DUAL_SOURCE0..AMDGCN_TARGET_PARAM0).contains(&target);
        match self.chip.has(Features::NGG_ONLY) {
            true if target >= AMDGCN_TARGET_PARAM0 => {
                return Err(
                    self.lacks("parameter exports", "call amdgcn_build_export_parameter with the attribute ring")
                );
            }
            false if is_dual_source => return Err(self.lacks("dual-source targets", "export to the first two colours")),
            _ => {}
        }
        if handles.len() > slots {
            return Err(Error::invalid(format!("count is {}, but this export has room for {slots}", handles.len())));
        }
        let ty = if is_compressed { Type::I16.with_lanes(2) } else { Type::FLOAT };
        let (mut operands, mut mask) = ([self.ir.undef(ty)?; 8], 0);
        for (slot, &handle) in handles.iter().enumerate() {
            if let Some(value) = self.optional(handle, "a value")? {
                operands[2 + slot] = self.ir.bitcast(value, ty)?;
                mask |= if is_compressed { 0b11 << (2 * slot) } else { 1 << slot };
            }
        }
        operands[..2].copy_from_slice(&[target, mask].map(|field| self.ir.i32(field)));
        let bits = [AMDGCN_EXPORT_DONE, AMDGCN_EXPORT_VALID_MASK].map(|bit| self.ir.bool(flags & bit != 0));
        operands[2 + slots..][..2].copy_from_slice(&bits);
        self.ir.intrinsic(op, &operands[..slots + 4])
    }
}

/// Exports up to four values of 32 bits. A channel that is `AMDGCN_NONE`, or past `count`, is not written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_export(
    builder: Option<&mut amdgcn_builder>,
    target: u32,
    values: *const amdgcn_value,
    count: usize,
    flags: amdgcn_export_flags,
) {
    act(builder, |b| b.export(target, array(values, count, "values")?, self::flags(flags, EXPORT_FLAGS, "flags")?));
}

/// Interpolates one f32 channel of a pixel shader's input.
///
/// `prim_mask` is the SGPR that follows the user's, and `ij` is a pair of barycentrics as the hardware supplies it.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_fs_interp(
    builder: Option<&mut amdgcn_builder>,
    attribute: u32,
    channel: u32,
    prim_mask: amdgcn_value,
    ij: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let (prim_mask, ij) = (b.value(prim_mask, "prim_mask")?, b.value(ij, "ij")?);
        let (ir, ty) = (&mut b.ir, Type::FLOAT.with_lanes(2));
        let (ij, channel, attribute) = (ir.bitcast(ij, ty)?, ir.i32(channel), ir.i32(attribute));
        let (i, j) = (ir.element(ij, 0)?, ir.element(ij, 1)?);
        import::interpolate(ir, [i, j], [channel, attribute, prim_mask])
    })
}

/// One f32 channel of a flat input: its value at the first vertex.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_fs_constant(
    builder: Option<&mut amdgcn_builder>,
    attribute: u32,
    channel: u32,
    prim_mask: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let place = [b.ir.i32(channel), b.ir.i32(attribute), b.value(prim_mask, "prim_mask")?];
        import::flat_input(&mut b.ir, place)
    })
}

/// Ends the pixels where the i1 `keep` is false.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_kill_unless(builder: Option<&mut amdgcn_builder>, keep: amdgcn_value) {
    act(builder, |b| b.ir.intrinsic(Gpu::Kill, &[b.value(keep, "keep")?]));
}

/// Turns the pixels where `keep` is false into helpers, which write nothing but still serve derivatives.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_demote_unless(builder: Option<&mut amdgcn_builder>, keep: amdgcn_value) {
    act(builder, |b| b.ir.intrinsic(Gpu::WqmDemote, &[b.value(keep, "keep")?]));
}

/// `s_sendmsg`, with a uniform i32 in M0.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_sendmsg(builder: Option<&mut amdgcn_builder>, message: u32, m0: amdgcn_value) {
    act(builder, |b| {
        let operands = [b.ir.i32(message), b.value(m0, "m0")?];
        b.ir.intrinsic(Gpu::SSendMsg, &operands)
    });
}

/// Waits for the whole workgroup, and makes what it wrote before visible to all of it.
///
/// The intrinsic "llvm.amdgcn.s.barrier" only waits.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_barrier(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| {
        b.ir.fence(Ordering::Release, Scope::Workgroup)?;
        b.ir.intrinsic(Gpu::SBarrier, &[])?;
        b.ir.fence(Ordering::Acquire, Scope::Workgroup)
    });
}

/// Orders the LDS accesses around it, for the whole workgroup. Unlike a fence, it does not wait for other memory.
///
/// With "llvm.amdgcn.s.barrier" after it, it is a barrier for a group that shares only LDS.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_lds_fence(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.wait_for_data_share());
}
