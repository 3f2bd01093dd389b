//! The emulator's own list of hazards, by chip.

use std::ops::RangeInclusive;

use amdgcn::isa::{Field, Form, Format, Op, Operand, slot};
use amdgcn::target::Generation::{self, Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx11, Gfx11_5, Gfx12};
use amdgcn::target::WaveSize;

use crate::emulator::registers::Registers;
use crate::emulator::step::Facts;
use crate::emulator::waits::Counter;
use crate::{Export, bits};

/// Whether both LLVM and ACO heed a rule.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Agreed,
    Disputed,
    /// LLVM overlooks an EXEC that the second instruction writes without naming it.
    AgreedIfNamed,
}

use Standing::{Agreed, AgreedIfNamed, Disputed};

impl Standing {
    pub fn is_disputed(self, facts: &Facts) -> bool {
        self == Disputed || self == AgreedIfNamed && facts.writes != Registers::of_all(facts.inst.dst)
    }
}

type Side = fn(&Facts) -> Registers;

/// Two instructions that must not be close, if their sets of registers meet.
pub struct Pair {
    pub on: RangeInclusive<Generation>,
    pub standing: Standing,
    pub what: &'static str,
    pub first: Side,
    pub second: Side,
    /// The wait states that end the danger, if any number does.
    pub states: Option<u64>,
    /// An instruction that ends it.
    pub cure: fn(&Facts) -> bool,
}

const fn spaced(
    on: RangeInclusive<Generation>,
    standing: Standing,
    states: u64,
    what: &'static str,
    first: Side,
    second: Side,
) -> Pair {
    Pair { on, standing, what, first, second, states: Some(states), cure: |_| false }
}

/// These last on gfx10.1 until they are cured.
const fn lasting(standing: Standing, what: &'static str, first: Side, second: Side, cure: fn(&Facts) -> bool) -> Pair {
    Pair { on: Gfx10..=Gfx10, standing, what, first, second, states: None, cure }
}

/// For a rule that is about no register in particular.
fn event(happens: bool) -> Registers {
    Registers::SCALARS.when(happens)
}

fn valu_writes_sgprs(facts: &Facts) -> Registers {
    (facts.writes & Registers::SCALARS).when(facts.is_valu())
}

fn valu_writes_vgprs(facts: &Facts) -> Registers {
    (facts.writes & Registers::VECTORS).when(facts.is_valu())
}

fn valu_writes_exec(facts: &Facts) -> Registers {
    valu_writes_sgprs(facts) & Registers::EXEC
}

fn salu_writes_m0(facts: &Facts) -> Registers {
    (facts.writes & Registers::M0).when(facts.is_salu())
}

fn scalar_unit_writes(facts: &Facts) -> Registers {
    facts.writes.when(facts.is_salu() || facts.format == Format::Smem)
}

fn smem_reads(facts: &Facts) -> Registers {
    facts.reads.when(facts.format == Format::Smem)
}

fn vmem_reads(facts: &Facts) -> Registers {
    (facts.reads & Registers::SCALARS).when(facts.is_vmem())
}

fn scalars_and_exec(facts: &Facts) -> Registers {
    facts.reads & Registers::SCALARS | Registers::EXEC
}

fn is_dpp(facts: &Facts) -> bool {
    facts.inst.form == Form::Dpp16
}

fn reads_lane(facts: &Facts) -> bool {
    matches!(facts.inst.op, Op::v_readlane_b32 | Op::v_readfirstlane_b32)
}

fn lane_select(facts: &Facts) -> Registers {
    facts.source(1).when(reads_lane(facts) || facts.inst.op == Op::v_writelane_b32)
}

/// A buffer store with an SGPR offset is safe.
fn wide_store_data(facts: &Facts) -> Registers {
    let is_exposed =
        facts.format.is_flat() || facts.format != Format::Mimg && !facts.inst.src[slot::OFFSET].is_scalar_register();
    facts.source(slot::DATA).when(facts.is_vmem() && is_exposed && facts.inst.src[slot::DATA].words > 2)
}

/// The hardware register that is written, under its number.
fn sets_register(facts: &Facts) -> Registers {
    Registers::scalars(1 << facts.hardware_field().0).when(facts.name.starts_with("s_setreg"))
}

fn gets_register(facts: &Facts) -> Registers {
    Registers::scalars(1 << facts.hardware_field().0).when(facts.inst.op == Op::s_getreg_b32)
}

