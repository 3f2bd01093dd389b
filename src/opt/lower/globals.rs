//! Global variables: each gets its place when code first takes its address.

use super::Lowerer;
use crate::ir::{self, Global, GlobalId, Module, Triple, Value, space};
use crate::object::{Place, Symbol};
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
    /// Where the current function has its LDS variables.
    lds: rustc_hash::FxHashMap<GlobalId, u32>,
}

impl Placement {
    pub(super) fn start(&mut self, module: &Module) {
        refill(&mut self.symbols, module.globals.len(), None);
    }

    pub(super) fn start_function(&mut self) {
        self.lds.clear();
    }
}

impl Lowerer<'_> {
    pub(super) fn global_address(&mut self, id: GlobalId) -> Result<Id> {
        let global = &self.module.globals[id];
        let words = match global.space {
            space::LDS if global.initializer.is_some() || self.module.triple == Triple::Hsa => {
                let offset = self.lay_out_lds(id, global)?;
                return Ok(self.b.word_constant(offset));
            }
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

    fn align_of(&self, global: &Global) -> u32 {
        self.module.layout(global.ty).align.max(1 << global.align_log2.min(16))
    }

    fn lay_out_lds(&mut self, id: GlobalId, global: &Global) -> Result<u32> {
        if let Some(&offset) = self.state.globals.lds.get(&id) {
            return Ok(offset);
        }
        let initial = global.initializer.map(|value| self.module[value].op);
        if !matches!(initial, Some(ir::Op::Undef | ir::Op::Poison)) {
            return Err(Error::unsupported(format!("the LDS variable '{}' must start undefined", global.name)));
        }
        let (offset, limit) = (self.b.lds.next_multiple_of(self.align_of(global)), self.b.chip.limits.lds);
        self.b.lds = offset.saturating_add(self.module.layout(global.ty).size);
        if self.b.lds > limit {
            return Err(Error::limit(format!(
                "{} has {limit} bytes of LDS, and '{}' does not fit",
                self.b.chip.name, global.name
            )));
        }
        self.state.globals.lds.insert(id, offset);
        Ok(offset)
    }

    fn symbol(&mut self, id: GlobalId, global: &Global) -> Result<u32> {
        if let Some(symbol) = self.state.globals.symbols[id.index()] {
            return Ok(symbol);
        }
        let (size, align) = (self.module.layout(global.ty).size, self.align_of(global));
        let place = match global.initializer {
            None if global.space == space::LDS => Place::Lds { size, align },
            Some(initializer) if global.is_constant => {
                let offset = (self.program.constants.len() as u32).next_multiple_of(align.max(4));
                let end = offset.checked_add(size).filter(|&end| end <= MOST_DATA);
                let end = end.ok_or_else(|| Error::limit("a module may have at most 256 MiB of initialised data"))?;
                self.program.constants.resize(end.next_multiple_of(4) as usize, 0);
                self.program.constants_align = self.program.constants_align.max(align).max(4);
                write_constant(self.module, initializer, &mut self.program.constants[offset as usize..])?;
                Place::Constants { offset, size }
            }
            _ => return Err(Error::unsupported(format!("the variable '{}' is not constant data", global.name))),
        };
        let symbol = self.program.symbols.len() as u32;
        self.program.symbols.push(Symbol { name: global.name.clone(), place, local: false });
        self.state.globals.symbols[id.index()] = Some(symbol);
        Ok(symbol)
    }
}

/// Writes a constant over zeros.
fn write_constant(module: &Module, root: Value, out: &mut [u8]) -> Result<()> {
    let mut stack = vec![(root, 0)];
    while let Some((value, offset)) = stack.pop() {
        let ty = module[value].ty;
        let mut put = |bytes: &[u8]| out[offset..][..bytes.len()].copy_from_slice(bytes);
        match module[value].op {
            ir::Op::Zero | ir::Op::Undef | ir::Op::Poison => {}
            ir::Op::Bits(..) => {
                put(&module.constant_bits(value).unwrap_or(0).to_le_bytes()[..ty.bits().div_ceil(8) as usize])
            }
            ir::Op::Bytes(index) => put(&module.byte_strings[index as usize]),
            ir::Op::Elements(elements) if ty.element_bits().is_multiple_of(8) => {
                let place =
                    |index| module.member(ty, index).map_or(index * ty.element_bits() / 8, |(_, offset)| offset);
                stack.extend(
                    (0..)
                        .zip(module.operands(elements))
                        .map(|(index, &element)| (element, offset + place(index) as usize)),
                );
            }
            _ => return Err(Error::unsupported("this initialiser is not supported")),
        }
    }
    Ok(())
}
