//! Inlines every call, from the entry points down.
//!
//! A survey of the call graph first refuses what cannot be inlined and adds up the growth, so nothing is copied for
//! a module that is over the limit. After that, each instruction of the result is copied once.

use super::copy::Copier;
use super::editor::{Chain, Editor};
use crate::ir::{Block, CastOp, Edges, Flags, FunctionId, Math, Op, Operands, Param, Pointee, Type, Value, limits};
use crate::{Error, Result};
use cranelift_entity::{SecondaryMap, packed_option::PackedOption};

/// Marks an alloca from a function's entry block. It dies when the function returns, so one piece of memory serves
/// every execution. It stays where it is until [`gather_allocas`], which tells promotion where its life starts.
pub const REUSABLE: Flags = Flags::INVARIANT;

/// The most instructions that pass one argument.
const ARGUMENT_COST: u64 = 3;

#[derive(Debug, Default)]
pub struct Inliner {
    sizes: SecondaryMap<FunctionId, Size>,
    stack: Vec<Visit>,
    /// The calls that the functions on the stack have yet to look at.
    calls: Vec<(FunctionId, Value)>,
    /// For a block that was split, the part that has its terminator.
    tails: SecondaryMap<Block, PackedOption<Block>>,
    callee_blocks: Vec<Block>,
    copier: Copier,
}

/// Of a function with all its calls inlined.
#[derive(Clone, Copy, Debug, Default)]
enum Size {
    #[default]
    Unknown,
    Pending,
    Known(u64),
}

#[derive(Clone, Copy, Debug)]
struct Visit {
    function: FunctionId,
    first_call: usize,
    own: u64,
    inlined: u64,
}

impl Inliner {
    pub fn inline(&mut self, e: &mut Editor) -> Result<()> {
        self.sizes.clear();
        self.stack.clear();
        self.calls.clear();
        self.tails.clear();
        let functions = e.module().functions.iter();
        let entries: Vec<_> = functions.filter(|(_, function)| function.is_entry_point()).map(|(id, _)| id).collect();
        let mut growth = 0u64;
        for &entry in &entries {
            growth = growth.saturating_add(self.survey(e, entry)?);
            if growth > limits::INLINED {
                let (function, limit) = (&e.module().functions[entry], limits::INLINED);
                let message = format!("inlining the calls of '{}' would add over {limit} instructions", function.name);
                return Err(Error::limit(message).at(function.origin));
            }
        }
        entries.into_iter().try_for_each(|entry| self.flatten(e, entry))?;
        let functions = e.b.module_mut().functions.values_mut();
        functions.filter(|function| !function.is_entry_point()).for_each(|function| function.blocks.clear());
        Ok(())
    }

    /// A depth-first search of the call graph. Gives the instructions that inlining adds to the entry point.
    fn survey(&mut self, e: &mut Editor, entry: FunctionId) -> Result<u64> {
        self.enter(e, entry)?;
        let mut growth = 0;
        while let Some(visit) = self.stack.last_mut() {
            let Some(&(callee, call)) = self.calls[visit.first_call..].last() else {
                self.sizes[visit.function] = Size::Known(visit.own.saturating_add(visit.inlined));
                growth = visit.inlined;
                self.stack.pop();
                continue;
            };
            let function = &e.module().functions[callee];
            let fault = match self.sizes[callee] {
                Size::Known(size) => {
                    let arguments = ARGUMENT_COST * function.params.len() as u64;
                    visit.inlined = visit.inlined.saturating_add(size).saturating_add(arguments + 1);
                    self.calls.pop();
                    continue;
                }
                Size::Pending => "is recursive, which is not supported",
                Size::Unknown if function.blocks.is_empty() => "is called, but the module does not define it",
                Size::Unknown => {
                    self.enter(e, callee)?;
                    continue;
                }
            };
            return Err(Error::unsupported(format!("'{}' {fault}", function.name)).at(e[call].origin));
        }
        Ok(growth)
    }

    fn enter(&mut self, e: &mut Editor, function: FunctionId) -> Result<()> {
        let mut visit = Visit { function, first_call: self.calls.len(), own: 0, inlined: 0 };
        for index in 0..e.module().functions[function].blocks.len() {
            let mut chain = e.chain(e.module().functions[function].blocks[index]);
            while let Some(value) = chain.next(e) {
                visit.own += 1;
                match e[value].op {
                    Op::Call(callee, _) => self.calls.push((callee, value)),
                    Op::Alloca(_, count, _) if !e[count].flags.contains(Flags::CONSTANT) => {
                        let name = &e.module().functions[function].name;
                        let error = Error::unsupported(format!("'{name}' allocates private memory dynamically"));
                        return Err(error.at(e[value].origin));
                    }
                    Op::Alloca(..) => e[value].flags.set(REUSABLE, index == 0),
                    _ => {}
                }
            }
        }
        self.sizes[function] = Size::Pending;
        self.stack.push(visit);
        Ok(())
    }

