//! From allocated machine code to a flat stream of the hardware's instructions.
//!
//! This is where everything that needed no virtual register appears: copies and spills, changes of mode around
//! single instructions, loads of M0, waterfall loops, the scratch descriptor and the shortest encodings.

mod assembly;
mod encoding;
mod moves;
mod scratch;
mod waterfall;

use super::abi::Abi;
use super::allocate::{Backing, Spills};
use super::finish::{Line, Notes, Request, Stream};
use super::machine::{Arg, ArgFlags, Function, Instr, Kind, Role, SPECIALS, Special, Traits, Unit, operands};
use super::select::{AND_SAVE_EXEC, MOVE, OR_SAVE_EXEC, for_wave, null_export};
use crate::ir;
use crate::isa::{self, Field, Flags, Inst, Op, Operand};
use crate::object::Program;
use crate::recycled::refill;
use crate::target::{Chip, WaveSize};
use crate::{Error, Result};
use std::hint::select_unpredictable;

/// Where the registers lie that the allocator does not number in the hardware's own terms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub specials: [u16; SPECIALS],
    pub whole_wave: u16,
    /// The VGPRs whose lanes hold spilled SGPRs.
    pub spill_lanes: u16,
    /// A VGPR for cycles of copies, and one for copies between spill slots.
    pub temporaries: u16,
    /// Where the spill slots start in private memory.
    pub spill_area: u32,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub chip: &'static Chip,
    pub wave: WaveSize,
    pub function: &'a Function,
    pub spills: &'a Spills,
    pub abi: &'a Abi,
    pub layout: Layout,
    pub source: &'a ir::Function,
}

/// The buffers of the pass.
#[derive(Debug, Default)]
pub struct Emission {
    /// The first line of each block.
    starts: Vec<u32>,
    /// Branches that still hold the number of a block.
    branches: Vec<u32>,
    /// What M0 holds on entry to each block, over the edges seen so far.
    m0: Vec<Option<Option<Name>>>,
}

/// What an operand is, wherever it may be.
type Name = (Kind, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Normal,
    Exact,
    WholeWave,
}

struct Emitter<'a> {
    chip: &'static Chip,
    wave: WaveSize,
    function: &'a Function,
    spills: &'a Spills,
    layout: Layout,
    registers: Registers,
    stream: &'a mut Stream,
    state: &'a mut Emission,
    mode: Mode,
    m0: Option<Name>,
    /// The compare whose outcome SCC holds.
    scc: Option<(Op, [Name; 2])>,
    /// What is wrong with the first block of inline assembly that does not assemble.
    failure: Option<Error>,
}

impl Emission {
    #[inline(never)]
    pub fn emit(&mut self, subject: Subject<'_>, program: &mut Program, stream: &mut Stream) -> Result<()> {
        let Subject { chip, wave, function, spills, abi, layout, source } = subject;
        // A shader part runs on into the next one.
        let falls_through = source.result != ir::Type::VOID;
        stream.clear();
        self.starts.clear();
        refill(&mut self.m0, function.blocks.len() + 2, None);
        let mut emitter = Emitter {
            chip,
            wave,
            function,
            spills,
            layout,
            registers: Registers::new(&layout),
            stream,
            state: self,
            mode: Mode::Normal,
            m0: None,
            scc: None,
            failure: None,
        };
        if let Some(scratch) = abi.scratch {
            emitter.set_up_scratch(scratch, program);
        }
        let only_m0 = (function.templates.is_empty()).then(|| emitter.only_m0()).flatten();
        only_m0.filter(|value| value.is_constant()).inspect(|&value| emitter.load_m0(value));
        emitter.state.m0[0] = Some(emitter.m0);
        for block in 0..function.blocks.len() {
            emitter.block(block, only_m0.is_some(), falls_through);
        }
        emitter.finish(source, falls_through);
        emitter.failure.map_or(Ok(()), Err)
    }
}

#[inline]
fn is_plain_arithmetic(instr: &Instr) -> bool {
    let is_vector = matches!(instr.unit, Unit::Vector | Unit::Conversion | Unit::Transcendental);
    instr.traits - Traits::DROPS_CARRY == Traits::SIMPLE && instr.role == Role::Plain && is_vector
}

