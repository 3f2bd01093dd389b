//! The compiler object.

use crate::gcn::Backend;
use crate::ir::Module;
use crate::isa;
use crate::middle::Middle;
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
    middle: Box<Middle>,
    backend: Box<Backend>,
}

impl Compiler {
    pub fn new(chip: &'static Chip) -> Self {
        Self { chip, middle: Box::default(), backend: Box::new(Backend::new(chip)) }
    }

    pub fn chip(&self) -> &'static Chip {
        self.chip
    }

    /// The module as the middle end hands it to the back end. [`Self::compile`] does this by itself.
    pub fn optimise<'a>(&'a mut self, module: &'a Module, options: &Options) -> Result<&'a Module> {
        self.middle.run(module, options.verify)
    }

    /// Compiles every entry point of a module that has passed [`verify`](crate::ir::verify).
    pub fn compile(&mut self, module: &Module, options: &Options) -> Result<Program> {
        self.chip.require_gcn("compiler yet")?;
        let module = self.middle.run(module, options.verify)?;
        let mut program = Program { code_object: module.code_object, ..Program::new(self.chip, module.triple) };
        self.backend.start(module);
        for function in module.functions.values() {
            if function.is_entry_point() {
                self.backend
                    .compile(module, function, options, &mut program)
                    .map_err(|error| error.at(function.origin))?;
            }
        }
        let Some(first) = program.entries.first() else {
            return Err(Error::invalid("the module defines no shader and no kernel"));
        };
        if options.listing {
            let symbols: Vec<_> =
                program.entries.iter().map(|entry| (entry.offset as usize / 4, entry.name.as_str())).collect();
            program.listing = Some(isa::disassemble_with_symbols(self.chip, first.usage.wave, &program.code, &symbols));
        }
        Ok(program)
    }
}
