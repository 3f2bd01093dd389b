//! Machine code over virtual registers.
//!
//! Every virtual register is one word. A wide operand is a list of them, which the allocator makes contiguous, so
//! nothing is needed to build or split a tuple, and each word lives and dies on its own. SCC lives only within a run
//! of glued instructions, and M0 is an operand that is loaded on the way out.

use crate::isa::{self, Form, Modifiers, Operand};
use smallvec::SmallVec;
use std::ops::Range;

/// What an [`Arg`] is. The first three are virtual registers, each kind with a file of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    /// A VGPR that lives along the edges that its lanes take.
    Vector,
    /// A VGPR whose inactive lanes matter too. Like an SGPR, it lives along the edges that the wave takes.
    WholeWave,
    /// `value` is an operand code: an inline constant, or a register outside allocation.
    Fixed,
    Literal,
    /// A literal that the loader completes; `value` indexes [`Function::relocations`].
    Relocated,
    /// `value` is a [`Special`] and `reg` one of its words.
    Special,
    /// An operand slot that is left empty.
    Absent,
}

pub const FILES: [Kind; 3] = [Kind::Scalar, Kind::Vector, Kind::WholeWave];

/// SGPRs that are set aside for the whole function, above those that the allocator used. Wide ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// The operands of an instruction in a waterfall loop.
    Waterfall,
    ScratchDescriptor,
    /// EXEC before a waterfall loop, the lanes that are left, and a comparison.
    WaterfallMasks,
    /// The pixels that are neither helpers nor killed.
    Live,
    /// The lanes that may still run in whole-quad mode.
    Alive,
    /// EXEC, while an instruction runs in another mode.
    SavedExec,
    /// For carries that nothing reads, while VCC is taken.
    Carry,
    /// For breaking cycles of copies, and for offsets of spills.
    Temporary,
}

pub const SPECIALS: usize = Special::Temporary as usize + 1;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ArgFlags: u8 {
        /// A further word of the operand before it.
        const CONTINUES = 1 << 0;
        /// Nothing reads the register after this instruction. Of several reads by one instruction, the last has it.
        const LAST = 1 << 1;
        /// It must be in the register that `reg` names already.
        const PINNED = 1 << 2;
        /// The words of results with this flag take the registers of the sources with it, in order.
        const TIED = 1 << 3;
        /// A result that must not overlap any source.
        const EARLY = 1 << 4;
        /// A result that allows a shorter encoding if it is in VCC, or a source if the result overwrites it.
        const SHORTENS = 1 << 5;
        /// The words of this operand need not be contiguous.
        const SCATTERED = 1 << 6;
        const CONSTRAINED = Self::CONTINUES.bits() | Self::PINNED.bits() | Self::TIED.bits() | Self::EARLY.bits();
    }
}

/// One word of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct Arg {
    pub value: u32,
    /// The number that the allocator gave a virtual register within its file, or [`Arg::NOWHERE`].
    pub reg: u16,
    pub kind: Kind,
    pub flags: ArgFlags,
}

impl Arg {
    /// In no register: after allocation, in its spill slot.
    pub const NOWHERE: u16 = u16::MAX;
    pub const ABSENT: Self = Self::new(Kind::Absent, 0);
    pub const ZERO: Self = Self::fixed(Operand::ZERO);
    pub const ALL_ONES: Self = Self::fixed(Operand::ZERO + 65);

    pub const fn new(kind: Kind, value: u32) -> Self {
        Self { value, reg: Self::NOWHERE, kind, flags: ArgFlags::empty() }
    }

    pub const fn fixed(code: u16) -> Self {
        Self::new(Kind::Fixed, code as u32)
    }

    pub const fn special(special: Special, word: u16) -> Self {
        Self { reg: word, ..Self::new(Kind::Special, special as u32) }
    }

    pub const fn is_virtual(self) -> bool {
        (self.kind as u8) < FILES.len() as u8
    }

    pub const fn is_vgpr(self) -> bool {
        matches!(self.kind, Kind::Vector | Kind::WholeWave)
    }

    pub const fn is_inline(self) -> bool {
        matches!(self.kind, Kind::Fixed) && self.value >= Operand::ZERO as u32
    }

    pub const fn is_constant(self) -> bool {
        self.is_inline() || matches!(self.kind, Kind::Literal)
    }

    pub const fn has(self, flags: ArgFlags) -> bool {
        self.flags.intersects(flags)
    }

