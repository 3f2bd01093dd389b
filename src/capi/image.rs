//! Sampling, and the other operations on images.

use super::boundary::input;
use super::buffer::amdgcn_cache;
use super::builder::{AMDGCN_NONE, Values, amdgcn_builder, amdgcn_value, build};
use super::memory::amdgcn_atomic;
use super::types::{AMDGCN_VOID, amdgcn_type};
use crate::descriptor::Dimension;
use crate::ir::{AtomicOp, Dim, Gpu, ImageKind, ImageOp, ImageOperands, ImageVariant, Math, Sample, Type, Value};
use crate::target::Features;
use crate::{Error, Result};
use derive_more::TryFrom;

convert!(Dimension => Dim: _1d = D1, _2d = D2, _3d = D3, Cube, _1dArray = D1Array, _2dArray = D2Array,
    _2dMsaa = D2Msaa, _2dMsaaArray = D2ArrayMsaa);

/// A sample or a gather. Zero it, and set what is needed: the operands that are present choose the instruction.
///
/// At most one of `bias`, `lod`, `level_zero` and the derivatives may be given. Without the last three, the level comes
/// from the neighbouring pixels. Coordinates, derivatives, `bias` and the levels may be f16 where the chip allows.
#[repr(C)]
pub struct amdgcn_sample_args {
    /// Eight i32, or four for a 128-bit descriptor.
    pub image: amdgcn_value,
    /// Four i32.
    pub sampler: amdgcn_value,
    /// As many f32 as the dimension has, with the layer last. A cube's come from `amdgcn_build_cube_coordinates`.
    pub coordinates: [amdgcn_value; 4],
    /// One for each coordinate but the layer and the face.
    pub ddx: [amdgcn_value; 3],
    pub ddy: [amdgcn_value; 3],
    /// An i32 with a signed 6-bit offset in texels for each coordinate, one in each byte.
    pub offset: amdgcn_value,
    pub bias: amdgcn_value,
    /// The f32 reference of a shadow sample.
    pub compare: amdgcn_value,
    pub lod: amdgcn_value,
    /// No finer level is sampled. It does not go with `lod` or `level_zero`.
    pub min_lod: amdgcn_value,
    /// The scalar type of each channel of the result: f32 unless it is given.
    pub channel_type: amdgcn_type,
    pub dimension: Dimension,
    /// A bit for each channel to return; 0 for all four. A gather takes one bit, and 0 for the first channel.
    pub dmask: u32,
    pub cache: amdgcn_cache,
    /// Returns one channel of each of the four texels, unfiltered.
    pub gather: bool,
    pub level_zero: bool,
    /// One level serves the whole quad.
    pub coarse_derivatives: bool,
    /// Coordinates count texels.
    pub unnormalized: bool,
    /// With either, the result is a struct of the channels and an i32, which is not 0 after a texture fault (`tfe`) or
    /// a level warning (`lwe`).
    pub tfe: bool,
    pub lwe: bool,
}

/// An operation on an image that does not filter.
#[derive(Clone, Copy, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_image_op {
    Load = 0,
    /// The texel's bits with no conversion, zero-extended.
    LoadPacked = 1,
    /// The same, sign-extended.
    LoadPackedSigned = 2,
    /// The first channel of those of four samples that `dmask` names, from gfx10.3 on.
    MsaaLoad = 3,
    Store = 4,
    StorePacked = 5,
    Atomic = 6,
    /// The width, height, depth or layers, and number of levels. It takes `level` and no coordinates.
    GetResinfo = 7,
    /// The level that a sample would use, clamped and then unclamped. It takes `sampler` and float coordinates.
    GetLod = 8,
}

