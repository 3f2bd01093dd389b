//! The compiler object.

use crate::ir::Module;
use crate::object::Program;
use crate::target::Chip;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Puts `contract nsz` on every float operation.
    pub relaxed_float: bool,
    /// Makes the assembly listing too.
    pub listing: bool,
    /// Verifies the program between passes and proves the register allocation.
    pub verify: bool,
    pub stress: Stress,
}

/// Switches that drive small programs down the compiler's rare paths.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stress {
    /// Allocates from as few registers as the widest instruction allows, so that values move and spill.
    pub few_registers: bool,
    /// Treats branches over a few dozen words as out of range.
    pub short_branches: bool,
}

/// Compiles modules for one chip. It keeps its buffers, so later compiles hardly allocate.
pub struct Compiler {
    chip: &'static Chip,
}

impl Compiler {
    pub fn new(chip: &'static Chip) -> Self {
        Self { chip }
    }

    pub fn chip(&self) -> &'static Chip {
        self.chip
    }

    /// Compiles every entry point of the module.
    pub fn compile(&mut self, _module: &Module, _options: &Options) -> Result<Program> {
        Err(Error::unsupported(format!("no back end for {}", self.chip.name)))
    }
}
