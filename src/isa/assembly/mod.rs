//! Assembly text in LLVM's syntax. [`syntax`] says what a line consists of, for the printer and the parser alike.

mod assemble;
mod bind;
mod disassemble;
mod gaps;
mod number;
mod print;
mod read;
mod symbolic;
mod syntax;

pub use assemble::{assemble, parse};
pub use disassemble::{Symbol, disassemble, disassemble_with_symbols};
pub use print::print;
