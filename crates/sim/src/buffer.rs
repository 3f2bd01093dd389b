//! Buffer descriptors: addressing, bounds checks and formatted access.

use amdgcn::target::{Chip, Generation};

use crate::format::{Format, Swizzle, missing_channel};
use crate::memory::{Memory, Origin};
use crate::{Result, Word, bits};

/// A buffer descriptor, as one generation reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    generation: Generation,
    words: [u32; 4],
}

/// What an instruction and one lane add to a descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// `Some` under `idxen`.
    pub index: Option<u32>,
    /// The vector offset plus the instruction's.
    pub offset: u32,
    pub scalar_offset: u32,
    /// Its lane also counts in the index, if the descriptor says so.
    pub origin: Origin,
}

/// How a formatted access converts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conversion {
    /// The format of a typed instruction. Without it the descriptor gives the format and the swizzle.
    pub format: Option<Format>,
    /// Each channel is 16 bits, in the low half of a word of its own.
    pub d16: bool,
}

impl Buffer {
    pub fn new(chip: &Chip, words: [u32; 4]) -> Self {
        Self { generation: chip.generation, words }
    }

    /// The buffer as `addr64` sees it: it starts at `address`, and has no stride and no end.
    #[must_use]
    pub fn unchecked_at(self, address: u64) -> Self {
        Self { words: [address as u32, bits((address >> 32) as u32, 0, 16), u32::MAX, self.words[3]], ..self }
    }

    pub fn base(self) -> u64 {
        u64::from(self.words[0]) | u64::from(bits(self.words[1], 0, 16)) << 32
    }

    pub fn stride(self) -> u32 {
        let high = if self.format_extends_stride() { bits(self.words[3], 15, 4) } else { 0 };
        let scale = if self.generation >= Generation::Gfx12 { bits(self.words[3], 18, 2) } else { 0 };
        (bits(self.words[1], 16, 14) | high << 14) * [1, 4, 8, 32][scale as usize]
    }

    pub fn records(self) -> u32 {
        self.words[2]
    }

    pub fn is_swizzled(self) -> bool {
        self.words[1] >> if self.generation >= Generation::Gfx11 { 30 } else { 31 } != 0
    }

    /// The bytes of a record that stay together in a swizzled buffer.
    pub fn element_size(self) -> u32 {
        match self.generation {
            generation if generation <= Generation::Gfx8 => 2 << bits(self.words[3], 19, 2),
            generation if generation >= Generation::Gfx11 && self.words[1] >> 30 == 3 => 16,
            _ => 4,
        }
    }

    fn adds_lane(self) -> bool {
        bits(self.words[3], 23, 1) != 0
    }

    fn format_extends_stride(self) -> bool {
        self.adds_lane() && matches!(self.generation, Generation::Gfx8 | Generation::Gfx9)
    }

    fn unified_format(self) -> u32 {
        bits(self.words[3], 12, if self.generation >= Generation::Gfx11 { 6 } else { 7 })
    }

    pub fn format(self) -> Result<Option<Format>> {
        if self.generation >= Generation::Gfx10 {
            Format::unified(self.generation, self.unified_format())
        } else {
            Format::split(bits(self.words[3], 15, 4), bits(self.words[3], 12, 3))
        }
    }

