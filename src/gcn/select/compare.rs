//! Comparisons, booleans and selects.
//!
//! A scalar boolean is tested again wherever SCC is needed, so SCC never has to be kept.

use super::values::Words;
use super::vector::{Masks, Source};
use super::{Selector, opcodes};
use crate::gcn::machine::{Arg, Instr, Kind, Traits};
use crate::ir::{FloatPredicate, Gpu, IntPredicate};
use crate::isa::{self, Modifiers, OperandType};
use crate::opt::{Format, Home, Id, Node, Op};
use crate::target::Features;

impl Selector<'_> {
    /// A boolean without its negation, and whether it had one.
    pub(super) fn literal_of(&self, id: Id) -> (Id, bool) {
        self.body.complement_of(id).map_or((id, false), |inner| (inner, true))
    }

    pub(super) fn compare(&mut self, id: Id, node: &Node) {
        let result = self.result(id);
        self.compare_into(&result, id, node, false);
    }

    fn compare_into(&mut self, result: &[Arg], id: Id, node: &Node, inverts: bool) {
        if node.home == Home::Scalar {
            let (yes, no) = (self.mask(Id::TRUE), self.mask(Id::FALSE));
            let is_inverse = self.test(id) != inverts;
            self.emit(
                self.for_wave(opcodes::SELECT),
                &[result],
                &if is_inverse { [&no, &yes] } else { [&yes, &no] }.map(|mask| &mask[..]),
            );
        } else {
            self.vector_compare(result, node, inverts, false);
        }
    }

    /// Whether a node is a vector compare that has an inverse and a form that writes EXEC.
    pub(super) fn is_plain_compare(&self, id: Id) -> bool {
        self.sole(id).is_some_and(|node| matches!(node.op, Op::ICmp(_) | Op::FCmp(_)) && node.home != Home::Scalar)
    }

    pub(super) fn vector_compare(
        &mut self,
        result: &[Arg],
        node: &Node,
        inverts: bool,
        writes_exec: bool,
    ) -> &mut Instr {
        let ([a, b, _], format) = (node.args, node.format);
        let source = |id| if format.is_float() { self.float_source(id, format) } else { id.into() };
        let is_vgpr = |source: Source| source.id().is_some_and(|id| !self.is_scalar(id));
        let (a, b) = (source(a), if node.op == Op::Gpu(Gpu::Class) { b.into() } else { source(b) });
        let swaps = is_vgpr(a) && !is_vgpr(b) && node.op != Op::Gpu(Gpu::Class);
        let op = match node.op {
            Op::ICmp(predicate) => {
                let predicate = if inverts { predicate.inverse() } else { predicate };
                opcodes::integer_compare(if swaps { predicate.swapped() } else { predicate }, format, writes_exec)
            }
            Op::FCmp(predicate) => {
                let predicate = if inverts { predicate.inverse() } else { predicate };
                opcodes::float_compare(if swaps { predicate.swapped() } else { predicate }, format, writes_exec)
            }
            op => opcodes::float(op, format).unwrap_or(isa::Op::v_cmp_class_f32),
        };
        self.vop(op, result, &if swaps { [b, a] } else { [a, b] }, Modifiers::NONE)
    }

    /// Removes the lanes for which a plain compare is false, or true if `inverts`.
    pub(super) fn compare_into_exec(&mut self, id: Id, inverts: bool) {
        let result = if self.chip.has(Features::CMPX_EXEC_ONLY) { self.exec() } else { self.new_mask() };
        self.vector_compare(&result, &self.body[id], inverts, true).add(Traits::BOUNDARY);
    }

    /// Sets SCC from a uniform boolean, for the next instruction. Returns whether SCC is its inverse.
    pub(super) fn test(&mut self, id: Id) -> bool {
        let (id, is_inverse) = self.literal_of(id);
        let (node, [a, b, _]) = (&self.body[id], self.body[id].args);
        let instr = match node.op {
            _ if node.home != Home::Scalar => {
                let (mask, unused) = (self.mask(id), self.new_mask());
                self.emit(self.for_wave(opcodes::AND), &[&unused], &[&mask, &self.exec()])
            }
            Op::ICmp(predicate) if node.format == Format::B64 => {
                let (a, b) = (self.scalar_pair(a), self.scalar_pair(b));
                self.emit(opcodes::scalar_compare(predicate, Format::B64), &[], &[&a, &b])
            }
            Op::ICmp(predicate) => {
                match self.sole(a).filter(|inner| inner.op == Op::And && b == Id::ZERO && predicate.is_equality()) {
                    Some(&Node { args: [x, y, _], .. }) => {
                        let unused = self.temporary(Kind::Scalar, 1);
                        self.sop2(isa::Op::s_and_b32, &unused, x, y).add(Traits::GLUED);
                        return is_inverse != (predicate == IntPredicate::Eq);
                    }
                    None => self.sop2(opcodes::scalar_compare(predicate, Format::B32), &[], a, b),
                }
            }
            Op::FCmp(predicate) => self.sop2(super::scalar_float::compare(predicate), &[], a, b),
            Op::And | Op::Or | Op::Xor if self.sole(id).is_some() => {
                let unused = self.new_mask();
                self.mask_logic(&unused, node, false)
            }
            _ => {
                let mask = self.mask(id);
                self.emit(isa::Op::s_cmp_lg_u32, &[], &[&mask[..1], &[Arg::ZERO]])
            }
        };
        instr.add(Traits::GLUED);
        is_inverse
    }

    pub(super) fn logic(&mut self, id: Id, node: &Node) {
        let result = self.result(id);
        let Some(inner) = self.body.complement_of(id) else {
            if !self.select_logic(&result, node) {
                self.mask_logic(&result, node, false);
            }
            return;
        };
        match self.body[inner].op {
            Op::ICmp(_) | Op::FCmp(_) if self.sole(inner).is_some() || self.is_scalar(inner) => {
                self.compare_into(&result, inner, &self.body[inner], true)
            }
            Op::And | Op::Or | Op::Xor if self.sole(inner).is_some() => {
                self.mask_logic(&result, &self.body[inner], true);
            }
            _ => {
                let mask = self.mask(inner);
                self.emit(self.for_wave(opcodes::NOT), &[&result], &[&mask]);
            }
        }
    }

    /// With a scalar compare as one operand, `and` and `or` are selects.
    fn select_logic(&mut self, result: &[Arg], node: &Node) -> bool {
        let is_test =
            |id| matches!(self.body[self.literal_of(id).0], Node { op: Op::ICmp(_), home: Home::Scalar, uses: 1, .. });
        let [a, b, _] = node.args;
        let Some((test, other)) = [(b, a), (a, b)].into_iter().find(|&(test, _)| node.op != Op::Xor && is_test(test))
        else {
            return false;
        };
        let (other, fixed) = (self.mask(other), self.mask(if node.op == Op::And { Id::FALSE } else { Id::TRUE }));
        let keeps_other = self.test(test) != (node.op == Op::And);
        self.emit(
            self.for_wave(opcodes::SELECT),
            &[result],
            &if keeps_other { [&other, &fixed] } else { [&fixed, &other] }.map(|mask| &mask[..]),
        );
        true
    }

    /// One instruction does any operation on two masks, whichever of them and the result are negated.
    fn mask_logic(&mut self, result: &[Arg], node: &Node, inverts: bool) -> &mut Instr {
        let ((a, not_a), (b, not_b)) = (self.literal_of(node.args[0]), self.literal_of(node.args[1]));
        let is_and = (node.op == Op::And) != inverts;
        let (op, a, b) = match (not_a != inverts, not_b != inverts) {
            _ if node.op == Op::Xor => (if not_a ^ not_b ^ inverts { opcodes::XNOR } else { opcodes::XOR }, a, b),
            (false, false) => (if is_and { opcodes::AND } else { opcodes::OR }, a, b),
            (true, true) => (if is_and { opcodes::NOR } else { opcodes::NAND }, a, b),
            (false, true) => (if is_and { opcodes::AND_NOT } else { opcodes::OR_NOT }, a, b),
            (true, false) => (if is_and { opcodes::AND_NOT } else { opcodes::OR_NOT }, b, a),
        };
        let (a, b) = (self.mask(a), self.mask(b));
        self.emit(self.for_wave(op), &[result], &[&a, &b])
    }

    /// A mask that is no constant, for the instructions that take only registers.
    pub(super) fn mask_in_registers(&mut self, id: Id) -> Words {
        let mask = self.mask(id);
        if mask[0].is_virtual() {
            return mask;
        }
        let copy = self.new_mask();
        self.emit(self.for_wave(opcodes::MOVE), &[&copy], &[&mask]);
        copy
    }

    /// Whether a mask is known to be zero in the lanes that are inactive now.
    pub(super) fn is_clean(&self, id: Id, depth: u32) -> bool {
        let node = &self.body[id];
        let is_clean = |arg| depth > 0 && self.is_clean(arg, depth - 1);
        let changes_mode = self.plan.whole_quad_end.is_some_and(|(end, _)| end == self.block);
        match node.op {
            _ if node.home == Home::Scalar
                || !self.is_near(node)
                || changes_mode
                || self.mode.contains(Traits::WHOLE_WAVE) =>
            {
                false
            }
            Op::ICmp(_) | Op::FCmp(_) | Op::Gpu(Gpu::Class) => true,
            Op::And => is_clean(node.args[0]) || is_clean(node.args[1]),
            Op::Or | Op::Xor => is_clean(node.args[0]) && is_clean(node.args[1]),
            _ => false,
        }
    }

    /// The maximum or minimum that gives the same bits as a choice between a computed float and a constant.
    fn as_bound(&self, node: &Node) -> Option<isa::Op> {
        let [condition, yes, no] = node.args;
        let &Node { op: Op::FCmp(predicate), format, args: [x, limit, _], .. } = self.sole(condition)? else {
            return None;
        };
        let op = match predicate {
            FloatPredicate::Ogt => Op::FMax,
            FloatPredicate::Olt => Op::FMin,
            _ => return None,
        };
        // The hardware takes +0 to be greater than -0.
        let least_normal = f64::from(half::f16::MIN_POSITIVE);
        let is_exact = |bound: f64| bound.abs() >= least_normal || op == Op::FMax && bound.to_bits() == 0;
        let is_bound = (x, limit) == (yes, no)
            && is_exact(self.body.float_value(format, limit)?)
            && self.body.is_canonical(self.chip, format, x, 0);
        opcodes::float(op, format).filter(|op| is_bound && op.exists_on(self.chip))
    }

    pub(super) fn choose(&mut self, id: Id, node: &Node) {
        let (result, [condition, yes, no]) = (self.result(id), node.args);
        if node.home == Home::Scalar {
            let no = self.scalar(no);
            let yes = if no.kind == Kind::Literal { self.short_scalar(yes) } else { self.scalar(yes) };
            let (yes, no) = if self.test(condition) { (no, yes) } else { (yes, no) };
            self.emit(isa::Op::s_cselect_b32, &[&result], &[&[yes], &[no]]);
            return;
        }
        if let Some(op) = self.as_bound(node) {
            return self.plain(op, &result, [no, yes]);
        }
        let mut sources = [no, yes].map(|id| self.float_source(id, Format::F32));
        // Only the first source of the short form can be a constant, and an inverse compare is free.
        let is_vgpr = |source: Source| self.kind_of(source.what, OperandType::B32).is_vgpr();
        let inverts = is_vgpr(sources[0]) && !is_vgpr(sources[1]);
        // A compare of the very values to choose from keeps nothing alive by standing here, and its mask lives briefly.
        let is_at_hand = |arg: &Id| *arg == yes || *arg == no || self.body.constant(*arg).is_some();
        let mask = if self.is_plain_compare(condition) && (inverts || self.body.args(condition).iter().all(is_at_hand))
        {
            let mask = self.new_mask();
            sources.rotate_left(inverts.into());
            self.vector_compare(&mask, &self.body[condition], inverts, false);
            mask
        } else {
            self.mask_in_registers(condition)
        };
        self.vop_with(
            isa::Op::v_cndmask_b32,
            &result,
            &sources,
            Modifiers::NONE,
            Masks { input: Some(mask), carry: None },
        );
    }
}
