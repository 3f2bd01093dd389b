//! Adds nodes to a body, numbering their values so that each is computed once.

use super::{Body, Exit, Format, Id, Marks, Node, Op};
use crate::ir::{Convention, FloatMode, Function};
use crate::recycled::{Thrift, refill};
use crate::target::{Chip, Features};
use cranelift_entity::EntityRef;
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

/// The folding constructors are in [`fold`](super::fold).
#[derive(Debug)]
pub struct Builder {
    pub body: Body,
    pub chip: &'static Chip,
    pub float_mode: FloatMode,
    /// The wave runs in IEEE mode, as kernels do.
    pub ieee: bool,
    /// Where new nodes go, and what they came from.
    pub block: u32,
    pub origin: u32,
    /// The marks of the operation being built; see [`Self::marked`].
    pub(super) marks: Marks,
    /// For each block, the block of the source function that it is part of, while later blocks may use its values.
    scopes: Vec<Option<u32>>,
    /// For each node, the first two nodes whose newest argument it is. That one is nearly always in the cache, and
    /// seldom has more users; the others go in the table.
    users: Vec<[Id; 2]>,
    /// Nodes and their hashes, by open addressing; [`Id::UNDEF`] is an empty slot.
    table: Vec<(Id, u32)>,
    entries: usize,
}

/// Where a numbered node is remembered.
#[derive(Clone, Copy)]
enum Place {
    Beside(usize, usize),
    InTable(usize, u32),
}

impl Deref for Builder {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}

impl Builder {
    pub fn new(chip: &'static Chip) -> Self {
        let (body, float_mode, marks, scopes, users, table) = Default::default();
        Self { body, chip, float_mode, ieee: false, block: 0, origin: 0, marks, scopes, users, table, entries: 0 }
    }

    /// Until lowering ends, the body's graph and nest describe the source function.
    pub(super) fn start(&mut self, function: &Function, expected_nodes: usize) {
        self.body.clear();
        self.scopes.clear();
        refill(&mut self.users, expected_nodes, [Id::UNDEF; 2]);
        refill(&mut self.table, (expected_nodes / 2).clamp(256, 1 << 15).next_power_of_two(), (Id::UNDEF, 0));
        self.float_mode = function.attributes.float_mode;
        self.ieee = function.convention == Convention::Kernel && !self.chip.has(Features::FIXED_NAN_RULES);
        if self.has_words_only() {
            (self.float_mode.flush_f32, self.ieee) = (true, false);
        }
        (self.origin, self.entries, self.marks) = (function.origin, 0, Marks::empty());
        self.block = self.new_block(0);
    }

    /// No more values will be numbered.
    pub fn finish(&mut self, thrift: Thrift) {
        thrift.release(&mut self.users);
        thrift.release(&mut self.table);
    }

    pub(super) fn new_block(&mut self, source: u32) -> u32 {
        self.scopes.push(Some(source));
        self.body.blocks.add()
    }

    /// A block that is part of the same source block as the current one.
    pub(super) fn sibling_block(&mut self) -> u32 {
        self.scopes.push(self.scopes[self.block as usize]);
        self.body.blocks.add()
    }

    /// Keeps later blocks from using a block's values, because it does not dominate them.
    pub(super) fn close(&mut self, block: u32) {
        self.scopes[block as usize] = None;
    }

    pub(super) fn is_open(&self) -> bool {
        self.scopes[self.block as usize].is_some()
    }

    pub(super) fn end_block(&mut self, exit: Exit) {
        self.body.block_mut(self.block).exit = exit;
    }

    /// A value from inside a loop is not reused after it, since that could make a uniform value divergent.
    fn is_visible(&self, block: u32) -> bool {
        block == self.block
            || block == 0
            || self.scopes[block as usize].zip(self.scopes[self.block as usize]).is_some_and(|(from, here)| {
                self.graph.dominates(from, here) && self.nest.contains(self.nest.loop_of(from), here)
            })
    }

