//! Instructions that compute addresses or touch memory.

use super::Parser;
use crate::Result;
use crate::import;
use crate::ir::{Access, Flags, Ordering, RmwOp, Scope, Type, Value, space};

impl Parser<'_> {
    pub fn gep(&mut self) -> Result<Value> {
        let (flags, indexed) = self.flags_and_type()?;
        self.operands.clear();
        while self.cursor.continues() {
            let operand = self.typed_value()?;
            self.operands.push(operand);
        }
        self.builder.gep(indexed, &self.operands).map(|value| self.flagged(value, flags))
    }

    pub fn alloca(&mut self) -> Result<Value> {
        let element = self.ty()?;
        let mut align_log2 = self.builder.natural_access(element).align_log2;
        let (mut count, mut claimed) = (self.builder.i32(1), space::GENERIC);
        while self.cursor.continues() {
            if self.cursor.eat_word("align") {
                align_log2 = self.alignment()?;
            } else if let Some(space) = self.address_space()? {
                claimed = space;
            } else {
                count = self.typed_value()?;
            }
        }
        import::alloca(&mut self.builder, element, count, align_log2, claimed)
    }

    /// The logarithm of the number after `align`.
    pub fn alignment(&mut self) -> Result<u8> {
        let start = self.cursor;
        let bytes = self.cursor.number()?;
        if bytes.is_power_of_two() { Ok(bytes.ilog2() as u8) } else { Err(start.expected("a power of two")) }
    }

    fn volatility(&mut self) -> Flags {
        if self.cursor.eat_word("volatile") { Flags::VOLATILE } else { Flags::empty() }
    }

    /// `syncscope(...)`, which may be absent, and an ordering.
    fn synchronisation(&mut self, flags: &mut Flags) -> Result<(Scope, Ordering)> {
        let has_scope = self.cursor.eat_word("syncscope");
        let name = if has_scope { self.in_parentheses(|parser| parser.cursor.string())? } else { b"" };
        let (scope, scope_flags) = import::scope_named(name)?;
        *flags |= scope_flags;
        Ok((scope, self.ordering()?))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.cursor.known("an atomic ordering", Ordering::named)
    }

    /// What follows the operands of an access to a value of type `ty`.
    fn access(&mut self, ty: Type, is_atomic: bool, flags: &mut Flags) -> Result<Access> {
        let (scope, ordering) = if is_atomic { self.synchronisation(flags)? } else { Default::default() };
        Ok(Access { align_log2: self.access_alignment(ty)?, ordering, scope })
    }

    fn access_alignment(&mut self, ty: Type) -> Result<u8> {
        if !self.cursor.eat_exact(b", align ") {
            if !self.cursor.continues() {
                return Ok(self.builder.natural_access(ty).align_log2);
            }
            self.cursor.expect_word("align")?;
        }
        self.alignment()
    }

    pub fn load(&mut self) -> Result<Value> {
        let (is_atomic, mut flags) = (self.cursor.eat_word("atomic"), self.volatility());
        let (ty, pointer) = (self.ty()?, self.next_operand()?);
        let access = self.access(ty, is_atomic, &mut flags)?;
        self.builder.load(ty, pointer, access).map(|value| self.flagged(value, flags))
    }

    pub fn store(&mut self) -> Result<Value> {
        let (is_atomic, mut flags) = (self.cursor.eat_word("atomic"), self.volatility());
        let (value, pointer) = (self.typed_value()?, self.next_operand()?);
        let access = self.access(self.builder.type_of(value), is_atomic, &mut flags)?;
        self.builder.store(pointer, value, access).map(|value| self.flagged(value, flags))
    }

    pub fn atomic_rmw(&mut self) -> Result<Value> {
        let mut flags = self.volatility();
        let start = self.cursor;
        let op = RmwOp::named(self.cursor.word()).ok_or_else(|| start.expected("an operation of atomicrmw"))?;
        let (pointer, value) = (self.typed_value()?, self.next_operand()?);
        let access = self.access(self.builder.type_of(value), true, &mut flags)?;
        self.builder.atomic_rmw(op, pointer, value, access).map(|value| self.flagged(value, flags))
    }

    pub fn cmpxchg(&mut self) -> Result<Value> {
        self.cursor.eat_word("weak");
        let mut flags = self.volatility();
        let (pointer, expected, new) = (self.typed_value()?, self.next_operand()?, self.next_operand()?);
        let (scope, on_success) = self.synchronisation(&mut flags)?;
        let ordering = import::exchange_ordering(on_success, self.ordering()?);
        let access = Access { align_log2: self.access_alignment(self.builder.type_of(new))?, ordering, scope };
        self.builder.cmpxchg(pointer, expected, new, access).map(|value| self.flagged(value, flags))
    }

    pub fn fence(&mut self) -> Result<Value> {
        let mut flags = Flags::empty();
        let (scope, ordering) = self.synchronisation(&mut flags)?;
        self.builder.fence(ordering, scope).map(|value| self.flagged(value, flags))
    }
}
