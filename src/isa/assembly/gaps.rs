//! Instructions that the hardware has and LLVM's assembler has no text for. `tools/isa/fuzz` finds them.

use super::number;
use crate::isa::header::since;
use crate::isa::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType, inline_value, slot};
use crate::target::{Chip, Features, Generation};

/// Whether LLVM reads the text of a legal instruction back as the same instruction.
pub fn llvm_can_spell(chip: &Chip, inst: &Inst) -> bool {
    let (op, get) = (inst.op, |field| inst.modifiers.get(field));
    let has = |field| get(field) != 0;
    let is_gap = match op.format(chip) {
        Some(format) if format.is_vector_alu() => {
            let has_no_halves =
                matches!(op, Op::v_dot4_i32_i8 | Op::v_dot4_u32_u8 | Op::v_dot8_i32_i4 | Op::v_dot8_u32_u4);
            has_no_halves && (get(Field::OP_SEL), get(Field::OP_SEL_HI)) != (0, 7)
                || op.has(Flags::SCALAR_RESULT) && inst.dst[0].code == Operand::M0
                || inst.form == Form::Sdwa && has(Field::OMOD) && !op.signature().dst[0].is_float()
                || (0..3).any(|source| is_unspellable_constant(chip, inst, source))
        }
        Some(Format::Mtbuf) => has(Field::TFE),
        Some(Format::Mubuf) => {
            op.has(Flags::ATOMIC) && has(Field::DLC) && !since(chip, Generation::Gfx11)
                || op.has(Flags::STORE) && has(Field::TFE)
        }
        Some(Format::Mimg) => {
            let has_four_coordinates = get(Field::DIM) == 7 && op != Op::image_get_resinfo;
            has_four_coordinates && op.has(Flags::SAMPLER | Flags::LOD)
                || op.has(Flags::GATHER) && has(Field::D16) && has(Field::TFE)
        }
        Some(Format::Exp) => has(Field::COMPRESSED) && ![0, 3, 12, 15].contains(&get(Field::ENABLE)),
        Some(Format::Global) => inst.src[slot::BASE].code == Operand::EXEC,
        _ => op == Op::s_cbranch_g_fork && inst.has_literal(),
    };
    !is_gap
}

fn is_unspellable_constant(chip: &Chip, inst: &Inst, source: usize) -> bool {
    let (code, ty) = (inst.src[source].code, inst.op.signature().src[source]);
    let has = |field: Field| inst.modifiers.has(field.bit(source));
    if code == Operand::LITERAL {
        let is_short_packed = matches!(inst.op, Op::v_pk_fmac_f16 | Op::v_dot2c_f32_f16 | Op::v_dot4c_i32_i8);
        number::width(ty) == 16 && inst.literal > 0xffff
            || ty == OperandType::F64 && (has(Field::NEG) || has(Field::ABS))
            || (is_short_packed || has(Field::ABS)) && number::looks_inline(chip, inst.literal, ty)
    } else {
        let is_early_half = ty == OperandType::F16 && !chip.has(Features::ALU16) && inst.form == Form::Long;
        let is_exponent = inst.op == Op::v_ldexp_f16 && inst.form == Form::Sdwa && source == 1;
        (is_early_half || is_exponent) && inline_value(chip, code, ty).is_some()
    }
}
