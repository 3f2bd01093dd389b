//! Untyped loads, stores and atomics, for one lane, wherever its address leads.

use amdgcn::ir::AtomicOp;
use amdgcn::isa::{Field, Operand, slot};

use crate::buffer::{Access, Buffer};
use crate::emulator::machine::Machine;
use crate::emulator::step::Facts;
use crate::math::{self, Element, Float};
use crate::memory::{Memory, read_modify_write};
use crate::{Result, Word};

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Lds,
    Gds,
}

/// Where one lane's access goes.
#[derive(Clone, Copy)]
pub enum Target {
    Linear(Space, u64),
    Buffer(Buffer, Access),
    /// The lanes' dwords take turns: `start` is this lane's first, and `stride` leads to its next.
    Scratch {
        start: u64,
        stride: u64,
        offset: u32,
    },
}

impl Target {
    /// Where the `size` bytes lie that come `at` bytes into the access; `None` outside a buffer.
    fn locate(self, at: u32, size: u32) -> Option<(Space, u64)> {
        match self {
            Self::Linear(space, address) => Some((space, address.wrapping_add(at.into()))),
            Self::Buffer(buffer, access) => Some((Space::Global, buffer.locate(access.plus(at), size)?)),
            Self::Scratch { start, stride, offset } => {
                let offset = u64::from(offset.wrapping_add(at));
                Some((Space::Global, start.wrapping_add(offset / 4 * stride + offset % 4)))
            }
        }
    }

    /// The largest piece in which an access of `size` bytes stays together.
    fn piece(self, size: u32) -> u32 {
        match self {
            Self::Scratch { offset, .. } if !offset.is_multiple_of(size) => 1,
            Self::Buffer(buffer, access) if buffer.is_swizzled() && !access.offset.is_multiple_of(size) => 1,
            _ => size,
        }
    }
}

/// The hardware's atomic operations: the IR's, and a few more.
#[derive(Clone, Copy, PartialEq)]
pub enum Atomic {
    Common(AtomicOp),
    FloatCmpSwap,
    ReverseSub,
    SaturatingSub,
    MaskOr,
    Wrap,
    ConditionalSub,
    /// Of two f16, or of two bf16.
    PairAdd(Element),
    OrderedAdd,
}

