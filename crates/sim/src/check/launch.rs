//! How a group of each calling convention starts: its shape, its lanes and its arguments.

use super::kernel;
use super::world::World;
use crate::dispatch::MOST_WORK_ITEMS;
use crate::emulator::MOST_ARGUMENT_BYTES;
use crate::interpreter::{Column, Launch, Plan, Pointers, Scalar, Slot, WaveLaunch};
use crate::{dice, low_bits};
use amdgcn::ir::{BinaryOp, Convention, Gpu, Intrinsic, Op, Param, Triple, Value, space};
use amdgcn::target::Features;
use amdgcn::{Error, Result};
use fastrand::Rng;
use std::ops::Range;

/// Where a driver's memory lies, beside that of the emulator's runtime and below the regions of the world.
pub const RINGS: u64 = 0x1a_0000_0000;
pub const SCRATCH: u64 = 0x1c_0000_0000;
/// More than any wave can declare.
pub const SCRATCH_PER_WAVE: u32 = 1 << 23;

/// The system SGPRs of a merged shader.
const GROUP_INFO: u32 = 2;
const WAVE_INFO: u32 = 3;
pub const MERGED_SCRATCH_OFFSET: u32 = 5;

/// The VGPRs in which a merged geometry shader has the indices of its primitive's vertices, two in each.
const VERTEX_INDICES: [u32; 3] = [0, 1, 4];

/// What the code of an entry point says about the launches that it expects.
pub struct Profile {
    /// LS runs with HS, or ES with GS or as NGG, so the hardware counts their lanes in system SGPRs.
    pub merged: bool,
    /// The register of the first `inreg` parameter.
    pub first_sgpr: u32,
    /// A compute shader's work-item ids.
    ids: Vec<Value>,
    /// They share one parameter, ten bits each.
    packs_ids: bool,
    /// The extent of the group along x and y, where the code gives it away.
    extents: [Option<u32>; 2],
    /// The parameter from which a compute shader takes its wave's number.
    wave_info: Option<Value>,
    /// A merged geometry shader looks its vertices up in LDS.
    finds_vertices: bool,
}

impl Profile {
    /// Fails if no group of the entry point could start.
    pub fn new(plan: &Plan) -> Result<Self> {
        let items = plan.entry.attributes.required_group_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
        if items.is_some_and(|items| !(1..=MOST_WORK_ITEMS).contains(&items)) {
            return Err(Error::invalid(format!("a group has from 1 to {MOST_WORK_ITEMS} work-items")));
        }
        if plan.entry.convention == Convention::Kernel && kernel::argument_bytes(plan)? > MOST_ARGUMENT_BYTES {
            return Err(Error::invalid("the emulator takes at most 1 MiB of arguments"));
        }

        let (entry, is_compute) = (plan.entry, plan.entry.convention == Convention::Cs);
        let params = |in_sgprs: bool| entry.params.iter().filter(move |param| is_compute && param.in_sgprs == in_sgprs);
        let ids: Vec<Value> = params(false).map(|param| param.value).collect();
        let words: Vec<Slot> = ids.iter().flat_map(|&id| plan.parts(id)).copied().collect();
        let packed = match words[..] {
            [word] if plan.chip.has(Features::PACKED_ITEM_IDS) => packed_axes(plan, word),
            _ => None,
        };
        let reads_lds = |value| matches!(plan.module[value].op, Op::Load(_, from) if plan.module[from].ty.address_space() == Some(space::LDS));
        let packs_ids = packed.is_some();
        let axes = packed.unwrap_or_else(|| words.iter().map(|&word| vec![word]).collect());
        Ok(Self {
            merged: plan.chip.has(Features::MERGED_SHADERS)
                && matches!(entry.convention, Convention::Hs | Convention::Gs),
            first_sgpr: if plan.module.triple == Triple::Mesa3d { 2 } else { 0 },
            extents: [0, 1].map(|axis| extent(plan, axes.get(axis..).unwrap_or_default())),
            wave_info: params(true).next_back().map(|param| param.value).filter(|&last| holds_wave_number(plan, last)),
            finds_vertices: plan.chip.has(Features::MERGED_SHADERS)
                && entry.convention == Convention::Gs
                && plan.steps().any(reads_lds),
            ids,
            packs_ids,
        })
    }

