//! The reader: one pass over the bytes, straight into the Builder.

mod calls;
mod constants;
mod cursor;
mod deferred;
mod globals;
mod instructions;
mod keywords;
mod locals;
mod memory;
mod quick;
mod signatures;
mod types;

use crate::import::{Builtins, apply_triple, check_nesting, triple_named};
use crate::ir::{Builder, Convention, Module, Triple, Value, Verifier, limits};
use crate::target::Chip;
use crate::{Error, Result};
use constants::RecentConstants;
use cranelift_entity::packed_option::PackedOption;
use cursor::{Cursor, Name};
use deferred::Deferred;
use globals::Symbol;
use locals::Locals;
use rustc_hash::FxHashMap;
use std::mem::{swap, take};
use types::NamedType;

/// Reads LLVM IR text. It keeps its buffers and the intrinsics that it has met, so later reads are quicker.
#[derive(Default)]
pub struct Reader {
    chip: Option<&'static Chip>,
    builtins: Builtins,
    deferred: Deferred,
    numbered: Vec<PackedOption<Value>>,
    operands: Vec<Value>,
    verifier: Verifier,
}

impl Reader {
    /// A reader for no chip in particular. It takes everything but `llvm.SI.tbuffer.store`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only the formats of `llvm.SI.tbuffer.store` depend on the chip.
    pub fn for_chip(chip: &'static Chip) -> Self {
        Self { chip: Some(chip), ..Self::default() }
    }

    /// Replaces `module`, in its own memory, with the verified one that `source` spells, or on an error with nothing.
    ///
    /// An error's origin, like each instruction's, is a byte offset into `source`.
    pub fn read(&mut self, source: &[u8], module: &mut Module) -> Result<()> {
        module.clear();
        refuse_foreign(source)?;
        self.deferred.clear();
        let mut parser = Parser {
            cursor: Cursor::new(source),
            builder: Builder::new(),
            locals: Locals::default(),
            recent: RecentConstants::NONE,
            operands: take(&mut self.operands),
            aligned_operands: 0,
            builtins: &mut self.builtins,
            deferred: &mut self.deferred,
            chip: self.chip,
            symbols: FxHashMap::default(),
            named_types: FxHashMap::default(),
            has_sought_types: false,
            top_level_offset: 0,
            depth: 0,
        };
        swap(parser.builder.module_mut(), module);
        swap(&mut parser.locals.numbered, &mut self.numbered);
        let result = parser.module();
        swap(parser.builder.module_mut(), module);
        (self.numbered, self.operands) = (parser.locals.numbered, parser.operands);
        self.operands.clear();
        result.and_then(|()| self.verifier.verify(module)).inspect_err(|_| module.clear())
    }
}

/// Names what a file is, where its first bytes show that it is not IR text.
fn refuse_foreign(source: &[u8]) -> Result<()> {
    if source.len() > limits::TEXT_BYTES {
        return Err(Error::limit(format!("a module has at most {} MiB of text", limits::TEXT_BYTES >> 20)));
    }
    Err(Error::unsupported(match source {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            "this is LLVM bitcode; turn it into text with llvm-dis, or give clang -S -emit-llvm"
        }
        [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..] | [b';', b' ', b'S', b'P', b'I', b'R', b'-', b'V', ..] => {
            "this is SPIR-V, not LLVM IR; a driver makes IR of it, which RADV_DEBUG=llvm,shaders prints"
        }
        [0x7f, b'E', b'L', b'F', ..] => "this is an ELF object, not LLVM IR",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this text is UTF-16; save it as UTF-8",
        _ => return Ok(()),
    }))
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    builder: Builder,
    locals: Locals<'a>,
    recent: RecentConstants<'a>,
    /// A stack of the lists being read.
    operands: Vec<Value>,
    /// How many arguments of the current call are said to be aligned to a word.
    aligned_operands: usize,
    builtins: &'a mut Builtins,
    deferred: &'a mut Deferred,
    chip: Option<&'static Chip>,
    symbols: FxHashMap<Name<'a>, Symbol>,
    named_types: FxHashMap<Name<'a>, NamedType>,
    has_sought_types: bool,
    /// Where the definition that is being read starts.
    top_level_offset: u32,
    /// Of types and constants within one another.
    depth: u32,
}

