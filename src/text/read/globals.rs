//! Global variables, and the names that they share with functions.

use super::Parser;
use super::cursor::{Name, unescape_text};
use super::signatures::is_linkage;
use crate::import::{self, Linkage, address_of_function};
use crate::ir::{Convention, FunctionId, Global, GlobalId, Type, Value};
use crate::{Error, Result};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    meaning: Meaning,
    /// Where it was first used, until it is declared or defined.
    wanted_at: Option<u32>,
}

#[derive(Clone, Copy)]
enum Meaning {
    /// A declared function enters the module with its first call.
    Function(Option<FunctionId>),
    Variable(GlobalId, Value),
}

fn symbol_name(name: Name<'_>) -> String {
    match name {
        Name::Number(number) => import::unnamed_symbol(number),
        Name::Text(text) => unescape_text(text),
    }
}

fn defined_twice(name: Name<'_>) -> Error {
    Error::invalid(format!("@{name} is defined twice"))
}

impl<'a> Parser<'a> {
    /// `@name` as an operand of type `ty`.
    pub fn global_address(&mut self, ty: Type) -> Result<Value> {
        let offset = self.cursor.offset();
        let name = self.cursor.name(b'@')?;
        match self.symbols.get(&name).map(|symbol| symbol.meaning) {
            Some(Meaning::Variable(_, address)) => Ok(address),
            Some(Meaning::Function(_)) => Err(address_of_function(name)),
            None => {
                let space = ty.address_space().ok_or_else(|| Error::invalid(format!("@{name} is a pointer")))?;
                Ok(self.add_variable(name, space, Some(offset))?.1)
            }
        }
    }

    fn add_variable(&mut self, name: Name<'a>, space: u16, wanted_at: Option<u32>) -> Result<(GlobalId, Value)> {
        let (id, address) = import::add_variable(&mut self.builder, space)?;
        self.symbols.insert(name, Symbol { meaning: Meaning::Variable(id, address), wanted_at });
        Ok((id, address))
    }

    /// `@name = ...`
    pub fn variable(&mut self) -> Result<()> {
        let name = self.cursor.name(b'@')?;
        self.cursor.equals()?;
        if matches!(name, Name::Text(text) if import::USED_LISTS.contains(&text)) {
            self.cursor.skip_to(b'[');
            self.cursor.skip_group()?;
            if !self.cursor.eat_word("zeroinitializer") {
                self.cursor.skip_group()?;
            }
            return self.variable_properties().map(drop);
        }
        let is_external = matches!(self.cursor.peek_word(), b"external" | b"extern_weak");
        let linkage = match self.cursor.peek_word() {
            b"private" | b"internal" => Linkage::Local,
            b"linkonce_odr" | b"weak_odr" | b"available_externally" => Linkage::Mergeable,
            _ => Linkage::Other,
        };
        let mut is_local = false;
        while let Some(is_hidden) = self.cursor.eat_known(|word| is_linkage(word).then_some(word == b"hidden")) {
            is_local |= linkage.is_local(is_hidden);
        }
        let space = self.address_space()?.unwrap_or(0);
        self.cursor.eat_word("externally_initialized");
        let start = self.cursor;
        let is_constant = match self.cursor.word() {
            b"constant" => true,
            b"global" => false,
            b"alias" | b"ifunc" | b"thread_local" => {
                return Err(start.unsupported("aliases and thread-local variables are not supported"));
            }
            _ => return Err(start.expected("'global' or 'constant'")),
        };
        let id = match self.symbols.get_mut(&name) {
            Some(Symbol { meaning: Meaning::Variable(id, _), wanted_at: wanted @ Some(_) }) => {
                *wanted = None;
                *id
            }
            Some(_) => return Err(defined_twice(name)),
            None => self.add_variable(name, space, None)?.0,
        };
        let ty = self.ty()?;
        let initializer = (!is_external).then(|| self.constant(ty)).transpose()?;
        let align_log2 = self.variable_properties()?.unwrap_or(self.builder.natural_access(ty).align_log2);
        let (name, origin) = (symbol_name(name), self.builder.origin());
        self.builder
            .define_global(id, Global { name, ty, space, align_log2, is_constant, is_local, initializer, origin })
    }

