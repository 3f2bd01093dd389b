//! `amdgcn fuzz`.

use crate::options::Mcpu;
use crate::progress::Progress;
use crate::tally::Tally;
use crate::{Outcome, output};
use amdgcn::ir::Module;
use amdgcn::target::Chip;
use amdgcn::{Compiler, Options, Stress, text};
use amdgcn_sim::check::{self, Effort, Failure, Figures, Report, Settings, Verdict};
use amdgcn_sim::random::{self, Classes};
use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::collections::HashMap;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Mutex;

/// Check the compiler on random shaders, and reduce those that fail
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn fuzz --mcpu gfx1030 --count 20000 --out-dir failures
  amdgcn fuzz --mcpu tahiti --without irreducible,double,pixel
  amdgcn fuzz --mcpu gfx900 --llc llc-22
  amdgcn fuzz --mcpu gfx1030 --seed 17 --count 1 --print")]
pub struct Args {
    #[command(flatten)]
    mcpu: Mcpu,
    /// The seed of the first shader; the others follow it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many shaders
    #[arg(long, value_name = "M", default_value_t = 1000)]
    count: u64,
    /// Leave out these classes of feature
    #[arg(long, value_name = "CLASSES", value_delimiter = ',', value_parser = class_parser())]
    without: Vec<Classes>,
    /// Where reduced modules go
    #[arg(long, value_name = "DIR", default_value = ".")]
    out_dir: PathBuf,
    /// Reduce and write at most so many failures of each kind
    #[arg(long, value_name = "N", default_value_t = 2)]
    reduce: u32,
    /// Check the code of this llc, not ours: a test of the generator and of the check
    #[arg(long, value_name = "PROGRAM")]
    llc: Option<PathBuf>,
    /// Print the shaders and run nothing
    #[arg(long)]
    print: bool,
}

fn class_parser() -> impl TypedValueParser<Value = Classes> {
    let names = Classes::all().iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-"));
    PossibleValuesParser::new(names)
        .try_map(|name| Classes::from_name(&name.to_uppercase().replace('-', "_")).ok_or("no such class"))
}

/// What compiles a shader.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Plain,
    Stressed,
    Llc(&'a Path),
}

struct Fuzzer<'a> {
    args: &'a Args,
    compiler: Compiler,
    /// How often each kind of failure has been met.
    kinds: HashMap<String, u32>,
}

/// The message and the place of the last panic.
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

