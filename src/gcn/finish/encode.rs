//! Writes the stream's words, with all that was noted on its lines.

use super::waits::{Counts, store_wait};
use super::{Line, Notes, Remedies, Stream};
use crate::isa::{self, AluDelay, Dependency, Field, Format, Inst, Op, Operand};
use crate::object::{Program, Relocation, RelocationKind};
use crate::target::{Chip, Hazards, WaveSize};
use crate::{Error, Result};

/// The remedies that are counters of `s_waitcnt_depctr`.
const DEPENDENCIES: [(Remedies, Dependency); 5] = [
    (Remedies::MEMORY_SOURCES, Dependency::VmVsrc),
    (Remedies::SCALAR_RESULTS, Dependency::SaSdst),
    (Remedies::VECTOR_RESULTS, Dependency::VaVdst),
    (Remedies::MASK_RESULTS, Dependency::VaSdst),
    (Remedies::VCC_RESULT, Dependency::VaVcc),
];
/// The message by which a wave hands back its VGPRs.
const RELEASE_VGPRS: i32 = 3;
/// The priority at which a wave must export under [`Hazards::EXPORT_PRIORITY`].
const EXPORT_PRIORITY: i32 = 2;
/// A branch by this many words goes wrong under [`Hazards::BRANCH_OFFSET_3F`].
const CURSED_OFFSET: i64 = 0x3f;

#[derive(Debug, Default)]
pub(super) struct Encoder {
    /// The word at which each line starts, and the end.
    pub offsets: Vec<u32>,
    /// Branches, each with its word.
    branches: Vec<(usize, usize)>,
}

struct Writer<'a> {
    chip: &'a Chip,
    wave: WaveSize,
    code: &'a mut Vec<u32>,
    validates: bool,
    instructions: u32,
    /// The last `s_delay_alu`, while it has room for a second delay: its word, and the number of its first instruction.
    open_delay: Option<(usize, u32)>,
}

impl Encoder {
    /// Returns the number of instructions, or leaves the program as it was if a branch goes further than `range`.
    pub fn encode(
        &mut self,
        chip: &Chip,
        wave: WaveSize,
        stream: &mut Stream,
        range: u32,
        validates: bool,
        program: &mut Program,
    ) -> Result<Option<u32>> {
        let (start, relocations) = (program.code.len(), program.relocations.len());
        loop {
            let instructions = self.write(chip, wave, stream, validates, program)?;
            let distance = |&(line, word): &(usize, usize)| {
                i64::from(self.offsets[stream.lines[line].inst.imm as usize]) - word as i64 - 1
            };
            let is_in_range = self.branches.iter().all(|branch| distance(branch).unsigned_abs() <= range.into());
            let is_cursed =
                |branch: &&(usize, usize)| chip.suffers(Hazards::BRANCH_OFFSET_3F) && distance(branch) == CURSED_OFFSET;
            let cursed: Vec<usize> = self.branches.iter().filter(is_cursed).map(|&(line, _)| line).collect();
            if is_in_range && cursed.is_empty() {
                self.branches.iter().for_each(|branch| program.code[branch.1] |= u32::from(distance(branch) as u16));
                return Ok(Some(instructions));
            }
            program.code.truncate(start);
            program.relocations.truncate(relocations);
            if !is_in_range {
                return Ok(None);
            }
            cursed.into_iter().for_each(|line| stream.lines[line + 1].nops += NOPS_PER_WORD);
        }
    }

    #[inline(never)]
    fn write(
        &mut self,
        chip: &Chip,
        wave: WaveSize,
        stream: &Stream,
        validates: bool,
        program: &mut Program,
    ) -> Result<u32> {
        self.offsets.clear();
        self.branches.clear();
        program.code.reserve(2 * stream.lines.len());
        let mut writer = Writer { chip, wave, code: &mut program.code, validates, instructions: 0, open_delay: None };
        let (mut carried, mut pc, mut relocations) = (Counts::NONE, 0, stream.relocations.iter());
        let paces_exports = stream.paces_exports(chip);
        if paces_exports {
            writer.put_with(Op::s_setprio, EXPORT_PRIORITY)?;
        }
        for (index, line) in stream.lines.iter().enumerate() {
            self.offsets.push(writer.code.len() as u32);
            if line.is_bare() && carried == Counts::NONE && is_ordinary(line.format) {
                writer.put(&line.inst)?;
                continue;
            }
            // A request joins the wait of the next line, unless a branch comes in between.
            let (mut wait, next) =
                (std::mem::replace(&mut carried, Counts::NONE).and(line.wait), stream.lines.get(index + 1));
            let exports = (line.format == Format::Vinterp).then(|| wait.take_exports());
            if line.is_request() && next.is_some_and(|next| !next.is_target()) {
                carried = wait;
            } else if wait != Counts::NONE {
                wait.spell(chip, |inst| writer.put(&inst))?;
            }
            if line.nops != 0
                || line.clause != 0
                || !line.remedies.is_empty()
                || line.notes.contains(Notes::RELEASES_VGPRS)
            {
                writer.prefix(line)?;
            }
            if line.is_target() || line.target().is_some() {
                writer.open_delay = None;
            }
            if line.delays != [0; 2] {
                writer.delay(line.delays)?;
            }
            if line.target().is_some() {
                self.branches.push((index, writer.code.len()));
                writer.put(&Inst::new(line.inst.op))?;
            } else if line.is_verbatim() {
                stream.verbatim[line.inst.imm as usize].iter().try_for_each(|inst| writer.put(inst))?;
            } else if let Some(count) = exports {
                let modifiers = line.inst.modifiers.with(Field::WAIT_EXP, count.min(chip.limits.export_count).into());
                writer.put(&Inst { modifiers, ..line.inst })?;
            } else if !line.is_request() {
                writer.put(&line.inst)?;
            }
            if paces_exports
                && line.inst.op == Op::exp
                && !next.is_some_and(|next| next.inst.op == Op::exp && next.follows_at_once())
            {
                writer.pause_after_exports(next.is_some_and(|next| next.inst.op == Op::s_endpgm))?;
            }
            let last = writer.code.len().wrapping_sub(1);
            if line.inst.op == Op::s_getpc_b64 {
                pc = last + 1;
            }
            if let Some(&(kind, symbol)) = line.notes.contains(Notes::RELOCATED).then(|| relocations.next()).flatten() {
                let is_relative = matches!(kind, RelocationKind::Rel32Lo | RelocationKind::Rel32Hi);
                writer.code[last] = if is_relative { 4 * (last - pc) as u32 } else { 0 };
                program.relocations.push(Relocation { offset: 4 * last as u32, kind, symbol });
            }
        }
        self.offsets.push(writer.code.len() as u32);
        Ok(writer.instructions)
    }
}

