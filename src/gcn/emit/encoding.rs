//! Picks the shortest encoding that the registers allow.

use crate::gcn::finish::Line;
use crate::gcn::select::accumulating;
use crate::isa::{self, Field, Flags, Form, Format, Inst, Op, Operand, OperandType};
use crate::target::Chip;

#[inline(always)]
pub(super) fn shorten(chip: &Chip, line: &mut Line) {
    let inst = &mut line.inst;
    match line.format {
        _ if inst.form != Form::Native => return,
        Format::Vop1 | Format::Vop2 | Format::Vopc if !fits_short_form(chip, inst) => lengthen(inst),
        Format::Vop3 => accumulate_in_place(chip, inst),
        Format::Sop1 | Format::Sop2 if inst.has_literal() => use_immediate(inst),
        _ => return,
    }
    line.format = inst.op.known_format(chip);
}

fn accumulate_in_place(chip: &Chip, inst: &mut Inst) {
    let Some([in_place, ..]) = accumulating(inst.op) else { return };
    if inst.dst[0] == inst.src[2] && inst.modifiers.is_empty() && in_place.exists_on(chip) {
        if !inst.src[1].is_vgpr() {
            inst.src.swap(0, 1);
        }
        if inst.src[1].is_vgpr() && reaches_halves(chip, &Inst { op: in_place, ..*inst }) {
            inst.op = in_place;
        }
    }
}

#[inline]
fn reaches_halves(chip: &Chip, inst: &Inst) -> bool {
    inst.op.signature().halves == 0 || isa::halves_fit_short(chip, inst)
}

#[inline]
fn fits_short_form(chip: &Chip, inst: &Inst) -> bool {
    reaches_halves(chip, inst) && has_short_operands(inst)
}

fn lengthen(inst: &mut Inst) {
    match inst.op {
        Op::v_fmamk_f16 | Op::v_fmaak_f16 => inst.op = Op::v_fma_f16,
        _ => inst.form = Form::Long,
    }
}

#[inline]
fn has_short_operands(inst: &Inst) -> bool {
    let signature = inst.op.signature();
    let is_implied = |ty, operand: Operand| ty != OperandType::Mask || operand.code == Operand::VCC;
    signature.has(Flags::NO_LONG)
        || inst.modifiers.with(Field::OP_SEL, 0).is_empty()
            && (inst.src[1].is_none() || inst.src[1].is_vgpr())
            && (is_implied(signature.dst[0], inst.dst[0]) || inst.dst[0].code == Operand::EXEC)
            && is_implied(signature.dst[1], inst.dst[1])
            && is_implied(signature.src[2], inst.src[2])
}

/// Some scalar instructions have a form with a 16-bit constant in the first word.
fn use_immediate(inst: &mut Inst) {
    let in_place = inst.dst[0] == inst.src[0];
    let op = match inst.op {
        Op::s_mov_b32 => Op::s_movk_i32,
        Op::s_add_i32 if in_place => Op::s_addk_i32,
        Op::s_mul_i32 if in_place => Op::s_mulk_i32,
        _ => return,
    };
    if let Ok(imm) = i16::try_from(inst.literal as i32) {
        *inst = Inst { imm: imm.into(), ..Inst::with(op, inst.dst[0], &[]) };
    }
}
