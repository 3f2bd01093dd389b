//! The fields of an instruction other than its operands, packed the same way on every chip.

/// A named range of bits in [`Modifiers`]. Fields of different formats overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    shift: u8,
    bits: u8,
}

const fn field(shift: u8, bits: u8) -> Field {
    Field { shift, bits }
}

impl Field {
    // Vector ALU. NEG, ABS, SEXT and the op_sel fields have a bit for each source.
    /// `neg_lo` in packed math.
    pub const NEG: Self = field(0, 3);
    /// `neg_hi` in packed math.
    pub const ABS: Self = field(3, 3);
    pub const CLAMP: Self = field(6, 1);
    pub const OMOD: Self = field(7, 2);
    /// Bit 3 is the destination's. Under `Features::TRUE16` it chooses the high halves in every form; an accumulator
    /// goes by the destination's bit.
    pub const OP_SEL: Self = field(9, 4);
    pub const OP_SEL_HI: Self = field(13, 3);

    pub const SRC0_SEL: Self = field(16, 3);
    pub const SRC1_SEL: Self = field(19, 3);
    pub const DST_SEL: Self = field(22, 3);
    pub const DST_UNUSED: Self = field(25, 2);
    pub const SEXT: Self = field(27, 2);

    pub const DPP_CTRL: Self = field(16, 9);
    pub const ROW_MASK: Self = field(25, 4);
    pub const BANK_MASK: Self = field(29, 4);
    pub const BOUND_CTRL: Self = field(33, 1);
    pub const DPP8_LANES: Self = field(16, 24);
    pub const FETCH_INACTIVE: Self = field(40, 1);
    /// The byte that an 8-bit float is read from or written to.
    pub const BYTE_SEL: Self = field(41, 2);

    // The operations of a dual instruction, by their numbers in it.
    pub const DUAL_X: Self = field(16, 4);
    pub const DUAL_Y: Self = field(20, 5);

    // Interpolation.
    pub const ATTRIBUTE: Self = field(16, 6);
    pub const CHANNEL: Self = field(22, 2);
    pub const HIGH: Self = field(24, 1);
    /// What `v_interp_mov_f32` reads: P10, P20 or P0.
    pub const PARAMETER: Self = field(25, 2);
    /// How many exports and parameter loads may be outstanding when in-register interpolation starts.
    pub const WAIT_EXP: Self = field(25, 3);
    /// How many VALU writes of VGPRs may be outstanding when a parameter load starts.
    pub const WAIT_VDST: Self = field(25, 4);
    /// If clear, a parameter load waits until memory instructions have read their VGPRs. From gfx12 on.
    pub const WAIT_VSRC: Self = field(29, 1);

    // Memory.
    pub const GLC: Self = field(0, 1);
    pub const SLC: Self = field(1, 1);
    pub const DLC: Self = field(2, 1);
    /// The temporal hint of `Features::CACHE_SCOPES`. It lies over the three bits above: on an atomic, its lowest is
    /// GLC, which asks for the result.
    pub const TH: Self = field(0, 3);
    /// Who must see the access: the compute unit, the shader engine, the device or the system.
    pub const SCOPE: Self = field(33, 2);
    pub const TFE: Self = field(3, 1);
    pub const LDS: Self = field(4, 1);
    pub const GDS: Self = field(5, 1);
    pub const OFFEN: Self = field(6, 1);
    pub const IDXEN: Self = field(7, 1);
    pub const ADDR64: Self = field(8, 1);
    /// The unified format, or `dfmt | nfmt << 4` on chips without one.
    pub const FORMAT: Self = field(9, 7);

    /// What `s_atc_probe` asks about, or how much to prefetch.
    pub const PROBE: Self = field(9, 7);

    pub const DMASK: Self = field(16, 4);
    pub const DIM: Self = field(20, 3);
    pub const UNORM: Self = field(23, 1);
    pub const DA: Self = field(24, 1);
    pub const R128: Self = field(25, 1);
    pub const A16: Self = field(26, 1);
    pub const D16: Self = field(27, 1);
    pub const LWE: Self = field(28, 1);
    /// How many of [`Inst::nsa`](super::Inst::nsa) are in use.
    pub const NSA: Self = field(29, 4);

    // Exports. With COMPRESSED the two registers are `src[0]` and `src[1]`.
    pub const TARGET: Self = field(0, 6);
    pub const ENABLE: Self = field(6, 4);
    pub const DONE: Self = field(10, 1);
    pub const COMPRESSED: Self = field(11, 1);
    pub const VALID_MASK: Self = field(12, 1);
    /// M0 chooses the row of a mesh shader's output.
    pub const ROW: Self = field(13, 1);

    pub const fn bits(self) -> u32 {
        self.bits as u32
    }

    /// `bits` of its bits, from bit `first` on.
    pub const fn part(self, first: usize, bits: u8) -> Self {
        field(self.shift + first as u8, bits)
    }

    /// One source's bit, in a field that has one for each.
    pub const fn bit(self, index: usize) -> Self {
        self.part(index, 1)
    }

    const fn mask(self) -> u64 {
        ((1 << self.bits) - 1) << self.shift
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers(u64);

impl Modifiers {
    pub const NONE: Self = Self(0);

    pub const fn get(self, field: Field) -> u32 {
        ((self.0 & field.mask()) >> field.shift) as u32
    }

    pub const fn has(self, field: Field) -> bool {
        self.0 & field.mask() != 0
    }

    #[must_use]
    pub const fn with(self, field: Field, value: u32) -> Self {
        debug_assert!((value as u64) >> field.bits == 0);
        Self(self.0 & !field.mask() | (value as u64) << field.shift)
    }

    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[must_use]
    pub const fn with_flag(self, field: Field, on: bool) -> Self {
        self.with(field, on as u32)
    }
}
