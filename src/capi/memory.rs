//! Memory that is reached through pointers.

use super::boundary::{array, choice, text};
use super::builder::{act, amdgcn_builder, amdgcn_value, build};
use super::types::amdgcn_type;
use super::value::{amdgcn_flags, instruction_flags};
use crate::ir::{Access, Aggregate, AtomicOp, CastOp, Flags, Global, Ordering, RmwOp, Scope, Type, Value, space};
use crate::{Error, Result};
use derive_more::TryFrom;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

/// An atomic operation on memory, a buffer or an image.
#[derive(Clone, Copy, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_atomic {
    Swap = 0,
    /// Stores the data if it finds `compare`, which no other operation takes.
    Cmpswap = 1,
    Add = 2,
    Sub = 3,
    Smin = 4,
    Umin = 5,
    Smax = 6,
    Umax = 7,
    And = 8,
    Or = 9,
    Xor = 10,
    /// Counts up, and wraps to 0 after the data.
    Inc = 11,
    /// Counts down, and wraps to the data after 0.
    Dec = 12,
    Fadd = 13,
    Fmin = 14,
    Fmax = 15,
}

convert!(amdgcn_atomic => AtomicOp: Swap, Cmpswap = CmpSwap, Add, Sub, Smin = SMin, Umin = UMin, Smax = SMax,
    Umax = UMax, And, Or, Xor, Inc, Dec, Fadd = FAdd, Fmin = FMin, Fmax = FMax);

impl amdgcn_atomic {
    /// `None` for a compare-and-swap, which is an instruction of its own.
    fn read_modify_write(self) -> Option<RmwOp> {
        Some(match self {
            Self::Cmpswap => return None,
            Self::Swap => RmwOp::Xchg,
            Self::Add => RmwOp::Add,
            Self::Sub => RmwOp::Sub,
            Self::Smin => RmwOp::Min,
            Self::Umin => RmwOp::UMin,
            Self::Smax => RmwOp::Max,
            Self::Umax => RmwOp::UMax,
            Self::And => RmwOp::And,
            Self::Or => RmwOp::Or,
            Self::Xor => RmwOp::Xor,
            Self::Inc => RmwOp::UIncWrap,
            Self::Dec => RmwOp::UDecWrap,
            Self::Fadd => RmwOp::FAdd,
            Self::Fmin => RmwOp::FMin,
            Self::Fmax => RmwOp::FMax,
        })
    }
}

/// How an atomic operation orders other accesses, as in C11.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_ordering {
    Relaxed = 0,
    Acquire = 1,
    Release = 2,
    AcqRel = 3,
    SeqCst = 4,
}

convert!(amdgcn_ordering => Ordering: Relaxed = Monotonic, Acquire, Release, AcqRel, SeqCst);

/// Who must see an atomic operation.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_scope {
    Lane = 0,
    Wave = 1,
    Workgroup = 2,
    Device = 3,
    System = 4,
}

convert!(amdgcn_scope => Scope: Lane = SingleThread, Wave = Wavefront, Workgroup, Device = Agent, System);

fn align_log2(align: u32) -> Result<u8> {
    let refused = || Error::invalid(format!("align is {align}, and must be a power of two"));
    align.is_power_of_two().then(|| align.ilog2() as u8).ok_or_else(refused)
}

impl amdgcn_builder {
    fn plain_access(&self, ty: Type, align: u32) -> Result<Access> {
        let align = if align == 0 { self.module().layout(ty.element()).align } else { align };
        Ok(Access { align_log2: align_log2(align)?, ..Access::default() })
    }

    unsafe fn atomic_access(
        &self,
        ty: Type,
        ordering: MaybeUninit<amdgcn_ordering>,
        scope: MaybeUninit<amdgcn_scope>,
    ) -> Result<Access> {
        let (ordering, scope) = (choice(ordering, "ordering")?.into(), choice(scope, "scope")?.into());
        Ok(Access { ordering, scope, ..self.ir.natural_access(ty) })
    }

