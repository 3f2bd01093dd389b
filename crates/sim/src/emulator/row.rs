//! One VGPR, or one operand of a vector instruction: a word for each lane.

// Plain indexed loops vectorise even where iterators are not inlined.
#![allow(clippy::needless_range_loop)]

use crate::definedness::Wide;
use crate::{LANES, Word, ones};

#[derive(Clone, Copy)]
pub struct Row {
    pub bits: [u32; LANES],
    /// The lanes with any undefined bit. Only for these does `undefined` mean anything, so most instructions never
    /// touch it.
    pub tainted: u64,
    undefined: [u32; LANES],
}

/// Testing a mask against this table vectorises where a shift by the lane would not.
const LANE_BITS: [u32; 32] = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

impl Row {
    pub const fn splat(word: Word) -> Self {
        let tainted = if word.is_defined() { 0 } else { u64::MAX };
        Self { bits: [word.bits; LANES], tainted, undefined: [word.undefined; LANES] }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Word {
        Word { bits: self.bits[lane], undefined: if self.tainted >> lane & 1 != 0 { self.undefined[lane] } else { 0 } }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, word: Word) {
        (self.bits[lane], self.undefined[lane]) = (word.bits, word.undefined);
        self.tainted = self.tainted & !(1 << lane) | u64::from(!word.is_defined()) << lane;
    }

    /// Becomes `other` in `lanes`. The rest get some defined value, here and in the two functions below.
    #[inline]
    pub fn copy(&mut self, other: &Self, lanes: u64) {
        (self.bits, self.tainted) = (other.bits, other.tainted & lanes);
        if self.tainted != 0 {
            self.undefined = other.undefined;
        }
    }

    #[inline]
    pub fn fill(&mut self, word: Word, lanes: u64) {
        (self.bits, self.tainted) = ([word.bits; LANES], 0);
        if !word.is_defined() {
            (self.undefined, self.tainted) = ([word.undefined; LANES], lanes);
        }
    }

    /// Gives each lane its bit of `mask`, as 0 or 1.
    pub fn spread(&mut self, mask: Wide, lanes: u64) {
        for lane in 0..32 {
            self.bits[lane] = u32::from(mask.word(0).bits & LANE_BITS[lane] != 0);
            self.bits[lane + 32] = u32::from(mask.word(1).bits & LANE_BITS[lane] != 0);
        }
        self.tainted = mask.undefined & lanes;
        ones(self.tainted).for_each(|lane| self.undefined[lane] = 1);
    }

    /// The inverse of [`Self::spread`].
    pub fn collect(&self) -> Wide {
        let (mut low, mut high) = (0, 0);
        for lane in 0..32 {
            low |= self.bits[lane].wrapping_neg() & LANE_BITS[lane];
            high |= self.bits[lane + 32].wrapping_neg() & LANE_BITS[lane];
        }
        Wide { bits: u64::from(low) | u64::from(high) << 32, undefined: self.tainted }
    }

    /// Applies to each lane a function that only moves, copies and clears bits.
    #[inline]
    pub fn rearrange(&mut self, moves: impl Fn(u32) -> u32) {
        self.bits.iter_mut().for_each(|word| *word = moves(*word));
        for lane in ones(self.tainted) {
            self.set(lane, Word { bits: self.bits[lane], undefined: moves(self.undefined[lane]) });
        }
    }

    /// Takes the bits that `written` names from `other`, in `lanes`.
    pub fn merge(&mut self, other: &Self, written: u32, lanes: u64) {
        let tainted = lanes & if written == u32::MAX { other.tainted } else { other.tainted | self.tainted };
        let mut still_tainted = self.tainted & !lanes;
        for lane in ones(tainted) {
            self.undefined[lane] = self.get(lane).undefined & !written | other.get(lane).undefined & written;
            still_tainted |= u64::from(self.undefined[lane] != 0) << lane;
        }
        self.tainted = still_tainted;
        if lanes == u64::MAX && written == u32::MAX {
            self.bits = other.bits;
            return;
        }
        for first in [0, 32] {
            let active = (lanes >> first) as u32;
            for lane in 0..if active == 0 { 0 } else { 32 } {
                let taken = if active & LANE_BITS[lane] != 0 { written } else { 0 };
                self.bits[first + lane] ^= (self.bits[first + lane] ^ other.bits[first + lane]) & taken;
            }
        }
    }
}
