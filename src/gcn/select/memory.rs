//! Loads, stores and atomics. An access becomes as many instructions as its storage needs for its words.

use super::stage::{NONE, absent, flagged};
use super::values::Words;
use super::{Selector, memory_opcodes as opcodes};
use crate::Error;
use crate::gcn::machine::{Arg, ArgFlags, Instr, Kind, Traits};
use crate::ir::{AtomicOp, Ordering, Scope};
use crate::isa::{self, Field, Modifiers};
use crate::opt::{self, Access, Conversion, Home, Id, Node, Op, Storage, arg};
use crate::target::Features;
use smallvec::SmallVec;

/// What one instruction of an access moves.
struct Piece {
    op: Op,
    access: Access,
    result: Words,
    data: SmallVec<[Id; 4]>,
    /// A narrow store takes the high half of its register.
    from_high_half: bool,
    /// A load of a half goes to the high half of this word.
    low_half: Option<Id>,
}

impl Selector<'_> {
    pub(super) fn access(&mut self, id: Id, node: &Node) {
        let (mut access, args) = (*self.body.access(id), self.body.args(id));
        let pack = if access.size == 2 { self.state.packed_loads.remove(&id) } else { None };
        let has_result = self.is_wanted(id) || node.op == Op::Load;
        let mut result = if has_result { self.result(pack.unwrap_or(id)) } else { Words::new() };
        if node.op == Op::Load && access.is_plain() && node.words > 1 {
            self.trim(&mut access, &mut result, node);
        }
        if node.home == Home::Scalar && node.op == Op::Load {
            return self.scalar_load(&access, &result, args);
        }
        let mut data = if node.op == Op::Load { Default::default() } else { self.word_ids(args[arg::DATA]) };
        let is_narrow_store = node.op == Op::Store && access.size < 4 && access.conversion == Conversion::None;
        let from_high_half = is_narrow_store && self.chip.has(Features::PACKED_MATH) && self.half_of(data[0]).1;
        if from_high_half {
            data[0] = self.half_of(data[0]).0;
        }
        self.release(&access);
        let mut done = 0;
        while done < access.size {
            let rest = Access {
                size: access.size - done,
                offset: access.offset + i32::from(done),
                align: 1 << (access.align | done).trailing_zeros(),
                ..access
            };
            let size = if node.op == Op::Atomic || access.conversion != Conversion::None {
                rest.size
            } else {
                self.piece_size(&rest)
            };
            let words = |len: usize| {
                if size == access.size {
                    0..len
                } else {
                    (usize::from(done / 4)).min(len)..usize::from((done + size) / 4).min(len)
                }
            };
            let (result, data) =
                (Words::from_slice(&result[words(result.len())]), SmallVec::from_slice(&data[words(data.len())]));
            let low_half = pack.map(|pack| self.body[pack].args[0]);
            let piece = Piece { op: node.op, access: Access { size, ..rest }, result, data, from_high_half, low_half };
            if matches!(access.storage, Storage::Lds | Storage::Gds) {
                self.lds(piece, args[arg::ADDRESS])
            } else {
                self.vector_memory(piece, args)
            }
            done += size;
        }
        self.acquire(node.op, &access);
    }

    /// Has the load of a pair's high half write it over the load of the low one, if that needs no wait between them.
    pub(super) fn pack_in_load(&mut self, low: Id, high: Id) -> bool {
        let is_half = |id: Id| {
            let is_plain = |access: &Access| {
                let is_in_order = access.storage == Storage::Buffer || access.storage == Storage::Global;
                is_in_order && access.size == 2 && access.is_plain() && access.conversion == Conversion::None
            };
            self.sole(id).is_some_and(|node| node.op == Op::Load && node.home != Home::Scalar)
                && is_plain(self.body.access(id))
                && !self.body.access(id).traits.contains(opt::Traits::TFE)
        };
        let keeps_half = self.chip.has(Features::PACKED_MATH) && !self.chip.has(Features::SRAM_ECC_SETTING);
        let is_cheap = keeps_half && !self.chip.has(Features::SPLIT_COUNTERS) && !self.chip.has(Features::XNACK);
        let packs = is_cheap && low < high && is_half(low) && is_half(high);
        if packs {
            self.want(high);
            self.state.packed_loads.insert(high, self.node);
        }
        packs
    }

    /// Leaves out the words at the ends of a load that nothing uses.
    fn trim(&self, access: &mut Access, result: &mut Words, node: &Node) {
        let (first, end) = (node.bits.trailing_zeros() as usize, 32 - node.bits.leading_zeros() as usize);
        if access.conversion != Conversion::None {
            if !access.traits.intersects(opt::Traits::D16 | opt::Traits::TFE) {
                result.truncate(end);
                access.size = end as u8;
            }
        } else if access.stride == 0 && !access.traits.contains(opt::Traits::SWIZZLED) {
            let len = if node.home == Home::Scalar {
                (end - first).next_power_of_two().min(result.len())
            } else {
                end - first
            };
            let first = first.min(result.len() - len);
            *result = result[first..first + len].into();
            (access.size, access.offset) = (4 * len as u8, access.offset + 4 * first as i32);
            access.align = 1 << (access.align | (4 * first as u8)).trailing_zeros();
        }
    }

    fn piece_size(&self, rest: &Access) -> u8 {
        match (rest.storage, rest.size) {
            (Storage::Lds | Storage::Gds, _) => rest.lds_piece(self.chip) as u8,
            (Storage::Private, size) if !self.chip.has(Features::ARCHITECTED_SCRATCH) => size.min(4),
            (Storage::Generic, size) if self.body.has_flat_frame && !self.chip.has(Features::FLAT_SCRATCH_POINTER) => {
                size.min(4)
            }
            // A generic address may lead to scratch memory or to LDS, which wants natural alignment.
            (Storage::Generic, size @ 8..) if rest.align < size.min(16).next_power_of_two() => 4,
            (_, 12) if !self.chip.has(Features::WIDE_ACCESSES) => 8,
            (_, size) => size.min(16),
        }
    }

    /// An instruction that may be replayed must keep its own operands.
    pub(super) fn replay_flags(&self) -> ArgFlags {
        if self.chip.has(Features::XNACK) { ArgFlags::EARLY } else { ArgFlags::empty() }
    }

    /// How an access is ordered against others.
    pub(super) fn memory_traits(&mut self, op: Op, access: &Access) -> Traits {
        let (reads, writes) = match access.storage {
            Storage::Lds | Storage::Gds => (Traits::READS_LDS, Traits::WRITES_LDS),
            Storage::Generic => (Traits::READS_LDS | Traits::READS_MEMORY, Traits::WRITES_LDS | Traits::WRITES_MEMORY),
            _ => (Traits::READS_MEMORY, Traits::WRITES_MEMORY),
        };
        match op {
            Op::Load if !access.is_plain() => writes | Traits::ORDERED,
            Op::Load if access.traits.contains(opt::Traits::INVARIANT) => Traits::empty(),
            Op::Load => reads,
            // Helper lanes have private memory of their own.
            _ if access.storage == Storage::Private => writes | Traits::ORDERED,
            _ => writes | self.exact(),
        }
    }

    fn unsupported_atomic(&mut self, access: &Access) {
        self.fail(Error::unsupported(format!(
            "{} has no such atomic operation on {:?} memory",
            self.chip.name, access.storage
        )));
    }

    fn lds(&mut self, mut piece: Piece, base: Id) {
        let access = piece.access;
        let is_split = access.size >= 8 && (access.stride != 0 || access.align < access.size.next_power_of_two());
        let pair = if is_split && piece.op != Op::Atomic { access.lds_pair_offsets() } else { None };
        let Some(op) = opcodes::lds(
            piece.op,
            &access,
            pair.map(|(_, is_coarse)| is_coarse),
            piece.from_high_half,
            !piece.result.is_empty(),
        ) else {
            return self.unsupported_atomic(&access);
        };
        let (address, imm) = match pair {
            Some(([first, second], _)) => (self.vgprs(&[base]), first | second << 8),
            None if access.offset <= 0xffff => (self.vgprs(&[base]), access.offset as u32),
            None => (self.vector_sum(base, access.offset as u32), 0),
        };
        let mut second = absent();
        if !piece.data.is_empty() && (pair.is_some() || access.atomic == Some(AtomicOp::CmpSwap)) {
            let half = piece.data.len() / 2;
            if access.atomic.is_some() {
                piece.data.rotate_left(half);
            }
            second = self.vgprs(&piece.data[half..]);
            piece.data.truncate(half);
        }
        let data = if piece.data.is_empty() { absent() } else { self.vgprs(&piece.data) };
        let mut traits = self.memory_traits(piece.op, &access);
        let is_gds = access.storage == Storage::Gds;
        if is_gds && !self.chip.has(Features::GDS) {
            return self.fail(Error::unsupported(format!("{} has no GDS", self.chip.name)));
        }
        let gds_size = || self.number(self.source.attributes.gds_size.unwrap_or(u32::MAX).min(u16::MAX.into()));
        let limit = is_gds.then(gds_size).or(self.chip.has(Features::LDS_LIMIT_IN_M0).then_some(Arg::ALL_ONES));
        traits.set(Traits::READS_M0, limit.is_some());
        self.emit(op, &[&piece.result], &[NONE, &second, &address, &data, limit.as_slice()])
            .add(traits)
            .set(Modifiers::NONE.with_flag(Field::GDS, is_gds), imm as i32);
    }

    fn vector_memory(&mut self, piece: Piece, args: &[Id]) {
        let access = piece.access;
        let address = self.address_of(&access, args);
        let Some(op) = opcodes::vector(address.family, piece.op, &access, piece.from_high_half) else {
            return self.unsupported_atomic(&access);
        };
        let mut modifiers = self
            .cache_bits(piece.op, &access)
            .union(address.modifiers)
            .with_flag(Field::TFE, access.traits.contains(opt::Traits::TFE));
        if let Conversion::Typed(format) = access.conversion {
            modifiers = modifiers.with(Field::FORMAT, format.into());
        }
        self.drain_for(piece.op, modifiers);
        let mut traits = self.memory_traits(piece.op, &access) | address.traits;
        let is_raw = access.conversion == Conversion::None && !access.traits.contains(opt::Traits::SWIZZLED);
        traits.set(Traits::LINEAR, is_raw && piece.op != Op::Atomic && access.is_plain() && address.traits.is_empty());
        let shares_registers = address.family == opcodes::Family::Buffer;
        let operands = [&address.base[..], &[address.scalar_offset], &address.vector];
        if let Some(low) = piece.low_half {
            let (result, kept) = (flagged(piece.result, ArgFlags::TIED), [self.vgpr(low).with(ArgFlags::TIED)]);
            let op =
                if shares_registers { isa::Op::buffer_load_short_d16_hi } else { isa::Op::global_load_short_d16_hi };
            let sources = [operands[0], operands[1], operands[2], NONE, &kept];
            self.emit(op, &[&result], &sources).add(traits).set(modifiers, address.offset);
            return;
        }
        self.transfer(op, piece.result, operands, &piece.data, shares_registers, modifiers.has(Field::TFE))
            .add(traits)
            .set(modifiers, address.offset);
    }

    /// Emits a vector memory instruction with its result and its data.
    ///
    /// A buffer or image atomic returns its result over its data, and a load with a status word leaves the registers
    /// as they are where it fails.
    pub(super) fn transfer(
        &mut self,
        op: isa::Op,
        mut result: Words,
        address: [&[Arg]; 3],
        data: &[Id],
        shares_registers: bool,
        has_status: bool,
    ) -> &mut Instr {
        let (mut stored, mut kept) = (if data.is_empty() { absent() } else { self.vgprs(data) }, Words::new());
        if has_status {
            kept = self.temporary(Kind::Vector, result.len() as u32);
            kept.iter().for_each(|&word| _ = self.copy(word, Arg::ZERO));
            (result, kept) = (flagged(result, ArgFlags::TIED), flagged(kept, ArgFlags::TIED));
        } else if shares_registers && !result.is_empty() && !data.is_empty() {
            result.extend(self.temporary(Kind::Vector, (stored.len() - result.len()) as u32));
            (result, stored) = (flagged(result, ArgFlags::TIED), flagged(stored, ArgFlags::TIED));
        } else {
            // In a waterfall loop, later lanes take derivatives from the coordinates of earlier ones.
            let repeats = address[..2].iter().any(|words| words[0].has(ArgFlags::SCATTERED));
            result = flagged(result, if repeats { ArgFlags::EARLY } else { self.replay_flags() });
        }
        self.state.has_loads |= !result.is_empty();
        self.emit(op, &[&result], &[address[0], address[1], address[2], &stored, &kept])
    }

    /// `global.atomic.ordered.add`.
    pub(super) fn ordered_global_add(&mut self, result: Words, pointer: Id, data: Id) {
        let access = Access { ordering: Ordering::Monotonic, scope: Scope::Agent, ..Access::default() };
        let (address, data) = (self.flat_address(&access, pointer), self.word_ids(data));
        let (traits, modifiers) = (self.memory_traits(Op::Atomic, &access), self.cache_bits(Op::Atomic, &access));
        self.transfer(
            isa::Op::global_atomic_ordered_add_b64,
            result,
            [&address.base, NONE, &address.vector],
            &data,
            false,
            false,
        )
        .add(traits)
        .set(modifiers, address.offset);
    }
}
