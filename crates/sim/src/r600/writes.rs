//! What leaves a shader: exports, stream output, and writes to random access targets.

use amdgcn::ir::AtomicOp;
use amdgcn::r600::isa::{Control, ControlOp, Export, ExportKind, MemoryWrite, Rat, RatOp, Select};
use amdgcn::target::Family;
use rustc_hash::FxHashMap;

use super::fetch::pick;
use super::group::Machine;
use super::lds::{masked_or, updated};
use super::resource::Target;
use super::rules::illegal;
use super::wave::UNDEFINED_ROW;
use crate::memory::{Origin, stray};
use crate::{Fault, Result, Rule, Word, ones};

/// Keeps an endless loop from filling memory before it meets the step limit.
const MOST_EXPORTS: usize = 1 << 12;

/// The bytes whose last write may not have reached memory yet.
#[derive(Default)]
pub struct Unsettled {
    bytes: FxHashMap<u64, Write>,
    barriers: u32,
}

#[derive(Clone, Copy)]
struct Write {
    by: Origin,
    /// The barriers that the group had passed.
    barriers: u32,
    is_acknowledged: bool,
}

impl Unsettled {
    fn add(&mut self, address: u64, size: u32, by: Origin, is_acknowledged: bool) {
        let write = Write { by, barriers: self.barriers, is_acknowledged };
        self.bytes.extend((0..size).map(|at| (address.wrapping_add(at.into()), write)));
    }

    /// A wave has waited for its acknowledgements, or has ended.
    pub fn settle(&mut self, wave: u32, has_ended: bool) {
        let barriers = self.barriers;
        let is_settled = |write: &Write| write.barriers == barriers && (has_ended || write.is_acknowledged);
        self.bytes.retain(|_, write| write.by.wave != wave || !is_settled(write));
    }

    pub fn pass_barrier(&mut self) {
        self.barriers += 1;
    }

    /// Whether a read counts on such a write: one of the same lane, or one from before a barrier. Any other is a race.
    pub fn holds(&self, address: u64, size: u32, reader: Origin) -> bool {
        let mut writes = (0..size).filter_map(|at| self.bytes.get(&address.wrapping_add(at.into())));
        writes.any(|write| {
            write.barriers != self.barriers || (write.by.wave, write.by.lane) == (reader.wave, reader.lane)
        })
    }
}

fn atomic_of(op: RatOp) -> Option<AtomicOp> {
    use RatOp::*;
    Some(match op {
        XCHG_RTN => AtomicOp::Swap,
        CMPXCHG_INT | CMPXCHG_INT_RTN => AtomicOp::CmpSwap,
        ADD | ADD_RTN => AtomicOp::Add,
        SUB | SUB_RTN => AtomicOp::Sub,
        MIN_INT | MIN_INT_RTN => AtomicOp::SMin,
        MIN_UINT | MIN_UINT_RTN => AtomicOp::UMin,
        MAX_INT | MAX_INT_RTN => AtomicOp::SMax,
        MAX_UINT | MAX_UINT_RTN => AtomicOp::UMax,
        AND | AND_RTN => AtomicOp::And,
        OR | OR_RTN => AtomicOp::Or,
        XOR | XOR_RTN => AtomicOp::Xor,
        INC_UINT | INC_UINT_RTN => AtomicOp::Inc,
        DEC_UINT | DEC_UINT_RTN => AtomicOp::Dec,
        _ => return None,
    })
}

/// One lane's access to a random access target.
struct Access {
    target: Target,
    origin: Origin,
    is_acknowledged: bool,
    /// In words, or in the smaller units of a smaller store.
    index: u64,
    data: [Word; 4],
}

impl Access {
    fn locate(&self, offset: u64, size: u32) -> Result<u64> {
        self.target
            .buffer
            .locate(offset, size)
            .ok_or_else(|| stray(self.target.buffer.address.wrapping_add(offset), size))
    }
}

impl Machine<'_, '_> {
    pub fn export(&mut self, control: &Control, export: &Export) -> Result<()> {
        let done = control.op == ControlOp::EXPORT_DONE;
        if std::mem::replace(&mut self.wave.done[export.kind as usize], done) {
            return Err(Fault::new(Rule::Hazard, "an export follows the EXPORT_DONE of its kind"));
        }
        if self.shared.exports.len() >= MOST_EXPORTS {
            return Err(Fault::new(Rule::StepLimit, format!("still running after {MOST_EXPORTS} exports")));
        }
        for index in 0..export.burst {
            let target = match (export.kind, u32::from(export.base) + u32::from(index)) {
                (ExportKind::Pixel, colour @ 0..8) => colour,
                (ExportKind::Pixel, 61) => crate::Export::DEPTH,
                (ExportKind::Position, position @ 60..64) => crate::Export::FIRST_POSITION + position - 60,
                (ExportKind::Parameter, parameter @ 0..32) => crate::Export::FIRST_PARAMETER + parameter,
                (kind, base) => return Err(illegal(format!("there is no {kind:?} {base} to export"))),
            };
            let reads = export.selects.iter().any(|select| Select::XYZW.contains(select));
            let register =
                if reads { self.wave.vector(export.gpr + index, export.relative)? } else { [UNDEFINED_ROW; 4] };
            let lanes = self.wave.active & self.wave.valid;
            let value = |select, lane: usize| {
                pick(select, |from| register[from][lane], 1.0.into()).filter(|_| lanes >> lane & 1 != 0)
            };
            let row = |select| std::array::from_fn(|lane| value(select, lane).unwrap_or(Word::UNDEFINED));
            self.shared.exports.push(crate::Export {
                wave: self.index,
                instruction: self.origin(0).instruction,
                target,
                enabled: (0..).zip(export.selects).map(|(at, select)| u32::from(select != Select::Masked) << at).sum(),
                done: done && index + 1 == export.burst,
                compressed: false,
                valid_mask: export.kind == ExportKind::Pixel,
                lanes,
                values: Box::new(export.selects.map(row)),
            });
        }
        Ok(())
    }

