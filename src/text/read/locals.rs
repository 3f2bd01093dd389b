//! The values and blocks of a function, by number or by name, before or after their definition.

use super::Parser;
use super::cursor::Name;
use crate::import;
use crate::ir::{Block, FunctionId, Type, Value};
use crate::{Error, Result};
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// A table that one large function has grown is cut back to this, since clearing it takes time by its size.
const SMALL_TABLE: usize = 100;

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Values by number, for as long as the numbers have no gap. Blocks take numbers too.
    pub numbered: Vec<PackedOption<Value>>,
    named: FxHashMap<Name<'a>, Value>,
    /// The number after the last one, once there has been a gap.
    next_after_gap: Option<u32>,
    /// Each with the place where it was first named.
    blocks: FxHashMap<Name<'a>, (Block, u32)>,
    /// In the order of their stand-ins.
    forwards: Vec<Forward<'a>>,
    /// How many of those are operands of phis.
    pub forwards_in_phis: usize,
}

/// A use that comes before its definition. A poison value stands in until the function ends.
struct Forward<'a> {
    name: Name<'a>,
    stand_in: Value,
    definition: Value,
    offset: u32,
}

impl<'a> Locals<'a> {
    pub fn clear(&mut self) {
        self.numbered.clear();
        self.named.clear();
        self.named.shrink_to(SMALL_TABLE);
        self.blocks.clear();
        self.blocks.shrink_to(SMALL_TABLE);
        self.blocks.reserve(SMALL_TABLE);
        self.forwards.clear();
        (self.next_after_gap, self.forwards_in_phis) = (None, 0);
    }

    pub fn forward_count(&self) -> usize {
        self.forwards.len()
    }

    /// The name of the next value or block that has none.
    pub fn next_name(&self) -> Name<'a> {
        Name::Number(self.next_after_gap.unwrap_or(self.numbered.len() as u32))
    }

    /// Whether a definition of this number goes straight into `numbered`.
    #[inline(always)]
    pub fn is_next(&self, number: u32) -> bool {
        number as usize == self.numbered.len() && self.next_after_gap.is_none()
    }

    /// `value` is absent for a block.
    #[inline(always)]
    pub fn define(&mut self, name: Name<'a>, value: Option<Value>) -> Result<()> {
        if matches!(name, Name::Number(number) if self.is_next(number)) {
            self.numbered.push(value.into());
            return Ok(());
        }
        self.define_by_name(name, value)
    }

    #[inline(never)]
    fn define_by_name(&mut self, name: Name<'a>, value: Option<Value>) -> Result<()> {
        if let (Name::Number(number), Name::Number(next)) = (name, self.next_name()) {
            if number < next {
                return Err(Error::invalid(format!("%{number} is out of order: the next number is {next}")));
            }
            self.next_after_gap = Some(number.saturating_add(1));
        }
        if value.is_some_and(|value| self.named.insert(name, value).is_some()) {
            return Err(Error::invalid(format!("%{name} is defined twice")));
        }
        Ok(())
    }

    fn get(&self, name: Name<'a>) -> Option<Value> {
        match name {
            Name::Number(number) if (number as usize) < self.numbered.len() => self.numbered[number as usize].expand(),
            _ => self.named.get(&name).copied(),
        }
    }
}

impl<'a> Parser<'a> {
    pub fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// An operand that must have the type `ty`.
    #[inline]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        self.quick_value(ty).map_or_else(|| self.any_value(ty), Ok)
    }

    #[inline(never)]
    pub fn any_value(&mut self, ty: Type) -> Result<Value> {
        if self.cursor.peek() != b'%' {
            return self.constant(ty);
        }
        let offset = self.cursor.offset();
        let name = self.cursor.name(b'%')?;
        if let Some(value) = self.locals.get(name) {
            return self.check_claim(value, ty, offset);
        }
        let stand_in = self.builder.poison(ty)?;
        self.locals.forwards.push(Forward { name, stand_in, definition: stand_in, offset });
        Ok(stand_in)
    }

    /// Checks the type that the text at `offset` gives a value.
    #[inline]
    pub fn check_claim(&self, value: Value, claimed: Type, offset: u32) -> Result<Value> {
        let found = self.builder.type_of(value);
        if found == claimed {
            return Ok(value);
        }
        let [found, claimed] = [found, claimed].map(|ty| self.builder.module().type_name(ty));
        Err(Error::invalid(format!("this value has the type {found}, but is used as {claimed}")).at(offset))
    }

    /// `label %name`
    pub fn label(&mut self) -> Result<Block> {
        if !self.cursor.eat_exact(b"label ") {
            self.cursor.expect_word("label")?;
        }
        self.block_reference()
    }

    pub fn block_reference(&mut self) -> Result<Block> {
        let offset = self.cursor.start();
        let name = self.cursor.name(b'%')?;
        Ok(self.block_named(name, offset))
    }

    fn block_named(&mut self, name: Name<'a>, offset: u32) -> Block {
        match self.locals.blocks.entry(name) {
            Entry::Occupied(known) => known.get().0,
            Entry::Vacant(new) => new.insert((self.builder.create_block(), offset)).0,
        }
    }

    /// Reads the label that may open a block, and goes there. `entry` is the function's first block.
    pub fn begin_block(&mut self, entry: Option<Block>) -> Result<()> {
        let offset = self.cursor.start();
        let name = self.label_definition().unwrap_or(self.locals.next_name());
        self.locals.define(name, None).map_err(|error| error.at(offset))?;
        if let Some(entry) = entry {
            self.locals.blocks.insert(name, (entry, offset));
            return Ok(());
        }
        let block = self.block_named(name, offset);
        if self.builder.module().blocks[block].function.is_some() {
            return Err(Error::invalid(format!("the block %{name} is defined twice")).at(offset));
        }
        self.builder.position_at_end(block)
    }

    /// Eats `name:` if that comes next.
    pub fn label_definition(&mut self) -> Option<Name<'a>> {
        let mut ahead = self.cursor;
        let name = if ahead.peek() == b'%' { None } else { ahead.bare_name().ok() }?;
        ahead.eat_exact(b":").then(|| {
            self.cursor = ahead;
            name
        })
    }

    /// Once a function has been read, puts definitions in the place of their stand-ins.
    pub fn resolve_forwards(&mut self, function: FunctionId) -> Result<()> {
        let module = self.builder.module();
        let missing = self.locals.blocks.iter().filter(|(_, (block, _))| module.blocks[*block].function.is_none());
        if let Some((name, &(_, offset))) = missing.min_by_key(|(_, (_, offset))| offset) {
            return Err(Error::invalid(format!("the block %{name} is not defined")).at(offset));
        }
        if self.locals.forwards.is_empty() {
            return Ok(());
        }
        for index in 0..self.locals.forwards.len() {
            let Forward { name, stand_in, offset, .. } = self.locals.forwards[index];
            let definition = self.locals.get(name);
            let definition = definition.ok_or_else(|| Error::invalid(format!("%{name} is not defined")).at(offset))?;
            self.locals.forwards[index].definition = self.check_claim(definition, module[stand_in].ty, offset)?;
        }
        let forwards = &self.locals.forwards;
        let only_phis = self.locals.forwards_in_phis == forwards.len();
        let resolve =
            |used| forwards.binary_search_by_key(&used, |f| f.stand_in).map_or(used, |i| forwards[i].definition);
        import::replace_stand_ins(&mut self.builder, function, only_phis, resolve);
        Ok(())
    }
}
