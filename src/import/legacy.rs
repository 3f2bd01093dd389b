//! The intrinsics of 2013, `llvm.SI.*` and the clamps, in terms of today's.

use super::expansions::{Call, Expansion};
use super::{flat_input, interpolate};
use crate::ir::{
    BufferAddress, BufferKind, CachePolicy, Dim, FloatPredicate, Gpu, ImageKind, ImageOp, ImageVariant, Sample, Type,
    Value,
};
use crate::{Error, Result, isa};
use smallvec::SmallVec;

pub(super) const EXPANSIONS: &[(&str, Expansion)] = &[
    ("SI.tbuffer.store", tbuffer_store),
    ("SI.buffer.load.dword", buffer_load),
    ("SI.load.const", load_const),
    ("SI.vs.load.input", vs_load_input),
    ("SI.sample", |call| sample(call, Level::Implicit)),
    ("SI.sampleb", |call| sample(call, Level::Bias)),
    ("SI.sampled", |call| sample(call, Level::Derivatives)),
    ("SI.samplel", |call| sample(call, Level::Lod)),
    ("SI.imageload", image_load),
    ("SI.resinfo", resource_info),
    ("SI.export", export),
    ("SI.packf16", pack_halves),
    ("SI.fs.interp", fs_interp),
    ("SI.fs.constant", |call| call.operands().and_then(|place| flat_input(call.builder, place))),
    ("SI.tid", lane_id),
    ("SI.sendmsg", |call| call.builder.intrinsic(Gpu::SSendMsg, call.operands)),
    ("AMDIL.clamp", clamp),
    ("AMDGPU.clamp", clamp),
    ("AMDGPU.kill", kill),
];

/// The operands that typed stores and loads share, from the resource to `slc`.
fn buffer_address(call: &Call<'_>, operands: [Value; 8]) -> Result<BufferAddress> {
    let [resource, vaddr, soffset, offset, offen, idxen, glc, slc] = operands;
    let policy = CachePolicy { glc: call.flag("glc", glc)?, slc: call.flag("slc", slc)?, ..CachePolicy::default() };
    Ok(BufferAddress {
        resource,
        vaddr: Some(vaddr),
        soffset,
        offset: call.immediate("the instruction offset", offset)?,
        offen: call.flag("offen", offen)?,
        idxen: call.flag("idxen", idxen)?,
        cache: call.chip.map_or(policy.bits(), |chip| policy.operand(chip, false)),
    })
}

fn tbuffer_store(call: &mut Call<'_>) -> Result<Value> {
    let [resource, data, channels, vaddr, soffset, offset, dfmt, nfmt, offen, idxen, glc, slc, _tfe] =
        call.operands()?;
    let address = buffer_address(call, [resource, vaddr, soffset, offset, offen, idxen, glc, slc])?;
    let chip = call.chip.ok_or_else(|| Error::unsupported("dfmt and nfmt can be read only for a known chip"))?;
    let (dfmt, nfmt) = (call.immediate("dfmt", dfmt)?, call.immediate("nfmt", nfmt)?);
    let format = isa::buffer_format(chip, dfmt, nfmt);
    let missing = || Error::unsupported(format!("{} has no format with dfmt {dfmt} and nfmt {nfmt}", chip.name));
    let channels = call.immediate("the number of channels", channels)?;
    call.builder.tbuffer_store(&address, data, channels, format.ok_or_else(missing)?)
}

fn buffer_load(call: &mut Call<'_>) -> Result<Value> {
    let [shared @ .., _tfe] = call.operands::<9>()?;
    let operands = call.builder.buffer_operands(&buffer_address(call, shared)?)?;
    call.builder.buffer(BufferKind::Load, call.ty, operands)
}

fn load_const(call: &mut Call<'_>) -> Result<Value> {
    let [resource, offset] = call.operands()?;
    call.builder.load_const(call.ty, resource, offset)
}

fn vs_load_input(call: &mut Call<'_>) -> Result<Value> {
    let [resource, offset, index] = call.operands()?;
    call.builder.vs_load_input(resource, call.immediate("the offset", offset)?, index)
}

/// By Gallium's number for a texture target: the dimension, and whether sampling compares.
#[rustfmt::skip]
const TARGETS: [(Dim, bool); 18] = [
    (Dim::D1, false), (Dim::D1, false), (Dim::D2, false), (Dim::D3, false), (Dim::Cube, false), (Dim::D2, false),
    (Dim::D1, true), (Dim::D2, true), (Dim::D2, true), (Dim::D1Array, false), (Dim::D2Array, false),
    (Dim::D1Array, true), (Dim::D2Array, true), (Dim::Cube, true), (Dim::D2Msaa, false), (Dim::D2ArrayMsaa, false),
    (Dim::Cube, false), (Dim::Cube, true),
];

const RECTANGLE: u32 = 5;

fn target(call: &Call<'_>, target: Value) -> Result<(Dim, bool)> {
    let number = call.immediate("the texture target", target)?;
    TARGETS.get(number as usize).copied().ok_or_else(|| Error::invalid(format!("there is no texture target {number}")))
}

