//! Casts between address spaces, and what a generic pointer may lead to.
//!
//! The high word of a generic address of LDS or private memory is that space's *aperture*. Under HSA the hardware
//! knows the apertures. Elsewhere they are numbers of our own, and an access compares them itself.

use super::Lowerer;
use super::memory::Place;
use super::values::Lanes;
use crate::ir::{self, CastOp, Flags, IntPredicate, Triple, Type, Value, space};
use crate::object::Hidden;
use crate::opt::{Format, Id, Node, Op, Storage};
use crate::target::Features;
use crate::{Error, Result};

/// The spaces whose addresses are generic ones as they are.
const WHOLE: [u16; 3] = [space::GENERIC, space::GLOBAL, space::CONSTANT];
/// What the generic null pointer is in LDS and in private memory, where 0 is an address.
const NARROW_NULL: u32 = !0;

/// A space that generic pointers reach through an aperture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Window {
    Private,
    Lds,
}

impl Window {
    pub const ALL: &[Self] = &[Self::Private, Self::Lds];

    fn of(space: u16) -> Option<Self> {
        match space {
            space::PRIVATE => Some(Self::Private),
            space::LDS => Some(Self::Lds),
            _ => None,
        }
    }

    fn storage(self) -> Storage {
        [Storage::Private, Storage::Lds][self as usize]
    }

    /// No chip has virtual addresses this high.
    fn own_aperture(self) -> u32 {
        [0x2000_0000, 0x1000_0000][self as usize]
    }
}

impl Lowerer<'_> {
    pub(super) fn hardware_knows_apertures(&self) -> bool {
        self.b.chip.has(Features::FLAT) && self.module.triple == Triple::Hsa && self.source.kernel.is_some()
    }

    /// Whether a generic pointer may lead there. No such pointer comes from outside, so it takes a cast.
    pub(super) fn is_exposed(&mut self, window: Window) -> bool {
        let (module, function) = (self.module, self.source.function);
        let exposed = self.exposed.get_or_insert_with(|| {
            let instructions = function.blocks.iter().flat_map(|&block| module.instructions(block));
            let constants = module.values.keys().filter(|&value| module[value].flags.contains(Flags::CONSTANT));
            *self.state.exposed_by_constants.get_or_insert_with(|| windows_cast(module, constants))
                | windows_cast(module, instructions)
        });
        *exposed >> window as u8 & 1 != 0
    }

    fn aperture(&mut self, window: Window) -> Result<Id> {
        if !self.hardware_knows_apertures() {
            return Ok(self.b.word_constant(window.own_aperture()));
        }
        if !self.b.chip.has(Features::APERTURE_REGISTER) {
            return self.hidden_argument(Hidden::APERTURES, window as usize);
        }
        let start = self.b.intern(Node::new(Op::Aperture, Format::B64, &[]).imm(window as u32));
        Ok(self.b.word(start, 1))
    }

    /// Whether a generic pointer leads there.
    pub(super) fn is_within(&mut self, window: Window, pointer: Id) -> Result<Id> {
        let (aperture, high) = (self.aperture(window)?, self.b.word(pointer, 1));
        Ok(self.b.icmp(IntPredicate::Eq, high, aperture))
    }

    /// Builds an access through a generic pointer once for each of `windows` that it may lead to, and once as `rest`.
    pub(super) fn in_each_window(
        &mut self,
        mut place: Place,
        windows: &[Window],
        rest: Storage,
        build: &mut dyn FnMut(&mut Self, Place) -> Result<Lanes>,
    ) -> Result<Lanes> {
        let Some((&window, others)) = windows.split_first() else {
            place.access.storage = rest;
            return build(self, place);
        };
        let is_within = if self.is_exposed(window) { self.is_within(window, place.pointer)? } else { Id::FALSE };
        self.either(is_within, &mut |this, is_within| {
            if !is_within {
                return this.in_each_window(place, others, rest, build);
            }
            let mut place = Place { pointer: this.b.word(place.pointer, 0), ..place };
            place.access.storage = window.storage();
            build(this, place)
        })
    }

    /// The 64-bit address of something in the 32-bit constant space.
    pub(super) fn complete_address(&mut self, low: Id) -> Id {
        let high = self.b.word_constant(self.source.function.attributes.address_high_bits);
        self.b.pair(low, high)
    }

    pub(super) fn change_space(&mut self, pointer: Id, from: Type, to: Type) -> Result<Id> {
        let (from, to) = (from.address_space().unwrap_or(0), to.address_space().unwrap_or(0));
        match (from, to, Window::of(from)) {
            _ if from != to && self.has_slots() => Err(self.b.chip.lacks("casts between address spaces")),
            _ if from == to || WHOLE.contains(&from) && WHOLE.contains(&to) => Ok(pointer),
            (space::CONSTANT_32BIT, ..) if WHOLE.contains(&to) => Ok(self.complete_address(pointer)),
            (_, space::CONSTANT_32BIT, _) if WHOLE.contains(&from) => Ok(self.b.word(pointer, 0)),
            (_, space::GENERIC, Some(window)) => {
                let (aperture, null) = (self.aperture(window)?, self.b.pair_constant(0));
                let (is_null, generic) =
                    (self.b.icmp_with(IntPredicate::Eq, pointer, NARROW_NULL), self.b.pair(pointer, aperture));
                Ok(self.b.select(is_null, null, generic))
            }
            (space::GENERIC, ..) if Window::of(to).is_some() => {
                let (generic_null, null) = (self.b.pair_constant(0), self.b.word_constant(NARROW_NULL));
                let (is_null, low) = (self.b.icmp(IntPredicate::Eq, pointer, generic_null), self.b.word(pointer, 0));
                Ok(self.b.select(is_null, null, low))
            }
            _ => Err(Error::unsupported(format!("no pointer of address space {from} is also one of {to}"))),
        }
    }
}

/// A bit for each window out of which one of these values is a cast.
fn windows_cast(module: &ir::Module, values: impl Iterator<Item = Value>) -> u8 {
    let window = |value| match module[value].op {
        ir::Op::Cast(CastOp::AddrSpaceCast, pointer) => Window::of(module[pointer].ty.address_space()?),
        _ => None,
    };
    values.filter_map(window).fold(0, |set, window| set | 1 << window as u8)
}