/// No instruction of this format branches, exports, reads the PC or has a field for a wait.
#[inline]
fn is_ordinary(format: Format) -> bool {
    !matches!(format, Format::Sopp | Format::Sop1 | Format::Exp | Format::Vinterp)
}

/// The wait states of one `s_nop` on every chip.
const NOPS_PER_WORD: u8 = 8;

#[cold]
fn wrong_instruction(error: Error) -> Error {
    Error::internal(format!("a wrong instruction was made: {error}"))
}

impl Writer<'_> {
    #[inline(always)]
    fn put(&mut self, inst: &Inst) -> Result<()> {
        self.instructions += 1;
        if self.validates {
            isa::validate(self.chip, self.wave, inst).map_err(wrong_instruction)?;
        }
        isa::encode(self.chip, self.wave, inst, self.code).map_err(wrong_instruction)
    }

    fn put_with(&mut self, op: Op, imm: i32) -> Result<()> {
        self.put(&Inst { imm, ..Inst::new(op) })
    }

    fn prefix(&mut self, line: &Line) -> Result<()> {
        let waits = DEPENDENCIES.iter().filter(|(remedy, _)| line.remedies.contains(*remedy));
        if let Some(imm) = waits.map(|(_, counter)| counter.wait(0)).reduce(|all, one| all & one) {
            self.put_with(Op::s_waitcnt_depctr, imm.into())?;
        }
        let (null, source) = (Operand::new(Operand::NULL, 1), line.inst.src[0]);
        for remedy in line.remedies {
            match remedy {
                Remedies::SCALAR_INSTRUCTION => {
                    self.put(&Inst::with(Op::s_mov_b32, null, &[Operand::new(Operand::ZERO, 1)]))?
                }
                Remedies::VECTOR_INSTRUCTION => self.put(&Inst::with(Op::v_mov_b32, source, &[source]))?,
                Remedies::VECTOR_NOP => self.put(&Inst::new(Op::v_nop))?,
                Remedies::STORES => self.put(&store_wait(0))?,
                _ => {}
            }
        }
        for done in (0..line.nops).step_by(NOPS_PER_WORD.into()) {
            self.put_with(Op::s_nop, i32::from((line.nops - done).min(NOPS_PER_WORD)) - 1)?;
        }
        if line.notes.contains(Notes::RELEASES_VGPRS) {
            self.put_with(Op::s_nop, 0)?;
            self.put_with(Op::s_sendmsg, RELEASE_VGPRS)?;
        }
        if line.clause != 0 { self.put_with(Op::s_clause, i32::from(line.clause) - 1) } else { Ok(()) }
    }

    /// Delays the next instruction, through the last `s_delay_alu` if that reaches it.
    fn delay(&mut self, [first, second]: [u8; 2]) -> Result<()> {
        let (is_single, open) = (first == 0 || second == 0, self.open_delay.take());
        if let Some((word, start)) =
            open.filter(|&(_, start)| is_single && self.instructions - start <= AluDelay::LONGEST_SKIP)
        {
            let skip = (self.instructions - start) as u8;
            self.code[word] |= u32::from(AluDelay { first: 0, skip, second: first | second }.encode());
            return Ok(());
        }
        let (first, second) = if is_single { (first | second, 0) } else { (first, second) };
        self.put_with(Op::s_delay_alu, AluDelay { first, skip: 0, second }.encode().into())?;
        self.open_delay = is_single.then_some((self.code.len() - 1, self.instructions));
        Ok(())
    }

    fn pause_after_exports(&mut self, is_at_end: bool) -> Result<()> {
        self.put_with(Op::s_setprio, 0)?;
        if !is_at_end {
            self.put(&Inst::with(Op::s_waitcnt_expcnt, Operand::NONE, &[Operand::new(Operand::NULL, 1)]))?;
        }
        (0..2).try_for_each(|_| self.put_with(Op::s_nop, 0))?;
        if is_at_end { Ok(()) } else { self.put_with(Op::s_setprio, EXPORT_PRIORITY) }
    }
}
