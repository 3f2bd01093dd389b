//! LDS, GDS, and the lane permutations that go through their hardware.

use std::collections::{HashMap, VecDeque};

use amdgcn::ir::AtomicOp;
use amdgcn::isa::{Op, Operand, slot};
use amdgcn::target::Generation;

use super::streamout;
use super::transfer::{Atomic, Data, Kind, Space, Target, Transfer, d16_half, rest_of};
use crate::emulator::machine::Machine;
use crate::emulator::registers::Registers;
use crate::emulator::row::Row;
use crate::emulator::step::{Action, Facts};
use crate::emulator::waits::{Queue, Ticket, Waits};
use crate::math::{atomic, permute_reach, swizzle_source};
use crate::memory::{Bytes, Memory, Origin, read_modify_write};
use crate::{Fault, Result, Rule, Word, bits, ones};

const GDS_BYTES: usize = 1 << 16;

/// LDS, which also knows the stores that passed a barrier without a wait: no other wave can count on seeing them.
#[derive(Default)]
pub struct Lds {
    pub bytes: Bytes,
    /// The addresses that the running instruction has stored to.
    stored: Vec<(u64, Origin)>,
    /// For each wave, its stores that may be incomplete, oldest first.
    recent: Vec<VecDeque<(Ticket, u64, Origin)>>,
    /// By address, those that were still incomplete at the last barrier.
    unsettled: HashMap<u64, Origin>,
    /// The same for the barrier that the waves are arriving at.
    arriving: HashMap<u64, Origin>,
}

impl Lds {
    pub fn new(bytes: Bytes) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// A wave tells the others that it has reached the barrier.
    pub fn arrive(&mut self, wave: u32, waits: &Waits) {
        let stores = self.recent.get(wave as usize).into_iter().flatten();
        let incomplete = stores.filter(|(ticket, ..)| !waits.is_complete(*ticket));
        self.arriving.extend(incomplete.map(|&(_, address, origin)| (address, origin)));
    }

    pub fn pass_barrier(&mut self) {
        self.unsettled = std::mem::take(&mut self.arriving);
    }

    fn stray(&self, address: u64, size: u32) -> Fault {
        let allocated = self.bytes.data().len();
        Fault::new(
            Rule::StrayAddress,
            format!("the {size} bytes at {address:#x} are outside the {allocated} bytes of LDS"),
        )
    }
}

impl Memory for Lds {
    fn load(&mut self, address: u64, size: u32, origin: Origin) -> Result<Word> {
        if let Some(Origin { instruction, wave, .. }) =
            self.unsettled.get(&address).filter(|store| store.wave != origin.wave)
        {
            let store = format!("wave {wave} stored to LDS address {address:#x} at {instruction:#x}");
            return Err(Fault::new(
                Rule::MissingWait,
                format!("{store}, and did not wait for that before the barrier"),
            ));
        }
        self.bytes.load(address, size).ok_or_else(|| self.stray(address, size))
    }

    fn store(&mut self, address: u64, size: u32, value: Word, origin: Origin) -> Result<()> {
        self.stored.push((address, origin));
        self.bytes.store(address, size, value).ok_or_else(|| self.stray(address, size))
    }
}

impl Machine<'_, '_> {
    /// Counts an instruction that may have stored to LDS.
    pub(super) fn issue_lds(&mut self, facts: &Facts, queue: Queue) {
        let ticket = self.issue(facts, queue);
        self.track_lds_stores(ticket);
    }

    /// Remembers the running instruction's stores until they are complete.
    pub(super) fn track_lds_stores(&mut self, ticket: Ticket) {
        /// More than the ordered queue can hold, so that only FLAT stores that nobody waits for are forgotten.
        const MOST_STORES: usize = 1 << 15;
        let (Lds { stored, recent, .. }, wave) = (&mut self.shared.lds, self.index as usize);
        recent.resize_with(recent.len().max(wave + 1), VecDeque::new);
        let stores = &mut recent[wave];
        while stores.len() > MOST_STORES || stores.front().is_some_and(|store| self.wave.waits.is_complete(store.0)) {
            stores.pop_front();
        }
        stores.extend(stored.drain(..).map(|(address, origin)| (ticket, address, origin)));
    }

