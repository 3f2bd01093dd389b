//! The layouts of the vector ALU's instructions, and of interpolation.

use super::{ANY, Class, Codec, DPP8, DPP8_FETCH_INACTIVE, DPP16, SCALAR, SDWA, SGPR, VGPR};
use crate::isa::header::{Family, since};
use crate::isa::inst::Place::{self, Dst, Src};
use crate::isa::{Field, Flags, Format, Op, Operand, OperandType};
use crate::target::{Chip, Features, Generation};

/// Whether a compare has no result but EXEC.
#[inline]
pub fn writes_only_exec(chip: &Chip, op: Op) -> bool {
    op.signature().dst[0] == OperandType::Mask && op.has(Flags::WRITES_EXEC) && chip.has(Features::CMPX_EXEC_ONLY)
}

#[inline(always)]
fn result_class(op: Op) -> Class {
    if op.has(Flags::SCALAR_RESULT) { SGPR } else { VGPR }
}

/// An operand of a short form. For half of a VGPR, the top bit of the register's number says which half.
#[inline(always)]
fn short_operand(codec: &mut impl Codec, chip: &Chip, place: Place, class: Class, at: u32) {
    let halves = codec.inst().op.signature().halves;
    match place.half_bit() {
        Some(bit) if halves >> bit & 1 != 0 && chip.has(Features::TRUE16) => {
            if class.bits == ANY.bits && !codec.marker(1, 1, at + 8, codec.inst().operand(place).is_vgpr()) {
                return codec.operand(place, SCALAR, at);
            }
            codec.operand(place, Class { bits: 7, ..VGPR }, at);
            codec.field(Field::OP_SEL.bit(bit), at + 7);
        }
        _ => codec.operand(place, class, at),
    }
}

/// What the first word of a short vector instruction has or implies, besides its two sources.
#[inline(always)]
fn short_rest(codec: &mut impl Codec, chip: &Chip, format: Format) {
    let op = codec.inst().op;
    let signature = op.signature();
    if format != Format::Vopc {
        short_operand(codec, chip, Dst(0), result_class(op), 17);
    } else if !writes_only_exec(chip, op) {
        codec.implied(Dst(0), Operand::VCC);
    }
    if signature.dst[1] == OperandType::Mask {
        codec.implied(Dst(1), Operand::VCC);
    }
    if signature.src[2] == OperandType::Mask {
        codec.implied(Src(2), Operand::VCC);
    }
}

#[inline(always)]
pub fn short(codec: &mut impl Codec, chip: &Chip, format: Format) {
    let op = codec.inst().op;
    short_rest(codec, chip, format);
    short_operand(codec, chip, Src(0), ANY, 0);
    if op.has(Flags::LITERAL_1) {
        codec.implied(Src(1), Operand::LITERAL);
        short_operand(codec, chip, Src(2), VGPR, 9);
    } else if format != Format::Vop1 {
        let selects_lane = matches!(op, Op::v_readlane_b32 | Op::v_writelane_b32);
        short_operand(codec, chip, Src(1), if selects_lane { SCALAR } else { VGPR }, 9);
        if op.has(Flags::LITERAL_2) {
            codec.implied(Src(2), Operand::LITERAL);
        }
    }
}

#[inline(always)]
pub fn sdwa(codec: &mut impl Codec, chip: &Chip, format: Format) {
    codec.fixed(SDWA, 0);
    codec.further_word();
    let scalars = chip.has(Features::SDWA_SCALAR);
    if format == Format::Vopc && scalars {
        let result = codec.inst().dst[0];
        let has_field = !writes_only_exec(chip, codec.inst().op);
        if has_field && codec.marker(1, 1, 47, result.code != Operand::VCC) {
            codec.operand(Dst(0), SGPR, 40);
        } else {
            short_rest(codec, chip, format);
        }
    } else {
        short_rest(codec, chip, format);
        codec.field(Field::CLAMP, 45);
        codec.field_if(scalars, Field::OMOD, 46);
    }
    if format == Format::Vopc {
        codec.ignore(Field::DST_SEL);
        codec.ignore(Field::DST_UNUSED);
    } else {
        codec.field(Field::DST_SEL, 40);
        codec.field(Field::DST_UNUSED, 43);
    }
    for (source, select, register_at, at) in [(0, Field::SRC0_SEL, 32, 48), (1, Field::SRC1_SEL, 9, 56)] {
        if source == 1 && format == Format::Vop1 {
            return codec.ignore(select);
        }
        let is_scalar = scalars && codec.marker(1, 1, at + 7, !codec.inst().src[source].is_vgpr());
        codec.operand(Src(source), if is_scalar { SCALAR } else { VGPR }, register_at);
        codec.field(select, at);
        codec.field(Field::SEXT.bit(source), at + 3);
        codec.field(Field::NEG.bit(source), at + 4);
        codec.field(Field::ABS.bit(source), at + 5);
    }
}

