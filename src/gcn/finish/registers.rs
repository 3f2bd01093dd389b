//! The registers that an instruction touches.

use crate::isa::{self, Field, Flags, Inst, Op, Operand};

pub(super) const EXEC: Operand = Operand::new(Operand::EXEC, 2);
pub(super) const M0: Operand = Operand::new(Operand::M0, 1);
pub(super) const VCC: Operand = Operand::new(Operand::VCC, 2);

/// A set of registers, by operand code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Registers([u32; 18]);

impl Registers {
    /// The word at which an operand starts, and its bits from there on.
    #[inline]
    fn bits(operand: Operand) -> (usize, u64) {
        (operand.code as usize / 32 % 17, ((1 << operand.words) - 1) << (operand.code % 32))
    }

    #[inline]
    pub fn meets(&self, operand: Operand) -> bool {
        let (word, bits) = Self::bits(operand);
        (u64::from(self.0[word]) | u64::from(self.0[word + 1]) << 32) & bits != 0
    }

    #[inline]
    pub fn insert(&mut self, operand: Operand) {
        if is_register(operand) {
            let (word, bits) = Self::bits(operand);
            self.0[word] |= bits as u32;
            self.0[word + 1] |= (bits >> 32) as u32;
        }
    }

    /// Returns whether that added any.
    pub fn add_all(&mut self, other: &Self) -> bool {
        let before = *self;
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
        *self != before
    }
}

/// How many of a list of operands cover each register, for a quick test.
#[derive(Debug)]
pub(super) struct Marked([i8; Self::SIZE]);

impl Default for Marked {
    fn default() -> Self {
        Self([0; Self::SIZE])
    }
}

impl Marked {
    const SIZE: usize = Operand::NONE.code as usize + 1;

    #[inline]
    pub fn change(&mut self, operand: Operand, by: i8) {
        let counts = self.0.iter_mut().skip(operand.code.into()).take(operand.words.into());
        // A count that has reached the top stays there, which errs on the safe side.
        counts.filter(|count| **count != i8::MAX).for_each(|count| *count += by);
    }

    /// False only if an instruction touches none of them, an image's further addresses aside.
    #[inline(always)]
    pub fn is_touched_by(&self, inst: &Inst) -> bool {
        let operands = [inst.dst[0], inst.dst[1], inst.src[0], inst.src[1], inst.src[2], inst.src[3]];
        let first = |operand: Operand| self.0[usize::from(operand.code.min(Operand::NONE.code))];
        let (marks, words) = operands.iter().fold((0, 0), |(marks, words), &at| (marks | first(at), words | at.words));
        marks != 0
            || (words > 1 || inst.op.has(Flags::READS_VCC | Flags::WRITES_EXEC))
                && self.is_touched_beyond_first_words(inst)
    }

    fn is_touched_beyond_first_words(&self, inst: &Inst) -> bool {
        let is_marked = |at: Operand| {
            let further = usize::from(at.code) + 1..usize::from(at.code) + usize::from(at.words);
            at.words > 1 && self.0.get(further).is_some_and(|counts| counts.iter().any(|&count| count != 0))
        };
        inst.op.has(Flags::READS_VCC | Flags::WRITES_EXEC) || inst.dst.into_iter().chain(inst.src).any(is_marked)
    }
}

fn is_register(operand: Operand) -> bool {
    operand.is_vgpr() || operand.is_scalar_register() && operand.code != Operand::NULL
}

#[inline]
pub(super) fn overlap(a: Operand, b: Operand) -> bool {
    a.code < b.code + u16::from(b.words) && b.code < a.code + u16::from(a.words)
}

/// The registers that an instruction names as sources, or adds to.
#[inline]
pub(super) fn reads(inst: &Inst, is_image: bool) -> impl Iterator<Item = Operand> {
    let further = if is_image { inst.modifiers.get(Field::NSA) as usize } else { 0 };
    let implicit = if inst.op.has(Flags::READS_VCC) {
        VCC
    } else if inst.op.has(Flags::ACCUMULATES) && !inst.op.has(Flags::LOAD) {
        inst.dst[0]
    } else {
        Operand::NONE
    };
    inst.src
        .into_iter()
        .chain([implicit])
        .chain(inst.nsa[..further].iter().map(|&number| Operand::vgpr(number.into(), 1)))
}

/// Visits what an ALU instruction reads, both halves of a pair included.
#[inline(always)]
pub(super) fn each_alu_read(inst: &Inst, mut visit: impl FnMut(Operand)) {
    let [a, b, c, _] = inst.src;
    let (mut sources, mut count) = ([a, b, c, Operand::NONE, Operand::NONE, Operand::NONE], 3);
    if inst.op == Op::v_dual {
        let [x, y] = isa::split(inst).map(|half| half.src);
        (sources, count) = ([x[0], x[1], x[2], y[0], y[1], y[2]], 6);
    } else if inst.op.has(Flags::READS_VCC | Flags::ACCUMULATES) || inst.op == Op::v_swap_b32 {
        (sources[3], count) = (if inst.op.has(Flags::READS_VCC) { VCC } else { inst.dst[0] }, 4);
    }
    sources[..count].iter().filter(|source| !source.is_none()).for_each(|&source| visit(source));
}

pub(super) fn is_permlane(op: Op) -> bool {
    matches!(op, Op::v_permlane16_b32 | Op::v_permlanex16_b32 | Op::v_permlane64_b32)
}

#[inline]
pub(super) fn writes(inst: &Inst) -> [Operand; 2] {
    match inst.op {
        Op::v_swap_b32 => [inst.dst[0], inst.src[0]],
        op if op.has(Flags::WRITES_EXEC) => [inst.dst[0], EXEC],
        _ => inst.dst,
    }
}