    pub(super) fn check_lds_alignment(&mut self, facts: &Facts, address: u64, bytes: u32) -> Result<()> {
        match facts.chip.generation {
            _ if address.is_multiple_of(bytes.next_power_of_two().into()) => Ok(()),
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => Err(Fault::new(
                Rule::StrayAddress,
                format!("the LDS address {address:#x} is not aligned for {bytes} bytes"),
            )),
            Generation::Gfx10 if self.config.wgp && bytes > 4 => self
                .hazard(false, "on gfx10.1 in WGP mode, an LDS access of several dwords must be aligned to its size"),
            _ => Ok(()),
        }
    }

    /// Where an LDS or GDS access of `bytes` bytes goes.
    fn share_address(&mut self, facts: &Facts, base: u32, offset: u32, bytes: u32) -> Result<(Space, u64)> {
        if (base as i32) < 0 && offset != 0 && facts.is_before(Generation::Gfx7) {
            self.hazard(false, "on gfx6, an LDS address that is negative cannot take an offset")?;
        }
        let address = u64::from(base.wrapping_add(offset));
        let (space, start, limit) = match (facts.is_gds(), facts.is_before(Generation::Gfx9)) {
            (false, false) => (Space::Lds, 0, u32::MAX),
            (false, true) => (Space::Lds, 0, self.m0().defined("the LDS limit in M0")?),
            (true, _) => self.m0().defined("the GDS range in M0").map(|m0| (Space::Gds, m0 >> 16, m0 & 0xffff))?,
        };
        if limit != u32::MAX && address + u64::from(bytes) > limit.into() {
            return Err(Fault::new(
                Rule::StrayAddress,
                format!("the address {address:#x} is past the limit {limit:#x} in M0"),
            ));
        }
        if space == Space::Gds && self.shared.gds.bytes.data().is_empty() {
            self.shared.gds.bytes = vec![0; GDS_BYTES].into();
        }
        self.check_lds_alignment(facts, address, bytes)?;
        Ok((space, address + u64::from(start)))
    }

    pub(super) fn issue_share(&mut self, facts: &Facts) {
        if facts.is_gds() {
            self.shared.gds.stored.clear();
            let ticket = self.issue(facts, Queue::Gds);
            self.hold(Queue::GdsData, facts.reads & Registers::VECTORS | Registers::EXEC, Some(ticket));
        } else {
            self.issue_lds(facts, Queue::Lds);
        }
    }

    fn address_in_m0(&self) -> Result<u32> {
        self.m0().extract(0, 16).defined("the address in M0")
    }
}

pub fn prepare(facts: &Facts) -> Option<Action> {
    match facts.inst.op {
        Op::ds_swizzle_b32 | Op::ds_permute_b32 | Op::ds_bpermute_b32 | Op::ds_bpermute_fi_b32 => {
            return Some(Box::new(permute));
        }
        Op::ds_append | Op::ds_consume => return Some(Box::new(count_lanes)),
        Op::ds_ordered_count => return Some(Box::new(streamout::ordered_count)),
        Op::ds_add_gs_reg_rtn | Op::ds_sub_gs_reg_rtn => return Some(Box::new(streamout::change_register)),
        _ if facts.name.contains("src2") => return None,
        _ => {}
    }
    let (transfer, scale) = match Atomic::named(&facts.name.strip_prefix("ds_")?.replace("_rtn", "")) {
        Some(atomic) => (Transfer { kind: Kind::Atomic(atomic), bytes: 4, is_signed: false, half: None }, None),
        None => described_by_name(facts)?,
    };
    let parts = split(facts, transfer, scale);
    Some(Box::new(move |machine, facts| run(machine, facts, transfer, &parts)))
}

/// For a name of a verb and a type. The instructions that make two accesses also have the unit of their offsets.
fn described_by_name(facts: &Facts) -> Option<(Transfer, Option<u32>)> {
    let mut parts = facts.name.split('_').skip(1);
    let verb = parts.next()?;
    let (number, width) = parts.find(|part| !matches!(*part, "rtn" | "addtid"))?.split_at(1);
    let (verb, scale) = match (verb.strip_suffix("2st64"), verb.strip_suffix('2')) {
        (Some(verb), _) => (verb, Some(64)),
        (_, Some(verb)) => (verb, Some(1)),
        _ => (verb, None),
    };
    let kind = match (verb, number) {
        ("read", _) => Kind::Load,
        ("write", _) => Kind::Store,
        ("min" | "max", "i") => Kind::Atomic(Atomic::named(&format!("s{verb}"))?),
        ("min" | "max", "u") | (_, "f") => Kind::Atomic(Atomic::named(&format!("{number}{verb}"))?),
        _ => Kind::Atomic(Atomic::named(verb)?),
    };
    let bytes = width.parse::<u32>().ok()? / 8;
    Some((Transfer { kind, bytes, is_signed: number == "i", half: d16_half(facts.name) }, scale))
}

