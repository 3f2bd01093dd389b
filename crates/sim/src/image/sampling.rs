//! Samplers: the level of detail, wrapping, comparison and filtering. Anisotropic filters act as plain ones.

use amdgcn::ir::Dim;
use amdgcn::target::Generation;

use super::descriptor::Position;
use super::unit::Access;
use super::{Level, gradient_count};
use crate::math::cube;
use crate::{Fault, Result, Word, bits, signed_bits};

/// A sampler descriptor, whose fields used here lie alike on all chips but for the bounds of the level.
#[derive(Clone, Copy)]
struct Sampler([u32; 4]);

impl Sampler {
    fn field(self, word: usize, first: u32, width: u32) -> u32 {
        bits(self.0[word], first, width)
    }

    fn bias(self) -> f32 {
        signed_bits(self.0[2], 0, 14) as f32 / 256.0
    }

    fn clamp_level(self, generation: Generation, level: f32) -> f32 {
        let width = if generation >= Generation::Gfx12 { 13 } else { 12 };
        level.min(self.field(1, width, width) as f32 / 256.0).max(self.field(1, 0, width) as f32 / 256.0)
    }

    fn is_linear(self, axis: usize, minifies: bool) -> bool {
        match self.field(2, 24, 2) {
            depth_filter if axis == 2 && depth_filter != 0 => depth_filter == 2,
            _ => self.field(2, if minifies { 22 } else { 20 }, 1) != 0,
        }
    }

    /// The function's bits allow less, equal and greater.
    fn passes(self, reference: f32, texel: f32) -> bool {
        let function = self.field(0, 12, 3);
        match reference.partial_cmp(&texel) {
            Some(order) => bits(function, (order as i32 + 1) as u32, 1) != 0,
            None => function & 5 == 5,
        }
    }

    /// What `coordinate`, in texels, becomes before texels are chosen.
    fn fold(self, axis: usize, coordinate: f64, extent: f64) -> f64 {
        match self.field(0, 3 * axis as u32, 3) {
            4 => coordinate.clamp(0.0, extent),
            5 => coordinate.clamp(-extent, extent),
            _ => coordinate,
        }
    }

    /// The texel that stands for `index`; `None` for the border.
    fn wrap(self, axis: usize, index: i64, extent: i64) -> Option<u32> {
        let mirrored = if index < 0 { !index } else { index };
        let index = match self.field(0, 3 * axis as u32, 3) {
            0 => index.rem_euclid(extent),
            1 => (mirrored % (2 * extent)).min(2 * extent - 1 - mirrored % (2 * extent)),
            2 => index.clamp(0, extent - 1),
            3 => mirrored.min(extent - 1),
            4 | 6 => index,
            _ => mirrored,
        };
        (0..extent).contains(&index).then_some(index as u32)
    }

    fn border(self, one: Word) -> Result<[Word; 4]> {
        match self.field(3, 30, 2) {
            0 => Ok([Word::ZERO; 4]),
            1 => Ok([Word::ZERO, Word::ZERO, Word::ZERO, one]),
            2 => Ok([one; 4]),
            _ => Err(Fault::unsupported("a border colour from the driver's table")),
        }
    }

    /// Combines texels by their weights, or to their minimum or maximum.
    fn reduce(self, texels: &[(f64, [Word; 4])]) -> [Word; 4] {
        if let [(_, only)] = texels {
            return *only;
        }
        std::array::from_fn(|channel| {
            let values = texels.iter().map(|&(weight, texel)| (weight, f64::from(float(texel[channel]))));
            let value = match self.field(0, 29, 2) {
                1 => values.map(|(_, value)| value).fold(f64::INFINITY, f64::min),
                2 => values.map(|(_, value)| value).fold(f64::NEG_INFINITY, f64::max),
                _ => values.map(|(weight, value)| weight * value).sum(),
            };
            Word::from(value as f32).spoiled_if(texels.iter().any(|(_, texel)| !texel[channel].is_defined()))
        })
    }
}