    pub fn launch(&self, plan: &Plan, world: &mut World) -> Launch {
        let dice = &mut dice(world.genome.seed);
        let (wave, group_size) = (plan.wave.lanes(), self.group_size(plan, dice));
        let threads: u32 = group_size.iter().product();
        let primitives = dice.u32(threads.div_ceil(2)..=threads.next_multiple_of(wave));
        let group = Group { size: group_size, threads, primitives, wave };
        let is_kernel = plan.entry.convention == Convention::Kernel;
        let shared = is_kernel.then(|| kernel::arguments(plan, world));
        let waves = (0..threads.div_ceil(wave)).map(|index| {
            let lanes = match plan.entry.convention {
                _ if self.merged => low_bits(wave),
                // Some seeds have no helper lanes, since those leave ballots and `readfirstlane` unknown.
                Convention::Ps if world.genome.mood % 4 != 1 => pixels(dice) & low_bits(group.in_wave(threads, index)),
                _ => low_bits(group.in_wave(threads, index)),
            };
            WaveLaunch {
                lanes,
                arguments: shared.clone().unwrap_or_else(|| self.arguments(plan, world, &group, index)),
            }
        });
        let pointers = Pointers { implicit_buffer: RINGS, ..kernel::pointers(plan) };
        let waves = waves.collect();
        let group_id = [0, 1, 2].map(|axis| u32::from((axis < 2 || !is_kernel) && dice.u32(..4) == 0));
        let launch = Launch { waves, group_size, group_id, pointers };
        if is_kernel {
            kernel::supply(plan, &launch, world);
        }
        launch
    }

    fn group_size(&self, plan: &Plan, dice: &mut Rng) -> [u32; 3] {
        let (attributes, wave) = (&plan.entry.attributes, plan.wave.lanes());
        let (least, most) = attributes.group_size.unwrap_or((1, 2 * wave));
        let most = most.clamp(1, MOST_WORK_ITEMS);
        match plan.entry.convention {
            Convention::Kernel => kernel::group_size(plan, dice),
            Convention::Cs => attributes.required_group_size.unwrap_or_else(|| {
                let threads = (wave + wave / 4).clamp(least.min(most), most);
                let divides = |total: u32| move |extent: &u32| *extent != 0 && total.is_multiple_of(*extent);
                let guess = |total: u32| (total.isqrt()..=total).find(divides(total)).unwrap_or(total);
                let fit = |extent: Option<u32>, total: u32| match extent {
                    Some(u32::MAX) => total,
                    _ => extent.filter(divides(total)).unwrap_or_else(|| guess(total)),
                };
                let x = fit(self.extents[0], threads);
                let y = fit(self.extents[1], threads / x);
                [x, y, threads / x / y]
            }),
            _ if self.merged => [dice.u32(wave / 2..=wave + wave / 4).min(most), 1, 1],
            Convention::Ps => [4 * dice.u32(wave / 6..=wave / 4), 1, 1],
            _ => [dice.u32(wave * 2 / 3..=wave), 1, 1],
        }
    }

    fn arguments(&self, plan: &Plan, world: &mut World, group: &Group, wave: u32) -> Vec<Column> {
        let (mut columns, mut sgpr, mut vgpr, mut axis) = (Vec::new(), self.first_sgpr, 0, 0);
        let all_lanes = low_bits(group.wave);
        for &Param { value, in_sgprs, .. } in &plan.entry.params {
            for &slot in plan.parts(value) {
                let bits = plan.slots[slot].part.bits;
                let mut drawn = |key: u64| Scalar::exact(world.argument(slot, key));
                let thread = |lane: usize| wave * group.wave + lane as u32;
                let exact = |word: u32| Column::Uniform(Scalar::exact(u64::from(word) & low_bits(bits)));
                columns.push(match sgpr {
                    _ if self.ids.contains(&value) && axis < 3 => {
                        let first = axis;
                        axis += if self.packs_ids { 3 } else { 1 };
                        Column::from_fn(all_lanes, |lane| Scalar::exact(group.ids(thread(lane), first..axis).into()))
                    }
                    _ if !in_sgprs && self.finds_vertices && VERTEX_INDICES.contains(&vgpr) => {
                        let indices = |word: Scalar| Scalar::exact(word.bits().0 & 0xf_000f);
                        Column::from_fn(all_lanes, |lane| indices(drawn(1 + u64::from(thread(lane)))))
                    }
                    _ if !in_sgprs => Column::from_fn(all_lanes, |lane| drawn(1 + u64::from(thread(lane)))),
                    GROUP_INFO if self.merged => exact(group.threads << 12 | group.primitives << 22),
                    WAVE_INFO if self.merged => {
                        let counts = group.in_wave(group.threads, wave) | group.in_wave(group.primitives, wave) << 8;
                        exact(counts | wave << 24 | group.waves() << 28)
                    }
                    MERGED_SCRATCH_OFFSET if self.merged && !plan.chip.has(Features::ARCHITECTED_SCRATCH) => {
                        exact(wave * SCRATCH_PER_WAVE)
                    }
                    // In its place a hull shader learns its wave's number, and a geometry shader its part of the ring.
                    MERGED_SCRATCH_OFFSET if self.merged && plan.entry.convention == Convention::Hs => exact(wave),
                    _ if self.wave_info == Some(value) => exact(group.waves() | wave << 6 | wave << 20),
                    _ => Column::Uniform(drawn(0)),
                });
                vgpr += u32::from(!in_sgprs) * bits.div_ceil(32);
                sgpr += u32::from(in_sgprs) * bits.div_ceil(32);
            }
        }
        columns
    }
}

