//! Functions: their stage, attributes, arguments, calls and returns.

use super::boundary::{choice, flags, required, text};
use super::builder::{OpenFunction, act, amdgcn_builder, amdgcn_function, amdgcn_value, build};
use super::descriptor::amdgcn_layout;
use super::types::amdgcn_type;
use crate::descriptor::{SgprKind, SgprLayout};

use crate::ir::{
    Aggregate, Attributes, Convention, FunctionId, Gpu, Rounding, Triple, Type, Value, limits::GROUP_ITEMS, space,
};
use crate::target::{Features, WaveSize};
use crate::{Error, Result};
use derive_more::TryFrom;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// How a module meets its loader. From gfx11 on, scratch memory needs no descriptor in any of them.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_abi {
    /// The triple `amdgcn--`, as radeonsi uses it, and the default. A shader's scratch descriptor comes by the symbols
    /// `SCRATCH_RSRC_DWORD0` and `SCRATCH_RSRC_DWORD1`. A kernel has Mesa's classic compute layout.
    Bare = 0,
    /// `amdgcn-mesa-mesa3d`, as RADV uses it. s[0:1] leads to the scratch descriptor, and the arguments start at s2.
    Mesa3d = 1,
    /// `amdgcn-amd-amdhsa`, for kernels that an HSA runtime loads.
    Hsa = 2,
}

convert!(amdgcn_abi => Triple: Bare, Mesa3d, Hsa);

/// The hardware stage that a function runs as. From gfx9 on, LS with HS is `HS`, and ES with GS or NGG is `GS`.
/// From gfx11 on there is no `VS`.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_stage {
    Ls = 0,
    Hs = 1,
    Es = 2,
    Gs = 3,
    Vs = 4,
    Ps = 5,
    Cs = 6,
    /// A compute kernel, whose arguments are in memory.
    Kernel = 7,
    /// No entry point: later functions call it, and it is inlined.
    Callable = 8,
}

convert!(amdgcn_stage => Convention: Ls, Hs, Es, Gs, Vs, Ps, Cs, Kernel, Callable);

/// A setting of a function. Each is 0 unless it says otherwise; a switch takes 0 or 1.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_attribute {
    /// f32 denormals become zero.
    FlushF32 = 0,
    /// f16 and f64 denormals become zero.
    FlushF16AndF64 = 1,
    /// An `amdgcn_rounding`.
    RoundF32 = 2,
    /// An `amdgcn_rounding`.
    RoundF16AndF64 = 3,
    /// The most work-items of a group, up to 1,024.
    MaxGroupSize = 4,
    /// A workgroup stays on one compute unit.
    CuMode = 5,
    /// The upper half of every `AMDGCN_PTR_CONSTANT32` address.
    AddressHighBits = 6,
    /// Bits of `SPI_PS_INPUT_ADDR`: inputs that keep their VGPRs even if they are unused.
    PsInputAddr = 7,
    /// The pixel shader, or its epilog, exports colour. On by default.
    ColorExport = 8,
    /// It exports depth.
    DepthExport = 9,
    /// What a prolog returns is needed in helper lanes too.
    WqmOutputs = 10,
}

/// How float results are rounded.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_rounding {
    NearestEven = 0,
    Up = 1,
    Down = 2,
    TowardZero = 3,
}

convert!(amdgcn_rounding => Rounding: NearestEven, Up, Down, TowardZero);

/// `AMDGCN_ARG_` bits.
pub type amdgcn_arg_flags = u32;
/// A shader's argument takes the next VGPRs.
pub const AMDGCN_ARG_VGPR: amdgcn_arg_flags = 0;
/// It takes the next SGPRs.
pub const AMDGCN_ARG_SGPR: amdgcn_arg_flags = 1 << 0;
/// What this pointer leads to is reached through no other.
pub const AMDGCN_ARG_NOALIAS: amdgcn_arg_flags = 1 << 1;
/// Nothing is written through this pointer.
pub const AMDGCN_ARG_READONLY: amdgcn_arg_flags = 1 << 2;

const ARG_FLAGS: u32 = AMDGCN_ARG_VGPR | AMDGCN_ARG_SGPR | AMDGCN_ARG_NOALIAS | AMDGCN_ARG_READONLY;

/// Chooses the module's ABI, before its first function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_set_abi(builder: Option<&mut amdgcn_builder>, abi: MaybeUninit<amdgcn_abi>) {
    act(builder, |b| {
        if !b.module().functions.is_empty() {
            return Err(Error::invalid("the ABI must be set before the first function"));
        }
        b.chip.require_gcn("choice of ABI")?;
        choice(abi, "abi").map(|abi| b.ir.set_triple(abi.into()))
    });
}

