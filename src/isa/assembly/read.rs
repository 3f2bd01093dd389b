//! Splits text into statements and terms, knowing nothing of any instruction.

use crate::isa::{Operand, registers};
use crate::target::Chip;
use crate::{Error, Result};

#[derive(Clone)]
pub enum Value<'a> {
    Integer(i64),
    Float(f64),
    Register(Operand),
    Name(&'a str),
    /// `"01pi"`
    Text(&'a str),
    /// `[a, b]`
    List(Vec<Term<'a>>),
    /// `name(a, b)`
    Call(&'a str, Vec<Term<'a>>),
    /// `name:a`
    Keyed(&'a str, Box<Term<'a>>),
}

bitflags::bitflags! {
    /// What is written around a value.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Wrappers: u8 {
        const NEG = 1;
        const ABS = 2;
        const SEXT = 4;
        const LIT = 8;
        /// `.l` and `.h`
        const LOW = 16;
        const HIGH = 32;
    }
}

#[derive(Clone)]
pub struct Term<'a> {
    /// The byte offset in the text.
    pub at: u32,
    pub value: Value<'a>,
    pub wrappers: Wrappers,
}

impl<'a> Term<'a> {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.at)
    }

    /// The value, if nothing is written around it.
    pub fn plain(&self) -> Option<&Value<'a>> {
        self.wrappers.is_empty().then_some(&self.value)
    }

    pub fn name(&self) -> Option<&'a str> {
        if let Some(Value::Name(name)) = self.plain() { Some(name) } else { None }
    }

    #[inline(never)]
    pub fn integer(&self, least: i64, most: i64) -> Result<i64> {
        match self.plain() {
            Some(&Value::Integer(value)) if (least..=most).contains(&value) => Ok(value),
            _ => Err(self.error(format!("expected an integer from {least} to {most}"))),
        }
    }

    pub fn unsigned(&self, bits: u32) -> Result<u32> {
        Ok(self.integer(0, (1 << bits) - 1)? as u32)
    }

    /// A signed or an unsigned number of `bits` bits.
    pub fn pattern(&self, bits: u32) -> Result<u32> {
        Ok(self.integer(-1 << (bits - 1), (1 << bits) - 1)? as u32 & u32::MAX >> (32 - bits))
    }

    /// The position of its name among `choices`; `prefix` may come before it.
    #[inline(never)]
    pub fn choice(&self, prefix: &str, choices: &[&str]) -> Result<u32> {
        let name = self.name().map(|name| name.strip_prefix(prefix).unwrap_or(name));
        let position = choices.iter().position(|choice| Some(*choice) == name);
        position.map(|at| at as u32).ok_or_else(|| self.error(format!("expected one of {}", choices.join(", "))))
    }

    pub fn list(&self) -> Result<&[Self]> {
        if let Some(Value::List(terms)) = self.plain() { Ok(terms) } else { Err(self.error("expected a list in [ ]")) }
    }
}

/// Numbers of `bits` bits each, the first in the lowest bits.
pub fn packed(whole: &Term, terms: &[Term], count: usize, bits: u32) -> Result<u32> {
    if terms.len() != count {
        return Err(whole.error(format!("expected {count} numbers")));
    }
    terms.iter().rev().try_fold(0, |value, term| Ok(value << bits | term.unsigned(bits)?))
}

pub enum Statement<'a> {
    Label(&'a str),
    /// An instruction or a directive, with all that follows it on its line.
    Line(&'a str, Vec<Term<'a>>),
}

/// The name of the term that parts the halves of a dual instruction.
pub const DUAL_SEPARATOR: &str = "::";

/// More than any operand needs; it bounds the recursion.
const DEEPEST: u32 = 8;

/// As in LLVM, a lone carriage return ends a line too.
const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub struct Reader<'a> {
    chip: &'a Chip,
    length: usize,
    rest: &'a str,
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.' | '$')
}