/// The first `count` words of an address. The hardware read on past a short one, so what is missing is undefined.
fn address_words(call: &mut Call<'_>, address: Value, count: usize, ty: Type) -> Result<SmallVec<[Value; 12]>> {
    let present = call.builder.type_of(address).element_count();
    let word = |lane| {
        if lane >= present {
            return call.builder.undef(ty);
        }
        let word = call.builder.element(address, lane as u32)?;
        call.builder.bitcast(word, ty)
    };
    (0..count).map(word).collect()
}

/// Where a sample's level of detail comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Implicit,
    Bias,
    Derivatives,
    Lod,
}

fn sample(call: &mut Call<'_>, level: Level) -> Result<Value> {
    let [address, image, sampler, number] = call.operands()?;
    let (dim, compares) = target(call, number)?;
    let dim = if dim.is_multisampled() { Dim::D2 } else { dim };
    let derivatives = if level == Level::Derivatives { 2 * dim.spatial_coordinates() } else { 0 };
    let counts =
        [(level == Level::Bias).into(), compares.into(), derivatives, dim.coordinates(), (level == Level::Lod).into()];
    let words = address_words(call, address, counts.iter().sum(), Type::FLOAT)?;
    let mut rest = words.as_slice();
    let [bias, compare, derivatives, coordinates, lod] =
        counts.map(|count| rest.split_off(..count).unwrap_or_default());
    let sample = Sample {
        bias: bias.first().copied(),
        compare: compare.first().copied(),
        derivatives,
        lod: lod.first().copied(),
        unnormalized: level == Level::Implicit && call.immediate("the texture target", number)? == RECTANGLE,
        ..Sample::new(dim, image, sampler, coordinates)
    };
    call.builder.sample(&sample)
}

/// An image operation that has no sampler and gives four integers.
fn image_query(call: &mut Call<'_>, op: ImageOp, address: &[Value], image: Value) -> Result<Value> {
    let (image, zero) = (call.builder.descriptor(image)?, call.builder.i32(0));
    let operands = [&[call.builder.i32(0xf)], address, &[image, zero, zero]].concat();
    let texel = call.builder.typed_intrinsic(op, Type::FLOAT.with_lanes(4), &operands)?;
    call.builder.bitcast(texel, call.ty)
}

fn image_load(call: &mut Call<'_>) -> Result<Value> {
    let [address, image, number] = call.operands()?;
    let dim = target(call, number)?.0;
    let has_level = !dim.is_multisampled();
    let words = address_words(call, address, dim.coordinates() + usize::from(has_level), Type::I32)?;
    let variant = if has_level { ImageVariant::MIP } else { ImageVariant::empty() };
    image_query(call, ImageOp { kind: ImageKind::Load, dim, variant }, &words, image)
}

fn resource_info(call: &mut Call<'_>) -> Result<Value> {
    let [level, image, number] = call.operands()?;
    let op = ImageOp { kind: ImageKind::GetResInfo, dim: target(call, number)?.0, variant: ImageVariant::empty() };
    image_query(call, op, &[level], image)
}

fn export(call: &mut Call<'_>) -> Result<Value> {
    let [enabled, valid_mask, done, target, compressed, x, y, z, w] = call.operands()?;
    let (done, valid_mask) = (call.flag("done", done)?, call.flag("the valid mask", valid_mask)?);
    let (done, valid_mask) = (call.builder.bool(done), call.builder.bool(valid_mask));
    if !call.flag("compressed", compressed)? {
        return call.builder.intrinsic(Gpu::Export, &[target, enabled, x, y, z, w, done, valid_mask]);
    }
    let pair = Type::HALF.with_lanes(2);
    let (x, y) = (call.builder.bitcast(x, pair)?, call.builder.bitcast(y, pair)?);
    call.builder.intrinsic(Gpu::ExportCompressed, &[target, enabled, x, y, done, valid_mask])
}

fn pack_halves(call: &mut Call<'_>) -> Result<Value> {
    let pair = call.builder.intrinsic(Gpu::CvtPkRtz, call.operands)?;
    call.builder.bitcast(pair, Type::I32)
}

fn fs_interp(call: &mut Call<'_>) -> Result<Value> {
    let [channel, attribute, primitive_mask, weights] = call.operands()?;
    let weights = address_words(call, weights, 2, Type::FLOAT)?;
    interpolate(call.builder, [weights[0], weights[1]], [channel, attribute, primitive_mask])
}

fn lane_id(call: &mut Call<'_>) -> Result<Value> {
    let [] = call.operands()?;
    let (all, zero) = (call.builder.i32(u32::MAX), call.builder.i32(0));
    let low = call.builder.intrinsic(Gpu::MbcntLo, &[all, zero])?;
    call.builder.intrinsic(Gpu::MbcntHi, &[all, low])
}

fn clamp(call: &mut Call<'_>) -> Result<Value> {
    let [value, low, high] = call.operands()?;
    call.builder.clamp(value, low, high)
}

/// Only lanes whose operand is at least zero live on.
fn kill(call: &mut Call<'_>) -> Result<Value> {
    let ([value], zero) = (call.operands()?, call.builder.f32(0.0));
    let lives = call.builder.fcmp(FloatPredicate::Oge, value, zero)?;
    call.builder.intrinsic(Gpu::Kill, &[lives])
}