fn float(word: Word) -> f32 {
    f32::from_bits(word.bits)
}

pub(super) struct Lookup<'a> {
    access: Access<'a>,
    sampler: Sampler,
    axes: usize,
}

impl<'a> Lookup<'a> {
    pub fn new(access: Access<'a>) -> Self {
        Self { sampler: Sampler(access.request.sampler), axes: gradient_count(access.request.dim), access }
    }

    /// The texels in one unit of each coordinate.
    fn scales(&self, level: u32) -> [f64; 3] {
        let unnormalized = self.access.request.unnormalized || self.sampler.field(0, 15, 1) != 0;
        if unnormalized { [1.0; 3] } else { self.access.image.size(level).map(f64::from) }
    }

    /// From the view's first level, before any clamp.
    fn wanted_level(&self) -> f32 {
        let request = self.access.request;
        let slopes = match request.level {
            Level::Explicit(level) => return float(level) + self.sampler.bias(),
            Level::Derivatives(slopes) => slopes.map(|slope| slope.map(float)),
            Level::Implicit(quad) => {
                [1, 2].map(|lane| [0, 1, 2].map(|axis| float(quad[lane][axis]) - float(quad[0][axis])))
            }
        };
        let scales = self.scales(self.access.image.base_level);
        let squares =
            slopes.map(|slope| (0..3).map(|axis| (f64::from(slope[axis]) * scales[axis]).powi(2)).sum::<f64>());
        squares[0].max(squares[1]).log2() as f32 / 2.0 + float(request.bias) + self.sampler.bias()
    }

    fn level(&self) -> f32 {
        let image = &self.access.image;
        let least = self.access.request.clamp.map_or(0.0, float).max(image.least_level - image.base_level as f32);
        self.sampler.clamp_level(self.access.generation, self.wanted_level()).max(least)
    }

    fn level_in_view(&self) -> f32 {
        let image = &self.access.image;
        let has_levels = self.sampler.field(2, 26, 2) != 0;
        self.level().min(if has_levels { (image.last_level - image.base_level) as f32 } else { 0.0 })
    }

    fn nearest_level(&self) -> u32 {
        self.access.image.base_level + (self.level_in_view() + 0.5) as u32
    }

    /// `image_get_lod`.
    pub fn levels(&self) -> [Word; 4] {
        [self.level_in_view().into(), self.wanted_level().into(), Word::ZERO, Word::ZERO]
    }

    pub fn sample(&mut self) -> Result<[Word; 4]> {
        let (level, minifies) = (self.level_in_view(), self.level() > 0.0);
        let blends = !self.access.image.format.is_integer();
        let first = self.access.image.base_level + level as u32;
        let levels = match f64::from(level.fract()) {
            weight if blends && self.sampler.field(2, 26, 2) == 2 => [(first, 1.0 - weight), (first + 1, weight)],
            _ => [(self.nearest_level(), 1.0), (0, 0.0)],
        };
        let linear = [0, 1, 2].map(|axis| blends && axis < self.axes && self.sampler.is_linear(axis, minifies));
        let mut texels = Vec::new();
        for (level, level_weight) in levels.into_iter().filter(|&(_, weight)| weight > 0.0) {
            let (corner, fractions) = self.footprint(level, linear);
            for neighbour in 0..8 {
                let step = |axis: usize| neighbour >> axis & 1;
                let share = |axis: usize| if step(axis) == 1 { fractions[axis] } else { 1.0 - fractions[axis] };
                let weight = level_weight * share(0) * share(1) * share(2);
                if weight > 0.0 {
                    texels.push((weight, self.texel(level, [0, 1, 2].map(|axis| corner[axis] + step(axis)))?));
                }
            }
        }
        Ok(self.sampler.reduce(&texels))
    }

    pub fn gather(&mut self) -> Result<[Word; 4]> {
        let level = self.nearest_level();
        let ([x, y, _], _) = self.footprint(level, [true, true, false]);
        let mut values = [Word::ZERO; 4];
        for (value, (right, down)) in values.iter_mut().zip([(0, 1), (1, 1), (1, 0), (0, 0)]) {
            *value = self.texel(level, [x + right, y + down, 0])?[self.access.request.channel as usize % 4];
        }
        Ok(values)
    }

