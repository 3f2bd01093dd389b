//! The heads of functions: conventions, parameters and what is said of them.

use super::Parser;
use super::cursor::{Name, unescape_text};
use super::deferred::Use;
use crate::import::{attributes::CONVENTIONS, convention_numbered, variable_arguments};
use crate::ir::{Convention, FunctionId, Param, Pointee, Type, TypeKind, Value};
use crate::{Error, Result};
use smallvec::SmallVec;

/// What attributes say of a parameter, an argument or a result.
#[derive(Clone, Copy, Default)]
pub(super) struct Qualities {
    in_sgprs: bool,
    noalias: bool,
    readonly: bool,
    pub align_log2: u8,
    pointee: Pointee,
    pub range: Option<(u64, u64)>,
}

impl Qualities {
    fn param(self, value: Value) -> Param {
        let Self { in_sgprs, noalias, readonly, align_log2, pointee, .. } = self;
        Param { value, in_sgprs, noalias, readonly, align_log2, pointee }
    }
}

/// Parameter attributes that we have no use for. Any other word is an error, so that `inreg` cannot be misspelt.
fn is_idle_quality(word: &[u8]) -> bool {
    matches!(
        word,
        b"noundef"
            | b"nocapture"
            | b"captures"
            | b"nonnull"
            | b"dereferenceable"
            | b"dereferenceable_or_null"
            | b"signext"
            | b"zeroext"
            | b"noext"
            | b"immarg"
            | b"writeonly"
            | b"writable"
            | b"returned"
            | b"nofree"
            | b"nofpclass"
            | b"sret"
            | b"elementtype"
            | b"initializes"
            | b"dead_on_unwind"
            | b"dead_on_return"
            | b"allocalign"
            | b"allocptr"
            | b"alignstack"
            | b"nest"
    )
}

/// Linkage, visibility and the like. A module is compiled whole, so none of them matters.
pub(super) fn is_linkage(word: &[u8]) -> bool {
    matches!(
        word,
        b"private"
            | b"internal"
            | b"external"
            | b"extern_weak"
            | b"available_externally"
            | b"linkonce"
            | b"linkonce_odr"
            | b"weak"
            | b"weak_odr"
            | b"common"
            | b"appending"
            | b"dso_local"
            | b"dso_preemptable"
            | b"default"
            | b"hidden"
            | b"protected"
            | b"dllexport"
            | b"dllimport"
            | b"unnamed_addr"
            | b"local_unnamed_addr"
    )
}

impl<'a> Parser<'a> {
    pub fn convention(&mut self) -> Result<Convention> {
        let start = self.cursor;
        let word = self.cursor.peek_word();
        let convention = match word {
            b"cc" => {
                self.cursor.bump(word.len());
                convention_numbered(self.cursor.number()?)
            }
            _ if word.starts_with(b"amdgpu_") || word.starts_with(b"spir_") || word.ends_with(b"cc") => {
                self.cursor.bump(word.len());
                CONVENTIONS.iter().find(|row| row.0.as_bytes() == word).map(|row| row.2)
            }
            _ => return Ok(Convention::Callable),
        };
        convention.ok_or_else(|| start.unsupported("this calling convention is not supported"))
    }

    pub fn qualities(&mut self, qualities: &mut Qualities) -> Result<()> {
        loop {
            if self.cursor.peek() == b'"' {
                self.string_attribute()?;
                continue;
            }
            let before = self.cursor;
            match self.cursor.word() {
                b"inreg" => qualities.in_sgprs = true,
                b"noalias" => qualities.noalias = true,
                b"readonly" | b"readnone" => qualities.readonly = true,
                b"align" if self.cursor.peek() == b'(' => {
                    qualities.align_log2 = self.in_parentheses(Self::alignment)?
                }
                b"align" => qualities.align_log2 = self.alignment()?,
                b"byval" => qualities.pointee = Pointee::ByValue(self.pointee()?),
                b"byref" => qualities.pointee = Pointee::ByReference(self.pointee()?),
                b"range" => qualities.range = self.in_parentheses(Self::range_attribute)?,
                word if is_idle_quality(word) => self.cursor.skip_arguments()?,
                _ => {
                    self.cursor = before;
                    return Ok(());
                }
            }
        }
    }

    fn pointee(&mut self) -> Result<Type> {
        let ty = self.in_parentheses(Self::any_type)?;
        self.builder.check_sized(ty).map(|()| ty)
    }

    fn range_attribute(&mut self) -> Result<Option<(u64, u64)>> {
        let ty = self.any_type()?;
        let low = self.constant(ty)?;
        self.cursor.comma()?;
        let high = self.constant(ty)?;
        Ok(self.builder.module().constant_bits(low).zip(self.builder.module().constant_bits(high)))
    }

