//! The `amdgcn` program. Each subcommand is a module with an `Args` and a `run`.

// `println!` panics on a closed pipe; `writeln!` returns the error.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod asm;
mod check;
mod compile;
mod disasm;
mod exec;
mod fuzz;
mod input;
mod manual;
mod options;
mod output;
mod progress;
mod report;
mod run;
mod tally;
mod targets;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// What a subcommand returns. An `Err` is shown to the user; `Ok(FAILURE)` says that the causes were shown already.
type Outcome = anyhow::Result<ExitCode>;

/// Compile, assemble, run and check code for AMD GPUs
#[derive(Parser)]
#[command(
    name = "amdgcn",
    version,
    after_help = "Examples:
  amdgcn targets
  amdgcn compile shader.ll --mcpu gfx1030 --emit asm -o -
  amdgcn check shader.ll --mcpu gfx1030
  amdgcn compile --help

Exit status: 0 for success, 1 for a failure, 2 for wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Compile(compile::Args),
    Check(check::Args),
    Fuzz(fuzz::Args),
    Asm(asm::Args),
    Disasm(disasm::Args),
    Run(run::Args),
    Exec(exec::Args),
    Targets(targets::Args),
    Manual(manual::Args),
}

fn run() -> Outcome {
    match Cli::try_parse_from(options::arguments())?.command {
        Command::Compile(args) => compile::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Fuzz(args) => fuzz::run(&args),
        Command::Asm(args) => asm::run(&args),
        Command::Disasm(args) => disasm::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Exec(args) => exec::run(&args),
        Command::Targets(args) => targets::run(&args),
        Command::Manual(args) => manual::run(&args),
    }
}

fn main() -> ExitCode {
    report::catch_bugs(run).unwrap_or_else(|error| report::failure(&error))
}