#[inline(always)]
pub fn short_dpp(codec: &mut impl Codec, chip: &Chip, format: Format) {
    short_rest(codec, chip, format);
    short_operand(codec, chip, Src(0), VGPR, 32);
    if format != Format::Vop1 {
        short_operand(codec, chip, Src(1), VGPR, 9);
    }
    dpp_word(codec, chip, 32);
    if codec.inst().form.is_dpp16() {
        for (source, at) in [(0, 52), (1, 54)] {
            codec.field(Field::NEG.bit(source), at);
            codec.field(Field::ABS.bit(source), at + 1);
        }
    }
}

/// The controls in the DPP word at `at`, and the mark in the first source's field, which begins the word before.
#[inline(always)]
fn dpp_word(codec: &mut impl Codec, chip: &Chip, at: u32) {
    codec.further_word();
    if codec.inst().form.is_dpp8() {
        // The decoder has read this bit already, along with the form.
        let inactive = codec.inst().modifiers.has(Field::FETCH_INACTIVE);
        codec.fixed(if inactive { DPP8_FETCH_INACTIVE } else { DPP8 }, at - 32);
        codec.ignore(Field::FETCH_INACTIVE);
        return codec.field(Field::DPP8_LANES, at + 8);
    }
    codec.fixed(DPP16, at - 32);
    codec.field(Field::DPP_CTRL, at + 8);
    codec.field_if(Family::of(chip) >= Family::Gfx10, Field::FETCH_INACTIVE, at + 18);
    codec.field(Field::BOUND_CTRL, at + 19);
    codec.field(Field::BANK_MASK, at + 24);
    codec.field(Field::ROW_MASK, at + 28);
}

/// The first source of VOP3 and VOP3P.
#[inline(always)]
fn long_first_source(codec: &mut impl Codec, chip: &Chip) {
    if codec.inst().form.is_dpp() {
        codec.operand(Src(0), VGPR, 64);
        dpp_word(codec, chip, 64);
    } else {
        codec.operand(Src(0), ANY, 32);
    }
}

/// The byte of an 8-bit float is in bits of `op_sel`: a result's in the upper two, a source's backwards in the lower.
#[inline(always)]
fn byte_select(codec: &mut impl Codec, format: Format) {
    if format == Format::Vop1 {
        codec.field(Field::BYTE_SEL.bit(1), 11);
        codec.field(Field::BYTE_SEL.bit(0), 12);
    } else {
        codec.field(Field::BYTE_SEL, 13);
    }
}

#[inline(always)]
pub fn vop3(codec: &mut impl Codec, chip: &Chip, format: Format) {
    let op = codec.inst().op;
    let signature = op.signature();
    if format != Format::Vopc {
        codec.operand(Dst(0), result_class(op), 0);
    } else if writes_only_exec(chip, op) {
        codec.fixed(Operand::EXEC, 0);
    } else {
        codec.operand(Dst(0), SGPR, 0);
    }
    let old = Family::of(chip) == Family::Gfx6;
    if signature.dst[1].is_none() {
        codec.field(Field::CLAMP, if old { 11 } else { 15 });
        if signature.has(Flags::BYTE_SEL) {
            byte_select(codec, format);
        } else {
            codec.field_if(since(chip, Generation::Gfx9), Field::OP_SEL, 11);
        }
    } else {
        codec.operand(Dst(1), SGPR, 8);
        codec.field_if(!old, Field::CLAMP, 15);
    }
    codec.field(Field::OMOD, 59);
    if !signature.is_accumulator(2) {
        codec.operand(Src(2), ANY, 50);
    }
    if signature.has(Flags::INTERPOLATES) {
        return long_interpolation(codec);
    }
    long_first_source(codec, chip);
    codec.operand(Src(1), ANY, 41);
    codec.field(Field::NEG, 61);
    codec.field_if(signature.dst[1].is_none(), Field::ABS, 8);
}

