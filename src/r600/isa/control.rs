//! Instructions of the control-flow program: branches, clauses, exports and writes to memory.

use super::Generation::{self, Cayman, Evergreen, R600, R700};
use super::bits::{Bits, Reader, Writer, choice, unencodable};
use super::{ControlFormat, ControlOp, RatOp, Select};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    pub op: ControlOp,
    /// The variant that [`ControlOp::format`] names.
    pub operands: Operands,
    /// Waits for the instructions before it. Without it, it may run beside them.
    pub barrier: bool,
    /// An ALU clause has no such bit, and nothing on Cayman has, where programs end in `CF_END`.
    pub end_of_program: bool,
    /// Treats helper and killed pixels as inactive. An ALU clause has no such bit.
    pub valid_pixel_mode: bool,
    /// Treats a whole quad as active if one of its pixels is. From Evergreen on, exports and writes have `mark` instead.
    pub whole_quad_mode: bool,
    /// Asks a write to memory for the acknowledgement that `WAIT_ACK` waits for.
    pub mark: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    Flow(Flow),
    FetchClause(FetchClause),
    AluClause(AluClause),
    MoreLocks(MoreLocks),
    Export(Export),
    MemoryWrite(MemoryWrite),
    Rat(Rat),
}

/// The operands of branches, loops and all else that runs no clause and moves no data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    /// Where to go. For `WAIT_ACK`, how many acknowledgements may still be due.
    pub address: u32,
    pub pop_count: u8,
    /// 0: the lane is active; 1: never; 2 and 3: the boolean `constant` is set, or clear.
    pub condition: u8,
    /// The number of a boolean or a loop constant.
    pub constant: u8,
    /// The stream of an `EMIT` or a `CUT`, or what a `CALL` adds to the depth of calls.
    pub count: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FetchClause {
    /// An even number.
    pub address: u32,
    /// Its instructions, from 1.
    pub count: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AluClause {
    pub address: u32,
    /// Its instructions and pairs of literals, from 1 to 128.
    pub count: u8,
    pub locks: [Lock; 2],
    /// On R600, says that the clause uses relative addresses. Later it reads another stage's constants.
    pub alternate: bool,
}

/// `ALU_EXT`, which comes directly before an ALU clause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MoreLocks {
    /// Locks 2 and 3.
    pub locks: [Lock; 2],
    /// For each of the four locks, 1 or 2 adds that index register (0 or 1) to the number of its buffer.
    pub index_modes: [u8; 4],
}

/// Lines of a constant buffer that the sources of a clause can read. A line is 16 vectors of 16 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    pub mode: LockMode,
    pub buffer: u8,
    pub line: u8,
}

choice! {
    pub enum LockMode { Unused = 0, OneLine = 1, TwoLines = 2, ByLoopCounter = 3 }
}

choice! {
    pub enum ExportKind { Pixel = 0, Position = 1, Parameter = 2 }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Export {
    pub kind: ExportKind,
    /// Pixels: colours from 0, and depth at 61. Positions: from 60. Parameters: from 0.
    pub base: u16,
    pub gpr: u8,
    pub relative: bool,
    pub selects: [Select; 4],
    /// How many registers go to as many targets, from 1.
    pub burst: u8,
    /// Means nothing to an export. Compilers write 3.
    pub element_size: u8,
}

/// A write to a stream-output buffer, a ring or scratch memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryWrite {
    /// The offset: in words for a stream or a ring, and in elements for scratch memory.
    pub base: u16,
    /// The size of the array less one, to which the index is clamped.
    pub size: u16,
    pub gpr: u8,
    pub relative: bool,
    /// The channels that are written, each to the word of its own number.
    pub mask: u8,
    /// Adds x of `index_gpr` to `base`.
    pub indexed: bool,
    pub index_gpr: u8,
    /// Asks for an acknowledgement. On R600 it makes the instruction a read instead.
    pub acknowledged: bool,
    /// The words of an element, less one.
    pub element_size: u8,
    /// How many registers go to as many elements, from 1.
    pub burst: u8,
}

