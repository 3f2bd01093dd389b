//! The operands and modifiers of a line, in the order in which they are written.

use smallvec::{SmallVec, smallvec};

use crate::isa::inst::Place::{self, Src};
use crate::isa::layout::{is_sample, swaps_data};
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
    /// The two parts of a prefetch's offset: a number, and an SGPR or `null`.
    Displacement,
    NullableOffset,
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
        Attribute, Channel, Displacement, ImageAddress, Immediate, NullableOffset, Operand, Optional, Parameter, Probe,
        ScalarOffset, Target,
    };
    let (op, signature) = (inst.op, inst.op.signature());
    let [result, carry, first, second, third, _] = Place::ALL.map(Operand);
    let (data, base, address) = (Operand(Place::data(op)), Operand(Src(BASE)), Operand(Src(ADDRESS)));
    let all: &[Item] = match format {
        Format::Sopk if matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32) => &[Immediate, first],
        Format::Sopk => &[result, first, Immediate],
        _ if signature.has(Flags::IMMEDIATE | Flags::BRANCH) => &[result, first, Immediate],
        Format::Smem if signature.has(Flags::PREFETCH) => &[base, Displacement, NullableOffset, Probe],
        Format::Smem if matches!(op, Op::s_atc_probe | Op::s_atc_probe_buffer) => &[Probe, base, ScalarOffset],
        Format::Smem if signature.src[BASE].is_none() => &[data],
        Format::Smem => &[data, base, ScalarOffset],
        Format::Ds if swaps_data(chip, op) => &[result, address, Operand(Src(DATA2)), Operand(Src(DATA))],
        Format::Ds => &[result, address, Operand(Src(DATA)), Operand(Src(DATA2))],
        Format::Mubuf if signature.dst[0].is_none() && signature.src[DATA].is_none() => &[base, Operand(Src(OFFSET))],
        Format::Mubuf | Format::Mtbuf => &[data, Optional(Src(ADDRESS)), base, Operand(Src(OFFSET))],
        Format::Mimg => &[data, ImageAddress, base, Operand(Src(SAMPLER))],
        Format::Flat => &[result, address, Operand(Src(DATA))],
        Format::Global if !signature.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) => &[],
        Format::Global => &[result, address, Operand(Src(DATA)), Optional(Src(BASE))],
        Format::Scratch => &[result, Optional(Src(ADDRESS)), Operand(Src(DATA)), Optional(Src(BASE))],
        Format::Exp => &[Target, Channel(0), Channel(1), Channel(2), Channel(3)],
        _ if op == Op::v_interp_mov_f32 => &[result, Parameter, Attribute],
        Format::Ldsdir if op == Op::lds_param_load => &[result, Attribute],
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

/// The endings of a mnemonic that ask for a form. One that ends in another comes first.
pub const SUFFIXES: [&str; 5] = ["_e32", "_e64", "_sdwa", "_e64_dpp", "_dpp"];

/// Whether an operation of this format is VOP3 or VOP3P in this form.
pub fn is_vop3(form: Form, format: Format) -> bool {
    form.is_long() || matches!(format, Format::Vop3 | Format::Vop3p)
}

pub fn suffix(form: Form, format: Format) -> &'static str {
    match (form.is_dpp(), is_vop3(form, format)) {
        _ if form == Form::Sdwa => "_sdwa",
        (false, false) => "_e32",
        (false, true) => "_e64",
        (true, false) => "_dpp",
        (true, true) => "_e64_dpp",
    }
}

/// The mnemonics of the halves of a dual instruction have this in place of `v_`.
pub const DUAL_PREFIX: &str = "v_dual_";

