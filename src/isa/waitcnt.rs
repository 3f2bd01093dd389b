//! The immediate of `s_waitcnt`.

use crate::target::Chip;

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
        vm & 15 | export << 4 | lgkm << 8 | vm >> 4 << 14
    }

    #[inline]
    pub fn decode(chip: &Chip, immediate: u16) -> Self {
        let limits = &chip.limits;
        Self {
            vm: (immediate & 15 | immediate >> 14 << 4) as u8 & limits.vm_count,
            lgkm: (immediate >> 8) as u8 & limits.lgkm_count,
            export: (immediate >> 4) as u8 & limits.export_count,
        }
    }
}