impl Atomic {
    pub fn named(name: &str) -> Option<Self> {
        use AtomicOp::*;
        Some(Self::Common(match name {
            "swap" | "wrxchg" => Swap,
            "cmpswap" | "cmpst" => CmpSwap,
            "add" => Add,
            "sub" => Sub,
            "smin" => SMin,
            "umin" => UMin,
            "smax" => SMax,
            "umax" => UMax,
            "and" => And,
            "or" => Or,
            "xor" => Xor,
            "inc" => Inc,
            "dec" => Dec,
            "fadd" | "add_f32" | "add_flt" => FAdd,
            "fmin" => FMin,
            "fmax" => FMax,
            "fcmpswap" | "fcmpst" => return Some(Self::FloatCmpSwap),
            "rsub" => return Some(Self::ReverseSub),
            "csub" | "sub_clamp_u32" => return Some(Self::SaturatingSub),
            "mskor" => return Some(Self::MaskOr),
            "wrap" => return Some(Self::Wrap),
            "cond_sub_u32" => return Some(Self::ConditionalSub),
            "pk_add_f16" => return Some(Self::PairAdd(Element::F16)),
            "pk_add_bf16" => return Some(Self::PairAdd(Element::Bf16)),
            "ordered_add_b64" => return Some(Self::OrderedAdd),
            _ => return None,
        }))
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Common(AtomicOp::CmpSwap) | Self::FloatCmpSwap)
    }

    fn apply(self, words: u32, old: u64, [data, second]: [u64; 2]) -> u64 {
        let float = |bits| if words == 1 { f32::from_raw(bits).widen() } else { f64::from_raw(bits) };
        match self {
            Self::Common(op) => math::atomic(op, 32 * words, old, data, second),
            Self::FloatCmpSwap if float(old) == float(second) => data,
            Self::FloatCmpSwap => old,
            Self::ReverseSub => data.wrapping_sub(old),
            Self::SaturatingSub => old.saturating_sub(data),
            Self::MaskOr => old & !data | second,
            Self::Wrap => old.checked_sub(data).unwrap_or(old + second),
            Self::ConditionalSub => old.checked_sub(data).unwrap_or(old),
            Self::PairAdd(element) => math::add_pairs(element, old as u32, data as u32).into(),
            Self::OrderedAdd => math::ordered_add(old, data),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Load,
    Store,
    Atomic(Atomic),
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub kind: Kind,
    pub bytes: u32,
    pub is_signed: bool,
    /// For a D16 form, the first bit of the half that it touches.
    pub half: Option<u32>,
}

/// The registers of a transfer. `second` is what a compare expects, or the second operand of an LDS atomic.
#[derive(Clone, Copy)]
pub struct Data {
    pub result: Operand,
    pub first: Operand,
    pub second: Operand,
}

/// `operand` from its word number `skipped` on.
pub fn rest_of(operand: Operand, skipped: u32) -> Operand {
    let words = u32::from(operand.words).saturating_sub(skipped);
    if words == 0 { Operand::NONE } else { Operand::new(operand.code + skipped as u16, words as u8) }
}

/// The half that a name with `_d16` or `_d16_hi` stands for.
pub fn d16_half(name: &str) -> Option<u32> {
    name.contains("_d16").then(|| 16 * u32::from(name.contains("_d16_hi")))
}

impl Transfer {
    /// From a name such as `buffer_load_sbyte_d16_hi` or `s_atomic_add_x2`.
    pub fn named(name: &str) -> Option<Self> {
        let mut parts = name.split('_').skip_while(|part| !matches!(*part, "load" | "store" | "atomic"));
        let (verb, object) = (parts.next()?, parts.next()?);
        let kind = match verb {
            "load" => Kind::Load,
            "store" => Kind::Store,
            _ => Kind::Atomic(Atomic::named(name.split_once("atomic_")?.1.trim_end_matches("_x2"))?),
        };
        let bytes = match object {
            // Transposing loads.
            "tr" => return None,
            "ubyte" | "sbyte" | "byte" | "u8" | "i8" => 1,
            "ushort" | "sshort" | "short" | "u16" | "i16" => 2,
            _ if name.ends_with("_x2") || name.ends_with("_b64") => 8,
            _ if verb == "atomic" || object == "dword" => 4,
            _ => 4 * object.strip_prefix("dwordx")?.parse::<u32>().ok()?,
        };
        Some(Self { kind, bytes, is_signed: matches!(object, "sbyte" | "sshort" | "i8" | "i16"), half: d16_half(name) })
    }

    pub fn words(self) -> u32 {
        self.bytes.div_ceil(4)
    }

    pub fn compares(self) -> bool {
        matches!(self.kind, Kind::Atomic(atomic) if atomic.compares())
    }

    /// Outside LDS, the value that a compare expects follows the data.
    pub fn data(self, facts: &Facts) -> Data {
        let first = facts.inst.src[slot::DATA];
        Data {
            result: facts.inst.dst[0],
            first,
            second: if self.compares() { rest_of(first, self.words()) } else { Operand::NONE },
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn space(&mut self, space: Space) -> &mut dyn Memory {
        match space {
            Space::Global => self.devices.memory,
            Space::Lds => &mut self.shared.lds,
            Space::Gds => &mut self.shared.gds,
        }
    }

    /// A word of a register operand in one lane; zero if the operand is absent.
    pub(super) fn word(&self, operand: Operand, word: u32, lane: usize) -> Word {
        match operand {
            _ if operand.is_none() => Word::ZERO,
            _ if operand.is_vgpr() => self.wave.row(operand, word as usize).get(lane),
            _ => self.wave.sgpr(u32::from(operand.code) + word),
        }
    }

    pub(super) fn set_word(&mut self, operand: Operand, word: u32, lane: usize, value: Word) {
        if operand.is_vgpr() {
            self.wave.row_mut(operand, word as usize).set(lane, value);
        } else if !operand.is_none() {
            self.wave.write_word(operand, word as usize, value);
        }
    }

    fn load_word(&mut self, target: Target, at: u32, size: u32, lane: usize) -> Result<Word> {
        let (origin, piece, mut word) = (self.origin(lane), target.piece(size), Word::ZERO);
        for byte in (0..size).step_by(piece as usize) {
            if let Some((space, address)) = target.locate(at + byte, piece) {
                word = word.insert(8 * byte, 8 * piece, self.space(space).load(address, piece, origin)?);
            }
        }
        Ok(word)
    }

    fn store_word(&mut self, target: Target, at: u32, size: u32, lane: usize, value: Word) -> Result<()> {
        let (origin, piece) = (self.origin(lane), target.piece(size));
        for byte in (0..size).step_by(piece as usize) {
            if let Some((space, address)) = target.locate(at + byte, piece) {
                self.space(space).store(address, piece, value.extract(8 * byte, 8 * piece), origin)?;
            }
        }
        Ok(())
    }

    pub(super) fn transfer(
        &mut self,
        facts: &Facts,
        transfer: Transfer,
        data: Data,
        target: Target,
        lane: usize,
    ) -> Result<()> {
        let size = transfer.bytes.min(4);
        match transfer.kind {
            Kind::Atomic(atomic) => self.atomic(atomic, transfer.words(), data, target, lane),
            Kind::Store => (0..transfer.words()).try_for_each(|word| {
                let value = self.word(data.first, word, lane).extract(transfer.half.unwrap_or(0), 8 * size);
                self.store_word(target, 4 * word, size, lane, value)
            }),
            Kind::Load => (0..transfer.words()).try_for_each(|word| {
                let value = self.load_word(target, 4 * word, size, lane)?;
                let value = if transfer.is_signed { value.extract_signed(0, 8 * size) } else { value };
                self.deliver(facts, data.result, (word, transfer.half), lane, value)
            }),
        }
    }

    /// Puts a loaded value in a word of `result`, or in half of one, or in LDS if the instruction says so.
    pub(super) fn deliver(
        &mut self,
        facts: &Facts,
        result: Operand,
        (word, half): (u32, Option<u32>),
        lane: usize,
        value: Word,
    ) -> Result<()> {
        if facts.loads_into_lds() {
            let base =
                i64::from(self.m0().extract(0, 16).defined("the LDS address in M0")?) + i64::from(facts.inst.imm);
            return self.store_word(Target::Linear(Space::Lds, base as u64), 4 * lane as u32, 4, lane, value);
        }
        let value = half.map_or(value, |first| self.word(result, word, lane).insert(first, 16, value));
        self.set_word(result, word, lane, value);
        Ok(())
    }

    /// With TFE, the last register says that all pages were there.
    pub(super) fn report_residency(&mut self, facts: &Facts, lane: usize) {
        let result = facts.inst.dst[0];
        if facts.has(Field::TFE) && !result.is_none() && !facts.stores() {
            self.set_word(result, u32::from(result.words) - 1, lane, Word::ZERO);
        }
    }

    fn atomic(&mut self, atomic: Atomic, words: u32, data: Data, target: Target, lane: usize) -> Result<()> {
        let read = |operand| [0, 1].map(|word| if word < words { self.word(operand, word, lane) } else { Word::ZERO });
        let (first, second, origin) = (read(data.first), read(data.second), self.origin(lane));
        let operands = [&first[..words as usize], &second[..words as usize]];
        let uses_old = atomic != Atomic::Common(AtomicOp::Swap);
        let update = |old, operands| atomic.apply(words, old, operands);
        let old = match target.locate(0, 4 * words) {
            Some((space, address)) => {
                read_modify_write(self.space(space), address, operands, uses_old, origin, update)?
            }
            None => [Word::ZERO; 2],
        };
        (0..words).for_each(|word| self.set_word(data.result, word, lane, old[word as usize]));
        Ok(())
    }
}
