//! Appending instructions.

use super::Selector;
use super::values::Words;
use crate::Error;
use crate::gcn::machine::{Arg, ArgFlags, Instr, Kind, Role, Traits, Unit};
use crate::isa::{Flags, Form, Format, Modifiers, Op, Operand, OperandType};
use crate::opt::Id;
use std::ops::Range;

/// An operand slot that is left empty.
pub(super) const NONE: &[Arg] = &[Arg::ABSENT];

impl Instr {
    pub(super) fn add(&mut self, traits: Traits) -> &mut Self {
        self.traits |= traits;
        self
    }

    pub(super) fn set(&mut self, modifiers: Modifiers, imm: i32) -> &mut Self {
        (self.modifiers, self.imm) = (modifiers, imm);
        self
    }
}

impl Selector<'_> {
    #[inline]
    pub(super) fn start_node(&mut self, id: Id) {
        self.node = id;
        self.mode = if self.body[id].is_whole_wave() { Traits::WHOLE_WAVE | Traits::ORDERED } else { Traits::empty() };
        self.state.starts.push(self.function.instrs.len() as u32);
    }

    /// Makes a machine block of the staged code, in the order in which it runs.
    pub(super) fn finish_block(&mut self, block: u32) {
        let (state, instrs) = (&mut *self.state, &mut self.function.instrs);
        let mut end = instrs.len();
        for start in state.starts.drain(..).rev().map(|start| start as usize) {
            if end > start + 1 {
                instrs[start..end].reverse();
            }
            end = start;
        }
        if std::mem::take(&mut state.has_withdrawn) {
            instrs.extract_if(end.., |instr| instr.role == Role::Withdrawn).for_each(drop);
        }
        instrs[end..].reverse();
        let (block, places) =
            (&mut self.function.blocks[block as usize], |range: Range<usize>| range.start as u32..range.end as u32);
        let (first, last) = (instrs[end..].first(), instrs[end..].last());
        block.phis = first.filter(|instr| instr.role == Role::Phis).map_or(0..0, |instr| places(instr.def_range()));
        block.phi_args =
            last.filter(|instr| instr.role == Role::PhiArgs).map_or(0..0, |instr| places(instr.use_range()));
        (block.instrs, block.has_loads) = (places(end..instrs.len()), std::mem::take(&mut state.has_loads));
        state.copies.clear();
    }

    /// Appends an instruction. Each result and each source is a list of words.
    #[inline]
    pub(super) fn emit(&mut self, op: Op, results: &[&[Arg]], sources: &[&[Arg]]) -> &mut Instr {
        let first = self.function.args.len();
        results.iter().for_each(|words| self.push_operand(words));
        let defs = self.function.args.len() - first;
        sources.iter().for_each(|words| self.push_operand(words));
        self.stage(op, first, defs)
    }

    #[inline(always)]
    pub(super) fn push_operand(&mut self, words: &[Arg]) {
        if let [first, rest @ ..] = words {
            self.function.args.push(*first);
            rest.iter().for_each(|word| self.function.args.push(word.with(ArgFlags::CONTINUES)));
        }
    }

    /// Appends an instruction whose arguments are the last in the pool.
    #[inline]
    pub(super) fn stage(&mut self, op: Op, first: usize, defs: usize) -> &mut Instr {
        let args = &self.function.args[first..];
        let is_simple = defs == 1 && args[0].is_virtual() && !args.iter().any(|arg| arg.has(ArgFlags::CONSTRAINED));
        self.stage_as(op, first, defs, is_simple)
    }

    /// The same, where it is known whether it is [`Traits::SIMPLE`].
    #[inline(always)]
    pub(super) fn stage_as(&mut self, op: Op, first: usize, defs: usize, is_simple: bool) -> &mut Instr {
        let unit = self.state.units[op as usize].unwrap_or_else(|| self.find_unit(op));
        let runs_in_lanes = !matches!(unit, Unit::Scalar | Unit::ScalarMemory | Unit::Other);
        let simple = if is_simple { Traits::SIMPLE } else { Traits::empty() };
        let instr = Instr {
            op,
            role: Role::Plain,
            form: Form::Native,
            unit,
            traits: if runs_in_lanes { self.mode | simple } else { simple },
            first: first as u32,
            defs: defs as u16,
            uses: (self.function.args.len() - first - defs) as u16,
            moves: 0,
            imm: 0,
            modifiers: Modifiers::NONE,
        };
        let index = self.function.instrs.len();
        self.function.instrs.push(instr);
        &mut self.function.instrs[index]
    }

    #[cold]
    fn find_unit(&mut self, op: Op) -> Unit {
        let unit = match op.format(self.chip) {
            Some(format) if format.is_scalar_alu() => Unit::Scalar,
            Some(format) if format.is_vector_memory() => Unit::VectorMemory,
            Some(Format::Smem) => Unit::ScalarMemory,
            Some(Format::Ds | Format::Ldsdir) => Unit::Lds,
            Some(Format::Exp) => Unit::Other,
            Some(_) if op.signature().src[0] == OperandType::F64 || op.has(Flags::MATRIX) => Unit::Double,
            Some(_)
                if op.has(Flags::TRANSCENDENTAL)
                    || matches!(
                        op,
                        Op::v_mul_lo_u32 | Op::v_mul_hi_u32 | Op::v_mul_hi_i32 | Op::v_mad_u64_u32 | Op::v_mad_i64_i32
                    ) =>
            {
                Unit::Transcendental
            }
            Some(Format::Vop1) if op.signature().dst[0] != op.signature().src[0] => Unit::Conversion,
            Some(_) => Unit::Vector,
            None => {
                self.fail(Error::unsupported(format!("{} has no {op} instruction", self.chip.name)));
                return Unit::Other;
            }
        };
        *self.state.units[op as usize].insert(unit)
    }

    /// Appends something that is no instruction of the hardware. Each word is an operand of its own.
    pub(super) fn pseudo(&mut self, role: Role, defs: &[Arg], uses: &[Arg]) -> &mut Instr {
        let first = self.function.args.len();
        self.function.args.extend(defs.iter().chain(uses));
        let instr = self.stage(Op::s_nop, first, defs.len());
        (instr.role, instr.unit, instr.traits) = (role, Unit::Other, instr.traits - Traits::SIMPLE);
        instr
    }

    /// Copies one word.
    pub(super) fn copy(&mut self, to: Arg, from: Arg) -> &mut Instr {
        let instr = self.emit(if to.is_vgpr() { Op::v_mov_b32 } else { Op::s_mov_b32 }, &[&[to]], &[&[from]]);
        instr.role = Role::Copy;
        instr
    }

    /// The opcode that suits a lane mask.
    pub(super) fn for_wave(&self, forms: [Op; 2]) -> Op {
        super::opcodes::for_wave(forms, self.wave)
    }

    /// A lane mask from its first word.
    pub(super) fn mask_at(&self, first: Arg) -> Words {
        row(first, self.wave.mask_words())
    }

    pub(super) fn exec(&self) -> Words {
        self.mask_at(Arg::fixed(Operand::EXEC))
    }

    pub(super) fn new_mask(&mut self) -> Words {
        self.temporary(Kind::Scalar, self.wave.mask_words())
    }

    pub(super) fn temporary(&mut self, file: Kind, words: u32) -> Words {
        row(self.function.new_registers(file, words), words)
    }

    /// The file of the VGPRs that the current node computes in.
    pub(super) fn vector_file(&self) -> Kind {
        if self.mode.contains(Traits::WHOLE_WAVE) { Kind::WholeWave } else { Kind::Vector }
    }
}

/// `count` words that are numbered in a row.
#[inline(always)]
pub(super) fn row(first: Arg, count: u32) -> Words {
    if count <= 2 {
        return Words::from_buf_and_len([first, first.next(1), first, first], count as usize);
    }
    (0..count).map(|index| first.next(index)).collect()
}

#[inline(always)]
pub(super) fn absent() -> Words {
    row(Arg::ABSENT, 1)
}

#[inline]
pub(super) fn flagged(mut words: Words, flags: ArgFlags) -> Words {
    words.iter_mut().for_each(|word| *word = word.with(flags));
    words
}

pub(super) fn in_vcc(words: Words) -> Words {
    words.into_iter().zip(Operand::VCC..).map(|(word, reg)| word.pinned(reg)).collect()
}
