//! The four words that describe a sampler.

use super::fields::{NARROW_LOD_BIAS, sampler::*};
use super::words::{Field, LOD_STEPS, Words, lod_bits, size_log2};
use crate::Result;
use crate::target::Chip;
use derive_more::TryFrom;

/// What happens to a coordinate outside the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum AddressMode {
    #[default]
    Repeat = 0,
    Mirror = 1,
    ClampToEdge = 2,
    MirrorOnceToEdge = 3,
    /// OpenGL's old `GL_CLAMP`.
    ClampToHalfBorder = 4,
    MirrorOnceToHalfBorder = 5,
    ClampToBorder = 6,
    MirrorOnceToBorder = 7,
}

/// The filter within a level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum Filter {
    #[default]
    Nearest = 0,
    Linear = 1,
    AnisotropicNearest = 2,
    AnisotropicLinear = 3,
}

/// The filter between levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum MipFilter {
    /// Only the first level is sampled.
    #[default]
    None = 0,
    Nearest = 1,
    Linear = 2,
}

/// How a filter combines its texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum Reduction {
    #[default]
    Average = 0,
    Min = 1,
    Max = 2,
}

/// The test of a shadow sample, with the shader's reference on the left and the texel on the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum CompareFunction {
    #[default]
    Never = 0,
    Less = 1,
    Equal = 2,
    LessOrEqual = 3,
    Greater = 4,
    NotEqual = 5,
    GreaterOrEqual = 6,
    Always = 7,
}

/// The colour outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum BorderColor {
    #[default]
    TransparentBlack = 0,
    OpaqueBlack = 1,
    OpaqueWhite = 2,
    /// An entry of the driver's table of border colours.
    Table = 3,
}

/// A sampler. Levels of detail are clamped to what the chip holds, and cut to steps of 1/256.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct SamplerDescriptor {
    /// For the three coordinates.
    pub address_mode: [AddressMode; 3],
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: MipFilter,
    pub reduction: Reduction,
    /// For the anisotropic filters: 1, 2, 4, 8 or 16. 0 is 1.
    pub max_anisotropy: u32,
    pub compare: CompareFunction,
    pub min_lod: f32,
    /// Set it to 17 for all levels to be used.
    pub max_lod: f32,
    pub lod_bias: f32,
    pub border_color: BorderColor,
    /// The entry for a border colour from the table, up to 4,095.
    pub border_index: u32,
    /// Coordinates count texels.
    pub unnormalized: bool,
    /// The nearest filter truncates a coordinate, and does not round it.
    pub truncate_coordinates: bool,
    /// Filtering stops at the edges of a cube's face.
    pub cube_seams: bool,
}

const ADDRESS_MODES: [Field; 3] = [CLAMP_X, CLAMP_Y, CLAMP_Z];

/// Switches that drivers always turn on, where a chip has them.
const ALWAYS_ON: [Field; 4] = [COMPAT_MODE, DISABLE_LSB_CEIL, FILTER_PREC_FIX, ANISO_OVERRIDE];

const LOD_BIAS_BITS: u32 = 14;

impl SamplerDescriptor {
    pub fn encode(&self, chip: &'static Chip) -> Result<[u32; 4]> {
        let mut words = Words::new(chip, Default::default())?;
        for (field, mode) in ADDRESS_MODES.into_iter().zip(self.address_mode) {
            words.set(field, mode as u32);
        }
        words.set(XY_MAG_FILTER, self.mag_filter as u32);
        words.set(XY_MIN_FILTER, self.min_filter as u32);
        words.set(MIP_FILTER, self.mip_filter as u32);
        words.set(FILTER_MODE, self.reduction as u32);
        words.set(DEPTH_COMPARE_FUNC, self.compare as u32);

        // The other three trade quality for speed, in step with the ratio.
        let ratio = size_log2(self.max_anisotropy, 1..=16, "max_anisotropy")?;
        words.set(MAX_ANISO_RATIO, ratio);
        words.set(ANISO_THRESHOLD, ratio / 2);
        words.set(ANISO_BIAS, ratio);
        let mip_speed = if ratio == 0 { 0 } else { ratio + 6 };
        words.put_across(&[PERF_MIP, PERF_MIP_LO, PERF_MIP_HI], mip_speed.into(), 0, "max_anisotropy")?;

        let (least, most) = if NARROW_LOD_BIAS.contains(&chip.generation) { (-16.0, 16.0) } else { (-32.0, 31.0) };
        words.set(LOD_BIAS, (self.lod_bias.clamp(least, most) * LOD_STEPS) as i32 as u32);
        words.set(MIN_LOD, lod_bits(chip, self.min_lod));
        words.set(MAX_LOD, lod_bits(chip, self.max_lod));

        words.set(BORDER_COLOR_TYPE, self.border_color as u32);
        words.put(BORDER_COLOR_PTR, self.border_index, "border_index")?;
        words.set(FORCE_UNNORMALIZED, self.unnormalized);
        words.set(TRUNC_COORD, self.truncate_coordinates);
        words.set(DISABLE_CUBE_WRAP, self.cube_seams);
        for field in ALWAYS_ON {
            words.set(field, true);
        }
        Ok(words.words)
    }

    pub fn decode(chip: &'static Chip, words: [u32; 4]) -> Result<Self> {
        let words = Words::new(chip, words)?;
        let [x, y, z] = ADDRESS_MODES.map(|field| words.choice(field, "an address mode"));
        let lod_bias = (words.get(LOD_BIAS) << (32 - LOD_BIAS_BITS)) as i32 >> (32 - LOD_BIAS_BITS);
        Ok(Self {
            address_mode: [x?, y?, z?],
            mag_filter: words.choice(XY_MAG_FILTER, "the magnification filter")?,
            min_filter: words.choice(XY_MIN_FILTER, "the minification filter")?,
            mip_filter: words.choice(MIP_FILTER, "the mip filter")?,
            reduction: words.choice(FILTER_MODE, "the reduction")?,
            max_anisotropy: 1 << words.get(MAX_ANISO_RATIO),
            compare: words.choice(DEPTH_COMPARE_FUNC, "the compare function")?,
            min_lod: words.get(MIN_LOD) as f32 / LOD_STEPS,
            max_lod: words.get(MAX_LOD) as f32 / LOD_STEPS,
            lod_bias: lod_bias as f32 / LOD_STEPS,
            border_color: words.choice(BORDER_COLOR_TYPE, "the border colour")?,
            border_index: words.get(BORDER_COLOR_PTR),
            unnormalized: words.flag(FORCE_UNNORMALIZED),
            truncate_coordinates: words.flag(TRUNC_COORD),
            cube_seams: words.flag(DISABLE_CUBE_WRAP),
        })
    }
}
