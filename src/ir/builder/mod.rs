//! The one way to make a module. It checks types as it goes, and never folds.
//!
//! What cannot be known one instruction at a time is left to [`verify`](super::verify()).

mod cache;
mod calls;
mod constants;
mod control;
mod memory;
mod operations;
mod shader;

pub use cache::CachePolicy;
pub use shader::{BufferAddress, Sample};

use super::{
    Attributes, Block, BlockData, Convention, Flags, Function, FunctionId, Global, GlobalId, Inst, Module, Op, Param,
    Pointee, Triple, Type, TypeKind, Value, limits,
};
use crate::{Error, Result};
use constants::RecentConstants;

/// Owns the module that it builds. Handles must come from that module: a foreign one may cause a panic.
#[derive(Debug, Default)]
pub struct Builder {
    module: Module,
    function: Option<FunctionId>,
    block: Option<Block>,
    origin: u32,
    constants: RecentConstants,
}

impl Builder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts an empty module in the memory of the last one.
    pub fn reset(&mut self) {
        self.module.clear();
        (self.function, self.block, self.origin) = (None, None, 0);
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    /// For what needs no check: attributes, names, and new aggregate types.
    pub fn module_mut(&mut self) -> &mut Module {
        &mut self.module
    }

    /// The module, once it has been verified.
    pub fn finish(self) -> Result<Module> {
        super::verify(&self.module)?;
        Ok(self.module)
    }

    pub fn set_triple(&mut self, triple: Triple) {
        self.module.triple = triple;
    }

    /// What is built from now on carries this [`origin`](Inst::origin).
    #[inline]
    pub fn set_origin(&mut self, origin: u32) {
        self.origin = origin;
    }

    #[inline]
    pub fn origin(&self) -> u32 {
        self.origin
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module[value].ty
    }

    /// Adds a function with no body yet.
    pub fn declare_function(
        &mut self,
        name: &str,
        convention: Convention,
        result: Type,
        params: &[Type],
    ) -> Result<FunctionId> {
        if result != Type::VOID {
            self.check_value_type(result)?;
        }
        let function = self.module.functions.push(Function {
            name: name.into(),
            param_names: Vec::new(),
            convention,
            result,
            params: Vec::with_capacity(params.len()),
            blocks: Vec::new(),
            attributes: Attributes::default(),
            origin: self.origin,
        });
        params.iter().try_for_each(|&ty| self.add_param(function, ty).map(drop))?;
        Ok(function)
    }

    /// Adds a parameter to a function that nothing calls yet, and lends it out for its attributes to be set.
    pub fn add_param(&mut self, function: FunctionId, ty: Type) -> Result<&mut Param> {
        self.check_value_type(ty)?;
        let position = self.module.functions[function].params.len();
        let value = self.push(Op::Param(position as u32), ty, Flags::empty());
        let params = &mut self.module.functions[function].params;
        let pointee = Pointee::Unknown;
        params.push(Param { value, in_sgprs: false, noalias: false, readonly: false, align_log2: 0, pointee });
        Ok(&mut params[position])
    }

    /// Gives a function its entry block, and goes there.
    pub fn begin_function(&mut self, function: FunctionId) -> Result<Block> {
        let Function { name, blocks, .. } = &self.module.functions[function];
        if !blocks.is_empty() {
            return Err(Error::invalid(format!("function {name:?} is defined twice")));
        }
        self.function = Some(function);
        let entry = self.create_block();
        self.position_at_end(entry)?;
        Ok(entry)
    }

    /// A block that branches can name. It joins the current function when the Builder first goes there.
    pub fn create_block(&mut self) -> Block {
        self.module.blocks.push(BlockData::default())
    }

    pub fn position_at_end(&mut self, block: Block) -> Result<()> {
        let owner = &mut self.module.blocks[block].function;
        if owner.is_none() {
            let function = self.function.ok_or_else(no_function)?;
            *owner = function.into();
            self.module.functions[function].blocks.push(block);
        }
        (self.function, self.block) = (owner.expand(), Some(block));
        Ok(())
    }

    pub fn current_function(&self) -> Option<FunctionId> {
        self.function
    }

    pub fn current_block(&self) -> Option<Block> {
        self.block
    }

    /// Whether the current block can take no more instructions.
    pub fn is_terminated(&self) -> bool {
        let last = |block: Block| self.module.blocks[block].last.expand();
        self.block.is_none_or(|block| last(block).is_some_and(|last| self.module[last].op.is_terminator()))
    }

    /// Adds a global variable. [`Self::global_address`] gives a pointer to it.
    pub fn add_global(&mut self, global: Global) -> Result<GlobalId> {
        self.check_global(&global)?;
        Ok(self.module.globals.push(global))
    }

    /// Replaces a variable that was added in order to be referred to. It must stay in its address space.
    pub fn define_global(&mut self, id: GlobalId, global: Global) -> Result<()> {
        self.check_global(&global)?;
        let (used, defined) = (self.module.globals[id].space, global.space);
        if used != defined {
            let name = global.name;
            return Err(Error::invalid(format!("{name:?} is in address space {defined}, but is used in {used}")));
        }
        self.module.globals[id] = global;
        Ok(())
    }

    fn check_global(&self, global: &Global) -> Result<()> {
        self.check_sized(global.ty)?;
        self.check_sized(Type::pointer(global.space))?;
        check_alignment(global.align_log2)?;
        global.initializer.map_or(Ok(()), |value| {
            self.require_constant("an initializer", value)?;
            self.require_type("the initializer", value, global.ty)
        })
    }

    /// Adds fast-math, wrapping and memory flags. Those that mean nothing to the instruction are ignored.
    #[inline]
    pub fn add_flags(&mut self, value: Value, flags: Flags) {
        let inst = &mut self.module.values[value];
        // Constants are shared, so a flag on one would spread to all its uses.
        if !matches!(inst.op, Op::Bits(..) | Op::Undef) {
            inst.flags |= flags - (Flags::CONSTANT | Flags::RANGE);
        }
    }

    /// Promises that a parameter, or a load's or a call's result, lies in `low..high`, which may wrap.
    pub fn set_range(&mut self, value: Value, low: u64, high: u64) {
        let inst = &mut self.module.values[value];
        let is_small_int = inst.ty.kind() == TypeKind::Int && !inst.ty.is_vector() && inst.ty.bits() <= 64;
        if is_small_int
            && low != high
            && matches!(inst.op, Op::Param(_) | Op::Load(..) | Op::Intrinsic(..) | Op::Call(..))
        {
            inst.flags |= Flags::RANGE;
            self.module.ranges.insert(value, (low, high));
        }
    }

    /// Makes a value that stands in no block.
    #[inline(always)]
    fn push(&mut self, op: Op, ty: Type, flags: Flags) -> Value {
        self.module.values.push(Inst { op, ty, flags, next: None.into(), origin: self.origin })
    }

    #[inline(always)]
    fn append(&mut self, op: Op, ty: Type) -> Result<Value> {
        let block = &mut self.module.blocks[self.block.ok_or_else(no_function)?];
        let value = self.module.values.next_key();
        match block.last.map(|last| &mut self.module.values[last]) {
            None => block.first = value.into(),
            Some(last) if last.op.is_terminator() => return Err(after_terminator()),
            Some(last) => last.next = value.into(),
        }
        block.last = value.into();
        Ok(self.push(op, ty, Flags::empty()))
    }

    fn prepend(&mut self, block: Block, op: Op, ty: Type) -> Value {
        let value = self.push(op, ty, Flags::empty());
        let block = &mut self.module.blocks[block];
        self.module.values[value].next = std::mem::replace(&mut block.first, value.into());
        block.last = block.last.expand().unwrap_or(value).into();
        value
    }

    /// Checks a type that memory can hold.
    #[inline]
    pub fn check_sized(&self, ty: Type) -> Result<()> {
        if ty.is_sized() { Ok(()) } else { Err(self.unsound_type(ty)) }
    }

    /// Checks a type that a value can have.
    #[inline]
    fn check_value_type(&self, ty: Type) -> Result<()> {
        self.check_sized(ty)?;
        if ty.kind() == TypeKind::Aggregate && self.module.scalar_count(ty) > limits::AGGREGATE_SCALARS {
            return Err(self.unsound_type(ty));
        }
        Ok(())
    }

    #[cold]
    fn unsound_type(&self, ty: Type) -> Error {
        let name = self.module.type_name(ty);
        match ty.kind() {
            TypeKind::Int if ty.element_bits() > 0 => {
                Error::limit(format!("{name} is too wide: an integer has at most {} bits", limits::INT_BITS))
            }
            TypeKind::Pointer => Error::unsupported(format!("the address space of {name} is not supported")),
            TypeKind::Aggregate if !ty.is_vector() => Error::limit(format!(
                "{name} is too large to be a value, which has at most {} scalars",
                limits::AGGREGATE_SCALARS
            )),
            _ => Error::invalid(format!("nothing can have the type {name}")),
        }
    }

    #[inline(always)]
    fn require_type(&self, role: &str, value: Value, expected: Type) -> Result<()> {
        let found = self.type_of(value);
        if found == expected { Ok(()) } else { Err(self.mismatch(role, found, self.module.type_name(expected))) }
    }

    fn require_constant(&self, role: &str, value: Value) -> Result<()> {
        if self.module[value].flags.contains(Flags::CONSTANT) {
            return Ok(());
        }
        Err(Error::invalid(format!("{role} must be a constant")))
    }

    #[cold]
    #[inline(never)]
    fn mismatch(&self, role: impl std::fmt::Display, found: Type, expected: impl std::fmt::Display) -> Error {
        Error::invalid(format!("{role} must be {expected}, but is {}", self.module.type_name(found)))
    }
}

fn check_alignment(align_log2: u8) -> Result<()> {
    if align_log2 > limits::ALIGN_LOG2 {
        return Err(Error::limit(format!("an alignment may be at most 2^{}", limits::ALIGN_LOG2)));
    }
    Ok(())
}

#[cold]
fn no_function() -> Error {
    Error::invalid("no function has been begun")
}

#[cold]
fn after_terminator() -> Error {
    Error::invalid("the block has ended with a terminator, and can take no more instructions")
}
