//! `amdgcn check`.

use crate::options::{Codegen, Mcpu};
use crate::progress::Progress;
use crate::tally::Tally;
use crate::{Outcome, input, output, report};
use amdgcn::ir::Module;
use amdgcn::{Compiler, text};
use amdgcn_sim::check::{self, Effort, Failure, Figures, Report, Settings, Verdict};
use amdgcn_sim::emulator::Mix;
use anyhow::{Context, Result};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Run modules as IR and as machine code, on made-up inputs, and compare the results
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn check shaders/*.ll --mcpu gfx1030
  amdgcn check shader.ll --mcpu tahiti --stress --seed 7
  llc-22 -mcpu=gfx900 -filetype=obj shader.ll && amdgcn check shader.ll --mcpu gfx900 --object shader.o")]
pub struct Args {
    /// Modules of LLVM IR, or - for standard input. A bad one does not stop the others
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    mcpu: Mcpu,
    /// Check this object, made of the one FILE by any compiler; or a folder with NAME.o for each NAME.ll
    #[arg(long, value_name = "OBJ", conflicts_with = "stress")]
    object: Option<PathBuf>,
    #[command(flatten)]
    codegen: Codegen,
    /// Draw other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Count the instructions that run, on inputs that are the same for any code of the module
    #[arg(long)]
    count: bool,
}

pub fn run(args: &Args) -> Outcome {
    if args.files.len() > 1 && args.object.as_ref().is_some_and(|object| !object.is_dir()) {
        return Err(report::usage("with several files, --object must be a folder"));
    }
    let (mut out, mut status) = (io::stdout().lock(), ExitCode::SUCCESS);
    let (mut tally, progress) = (Tally::default(), Progress::new(args.files.len() as u64, "files"));
    for path in &args.files {
        let checked = check_file(args, path);
        progress.advance();
        let (Report { verdict, figures }, source) = match checked {
            Ok(checked) => checked,
            Err(error) => {
                status = progress.aside(|| report::failure(&error));
                continue;
            }
        };
        let name = input::printable(&input::name(path));
        let line = match &verdict {
            Verdict::Pass => format!("pass {name}: {figures}{}", counts(args, &figures)),
            Verdict::Inconclusive(why) => format!("inconclusive {name}: {}", explain(why, &source)),
            Verdict::Fail(why) => format!("FAIL {name}: {}", explain(why, &source)),
        };
        progress.aside(|| writeln!(out, "{line}"))?;
        tally.add(&verdict, figures);
    }
    drop(progress);
    if args.files.len() > 1 {
        writeln!(out, "{tally}{}", counts(args, &tally.figures))?;
    }
    Ok(if tally.failed == 0 { status } else { ExitCode::FAILURE })
}

/// What `--count` adds to a line.
fn counts(args: &Args, figures: &Figures) -> String {
    let Figures { executed, mix: Mix { valu, salu, memory }, .. } = *figures;
    match (args.count, valu + salu + memory) {
        (false, _) => String::new(),
        (true, 0) => format!("; ran {executed} instructions"),
        (true, _) => format!("; ran {executed} instructions, {valu} VALU, {salu} SALU, {memory} memory"),
    }
}

/// The report, and the text that its origins point into.
fn check_file(args: &Args, path: &Path) -> Result<(Report, Vec<u8>)> {
    let (chip, options, source) = (args.mcpu.chip, args.codegen.options(), input::read(path)?);
    let object = args.object.as_ref().map(|object| match object.is_dir() {
        true => input::read(&object.join(output::name_for(path, ".o"))),
        false => input::read(object),
    });
    let effort = Effort { ignores_code: args.count, ..Effort::default() };
    let (object, settings) = (object.transpose()?, Settings { seed: args.seed, effort });
    let check = || {
        let mut module = Module::default();
        text::Reader::for_chip(chip).read(&source, &mut module)?;
        match &object {
            Some(object) => check::object(&module, chip, object, options.relaxed_float, settings),
            None => check::compiled(&mut Compiler::new(chip), &module, &options, settings),
        }
    };
    let checked = report::catch_bugs(|| Ok(check())).with_context(|| input::name(path).into_owned())?;
    Ok((checked.map_err(|error| report::in_source(&error, path, &source))?, source))
}

/// The message, then a line for the instruction on either side.
fn explain(failure: &Failure, source: &[u8]) -> String {
    let ir = failure.origin.map(|origin| {
        let line = report::Line::at(source, origin);
        format!("\n    line {}: {}", line.number, line.text.trim().replace(char::is_control, " "))
    });
    let machine = failure.instruction.as_ref().map(|instruction| format!("\n    code {instruction}"));
    [failure.message.clone(), ir.unwrap_or_default(), machine.unwrap_or_default()].concat()
}
