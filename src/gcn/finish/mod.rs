//! The last passes, on a flat stream of the hardware's instructions: branches, dual issue, waits, hazards, clauses,
//! delays, encoding.
//!
//! The stream is not rebuilt between them. What a pass adds before an instruction is noted on that instruction's line.

mod branches;
mod clauses;
mod delays;
mod dependencies;
mod dual_issue;
mod encode;
mod flow;
mod hazards;
mod long_branches;
mod parameter_loads;
mod registers;
mod waits;

pub use branches::inverse_branch;
pub use waits::Request;

use crate::isa::{Flags, Format, Inst, Op, Operand};
use crate::object::{Program, RelocationKind};
use crate::recycled::Thrift;
use crate::target::{Chip, Hazards, WaveSize};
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
    /// Another shader part may have run before.
    pub follows_part: bool,
    /// More waves could run if this one handed back its VGPRs early.
    pub lacks_vgprs: bool,
    /// Whether a cycle of copies took the spare SGPR, and the spare VGPR.
    pub uses_temporary: [bool; 2],
    /// One for each line with [`Notes::RELOCATED`].
    relocations: Vec<(RelocationKind, u32)>,
    /// Blocks of inline assembly.
    verbatim: Vec<Vec<Inst>>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Notes: u8 {
        /// Nothing reads its first source afterwards.
        const FREES_SOURCE = 1 << 0;
        /// A scalar load of memory that a later store may write.
        const RACES_STORES = 1 << 1;
        /// The line stands for the block in [`Stream::verbatim`] that its `imm` indexes. Nothing goes into that.
        const VERBATIM = 1 << 2;
        /// The line stands for no instruction beyond what is noted on it. Its `imm` is a [`Request`].
        const REQUEST = 1 << 3;
        const TARGET = 1 << 4;
        /// The loader completes its literal.
        const RELOCATED = 1 << 5;
        /// The wave hands back its VGPRs before it.
        const RELEASES_VGPRS = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub inst: Inst,
    /// That of its operation, which every pass asks for.
    pub format: Format,
    pub notes: Notes,
    wait: waits::Counts,
    remedies: Remedies,
    nops: u8,
    /// The instructions in the clause that it starts.
    clause: u8,
    /// What `s_delay_alu` is to wait for: one of the last results of the VALU, and of its transcendental part.
    delays: [u8; 2],
}

bitflags::bitflags! {
    /// What goes before an instruction to avoid a hazard, other than `s_nop`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    struct Remedies: u16 {
        /// Waits until vector memory has read its operands.
        const MEMORY_SOURCES = 1 << 0;
        /// Waits until the scalar unit has written its results, and read EXEC.
        const SCALAR_RESULTS = 1 << 1;
        /// These wait until the VALU has written its VGPRs, its SGPRs and VCC.
        const VECTOR_RESULTS = 1 << 2;
        const MASK_RESULTS = 1 << 3;
        const VCC_RESULT = 1 << 4;
        const SCALAR_INSTRUCTION = 1 << 5;
        const VECTOR_INSTRUCTION = 1 << 6;
        const VECTOR_NOP = 1 << 7;
        const STORES = 1 << 8;
    }
}

impl Line {
    #[inline]
    pub fn new(chip: &Chip, inst: Inst) -> Self {
        Self::of_format(inst.op.known_format(chip), inst)
    }

    /// A branch, or a stand-in for what is no single instruction.
    fn control(op: Op, imm: i32, notes: Notes) -> Self {
        Self { notes, ..Self::of_format(Format::Sopp, Inst { imm, ..Inst::new(op) }) }
    }

    #[inline]
    fn of_format(format: Format, inst: Inst) -> Self {
        let (wait, remedies) = (waits::Counts::NONE, Remedies::empty());
        Self { inst, format, notes: Notes::empty(), wait, remedies, nops: 0, clause: 0, delays: [0; 2] }
    }

    #[inline]
    fn target(&self) -> Option<usize> {
        (self.format == Format::Sopp && self.inst.op.has(Flags::BRANCH)).then_some(self.inst.imm as usize)
    }

    /// Control does not go on to the next line.
    fn is_final(&self) -> bool {
        matches!(self.inst.op, Op::s_branch | Op::s_endpgm)
    }

    pub fn is_request(&self) -> bool {
        self.notes.contains(Notes::REQUEST)
    }

    fn is_target(&self) -> bool {
        self.notes.contains(Notes::TARGET)
    }

    fn is_verbatim(&self) -> bool {
        self.notes.contains(Notes::VERBATIM)
    }

    /// Control comes only from the line before, and no instruction goes in between.
    fn follows_at_once(&self) -> bool {
        !self.is_target() && self.wait == waits::Counts::NONE && self.nops == 0 && self.remedies.is_empty()
    }

    /// It stands for its instruction and nothing more.
    #[inline]
    fn is_bare(&self) -> bool {
        let notes = self.notes - Notes::FREES_SOURCE - Notes::RACES_STORES;
        (self.wait == waits::Counts::NONE)
            & (notes.bits() | self.nops | self.clause | self.delays[0] | self.delays[1] == 0)
            & self.remedies.is_empty()
    }
}

/// The instructions of a block of inline assembly, each with its format.
fn with_formats<'a>(chip: &'a Chip, insts: &'a [Inst]) -> impl Iterator<Item = (&'a Inst, Format)> {
    insts.iter().map(|inst| (inst, inst.op.known_format(chip)))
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

    /// Whether its exports are followed by a pause, which is short only if the end comes right after it.
    fn paces_exports(&self, chip: &Chip) -> bool {
        chip.suffers(Hazards::EXPORT_PRIORITY) && self.lines.iter().any(|line| line.format == Format::Exp)
    }

    pub fn relocate_last(&mut self, relocation: (RelocationKind, u32)) {
        self.relocations.push(relocation);
        self.lines.last_mut().into_iter().for_each(|line| line.notes |= Notes::RELOCATED);
    }

    pub fn request(&mut self, request: i32) {
        self.lines.push(Line::control(Op::s_nop, request, Notes::REQUEST));
    }

    pub fn push_verbatim(&mut self, insts: Vec<Inst>) {
        if !insts.is_empty() {
            self.lines.push(Line::control(Op::s_nop, self.verbatim.len() as i32, Notes::VERBATIM));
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
    dependencies: flow::Flow<dependencies::InFlight>,
    pairer: dual_issue::Pairer,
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
        let thrift = Thrift::for_size(stream.lines.len());
        self.branches.tidy(wave, stream);
        thrift.release(&mut self.branches);
        clauses::gather_stores(chip, &mut stream.lines);
        self.pairer.pair(chip, wave, &mut stream.lines);
        let mut range = if options.stress.short_branches { STRESSED_BRANCH_RANGE } else { BRANCH_RANGE };
        loop {
            waits::count(chip, stream, &mut self.waits);
            thrift.release(&mut self.waits);
            hazards::avoid(chip, stream, &mut self.hazards);
            thrift.release(&mut self.hazards);
            dependencies::await_results(chip, wave, stream, &mut self.dependencies);
            thrift.release(&mut self.dependencies);
            parameter_loads::protect(chip, &mut stream.lines);
            clauses::form(chip, stream);
            delays::announce(chip, &mut stream.lines);
            match self.encoder.encode(chip, wave, stream, range, options.verify, program)? {
                Some(instructions) => return Ok(instructions),
                None => long_branches::add_hops(stream, &self.encoder.offsets, range),
            }
            range = BRANCH_RANGE;
        }
    }
}
