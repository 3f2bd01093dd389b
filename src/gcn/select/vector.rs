//! Vector ALU instructions: one routine finds the encoding that takes the given operands, and copies those that
//! none does.

use super::stage::{flagged, in_vcc};
use super::values::Words;
use super::{Selector, opcodes};
use crate::gcn::machine::{Arg, ArgFlags, Instr, Kind, Special, Traits};
use crate::isa::{self, Field, Flags, Form, Modifiers, Operand, OperandType};
use crate::opt::{Format, Home, Id, Op};
use crate::target::{Features, Hazards, WaveSize};

/// SDWA's code for a whole word.
const WHOLE_WORD: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum What {
    Value(Id),
    Number(u32),
    /// A word that is in place already.
    Word(Arg),
}

/// An operand with its modifiers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub what: What,
    pub neg: bool,
    pub abs: bool,
}

impl From<Id> for Source {
    fn from(id: Id) -> Self {
        Self { what: What::Value(id), neg: false, abs: false }
    }
}

impl From<Arg> for Source {
    fn from(word: Arg) -> Self {
        Self { what: What::Word(word), neg: false, abs: false }
    }
}

impl Source {
    pub fn number(bits: u32) -> Self {
        Self { what: What::Number(bits), neg: false, abs: false }
    }

    #[must_use]
    pub fn negated_if(self, condition: bool) -> Self {
        Self { neg: self.neg != condition, ..self }
    }

    pub fn id(self) -> Option<Id> {
        if let What::Value(id) = self.what { Some(id) } else { None }
    }

    pub fn is_modified(self) -> bool {
        self.neg || self.abs
    }
}

/// An instruction in the making.
#[derive(Clone, Copy)]
struct Draft {
    op: isa::Op,
    form: Form,
    modifiers: Modifiers,
    sources: [Source; 3],
    /// What each source would be as it is; see [`Selector::peek`].
    kinds: [Arg; 3],
    count: usize,
}

/// The lane masks that an instruction reads and writes, other than a compare's result.
#[derive(Default)]
pub(super) struct Masks {
    pub input: Option<Words>,
    pub carry: Option<Words>,
}

/// Marks the third source of a multiply-add, whose encoding is shorter if the result takes its place.
#[inline(always)]
fn as_addend(op: isa::Op, word: Arg) -> Arg {
    if word.is_vgpr() && opcodes::accumulating(op).is_some() { word.with(ArgFlags::SHORTENS) } else { word }
}

