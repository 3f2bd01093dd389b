//! What a launch says about its waves.

use amdgcn::target::Generation;

use super::Code;
use crate::loader::Entry;
use crate::math::Mode;
use crate::{Stage, Strictness, bits};

#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// The address of the first instruction.
    pub entry: u64,
    /// The address past the last one; by default the end of the code.
    pub end: Option<u64>,
    /// The SGPRs declared, with VCC and its like. From gfx10 on every wave has them all.
    pub sgprs: u32,
    pub vgprs: u32,
    pub mode: Mode,
    /// Bytes.
    pub lds: u32,
    /// The group may span the two compute units of a workgroup processor.
    pub wgp: bool,
    /// On gfx7 and gfx8, the address from which FLAT_SCRATCH counts.
    pub private_base: u64,
    pub stage: Stage,
    pub strictness: Strictness,
    /// The most instructions that all waves together may run.
    pub step_limit: u64,
}

impl Config {
    /// The upper halves of the flat addresses that lead to LDS and to scratch.
    pub const SHARED_APERTURE: u32 = 0x1000_0000;
    pub const PRIVATE_APERTURE: u32 = 0x2000_0000;

    /// Starts at the code's first word, with all registers, no LDS, and floats that round to nearest and keep denormals.
    pub fn new(code: &Code) -> Self {
        Self {
            entry: code.address(),
            end: None,
            sgprs: super::hazards::fixed_sgprs(code.chip()).unwrap_or(128),
            vgprs: 256,
            mode: Mode::EXACT,
            lds: 0,
            wgp: false,
            private_base: 0,
            stage: Stage::General,
            strictness: Strictness::Own,
            step_limit: crate::DEFAULT_STEP_LIMIT,
        }
    }

    /// Takes the register counts and the modes from an RSRC1 word.
    pub fn from_rsrc1(code: &Code, rsrc1: u32) -> Self {
        let generation = code.chip().generation;
        let sgpr_step = if generation >= Generation::Gfx8 { 16 } else { 8 };
        Self {
            sgprs: (8 * (bits(rsrc1, 6, 4) + 1)).next_multiple_of(sgpr_step),
            vgprs: ((bits(rsrc1, 0, 6) + 1) * 256 / code.wave().lanes()).min(256),
            mode: Mode::from_rsrc1(rsrc1),
            wgp: generation >= Generation::Gfx10 && bits(rsrc1, 29, 1) != 0,
            ..Self::new(code)
        }
    }
}

impl Entry {
    /// What the object says about running this entry; the stage and the strictness are left for the caller.
    pub fn config(&self, code: &Code) -> Config {
        let end = (self.size != 0).then_some(self.address.saturating_add(self.size));
        Config { entry: self.address, end, lds: self.lds, ..Config::from_rsrc1(code, self.rsrc1) }
    }
}
