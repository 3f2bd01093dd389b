//! Immediates that have a notation of their own. Each is written symbolically only if that loses no bit.

use std::fmt::{self, Write};

use super::read::{Term, Value, packed};
use crate::Result;
use crate::isa::vocabulary::{
    DATA_FORMATS, DELAYS, GS_OPERATIONS, HARDWARE_REGISTERS, INDEXED_OPERANDS, MESSAGES, SKIPS, SYSTEM_OPERATIONS,
    Vocabulary, number_formats,
};
use crate::isa::{AluDelay, Dependency, Flags, Format, Op, Waitcnt, buffer_format, split_buffer_format};
use crate::target::{Chip, Features, Generation};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Number,
    Counters,
    Dependencies,
    Delay,
    HardwareRegister,
    Message,
    IndexedOperands,
}

impl Notation {
    pub fn of(op: Op) -> Self {
        match op {
            Op::s_waitcnt => Self::Counters,
            Op::s_waitcnt_depctr => Self::Dependencies,
            Op::s_delay_alu => Self::Delay,
            Op::s_getreg_b32 | Op::s_setreg_b32 | Op::s_setreg_imm32_b32 => Self::HardwareRegister,
            Op::s_sendmsg | Op::s_sendmsghalt | Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64 => Self::Message,
            Op::s_set_gpr_idx_on | Op::s_set_gpr_idx_mode => Self::IndexedOperands,
            _ => Self::Number,
        }
    }
}

pub fn write_immediate(out: &mut String, chip: &Chip, op: Op, format: Format, immediate: i32) -> fmt::Result {
    let bits = u32::from(immediate as u16);
    match Notation::of(op) {
        Notation::Counters if Waitcnt::decode(chip, bits as u16).encode(chip) == bits as u16 => {
            write_counters(out, chip, bits as u16)
        }
        Notation::HardwareRegister => {
            out.push_str("hwreg(");
            write_word(out, chip, HARDWARE_REGISTERS, bits & 63)?;
            let (offset, size) = (bits >> 6 & 31, (bits >> 11) + 1);
            if (offset, size) == (0, 32) { out.write_str(")") } else { write!(out, ", {offset}, {size})") }
        }
        Notation::Message if bits & !if has_plain_messages(chip) { 0xff } else { 0x37f } == 0 => {
            write_message(out, chip, bits)
        }
        Notation::Delay if bits != 0 && bits >> 11 == 0 && delay_parts(bits).iter().all(|(_, name)| name.is_some()) => {
            let parts = delay_parts(bits).into_iter().filter_map(|(part, name)| Some((part, name?)));
            let written = parts.filter(|(_, name)| ![DELAYS[0], SKIPS[0]].contains(name));
            out.write_str(&written.map(|(part, name)| format!("{part}({name})")).collect::<Vec<_>>().join(" | "))
        }
        _ if op == Op::s_barrier_wait => write!(out, "{}", bits as i16),
        Notation::IndexedOperands if bits < 16 => {
            let chosen = INDEXED_OPERANDS.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
            write!(out, "gpr_idx({})", chosen.map(|(_, name)| *name).collect::<Vec<_>>().join(","))
        }
        _ if op.has(Flags::BRANCH) => write!(out, "{immediate}"),
        _ if op == Op::s_endpgm => write!(out, "{bits}"),
        _ if format == Format::Sopk || bits > 64 || PATTERNS.contains(&op) || op.name().starts_with("s_wait_") => {
            write!(out, "{bits:#x}")
        }
        _ => write!(out, "{bits}"),
    }
}

/// Operations whose immediate is written in hexadecimal however small it is.
const PATTERNS: [Op; 4] = [Op::s_clause, Op::s_inst_prefetch, Op::s_round_mode, Op::s_ttracedata_imm];

/// The 16 bits that `terms` stand for. Only the waits have more than one term.
pub fn immediate(chip: &Chip, op: Op, terms: &[Term]) -> Result<u32> {
    let term = &terms[0];
    match (Notation::of(op), term.plain()) {
        (Notation::Counters, Some(Value::Call(..))) => counters(chip, terms),
        (Notation::Dependencies, Some(Value::Call(..))) => dependencies(chip, terms),
        (Notation::Delay, Some(Value::Call(..))) => delay(terms),
        _ if terms.len() > 1 => Err(terms[1].error("expected the end of the line")),
        (Notation::HardwareRegister, Some(Value::Call("hwreg", arguments))) => match &arguments[..] {
            [id] => Ok(word(chip, HARDWARE_REGISTERS, id, 6)? | 31 << 11),
            [id, offset, size] => {
                let size = size.integer(1, 32)? as u32 - 1;
                Ok(word(chip, HARDWARE_REGISTERS, id, 6)? | offset.unsigned(5)? << 6 | size << 11)
            }
            _ => Err(term.error("expected hwreg(register) or hwreg(register, offset, size)")),
        },
        (Notation::Message, Some(Value::Call("sendmsg", arguments))) => message(chip, term, arguments),
        (Notation::IndexedOperands, Some(Value::Call("gpr_idx", names))) => {
            names.iter().try_fold(0, |bits, name| Ok(bits | 1 << name.choice("", INDEXED_OPERANDS)?))
        }
        _ if op.has(Flags::UNSIGNED_IMMEDIATE) => term.unsigned(16),
        _ => term.pattern(16),
    }
}

