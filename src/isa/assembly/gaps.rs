//! Instructions that the hardware has and LLVM's assembler has no text for. `tools/isa/fuzz` finds them.

use super::number;
use crate::isa::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType, inline_value};
use crate::target::{Chip, Features};

/// Whether LLVM reads the text of a legal instruction back as the same instruction.
pub fn llvm_can_spell(chip: &Chip, inst: &Inst) -> bool {
    let has = |field| inst.modifiers.has(field);
    match inst.op.format(chip) {
        Some(format) if format.is_vector_alu() => can_spell_constants(chip, inst) && can_spell_selects(inst),
        Some(Format::Mtbuf) => !has(Field::TFE),
        Some(Format::Mubuf) => !(inst.op.has(Flags::ATOMIC) && has(Field::DLC)),
        Some(Format::Exp) => !has(Field::COMPRESSED) || [0, 3, 12, 15].contains(&inst.modifiers.get(Field::ENABLE)),
        _ => true,
    }
}

fn can_spell_constants(chip: &Chip, inst: &Inst) -> bool {
    inst.src.iter().zip(inst.op.signature().src).all(|(source, ty)| {
        if source.code == Operand::LITERAL {
            number::width(ty) > 16 || inst.literal <= 0xffff
        } else {
            let is_early_half = ty == OperandType::F16 && !chip.has(Features::ALU16) && inst.form == Form::Long;
            !is_early_half || inline_value(chip, source.code, ty).is_none()
        }
    })
}

fn can_spell_selects(inst: &Inst) -> bool {
    let get = |field| inst.modifiers.get(field);
    let has_no_halves = matches!(inst.op, Op::v_dot4_i32_i8 | Op::v_dot4_u32_u8 | Op::v_dot8_i32_i4 | Op::v_dot8_u32_u4);
    !has_no_halves || (get(Field::OP_SEL), get(Field::OP_SEL_HI)) == (0, 7)
}
