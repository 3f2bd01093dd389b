//! The texture unit: loads, stores, atomics and queries. Filtering is in [`super::sampling`].

use amdgcn::ir::{AtomicOp, Dim, ImageKind};
use amdgcn::target::{Chip, Generation};

use super::descriptor::{Image, Position};
use super::sampling::Lookup;
use super::{Images, Level, Request, Texel, gradient_count};
use crate::memory::{Memory, Origin, read_modify_write};
use crate::{Result, Word, math};

/// Reads and writes real texels, through real descriptors.
#[derive(Clone, Copy, Debug)]
pub struct TextureUnit(pub &'static Chip);

impl Images for TextureUnit {
    fn access(&mut self, request: &Request, memory: &mut dyn Memory, origin: Origin) -> Result<[Word; 4]> {
        let Some(image) = Image::decode(self.0, &request.resource)? else { return Ok([Word::ZERO; 4]) };
        let writes = matches!(request.kind, ImageKind::Store | ImageKind::Atomic(_));
        if let Some(operand) = request.address_operands().find(|operand| !operand.is_defined()) {
            // A read cannot leave its image, and helper lanes often have nothing to read.
            return if writes {
                operand.defined("a texel's address").map(|_| [Word::ZERO; 4])
            } else {
                Ok([Word::UNDEFINED; 4])
            };
        }
        let mut unit = Access { generation: self.0.generation, image, request, memory, origin };
        let channels = match request.kind {
            ImageKind::GetResInfo => return Ok(unit.sizes()),
            ImageKind::Atomic(op) => return unit.atomic(op),
            ImageKind::Store => return unit.store().map(|()| [Word::ZERO; 4]),
            ImageKind::GetLod => return Ok(Lookup::new(unit).levels()),
            ImageKind::Load => unit.load(unit.position())?,
            ImageKind::MsaaLoad => unit.load_samples()?,
            ImageKind::Sample => Lookup::new(unit).sample()?,
            ImageKind::Gather4 => Lookup::new(unit).gather()?,
        };
        Ok(if request.d16 { channels.map(|channel| image.format.narrow(channel)) } else { channels })
    }
}

/// One request on one image.
pub(super) struct Access<'a> {
    pub generation: Generation,
    pub image: Image,
    pub request: &'a Request,
    pub memory: &'a mut dyn Memory,
    pub origin: Origin,
}

impl Access<'_> {
    fn level(&self) -> u32 {
        let Level::Explicit(level) = self.request.level else { return self.image.base_level };
        level.bits.saturating_add(self.image.base_level)
    }

    /// For operations whose coordinates are integers.
    fn position(&self) -> Position {
        let (dim, coordinates) = (self.request.dim, self.request.coordinates.map(|word| word.bits));
        let axes = gradient_count(dim);
        let (layer, sample) = match dim {
            Dim::Cube | Dim::D1Array | Dim::D2Array => (coordinates[axes], 0),
            Dim::D2Msaa => (0, coordinates[2]),
            Dim::D2ArrayMsaa => (coordinates[2], coordinates[3]),
            Dim::D1 | Dim::D2 | Dim::D3 => (0, 0),
        };
        let xyz = std::array::from_fn(|axis| if axis < axes { coordinates[axis] } else { 0 });
        Position { xyz, layer: layer.saturating_add(self.image.base_layer), level: self.level(), sample }
    }

    /// A texel's own bits; `None` outside the view.
    pub fn element(&mut self, position: Position) -> Result<Option<[Word; 4]>> {
        let read = |address: u64| self.image.format.read(self.memory, |at| address + u64::from(at), self.origin);
        self.image.locate(position).map(read).transpose()
    }

    fn load(&mut self, position: Position) -> Result<[Word; 4]> {
        let format = self.image.format;
        let element = self.element(position)?;
        let raw = element.unwrap_or_default();
        Ok(match self.request.texel {
            Texel::Converted => {
                self.image.swizzle.apply(element.map_or(raw, |element| format.decode(element)), format.one())
            }
            Texel::Packed => raw,
            Texel::PackedSigned => raw.map(|word| word.extract_signed(0, 8 * format.size().min(4))),
        })
    }

    /// One channel of the four samples that lie with the one named.
    fn load_samples(&mut self) -> Result<[Word; 4]> {
        let (position, mut values) = (self.position(), [Word::ZERO; 4]);
        let channel = self.request.channel as usize;
        let channels = [0, 1, 2, 3].map(Word::new);
        // gfx11.0 ignores the swizzle.
        if self.generation == Generation::Gfx11 && self.image.swizzle.apply(channels, Word::UNDEFINED) != channels {
            return Ok([Word::UNDEFINED; 4]);
        }
        for (sample, value) in (position.sample & !3..=u32::MAX).zip(&mut values) {
            *value = self.load(Position { sample, ..position })?[channel];
        }
        Ok(values)
    }

    fn store(&mut self) -> Result<()> {
        let Some(address) = self.image.locate(self.position()) else { return Ok(()) };
        let (format, data) = (self.image.format, self.request.data);
        let channels = if self.request.d16 { data.map(|channel| format.widen(channel)) } else { data };
        let element = match self.request.texel {
            Texel::Converted => format.encode(self.image.swizzle.invert(channels)),
            Texel::Packed | Texel::PackedSigned => data,
        };
        format.write(self.memory, |at| address + u64::from(at), element, self.origin)
    }

    fn atomic(&mut self, op: AtomicOp) -> Result<[Word; 4]> {
        let Some(address) = self.image.locate(self.position()) else { return Ok([Word::ZERO; 4]) };
        let words = self.request.atomic_words.clamp(1, 2);
        let (data, expected) = self.request.data.split_at(words as usize);
        let operands = [data, &expected[..data.len()]];
        let update = |old, [data, expected]: [u64; 2]| math::atomic(op, 32 * words, old, data, expected);
        let [low, high] = read_modify_write(self.memory, address, operands, op != AtomicOp::Swap, self.origin, update)?;
        Ok([low, high, Word::ZERO, Word::ZERO])
    }

    /// The extents, then the layers if there are any, and last the levels.
    fn sizes(&self) -> [Word; 4] {
        let image = &self.image;
        let mut sizes = [0, 0, 0, image.last_level - image.base_level + 1];
        if self.level() <= image.last_level {
            let axes = gradient_count(image.dim);
            sizes[..axes].copy_from_slice(&image.size(self.level())[..axes]);
            if matches!(image.dim, Dim::Cube | Dim::D1Array | Dim::D2Array | Dim::D2ArrayMsaa) {
                sizes[axes] = image.last_layer - image.base_layer + 1;
            }
        }
        sizes.map(Word::new)
    }
}
