//! The IR that callers build: LLVM's, with its semantics, in flat arrays.
//!
//! It holds a module as it was written. Nothing here folds or simplifies, so the interpreter can serve as the
//! reference for everything that the compiler does afterwards.

mod function;
mod inst;
mod intrinsic;
mod module;
mod operands;
mod spelling;
mod types;

pub use function::*;
pub use inst::*;
pub use intrinsic::*;
pub use module::*;
pub use types::*;
