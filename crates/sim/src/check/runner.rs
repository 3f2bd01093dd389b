//! What the search asks of an emulator.

use super::frozen::Frozen;
use crate::Result;
use crate::emulator::Group;
use crate::interpreter::Launch;

/// Runs one entry point's machine code.
pub trait Runner {
    /// Fails if the group cannot be started.
    fn run(&self, launch: &Launch, frozen: &Frozen, step_limit: u64) -> Result<Finished>;

    /// The instruction `offset` bytes from the start of the code.
    fn text(&self, offset: u64) -> String;
}

pub struct Finished {
    pub outcome: Result<()>,
    pub steps: u64,
    /// `None` where memory is the only output.
    pub group: Option<Group>,
}
