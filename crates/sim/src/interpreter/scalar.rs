//! What the IR says about one scalar in one lane. It may say less than everything.

use super::real::Format;
use crate::{Word, low_bits};

/// A scalar of up to 64 bits. Bits above its width are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// The bits in `unknown` may be anything, and are clear in `value`.
    Bits { value: u64, unknown: u64 },
    /// A float from `low` to `high`, where -0 comes before +0. The ends are encodings, and neither is a NaN.
    Between { low: u64, high: u64, format: Format },
    /// Anything. Unlike unknown bits it spreads to every result: `and poison, 0` is not 0.
    Poison,
}

/// An interval of more steps than this says too little to count as a defined output.
const NARROW: u64 = 1 << 12;

impl Scalar {
    #[inline]
    pub const fn exact(value: u64) -> Self {
        Self::Bits { value, unknown: 0 }
    }

    #[inline]
    pub const fn partial(value: u64, unknown: u64) -> Self {
        Self::Bits { value: value & !unknown, unknown }
    }

    #[inline]
    pub const fn undefined(bits: u32) -> Self {
        Self::partial(0, low_bits(bits))
    }

    #[inline]
    pub fn boolean(truth: Option<bool>) -> Self {
        truth.map_or(Self::undefined(1), |truth| Self::exact(truth.into()))
    }

    #[inline]
    pub fn known(self) -> Option<u64> {
        match self {
            Self::Bits { value, unknown: 0 } => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn known32(self) -> Option<u32> {
        self.known().map(|value| value as u32)
    }

    /// The bits that are known to be set, and those that are not known.
    #[inline]
    pub fn bits(self) -> (u64, u64) {
        match self {
            Self::Bits { value, unknown } => (value, unknown),
            Self::Between { low, high, format } => {
                let sign = format.sign();
                let differing = if (low ^ high) & sign == 0 { low ^ high } else { (low | high) & !sign };
                let unknown = low_bits(64 - differing.leading_zeros()) | (low ^ high) & sign;
                (low & !unknown, unknown)
            }
            Self::Poison => (0, u64::MAX),
        }
    }

    /// `width` bits from bit `start`. An interval survives if it is taken whole.
    #[inline]
    pub fn field(self, start: u32, width: u32) -> Self {
        match self {
            Self::Between { format, .. } if start == 0 && width == format.bits() => self,
            _ => {
                let (value, unknown) = self.bits();
                Self::Bits { value: value >> start & low_bits(width), unknown: unknown >> start & low_bits(width) }
            }
        }
    }

    /// With `width` bits from bit `start` replaced.
    #[inline]
    pub fn with_field(self, start: u32, width: u32, field: Self) -> Self {
        let ((value, unknown), (new, new_unknown)) = (self.bits(), field.bits());
        let mask = low_bits(width) << start;
        Self::Bits {
            value: value & !mask | new << start & mask,
            unknown: unknown & !mask | new_unknown << start & mask,
        }
    }

    /// Whichever of the two the compiler likes.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Poison, _) | (_, Self::Poison) => Self::Poison,
            _ => {
                let ((a, a_unknown), (b, b_unknown)) = (self.bits(), other.bits());
                Self::partial(a, a_unknown | b_unknown | a ^ b)
            }
        }
    }

    /// Whether a machine may give `actual`, of which the bits in `undefined` were never written.
    pub fn admits(self, actual: u64, undefined: u64) -> bool {
        match self {
            Self::Between { low, high, format } => {
                undefined == 0 && (format.rank(low)..=format.rank(high)).contains(&format.rank(actual))
            }
            _ => {
                let (value, unknown) = self.bits();
                (actual ^ value | undefined) & !unknown == 0
            }
        }
    }

    /// Whether a wrong value in the bits of `mask` would most likely be told from this one.
    pub fn is_telling(self, mask: u64) -> bool {
        match self {
            Self::Between { low, high, format } => format.rank(high).abs_diff(format.rank(low)) <= NARROW,
            _ => 2 * (self.bits().1 & mask).count_ones() <= mask.count_ones(),
        }
    }
}

/// As a dword, for reports.
impl std::fmt::Display for Scalar {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Bits { value, unknown: 0 } => write!(out, "{value:#010x} ({:?})", f32::from_bits(value as u32)),
            Self::Bits { value, unknown } => write!(out, "{value:#010x} with bits {unknown:#010x} undefined"),
            Self::Between { low, high, format } => {
                write!(out, "{low:#010x} to {high:#010x} ({:?} to {:?})", format.decode(low), format.decode(high))
            }
            Self::Poison => write!(out, "poison"),
        }
    }
}

impl From<Word> for Scalar {
    fn from(word: Word) -> Self {
        Self::partial(word.bits.into(), word.undefined.into())
    }
}

/// The low 32 bits.
impl From<Scalar> for Word {
    fn from(scalar: Scalar) -> Self {
        let (value, unknown) = scalar.bits();
        Self { bits: value as u32, undefined: unknown as u32 }
    }
}
