//! The names that assembly text has for the values of fields. Where a chip has no name for one, it is not legal.

use super::{Flags, Op};
use crate::target::Generation::{self, Gfx6, Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx11, Gfx11_5, Gfx12};
use crate::target::{Chip, Features};

/// Values that share a name and are told apart by a number: `mrt3`, `row_shl:2`.
pub struct Run {
    pub name: &'static str,
    /// The first value, and the number that it is written with, if any.
    pub first: u32,
    pub number: Option<u32>,
    pub count: u32,
    generations: (Generation, Generation),
}

const fn run(name: &'static str, first: u32, number: u32, count: u32) -> Run {
    Run { name, first, number: Some(number), count, generations: (Gfx6, Gfx12) }
}

const fn one(name: &'static str, value: u32) -> Run {
    Run { number: None, ..run(name, value, 0, 1) }
}

impl Run {
    const fn on(self, first: Generation, last: Generation) -> Self {
        Self { generations: (first, last), ..self }
    }

    const fn since(self, first: Generation) -> Self {
        self.on(first, Gfx12)
    }

    const fn until(self, last: Generation) -> Self {
        self.on(Gfx6, last)
    }
}

/// Its searches are never inlined, which would unroll them over each table.
#[derive(Clone, Copy)]
pub struct Vocabulary(&'static [Run]);

impl Vocabulary {
    fn on(self, chip: &Chip) -> impl Iterator<Item = &'static Run> {
        self.0.iter().filter(|run| (run.generations.0..=run.generations.1).contains(&chip.generation))
    }

    #[inline(never)]
    pub fn knows(self, name: &str) -> bool {
        self.0.iter().any(|run| run.name == name)
    }

    #[inline(never)]
    pub fn name(self, chip: &Chip, value: u32) -> Option<(&'static str, Option<u32>)> {
        let run = self.on(chip).find(|run| (run.first..run.first + run.count).contains(&value))?;
        Some((run.name, run.number.map(|number| number + value - run.first)))
    }

    #[inline(never)]
    pub fn value(self, chip: &Chip, name: &str, number: Option<u32>) -> Option<u32> {
        self.on(chip).filter(|run| run.name == name).find_map(|run| match (run.number, number) {
            (None, None) => Some(run.first),
            (Some(first), Some(number)) => number.checked_sub(first).filter(|n| *n < run.count).map(|n| run.first + n),
            _ => None,
        })
    }
}

pub const EXPORT_TARGETS: Vocabulary = Vocabulary(&[
    run("mrt", 0, 0, 8),
    one("mrtz", 8),
    one("null", 9).until(Gfx10_3),
    run("pos", 12, 0, 4),
    run("pos", 16, 4, 1).since(Gfx10),
    one("prim", 20).since(Gfx10),
    run("dual_src_blend", 21, 0, 2).since(Gfx11),
    run("param", 32, 0, 32).until(Gfx10_3),
]);

/// The number of `quad_perm` is written as a list of four lanes.
pub const DPP_CONTROLS: Vocabulary = Vocabulary(&[
    run("quad_perm", 0, 0, 256),
    run("row_shl", 0x101, 1, 15),
    run("row_shr", 0x111, 1, 15),
    run("row_ror", 0x121, 1, 15),
    run("wave_shl", 0x130, 1, 1).on(Gfx8, Gfx9),
    run("wave_rol", 0x134, 1, 1).on(Gfx8, Gfx9),
    run("wave_shr", 0x138, 1, 1).on(Gfx8, Gfx9),
    run("wave_ror", 0x13c, 1, 1).on(Gfx8, Gfx9),
    one("row_mirror", 0x140),
    one("row_half_mirror", 0x141),
    run("row_bcast", 0x142, 15, 1).on(Gfx8, Gfx9),
    run("row_bcast", 0x143, 31, 1).on(Gfx8, Gfx9),
    run("row_share", 0x150, 0, 16).since(Gfx10),
    run("row_xmask", 0x160, 0, 16).since(Gfx10),
]);

