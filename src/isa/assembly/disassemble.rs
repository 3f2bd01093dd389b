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

/// The start of a function.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// The offset in the code.
    pub word: usize,
    pub name: &'a str,
    /// Of the code from here to the next symbol.
    pub wave: WaveSize,
}

/// As [`disassemble`], with `wave` for the code before the first symbol. Decoding starts afresh at each symbol. They
/// come in the order of the code; one that does not, or that lies past its end, is left out.
pub fn disassemble_with_symbols(chip: &Chip, wave: WaveSize, code: &[u32], symbols: &[Symbol]) -> String {
    let mut reached = 0;
    let is_next = |symbol: &&Symbol| {
        let is_next = (reached..code.len()).contains(&symbol.word);
        reached = if is_next { symbol.word } else { reached };
        is_next
    };
    let symbols: Vec<_> = symbols.iter().filter(is_next).collect();
    let pieces = || {
        let starts = symbols.iter().map(|symbol| (symbol.word, symbol.wave));
        let ends = symbols.iter().map(|symbol| symbol.word).chain([code.len()]);
        let parts = [(0, wave)].into_iter().chain(starts).zip(ends);
        parts.flat_map(|((start, wave), end)| pieces(chip, wave, &code[..end], start))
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
        while let Some(Symbol { name, .. }) = unwritten.next_if(|symbol| symbol.word == piece.start) {
            let is_plain = name.is_ascii() && name.chars().all(is_name_character);
            let is_label =
                is_plain && name.starts_with(|c: char| c.is_alphabetic() || c == '_') && written.insert(name);
            out += &if is_label { format!("{name}:\n") } else { format!("; {name:?}\n") };
        }
        out.extend(label(piece.start).map(|label| label + ":\n"));
        piece.write(chip, piece.target().and_then(label).as_deref(), &mut out);
    }
    out.extend(label(code.len()).map(|label| label + ":\n"));
    out
}

/// An instruction, or a word that is none.
struct Piece<'a> {
    start: usize,
    words: &'a [u32],
    wave: WaveSize,
    inst: Option<Inst>,
}

fn pieces<'a>(chip: &'a Chip, wave: WaveSize, code: &'a [u32], mut start: usize) -> impl Iterator<Item = Piece<'a>> {
    std::iter::from_fn(move || {
        let rest = code.get(start..).filter(|rest| !rest.is_empty())?;
        let (inst, length) = decode(chip, wave, rest).map_or((None, 1), |(inst, length)| (Some(inst), length));
        start += length;
        Some(Piece { start: start - length, words: &rest[..length], wave, inst })
    })
}

impl Piece<'_> {
    fn target(&self) -> Option<usize> {
        let inst = self.inst.filter(|inst| inst.op.has(Flags::BRANCH))?;
        (self.start + 1).checked_add_signed(inst.imm as isize)
    }

    fn write(&self, chip: &Chip, label: Option<&str>, out: &mut String) {
        let wave = self.wave;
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
