//! Integer and float operations, with the modifiers and the fused forms that they can take.

use super::Selector;
use crate::ir::Gpu;
use crate::opt::{Format, Id, Marks, Node, Op};
use crate::r600::isa::AluOp::{self, *};
use crate::r600::isa::Operand;
use crate::r600::machine::{Arg, Kind, Source};
use crate::target::Quirks;

const SIGN: u32 = 1 << 31;

/// The operations that are one instruction with the same operands.
fn integer_op(op: Op) -> Option<AluOp> {
    Some(match op {
        Op::Add => ADD_INT,
        Op::Sub => SUB_INT,
        Op::Mul => MULLO_INT,
        Op::MulHiU => MULHI_UINT,
        Op::MulHiS => MULHI_INT,
        Op::And => AND_INT,
        Op::Or => OR_INT,
        Op::Xor => XOR_INT,
        Op::Shl => LSHL_INT,
        Op::LShr => LSHR_INT,
        Op::AShr => ASHR_INT,
        Op::UBfe => BFE_UINT,
        Op::SBfe => BFE_INT,
        Op::UMin => MIN_UINT,
        Op::UMax => MAX_UINT,
        Op::SMin => MIN_INT,
        Op::SMax => MAX_INT,
        Op::Ctpop => BCNT_INT,
        Op::LeadingZeros => FFBH_UINT,
        Op::TrailingZeros => FFBL_INT,
        Op::BitReverse => BFREV_INT,
        Op::AlignBit => BIT_ALIGN_INT,
        Op::UToF => UINT_TO_FLT,
        Op::SToF => INT_TO_FLT,
        Op::Widen => FLT16_TO_FLT32,
        Op::Gpu(Gpu::MulU24) => MUL_UINT24,
        Op::Gpu(Gpu::MulI24) => MUL_INT24,
        Op::Gpu(Gpu::MulHiU24) => MULHI_UINT24,
        Op::Gpu(Gpu::AlignByte) => BYTE_ALIGN_INT,
        _ => return None,
    })
}

/// The same for those that take float modifiers.
fn float_op(op: Op) -> Option<AluOp> {
    Some(match op {
        Op::FAdd => ADD,
        Op::FMul => MUL_IEEE,
        Op::Fma => FMA,
        Op::FMin => MIN_DX10,
        Op::FMax => MAX_DX10,
        Op::Floor => FLOOR,
        Op::Ceil => CEIL,
        Op::Trunc => TRUNC,
        Op::Rint => RNDNE,
        Op::Gpu(Gpu::FMulLegacy) => MUL,
        Op::Gpu(Gpu::Fract) => FRACT,
        Op::Gpu(Gpu::Rcp) => RECIP_IEEE,
        Op::Gpu(Gpu::Rsq) => RECIPSQRT_IEEE,
        Op::Gpu(Gpu::Sqrt) => SQRT_IEEE,
        Op::Gpu(Gpu::Exp2) => EXP_IEEE,
        Op::Gpu(Gpu::Log) => LOG_IEEE,
        _ => return None,
    })
}

pub(super) fn negated(arg: Arg) -> Arg {
    Arg { negate: !arg.negate, ..arg }
}

