//! Where each field of a descriptor lies, by generation.
//!
//! The names are the hardware's. `tools/check-descriptors` compares these rows with Mesa's register database.

use super::words::{Field, Place};
use crate::target::Generation::{self, *};
use std::ops::RangeInclusive;

/// A row is a field's places, each as `generations => word: bits`.
macro_rules! fields {
    ($kind:ident {
        $($name:ident $([$first:ident..=$last:ident => $word:literal: $low:literal..=$high:literal])+)*
    }) => {
        pub(super) mod $kind {
            use super::*;
            $(pub const $name: Field =
                &[$(Place { first: $first, last: $last, word: $word, low: $low, high: $high }),+];)*
        }
    };
}

fields!(buffer {
    BASE_ADDRESS        [Gfx6..=Gfx12 => 0: 0..=31]
    BASE_ADDRESS_HI     [Gfx6..=Gfx12 => 1: 0..=15]
    STRIDE              [Gfx6..=Gfx12 => 1: 16..=29]
    SWIZZLE_ENABLE      [Gfx6..=Gfx10_3 => 1: 31..=31] [Gfx11..=Gfx12 => 1: 30..=31]
    NUM_RECORDS         [Gfx6..=Gfx12 => 2: 0..=31]
    DST_SEL_X           [Gfx6..=Gfx12 => 3: 0..=2]
    DST_SEL_Y           [Gfx6..=Gfx12 => 3: 3..=5]
    DST_SEL_Z           [Gfx6..=Gfx12 => 3: 6..=8]
    DST_SEL_W           [Gfx6..=Gfx12 => 3: 9..=11]
    NUM_FORMAT          [Gfx6..=Gfx9 => 3: 12..=14]
    DATA_FORMAT         [Gfx6..=Gfx9 => 3: 15..=18]
    FORMAT              [Gfx10..=Gfx10_3 => 3: 12..=18] [Gfx11..=Gfx12 => 3: 12..=17]
    ELEMENT_SIZE        [Gfx6..=Gfx8 => 3: 19..=20]
    INDEX_STRIDE        [Gfx6..=Gfx12 => 3: 21..=22]
    ADD_TID_ENABLE      [Gfx6..=Gfx12 => 3: 23..=23]
    RESOURCE_LEVEL      [Gfx10..=Gfx10_3 => 3: 24..=24]
    OOB_SELECT          [Gfx10..=Gfx12 => 3: 28..=29]
    TYPE                [Gfx6..=Gfx12 => 3: 30..=31]
});

fields!(image {
    BASE_ADDRESS        [Gfx6..=Gfx12 => 0: 0..=31]
    BASE_ADDRESS_HI     [Gfx6..=Gfx12 => 1: 0..=7]
    MIN_LOD             [Gfx6..=Gfx10_3 => 1: 8..=19]
    MIN_LOD_LO          [Gfx11..=Gfx11_5 => 5: 27..=31] [Gfx12..=Gfx12 => 5: 26..=31]
    MIN_LOD_HI          [Gfx11..=Gfx12 => 6: 0..=6]
    DATA_FORMAT         [Gfx6..=Gfx9 => 1: 20..=25]
    NUM_FORMAT          [Gfx6..=Gfx9 => 1: 26..=29]
    FORMAT              [Gfx10..=Gfx10_3 => 1: 20..=28] [Gfx11..=Gfx11_5 => 1: 20..=27] [Gfx12..=Gfx12 => 1: 17..=24]
    WIDTH               [Gfx6..=Gfx9 => 2: 0..=13]
    WIDTH_LO            [Gfx10..=Gfx12 => 1: 30..=31]
    WIDTH_HI            [Gfx10..=Gfx11_5 => 2: 0..=11] [Gfx12..=Gfx12 => 2: 0..=13]
    HEIGHT              [Gfx6..=Gfx11_5 => 2: 14..=27] [Gfx12..=Gfx12 => 2: 14..=29]
    PERF_MOD            [Gfx6..=Gfx9 => 2: 28..=30] [Gfx10..=Gfx12 => 5: 20..=22]
    RESOURCE_LEVEL      [Gfx10..=Gfx10_3 => 2: 31..=31]
    DST_SEL_X           [Gfx6..=Gfx12 => 3: 0..=2]
    DST_SEL_Y           [Gfx6..=Gfx12 => 3: 3..=5]
    DST_SEL_Z           [Gfx6..=Gfx12 => 3: 6..=8]
    DST_SEL_W           [Gfx6..=Gfx12 => 3: 9..=11]
    BASE_LEVEL          [Gfx6..=Gfx11_5 => 3: 12..=15] [Gfx12..=Gfx12 => 1: 25..=29]
    LAST_LEVEL          [Gfx6..=Gfx11_5 => 3: 16..=19] [Gfx12..=Gfx12 => 3: 15..=19]
    TILING_INDEX        [Gfx6..=Gfx8 => 3: 20..=24]
    SW_MODE             [Gfx9..=Gfx12 => 3: 20..=24]
    POW2_PAD            [Gfx6..=Gfx8 => 3: 25..=25]
    TYPE                [Gfx6..=Gfx12 => 3: 28..=31]
    DEPTH               [Gfx6..=Gfx11_5 => 4: 0..=12] [Gfx12..=Gfx12 => 4: 0..=13]
    PITCH               [Gfx6..=Gfx8 => 4: 13..=26] [Gfx9..=Gfx9 => 4: 13..=28]
    PITCH_MSB           [Gfx10_3..=Gfx11_5 => 4: 13..=13] [Gfx12..=Gfx12 => 4: 14..=15]
    BC_SWIZZLE          [Gfx9..=Gfx9 => 4: 29..=31] [Gfx10..=Gfx12 => 3: 25..=27]
    BASE_ARRAY          [Gfx6..=Gfx9 => 5: 0..=12] [Gfx10..=Gfx11_5 => 4: 16..=28] [Gfx12..=Gfx12 => 4: 16..=29]
    LAST_ARRAY          [Gfx6..=Gfx8 => 5: 13..=25]
    MAX_MIP             [Gfx9..=Gfx9 => 5: 28..=31] [Gfx10..=Gfx10_3 => 5: 4..=7] [Gfx11..=Gfx11_5 => 1: 16..=19]
                        [Gfx12..=Gfx12 => 1: 12..=16]
});

