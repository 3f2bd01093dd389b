//! Dual issue: two simple vector operations of a wave32, X and Y, as one instruction. Both read before either writes.

use super::Op::{self, *};
use super::header::since;
use super::{Field, Flags, Form, Inst, Modifiers, Operand, OperandType, inline_value};
use crate::target::{Chip, Features, Generation, WaveSize};

/// By their numbers in the instruction. X has no field for those from 16 on.
#[rustfmt::skip]
const OPERATIONS: [Op; 19] = [
    v_fmac_f32, v_fmaak_f32, v_fmamk_f32, v_mul_f32, v_add_f32, v_sub_f32, v_subrev_f32, v_mul_legacy_f32, v_mov_b32,
    v_cndmask_b32, v_max_f32, v_min_f32, v_dot2c_f32_f16, v_dot2acc_f32_bf16, v_illegal, v_illegal, v_add_nc_u32,
    v_lshlrev_b32, v_and_b32,
];

const NO_NUMBER: u8 = u8::MAX;

static NUMBERS: [u8; Op::ALL.len()] = {
    let (mut numbers, mut number) = ([NO_NUMBER; Op::ALL.len()], 0);
    while number < OPERATIONS.len() {
        numbers[OPERATIONS[number] as usize] = number as u8;
        number += 1;
    }
    numbers[v_illegal as usize] = NO_NUMBER;
    numbers
};

/// X and Y of a dual instruction; `v_illegal` for a number that names nothing.
pub(super) fn operations(dual: &Inst) -> [Op; 2] {
    [Field::DUAL_X, Field::DUAL_Y]
        .map(|field| OPERATIONS.get(dual.modifiers.get(field) as usize).copied().unwrap_or(v_illegal))
}

/// Whether one of the operations has a literal that no source field announces.
pub(super) fn has_constant(dual: &Inst) -> bool {
    operations(dual).iter().any(|op| op.has(Flags::LITERAL_1 | Flags::LITERAL_2))
}

/// The source that goes into the field for a second one, which holds a VGPR.
#[inline]
fn second_source(op: Op) -> usize {
    if op == v_fmamk_f32 { 2 } else { 1 }
}

/// Whether an instruction could be half of a dual one, given a partner that suits it.
#[inline]
pub fn may_pair(inst: &Inst) -> bool {
    NUMBERS[inst.op as usize] != NO_NUMBER
        && matches!(inst.form, Form::Native | Form::Long)
        && inst.modifiers.is_empty()
}

/// One instruction that does what `first` and then `second` do, if there is one. It tries each of them as X, and with
/// its sources commuted.
pub fn pair(chip: &Chip, wave: WaveSize, first: &Inst, second: &Inst) -> Option<Inst> {
    let is_possible = chip.has(Features::DUAL_ISSUE) && wave == WaveSize::Wave32 && may_pair(first) && may_pair(second);
    if !is_possible || (first.dst[0].code ^ second.dst[0].code) & 1 == 0 || reads(second, first.dst[0]) {
        return None;
    }
    // gfx12 goes wrong if X overwrites what Y reads.
    let second_may_lead = !since(chip, Generation::Gfx12) || !reads(first, second.dst[0]);
    let in_any_order = |first: &Inst, second: &Inst| {
        join(chip, first, second).ok().or_else(|| second_may_lead.then(|| join(chip, second, first).ok())?)
    };
    let with_second = |first: &Inst| in_any_order(first, second).or_else(|| in_any_order(first, &commuted(second)?));
    with_second(first).or_else(|| with_second(&commuted(first)?))
}

fn reads(inst: &Inst, register: Operand) -> bool {
    inst.src.iter().any(|source| source.code == register.code)
}

fn commuted(inst: &Inst) -> Option<Inst> {
    let op = match inst.op {
        v_sub_f32 => v_subrev_f32,
        v_subrev_f32 => v_sub_f32,
        v_mov_b32 | v_cndmask_b32 | v_fmamk_f32 | v_lshlrev_b32 => return None,
        op => op,
    };
    let [first, second, third, fourth] = inst.src;
    Some(Inst { op, src: [second, first, third, fourth], ..*inst })
}

