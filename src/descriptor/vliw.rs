//! The resource and sampler words of the VLIW chips, which a driver writes to numbered slots.
//!
//! They are made from the structs that describe those of later chips. A resource has seven words before Evergreen; the
//! eighth is then zero.

use super::words::{IMAGE_ALIGN, check_image_alignment, out_of_range, size_log2};
use super::{BufferDescriptor, DataFormat, Dimension, Filter, ImageDescriptor, NumberFormat, Reduction};
use super::{SamplerDescriptor, Swizzle};
use crate::target::{Chip, Family};
use crate::{Error, Result};

/// The word, the lowest bit and the width: before Evergreen, and from it on. A width of 0 marks an absent field.
type Field = [(usize, u32, u32); 2];

const fn always(word: usize, low: u32, width: u32) -> Field {
    [(word, low, width); 2]
}

const ABSENT: (usize, u32, u32) = (0, 0, 0);

const TYPE: Field = [(6, 30, 2), (7, 30, 2)];
const IMAGE_TYPE: u32 = 2;
const BUFFER_TYPE: u32 = 3;

mod buffer {
    use super::{ABSENT, Field, always};
    pub(super) const ADDRESS: [Field; 2] = [always(0, 0, 32), always(2, 0, 8)];
    pub(super) const LAST_BYTE: Field = always(1, 0, 32);
    pub(super) const STRIDE: Field = always(2, 8, 11);
    pub(super) const DATA_FORMAT: Field = always(2, 20, 6);
    pub(super) const NUM_FORMAT: Field = always(2, 26, 2);
    pub(super) const SIGNED: Field = always(2, 28, 1);
    pub(super) const DST_SEL: Field = [ABSENT, (3, 3, 12)];
}

mod image {
    use super::{ABSENT, Field, always};
    pub(super) const DIM: Field = always(0, 0, 3);
    pub(super) const ARRAY_MODE: Field = [(0, 3, 4), (1, 28, 4)];
    pub(super) const PITCH: Field = [(0, 8, 11), (0, 6, 12)];
    pub(super) const WIDTH: Field = [(0, 19, 13), (0, 18, 14)];
    pub(super) const HEIGHT: Field = [(1, 0, 13), (1, 0, 14)];
    pub(super) const DEPTH: Field = [(1, 13, 13), (1, 14, 13)];
    pub(super) const DATA_FORMAT: Field = [(1, 26, 6), (7, 0, 6)];
    pub(super) const ADDRESS: Field = always(2, 0, 32);
    pub(super) const MIP_ADDRESS: Field = always(3, 0, 32);
    pub(super) const SIGNED: Field = always(4, 0, 8);
    pub(super) const NUM_FORMAT: Field = always(4, 8, 2);
    pub(super) const DEGAMMA: Field = always(4, 11, 1);
    pub(super) const REQUEST_SIZE: Field = [(4, 14, 2), ABSENT];
    pub(super) const DST_SEL: Field = always(4, 16, 12);
    pub(super) const BASE_LEVEL: Field = always(4, 28, 4);
    pub(super) const LAST_LEVEL: Field = always(5, 0, 4);
    pub(super) const BASE_ARRAY: Field = always(5, 4, 13);
    pub(super) const LAST_ARRAY: Field = always(5, 17, 13);
    pub(super) const MAX_ANISO: Field = [(6, 2, 3), (6, 0, 3)];
}

