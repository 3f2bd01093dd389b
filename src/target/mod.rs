//! Chips as data. A pass asks for a feature, a hazard or a limit by name, never for a generation.

mod chips;
mod features;
mod vliw;

pub use chips::CHIPS;
pub use features::{Features, Hazards};
pub use vliw::{Family, Quirks, VLIW_CHIPS, Vliw};

use crate::{Error, Result};

/// Selects a column of the encoding and descriptor tables. Passes do not look at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx10_3,
    Gfx11,
    Gfx11_5,
    Gfx12,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WaveSize {
    Wave32,
    #[default]
    Wave64,
}

impl WaveSize {
    pub const fn lanes(self) -> u32 {
        32 * self.mask_words()
    }

    /// The SGPRs that hold a lane mask.
    pub const fn mask_words(self) -> u32 {
        match self {
            Self::Wave32 => 1,
            Self::Wave64 => 2,
        }
    }
}

#[derive(Debug)]
pub struct Chip {
    /// LLVM's processor name.
    pub name: &'static str,
    /// Mesa's family names, and LLVM's other names for it.
    pub aliases: &'static [&'static str],
    /// `EF_AMDGPU_MACH` in an ELF header.
    pub elf_machine: u8,
    /// Present for a chip before GCN. Then `generation` means nothing, and nor do the limits of registers and waits.
    pub vliw: Option<Vliw>,
    pub generation: Generation,
    pub features: Features,
    pub hazards: Hazards,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// SGPRs that code can name, VCC aside.
    pub sgprs: u32,
    /// SGPRs of a SIMD and their allocation step; `None` where every wave gets the full set.
    pub sgpr_file: Option<(u32, u32)>,
    /// SGPRs to declare beyond the named ones if FLAT_SCRATCH is used, which lies above VCC and the XNACK mask.
    pub sgprs_with_flat_scratch: u32,
    /// VGPRs of a SIMD and their allocation step, both in wave64.
    pub vgpr_file: (u32, u32),
    pub waves: u32,
    pub lds: u32,
    /// The unit of the LDS size in a compute shader's RSRC2.
    pub lds_unit: u32,
    /// The unit of a wave's scratch size in bytes, and the bits of the field that holds it.
    pub scratch_size: (u32, u32),
    /// The same in a pixel shader's.
    pub pixel_lds_unit: u32,
    /// The bytes of a line of the instruction cache.
    pub instruction_line: u32,
    /// The most such lines that can be fetched before a wave starts.
    pub prefetched_lines: u32,
    /// Distinct SGPRs and literals that a vector instruction may read.
    pub constant_bus: u32,
    /// The largest immediate offset of a scalar load, in bytes.
    pub scalar_offset: u32,
    pub buffer_offset: u32,
    /// The immediate offsets of a global access.
    pub global_offsets: (i32, i32),
    /// Image addresses that may lie in scattered registers.
    pub nsa_addresses: u32,
    /// The bits from one vertex index to the next in the export of an NGG primitive; 0 without NGG.
    pub primitive_index_stride: u32,
    /// The longest clause that `s_clause` can announce.
    pub clause: u32,
    /// The largest counts of `s_waitcnt`; the last two are 0 where stores and rays count as loads.
    pub vm_count: u8,
    pub lgkm_count: u8,
    pub export_count: u8,
    pub store_count: u8,
    pub ray_count: u8,
    /// The last word of a buffer descriptor that gives each lane its own words of scratch memory, in wave64.
    pub scratch_format: u32,
    /// Cycles from issue until a result can be used.
    pub latency: Latency,
}

#[derive(Clone, Copy, Debug)]
pub struct Latency {
    pub scalar: u16,
    pub vector: u16,
    pub conversion: u16,
    pub transcendental: u16,
    pub double: u16,
    pub scalar_memory: u16,
    pub lds: u16,
    pub vector_memory: u16,
}

/// Under [`Hazards::WAIT_STATES`], between the write of a VGPR and DPP that reads it.
pub const DPP_WAIT_STATES: u8 = 2;

/// The VGPRs that one wave can name, on every chip.
pub const VGPRS: u32 = 256;

/// How LLVM's, Mesa's and AMD's names for the compute-only line start. Those get an error of their own.
const CDNA: [&str; 9] = ["gfx908", "gfx90a", "gfx94", "gfx95", "arcturus", "aldebaran", "mi1", "mi2", "mi3"];

