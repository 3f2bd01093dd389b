//! The instruction set: one form of a machine instruction, and the tables that encode, decode, print and parse it.

mod buffer_format;
mod constant;
mod inst;
mod modifiers;
mod op;
mod operand;
mod row;
mod signature;
mod table;
mod waitcnt;

pub use buffer_format::{buffer_format, split_buffer_format};
pub use constant::{inline_constant, inline_value};
pub use inst::{Form, Inst, slot};
pub use modifiers::{Field, Modifiers};
pub use op::Format;
pub use operand::Operand;
pub use signature::{Flags, OperandType, Signature};
pub use table::Op;
pub use waitcnt::Waitcnt;
