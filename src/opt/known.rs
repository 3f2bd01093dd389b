//! What is known about the bits of a word.

use super::{Body, Format, Id, Marks, Node, Op, Traits};
use crate::ir::Gpu;

/// A word that is a bit field of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub source: Id,
    pub offset: u32,
    pub width: u32,
    pub signed: bool,
}

pub const fn low_mask(bits: u32) -> u32 {
    if bits >= 32 { !0 } else { (1 << bits) - 1 }
}

/// The zero bits of anything up to `max` that has `trailing` zeros at its low end.
fn bounded(max: u64, trailing: u32) -> u32 {
    !low_mask(64 - max.leading_zeros()) | low_mask(trailing)
}

impl Node {
    /// A quick first test for [`Body::field`].
    #[inline]
    pub fn may_be_field(&self) -> bool {
        matches!(self.op, Op::And | Op::LShr | Op::AShr | Op::UBfe | Op::SBfe)
    }
}

impl Body {
    /// The bits that may be set, which is also a bound on the unsigned value.
    #[inline]
    pub fn max(&self, id: Id) -> u32 {
        !self[id].bits
    }

    pub fn fits_unsigned(&self, id: Id, bits: u32) -> bool {
        self.max(id) <= low_mask(bits)
    }

    pub fn fits_signed(&self, id: Id, bits: u32) -> bool {
        self.signed_width(id, 3) <= bits
    }

    pub fn are_disjoint(&self, a: Id, b: Id) -> bool {
        self.max(a) & self.max(b) == 0
    }

    /// Whether an addition is known not to wrap as unsigned.
    pub fn cannot_wrap(&self, sum: &Node) -> bool {
        sum.marks.contains(Marks::NUW) || self.max(sum.args[0]).checked_add(self.max(sum.args[1])).is_some()
    }

    /// How many bits hold the value as a signed number.
    fn signed_width(&self, id: Id, depth: u32) -> u32 {
        let node = &self[id];
        let of = |index: usize| if depth == 0 { 32 } else { self.signed_width(node.args[index], depth - 1) };
        let width = match (node.op, node.format) {
            (Op::Const, _) => 33 - (node.imm ^ (node.imm as i32 >> 31) as u32).leading_zeros(),
            (Op::SBfe | Op::AShr, Format::B32) => self.field(id).map_or(32, |field| field.width),
            (Op::Load, _) if self.access(id).traits.contains(Traits::SIGNED) => 8 * u32::from(self.access(id).size),
            (Op::Add | Op::Sub, Format::B32) => of(0).max(of(1)) + 1,
            (Op::SMin | Op::SMax | Op::Or | Op::Xor, Format::B32) => of(0).max(of(1)),
            (Op::Select, _) => of(1).max(of(2)),
            (Op::Part, _) if self[node.args[0]].words == 1 => of(0),
            _ => 32,
        };
        width.min(33 - self.max(id).leading_zeros()).min(32)
    }

    /// Sees a mask, a right shift or an extraction by constants as the field that it takes.
    #[inline]
    pub fn field(&self, id: Id) -> Option<Field> {
        let &Node { op, format: Format::B32, args: [source, b, c], .. } = &self[id] else { return None };
        let (offset, width) = match op {
            Op::And => {
                let mask = self.constant(b)?;
                (mask & mask.wrapping_add(1) == 0).then_some((0, mask.count_ones()))?
            }
            Op::LShr | Op::AShr => self.constant(b).map(|amount| (amount, 32 - amount))?,
            Op::UBfe | Op::SBfe => (self.constant(b)?, self.constant(c)?),
            _ => return None,
        };
        Some(Field { source, offset, width, signed: matches!(op, Op::AShr | Op::SBfe) })
    }

    /// A word with the same low `bits`, less the operations that only affect the others.
    pub fn low_bits(&self, id: Id, bits: u32) -> Id {
        let node = &self[id];
        match node.op {
            Op::Pack if bits <= 16 => node.args[0],
            Op::And | Op::SBfe => {
                self.field(id).filter(|field| field.offset == 0 && field.width >= bits).map_or(id, |field| field.source)
            }
            Op::Or if node.format == Format::B32 => {
                let [a, b, _] = node.args;
                let adds_nothing = |id| self.max(id) & low_mask(bits) == 0;
                [(a, b), (b, a)].into_iter().find(|&(_, other)| adds_nothing(other)).map_or(id, |(kept, _)| kept)
            }
            _ => id,
        }
    }

    /// The word that a 64-bit value extends.
    pub fn narrow(&self, wide: Id, signed: bool) -> Option<Id> {
        let (low, high) = self.halves(wide);
        let extends = match (signed, self.constant(high)) {
            (false, _) => high == Id::ZERO,
            (true, Some(0)) => self.fits_unsigned(low, 31),
            (true, Some(u32::MAX)) => self.constant(low).is_some_and(|low| (low as i32) < 0),
            (true, _) => self.with_constant(high, Op::AShr) == Some((low, 31)),
        };
        extends.then_some(low)
    }

    /// The bits of a 64-bit value that may be set.
    pub fn wide_max(&self, wide: Id) -> u64 {
        let (low, high) = self.halves(wide);
        u64::from(self.max(low)) | u64::from(self.max(high)) << 32
    }

    /// The bits of a new node's result that are zero.
    #[inline]
    pub(super) fn known_zeros(&self, node: &Node) -> u32 {
        if node.format != Format::B32 || node.words != 1 {
            return 0;
        }
        let [a, b, c] = node.args;
        let max = |id| u64::from(self.max(id));
        let zeros = |id: Id| self[id].bits;
        let trailing = |id| zeros(id).trailing_ones();
        match node.op {
            Op::And => zeros(a) | zeros(b),
            Op::Or | Op::Xor | Op::UMax | Op::SMin => zeros(a) & zeros(b),
            Op::SMax => zeros(a) & zeros(b) | (zeros(a) | zeros(b)) & 1 << 31,
            Op::UMin => zeros(a) & zeros(b) | bounded(max(a).min(max(b)), 0),
            Op::Select => zeros(b) & zeros(c),
            Op::Add => bounded(max(a) + max(b), trailing(a).min(trailing(b))),
            Op::Sub => low_mask(trailing(a).min(trailing(b))),
            Op::Mul => bounded(max(a) * max(b), trailing(a) + trailing(b)),
            Op::MulHiU => bounded((max(a) * max(b)) >> 32, 0),
            Op::Shl => match self.constant(b) {
                Some(amount) => !(self.max(a) << amount),
                None => bounded(max(a) << max(b).min(31), trailing(a)),
            },
            Op::LShr => self.constant(b).map_or(bounded(max(a), 0), |amount| !(self.max(a) >> amount)),
            Op::UBfe => match (self.constant(b), self.constant(c)) {
                (Some(offset), Some(width)) => !(self.max(a) >> offset & low_mask(width)),
                _ => !low_mask(self.max(c).min(31)),
            },
            Op::Pack => zeros(a) & 0xffff | zeros(b) << 16,
            Op::Ctpop => !63,
            Op::Gpu(Gpu::MbcntLo | Gpu::MbcntHi) => bounded(max(b) + 32, 0),
            Op::Gpu(Gpu::ReadFirstLane) => zeros(a),
            _ => 0,
        }
    }
}
