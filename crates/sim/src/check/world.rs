//! The inputs of one run: arguments, memory, attributes and texels, all drawn from a seed.

use super::roles::{Role, Roles};
use crate::image::{Level, Request};
use crate::interpreter::{Address, Format, Inputs, Plan, Site, Slot, coarse};
use crate::{Word, dice, low_bits};
use amdgcn::ir::ImageKind;
use amdgcn::target::{Features, Generation};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// A kind of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// An integer from the first bound up to the second.
    Integer(u32, u32),
    Bits,
    /// Integers near zero, on either side, and near the ends of the signed range.
    Extreme,
    /// A float from the first bound up to the second.
    Real(i16, i16),
    /// Round floats, and now and then a zero, a denormal, an infinity or a NaN.
    Awkward,
}

pub const ZERO: Style = Style::Integer(0, 0);
pub const TINY: Style = Style::Integer(0, 3);
const FEW: Style = Style::Integer(1, 4);
const SMALL: Style = Style::Integer(1, 16);
const MEDIUM: Style = Style::Integer(17, 200);
pub const LARGE: Style = Style::Integer(1000, 3000);
const UNIT: Style = Style::Real(0, 1);
const SIGNED: Style = Style::Real(-2, 2);
const WIDE: Style = Style::Real(0, 40);

/// Each seed has one of these moods, so that all its inputs tend the same way. A site draws its style from the row.
const INTEGER_MOODS: [[Style; 6]; 5] = [
    [ZERO, TINY, SMALL, SMALL, MEDIUM, MEDIUM],
    [ZERO, ZERO, TINY, TINY, SMALL, SMALL],
    [SMALL, SMALL, MEDIUM, MEDIUM, MEDIUM, MEDIUM],
    [ZERO, TINY, SMALL, MEDIUM, Style::Bits, Style::Extreme],
    [ZERO, TINY, TINY, SMALL, SMALL, MEDIUM],
];
const FLOAT_MOODS: [[Style; 6]; 4] = [
    [UNIT; 6],
    [UNIT, UNIT, UNIT, SIGNED, SIGNED, WIDE],
    [UNIT, UNIT, UNIT, UNIT, SIGNED, SIGNED],
    [UNIT, UNIT, SIGNED, SIGNED, WIDE, Style::Awkward],
];
/// The combinations of the two.
pub const MOODS: usize = INTEGER_MOODS.len() * FLOAT_MOODS.len();
const AWKWARD: [f64; 16] =
    [0.0, 0.0, -0.0, 1.0, 1.0, -1.0, 0.5, 0.5, 2.0, 0.25, 3.0, -0.5, 1e-40, 1e30, f64::INFINITY, f64::NAN];

/// How one site's words are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Gene {
    pub style: Style,
    pub salt: u32,
    /// These bits are fixed, to those of `value`.
    pub mask: u32,
    pub value: u32,
    /// They are so in only half of the words, so that lanes part ways.
    pub sometimes: bool,
}

/// All that decides a run's inputs.
#[derive(Clone, Debug)]
pub struct Genome {
    pub seed: u64,
    /// Picks the rows of the moods.
    pub mood: usize,
    /// The sites that were steered away from what the seed gives.
    pub genes: FxHashMap<Site, Gene>,
}

impl Genome {
    pub fn gene(&self, site: Site, role: Role) -> Gene {
        self.genes.get(&site).copied().unwrap_or_else(|| self.draw(role, self.mood, &mut dice((self.seed, site))))
    }

    pub fn draw(&self, role: Role, mood: usize, dice: &mut fastrand::Rng) -> Gene {
        let styles = match role {
            Role::Packed => [Style::Bits; 6],
            Role::Data if mood % 4 == 3 => [UNIT, SIGNED, SMALL, Style::Bits, Style::Extreme, Style::Awkward],
            Role::Number if mood % INTEGER_MOODS.len() != 3 => INTEGER_MOODS[2],
            Role::Divisor => INTEGER_MOODS[mood % INTEGER_MOODS.len()]
                .map(|style| if matches!(style, ZERO | TINY) { FEW } else { style }),
            Role::Fields if !mood.is_multiple_of(4) => {
                [SMALL, Style::Bits, Style::Bits, Style::Bits, Style::Bits, Style::Bits]
            }
            Role::Number | Role::Integer | Role::Fields | Role::Offset => INTEGER_MOODS[mood % INTEGER_MOODS.len()],
            _ => FLOAT_MOODS[mood % FLOAT_MOODS.len()],
        };
        Gene { style: styles[dice.usize(..styles.len())], salt: dice.u32(..), mask: 0, value: 0, sometimes: false }
    }
}

