//! Analyses of a control-flow graph, for any IR.

mod dominators;
mod loops;

pub use dominators::Graph;
pub use loops::{Loop, Nest};
