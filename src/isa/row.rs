//! What a row of the table of operations holds, and the macro that reads the rows.

use super::{Flags, Format, OperandType};
use crate::target::{Features, Generation};

/// In place of an opcode number: the operation ends with this generation.
pub const GONE: u16 = u16::MAX;
/// In place of an opcode number: the operation can only be half of a dual instruction.
pub const PAIRED: u16 = GONE - 1;

/// Operations that have the same operands and evenly spaced opcode numbers.
pub struct Row {
    pub format: Format,
    pub numbers: &'static [(Generation, u16)],
    pub step: u16,
    pub count: usize,
    pub results: &'static [OperandType],
    pub sources: &'static [OperandType],
    pub flags: Flags,
    pub feature: Features,
}

impl Row {
    /// The opcode number of the row's first operation.
    pub const fn number(&self, generation: usize) -> u16 {
        let mut later = self.numbers;
        let mut number = GONE;
        while let [(since, changed), rest @ ..] = later
            && *since as usize <= generation
        {
            (number, later) = (*changed, rest);
        }
        number
    }
}

/// Defines `Op`, `NAMES` (each name followed by a space) and `ROWS`, all in the same order.
macro_rules! operations {
    ($($format:ident {$(
        [$($generation:ident $number:tt),+] $(*$step:literal)? ($($result:ident)* = $($source:ident)*)
        $($flag:ident)* $(?$feature:ident)?: $($name:ident)+;
    )+})+) => {
        /// An operation, under one name on all chips: its mnemonic on gfx10.3 or, if that lacks it, on the nearest
        /// generation that has it.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        #[allow(non_camel_case_types)]
        pub enum Op {
            $($($($name,)+)+)+
        }

        impl Op {
            /// In the order of their discriminants.
            pub const ALL: &'static [Op] = &[$($($(Op::$name,)+)+)+];
        }

        pub(super) const NAMES: &str = concat!($($($(stringify!($name), " ",)+)+)+);

        pub(super) const ROWS: &[super::row::Row] = &[$($(super::row::Row {
            format: super::Format::$format,
            numbers: &[$((crate::target::Generation::$generation, $number)),+],
            step: [$($step,)? 1][0],
            count: [$(Op::$name),+].len(),
            results: &[$(super::OperandType::$result),*],
            sources: &[$(super::OperandType::$source),*],
            flags: super::Flags::empty()$(.union(super::Flags::$flag))*,
            feature: crate::target::Features::empty()$(.union(crate::target::Features::$feature))?,
        },)+)+];
    };
}

pub(super) use operations;
