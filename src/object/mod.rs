//! The compiler's result, and the files that hold it.

mod program;

pub use program::*;
