//! Memory that is reached through buffer descriptors.

use super::boundary::{choice, flags};
use super::builder::{act, amdgcn_builder, amdgcn_value, build};
use super::memory::amdgcn_atomic;
use super::types::amdgcn_type;
use crate::descriptor::{DataFormat, NumberFormat};
use crate::ir::{BufferAddress, BufferKind, BufferOperands, CachePolicy, Type, Value};
use crate::target::Features;
use crate::{Error, Result, isa};
use std::mem::MaybeUninit;

/// `AMDGCN_CACHE_` bits, for buffers and images. They have gfx10's names, and ask every chip for the same behaviour.
pub type amdgcn_cache = u32;
/// Globally coherent: a load misses the first cache.
pub const AMDGCN_CACHE_GLC: amdgcn_cache = 1 << 0;
/// System-level coherent, or streaming.
pub const AMDGCN_CACHE_SLC: amdgcn_cache = 1 << 1;
/// A load misses the cache that gfx10 added; a coherent one needs it beside GLC. Other chips ignore it.
pub const AMDGCN_CACHE_DLC: amdgcn_cache = 1 << 2;
/// The buffer is swizzled, so neighbouring accesses must not be merged.
pub const AMDGCN_CACHE_SWIZZLED: amdgcn_cache = 1 << 3;
/// What is written is read by a fixed-function unit, as tessellation factors are. Only gfx12 needs to know.
pub const AMDGCN_CACHE_SYSTEM: amdgcn_cache = 1 << 4;

const CACHE_BITS: [amdgcn_cache; 5] =
    [AMDGCN_CACHE_GLC, AMDGCN_CACHE_SLC, AMDGCN_CACHE_DLC, AMDGCN_CACHE_SWIZZLED, AMDGCN_CACHE_SYSTEM];

impl amdgcn_builder {
    /// The intrinsics' `cache` operand.
    pub(super) fn cache_bits(&self, cache: amdgcn_cache, is_atomic: bool) -> Result<u32> {
        let cache = flags(cache, CACHE_BITS.iter().sum(), "cache")?;
        let [glc, slc, dlc, swizzled, system] = CACHE_BITS.map(|bit| cache & bit != 0);
        Ok(CachePolicy { glc, slc, dlc, swizzled, system }.operand(self.chip, is_atomic))
    }

    /// Refuses formatted data of 16 bits on a chip that cannot convert it.
    pub(super) fn check_channels(&self, ty: Type) -> Result<()> {
        self.require(ty.element_bits() == 16, Features::D16, "16-bit channels")
    }

    fn or_zero(&mut self, handle: amdgcn_value, name: &str) -> Result<Value> {
        Ok(self.optional(handle, name)?.unwrap_or_else(|| self.ir.i32(0)))
    }

    unsafe fn typed_format(&self, dfmt: MaybeUninit<DataFormat>, nfmt: MaybeUninit<NumberFormat>) -> Result<u32> {
        let (dfmt, nfmt) = (choice(dfmt, "dfmt")? as u32, choice(nfmt, "nfmt")? as u32);
        let refused =
            || Error::invalid(format!("a buffer of {} cannot have dfmt {dfmt} with nfmt {nfmt}", self.chip.name));
        isa::buffer_format(self.chip, dfmt, nfmt).filter(|_| dfmt != 0).ok_or_else(refused)
    }

    fn load_operands(&mut self, address: [amdgcn_value; 4], cache: amdgcn_cache) -> Result<BufferOperands> {
        let [resource, index, offset, soffset] = address;
        Ok(BufferOperands {
            data: None,
            compare: None,
            resource: self.value(resource, "resource")?,
            index: self.optional(index, "index")?,
            offset: self.or_zero(offset, "offset")?,
            scalar_offset: self.or_zero(soffset, "soffset")?,
            format: None,
            cache: self.ir.i32(self.cache_bits(cache, false)?),
        })
    }

    fn buffer_load(&mut self, kind: BufferKind, ty: amdgcn_type, operands: BufferOperands) -> Result<Value> {
        let ty = self.ty(ty, "type")?;
        if kind != BufferKind::Load {
            self.check_channels(ty)?;
        }
        self.ir.buffer(kind, ty, operands)
    }

    fn buffer_store(&mut self, kind: BufferKind, data: amdgcn_value, operands: BufferOperands) -> Result<Value> {
        let data = self.value(data, "data")?;
        if kind != BufferKind::Store {
            self.check_channels(self.ir.type_of(data))?;
        }
        self.ir.buffer(kind, Type::VOID, BufferOperands { data: Some(data), ..operands })
    }
}

/// Loads from a constant buffer, at an i32 byte `offset`.
///
/// It is a scalar load if the operands are uniform, and neighbouring loads merge. Here and below, `resource` is a
/// buffer descriptor: four i32, or any other 16 bytes. One that differs between lanes costs a loop.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_load_const(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    resource: amdgcn_value,
    offset: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        b.ir.load_const(b.ty(r#type, "type")?, b.value(resource, "resource")?, b.value(offset, "offset")?)
    })
}