    /// Copied blocks join the end of the function, where the same walk meets their calls.
    fn flatten(&mut self, e: &mut Editor, function: FunctionId) -> Result<()> {
        let block_at = |e: &Editor, index: usize| e.module().functions[function].blocks.get(index).copied();
        let mut index = 0;
        while let Some(head) = block_at(e, index) {
            index += 1;
            if e.module().instructions(head).any(|value| matches!(e[value].op, Op::Call(..))) {
                let chain = e.take(head);
                self.tails[head] = self.split(e, head, chain)?.into();
            }
        }
        for index in 0..index {
            let mut chain = e.chain(e.module().functions[function].blocks[index]);
            while let Some(phi) = chain.next(e).filter(|&value| matches!(e[value].op, Op::Phi(_))) {
                e.b.module_mut().map_blocks(phi, |from| self.tails[from].expand().unwrap_or(from));
            }
        }
        Ok(())
    }

    /// Refills a block up to its first call, and a new one after each. Gives the last.
    fn split(&mut self, e: &mut Editor, mut block: Block, mut chain: Chain) -> Result<Block> {
        while let Some(value) = chain.next(e) {
            match e[value].op {
                Op::Call(callee, arguments) => block = self.expand(e, block, value, callee, arguments)?,
                _ => e.append(block, value),
            }
        }
        Ok(block)
    }

    /// Ends a block with a jump into a copy of the callee, and gives the block to which that returns.
    fn expand(
        &mut self,
        e: &mut Editor,
        block: Block,
        call: Value,
        callee: FunctionId,
        list: Operands,
    ) -> Result<Block> {
        e.b.position_at_end(block)?;
        e.b.set_origin(e[call].origin);
        self.copier.start();
        for position in 0..e.module().functions[callee].params.len() {
            let (param, argument) =
                (e.module().functions[callee].params[position], e.module().operands(list)[position]);
            self.copier.bind(param.value, pass(e, param, argument)?);
        }
        self.callee_blocks.clone_from(&e.module().functions[callee].blocks);
        self.copier.copy(e, &self.callee_blocks)?;
        e.b.position_at_end(block)?;
        e.b.jump(self.copier.block(self.callee_blocks[0]))?;

        let rest = e.b.create_block();
        e.b.position_at_end(rest)?;
        // The call turns into the phi of the results, so its users need no change.
        if e[call].ty != Type::VOID {
            (e[call].op, e[call].flags) = (Op::Phi(Edges::default()), Flags::empty());
            e.append(rest, call);
        }
        for copy in self.callee_blocks.iter().map(|&original| self.copier.block(original)) {
            let last = e.terminator(copy);
            if let Op::Return(result) = e[last].op {
                e[last].op = Op::Jump(rest);
                result.expand().map_or(Ok(()), |result| e.b.add_incoming(call, copy, result))?;
            }
        }
        Ok(rest)
    }
}

/// What a parameter is in the inlined body.
fn pass(e: &mut Editor, param: Param, argument: Value) -> Result<Value> {
    let Pointee::ByValue(ty) = param.pointee else { return Ok(argument) };
    let (layout, one, is_volatile) = (e.module().layout(ty), e.b.i32(1), e.b.bool(false));
    let copy = e.b.alloca(ty, one, param.align_log2.max(layout.align.ilog2() as u8))?;
    e[copy].flags |= REUSABLE;
    let size = e.b.i32(layout.size);
    let transfer = e.b.intrinsic(Math::Memcpy, &[copy, argument, size, is_volatile])?;
    e[transfer].flags.set(Flags::WORD_ALIGNED, param.align_log2 >= 2);
    let wanted = e[argument].ty;
    if e[copy].ty == wanted { Ok(copy) } else { e.b.cast(CastOp::AddrSpaceCast, copy, wanted) }
}

/// Moves the callees' allocas that are left to the entry block, where they take a fixed part of the frame.
pub fn gather_allocas(e: &mut Editor) {
    let entry = e.block(0);
    for node in 1..e.graph.node_count() as u32 {
        e.retain(e.block(node), |e, value| {
            let moves = matches!(e[value].op, Op::Alloca(..)) && e[value].flags.contains(REUSABLE);
            if moves {
                e.prepend(entry, value);
            }
            !moves
        });
    }
}
