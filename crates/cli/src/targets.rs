//! `amdgcn targets`.

use amdgcn::target::{CHIPS, Features};
use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

/// List the chips that --mcpu takes
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> crate::Outcome {
    let mut table = String::from("CHIP     FAMILY   WAVES   OTHER NAMES\n");
    for chip in CHIPS {
        let family = format!("{:?}", chip.generation).to_lowercase().replace('_', ".");
        let waves = if chip.has(Features::WAVE32) { "32, 64" } else { "64" };
        let row = format!("{:<9}{family:<9}{waves:<8}{}", chip.name, chip.aliases.join(", "));
        writeln!(table, "{}", row.trim_end())?;
    }
    crate::output::write(Path::new("-"), table.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
