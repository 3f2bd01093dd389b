//! Where the interpreter keeps a module's variables. The compiler places them elsewhere, so a program whose outputs
//! hold such an address cannot be compared.

use super::memory::{Address, Space};
use super::scalar::Scalar;
use amdgcn::ir::{Convention, Global, GlobalId, Module, Op, Triple, Type, Value, space};
use std::ops::Range;

/// Lies between variables, so that an access which leaves one does not reach the next.
const GAP: u64 = 1 << 17;
/// The variables in global and constant memory lie here, above the regions that a launch plants.
const STATIC: Range<u64> = 0x7f00_0000_0000..0x7f01_0000_0000;
/// The same on the r600 triple, whose pointers have 32 bits.
const SHORT_STATIC: Range<u64> = 0xf000_0000..0xff00_0000;
/// A kernel's arguments lie here. On the r600 triple they are also an address space of their own.
pub const ARGUMENTS: u64 = 0x7d00_0000_0000;
/// The upper halves of generic pointers into LDS and private memory.
pub const LDS_APERTURE: u64 = 0x1_0000;
pub const PRIVATE_APERTURE: u64 = 0x2_0000;

/// The variables of one address space, in rising order.
#[derive(Default)]
struct Variables(Vec<Range<u64>>);

impl Variables {
    fn add(&mut self, floor: u64, size: u64) -> u64 {
        let start = self.0.last().map_or(floor, |last| (last.end + GAP).next_multiple_of(GAP).max(floor));
        self.0.push(start..start + size);
        start
    }

    /// The variable that holds all these bytes, and where in it they start.
    fn find(&self, start: u64, size: u64) -> Option<(usize, u64)> {
        let index = self.0.partition_point(|variable| variable.start <= start).checked_sub(1)?;
        (start + size <= self.0[index].end).then(|| (index, start - self.0[index].start))
    }
}

#[derive(Default)]
pub struct Layout {
    addresses: Vec<u64>,
    lds: Variables,
    private: Variables,
    statics: Variables,
    is_r600: bool,
    initializers: Vec<Option<Value>>,
    /// The bytes of the LDS variables whose place is the compiler's choice, with room for any padding.
    pub fixed_lds: u32,
    shares_lds: bool,
}

/// Whether a module is a graphics stage whose LDS the driver lays out, and shares with other stages.
pub fn shares_lds(module: &Module) -> bool {
    let is_alone = |convention| matches!(convention, Convention::Cs | Convention::Kernel | Convention::Ps);
    matches!(module.triple, Triple::Bare | Triple::Mesa3d)
        && !module.functions.values().any(|function| is_alone(function.convention))
        && !module.globals.values().any(|global| global.space == space::LDS && global.is_local)
}

/// The LDS variables of such a module, each with the place that the interpreter and the loader both give it.
///
/// One that Mesa aligns to 64 KiB comes first, those of no size share the middle, and the others fill the end.
pub fn shared_places(module: &Module, lds_limit: u32) -> impl Iterator<Item = (&Global, u32)> {
    let mut end = lds_limit;
    module.globals.values().filter(|global| global.space == space::LDS).map(move |global| {
        match module.layout(global.ty).size {
            _ if global.align_log2 >= 16 => (global, 0),
            0 => (global, lds_limit / 2),
            size => {
                let align_log2 = global.align_log2.max(module.layout(global.ty).align.ilog2() as u8);
                end = end.saturating_sub(size) >> align_log2 << align_log2;
                (global, end)
            }
        }
    })
}

impl Layout {
    /// A pointer that is made from a number reaches the LDS at its true address.
    pub fn new(module: &Module, lds_limit: u32) -> Self {
        let mut layout =
            Self { shares_lds: shares_lds(module), is_r600: module.triple == Triple::R600, ..Self::default() };
        let mut shared = shared_places(module, lds_limit);
        let size = |ty: Type| u64::from(module.layout(ty).size);
        // Mesa forces a variable to address 0 by its alignment.
        let at_zero = module.globals.values().find(|global| global.space == space::LDS && global.align_log2 >= 16);
        let declared = at_zero.map(|global| size(global.ty)).filter(|&size| size != 0 && !layout.shares_lds);
        layout.lds.add(0, declared.unwrap_or(lds_limit.into()));
        for global in module.globals.values() {
            let address = match global.space {
                space::LDS if layout.shares_lds => shared.next().map_or(0, |(_, place)| place.into()),
                space::LDS if global.align_log2 >= 16 => 0,
                space::LDS => {
                    let bytes = module.layout(global.ty).size;
                    layout.fixed_lds = layout.fixed_lds.saturating_add(bytes).saturating_add(1 << global.align_log2);
                    layout.lds.add(0, if bytes == 0 { u64::from(lds_limit) / 4 } else { bytes.into() })
                }
                _ => {
                    layout.initializers.push(global.initializer);
                    layout.statics.add(layout.static_range().start, size(global.ty))
                }
            };
            layout.addresses.push(address);
        }
        layout
    }

