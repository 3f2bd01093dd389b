//! Merges loads and stores of neighbouring words into wider ones, and lets a narrow load extend its own sign.
//!
//! Within a block, loads from one base are gathered until something may write their memory. The merged load stands
//! where the first of them stood, and each old one becomes a part of it. Stores merge only while nothing else
//! touches memory, and the merged one stands where the last did.

use super::{Access, Body, Conversion, Format, Home, Id, Marks, Node, Op, Storage, Traits, arg, low_mask};
use crate::ir::Ordering;
use crate::target::{Chip, Features, Hazards};
use smallvec::SmallVec;

/// Loads further apart than this many nodes stay apart, since the later result would hold registers for long.
const SCALAR_REACH: u32 = 192;
const VECTOR_REACH: u32 = 48;
const SCALAR_GAP: i32 = 8;

#[derive(Debug, Default)]
pub struct Merger {
    loads: Vec<Member>,
    stores: Vec<Member>,
    /// Merged loads, each with the position before which it goes.
    added: Vec<(u32, Id)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    /// Equal for accesses that may merge: how they go to memory, the number of obstacles before them, and their
    /// arguments.
    kind: (u64, u32, [Id; 4]),
    offset: i32,
    end: i32,
    position: u32,
    id: Id,
}

impl Member {
    fn of(body: &mut Body, id: Id, position: usize) -> Option<Self> {
        let args = body.args(id);
        let args = [arg::ADDRESS, arg::RESOURCE, arg::INDEX, arg::SCALAR_OFFSET]
            .map(|index| args.get(index).copied().unwrap_or(Id::UNDEF));
        let (zeros, index) = (body[args[0]].bits, body[id].imm as usize);
        let access = &mut body.accesses[index];
        if access.storage == Storage::Lds {
            access.align = access.align.max(1 << (!zeros | access.offset as u32 | 16).trailing_zeros());
        }
        let way = [access.storage as u32, access.ordering as u32, access.scope as u32].into_iter();
        let way = way.fold(access.traits.bits().into(), |way: u64, part| way << 8 | u64::from(part));
        let (offset, end) = (access.offset, access.offset.saturating_add(access.size.into()));
        is_mergeable(access).then_some(Self { kind: (way, 0, args), offset, end, position: position as u32, id })
    }

    fn continues(&self, last: &Self) -> bool {
        (self.kind.0, self.kind.2) == (last.kind.0, last.kind.2) && self.offset >= last.end
    }

    fn after(self, obstacles: u32) -> Self {
        Self { kind: (self.kind.0, obstacles, self.kind.2), ..self }
    }
}

impl Merger {
    pub fn merge(&mut self, body: &mut Body, chip: &Chip) {
        if body.accesses.is_empty() {
            return;
        }
        for position in 0..body.nest.order.len() {
            let block = body.nest.order[position];
            self.gather(body, block);
            self.loads.sort_unstable();
            let loads = std::mem::take(&mut self.loads);
            for mut group in loads.chunk_by(|a, b| a.kind == b.kind) {
                while group.len() > 1 {
                    group = &group[self.merge_run(body, chip, group)..];
                }
            }
            self.loads = loads;
            for mut group in self.stores.chunk_by(|a, b| a.kind == b.kind) {
                while group.len() > 1 {
                    group = &group[merge_stores(body, chip, group)..];
                }
            }
            self.insert(&mut body.block_mut(block).nodes);
        }
    }

