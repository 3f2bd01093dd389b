//! Fills a bundle, within what its slots, literals, read ports and the clause's locks of constants allow.
//!
//! Instructions are offered in an order in which they could run one at a time. One that reads or writes what the
//! bundle writes is refused, so the bundle does the same as that order would.

use super::isa::{self, Alu, AluOp, CHANNELS, Lock, LockMode, Operand, Slots, TRANS_SLOT};
use super::machine::{Arg, Register, Source};
use crate::target::{Quirks, Vliw};

pub const SLOTS: usize = CHANNELS + 1;
/// A bit for each channel.
pub const ALL_CHANNELS: u8 = (1 << CHANNELS) - 1;
const LITERALS: usize = 4;
/// The vectors in a line of constants. A lock holds two lines.
const LINE: u16 = 16;

/// For each bank swizzle, the cycle in which each source is read.
const VECTOR_CYCLES: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const TRANS_CYCLES: [[usize; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];
const SWIZZLE_210: u8 = 5;

/// For each cycle and channel, the GPR that is read. One that the address register moves counts as another.
type Ports = [[Option<(u8, bool)>; CHANNELS]; 3];

/// An instruction whose sources are still to be encoded. Only their `relative` is taken from `alu`.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub alu: Alu,
    pub args: [Arg<Register>; 3],
}

impl Request {
    pub fn new(op: AluOp, result: Option<Register>, args: &[Arg<Register>]) -> Self {
        let Register { row, channel } = result.unwrap_or(Register { row: 0, channel: 0 });
        let alu = Alu { write: result.is_some(), ..Alu::new(op, row, channel, Default::default()) };
        Self { alu, args: std::array::from_fn(|index| args.get(index).copied().unwrap_or_default()) }
    }

