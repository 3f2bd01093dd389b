//! Options that several subcommands share. Take one in with `#[command(flatten)]`.

use amdgcn::target::{Chip, Features, WaveSize};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command};
use std::ffi::{OsStr, OsString};

#[derive(clap::Args)]
pub struct Mcpu {
    /// The chip, by LLVM's name (gfx1030) or Mesa's (navi21); `amdgcn targets` lists them
    #[arg(long = "mcpu", value_name = "CHIP", value_parser = ChipParser, hide_possible_values = true)]
    pub chip: &'static Chip,
}

/// [`Chip::named`], with the names for shells to complete.
#[derive(Clone)]
struct ChipParser;

impl TypedValueParser for ChipParser {
    type Value = &'static Chip;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<Self::Value, clap::Error> {
        Chip::named.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(
            Chip::all().flat_map(|chip| [&chip.name].into_iter().chain(chip.aliases)).map(PossibleValue::new),
        ))
    }
}

#[derive(clap::Args)]
pub struct Wave {
    /// The lanes of a wave [default: 32 where the chip has both]
    #[arg(long, value_name = "LANES", value_parser = PossibleValuesParser::new(["32", "64"]).map(wave_size))]
    wave: Option<WaveSize>,
}

fn wave_size(lanes: String) -> WaveSize {
    if lanes == "32" { WaveSize::Wave32 } else { WaveSize::Wave64 }
}

impl Wave {
    /// The wave size that was asked for, or else the chip's.
    pub fn on(&self, chip: &Chip) -> anyhow::Result<WaveSize> {
        if self.wave == Some(WaveSize::Wave32) && !chip.has(Features::WAVE32) {
            return Err(crate::report::usage(format!("{} has only waves of 64 lanes", chip.name)));
        }
        Ok(self.wave.unwrap_or(chip.default_wave()))
    }
}

#[derive(clap::Args)]
pub struct Codegen {
    /// Allow fusing and ignore the sign of zero, as if every float operation had `contract nsz`
    #[arg(long)]
    relaxed_float: bool,
    /// Verify the program between passes and prove the register allocation
    #[arg(long)]
    verify: bool,
    /// Drive the compiler down its rare paths [default: all of them]
    #[arg(long, value_name = "PATHS", value_delimiter = ',', require_equals = true, num_args = 0..,
          default_missing_values = ["registers", "branches"])]
    stress: Vec<Stress>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Stress {
    /// Allocate from very few registers, so that values move and spill
    Registers,
    /// Treat all but the shortest branches as out of range
    Branches,
}

impl Codegen {
    pub fn options(&self) -> amdgcn::Options {
        let stress = amdgcn::Stress {
            few_registers: self.stress.contains(&Stress::Registers),
            short_branches: self.stress.contains(&Stress::Branches),
        };
        amdgcn::Options { relaxed_float: self.relaxed_float, verify: self.verify, stress, ..Default::default() }
    }
}

/// The command line, with LLVM's `-mcpu` spelled as ours up to a `--`.
pub fn arguments() -> impl Iterator<Item = OsString> {
    let mut literal = false;
    std::env::args_os().map(move |argument| {
        literal |= argument == "--";
        match argument.to_str() {
            Some(text) if !literal && (text == "-mcpu" || text.starts_with("-mcpu=")) => format!("-{text}").into(),
            _ => argument,
        }
    })
}
