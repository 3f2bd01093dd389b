//! The compiler object.

use crate::ir::{Function, Module, Triple};
use crate::middle::Middle;
use crate::object::{self, Program};
use crate::target::Chip;
use crate::{Error, Result, gcn, r600};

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
    backend: Backend,
}

enum Backend {
    Gcn(Box<gcn::Backend>),
    Vliw(Box<r600::Backend>),
}

impl Compiler {
    pub fn new(chip: &'static Chip) -> Self {
        let backend = match chip.vliw {
            Some(vliw) => Backend::Vliw(Box::new(r600::Backend::new(chip, vliw))),
            None => Backend::Gcn(Box::new(gcn::Backend::new(chip))),
        };
        Self { chip, middle: Box::default(), backend }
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
        if self.chip.vliw.is_some() != (module.triple == Triple::R600) {
            let triple = if self.chip.vliw.is_some() { "r600" } else { "amdgcn" };
            return Err(Error::unsupported(format!("{} needs a module with an {triple} triple", self.chip.name)));
        }
        let module = self.middle.run(module, options.verify)?;
        let mut program = Program { code_object: module.code_object, ..Program::new(self.chip, module.triple) };
        match &mut self.backend {
            Backend::Gcn(backend) => {
                backend.start(module);
                for_each_entry(module, |function| backend.compile(module, function, options, &mut program))?;
            }
            Backend::Vliw(backend) => {
                backend.start(module);
                for_each_entry(module, |function| backend.compile(module, function, options, &mut program))?;
                backend.finish(options, &mut program)?;
            }
        }
        if program.entries.is_empty() {
            return Err(Error::invalid("the module defines no shader and no kernel"));
        }
        program.check_names()?;
        if options.listing && program.listing.is_none() {
            program.listing = Some(program.disassemble());
        }
        if let Some(listing) = &mut program.listing {
            let entries = program.entries.iter().zip(entry_points(module));
            let summaries = entries.map(|(entry, function)| object::summary(self.chip, entry, &function.attributes));
            listing.insert_str(0, &summaries.collect::<String>());
        }
        Ok(program)
    }
}

fn entry_points(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.values().filter(|function| function.is_entry_point())
}

fn for_each_entry(module: &Module, mut compile: impl FnMut(&Function) -> Result<()>) -> Result<()> {
    entry_points(module).try_for_each(|function| compile(function).map_err(|error| error.at(function.origin)))
}
