//! The rules of a single instruction that go beyond fitting its fields.

use std::fmt::Display;

use smallvec::SmallVec;

use super::encode::encode_any;
use super::header::since;
use super::inst::Place;
use super::layout::writes_only_exec;
use super::registers::{self, has_any_width};
use super::shape::{RAY_MODIFIERS, operand_words, tied_operand};
use super::slot::{ADDRESS, BASE, OFFSET};
use super::vocabulary::{DPP_CONTROLS, EXPORT_TARGETS, hints};
use super::{Field, Flags, Form, Format, Inst, Op, Operand, OperandType, dual, inline_value};
use crate::target::{Chip, Features, Generation, WaveSize};
use crate::{Error, Result};

/// Checks that the chip can run `inst`: its operands' kinds, widths and alignment, the constant bus and the modifiers.
pub fn validate(chip: &Chip, wave: WaveSize, inst: &Inst) -> Result<()> {
    encode_any(chip, inst, &mut Vec::new())?;
    let format = inst.op.known_format(chip);
    let check = Check { chip, wave, inst, format };
    check.operands()?;
    match format {
        Format::Vopd => check.dual(),
        Format::Ldsdir => check.attribute(),
        _ if format.is_vector_alu() => {
            check.vector_sources()?;
            check.constant_bus()?;
            check.vector_modifiers()
        }
        _ if format.is_scalar_alu() => check.scalar_alu(),
        Format::Mimg => check.image(),
        Format::Exp => {
            let target = inst.modifiers.get(Field::TARGET);
            check.require(EXPORT_TARGETS.name(chip, target).is_some(), "the chip has no such target")
        }
        _ => check.memory(),
    }
}

struct Check<'a> {
    chip: &'a Chip,
    wave: WaveSize,
    inst: &'a Inst,
    format: Format,
}

