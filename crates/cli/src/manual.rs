//! `amdgcn manual`: the man page and the shell completions, from the definition that parses the command line.

use crate::{Cli, Outcome, output};
use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use std::path::Path;
use std::process::ExitCode;

/// Print the man page, or the completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn manual | man -l -
  source <(amdgcn manual --completions bash)")]
pub struct Args {
    /// Print the script that completes commands, options and chips in this shell
    #[arg(long, value_name = "SHELL")]
    completions: Option<Shell>,
}

pub fn run(args: &Args) -> Outcome {
    let mut text = Vec::new();
    match args.completions {
        Some(shell) => clap_complete::generate(shell, &mut Cli::command(), "amdgcn", &mut text),
        None => text = page()?.into_bytes(),
    }
    output::write(Path::new("-"), &text)?;
    Ok(ExitCode::SUCCESS)
}

/// One page, with a section for each subcommand.
fn page() -> Result<String> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let (man, mut opening) = (Man::new(program.clone()), Vec::new());
    man.render_title(&mut opening)?;
    man.render_name_section(&mut opening)?;
    man.render_synopsis_section(&mut opening)?;
    man.render_description_section(&mut opening)?;
    let mut page = String::from_utf8(opening)? + &closing_help(&program);
    for command in program.get_subcommands() {
        let (man, mut parts) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut parts)?;
        man.render_options_section(&mut parts)?;
        let title = format!("amdgcn {}", command.get_name()).to_uppercase();
        let about = command.get_about().unwrap_or_default().to_string();
        page += &Roff::new().control("SH", [title.as_str()]).text([roman(about)]).render();
        page += &String::from_utf8(parts)?.replace("\n.SH ", "\n.SS ");
        page += &closing_help(command);
    }
    Ok(page)
}

/// The examples, with their lines kept as they are.
fn closing_help(command: &Command) -> String {
    let text = command.get_after_help().unwrap_or_default().to_string();
    Roff::new().control("PP", []).control("nf", []).text([roman(text)]).control("fi", []).render()
}
