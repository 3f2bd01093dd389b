//! Brings the operands of a vector operation to the bench, with their selects and modifiers applied.

use amdgcn::isa::{Field, Form, Format, Op, Operand};
use amdgcn::target::Generation;

use super::kernel::{Rows, words};
use crate::emulator::machine::Machine;
use crate::emulator::registers::Type;
use crate::emulator::row::Row;
use crate::emulator::step::Facts;
use crate::math::{self, Float, f16};
use crate::{LANES, Result, Word, bits, ones, signed_bits};

#[derive(Clone, Copy)]
enum Origin {
    Operand(Operand),
    LaneNumber,
    /// A VGPR in this lane of each quad, active or not.
    InQuad(Operand, usize),
    /// P10, P20 or P0 of the instruction's attribute.
    Parameter(u32),
}

/// The part of a word that is the operand.
#[derive(Clone, Copy)]
enum Part {
    All,
    Unsigned(u32, u32),
    Signed(u32, u32),
    /// The first bits of the low half and of the high half.
    Halves(u32, u32),
}

/// The first bit and the width that an SDWA select stands for.
pub fn sdwa_field(select: u32) -> (u32, u32) {
    match select {
        0..4 => (8 * select, 8),
        4 | 5 => (16 * (select - 4), 16),
        _ => (0, 32),
    }
}

#[derive(Clone, Copy)]
pub struct Source {
    origin: Origin,
    /// As the kernel reads it.
    ty: Type,
    /// As a constant is read. An f16 here and an f32 in `ty` ask for a conversion.
    stored: Type,
    part: Part,
    /// Sign bits of the last word.
    cleared: u32,
    flipped: u32,
}

impl Source {
    /// The kernel's operand number `at`. Packed math passes the half that it is working on.
    pub fn new(facts: &Facts, at: usize, ty: Type, packed_half: Option<u32>) -> Self {
        let (origin, slot) = Self::origin(facts, at);
        let bit = |field: Field| slot.is_some_and(|slot| bits(facts.get(field), slot as u32, 1) != 0);
        let half = |field: Field| 16 * u32::from(bit(field));
        let sign = 1 << ((ty.bits + 31) % 32);
        let (negated, absolute) = (sign * u32::from(bit(Field::NEG)), sign * u32::from(bit(Field::ABS)));
        let plain = Self { origin, ty, stored: ty, part: Part::All, cleared: absolute, flipped: negated };
        let is_accumulator = at == 2 && facts.name.starts_with("v_fmac");
        let is_high = facts.inst.op == Op::s_cvt_hi_f32_f16
            || if is_accumulator { facts.has(Field::OP_SEL.bit(3)) } else { bit(Field::OP_SEL) };
        match (packed_half, origin) {
            // The modifiers of an `iu` dot product say which operands are signed.
            _ if ty.bits <= 1 || facts.name.contains("_iu") => Self { cleared: 0, flipped: 0, ..plain },
            (Some(half), _) if facts.inst.op == Op::v_pk_fmac_f16 => {
                Self { part: Part::Unsigned(16 * half, 16), ..plain }
            }
            (Some(0), _) => Self { part: Part::Unsigned(half(Field::OP_SEL), 16), cleared: 0, ..plain },
            (Some(_), _) => {
                Self { part: Part::Unsigned(half(Field::OP_SEL_HI), 16), cleared: 0, flipped: absolute, ..plain }
            }
            _ if facts.name.contains("_mix") && bit(Field::OP_SEL_HI) => {
                Self { stored: Type::float(16), part: Part::Unsigned(half(Field::OP_SEL), 16), ..plain }
            }
            (_, Origin::Operand(operand)) if facts.name.starts_with("v_dot2") && facts.format != Format::Vop3p => {
                plain.of_short_dot(facts, at, operand, bit(Field::OP_SEL))
            }
            _ if facts.name.starts_with("v_dot2_") && at < 2 => Self {
                stored: if facts.inst.op == Op::v_dot2_f32_f16 { Type::float(16) } else { ty },
                part: Part::Halves(half(Field::OP_SEL), half(Field::OP_SEL_HI)),
                cleared: 0,
                flipped: negated >> 16 | absolute,
                ..plain
            },
            _ if facts.name.starts_with("v_interp") && facts.format != Format::Vinterp && ty.bits == 16 => {
                Self { part: Part::Unsigned(16 * facts.get(Field::HIGH), 16), ..plain }
            }
            _ if facts.inst.form == Form::Sdwa && at < 2 => {
                let (first, width) = sdwa_field(facts.get([Field::SRC0_SEL, Field::SRC1_SEL][at]));
                Self {
                    part: if bit(Field::SEXT) { Part::Signed(first, width) } else { Part::Unsigned(first, width) },
                    ..plain
                }
            }
            _ if ty.bits == 16 && is_high => Self { part: Part::Unsigned(16, 16), ..plain },
            // Chips without f16 arithmetic have only f32 constants.
            _ if ty.bits == 16 && facts.is_before(Generation::Gfx8) => {
                Self { stored: Type::integer(16, false), ..plain }
            }
            _ => plain,
        }
    }

