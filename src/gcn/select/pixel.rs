//! Interpolation, exports, helper lanes and kills.
//!
//! A pixel shader that needs derivatives starts in whole-quad mode and leaves it once, for good. Until then, an
//! instruction with an effect runs under the mask of live pixels.

use super::stage::{NONE, flagged};
use super::values::Words;
use super::{Selector, opcodes};
use crate::Error;
use crate::gcn::finish::Request;
use crate::gcn::machine::{Arg, ArgFlags, Kind, Role, Special, Traits};
use crate::ir::{Convention, Function, Gpu, Type};
use crate::isa::{EXPORT_TARGETS, Field, Modifiers, Op::*};
use crate::opt::{Id, Node, Op};
use crate::target::{Chip, Features, Hazards};

const DEPTH_TARGET: u32 = 8;
/// The export target that takes nothing.
const NULL_TARGET: u32 = 9;
const POSITIONS: std::ops::Range<u32> = 12..17;
const FIRST_PARAMETER: u32 = 32;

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

    /// Other instructions may cross this point: it does no harm to compute for helper lanes too. Those that read a
    /// parameter across its quad must not, so they count as readers of LDS and this as a writer.
    pub(super) fn leave_whole_quads(&mut self) {
        let live = self.special_mask(Special::Live);
        self.emit(self.for_wave(opcodes::MOVE), &[&self.exec()], &[&live]).add(Traits::ORDERED | Traits::WRITES_LDS);
        self.in_whole_quads = true;
    }

    /// The traits of an instruction whose effect helper lanes must not have.
    pub(super) fn exact(&mut self) -> Traits {
        if !self.in_whole_quads {
            return Traits::ORDERED;
        }
        self.special_mask(Special::Live);
        self.special_mask(Special::SavedExec);
        Traits::ORDERED | Traits::EXACT
    }

    pub(super) fn kill(&mut self, op: Gpu, survives: Id) {
        if self.plan.step(self.block).is_top_level {
            return self.kill_at_top_level(op, survives);
        }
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
        self.end_early(s_cbranch_scc0);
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

    /// No lane is waiting elsewhere, so EXEC is the survivors' mask, and that needs a copy only if later code asks for it.
    fn kill_at_top_level(&mut self, op: Gpu, survives: Id) {
        let (exec, (condition, is_inverse)) = (self.exec(), self.literal_of(survives));
        let narrow = if is_inverse { opcodes::AND_NOT } else { opcodes::AND };
        if self.in_whole_quads {
            let (live, mask) = (self.special_mask(Special::Live), self.mask(condition));
            self.fixed_mask_op(narrow, &live, &[&live, &mask]);
            match op {
                Gpu::Kill => {
                    self.end_early(s_cbranch_scc0);
                    self.fixed_mask_op(narrow, &exec, &[&exec, &mask]);
                }
                _ if !self.plan.kills => {
                    self.fixed_mask_op(opcodes::WHOLE_QUADS, &exec, &[&live]);
                    self.end_early(s_cbranch_execz);
                }
                _ => {
                    self.end_early(s_cbranch_scc0);
                    let quads = self.new_mask();
                    self.fixed_mask_op(opcodes::WHOLE_QUADS, &quads, &[&live]);
                    self.fixed_mask_op(opcodes::AND, &exec, &[&exec, &quads]);
                }
            }
        } else {
            if self.body[survives].uses == 1 && self.is_plain_compare(condition) {
                self.compare_into_exec(condition, is_inverse);
            } else {
                let mask = self.mask(condition);
                self.fixed_mask_op(narrow, &exec, &[&exec, &mask]);
            }
            self.end_early(s_cbranch_execz);
        }
        if self.uses(if self.in_whole_quads { Special::Alive } else { Special::Live }) {
            let survivors = self.survivors();
            self.fixed_mask_op(opcodes::MOVE, &survivors, &[&exec]);
        }
    }

    fn end_early(&mut self, branch: crate::isa::Op) {
        self.pseudo(Role::EarlyExit, &[], &[]).add(Traits::BOUNDARY).op = branch;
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
        let ((m0, traits), has_16_banks) =
            (self.primitive_mask(args[args.len() - 1]), self.chip.suffers(Hazards::LDS_16_BANKS));
        let instr = match op {
            Gpu::InterpMov => {
                modifiers = modifiers.with(Field::PARAMETER, self.body[args[0]].imm);
                self.emit(v_interp_mov_f32, &[&result], &[&m0])
            }
            Gpu::InterpP1F16 if has_16_banks => {
                let (first, i) = (self.temporary(self.vector_file(), 1), self.vgpr(args[0]));
                let whole = modifiers.with(Field::HIGH, 0).with(Field::PARAMETER, Gpu::FIRST_VERTEX);
                self.emit(v_interp_mov_f32, &[&first], &[&m0]).add(traits).set(whole, 0);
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
        instr.add(traits).set(modifiers, 0);
    }

    pub(super) fn load_parameter(&mut self, id: Id, node: &Node) {
        let (result, [channel, attribute, m0]) = (self.result(id), node.args);
        if result[0].kind == Kind::WholeWave {
            self.special_mask(Special::SavedExec);
        }
        let modifiers = Modifiers::NONE
            .with(Field::CHANNEL, self.body[channel].imm)
            .with(Field::ATTRIBUTE, self.body[attribute].imm);
        let (m0, traits) = self.primitive_mask(m0);
        self.emit(lds_param_load, &[&result], &[&m0]).add(traits).set(modifiers, 0);
    }

    pub(super) fn interpolate_in_registers(&mut self, id: Id, op: Gpu) {
        let (args, result) = (self.body.args(id), self.result(id));
        let (op, halves) = match op {
            Gpu::InterpInregP10 => (v_interp_p10_f32, 0),
            Gpu::InterpInregP2 => (v_interp_p2_f32_inreg, 0),
            Gpu::InterpInregP10F16 => (v_interp_p10_f16_f32, 0b101),
            _ => (v_interp_p2_f16_f32, 0b001),
        };
        let modifiers = Modifiers::NONE.with(Field::OP_SEL, if args.get(3) == Some(&Id::TRUE) { halves } else { 0 });
        let sources = [0, 1, 2].map(|index| [self.vgpr(args[index])]);
        self.emit(op, &[&result], &sources.each_ref().map(|source| &source[..]))
            .add(Traits::READS_LDS)
            .set(modifiers, 0);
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
        // The hardware drops what a pixel exports that was a helper from the start.
        let traits = if self.plan.kills || self.plan.demotes { self.exact() } else { Traits::ORDERED };
        let whole_pairs = |bits: u32| if enabled & bits == 0 { 0 } else { bits };
        let enabled = if is_compressed { whole_pairs(3) | whole_pairs(12) } else { enabled };
        let modifiers = match target {
            _ if !self.chip.has(Features::NGG_ONLY) => {
                export_modifiers(target, enabled, done != 0, valid != 0).with_flag(Field::COMPRESSED, is_compressed)
            }
            NULL_TARGET => null_export(self.chip, self.source).with(Field::DONE, done),
            FIRST_PARAMETER.. => {
                let name = self.chip.name;
                return self
                    .fail(Error::unsupported(format!("{name} has no parameter exports; store to the attribute ring")));
            }
            // The colour format tells whether a register holds two channels.
            _ => export_modifiers(
                target,
                if is_compressed { enabled & 1 | enabled >> 1 & 2 } else { enabled },
                done != 0,
                false,
            ),
        };
        if EXPORT_TARGETS.name(self.chip, modifiers.get(Field::TARGET)).is_none() {
            return self.fail(Error::unsupported(format!("{} has no export target {target}", self.chip.name)));
        }
        if done != 0 && POSITIONS.contains(&target) && self.chip.suffers(Hazards::ATTRIBUTE_RING_WAIT) {
            self.wait(Request::STORES);
        }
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
            let modifiers = null_export(self.chip, self.source);
            self.emit(exp, &[], &[]).add(Traits::BOUNDARY).set(modifiers, 0);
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

/// A chip without a null target takes no channels of a target that the shader has.
pub fn null_export(chip: &Chip, source: &Function) -> Modifiers {
    if !chip.has(Features::NGG_ONLY) {
        return export_modifiers(NULL_TARGET, 0, true, true);
    }
    let only_depth = source.attributes.color_export == Some(false) && source.attributes.depth_export == Some(true);
    export_modifiers(if only_depth { DEPTH_TARGET } else { 0 }, 0, true, false)
}
