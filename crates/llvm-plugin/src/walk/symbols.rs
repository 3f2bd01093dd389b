//! Variables, and the heads of functions.

use super::{Walk, add_range, number_in};
use crate::llvm::{self, sys::*};
use amdgcn::import::{self, Linkage, Settings};
use amdgcn::ir::{Attributes, Convention, FunctionId, Global, GlobalId, Param, Pointee, Value};
use amdgcn::{Error, Result};

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl<'m> Walk<'_, 'm> {
    /// Call once for each symbol, in the module's order.
    fn symbol_name(&mut self, symbol: llvm::Value) -> String {
        if !symbol.name().is_empty() {
            return text(symbol.name());
        }
        self.unnamed += 1;
        import::unnamed_symbol(self.unnamed - 1)
    }

    /// A variable enters the module when it is first named.
    pub fn variable_entry(&mut self, source: llvm::Value<'m>) -> Result<(GlobalId, Value)> {
        if let Some(&known) = self.tables.variables.get(&source) {
            return Ok(known);
        }
        let entry = self.space_of(source.ty()).and_then(|space| import::add_variable(self.builder, space))?;
        self.tables.variables.insert(source, entry);
        Ok(entry)
    }

    pub fn variable(&mut self, source: llvm::Value<'m>) -> Result<()> {
        self.next_origin();
        if import::USED_LISTS.contains(&source.name()) {
            return Ok(());
        }
        if source.is_thread_local() {
            return Err(Error::unsupported("thread-local variables are not supported"));
        }
        let (id, ty) = (self.variable_entry(source)?.0, self.ty(source.content_type())?);
        let linkage = match source.linkage() {
            LLVMPrivateLinkage | LLVMInternalLinkage => Linkage::Local,
            LLVMLinkOnceODRLinkage | LLVMWeakODRLinkage | LLVMAvailableExternallyLinkage => Linkage::Mergeable,
            _ => Linkage::Other,
        };
        let natural = self.builder.natural_access(ty).align_log2;
        let global = Global {
            name: self.symbol_name(source),
            ty,
            space: self.builder.module().globals[id].space,
            align_log2: source.alignment().checked_ilog2().map_or(natural, |log2| log2 as u8),
            is_constant: source.is_constant_variable(),
            is_local: linkage.is_local(source.visibility() == LLVMHiddenVisibility),
            initializer: source.initializer().map(|value| self.value(value)).transpose()?,
            origin: self.builder.origin(),
        };
        self.builder.define_global(id, global)
    }

    /// A function enters the module with its first call, or with its definition.
    pub fn function_entry(&mut self, source: llvm::Value<'m>) -> Result<FunctionId> {
        if let Some(&known) = self.tables.functions.get(&source) {
            return Ok(known);
        }
        if source.content_type().has_variable_arguments() {
            return Err(import::variable_arguments());
        }
        let result = self.ty(source.content_type().result())?;
        let params = (0..source.param_count()).map(|index| self.ty(source.param(index).ty()));
        let params = params.collect::<Result<Vec<_>>>()?;
        let id = self.builder.declare_function(&text(source.name()), Convention::Callable, result, &params)?;
        self.tables.functions.insert(source, id);
        Ok(id)
    }

    pub fn function(&mut self, source: llvm::Value<'m>) -> Result<()> {
        if source.first_block().is_none() {
            self.unnamed += u32::from(source.name().is_empty());
            return Ok(());
        }
        self.next_origin();
        let convention = import::convention_numbered(source.convention())
            .ok_or_else(|| Error::unsupported("this calling convention is not supported"))?;
        let (id, name) = (self.function_entry(source)?, self.symbol_name(source));
        let (attributes, origin) = (self.attributes(source)?, self.builder.origin());
        let param_names = if convention == Convention::Kernel { self.param_names(source) } else { Vec::new() };
        let function = &mut self.builder.module_mut().functions[id];
        (function.name, function.param_names) = (name, param_names);
        (function.convention, function.attributes, function.origin) = (convention, attributes, origin);
        self.params(source, id)?;
        self.body(source, id)
    }

    fn attributes(&self, source: llvm::Value<'m>) -> Result<Attributes> {
        let mut settings = Settings::default();
        source.settings().try_for_each(|(key, value)| settings.set(key, value))?;
        let size = source.function_metadata(self.source.metadata_kind("reqd_work_group_size")).map(|node| {
            match [0, 1, 2].map(|index| number_in(node, index)) {
                [Some(x), Some(y), Some(z)] => Ok([x, y, z].map(|count| count as u32)),
                _ => Err(Error::invalid("!reqd_work_group_size must be three numbers")),
            }
        });
        Ok(Attributes { required_group_size: size.transpose()?, ..settings.finish() })
    }

    fn param_names(&self, source: llvm::Value<'m>) -> Vec<String> {
        let given = source.function_metadata(self.source.metadata_kind("kernel_arg_name"));
        let name = |index| {
            let given = given.filter(|node| index < node.operand_count() as u32);
            given
                .and_then(|node| node.node_operand(index))
                .map_or(source.param(index).name(), |name| name.metadata_string())
        };
        (0..source.param_count()).map(name).map(text).collect()
    }

    fn params(&mut self, source: llvm::Value<'m>, id: FunctionId) -> Result<()> {
        let [inreg, noalias, readonly, readnone, byval, byref, align] =
            ["inreg", "noalias", "readonly", "readnone", "byval", "byref", "align"].map(llvm::attribute_kind);
        for index in 0..source.param_count() {
            let attribute = |kind| source.attribute(index + 1, kind);
            let has = |kind| attribute(kind).is_some();
            let pointee = match (attribute(byval), attribute(byref)) {
                (Some(copied), _) => Pointee::ByValue(self.ty(copied.ty())?),
                (_, Some(referred)) => Pointee::ByReference(self.ty(referred.ty())?),
                _ => Pointee::Unknown,
            };
            let param = &mut self.builder.module_mut().functions[id].params[index as usize];
            *param = Param {
                value: param.value,
                in_sgprs: has(inreg),
                noalias: has(noalias),
                readonly: has(readonly) || has(readnone),
                align_log2: attribute(align).map_or(0, |align| align.number().ilog2() as u8),
                pointee,
            };
            let value = param.value;
            add_range(self.builder, value, attribute(self.kinds.range_attribute));
            self.tables.locals.insert(source.param(index), value);
        }
        Ok(())
    }
}
