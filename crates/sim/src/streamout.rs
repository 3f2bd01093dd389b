//! The counters in which geometry waves claim room for streamout, up to gfx11.5.

use std::collections::BTreeMap;

use crate::bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    /// One that `ds_ordered_count` reaches, by its dword. Waves run in order anyway, so none has to wait.
    Ordered(u32),
    /// One of the sixteen GS registers.
    Geometry(u32),
}

impl Counter {
    /// The counter `index` places from the base in M0.
    pub fn ordered(m0: u32, index: u32) -> Self {
        Self::Ordered(bits(m0, 18, 14) + index)
    }

    /// The register at an instruction's offset.
    pub fn geometry(offset: u32) -> Self {
        Self::Geometry(bits(offset, 2, 4))
    }

    pub fn mask(self) -> u64 {
        if matches!(self, Self::Geometry(8..)) { u64::MAX } else { u32::MAX.into() }
    }
}

/// All start at zero. `None` is a value that is not known.
#[derive(Clone, Debug, Default)]
pub struct Counters(BTreeMap<Counter, Option<u64>>);

impl Counters {
    pub fn get(&self, counter: Counter) -> Option<u64> {
        self.0.get(&counter).copied().unwrap_or(Some(0))
    }

    /// Returns the old value.
    pub fn add(&mut self, counter: Counter, amount: Option<i64>) -> Option<u64> {
        let old = self.get(counter);
        self.0.insert(counter, old.zip(amount).map(|(old, amount)| old.wrapping_add_signed(amount) & counter.mask()));
        old
    }

    pub fn touched(&self) -> impl Iterator<Item = Counter> {
        self.0.keys().copied()
    }
}
