//! Images, interpolation, discards and exports.

use super::memory::Descriptor;
use super::{Classes, Generator, Spread};
use crate::Export;
use amdgcn::Result;
use amdgcn::ir::{
    BinaryOp, Convention, Dim, FloatPredicate, Gpu, ImageKind, ImageOp, ImageVariant, IntPredicate, Sample, Type, Value,
};
use amdgcn::target::Features;

const DIMS: [Dim; 6] = [Dim::D2, Dim::D2, Dim::D1, Dim::D3, Dim::D2Array, Dim::Cube];
/// The place of the image that is written comes after one for each dimension.
const WRITTEN_IMAGE: u32 = Descriptor::FirstImage as u32 + Dim::ALL.len() as u32;

const FIRST_COLOR: u32 = 0;

impl Generator {
    fn channel_and_attribute(&mut self) -> [Value; 2] {
        [4, 8].map(|count| self.b.i32(self.dice.u32(..count)))
    }

    pub(super) fn interpolate(&mut self) -> Result<Value> {
        let Some(weights) = self.resources.weights else { return Ok(self.b.f32(0.0)) };
        let ([channel, attribute], m0) = (self.channel_and_attribute(), self.resources.primitives);
        let (i, j) = (self.b.element(weights, 0)?, self.b.element(weights, 1)?);
        if self.chip_has(Features::PARAMETER_LOADS) {
            let parameters = self.b.intrinsic(Gpu::LdsParamLoad, &[channel, attribute, m0])?;
            let partial = self.b.intrinsic(Gpu::InterpInregP10, &[parameters, i, parameters])?;
            return self.b.intrinsic(Gpu::InterpInregP2, &[parameters, j, partial]);
        }
        let partial = self.b.intrinsic(Gpu::InterpP1, &[i, channel, attribute, m0])?;
        self.b.intrinsic(Gpu::InterpP2, &[partial, j, channel, attribute, m0])
    }

    /// A condition on a flat input, on which the lanes of a quad agree.
    pub(super) fn quad_condition(&mut self) -> Result<Value> {
        let (flat, bound) = (self.flat_input()?, self.b.f32(0.5));
        self.b.fcmp(FloatPredicate::Olt, flat, bound)
    }

    fn flat_input(&mut self) -> Result<Value> {
        let ([channel, attribute], m0) = (self.channel_and_attribute(), self.resources.primitives);
        if !self.chip_has(Features::PARAMETER_LOADS) {
            let p0 = self.b.i32(2);
            return self.b.intrinsic(Gpu::InterpMov, &[p0, channel, attribute, m0]);
        }
        let parameters = self.b.intrinsic(Gpu::LdsParamLoad, &[channel, attribute, m0])?;
        let (words, first_of_quad, all) = (self.b.bitcast(parameters, Type::I32)?, self.b.i32(0), self.b.i32(15));
        let bound_control = self.b.bool(true);
        let p0 = self.b.intrinsic(Gpu::MovDpp, &[words, first_of_quad, all, all, bound_control])?;
        self.b.intrinsic(Gpu::Wqm, &[p0]).and_then(|p0| self.b.bitcast(p0, Type::FLOAT))
    }

    fn floats(&mut self, count: usize) -> Result<Vec<Value>> {
        let float = |_| {
            let spread = self.any_spread();
            self.operand(Type::FLOAT, spread, 0)
        };
        (0..count).map(float).collect()
    }

    fn maybe_float(&mut self) -> Result<Option<Value>> {
        let count = self.one_in(4).into();
        Ok(self.floats(count)?.pop())
    }

    /// Which channels, and their type.
    fn channels(&mut self) -> (u32, Type) {
        let dmask = if self.dice.bool() { 15 } else { self.dice.u32(1..16) };
        (dmask, Type::FLOAT.with_lanes(if dmask.count_ones() == 1 { 0 } else { dmask.count_ones() as u8 }))
    }

    fn sample(&mut self, is_implicit: bool) -> Result<()> {
        let (dim, (dmask, result)) = (self.pick(&DIMS), self.channels());
        let image = self.descriptor(Descriptor::FirstImage as u32 + dim as u32, 8)?;
        let sampler = self.descriptor(Descriptor::Sampler as u32, 4)?;
        let level = if is_implicit { None } else { Some(self.dice.u32(..3)) };
        let coordinates = self.floats(dim.coordinates())?;
        let derivatives = self.floats(if level == Some(0) { 2 * dim.spatial_coordinates() } else { 0 })?;
        let sample = Sample {
            dmask,
            result,
            offset: self.one_in(4).then(|| self.masked(Spread::Divergent, 0x0303)).transpose()?,
            bias: if is_implicit { self.maybe_float()? } else { None },
            compare: self.maybe_float()?,
            derivatives: &derivatives,
            lod: self.floats((level == Some(1)).into())?.pop(),
            lod_zero: level == Some(2),
            ..Sample::new(dim, image, sampler, &coordinates)
        };
        let texel = self.b.sample(&sample)?;
        self.keep(texel, Spread::Divergent)
    }

