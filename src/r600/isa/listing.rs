//! Code as text. Each clause stands under the instruction that runs it, and a field that is 0 is left out.

use super::{
    Alu, AluOp, Bundle, Control, DataFormat, Destination, Export, Fetch, FetchIndex, FetchOp, Flow, Gds, Generation,
    Lock, LockMode, MemoryRead, MemoryWrite, Operand, Operands, Predicate, Select, Source, Texture, Vertex,
    control_flow,
};
use crate::Result;
use std::fmt::{self, Display, Formatter, Write};

/// Lists the program that `code` starts with. Words that are no instruction get a line that says so.
pub fn disassemble(generation: Generation, code: &[u32]) -> String {
    let mut listing = Listing { generation, code, text: String::new() };
    for (address, (control, &words)) in control_flow(generation, code).zip(code.as_chunks().0).enumerate() {
        let control = listing.line(address, "", control, |control| Ok(control.encode(generation)? == words));
        match control.map(|control| control.operands) {
            Some(Operands::AluClause(clause)) => listing.bundles(clause.address as usize, clause.count.into()),
            Some(Operands::FetchClause(clause)) => listing.fetches(clause.address as usize, clause.count.into()),
            _ => {}
        }
    }
    listing.text
}

struct Listing<'a> {
    generation: Generation,
    code: &'a [u32],
    text: String,
}

impl<'a> Listing<'a> {
    /// `is_whole` says whether the instruction stands for every bit of its words.
    fn line<T: Display>(
        &mut self,
        address: usize,
        lead: &str,
        instruction: Result<T>,
        is_whole: impl FnOnce(&T) -> Result<bool>,
    ) -> Option<T> {
        // Writing to a string cannot fail.
        _ = match &instruction {
            Ok(known) if is_whole(known) == Ok(true) => writeln!(self.text, "{address:5}  {lead}{known}"),
            Ok(known) => writeln!(self.text, "{address:5}  {lead}{known} ; with unused bits set"),
            Err(error) => writeln!(self.text, "{address:5}  {lead}; {error}"),
        };
        instruction.ok()
    }

    fn clause(&mut self, address: usize, units: usize) -> &'a [u32] {
        let rest = self.code.get(address.saturating_mul(2)..).unwrap_or_default();
        if rest.len() < 2 * units {
            _ = writeln!(self.text, "{address:5}      ; the clause runs past the end of the code");
        }
        &rest[..rest.len().min(2 * units)]
    }

    fn bundles(&mut self, mut address: usize, units: usize) {
        let (generation, mut rest) = (self.generation, self.clause(address, units));
        while !rest.is_empty() {
            let bundle = match Bundle::decode(generation, rest) {
                Ok(bundle) => bundle,
                Err(error) => {
                    _ = writeln!(self.text, "{address:5}      ; {error}");
                    return;
                }
            };
            for (index, (&(slot, alu), words)) in bundle.instructions.iter().zip(rest.as_chunks().0).enumerate() {
                let lead = format!("  {} {}: ", if index == 0 { '>' } else { ' ' }, char::from(b"xyzwt"[slot]));
                let shown = Ok(AluText { alu, literals: &bundle.literals });
                self.line(address + index, &lead, shown, |_| Ok(alu.encode(generation)? == *words));
            }
            (address, rest) = (address + bundle.size(), &rest[2 * bundle.size()..]);
        }
    }

    fn fetches(&mut self, address: usize, count: usize) {
        let generation = self.generation;
        for (index, &words) in self.clause(address, 2 * count).as_chunks().0.iter().enumerate() {
            let fetch = Fetch::decode(generation, words);
            self.line(address + 2 * index, "    ", fetch, |fetch| Ok(fetch.encode(generation)? == words));
        }
    }
}

/// Writes ` name` for each flag that is set, and ` name:value` for each number that is not 0.
macro_rules! fields {
    ($out:ident, $($name:literal $value:expr),* $(,)?) => {
        write_fields($out, &[$(($name, Field::from($value))),*])
    };
}

#[derive(Clone, Copy)]
enum Field {
    Flag(bool),
    Number(i32),
}

impl From<bool> for Field {
    fn from(is_set: bool) -> Self {
        Self::Flag(is_set)
    }
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl From<$type> for Field {
            fn from(number: $type) -> Self {
                Self::Number(number.into())
            }
        }
    )*};
}
numbers!(i8 u8 u16);

#[inline(never)]
fn write_fields(out: &mut Formatter, fields: &[(&str, Field)]) -> fmt::Result {
    fields.iter().try_for_each(|(name, field)| match field {
        Field::Flag(false) | Field::Number(0) => Ok(()),
        Field::Flag(true) => write!(out, " {name}"),
        Field::Number(number) => write!(out, " {name}:{number}"),
    })
}

fn letter(select: u8) -> char {
    b"xyzw01?_".get(usize::from(select)).map_or('?', |&letter| letter.into())
}

