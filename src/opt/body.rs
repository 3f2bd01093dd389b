//! A function in the scalar IR.

use super::{Access, Assembly, Format, Id, Image, Node, Op};
use crate::cfg::{Graph, Nest};
use crate::ir::Gpu;
use crate::recycled::{Recycled, Reset, Thrift, emptied};
use cranelift_entity::{EntityRef, PrimaryMap};

#[derive(Debug, Default)]
pub struct Body {
    pub nodes: PrimaryMap<Id, Node>,
    /// Block 0 is the entry.
    pub blocks: Recycled<Block>,
    pub accesses: Vec<Access>,
    pub images: Vec<Image>,
    pub assemblies: Vec<Assembly>,
    pub inputs: Vec<(Input, Id)>,
    /// The words that a shader part returns, each with whether it goes in a vector register.
    pub results: Vec<(Id, bool)>,
    /// Bytes of private memory for each lane, and of LDS that is laid out already.
    pub frame: u32,
    pub lds: u32,
    /// Where private memory lies in registers, how many channels of each it takes. 0 until it is first reached.
    pub frame_channels: u32,
    /// The hardware may be given a generic address of private memory.
    pub has_flat_frame: bool,
    /// The code has a pointer to a kernel's hidden arguments.
    pub has_hidden_pointer: bool,
    /// These describe the control flow from the structure pass on.
    pub graph: Graph,
    pub nest: Nest,
    pub(super) origins: Vec<u32>,
    pool: Vec<Id>,
}

/// Something that the hardware or the previous shader part leaves in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A word of a shader's parameter.
    Param { index: u16, word: u8 },
    /// What an intrinsic without operands reads.
    System(Gpu),
}

/// A block with several predecessors is entered by jumps only, and only such edges carry values to phis.
#[derive(Debug, Default)]
pub struct Block {
    pub phis: Vec<Id>,
    pub nodes: Vec<Id>,
    pub exit: Exit,
    /// A value for each phi of the block that it jumps to.
    pub args: Vec<Id>,
    /// The block before it ends by killing lanes.
    pub follows_kill: bool,
    pub lanes: Lanes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    Jump(u32),
    /// Condition, target if true, target if false.
    Branch(Id, u32, u32),
    /// Only the last block returns.
    #[default]
    Return,
}

/// How a wave, which runs one block at a time, gets its lanes through a block. Uniformity analysis fills it in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes {
    /// Lanes may wait for this block while the wave runs earlier ones.
    pub awaited: bool,
    /// The first later block for which lanes may be waiting, on entry to this one.
    pub next_awaited: Option<u32>,
    /// It heads a loop that lanes may leave at different times.
    pub divergent_loop: bool,
}

impl Reset for Block {
    fn reset(&mut self) {
        let (phis, nodes, args) = (emptied(&mut self.phis), emptied(&mut self.nodes), emptied(&mut self.args));
        *self = Self { phis, nodes, args, ..Self::default() };
    }
}

impl Exit {
    pub fn targets(self) -> impl Iterator<Item = u32> {
        let (targets, count) = match self {
            Self::Jump(target) => ([target, 0], 1),
            Self::Branch(_, yes, no) => ([yes, no], 2),
            Self::Return => ([0, 0], 0),
        };
        targets.into_iter().take(count)
    }
}

impl std::ops::Index<Id> for Body {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Body {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.blocks.clear();
        self.accesses.clear();
        self.images.clear();
        self.assemblies.clear();
        self.inputs.clear();
        self.results.clear();
        self.origins.clear();
        self.pool.clear();
        self.frame_channels = 0;
        (self.frame, self.lds, self.has_flat_frame, self.has_hidden_pointer) = (0, 0, false, false);
        let constant = |format, value: u32| Node { bits: !value, ..Node::new(Op::Const, format, &[]).imm(value) };
        let undef = Node::new(Op::Undef, Format::B32, &[]);
        for node in [undef, constant(Format::Bool, 0), constant(Format::Bool, 1), constant(Format::B32, 0)] {
            self.create(node, 0);
        }
    }

    /// Only the totals are still needed.
    pub fn release_code(&mut self, thrift: Thrift) {
        let (frame, lds) = (self.frame, self.lds);
        thrift.release(self);
        (self.frame, self.lds) = (frame, lds);
    }

