//! Machine code before it is scheduled: instructions over values of one word, in the blocks of the scalar IR.

use super::isa::{self, AluOp, CHANNELS, Control, LdsOp, Operand};
use crate::recycled::refill;
use cranelift_entity::{PrimaryMap, entity_impl};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// One channel of a GPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub row: u8,
    pub channel: u8,
}

impl Register {
    pub fn index(self) -> usize {
        CHANNELS * usize::from(self.row) + usize::from(self.channel)
    }
}

/// What an instruction reads. `V` is a [`Value`], and a [`Register`] once that has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source<V = Value> {
    #[default]
    Undefined,
    Value(V),
    Literal(u32),
    /// The offset of one of the program's symbols from the start of the code.
    Symbol(u32),
    Constant {
        buffer: u8,
        word: u16,
    },
    /// Something that the hardware supplies, and its channel.
    Special(Operand, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arg<V = Value> {
    pub source: Source<V>,
    pub negate: bool,
    pub absolute: bool,
}

impl<V> Default for Arg<V> {
    fn default() -> Self {
        Source::Undefined.into()
    }
}

impl<V> From<Source<V>> for Arg<V> {
    fn from(source: Source<V>) -> Self {
        Self { source, negate: false, absolute: false }
    }
}

impl<V> Arg<V> {
    pub fn of(value: V) -> Self {
        Source::Value(value).into()
    }

    pub fn literal(bits: u32) -> Self {
        Source::Literal(bits).into()
    }

    pub fn value(self) -> Option<V> {
        if let Source::Value(value) = self.source { Some(value) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Alu {
        op: AluOp,
        clamp: bool,
    },
    /// An ALU operation that stands alone and ends its clause: a kill or a barrier.
    Closing(AluOp),
    /// Fills the vector slots that have an operation. Each slot has two arguments, and may have a result.
    Wide([Option<AluOp>; CHANNELS]),
    Lds(LdsOp),
    /// Reads a register of private memory, or writes its second argument there. The first counts further rows.
    Frame {
        cell: Register,
        writes: bool,
    },
    /// Its argument is the index. `waits`: it may read what the program has written.
    Vertex {
        fetch: isa::Vertex,
        waits: bool,
    },
    /// Its arguments are a vector for the address, and then one for each gradient. `order` is the hardware's channel
    /// for each result.
    Texture {
        fetch: isa::Texture,
        order: [isa::Select; CHANNELS],
    },
    /// An export or a write to memory. Its arguments are a vector of data, and then perhaps an index.
    Output(Control),
    /// Waits until earlier writes have reached memory.
    Wait,
}

bitflags::bitflags! {
    /// The sequences in which instructions keep their order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Chains: u8 {
        /// Global memory, exports and kills.
        const OUTSIDE = 1 << 0;
        /// LDS and private memory.
        const INSIDE = 1 << 1;
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub args: Range<u32>,
    pub results: [Option<Value>; CHANNELS],
    pub chains: Chains,
    /// It keeps its place among all of its chains. Others only stay between two such, and go if nothing uses them.
    pub has_effect: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ValueData {
    pub block: u32,
    /// The instruction that makes it, unless it is an input, a phi or a flag.
    pub maker: Option<u32>,
    /// The channel that it must be in.
    pub channel: Option<u8>,
    /// The values that it must share a GPR with.
    pub group: Option<u32>,
    /// Given to inputs from the start, and to the others while they are scheduled.
    pub register: Option<Register>,
    /// Stands for all the values that phis join it with, which had best share a register.
    pub web: Option<Value>,
    pub uses: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Range<u32>,
    pub phis: Range<u32>,
    /// What it passes to the phis of its target, or the operands of its `test`.
    pub args: Range<u32>,
    /// The `PRED_SET` operation that holds in the lanes that go on to the next block.
    pub test: Option<AluOp>,
    /// The side of its branch that only passes values on, and the block that it passes them to.
    pub bare_side: Option<(u32, u32)>,
    /// Set in the lanes that are to run it; for a loop's header, in those that leave the next outer loop too. Unlike
    /// other values it is written in several places.
    pub flag: Option<Value>,
}

#[derive(Debug, Default)]
pub struct Function {
    /// With the numbers that they have in the scalar IR.
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub values: PrimaryMap<Value, ValueData>,
    /// The members of each group, by channel.
    pub groups: Vec<[Option<Value>; CHANNELS]>,
    pub args: Vec<Arg>,
    /// The values that are in registers at the start.
    pub inputs: Vec<Value>,
    /// The GPRs that the hardware fills, and those of private memory, which takes their first `frame_channels`.
    pub input_rows: u32,
    pub frame_rows: Range<u32>,
    pub frame_channels: u32,
}

impl Function {
    pub fn clear(&mut self, blocks: usize) {
        refill(&mut self.blocks, blocks, Block::default());
        self.insts.clear();
        self.values.clear();
        self.groups.clear();
        self.args.clear();
        self.inputs.clear();
    }

    pub fn push_args(&mut self, args: impl IntoIterator<Item = Arg>) -> Range<u32> {
        let start = self.args.len() as u32;
        self.args.extend(args);
        start..self.args.len() as u32
    }

    pub fn args(&self, range: &Range<u32>) -> &[Arg] {
        &self.args[range.start as usize..range.end as usize]
    }

    /// The values among some arguments.
    pub fn reads(&self, range: &Range<u32>) -> impl Iterator<Item = Value> {
        self.args(range).iter().filter_map(|arg| arg.value())
    }

    pub fn phis(&self, block: u32) -> impl Iterator<Item = Value> + use<> {
        self.blocks[block as usize].phis.clone().map(Value)
    }

    /// Binds values to one GPR, each in the channel of its position.
    pub fn group(&mut self, members: [Option<Value>; CHANNELS]) {
        let group = (members.iter().flatten().count() > 1).then_some(self.groups.len() as u32);
        for (channel, member) in (0..).zip(members) {
            if let Some(member) = member {
                let data = &mut self.values[member];
                (data.channel, data.group) = (Some(channel), group);
            }
        }
        self.groups.extend(group.map(|_| members));
    }
}
