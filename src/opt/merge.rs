//! Merges loads of neighbouring words into wider ones, and lets a narrow load extend its own sign.
//!
//! Within a block, loads from one base are gathered until something may write their memory. The merged load stands
//! where the first of them stood, and each old one becomes a part of it.

use super::{Access, Body, Conversion, Format, Home, Id, Marks, Node, Op, Storage, Traits, low_mask};
use crate::target::{Chip, Features, Hazards};

/// Loads further apart than this many nodes stay apart, since the later result would hold registers for long.
const SCALAR_REACH: u32 = 192;
const VECTOR_REACH: u32 = 48;
const SCALAR_GAP: i32 = 8;

#[derive(Debug, Default)]
pub struct Merger {
    loads: Vec<Load>,
    /// Merged loads, each with the position before which it goes.
    added: Vec<(u32, Id)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Load {
    /// Equal for loads that may merge: storage, traits, the number of writes before them, and their arguments.
    kind: (u32, u32, [Id; 4]),
    offset: i32,
    end: i32,
    position: u32,
    id: Id,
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
            self.insert(&mut body.block_mut(block).nodes);
        }
    }

    fn gather(&mut self, body: &mut Body, block: u32) {
        self.loads.clear();
        let mut writes = 0;
        for position in 0..body.block(block).nodes.len() {
            let id = body.block(block).nodes[position];
            let node = &body[id];
            if node.marks.contains(Marks::KEEP) {
                writes += 1;
            } else if node.op == Op::SBfe {
                extend_in_load(body, id);
            } else if let (Op::Load, access) =
                (node.op, body.accesses.get(node.imm as usize).copied().unwrap_or_default())
                && is_mergeable(&access)
            {
                let args = body.args(id);
                let args = [0, 2, 3, 4].map(|index| args.get(index).copied().unwrap_or(Id::UNDEF));
                let writes = if access.traits.contains(Traits::INVARIANT) { 0 } else { writes };
                let kind = ((access.storage as u32) << 24 | (access.traits - Traits::WRAPS).bits(), writes, args);
                let (offset, end) = (access.offset, access.offset.saturating_add(access.size.into()));
                self.loads.push(Load { kind, offset, end, position: position as u32, id });
            }
        }
    }

    /// Merges the first load of a group with as many of the next as it can. Returns how many that took.
    fn merge_run(&mut self, body: &mut Body, chip: &Chip, group: &[Load]) -> usize {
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
    fn pair_up(&mut self, body: &mut Body, chip: &Chip, first: Load, second: Load) -> usize {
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
    fn replace(&mut self, body: &mut Body, access: Access, parts: impl Iterator<Item = (Load, u32)> + Clone) {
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
                Node { op: Op::Part, arg_count: 1, args: [merged, Id::UNDEF, Id::UNDEF], imm: word, ..old };
        }
        self.added.push((earliest.position, merged));
    }

    /// Puts each merged load in the place of the first that it replaces. Parts need no place.
    fn insert(&mut self, nodes: &mut [Id]) {
        self.added.drain(..).for_each(|(position, id)| nodes[position as usize] = id);
    }
}

fn is_mergeable(access: &Access) -> bool {
    let is_linear = match access.storage {
        Storage::Global | Storage::Lds | Storage::ConstantBuffer => access.align >= 4,
        // A buffer's bounds are checked word by word, but an index may select a swizzled element.
        Storage::Buffer => !access.traits.intersects(Traits::SWIZZLED | Traits::INDEXED),
        Storage::Generic | Storage::Private | Storage::Gds => false,
    };
    is_linear && access.size >= 4 && access.conversion == Conversion::None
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