struct Group {
    size: [u32; 3],
    /// Work-items, pixels or vertices.
    threads: u32,
    primitives: u32,
    wave: u32,
}

impl Group {
    fn waves(&self) -> u32 {
        self.threads.div_ceil(self.wave)
    }

    /// A thread's ids along some axes, ten bits apart.
    fn ids(&self, thread: u32, axes: Range<usize>) -> u32 {
        let id = |axis: usize| thread / self.size[..axis].iter().product::<u32>() % self.size[axis];
        axes.rev().fold(0, |packed, axis| packed << 10 | id(axis))
    }

    /// How many of `total` fall to a wave.
    fn in_wave(&self, total: u32, index: u32) -> u32 {
        total.saturating_sub(index * self.wave).min(self.wave)
    }
}

/// Covered pixels: at least one in each quad, and in about half of the quads not all.
fn pixels(dice: &mut Rng) -> u64 {
    (0..16).map(|quad| if dice.bool() { 15 } else { dice.u64(1..16) } << (4 * quad)).sum()
}

/// The steps that read a slot.
fn readers<'p>(plan: &'p Plan, slot: Slot) -> impl Iterator<Item = Value> + 'p {
    let reads = move |&value: &Value| {
        let mut found = false;
        plan.for_each_read(value, |read| found |= read == slot);
        found
    };
    plan.steps().filter(reads)
}

/// For each axis, the slots that the code cuts from this word; `None` if it uses the word in any other way.
fn packed_axes(plan: &Plan, word: Slot) -> Option<Vec<Vec<Slot>>> {
    let (constant, mut axes) = (|value: Value| plan.module.constant_bits(value), vec![Vec::new(); 3]);
    for reader in readers(plan, word) {
        let first_bit = match plan.module[reader].op {
            Op::Binary(BinaryOp::And, _, mask) if constant(mask) == Some(0x3ff) => 0,
            Op::Binary(BinaryOp::LShr, _, amount) => constant(amount)?,
            Op::Intrinsic(Intrinsic::Gpu(Gpu::UBfe), operands) => constant(plan.module.operands(operands)[1])?,
            _ => return None,
        };
        axes.get_mut(first_bit as usize / 10).filter(|_| first_bit % 10 == 0)?.extend(plan.parts(reader));
    }
    Some(axes)
}

/// The group's extent along the axis of the first of these ids; `u32::MAX` for all that is left of the group.
///
/// Mesa's IR has only the group's total size. But code that makes a global or a flat id adds the id to a multiple of
/// the extent.
fn extent(plan: &Plan, ids: &[Vec<Slot>]) -> Option<u32> {
    let is_used = |id: &Vec<Slot>| id.iter().any(|&slot| readers(plan, slot).next().is_some());
    let Some((id, _)) = ids.split_first().filter(|(_, later)| later.iter().any(is_used)) else {
        return Some(u32::MAX);
    };
    let factor = |term: Value| match plan.module[plan.producer(term)].op {
        Op::Binary(BinaryOp::Shl, _, amount) => 1u32.checked_shl(plan.module.constant_bits(amount)? as u32),
        Op::Binary(BinaryOp::Mul, _, factor) => plan.module.constant_bits(factor).map(|factor| factor as u32),
        _ => None,
    };
    let beside = |reader: Value| match plan.module[reader].op {
        Op::Binary(BinaryOp::Add | BinaryOp::Or, a, b) => factor(a).or(factor(b)),
        _ => None,
    };
    if is_used(id) { id.iter().flat_map(|&slot| readers(plan, slot)).filter_map(beside).min() } else { Some(1) }
}

/// Whether the code takes from this parameter the fields in which the hardware numbers a group's waves.
fn holds_wave_number(plan: &Plan, param: Value) -> bool {
    let constant = |value: Value| plan.module.constant_bits(value);
    plan.parts(param).iter().flat_map(|&slot| readers(plan, slot)).any(|reader| match plan.module[reader].op {
        Op::Intrinsic(Intrinsic::Gpu(Gpu::UBfe), operands) => {
            let operands = plan.module.operands(operands);
            matches!((constant(operands[1]), constant(operands[2])), (Some(20), Some(5)) | (Some(6), Some(6)))
        }
        Op::Binary(BinaryOp::And, _, mask) => matches!(constant(mask), Some(0x3f | 0xfc0)),
        _ => false,
    })
}
