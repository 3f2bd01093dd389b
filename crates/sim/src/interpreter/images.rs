//! Image operations. No image has a size, a format or a filter here: a sample is a hash of its request, and a texel
//! that is loaded or stored is four words of memory at a hash of its image and coordinates.

use super::access::{Target, Transfer, undefined};
use super::column::{Column, has_lane};
use super::memory::{Address, Space};
use super::real::{Format, Real};
use super::resources::known_words;
use super::scalar::Scalar;
use super::wave::{Result, Run};
use crate::format::missing_channel;
use crate::image::{DIMS, Level, Request, Texel, returns_one_channel};
use crate::{Word, bits, ones};
use amdgcn::ir::{Dim, Flags, ImageKind, ImageOp, ImageOperands, ImageVariant, Value};
use amdgcn::target::Features;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// A float operand as a sample sees it. As in the hardware the last bits do not count, so most intervals are decided.
pub fn coarse(bits: u32) -> u32 {
    match f32::from_bits(bits) {
        x if x.is_nan() => u32::MAX,
        x if x.abs() < 1e-6 => 0,
        // Round numbers lie in the middle of their class.
        _ => (bits + 0x200) & !0x3ff,
    }
}

/// For a load, a store or an atomic operation.
pub fn texel_address(request: &Request) -> Address {
    let key = (request.resource, request.dim, request.coordinates, request.level, request.texel);
    Address::new(Space::Image, FxBuildHasher.hash_one(key) << 4)
}

/// A channel as a D16 operation returns it.
pub fn narrowed(channel: Scalar) -> Scalar {
    Format::Half.scalar(Format::Single.real(channel))
}

/// A channel of a D16 store.
pub fn widened(channel: Scalar) -> Scalar {
    Format::Single.scalar(Format::Half.real(channel))
}

/// An operand that chooses texels, with its format if it is a float.
type Operand = (Column, Option<Format>);

fn word((column, format): &Operand, lane: usize) -> Option<Word> {
    let class = |x: f64| coarse((x as f32).to_bits());
    Some(Word::new(match format.map(|format| format.real(column.at(lane))) {
        None => column.at(lane).known32()?,
        Some(Real::Between(low, high)) if class(low) == class(high) => (low as f32).to_bits(),
        Some(Real::NaN) => f32::NAN.to_bits(),
        Some(_) => return None,
    }))
}

fn words<const N: usize>(operands: &[Operand], lane: usize) -> Option<[Word; N]> {
    let mut words = [Word::ZERO; N];
    for (place, operand) in words.iter_mut().zip(operands) {
        *place = word(operand, lane)?;
    }
    Some(words)
}

/// The dimensions that one type of descriptor can serve.
fn without_layers(dim: Dim) -> Dim {
    match dim {
        Dim::D1Array => Dim::D1,
        Dim::D2Array => Dim::D2,
        Dim::D2ArrayMsaa => Dim::D2Msaa,
        _ => dim,
    }
}