    /// Of a variable's section, comdat, metadata and so on, only the alignment counts.
    fn variable_properties(&mut self) -> Result<Option<u8>> {
        let mut align_log2 = None;
        while self.cursor.eat_comma() {
            if self.cursor.eat(b'!') {
                self.cursor.word();
                self.skip_node()?;
            } else if self.cursor.eat_word("align") {
                align_log2 = Some(self.alignment()?);
            } else if self.cursor.word().is_empty() {
                return Err(self.cursor.expected("a property of the variable"));
            } else {
                self.cursor.skip_arguments()?;
            }
            while matches!(self.cursor.peek(), b'"' | b'#') && self.skip_function_attribute()? {}
        }
        while self.cursor.peek() == b'#' && self.skip_function_attribute()? {}
        Ok(align_log2)
    }

    /// The function of this name, if it is in the module yet. `used_at` is absent for a declaration or a definition.
    fn function_entry(&mut self, name: Name<'a>, used_at: Option<u32>) -> Result<Option<FunctionId>> {
        let symbol =
            self.symbols.entry(name).or_insert(Symbol { meaning: Meaning::Function(None), wanted_at: used_at });
        match (symbol.meaning, symbol.wanted_at) {
            (Meaning::Function(id), wanted_at) => {
                symbol.wanted_at = wanted_at.filter(|_| used_at.is_some());
                Ok(id)
            }
            (Meaning::Variable(..), Some(offset)) => Err(address_of_function(name).at(offset)),
            (Meaning::Variable(..), None) => Err(Error::invalid(format!("@{name} is a variable, not a function"))),
        }
    }

    fn add_function(&mut self, name: Name<'a>, result: Type, params: &[Type]) -> Result<FunctionId> {
        let id = self.builder.declare_function(&symbol_name(name), Convention::Callable, result, params)?;
        self.symbols.entry(name).and_modify(|symbol| symbol.meaning = Meaning::Function(Some(id)));
        Ok(id)
    }

    pub fn note_declaration(&mut self, name: Name<'a>) -> Result<()> {
        self.function_entry(name, None).map(drop)
    }

    /// The callee of a call whose arguments have been read.
    pub fn called_function(&mut self, name: Name<'a>, result: Type) -> Result<FunctionId> {
        if let Some(id) = self.function_entry(name, Some(self.builder.origin()))? {
            return Ok(id);
        }
        let params: SmallVec<[Type; 8]> = self.operands.iter().map(|&value| self.builder.type_of(value)).collect();
        self.add_function(name, result, &params)
    }

    pub fn defined_function(&mut self, name: Name<'a>, result: Type, params: &[Type]) -> Result<FunctionId> {
        let Some(id) = self.function_entry(name, None)? else { return self.add_function(name, result, params) };
        let known = &self.builder.module().functions[id];
        if !known.blocks.is_empty() {
            return Err(defined_twice(name));
        }
        let called_with = known.params.iter().map(|param| self.builder.type_of(param.value));
        if known.result != result || !called_with.eq(params.iter().copied()) {
            return Err(Error::invalid(format!("this call's types are not those of @{name}")).at(known.origin));
        }
        Ok(id)
    }

    pub fn check_symbols(&self) -> Result<()> {
        let missing = self.symbols.iter().filter_map(|(name, symbol)| Some((symbol.wanted_at?, name)));
        match missing.min_by_key(|&(offset, _)| offset) {
            Some((offset, name)) => Err(Error::invalid(format!("@{name} is not defined")).at(offset)),
            None => Ok(()),
        }
    }
}