/// The operands of `amdgcn_build_image`. Zero it, and set what is needed.
#[repr(C)]
pub struct amdgcn_image_args {
    /// Eight i32, or four for a 128-bit descriptor.
    pub image: amdgcn_value,
    pub sampler: amdgcn_value,
    /// As many i32 as the dimension has, then the layer, then the sample. They may be i16 where the chip allows.
    pub coordinates: [amdgcn_value; 4],
    /// The mip level; optional.
    pub level: amdgcn_value,
    /// What a store or an atomic writes.
    pub data: amdgcn_value,
    pub compare: amdgcn_value,
    /// The scalar type of each channel of a load's result: f32 unless it is given.
    pub channel_type: amdgcn_type,
    pub op: amdgcn_image_op,
    pub atomic: amdgcn_atomic,
    pub dimension: Dimension,
    /// A bit for each channel to load or store; 0 for all that there are.
    pub dmask: u32,
    pub cache: amdgcn_cache,
    /// As for a sample.
    pub tfe: bool,
    pub lwe: bool,
}

from_c!(enums amdgcn_image_op, amdgcn_atomic);
from_c!(struct amdgcn_sample_args:
    image sampler coordinates ddx ddy offset bias compare lod min_lod channel_type dimension dmask cache gather
    level_zero coarse_derivatives unnormalized tfe lwe);
from_c!(struct amdgcn_image_args:
    image sampler coordinates level data compare channel_type op atomic dimension dmask cache tfe lwe);

/// The channel mask, and how many channels travel. With `picks_one`, one channel of four texels does.
fn channels(dmask: u32, all: usize, picks_one: bool) -> Result<(u32, u8)> {
    match dmask {
        0 if picks_one => Ok((1, 4)),
        1 | 2 | 4 | 8 if picks_one => Ok((dmask, 4)),
        0 => Ok(((1 << all.min(4)) - 1, all as u8)),
        1..=15 if !picks_one => Ok((dmask, dmask.count_ones() as u8)),
        _ => Err(Error::invalid(format!(
            "dmask is {dmask:#x}, and must name {}",
            if picks_one { "one channel" } else { "at most four channels" }
        ))),
    }
}

fn texfail(tfe: bool, lwe: bool) -> u32 {
    u32::from(tfe) | u32::from(lwe) << 1
}

impl amdgcn_builder {
    /// The values of an array up to its last one.
    fn leading_values(&self, handles: &[amdgcn_value], name: &str) -> Result<Values> {
        let count = handles.iter().rposition(|&handle| handle != AMDGCN_NONE).map_or(0, |last| last + 1);
        self.value_list(&handles[..count], name)
    }

    fn is_narrow(&self, values: &[Value]) -> bool {
        values.first().is_some_and(|&value| self.ir.type_of(value).bits() == 16)
    }

    fn coordinates(&self, handles: &[amdgcn_value]) -> Result<Values> {
        let coordinates = self.leading_values(handles, "coordinates")?;
        self.require(self.is_narrow(&coordinates), Features::A16, "16-bit coordinates")?;
        Ok(coordinates)
    }

    fn texel_type(&mut self, channel: amdgcn_type, count: u8, has_status: bool) -> Result<Type> {
        let channel = if channel == AMDGCN_VOID { Type::FLOAT } else { self.ty(channel, "channel_type")? };
        if channel.is_vector() || !matches!(channel.bits(), 16 | 32) {
            return Err(Error::invalid("channel_type must be a scalar of 16 or 32 bits"));
        }
        self.check_channels(channel)?;
        let texel = if count == 1 { channel } else { channel.with_lanes(count) };
        if has_status { self.ir.module_mut().struct_type(&[texel, Type::I32]) } else { Ok(texel) }
    }

