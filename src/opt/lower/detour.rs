//! Loops and alternatives within one instruction of the source function.

use super::Lowerer;
use super::values::Lanes;
use crate::Result;
use crate::opt::{Exit, Id};

impl Lowerer<'_> {
    fn jump_with(&mut self, target: u32, words: &[Id]) {
        let here = self.b.block;
        self.b.block_mut(here).args.extend(words);
        self.b.end_block(Exit::Jump(target));
    }

    /// Ends the current block with a branch to two new ones.
    fn fork(&mut self, condition: Id) -> [u32; 2] {
        let [yes, no] = [(); 2].map(|()| self.b.sibling_block());
        let exit = match self.b.complement_of(condition) {
            Some(inverse) => Exit::Branch(inverse, no, yes),
            None => Exit::Branch(condition, yes, no),
        };
        self.b.end_block(exit);
        [yes, no]
    }

    /// Builds one side of a fork, which ends by passing its words to `target`. Returns how many those are.
    fn side(&mut self, block: u32, target: u32, build: impl FnOnce(&mut Self) -> Result<Lanes>) -> Result<usize> {
        let first_inner = self.b.blocks.len() as u32;
        self.b.block = block;
        let words = build(self)?;
        self.jump_with(target, &words);
        (first_inner..self.b.blocks.len() as u32).chain([block]).for_each(|block| self.b.close(block));
        Ok(words.len())
    }

    /// Builds the case that the condition holds and the case that it does not. Both give the same number of words.
    pub(super) fn either(
        &mut self,
        condition: Id,
        build: &mut dyn FnMut(&mut Self, bool) -> Result<Lanes>,
    ) -> Result<Lanes> {
        if matches!(condition, Id::TRUE | Id::FALSE) {
            return build(self, condition == Id::TRUE);
        }
        let ([yes, no], join) = (self.fork(condition), self.b.sibling_block());
        let count = self.side(yes, join, |this| build(this, true))?;
        self.side(no, join, |this| build(this, false))?;
        self.b.block = join;
        Ok((0..count).map(|_| self.b.phi(join, false)).collect())
    }

    /// A loop that carries one value. `test` says whether to go on, and hands something to `step`, which gives the next
    /// value. Returns what the last test handed on.
    pub(super) fn repeat(
        &mut self,
        initial: Id,
        test: impl FnOnce(&mut Self, Id) -> Result<(Id, Id)>,
        step: impl FnOnce(&mut Self, Id) -> Result<Id>,
    ) -> Result<Id> {
        let (header, words) = (self.b.sibling_block(), self.words_of(initial));
        self.jump_with(header, &words);
        self.b.block = header;
        let phis: Lanes = words.iter().map(|_| self.b.phi(header, false)).collect();
        let carried = self.b.tuple(&phis);
        let (goes_on, handed) = test(self, carried)?;
        let [again, done] = self.fork(goes_on);
        self.side(again, header, |this| step(this, handed).map(|next| this.words_of(next)))?;
        (header..again).for_each(|block| self.b.close(block));
        self.b.block = done;
        Ok(handed)
    }
}