fn sends_m0(facts: &Facts) -> Registers {
    Registers::M0.when(facts.name.starts_with("s_sendmsg") || facts.inst.op == Op::s_ttracedata || facts.is_gds())
}

fn addresses_by_m0(facts: &Facts) -> Registers {
    let by_name =
        facts.name.starts_with("s_movrel") || facts.name.starts_with("v_interp") || facts.name.ends_with("addtid_b32");
    Registers::M0.when(by_name || facts.loads_into_lds())
}

/// The masks whose zero flags a VALU instruction takes as data.
fn zero_flags(facts: &Facts) -> Registers {
    let reads = |code| facts.is_valu() && facts.inst.src.iter().any(|source| source.code == code);
    Registers::VCC.when(reads(Operand::VCCZ)) | Registers::EXEC.when(reads(Operand::EXECZ))
}

fn uses_exec_unnamed(facts: &Facts) -> Registers {
    event(
        facts.is_vmem() || matches!(facts.format, Format::Ds | Format::Exp) || facts.name.starts_with("s_cbranch_exec"),
    )
}

fn drains(facts: &Facts, counter: Counter) -> bool {
    facts.waits_for(counter) == Some(0)
}

/// Whether `s_waitcnt_depctr` has zero in a field.
fn depctr_clears(facts: &Facts, first: u32, width: u32) -> bool {
    facts.inst.op == Op::s_waitcnt_depctr && bits(facts.immediate(), first, width) == 0
}

fn frees_memory_operands(facts: &Facts) -> bool {
    facts.is_valu() || depctr_clears(facts, 2, 3) || facts.inst.op == Op::s_waitcnt && facts.immediate() == 0
}

fn frees_smem_operands(facts: &Facts) -> bool {
    let is_idle = facts.format == Format::Sopp || facts.name.starts_with("s_waitcnt") || facts.inst.op == Op::s_version;
    facts.is_salu() && !is_idle || drains(facts, Counter::Lgkm)
}

fn frees_exec(facts: &Facts) -> bool {
    let writes_sgpr = facts.inst.dst.iter().any(|result| result.is_scalar_register());
    facts.is_valu() && writes_sgpr || depctr_clears(facts, 0, 1)
}

fn is_permlane(facts: &Facts) -> Registers {
    event(facts.name.starts_with("v_permlane"))
}

fn is_working_valu(facts: &Facts) -> bool {
    facts.is_valu() && facts.inst.op != Op::v_nop
}

const PERMLANE: &str = "a permlane follows a compare that writes EXEC, with no VALU instruction between";
const VMEM_AFTER_VALU: &str = "a vector memory instruction reads an SGPR that the VALU has just written";
const WIDE_STORE: &str = "the VALU overwrites the data of a store of more than 64 bits";
const SET_AFTER_SET: &str = "a hardware register is set again";
const SENT_M0: &str = "a message or GDS reads M0, which the SALU has just written";
const SCALAR_AFTER_MEMORY: &str =
    "a scalar operand of a memory instruction is written before any VALU instruction or vm_vsrc(0)";
const EXEC_AFTER_READ: &str = "the VALU writes EXEC, which another unit has yet to read, before any sa_sdst(0)";

