//! Loads, stores and atomics. A thread writes only to an arena of its own, unless order cannot matter.

use super::shader::MOST_THREADS;
use super::{Classes, Generator, Spread};
use amdgcn::Result;
use amdgcn::ir::{
    Access, Aggregate, AtomicOp, BinaryOp, BufferKind, BufferOperands, Convention, Flags, Global, Gpu, Ordering, RmwOp,
    Scope, Type, Value, space,
};
use amdgcn::target::Features;

pub(super) const ARENAS: Classes = Classes::GLOBAL.union(Classes::BUFFERS).union(Classes::LDS).union(Classes::PRIVATE);
const ARENA_BYTES: u32 = 32;
const QUAD: Type = Type::I32.with_lanes(4);

/// Bytes that one thread reads and writes at any width. They hold only integers, whose bits are always known.
#[derive(Clone, Copy)]
pub(super) enum Arena {
    At(Value),
    /// A byte offset into the buffer that is written.
    InBuffer(Value),
}

/// Places in the table of descriptors. Images follow these.
#[derive(Clone, Copy)]
pub(super) enum Descriptor {
    Written,
    Raw,
    OtherRaw,
    Indexed,
    Sampler,
    FirstImage,
}

/// The operations of which any order gives one total, and then the others.
#[rustfmt::skip]
const ATOMICS: [(RmwOp, AtomicOp); 12] = [
    (RmwOp::Add, AtomicOp::Add), (RmwOp::Sub, AtomicOp::Sub), (RmwOp::And, AtomicOp::And), (RmwOp::Or, AtomicOp::Or),
    (RmwOp::Xor, AtomicOp::Xor), (RmwOp::Min, AtomicOp::SMin), (RmwOp::Max, AtomicOp::SMax),
    (RmwOp::UMin, AtomicOp::UMin), (RmwOp::UMax, AtomicOp::UMax),
    (RmwOp::Xchg, AtomicOp::Swap), (RmwOp::UIncWrap, AtomicOp::Inc), (RmwOp::UDecWrap, AtomicOp::Dec),
];
const COMMUTING_ATOMICS: usize = 9;

impl Generator {
    pub(super) fn open_arenas(&mut self) -> Result<()> {
        if self.allows(Classes::GLOBAL) && self.may_store_through_pointers() {
            let offset = self.claim_for_each_thread(ARENA_BYTES)?;
            let pointer = self.offset(self.resources.out, offset)?;
            self.resources.arenas.push(Arena::At(pointer));
        }
        if self.allows(Classes::BUFFERS) {
            let offset = self.claim_for_each_thread(ARENA_BYTES)?;
            self.resources.arenas.push(Arena::InBuffer(offset));
        }
        if self.allows(Classes::LDS) && self.is_compute() {
            let lds = self.lds("arenas", ARENA_BYTES * MOST_THREADS)?;
            let offset = self.with_constant(BinaryOp::Mul, self.resources.thread, ARENA_BYTES.into())?;
            self.offset(lds, offset).and_then(|pointer| self.fill_arena(pointer, QUAD))?;
            self.resources.shared_lds = Some(self.lds("shared", 4 * MOST_THREADS)?);
        }
        if self.allows(Classes::PRIVATE) {
            let array = Aggregate::Array { element: Type::I32, length: ARENA_BYTES / 4 };
            let (array, one) = (self.b.module_mut().aggregate_type(array)?, self.b.i32(1));
            let (pointer, unit) = (self.b.alloca(array, one, 5)?, self.pick(&[Type::I32, QUAD]));
            self.fill_arena(pointer, unit)?;
        }
        Ok(())
    }

    fn lds(&mut self, name: &str, bytes: u32) -> Result<Value> {
        let ty = self.b.module_mut().aggregate_type(Aggregate::Array { element: Type::I8, length: bytes })?;
        let initializer = self.b.undef(ty)?;
        self.global(name, space::LDS, initializer)
    }

    fn global(&mut self, name: &str, space: u16, initializer: Value) -> Result<Value> {
        let (name, ty, is_constant) = (name.into(), self.b.type_of(initializer), space == space::CONSTANT);
        let global = Global {
            name,
            ty,
            space,
            align_log2: 5,
            is_constant,
            is_local: true,
            initializer: Some(initializer),
            origin: 0,
        };
        self.b.add_global(global).map(|id| self.b.global_address(id))
    }