pub fn run(args: &Args) -> Outcome {
    let (mut out, chip) = (io::stdout().lock(), args.mcpu.chip);
    let all = if args.llc.is_some() { Classes::all() - Classes::HELPER_STORES } else { Classes::all() };
    let classes = args.without.iter().fold(all, |classes, &class| classes - class);

    let mut fuzzer = Fuzzer { args, compiler: Compiler::new(chip), kinds: HashMap::new() };
    let (mut tally, progress) = (Tally::default(), Progress::new(args.count, "shaders"));
    for seed in (0..args.count).map(|index| args.seed.wrapping_add(index)) {
        let module = random::generate(chip, seed, classes)?;
        if args.print {
            write!(out, "; seed {seed}\n{}", text::print(&module))?;
            continue;
        }
        let (subject, Report { verdict, figures }) = fuzzer.trials(&module, seed)?;
        if let Verdict::Fail(failure) = &verdict {
            progress.aside(|| fuzzer.report(&mut out, &module, subject, seed, &failure.message))?;
        }
        tally.add(&verdict, if verdict == Verdict::Pass { figures } else { Figures::default() });
        progress.advance();
    }
    drop(progress);
    if !args.print {
        writeln!(out, "{tally}")?;
    }
    Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl<'a> Fuzzer<'a> {
    /// Our code is tried under stress once it has passed plainly.
    fn trials(&mut self, module: &Module, seed: u64) -> Result<(Subject<'a>, Report)> {
        let first = self.args.llc.as_deref().map_or(Subject::Plain, Subject::Llc);
        match (first, self.trial(module, first, seed)?) {
            (Subject::Plain, Report { verdict: Verdict::Pass, .. }) => {
                Ok((Subject::Stressed, self.trial(module, Subject::Stressed, seed)?))
            }
            last => Ok(last),
        }
    }

    /// A compile error and a crash are failures too.
    fn trial(&mut self, module: &Module, subject: Subject, seed: u64) -> Result<Report> {
        let (chip, settings) = (self.args.mcpu.chip, Settings { seed, effort: Effort::QUICK });
        let is_stressed = matches!(subject, Subject::Stressed);
        let stress = Stress { few_registers: is_stressed, short_branches: is_stressed };
        let checked = match subject {
            Subject::Llc(llc) => run_llc(llc, chip, module)?
                .and_then(|object| quietly(|| check::object(module, chip, &object, false, settings))),
            _ => quietly(|| {
                check::compiled(&mut self.compiler, module, &Options { stress, ..Options::default() }, settings)
            }),
        };
        let message = match checked {
            Ok(Ok(report)) => return Ok(report),
            Ok(Err(error)) => format!("compile error: {error}"),
            Err(crash) => {
                self.compiler = Compiler::new(chip);
                crash
            }
        };
        Ok(Report { verdict: Verdict::Fail(Failure::new(message)), figures: Figures::default() })
    }

    fn report(
        &mut self,
        out: &mut impl Write,
        module: &Module,
        subject: Subject,
        seed: u64,
        message: &str,
    ) -> Result<()> {
        let (chip, wanted) = (self.args.mcpu.chip, kind(message));
        let switch = if matches!(subject, Subject::Stressed) { " --stress" } else { "" };
        writeln!(out, "FAIL seed {seed}{switch}: {message}")?;
        let met = self.kinds.entry(wanted.clone()).or_default();
        *met += 1;
        if *met > self.args.reduce {
            return Ok(());
        }
        output::make_folder(&self.args.out_dir)?;
        let mut last_message = message.to_owned();
        let reduced = random::reduce(module, |candidate| match self.trial(candidate, subject, seed) {
            Ok(Report { verdict: Verdict::Fail(failure), .. }) if kind(&failure.message) == wanted => {
                last_message = failure.message;
                true
            }
            _ => false,
        });
        let path = self.args.out_dir.join(format!("{}-{seed}.ll", chip.name));
        let object = if matches!(subject, Subject::Llc(_)) { " --object OBJ" } else { "" };
        let command = format!("amdgcn check FILE --mcpu {} --seed {seed}{switch}{object}", chip.name);
        let comments: String = last_message.lines().chain([&*command]).map(|line| format!("; {line}\n")).collect();
        output::write(&path, (comments + &text::print(&reduced)).as_bytes())?;
        Ok(writeln!(out, "    reduced to {}", path.display())?)
    }
}

/// A failure's message, less the numbers, registers and values that change as its module shrinks.
fn kind(message: &str) -> String {
    let message = message.lines().next().unwrap_or_default().split(" should be ").next().unwrap_or_default();
    let is_stable = |word: &&str| word.contains(".rs:") || !word.contains(|c: char| c.is_ascii_digit() || c == '_');
    message.split_whitespace().filter(is_stable).take(10).collect::<Vec<_>>().join(" ")
}

/// Turns a panic into its message. A reduction meets hundreds, so they are not shown.
fn quietly<T>(work: impl FnOnce() -> T) -> std::result::Result<T, String> {
    let last_panic = || LAST_PANIC.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| *last_panic() = info.to_string().replace('\n', " ")));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(hook);
    result.map_err(|_| last_panic().clone())
}

/// The object, or the first line of llc's complaint.
fn run_llc(llc: &Path, chip: &Chip, module: &Module) -> Result<std::result::Result<Vec<u8>, String>> {
    let mut command = Command::new(llc);
    command.args([&format!("-mcpu={}", chip.name), "-filetype=obj"]).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {}", llc.display()))?;
    // An llc that stops reading has failed, and says why itself.
    let _ = child.stdin.take().context("llc has no input")?.write_all(text::print(module).as_bytes());
    let done = child.wait_with_output()?;
    let complaint = || format!("llc: {}", String::from_utf8_lossy(&done.stderr).lines().next().unwrap_or_default());
    Ok(if done.status.success() { Ok(done.stdout) } else { Err(complaint()) })
}
