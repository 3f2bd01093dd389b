//! Types, and the values worth trying for them.

use fastrand::Rng;
use std::fmt::{Display, Formatter, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int(u32),
    Float { bits: u32, fraction: u32 },
}

pub const HALF: Type = Type::Float { bits: 16, fraction: 10 };
pub const BFLOAT: Type = Type::Float { bits: 16, fraction: 7 };
pub const FLOAT: Type = Type::Float { bits: 32, fraction: 23 };
pub const DOUBLE: Type = Type::Float { bits: 64, fraction: 52 };
pub const FLOATS: [Type; 4] = [HALF, BFLOAT, FLOAT, DOUBLE];

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match FLOATS.iter().position(|ty| ty == self) {
            Some(index) => f.write_str(["half", "bfloat", "float", "double"][index]),
            None => write!(f, "i{}", self.bits()),
        }
    }
}

/// Bits in long runs, which make carries and ties.
fn runs(rng: &mut Rng) -> u128 {
    (0..rng.u8(..5)).fold(0, |value, _| value ^ u128::MAX >> rng.u32(..128))
}

impl Type {
    pub fn bits(self) -> u32 {
        let (Self::Int(bits) | Self::Float { bits, .. }) = self;
        bits
    }

    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    pub fn sign(self) -> u128 {
        1 << (self.bits() - 1)
    }

    pub fn signed(self, value: u128) -> i128 {
        (value << (128 - self.bits())) as i128 >> (128 - self.bits())
    }

    pub fn fraction(self) -> u32 {
        if let Self::Float { fraction, .. } = self { fraction } else { 0 }
    }

    fn bias(self) -> i32 {
        (1 << (self.bits() - self.fraction() - 2)) - 1
    }

    pub fn infinity(self) -> u128 {
        self.sign() - (1 << self.fraction())
    }

    pub fn is_denormal(self, value: u128) -> bool {
        value & self.infinity() == 0 && value & !self.sign() != 0
    }

    pub fn draw(self, rng: &mut Rng) -> u128 {
        let bits = self.bits();
        let pattern = |rng: &mut Rng, bits: u32| match rng.u8(..3) {
            0 => rng.u128(..) >> (128 - bits),
            1 => (0..rng.u8(..4)).fold(0, |value, _| value ^ u128::MAX >> rng.u32(128 - bits..128)),
            _ => (runs(rng) ^ u128::from(rng.u8(..3))) >> (128 - bits) ^ u128::from(rng.u8(..2)),
        };
        if self == Self::Int(bits) {
            let value = pattern(rng, bits) >> if rng.bool() { 0 } else { rng.u32(..bits) };
            return [value, value, !value, value ^ self.sign()][rng.usize(..4)] & self.mask();
        }
        let (bias, top) = (self.bias(), 2 * self.bias() + 1);
        let exponent = match rng.u8(..8) {
            0 => [0, 0, 1, top - 1, top][rng.usize(..5)],
            1 | 2 => rng.i32(0..=top),
            3 => rng.i32(bias..bias + 130).min(top),
            4 => rng.i32(bias..bias + self.fraction() as i32 + 2),
            _ => rng.i32(bias - 3..bias + 7),
        };
        (u128::from(rng.bool()) * self.sign()) | (exponent as u128) << self.fraction() | pattern(rng, self.fraction())
    }

    pub fn near(self, value: u128, rng: &mut Rng) -> u128 {
        (value.wrapping_add_signed(rng.i128(-1..=1)) ^ (u128::from(rng.u8(..4) == 0) * self.sign())) & self.mask()
    }

    pub fn decode(self, value: u128) -> f64 {
        match self {
            HALF => half::f16::from_bits(value as u16).to_f64(),
            BFLOAT => f32::from_bits((value as u32) << 16).into(),
            FLOAT => f32::from_bits(value as u32).into(),
            _ => f64::from_bits(value as u64),
        }
    }

    /// Rounds to nearest even.
    pub fn encode(self, value: f64) -> u128 {
        let sign = u128::from(value.is_sign_negative()) * self.sign();
        if self == DOUBLE || value.is_nan() {
            return if self == DOUBLE { value.to_bits().into() } else { self.mask() };
        }
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(1 - self.bias(), self.bias() + 1);
        let digits = (value.abs() * 2f64.powi(self.fraction() as i32 - exponent)).round_ties_even() as u64;
        sign | ((((exponent + self.bias() - 1) as u128) << self.fraction()) + u128::from(digits)).min(self.infinity())
    }

    /// How many values apart two are. All NaNs are one value.
    pub fn distance(self, a: u128, b: u128) -> u128 {
        if self == Self::Int(self.bits()) {
            return a.abs_diff(b & self.mask());
        }
        match (self.decode(a).is_nan(), self.decode(b).is_nan()) {
            (false, false) => a.abs_diff(b),
            (first, second) => u128::from(first != second) * u128::MAX,
        }
    }
}
