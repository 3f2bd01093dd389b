//! The interpreter's memory: a cell for each word that was touched, which also finds races.
//!
//! Waves take turns in a fixed order, so only the lanes of one wave can race. They do so when two of them touch a
//! byte, one writes it, and no barrier, fence or wait lies between, since the compiler may then order them either way.

use super::plan::Site;
use super::scalar::Scalar;
use amdgcn::ir::Value;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    /// Texels, at a hash of their image and coordinates.
    Image,
    /// What pixel shaders interpolate.
    Attribute,
    /// The module's own global and constant variables.
    Static,
    Lds,
    /// The LDS of a graphics stage, which earlier stages have filled and later ones read.
    StageLds,
    Private,
}

const SPACES: [Space; 7] =
    [Space::Global, Space::Image, Space::Attribute, Space::Static, Space::Lds, Space::StageLds, Space::Private];
const OFFSET_BITS: u32 = 56;

/// A byte in one of the spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(u64);

impl Address {
    pub fn new(space: Space, offset: u64) -> Self {
        Self((space as u64) << OFFSET_BITS | offset & ((1 << OFFSET_BITS) - 1))
    }

    /// The hardware's addresses have 48 bits.
    pub fn global(address: u64) -> Self {
        Self::new(Space::Global, address & ((1 << 48) - 1))
    }

    pub fn space(self) -> Space {
        SPACES[(self.0 >> OFFSET_BITS) as usize]
    }

    pub fn offset(self) -> u64 {
        self.0 & ((1 << OFFSET_BITS) - 1)
    }

    #[must_use]
    pub fn plus(self, bytes: u32) -> Self {
        Self(self.0 + u64::from(bytes))
    }

    /// Cuts `size` bytes from here at the boundaries of words.
    #[inline]
    pub fn pieces(self, size: u32) -> impl Iterator<Item = Piece> {
        let mut done = 0;
        std::iter::from_fn(move || {
            let start = self.plus(done).0;
            let first = (start & 3) as u32;
            let piece = Piece { word: Self(start & !3), first, size: (size - done).min(4 - first), done };
            done += piece.size;
            (piece.size != 0).then_some(piece)
        })
    }
}

/// The bytes of an access that lie in one word.
#[derive(Clone, Copy)]
pub struct Piece {
    pub word: Address,
    pub first: u32,
    pub size: u32,
    /// The bytes of the access before these.
    pub done: u32,
}

impl Piece {
    /// Their bits in the word.
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - 8 * self.size) << (8 * self.first)
    }
}

/// Who makes an access. A thread is 64 times its wave, plus its lane.
#[derive(Clone, Copy, Debug)]
pub struct Accessor {
    pub instruction: Value,
    /// [`SEVERAL`] for a load that all lanes make at one address.
    pub thread: u16,
    /// Counts the instructions of a run.
    pub step: u32,
    /// For an atomic or volatile access, the lanes that make it together. Otherwise 0.
    pub ordered_with: u64,
    /// The IR promises that these bytes never change.
    pub invariant: bool,
}

pub const SEVERAL: u16 = u16::MAX;

/// For each byte of a word, the lane that touched it: 0 for none, 1 plus its number, or 255 for several.
#[derive(Clone, Copy, Default)]
struct Touches(u32);

impl Touches {
    /// The bits of the bytes in `mask` that another lane touched.
    #[inline]
    fn by_others(self, thread: u16, mask: u32) -> u32 {
        let own = if thread == SEVERAL { 0 } else { Self::all(thread) };
        Self::nonzero(self.0) & Self::nonzero(self.0 ^ own) & mask
    }

    #[inline]
    fn add(&mut self, thread: u16, mask: u32) {
        self.0 |= Self::all(thread) & mask | self.by_others(thread, mask);
    }

    fn all(thread: u16) -> u32 {
        if thread == SEVERAL { u32::MAX } else { (u32::from(thread) % 64 + 1) * 0x0101_0101 }
    }

    /// All bits of each byte that is not zero.
    fn nonzero(bytes: u32) -> u32 {
        ((((bytes & 0x7f7f_7f7f) + 0x7f7f_7f7f) | bytes) >> 7 & 0x0101_0101) * 0xff
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub instruction: Value,
    pub thread: u16,
    /// Counts all the stores of a run.
    pub order: u32,
}

#[derive(Clone)]
pub struct Cell {
    /// Only the bits in `written` count.
    pub value: Scalar,
    pub written: u32,
    pub last_store: Option<Store>,
    /// What the word held at the launch, and the first load that asked.
    pub initial: Option<(u32, Site)>,
    /// A thread, or [`SEVERAL`].
    pub read_by: Option<u16>,
    invariant: u32,
    /// The fields below hold for this epoch alone.
    epoch: u32,
    readers: Touches,
    writers: Touches,
    /// The step at which the word was first read, and the lanes that read it then; none if it was read again later.
    sole_load: (u32, u64),
    ordered_with: u64,
}

impl Cell {
    const UNTOUCHED: Self = Self {
        value: Scalar::undefined(32),
        written: 0,
        last_store: None,
        initial: None,
        read_by: None,
        invariant: 0,
        epoch: 0,
        readers: Touches(0),
        writers: Touches(0),
        sole_load: (0, 0),
        ordered_with: 0,
    };

