//! Loads, stores and fences through pointers.
//!
//! An access is cut into pieces that its alignment allows: a run of whole words, two bytes or one.

use super::spaces::Window;
use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::cfg::Nest;
use crate::ir::{self, Flags, Inst, Ordering, Scope, Triple, Type, Value, space};
use crate::opt::expand::words_for;
use crate::opt::{Access, Format, Id, Marks, Op, Storage, Traits};
use crate::target::{Features, Hazards};
use crate::{Error, Result};
use smallvec::SmallVec;

/// The most bytes in one access: what the widest scalar load takes.
pub(super) const WIDEST: u32 = 64;

/// Tracks whether global memory may have been written, in the order of lowering.
#[derive(Default)]
pub(super) struct Writes {
    seen: bool,
    /// Accesses taken to come before any write, each with the end of its outermost loop.
    hopeful: SmallVec<[(u32, u32); 8]>,
}

/// A pointer, and what is known about accesses through it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub pointer: Id,
    pub align: u32,
    pub access: Access,
}

impl Lowerer<'_> {
    /// Call for anything that may write global memory, or make other waves' writes visible.
    pub(super) fn note_write(&mut self) {
        let position = self.b.nest.position(self.current_node());
        self.writes.seen = true;
        for (access, loop_end) in self.writes.hopeful.drain(..) {
            if position < loop_end {
                self.b.accesses[access as usize].traits -= Traits::UNCLOBBERED;
            }
        }
    }

    /// Adds a load, a store or an atomic with a result of `words` words.
    #[inline]
    pub(super) fn add_access(&mut self, op: Op, access: Access, args: &[Id], words: usize) -> Id {
        if self.has_slots() {
            self.access_in_slots(op, access, args, words)
        } else {
            self.add_whole_access(op, access, args, words)
        }
    }

    pub(super) fn add_whole_access(&mut self, op: Op, access: Access, args: &[Id], words: usize) -> Id {
        if op == Op::Load && access.traits.contains(Traits::INVARIANT) && access.may_be_scalar() && access.is_plain() {
            return self.load_once(access, args, words);
        }
        let index = self.b.accesses.len() as u32;
        self.b.accesses.push(access);
        let mut node = self.b.node_with(op, Format::B32, args).words(words as u8).imm(index);
        node.marks.set(Marks::KEEP, op != Op::Load || !access.is_plain());
        let is_bytes = op == Op::Load && access.size < 4 && access.conversion == Default::default();
        node.bits = if is_bytes { !0 << (8 * access.size) } else { 0 };
        let writes = op != Op::Load || access.ordering != Ordering::NotAtomic;
        if writes && !matches!(access.storage, Storage::Lds | Storage::Private) {
            self.note_write();
        } else if access.traits.contains(Traits::UNCLOBBERED) {
            let nest = &self.b.nest;
            let outwards = |&index: &u32| Some(nest.loops[index as usize].parent);
            let around = std::iter::successors(Some(nest.loop_of(self.current_node())), outwards);
            let outermost = around.take_while(|&index| index != Nest::ROOT).last();
            self.writes.hopeful.extend(outermost.map(|outermost| (index, nest.loops[outermost as usize].end)));
        }
        self.b.append(node)
    }

    /// Constants are loaded once in a block. Another block loads them again, which is cheaper than keeping them.
    fn load_once(&mut self, access: Access, args: &[Id], words: usize) -> Id {
        let accesses = &mut self.b.body.accesses;
        let index = *self.state.constant_accesses.entry((access, self.b.block)).or_insert_with(|| {
            accesses.push(access);
            accesses.len() as u32 - 1
        });
        let node = self.b.node_with(Op::Load, Format::B32, args).words(words as u8).imm(index);
        self.b.intern(node)
    }

    pub(super) fn place(&mut self, access: ir::Access, pointer: Value, flags: Flags) -> Result<Place> {
        let (mut id, space) = (self.scalar(pointer), self.type_of(pointer).address_space().unwrap_or(space::GENERIC));
        let storage = match space {
            _ if self.has_slots() => self.storage_in_slots(space, pointer)?,
            space::GLOBAL | space::CONSTANT => Storage::Global,
            space::CONSTANT_32BIT => {
                let (base, offset) = self.b.split_exactly(id, false);
                let base = self.complete_address(base);
                id = self.b.advance(base, offset.into(), Marks::empty());
                Storage::Global
            }
            space::GENERIC if Window::ALL.iter().any(|&window| self.is_exposed(window)) => {
                self.b.has_flat_frame |= self.hardware_knows_apertures() && self.is_exposed(Window::Private);
                Storage::Generic
            }
            space::GENERIC => Storage::Global,
            space::LDS => Storage::Lds,
            space::GDS => Storage::Gds,
            space::PRIVATE => Storage::Private,
            _ => return Err(Error::unsupported(format!("{} cannot access address space {space}", self.b.chip.name))),
        };
        let mut traits = Traits::empty();
        let is_constant = matches!(space, space::CONSTANT | space::CONSTANT_32BIT | space::ARGUMENTS);
        traits.set(Traits::INVARIANT, is_constant || flags.contains(Flags::INVARIANT));
        traits.set(Traits::VOLATILE, flags.contains(Flags::VOLATILE));
        traits.set(Traits::NONTEMPORAL, flags.contains(Flags::NONTEMPORAL));
        traits.set(Traits::ONE_STORAGE, flags.contains(Flags::ONE_ADDRESS_SPACE));
        let ir::Access { ordering, scope, align_log2 } = access;
        Ok(Place {
            pointer: id,
            align: 1 << align_log2.min(4),
            access: Access { storage, traits, ordering, scope, ..Access::default() },
        })
    }

    /// The base and the access for `size` bytes at `offset` from a place.
    pub(super) fn locate(&mut self, place: Place, offset: u32, size: u32) -> (Id, Access) {
        let limits = &self.b.chip.limits;
        let pointer = self.b.advance(place.pointer, offset.into(), Marks::NUW);
        let align = (place.align | offset).trailing_zeros();
        let mut access = Access { size: size as u8, align: 1 << align, ..place.access };
        let (base, constant) = match access.storage {
            _ if self.has_slots() => self.b.split_non_negative(pointer, limits.buffer_offset - WIDEST),
            Storage::Lds if !self.b.chip.suffers(Hazards::NEGATIVE_LDS_BASE) => self.b.split_wrapping(pointer, 0xffff),
            Storage::Lds | Storage::Gds => self.b.split_non_negative(pointer, 0xffff),
            Storage::Private => self.b.split_non_negative(pointer, limits.buffer_offset),
            _ => {
                let (base, constant) = self.b.split_pointer(pointer);
                let (least, most) = match access.storage {
                    // The aperture is chosen before the offset is added.
                    Storage::Generic => (0, 0),
                    _ if access.may_be_scalar() && constant >= 0 => (0, limits.scalar_offset as i32),
                    _ if self.b.chip.has(Features::GLOBAL) => limits.global_offsets,
                    // The access may become a buffer's, and an offset lets its neighbours merge with it.
                    _ => (0, limits.buffer_offset as i32),
                };
                let fits = (least.into()..=most.into()).contains(&constant);
                let kept = if fits { constant } else { constant & i64::from(most) };
                (self.b.advance(base, constant - kept, Marks::empty()), kept as u32)
            }
        };
        access.offset = constant as i32;
        (base, access)
    }

    /// The alignment, up to a word's, that accesses to a place can count on or do without.
    pub(super) fn unit_of(&self, place: Place) -> u32 {
        let tolerant = place.access.storage == Storage::Global
            && self.module.triple == Triple::Hsa
            && self.b.chip.has(Features::UNALIGNED_BUFFERS);
        if tolerant { 4 } else { place.align.min(4) }
    }

    /// The size of the piece that starts `offset` bytes into an access of `size` bytes.
    fn piece_size(&self, place: Place, offset: u32, size: u32) -> u32 {
        match (self.unit_of(place), size - offset) {
            (4, left @ 4..) => (left & !3).min(WIDEST),
            (2.., 2..) => 2,
            _ => 1,
        }
    }

    fn needs_dispatch(&self, place: Place) -> bool {
        place.access.storage == Storage::Generic && !self.hardware_knows_apertures()
    }

    pub(super) fn check_atomic(place: Place, size: u32) -> Result<()> {
        let is_whole = size.is_power_of_two() && size <= place.align.min(8);
        if place.access.ordering != Ordering::NotAtomic && !is_whole {
            return Err(Error::unsupported("an atomic access must be aligned and of at most 8 bytes"));
        }
        Ok(())
    }

    /// Reads bytes into words.
    pub(super) fn load_bytes(&mut self, place: Place, size: u32) -> Result<Lanes> {
        Self::check_atomic(place, size)?;
        if self.needs_dispatch(place) {
            return self
                .in_each_window(place, Window::ALL, Storage::Global, &mut |this, place| this.load_bytes(place, size));
        }
        let (mut words, mut offset) = (Lanes::new(), 0);
        while offset < size {
            let piece = self.piece_size(place, offset, size);
            let loaded = self.load_piece(place, offset, piece);
            self.append_piece(&mut words, loaded, offset, piece);
            offset += piece;
        }
        Ok(words)
    }

    /// Adds `size` loaded bytes to the words that hold the `offset` bytes before them.
    pub(super) fn append_piece(&mut self, words: &mut Lanes, piece: Id, offset: u32, size: u32) {
        match words.last_mut() {
            Some(last) if !offset.is_multiple_of(4) => {
                let shifted = self.b.int_by(Op::Shl, piece, 8 * (offset % 4));
                *last = self.b.int(Op::Or, *last, shifted);
            }
            _ => words.extend((0..words_for(8 * size)).map(|index| self.b.word(piece, index))),
        }
    }

    fn load_piece(&mut self, place: Place, offset: u32, size: u32) -> Id {
        let (base, access) = self.locate(place, offset, size);
        // The scalar unit loads whole words. It is harmless to read the rest of a constant one.
        let within = access.offset as u32 % 4;
        let whole = Access { size: 4, align: 4, offset: access.offset & !3, ..access };
        let base_is_aligned = self.b.max(self.b.word(base, 0)) & 3 == 0 || within == 0 && access.align >= 4;
        if size < 4
            && within + size <= 4
            && base_is_aligned
            && access.traits.contains(Traits::INVARIANT)
            && whole.may_be_scalar()
        {
            let word = self.add_access(Op::Load, whole, &[base], 1);
            return self.b.extract(word, 8 * within, 8 * size, false);
        }
        self.add_access(Op::Load, access, &[base], words_for(8 * size))
    }

    pub(super) fn store_bytes(&mut self, place: Place, words: &[Id], size: u32) -> Result<()> {
        Self::check_atomic(place, size)?;
        if self.needs_dispatch(place) {
            let mut store = |this: &mut Self, place| this.store_bytes(place, words, size).map(|()| Lanes::new());
            return self.in_each_window(place, Window::ALL, Storage::Global, &mut store).map(drop);
        }
        let mut offset = 0;
        while offset < size {
            let piece = self.piece_size(place, offset, size);
            let (data, (base, access)) = (self.cut_piece(words, offset, piece), self.locate(place, offset, piece));
            self.add_access(Op::Store, access, &[base, data], 0);
            offset += piece;
        }
        Ok(())
    }

    /// The `size` bytes at `offset` of some words.
    pub(super) fn cut_piece(&mut self, words: &[Id], offset: u32, size: u32) -> Id {
        let words = &words[offset as usize / 4..];
        if size >= 4 {
            return self.b.tuple(&words[..size as usize / 4]);
        }
        let shifted =
            if offset.is_multiple_of(4) { words[0] } else { self.b.int_by(Op::LShr, words[0], 8 * (offset % 4)) };
        self.b.low_bits(shifted, 8 * size)
    }

    pub(super) fn moved(&mut self, place: Place, offset: u32) -> Place {
        let pointer = self.b.advance(place.pointer, offset.into(), Marks::NUW);
        Place { pointer, align: 1 << (place.align | offset).trailing_zeros(), ..place }
    }

    pub(super) fn load(&mut self, access: ir::Access, pointer: Value, inst: &Inst) -> Result<Slot> {
        let mut place = self.place(access, pointer, inst.flags)?;
        let is_first = !self.writes.seen && !self.b.nest.irreducible && place.access.storage == Storage::Global;
        place.access.traits.set(Traits::UNCLOBBERED, is_first);
        if !is_first && place.access.storage == Storage::Global && self.is_constant_argument(pointer) {
            place.access.traits |= Traits::INVARIANT;
        }
        self.load_value(place, inst.ty)
    }

    /// Whether a pointer is a few steps from a `noalias readonly` kernel argument. The middle end looks further, but
    /// optimised input does not go through it.
    fn is_constant_argument(&self, pointer: Value) -> bool {
        let steps = std::iter::successors(Some(pointer), |&step| self.module.parent_pointer(step));
        let is_constant = |step| match self.module[step].op {
            ir::Op::Param(position) => self.source.function.params[position as usize].is_constant(),
            _ => false,
        };
        self.source.kernel.is_some() && steps.take(8).any(is_constant)
    }

    pub(super) fn load_value(&mut self, place: Place, ty: Type) -> Result<Slot> {
        let mut lanes = Lanes::new();
        for (leaf, offset) in self.leaves(ty)? {
            let place = self.moved(place, offset);
            let words = self.load_bytes(place, leaf.bits().div_ceil(8))?;
            lanes.extend(self.unpack(&words, leaf));
        }
        Ok(self.keep(&lanes))
    }

    pub(super) fn store(&mut self, access: ir::Access, pointer: Value, data: Value, flags: Flags) -> Result<Slot> {
        let (place, mut lanes) = (self.place(access, pointer, flags)?, self.lanes(data)?.into_iter());
        for (leaf, offset) in self.leaves(self.type_of(data))? {
            let mut words = self.pack(lanes.by_ref().take(leaf.element_count()).collect(), leaf.element_bits());
            if let Some(last) = words.last_mut().filter(|_| !leaf.bits().is_multiple_of(8)) {
                *last = self.b.extend(*last, leaf.bits() % 32, false);
            }
            let place = self.moved(place, offset);
            self.store_bytes(place, &words, leaf.bits().div_ceil(8))?;
        }
        Ok(Slot::EMPTY)
    }

    pub(super) fn fence(&mut self, ordering: Ordering, scope: Scope) -> Slot {
        self.add_access(Op::Fence, Access { ordering, scope, ..Access::default() }, &[], 0);
        Slot::EMPTY
    }
}
