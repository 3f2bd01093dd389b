//! Image instructions: from registers to a [`Request`] for each lane, and back.

use amdgcn::ir::{Dim, ImageKind};
use amdgcn::isa::{Field, Operand, slot};
use amdgcn::target::Generation;

use super::buffer::Channels;
use super::transfer::{Atomic, rest_of};
use crate::emulator::machine::Machine;
use crate::emulator::registers::Registers;
use crate::emulator::step::{Action, Facts};
use crate::format::{missing_channel, widen_half};
use crate::image::{DIMS, Level, Ray, Request, Texel, coordinate_count, gradient_count, returns_one_channel};
use crate::{Result, Word, ones};

/// An image operation, as its name describes it.
struct Operation {
    kind: ImageKind,
    suffixes: Vec<&'static str>,
    channels: Channels,
}

/// Where one operand lies among the address registers.
#[derive(Clone, Copy)]
struct Slot {
    register: Operand,
    /// The first bit of a 16-bit operand.
    half: Option<u32>,
}

/// The parts of an address.
#[derive(Default)]
struct Layout {
    offsets: Option<Slot>,
    bias: Option<Slot>,
    compare: Option<Slot>,
    slopes: Option<[Vec<Slot>; 2]>,
    coordinates: Vec<Slot>,
    level: Option<Slot>,
    clamp: Option<Slot>,
    registers: Vec<Operand>,
}

pub fn prepare(facts: &Facts) -> Option<Action> {
    let parts: Vec<_> = facts.name.split('_').collect();
    let kind = match parts[1..] {
        ["sample", ..] => ImageKind::Sample,
        ["gather4", ..] => ImageKind::Gather4,
        ["get", "lod"] => ImageKind::GetLod,
        ["get", "resinfo"] => ImageKind::GetResInfo,
        ["load", ..] => ImageKind::Load,
        ["msaa", "load"] => ImageKind::MsaaLoad,
        ["store", ..] => ImageKind::Store,
        ["bvh" | "bvh64", "intersect", ..] => return Some(Box::new(intersect)),
        ["atomic", ..] => match Atomic::named(&parts[2..].join("_"))? {
            Atomic::Common(op) => ImageKind::Atomic(op),
            _ => return None,
        },
        _ => return None,
    };
    let operation =
        Operation { kind, suffixes: parts, channels: Channels::new(facts, facts.has(Field::D16).then_some(0)) };
    Some(Box::new(move |machine, facts| operation.run(machine, facts)))
}

fn intersect(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let first = facts.inst.src[slot::ADDRESS];
    let in_sequence = (0..first.words.into()).map(|word| rest_of(first, word));
    let registers: Vec<_> = in_sequence.chain(facts.further_addresses()).collect();
    for lane in ones(machine.exec()?) {
        let mut words = registers.iter().map(|&register| machine.word(register, 0, lane));
        let mut next = || words.next().unwrap_or(Word::UNDEFINED);
        let node = [next(), if facts.name.contains("64") { next() } else { Word::ZERO }];
        let (extent, start) = (next(), [next(), next(), next()]);
        let (direction, inverse_direction) = match [next(), next(), next()] {
            pairs if facts.has(Field::A16) => {
                let half = |at: usize| widen_half(pairs[at / 2].extract(16 * (at as u32 % 2), 16));
                // From gfx11 on, each register has one axis of both vectors.
                let places = if facts.is_before(Generation::Gfx11) { [0, 1, 2, 3, 4, 5] } else { [0, 2, 4, 1, 3, 5] };
                ([0, 1, 2].map(|at| half(places[at])), [3, 4, 5].map(|at| half(places[at])))
            }
            direction => (direction, [next(), next(), next()]),
        };
        let resource = machine.descriptor(facts.inst.src[slot::BASE])?;
        let hit =
            machine.devices.images.intersect(&Ray { resource, node, extent, start, direction, inverse_direction })?;
        (0..).zip(hit).for_each(|(word, value)| machine.set_word(facts.inst.dst[0], word, lane, value));
    }
    machine.issue_vector(facts);
    Ok(())
}

