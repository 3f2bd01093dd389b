//! Global variables: each gets its place when code first takes its address, and its contents once that code is lowered.

use super::Lowerer;
use crate::ir::{self, Global, GlobalId, Module, Triple, Value, space};
use crate::object::{Place, Pointer, Program, Symbol};
use crate::opt::{Format, Id, Node, Op};
use crate::recycled::refill;
use crate::{Error, Result};
use cranelift_entity::EntityRef;

/// The most bytes of initialised data in a module.
const MOST_DATA: u32 = 256 << 20;

#[derive(Debug, Default)]
pub(super) struct Placement {
    /// For each global, its index among the program's symbols.
    symbols: Vec<Option<u32>>,
    /// Variables that have a place but no contents yet.
    unwritten: Vec<(GlobalId, Place)>,
    has_exported: bool,
    /// Where the current function has its LDS variables.
    lds: rustc_hash::FxHashMap<GlobalId, u32>,
    /// What stands for the end of those, and the alignment that dynamic LDS needs there.
    lds_end: Option<(Id, u32)>,
}

impl Placement {
    pub(super) fn start(&mut self, module: &Module) {
        refill(&mut self.symbols, module.globals.len(), None);
        self.unwritten.clear();
        self.has_exported = false;
    }

    pub(super) fn has_symbols(&self) -> bool {
        self.symbols.iter().any(Option::is_some)
    }

    pub(super) fn start_function(&mut self) {
        self.lds.clear();
        self.lds_end = None;
    }
}