    /// The word as it is now, if it began as `initial`.
    pub fn over(&self, initial: Scalar) -> Scalar {
        let (written, (value, unknown), (old, old_unknown)) =
            (u64::from(self.written), self.value.bits(), initial.bits());
        match self.written {
            u32::MAX => self.value,
            0 => initial,
            _ => Scalar::partial(value & written | old & !written, unknown & written | old_unknown & !written),
        }
    }

    #[inline]
    fn add_reader(&mut self, who: Accessor, mask: u32) {
        let lanes = if who.thread == SEVERAL { u64::MAX } else { 1 << (who.thread % 64) };
        self.sole_load = match self.sole_load {
            _ if self.readers.0 == 0 => (who.step, lanes),
            (step, earlier) if step == who.step => (step, earlier | lanes),
            (step, _) => (step, 0),
        };
        self.readers.add(who.thread, mask);
    }

    /// A load that the storing lane made too must come before its store, and so it does in the other lanes.
    fn races_with_loads(&self, who: Accessor, mask: u32) -> bool {
        self.readers.by_others(who.thread, mask) != 0 && self.sole_load.1 >> (who.thread % 64) & 1 == 0
    }

    /// The bits in `mask` whose last store races with this access.
    fn racing_stores(&self, who: Accessor, mask: u32) -> u32 {
        if self.ordered_with & who.ordered_with != 0 { 0 } else { self.writers.by_others(who.thread, mask) }
    }
}

/// Words that some lane read before another wrote them, each with its epoch. A load cannot know that it will lose
/// such a race, so the run that finds one is repeated.
pub type Races = FxHashSet<(Address, u32)>;

#[derive(Default)]
pub struct Memory {
    pub cells: FxHashMap<Address, Cell>,
    pub races: Races,
    /// Advances wherever the lanes of a wave fall into step, and whenever another wave takes its turn.
    pub epoch: u32,
    /// Bytes were written that the IR promised would never change.
    pub broke_invariant: bool,
    stores: u32,
}

impl Memory {
    pub fn new(races: Races) -> Self {
        Self { races, ..Self::default() }
    }

    #[inline]
    fn cell(cells: &mut FxHashMap<Address, Cell>, word: Address, epoch: u32) -> &mut Cell {
        let cell = cells.entry(word).or_insert(Cell::UNTOUCHED);
        if cell.epoch != epoch {
            (cell.epoch, cell.readers, cell.writers, cell.ordered_with) = (epoch, Touches(0), Touches(0), 0);
        }
        cell
    }

    /// Reads up to 8 bytes. `initial` gives the first contents of a word of which some byte was never written.
    #[inline]
    pub fn read(
        &mut self,
        address: Address,
        size: u32,
        who: Accessor,
        mut initial: impl FnMut(Piece, &mut Cell) -> Scalar,
    ) -> Scalar {
        let mut result = Scalar::exact(0);
        for piece in address.pieces(size) {
            let (cell, mask) = (Self::cell(&mut self.cells, piece.word, self.epoch), piece.mask());
            let races = cell.racing_stores(who, mask) != 0
                || !self.races.is_empty() && self.races.contains(&(piece.word, self.epoch));
            cell.read_by =
                Some(if cell.read_by.is_none_or(|reader| reader == who.thread) { who.thread } else { SEVERAL });
            if who.ordered_with == 0 {
                cell.add_reader(who, mask);
            } else {
                cell.writers.add(who.thread, mask);
                cell.ordered_with = who.ordered_with;
            }
            if who.invariant {
                cell.invariant |= mask;
                self.broke_invariant |= cell.written & mask != 0;
            }
            let word = if cell.written & mask == mask {
                cell.value
            } else {
                let first = initial(piece, cell);
                cell.over(first)
            };
            let bytes =
                if races { Scalar::undefined(8 * piece.size) } else { word.field(8 * piece.first, 8 * piece.size) };
            result = if piece.size == size { bytes } else { result.with_field(8 * piece.done, 8 * piece.size, bytes) };
        }
        result
    }

    #[inline]
    pub fn write(&mut self, address: Address, size: u32, value: Scalar, who: Accessor) {
        self.stores += 1;
        for piece in address.pieces(size) {
            let (cell, mask) = (Self::cell(&mut self.cells, piece.word, self.epoch), piece.mask());
            let (start, width) = (8 * piece.first, 8 * piece.size);
            let mut bytes = value.field(8 * piece.done, width);
            let races = cell.racing_stores(who, mask) != 0;
            if races {
                bytes = bytes.or(cell.value.field(start, width));
            }
            if cell.races_with_loads(who, mask) || races && cell.ordered_with != 0 {
                self.races.insert((piece.word, self.epoch));
            }
            self.broke_invariant |= cell.invariant & mask != 0;
            cell.value = if width == 32 { bytes } else { cell.value.with_field(start, width, bytes) };
            cell.written |= mask;
            cell.writers.add(who.thread, mask);
            cell.ordered_with = who.ordered_with;
            cell.last_store = Some(Store { instruction: who.instruction, thread: who.thread, order: self.stores });
        }
    }
}
