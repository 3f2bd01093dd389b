//! Sets of registers, and the values of operands that are not registers.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use amdgcn::isa::Operand;

use crate::math::{Float, f16};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    /// By operand code.
    scalar: u128,
    vector: [u128; 2],
}

impl Registers {
    pub const NONE: Self = Self::scalars(0);
    pub const VCC: Self = Self::scalars(3 << Operand::VCC);
    pub const M0: Self = Self::scalars(1 << Operand::M0);
    pub const EXEC: Self = Self::scalars(3 << Operand::EXEC);
    pub const SCALARS: Self = Self::scalars(u128::MAX);
    /// All below M0, so VCC is among them.
    pub const SGPRS: Self = Self::scalars((1 << Operand::M0) - 1);
    pub const VECTORS: Self = Self { scalar: 0, vector: [u128::MAX; 2] };

    pub const fn scalars(scalar: u128) -> Self {
        Self { scalar, vector: [0; 2] }
    }

    pub fn of(operand: Operand) -> Self {
        let mut set = Self::NONE;
        for code in (operand.code..).take(operand.words.into()) {
            match (operand.code, code) {
                (Operand::NULL, _) => {}
                (_, 0..128) => set.scalar |= 1 << code,
                (256.., 256..512) => set.vector[usize::from(code / 128 - 2)] |= 1 << (code % 128),
                _ => {}
            }
        }
        set
    }

    pub fn of_all(operands: impl IntoIterator<Item = Operand>) -> Self {
        operands.into_iter().fold(Self::NONE, |set, operand| set | Self::of(operand))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.scalar | self.vector[0] | self.vector[1] == 0
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self {
            scalar: self.scalar & !other.scalar,
            vector: [self.vector[0] & !other.vector[0], self.vector[1] & !other.vector[1]],
        }
    }

    /// The aligned pairs of scalar registers that it meets.
    pub fn scalar_pairs(self) -> Self {
        Self::scalars(((self.scalar | self.scalar >> 1) & (u128::MAX / 3)) * 3)
    }

    /// The set itself if `condition` holds, and else the empty one.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// The highest scalar code below `limit`, plus one.
    pub fn scalars_below(self, limit: u32) -> u32 {
        u128::BITS - (self.scalar & ((1 << limit) - 1)).leading_zeros()
    }
}

impl BitOr for Registers {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self {
            scalar: self.scalar | other.scalar,
            vector: [self.vector[0] | other.vector[0], self.vector[1] | other.vector[1]],
        }
    }
}

impl BitAnd for Registers {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self {
            scalar: self.scalar & other.scalar,
            vector: [self.vector[0] & other.vector[0], self.vector[1] & other.vector[1]],
        }
    }
}

/// Names the lowest register.
impl fmt::Display for Registers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.scalar.trailing_zeros() as u16, self.vector) {
            (128, [0, high]) => write!(out, "v{}", 128 + high.trailing_zeros()),
            (128, [low, _]) => write!(out, "v{}", low.trailing_zeros()),
            (Operand::M0, _) => out.write_str("m0"),
            (Operand::EXEC.., _) => out.write_str("exec"),
            (code, _) if code & !1 == Operand::VCC => out.write_str("vcc"),
            (code, _) => write!(out, "s{code}"),
        }
    }
}

/// How an operation reads an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// 1 for a lane's bit in a mask, 0 for an operand that is not there.
    pub bits: u32,
    pub is_float: bool,
    pub is_signed: bool,
}

impl Type {
    pub const ABSENT: Self = Self::integer(0, false);

    pub const fn integer(bits: u32, is_signed: bool) -> Self {
        Self { bits, is_float: false, is_signed }
    }

    pub const fn float(bits: u32) -> Self {
        Self { bits, is_float: true, is_signed: false }
    }

    /// The value of an inline constant or of the literal. An f16 operand still reads 32 bits, for `op_sel` to pick from.
    pub fn constant(self, code: u16, literal: u32) -> Option<u64> {
        const INVERSE_TAU: f64 = f64::from_bits(0x3fc4_5f30_6dc9_c882);
        const FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, INVERSE_TAU];
        let float = || FLOATS[usize::from(code - 240)];
        let value = match (code, self.bits) {
            (128..=192, _) => u64::from(code - 128),
            (193..=208, _) => (192 - i64::from(code)) as u64,
            (240..=248, 64) => float().to_bits(),
            (240..=248, 16) if self.is_float => f16::nearest(float()).raw(),
            (240..=248, _) => f32::nearest(float()).raw(),
            (Operand::LITERAL, 64) if self.is_float => u64::from(literal) << 32,
            (Operand::LITERAL, _) if self.is_signed => i64::from(literal as i32) as u64,
            (Operand::LITERAL, _) => literal.into(),
            _ => return None,
        };
        Some(if self.bits == 64 { value } else { value & u64::from(u32::MAX) })
    }
}
