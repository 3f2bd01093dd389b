//! The register words that tell the hardware how to start a wave.

use super::{Entry, Inputs, Usage, r600};
use crate::ir::{Convention, FloatMode, Triple};
use crate::target::{Chip, Features, WaveSize};

/// The words of one entry point, with every field that follows from its code.
///
/// A driver adds what only it knows: the system values that a shader is to receive, and the LDS that it lays out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub rsrc1: u32,
    pub rsrc2: u32,
    /// From gfx11 on, how much of a compute shader to fetch before it starts. Otherwise 0, as we use no shared VGPRs.
    pub rsrc3: u32,
    /// `SPI_TMPRING_SIZE` or `COMPUTE_TMPRING_SIZE`, less the number of waves, which the driver chooses.
    pub tmpring_size: u32,
    /// In bytes, rounded up as the hardware allocates it.
    pub scratch_per_wave: u32,
}

/// A bit field of a register.
#[derive(Clone, Copy)]
pub(super) struct Field {
    low: u32,
    width: u32,
}

impl Field {
    pub(super) const fn new(low: u32, width: u32) -> Self {
        Self { low, width }
    }

    pub(super) const fn mask(self) -> u32 {
        ((1 << self.width) - 1) << self.low
    }

    pub(super) fn of(self, value: impl Into<u32>) -> u32 {
        value.into() << self.low & self.mask()
    }
}

// RSRC1.
const VGPRS: Field = Field::new(0, 6);
const SGPRS: Field = Field::new(6, 4);
const FLOAT_MODE: Field = Field::new(12, 8);
const DX10_CLAMP: Field = Field::new(21, 1);
const IEEE_MODE: Field = Field::new(23, 1);

// RSRC2.
const SCRATCH_EN: Field = Field::new(0, 1);
const USER_SGPRS: Field = Field::new(1, 5);
const PS_LDS_SIZE: Field = Field::new(8, 8);
const SYSTEM_SGPRS: [(Inputs, u32); 4] =
    [(Inputs::GROUP_ID_X, 7), (Inputs::GROUP_ID_Y, 8), (Inputs::GROUP_ID_Z, 9), (Inputs::GROUP_INFO, 10)];
const ITEM_IDS: Field = Field::new(11, 2);
pub(super) const COMPUTE_LDS_SIZE: Field = Field::new(15, 9);

// RSRC3.
const INST_PREF_SIZE: Field = Field::new(4, 8);

// TMPRING_SIZE. The field's width depends on the chip.
const WAVE_SIZE_AT: u32 = 12;

const SPI_PS_INPUT_ENA: u32 = 0x286cc;
const SPI_PS_INPUT_ADDR: u32 = 0x286d0;
const SPI_TMPRING_SIZE: u32 = 0x286e8;
const COMPUTE_TMPRING_SIZE: u32 = 0xb860;
/// No registers: LLVM and Mesa pass statistics under these numbers.
const SPILLED_SGPRS: u32 = 4;
const SPILLED_VGPRS: u32 = 8;

/// What differs between the hardware's stages.
struct Stage {
    /// The register's address; RSRC2 follows it.
    rsrc1: u32,
    /// Bits of RSRC1 on chips with [`Features::WGP`]; 0 where the stage has none.
    wgp_mode: u32,
    ordering: u32,
}

impl Stage {
    fn of(convention: Convention) -> Self {
        // `ordering` is MEM_ORDERED; for compute it is FWD_PROGRESS too.
        let (rsrc1, wgp_mode, ordering) = match convention {
            Convention::Ps => (0xb028, 0, 1 << 25),
            Convention::Vs => (0xb128, 0, 1 << 27),
            Convention::Gs => (0xb228, 1 << 27, 1 << 25),
            Convention::Es => (0xb328, 0, 0),
            Convention::Hs => (0xb428, 1 << 26, 1 << 24),
            Convention::Ls => (0xb528, 0, 0),
            Convention::Cs | Convention::Kernel | Convention::Callable => (0xb848, 1 << 29, 3 << 30),
        };
        Self { rsrc1, wgp_mode, ordering }
    }
}

fn is_compute(convention: Convention) -> bool {
    matches!(convention, Convention::Cs | Convention::Kernel | Convention::Callable)
}

impl Config {
    pub fn new(chip: &Chip, entry: &Entry) -> Self {
        if chip.vliw.is_some() {
            return Self {
                rsrc1: r600::program_resources(entry),
                rsrc2: 0,
                rsrc3: 0,
                tmpring_size: 0,
                scratch_per_wave: 0,
            };
        }
        let usage = &entry.usage;
        let (scratch_unit, scratch_bits) = chip.limits.scratch_size;
        let scratch_units = usage.scratch.div_ceil(scratch_unit / usage.wave.lanes());
        let lines = entry.size.div_ceil(chip.limits.instruction_line).min(chip.limits.prefetched_lines);
        Self {
            rsrc1: rsrc1(chip, entry),
            rsrc2: rsrc2(chip, entry),
            rsrc3: if is_compute(entry.convention) { INST_PREF_SIZE.of(lines) } else { 0 },
            tmpring_size: Field::new(WAVE_SIZE_AT, scratch_bits).of(scratch_units),
            scratch_per_wave: scratch_units.saturating_mul(scratch_unit),
        }
    }
}

