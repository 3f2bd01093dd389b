//! Gives phis their registers at the first edge that leads to them, and copies values there at every edge.

use super::Walk;
use crate::Result;
use crate::r600::bundle::Request;
use crate::r600::isa::AluOp;
use crate::r600::machine::{Arg, Register, Source, Value};
use crate::r600::registers::{Registers, out_of_registers};

impl Walk<'_> {
    /// Lets the phis that a block leads to stay where its values are. Returns the registers that are left on that edge.
    pub(super) fn settle_in_place(&mut self, block: u32, target: u32) -> Registers {
        let mut free = Registers::ALL - self.reserved;
        let passing = self.subject.liveness.live_in(target).iter().copied().chain(self.function.phis(target));
        passing.filter_map(|value| self.function.values[value].register).for_each(|register| free.remove(register));
        for (phi, arg) in self.function.phis(target).zip(self.function.blocks[block as usize].args.clone()) {
            let own = self.locate(self.function.args[arg as usize]).value();
            self.settle_phi(phi, own, &mut free);
        }
        free
    }

    pub(super) fn pass_phis(&mut self, target: u32) -> Result<()> {
        let args = self.function.blocks[self.block as usize].args.clone();
        if args.is_empty() {
            return Ok(());
        }
        let mut free = self.settle_in_place(self.block, target);
        for phi in self.function.phis(target) {
            let hint = self.hint(phi).filter(|&hint| free.contains(hint));
            self.settle_phi(phi, hint.or((free - self.promised).first(!0)).or(free.first(!0)), &mut free);
        }
        self.state.copies.clear();
        for (phi, arg) in self.function.phis(target).zip(args).filter(|&(phi, _)| self.function.values[phi].uses > 0) {
            let to = self.function.values[phi].register.ok_or_else(out_of_registers)?;
            let from = self.locate(self.function.args[arg as usize]);
            if from.source != Source::Undefined && from.value() != Some(to) {
                self.state.copies.push((to, from));
            }
        }
        self.copy_at_once(free)
    }

    /// Gives a phi that has no register yet the one that is `wanted`, if that is free.
    fn settle_phi(&mut self, phi: Value, wanted: Option<Register>, free: &mut Registers) {
        let data = self.function.values[phi];
        if let Some(register) =
            wanted.filter(|&wanted| data.uses > 0 && data.register.is_none() && free.contains(wanted))
        {
            self.assign(phi, register);
            self.state.values[data.web.unwrap_or(phi)].hint = Some(register);
            self.state.promises[register.index()] += 1;
            self.promised.insert(register);
            free.remove(register);
        }
    }

    /// Call when no more edges will lead to a block.
    pub(super) fn release_phis(&mut self, block: u32) {
        for register in self.function.phis(block).filter_map(|phi| self.function.values[phi].register) {
            self.state.promises[register.index()] -= 1;
            if self.state.promises[register.index()] == 0 {
                self.promised.remove(register);
            }
        }
    }

    /// Orders the copies so that none overwrites what another has yet to read. A cycle goes through a spare register.
    fn copy_at_once(&mut self, spare: Registers) -> Result<()> {
        while let Some(&(blocked, _)) = self.state.copies.last() {
            let mut read = Registers::default();
            self.state.copies.iter().filter_map(|(_, from)| from.value()).for_each(|register| read.insert(register));
            let before = self.state.copies.len();
            for (to, from) in self.state.copies.extract_if(.., |(to, _)| !read.contains(*to)) {
                self.stream.issue(Request::new(AluOp::MOV, Some(to), &[from]))?;
            }
            if self.state.copies.len() == before {
                let aside = (spare - read).first(!0).ok_or_else(out_of_registers)?;
                self.rows = self.rows.max(u32::from(aside.row) + 1);
                self.stream.issue(Request::new(AluOp::MOV, Some(aside), &[Arg::of(blocked)]))?;
                let readers = self.state.copies.iter_mut().filter(|(_, from)| from.value() == Some(blocked));
                readers.for_each(|(_, from)| *from = Arg::of(aside));
            }
        }
        Ok(())
    }
}
