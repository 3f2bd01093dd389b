//! Which bits hold each part of an instruction. A layout is written once, against [`Codec`], and the compiler turns
//! it into straight code for the encoder and again for the decoder. Positions count through the first three words.

mod memory;
mod scalar;
mod vector;

pub use memory::{is_exported, is_sample, swaps_data};
pub use scalar::has_signed_immediate;
pub use vector::writes_only_exec;

use super::header::since;
use super::inst::Place;
use super::{Field, Form, Format, Inst, Operand};
use crate::target::{Chip, Generation};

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

/// gfx11 exchanges the codes of M0 and NULL. This takes a code to the chip's, and back.
#[inline(always)]
pub fn native_code(exchanges: bool, code: u16) -> u16 {
    code ^ u16::from(exchanges & (code >> 1 == Operand::M0 >> 1))
}

#[inline]
pub fn exchanges_null(chip: &Chip) -> bool {
    since(chip, Generation::Gfx11)
}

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

/// Values of the first source field that announce a further word.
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
    /// A bit that says whether an operand, whose field has come already, is there.
    fn presence(&mut self, place: Place, at: u32);
    fn field(&mut self, field: Field, at: u32);
    /// A modifier that means nothing here, whatever its value.
    fn ignore(&mut self, field: Field);
    fn immediate(&mut self, number: Number, at: u32);
    fn fixed(&mut self, value: u16, at: u32);
    /// Bits that choose between layouts: `value` is there if `wanted`. Says whether it is there.
    fn marker(&mut self, value: u16, bits: u32, at: u32, wanted: bool) -> bool;
    /// Says that a word follows which the format's header does not count.
    fn further_word(&mut self);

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
        Format::Sop1 | Format::Sop2 | Format::Sopc => scalar::alu(codec, format),
        Format::Sopk | Format::Sopp => scalar::immediate(codec, format),
        Format::Smem => scalar::memory(codec, chip),
        Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vintrp => {
            match (format, codec.inst().form) {
                (Format::Vop3, _) | (_, Form::Long | Form::LongDpp16 | Form::LongDpp8) => {
                    vector::vop3(codec, chip, format)
                }
                (Format::Vintrp, _) => vector::vintrp(codec),
                (_, Form::Native) => vector::short(codec, chip, format),
                (_, Form::Sdwa) => vector::sdwa(codec, chip, format),
                (_, Form::Dpp16 | Form::Dpp8) => vector::short_dpp(codec, chip, format),
            }
        }
        Format::Vop3p => vector::vop3p(codec, chip),
        Format::Vinterp => vector::vinterp(codec),
        Format::Ldsdir => vector::ldsdir(codec, chip),
        Format::Vopd => vector::vopd(codec),
        Format::Ds => memory::ds(codec, chip),
        Format::Mubuf | Format::Mtbuf => memory::buffer(codec, chip, format),
        Format::Mimg => memory::image(codec, chip),
        Format::Flat | Format::Global | Format::Scratch => memory::flat(codec, chip, format),
        Format::Exp => memory::export(codec, chip),
    }
}
