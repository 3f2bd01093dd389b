//! Pointer arithmetic, and the split of an address into a base and a constant that an instruction can hold.

use super::{Lowerer, Slot};
use crate::ir::{Aggregate, BinaryOp, Flags, Inst, Type, Value};
use crate::opt::{Builder, Format, Id, Marks, Node, Op, low_mask};
use crate::{Error, Result};

/// How deep in an address expression constants are looked for.
const SEARCH_DEPTH: u32 = 3;

impl Builder {
    /// Sees a word as a value plus a constant. An `or` counts if its operands share no bit.
    fn as_sum(&self, id: Id) -> Option<(Id, u32)> {
        let Node { op, format: Format::B32, args: [a, b, _], marks, .. } = self[id] else { return None };
        let adds = op == Op::Add || op == Op::Or && (marks.contains(Marks::NUW) || self.are_disjoint(a, b));
        adds.then(|| self.constant(b).map(|constant| (a, constant)))?
    }

    /// Splits off a constant whose addition does not wrap, as a signed or an unsigned number.
    pub(super) fn split_exactly(&self, id: Id, signed: bool) -> (Id, u32) {
        let node = &self[id];
        let is_exact = match signed {
            true => {
                node.marks.contains(Marks::NSW)
                    || self.are_disjoint(node.args[0], node.args[1])
                    || self.fits_unsigned(id, 31) && self.cannot_wrap(node)
            }
            false => node.op == Op::Or || self.cannot_wrap(node),
        };
        self.constant(id).map(|all| (Id::ZERO, all)).or(self.as_sum(id).filter(|_| is_exact)).unwrap_or((id, 0))
    }

    /// The same, or else splits off as much of the constant as fits below the other operand's lowest bit.
    pub(super) fn split_index(&mut self, id: Id, signed: bool) -> (Id, u32) {
        match (self.split_exactly(id, signed), self.as_sum(id)) {
            ((_, 0), Some((base, constant))) => {
                let low = constant & low_mask(self.max(base).trailing_zeros().min(31));
                (self.int_by(Op::Add, base, constant - low), low)
            }
            (exact, _) => exact,
        }
    }

    /// The constant that [`Self::without_constant`] would take out of a sum that may wrap.
    fn constant_within(&self, id: Id, depth: u32) -> u32 {
        let Node { op, format: Format::B32, args: [a, b, _], imm, .. } = self[id] else { return 0 };
        let may_hold = |id: Id| matches!(self[id].op, Op::Const | Op::Add | Op::Or | Op::Shl | Op::Mul);
        let inner = |id| if depth == 0 || !may_hold(id) { 0 } else { self.constant_within(id, depth - 1) };
        match (op, self.constant(b)) {
            (Op::Const, _) => imm,
            (Op::Add | Op::Or, Some(constant)) if self.as_sum(id).is_some() => inner(a).wrapping_add(constant),
            (Op::Add, None) => inner(a).wrapping_add(inner(b)),
            (Op::Shl, Some(amount)) => inner(a) << amount,
            (Op::Mul, Some(factor)) => inner(a).wrapping_mul(factor),
            _ => 0,
        }
    }

    fn without_constant(&mut self, id: Id, depth: u32) -> Id {
        if self.constant_within(id, depth) == 0 {
            return id;
        }
        let Node { op, args: [a, b, _], .. } = self[id];
        let mut inner = |id| if depth == 0 { id } else { self.without_constant(id, depth - 1) };
        match op {
            Op::Const => Id::ZERO,
            Op::Shl | Op::Mul => {
                let a = inner(a);
                self.int(op, a, b)
            }
            _ => {
                let a = inner(a);
                let b = if self.constant(b).is_some() { Id::ZERO } else { self.without_constant(b, depth - 1) };
                self.int(Op::Add, a, b)
            }
        }
    }

