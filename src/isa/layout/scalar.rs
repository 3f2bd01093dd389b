//! The layouts of the scalar unit's instructions.

use super::{Codec, Number, SCALAR, SGPR, SGPR_PAIR, signed, unsigned};
use crate::isa::header::Family;
use crate::isa::inst::Place::{self, Dst, Src};
use crate::isa::slot::{BASE, OFFSET};
use crate::isa::{Field, Flags, Format, Op, Operand, OperandType};
use crate::target::{Chip, Features};

#[inline(always)]
pub fn alu(codec: &mut impl Codec, format: Format) {
    let op = codec.inst().op;
    if !op.has(Flags::IMMEDIATE | Flags::LITERAL_1 | Flags::LITERAL_2) {
        codec.operand(Src(0), SCALAR, 0);
        if format != Format::Sop1 {
            codec.operand(Src(1), SCALAR, 8);
        }
    } else if format == Format::Sop1 {
        codec.immediate(unsigned(8), 0);
    } else if format == Format::Sopc {
        codec.operand(Src(0), SCALAR, 0);
        codec.immediate(unsigned(4), 8);
    } else {
        let (constant, other) = if op.has(Flags::LITERAL_1) { (1, 2) } else { (2, 1) };
        codec.operand(Src(0), SCALAR, 0);
        codec.operand(Src(other), SCALAR, 8);
        codec.implied(Src(constant), Operand::LITERAL);
    }
    if format != Format::Sopc {
        codec.operand(Dst(0), SGPR, 16);
    }
}

#[inline]
pub fn has_signed_immediate(op: Op, format: Format) -> bool {
    op.has(Flags::BRANCH) || format == Format::Sopk && !op.has(Flags::UNSIGNED_IMMEDIATE)
}

#[inline(always)]
pub fn immediate(codec: &mut impl Codec, format: Format) {
    let signature = codec.inst().op.signature();
    let is_signed = has_signed_immediate(codec.inst().op, format);
    codec.immediate(Number { signed: is_signed, ..unsigned(16) }, 0);
    if signature.has(Flags::LITERAL_0) {
        codec.implied(Src(0), Operand::LITERAL);
    } else if !signature.src[0].is_none() {
        codec.operand(Src(0), SGPR, 16);
    } else if format == Format::Sopk {
        codec.operand(Dst(0), SGPR, 16);
    }
}

#[inline(always)]
pub fn memory(codec: &mut impl Codec, chip: &Chip) {
    let op = codec.inst().op;
    if Family::of(chip) == Family::Gfx6 {
        return memory_gfx6(codec, chip);
    }
    if matches!(op, Op::s_atc_probe | Op::s_atc_probe_buffer) || op.has(Flags::PREFETCH) {
        codec.field(Field::PROBE, 6);
    } else {
        codec.operand(Place::data(op), SGPR, 6);
    }
    let base = op.signature().src[BASE];
    if base.is_none() && !op.has(Flags::PREFETCH) {
        return;
    }
    codec.operand(Src(BASE), SGPR_PAIR, 0);
    if Family::of(chip) == Family::Gfx12 {
        codec.field(Field::SCOPE, 21);
        codec.field(Field::TH.part(0, 2), 23);
        codec.immediate(if base == OperandType::B128 { unsigned(23) } else { signed(24) }, 32);
        return codec.operand_or(Src(OFFSET), SGPR, 57, Some(Operand::NULL));
    }
    let (glc_at, dlc_at) = if Family::of(chip) == Family::Gfx11 { (14, 13) } else { (16, 14) };
    codec.field(Field::GLC, glc_at);
    let both = chip.has(Features::SCALAR_OFFSET_BOTH);
    let offset = if both && base == OperandType::B64 { signed(21) } else { unsigned(20) };
    if Family::of(chip) >= Family::Gfx10 {
        codec.field(Field::DLC, dlc_at);
        codec.immediate(offset, 32);
        return codec.operand_or(Src(OFFSET), SGPR, 57, Some(Operand::NULL));
    }
    let (has_register, has_number) = (!codec.inst().src[OFFSET].is_none(), codec.inst().imm != 0);
    let immediate = codec.marker(1, 1, 17, !has_register || both && has_number);
    if immediate {
        codec.immediate(offset, 32);
    }
    if both && codec.marker(1, 1, 14, has_register && has_number) {
        codec.operand(Src(OFFSET), SGPR, 57);
    } else if !immediate {
        codec.operand(Src(OFFSET), SGPR, 32);
    }
}

#[inline(always)]
fn memory_gfx6(codec: &mut impl Codec, chip: &Chip) {
    codec.operand(Dst(0), SGPR, 15);
    if codec.inst().op.signature().src[BASE].is_none() {
        return;
    }
    codec.operand(Src(BASE), SGPR_PAIR, 9);
    let has_register = !codec.inst().src[OFFSET].is_none();
    let is_far = !has_register && codec.inst().imm as u32 > chip.limits.scalar_offset;
    if chip.has(Features::SCALAR_OFFSET_LITERAL) && codec.marker(Operand::LITERAL, 9, 0, is_far) {
        codec.further_word();
        codec.immediate(Number { shift: 2, ..unsigned(30) }, 32);
    } else if codec.marker(1, 1, 8, !has_register) {
        codec.immediate(Number { shift: 2, ..unsigned(8) }, 0);
    } else {
        codec.operand(Src(OFFSET), SGPR, 0);
    }
}
