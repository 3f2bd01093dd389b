//! Instruction selection: from the scalar IR to machine code over virtual registers.
//!
//! It walks backwards, so a user can absorb what it needs (modifiers, fields, products, compares) and a node whose
//! register nobody asked for is never emitted. The code of each node is staged in forward order.

mod addresses;
mod assembly;
mod compare;
mod control;
mod float;
mod image;
mod integer;
mod lanes;
mod m0;
mod matrix;
mod memory;
mod memory_opcodes;
mod opcodes;
mod ordered_counts;
mod ordering;
mod pixel;
mod registers;
mod scalar_float;
mod scalar_loads;
mod stage;
mod values;
mod vector;

pub(super) use opcodes::{AND, AND_NOT, AND_NOT_SAVE_EXEC, AND_SAVE_EXEC, MOVE, OR_SAVE_EXEC, accumulating, for_wave};
pub(super) use pixel::null_export;
pub(super) use scalar_float::opcode as scalar_float;

use super::abi::Abi;
use super::linearise::{Entry, Plan};
use super::machine::{Function, Traits, Unit};
use crate::ir::{self, Gpu};
use crate::opt::{Body, Format, Id, Marks, Node, Op};
use crate::target::{Chip, WaveSize};
use crate::{Error, Result};
use registers::Value;
use values::Copy;

/// The buffers of the pass.
#[derive(Debug, Default)]
pub struct Selection {
    values: Vec<Value>,
    /// For each node, whether a user has asked for its registers.
    is_wanted: Vec<bool>,
    /// The values whose holder was not known when their turn came.
    unresolved: Vec<Id>,
    copies: Vec<Copy>,
    /// A copy is withdrawn when it moves to an earlier user.
    has_withdrawn: bool,
    has_loads: bool,
    /// Where each node's code starts among the function's. That of the current block lies last node first.
    starts: Vec<u32>,
    /// The flags that are wanted from nodes not yet selected.
    flags: Vec<Id>,
    /// The same for loads that are to make a pair of halves.
    packed_loads: rustc_hash::FxHashMap<Id, Id>,
    /// The unit of each operation that has come up on this chip.
    units: Vec<Option<Unit>>,
}

/// What selection reads.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub chip: &'static Chip,
    pub wave: WaveSize,
    pub source: &'a ir::Function,
    pub triple: ir::Triple,
    pub body: &'a Body,
    pub plan: &'a Plan,
    pub abi: &'a Abi,
}

struct Selector<'a> {
    chip: &'static Chip,
    wave: WaveSize,
    source: &'a ir::Function,
    triple: ir::Triple,
    body: &'a Body,
    plan: &'a Plan,
    abi: &'a Abi,
    function: &'a mut Function,
    state: &'a mut Selection,
    /// The block and the node being selected.
    block: u32,
    node: Id,
    /// `WHOLE_WAVE` while the node is.
    mode: Traits,
    /// Helper lanes run at this point.
    in_whole_quads: bool,
    lasting_m0: Option<Id>,
    failure: Option<Error>,
}

impl Selection {
    pub fn select(&mut self, subject: Subject<'_>, function: &mut Function) -> Result<()> {
        let Subject { chip, wave, source, triple, body, plan, abi } = subject;
        self.units.resize(crate::isa::Op::ALL.len(), None);
        let (node, mode, state) = (Id::UNDEF, Traits::empty(), self);
        let mut selector = Selector {
            chip,
            wave,
            source,
            triple,
            body,
            plan,
            abi,
            function,
            state,
            block: 0,
            node,
            mode,
            in_whole_quads: plan.keeps_helpers,
            lasting_m0: (source.convention == ir::Convention::Ps).then(|| m0::lasting_value(body)).flatten(),
            failure: None,
        };
        selector.number_registers();
        body.nest.order.iter().rev().for_each(|&block| selector.select_block(block));
        selector.failure.map_or(Ok(()), Err)
    }
}

