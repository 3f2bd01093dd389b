//! One scalar across the lanes of a wave.

use super::scalar::Scalar;
use crate::ones;
use std::rc::Rc;

/// Cheap to copy. A lane that never computed the value holds poison.
#[derive(Clone, Debug)]
pub enum Column {
    /// No lane has computed it yet, or will read it again.
    Unset,
    Uniform(Scalar),
    Lanes(Rc<[Scalar]>),
}

pub fn has_lane(mask: u64, lane: usize) -> bool {
    mask >> lane & 1 != 0
}

impl Column {
    pub const POISON: Self = Self::Uniform(Scalar::Poison);

    pub const fn exact(value: u64) -> Self {
        Self::Uniform(Scalar::exact(value))
    }

    #[inline]
    pub fn at(&self, lane: usize) -> Scalar {
        match self {
            Self::Unset => Scalar::Poison,
            Self::Uniform(scalar) => *scalar,
            Self::Lanes(scalars) => scalars.get(lane).copied().unwrap_or(Scalar::Poison),
        }
    }

    pub fn is_uniform(&self) -> bool {
        !matches!(self, Self::Lanes(_))
    }

    #[inline]
    pub fn from_fn(mask: u64, mut scalar: impl FnMut(usize) -> Scalar) -> Self {
        let count = 64 - mask.leading_zeros() as usize;
        Self::Lanes((0..count).map(|lane| if has_lane(mask, lane) { scalar(lane) } else { Scalar::Poison }).collect())
    }

    /// Applies a function in each lane of the mask, or only once if its operands are uniform.
    #[inline]
    pub fn map<const N: usize>(mask: u64, operands: &[Self; N], function: impl Fn([Scalar; N]) -> Scalar) -> Self {
        let at = |lane: usize| function(std::array::from_fn(|index| operands[index].at(lane)));
        if operands.iter().all(Self::is_uniform) { Self::Uniform(at(0)) } else { Self::from_fn(mask, at) }
    }

    /// This column in the lanes of `mask`, and `old` in the other lanes of `all`.
    pub fn over(self, old: &Self, mask: u64, all: u64) -> Self {
        match (&self, old) {
            (_, Self::Unset) => self,
            (Self::Uniform(new), Self::Uniform(old)) if new == old => self,
            _ => Self::from_fn(all, |lane| if has_lane(mask, lane) { self.at(lane) } else { old.at(lane) }),
        }
    }

    /// The lanes in which a condition holds, and those in which that is not known.
    pub fn truth(&self, mask: u64) -> (u64, u64) {
        let sort = |scalar: Scalar, lanes: u64| match scalar.known() {
            Some(0) => (0, 0),
            Some(_) => (lanes, 0),
            None => (0, lanes),
        };
        match self {
            Self::Unset | Self::Uniform(_) => sort(self.at(0), mask),
            Self::Lanes(_) => ones(mask)
                .map(|lane| sort(self.at(lane), 1 << lane))
                .fold((0, 0), |(holds, unknown), (a, b)| (holds | a, unknown | b)),
        }
    }
}