impl Operation {
    fn has(&self, suffix: &str) -> bool {
        self.suffixes.contains(&suffix)
    }

    fn run(&self, machine: &mut Machine, facts: &Facts) -> Result<()> {
        let exec = machine.exec()?;
        if exec != 0 {
            let common = self.common_request(machine, facts)?;
            let layout = self.layout(facts, common.dim);
            // Before gfx10 only the descriptor tells how many address registers there are.
            let last = layout.registers.iter().map(|register| u32::from(register.code - Operand::FIRST_VGPR) + 1).max();
            machine.check_vgprs(last.unwrap_or(0))?;
            machine.wave.waits.check(
                Registers::of_all(layout.registers.iter().copied()),
                Registers::NONE,
                exec,
                None,
            )?;
            // A result may overwrite coordinates that other lanes of its quad need.
            let requests: Vec<_> = ones(exec).map(|lane| self.request(machine, facts, &layout, common, lane)).collect();
            for (lane, request) in ones(exec).zip(&requests) {
                let origin = machine.origin(lane);
                let values = machine.devices.images.access(request, machine.devices.memory, origin)?;
                self.deliver(machine, facts, request, values, lane)?;
            }
        }
        machine.issue_vector(facts);
        Ok(())
    }

    /// What all lanes share.
    fn common_request(&self, machine: &mut Machine, facts: &Facts) -> Result<Request> {
        let (base, mut resource) = (facts.inst.src[slot::BASE], [0; 8]);
        resource[..4].copy_from_slice(&machine.descriptor::<4>(base)?);
        if !facts.has(Field::R128) {
            resource[4..].copy_from_slice(&machine.descriptor::<4>(rest_of(base, 4))?);
        }
        let dim = match facts.is_before(Generation::Gfx10) {
            true => machine.devices.images.dimension(&resource, facts.has(Field::DA)),
            false => DIMS[facts.get(Field::DIM) as usize],
        };
        let dmask = facts.get(Field::DMASK);
        Ok(Request {
            sampler: if self.kind.has_sampler() { machine.descriptor(facts.inst.src[slot::SAMPLER])? } else { [0; 4] },
            unnormalized: self.kind.has_sampler() && facts.has(Field::UNORM),
            channel: if returns_one_channel(facts.chip, self.kind) { dmask.trailing_zeros() % 4 } else { 0 },
            texel: match (self.has("pck"), self.has("sgn")) {
                (false, _) => Texel::Converted,
                (true, false) => Texel::Packed,
                (true, true) => Texel::PackedSigned,
            },
            d16: self.channels.is_d16,
            atomic_words: match self.kind {
                ImageKind::Atomic(_) => (dmask.count_ones() >> u32::from(self.has("cmpswap"))).clamp(1, 2),
                _ => 0,
            },
            ..Request::new(self.kind, dim, resource)
        })
    }

