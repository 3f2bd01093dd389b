//! Runs an instruction once for each value that its descriptors have among the active lanes.

use super::Emitter;
use crate::gcn::machine::{Arg, ArgFlags, Special, operands};
use crate::gcn::select::{AND, AND_NOT, MOVE};
use crate::isa::{Form, Inst, Op, Operand, slot};
use smallvec::SmallVec;

impl Emitter<'_> {
    pub(super) fn waterfall(&mut self, mut inst: Inst, uses: &[Arg]) {
        let [before, left, matches] = [0, 2, 4].map(|word| self.mask(self.special(Special::WaterfallMasks, word)));
        let (exec, mut next) = (self.exec(), self.special(Special::Waterfall, 0));
        let mut varying = SmallVec::<[[Operand; 2]; 12]>::new();
        for (index, words) in
            operands(uses).enumerate().take(slot::ADDRESS).filter(|(_, words)| words[0].has(ArgFlags::SCATTERED))
        {
            inst.src[index].code = next;
            for (&word, sgpr) in words.iter().zip(next..) {
                if word.is_vgpr() {
                    varying.push([Operand::new(sgpr, 1), Operand::new(self.code(word), 1)]);
                } else {
                    self.move_word(sgpr, word);
                }
            }
            next += words.len() as u16;
        }
        self.mask_op(MOVE, before, &[exec]);
        let top = self.stream.lines.len() as i32;
        self.mask_op(MOVE, left, &[exec]);
        varying.iter().for_each(|&[sgpr, vgpr]| self.push(Inst::with(Op::v_readfirstlane_b32, sgpr, &[vgpr])));
        for pair in varying {
            self.push(Inst { form: Form::Long, ..Inst::with(Op::v_cmp_eq_u32, matches, &pair) });
            self.mask_op(AND, exec, &[exec, matches]);
        }
        self.push(inst);
        self.mask_op(AND_NOT, exec, &[left, exec]);
        self.push(Inst { imm: top, ..Inst::new(Op::s_cbranch_execnz) });
        self.mask_op(MOVE, exec, &[before]);
    }
}
