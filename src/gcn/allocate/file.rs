//! The state of one register file.

use std::ops::{BitAnd, BitOr, Not};

/// A set of register numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set([u128; 2]);

impl Set {
    pub const EMPTY: Self = Self([0; 2]);

    pub fn below(end: u16) -> Self {
        let low = |bits: u16| if bits >= 128 { !0 } else { (1 << bits) - 1 };
        Self([low(end), low(end.saturating_sub(128))])
    }

    pub fn run(start: u16, len: u16) -> Self {
        Self::below(start + len) & !Self::below(start)
    }

    #[inline]
    pub fn contains(&self, reg: u16) -> bool {
        self.0.get(reg as usize / 128).is_some_and(|half| half >> (reg % 128) & 1 != 0)
    }

    #[inline]
    pub fn insert(&mut self, reg: u16) {
        self.0[reg as usize / 128 % 2] |= 1 << (reg % 128);
    }

    #[inline]
    pub fn remove(&mut self, reg: u16) {
        self.0[reg as usize / 128 % 2] &= !(1 << (reg % 128));
    }

    pub fn has_run(&self, start: u16, len: u16) -> bool {
        (start..start.saturating_add(len)).all(|reg| self.contains(reg)) && start < 256
    }

    #[inline]
    pub fn first(self) -> Option<u16> {
        match self.0 {
            [0, 0] => None,
            [0, high] => Some(128 + high.trailing_zeros() as u16),
            [low, _] => Some(low.trailing_zeros() as u16),
        }
    }

    /// One more than the highest member.
    pub fn end(self) -> u16 {
        if self.0[1] == 0 { 128 - self.0[0].leading_zeros() as u16 } else { 256 - self.0[1].leading_zeros() as u16 }
    }

    pub fn count(self) -> u32 {
        self.0[0].count_ones() + self.0[1].count_ones()
    }

    /// The starts of runs of `len` members that are aligned to 1, 2 or 4.
    #[inline]
    pub fn run_starts(self, len: u16, align: u16) -> Self {
        let (mut starts, mut covered) = (self, 1);
        while covered < len {
            let step = covered.min(len - covered).min(64);
            let [low, high] = starts.0;
            starts = starts & Self([low >> step | high << (128 - step), high >> step]);
            covered += step;
        }
        let pattern = match align {
            1 => u128::MAX,
            2 => u128::MAX / 3,
            _ => u128::MAX / 15,
        };
        starts & Self([pattern; 2])
    }

    pub fn iter(mut self) -> impl Iterator<Item = u16> {
        std::iter::from_fn(move || self.first().inspect(|&reg| self.remove(reg)))
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl Not for Set {
    type Output = Self;

    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1]])
    }
}

#[derive(Debug)]
pub struct File {
    pub taken: Set,
    /// The virtual register in each taken one.
    pub owners: [u32; 256],
    /// Kept for the missing words of tuples, as long as others are free.
    pub promised: Set,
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
        Self { taken: empty, owners: [0; 256], promised: empty, allowed: empty, limit: 0, capacity: 0, touched: empty }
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
        self.touched.insert(reg);
        self.promised.remove(reg);
        self.owners[reg as usize % 256] = owner;
    }

    /// The lowest run of `len` within `set`, sparing promised registers if possible.
    #[inline]
    pub fn lowest(&self, set: Set, len: u16, align: u16) -> Option<u16> {
        let lowest = |set: Set| if len == 1 { set.first() } else { set.run_starts(len, align).first() };
        lowest(set & !self.promised).or_else(|| lowest(set))
    }

    /// A free register outside `barred`, raising the limit if that helps.
    pub fn spare(&mut self, barred: Set) -> Option<u16> {
        while self.free() & !barred == Set::EMPTY && self.grow() {}
        self.lowest(self.free() & !barred, 1, 1)
    }
}
