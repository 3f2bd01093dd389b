//! Calls. The call's own types say what is called, so declarations are never needed.

use super::Parser;
use super::cursor::{Name, unescape_text};
use super::expansions::{self, Call, Expansion};
use super::instructions::OPCODES;
use super::signatures::Qualities;
use crate::ir::{CastOp, Flags, InlineAsm, Intrinsic, Op, Type, Value};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// What a reserved name stands for.
#[derive(Clone, Copy)]
pub(super) enum Builtin {
    Intrinsic(Intrinsic),
    /// A buffer intrinsic whose descriptor is a `ptr addrspace(8)`.
    ByPointer(Intrinsic),
    Expansion(Expansion),
    /// A hint, whose operands are not even read.
    Dropped,
}

/// The reserved names that the Reader has met, in any module.
pub(super) type Builtins = FxHashMap<Box<[u8]>, Builtin>;

/// Suffixes can be varied without end, so the names that are kept must be bounded.
const KEPT_BUILTINS: usize = 4096;

enum Callee<'a> {
    Builtin(Builtin),
    Function(Name<'a>),
    Asm(InlineAsm),
}

impl<'a> Parser<'a> {
    /// Gives nothing for a call that is dropped.
    #[inline(never)]
    pub fn call(&mut self, has_tail_word: bool) -> Result<Option<Value>> {
        if has_tail_word {
            self.cursor.expect_word("call")?;
            self.cursor.peek();
        }
        let (mut flags, mut qualities) = (Flags::empty(), Qualities::default());
        let ty = match self.quick_type() {
            Some(ty) => ty,
            None => self.decorated_result(&mut flags, &mut qualities)?,
        };
        let value = match self.quick_builtin() {
            Some(Builtin::Intrinsic(intrinsic)) => {
                self.arguments()?;
                Some(self.builder.typed_intrinsic(intrinsic, ty, &self.operands)?)
            }
            Some(builtin) => self.call_of(Callee::Builtin(builtin), ty)?,
            None => self.callee().and_then(|callee| self.call_of(callee, ty))?,
        };
        self.call_attributes()?;
        if self.aligned_operands != 0 {
            let pointers = self.operands.iter().filter(|&&value| self.builder.type_of(value).address_space().is_some());
            flags.set(Flags::WORD_ALIGNED, pointers.count() == std::mem::take(&mut self.aligned_operands));
        }
        if let Some(value) = value.filter(|&value| self.is_new(value)) {
            self.flagged(value, flags);
            if let Some((low, high)) = qualities.range {
                self.builder.set_range(value, low, high);
            }
        }
        Ok(value)
    }

    /// Whether the current statement made this value. What it says of its result must not reach an older one.
    pub fn is_new(&self, value: Value) -> bool {
        let inst = &self.builder.module()[value];
        inst.origin == self.builder.origin() && !inst.flags.contains(Flags::CONSTANT)
    }

    #[inline(never)]
    fn decorated_result(&mut self, flags: &mut Flags, qualities: &mut Qualities) -> Result<Type> {
        *flags = self.flags();
        self.convention()?;
        self.qualities(qualities)?;
        self.address_space()?;
        let ty = self.ty()?;
        Ok(ty)
    }

    /// Skips the parameter list that may follow a call's result type.
    fn function_type(&mut self) -> Result<()> {
        if !self.cursor.eat(b'(') {
            return Ok(());
        }
        self.list(b')', |parser| parser.refuse_ellipsis().and_then(|()| parser.any_type()).map(drop))
    }

    #[inline(always)]
    fn quick_builtin(&mut self) -> Option<Builtin> {
        let name = (self.cursor.peek() == b'@').then(|| self.cursor.quick_callee())?;
        self.builtins.get(name).copied().inspect(|_| self.cursor.bump(1 + name.len()))
    }

