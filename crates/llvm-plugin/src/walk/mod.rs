//! The walk over an LLVM module in memory, straight into the Builder.
//!
//! It builds what the text reader would build from the module's text, in the same order, so the code is the same.
//! What a module means is for [`amdgcn::import`] to say.

// bindgen keeps LLVM's names for its enums.
#![allow(non_upper_case_globals)]

mod calls;
mod constants;
mod instructions;
mod memory;
mod symbols;

use crate::llvm;
use amdgcn::import::{self, Builtins};
use amdgcn::ir::{Block, Builder, Flags, FunctionId, GlobalId, Module, Type, Value, Verifier, limits};
use amdgcn::target::Chip;
use amdgcn::{Error, Result};
use rustc_hash::FxHashMap;

/// Keeps its buffers and the intrinsics that it has met, so later reads are quicker.
#[derive(Default)]
pub struct Reader {
    builder: Builder,
    builtins: Builtins,
    verifier: Verifier,
}

impl Reader {
    /// An origin, in the module and in an error, is for [`describe`].
    pub fn read(&mut self, source: llvm::Module, chip: &'static Chip, triple: &[u8]) -> Result<&Module> {
        self.builder.reset();
        self.builder.set_triple(import::triple_named(triple)?.unwrap_or_default());
        let mut walk = Walk {
            source,
            chip,
            builder: &mut self.builder,
            builtins: &mut self.builtins,
            kinds: Kinds::new(source),
            tables: Tables::default(),
            operands: Vec::new(),
            unnamed: 0,
            depth: 0,
        };
        walk.module().map_err(|error| error.at(walk.builder.origin()))?;
        self.verifier.verify(self.builder.module())?;
        Ok(self.builder.module())
    }
}

/// The text of what an origin stands for. They count variables, definitions and instructions, from 1.
pub fn describe(module: llvm::Module, origin: u32) -> Option<Vec<u8>> {
    let definitions = module.functions().filter(|function| function.first_block().is_some());
    let code = definitions.flat_map(|head| [head].into_iter().chain(head.blocks().flat_map(llvm::Block::instructions)));
    let place = module.variables().chain(code).nth(origin.checked_sub(1)? as usize)?;
    Some(if place.kind() == llvm::sys::LLVMFunctionValueKind { [b"@", place.name()].concat() } else { place.text() })
}

/// LLVM's numbers for the metadata and the attributes that matter here.
struct Kinds {
    flags: [(u32, Flags); import::METADATA_FLAGS.len()],
    range: u32,
    fpmath: u32,
    align: u32,
    range_attribute: u32,
}

impl Kinds {
    fn new(module: llvm::Module) -> Self {
        Self {
            flags: import::METADATA_FLAGS.map(|(name, flag)| (module.metadata_kind(name), flag)),
            range: module.metadata_kind("range"),
            fpmath: module.metadata_kind("fpmath"),
            align: llvm::attribute_kind("align"),
            range_attribute: llvm::attribute_kind("range"),
        }
    }
}

/// What LLVM's objects have become.
#[derive(Default)]
struct Tables<'m> {
    types: FxHashMap<llvm::Type<'m>, Type>,
    variables: FxHashMap<llvm::Value<'m>, (GlobalId, Value)>,
    functions: FxHashMap<llvm::Value<'m>, FunctionId>,
    blocks: FxHashMap<llvm::Block<'m>, Block>,
    locals: FxHashMap<llvm::Value<'m>, Value>,
    /// The poison values that stand in for instructions which come later in the function, in ascending order.
    stand_ins: Vec<(Value, llvm::Value<'m>)>,
}

struct Walk<'a, 'm> {
    source: llvm::Module<'m>,
    chip: &'static Chip,
    builder: &'a mut Builder,
    builtins: &'a mut Builtins,
    kinds: Kinds,
    tables: Tables<'m>,
    /// A stack of the lists being built.
    operands: Vec<Value>,
    /// How many symbols have had no name.
    unnamed: u32,
    /// Of types and constants within one another.
    depth: u32,
}

impl<'m> Walk<'_, 'm> {
    fn module(&mut self) -> Result<()> {
        let source = self.source;
        if !source.assembly().is_empty() || source.first_alias().is_some() {
            return Err(Error::unsupported("module-level assembly and aliases are not supported"));
        }
        source.variables().try_for_each(|variable| self.variable(variable))?;
        source.functions().try_for_each(|function| self.function(function))?;
        self.builder.set_origin(0);
        import::apply_triple(self.builder.module_mut());
        match import::VERSION_FLAGS.iter().find_map(|name| number_in(source.flag(name)?, 0)) {
            Some(version) => import::set_code_object_version(self.builder.module_mut(), version),
            None => Ok(()),
        }
    }

    fn next_origin(&mut self) {
        self.builder.set_origin(self.builder.origin() + 1);
    }

    /// Bounds the walk's recursion.
    fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        import::check_nesting(self.depth)?;
        // Constants share their parts in LLVM, so a small module can hold a huge tree.
        if self.builder.module().values.len() > limits::VALUES {
            return Err(Error::limit(format!("a module has at most {} values", limits::VALUES)));
        }
        self.depth += 1;
        let result = build(self);
        self.depth -= 1;
        result
    }

    /// Builds each of `sources`, and hands the list on.
    fn with_values<T>(
        &mut self,
        sources: impl Iterator<Item = llvm::Value<'m>>,
        build: impl FnOnce(&mut Builder, &mut [Value]) -> Result<T>,
    ) -> Result<T> {
        let first = self.operands.len();
        for source in sources {
            let value = self.value(source)?;
            self.operands.push(value);
        }
        let result = build(self.builder, &mut self.operands[first..]);
        self.operands.truncate(first);
        result
    }

    fn value(&mut self, source: llvm::Value<'m>) -> Result<Value> {
        if let Some(&known) = self.tables.locals.get(&source) {
            return Ok(known);
        }
        let ty = self.ty(source.ty())?;
        if source.kind() != llvm::sys::LLVMInstructionValueKind {
            return self.nested(|walk| walk.constant(source, ty));
        }
        let stand_in = self.builder.poison(ty)?;
        self.tables.stand_ins.push((stand_in, source));
        Ok(stand_in)
    }
}

fn add_range(builder: &mut Builder, value: Value, attribute: Option<llvm::Attribute>) {
    if let Some(bounds) = attribute.map(llvm::Attribute::bounds) {
        builder.set_range(value, bounds.low, bounds.high);
    }
}

fn operands<'m>(user: llvm::Value<'m>) -> impl Iterator<Item = llvm::Value<'m>> {
    (0..user.operand_count() as u32).map(move |index| user.operand(index))
}

/// The bits of a node's operand, if that is a number.
fn number_in(node: llvm::Value, index: u32) -> Option<u64> {
    let operand = (index < node.operand_count() as u32).then(|| node.node_operand(index))??;
    matches!(operand.kind(), llvm::sys::LLVMConstantIntValueKind | llvm::sys::LLVMConstantFPValueKind)
        .then(|| operand.bits().low)
}
