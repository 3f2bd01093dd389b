//! One module after another, from LLVM's memory to the bytes that the host asked for.

use crate::bridge::{Outcome, Request, Verdict};
use crate::report::{SETTINGS, warn};
use crate::{llvm, walk};
use amdgcn::import::excerpt;
use amdgcn::object::{self, Program};
use amdgcn::target::Chip;
use amdgcn::{Compiler, Error, ErrorKind, Options, Result};
use std::panic::{self, AssertUnwindSafe};

/// Everything that keeps its memory from one module to the next. Threads share none.
#[derive(Default)]
pub struct Session {
    reader: walk::Reader,
    compiler: Option<Compiler>,
}

impl Session {
    pub fn compile(&mut self, module: llvm::Module, request: &Request) -> Outcome {
        let processor = if request.processor.is_empty() { "generic".into() } else { excerpt(request.processor) };
        let chip = Chip::named(&processor).map_err(|_| Error::unsupported("this chip is not supported"));
        let chip_name = chip.as_ref().map_or(processor.replace(['/', '.'], "_"), |chip| chip.name.into());
        let work = AssertUnwindSafe(|| self.translate(module, chip?, request));
        let result = panic::catch_unwind(work).unwrap_or_else(|_| {
            // A panic may have left any of the buffers half changed.
            *self = Self::default();
            Err(Error::internal("a panic"))
        });
        let object = result.as_ref().ok().map(|(_, object)| object.as_slice());
        let dumped = SETTINGS.dumps().then(|| SETTINGS.dump(&chip_name, &module.text(), object)).flatten();
        let first = module.functions().find(|function| function.first_block().is_some());
        let name = dumped.unwrap_or_else(|| format!("{chip_name} {}", excerpt(first.map_or(b"-", llvm::Value::name))));
        match result {
            Ok((program, object)) => {
                SETTINGS.log(format_args!("compiled {name}: {} bytes of code", 4 * program.code.len()));
                let listing = program.listing.filter(|_| request.wants_assembly);
                Outcome { verdict: Verdict::Compiled, bytes: listing.map_or(object, String::into_bytes) }
            }
            Err(error) => decline(&name, &explain(&error, module)),
        }
    }

    fn translate(
        &mut self,
        source: llvm::Module,
        chip: &'static Chip,
        request: &Request,
    ) -> Result<(Program, Vec<u8>)> {
        let module = self.reader.read(source, chip, request.triple)?;
        self.compiler.take_if(|compiler| compiler.chip().name != chip.name);
        let compiler = self.compiler.get_or_insert_with(|| Compiler::new(chip));
        let options = Options { listing: request.wants_assembly || SETTINGS.listing, ..Options::default() };
        let program = compiler.compile(module, &options)?;
        let object = object::elf(&program);
        Ok((program, object))
    }
}

fn explain(error: &Error, module: llvm::Module) -> String {
    let blame = if error.kind() == ErrorKind::Internal { "a bug in amdgcn: " } else { "" };
    match error.origin().and_then(|origin| walk::describe(module, origin)) {
        Some(place) => format!("{blame}{error}, at `{}`", excerpt(place.trim_ascii())),
        None => format!("{blame}{error}"),
    }
}

fn decline(name: &str, reason: &str) -> Outcome {
    SETTINGS.log(format_args!("fallback {name}: {reason}"));
    if SETTINGS.strict {
        return Outcome { verdict: Verdict::Error, bytes: format!("amdgcn cannot compile {name}: {reason}").into() };
    }
    warn(format_args!("{name} goes to LLVM's back end: {reason}"));
    Outcome { verdict: Verdict::Fallback, bytes: Vec::new() }
}
