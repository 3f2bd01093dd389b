//! The lexer. There are no tokens: the parser asks for what it expects, straight from the bytes.
//!
//! The cursor stands at a token or in the blanks before it. The `quick` and `exact` methods match only what LLVM's own
//! printer writes, eight bytes at a time, and move nothing if they fail. The others skip blanks first and take all
//! that LLVM takes.

use crate::import::excerpt;
use crate::{Error, Result};
use std::hash::{Hash, Hasher};

/// What follows `%` or `@`. A quoted name keeps its escapes, and equals any other spelling of the same bytes.
#[derive(Clone, Copy, Debug, Eq)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(&'a [u8]),
}

impl PartialEq for Name<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b || (has_escape(a) || has_escape(b)) && unescape(a) == unescape(b),
            _ => false,
        }
    }
}

impl Hash for Name<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Number(number) => state.write_u32(number),
            Self::Text(text) if has_escape(text) => state.write(&unescape(text)),
            Self::Text(text) => state.write(text),
        }
    }
}

#[inline]
fn has_escape(text: &[u8]) -> bool {
    text.contains(&b'\\')
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => excerpt(text).fmt(f),
        }
    }
}

/// A string's bytes, with `\\` and `\XX` replaced.
pub(super) fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match *text {
            [] => return bytes,
            [b'\\', b'\\', ref rest @ ..] => (b'\\', rest),
            [b'\\', high, low, ref rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), rest)
            }
            [byte, ref rest @ ..] => (byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

pub(super) fn unescape_text(text: &[u8]) -> String {
    String::from_utf8_lossy(&unescape(text)).into_owned()
}

/// May be part of a keyword or of an unquoted name.
const WORD: u8 = 1 << 0;
/// Starts white space or a comment.
const BLANK: u8 = 1 << 1;
/// Matters while a bracketed group is skipped.
const NESTS: u8 = 1 << 2;
/// After a type and a space, may lead to the `*` of a typed pointer.
const EXTENDS_TYPE: u8 = 1 << 3;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a' => WORD | EXTENDS_TYPE,
            b'b'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-' | 0x80.. => WORD,
            b' ' | b'\t' | b'\r' | b'\n' | b'/' => BLANK | EXTENDS_TYPE,
            b';' => BLANK | NESTS,
            b'(' => NESTS | EXTENDS_TYPE,
            b')' | b'[' | b']' | b'{' | b'}' | b'"' => NESTS,
            b'*' => EXTENDS_TYPE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(class: u8, byte: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

#[inline(always)]
pub(super) fn may_extend_type(byte: u8) -> bool {
    is(EXTENDS_TYPE, byte)
}

const fn splat(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The top bit of the first byte of `word` that is below `bound`, and perhaps of later ones.
#[inline(always)]
pub(super) fn first_below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(splat(bound)) & !word & splat(0x80)
}

/// The number of up to seven digits that `word` starts with, and how many they are.
#[inline(always)]
pub(super) fn leading_number(word: u64) -> Option<(u32, u8)> {
    let digits = word ^ splat(b'0');
    let bits = (((digits.wrapping_add(splat(0x76)) | digits) & splat(0x80)).trailing_zeros() & 0x38) as u8;
    if bits == 0 {
        return None;
    }
    if bits <= 32 {
        // The same in half the width, where the constants fit in the instructions.
        let pairs = ((digits as u32) << (32 - bits)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
        return Some((pairs.wrapping_mul(100 << 16 | 1) >> 16, bits / 8));
    }
    // Each multiplication joins neighbours: digits to pairs, pairs to fours, fours to the number.
    let pairs = (digits << (64 - bits)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, bits / 8))
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    pos: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, pos: 0 }
    }

    /// The limit on a module's text keeps this exact.
    #[inline(always)]
    pub fn offset(&self) -> u32 {
        self.pos as u32
    }

    #[must_use]
    pub fn at(self, offset: u32) -> Self {
        Self { pos: offset as usize, ..self }
    }

    #[inline(always)]
    pub fn bump(&mut self, count: usize) {
        self.pos += count;
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.pos..).unwrap_or_default()
    }

    /// Zero past the end.
    #[inline(always)]
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.get(self.pos + ahead).copied().unwrap_or(0)
    }

    /// Eight bytes, the first in the low bits. Zero near the end, where nothing quick matches.
    #[inline(always)]
    pub fn eight(&self, ahead: usize) -> u64 {
        let start = self.pos as u32 as usize + ahead;
        self.text.get(start..start + 8).and_then(|bytes| bytes.try_into().ok()).map_or(0, u64::from_le_bytes)
    }

    #[inline(always)]
    pub fn eat_exact<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let start = self.pos as u32 as usize;
        let found = self.text.get(start..start + N).is_some_and(|next| next == text);
        if found {
            self.pos += N;
        }
        found
    }

    /// The text between `@` and `(`, unchecked. The cursor does not move.
    #[inline(always)]
    pub fn quick_callee(&self) -> &'a [u8] {
        let mut end = 1;
        loop {
            let count = first_below(self.eight(end), b')').trailing_zeros() as usize / 8;
            end += count;
            if count < 8 {
                return self.rest().get(1..end).filter(|_| self.byte(end) == b'(').unwrap_or_default();
            }
        }
    }

    /// The first byte of the next token, where the cursor then stands. Zero at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        if is(BLANK, self.byte(0)) {
            self.pos = self.after_blanks();
        }
        self.byte(0)
    }

    #[inline(never)]
    fn after_blanks(mut self) -> usize {
        loop {
            match self.byte(0) {
                b' ' => self.pos += ((self.eight(0) ^ splat(b' ')).trailing_zeros() as usize / 8).max(1),
                b'\n' | b'\t' | b'\r' => self.pos += 1,
                b';' => self.skip_line(),
                b'/' if self.byte(1) == b'*' => match memchr::memmem::find(&self.rest()[2..], b"*/") {
                    Some(length) => self.pos += length + 4,
                    None => return self.pos,
                },
                _ => return self.pos,
            }
        }
    }

    /// Where the next token starts.
    #[inline(always)]
    pub fn start(&mut self) -> u32 {
        self.peek();
        self.offset()
    }

    pub fn is_at_end(&mut self) -> bool {
        self.start() as usize >= self.text.len()
    }

    /// Whether only blanks remain on the line. The cursor stays on it.
    pub fn is_at_line_end(&mut self) -> bool {
        while matches!(self.byte(0), b' ' | b'\t') {
            self.pos += 1;
        }
        matches!(self.byte(0), b'\n' | b'\r' | b';' | 0)
    }

    /// Moves to the next such byte, or to the end.
    pub fn skip_to(&mut self, byte: u8) {
        self.pos += memchr::memchr(byte, self.rest()).unwrap_or(self.rest().len());
    }

    /// As in LLVM, a lone carriage return ends a line too.
    fn rest_of_line(&self) -> &[u8] {
        let rest = self.rest();
        &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())]
    }

    pub fn line_has(&self, text: &[u8]) -> bool {
        memchr::memmem::find(self.rest_of_line(), text).is_some()
    }

    pub fn skip_line(&mut self) {
        self.pos += self.rest_of_line().len();
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        // Not `+= usize::from(found)`: rustc 1.95 optimises that addition away where a caller branches on the result.
        if found {
            self.pos += 1;
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[inline(always)]
    pub fn eat_comma(&mut self) -> bool {
        self.eat_exact(b", ") || self.eat(b',')
    }

    #[inline(always)]
    pub fn comma(&mut self) -> Result<()> {
        if self.eat_exact(b", ") { Ok(()) } else { self.spaced(b',') }
    }

    #[inline(always)]
    pub fn equals(&mut self) -> Result<()> {
        if self.eat_exact(b" = ") { Ok(()) } else { self.spaced(b'=') }
    }

    #[inline(never)]
    fn spaced(&mut self, byte: u8) -> Result<()> {
        self.expect(byte)
    }

    /// Eats a comma, unless metadata follows it.
    #[inline]
    pub fn continues(&mut self) -> bool {
        self.eat_exact(b"\n  ");
        let mut ahead = *self;
        let found = ahead.eat_comma() && ahead.peek() != b'!';
        if found {
            *self = ahead;
        }
        found
    }

    /// The keyword or unquoted name at the cursor, which stays before it. Empty if there is none.
    #[inline]
    pub fn peek_word(&mut self) -> &'a [u8] {
        self.peek();
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !is(WORD, byte)).unwrap_or(rest.len())]
    }

    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.pos += word.len();
        word
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek();
        let found = self.rest().starts_with(word.as_bytes()) && !is(WORD, self.byte(word.len()));
        if found {
            self.pos += word.len();
        }
        found
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("'{word}'"))) }
    }

    /// Eats the next word if `lookup` knows it.
    #[inline]
    pub fn eat_known<T>(&mut self, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let known = if word.is_empty() { None } else { lookup(word) };
        known.inspect(|_| self.pos += word.len())
    }

    pub fn known<T>(&mut self, what: &str, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        self.eat_known(lookup).ok_or_else(|| self.expected(what))
    }

    /// The text of a number, with its sign, point and exponent.
    pub fn numeral(&mut self) -> &'a str {
        self.peek();
        let rest = self.rest();
        let in_numeral = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-');
        let numeral = &rest[..rest.iter().position(|byte| !in_numeral(byte)).unwrap_or(rest.len())];
        self.pos += numeral.len();
        str::from_utf8(numeral).unwrap_or_default()
    }

    #[inline]
    pub fn number(&mut self) -> Result<u32> {
        self.peek();
        let Some((number, length)) = leading_number(self.eight(0)) else { return self.long_number() };
        self.pos += usize::from(length);
        Ok(number)
    }

    #[cold]
    fn long_number(&mut self) -> Result<u32> {
        let start = *self;
        match self.numeral().parse() {
            Ok(number) => Ok(number),
            Err(_) if start.byte(0).is_ascii_digit() => {
                Err(start.error(Error::limit("this number must be below 2^32")))
            }
            Err(_) => Err(start.expected("a number")),
        }
    }

    /// What stands between quotes, with its escapes.
    pub fn string(&mut self) -> Result<&'a [u8]> {
        let start = *self;
        self.expect(b'"')?;
        let rest = self.rest();
        let length = memchr::memchr(b'"', rest).ok_or_else(|| start.invalid("this string has no closing quote"))?;
        self.pos += length + 1;
        Ok(&rest[..length])
    }

    /// A name that has no sigil, or whose sigil has been eaten.
    #[inline]
    pub fn bare_name(&mut self) -> Result<Name<'a>> {
        match self.byte(0) {
            b'0'..=b'9' => self.number().map(Name::Number),
            b'"' => self.string().map(Name::Text),
            byte if is(WORD, byte) => Ok(Name::Text(self.word())),
            _ => Err(self.expected("a name")),
        }
    }

    pub fn name(&mut self, sigil: u8) -> Result<Name<'a>> {
        self.expect(sigil)?;
        self.bare_name()
    }

    /// Skips from an opening bracket to the one that closes it.
    pub fn skip_group(&mut self) -> Result<()> {
        if !matches!(self.peek(), b'(' | b'[' | b'{') {
            return Err(self.expected("an opening bracket"));
        }
        let (start, mut depth) = (*self, 0u32);
        loop {
            let plain = self.rest().iter().position(|&byte| is(NESTS, byte));
            self.pos += plain.ok_or_else(|| start.invalid("this bracket is never closed"))?;
            match self.byte(0) {
                b'"' => drop(self.string()?),
                b';' => self.skip_line(),
                b'(' | b'[' | b'{' => (self.pos, depth) = (self.pos + 1, depth + 1),
                _ => (self.pos, depth) = (self.pos + 1, depth - 1),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips `(...)` if that comes next.
    pub fn skip_arguments(&mut self) -> Result<()> {
        if self.peek() == b'(' { self.skip_group() } else { Ok(()) }
    }

    /// Places an error at the next token.
    #[cold]
    pub fn error(self, error: Error) -> Error {
        error.at(self.after_blanks() as u32)
    }

    #[cold]
    pub fn invalid(self, message: impl Into<String>) -> Error {
        self.error(Error::invalid(message))
    }

    #[cold]
    pub fn unsupported(self, message: impl Into<String>) -> Error {
        self.error(Error::unsupported(message))
    }

    #[cold]
    #[inline(never)]
    pub fn expected(mut self, what: &str) -> Error {
        if self.is_at_end() {
            return self.invalid(format!("expected {what}, but the text ends"));
        }
        match self.byte(0) {
            0x1b => return self.invalid("this text has a terminal's colour codes in it; save it without them"),
            byte if byte.is_ascii_control() => {
                return self.invalid(format!("expected {what}, found the control character {byte:#04x}"));
            }
            _ => {}
        }
        let length = 1 + self.rest()[1..].iter().take_while(|&&byte| is(WORD, byte)).count();
        self.invalid(format!("expected {what}, found '{}'", excerpt(&self.rest()[..length])))
    }

    #[cold]
    #[inline(never)]
    fn expected_byte(self, byte: u8) -> Error {
        self.expected(&format!("'{}'", char::from(byte)))
    }
}
