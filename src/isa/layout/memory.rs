//! The layouts of LDS, vector memory and export instructions.

use super::{Codec, SCALAR, SGPR, SGPR_QUAD, VGPR, exchanges_null, native_code, signed, unsigned};
use crate::isa::header::{Family, since};
use crate::isa::inst::Place::{self, Dst, Src};
use crate::isa::slot::{ADDRESS, BASE, DATA, DATA2, OFFSET, SAMPLER};
use crate::isa::{Field, Flags, Format, Inst, Op, Operand};
use crate::target::{Chip, Features, Generation};

/// Whether the chip takes the two data operands of `op` in the opposite order.
#[inline]
pub fn swaps_data(chip: &Chip, op: Op) -> bool {
    use Op::*;
    since(chip, Generation::Gfx11)
        && matches!(
            op,
            ds_cmpst_b32
                | ds_cmpst_f32
                | ds_cmpst_b64
                | ds_cmpst_f64
                | ds_cmpst_rtn_b32
                | ds_cmpst_rtn_f32
                | ds_cmpst_rtn_b64
                | ds_cmpst_rtn_f64
        )
}

#[inline(always)]
pub fn ds(codec: &mut impl Codec, chip: &Chip) {
    codec.immediate(unsigned(16), 0);
    codec.field_if(chip.has(Features::GDS), Field::GDS, if Family::of(chip) == Family::Gfx8 { 16 } else { 17 });
    codec.operand(Src(ADDRESS), VGPR, 32);
    let (data_at, data2_at) = if swaps_data(chip, codec.inst().op) { (48, 40) } else { (40, 48) };
    codec.operand(Src(DATA), VGPR, data_at);
    codec.operand(Src(DATA2), VGPR, data2_at);
    codec.operand(Dst(0), VGPR, 56);
}

/// The second word of buffer and image instructions begins alike.
#[inline(always)]
fn resource_operands(codec: &mut impl Codec) {
    codec.operand(Src(ADDRESS), VGPR, 32);
    codec.operand(Place::data(codec.inst().op), VGPR, 40);
    codec.operand(Src(BASE), SGPR_QUAD, 48);
}

/// What gfx12's buffer and image instructions have in common.
#[inline(always)]
fn resource_operands_gfx12(codec: &mut impl Codec) {
    codec.operand(Place::data(codec.inst().op), VGPR, 32);
    codec.operand(Src(BASE), SGPR, 41);
    scope_and_address(codec);
}

/// What all of gfx12's vector memory instructions have in common.
#[inline(always)]
fn scope_and_address(codec: &mut impl Codec) {
    codec.field(Field::SCOPE, 50);
    codec.field(Field::TH, 52);
    codec.operand(Src(ADDRESS), VGPR, 64);
}

/// The cache bits of gfx11's buffer and image instructions.
#[inline(always)]
fn cache_bits_gfx11(codec: &mut impl Codec) {
    codec.field(Field::SLC, 12);
    codec.field(Field::DLC, 13);
    codec.field(Field::GLC, 14);
}

#[inline(always)]
pub fn buffer(codec: &mut impl Codec, chip: &Chip, format: Format) {
    if !codec.inst().op.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) {
        return;
    }
    let typed = format == Format::Mtbuf;
    if Family::of(chip) == Family::Gfx12 {
        return buffer_gfx12(codec, typed);
    }
    codec.immediate(unsigned(12), 0);
    codec.field_if(typed, Field::FORMAT, 19);
    resource_operands(codec);
    codec.operand(Src(OFFSET), SCALAR, 56);
    if Family::of(chip) == Family::Gfx11 {
        cache_bits_gfx11(codec);
        codec.field(Field::TFE, 53);
        codec.field(Field::OFFEN, 54);
        return codec.field(Field::IDXEN, 55);
    }
    codec.field(Field::OFFEN, 12);
    codec.field(Field::IDXEN, 13);
    codec.field(Field::GLC, 14);
    codec.field_if(chip.has(Features::ADDR64), Field::ADDR64, 15);
    codec.field_if(chip.has(Features::DLC), Field::DLC, 15);
    codec.field_if(!typed, Field::LDS, 16);
    codec.field(Field::SLC, if !typed && Family::of(chip) == Family::Gfx8 { 17 } else { 54 });
    codec.field(Field::TFE, 55);
}

#[inline(always)]
fn buffer_gfx12(codec: &mut impl Codec, typed: bool) {
    codec.operand(Src(OFFSET), SGPR, 0);
    codec.field(Field::TFE, 22);
    resource_operands_gfx12(codec);
    if typed {
        codec.field(Field::FORMAT, 55);
    } else {
        codec.fixed(1, 55);
    }
    codec.field(Field::OFFEN, 62);
    codec.field(Field::IDXEN, 63);
    codec.immediate(unsigned(23), 72);
}

/// The encoder and the decoder handle all addresses but the first.
#[inline(always)]
pub fn image(codec: &mut impl Codec, chip: &Chip) {
    match Family::of(chip) {
        Family::Gfx12 => image_gfx12(codec),
        Family::Gfx11 => image_gfx11(codec),
        _ => image_gfx6(codec, chip),
    }
}

/// Whether an image operation has gfx12's format for sampling.
#[inline]
pub fn is_sample(op: Op) -> bool {
    op.has(Flags::SAMPLER) || op == Op::image_msaa_load
}