/// The offset and the registers of each access. `scale` is there for the instructions that have two.
fn split(facts: &Facts, transfer: Transfer, scale: Option<u32>) -> Vec<(u32, Data)> {
    let (result, first, second) = (facts.inst.dst[0], facts.inst.src[slot::DATA], facts.inst.src[slot::DATA2]);
    let Some(scale) = scale else {
        // Here the value that a compare expects comes first.
        let (first, second) = if transfer.compares() { (second, first) } else { (first, second) };
        return vec![(facts.immediate(), Data { result, first, second })];
    };
    let part = |at: u32, first| {
        let offset = bits(facts.immediate(), 8 * at, 8) * scale * transfer.bytes;
        (offset, Data { result: rest_of(result, at * transfer.words()), first, second: Operand::NONE })
    };
    // Of two stores to one address, the first is the one that counts.
    let mut parts = vec![part(0, first), part(1, second)];
    parts.dedup_by(|later, earlier| transfer.kind == Kind::Store && later.0 == earlier.0);
    parts
}

fn run(machine: &mut Machine, facts: &Facts, transfer: Transfer, parts: &[(u32, Data)]) -> Result<()> {
    let address = facts.inst.src[slot::ADDRESS];
    for lane in ones(machine.exec()?) {
        let base = match address.is_none() {
            true => machine.address_in_m0()? + 4 * lane as u32,
            false => machine.word(address, 0, lane).defined("the address")?,
        };
        for &(offset, data) in parts {
            let (space, address) = machine.share_address(facts, base, offset, transfer.bytes)?;
            machine.transfer(facts, transfer, data, Target::Linear(space, address), lane)?;
        }
    }
    machine.issue_share(facts);
    Ok(())
}

/// `ds_append` and `ds_consume`.
fn count_lanes(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let exec = machine.exec()?;
    let (space, address) = match facts.is_gds() {
        true => machine.share_address(facts, 0, facts.immediate(), 4)?,
        false => (Space::Lds, (machine.address_in_m0()? + facts.immediate()).into()),
    };
    let op = if facts.inst.op == Op::ds_append { AtomicOp::Add } else { AtomicOp::Sub };
    let (count, origin) = ([Word::new(exec.count_ones())], machine.origin(0));
    let update = |old, [count, _]: [u64; 2]| atomic(op, 32, old, count, 0);
    let [old, _] = read_modify_write(machine.space(space), address, [&count, &[]], true, origin, update)?;
    // When a wave of 64 runs as two halves, the low one gets a stale value.
    let stale = if !facts.is_before(Generation::Gfx10) && exec >> 32 != 0 { 32 } else { 0 };
    ones(exec).for_each(|lane| machine.set_word(facts.inst.dst[0], 0, lane, old.spoiled_if(lane < stale)));
    machine.issue_share(facts);
    Ok(())
}

fn permute(machine: &mut Machine, facts: &Facts) -> Result<()> {
    let (exec, op) = (machine.exec()?, facts.inst.op);
    let data = facts.inst.src[if op == Op::ds_swizzle_b32 { slot::ADDRESS } else { slot::DATA }];
    let reach = permute_reach(facts.chip, facts.wave);
    let readable = if op == Op::ds_bpermute_fi_b32 { u64::MAX } else { exec };
    let mut result = Row::splat(Word::ZERO);
    for lane in ones(exec) {
        let addressed = |address: u32| lane as u32 & !reach | (address + facts.immediate()) >> 2 & reach;
        let other = match op {
            Op::ds_swizzle_b32 => Word::new(swizzle_source(facts.immediate(), lane as u32)),
            _ => machine.word(facts.inst.src[slot::ADDRESS], 0, lane).extract(0, 8).convert(addressed),
        };
        if op == Op::ds_permute_b32 {
            result.set(other.defined("the choice of lane")? as usize, machine.word(data, 0, lane));
        } else {
            let value =
                if readable >> other.bits & 1 != 0 { machine.word(data, 0, other.bits as usize) } else { Word::ZERO };
            result.set(lane, value.spoiled_if(!other.is_defined()));
        }
    }
    machine.wave.row_mut(facts.inst.dst[0], 0).merge(&result, u32::MAX, exec);
    machine.issue_share(facts);
    Ok(())
}
