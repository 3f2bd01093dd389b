//! Buffer instructions, typed and untyped.

use amdgcn::isa::{Field, Format as Encoding, Op, Operand, slot};
use amdgcn::target::Generation;
use smallvec::SmallVec;

use super::transfer::{Kind, Space, Target, Transfer, d16_half};
use crate::buffer::{Access, Buffer, Conversion};
use crate::definedness::Wide;
use crate::emulator::machine::Machine;
use crate::emulator::step::{Action, Facts};
use crate::format::Format;
use crate::{Export, Fault, Result, Word, ones};

const ADDRESS_BITS: u64 = (1 << 48) - 1;

/// Channels as they lie in registers.
#[derive(Clone, Copy)]
pub struct Channels {
    pub is_d16: bool,
    /// Two share a register.
    is_packed: bool,
    /// `d16_hi` starts in the high half.
    skipped: u32,
}

impl Channels {
    pub fn new(facts: &Facts, half: Option<u32>) -> Self {
        let has_packing = !facts.is_before(Generation::Gfx9) || facts.chip.name == "gfx810";
        Self { is_d16: half.is_some(), is_packed: half.is_some() && has_packing, skipped: half.unwrap_or(0) / 16 }
    }

    /// The register of a channel, and its half if it has only one.
    pub fn place(self, channel: u32) -> (u32, Option<u32>) {
        if self.is_packed { (channel / 2, Some(16 * ((channel + self.skipped) % 2))) } else { (channel, None) }
    }

    pub fn read(self, machine: &Machine, operand: Operand, channel: u32, lane: usize) -> Word {
        let (word, half) = self.place(channel);
        machine.word(operand, word, lane).extract(half.unwrap_or(0), if self.is_d16 { 16 } else { 32 })
    }
}

pub fn prepare(facts: &Facts) -> Option<Action> {
    if let Some((_, components)) = facts.name.rsplit_once('_').filter(|_| facts.name.contains("_format_")) {
        let (channels, count) = (Channels::new(facts, d16_half(facts.name)), components.len() as u32);
        return Some(Box::new(move |machine, facts| {
            for_each_lane(machine, facts, |machine, buffer, access| {
                formatted(machine, facts, buffer, access, channels, count)
            })
        }));
    }
    let transfer = Transfer::named(facts.name).filter(|_| facts.inst.op != Op::buffer_store_lds_dword)?;
    Some(Box::new(move |machine, facts| {
        for_each_lane(machine, facts, |machine, buffer, access| untyped(machine, facts, buffer, access, transfer))
    }))
}

fn for_each_lane(
    machine: &mut Machine,
    facts: &Facts,
    body: impl Fn(&mut Machine, Buffer, Access) -> Result<()>,
) -> Result<()> {
    let (exec, address, mut fills_ring) = (machine.exec()?, facts.inst.src[slot::ADDRESS], false);
    if exec != 0 {
        let buffer = Buffer::new(facts.chip, machine.descriptor(facts.inst.src[slot::BASE])?);
        let scalar_offset = machine.source(facts, slot::OFFSET)?.defined("the scalar offset")? as u32;
        if buffer.is_swizzled() && !facts.is_before(Generation::Gfx11) {
            fills_ring = facts.stores() && facts.is_before(Generation::Gfx12);
            check_swizzled(machine, facts, fills_ring).map_err(crate::Fault::of_descriptor)?;
        }
        for lane in ones(exec) {
            let part = |field, word| {
                facts.has(field).then(|| machine.word(address, word, lane).defined("the address")).transpose()
            };
            let (index, offset) = (part(Field::IDXEN, 0)?, part(Field::OFFEN, facts.get(Field::IDXEN))?);
            let (offset, wraps) = offset.unwrap_or(0).overflowing_add(facts.inst.imm as u32);
            if wraps && buffer.is_swizzled() && facts.is_before(Generation::Gfx9) {
                machine.hazard(
                    false,
                    "before gfx9, a negative scratch base fails the range check whatever the offset adds",
                )?;
            }
            let access = Access { index, offset, scalar_offset, origin: machine.origin(lane) };
            body(machine, buffer, access)?;
            machine.report_residency(facts, lane);
        }
    }
    let ticket = machine.issue_vector(facts);
    if fills_ring {
        machine.wave.ring_store = Some(ticket);
    }
    Ok(())
}

