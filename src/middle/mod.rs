//! A small middle end from IR to IR, for callers who have none. [`Middle::optimise`] is the pipeline.
//!
//! It does only what the back end cannot, which scalarises, folds, numbers values and merges blocks by itself.

mod copy;
mod editor;
mod fold;
mod forward;
mod hoist;
mod inline;
mod neighbours;
mod pointers;
mod promote;
mod regions;
mod spaces;
mod sums;
mod sweep;
mod unroll;

use crate::ir::{self, Contents, FunctionId, Module};
use crate::{Error, Result};
use editor::Editor;
use promote::Indices;

/// Each level of pointers to pointers in allocas takes a round of promotion, and each level of a loop nest a round of
/// unrolling. What lies deeper stays as it is.
const LEVELS: usize = 6;

/// The working copy of a module, and the passes with the buffers that they keep.
#[derive(Debug, Default)]
pub struct Middle {
    editor: Editor,
    inliner: inline::Inliner,
    promoter: promote::Promoter,
    unroller: unroll::Unroller,
    spaces: spaces::Spaces,
    regions: regions::Regions,
    forwarder: forward::Forwarder,
    neighbours: neighbours::Neighbours,
    hoister: hoist::Hoister,
    sweeper: sweep::Sweeper,
}

impl Middle {
    /// The module for the back end: `source` itself if it has no call, no alloca and no access to a generic address.
    pub fn run<'a>(&'a mut self, source: &'a Module, verify: bool) -> Result<&'a Module> {
        if source.contents.is_empty() {
            return Ok(source);
        }
        self.run_passes(source)?;
        if verify {
            let broken = |error| Error::internal(format!("the middle end has broken the module: {error}"));
            ir::verify(self.editor.module()).map_err(broken)?;
        }
        Ok(self.editor.module())
    }

    #[inline(never)]
    fn run_passes(&mut self, source: &Module) -> Result<()> {
        self.editor.load(source);
        if source.contents.contains(Contents::CALLS) {
            self.inliner.inline(&mut self.editor)?;
        }
        for (id, function) in source.functions.iter().filter(|(_, function)| function.is_entry_point()) {
            self.optimise(id).map_err(|error| error.at(function.origin))?;
        }
        Ok(())
    }

    fn optimise(&mut self, function: FunctionId) -> Result<()> {
        self.editor.open(function)?;
        self.editor.simplify()?;
        self.promote(Indices::Constant)?;
        self.unroll()?;
        self.promote(Indices::Any)?;

        let e = &mut self.editor;
        self.spaces.infer(e)?;
        self.regions.analyse(e);
        self.regions.mark_invariant_loads(e);
        if !e.nest.irreducible {
            self.forwarder.forward(e, &self.regions)?;
            let has_new_pointers = self.neighbours.join(e, &self.forwarder.sums, &self.forwarder.accesses)?;
            if has_new_pointers && e.nest.has_loops() {
                self.sweeper.sweep(e);
                self.regions.analyse(e);
            }
            self.hoister.hoist(e, &self.regions);
        }
        self.sweeper.sweep(e);
        inline::gather_allocas(e);
        Ok(())
    }

    fn promote(&mut self, indices: Indices) -> Result<()> {
        for _ in 0..LEVELS {
            if !self.promoter.promote(&mut self.editor, indices)? {
                break;
            }
            self.sweeper.sweep(&mut self.editor);
        }
        Ok(())
    }

    fn unroll(&mut self) -> Result<()> {
        self.unroller.start(&self.editor);
        for _ in 0..LEVELS {
            if !self.unroller.unroll(&mut self.editor, &mut self.regions)? {
                break;
            }
            self.editor.analyse()?;
            self.editor.simplify()?;
            self.sweeper.sweep(&mut self.editor);
        }
        Ok(())
    }
}
