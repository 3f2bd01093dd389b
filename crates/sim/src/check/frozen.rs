//! The world as the emulator sees it: frozen as the interpreter found it, with the machine's stores laid over it.

use super::world::World;
use crate::image::{Attributes, Images, Parameters, Request};
use crate::interpreter::{
    Address, Inputs, MOST_RECORDS, Scalar, Space, Trace, attribute_address, narrowed, texel_address, widened,
};
use crate::memory::{Memory, Origin, Regions, stray};
use crate::{Fault, Result, Rule, Word, math};
use amdgcn::ir::ImageKind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

/// A word that the machine wrote.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub word: Word,
    pub last: Origin,
    /// The bits that lanes wrote after the interpreter had lost them.
    pub by_lost_lanes: u32,
}

pub fn thread(origin: Origin) -> u16 {
    (64 * origin.wave + origin.lane) as u16
}

pub struct Frozen<'a> {
    world: &'a World<'a>,
    trace: &'a Trace,
    /// The object's image, scratch, and what a runtime would supply.
    pub own: RefCell<Regions>,
    /// The upper halves of the addresses that the interpreter used.
    touched: FxHashSet<u32>,
    pub written: RefCell<FxHashMap<Address, Written>>,
}

/// Where the machine's own memory lies.
const OWN: std::ops::Range<u64> = 0x10_0000_0000..0x20_0000_0000;

impl<'a> Frozen<'a> {
    pub fn new(world: &'a World, trace: &'a Trace) -> Self {
        let global = trace.memory.cells.keys().filter(|address| address.space() == Space::Global);
        let touched = global.map(|address| (address.offset() >> 32) as u32).collect();
        Self { world, trace, own: RefCell::default(), touched, written: RefCell::default() }
    }

    /// What a word held at the launch.
    pub fn initial(&self, word: Address) -> u32 {
        let read = self.trace.memory.cells.get(&word).and_then(|cell| cell.initial);
        read.map_or_else(|| self.world.background(word), |(bits, _)| bits)
    }

    /// The words of a graphics stage's LDS that the interpreter touched.
    pub fn stage_lds(&self) -> impl Iterator<Item = Address> {
        self.trace.memory.cells.keys().copied().filter(|address| address.space() == Space::StageLds)
    }

    fn read(&self, address: Address, size: u32) -> Word {
        let written = self.written.borrow();
        address.pieces(size).fold(Word::ZERO, |result, piece| {
            let word = written.get(&piece.word).map_or_else(|| self.initial(piece.word).into(), |written| written.word);
            result.insert(8 * piece.done, 8 * piece.size, word.extract(8 * piece.first, 8 * piece.size))
        })
    }

    fn write(&self, address: Address, size: u32, value: Word, last: Origin) -> Result<()> {
        let is_lost =
            self.trace.endings.get(last.wave as usize).is_some_and(|ending| ending.lost >> last.lane & 1 != 0);
        let mut written = self.written.borrow_mut();
        for piece in address.pieces(size) {
            let untouched = || Written { word: self.initial(piece.word).into(), last, by_lost_lanes: 0 };
            let entry = written.entry(piece.word).or_insert_with(untouched);
            entry.word =
                entry.word.insert(8 * piece.first, 8 * piece.size, value.extract(8 * piece.done, 8 * piece.size));
            entry.last = last;
            entry.by_lost_lanes |= if is_lost { piece.mask() } else { 0 };
        }
        // The interpreter stayed below its limit, so this code is astray.
        if written.len() > MOST_RECORDS {
            return Err(Fault::new(Rule::StepLimit, format!("still running after stores to {MOST_RECORDS} words")));
        }
        Ok(())
    }

    fn is_own(&self, address: u64) -> bool {
        OWN.contains(&address) && !self.touched.contains(&((address >> 32) as u32))
    }

    /// Where the interpreter was in doubt about an address, any address may be right.
    fn is_mapped(&self, address: u64) -> bool {
        self.world.is_in_region(address)
            || self.touched.contains(&((address >> 32) as u32))
            || self.trace.first_doubt.is_some()
    }
}

impl Memory for &Frozen<'_> {
    fn load(&mut self, address: u64, size: u32, origin: Origin) -> Result<Word> {
        match Address::global(address) {
            global if self.is_own(global.offset()) => match self.own.borrow_mut().load(global.offset(), size, origin) {
                Err(_) if self.trace.first_doubt.is_some() => Ok(self.read(global, size)),
                loaded => loaded,
            },
            global if self.is_mapped(global.offset()) => Ok(self.read(global, size)),
            _ => Err(stray(address, size)),
        }
    }

    fn store(&mut self, address: u64, size: u32, value: Word, origin: Origin) -> Result<()> {
        match Address::global(address) {
            global if self.is_own(global.offset()) => self.own.borrow_mut().store(global.offset(), size, value, origin),
            global => self.write(global, size, value, origin),
        }
    }
}

impl Images for &Frozen<'_> {
    fn access(&mut self, request: &Request, _: &mut dyn Memory, origin: Origin) -> Result<[Word; 4]> {
        let is_defined = request.address_operands().all(Word::is_defined);
        let channel = |index: usize| texel_address(request).plus(4 * index as u32);
        let texel = match request.kind {
            ImageKind::Store | ImageKind::Atomic(_) if !is_defined => {
                return Word::UNDEFINED.defined("the address of a texel that is written").map(|_| [Word::UNDEFINED; 4]);
            }
            _ if !is_defined => [Word::UNDEFINED; 4],
            ImageKind::Store => {
                let stored = request.data.map(|word| if request.d16 { widened(word.into()).into() } else { word });
                stored
                    .into_iter()
                    .enumerate()
                    .try_for_each(|(index, word)| self.write(channel(index), 4, word, origin))?;
                stored
            }
            ImageKind::Atomic(op) => {
                let words = request.atomic_words as usize;
                let old: [Word; 4] = std::array::from_fn(|index| self.read(channel(index), 4));
                let operands = [&old[..words], &request.data[..words], &request.data[words..2 * words]];
                let [before, data, expected] =
                    operands.map(|value| value.iter().rev().fold(0, |bits, word| bits << 32 | u64::from(word.bits)));
                let new = math::atomic(op, 32 * request.atomic_words, before, data, expected);
                let spoiled = !operands.into_iter().flatten().all(|word| word.is_defined());
                for index in 0..words {
                    self.write(channel(index), 4, Word::new((new >> (32 * index)) as u32).spoiled_if(spoiled), origin)?;
                }
                old
            }
            ImageKind::Load => std::array::from_fn(|index| self.read(channel(index), 4)),
            _ => self.world.sample(request).map(Word::new),
        };
        Ok(if request.d16 { texel.map(|word| narrowed(Scalar::from(word)).field(0, 16).into()) } else { texel })
    }
}

impl Attributes for &Frozen<'_> {
    fn parameters(&mut self, attribute: u32, channel: u32, primitives: u32, origin: Origin) -> Result<Parameters> {
        let address = |parameter| attribute_address(attribute, channel, parameter, primitives, thread(origin));
        let [p10, p20, p0] = [0, 1, 2].map(|parameter| self.initial(address(parameter)).into());
        Ok(Parameters { p0, p10, p20 })
    }
}