    /// Runs `build` with marks for the float operations that it adds.
    #[inline]
    pub fn marked<T>(&mut self, marks: Marks, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.marks, marks);
        let result = build(self);
        self.marks = outer;
        result
    }

    /// Adds a node as it is.
    #[inline(always)]
    pub fn append(&mut self, mut node: Node) -> Id {
        node.block = self.block;
        let id = self.body.create(node, self.origin);
        self.body.block_mut(self.block).nodes.push(id);
        id
    }

    pub fn phi(&mut self, block: u32, is_bool: bool) -> Id {
        let format = if is_bool { Format::Bool } else { Format::B32 };
        self.body.add_phi(block, format)
    }

    /// Adds a pure node, unless its value is at hand.
    #[inline]
    pub fn intern(&mut self, mut node: Node) -> Id {
        if self.has_words_only()
            && let Some(id) = self.substitute(node)
        {
            return id;
        }
        let (place, known) = self.look_up(&node);
        if known != Id::UNDEF && self.is_visible(self[known].block) {
            // The one node now serves both operations, so it promises only what both do.
            self.body.nodes[known].marks &= node.marks;
            return known;
        }
        node.bits = self.known_zeros(&node);
        if node.bits == !0 {
            return Id::ZERO;
        }
        let id = self.append(node);
        match place {
            Place::Beside(argument, index) => self.users[argument][index] = id,
            Place::InTable(slot, hash) => self.remember(slot, id, hash),
        }
        id
    }

    /// Where a node belongs, and the equal one that is there, or else [`Id::UNDEF`].
    #[inline(always)]
    fn look_up(&mut self, node: &Node) -> (Place, Id) {
        if let 1..=3 = node.arg_count {
            let newest = node.args[0].max(node.args[1]).max(node.args[2]).index();
            if newest >= self.users.len() {
                self.users.resize(2 * newest + 1, [Id::UNDEF; 2]);
            }
            for (index, user) in self.users[newest].into_iter().enumerate() {
                if user == Id::UNDEF || self.is_same(&self[user], node) {
                    return (Place::Beside(newest, index), user);
                }
            }
        }
        let (slot, hash) = self.slot_of(node);
        (Place::InTable(slot, hash), self.table[slot].0)
    }

    /// Records that a word is at most `max`.
    pub fn bound(&mut self, id: Id, max: u32) {
        self.body.nodes[id].bits |= !super::low_mask(32 - max.leading_zeros());
    }

    pub fn word_constant(&mut self, value: u32) -> Id {
        if value == 0 {
            return Id::ZERO;
        }
        let node = Node { bits: !value, ..Node::new(Op::Const, Format::B32, &[]).imm(value) };
        let (slot, hash) = self.slot_of(&node);
        if self.table[slot].0 != Id::UNDEF {
            return self.table[slot].0;
        }
        let id = self.body.create(node, self.origin);
        self.remember(slot, id, hash);
        id
    }

    pub fn pair_constant(&mut self, value: u64) -> Id {
        let words = [self.word_constant(value as u32), self.word_constant((value >> 32) as u32)];
        self.tuple(&words)
    }

    /// A constant of this format from its bits.
    pub fn constant_in(&mut self, format: Format, bits: u64) -> Id {
        match format.words() {
            0 => Self::boolean(bits & 1 != 0),
            1 => self.word_constant(bits as u32),
            _ => self.pair_constant(bits),
        }
    }

    pub fn boolean(value: bool) -> Id {
        if value { Id::TRUE } else { Id::FALSE }
    }

    pub fn tuple(&mut self, words: &[Id]) -> Id {
        let first = &self[words[0]];
        let whole = first.args[0];
        if words.len() == 1 {
            return words[0];
        }
        if first.op == Op::Part
            && usize::from(self[whole].words) == words.len()
            && words.iter().enumerate().all(|(index, &word)| word == whole.part(index))
        {
            return whole;
        }
        let node = self.body.node_with(Op::Tuple, Format::B32, words).words(words.len() as u8);
        self.intern(node)
    }

    pub fn pair(&mut self, low: Id, high: Id) -> Id {
        self.tuple(&[low, high])
    }

    /// The slot that holds an equal node, or else the empty one where it belongs; and the node's hash.
    #[inline(always)]
    fn slot_of(&self, node: &Node) -> (usize, u32) {
        let mut hasher = FxHasher::with_seed(node.imm as usize);
        std::mem::discriminant(&node.op).hash(&mut hasher);
        match usize::from(node.arg_count) {
            ..=3 => node.args.iter().for_each(|arg| arg.hash(&mut hasher)),
            _ => self.args_of(node).iter().for_each(|arg| arg.hash(&mut hasher)),
        }
        let hash = hasher.finish() as u32;
        let mut slot = hash as usize;
        loop {
            slot &= self.table.len() - 1;
            let (id, known) = self.table[slot];
            if id == Id::UNDEF || known == hash && self.is_same(&self[id], node) {
                return (slot, hash);
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn is_same(&self, a: &Node, b: &Node) -> bool {
        (a.op, a.format, a.imm, a.words) == (b.op, b.format, b.imm, b.words)
            && a.arg_count == b.arg_count
            && if a.arg_count <= 3 { a.args == b.args } else { self.args_of(a) == self.args_of(b) }
    }

    #[inline]
    fn remember(&mut self, slot: usize, id: Id, hash: u32) {
        self.table[slot] = (id, hash);
        self.entries += 1;
        if 2 * self.entries > self.table.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![(Id::UNDEF, 0); 4 * self.table.len()];
        for entry in std::mem::replace(&mut self.table, larger).into_iter().filter(|&(id, _)| id != Id::UNDEF) {
            let mask = self.table.len() - 1;
            let mut slots = (entry.1 as usize..).map(|slot| slot & mask);
            let slot = slots.find(|&slot| self.table[slot].0 == Id::UNDEF).unwrap_or_default();
            self.table[slot] = entry;
        }
    }
}