    /// The hardware gives each vertex its place in the buffer, and drops those that do not fit.
    pub fn write_stream(&mut self, control: &Control, write: &MemoryWrite) -> Result<()> {
        let names = |slot: &u8| ControlOp::stream_write(self.code.family(), (slot / 4).into(), (slot % 4).into());
        let slot = (0..16).find(|slot| names(slot) == Some(control.op) && !write.indexed && write.burst == 1);
        let stream = self.bindings.stream(slot.ok_or_else(|| Fault::unsupported("this write to memory"))?)?;
        let register = self.wave.vector(write.gpr, write.relative)?;
        let vertices = (u64::from(self.wave.first_vertex)..).zip(ones(self.wave.valid));
        for (vertex, lane) in vertices.filter(|(_, lane)| self.wave.active >> lane & 1 != 0) {
            let Some(start) = stream.buffer.locate(vertex * u64::from(stream.stride), stream.stride) else { break };
            for channel in ones(write.mask.into()) {
                let (offset, origin) = (4 * (u64::from(write.base) + channel as u64), self.origin(lane));
                if offset + 4 > stream.stride.into() {
                    return Err(Fault::new(Rule::StrayAddress, format!("byte {offset} is past a vertex's stride")));
                }
                self.devices.memory.store(start.wrapping_add(offset), 4, register[channel][lane], origin)?;
            }
        }
        Ok(())
    }

    pub fn write_target(&mut self, control: &Control, rat: &Rat, lanes: u64) -> Result<()> {
        let (write, is_cayman) = (rat.write, self.code.family() == Family::Cayman);
        if rat.index_mode != 0 || !write.indexed || write.burst != 1 {
            return Err(Fault::unsupported("this form of a write to a random access target"));
        }
        let needs_cayman = matches!(rat.op, RatOp::STORE_DWORD | RatOp::STORE_SHORT | RatOp::STORE_BYTE);
        if if is_cayman { rat.op == RatOp::STORE_RAW } else { needs_cayman } {
            return Err(illegal(format!("{} has no {}", self.code.chip().name, rat.op.name())));
        }
        let (target, register) = (self.bindings.target(rat.target)?, self.wave.vector(write.gpr, write.relative)?);
        let indices = *self.wave.row(write.index_gpr.into(), 0)?;
        for lane in ones(lanes) {
            let access = Access {
                target,
                origin: self.origin(lane),
                is_acknowledged: write.acknowledged && control.mark,
                index: indices[lane].defined("the address of a write")?.into(),
                data: [0, 1, 2, 3].map(|channel| register[channel][lane]),
            };
            match rat.op {
                RatOp::STORE_RAW | RatOp::STORE_DWORD => ones(write.mask.into()).try_for_each(|channel| {
                    self.store(&access, access.locate(4 * (access.index + channel as u64), 4)?, 4, access.data[channel])
                })?,
                RatOp::STORE_TYPED => self.store(&access, access.locate(4 * access.index, 4)?, 4, access.data[0])?,
                RatOp::MSKOR => self.merge(&access)?,
                op => self.update(&access, op, access.data[if is_cayman { 2 } else { 3 }])?,
            }
        }
        Ok(())
    }

    fn store(&mut self, access: &Access, address: u64, size: u32, value: Word) -> Result<()> {
        self.shared.unsettled.add(address, size, access.origin, access.is_acknowledged);
        self.devices.memory.store(address, size, value, access.origin)
    }

    /// `MSKOR` has its value in x and its mask in w. Bytes that it cannot change are left alone, and need not exist.
    fn merge(&mut self, access: &Access) -> Result<()> {
        for byte in 0..4 {
            let [value, mask] = [0, 3].map(|channel| access.data[channel].extract(8 * byte, 8));
            if [value, mask] != [Word::ZERO; 2] {
                let address = access.locate(4 * access.index + u64::from(byte), 1)?;
                let old = self.devices.memory.load(address, 1, access.origin)?;
                self.store(access, address, 1, masked_or(old, mask, value))?;
            }
        }
        Ok(())
    }

    /// An atomic has its operand in x. In y it says where in the return buffer the old value goes.
    fn update(&mut self, access: &Access, op: RatOp, expected: Word) -> Result<()> {
        let address = access.locate(4 * access.index, 4)?;
        let old = self.devices.memory.load(address, 4, access.origin)?;
        if op != RatOp::NOP_RTN {
            let atomic = atomic_of(op).ok_or_else(|| Fault::unsupported(format!("{} on a target", op.name())))?;
            self.store(access, address, 4, updated(atomic, old, access.data[0], expected))?;
        }
        // LLVM exchanges with `XCHG_RTN` and no acknowledgement where it wants nothing back.
        if op.returns() && access.is_acknowledged {
            let index = access.data[1].defined("the place of an atomic's result")?;
            self.store(access, access.target.returns.wrapping_add(4 * u64::from(index)), 4, old)?;
        }
        Ok(())
    }
}