    fn add_global(
        &mut self,
        name: &str,
        space: u16,
        size: u32,
        align: u32,
        initializer: Option<Value>,
    ) -> Result<Value> {
        self.claim_name(name)?;
        let ty = self.byte_array(size)?;
        let (is_constant, align_log2) = (space == space::CONSTANT, align_log2(align)?);
        let global = Global {
            name: name.into(),
            ty,
            space,
            align_log2,
            is_constant,
            is_local: space == space::LDS && initializer.is_some(),
            initializer,
            origin: self.ir.origin(),
        };
        self.ir.add_global(global).map(|global| self.ir.global_address(global))
    }

    fn byte_array(&mut self, length: u32) -> Result<Type> {
        self.ir.module_mut().aggregate_type(Aggregate::Array { element: Type::I8, length })
    }

    /// The address space of a pointer type that can lead to a global variable.
    fn data_space(&self, pointer: amdgcn_type) -> Result<u16> {
        let space = self.ty(pointer, "pointer")?.address_space();
        let refused = || Error::invalid("pointer must be AMDGCN_PTR_CONSTANT, AMDGCN_PTR_GLOBAL or AMDGCN_PTR_LDS");
        space.filter(|space| [space::CONSTANT, space::GLOBAL, space::LDS].contains(space)).ok_or_else(refused)
    }
}

/// Adds `size` bytes that the compiler lays out, and gives their address as a `pointer`.
///
/// Constant and global data are copied from `data`, or are zero if that is null, and follow the code. LDS takes no
/// data, is laid out from address 0, and counts in `amdgcn_config.lds_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_add_data(
    builder: Option<&mut amdgcn_builder>,
    pointer: amdgcn_type,
    data: *const c_void,
    size: u32,
    align: u32,
) -> amdgcn_value {
    build(builder, |b| {
        let (space, ty) = (b.data_space(pointer)?, b.byte_array(size)?);
        let initializer = match (space, data.is_null()) {
            (space::LDS, true) => b.ir.undef(ty)?,
            (space::LDS, false) => return Err(Error::invalid("data must be null, since LDS has no initial value")),
            (_, true) => b.ir.zero(ty)?,
            (_, false) => b.ir.byte_string(array(data.cast(), size as usize, "data")?.to_vec())?,
        };
        b.add_global(&format!("amdgcn.data.{}", b.module().globals.len()), space, size, align, Some(initializer))
    })
}

/// Adds a symbol whose address the loader supplies, and gives that address as a `pointer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_add_symbol(
    builder: Option<&mut amdgcn_builder>,
    pointer: amdgcn_type,
    name: *const c_char,
    size: u32,
    align: u32,
) -> amdgcn_value {
    build(builder, |b| b.add_global(text(name, "name")?, b.data_space(pointer)?, size, align, None))
}

/// The pointer to LDS at an i32 byte `address`, for a driver that lays LDS out itself and adds its size to RSRC2.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_lds_pointer(
    builder: Option<&mut amdgcn_builder>,
    address: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| b.ir.cast(CastOp::IntToPtr, b.value(address, "address")?, b.module().pointer(space::LDS)))
}

