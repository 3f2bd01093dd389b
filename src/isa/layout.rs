//! Which bits hold each part of an instruction. A layout is written once, against [`Codec`], and the compiler turns
//! it into straight code for the encoder and again for the decoder. Positions count through the first two words.

use super::header::{Family, since};
use super::inst::Place::{self, Dst, Src};
use super::slot::{ADDRESS, BASE, DATA, DATA2, OFFSET, SAMPLER};
use super::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType};
use crate::target::{Chip, Features, Generation};

/// What an operand field can hold: `bits` bits of the code, less `base`, with the low `shift` bits zero.
#[derive(Clone, Copy)]
pub struct Class {
    pub base: u16,
    pub shift: u32,
    pub bits: u32,
}

const ANY: Class = Class { base: 0, shift: 0, bits: 9 };
const SCALAR: Class = Class { bits: 8, ..ANY };
const SGPR: Class = Class { bits: 7, ..ANY };
const SGPR_PAIR: Class = Class { base: 0, shift: 1, bits: 6 };
const SGPR_QUAD: Class = Class { base: 0, shift: 2, bits: 5 };
const VGPR: Class = Class { base: Operand::FIRST_VGPR, shift: 0, bits: 8 };

/// How a field holds [`Inst::imm`]: `bits` bits, in units of `1 << shift`.
#[derive(Clone, Copy)]
pub struct Number {
    pub signed: bool,
    pub shift: u32,
    pub bits: u32,
}

impl Number {
    /// The value in the low bits of `bits`.
    #[inline(always)]
    pub fn read(self, bits: u64) -> i32 {
        let aligned = (bits as u32) << (32 - self.bits);
        let down = 32 - self.bits - self.shift;
        if self.signed { aligned as i32 >> down } else { (aligned >> down) as i32 }
    }
}

const fn unsigned(bits: u32) -> Number {
    Number { signed: false, shift: 0, bits }
}

const fn signed(bits: u32) -> Number {
    Number { signed: true, shift: 0, bits }
}

/// Values of the first source field that announce a second word.
pub const SDWA: u16 = 249;
pub const DPP16: u16 = 250;
pub const DPP8: u16 = 233;
pub const DPP8_FETCH_INACTIVE: u16 = 234;

/// Moves the parts of an instruction into bits, or out of them.
pub trait Codec {
    /// The instruction, as far as it is known.
    fn inst(&self) -> &Inst;
    /// An operand, with the value that the field has when there is none.
    fn operand_or(&mut self, place: Place, class: Class, at: u32, absent: Option<u16>);
    /// An operand that has no field, because it can be just one thing.
    fn implied(&mut self, place: Place, code: u16);
    fn field(&mut self, field: Field, at: u32);
    /// A modifier that means nothing here, whatever its value.
    fn ignore(&mut self, field: Field);
    fn immediate(&mut self, number: Number, at: u32);
    fn fixed(&mut self, value: u16, at: u32);
    /// Bits that choose between layouts: `value` is there if `wanted`. Says whether it is there.
    fn marker(&mut self, value: u16, bits: u32, at: u32, wanted: bool) -> bool;
    /// Says that a word follows which the format's header does not count.
    fn second_word(&mut self);

    #[inline(always)]
    fn operand(&mut self, place: Place, class: Class, at: u32) {
        self.operand_or(place, class, at, None);
    }

    #[inline(always)]
    fn field_if(&mut self, present: bool, field: Field, at: u32) {
        if present {
            self.field(field, at);
        }
    }
}

/// Everything but the header, the literal and further image addresses. `format` is the operation's own.
#[inline(always)]
pub fn walk(codec: &mut impl Codec, chip: &Chip, format: Format) {
    match format {
        Format::Sop1 | Format::Sop2 | Format::Sopc => scalar_alu(codec, format),
        Format::Sopk | Format::Sopp => scalar_immediate(codec, format),
        Format::Smem => scalar_memory(codec, chip),
        Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vintrp => {
            match (format, codec.inst().form) {
                (Format::Vop3, _) | (_, Form::Long) => vop3(codec, chip, format),
                (Format::Vintrp, _) => vintrp(codec),
                (_, Form::Native) => short_alu(codec, chip, format),
                (_, Form::Sdwa) => sdwa(codec, chip, format),
                (_, Form::Dpp16 | Form::Dpp8) => dpp(codec, chip, format),
            }
        }
        Format::Vop3p => vop3p(codec),
        Format::Ds => ds(codec, chip),
        Format::Mubuf | Format::Mtbuf => buffer(codec, chip, format),
        Format::Mimg => image(codec, chip),
        Format::Flat | Format::Global | Format::Scratch => flat(codec, chip, format),
        Format::Exp => export(codec),
    }
}

