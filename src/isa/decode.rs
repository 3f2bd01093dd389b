//! From words to instructions.

use super::header::{Family, Header, long_base};
use super::inst::Place;
use super::layout::{self, Class, Codec, NSA_WORDS_AT, Number};
use super::shape::{image_address_words, operand_words, tied_operand};
use super::{Field, Form, Format, Inst, Op, Operand};
use crate::target::{Chip, Features, WaveSize};
use crate::{Error, Result};

/// The instruction at the start of `code`, and its length in words. Like the hardware, it passes over bits that mean
/// nothing; [`validate`](super::validate) says whether the result is legal.
///
/// Before gfx10 an image instruction does not tell how long its address is: it gets the shortest possible.
pub fn decode(chip: &Chip, wave: WaveSize, code: &[u32]) -> Result<(Inst, usize)> {
    let cut_short = || Error::invalid("the code ends inside an instruction");
    let first = *code.first().ok_or_else(cut_short)?;
    let bits = u64::from(first) | u64::from(code.get(1).copied().unwrap_or(0)) << 32;
    let (inst, format, words) = identify(chip, bits)
        .ok_or_else(|| Error::invalid(format!("{first:#010x} begins no instruction of {}", chip.name)))?;
    let mut unpacker = Unpacker { inst, bits, words };
    layout::walk(&mut unpacker, chip, format);
    let Unpacker { mut inst, words: mut length, .. } = unpacker;

    if format == Format::Mimg && chip.has(Features::IMAGE_DIM) && first >> NSA_WORDS_AT & 3 != 0 {
        let further = code.get(2..2 + (first >> NSA_WORDS_AT & 3) as usize).ok_or_else(cut_short)?;
        let count = usize::from(image_address_words(chip, &inst)) - 1;
        if count == 0 || count > 4 * further.len() {
            return Err(Error::invalid(format!("{}: the addresses do not suit the dimension", inst.op)));
        }
        for (register, byte) in inst.nsa[..count].iter_mut().zip(further.iter().flat_map(|word| word.to_le_bytes())) {
            *register = byte;
        }
        inst.modifiers = inst.modifiers.with(Field::NSA, count as u32);
        length += further.len();
    }
    if let Some((tied, to)) = tied_operand(format, inst.op) {
        *inst.operand_mut(tied) = inst.operand(to);
    }
    let widths = operand_words(chip, wave, &inst);
    for place in Place::ALL {
        let (operand, words) = (inst.operand_mut(place), place.pick(widths.0, widths.1));
        *operand = if words == 0 || operand.is_none() { Operand::NONE } else { Operand::new(operand.code, words) };
    }
    if inst.has_literal() {
        inst.literal = *code.get(length).ok_or_else(cut_short)?;
        length += 1;
    }
    if length > code.len() { Err(cut_short()) } else { Ok((inst, length)) }
}

/// The operation in its form, its own format, and the length that the header implies.
fn identify(chip: &Chip, bits: u64) -> Option<(Inst, Format, usize)> {
    Format::ALL.into_iter().find_map(|format| {
        let header = Header::of(chip, format);
        let number = header.unpack(bits)?;
        let (inst, format) = match (Op::numbered(chip, format, number), format) {
            (Some(op), Format::Vop1 | Format::Vop2 | Format::Vopc) => (short_form(chip, op, bits)?, format),
            (Some(op), _) => (Inst::new(op), format),
            (None, Format::Vop3) => long_form(chip, number)?,
            (None, _) => return None,
        };
        Some((inst, format, usize::from(header.words)))
    })
}

fn short_form(chip: &Chip, op: Op, bits: u64) -> Option<Inst> {
    let mut inst = Inst::new(op);
    let source = bits as u16 & 0x1ff;
    inst.form = match source {
        layout::SDWA => Form::Sdwa,
        layout::DPP16 => Form::Dpp16,
        layout::DPP8 | layout::DPP8_FETCH_INACTIVE => Form::Dpp8,
        _ => Form::Native,
    };
    inst.modifiers = inst.modifiers.with_flag(Field::FETCH_INACTIVE, source == layout::DPP8_FETCH_INACTIVE);
    op.has_form(chip, inst.form).then_some(inst)
}

fn long_form(chip: &Chip, number: u16) -> Option<(Inst, Format)> {
    [Format::Vop2, Format::Vop1, Format::Vopc, Format::Vintrp].into_iter().find_map(|format| {
        let op = Op::numbered(chip, format, number.checked_sub(long_base(format, Family::of(chip)))?)?;
        op.has_form(chip, Form::Long).then_some((Inst { form: Form::Long, ..Inst::new(op) }, format))
    })
}

/// Gives each operand one word, which `decode` corrects once the modifiers are known.
struct Unpacker {
    inst: Inst,
    bits: u64,
    words: usize,
}

impl Unpacker {
    fn read(&self, at: u32, bits: u32) -> u32 {
        (self.bits >> at) as u32 & ((1 << bits) - 1)
    }
}

impl Codec for Unpacker {
    fn inst(&self) -> &Inst {
        &self.inst
    }

    fn operand_or(&mut self, place: Place, class: Class, at: u32, absent: Option<u16>) {
        let value = self.read(at, class.bits) as u16;
        if Some(value) != absent {
            self.implied(place, class.base + (value << class.shift));
        }
    }

    fn implied(&mut self, place: Place, code: u16) {
        *self.inst.operand_mut(place) = Operand::new(code, 1);
    }

    fn field(&mut self, field: Field, at: u32) {
        self.inst.modifiers = self.inst.modifiers.with(field, self.read(at, field.bits()));
    }

    fn ignore(&mut self, _field: Field) {}

    fn immediate(&mut self, number: Number, at: u32) {
        self.inst.imm = number.read(self.bits >> at);
    }

    fn fixed(&mut self, _value: u16, _at: u32) {}

    fn marker(&mut self, value: u16, bits: u32, at: u32, _wanted: bool) -> bool {
        self.read(at, bits) == u32::from(value)
    }

    fn second_word(&mut self) {
        self.words = 2;
    }
}
