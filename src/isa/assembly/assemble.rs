//! From text to code: statements, labels and the few directives.

use std::collections::HashMap;

use super::bind;
use super::read::{Reader, Statement, Term};
use crate::isa::{Inst, Op, encode};
use crate::target::{Chip, WaveSize};
use crate::{Error, Result};

/// The words of `text`. The origin of an error is its byte offset.
pub fn assemble(chip: &Chip, wave: WaveSize, text: &str) -> Result<Vec<u32>> {
    Ok(Assembler::run(chip, wave, text)?.code)
}

/// The instructions of `text`, with its labels turned into distances. It cannot hold data.
pub fn parse(chip: &Chip, wave: WaveSize, text: &str) -> Result<Vec<Inst>> {
    let assembler = Assembler::run(chip, wave, text)?;
    match assembler.first_data {
        Some(at) => Err(Error::unsupported("only instructions can stand here").at(at)),
        None => Ok(assembler.insts),
    }
}

/// Bounds the padding that a line can ask for.
const LARGEST_ALIGNMENT: i64 = 12;

/// A branch to a label.
struct Reference {
    label: String,
    at: u32,
    inst: usize,
    word: usize,
}

struct Assembler<'a> {
    chip: &'a Chip,
    wave: WaveSize,
    code: Vec<u32>,
    insts: Vec<Inst>,
    references: Vec<Reference>,
    /// The offset of the first directive that made words.
    first_data: Option<u32>,
}

impl<'a> Assembler<'a> {
    fn run(chip: &'a Chip, wave: WaveSize, text: &str) -> Result<Self> {
        let mut assembler = Self { chip, wave, code: vec![], insts: vec![], references: vec![], first_data: None };
        let (mut labels, mut numbered) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        let mut reader = Reader::new(chip, text)?;
        while let Some((at, statement)) = reader.statement()? {
            match statement {
                Statement::Label(label) if label.parse::<u32>().is_ok() => {
                    numbered.entry(label).or_default().push(assembler.code.len());
                    Ok(())
                }
                Statement::Label(label) => match labels.insert(label, assembler.code.len()) {
                    Some(_) => Err(Error::invalid(format!("{label} is defined twice"))),
                    None => Ok(()),
                },
                Statement::Line(name, terms) if name.starts_with('.') => assembler.directive(name, &terms, at),
                Statement::Line(name, terms) => assembler.instruction(name, &terms),
            }
            .map_err(|error| error.at(at))?;
        }
        for Reference { label, at, inst, word } in &assembler.references {
            let error = |what: &str| Error::invalid(format!("{label} is {what}")).at(*at);
            // `1b` and `1f` are the nearest `1:` before and after.
            let nearest = || {
                let places = numbered.get(label.strip_suffix(['b', 'f'])?)?;
                places.get(places.partition_point(|place| place <= word).checked_sub(label.ends_with('b').into())?)
            };
            let target = *labels.get(label.as_str()).or_else(nearest).ok_or_else(|| error("not defined"))?;
            let distance =
                i16::try_from(target as i64 - *word as i64 - 1).map_err(|_| error("too far for a branch"))?;
            assembler.insts[*inst].imm = distance.into();
            assembler.code[*word] |= u32::from(distance as u16);
        }
        Ok(assembler)
    }

    fn instruction(&mut self, mnemonic: &str, terms: &[Term]) -> Result<()> {
        let (inst, target) = bind::instruction(self.chip, self.wave, mnemonic, terms)?;
        if let Some(term) = target {
            let label = term.name().unwrap_or_default().to_owned();
            self.references.push(Reference { label, at: term.at, inst: self.insts.len(), word: self.code.len() });
        }
        self.insts.push(inst);
        encode(self.chip, self.wave, &inst, &mut self.code)
    }

    fn directive(&mut self, name: &str, terms: &[Term], at: u32) -> Result<()> {
        match (name, terms) {
            (".text", []) | (".globl" | ".global", [_]) => return Ok(()),
            (".long" | ".int", _) => {
                for term in terms {
                    self.code.push(term.pattern(32)?);
                }
            }
            (".p2align", [exponent]) => {
                let words = (1usize << exponent.integer(0, LARGEST_ALIGNMENT)?).div_ceil(4);
                while !self.code.len().is_multiple_of(words) {
                    encode(self.chip, self.wave, &Inst::new(Op::s_nop), &mut self.code)?;
                }
            }
            _ => return Err(Error::unsupported("the directives are .long WORD..., .p2align N, .text and .globl NAME")),
        }
        self.first_data.get_or_insert(at);
        Ok(())
    }
}
