//! From instructions to words.

use super::header::{Family, Header, long_base};
use super::inst::Place;
use super::layout::{self, Class, Codec, Number, exchanges_null, native_code};
use super::{Field, Form, Format, Inst, Modifiers, address};
use crate::target::{Chip, WaveSize};
use crate::{Error, Result};

/// Appends the words of `inst`. It refuses what the chip has no bits for; [`validate`](super::validate) knows the
/// other rules. No encoding depends on the wave size yet.
pub fn encode(chip: &Chip, _wave: WaveSize, inst: &Inst, code: &mut Vec<u32>) -> Result<()> {
    // Most instructions are of one word and plain. A copy of the layout for each such format folds to a few steps.
    macro_rules! by_format {
        ($($format:ident)*) => {
            match inst.op.opcode(chip, Form::Native) {
                $(Some((Format::$format, number)) => {
                    let header = const { Header::on_every_chip(Format::$format) };
                    append(chip, inst, &pack(chip, inst, Format::$format, &header, number)?, code);
                    return Ok(());
                })*
                _ => {}
            }
        };
    }
    if inst.form == Form::Native && inst.op.signature().halves == 0 {
        by_format!(Vop1 Vop2 Vopc Sop1 Sop2 Sopp);
    }
    encode_any(chip, inst, code)
}

/// The one copy of all the layouts.
#[inline(never)]
pub(super) fn encode_any(chip: &Chip, inst: &Inst, code: &mut Vec<u32>) -> Result<()> {
    let Some((format, number)) = inst.op.opcode(chip, inst.form) else {
        return Err(lacking(chip, inst));
    };
    let (header, number) = match inst.form.is_long() {
        true => (Header::of(chip, Format::Vop3), number + long_base(format, Family::of(chip))),
        false => (Header::of(chip, format), number),
    };
    append(chip, inst, &pack(chip, inst, format, header, number)?, code);
    Ok(())
}

#[inline(always)]
fn append(chip: &Chip, inst: &Inst, packed: &Packed, code: &mut Vec<u32>) {
    let start = code.len();
    code.push(packed.bits as u32);
    if packed.words > 1 {
        code.push((packed.bits >> 32) as u32);
        if packed.words > 2 {
            code.push(packed.third);
        }
    }
    if inst.has_literal() {
        code.push(inst.literal);
    }
    if packed.format == Format::Mimg && address::is_list(chip, inst) {
        add_addresses(chip, inst, code, start);
    }
}

/// Adds all registers but the first of an image's address list to the instruction that begins at `start`.
fn add_addresses(chip: &Chip, inst: &Inst, code: &mut Vec<u32>, start: usize) {
    for (slot, words) in address::slots(chip, inst).enumerate().skip(1) {
        let byte = address::slot_byte(chip, slot);
        if start + byte / 4 == code.len() {
            code.push(0);
            code[start] += 1 << address::added_words_field(chip).1;
        }
        code[start + byte / 4] |= u32::from(address::register(inst, words.start) as u8) << (byte % 4 * 8);
    }
}

/// An instruction without its literal and further image addresses.
struct Packed {
    /// The operation's own format.
    format: Format,
    bits: u64,
    third: u32,
    words: u8,
}

#[inline(always)]
fn pack(chip: &Chip, inst: &Inst, format: Format, header: &Header, number: u16) -> Result<Packed> {
    let mut packer = Packer {
        inst,
        packed: Packed { format, bits: header.pack(number), third: 0, words: header.words },
        exchanges_null: exchanges_null(chip),
        unplaced: inst.modifiers,
        unplaced_immediate: inst.imm,
        misfit: None,
    };
    layout::walk(&mut packer, chip, format);
    if format == Format::Mimg && !address::fits_slots(chip, inst) {
        return Err(misfit_address(chip, inst));
    }
    if packer.misfit.is_some() || packer.unplaced_immediate != 0 || !packer.unplaced.is_empty() {
        return Err(misfit(chip, inst, format, packer.misfit, packer.unplaced_immediate));
    }
    Ok(packer.packed)
}