#[inline(always)]
fn image_gfx12(codec: &mut impl Codec) {
    codec.ignore(Field::NSA);
    codec.field(Field::DIM, 0);
    codec.field(Field::R128, 4);
    codec.field(Field::D16, 5);
    codec.field(Field::A16, 6);
    codec.field(Field::DMASK, 22);
    resource_operands_gfx12(codec);
    if is_sample(codec.inst().op) {
        codec.field(Field::TFE, 3);
        codec.field(Field::UNORM, 13);
        codec.field(Field::LWE, 40);
        codec.operand(Src(SAMPLER), SGPR, 55);
    } else {
        codec.ignore(Field::UNORM);
        codec.field(Field::TFE, 55);
    }
}

#[inline(always)]
fn image_gfx11(codec: &mut impl Codec) {
    codec.ignore(Field::NSA);
    codec.field(Field::DIM, 2);
    codec.field(Field::UNORM, 7);
    codec.field(Field::DMASK, 8);
    cache_bits_gfx11(codec);
    codec.field(Field::R128, 15);
    codec.field(Field::A16, 16);
    codec.field(Field::D16, 17);
    resource_operands(codec);
    codec.field(Field::TFE, 53);
    codec.field(Field::LWE, 54);
    codec.operand(Src(SAMPLER), SGPR_QUAD, 58);
}

#[inline(always)]
fn image_gfx6(codec: &mut impl Codec, chip: &Chip) {
    if chip.has(Features::IMAGE_DIM) {
        codec.ignore(Field::NSA);
        codec.field(Field::DIM, 3);
        codec.field(Field::DLC, 7);
        codec.field(Field::R128, 15);
        codec.field(Field::A16, 62);
    } else {
        codec.field(Field::DA, 14);
        codec.field(if chip.has(Features::A16) { Field::A16 } else { Field::R128 }, 15);
    }
    codec.field(Field::DMASK, 8);
    codec.field(Field::UNORM, 12);
    codec.field(Field::GLC, 13);
    codec.field(Field::TFE, 16);
    codec.field(Field::LWE, 17);
    codec.field(Field::SLC, 25);
    codec.field_if(chip.has(Features::D16), Field::D16, 63);
    resource_operands(codec);
    codec.operand(Src(SAMPLER), SGPR_QUAD, 53);
}

#[inline(always)]
pub fn flat(codec: &mut impl Codec, chip: &Chip, format: Format) {
    let (base_at, has_address_at) = match Family::of(chip) {
        Family::Gfx12 => {
            codec.operand(Dst(0), VGPR, 32);
            codec.operand(Src(DATA), VGPR, 55);
            scope_and_address(codec);
            codec.immediate(signed(24), 72);
            (0, 49)
        }
        Family::Gfx11 => {
            codec.immediate(if format == Format::Flat { unsigned(12) } else { signed(13) }, 0);
            codec.field(Field::DLC, 13);
            codec.field(Field::GLC, 14);
            codec.field(Field::SLC, 15);
            codec.operand(Src(ADDRESS), VGPR, 32);
            codec.operand(Src(DATA), VGPR, 40);
            codec.operand(Dst(0), VGPR, 56);
            (48, 55)
        }
        _ => return flat_gfx7(codec, chip, format),
    };
    if format == Format::Flat {
        return codec.fixed(native_code(exchanges_null(chip), Operand::NULL), base_at);
    }
    codec.operand_or(Src(BASE), SGPR, base_at, Some(Operand::NULL));
    if format == Format::Scratch {
        codec.presence(Src(ADDRESS), has_address_at);
    }
}

#[inline(always)]
fn flat_gfx7(codec: &mut impl Codec, chip: &Chip, format: Format) {
    const NO_BASE: u16 = 0x7f;
    let new = Family::of(chip) == Family::Gfx10;
    if chip.has(Features::GLOBAL) {
        let bits = (chip.limits.global_offsets.1 + 1).trailing_zeros();
        codec.immediate(if format == Format::Flat { unsigned(bits) } else { signed(bits + 1) }, 0);
        codec.field(Field::LDS, 13);
    }
    codec.field_if(chip.has(Features::DLC), Field::DLC, 12);
    codec.field(Field::GLC, 16);
    codec.field(Field::SLC, 17);
    codec.operand(Src(DATA), VGPR, 40);
    codec.operand(Dst(0), VGPR, 56);
    let no_address = codec.inst().src[ADDRESS].is_none() && codec.inst().src[BASE].is_none();
    if format == Format::Scratch && since(chip, Generation::Gfx10_3) && codec.marker(NO_BASE, 7, 48, no_address) {
        return;
    }
    codec.operand(Src(ADDRESS), VGPR, 32);
    if format != Format::Flat {
        codec.operand_or(Src(BASE), SGPR, 48, Some(if new { Operand::NULL } else { NO_BASE }));
    } else if new {
        codec.fixed(Operand::NULL, 48);
    }
}

/// Whether an export reads a source.
#[inline]
pub fn is_exported(inst: &Inst, source: usize) -> bool {
    let channels = if inst.modifiers.has(Field::COMPRESSED) { 3 << (2 * source) } else { 1 << source };
    inst.modifiers.get(Field::ENABLE) & channels != 0
}

#[inline(always)]
pub fn export(codec: &mut impl Codec, chip: &Chip) {
    codec.field(Field::ENABLE, 0);
    codec.field(Field::TARGET, 4);
    codec.field(Field::DONE, 11);
    if since(chip, Generation::Gfx11) {
        codec.field(Field::ROW, 13);
    } else {
        codec.field(Field::COMPRESSED, 10);
        codec.field(Field::VALID_MASK, 12);
    }
    for source in 0..4 {
        if is_exported(codec.inst(), source) {
            codec.operand(Src(source), VGPR, 32 + 8 * source as u32);
        }
    }
}
