//! Inline constants: the values that an operand can have without a literal.

use super::{Operand, OperandType};
use crate::target::{Chip, Features};

const MINUS_ONE: u16 = Operand::ZERO + 65;
pub(super) const FIRST_FLOAT: u16 = 240;

/// ±0.5, ±1, ±2, ±4 and 1/(2π), as f16, f32 and f64.
pub(super) const HALVES: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const SINGLES: [u64; 9] = [
    0x3f00_0000,
    0xbf00_0000,
    0x3f80_0000,
    0xbf80_0000,
    0x4000_0000,
    0xc000_0000,
    0x4080_0000,
    0xc080_0000,
    0x3e22_f983,
];
const DOUBLES: [u64; 9] = [
    0x3fe0 << 48,
    0xbfe0 << 48,
    0x3ff0 << 48,
    0xbff0 << 48,
    0x4000 << 48,
    0xc000 << 48,
    0x4010 << 48,
    0xc010 << 48,
    0x3fc4_5f30_6dc9_c882,
];

/// The bits of a type that count, and its float constants. Integer operands get the pattern of a float as wide as
/// their registers, so the float constants are of no use to `B16`.
#[inline]
fn patterns(chip: &Chip, ty: OperandType) -> (u32, &'static [u64]) {
    let (bits, floats) = match ty {
        OperandType::B16 => return (16, &[]),
        // Before f16 arithmetic, conversions see the low half of an f32 constant.
        OperandType::F16 if !chip.has(Features::ALU16) => return (16, &[]),
        OperandType::F16 => (16, &HALVES),
        OperandType::PackedF16 => (32, &HALVES),
        OperandType::B64 | OperandType::F64 | OperandType::Mask => (64, &DOUBLES),
        _ => (32, &SINGLES),
    };
    (bits, &floats[..8 + usize::from(chip.has(Features::INV_2PI))])
}

/// The operand code that reads as `bits` at type `ty`, if there is one. Bits beyond the type's are ignored. A packed
/// type has 32: a constant is not repeated in the high half, which `op_sel_hi` can take from the low one.
#[inline]
pub fn inline_constant(chip: &Chip, bits: u64, ty: OperandType) -> Option<u16> {
    let (width, floats) = patterns(chip, ty);
    let aligned = bits << (64 - width);
    match aligned as i64 >> (64 - width) {
        value @ 0..=64 => Some(Operand::ZERO + value as u16),
        value @ -16..0 => Some(MINUS_ONE + !value as u16),
        _ => floats.iter().position(|float| *float == aligned >> (64 - width)).map(|at| FIRST_FLOAT + at as u16),
    }
}

/// What an operand code reads as at type `ty`, zero-extended, if it is an inline constant.
#[inline]
pub fn inline_value(chip: &Chip, code: u16, ty: OperandType) -> Option<u64> {
    let (width, floats) = patterns(chip, ty);
    let floats = if floats.is_empty() { patterns(chip, OperandType::B32).1 } else { floats };
    let value = match inline_integer(code) {
        Some(integer) => i64::from(integer) as u64,
        None => *floats.get(usize::from(code.checked_sub(FIRST_FLOAT)?))?,
    };
    Some(value & u64::MAX >> (64 - width))
}

#[inline]
pub(super) fn inline_integer(code: u16) -> Option<i32> {
    match code {
        Operand::ZERO..MINUS_ONE => Some(i32::from(code - Operand::ZERO)),
        MINUS_ONE..=208 => Some(!i32::from(code - MINUS_ONE)),
        _ => None,
    }
}