fn write_word(out: &mut String, chip: &Chip, vocabulary: Vocabulary, value: u32) -> fmt::Result {
    match vocabulary.name(chip, value) {
        Some((name, _)) => out.write_str(name),
        None => write!(out, "{value}"),
    }
}

/// A name from the vocabulary, or a number.
fn word(chip: &Chip, vocabulary: Vocabulary, term: &Term, bits: u32) -> Result<u32> {
    let Some(name) = term.name() else { return term.unsigned(bits) };
    // LLVM 22 has longer names for most of gfx12's registers.
    let shorter = || vocabulary.value(chip, &name.replacen("HW_REG_WAVE_", "HW_REG_", 1), None);
    vocabulary
        .value(chip, name, None)
        .or_else(shorter)
        .ok_or_else(|| term.error(format!("{} has no {name} here", chip.name)))
}

/// The name and the count of each counter.
fn named_counts(counts: &mut Waitcnt) -> [(&'static str, &mut u8); 3] {
    [("vmcnt", &mut counts.vm), ("expcnt", &mut counts.export), ("lgkmcnt", &mut counts.lgkm)]
}

fn write_counters(out: &mut String, chip: &Chip, bits: u16) -> fmt::Result {
    let (mut counts, mut largest) = (Waitcnt::decode(chip, bits), Waitcnt::decode(chip, u16::MAX));
    let waits_for_none = counts == largest;
    let mut separator = "";
    for ((name, count), (_, largest)) in named_counts(&mut counts).into_iter().zip(named_counts(&mut largest)) {
        if count != largest || waits_for_none {
            write!(out, "{}{name}({count})", std::mem::replace(&mut separator, " "))?;
        }
    }
    Ok(())
}

/// The parts of `name(count)`.
fn counter<'a>(term: &'a Term) -> Result<(&'a str, &'a Term<'a>)> {
    match term.plain() {
        Some(Value::Call(name, arguments)) if arguments.len() == 1 => Ok((name, &arguments[0])),
        _ => Err(term.error("expected a counter with its count in ( )")),
    }
}

fn counters(chip: &Chip, terms: &[Term]) -> Result<u32> {
    let (mut counts, mut largest) = (Waitcnt::NONE, Waitcnt::decode(chip, u16::MAX));
    for term in terms {
        let (name, value) = counter(term)?;
        let saturating = name.strip_suffix("_sat");
        let mut known = named_counts(&mut counts).into_iter().zip(named_counts(&mut largest));
        let ((_, count), (_, largest)) = known
            .find(|((known, _), _)| *known == saturating.unwrap_or(name))
            .ok_or_else(|| term.error("expected vmcnt, expcnt or lgkmcnt"))?;
        let largest = i64::from(*largest);
        *count = value.integer(0, if saturating.is_some() { i64::MAX } else { largest })?.min(largest) as u8;
    }
    Ok(counts.encode(chip).into())
}

/// gfx10.1 lacks the last.
const DEPENDENCIES: [(&str, Dependency); 7] = [
    ("depctr_sa_sdst", Dependency::SaSdst),
    ("depctr_va_vcc", Dependency::VaVcc),
    ("depctr_vm_vsrc", Dependency::VmVsrc),
    ("depctr_va_ssrc", Dependency::VaSsrc),
    ("depctr_va_sdst", Dependency::VaSdst),
    ("depctr_va_vdst", Dependency::VaVdst),
    ("depctr_hold_cnt", Dependency::HoldCnt),
];

fn dependencies(chip: &Chip, terms: &[Term]) -> Result<u32> {
    let known = &DEPENDENCIES[..6 + usize::from(chip.generation >= Generation::Gfx10_3)];
    let mut value = known.iter().fold(0, |value, (_, dependency)| value | !dependency.wait(0));
    for term in terms {
        let (name, count) = counter(term)?;
        let found = known.iter().find(|(known, _)| *known == name);
        let (_, dependency) = found.ok_or_else(|| term.error(format!("{} has no counter {name}", chip.name)))?;
        value &= dependency.wait(count.integer(0, dependency.field().1.into())? as u16);
    }
    Ok(value.into())
}