    fn fill_arena(&mut self, pointer: Value, unit: Type) -> Result<()> {
        let value = self.operand(unit, Spread::Divergent, 0)?;
        for offset in (0..ARENA_BYTES).step_by(unit.bits() as usize / 8) {
            let (value, offset) = (self.with_constant(BinaryOp::Add, value, offset.into())?, self.b.i32(offset));
            let address = self.offset(pointer, offset)?;
            self.b.store(address, value, self.b.natural_access(unit))?;
        }
        self.resources.arenas.push(Arena::At(pointer));
        Ok(())
    }

    /// An offset below `bytes` that is aligned for `ty`: a constant, or computed.
    fn aligned_offset(&mut self, ty: Type, bytes: u32, spread: Spread) -> Result<Value> {
        let mask = (bytes - 1) & self.b.module().layout(ty).size.next_power_of_two().wrapping_neg();
        if self.one_in(3) { Ok(self.b.i32(self.dice.u32(..) & mask)) } else { self.masked(spread, mask) }
    }

    pub(super) fn load_invariant(&mut self, ty: Type, address: Value) -> Result<Value> {
        let value = self.b.load(ty, address, self.b.natural_access(ty))?;
        self.b.add_flags(value, Flags::INVARIANT);
        Ok(value)
    }

    pub(super) fn descriptor(&mut self, place: u32, words: u8) -> Result<Value> {
        let offset = self.b.i32(32 * place);
        let address = self.b.gep(Type::I8, &[self.resources.descriptors, offset])?;
        self.b.add_flags(address, Flags::INBOUNDS);
        self.load_invariant(Type::I32.with_lanes(words), address)
    }

    fn in_buffer(&mut self, buffer: Descriptor, offset: Value, data: Option<Value>) -> Result<BufferOperands> {
        let (resource, zero) = (self.descriptor(buffer as u32, 4)?, self.b.i32(0));
        Ok(BufferOperands {
            data,
            compare: None,
            resource,
            index: None,
            offset,
            scalar_offset: zero,
            format: None,
            cache: zero,
        })
    }

    /// In one piece if the elements are words, and else one by one.
    pub(super) fn store_in_buffer(&mut self, value: Value, offset: Value) -> Result<()> {
        let ty = self.b.type_of(value);
        let is_whole = ty.element_bits() == 32 && ty.lanes() != 3;
        for lane in 0..if is_whole { 1 } else { ty.element_count() as u32 } {
            let piece = if is_whole { value } else { self.b.element(value, lane)? };
            let offset = self.with_constant(BinaryOp::Add, offset, (lane * ty.element_bits() / 8).into())?;
            let operands = self.in_buffer(Descriptor::Written, offset, Some(piece))?;
            self.b.buffer(BufferKind::Store, Type::VOID, operands)?;
        }
        Ok(())
    }

    /// What buffer instructions move in one piece.
    fn buffer_type(&mut self) -> Type {
        let narrow = if self.allows(Classes::NARROW) { self.pick(&[Type::I8, Type::I16]) } else { Type::I32 };
        self.pick(&[Type::I32, narrow, Type::I32.with_lanes(2), QUAD])
    }

    pub(super) fn arena_access(&mut self) -> Result<()> {
        let Some(arena) = self.dice.choice(self.resources.arenas.iter().copied()) else { return Ok(()) };
        let ty = if matches!(arena, Arena::InBuffer(_)) { self.buffer_type() } else { self.int_type() };
        let (offset_spread, data_spread) = (self.any_spread(), self.any_spread());
        let offset = self.aligned_offset(ty, ARENA_BYTES, offset_spread)?;
        let data = self.dice.bool().then(|| self.expression(ty, data_spread)).transpose()?;
        let result = match arena {
            Arena::At(pointer) => {
                let (address, access) = (self.offset(pointer, offset)?, self.b.natural_access(ty));
                match data {
                    // A store of three elements may write a fourth.
                    Some(data) if ty.lanes() == 3 => return self.output(data),
                    Some(data) => self.b.store(address, data, access)?,
                    None => self.b.load(ty, address, access)?,
                }
            }
            Arena::InBuffer(start) => {
                let offset = self.b.binary(BinaryOp::Add, start, offset)?;
                let operands = self.in_buffer(Descriptor::Written, offset, data)?;
                let (kind, result) =
                    if data.is_some() { (BufferKind::Store, Type::VOID) } else { (BufferKind::Load, ty) };
                self.b.buffer(kind, result, operands)?
            }
        };
        if data.is_some() { Ok(()) } else { self.keep_without_helpers(result, Spread::Divergent) }
    }

