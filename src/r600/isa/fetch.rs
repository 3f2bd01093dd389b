//! The instructions of fetch clauses: reads of buffers, textures and scratch memory, and operations on GDS.

use super::Generation::{self, Cayman, Evergreen};
use super::bits::{Bits, Reader, Writer, choice, unencodable};
use super::{FetchFormat, FetchOp, LdsOp, Select};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    Vertex(Vertex),
    Texture(Texture),
    MemoryRead(MemoryRead),
    Gds(Gds),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Destination {
    pub gpr: u8,
    pub relative: bool,
    /// What each channel of the register gets. [`Select::Masked`] leaves it as it is.
    pub selects: [Select; 4],
}

impl Destination {
    pub const fn new(gpr: u8, selects: [Select; 4]) -> Self {
        Self { gpr, relative: false, selects }
    }
}

choice! {
    /// What the hardware adds to the index of a vertex fetch: the draw's first vertex, its first instance, or nothing.
    pub enum FetchIndex { Vertex = 0, Instance = 1, Plain = 2 }
}

choice! {
    /// What integer fields become: floats in [0, 1] or [-1, 1], integers, or floats of the same value.
    pub enum NumberFormat { Normalised = 0, Integer = 1, Scaled = 2 }
}

/// How an element lies in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DataFormat {
    /// The widths of its fields, as in a resource's words: 1 is 8, 5 is 16, 13 is 32, 29 is 32_32, 47 is 32_32_32 and 34
    /// is 32_32_32_32.
    pub layout: u8,
    pub number: NumberFormat,
    pub signed: bool,
    /// A signed normalised field maps its whole range to [-1, 1], and has no zero.
    pub no_zero: bool,
}

/// Reads one element of a buffer, at `index * stride + offset`. The stride is the resource's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vertex {
    pub op: FetchOp,
    /// For `SEMFETCH`, `gpr` and `relative` together are the number of the semantic.
    pub destination: Destination,
    /// The register and the channel that hold the index.
    pub gpr: u8,
    pub channel: u8,
    pub relative: bool,
    pub index: FetchIndex,
    pub offset: u16,
    pub resource: u8,
    /// From Evergreen on, 1 or 2 adds that index register (0 or 1) to `resource`.
    pub index_mode: u8,
    /// Takes the format from the resource, and not from `format`.
    pub resource_format: bool,
    pub format: DataFormat,
    /// 1 swaps the bytes of each 16 bits, and 2 those of each 32.
    pub endian_swap: u8,
    /// Takes the stride as 0.
    pub no_stride: bool,
    /// Starts a read of `mega_fetch_count + 1` bytes, which the fetches that follow can share. Cayman has neither field.
    pub mega_fetch: bool,
    pub mega_fetch_count: u8,
    pub whole_quad: bool,
    /// Reads another stage's resources.
    pub alternate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub op: FetchOp,
    /// From Evergreen on: the channel that a gather reads, or 1 for fine gradients, or for the FMASK in `LD`.
    pub modifier: u8,
    pub destination: Destination,
    /// The register that holds the address, and where each channel of the address is in it.
    pub gpr: u8,
    pub selects: [Select; 4],
    pub relative: bool,
    /// Which coordinates run from 0 to 1. The others count texels.
    pub normalised: [bool; 4],
    /// In halves of a texel, from -16 to 15.
    pub offsets: [i8; 3],
    /// In sixteenths of a level, from -64 to 63.
    pub lod_bias: i8,
    pub resource: u8,
    pub sampler: u8,
    /// From Evergreen on, 1 or 2 adds that index register (0 or 1) to `resource`, or to `sampler`.
    pub resource_index_mode: u8,
    pub sampler_index_mode: u8,
    pub whole_quad: bool,
    /// Reads another stage's resources and samplers.
    pub alternate: bool,
}

/// Reads back what a [`MemoryWrite`](super::MemoryWrite) wrote, from R700 on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryRead {
    pub op: FetchOp,
    pub destination: Destination,
    /// Adds `gpr.channels[0]` to `base`.
    pub indexed: bool,
    pub gpr: u8,
    pub channels: [u8; 2],
    pub relative: bool,
    /// In elements.
    pub base: u16,
    /// The size of the array less one, to which the index is clamped.
    pub size: u16,
    /// The words of an element, less one.
    pub element_size: u8,
    /// How many elements go to as many registers, from 1.
    pub burst: u8,
    /// Needed to see what the same shader wrote.
    pub uncached: bool,
    pub format: DataFormat,
    pub endian_swap: u8,
    pub whole_quad: bool,
}

