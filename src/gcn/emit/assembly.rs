//! Inline assembly goes through the assembler with its registers filled in, and becomes one line of the stream.

use super::{Emitter, Mode};
use crate::gcn::machine::{Arg, Instr, Traits, operands};
use crate::isa::{self, Flags, Inst, Operand};
use crate::opt::{Piece, Template};
use crate::{Error, Result};

impl Emitter<'_> {
    pub(super) fn assembly(&mut self, instr: &Instr, defs: &[Arg], mut uses: &[Arg]) {
        if instr.has(Traits::READS_M0) {
            uses.split_off_last().inspect(|&&value| self.load_m0(value));
        }
        self.set_mode(if instr.has(Traits::EXACT) { Mode::Exact } else { Mode::Normal });
        let template = &self.function.templates[instr.imm as usize];
        match self.assemble(template, defs, uses) {
            Ok(insts) => self.stream.push_verbatim(insts),
            Err(error) => _ = self.failure.get_or_insert(error.at(template.origin)),
        }
        (self.m0, self.scc) = (None, None);
    }

    fn assemble(&self, template: &Template, defs: &[Arg], uses: &[Arg]) -> Result<Vec<Inst>> {
        let operands: Vec<_> = operands(defs).take(template.outputs).chain(operands(uses)).collect();
        let spell = |piece: &Piece| match *piece {
            Piece::Text(ref text) => Some(text.clone()),
            Piece::Operand(index) => {
                isa::register_name(self.chip, Operand::new(self.code(operands[index][0]), operands[index].len() as u8))
            }
        };
        let text: Option<String> = template.pieces.iter().map(spell).collect();
        let text = text.ok_or_else(|| Error::internal("an operand of inline assembly is in no register"))?;
        let insts = isa::parse(self.chip, self.wave, &text).map_err(|error| {
            let (before, after) = text.split_at_checked(error.origin().unwrap_or(0) as usize).unwrap_or(("", &text));
            let line = [before.rsplit('\n').next(), after.lines().next()].map(Option::unwrap_or_default).concat();
            Error::new(error.kind(), format!("in the inline assembly {:?}: {error}", line.trim()))
        })?;
        self.check_branches(&insts).map(|()| insts)
    }

    fn check_branches(&self, insts: &[Inst]) -> Result<()> {
        let (mut code, mut starts) = (Vec::new(), vec![0]);
        for inst in insts {
            isa::encode(self.chip, self.wave, inst, &mut code)?;
            starts.push(code.len() as i32);
        }
        let mut branches = insts.iter().zip(&starts[1..]).filter(|(inst, _)| inst.op.has(Flags::BRANCH));
        if branches.any(|(inst, next)| starts.binary_search(&(next + i32::from(inst.imm as i16))).is_err()) {
            return Err(Error::unsupported(
                "a branch in inline assembly must go to one of its instructions or to its end",
            ));
        }
        Ok(())
    }
}
