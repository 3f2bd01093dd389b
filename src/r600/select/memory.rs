//! Loads, stores, atomics and fences, in the forms that [`opt`](crate::opt) gives them for chips with slots.

use super::Selector;
use crate::Result;
use crate::ir::{AtomicOp, Convention};
use crate::opt::{Access, Conversion, Id, Marks, Op, Storage, Traits, arg};
use crate::r600::isa::{
    AluOp, CHANNELS, Control, ControlOp, DataFormat, Destination, LdsOp, MemoryWrite, NumberFormat,
};
use crate::r600::isa::{Operand, Rat, RatOp, Vertex};
use crate::r600::machine::{Arg, Chains, Kind, Register, Source, Value};
use crate::r600::registers::out_of_registers;
use crate::r600::slots;
use crate::target::{Quirks, Vliw};

/// The fetch formats of 8 and 16 bits, and of one to four words.
const BYTE_LAYOUTS: [u8; 2] = [1, 5];
const WORD_LAYOUTS: [u8; CHANNELS] = [13, 29, 47, 34];
/// The words of a constant buffer that locks can reach.
pub(super) const LOCKABLE_WORDS: u32 = 4 * 4096;

/// For each atomic: on LDS and on a RAT, the operation that gives nothing and the one that gives the old value.
#[rustfmt::skip]
const ATOMICS: [(AtomicOp, [LdsOp; 2], [RatOp; 2]); 11] = [
    (AtomicOp::Swap, [LdsOp::WRITE, LdsOp::XCHG_RET], [RatOp::XCHG_RTN, RatOp::XCHG_RTN]),
    (AtomicOp::CmpSwap, [LdsOp::CMP_STORE, LdsOp::CMP_XCHG_RET], [RatOp::CMPXCHG_INT, RatOp::CMPXCHG_INT_RTN]),
    (AtomicOp::Add, [LdsOp::ADD, LdsOp::ADD_RET], [RatOp::ADD, RatOp::ADD_RTN]),
    (AtomicOp::Sub, [LdsOp::SUB, LdsOp::SUB_RET], [RatOp::SUB, RatOp::SUB_RTN]),
    (AtomicOp::SMin, [LdsOp::MIN_INT, LdsOp::MIN_INT_RET], [RatOp::MIN_INT, RatOp::MIN_INT_RTN]),
    (AtomicOp::UMin, [LdsOp::MIN_UINT, LdsOp::MIN_UINT_RET], [RatOp::MIN_UINT, RatOp::MIN_UINT_RTN]),
    (AtomicOp::SMax, [LdsOp::MAX_INT, LdsOp::MAX_INT_RET], [RatOp::MAX_INT, RatOp::MAX_INT_RTN]),
    (AtomicOp::UMax, [LdsOp::MAX_UINT, LdsOp::MAX_UINT_RET], [RatOp::MAX_UINT, RatOp::MAX_UINT_RTN]),
    (AtomicOp::And, [LdsOp::AND, LdsOp::AND_RET], [RatOp::AND, RatOp::AND_RTN]),
    (AtomicOp::Or, [LdsOp::OR, LdsOp::OR_RET], [RatOp::OR, RatOp::OR_RTN]),
    (AtomicOp::Xor, [LdsOp::XOR, LdsOp::XOR_RET], [RatOp::XOR, RatOp::XOR_RTN]),
];

/// A bit for each channel that holds something.
pub(super) fn mask_of(vector: &[Arg; CHANNELS]) -> u8 {
    (0..).zip(vector).map(|(channel, arg)| u8::from(arg.source != Source::Undefined) << channel).sum()
}