/// Each part of `s_delay_alu`, and the name of its value.
fn delay_parts(bits: u32) -> [(&'static str, Option<&'static str>); 3] {
    let AluDelay { first, skip, second } = AluDelay::decode(bits as u16);
    [("instid0", DELAYS, first), ("instskip", SKIPS, skip), ("instid1", DELAYS, second)]
        .map(|(part, names, value)| (part, names.get(usize::from(value)).copied()))
}

fn delay(terms: &[Term]) -> Result<u32> {
    let mut delay = AluDelay::default();
    for term in terms {
        match counter(term)? {
            ("instid0", value) => delay.first = value.choice("", DELAYS)? as u8,
            ("instskip", value) => delay.skip = value.choice("", SKIPS)? as u8,
            ("instid1", value) => delay.second = value.choice("", DELAYS)? as u8,
            _ => return Err(term.error("expected instid0, instskip or instid1")),
        }
    }
    Ok(delay.encode().into())
}

/// Whether a message is just a number of eight bits, with no operation or stream.
fn has_plain_messages(chip: &Chip) -> bool {
    chip.generation >= Generation::Gfx11
}

fn operations_of(message: u32) -> Vocabulary {
    if message == 15 { SYSTEM_OPERATIONS } else { GS_OPERATIONS }
}

/// How many of message, operation and stream are written, if the three make sense together.
fn message_parts(chip: &Chip, [message, operation, stream]: [u32; 3]) -> Option<usize> {
    MESSAGES.name(chip, message)?;
    match (message, operation, stream) {
        _ if has_plain_messages(chip) => ((operation, stream) == (0, 0)).then_some(1),
        (2 | 3, 1..=3, _) => Some(3),
        (3, 0, 0) => Some(2),
        (15, _, 0) => SYSTEM_OPERATIONS.name(chip, operation).map(|_| 2),
        (2, ..) => None,
        (_, 0, 0) => Some(1),
        _ => None,
    }
}

fn write_message(out: &mut String, chip: &Chip, bits: u32) -> fmt::Result {
    let parts @ [message, operation, stream] =
        if has_plain_messages(chip) { [bits, 0, 0] } else { [bits & 15, bits >> 4 & 7, bits >> 8] };
    let Some(count) = message_parts(chip, parts) else {
        return write!(out, "sendmsg({message}, {operation}, {stream})");
    };
    out.push_str("sendmsg(");
    write_word(out, chip, MESSAGES, message)?;
    if count > 1 {
        out.push_str(", ");
        write_word(out, chip, operations_of(message), operation)?;
    }
    if count > 2 { write!(out, ", {stream})") } else { out.write_str(")") }
}

fn message(chip: &Chip, call: &Term, arguments: &[Term]) -> Result<u32> {
    let (1..=3) = arguments.len() else { return Err(call.error("expected sendmsg(message, operation, stream)")) };
    let message = word(chip, MESSAGES, &arguments[0], if has_plain_messages(chip) { 8 } else { 4 })?;
    let operation = arguments.get(1).map_or(Ok(0), |term| word(chip, operations_of(message), term, 3))?;
    let stream = arguments.get(2).map_or(Ok(0), |term| term.unsigned(2))?;
    if arguments[0].name().is_some() && message_parts(chip, [message, operation, stream]).is_none() {
        return Err(call.error("this message does not take this operation and stream"));
    }
    Ok(message | operation << 4 | stream << 8)
}

/// A lane reads the lane `(its number & keep | set) ^ flip` of its 32.
const fn lane_masks(keep: u32, set: u32, flip: u32) -> u32 {
    keep | set << 5 | flip << 10
}

const QUAD_MODE: u32 = 0x8000;

/// The offset of `ds_swizzle_b32`.
pub fn write_swizzle(out: &mut String, bits: u32) -> fmt::Result {
    let (keep, set, flip) = (bits & 31, bits >> 5 & 31, bits >> 10);
    let group = 32 - keep;
    if bits & !0xff == QUAD_MODE {
        write!(out, "swizzle(QUAD_PERM,{},{},{},{})", bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3)
    } else if (keep, set) == (31, 0) && flip.is_power_of_two() && flip < 32 {
        write!(out, "swizzle(SWAP,{flip})")
    } else if (keep, set) == (31, 0) && (flip + 1).is_power_of_two() && (1..32).contains(&flip) {
        write!(out, "swizzle(REVERSE,{})", flip + 1)
    } else if group > 1 && group.is_power_of_two() && set < group && flip == 0 {
        write!(out, "swizzle(BROADCAST,{group},{set})")
    } else if keep & set == 0 && flip & !keep == 0 {
        let letter = |bit: u32| {
            if keep >> bit & 1 == 0 {
                ['0', '1'][set as usize >> bit & 1]
            } else {
                ['p', 'i'][flip as usize >> bit & 1]
            }
        };
        write!(out, "swizzle(BITMASK_PERM,\"{}\")", (0..5).rev().map(letter).collect::<String>())
    } else {
        write!(out, "{bits}")
    }
}

