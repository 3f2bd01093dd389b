//! The formats of buffers and images, and the routing of their channels.

use super::fields::RENUMBERED_FORMATS;
use super::words::{Field, Words};
use crate::target::Chip;
use crate::{Error, Result, isa};
use derive_more::TryFrom;

/// The bits of each channel (`dfmt`). In the name of a format with unequal channels, the first channel comes last.
///
/// Buffers have the formats up to `32_32_32_32`; the others are for images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum DataFormat {
    #[default]
    None = 0,
    _8 = 1,
    _16 = 2,
    _8_8 = 3,
    _32 = 4,
    _16_16 = 5,
    _10_11_11 = 6,
    _11_11_10 = 7,
    _10_10_10_2 = 8,
    _2_10_10_10 = 9,
    _8_8_8_8 = 10,
    _32_32 = 11,
    _16_16_16_16 = 12,
    _32_32_32 = 13,
    _32_32_32_32 = 14,
    _5_6_5 = 16,
    _1_5_5_5 = 17,
    _5_5_5_1 = 18,
    _4_4_4_4 = 19,
    _8_24 = 20,
    _24_8 = 21,
    X24_8_32 = 22,
    GbGr = 32,
    BgRg = 33,
    _5_9_9_9 = 34,
    Bc1 = 35,
    Bc2 = 36,
    Bc3 = 37,
    Bc4 = 38,
    Bc5 = 39,
    Bc6 = 40,
    Bc7 = 41,
    _4_4 = 57,
}

/// How a channel's bits become a number (`nfmt`). BC6 is unsigned under `UNORM` and signed under `SNORM`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum NumberFormat {
    #[default]
    Unorm = 0,
    Snorm = 1,
    Uscaled = 2,
    Sscaled = 3,
    Uint = 4,
    Sint = 5,
    Float = 7,
    /// For images only.
    Srgb = 9,
}

/// What a load returns in one channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum Swizzle {
    /// The same channel of the data.
    #[default]
    Identity = 0,
    Zero = 1,
    One = 2,
    X = 3,
    Y = 4,
    Z = 5,
    W = 6,
}

/// What each number of a `DST_SEL` field selects.
const SELECTORS: [Option<Swizzle>; 8] = {
    use Swizzle::*;
    [Some(Zero), Some(One), None, None, Some(X), Some(Y), Some(Z), Some(W)]
};

const FIRST_CHANNEL_SELECTOR: usize = 4;

/// The unified numbers of the formats that buffers lack, on gfx10 and from gfx11 on.
#[rustfmt::skip]
const IMAGE_FORMATS: &[(DataFormat, NumberFormat, [u32; 2])] = {
    use {DataFormat::*, NumberFormat::*};
    &[
        (_8, Srgb, [128, 64]), (_8_8, Srgb, [129, 65]), (_8_8_8_8, Srgb, [130, 66]),
        (_5_9_9_9, Float, [132, 67]), (_5_6_5, Unorm, [133, 68]), (_1_5_5_5, Unorm, [134, 69]),
        (_5_5_5_1, Unorm, [135, 70]), (_4_4_4_4, Unorm, [136, 71]), (_4_4, Unorm, [137, 72]),
        (_8_24, Unorm, [141, 76]), (_8_24, Uint, [142, 77]), (_24_8, Unorm, [143, 78]),
        (_24_8, Uint, [144, 79]), (X24_8_32, Uint, [145, 80]), (X24_8_32, Float, [146, 81]),
        (GbGr, Unorm, [147, 82]), (GbGr, Snorm, [148, 83]), (GbGr, Uint, [149, 84]),
        (GbGr, Srgb, [150, 85]), (BgRg, Unorm, [151, 86]), (BgRg, Snorm, [152, 87]),
        (BgRg, Uint, [153, 88]), (BgRg, Srgb, [154, 89]), (Bc1, Unorm, [169, 109]),
        (Bc1, Srgb, [170, 110]), (Bc2, Unorm, [171, 111]), (Bc2, Srgb, [172, 112]),
        (Bc3, Unorm, [173, 113]), (Bc3, Srgb, [174, 114]), (Bc4, Unorm, [175, 115]),
        (Bc4, Snorm, [176, 116]), (Bc5, Unorm, [177, 117]), (Bc5, Snorm, [178, 118]),
        (Bc6, Unorm, [179, 119]), (Bc6, Snorm, [180, 120]), (Bc7, Unorm, [181, 121]),
        (Bc7, Srgb, [182, 122]),
    ]
};