fields!(sampler {
    CLAMP_X             [Gfx6..=Gfx12 => 0: 0..=2]
    CLAMP_Y             [Gfx6..=Gfx12 => 0: 3..=5]
    CLAMP_Z             [Gfx6..=Gfx12 => 0: 6..=8]
    MAX_ANISO_RATIO     [Gfx6..=Gfx12 => 0: 9..=11]
    DEPTH_COMPARE_FUNC  [Gfx6..=Gfx12 => 0: 12..=14]
    FORCE_UNNORMALIZED  [Gfx6..=Gfx12 => 0: 15..=15]
    ANISO_THRESHOLD     [Gfx6..=Gfx12 => 0: 16..=18]
    ANISO_BIAS          [Gfx6..=Gfx12 => 0: 21..=26]
    TRUNC_COORD         [Gfx6..=Gfx12 => 0: 27..=27]
    DISABLE_CUBE_WRAP   [Gfx6..=Gfx12 => 0: 28..=28]
    FILTER_MODE         [Gfx6..=Gfx12 => 0: 29..=30]
    COMPAT_MODE         [Gfx8..=Gfx9 => 0: 31..=31]
    MIN_LOD             [Gfx6..=Gfx11_5 => 1: 0..=11] [Gfx12..=Gfx12 => 1: 0..=12]
    MAX_LOD             [Gfx6..=Gfx11_5 => 1: 12..=23] [Gfx12..=Gfx12 => 1: 13..=25]
    PERF_MIP            [Gfx6..=Gfx11_5 => 1: 24..=27]
    PERF_MIP_LO         [Gfx12..=Gfx12 => 2: 30..=31]
    PERF_MIP_HI         [Gfx12..=Gfx12 => 3: 0..=1]
    LOD_BIAS            [Gfx6..=Gfx12 => 2: 0..=13]
    XY_MAG_FILTER       [Gfx6..=Gfx12 => 2: 20..=21]
    XY_MIN_FILTER       [Gfx6..=Gfx12 => 2: 22..=23]
    MIP_FILTER          [Gfx6..=Gfx12 => 2: 26..=27]
    DISABLE_LSB_CEIL    [Gfx6..=Gfx8 => 2: 29..=29]
    FILTER_PREC_FIX     [Gfx6..=Gfx9 => 2: 30..=30]
    ANISO_OVERRIDE      [Gfx8..=Gfx9 => 2: 31..=31] [Gfx10..=Gfx12 => 2: 29..=29]
    BORDER_COLOR_PTR    [Gfx6..=Gfx10_3 => 3: 0..=11] [Gfx11..=Gfx12 => 3: 18..=29]
    BORDER_COLOR_TYPE   [Gfx6..=Gfx12 => 3: 30..=31]
});

/// `NUM_RECORDS` of a buffer that is not swizzled counts bytes, even with a stride.
pub(super) const RECORDS_IN_BYTES: RangeInclusive<Generation> = Gfx8..=Gfx8;

/// Under `ADD_TID_ENABLE`, `DATA_FORMAT` holds upper bits of the stride.
pub(super) const FORMAT_EXTENDS_STRIDE: RangeInclusive<Generation> = Gfx8..=Gfx9;

/// `LOD_BIAS` works from -16 to 16 only, though it has room for twice that.
pub(super) const NARROW_LOD_BIAS: RangeInclusive<Generation> = Gfx6..=Gfx9;

/// `SWIZZLE_ENABLE` holds the size of an element too.
pub(super) const SWIZZLE_HOLDS_SIZE: RangeInclusive<Generation> = Gfx11..=Gfx12;

/// The formats that only images have are numbered anew.
pub(super) const RENUMBERED_FORMATS: RangeInclusive<Generation> = Gfx11..=Gfx12;

/// Images can be 65,536 texels wide, and so have two more levels.
pub(super) const MORE_LEVELS: RangeInclusive<Generation> = Gfx12..=Gfx12;
