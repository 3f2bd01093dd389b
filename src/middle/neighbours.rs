//! Makes use of accesses whose addresses differ by a constant, as those of an unrolled loop do.
//!
//! A wide address becomes an earlier one plus that constant, which costs nothing, and its own arithmetic dies. The
//! earlier one has been accessed, so it is no poison. Narrow loads that lie side by side become one. Every access
//! learns its alignment, which the back end needs to merge loads of words.

use super::editor::{Editor, Outcome};
use super::sums::{Sum, Sums};
use crate::Result;
use crate::ir::{Access, Flags, Op, Type, Value};
use crate::recycled::refill;
use rustc_hash::FxHashMap;

/// The bytes of a merged load.
const NARROWEST: u32 = 4;
const WIDEST: u32 = 16;

/// A plain load or store, as the forwarder found it.
#[derive(Clone, Copy, Debug)]
pub struct Located {
    pub value: Value,
    pub node: u32,
    pub address: Sum,
    /// Equal for two loads if nothing between them can change what they read, or end the lane.
    pub epoch: usize,
}

#[derive(Debug, Default)]
pub struct Neighbours {
    /// For each term, an access to it with its pointer.
    anchors: FxHashMap<u32, (Located, Value)>,
    /// For each node, the first of the blocks that run straight into it, as an unrolled loop's do.
    leaders: Vec<u32>,
    /// The narrow loads, as indices of accesses.
    narrow: Vec<usize>,
    runs: Vec<Run>,
    /// For each access, the run that it is part of.
    run_of: Vec<Option<usize>>,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    start: Sum,
    ty: Type,
    loaded: Option<Value>,
}

impl Neighbours {
    /// `accesses` are in the order of the loop nest. Says whether there are new pointers.
    pub fn join(&mut self, e: &mut Editor, sums: &Sums, accesses: &[Located]) -> Result<bool> {
        self.anchors = FxHashMap::default();
        self.find_runs(e, sums, accesses);
        let (mut pending, values) = (accesses.iter().enumerate().peekable(), e.module().values.len());
        for position in 0..e.nest.order.len() {
            e.rewrite(e.nest.order[position], |e, value| match pending.next_if(|(_, access)| access.value == value) {
                Some((index, &access)) => self.visit(e, sums, access, self.run_of[index]),
                None => Ok(Outcome::Keep),
            })?;
        }
        e.mend_phis();
        Ok(e.module().values.len() > values)
    }

    fn find_runs(&mut self, e: &Editor, sums: &Sums, accesses: &[Located]) {
        let is_narrow = |access: &Located| {
            let ty = e[access.value].ty;
            matches!(e[access.value].op, Op::Load(..)) && !ty.is_vector() && matches!(ty.bits(), 8 | 16)
        };
        refill(&mut self.leaders, e.graph.node_count(), 0);
        for &node in &e.nest.order {
            self.leaders[node as usize] = match *e.graph.predecessors(node) {
                [only] if e.graph.successors(only).len() == 1 => self.leaders[only as usize],
                _ => node,
            };
        }
        let kind = |index: usize| {
            let Located { value, node, address, epoch } = accesses[index];
            (
                self.leaders[node as usize],
                epoch,
                e[value].ty.kind() as u8,
                e[value].ty.bits(),
                e[value].flags.bits(),
                address.term,
            )
        };
        self.runs.clear();
        refill(&mut self.run_of, accesses.len(), None);
        self.narrow.clear();
        self.narrow.extend((0..accesses.len()).filter(|&index| is_narrow(&accesses[index])));
        self.narrow.sort_unstable_by_key(|&index| (kind(index), accesses[index].address.offset, index));
        for mut rest in self.narrow.chunk_by(|&a, &b| kind(a) == kind(b)) {
            while let &[first, ..] = rest {
                let (start, element) = (accesses[first].address, e[accesses[first].value].ty);
                let size = element.bits() / 8;
                let is_next = |&(lane, &index): &(u32, &usize)| {
                    accesses[index].address.offset == start.offset.wrapping_add((lane * size).into())
                };
                let bytes = (0..WIDEST / size).zip(rest).take_while(is_next).count() as u32 * size;
                let lanes = (bytes / NARROWEST * NARROWEST / size) as usize;
                if lanes == 0 || sums.zeros(start) < NARROWEST.ilog2() {
                    rest = &rest[1..];
                    continue;
                }
                rest[..lanes].iter().for_each(|&index| self.run_of[index] = Some(self.runs.len()));
                self.runs.push(Run { start, ty: element.with_lanes(lanes as u8), loaded: None });
                rest = &rest[lanes..];
            }
        }
    }

    fn visit(&mut self, e: &mut Editor, sums: &Sums, at: Located, run: Option<usize>) -> Result<Outcome> {
        let (Op::Load(access, own) | Op::Store(access, own, _)) = e[at.value].op else { return Ok(Outcome::Keep) };
        let aligned = |address| Access { align_log2: sums.zeros(address).min(WIDEST.ilog2()) as u8, ..access };
        let Some(run) = run else {
            let (pointer, known) = (self.pointer_to(e, at, own, at.address)?, aligned(at.address).align_log2);
            if let Op::Load(access, old) | Op::Store(access, old, _) = &mut e[at.value].op {
                (access.align_log2, *old) = (access.align_log2.max(known), pointer);
            }
            return Ok(Outcome::Keep);
        };
        let Run { start, ty, loaded } = self.runs[run];
        let loaded = match loaded {
            Some(loaded) => loaded,
            None => {
                let pointer = self.pointer_to(e, at, own, start)?;
                let loaded = e.b.load(ty, pointer, aligned(start))?;
                e[loaded].flags = e[at.value].flags - Flags::RANGE;
                *self.runs[run].loaded.insert(loaded)
            }
        };
        let lane = at.address.offset.wrapping_sub(start.offset) as u32 / (ty.element_bits() / 8);
        e.b.element(loaded, lane).map(Outcome::Replace)
    }

    /// A pointer to `wanted`, which has the term of an access whose own pointer is `own`.
    fn pointer_to(&mut self, e: &mut Editor, at: Located, own: Value, wanted: Sum) -> Result<Value> {
        let serves = |&(anchor, pointer): &(Located, Value)| {
            e[own].ty.bits() == 64 && e[pointer].ty == e[own].ty && e.graph.dominates(anchor.node, at.node)
        };
        let (anchor, pointer) = self.anchors.get(&wanted.term).copied().filter(serves).unwrap_or((at, own));
        if pointer == own {
            self.anchors.insert(wanted.term, (anchor, pointer));
        }
        let distance = wanted.offset.wrapping_sub(anchor.address.offset);
        if distance == 0 {
            return Ok(pointer);
        }
        let bytes = e.b.i64(distance as u64);
        e.b.gep(Type::I8, &[pointer, bytes])
    }
}