/// An access to a random access target: an image, or a buffer such as a kernel's global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rat {
    pub op: RatOp,
    pub target: u8,
    /// 1 or 2 adds that index register (0 or 1) to `target`.
    pub index_mode: u8,
    /// Its `base` is 0. For a buffer, x of its `index_gpr` counts words.
    pub write: MemoryWrite,
}

macro_rules! operands_from {
    ($($variant:ident)*) => {
        $(impl From<$variant> for Operands {
            fn from(operands: $variant) -> Self {
                Self::$variant(operands)
            }
        })*

        impl Operands {
            fn format(&self) -> ControlFormat {
                match self {
                    $(Self::$variant(_) => ControlFormat::$variant,)*
                }
            }

            fn blank(format: ControlFormat) -> Self {
                match format {
                    $(ControlFormat::$variant => Self::$variant(Default::default()),)*
                }
            }

            #[inline(always)]
            fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
                match self {
                    $(Self::$variant(operands) => operands.layout(generation, bits),)*
                }
            }
        }
    };
}

operands_from!(Flow FetchClause AluClause MoreLocks Export MemoryWrite Rat);

impl Control {
    /// With `barrier`, and no other flag.
    pub fn new(op: ControlOp, operands: impl Into<Operands>) -> Self {
        let (end_of_program, valid_pixel_mode, whole_quad_mode, mark) = Default::default();
        Self { op, operands: operands.into(), barrier: true, end_of_program, valid_pixel_mode, whole_quad_mode, mark }
    }

    pub fn encode(&self, generation: Generation) -> Result<[u32; 2]> {
        let opcode = self.op.opcode(generation).filter(|_| self.op.format() == self.operands.format());
        let opcode = opcode.ok_or_else(|| unencodable(generation, self))?;
        let mut bits = Writer::new();
        let (at, width) = opcode_field(generation, is_alu(self.op));
        bits.put(at, width, opcode);
        { *self }.layout(generation, &mut bits);
        bits.finish(generation, self)
    }

    pub fn decode(generation: Generation, words: [u32; 2]) -> Result<Self> {
        let mut bits = Reader::new(words);
        // The top bit of the opcode marks the short ones of ALU clauses.
        let alu = bits.get(61, 1) != 0;
        let (at, width) = opcode_field(generation, alu);
        let opcode = Some(bits.get(at, width));
        let op = ControlOp::ALL.iter().find(|&&op| is_alu(op) == alu && op.opcode(generation) == opcode);
        let op = *bits.known(generation, "control-flow", op)?;
        let mut control = Self::new(op, Operands::blank(op.format()));
        control.layout(generation, &mut bits);
        bits.known(generation, "control-flow", Some(control))
    }

    #[inline(always)]
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        let (alu, new) = (is_alu(self.op), generation >= Evergreen);
        let marks = new && matches!(self.operands, Operands::Export(_) | Operands::MemoryWrite(_) | Operands::Rat(_));
        bits.field_if(!alu, if new { 52 } else { 54 }, 1, &mut self.valid_pixel_mode);
        bits.field_if(!alu && generation != Cayman, 53, 1, &mut self.end_of_program);
        bits.field_if(!marks, 62, 1, &mut self.whole_quad_mode);
        bits.field_if(marks, 62, 1, &mut self.mark);
        bits.flag(63, &mut self.barrier);
        self.operands.layout(generation, bits);
    }
}

/// The control-flow instructions that `code` starts with, up to the first that cannot be read. Nothing marks where they
/// end, but they lie before all clauses and reach all their targets.
pub fn control_flow(generation: Generation, code: &[u32]) -> impl Iterator<Item = Result<Control>> {
    let (mut end, mut last_target) = (u32::MAX, 0);
    (0..).zip(code.as_chunks().0).map_while(move |(address, &words)| {
        let control = (address < end).then(|| Control::decode(generation, words))?;
        match control.as_ref().map(|control| (control.op, control.operands)) {
            Ok((op, Operands::Flow(flow))) if op != ControlOp::WAIT_ACK => last_target = last_target.max(flow.address),
            Ok((
                _,
                Operands::AluClause(AluClause { address, .. }) | Operands::FetchClause(FetchClause { address, .. }),
            )) => {
                end = end.min(address);
            }
            _ => {}
        }
        let ends =
            |control: &Control| control.end_of_program || matches!(control.op, ControlOp::CF_END | ControlOp::RET);
        if control.as_ref().ok().is_none_or(|control| ends(control) && last_target <= address) {
            end = address;
        }
        Some(control)
    })
}