    fn sample(&mut self, args: &amdgcn_sample_args) -> Result<Value> {
        let coordinates = self.coordinates(&args.coordinates)?;
        let (mut derivatives, ddy) = (self.leading_values(&args.ddx, "ddx")?, self.leading_values(&args.ddy, "ddy")?);
        if derivatives.len() != ddy.len() {
            return Err(Error::invalid("ddx and ddy must have the same number of values"));
        }
        derivatives.extend(ddy);
        let is_mixed = !derivatives.is_empty() && self.is_narrow(&derivatives) != self.is_narrow(&coordinates);
        self.require(is_mixed, Features::G16, "derivatives of another width than the coordinates")?;
        let (dmask, count) = channels(args.dmask, 4, args.gather)?;
        let sample = Sample {
            dim: args.dimension.into(),
            image: self.value(args.image, "image")?,
            sampler: self.value(args.sampler, "sampler")?,
            coordinates: &coordinates,
            result: self.texel_type(args.channel_type, count, args.tfe || args.lwe)?,
            dmask,
            gather: args.gather,
            offset: self.optional(args.offset, "offset")?,
            bias: self.optional(args.bias, "bias")?,
            compare: self.optional(args.compare, "compare")?,
            derivatives: &derivatives,
            coarse_derivatives: args.coarse_derivatives,
            lod: self.optional(args.lod, "lod")?,
            lod_zero: args.level_zero,
            lod_clamp: self.optional(args.min_lod, "min_lod")?,
            unnormalized: args.unnormalized,
            texfail: texfail(args.tfe, args.lwe),
            cache: self.cache_bits(args.cache, false)?,
        };
        self.ir.sample(&sample)
    }

    fn image(&mut self, args: &amdgcn_image_args) -> Result<Value> {
        let (kind, mut variant) = args.kind_and_variant();
        let writes = matches!(kind, ImageKind::Store | ImageKind::Atomic(_));
        let data = self.operand_if(writes, args.data, "data")?;
        let sampler = self.operand_if(kind.has_sampler(), args.sampler, "sampler")?;
        let mut level = self.optional(args.level, "level")?;
        match kind {
            ImageKind::GetResInfo => level = level.or_else(|| Some(self.ir.i32(0))),
            _ => variant.set(ImageVariant::MIP, level.is_some()),
        }
        let all =
            data.map_or(if kind == ImageKind::GetLod { 2 } else { 4 }, |data| self.ir.type_of(data).element_count());
        let (dmask, count) = channels(args.dmask, all, false)?;
        let result = match data.map(|data| self.ir.type_of(data)) {
            None => self.texel_type(args.channel_type, count, args.tfe || args.lwe)?,
            Some(_) if usize::from(count) != all => {
                return Err(Error::invalid(format!("dmask names {count} channels, but data has {all}")));
            }
            Some(stored) if kind == ImageKind::Store => self.check_channels(stored).map(|()| Type::VOID)?,
            Some(exchanged) => exchanged,
        };
        let coordinates = self.coordinates(&args.coordinates)?;
        let is_atomic = matches!(kind, ImageKind::Atomic(_));
        // Where an MSAA load gathers, dmask names the channel, and all four samples come back.
        let gathers = kind == ImageKind::MsaaLoad && self.chip.has(Features::MSAA_LOAD_GATHERS);
        let operands = ImageOperands {
            data,
            compare_data: self.operand_if(kind == ImageKind::Atomic(AtomicOp::CmpSwap), args.compare, "compare")?,
            dmask: (!is_atomic).then(|| self.ir.i32(if gathers { 1 } else { dmask })),
            offset: None,
            bias: None,
            compare: None,
            derivatives: &[],
            coordinates: &coordinates,
            level,
            resource: self.value(args.image, "image")?,
            sampler,
            unorm: sampler.map(|_| self.ir.bool(false)),
            texfail: self.ir.i32(texfail(args.tfe, args.lwe)),
            cache: self.ir.i32(self.cache_bits(args.cache, is_atomic)?),
        };
        let op = ImageOp { kind, dim: args.dimension.into(), variant };
        if !gathers {
            return self.ir.image(op, result, operands);
        }
        let four = self.texel_type(args.channel_type, 4, args.tfe || args.lwe)?;
        let loaded = self.ir.image(op, four, operands)?;
        self.chosen_samples(loaded, dmask, result)
    }

