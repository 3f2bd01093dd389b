//! The fast lane, for text exactly as LLVM prints it: single spaces, numbered values and common types.
//!
//! Nine lines in ten of a shader are of a few forms, and are matched here against a window that needs no bounds checks.
//! Whatever does not match is left, from its start, to the general parser, which alone reports faults of syntax.

use super::Parser;
use super::cursor::{Cursor, Name, leading_number, may_extend_type};
use super::instructions::{FLAGS, INT_PREDICATES, OPCODES, Opcode};
use crate::Result;
use crate::ir::{CastOp, Flags, Triple, Type, TypeKind, Value};

/// Any position that a `u8` can hold has 16 bytes after it.
const WINDOW: usize = 256 + 16;

/// No form has more than `256 - LONGEST_START` bytes of fixed length, so a position never wraps.
const LONGEST_START: u32 = 128;

/// They differ in their first two bytes. So `i1` is apart, and is tried when `i16` fails.
pub(super) const SCALARS: [(&str, Type); 8] = [
    ("void", Type::VOID),
    ("i8", Type::I8),
    ("i16", Type::I16),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("half", Type::HALF),
    ("float", Type::FLOAT),
    ("double", Type::DOUBLE),
];

#[derive(Clone, Copy)]
struct Spelling {
    text: u64,
    mask: u64,
    length: u8,
    ty: Type,
}

const fn pattern(text: &[u8]) -> (u64, u64) {
    let (mut bytes, mut index) = ([0; 8], 0);
    while index < text.len() {
        bytes[index] = text[index];
        index += 1;
    }
    (u64::from_le_bytes(bytes), u64::MAX >> (64 - 8 * text.len()))
}

const fn scalar_slot(text: u64) -> usize {
    (text + (text >> 8)) as usize % 64
}

static SCALAR_SPELLINGS: [Spelling; 64] = {
    let (mut spellings, mut index) = ([Spelling { text: 1, mask: 0, length: 0, ty: Type::VOID }; 64], 0);
    while index < SCALARS.len() {
        let (name, ty) = SCALARS[index];
        let (text, mask) = pattern(name.as_bytes());
        assert!(spellings[scalar_slot(text)].mask == 0);
        spellings[scalar_slot(text)] = Spelling { text, mask, length: name.len() as u8, ty };
        index += 1;
    }
    spellings
};

/// A window on the text, small enough to live in registers.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    bytes: &'a [u8; WINDOW],
    at: u8,
}

impl<'a> Cursor<'a> {
    /// Absent near the end of the text.
    #[inline(always)]
    fn line(&self) -> Option<Line<'a>> {
        Some(Line { bytes: self.rest().first_chunk()?, at: 0 })
    }

    /// Moves on only if `read` succeeds.
    #[inline(always)]
    pub fn quickly<T>(&mut self, read: impl FnOnce(&mut Line<'a>) -> Option<T>) -> Option<T> {
        let mut line = self.line()?;
        read(&mut line).inspect(|_| self.bump(line.at.into()))
    }
}

