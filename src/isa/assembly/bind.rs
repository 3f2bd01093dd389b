//! Makes an instruction of a mnemonic and its terms, in the first form that can hold them.

use smallvec::SmallVec;

use super::number::{self, Constant};
use super::read::{DUAL_SEPARATOR, Term, Value, Wrappers, packed};
use super::symbolic::{self, Notation};
use super::syntax::{self, Item, Modifier};
use crate::isa::encode::lacking;
use crate::isa::header::since;
use crate::isa::inst::Place;
use crate::isa::layout::has_signed_immediate;
use crate::isa::slot::{ADDRESS, OFFSET};
use crate::isa::vocabulary::{CHANNELS, DPP_CONTROLS, EXPORT_TARGETS, OUTPUT_MODIFIERS, PARAMETERS, SCOPES, hints};
use crate::isa::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType, dual, registers, shape, validate};
use crate::target::{Chip, Features, Generation, WaveSize};
use crate::{Error, Result};

/// An instruction, and the term that names its branch target if that is a label.
pub type Bound<'a> = (Inst, Option<&'a Term<'a>>);

pub fn instruction<'a>(chip: &Chip, wave: WaveSize, mnemonic: &str, terms: &'a [Term<'a>]) -> Result<Bound<'a>> {
    let mnemonic = mnemonic.to_ascii_lowercase();
    if mnemonic.starts_with(syntax::DUAL_PREFIX) {
        return Ok((dual_instruction(chip, wave, &mnemonic, terms)?, None));
    }
    let suffixed = syntax::SUFFIXES.iter().find_map(|suffix| Some((mnemonic.strip_suffix(suffix)?, *suffix)));
    let (stem, suffix) = suffixed.unwrap_or((&mnemonic, ""));
    let (op, format) = operation(chip, stem)?;

    // Of the forms that fail, the one that understood the most has the most useful complaint.
    let mut best: Option<((Stage, usize), Error)> = None;
    for form in Form::ALL {
        let is_asked = ["", syntax::suffix(form, format)].contains(&suffix) || suffix == "_dpp" && form.is_dpp();
        if !is_asked || !op.has_form(chip, form) {
            continue;
        }
        let mut binder = Binder::new(chip, wave, format, Inst { form, ..Inst::new(op) });
        match binder.bind(terms) {
            Ok(()) => return Ok((binder.inst, binder.label)),
            Err(error) => {
                let is_better = |(progress, _): &(_, _)| {
                    binder.progress > *progress || binder.progress == *progress && form.is_long()
                };
                if best.as_ref().is_none_or(is_better) {
                    best = Some((binder.progress, error));
                }
            }
        }
    }
    Err(best.map_or_else(|| Error::unsupported(format!("{} has no {mnemonic}", chip.name)), |(_, error)| error))
}

fn operation(chip: &Chip, name: &str) -> Result<(Op, Format)> {
    let op = Op::from_mnemonic(chip, name).ok_or_else(|| Error::invalid(format!("unknown instruction {name}")))?;
    Ok((op, op.format(chip).ok_or_else(|| lacking(chip, &Inst::new(op)))?))
}

/// `v_dual_mul_f32 v0, v1, v2 :: v_dual_mov_b32 v3, v4`
fn dual_instruction(chip: &Chip, wave: WaveSize, mnemonic: &str, terms: &[Term]) -> Result<Inst> {
    if !Op::v_dual.exists_on(chip) {
        return Err(Error::unsupported(format!("{} has no dual instructions", chip.name)));
    }
    let incomplete =
        || Error::invalid(format!("expected {DUAL_SEPARATOR} and a second {} operation", syntax::DUAL_PREFIX));
    let half = |mnemonic: &str, terms: &[Term]| {
        let name = mnemonic.strip_prefix(syntax::DUAL_PREFIX).ok_or_else(incomplete)?;
        let (op, format) = operation(chip, &format!("v_{name}"))?;
        let mut binder = Binder::new(chip, WaveSize::Wave32, format, Inst::new(op));
        binder.operands(&terms.iter().collect::<Vec<_>>()).map(|()| binder.inst)
    };
    let middle = terms.iter().position(|term| term.name() == Some(DUAL_SEPARATOR)).ok_or_else(incomplete)?;
    let second = terms.get(middle + 1).and_then(Term::name).ok_or_else(incomplete)?.to_ascii_lowercase();
    let (x, y) = (half(mnemonic, &terms[..middle])?, half(&second, &terms[middle + 2..])?);
    let inst = dual::join(chip, &x, &y).map_err(Error::invalid)?;
    validate(chip, wave, &inst).map(|()| inst)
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

impl<'a, 'c> Binder<'a, 'c> {
    fn new(chip: &'c Chip, wave: WaveSize, format: Format, inst: Inst) -> Self {
        Self { chip, wave, format, inst, label: None, progress: (Stage::Modifiers, 0) }
    }

    fn set(&mut self, field: Field, value: u32) {
        self.inst.modifiers = self.inst.modifiers.with(field, value);
    }

    fn bind(&mut self, terms: &'a [Term<'a>]) -> Result<()> {
        let op = self.inst.op;
        if matches!(Notation::of(op), Notation::Counters | Notation::Dependencies | Notation::Delay)
            && !terms.is_empty()
        {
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
        if op.has(Flags::MATRIX) && registers::has_any_width(self.inst.src[2]) {
            self.inst.src[2].words = self.inst.dst[0].words;
        }
        if op.signature().is_accumulator(2) && self.chip.has(Features::TRUE16) {
            self.set(Field::OP_SEL.bit(2), 0);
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
            Modifier::Number(_, field) | Modifier::Count(_, field) | Modifier::Mask(_, field, _) => {
                self.set(field, value.unsigned(field.bits())?)
            }
            Modifier::Hint => self.set(Field::TH, self.hint(value)?),
            Modifier::Scope => self.set(Field::SCOPE, value.choice("SCOPE_", SCOPES)?),
            Modifier::BoundControl => {
                self.set(Field::BOUND_CTRL, value.unsigned(1)? | u32::from(!since(self.chip, Generation::Gfx11)))
            }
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

    fn hint(&self, term: &Term) -> Result<u32> {
        let (prefix, names) = hints(self.inst.op);
        match (prefix, term.name().map(|name| name.strip_prefix(prefix).unwrap_or(name))) {
            (_, Some("TH_DEFAULT")) => Ok(0),
            ("TH_ATOMIC_", Some("RT_RETURN")) => Ok(1),
            ("TH_LOAD_" | "TH_STORE_", Some("BYPASS")) | ("TH_STORE_", Some("RT_WB")) => Ok(3),
            _ => term.choice(prefix, names),
        }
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
        if terms.len() < items.len() && !syntax::is_vop3(form, self.format) {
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
            Item::Displacement => self.offset(term)?,
            Item::ScalarOffset | Item::NullableOffset => {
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
        let mut words = SmallVec::<[u16; 16]>::new();
        for term in list {
            let takes_ranges = self.chip.has(Features::PARTIAL_NSA);
            let range = Some(register(term)?).filter(|range| range.is_vgpr() && (range.words == 1 || takes_ranges));
            let range = range.filter(|_| term.plain().is_some()).ok_or_else(|| term.error("expected one VGPR"))?;
            words.extend(range.code..range.code + u16::from(range.words));
        }
        let [first, further @ ..] = &words[..] else { return Err(term.error("expected registers")) };
        if further.len() > self.inst.nsa.len() {
            return Err(term.error("no image instruction has this many addresses"));
        }
        for (number, code) in self.inst.nsa.iter_mut().zip(further) {
            *number = (code - Operand::FIRST_VGPR) as u8;
        }
        self.set(Field::NSA, further.len() as u32);
        self.inst.src[ADDRESS] = Operand::new(*first, 1);
        Ok(())
    }

    fn operand(&mut self, place: Place, term: &Term) -> Result<()> {
        let (op, ty) = (self.inst.op, place.type_in(self.inst.op));
        let mut wrappers = term.wrappers;
        let mut operand = if matches!(term.value, Value::Integer(_) | Value::Float(_)) {
            // The short forms have no bits for neg and abs, but a number can take them in.
            let is_short = self.inst.form == Form::Native && self.format.is_short();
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
                (Wrappers::LOW | Wrappers::HIGH, _) => {
                    syntax::half_field(self.chip, op, place).filter(|_| operand.is_vgpr())
                }
                _ if !syntax::has_operand_modifiers(op, self.format) => None,
                (Wrappers::NEG, Place::Src(source)) => Some(Field::NEG.bit(source)),
                (Wrappers::ABS, Place::Src(source)) => Some(Field::ABS.bit(source)),
                (Wrappers::SEXT, Place::Src(source @ 0..2)) if self.inst.form == Form::Sdwa => {
                    Some(Field::SEXT.bit(source))
                }
                _ => None,
            };
            self.set(
                field.ok_or_else(|| term.error("this operand cannot have that modifier"))?,
                u32::from(wrapper != Wrappers::LOW),
            );
        }
        Ok(())
    }

    fn constant(&mut self, term: &Term, ty: OperandType, folded: Wrappers) -> Result<u16> {
        let constant = if number::is_bfloat(self.inst.op, ty) { number::bfloat_constant } else { number::constant };
        match constant(self.chip, term, ty, folded)? {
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
        Modifier::Number(known, _)
        | Modifier::Count(known, _)
        | Modifier::Mask(known, ..)
        | Modifier::Choice { name: known, .. }
        | Modifier::PerSource { name: known, .. }
        | Modifier::OffsetByte(known, _) => name == known,
        Modifier::Hint => name == "th",
        Modifier::Scope => name == "scope",
        Modifier::BoundControl => name == "bound_ctrl",
        Modifier::Output => matches!(name, "mul" | "div"),
        Modifier::DppControl => DPP_CONTROLS.knows(name),
        Modifier::DppLanes => name == "dpp8",
        Modifier::Offset => name == "offset",
        Modifier::BufferFormat => matches!(name, "format" | "dfmt" | "nfmt"),
    }
}