/// Ends the function that is being built, if any, and begins another at its entry block.
///
/// `wave_size` is 32 or 64, or 0 for 32 where the chip has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_begin_function(
    builder: Option<&mut amdgcn_builder>,
    name: *const c_char,
    stage: MaybeUninit<amdgcn_stage>,
    wave_size: u32,
) -> amdgcn_function {
    build(builder, |b| {
        b.close_function()?;
        let wave = match wave_size {
            0 => b.chip.default_wave(),
            32 if b.chip.has(Features::WAVE32) => WaveSize::Wave32,
            32 => return Err(b.chip.lacks("wave32")),
            64 => WaveSize::Wave64,
            _ => return Err(Error::invalid(format!("wave_size is {wave_size}, and must be 0, 32 or 64"))),
        };
        let name = text(name, "name")?;
        b.claim_name(name)?;
        let convention = choice(stage, "stage")?.into();
        if convention == Convention::Vs && b.chip.has(Features::NGG_ONLY) {
            return Err(b.lacks("VS stage", "build an NGG shader in AMDGCN_STAGE_GS"));
        }
        let id = b.ir.declare_function(name, convention, Type::VOID, &[])?;
        b.ir.module_mut().functions[id].attributes.wave = Some(wave).filter(|_| b.chip.has(Features::WAVE32));
        b.open = Some(OpenFunction { id, entry: b.ir.begin_function(id)?, wave, has_returned: false });
        Ok(id)
    })
}

impl amdgcn_builder {
    fn attributes(&mut self) -> Result<&mut Attributes> {
        let id = self.open_function()?.id;
        Ok(&mut self.ir.module_mut().functions[id].attributes)
    }

    fn add_arg(&mut self, ty: Type, flags: amdgcn_arg_flags) -> Result<Value> {
        if flags & !AMDGCN_ARG_SGPR != 0 && (ty.address_space().is_none() || ty.is_vector()) {
            return Err(Error::invalid("only a pointer can be AMDGCN_ARG_NOALIAS or AMDGCN_ARG_READONLY"));
        }
        let param = self.ir.add_param(self.open_function()?.id, ty)?;
        param.in_sgprs = flags & AMDGCN_ARG_SGPR != 0;
        param.noalias = flags & AMDGCN_ARG_NOALIAS != 0;
        param.readonly = flags & AMDGCN_ARG_READONLY != 0;
        Ok(param.value)
    }

    /// The register of the first SGPR argument.
    fn first_sgpr(&self) -> u32 {
        if self.module().triple == Triple::Mesa3d { SgprKind::Pointer.sgprs() } else { 0 }
    }

    /// The SGPR arguments so far, each with its first register.
    fn sgpr_args(&self) -> Result<impl Iterator<Item = (u32, Value)>> {
        let params = self.module().functions[self.open_function()?.id].params.iter().filter(|param| param.in_sgprs);
        Ok(params.scan(self.first_sgpr(), |next, param| {
            let first = *next;
            *next += self.ir.type_of(param.value).bits().div_ceil(32);
            Some((first, param.value))
        }))
    }

    fn add_layout_args(&mut self, layout: &SgprLayout) -> Result<()> {
        if self.sgpr_args()?.next().is_some() {
            return Err(Error::invalid("the function has SGPR arguments already"));
        }
        let (function, mut next) = (self.open_function()?.id, self.first_sgpr());
        self.user_sgprs[function] = Some(layout.user_count());
        for input in layout.inputs() {
            if input.first < next {
                if input.kind == SgprKind::Pointer || input.kind == SgprKind::System {
                    continue;
                }
                return Err(Error::invalid(format!(
                    "s[0:1] must be a pointer in this ABI, but holds {:?}",
                    input.name
                )));
            }
            for _gap in next..input.first {
                self.add_arg(Type::I32, AMDGCN_ARG_SGPR)?;
            }
            self.add_arg(input_type(input.kind), AMDGCN_ARG_SGPR)?;
            next = input.first + input.kind.sgprs();
        }
        Ok(())
    }
}

fn input_type(kind: SgprKind) -> Type {
    match kind {
        SgprKind::Int | SgprKind::System => Type::I32,
        SgprKind::Float => Type::FLOAT,
        SgprKind::Pointer => Type::pointer(space::CONSTANT),
        SgprKind::Pointer32 => Type::pointer(space::CONSTANT_32BIT),
        SgprKind::Buffer | SgprKind::Image | SgprKind::Sampler => Type::I32.with_lanes(kind.sgprs() as u8),
    }
}

fn group_items(items: u64) -> Result<u32> {
    let items = u32::try_from(items).ok().filter(|items| (1..=GROUP_ITEMS).contains(items));
    items.ok_or_else(|| Error::limit(format!("a group has 1 to {GROUP_ITEMS} work-items")))
}