impl Parser<'_> {
    fn module(&mut self) -> Result<()> {
        self.cursor.eat_exact(b"\xef\xbb\xbf");
        let mut triple = self.chip.and_then(|chip| chip.vliw).map(|_| Triple::R600);
        self.builder.set_triple(triple.unwrap_or_default());
        while !self.cursor.is_at_end() {
            let origin = self.cursor.offset();
            self.top_level_offset = origin;
            self.builder.set_origin(origin);
            self.top_level(&mut triple).map_err(|error| error.at(origin))?;
        }
        self.read_deferred()?;
        self.check_symbols()?;
        let has_kernel = self.builder.module().functions.values().any(|f| f.convention == Convention::Kernel);
        self.builder.set_triple(triple.unwrap_or(if has_kernel { Triple::Hsa } else { Triple::Bare }));
        apply_triple(self.builder.module_mut());
        Ok(())
    }

    /// The r600 triple decides how wide pointers are, so it cannot come after one.
    fn triple(&mut self, triple: &mut Option<Triple>) -> Result<()> {
        let Some(named) = triple_named(self.assigned_string()?)? else { return Ok(()) };
        let module = self.builder.module();
        let is_late = !module.functions.is_empty() || !module.globals.is_empty();
        if is_late && (named == Triple::R600) != (module.triple == Triple::R600) {
            return Err(Error::invalid("this triple must come before all functions and variables"));
        }
        self.builder.set_triple(*triple.insert(named));
        Ok(())
    }

    fn top_level(&mut self, triple: &mut Option<Triple>) -> Result<()> {
        let start = self.cursor;
        match self.cursor.byte(0) {
            b'@' => return self.variable(),
            b'%' => return self.type_definition(),
            b'!' => return self.node_definition(),
            // Comdats, and the summaries of link-time optimisation.
            b'$' | b'^' => self.cursor.skip_line(),
            _ => match self.cursor.word() {
                b"declare" => self.declaration()?,
                b"attributes" => self.group_definition()?,
                b"define" => self.definition()?,
                b"target" if self.cursor.eat_word("triple") => self.triple(triple)?,
                b"target" => self.cursor.expect_word("datalayout").and_then(|()| self.assigned_string().map(drop))?,
                b"source_filename" => drop(self.assigned_string()?),
                b"module" => return Err(Error::unsupported("module-level assembly is not supported")),
                _ => return Err(not_ir(start)),
            },
        }
        Ok(())
    }

    fn is_at_top_level_word(&mut self) -> bool {
        matches!(self.cursor.peek_word(), b"declare" | b"define" | b"attributes" | b"target")
    }

    fn assigned_string(&mut self) -> Result<&[u8]> {
        self.cursor.equals()?;
        self.cursor.string()
    }

    /// Bounds the parser's recursion.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        check_nesting(self.depth)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads at another place, and comes back.
    fn elsewhere<T>(&mut self, offset: u32, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let resume = self.cursor;
        self.cursor = resume.at(offset);
        let result = read(self);
        self.cursor = resume;
        result
    }

    fn in_parentheses<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.cursor.expect(b'(')?;
        let inner = read(self)?;
        self.cursor.expect(b')')?;
        Ok(inner)
    }

    /// Items with commas between them, up to and with the closing bracket.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.cursor.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.cursor.eat_comma() {
                return self.cursor.expect(close);
            }
        }
    }
}

/// The error for what cannot start a definition.
#[cold]
fn not_ir(start: Cursor<'_>) -> Error {
    let mut ahead = start;
    let is_directive = ahead.eat(b'#');
    let is_comment = ahead.eat_exact(b"//");
    match (is_directive, ahead.word()) {
        (true, b"version" | b"extension") | (false, b"layout" | b"precision" | b"uniform") => {
            start.unsupported("this is GLSL, not LLVM IR; a driver makes IR of it, which RADV_DEBUG=llvm,shaders prints")
        }
        (directive, word)
            if is_comment
                || directive && matches!(word, b"include" | b"define" | b"pragma" | b"if" | b"ifdef" | b"ifndef")
                || matches!(word, b"kernel" | b"__kernel" | b"void" | b"typedef") =>
        {
            start.unsupported(
                "this is GLSL or OpenCL C source, not LLVM IR; clang -S -emit-llvm -target amdgcn-amd-amdhsa makes IR of \
                 OpenCL C",
            )
        }
        _ => start.expected("a function, a variable, a type, attributes or metadata"),
    }
}
