//! Makes an instruction of a mnemonic and its terms, in the first form that can hold them.

use smallvec::SmallVec;

use super::number::{self, Constant};
use super::read::{Term, Value, Wrappers, packed};
use super::symbolic::{self, Notation};
use super::syntax::{self, Item, Modifier};
use crate::isa::encode::lacking;
use crate::isa::inst::Place;
use crate::isa::layout::has_signed_immediate;
use crate::isa::slot::{ADDRESS, OFFSET};
use crate::isa::vocabulary::{CHANNELS, DPP_CONTROLS, EXPORT_TARGETS, OUTPUT_MODIFIERS, PARAMETERS};
use crate::isa::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType, registers, shape, validate};
use crate::target::{Chip, Features, WaveSize};
use crate::{Error, Result};

/// An instruction, and the term that names its branch target if that is a label.
pub type Bound<'a> = (Inst, Option<&'a Term<'a>>);

pub fn instruction<'a>(chip: &Chip, wave: WaveSize, mnemonic: &str, terms: &'a [Term<'a>]) -> Result<Bound<'a>> {
    let mnemonic = mnemonic.to_ascii_lowercase();
    let suffixed = syntax::SUFFIXES.iter().find_map(|(_, suffix)| Some((mnemonic.strip_suffix(suffix)?, *suffix)));
    let (stem, suffix) = suffixed.unwrap_or((&mnemonic, ""));
    let op = Op::from_mnemonic(chip, stem).ok_or_else(|| Error::invalid(format!("unknown instruction {mnemonic}")))?;
    let format = op.format(chip).ok_or_else(|| lacking(chip, &Inst::new(op)))?;
    let is_long = matches!(format, Format::Vop3 | Format::Vop3p);

    // Of the forms that fail, the one that understood the most has the most useful complaint.
    let mut best: Option<((Stage, usize), Error)> = None;
    for (form, ending) in syntax::SUFFIXES {
        let ending = if form == Form::Native && is_long { "_e64" } else { ending };
        if !suffix.is_empty() && suffix != ending || !op.has_form(chip, form) {
            continue;
        }
        let inst = Inst { form, ..Inst::new(op) };
        let mut binder = Binder { chip, wave, format, inst, label: None, progress: (Stage::Modifiers, 0) };
        match binder.bind(terms) {
            Ok(()) => return Ok((binder.inst, binder.label)),
            Err(error) => {
                let is_better = |(progress, _): &(_, _)| {
                    binder.progress > *progress || binder.progress == *progress && form == Form::Long
                };
                if best.as_ref().is_none_or(is_better) {
                    best = Some((binder.progress, error));
                }
            }
        }
    }
    Err(best.map_or_else(|| Error::unsupported(format!("{} has no {mnemonic}", chip.name)), |(_, error)| error))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Modifiers,
    Operands,
    Rules,
}

struct Binder<'a, 'c> {
    chip: &'c Chip,
    wave: WaveSize,
    format: Format,
    inst: Inst,
    label: Option<&'a Term<'a>>,
    /// How far it got: the stage, and the terms that it took there.
    progress: (Stage, usize),
}

impl<'a> Binder<'a, '_> {
    fn set(&mut self, field: Field, value: u32) {
        self.inst.modifiers = self.inst.modifiers.with(field, value);
    }

    fn bind(&mut self, terms: &'a [Term<'a>]) -> Result<()> {
        let op = self.inst.op;
        if matches!(Notation::of(op), Notation::Counters | Notation::Dependencies) && !terms.is_empty() {
            self.inst.imm = symbolic::immediate(self.chip, op, terms)? as i32;
            return Ok(());
        }
        let operands = self.modifiers(terms)?;
        self.progress = (Stage::Operands, 0);
        self.operands(&operands)?;
        // Old versions of LLVM leave the status word out of the name, and Mesa's inline assembly still does.
        if self.format == Format::Mubuf && op.has(Flags::LOAD) && self.inst.modifiers.has(Field::TFE) {
            let ([words, _], _) = shape::operand_words(self.chip, self.wave, &self.inst);
            self.inst.dst[0].words += u8::from(self.inst.dst[0].words + 1 == words);
        }
        self.progress = (Stage::Rules, 0);
        validate(self.chip, self.wave, &self.inst)
    }

    /// Takes the modifiers, in any order, and leaves the other terms.
    fn modifiers(&mut self, terms: &'a [Term<'a>]) -> Result<SmallVec<[&'a Term<'a>; 6]>> {
        let modifiers = syntax::modifiers(self.chip, self.inst.op, self.inst.form, self.format);
        modifiers.iter().for_each(|modifier| self.set_default(*modifier));
        if self.inst.op.has(Flags::RAY) {
            self.inst.modifiers = shape::RAY_MODIFIERS;
        }
        let mut operands = SmallVec::new();
        let mut seen: SmallVec<[(usize, &str); 8]> = SmallVec::new();
        for term in terms {
            let (name, value) = match term.plain() {
                Some(Value::Keyed(name, value)) => (*name, Some(&**value)),
                _ => (term.name().unwrap_or_default(), None),
            };
            let Some(index) = modifiers.iter().position(|modifier| answers_to(*modifier, name)) else {
                if value.is_some() {
                    return Err(
                        term.error(format!("{name} is not a modifier of this instruction on {}", self.chip.name))
                    );
                }
                operands.push(term);
                continue;
            };
            let are_halves = |other| matches!((other, name), ("dfmt", "nfmt") | ("nfmt", "dfmt"));
            if seen.iter().any(|&(at, other)| at == index && !are_halves(other)) {
                return Err(term.error(format!("{name} is given twice, or contradicts another modifier")));
            }
            seen.push((index, name));
            self.progress.1 += 1;
            match (modifiers[index], value) {
                (Modifier::Flag(flag, field), None) => self.set(field, u32::from(flag == name)),
                (Modifier::Flag(..), Some(_)) => return Err(term.error(format!("{name} takes no value"))),
                (Modifier::DppControl, _) => self.dpp_control(term, name, value)?,
                (_, None) => return Err(term.error(format!("expected ':' and a value after {name}"))),
                (modifier, Some(value)) => self.modifier(modifier, name, value)?,
            }
        }
        let is_needed = |modifier: &Modifier| {
            matches!(modifier, Modifier::DppControl | Modifier::DppLanes | Modifier::Choice { name: "dim", .. })
        };
        match modifiers.iter().position(is_needed) {
            Some(needed) if seen.iter().all(|(index, _)| *index != needed) => {
                let what = if self.format == Format::Mimg { "dim" } else { "the DPP control" };
                Err(Error::invalid(format!("{what} is missing")))
            }
            _ => Ok(operands),
        }
    }

    fn set_default(&mut self, modifier: Modifier) {
        match modifier {
            Modifier::Mask(_, field, default) | Modifier::Choice { field, default, .. } => self.set(field, default),
            Modifier::PerSource { field, default, .. } => {
                self.set(field, default & ((1 << self.inst.op.signature().sources()) - 1));
            }
            Modifier::BufferFormat => self.set(Field::FORMAT, symbolic::DEFAULT_FORMAT),
            _ => {}
        }
    }

    fn modifier(&mut self, modifier: Modifier, name: &str, value: &Term) -> Result<()> {
        match modifier {
            Modifier::Bit(_, field) | Modifier::Mask(_, field, _) => self.set(field, value.unsigned(field.bits())?),
            Modifier::BoundControl => self.set(Field::BOUND_CTRL, value.unsigned(1)? | 1),
            Modifier::Choice { field, prefix, choices, .. } => self.set(field, value.choice(prefix, choices)?),
            Modifier::PerSource { field, result, .. } => {
                let mut bits = syntax::listed_bits(self.inst.op, field, result);
                self.set(field, 0);
                for term in value.list()? {
                    match (bits.next(), term.unsigned(1)?) {
                        (Some(bit), on) => self.set(field.bit(bit), on),
                        (None, 0) => {}
                        (None, _) => return Err(term.error("there is no operand for this element")),
                    }
                }
            }
            Modifier::Output => {
                let written = (name, value.integer(1, 4)?);
                let position = OUTPUT_MODIFIERS.iter().position(|known| *known == written || written == ("div", 1));
                self.set(Field::OMOD, position.ok_or_else(|| value.error("expected mul:2, mul:4 or div:2"))? as u32);
            }
            Modifier::DppLanes => self.set(Field::DPP8_LANES, packed(value, value.list()?, 8, 3)?),
            Modifier::Offset if self.inst.op == Op::ds_swizzle_b32 => self.inst.imm = symbolic::swizzle(value)? as i32,
            Modifier::Offset => self.offset(value)?,
            Modifier::OffsetByte(_, at) => self.inst.imm |= (value.unsigned(8)? << at) as i32,
            Modifier::BufferFormat if name == "format" => {
                self.set(Field::FORMAT, symbolic::typed_format(self.chip, value)?)
            }
            Modifier::BufferFormat if self.chip.has(Features::UNIFIED_FORMAT) => {
                return Err(value.error(format!("{} has format: in place of dfmt: and nfmt:", self.chip.name)));
            }
            Modifier::BufferFormat => {
                let half = if name == "dfmt" { Field::FORMAT.part(0, 4) } else { Field::FORMAT.part(4, 3) };
                self.set(half, value.unsigned(half.bits())?);
            }
            Modifier::Flag(..) | Modifier::DppControl => {}
        }
        Ok(())
    }

    fn offset(&mut self, term: &Term) -> Result<()> {
        let unit = syntax::offset_unit(self.chip, self.format);
        let (least, most) = if unit == 1 { (i32::MIN, i32::MAX) } else { (0, (u32::MAX / unit as u32) as i32) };
        self.inst.imm = (term.integer(least.into(), most.into())? as i32).wrapping_mul(unit);
        Ok(())
    }

    fn dpp_control(&mut self, term: &Term, name: &str, value: Option<&Term>) -> Result<()> {
        let number =
            |value: &Term| if name == "quad_perm" { packed(value, value.list()?, 4, 2) } else { value.unsigned(8) };
        let control = DPP_CONTROLS.value(self.chip, name, value.map(number).transpose()?);
        self.set(
            Field::DPP_CTRL,
            control.ok_or_else(|| term.error(format!("{} has no such DPP control", self.chip.name)))?,
        );
        Ok(())
    }

    fn operands(&mut self, terms: &[&'a Term<'a>]) -> Result<()> {
        let (op, form) = (self.inst.op, self.inst.form);
        let mut items = syntax::items(self.chip, self.wave, &self.inst, self.format);
        if terms.len() < items.len() && form != Form::Long && self.format != Format::Vop3 {
            // The short forms may leave out the VCC that they imply.
            items.retain(|item| match *item {
                Item::Operand(place) if place.type_in(op) == OperandType::Mask => {
                    *self.inst.operand_mut(place) = Operand::new(Operand::VCC, self.wave.mask_words() as u8);
                    false
                }
                Item::ScalarOffset => false,
                _ => op != Op::s_endpgm,
            });
        }
        if terms.len() != items.len() {
            let error = Error::invalid(format!("expected {} operands, not {}", items.len(), terms.len()));
            return Err(match terms.get(items.len()) {
                Some(extra) if extra.name().is_some() => extra.error("this is not a modifier of this instruction"),
                Some(extra) => error.at(extra.at),
                None => error,
            });
        }
        for (item, term) in items.into_iter().zip(terms) {
            self.item(item, term)?;
            self.progress.1 += 1;
        }
        if let Some((tied, to)) = shape::tied_operand(self.format, op) {
            let (dst, src) = shape::operand_words(self.chip, self.wave, &self.inst);
            let words = tied.pick(dst, src);
            *self.inst.operand_mut(tied) =
                if words == 0 { Operand::NONE } else { Operand::new(self.inst.operand(to).code, words) };
        }
        Ok(())
    }

    fn item(&mut self, item: Item, term: &'a Term<'a>) -> Result<()> {
        let (chip, op) = (self.chip, self.inst.op);
        match item {
            Item::Optional(_) | Item::Channel(_) if term.name() == Some("off") => {}
            Item::Operand(place) | Item::Optional(place) => self.operand(place, term)?,
            Item::ImageAddress => self.image_address(term)?,
            Item::ScalarOffset if matches!(term.value, Value::Integer(_)) && self.inst.imm == 0 => self.offset(term)?,
            Item::ScalarOffset => {
                self.operand(Place::Src(OFFSET), term)?;
                if self.inst.src[OFFSET].code == Operand::NULL {
                    self.inst.src[OFFSET] = Operand::NONE;
                }
            }
            Item::Immediate if op.has(Flags::BRANCH) && term.name().is_some() => self.label = Some(term),
            Item::Immediate => {
                let bits = symbolic::immediate(chip, op, std::slice::from_ref(term))?;
                let is_signed = has_signed_immediate(op, self.format);
                self.inst.imm = if is_signed { i32::from(bits as i16) } else { bits as i32 };
            }
            Item::Probe => self.set(Field::PROBE, term.unsigned(7)?),
            Item::Attribute => {
                let parsed = term.name().and_then(|name| {
                    let (number, channel) = name.strip_prefix("attr")?.split_once('.')?;
                    let number = number.parse().ok().filter(|number| *number < 1 << Field::ATTRIBUTE.bits())?;
                    Some((number, CHANNELS.iter().position(|known| *known == channel)?))
                });
                let (number, channel) = parsed.ok_or_else(|| term.error("expected attr0.x to attr32.w"))?;
                self.set(Field::ATTRIBUTE, number);
                self.set(Field::CHANNEL, channel as u32);
            }
            Item::Parameter => self.set(Field::PARAMETER, term.choice("", PARAMETERS)?),
            Item::Target => {
                let is_null = matches!(term.plain(), Some(Value::Register(Operand { code: Operand::NULL, .. })));
                let name = if is_null { "null" } else { term.name().unwrap_or_default() };
                let (stem, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
                let target = EXPORT_TARGETS.value(chip, stem, digits.parse().ok());
                self.set(Field::TARGET, target.ok_or_else(|| term.error(format!("{} has no such target", chip.name)))?);
            }
            Item::Channel(channel) => self.channel(channel, term)?,
        }
        Ok(())
    }

    /// In a compressed export the first register of each two stands for both.
    fn channel(&mut self, channel: usize, term: &Term) -> Result<()> {
        let count = 1 + self.inst.modifiers.get(Field::COMPRESSED) as usize;
        if channel.is_multiple_of(count) {
            self.set(Field::ENABLE.part(channel, count as u8), (1 << count) - 1);
            return self.operand(syntax::channel_source(&self.inst, channel), term);
        }
        register(term).map(|_| ())
    }

    fn image_address(&mut self, term: &Term) -> Result<()> {
        let (Some(Value::List(list)), true) = (term.plain(), self.chip.limits.nsa_addresses > 0) else {
            return self.operand(Place::Src(ADDRESS), term);
        };
        let [first, further @ ..] = &list[..] else { return Err(term.error("expected registers")) };
        if further.len() > self.inst.nsa.len() {
            return Err(term.error("no image instruction has this many addresses"));
        }
        for (number, term) in self.inst.nsa.iter_mut().zip(further) {
            let single = Some(register(term)?).filter(|register| register.is_vgpr() && register.words == 1);
            *number = (single.ok_or_else(|| term.error("expected one VGPR"))?.code - Operand::FIRST_VGPR) as u8;
        }
        self.set(Field::NSA, further.len() as u32);
        self.operand(Place::Src(ADDRESS), first)
    }

    fn operand(&mut self, place: Place, term: &Term) -> Result<()> {
        let (op, ty) = (self.inst.op, place.type_in(self.inst.op));
        let mut wrappers = term.wrappers;
        let mut operand = if matches!(term.value, Value::Integer(_) | Value::Float(_)) {
            // The short forms have no bits for neg and abs, but a number can take them in.
            let is_short =
                self.inst.form == Form::Native && matches!(self.format, Format::Vop1 | Format::Vop2 | Format::Vopc);
            let foldable = if is_short && (ty.is_float() || op == Op::v_cndmask_b32) {
                Wrappers::NEG | Wrappers::ABS | Wrappers::LIT
            } else {
                Wrappers::LIT
            };
            let mut folded = wrappers & foldable;
            wrappers -= foldable;
            if place.is_always_literal(op) {
                folded |= Wrappers::LIT;
            }
            Operand::new(self.constant(term, ty, folded)?, 1)
        } else {
            register(term)?
        };
        if registers::has_any_width(operand) {
            operand.words = ty.words(self.wave).max(1);
        }
        *self.inst.operand_mut(place) = operand;
        for wrapper in wrappers {
            let field = match (wrapper, place) {
                _ if !syntax::has_operand_modifiers(op, self.format) => None,
                (Wrappers::NEG, Place::Src(source)) => Some(Field::NEG.bit(source)),
                (Wrappers::ABS, Place::Src(source)) => Some(Field::ABS.bit(source)),
                (Wrappers::SEXT, Place::Src(source @ 0..2)) if self.inst.form == Form::Sdwa => {
                    Some(Field::SEXT.bit(source))
                }
                _ => None,
            };
            self.set(field.ok_or_else(|| term.error("this operand cannot have that modifier"))?, 1);
        }
        Ok(())
    }

    fn constant(&mut self, term: &Term, ty: OperandType, folded: Wrappers) -> Result<u16> {
        match number::constant(self.chip, term, ty, folded)? {
            Constant::Inline(code) => Ok(code),
            Constant::Literal(literal) if self.inst.has_literal() && literal != self.inst.literal => {
                Err(term.error("an instruction has room for only one literal"))
            }
            Constant::Literal(literal) => {
                self.inst.literal = literal;
                Ok(Operand::LITERAL)
            }
        }
    }
}