/// Offsets and the lower words of pointers are multiples of this.
const ALIGNMENT: u32 = 64;
/// Regions lie this many times 4 GiB apart, so that no 32-bit offset leads from one into another.
const REGION_STEP: u32 = 4;
const FIRST_REGION: u32 = 0x100;
const REGIONS: u32 = 0xf00;
const TABLE_SIZE: u32 = 1 << 20;
const VERTEX_STRIDE: u32 = 512;
const RECORDS: u32 = 1 << 30;

pub struct World<'a> {
    plan: &'a Plan<'a>,
    roles: &'a Roles,
    pub genome: &'a Genome,
    /// Words that turned out to have a structural role after they had been read for another.
    pub planted: FxHashMap<Address, Role>,
    fixed: FxHashMap<Address, u32>,
    /// One region serves all waves.
    pointer_arguments: FxHashMap<Site, u32>,
    regions: u32,
}

impl<'a> World<'a> {
    pub fn new(plan: &'a Plan, roles: &'a Roles, genome: &'a Genome, planted: FxHashMap<Address, Role>) -> Self {
        Self {
            plan,
            roles,
            genome,
            planted,
            fixed: FxHashMap::default(),
            pointer_arguments: FxHashMap::default(),
            regions: 0,
        }
    }

    /// A part of an argument. `key` tells the lanes apart.
    pub fn argument(&mut self, slot: Slot, key: u64) -> u64 {
        let (plan, bits) = (self.plan, self.plan.slots[slot].part.bits);
        let (argument, index) = (plan.slots[slot].producer, plan.slots[slot].index as usize);
        if plan.entry.attributes.is_byte_descriptor(plan.module[argument].ty) {
            let word = self.argument_word(plan.parts(argument)[index / 4 * 4].site(0), key);
            return word.to_le_bytes()[index % 4].into();
        }
        let words =
            (0..bits.div_ceil(32)).map(|half| u64::from(self.argument_word(slot.site(half), key)) << (32 * half));
        let drawn = words.sum::<u64>() & low_bits(bits);
        match self.plan.module.ranges.get(&self.plan.slots[slot].producer) {
            Some(&(low, high)) => low.wrapping_add(drawn % (high.wrapping_sub(low) & low_bits(bits))) & low_bits(bits),
            None => drawn,
        }
    }

    /// Puts bytes in memory that are not drawn.
    pub fn fix(&mut self, address: Address, bytes: &[u8]) {
        for (piece, &byte) in (0..).flat_map(|offset| address.plus(offset).pieces(1)).zip(bytes) {
            *self.fixed.entry(piece.word).or_default() |= u32::from(byte) << (8 * piece.first);
        }
    }

    fn argument_word(&mut self, site: Site, key: u64) -> u32 {
        match self.roles[site] {
            role @ (Role::Table | Role::Region { .. }) => match self.pointer_arguments.get(&site) {
                Some(&same) => same,
                None => {
                    let word = self.value(site, role, key);
                    *self.pointer_arguments.entry(site).or_insert(word)
                }
            },
            role => self.value(site, role, key),
        }
    }

    /// A word that the interpreter never read.
    pub fn background(&self, address: Address) -> u32 {
        self.fixed.get(&address).copied().unwrap_or_else(|| (dice((self.genome.seed, address)).f32() + 4.0).to_bits())
    }

    /// Whether a pointer or a descriptor was planted near this address.
    pub fn is_in_region(&self, address: u64) -> bool {
        let upper = (address >> 32) as u32;
        (FIRST_REGION..FIRST_REGION + REGION_STEP * (self.regions + 1)).contains(&upper)
            || upper == self.plan.entry.attributes.address_high_bits & 0xffff
    }

    fn new_region(&mut self) -> u32 {
        self.regions += 1;
        (self.regions - 1) % REGIONS + 1
    }

    fn value(&mut self, site: Site, role: Role, key: u64) -> u32 {
        let random = || dice((self.genome.seed, site, key)).u32(..);
        match role {
            Role::Opaque => random(),
            // About one quad in four begins a primitive.
            Role::Primitives => (random() & random() << 15) & 0x7fff_0000,
            Role::ImageType(dim) => (8 + u32::from(dim)) << 28 | random() >> 4,
            // These are all the pointers that such a chip has, so they lie as far apart as they can.
            Role::Table if self.plan.chip.vliw.is_some() => (self.new_region() % 0xe0 + 1) << 24,
            Role::Table => self.new_region() * TABLE_SIZE,
            Role::Region { strided, swizzled } => {
                let layout = (u32::from(strided) * VERTEX_STRIDE) << 16 | (u32::from(swizzled) * 3) << 30;
                (FIRST_REGION + REGION_STEP * self.new_region()) | layout
            }
            Role::Records => RECORDS,
            // Four floats, each in its own channel. From gfx10 on the descriptor also says how bounds are checked.
            Role::BufferFormat { indexed } if self.plan.chip.has(Features::UNIFIED_FORMAT) => {
                let format = if self.plan.chip.generation >= Generation::Gfx11 { 63 << 12 } else { 77 << 12 | 1 << 24 };
                0xfac | format | if indexed { 1 << 28 } else { 3 << 28 }
            }
            Role::BufferFormat { .. } => 0xfac | 7 << 12 | 14 << 15,
            _ => self.styled(site, role, key),
        }
    }

