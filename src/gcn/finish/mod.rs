//! The last passes, on a flat stream of the hardware's instructions: branches, waits, hazards, clauses, encoding.
//!
//! The stream is not rebuilt between them. What a pass adds before an instruction is noted on that instruction's line.

mod branches;
mod clauses;
mod encode;
mod flow;
mod hazards;
mod long_branches;
mod registers;
mod waits;

pub use branches::inverse_branch;

use crate::isa::{Flags, Inst, Op, Operand};
use crate::object::{Program, RelocationKind};
use crate::target::{Chip, WaveSize};
use crate::{Options, Result};

/// How far a branch reaches, in words, and how far it is taken to under stress.
const BRANCH_RANGE: u32 = i16::MAX as u32;
const STRESSED_BRANCH_RANGE: u32 = 48;

#[derive(Debug, Default)]
pub struct Stream {
    /// A branch's `imm` is the number of the line that it goes to.
    pub lines: Vec<Line>,
    /// Control runs off the end, into another shader part.
    pub falls_through: bool,
    /// Whether a cycle of copies took the spare SGPR, and the spare VGPR.
    pub uses_temporary: [bool; 2],
    relocations: Vec<(RelocationKind, u32)>,
    /// Blocks of inline assembly.
    verbatim: Vec<Vec<Inst>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub inst: Inst,
    /// Nothing reads its first source afterwards.
    pub frees_source: bool,
    /// A scalar load of memory that a later store may write.
    pub races_stores: bool,
    /// The line stands for the block in [`Stream::verbatim`] that its `imm` indexes. Nothing goes into that.
    is_verbatim: bool,
    is_target: bool,
    /// One more than the index of its literal's relocation.
    relocation: u32,
    wait: waits::Counts,
    remedies: hazards::Remedies,
    nops: u8,
    /// The instructions in the clause that it starts.
    clause: u8,
}

impl Line {
    #[inline]
    pub fn new(inst: Inst) -> Self {
        let (wait, remedies) = (waits::Counts::NONE, hazards::Remedies::empty());
        Self {
            inst,
            frees_source: false,
            races_stores: false,
            is_verbatim: false,
            is_target: false,
            relocation: 0,
            wait,
            remedies,
            nops: 0,
            clause: 0,
        }
    }

    #[inline]
    fn target(&self) -> Option<usize> {
        self.inst.op.has(Flags::BRANCH).then_some(self.inst.imm as usize)
    }

    /// Control does not go on to the next line.
    fn is_final(&self) -> bool {
        matches!(self.inst.op, Op::s_branch | Op::s_endpgm)
    }

    /// A request to wait, which stands for no instruction beyond what is noted on it.
    fn is_request(&self) -> bool {
        matches!(self.inst.op, Op::s_waitcnt | Op::s_waitcnt_vscnt)
    }
}

impl Inst {
    #[inline]
    pub(super) fn with(op: Op, result: Operand, sources: &[Operand]) -> Self {
        let mut inst = Self::new(op);
        inst.dst[0] = result;
        inst.src[..sources.len()].copy_from_slice(sources);
        inst
    }
}

impl Stream {
    pub fn clear(&mut self) {
        self.lines.clear();
        self.relocations.clear();
        self.uses_temporary = [false; 2];
        self.verbatim.clear();
    }

    pub fn relocate_last(&mut self, relocation: (RelocationKind, u32)) {
        self.relocations.push(relocation);
        self.lines.last_mut().into_iter().for_each(|line| line.relocation = self.relocations.len() as u32);
    }

    pub fn push_verbatim(&mut self, insts: Vec<Inst>) {
        if !insts.is_empty() {
            let stand_in = Inst { imm: self.verbatim.len() as i32, ..Inst::new(Op::s_nop) };
            self.lines.push(Line { is_verbatim: true, ..Line::new(stand_in) });
            self.verbatim.push(insts);
        }
    }
}

/// The buffers of these passes.
#[derive(Debug, Default)]
pub struct Finisher {
    branches: branches::Tidier,
    waits: flow::Flow<waits::Pending>,
    hazards: flow::Flow<hazards::Recent>,
    encoder: encode::Encoder,
}

impl Finisher {
    /// Appends the stream's code to the program, and returns the number of instructions.
    pub fn finish(
        &mut self,
        chip: &Chip,
        wave: WaveSize,
        stream: &mut Stream,
        options: &Options,
        program: &mut Program,
    ) -> Result<u32> {
        self.branches.tidy(chip, wave, stream);
        let mut range = if options.stress.short_branches { STRESSED_BRANCH_RANGE } else { BRANCH_RANGE };
        loop {
            waits::count(chip, stream, &mut self.waits);
            hazards::avoid(chip, stream, &mut self.hazards);
            clauses::form(chip, stream);
            match self.encoder.encode(chip, wave, stream, range, options.verify, program)? {
                Some(instructions) => return Ok(instructions),
                None => long_branches::add_hops(stream, &self.encoder.offsets, range),
            }
            range = BRANCH_RANGE;
        }
    }
}