    fn static_range(&self) -> Range<u64> {
        if self.is_r600 { SHORT_STATIC } else { STATIC }
    }

    pub fn address(&self, global: GlobalId) -> u64 {
        self.addresses[global.as_u32() as usize]
    }

    pub fn add_lds(&mut self, size: u32) -> u64 {
        self.lds.add(0, size.into())
    }

    pub fn add_private(&mut self, size: u64) -> u64 {
        self.private.add(GAP, size)
    }

    /// What a pointer's bits lead to; `None` if any of the bytes lies outside all memory.
    pub fn resolve(&self, pointer_space: u16, bits: u64, size: u64, thread: u16) -> Option<Address> {
        let (upper, lower) = (bits >> 32, u64::from(bits as u32));
        match (pointer_space, upper) {
            (space::LDS, _) | (space::GENERIC, LDS_APERTURE) => {
                let space = if self.shares_lds { Space::StageLds } else { Space::Lds };
                self.lds.find(lower, size).map(|_| Address::new(space, lower))
            }
            (space::PRIVATE, _) | (space::GENERIC, PRIVATE_APERTURE) => {
                self.private.find(lower, size).map(|_| Address::new(Space::Private, u64::from(thread) << 32 | lower))
            }
            (space::GDS, _) => None,
            // The hardware's addresses lack the upper 16 bits. They repeat bit 47, except where a descriptor has cut
            // them off, or where Mesa has set them for gfx12 since it knows that its code lies high.
            (space::ARGUMENTS, _) if self.is_r600 => Some(Address::global(ARGUMENTS + lower)),
            _ if self.static_range().contains(&Address::global(bits).offset()) && matches!(bits >> 48, 0 | 0xffff) => {
                let offset = Address::global(bits).offset();
                self.statics.find(offset, size).map(|_| Address::new(Space::Static, offset))
            }
            _ => (bits >> 48 == 0 || bits >> 47 == 0x1_ffff).then(|| Address::global(bits)),
        }
    }

    /// The word that a variable's initializer puts at an address in [`Space::Static`].
    pub fn initial_word(&self, module: &Module, address: u64) -> Scalar {
        (0..4).fold(Scalar::exact(0), |word, byte| {
            let found = self.statics.find(address + u64::from(byte), 1);
            let byte_of = |(index, offset): (usize, u64)| self.byte(module, self.initializers[index]?, offset as u32);
            word.with_field(
                8 * byte,
                8,
                found.and_then(byte_of).map_or(Scalar::Poison, |byte| Scalar::exact(byte.into())),
            )
        })
    }

    fn byte(&self, module: &Module, mut constant: Value, mut offset: u32) -> Option<u8> {
        let of = |bits: u64, offset: u32| bits.to_le_bytes().get(offset as usize).copied();
        loop {
            let ty = module[constant].ty;
            let members = match module[constant].op {
                Op::Zero => return Some(0),
                Op::Bits(..) => return of(module.constant_bits(constant)?, offset),
                Op::Bytes(index) => return module.byte_strings[index as usize].get(offset as usize).copied(),
                Op::Global(global) => return of(self.address(global), offset),
                Op::Elements(members) if ty.element_bits().is_multiple_of(8) => module.operands(members),
                _ => return None,
            };
            let start =
                |index: usize| module.member(ty, index as u32).map_or(index as u32 * ty.element_bits() / 8, |m| m.1);
            let (mut first, mut end) = (0, members.len());
            while end - first > 1 {
                let middle = first.midpoint(end);
                (first, end) = if start(middle) <= offset { (middle, end) } else { (first, middle) };
            }
            (constant, offset) = (*members.get(first)?, offset - start(first));
            if offset >= module.layout(module[constant].ty).size {
                return None;
            }
        }
    }
}