/// The fields that say what a buffer's or an image's elements are.
pub(super) struct FormatFields {
    pub data: Field,
    pub number: Field,
    pub unified: Field,
    pub selectors: [Field; 4],
    pub is_image: bool,
}

impl FormatFields {
    /// The number of a format where chips have one field for it.
    fn unified(&self, chip: &Chip, data: DataFormat, number: NumberFormat) -> Option<u32> {
        let column = usize::from(RENUMBERED_FORMATS.contains(&chip.generation));
        let of_images = || IMAGE_FORMATS.iter().find(|row| (row.0, row.1) == (data, number)).map(|row| row.2[column]);
        let of_buffers = isa::buffer_format(chip, data as u32, number as u32);
        of_buffers.or_else(|| of_images().filter(|_| self.is_image))
    }

    pub fn put<const N: usize>(&self, words: &mut Words<N>, data: DataFormat, number: NumberFormat) -> Result<()> {
        let unified = self.unified(words.chip, data, number).filter(|_| data != DataFormat::None).ok_or_else(|| {
            let (kind, chip) = (if self.is_image { "an image" } else { "a buffer" }, words.chip.name);
            Error::invalid(format!(
                "{kind} of {chip} cannot have data_format {} with number_format {}",
                data as u32, number as u32
            ))
        })?;
        words.set(self.unified, unified);
        words.set(self.data, data as u32);
        words.set(self.number, number as u32);
        Ok(())
    }

    pub fn get<const N: usize>(&self, words: &Words<N>) -> Result<(DataFormat, NumberFormat)> {
        if !words.has(self.unified) {
            return Ok((words.choice(self.data, "the data format")?, words.choice(self.number, "the number format")?));
        }
        let wanted = words.get(self.unified);
        if wanted == 0 {
            return Ok(Default::default());
        }
        let numbers = || (0..16).filter_map(|number| NumberFormat::try_from(number).ok());
        (1..64)
            .filter_map(|data| DataFormat::try_from(data).ok())
            .flat_map(|data| numbers().map(move |number| (data, number)))
            .find(|&(data, number)| self.unified(words.chip, data, number) == Some(wanted))
            .ok_or_else(|| Error::unsupported(format!("format {wanted} has no data and number format")))
    }

    pub fn put_swizzle<const N: usize>(&self, words: &mut Words<N>, swizzle: [Swizzle; 4]) {
        for (channel, (field, wanted)) in self.selectors.into_iter().zip(swizzle).enumerate() {
            let selector = SELECTORS.iter().position(|&selected| selected == Some(wanted));
            words.set(field, selector.unwrap_or(FIRST_CHANNEL_SELECTOR + channel) as u32);
        }
    }

    pub fn get_swizzle<const N: usize>(&self, words: &Words<N>) -> Result<[Swizzle; 4]> {
        let mut swizzle = [Swizzle::Identity; 4];
        for (channel, field) in self.selectors.into_iter().enumerate() {
            let selector = words.get(field) as usize;
            if selector != FIRST_CHANNEL_SELECTOR + channel {
                swizzle[channel] = SELECTORS[selector]
                    .ok_or_else(|| Error::invalid(format!("channel {channel} has the reserved selector {selector}")))?;
            }
        }
        Ok(swizzle)
    }
}