    pub fn block(&self, index: u32) -> &Block {
        &self.blocks[index as usize]
    }

    pub fn block_mut(&mut self, index: u32) -> &mut Block {
        &mut self.blocks[index as usize]
    }

    /// Adds a node and its parts, without listing it in its block.
    #[inline(always)]
    pub(super) fn create(&mut self, node: Node, origin: u32) -> Id {
        let id = self.nodes.push(node);
        self.origins.push(origin);
        if node.has_parts() {
            self.create_parts(id, origin);
        }
        id
    }

    #[inline(never)]
    fn create_parts(&mut self, id: Id, origin: u32) {
        let Node { words, marks, block, home, .. } = self[id];
        for index in 0..words {
            let part = Node::new(Op::Part, Format::B32, &[id]).imm(index.into()).marks(marks & WAVE);
            self.nodes.push(Node { block, home, ..part });
            self.origins.push(origin);
        }
    }

    /// A node with any number of arguments.
    pub(super) fn node_with(&mut self, op: Op, format: Format, args: &[Id]) -> Node {
        let mut node = Node::new(op, format, args);
        if args.len() > node.args.len() {
            node.args = [Id::UNDEF, Id::UNDEF, Id::new(self.pool.len())];
            self.pool.extend_from_slice(args);
        }
        node
    }

    #[inline]
    pub fn args_of<'a>(&'a self, node: &'a Node) -> &'a [Id] {
        let count = node.arg_count as usize;
        node.args.get(..count).unwrap_or_else(|| &self.pool[node.args[2].index()..][..count])
    }

    #[inline]
    pub fn args(&self, id: Id) -> &[Id] {
        self.args_of(&self[id])
    }

    pub(super) fn args_mut(&mut self, id: Id) -> &mut [Id] {
        let node = &mut self.nodes[id];
        let (count, start) = (node.arg_count as usize, node.args[2].index());
        node.args.get_mut(..count).unwrap_or_else(|| &mut self.pool[start..][..count])
    }

    pub fn origin(&self, id: Id) -> u32 {
        self.origins[id.index()]
    }

    pub fn access(&self, id: Id) -> &Access {
        &self.accesses[self[id].imm as usize]
    }

    /// Word `index` of any value but a boolean.
    #[inline]
    pub fn word(&self, id: Id, index: usize) -> Id {
        match self[id] {
            Node { op: Op::Tuple, .. } => self.args(id)[index],
            Node { words: 0 | 1, .. } => id,
            _ => id.part(index),
        }
    }

    pub fn halves(&self, id: Id) -> (Id, Id) {
        (self.word(id, 0), self.word(id, 1))
    }

    #[inline]
    pub fn constant(&self, id: Id) -> Option<u32> {
        let node = &self[id];
        (node.op == Op::Const).then_some(node.imm)
    }

    /// The bits of a constant of one or two words.
    #[inline(always)]
    pub fn wide_constant(&self, id: Id) -> Option<u64> {
        match self[id] {
            Node { op: Op::Tuple, words: 2, args: [low, high, _], .. } => {
                Some(u64::from(self.constant(low)?) | u64::from(self.constant(high)?) << 32)
            }
            _ => self.constant(id).map(u64::from),
        }
    }

    /// The arguments of a node, if it is this operation in this format.
    #[inline]
    pub fn matching(&self, id: Id, op: Op, format: Format) -> Option<[Id; 3]> {
        let node = &self[id];
        (node.op == op && node.format == format).then_some(node.args)
    }

    /// The first argument of a 32-bit operation whose second is a constant, and that constant.
    #[inline]
    pub fn with_constant(&self, id: Id, op: Op) -> Option<(Id, u32)> {
        let [a, b, _] = self.matching(id, op, Format::B32)?;
        Some((a, self.constant(b)?))
    }

    /// What a boolean or a word is the complement of.
    pub fn complement_of(&self, id: Id) -> Option<Id> {
        let Node { op: Op::Xor, args: [a, b, _], .. } = self[id] else { return None };
        (b == Id::TRUE || self.constant(b) == Some(!0)).then_some(a)
    }
}

const WAVE: super::Marks = super::Marks::WHOLE_WAVE;
