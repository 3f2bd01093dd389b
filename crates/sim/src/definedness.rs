//! Which bits of a result are undefined, given those of its operands.
//!
//! No operation is written a second time for this. Each runs again with the undefined bits of each operand filled
//! with zeros and with ones, in every combination. That is exact where a result bit takes at most one bit from each
//! operand, as in masks, shifts and selects; a [`Dependence`] says what to add for the rest.

use crate::{Result, Word};

/// One or two words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wide {
    pub bits: u64,
    pub undefined: u64,
}

impl Wide {
    #[inline]
    pub const fn new(bits: u64) -> Self {
        Self { bits, undefined: 0 }
    }

    #[inline]
    pub fn join(low: Word, high: Word) -> Self {
        let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        Self { bits: join(low.bits, high.bits), undefined: join(low.undefined, high.undefined) }
    }

    #[inline]
    pub fn word(self, index: usize) -> Word {
        Word { bits: (self.bits >> (32 * index)) as u32, undefined: (self.undefined >> (32 * index)) as u32 }
    }

    #[inline]
    pub fn masked(self, mask: u64) -> Self {
        Self { bits: self.bits & mask, undefined: self.undefined & mask }
    }

    #[inline]
    pub fn defined(self, what: &str) -> Result<u64> {
        Word::ZERO.spoiled_if(self.undefined != 0).defined(what).map(|_| self.bits)
    }

    /// One bit, which is defined if any defined bit is set.
    #[inline]
    pub fn is_zero(self) -> Word {
        Word { bits: (self.bits == 0).into(), undefined: (self.undefined != 0 && self.filled(false) == 0).into() }
    }

    pub fn filled(self, with_ones: bool) -> u64 {
        if with_ones { self.bits | self.undefined } else { self.bits & !self.undefined }
    }
}

impl From<Word> for Wide {
    fn from(word: Word) -> Self {
        Self::join(word, Word::ZERO)
    }
}

/// Every subset of the operands in `tainted`, as the ones to fill with ones.
pub fn fillings(tainted: u32) -> impl Iterator<Item = u32> {
    (0..=tainted).filter(move |subset| subset & !tainted == 0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// Any undefined bit spoils everything.
    Whole,
    /// The bits of each operand that are named here spoil everything, as a shift's count does. The fillings tell the rest.
    Steered([u32; 3]),
    /// Carries run no further than they do between the least and the greatest sum.
    Sum,
    /// As `Steered`, and all above the lowest undefined bit is undefined.
    Product([u32; 3]),
    /// A count or a choice that only grows, or only shrinks, as bits are set.
    Monotonic,
    /// A pair of defined bits that differ settles it.
    Equality,
    /// Each of two operands makes one half of the result.
    Halves,
}

impl Dependence {
    pub const BITWISE: Self = Self::Steered([0; 3]);

    pub fn needs_fillings(self) -> bool {
        !matches!(self, Self::Whole | Self::Equality | Self::Halves)
    }

    /// The undefined bits of a value, given the bits in which it differed among the fillings.
    pub fn of_value(self, operands: &[Wide], differing: u64) -> u64 {
        let all = |condition: bool| if condition { u64::MAX } else { 0 };
        let any = operands.iter().fold(0, |any, operand| any | operand.undefined);
        let steered =
            |masks: [u32; 3]| all(operands.iter().zip(masks).any(|(at, mask)| at.undefined & u64::from(mask) != 0));
        match self {
            Self::Whole => all(any != 0),
            Self::Steered(masks) => steered(masks) | differing,
            Self::Sum => any | differing,
            Self::Product(masks) => steered(masks) | differing | differing.wrapping_neg(),
            Self::Monotonic => all(differing != 0),
            Self::Equality => all(any != 0 && (operands[0].bits ^ operands[1].bits) & !any == 0),
            Self::Halves => all(operands[0].undefined != 0) & 0xffff | all(operands[1].undefined != 0) << 16,
        }
    }

    /// The same for a carry or a condition.
    pub fn of_flag(self, operands: &[Wide], differed: bool) -> bool {
        if self == Self::Sum { differed } else { self.of_value(operands, differed.into()) != 0 }
    }
}