#[inline(never)]
fn letters(selects: &[Select]) -> String {
    selects.iter().map(|&select| letter(select as u8)).collect()
}

#[inline(never)]
fn indexed(name: &str, number: u8, relative: bool) -> String {
    if relative { format!("{name}[{number}+i]") } else { format!("{name}{number}") }
}

fn register(number: u8, relative: bool) -> String {
    indexed("R", number, relative)
}

impl Display for Control {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.op.name())?;
        match &self.operands {
            Operands::Flow(flow) => flow.fmt(out)?,
            Operands::FetchClause(clause) => write!(out, " @{} count:{}", clause.address, clause.count)?,
            Operands::AluClause(clause) => {
                write!(out, " @{} count:{}", clause.address, clause.count)?;
                write_locks(0, &clause.locks, out)?;
                fields!(out, "alternate" clause.alternate)?;
            }
            Operands::MoreLocks(more) => {
                write_locks(2, &more.locks, out)?;
                let [a, b, c, d] = more.index_modes;
                fields!(out, "KC0_index" a, "KC1_index" b, "KC2_index" c, "KC3_index" d)?;
            }
            Operands::Export(export) => export.fmt(out)?,
            Operands::MemoryWrite(write) => write.fmt(out)?,
            Operands::Rat(rat) => {
                write!(out, " {} RAT{}{}", rat.op.name(), rat.target, rat.write)?;
                fields!(out, "target_index" rat.index_mode)?;
            }
        }
        fields!(out, "mark" self.mark, "valid_pixels" self.valid_pixel_mode, "whole_quads" self.whole_quad_mode,
            "no_barrier" !self.barrier, "end" self.end_of_program)
    }
}

fn write_locks(first: usize, locks: &[Lock], out: &mut Formatter) -> fmt::Result {
    for (number, lock) in (first..).zip(locks).filter(|(_, lock)| lock.mode != LockMode::Unused) {
        let (start, size) = (16 * u32::from(lock.line), if lock.mode == LockMode::OneLine { 16 } else { 32 });
        let by_counter = if lock.mode == LockMode::ByLoopCounter { "+loop" } else { "" };
        write!(out, " KC{number}:CB{}[{start}..{}{by_counter}]", lock.buffer, start + size)?;
    }
    Ok(())
}

impl Flow {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.address != 0 {
            write!(out, " @{}", self.address)?;
        }
        fields!(out, "pop" self.pop_count, "condition" self.condition, "constant" self.constant, "count" self.count)
    }
}

impl Export {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let kind = ["pixel", "position", "parameter"][self.kind as usize];
        write!(out, " {kind}{}, {}.{}", self.base, register(self.gpr, self.relative), letters(&self.selects))?;
        fields!(out, "burst" burst(self.burst), "element" self.element_size)
    }
}

/// A burst of one is not shown.
fn burst(count: u8) -> u8 {
    if count == 1 { 0 } else { count }
}

impl Display for MemoryWrite {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mask: String =
            (0..4).map(|channel| if self.mask >> channel & 1 == 0 { '_' } else { letter(channel) }).collect();
        let index = if self.indexed { format!("+R{}", self.index_gpr) } else { String::new() };
        write!(out, " [{}{index}], {}.{mask}", self.base, register(self.gpr, self.relative))?;
        fields!(out, "burst" burst(self.burst), "element" self.element_size, "size" self.size, "ack" self.acknowledged)
    }
}

impl Display for Alu {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        AluText { alu: *self, literals: &[] }.fmt(out)
    }
}

/// An ALU instruction, with the literals of its bundle.
pub struct AluText<'a> {
    pub alu: Alu,
    pub literals: &'a [u32],
}

const OPERAND_NAMES: [(Operand, &str); 19] = [
    (Operand::QUEUE_A, "QUEUE_A"),
    (Operand::QUEUE_B, "QUEUE_B"),
    (Operand::POP_A, "POP_A"),
    (Operand::POP_B, "POP_B"),
    (Operand::LDS_DIRECT_A, "LDS_A"),
    (Operand::LDS_DIRECT_B, "LDS_B"),
    (Operand::TIME_HI, "TIME_HI"),
    (Operand::TIME_LO, "TIME_LO"),
    (Operand::MASK_HI, "MASK_HI"),
    (Operand::MASK_LO, "MASK_LO"),
    (Operand::WAVE_ID, "WAVE_ID"),
    (Operand::SIMD_ID, "SIMD_ID"),
    (Operand::ENGINE_ID, "ENGINE_ID"),
    (Operand::ZERO, "0"),
    (Operand::ONE, "1.0"),
    (Operand::INT_ONE, "1"),
    (Operand::INT_MINUS_ONE, "-1"),
    (Operand::HALF, "0.5"),
    (Operand::PREVIOUS_SCALAR, "PS"),
];

