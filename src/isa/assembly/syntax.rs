//! The operands and modifiers of a line, in the order in which they are written.

use smallvec::{SmallVec, smallvec};

use crate::isa::inst::Place::{self, Src};
use crate::isa::slot::{ADDRESS, BASE, DATA, DATA2, OFFSET, SAMPLER};
use crate::isa::vocabulary::{DIMENSIONS, SDWA_SELECTS, SDWA_UNUSED};
use crate::isa::{Field, Flags, Form, Format, Inst, Op, operand_words};
use crate::target::{Chip, Features, WaveSize};

/// What stands between two commas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Operand(Place),
    /// An operand, or `off`.
    Optional(Place),
    /// A range of registers, or a list of them.
    ImageAddress,
    /// An SGPR or a number.
    ScalarOffset,
    Immediate,
    Probe,
    Attribute,
    Parameter,
    Target,
    /// One of an export's four channels.
    Channel(usize),
}

pub type Items = SmallVec<[Item; 6]>;

/// The items of an instruction whose form and modifiers are known.
pub fn items(chip: &Chip, wave: WaveSize, inst: &Inst, format: Format) -> Items {
    use Item::{
        Attribute, Channel, ImageAddress, Immediate, Operand, Optional, Parameter, Probe, ScalarOffset, Target,
    };
    let (op, signature) = (inst.op, inst.op.signature());
    let [result, carry, first, second, third, _] = Place::ALL.map(Operand);
    let (data, base, address) = (Operand(Place::data(op)), Operand(Src(BASE)), Operand(Src(ADDRESS)));
    let all: &[Item] = match format {
        Format::Sopk if matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32) => &[Immediate, first],
        Format::Sopk => &[result, first, Immediate],
        _ if signature.has(Flags::IMMEDIATE | Flags::BRANCH) => &[first, Immediate],
        Format::Smem if matches!(op, Op::s_atc_probe | Op::s_atc_probe_buffer) => &[Probe, base, ScalarOffset],
        Format::Smem if signature.src[BASE].is_none() => &[data],
        Format::Smem => &[data, base, ScalarOffset],
        Format::Ds => &[result, address, Operand(Src(DATA)), Operand(Src(DATA2))],
        Format::Mubuf if signature.dst[0].is_none() && signature.src[DATA].is_none() => &[base, Operand(Src(OFFSET))],
        Format::Mubuf | Format::Mtbuf => &[data, Optional(Src(ADDRESS)), base, Operand(Src(OFFSET))],
        Format::Mimg => &[data, ImageAddress, base, Operand(Src(SAMPLER))],
        Format::Flat => &[result, address, Operand(Src(DATA))],
        Format::Global => &[result, address, Operand(Src(DATA)), Optional(Src(BASE))],
        Format::Scratch => &[result, Optional(Src(ADDRESS)), Operand(Src(DATA)), Optional(Src(BASE))],
        Format::Exp => &[Target, Channel(0), Channel(1), Channel(2), Channel(3)],
        _ if op == Op::v_interp_mov_f32 => &[result, Parameter, Attribute],
        Format::Vintrp => &[result, first, Attribute],
        _ if signature.has(Flags::INTERPOLATES) => &[result, first, Attribute, third],
        _ if signature.is_accumulator(2) => &[result, first, second],
        _ => &[result, carry, first, second, third],
    };
    let (dst, src) = operand_words(chip, wave, inst);
    all.iter().copied().filter(|item| !matches!(item, Operand(place) if place.pick(dst, src) == 0)).collect()
}

/// The source that an export's channel comes from.
pub fn channel_source(inst: &Inst, channel: usize) -> Place {
    Src(channel >> inst.modifiers.get(Field::COMPRESSED))
}

/// The ending of a mnemonic that asks for each form. The parser tries the forms in this order.
pub const SUFFIXES: [(Form, &str); 5] =
    [(Form::Native, "_e32"), (Form::Long, "_e64"), (Form::Sdwa, "_sdwa"), (Form::Dpp16, "_dpp"), (Form::Dpp8, "_dpp")];

