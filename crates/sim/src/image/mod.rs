//! The texture unit and the interpolator, as a shader sees them.

mod descriptor;
mod sampling;
mod unit;

use amdgcn::ir::{Dim, ImageKind};
use amdgcn::target::{Chip, Generation};

pub use descriptor::{Image, Position};
pub use unit::TextureUnit;

use crate::memory::{Memory, Origin};
use crate::{Fault, Result, Word, bits};

/// One lane's image operation, in a form that is the same however it was encoded: 16-bit addresses are widened, an
/// operand that the operation lacks is zero, `_lz` is level zero, and so is a load without `_mip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub kind: ImageKind,
    pub dim: Dim,
    /// The upper four are zero under `r128`.
    pub resource: [u32; 8],
    /// Zero for an operation without a sampler.
    pub sampler: [u32; 4],
    /// The instruction's `unorm` bit; false for an operation without a sampler.
    pub unnormalized: bool,
    /// As many as [`coordinate_count`] says: floats with a sampler, integers without.
    pub coordinates: [Word; 4],
    pub level: Level,
    /// Three 6-bit texel offsets, a byte apart.
    pub offsets: Word,
    pub bias: Word,
    pub compare: Option<Word>,
    /// The least level, from `_cl`.
    pub clamp: Option<Word>,
    /// See [`returns_one_channel`].
    pub channel: u32,
    pub texel: Texel,
    /// Results and stored channels are 16 bits, each in the low half of a word of its own.
    pub d16: bool,
    /// A store's channels, each in its own place. For an atomic, the data and then what `cmpswap` expects.
    pub data: [Word; 4],
    /// The dwords of an atomic's value: 1 or 2. Zero for anything else.
    pub atomic_words: u32,
}

/// What chooses the mip level. Coordinates and slopes past [`gradient_count`] are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// A float with a sampler, an integer without.
    Explicit(Word),
    /// The slopes along the screen's x, then along its y.
    Derivatives([[Word; 3]; 2]),
    /// The coordinates in the four lanes of the quad, whether they are active or not.
    Implicit([[Word; 3]; 4]),
}

/// How a load or a store treats the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texel {
    Converted,
    /// `_pck`: the element's own bits.
    Packed,
    /// `_pck_sgn`: the same, extended by their sign.
    PackedSigned,
}

impl Request {
    /// A request with every optional operand absent.
    pub fn new(kind: ImageKind, dim: Dim, resource: [u32; 8]) -> Self {
        Self {
            kind,
            dim,
            resource,
            sampler: [0; 4],
            unnormalized: false,
            coordinates: [Word::ZERO; 4],
            level: Level::Explicit(Word::ZERO),
            offsets: Word::ZERO,
            bias: Word::ZERO,
            compare: None,
            clamp: None,
            channel: 0,
            texel: Texel::Converted,
            d16: false,
            data: [Word::ZERO; 4],
            atomic_words: 0,
        }
    }

    /// Everything from registers that bears on which texels are read, and how they are weighed.
    pub fn address_operands(&self) -> impl Iterator<Item = Word> {
        let level = match &self.level {
            Level::Explicit(level) => std::slice::from_ref(level),
            Level::Derivatives(slopes) => slopes.as_flattened(),
            Level::Implicit(quad) => quad.as_flattened(),
        };
        let [offsets, bias] = [&self.offsets, &self.bias].map(std::slice::from_ref);
        [&self.coordinates, level, offsets, bias, self.compare.as_slice(), self.clamp.as_slice()]
            .into_iter()
            .flatten()
            .copied()
    }
}

/// Whether it returns one channel of four texels, with `dmask` naming the channel.
pub fn returns_one_channel(chip: &Chip, kind: ImageKind) -> bool {
    kind == ImageKind::Gather4 || kind == ImageKind::MsaaLoad && chip.generation >= Generation::Gfx11
}

/// Counts the layer, the face and the sample.
pub fn coordinate_count(dim: Dim) -> usize {
    match dim {
        Dim::D1 => 1,
        Dim::D2 | Dim::D1Array => 2,
        Dim::D3 | Dim::Cube | Dim::D2Array | Dim::D2Msaa => 3,
        Dim::D2ArrayMsaa => 4,
    }
}

