//! Instructions that compute addresses or touch memory.

use super::Parser;
use super::cursor::Name;
use crate::ir::{Access, CastOp, Flags, Ordering, RmwOp, Scope, Type, Value, space};
use crate::{Error, Result};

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

    /// The memory is private wherever the text claims it to be, and the pointer is cast to that space.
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
        let pointer = self.builder.alloca(element, count, align_log2)?;
        if claimed == space::PRIVATE {
            return Ok(pointer);
        }
        self.builder.cast(CastOp::AddrSpaceCast, pointer, self.builder.module().pointer(claimed))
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
        let mut scope = Scope::System;
        if self.cursor.eat_word("syncscope") {
            let name = self.in_parentheses(|parser| parser.cursor.string())?;
            let stem = name.strip_suffix(b"-one-as").or(name.strip_suffix(b"one-as").filter(|stem| stem.is_empty()));
            flags.set(Flags::ONE_ADDRESS_SPACE, stem.is_some());
            let unknown = || Error::unsupported(format!("the scope \"{}\" is not supported", Name::Text(name)));
            scope = Scope::named(stem.unwrap_or(name)).ok_or_else(unknown)?;
        }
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
        let ordering = match (on_success, self.ordering()?) {
            (_, Ordering::SeqCst) => Ordering::SeqCst,
            (Ordering::Monotonic, Ordering::Acquire) => Ordering::Acquire,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            _ => on_success,
        };
        let access = Access { align_log2: self.access_alignment(self.builder.type_of(new))?, ordering, scope };
        self.builder.cmpxchg(pointer, expected, new, access).map(|value| self.flagged(value, flags))
    }

    pub fn fence(&mut self) -> Result<Value> {
        let mut flags = Flags::empty();
        let (scope, ordering) = self.synchronisation(&mut flags)?;
        self.builder.fence(ordering, scope).map(|value| self.flagged(value, flags))
    }
}