/// Fetches vertex `index` as four f32, in the descriptor's format, from `offset` bytes into the vertex.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_vs_load_input(
    builder: Option<&mut amdgcn_builder>,
    resource: amdgcn_value,
    offset: u32,
    index: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| b.ir.vs_load_input(b.value(resource, "resource")?, offset, b.value(index, "index")?))
}

/// Stores the first `channels` (1 to 4) elements of `data` in the format `dfmt`, `nfmt`, as transform feedback does.
///
/// `vaddr` is the byte offset if `offen`, the index if `idxen`, a vector of index and offset if both, and may be
/// `AMDGCN_NONE` if neither. `soffset`, which is uniform and optional, and `inst_offset` are added; the latter need not
/// fit in the instruction. `tfe` has no effect on a store.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_tbuffer_store(
    builder: Option<&mut amdgcn_builder>,
    resource: amdgcn_value,
    data: amdgcn_value,
    channels: u32,
    vaddr: amdgcn_value,
    soffset: amdgcn_value,
    inst_offset: u32,
    dfmt: MaybeUninit<DataFormat>,
    nfmt: MaybeUninit<NumberFormat>,
    offen: bool,
    idxen: bool,
    glc: bool,
    slc: bool,
    tfe: bool,
) {
    let _ = tfe;
    act(builder, |b| {
        let (resource, data) = (b.value(resource, "resource")?, b.value(data, "data")?);
        let (vaddr, soffset) = (b.optional(vaddr, "vaddr")?, b.or_zero(soffset, "soffset")?);
        b.check_channels(b.ir.type_of(data))?;
        let cache = CachePolicy { glc, slc, ..CachePolicy::default() }.operand(b.chip, false);
        let address = BufferAddress { resource, vaddr, soffset, offset: inst_offset, offen, idxen, cache };
        b.ir.tbuffer_store(&address, data, channels, b.typed_format(dfmt, nfmt)?)
    });
}

/// Loads 1 to 4 channels of 16 or 32 bits in the format `dfmt`, `nfmt`.
///
/// Here and below, the address is `index` times the stride, plus `offset`, plus the uniform `soffset`. All three are
/// optional i32. With an index, even a constant 0, the access is bounds-checked as a structured one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_tbuffer_load(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    resource: amdgcn_value,
    index: amdgcn_value,
    offset: amdgcn_value,
    soffset: amdgcn_value,
    dfmt: MaybeUninit<DataFormat>,
    nfmt: MaybeUninit<NumberFormat>,
    cache: amdgcn_cache,
) -> amdgcn_value {
    build(builder, |b| {
        let format = Some(b.ir.i32(b.typed_format(dfmt, nfmt)?));
        let operands = BufferOperands { format, ..b.load_operands([resource, index, offset, soffset], cache)? };
        b.buffer_load(BufferKind::TypedLoad, r#type, operands)
    })
}

/// Loads a scalar or a vector as it lies in memory, or converted from the descriptor's format if `formatted`.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_buffer_load(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    resource: amdgcn_value,
    index: amdgcn_value,
    offset: amdgcn_value,
    soffset: amdgcn_value,
    formatted: bool,
    cache: amdgcn_cache,
) -> amdgcn_value {
    build(builder, |b| {
        let operands = b.load_operands([resource, index, offset, soffset], cache)?;
        b.buffer_load(if formatted { BufferKind::LoadFormat } else { BufferKind::Load }, r#type, operands)
    })
}

/// Stores a scalar or a vector as it is, or converted to the descriptor's format if `formatted`.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_buffer_store(
    builder: Option<&mut amdgcn_builder>,
    resource: amdgcn_value,
    data: amdgcn_value,
    index: amdgcn_value,
    offset: amdgcn_value,
    soffset: amdgcn_value,
    formatted: bool,
    cache: amdgcn_cache,
) {
    act(builder, |b| {
        let operands = b.load_operands([resource, index, offset, soffset], cache)?;
        b.buffer_store(if formatted { BufferKind::StoreFormat } else { BufferKind::Store }, data, operands)
    });
}

/// An atomic operation on 32 or 64 bits, which gives the value that it found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_buffer_atomic(
    builder: Option<&mut amdgcn_builder>,
    op: MaybeUninit<amdgcn_atomic>,
    resource: amdgcn_value,
    data: amdgcn_value,
    compare: amdgcn_value,
    index: amdgcn_value,
    offset: amdgcn_value,
    soffset: amdgcn_value,
    cache: amdgcn_cache,
) -> amdgcn_value {
    build(builder, |b| {
        let (op, data) = (choice(op, "op")?, b.value(data, "data")?);
        let address = b.load_operands([resource, index, offset, soffset], cache)?;
        let compare = b.operand_if(op == amdgcn_atomic::Cmpswap, compare, "compare")?;
        let cache = b.ir.i32(b.cache_bits(cache, true)?);
        let operands = BufferOperands { data: Some(data), compare, cache, ..address };
        b.ir.buffer(BufferKind::Atomic(op.into()), b.ir.type_of(data), operands)
    })
}
