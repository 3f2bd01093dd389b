//! Writes one instruction.

use std::fmt::{self, Write};

use super::syntax::{self, Item, Modifier};
use super::{number, symbolic};
use crate::isa::inst::Place;
use crate::isa::slot::{ADDRESS, OFFSET};
use crate::isa::vocabulary::{CHANNELS, DPP_CONTROLS, EXPORT_TARGETS, OUTPUT_MODIFIERS, PARAMETERS, SCOPES, hints};
use crate::isa::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType, address, dual, registers};
use crate::target::{Chip, Features, WaveSize};

/// Appends `inst` with no line end. What is not legal comes out with `?` for the parts that have no name.
pub fn print(chip: &Chip, wave: WaveSize, inst: &Inst, out: &mut String) {
    print_with_label(chip, wave, inst, None, out);
}

/// `label` stands in for the distance of a branch.
pub(super) fn print_with_label(chip: &Chip, wave: WaveSize, inst: &Inst, label: Option<&str>, out: &mut String) {
    // Writing to a string cannot fail.
    let _ = match inst.op.format(chip) {
        Some(Format::Vopd) => print_dual(chip, inst, out),
        Some(format) => Printer { chip, inst, format, label, out }.line(wave),
        None => write!(out, "{} ?", inst.op),
    };
}

fn print_dual(chip: &Chip, dual: &Inst, out: &mut String) -> fmt::Result {
    for (inst, before) in dual::split(dual).iter().zip(["", " :: "]) {
        write!(out, "{before}{}", inst.op.mnemonic(chip).replacen("v_", syntax::DUAL_PREFIX, 1))?;
        let mut items = syntax::items(chip, WaveSize::Wave32, inst, Format::Vop2);
        items.retain(|item| !matches!(item, Item::Operand(place) if place.type_in(inst.op) == OperandType::Mask));
        Printer { chip, inst, format: Format::Vop2, label: None, out }.items(&items)?;
    }
    Ok(())
}

struct Printer<'a> {
    chip: &'a Chip,
    inst: &'a Inst,
    format: Format,
    label: Option<&'a str>,
    out: &'a mut String,
}