pub const HARDWARE_REGISTERS: Vocabulary = Vocabulary(&[
    one("HW_REG_MODE", 1),
    one("HW_REG_STATUS", 2),
    one("HW_REG_TRAPSTS", 3).until(Gfx11_5),
    one("HW_REG_HW_ID", 4).on(Gfx6, Gfx9),
    one("HW_REG_GPR_ALLOC", 5),
    one("HW_REG_LDS_ALLOC", 6),
    one("HW_REG_IB_STS", 7),
    one("HW_REG_SH_MEM_BASES", 15).on(Gfx9, Gfx11_5),
    one("HW_REG_TBA_LO", 16).on(Gfx9, Gfx10_3),
    one("HW_REG_TBA_HI", 17).on(Gfx9, Gfx10_3),
    one("HW_REG_TMA_LO", 18).on(Gfx9, Gfx10_3),
    one("HW_REG_TMA_HI", 19).on(Gfx9, Gfx10_3),
    one("HW_REG_FLAT_SCR_LO", 20).on(Gfx10, Gfx11_5),
    one("HW_REG_FLAT_SCR_HI", 21).on(Gfx10, Gfx11_5),
    one("HW_REG_XNACK_MASK", 22).on(Gfx10, Gfx10),
    one("HW_REG_HW_ID1", 23).since(Gfx10),
    one("HW_REG_HW_ID", 23).since(Gfx10),
    one("HW_REG_HW_ID2", 24).since(Gfx10),
    one("HW_REG_POPS_PACKER", 25).on(Gfx10, Gfx10_3),
    one("HW_REG_SHADER_CYCLES", 29).on(Gfx10_3, Gfx11_5),
    one("HW_REG_PERF_SNAPSHOT_PC_LO", 18).on(Gfx11, Gfx11_5),
    one("HW_REG_PERF_SNAPSHOT_PC_HI", 19).on(Gfx11, Gfx11_5),
    one("HW_REG_PERF_SNAPSHOT_DATA", 27).on(Gfx11, Gfx11_5),
    one("HW_REG_STATE_PRIV", 4).since(Gfx12),
    one("HW_REG_PERF_SNAPSHOT_DATA", 10).since(Gfx12),
    one("HW_REG_PERF_SNAPSHOT_PC_LO", 11).since(Gfx12),
    one("HW_REG_PERF_SNAPSHOT_PC_HI", 12).since(Gfx12),
    one("HW_REG_PERF_SNAPSHOT_DATA1", 15).since(Gfx12),
    one("HW_REG_PERF_SNAPSHOT_DATA2", 16).since(Gfx12),
    one("HW_REG_EXCP_FLAG_PRIV", 17).since(Gfx12),
    one("HW_REG_EXCP_FLAG_USER", 18).since(Gfx12),
    one("HW_REG_TRAP_CTRL", 19).since(Gfx12),
    one("HW_REG_SCRATCH_BASE_LO", 20).since(Gfx12),
    one("HW_REG_SCRATCH_BASE_HI", 21).since(Gfx12),
    one("HW_REG_SHADER_CYCLES_LO", 29).since(Gfx12),
    one("HW_REG_SHADER_CYCLES_HI", 30).since(Gfx12),
    one("HW_REG_DVGPR_ALLOC_LO", 31).since(Gfx12),
    one("HW_REG_DVGPR_ALLOC_HI", 32).since(Gfx12),
]);

/// The number by which `s_getreg_b32` reads a register, if the chip has one of that name.
pub(crate) fn hardware_register(chip: &Chip, name: &str) -> Option<u32> {
    HARDWARE_REGISTERS.value(chip, name, None)
}

