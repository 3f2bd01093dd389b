//! The first walk: from the IR as it was written to the scalar IR.
//!
//! Vectors and aggregates fall apart into their elements, and each element goes through the Builder, which expands
//! what the chip lacks, folds and numbers values. Blocks are taken in an order in which operands come first.

mod address;
mod arithmetic;
mod assembly;
mod atomic;
mod buffer;
mod bulk;
mod control;
mod detour;
mod globals;
mod image;
mod inputs;
mod intrinsic;
mod math;
mod memory;
mod parameters;
mod slots;
mod spaces;
mod values;
mod whole_wave;

use super::{Builder, Id, Marks};
use crate::ir::{self, Flags, Function, Inst, Module, Type, Value};
use crate::object::{Kernel, Program};
use crate::recycled::{Thrift, refill};
use crate::target::WaveSize;
use crate::{Error, Result};
use cranelift_entity::EntityRef;
use values::Slot;

/// The function to lower, and how.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub kernel: Option<&'a Kernel>,
    pub wave: WaveSize,
    pub relaxed_float: bool,
}

/// The buffers of the pass.
#[derive(Debug, Default)]
pub struct Lowering {
    slots: Vec<Slot>,
    lanes: Vec<Id>,
    /// The constants whose slots hold nodes of the current function.
    numbers: Vec<Value>,
    /// The entry of each kind of constant load, in each block, among the body's accesses.
    constant_accesses: rustc_hash::FxHashMap<(super::Access, u32), u32>,
    /// On a chip with slots, whether a constant pointer leads to the module's own data.
    constant_pointers: rustc_hash::FxHashMap<Value, bool>,
    flow: control::Flow,
    globals: globals::Placement,
    exposed_by_constants: Option<u8>,
}

struct Lowerer<'a> {
    b: &'a mut Builder,
    state: &'a mut Lowering,
    program: &'a mut Program,
    module: &'a Module,
    source: Source<'a>,
    /// Why a constant could not be lowered. Operands are fetched too often to return a `Result`.
    failure: Option<Error>,
    writes: memory::Writes,
    /// A bit for each [`spaces::Window`] that generic pointers may lead to, once that has been asked.
    exposed: Option<u8>,
}

impl Lowering {
    /// Call once for each module, before its functions.
    pub fn start(&mut self, module: &Module) {
        refill(&mut self.slots, module.values.len(), Slot::EMPTY);
        self.numbers.clear();
        self.flow.start(module);
        self.globals.start(module);
        self.exposed_by_constants = None;
    }

    /// The function's own tables are no longer needed.
    pub fn finish(&mut self, thrift: Thrift) {
        thrift.release(&mut self.lanes);
        self.flow.finish(thrift);
    }

    /// Fills the Builder's body. The symbols and data that the function uses go into the program.
    pub fn lower(&mut self, source: Source<'_>, b: &mut Builder, program: &mut Program) -> Result<()> {
        let Source { module, function, .. } = source;
        self.lanes.clear();
        self.numbers.drain(..).for_each(|number| self.slots[number.index()] = Slot::EMPTY);
        self.constant_accesses.clear();
        self.constant_pointers.clear();
        self.globals.start_function();
        b.start(function, module.values.len() / module.functions.len() / 2);
        let mut lowerer = Lowerer {
            b,
            state: self,
            program,
            module,
            source,
            failure: None,
            writes: Default::default(),
            exposed: None,
        };
        lowerer.function().map_err(|error| error.at(lowerer.b.origin))
    }
}

