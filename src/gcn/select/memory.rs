//! Loads, stores and atomics. An access becomes as many instructions as its storage needs for its words.

use super::stage::{NONE, absent, flagged, row};
use super::values::{Purpose, Words};
use super::vector::Source;
use super::{Selector, memory_opcodes as opcodes};
use crate::Error;
use crate::gcn::machine::{Arg, ArgFlags, Instr, Kind, Special, Traits};
use crate::ir::{AtomicOp, Ordering, Scope, Triple};
use crate::isa::{self, Field, Modifiers};
use crate::opt::{self, Access, Conversion, Format, Home, Id, Node, Op, Storage, arg};
use crate::target::Features;
use smallvec::SmallVec;

/// The last word of a descriptor through which gfx6 reaches global memory: any 32-bit format.
const RAW_FORMAT: u32 = 0xf000;
const BIAS: u32 = 1 << 31;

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

/// The address operands of a vector memory instruction.
struct Address {
    family: opcodes::Family,
    base: Words,
    scalar_offset: Arg,
    vector: Words,
    offset: i32,
    modifiers: Modifiers,
    traits: Traits,
}

impl Address {
    fn flat(family: opcodes::Family, base: Words, vector: Words, offset: i32) -> Self {
        Self {
            family,
            base,
            scalar_offset: Arg::ABSENT,
            vector,
            offset,
            modifiers: Modifiers::NONE,
            traits: Traits::empty(),
        }
    }
}

