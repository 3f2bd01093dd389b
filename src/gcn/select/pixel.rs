//! Interpolation, exports, helper lanes and kills.
//!
//! A pixel shader that needs derivatives starts in whole-quad mode and leaves it once, for good. Until then, an
//! instruction with an effect runs under the mask of live pixels.

use super::stage::{NONE, flagged};
use super::values::Words;
use super::{Selector, opcodes};
use crate::gcn::machine::{Arg, ArgFlags, Role, Special, Traits};
use crate::ir::{Convention, Gpu, Type};
use crate::isa::{Field, Modifiers, Op::*};
use crate::opt::{Id, Node, Op};
use crate::target::{Features, Hazards};

/// The export target that takes nothing.
const NULL_TARGET: u32 = 9;
/// `v_interp_mov_f32` reads the first vertex's value with this.
const FIRST_VERTEX: u32 = 2;

impl Selector<'_> {
    fn special_mask(&mut self, special: Special) -> Words {
        let first = self.function.special(special, self.wave.mask_words());
        self.mask_at(first)
    }

    fn uses(&self, special: Special) -> bool {
        self.function.specials[special as usize] != 0
    }

    /// The lanes that no kill has taken.
    pub(super) fn survivors(&mut self) -> Words {
        self.special_mask(if self.in_whole_quads { Special::Alive } else { Special::Live })
    }

    pub(super) fn start_pixels(&mut self) {
        let exec = self.exec();
        if self.uses(Special::Live) {
            let live = self.special_mask(Special::Live);
            self.fixed_mask_op(opcodes::MOVE, &live, &[&exec]);
        }
        if self.in_whole_quads {
            self.fixed_mask_op(opcodes::WHOLE_QUADS, &exec, &[&exec]);
        }
        if self.uses(Special::Alive) {
            let alive = self.special_mask(Special::Alive);
            self.fixed_mask_op(opcodes::MOVE, &alive, &[&exec]);
        }
    }

    /// Other instructions may cross this point: it does no harm to compute for helper lanes too.
    pub(super) fn leave_whole_quads(&mut self) {
        let live = self.special_mask(Special::Live);
        self.emit(self.for_wave(opcodes::MOVE), &[&self.exec()], &[&live]).add(Traits::ORDERED);
        self.in_whole_quads = true;
    }

    /// The traits of an instruction whose effect helper lanes must not have.
    pub(super) fn exact(&mut self) -> Traits {
        if !self.in_whole_quads {
            return Traits::ORDERED;
        }
        self.special_mask(Special::SavedExec);
        Traits::ORDERED | Traits::EXACT
    }

    pub(super) fn kill(&mut self, op: Gpu, survives: Id) {
        let (live, exec) = (self.special_mask(Special::Live), self.exec());
        let dying = match self.literal_of(survives) {
            (Id::FALSE, _) => exec.clone(),
            (dies, true) => self.active_lanes_of(dies),
            _ => {
                let (dying, mask) = (self.new_mask(), self.mask(survives));
                self.fixed_mask_op(opcodes::AND_NOT, &dying, &[&exec, &mask]);
                dying
            }
        };
        self.fixed_mask_op(opcodes::AND_NOT, &live, &[&live, &dying]);
        let exit = self.pseudo(Role::EarlyExit, &[], &[]).add(Traits::BOUNDARY);
        exit.op = s_cbranch_scc0;
        let survivors = self.survivors();
        if self.in_whole_quads && op == Gpu::Kill {
            self.fixed_mask_op(opcodes::AND_NOT, &survivors, &[&survivors, &dying]);
        } else if self.in_whole_quads {
            // A demoted pixel stays as a helper while its quad has a live one.
            let quads = self.new_mask();
            self.fixed_mask_op(opcodes::WHOLE_QUADS, &quads, &[&live]);
            self.fixed_mask_op(opcodes::AND, &survivors, &[&survivors, &quads]);
        }
        self.fixed_mask_op(opcodes::AND, &exec, &[&exec, &survivors]);
    }

    pub(super) fn quad_query(&mut self, id: Id, node: &Node, op: Gpu) {
        if op == Gpu::Wqm {
            let value = self.word(node.args[0]);
            self.pseudo(Role::Reads, &[], &[value]).add(Traits::ORDERED);
            return;
        }
        let (result, (op, source)) = (
            self.result(id),
            match op {
                Gpu::WqmVote => (opcodes::WHOLE_QUADS, self.active_lanes_of(node.args[0])),
                _ => (opcodes::MOVE, self.special_mask(Special::Live)),
            },
        );
        self.emit(self.for_wave(op), &[&result], &[&source]).add(Traits::ORDERED);
    }

    pub(super) fn interpolate(&mut self, id: Id, op: Gpu) {
        let (args, result) = (self.body.args(id), self.result(id));
        let values = if matches!(op, Gpu::InterpP2 | Gpu::InterpP2F16) { 2 } else { 1 };
        let [channel, attribute] = [values, values + 1].map(|index| self.body[args[index]].imm);
        let mut modifiers = Modifiers::NONE.with(Field::CHANNEL, channel).with(Field::ATTRIBUTE, attribute);
        if let Gpu::InterpP1F16 | Gpu::InterpP2F16 = op {
            modifiers = modifiers.with(Field::HIGH, self.body[args[values + 2]].imm);
        }
        let (m0, has_16_banks) = ([self.scalar(args[args.len() - 1])], self.chip.suffers(Hazards::LDS_16_BANKS));
        let instr = match op {
            Gpu::InterpMov => {
                modifiers = modifiers.with(Field::PARAMETER, self.body[args[0]].imm);
                self.emit(v_interp_mov_f32, &[&result], &[&m0])
            }
            Gpu::InterpP1F16 if has_16_banks => {
                let (first, i) = (self.temporary(self.vector_file(), 1), self.vgpr(args[0]));
                let whole = modifiers.with(Field::HIGH, 0).with(Field::PARAMETER, FIRST_VERTEX);
                self.emit(v_interp_mov_f32, &[&first], &[&m0]).add(Traits::READS_M0).set(whole, 0);
                self.emit(v_interp_p1lv_f16, &[&result], &[&[i], NONE, &first, &m0])
            }
            Gpu::InterpP1 | Gpu::InterpP1F16 => {
                let (i, result) = (
                    self.vgpr(args[0]),
                    flagged(result, if has_16_banks { ArgFlags::EARLY } else { ArgFlags::empty() }),
                );
                self.emit(
                    if op == Gpu::InterpP1 { v_interp_p1_f32 } else { v_interp_p1ll_f16 },
                    &[&result],
                    &[&[i], &m0],
                )
            }
            _ => {
                let (tie, op) = if op == Gpu::InterpP2 {
                    (ArgFlags::TIED, v_interp_p2_f32)
                } else {
                    (ArgFlags::empty(), v_interp_p2_f16)
                };
                let (first, j) = (self.vgpr(args[0]).with(tie), self.vgpr(args[1]));
                self.emit(op, &[&flagged(result, tie)], &[&[j], NONE, &[first], &m0])
            }
        };
        instr.add(Traits::READS_M0).set(modifiers, 0);
    }

    pub(super) fn export(&mut self, id: Id, op: Gpu) {
        let (args, is_compressed) = (self.body.args(id), op == Gpu::ExportCompressed);
        let (channels, flags) = args[2..].split_at(if is_compressed { 2 } else { 4 });
        let [target, enabled, done, valid] = [args[0], args[1], flags[0], flags[1]].map(|arg| self.body[arg].imm);
        let width = 4 / channels.len();
        // Any register will do for an undefined channel.
        let filler = channels.iter().copied().find(|&channel| channel != Id::UNDEF).unwrap_or(Id::UNDEF);
        let mut sources = [[Arg::ABSENT]; 4];
        for (index, &channel) in
            channels.iter().enumerate().filter(|(index, _)| enabled >> (index * width) & (2 * width as u32 - 1) != 0)
        {
            sources[index] = [self.vgpr(if channel == Id::UNDEF { filler } else { channel })];
        }
        let (traits, whole_pairs) = (self.exact(), |bits: u32| if enabled & bits == 0 { 0 } else { bits });
        let enabled = if is_compressed { whole_pairs(3) | whole_pairs(12) } else { enabled };
        let modifiers =
            export_modifiers(target, enabled, done != 0, valid != 0).with_flag(Field::COMPRESSED, is_compressed);
        self.emit(exp, &[], &sources.each_ref().map(|source| &source[..])).add(traits).set(modifiers, 0);
    }

    /// A pixel shader that exports nothing still has to say that it is done, unless the chip does not mind.
    pub(super) fn finish_pixels(&mut self) {
        if self.source.convention != Convention::Ps || self.source.result != Type::VOID {
            return;
        }
        let has = |wanted: &[Gpu]| {
            let mut nodes = self.body.nest.order.iter().flat_map(|&block| &self.body.block(block).nodes);
            nodes.any(|&id| matches!(self.body[id].op, Op::Gpu(op) if wanted.contains(&op)))
        };
        let is_optional = self.chip.has(Features::OPTIONAL_PS_EXPORT);
        if !has(&[Gpu::Export, Gpu::ExportCompressed]) && (!is_optional || has(&[Gpu::Kill, Gpu::WqmDemote])) {
            self.emit(exp, &[], &[]).add(Traits::BOUNDARY).set(null_export(), 0);
        }
    }
}

fn export_modifiers(target: u32, enabled: u32, done: bool, valid: bool) -> Modifiers {
    Modifiers::NONE
        .with(Field::TARGET, target)
        .with(Field::ENABLE, enabled)
        .with_flag(Field::DONE, done)
        .with_flag(Field::VALID_MASK, valid)
}

pub fn null_export() -> Modifiers {
    export_modifiers(NULL_TARGET, 0, true, true)
}
