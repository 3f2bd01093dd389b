//! Finds the allocas that can become values, and every access to them.

use super::super::editor::Editor;
use super::super::inline::REUSABLE;
use super::super::pointers::{Tracer, Transfer, gep_offset, is_instruction, is_plain, is_pointer, stored_size};
use super::{Indices, bytes};
use crate::cfg::Nest;
use crate::ir::{Flags, Module, Op, Type, Value};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

/// The most bytes that one access to a promoted alloca may take, and the most members of its type.
const WIDEST_ACCESS: u32 = 1024;
const MOST_MEMBERS: usize = 512;

/// An access with a variable index becomes a select for each word that it may touch. That beats scratch memory for an
/// array of up to these many bytes, with up to these many selects and a few more for each access.
const LARGEST_INDEXED: u32 = 128;
const SELECTS: u32 = 512;
const SELECTS_FOR_EACH_ACCESS: u32 = 8;
/// The bytes of all such arrays in a function, which must leave registers for the rest.
const ALL_INDEXED: u32 = 512;

#[derive(Debug, Default)]
pub struct Survey {
    pub objects: Vec<Object>,
    /// In the order of [`Editor::walk`], an instruction's read before its write.
    pub accesses: Vec<Access>,
    pub instructions: usize,
    tracer: Tracer,
    places: SecondaryMap<Value, Option<Place>>,
}

/// An alloca.
#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub alloca: Value,
    pub node: u32,
    pub is_promoted: bool,
    size: u32,
    align_log2: u8,
    /// What its variable indices cost, less what each access allows. `None` if it has none.
    selects: Option<u32>,
}

/// Where a pointer leads: to an offset in an object, plus any multiple of the stride.
#[derive(Clone, Copy, Debug)]
struct Place {
    object: u32,
    offset: u32,
    stride: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub instruction: Value,
    pub node: u32,
    pub object: u32,
    pub writes: bool,
    /// `None` for `memcpy`, `memmove` and `memset`.
    pub ty: Option<Type>,
    pub size: u32,
    /// It starts at one of `count` offsets. There is none if it is out of bounds, and so cannot run.
    first: u32,
    stride: u32,
    pub count: u32,
}

impl Access {
    pub fn offsets(&self) -> impl Iterator<Item = u32> + use<> {
        let Self { first, stride, count, .. } = *self;
        (0..count).map(move |step| first + step * stride)
    }
}

impl Survey {
    /// False if there is nothing to promote.
    pub fn survey(&mut self, e: &Editor, indices: Indices) -> bool {
        self.objects.clear();
        self.accesses.clear();
        self.instructions = 0;
        e.walk().for_each(|(node, value)| self.find_object(e, node, value));
        if self.objects.is_empty() {
            return false;
        }
        self.tracer.trace(e, is_pointer, |pointer| match e[pointer].op {
            Op::Alloca(..) => identity(pointer.index() as u32),
            Op::Undef | Op::Poison => Tracer::FREE,
            _ => Tracer::UNKNOWN,
        });
        for index in 0..self.tracer.pointers.len() {
            let pointer = self.tracer.pointers[index];
            self.places[pointer] = self.locate(e, pointer);
        }
        e.walk().for_each(|(node, value)| self.classify(e, node, value));
        self.choose(indices)
    }

    fn find_object(&mut self, e: &Editor, node: u32, alloca: Value) {
        self.instructions += 1;
        let Op::Alloca(ty, count, align_log2) = e[alloca].op else { return };
        let size =
            e.module().constant_bits(count).and_then(|count| count.checked_mul(e.module().layout(ty).size.into()));
        // Offsets are added to sizes, which must not overflow.
        let size = size.and_then(|size| i32::try_from(size).ok());
        self.places[alloca] = size.map(|_| Place { object: self.objects.len() as u32, offset: 0, stride: 0 });
        let object = |size| Object { alloca, node, is_promoted: true, size: size as u32, align_log2, selects: None };
        self.objects.extend(size.map(object));
    }

    fn place(&self, e: &Editor, pointer: Value) -> Option<Place> {
        if is_pointer(e[pointer].ty) && is_instruction(&e[pointer]) { self.places[pointer] } else { None }
    }

    fn locate(&self, e: &Editor, pointer: Value) -> Option<Place> {
        let facts = self.tracer.facts(pointer);
        let whole = (facts == identity(facts as u32)).then(|| self.places[Value::new(facts as u32 as usize)])??;
        let from = e.module().parent_pointer(pointer).map(|parent| self.place(e, parent));
        match (e[pointer].op, from) {
            (Op::Alloca(..), _) => Some(whole),
            (Op::Gep(indexed, list), Some(Some(Place { object, offset, mut stride }))) => {
                // A product that may wrap keeps only its factors of two.
                let is_exact = e[pointer].flags.intersects(Flags::INBOUNDS | Flags::NSW);
                let further = gep_offset(e.module(), indexed, &e.module().operands(list)[1..], |_, step| {
                    stride = gcd(stride, if is_exact { step } else { step & step.wrapping_neg() });
                });
                Some(Place { object, offset: offset.wrapping_add(further as u32), stride })
            }
            (_, Some(same)) => same,
            _ => Some(Place { stride: 1, ..whole }),
        }
    }