impl<'a> Reader<'a> {
    pub fn new(chip: &'a Chip, text: &'a str) -> Result<Self> {
        if u32::try_from(text.len()).is_err() {
            return Err(Error::limit("assembly text is limited to 4 GiB"));
        }
        Ok(Self { chip, length: text.len(), rest: text.trim_start_matches('\u{feff}') })
    }

    /// The next statement and its offset.
    pub fn statement(&mut self) -> Result<Option<(u32, Statement<'a>)>> {
        while self.take('\n')? {}
        let at = self.at();
        if self.rest.is_empty() {
            return Ok(None);
        }
        let word = self.word("an instruction or a label")?;
        let statement =
            if self.take(':')? { Statement::Label(word) } else { Statement::Line(word, self.terms('\n', 0)?) };
        Ok(Some((at, statement)))
    }

    fn at(&self) -> u32 {
        (self.length - self.rest.len()) as u32
    }

    fn expected(&self, what: &str) -> Error {
        Error::invalid(format!("expected {what}")).at(self.at())
    }

    /// Passes over spaces and comments, but not over the end of a line.
    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
            if let Some(comment) = self.rest.strip_prefix("/*") {
                self.rest = comment.split_once("*/").ok_or_else(|| self.expected("*/ to end this comment"))?.1;
            } else {
                if self.rest.starts_with([';', '#']) || self.rest.starts_with("//") {
                    self.rest = self.rest.trim_start_matches(|character| !LINE_ENDS.contains(&character));
                }
                return Ok(());
            }
        }
    }

    fn take(&mut self, character: char) -> Result<bool> {
        self.skip_blanks()?;
        let wanted = if character == '\n' { LINE_ENDS } else { [character; 2] };
        Ok(self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some())
    }

    fn expect(&mut self, character: char) -> Result<()> {
        if self.take(character)? { Ok(()) } else { Err(self.expected(&format!("'{character}'"))) }
    }

    /// A name or a number.
    fn word(&mut self, what: &str) -> Result<&'a str> {
        let span = |text: &str| text.find(|character| !is_name_character(character)).unwrap_or(text.len());
        let mut length = span(self.rest);
        let (head, tail) = self.rest.split_at(length);
        let is_mantissa = head.strip_suffix(['e', 'E']).is_some_and(|digits| digits.parse::<f64>().is_ok());
        if is_mantissa && tail.starts_with(['+', '-']) {
            length += 1 + span(&tail[1..]);
        }
        if length == 0 {
            return Err(self.expected(what));
        }
        let word;
        (word, self.rest) = self.rest.split_at(length);
        Ok(word)
    }

    /// The terms up to `end`. The commas between them may be left out.
    fn terms(&mut self, end: char, depth: u32) -> Result<Vec<Term<'a>>> {
        let mut terms = Vec::new();
        while !(self.take(end)? || end == '\n' && self.rest.is_empty()) {
            if self.rest.is_empty() || self.rest.starts_with(LINE_ENDS) {
                return Err(self.expected(&format!("'{end}'")));
            }
            terms.push(self.term(depth)?);
            if !self.take(',')? && matches!(terms[terms.len() - 1].value, Value::Call(..)) {
                let _ = self.take('&')? || self.take('|')?;
            }
        }
        Ok(terms)
    }

    fn term(&mut self, depth: u32) -> Result<Term<'a>> {
        self.skip_blanks()?;
        let at = self.at();
        if depth > DEEPEST {
            return Err(Error::limit("this operand is nested too deeply").at(at));
        }
        let plain = |value| Ok(Term { at, value, wrappers: Wrappers::empty() });
        if let Some(rest) = self.rest.strip_prefix(DUAL_SEPARATOR) {
            self.rest = rest;
            plain(Value::Name(DUAL_SEPARATOR))
        } else if self.take('-')? {
            let inner = self.term(depth + 1)?;
            match inner.plain() {
                Some(Value::Integer(value)) => plain(Value::Integer(value.wrapping_neg())),
                Some(Value::Float(value)) => plain(Value::Float(-value)),
                _ => wrap(inner, Wrappers::NEG, at),
            }
        } else if self.take('|')? {
            let inner = self.term(depth + 1)?;
            self.expect('|')?;
            wrap(inner, Wrappers::ABS, at)
        } else if self.take('[')? {
            plain(Value::List(self.terms(']', depth + 1)?))
        } else if self.take('"')? {
            let (text, rest) = self.rest.split_at(self.rest.find(['"', '\n']).unwrap_or(self.rest.len()));
            self.rest = rest;
            self.expect('"')?;
            plain(Value::Text(text))
        } else {
            let word = self.word("an operand")?;
            if let Some(value) = number(word) {
                return plain(value);
            }
            let (stem, wrappers) = match word.rsplit_once('.') {
                Some((stem, "l")) => (stem, Wrappers::LOW),
                Some((stem, "h")) => (stem, Wrappers::HIGH),
                _ => (word, Wrappers::empty()),
            };
            if let Some(register) = self.register(stem).map_err(|error| error.at(at))? {
                return Ok(Term { at, value: Value::Register(register), wrappers });
            }
            if self.take(':')? {
                return plain(Value::Keyed(word, Box::new(self.term(depth + 1)?)));
            }
            if !self.take('(')? {
                return plain(Value::Name(word));
            }
            let mut arguments = self.terms(')', depth + 1)?;
            let wrapper = WRAPPERS.iter().find(|(name, _)| *name == word && arguments.len() == 1);
            match wrapper {
                Some((_, wrapper)) => wrap(arguments.remove(0), *wrapper, at),
                None => plain(Value::Call(word, arguments)),
            }
        }
    }

    fn register(&mut self, word: &str) -> Result<Option<Operand>> {
        for file in registers::files(self.chip) {
            let (first, last) = match word.strip_prefix(file.prefix) {
                Some("") if self.take('[')? => {
                    let first = self.index()?;
                    let last = if self.take(':')? { self.index()? } else { first };
                    self.expect(']')?;
                    (first, last)
                }
                Some(digits) if !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()) => {
                    let number = digits.parse().unwrap_or(u16::MAX);
                    (number, number)
                }
                _ => continue,
            };
            if last >= file.count {
                let (chip, prefix) = (self.chip.name, file.prefix);
                return Err(Error::invalid(format!("{chip} has no register past {prefix}{}", file.count - 1)));
            }
            let words = last.checked_sub(first).filter(|more| *more < 16);
            let words = words.ok_or_else(|| Error::invalid("a range has from 1 to 16 registers"))? + 1;
            return Ok(Some(Operand::new(file.first + first, words as u8)));
        }
        Ok(registers::special(self.chip, word))
    }

    fn index(&mut self) -> Result<u16> {
        self.skip_blanks()?;
        let (at, what) = (self.at(), "a register number");
        match number(self.word(what)?) {
            Some(Value::Integer(index)) => Ok(index.try_into().unwrap_or(u16::MAX)),
            _ => Err(Error::invalid(format!("expected {what}")).at(at)),
        }
    }
}

const WRAPPERS: [(&str, Wrappers); 4] =
    [("neg", Wrappers::NEG), ("abs", Wrappers::ABS), ("sext", Wrappers::SEXT), ("lit", Wrappers::LIT)];

/// The hardware takes `abs` before `neg`, so they can be written in that order only.
fn wrap(inner: Term, wrapper: Wrappers, at: u32) -> Result<Term> {
    let allowed_inside = match wrapper {
        Wrappers::NEG => Wrappers::ABS | Wrappers::LIT,
        Wrappers::LIT => Wrappers::empty(),
        _ => Wrappers::LIT,
    };
    if !allowed_inside.contains(inner.wrappers - Wrappers::LOW - Wrappers::HIGH) {
        return Err(inner.error("these modifiers cannot be nested in this order"));
    }
    Ok(Term { at, wrappers: inner.wrappers | wrapper, ..inner })
}

fn number(word: &str) -> Option<Value<'static>> {
    if !word.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        _ if word.contains(['.', 'e', 'E']) => return word.parse().ok().map(Value::Float),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| Value::Integer(value as i64))
}
