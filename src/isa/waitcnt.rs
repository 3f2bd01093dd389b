//! The immediates of the instructions that wait: for memory, for a dependency and for the ALU.

use super::header::since;
use crate::target::{Chip, Generation};

/// How many operations of each kind may still be outstanding after a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Waitcnt {
    pub vm: u8,
    pub lgkm: u8,
    pub export: u8,
}

impl Waitcnt {
    /// Waits for nothing.
    pub const NONE: Self = Self { vm: u8::MAX, lgkm: u8::MAX, export: u8::MAX };

    /// A count too large for its field becomes the largest, which does not wait.
    #[inline]
    pub fn encode(self, chip: &Chip) -> u16 {
        let limits = &chip.limits;
        let vm = u16::from(self.vm.min(limits.vm_count));
        let lgkm = u16::from(self.lgkm.min(limits.lgkm_count));
        let export = u16::from(self.export.min(limits.export_count));
        if since(chip, Generation::Gfx11) {
            return export | lgkm << 4 | vm << 10;
        }
        vm & 15 | export << 4 | lgkm << 8 | vm >> 4 << 14
    }

    #[inline]
    pub fn decode(chip: &Chip, immediate: u16) -> Self {
        let limits = &chip.limits;
        if since(chip, Generation::Gfx11) {
            return Self {
                vm: (immediate >> 10) as u8,
                lgkm: (immediate >> 4) as u8 & 63,
                export: immediate as u8 & 7,
            };
        }
        Self {
            vm: (immediate & 15 | immediate >> 14 << 4) as u8 & limits.vm_count,
            lgkm: (immediate >> 8) as u8 & limits.lgkm_count,
            export: (immediate >> 4) as u8 & limits.export_count,
        }
    }
}

/// A counter that `s_waitcnt_depctr` can wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    /// SALU writes of SGPRs.
    SaSdst,
    /// VALU writes of VCC.
    VaVcc,
    /// Reads of VGPRs by memory instructions.
    VmVsrc,
    /// VALU reads of SGPRs.
    VaSsrc,
    /// VALU writes of SGPRs.
    VaSdst,
    /// VALU writes of VGPRs.
    VaVdst,
    /// From gfx10.3 on.
    HoldCnt,
}

impl Dependency {
    /// The position of its field, and the count that does not wait.
    pub(super) const fn field(self) -> (u16, u16) {
        [(0, 1), (1, 1), (2, 7), (8, 1), (9, 7), (12, 15), (7, 1)][self as usize]
    }

    /// The immediate that waits until at most `count` are outstanding. Several waits combine with `&`.
    pub const fn wait(self, count: u16) -> u16 {
        let (at, most) = self.field();
        !(most.saturating_sub(count) << at)
    }
}

/// What `s_delay_alu` says: the result that the next instruction needs, and the one that the instruction `skip` after
/// that needs. 0 names no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AluDelay {
    pub first: u8,
    /// At most [`AluDelay::LONGEST_SKIP`].
    pub skip: u8,
    pub second: u8,
}

impl AluDelay {
    pub const LONGEST_SKIP: u32 = 5;

    /// The result of the VALU instruction 1 to 4 back.
    pub const fn valu(back: u8) -> u8 {
        back
    }

    /// The result of the transcendental instruction 1 to 3 back.
    pub const fn transcendental(back: u8) -> u8 {
        4 + back
    }

    pub const fn encode(self) -> u16 {
        self.first as u16 | (self.skip as u16) << 4 | (self.second as u16) << 7
    }

    pub const fn decode(immediate: u16) -> Self {
        Self { first: immediate as u8 & 15, skip: (immediate >> 4) as u8 & 7, second: (immediate >> 7) as u8 & 15 }
    }
}
