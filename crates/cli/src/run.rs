//! `amdgcn run`.

use crate::{Outcome, input, options, output, report};
use amdgcn_sim::loader::Object;
use amdgcn_sim::math::{Float, Rounding, f16};
use amdgcn_sim::{Argument, Dispatch, Strictness, r600};
use anyhow::{Context, Result, bail, ensure};

use std::path::PathBuf;
use std::process::ExitCode;

/// Run a kernel of an HSA code object, or of an object for a VLIW chip, on the emulator
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn run kernel.hsaco --mcpu gfx1030 --kernel scale --grid 256 --group 64 \\
      --arg buffer:in.bin:out.bin --arg f32:1.5")]
pub struct Args {
    /// The code object, linked or not
    object: PathBuf,
    #[command(flatten)]
    mcpu: options::Mcpu,
    /// The kernel's name
    #[arg(long)]
    kernel: String,
    /// The work-items in all, along each axis
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', required = true)]
    grid: Vec<u32>,
    /// The work-items of a group
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', required = true)]
    group: Vec<u32>,
    /// What is added to each global id
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    offset: Vec<u64>,
    /// The next argument: buffer:IN[:OUT] (files), hex:BYTES, lds:SIZE, or a number such as u32:7 or f32:1.5
    #[arg(long = "arg", value_name = "ARGUMENT", value_parser = Given::parse)]
    arguments: Vec<Given>,
    /// Make errors of the hazards on which LLVM and Mesa disagree
    #[arg(long)]
    strict: bool,
    /// How inexact f32 reciprocals, roots, exponentials, logarithms, sines and cosines are rounded
    #[arg(long, value_enum, default_value_t = Noise::Nearest)]
    noise: Noise,
    /// The most wave instructions to run
    #[arg(long, value_name = "COUNT", default_value_t = amdgcn_sim::DEFAULT_STEP_LIMIT)]
    step_limit: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Noise {
    Nearest,
    Up,
    Down,
}

/// An argument as the command line has it.
#[derive(Clone)]
enum Given {
    Files(PathBuf, Option<PathBuf>),
    Ready(Argument),
}

impl Given {
    fn parse(text: &str) -> Result<Self> {
        let (kind, rest) = text.split_once(':').context("an argument starts with its kind and a colon")?;
        let bytes = |bits: u64, size: usize| bits.to_le_bytes()[..size].to_vec();
        Ok(Self::Ready(match kind {
            "buffer" => {
                let (from, to) = rest.split_once(':').map_or((rest, None), |(from, to)| (from, Some(to.into())));
                return Ok(Self::Files(from.into(), to));
            }
            "lds" => Argument::Lds(rest.parse()?),
            "hex" => Argument::Value(hex::decode(rest)?),
            "f16" => Argument::Value(bytes(f16::nearest(rest.parse()?).raw(), 2)),
            "f32" => Argument::Value(bytes(rest.parse::<f32>()?.raw(), 4)),
            "f64" => Argument::Value(bytes(rest.parse::<f64>()?.raw(), 8)),
            "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" => {
                let (width, value): (usize, i128) = (kind[1..].parse()?, rest.parse()?);
                let least = if kind.starts_with('i') { -1 << (width - 1) } else { 0 };
                ensure!((least..least + (1 << width)).contains(&value), "{value} does not fit in {kind}");
                Argument::Value(bytes(value as u64, width / 8))
            }
            _ => bail!("the kinds are buffer, hex, lds, i8 to i64, u8 to u64, f16, f32 and f64"),
        }))
    }

    fn load(&self) -> Result<Argument> {
        match self {
            Self::Files(from, _) => input::read(from).map(Argument::Buffer),
            Self::Ready(argument) => Ok(argument.clone()),
        }
    }
}

fn axes<T: Copy>(option: &str, given: &[T], default: T) -> Result<[T; 3]> {
    if given.len() > 3 {
        return Err(report::usage(format!("--{option} takes at most three numbers")));
    }
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(default)))
}

pub fn run(args: &Args) -> Outcome {
    let dispatch = Dispatch {
        dimensions: args.grid.len() as u32,
        grid: axes("grid", &args.grid, 1)?,
        group: axes("group", &args.group, 1)?,
        offset: axes("offset", &args.offset, 0)?,
        strictness: if args.strict { Strictness::Own } else { Strictness::Foreign },
        step_limit: args.step_limit,
        approximation: match args.noise {
            Noise::Nearest => Rounding::NearestEven,
            Noise::Up => Rounding::Up,
            Noise::Down => Rounding::Down,
        },
    };
    let mut arguments = args.arguments.iter().map(Given::load).collect::<Result<Vec<_>>>()?;
    let (bytes, name) = (input::read(&args.object)?, input::name(&args.object));
    let (chip, kernel) = (args.mcpu.chip, &args.kernel);
    let outcome = match chip.vliw {
        Some(_) => {
            r600::Object::load(&bytes, chip).and_then(|object| dispatch.run_r600(&object, kernel, &mut arguments))
        }
        None => Object::load(&bytes, chip, Dispatch::CODE, &|_| None)
            .and_then(|object| dispatch.run(&object, kernel, &mut arguments)),
    };
    let summary = outcome.with_context(|| name.to_string())?;
    summary.warnings.iter().for_each(|warning| report::warning(&format!("{name}: {warning}")));
    for (given, argument) in args.arguments.iter().zip(&arguments) {
        if let (Given::Files(_, Some(to)), Argument::Buffer(bytes)) = (given, argument) {
            output::write(to, bytes)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