#[rustfmt::skip]
pub static PAIRS: [Pair; 33] = [
    spaced(Gfx6..=Gfx6, Agreed, 4, "a scalar load reads an SGPR that the VALU has just written",
        valu_writes_sgprs, smem_reads),
    spaced(Gfx6..=Gfx6, Agreed, 4, "a scalar load reads a descriptor that the SALU has just written",
        |facts| facts.writes.when(facts.is_salu()),
        |facts| facts.source(slot::BASE).when(facts.name.starts_with("s_buffer"))),
    spaced(Gfx6..=Gfx6, Disputed, 1, "a lane of a fresh interpolation result is read",
        |facts| facts.writes.when(facts.format == Format::Vintrp), |facts| facts.source(0).when(reads_lane(facts))),
    spaced(Gfx6..=Gfx7, Disputed, 5, VMEM_AFTER_VALU, valu_writes_sgprs, vmem_reads),
    spaced(Gfx8..=Gfx9, Agreed, 5, VMEM_AFTER_VALU, valu_writes_sgprs, vmem_reads),
    spaced(Gfx6..=Gfx9, Agreed, 4, "a lane is chosen by an SGPR that the VALU has just written",
        valu_writes_sgprs, lane_select),
    spaced(Gfx6..=Gfx9, Agreed, 4, "v_div_fmas reads VCC, which the VALU has just written",
        valu_writes_sgprs, |facts| Registers::VCC.when(facts.name.starts_with("v_div_fmas"))),
    spaced(Gfx6..=Gfx9, Disputed, 5, "VCCZ or EXECZ is data just after the VALU has written its mask",
        valu_writes_sgprs, zero_flags),
    spaced(Gfx8..=Gfx9, Agreed, 2, "DPP reads a VGPR that has just been written",
        valu_writes_vgprs, |facts| facts.source(0).when(is_dpp(facts))),
    spaced(Gfx8..=Gfx9, Agreed, 5, "DPP follows a write of EXEC by the VALU",
        valu_writes_exec, |facts| event(is_dpp(facts))),
    spaced(Gfx6..=Gfx6, Disputed, 1, WIDE_STORE, wide_store_data, valu_writes_vgprs),
    spaced(Gfx7..=Gfx9, Agreed, 1, WIDE_STORE, wide_store_data, valu_writes_vgprs),
    spaced(Gfx6..=Gfx9, Agreed, 2, "a hardware register that has just been set is read", sets_register, gets_register),
    spaced(Gfx6..=Gfx7, Agreed, 1, SET_AFTER_SET, sets_register, sets_register),
    spaced(Gfx6..=Gfx7, Disputed, 2, SET_AFTER_SET, sets_register, sets_register),
    spaced(Gfx8..=Gfx9, Agreed, 2, SET_AFTER_SET, sets_register, sets_register),
    spaced(Gfx6..=Gfx7, Disputed, 1, SENT_M0, salu_writes_m0, sends_m0),
    spaced(Gfx8..=Gfx9, Agreed, 1, SENT_M0, salu_writes_m0, sends_m0),
    spaced(Gfx9..=Gfx9, Agreed, 1, "an address comes from M0, which the SALU has just written",
        salu_writes_m0, addresses_by_m0),

    lasting(AgreedIfNamed, SCALAR_AFTER_MEMORY,
        |facts| scalars_and_exec(facts).when(facts.is_vmem() && !facts.writes.is_empty()),
        scalar_unit_writes, |facts| frees_memory_operands(facts) || drains(facts, Counter::Vm)),
    lasting(AgreedIfNamed, SCALAR_AFTER_MEMORY,
        |facts| scalars_and_exec(facts).when(facts.is_vmem() && facts.stores() && facts.writes.is_empty()),
        scalar_unit_writes, |facts| frees_memory_operands(facts) || drains(facts, Counter::Store)),
    lasting(AgreedIfNamed, SCALAR_AFTER_MEMORY,
        |facts| scalars_and_exec(facts).when(facts.format == Format::Ds),
        scalar_unit_writes, |facts| frees_memory_operands(facts) || drains(facts, Counter::Lgkm)),
    lasting(Agreed, "the VALU writes an operand of a scalar load before any SALU instruction or lgkmcnt(0)",
        smem_reads, valu_writes_sgprs, frees_smem_operands),
    lasting(Agreed, PERMLANE, valu_writes_exec, is_permlane, is_working_valu),
    lasting(Agreed, EXEC_AFTER_READ,
        |facts| facts.reads.when(!facts.is_valu()) & Registers::EXEC, valu_writes_exec, frees_exec),
    lasting(Disputed, EXEC_AFTER_READ, uses_exec_unnamed, valu_writes_exec, frees_exec),
    lasting(Disputed, "a scalar load follows a scalar store with no wait between",
        |facts| event(facts.format == Format::Smem && facts.stores()),
        |facts| event(facts.format == Format::Smem && !facts.writes.is_empty()), |facts| drains(facts, Counter::Lgkm)),
    spaced(Gfx10..=Gfx10, Agreed, 1, "a buffer access with bit 1 or 2 in its offset follows a long NSA instruction",
        |facts| event(facts.is_nsa() && facts.bytes >= 16),
        |facts| event(matches!(facts.format, Format::Mubuf | Format::Mtbuf) && facts.inst.imm & 6 != 0)),
    spaced(Gfx10..=Gfx10, Disputed, 1, "an NSA instruction follows v_writelane",
        |facts| event(facts.inst.op == Op::v_writelane_b32), |facts| event(facts.is_nsa())),
    Pair {
        cure: |facts| facts.is_valu() || facts.name.starts_with("s_wait"),
        ..spaced(Gfx10..=Gfx10_3, Disputed, 3, "s_denorm_mode follows a float atomic",
            |facts| event(facts.is_vmem() && facts.name.contains("_atomic_f")),
            |facts| event(facts.inst.op == Op::s_denorm_mode))
    },

    Pair { on: Gfx11..=Gfx12, ..lasting(Agreed, PERMLANE, valu_writes_exec, is_permlane, Facts::is_valu) },
    Pair { on: Gfx11..=Gfx12, ..lasting(Disputed, PERMLANE, valu_writes_exec, is_permlane, is_working_valu) },
    Pair {
        on: Gfx11..=Gfx12,
        ..lasting(Agreed, "a matrix product multiplies the last one's result, with no VALU instruction between",
            |facts| facts.writes.when(facts.is_matrix_product()),
            |facts| (facts.source(0) | facts.source(1)).when(facts.is_matrix_product()), Facts::is_valu)
    },
];