    fn layout(&self, facts: &Facts, dim: Dim) -> Layout {
        let (first, a16) = (facts.inst.src[slot::ADDRESS].code, facts.has(Field::A16));
        let g16 = self.has("g16") || a16 && facts.is_before(Generation::Gfx10);
        let (mut further, mut registers) = (facts.further_addresses(), Vec::new());
        // Each group of operands starts a register, and two 16-bit ones share it.
        let mut group = |count: usize, is_16_bit: bool| -> Vec<Slot> {
            let slot = |at: usize| {
                if !is_16_bit || at.is_multiple_of(2) {
                    let in_sequence = Operand::new(first + registers.len() as u16, 1);
                    registers.push(if registers.is_empty() {
                        in_sequence
                    } else {
                        further.next().unwrap_or(in_sequence)
                    });
                }
                Slot { register: registers[registers.len() - 1], half: is_16_bit.then_some(16 * (at as u32 % 2)) }
            };
            (0..count).map(slot).collect()
        };
        let mut layout = Layout {
            offsets: group(self.has("o").into(), false).pop(),
            bias: group(self.has("b").into(), a16).pop(),
            compare: group(self.has("c").into(), false).pop(),
            slopes: (self.has("d") || self.has("cd")).then(|| [(); 2].map(|()| group(gradient_count(dim), g16))),
            ..Layout::default()
        };
        let is_query = self.kind == ImageKind::GetResInfo;
        let has_level = self.has("l") || self.has("mip") || is_query;
        let coordinates = if is_query { 0 } else { coordinate_count(dim) };
        layout.coordinates = group(coordinates + usize::from(has_level || self.has("cl")), a16);
        let last = layout.coordinates.drain(coordinates..).next();
        (layout.level, layout.clamp) = if has_level { (last, None) } else { (None, last) };
        Layout { registers, ..layout }
    }

    fn request(&self, machine: &Machine, facts: &Facts, layout: &Layout, common: Request, lane: usize) -> Request {
        let read_in = |lane: usize, slot: Slot| {
            let word = machine.word(slot.register, 0, lane);
            match slot.half.map(|first| word.extract(first, 16)) {
                Some(half) if self.kind.has_sampler() => widen_half(half),
                half => half.unwrap_or(word),
            }
        };
        let read = |slot| read_in(lane, slot);
        let spatial = &layout.coordinates[..gradient_count(common.dim).min(layout.coordinates.len())];
        let axes = |lane, slots: &[Slot]| {
            std::array::from_fn(|axis| slots.get(axis).map_or(Word::ZERO, |&slot| read_in(lane, slot)))
        };
        let level = match (&layout.slopes, layout.level) {
            (Some(slopes), _) => Level::Derivatives(slopes.each_ref().map(|slots| axes(lane, slots))),
            (None, None) if self.kind.has_sampler() && !self.has("lz") => {
                Level::Implicit([0, 1, 2, 3].map(|corner| axes(lane & !3 | corner, spatial)))
            }
            (None, level) => Level::Explicit(level.map_or(Word::ZERO, read)),
        };
        let mut data = [Word::ZERO; 4];
        if facts.stores() {
            if self.kind == ImageKind::Store {
                let first = self.channels.read(machine, facts.inst.src[slot::DATA], 0, lane);
                data.fill(missing_channel(facts.chip.generation, first, Word::ZERO));
            }
            for (at, channel) in (0..).zip(ones(facts.get(Field::DMASK).into())) {
                data[channel] = self.channels.read(machine, facts.inst.src[slot::DATA], at, lane);
            }
        }
        Request {
            coordinates: std::array::from_fn(|at| layout.coordinates.get(at).copied().map_or(Word::ZERO, read)),
            level,
            offsets: layout.offsets.map_or(Word::ZERO, read),
            bias: layout.bias.map_or(Word::ZERO, read),
            compare: layout.compare.map(read),
            clamp: layout.clamp.map(read),
            data,
            ..common
        }
    }

    fn deliver(
        &self,
        machine: &mut Machine,
        facts: &Facts,
        request: &Request,
        values: [Word; 4],
        lane: usize,
    ) -> Result<()> {
        let wanted = match self.kind {
            _ if facts.inst.dst[0].is_none() => 0,
            ImageKind::Atomic(_) => (1 << request.atomic_words) - 1,
            kind if returns_one_channel(facts.chip, kind) => 15,
            _ => facts.get(Field::DMASK),
        };
        for (at, channel) in (0..).zip(ones(wanted.into())) {
            machine.deliver(facts, facts.inst.dst[0], self.channels.place(at), lane, values[channel])?;
        }
        machine.report_residency(facts, lane);
        Ok(())
    }
}