fn rsrc1(chip: &Chip, entry: &Entry) -> u32 {
    let usage = &entry.usage;
    let mut word = register_counts(chip, usage) | FLOAT_MODE.of(float_mode(usage.float_mode));
    if !chip.has(Features::FIXED_NAN_RULES) {
        word |= DX10_CLAMP.of(true) | IEEE_MODE.of(entry.convention == Convention::Kernel);
    }
    if chip.has(Features::WGP) {
        let stage = Stage::of(entry.convention);
        // With a counter for each kind of load, the graphics stages have no bit that orders them.
        let has_ordering = is_compute(entry.convention) || !chip.has(Features::SPLIT_COUNTERS);
        word |= if has_ordering { stage.ordering } else { 0 } | if usage.cu_mode { 0 } else { stage.wgp_mode };
    }
    word
}

/// The fields count in fixed steps, whatever the chip allocates in.
fn register_counts(chip: &Chip, usage: &Usage) -> u32 {
    let steps = |count: u32, step| count.saturating_sub(1) / step;
    let vgpr_step = if usage.wave == WaveSize::Wave32 { 8 } else { 4 };
    let sgprs = chip.limits.sgpr_file.map_or(0, |_| steps(usage.sgprs, 8));
    VGPRS.of(steps(usage.vgprs, vgpr_step)) | SGPRS.of(sgprs)
}

fn float_mode(mode: FloatMode) -> u32 {
    let denormals = |flush| if flush { 0 } else { 3 };
    let rounding = mode.round_f32 as u32 | (mode.round_f16_f64 as u32) << 2;
    rounding | denormals(mode.flush_f32) << 4 | denormals(mode.flush_f16_f64) << 6
}

fn rsrc2(chip: &Chip, entry: &Entry) -> u32 {
    let usage = &entry.usage;
    let (inputs, user_sgprs) = match &entry.kernel {
        Some(kernel) => (kernel.inputs, kernel.user_sgprs()),
        // These take no SGPRs, so a compute shader can always have them.
        None if chip.has(Features::ARCHITECTED_GROUP_IDS) => (Inputs::GROUP_IDS, usage.user_sgprs),
        None => (Inputs::empty(), usage.user_sgprs),
    };
    let common =
        SCRATCH_EN.of(usage.scratch > 0 || inputs.contains(Inputs::SCRATCH_OFFSET)) | USER_SGPRS.of(user_sgprs);
    if is_compute(entry.convention) {
        let lds = usage.lds.div_ceil(chip.limits.lds_unit);
        let system: u32 = SYSTEM_SGPRS.iter().map(|&(input, bit)| u32::from(inputs.contains(input)) << bit).sum();
        return common | system | ITEM_IDS.of(inputs.vgprs() - 1) | COMPUTE_LDS_SIZE.of(lds);
    }
    let user_sgprs_top = Field::new(if chip.has(Features::WGP) { 27 } else { 28 }, 1);
    let lds = if entry.convention == Convention::Ps {
        PS_LDS_SIZE.of(usage.lds.div_ceil(chip.limits.pixel_lds_unit))
    } else {
        0
    };
    common | user_sgprs_top.of(user_sgprs >> USER_SGPRS.width) | lds
}

/// Appends an entry's (register, value) pairs to `.AMDGPU.config`.
///
/// These are LLVM's, which leave to the driver all that Mesa sets itself: a graphics stage has only its sizes, and a
/// compute shader counts no argument among its user SGPRs.
pub(super) fn write_pairs(chip: &Chip, triple: Triple, entry: &Entry, out: &mut Vec<u8>) {
    let (config, usage, rsrc1) = (Config::new(chip, entry), &entry.usage, Stage::of(entry.convention).rsrc1);
    if is_compute(entry.convention) {
        let scratch_pointer = if triple == Triple::Mesa3d { 2u32 } else { 0 };
        let rsrc2 = match entry.kernel {
            Some(_) => config.rsrc2,
            None => config.rsrc2 & !USER_SGPRS.mask() | USER_SGPRS.of(scratch_pointer),
        };
        put!(out, rsrc1, config.rsrc1, rsrc1 + 4, rsrc2, COMPUTE_TMPRING_SIZE, config.tmpring_size);
    } else {
        put!(out, rsrc1, register_counts(chip, usage), SPI_TMPRING_SIZE, config.tmpring_size);
    }
    if entry.convention == Convention::Ps {
        put!(out, rsrc1 + 4, config.rsrc2 & PS_LDS_SIZE.mask());
        put!(out, SPI_PS_INPUT_ENA, usage.ps_input_ena, SPI_PS_INPUT_ADDR, usage.ps_input_addr);
    }
    put!(out, SPILLED_SGPRS, usage.spilled_sgprs, SPILLED_VGPRS, usage.spilled_vgprs);
}
