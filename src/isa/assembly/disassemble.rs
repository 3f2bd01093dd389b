//! From code to text that assembles to the same words.

use std::collections::HashSet;
use std::fmt::Write;

use super::gaps::llvm_can_spell;
use super::print::{print, print_with_label};
use super::read::is_name_character;
use crate::isa::{Flags, Inst, decode, encode, validate};
use crate::target::{Chip, WaveSize};

/// A line for each instruction, with labels for branch targets. Words that no text would give back are `.long`.
pub fn disassemble(chip: &Chip, wave: WaveSize, code: &[u32]) -> String {
    disassemble_with_symbols(chip, wave, code, &[])
}

/// As [`disassemble`], with names for some word offsets. Decoding starts afresh at each of them.
pub fn disassemble_with_symbols(chip: &Chip, wave: WaveSize, code: &[u32], symbols: &[(usize, &str)]) -> String {
    let mut symbols: Vec<_> = symbols.iter().filter(|(word, _)| *word < code.len()).collect();
    symbols.sort();
    let pieces = || {
        let starts = symbols.iter().map(|(word, _)| *word);
        let bounds = [0].into_iter().chain(starts.clone()).zip(starts.chain([code.len()]));
        bounds.flat_map(|(start, end)| pieces(chip, wave, &code[..end], start))
    };

    // A branch gets a label if it lands on the start of a piece, or at the end of the code.
    let (mut is_start, mut is_target) = (vec![false; code.len() + 1], vec![false; code.len() + 1]);
    is_start[code.len()] = true;
    for piece in pieces() {
        is_start[piece.start] = true;
        if let Some(is_target) = piece.target().and_then(|target| is_target.get_mut(target)) {
            *is_target = true;
        }
    }
    let label = |word: usize| (*is_start.get(word)? && is_target[word]).then(|| format!(".L{:x}", word * 4));

    let mut out = String::new();
    let (mut unwritten, mut written) = (symbols.iter().peekable(), HashSet::new());
    for piece in pieces() {
        while let Some((_, name)) = unwritten.next_if(|(word, _)| *word == piece.start) {
            let is_plain = name.is_ascii() && name.chars().all(is_name_character);
            let is_label =
                is_plain && name.starts_with(|c: char| c.is_alphabetic() || c == '_') && written.insert(name);
            out += &if is_label { format!("{name}:\n") } else { format!("; {name:?}\n") };
        }
        out.extend(label(piece.start).map(|label| label + ":\n"));
        piece.write(chip, wave, piece.target().and_then(label).as_deref(), &mut out);
    }
    out.extend(label(code.len()).map(|label| label + ":\n"));
    out
}

/// An instruction, or a word that is none.
struct Piece<'a> {
    start: usize,
    words: &'a [u32],
    inst: Option<Inst>,
}

fn pieces<'a>(chip: &'a Chip, wave: WaveSize, code: &'a [u32], mut start: usize) -> impl Iterator<Item = Piece<'a>> {
    std::iter::from_fn(move || {
        let rest = code.get(start..).filter(|rest| !rest.is_empty())?;
        let (inst, length) = decode(chip, wave, rest).map_or((None, 1), |(inst, length)| (Some(inst), length));
        start += length;
        Some(Piece { start: start - length, words: &rest[..length], inst })
    })
}

impl Piece<'_> {
    fn target(&self) -> Option<usize> {
        let inst = self.inst.filter(|inst| inst.op.has(Flags::BRANCH))?;
        (self.start + 1).checked_add_signed(inst.imm as isize)
    }

    fn write(&self, chip: &Chip, wave: WaveSize, label: Option<&str>, out: &mut String) {
        let is_exact = |inst: &Inst| {
            let mut again = Vec::new();
            validate(chip, wave, inst).and_then(|()| encode(chip, wave, inst, &mut again)).is_ok()
                && again == self.words
                && llvm_can_spell(chip, inst)
        };
        out.push('\t');
        if let Some(inst) = self.inst.filter(is_exact) {
            print_with_label(chip, wave, &inst, label, out);
        } else {
            for (index, word) in self.words.iter().enumerate() {
                let _ = write!(out, "{} {word:#010x}", if index == 0 { ".long" } else { "," });
            }
            if let Some(inst) = &self.inst {
                out.push_str(" ; ");
                print(chip, wave, inst, out);
            }
        }
        out.push('\n');
    }
}
