//! The instruction sets of R600, R700, Evergreen and Cayman.
//!
//! A program starts with a list of [`Control`] instructions. Some of them run a *clause*, which lies further on: a run
//! of [`Fetch`] instructions, or a run of *bundles* of [`Alu`] instructions that issue together. Every address counts
//! units of 64 bits from the start of the program.
//!
//! | Instruction | Size | Alignment |
//! |---|---|---|
//! | [`Control`] | 64 bits | 64 bits |
//! | [`Alu`], or two literals | 64 bits | 64 bits |
//! | [`Fetch`] | 128 bits | 128 bits |
//!
//! Each has `encode`, which refuses an operation, a field or a value that the generation has no bits for, and
//! `decode`. Neither looks at the rules between instructions, such as read ports and clause lengths.

mod alu;
mod bits;
mod control;
mod fetch;
mod listing;
mod table;
#[cfg(test)]
mod tests;

pub use alu::{Alu, Bundle, CHANNELS, Operand, Predicate, Scale, Source, TRANS_SLOT, encode_bundle};
pub use control::{
    AluClause, Control, Export, ExportKind, FetchClause, Flow, Lock, LockMode, MemoryWrite, MoreLocks, Operands, Rat,
    control_flow,
};
pub use fetch::{DataFormat, Destination, Fetch, FetchIndex, Gds, MemoryRead, NumberFormat, Texture, Vertex};
pub use listing::{AluText, disassemble};
pub use table::{AluOp, ControlFormat, ControlOp, FetchFormat, FetchOp, LdsOp, RatOp, Slots};

pub use crate::target::Family as Generation;

bits::choice! {
    /// Where one channel of a fetch or an export comes from.
    pub enum Select { X = 0, Y = 1, Z = 2, W = 3, Zero = 4, One = 5, Masked = 7 }
}

impl Select {
    pub const XYZW: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];
}
