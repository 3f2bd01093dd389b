//! Every operation, with its opcode numbers and operand types. `tools/isa/sweep` lists the numbers that LLVM knows.
//!
//! A row reads `[numbers] *step (results = sources) FLAGS ?FEATURE: names;`.
//! - A number holds from its generation until the next one that is listed. It is the first name's; the others follow
//!   at intervals of `step`, or 1. Under `Vop2`, a number above 255 means that only a VOP3 form exists.
//!   `PAIRED` means that it exists only as half of a dual instruction.
//! - Memory rows list their sources as the comment on the format says.
//! - Float modifiers follow from the types, and the parts of an image address from the name.

mod memory;
mod scalar;
mod vector;

use memory::memory;
use scalar::scalar;
use vector::vector;

use super::row::{GONE, PAIRED, operations};

// Each macro adds its rows and hands them to the next.
scalar! { vector memory operations }