impl Lowerer<'_> {
    fn function(&mut self) -> Result<()> {
        self.order_blocks();
        self.parameters()?;
        for position in 0..self.b.nest.order.len() {
            let node = self.b.nest.order[position];
            if self.enter(node)? {
                self.block(self.source.function.blocks[node as usize])?;
            }
        }
        self.finish_flow()?;
        self.finish_globals()?;
        self.failure.take().map_or(Ok(()), Err)
    }

    #[inline(never)]
    fn block(&mut self, block: ir::Block) -> Result<()> {
        for value in self.module.instructions(block) {
            let inst = &self.module[value];
            self.b.origin = inst.origin;
            let slot = self.instruction(value, inst)?;
            self.state.slots[value.index()] = slot;
            if inst.flags.contains(Flags::RANGE) {
                self.apply_range(value);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, value: Value, inst: &Inst) -> Result<Slot> {
        use ir::Op::*;
        let ty = inst.ty;
        match inst.op {
            Cast(ir::CastOp::Bitcast, a) => Ok(self.bitcast(a, ty)),
            Cast(op, a) => self.cast(op, a, inst),
            Binary(op, a, b) => self.binary(op, a, b, inst),
            FNeg(a) => self.negate(a, ty),
            ICmp(predicate, a, b) => self.compare_integers(predicate, a, b),
            FCmp(predicate, a, b) => self.compare_floats(predicate, a, b),
            Select(condition, yes, no) => self.select(condition, yes, no, ty),
            Freeze(a) => self.freeze(a, ty),
            ExtractElement(vector, index) => Ok(Slot::one(self.extract_element(vector, index))),
            InsertElement(vector, element, index) => Ok(self.insert_element(vector, element, index)),
            ShuffleVector(a, b, mask) => self.shuffle(a, b, mask),
            ExtractValue(aggregate, index) => self.extract_value(aggregate, index),
            InsertValue(aggregate, member, index) => self.insert_value(aggregate, member, index),
            Gep(indexed, operands) => self.element_address(indexed, self.module.operands(operands), inst),
            Alloca(element, count, align_log2) => self.allocate(element, count, align_log2),
            Load(access, pointer) => self.load(access, pointer, inst),
            Store(access, pointer, data) => self.store(access, pointer, data, inst.flags),
            AtomicRmw(op, access, pointer, data) => self.read_modify_write(op, access, pointer, data, inst.flags),
            CmpXchg(access, pointer, expected, new) => {
                self.compare_exchange(access, pointer, expected, new, inst.flags)
            }
            Fence(ordering, scope) => Ok(self.fence(ordering, scope)),
            Intrinsic(intrinsic, operands) => self.intrinsic(intrinsic, self.module.operands(operands), inst),
            Asm(index, operands) => self.inline_assembly(index, self.module.operands(operands), ty),
            Call(callee, _) => Err(Error::unsupported(format!(
                "the call to '{}' cannot be compiled",
                self.module.functions[callee].name
            ))),
            Phi(_) => Ok(self.state.slots[value.index()]),
            Jump(_) | Branch(..) | Switch(_) | Return(_) | Unreachable => self.leave(inst.op).map(|()| Slot::EMPTY),
            Param(_) | Bits(..) | Bytes(_) | Zero | Undef | Poison | Elements(_) | Global(_) => self.constant(inst),
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.module[value].ty
    }

    /// What an instruction's flags promise, in the scalar IR's terms.
    #[inline]
    fn marks(&self, flags: Flags) -> Marks {
        const MEANINGS: [(Flags, Marks); 5] = [
            (Flags::NNAN, Marks::NNAN),
            (Flags::NSZ, Marks::NSZ),
            (Flags::CONTRACT, Marks::CONTRACT),
            (Flags::NUW, Marks::NUW),
            (Flags::NSW, Marks::NSW),
        ];
        let relaxed = if self.source.relaxed_float { Marks::CONTRACT | Marks::NSZ } else { Marks::empty() };
        MEANINGS.iter().fold(relaxed, |marks, &(flag, mark)| if flags.contains(flag) { marks | mark } else { marks })
    }

    fn apply_range(&mut self, value: Value) {
        let (Some(&(first, end)), Type::I32) = (self.module.ranges.get(&value), self.type_of(value)) else { return };
        let id = self.scalar(value);
        if first < end && self.b.constant(id).is_none() {
            self.b.bound(id, (end - 1) as u32);
        }
    }
}
