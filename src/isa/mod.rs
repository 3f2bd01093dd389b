//! The instruction set: one form of a machine instruction, and the tables that encode, decode, print and parse it.

mod inst;
mod modifiers;
mod operand;

pub use inst::{Form, Inst, slot};
pub use modifiers::{Field, Modifiers};
pub use operand::Operand;

/// An operation, under one name on all chips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(non_camel_case_types)]
pub enum Op {
    s_nop,
}