    #[must_use]
    pub const fn with(self, flags: ArgFlags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    /// Sets or clears [`ArgFlags::LAST`] with no branch, since no predictor can tell which it will be.
    #[inline(always)]
    pub fn set_last(&mut self, is_last: bool) {
        let others = self.flags.difference(ArgFlags::LAST).bits();
        self.flags = ArgFlags::from_bits_retain(others + u8::from(is_last) * ArgFlags::LAST.bits());
    }

    #[must_use]
    pub const fn pinned(self, reg: u16) -> Self {
        Self { reg, ..self.with(ArgFlags::PINNED) }
    }

    /// The word `count` after this one, of a value whose words are numbered in a row.
    #[must_use]
    pub const fn next(self, count: u32) -> Self {
        match self.kind {
            Kind::Special => Self { reg: self.reg + count as u16, ..self },
            Kind::Scalar | Kind::Vector | Kind::WholeWave if self.has(ArgFlags::PINNED) => {
                Self { value: self.value + count, reg: self.reg + count as u16, ..self }
            }
            Kind::Scalar | Kind::Vector | Kind::WholeWave => Self { value: self.value + count, ..self },
            _ => self,
        }
    }

    pub const fn index(self) -> usize {
        self.value as usize
    }

    pub const fn file(self) -> usize {
        self.kind as usize
    }
}

/// The number of words in the operand that `args` starts with.
#[inline]
pub fn operand_len(args: &[Arg]) -> usize {
    1 + args[1..].iter().take_while(|arg| arg.has(ArgFlags::CONTINUES)).count()
}

pub fn operands(args: &[Arg]) -> impl Iterator<Item = &[Arg]> {
    args.chunk_by(|_, next| next.has(ArgFlags::CONTINUES))
}

/// What an instruction is, where it is not simply its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Defines registers that hold something already, or nothing in particular.
    Defines,
    /// Reads registers for whatever comes after, and does nothing.
    Reads,
    Phis,
    /// The values for the phis of the block that this one jumps to.
    PhiArgs,
    /// A move that vanishes if both sides share a register.
    Copy,
    /// A branch to the end of the shader, taken if no pixel is left.
    EarlyExit,
    /// Asks for a wait; `imm` is a [`Request`](super::finish::Request).
    Wait,
    /// Selection has taken it back, and leaves it out of its block.
    Withdrawn,
    /// A block of inline assembly; `imm` indexes [`Function::templates`].
    Assembly,
}

/// Where an instruction runs, which decides its latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Scalar,
    Vector,
    Conversion,
    Transcendental,
    Double,
    ScalarMemory,
    Lds,
    VectorMemory,
    Other,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// The next instruction follows at once, since SCC passes between them.
        const GLUED = 1 << 0;
        /// Nothing moves across it: it changes EXEC or belongs at an end of its block.
        const BOUNDARY = 1 << 1;
        /// It keeps its order among the others that have this flag.
        const ORDERED = 1 << 2;
        const READS_MEMORY = 1 << 3;
        const WRITES_MEMORY = 1 << 4;
        const READS_LDS = 1 << 5;
        const WRITES_LDS = 1 << 6;
        /// It runs without the helper lanes, in a part of the shader that has them.
        const EXACT = 1 << 7;
        const WHOLE_WAVE = 1 << 8;
        /// Some operands that must be scalar are in VGPRs, so it runs once for each of their values.
        const WATERFALL = 1 << 9;
        /// Its last source is the value for M0.
        const READS_M0 = 1 << 10;
        /// It has one result, in a virtual register. Every operand is one word, and may be in any register.
        const SIMPLE = 1 << 11;
        /// A simple instruction with a carry that nothing reads. That goes to VCC if the allocator finds it free, and so
        /// sets `imm`, and else to [`Special::Carry`].
        const DROPS_CARRY = 1 << 12;
        /// A plain load or store of the words that lie `imm` bytes from the address in its first three sources.
        const LINEAR = 1 << 13;
        const FENCE = Self::ORDERED.bits() | Self::WRITES_MEMORY.bits() | Self::WRITES_LDS.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instr {
    pub op: isa::Op,
    pub role: Role,
    /// [`Form::Native`] leaves the choice between the short and the long encoding until registers are known.
    pub form: Form,
    pub unit: Unit,
    pub traits: Traits,
    /// Its results and then its sources lie in [`Function::args`], in the order of [`isa::Inst`]'s slots.
    pub first: u32,
    pub defs: u16,
    pub uses: u16,
    /// How many of its block's [`Function::moves`] come just before it, as one parallel copy.
    pub moves: u16,
    pub imm: i32,
    pub modifiers: Modifiers,
}

const _: () = assert!(size_of::<Instr>() == 32);

impl Instr {
    pub fn def_range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.defs as usize
    }

    pub fn use_range(&self) -> Range<usize> {
        self.def_range().end..self.def_range().end + self.uses as usize
    }

    /// Its results and its sources among all arguments.
    #[inline]
    pub fn split<'a>(&self, args: &'a mut [Arg]) -> (&'a mut [Arg], &'a mut [Arg]) {
        args[self.first as usize..self.use_range().end].split_at_mut(self.defs.into())
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Arg,
    pub from: Arg,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: u32,
    /// The wave may go this way, and with it SGPRs and whole-wave VGPRs.
    pub wave: bool,
    /// Lanes may go this way, and with them VGPRs.
    pub lanes: bool,
    /// The copies that the allocator put on it; see [`Function::copies_on`].
    pub moves: Range<u32>,
}

