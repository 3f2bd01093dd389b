//! How many registers each operand spans, once the chip and the modifiers have had their say.

use super::address::image_address_words;
use super::header::since;
use super::inst::Place;
use super::layout::{is_exported, writes_only_exec};
use super::slot::{ADDRESS, BASE, DATA, OFFSET, SAMPLER};
use super::{Field, Flags, Format, Inst, Modifiers, Op, Operand, dual};
use crate::target::{Chip, Features, Generation, WaveSize};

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
        Format::Vop3p if signature.has(Flags::MATRIX) => matrix_words(chip, wave, &mut dst[0], &mut src),
        Format::Vopd => {
            let [x, y] = dual::operations(inst).map(|op| u8::from(op != Op::v_mov_b32));
            (src[1], src[3]) = (x, y);
        }
        Format::Smem => src[OFFSET] = u8::from(given(OFFSET) && (src[BASE] != 0 || signature.has(Flags::PREFETCH))),
        Format::Mubuf | Format::Mtbuf if signature.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) => {
            let parts = modifiers.get(Field::OFFEN) + modifiers.get(Field::IDXEN);
            src[ADDRESS] = if modifiers.has(Field::ADDR64) { 2 } else { parts as u8 };
            (src[BASE], src[OFFSET]) = (4, 1);
            let data = if src[DATA] == 0 { &mut dst[0] } else { &mut src[DATA] };
            *data = data_words(chip, inst, *data, signature.has(Flags::D16));
        }
        Format::Mimg => image_words(chip, inst, &mut dst, &mut src),
        Format::Flat => src[ADDRESS] = 2,
        Format::Global if signature.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) => {
            if signature.has(Flags::MATRIX) {
                dst[0] /= wave.mask_words() as u8;
            }
            let by_lane = matches!(inst.op, Op::global_load_dword_addtid | Op::global_store_dword_addtid);
            src[BASE] = 2 * u8::from(given(BASE));
            src[ADDRESS] = if by_lane { 0 } else { 2 - u8::from(given(BASE)) };
        }
        Format::Scratch => {
            let has_room = !given(BASE) || chip.has(Features::ARCHITECTED_SCRATCH);
            (src[BASE], src[ADDRESS]) = (u8::from(given(BASE)), u8::from(has_room && given(ADDRESS)));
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

/// Scales the widths of the table, which are those of a wave32 that spreads each matrix over all its lanes.
fn matrix_words(chip: &Chip, wave: WaveSize, result: &mut u8, src: &mut [u8; 4]) {
    let share = |words: u8| words.div_ceil(wave.mask_words() as u8);
    if chip.has(Features::WMMA_SPREAD) {
        (*result, *src) = (share(*result), src.map(share));
    } else {
        // Every 16 lanes hold both factors, and an element of the sum has a word to itself even if it is a half.
        *result = share(8);
        *src = [2 * src[0], 2 * src[1], *result, 0];
    }
}

/// Whether the short forms can name the operands that are halves: they reach both halves of v0 to v127, and only the
/// low half of anything else.
#[inline]
pub fn halves_fit_short(chip: &Chip, inst: &Inst) -> bool {
    let (halves, high) = (inst.op.signature().halves, inst.modifiers.get(Field::OP_SEL));
    let fits = |(bit, operand): (usize, Operand)| match operand.is_vgpr() {
        true => halves >> bit & 1 == 0 || operand.code < Operand::FIRST_VGPR + 128,
        false => high >> bit & 1 == 0,
    };
    if halves == 0 || !chip.has(Features::TRUE16) {
        return high == 0;
    }
    [inst.src[0], inst.src[1], inst.src[2], inst.dst[0]].into_iter().enumerate().all(fits)
}

/// Whether an image operation returns four values of one channel.
fn gathers(chip: &Chip, op: Op) -> bool {
    op.has(Flags::GATHER) || op == Op::image_msaa_load && since(chip, Generation::Gfx11)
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
    let channels =
        if gathers(chip, op) || op.has(Flags::RAY) { 4 } else { modifiers.get(Field::DMASK).count_ones().max(1) };
    let words = data_words(chip, inst, channels as u8, modifiers.has(Field::D16));
    let compares = matches!(op, Op::image_atomic_cmpswap | Op::image_atomic_fcmpswap);
    dst[0] = dst[0].min(1) * if compares { words.div_ceil(2) } else { words };
    src[DATA] *= words;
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
