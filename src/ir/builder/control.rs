//! Phis and terminators.

use super::{Builder, no_function};
use crate::ir::{Block, Edges, Op, Type, Value};
use crate::{Error, Result};
use smallvec::SmallVec;

impl Builder {
    /// A phi with no incoming values yet. It joins the current block's phis, whatever else the block has by now.
    pub fn phi(&mut self, ty: Type) -> Result<Value> {
        self.check_value_type(ty)?;
        let block = self.block.ok_or_else(no_function)?;
        let op = Op::Phi(Edges::default());
        if self.has_only_phis(block) { self.append(op, ty) } else { Ok(self.prepend(block, op, ty)) }
    }

    pub fn has_only_phis(&self, block: Block) -> bool {
        self.module.blocks[block].last.expand().is_none_or(|last| matches!(self.module[last].op, Op::Phi(_)))
    }

    /// A phi needs one of these for each edge into its block.
    pub fn add_incoming(&mut self, phi: Value, from: Block, value: Value) -> Result<()> {
        let Op::Phi(edges) = self.module[phi].op else {
            return Err(Error::invalid("only a phi has incoming values"));
        };
        self.require_type("the incoming value", value, self.type_of(phi))?;
        self.module.values[phi].op = Op::Phi(self.module.push_edge(edges, (from, value)));
        Ok(())
    }

    pub fn jump(&mut self, target: Block) -> Result<Value> {
        self.append(Op::Jump(target), Type::VOID)
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Result<Value> {
        self.require_type("the condition of a branch", condition, Type::I1)?;
        self.append(Op::Branch(condition, if_true, if_false), Type::VOID)
    }

    pub fn switch(&mut self, selector: Value, default: Block, cases: &[(Block, Value)]) -> Result<Value> {
        self.check_integer("the selector of switch", selector)?;
        let ty = self.type_of(selector);
        if ty.bits() > 64 {
            return Err(Error::unsupported("a switch on more than 64 bits is not supported"));
        }
        let mut numbers = SmallVec::<[u64; 16]>::new();
        for &(_, case) in cases {
            self.require_type("a case of switch", case, ty)?;
            let number = self.module.constant_bits(case);
            numbers.push(number.ok_or_else(|| Error::invalid("a case of switch must be a number"))?);
        }
        numbers.sort_unstable();
        if let Some(pair) = numbers.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::invalid(format!("switch has two cases for {}", pair[0])));
        }
        let first = self.module.push_edge(Edges::default(), (default, selector));
        let edges = cases.iter().fold(first, |edges, &case| self.module.push_edge(edges, case));
        self.append(Op::Switch(edges), Type::VOID)
    }

    pub fn ret(&mut self, value: Option<Value>) -> Result<Value> {
        let expected = self.module.functions[self.function.ok_or_else(no_function)?].result;
        let found = value.map_or(Type::VOID, |value| self.type_of(value));
        if found != expected {
            return Err(self.mismatch("what the function returns", found, self.module.type_name(expected)));
        }
        self.append(Op::Return(value.filter(|_| found != Type::VOID).into()), Type::VOID)
    }

    pub fn unreachable(&mut self) -> Result<Value> {
        self.append(Op::Unreachable, Type::VOID)
    }
}
