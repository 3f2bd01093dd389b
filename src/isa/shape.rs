//! How many registers each operand spans, once the chip and the modifiers have had their say.

use super::inst::Place;
use super::layout::{is_exported, writes_only_exec};
use super::slot::{ADDRESS, BASE, DATA, OFFSET, SAMPLER};
use super::{Field, Flags, Format, Inst, Modifiers, Op};
use crate::target::{Chip, Features, WaveSize};

/// What a ray intersection always has, and its text leaves out.
pub(super) const RAY_MODIFIERS: Modifiers =
    Modifiers::NONE.with(Field::DMASK, 15).with(Field::UNORM, 1).with(Field::R128, 1);

/// The words of each of `dst` and `src`: 0 for an operand that must be absent. It looks at the modifiers, and at
/// which of the optional parts of an address are there.
pub fn operand_words(chip: &Chip, wave: WaveSize, inst: &Inst) -> ([u8; 2], [u8; 4]) {
    let (signature, modifiers) = (inst.op.signature(), inst.modifiers);
    let (mut dst, mut src) = (signature.dst.map(|ty| ty.words(wave)), signature.src.map(|ty| ty.words(wave)));
    let given = |slot: usize| !inst.src[slot].is_none();
    let Some(format) = inst.op.format(chip) else { return (dst, src) };
    match format {
        Format::Vopc if writes_only_exec(chip, inst.op) => dst[0] = 0,
        Format::Smem => src[OFFSET] = u8::from(given(OFFSET) && src[BASE] != 0),
        Format::Mubuf | Format::Mtbuf if signature.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) => {
            let parts = modifiers.get(Field::OFFEN) + modifiers.get(Field::IDXEN);
            src[ADDRESS] = if modifiers.has(Field::ADDR64) { 2 } else { parts as u8 };
            (src[BASE], src[OFFSET]) = (4, 1);
            let data = if src[DATA] == 0 { &mut dst[0] } else { &mut src[DATA] };
            *data = data_words(chip, inst, *data, signature.has(Flags::D16));
        }
        Format::Mimg => image_words(chip, inst, &mut dst, &mut src),
        Format::Flat => src[ADDRESS] = 2,
        Format::Global => {
            let by_lane = matches!(inst.op, Op::global_load_dword_addtid | Op::global_store_dword_addtid);
            src[BASE] = 2 * u8::from(given(BASE));
            src[ADDRESS] = if by_lane { 0 } else { 2 - u8::from(given(BASE)) };
        }
        Format::Scratch => {
            (src[BASE], src[ADDRESS]) = (u8::from(given(BASE)), u8::from(!given(BASE) && given(ADDRESS)))
        }
        Format::Exp => src = std::array::from_fn(|source| u8::from(is_exported(inst, source))),
        _ => {}
    }
    let discarded = signature.has(Flags::ATOMIC) && format != Format::Ds && !modifiers.has(Field::GLC);
    if discarded || signature.has(Flags::TO_LDS) && modifiers.has(Field::LDS) {
        dst[0] = 0;
    }
    (dst, src)
}

fn data_words(chip: &Chip, inst: &Inst, channels: u8, halves: bool) -> u8 {
    let packed = halves && chip.has(Features::D16_PACKED);
    (if packed { channels.div_ceil(2) } else { channels }) + u8::from(inst.modifiers.has(Field::TFE))
}

fn image_words(chip: &Chip, inst: &Inst, dst: &mut [u8; 2], src: &mut [u8; 4]) {
    let (op, modifiers) = (inst.op, inst.modifiers);
    src[BASE] = if op.has(Flags::RAY) { 4 } else { 8 };
    src[SAMPLER] = 4 * u8::from(op.has(Flags::SAMPLER));
    src[ADDRESS] = if modifiers.has(Field::NSA) { 1 } else { image_address_words(chip, inst) };
    let channels = if op.has(Flags::GATHER | Flags::RAY) { 4 } else { modifiers.get(Field::DMASK).count_ones().max(1) };
    let words = data_words(chip, inst, channels as u8, modifiers.has(Field::D16));
    let compares = matches!(op, Op::image_atomic_cmpswap | Op::image_atomic_fcmpswap);
    dst[0] = dst[0].min(1) * if compares { words.div_ceil(2) } else { words };
    src[DATA] *= words;
}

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

/// An operand without a field, and the operand whose first register it shares.
pub(super) fn tied_operand(format: Format, op: Op) -> Option<(Place, Place)> {
    if format.is_vector_alu() && op.has(Flags::ACCUMULATES) {
        Some((Place::Src(2), Place::Dst(0)))
    } else if op.has(Flags::ATOMIC) && matches!(format, Format::Smem | Format::Mubuf | Format::Mimg) {
        Some((Place::Dst(0), Place::Src(DATA)))
    } else {
        None
    }
}
