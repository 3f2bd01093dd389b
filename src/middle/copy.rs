//! Copies blocks, for inlining and unrolling.

use super::editor::Editor;
use crate::Result;
use crate::ir::{Block, Value};
use cranelift_entity::{EntityRef, SecondaryMap};

#[derive(Debug, Default)]
pub struct Copier {
    /// Counts the copies. An entry with another stamp is stale, so the tables are never cleared.
    stamp: u64,
    values: SecondaryMap<Value, (u64, usize)>,
    blocks: SecondaryMap<Block, (u64, usize)>,
}

impl Copier {
    pub fn start(&mut self) {
        self.stamp += 1;
    }

    /// Says what stands for a value in the copy. If it is an instruction, it is not copied.
    pub fn bind(&mut self, original: Value, substitute: Value) {
        self.values[original] = (self.stamp, substitute.index());
    }

    /// What stands for a value in the copy: itself, if it comes from outside.
    pub fn value(&self, original: Value) -> Value {
        let (stamp, copy) = self.values[original];
        if stamp == self.stamp { Value::new(copy) } else { original }
    }

    pub fn block(&self, original: Block) -> Block {
        let (stamp, copy) = self.blocks[original];
        if stamp == self.stamp { Block::new(copy) } else { original }
    }

    /// Adds the copy to the function that the Builder is in.
    pub fn copy(&mut self, e: &mut Editor, blocks: &[Block]) -> Result<()> {
        for &block in blocks {
            let target = e.b.create_block();
            e.b.position_at_end(target)?;
            self.blocks[block] = (self.stamp, target.index());
            let mut chain = e.chain(block);
            while let Some(value) = chain.next(e) {
                if self.value(value) == value {
                    let copy = e.b.module_mut().duplicate(value);
                    e.append(target, copy);
                    self.bind(value, copy);
                }
            }
        }
        for &block in blocks {
            let mut chain = e.chain(self.block(block));
            while let Some(copy) = chain.next(e) {
                e.b.module_mut().map_operands(copy, |operand| self.value(operand));
                e.b.module_mut().map_blocks(copy, |target| self.block(target));
            }
        }
        Ok(())
    }
}
