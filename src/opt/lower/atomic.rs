//! Atomic updates through pointers. What the hardware lacks is a loop around a compare-and-swap of whole words.

use super::memory::Place;
use super::spaces::Window;
use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::Result;
use crate::ir::{self, AtomicOp, BinaryOp, Flags, IntPredicate, Math, Ordering, RmwOp, Rounding, Scope, Type, Value};
use crate::opt::expand::words_for;
use crate::opt::{Builder, Format, Id, Marks, Op, Storage};
use crate::target::Features;

/// What happens to the value in memory. Values are packed into words.
#[derive(Clone, Copy)]
enum Update {
    Combine(RmwOp, Id),
    Exchange { new: Id, expected: Id },
}

impl Lowerer<'_> {
    pub(super) fn read_modify_write(
        &mut self,
        op: RmwOp,
        access: ir::Access,
        pointer: Value,
        data: Value,
        flags: Flags,
    ) -> Result<Slot> {
        let (place, ty, data) = (self.place(access, pointer, flags)?, self.type_of(data), self.packed(data));
        let old = self.update(place, ty, Update::Combine(op, data))?;
        Ok(self.unpacked(old, ty))
    }

    pub(super) fn compare_exchange(
        &mut self,
        access: ir::Access,
        pointer: Value,
        expected: Value,
        new: Value,
        flags: Flags,
    ) -> Result<Slot> {
        let (place, ty) = (self.place(access, pointer, flags)?, self.type_of(new));
        let (new, expected) = (self.scalar(new), self.scalar(expected));
        let old = self.update(place, ty, Update::Exchange { new, expected })?;
        let swapped = self.b.integer_compare(IntPredicate::Eq, ty.bits(), old, expected);
        Ok(self.keep(&[old, swapped]))
    }

    /// The data of a buffer's or an image's compare-and-swap.
    pub(super) fn exchange_data(&mut self, new: Value, expected: Value) -> Id {
        let (new, expected) = (self.packed(new), self.packed(expected));
        self.concatenate(new, expected)
    }

    fn concatenate(&mut self, low: Id, high: Id) -> Id {
        let words: Lanes = [low, high].into_iter().flat_map(|id| self.words_of(id)).collect();
        self.b.tuple(&words)
    }

    /// Returns the old value.
    fn update(&mut self, place: Place, ty: Type, update: Update) -> Result<Id> {
        Self::check_atomic(place, ty.bits() / 8)?;
        // The hardware's atomics do not reach private memory.
        let (windows, rest) = match place.access.storage {
            Storage::Generic if self.hardware_knows_apertures() => (&[Window::Private][..], Storage::Generic),
            Storage::Generic => (Window::ALL, Storage::Global),
            storage => (&[][..], storage),
        };
        let words = self.in_each_window(place, windows, rest, &mut |this, place| {
            let old = match this.instruction_for(place, ty, update) {
                _ if place.access.storage == Storage::Private => this.update_plainly(place, ty, update)?,
                Some((op, data)) => this.atomic(op, place, data, ty.bits() / 8),
                None => this.update_in_loop(place, ty, update)?,
            };
            Ok(this.words_of(old))
        })?;
        Ok(self.b.tuple(&words))
    }

    /// The hardware's operation for an update, and its data.
    fn instruction_for(&mut self, place: Place, ty: Type, update: Update) -> Option<(AtomicOp, Id)> {
        let (op, data) = match update {
            _ if ty.element_bits() < 32 || ty.is_vector() => return None,
            Update::Exchange { new, expected } => return Some((AtomicOp::CmpSwap, self.concatenate(new, expected))),
            Update::Combine(op, data) => (op, data),
        };
        let (chip, is_lds) = (self.b.chip, matches!(place.access.storage, Storage::Lds | Storage::Gds));
        let adds_floats = is_lds
            && ty == Type::FLOAT
            && chip.has(Features::LDS_FLOAT_ADD)
            && self.b.float_mode.round_f32 == Rounding::NearestEven;
        // Float atomics do not cross the bus to the host's memory.
        let needed = Features::GLOBAL_FLOAT_MIN_MAX
            | if ty == Type::DOUBLE { Features::DOUBLE_ATOMICS } else { Features::empty() };
        let orders_floats = is_lds || chip.has(needed) && place.access.scope < Scope::System;
        let op = match op {
            RmwOp::FMax | RmwOp::FMin | RmwOp::UIncWrap | RmwOp::UDecWrap if self.has_slots() => return None,
            RmwOp::Xchg => AtomicOp::Swap,
            RmwOp::Add => AtomicOp::Add,
            RmwOp::Sub => AtomicOp::Sub,
            RmwOp::And => AtomicOp::And,
            RmwOp::Or => AtomicOp::Or,
            RmwOp::Xor => AtomicOp::Xor,
            RmwOp::Max => AtomicOp::SMax,
            RmwOp::Min => AtomicOp::SMin,
            RmwOp::UMax => AtomicOp::UMax,
            RmwOp::UMin => AtomicOp::UMin,
            RmwOp::UIncWrap => AtomicOp::Inc,
            RmwOp::UDecWrap => AtomicOp::Dec,
            RmwOp::FAdd if adds_floats => AtomicOp::FAdd,
            RmwOp::FMax if orders_floats => AtomicOp::FMax,
            RmwOp::FMin if orders_floats => AtomicOp::FMin,
            _ => return None,
        };
        Some((op, data))
    }

    fn atomic(&mut self, op: AtomicOp, mut place: Place, data: Id, size: u32) -> Id {
        place.access.atomic = Some(op);
        let (base, access) = self.locate(place, 0, size);
        self.add_access(Op::Atomic, access, &[base, data], size as usize / 4)
    }

    fn load_unordered(&mut self, mut place: Place, size: u32) -> Result<Id> {
        place.access.ordering = Ordering::NotAtomic;
        self.load_bytes(place, size).map(|words| self.b.tuple(&words))
    }

    /// No other lane sees private memory.
    fn update_plainly(&mut self, mut place: Place, ty: Type, update: Update) -> Result<Id> {
        let old = self.load_unordered(place, ty.bits() / 8)?;
        let new = self.updated(old, ty, update)?;
        place.access.ordering = Ordering::NotAtomic;
        self.store_bytes(place, &self.words_of(new), ty.bits() / 8).map(|()| old)
    }

    fn update_in_loop(&mut self, mut place: Place, ty: Type, update: Update) -> Result<Id> {
        let (size, is_part) = ((ty.bits() / 8).max(4), ty.bits() < 32);
        let mut shift = Id::ZERO;
        if place.align < 4 {
            let mut address = self.words_of(place.pointer);
            let byte = self.b.int_by(Op::And, address[0], 3);
            (shift, address[0]) = (self.b.int_by(Op::Shl, byte, 3), self.b.int_by(Op::And, address[0], !3));
            (place.pointer, place.align) = (self.b.tuple(&address), 4);
        }
        let own_part = |b: &mut Builder, whole| if is_part { b.int(Op::LShr, whole, shift) } else { whole };
        let attempt = |this: &mut Self, guess| {
            let old = own_part(this.b, guess);
            let mut new = this.updated(old, ty, update)?;
            if is_part {
                let change = this.b.int(Op::Xor, old, new);
                let change = this.b.extend(change, ty.bits(), false);
                let change = this.b.int(Op::Shl, change, shift);
                new = this.b.int(Op::Xor, guess, change);
            }
            let data = this.concatenate(new, guess);
            let found = this.atomic(AtomicOp::CmpSwap, place, data, size);
            Ok((this.b.icmp(IntPredicate::Ne, found, guess), found))
        };
        let guess = self.load_unordered(place, size)?;
        let found = self.repeat(guess, attempt, |_, found| Ok(found))?;
        Ok(own_part(self.b, found))
    }

    fn updated(&mut self, old: Id, ty: Type, update: Update) -> Result<Id> {
        match update {
            Update::Exchange { new, expected } => {
                let matches = self.b.integer_compare(IntPredicate::Eq, ty.bits(), old, expected);
                Ok(self.b.select(matches, new, old))
            }
            Update::Combine(op, data) => {
                let [olds, data] = [old, data].map(|id| self.unpack(&self.words_of(id), ty));
                let lanes = olds.into_iter().zip(data).map(|(old, data)| self.b.combine(op, ty.element(), old, data));
                let lanes = lanes.collect::<Result<Lanes>>()?;
                let words = self.pack(lanes, ty.element_bits());
                Ok(self.b.tuple(&words[..words_for(ty.bits())]))
            }
        }
    }
}

