//! A function's body, and the instructions that neither touch memory nor call.

use super::Parser;
use super::cursor::Name;
use super::keywords::{Keywords, add_spelled};
use crate::import::{self, attributes::FLAG_WORDS};
use crate::ir::{BinaryOp, CastOp, Flags, FloatPredicate, FunctionId, IntPredicate, Type, Value};
use crate::{Error, Result};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Opcode {
    Binary(BinaryOp), Cast(CastOp),
    FNeg, ICmp, FCmp, Select, Freeze, ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue,
    Gep, Alloca, Load, Store, AtomicRmw, CmpXchg, Fence, Call, TailCall, Phi, Br, Switch, Ret, Unreachable,
    /// What LLVM has for CPUs: exceptions, variable arguments and computed branches.
    Unsupported,
}

#[rustfmt::skip]
const OTHER_OPCODES: [(&str, Opcode); 33] = {
    use Opcode::*;
    [
        ("fneg", FNeg), ("icmp", ICmp), ("fcmp", FCmp), ("select", Select), ("freeze", Freeze),
        ("extractelement", ExtractElement), ("insertelement", InsertElement), ("shufflevector", ShuffleVector),
        ("extractvalue", ExtractValue), ("insertvalue", InsertValue), ("getelementptr", Gep), ("alloca", Alloca),
        ("load", Load), ("store", Store), ("atomicrmw", AtomicRmw), ("cmpxchg", CmpXchg), ("fence", Fence),
        ("call", Call), ("tail", TailCall), ("musttail", TailCall), ("notail", TailCall), ("phi", Phi), ("br", Br),
        ("switch", Switch), ("ret", Ret), ("unreachable", Unreachable), ("ptrtoaddr", Cast(CastOp::PtrToInt)),
        ("invoke", Unsupported), ("callbr", Unsupported), ("indirectbr", Unsupported), ("va_arg", Unsupported),
        ("landingpad", Unsupported), ("resume", Unsupported),
    ]
};

const OPCODE_COUNT: usize = OTHER_OPCODES.len() + BinaryOp::ALL.len() + CastOp::ALL.len();

pub(super) static OPCODES: Keywords<Opcode, OPCODE_COUNT> = {
    let (mut words, mut next) = ([OTHER_OPCODES[0]; OPCODE_COUNT], 0);
    while next < OTHER_OPCODES.len() {
        words[next] = OTHER_OPCODES[next];
        next += 1;
    }
    add_spelled!(words, next, BinaryOp, Opcode::Binary);
    add_spelled!(words, next, CastOp, Opcode::Cast);
    Keywords::new(words)
};

pub(super) static INT_PREDICATES: Keywords<IntPredicate, { IntPredicate::ALL.len() }> = {
    let (mut words, mut next) = ([("", IntPredicate::Eq); IntPredicate::ALL.len()], 0);
    add_spelled!(words, next, IntPredicate, std::convert::identity);
    Keywords::new(words)
};

pub(super) static FLAGS: Keywords<Flags, { FLAG_WORDS.len() }> = Keywords::new(FLAG_WORDS);

impl<'a> Parser<'a> {
    /// From the opening brace to the closing one.
    pub fn body(&mut self, function: FunctionId) -> Result<()> {
        self.cursor.expect(b'{')?;
        let mut entry = Some(self.builder.begin_function(function)?);
        while entry.is_some() || !self.cursor.eat(b'}') {
            self.begin_block(entry.take())?;
            self.block()?;
        }
        self.resolve_forwards(function)
    }

    #[inline(never)]
    fn block(&mut self) -> Result<()> {
        loop {
            self.cursor.peek();
            self.quick_statements()?;
            let origin = self.cursor.start();
            self.builder.set_origin(origin);
            match self.statement() {
                Ok(Opcode::Br | Opcode::Switch | Opcode::Ret | Opcode::Unreachable) => return Ok(()),
                Ok(_) => {}
                Err(error) => return Err(error.at(origin)),
            }
        }
    }

    #[inline(always)]
    fn statement(&mut self) -> Result<Opcode> {
        let name = match self.cursor.byte(0) {
            b'%' => Some(self.cursor.name(b'%').and_then(|name| self.cursor.equals().map(|()| name))?),
            b'#' => return self.debug_record(),
            _ => None,
        };
        let opcode = OPCODES.eat(&mut self.cursor).ok_or_else(|| self.no_instruction())?;
        self.operation(name, opcode).map(|()| opcode)
    }

