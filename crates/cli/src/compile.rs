//! `amdgcn compile`.

mod plan;
mod stats;

use crate::options::{Codegen, Mcpu};
use crate::progress::Progress;
use crate::{Outcome, input, output, report};
use amdgcn::ir::Module;
use amdgcn::object::{self, Program};
use amdgcn::{Compiler, Options, text};
use anyhow::{Context, Result};
use plan::Job;
use stats::Stats;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use std::{panic, thread};

/// Compile LLVM IR text to machine code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn compile shader.ll --mcpu gfx1030 --emit asm -o -
  amdgcn compile kernel.ll --mcpu navi21 --emit hsaco -o kernel.hsaco
  amdgcn compile shaders/*.ll --mcpu tahiti --out-dir objects --stats stats.tsv")]
pub struct Args {
    /// Modules of LLVM IR, or - for standard input. A bad one does not stop the others
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    mcpu: Mcpu,
    /// The output for a single FILE, or - for standard output
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write DIR/NAME.o for each NAME.ll [default: the current folder]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORM", default_value = "obj")]
    emit: Emit,
    #[command(flatten)]
    codegen: Codegen,
    /// How many files to compile at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write the times, sizes and registers of each module as tab-separated values
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    /// The ELF object that llc would write for the module's triple (.o)
    Obj,
    /// An HSA code object that needs no linker (.hsaco)
    Hsaco,
    /// An assembly listing (.s)
    Asm,
    /// The code, then its data, with no header (.bin)
    Raw,
    /// The module as it was read, not compiled (.ll)
    Llvm,
    /// The module after inlining, promotion of allocas and the like (.ll)
    Optimised,
}

impl Emit {
    fn suffix(self) -> &'static str {
        match self {
            Self::Obj => ".o",
            Self::Hsaco => ".hsaco",
            Self::Asm => ".s",
            Self::Raw => ".bin",
            Self::Llvm | Self::Optimised => ".ll",
        }
    }
}

pub fn run(args: &Args) -> Outcome {
    let jobs = plan::jobs(args)?;
    if let Some(folder) = &args.out_dir {
        output::make_folder(folder)?;
    }
    let (mut status, mut rows) = (ExitCode::SUCCESS, Vec::with_capacity(jobs.len()));
    for (index, result) in run_all(args, &jobs) {
        match result {
            Ok(stats) => rows.push((jobs[index].input, stats)),
            Err(error) => status = report::failure(&error),
        }
    }
    if let Some(path) = &args.stats {
        output::write(path, &stats::table(&rows)?)?;
    }
    Ok(status)
}

/// The index and the result of each job, in order.
fn run_all(args: &Args, jobs: &[Job]) -> Vec<(usize, Result<Stats>)> {
    let (next, progress) = (AtomicUsize::new(0), Progress::new(jobs.len() as u64, "files"));
    let work = || {
        let mut worker = Worker::new(args, &progress);
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let results = indices.map_while(|index| Some((index, worker.run(jobs.get(index)?))));
        results.inspect(|_| progress.advance()).collect::<Vec<_>>()
    };
    let threads = args.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from).min(jobs.len());
    let mut results = thread::scope(|scope| {
        // This thread works too, so it does no harm if the system refuses us others.
        let others: Vec<_> = (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
        let mut results = work();
        results
            .extend(others.into_iter().flat_map(|other| other.join().unwrap_or_else(|bug| panic::resume_unwind(bug))));
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results
}

/// Everything that keeps its memory from one file to the next.
struct Worker<'a> {
    args: &'a Args,
    progress: &'a Progress,
    source: Vec<u8>,
    reader: text::Reader,
    module: Module,
    compiler: Compiler,
}

impl<'a> Worker<'a> {
    fn new(args: &'a Args, progress: &'a Progress) -> Self {
        let (reader, compiler) = (text::Reader::for_chip(args.mcpu.chip), Compiler::new(args.mcpu.chip));
        Self { args, progress, source: Vec::new(), reader, module: Module::default(), compiler }
    }

    fn run(&mut self, job: &Job) -> Result<Stats> {
        input::read_into(job.input, &mut self.source)?;
        let translated = report::catch_bugs(|| Ok(self.translate(job.input)))
            // A panic may have left any of the buffers half changed.
            .inspect_err(|_| *self = Self::new(self.args, self.progress))
            .with_context(|| input::name(job.input).into_owned())?;
        let (bytes, stats) = translated.map_err(|error| report::in_source(&error, job.input, &self.source))?;
        output::write(&job.output, &bytes)?;
        Ok(stats)
    }

    fn translate(&mut self, path: &Path) -> amdgcn::Result<(Vec<u8>, Stats)> {
        let start = Instant::now();
        self.reader.read(&self.source, &mut self.module)?;
        let parsed = Instant::now();
        let options = Options { listing: self.args.emit == Emit::Asm, ..self.args.codegen.options() };
        let mut emit = |write: &dyn Fn(Program) -> amdgcn::Result<Vec<u8>>| {
            let program = self.compiler.compile(&self.module, &options)?;
            let figures = stats::figures(&program);
            write(program).map(|bytes| (bytes, Some(figures)))
        };
        let (bytes, figures) = match self.args.emit {
            Emit::Obj => emit(&|program| Ok(object::elf(&program)))?,
            Emit::Hsaco => emit(&|program| object::hsaco(&program))?,
            Emit::Asm => emit(&|program| Ok(program.listing.unwrap_or_default().into_bytes()))?,
            Emit::Raw => emit(&|program| Ok(raw(&program, path, self.progress)))?,
            Emit::Llvm => (text::print(&self.module).into_bytes(), None),
            Emit::Optimised => (text::print(self.compiler.optimise(&self.module, &options)?).into_bytes(), None),
        };
        Ok((bytes, Stats { parse: parsed - start, compile: parsed.elapsed(), figures }))
    }
}

/// Raw code has no place for relocations, so the user must hear of them.
fn raw(program: &Program, path: &Path, progress: &Progress) -> Vec<u8> {
    let names: BTreeSet<_> = object::unresolved(program).map(|symbol| symbol.name.as_str()).collect();
    if !names.is_empty() {
        let (file, names) = (input::name(path), Vec::from_iter(names).join(", "));
        let message = format!("{file}: raw code takes the address of {names} as 0; --emit obj keeps the relocations");
        progress.aside(|| report::warning(&message));
    }
    object::raw(program)
}
