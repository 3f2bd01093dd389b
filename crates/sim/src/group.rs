//! What the groups of waves of both emulators have in common.

use crate::Word;
use crate::image::{Attributes, Images};
use crate::memory::Memory;

/// The lanes of the widest wave.
pub const LANES: usize = 64;

pub const DEFAULT_STEP_LIMIT: u64 = 100_000_000;

/// The world outside a group.
pub struct Devices<'a> {
    pub memory: &'a mut dyn Memory,
    pub images: &'a mut dyn Images,
    pub attributes: &'a mut dyn Attributes,
}

/// How a wave must end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// With `s_endpgm`. If it exports a position at all, one such export is marked done. This serves compute, LS,
    /// HS, ES, GS and NGG.
    #[default]
    General,
    /// A legacy vertex shader: every wave exports a position that is marked done.
    Vertex,
    /// Its last export is marked done, and one has the valid mask. From gfx10 on, a shader that never discards may
    /// have no export.
    Pixel { discards: bool },
    /// A prolog or a main part: it may also run into the end of its code.
    Part,
}

/// What becomes of the rules on which LLVM and ACO disagree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// They are errors.
    #[default]
    Own,
    /// The code is another compiler's, so they are warnings.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier,
    /// By `s_endpgm`.
    Ended,
    /// A shader part ran into its end.
    FellThrough,
}

/// One `exp` instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub wave: u32,
    /// In bytes from the start of the code.
    pub instruction: u64,
    pub target: u32,
    /// A bit for each channel; when compressed, two for each register.
    pub enabled: u32,
    pub done: bool,
    pub compressed: bool,
    /// From gfx11 on, the done bit of a pixel's export stands for it.
    pub valid_mask: bool,
    /// EXEC.
    pub lanes: u64,
    /// By register and lane; a compressed export has two registers. Undefined where nothing is exported.
    pub values: Box<[[Word; LANES]; 4]>,
}

impl Export {
    /// The numbers of the targets. The colours come first.
    pub const DEPTH: u32 = 8;
    /// It only ends a pixel shader.
    pub const NULL: u32 = 9;
    pub const FIRST_POSITION: u32 = 12;
    pub const LAST_POSITION: u32 = 16;
    pub const PRIMITIVE: u32 = 20;
    pub const FIRST_PARAMETER: u32 = 32;

    pub fn is_position(&self) -> bool {
        (Self::FIRST_POSITION..=Self::LAST_POSITION).contains(&self.target)
    }

    /// Whether any of a register goes out.
    pub fn enables(&self, register: u32) -> bool {
        let width = 1 + u32::from(self.compressed);
        crate::bits(self.enabled, width * register, width) != 0
    }
}