impl Selector<'_> {
    /// Private memory takes the GPRs after the inputs.
    pub(super) fn place_frame(&mut self) -> Result<()> {
        let (channels, first) = (self.body.frame_channels, self.function.input_rows);
        let rows = if channels == 0 { 0 } else { self.body.frame.div_ceil(4 * channels) };
        (self.function.frame_rows, self.function.frame_channels) = (first..first + rows, channels);
        if first + rows > Vliw::GPRS { Err(out_of_registers()) } else { Ok(()) }
    }

    /// The number that stands for a descriptor.
    pub(super) fn slot(&self, descriptor: Id, what: &str, count: u32) -> Result<u8> {
        match self.body.constant(self.body.word(descriptor, 0)) {
            Some(slot) if slot < count => Ok(slot as u8),
            Some(slot) => Err(self.lacks(format_args!("{what} {slot}; it has {count}"))),
            None => Err(self.lacks(format_args!("descriptors in registers: a {what} is named by a constant slot"))),
        }
    }

    pub(super) fn access(&mut self, id: Id) -> Result<()> {
        let (access, op) = (*self.body.access(id), self.body[id].op);
        match (op, access.storage) {
            (Op::Fence, _) => self.push_effect(Kind::Wait, &[], None, Chains::all()),
            (_, Storage::Private) => self.access_frame(id, access.offset as u32),
            (_, Storage::Lds) => self.access_lds(id, &access)?,
            (Op::Load, _) => self.load(id, access)?,
            (Op::Store, Storage::Global) => self.store(id, &access),
            (_, Storage::Global) => self.atomic(id, &access)?,
            (Op::Store, _) if self.subject.source.convention == Convention::Vs => self.stream_out(id, &access)?,
            _ => return Err(self.lacks("writes to buffers, but for a vertex shader's stream output")),
        }
        Ok(())
    }

    fn push_read(&mut self, id: Id, kind: Kind, args: &[Arg], results: [Option<Value>; CHANNELS], chains: Chains) {
        let is_volatile = self.body[id].marks.contains(Marks::KEEP);
        let inst = self.push(kind, args, results);
        (inst.chains, inst.has_effect) = (chains, is_volatile);
    }

    /// A constant address outside the frame can only be in code that never runs.
    fn access_frame(&mut self, id: Id, offset: u32) {
        let ([row, data, _], rows) = (self.body[id].args, self.function.frame_rows.clone());
        let (row, further) = match self.body.constant(row) {
            Some(further) => (Arg::default(), further),
            None => (self.in_register(self.arg(row)), 0),
        };
        let Some(first) = rows.clone().nth(further.saturating_add(offset / 4) as usize) else { return };
        let cell = Register { row: first as u8, channel: offset as u8 % 4 };
        if self.body[id].op == Op::Load {
            let result = self.new_result();
            self.push_read(
                id,
                Kind::Frame { cell, writes: false },
                &[row],
                [Some(result), None, None, None],
                Chains::INSIDE,
            );
            return self.set_word(id, 0, Arg::of(result));
        }
        // A lock of constants could end the clause, and the address register with it.
        let data = if let Source::Constant { .. } = self.arg(data).source {
            self.in_register(self.arg(data))
        } else {
            self.arg(data)
        };
        self.push_effect(Kind::Frame { cell, writes: true }, &[row, data], None, Chains::INSIDE);
    }

    fn atomic_row(&self, access: &Access) -> Result<([LdsOp; 2], [RatOp; 2])> {
        let row = ATOMICS.iter().find(|row| Some(row.0) == access.atomic);
        row.map(|row| (row.1, row.2)).ok_or_else(|| self.lacks("such atomic operation"))
    }

    fn access_lds(&mut self, id: Id, access: &Access) -> Result<()> {
        let (node, by_size) = (self.body[id], access.size.ilog2() as usize);
        let op = match node.op {
            Op::Load if access.traits.contains(Traits::SIGNED) => {
                [LdsOp::BYTE_READ_RET, LdsOp::SHORT_READ_RET][by_size]
            }
            Op::Load => [LdsOp::UBYTE_READ_RET, LdsOp::USHORT_READ_RET, LdsOp::READ_RET][by_size],
            Op::Store => [LdsOp::BYTE_WRITE, LdsOp::SHORT_WRITE, LdsOp::WRITE][by_size],
            _ => self.atomic_row(access)?.0[usize::from(node.uses > 0)],
        };
        let (address, [data, expected, ..]) = (self.arg(node.args[arg::ADDRESS]), self.vector_of(node.args[arg::DATA]));
        let args = self.within_constant_ports(&if op.sources() == 3 {
            [address, expected, data]
        } else {
            [address, data, expected]
        });
        let result = op.returns().then(|| self.new_result());
        self.push_read(id, Kind::Lds(op), &args[..op.sources()], [result, None, None, None], Chains::INSIDE);
        result.into_iter().for_each(|result| self.set_word(id, 0, Arg::of(result)));
        Ok(())
    }

    fn load(&mut self, id: Id, mut access: Access) -> Result<()> {
        let (args, is_kernel) = (self.body.args(id), self.subject.source.convention == Convention::Kernel);
        let (resource, buffer) = match (args.get(arg::RESOURCE), access.storage) {
            (Some(&descriptor), storage) => {
                let slot = self.slot(descriptor, "resource", slots::RESOURCES)?;
                (
                    slot,
                    (storage == Storage::ConstantBuffer && u32::from(slot) < slots::CONSTANT_BUFFERS).then_some(slot),
                )
            }
            (None, Storage::ConstantBuffer) => (slots::ARGUMENTS, Some(slots::ARGUMENT_BUFFER)),
            (None, Storage::Buffer) => (if is_kernel { slots::KERNEL_CODE } else { slots::SHADER_CODE }, None),
            (None, _) => (slots::GLOBAL, None),
        };
        let offsets = [args[arg::ADDRESS], args.get(arg::SCALAR_OFFSET).copied().unwrap_or(Id::ZERO)];
        let fixed =
            offsets.iter().try_fold(access.offset as u32, |sum, &id| Some(sum.wrapping_add(self.body.constant(id)?)));
        let words = u32::from(self.body[id].words);
        if let Some((buffer, offset)) = buffer
            .zip(fixed)
            .filter(|&(_, offset)| offset % 4 == 0 && offset / 4 + words <= LOCKABLE_WORDS && access.size >= 4)
        {
            (0..words).for_each(|word| {
                self.set_word(id, word as usize, Source::Constant { buffer, word: (offset / 4 + word) as u16 }.into())
            });
            return Ok(());
        }
        if access.traits.contains(Traits::TFE) || matches!(access.conversion, Conversion::Typed(_)) {
            return Err(self.lacks("typed loads or status words; a resource holds the format"));
        }
        let index = self.fetch_index(id, &mut access, fixed)?;
        self.fetch(id, &access, resource, index);
        Ok(())
    }

    pub(super) fn survey_loads(&mut self) {
        let (body, state) = (self.body, &mut *self.state);
        state.indices.clear();
        state.least_offsets.clear();
        for &id in body.block(self.block).nodes.iter().filter(|&&id| body[id].op == Op::Load) {
            if let Access { storage: Storage::Global, offset, .. } = *body.access(id) {
                let least = state.least_offsets.entry(body[id].args[arg::ADDRESS]).or_insert(offset);
                *least = offset.min(*least);
            }
        }
    }

    /// A fetch has one index, which the resource's stride multiplies. Leaves in `access` the offset that goes with it.
    fn fetch_index(&mut self, id: Id, access: &mut Access, fixed: Option<u32>) -> Result<Arg> {
        let (args, reach) = (self.body.args(id), u32::from(u16::MAX - u16::from(access.size)));
        let (base, offset, is_indexed) =
            (args[arg::ADDRESS], access.offset as u32, access.traits.contains(Traits::INDEXED));
        if let Some(offset) = fixed.filter(|&offset| offset <= reach) {
            access.offset = offset as i32;
            return Ok(self.index_plus(if is_indexed { args[arg::INDEX] } else { Id::ZERO }, 0));
        }
        if is_indexed {
            return Err(self.lacks("fetch with both an index and a variable or far offset"));
        }
        // The hardware's sum does not wrap, so it must start from an address that is valid, as one that is loaded is.
        let least = self.state.least_offsets.get(&base).filter(|_| access.storage == Storage::Global);
        let added = match least.map(|&least| least as u32).filter(|&least| offset.wrapping_sub(least) <= reach) {
            _ if offset <= reach && !access.traits.contains(Traits::WRAPS) => 0,
            least => least.unwrap_or(offset),
        };
        access.offset = offset.wrapping_sub(added) as i32;
        let index = self.index_plus(base, added);
        Ok(match args.get(arg::SCALAR_OFFSET) {
            None | Some(&Id::ZERO) => index,
            Some(&further) => self.alu(AluOp::ADD_INT, &[index, self.arg(further)]),
        })
    }

    fn index_plus(&mut self, base: Id, added: u32) -> Arg {
        let index = match self.state.indices.get(&(base, added)) {
            Some(&known) => known,
            None if added == 0 => self.in_register(self.arg(base)),
            None => self.alu(AluOp::ADD_INT, &[self.arg(base), Arg::literal(added)]),
        };
        self.state.indices.insert((base, added), index);
        index
    }

    /// `count` results of the next instruction, in one GPR.
    pub(super) fn new_results(&mut self, count: usize) -> [Option<Value>; CHANNELS] {
        let results = std::array::from_fn(|channel| (channel < count).then(|| self.new_result()));
        if count > 1 {
            self.function.group(results);
        }
        results
    }

    fn vertex(&self, resource: u8, bytes: u8, signed: bool) -> Vertex {
        let layout =
            if bytes < 4 { BYTE_LAYOUTS[usize::from(bytes / 2)] } else { WORD_LAYOUTS[usize::from(bytes / 4 - 1)] };
        let mega_fetch = self.subject.vliw.has(Quirks::MEGA_FETCH);
        Vertex {
            format: DataFormat { layout, number: NumberFormat::Integer, signed, no_zero: false },
            mega_fetch,
            mega_fetch_count: if mega_fetch { bytes - 1 } else { 0 },
            ..Vertex::new(Destination::default(), 0, 0, resource)
        }
    }

    fn fetch(&mut self, id: Id, access: &Access, resource: u8, index: Arg) {
        let words = usize::from(self.body[id].words);
        let is_settled = access.storage != Storage::Global || access.traits.contains(Traits::INVARIANT);
        let waits = !is_settled && !access.traits.contains(Traits::UNCLOBBERED);
        for first in (0..words).step_by(CHANNELS) {
            let results = self.new_results((words - first).min(CHANNELS));
            let mut fetch = match access.conversion {
                Conversion::None => self.vertex(
                    resource,
                    (access.size - 4 * first as u8).min(16),
                    access.traits.contains(Traits::SIGNED),
                ),
                _ => {
                    Vertex { resource_format: true, format: DataFormat::default(), ..self.vertex(resource, 16, false) }
                }
            };
            fetch.offset = access.offset as u16 + 4 * first as u16;
            let chains = if is_settled { Chains::empty() } else { Chains::OUTSIDE };
            self.push_read(id, Kind::Vertex { fetch, waits }, &[index], results, chains);
            (first..)
                .zip(results.into_iter().flatten())
                .for_each(|(word, result)| self.set_word(id, word, Arg::of(result)));
        }
    }

    fn write_rat(&mut self, id: Id, control: ControlOp, op: RatOp, data: [Arg; CHANNELS], mask: u8) {
        let blank = Arg::default();
        let [x, y, z, w] = self.vector(data, false);
        let index = self.arg(self.body[id].args[arg::ADDRESS]);
        let [index, ..] =
            self.vector([if index == blank { Arg::literal(0) } else { index }, blank, blank, blank], false);
        let rat = Rat { op, write: MemoryWrite { mask, ..Rat::default().write }, ..Rat::default() };
        self.push_effect(Kind::Output(Control::new(control, rat)), &[x, y, z, w, index], None, Chains::OUTSIDE);
    }

    fn store(&mut self, id: Id, access: &Access) {
        let data = self.vector_of(self.body[id].args[arg::DATA]);
        if access.size < 4 {
            let data = [data[0], Arg::literal(0), Arg::literal(0), data[1]];
            self.write_rat(id, ControlOp::MEM_RAT, RatOp::MSKOR, data, 0xf);
        } else if mask_of(&data) != 0 {
            let op = if self.subject.vliw.has(Quirks::DWORD_RATS) { RatOp::STORE_DWORD } else { RatOp::STORE_RAW };
            self.write_rat(id, ControlOp::MEM_RAT_NOCACHE, op, data, mask_of(&data));
        }
    }

    /// The old value goes to the lane's own word of a buffer, from where it is fetched.
    fn atomic(&mut self, id: Id, access: &Access) -> Result<()> {
        let (node, blank) = (self.body[id], Arg::default());
        let (op, [operand, expected, ..]) =
            (self.atomic_row(access)?.1[usize::from(node.uses > 0)], self.vector_of(node.args[arg::DATA]));
        let mut data = [if operand == blank { Arg::literal(0) } else { operand }, blank, blank, blank];
        data[if self.subject.vliw.has(Quirks::DWORD_RATS) { 2 } else { 3 }] = expected;
        if op.returns() {
            data[1] = self.return_index();
        }
        self.write_rat(id, ControlOp::MEM_RAT, op, data, 0xf);
        if node.uses > 0 {
            let (fetch, result) = (self.vertex(slots::RETURNED, 4, false), self.new_result());
            self.push_effect(Kind::Vertex { fetch, waits: true }, &[data[1]], Some(result), Chains::OUTSIDE);
            self.set_word(id, 0, Arg::of(result));
        }
        Ok(())
    }

    fn return_index(&mut self) -> Arg {
        let (lane, all) = (self.new_result(), [Arg::literal(!0), Arg::default()]);
        self.function.group([Some(lane), None, None, None]);
        let ops = [Some(AluOp::MBCNT_32LO_ACCUM_PREV_INT), Some(AluOp::MBCNT_32HI_INT), None, None];
        self.push(Kind::Wide(ops), [all, all].as_flattened(), [Some(lane), None, None, None]);
        let [engine, wave] = [Operand::ENGINE_ID, Operand::WAVE_ID].map(|operand| Source::Special(operand, 0).into());
        let wave = self.alu(AluOp::MULADD_UINT24, &[engine, Arg::literal(slots::WAVES_OF_ENGINE), wave]);
        self.alu(AluOp::MULADD_UINT24, &[wave, Arg::literal(64), Arg::of(lane)])
    }
}
