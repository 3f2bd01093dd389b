//! The eight words that describe an image.

use super::fields::image::*;
use super::format::{DataFormat, FormatFields, NumberFormat, Swizzle};
use super::words::{Field, IMAGE_ALIGN, LOD_STEPS, Words, address_bits, check_image_alignment, lod_bits, size_log2};
use crate::target::Chip;
use crate::{Error, Result};
use derive_more::TryFrom;

/// The shape of an image. gfx9 lays 1D images out as 2D, so describe and access them as 2D there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum Dimension {
    #[default]
    _1d = 0,
    _2d = 1,
    _3d = 2,
    /// A cube or an array of cubes, with six layers for each.
    Cube = 3,
    _1dArray = 4,
    _2dArray = 5,
    _2dMsaa = 6,
    _2dMsaaArray = 7,
}

/// The order of the channels of a border colour, which chips need from gfx9 on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum BorderOrder {
    #[default]
    Xyzw = 0,
    Xwyz = 1,
    Wzyx = 2,
    Wxyz = 3,
    Zyxw = 4,
    Yxwz = 5,
}

/// A view of an image that has no compression metadata. A size or a count of 0 stands for 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct ImageDescriptor {
    /// A multiple of 256; 48 bits, which may be sign-extended.
    pub address: u64,
    pub dimension: Dimension,
    pub data_format: DataFormat,
    pub number_format: NumberFormat,
    pub swizzle: [Swizzle; 4],
    /// Of level 0, up to 16,384, or 65,536 on gfx12.
    pub width: u32,
    pub height: u32,
    /// Of a 3D image, up to 8,192, or 16,384 on gfx12.
    pub depth: u32,
    /// Texels from row to row; 0 for the width. gfx10.1 cannot set it, and later chips only for 1D and 2D.
    pub pitch: u32,
    /// The levels in view.
    pub first_level: u32,
    pub last_level: u32,
    /// The levels of the whole image, where it has more than `last_level + 1`.
    pub levels: u32,
    /// The layers in view, of an array or a cube.
    pub first_layer: u32,
    pub last_layer: u32,
    /// Of an MSAA image: 2, 4, 8 or 16.
    pub samples: u32,
    /// The tiling index up to gfx8, and the swizzle mode from gfx9.
    pub tiling: u32,
    /// No finer level is sampled. It is clamped to [0, 15], or [0, 17] on gfx12.
    pub min_lod: f32,
    pub border_order: BorderOrder,
}

const FORMAT_FIELDS: FormatFields = FormatFields {
    data: DATA_FORMAT,
    number: NUM_FORMAT,
    unified: FORMAT,
    selectors: [DST_SEL_X, DST_SEL_Y, DST_SEL_Z, DST_SEL_W],
    is_image: true,
};

const MIN_LOD_FIELDS: [Field; 3] = [MIN_LOD, MIN_LOD_LO, MIN_LOD_HI];

/// `TYPE` is this plus the dimension.
const FIRST_TYPE: u32 = 8;

/// Lets the sampler's own `PERF_MIP` decide, unscaled.
const NEUTRAL_PERF_MOD: u32 = 4;

impl Dimension {
    pub(super) fn is_multisampled(self) -> bool {
        matches!(self, Self::_2dMsaa | Self::_2dMsaaArray)
    }

    /// Whether `DEPTH` is free to hold a pitch.
    fn is_flat(self) -> bool {
        matches!(self, Self::_1d | Self::_2d)
    }
}

impl ImageDescriptor {
    pub fn encode(&self, chip: &'static Chip) -> Result<[u32; 8]> {
        let mut words = Words::new(chip, Default::default())?;
        check_image_alignment(self.address)?;
        words.put_across(&[BASE_ADDRESS, BASE_ADDRESS_HI], address_bits(self.address)? / IMAGE_ALIGN, 0, "address")?;
        words.set(TYPE, FIRST_TYPE + self.dimension as u32);
        FORMAT_FIELDS.put(&mut words, self.data_format, self.number_format)?;
        FORMAT_FIELDS.put_swizzle(&mut words, self.swizzle);
        words.put_across(&[WIDTH, WIDTH_LO, WIDTH_HI], self.width.max(1).into(), 1, "width")?;
        words.put_across(&[HEIGHT], self.height.max(1).into(), 1, "height")?;
        self.put_levels(&mut words)?;
        self.put_layers(&mut words)?;
        self.put_pitch(&mut words)?;
        words.put_across(&[TILING_INDEX, SW_MODE], self.tiling.into(), 0, "tiling")?;
        words.put_across(&MIN_LOD_FIELDS, lod_bits(chip, self.min_lod).into(), 0, "min_lod")?;
        words.set(BC_SWIZZLE, self.border_order as u32);
        words.set(PERF_MOD, NEUTRAL_PERF_MOD);
        words.set(RESOURCE_LEVEL, true);
        Ok(words.words)
    }