/// Changes a setting of the function that is being built.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_set_attribute(
    builder: Option<&mut amdgcn_builder>,
    attribute: MaybeUninit<amdgcn_attribute>,
    value: u32,
) {
    act(builder, |b| {
        let refuse = |expected| Error::invalid(format!("value is {value}, and must be {expected}"));
        let switch = || if value < 2 { Ok(value == 1) } else { Err(refuse("0 or 1")) };
        let rounding =
            || amdgcn_rounding::try_from(value as isize).map(Rounding::from).map_err(|_| refuse("a rounding"));
        let attributes = b.attributes()?;
        match choice(attribute, "attribute")? {
            amdgcn_attribute::FlushF32 => attributes.float_mode.flush_f32 = switch()?,
            amdgcn_attribute::FlushF16AndF64 => attributes.float_mode.flush_f16_f64 = switch()?,
            amdgcn_attribute::RoundF32 => attributes.float_mode.round_f32 = rounding()?,
            amdgcn_attribute::RoundF16AndF64 => attributes.float_mode.round_f16_f64 = rounding()?,
            amdgcn_attribute::MaxGroupSize => attributes.group_size = Some((1, group_items(value.into())?)),
            amdgcn_attribute::CuMode => attributes.cu_mode = switch()?,
            amdgcn_attribute::AddressHighBits => attributes.address_high_bits = value,
            amdgcn_attribute::PsInputAddr => attributes.ps_input_addr = flags(value, u16::MAX.into(), "value")?,
            amdgcn_attribute::ColorExport => attributes.color_export = Some(switch()?),
            amdgcn_attribute::DepthExport => attributes.depth_export = Some(switch()?),
            amdgcn_attribute::WqmOutputs => attributes.wqm_outputs = switch()?,
        }
        Ok(())
    });
}

/// Promises the exact size of the function's workgroups.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_set_group_size(builder: Option<&mut amdgcn_builder>, x: u32, y: u32, z: u32) {
    act(builder, |b| {
        let items = group_items((u64::from(x) * u64::from(y)).saturating_mul(z.into()))?;
        let attributes = b.attributes()?;
        (attributes.group_size, attributes.required_group_size) = (Some((items, items)), Some([x, y, z]));
        Ok(())
    });
}

/// Adds an argument to the function that is being built.
///
/// A shader's arguments fill the SGPRs and the VGPRs in order, with no gaps. The VGPR arguments of a pixel shader stand
/// for the bits of `SPI_PS_INPUT_ADDR` in order, and the unused ones are not loaded.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_add_arg(
    builder: Option<&mut amdgcn_builder>,
    r#type: amdgcn_type,
    flags: amdgcn_arg_flags,
) -> amdgcn_value {
    build(builder, |b| b.add_arg(b.ty(r#type, "type")?, self::flags(flags, ARG_FLAGS, "flags")?))
}

/// Adds the inputs of a layout as the function's SGPR arguments. `amdgcn_sgpr_arg` gives their values.
///
/// Under `AMDGCN_ABI_MESA3D`, the layout's s[0:1] is the pointer that leads to the scratch descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_add_layout_args(builder: Option<&mut amdgcn_builder>, layout: Option<&amdgcn_layout>) {
    act(builder, |b| b.add_layout_args(&required(layout, "layout")?.0));
}

/// The argument that starts in this SGPR, as `amdgcn_layout_add` and `amdgcn_layout_find` return it.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_sgpr_arg(builder: Option<&mut amdgcn_builder>, sgpr: i32) -> amdgcn_value {
    build(builder, |b| {
        if sgpr == 0 && b.first_sgpr() != 0 {
            return b.ir.intrinsic(Gpu::ImplicitBufferPtr, &[]);
        }
        let found = b.sgpr_args()?.find(|&(first, _)| first as i32 == sgpr);
        found.map(|(_, value)| value).ok_or_else(|| Error::invalid(format!("sgpr is {sgpr}, where no argument starts")))
    })
}

/// Ends the block by returning `count` values. Every return of a function must have the same types.
///
/// A shader that returns nothing ends the program. One that returns values is a part: it leaves each i32 in the next
/// SGPR and each f32 in the next VGPR, and runs on into the code that is pasted after it. A callable function returns
/// one value, or several as a struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_return(
    builder: Option<&mut amdgcn_builder>,
    values: *const amdgcn_value,
    count: usize,
) {
    act(builder, |b| {
        let (open, values) = (b.open_function()?, b.values(values, count, "values")?);
        let is_callable = b.module().functions[open.id].convention == Convention::Callable;
        let result = match values[..] {
            [] => None,
            [only] if is_callable => Some(only),
            _ => {
                let fields = values.iter().map(|&value| b.ir.type_of(value)).collect();
                let ty = b.ir.module_mut().aggregate_type(Aggregate::Struct { fields, packed: !is_callable })?;
                let empty = b.ir.undef(ty)?;
                Some((0..).zip(values).try_fold(empty, |all, (index, value)| b.ir.insert_value(all, value, index))?)
            }
        };
        if !open.has_returned {
            b.ir.module_mut().functions[open.id].result = result.map_or(Type::VOID, |value| b.ir.type_of(value));
            b.open = Some(OpenFunction { has_returned: true, ..open });
        }
        b.ir.ret(result)
    });
}

/// Calls a function of `AMDGCN_STAGE_CALLABLE` that was built before this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_call(
    builder: Option<&mut amdgcn_builder>,
    function: amdgcn_function,
    args: *const amdgcn_value,
    count: usize,
) -> amdgcn_value {
    build(builder, |b| {
        let callee: FunctionId = b.entity(function, "function")?;
        if callee == b.open_function()?.id {
            return Err(Error::unsupported("a function cannot call itself"));
        }
        b.ir.call(callee, &b.values(args, count, "args")?)
    })
}
