//! From instructions to words.

use super::header::{Family, Header, long_base};
use super::inst::Place;
use super::layout::{self, Class, Codec, NSA_WORDS_AT, Number};
use super::{Field, Form, Format, Inst, Modifiers};
use crate::target::{Chip, WaveSize};
use crate::{Error, Result};

/// Appends the words of `inst`. It refuses what the chip has no bits for; [`validate`](super::validate) knows the
/// other rules. No encoding depends on the wave size yet.
pub fn encode(chip: &Chip, _wave: WaveSize, inst: &Inst, code: &mut Vec<u32>) -> Result<()> {
    let (format, mut bits, two_words) = pack(chip, inst)?;
    let further = if format == Format::Mimg { further_addresses(inst) } else { &[] };
    bits |= (further.len().div_ceil(4) as u64) << NSA_WORDS_AT;
    code.push(bits as u32);
    if two_words {
        code.push((bits >> 32) as u32);
    }
    if inst.has_literal() {
        code.push(inst.literal);
    }
    for registers in further.chunks(4) {
        code.push(registers.iter().rev().fold(0, |word, register| word << 8 | u32::from(*register)));
    }
    Ok(())
}

pub(super) fn further_addresses(inst: &Inst) -> &[u8] {
    &inst.nsa[..inst.nsa.len().min(inst.modifiers.get(Field::NSA) as usize)]
}

/// The operation's own format, the first two words, and whether the second is in use.
#[inline(always)]
pub(super) fn pack(chip: &Chip, inst: &Inst) -> Result<(Format, u64, bool)> {
    let Some((format, number)) = inst.op.opcode(chip, inst.form) else {
        return Err(lacking(chip, inst));
    };
    let (header, number) = match inst.form {
        Form::Long => (Header::of(chip, Format::Vop3), number + long_base(format, Family::of(chip))),
        _ => (Header::of(chip, format), number),
    };
    let mut packer = Packer {
        inst,
        bits: header.pack(number),
        two_words: header.words == 2,
        unplaced: inst.modifiers,
        unplaced_immediate: inst.imm,
        misfit: None,
    };
    layout::walk(&mut packer, chip, format);
    if packer.misfit.is_some() || packer.unplaced_immediate != 0 || !packer.unplaced.is_empty() {
        return Err(misfit(chip, inst, format, packer.misfit, packer.unplaced_immediate));
    }
    Ok((format, packer.bits, packer.two_words))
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

struct Packer<'a> {
    inst: &'a Inst,
    bits: u64,
    two_words: bool,
    /// What no field has taken yet.
    unplaced: Modifiers,
    unplaced_immediate: i32,
    misfit: Option<Place>,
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
    fn field(&mut self, field: Field, at: u32) {
        self.bits |= u64::from(self.inst.modifiers.get(field)) << at;
        self.ignore(field);
    }

    #[inline(always)]
    fn ignore(&mut self, field: Field) {
        self.unplaced = self.unplaced.with(field, 0);
    }

    #[inline(always)]
    fn immediate(&mut self, number: Number, at: u32) {
        let value = u64::from(self.inst.imm as u32 >> number.shift) & ((1 << number.bits) - 1);
        self.bits |= value << at;
        if number.read(value) == self.inst.imm {
            self.unplaced_immediate = 0;
        }
    }

    #[inline(always)]
    fn fixed(&mut self, value: u16, at: u32) {
        self.bits |= u64::from(value) << at;
    }

    #[inline(always)]
    fn marker(&mut self, value: u16, _bits: u32, at: u32, wanted: bool) -> bool {
        if wanted {
            self.fixed(value, at);
        }
        wanted
    }

    #[inline(always)]
    fn second_word(&mut self) {
        self.two_words = true;
    }
}