#[inline(always)]
fn scalar_alu(codec: &mut impl Codec, format: Format) {
    codec.operand(Src(0), SCALAR, 0);
    if codec.inst().op.has(Flags::IMMEDIATE) {
        codec.immediate(unsigned(4), 8);
    } else if format != Format::Sop1 {
        codec.operand(Src(1), SCALAR, 8);
    }
    if format != Format::Sopc {
        codec.operand(Dst(0), SGPR, 16);
    }
}

#[inline]
pub fn has_signed_immediate(op: Op, format: Format) -> bool {
    op.has(Flags::BRANCH) || format == Format::Sopk && !op.has(Flags::UNSIGNED_IMMEDIATE)
}

#[inline(always)]
fn scalar_immediate(codec: &mut impl Codec, format: Format) {
    let signature = codec.inst().op.signature();
    let is_signed = has_signed_immediate(codec.inst().op, format);
    codec.immediate(Number { signed: is_signed, ..unsigned(16) }, 0);
    if signature.has(Flags::LITERAL_0) {
        codec.implied(Src(0), Operand::LITERAL);
    } else if !signature.src[0].is_none() {
        codec.operand(Src(0), SGPR, 16);
    } else if format == Format::Sopk {
        codec.operand(Dst(0), SGPR, 16);
    }
}

#[inline(always)]
fn scalar_memory(codec: &mut impl Codec, chip: &Chip) {
    let op = codec.inst().op;
    if Family::of(chip) == Family::Gfx6 {
        return old_scalar_memory(codec, chip);
    }
    if matches!(op, Op::s_atc_probe | Op::s_atc_probe_buffer) {
        codec.field(Field::PROBE, 6);
    } else {
        codec.operand(Place::data(op), SGPR, 6);
    }
    let base = op.signature().src[BASE];
    if base.is_none() {
        return;
    }
    codec.operand(Src(BASE), SGPR_PAIR, 0);
    codec.field(Field::GLC, 16);
    let both = chip.has(Features::SCALAR_OFFSET_BOTH);
    let offset = if both && base == OperandType::B64 { signed(21) } else { unsigned(20) };
    if Family::of(chip) == Family::Gfx10 {
        codec.field(Field::DLC, 14);
        codec.immediate(offset, 32);
        return codec.operand_or(Src(OFFSET), SGPR, 57, Some(Operand::NULL));
    }
    let (has_register, has_number) = (!codec.inst().src[OFFSET].is_none(), codec.inst().imm != 0);
    let immediate = codec.marker(1, 1, 17, !has_register || both && has_number);
    if immediate {
        codec.immediate(offset, 32);
    }
    if both && codec.marker(1, 1, 14, has_register && has_number) {
        codec.operand(Src(OFFSET), SGPR, 57);
    } else if !immediate {
        codec.operand(Src(OFFSET), SGPR, 32);
    }
}

#[inline(always)]
fn old_scalar_memory(codec: &mut impl Codec, chip: &Chip) {
    codec.operand(Dst(0), SGPR, 15);
    if codec.inst().op.signature().src[BASE].is_none() {
        return;
    }
    codec.operand(Src(BASE), SGPR_PAIR, 9);
    let has_register = !codec.inst().src[OFFSET].is_none();
    let is_far = !has_register && codec.inst().imm as u32 > chip.limits.scalar_offset;
    if chip.has(Features::SCALAR_OFFSET_LITERAL) && codec.marker(Operand::LITERAL, 9, 0, is_far) {
        codec.second_word();
        codec.immediate(Number { shift: 2, ..unsigned(30) }, 32);
    } else if codec.marker(1, 1, 8, !has_register) {
        codec.immediate(Number { shift: 2, ..unsigned(8) }, 0);
    } else {
        codec.operand(Src(OFFSET), SGPR, 0);
    }
}

/// Whether a compare has no result but EXEC.
#[inline]
pub fn writes_only_exec(chip: &Chip, op: Op) -> bool {
    op.signature().dst[0] == OperandType::Mask && op.has(Flags::WRITES_EXEC) && chip.has(Features::CMPX_EXEC_ONLY)
}

#[inline(always)]
fn result_class(op: Op) -> Class {
    if op.has(Flags::SCALAR_RESULT) { SGPR } else { VGPR }
}

/// What the first word of a short vector instruction has or implies, besides its two sources.
#[inline(always)]
fn short_rest(codec: &mut impl Codec, chip: &Chip, format: Format) {
    let op = codec.inst().op;
    let signature = op.signature();
    if format != Format::Vopc {
        codec.operand(Dst(0), result_class(op), 17);
    } else if !writes_only_exec(chip, op) {
        codec.implied(Dst(0), Operand::VCC);
    }
    if signature.dst[1] == OperandType::Mask {
        codec.implied(Dst(1), Operand::VCC);
    }
    if signature.src[2] == OperandType::Mask {
        codec.implied(Src(2), Operand::VCC);
    }
}