    /// From memory that nothing writes: the caller's, or a table in the module.
    pub(super) fn constant_load(&mut self) -> Result<()> {
        let (ty, spread) = (self.int_type(), self.any_spread());
        let (base, bytes) = if self.one_in(4) {
            let table = self.b.byte_string((0..64).map(|_| self.dice.u8(..)).collect())?;
            let name = format!("table{}", self.b.module().globals.len());
            (self.global(&name, space::CONSTANT, table)?, 64)
        } else {
            let start = self.pick(&[0, 64, 1024, 4096, 1 << 20]);
            let start = self.b.i32(start);
            (self.offset(self.resources.constants, start)?, 1024)
        };
        let offset = self.aligned_offset(ty, bytes, spread)?;
        let address = self.offset(base, offset)?;
        let access = self.b.natural_access(ty);
        let value =
            if self.dice.bool() { self.load_invariant(ty, address)? } else { self.b.load(ty, address, access)? };
        self.keep(value, spread)
    }

    /// From a buffer that nothing writes.
    pub(super) fn buffer_load(&mut self) -> Result<()> {
        let (ty, mut spread, start) =
            (self.buffer_type(), self.any_spread(), self.pick(&[0, 16, 1024, 4096, 70_000 * 16]));
        let offset = self.aligned_offset(ty, 256, spread)?;
        let offset = self.with_constant(BinaryOp::Add, offset, start)?;
        let value = match self.dice.u32(..4) {
            0 if ty.bits() >= 32 => {
                let resource = self.descriptor(Descriptor::Raw as u32, 4)?;
                self.b.load_const(ty, resource, offset)?
            }
            1 => {
                let (index, offset) = (Some(self.masked(spread, 63)?), self.aligned_offset(ty, 256, spread)?);
                let operands = BufferOperands { index, ..self.in_buffer(Descriptor::Indexed, offset, None)? };
                self.b.buffer(BufferKind::Load, ty, operands)?
            }
            kind => {
                let mut operands = self.in_buffer(Descriptor::Raw, offset, None)?;
                operands.scalar_offset = self.aligned_offset(QUAD, 256, Spread::Invariant)?;
                // LLVM would select between the two addresses, and takes a 32-bit one to be uniform.
                let has_wide_table = self.b.type_of(self.resources.descriptors).bits() == 64;
                if kind == 2 && has_wide_table && self.allows(Classes::DIVERGENCE) {
                    spread = Spread::Divergent;
                    let (choice, other) =
                        (self.operand(Type::I1, spread, 1)?, self.descriptor(Descriptor::OtherRaw as u32, 4)?);
                    operands.resource = self.b.select(choice, operands.resource, other)?;
                }
                self.b.buffer(BufferKind::Load, ty, operands)?
            }
        };
        self.keep(value, spread)
    }

