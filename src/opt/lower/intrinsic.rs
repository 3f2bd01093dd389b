//! Calls to intrinsics.

use super::spaces::Window;
use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::ir::{Convention, FloatPredicate, Gpu, Inst, IntPredicate, Intrinsic, Math, Triple, Type, Value};
use crate::object::Hidden;
use crate::opt::{Format, Id, Marks, Node, Op};
use crate::target::Features;
use crate::{Error, Result};
use smallvec::SmallVec;

const WIDEST_MATRIX: u32 = 256;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value], inst: &Inst) -> Result<Slot> {
        match intrinsic {
            Intrinsic::Math(op @ (Math::Memcpy | Math::Memmove | Math::Memset)) => {
                self.bulk_transfer(op, operands, inst.flags)
            }
            Intrinsic::Math(Math::PtrMask) => self.mask_address(operands[0], operands[1], inst.ty),
            Intrinsic::Math(Math::Trap) => self.trap(),
            Intrinsic::Math(op) => self.arithmetic_intrinsic(op, operands, inst),
            Intrinsic::Gpu(op) => self.gpu(op, operands, inst),
            Intrinsic::Buffer(op) => self.buffer(op, operands, inst),
            Intrinsic::Image(op) => self.image(op, operands, inst),
        }
    }

    fn gpu(&mut self, op: Gpu, operands: &[Value], inst: &Inst) -> Result<Slot> {
        use Gpu::*;
        let (ty, is_pixel_shader) = (inst.ty, self.source.function.convention == Convention::Ps);
        Ok(match op {
            SBufferLoad => self.load_constant(operands, ty),
            BvhIntersectRay => self.intersect_ray(operands, ty)?,
            Kill | WqmDemote => self.kill(op, operands[0])?,
            Export | ExportCompressed => self.export(op, operands),
            LdsParamLoad | InterpInregP10 | InterpInregP2 | InterpInregP10F16 | InterpInregP2F16 => {
                self.interpolate_in_registers(op, operands)?
            }
            InterpMov | InterpP1 | InterpP2 | InterpP1F16 | InterpP2F16
                if self.b.chip.has(Features::PARAMETER_LOADS) =>
            {
                self.interpolate_in_registers(op, operands)?
            }
            InitExec | InitExecFromInput | EndPgm | SSleep | SNop | SMemTime | SMemRealTime | SGetReg | SSendMsg
            | SSendMsgRtn | SWaitcnt | SWaitLoadcnt | SWaitStorecnt | SWaitSamplecnt | SWaitBvhcnt | SWaitDscnt
            | SWaitKmcnt | SWaitExpcnt | DsOrderedAdd | DsAddGsReg | DsSubGsReg => self.effect(op, operands, ty),
            WmmaF32F16 | WmmaF32Bf16 | WmmaF16 | WmmaBf16 | WmmaIu8 | WmmaIu4 => {
                self.matrix_product(op, operands, ty)?
            }
            SBarrier | SBarrierSignal | SBarrierWait | WaveBarrier | GlobalOrderedAdd => {
                self.note_write();
                self.effect(op, operands, ty)
            }
            PsLive | LiveMask if !is_pixel_shader => Slot::one(Id::TRUE),
            PsLive | LiveMask | WqmVote => {
                let args: Lanes = operands.iter().map(|&operand| self.scalar(operand)).collect();
                Slot::one(self.b.append(Node::new(Op::Gpu(op), Format::Bool, &args)))
            }
            Wqm | SoftWqm if !is_pixel_shader => self.slot(operands[0]),
            Wqm | SoftWqm => self.word_by_word(Wqm, operands, &[0], ty)?,
            StrictWwm | StrictWqm => self.whole_wave(operands[0], ty)?,
            Permlane64 if self.source.wave.lanes() == 32 => self.slot(operands[0]),
            ReadFirstLane | ReadLane | MovDpp8 | DsSwizzle | Permlane64 => self.word_by_word(op, operands, &[0], ty)?,
            SetInactive | UpdateDpp | Permlane16 | PermlaneX16 | DsPermute | DsBPermute => {
                self.word_by_word(op, operands, &[0, 1], ty)?
            }
            MovDpp => {
                let operands: SmallVec<[Value; 6]> = operands[..1].iter().chain(operands).copied().collect();
                self.word_by_word(UpdateDpp, &operands, &[0, 1], ty)?
            }
            WriteLane => self.word_by_word(op, operands, &[0, 2], ty)?,
            Ballot | ICmp | FCmp => self.ballot(op, operands, ty)?,
            InverseBallot => {
                let (mask, bits) = (self.scalar(operands[0]), self.type_of(operands[0]).bits());
                let mask = self.b.resize(mask, bits, self.source.wave.lanes(), false);
                Slot::one(self.b.intern(Node::new(Op::Gpu(op), Format::Bool, &[mask])))
            }
            DivScale => {
                let (format, [a, b, which]) =
                    (Format::of_float(self.type_of(operands[0]))?, [0, 1, 2].map(|index| self.scalar(operands[index])));
                let results = self.b.scale_for_division(format, a, b, which == Id::TRUE);
                self.keep(&results)
            }
            MbcntHi if self.source.wave.lanes() == 32 => self.slot(operands[1]),
            IsShared | IsPrivate => {
                let (window, pointer) =
                    (if op == IsShared { Window::Lds } else { Window::Private }, self.scalar(operands[0]));
                Slot::one(self.is_within(window, pointer)?)
            }
            GroupStaticSize => Slot::one(self.end_of_lds(1)),
            _ if operands.is_empty() => Slot::one(self.system_value(op)?),
            _ => {
                let args: SmallVec<[Id; 6]> = operands.iter().map(|&operand| self.packed(operand)).collect();
                let (first, marks) = (self.type_of(operands[0]), self.marks(inst.flags));
                let result = self.b.marked(marks, |b| b.hardware_math(op, first, ty, &args))?;
                self.unpacked(result, ty)
            }
        })
    }

    /// An operation that stays where it is, whether its result is used or not.
    pub(super) fn effect(&mut self, op: Gpu, operands: &[Value], ty: Type) -> Slot {
        let args: Lanes = operands.iter().map(|&operand| self.packed(operand)).collect();
        let node = self.b.node_with(Op::Gpu(op), Format::B32, &args).words((ty.bits() / 32) as u8);
        Slot::one(self.b.append(node.marks(Marks::KEEP)))
    }

    fn matrix_product(&mut self, op: Gpu, operands: &[Value], ty: Type) -> Result<Slot> {
        if operands.iter().any(|&operand| self.type_of(operand).bits() > WIDEST_MATRIX) {
            return Err(Error::invalid(format!(
                "no operand of {} has more than {WIDEST_MATRIX} bits",
                Intrinsic::Gpu(op)
            )));
        }
        if operands.iter().any(|&operand| self.type_of(operand).element_bits() > 32) {
            return Err(Error::invalid(format!("no element of {} has more than 32 bits", Intrinsic::Gpu(op))));
        }
        let args: Lanes = operands.iter().map(|&operand| self.packed(operand)).collect();
        let node = self.b.node_with(Op::Gpu(op), Format::B32, &args).words(ty.bits().div_ceil(32) as u8);
        let product = self.b.append(node);
        Ok(self.unpacked(product, ty))
    }

    /// Only HSA has a trap handler. Elsewhere the wave just ends.
    fn trap(&mut self) -> Result<Slot> {
        if self.module.triple != Triple::Hsa || self.source.kernel.is_none() {
            return Ok(self.effect(Gpu::EndPgm, &[], Type::VOID));
        }
        let is_told = !self.b.chip.has(Features::TRAP_FINDS_QUEUE);
        let queue = if is_told { Some(self.hidden_argument(Hidden::QUEUE, 0)?) } else { None };
        self.b.append(Node::new(Op::Trap, Format::Bool, queue.as_slice()).marks(Marks::KEEP));
        Ok(Slot::EMPTY)
    }

    /// Channels that are not enabled become undefined, so that nothing computes them.
    fn export(&mut self, op: Gpu, operands: &[Value]) -> Slot {
        let (id, enabled) = (self.effect(op, operands, Type::VOID), self.immediate(operands[1]));
        let (id, width) = (self.lane(id, 0), if op == Gpu::Export { 1 } else { 2 });
        for (index, source) in self.b.args_mut(id)[2..][..4 / width].iter_mut().enumerate() {
            if enabled >> (index * width) & crate::opt::low_mask(width as u32) == 0 {
                *source = Id::UNDEF;
            }
        }
        Slot::EMPTY
    }

    fn kill(&mut self, op: Gpu, survives: Value) -> Result<Slot> {
        if self.source.function.convention != Convention::Ps {
            return Err(Error::unsupported("only a pixel shader can kill or demote"));
        }
        if self.scalar(survives) != Id::TRUE {
            self.effect(op, &[survives], Type::VOID);
            self.split_after_kill();
        }
        Ok(Slot::EMPTY)
    }

    /// The words of a scalar or a vector, a boolean counting as a word.
    pub(super) fn lane_words(&mut self, value: Value) -> Result<Lanes> {
        if self.type_of(value).element_bits() == 0 {
            return Err(Error::unsupported("a struct or array cannot move between lanes"));
        }
        Ok(self.words(value))
    }

    /// A cross-lane operation on each word of the `data` operands.
    fn word_by_word(&mut self, op: Gpu, operands: &[Value], data: &[usize], ty: Type) -> Result<Slot> {
        let sources =
            data.iter().map(|&index| self.lane_words(operands[index])).collect::<Result<SmallVec<[_; 2]>>>()?;
        let mut args: SmallVec<[Id; 6]> = SmallVec::new();
        for (index, &operand) in operands.iter().enumerate() {
            args.push(if data.contains(&index) { Id::UNDEF } else { self.scalar(operand) });
        }
        let words: Lanes = (0..sources[0].len())
            .map(|word| {
                data.iter()
                    .zip(&sources)
                    .for_each(|(&index, source)| args[index] = self.b.parameter_here(source[word]));
                if matches!(op, Gpu::ReadFirstLane | Gpu::ReadLane | Gpu::Wqm) && self.b.constant(args[0]).is_some()
                    || op == Gpu::Wqm && self.b.is_whole_in_quads(args[0])
                {
                    return args[0];
                }
                let node = self.b.node_with(Op::Gpu(op), Format::B32, &args);
                let bits = self.b.known_zeros(&node);
                self.b.append(Node { bits, ..node })
            })
            .collect();
        let lanes = self.unpack(&words, ty);
        Ok(self.keep(&lanes))
    }

    fn ballot(&mut self, op: Gpu, operands: &[Value], ty: Type) -> Result<Slot> {
        let first = self.scalar(operands[0]);
        let condition = if op == Gpu::Ballot {
            first
        } else {
            let (second, code, ty) = (self.scalar(operands[1]), self.immediate(operands[2]), self.type_of(operands[0]));
            match op {
                Gpu::FCmp => {
                    self.b.float_compare(FloatPredicate::from_bits(code as u8), Format::of_float(ty)?, first, second)
                }
                _ => {
                    let predicate = IntPredicate::from_llvm(code).ok_or_else(|| Error::invalid("no such predicate"))?;
                    self.b.integer_compare(predicate, ty.bits(), first, second)
                }
            }
        };
        let wave = self.source.wave;
        let mask =
            self.b.append(Node::new(Op::Gpu(Gpu::Ballot), Format::B32, &[condition]).words(wave.mask_words() as u8));
        Ok(Slot::one(self.b.resize(mask, wave.lanes(), ty.bits(), false)))
    }
}