    pub(super) fn derivatives(&mut self) -> Result<()> {
        let has_quads = self.stage == Convention::Ps && self.flow.has_whole_quads && self.flow.is_converged;
        if has_quads { self.sample(true) } else { Ok(()) }
    }

    pub(super) fn image_access(&mut self) -> Result<()> {
        let (op, zero) = (|kind, dim| ImageOp { kind, dim, variant: ImageVariant::empty() }, self.b.i32(0));
        match self.dice.u32(..4) {
            0 => {
                let (dim, (dmask, result)) = (self.pick(&DIMS), self.channels());
                let mut operands = vec![self.b.i32(dmask)];
                for _ in 0..dim.coordinates() {
                    operands.push(self.masked(Spread::Divergent, 15)?);
                }
                operands.extend([self.descriptor(Descriptor::FirstImage as u32 + dim as u32, 8)?, zero, zero]);
                let texel = self.b.typed_intrinsic(op(ImageKind::Load, dim), result, &operands)?;
                // What is loaded may be any bits, a signalling NaN among them.
                self.output(texel)
            }
            1 => {
                let (texel, row) =
                    (self.operand(Type::FLOAT.with_lanes(4), Spread::Divergent, 1)?, self.claim(64) / 64);
                let (dmask, row, image) = (self.b.i32(15), self.b.i32(row), self.descriptor(WRITTEN_IMAGE, 8)?);
                let operands = [texel, dmask, self.resources.thread, row, image, zero, zero];
                self.b.intrinsic(op(ImageKind::Store, Dim::D2), &operands).map(drop)
            }
            _ => self.sample(false),
        }
    }

    pub(super) fn discard(&mut self) -> Result<()> {
        if self.stage != Convention::Ps {
            return Ok(());
        }
        let spread = self.pick(&[Spread::Uniform, Spread::Divergent, Spread::Divergent, Spread::Divergent]);
        let lot = self.masked(spread, 7)?;
        let (fatal, op) = (self.dice.u64(..8), self.pick(&[Gpu::Kill, Gpu::WqmDemote]));
        let survives = self.compare_with(IntPredicate::Ne, lot, fatal)?;
        if op == Gpu::Kill {
            self.lose_lanes();
        }
        self.b.intrinsic(op, &[survives]).map(drop)
    }

    /// One word that depends on all of a value, without arithmetic that could hide a difference.
    fn digest(&mut self, value: Value) -> Result<Value> {
        let ty = self.b.type_of(value);
        let word = if ty.is_float() { Type::FLOAT } else { Type::I32 };
        let mut total = None;
        for lane in 0..ty.element_count() as u32 {
            let part = self.b.element(value, lane).and_then(|element| self.convert(element, word))?;
            let mix = if ty.is_float() { BinaryOp::FAdd } else { BinaryOp::Xor };
            total = Some(total.map_or(Ok(part), |total| self.b.binary(mix, total, part))?);
        }
        self.b.bitcast(total.unwrap_or(value), Type::FLOAT)
    }

    fn export_halves(&mut self, target: u32, pair: Value) -> Result<()> {
        let (target, no) = (self.b.i32(target), self.b.bool(false));
        if self.chip_has(Features::NGG_ONLY) {
            let (enabled, word, unused) =
                (self.b.i32(3), self.b.bitcast(pair, Type::FLOAT)?, self.b.undef(Type::FLOAT)?);
            return self.b.intrinsic(Gpu::Export, &[target, enabled, word, word, unused, unused, no, no]).map(drop);
        }
        let enabled = self.b.i32(15);
        self.b.intrinsic(Gpu::ExportCompressed, &[target, enabled, pair, pair, no, no]).map(drop)
    }

    pub(super) fn export_variables(&mut self) -> Result<()> {
        let values: Vec<_> =
            self.variables.iter().filter(|variable| variable.writable).map(|variable| variable.value).collect();
        let words = values.into_iter().map(|value| self.digest(value)).collect::<Result<Vec<_>>>()?;
        let (is_pixel, count) = (self.stage == Convention::Ps, words.len().div_ceil(4) as u32);
        if is_pixel && self.allows(Classes::HALF) {
            let [x, y] = self.floats(2)?[..] else { return Ok(()) };
            let pair = self.b.intrinsic(Gpu::CvtPkRtz, &[x, y])?;
            self.export_halves(FIRST_COLOR + count, pair)?;
        }
        for (index, channels) in (0..).zip(words.chunks(4)) {
            let (target, is_done) = match index {
                _ if is_pixel => (FIRST_COLOR + index, index + 1 == count),
                _ if self.chip_has(Features::NGG_ONLY) => (Export::FIRST_POSITION + index, index + 1 == count),
                0 => (Export::FIRST_POSITION, true),
                _ => (Export::FIRST_PARAMETER + index - 1, false),
            };
            let mut operands = vec![self.b.i32(target), self.b.i32((1 << channels.len()) - 1)];
            operands.extend(channels);
            operands.resize(6, self.b.undef(Type::FLOAT)?);
            operands.extend([self.b.bool(is_done), self.b.bool(is_done && is_pixel)]);
            self.b.intrinsic(Gpu::Export, &operands)?;
        }
        Ok(())
    }
}