/// A form of one instruction that goes wrong.
pub struct Erratum {
    pub on: RangeInclusive<Generation>,
    pub standing: Standing,
    pub what: &'static str,
    pub applies: fn(&Facts) -> bool,
}

const fn erratum(
    on: RangeInclusive<Generation>,
    standing: Standing,
    what: &'static str,
    applies: fn(&Facts) -> bool,
) -> Erratum {
    Erratum { on, standing, what, applies }
}

fn exports_depth_without_x(facts: &Facts) -> bool {
    let is_depth = facts.format == Format::Exp && facts.get(Field::TARGET) == Export::DEPTH;
    is_depth && facts.has(Field::ENABLE) && facts.get(Field::ENABLE) & 1 == 0 && facts.chip.name != "gfx602"
}

fn overlaps_on_16_banks(facts: &Facts, chips: [&str; 2]) -> bool {
    facts.inst.op == Op::v_interp_p1_f32 && facts.writes.meets(facts.source(0)) && chips.contains(&facts.chip.name)
}

/// The first half of the wave writes the low word of its mask before the second half reads its operands.
fn mask_overwrites_operand(facts: &Facts) -> bool {
    let is_mask = |result: &Operand| facts.is_valu() && result.is_scalar_register() && result.words == 2;
    facts.inst.dst.into_iter().find(is_mask).is_some_and(|mask| {
        let data = facts.inst.src.into_iter().take(if facts.name.contains("_co_ci_") { 2 } else { 3 });
        Registers::of_all(data).meets(Registers::of(Operand::new(mask.code, 1)))
    })
}

fn is_negative_scratch(facts: &Facts, base: usize) -> bool {
    facts.format == Format::Scratch && facts.inst.imm < 0 && !facts.inst.src[base].is_none()
}

fn has_flat_offset(facts: &Facts) -> bool {
    facts.format == Format::Flat && facts.inst.imm != 0
}

fn dot_selects_halves(facts: &Facts) -> bool {
    let is_dot = facts.name.starts_with("v_dot") && facts.format == Format::Vop3p;
    is_dot && (facts.get(Field::OP_SEL) & 3 != 0 || facts.get(Field::OP_SEL_HI) & 3 != 3)
}

/// Each source has a port to each of four banks; the third source and the result have two. gfx12 can read one VGPR for
/// both operations, and gives the second of two moves a port of its own.
fn share_a_port(x: &Facts, y: &Facts) -> bool {
    let is_gfx12 = !x.is_before(Gfx12);
    let are_moves = is_gfx12 && x.inst.op == Op::v_mov_b32 && y.inst.op == Op::v_mov_b32;
    let collide = |a: Operand, b: Operand, banks: u16| a.is_vgpr() && b.is_vgpr() && a.code % banks == b.code % banks;
    let sources_collide = |(slot, banks): (usize, u16)| {
        let (a, b) = (x.inst.src[slot], y.inst.src[slot]);
        collide(a, b, banks) && !(is_gfx12 && a == b)
    };
    collide(x.inst.dst[0], y.inst.dst[0], 2) || !are_moves && [(0, 4), (1, 4), (2, 2)].into_iter().any(sources_collide)
}

