//! Operations across the lanes of a wave. They keep their order with everything that changes the mode.

use super::stage::{NONE, flagged, in_vcc};
use super::values::Words;
use super::{Selector, opcodes};
use crate::gcn::machine::{Arg, ArgFlags, Kind, Special, Traits};
use crate::ir::Gpu;
use crate::isa::{DPP_CONTROLS, Field, Form, Modifiers, Op, Op::*, OperandType};
use crate::opt::{self, Id, Node};
use crate::target::WaveSize;

/// DPP controls up to this one permute within a quad.
const LAST_QUAD_PERMUTATION: u32 = 0xff;

impl Selector<'_> {
    pub(super) fn across_lanes(&mut self, id: Id, node: &Node, op: Gpu) {
        let (result, [a, b, c]) = (self.result(id), node.args);
        match op {
            Gpu::Ballot if a == Id::TRUE => {
                self.emit(self.for_wave(opcodes::MOVE), &[&result], &[&self.exec()]).add(Traits::ORDERED);
            }
            Gpu::Ballot if self.is_plain_compare(a) => {
                self.vector_compare(&result, &self.body[a], false, false).add(Traits::ORDERED);
            }
            Gpu::Ballot => {
                let mask = self.mask(a);
                self.emit(self.for_wave(opcodes::AND), &[&result], &[&mask, &self.exec()]).add(Traits::ORDERED);
            }
            Gpu::InverseBallot if result.len() == 2 && self.constant_mask(&result, a) => {}
            Gpu::InverseBallot => {
                for (to, word) in result.into_iter().zip(self.word_ids(a)) {
                    let from = self.word(word);
                    self.copy_to_sgpr(to, from);
                }
            }
            Gpu::ReadFirstLane => {
                let source = self.vgpr(a);
                self.emit(v_readfirstlane_b32, &[&result], &[&[source]]).add(Traits::ORDERED);
            }
            Gpu::ReadLane => {
                let (source, lane) = (self.vgpr(a), self.short_scalar(b));
                self.emit(v_readlane_b32, &[&result], &[&[source], &[lane]]).add(Traits::ORDERED);
            }
            Gpu::WriteLane => self.write_lane(result, [a, b, c]),
            Gpu::SetInactive if node.is_whole_wave() => {
                self.function.special(Special::SavedExec, self.wave.mask_words());
                let (filled, inactive) = (self.temporary(Kind::WholeWave, 1), self.word(b));
                self.copy(filled[0], inactive);
                self.mode = Traits::ORDERED;
                let active = self.word(a);
                self.emit(
                    v_mov_b32,
                    &[&flagged(result, ArgFlags::TIED)],
                    &[&[active], &flagged(filled, ArgFlags::TIED)],
                );
            }
            _ => {
                self.function.special(Special::SavedExec, self.wave.mask_words());
                let source = self.word(a);
                self.copy(result[0], source).add(Traits::ORDERED);
            }
        }
    }

    /// A value that an instruction partly overwrites.
    fn old_value(&mut self, id: Id) -> Words {
        let (word, file) = (self.word(id), self.vector_file());
        let old = if word.kind == file { word } else { self.function.new_registers(file, 1) };
        if old != word {
            self.copy(old, word);
        }
        Words::from_slice(&[old.with(ArgFlags::TIED)])
    }

    /// It writes its lane even if that is inactive, where another branch may keep a value in the same register.
    /// So the work is done in a whole-wave register.
    fn write_lane(&mut self, result: Words, [value, lane, old]: [Id; 3]) {
        self.function.special(Special::SavedExec, self.wave.mask_words());
        let (value, lane, old) = (self.short_scalar(value), self.short_scalar(lane), self.word(old));
        let [before, after] = [(); 2].map(|()| self.function.new_registers(Kind::WholeWave, 1));
        self.copy(before, old).add(Traits::ORDERED);
        let (written, kept) = ([after.with(ArgFlags::TIED)], [before.with(ArgFlags::TIED)]);
        if value.is_virtual() && lane.is_virtual() && self.chip.limits.constant_bus == 1 {
            let m0 = Arg::fixed(crate::isa::Operand::M0);
            self.emit(v_writelane_b32, &[&written], &[&[value], &[m0], &kept, &[lane]]).add(Traits::READS_M0);
        } else {
            self.emit(v_writelane_b32, &[&written], &[&[value], &[lane], &kept]);
        }
        self.copy(result[0], after).add(Traits::ORDERED);
    }

    pub(super) fn permute(&mut self, id: Id, op: Gpu) {
        let (args, result, body) = (self.body.args(id), self.result(id), self.body);
        let imm = |index: usize| body[args[index]].imm;
        let instr = match op {
            Gpu::UpdateDpp => {
                let modifiers = self.dpp_modifiers(args);
                let source = [self.vgpr(args[1])];
                let instr = if self.writes_every_lane(args) {
                    self.emit(v_mov_b32, &[&result], &[&source])
                } else {
                    let old = self.old_value(args[0]);
                    self.emit(v_mov_b32, &[&flagged(result, ArgFlags::TIED)], &[&source, &old])
                };
                instr.form = Form::Dpp16;
                instr.set(modifiers, 0)
            }
            Gpu::MovDpp8 => {
                let source = [self.vgpr(args[0])];
                let instr = self.emit(v_mov_b32, &[&result], &[&source]);
                instr.form = Form::Dpp8;
                instr.set(Modifiers::NONE.with(Field::DPP8_LANES, imm(1)), 0)
            }
            Gpu::Permlane16 | Gpu::PermlaneX16 => {
                let (source, low, high, old) =
                    (self.vgpr(args[1]), self.short_scalar(args[2]), self.scalar(args[3]), self.old_value(args[0]));
                let op = if op == Gpu::Permlane16 { v_permlane16_b32 } else { v_permlanex16_b32 };
                let modifiers = Modifiers::NONE.with(Field::OP_SEL, imm(4) | imm(5) << 1);
                self.emit(op, &[&flagged(result, ArgFlags::TIED)], &[&[source], &[low], &[high], &old])
                    .set(modifiers, 0)
            }
            Gpu::Permlane64 => {
                let source = [self.vgpr(args[0])];
                self.emit(v_permlane64_b32, &[&result], &[&source])
            }
            Gpu::DsSwizzle => {
                let source = [self.vgpr(args[0])];
                self.emit(ds_swizzle_b32, &[&result], &[NONE, NONE, &source]).set(Modifiers::NONE, imm(1) as i32)
            }
            _ => {
                let (address, source) = ([self.vgpr(args[0])], [self.vgpr(args[1])]);
                self.emit(
                    if op == Gpu::DsPermute { ds_permute_b32 } else { ds_bpermute_b32 },
                    &[&result],
                    &[NONE, NONE, &address, &source],
                )
            }
        };
        instr.add(Traits::ORDERED);
        let is_dpp = matches!(op, Gpu::UpdateDpp | Gpu::MovDpp8);
        let form = if op == Gpu::MovDpp8 { Form::Dpp8 } else { Form::Dpp16 };
        if is_dpp && !v_mov_b32.has_form(self.chip, form) || op == Gpu::UpdateDpp && !self.has_dpp_control(args) {
            self.fail(crate::Error::unsupported(format!("{} does not have this kind of DPP", self.chip.name)));
        }
    }

    /// A lane without a source keeps its old value, so where that is 0 it may as well read 0.
    fn dpp_modifiers(&self, args: &[Id]) -> Modifiers {
        let fields =
            [Field::DPP_CTRL, Field::ROW_MASK, Field::BANK_MASK, Field::BOUND_CTRL].into_iter().zip(&args[2..]);
        let modifiers = Modifiers::NONE.with_flag(Field::FETCH_INACTIVE, self.body.is_parameter(args[1]));
        let modifiers = fields.fold(modifiers, |modifiers, (field, &arg)| modifiers.with(field, self.body[arg].imm));
        if args[0] == Id::ZERO { modifiers.with(Field::BOUND_CTRL, 1) } else { modifiers }
    }

    /// Lets an operation of two words take one of them from another lane. `neutral` is the operand that leaves the
    /// other unchanged: where that is the old value, the lanes that DPP skips simply keep the other operand.
    #[inline]
    pub(super) fn with_permuted_operand(
        &mut self,
        op: Op,
        result: &[Arg],
        [a, b]: [Id; 2],
        neutral: Option<Id>,
    ) -> bool {
        let is_permuted = |id| self.body[id].op == opt::Op::Gpu(Gpu::UpdateDpp) && self.sole(id).is_some();
        let (op, permuted, other) = match (is_permuted(a), is_permuted(b), opcodes::swapped(op)) {
            (true, ..) => (op, a, b),
            (_, true, Some(swapped)) => (swapped, b, a),
            _ => return false,
        };
        self.with_dpp(op, result, permuted, other, neutral)
    }

    #[inline(never)]
    fn with_dpp(&mut self, op: Op, result: &[Arg], permuted: Id, other: Id, neutral: Option<Id>) -> bool {
        let body = self.body;
        let (args, changes_mode) =
            (body.args(permuted), self.plan.whole_quad_end.is_some_and(|(end, _)| end == self.block));
        let is_whole = self.writes_every_lane(args);
        if !op.has_form(self.chip, Form::Dpp16)
            || changes_mode && !self.in_whole_quads
            || !is_whole && neutral != Some(args[0])
            || !self.has_dpp_control(args)
        {
            return false;
        }
        let (modifiers, source, second) = (self.dpp_modifiers(args), [self.vgpr(args[1])], [self.vgpr(other)]);
        let (tie, kept) =
            if is_whole { (ArgFlags::empty(), Words::new()) } else { (ArgFlags::TIED, self.old_value(other)) };
        let carry = if op.signature().dst[1] == OperandType::Mask { in_vcc(self.new_mask()) } else { Words::new() };
        let instr = self.emit(op, &[&flagged(result.into(), tie), &carry], &[&source, &second, &kept]);
        instr.add(Traits::ORDERED).set(modifiers, 0).form = Form::Dpp16;
        true
    }

    /// Makes a 64-bit constant in one instruction, if it is inline or a run of ones.
    fn constant_mask(&mut self, result: &[Arg], id: Id) -> bool {
        let Some(bits) = self.body.wide_constant(id) else { return false };
        let (length, start) = (bits.count_ones(), bits.trailing_zeros());
        if let Some(inline) = self.inline_pair(id, OperandType::B64) {
            self.emit(s_mov_b64, &[result], &[&inline]);
        } else if (bits >> start).trailing_ones() == length {
            self.emit(s_bfm_b64, &[result], &[&[self.number(length)], &[self.number(start)]]);
        } else {
            return false;
        }
        true
    }

    fn has_dpp_control(&self, args: &[Id]) -> bool {
        DPP_CONTROLS.name(self.chip, self.body[args[2]].imm).is_some()
    }

    /// Whether the old value of an `update.dpp` cannot show.
    fn writes_every_lane(&self, args: &[Id]) -> bool {
        let [control, rows, banks] = [2, 3, 4].map(|index| self.body[args[index]].imm);
        let zeroes = self.dpp_modifiers(args).get(Field::BOUND_CTRL);
        let has_whole_quads = self.mode.contains(Traits::WHOLE_WAVE)
            || self.body.is_parameter(args[1])
            || self.in_whole_quads && self.plan.has_whole_quads(self.block);
        let all_rows = if self.wave == WaveSize::Wave32 { 3 } else { 15 };
        args[0] == Id::UNDEF
            || (rows & all_rows, banks) == (all_rows, 15)
                && (zeroes != 0 || has_whole_quads && control <= LAST_QUAD_PERMUTATION)
    }
}
