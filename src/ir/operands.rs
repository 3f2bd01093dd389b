//! Visiting and rewriting what an instruction refers to.

use super::{Block, CastOp, Edges, Module, Op, Operands, Value};

/// The operands that do not fit in an [`Op`].
enum Pooled {
    None,
    Operands(Operands),
    Edges(Edges),
}

impl Op {
    pub fn is_terminator(&self) -> bool {
        matches!(self, Op::Jump(_) | Op::Branch(..) | Op::Switch(_) | Op::Return(_) | Op::Unreachable)
    }

    /// Visits the operands that the `Op` holds, and says where the others are.
    #[inline(always)]
    fn visit(&mut self, mut visit: impl FnMut(&mut Value)) -> Pooled {
        match self {
            Op::FNeg(a) | Op::Cast(_, a) | Op::Freeze(a) | Op::ExtractValue(a, _) => visit(a),
            Op::Alloca(_, a, _) | Op::Load(_, a) | Op::Branch(a, ..) => visit(a),
            Op::Binary(_, a, b)
            | Op::ICmp(_, a, b)
            | Op::FCmp(_, a, b)
            | Op::ExtractElement(a, b)
            | Op::InsertValue(a, b, _)
            | Op::Store(_, a, b)
            | Op::AtomicRmw(_, _, a, b) => {
                visit(a);
                visit(b);
            }
            Op::Select(a, b, c) | Op::InsertElement(a, b, c) | Op::ShuffleVector(a, b, c) | Op::CmpXchg(_, a, b, c) => {
                visit(a);
                visit(b);
                visit(c);
            }
            Op::Return(result) => {
                if let Some(mut value) = result.expand() {
                    visit(&mut value);
                    *result = value.into();
                }
            }
            Op::Elements(list) | Op::Gep(_, list) | Op::Intrinsic(_, list) | Op::Call(_, list) | Op::Asm(_, list) => {
                return Pooled::Operands(*list);
            }
            Op::Phi(list) | Op::Switch(list) => return Pooled::Edges(*list),
            Op::Param(_) | Op::Bits(..) | Op::Bytes(_) | Op::Zero | Op::Undef | Op::Poison | Op::Global(_) => {}
            Op::Fence(..) | Op::Jump(_) | Op::Unreachable => {}
        }
        Pooled::None
    }
}

impl Operands {
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl Edges {
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl Module {
    /// Visits every operand in order, a phi's incoming values and a switch's cases included.
    #[inline(always)]
    pub fn for_each_operand(&self, value: Value, mut visit: impl FnMut(Value)) {
        let mut op = self[value].op;
        match op.visit(|operand| visit(*operand)) {
            Pooled::None => {}
            Pooled::Operands(list) => self.operands(list).iter().for_each(|&operand| visit(operand)),
            Pooled::Edges(list) => self.edges(list).iter().for_each(|&(_, operand)| visit(operand)),
        }
    }

    /// The pointer that a gep or a cast starts from.
    pub fn parent_pointer(&self, pointer: Value) -> Option<Value> {
        match self[pointer].op {
            Op::Gep(_, operands) => Some(self.operands(operands)[0]),
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast, source) => Some(source),
            _ => None,
        }
    }

    /// Replaces every operand in place. The new ones must have the old ones' types.
    pub fn map_operands(&mut self, value: Value, mut map: impl FnMut(Value) -> Value) {
        let mut replace = |operand: &mut Value| *operand = map(*operand);
        match self.values[value].op.visit(&mut replace) {
            Pooled::None => {}
            Pooled::Operands(list) => self.operands[list.range()].iter_mut().for_each(replace),
            Pooled::Edges(list) => self.edges[list.range()].iter_mut().for_each(|(_, operand)| replace(operand)),
        }
    }

    /// Replaces a terminator's targets, or a phi's predecessors, in place.
    pub fn map_blocks(&mut self, value: Value, mut map: impl FnMut(Block) -> Block) {
        match &mut self.values[value].op {
            Op::Jump(target) => *target = map(*target),
            Op::Branch(_, yes, no) => (*yes, *no) = (map(*yes), map(*no)),
            Op::Phi(list) | Op::Switch(list) => {
                self.edges[list.range()].iter_mut().for_each(|(block, _)| *block = map(*block));
            }
            _ => {}
        }
    }

    /// Copies an instruction into no block. The copy has lists of its own, so it can be rewritten.
    pub fn duplicate(&mut self, value: Value) -> Value {
        let mut inst = self[value];
        inst.next = None.into();
        match &mut inst.op {
            Op::Elements(list) | Op::Gep(_, list) | Op::Intrinsic(_, list) | Op::Call(_, list) | Op::Asm(_, list) => {
                let start = self.operands.len() as u32;
                self.operands.extend_from_within(list.range());
                list.start = start;
            }
            Op::Phi(list) | Op::Switch(list) => {
                let original = std::mem::take(list);
                original.range().for_each(|index| *list = self.push_edge(*list, self.edges[index]));
            }
            _ => {}
        }
        let copy = self.values.push(inst);
        if let Some(&range) = self.ranges.get(&value) {
            self.ranges.insert(copy, range);
        }
        copy
    }

    /// Puts a list in the pool.
    #[inline]
    pub fn push_operands(&mut self, operands: &[Value]) -> Operands {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        Operands { start, len: operands.len() as u32 }
    }

    /// Returns the list with one more edge. A list owns room up to the next power of two, and moves when that is full.
    pub fn push_edge(&mut self, mut list: Edges, edge: (Block, Value)) -> Edges {
        if list.len == 0 || list.len.is_power_of_two() {
            if list.range().end != self.edges.len() {
                let start = self.edges.len() as u32;
                self.edges.extend_from_within(list.range());
                list.start = start;
            }
            self.edges.resize(self.edges.len() + list.len.max(1) as usize, edge);
        }
        self.edges[list.range().end] = edge;
        Edges { len: list.len + 1, ..list }
    }
}