    /// What follows the opcode.
    #[inline(never)]
    pub fn operation(&mut self, name: Option<Name<'a>>, opcode: Opcode) -> Result<()> {
        let value = match opcode {
            Opcode::Call | Opcode::TailCall => self.call(opcode == Opcode::TailCall)?,
            _ => Some(self.instruction(opcode)?),
        };
        self.cursor.eat_exact(b"\n  ");
        if self.cursor.peek() == b',' {
            self.attachments(value)?;
        }
        match (name, value.filter(|&value| self.builder.type_of(value) != Type::VOID)) {
            (Some(name), Some(value)) => self.locals.define(name, Some(value))?,
            (None, None) => {}
            (None, Some(value)) => self.locals.define(self.locals.next_name(), Some(value))?,
            (Some(_), None) => return Err(Error::invalid("an instruction that gives no value cannot have a name")),
        }
        Ok(())
    }

    /// `#dbg_value(...)` and its kin, which stand for calls.
    #[cold]
    fn debug_record(&mut self) -> Result<Opcode> {
        self.cursor.bump(1);
        self.cursor.known("a debug record", |word| word.starts_with(b"dbg_").then_some(()))?;
        self.cursor.skip_group().map(|()| Opcode::Call)
    }

    #[cold]
    fn no_instruction(&mut self) -> Error {
        let start = self.cursor;
        if self.cursor.peek() == b'}' || self.label_definition().is_some() {
            return start.invalid("the block before this has no terminator, such as br or ret");
        }
        start.expected("an instruction")
    }

    #[inline(never)]
    fn instruction(&mut self, opcode: Opcode) -> Result<Value> {
        match opcode {
            Opcode::Cast(op) => {
                let (flags, from) = self.flags_and_type()?;
                let value = self.value(from)?;
                self.cursor.expect_word("to")?;
                self.cursor.peek();
                let to = self.ty()?;
                self.builder.cast(op, value, to).map(|value| self.flagged(value, flags))
            }
            Opcode::Binary(op) => {
                let (flags, ty) = self.flags_and_type()?;
                let (left, right) = self.pair(ty)?;
                self.builder.binary(op, left, right).map(|value| self.flagged(value, flags))
            }
            Opcode::ExtractElement => {
                let (vector, index) = (self.typed_value()?, self.next_operand()?);
                self.builder.extract_element(vector, index)
            }
            Opcode::InsertElement => {
                let (vector, element, index) = (self.typed_value()?, self.next_operand()?, self.next_operand()?);
                self.builder.insert_element(vector, element, index)
            }
            Opcode::FNeg => {
                let (flags, ty) = self.flags_and_type()?;
                let operand = self.value(ty)?;
                self.builder.fneg(operand).map(|value| self.flagged(value, flags))
            }
            Opcode::Freeze => self.typed_value().and_then(|value| self.builder.freeze(value)),
            Opcode::ICmp => self.icmp(),
            Opcode::FCmp => self.fcmp(),
            Opcode::Select => self.select(),
            Opcode::ShuffleVector => self.shuffle_vector(),
            Opcode::ExtractValue => self.extract_value(),
            Opcode::InsertValue => self.insert_value(),
            Opcode::Gep => self.gep(),
            Opcode::Alloca => self.alloca(),
            Opcode::Load => self.load(),
            Opcode::Store => self.store(),
            Opcode::AtomicRmw => self.atomic_rmw(),
            Opcode::CmpXchg => self.cmpxchg(),
            Opcode::Fence => self.fence(),
            Opcode::Phi => self.phi(),
            Opcode::Br => self.branch(),
            Opcode::Switch => self.switch(),
            Opcode::Ret => self.ret(),
            Opcode::Unreachable => self.builder.unreachable(),
            _ => Err(import::cpu_instruction()),
        }
    }

    pub fn eat_flag(&mut self) -> Option<Flags> {
        self.cursor.peek();
        FLAGS.eat(&mut self.cursor)
    }

    pub fn flags(&mut self) -> Flags {
        std::iter::from_fn(|| self.eat_flag()).collect()
    }

    pub fn flags_and_type(&mut self) -> Result<(Flags, Type)> {
        if let Some(ty) = self.quick_type() {
            return Ok((Flags::empty(), ty));
        }
        let mut flags = Flags::empty();
        while let Some(flag) = self.eat_flag() {
            flags |= flag;
            if let Some(ty) = self.quick_type() {
                return Ok((flags, ty));
            }
        }
        Ok((flags, self.any_type()?))
    }

    #[inline(always)]
    pub fn flagged(&mut self, value: Value, flags: Flags) -> Value {
        if !flags.is_empty() {
            self.builder.add_flags(value, flags);
        }
        value
    }