#[derive(Clone, Copy)]
pub enum Modifier {
    /// `glc`
    Flag(&'static str, Field),
    /// `fi:1`
    Bit(&'static str, Field),
    /// `bound_ctrl:1`, which old code writes `bound_ctrl:0`.
    BoundControl,
    /// `dmask:0x3`, with the value that it has when it is left out.
    Mask(&'static str, Field, u32),
    /// `dst_sel:WORD_1`
    Choice {
        name: &'static str,
        field: Field,
        prefix: &'static str,
        choices: &'static [&'static str],
        default: u32,
    },
    /// `op_sel:[0,1]`: a bit for each source and, if `result`, bit 3 for the destination.
    PerSource {
        name: &'static str,
        field: Field,
        result: bool,
        default: u32,
    },
    /// `mul:2`
    Output,
    DppControl,
    DppLanes,
    /// `offset:16`
    Offset,
    /// `offset0:1`: one byte of the immediate.
    OffsetByte(&'static str, u32),
    BufferFormat,
}

pub type ModifierList = SmallVec<[Modifier; 12]>;

use Modifier::{Bit, BoundControl, BufferFormat, DppControl, DppLanes, Flag, Mask, Offset, OffsetByte, Output};

const GLC: Modifier = Flag("glc", Field::GLC);
const SLC: Modifier = Flag("slc", Field::SLC);
const DLC: Modifier = Flag("dlc", Field::DLC);
const LDS: Modifier = Flag("lds", Field::LDS);
const GDS: Modifier = Flag("gds", Field::GDS);
const TFE: Modifier = Flag("tfe", Field::TFE);
const A16: Modifier = Flag("a16", Field::A16);
const CLAMP: Modifier = Flag("clamp", Field::CLAMP);
const DIMENSION: Modifier =
    Modifier::Choice { name: "dim", field: Field::DIM, prefix: "SQ_RSRC_IMG_", choices: DIMENSIONS, default: 0 };
const FETCH_INACTIVE: Modifier = Bit("fi", Field::FETCH_INACTIVE);

const fn choice(name: &'static str, field: Field, choices: &'static [&'static str]) -> Modifier {
    Modifier::Choice { name, field, prefix: "", choices, default: choices.len() as u32 - 1 }
}

const fn per_source(name: &'static str, field: Field, default: u32) -> Modifier {
    Modifier::PerSource { name, field, result: false, default }
}

/// The modifiers that the operation may have in its form. Whether the chip has bits for them is for the encoder to say.
pub fn modifiers(chip: &Chip, op: Op, form: Form, format: Format) -> ModifierList {
    let addressing = [Flag("idxen", Field::IDXEN), Flag("offen", Field::OFFEN), Flag("addr64", Field::ADDR64)];
    match format {
        _ if format.is_vector_alu() => vector_modifiers(op, form, format),
        _ if format.is_scalar_alu() => ModifierList::new(),
        Format::Smem => smallvec![Offset, GLC, DLC],
        Format::Ds if op.has(Flags::TWO_OFFSETS) => smallvec![OffsetByte("offset0", 0), OffsetByte("offset1", 8), GDS],
        Format::Ds => smallvec![Offset, GDS],
        Format::Mubuf if op == Op::buffer_store_lds_dword => smallvec![Offset, LDS, GLC, SLC],
        Format::Mubuf => join(&[&addressing, &[Offset, GLC, SLC, DLC, LDS, TFE]]),
        Format::Mtbuf => join(&[&[BufferFormat], &addressing, &[Offset, GLC, SLC, DLC, TFE]]),
        Format::Mimg if op.has(Flags::RAY) => smallvec![A16],
        Format::Mimg => {
            let dimension: &[_] = if chip.has(Features::IMAGE_DIM) { &[DIMENSION] } else { &[] };
            let cache = [Flag("unorm", Field::UNORM), GLC, SLC, DLC, Flag("r128", Field::R128), A16, TFE];
            let rest = [Flag("lwe", Field::LWE), Flag("da", Field::DA), Flag("d16", Field::D16)];
            join(&[&[Mask("dmask", Field::DMASK, 0)], dimension, &cache, &rest])
        }
        Format::Exp => {
            smallvec![Flag("done", Field::DONE), Flag("compr", Field::COMPRESSED), Flag("vm", Field::VALID_MASK)]
        }
        _ => smallvec![Offset, GLC, SLC, DLC, LDS],
    }
}

fn join(parts: &[&[Modifier]]) -> ModifierList {
    parts.iter().copied().flatten().copied().collect()
}

fn vector_modifiers(op: Op, form: Form, format: Format) -> ModifierList {
    let op_sel = Modifier::PerSource { name: "op_sel", field: Field::OP_SEL, result: true, default: 0 };
    match (form, format) {
        (Form::Sdwa, _) => {
            let result =
                [choice("dst_sel", Field::DST_SEL, SDWA_SELECTS), choice("dst_unused", Field::DST_UNUSED, SDWA_UNUSED)];
            let sources =
                [choice("src0_sel", Field::SRC0_SEL, SDWA_SELECTS), choice("src1_sel", Field::SRC1_SEL, SDWA_SELECTS)];
            let result = if format == Format::Vopc { &[][..] } else { &result };
            join(&[&[CLAMP, Output], result, &sources[..op.signature().sources().min(2)]])
        }
        (Form::Dpp16, _) => {
            let masks = [Mask("row_mask", Field::ROW_MASK, 15), Mask("bank_mask", Field::BANK_MASK, 15)];
            join(&[&[DppControl], &masks, &[BoundControl, FETCH_INACTIVE]])
        }
        (Form::Dpp8, _) => smallvec![DppLanes, FETCH_INACTIVE],
        (_, Format::Vop3p) => {
            let mixed = op.has(Flags::MIXED);
            let high = per_source("op_sel_hi", Field::OP_SEL_HI, if mixed { 0 } else { 7 });
            let negations = [per_source("neg_lo", Field::NEG, 0), per_source("neg_hi", Field::ABS, 0)];
            join(&[&[per_source("op_sel", Field::OP_SEL, 0), high], if mixed { &[] } else { &negations }, &[CLAMP]])
        }
        (Form::Long, _) | (_, Format::Vop3) if op.has(Flags::INTERPOLATES) => {
            smallvec![Flag("high", Field::HIGH), CLAMP, Output]
        }
        _ if matches!(op, Op::v_permlane16_b32 | Op::v_permlanex16_b32) => {
            smallvec![per_source("op_sel", Field::OP_SEL.part(0, 2), 0)]
        }
        (Form::Long, _) | (_, Format::Vop3) => smallvec![op_sel, CLAMP, Output],
        _ => ModifierList::new(),
    }
}

/// The bits of a [`Modifier::PerSource`] field, in the order of its list.
pub fn listed_bits(op: Op, field: Field, result: bool) -> impl Iterator<Item = usize> {
    (0..op.signature().sources().min(field.bits() as usize)).chain(result.then_some(3))
}

/// Whether `neg` and `abs` are written around the operands, and not in lists.
pub fn has_operand_modifiers(op: Op, format: Format) -> bool {
    format.is_vector_alu() && (format != Format::Vop3p || op.has(Flags::MIXED))
}

/// Bytes to the unit in which an offset is written.
pub fn offset_unit(chip: &Chip, format: Format) -> i32 {
    if format == Format::Smem && chip.has(Features::SCALAR_OFFSET_IN_DWORDS) { 4 } else { 1 }
}
