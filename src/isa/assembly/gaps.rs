//! Instructions that the hardware has and LLVM's assembler has no text for. `tools/isa/fuzz` finds them.

use super::{number, syntax};
use crate::isa::constant::inline_integer;
use crate::isa::header::since;
use crate::isa::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType, inline_value, slot};
use crate::target::{Chip, Features, Generation};

/// Whether LLVM reads the text of a legal instruction back as the same instruction.
pub fn llvm_can_spell(chip: &Chip, inst: &Inst) -> bool {
    let (op, get) = (inst.op, |field| inst.modifiers.get(field));
    let has = |field| get(field) != 0;
    let is_gap = match op.format(chip) {
        Some(format) if format.is_vector_alu() => {
            has_unspellable_modifiers(chip, inst, format)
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
        Some(Format::Ds) => has(Field::GDS) && op == Op::ds_bvh_stack_rtn_b32,
        Some(Format::Sopk) => {
            let is_wait = op.name().starts_with("s_waitcnt_");
            is_wait && since(chip, Generation::Gfx11) && inst.src[0].code != Operand::NULL
        }
        Some(Format::Sop1) if op.name().contains("barrier") => {
            inst.src[0].code != Operand::M0 && inline_integer(inst.src[0].code).is_none()
        }
        Some(Format::Sop1) if op.has(Flags::REGISTER_SOURCE) => {
            !inst.src[0].is_scalar_register() && since(chip, Generation::Gfx11)
        }
        _ => {
            op == Op::s_cbranch_g_fork && inst.has_literal()
                || (0..3).any(|source| is_unspellable_constant(chip, inst, source))
        }
    };
    !is_gap
}

fn has_unspellable_modifiers(chip: &Chip, inst: &Inst, format: Format) -> bool {
    let (op, get) = (inst.op, |field| inst.modifiers.get(field));
    let name = op.name();
    if format == Format::Vop3p {
        let (has_bytes, is_float) = (name.starts_with("v_dot4") || name.starts_with("v_dot8"), name.contains("_f32_"));
        let negations = get(Field::NEG) | get(Field::ABS);
        return has_bytes && (get(Field::OP_SEL), get(Field::OP_SEL_HI)) != (0, 7)
            || has_bytes && is_float && (negations & 3 != 0 || get(Field::CLAMP) != 0);
    }
    let is_short_dot = matches!(op, Op::v_dot2_f16_f16 | Op::v_dot2_bf16_bf16);
    let is_high_scalar = |source: usize| get(Field::OP_SEL.bit(source)) != 0 && !inst.src[source].is_vgpr();
    (is_short_dot || name.contains("p8_f32") || name.contains("f8_f32")) && get(Field::CLAMP) | get(Field::OMOD) != 0
        || is_short_dot && get(Field::OP_SEL) & 3 != 0
        || syntax::names_halves(chip, inst, format) && op == Op::v_cndmask_b16 && (0..2).any(is_high_scalar)
}

fn is_unspellable_constant(chip: &Chip, inst: &Inst, source: usize) -> bool {
    let (code, ty) = (inst.src[source].code, inst.op.signature().src[source]);
    let has = |field: Field| inst.modifiers.has(field.bit(source));
    if code == Operand::LITERAL {
        let is_short_packed = matches!(inst.op, Op::v_pk_fmac_f16 | Op::v_dot2c_f32_f16 | Op::v_dot4c_i32_i8);
        number::width(ty) == 16 && inst.literal > 0xffff
            || number::is_bfloat(inst.op, ty) && number::inline_bfloat(chip, inst.literal).is_some()
            || ty == OperandType::F64 && (has(Field::NEG) || has(Field::ABS))
            || (is_short_packed || has(Field::ABS)) && number::looks_inline(chip, inst.literal, ty)
    } else {
        let is_early_half = ty == OperandType::F16 && !chip.has(Features::ALU16) && inst.form == Form::Long;
        let is_exponent = inst.op == Op::v_ldexp_f16 && inst.form == Form::Sdwa && source == 1;
        let is_repeated = inst.op == Op::v_pk_fmac_f16 && since(chip, Generation::Gfx11);
        (is_early_half || is_exponent || is_repeated) && inline_value(chip, code, ty).is_some()
    }
}
