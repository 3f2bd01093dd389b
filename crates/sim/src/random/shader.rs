//! The frame of a shader: its arguments, its variables, its outputs and its end.

use super::memory::Arena;
use super::{Classes, Generator, Spread, Variable};
use amdgcn::Result;
use amdgcn::ir::{Access, BinaryOp, Builder, CastOp, Convention, Flags, Gpu, Triple, Type, Value, space};
use amdgcn::target::{Chip, Features, WaveSize};
use fastrand::Rng;

/// No group is larger, so each output has room for every thread.
pub(super) const MOST_THREADS: u32 = 128;
/// The room that one thread has in one output.
const OUTPUT_BYTES: u32 = 32;
/// An NGG shader's arguments follow these. One of them counts the wave's vertices.
const SYSTEM_SGPRS: u32 = 8;
const WAVE_INFO: u32 = 3;

/// What a shader is given.
pub(super) struct Resources {
    /// Global memory, which is handed out in pieces.
    pub out: Value,
    claimed: u32,
    /// Memory that nothing writes.
    pub constants: Value,
    pub descriptors: Value,
    words: Vec<Value>,
    lane_words: Vec<Value>,
    /// A pixel shader's M0 and weights for interpolation.
    pub primitives: Value,
    pub weights: Option<Value>,
    /// Differs for each thread of the group.
    pub thread: Value,
    pub wave: WaveSize,
    /// Known only for a compute shader.
    pub threads: Option<u32>,
    pub arenas: Vec<Arena>,
    pub shared_lds: Option<Value>,
}

pub(super) fn begin(
    b: &mut Builder,
    dice: &mut Rng,
    chip: &Chip,
    stage: Convention,
    classes: Classes,
) -> Result<Resources> {
    let (is_kernel, is_mesa3d) = (stage == Convention::Kernel, dice.bool());
    b.set_triple(match stage {
        Convention::Kernel if chip.vliw.is_some() => Triple::R600,
        Convention::Kernel => Triple::Hsa,
        _ if is_mesa3d => Triple::Mesa3d,
        _ => Triple::Bare,
    });
    let function = b.declare_function("main", stage, Type::VOID, &[])?;
    let [global, constant, short] =
        [space::GLOBAL, space::CONSTANT, space::CONSTANT_32BIT].map(|space| b.module().pointer(space));
    let mut param = |ty, in_sgprs| {
        let param = b.add_param(function, ty)?;
        param.in_sgprs = in_sgprs && !is_kernel;
        Ok(param.value)
    };
    // The mesa3d triple has no parameters for the first two.
    let system_sgprs = if stage == Convention::Gs { 2 * u32::from(is_mesa3d)..SYSTEM_SGPRS } else { 0..0 };
    let system: Vec<_> = system_sgprs.map(|_| param(Type::I32, true)).collect::<Result<_>>()?;
    let out = param(global, true)?;
    let constants = param(if dice.bool() { constant } else { global }, true)?;
    let descriptors = param(if dice.bool() || chip.vliw.is_some() { constant } else { short }, true)?;
    let words = (0..3).map(|_| param(Type::I32, true)).collect::<Result<_>>()?;
    let primitives = param(Type::I32, true)?;
    let weights = (stage == Convention::Ps).then(|| param(Type::FLOAT.with_lanes(2), false)).transpose()?;
    let lane_words: Vec<_> = match stage {
        Convention::Cs => vec![param(Type::I32, false)?],
        Convention::Vs | Convention::Gs => vec![param(Type::I32, false)?, param(Type::I32, false)?],
        _ => Vec::new(),
    };
    let wave = if chip.has(Features::WAVE32) && dice.bool() { WaveSize::Wave32 } else { WaveSize::Wave64 };
    let lanes = chip.vliw.map_or(wave.lanes(), |vliw| vliw.lanes);
    let most = if classes.contains(Classes::LDS) { 2 * lanes } else { lanes };
    let threads = (stage == Convention::Cs || is_kernel)
        .then(|| [lanes, lanes, most, dice.u32(lanes / 4..most)][dice.usize(..4)]);
    let attributes = &mut b.module_mut().functions[function].attributes;
    attributes.wave = Some(wave).filter(|_| chip.has(Features::WAVE32));
    attributes.float_mode.flush_f32 = dice.bool() || chip.vliw.is_some();
    attributes.address_high_bits = if chip.vliw.is_some() { 0 } else { 0x8000 };
    attributes.group_size =
        threads.map(|threads| (threads, threads)).or((stage == Convention::Gs).then_some((1, lanes)));
    b.begin_function(function)?;
    if let Some(&counts) = system.iter().nth_back((SYSTEM_SGPRS - 1 - WAVE_INFO) as usize) {
        let first_bit = b.i32(0);
        b.intrinsic(Gpu::InitExecFromInput, &[counts, first_bit])?;
    }
    let thread = match stage {
        Convention::Cs => lane_words[0],
        Convention::Kernel => b.intrinsic(Gpu::WorkitemIdX, &[])?,
        _ => lane_count(b, wave, None)?,
    };
    let (claimed, arenas, shared_lds) = (0, Vec::new(), None);
    Ok(Resources {
        out,
        claimed,
        constants,
        descriptors,
        words,
        lane_words,
        primitives,
        weights,
        thread,
        wave,
        threads,
        arenas,
        shared_lds,
    })
}

