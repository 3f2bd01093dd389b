//! From words to instructions.

use super::header::{Family, Header, long_base};
use super::inst::Place;
use super::layout::{self, Class, Codec, Number, exchanges_null, native_code};
use super::shape::{operand_words, tied_operand};
use super::{Field, Form, Format, Inst, Op, Operand, address, dual};
use crate::target::{Chip, Features, WaveSize};
use crate::{Error, Result};

/// The instruction at the start of `code`, and its length in words. Like the hardware, it passes over bits that mean
/// nothing; [`validate`](super::validate) says whether the result is legal.
///
/// Before gfx10 an image instruction does not tell how long its address is: it gets the shortest possible.
pub fn decode(chip: &Chip, wave: WaveSize, code: &[u32]) -> Result<(Inst, usize)> {
    let first = *code.first().ok_or_else(cut_short)?;
    let unknown = || Error::invalid(format!("{first:#010x} begins no instruction of {}", chip.name));
    let bits = code.iter().take(3).rev().fold(0, |bits, word| bits << 32 | u128::from(*word));
    let (inst, format, words) = identify(chip, bits as u64).ok_or_else(unknown)?;
    let mut unpacker = Unpacker { inst, bits, words, exchanges_null: exchanges_null(chip) };
    layout::walk(&mut unpacker, chip, format);
    let Unpacker { mut inst, words: mut length, .. } = unpacker;

    if format == Format::Vopd && dual::operations(&inst).contains(&Op::v_illegal) {
        return Err(unknown());
    }
    if format == Format::Mimg {
        let (mask, at) = address::added_words_field(chip);
        let added = (first >> at & mask) as usize;
        length += added;
        if added != 0 || address::is_list(chip, &inst) {
            read_addresses(chip, &mut inst, code.get(..length).ok_or_else(cut_short)?, added != 0)?;
        }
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

fn cut_short() -> Error {
    Error::invalid("the code ends inside an instruction")
}

/// Gives each word of an image's address list its register.
fn read_addresses(chip: &Chip, inst: &mut Inst, code: &[u32], has_added_words: bool) -> Result<()> {
    let op = inst.op;
    let unsuited = || Error::invalid(format!("{op}: the addresses do not suit the dimension"));
    let mut further = 0;
    for (slot, words) in address::slots(chip, inst).enumerate() {
        let first = if slot == 0 {
            address::register(inst, 0) as u8
        } else {
            let byte = address::slot_byte(chip, slot);
            code.get(byte / 4).ok_or_else(unsuited)?.to_le_bytes()[byte % 4]
        };
        for (offset, word) in (0..).zip(words).filter(|(_, word)| *word != 0) {
            inst.nsa[word - 1] = first.checked_add(offset).ok_or_else(unsuited)?;
            further = word as u32;
        }
    }
    inst.modifiers = inst.modifiers.with(Field::NSA, further);
    if further == 0 && has_added_words { Err(unsuited()) } else { Ok(()) }
}

/// The operation in its form, its own format, and the length that the header implies.
fn identify(chip: &Chip, bits: u64) -> Option<(Inst, Format, usize)> {
    Format::ALL.into_iter().find_map(|format| {
        let header = Header::of(chip, format);
        let number = header.unpack(bits)?;
        let (op, own, form) = match Op::numbered(chip, format, number) {
            Some(op) => (op, format, Form::Native),
            None if format == Format::Vop3 => long_form(chip, number)?,
            None => return None,
        };
        let inst = Inst { form, ..Inst::new(op) };
        let inst = match format {
            Format::Vop1 | Format::Vop2 | Format::Vopc => extended(inst, bits as u16),
            Format::Vop3 | Format::Vop3p if chip.has(Features::VOP3_DPP) => extended(inst, (bits >> 32) as u16),
            _ => inst,
        };
        op.has_form(chip, inst.form).then_some((inst, own, usize::from(header.words)))
    })
}

/// Takes in what the field of the first source, at the bottom of `bits`, says about a further word.
fn extended(mut inst: Inst, bits: u16) -> Inst {
    let source = bits & 0x1ff;
    let form = match source {
        layout::SDWA => Form::Sdwa,
        layout::DPP16 => Form::Dpp16,
        layout::DPP8 | layout::DPP8_FETCH_INACTIVE => Form::Dpp8,
        _ => Form::Native,
    };
    inst.form = if inst.form.is_long() { form.lengthened() } else { form };
    inst.modifiers = inst.modifiers.with_flag(Field::FETCH_INACTIVE, source == layout::DPP8_FETCH_INACTIVE);
    inst
}

fn long_form(chip: &Chip, number: u16) -> Option<(Op, Format, Form)> {
    [Format::Vop2, Format::Vop1, Format::Vopc, Format::Vintrp].into_iter().find_map(|format| {
        let op = Op::numbered(chip, format, number.checked_sub(long_base(format, Family::of(chip)))?)?;
        op.has_form(chip, Form::Long).then_some((op, format, Form::Long))
    })
}

/// Gives each operand one word, which `decode` corrects once the modifiers are known.
struct Unpacker {
    inst: Inst,
    bits: u128,
    words: usize,
    exchanges_null: bool,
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
        let value = (self.read(at, class.bits) as u16) << class.shift;
        let value = if class.base == 0 { native_code(self.exchanges_null, value) } else { value };
        if Some(value) != absent {
            self.implied(place, class.base + value);
        }
    }

    fn presence(&mut self, place: Place, at: u32) {
        if self.read(at, 1) == 0 {
            *self.inst.operand_mut(place) = Operand::NONE;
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
        self.inst.imm = number.read((self.bits >> at) as u64);
    }

    fn fixed(&mut self, _value: u16, _at: u32) {}

    fn marker(&mut self, value: u16, bits: u32, at: u32, _wanted: bool) -> bool {
        self.read(at, bits) == u32::from(value)
    }

    fn further_word(&mut self) {
        self.words += 1;
    }
}