    /// An operand of a dot product that has no `op_sel_hi`. From gfx11 on, an inline constant fills both halves, and a
    /// bf16 is the upper half of its f32.
    fn of_short_dot(self, facts: &Facts, at: usize, operand: Operand, is_high: bool) -> Self {
        let is_inline = (Operand::ZERO..=248).contains(&operand.code) && !facts.is_before(Generation::Gfx11);
        let is_bf16 = facts.name.ends_with("bf16");
        let first = 16 * u32::from(is_bf16 && (240..=248).contains(&operand.code));
        if at == 2 {
            let part = Part::Unsigned(first.max(16 * u32::from(is_high)), 16);
            return if self.ty.bits == 16 { Self { part, ..self } } else { self };
        }
        let both = |sign: u32| sign | sign >> 16;
        let pair = Self { cleared: both(self.cleared), flipped: both(self.flipped), ..self };
        let stored = if is_bf16 { self.ty } else { Type::float(16) };
        if is_inline { Self { stored, part: Part::Halves(first, first), ..pair } } else { pair }
    }

    /// Where an operand comes from, and which of the instruction's sources it is.
    fn origin(facts: &Facts, at: usize) -> (Origin, Option<usize>) {
        let source = |slot: usize| (Origin::Operand(facts.inst.src[slot]), Some(slot));
        let is_first_step = facts.name.starts_with("v_interp_p1");
        match (facts.inst.op, at) {
            (Op::v_mbcnt_lo_u32_b32 | Op::v_mbcnt_hi_u32_b32, 2) => (Origin::LaneNumber, None),
            (Op::v_div_fmas_f32 | Op::v_div_fmas_f64, 3) => (Origin::Operand(facts.mask(Operand::VCC)), None),
            (Op::v_interp_mov_f32, 0) => (Origin::Parameter(facts.get(Field::PARAMETER)), None),
            (Op::s_fmac_f32 | Op::s_fmac_f16, 2) => (Origin::Operand(facts.inst.dst[0]), None),
            _ if !facts.name.starts_with("v_interp") => source(at),
            _ if facts.format == Format::Vinterp => match (at, is_first_step) {
                (0, true) => (Origin::InQuad(facts.inst.src[0], 1), Some(0)),
                (2, true) => (Origin::InQuad(facts.inst.src[2], 0), Some(2)),
                (0, false) => (Origin::InQuad(facts.inst.src[0], 2), Some(0)),
                _ => source(at),
            },
            (_, 0) => (Origin::Parameter(u32::from(!is_first_step)), None),
            (_, 1) => source(0),
            (Op::v_interp_p1_f32 | Op::v_interp_p1ll_f16, 2) => (Origin::Parameter(2), None),
            _ => source(at),
        }
    }