    fn styled(&self, site: Site, role: Role, key: u64) -> u32 {
        let (gene, part) = (self.genome.gene(site, role), self.plan.slots[site.slot()].part);
        let mut dice = dice((gene.salt, key));
        // A load of less than a word finds its neighbours in the same style.
        let width = if role == Role::Halves { 16 } else { part.bits.next_power_of_two().clamp(8, 32) };
        let encode = |x: f64| match (role, width) {
            (Role::Double, _) => (x.to_bits() >> 32) as u32,
            (_, 32) => Format::Single.encode(x) as u32,
            (_, 16) => Format::Half.encode(x) as u32,
            _ => (x * 255.0) as u32,
        };
        let mut element = || match gene.style {
            _ if site.half() == 1 && role == Role::Data && self.roles[site.slot().site(0)] > Role::Packed => 0,
            Style::Integer(..) | Style::Bits | Style::Extreme if role == Role::Offset => {
                let (low, high) = if let Style::Integer(low, high) = gene.style { (low, high) } else { (0, 1 << 16) };
                dice.u32(low..=high) * ALIGNMENT
            }
            Style::Integer(low, high) => dice.u32(low..=high),
            Style::Bits if role == Role::Halves => dice.u32(..) & !0x4000,
            Style::Bits => dice.u32(..),
            Style::Extreme => dice.i32(-4..4) as u32 ^ u32::from(dice.u32(..3) == 0) << (width - 1),
            Style::Real(low, high) => encode(f64::from(low) + dice.f64() * f64::from(high - low)),
            Style::Awkward => encode(AWKWARD[dice.usize(..AWKWARD.len())]),
        };
        let word =
            (0..32).step_by(width as usize).fold(0, |word, at| word | (element() & low_bits(width) as u32) << at);
        // Packed data often has 16-bit floats among it, and one NaN would hide a whole sum.
        let large_halves = word & word << 1 & word << 2 & 0x4000_4000;
        let word = if gene.style == Style::Bits { word & !large_halves } else { word };
        let spread =
            |bits: u32| if part.bits < 32 { bits.wrapping_mul(u32::MAX / low_bits(width) as u32) } else { bits };
        let mask = if gene.sometimes && dice.bool() { 0 } else { spread(gene.mask) };
        word & !mask | spread(gene.value) & mask
    }
}

impl Inputs for World<'_> {
    fn word(&mut self, address: Address, site: Site) -> u32 {
        let role = self.planted.get(&address).copied().unwrap_or(self.roles[site]);
        self.fixed.get(&address).copied().unwrap_or_else(|| self.value(site, role, FxBuildHasher.hash_one(address)))
    }

    fn read_again(&mut self, address: Address, first: Site, site: Site) {
        let role = self.roles[site];
        if role >= Role::Offset && role > self.roles[first] && (role.is_structural() || self.roles[first] == Role::Data)
        {
            self.planted.entry(address).and_modify(|planted| *planted = role.max(*planted)).or_insert(role);
        }
    }

    fn sample(&self, request: &Request) -> [u32; 4] {
        let Request { kind, dim, resource, sampler, unnormalized, channel, .. } = *request;
        let shape =
            (std::mem::discriminant::<Level>(&request.level), request.compare.is_some(), request.clamp.is_some());
        let image = dice((self.genome.seed, kind, dim, resource, sampler, unnormalized, channel, shape)).u64(..);
        let class = |word: Word| if kind.has_sampler() { coarse(word.bits) } else { word.bits };
        let place = request
            .address_operands()
            .fold(u64::from(request.offsets.bits), |hash, word| FxBuildHasher.hash_one((hash, class(word))));
        let (mut base, mut detail) = (dice(image), dice((image, place)));
        // In some seeds neighbouring texels are alike, as they are in real images.
        let contrast = if self.genome.mood % 3 == 2 { 1.0 / 64.0 } else { 1.0 };
        [(); 4].map(|()| match kind {
            ImageKind::GetResInfo => detail.u32(1..=64),
            _ => (base.f32() * (1.0 - contrast) + detail.f32() * contrast).to_bits(),
        })
    }
}