impl Lowerer<'_> {
    pub(super) fn global_address(&mut self, id: GlobalId) -> Result<Id> {
        let global = &self.module.globals[id];
        let words = match global.space {
            space::LDS if !self.is_placed_by_loader(global) => {
                return self.lay_out_lds(id, global);
            }
            space::CONSTANT if self.has_slots() && global.is_constant && global.initializer.is_some() => {
                let symbol = self.symbol(id, global)?;
                let address = self.b.intern(Node::new(Op::Symbol, Format::B32, &[]).imm(symbol));
                self.b.bound(address, 2 * MOST_DATA);
                return Ok(address);
            }
            _ if self.has_slots() => return Err(self.b.chip.lacks("variables but constants and those in LDS")),
            space::LDS => 1,
            space::GLOBAL | space::CONSTANT | space::GENERIC => 2,
            other => return Err(Error::unsupported(format!("a variable in address space {other} is not supported"))),
        };
        let symbol = self.symbol(id, global)?;
        // Only one address in LDS has the alignment of its whole size.
        if words == 1 && 1 << global.align_log2 >= u64::from(self.b.chip.limits.lds) {
            return Ok(Id::ZERO);
        }
        let address = self.b.intern(Node::new(Op::Symbol, Format::B32, &[]).words(words).imm(symbol));
        if words == 1 {
            self.b.bound(address, self.b.chip.limits.lds);
        }
        Ok(address)
    }

    /// Mesa's loader places the LDS variables that a module exports among those that the driver shares between stages.
    fn is_placed_by_loader(&self, global: &Global) -> bool {
        let is_undefined = |value: Value| matches!(self.module[value].op, ir::Op::Undef | ir::Op::Poison);
        let has_loader = matches!(self.module.triple, Triple::Bare | Triple::Mesa3d);
        has_loader && global.initializer.is_none_or(|value| !global.is_local && is_undefined(value))
    }

    fn align_of(&self, global: &Global) -> u32 {
        self.module.layout(global.ty).align.max(1 << global.align_log2.min(16))
    }

    fn lay_out_lds(&mut self, id: GlobalId, global: &Global) -> Result<Id> {
        if let Some(&offset) = self.state.globals.lds.get(&id) {
            return Ok(self.b.word_constant(offset));
        }
        let (size, align) = (self.module.layout(global.ty).size, self.align_of(global));
        match global.initializer.map(|value| self.module[value].op) {
            None if size == 0 => return Ok(self.end_of_lds(align)),
            None | Some(ir::Op::Undef | ir::Op::Poison) => {}
            _ => return Err(Error::unsupported(format!("the LDS variable '{}' must start undefined", global.name))),
        }
        let (offset, limit) = (self.b.lds.next_multiple_of(align), self.b.chip.limits.lds);
        self.b.lds = offset.saturating_add(size);
        if self.b.lds > limit {
            return Err(Error::limit(format!(
                "{} has {limit} bytes of LDS, and '{}' does not fit",
                self.b.chip.name, global.name
            )));
        }
        self.state.globals.lds.insert(id, offset);
        Ok(self.b.word_constant(offset))
    }

    /// Where the LDS that a launch adds begins: a constant that is hidden from the optimiser until it is known.
    pub(super) fn end_of_lds(&mut self, align: u32) -> Id {
        let (end, known) = self.state.globals.lds_end.get_or_insert_with(|| {
            let number = self.b.body.create(Node::new(Op::Const, Format::B32, &[]), 0);
            (self.b.body.create(Node::new(Op::Opaque, Format::B32, &[number]), 0), 1)
        });
        *known = align.max(*known);
        self.b.bound(*end, self.b.chip.limits.lds);
        *end
    }

    fn symbol(&mut self, id: GlobalId, global: &Global) -> Result<u32> {
        if let Some(symbol) = self.state.globals.symbols[id.index()] {
            return Ok(symbol);
        }
        let place = self.reserve(global).map_err(|error| error.at(global.origin))?;
        let symbol = self.program.symbols.len() as u32;
        self.program.symbols.push(Symbol { name: global.name.clone(), place, local: global.is_local });
        self.state.globals.symbols[id.index()] = Some(symbol);
        self.state.globals.unwritten.push((id, place));
        Ok(symbol)
    }

    /// Everything starts and ends on a word, so that the scalar unit can read it.
    fn reserve(&mut self, global: &Global) -> Result<Place> {
        let (module, size, align) = (self.module, self.module.layout(global.ty).size, self.align_of(global));
        if global.space == space::LDS {
            return Ok(Place::Lds { size, align });
        }
        let Some(initializer) = global.initializer else { return Ok(Place::External) };
        let (program, align) = (&mut *self.program, align.max(4));
        let behind = |used: u32, most: u32| {
            let offset = u64::from(used).next_multiple_of(align.into());
            let end = u32::try_from((offset + u64::from(size)).next_multiple_of(4)).ok().filter(|&end| end <= most);
            end.map(|end| (offset as u32, end)).ok_or_else(|| {
                Error::limit("a module may have at most 256 MiB of initialised data, and 1 GiB that starts as zero")
            })
        };
        let is_literal =
            |value: &Value| module.constant_bits(*value).is_some() || matches!(module[*value].op, ir::Op::Bytes(_));
        let is_number = |(value, _): (Value, u32)| match module[value].op {
            ir::Op::Elements(bits) => module.operands(bits).iter().all(is_literal),
            _ => is_literal(&value),
        };
        if global.is_constant && contents(module, initializer).all(is_number) {
            let (offset, end) = behind(program.constants.len() as u32, MOST_DATA)?;
            program.constants.resize(end as usize, 0);
            program.constants_align = program.constants_align.max(align);
            return Ok(Place::Constants { offset, size });
        }
        program.data.align = program.data.align.max(align);
        if contents(module, initializer).next().is_none() {
            let (offset, end) = behind(program.data.zeros, 4 * MOST_DATA)?;
            program.data.zeros = end;
            return Ok(Place::Zeros { offset, size });
        }
        let (offset, end) = behind(program.data.bytes.len() as u32, MOST_DATA)?;
        program.data.bytes.resize(end as usize, 0);
        Ok(Place::Data { offset, size })
    }

    /// Call after the function's last instruction.
    pub(super) fn finish_globals(&mut self) -> Result<()> {
        if let Some((end, align)) = self.state.globals.lds_end {
            self.b.lds = self.b.lds.next_multiple_of(align);
            let (number, size) = (self.b[end].args[0], self.b.lds);
            (self.b.nodes[number].imm, self.b.nodes[number].bits) = (size, !size);
        }
        // The host may look up a variable that no code uses.
        if self.module.triple == Triple::Hsa && !std::mem::replace(&mut self.state.globals.has_exported, true) {
            for (id, global) in &self.module.globals {
                if !global.is_local && global.initializer.is_some() && space::pointer_bits(global.space) == 64 {
                    self.symbol(id, global)?;
                }
            }
        }
        while let Some((id, place)) = self.state.globals.unwritten.pop() {
            let global = &self.module.globals[id];
            self.b.origin = global.origin;
            for (value, offset) in global.initializer.into_iter().flat_map(|root| contents(self.module, root)) {
                self.write_constant(value, place, offset)?;
            }
        }
        Ok(())
    }

    fn write_constant(&mut self, value: Value, place: Place, within: u32) -> Result<()> {
        let (module, size) = (self.module, self.type_of(value).bits().div_ceil(8) as usize);
        let (Place::Constants { offset, .. } | Place::Data { offset, .. }) = place else { return Ok(()) };
        let offset = offset + within;
        let put = |program: &mut Program, bytes: &[u8]| {
            let section = if let Place::Data { .. } = place { &mut program.data.bytes } else { &mut program.constants };
            section[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        };
        match (module[value].op, module.constant_bits(value)) {
            (ir::Op::Bytes(index), _) => put(self.program, &module.byte_strings[index as usize]),
            (_, Some(bits)) => put(self.program, &bits.to_le_bytes()[..size]),
            _ => {
                // An expression folds to numbers, or to an address.
                self.state.globals.lds.clear();
                let words = self.words(value);
                let numbers: Option<Vec<u32>> =
                    words.iter().map(|&word| self.b.constant(word).or((word == Id::UNDEF).then_some(0))).collect();
                match numbers.filter(|_| self.state.globals.lds.is_empty()) {
                    Some(numbers) => put(
                        self.program,
                        &numbers.into_iter().flat_map(u32::to_le_bytes).take(size).collect::<Vec<_>>(),
                    ),
                    None => self.write_address(&words, offset)?,
                }
            }
        }
        Ok(())
    }

    fn write_address(&mut self, words: &[Id], offset: u32) -> Result<()> {
        if let &[low, high] = words {
            let address = self.b.pair(low, high);
            let (base, addend) = self.b.split_pointer(address);
            if let Node { op: Op::Symbol, imm: symbol, .. } = self.b[base] {
                self.program.data.pointers.push(Pointer { offset, symbol, addend });
                return Ok(());
            }
        }
        Err(Error::unsupported("an initialiser can hold numbers, and 64-bit addresses of variables in global memory"))
    }
}

/// The scalars, strings and vectors of bits in a constant that are not plainly zero, each with its offset.
fn contents(module: &Module, root: Value) -> impl Iterator<Item = (Value, u32)> {
    let mut stack = vec![(root, 0)];
    std::iter::from_fn(move || {
        loop {
            let (value, offset) = stack.pop()?;
            let ty = module[value].ty;
            match module[value].op {
                ir::Op::Zero | ir::Op::Undef | ir::Op::Poison | ir::Op::Bits(0, 0) => {}
                ir::Op::Elements(_) if module.layout(ty).size == 0 => {}
                ir::Op::Elements(elements) if ty.element_bits().is_multiple_of(8) => {
                    let place = |index| module.member(ty, index).map_or(index * ty.element_bits() / 8, |(_, at)| at);
                    let elements = (0..).zip(module.operands(elements));
                    stack.extend(elements.map(|(index, &element)| (element, offset + place(index))));
                }
                _ => return Some((value, offset)),
            }
        }
    })
}
