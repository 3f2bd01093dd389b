//! The formats of typed buffers and images, and the conversion of an element to channels and back.

pub(crate) mod vliw;

use amdgcn::target::{Chip, Generation};

use crate::math::{Float, Mode, f16, to_snorm, to_unorm};
use crate::memory::{Memory, Origin};
use crate::{Fault, Result, Word, bits, signed_bits};

/// How a channel's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float,
    Srgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// The bits of each channel, from the lowest up.
    pub widths: &'static [u32],
    pub number: Number,
}

/// The channels of each data format, by its number before gfx10.
#[rustfmt::skip]
const LAYOUTS: [&[u32]; 22] = [
    &[], &[8], &[16], &[8, 8], &[32], &[16, 16], &[11, 11, 10], &[10, 11, 11], &[2, 10, 10, 10], &[10, 10, 10, 2],
    &[8; 4], &[32; 2], &[16; 4], &[32; 3], &[32; 4], &[], &[5, 6, 5], &[5, 5, 5, 1], &[1, 5, 5, 5], &[4; 4], &[24, 8],
    &[8, 24],
];

/// The unified formats past those that buffers have: their number on gfx10 and from gfx11 on, their data format and
/// their number format.
#[rustfmt::skip]
const IMAGE_FORMATS: [([u32; 2], u32, u32); 12] = [
    ([128, 64], 1, 9), ([129, 65], 3, 9), ([130, 66], 10, 9), ([133, 68], 16, 0), ([134, 69], 17, 0),
    ([135, 70], 18, 0), ([136, 71], 19, 0), ([140, 75], 4, 7), ([141, 76], 20, 0), ([142, 77], 20, 4),
    ([143, 78], 21, 0), ([144, 79], 21, 4),
];

/// Unified formats count through the data formats in order, and through the number formats that each one has.
fn split_unified(generation: Generation, unified: u32) -> Option<(u32, u32)> {
    let is_gfx11 = generation >= Generation::Gfx11;
    let numbers = |data: u32| match LAYOUTS[data as usize] {
        [32, ..] => &[4, 5, 7][..],
        [_, 11, _] if is_gfx11 => &[7],
        [2, ..] if is_gfx11 => &[0, 1, 4, 5],
        [16, ..] | [_, 11, _] => &[0, 1, 2, 3, 4, 5, 7],
        _ => &[0, 1, 2, 3, 4, 5],
    };
    let mut all = (1..=14).flat_map(|data| numbers(data).iter().map(move |&number| (data, number)));
    let for_images = || IMAGE_FORMATS.iter().find(|row| row.0[usize::from(is_gfx11)] == unified);
    all.nth(unified.checked_sub(1)? as usize).or_else(|| for_images().map(|&(_, data, number)| (data, number)))
}

/// What a formatted store writes in the channels that it is not given, of which `first` is the first.
pub fn missing_channel<T>(generation: Generation, first: T, zero: T) -> T {
    if generation >= Generation::Gfx12 { first } else { zero }
}

impl Format {
    /// From a data format and a number format. `None` for the invalid format, which marks an unbound resource.
    pub fn split(data: u32, number: u32) -> Result<Option<Self>> {
        if data == 0 {
            return Ok(None);
        }
        let unknown = || Fault::unsupported(format!("data format {data} with number format {number}"));
        let widths = *LAYOUTS.get(data as usize).filter(|widths| !widths.is_empty()).ok_or_else(unknown)?;
        let number = match number {
            0 => Number::Unorm,
            1 => Number::Snorm,
            2 => Number::Uscaled,
            3 => Number::Sscaled,
            4 => Number::Uint,
            5 => Number::Sint,
            7 if matches!(widths, [32 | 16, ..] | [_, 11, _]) => Number::Float,
            9 => Number::Srgb,
            _ => return Err(unknown()),
        };
        Ok(Some(Self { widths, number }))
    }

    /// From the one format field of gfx10 and later.
    pub fn unified(generation: Generation, unified: u32) -> Result<Option<Self>> {
        match split_unified(generation, unified) {
            Some((data, number)) => Self::split(data, number),
            None if unified == 0 => Ok(None),
            None => Err(Fault::unsupported(format!("format {unified}"))),
        }
    }

    /// From the field of a typed buffer instruction: unified, or else `dfmt | nfmt << 4`.
    pub fn of_instruction(chip: &Chip, field: u32) -> Result<Option<Self>> {
        if chip.generation >= Generation::Gfx10 {
            Self::unified(chip.generation, field)
        } else {
            Self::split(field & 15, field >> 4)
        }
    }

    /// The bytes of an element.
    pub fn size(self) -> u32 {
        self.widths.iter().sum::<u32>() / 8
    }

    pub fn is_integer(self) -> bool {
        matches!(self.number, Number::Uint | Number::Sint)
    }

    pub fn one(self) -> Word {
        if self.is_integer() { Word::new(1) } else { 1.0.into() }
    }

    /// Each channel's index, first bit and width. No channel crosses a dword.
    fn channels(self) -> impl Iterator<Item = (usize, u32, u32)> {
        let first = move |index| self.widths[..index].iter().sum();
        self.widths.iter().enumerate().map(move |(index, &width)| (index, first(index), width))
    }

    /// Alpha is linear even in sRGB.
    fn number_of(self, channel: usize) -> Number {
        if self.number == Number::Srgb && channel == 3 { Number::Unorm } else { self.number }
    }