impl Printer<'_> {
    fn get(&self, field: Field) -> u32 {
        self.inst.modifiers.get(field)
    }

    fn line(&mut self, wave: WaveSize) -> fmt::Result {
        let (chip, inst) = (self.chip, self.inst);
        let items = syntax::items(chip, wave, inst, self.format);
        self.out.push_str(&inst.op.mnemonic(chip));
        let has_suffix = match inst.form {
            Form::Native => inst.op.has_form(chip, Form::Long) && !items.is_empty(),
            Form::Dpp16 | Form::Dpp8 => self.format != Format::Vopc,
            _ => true,
        };
        if has_suffix {
            self.out.push_str(syntax::suffix(inst.form, self.format));
        }
        if inst.op == Op::s_endpgm && inst.imm == 0 {
            return Ok(());
        }
        self.items(&items)?;
        syntax::modifiers(chip, inst.op, inst.form, self.format).into_iter().try_for_each(|each| self.modifier(each))
    }

    fn items(&mut self, items: &[Item]) -> fmt::Result {
        let mut separator = " ";
        for &item in items {
            self.out.push_str(separator);
            self.item(item)?;
            separator = if item == Item::Target { " " } else { ", " };
        }
        Ok(())
    }

    fn address_list(&mut self) -> fmt::Result {
        let (chip, inst) = (self.chip, self.inst);
        let is_single = address::slots(chip, inst).count() == 1;
        for words in address::slots(chip, inst) {
            self.out.push_str(if words.start != 0 {
                ", "
            } else if is_single {
                ""
            } else {
                "["
            });
            let (first, words) = (address::register(inst, words.start), words.len() as u8);
            write!(self.out, "{}", registers::Name::Numbered { prefix: "v", first: first & 255, words })?;
        }
        self.out.write_str(if is_single { "" } else { "]" })
    }

    fn item(&mut self, item: Item) -> fmt::Result {
        let (chip, inst) = (self.chip, self.inst);
        match item {
            Item::Optional(place) if inst.operand(place).is_none() => self.out.write_str("off"),
            Item::Operand(place) | Item::Optional(place) => self.modified_operand(place),
            Item::ImageAddress if address::is_list(chip, inst) => self.address_list(),
            Item::ImageAddress => self.operand(Place::Src(ADDRESS)),
            Item::ScalarOffset if inst.src[OFFSET].is_none() => self.signed_hex(),
            Item::Displacement => self.signed_hex(),
            Item::NullableOffset if inst.src[OFFSET].is_none() => self.out.write_str("null"),
            Item::ScalarOffset | Item::NullableOffset => self.operand(Place::Src(OFFSET)),
            Item::Immediate => match self.label {
                Some(label) => self.out.write_str(label),
                None => symbolic::write_immediate(self.out, chip, inst.op, self.format, inst.imm),
            },
            Item::Probe => write!(self.out, "{}", self.get(Field::PROBE)),
            Item::Attribute => {
                write!(self.out, "attr{}.{}", self.get(Field::ATTRIBUTE), CHANNELS[self.get(Field::CHANNEL) as usize])
            }
            Item::Parameter => self.choice(PARAMETERS, Field::PARAMETER),
            Item::Target => match EXPORT_TARGETS.name(chip, self.get(Field::TARGET)) {
                Some((name, Some(number))) => write!(self.out, "{name}{number}"),
                named => self.out.write_str(named.map_or("?", |(name, _)| name)),
            },
            Item::Channel(channel) if self.get(Field::ENABLE.bit(channel)) == 0 => self.out.write_str("off"),
            Item::Channel(channel) => self.operand(syntax::channel_source(inst, channel)),
        }
    }

    fn choice(&mut self, choices: &[&str], field: Field) -> fmt::Result {
        self.out.write_str(choices.get(self.get(field) as usize).unwrap_or(&"?"))
    }

    fn signed_hex(&mut self) -> fmt::Result {
        let offset = match syntax::offset_unit(self.chip, self.format) {
            1 => i64::from(self.inst.imm),
            unit => i64::from(self.inst.imm as u32) / i64::from(unit),
        };
        write!(self.out, "{}{:#x}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs())
    }

    fn modified_operand(&mut self, place: Place) -> fmt::Result {
        let inst = self.inst;
        let (Place::Src(source @ 0..3), true) = (place, syntax::has_operand_modifiers(inst.op, self.format)) else {
            return self.operand(place);
        };
        let has = |field: Field| inst.modifiers.has(field.bit(source));
        let is_register = registers::name(self.chip, inst.src[source]).is_some();
        let (before, after) = match (has(Field::NEG), has(Field::ABS)) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            (true, false) if is_register => ("-", ""),
            // A minus would become part of the number.
            (true, false) => ("neg(", ")"),
            _ if inst.form == Form::Sdwa && source < 2 && has(Field::SEXT) => ("sext(", ")"),
            _ => ("", ""),
        };
        self.out.push_str(before);
        self.operand(place)?;
        self.out.write_str(after)
    }

    fn operand(&mut self, place: Place) -> fmt::Result {
        let (inst, ty) = (self.inst, place.type_in(self.inst.op));
        let mut operand = inst.operand(place);
        if operand.code == Operand::LITERAL && place.is_always_literal(inst.op) {
            return write!(self.out, "{:#x}", inst.literal);
        }
        if registers::has_any_width(operand) {
            operand.words = 1;
        }
        match registers::name(self.chip, operand) {
            Some(name) => match syntax::half_field(self.chip, inst.op, place) {
                Some(half) if operand.is_vgpr() && syntax::names_halves(self.chip, inst, self.format) => {
                    write!(self.out, "{name}.{}", if inst.modifiers.has(half) { 'h' } else { 'l' })
                }
                _ => write!(self.out, "{name}"),
            },
            None => number::write(self.out, self.chip, operand.code, inst.literal, ty)
                .unwrap_or_else(|| self.out.write_str("?")),
        }
    }

    /// `[a,b,c]`
    fn list(&mut self, values: impl Iterator<Item = u32>) -> fmt::Result {
        for (index, value) in values.enumerate() {
            write!(self.out, "{}{value}", if index == 0 { '[' } else { ',' })?;
        }
        self.out.write_str("]")
    }

    fn modifier(&mut self, modifier: Modifier) -> fmt::Result {
        let (inst, modifiers) = (self.inst, self.inst.modifiers);
        match modifier {
            Modifier::Flag(name, field) if modifiers.has(field) => write!(self.out, " {name}"),
            Modifier::Number(_, field) if !modifiers.has(field) => Ok(()),
            Modifier::Number(name, field) | Modifier::Count(name, field) => {
                write!(self.out, " {name}:{}", self.get(field))
            }
            Modifier::Hint if modifiers.has(Field::TH) => {
                let (prefix, names) = hints(inst.op);
                write!(self.out, " th:{prefix}")?;
                let bypasses = (self.get(Field::TH), self.get(Field::SCOPE)) == (3, 3) && !inst.op.has(Flags::ATOMIC);
                if bypasses { self.out.write_str("BYPASS") } else { self.choice(names, Field::TH) }
            }
            Modifier::Scope if modifiers.has(Field::SCOPE) => {
                self.out.push_str(" scope:SCOPE_");
                self.choice(SCOPES, Field::SCOPE)
            }
            Modifier::PerSource { field: Field::OP_SEL, .. } if self.halves_say_all() => Ok(()),
            Modifier::BoundControl if modifiers.has(Field::BOUND_CTRL) => self.out.write_str(" bound_ctrl:1"),
            Modifier::Mask(name, field, default) if default != 0 || modifiers.has(field) => {
                write!(self.out, " {name}:{:#x}", self.get(field))
            }
            Modifier::Choice { name, field, prefix, choices, .. } => {
                write!(self.out, " {name}:{prefix}")?;
                self.choice(choices, field)
            }
            Modifier::PerSource { name, field, result, default } => {
                let (value, bits) = (self.get(field), || syntax::listed_bits(inst.op, field, result));
                if bits().all(|bit| (value ^ default) >> bit & 1 == 0) {
                    return Ok(());
                }
                write!(self.out, " {name}:")?;
                self.list(bits().map(|bit| value >> bit & 1))
            }
            Modifier::Output if modifiers.has(Field::OMOD) => {
                let (name, factor) = OUTPUT_MODIFIERS[self.get(Field::OMOD) as usize];
                write!(self.out, " {name}:{factor}")
            }
            Modifier::DppControl => match DPP_CONTROLS.name(self.chip, self.get(Field::DPP_CTRL)) {
                Some((name @ "quad_perm", Some(lanes))) => {
                    write!(self.out, " {name}:")?;
                    self.list((0..4).map(|lane| lanes >> (2 * lane) & 3))
                }
                Some((name, Some(number))) => write!(self.out, " {name}:{number}"),
                named => write!(self.out, " {}", named.map_or("?", |(name, _)| name)),
            },
            Modifier::DppLanes => {
                self.out.push_str(" dpp8:");
                self.list((0..8).map(|lane| modifiers.get(Field::DPP8_LANES.part(3 * lane, 3))))
            }
            Modifier::Offset
                if inst.imm != 0 || self.format == Format::Smem && self.chip.has(Features::CACHE_SCOPES) =>
            {
                self.offset()
            }
            Modifier::OffsetByte(name, at) if inst.imm >> at & 255 != 0 => {
                write!(self.out, " {name}:{}", inst.imm >> at & 255)
            }
            Modifier::BufferFormat if self.get(Field::FORMAT) != symbolic::DEFAULT_FORMAT => {
                self.out.push_str(" format:");
                symbolic::write_buffer_format(self.out, self.chip, modifiers.get(Field::FORMAT))
            }
            _ => Ok(()),
        }
    }

    /// Whether `.l` and `.h`, which only VGPRs have, leave nothing for `op_sel` to say.
    fn halves_say_all(&self) -> bool {
        let is_said = |source: usize| self.inst.src[source].is_vgpr() || self.get(Field::OP_SEL.bit(source)) == 0;
        syntax::names_halves(self.chip, self.inst, self.format) && (0..3).all(is_said)
    }

    fn offset(&mut self) -> fmt::Result {
        let inst = self.inst;
        if self.format == Format::Smem && inst.src[OFFSET].is_none() {
            return Ok(());
        }
        self.out.push_str(" offset:");
        match self.format {
            Format::Smem => self.signed_hex(),
            _ if inst.op == Op::ds_swizzle_b32 => symbolic::write_swizzle(self.out, inst.imm as u32),
            _ => write!(self.out, "{}", inst.imm),
        }
    }
}