pub const MESSAGES: Vocabulary = Vocabulary(&[
    one("MSG_INTERRUPT", 1),
    one("MSG_GS", 2).until(Gfx10_3),
    one("MSG_HS_TESSFACTOR", 2).since(Gfx11),
    one("MSG_GS_DONE", 3).until(Gfx10_3),
    one("MSG_DEALLOC_VGPRS", 3).since(Gfx11),
    one("MSG_SAVEWAVE", 4).on(Gfx8, Gfx10_3),
    one("MSG_STALL_WAVE_GEN", 5).on(Gfx9, Gfx11_5),
    one("MSG_HALT_WAVES", 6).on(Gfx9, Gfx11_5),
    one("MSG_ORDERED_PS_DONE", 7).on(Gfx9, Gfx10_3),
    one("MSG_EARLY_PRIM_DEALLOC", 8).on(Gfx9, Gfx9),
    one("MSG_GS_ALLOC_REQ", 9).since(Gfx9),
    one("MSG_GET_DOORBELL", 10).on(Gfx9, Gfx10_3),
    one("MSG_GET_DDID", 11).on(Gfx10, Gfx10_3),
    one("MSG_SYSMSG", 15).until(Gfx10_3),
    one("MSG_RTN_GET_DOORBELL", 128).since(Gfx11),
    one("MSG_RTN_GET_DDID", 129).since(Gfx11),
    one("MSG_RTN_GET_TMA", 130).since(Gfx11),
    one("MSG_RTN_GET_REALTIME", 131).since(Gfx11),
    one("MSG_RTN_SAVE_WAVE", 132).since(Gfx11),
    one("MSG_RTN_GET_TBA", 133).since(Gfx11),
    one("MSG_RTN_GET_TBA_TO_PC", 134).since(Gfx11),
    one("MSG_RTN_GET_SE_AID_ID", 135).since(Gfx12),
]);

pub const GS_OPERATIONS: Vocabulary =
    Vocabulary(&[one("GS_OP_NOP", 0), one("GS_OP_CUT", 1), one("GS_OP_EMIT", 2), one("GS_OP_EMIT_CUT", 3)]);

pub const SYSTEM_OPERATIONS: Vocabulary = Vocabulary(&[
    one("SYSMSG_OP_ECC_ERR_INTERRUPT", 1),
    one("SYSMSG_OP_REG_RD", 2),
    one("SYSMSG_OP_HOST_TRAP_ACK", 3).on(Gfx6, Gfx8),
    one("SYSMSG_OP_TTRACE_PC", 4),
]);

// In these lists a name's value is its position.
pub const SDWA_SELECTS: &[&str] = &["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
pub const SDWA_UNUSED: &[&str] = &["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
pub const DIMENSIONS: &[&str] = &["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
pub const SCOPES: &[&str] = &["CU", "SE", "DEV", "SYS"];
/// Temporal hints. At system scope the fourth of a load or a store is called `BYPASS`.
const LOAD_HINTS: &[&str] = &["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"];
const STORE_HINTS: &[&str] = &["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
const ATOMIC_HINTS: &[&str] = &["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT"];
#[rustfmt::skip]
pub const DELAYS: &[&str] = &[
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
pub const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
pub const PARAMETERS: &[&str] = &["p10", "p20", "p0"];
pub const CHANNELS: &[&str] = &["x", "y", "z", "w"];
pub const INDEXED_OPERANDS: &[&str] = &["SRC0", "SRC1", "SRC2", "DST"];
pub const OUTPUT_MODIFIERS: &[(&str, i64)] = &[("mul", 1), ("mul", 2), ("mul", 4), ("div", 2)];
pub const FLOAT_CONSTANTS: &[&str] = &["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
pub const DATA_FORMATS: &[&str] = &[
    "INVALID",
    "8",
    "16",
    "8_8",
    "32",
    "16_16",
    "10_11_11",
    "11_11_10",
    "10_10_10_2",
    "2_10_10_10",
    "8_8_8_8",
    "32_32",
    "16_16_16_16",
    "32_32_32",
    "32_32_32_32",
    "RESERVED_15",
];

pub fn number_formats(chip: &Chip) -> [&'static str; 8] {
    let sixth = if chip.has(Features::D16) { "RESERVED_6" } else { "SNORM_OGL" };
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", sixth, "FLOAT"]
}

/// The prefix and the names of an operation's temporal hints. A value without a name is not legal.
pub fn hints(op: Op) -> (&'static str, &'static [&'static str]) {
    if op.has(Flags::ATOMIC) {
        ("TH_ATOMIC_", ATOMIC_HINTS)
    } else if op.has(Flags::STORE) {
        ("TH_STORE_", STORE_HINTS)
    } else {
        ("TH_LOAD_", LOAD_HINTS)
    }
}