    /// Splits a 32-bit address for hardware that adds an offset of up to `limit`, a mask, modulo 2^32.
    pub(super) fn split_wrapping(&mut self, address: Id, limit: u32) -> (Id, u32) {
        for depth in [SEARCH_DEPTH, 0] {
            let constant = self.constant_within(address, depth);
            if constant == 0 {
                break;
            }
            if constant as i32 > 0 && (constant <= limit || depth == 0) {
                let base = self.without_constant(address, depth);
                return (self.int_by(Op::Add, base, constant & !limit), constant & limit);
            }
        }
        (address, 0)
    }

    /// Splits a small constant of either sign off a 32-bit address. Of a sum's two terms it leaves the older alone, which
    /// other addresses are likely to share.
    pub(super) fn split_nearby(&mut self, address: Id) -> (Id, i32) {
        let (sum, outer) = self.as_sum(address).unwrap_or((address, 0));
        let terms = self.matching(sum, Op::Add, Format::B32).map(|[a, b, _]| (a.min(b), a.max(b)));
        let (older, newer) = terms.unwrap_or((Id::ZERO, sum));
        match outer.wrapping_add(self.constant_within(newer, SEARCH_DEPTH)) as i32 {
            constant @ -0xffff..=0xffff if constant != 0 => {
                let newer = self.without_constant(newer, SEARCH_DEPTH);
                (self.int(Op::Add, older, newer), constant)
            }
            _ => (address, 0),
        }
    }

    /// Splits a 32-bit address for hardware that wants the base to be a valid address too.
    pub(super) fn split_non_negative(&self, address: Id, limit: u32) -> (Id, u32) {
        let (base, offset) =
            self.constant(address).map(|all| (Id::ZERO, all)).or(self.as_sum(address)).unwrap_or((address, 0));
        let is_valid = self.fits_unsigned(base, 31) || self[address].marks.contains(Marks::NUW);
        if is_valid && offset <= limit { (base, offset) } else { (address, 0) }
    }

    /// Splits a 64-bit address.
    pub(super) fn split_pointer(&mut self, address: Id) -> (Id, i64) {
        if let Some([base, offset, _]) = self.matching(address, Op::Add, Format::B64)
            && let Some(offset) = self.wide_constant(offset)
        {
            return (base, offset as i64);
        }
        let (low, high) = self.halves(address);
        match self.split_exactly(low, false) {
            (base, offset) if offset != 0 && base != Id::ZERO => (self.pair(base, high), offset.into()),
            _ => (address, 0),
        }
    }

    /// A pointer of either size, moved by a constant.
    pub(super) fn advance(&mut self, pointer: Id, bytes: i64, marks: Marks) -> Id {
        if bytes == 0 {
            return pointer;
        }
        if self[pointer].words == 1 {
            let bytes = self.word_constant(bytes as u32);
            return self.int_marked(Op::Add, pointer, bytes, marks);
        }
        // A small step from an aligned pointer changes only its low word, where a wide sum would not look for it.
        let (base, earlier) = if self[pointer].op == Op::Tuple { self.split_pointer(pointer) } else { (pointer, 0) };
        let bytes = self.pair_constant(bytes.wrapping_add(earlier) as u64);
        self.wide(Op::Add, base, bytes)
    }
}