#[inline(always)]
fn short_alu(codec: &mut impl Codec, chip: &Chip, format: Format) {
    let op = codec.inst().op;
    short_rest(codec, chip, format);
    codec.operand(Src(0), ANY, 0);
    if op.has(Flags::LITERAL_1) {
        codec.implied(Src(1), Operand::LITERAL);
        codec.operand(Src(2), VGPR, 9);
    } else if format != Format::Vop1 {
        let selects_lane = matches!(op, Op::v_readlane_b32 | Op::v_writelane_b32);
        codec.operand(Src(1), if selects_lane { SCALAR } else { VGPR }, 9);
        if op.has(Flags::LITERAL_2) {
            codec.implied(Src(2), Operand::LITERAL);
        }
    }
}

#[inline(always)]
fn sdwa(codec: &mut impl Codec, chip: &Chip, format: Format) {
    codec.fixed(SDWA, 0);
    codec.second_word();
    let scalars = chip.has(Features::SDWA_SCALAR);
    if format == Format::Vopc && scalars {
        let result = codec.inst().dst[0];
        let has_field = !writes_only_exec(chip, codec.inst().op);
        if has_field && codec.marker(1, 1, 47, result.code != Operand::VCC) {
            codec.operand(Dst(0), SGPR, 40);
        } else {
            short_rest(codec, chip, format);
        }
    } else {
        short_rest(codec, chip, format);
        codec.field(Field::CLAMP, 45);
        codec.field_if(scalars, Field::OMOD, 46);
    }
    if format == Format::Vopc {
        codec.ignore(Field::DST_SEL);
        codec.ignore(Field::DST_UNUSED);
    } else {
        codec.field(Field::DST_SEL, 40);
        codec.field(Field::DST_UNUSED, 43);
    }
    for (source, select, register_at, at) in [(0, Field::SRC0_SEL, 32, 48), (1, Field::SRC1_SEL, 9, 56)] {
        if source == 1 && format == Format::Vop1 {
            return codec.ignore(select);
        }
        let is_scalar = scalars && codec.marker(1, 1, at + 7, !codec.inst().src[source].is_vgpr());
        codec.operand(Src(source), if is_scalar { SCALAR } else { VGPR }, register_at);
        codec.field(select, at);
        codec.field(Field::SEXT.bit(source), at + 3);
        codec.field(Field::NEG.bit(source), at + 4);
        codec.field(Field::ABS.bit(source), at + 5);
    }
}

#[inline(always)]
fn dpp(codec: &mut impl Codec, chip: &Chip, format: Format) {
    codec.second_word();
    short_rest(codec, chip, format);
    codec.operand(Src(0), VGPR, 32);
    if format != Format::Vop1 {
        codec.operand(Src(1), VGPR, 9);
    }
    if codec.inst().form == Form::Dpp8 {
        // The decoder has read this bit already, along with the form.
        let inactive = codec.inst().modifiers.has(Field::FETCH_INACTIVE);
        codec.fixed(if inactive { DPP8_FETCH_INACTIVE } else { DPP8 }, 0);
        codec.ignore(Field::FETCH_INACTIVE);
        return codec.field(Field::DPP8_LANES, 40);
    }
    codec.fixed(DPP16, 0);
    codec.field(Field::DPP_CTRL, 40);
    codec.field_if(Family::of(chip) == Family::Gfx10, Field::FETCH_INACTIVE, 50);
    codec.field(Field::BOUND_CTRL, 51);
    for (source, at) in [(0, 52), (1, 54)] {
        codec.field(Field::NEG.bit(source), at);
        codec.field(Field::ABS.bit(source), at + 1);
    }
    codec.field(Field::BANK_MASK, 56);
    codec.field(Field::ROW_MASK, 60);
}

#[inline(always)]
fn vop3(codec: &mut impl Codec, chip: &Chip, format: Format) {
    let op = codec.inst().op;
    let signature = op.signature();
    if format != Format::Vopc {
        codec.operand(Dst(0), result_class(op), 0);
    } else if writes_only_exec(chip, op) {
        codec.fixed(Operand::EXEC, 0);
    } else {
        codec.operand(Dst(0), SGPR, 0);
    }
    let old = Family::of(chip) == Family::Gfx6;
    if signature.dst[1].is_none() {
        codec.field(Field::CLAMP, if old { 11 } else { 15 });
        codec.field_if(since(chip, Generation::Gfx9), Field::OP_SEL, 11);
    } else {
        codec.operand(Dst(1), SGPR, 8);
        codec.field_if(!old, Field::CLAMP, 15);
    }
    codec.field(Field::OMOD, 59);
    if !signature.is_accumulator(2) {
        codec.operand(Src(2), ANY, 50);
    }
    if signature.has(Flags::INTERPOLATES) {
        return long_interpolation(codec);
    }
    codec.operand(Src(0), ANY, 32);
    codec.operand(Src(1), ANY, 41);
    codec.field(Field::NEG, 61);
    codec.field_if(signature.dst[1].is_none(), Field::ABS, 8);
}

