//! What a driver binds to a shader's slots, and what the words of resources and samplers mean.

use std::collections::BTreeMap;

use amdgcn::r600::isa::DataFormat;
use amdgcn::target::Family;

use crate::format::Swizzle;
use crate::format::vliw::{data_format, swizzle};
use crate::{Fault, Result, bits, signed_bits};

/// By slot. A shader that uses an empty slot is stopped.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub constants: BTreeMap<u8, Buffer>,
    /// Before Evergreen the last word is not used.
    pub resources: BTreeMap<u8, [u32; 8]>,
    pub samplers: BTreeMap<u8, [u32; 3]>,
    /// Four times the stream, plus the buffer.
    pub streams: BTreeMap<u8, Stream>,
    pub targets: BTreeMap<u8, Target>,
}

#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub address: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Stream {
    pub buffer: Buffer,
    /// The bytes of a vertex.
    pub stride: u32,
}

/// A random access target that is a buffer of words.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub buffer: Buffer,
    /// Where atomics leave the words that they found.
    pub returns: u64,
}

impl Buffer {
    /// `None` if any of the bytes lies past the end.
    pub(super) fn locate(self, offset: u64, size: u32) -> Option<u64> {
        (offset + u64::from(size) <= self.size).then_some(self.address.wrapping_add(offset))
    }
}

fn bound<T: Copy>(slots: &BTreeMap<u8, T>, slot: u8, what: &str) -> Result<T> {
    slots.get(&slot).copied().ok_or_else(|| Fault::invalid(format!("{what} {slot} is not bound")))
}

/// The types in the last word of a resource.
const TEXTURE: u32 = 2;
const BUFFER: u32 = 3;

pub fn resource_words(family: Family) -> usize {
    if family >= Family::Evergreen { 8 } else { 7 }
}

/// A resource that a vertex fetch reads.
pub(super) struct VertexBuffer {
    pub buffer: Buffer,
    pub stride: u32,
    pub format: DataFormat,
    pub swizzle: Swizzle,
}

impl Bindings {
    pub(super) fn constants(&self, slot: u8) -> Result<Buffer> {
        bound(&self.constants, slot, "constant buffer")
    }

    pub(super) fn stream(&self, slot: u8) -> Result<Stream> {
        bound(&self.streams, slot, "stream-output buffer")
    }

    pub(super) fn target(&self, slot: u8) -> Result<Target> {
        bound(&self.targets, slot, "random access target")
    }

    fn resource(&self, family: Family, slot: u8, wanted: u32) -> Result<[u32; 8]> {
        let words = bound(&self.resources, slot, "resource")?;
        let what = if wanted == BUFFER { "buffer" } else { "texture" };
        let is_wanted = words[resource_words(family) - 1] >> 30 == wanted;
        is_wanted.then_some(words).ok_or_else(|| Fault::invalid(format!("resource {slot} is not a valid {what}")))
    }

    pub(super) fn texture(&self, family: Family, slot: u8) -> Result<[u32; 8]> {
        self.resource(family, slot, TEXTURE)
    }

    pub(super) fn vertex_buffer(&self, family: Family, slot: u8) -> Result<VertexBuffer> {
        const XYZW: u32 = 0o3210;
        let words = self.resource(family, slot, BUFFER)?;
        let field = |first, width| bits(words[2], first, width);
        if field(30, 2) != 0 {
            return Err(Fault::unsupported("a resource that swaps bytes"));
        }
        Ok(VertexBuffer {
            buffer: Buffer {
                address: u64::from(field(0, 8)) << 32 | u64::from(words[0]),
                size: u64::from(words[1]) + 1,
            },
            stride: field(8, 11),
            format: data_format(field(20, 6), field(26, 2), field(28, 1) != 0),
            swizzle: swizzle(if family >= Family::Evergreen { words[3] >> 3 } else { XYZW }),
        })
    }

    /// The words of a buffer whose format each fetch gives.
    pub(super) fn bind_buffer(&mut self, slot: u8, Buffer { address, size }: Buffer, stride: u32) {
        let layout = (address >> 32) as u32 | stride << 8;
        self.resources.insert(slot, [address as u32, (size - 1) as u32, layout, 0, 0, 0, 0, BUFFER << 30]);
    }

    /// The same sampler in the words of GCN, which the texture unit reads.
    pub(super) fn sampler(&self, family: Family, slot: u8) -> Result<[u32; 4]> {
        let words = bound(&self.samplers, slot, "sampler")?;
        let first = |[first, width]: [u32; 2]| bits(words[0], first, width);
        let is_new = family >= Family::Evergreen;
        // The filters that magnify and minify, those between slices and levels, the border and the comparison.
        let [magnify, minify, slices, levels, border, compare] = match is_new {
            true => [[9, 1], [11, 1], [13, 2], [15, 2], [20, 2], [22, 3]].map(first),
            false => [[9, 1], [12, 1], [15, 2], [17, 2], [22, 2], [26, 3]].map(first),
        };
        // The older chips have two bits fewer after the point.
        let (range, bias) = match is_new {
            true => (bits(words[1], 0, 24), words[2]),
            false => {
                (bits(words[1], 0, 10) << 2 | bits(words[1], 10, 10) << 14, (signed_bits(words[1], 20, 12) << 2) as u32)
            }
        };
        let keeps_faces_apart = if is_new { bits(words[2], 29, 1) } else { 0 };
        let filters = magnify << 20 | minify << 22 | slices << 24 | levels << 26;
        Ok([first([0, 9]) | compare << 12 | keeps_faces_apart << 28, range, bits(bias, 0, 14) | filters, border << 30])
    }
}