    /// On the thread's arena, or on a word that all threads share and none reads.
    pub(super) fn atomic(&mut self) -> Result<()> {
        let (ty, spread) = (
            if self.allows(Classes::WIDE) && self.one_in(3) && self.chip.vliw.is_none() {
                Type::I64
            } else {
                Type::I32
            },
            self.any_spread(),
        );
        let is_private =
            |arena| matches!(arena, Arena::At(at) if self.b.type_of(at).address_space() == Some(space::PRIVATE));
        let arenas: Vec<_> = self.resources.arenas.iter().copied().filter(|&arena| !is_private(arena)).collect();
        let own = self.dice.choice(arenas).filter(|_| !self.one_in(4));
        let (op, buffer_op) = self.pick(if own.is_some() { &ATOMICS } else { &ATOMICS[..COMMUTING_ATOMICS] });
        let data = self.operand(ty, spread, 1)?;
        let offset = if own.is_some() {
            self.aligned_offset(ty, ARENA_BYTES, spread)?
        } else {
            let at = self.claim(64);
            self.b.i32(at)
        };
        let expected = (own.is_some() && self.one_in(6)).then(|| self.operand(ty, spread, 0)).transpose()?;
        let shared = if self.may_store_through_pointers() {
            Arena::At(self.resources.out)
        } else {
            Arena::InBuffer(self.b.i32(0))
        };
        let old = match own.unwrap_or(shared) {
            Arena::At(pointer) => {
                let ordering = self.pick(&[Ordering::Monotonic, Ordering::Monotonic, Ordering::SeqCst]);
                let access = Access {
                    ordering,
                    scope: self.pick(&[Scope::Workgroup, Scope::Agent]),
                    ..self.b.natural_access(ty)
                };
                let address = self.offset(pointer, offset)?;
                match expected {
                    Some(expected) => self
                        .b
                        .cmpxchg(address, expected, data, access)
                        .and_then(|pair| self.b.extract_value(pair, 0))?,
                    None => self.b.atomic_rmw(op, address, data, access)?,
                }
            }
            Arena::InBuffer(start) => {
                let offset = self.b.binary(BinaryOp::Add, start, offset)?;
                let operands =
                    BufferOperands { compare: expected, ..self.in_buffer(Descriptor::Written, offset, Some(data))? };
                self.b.buffer(
                    BufferKind::Atomic(if expected.is_some() { AtomicOp::CmpSwap } else { buffer_op }),
                    ty,
                    operands,
                )?
            }
        };
        if own.is_some() && !self.one_in(3) { self.keep_without_helpers(old, Spread::Divergent) } else { Ok(()) }
    }

    /// What NGG counts its primitives with: a register on gfx11, and on gfx12 memory that waits for a matching id.
    pub(super) fn streamout_counter(&mut self) -> Result<()> {
        if self.stage != Convention::Gs || !self.flow.is_converged {
            return Ok(());
        }
        if self.chip_has(Features::GDS) {
            let (amount, op) = (self.masked(Spread::Invariant, 255)?, self.pick(&[Gpu::DsAddGsReg, Gpu::DsSubGsReg]));
            let register = self.b.i32(4 * self.dice.u32(..4));
            let old = self.b.typed_intrinsic(op, Type::I32, &[amount, register])?;
            let old = self.b.intrinsic(Gpu::ReadFirstLane, &[old])?;
            return self.output(old);
        }
        let address = self.claim_for_each_thread(8).and_then(|offset| self.offset(self.resources.out, offset))?;
        let mut id_and_count = || {
            let words = [self.masked(Spread::Divergent, 1)?, self.masked(Spread::Divergent, 255)?];
            self.b.gather(&words).and_then(|words| self.b.bitcast(words, Type::I64))
        };
        let (initial, request) = (id_and_count()?, id_and_count()?);
        self.b.store(address, initial, self.b.natural_access(Type::I64))?;
        let old = self.b.intrinsic(Gpu::GlobalOrderedAdd, &[address, request])?;
        self.keep(old, Spread::Divergent)
    }

    /// Each thread hands a word to another through LDS.
    pub(super) fn exchange(&mut self) -> Result<()> {
        let (Some(lds), Some(threads), true) = (self.resources.shared_lds, self.resources.threads, self.flow.is_whole)
        else {
            return Ok(());
        };
        let (value, access, thread) =
            (self.expression(Type::I32, Spread::Divergent)?, self.b.natural_access(Type::I32), self.resources.thread);
        let address = self.b.gep(Type::I32, &[lds, thread])?;
        self.b.store(address, value, access)?;
        self.barrier()?;
        let last = self.b.i32(threads - 1);
        let mirror = self.b.binary(BinaryOp::Sub, last, thread)?;
        let address = self.b.gep(Type::I32, &[lds, mirror])?;
        let received = self.b.load(Type::I32, address, access)?;
        self.barrier()?;
        self.keep(received, Spread::Divergent)
    }

    fn barrier(&mut self) -> Result<()> {
        self.b.fence(Ordering::Release, Scope::Workgroup)?;
        if self.chip_has(Features::SPLIT_BARRIERS) && self.dice.bool() {
            let (signal, wait) = (self.b.i32(u32::MAX), self.b.constant(Type::I16, u16::MAX.into())?);
            self.b.intrinsic(Gpu::SBarrierSignal, &[signal])?;
            self.b.intrinsic(Gpu::SBarrierWait, &[wait])?;
        } else {
            self.b.intrinsic(Gpu::SBarrier, &[])?;
        }
        self.b.fence(Ordering::Acquire, Scope::Workgroup).map(drop)
    }
}
