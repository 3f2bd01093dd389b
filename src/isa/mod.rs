//! The instruction set: one form of a machine instruction, and the tables that encode, decode, print and parse it.

mod address;
mod assembly;
mod buffer_format;
mod constant;
mod decode;
mod dual;
mod encode;
mod header;
mod inst;
mod layout;
mod mnemonic;
mod modifiers;
mod op;
mod operand;
mod registers;
mod row;
mod shape;
mod signature;
mod table;
#[cfg(test)]
mod tests;
mod validate;
mod vocabulary;
mod waitcnt;

pub(crate) use address::address_slots;
pub use assembly::{Symbol, assemble, disassemble, disassemble_with_symbols, parse, print};
pub(crate) use buffer_format::{buffer_format, split_buffer_format};
pub(crate) use constant::{inline_constant, inline_value};
pub use decode::decode;
pub(crate) use dual::may_pair;
pub use dual::{pair, split};
pub use encode::encode;
pub use inst::{Form, Inst, slot};
pub use modifiers::{Field, Modifiers};
pub use op::Format;
pub use operand::Operand;
pub use registers::flat_scratch;
pub(crate) use registers::register_name;
pub(crate) use shape::{halves_fit_short, operand_words};
pub use signature::{Flags, OperandType, Signature};
pub use table::Op;
pub use validate::validate;
pub(crate) use vocabulary::{DPP_CONTROLS, EXPORT_TARGETS, hardware_register};
pub(crate) use waitcnt::{AluDelay, Dependency, Waitcnt};