impl Chip {
    /// The VLIW chips, and then those of GCN and RDNA.
    pub fn all() -> impl Iterator<Item = &'static Chip> {
        VLIW_CHIPS.iter().chain(CHIPS)
    }

    /// Refuses a VLIW chip, for something that only later ones have.
    pub fn require_gcn(&self, what: &str) -> Result<()> {
        self.vliw.map_or(Ok(()), |_| Err(self.lacks(what)))
    }

    /// The error for what this chip cannot do.
    #[cold]
    pub fn lacks(&self, what: impl std::fmt::Display) -> Error {
        Error::unsupported(format!("{} has no {what}", self.name))
    }

    /// Finds a chip by any of its names, in any letter case.
    pub fn named(name: &str) -> Result<&'static Chip> {
        let matches = |known: &&str| known.eq_ignore_ascii_case(name);
        Self::all()
            .find(|chip| matches(&chip.name) || chip.aliases.iter().any(matches))
            .ok_or_else(|| Self::unknown(name))
    }

    #[cold]
    fn unknown(name: &str) -> Error {
        let (processor, settings) = name.split_once(':').unwrap_or((name, ""));
        let name = name.escape_debug();
        let is_cdna = CDNA.iter().any(|start| processor.to_ascii_lowercase().starts_with(start));
        Error::unsupported(if is_cdna {
            format!("'{name}' is a CDNA chip (Instinct), which is not supported; LLVM's llc compiles for it")
        } else if !settings.is_empty() && Self::named(processor).is_ok() {
            format!("'{name}' has settings after the chip, which are not supported; give '{processor}' alone")
        } else {
            let names: Vec<_> = Self::all().map(|chip| chip.name).collect();
            format!("unknown chip '{name}'; the known ones are {}", names.join(", "))
        })
    }

    pub fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    pub fn suffers(&self, hazards: Hazards) -> bool {
        self.hazards.intersects(hazards)
    }

    /// The wave size of a function that asks for none.
    pub fn default_wave(&self) -> WaveSize {
        if self.has(Features::WAVE32) { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    fn vgpr_file(&self, wave: WaveSize) -> (u32, u32) {
        let (size, step) = self.limits.vgpr_file;
        (size * 64 / wave.lanes(), step * 64 / wave.lanes())
    }

    /// How many waves with these register counts fit on a SIMD.
    pub fn occupancy(&self, wave: WaveSize, vgprs: u32, sgprs: u32) -> u32 {
        let fit = |used: u32, (size, step): (u32, u32)| size / used.max(1).next_multiple_of(step);
        let by_sgprs = self.limits.sgpr_file.map_or(u32::MAX, |file| fit(sgprs, file));
        fit(vgprs, self.vgpr_file(wave)).min(by_sgprs).min(self.limits.waves)
    }

    /// How many waves fit on a SIMD if each group of `group_size` work-items takes `lds` bytes.
    pub fn lds_occupancy(&self, wave: WaveSize, cu_mode: bool, lds: u32, group_size: u32) -> u32 {
        // A workgroup processor is two compute units of two SIMDs each, which can pool their LDS.
        let (units, simds) = match (self.has(Features::WGP), cu_mode) {
            (true, true) => (1, 2),
            (true, false) => (2, 4),
            (false, _) => (1, 4),
        };
        let groups = (units * self.limits.lds / self.limits.lds_unit).checked_div(lds.div_ceil(self.limits.lds_unit));
        let waves = groups.unwrap_or(u32::MAX).saturating_mul(group_size.div_ceil(wave.lanes()));
        waves.div_ceil(simds).min(self.limits.waves)
    }

    /// The most VGPRs that a wave can use if `waves` of them are to fit.
    pub fn vgprs_for(&self, wave: WaveSize, waves: u32) -> u32 {
        let (size, step) = self.vgpr_file(wave);
        (size / waves / step * step).min(VGPRS)
    }

    /// The most SGPRs that a wave can name if `waves` of them are to fit.
    pub fn sgprs_for(&self, waves: u32) -> u32 {
        let by_file = self.limits.sgpr_file.map_or(u32::MAX, |(size, step)| size / waves / step * step);
        let fixed = if self.suffers(Hazards::SGPR_INIT) { SGPR_INIT_COUNT } else { u32::MAX };
        (by_file.min(fixed) - self.extra_sgprs()).min(self.limits.sgprs)
    }

    /// SGPRs to declare beyond the named ones: VCC, and the XNACK mask.
    fn extra_sgprs(&self) -> u32 {
        match (self.limits.sgpr_file, self.has(Features::XNACK)) {
            (None, _) => 0,
            (Some(_), false) => 2,
            (Some(_), true) => 4,
        }
    }

    /// How many more it takes to have FLAT_SCRATCH.
    pub fn flat_scratch_sgprs(&self) -> u32 {
        self.limits.sgprs_with_flat_scratch.saturating_sub(self.extra_sgprs())
    }

    /// The count to declare for code that names `named` SGPRs.
    pub fn declared_sgprs(&self, named: u32) -> u32 {
        if self.suffers(Hazards::SGPR_INIT) { SGPR_INIT_COUNT } else { named + self.extra_sgprs() }
    }
}

/// The only SGPR allocation that works under [`Hazards::SGPR_INIT`].
const SGPR_INIT_COUNT: u32 = 96;