    /// From gfx8 on, the invalid format turns off even the accesses that bring a format of their own.
    pub fn is_bound(self) -> bool {
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => true,
            Generation::Gfx8 | Generation::Gfx9 => self.adds_lane() || bits(self.words[3], 15, 4) != 0,
            Generation::Gfx10 | Generation::Gfx10_3 => self.unified_format() != 0,
            _ => self.adds_lane() || self.unified_format() != 0,
        }
    }

    fn index(self, access: Access) -> u32 {
        access.index.unwrap_or(0).wrapping_add(if self.adds_lane() { access.origin.lane } else { 0 })
    }

    /// The distance from the base, less the scalar offset.
    fn position(self, access: Access) -> u64 {
        let [index, offset, stride] = [self.index(access), access.offset, self.stride()].map(u64::from);
        if !self.is_swizzled() {
            return (index * stride + offset) & u64::from(u32::MAX);
        }
        let element = u64::from(self.element_size());
        let run = 8 << bits(self.words[3], 21, 2);
        (index / run * stride + offset / element * element) * run + index % run * element + offset % element
    }

    fn in_bounds(self, access: Access, size: u32) -> bool {
        let (stride, records) = (self.stride(), self.records());
        let has_record = self.index(access) < records;
        let last = if self.generation >= Generation::Gfx11 { size - 1 } else { 0 };
        let in_record = has_record && access.offset.saturating_add(last) < stride;
        // Before gfx8 the scalar offset escapes the check.
        let scalar = if self.generation >= Generation::Gfx8 { access.scalar_offset } else { 0 };
        let fits = |position: u64| position + u64::from(scalar) + u64::from(size) <= records.into();
        let indexed = access.index.is_some() || self.adds_lane();
        match self.generation {
            Generation::Gfx8 if stride == 0 || !self.is_swizzled() => fits(self.position(access)),
            Generation::Gfx9 if stride == 0 || !indexed => fits(access.offset.into()),
            Generation::Gfx6 | Generation::Gfx7 if stride == 0 => fits(access.offset.into()),
            generation if generation >= Generation::Gfx10 => match bits(self.words[3], 28, 2) {
                0 => in_record,
                1 => has_record,
                2 => records != 0,
                _ if self.is_swizzled() && stride != 0 => in_record,
                _ => fits(access.offset.into()),
            },
            _ if indexed => in_record,
            _ => has_record,
        }
    }

    fn address(self, access: Access) -> u64 {
        self.base() + u64::from(access.scalar_offset) + self.position(access)
    }

    /// gfx6 ignores the address bits below the size of an access.
    pub fn align(self, address: u64, size: u32) -> u64 {
        if self.generation == Generation::Gfx6 { address & !u64::from(size.min(4) - 1) } else { address }
    }

    /// The address of `size` bytes; `None` out of bounds, where a load gives zero and a store does nothing. Untyped
    /// accesses are checked dword by dword, and atomics as a whole.
    pub fn locate(self, access: Access, size: u32) -> Option<u64> {
        (self.is_bound() && self.in_bounds(access, size)).then(|| self.align(self.address(access), size))
    }

    /// The address of the byte, the short or the dword that a scalar load finds at `offset`.
    pub fn locate_scalar(self, offset: u32, bytes: u32) -> Option<u64> {
        let size = u64::from(self.records()) * u64::from(bits(self.words[1], 16, 14).max(1));
        let (offset, aligned) = (u64::from(offset), !u64::from(bytes - 1));
        (offset & aligned < size).then(|| (self.base() + offset) & aligned)
    }

    pub fn load_format(self, memory: &mut dyn Memory, access: Access, conversion: Conversion) -> Result<[Word; 4]> {
        let Some(format) = self.format_for(conversion)? else { return Ok([Word::ZERO; 4]) };
        let mut channels = match self.locate(access, format.size()) {
            Some(_) => format.decode(format.read(memory, |at| self.address(access.plus(at)), access.origin)?),
            None => [Word::ZERO; 4],
        };
        match conversion.format {
            Some(_) => channels[format.widths.len()..].fill(Word::ZERO),
            None => channels = Swizzle::decode(self.words[3]).apply(channels, format.one()),
        }
        Ok(if conversion.d16 { channels.map(|channel| format.narrow(channel)) } else { channels })
    }

    /// Writes the whole element; see [`missing_channel`] for the channels past `values`.
    pub fn store_format(
        self,
        memory: &mut dyn Memory,
        access: Access,
        conversion: Conversion,
        values: &[Word],
    ) -> Result<()> {
        let format = self.format_for(conversion)?;
        let Some(format) = format.filter(|format| self.locate(access, format.size()).is_some()) else { return Ok(()) };
        let missing = missing_channel(self.generation, values.first().copied().unwrap_or_default(), Word::ZERO);
        let mut channels = std::array::from_fn(|at| values.get(at).copied().unwrap_or(missing));
        if conversion.d16 {
            channels = channels.map(|value| format.widen(value));
        }
        if conversion.format.is_none() {
            channels = Swizzle::decode(self.words[3]).invert(channels);
        }
        format.write(memory, |at| self.address(access.plus(at)), format.encode(channels), access.origin)
    }

    fn format_for(self, conversion: Conversion) -> Result<Option<Format>> {
        conversion.format.map_or_else(|| self.format(), |format| Ok(Some(format)))
    }
}

impl Access {
    /// The access `bytes` further on.
    #[must_use]
    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}
