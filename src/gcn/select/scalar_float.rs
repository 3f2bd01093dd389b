//! Float arithmetic in the scalar unit, which has no modifiers.

use super::Selector;
use super::stage::flagged;
use crate::gcn::machine::{Arg, ArgFlags, Kind};
use crate::ir::{FloatPredicate, Gpu};
use crate::isa::{self, Op::*};
use crate::opt::{Format, Id, Marks, Node, Op};
use crate::target::Chip;

#[inline]
pub fn opcode(chip: &Chip, op: Op, format: Format) -> Option<isa::Op> {
    let op = match (op, format) {
        (Op::Widen, Format::F16) => s_cvt_f32_f16,
        (Op::Narrow, Format::F16) => s_cvt_f16_f32,
        _ if format != Format::F32 => return None,
        (Op::FAdd, _) => s_add_f32,
        (Op::FMul, _) => s_mul_f32,
        (Op::Fma, _) => s_fmac_f32,
        (Op::FMin, _) => s_min_f32,
        (Op::FMax, _) => s_max_f32,
        (Op::Floor, _) => s_floor_f32,
        (Op::Ceil, _) => s_ceil_f32,
        (Op::Trunc, _) => s_trunc_f32,
        (Op::Rint, _) => s_rndne_f32,
        (Op::UToF, _) => s_cvt_f32_u32,
        (Op::SToF, _) => s_cvt_f32_i32,
        (Op::FToU, _) => s_cvt_u32_f32,
        (Op::FToS, _) => s_cvt_i32_f32,
        // The VALU computes these once, from an SGPR into an SGPR.
        (Op::Gpu(Gpu::Rcp), _) => v_s_rcp_f32,
        (Op::Gpu(Gpu::Rsq), _) => v_s_rsq_f32,
        (Op::Gpu(Gpu::Sqrt), _) => v_s_sqrt_f32,
        (Op::Gpu(Gpu::Exp2), _) => v_s_exp_f32,
        (Op::Gpu(Gpu::Log), _) => v_s_log_f32,
        _ => return None,
    };
    op.exists_on(chip).then_some(op)
}

/// Not for the predicates that are always true or always false.
pub(super) fn compare(predicate: FloatPredicate) -> isa::Op {
    #[rustfmt::skip]
    const BY_PREDICATE: [isa::Op; 14] = [
        s_cmp_eq_f32, s_cmp_gt_f32, s_cmp_ge_f32, s_cmp_lt_f32, s_cmp_le_f32, s_cmp_lg_f32, s_cmp_o_f32,
        s_cmp_u_f32, s_cmp_nlg_f32, s_cmp_nle_f32, s_cmp_nlt_f32, s_cmp_nge_f32, s_cmp_ngt_f32, s_cmp_neq_f32,
    ];
    BY_PREDICATE[predicate as usize - 1]
}

impl Selector<'_> {
    /// False if the operation is one that the vector unit does, although its result is scalar.
    pub(super) fn scalar_float(&mut self, result: &[Arg], node: &Node) -> bool {
        let ([a, b, c], body) = (node.args, self.body);
        let Some(op) = opcode(self.chip, node.op, node.format).filter(|_| self.is_scalar(a)) else { return false };
        let either = |find: &dyn Fn(Id) -> Option<[Id; 3]>| {
            [(b, a), (a, b)].into_iter().find_map(|(inner, other)| Some((find(inner)?, other)))
        };
        let fusable = |id| {
            let is_product = |inner: &&Node| {
                inner.op == Op::FMul
                    && inner.format == Format::F32
                    && (inner.marks & node.marks).contains(Marks::CONTRACT)
            };
            self.sole(id).filter(is_product).map(|inner| inner.args)
        };
        match op {
            s_fmac_f32 => self.scalar_multiply_add(result, [a, b, c]),
            s_add_f32 => match (either(&fusable), either(&|id| body.matching(id, Op::FNeg, Format::F32))) {
                (Some(([x, y, _], addend)), _) => self.scalar_multiply_add(result, [x, y, addend]),
                (_, Some(([negated, ..], other))) => _ = self.sop2(s_sub_f32, result, other, negated),
                _ => _ = self.sop2(op, result, a, b),
            },
            s_mul_f32 | s_min_f32 | s_max_f32 => _ = self.sop2(op, result, a, b),
            _ => {
                let (word, is_high) = if op == s_cvt_f32_f16 { self.half_of(a) } else { (a, false) };
                let source = [self.scalar(word)];
                self.emit(if is_high { s_cvt_hi_f32_f16 } else { op }, &[result], &[&source]);
            }
        }
        true
    }

    fn scalar_multiply_add(&mut self, result: &[Arg], [a, b, c]: [Id; 3]) {
        let is_literal = |id| self.peek(id, isa::OperandType::B32).kind == Kind::Literal;
        if let Some(addend) = self.body.constant(c) {
            let factors = [a, b].map(|id| [self.short_scalar(id)]);
            self.emit(s_fmaak_f32, &[result], &[&factors[0], &factors[1], &[Arg::new(Kind::Literal, addend)]]);
        } else if is_literal(b) {
            let sources = [self.short_scalar(a), self.scalar(b), self.sgpr(c)];
            self.emit(s_fmamk_f32, &[result], &sources.each_ref().map(std::slice::from_ref));
        } else {
            let sources = [self.scalar(a), self.scalar(b), self.sgpr(c).with(ArgFlags::TIED)];
            self.emit(
                s_fmac_f32,
                &[&flagged(result.into(), ArgFlags::TIED)],
                &sources.each_ref().map(std::slice::from_ref),
            );
        }
    }
}
