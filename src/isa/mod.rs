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

pub use address::{address_slots, image_address_words};
pub use assembly::{assemble, disassemble, disassemble_with_symbols, parse, print};
pub use buffer_format::{buffer_format, split_buffer_format};
pub use constant::{inline_constant, inline_value};
pub use decode::decode;
pub use dual::{may_pair, pair, split};
pub use encode::encode;
pub use inst::{Form, Inst, slot};
pub use modifiers::{Field, Modifiers};
pub use op::Format;
pub use operand::Operand;
pub use registers::{flat_scratch, register_name};
pub use shape::{halves_fit_short, operand_words};
pub use signature::{Flags, OperandType, Signature};
pub use table::Op;
pub use validate::validate;
pub use waitcnt::{AluDelay, Dependency, Waitcnt};