impl AluText<'_> {
    fn value(&self, Source { operand, channel, relative, .. }: Source) -> String {
        let vector = if let Some(gpr) = operand.as_gpr() {
            register(gpr, relative)
        } else if let Some((lock, index)) = operand.as_constant() {
            format!("KC{lock}[{index}{}]", if relative { "+i" } else { "" })
        } else if let Some(parameter) = operand.as_parameter() {
            indexed("Param", parameter, relative)
        } else if operand == Operand::PREVIOUS_VECTOR {
            "PV".into()
        } else if let (Operand::LITERAL, Some(literal)) = (operand, self.literals.get(usize::from(channel))) {
            return format!("{literal:#010x}");
        } else {
            let name = OPERAND_NAMES.iter().find(|known| known.0 == operand);
            return name.map_or_else(|| format!("operand{}", operand.0), |known| known.1.into());
        };
        format!("{vector}.{}", letter(channel))
    }
}

impl Display for AluText<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let alu = &self.alu;
        let name = if alu.op == AluOp::LDS { format!("LDS_{}", alu.lds.name()) } else { alu.op.name().into() };
        // On Cayman the register's number says what a `MOVA_INT` loads.
        let is_named = alu.write || alu.op == AluOp::MOVA_INT && alu.gpr != 0;
        let destination = if is_named { register(alu.gpr, alu.relative) } else { "_".into() };
        write!(out, "{name:16} {destination}.{}", letter(alu.channel))?;
        for &source in alu.used_sources() {
            let (sign, bar) = (if source.negate { "-" } else { "" }, if source.absolute { "|" } else { "" });
            write!(out, ", {sign}{bar}{}{bar}", self.value(source))?;
        }
        out.write_str(["", " *2", " *4", " /2"][alu.scale as usize])?;
        fields!(out, "clamp" alu.clamp, "offset" alu.lds_offset, "index" alu.index_mode, "sets_exec" alu.update_exec,
            "sets_predicate" alu.update_predicate, "if_set" alu.predicate == Predicate::IfSet,
            "if_clear" alu.predicate == Predicate::IfClear, "banks" alu.bank_swizzle)
    }
}

impl Display for Fetch {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let name = match self {
            Self::Gds(gds) if gds.op == FetchOp::GDS => format!("GDS_{}", gds.action.name()),
            _ => self.op().name().into(),
        };
        let Destination { gpr, relative, selects } = self.destination();
        write!(out, "{name:19} {}.{}, ", register(gpr, relative), letters(&selects))?;
        match self {
            Self::Vertex(fetch) => fetch.fmt(out),
            Self::Texture(fetch) => fetch.fmt(out),
            Self::MemoryRead(fetch) => fetch.fmt(out),
            Self::Gds(fetch) => fetch.fmt(out),
        }
    }
}

impl DataFormat {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        fields!(out, "format" self.layout, "number" self.number as u8, "signed" self.signed, "no_zero" self.no_zero)
    }
}

impl Vertex {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}.{}, resource{}", register(self.gpr, self.relative), letter(self.channel), self.resource)?;
        self.format.fmt(out)?;
        fields!(out, "resource_format" self.resource_format, "offset" self.offset,
            "by_vertex" self.index == FetchIndex::Vertex, "by_instance" self.index == FetchIndex::Instance,
            "resource_index" self.index_mode, "mega" self.mega_fetch, "mega_count" self.mega_fetch_count,
            "swap" self.endian_swap, "no_stride" self.no_stride, "whole_quads" self.whole_quad, "alternate" self.alternate)
    }
}

impl Texture {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}.{}, ", register(self.gpr, self.relative), letters(&self.selects))?;
        write!(out, "resource{}, sampler{}", self.resource, self.sampler)?;
        let in_texels: String = (0..).zip(self.normalised).filter(|axis| !axis.1).map(|axis| letter(axis.0)).collect();
        if !in_texels.is_empty() {
            write!(out, " texels:{in_texels}")?;
        }
        fields!(out, "offset_x" self.offsets[0], "offset_y" self.offsets[1], "offset_z" self.offsets[2],
            "bias" self.lod_bias, "modifier" self.modifier, "resource_index" self.resource_index_mode,
            "sampler_index" self.sampler_index_mode, "whole_quads" self.whole_quad, "alternate" self.alternate)
    }
}

impl MemoryRead {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}.{}", register(self.gpr, self.relative), String::from_iter(self.channels.map(letter)))?;
        self.format.fmt(out)?;
        fields!(out, "indexed" self.indexed, "base" self.base, "burst" burst(self.burst), "element" self.element_size,
            "size" self.size, "uncached" self.uncached, "swap" self.endian_swap, "whole_quads" self.whole_quad)
    }
}

impl Gds {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}.{}, R{}", register(self.gpr, self.relative), letters(&self.selects), self.second_gpr)?;
        fields!(out, "on_counter" self.on_counter, "counter" self.counter, "counter_index" self.index_mode,
            "broadcast" self.broadcast)
    }
}
