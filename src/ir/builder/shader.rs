//! Operations in the shapes that drivers ask for, built from the intrinsics. C and the 2013 names both come here.

use super::Builder;
use crate::ir::{
    BinaryOp, BufferKind, BufferOp, BufferOperands, CastOp, Dim, Gpu, ImageKind, ImageOp, ImageOperands, ImageVariant,
    Math, Type, TypeKind, Value,
};
use crate::{Error, Result};
use smallvec::SmallVec;

type OperandList = SmallVec<[Value; 20]>;

/// Where in a buffer an access goes, in the terms of the hardware's instruction.
#[derive(Clone, Copy, Debug)]
pub struct BufferAddress {
    /// In any form that [`Builder::descriptor`] takes.
    pub resource: Value,
    /// The index if `idxen`, the offset if `offen`, a vector of the two if both. Unread otherwise.
    pub vaddr: Option<Value>,
    pub soffset: Value,
    /// Need not fit in the instruction's field.
    pub offset: u32,
    pub offen: bool,
    pub idxen: bool,
    /// See [`CachePolicy`](super::CachePolicy).
    pub cache: u32,
}

/// A sample or a gather. The operands that are present choose its form.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    pub dim: Dim,
    /// The two descriptors, in any form that [`Builder::descriptor`] takes.
    pub image: Value,
    pub sampler: Value,
    pub coordinates: &'a [Value],
    /// A type with a channel for each bit of `dmask`; for tfe or lwe, a struct of that and `i32`.
    pub result: Type,
    pub dmask: u32,
    pub gather: bool,
    pub offset: Option<Value>,
    pub bias: Option<Value>,
    pub compare: Option<Value>,
    /// Every coordinate's d/dx, then every coordinate's d/dy.
    pub derivatives: &'a [Value],
    pub coarse_derivatives: bool,
    pub lod: Option<Value>,
    pub lod_zero: bool,
    pub lod_clamp: Option<Value>,
    pub unnormalized: bool,
    /// Bit 0 is tfe and bit 1 lwe.
    pub texfail: u32,
    /// Bit 0 is glc, 1 slc and 2 dlc.
    pub cache: u32,
}

impl<'a> Sample<'a> {
    /// Four floats, at the level that implicit derivatives choose.
    pub fn new(dim: Dim, image: Value, sampler: Value, coordinates: &'a [Value]) -> Self {
        Self {
            dim,
            image,
            sampler,
            coordinates,
            result: Type::FLOAT.with_lanes(4),
            dmask: 0xf,
            gather: false,
            offset: None,
            bias: None,
            compare: None,
            derivatives: &[],
            coarse_derivatives: false,
            lod: None,
            lod_zero: false,
            lod_clamp: None,
            unnormalized: false,
            texfail: 0,
            cache: 0,
        }
    }

    fn op(&self) -> ImageOp {
        let has_derivatives = !self.derivatives.is_empty();
        let suffixes = [
            (ImageVariant::OFFSET, self.offset.is_some()),
            (ImageVariant::BIAS, self.bias.is_some()),
            (ImageVariant::COMPARE, self.compare.is_some()),
            (ImageVariant::DERIVATIVES, has_derivatives && !self.coarse_derivatives),
            (ImageVariant::COARSE_DERIVATIVES, has_derivatives && self.coarse_derivatives),
            (ImageVariant::LOD, self.lod.is_some()),
            (ImageVariant::LOD_ZERO, self.lod_zero),
            (ImageVariant::CLAMP, self.lod_clamp.is_some()),
        ];
        let variant = suffixes.into_iter().filter_map(|(suffix, present)| present.then_some(suffix)).collect();
        ImageOp { kind: if self.gather { ImageKind::Gather4 } else { ImageKind::Sample }, dim: self.dim, variant }
    }
}

impl Builder {
    /// A descriptor as a vector of `i32`, from any vector, integer or buffer pointer of 128 or 256 bits.
    pub fn descriptor(&mut self, value: Value) -> Result<Value> {
        let ty = self.type_of(value);
        if !matches!(ty.bits(), 128 | 256) {
            return Err(self.mismatch("a descriptor", ty, "16 or 32 bytes"));
        }
        if let Some(function) = self.current_function().filter(|_| ty.element() == Type::I8) {
            self.module_mut().functions[function].attributes.byte_descriptors = true;
        }
        let is_pointer = ty.kind() == TypeKind::Pointer;
        let bits = if is_pointer { self.cast(CastOp::PtrToInt, value, Type::int(128))? } else { value };
        self.bitcast(bits, Type::I32.with_lanes((ty.bits() / 32) as u8))
    }

    /// The inverse of [`BufferOp::operands`]; an index makes it the `struct` form. `result` is void for a store.
    pub fn buffer(&mut self, kind: BufferKind, result: Type, operands: BufferOperands) -> Result<Value> {
        let BufferOperands { data, compare, resource, index, offset, scalar_offset, format, cache } = operands;
        let resource = self.descriptor(resource)?;
        let list = [data, compare, Some(resource), index, Some(offset), Some(scalar_offset), format, Some(cache)];
        let list: OperandList = list.into_iter().flatten().collect();
        self.typed_intrinsic(BufferOp { kind, indexed: index.is_some() }, result, &list)
    }