mod sampler {
    use super::{ABSENT, Field, always};
    pub(super) const CLAMP: [Field; 3] = [always(0, 0, 3), always(0, 3, 3), always(0, 6, 3)];
    pub(super) const LINEAR: [Field; 2] = [always(0, 9, 1), [(0, 12, 1), (0, 11, 1)]];
    pub(super) const ANISOTROPIC: [Field; 2] = [[(0, 11, 1), (0, 10, 1)], [(0, 14, 1), (0, 12, 1)]];
    pub(super) const MIP_FILTER: Field = [(0, 17, 2), (0, 15, 2)];
    pub(super) const MAX_ANISO: Field = [(0, 19, 3), (0, 17, 3)];
    pub(super) const BORDER_COLOR: Field = [(0, 22, 2), (0, 20, 2)];
    pub(super) const COMPARE: Field = [(0, 26, 3), (0, 22, 3)];
    pub(super) const MIN_LOD: Field = [(1, 0, 10), (1, 0, 12)];
    pub(super) const MAX_LOD: Field = [(1, 10, 10), (1, 12, 12)];
    pub(super) const LOD_BIAS: Field = [(1, 20, 12), (2, 0, 14)];
    pub(super) const TRUNCATE: Field = [ABSENT, (2, 28, 1)];
    pub(super) const CUBE_SEAMS: Field = [ABSENT, (2, 29, 1)];
    pub(super) const TYPE: Field = always(2, 31, 1);
    /// The steps in a level of detail.
    pub(super) const LOD_STEPS: [f32; 2] = [64.0, 256.0];
}

/// The number of each format with integer channels, and with float ones; 0 where there is none.
#[rustfmt::skip]
const FORMATS: &[(DataFormat, u32, u32)] = {
    use DataFormat::*;
    &[
        (_8, 1, 0), (_4_4, 2, 0), (_16, 5, 6), (_8_8, 7, 0), (_5_6_5, 8, 0), (_1_5_5_5, 10, 0), (_4_4_4_4, 11, 0),
        (_5_5_5_1, 12, 0), (_32, 13, 14), (_16_16, 15, 16), (_8_24, 17, 0), (_24_8, 19, 0), (_10_11_11, 21, 22),
        (_11_11_10, 23, 24), (_2_10_10_10, 25, 0), (_8_8_8_8, 26, 0), (_10_10_10_2, 27, 0), (X24_8_32, 0, 28),
        (_32_32, 29, 30), (_16_16_16_16, 31, 32), (_32_32_32_32, 34, 35), (GbGr, 39, 0), (BgRg, 40, 0),
        (_5_9_9_9, 0, 43), (_32_32_32, 47, 48), (Bc1, 49, 0), (Bc2, 50, 0), (Bc3, 51, 0), (Bc4, 52, 0), (Bc5, 53, 0),
        (Bc6, 54, 0), (Bc7, 55, 0),
    ]
};

const PITCH_UNIT: u32 = 8;

struct Words<const N: usize> {
    chip: &'static Chip,
    column: usize,
    words: [u32; N],
}

impl<const N: usize> Words<N> {
    fn new(chip: &'static Chip) -> Result<Self> {
        let vliw = chip.vliw.ok_or_else(|| chip.lacks("resource slots"))?;
        Ok(Self { chip, column: usize::from(vliw.family >= Family::Evergreen), words: [0; N] })
    }

    fn largest(&self, field: Field) -> u64 {
        (1 << field[self.column].2) - 1
    }

    /// Writes as many low bits of `value` as the field has.
    fn set(&mut self, field: Field, value: impl Into<u64>) {
        let (word, low, _) = field[self.column];
        self.words[word] |= ((value.into() & self.largest(field)) << low) as u32;
    }

    /// Writes a number that the caller chose, less `least`.
    fn put(&mut self, field: Field, value: impl Into<u64>, least: u64, name: &str) -> Result<()> {
        let (value, most) = (value.into(), least + self.largest(field));
        if !(least..=most).contains(&value) {
            return Err(out_of_range(name, value, least, most));
        }
        self.set(field, value - least);
        Ok(())
    }

    fn refuse(&self, is_asked: bool, what: &str) -> Result<()> {
        if is_asked { Err(self.chip.lacks(what)) } else { Ok(()) }
    }