impl Selector<'_> {
    fn select_block(&mut self, block: u32) {
        self.block = block;
        let nodes = &self.body.block(block).nodes;
        let mode_change = self.plan.whole_quad_end.filter(|&(end, _)| end == block).map(|(_, at)| at);
        self.start_node(Id::UNDEF);
        self.leave_block();
        let (before, after) = nodes.split_at(mode_change.unwrap_or(nodes.len()));
        self.select_nodes(after);
        if mode_change.is_some() {
            self.start_node(Id::UNDEF);
            self.leave_whole_quads();
        }
        self.select_nodes(before);
        self.start_node(Id::UNDEF);
        self.enter_block();
        self.finish_block(self.plan.step(block).body);
        if self.plan.step(block).entry != Entry::Unchanged {
            self.start_node(Id::UNDEF);
            self.open_gate();
            self.finish_block(self.plan.step(block).gate);
        }
    }

    #[inline(never)]
    fn select_nodes(&mut self, nodes: &[Id]) {
        for &id in nodes.iter().rev() {
            let node = &self.body[id];
            if self.is_wanted(id) || node.marks.contains(Marks::KEEP) || node.op == Op::Gpu(Gpu::Wqm) {
                self.start_node(id);
                self.select_node(id, node);
            }
        }
    }

    #[inline(always)]
    fn select_node(&mut self, id: Id, node: &Node) {
        match node.op {
            Op::Undef | Op::Const | Op::Input | Op::Phi | Op::Part | Op::Opaque | Op::Output => {}
            Op::Tuple => self.complete_tuple(id),
            Op::Flag => self.request_flag(id, node),
            Op::Escape => self.escape(id, node),
            Op::Symbol => self.symbol(id, node),
            Op::Aperture => self.aperture(id, node),
            Op::And | Op::Or | Op::Xor if node.format == Format::Bool => self.logic(id, node),
            Op::ICmp(_) | Op::FCmp(_) | Op::Gpu(Gpu::Class) => self.compare(id, node),
            Op::Select => self.choose(id, node),
            Op::FNeg | Op::FAbs => self.change_sign(id, node),
            Op::Load | Op::Store | Op::Atomic => self.access(id, node),
            Op::Fence => self.fence(self.body.access(id)),
            Op::Image => self.image(id, node),
            Op::Trap => self.trap(id),
            Op::Assembly => self.assembly(id),
            Op::Gpu(op) => self.gpu(id, node, op),
            _ if node.format.is_float() => self.float(id),
            _ => self.integer(id, node),
        }
    }

    fn gpu(&mut self, id: Id, node: &Node, op: Gpu) {
        use Gpu::*;
        match op {
            InterpMov | InterpP1 | InterpP2 | InterpP1F16 | InterpP2F16 => self.interpolate(id, op),
            LdsParamLoad => self.load_parameter(id, node),
            InterpInregP10 | InterpInregP2 | InterpInregP10F16 | InterpInregP2F16 => {
                self.interpolate_in_registers(id, op)
            }
            WmmaF32F16 | WmmaF32Bf16 | WmmaF16 | WmmaBf16 | WmmaIu8 | WmmaIu4 => self.matrix_product(id, node, op),
            SuDot4 | SuDot8 | FDot2F16 | FDot2Bf16 | FDot2F32Bf16 => self.dot_product(id, node, op),
            DsOrderedAdd | DsAddGsReg | DsSubGsReg | GlobalOrderedAdd => self.ordered_count(id, op),
            Export | ExportCompressed => self.export(id, op),
            Kill | WqmDemote => self.kill(op, node.args[0]),
            PsLive | LiveMask | Wqm | WqmVote => self.quad_query(id, node, op),
            Ballot | InverseBallot | ReadFirstLane | ReadLane | WriteLane | SetInactive | StrictWwm => {
                self.across_lanes(id, node, op)
            }
            UpdateDpp | MovDpp8 | Permlane16 | PermlaneX16 | Permlane64 | DsSwizzle | DsPermute | DsBPermute => {
                self.permute(id, op)
            }
            SWaitcnt | SWaitLoadcnt | SWaitStorecnt | SWaitSamplecnt | SWaitBvhcnt | SWaitDscnt | SWaitKmcnt
            | SWaitExpcnt => self.explicit_wait(node, op),
            SBarrier | SBarrierSignal | SBarrierWait | WaveBarrier => self.barrier(node, op),
            SSendMsg | SSendMsgRtn | SSleep | SNop | SMemTime | SMemRealTime | SGetReg | EndPgm => {
                self.wave_effect(id, node, op)
            }
            InitExec | InitExecFromInput if self.block == 0 => {}
            InitExec | InitExecFromInput => {
                self.fail(Error::invalid("EXEC can be initialised only in the entry block"))
            }
            BvhIntersectRay => self.intersect_ray(id, node),
            _ if node.format.is_float() => self.float(id),
            _ => self.integer(id, node),
        }
    }

    /// Expansion leaves only intrinsics that a chip may lack.
    #[cold]
    fn lacks(&mut self, node: &Node) {
        self.fail(match node.op {
            Op::Gpu(op) => {
                Error::unsupported(format!("{} is not supported on {}", ir::Intrinsic::Gpu(op), self.chip.name))
            }
            op => Error::internal(format!("no instruction for {op:?} of {}", node.format.name())),
        });
    }

    /// Notes the first error. Selection goes on, so that its functions need not return one.
    #[cold]
    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error.at(self.body.origin(self.node)));
    }
}