    fn pair(&mut self, ty: Type) -> Result<(Value, Value)> {
        let left = self.value(ty)?;
        self.cursor.comma()?;
        Ok((left, self.value(ty)?))
    }

    /// A comma, and then a type and a value.
    pub fn next_operand(&mut self) -> Result<Value> {
        self.cursor.comma()?;
        self.typed_value()
    }

    fn icmp(&mut self) -> Result<Value> {
        let predicate = INT_PREDICATES
            .eat(&mut self.cursor)
            .or_else(|| self.cursor.eat_word("samesign").then(|| INT_PREDICATES.eat(&mut self.cursor)).flatten());
        let predicate = predicate.ok_or_else(|| self.cursor.expected("a predicate of icmp"))?;
        let ty = self.ty()?;
        let (left, right) = self.pair(ty)?;
        self.builder.icmp(predicate, left, right)
    }

    fn fcmp(&mut self) -> Result<Value> {
        let flags = self.flags();
        let predicate = self.cursor.known("a predicate of fcmp", FloatPredicate::named)?;
        self.cursor.peek();
        let ty = self.ty()?;
        let (left, right) = self.pair(ty)?;
        self.builder.fcmp(predicate, left, right).map(|value| self.flagged(value, flags))
    }

    fn select(&mut self) -> Result<Value> {
        let (flags, ty) = self.flags_and_type()?;
        let (condition, if_true, if_false) = (self.value(ty)?, self.next_operand()?, self.next_operand()?);
        self.builder.select(condition, if_true, if_false).map(|value| self.flagged(value, flags))
    }

    fn shuffle_vector(&mut self) -> Result<Value> {
        let (first, second) = (self.typed_value()?, self.next_operand()?);
        self.cursor.comma()?;
        let mask = self.typed_constant()?;
        self.builder.shuffle_vector(first, second, mask)
    }

    fn extract_value(&mut self) -> Result<Value> {
        let mut value = self.typed_value()?;
        self.cursor.comma()?;
        loop {
            value = self.builder.extract_value(value, self.cursor.number()?)?;
            if !self.cursor.continues() {
                return Ok(value);
            }
        }
    }

    fn insert_value(&mut self) -> Result<Value> {
        let (aggregate, member) = (self.typed_value()?, self.next_operand()?);
        self.cursor.comma()?;
        let mut path = SmallVec::<[u32; 4]>::from_elem(self.cursor.number()?, 1);
        while self.cursor.continues() {
            path.push(self.cursor.number()?);
        }
        import::insert_value(&mut self.builder, aggregate, member, &path)
    }

    fn phi(&mut self) -> Result<Value> {
        if !self.builder.current_block().is_some_and(|block| self.builder.has_only_phis(block)) {
            return Err(Error::invalid("a phi must come before the other instructions of its block"));
        }
        let (flags, ty) = self.flags_and_type()?;
        let phi = self.builder.phi(ty)?;
        let forwards = self.locals.forward_count();
        let mut has_more = self.cursor.peek() == b'[';
        while has_more {
            if !self.cursor.eat_exact(b"[ ") {
                self.cursor.expect(b'[')?;
            }
            let value = self.value(ty)?;
            self.cursor.comma()?;
            let from = self.block_reference()?;
            if !self.cursor.eat_exact(b" ]") {
                self.cursor.expect(b']')?;
            }
            self.builder.add_incoming(phi, from, value)?;
            has_more = self.cursor.continues();
        }
        self.locals.forwards_in_phis += self.locals.forward_count() - forwards;
        Ok(self.flagged(phi, flags))
    }

    fn branch(&mut self) -> Result<Value> {
        if self.cursor.peek() == b'l' {
            return self.label().and_then(|target| self.builder.jump(target));
        }
        let condition = self.typed_value()?;
        self.cursor.comma()?;
        let if_true = self.label()?;
        self.cursor.comma()?;
        let if_false = self.label()?;
        self.builder.branch(condition, if_true, if_false)
    }

    fn switch(&mut self) -> Result<Value> {
        let selector = self.typed_value()?;
        self.cursor.comma()?;
        let default = self.label()?;
        self.cursor.expect(b'[')?;
        let mut cases = SmallVec::<[_; 16]>::new();
        while !self.cursor.eat(b']') {
            let case = self.typed_constant()?;
            self.cursor.comma()?;
            cases.push((self.label()?, case));
        }
        self.builder.switch(selector, default, &cases)
    }

    fn ret(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        let value = (ty != Type::VOID).then(|| self.any_value(ty)).transpose()?;
        self.builder.ret(value)
    }
}
