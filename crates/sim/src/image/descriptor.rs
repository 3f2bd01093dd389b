//! Image descriptors, and where texels lie in memory.

use amdgcn::ir::Dim;
use amdgcn::target::{Chip, Family, Generation};

use super::{DIMS, gradient_count};
use crate::format::{Format, Swizzle, vliw};
use crate::{Fault, Result, bits};

/// The alignment of a row whose pitch the descriptor does not give.
const ROW_ALIGNMENT: u64 = 256;

/// An image in the emulator's linear layout, whatever tiling its descriptor names.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    address: u64,
    pub format: Format,
    pub swizzle: Swizzle,
    pub dim: Dim,
    /// The width, height and depth of level 0.
    size: [u32; 3],
    /// The texels from one row of level 0 to the next.
    pitch: Option<u32>,
    pub base_level: u32,
    pub last_level: u32,
    pub least_level: f32,
    pub base_layer: u32,
    pub last_layer: u32,
    samples: u32,
    order: Order,
}

#[derive(Clone, Copy, Debug)]
enum Order {
    /// Each level holds all layers, as before gfx9.
    LevelsOutside { layers: u32 },
    /// The same, but the levels after the first start at an address of their own, as before GCN.
    LevelsApart { layers: u32, second_level: u64 },
    /// Each layer holds all levels.
    LayersOutside { levels: u32 },
}

/// A texel's place in an image. Levels and layers count from the resource's first, not from the view's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub xyz: [u32; 3],
    pub layer: u32,
    pub level: u32,
    pub sample: u32,
}

/// The fields that every generation has, wherever it keeps them.
struct Fields {
    unified_format: Option<u32>,
    /// Each less one.
    size: [u32; 3],
    /// The first and the last of the view.
    levels: [u32; 2],
    /// In 256ths.
    least_level: u32,
}

impl Fields {
    fn of(generation: Generation, words: &[u32; 8]) -> Self {
        let field = |word: usize, first, width| bits(words[word], first, width);
        let first = Self {
            unified_format: None,
            size: [field(2, 0, 14), field(2, 14, 14), field(4, 0, 13)],
            levels: [field(3, 12, 4), field(3, 16, 4)],
            least_level: field(1, 8, 12),
        };
        let size = [field(1, 30, 2) | field(2, 0, 12) << 2, first.size[1], first.size[2]];
        match generation {
            Generation::Gfx10 | Generation::Gfx10_3 => Self { unified_format: Some(field(1, 20, 9)), size, ..first },
            Generation::Gfx11 | Generation::Gfx11_5 => {
                let least_level = field(5, 27, 5) | field(6, 0, 7) << 5;
                Self { unified_format: Some(field(1, 20, 8)), size, least_level, ..first }
            }
            Generation::Gfx12 => Self {
                unified_format: Some(field(1, 17, 8)),
                size: [field(1, 30, 2) | field(2, 0, 14) << 2, field(2, 14, 16), field(4, 0, 14)],
                levels: [field(1, 25, 5), field(3, 15, 5)],
                least_level: field(5, 26, 6) | field(6, 0, 7) << 6,
            },
            _ => first,
        }
    }
}

impl Image {
    /// `None` for an unbound image, which reads as zeros and ignores writes.
    pub fn decode(chip: &Chip, words: &[u32; 8]) -> Result<Option<Self>> {
        if let Some(vliw) = chip.vliw {
            return Self::decode_r600(vliw.family, words).map(Some);
        }
        let field = |word: usize, first, width| bits(words[word], first, width);
        let fields = Fields::of(chip.generation, words);
        let format = match fields.unified_format {
            Some(unified) => Format::unified(chip.generation, unified)?,
            None => Format::split(field(1, 20, 6), field(1, 26, 4))?,
        };
        let Some(format) = format else { return Ok(None) };
        if field(3, 31, 1) == 0 {
            return Err(Fault::invalid(format!("an image descriptor has the type {}", field(3, 28, 4))));
        }
        let dim = DIMS[field(3, 28, 3) as usize];
        let is_layered = matches!(dim, Dim::Cube | Dim::D1Array | Dim::D2Array | Dim::D2ArrayMsaa);
        let Fields { size: [width, height, depth], levels: [base_level, last_level], .. } = fields;
        let (base_level, last_level, samples) = match dim {
            Dim::D2Msaa | Dim::D2ArrayMsaa => (0, 0, 1 << last_level.min(15)),
            _ => (base_level, last_level.max(base_level), 1),
        };
        let by_layer =
            |last: u32| Order::LayersOutside { levels: if samples > 1 { 1 } else { last.max(last_level) + 1 } };
        let (pitch, layers, order) = match chip.generation {
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => {
                let layers = ((depth + 1) * if dim == Dim::Cube { 6 } else { 1 }).max(field(5, 13, 13) + 1);
                (field(4, 13, 14), (field(5, 0, 13), field(5, 13, 13)), Order::LevelsOutside { layers })
            }
            Generation::Gfx9 => (field(4, 13, 16), (field(5, 0, 13), depth), by_layer(field(5, 28, 4))),
            generation => {
                let has_pitch = generation >= Generation::Gfx10_3 && !is_layered && dim != Dim::D3;
                let (pitch, first_layer, most_level) = match generation {
                    Generation::Gfx12 => (field(4, 0, 16), field(4, 16, 14), field(1, 12, 5)),
                    Generation::Gfx11 | Generation::Gfx11_5 => (field(4, 0, 14), field(4, 16, 13), field(1, 16, 4)),
                    _ => (field(4, 0, 14), field(4, 16, 13), field(5, 4, 4)),
                };
                (if has_pitch { pitch } else { 0 }, (first_layer, depth), by_layer(most_level))
            }
        };
        let (base_layer, last_layer) = if is_layered { (layers.0, layers.1.max(layers.0)) } else { (0, 0) };
        let mut size = [width + 1, height + 1, depth + 1];
        size[gradient_count(dim)..].fill(1);
        Ok(Some(Self {
            address: (u64::from(words[0]) | u64::from(field(1, 0, 8)) << 32) << 8,
            format,
            swizzle: Swizzle::decode(words[3]),
            dim,
            size,
            pitch: (pitch >= width && pitch != 0).then_some(pitch + 1),
            base_level,
            last_level,
            least_level: fields.least_level as f32 / 256.0,
            base_layer,
            last_layer,
            samples,
            order: if is_layered { order } else { Order::LevelsOutside { layers: 1 } },
        }))
    }