    /// Notes what an instruction does with pointers into objects.
    fn classify(&mut self, e: &Editor, node: u32, value: Value) {
        let module = e.module();
        let object = |pointer: Value| self.place(e, pointer).map(|place| place.object);
        match (e[value].op, Transfer::of(module, value)) {
            (Op::Load(access, pointer), _) if is_plain(&e[value]) => {
                self.typed_access(e, (node, value), pointer, e[value].ty, access.align_log2);
            }
            (Op::Store(access, pointer, data), _) if is_plain(&e[value]) => {
                self.escape(e, data);
                self.typed_access(e, (node, value), pointer, e[data].ty, access.align_log2);
            }
            (_, Some(Transfer { target, source, length: Some(length), align_log2 }))
                if length <= WIDEST_ACCESS.into() =>
            {
                for (pointer, writes) in [(source, false), (target, true)] {
                    let access = self.access(e, (node, value), pointer, length as u32, align_log2);
                    self.accesses.extend(access.map(|access| Access { writes, ..access }));
                }
            }
            (Op::ICmp(_, a, b), _) if object(a) == object(b) => {}
            // In a cycle, a phi could carry a pointer into what an earlier execution of the alloca made.
            (Op::Phi(_), _) if object(value).is_some_and(|object| self.has_instances(e, object)) => {
                self.escape(e, value);
            }
            _ if object(value).is_some() => {}
            _ => module.for_each_operand(value, |operand| self.escape(e, operand)),
        }
    }

    fn has_instances(&self, e: &Editor, object: u32) -> bool {
        let Object { alloca, node, .. } = self.objects[object as usize];
        let may_repeat = e.nest.loop_of(node) != Nest::ROOT || e.nest.irreducible && node != 0;
        may_repeat && !e[alloca].flags.contains(REUSABLE)
    }

    #[inline]
    fn escape(&mut self, e: &Editor, pointer: Value) {
        if let Some(place) = self.place(e, pointer) {
            self.objects[place.object as usize].is_promoted = false;
        }
    }

    fn typed_access(&mut self, e: &Editor, at: (u32, Value), pointer: Value, ty: Type, align_log2: u8) {
        if self.place(e, pointer).is_none() {
            return;
        }
        let (size, writes) = (stored_size(e.module(), ty), matches!(e[at.1].op, Op::Store(..)));
        if size > WIDEST_ACCESS || leaves(e.module(), ty).is_none() {
            return self.escape(e, pointer);
        }
        let access = self.access(e, at, pointer, size, align_log2);
        self.accesses.extend(access.map(|access| Access { writes, ty: Some(ty), ..access }));
    }

    /// An untyped read.
    fn access(&mut self, e: &Editor, at: (u32, Value), pointer: Value, size: u32, align_log2: u8) -> Option<Access> {
        let Place { object: index, offset: mut first, mut stride } = self.place(e, pointer)?;
        let object = &mut self.objects[index as usize];
        let mut count = u32::from(first < object.size);
        if stride != 0 {
            let align = 1 << align_log2.min(object.align_log2);
            (first, stride) = match stride < align {
                true => (0, align),
                false => (i64::from(first as i32).rem_euclid(stride.into()) as u32, stride),
            };
            count = object.size.checked_sub(size.saturating_add(first)).map_or(0, |room| room / stride + 1);
            let selects = count.saturating_mul(size.div_ceil(4)).saturating_sub(SELECTS_FOR_EACH_ACCESS);
            object.selects = Some(object.selects.unwrap_or(0).saturating_add(selects));
        }
        let (node, instruction) = at;
        Some(Access { instruction, node, object: index, writes: false, ty: None, size, first, stride, count })
    }

    fn choose(&mut self, indices: Indices) -> bool {
        let mut room = if indices == Indices::Any { ALL_INDEXED } else { 0 };
        for object in self.objects.iter_mut().filter(|object| object.is_promoted) {
            if let Some(selects) = object.selects {
                object.is_promoted = object.size <= LARGEST_INDEXED.min(room) && selects <= SELECTS;
                room -= if object.is_promoted { object.size } else { 0 };
            }
        }
        self.accesses.retain(|access| self.objects[access.object as usize].is_promoted);
        self.objects.iter().any(|object| object.is_promoted)
    }

    pub fn is_promoted(&self, e: &Editor, pointer: Value) -> bool {
        self.place(e, pointer).is_some_and(|place| self.objects[place.object as usize].is_promoted)
    }
}

/// A number beside its complement, so that the union of two differing ones is no identity.
fn identity(number: u32) -> u64 {
    u64::from(!number) << 32 | u64::from(number)
}

fn gcd(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The scalars and vectors in a type, each with its offset. `None` if they are too many, or not all whole bytes.
pub fn leaves(module: &Module, ty: Type) -> Option<SmallVec<[(Type, u32); 2]>> {
    let mut found = SmallVec::<[_; 2]>::from_slice(&[(ty, 0)]);
    let mut index = 0;
    while let Some(&(ty, offset)) = found.get(index) {
        let members = (0..).map_while(|index| module.member(ty, index)).take(MOST_MEMBERS);
        found.extend(members.map(|(member, within)| (member, offset + within)));
        if found.len() > MOST_MEMBERS || module.aggregate(ty).is_none() && !bytes::is_bytes(ty) {
            return None;
        }
        index += 1;
    }
    found.retain(|(ty, _)| module.aggregate(*ty).is_none());
    Some(found)
}
