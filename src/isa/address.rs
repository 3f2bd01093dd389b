//! The address of an image instruction: its length, and how its words share the fields that name registers.

use std::ops::Range;

use super::header::Family;
use super::layout::is_sample;
use super::slot::ADDRESS;
use super::{Field, Flags, Inst, Op, Operand};
use crate::target::{Chip, Features};

/// The words of an image address. On chips whose instructions name no dimension, the fewest that it can have.
pub fn image_address_words(chip: &Chip, inst: &Inst) -> u8 {
    const COORDINATES: [u8; 8] = [1, 2, 3, 3, 2, 3, 3, 4];
    const SLOPES: [u8; 8] = [1, 2, 3, 2, 1, 2, 2, 2];
    let count = |flags: Flags| (inst.op.signature().flags & flags).bits().count_ones() as u8;
    let halved = |words: u8, halves: bool| if halves { words.div_ceil(2) } else { words };
    let (dim, a16) = (inst.modifiers.get(Field::DIM) as usize, inst.modifiers.has(Field::A16));
    let extras = count(Flags::TEXEL_OFFSET | Flags::BIAS | Flags::COMPARE);
    if inst.op.has(Flags::RAY) {
        let node = 1 + u8::from(inst.op == Op::image_bvh64_intersect_ray);
        node + 4 + halved(6, a16)
    } else if !chip.has(Features::IMAGE_DIM) {
        extras + count(Flags::DERIVATIVES) + 1
    } else {
        let coordinates = if inst.op == Op::image_get_resinfo { 0 } else { COORDINATES[dim] };
        let derivatives = count(Flags::DERIVATIVES) * 2 * halved(SLOPES[dim], inst.op.has(Flags::G16));
        extras + derivatives + halved(coordinates + count(Flags::LOD | Flags::LOD_CLAMP), a16)
    }
}

/// How many registers or ranges an address that is a list can name. Under `Features::PARTIAL_NSA` the last one holds
/// all the remaining words, which must be consecutive.
pub fn address_slots(chip: &Chip, op: Op) -> u8 {
    match Family::of(chip) {
        Family::Gfx12 if is_sample(op) => 4,
        Family::Gfx11 | Family::Gfx12 => 5,
        Family::Gfx10 => 13,
        _ => 0,
    }
}

/// Whether the address is encoded as a list of registers, and not as one range.
pub(super) fn is_list(chip: &Chip, inst: &Inst) -> bool {
    inst.modifiers.has(Field::NSA) || Family::of(chip) == Family::Gfx12
}

/// The words that each element of such a list stands for.
pub(super) fn slots(chip: &Chip, inst: &Inst) -> impl Iterator<Item = Range<usize>> + use<> {
    let (words, slots) = (usize::from(image_address_words(chip, inst)), usize::from(address_slots(chip, inst.op)));
    // A ray has its node and extent, and then vectors of three.
    let is_ray = inst.op.has(Flags::RAY) && chip.has(Features::PARTIAL_NSA);
    let node = 1 + usize::from(inst.op == Op::image_bvh64_intersect_ray);
    let start = move |slot: usize| match slot {
        _ if slot == slots => words,
        1.. if is_ray => words.min(node + [0, 1, 4, 7][slot - 1]),
        _ => words.min(slot),
    };
    (0..slots).map(move |slot| start(slot)..start(slot + 1)).take_while(|range| !range.is_empty())
}

/// The number of the VGPR that holds a word of the address.
pub(super) fn register(inst: &Inst, word: usize) -> u16 {
    let first = inst.src[ADDRESS].code.wrapping_sub(Operand::FIRST_VGPR);
    match word.checked_sub(1) {
        Some(further) if inst.modifiers.has(Field::NSA) => inst.nsa.get(further).copied().unwrap_or(0).into(),
        _ => first.wrapping_add(word as u16),
    }
}

/// Whether a list has a register for each word, and consecutive ones for the words of each slot.
pub(super) fn fits_slots(chip: &Chip, inst: &Inst) -> bool {
    let further = inst.modifiers.get(Field::NSA);
    let is_run = |words: Range<usize>| words.skip(1).all(|word| register(inst, word) == register(inst, word - 1) + 1);
    further == 0 || further + 1 == u32::from(image_address_words(chip, inst)) && slots(chip, inst).all(is_run)
}

/// The bits of the first word that count the words which a list adds to the instruction, and where they lie.
pub(super) fn added_words_field(chip: &Chip) -> (u32, u32) {
    match Family::of(chip) {
        Family::Gfx10 => (3, 1),
        Family::Gfx11 => (1, 0),
        _ => (0, 0),
    }
}

/// The byte of the instruction that names the register of a slot other than the first.
pub(super) fn slot_byte(chip: &Chip, slot: usize) -> usize {
    match (Family::of(chip), slot) {
        (Family::Gfx12, 4) => 7,
        (Family::Gfx12, _) => 8 + slot,
        _ => 7 + slot,
    }
}
