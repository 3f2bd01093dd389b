//! `amdgcn disasm`: raw code or an ELF object to assembly text.

use crate::options::{Mcpu, Wave};
use crate::{Outcome, input, output};
use amdgcn::isa;
use amdgcn::target::{Chip, Family, WaveSize};
use amdgcn_sim::{loader, r600};
use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind, elf};
use std::path::PathBuf;
use std::process::ExitCode;

/// Disassemble raw code or an ELF object to text, which for GCN and RDNA assembles to the same bytes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn disasm kernel.hsaco --mcpu gfx1030
  amdgcn disasm shader.bin --mcpu gfx1030 --wave 64 -o shader.s")]
pub struct Args {
    /// The code or the object, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    mcpu: Mcpu,
    #[command(flatten)]
    wave: Wave,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    output::spare(&args.file, &args.output)?;
    let chip = args.mcpu.chip;
    let wave = args.wave.on(chip)?;
    let bytes = input::read(&args.file)?;
    let listing = if let Some(vliw) = chip.vliw {
        r600_listing(chip, vliw.family, &bytes)
    } else if bytes.starts_with(&elf::ELFMAG) {
        object_listing(chip, wave, &bytes)
    } else {
        words(&bytes).map(|code| isa::disassemble(chip, wave, &code))
    };
    output::write(&args.output, listing.with_context(|| input::name(&args.file).into_owned())?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "code is made of 4-byte words, and this has {} bytes", bytes.len());
    Ok(words.iter().copied().map(u32::from_le_bytes).collect())
}

/// Each function of an object is a program of its own. After it come the rules of the hardware that its clauses break.
fn r600_listing(chip: &'static Chip, family: Family, bytes: &[u8]) -> Result<String> {
    let listing = |bytes: &[u8]| -> Result<String> {
        let faults = r600::Code::new(chip, bytes)?.faults();
        let notes = faults
            .iter()
            .map(|fault| format!("; at {}: {}\n", fault.place().map_or(0, |place| place.offset / 8), fault.detail()));
        Ok(amdgcn::r600::isa::disassemble(family, &words(bytes)?) + &notes.collect::<String>())
    };
    if !bytes.starts_with(&elf::ELFMAG) {
        return listing(bytes);
    }
    let object = r600::Object::load(bytes, chip)?;
    let function = |entry: &r600::Entry| {
        let (name, config) = (entry.name.escape_debug(), entry.config());
        let heading = format!(
            "{name}: ; {} registers, {} stack entries, {} bytes of LDS\n",
            config.gprs, config.stack, config.lds
        );
        Ok(heading + &listing(&object.text[entry.bytes.clone()])?)
    };
    Ok(object.entries.iter().map(function).collect::<Result<Vec<_>>>()?.join("\n"))
}

/// The code sections one after another, with no relocation applied.
fn object_listing(chip: &Chip, wave: WaveSize, bytes: &[u8]) -> Result<String> {
    let file = loader::parse(bytes, chip)?;
    let (mut code, mut starts) = (Vec::new(), std::collections::HashMap::new());
    for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
        starts.insert(section.index(), (code.len(), section.address()));
        code.extend(words(section.data()?)?);
        ensure!(code.len() * 4 <= bytes.len(), "its code sections overlap");
    }
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text).filter_map(|symbol| {
        let (start, address) = starts.get(&symbol.section_index()?)?;
        let offset = usize::try_from(symbol.address().checked_sub(*address)? / 4).ok()?;
        Some(isa::Symbol { word: start.checked_add(offset)?, name: symbol.name().ok()?, wave })
    });
    let mut functions: Vec<_> = functions.collect();
    functions.sort_by_key(|symbol| (symbol.word, symbol.name));
    Ok(isa::disassemble_with_symbols(chip, wave, &code, &functions))
}