/// A register, a range, or a list of consecutive registers.
fn register(term: &Term) -> Result<Operand> {
    let single = |term: &Term| if let Some(&Value::Register(register)) = term.plain() { Some(register) } else { None };
    match &term.value {
        Value::Register(register) => Ok(*register),
        Value::List(list) if list.len() <= 16 => {
            let first = list.first().and_then(single).map_or(0, |first| first.code);
            let consecutive = (first..).zip(list).all(|(code, term)| single(term) == Some(Operand::new(code, 1)));
            Some(Operand::new(first, list.len() as u8))
                .filter(|range| consecutive && !range.is_none())
                .ok_or_else(|| term.error("expected consecutive registers"))
        }
        _ => Err(term.error("expected a register of this chip, or a number")),
    }
}

fn answers_to(modifier: Modifier, name: &str) -> bool {
    match modifier {
        Modifier::Flag(flag, _) => name.strip_prefix("no").unwrap_or(name) == flag,
        Modifier::Bit(known, _)
        | Modifier::Mask(known, ..)
        | Modifier::Choice { name: known, .. }
        | Modifier::PerSource { name: known, .. }
        | Modifier::OffsetByte(known, _) => name == known,
        Modifier::BoundControl => name == "bound_ctrl",
        Modifier::Output => matches!(name, "mul" | "div"),
        Modifier::DppControl => DPP_CONTROLS.knows(name),
        Modifier::DppLanes => name == "dpp8",
        Modifier::Offset => name == "offset",
        Modifier::BufferFormat => matches!(name, "format" | "dfmt" | "nfmt"),
    }
}