fn is_alu(op: ControlOp) -> bool {
    matches!(op.format(), ControlFormat::AluClause | ControlFormat::MoreLocks)
}

fn opcode_field(generation: Generation, alu: bool) -> (u32, u32) {
    match generation {
        _ if alu => (58, 4),
        R600 | R700 => (55, 7),
        Evergreen | Cayman => (54, 8),
    }
}

fn address_width(generation: Generation) -> u32 {
    if generation >= Evergreen { 24 } else { 32 }
}

impl Flow {
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        bits.field(0, address_width(generation), &mut self.address);
        bits.field(32, 3, &mut self.pop_count);
        bits.field(35, 5, &mut self.constant);
        bits.field(40, 2, &mut self.condition);
        bits.field(if generation >= Evergreen { 42 } else { 45 }, 6, &mut self.count);
    }
}

impl FetchClause {
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        bits.field(0, address_width(generation), &mut self.address);
        let places: &[u32] = match generation {
            R600 => &[42, 43, 44],
            R700 => &[42, 43, 44, 51],
            Evergreen | Cayman => &[42, 43, 44, 45, 46, 47],
        };
        let mut less_one = self.count.wrapping_sub(1);
        bits.scattered(places, &mut less_one);
        self.count = less_one + 1;
    }
}

fn locks_layout(locks: &mut [Lock; 2], bits: &mut impl Bits) {
    for (index, lock) in (0..).zip(locks) {
        bits.field(22 + 4 * index, 4, &mut lock.buffer);
        bits.field(30 + 2 * index, 2, &mut lock.mode);
        bits.field(34 + 8 * index, 8, &mut lock.line);
    }
}

impl AluClause {
    fn layout(&mut self, _: Generation, bits: &mut impl Bits) {
        bits.field(0, 22, &mut self.address);
        locks_layout(&mut self.locks, bits);
        bits.count(50, 7, &mut self.count);
        bits.flag(57, &mut self.alternate);
    }
}

impl MoreLocks {
    fn layout(&mut self, _: Generation, bits: &mut impl Bits) {
        bits.fields(4, 2, &mut self.index_modes);
        locks_layout(&mut self.locks, bits);
    }
}

fn burst_layout(generation: Generation, burst: &mut u8, bits: &mut impl Bits) {
    bits.count(if generation >= Evergreen { 48 } else { 49 }, 4, burst);
}

impl Export {
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        bits.field(0, 13, &mut self.base);
        bits.field(13, 2, &mut self.kind);
        bits.field(15, 7, &mut self.gpr);
        bits.flag(22, &mut self.relative);
        bits.field(30, 2, &mut self.element_size);
        bits.fields(32, 3, &mut self.selects);
        burst_layout(generation, &mut self.burst, bits);
    }
}

impl MemoryWrite {
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        bits.field(0, 13, &mut self.base);
        self.layout_after_base(generation, bits);
    }

    fn layout_after_base(&mut self, generation: Generation, bits: &mut impl Bits) {
        bits.flag(13, &mut self.indexed);
        bits.flag(14, &mut self.acknowledged);
        bits.field(15, 7, &mut self.gpr);
        bits.flag(22, &mut self.relative);
        bits.field(23, 7, &mut self.index_gpr);
        bits.field(30, 2, &mut self.element_size);
        bits.field(32, 12, &mut self.size);
        bits.field(44, 4, &mut self.mask);
        burst_layout(generation, &mut self.burst, bits);
    }
}

impl Default for Rat {
    fn default() -> Self {
        let write = MemoryWrite { indexed: true, burst: 1, ..Default::default() };
        Self { op: RatOp::NOP, target: 0, index_mode: 0, write }
    }
}

impl Rat {
    fn layout(&mut self, generation: Generation, bits: &mut impl Bits) {
        bits.field(0, 4, &mut self.target);
        bits.field(4, 6, &mut self.op);
        bits.field(11, 2, &mut self.index_mode);
        bits.absent(&mut self.write.base);
        self.write.layout_after_base(generation, bits);
    }
}
