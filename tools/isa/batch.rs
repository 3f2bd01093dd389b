//! Answers a question about the instruction set for each line of input, so that the scripts beside it need only one
//! process. `batch CHIP LANES asm` turns text into bytes, and `batch CHIP LANES disasm` bytes into text; bytes are in
//! hexadecimal, and a refusal begins with `error:`.

use std::error::Error;
use std::io::{self, BufRead, BufWriter, Write};

use amdgcn::isa;
use amdgcn::target::{Chip, WaveSize};

type Answer = Result<String, Box<dyn Error>>;

fn assemble(chip: &Chip, wave: WaveSize, text: &str) -> Answer {
    Ok(isa::assemble(chip, wave, text)?.iter().map(|word| format!("{:08x}", word.swap_bytes())).collect())
}

fn disassemble(chip: &Chip, wave: WaveSize, hex: &str) -> Answer {
    let word = |digits| Ok(u32::from_str_radix(str::from_utf8(digits)?, 16)?.swap_bytes());
    let code = hex.as_bytes().chunks(8).map(word).collect::<Result<Vec<_>, Box<dyn Error>>>()?;
    let (inst, length) = isa::decode(chip, wave, &code)?;
    let listing = isa::disassemble(chip, wave, &code[..length]);
    let mut text = listing.lines().find_map(|line| line.strip_prefix('\t')).unwrap_or_default().to_owned();
    // A branch to itself or to the next instruction has a label, which one line cannot define.
    if text.contains(" .L") {
        text.clear();
        isa::print(chip, wave, &inst, &mut text);
    }
    Ok(format!("{}\t{text}", &hex[..8 * length]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, chip, lanes, mode] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: batch CHIP 32|64 asm|disasm".into());
    };
    let (chip, wave) = (Chip::named(chip)?, if lanes == "32" { WaveSize::Wave32 } else { WaveSize::Wave64 });
    let answer = if mode == "asm" { assemble } else { disassemble };
    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lock().lines() {
        writeln!(out, "{}", answer(chip, wave, &line?).unwrap_or_else(|error| format!("error: {error}")))?;
    }
    Ok(out.flush()?)
}
