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
    /// The usual case: the lanes of the mask know all their bits.
    Known(u64, Rc<[u64]>),
    Lanes(Rc<[Scalar]>),
}

#[inline]
pub fn has_lane(mask: u64, lane: usize) -> bool {
    mask >> lane & 1 != 0
}

fn lanes_up_to_last(mask: u64) -> usize {
    64 - mask.leading_zeros() as usize
}

impl Column {
    pub const POISON: Self = Self::Uniform(Scalar::Poison);

    pub const fn exact(value: u64) -> Self {
        Self::Uniform(Scalar::exact(value))
    }

    #[inline]
    pub fn at(&self, lane: usize) -> Scalar {
        match self {
            Self::Uniform(scalar) => *scalar,
            Self::Known(mask, values) if has_lane(*mask, lane) => Scalar::exact(values[lane]),
            Self::Lanes(scalars) if lane < scalars.len() => scalars[lane],
            _ => Scalar::Poison,
        }
    }

    #[inline]
    pub fn is_uniform(&self) -> bool {
        matches!(self, Self::Unset | Self::Uniform(_))
    }

    /// Calls `scalar` once for each lane of the mask, in order.
    #[inline(always)]
    pub fn from_fn(mask: u64, mut scalar: impl FnMut(usize) -> Scalar) -> Self {
        let (mut values, mut doubtful) = ([0; 64], Vec::new());
        let mut rest = mask;
        while rest != 0 {
            let lane = rest.trailing_zeros() as usize;
            match scalar(lane) {
                Scalar::Bits { value, unknown: 0 } => values[lane] = value,
                other => doubtful.push((lane, other)),
            }
            rest &= rest - 1;
        }
        Self::from_values(mask, &values[..lanes_up_to_last(mask)], &doubtful)
    }

    fn from_values(mask: u64, values: &[u64], doubtful: &[(usize, Scalar)]) -> Self {
        if doubtful.is_empty() {
            return Self::Known(mask, values.into());
        }
        let mut scalars = vec![Scalar::Poison; values.len()];
        ones(mask).for_each(|lane| scalars[lane] = Scalar::exact(values[lane]));
        doubtful.iter().for_each(|&(lane, scalar)| scalars[lane] = scalar);
        Self::Lanes(scalars.into())
    }

    /// If the lanes of `mask` know all their bits: the values, and the bits of a lane's number that index them.
    #[inline]
    fn known(&self, mask: u64) -> Option<(&[u64], usize)> {
        match self {
            Self::Uniform(Scalar::Bits { value, unknown: 0 }) => Some((std::slice::from_ref(value), 0)),
            Self::Known(lanes, values) if mask & !lanes == 0 => Some((values, 63)),
            _ => None,
        }
    }

    /// Applies a function in each lane of the mask, or only once if its operands are uniform.
    ///
    /// Where `function` is inlined into the loop for known operands, its cases for unknown ones fall away.
    #[inline(always)]
    pub fn map<const N: usize>(mask: u64, operands: &[Self; N], function: impl Fn([Scalar; N]) -> Scalar) -> Self {
        let mut known = [(&[][..], 0); N];
        for (known, operand) in known.iter_mut().zip(operands) {
            let Some(values) = operand.known(mask) else { return Self::map_any(mask, operands, &function) };
            *known = values;
        }
        if known.iter().all(|&(_, index_bits)| index_bits == 0) {
            return Self::map_any(mask, operands, &function);
        }
        Self::from_fn(
            mask,
            #[inline(always)]
            |lane| {
                let mut scalars = [Scalar::Poison; N];
                for index in 0..N {
                    scalars[index] = Scalar::exact(known[index].0[lane & known[index].1]);
                }
                function(scalars)
            },
        )
    }

    fn map_any<const N: usize>(mask: u64, operands: &[Self; N], function: &dyn Fn([Scalar; N]) -> Scalar) -> Self {
        let at = |lane: usize| {
            let mut scalars = [Scalar::Poison; N];
            for index in 0..N {
                scalars[index] = operands[index].at(lane);
            }
            function(scalars)
        };
        if operands.iter().all(Self::is_uniform) { Self::Uniform(at(0)) } else { Self::from_fn(mask, at) }
    }

    /// This column in the lanes of `mask`, and `old` in the other lanes of `all`.
    pub fn over(self, old: &Self, mask: u64, all: u64) -> Self {
        let kept = match (&self, old) {
            (_, Self::Unset) => 0,
            (Self::Uniform(new), Self::Uniform(old)) if new == old => 0,
            (_, Self::Known(lanes, _)) => lanes & all & !mask,
            _ => all & !mask,
        };
        if kept == 0 {
            return self;
        }
        Self::from_fn(mask | kept, |lane| if has_lane(mask, lane) { self.at(lane) } else { old.at(lane) })
    }

    /// The lanes in which a condition holds, and those in which that is not known.
    pub fn truth(&self, mask: u64) -> (u64, u64) {
        let sort = |lane: usize, lanes: u64| match self.at(lane).known() {
            Some(0) => (0, 0),
            Some(_) => (lanes, 0),
            None => (0, lanes),
        };
        if self.is_uniform() {
            return sort(0, mask);
        }
        ones(mask).map(|lane| sort(lane, 1 << lane)).fold((0, 0), |(holds, unknown), (a, b)| (holds | a, unknown | b))
    }
}
