//! Gives each value of the scalar IR its virtual registers, and notes which of them some instruction asks for.

use super::Selector;
use super::stage::row;
use super::values::Words;
use crate::gcn::machine::{Arg, ArgFlags, Kind, Traits};
use crate::ir::Gpu;
use crate::isa::{self, OperandType};
use crate::opt::{Home, Id, Node, Op};
use crate::recycled::refill;
use cranelift_entity::EntityRef;

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    /// Its first register, or its constant as a 32-bit operand. Most tuples need none, so they get theirs on demand.
    word: Arg,
    /// The node whose code defines that register.
    holder: Id,
    /// Its latest entry among the copies, if that is still of this block.
    pub copy: u32,
}

/// Marks a VGPR that is seen as the SGPR which it will be read into. No other word that is seen has a flag.
const TO_BE_READ: ArgFlags = ArgFlags::PINNED;

impl Value {
    fn new(word: Arg, holder: Id) -> Self {
        Self { word, holder, copy: u32::MAX }
    }

    fn part(self, offset: u32) -> Self {
        Self::new(self.word.next(offset), self.holder)
    }
}

impl Selector<'_> {
    #[inline(never)]
    pub(super) fn number_registers(&mut self) {
        refill(&mut self.state.is_wanted, self.body.nodes.len(), false);
        let mut values = std::mem::take(&mut self.state.values);
        values.clear();
        for (id, node) in &self.body.nodes {
            values.push(match node.op {
                Op::Const | Op::Undef => Value::new(self.number(node.imm), id),
                _ => match self.offset_in_argument(node).map(|offset| (values.get(node.args[0].index()), offset)) {
                    Some((Some(source), offset)) if source.word.kind != Kind::Absent => source.part(offset),
                    Some(_) => {
                        self.state.unresolved.push(id);
                        Value::new(Arg::ABSENT, id)
                    }
                    None if node.uses == 0 || matches!(node.op, Op::Tuple) => Value::new(Arg::ABSENT, id),
                    None => Value::new(self.registers_for(node), id),
                },
            });
        }
        self.state.values = values;
        while let Some(id) = self.state.unresolved.pop() {
            self.resolve(id);
        }
    }

    /// The word of its first argument at which a value starts, if it lies in that one's registers.
    #[inline(always)]
    fn offset_in_argument(&self, node: &Node) -> Option<u32> {
        let source = || &self.body[node.args[0]];
        match node.op {
            Op::Part => Some(node.imm),
            Op::Opaque | Op::Gpu(Gpu::Wqm) => Some(0),
            Op::Gpu(Gpu::StrictWwm | Gpu::ReadFirstLane | Gpu::ReadLane) if source().home == Home::Scalar => Some(0),
            Op::Escape if source().home != Home::Scalar && !source().is_bool() && source().op != Op::Tuple => Some(0),
            _ => None,
        }
    }

    /// For a value that lies in the registers of a later node, or of a tuple.
    fn resolve(&mut self, id: Id) {
        let (mut holder, mut offset) = (id, 0);
        while let Some(step) = self.offset_in_argument(&self.body[holder]) {
            (holder, offset) = (self.body[holder].args[0], offset + step);
        }
        if self.body[holder].uses > 0 {
            self.state.values[id.index()] = Value::new(self.first_register(holder), holder).part(offset);
        }
    }

    #[inline(always)]
    fn registers_for(&mut self, node: &Node) -> Arg {
        let file = match node.home {
            Home::Scalar => Kind::Scalar,
            _ if node.is_bool() || matches!(node.op, Op::Tuple) => Kind::Scalar,
            _ if node.is_whole_wave() => Kind::WholeWave,
            // It is written to inactive lanes too, where another branch may keep a value in an ordinary VGPR.
            Home::Divergent if node.op == Op::Gpu(Gpu::LdsParamLoad) && !self.plan.has_whole_quads(node.block) => {
                Kind::WholeWave
            }
            _ => Kind::Vector,
        };
        self.function.new_registers(file, self.words_in(node))
    }

    #[inline(always)]
    fn words_in(&self, node: &Node) -> u32 {
        if node.is_bool() { self.wave.mask_words() } else { node.words.into() }
    }

    #[inline(always)]
    fn first_register(&mut self, id: Id) -> Arg {
        let word = self.state.values[id.index()].word;
        if word.kind == Kind::Absent { self.late_registers(id) } else { word }
    }

    #[cold]
    fn late_registers(&mut self, id: Id) -> Arg {
        self.state.values[id.index()].word = self.registers_for(&self.body[id]);
        self.state.values[id.index()].word
    }

    #[inline]
    pub(super) fn is_wanted(&self, id: Id) -> bool {
        self.state.is_wanted[id.index()]
    }

    #[inline(always)]
    pub(super) fn want(&mut self, id: Id) {
        self.state.is_wanted[self.state.values[id.index()].holder.index()] = true;
    }

    /// The registers of a value.
    #[inline(always)]
    pub(super) fn result(&mut self, id: Id) -> Words {
        self.want(id);
        row(self.first_register(id), self.words_in(&self.body[id]))
    }

    pub(super) fn constant(&self, bits: u32, ty: OperandType) -> Arg {
        let bits = if matches!(ty, OperandType::F16 | OperandType::B16) { bits & 0xffff } else { bits };
        isa::inline_constant(self.chip, bits.into(), ty).map_or(Arg::new(Kind::Literal, bits), Arg::fixed)
    }

    pub(super) fn number(&self, bits: u32) -> Arg {
        self.constant(bits, OperandType::B32)
    }

    /// What a word is, without asking for its register.
    #[inline(always)]
    pub(super) fn peek(&self, id: Id, ty: OperandType) -> Arg {
        let is_usual = matches!(ty, OperandType::B32 | OperandType::F32) && !self.mode.contains(Traits::WHOLE_WAVE);
        if is_usual { self.state.values[id.index()].word } else { self.peek_as(id, ty) }
    }

    #[inline(never)]
    fn peek_as(&self, id: Id, ty: OperandType) -> Arg {
        let Value { word, holder, .. } = self.state.values[id.index()];
        let node = &self.body[holder];
        match node.home {
            _ if !word.is_virtual() => self.constant(node.imm, ty),
            // A uniform value is not in the inactive lanes, so whole-wave code takes it from an SGPR.
            Home::Uniform if self.mode.contains(Traits::WHOLE_WAVE) && !node.is_whole_wave() => {
                Arg { kind: Kind::Scalar, flags: TO_BE_READ, ..word }
            }
            _ => word,
        }
    }

    /// The word that [`Self::peek`] saw.
    #[inline(always)]
    pub(super) fn take(&mut self, id: Id, seen: Arg) -> Arg {
        self.want(id);
        if seen.has(TO_BE_READ) { self.sgpr(id) } else { seen }
    }
}
