//! The four words that describe a buffer.

use super::fields::{FORMAT_EXTENDS_STRIDE, RECORDS_IN_BYTES, SWIZZLE_HOLDS_SIZE, buffer::*};
use super::format::{DataFormat, FormatFields, NumberFormat, Swizzle};
use super::words::{Words, address_bits, size_log2};
use crate::target::Chip;
use crate::{Error, Result};
use derive_more::TryFrom;

/// Which accesses to a buffer are out of bounds. Chips before gfx10 have no such choice, and ignore it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum Bounds {
    /// `INDEX` for a buffer with a stride and `OFFSET` for one without, which is what earlier chips do.
    #[default]
    Default = 0,
    /// The index is past the records, or the offset is past the stride.
    IndexAndOffset = 1,
    /// The index is past the records.
    Index = 2,
    /// None, unless there are no records.
    None = 3,
    /// The offset is past the records, which count bytes.
    Offset = 4,
}

/// By the number in `OOB_SELECT`.
const BOUNDS: [Bounds; 4] = [Bounds::IndexAndOffset, Bounds::Index, Bounds::None, Bounds::Offset];

/// A buffer. An address and a number of records are enough for a raw one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct BufferDescriptor {
    /// 48 bits, which may be sign-extended.
    pub address: u64,
    /// Elements if there is a stride, and bytes if not. This holds on gfx8 too, where the hardware wants bytes.
    pub records: u32,
    /// Bytes from one element to the next, up to 16,383.
    pub stride: u32,
    /// For format loads and stores. `NONE` stands for one 32-bit float, since untyped accesses need a format too.
    pub data_format: DataFormat,
    pub number_format: NumberFormat,
    pub swizzle: [Swizzle; 4],
    pub bounds: Bounds,
    /// Elements of a swizzled buffer that are interleaved: 8, 16, 32 or 64. With 0, the buffer is not swizzled.
    pub index_stride: u32,
    /// Bytes of one element that stay together in a swizzled buffer: 2, 4, 8 or 16. gfx9 and gfx10 have only 4, and
    /// later chips 4 and 16. 0 is 4.
    pub element_size: u32,
    /// Adds the lane's number to the index. gfx8 and gfx9 then have no room for a format.
    pub add_lane: bool,
}

const FORMAT_FIELDS: FormatFields = FormatFields {
    data: DATA_FORMAT,
    number: NUM_FORMAT,
    unified: FORMAT,
    selectors: [DST_SEL_X, DST_SEL_Y, DST_SEL_Z, DST_SEL_W],
    is_image: false,
};

const DEFAULT_ELEMENT_SIZE: u32 = 4;

impl BufferDescriptor {
    pub fn encode(&self, chip: &'static Chip) -> Result<[u32; 4]> {
        let mut words = Words::new(chip, Default::default())?;
        words.put_across(&[BASE_ADDRESS, BASE_ADDRESS_HI], address_bits(self.address)?, 0, "address")?;
        words.put(STRIDE, self.stride, "stride")?;
        let records = u64::from(self.records) * u64::from(self.record_scale(chip));
        words.put_across(&[NUM_RECORDS], records, 0, "records times stride")?;
        self.put_format(&mut words)?;
        FORMAT_FIELDS.put_swizzle(&mut words, self.swizzle);
        self.put_interleaving(&mut words)?;
        words.set(ADD_TID_ENABLE, self.add_lane);
        words.set(RESOURCE_LEVEL, true);
        let bounds = if self.bounds == Bounds::Default { self.default_bounds() } else { self.bounds };
        words.set(OOB_SELECT, bounds as u32 - BOUNDS[0] as u32);
        Ok(words.words)
    }

    pub fn decode(chip: &'static Chip, words: [u32; 4]) -> Result<Self> {
        let words = Words::new(chip, words)?;
        if words.flag(TYPE) {
            return Err(Error::invalid("these words do not describe a buffer"));
        }
        let (data_format, number_format) = FORMAT_FIELDS.get(&words)?;
        let mut buffer = Self {
            address: words.get_across(&[BASE_ADDRESS, BASE_ADDRESS_HI]),
            stride: words.get(STRIDE),
            data_format,
            number_format,
            swizzle: FORMAT_FIELDS.get_swizzle(&words)?,
            add_lane: words.flag(ADD_TID_ENABLE),
            ..Self::default()
        };
        if words.flag(SWIZZLE_ENABLE) {
            buffer.index_stride = 8 << words.get(INDEX_STRIDE);
            buffer.element_size = 2 << words.get(if words.has(ELEMENT_SIZE) { ELEMENT_SIZE } else { SWIZZLE_ENABLE });
        }
        buffer.records = words.get(NUM_RECORDS) / buffer.record_scale(chip);
        let bounds = BOUNDS[words.get(OOB_SELECT) as usize];
        if words.has(OOB_SELECT) && bounds != buffer.default_bounds() {
            buffer.bounds = bounds;
        }
        Ok(buffer)
    }

    /// What the hardware counts for each record.
    fn record_scale(&self, chip: &Chip) -> u32 {
        if RECORDS_IN_BYTES.contains(&chip.generation) && self.index_stride == 0 { self.stride.max(1) } else { 1 }
    }

    fn default_bounds(&self) -> Bounds {
        if self.stride == 0 { Bounds::Offset } else { Bounds::Index }
    }

    fn put_format(&self, words: &mut Words<4>) -> Result<()> {
        let has_room = !(self.add_lane && FORMAT_EXTENDS_STRIDE.contains(&words.chip.generation));
        match (self.data_format, has_room) {
            (DataFormat::None, true) => FORMAT_FIELDS.put(words, DataFormat::_32, NumberFormat::Float),
            (DataFormat::None, false) => Ok(()),
            (_, true) => FORMAT_FIELDS.put(words, self.data_format, self.number_format),
            (_, false) => Err(Error::unsupported(format!("{} has no data_format with add_lane", words.chip.name))),
        }
    }

    fn put_interleaving(&self, words: &mut Words<4>) -> Result<()> {
        if self.index_stride == 0 {
            return Ok(());
        }
        let element_size = if self.element_size == 0 { DEFAULT_ELEMENT_SIZE } else { self.element_size };
        let size = size_log2(element_size, 2..=16, "element_size")?;
        let holds_size = SWIZZLE_HOLDS_SIZE.contains(&words.chip.generation);
        if !(words.has(ELEMENT_SIZE) || element_size == DEFAULT_ELEMENT_SIZE || holds_size && element_size == 16) {
            let sizes = if holds_size { "4 or 16" } else { "4" };
            return Err(Error::unsupported(format!("{} has only an element_size of {sizes}", words.chip.name)));
        }
        words.set(SWIZZLE_ENABLE, if holds_size { size } else { 1 });
        words.set(INDEX_STRIDE, size_log2(self.index_stride, 8..=64, "index_stride")?);
        words.set(ELEMENT_SIZE, size);
        Ok(())
    }
}