    pub fn in_channel(mut self, channel: u8) -> Self {
        self.alu.channel = channel;
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Literal {
    pub bits: u32,
    /// `bits` is the number of a symbol, whose offset is not known yet.
    pub is_symbol: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bundle {
    pub slots: [Option<Alu>; SLOTS],
    literals: [Literal; LITERALS],
    literal_count: u8,
    /// What each port for constants reads.
    constants: [Option<(Operand, u8)>; 4],
    /// These two belong to the clause: its locks, and what each slot of the bundle before wrote.
    pub locks: [Lock; 2],
    previous: [Option<Register>; SLOTS],
}

impl Bundle {
    pub fn is_empty(&self) -> bool {
        self.slots.iter().all(Option::is_none)
    }

    pub fn literals(&self) -> &[Literal] {
        &self.literals[..self.literal_count.into()]
    }

    fn results(&self) -> [Option<Register>; SLOTS] {
        let result = |alu: Alu| (alu.write && !alu.relative).then_some(Register { row: alu.gpr, channel: alu.channel });
        self.slots.map(|slot| slot.and_then(result))
    }

    /// The empty bundle that follows in the same clause.
    pub fn next(&self) -> Self {
        Self { locks: self.locks, previous: self.results(), ..Self::default() }
    }

    /// Whether the bundle before wrote a register.
    pub fn follows_write_of(&self, register: Register) -> bool {
        self.previous.contains(&Some(register))
    }

    fn free_channels(&self) -> u8 {
        (0..CHANNELS).map(|slot| u8::from(self.slots[slot].is_none()) << slot).sum()
    }

    fn has_free_trans(&self, vliw: &Vliw) -> bool {
        !vliw.has(Quirks::FOUR_SLOTS) && self.slots[TRANS_SLOT].is_none()
    }

    pub fn is_full(&self, vliw: &Vliw) -> bool {
        self.free_channels() == 0 && !self.has_free_trans(vliw)
    }

    /// The channels that an operation finds a slot for: those that are best, and all.
    pub fn channels_for(&self, vliw: &Vliw, op: AluOp) -> [u8; 2] {
        let (free, by_trans) = (self.free_channels(), if self.has_free_trans(vliw) { ALL_CHANNELS } else { 0 });
        match op.slots(vliw.family) {
            Some(Slots::Any) => [free, free | by_trans],
            Some(Slots::Trans) => [by_trans; 2],
            Some(Slots::Spread) if free & 0b111 == 0b111 => [0b111, free],
            Some(Slots::Quad) if free == ALL_CHANNELS => [free; 2],
            Some(Slots::Vector) => [free; 2],
            _ => [0; 2],
        }
    }

    /// Adds an instruction, in as many slots as it takes. False if it does not fit.
    pub fn add(&mut self, vliw: &Vliw, request: Request) -> bool {
        let (op, own) = (request.alu.op, usize::from(request.alu.channel));
        let slots = match op.slots(vliw.family) {
            _ if self.channels_for(vliw, op)[1] >> own & 1 == 0 => return false,
            Some(Slots::Spread) => 0..(own + 1).max(3),
            Some(Slots::Quad) => 0..CHANNELS,
            Some(Slots::Trans) => TRANS_SLOT..SLOTS,
            _ if self.slots[own].is_some() => TRANS_SLOT..SLOTS,
            _ => own..own + 1,
        };
        self.add_all(
            vliw,
            slots.map(|slot| match slot == own || slot == TRANS_SLOT {
                true => (slot, request),
                false => (slot, Request { alu: Alu { write: false, channel: slot as u8, ..request.alu }, ..request }),
            }),
        )
    }

    /// Adds instructions in these slots, all or none.
    pub fn add_all(&mut self, vliw: &Vliw, requests: impl Iterator<Item = (usize, Request)>) -> bool {
        let (mut trial, written) = (*self, self.results());
        for (slot, Request { mut alu, args }) in requests {
            let result = alu.write.then_some(Register { row: alu.gpr, channel: alu.channel });
            let mut touched = args.iter().filter_map(|arg| arg.value()).chain(result);
            // A test cannot share a bundle with an LDS operation.
            let is_crowded = alu.update_exec && self.slots[0].is_some_and(|first| first.op == AluOp::LDS);
            if is_crowded || self.slots[slot].is_some() || touched.any(|register| written.contains(&Some(register))) {
                return false;
            }
            for (source, arg) in alu.sources.iter_mut().zip(args) {
                let Some(encoded) = trial.source(vliw, arg, source.relative) else { return false };
                *source = encoded;
            }
            trial.slots[slot] = Some(alu);
        }
        let fits = trial.has_ports_enough() && trial.choose_swizzles(0, Ports::default());
        if fits {
            *self = trial;
        }
        fits
    }

    fn source(&mut self, vliw: &Vliw, arg: Arg<Register>, relative: bool) -> Option<isa::Source> {
        let (operand, channel) = match arg.source {
            Source::Undefined => (Operand::ZERO, 0),
            Source::Value(register) => match self.previous.iter().position(|&made| made == Some(register) && !relative)
            {
                Some(TRANS_SLOT) => (Operand::PREVIOUS_SCALAR, 0),
                Some(slot) => (Operand::PREVIOUS_VECTOR, slot as u8),
                None => (Operand::gpr(register.row), register.channel),
            },
            Source::Literal(bits) => match Operand::inline(bits) {
                Some(operand) => (operand, 0),
                None => (Operand::LITERAL, self.literal(Literal { bits, is_symbol: false })?),
            },
            Source::Symbol(bits) => (Operand::LITERAL, self.literal(Literal { bits, is_symbol: true })?),
            Source::Constant { buffer, word } => (self.constant(vliw, buffer, word)?, (word % 4) as u8),
            Source::Special(operand, channel) => (operand, channel),
        };
        Some(isa::Source { operand, channel, negate: arg.negate, absolute: arg.absolute, relative })
    }

    fn literal(&mut self, literal: Literal) -> Option<u8> {
        let index = self.literals().iter().position(|&known| known == literal).unwrap_or(self.literals().len());
        *self.literals.get_mut(index)? = literal;
        self.literal_count = self.literal_count.max(index as u8 + 1);
        Some(index as u8)
    }

    /// Finds a lock and a port for a word of a constant buffer.
    fn constant(&mut self, vliw: &Vliw, buffer: u8, word: u16) -> Option<Operand> {
        let (vector, (ports, width)) = (word / 4, vliw.constant_ports);
        let wanted = Lock { mode: LockMode::TwoLines, buffer, line: (vector / LINE) as u8 & !1 };
        let lock = self.locks.iter().position(|&lock| lock == wanted || lock.mode == LockMode::Unused)?;
        self.locks[lock] = wanted;
        let operand = Operand::constant(lock, (vector % (2 * LINE)) as u8);
        let read = Some((operand, (word % 4) as u8 / width));
        *self.constants[..ports.into()].iter_mut().find(|port| port.is_none() || **port == read)? = read;
        Some(operand)
    }

    /// Spares the search where a channel is asked for more GPRs than it has cycles.
    fn has_ports_enough(&self) -> bool {
        let mut rows = [0u128; CHANNELS];
        for source in self.slots.iter().flatten().flat_map(Alu::used_sources) {
            rows[usize::from(source.channel)] |= source.operand.as_gpr().map_or(0, |gpr| 1 << gpr);
        }
        rows.iter().all(|rows| rows.count_ones() <= 3)
    }

    /// Searches the swizzles of the slots from this one on, starting with those that they have.
    fn choose_swizzles(&mut self, first: usize, ports: Ports) -> bool {
        let Some((slot, alu)) = (first..SLOTS).find_map(|slot| Some((slot, self.slots[slot]?))) else { return true };
        let reads_gprs = alu.used_sources().iter().any(|source| source.operand.as_gpr().is_some());
        let (start, choices, count) = match alu.op {
            AluOp::INTERP_XY | AluOp::INTERP_ZW => (SWIZZLE_210, 1, VECTOR_CYCLES.len() as u8),
            _ if slot == TRANS_SLOT => (alu.bank_swizzle, TRANS_CYCLES.len() as u8, TRANS_CYCLES.len() as u8),
            _ if alu.op == AluOp::LDS || !reads_gprs => (0, 1, 1),
            _ => (alu.bank_swizzle, VECTOR_CYCLES.len() as u8, VECTOR_CYCLES.len() as u8),
        };
        (start..start + choices).map(|swizzle| swizzle % count).any(|bank_swizzle| {
            let alu = Alu { bank_swizzle, ..alu };
            self.slots[slot] = Some(alu);
            reserve(ports, &alu, slot == TRANS_SLOT).is_some_and(|ports| self.choose_swizzles(slot + 1, ports))
        })
    }
}

/// Takes the ports that an instruction reads its GPRs through.
fn reserve(mut ports: Ports, alu: &Alu, is_trans: bool) -> Option<Ports> {
    let sources = alu.used_sources();
    let is_forwarded = |operand| matches!(operand, Operand::PREVIOUS_VECTOR | Operand::PREVIOUS_SCALAR);
    let is_constant = |source: &&isa::Source| source.operand.as_gpr().is_none() && !is_forwarded(source.operand);
    // The transcendental unit spends its first cycles on constants, of which it takes two at most.
    let (cycles, constants) = match is_trans {
        true => (TRANS_CYCLES[usize::from(alu.bank_swizzle)], sources.iter().filter(is_constant).count()),
        false => (VECTOR_CYCLES[usize::from(alu.bank_swizzle)], 0),
    };
    let place = |source: &isa::Source| (source.operand, source.channel, source.relative);
    for (index, (source, cycle)) in sources.iter().zip(cycles).enumerate() {
        if constants > 2 || !is_constant(&source) && cycle < constants {
            return None;
        }
        let shares_first = !is_trans && index == 1 && place(source) == place(&sources[0]);
        if let Some(gpr) = source.operand.as_gpr().filter(|_| !shares_first) {
            let read = (gpr, source.relative);
            (*ports[cycle][usize::from(source.channel)].get_or_insert(read) == read).then_some(())?;
        }
    }
    Some(ports)
}