impl Line<'_> {
    /// `ahead` is at most 8.
    #[inline(always)]
    pub fn eight(&self, ahead: usize) -> u64 {
        self.bytes[usize::from(self.at) + ahead..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    fn byte(&self, ahead: usize) -> u8 {
        self.bytes[usize::from(self.at) + ahead]
    }

    #[inline(always)]
    pub fn bump(&mut self, count: u8) {
        self.at = self.at.wrapping_add(count);
    }

    #[inline(always)]
    fn eat<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        let (text, mask) = pattern(text);
        (self.eight(0) & mask == text).then(|| self.bump(N as u8))
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        let (number, length) = leading_number(self.eight(0))?;
        self.bump(length);
        Some(number)
    }

    #[inline(always)]
    fn opcode(&mut self) -> Option<Opcode> {
        self.eat(b"bitcast ").map(|()| Opcode::Cast(CastOp::Bitcast)).or_else(|| OPCODES.quick(self))
    }

    /// The caller must check what follows: these bytes may be the start of a longer type.
    #[inline(always)]
    fn ty(&mut self) -> Option<Type> {
        self.scalar().or_else(|| {
            let ty;
            (ty, self.at) = self.compound()?;
            Some(ty)
        })
    }

    #[inline(always)]
    fn scalar(&mut self) -> Option<Type> {
        // A predicted branch gives the next position at once, where the table makes the rest of the line wait.
        if self.eat(b"i32").is_some() {
            return Some(Type::I32);
        }
        if self.eat(b"float").is_some() {
            return Some(Type::FLOAT);
        }
        let text = self.eight(0);
        let spelling = &SCALAR_SPELLINGS[scalar_slot(text & 0xffff)];
        (text & spelling.mask == spelling.text).then(|| {
            self.bump(spelling.length);
            spelling.ty
        })
    }

    #[inline(never)]
    fn compound(mut self) -> Option<(Type, u8)> {
        let ty = if self.eat(b"<").is_some() {
            let lanes = self.byte(0).wrapping_sub(b'0');
            self.bump(1);
            self.eat(b" x ")?;
            let element = self.scalar().filter(|&ty| ty != Type::VOID && (1..=9).contains(&lanes))?;
            self.eat(b">").map(|()| element.with_lanes(lanes))?
        } else if self.eat(b"ptr addr").is_some() {
            self.eat(b"space(")?;
            let space = self.byte(0).checked_sub(b'0').filter(|&space| space <= 6)?;
            self.bump(1);
            self.eat(b")").map(|()| Type::pointer(space.into()))?
        } else {
            self.eat(b"i1").map(|()| Type::I1)?
        };
        Some((ty, self.at))
    }

    /// A type that an operand follows, and the space between them.
    #[inline(always)]
    fn operand_type(&mut self) -> Option<Type> {
        let ty = self.ty()?;
        self.eat(b" ").map(|()| ty)
    }

    /// Up to three flags, and then as [`Self::operand_type`].
    #[inline(always)]
    fn flags_and_type(&mut self) -> Option<(Flags, Type)> {
        let mut flags = Flags::empty();
        for _ in 0..4 {
            let mut ahead = *self;
            if let Some(ty) = ahead.operand_type() {
                *self = ahead;
                return Some((flags, ty));
            }
            flags |= FLAGS.quick(self)?;
        }
        None
    }

    /// The line's end and the next one's indent, if an instruction follows and not more of this one.
    #[inline(always)]
    fn end(&mut self) -> Option<()> {
        self.eat(b"\n  ").filter(|()| matches!(self.byte(0), b'%' | b'b'..=b'z'))
    }
}

/// The fast lane reads pointers as amdgcn has them, so it leaves those of r600 alone.
#[inline(always)]
fn is_too_wide(ty: Type, triple: Triple) -> bool {
    triple == Triple::R600 && ty.kind() == TypeKind::Pointer
}

