//! Which lane each lane reads in a cross-lane operation.

use amdgcn::target::{Chip, Generation, WaveSize};

use crate::bits;

/// The bits of a lane's number that `ds_permute` and `ds_bpermute` can change. From gfx10 to gfx11.5 the LDS crossbar
/// serves a wave in halves of 32 lanes.
pub fn permute_reach(chip: &Chip, wave: WaveSize) -> u32 {
    if (Generation::Gfx10..Generation::Gfx12).contains(&chip.generation) { 31 } else { wave.lanes() - 1 }
}

/// The source under a DPP control. `None` where there is none, which is where `bound_ctrl` decides.
pub fn dpp_source(control: u32, lane: u32) -> Option<u32> {
    let (row, column, count) = (lane & !15, lane & 15, control & 15);
    match control {
        0..=0xff => Some(quad_source(control, lane)),
        0x101..=0x10f => (column + count < 16).then_some(lane + count),
        0x111..=0x11f => (column >= count).then(|| lane - count),
        0x121..=0x12f => Some(row | ((column + 16 - count) % 16)),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row | count),
        0x160..=0x16f => Some(lane ^ count),
        _ => None,
    }
}

/// Whether the row and bank masks let a lane write.
pub fn dpp_enabled(row_mask: u32, bank_mask: u32, lane: u32) -> bool {
    bits(row_mask, lane / 16, 1) & bits(bank_mask, lane / 4 % 4, 1) != 0
}

fn quad_source(selectors: u32, lane: u32) -> u32 {
    lane & !3 | bits(selectors, 2 * (lane & 3), 2)
}

pub fn dpp8_source(selectors: u32, lane: u32) -> u32 {
    lane & !7 | bits(selectors, 3 * (lane & 7), 3)
}

/// `v_permlane16`, or with `across` `v_permlanex16`, which reads the other row of each pair.
pub fn permlane_source(selectors: [u32; 2], across: bool, lane: u32) -> u32 {
    let row = (lane & !15) ^ (u32::from(across) * 16);
    row | bits(selectors[(lane / 8 % 2) as usize], 4 * (lane & 7), 4)
}

/// `ds_swizzle_b32` with this offset.
pub fn swizzle_source(pattern: u32, lane: u32) -> u32 {
    let (mask, middle) = (bits(pattern, 0, 5), bits(pattern, 5, 5));
    let source = match pattern {
        0xe000.. => lane.reverse_bits() >> 27 >> mask.count_ones() | lane & mask,
        0xc000.. => lane & mask | (if bits(pattern, 10, 1) == 0 { lane + middle } else { lane + 32 - middle }) & !mask,
        0x8000.. => quad_source(pattern, lane),
        _ => (lane & mask | middle) ^ bits(pattern, 10, 5),
    };
    lane & 32 | source & 31
}

/// `s_wqm`: all lanes of each quad that has one in `mask`.
pub fn whole_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111_1111_1111) * 15
}
