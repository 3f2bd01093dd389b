//! Inline assembly is one instruction to the scheduler and the allocator, with its clobbers as results that nobody reads.

use super::Selector;
use super::stage::flagged;
use super::values::Words;
use crate::Error;
use crate::gcn::machine::{Arg, ArgFlags, Kind, Role, Traits, Unit};
use crate::isa::{Op, Operand};
use crate::opt::{Assembly, Id, Location};

/// The file of a location, and its first register if that is fixed.
fn registers(location: Location) -> (Kind, Option<u16>) {
    match location {
        Location::Vector(first) => (Kind::Vector, first),
        Location::Scalar(first) => (Kind::Scalar, first),
        Location::Vcc(half) => (Kind::Scalar, Some(Operand::VCC + half)),
        Location::M0 | Location::Tied(_) => (Kind::Scalar, None),
    }
}

fn pinned(words: Words, first: Option<u16>) -> Words {
    let Some(first) = first else { return words };
    words.into_iter().zip(first..).map(|(word, reg)| word.pinned(reg)).collect()
}

/// Whether one of the operands is pinned to a register that one of these words is pinned to.
fn collides(words: &[Arg], operands: &[Words]) -> bool {
    let pin = |word: &Arg| word.has(ArgFlags::PINNED).then_some((word.kind, word.reg));
    words.iter().filter_map(pin).any(|register| operands.iter().flatten().any(|other| pin(other) == Some(register)))
}

impl Selector<'_> {
    pub(super) fn assembly(&mut self, id: Id) {
        let (assembly, args) = (&self.body.assemblies[self.body[id].imm as usize], self.body.args(id));
        let (mut uses, mut m0) = (Vec::new(), None);
        // The allocator ties sources to results in order.
        let mut inputs: Vec<_> = args.iter().zip(&assembly.inputs).collect();
        inputs.sort_by_key(|(_, location)| if let Location::Tied(output) = location { Some(*output) } else { None });
        for (&arg, &location) in inputs {
            match location {
                Location::M0 => m0 = Some(self.scalar(arg)),
                _ => uses.push(self.assembly_input(assembly, arg, location)),
            }
        }
        let mut defs = self.assembly_results(assembly, &uses);
        if [&defs, &uses].iter().any(|list| (1..list.len()).any(|index| collides(&list[index], &list[..index]))) {
            return self.fail(Error::invalid("two inputs or two outputs of the inline assembly name one register"));
        }
        for &clobber in &assembly.clobbers {
            let (file, register) = registers(clobber);
            let word = pinned(self.temporary(file, 1), register);
            if !collides(&word, &defs) {
                defs.push(if collides(&word, &uses) { word } else { flagged(word, ArgFlags::EARLY) });
            }
        }
        let mut traits = Traits::ORDERED | Traits::READS_MEMORY | Traits::READS_LDS;
        traits.set(Traits::READS_M0, m0.is_some());
        traits |= if assembly.has_effects || assembly.writes_memory { Traits::FENCE } else { Traits::empty() };
        traits |= if assembly.writes_memory { self.exact() } else { Traits::empty() };
        let (defs, uses): (Vec<_>, Vec<_>) = (
            defs.iter().map(Words::as_slice).collect(),
            uses.iter().map(Words::as_slice).chain([m0.as_slice()]).collect(),
        );
        let index = self.function.templates.len() as i32;
        self.function.templates.push(assembly.template.clone());
        let instr = self.emit(Op::s_nop, &defs, &uses).add(traits);
        (instr.role, instr.unit, instr.imm) = (Role::Assembly, Unit::Other, index);
    }

    /// An input that is tied or pinned gets registers of its own, since the same value may be another input too.
    fn assembly_input(&mut self, assembly: &Assembly, id: Id, location: Location) -> Words {
        let tied = if let Location::Tied(output) = location { Some(assembly.outputs[output].1) } else { None };
        let (file, first) = registers(tied.unwrap_or(location));
        if tied.is_none() && first.is_none() {
            return if file == Kind::Vector { self.wide_vgprs(id) } else { self.wide_sgprs(id) };
        }
        let copies = self.temporary(file, self.body[id].words.into());
        for (&to, word) in copies.iter().zip(self.word_ids(id)) {
            let from = self.word(word);
            if file == Kind::Vector { _ = self.copy(to, from) } else { self.copy_to_sgpr(to, from) }
        }
        if first.is_some() { pinned(copies, first) } else { flagged(copies, ArgFlags::TIED) }
    }

    fn assembly_results(&mut self, assembly: &Assembly, uses: &[Words]) -> Vec<Words> {
        // No other result may take the registers of a tied input.
        let has_ties = uses.iter().any(|words| words[0].has(ArgFlags::TIED));
        let result = |(index, &(id, location, is_early)): (usize, &(Id, Location, bool))| {
            let words = pinned(self.result(id), registers(location).1);
            match assembly.inputs.contains(&Location::Tied(index)) {
                _ if collides(&words, uses) => words,
                true => flagged(words, ArgFlags::TIED),
                false if is_early || has_ties => flagged(words, ArgFlags::EARLY),
                false => words,
            }
        };
        assembly.outputs.iter().enumerate().map(result).collect()
    }
}