/// The dual instruction with just these halves, or the rule that they break.
pub(super) fn join(chip: &Chip, x: &Inst, y: &Inst) -> Result<Inst, &'static str> {
    let require = |holds: bool, rule| if holds { Ok(()) } else { Err(rule) };
    let [x_number, y_number] = [x, y].map(|half| u32::from(NUMBERS[half.op as usize]));
    require(may_pair(x) && may_pair(y), "this operation cannot be dual, or not with modifiers")?;
    require(x_number >> Field::DUAL_X.bits() == 0, "this operation can only come second")?;
    require(fits_fields(x) && fits_fields(y), "the second sources must be VGPRs, and a mask VCC")?;
    require((x.dst[0].code ^ y.dst[0].code) & 1 != 0, "one result must be even and the other odd")?;
    require(!x.has_literal() || !y.has_literal() || x.literal == y.literal, "there is room for only one literal")?;
    require(scalars_read(chip, x, y) <= chip.limits.constant_bus, "it reads more than the constant bus carries")?;
    // From gfx12 on, the second of two moves reads through the port of a third source.
    let are_moves = (x.op, y.op) == (v_mov_b32, v_mov_b32) && since(chip, Generation::Gfx12);
    require(are_moves || !share_a_bank(x, y), "sources in the same position must be in different VGPR banks")?;
    Ok(Inst {
        dst: [x.dst[0], y.dst[0]],
        src: [x.src[0], x.src[second_source(x.op)], y.src[0], y.src[second_source(y.op)]],
        literal: if x.has_literal() { x.literal } else { y.literal },
        modifiers: Modifiers::NONE.with(Field::DUAL_X, x_number).with(Field::DUAL_Y, y_number),
        ..Inst::new(v_dual)
    })
}

fn fits_fields(half: &Inst) -> bool {
    let second = half.src[second_source(half.op)];
    (second.is_vgpr() || half.op == v_mov_b32) && (half.op != v_cndmask_b32 || half.src[2].code == Operand::VCC)
}

/// The distinct SGPRs and literals. The VCC of a select counts apart from one that a field names.
fn scalars_read(chip: &Chip, x: &Inst, y: &Inst) -> u32 {
    let is_register = |source: Operand| {
        let is_free = source.is_vgpr() || matches!(source.code, Operand::NULL | Operand::LITERAL);
        !is_free && inline_value(chip, source.code, OperandType::B32).is_none()
    };
    u32::from(is_register(x.src[0]))
        + u32::from(is_register(y.src[0]) && y.src[0].code != x.src[0].code)
        + u32::from(x.op == v_cndmask_b32 || y.op == v_cndmask_b32)
        + u32::from(x.has_literal() || y.has_literal())
}

/// The first two sources are read from four banks, and the third from two.
fn share_a_bank(x: &Inst, y: &Inst) -> bool {
    let clashes = |((x, y), banks): ((&Operand, &Operand), u16)| {
        x.is_vgpr() && y.is_vgpr() && (x.code ^ y.code).is_multiple_of(banks)
    };
    x.src.iter().zip(&y.src).zip([4, 4, 2]).any(clashes)
}

/// X and Y of a dual instruction as ordinary ones, with all their operands spelled out.
pub fn split(dual: &Inst) -> [Inst; 2] {
    let operations = operations(dual);
    [0, 1].map(|index| {
        let (op, result) = (operations[index], dual.dst[index]);
        let (first, second) = (dual.src[2 * index], dual.src[2 * index + 1]);
        let constant = Operand::new(Operand::LITERAL, 1);
        let [second, third] = match op {
            v_fmamk_f32 => [constant, second],
            v_fmaak_f32 => [second, constant],
            v_cndmask_b32 => [second, Operand::new(Operand::VCC, 1)],
            _ if op.has(Flags::ACCUMULATES) => [second, result],
            _ => [second, Operand::NONE],
        };
        let half = Inst { dst: [result, Operand::NONE], src: [first, second, third, Operand::NONE], ..Inst::new(op) };
        Inst { literal: if half.has_literal() { dual.literal } else { 0 }, ..half }
    })
}