    /// The numbers for `DATA_FORMAT` and `NUM_FORMAT`, and whether the channels are signed.
    fn format(&self, data: DataFormat, number: NumberFormat) -> Result<(u32, u32, bool)> {
        use NumberFormat::*;
        let exists = self.column == 1 || !matches!(data, DataFormat::Bc6 | DataFormat::Bc7);
        let row = FORMATS.iter().find(|row| row.0 == data && exists);
        let layout = row.map(|row| if number == Float { row.2 } else { row.1 }).filter(|&layout| layout != 0);
        let lacking =
            || self.chip.lacks(format_args!("data_format {} with number_format {}", data as u32, number as u32));
        let conversion = match number {
            Unorm | Snorm | Srgb | Float => 0,
            Uint | Sint => 1,
            Uscaled | Sscaled => 2,
        };
        Ok((layout.ok_or_else(lacking)?, conversion, matches!(number, Snorm | Sscaled | Sint)))
    }
}

/// The four selectors, of 3 bits each.
fn selectors(swizzle: [Swizzle; 4]) -> u32 {
    let selector = |channel, wanted| match wanted {
        Swizzle::Identity => channel,
        Swizzle::Zero => 4,
        Swizzle::One => 5,
        _ => wanted as u32 - Swizzle::X as u32,
    };
    (0..).zip(swizzle).map(|(channel, wanted)| selector(channel, wanted) << (3 * channel)).sum()
}

impl BufferDescriptor {
    /// The resource of a VLIW chip. A buffer with no stride gets one of 1, so that an index counts bytes.
    pub fn encode_resource(&self, chip: &'static Chip) -> Result<[u32; 8]> {
        use buffer::*;
        let (mut words, stride) = (Words::new(chip)?, self.stride.max(1));
        words.refuse(self.index_stride != 0 || self.add_lane, "swizzled buffers")?;
        words.refuse(
            words.largest(DST_SEL) == 0 && selectors(self.swizzle) != selectors(Default::default()),
            "swizzle in a buffer resource",
        )?;
        words.set(ADDRESS[0], self.address);
        words.put(ADDRESS[1], self.address >> 32, 0, "the address over 2^32")?;
        words.put(STRIDE, stride, 0, "stride")?;
        words.put(LAST_BYTE, u64::from(self.records) * u64::from(stride), 1, "the size in bytes")?;
        if self.data_format != DataFormat::None {
            let is_for_images =
                self.data_format as u32 > DataFormat::_32_32_32_32 as u32 || self.number_format == NumberFormat::Srgb;
            words.refuse(is_for_images, "such format for buffers")?;
            let (layout, conversion, is_signed) = words.format(self.data_format, self.number_format)?;
            words.set(DATA_FORMAT, layout);
            words.set(NUM_FORMAT, conversion);
            words.set(SIGNED, is_signed);
        }
        words.set(DST_SEL, selectors(self.swizzle));
        words.set(TYPE, BUFFER_TYPE);
        Ok(words.words)
    }
}

impl ImageDescriptor {
    /// The resource of a VLIW chip. `mip_address` is that of level 1, or 0 if there is none. `tiling` is the array mode.
    pub fn encode_resource(&self, chip: &'static Chip, mip_address: u64) -> Result<[u32; 8]> {
        use image::*;
        let mut words = Words::new(chip)?;
        words.refuse(self.samples > 1 || self.dimension.is_multisampled(), "MSAA resources here")?;
        words.refuse(self.min_lod > 0.0, "min_lod in a resource")?;
        if self.last_level > 0 && mip_address == 0 {
            return Err(Error::invalid("an image with more than one level needs a mip_address"));
        }
        let mip_address = if mip_address == 0 { self.address } else { mip_address };
        for (field, address) in [(ADDRESS, self.address), (MIP_ADDRESS, mip_address)] {
            check_image_alignment(address)?;
            words.put(field, address / IMAGE_ALIGN, 0, "the address over 256")?;
        }
        words.set(DIM, self.dimension as u32);
        words.put(ARRAY_MODE, self.tiling, 0, "tiling")?;
        self.put_extent(&mut words)?;
        let (layout, conversion, is_signed) = words.format(self.data_format, self.number_format)?;
        words.set(DATA_FORMAT, layout);
        words.set(NUM_FORMAT, conversion);
        words.set(SIGNED, if is_signed { 0b0101_0101u32 } else { 0 });
        words.set(DEGAMMA, self.number_format == NumberFormat::Srgb);
        words.set(DST_SEL, selectors(self.swizzle));
        // As drivers set them: the largest request, and the sampler's anisotropy up to 16.
        words.set(REQUEST_SIZE, true);
        words.set(MAX_ANISO, if self.first_level == self.last_level { 0u32 } else { 4 });
        words.set(TYPE, IMAGE_TYPE);
        Ok(words.words)
    }