/// Private memory for one value of a type, such as an array, that lasts until the function returns.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_alloca(builder: Option<&mut amdgcn_builder>, r#type: amdgcn_type) -> amdgcn_value {
    build(builder, |b| b.open_function().and_then(|_| b.ir.entry_alloca(b.ty(r#type, "type")?)))
}

/// `pointer` plus a signed `index` times the size of `element`. `AMDGCN_I8` makes it a byte offset.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_gep(
    builder: Option<&mut amdgcn_builder>,
    element: amdgcn_type,
    pointer: amdgcn_value,
    index: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| b.ir.gep(b.ty(element, "element")?, &[b.value(pointer, "pointer")?, b.value(index, "index")?]))
}

/// Loads a value. `align` is in bytes; 0 stands for the size of one element.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_load(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    pointer: amdgcn_value,
    align: u32,
    flags: amdgcn_flags,
) -> amdgcn_value {
    build(builder, |b| {
        let ty = b.ty(r#type, "type")?;
        let load = b.ir.load(ty, b.value(pointer, "pointer")?, b.plain_access(ty, align)?)?;
        b.ir.add_flags(load, instruction_flags(flags)?);
        Ok(load)
    })
}

/// Loads entry `index` of a `table` of descriptors or other constants. It is a scalar load if the address is uniform.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_load_entry(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    table: amdgcn_value,
    index: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let ty = b.ty(r#type, "type")?;
        let entry = b.ir.gep(ty, &[b.value(table, "table")?, b.value(index, "index")?])?;
        let load = b.ir.load(ty, entry, b.plain_access(ty, 0)?)?;
        b.ir.add_flags(entry, Flags::INBOUNDS);
        b.ir.add_flags(load, Flags::INVARIANT);
        Ok(load)
    })
}

/// Stores a value. `align` is as for a load.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_store(
    builder: Option<&mut amdgcn_builder>,
    pointer: amdgcn_value,
    value: amdgcn_value,
    align: u32,
    flags: amdgcn_flags,
) {
    act(builder, |b| {
        let value = b.value(value, "value")?;
        let store = b.ir.store(b.value(pointer, "pointer")?, value, b.plain_access(b.ir.type_of(value), align)?)?;
        instruction_flags(flags).map(|flags| b.ir.add_flags(store, flags))
    });
}

/// An atomic load. A relaxed one at device scope is what shading languages call coherent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_atomic_load(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    pointer: amdgcn_value,
    ordering: MaybeUninit<amdgcn_ordering>,
    scope: MaybeUninit<amdgcn_scope>,
) -> amdgcn_value {
    build(builder, |b| {
        let ty = b.ty(r#type, "type")?;
        b.ir.load(ty, b.value(pointer, "pointer")?, b.atomic_access(ty, ordering, scope)?)
    })
}

/// An atomic store.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_atomic_store(
    builder: Option<&mut amdgcn_builder>,
    pointer: amdgcn_value,
    value: amdgcn_value,
    ordering: MaybeUninit<amdgcn_ordering>,
    scope: MaybeUninit<amdgcn_scope>,
) {
    act(builder, |b| {
        let value = b.value(value, "value")?;
        b.ir.store(b.value(pointer, "pointer")?, value, b.atomic_access(b.ir.type_of(value), ordering, scope)?)
    });
}

/// An atomic operation, which gives the value that it found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_atomic(
    builder: Option<&mut amdgcn_builder>,
    op: MaybeUninit<amdgcn_atomic>,
    pointer: amdgcn_value,
    data: amdgcn_value,
    compare: amdgcn_value,
    ordering: MaybeUninit<amdgcn_ordering>,
    scope: MaybeUninit<amdgcn_scope>,
) -> amdgcn_value {
    build(builder, |b| {
        let (op, pointer, data) = (choice(op, "op")?, b.value(pointer, "pointer")?, b.value(data, "data")?);
        let compare = b.operand_if(op == amdgcn_atomic::Cmpswap, compare, "compare")?;
        let access = b.atomic_access(b.ir.type_of(data), ordering, scope)?;
        if let Some(op) = op.read_modify_write() {
            return b.ir.atomic_rmw(op, pointer, data, access);
        }
        let found_and_success = b.ir.cmpxchg(pointer, compare.unwrap_or(data), data, access)?;
        b.ir.extract_value(found_and_success, 0)
    })
}

/// Orders the memory accesses around it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_fence(
    builder: Option<&mut amdgcn_builder>,
    ordering: MaybeUninit<amdgcn_ordering>,
    scope: MaybeUninit<amdgcn_scope>,
) {
    act(builder, |b| b.ir.fence(choice(ordering, "ordering")?.into(), choice(scope, "scope")?.into()));
}