    /// The channels of an element as floats or integers. Those that the format lacks are 0, 0, 0, 1.
    pub fn decode(self, element: [Word; 4]) -> [Word; 4] {
        let mut channels = [Word::ZERO, Word::ZERO, Word::ZERO, self.one()];
        for (index, first, width) in self.channels() {
            let raw = element[first as usize / 32].extract(first % 32, width);
            channels[index] = match self.number_of(index) {
                Number::Uint => raw,
                Number::Sint => raw.extract_signed(0, width),
                Number::Float if width == 32 => raw,
                number => raw.convert(|raw| decode_float(raw, width, number).to_bits()),
            };
        }
        channels
    }

    pub fn encode(self, channels: [Word; 4]) -> [Word; 4] {
        let mut element = [Word::ZERO; 4];
        for (index, first, width) in self.channels() {
            let raw = match self.number_of(index) {
                Number::Uint | Number::Sint | Number::Float if width == 32 => channels[index],
                number => channels[index].convert(|value| encode_channel(value, width, number)),
            };
            element[first as usize / 32] = element[first as usize / 32].insert(first % 32, width, raw);
        }
        element
    }

    /// A channel as a D16 load returns it, in the low half.
    pub fn narrow(self, channel: Word) -> Word {
        let half = |bits| Mode::EXACT.convert::<f32, f16>(f32::from_bits(bits)).to_bits().into();
        if self.is_integer() { channel } else { channel.convert(half) }.extract(0, 16)
    }

    /// A channel of a D16 store, from the low half.
    pub fn widen(self, channel: Word) -> Word {
        match self.number {
            Number::Uint => channel.extract(0, 16),
            Number::Sint => channel.extract_signed(0, 16),
            _ => widen_half(channel),
        }
    }

    /// The dwords of the element whose byte `n` is at `address(n)`.
    pub fn read(self, memory: &mut dyn Memory, address: impl Fn(u32) -> u64, origin: Origin) -> Result<[Word; 4]> {
        let mut element = [Word::ZERO; 4];
        for at in (0..self.size()).step_by(4) {
            element[at as usize / 4] = memory.load(address(at), self.size().min(4), origin)?;
        }
        Ok(element)
    }

    pub fn write(
        self,
        memory: &mut dyn Memory,
        address: impl Fn(u32) -> u64,
        element: [Word; 4],
        origin: Origin,
    ) -> Result<()> {
        let store = |at: u32| memory.store(address(at), self.size().min(4), element[at as usize / 4], origin);
        (0..self.size()).step_by(4).try_for_each(store)
    }
}

/// The f16 in the low half of a word, as an f32.
pub fn widen_half(word: Word) -> Word {
    word.extract(0, 16).convert(|half| f16::from_bits(half as u16).to_f32().to_bits())
}

/// A descriptor's `dst_sel` fields: for each result, 0, 1, or 4 plus a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle([u32; 4]);

impl Swizzle {
    /// From the fourth word of a buffer or image descriptor.
    pub fn decode(word: u32) -> Self {
        Self([0, 3, 6, 9].map(|first| bits(word, first, 3)))
    }

    pub fn apply(self, channels: [Word; 4], one: Word) -> [Word; 4] {
        self.0.map(|selector| match selector {
            1 => one,
            4.. => channels[selector as usize - 4],
            _ => Word::ZERO,
        })
    }

    /// For a store: each channel takes the first value that a load would fill from it.
    pub fn invert(self, values: [Word; 4]) -> [Word; 4] {
        [4, 5, 6, 7]
            .map(|wanted| self.0.iter().position(|&selector| selector == wanted).map_or(Word::ZERO, |at| values[at]))
    }
}

/// 10- and 11-bit floats are an f16 without its sign and its lowest bits.
fn dropped_bits(width: u32) -> u32 {
    15u32.saturating_sub(width)
}

fn decode_float(raw: u32, width: u32, number: Number) -> f32 {
    let (unsigned, signed) = (f64::from(raw), f64::from(signed_bits(raw, 0, width)));
    let largest = f64::from(bits(u32::MAX, 0, width));
    (match number {
        Number::Unorm => unsigned / largest,
        Number::Snorm => (signed / (largest / 2.0).floor()).max(-1.0),
        Number::Uscaled | Number::Uint => unsigned,
        Number::Sscaled | Number::Sint => signed,
        Number::Float => f16::from_raw((raw << dropped_bits(width)).into()).widen(),
        Number::Srgb if unsigned / largest <= 0.04045 => unsigned / largest / 12.92,
        Number::Srgb => ((unsigned / largest + 0.055) / 1.055).powf(2.4),
    }) as f32
}

fn encode_channel(bits: u32, width: u32, number: Number) -> u32 {
    let value = f32::from_bits(bits);
    let largest = crate::bits(u32::MAX, 0, width);
    let saturate_signed = |value: i32| value.clamp(!(largest / 2) as i32, (largest / 2) as i32) as u32;
    match number {
        Number::Unorm => to_unorm(value, width),
        Number::Snorm => to_snorm(value, width) as u32,
        Number::Uscaled => (value as u32).min(largest),
        Number::Sscaled => saturate_signed(value as i32),
        Number::Uint => bits.min(largest),
        Number::Sint => saturate_signed(bits as i32),
        Number::Float if width < 16 && value <= 0.0 => 0,
        Number::Float => f16::nearest(value.into()).raw() as u32 >> dropped_bits(width),
        Number::Srgb if value <= 0.003_130_8 => to_unorm(value * 12.92, width),
        Number::Srgb => to_unorm(1.055 * value.powf(1.0 / 2.4) - 0.055, width),
    }
}