/// How many lanes below this one are in `mask`, or else in the wave.
pub(super) fn lane_count(b: &mut Builder, wave: WaveSize, mask: Option<Value>) -> Result<Value> {
    let words = mask.map(|mask| b.bitcast(mask, Type::I32.with_lanes(wave.mask_words() as u8))).transpose()?;
    let mut count = b.i32(0);
    for (word, op) in (0..wave.mask_words()).zip([Gpu::MbcntLo, Gpu::MbcntHi]) {
        let bits = match words {
            Some(words) => b.element(words, word)?,
            None => b.i32(u32::MAX),
        };
        count = b.intrinsic(op, &[bits, count])?;
    }
    Ok(count)
}

impl Generator {
    pub(super) fn declare_variables(&mut self) -> Result<()> {
        let mut inputs: Vec<_> = self.resources.words.iter().map(|&word| (word, Spread::Invariant)).collect();
        let mut lane_word = self.resources.thread;
        for word in self.resources.lane_words.clone().into_iter().filter(|_| self.stage != Convention::Cs) {
            lane_word = self.b.binary(BinaryOp::Xor, lane_word, word)?;
        }
        inputs.push((self.resources.thread, Spread::Divergent));
        if self.stage == Convention::Kernel || self.is_compute() && self.chip_has(Features::ARCHITECTED_GROUP_IDS) {
            let axis = self.pick(&[Gpu::WorkgroupIdX, Gpu::WorkgroupIdY, Gpu::WorkgroupIdZ]);
            inputs.push((self.b.intrinsic(axis, &[])?, Spread::Invariant));
        }
        if self.is_compute() && self.chip_has(Features::ARCHITECTED_GROUP_IDS) {
            inputs.push((self.b.intrinsic(Gpu::WaveId, &[])?, Spread::Divergent));
        }
        // Arguments are often small numbers; these two have all their bits in play.
        for (value, spread) in [(inputs[0].0, Spread::Invariant), (lane_word, Spread::Divergent)] {
            let (offset, factor) = (self.dice.u64(..), self.dice.u64(..) | 1);
            let value = self.with_constant(BinaryOp::Add, value, offset)?;
            inputs.push((self.with_constant(BinaryOp::Mul, value, factor)?, spread));
        }
        if self.stage == Convention::Ps && self.allows(Classes::FLOAT) {
            inputs.push((self.interpolate()?, Spread::Divergent));
        }
        self.variables.extend(inputs.into_iter().map(|(value, spread)| Variable { value, spread, writable: false }));
        for index in 0..self.dice.u32(3..8) {
            let spread = if index % 3 == 1 { Spread::Uniform } else { Spread::Divergent };
            let ty = if self.allows(Classes::BOOLEANS) && self.one_in(3) { Type::I1 } else { self.any_type() };
            let value = self.operand(ty, spread, 1)?;
            self.variables.push(Variable { value, spread, writable: true });
        }
        Ok(())
    }

