//! Writes the stream's words, with all that was noted on its lines.

use super::hazards::Remedies;
use super::waits::Counts;
use super::{Line, Stream};
use crate::isa::{self, Inst, Op, Operand, Waitcnt};
use crate::object::{Program, Relocation, RelocationKind};
use crate::target::{Chip, Hazards, WaveSize};
use crate::{Error, Result};

/// `s_waitcnt_depctr` waits for the counters whose bits are clear.
const MEMORY_SOURCES: i32 = 0xffe3;
const SCALAR_READS: i32 = 0xfffe;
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
        let mut writer = Writer { chip, wave, code: &mut program.code, validates, instructions: 0 };
        let (mut carried, mut pc) = (Counts::NONE, 0);
        for (index, line) in stream.lines.iter().enumerate() {
            self.offsets.push(writer.code.len() as u32);
            // A request joins the wait of the next line, unless a branch comes in between.
            let wait = std::mem::replace(&mut carried, Counts::NONE).and(line.wait);
            if line.is_request() && stream.lines.get(index + 1).is_some_and(|next| !next.is_target) {
                carried = wait;
            } else if wait != Counts::NONE {
                writer.wait(wait)?;
            }
            if line.nops != 0 || line.clause != 0 || !line.remedies.is_empty() {
                writer.prefix(line)?;
            }
            if line.target().is_some() {
                self.branches.push((index, writer.code.len()));
                writer.put(&Inst::new(line.inst.op))?;
            } else if line.is_verbatim {
                stream.verbatim[line.inst.imm as usize].iter().try_for_each(|inst| writer.put(inst))?;
            } else if !line.is_request() {
                writer.put(&line.inst)?;
            }
            let last = writer.code.len().wrapping_sub(1);
            if line.inst.op == Op::s_getpc_b64 {
                pc = last + 1;
            }
            if let Some(&(kind, symbol)) = stream.relocations.get((line.relocation as usize).wrapping_sub(1)) {
                let is_relative = matches!(kind, RelocationKind::Rel32Lo | RelocationKind::Rel32Hi);
                writer.code[last] = if is_relative { 4 * (last - pc) as u32 } else { 0 };
                program.relocations.push(Relocation { offset: 4 * last as u32, kind, symbol });
            }
        }
        self.offsets.push(writer.code.len() as u32);
        Ok(writer.instructions)
    }
}

/// The wait states of one `s_nop` on every chip.
const NOPS_PER_WORD: u8 = 8;

impl Writer<'_> {
    #[inline]
    fn put(&mut self, inst: &Inst) -> Result<()> {
        self.instructions += 1;
        let checked = if self.validates { isa::validate(self.chip, self.wave, inst) } else { Ok(()) };
        checked
            .and_then(|()| isa::encode(self.chip, self.wave, inst, self.code))
            .map_err(|error| Error::internal(format!("a wrong instruction was made: {error}")))
    }

    fn put_with(&mut self, op: Op, imm: i32) -> Result<()> {
        self.put(&Inst { imm, ..Inst::new(op) })
    }

    fn wait(&mut self, counts: Counts) -> Result<()> {
        if counts.waitcnt() != Waitcnt::NONE {
            self.put_with(Op::s_waitcnt, counts.waitcnt().encode(self.chip).into())?;
        }
        counts.stores().map_or(Ok(()), |count| self.wait_for_stores(count))
    }

    fn wait_for_stores(&mut self, count: u8) -> Result<()> {
        self.put(&Inst {
            imm: count.into(),
            ..Inst::with(Op::s_waitcnt_vscnt, Operand::NONE, &[Operand::new(Operand::NULL, 1)])
        })
    }

    fn prefix(&mut self, line: &Line) -> Result<()> {
        for remedy in line.remedies {
            match remedy {
                Remedies::MEMORY_SOURCES => self.put_with(Op::s_waitcnt_depctr, MEMORY_SOURCES),
                Remedies::SCALAR_READS => self.put_with(Op::s_waitcnt_depctr, SCALAR_READS),
                Remedies::SCALAR_INSTRUCTION => self.put(&Inst::with(
                    Op::s_mov_b32,
                    Operand::new(Operand::NULL, 1),
                    &[Operand::new(Operand::ZERO, 1)],
                )),
                Remedies::VECTOR_INSTRUCTION => {
                    self.put(&Inst::with(Op::v_mov_b32, line.inst.src[0], &[line.inst.src[0]]))
                }
                _ => self.wait_for_stores(0),
            }?;
        }
        for done in (0..line.nops).step_by(NOPS_PER_WORD.into()) {
            self.put_with(Op::s_nop, i32::from((line.nops - done).min(NOPS_PER_WORD)) - 1)?;
        }
        if line.clause != 0 { self.put_with(Op::s_clause, i32::from(line.clause) - 1) } else { Ok(()) }
    }
}
