//! The limits on input. `docs/llvm-ir.md` lists the same numbers.

/// Bytes of IR text.
pub const TEXT_BYTES: usize = 256 << 20;
/// Instructions and constants in a module.
pub const VALUES: usize = 1 << 24;
/// Instructions that inlining adds to a module.
pub const INLINED: u64 = 1 << 21;
/// Levels of types within types, and of constants within constants.
pub const NESTING: u32 = 64;
/// Different struct and array types in a module.
pub const AGGREGATE_TYPES: usize = 1 << 16;
pub const INT_BITS: u32 = 128;
pub const VECTOR_LANES: u32 = u8::MAX as u32;
/// Scalars in a struct or an array that is held as a value. One in memory may be as large as its address space.
pub const AGGREGATE_SCALARS: u32 = 4096;
/// As in LLVM, less the one bit that would not fit in a `u32`.
pub const ALIGN_LOG2: u8 = 31;
/// Work-items in a group.
pub const GROUP_ITEMS: u32 = 1024;