#[derive(Clone, Copy)]
pub enum Modifier {
    /// `glc`
    Flag(&'static str, Field),
    /// `fi:1` or `byte_sel:2`, which is left out if it is 0.
    Number(&'static str, Field),
    /// `wait_exp:3`, which is written even if it is 0.
    Count(&'static str, Field),
    /// `th:TH_LOAD_NT`
    Hint,
    /// `scope:SCOPE_DEV`
    Scope,
    /// `bound_ctrl:1`, which code before gfx11 may write `bound_ctrl:0`.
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

use Modifier::{
    BoundControl, BufferFormat, Count, DppControl, DppLanes, Flag, Mask, Number, Offset, OffsetByte, Output,
};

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
const FETCH_INACTIVE: Modifier = Number("fi", Field::FETCH_INACTIVE);

const fn choice(name: &'static str, field: Field, choices: &'static [&'static str]) -> Modifier {
    Modifier::Choice { name, field, prefix: "", choices, default: choices.len() as u32 - 1 }
}

const fn per_source(name: &'static str, field: Field, default: u32) -> Modifier {
    Modifier::PerSource { name, field, result: false, default }
}

/// The modifiers that the operation may have in its form. Whether the chip has bits for them is for the encoder to say.
pub fn modifiers(chip: &Chip, op: Op, form: Form, format: Format) -> ModifierList {
    let addressing = [Flag("idxen", Field::IDXEN), Flag("offen", Field::OFFEN), Flag("addr64", Field::ADDR64)];
    let scopes = chip.has(Features::CACHE_SCOPES);
    let cache: &[_] = if scopes { &[Modifier::Hint, Modifier::Scope] } else { &[GLC, SLC, DLC] };
    match format {
        _ if format.is_vector_alu() => vector_modifiers(op, form, format),
        _ if format.is_scalar_alu() || op.has(Flags::PREFETCH) => ModifierList::new(),
        Format::Ldsdir if scopes => {
            smallvec![Count("wait_va_vdst", Field::WAIT_VDST), Count("wait_vm_vsrc", Field::WAIT_VSRC)]
        }
        Format::Ldsdir => smallvec![Count("wait_vdst", Field::WAIT_VDST)],
        Format::Ds if op.has(Flags::TWO_OFFSETS) => smallvec![OffsetByte("offset0", 0), OffsetByte("offset1", 8), GDS],
        Format::Ds => smallvec![Offset, GDS],
        Format::Mubuf if op == Op::buffer_store_lds_dword => smallvec![Offset, LDS, GLC, SLC],
        Format::Mubuf => join(&[&addressing, &[Offset], cache, &[LDS, TFE]]),
        Format::Mtbuf => join(&[&[BufferFormat], &addressing, &[Offset], cache, &[TFE]]),
        Format::Mimg if op.has(Flags::RAY) => smallvec![A16],
        Format::Mimg => {
            let dimension: &[_] = if chip.has(Features::IMAGE_DIM) { &[DIMENSION] } else { &[] };
            let unorm: &[_] = if scopes && !is_sample(op) { &[] } else { &[Flag("unorm", Field::UNORM)] };
            let sizes = [Flag("r128", Field::R128), A16, TFE];
            let rest = [Flag("lwe", Field::LWE), Flag("da", Field::DA), Flag("d16", Field::D16)];
            join(&[&[Mask("dmask", Field::DMASK, 0)], dimension, unorm, cache, &sizes, &rest])
        }
        Format::Exp => {
            let (compressed, valid_mask) = (Flag("compr", Field::COMPRESSED), Flag("vm", Field::VALID_MASK));
            smallvec![Flag("done", Field::DONE), compressed, valid_mask, Flag("row_en", Field::ROW)]
        }
        _ => join(&[&[Offset], cache, &[LDS]]),
    }
}

#[inline(never)]
fn join(parts: &[&[Modifier]]) -> ModifierList {
    parts.iter().copied().flatten().copied().collect()
}

fn vector_modifiers(op: Op, form: Form, format: Format) -> ModifierList {
    let lanes: &[_] = match form {
        Form::Sdwa => return sdwa_modifiers(op, format),
        Form::Native | Form::Long => &[],
        Form::Dpp16 | Form::LongDpp16 => &[
            DppControl,
            Mask("row_mask", Field::ROW_MASK, 15),
            Mask("bank_mask", Field::BANK_MASK, 15),
            BoundControl,
            FETCH_INACTIVE,
        ],
        Form::Dpp8 | Form::LongDpp8 => &[DppLanes, FETCH_INACTIVE],
    };
    let op_sel = Modifier::PerSource { name: "op_sel", field: Field::OP_SEL, result: true, default: 0 };
    let packed_op_sel = per_source("op_sel", Field::OP_SEL, 0);
    let high = per_source("op_sel_hi", Field::OP_SEL_HI, if op.has(Flags::MIXED) { 0 } else { 7 });
    let (neg_lo, neg_hi) = (per_source("neg_lo", Field::NEG, 0), per_source("neg_hi", Field::ABS, 0));
    let own: &[_] = match format {
        Format::Vop3p if op.has(Flags::MIXED) => &[packed_op_sel, high, CLAMP],
        Format::Vop3p if op.has(Flags::SPARSE) => {
            &[Number("index_key", Field::OP_SEL.part(0, 2)), high, neg_lo, neg_hi, CLAMP]
        }
        Format::Vop3p => &[packed_op_sel, high, neg_lo, neg_hi, CLAMP],
        Format::Vinterp => &[CLAMP, op_sel, Count("wait_exp", Field::WAIT_EXP)],
        _ if !is_vop3(form, format) => &[],
        _ if op.has(Flags::INTERPOLATES) => &[Flag("high", Field::HIGH), CLAMP, Output],
        _ if op.has(Flags::PERMUTES_LANES) => &[per_source("op_sel", Field::OP_SEL.part(0, 2), 0)],
        _ if op.has(Flags::BYTE_SEL) => &[Number("byte_sel", Field::BYTE_SEL), CLAMP, Output],
        _ => &[op_sel, CLAMP, Output],
    };
    join(&[own, lanes])
}

fn sdwa_modifiers(op: Op, format: Format) -> ModifierList {
    let result =
        [choice("dst_sel", Field::DST_SEL, SDWA_SELECTS), choice("dst_unused", Field::DST_UNUSED, SDWA_UNUSED)];
    let sources =
        [choice("src0_sel", Field::SRC0_SEL, SDWA_SELECTS), choice("src1_sel", Field::SRC1_SEL, SDWA_SELECTS)];
    let result = if format == Format::Vopc { &[][..] } else { &result };
    join(&[&[CLAMP, Output], result, &sources[..op.signature().sources().min(2)]])
}

/// Whether the halves of registers are written with `.l` and `.h`. LLVM takes whole registers in their place, in all
/// versions, so they are written only where `op_sel` cannot say the same or the operation insists.
pub fn names_halves(chip: &Chip, inst: &Inst, format: Format) -> bool {
    // LLVM has the list on whole registers only beside other modifiers.
    let has_list = inst.op.has(Flags::OP_SEL) && inst.op.has(Flags::CLAMP) && !format.is_short();
    let is_needed = inst.modifiers.has(Field::OP_SEL) && !has_list;
    chip.has(Features::TRUE16)
        && inst.op.signature().halves != 0
        && (is_needed || matches!(inst.op, Op::v_mov_b16 | Op::v_swap_b16))
}

/// The bit of `op_sel` that an operand has, if it is half of a register.
pub fn half_field(chip: &Chip, op: Op, place: Place) -> Option<Field> {
    let bit = place.half_bit().filter(|bit| chip.has(Features::TRUE16) && op.signature().halves >> bit & 1 != 0)?;
    Some(Field::OP_SEL.bit(bit))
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