impl Builder {
    /// What an `atomicrmw` leaves in memory.
    fn combine(&mut self, op: RmwOp, ty: Type, old: Id, data: Id) -> Result<Id> {
        let (bits, flags) = (ty.bits(), Flags::empty());
        let integer = |b: &mut Self, op, x, y| b.integer_binary(op, bits, [x, y], Marks::empty(), flags);
        let format = if bits > 32 { Format::B64 } else { Format::B32 };
        let ([zero, one, all], both) = ([0, 1, !0].map(|value| self.constant_in(format, value)), [old, data, data]);
        Ok(match op {
            RmwOp::Xchg => data,
            RmwOp::Add => integer(self, BinaryOp::Add, old, data),
            RmwOp::Sub => integer(self, BinaryOp::Sub, old, data),
            RmwOp::And => integer(self, BinaryOp::And, old, data),
            RmwOp::Or => integer(self, BinaryOp::Or, old, data),
            RmwOp::Xor => integer(self, BinaryOp::Xor, old, data),
            RmwOp::Nand => {
                let common = integer(self, BinaryOp::And, old, data);
                integer(self, BinaryOp::Xor, common, all)
            }
            RmwOp::Max => self.integer_math(Math::SMax, bits, both)?,
            RmwOp::Min => self.integer_math(Math::SMin, bits, both)?,
            RmwOp::UMax => self.integer_math(Math::UMax, bits, both)?,
            RmwOp::UMin => self.integer_math(Math::UMin, bits, both)?,
            RmwOp::UIncWrap => {
                let wraps = self.integer_compare(IntPredicate::Uge, bits, old, data);
                let next = integer(self, BinaryOp::Add, old, one);
                self.select(wraps, zero, next)
            }
            // Zero wraps too, since one less than it is the largest number.
            RmwOp::UDecWrap => {
                let previous = integer(self, BinaryOp::Sub, old, one);
                self.integer_math(Math::UMin, bits, [previous, data, data])?
            }
            RmwOp::USubSat => self.integer_math(Math::USubSat, bits, both)?,
            RmwOp::USubCond => {
                let suffices = self.integer_compare(IntPredicate::Uge, bits, old, data);
                let rest = integer(self, BinaryOp::Sub, old, data);
                self.select(suffices, rest, old)
            }
            RmwOp::FMaximum => self.float_math(Math::Maximum, Format::of_float(ty)?, both, flags)?,
            RmwOp::FMinimum => self.float_math(Math::Minimum, Format::of_float(ty)?, both, flags)?,
            RmwOp::FAdd => self.float_binary(BinaryOp::FAdd, Format::of_float(ty)?, old, data, flags),
            RmwOp::FSub => self.float_binary(BinaryOp::FSub, Format::of_float(ty)?, old, data, flags),
            RmwOp::FMax => self.float_math(Math::MaxNum, Format::of_float(ty)?, both, flags)?,
            RmwOp::FMin => self.float_math(Math::MinNum, Format::of_float(ty)?, both, flags)?,
        })
    }
}