/// The part of an offset that an instruction with this range cannot hold. Offsets near each other have the same.
fn step_towards(offset: i32, (least, most): (i32, i32)) -> i64 {
    let [offset, least, most] = [offset, least, most].map(i64::from);
    (offset - least) & !(most - least)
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

    fn scalar_load(&mut self, access: &Access, mut result: &[Arg], args: &[Id]) {
        let is_buffer = access.storage == Storage::ConstantBuffer;
        let (base, variable) = match self.body.matching(args[arg::ADDRESS], Op::Add, Format::B64) {
            _ if is_buffer => (args[arg::RESOURCE], args[arg::ADDRESS]),
            Some([a, b, _]) if access.offset == 0 || self.chip.has(Features::SCALAR_OFFSET_BOTH) => {
                let split =
                    [(a, b), (b, a)].into_iter().find_map(|(base, step)| Some((base, self.body.narrow(step, false)?)));
                split.filter(|_| access.offset >= 0).unwrap_or((args[arg::ADDRESS], Id::ZERO))
            }
            _ => (args[arg::ADDRESS], Id::ZERO),
        };
        let step = if is_buffer { 0 } else { access.offset.min(0) };
        let (base, mut offset) = (self.moved_pointer(base, step.into()), access.offset - step);
        while !result.is_empty() {
            // A constant buffer reads as zero past its end, so a load from one may be rounded up.
            let len = if is_buffer && 4 * result.len() >= 3 * result.len().next_power_of_two() {
                result.len().next_power_of_two()
            } else {
                1 << result.len().ilog2()
            };
            let mut words: Words = result.split_off(..len.min(result.len())).unwrap_or_default().into();
            words.extend(self.temporary(Kind::Scalar, (len - words.len()) as u32));
            let (register, imm) = self.scalar_offset(variable, offset as u32);
            let glc = access.traits.contains(opt::Traits::GLC);
            let modifiers = Modifiers::NONE
                .with_flag(Field::GLC, glc)
                .with_flag(Field::DLC, access.traits.contains(opt::Traits::DLC) && self.chip.has(Features::DLC));
            let traits =
                if access.traits.contains(opt::Traits::INVARIANT) { Traits::empty() } else { Traits::READS_MEMORY };
            let words = flagged(words, self.replay_flags());
            self.emit(opcodes::scalar_load(is_buffer, len), &[&words], &[&base, &[register]])
                .add(traits)
                .set(modifiers, imm as i32);
            offset += 4 * len as i32;
        }
    }

    /// An instruction that may be replayed must keep its own operands.
    pub(super) fn replay_flags(&self) -> ArgFlags {
        if self.chip.has(Features::XNACK) { ArgFlags::EARLY } else { ArgFlags::empty() }
    }

    fn scalar_offset(&mut self, variable: Id, constant: u32) -> (Arg, u32) {
        let fits = constant <= self.chip.limits.scalar_offset || self.chip.has(Features::SCALAR_OFFSET_LITERAL);
        let fits = fits && (constant.is_multiple_of(4) || !self.chip.has(Features::SCALAR_OFFSET_IN_DWORDS));
        if variable == Id::ZERO && fits {
            return (Arg::ABSENT, constant);
        }
        if variable != Id::ZERO && (constant == 0 || fits && self.chip.has(Features::SCALAR_OFFSET_BOTH)) {
            return (self.sgpr(variable), constant);
        }
        let (sum, constant) = (self.function.new_registers(Kind::Scalar, 1), self.number(constant));
        if variable == Id::ZERO {
            self.copy(sum, constant);
        } else {
            let variable = self.sgpr(variable);
            self.emit(isa::Op::s_add_i32, &[&[sum]], &[&[variable], &[constant]]);
        }
        (sum, 0)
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
        let address = match access.storage {
            Storage::Buffer | Storage::ConstantBuffer => self.buffer_address(&access, args),
            Storage::Private if self.chip.has(Features::ARCHITECTED_SCRATCH) => {
                self.scratch_address(args[arg::ADDRESS], access.offset)
            }
            Storage::Private => {
                let descriptor = row(self.function.special(Special::ScratchDescriptor, 4), 4);
                self.offset_into(descriptor, args[arg::ADDRESS], access.offset, None)
            }
            Storage::Global if !self.chip.has(Features::FLAT) => {
                self.address_by_descriptor(args[arg::ADDRESS], access.offset)
            }
            _ => self
                .buffer_from_pointer(&access, args[arg::ADDRESS])
                .unwrap_or_else(|| self.flat_address(&access, args[arg::ADDRESS])),
        };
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
        let traits = self.memory_traits(piece.op, &access) | address.traits;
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

    /// An operand that the hardware takes from SGPRs. If it is divergent, the instruction goes into a waterfall loop.
    pub(super) fn descriptor(&mut self, id: Id, traits: &mut Traits) -> Words {
        if self.body[id].home != Home::Divergent {
            return self.wide_sgprs(id);
        }
        *traits |= Traits::WATERFALL | Traits::ORDERED;
        self.function.special(Special::Waterfall, 12);
        self.function.special(Special::WaterfallMasks, 6);
        let ids = self.word_ids(id);
        let word = |id| if self.peek(id, isa::OperandType::B32).is_vgpr() { self.vgpr(id) } else { self.sgpr(id) };
        flagged(ids.into_iter().map(word).collect(), ArgFlags::SCATTERED)
    }

    fn buffer_address(&mut self, access: &Access, args: &[Id]) -> Address {
        let mut traits = Traits::empty();
        let descriptor = self.descriptor(args[arg::RESOURCE], &mut traits);
        let index = access.traits.contains(opt::Traits::INDEXED).then_some(args[arg::INDEX]);
        let mut address = self.offset_into(descriptor, args[arg::ADDRESS], access.offset, index);
        let scalar_offset = args[arg::SCALAR_OFFSET];
        address.scalar_offset = match self.body[scalar_offset].home {
            Home::Divergent => self.descriptor(scalar_offset, &mut traits)[0],
            _ if !self.chip.has(Features::SCALAR_OFFSET_IN_REGISTER) => self.short_scalar(scalar_offset),
            _ if matches!(scalar_offset, Id::ZERO | Id::UNDEF) => Arg::fixed(isa::Operand::NULL),
            _ => self.sgpr(scalar_offset),
        };
        Address { traits, ..address }
    }

    fn offset_into(&mut self, base: Words, variable: Id, constant: i32, index: Option<Id>) -> Address {
        let offset = constant as u32 & self.chip.limits.buffer_offset;
        let (excess, has_offset) = (constant as u32 - offset, variable != Id::ZERO || offset != constant as u32);
        let ids: SmallVec<[Id; 2]> = index.into_iter().chain((has_offset && excess == 0).then_some(variable)).collect();
        let mut vector = self.vgprs(&ids);
        if excess != 0 {
            vector.extend(self.vector_sum(variable, excess));
        }
        let modifiers = Modifiers::NONE.with_flag(Field::OFFEN, has_offset).with_flag(Field::IDXEN, index.is_some());
        let vector = if vector.is_empty() { absent() } else { vector };
        Address {
            family: opcodes::Family::Buffer,
            base,
            scalar_offset: Arg::ZERO,
            vector,
            offset: offset as i32,
            modifiers,
            traits: Traits::empty(),
        }
    }

    /// An SGPR and a VGPR are never used together, since their sum must not carry out of the low two bits.
    fn scratch_address(&mut self, variable: Id, constant: i32) -> Address {
        let offset = constant & self.chip.limits.global_offsets.1;
        let (base, vector) = match variable {
            _ if offset != constant => (absent(), self.vector_sum(variable, (constant - offset) as u32)),
            Id::ZERO => (absent(), absent()),
            _ if self.is_scalar(variable) => (self.wide_sgprs(variable), absent()),
            _ => (absent(), self.vgprs(&[variable])),
        };
        Address::flat(opcodes::Family::Scratch, base, vector, offset)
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

    /// Sees an address as a scalar pointer plus an extended word.
    fn scalar_plus_word(&self, address: Id, signed: bool) -> Option<(Id, Id, Id)> {
        let [a, b, _] = self.body.matching(address, Op::Add, Format::B64)?;
        [(a, b), (b, a)].into_iter().find_map(|(base, step)| {
            let word = self.body.narrow(step, false).or_else(|| self.body.narrow(step, true).filter(|_| signed))?;
            self.is_scalar(base).then_some((base, step, word))
        })
    }

    /// A 64-bit address in VGPRs, with the part of the offset that the instruction cannot hold added to it.
    fn vector_pointer(&mut self, address: Id, offset: i32, (least, most): (i32, i32)) -> (Words, i32) {
        if (least..=most).contains(&offset) {
            return (self.wide_vgprs(address), offset);
        }
        let (step, (low, high)) = (step_towards(offset, (least, most)), self.body.halves(address));
        let sum = self.shared(address, Purpose::Moved(step), (self.vector_file(), 2), |this, first| {
            let words = [[low.into(), Source::number(step as u32)], [high.into(), Source::number((step >> 32) as u32)]];
            this.vector_carry_chain(&row(first, 2), false, &words);
        });
        (row(sum, 2), (i64::from(offset) - step) as i32)
    }

    /// A scalar pointer plus `step`.
    fn moved_pointer(&mut self, base: Id, step: i64) -> Words {
        let pointer = self.wide_sgprs(base);
        if step == 0 {
            return pointer;
        }
        let sum = self.shared(base, Purpose::Moved(step), (Kind::Scalar, 2), |this, first| {
            let [low, high] = [step, step >> 32].map(|half| [this.number(half as u32)]);
            this.emit(isa::Op::s_add_u32, &[&[first]], &[&pointer[..1], &low]).add(Traits::GLUED);
            this.emit(isa::Op::s_addc_u32, &[&[first.next(1)]], &[&pointer[1..], &high]);
        });
        row(sum, 2)
    }

    /// An address plus `step`, as a pointer in SGPRs and an unsigned word in a VGPR.
    fn scalar_base(&mut self, address: Id, step: i64) -> Option<(Words, Words)> {
        if self.is_scalar(address) {
            return Some((self.moved_pointer(address, step), self.vgprs(&[Id::ZERO])));
        }
        if let Some((base, _, word)) = self.scalar_plus_word(address, false) {
            return Some((self.moved_pointer(base, step), self.vgprs(&[word])));
        }
        // A signed word becomes unsigned by adding 2^31, which the pointer gives back.
        let (base, _, word) = self.scalar_plus_word(address, true)?;
        let lowered = self.moved_pointer(base, step - i64::from(BIAS));
        let raised = self.shared(word, Purpose::Biased, (self.vector_file(), 1), |this, to| {
            let sum = this.body.with_constant(word, Op::Add).filter(|_| this.is_near(&this.body[word]));
            let (variable, constant) = sum.unwrap_or((word, 0));
            this.vop(this.adder(false), &[to], &[variable.into(), Source::number(constant ^ BIAS)], Modifiers::NONE);
        });
        Some((lowered, row(raised, 1)))
    }

    fn flat_address(&mut self, access: &Access, address: Id) -> Address {
        let is_global = access.storage == Storage::Global && self.chip.has(Features::GLOBAL);
        let range = if is_global { self.chip.limits.global_offsets } else { (0, 0) };
        let step = step_towards(access.offset, range);
        let (base, (vector, offset)) = match is_global.then(|| self.scalar_base(address, step)).flatten() {
            Some((base, word)) => (base, (word, (i64::from(access.offset) - step) as i32)),
            None => (absent(), self.vector_pointer(address, access.offset, range)),
        };
        let family = if is_global { opcodes::Family::Global } else { opcodes::Family::Flat };
        Address::flat(family, base, vector, offset)
    }

    /// A descriptor of all memory from a scalar pointer on, or from 0.
    fn descriptor_at(&mut self, base: Id) -> Words {
        let start = if base == Id::ZERO { row(Arg::ZERO, 2) } else { self.wide_sgprs(base) };
        let first = self.shared(base, Purpose::Descriptor, (Kind::Scalar, 4), |this, first| {
            this.copy(first, start[0]);
            this.copy(first.next(1), start[1]);
            this.copy(first.next(2), Arg::ALL_ONES);
            this.copy(first.next(3), this.number(RAW_FORMAT));
        });
        row(first, 4)
    }

    /// FLAT has no scalar base and no offset, and its results come in any order. So where nothing better exists, a
    /// scalar pointer becomes a buffer, except under HSA, whose memory a plain descriptor may not reach.
    fn buffer_from_pointer(&mut self, access: &Access, address: Id) -> Option<Address> {
        if access.storage != Storage::Global || self.chip.has(Features::GLOBAL) || self.triple == Triple::Hsa {
            return None;
        }
        let (base, _, word) =
            if self.is_scalar(address) { (address, address, Id::ZERO) } else { self.scalar_plus_word(address, false)? };
        let end = u32::try_from(access.offset).ok()?.checked_add(access.size.into())?;
        self.body.max(word).checked_add(end)?;
        let descriptor = self.descriptor_at(base);
        Some(self.offset_into(descriptor, word, access.offset, None))
    }

    /// Without FLAT, global memory is a buffer that starts at a scalar pointer, or at 0.
    fn address_by_descriptor(&mut self, address: Id, offset: i32) -> Address {
        let range = self.chip.limits.global_offsets;
        let is_whole = self.is_scalar(address) && (range.0..=range.1).contains(&offset);
        let (base, step) = if is_whole {
            (address, Id::ZERO)
        } else {
            self.scalar_plus_word(address, true).map_or((Id::ZERO, address), |(base, step, _)| (base, step))
        };
        let base = self.descriptor_at(base);
        let (vector, offset) = if is_whole { (absent(), offset) } else { self.vector_pointer(step, offset, range) };
        let modifiers = Modifiers::NONE.with_flag(Field::ADDR64, !is_whole);
        Address {
            family: opcodes::Family::Buffer,
            base,
            scalar_offset: Arg::ZERO,
            vector,
            offset,
            modifiers,
            traits: Traits::empty(),
        }
    }
}