impl Check<'_> {
    #[cold]
    fn refuse(&self, rule: impl Display) -> Result<()> {
        Err(Error::invalid(format!("{}: {rule}", self.inst.op.mnemonic(self.chip))))
    }

    fn require(&self, holds: bool, rule: &str) -> Result<()> {
        if holds { Ok(()) } else { self.refuse(rule) }
    }

    fn require_of(&self, place: Place, holds: bool, rule: &str) -> Result<()> {
        if holds { Ok(()) } else { self.refuse(format_args!("the {} {rule}", place.role(self.format))) }
    }

    fn has(&self, field: Field) -> bool {
        self.inst.modifiers.has(field)
    }

    fn allow(&self, field: Field, allowed: bool, name: &str) -> Result<()> {
        if allowed || !self.has(field) { Ok(()) } else { self.refuse(format_args!("{name} is not allowed here")) }
    }

    fn operands(&self) -> Result<()> {
        let (chip, inst) = (self.chip, self.inst);
        let (dst, src) = operand_words(chip, self.wave, inst);
        for place in Place::ALL {
            let (operand, words) = (inst.operand(place), place.pick(dst, src));
            if operand.is_none() || words == 0 {
                self.require_of(place, words == 0, "is missing")?;
                self.require_of(place, operand.is_none() || self.is_implicit(place), "must be absent")?;
                continue;
            }
            // An image address may be padded, and before gfx10 only its least length is known.
            let is_image_address = self.format == Format::Mimg && place == Place::Src(ADDRESS);
            let padded = is_image_address && !self.has(Field::NSA) && (words..=16).contains(&operand.words);
            if operand.words != words && !padded && !has_any_width(operand) {
                return self.require_of(place, false, &format!("must span {words} registers, not {}", operand.words));
            }
            let is_constant =
                operand.code == Operand::LITERAL || inline_value(chip, operand.code, OperandType::B32).is_some();
            let exists = if is_constant {
                words <= 2 || inst.op.has(Flags::MATRIX)
            } else {
                registers::name(chip, operand).is_some()
            };
            self.require_of(place, exists, "is misaligned, or is something that the chip lacks")?;
            let reads_lds = self.format.is_vector_alu() && place == Place::Src(0) && inst.form != Form::Sdwa;
            self.require_of(place, operand.code != Operand::LDS_DIRECT || reads_lds, "cannot be lds_direct")?;
        }
        match tied_operand(self.format, inst.op) {
            Some((tied, to)) if !inst.operand(tied).is_none() && inst.operand(tied).code != inst.operand(to).code => {
                self.require_of(tied, false, &format!("must be the same register as the {}", to.role(self.format)))
            }
            _ => Ok(()),
        }
    }

    /// Whether an operand only spells out what the instruction does anyway, as a register allocator needs it to.
    fn is_implicit(&self, place: Place) -> bool {
        let (inst, operand) = (self.inst, self.inst.operand(place));
        match place {
            Place::Dst(_) => writes_only_exec(self.chip, inst.op) && operand.code == Operand::EXEC,
            Place::Src(_) => {
                self.format == Format::Exp
                    || self.format.is_scalar_alu() && inst.op.has(Flags::ACCUMULATES) && operand == inst.dst[0]
            }
        }
    }

    fn scalar_alu(&self) -> Result<()> {
        let (inst, source) = (self.inst, self.inst.src[0]);
        let is_register =
            source.is_scalar_register() || source.words == 1 && registers::name(self.chip, source).is_some();
        let suits = is_register || !inst.op.has(Flags::REGISTER_SOURCE);
        self.require_of(Place::Src(0), suits, "must be a register")?;
        let has_immediate = self.format != Format::Sopp || inst.op.has(Flags::IMMEDIATE | Flags::BRANCH);
        self.require(inst.op != Op::s_set_gpr_idx_mode || inst.imm < 16, "the mode has four bits")?;
        self.require(has_immediate || inst.imm == 0, "it takes no immediate")
    }

    fn dual(&self) -> Result<()> {
        self.require(self.wave == WaveSize::Wave32, "only a wave32 has dual issue")?;
        let [x, y] = dual::split(self.inst);
        dual::join(self.chip, &x, &y).map_or_else(|rule| self.refuse(rule), |_| Ok(()))
    }

    fn attribute(&self) -> Result<()> {
        self.require(self.inst.modifiers.get(Field::ATTRIBUTE) <= 32, "the last attribute is 32")
    }

    /// Whether a source must be a VGPR, though its field could hold something else.
    fn needs_vgpr(&self, index: usize) -> bool {
        let (op, source) = (self.inst.op, self.inst.src[index]);
        match index {
            _ if op.has(Flags::MATRIX) => {
                index < 2 || op.has(Flags::SPARSE) || inline_value(self.chip, source.code, OperandType::B32).is_none()
            }
            0 if op.has(Flags::REGISTER_SOURCE) => true,
            1 if self.inst.form.is_dpp() && !since(self.chip, Generation::Gfx11_5) => true,
            1 if matches!(op, Op::v_permlane16_var_b32 | Op::v_permlanex16_var_b32) => true,
            _ => {
                op.has(Flags::INTERPOLATES)
                    || self.format == Format::Vinterp
                    || op.signature().src[index] == OperandType::B128
            }
        }
    }

    fn vector_sources(&self) -> Result<()> {
        let (inst, signature) = (self.inst, self.inst.op.signature());
        let scalar_sources = match inst.op {
            Op::v_readlane_b32 => 1..2,
            Op::v_writelane_b32 => 0..2,
            Op::v_permlane16_b32 | Op::v_permlanex16_b32 => 1..3,
            op if op.has(Flags::SCALAR_RESULT) && op.has(Flags::TRANSCENDENTAL) => 0..1,
            _ => 0..0,
        };
        for (index, source) in inst.src.iter().enumerate().filter(|(_, source)| !source.is_none()) {
            let place = Place::Src(index);
            let is_mask = signature.src[index] == OperandType::Mask;
            let is_register = registers::name(self.chip, *source).is_some();
            self.require_of(place, !is_mask || is_register, "must be a register")?;
            self.require_of(
                place,
                !(source.is_vgpr() && (is_mask || scalar_sources.contains(&index))),
                "must be scalar",
            )?;
            self.require_of(
                place,
                !self.needs_vgpr(index)
                    || source.is_vgpr()
                    || source.code == Operand::LDS_DIRECT && signature.has(Flags::SCALAR_RESULT),
                "must be a VGPR",
            )?;

            let result = inst.dst[0];
            let overlaps = source.code < result.code + u16::from(result.words)
                && result.code < source.code + u16::from(source.words);
            self.require_of(place, !(overlaps && signature.has(Flags::EARLY_CLOBBER)), "must not overlap the result")?;
        }
        let takes_literal = match (self.format, inst.form) {
            (Format::Vop3 | Format::Vop3p, Form::Native) | (_, Form::Long) => self.chip.has(Features::VOP3_LITERAL),
            (_, form) => form == Form::Native,
        };
        self.require(takes_literal || !inst.has_literal(), "this form cannot have a literal")?;
        let selects_lane = matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32);
        self.require(!selects_lane || inst.src[1].code != Operand::LITERAL, "the lane cannot be a literal")?;
        let reversed = inst.src[0].code == Operand::LDS_DIRECT && inst.op.name().contains("rev_");
        self.require(!reversed || inst.op == Op::v_bfrev_b32, "reversed operands cannot include lds_direct")
    }

    fn constant_bus(&self) -> Result<()> {
        let (chip, inst) = (self.chip, self.inst);
        let mut read = SmallVec::<[Operand; 4]>::new();
        if inst.op.has(Flags::READS_VCC) {
            read.push(Operand::new(Operand::VCC, self.wave.mask_words() as u8));
        }
        if inst.op.has(Flags::READS_M0) {
            read.push(Operand::new(Operand::M0, 1));
        }
        for (index, source) in inst.src.iter().enumerate() {
            let is_free = source.code >= Operand::FIRST_VGPR
                || matches!(source.code, Operand::NULL | Operand::LDS_DIRECT)
                || inline_value(chip, source.code, OperandType::B32).is_some()
                || inst.op == Op::v_writelane_b32 && index == 1 && source.code == Operand::M0;
            let source = if has_any_width(*source) { Operand::new(source.code, 1) } else { *source };
            if !is_free && !read.contains(&source) {
                read.push(source);
            }
        }
        let is_wide_shift = matches!(inst.op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64);
        let limit = if is_wide_shift { 1 } else { chip.limits.constant_bus as usize };
        if read.len() > limit {
            return self
                .refuse(format_args!("it reads {} scalar values, and the constant bus carries {limit}", read.len()));
        }
        Ok(())
    }

    fn vector_modifiers(&self) -> Result<()> {
        let (chip, inst, signature) = (self.chip, self.inst, self.inst.op.signature());
        let (is_sdwa, is_packed) = (inst.form == Form::Sdwa, self.format == Format::Vop3p);
        let sources = signature.sources();
        for source in 0..3 {
            let takes = signature.takes_neg_abs(source) || is_packed && source < sources;
            self.allow(Field::NEG.bit(source), takes, "neg")?;
            self.allow(Field::ABS.bit(source), takes, "abs")?;
            self.allow(Field::OP_SEL.bit(source), source < sources, "op_sel")?;
            if is_sdwa && source < 2 {
                self.allow(Field::SEXT.bit(source), !takes, "sext")?;
            }
        }
        let clamps = signature.has(Flags::CLAMP) && (signature.dst[0].is_float() || chip.has(Features::INTEGER_CLAMP));
        self.allow(Field::CLAMP, clamps || is_sdwa, "clamp")?;
        self.allow(Field::OMOD, signature.has(Flags::OMOD), "an output modifier")?;
        let get = |field| inst.modifiers.get(field);
        let selects_halves = chip.has(Features::TRUE16) && get(Field::OP_SEL) & !u32::from(signature.halves) == 0;
        let has_op_sel = signature.has(Flags::OP_SEL) && !self.format.is_short();
        self.allow(Field::OP_SEL, has_op_sel || selects_halves, "op_sel")?;
        match inst.form {
            Form::Sdwa => {
                let selects = [Field::SRC0_SEL, Field::SRC1_SEL, Field::DST_SEL].map(get);
                self.require(!selects.contains(&7) && get(Field::DST_UNUSED) < 3, "an SDWA selector is out of range")?;
                let is_whole = get(Field::DST_SEL) == 6;
                self.require(is_whole || !signature.has(Flags::ACCUMULATES), "dst_sel must be DWORD")
            }
            Form::Dpp16 | Form::LongDpp16 => self
                .require(DPP_CONTROLS.name(chip, get(Field::DPP_CTRL)).is_some(), "the chip has no such DPP control"),
            _ if signature.has(Flags::INTERPOLATES) => {
                self.allow(Field::HIGH, self.format == Format::Vop3, "high")?;
                self.attribute()?;
                self.require(get(Field::PARAMETER) < 3, "there is no such parameter")
            }
            _ if signature.has(Flags::MATRIX) => {
                let choices = match signature.has(Flags::SPARSE) {
                    true => 3,
                    false => 4 * u32::from(!chip.has(Features::WMMA_SPREAD) && signature.dst[0] == OperandType::B128),
                };
                self.allow(Field::OP_SEL, get(Field::OP_SEL) & !choices == 0, "op_sel")?;
                self.require(get(Field::OP_SEL_HI) == 7, "op_sel_hi must be all ones")
            }
            _ if signature.has(Flags::PERMUTES_LANES) => self.allow(Field::OP_SEL.part(2, 2), false, "op_sel"),
            _ => Ok(()),
        }
    }

    fn memory(&self) -> Result<()> {
        let (inst, op) = (self.inst, self.inst.op);
        let accesses = op.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC);
        self.allow(Field::TH, accesses, "a cache policy")?;
        self.allow(Field::SCOPE, accesses || self.format == Format::Global, "a scope")?;
        self.hint()?;
        self.require(accesses || self.format != Format::Global || inst.imm == 0, "it takes no offset")?;
        self.allow(Field::LDS, op.has(Flags::TO_LDS), "lds")?;
        self.allow(Field::TFE, !op.has(Flags::ATOMIC) && !self.has(Field::LDS), "tfe")?;
        self.allow(Field::ADDR64, !self.has(Field::OFFEN) && !self.has(Field::IDXEN), "addr64")?;
        self.allow(Field::GDS, !matches!(op, Op::ds_permute_b32 | Op::ds_bpermute_b32 | Op::ds_nop), "gds")?;
        self.require(!op.has(Flags::GDS_ONLY) || self.has(Field::GDS), "it needs gds")?;
        self.require(!inst.has_literal(), "the scalar offset cannot be a literal")?;
        match op {
            Op::buffer_store_lds_dword => {
                self.require(self.has(Field::LDS) && inst.src[ADDRESS].is_none(), "it needs lds and no address")
            }
            _ if op.has(Flags::PREFETCH) => {
                self.require(inst.modifiers.get(Field::PROBE) < 32, "the length has five bits")
            }
            Op::ds_nop => self.require(inst.imm == 0, "it takes no offset"),
            _ if self.format == Format::Smem => {
                let data = inst.operand(Place::data(op)).code;
                let is_special = matches!(data, Operand::M0 | Operand::EXEC | 127);
                self.require(!is_special, "scalar memory cannot reach M0 or EXEC")?;
                self.require(inst.src[OFFSET].is_none() || !inst.src[BASE].is_none(), "it takes no offset")
            }
            _ if self.format == Format::Scratch => {
                let has_address = !inst.src[ADDRESS].is_none() || !inst.src[BASE].is_none();
                self.require(inst.src[BASE].code != Operand::EXEC + 1, "the base cannot be exec_hi")?;
                self.require(has_address || since(self.chip, Generation::Gfx10_3), "it needs an address")
            }
            _ => Ok(()),
        }
    }

    fn hint(&self) -> Result<()> {
        let (_, names) = hints(self.inst.op);
        let is_known = names.get(self.inst.modifiers.get(Field::TH) as usize).is_some_and(|name| !name.is_empty());
        self.require(is_known || !self.chip.has(Features::CACHE_SCOPES), "there is no such temporal hint")
    }

    fn image(&self) -> Result<()> {
        let (op, modifiers) = (self.inst.op, self.inst.modifiers);
        let dmask = modifiers.get(Field::DMASK);
        self.hint()?;
        let is_raw = op.name().contains("_pck") || !op.has(Flags::LOAD | Flags::STORE) || op.has(Flags::RAY);
        self.allow(Field::D16, !is_raw, "d16")?;
        if op.has(Flags::ATOMIC) {
            let compares = matches!(op, Op::image_atomic_cmpswap | Op::image_atomic_fcmpswap);
            self.require(dmask == 3 || dmask == if compares { 15 } else { 1 }, "dmask does not suit this atomic")?;
        }
        self.require(!op.has(Flags::GATHER) || dmask.count_ones() == 1, "dmask must choose one channel")?;
        self.require(op != Op::image_msaa_load || modifiers.get(Field::DIM) >= 6, "it needs an MSAA dimension")?;
        let unorm = modifiers.has(Field::UNORM) || since(self.chip, Generation::Gfx12);
        let fixed = modifiers.with(Field::A16, 0).with(Field::NSA, 0).with_flag(Field::UNORM, unorm) == RAY_MODIFIERS;
        self.require(!op.has(Flags::RAY) || fixed, "it has dmask:0xf, unorm and r128, and no other modifier but a16")
    }
}