impl Selector<'_> {
    /// An operand of a float operation. One with three sources cannot take `absolute`.
    pub(super) fn float(&self, mut id: Id, takes_absolute: bool) -> Arg {
        let (mut negate, mut absolute) = (false, false);
        if let Some([inner, ..]) = self.body.matching(id, Op::FNeg, Format::F32) {
            (id, negate) = (inner, true);
        }
        if let Some([inner, ..]) = self.body.matching(id, Op::FAbs, Format::F32).filter(|_| takes_absolute) {
            (id, absolute) = (inner, true);
        }
        match self.arg(id).source {
            // -1 and -0.5 need no literal.
            Source::Literal(bits)
                if !absolute
                    && bits >> 23 & 0xff != 0
                    && bits & SIGN != 0
                    && Operand::inline(bits ^ SIGN).is_some() =>
            {
                Arg { negate: !negate, ..Arg::literal(bits ^ SIGN) }
            }
            source => Arg { source, negate, absolute },
        }
    }

    pub(super) fn arithmetic(&mut self, node: &Node) -> Option<Arg> {
        let [a, b, _] = node.args;
        let special = match (node.op, node.format) {
            (Op::FNeg, Format::F32) => Some(self.negate(a)),
            (Op::FAbs, Format::F32) => Some(self.alu(MOV, &[Arg { absolute: true, ..self.arg(a) }])),
            (Op::FNeg, format) => Some(self.alu(XOR_INT, &[self.arg(a), Arg::literal(format.sign_mask())])),
            (Op::FAbs, format) => Some(self.alu(AND_INT, &[self.arg(a), Arg::literal(!format.sign_mask())])),
            (Op::Canonicalize, _) => Some(self.alu(MUL_IEEE, &[self.float(a, true), Arg::literal(1f32.to_bits())])),
            (Op::Clamp, _) => Some(self.clamp(a)),
            (Op::FToU | Op::FToS, _) => Some(self.truncate(node.op, a)),
            (Op::Gpu(op @ (Gpu::Sin | Gpu::Cos)), _) => Some(self.wave(op, a)),
            (Op::FAdd, _) => self.multiply_add(a, b).or_else(|| self.multiply_add(b, a)),
            (Op::And | Op::Or | Op::Xor, Format::Bool) => self.logic(node.op, a, b),
            (Op::Or, _) => self.blend(a, b),
            (Op::Add, _) => self.sum(a, b).or_else(|| self.sum(b, a)),
            (Op::Sub, _) => self.as_count(b).map(|flag| self.alu(ADD_INT, &[self.arg(a), flag])),
            (Op::Mul, _) => self.short_product(node).map(|[op, _]| self.alu(op, &[self.arg(a), self.arg(b)])),
            (Op::UBfe | Op::SBfe, _) if !self.has(BFE_UINT) => self.field_by_shifts(node),
            _ => None,
        };
        special.or_else(|| {
            let (op, args) = match float_op(node.op) {
                Some(op) => (op, node.args.map(|arg| self.float(arg, op.sources() < 3))),
                None => (integer_op(node.op)?, node.args.map(|arg| self.arg(arg))),
            };
            (self.has(op) && node.words <= 1).then(|| self.alu(op, &args))
        })
    }

    /// Whether a node would not be needed if this user did its work.
    fn is_only_for_here(&self, id: Id) -> bool {
        self.body[id].uses == 1 && self.body[id].block == self.block
    }

    fn negate(&mut self, id: Id) -> Arg {
        match self.body.matching(id, Op::FMul, Format::F32).filter(|_| self.is_only_for_here(id)) {
            Some([a, b, _]) => self.alu(MUL_IEEE, &[negated(self.float(a, true)), self.float(b, true)]),
            None => self.alu(MOV, &[negated(self.float(id, true))]),
        }
    }

    /// `MULADD` rounds its product, so it is exactly a product and a sum.
    fn multiply_add(&mut self, term: Id, addend: Id) -> Option<Arg> {
        let negation = self.body.matching(term, Op::FNeg, Format::F32);
        let product = &self.body[negation.map_or(term, |[inner, ..]| inner)];
        let op = match product.op {
            Op::FMul => MULADD_IEEE,
            Op::Gpu(Gpu::FMulLegacy) if negation.is_none() => MULADD,
            _ => return None,
        };
        let operands = [product.args[0], product.args[1], addend];
        let is_plain = operands.iter().all(|&id| !self.float(id, true).absolute);
        (is_plain && product.block == self.block && !product.marks.contains(Marks::MIXED_USERS)).then_some(())?;
        let [first, second, third] = operands.map(|id| self.float(id, false));
        Some(self.alu(op, &[if negation.is_some() { negated(first) } else { first }, second, third]))
    }

    fn clamp(&mut self, id: Id) -> Arg {
        let takes_clamp = float_op(self.body[id].op).is_some()
            || matches!(self.body[id].op, Op::UToF | Op::SToF | Op::Gpu(Gpu::Sin | Gpu::Cos));
        let clamped =
            if takes_clamp && self.body[id].uses == 1 { self.arg(id) } else { self.alu(MOV, &[self.float(id, true)]) };
        let maker = clamped.value().and_then(|value| self.function.values[value].maker);
        if let Some(Kind::Alu { clamp, .. }) = maker.map(|maker| &mut self.function.insts[maker as usize].kind) {
            *clamp = true;
        }
        clamped
    }

    /// The conversions round as the mode says, so they are given whole numbers.
    fn truncate(&mut self, op: Op, id: Id) -> Arg {
        let mut whole = self.float(id, true);
        if !matches!(self.body[id].op, Op::Floor | Op::Ceil | Op::Rint) {
            whole = self.alu(TRUNC, &[whole]);
        }
        self.alu(if op == Op::FToU { FLT_TO_UINT } else { FLT_TO_INT }, &[whole])
    }

    /// The angle must be within half a turn of zero.
    fn wave(&mut self, op: Gpu, turns: Id) -> Arg {
        let whole = self.alu(RNDNE, &[self.float(turns, true)]);
        let mut angle = self.alu(ADD, &[self.float(turns, true), negated(whole)]);
        if self.subject.vliw.has(Quirks::RADIANS) {
            angle = self.alu(MUL_IEEE, &[angle, Arg::literal(std::f32::consts::TAU.to_bits())]);
        }
        self.alu(if op == Gpu::Sin { SIN } else { COS }, &[angle])
    }

    /// The boolean of which a word is the number, 0 or 1. It is also that number's negative.
    fn as_count(&self, id: Id) -> Option<Arg> {
        let [condition, yes, no] = self.body.matching(id, Op::Select, Format::B32)?;
        (self.body.constant(yes) == Some(1) && no == Id::ZERO).then(|| self.arg(condition))
    }

    fn sum(&mut self, term: Id, other: Id) -> Option<Arg> {
        if let Some(flag) = self.as_count(term) {
            return Some(self.alu(SUB_INT, &[self.arg(other), flag]));
        }
        let node = &self.body[term];
        let [_, op] = self.short_product(node).filter(|_| self.is_only_for_here(term))?;
        Some(self.alu(op, &[self.arg(node.args[0]), self.arg(node.args[1]), self.arg(other)]))
    }

    /// For a product of 24-bit factors, which any one slot can make: its operation, and the one that adds too.
    fn short_product(&self, node: &Node) -> Option<[AluOp; 2]> {
        let (body, factors) = (self.body, &node.args[..2]);
        match node.op {
            Op::Mul if self.has(MUL_UINT24) && factors.iter().all(|&id| body.fits_unsigned(id, 24)) => {
                Some([MUL_UINT24, MULADD_UINT24])
            }
            Op::Mul if self.has(MUL_INT24) && factors.iter().all(|&id| body.fits_signed(id, 24)) => {
                Some([MUL_INT24, MULADD_INT24])
            }
            _ => None,
        }
    }

    /// The bits of one word under a mask, and those of another elsewhere.
    fn blend(&mut self, a: Id, b: Id) -> Option<Arg> {
        let part = |id| {
            let masked = self.body.with_constant(id, Op::And).filter(|_| self.is_only_for_here(id));
            masked.map(|(inner, mask)| (inner, Some(mask))).unwrap_or((id, None))
        };
        let (mask, inside, outside) = match (part(a), part(b)) {
            ((inside, Some(mask)), (outside, Some(rest))) if mask == !rest => (mask, inside, outside),
            ((inside, Some(mask)), _) if self.body.max(b) & mask == 0 => (mask, inside, b),
            (_, (inside, Some(mask))) if self.body.max(a) & mask == 0 => (mask, inside, a),
            _ => return None,
        };
        self.has(BFI_INT).then(|| self.alu(BFI_INT, &[Arg::literal(mask), self.arg(inside), self.arg(outside)]))
    }

    fn field_by_shifts(&mut self, node: &Node) -> Option<Arg> {
        let (offset, width) = (self.body.constant(node.args[1])?, self.body.constant(node.args[2])?);
        let raised = self.alu(LSHL_INT, &[self.arg(node.args[0]), Arg::literal(32 - offset - width)]);
        Some(self.alu(if node.op == Op::SBfe { ASHR_INT } else { LSHR_INT }, &[raised, Arg::literal(32 - width)]))
    }
}