#[cold]
pub(super) fn lacking(chip: &Chip, inst: &Inst) -> Error {
    let name = inst.op.mnemonic(chip);
    let form = match inst.form {
        _ if !inst.op.exists_on(chip) => return Error::unsupported(format!("{} has no {name}", chip.name)),
        Form::Native | Form::Long => "VOP3",
        Form::Sdwa => "SDWA",
        Form::Dpp16 => "DPP",
        Form::Dpp8 => "DPP8",
        Form::LongDpp16 | Form::LongDpp8 => "VOP3 DPP",
    };
    Error::unsupported(format!("{} has no {form} form of {name}", chip.name))
}

#[cold]
fn misfit(chip: &Chip, inst: &Inst, format: Format, operand: Option<Place>, immediate: i32) -> Error {
    let what = match operand {
        Some(place) => format!("this {}", place.role(format)),
        None if immediate != 0 => format!("the immediate or offset {immediate}"),
        None => "one of the modifiers".into(),
    };
    Error::invalid(format!("{}: {} cannot encode {what} here", inst.op.mnemonic(chip), chip.name))
}

#[cold]
fn misfit_address(chip: &Chip, inst: &Inst) -> Error {
    let (words, given) = (address::image_address_words(chip, inst), inst.modifiers.get(Field::NSA) + 1);
    let rule = match u32::from(words) == given {
        true => format!("the address must fit {} registers or ranges", address::address_slots(chip, inst.op)),
        false => format!("the address must have {words} registers, not {given}"),
    };
    Error::invalid(format!("{}: {rule}", inst.op.mnemonic(chip)))
}

struct Packer<'a> {
    inst: &'a Inst,
    packed: Packed,
    exchanges_null: bool,
    /// What no field has taken yet.
    unplaced: Modifiers,
    unplaced_immediate: i32,
    misfit: Option<Place>,
}

impl Packer<'_> {
    /// No field crosses into the third word.
    #[inline(always)]
    fn put(&mut self, value: u32, at: u32) {
        match at.checked_sub(64) {
            None => self.packed.bits |= u64::from(value) << at,
            Some(at) => self.packed.third |= value << at,
        }
    }
}

impl Codec for Packer<'_> {
    #[inline(always)]
    fn inst(&self) -> &Inst {
        self.inst
    }

    #[inline(always)]
    fn operand_or(&mut self, place: Place, class: Class, at: u32, absent: Option<u16>) {
        let operand = self.inst.operand(place);
        let value = if operand.is_none() { absent.unwrap_or(0) } else { operand.code.wrapping_sub(class.base) };
        let value = if class.base == 0 { native_code(self.exchanges_null, value) } else { value };
        if value & !(((1 << class.bits) - 1) << class.shift) != 0 {
            self.misfit = Some(place);
        }
        self.fixed(value >> class.shift, at);
    }

    #[inline(always)]
    fn implied(&mut self, place: Place, code: u16) {
        if self.inst.operand(place).code != code {
            self.misfit = Some(place);
        }
    }

    #[inline(always)]
    fn presence(&mut self, place: Place, at: u32) {
        self.put(u32::from(!self.inst.operand(place).is_none()), at);
    }

    #[inline(always)]
    fn field(&mut self, field: Field, at: u32) {
        self.put(self.inst.modifiers.get(field), at);
        self.ignore(field);
    }

    #[inline(always)]
    fn ignore(&mut self, field: Field) {
        self.unplaced = self.unplaced.with(field, 0);
    }

    #[inline(always)]
    fn immediate(&mut self, number: Number, at: u32) {
        let value = u64::from(self.inst.imm as u32 >> number.shift) & ((1 << number.bits) - 1);
        self.put(value as u32, at);
        if number.read(value) == self.inst.imm {
            self.unplaced_immediate = 0;
        }
    }

    #[inline(always)]
    fn fixed(&mut self, value: u16, at: u32) {
        self.put(value.into(), at);
    }

    #[inline(always)]
    fn marker(&mut self, value: u16, _bits: u32, at: u32, wanted: bool) -> bool {
        if wanted {
            self.fixed(value, at);
        }
        wanted
    }

    #[inline(always)]
    fn further_word(&mut self) {
        self.packed.words += 1;
    }
}