/// An operation on the memory that all groups share, or a write of a tessellation factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gds {
    pub op: FetchOp,
    /// The operation, if `op` is [`FetchOp::GDS`].
    pub action: LdsOp,
    pub destination: Destination,
    /// The register that holds the address and two operands, and where each is in it.
    pub gpr: u8,
    pub selects: [Select; 3],
    pub relative: bool,
    pub second_gpr: u8,
    /// Works on the append counter number `counter`.
    pub on_counter: bool,
    pub counter: u8,
    /// 1 or 2 adds that index register (0 or 1) to `counter`.
    pub index_mode: u8,
    /// Only the first lane asks, and all get its answer.
    pub broadcast: bool,
}

/// The opcode that all operations on memory share.
const MEMORY: u32 = 2;

impl Fetch {
    fn blank(op: FetchOp) -> Self {
        let destination = Destination::default();
        match op.format() {
            FetchFormat::Vertex => Self::Vertex(Vertex { op, ..Vertex::new(destination, 0, 0, 0) }),
            FetchFormat::Texture => Self::Texture(Texture::new(op, destination, 0, Select::XYZW)),
            FetchFormat::MemoryRead => Self::MemoryRead(MemoryRead::new(op, destination)),
            FetchFormat::Gds => Self::Gds(Gds::new(op, destination)),
        }
    }

    pub fn op(&self) -> FetchOp {
        self.parts().0
    }

    pub fn destination(&self) -> Destination {
        self.parts().2
    }

    fn parts(&self) -> (FetchOp, FetchFormat, Destination) {
        match *self {
            Self::Vertex(fetch) => (fetch.op, FetchFormat::Vertex, fetch.destination),
            Self::Texture(fetch) => (fetch.op, FetchFormat::Texture, fetch.destination),
            Self::MemoryRead(fetch) => (fetch.op, FetchFormat::MemoryRead, fetch.destination),
            Self::Gds(fetch) => (fetch.op, FetchFormat::Gds, fetch.destination),
        }
    }

    pub fn encode(&self, generation: Generation) -> Result<[u32; 4]> {
        let (op, format, _) = self.parts();
        let opcode = op.opcode(generation).filter(|_| op.format() == format);
        let mut bits = Writer::new();
        bits.put(0, 11, opcode.ok_or_else(|| unencodable(generation, self))?);
        { *self }.layout(generation, &mut bits);
        bits.finish(generation, self)
    }

    pub fn decode(generation: Generation, words: [u32; 4]) -> Result<Self> {
        let mut bits = Reader::new(words);
        let opcode = Some(if bits.get(0, 5) == MEMORY { MEMORY | bits.get(8, 3) << 8 } else { bits.get(0, 5) });
        let op = FetchOp::ALL.iter().find(|op| op.opcode(generation) == opcode);
        let mut fetch = Self::blank(*bits.known(generation, "fetch", op)?);
        fetch.layout(generation, &mut bits);
        bits.known(generation, "fetch", Some(fetch))
    }

    #[inline(always)]
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        match self {
            Self::Vertex(fetch) => fetch.layout(generation, bits),
            Self::Texture(fetch) => fetch.layout(generation, bits),
            Self::MemoryRead(fetch) => fetch.layout(bits),
            Self::Gds(fetch) => fetch.layout(bits),
        }
    }
}

impl Destination {
    fn layout(&mut self, selects_at: u32, bits: &mut impl Bits) {
        bits.field(32, 7, &mut self.gpr);
        bits.flag(39, &mut self.relative);
        bits.fields(selects_at, 3, &mut self.selects);
    }
}

impl DataFormat {
    fn layout(&mut self, bits: &mut impl Bits) {
        bits.field(54, 6, &mut self.layout);
        bits.field(60, 2, &mut self.number);
        bits.flag(62, &mut self.signed);
        bits.flag(63, &mut self.no_zero);
    }
}

