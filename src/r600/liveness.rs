//! Counts uses, and finds the values that live into each block and those that phis join.
//!
//! An instruction writes only the lanes that run it, so a value lives along the edges of the program as it was
//! written, whatever order the wave takes the blocks in.

use super::machine::{Function, Inst, Value};
use super::registers::out_of_registers;
use crate::Result;
use crate::opt::{Body, Exit};
use crate::recycled::refill;
use crate::target::Vliw;

#[derive(Debug, Default)]
pub struct Liveness {
    /// Phis are not among them.
    live_in: Vec<Vec<Value>>,
    /// Uses outside the block that makes the value, as the numbers of the value and of the user's block.
    far_uses: Vec<(u32, u32)>,
    /// For each block, the last value that was found to live into it.
    latest: Vec<Option<Value>>,
    stack: Vec<u32>,
}

impl Function {
    /// Selection leaves behind the instructions that their users have absorbed.
    pub fn is_live(&self, inst: &Inst) -> bool {
        inst.has_effect || inst.results.iter().flatten().any(|&result| self.values[result].uses > 0)
    }
}

impl Liveness {
    pub fn live_in(&self, block: u32) -> &[Value] {
        &self.live_in[block as usize]
    }

    pub fn analyse(&mut self, body: &Body, function: &mut Function) -> Result<()> {
        self.far_uses.clear();
        for &block in &body.nest.order {
            self.count(function, function.blocks[block as usize].args.clone(), block);
        }
        for &block in body.nest.order.iter().rev() {
            for index in function.blocks[block as usize].insts.clone().rev() {
                let inst = &function.insts[index as usize];
                if function.is_live(inst) {
                    self.count(function, inst.args.clone(), block);
                }
            }
            if let Exit::Jump(target) = body.block(block).exit {
                join_webs(function, block, target);
            }
        }
        self.spread(body, function)
    }

    fn count(&mut self, function: &mut Function, args: std::ops::Range<u32>, block: u32) {
        for value in args.filter_map(|index| function.args[index as usize].value()) {
            let data = &mut function.values[value];
            data.uses += 1;
            if data.block != block {
                self.far_uses.push((value.as_u32(), block));
            }
        }
    }

    /// Walks back from each use to the definition. No block takes more values than there are registers, which
    /// bounds the time.
    fn spread(&mut self, body: &Body, function: &Function) -> Result<()> {
        self.live_in.resize_with(self.live_in.len().max(body.blocks.len()), Vec::new);
        self.live_in[..body.blocks.len()].iter_mut().for_each(Vec::clear);
        refill(&mut self.latest, body.blocks.len(), None);
        self.far_uses.sort_unstable();
        self.stack.clear();
        for &(value, user) in &self.far_uses {
            let value = Value::from_u32(value);
            self.stack.push(user);
            while let Some(block) = self.stack.pop() {
                if block == function.values[value].block || self.latest[block as usize].replace(value) == Some(value) {
                    continue;
                }
                self.live_in[block as usize].push(value);
                if self.live_in[block as usize].len() > 4 * Vliw::GPRS as usize {
                    return Err(out_of_registers());
                }
                self.stack.extend(body.graph.predecessors(block).iter().filter(|&&from| body.graph.is_reachable(from)));
            }
        }
        Ok(())
    }
}

fn join_webs(function: &mut Function, block: u32, target: u32) {
    for (phi, index) in function.phis(target).zip(function.blocks[block as usize].args.clone()) {
        let incoming = function.args[index as usize].value();
        let web = function.values[phi].web.or(incoming.and_then(|value| function.values[value].web)).unwrap_or(phi);
        for member in incoming.into_iter().chain([phi]) {
            function.values[member].web.get_or_insert(web);
        }
    }
}
