//! `amdgcn asm`: assembly text to raw code.

use crate::options::{Mcpu, Wave};
use crate::{Outcome, input, output, report};
use amdgcn::{Error, isa};
use std::path::PathBuf;
use std::process::ExitCode;

/// Assemble text in LLVM's syntax to raw code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn asm shader.s --mcpu gfx1030 -o shader.bin")]
pub struct Args {
    /// The assembly text, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    mcpu: Mcpu,
    #[command(flatten)]
    wave: Wave,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    output::spare(&args.file, &args.output)?;
    let chip = args.mcpu.chip;
    chip.require_gcn("assembler")?;
    let wave = args.wave.on(chip)?;
    let source = input::read(&args.file)?;
    let code = str::from_utf8(&source)
        .map_err(|error| {
            Error::invalid("the text has another encoding; save it as UTF-8").at(error.valid_up_to() as u32)
        })
        .and_then(|text| isa::assemble(chip, wave, text))
        .map_err(|error| report::in_source(&error, &args.file, &source))?;
    let bytes: Vec<u8> = code.iter().flat_map(|word| word.to_le_bytes()).collect();
    output::write(&args.output, &bytes)?;
    Ok(ExitCode::SUCCESS)
}