    /// `"key"` or `"key"="value"`.
    pub fn string_attribute(&mut self) -> Result<(&'a [u8], &'a [u8])> {
        let key = self.cursor.string()?;
        Ok((key, if self.cursor.eat(b'=') { self.cursor.string()? } else { b"" }))
    }

    /// Skips one function attribute of any form. False if something else comes next.
    pub fn skip_function_attribute(&mut self) -> Result<bool> {
        match self.cursor.peek() {
            b'"' => drop(self.string_attribute()?),
            b'#' => drop(self.cursor.name(b'#')?),
            b'=' => self.cursor.bump(1),
            b'a'..=b'z' | b'0'..=b'9' => {
                self.cursor.word();
                if self.cursor.byte(0) == b'(' {
                    self.cursor.skip_group()?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// After `declare`. Only the name counts.
    pub fn declaration(&mut self) -> Result<()> {
        self.cursor.skip_to(b'@');
        if self.cursor.eat_exact(b"@llvm.") {
            self.cursor.skip_to(b'(');
        } else {
            let name = self.cursor.name(b'@')?;
            self.note_declaration(name)?;
        }
        self.cursor.skip_group()?;
        while !self.cursor.is_at_line_end() && !self.is_at_top_level_word() && self.skip_function_attribute()? {}
        Ok(())
    }

    /// After `define`.
    pub fn definition(&mut self) -> Result<()> {
        while self.cursor.eat_known(|word| is_linkage(word).then_some(())).is_some() {}
        let convention = self.convention()?;
        self.qualities(&mut Qualities::default())?;
        let result = self.ty()?;
        let name = self.cursor.name(b'@')?;
        let (mut types, mut details) = (SmallVec::<[Type; 40]>::new(), Vec::with_capacity(40));
        self.cursor.expect(b'(')?;
        self.list(b')', |parser| {
            let (ty, qualities, name) = parser.parameter()?;
            types.push(ty);
            details.push((qualities, name));
            Ok(())
        })?;
        let function = self.defined_function(name, result, &types)?;
        let origin = self.builder.origin();
        let data = &mut self.builder.module_mut().functions[function];
        (data.convention, data.origin) = (convention, origin);
        if convention == Convention::Kernel {
            let text = |name: Option<Name<'_>>| {
                if let Some(Name::Text(text)) = name { unescape_text(text) } else { String::new() }
            };
            data.param_names = details.iter().map(|&(_, name)| text(name)).collect();
        }
        self.locals.clear();
        let mut ranges = SmallVec::<[_; 4]>::new();
        for (param, (qualities, name)) in data.params.iter_mut().zip(details) {
            *param = qualities.param(param.value);
            ranges.extend(qualities.range.map(|range| (param.value, range)));
            self.locals.define(name.unwrap_or(self.locals.next_name()), Some(param.value))?;
        }
        ranges.into_iter().for_each(|(value, (low, high))| self.builder.set_range(value, low, high));
        self.function_attributes(function)?;
        self.body(function)
    }

    pub fn refuse_ellipsis(&mut self) -> Result<()> {
        if self.cursor.peek() == b'.' {
            return Err(self.cursor.error(variable_arguments()));
        }
        Ok(())
    }

    fn parameter(&mut self) -> Result<(Type, Qualities, Option<Name<'a>>)> {
        self.refuse_ellipsis()?;
        let (start, ty, mut qualities) = (self.cursor, self.ty()?, Qualities::default());
        qualities.in_sgprs = self.cursor.eat_exact(b"inreg ");
        if self.cursor.peek() != b'%' {
            self.qualities(&mut qualities)?;
        }
        if qualities.pointee != Pointee::Unknown && (ty.kind() != TypeKind::Pointer || ty.is_vector()) {
            return Err(start.invalid("only a pointer can be byval or byref"));
        }
        Ok((ty, qualities, (self.cursor.peek() == b'%').then(|| self.cursor.name(b'%')).transpose()?))
    }

    /// What stands between the parameters and the body. It is only noted here, since groups are defined later.
    fn function_attributes(&mut self, function: FunctionId) -> Result<()> {
        self.defer(Use::Attributes(function));
        loop {
            if self.cursor.peek() == b'!' {
                let kind = self.cursor.name(b'!')?;
                if kind == Name::Text(b"reqd_work_group_size") {
                    self.defer(Use::RequiredGroupSize(function));
                } else if kind == Name::Text(b"kernel_arg_name") {
                    self.defer(Use::ParameterNames(function));
                }
                self.skip_node()?;
            } else if matches!(self.cursor.peek_word(), b"personality" | b"prefix" | b"prologue") {
                return Err(self.cursor.error(Error::unsupported("personalities and prefix data are not supported")));
            } else if !self.skip_function_attribute()? {
                return Ok(());
            }
        }
    }
}
