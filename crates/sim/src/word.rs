//! Values that know which of their bits were never written.

use crate::{Fault, Result, Rule};

/// Up to 32 bits of a register or of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word {
    pub bits: u32,
    /// A one for each bit that stems from something never written.
    pub undefined: u32,
}

impl Word {
    pub const ZERO: Self = Self::new(0);
    pub const UNDEFINED: Self = Self { bits: 0, undefined: u32::MAX };

    #[inline]
    pub const fn new(bits: u32) -> Self {
        Self { bits, undefined: 0 }
    }

    #[inline]
    pub const fn is_defined(self) -> bool {
        self.undefined == 0
    }

    /// The bits, for a use that needs them all. `what` names that use.
    #[inline]
    pub fn defined(self, what: &str) -> Result<u32> {
        if self.is_defined() {
            return Ok(self.bits);
        }
        Err(Fault::new(Rule::Undefined, format!("{what} depends on a value that was never written")))
    }

    /// Applies a function that only moves, copies and clears bits.
    #[must_use]
    #[inline]
    pub fn rearrange(self, moves: impl Fn(u32) -> u32) -> Self {
        Self { bits: moves(self.bits), undefined: moves(self.undefined) }
    }

    /// Applies a function whose whole result depends on every bit.
    #[must_use]
    pub fn convert(self, function: impl FnOnce(u32) -> u32) -> Self {
        Self::new(function(self.bits)).spoiled_if(!self.is_defined())
    }

    #[must_use]
    #[inline]
    pub const fn spoiled_if(self, spoiled: bool) -> Self {
        Self { bits: self.bits, undefined: if spoiled { u32::MAX } else { self.undefined } }
    }

    #[must_use]
    #[inline]
    pub fn extract(self, first: u32, width: u32) -> Self {
        self.rearrange(|word| crate::bits(word, first, width))
    }

    #[must_use]
    pub fn extract_signed(self, first: u32, width: u32) -> Self {
        self.rearrange(|word| crate::signed_bits(word, first, width) as u32)
    }

    /// Replaces `width` bits, from bit `first` up, with the low bits of `part`.
    #[must_use]
    #[inline]
    pub fn insert(self, first: u32, width: u32, part: Self) -> Self {
        let mask = crate::bits(u32::MAX, 0, width) << first;
        let merge = |old: u32, new: u32| old & !mask | new << first & mask;
        Self { bits: merge(self.bits, part.bits), undefined: merge(self.undefined, part.undefined) }
    }
}

impl From<u32> for Word {
    fn from(bits: u32) -> Self {
        Self::new(bits)
    }
}

impl From<f32> for Word {
    fn from(value: f32) -> Self {
        Self::new(value.to_bits())
    }
}