impl Selector<'_> {
    /// A float operand, with negations and absolute values taken as modifiers.
    #[inline]
    pub(super) fn float_source(&self, mut id: Id, format: Format) -> Source {
        let (mut neg, mut abs) = (false, false);
        loop {
            let node = &self.body[id];
            match node.op {
                Op::FNeg if node.format == format => neg ^= !abs,
                Op::FAbs if node.format == format && format != Format::V2F16 => abs = true,
                _ => return Source { what: What::Value(id), neg, abs },
            }
            id = node.args[0];
        }
    }

    #[inline(always)]
    pub(super) fn kind_of(&self, what: What, ty: OperandType) -> Arg {
        match what {
            What::Value(id) if ty.is_64_bit() => match self.inline_pair(id, ty) {
                Some(inline) => inline[0],
                None if self.is_scalar(id) => Arg::new(Kind::Scalar, id.as_u32() | 1 << 31),
                None => Arg::new(Kind::Vector, 0),
            },
            What::Value(id) => self.peek(id, ty),
            What::Number(bits) => self.constant(bits, ty),
            What::Word(word) if word.is_vgpr() => Arg::new(Kind::Vector, 0),
            What::Word(word) if word.kind == Kind::Scalar => Arg::new(Kind::Scalar, word.value | 1 << 30),
            What::Word(word) => word,
        }
    }

    #[inline(always)]
    fn draft(&self, op: isa::Op, sources: &[Source], modifiers: Modifiers) -> Draft {
        let mut draft = Draft {
            op,
            form: Form::Native,
            modifiers,
            sources: [sources[0]; 3],
            kinds: [Arg::ZERO; 3],
            count: sources.len(),
        };
        for (index, &source) in sources.iter().enumerate() {
            (draft.sources[index], draft.kinds[index]) = (source, self.kind_of(source.what, op.signature().src[index]));
        }
        draft
    }

    /// Whether a three-operand instruction exists and takes these sources with no copy.
    #[inline]
    pub(super) fn takes(&self, op: isa::Op, sources: &[Source]) -> bool {
        op.exists_on(self.chip) && self.copies_needed(&self.draft(op, sources, Modifiers::NONE), false) == [None; 3]
    }

    pub(super) fn vop(&mut self, op: isa::Op, result: &[Arg], sources: &[Source], modifiers: Modifiers) -> &mut Instr {
        let quick = match (result, sources) {
            (&[result], &[a]) => self.vop_of_words(op, result, [a], modifiers),
            (&[result], &[a, b]) => self.vop_of_words(op, result, [a, b], modifiers),
            (&[result], &[a, b, c]) => self.vop_of_words(op, result, [a, b, c], modifiers),
            _ => None,
        };
        match quick {
            Some(index) => &mut self.function.instrs[index],
            None => self.vop_with(op, result, sources, modifiers, Masks::default()),
        }
    }

    /// The usual case: whole words that the instruction takes as they are. Returns its place among the staged ones.
    #[inline(always)]
    fn vop_of_words<const N: usize>(
        &mut self,
        op: isa::Op,
        result: Arg,
        sources: [Source; N],
        modifiers: Modifiers,
    ) -> Option<usize> {
        let (signature, mut words, mut ids) = (op.signature(), [Arg::ZERO; N], [Id::UNDEF; N]);
        let has_carry = signature.dst[1] == OperandType::Mask;
        if signature.dst[0] == OperandType::Mask
            || has_carry && (N != 2 || self.chip.has(Features::VOP3_LITERAL))
            || !result.is_virtual()
            || !result.flags.is_empty()
            || !self.mode.is_empty()
        {
            return None;
        }
        for (index, source) in sources.iter().enumerate() {
            let is_word = matches!(signature.src[index], OperandType::B32 | OperandType::F32);
            ids[index] = source.id().filter(|_| is_word && !source.is_modified())?;
            words[index] = self.peek(ids[index], OperandType::B32);
        }
        if N < 3 && self.chip.has(Features::SDWA) && ids.iter().any(|&id| self.body[id].may_be_field()) {
            return None;
        }
        let count = |kind| words.iter().filter(|word| word.kind == kind).count();
        let (swapped, literals) = (self.swapped(op, &words), count(Kind::Literal));
        let is_short = || {
            let has_vgpr_second = N == 1 || N == 2 && (words[N - 1].is_vgpr() || swapped.is_some());
            op.known_format(self.chip).is_short() && modifiers.is_empty() && has_vgpr_second && !has_carry
        };
        if literals + count(Kind::Scalar) > 1 || literals == 1 && !self.chip.has(Features::VOP3_LITERAL) && !is_short()
        {
            return None;
        }
        ids.into_iter().for_each(|id| self.want(id));
        match words.as_mut_slice() {
            [a, b] if swapped.is_some() => std::mem::swap(a, b),
            [_, _, addend] => *addend = as_addend(op, *addend),
            _ => {}
        }
        let first = self.function.args.len();
        self.function.args.extend_from_slice(&[result, words[0], words[1.min(N - 1)], words[N - 1]][..=N]);
        let traits = if has_carry { self.dropped_carry() } else { Traits::empty() };
        self.stage_as(swapped.unwrap_or(op), first, 1, true).add(traits).modifiers = modifiers;
        Some(self.function.instrs.len() - 1)
    }

    /// The opcode with its sources exchanged, where that puts the VGPR second, as the short encoding wants it.
    #[inline(always)]
    fn swapped(&self, op: isa::Op, kinds: &[Arg]) -> Option<isa::Op> {
        let gains = matches!(kinds, [first, second] if first.is_vgpr() && !second.is_vgpr());
        gains.then(|| opcodes::swapped(op).filter(|swapped| swapped.exists_on(self.chip)))?
    }

    /// The common case of integer operands and no modifiers.
    pub(super) fn plain<const N: usize>(&mut self, op: isa::Op, result: &[Arg], sources: [Id; N]) {
        self.vop(op, result, &sources.map(Source::from), Modifiers::NONE);
    }

    #[inline(never)]
    pub(super) fn vop_with(
        &mut self,
        op: isa::Op,
        result: &[Arg],
        sources: &[Source],
        modifiers: Modifiers,
        masks: Masks,
    ) -> &mut Instr {
        let mut draft = self.draft(op, sources, modifiers);
        if self.chip.limits.constant_bus == 1 && masks.input.is_none() {
            self.share_scalar(&mut draft);
        }
        if let Some(swapped) = self.swapped(op, &draft.kinds[..draft.count]) {
            draft.op = swapped;
            draft.sources.swap(0, 1);
            draft.kinds.swap(0, 1);
        }
        if masks.input.is_none() && self.chip.features.intersects(Features::SDWA | Features::TRUE16) {
            self.take_fields(&mut draft);
        }
        let copies = self.copies_needed(&draft, masks.input.is_some());
        let signature = draft.op.signature();
        let mut operands = [[Arg::ABSENT; 2]; 3];
        for index in 0..draft.count {
            let Source { what, neg, abs } = draft.sources[index];
            operands[index] = match (what, copies[index]) {
                (What::Value(id), None) if !signature.src[index].is_64_bit() => [self.take(id, draft.kinds[index]); 2],
                (_, copy) => self.fetch(what, signature.src[index], copy.unwrap_or(draft.kinds[index].kind)),
            };
            if neg || abs {
                let set = |modifiers: Modifiers, field, on: bool| {
                    modifiers.with(field, modifiers.get(field) | u32::from(on) << index)
                };
                draft.modifiers = set(set(draft.modifiers, Field::NEG, neg), Field::ABS, abs);
            }
        }
        self.stage_vop(&draft, result, &operands[..draft.count], masks)
    }

    #[inline(always)]
    fn stage_vop(&mut self, draft: &Draft, result: &[Arg], operands: &[[Arg; 2]], masks: Masks) -> &mut Instr {
        let (signature, is_compare) =
            (draft.op.signature(), result[0].kind != Kind::Vector && draft.op.signature().dst[0] == OperandType::Mask);
        let carry = match masks.carry {
            None if signature.dst[1] == OperandType::Mask => Some(self.unused_mask()),
            carry => carry,
        };
        let first = self.function.args.len();
        if is_compare || carry.is_some() {
            let mask = self.constrain_mask(draft, operands, carry.unwrap_or_else(|| result.into()));
            let keeps_apart =
                result.len() == 2 && signature.src[2] == OperandType::B64 && self.chip.suffers(Hazards::MAD64_OVERLAP);
            let result = flagged(result.into(), if keeps_apart { ArgFlags::EARLY } else { ArgFlags::empty() });
            self.push_operand(if is_compare { &[] } else { &result });
            self.push_operand(&mask);
        } else {
            self.push_operand(result);
        }
        let defs = self.function.args.len() - first;
        for (index, operand) in operands.iter().enumerate() {
            let first = if index == 2 { as_addend(draft.op, operand[0]) } else { operand[0] };
            self.push_operand(&[first, operand[1]][..if signature.src[index].is_64_bit() { 2 } else { 1 }]);
        }
        if let Some(input) = masks.input {
            self.push_operand(&if signature.has(Flags::READS_VCC) { in_vcc(input) } else { input });
        }
        let instr = self.stage(draft.op, first, defs);
        (instr.form, instr.modifiers) = (draft.form, draft.modifiers);
        instr
    }

    /// Of an SGPR and a literal, one must go to a VGPR. It is the SGPR if that copy may serve more instructions.
    #[inline]
    fn share_scalar(&mut self, draft: &mut Draft) {
        let (scalar, literal) = match draft.kinds.map(|seen| seen.kind) {
            [Kind::Scalar, Kind::Literal, _] => (0, 1),
            [Kind::Literal, Kind::Scalar, _] => (1, 0),
            _ => return,
        };
        if let (Some(id), Some(constant)) = (draft.sources[scalar].id(), draft.sources[literal].id())
            && (draft.count, self.body[id].words) == (2, 1)
            && self.body[id].uses > self.body[constant].uses
        {
            let copy = self.vgpr(id);
            (draft.sources[scalar].what, draft.kinds[scalar]) = (What::Word(copy), Arg::new(Kind::Vector, 0));
        }
    }

    fn dropped_carry(&mut self) -> Traits {
        self.function.special(Special::Carry, self.wave.mask_words());
        Traits::DROPS_CARRY
    }

    /// Somewhere for a carry that nobody reads.
    fn unused_mask(&mut self) -> Words {
        if self.chip.has(Features::VOP3_LITERAL) { self.mask_at(Arg::fixed(Operand::NULL)) } else { self.new_mask() }
    }

    /// A mask result goes to VCC if it can, and must if only the short encoding takes the operands.
    fn constrain_mask(&self, draft: &Draft, operands: &[[Arg; 2]], mask: Words) -> Words {
        let has = |kind| operands.iter().any(|operand| operand[0].kind == kind);
        let is_compare = draft.op.signature().dst[0] == OperandType::Mask;
        let needs_vcc = has(Kind::Literal) && !self.chip.has(Features::VOP3_LITERAL)
            || draft.form == Form::Sdwa && !(is_compare && self.chip.has(Features::SDWA_SCALAR));
        let overlap_hurts =
            self.wave == WaveSize::Wave64 && self.chip.suffers(Hazards::WAVE64_HALVES) && has(Kind::Scalar);
        match mask[0].kind {
            Kind::Scalar if needs_vcc => in_vcc(mask),
            Kind::Scalar => {
                flagged(mask, if overlap_hurts { ArgFlags::SHORTENS | ArgFlags::EARLY } else { ArgFlags::SHORTENS })
            }
            _ => mask,
        }
    }

    /// For each source, the file to which it must be copied.
    #[inline]
    fn copies_needed(&self, draft: &Draft, reads_mask: bool) -> [Option<Kind>; 3] {
        let (mut copies, kinds) = ([None; 3], &draft.kinds[..draft.count]);
        let count = |kind| draft.kinds.iter().map(|seen| u32::from(seen.kind == kind)).sum::<u32>();
        if count(Kind::Literal) == 0 && count(Kind::Scalar) + u32::from(reads_mask) <= 1 {
            return copies;
        }
        let is_short = draft.op.known_format(self.chip).is_short();
        let needs_long = || {
            !is_short
                || draft.modifiers != Modifiers::NONE
                || draft.sources[..draft.count].iter().any(|source| source.is_modified())
        };
        let is_wide_shift =
            draft.op.signature().src[1] == OperandType::B64 && draft.op.signature().dst[0] == OperandType::B64;
        let mut bus = if is_wide_shift { 1 } else { self.chip.limits.constant_bus } - u32::from(reads_mask);
        let mut has_literal = false;
        for kind in [Kind::Scalar, Kind::Literal] {
            for index in (0..kinds.len()).filter(|&index| kinds[index].kind == kind) {
                if let Some(same) = kinds[..index].iter().position(|&other| other == kinds[index]) {
                    copies[index] = copies[same];
                } else if bus == 0 {
                    copies[index] = Some(Kind::Vector);
                } else {
                    bus -= 1;
                    let second_is_vgpr =
                        kinds.get(1).is_none_or(|second| second.is_vgpr() || copies[1] == Some(Kind::Vector));
                    let has_room =
                        self.chip.has(Features::VOP3_LITERAL) || index == 0 && second_is_vgpr && !needs_long();
                    if kind == Kind::Literal && (!has_room || std::mem::replace(&mut has_literal, true)) {
                        copies[index] = Some(Kind::Scalar);
                    }
                }
            }
        }
        copies
    }

    /// One operand, in the given file if that is a file.
    fn fetch(&mut self, what: What, ty: OperandType, file: Kind) -> [Arg; 2] {
        let word = match (what, file) {
            (What::Value(id), _) if ty.is_64_bit() => {
                let words = if file == Kind::Vector {
                    self.vgpr_pair(id)
                } else {
                    self.inline_pair(id, ty).unwrap_or_else(|| self.wide_sgprs(id))
                };
                return [words[0], words[1]];
            }
            (What::Value(id), Kind::Vector) => self.vgpr(id),
            (What::Value(id), Kind::Scalar) => self.sgpr(id),
            (What::Value(id), _) => self.any(id, ty),
            (What::Number(bits), Kind::Vector | Kind::Scalar) => self.moved(self.number(bits), file),
            (What::Number(bits), _) => self.constant(bits, ty),
            (What::Word(word), Kind::Vector | Kind::Scalar) if word.kind != file && !word.is_vgpr() => {
                self.moved(word, file)
            }
            (What::Word(word), _) => word,
        };
        [word; 2]
    }

    fn moved(&mut self, word: Arg, file: Kind) -> Arg {
        let to = self.function.new_registers(if file == Kind::Vector { self.vector_file() } else { file }, 1);
        self.copy(to, word);
        to
    }

    /// The VGPR of which an operand is an aligned byte or half: that register, SDWA's code, and whether it is signed.
    #[inline]
    pub(super) fn sub_word(&self, what: What, ty: OperandType) -> Option<(Id, u32, bool)> {
        let What::Value(id) = what else { return None };
        let (node, field) = (&self.body[id], self.body.field(id)?);
        let width = if matches!(ty, OperandType::F16 | OperandType::B16) { field.width.min(16) } else { field.width };
        let code = match (width, field.offset) {
            (8, 0 | 8 | 16 | 24) => field.offset / 8,
            (16, 0 | 16) => 4 + field.offset / 16,
            _ => return None,
        };
        let extends = field.signed && !(ty == OperandType::F16 && width == 16);
        (node.home != Home::Scalar
            && self.is_near(node)
            && !(extends && ty.is_float())
            && self.peek(field.source, ty).is_vgpr())
        .then_some((field.source, code, extends))
    }

    /// Lets the instruction take bytes and halves itself, by SDWA or `op_sel`.
    #[inline]
    fn take_fields(&self, draft: &mut Draft) {
        let signature = draft.op.signature();
        let field = |index: usize| {
            let may_be_field = || draft.sources[index].id().is_some_and(|id| self.body[id].may_be_field());
            (index < draft.count && draft.kinds[index].is_vgpr() && may_be_field())
                .then(|| self.sub_word(draft.sources[index].what, signature.src[index]))?
        };
        let fields = [field(0), field(1), field(2)];
        if fields == [None; 3] {
            return;
        }
        let is_allowed =
            |kind: &Arg| kind.is_vgpr() || kind.kind != Kind::Literal && self.chip.has(Features::SDWA_SCALAR);
        let has_omod = draft.modifiers.has(Field::OMOD) && !self.chip.has(Features::SDWA_SCALAR);
        if draft.op.has_form(self.chip, Form::Sdwa)
            && draft.count < 3
            && !has_omod
            && draft.kinds[..draft.count].iter().all(is_allowed)
        {
            draft.form = Form::Sdwa;
            if signature.dst[0] != OperandType::Mask {
                draft.modifiers = draft.modifiers.with(Field::DST_SEL, WHOLE_WORD);
            }
            for (index, selector) in [Field::SRC0_SEL, Field::SRC1_SEL].into_iter().enumerate().take(draft.count) {
                let (what, code, extends) = fields[index]
                    .map_or((draft.sources[index].what, WHOLE_WORD, false), |(id, code, extends)| {
                        (What::Value(id), code, extends)
                    });
                (draft.sources[index].what, draft.kinds[index]) = (what, self.kind_of(what, signature.src[index]));
                draft.modifiers = draft
                    .modifiers
                    .with(selector, code)
                    .with(Field::SEXT, draft.modifiers.get(Field::SEXT) | u32::from(extends) << index);
            }
        } else if signature.has(Flags::OP_SEL)
            && self.chip.has(Features::PACKED_MATH)
            && draft.op.format(self.chip) == Some(isa::Format::Vop3)
            || signature.halves != 0 && self.chip.has(Features::TRUE16)
        {
            for (index, field) in fields.into_iter().enumerate() {
                if let (Some((id, 5, _)), OperandType::F16 | OperandType::B16) = (field, signature.src[index]) {
                    (draft.sources[index].what, draft.kinds[index]) =
                        (What::Value(id), self.peek(id, signature.src[index]));
                    draft.modifiers =
                        draft.modifiers.with(Field::OP_SEL, draft.modifiers.get(Field::OP_SEL) | 1 << index);
                }
            }
        }
    }
}