const BANKS: &str = "with 16 LDS banks, the result of v_interp_p1_f32 must not be its source";
const FLAT_OFFSET: &str = "FLAT ignores its offset";

#[rustfmt::skip]
pub static ERRATA: [Erratum; 20] = [
    erratum(Gfx6..=Gfx6, Disputed, "a depth export looks only at its X enable bit", exports_depth_without_x),
    erratum(Gfx7..=Gfx8, Agreed, BANKS, |facts| overlaps_on_16_banks(facts, ["gfx703", "gfx810"])),
    erratum(Gfx7..=Gfx7, Disputed, BANKS, |facts| overlaps_on_16_banks(facts, ["gfx702", "gfx705"])),
    erratum(Gfx9..=Gfx9, Agreed, "a scratch access with an SGPR faults on a negative offset",
        |facts| is_negative_scratch(facts, slot::BASE)),
    erratum(Gfx10..=Gfx10, Agreed, "a scratch access with a VGPR fails on a negative offset that is not aligned",
        |facts| is_negative_scratch(facts, slot::ADDRESS) && facts.inst.imm % 4 != 0),
    erratum(Gfx10..=Gfx10, Agreed, "a branch by 0x3f words goes astray",
        |facts| facts.immediate() == 0x3f && facts.is_branch()),
    erratum(Gfx10..=Gfx10, Agreed, "s_inst_prefetch hangs", |facts| facts.inst.op == Op::s_inst_prefetch),
    erratum(Gfx10..=Gfx10, Agreed, FLAT_OFFSET, has_flat_offset),
    erratum(Gfx10_3..=Gfx10_3, Disputed, FLAT_OFFSET, has_flat_offset),
    erratum(Gfx10..=Gfx10, Disputed, "more than five NSA addresses are unstable",
        |facts| facts.is_nsa() && facts.get(Field::NSA) > 4),
    erratum(Gfx10..=Gfx10_3, Disputed, "a store or an atomic must not have dlc",
        |facts| facts.stores() && facts.has(Field::DLC)),
    erratum(Gfx10..=Gfx12, Disputed, "a wave64 mask is written over an SGPR that the second half has yet to read",
        mask_overwrites_operand),
    erratum(Gfx11..=Gfx11, Agreed, "the result of a 64-bit multiply-add must not overlap a source",
        |facts| wide_result(facts).meets(facts.reads.without(top_of_addend(facts)))),
    // LLVM allows it where that word is undefined.
    erratum(Gfx11..=Gfx11, Disputed, "the result of a 64-bit multiply-add must not overlap the addend's upper word",
        |facts| wide_result(facts).meets(facts.reads)),
    erratum(Gfx11..=Gfx11_5, Disputed, "a dot product ignores op_sel", dot_selects_halves),
    erratum(Gfx11..=Gfx12, Disputed, "DPP does not work on v_pk_fmac_f16",
        |facts| facts.inst.op == Op::v_pk_fmac_f16 && facts.inst.form.is_dpp()),
    erratum(Gfx11..=Gfx12, Disputed, "a clause must not be longer than 32 instructions",
        |facts| facts.inst.op == Op::s_clause && bits(facts.immediate(), 0, 6) >= 32),
    erratum(Gfx11..=Gfx12, Agreed, "two operations issue together only in wave32, and only on different VGPR banks",
        |facts| facts.dual_halves().is_some_and(|[x, y]| facts.wave == WaveSize::Wave64 || share_a_port(&x, &y))),
    // The manual forbids it too, but LLVM 22 does it.
    erratum(Gfx12..=Gfx12, Disputed, "the first half of a dual operation must not write what the second reads",
        |facts| facts.dual_halves().is_some_and(|[x, y]| x.writes.meets(y.reads))),
    erratum(Gfx12..=Gfx12, Agreed, "a scalar transcendental cannot write VCC",
        |facts| facts.name.starts_with("v_s_") && facts.writes.meets(Registers::VCC)),
];

/// The VGPRs that a 64-bit multiply-add writes.
fn wide_result(facts: &Facts) -> Registers {
    (facts.writes & Registers::VECTORS).when(matches!(facts.inst.op, Op::v_mad_u64_u32 | Op::v_mad_i64_i32))
}

fn top_of_addend(facts: &Facts) -> Registers {
    let bottom = Operand { words: 1, ..facts.inst.src[2] };
    facts.source(2).without(Registers::of(bottom) | facts.source(0) | facts.source(1))
}