    /// Fills the rows that the type needs, for `lanes` at least.
    #[inline]
    pub fn gather(&self, machine: &mut Machine, facts: &Facts, lanes: u64, rows: &mut Rows) -> Result<()> {
        let rows = &mut rows[..words(self.ty)];
        match self.origin {
            Origin::Operand(operand) if operand.is_vgpr() => {
                rows.iter_mut().enumerate().for_each(|(word, row)| row.copy(machine.wave.row(operand, word), lanes));
            }
            Origin::Operand(operand) if self.ty.bits == 1 => {
                let mask = machine.scalar(operand, Type::integer(facts.wave.lanes(), false), facts.inst.literal)?;
                rows[0].spread(mask, lanes);
            }
            Origin::Operand(operand) => {
                let value = machine.scalar(operand, self.stored, facts.inst.literal)?;
                rows.iter_mut().enumerate().for_each(|(word, row)| row.fill(value.word(word), lanes));
            }
            Origin::InQuad(operand, index) => {
                rows[0].tainted = 0;
                ones(lanes).for_each(|lane| rows[0].set(lane, machine.wave.row(operand, 0).get(lane & !3 | index)));
            }
            Origin::LaneNumber => (rows[0].bits, rows[0].tainted) = (std::array::from_fn(|lane| lane as u32), 0),
            Origin::Parameter(parameter) => {
                let (attribute, channel) = (facts.get(Field::ATTRIBUTE), facts.get(Field::CHANNEL));
                let m0 = machine.m0().defined("the place of the attributes in M0")?;
                rows[0].tainted = 0;
                for lane in ones(lanes) {
                    let origin = machine.origin(lane);
                    rows[0].set(
                        lane,
                        machine.devices.attributes.parameters(attribute, channel, m0, origin)?.select(parameter),
                    );
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn modify(&self, facts: &Facts, rows: &mut Rows) {
        match self.part {
            Part::All => {}
            Part::Unsigned(first, width) => rows[0].rearrange(|word| bits(word, first, width)),
            Part::Signed(first, width) => rows[0].rearrange(|word| signed_bits(word, first, width) as u32),
            Part::Halves(low, high) => rows[0].rearrange(|word| bits(word, low, 16) | bits(word, high, 16) << 16),
        }
        if self.stored.bits == 16 && self.ty == Type::float(32) {
            widen_halves(&mut rows[0], facts.name.starts_with("v_mad"));
        } else if self.ty.bits == 16 && rows[0].tainted != 0 {
            rows[0].rearrange(|word| word & 0xffff);
        }
        if self.cleared | self.flipped != 0 {
            rows[words(self.ty) - 1].bits.iter_mut().for_each(|word| *word = *word & !self.cleared ^ self.flipped);
        }
    }
}

fn widen_halves(row: &mut Row, flush: bool) {
    let widen = |bits: u32| {
        let half = f16::from_raw(bits.into());
        if flush { half.flushed() } else { half }.to_f32().to_bits()
    };
    (0..LANES).for_each(|lane| row.set(lane, row.get(lane).convert(widen)));
}

/// Moves the first operand between lanes, as DPP or a permlane asks. Returns the lanes that then write.
pub fn shuffle(machine: &Machine, facts: &Facts, exec: u64, row: &mut Row) -> Result<u64> {
    let (get, form, op) = (|field: Field| facts.get(field), facts.inst.form, facts.inst.op);
    let (fetches_inactive, writes_zero) = match op {
        _ if form.is_dpp16() => (facts.has(Field::FETCH_INACTIVE), facts.has(Field::BOUND_CTRL)),
        _ if form.is_dpp8() => (facts.has(Field::FETCH_INACTIVE), true),
        Op::v_permlane64_b32 => (true, true),
        _ => (get(Field::OP_SEL) & 1 != 0, get(Field::OP_SEL) & 2 != 0),
    };
    let selector = |slot| machine.source(facts, slot)?.word(0).defined("the choice of lanes");
    let has_selectors = matches!(op, Op::v_permlane16_b32 | Op::v_permlanex16_b32);
    let selectors = if has_selectors { [selector(1)?, selector(2)?] } else { [0; 2] };
    let across = matches!(op, Op::v_permlanex16_b32 | Op::v_permlanex16_var_b32);
    let (whole_row, mut writing) = (machine.wave.row(facts.inst.src[0], 0), 0);
    row.tainted = 0;
    for lane in ones(exec).map(|lane| lane as u32) {
        let source = match op {
            _ if form.is_dpp16() && !math::dpp_enabled(get(Field::ROW_MASK), get(Field::BANK_MASK), lane) => continue,
            _ if form.is_dpp16() => math::dpp_source(get(Field::DPP_CTRL), lane),
            _ if form.is_dpp8() => Some(math::dpp8_source(get(Field::DPP8_LANES), lane)),
            Op::v_permlane64_b32 => Some(lane ^ 32),
            _ if has_selectors => Some(math::permlane_source(selectors, across, lane)),
            _ => {
                let own = machine.wave.row(facts.inst.src[1], 0).get(lane as usize).extract(0, 4);
                Some(math::permlane_source([own.defined("the choice of lanes")? * 0x1111_1111; 2], across, lane))
            }
        };
        let source = source.filter(|source| fetches_inactive || exec >> source & 1 != 0);
        row.set(lane as usize, source.map_or(Word::ZERO, |source| whole_row.get(source as usize)));
        writing |= u64::from(source.is_some() || writes_zero) << lane;
    }
    Ok(writing)
}
