//! Alias analysis. Memory is divided into 63 regions, and a pointer has the set of those that it can lead to.
//!
//! Each `noalias` kernel argument, LDS variable and alloca has a region, which it shares if there are too many.

use super::editor::Editor;
use super::pointers::{Tracer, Transfer, is_instruction, is_plain, is_pointer};
use crate::cfg::Nest;
use crate::ir::{Convention, Effects, Flags, Gpu, Intrinsic, Op, Pointee, Value, space};
use crate::recycled::refill;
use cranelift_entity::EntityRef;

/// All global memory that no `noalias` argument leads to.
const OTHER_GLOBAL: u64 = 1;
const NOALIAS: u64 = 0xffff_fffe;
const LDS: u64 = 0xffff << 32;
pub const PRIVATE: u64 = 0x3fff << 48;
/// Nothing writes this one.
const CONSTANT: u64 = 1 << 62;
const SHARED: u64 = OTHER_GLOBAL | NOALIAS | LDS;
/// Not a region: among an instruction's writes, it says that a lane may never get past it.
pub const STOPS: u64 = 1 << 63;

#[derive(Debug, Default)]
pub struct Regions {
    tracer: Tracer,
    /// What may change while each loop runs.
    changed_in: Vec<u64>,
    /// What the function itself writes.
    written: u64,
}

impl Regions {
    pub fn trace(&mut self, e: &Editor) {
        self.tracer.trace(e, is_pointer, |pointer| source(e, pointer));
    }

    /// Traces the pointers and sums up the writes.
    pub fn analyse(&mut self, e: &Editor) {
        self.trace(e);
        refill(&mut self.changed_in, e.nest.loops.len(), 0);
        self.written = 0;
        e.walk().for_each(|(node, value)| {
            let written = self.written_by(e, value);
            self.written |= written;
            self.changed_in[e.nest.loop_of(node) as usize] |= written | side_effects(e, value);
        });
        for index in 1..e.nest.loops.len() {
            self.changed_in[e.nest.loops[index].parent as usize] |= self.changed_in[index];
        }
    }

    pub fn of(&self, e: &Editor, pointer: Value) -> u64 {
        let traced = if is_instruction(&e[pointer]) { self.tracer.facts(pointer) } else { source(e, pointer) };
        traced & (of_space(e, pointer) | CONSTANT)
    }

    /// The regions in which a change matters to a load.
    pub fn read_by(&self, e: &Editor, load: Value, pointer: Value) -> u64 {
        if e[load].flags.contains(Flags::INVARIANT) { 0 } else { self.of(e, pointer) & !CONSTANT }
    }

    /// What may be different after an instruction.
    pub fn changed_by(&self, e: &Editor, value: Value) -> u64 {
        self.written_by(e, value) | side_effects(e, value)
    }

    pub fn changed_in(&self, index: u32) -> u64 {
        debug_assert_ne!(index, Nest::ROOT);
        self.changed_in[index as usize]
    }

    #[inline]
    fn written_by(&self, e: &Editor, value: Value) -> u64 {
        match e[value].op {
            Op::Store(_, pointer, _) | Op::AtomicRmw(_, _, pointer, _) | Op::CmpXchg(_, pointer, ..) => {
                self.of(e, pointer)
            }
            Op::Intrinsic(intrinsic, _) if intrinsic.effects().contains(Effects::WRITES) => {
                match Transfer::of(e.module(), value) {
                    Some(transfer) => self.of(e, transfer.target),
                    None if matches!(intrinsic, Intrinsic::Gpu(Gpu::SBarrier | Gpu::WaveBarrier | Gpu::SWaitcnt)) => 0,
                    None => SHARED,
                }
            }
            Op::Asm(..) => SHARED | PRIVATE,
            _ => 0,
        }
    }

    /// Only the kernel may write what a `noalias` argument leads to, so it is constant if the kernel does not.
    pub fn mark_invariant_loads(&self, e: &mut Editor) {
        let unwritten = CONSTANT | NOALIAS & !self.written;
        for node in 0..e.graph.node_count() as u32 {
            let mut chain = e.chain(e.block(node));
            while let Some(value) = chain.next(e) {
                if matches!(e[value].op, Op::Load(_, pointer) if self.of(e, pointer) & !unwritten == 0)
                    && is_plain(&e[value])
                {
                    e[value].flags |= Flags::INVARIANT;
                }
            }
        }
    }
}

/// What an instruction changes beyond its own writes: one that synchronises lets other lanes' writes be seen.
#[inline]
fn side_effects(e: &Editor, value: Value) -> u64 {
    match e[value].op {
        Op::Load(..) | Op::Store(..) if is_plain(&e[value]) => 0,
        Op::Load(..) | Op::Store(..) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) => SHARED,
        Op::Intrinsic(intrinsic, _) if intrinsic.effects().contains(Effects::ORDERED) => SHARED | STOPS,
        Op::Asm(..) => STOPS,
        _ => 0,
    }
}

fn of_space(e: &Editor, pointer: Value) -> u64 {
    match e[pointer].ty.address_space() {
        Some(space::GLOBAL) => OTHER_GLOBAL | NOALIAS,
        Some(space::CONSTANT | space::CONSTANT_32BIT | space::ARGUMENTS) => CONSTANT,
        Some(space::LDS) => LDS,
        Some(space::PRIVATE) => PRIVATE,
        _ => SHARED | PRIVATE,
    }
}

/// One region of a run of them.
fn one_of(regions: u64, number: usize) -> u64 {
    1 << (regions.trailing_zeros() as usize + number % regions.count_ones() as usize)
}

/// The regions of a pointer that no instruction derives from another.
fn source(e: &Editor, pointer: Value) -> u64 {
    let root = std::iter::successors(Some(pointer), |&step| e.module().parent_pointer(step)).last().unwrap_or(pointer);
    let in_space = of_space(e, root);
    match e[root].op {
        Op::Undef | Op::Poison => Tracer::FREE,
        // A cast from the constant space may give a pointer to memory that does change.
        _ if in_space == CONSTANT => match e[root].op {
            Op::Param(position) if e.function().params[position as usize].pointee != Pointee::Unknown => CONSTANT,
            Op::Global(global) if e.module().globals[global].is_constant => CONSTANT,
            _ => CONSTANT | OTHER_GLOBAL | NOALIAS,
        },
        Op::Alloca(..) => one_of(PRIVATE, root.index()),
        Op::Global(id) => match &e.module().globals[id] {
            // External LDS variables all start where the others end.
            global if in_space == LDS => global.initializer.map_or(LDS, |_| one_of(LDS, id.index())),
            global if global.is_constant => CONSTANT,
            _ if in_space & OTHER_GLOBAL != 0 => OTHER_GLOBAL,
            _ => in_space,
        },
        Op::Param(position) if in_space & OTHER_GLOBAL != 0 && e.function().convention == Convention::Kernel => {
            match e.function().params[position as usize] {
                param if param.is_constant() => CONSTANT,
                param if param.noalias => one_of(NOALIAS, position as usize),
                _ => OTHER_GLOBAL,
            }
        }
        _ => in_space,
    }
}
