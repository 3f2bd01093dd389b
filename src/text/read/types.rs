//! Types, typed pointers and named types included.

use super::Parser;
use super::cursor::Name;
use super::quick::SCALARS;
use crate::import;
use crate::ir::{Aggregate, Type};
use crate::{Error, Result};

/// A named type is read when it is first needed, so it may be defined anywhere, and may point at itself.
#[derive(Clone, Copy)]
pub(super) enum NamedType {
    DefinedAt(u32),
    BeingRead,
    Known(Type),
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        self.quick_type().map_or_else(|| self.any_type(), Ok)
    }

    #[inline(never)]
    pub fn any_type(&mut self) -> Result<Type> {
        let start = self.cursor.start();
        self.nested(|parser| {
            if parser.cursor.peek() == b'%' {
                let name = parser.cursor.name(b'%')?;
                return parser.pointer_suffixes()?.map_or_else(|| parser.named_type(name), Ok);
            }
            let base = parser.base_type()?;
            Ok(parser.pointer_suffixes()?.unwrap_or(base))
        })
        .map_err(|error| error.at(start))
    }

    /// The typed pointer that `*`, `addrspace(3)*` or `(i32)*` makes of the type before it.
    fn pointer_suffixes(&mut self) -> Result<Option<Type>> {
        let mut pointer = None;
        loop {
            let before = self.cursor;
            self.cursor.skip_arguments()?;
            let space = self.address_space()?;
            if !self.cursor.eat(b'*') {
                self.cursor = before;
                return Ok(pointer);
            }
            pointer = Some(self.builder.module().pointer(space.unwrap_or(0)));
        }
    }

    pub fn address_space(&mut self) -> Result<Option<u16>> {
        if !self.cursor.eat_word("addrspace") {
            return Ok(None);
        }
        self.cursor.expect(b'(')?;
        let (start, number) = (self.cursor, self.cursor.number()?);
        self.cursor.expect(b')')?;
        import::address_space(self.builder.module(), number).map(Some).map_err(|error| start.error(error))
    }

    fn base_type(&mut self) -> Result<Type> {
        if self.cursor.eat(b'[') {
            let (length, element) = self.count_and_element(b']')?;
            return self.builder.module_mut().aggregate_type(Aggregate::Array { element, length });
        }
        let packed = self.cursor.eat(b'<');
        if self.cursor.eat(b'{') {
            let mut fields = Vec::new();
            self.list(b'}', |parser| parser.ty().map(|field| fields.push(field)))?;
            if packed {
                self.cursor.expect(b'>')?;
            }
            return self.builder.module_mut().aggregate_type(Aggregate::Struct { fields, packed });
        }
        if packed { self.vector_type() } else { self.scalar_type() }
    }

    fn count_and_element(&mut self, close: u8) -> Result<(u32, Type)> {
        let count = self.cursor.number()?;
        self.cursor.expect(b'x')?;
        let element = self.ty()?;
        self.cursor.expect(close)?;
        Ok((count, element))
    }

    fn vector_type(&mut self) -> Result<Type> {
        let (lanes, element) = self.count_and_element(b'>')?;
        import::vector_type(lanes, element)
    }

    fn scalar_type(&mut self) -> Result<Type> {
        let start = self.cursor;
        match self.cursor.word() {
            b"ptr" => self.address_space().map(|space| self.builder.module().pointer(space.unwrap_or(0))),
            [b'i', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => {
                match str::from_utf8(digits).ok().and_then(|digits| digits.parse::<u32>().ok()) {
                    Some(bits @ 1..) => import::integer_type(bits),
                    _ => Err(start.expected("a type")),
                }
            }
            word @ (b"fp128" | b"x86_fp80" | b"ppc_fp128" | b"token" | b"metadata" | b"label" | b"target") => {
                Err(Error::unsupported(format!("the type {} is not supported", Name::Text(word))))
            }
            b"bfloat" => Ok(Type::BFLOAT),
            word => SCALARS
                .iter()
                .find(|row| row.0.as_bytes() == word)
                .map(|row| row.1)
                .ok_or_else(|| start.expected("a type")),
        }
    }

    /// `%name = type ...`
    pub fn type_definition(&mut self) -> Result<()> {
        let name = self.type_definition_head()?;
        let known = self.named_types.insert(name, NamedType::DefinedAt(self.cursor.offset()));
        match known {
            Some(known) if self.has_sought_types => drop(self.named_types.insert(name, known)),
            Some(_) => return Err(Error::invalid(format!("the type %{name} is defined twice"))),
            None => {}
        }
        let mut body = self.cursor;
        let packed = body.eat(b'<');
        if body.peek() != b'{' {
            return if self.cursor.eat_word("opaque") { Ok(()) } else { self.any_type().map(drop) };
        }
        self.cursor = body;
        self.cursor.skip_group()?;
        if packed { self.cursor.expect(b'>') } else { Ok(()) }
    }

    fn type_definition_head(&mut self) -> Result<Name<'a>> {
        let name = self.cursor.name(b'%')?;
        self.cursor.equals()?;
        self.cursor.expect_word("type")?;
        Ok(name)
    }

    /// Notes the definitions that lie further on. LLVM prints them first, so this is for hand-written text.
    fn seek_types(&mut self) {
        let resume = self.cursor;
        self.cursor = self.cursor.at(self.top_level_offset);
        self.has_sought_types = true;
        while !self.cursor.is_at_end() {
            if self.cursor.peek() == b'%'
                && self.cursor.line_has(b"type")
                && let Ok(name) = self.type_definition_head()
            {
                self.named_types.entry(name).or_insert(NamedType::DefinedAt(self.cursor.offset()));
            }
            self.cursor.skip_line();
        }
        self.cursor = resume;
    }

    fn named_type(&mut self, name: Name<'a>) -> Result<Type> {
        if !self.named_types.contains_key(&name) && !self.has_sought_types {
            self.seek_types();
        }
        let offset = match self.named_types.get(&name) {
            Some(&NamedType::Known(ty)) => return Ok(ty),
            Some(&NamedType::DefinedAt(offset)) => offset,
            Some(NamedType::BeingRead) => return Err(Error::invalid(format!("the type %{name} contains itself"))),
            None => return Err(Error::invalid(format!("the type %{name} is not defined"))),
        };
        self.named_types.insert(name, NamedType::BeingRead);
        let ty = self.elsewhere(offset, |parser| {
            if parser.cursor.eat_word("opaque") {
                return Err(Error::invalid(format!("the type %{name} is opaque, so it has no size")));
            }
            let base = if parser.cursor.peek() == b'%' { parser.any_type()? } else { parser.base_type()? };
            Ok(parser.pointer_suffixes()?.unwrap_or(base))
        })?;
        self.named_types.insert(name, NamedType::Known(ty));
        Ok(ty)
    }
}
