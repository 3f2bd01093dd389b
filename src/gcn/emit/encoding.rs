//! Picks the shortest encoding that the registers allow.

use super::Emitter;
use crate::gcn::select::accumulating;
use crate::isa::{Flags, Form, Format, Inst, Op, Operand, OperandType};

impl Emitter<'_> {
    #[inline]
    pub(super) fn shorten(&self, inst: &mut Inst) {
        match inst.op.format(self.chip) {
            _ if inst.form != Form::Native => {}
            Some(Format::Vop1 | Format::Vop2 | Format::Vopc) if !fits_short_form(inst) => inst.form = Form::Long,
            Some(Format::Vop3) => self.accumulate_in_place(inst),
            Some(Format::Sop1 | Format::Sop2) if inst.has_literal() => use_immediate(inst),
            _ => {}
        }
    }

    fn accumulate_in_place(&self, inst: &mut Inst) {
        let Some([in_place, ..]) = accumulating(inst.op) else { return };
        if inst.dst[0] == inst.src[2] && inst.modifiers.is_empty() && in_place.exists_on(self.chip) {
            if !inst.src[1].is_vgpr() {
                inst.src.swap(0, 1);
            }
            if inst.src[1].is_vgpr() {
                inst.op = in_place;
            }
        }
    }
}

#[inline]
fn fits_short_form(inst: &Inst) -> bool {
    let signature = inst.op.signature();
    let is_implied = |ty, operand: Operand| ty != OperandType::Mask || operand.code == Operand::VCC;
    signature.has(Flags::NO_LONG)
        || inst.modifiers.is_empty()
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
