//! The memory model: which caches an access passes by, and what waits and invalidations order it.

use super::Selector;
use super::values::Words;
use crate::gcn::machine::{Arg, Role, Traits};
use crate::ir::{Convention, Gpu, Ordering, Scope};
use crate::isa::{Field, Modifiers, Op::*, Operand, Waitcnt};
use crate::opt::{self, Access, Id, Node, Storage};
use crate::target::{Features, Hazards};

/// The trap that ends a launch.
const ABORT: i32 = 2;

impl Selector<'_> {
    /// Whether a group is a single wave, whose accesses are in order without any help.
    fn is_one_wave(&self) -> bool {
        let is_compute = matches!(self.source.convention, Convention::Cs | Convention::Kernel);
        is_compute && self.source.attributes.group_size.is_some_and(|(_, most)| most <= self.wave.lanes())
    }

    /// Whether the waves of a scope may sit behind different vector caches.
    fn spans_caches(&self, scope: Scope) -> bool {
        scope >= Scope::Agent
            || scope == Scope::Workgroup && self.chip.has(Features::WGP) && !self.source.attributes.cu_mode
    }

    /// The cache bits of a vector access. On an atomic, GLC asks for the old value instead.
    pub(super) fn cache_bits(&self, op: opt::Op, access: &Access) -> Modifiers {
        let has = |traits| access.traits.contains(traits);
        let is_atomic = !matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered);
        let reaches_device = has(opt::Traits::VOLATILE) || is_atomic && access.scope >= Scope::Agent;
        let (glc, dlc) = match op {
            opt::Op::Load => (
                has(opt::Traits::GLC) || reaches_device || is_atomic && self.spans_caches(access.scope),
                has(opt::Traits::DLC) || reaches_device,
            ),
            opt::Op::Store => {
                let is_narrow = access.size < 4 && access.conversion == opt::Conversion::None;
                (has(opt::Traits::GLC) || is_narrow && self.chip.suffers(Hazards::SUBDWORD_STORE), false)
            }
            _ => (self.is_wanted(self.node), false),
        };
        let modifiers = Modifiers::NONE.with_flag(Field::GLC, glc).with_flag(Field::SLC, has(opt::Traits::SLC));
        modifiers.with_flag(Field::DLC, dlc && self.chip.has(Features::DLC))
    }

    /// Waits until earlier accesses are done. The pass that counts them drops what is not needed.
    fn wait_for(&mut self, vector_memory: bool, lds: bool) {
        let count = |waits: bool| if waits { 0 } else { u8::MAX };
        let counts = Waitcnt { vm: count(vector_memory), lgkm: count(lds), ..Waitcnt::NONE };
        self.emit(s_waitcnt, &[], &[]).add(Traits::FENCE).imm = counts.encode(self.chip).into();
        if vector_memory && self.chip.limits.store_count != 0 {
            self.emit(s_waitcnt_vscnt, &[], &[&[Arg::fixed(Operand::NULL)]]).add(Traits::FENCE);
        }
    }

    /// What an ordering needs waited for, in global memory and in LDS. LDS alone is in order anyway.
    fn waits_of(&self, access: &Access, is_release: bool) -> (bool, bool) {
        let is_alone = access.traits.contains(opt::Traits::ONE_STORAGE) && access.storage != Storage::Generic;
        let is_shared = access.scope >= Scope::Workgroup && !self.is_one_wave();
        // Even behind one cache, the waves of a workgroup processor may overtake each other's accesses.
        let may_overtake = is_release && is_shared && self.chip.has(Features::WGP);
        let binds_memory = !(is_alone && matches!(access.storage, Storage::Lds | Storage::Gds));
        (
            binds_memory && (self.spans_caches(access.scope) || may_overtake),
            is_shared && !is_alone || access.storage == Storage::Gds,
        )
    }

    pub(super) fn release(&mut self, access: &Access) {
        if matches!(access.ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst) {
            let (in_memory, in_lds) = self.waits_of(access, true);
            self.wait_for(in_memory, in_lds);
        }
    }

    pub(super) fn acquire(&mut self, op: opt::Op, access: &Access) {
        if access.traits.contains(opt::Traits::VOLATILE) && access.storage != Storage::Lds {
            self.wait_for(true, access.storage == Storage::Generic);
        }
        if op == opt::Op::Store || !matches!(access.ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst) {
            return;
        }
        let (in_memory, in_lds) = self.waits_of(access, false);
        self.wait_for(in_memory, in_lds);
        let caches: &[_] = match (in_memory, buffer_gl0_inv.exists_on(self.chip)) {
            (false, _) => &[],
            (true, true) if access.scope >= Scope::Agent => &[buffer_gl1_inv, buffer_gl0_inv],
            (true, true) => &[buffer_gl0_inv],
            (true, false) => &[buffer_wbinvl1],
        };
        for &invalidate in caches {
            self.emit(invalidate, &[], &[]).add(Traits::FENCE);
        }
    }

    pub(super) fn fence(&mut self, access: &Access) {
        self.release(access);
        self.acquire(opt::Op::Fence, access);
    }

    /// The handler wants the queue's address in s[0:1].
    pub(super) fn trap(&mut self, id: Id) {
        if let &[queue] = self.body.args(id) {
            let words: Words =
                self.wide_sgprs(queue).into_iter().zip(0..).map(|(word, reg)| word.pinned(reg)).collect();
            self.pseudo(Role::Reads, &[], &words).add(Traits::BOUNDARY);
            // Only an instruction that reads it would wait for its load.
            self.emit(s_waitcnt, &[], &[]).add(Traits::BOUNDARY);
        }
        self.emit(s_trap, &[], &[]).add(Traits::BOUNDARY).imm = ABORT;
    }

    /// Instructions that act on the wave as a whole.
    pub(super) fn wave_effect(&mut self, id: Id, node: &Node, op: Gpu) {
        let mut imm = self.body[node.args[0]].imm as i32 & 0xffff;
        if op == Gpu::SWaitcnt && self.is_one_wave() {
            imm = Waitcnt { lgkm: u8::MAX, ..Waitcnt::decode(self.chip, imm as u16) }.encode(self.chip).into();
        }
        let instr = match op {
            Gpu::SBarrier if !self.is_one_wave() => {
                if !self.chip.has(Features::BACK_OFF_BARRIER) {
                    self.wait_for(true, true);
                }
                self.emit(s_barrier, &[], &[])
            }
            Gpu::SBarrier | Gpu::WaveBarrier => self.pseudo(Role::Reads, &[], &[]),
            Gpu::SSendMsg => {
                // A message may tell other hardware to read what was stored.
                self.wait_for(true, false);
                let m0 = self.scalar(node.args[1]);
                self.emit(s_sendmsg, &[], &[&[m0]]).add(Traits::READS_M0)
            }
            Gpu::SWaitcnt => self.emit(s_waitcnt, &[], &[]),
            Gpu::SSleep => self.emit(s_sleep, &[], &[]),
            Gpu::SNop => self.emit(s_nop, &[], &[]),
            Gpu::EndPgm => self.emit(s_endpgm, &[], &[]).add(Traits::BOUNDARY),
            _ => {
                let result = self.result(id);
                self.emit(
                    if op == Gpu::SGetReg {
                        s_getreg_b32
                    } else if op == Gpu::SMemTime {
                        s_memtime
                    } else {
                        s_memrealtime
                    },
                    &[&result],
                    &[],
                )
            }
        };
        instr.add(Traits::FENCE).imm = imm;
    }
}
