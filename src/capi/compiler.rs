//! The compiler object.

use super::boundary::{Call, ErrorOut, array, attempt, catch, choice, report, report_under, required, status};
use super::builder::amdgcn_builder;
use super::chip::{amdgcn_chip, required_chip};
use super::result::amdgcn_result;
use super::{amdgcn_error, amdgcn_status};
use crate::ir::Module;
use crate::object::Program;
use crate::target::Chip;
use crate::text::Reader;
use crate::{Compiler, Error, Options, Result};
use derive_more::TryFrom;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Compiles modules for one chip. It keeps its memory, so keep one for each thread that compiles.
pub struct amdgcn_compiler {
    chip: &'static Chip,
    options: Options,
    /// Taken out while it works, so that what a panic leaves half done is never used again.
    engine: Option<Box<Engine>>,
}

struct Engine {
    compiler: Compiler,
    reader: Reader,
    /// What the reader fills.
    module: Module,
}

/// A switch of a compiler. All are off at first.
#[derive(Clone, Copy, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum amdgcn_option {
    /// Makes the assembly listing, for `amdgcn_result_listing`.
    Listing = 0,
    /// Puts `AMDGCN_FLAG_CONTRACT` and `AMDGCN_FLAG_NSZ` on every float operation.
    RelaxedFloat = 1,
    /// Checks the program between passes and proves the register allocation. It is slow.
    Verify = 2,
}

impl amdgcn_compiler {
    fn run(&mut self, work: impl FnOnce(&mut Engine, &Options) -> Result<Program>) -> Result<Program> {
        let mut engine = self.engine.take().unwrap_or_else(|| {
            let (compiler, reader) = (Compiler::new(self.chip), Reader::for_chip(self.chip));
            Box::new(Engine { compiler, reader, module: Module::default() })
        });
        let program = work(&mut engine, &self.options);
        self.engine = Some(engine);
        program
    }
}

/// Makes a compiler.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_compiler_create(
    chip: Option<&'static amdgcn_chip>,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> Option<Box<amdgcn_compiler>> {
    let chip = attempt(error, || required_chip(chip)).ok()?;
    Some(Box::new(amdgcn_compiler { chip, options: Options::default(), engine: None }))
}

/// Frees a compiler.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_compiler_destroy(compiler: Option<Box<amdgcn_compiler>>) {
    drop(compiler);
}

/// Turns a switch on or off for the compiles that follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_compiler_set_option(
    compiler: Option<&mut amdgcn_compiler>,
    option: MaybeUninit<amdgcn_option>,
    on: bool,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        let options = &mut required(compiler, "compiler")?.options;
        *match choice(option, "option")? {
            amdgcn_option::Listing => &mut options.listing,
            amdgcn_option::RelaxedFloat => &mut options.relaxed_float,
            amdgcn_option::Verify => &mut options.verify,
        } = on;
        Ok(())
    })
}

/// Ends the function that is being built, and compiles the builder's module. Both objects must be for the same chip.
///
/// Returns null on an error, which may be one that stuck to the builder. The builder keeps its module.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_compile(
    compiler: Option<&mut amdgcn_compiler>,
    builder: Option<&mut amdgcn_builder>,
    mut error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> Option<Box<amdgcn_result>> {
    let objects = attempt(error.as_deref_mut(), || {
        let (compiler, builder) = (required(compiler, "compiler")?, required(builder, "builder")?);
        let (ours, theirs) = (compiler.chip.name, builder.chip.name);
        if ours != theirs {
            return Err(Error::invalid(format!("the compiler is for {ours}, but the builder is for {theirs}")));
        }
        Ok((compiler, builder))
    });
    let (compiler, builder) = objects.ok()?;
    let mut program =
        builder.finish(error, |module| compiler.run(|engine, options| engine.compiler.compile(module, options)))?;
    let entry_points = builder.module().functions.iter().filter(|(_, function)| function.is_entry_point());
    for (entry, (function, _)) in program.entries.iter_mut().zip(entry_points) {
        entry.usage.user_sgprs = builder.user_sgprs[function].unwrap_or(entry.usage.user_sgprs);
    }
    Some(amdgcn_result::new(program))
}

/// Compiles `length` bytes of LLVM IR text, which needs no final NUL. Returns null on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_compile_text(
    compiler: Option<&mut amdgcn_compiler>,
    text: *const c_char,
    length: usize,
    mut error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> Option<Box<amdgcn_result>> {
    let operands =
        attempt(error.as_deref_mut(), || Ok((required(compiler, "compiler")?, array(text.cast(), length, "text")?)));
    let (compiler, source) = operands.ok()?;
    let compile = || {
        compiler.run(|Engine { compiler, reader, module }, options| {
            reader.read(source, module)?;
            compiler.compile(module, options)
        })
    };
    let call = Call::around(&compile);
    catch(compile).map_err(|fault| report_in_text(error, call, fault, source)).ok().map(amdgcn_result::new)
}

#[cold]
fn report_in_text(out: ErrorOut, call: Call, error: Error, source: &[u8]) {
    let Some(origin) = error.origin() else {
        report_under(out, call, error);
        return;
    };
    let before = String::from_utf8_lossy(&source[..source.len().min(origin as usize)]);
    let lines = before.trim_start_matches('\u{feff}').split('\n');
    let (line, column) = lines.fold((0, 0), |(count, _), line| (count + 1, line.chars().count() as u32 + 1));
    report(out, error.kind(), &format!("{call}: line {line}, column {column}: {error}"), (line, column));
}