    fn gather(&mut self, body: &mut Body, block: u32) {
        self.loads.clear();
        self.stores.clear();
        let (mut writes, mut breaks, mut last_kept) = (0, 0, None::<Member>);
        for position in 0..body.block(block).nodes.len() {
            let id = body.block(block).nodes[position];
            let (op, is_kept) = (body[id].op, body[id].marks.contains(Marks::KEEP));
            if op == Op::SBfe {
                extend_in_load(body, id);
            }
            if !(is_kept | matches!(op, Op::Load | Op::Image)) {
                continue;
            }
            let member = matches!(op, Op::Load | Op::Store).then(|| Member::of(body, id, position)).flatten();
            // Relaxed atomics and stores keep their order, so only a run that ascends from one base can merge.
            let is_in_run = |last: Member| body[last.id].op == op && member.is_some_and(|this| this.continues(&last));
            let is_obstacle = is_kept && !std::mem::replace(&mut last_kept, member).is_some_and(is_in_run);
            let is_invariant = op == Op::Load && body.access(id).traits.contains(Traits::INVARIANT);
            writes += u32::from(is_obstacle || op == Op::Store);
            breaks += u32::from(is_obstacle || op != Op::Store && !is_invariant);
            match op {
                Op::Store => self.stores.extend(member.map(|store| store.after(breaks))),
                _ => self.loads.extend(member.map(|load| load.after(if is_invariant { 0 } else { writes }))),
            }
        }
    }

    /// Merges the first load of a group with as many of the next as it can. Returns how many that took.
    fn merge_run(&mut self, body: &mut Body, chip: &Chip, group: &[Member]) -> usize {
        let (first, access) = (group[0], *body.access(group[0].id));
        let is_scalar = body[first.id].home == Home::Scalar;
        let (widest, reach) = if is_scalar { (64, SCALAR_REACH) } else { (16, VECTOR_REACH) };
        let (mut end, mut span) = (first.end, (first.position, first.position));
        let mut best = (1, end);
        for (count, load) in (2..).zip(&group[1..]) {
            // No page fits in a short gap, so the scalar unit may load it although nobody asked for it.
            let slack = if is_scalar { SCALAR_GAP } else { 0 };
            span = (span.0.min(load.position), span.1.max(load.position));
            let is_near =
                load.offset <= end + slack && (load.offset - first.offset) % 4 == 0 && span.1 - span.0 <= reach;
            end = end.max(load.end);
            if !is_near || end - first.offset > widest {
                break;
            }
            if end == first.end || is_one_instruction(chip, &access, is_scalar, (end - first.offset) as u32) {
                best = (count, end);
            }
        }
        if best.0 > 1 {
            let parts = group[..best.0].iter().map(|load| (*load, (load.offset - first.offset) as u32 / 4));
            self.replace(body, Access { size: (best.1 - first.offset) as u8, ..access }, parts);
            return best.0;
        }
        self.pair_up(body, chip, first, group[1])
    }

    /// LDS can load two words or two pairs from anywhere near one base.
    fn pair_up(&mut self, body: &mut Body, chip: &Chip, first: Member, second: Member) -> usize {
        let (access, other) = (*body.access(first.id), *body.access(second.id));
        let stride = (second.offset - first.offset) as u32;
        let merged = Access { size: 2 * access.size, stride, ..access };
        let pairs = access.storage == Storage::Lds
            && !chip.suffers(Hazards::NEGATIVE_LDS_BASE)
            && matches!((access.size, other.size), (4, 4) | (8, 8))
            && access.align.min(other.align) >= access.size
            && first.position.abs_diff(second.position) <= VECTOR_REACH
            && merged.lds_pair_offsets().is_some();
        if pairs {
            self.replace(body, merged, [(first, 0), (second, u32::from(access.size) / 4)].into_iter());
        }
        1 + usize::from(pairs)
    }

    /// Adds a load, and makes each of `parts` the words of it from the given one on.
    fn replace(&mut self, body: &mut Body, access: Access, parts: impl Iterator<Item = (Member, u32)> + Clone) {
        let Some((earliest, _)) = parts.clone().min_by_key(|(load, _)| load.position) else { return };
        let node =
            Node { uses: u8::MAX, bits: 0, ..body[earliest.id] }.words(access.size / 4).imm(body.accesses.len() as u32);
        body.accesses.push(access);
        let merged = body.create(node, body.origin(earliest.id));
        for (load, word) in parts {
            let old = body[load.id];
            if node.words > 1 {
                body.nodes[merged].bits |=
                    (if old.words > 1 { old.bits } else { 1 } & low_mask(old.words.into())) << word;
            }
            body.nodes[load.id] =
                Node { op: Op::Part, arg_count: 1, args: [merged, Id::UNDEF, Id::UNDEF], imm: word, ..old }
                    .marks(old.marks - Marks::KEEP);
        }
        self.added.push((earliest.position, merged));
    }

