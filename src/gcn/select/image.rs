//! Image instructions.

use super::stage::{NONE, absent, flagged};
use super::values::Words;
use super::{Selector, memory_opcodes};
use crate::Error;
use crate::gcn::machine::{ArgFlags, Role, Traits};
use crate::ir::{Dim, ImageKind};
use crate::isa::{self, Field, Modifiers};
use crate::opt::{self, Access, Id, Node, Op, Storage};
use crate::target::{Features, Hazards};

/// Drops the words of a load that nothing uses, and gives the mask of the channels that are left.
fn keep_used(node: &Node, dmask: u8, result: &mut Words) -> u32 {
    if node.words == 1 || node.bits == 0 {
        return dmask.into();
    }
    let is_used = |word: usize| node.bits >> word & 1 != 0;
    *result = result.iter().enumerate().filter(|&(word, _)| is_used(word)).map(|(_, &word)| word).collect();
    let channels = (0..4).filter(|channel| dmask >> channel & 1 != 0);
    channels.enumerate().filter(|&(word, _)| is_used(word)).map(|(_, channel)| 1 << channel).sum()
}

impl Selector<'_> {
    pub(super) fn image(&mut self, id: Id, node: &Node) {
        let (image, &[resource, sampler, address, data]) = (self.body.images[node.imm as usize], self.body.args(id))
        else {
            return;
        };
        let has = |traits| image.traits.intersects(traits);
        let Some(op) = memory_opcodes::image(image.op, has(opt::Traits::G16)) else {
            return self.fail(Error::unsupported(format!("{} has no such image operation", self.chip.name)));
        };
        let kind = match image.op.kind {
            ImageKind::Store => Op::Store,
            ImageKind::Atomic(_) => Op::Atomic,
            _ => Op::Load,
        };
        let access = Access { storage: Storage::Buffer, size: 4, traits: image.traits, ..Access::default() };
        let mut modifiers = self.cache_bits(kind, &access);
        let mut result = if self.is_wanted(id) || kind == Op::Load { self.result(id) } else { Words::new() };
        let is_one_per_channel = kind == Op::Load
            && !op.has(isa::Flags::GATHER)
            && image.op.kind != ImageKind::MsaaLoad
            && !has(opt::Traits::D16 | opt::Traits::TFE | opt::Traits::LWE);
        let dmask = if is_one_per_channel { keep_used(node, image.dmask, &mut result) } else { image.dmask.into() };
        let flags = [
            (Field::UNORM, opt::Traits::UNORM),
            (Field::TFE, opt::Traits::TFE),
            (Field::LWE, opt::Traits::LWE),
            (Field::A16, opt::Traits::A16),
            (Field::D16, opt::Traits::D16),
        ];
        modifiers = flags.into_iter().fold(modifiers, |modifiers, (field, flag)| modifiers.with_flag(field, has(flag)));
        modifiers = self
            .with_dimension(modifiers, image.op.dim)
            .with(Field::DMASK, dmask)
            .with_flag(Field::R128, self.body[resource].words == 4);
        // Its bit for them went to 16-bit addresses.
        if modifiers.has(Field::R128) && self.chip.has(Features::A16) && !self.chip.has(Features::IMAGE_DIM) {
            self.fail(Error::unsupported(format!("{} has no image descriptors of four words", self.chip.name)));
        }
        if has(opt::Traits::D16) && self.chip.suffers(Hazards::D16_REGISTER_COUNT) {
            self.function.spare_vgprs = 2;
        }

        let mut traits = self.memory_traits(kind, &access);
        traits.set(Traits::ORDERED, traits.contains(Traits::ORDERED) || image.op.has_implicit_derivatives());
        let resource = self.descriptor(resource, &mut traits);
        let sampler = if sampler == Id::UNDEF { absent() } else { self.descriptor(sampler, &mut traits) };
        let (address, rest) = self.image_address(op, address);
        let data = if kind == Op::Load { Default::default() } else { self.word_ids(data) };
        self.drain_for(kind, modifiers);
        self.transfer(
            op,
            result,
            [&resource, &sampler, &address],
            &data,
            true,
            has(opt::Traits::TFE | opt::Traits::LWE),
        )
        .add(traits)
        .set(modifiers, 0)
        .uses += rest.len() as u16;
        self.push_operand(&rest);
        self.acquire(kind, &access);
    }

    fn with_dimension(&self, modifiers: Modifiers, dim: Dim) -> Modifiers {
        if self.chip.has(Features::IMAGE_DIM) {
            return modifiers.with(Field::DIM, dim as u32);
        }
        modifiers.with_flag(Field::DA, matches!(dim, Dim::Cube | Dim::D1Array | Dim::D2Array | Dim::D2ArrayMsaa))
    }

    /// The address may stay scattered where the chip can name each word. Otherwise its length is one that exists.
    /// The second result is what the last slot takes as a range.
    fn image_address(&mut self, op: isa::Op, address: Id) -> (Words, Words) {
        let (ids, is_partial) = (self.word_ids(address), self.chip.has(Features::PARTIAL_NSA));
        let slots =
            if is_partial { isa::address_slots(self.chip, op).into() } else { self.chip.limits.nsa_addresses as usize };
        // The slots of a ray hold whole vectors on these chips.
        if if is_partial { !op.has(isa::Flags::RAY) } else { ids.len() <= slots } {
            let (scattered, rest) = ids.split_at(if ids.len() <= slots { ids.len() } else { slots - 1 });
            let words = scattered.iter().map(|&id| self.vgpr(id)).collect();
            return (flagged(words, ArgFlags::SCATTERED), self.vgprs(rest));
        }
        let start = self.function.instrs.len();
        let mut words = self.vgprs(&ids);
        // A constant that went early would hold a whole tuple's registers in place.
        self.function.instrs[start..].iter_mut().filter(|_| ids.len() > 1).for_each(|copy| _ = copy.add(Traits::GLUED));
        if words.len() > 12 {
            let padding = self.temporary(self.vector_file(), 16 - words.len() as u32);
            self.pseudo(Role::Defines, &padding, &[]);
            words.extend(padding);
        }
        (words, Words::new())
    }

    pub(super) fn intersect_ray(&mut self, id: Id, node: &Node) {
        let (result, mut traits) = (self.result(id), Traits::READS_MEMORY);
        let resource = self.descriptor(node.args[0], &mut traits);
        let op = if node.imm & 1 != 0 { isa::Op::image_bvh64_intersect_ray } else { isa::Op::image_bvh_intersect_ray };
        let (address, _) = self.image_address(op, node.args[1]);
        let modifiers = Modifiers::NONE
            .with(Field::DMASK, 15)
            .with(Field::UNORM, 1)
            .with(Field::R128, 1)
            .with(Field::A16, node.imm >> 1);
        self.transfer(op, result, [&resource, NONE, &address], &[], true, false).add(traits).set(modifiers, 0);
    }
}
