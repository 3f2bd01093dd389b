//! The state of one register file.

use std::ops::{BitAnd, BitOr, Not};

/// A set of register numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set([u64; 4]);

impl Set {
    pub const EMPTY: Self = Self([0; 4]);

    pub fn below(end: u16) -> Self {
        Self(
            [0, 64, 128, 192].map(|start| 1u64.checked_shl(end.saturating_sub(start).into()).map_or(!0, |bit| bit - 1)),
        )
    }

    pub fn run(start: u16, len: u16) -> Self {
        Self::below(start + len) & !Self::below(start)
    }

    #[inline]
    pub fn contains(&self, reg: u16) -> bool {
        self.0.get(reg as usize / 64).is_some_and(|word| word >> (reg % 64) & 1 != 0)
    }

    #[inline]
    pub fn insert(&mut self, reg: u16) {
        self.0[reg as usize / 64 % 4] |= 1 << (reg % 64);
    }

    #[inline]
    pub fn remove(&mut self, reg: u16) {
        self.remove_if(true, reg);
    }

    #[inline]
    pub fn remove_if(&mut self, condition: bool, reg: u16) {
        self.0[reg as usize / 64 % 4] &= !(u64::from(condition) << (reg % 64));
    }

    #[inline]
    pub fn has_run(&self, start: u16, len: u16) -> bool {
        self.contains(start) && (start + 1..start + len).all(|reg| self.contains(reg))
    }

    #[inline]
    pub fn first(self) -> Option<u16> {
        (0..4).find(|&word| self.0[word] != 0).map(|word| (64 * word as u32 + self.0[word].trailing_zeros()) as u16)
    }

    /// One more than the highest member.
    pub fn end(self) -> u16 {
        (0..4).rfind(|&word| self.0[word] != 0).map_or(0, |word| (64 * word as u32 + self.0[word].ilog2() + 1) as u16)
    }

    pub fn count(self) -> u32 {
        self.0.iter().filter(|&&word| word != 0).map(|word| word.count_ones()).sum()
    }

    /// The starts of runs of `len` members that are aligned to 1, 2 or 4.
    #[inline]
    pub fn run_starts(self, len: u16, align: u16) -> Self {
        let (mut starts, mut covered) = (self, 1);
        while covered < len {
            let step = covered.min(len - covered).min(32);
            let shifted =
                |word: usize| starts.0[word] >> step | starts.0.get(word + 1).map_or(0, |high| high << (64 - step));
            starts = starts & Self([0, 1, 2, 3].map(shifted));
            covered += step;
        }
        let pattern = match align {
            1 => u64::MAX,
            2 => u64::MAX / 3,
            _ => u64::MAX / 15,
        };
        starts & Self([pattern; 4])
    }

    pub fn iter(mut self) -> impl Iterator<Item = u16> {
        std::iter::from_fn(move || self.first().inspect(|&reg| self.remove(reg)))
    }
}

impl BitAnd for Set {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self([0, 1, 2, 3].map(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Set {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl Not for Set {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

#[derive(Debug)]
pub struct File {
    pub taken: Set,
    /// The virtual register in each taken one.
    pub owners: [u32; 256],
    /// Spared as long as others are free: those for the missing words of tuples, and those that memory still holds.
    pub promised: Set,
    /// Those that a load wrote last. To move their values may mean waiting for it.
    pub loaded: Set,
    /// The registers below `limit`.
    pub allowed: Set,
    /// Going past it costs occupancy, so values are moved instead where that helps.
    pub limit: u16,
    /// At this limit values are spilled.
    pub capacity: u16,
    /// Every register that has held something.
    pub touched: Set,
}

impl Default for File {
    fn default() -> Self {
        let empty = Set::EMPTY;
        Self {
            taken: empty,
            owners: [0; 256],
            promised: empty,
            loaded: empty,
            allowed: empty,
            limit: 0,
            capacity: 0,
            touched: empty,
        }
    }
}

impl File {
    pub fn set_limit(&mut self, limit: u16) {
        self.limit = limit.min(self.capacity);
        self.allowed = Set::below(self.limit);
    }

    /// False if the limit is the capacity already.
    pub fn grow(&mut self) -> bool {
        let old = self.limit;
        self.set_limit(old + 4);
        self.limit > old
    }

    #[inline]
    pub fn free(&self) -> Set {
        self.allowed & !self.taken
    }

    #[inline]
    pub fn take(&mut self, reg: u16, owner: u32) {
        self.taken.insert(reg);
        self.owners[reg as usize % 256] = owner;
    }

    /// Gives a register to a value that has just been put there.
    #[inline]
    pub fn claim(&mut self, reg: u16, owner: u32) {
        self.take(reg, owner);
        self.touched.insert(reg);
        self.promised.remove(reg);
        self.loaded.remove(reg);
    }

    /// The lowest run of `len` within `set`, sparing promised registers if possible.
    #[inline]
    pub fn lowest(&self, set: Set, len: u16, align: u16) -> Option<u16> {
        let lowest = |set: Set| if len == 1 { set.first() } else { set.run_starts(len, align).first() };
        lowest(set & !self.promised).or_else(|| lowest(set))
    }

    /// The lowest free register that is not promised, if it is among the first 64.
    #[inline(always)]
    pub fn lowest_at_hand(&self) -> Option<u16> {
        let free = self.allowed.0[0] & !(self.taken.0[0] | self.promised.0[0]);
        (free != 0).then(|| free.trailing_zeros() as u16)
    }

    /// A free register outside `barred`, raising the limit if that helps.
    pub fn spare(&mut self, barred: Set) -> Option<u16> {
        while self.free() & !barred == Set::EMPTY && self.grow() {}
        self.lowest(self.free() & !barred, 1, 1)
    }
}