/// The coordinates that have slopes.
pub fn gradient_count(dim: Dim) -> usize {
    match dim {
        Dim::D1 | Dim::D1Array => 1,
        Dim::D3 => 3,
        _ => 2,
    }
}

/// By the number in an instruction, which is a descriptor's type less 8.
pub const DIMS: [Dim; 8] =
    [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::D1Array, Dim::D2Array, Dim::D2Msaa, Dim::D2ArrayMsaa];

/// One lane's `image_bvh_intersect_ray`, with 16-bit directions widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ray {
    pub resource: [u32; 4],
    /// The high word is zero for a 32-bit pointer.
    pub node: [Word; 2],
    pub extent: Word,
    pub start: [Word; 3],
    pub direction: [Word; 3],
    pub inverse_direction: [Word; 3],
}

pub trait Images {
    /// All four channels, before `dmask` picks among them; a gather's four texels; an atomic's old value.
    fn access(&mut self, request: &Request, memory: &mut dyn Memory, origin: Origin) -> Result<[Word; 4]>;

    /// The manuals do not give the layout of the nodes, so only a stand-in for the hardware can answer.
    fn intersect(&mut self, _ray: &Ray) -> Result<[Word; 4]> {
        Err(Fault::unsupported("the intersection of a ray with a node"))
    }

    /// Before gfx10 an instruction only says whether it has a layer (`da`), and the descriptor's type says the rest.
    fn dimension(&mut self, resource: &[u32; 8], layered: bool) -> Dim {
        match (DIMS[bits(resource[3], 28, 3) as usize], layered) {
            (Dim::D1 | Dim::D1Array, false) => Dim::D1,
            (Dim::D1 | Dim::D1Array, true) => Dim::D1Array,
            (Dim::D2 | Dim::D2Array, false) => Dim::D2,
            (Dim::D2 | Dim::D2Array, true) => Dim::D2Array,
            (Dim::D2Msaa | Dim::D2ArrayMsaa, false) => Dim::D2Msaa,
            (Dim::D2Msaa | Dim::D2ArrayMsaa, true) => Dim::D2ArrayMsaa,
            (dim, _) => dim,
        }
    }
}

/// One channel of an attribute over a triangle. An f16 attribute has two values in each word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameters {
    /// The value at the first vertex.
    pub p0: Word,
    /// How much greater it is at the second vertex, and at the third.
    pub p10: Word,
    pub p20: Word,
}

impl Parameters {
    /// For each lane of a quad, the operand of [`Self::select`] that gives what a parameter load leaves there. The last
    /// lane gets zero.
    pub const IN_QUAD: [u32; 3] = [2, 0, 1];

    /// What `v_interp_mov_f32` reads for its operand 0, 1 or 2.
    pub fn select(self, parameter: u32) -> Word {
        [self.p10, self.p20, self.p0].get(parameter as usize).copied().unwrap_or(Word::UNDEFINED)
    }
}

pub trait Attributes {
    /// `primitives` is M0, whose bits from 16 up mark the quads that begin a new primitive.
    fn parameters(&mut self, attribute: u32, channel: u32, primitives: u32, origin: Origin) -> Result<Parameters>;
}

/// Attributes by primitive, attribute and channel. Reading one that was not set is a fault.
#[derive(Clone, Debug, Default)]
pub struct AttributeTable(std::collections::BTreeMap<(u32, u32, u32), Parameters>);

impl AttributeTable {
    /// Primitives are counted from the start of each wave.
    pub fn set(&mut self, primitive: u32, attribute: u32, channel: u32, parameters: Parameters) {
        self.0.insert((primitive, attribute, channel), parameters);
    }
}

impl Attributes for AttributeTable {
    fn parameters(&mut self, attribute: u32, channel: u32, primitives: u32, origin: Origin) -> Result<Parameters> {
        let primitive = bits(primitives, 16, origin.lane / 4).count_ones();
        self.0.get(&(primitive, attribute, channel)).copied().ok_or_else(|| {
            let detail = format!("channel {channel} of attribute {attribute} was not set for primitive {primitive}");
            Fault::new(crate::Rule::StrayAddress, detail)
        })
    }
}