/// The attribute has the field of the first source, and the first source that of the second.
#[inline(always)]
fn long_interpolation(codec: &mut impl Codec) {
    codec.field(Field::ATTRIBUTE, 32);
    codec.field(Field::CHANNEL, 38);
    codec.field(Field::HIGH, 40);
    interpolation_source(codec, ANY, 41);
    for (source, position) in [(0, 1), (2, 2)] {
        codec.field(Field::ABS.bit(source), 8 + position);
        codec.field(Field::NEG.bit(source), 61 + position);
    }
}

#[inline(always)]
fn vintrp(codec: &mut impl Codec) {
    interpolation_source(codec, VGPR, 0);
    codec.field(Field::CHANNEL, 8);
    codec.field(Field::ATTRIBUTE, 10);
    codec.operand(Dst(0), VGPR, 18);
}

#[inline(always)]
fn interpolation_source(codec: &mut impl Codec, class: Class, at: u32) {
    if codec.inst().op == Op::v_interp_mov_f32 {
        codec.field(Field::PARAMETER, at);
    } else {
        codec.operand(Src(0), class, at);
    }
}

#[inline(always)]
fn vop3p(codec: &mut impl Codec) {
    codec.operand(Dst(0), VGPR, 0);
    codec.field(Field::ABS, 8);
    codec.field(Field::OP_SEL.part(0, 3), 11);
    if codec.inst().op.signature().src[2].is_none() {
        codec.ignore(Field::OP_SEL_HI.bit(2));
        codec.fixed(1, 14);
    } else {
        codec.field(Field::OP_SEL_HI.bit(2), 14);
    }
    codec.field(Field::CLAMP, 15);
    codec.operand(Src(0), ANY, 32);
    codec.operand(Src(1), ANY, 41);
    codec.operand(Src(2), ANY, 50);
    codec.field(Field::OP_SEL_HI.part(0, 2), 59);
    codec.field(Field::NEG, 61);
}

#[inline(always)]
fn ds(codec: &mut impl Codec, chip: &Chip) {
    codec.immediate(unsigned(16), 0);
    codec.field(Field::GDS, if Family::of(chip) == Family::Gfx8 { 16 } else { 17 });
    codec.operand(Src(ADDRESS), VGPR, 32);
    codec.operand(Src(DATA), VGPR, 40);
    codec.operand(Src(DATA2), VGPR, 48);
    codec.operand(Dst(0), VGPR, 56);
}

/// The second word of buffer and image instructions begins alike.
#[inline(always)]
fn resource_operands(codec: &mut impl Codec) {
    codec.operand(Src(ADDRESS), VGPR, 32);
    codec.operand(Place::data(codec.inst().op), VGPR, 40);
    codec.operand(Src(BASE), SGPR_QUAD, 48);
}

#[inline(always)]
fn buffer(codec: &mut impl Codec, chip: &Chip, format: Format) {
    if !codec.inst().op.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) {
        return;
    }
    codec.immediate(unsigned(12), 0);
    codec.field(Field::OFFEN, 12);
    codec.field(Field::IDXEN, 13);
    codec.field(Field::GLC, 14);
    codec.field_if(chip.has(Features::ADDR64), Field::ADDR64, 15);
    codec.field_if(chip.has(Features::DLC), Field::DLC, 15);
    let typed = format == Format::Mtbuf;
    codec.field_if(!typed, Field::LDS, 16);
    codec.field_if(typed, Field::FORMAT, 19);
    codec.field(Field::SLC, if !typed && Family::of(chip) == Family::Gfx8 { 17 } else { 54 });
    codec.field(Field::TFE, 55);
    resource_operands(codec);
    codec.operand(Src(OFFSET), SCALAR, 56);
}

/// The position of the two bits that count the words of further image addresses.
pub const NSA_WORDS_AT: u32 = 1;

#[inline(always)]
fn image(codec: &mut impl Codec, chip: &Chip) {
    if chip.has(Features::IMAGE_DIM) {
        // The encoder and the decoder handle the words that follow.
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
fn flat(codec: &mut impl Codec, chip: &Chip, format: Format) {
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
fn export(codec: &mut impl Codec) {
    codec.field(Field::ENABLE, 0);
    codec.field(Field::TARGET, 4);
    codec.field(Field::COMPRESSED, 10);
    codec.field(Field::DONE, 11);
    codec.field(Field::VALID_MASK, 12);
    for source in 0..4 {
        if is_exported(codec.inst(), source) {
            codec.operand(Src(source), VGPR, 32 + 8 * source as u32);
        }
    }
}
