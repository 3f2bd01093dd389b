//! LLVM IR as text: the syntax of LLVM 15 to 22 in, that of LLVM 22 out.

mod print;
mod read;

pub use print::print;
pub use read::Reader;
