//! Loads by the scalar unit.

use super::stage::flagged;
use super::values::Words;
use super::{Selector, memory_opcodes as opcodes};
use crate::gcn::machine::{Arg, Kind, Traits};
use crate::isa::{self, Field, Modifiers};
use crate::opt::{self, Access, Format, Id, Op, Storage, arg};
use crate::target::Features;

impl Selector<'_> {
    pub(super) fn scalar_load(&mut self, access: &Access, mut result: &[Arg], args: &[Id]) {
        let is_buffer = access.storage == Storage::ConstantBuffer;
        let (base, variable) = match self.body.matching(args[arg::ADDRESS], Op::Add, Format::B64) {
            _ if is_buffer => (args[arg::RESOURCE], args[arg::ADDRESS]),
            Some([a, b, _]) if access.offset == 0 || self.chip.has(Features::SCALAR_OFFSET_BOTH) => {
                let split =
                    [(a, b), (b, a)].into_iter().find_map(|(base, step)| Some((base, self.body.narrow(step, false)?)));
                split.filter(|_| access.offset >= 0).unwrap_or((args[arg::ADDRESS], Id::ZERO))
            }
            _ => (args[arg::ADDRESS], Id::ZERO),
        };
        let step = if is_buffer { 0 } else { access.offset.min(0) };
        let (base, mut offset) = (self.moved_pointer(base, step.into()), access.offset - step);
        while !result.is_empty() {
            // A constant buffer reads as zero past its end, so a load from one may be rounded up.
            let len = if is_buffer && 4 * result.len() >= 3 * result.len().next_power_of_two() {
                result.len().next_power_of_two()
            } else {
                1 << result.len().ilog2()
            };
            let mut words: Words = result.split_off(..len.min(result.len())).unwrap_or_default().into();
            words.extend(self.temporary(Kind::Scalar, (len - words.len()) as u32));
            let (register, imm) = self.scalar_offset(variable, offset as u32);
            let glc = access.traits.contains(opt::Traits::GLC);
            let modifiers = Modifiers::NONE
                .with_flag(Field::GLC, glc)
                .with_flag(Field::DLC, access.traits.contains(opt::Traits::DLC) && self.chip.has(Features::DLC));
            let traits =
                if access.traits.contains(opt::Traits::INVARIANT) { Traits::empty() } else { Traits::READS_MEMORY };
            let words = flagged(words, self.replay_flags());
            self.emit(opcodes::scalar_load(is_buffer, len), &[&words], &[&base, &[register]])
                .add(traits)
                .set(modifiers, imm as i32);
            offset += 4 * len as i32;
        }
    }

    fn scalar_offset(&mut self, variable: Id, constant: u32) -> (Arg, u32) {
        let fits = constant <= self.chip.limits.scalar_offset || self.chip.has(Features::SCALAR_OFFSET_LITERAL);
        let fits = fits && (constant.is_multiple_of(4) || !self.chip.has(Features::SCALAR_OFFSET_IN_DWORDS));
        if variable == Id::ZERO && fits {
            return (Arg::ABSENT, constant);
        }
        if variable != Id::ZERO && (constant == 0 || fits && self.chip.has(Features::SCALAR_OFFSET_BOTH)) {
            return (self.sgpr(variable), constant);
        }
        let (sum, constant) = (self.function.new_registers(Kind::Scalar, 1), self.number(constant));
        if variable == Id::ZERO {
            self.copy(sum, constant);
        } else {
            let variable = self.sgpr(variable);
            self.emit(isa::Op::s_add_i32, &[&[sum]], &[&[variable], &[constant]]);
        }
        (sum, 0)
    }
}