/// The attribute has the field of the first source, and the first source that of the second.
#[inline(always)]
fn long_interpolation(codec: &mut impl Codec) {
    codec.field(Field::ATTRIBUTE, 32);
    codec.field(Field::CHANNEL, 38);
    codec.field(Field::HIGH, 40);
    interpolation_source(codec, ANY, 41);
    for (source, position) in [(0, 1), (2, 2)] {
        codec.field(Field::ABS.bit(source), 8 + position);
        codec.field(Field::NEG.bit(source), 61 + position);
    }
}

#[inline(always)]
pub fn vintrp(codec: &mut impl Codec) {
    interpolation_source(codec, VGPR, 0);
    codec.field(Field::CHANNEL, 8);
    codec.field(Field::ATTRIBUTE, 10);
    codec.operand(Dst(0), VGPR, 18);
}

#[inline(always)]
fn interpolation_source(codec: &mut impl Codec, class: Class, at: u32) {
    if codec.inst().op == Op::v_interp_mov_f32 {
        codec.field(Field::PARAMETER, at);
    } else {
        codec.operand(Src(0), class, at);
    }
}

#[inline(always)]
pub fn vop3p(codec: &mut impl Codec, chip: &Chip) {
    codec.operand(Dst(0), VGPR, 0);
    codec.field(Field::ABS, 8);
    codec.field(Field::OP_SEL.part(0, 3), 11);
    if codec.inst().op.signature().src[2].is_none() {
        codec.ignore(Field::OP_SEL_HI.bit(2));
        codec.fixed(1, 14);
    } else {
        codec.field(Field::OP_SEL_HI.bit(2), 14);
    }
    codec.field(Field::CLAMP, 15);
    long_first_source(codec, chip);
    codec.operand(Src(1), ANY, 41);
    codec.operand(Src(2), ANY, 50);
    codec.field(Field::OP_SEL_HI.part(0, 2), 59);
    codec.field(Field::NEG, 61);
}

#[inline(always)]
pub fn vinterp(codec: &mut impl Codec) {
    codec.operand(Dst(0), VGPR, 0);
    codec.field(Field::WAIT_EXP, 8);
    codec.field(Field::OP_SEL, 11);
    codec.field(Field::CLAMP, 15);
    for source in 0..3 {
        codec.operand(Src(source), ANY, 32 + 9 * source as u32);
    }
    codec.field(Field::NEG, 61);
}

#[inline(always)]
pub fn ldsdir(codec: &mut impl Codec, chip: &Chip) {
    codec.operand(Dst(0), VGPR, 0);
    if codec.inst().op == Op::lds_param_load {
        codec.field(Field::CHANNEL, 8);
        codec.field(Field::ATTRIBUTE, 10);
    }
    codec.field(Field::WAIT_VDST, 16);
    codec.field_if(Family::of(chip) == Family::Gfx12, Field::WAIT_VSRC, 23);
}

#[inline(always)]
pub fn vopd(codec: &mut impl Codec) {
    codec.field(Field::DUAL_Y, 17);
    codec.field(Field::DUAL_X, 22);
    for (first, at) in [(0, 0), (2, 32)] {
        codec.operand(Src(first), ANY, at);
        codec.operand(Src(first + 1), VGPR, at + 9);
    }
    codec.operand(Dst(0), VGPR, 56);
    // Y's result is odd if X's is even, and has no bit to say otherwise.
    let parity = !codec.inst().dst[0].code & 1;
    codec.operand(Dst(1), Class { base: VGPR.base + parity, shift: 1, bits: 7 }, 49);
}
