//! Numbers as operands: which become inline constants, and which literals.

use std::fmt::{self, Write};

use super::read::{Term, Value, Wrappers};
use crate::Result;
use crate::isa::constant::{FIRST_FLOAT, HALVES, inline_integer};
use crate::isa::vocabulary::FLOAT_CONSTANTS;
use crate::isa::{Op, Operand, OperandType, inline_constant, inline_value};
use crate::short_float;
use crate::target::Chip;

pub enum Constant {
    Inline(u16),
    Literal(u32),
}

pub fn width(ty: OperandType) -> u32 {
    match ty {
        OperandType::B16 | OperandType::F16 => 16,
        OperandType::B64 | OperandType::F64 => 64,
        _ => 32,
    }
}

/// The value that a literal stands for: in an f64 it is the high half.
fn widen(literal: u32, ty: OperandType) -> u64 {
    u64::from(literal) << if ty == OperandType::F64 { 32 } else { 0 }
}

/// The constant that `term` is at type `ty`. Those of its wrappers that are in `folded` change its value.
pub fn constant(chip: &Chip, term: &Term, ty: OperandType, folded: Wrappers) -> Result<Constant> {
    let bare = Term { at: term.at, value: term.value.clone(), wrappers: Wrappers::empty() };
    let may_inline = !folded.contains(Wrappers::LIT);
    let mut bits = match bare.value {
        Value::Float(value) => {
            let as_single = inline_constant(chip, u64::from((value as f32).to_bits()), OperandType::B32);
            // These types have no use for the float constants, but text can still name them.
            if let Some(code @ FIRST_FLOAT..) = as_single.filter(|_| width(ty) == 16 && folded.is_empty()) {
                return Ok(Constant::Inline(code));
            }
            float_bits(value, ty).ok_or_else(|| term.error("this number is out of the operand's range"))?
        }
        Value::Integer(value) if width(ty) == 64 && may_inline && inline_constant(chip, value as u64, ty).is_some() => {
            value as u64
        }
        Value::Integer(_) => widen(bare.pattern(width(ty).min(32))?, ty),
        _ => return Err(term.error("expected a register or a number")),
    };
    let sign = 1 << (width(ty) - 1);
    bits &= if folded.contains(Wrappers::ABS) { !sign } else { !0 };
    bits ^= if folded.contains(Wrappers::NEG) { sign } else { 0 };
    if let Some(code) = inline_constant(chip, bits, ty).filter(|_| may_inline) {
        return Ok(Constant::Inline(code));
    }
    let literal = [bits as u32, (bits >> 32) as u32].into_iter().find(|literal| widen(*literal, ty) == bits);
    literal.map(Constant::Literal).ok_or_else(|| term.error("this number does not fit a 32-bit literal"))
}

/// Whether an operand of type `ty` holds bfloats, for which the float constants have other bits.
pub fn is_bfloat(op: Op, ty: OperandType) -> bool {
    matches!(ty, OperandType::B16 | OperandType::PackedB16) && op.name().ends_with("_bf16")
}

/// The float constant that reads as these bits where [`is_bfloat`] holds: the upper half of its f32.
pub fn inline_bfloat(chip: &Chip, bits: u32) -> Option<u16> {
    (FIRST_FLOAT..)
        .map_while(|code| Some((code, inline_value(chip, code, OperandType::F32)?)))
        .find_map(|(code, single)| (single >> 16 == bits.into()).then_some(code))
}

/// As [`constant`], where [`is_bfloat`] holds.
pub fn bfloat_constant(chip: &Chip, term: &Term, ty: OperandType, folded: Wrappers) -> Result<Constant> {
    let bits = match (&term.value, constant(chip, term, ty, folded)) {
        (Value::Float(_), Ok(Constant::Inline(code))) => return Ok(Constant::Inline(code)),
        (&Value::Float(value), _) if short_float::bfloat(value).is_normal() => {
            short_float::bfloat(value).to_bits().into()
        }
        (&Value::Integer(value), Ok(Constant::Inline(FIRST_FLOAT..))) => value as u32,
        (_, Ok(Constant::Literal(literal))) => literal,
        (_, other) => return other,
    };
    let inline = inline_bfloat(chip, bits).filter(|_| !folded.contains(Wrappers::LIT));
    Ok(inline.map_or(Constant::Literal(bits), Constant::Inline))
}

/// `None` if the value overflows, or is rounded to a denormal or to zero.
fn float_bits(value: f64, ty: OperandType) -> Option<u64> {
    let (bits, rounded, is_normal) = match ty {
        OperandType::B64 | OperandType::F64 => (value.to_bits(), value, value.is_normal()),
        OperandType::B16 | OperandType::F16 | OperandType::PackedF16 => {
            let half = short_float::half(value);
            (half.to_bits().into(), half.into(), half.is_normal())
        }
        _ => ((value as f32).to_bits().into(), f64::from(value as f32), (value as f32).is_normal()),
    };
    (is_normal || rounded == value && value.is_finite()).then_some(bits)
}

/// Whether the literal, written as a bare number, would be read as an inline constant.
pub fn looks_inline(chip: &Chip, literal: u32, ty: OperandType) -> bool {
    [u64::from(literal), widen(literal, ty)]
        .iter()
        .any(|bits| inline_constant(chip, *bits, ty).is_some() || ty == OperandType::F16 && HALVES[..8].contains(bits))
}

/// Writes an inline constant or the literal; `None` if `code` is neither.
pub fn write(out: &mut String, chip: &Chip, code: u16, literal: u32, ty: OperandType) -> Option<fmt::Result> {
    Some(if let Some(integer) = inline_integer(code) {
        write!(out, "{integer}")
    } else if code == Operand::LITERAL {
        if looks_inline(chip, literal, ty) { write!(out, "lit({literal:#x})") } else { write!(out, "{literal:#x}") }
    } else if width(ty) == 64 {
        write!(out, "{:?}", f64::from_bits(inline_value(chip, code, ty)?))
    } else {
        out.write_str(FLOAT_CONSTANTS.get(usize::from(code.checked_sub(FIRST_FLOAT)?))?)
    })
}