impl Lowerer<'_> {
    pub(super) fn element_address(&mut self, indexed: Type, operands: &[Value], inst: &Inst) -> Result<Slot> {
        if inst.ty.element_bits() > 64 {
            return Err(Error::unsupported("a buffer resource cannot be indexed"));
        }
        let lanes = (0..inst.ty.element_count()).map(|lane| self.lane_address(indexed, operands, lane, inst.flags));
        let lanes: super::values::Lanes = lanes.collect();
        Ok(self.keep(&lanes))
    }

    /// The constant parts are added last, where an access can take them off again.
    fn lane_address(&mut self, mut ty: Type, operands: &[Value], lane: usize, flags: Flags) -> Id {
        let base = self.slot(operands[0]);
        let (mut address, mut constant) = (self.lane(base, lane), 0i64);
        let is_wide = self.b[address].words == 2;
        for (position, &operand) in operands[1..].iter().enumerate() {
            let (slot, bits) = (self.slot(operand), self.type_of(operand).element_bits());
            let index = self.b.resize(self.lane(slot, lane), bits, if is_wide { 64 } else { 32 }, true);
            if position > 0 {
                match self.module.aggregate(ty) {
                    Some(Aggregate::Struct { .. }) => {
                        let field = self.b.wide_constant(index).and_then(|field| self.module.member(ty, field as u32));
                        let (member, offset) = field.unwrap_or((ty, 0));
                        (ty, constant) = (member, constant.wrapping_add(offset.into()));
                        continue;
                    }
                    Some(&Aggregate::Array { element, .. }) => ty = element,
                    None => ty = ty.element(),
                }
            }
            let stride = self.module.layout(ty).size;
            let steps;
            (address, steps) =
                if is_wide { self.step_wide(address, index, stride) } else { self.step(address, index, stride) };
            constant = constant.wrapping_add(steps.wrapping_mul(stride.into()));
        }
        // No object crosses the end of the address space, so a step forward within one does not wrap.
        let stays_inside = flags.intersects(Flags::INBOUNDS | Flags::NUW) && constant >= 0;
        self.b.advance(address, constant, if stays_inside { Marks::NUW } else { Marks::empty() })
    }

    /// Adds the variable part of `index * stride`, and returns the constant part of the index.
    fn step(&mut self, address: Id, index: Id, stride: u32) -> (Id, i64) {
        if let Some(steps) = self.b.constant(index) {
            return (address, (steps as i32).into());
        }
        let bytes = self.b.int_by(Op::Mul, index, stride);
        (self.b.int(Op::Add, address, bytes), 0)
    }

    fn step_wide(&mut self, address: Id, index: Id, stride: u32) -> (Id, i64) {
        if let Some(steps) = self.b.wide_constant(index) {
            return (address, steps as i64);
        }
        let (index, steps) = match (self.b.narrow(index, false), self.b.narrow(index, true)) {
            (Some(word), _) => {
                let (word, steps) = self.b.split_index(word, false);
                (self.b.widen(word, false), steps.into())
            }
            (_, Some(word)) => {
                let (word, steps) = self.b.split_index(word, true);
                (self.b.widen(word, true), (steps as i32).into())
            }
            _ => self.b.split_pointer(index),
        };
        let (stride, (base, offset)) = (self.b.pair_constant(stride.into()), self.b.split_pointer(address));
        let bytes = self.b.wide(Op::Mul, index, stride);
        let sum = self.b.wide(Op::Add, base, bytes);
        (self.b.advance(sum, offset, Marks::empty()), steps)
    }

    /// `llvm.ptrmask`.
    pub(super) fn mask_address(&mut self, pointer: Value, mask: Value, ty: Type) -> Result<Slot> {
        let (bits, mask_bits) = (ty.element_bits(), self.type_of(mask).element_bits());
        self.map(ty.element_count(), [pointer, mask], |this, [pointer, mask]| {
            let mask = this.b.resize(mask, mask_bits, bits, false);
            Ok(this.b.integer_binary(BinaryOp::And, bits, [pointer, mask], Marks::empty(), Flags::empty()))
        })
    }

    pub(super) fn allocate(&mut self, element: Type, count: Value, align_log2: u8) -> Result<Slot> {
        let count = self.scalar(count);
        let (Some(count), 0) = (self.b.wide_constant(count), self.b.nest.loop_of(self.current_node())) else {
            let name = &self.source.function.name;
            return Err(Error::unsupported(format!("'{name}' allocates private memory dynamically")));
        };
        let offset = u64::from(self.b.frame).next_multiple_of(1 << align_log2.clamp(2, 32));
        let end = count.saturating_mul(self.module.layout(element).size.into()).saturating_add(offset);
        self.b.frame = end.try_into().map_err(|_| Error::limit("private memory must be smaller than 4 GiB"))?;
        Ok(Slot::one(self.b.word_constant(offset as u32)))
    }
}