    fn decode_r600(family: Family, words: &[u32; 8]) -> Result<Self> {
        let field = |word: usize, first, width| bits(words[word], first, width);
        let [pitch, width, height, depth] = match family {
            Family::R600 | Family::R700 => [field(0, 8, 11), field(0, 19, 13), field(1, 0, 13), field(1, 13, 13)],
            Family::Evergreen | Family::Cayman => {
                [field(0, 6, 12), field(0, 18, 14), field(1, 0, 14), field(1, 14, 13)]
            }
        };
        let dim = DIMS[field(0, 0, 3) as usize];
        let (base_level, last_level, samples) = match (dim, field(4, 28, 4), field(5, 0, 4)) {
            (Dim::D2Msaa | Dim::D2ArrayMsaa, _, last) => (0, 0, 1 << last),
            (_, base, last) => (base, last.max(base), 1),
        };
        let (layers, base_layer, last_layer) = match (dim, field(5, 4, 13), field(5, 17, 13)) {
            (Dim::Cube, base, last) => (6 * (depth + 1), base, last.max(base + 5)),
            (Dim::D1Array | Dim::D2Array | Dim::D2ArrayMsaa, base, last) => (depth + 1, base, last.max(base)),
            _ => (1, 0, 0),
        };
        let mut size = [width + 1, height + 1, depth + 1];
        size[gradient_count(dim)..].fill(1);
        Ok(Self {
            address: u64::from(words[2]) << 8,
            format: vliw::image_format(family, words)?,
            swizzle: vliw::swizzle(words[4] >> 16),
            dim,
            size,
            pitch: Some(8 * (pitch + 1)),
            base_level,
            last_level,
            least_level: 0.0,
            base_layer,
            last_layer,
            samples,
            order: Order::LevelsApart { layers, second_level: u64::from(words[3]) << 8 },
        })
    }

    pub fn size(&self, level: u32) -> [u32; 3] {
        self.size.map(|extent| extent.unbounded_shr(level).max(1))
    }

    fn texel_bytes(&self) -> u64 {
        u64::from(self.format.size() * self.samples)
    }

    fn row_bytes(&self, level: u32) -> u64 {
        match self.pitch {
            Some(pitch) if level == 0 => u64::from(pitch) * self.texel_bytes(),
            _ => (u64::from(self.size(level)[0]) * self.texel_bytes()).next_multiple_of(ROW_ALIGNMENT),
        }
    }

    /// The bytes of one layer of a level.
    fn level_bytes(&self, level: u32) -> u64 {
        let [_, height, depth] = self.size(level).map(u64::from);
        self.row_bytes(level) * height * depth
    }

    /// `None` outside the view.
    pub fn locate(&self, at: Position) -> Option<u64> {
        let in_view = (self.base_level..=self.last_level).contains(&at.level)
            && (self.base_layer..=self.last_layer).contains(&at.layer)
            && at.sample < self.samples
            && at.xyz.iter().zip(self.size(at.level)).all(|(&coordinate, extent)| coordinate < extent);
        let before = |levels: u32| (0..levels).map(|level| self.level_bytes(level)).sum::<u64>();
        in_view.then(|| {
            let in_level = self.level_bytes(at.level) * u64::from(at.layer);
            let start = match self.order {
                Order::LevelsApart { layers, second_level } if at.level > 0 => {
                    second_level + (before(at.level) - before(1)) * u64::from(layers) + in_level
                }
                Order::LevelsOutside { layers } | Order::LevelsApart { layers, .. } => {
                    self.address + before(at.level) * u64::from(layers) + in_level
                }
                Order::LayersOutside { levels } => {
                    self.address + before(levels) * u64::from(at.layer) + before(at.level)
                }
            };
            let [x, y, z] = at.xyz.map(u64::from);
            let row = z * u64::from(self.size(at.level)[1]) + y;
            let sample = u64::from(at.sample * self.format.size());
            start + row * self.row_bytes(at.level) + x * self.texel_bytes() + sample
        })
    }
}