impl Parser<'_> {
    /// A common type right at the cursor, and one space after it.
    #[inline(never)]
    pub fn quick_type(&mut self) -> Option<Type> {
        let triple = self.builder.module().triple;
        self.cursor.quickly(|line| {
            let ty = line.ty().filter(|&ty| !is_too_wide(ty, triple))?;
            match line.byte(0) {
                b' ' if !may_extend_type(line.byte(1)) => line.bump(1),
                b'\n' | b',' => {}
                _ => return None,
            }
            Some(ty)
        })
    }

    #[inline(never)]
    pub fn quick_value(&mut self, ty: Type) -> Option<Value> {
        let mut line = self.cursor.line()?;
        let value = self.plain_operand(&mut line, ty).filter(|_| matches!(line.byte(0), b',' | b' ' | b'\n' | b')'));
        value.inspect(|_| self.cursor.bump(line.at.into()))
    }

    /// A numbered value that is defined already, or a small integer.
    #[inline(always)]
    fn plain_operand(&mut self, line: &mut Line<'_>, ty: Type) -> Option<Value> {
        if line.eat(b"%").is_some() {
            let value = self.locals.numbered.get(line.number()? as usize)?.expand()?;
            return (self.builder.type_of(value) == ty).then_some(value);
        }
        let number = if ty.kind() == TypeKind::Int { line.number() } else { None }?;
        self.builder.constant(ty, number.into()).ok()
    }

    /// That, or any constant. The cursor must stand where the line starts.
    #[inline(always)]
    fn operand(&mut self, line: &mut Line<'_>, ty: Type) -> Option<Value> {
        let start = *line;
        self.plain_operand(line, ty).or_else(|| {
            let value;
            (value, line.at) = self.other_operand(start, ty)?;
            Some(value)
        })
    }

    #[inline(never)]
    fn other_operand(&mut self, mut line: Line<'_>, ty: Type) -> Option<(Value, u8)> {
        if is_too_wide(ty, self.builder.module().triple) {
            return None;
        }
        if line.eat(b"undef").is_some() {
            return Some((self.builder.undef(ty).ok()?, line.at));
        }
        if !matches!(line.byte(0), b'0'..=b'9' | b'-' | b't' | b'f' | b'p' | b'z' | b'<' | b'g') {
            return None;
        }
        let (base, lists) = (self.cursor.offset(), self.operands.len());
        let read = |parser: &mut Self| parser.constant(ty).map(|value| (value, parser.cursor.offset() - base));
        let constant = self.elsewhere(base + u32::from(line.at), read);
        self.operands.truncate(lists);
        constant.ok().filter(|&(_, end)| end <= LONGEST_START).map(|(value, end)| (value, end as u8))
    }

    #[inline(always)]
    fn typed_operand(&mut self, line: &mut Line<'_>) -> Option<Value> {
        let ty = line.operand_type()?;
        self.operand(line, ty)
    }

    #[inline(always)]
    fn next_typed_operand(&mut self, line: &mut Line<'_>) -> Option<Value> {
        line.eat(b", ")?;
        self.typed_operand(line)
    }

    #[inline(always)]
    fn last_pair(&mut self, line: &mut Line<'_>, ty: Type) -> Option<(Value, Value)> {
        let left = self.operand(line, ty)?;
        line.eat(b", ")?;
        let right = self.operand(line, ty)?;
        line.end().map(|()| (left, right))
    }

    /// Reads as many of a call's arguments as it can. True if that was all, and the closing parenthesis.
    #[inline(always)]
    pub fn quick_arguments(&mut self) -> bool {
        while let Some(mut line) = self.cursor.line()
            && let Some(value) = self.typed_operand(&mut line)
        {
            let is_last = line.eat(b", ").is_none();
            if is_last && line.eat(b")").is_none() {
                break;
            }
            self.operands.push(value);
            self.cursor.bump(line.at.into());
            if is_last {
                return true;
            }
        }
        false
    }

    /// Reads instructions for as long as they have the next number.
    #[inline(never)]
    pub fn quick_statements(&mut self) -> Result<()> {
        while let Some(mut line) = self.cursor.line()
            && let Some(number) = line.eat(b"%").and_then(|()| line.number())
            && self.locals.is_next(number)
            && let Some(opcode) = line.eat(b" = ").and_then(|()| line.opcode())
        {
            let (origin, head) = (self.cursor.offset(), line.at);
            self.builder.set_origin(origin);
            if let Some(built) = self.quick_instruction(&mut line, opcode) {
                self.locals.numbered.push(built.map_err(|error| error.at(origin))?.into());
                self.cursor.bump(line.at.into());
            } else {
                self.cursor.bump(head.into());
                self.operation(Some(Name::Number(number)), opcode).map_err(|error| error.at(origin))?;
            }
        }
        Ok(())
    }

    /// Builds nothing unless all the line matches.
    #[inline(always)]
    fn quick_instruction(&mut self, line: &mut Line<'_>, opcode: Opcode) -> Option<Result<Value>> {
        Some(match opcode {
            Opcode::Cast(op) => {
                let (flags, from) = line.flags_and_type()?;
                let value = self.operand(line, from)?;
                let to = line
                    .eat(b" to ")
                    .and_then(|()| line.ty())
                    .filter(|&ty| !is_too_wide(ty, self.builder.module().triple))?;
                line.end()?;
                self.builder.cast(op, value, to).map(|value| self.flagged(value, flags))
            }
            Opcode::Binary(op) => {
                let (flags, ty) = line.flags_and_type()?;
                let (left, right) = self.last_pair(line, ty)?;
                self.builder.binary(op, left, right).map(|value| self.flagged(value, flags))
            }
            Opcode::ICmp => {
                let (predicate, ty) = (INT_PREDICATES.quick(line)?, line.operand_type()?);
                let (left, right) = self.last_pair(line, ty)?;
                self.builder.icmp(predicate, left, right)
            }
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::Select => {
                let (first, second) = (self.typed_operand(line)?, self.next_typed_operand(line)?);
                if opcode == Opcode::ExtractElement {
                    return line.end().map(|()| self.builder.extract_element(first, second));
                }
                let third = self.next_typed_operand(line)?;
                line.end()?;
                match opcode {
                    Opcode::Select => self.builder.select(first, second, third),
                    _ => self.builder.insert_element(first, second, third),
                }
            }
            _ => return None,
        })
    }
}
