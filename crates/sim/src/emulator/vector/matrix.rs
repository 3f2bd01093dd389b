//! WMMA, which runs in all lanes whatever EXEC says.

use amdgcn::isa::Field;

use crate::emulator::machine::Machine;
use crate::emulator::registers::Type;
use crate::emulator::row::Row;
use crate::emulator::step::{Action, Facts};
use crate::math::{Element, MatrixProduct};
use crate::{Result, Word, bits};

pub fn prepare(facts: &Facts) -> Option<Action> {
    let ["v", "wmma", sum, shape, factor] = facts.name.split('_').collect::<Vec<_>>()[..] else { return None };
    let element = |name: &str, source: usize| match name {
        "f16" => Some(Element::F16),
        "bf16" => Some(Element::Bf16),
        "f32" => Some(Element::F32),
        "i32" => Some(Element::I32),
        _ => Some(Element::Integer {
            bits: name.strip_prefix("iu")?.parse().ok()?,
            signed: facts.has(Field::NEG.bit(source)),
        }),
    };
    let elements @ [a, b, c] = [element(factor, 0)?, element(factor, 1)?, element(sum, 2)?];
    let product = MatrixProduct::new(facts.chip, facts.wave, [a, b], c)
        .with_depth(shape.rsplit('x').next()?.parse().ok()?)
        .in_high_halves(facts.has(Field::OP_SEL.bit(2)))
        .saturating(facts.has(Field::CLAMP));
    Some(Box::new(move |machine, facts| run(machine, facts, product, elements)))
}

/// The sign bits that the modifiers clear in a matrix's registers, and those that they flip.
fn signs(facts: &Facts, matrix: usize, element: Element) -> (u32, u32) {
    let [low, high] = [Field::NEG, Field::ABS].map(|field| facts.get(field.bit(matrix)));
    match element {
        Element::Integer { .. } => (0, 0),
        _ if matrix < 2 => (0, low << 15 | high << 31),
        Element::F32 => (high << 31, low << 31),
        _ => (high * 0x8000_8000, low * 0x8000_8000),
    }
}

/// A register of C if that is a constant.
fn constant(machine: &Machine, facts: &Facts, element: Element) -> Result<Word> {
    let ty = if element == Element::F16 { Type::float(16) } else { Type::integer(32, false) };
    let word = machine.scalar(facts.inst.src[2], ty, facts.inst.literal)?.word(0);
    let is_float = (240..=248).contains(&facts.inst.src[2].code);
    Ok(match element {
        Element::Bf16 if is_float => word.rearrange(|word| (word >> 16) * 0x1_0001),
        Element::F16 | Element::Bf16 => word.rearrange(|word| bits(word, 0, 16) * 0x1_0001),
        _ => word,
    })
}

fn run(machine: &mut Machine, facts: &Facts, product: MatrixProduct, elements: [Element; 3]) -> Result<()> {
    let addend = if facts.inst.src[2].is_vgpr() { Word::UNDEFINED } else { constant(machine, facts, elements[2])? };
    let signs = [0, 1, 2].map(|matrix| signs(facts, matrix, elements[matrix]));
    let result = product.apply(&|matrix, register, lane| {
        let (operand, (cleared, flipped)) = (facts.inst.src[matrix], signs[matrix]);
        let word = if operand.is_vgpr() { machine.wave.row(operand, register as usize).get(lane) } else { addend };
        Word { bits: word.bits & !cleared ^ flipped, ..word }
    });
    let lanes = machine.wave.all_lanes();
    for (register, words) in result.into_iter().enumerate() {
        let mut row = Row::splat(Word::ZERO);
        words.into_iter().enumerate().for_each(|(lane, word)| row.set(lane, word));
        machine.wave.row_mut(facts.inst.dst[0], register).merge(&row, product.written(), lanes);
    }
    Ok(())
}