    /// The inverse of [`ImageOp::operands`]. `result` is void for a store.
    pub fn image(&mut self, op: ImageOp, result: Type, operands: ImageOperands<'_>) -> Result<Value> {
        let ImageOperands { data, compare_data, dmask, offset, bias, compare, derivatives, coordinates, .. } = operands;
        for (what, expected, found) in [
            ("coordinates", op.coordinate_count(), coordinates.len()),
            ("derivatives", op.derivative_count(), derivatives.len()),
        ] {
            if expected != found {
                return Err(Error::invalid(format!("{op} takes {expected} {what}, but is given {found}")));
            }
        }
        let resource = self.descriptor(operands.resource)?;
        let sampler = operands.sampler.map(|sampler| self.descriptor(sampler)).transpose()?;
        let mut list: OperandList = [data, compare_data, dmask, offset, bias, compare].into_iter().flatten().collect();
        list.extend(derivatives.iter().chain(coordinates).copied());
        list.extend([operands.level, Some(resource), sampler, operands.unorm].into_iter().flatten());
        list.extend([operands.texfail, operands.cache]);
        self.typed_intrinsic(op, result, &list)
    }

    pub fn sample(&mut self, sample: &Sample<'_>) -> Result<Value> {
        let operands = ImageOperands {
            data: None,
            compare_data: None,
            dmask: Some(self.i32(sample.dmask)),
            offset: sample.offset,
            bias: sample.bias,
            compare: sample.compare,
            derivatives: sample.derivatives,
            coordinates: sample.coordinates,
            level: sample.lod.or(sample.lod_clamp),
            resource: sample.image,
            sampler: Some(sample.sampler),
            unorm: Some(self.bool(sample.unnormalized)),
            texfail: self.i32(sample.texfail),
            cache: self.i32(sample.cache),
        };
        self.image(sample.op(), sample.result, operands)
    }

    /// The operands of a load from this address. A store or an atomic adds its data to them.
    pub fn buffer_operands(&mut self, address: &BufferAddress) -> Result<BufferOperands> {
        let &BufferAddress { resource, vaddr, soffset, offset, offen, idxen, cache } = address;
        let mut vaddr_word = |word: bool| {
            self.element(vaddr.ok_or_else(|| Error::invalid("offen and idxen need a vaddr"))?, word.into())
        };
        let index = idxen.then(|| vaddr_word(false)).transpose()?;
        let lane_offset = offen.then(|| vaddr_word(idxen)).transpose()?;
        let constant = self.i32(offset);
        let offset = match lane_offset {
            Some(lane_offset) if offset == 0 => lane_offset,
            Some(lane_offset) => self.binary(BinaryOp::Add, lane_offset, constant)?,
            None => constant,
        };
        let cache = self.i32(cache);
        let scalar_offset = soffset;
        Ok(BufferOperands { data: None, compare: None, resource, index, offset, scalar_offset, format: None, cache })
    }

    /// Stores the first `channels` elements of `data`. `format` is the chip's own field: see [`BufferOperands::format`].
    pub fn tbuffer_store(&mut self, address: &BufferAddress, data: Value, channels: u32, format: u32) -> Result<Value> {
        let ty = self.type_of(data);
        if !(1..=4).contains(&channels) || channels as usize > ty.element_count() {
            return Err(Error::invalid(format!(
                "{channels} channels of {} cannot be stored",
                self.module.type_name(ty)
            )));
        }
        let data = if ty.lanes() == channels as u8 && channels > 1 {
            data
        } else {
            let elements = (0..channels).map(|lane| self.element(data, lane)).collect::<Result<OperandList>>()?;
            self.gather(&elements)?
        };
        let operands = self.buffer_operands(address)?;
        let operands = BufferOperands { data: Some(data), format: Some(self.i32(format)), ..operands };
        self.buffer(BufferKind::TypedStore, Type::VOID, operands)
    }

    /// Loads from a buffer that does not change while the shader runs. `offset` counts bytes.
    pub fn load_const(&mut self, ty: Type, resource: Value, offset: Value) -> Result<Value> {
        let operands = [self.descriptor(resource)?, offset, self.i32(0)];
        self.typed_intrinsic(Gpu::SBufferLoad, ty, &operands)
    }

    /// Four floats of a vertex, in the descriptor's format.
    pub fn vs_load_input(&mut self, resource: Value, offset: u32, index: Value) -> Result<Value> {
        let operands = [self.descriptor(resource)?, index, self.i32(offset), self.i32(0), self.i32(0)];
        let op = BufferOp { kind: BufferKind::LoadFormat, indexed: true };
        self.typed_intrinsic(op, Type::FLOAT.with_lanes(4), &operands)
    }

    /// A NaN gives `low`.
    pub fn clamp(&mut self, value: Value, low: Value, high: Value) -> Result<Value> {
        let bounds = [low, high].map(|bound| self.module.constant_bits(bound));
        // The median is the form that becomes the clamp bit, but it is a clamp only between ordered bounds.
        if self.type_of(value) == Type::FLOAT && bounds == [Some(0), Some(1f32.to_bits().into())] {
            return self.intrinsic(Gpu::FMed3, &[value, low, high]);
        }
        let raised = self.intrinsic(Math::MaxNum, &[value, low])?;
        self.intrinsic(Math::MinNum, &[raised, high])
    }
}