    /// Puts each merged load in the place of the first that it replaces. Parts need no place.
    fn insert(&mut self, nodes: &mut [Id]) {
        self.added.drain(..).for_each(|(position, id)| nodes[position as usize] = id);
    }
}

/// Merges the first store of a run with as many of the next as it can. Returns how many that took.
fn merge_stores(body: &mut Body, chip: &Chip, run: &[Member]) -> usize {
    let (first, access) = (run[0], *body.access(run[0].id));
    let is_joined = |pair: &&[Member]| {
        let is_near = pair[1].end - first.offset <= 16 && pair[1].position - first.position <= VECTOR_REACH;
        pair[1].offset == pair[0].end && is_near
    };
    let size_of = |count: usize| (run[count - 1].end - first.offset) as u32;
    let most = 1 + run.windows(2).take_while(is_joined).count();
    let Some(count) = (2..=most).rfind(|&count| is_one_instruction(chip, &access, false, size_of(count))) else {
        return 1;
    };
    let mut words = SmallVec::<[Id; 4]>::new();
    for store in &run[..count] {
        let data = body.args(store.id)[arg::DATA];
        words.extend((0..body[data].words.into()).map(|index| body.word(data, index)));
        body.nodes[store.id].marks -= Marks::KEEP;
    }
    let (last, tuple) = (run[count - 1].id, body.node_with(Op::Tuple, Format::B32, &words).words(words.len() as u8));
    let data = body.create(Node { home: Home::Divergent, block: body[last].block, ..tuple }, body.origin(last));
    body.args_mut(last)[arg::DATA] = data;
    body.nodes[last] = body[last].imm(body.accesses.len() as u32).marks(body[last].marks | Marks::KEEP);
    body.accesses.push(Access { size: size_of(count) as u8, ..access });
    count
}

fn is_mergeable(access: &Access) -> bool {
    let is_linear = match access.storage {
        Storage::Global | Storage::Lds | Storage::ConstantBuffer => access.align >= 4,
        // A buffer's bounds are checked word by word, but an index may select a swizzled element.
        Storage::Buffer => !access.traits.intersects(Traits::SWIZZLED | Traits::INDEXED),
        Storage::Generic | Storage::Private | Storage::Gds => false,
    };
    // Each word of a wide access is atomic by itself.
    let is_relaxed = access.ordering == Ordering::Monotonic && access.size == 4 && access.storage == Storage::Global;
    let is_free = access.is_plain() || is_relaxed && !access.traits.contains(Traits::VOLATILE);
    is_linear && is_free && access.size >= 4 && access.conversion == Conversion::None
}

fn is_one_instruction(chip: &Chip, access: &Access, is_scalar: bool, size: u32) -> bool {
    match access.storage {
        Storage::ConstantBuffer if is_scalar => 4 * size >= 3 * size.next_power_of_two(),
        _ if is_scalar => size.is_power_of_two(),
        Storage::Lds => Access { size: size as u8, ..*access }.lds_piece(chip) == size,
        _ => size != 12 || chip.has(Features::WIDE_ACCESSES),
    }
}

/// Turns the sign extension of a narrow load that has no other use into a signed load.
fn extend_in_load(body: &mut Body, id: Id) {
    let Some(field) = body.field(id) else { return };
    let load = body[field.source];
    if load.op == Op::Load && load.uses == 1 && field.offset == 0 {
        let access = &mut body.accesses[load.imm as usize];
        if access.conversion == Conversion::None && 8 * u32::from(access.size) == field.width {
            access.traits |= Traits::SIGNED;
            body.nodes[field.source].bits = 0;
            body.nodes[id] = Node { op: Op::Part, format: Format::B32, arg_count: 1, imm: 0, ..body[id] };
        }
    }
}