/// Turns arguments into the hardware's operands.
struct Registers {
    /// For each [`Kind`], what to add to a register's number for its operand code.
    bases: [u16; 8],
    specials: [u16; SPECIALS],
}

impl Registers {
    fn new(layout: &Layout) -> Self {
        let (mut bases, in_no_register) = ([0; 8], |code: u16| code.wrapping_sub(Arg::NOWHERE));
        bases[Kind::Vector as usize] = Operand::FIRST_VGPR;
        bases[Kind::WholeWave as usize] = Operand::FIRST_VGPR + layout.whole_wave;
        bases[Kind::Literal as usize] = in_no_register(Operand::LITERAL);
        bases[Kind::Relocated as usize] = in_no_register(Operand::LITERAL);
        bases[Kind::Absent as usize] = in_no_register(Operand::NONE.code);
        Self { bases, specials: layout.specials }
    }

    /// The operand code of a word that is in a register, or is a constant.
    #[inline(always)]
    fn code(&self, arg: Arg) -> u16 {
        if arg.kind == Kind::Special {
            return self.specials[arg.index()] + arg.reg;
        }
        let number = select_unpredictable(arg.kind == Kind::Fixed, arg.value as u16, arg.reg);
        self.bases[arg.kind as usize].wrapping_add(number)
    }

    #[inline(always)]
    fn operand(&self, first: Arg) -> Operand {
        Operand::new(self.code(first), u8::from(first.kind != Kind::Absent))
    }
}