    /// The samples that `dmask` names, with the status if type `ty` has one.
    fn chosen_samples(&mut self, loaded: Value, dmask: u32, ty: Type) -> Result<Value> {
        let (ir, has_status) = (&mut self.ir, ty.aggregate_index().is_some());
        let all = if has_status { ir.extract_value(loaded, 0)? } else { loaded };
        let chosen = (0..4).filter(|sample| dmask >> sample & 1 != 0).map(|sample| ir.element(all, sample));
        let chosen = chosen.collect::<Result<Values>>()?;
        let texel = ir.gather(&chosen)?;
        if !has_status {
            return Ok(texel);
        }
        let (empty, status) = (ir.undef(ty)?, ir.extract_value(loaded, 1)?);
        let with_texel = ir.insert_value(empty, texel, 0)?;
        ir.insert_value(with_texel, status, 1)
    }
}

impl amdgcn_image_args {
    fn kind_and_variant(&self) -> (ImageKind, ImageVariant) {
        let (plain, packed) = (ImageVariant::empty(), ImageVariant::PACKED);
        match self.op {
            amdgcn_image_op::Load => (ImageKind::Load, plain),
            amdgcn_image_op::LoadPacked => (ImageKind::Load, packed),
            amdgcn_image_op::LoadPackedSigned => (ImageKind::Load, packed | ImageVariant::SIGNED),
            amdgcn_image_op::MsaaLoad => (ImageKind::MsaaLoad, plain),
            amdgcn_image_op::Store => (ImageKind::Store, plain),
            amdgcn_image_op::StorePacked => (ImageKind::Store, packed),
            amdgcn_image_op::Atomic => (ImageKind::Atomic(self.atomic.into()), plain),
            amdgcn_image_op::GetResinfo => (ImageKind::GetResInfo, plain),
            amdgcn_image_op::GetLod => (ImageKind::GetLod, plain),
        }
    }
}

/// Samples or gathers. The result has an element for each channel, and is a scalar if there is only one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_sample(
    builder: Option<&mut amdgcn_builder>,
    args: *const amdgcn_sample_args,
    size: usize,
) -> amdgcn_value {
    build(builder, |b| b.sample(&input(args, size, "args")?))
}

/// Loads from an image, stores to it, changes it atomically, or asks about it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_image(
    builder: Option<&mut amdgcn_builder>,
    args: *const amdgcn_image_args,
    size: usize,
) -> amdgcn_value {
    build(builder, |b| b.image(&input(args, size, "args")?))
}

/// The hardware wants a face's coordinates between 1 and 2.
const FACE_CENTER: f32 = 1.5;

/// It counts the layers of a cube array in steps of 8 faces.
const FACES_PER_LAYER: f32 = 8.0;

/// Projects a direction of three f32 onto a cube, for a vector of the three coordinates that a sample takes.
///
/// `layer` is for a cube array, and is an f32 that the caller has rounded and clamped.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_cube_coordinates(
    builder: Option<&mut amdgcn_builder>,
    x: amdgcn_value,
    y: amdgcn_value,
    z: amdgcn_value,
    layer: amdgcn_value,
) -> amdgcn_value {
    build(builder, |b| {
        let (direction, layer) = ([b.value(x, "x")?, b.value(y, "y")?, b.value(z, "z")?], b.optional(layer, "layer")?);
        let ir = &mut b.ir;
        let twice_major = ir.intrinsic(Gpu::CubeMa, &direction)?;
        let magnitude = ir.intrinsic(Math::Fabs, &[twice_major])?;
        let (scale, center) = (ir.intrinsic(Gpu::Rcp, &[magnitude])?, ir.f32(FACE_CENTER));
        let mut project = |axis| {
            let unscaled = ir.intrinsic(axis, &direction)?;
            ir.intrinsic(Math::FMulAdd, &[unscaled, scale, center])
        };
        let (s, t, mut face) = (project(Gpu::CubeSc)?, project(Gpu::CubeTc)?, ir.intrinsic(Gpu::CubeId, &direction)?);
        if let Some(layer) = layer {
            let step = ir.f32(FACES_PER_LAYER);
            face = ir.intrinsic(Math::FMulAdd, &[layer, step, face])?;
        }
        ir.gather(&[s, t, face])
    })
}