    #[inline(never)]
    fn callee(&mut self) -> Result<Callee<'a>> {
        self.function_type()?;
        let start = self.cursor;
        if self.cursor.eat_word("asm") {
            return self.inline_asm().map(Callee::Asm);
        }
        if matches!(self.cursor.peek(), b'%' | b'a'..=b'z') {
            let caller = self.builder.current_function().map_or("", |id| &self.builder.module().functions[id].name);
            return Err(start.unsupported(format!("{caller:?} makes an indirect call, which is not supported")));
        }
        let name = self.cursor.name(b'@')?;
        let Name::Text(text) = name else { return Ok(Callee::Function(name)) };
        let Some(builtin) = builtin_named(text) else {
            if text.starts_with(b"llvm.") {
                return Err(start.unsupported(format!("the intrinsic {name} is not supported")));
            }
            return Ok(Callee::Function(name));
        };
        if self.builtins.len() < KEPT_BUILTINS && text.len() < 128 {
            self.builtins.insert(text.into(), builtin);
        }
        Ok(Callee::Builtin(builtin))
    }

    fn inline_asm(&mut self) -> Result<InlineAsm> {
        let side_effects = self.cursor.eat_word("sideeffect");
        self.cursor.eat_word("alignstack");
        let text = unescape_text(self.cursor.string()?);
        self.cursor.comma()?;
        Ok(InlineAsm { text, constraints: unescape_text(self.cursor.string()?), side_effects })
    }

    #[inline(never)]
    fn call_of(&mut self, callee: Callee<'a>, ty: Type) -> Result<Option<Value>> {
        match callee {
            Callee::Builtin(Builtin::Dropped) => self.cursor.skip_group()?,
            _ => self.arguments()?,
        }
        let value = match callee {
            Callee::Builtin(Builtin::Dropped) if ty == Type::VOID => return Ok(None),
            Callee::Builtin(Builtin::Dropped) => self.builder.poison(ty)?,
            Callee::Builtin(Builtin::Intrinsic(op)) => self.builder.typed_intrinsic(op, ty, &self.operands)?,
            Callee::Builtin(Builtin::ByPointer(op)) => {
                for operand in &mut self.operands {
                    if self.builder.type_of(*operand).bits() == 128 && !self.builder.type_of(*operand).is_vector() {
                        *operand = self.builder.descriptor(*operand)?;
                    }
                }
                self.builder.typed_intrinsic(op, ty, &self.operands)?
            }
            Callee::Builtin(Builtin::Expansion(expand)) => {
                let value =
                    expand(&mut Call { builder: &mut self.builder, chip: self.chip, ty, operands: &self.operands })?;
                // The stand-in for a later value must not get a name, or it would outlive the function.
                let may_stand_in = self.builder.module()[value].op == Op::Poison;
                if may_stand_in { self.builder.cast(CastOp::Bitcast, value, ty)? } else { value }
            }
            Callee::Function(name) => {
                let function = self.called_function(name, ty)?;
                self.builder.call(function, &self.operands)?
            }
            Callee::Asm(asm) => self.builder.inline_asm(asm, ty, &self.operands)?,
        };
        if self.builder.type_of(value) != ty {
            let [found, claimed] = [self.builder.type_of(value), ty].map(|ty| self.builder.module().type_name(ty));
            return Err(Error::invalid(format!("the callee returns {found}, not {claimed}")));
        }
        Ok(Some(value))
    }

    /// Leaves them in `self.operands`.
    #[inline(never)]
    fn arguments(&mut self) -> Result<()> {
        self.operands.clear();
        self.cursor.expect(b'(')?;
        if self.cursor.eat(b')') {
            return Ok(());
        }
        loop {
            if self.quick_arguments() {
                return Ok(());
            }
            let ty = self.ty()?;
            let value = self.qualified_value(ty)?;
            self.operands.push(value);
            if !self.cursor.eat_comma() {
                return self.cursor.expect(b')');
            }
        }
    }

    #[inline(never)]
    fn qualified_value(&mut self, ty: Type) -> Result<Value> {
        let mut qualities = Qualities::default();
        self.qualities(&mut qualities)?;
        self.aligned_operands += usize::from(qualities.align_log2 >= 2);
        self.value(ty)
    }

    /// Skips function attributes and operand bundles. None of them changes what a call does.
    #[inline(always)]
    fn call_attributes(&mut self) -> Result<()> {
        if self.cursor.eat_exact(b" #") {
            self.cursor.number()?;
        }
        if matches!(self.cursor.byte(0), b'\n' | b',') { Ok(()) } else { self.spelled_call_attributes() }
    }

    #[inline(never)]
    fn spelled_call_attributes(&mut self) -> Result<()> {
        while !self.cursor.is_at_line_end() {
            if self.cursor.peek() == b'[' {
                self.cursor.skip_group()?;
            } else if OPCODES.named(self.cursor.peek_word()).is_some() || !self.skip_function_attribute()? {
                break;
            }
        }
        Ok(())
    }
}

fn builtin_named(name: &[u8]) -> Option<Builtin> {
    let name = str::from_utf8(name).ok().filter(|name| name.starts_with("llvm.") || name.starts_with("amdgcn."))?;
    Some(match Intrinsic::named(name) {
        Some(op @ Intrinsic::Buffer(_)) if name.contains(".ptr.") => Builtin::ByPointer(op),
        Some(op) => Builtin::Intrinsic(op),
        None if expansions::is_hint(name) => Builtin::Dropped,
        None => Builtin::Expansion(expansions::named(name)?),
    })
}
