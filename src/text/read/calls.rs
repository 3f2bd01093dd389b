//! Calls. The call's own types say what is called, so declarations are never needed.

use super::Parser;
use super::cursor::{Name, unescape_text};
use super::instructions::OPCODES;
use super::signatures::Qualities;
use crate::Result;
use crate::import::{self, Builtin};
use crate::ir::{Flags, InlineAsm, Type, Value};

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
            flags |= import::alignment_flags(&self.builder, &self.operands, std::mem::take(&mut self.aligned_operands));
        }
        if let Some(value) = value.filter(|&value| import::is_new(&self.builder, value)) {
            self.flagged(value, flags);
            if let Some((low, high)) = qualities.range {
                self.builder.set_range(value, low, high);
            }
        }
        Ok(value)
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
        self.builtins.known(name).inspect(|_| self.cursor.bump(1 + name.len()))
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
        let builtin = self.builtins.find(text).map_err(|error| start.error(error))?;
        Ok(builtin.map_or(Callee::Function(name), Callee::Builtin))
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
            Callee::Builtin(builtin) => match builtin.call(&mut self.builder, self.chip, ty, &mut self.operands)? {
                Some(value) => value,
                None => return Ok(None),
            },
            Callee::Function(name) => {
                let function = self.called_function(name, ty)?;
                self.builder.call(function, &self.operands)?
            }
            Callee::Asm(asm) => self.builder.inline_asm(asm, ty, &self.operands)?,
        };
        import::check_result(&self.builder, value, ty).map(|()| Some(value))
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