    /// The sample count takes the place of the levels.
    fn put_levels(&self, words: &mut Words<8>) -> Result<()> {
        if self.dimension.is_multisampled() {
            if self.last_level != 0 || self.levels > 1 {
                return Err(Error::invalid("an MSAA image has only one level"));
            }
            let samples = size_log2(self.samples, 1..=16, "samples")?;
            words.set(LAST_LEVEL, samples);
            words.set(MAX_MIP, samples);
        } else if self.samples > 1 {
            return Err(Error::invalid("samples needs an MSAA dimension"));
        } else {
            words.put(LAST_LEVEL, self.last_level, "last_level")?;
            let levels = self.levels.max(self.last_level + 1);
            words.put_across(&[MAX_MIP], levels.into(), 1, "levels")?;
            words.set(POW2_PAD, levels > 1);
        }
        if self.first_level > self.last_level {
            return Err(Error::invalid("first_level is past last_level"));
        }
        words.put(BASE_LEVEL, self.first_level, "first_level")
    }

    /// `DEPTH` counts layers, or cubes, beside `LAST_ARRAY`; where that field is gone, it is the last layer.
    fn put_layers(&self, words: &mut Words<8>) -> Result<()> {
        if self.first_layer > self.last_layer {
            return Err(Error::invalid("first_layer is past last_layer"));
        }
        words.put(BASE_ARRAY, self.first_layer, "first_layer")?;
        words.put(LAST_ARRAY, self.last_layer, "last_layer")?;
        match self.dimension {
            Dimension::_3d => words.put_across(&[DEPTH], self.depth.max(1).into(), 1, "depth"),
            _ if self.depth > 1 => Err(Error::invalid("depth needs the 3D dimension")),
            flat if flat.is_flat() && self.last_layer != 0 => {
                Err(Error::invalid("last_layer needs an array or a cube"))
            }
            Dimension::Cube if words.has(LAST_ARRAY) => words.put(DEPTH, self.last_layer / 6, "last_layer"),
            _ => words.put(DEPTH, self.last_layer, "last_layer"),
        }
    }

    fn put_pitch(&self, words: &mut Words<8>) -> Result<()> {
        let width = self.width.max(1);
        let pitch = if self.pitch == 0 { width } else { self.pitch };
        if pitch < width {
            Err(Error::invalid(format!("pitch is {pitch}, which is less than the width")))
        } else if words.has(PITCH) {
            words.put_across(&[PITCH], pitch.into(), 1, "pitch")
        } else if pitch == width {
            Ok(())
        } else if words.has(PITCH_MSB) && self.dimension.is_flat() {
            words.put_across(&[DEPTH, PITCH_MSB], pitch.into(), 1, "pitch")
        } else {
            Err(Error::unsupported(format!("{} cannot set the pitch of this image", words.chip.name)))
        }
    }

    pub fn decode(chip: &'static Chip, words: [u32; 8]) -> Result<Self> {
        let words = Words::new(chip, words)?;
        let dimension = Dimension::try_from(words.get(TYPE) as isize - FIRST_TYPE as isize)
            .map_err(|_| Error::invalid("these words do not describe an image"))?;
        let (data_format, number_format) = FORMAT_FIELDS.get(&words)?;
        let width = words.get_across(&[WIDTH, WIDTH_LO, WIDTH_HI]) as u32 + 1;
        let holds_pitch = words.has(PITCH_MSB) && dimension.is_flat();
        let pitch = words.get_across(if holds_pitch { &[DEPTH, PITCH_MSB] } else { &[PITCH] }) as u32 + 1;
        let (is_3d, last_level) = (dimension == Dimension::_3d, words.get(LAST_LEVEL));
        let depth_is_layer = !(words.has(LAST_ARRAY) || is_3d || holds_pitch);
        let image = Self {
            address: words.get_across(&[BASE_ADDRESS, BASE_ADDRESS_HI]) * IMAGE_ALIGN,
            dimension,
            data_format,
            number_format,
            swizzle: FORMAT_FIELDS.get_swizzle(&words)?,
            width,
            height: words.get(HEIGHT) + 1,
            depth: if is_3d { words.get(DEPTH) + 1 } else { 1 },
            pitch: pitch.max(width),
            first_level: words.get(BASE_LEVEL),
            last_level,
            levels: words.get(MAX_MIP).max(last_level).max(words.get(POW2_PAD)) + 1,
            first_layer: words.get(BASE_ARRAY),
            last_layer: words.get(if depth_is_layer { DEPTH } else { LAST_ARRAY }),
            samples: 1,
            tiling: words.get_across(&[TILING_INDEX, SW_MODE]) as u32,
            min_lod: words.get_across(&MIN_LOD_FIELDS) as f32 / LOD_STEPS,
            border_order: words.choice(BC_SWIZZLE, "the border order")?,
        };
        Ok(if dimension.is_multisampled() {
            Self { samples: 1 << last_level, last_level: 0, levels: 1, ..image }
        } else {
            image
        })
    }
}
