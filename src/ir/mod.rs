//! The IR that callers build: LLVM's, with its semantics, in flat arrays.
//!
//! It holds a module as it was written. Nothing here folds or simplifies, so the interpreter can serve as the
//! reference for everything that the compiler does afterwards.

mod builder;
mod function;
mod inst;
mod intrinsic;
pub mod limits;
mod module;
mod operands;
mod spelling;
mod structured;
mod subgroup;
mod type_name;
mod types;
mod verify;

pub use builder::{BufferAddress, Builder, CachePolicy, Sample};
pub use function::*;
pub use inst::*;
pub use intrinsic::*;
pub use module::*;
pub use structured::{Nesting, Variable, Variables};
pub use subgroup::{Combine, Subgroup};
pub use type_name::TypeName;
pub use types::*;
pub use verify::{Verifier, verify};
