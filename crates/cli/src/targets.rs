//! `amdgcn targets`.

use amdgcn::target::{Chip, Features};
use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

/// List the chips that --mcpu takes
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> crate::Outcome {
    let mut table = String::from("CHIP     FAMILY     WAVES   OTHER NAMES\n");
    for chip in Chip::all() {
        let family = chip.vliw.map_or(format!("{:?}", chip.generation), |vliw| format!("{:?}", vliw.family));
        let family = family.to_lowercase().replace('_', ".");
        let waves = if chip.has(Features::WAVE32) {
            "32, 64".into()
        } else {
            chip.vliw.map_or(64, |vliw| vliw.lanes).to_string()
        };
        let row = format!("{:<9}{family:<11}{waves:<8}{}", chip.name, chip.aliases.join(", "));
        writeln!(table, "{}", row.trim_end())?;
    }
    crate::output::write(Path::new("-"), table.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
