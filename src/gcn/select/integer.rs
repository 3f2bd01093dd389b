//! Integer arithmetic.

use super::values::Words;
use super::vector::{Masks, Source};
use super::{Selector, opcodes};
use crate::gcn::machine::{Arg, Kind, Traits};
use crate::isa::{self, Field, Modifiers, Op::*, OperandType};
use crate::opt::{Format, Home, Id, Node, Op};
use smallvec::SmallVec;

impl Selector<'_> {
    pub(super) fn integer(&mut self, id: Id, node: &Node) {
        let result = self.result(id);
        match (node.format, opcodes::on_words(node.op)) {
            (Format::B64 | Format::B128, _) => self.wide(&result, node),
            (Format::B32, Some((scalar, _))) if node.home == Home::Scalar => self.scalar_word(&result, node, scalar),
            (Format::B32, Some((_, vector))) => self.vector_word(&result, node, vector),
            _ if node.op == Op::Pack => self.pack(&result, node),
            _ => self.vector_only(&result, id, node),
        }
    }

    /// A scalar instruction of two words, which has room for one literal.
    pub(super) fn sop2(&mut self, op: isa::Op, result: &[Arg], a: Id, b: Id) -> &mut crate::gcn::machine::Instr {
        let b = self.scalar(b);
        let a = if b.kind == Kind::Literal { self.short_scalar(a) } else { self.scalar(a) };
        self.emit(op, &[result], &[&[a], &[b]])
    }

    fn sole_word(&self, id: Id, op: Op) -> Option<[Id; 3]> {
        self.sole(id).filter(|inner| inner.op == op && inner.format == Format::B32).map(|inner| inner.args)
    }

    fn sole_complement(&self, id: Id) -> Option<Id> {
        self.sole(id).and_then(|_| self.body.complement_of(id))
    }

    fn scalar_word(&mut self, result: &[Arg], node: &Node, op: isa::Op) {
        let [a, b, c] = node.args;
        if let Op::UBfe | Op::SBfe = node.op {
            let (offset, width, a) = (self.body[b].imm, self.body[c].imm, self.sgpr(a));
            match (node.op, offset, width) {
                (Op::SBfe, 0, 8) => self.emit(s_sext_i32_i8, &[result], &[&[a]]),
                (Op::SBfe, 0, 16) => self.emit(s_sext_i32_i16, &[result], &[&[a]]),
                _ => self.emit(op, &[result], &[&[a], &[self.number(offset | width << 16)]]),
            };
            return;
        }
        if op.signature().src[1] == OperandType::None {
            let a = self.scalar(a);
            self.emit(op, &[result], &[&[a]]);
            return;
        }
        let is_negation =
            |&(id, of): &(Id, Id)| self.sole_word(id, Op::Sub).is_some_and(|[zero, x, _]| (zero, x) == (Id::ZERO, of));
        if node.op == Op::SMax
            && let Some((_, signed)) = [(a, b), (b, a)].into_iter().find(is_negation)
        {
            let signed = self.scalar(signed);
            self.emit(s_abs_i32, &[result], &[&[signed]]);
            return;
        }
        let fused = [(a, b), (b, a)].into_iter().find_map(|(inner, other)| match node.op {
            Op::And => Some((s_andn2_b32, other, self.sole_complement(inner)?)),
            Op::Or => Some((s_orn2_b32, other, self.sole_complement(inner)?)),
            Op::Add if s_lshl1_add_u32.exists_on(self.chip) => {
                let [shifted, amount, _] = self.sole_word(inner, Op::Shl)?;
                let forms = [s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32];
                Some((*forms.get(self.body.constant(amount)? as usize - 1)?, shifted, other))
            }
            _ => None,
        });
        let (op, a, b) = fused.unwrap_or((op, a, b));
        self.sop2(op, result, a, b);
    }

    fn vector_word(&mut self, result: &[Arg], node: &Node, op: isa::Op) {
        let [a, b, c] = node.args;
        let zero_is_neutral = matches!(node.op, Op::Add | Op::Or | Op::Xor | Op::UMax);
        let commutes = zero_is_neutral || matches!(node.op, Op::And | Op::UMin | Op::SMin | Op::SMax);
        let op = if node.op == Op::Add { self.adder(false) } else { op };
        if commutes && self.with_permuted_operand(op, result, [a, b], zero_is_neutral.then_some(Id::ZERO)) {
            return;
        }
        if let Some((op, sources)) = self.three_operand_form(node) {
            self.vop(op, result, &sources, Modifiers::NONE);
            return;
        }
        match node.op {
            Op::Add | Op::Sub => self.add_or_subtract(result, node),
            Op::Mul => self.plain(self.narrow_product(a, b).map_or(op, |[multiply, _]| multiply), result, [a, b]),
            Op::Shl | Op::LShr | Op::AShr => self.plain(op, result, [b, a]),
            Op::UBfe | Op::SBfe => self.plain(op, result, [a, b, c]),
            Op::Ctpop => self.plain(op, result, [a, Id::ZERO]),
            Op::Xor if self.body.constant(b) == Some(!0) => self.plain(v_not_b32, result, [a]),
            _ if op.signature().src[1] == OperandType::None => self.plain(op, result, [a]),
            _ => self.plain(op, result, [a, b]),
        }
    }

    /// The full-rate multiply and multiply-add, if both factors fit in 24 bits.
    fn narrow_product(&self, a: Id, b: Id) -> Option<[isa::Op; 2]> {
        if self.body.fits_unsigned(a, 24) && self.body.fits_unsigned(b, 24) {
            return Some([v_mul_u32_u24, v_mad_u32_u24]);
        }
        (self.body.fits_signed(a, 24) && self.body.fits_signed(b, 24)).then_some([v_mul_i32_i24, v_mad_i32_i24])
    }

    /// One instruction for a node and one of its operands.
    #[inline]
    fn three_operand_form(&self, node: &Node) -> Option<(isa::Op, [Source; 3])> {
        let [a, b, _] = node.args;
        let orders = if matches!(node.op, Op::Shl) { &[(a, b)][..] } else { &[(a, b), (b, a)] };
        orders.iter().find_map(|&(inner, other)| {
            let inner = self.sole(inner).filter(|inner| inner.format == Format::B32)?;
            // A blend stands for three instructions, so it is worth a copy.
            let is_blend = |op| op == v_bfi_b32 && node.op != Op::And;
            self.combine(node.op, inner, other).filter(|(op, sources)| is_blend(*op) || self.takes(*op, sources))
        })
    }

    fn combine(&self, outer: Op, inner: &Node, other: Id) -> Option<(isa::Op, [Source; 3])> {
        let ([x, y, _], body) = (inner.args, self.body);
        let (all, bounds) = ([x, y, other].map(Source::from), body.constant(y).zip(body.constant(other)));
        match (outer, inner.op) {
            (Op::Add, Op::Mul) => Some((self.narrow_product(x, y)?[1], all)),
            (Op::Add, Op::Shl) if !v_lshl_add_u32.exists_on(self.chip) && body.fits_unsigned(x, 24) => Some((
                v_mad_u32_u24,
                [all[0], Source::number(1 << body.constant(y).filter(|&amount| amount < 24)?), all[2]],
            )),
            (Op::Or | Op::Add | Op::Xor, Op::Shl) if self.rest_of_rotation(y, other).is_some() => {
                let [low, amount, _] = self.rest_of_rotation(y, other)?;
                Some((v_alignbit_b32, [x, low, amount].map(Source::from)))
            }
            (Op::And, Op::LShr) => {
                let mask = body.constant(other).filter(|&mask| mask & mask.wrapping_add(1) == 0)?;
                Some((v_bfe_u32, [all[0], all[1], Source::number(mask.count_ones())]))
            }
            (Op::And, Op::Xor) if body.constant(y) == Some(!0) => {
                Some((v_bfi_b32, [x, Id::ZERO, other].map(Source::from)))
            }
            (Op::Or, Op::And)
                if self.sole_word(other, Op::And).is_some_and(|[_, mask, _]| {
                    body.constant(mask).is_some() && body.constant(mask) == body.constant(y).map(|mask| !mask)
                }) =>
            {
                Some((v_bfi_b32, [y, x, body[other].args[0]].map(Source::from)))
            }
            // x ^ (x ^ y) & mask
            (Op::Xor, Op::And) if self.blended(x, other).is_some() => {
                Some((v_bfi_b32, [y, self.blended(x, other)?, other].map(Source::from)))
            }
            (Op::SMin, Op::SMax) if bounds.is_some_and(|(low, high)| low as i32 <= high as i32) => {
                Some((v_med3_i32, all))
            }
            (Op::SMax, Op::SMin) if bounds.is_some_and(|(high, low)| low as i32 <= high as i32) => {
                Some((v_med3_i32, all))
            }
            (Op::UMin, Op::UMax) if bounds.is_some_and(|(low, high)| low <= high) => Some((v_med3_u32, all)),
            (Op::UMax, Op::UMin) if bounds.is_some_and(|(high, low)| low <= high) => Some((v_med3_u32, all)),
            _ => Some((opcodes::fused(outer, inner.op)?, all)),
        }
    }

    /// The operands of a right shift that fills just the bits which a left shift by `amount` leaves empty.
    fn rest_of_rotation(&self, amount: Id, shift: Id) -> Option<[Id; 3]> {
        let args = self.sole_word(shift, Op::LShr)?;
        (self.body.constant(amount)? + self.body.constant(args[1])? == 32).then_some(args)
    }

    /// The other operand of an exclusive or with `base`.
    fn blended(&self, id: Id, base: Id) -> Option<Id> {
        let [a, b, _] = self.sole_word(id, Op::Xor)?;
        if a == base { Some(b) } else { (b == base).then_some(a) }
    }

    /// The opcode that adds or subtracts words, with a carry where the chip has none without.
    pub(super) fn adder(&self, subtracts: bool) -> isa::Op {
        let forms =
            if v_add_nc_u32.exists_on(self.chip) { [v_add_nc_u32, v_sub_nc_u32] } else { [v_add_co_u32, v_sub_co_u32] };
        forms[usize::from(subtracts)]
    }

    fn add_or_subtract(&mut self, result: &[Arg], node: &Node) {
        let ([a, b, _], subtracts) = (node.args, node.op == Op::Sub);
        for &(base, step) in &[(a, b), (b, a)][..if subtracts { 1 } else { 2 }] {
            if let Some([bits, ..]) = self.sole_word(step, Op::Ctpop).filter(|_| !subtracts && !self.is_scalar(step)) {
                return self.plain(v_bcnt_u32_b32, result, [bits, base]);
            }
            // A boolean is added as a carry.
            if let Some([condition, yes, Id::ZERO]) = self.sole_word(step, Op::Select)
                && let Some(amount @ (1 | u32::MAX)) = self.body.constant(yes)
                && !self.is_scalar(condition)
            {
                let op = if subtracts == (amount == 1) { v_sub_co_ci_u32 } else { v_add_co_ci_u32 };
                let masks = Masks { input: Some(self.mask(condition)), carry: None };
                self.vop_with(op, result, &[base.into(), Id::ZERO.into()], Modifiers::NONE, masks);
                return;
            }
        }
        self.plain(self.adder(subtracts), result, [a, b]);
    }

    fn wide(&mut self, result: &[Arg], node: &Node) {
        let ([a, b, _], is_scalar) = (node.args, node.home == Home::Scalar);
        match node.op {
            Op::Add | Op::Sub => {
                if node.op == Op::Add && !is_scalar && self.multiply_add_wide(result, a, b) {
                    return;
                }
                let used = (u32::BITS - node.bits.leading_zeros()).max(2) as usize;
                let words = (0..used.min(result.len())).map(|index| [a, b].map(|arg| self.body.word(arg, index)));
                self.carry_chain(result, node.op == Op::Sub, &words.collect::<SmallVec<[_; 4]>>());
            }
            Op::MulWideU | Op::MulWideS => self.multiply_wide(result, node),
            _ => {
                let [scalar, forward, reversed] = match node.op {
                    Op::Shl => [s_lshl_b64, v_lshl_b64, v_lshlrev_b64],
                    Op::LShr => [s_lshr_b64, v_lshr_b64, v_lshrrev_b64],
                    _ => [s_ashr_i64, v_ashr_i64, v_ashrrev_i64],
                };
                if is_scalar {
                    let (a, b) = (self.scalar_pair(a), self.scalar(b));
                    self.emit(scalar, &[result], &[&a, &[b]]);
                } else if forward.exists_on(self.chip) {
                    self.plain(forward, result, [a, b]);
                } else {
                    self.plain(reversed, result, [b, a]);
                }
            }
        }
    }

    /// `words` has the two operands of each step, from the lowest up.
    fn carry_chain(&mut self, result: &[Arg], subtracts: bool, words: &[[Id; 2]]) {
        if result[0].kind != Kind::Scalar {
            let sources: SmallVec<[_; 4]> = words.iter().map(|pair| pair.map(Source::from)).collect();
            return self.vector_carry_chain(result, subtracts, &sources);
        }
        let [first, next] = if subtracts { [s_sub_u32, s_subb_u32] } else { [s_add_u32, s_addc_u32] };
        // Nothing may come between the steps, so the operands of the later ones are fetched first.
        let later: SmallVec<[_; 3]> = words[1..].iter().map(|&[a, b]| (self.short_scalar(a), self.scalar(b))).collect();
        let mut instr = self.sop2(first, &result[..1], words[0][0], words[0][1]);
        for (&word, (a, b)) in result[1..].iter().zip(later) {
            instr.add(Traits::GLUED);
            instr = self.emit(next, &[&[word]], &[&[a], &[b]]);
        }
    }

    pub(super) fn vector_carry_chain(&mut self, result: &[Arg], subtracts: bool, words: &[[Source; 2]]) {
        let forms = if subtracts { [v_sub_co_u32, v_sub_co_ci_u32] } else { [v_add_co_u32, v_add_co_ci_u32] };
        let mut input = None;
        for (index, sources) in words.iter().enumerate() {
            let carry = (index + 1 < words.len()).then(|| self.new_mask());
            let masks = Masks { input: std::mem::replace(&mut input, carry.clone()), carry };
            self.vop_with(forms[index.min(1)], &result[index..=index], sources, Modifiers::NONE, masks);
        }
    }

    fn multiply_add_wide(&mut self, result: &[Arg], a: Id, b: Id) -> bool {
        let fused = [(a, b), (b, a)].into_iter().find_map(|(product, addend)| {
            let product = self.sole(product).filter(|product| matches!(product.op, Op::MulWideU | Op::MulWideS))?;
            let op = if product.op == Op::MulWideU { v_mad_u64_u32 } else { v_mad_i64_i32 };
            op.exists_on(self.chip).then_some((op, [product.args[0], product.args[1], addend]))
        });
        fused.map(|(op, sources)| self.plain(op, result, sources)).is_some()
    }

    fn multiply_wide(&mut self, result: &[Arg], node: &Node) {
        let ([a, b, _], is_signed) = (node.args, node.op == Op::MulWideS);
        let whole = if is_signed { v_mad_i64_i32 } else { v_mad_u64_u32 };
        if node.bits == 3 && node.home != Home::Scalar && whole.exists_on(self.chip) {
            self.vop(whole, result, &[a.into(), b.into(), Source::number(0)], Modifiers::NONE);
            return;
        }
        for (index, op) in [Op::Mul, if is_signed { Op::MulHiS } else { Op::MulHiU }].into_iter().enumerate() {
            let Some((scalar, vector)) = opcodes::on_words(op).filter(|_| node.bits >> index & 1 != 0) else {
                continue;
            };
            if node.home == Home::Scalar {
                self.sop2(scalar, &result[index..=index], a, b);
            } else {
                self.plain(vector, &result[index..=index], [a, b]);
            }
        }
    }

    /// The word of which a 16-bit value is a half, and whether it is the high one.
    pub(super) fn half_of(&self, id: Id) -> (Id, bool) {
        let field =
            self.body.field(id).filter(|field| (field.offset, field.width) == (16, 16) && self.is_near(&self.body[id]));
        field.map_or((id, false), |field| (field.source, true))
    }

    fn pack(&mut self, result: &[Arg], node: &Node) {
        let [low, high, _] = node.args;
        let ((low_word, low_is_high), (high_word, high_is_high)) = (self.half_of(low), self.half_of(high));
        if node.home == Home::Scalar {
            match (low_is_high, high_is_high) {
                (true, true) => self.sop2(s_pack_hh_b32_b16, result, low_word, high_word),
                (_, true) => self.sop2(s_pack_lh_b32_b16, result, low, high_word),
                _ => self.sop2(s_pack_ll_b32_b16, result, low, high),
            };
        } else if self.pack_in_load(low, high) || self.pack_mixed(result, low, high) {
        } else if self.body.fits_unsigned(low, 16) && v_lshl_or_b32.exists_on(self.chip) {
            self.vop(v_lshl_or_b32, result, &[high.into(), Source::number(16), low.into()], Modifiers::NONE);
        } else if low_is_high && !high_is_high {
            self.vop(v_alignbit_b32, result, &[high.into(), low_word.into(), Source::number(16)], Modifiers::NONE);
        } else if v_perm_b32.exists_on(self.chip) {
            let bytes = 0x0504_0100 + 0x0202 * u32::from(low_is_high) + 0x0202_0000 * u32::from(high_is_high);
            self.vop(v_perm_b32, result, &[high_word.into(), low_word.into(), Source::number(bytes)], Modifiers::NONE);
        } else {
            let shifted = self.temporary(self.vector_file(), 1);
            self.vop(v_lshlrev_b32, &shifted, &[Source::number(16), low.into()], Modifiers::NONE);
            self.vop(v_alignbit_b32, result, &[high.into(), shifted[0].into(), Source::number(16)], Modifiers::NONE);
        }
    }

    fn vector_only(&mut self, result: &[Arg], id: Id, node: &Node) {
        let saturating =
            opcodes::saturating(node.op).map(|forms| match forms[usize::from(node.format == Format::V2B16)] {
                v_add_nc_u32 => self.adder(false),
                v_sub_nc_u32 => self.adder(true),
                op => op,
            });
        let op = saturating.or_else(|| opcodes::vector_only(node.op, node.format));
        let Some(op) = op.filter(|op| op.exists_on(self.chip)) else { return self.lacks(node) };
        let mut sources: SmallVec<[Source; 4]> = self.body.args(id).iter().map(|&arg| arg.into()).collect();
        let clamps = saturating.is_some() || sources.len() == 4 && sources.pop().and_then(Source::id) == Some(Id::TRUE);
        let modifiers = Modifiers::NONE.with_flag(Field::CLAMP, clamps);
        if matches!(node.op, Op::Shl | Op::LShr | Op::AShr) {
            sources.swap(0, 1);
        }
        if op.format(self.chip) == Some(isa::Format::Vop3p) {
            self.packed(op, result, &mut sources, modifiers);
        } else {
            self.vop(op, result, &sources, modifiers);
        }
    }

    /// Packed math, which takes each half of a result from any half of one register.
    pub(super) fn packed(&mut self, op: isa::Op, result: &[Arg], sources: &mut [Source], modifiers: Modifiers) {
        let (mut low, mut high, is_lane_wise) =
            (0, 0b111, op.signature().dst[0] != OperandType::B32 && op.signature().dst[0] != OperandType::F32);
        for (index, source) in sources.iter_mut().enumerate().filter(|_| is_lane_wise) {
            let Some(id) = source.id() else { continue };
            // The modifier for absolute values negates the high half here.
            source.abs = source.neg;
            let halves = match (self.body.constant(id), self.body.matching(id, Op::Pack, Format::B32)) {
                (Some(bits), _) if bits >> 16 == bits & 0xffff => {
                    source.what = Source::number(bits & 0xffff).what;
                    (false, false)
                }
                (_, Some([first, second, _])) if self.half_of(first).0 == self.half_of(second).0 => {
                    source.what = Source::from(self.half_of(first).0).what;
                    (self.half_of(first).1, self.half_of(second).1)
                }
                _ => (false, true),
            };
            (low, high) = (low | u32::from(halves.0) << index, high & !(u32::from(!halves.1) << index));
        }
        self.vop(op, result, sources, modifiers.with(Field::OP_SEL, low).with(Field::OP_SEL_HI, high));
    }

    /// A word in a VGPR, plus a constant.
    pub(super) fn vector_sum(&mut self, base: Id, constant: u32) -> Words {
        let sum = self.temporary(self.vector_file(), 1);
        match self.body.constant(base) {
            Some(base) => self.copy(sum[0], self.number(base.wrapping_add(constant))),
            None => self.vop(self.adder(false), &sum, &[base.into(), Source::number(constant)], Modifiers::NONE),
        };
        sum
    }
}