    /// The first texel under the filter, and the weight of the next one along each axis.
    fn footprint(&self, level: u32, linear: [bool; 3]) -> ([i64; 3], [f64; 3]) {
        let (request, scales, size) = (self.access.request, self.scales(level), self.access.image.size(level));
        let (mut corner, mut fractions) = ([0; 3], [0.0; 3]);
        // A cube's face spans 1 to 2.
        let origin = if request.dim == Dim::Cube { 1.0 } else { 0.0 };
        for axis in 0..self.axes {
            let offset = f64::from(signed_bits(request.offsets.bits, 8 * axis as u32, 6));
            let texels = (f64::from(float(request.coordinates[axis])) - origin) * scales[axis] + offset;
            let texels = self.sampler.fold(axis, texels, size[axis].into()) - if linear[axis] { 0.5 } else { 0.0 };
            corner[axis] = (texels.floor() as i32).into();
            fractions[axis] = if linear[axis] && texels.is_finite() { texels - texels.floor() } else { 0.0 };
        }
        (corner, fractions)
    }

    /// A cube's last coordinate is eight times its layer, plus the face.
    fn layer_and_face(&self) -> (u32, u32) {
        let request = self.access.request;
        let layers = self.access.image.last_layer - self.access.image.base_layer + 1;
        let last = float(request.coordinates[self.axes]).round_ties_even() as u32;
        match request.dim {
            Dim::Cube => (6 * (last / 8).min((layers / 6).max(1) - 1), (last % 8).min(5)),
            Dim::D1Array | Dim::D2Array => (last.min(layers - 1), 0),
            _ => (0, 0),
        }
    }

    /// A texel after wrapping, swizzling and comparison.
    fn texel(&mut self, level: u32, index: [i64; 3]) -> Result<[Word; 4]> {
        let (image, (layer, face)) = (self.access.image, self.layer_and_face());
        let size = image.size(level);
        let (face, xyz) = if self.access.request.dim == Dim::Cube && self.sampler.field(0, 28, 1) == 0 {
            let (face, [x, y]) = across_faces(face, [index[0], index[1]], size[0]);
            (face, [Some(x), Some(y), Some(0)])
        } else {
            let wrap = |axis: usize| self.sampler.wrap(axis, index[axis], size[axis].into());
            (face, [0, 1, 2].map(|axis| if axis < self.axes { wrap(axis) } else { Some(0) }))
        };
        let channels = match xyz {
            [Some(x), Some(y), Some(z)] => {
                let position = Position { xyz: [x, y, z], layer: image.base_layer + layer + face, level, sample: 0 };
                self.access.element(position)?.map_or([Word::ZERO; 4], |element| image.format.decode(element))
            }
            _ => self.sampler.border(image.format.one())?,
        };
        let Some(reference) = self.access.request.compare else {
            return Ok(image.swizzle.apply(channels, image.format.one()));
        };
        let passes = |texel| f32::from(self.sampler.passes(float(reference), f32::from_bits(texel))).to_bits();
        Ok([channels[0].convert(passes); 4])
    }
}

/// The face and texel that a texel of `face` stands for, which past an edge is one of the next face.
fn across_faces(face: u32, index: [i64; 2], extent: u32) -> (u32, [u32; 2]) {
    let [s, t] = index.map(|index| (2 * index + 1) as f32 / extent as f32 - 1.0);
    let directions = [(1.0, -t, -s), (-1.0, -t, s), (s, 1.0, t), (s, -1.0, -t), (s, -t, 1.0), (-s, -t, -1.0)];
    let (x, y, z) = directions[face as usize];
    let hit = cube(x, y, z);
    let texel = |along: f32| (((along / hit.ma.abs() + 0.5) * extent as f32) as u32).min(extent - 1);
    (hit.id as u32, [texel(hit.sc), texel(hit.tc)])
}