    fn put_extent(&self, words: &mut Words<8>) -> Result<()> {
        use image::*;
        let width = self.width.max(1);
        let pitch = if self.pitch == 0 { width } else { self.pitch };
        if pitch < width || !pitch.is_multiple_of(PITCH_UNIT) {
            return Err(Error::invalid(format!(
                "pitch is {pitch}, and must be a multiple of {PITCH_UNIT} that holds the width"
            )));
        }
        if self.first_level > self.last_level || self.first_layer > self.last_layer {
            return Err(Error::invalid("the first level or layer is past the last"));
        }
        let last_slice = match self.dimension {
            Dimension::_3d => self.depth.max(1) - 1,
            Dimension::Cube => self.last_layer / 6,
            _ => self.last_layer,
        };
        words.put(WIDTH, width, 1, "width")?;
        words.put(PITCH, pitch / PITCH_UNIT, 1, "the pitch over 8")?;
        words.put(HEIGHT, self.height.max(1), 1, "height")?;
        words.put(DEPTH, u64::from(last_slice) + 1, 1, "the depth or the number of layers")?;
        words.put(LAST_LEVEL, self.last_level, 0, "last_level")?;
        words.put(LAST_ARRAY, self.last_layer, 0, "last_layer")?;
        words.set(BASE_LEVEL, self.first_level);
        words.set(BASE_ARRAY, self.first_layer);
        Ok(())
    }
}

impl SamplerDescriptor {
    /// The sampler of a VLIW chip. There the instruction says whether coordinates count texels.
    pub fn encode_slot(&self, chip: &'static Chip) -> Result<[u32; 3]> {
        use sampler::*;
        let mut words = Words::new(chip)?;
        words.refuse(self.reduction != Reduction::Average, "filters that take the least or the greatest texel")?;
        words.refuse(self.unnormalized, "unnormalized samplers; ask for that in the sample")?;
        words.refuse(self.border_index != 0, "table of border colours, but a register for each sampler")?;
        for (field, mode) in CLAMP.into_iter().zip(self.address_mode) {
            words.set(field, mode as u32);
        }
        for (index, filter) in [self.mag_filter, self.min_filter].into_iter().enumerate() {
            words.set(LINEAR[index], matches!(filter, Filter::Linear | Filter::AnisotropicLinear));
            words.set(ANISOTROPIC[index], matches!(filter, Filter::AnisotropicNearest | Filter::AnisotropicLinear));
        }
        words.set(MIP_FILTER, self.mip_filter as u32);
        words.set(MAX_ANISO, size_log2(self.max_anisotropy, 1..=16, "max_anisotropy")?);
        words.set(BORDER_COLOR, self.border_color as u32);
        words.set(COMPARE, self.compare as u32);
        for (field, lod) in [
            (MIN_LOD, self.min_lod.clamp(0.0, 15.0)),
            (MAX_LOD, self.max_lod.clamp(0.0, 15.0)),
            (LOD_BIAS, self.lod_bias.clamp(-16.0, 16.0)),
        ] {
            words.set(field, (lod * LOD_STEPS[words.column]) as i32 as u32);
        }
        words.set(TRUNCATE, self.truncate_coordinates);
        words.set(CUBE_SEAMS, self.cube_seams);
        words.set(TYPE, true);
        Ok(words.words)
    }
}