impl Edge {
    pub fn carries(&self, file: Kind) -> bool {
        if file == Kind::Vector { self.lanes } else { self.wave }
    }
}

/// Blocks stand in the order of the code.
#[derive(Debug, Default)]
pub struct Block {
    /// Its places in [`Function::instrs`], and in [`Function::args`] those of its phis and of what it hands to others.
    pub instrs: Range<u32>,
    pub phis: Range<u32>,
    pub phi_args: Range<u32>,
    pub edges: SmallVec<[Edge; 3]>,
    /// A conditional branch and its target.
    pub branch: Option<(isa::Op, u32)>,
    /// Where the wave goes otherwise. The block that ends the function has nowhere.
    pub next: Option<u32>,
    /// If it heads a loop, the block after that loop's last.
    pub loop_end: Option<u32>,
    pub first_move: u32,
    pub has_loads: bool,
}

impl Block {
    pub fn add_edge(&mut self, target: u32, wave: bool, lanes: bool) {
        match self.edges.iter_mut().find(|edge| edge.target == target) {
            Some(edge) => (edge.wave, edge.lanes) = (edge.wave || wave, edge.lanes || lanes),
            None => self.edges.push(Edge { target, wave, lanes, moves: 0..0 }),
        }
    }

    pub fn instrs(&self) -> Range<usize> {
        self.instrs.start as usize..self.instrs.end as usize
    }

    pub fn phis(&self) -> Range<usize> {
        self.phis.start as usize..self.phis.end as usize
    }

    pub fn phi_args(&self) -> Range<usize> {
        self.phi_args.start as usize..self.phi_args.end as usize
    }
}

#[derive(Debug, Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    /// Those of each block lie together, the last block's first.
    pub instrs: Vec<Instr>,
    pub args: Vec<Arg>,
    /// The file of each virtual register.
    pub files: Vec<Kind>,
    pub moves: Vec<Move>,
    /// Each literal that is relocated: how, and against which symbol.
    pub relocations: Vec<(crate::object::RelocationKind, u32)>,
    pub templates: Vec<crate::opt::Template>,
    /// The words of each [`Special`] that is in use.
    pub specials: [u8; SPECIALS],
    /// VGPRs to declare above the highest that is named.
    pub spare_vgprs: u32,
    pub has_whole_wave: bool,
}

impl Function {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.instrs.clear();
        self.args.clear();
        self.files.clear();
        self.relocations.clear();
        self.templates.clear();
        (self.specials, self.spare_vgprs, self.has_whole_wave) = ([0; SPECIALS], 0, false);
    }

    pub fn add_block(&mut self) -> u32 {
        self.blocks.push(Block::default());
        self.blocks.len() as u32 - 1
    }

    #[inline]
    pub fn instrs_of(&self, block: &Block) -> &[Instr] {
        &self.instrs[block.instrs()]
    }

    /// The first of `words` new virtual registers.
    #[inline]
    pub fn new_registers(&mut self, file: Kind, words: u32) -> Arg {
        let first = self.files.len() as u32;
        match words {
            1 => self.files.push(file),
            _ => self.files.resize(self.files.len() + words as usize, file),
        }
        self.has_whole_wave |= file == Kind::WholeWave;
        Arg::new(file, first)
    }

    pub fn special(&mut self, special: Special, words: u32) -> Arg {
        self.specials[special as usize] = self.specials[special as usize].max(words as u8);
        Arg::special(special, 0)
    }

    pub fn defs(&self, instr: &Instr) -> &[Arg] {
        &self.args[instr.def_range()]
    }

    pub fn uses(&self, instr: &Instr) -> &[Arg] {
        &self.args[instr.use_range()]
    }

    /// The phis of the block that `block` jumps to, each with the value that it gets from there.
    #[inline]
    pub fn phis_after(&self, block: &Block) -> impl Iterator<Item = (&Arg, &Arg)> {
        let sources = &self.args[block.phi_args()];
        let edge = if sources.is_empty() { None } else { block.edges.iter().find(|edge| edge.lanes) };
        self.args[edge.map_or(0..0, |edge| self.blocks[edge.target as usize].phis())].iter().zip(sources)
    }

    /// The parallel copy on one of a block's edges: the allocator's moves, and the values of the phis.
    pub fn copies_on(&self, block: &Block, edge: &Edge) -> impl Iterator<Item = Move> {
        let phis = if edge.lanes { self.blocks[edge.target as usize].phis() } else { 0..0 };
        let phis = self.args[phis].iter().zip(&self.args[block.phi_args()]).map(|(&to, &from)| Move { to, from });
        let moves = self.moves[edge.moves.start as usize..edge.moves.end as usize].iter().copied();
        moves.chain(phis.filter(|copy| copy.from.kind != Kind::Absent))
    }
}
