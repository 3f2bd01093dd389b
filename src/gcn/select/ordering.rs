//! The memory model: which caches an access passes by, and what waits and invalidations order it.

use super::Selector;
use super::values::Words;
use crate::gcn::finish::Request;
use crate::gcn::machine::{Instr, Role, Traits};
use crate::ir::{Convention, Gpu, Ordering, Scope};
use crate::isa::{Field, Modifiers, Op::*};
use crate::opt::{self, Access, Id, Node, Storage};
use crate::target::{Features, Hazards};

/// The trap that ends a launch.
const ABORT: i32 = 2;
/// The last two values of [`Field::SCOPE`].
const DEVICE: u32 = 2;
const SYSTEM: u32 = 3;
/// The barrier of the whole workgroup, where there are several.
const GROUP_BARRIER: i32 = -1;
/// The message that is answered with the real time.
const REAL_TIME: i32 = 131;
/// The message of a geometry shader that ends a vertex or a strip.
const EMIT_OR_CUT: i32 = 2;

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

    /// How far an access must go to be seen by a scope: not past the first cache, to the engine's, the device's or memory.
    fn reach_of(&self, scope: Scope) -> u32 {
        u32::from(self.spans_caches(scope)) + u32::from(scope >= Scope::Agent) + u32::from(scope == Scope::System)
    }

    /// The cache bits of a vector access. On an atomic, the first of them asks for the old value instead.
    pub(super) fn cache_bits(&self, op: opt::Op, access: &Access) -> Modifiers {
        let has = |traits| access.traits.contains(traits);
        let (is_load, is_store) = (op == opt::Op::Load, op == opt::Op::Store);
        let is_atomic =
            !matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered) && access.storage != Storage::Private;
        let reach =
            if has(opt::Traits::VOLATILE) { SYSTEM } else { u32::from(is_atomic) * self.reach_of(access.scope) };
        let (streams, returns) = (has(opt::Traits::NONTEMPORAL), !is_load && !is_store && self.is_wanted(self.node));
        if self.chip.has(Features::CACHE_SCOPES) {
            let hint = (access.traits & opt::Traits::HINT).bits();
            // A hint changes no result, so one that the operation lacks is dropped: 7 on a load, or a cascade that returns.
            let hint = match op {
                opt::Op::Load => (hint | u32::from(streams)) % 7,
                opt::Op::Store => hint | u32::from(streams),
                _ if returns => hint & 2 | 1,
                _ => hint & !1,
            };
            return Modifiers::NONE.with(Field::TH, hint).with(Field::SCOPE, reach.max(access.traits.cache_scope()));
        }
        let is_narrow = is_store && access.size < 4 && access.conversion == opt::Conversion::None;
        let glc = (is_load || is_store) && has(opt::Traits::GLC)
            || returns
            || is_load && reach > 0
            || is_narrow && self.chip.suffers(Hazards::SUBDWORD_STORE);
        let dlc = if self.chip.has(Features::DLC_SKIPS_L1) {
            is_load && (has(opt::Traits::DLC) || reach >= DEVICE)
        } else {
            self.chip.has(Features::DLC) && (has(opt::Traits::DLC) || has(opt::Traits::VOLATILE))
        };
        Modifiers::NONE
            .with_flag(Field::GLC, glc)
            .with_flag(Field::SLC, has(opt::Traits::SLC) || streams)
            .with_flag(Field::DLC, dlc)
    }

    /// Waits until earlier operations are done. The pass that counts them drops what is not needed.
    pub(super) fn wait(&mut self, request: Request) -> &mut Instr {
        let instr = self.pseudo(Role::Wait, &[], &[]).add(Traits::FENCE);
        instr.imm = request.bits();
        instr
    }

    fn wait_for(&mut self, vector_memory: bool, lds: bool) {
        let when = |condition, request| if condition { request } else { Request::empty() };
        self.wait(when(vector_memory, Request::MEMORY) | when(lds, Request::LDS));
    }

    /// Call before a vector access with these cache bits.
    pub(super) fn drain_for(&mut self, op: opt::Op, modifiers: Modifiers) {
        if op == opt::Op::Store
            && self.chip.suffers(Hazards::SYSTEM_STORE_WAITS)
            && modifiers.get(Field::SCOPE) == SYSTEM
        {
            self.wait(Request::MEMORY | Request::SCALAR);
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
            if in_memory && access.scope == Scope::System && self.chip.has(Features::CACHE_SCOPES) {
                self.wait_for(true, false);
                self.emit(global_wb, &[], &[]).add(Traits::FENCE).modifiers =
                    Modifiers::NONE.with(Field::SCOPE, SYSTEM);
            }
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
        if self.chip.has(Features::CACHE_SCOPES) {
            let reach = self.reach_of(access.scope);
            if in_memory {
                self.emit(global_inv, &[], &[]).add(Traits::FENCE).modifiers =
                    Modifiers::NONE.with(Field::SCOPE, reach);
            }
            return;
        }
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
            self.wait(Request::SCALAR).add(Traits::BOUNDARY);
        }
        self.emit(s_trap, &[], &[]).add(Traits::BOUNDARY).imm = ABORT;
    }

    pub(super) fn explicit_wait(&mut self, node: &Node, op: Gpu) {
        let imm = self.body[node.args[0]].imm;
        let kind = match op {
            Gpu::SWaitLoadcnt => Request::LOADS,
            Gpu::SWaitStorecnt => Request::STORES,
            Gpu::SWaitSamplecnt => Request::SAMPLES,
            Gpu::SWaitBvhcnt => Request::RAYS,
            Gpu::SWaitDscnt => Request::LDS,
            Gpu::SWaitKmcnt => Request::SCALAR,
            _ => Request::EXPORTS,
        };
        let requests = match op {
            Gpu::SWaitcnt => &Request::of_waitcnt(self.chip, imm as u16)[..],
            _ => &[kind.leaving(imm.min(u8::MAX.into()) as u8)],
        };
        for &request in requests {
            // One wave's own accesses to LDS are in order.
            self.wait(if self.is_one_wave() { request - Request::LDS - Request::SCALAR } else { request });
        }
    }

    pub(super) fn barrier(&mut self, node: &Node, op: Gpu) {
        let (is_split, number) = (self.chip.has(Features::SPLIT_BARRIERS), self.body[node.args[0]].imm);
        if matches!(op, Gpu::SBarrierSignal | Gpu::SBarrierWait) && (!is_split || number as i16 != GROUP_BARRIER as i16)
        {
            return self.lacks(node);
        }
        if op == Gpu::WaveBarrier || self.is_one_wave() {
            self.pseudo(Role::Reads, &[], &[]).add(Traits::FENCE);
            return;
        }
        if !self.chip.has(Features::BACK_OFF_BARRIER) {
            self.wait_for(true, true);
        }
        if !is_split {
            self.emit(s_barrier, &[], &[]).add(Traits::FENCE);
        }
        if is_split && op != Gpu::SBarrierWait {
            self.emit(s_barrier_signal, &[], &[&[self.number(GROUP_BARRIER as u32)]]).add(Traits::FENCE);
        }
        if is_split && op != Gpu::SBarrierSignal {
            self.emit(s_barrier_wait, &[], &[]).add(Traits::FENCE).imm = GROUP_BARRIER & 0xffff;
        }
    }

    /// Instructions that act on the wave as a whole.
    pub(super) fn wave_effect(&mut self, id: Id, node: &Node, op: Gpu) {
        let imm = self.body[node.args[0]].imm as i32 & 0xffff;
        let (op, imm) = match op {
            Gpu::SSendMsg => {
                // A message may tell other hardware to read what was stored. Vertices are read only once all is done.
                if imm & 15 != EMIT_OR_CUT || self.chip.has(Features::NGG_ONLY) {
                    self.wait_for(true, false);
                }
                let m0 = self.scalar(node.args[1]);
                self.emit(s_sendmsg, &[], &[&[m0]]).add(Traits::READS_M0 | Traits::FENCE).imm = imm;
                return;
            }
            Gpu::SSleep => (s_sleep, imm),
            Gpu::SNop => (s_nop, imm),
            Gpu::EndPgm => (s_endpgm, 0),
            Gpu::SGetReg => (s_getreg_b32, imm),
            Gpu::SMemTime => (s_memtime, 0),
            Gpu::SMemRealTime if self.chip.has(Features::MEMORY_CLOCKS) => (s_memrealtime, 0),
            Gpu::SMemRealTime => (s_sendmsg_rtn_b64, REAL_TIME),
            _ => (if node.words == 1 { s_sendmsg_rtn_b32 } else { s_sendmsg_rtn_b64 }, imm),
        };
        let result = if node.words == 0 { Words::new() } else { self.result(id) };
        let boundary = if op == s_endpgm { Traits::BOUNDARY } else { Traits::empty() };
        self.emit(op, &[&result], &[]).add(Traits::FENCE | boundary).imm = imm;
    }
}