impl Vertex {
    /// A `VFETCH` at the plain index in `gpr.channel`, whose format is still to be set.
    pub fn new(destination: Destination, gpr: u8, channel: u8, resource: u8) -> Self {
        Self {
            op: FetchOp::VFETCH,
            destination,
            gpr,
            channel,
            relative: false,
            index: FetchIndex::Plain,
            offset: 0,
            resource,
            index_mode: 0,
            resource_format: false,
            format: DataFormat::default(),
            endian_swap: 0,
            no_stride: false,
            mega_fetch: false,
            mega_fetch_count: 0,
            whole_quad: false,
            alternate: false,
        }
    }

    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        bits.field(5, 2, &mut self.index);
        bits.flag(7, &mut self.whole_quad);
        bits.field(8, 8, &mut self.resource);
        bits.field(16, 7, &mut self.gpr);
        bits.flag(23, &mut self.relative);
        bits.field(24, 2, &mut self.channel);
        bits.field_if(generation != Cayman, 26, 6, &mut self.mega_fetch_count);
        self.destination.layout(41, bits);
        bits.flag(53, &mut self.resource_format);
        self.format.layout(bits);
        bits.field(64, 16, &mut self.offset);
        bits.field(80, 2, &mut self.endian_swap);
        bits.flag(82, &mut self.no_stride);
        bits.field_if(generation != Cayman, 83, 1, &mut self.mega_fetch);
        bits.flag(84, &mut self.alternate);
        bits.field_if(generation >= Evergreen, 85, 2, &mut self.index_mode);
    }
}

impl Texture {
    /// With normalised coordinates, on resource 0 and sampler 0.
    pub fn new(op: FetchOp, destination: Destination, gpr: u8, selects: [Select; 4]) -> Self {
        Self {
            op,
            modifier: 0,
            destination,
            gpr,
            selects,
            relative: false,
            normalised: [true; 4],
            offsets: [0; 3],
            lod_bias: 0,
            resource: 0,
            sampler: 0,
            resource_index_mode: 0,
            sampler_index_mode: 0,
            whole_quad: false,
            alternate: false,
        }
    }

    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        let new = generation >= Evergreen;
        bits.field(5, if new { 2 } else { 1 }, &mut self.modifier);
        bits.flag(7, &mut self.whole_quad);
        bits.field(8, 8, &mut self.resource);
        bits.field(16, 7, &mut self.gpr);
        bits.flag(23, &mut self.relative);
        bits.flag(24, &mut self.alternate);
        bits.field_if(new, 25, 2, &mut self.resource_index_mode);
        bits.field_if(new, 27, 2, &mut self.sampler_index_mode);
        self.destination.layout(41, bits);
        bits.signed(53, 7, &mut self.lod_bias);
        bits.fields(60, 1, &mut self.normalised);
        for (index, offset) in (0..).zip(&mut self.offsets) {
            bits.signed(64 + 5 * index, 5, offset);
        }
        bits.field(79, 5, &mut self.sampler);
        bits.fields(84, 3, &mut self.selects);
    }
}

impl MemoryRead {
    /// An uncached read of element 0, as four words.
    pub fn new(op: FetchOp, destination: Destination) -> Self {
        Self {
            op,
            destination,
            indexed: false,
            gpr: 0,
            channels: [0; 2],
            relative: false,
            base: 0,
            size: 0,
            element_size: 3,
            burst: 1,
            uncached: true,
            format: DataFormat { layout: 34, number: NumberFormat::Integer, signed: false, no_zero: false },
            endian_swap: 0,
            whole_quad: false,
        }
    }

    fn layout(&mut self, bits: &mut impl Bits) {
        bits.field(5, 2, &mut self.element_size);
        bits.flag(7, &mut self.whole_quad);
        bits.flag(11, &mut self.uncached);
        bits.flag(12, &mut self.indexed);
        bits.field(13, 2, &mut self.channels[1]);
        bits.field(16, 7, &mut self.gpr);
        bits.flag(23, &mut self.relative);
        bits.field(24, 2, &mut self.channels[0]);
        bits.count(26, 4, &mut self.burst);
        self.destination.layout(41, bits);
        self.format.layout(bits);
        bits.field(64, 13, &mut self.base);
        bits.field(80, 2, &mut self.endian_swap);
        bits.field(84, 12, &mut self.size);
    }
}

impl Gds {
    pub fn new(op: FetchOp, destination: Destination) -> Self {
        Self {
            op,
            action: LdsOp::ADD,
            destination,
            gpr: 0,
            selects: [Select::X, Select::Y, Select::Z],
            relative: false,
            second_gpr: 0,
            on_counter: false,
            counter: 0,
            index_mode: 0,
            broadcast: false,
        }
    }

    fn layout(&mut self, bits: &mut impl Bits) {
        bits.field(11, 7, &mut self.gpr);
        bits.flag(18, &mut self.relative);
        bits.fields(20, 3, &mut self.selects);
        self.destination.layout(64, bits);
        bits.field(41, 6, &mut self.action);
        bits.field(48, 7, &mut self.second_gpr);
        bits.field(56, 2, &mut self.index_mode);
        bits.field(58, 4, &mut self.counter);
        bits.flag(62, &mut self.on_counter);
        bits.flag(63, &mut self.broadcast);
    }
}