pub fn swizzle(term: &Term) -> Result<u32> {
    let Some(Value::Call("swizzle", arguments)) = term.plain() else { return term.unsigned(16) };
    let group = |size: &Term, least, most| {
        let size = Some(size.integer(least, most)? as u32).filter(|size| size.is_power_of_two());
        size.ok_or_else(|| term.error("the size of a group must be a power of two"))
    };
    match (arguments.first().and_then(Term::name), arguments.get(1..).unwrap_or_default()) {
        (Some("QUAD_PERM"), lanes) => Ok(QUAD_MODE | packed(term, lanes, 4, 2)?),
        (Some("SWAP"), [size]) => Ok(lane_masks(31, 0, group(size, 1, 16)?)),
        (Some("REVERSE"), [size]) => Ok(lane_masks(31, 0, group(size, 2, 32)? - 1)),
        (Some("BROADCAST"), [size, lane]) => {
            let size = group(size, 2, 32)?;
            Ok(lane_masks(32 - size, lane.unsigned(size.ilog2())?, 0))
        }
        (Some("BITMASK_PERM"), [Term { value: Value::Text(letters), .. }]) if letters.len() == 5 => {
            letters.chars().try_fold(0, |bits, letter| {
                let masks = [lane_masks(0, 0, 0), lane_masks(0, 1, 0), lane_masks(1, 0, 0), lane_masks(1, 0, 1)];
                let kind = "01pi".find(letter).ok_or_else(|| term.error("a mask has the letters 0, 1, p and i"))?;
                Ok(bits << 1 | masks[kind])
            })
        }
        (Some("FFT"), [pattern]) => Ok(0xe000 | pattern.unsigned(5)?),
        (Some("ROTATE"), [direction, size]) => Ok(0xc000 | direction.unsigned(1)? << 10 | size.unsigned(5)? << 5),
        _ => {
            Err(term.error("expected QUAD_PERM, BITMASK_PERM, BROADCAST, SWAP, REVERSE, FFT or ROTATE and its values"))
        }
    }
}

/// The format of a typed buffer instruction that names none: 8 bits, normalised, in either numbering.
pub const DEFAULT_FORMAT: u32 = 1;

pub fn write_buffer_format(out: &mut String, chip: &Chip, format: u32) -> fmt::Result {
    let Some((dfmt, nfmt)) = split_buffer_format(chip, format) else { return write!(out, "{format}") };
    let (data, number) = (DATA_FORMATS[dfmt as usize], number_formats(chip)[nfmt as usize]);
    match (chip.has(Features::UNIFIED_FORMAT), dfmt, nfmt) {
        (true, 0, _) => write!(out, "[BUF_FMT_{data}]"),
        (true, ..) => write!(out, "[BUF_FMT_{data}_{number}]"),
        (false, _, 0) => write!(out, "[BUF_DATA_FORMAT_{data}]"),
        (false, DEFAULT_FORMAT, _) => write!(out, "[BUF_NUM_FORMAT_{number}]"),
        (false, ..) => write!(out, "[BUF_DATA_FORMAT_{data},BUF_NUM_FORMAT_{number}]"),
    }
}

/// The value of `format:`.
pub fn typed_format(chip: &Chip, term: &Term) -> Result<u32> {
    let Some(Value::List(names)) = term.plain() else { return term.unsigned(7) };
    let position = |names: &[&str], name: &str| names.iter().position(|known| *known == name).map(|at| at as u32);
    let unified = |name: &str| match name.rsplit_once('_') {
        Some((data, number)) => Some((position(DATA_FORMATS, data)?, position(&number_formats(chip), number)?)),
        None => (name == DATA_FORMATS[0]).then_some((0, 0)),
    };
    let pair =
        names.iter().try_fold((DEFAULT_FORMAT, 0), |(dfmt, nfmt), name| match name.name()?.split_once("_FORMAT_") {
            Some(("BUF_DATA", data)) => Some((position(DATA_FORMATS, data)?, nfmt)),
            Some(("BUF_NUM", number)) => Some((dfmt, position(&number_formats(chip), number)?)),
            _ => unified(name.name()?.strip_prefix("BUF_FMT_")?).filter(|_| chip.has(Features::UNIFIED_FORMAT)),
        });
    let format = pair.and_then(|(dfmt, nfmt)| buffer_format(chip, dfmt, nfmt));
    format.ok_or_else(|| term.error(format!("{} has no such format", chip.name)))
}
