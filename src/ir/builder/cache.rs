//! The `cache` operand of buffer and image intrinsics, whose bits change their meaning from chip to chip.

use crate::target::{Chip, Features};

/// What an access asks of the caches, in the terms of gfx10.
#[derive(Clone, Copy, Debug, Default)]
pub struct CachePolicy {
    /// Coherent across the device.
    pub glc: bool,
    /// Streaming.
    pub slc: bool,
    /// Past the cache that gfx10 added.
    pub dlc: bool,
    pub swizzled: bool,
    /// Seen by the units that on gfx12 read memory and not the device's cache.
    pub system: bool,
}

const DEVICE_SCOPE: u32 = 2;
const SYSTEM_SCOPE: u32 = 3;
/// The hints that keep data out of the near caches.
const STREAMING: u32 = 4;
const STREAMING_ATOMIC: u32 = 2;

impl CachePolicy {
    /// The operand that asks `chip` for the same.
    pub fn operand(self, chip: &Chip, is_atomic: bool) -> u32 {
        if chip.has(Features::CACHE_SCOPES) {
            let hint = if is_atomic { STREAMING_ATOMIC } else { STREAMING };
            // On earlier chips every atomic has the device's scope.
            let scope = if self.system { SYSTEM_SCOPE } else { DEVICE_SCOPE * u32::from(self.glc || is_atomic) };
            return (hint * u32::from(self.slc)) | scope << 3 | u32::from(self.swizzled) << 6;
        }
        // From gfx11 on GLC is enough to be coherent, and DLC means something else.
        Self { dlc: self.dlc && chip.has(Features::DLC_SKIPS_L1), ..self }.bits()
    }

    /// The operand up to gfx10.3.
    pub fn bits(self) -> u32 {
        u32::from(self.glc) | u32::from(self.slc) << 1 | u32::from(self.dlc) << 2 | u32::from(self.swizzled) << 3
    }
}