impl Emitter<'_> {
    /// The labels after the blocks' own.
    fn early_exit(&self) -> u32 {
        self.function.blocks.len() as u32
    }

    #[inline(never)]
    fn block(&mut self, index: usize, m0_is_fixed: bool, falls_through: bool) {
        let (function, block) = (self.function, &self.function.blocks[index]);
        self.state.starts.push(self.stream.lines.len() as u32);
        (self.m0, self.scc) =
            (self.state.m0[index].flatten().filter(|_| m0_is_fixed || block.loop_end.is_none()), None);
        let mut moves = &function.moves[block.first_move as usize..];
        for instr in function.instrs_of(block) {
            if instr.moves != 0 {
                self.parallel_copy(moves.split_off(..instr.moves as usize).unwrap_or_default());
            }
            if is_plain_arithmetic(instr) {
                self.arithmetic(instr);
            } else {
                self.instruction(instr);
            }
            self.store_spilled(function.defs(instr));
        }
        self.set_mode(Mode::Normal);
        for edge in block.edges.iter().filter(|edge| edge.wave) {
            let known = &mut self.state.m0[edge.target as usize];
            *known = Some(known.unwrap_or(self.m0).filter(|&name| Some(name) == self.m0));
        }
        let moves_to = |wanted: &dyn Fn(u32) -> bool| -> smallvec::SmallVec<[_; 8]> {
            let edges = block.edges.iter().filter(|edge| wanted(edge.target));
            edges.flat_map(|edge| function.copies_on(block, edge)).collect()
        };
        let has_copies = !block.phi_args().is_empty() || block.edges.iter().any(|edge| !edge.moves.is_empty());
        match block.branch {
            Some((op, target)) if has_copies => self.branch_with(op, target, &moves_to(&|other| other == target)),
            Some((op, target)) => self.branch(op, target),
            None => {}
        }
        if has_copies {
            self.parallel_copy(&moves_to(&|other| block.branch.is_none_or(|(_, target)| other != target)));
        }
        self.set_mode(Mode::Normal);
        match block.next {
            Some(next) if next as usize == index + 1 => {}
            Some(next) => self.branch(Op::s_branch, next),
            None if falls_through => self.branch(Op::s_branch, self.early_exit() + 1),
            None => self.push(Inst::new(Op::s_endpgm)),
        }
    }

    /// A conditional branch with copies that happen only if it is taken.
    fn branch_with(&mut self, op: Op, target: u32, moves: &[super::machine::Move]) {
        if moves.iter().all(|copy| self.is_idle(copy)) {
            return self.branch(op, target);
        }
        let over = self.stream.lines.len();
        self.push(Inst::new(super::finish::inverse_branch(op)));
        self.parallel_copy(moves);
        self.set_mode(Mode::Normal);
        self.branch(Op::s_branch, target);
        self.stream.lines[over].inst.imm = self.stream.lines.len() as i32;
    }

    fn branch(&mut self, op: Op, label: u32) {
        self.state.branches.push(self.stream.lines.len() as u32);
        self.push(Inst { imm: label as i32, ..Inst::new(op) });
    }

    /// Adds the way out for a wave whose pixels are all dead, and turns labels into line numbers.
    fn finish(&mut self, source: &ir::Function, falls_through: bool) {
        self.state.starts.push(self.stream.lines.len() as u32);
        let branches = self.state.branches.iter().map(|&line| &self.stream.lines[line as usize].inst);
        let has_lanes = branches
            .filter(|inst| inst.imm as u32 == self.early_exit())
            .map(|inst| inst.op != Op::s_cbranch_execz)
            .max();
        if let Some(has_lanes) = has_lanes {
            if has_lanes {
                self.mask_op(MOVE, self.exec(), &[self.mask(Operand::ZERO)]);
            }
            self.push(Inst { modifiers: null_export(self.chip, source), ..Inst::new(Op::exp) });
            self.push(Inst::new(Op::s_endpgm));
        }
        self.state.starts.push(self.stream.lines.len() as u32);
        if falls_through {
            self.stream.request(Request::ALL.bits());
        }
        for line in self.state.branches.drain(..) {
            let target = &mut self.stream.lines[line as usize].inst.imm;
            *target = self.state.starts[*target as usize] as i32;
        }
        self.stream.falls_through = falls_through;
    }

    #[inline]
    fn push(&mut self, inst: Inst) {
        if inst.op.has(Flags::WRITES_SCC) {
            self.scc = None;
        }
        self.stream.lines.push(Line::new(self.chip, inst));
    }

    fn mask(&self, code: u16) -> Operand {
        Operand::new(code, self.wave.mask_words() as u8)
    }

    fn exec(&self) -> Operand {
        self.mask(Operand::EXEC)
    }

    fn special(&self, special: Special, word: u16) -> u16 {
        self.layout.specials[special as usize] + word
    }

    fn mask_op(&mut self, op: [Op; 2], result: Operand, sources: &[Operand]) {
        self.push(Inst::with(for_wave(op, self.wave), result, sources));
    }

    #[inline]
    fn set_mode(&mut self, mode: Mode) {
        if mode != self.mode {
            self.change_mode(mode);
        }
    }

    fn change_mode(&mut self, mode: Mode) {
        let saved = self.mask(self.special(Special::SavedExec, 0));
        if std::mem::replace(&mut self.mode, mode) != Mode::Normal {
            self.mask_op(MOVE, self.exec(), &[saved]);
        }
        match mode {
            Mode::Normal => {}
            Mode::Exact => self.mask_op(AND_SAVE_EXEC, saved, &[self.mask(self.special(Special::Live, 0))]),
            Mode::WholeWave => self.mask_op(OR_SAVE_EXEC, saved, &[self.mask(Arg::ALL_ONES.value as u16)]),
        }
    }

    #[inline]
    fn code(&self, arg: Arg) -> u16 {
        self.registers.code(arg)
    }

    /// The value of M0, if the function has just one.
    fn only_m0(&self) -> Option<Arg> {
        let readers = self.function.instrs.iter().rev().filter(|instr| instr.has(Traits::READS_M0));
        let mut values = readers.map(|instr| self.function.args[instr.use_range().end - 1]);
        values.next().filter(|first| values.all(|other| (other.kind, other.value) == (first.kind, first.value)))
    }

    fn load_m0(&mut self, value: Arg) {
        if self.m0.replace((value.kind, value.value)) == self.m0 {
            return;
        }
        // If the value was made just now and for this alone, it can go straight there.
        let block_start = self.state.starts.last().map_or(0, |&start| start as usize);
        let is_maker = |line: &&mut Line| {
            let is_plain = line.format == isa::Format::Sop2;
            is_plain
                && value.kind == Kind::Scalar
                && value.has(ArgFlags::LAST)
                && line.inst.dst[0] == Operand::sgpr(value.reg, 1)
        };
        match self.stream.lines[block_start..].iter_mut().rfind(|line| !line.is_request()).filter(is_maker) {
            Some(line) => line.inst.dst[0].code = Operand::M0,
            None => self.move_word(Operand::M0, value),
        }
    }

    /// The most common instructions, which need nothing around them.
    #[inline]
    fn arithmetic(&mut self, instr: &Instr) {
        self.set_mode(Mode::Normal);
        let [def, uses @ ..] =
            &self.function.args[instr.first as usize..=instr.first as usize + usize::from(instr.uses)]
        else {
            return;
        };
        self.stream.lines.push(Line::new(self.chip, self.without_operands(instr)));
        // It is filled where it lies, since a copy would have to wait for each of these small writes.
        let (Some(line), registers) = (self.stream.lines.last_mut(), &self.registers) else { return };
        line.inst.dst[0] = registers.operand(*def);
        for (source, &arg) in line.inst.src.iter_mut().zip(uses) {
            *source = registers.operand(arg);
            line.inst.literal = select_unpredictable(arg.kind == Kind::Literal, arg.value, line.inst.literal);
        }
        encoding::shorten(self.chip, line);
    }

    #[inline(always)]
    fn without_operands(&self, instr: &Instr) -> Inst {
        let mut inst = Inst { form: instr.form, imm: instr.imm, modifiers: instr.modifiers, ..Inst::new(instr.op) };
        if instr.has(Traits::DROPS_CARRY) {
            let has_vcc = std::mem::take(&mut inst.imm) != 0;
            inst.dst[1] = self.mask(if has_vcc { Operand::VCC } else { self.special(Special::Carry, 0) });
        }
        inst
    }

    #[inline(never)]
    fn instruction(&mut self, instr: &Instr) {
        let (defs, mut uses) = (self.function.defs(instr), self.function.uses(instr));
        match instr.role {
            Role::Plain => {}
            Role::Assembly => return self.assembly(instr, defs, uses),
            Role::Copy if self.code(defs[0]) == self.code(uses[0]) => return,
            Role::Copy => {}
            Role::Wait => return self.stream.request(instr.imm),
            Role::EarlyExit => return self.branch(instr.op, self.early_exit()),
            Role::Defines | Role::Reads | Role::Phis | Role::PhiArgs | Role::Withdrawn => return,
        }
        if instr.has(Traits::READS_M0) {
            let value = uses.split_off_last().copied().unwrap_or(Arg::ZERO);
            let is_source_too = uses.iter().any(|arg| (arg.kind, arg.value) == (value.kind, value.value));
            self.load_m0(if is_source_too { Arg { flags: ArgFlags::empty(), ..value } } else { value });
        }
        let (inst, relocation) = self.translate(instr, defs, uses);
        let touches_exec = || {
            inst.dst[0].code == Operand::EXEC
                || inst.src.iter().any(|source| source.code == Operand::EXEC)
                || inst.op.has(Flags::WRITES_EXEC)
        };
        match instr.unit {
            Unit::Scalar | Unit::ScalarMemory if !touches_exec() => {}
            _ if instr.has(Traits::WHOLE_WAVE) => self.set_mode(Mode::WholeWave),
            _ => self.set_mode(if instr.has(Traits::EXACT) { Mode::Exact } else { Mode::Normal }),
        }
        if instr.has(Traits::WATERFALL) {
            return self.waterfall(inst, uses);
        }
        let compare = match uses {
            [a, b] if instr.unit == Unit::Scalar && defs.is_empty() => {
                Some((inst.op, [a, b].map(|arg| (arg.kind, arg.value))))
            }
            _ => None,
        };
        if compare.is_some() && compare == self.scc {
            return;
        }
        self.push(inst);
        self.scc = compare.or(self.scc);
        let Some(line) = self.stream.lines.last_mut() else { return };
        if relocation.is_none() {
            encoding::shorten(self.chip, line);
        }
        let notes = &mut line.notes;
        notes.set(Notes::FREES_SOURCE, uses.first().is_some_and(|arg| arg.has(ArgFlags::LAST)));
        notes.set(Notes::RACES_STORES, instr.unit == Unit::ScalarMemory && instr.has(Traits::READS_MEMORY));
        if let Some(index) = relocation {
            self.stream.relocate_last(self.function.relocations[index]);
        }
    }

    /// The instruction with its operands in their slots, and the relocation of its literal.
    #[inline(always)]
    fn translate(&self, instr: &Instr, defs: &[Arg], uses: &[Arg]) -> (Inst, Option<usize>) {
        let mut inst = self.without_operands(instr);
        self.fill(&mut inst.dst, defs);
        let literal = self.fill(&mut inst.src, uses);
        inst.literal = literal.value;
        let relocation = (literal.kind == Kind::Relocated).then_some(literal.index());
        if instr.unit == Unit::VectorMemory {
            self.adjust_memory_operands(&mut inst, uses);
        } else if instr.op.has(Flags::READS_VCC) || defs.first().is_some_and(|def| def.has(ArgFlags::TIED)) {
            // A source that only ties the result, or only fills VCC, has no slot.
            let unnamed = inst.src.iter_mut().zip(instr.op.signature().src).filter(|(_, ty)| ty.is_none());
            unnamed.for_each(|(source, _)| *source = Operand::NONE);
        }
        (inst, relocation)
    }

    /// Returns the literal among the operands, or else an absent one.
    #[inline(always)]
    fn fill(&self, slots: &mut [Operand], args: &[Arg]) -> Arg {
        let (mut slot, mut literal) = (usize::MAX, Arg::ABSENT);
        for &arg in args {
            slot = slot.wrapping_add(usize::from(!arg.has(ArgFlags::CONTINUES)));
            match slots.get_mut(slot) {
                Some(operand) if arg.has(ArgFlags::CONTINUES) => operand.words += 1,
                Some(operand) => {
                    *operand = self.registers.operand(arg);
                    literal = if operand.code == Operand::LITERAL { arg } else { literal };
                }
                None => break,
            }
        }
        literal
    }

    fn adjust_memory_operands(&self, inst: &mut Inst, uses: &[Arg]) {
        if matches!(inst.op, Op::buffer_atomic_cmpswap | Op::buffer_atomic_cmpswap_x2 | Op::image_atomic_cmpswap) {
            inst.dst[0].words /= 2;
        }
        if inst.op.known_format(self.chip) != isa::Format::Mimg {
            return;
        }
        if !inst.op.has(Flags::RAY) {
            // A short descriptor is still written as eight registers.
            inst.src[isa::slot::BASE].words = 8;
        }
        let mut operands = operands(uses).skip(isa::slot::ADDRESS);
        let mut words: smallvec::SmallVec<[Arg; 16]> = operands.next().unwrap_or_default().into();
        // What the slots cannot name word by word comes last, as a range.
        words
            .extend_from_slice(operands.skip(1).last().filter(|rest| !rest[0].has(ArgFlags::TIED)).unwrap_or_default());
        self.scatter(inst, &words);
    }

    fn scatter(&self, inst: &mut Inst, words: &[Arg]) {
        let first = self.code(words[0]);
        inst.src[isa::slot::ADDRESS].words = words.len() as u8;
        if !words.iter().zip(first..).all(|(&word, code)| self.code(word) == code) {
            inst.src[isa::slot::ADDRESS].words = 1;
            inst.nsa
                .iter_mut()
                .zip(&words[1..])
                .for_each(|(slot, &word)| *slot = (self.code(word) - Operand::FIRST_VGPR) as u8);
            inst.modifiers = inst.modifiers.with(Field::NSA, words.len() as u32 - 1);
        }
    }

    #[inline]
    fn store_spilled(&mut self, defs: &[Arg]) {
        if self.spills.slots == [0; 3] {
            return;
        }
        for &def in defs.iter().filter(|def| def.is_virtual() && def.reg != Arg::NOWHERE) {
            if let Backing::Slot(slot) = self.spills.backing(def.value) {
                self.spill(def.kind, slot, self.code(def));
            }
        }
    }
}
