//! `memcpy`, `memmove` and `memset`: straight code for a short run, and otherwise a loop over chunks and then the rest.

use super::memory::Place;
use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::Result;
use crate::ir::{self, BinaryOp, Flags, IntPredicate, Math, Type, Value, space};
use crate::opt::{Format, Id, Marks, Op, Storage};

/// In units of what one access can take: a round of the loop, and the longest run that needs no loop.
const CHUNK: u32 = 4;
const LONGEST_STRAIGHT: u32 = 32;

#[derive(Clone, Copy)]
struct Transfer {
    to: Place,
    from: Origin,
    /// The width of offsets.
    bits: u32,
}

#[derive(Clone, Copy)]
enum Origin {
    Memory(Place),
    /// A word of four equal bytes.
    Pattern(Id),
}

impl Lowerer<'_> {
    pub(super) fn bulk_transfer(&mut self, op: Math, operands: &[Value], mut flags: Flags) -> Result<Slot> {
        let &[target, source, length, is_volatile] = operands else { return Ok(Slot::EMPTY) };
        flags.set(Flags::VOLATILE, self.immediate(is_volatile) != 0);
        let to = self.bulk_place(target, flags)?;
        let (from, unit) = if op == Math::Memset {
            let byte = self.scalar(source);
            let byte = self.b.extend(byte, 8, false);
            (Origin::Pattern(self.b.int_by(Op::Mul, byte, 0x0101_0101)), self.unit_of(to))
        } else {
            let from = self.bulk_place(source, flags)?;
            (Origin::Memory(from), self.unit_of(to).min(self.unit_of(from)))
        };
        let (length_bits, length) = (self.type_of(length).bits(), self.scalar(length));
        let length = self.b.resize(length, length_bits, 64, false);
        let is_short = self.b.narrow(length, false).is_some() || self.b[to.pointer].words == 1;
        let transfer = Transfer { to, from, bits: if is_short { 32 } else { 64 } };
        let length = self.b.resize(length, 64, transfer.bits, false);
        match self.b.constant(length) {
            Some(size) if size <= unit * LONGEST_STRAIGHT => self.move_bytes(transfer, size)?,
            _ => {
                let goes_down = if op == Math::Memmove { self.lies_above(target, source)? } else { Id::FALSE };
                self.either(goes_down, &mut |this, goes_down| {
                    this.move_in_loops(transfer, length, unit * CHUNK, goes_down).map(|()| Lanes::new())
                })?;
            }
        }
        Ok(Slot::EMPTY)
    }

    fn bulk_place(&mut self, pointer: Value, flags: Flags) -> Result<Place> {
        let place = self.place(ir::Access::default(), pointer, flags)?;
        let stated = if flags.contains(Flags::WORD_ALIGNED) { 2 } else { 0 };
        let known = self.b.max(self.b.word(place.pointer, 0)).trailing_zeros();
        Ok(Place { align: 1 << known.clamp(stated, 4), ..place })
    }

    /// Whether a copy upwards might overwrite what it has yet to read.
    fn lies_above(&mut self, target: Value, source: Value) -> Result<Id> {
        let (types, mut pointers) =
            ([target, source].map(|value| self.type_of(value)), [target, source].map(|value| self.scalar(value)));
        if types[0] != types[1] {
            for (pointer, ty) in pointers.iter_mut().zip(types) {
                *pointer = self.change_space(*pointer, ty, Type::pointer(space::GENERIC))?;
            }
        }
        Ok(self.b.icmp(IntPredicate::Ugt, pointers[0], pointers[1]))
    }

    /// All is read before anything is written.
    fn move_bytes(&mut self, transfer: Transfer, size: u32) -> Result<()> {
        let words = match transfer.from {
            Origin::Memory(from) => self.load_bytes(from, size)?,
            Origin::Pattern(word) => Lanes::from_elem(word, size.div_ceil(4) as usize),
        };
        self.store_bytes(transfer.to, &words, size)
    }

    /// The same transfer from `offset` on, which is a multiple of `align`.
    fn skipping(&mut self, transfer: Transfer, offset: Id, align: u32) -> Transfer {
        let mut moved = |place: Place| {
            let bits = 32 * u32::from(self.b[place.pointer].words);
            let offset = self.b.resize(offset, transfer.bits, bits, false);
            let marks = if place.access.storage == Storage::Private { Marks::NUW } else { Marks::empty() };
            let pointer = self.b.integer_binary(BinaryOp::Add, bits, [place.pointer, offset], marks, Flags::empty());
            Place { pointer, align: place.align.min(align), ..place }
        };
        let from = match transfer.from {
            Origin::Memory(from) => Origin::Memory(moved(from)),
            pattern => pattern,
        };
        Transfer { to: moved(transfer.to), from, ..transfer }
    }

    fn offset_math(&mut self, op: BinaryOp, offset: Id, constant: u64) -> Id {
        let format = if self.b[offset].words == 1 { Format::B32 } else { Format::B64 };
        let constant = self.b.constant_in(format, constant);
        self.b.integer_binary(op, 32 * u32::from(format.words()), [offset, constant], Marks::empty(), Flags::empty())
    }

    fn move_in_loops(&mut self, transfer: Transfer, length: Id, chunk: u32, goes_down: bool) -> Result<()> {
        let start = self.offset_math(BinaryOp::And, length, 0);
        let chunks_end = self.offset_math(BinaryOp::And, length, !u64::from(chunk - 1));
        for is_rest in [goes_down, !goes_down] {
            match self.b.wide_constant(length) {
                _ if !is_rest => self.move_range(transfer, [start, chunks_end], chunk, goes_down)?,
                None => self.move_range(transfer, [chunks_end, length], 1, goes_down)?,
                Some(length) => {
                    let rest = self.skipping(transfer, chunks_end, chunk);
                    self.move_bytes(rest, length as u32 % chunk)?;
                }
            }
        }
        Ok(())
    }

    /// Moves what lies between two offsets, `size` bytes at a time.
    fn move_range(&mut self, transfer: Transfer, [low, high]: [Id; 2], size: u32, goes_down: bool) -> Result<()> {
        let (first, last, op) = if goes_down { (high, low, BinaryOp::Sub) } else { (low, high, BinaryOp::Add) };
        if first == last {
            return Ok(());
        }
        let test = |this: &mut Self, offset| Ok((this.b.icmp(IntPredicate::Ne, offset, last), offset));
        let step = |this: &mut Self, offset| {
            let next = this.offset_math(op, offset, size.into());
            let part = this.skipping(transfer, if goes_down { next } else { offset }, size);
            this.move_bytes(part, size).map(|()| next)
        };
        self.repeat(first, test, step).map(drop)
    }
}
