//! Counts of live registers.

use super::machine::{Arg, Kind};
use std::hint::select_unpredictable;
use std::ops::{Add, Sub};

/// A count of registers for each file.
pub type Pressure = [u32; 3];

#[inline]
pub fn highest(a: Pressure, b: Pressure) -> Pressure {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].max(b[2])]
}

/// A [`Pressure`], or a change of one, in a single word, so that it stays in a register whichever file changes.
///
/// SGPRs and whole-wave VGPRs have 16 bits each. No function that has more of them live can be compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts(u64);

impl Counts {
    pub const NONE: Self = Self(0);
    /// By [`Kind`].
    const WORDS: [u64; 8] = [1, 1 << 32, 1 << 16, 0, 0, 0, 0, 0];

    pub fn of(pressure: Pressure) -> Self {
        Self(pressure.into_iter().zip(Self::WORDS).map(|(count, word)| u64::from(count) * word).sum())
    }

    /// The register that an argument takes, if it is virtual.
    #[inline(always)]
    pub fn word(arg: &Arg) -> Self {
        Self(Self::WORDS[arg.kind as usize])
    }

    /// No predictor can tell which way `condition` goes, so this has no branch.
    #[inline(always)]
    pub fn word_if(condition: bool, arg: &Arg) -> Self {
        Self(Self::WORDS[select_unpredictable(condition, arg.kind, Kind::Absent) as usize])
    }

    #[inline(always)]
    pub fn pressure(self) -> Pressure {
        [u32::from(self.0 as u16), (self.0 >> 32) as u32, self.0 as u32 >> 16]
    }

    /// A test for having more SGPRs or more VGPRs than these. A count that is greater borrows its field's top bit.
    #[inline]
    pub fn exceeds([sgprs, vgprs]: [i32; 2]) -> impl Fn(&Self) -> bool + Copy {
        const TOPS: u64 = 1 << 63 | 1 << 15;
        let most = (TOPS | 1 << 31).wrapping_add_signed(i64::from(sgprs) + (i64::from(vgprs) << 32));
        move |counts| most.wrapping_sub(counts.0) & TOPS != TOPS
    }

    /// Of a change: by how many the SGPRs and the VGPRs grow.
    #[inline(always)]
    pub fn growth(self) -> [i32; 2] {
        [(self.0 as i16).into(), (self.0.wrapping_add(1 << 31) >> 32) as i32]
    }
}

impl Add for Counts {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Counts {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

/// The highest of many [`Counts`], file by file. Each field is the highest of the words that have that file on top.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peak {
    scalar: u16,
    whole_wave: u32,
    vector: u64,
}

impl Peak {
    #[inline(always)]
    pub fn include(&mut self, Counts(counts): Counts) {
        self.scalar = self.scalar.max(counts as u16);
        self.whole_wave = self.whole_wave.max(counts as u32);
        self.vector = self.vector.max(counts);
    }

    pub fn pressure(self) -> Pressure {
        [self.scalar.into(), (self.vector >> 32) as u32, self.whole_wave >> 16]
    }
}