    /// The byte offset in `out` of a new piece of memory.
    pub(super) fn claim(&mut self, bytes: u32) -> u32 {
        self.resources.claimed += bytes;
        self.resources.claimed - bytes
    }

    /// The byte offset of this thread's share in a new piece, which has `bytes` for each thread.
    pub(super) fn claim_for_each_thread(&mut self, bytes: u32) -> Result<Value> {
        let start = self.claim(bytes * MOST_THREADS);
        let offset = self.with_constant(BinaryOp::Shl, self.resources.thread, bytes.ilog2().into())?;
        self.with_constant(BinaryOp::Add, offset, start.into())
    }

    /// `pointer` and so many bytes.
    pub(super) fn offset(&mut self, pointer: Value, bytes: Value) -> Result<Value> {
        let is_wide = self.b.type_of(pointer).bits() == 64 && self.dice.bool();
        let bytes = if is_wide { self.b.cast(CastOp::ZExt, bytes, Type::I64)? } else { bytes };
        let address = self.b.gep(Type::I8, &[pointer, bytes])?;
        if self.dice.bool() {
            self.b.add_flags(address, Flags::INBOUNDS);
        }
        Ok(address)
    }

    /// Stores a value where no other statement or thread does.
    pub(super) fn output(&mut self, value: Value) -> Result<()> {
        let ty = self.b.type_of(value);
        let value =
            if ty.element() == Type::I1 { self.convert(value, Type::I32.with_lanes(ty.lanes()))? } else { value };
        let offset = self.claim_for_each_thread(OUTPUT_BYTES)?;
        if !self.may_store_through_pointers() || self.allows(Classes::BUFFERS) && self.one_in(4) {
            return self.store_in_buffer(value, offset);
        }
        let address = self.offset(self.resources.out, offset)?;
        self.b.store(address, value, Access { align_log2: 4, ..Access::default() }).map(drop)
    }

    /// Outputs the variables, and returns.
    pub(super) fn end(&mut self) -> Result<()> {
        for variable in self.variables.clone().into_iter().filter(|variable| variable.writable) {
            // A pixel shader that stores nothing is a case of its own.
            if self.is_compute() || self.classes.intersects(Classes::GLOBAL | Classes::BUFFERS) {
                self.output(variable.value)?;
            }
        }
        if !self.is_compute() {
            self.export_variables()?;
        }
        self.b.ret(None).map(drop)
    }

    /// Values that live across some statements, and are then used last to first so that none can die early.
    pub(super) fn pressure(&mut self) -> Result<()> {
        let spread = self.pick(&[Spread::Invariant, Spread::Divergent]);
        // The VLIW chips have 496 words of registers, and nowhere to spill.
        let most = if spread == Spread::Invariant || self.chip.vliw.is_some() { 130 } else { 300 };
        let mut words = if self.flow.repeats == 1 && self.one_in(4) { most } else { self.dice.u32(8..40) };
        let (mut live, mut last) = (Vec::new(), self.operand(Type::I32, spread, 1)?);
        let origin = self.masked(spread, 0x3c0)?;
        let table = self.offset(self.resources.constants, origin)?;
        while words > 0 {
            let lanes = self.pick(&[0, 0, 2, 4, 4, 8]);
            let value = if lanes == 0 {
                let (op, bits) = (self.pick(&[BinaryOp::Mul, BinaryOp::Add, BinaryOp::Xor]), self.dice.u64(..) | 1);
                last = self.with_constant(op, last, bits)?;
                last
            } else {
                let offset = self.b.i32(32 * live.len() as u32);
                let address = self.offset(table, offset)?;
                self.load_invariant(Type::I32.with_lanes(lanes), address)?
            };
            live.push(value);
            words = words.saturating_sub(u32::from(lanes).max(1));
        }
        self.body()?;
        let mut total = self.operand(Type::I32, spread.max(Spread::Uniform), 0)?;
        for value in live.into_iter().rev() {
            for lane in 0..self.b.type_of(value).element_count() as u32 {
                let word = self.b.element(value, lane)?;
                total = self.b.binary(if lane % 2 == 0 { BinaryOp::Sub } else { BinaryOp::Xor }, word, total)?;
            }
        }
        self.output(total)
    }
}
