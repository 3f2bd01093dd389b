//! Float arithmetic: input and output modifiers, multiply-adds and mixed precision.

use super::stage::flagged;
use super::values::Words;
use super::vector::{Masks, Source, What};
use super::{Selector, opcodes};
use crate::gcn::machine::{Arg, ArgFlags, Kind};
use crate::ir::{Convention, Gpu};
use crate::isa::{self, Field, Modifiers, Op::*, OperandType};
use crate::opt::{Format, Home, Id, Marks, Node, Op};
use crate::target::Features;

const ONE: u32 = 0x3f80_0000;

/// `a * b + c`.
#[derive(Clone, Copy)]
struct MultiplyAdd {
    sources: [Source; 3],
    /// Whether the product may, and whether it must, be left unrounded.
    may_fuse: bool,
    must_fuse: bool,
}

impl Selector<'_> {
    pub(super) fn float(&mut self, id: Id) {
        let (result, body) = (self.result(id), self.body);
        let (mut node, mut modifiers) = (&body[id], Modifiers::NONE);
        if node.home == Home::Scalar && self.scalar_float(&result, node) {
            return;
        }
        if node.op == Op::Clamp {
            modifiers = modifiers.with(Field::CLAMP, 1);
            node = if self.takes_output_modifiers(node.args[0], node.format) { &body[node.args[0]] } else { node };
        }
        if let Some(multiplier) = self.output_multiplier(node) {
            (modifiers, node) = (modifiers.with(Field::OMOD, multiplier), &body[node.args[0]]);
        }
        if result[0].kind != Kind::Scalar {
            return self.arithmetic(&result, node, modifiers);
        }
        let in_lanes = self.temporary(self.vector_file(), 1);
        self.arithmetic(&in_lanes, node, modifiers);
        self.copy_to_sgpr(result[0], in_lanes[0]);
    }

    /// Whether a value comes from one instruction, in this format, that nothing else needs.
    fn takes_output_modifiers(&self, id: Id, format: Format) -> bool {
        self.sole(id).is_some_and(|node| {
            let op = opcodes::float(node.op, node.format).filter(|_| node.op != Op::Gpu(Gpu::DivScale));
            let made = op.map_or(OperandType::None, |op| op.signature().dst[0]);
            made == operand_type(format) && (format != Format::V2F16 || node.format == format)
        })
    }

    /// The multiplier drops the sign of a zero, and works only where denormals are flushed, outside IEEE mode.
    fn output_multiplier(&self, node: &Node) -> Option<u32> {
        let mode = self.source.attributes.float_mode;
        let flushes = if node.format == Format::F32 {
            mode.flush_f32
        } else {
            mode.flush_f16_f64 && node.format != Format::V2F16
        };
        if node.op != Op::FMul
            || !node.marks.contains(Marks::NSZ)
            || !flushes
            || self.source.convention == Convention::Kernel && !self.chip.has(Features::FIXED_NAN_RULES)
        {
            return None;
        }
        let factor = self.body.float_value(node.format, node.args[1])?;
        let code = [2.0, 4.0, 0.5].iter().position(|&known| known == factor)?;
        self.takes_output_modifiers(node.args[0], node.format).then_some(code as u32 + 1)
    }

    fn arithmetic(&mut self, result: &[Arg], node: &Node, modifiers: Modifiers) {
        let (format, [a, b, _]) = (node.format, node.args);
        if matches!(node.op, Op::Fma | Op::FAdd)
            && let Some(sum) = self.as_multiply_add(node)
        {
            return self.multiply_add(result, format, sum, modifiers);
        }
        if let Some((op, sources)) = self.special_form(node, modifiers) {
            return self.float_vop(
                op,
                result,
                &sources[..op.signature().src.iter().filter(|ty| !ty.is_none()).count()],
                modifiers,
            );
        }
        if self.mixed_precision(result, node, modifiers) {
            return;
        }
        let Some(op) = opcodes::float(node.op, format) else { return self.lacks(node) };
        let source = |this: &Self, index: usize, id: Id| match op.signature().src[index] {
            OperandType::F16 => this.float_source(id, Format::F16),
            OperandType::F32 => this.float_source(id, Format::F32),
            OperandType::F64 => this.float_source(id, Format::F64),
            OperandType::PackedF16 => this.float_source(id, Format::V2F16),
            _ => id.into(),
        };
        let args = self.body.args_of(node);
        match node.op {
            Op::Gpu(Gpu::DivScale) => self.scale_for_division(op, result, [a, b], args[2] == Id::TRUE),
            Op::Gpu(Gpu::DivFmas) => {
                let sources = [0, 1, 2].map(|index| source(self, index, args[index]));
                let mask = self.mask_in_registers(args[3]);
                self.vop_with(op, result, &sources, modifiers, Masks { input: Some(mask), carry: None });
            }
            _ => {
                let mut sources = node.args.map(Source::from);
                (0..args.len()).for_each(|index| sources[index] = source(self, index, args[index]));
                self.float_vop(op, result, &sources[..args.len()], modifiers);
            }
        }
    }

    fn float_vop(&mut self, op: isa::Op, result: &[Arg], sources: &[Source], modifiers: Modifiers) {
        if let [a, b] = *sources
            && let (Some(first), Some(second)) = (a.id(), b.id())
            && matches!(op, v_add_f32 | v_sub_f32 | v_mul_f32 | v_min_f32 | v_max_f32)
            && !(a.is_modified() || b.is_modified() || !modifiers.is_empty())
            && self.with_permuted_operand(op, result, [first, second], None)
        {
            return;
        }
        if op.signature().dst[0] == OperandType::PackedF16 && op.signature().src[0] == OperandType::PackedF16 {
            self.packed(op, result, &mut smallvec::SmallVec::<[Source; 3]>::from(sources), modifiers);
        } else {
            self.vop(op, result, sources, modifiers);
        }
    }

    /// An instruction that is shorter than the operation's own, or that stands in for it.
    #[inline]
    fn special_form(&self, node: &Node, modifiers: Modifiers) -> Option<(isa::Op, [Source; 3])> {
        let (format, [a, b, _]) = (node.format, node.args);
        let source = |id| self.float_source(id, format);
        match node.op {
            Op::FAdd if matches!(format, Format::F16 | Format::F32) => {
                let (a, b) = (source(a), source(b));
                let (a, b) = if a.neg { (b, a) } else { (a, b) };
                let is_mixed = || {
                    format == Format::F32
                        && self.mix_opcodes(true).is_some()
                        && (self.widened(a).is_some() || self.widened(b).is_some())
                };
                (b.neg && !is_mixed())
                    .then_some((if format == Format::F16 { v_sub_f16 } else { v_sub_f32 }, [a, b.negated_if(true), a]))
            }
            Op::Canonicalize if !self.chip.has(Features::MIN_MAX_FLUSH) && format != Format::F64 => {
                let one = Source::number(if format == Format::F16 { 0x3c00 } else { ONE });
                Some((opcodes::float(Op::FMul, format)?, [one, source(a), one]))
            }
            Op::Clamp | Op::Canonicalize => Some((opcodes::float(Op::FMax, format)?, [source(a); 3])),
            Op::FMin | Op::FMax if format == Format::F32 => [(a, b), (b, a)].into_iter().find_map(|(inner, other)| {
                let inner = self.sole(inner).filter(|inner| inner.format == format)?;
                let bounds =
                    || Some((self.body.float_value(format, inner.args[1])?, self.body.float_value(format, other)?));
                let op = match (node.op, inner.op) {
                    (Op::FMin, Op::FMin) => v_min3_f32,
                    (Op::FMax, Op::FMax) => v_max3_f32,
                    // With a NaN the median is the least of the others, as it is here.
                    (Op::FMin, Op::FMax) if bounds().is_some_and(|(low, high)| low <= high) => v_med3_f32,
                    (Op::FMin, Op::FMax) => v_maxmin_f32,
                    (Op::FMax, Op::FMin) => v_minmax_f32,
                    _ => return None,
                };
                Some((op, [inner.args[0], inner.args[1], other].map(source)))
                    .filter(|(op, sources)| self.takes(*op, sources))
            }),
            Op::UToF if format == Format::F32 => {
                let (word, byte, _) = self
                    .sub_word(What::Value(a), OperandType::B32)
                    .filter(|&(_, code, signed)| code < 4 && !signed)
                    .or(self.body.fits_unsigned(a, 8).then_some((a, 0, false)))?;
                Some((
                    [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3][byte as usize],
                    [word.into(); 3],
                ))
            }
            Op::FToS if format == Format::F32 && modifiers == Modifiers::NONE => {
                let floor = self.sole(a).filter(|inner| inner.op == Op::Floor && inner.format == format)?;
                Some((v_cvt_flr_i32_f32, [source(floor.args[0]); 3]))
            }
            Op::Narrow if format == Format::F16 && self.chip.has(Features::ALU16) => {
                let inner = self.sole(a).filter(|inner| inner.format == Format::F32)?;
                let (op, word) = match (inner.op, inner.args[0]) {
                    (Op::UToF, word) if self.body.fits_unsigned(word, 16) => (v_cvt_f16_u16, word),
                    (Op::SToF, word) if self.body.fits_signed(word, 16) => (v_cvt_f16_i16, word),
                    _ => return None,
                };
                Some((op, [self.body.low_bits(word, 16).into(); 3]))
            }
            _ => None,
        }
    }

    /// Sees a fused multiply-add, or a sum with a product that can be computed in the same instruction.
    #[inline]
    fn as_multiply_add(&self, node: &Node) -> Option<MultiplyAdd> {
        let source = |id| self.float_source(id, node.format);
        if node.op == Op::Fma {
            return Some(MultiplyAdd { sources: node.args.map(source), may_fuse: true, must_fuse: true });
        }
        let [a, b, _] = Some(node.args).filter(|_| node.op == Op::FAdd)?;
        let may_be_product = |id: Id| matches!(self.body[id].op, Op::FMul | Op::FNeg | Op::FAbs);
        let candidate = |product: Id, addend: Id| {
            let outer = source(product);
            let inner = &self.body[outer.id()?];
            let is_spare = inner.uses == 1 && self.body[product].uses == 1
                || !(inner.marks | self.body[product].marks).contains(Marks::MIXED_USERS);
            if inner.op != Op::FMul || inner.format != node.format || !is_spare || !self.is_near(inner) {
                return None;
            }
            let factor = |id| if outer.abs { Source { neg: false, abs: true, ..source(id) } } else { source(id) };
            let sources = [factor(inner.args[0]).negated_if(outer.neg), factor(inner.args[1]), source(addend)];
            let sum = MultiplyAdd {
                sources,
                may_fuse: (node.marks & inner.marks).contains(Marks::CONTRACT),
                must_fuse: false,
            };
            self.multiply_add_opcode(node.format, &sum).map(|_| (inner.uses, sum))
        };
        let first = if may_be_product(a) { candidate(a, b) } else { None };
        let is_better = |&(uses, _): &(u8, _)| first.is_none_or(|(least, _)| uses < least);
        let is_best = first.is_some_and(|(uses, _)| uses == 1);
        let second = if may_be_product(b) && !is_best { candidate(b, a) } else { None };
        second.filter(is_better).or(first).map(|(_, sum)| sum)
    }

    /// `v_mad_f32` rounds twice and flushes denormals, so under that mode it is exactly a product and a sum.
    fn multiply_add_opcode(&self, format: Format, sum: &MultiplyAdd) -> Option<isa::Op> {
        let has_mad =
            format == Format::F32 && self.source.attributes.float_mode.flush_f32 && v_mad_f32.exists_on(self.chip);
        if has_mad && !sum.must_fuse {
            return Some(v_mad_f32);
        }
        let is_fast = format != Format::F32 || self.chip.has(Features::FAST_FMA32);
        opcodes::float(Op::Fma, format).filter(|_| sum.must_fuse || sum.may_fuse && is_fast)
    }

    fn multiply_add(&mut self, result: &[Arg], format: Format, sum: MultiplyAdd, modifiers: Modifiers) {
        let Some(op) = self.multiply_add_opcode(format, &sum) else { return };
        let may_mix = sum.sources.iter().any(|source| source.id().is_some_and(|id| self.may_be_widened(id)));
        if may_mix && format == Format::F32 && !modifiers.has(Field::OMOD) && self.mix(result, sum, 0, None, modifiers)
        {
            return;
        }
        let [a, b, c] = sum.sources;
        let is_constant = |source: Source| source.id().is_none_or(|id| !self.peek(id, OperandType::B32).is_virtual());
        let may_shorten = (is_constant(b) || is_constant(c)) && modifiers == Modifiers::NONE;
        let forms = opcodes::accumulating(op).filter(|forms| may_shorten && forms[1].exists_on(self.chip));
        if let Some([_, by_constant, plus_constant]) = forms {
            let ty = operand_type(format);
            // A negated literal is another literal.
            let literal = |source: Source| match self.kind_of(source.what, ty) {
                Arg { kind: Kind::Literal, value, .. } if !source.abs => {
                    Some(Arg::new(Kind::Literal, value ^ if source.neg { format.sign_mask() } else { 0 }))
                }
                _ => None,
            };
            let vgpr = |source: Source| {
                source.id().filter(|&id| {
                    !source.is_modified() && self.peek(id, ty).is_vgpr() && self.sub_word(source.what, ty).is_none()
                })
            };
            let beside_literal = |source: Source| {
                let kind = self.kind_of(source.what, ty);
                let fits = kind.is_inline() || kind.kind == Kind::Scalar && self.chip.limits.constant_bus > 1;
                vgpr(source).or(source.id().filter(|_| fits && !source.is_modified()))
            };
            if let (Some(a), Some(factor), Some(c)) =
                (beside_literal(Source { neg: false, ..a }), literal(b.negated_if(a.neg)), vgpr(c))
            {
                let (a, c) = (self.any(a, ty), self.vgpr(c));
                self.emit(by_constant, &[result], &[&[a], &[factor], &[c]]);
                return;
            }
            let factors = [(a, b), (b, a)].into_iter().find_map(|(a, b)| beside_literal(a).zip(vgpr(b)));
            if let (Some((a, b)), Some(addend)) = (factors, literal(c)) {
                let (a, b) = (self.any(a, ty), self.vgpr(b));
                self.emit(plus_constant, &[result], &[&[a], &[b], &[addend]]);
                return;
            }
        }
        self.float_vop(op, result, &sum.sources, modifiers);
    }

    /// The mixed-precision multiply-adds that write f32, a low half and a high half.
    fn mix_opcodes(&self, fused: bool) -> Option<[isa::Op; 3]> {
        // `v_mad_mix` flushes f16 denormals, which no mode that we honour allows it to.
        (fused && self.chip.has(Features::FMA_MIX)).then_some([v_fma_mix_f32, v_fma_mixlo_f16, v_fma_mixhi_f16])
    }

    /// A quick first test for [`Self::widened`], before modifiers are taken.
    #[inline(always)]
    fn may_be_widened(&self, id: Id) -> bool {
        matches!(self.body[id].op, Op::Widen | Op::FNeg | Op::FAbs)
    }

    /// The half of a word that an f32 operand was widened from.
    fn widened(&self, source: Source) -> Option<(Source, bool)> {
        let node = Some(&self.body[source.id()?])
            .filter(|node| node.op == Op::Widen && node.format == Format::F16 && self.is_near(node))?;
        let inner = self.float_source(node.args[0], Format::F16);
        let (word, is_high) = self.half_of(inner.id()?);
        let neg = if source.abs { source.neg } else { source.neg != inner.neg };
        Some((Source { what: What::Value(word), neg, abs: source.abs || inner.abs }, is_high))
    }

    /// Any of a product, a sum and a multiply-add, as the last of these. Multiplying by 1 and adding -0 are exact.
    fn as_general_multiply_add(&self, node: &Node) -> Option<MultiplyAdd> {
        let [a, b, _] =
            Some(node.args).filter(|_| node.format == Format::F32)?.map(|id| self.float_source(id, Format::F32));
        let exact = |sources| Some(MultiplyAdd { sources, may_fuse: true, must_fuse: false });
        let to_nearest = self.source.attributes.float_mode.round_f32 == Default::default();
        self.as_multiply_add(node).or_else(|| match node.op {
            Op::FMul if to_nearest => exact([a, b, Source::number(0).negated_if(true)]),
            Op::FAdd => exact([a, Source::number(ONE), b]),
            _ => None,
        })
    }

    fn mixed_precision(&mut self, result: &[Arg], node: &Node, modifiers: Modifiers) -> bool {
        if self.mix_opcodes(true).is_none() || modifiers.has(Field::OMOD) {
            return false;
        }
        let (inner, destination) = match node.op {
            Op::Narrow if node.format == Format::F16 => (self.sole(node.args[0]), 1),
            Op::FAdd | Op::FMul if node.args[..2].iter().any(|&arg| self.may_be_widened(arg)) => (Some(node), 0),
            _ => return false,
        };
        inner
            .and_then(|inner| self.as_general_multiply_add(inner))
            .is_some_and(|sum| self.mix(result, sum, destination, None, modifiers))
    }

    /// Packs a narrowed multiply-add by writing it over the high half of the other value.
    pub(super) fn pack_mixed(&mut self, result: &[Arg], low: Id, high: Id) -> bool {
        let narrowed = self.sole(high).filter(|node| node.op == Op::Narrow && node.format == Format::F16);
        let sum = narrowed.and_then(|node| self.as_general_multiply_add(self.sole(node.args[0])?));
        sum.is_some_and(|sum| self.mix(result, sum, 2, Some(low), Modifiers::NONE))
    }

    /// Emits a mixed-precision multiply-add if that saves a conversion.
    fn mix(
        &mut self,
        result: &[Arg],
        sum: MultiplyAdd,
        destination: usize,
        low: Option<Id>,
        modifiers: Modifiers,
    ) -> bool {
        let Some(forms) = self.mix_opcodes(sum.may_fuse) else { return false };
        let (mut sources, mut is_half, mut is_high) = (sum.sources, 0, 0);
        for (index, source) in sources.iter_mut().enumerate() {
            if let Some((half, high)) = self.widened(*source) {
                (*source, is_half, is_high) = (half, is_half | 1 << index, is_high | u32::from(high) << index);
            }
        }
        if destination == 0 && is_half == 0 {
            return false;
        }
        // Its operands are fetched as for a single-precision instruction, which is what its constants are.
        let modifiers = modifiers.with(Field::OP_SEL, is_high).with(Field::OP_SEL_HI, is_half);
        let kept = low.map(|low| self.vgpr(low).with(ArgFlags::TIED));
        let result = flagged(result.into(), if kept.is_some() { ArgFlags::TIED } else { ArgFlags::empty() });
        let instr = self.vop(v_cubeid_f32, &result, &sources, modifiers);
        (instr.op, instr.uses) = (forms[destination], instr.uses + u16::from(kept.is_some()));
        self.function.args.extend(kept);
        true
    }

    /// Has the instruction of the flag's argument, which is yet to be selected, write the flag.
    pub(super) fn request_flag(&mut self, id: Id, node: &Node) {
        self.result(node.args[0]);
        self.state.flags.push(id);
    }

    /// Where the current node's instruction writes its second result, if that is wanted.
    fn requested_flag(&mut self) -> Option<Words> {
        let position = self.state.flags.iter().rposition(|&flag| self.body[flag].args[0] == self.node)?;
        let flag = self.state.flags.swap_remove(position);
        Some(self.result(flag))
    }

    fn scale_for_division(
        &mut self,
        op: isa::Op,
        result: &[Arg],
        [numerator, denominator]: [Id; 2],
        scales_numerator: bool,
    ) {
        let sources = [if scales_numerator { numerator } else { denominator }, denominator, numerator];
        let masks = Masks { input: None, carry: self.requested_flag() };
        self.vop_with(op, result, &sources.map(Source::from), Modifiers::NONE, masks);
    }

    /// A negation or an absolute value that no user took as a modifier.
    pub(super) fn change_sign(&mut self, id: Id, node: &Node) {
        let (result, source, sign) = (self.result(id), self.float_source(id, node.format), node.format.sign_mask());
        let (inner, neg, abs) = match source.id().filter(|&inner| inner != id) {
            Some(inner) => (inner, source.neg, source.abs),
            None => (node.args[0], false, true),
        };
        let ((scalar, vector), mask) = match (neg, abs) {
            (true, true) => ((s_or_b32, v_or_b32), sign),
            (_, true) => ((s_and_b32, v_and_b32), !sign),
            _ => ((s_xor_b32, v_xor_b32), if neg { sign } else { 0 }),
        };
        let top = result.len() - 1;
        if top == 1 {
            let low = self.word(self.body.word(inner, 0));
            self.copy(result[0], low);
        }
        let word = self.body.word(inner, top);
        if node.home == Home::Scalar {
            let word = self.short_scalar(word);
            self.emit(scalar, &[&result[top..]], &[&[word], &[self.number(mask)]]);
        } else {
            self.vop(vector, &result[top..], &[Source::number(mask), word.into()], Modifiers::NONE);
        }
    }
}

fn operand_type(format: Format) -> OperandType {
    match format {
        Format::F16 => OperandType::F16,
        Format::F64 => OperandType::F64,
        Format::V2F16 => OperandType::PackedF16,
        _ => OperandType::F32,
    }
}