impl Run<'_> {
    pub fn image(&mut self, value: Value, op: ImageOp, operands: ImageOperands) -> Result {
        let resource = self.columns(operands.resource);
        let fits = |lane: usize| {
            let described = |word: u32| without_layers(DIMS[bits(word, 28, 3) as usize]);
            resource[3].at(lane).known32().is_none_or(|word| described(word) == without_layers(op.dim))
        };
        if !self.plan.chip.has(Features::IMAGE_DIM) && !ones(self.wave.active).all(fits) {
            return Err(undefined(value, "an image's descriptor is of another dimension"));
        }
        let request = self.requests(op, &operands);
        let locate = |lane: usize, offset: u32, _| {
            Ok(request(lane).map_or(Target::Unknown, |request| Target::At(texel_address(&request).plus(offset))))
        };
        let transfer = Transfer {
            instruction: value,
            ordered: self.is_coherent(operands.cache),
            invariant: self.plan.module[value].flags.contains(Flags::INVARIANT),
            uniform: false,
        };
        let dmask = operands.dmask.map_or(0, |dmask| self.immediate(dmask));
        match (op.kind, operands.data) {
            (ImageKind::Atomic(op), Some(data)) => {
                self.atomic(value, op, [data, operands.compare_data.unwrap_or(data)], locate)?;
            }
            (_, Some(data)) => self.store_texels(transfer, data, dmask, &request),
            _ => self.fetch_texels(transfer, op.kind, dmask, &request),
        }
        self.finish_transfer(value)
    }

    /// Each lane's request, if it is known. The data of a store or an atomic operation are left out.
    fn requests(&self, op: ImageOp, operands: &ImageOperands) -> impl Fn(usize) -> Option<Request> + use<> {
        let operand = |value: Value| {
            let ty = self.plan.module[value].ty;
            (self.first(value), ty.is_float().then(|| Format::of(ty)))
        };
        let list = |values: &[Value]| values.iter().copied().map(operand).collect::<SmallVec<[Operand; 4]>>();
        let (coordinates, slopes) = (list(operands.coordinates), list(operands.derivatives));
        let [offset, bias, compare, level] =
            [operands.offset, operands.bias, operands.compare, operands.level].map(|v| v.map(operand));
        let (resource, sampler) =
            (self.columns(operands.resource), operands.sampler.map(|sampler| self.columns(sampler)));
        let dmask = operands.dmask.map_or(0, |dmask| self.immediate(dmask));
        let unnormalized = operands.unorm.is_some_and(|unorm| self.immediate(unorm) == 1);
        let has_one_channel = returns_one_channel(self.plan.chip, op.kind);
        let (active, spatial) = (self.wave.active, op.dim.spatial_coordinates());
        move |lane: usize| {
            let optional = |operand: &Option<Operand>| {
                operand.as_ref().map_or(Some(None), |operand| word(operand, lane).map(Some))
            };
            let (given_level, is_clamp) = (optional(&level)?, op.variant.contains(ImageVariant::CLAMP));
            let in_quad = |index: usize| {
                words(&coordinates[..spatial], Some(lane & !3 | index).filter(|&l| has_lane(active, l))?)
            };
            let level = if op.has_implicit_derivatives() {
                Level::Implicit([in_quad(0)?, in_quad(1)?, in_quad(2)?, in_quad(3)?])
            } else if slopes.is_empty() {
                Level::Explicit(given_level.unwrap_or(Word::ZERO))
            } else {
                Level::Derivatives([words(&slopes[..spatial], lane)?, words(&slopes[spatial..], lane)?])
            };
            Some(Request {
                sampler: known_words(sampler.as_deref().unwrap_or_default(), lane)?,
                unnormalized,
                coordinates: words(&coordinates, lane)?,
                level,
                offsets: optional(&offset)?.unwrap_or(Word::ZERO),
                bias: optional(&bias)?.unwrap_or(Word::ZERO),
                compare: optional(&compare)?,
                clamp: given_level.filter(|_| is_clamp),
                channel: if has_one_channel { dmask.trailing_zeros() } else { 0 },
                texel: match op.variant {
                    variant if variant.contains(ImageVariant::SIGNED) => Texel::PackedSigned,
                    variant if variant.contains(ImageVariant::PACKED) => Texel::Packed,
                    _ => Texel::Converted,
                },
                ..Request::new(op.kind, op.dim, known_words(&resource, lane)?)
            })
        }
    }

    fn fetch_texels(
        &mut self,
        transfer: Transfer,
        kind: ImageKind,
        dmask: u32,
        request: &dyn Fn(usize) -> Option<Request>,
    ) {
        let slots = self.plan.parts(transfer.instruction);
        let (mask, d16) = (
            if returns_one_channel(self.plan.chip, kind) { 0xf } else { dmask },
            self.plan.slots[slots[0]].part.bits == 16,
        );
        let mut texels = [[Scalar::Poison; 4]; 64];
        for lane in ones(self.wave.active) {
            let Some(request) = request(lane) else {
                self.trace.first_doubt.get_or_insert(transfer.instruction);
                continue;
            };
            if kind == ImageKind::Load {
                let (address, who) = (texel_address(&request), self.accessor(transfer, lane));
                for (channel, &slot) in ones(mask.into()).zip(slots) {
                    texels[lane][channel] = self.read(address.plus(4 * channel as u32), 4, who, slot);
                }
            } else {
                texels[lane] = self.inputs.sample(&request).map(|channel| Scalar::exact(channel.into()));
            }
            if d16 {
                texels[lane] = texels[lane].map(narrowed);
            }
        }
        self.set_channels(transfer.instruction, mask, &texels);
    }

    fn store_texels(
        &mut self,
        transfer: Transfer,
        data: Value,
        dmask: u32,
        request: &dyn Fn(usize) -> Option<Request>,
    ) {
        self.note_ran(transfer.instruction);
        let (columns, d16) = (self.columns(data), self.width(data) == 16);
        for lane in ones(self.wave.live()) {
            let Some(address) = request(lane).map(|request| texel_address(&request)) else {
                self.lose(transfer.instruction, 1 << lane);
                continue;
            };
            let mut given = columns.iter().map(|column| if d16 { widened(column.at(lane)) } else { column.at(lane) });
            let missing = missing_channel(self.plan.chip.generation, given.clone().next(), Some(Scalar::exact(0)));
            for channel in 0..4 {
                let word = if bits(dmask, channel, 1) == 0 { missing } else { given.next() };
                let who = self.accessor(transfer, lane);
                self.trace.memory.write(address.plus(4 * channel), 4, word.unwrap_or(Scalar::Poison), who);
            }
        }
    }
}
