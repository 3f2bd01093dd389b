//! What the scalar IR knows about a memory operation.

use crate::ir::{AtomicOp, ImageOp, Ordering, Scope};
use crate::target::{Chip, Features, Hazards};

/// Positions of the arguments of a load, a store or an atomic. Only buffers have the last three.
pub mod arg {
    /// A pointer, or the offset into a buffer.
    pub const ADDRESS: usize = 0;
    /// For a compare-and-swap, the new value and then the expected one.
    pub const DATA: usize = 1;
    pub const RESOURCE: usize = 2;
    pub const INDEX: usize = 3;
    pub const SCALAR_OFFSET: usize = 4;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    #[default]
    Global,
    /// Global, LDS or private: the address decides.
    Generic,
    Lds,
    /// The data share of the whole device, which LDS instructions reach.
    Gds,
    Private,
    Buffer,
    /// A buffer of constants, which the scalar unit may read.
    ConstantBuffer,
}

/// How a buffer access converts its data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Conversion {
    #[default]
    None,
    /// By the descriptor's format.
    Described,
    /// By this format.
    Typed(u8),
}

bitflags::bitflags! {
    /// The first three are those of an intrinsic's cache operand. Under [`Features::CACHE_SCOPES`] they are its
    /// temporal hint.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u32 {
        const GLC = 1 << 0;
        const SLC = 1 << 1;
        const DLC = 1 << 2;
        const SWIZZLED = 1 << 3;
        const VOLATILE = 1 << 4;
        /// Nothing writes this memory while the shader runs.
        const INVARIANT = 1 << 5;
        /// No write of this shader can come before the load.
        const UNCLOBBERED = 1 << 6;
        /// A load of less than a word extends the sign.
        const SIGNED = 1 << 7;
        const INDEXED = 1 << 8;
        /// Converted channels are 16 bits wide.
        const D16 = 1 << 9;
        /// A status word follows the result.
        const TFE = 1 << 10;
        const LWE = 1 << 11;
        const A16 = 1 << 12;
        const G16 = 1 << 13;
        const UNORM = 1 << 14;
        /// Its ordering binds only accesses to the same storage.
        const ONE_STORAGE = 1 << 15;
        /// The two bits of the scope in an intrinsic's cache operand.
        const CACHE_SCOPE = 3 << 16;
        /// The sum of the address and the offset may wrap, where the hardware's own sum would not.
        const WRAPS = 1 << 23;
        const NONTEMPORAL = 1 << 18;
        const HINT = Self::GLC.bits() | Self::SLC.bits() | Self::DLC.bits();
    }
}

impl Traits {
    pub fn of_cache_operand(chip: &Chip, bits: u32) -> Self {
        let (swizzle_bit, scope) = if chip.has(Features::CACHE_SCOPES) { (6, bits >> 3 & 3) } else { (3, 0) };
        let mut traits =
            Self::from_bits_retain(bits & Self::HINT.bits() | scope << Self::CACHE_SCOPE.bits().trailing_zeros());
        traits.set(Self::SWIZZLED, bits >> swizzle_bit & 1 != 0);
        traits.set(Self::VOLATILE, bits >> 31 != 0);
        traits
    }

    pub fn cache_scope(self) -> u32 {
        (self & Self::CACHE_SCOPE).bits() >> Self::CACHE_SCOPE.bits().trailing_zeros()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub storage: Storage,
    /// Bytes; channels if there is a conversion.
    pub size: u8,
    /// The alignment of the whole address, in bytes, up to 16.
    pub align: u8,
    pub traits: Traits,
    pub conversion: Conversion,
    pub atomic: Option<AtomicOp>,
    pub ordering: Ordering,
    pub scope: Scope,
    /// Added to the address.
    pub offset: i32,
    /// If not 0, the access is two of half the size, and the second is this far after the first.
    pub stride: u32,
}

impl Access {
    /// Whether it may be dropped, repeated, split or merged.
    pub fn is_plain(&self) -> bool {
        self.ordering == Ordering::NotAtomic && !self.traits.contains(Traits::VOLATILE)
    }

    /// The two offsets of an LDS access in two halves, and whether they count in 64s of elements.
    pub fn lds_pair_offsets(&self) -> Option<([u32; 2], bool)> {
        let element = u32::from(self.size) / 2;
        let bytes = [self.offset as u32, self.offset as u32 + if self.stride == 0 { element } else { self.stride }];
        [(element, false), (64 * element, true)].into_iter().find_map(|(unit, is_coarse)| {
            bytes.iter().all(|&at| at % unit == 0 && at / unit < 256).then(|| (bytes.map(|at| at / unit), is_coarse))
        })
    }

    /// How many of its bytes the first instruction of an LDS access takes.
    pub fn lds_piece(&self, chip: &Chip) -> u32 {
        let fits = |&size: &u8| {
            let is_whole = self.align >= size.next_power_of_two() && (size <= 8 || chip.has(Features::WIDE_ACCESSES));
            let can_halve = size % 8 == 0 && self.align >= size / 2 && !chip.suffers(Hazards::NEGATIVE_LDS_BASE);
            size <= self.size && (is_whole || can_halve && Self { size, ..*self }.lds_pair_offsets().is_some())
        };
        if self.stride != 0 {
            self.size.into()
        } else {
            [16, 12, 8].into_iter().find(fits).unwrap_or(self.size.min(4)).into()
        }
    }

    /// Whether the scalar unit, whose cache sees no stores, may do this load if the address is uniform.
    pub fn may_be_scalar(&self) -> bool {
        let unwritten = self.traits.intersects(Traits::INVARIANT | Traits::UNCLOBBERED);
        match self.storage {
            Storage::ConstantBuffer => true,
            Storage::Global => unwritten && self.is_plain() && self.align >= 4 && self.size >= 4,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub op: ImageOp,
    pub dmask: u8,
    pub traits: Traits,
}