/// From gfx11 on. A swizzled buffer that a geometry wave writes is taken to be the attribute ring.
fn check_swizzled(machine: &mut Machine, facts: &Facts, fills_ring: bool) -> Result<()> {
    if !facts.has(Field::IDXEN) {
        machine.hazard(true, "from gfx11 on, a swizzled buffer needs idxen")?;
    }
    let frees_ring = |export: &Export| export.wave == machine.index && export.is_position() && export.done;
    if fills_ring && machine.shared.exports.iter().any(frees_ring) {
        machine.hazard(false, "on gfx11, the last position export has freed the attribute ring")?;
    }
    Ok(())
}

/// Under `addr64`, where the lane's access starts.
fn linear_address(machine: &Machine, facts: &Facts, buffer: Buffer, access: Access) -> Result<Option<u64>> {
    if !facts.has(Field::ADDR64) {
        return Ok(None);
    }
    let word = |word| machine.word(facts.inst.src[slot::ADDRESS], word, access.origin.lane as usize);
    let start = buffer.base() + u64::from(access.offset) + u64::from(access.scalar_offset);
    Ok(Some(Wide::join(word(0), word(1)).defined("the address")?.wrapping_add(start) & ADDRESS_BITS))
}

fn untyped(machine: &mut Machine, facts: &Facts, buffer: Buffer, access: Access, transfer: Transfer) -> Result<()> {
    let is_narrow_store = transfer.kind == Kind::Store && transfer.bytes < 4;
    if buffer.is_swizzled() && !facts.has(Field::ADDR64) {
        let crosses = access.offset % buffer.element_size() + transfer.bytes > buffer.element_size();
        if crosses && facts.is_before(Generation::Gfx9) {
            machine
                .hazard(false, "before gfx9, an access must not cross the end of an element of a swizzled buffer")?;
        }
    } else if is_narrow_store && facts.is_before(Generation::Gfx7) && !facts.has(Field::GLC) {
        machine.hazard(true, "on gfx6, a store of less than a dword needs glc")?;
    }
    let target = match linear_address(machine, facts, buffer, access)? {
        Some(address) => Target::Linear(Space::Global, buffer.align(address, transfer.bytes)),
        None => Target::Buffer(buffer, access),
    };
    machine.transfer(facts, transfer, transfer.data(facts), target, access.origin.lane as usize)
}

fn formatted(
    machine: &mut Machine,
    facts: &Facts,
    buffer: Buffer,
    access: Access,
    channels: Channels,
    count: u32,
) -> Result<()> {
    let lane = access.origin.lane as usize;
    let (buffer, access) = match linear_address(machine, facts, buffer, access)? {
        Some(address) => (buffer.unchecked_at(address), Access { origin: access.origin, ..Access::default() }),
        None => (buffer, access),
    };
    let typed = || {
        Format::of_instruction(facts.chip, facts.get(Field::FORMAT))?
            .ok_or_else(|| Fault::invalid("the instruction has no format"))
    };
    let conversion =
        Conversion { format: (facts.format == Encoding::Mtbuf).then(typed).transpose()?, d16: channels.is_d16 };
    if facts.stores() {
        let read = |channel| channels.read(machine, facts.inst.src[slot::DATA], channel, lane);
        let values: SmallVec<[Word; 4]> = (0..count).map(read).collect();
        return buffer.store_format(machine.devices.memory, access, conversion, &values);
    }
    let values = buffer.load_format(machine.devices.memory, access, conversion)?;
    (0..count).zip(values).try_for_each(|(channel, value)| {
        machine.deliver(facts, facts.inst.dst[0], channels.place(channel), lane, value)
    })
}
