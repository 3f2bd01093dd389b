//! What several passes ask about pointers: where one comes from, how far it has moved, and who goes through it.

use super::editor::Editor;
use super::fold::signed;
use crate::ir::{Aggregate, Flags, Inst, Intrinsic, Math, Module, Op, Ordering, Type, Value};
use cranelift_entity::SecondaryMap;

/// Carries a set of facts from where pointers arise through the geps, casts, selects and phis that they reach.
///
/// Sets only grow, so a pointer is visited at most once for each fact.
#[derive(Debug, Default)]
pub struct Tracer {
    /// The instructions that were traced, dominators first.
    pub pointers: Vec<Value>,
    entries: SecondaryMap<Value, Entry>,
    /// Lists of derived pointers: each with the index of the next.
    derived: Vec<(Value, u32)>,
    stack: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    facts: u64,
    first_derived: u32,
}

const END: u32 = u32::MAX;

impl Tracer {
    /// The facts of an undefined pointer, which may be taken for any other.
    pub const FREE: u64 = 0;
    pub const UNKNOWN: u64 = !0;

    /// Traces the instructions of the types that pass a test. `source` gives the facts of all other pointers, and of
    /// those that derive from none.
    pub fn trace(&mut self, e: &Editor, is_traced: impl Fn(Type) -> bool, source: impl Fn(Value) -> u64) {
        self.pointers.clear();
        self.derived.clear();
        e.walk().filter(|&(_, value)| is_traced(e[value].ty)).for_each(|(_, value)| self.pointers.push(value));
        self.pointers.iter().for_each(|&value| self.entries[value] = Entry { facts: Self::FREE, first_derived: END });
        for &value in &self.pointers {
            let mut facts = Self::FREE;
            let is_derived = for_each_parent(e, value, |parent| {
                if is_instruction(&e[parent]) && is_traced(e[parent].ty) {
                    let next = std::mem::replace(&mut self.entries[parent].first_derived, self.derived.len() as u32);
                    self.derived.push((value, next));
                } else {
                    facts |= source(parent);
                }
            });
            self.entries[value].facts = if is_derived { facts } else { source(value) };
        }
        self.stack.extend(self.pointers.iter().rev());
        self.spread();
        // What comes only from free pointers is an instruction all the same, and cannot be taken for another.
        self.stack.extend(self.pointers.iter().filter(|&&value| self.entries[value].facts == Self::FREE));
        self.stack.iter().for_each(|&value| self.entries[value].facts = Self::UNKNOWN);
        self.spread();
    }

    fn spread(&mut self) {
        while let Some(value) = self.stack.pop() {
            let Entry { facts, first_derived: mut link } = self.entries[value];
            while let Some(&(child, next)) = self.derived.get(link as usize) {
                if facts & !self.entries[child].facts != 0 {
                    self.entries[child].facts |= facts;
                    self.stack.push(child);
                }
                link = next;
            }
        }
    }

    /// Of an instruction that was traced.
    pub fn facts(&self, pointer: Value) -> u64 {
        self.entries[pointer].facts
    }
}

pub fn is_pointer(ty: Type) -> bool {
    ty.address_space().is_some() && !ty.is_vector()
}

pub fn is_instruction(inst: &Inst) -> bool {
    !inst.flags.contains(Flags::CONSTANT) && !matches!(inst.op, Op::Param(_))
}

/// Visits the pointers that an instruction's result may be based on. False if it is not made of other pointers.
fn for_each_parent(e: &Editor, pointer: Value, mut visit: impl FnMut(Value)) -> bool {
    match (e[pointer].op, e.module().parent_pointer(pointer)) {
        (_, Some(parent)) => visit(parent),
        (Op::Select(_, yes, no), _) => [yes, no].into_iter().for_each(visit),
        (Op::Phi(_), _) => e.incoming(pointer).iter().for_each(|&(_, incoming)| visit(incoming)),
        _ => return false,
    }
    true
}

/// Visits each variable index of a scalar gep with its stride, and gives the bytes that the constant ones add.
pub fn gep_offset(module: &Module, mut ty: Type, indices: &[Value], mut visit: impl FnMut(Value, u32)) -> i64 {
    let mut offset = 0i64;
    for (position, &index) in indices.iter().enumerate() {
        let constant = module.constant_bits(index).map(|bits| signed(bits, module[index].ty.bits()));
        match module.aggregate(ty) {
            _ if position == 0 => {}
            Some(Aggregate::Struct { .. }) => {
                let (field, within) = constant.and_then(|field| module.member(ty, field as u32)).unwrap_or((ty, 0));
                (ty, offset) = (field, offset.wrapping_add(within.into()));
                continue;
            }
            Some(&Aggregate::Array { element, .. }) => ty = element,
            None => ty = ty.element(),
        }
        let stride = module.layout(ty).size;
        match constant {
            Some(steps) => offset = offset.wrapping_add(steps.wrapping_mul(stride.into())),
            None => visit(index, stride),
        }
    }
    offset
}

/// Whether a load or a store is neither volatile nor atomic.
pub fn is_plain(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load(access, _) | Op::Store(access, ..) if access.ordering == Ordering::NotAtomic)
        && !inst.flags.contains(Flags::VOLATILE)
}

/// The bytes that a load or a store of this type may touch.
pub fn stored_size(module: &Module, ty: Type) -> u32 {
    if module.aggregate(ty).is_some() { module.layout(ty).size } else { ty.bits().div_ceil(8) }
}

/// A call of `memcpy`, `memmove` or `memset`.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub target: Value,
    /// A pointer, or the byte to fill with.
    pub source: Value,
    /// If it is a constant, and the call is not volatile.
    pub length: Option<u64>,
    /// Of both pointers.
    pub align_log2: u8,
}

impl Transfer {
    pub fn of(module: &Module, value: Value) -> Option<Self> {
        let Op::Intrinsic(Intrinsic::Math(Math::Memcpy | Math::Memmove | Math::Memset), list) = module[value].op else {
            return None;
        };
        let &[target, source, length, is_volatile, ..] = module.operands(list) else { return None };
        let length = module.constant_bits(length).filter(|_| module.constant_bits(is_volatile) == Some(0));
        let align_log2 = if module[value].flags.contains(Flags::WORD_ALIGNED) { 2 } else { 0 };
        Some(Self { target, source, length, align_log2 })
    }
}
