//! A wave's control flow: which lanes run which block, calls, and lanes that leave.

use super::column::{Column, has_lane};
use super::layout::PRIVATE_APERTURE;
use super::needs::Needs;
use super::order::Place;
use super::plan::{Plan, Slot, unsupported};
use super::scalar::Scalar;
use super::{Ending, Inputs, Launch, MOST_RECORDS, Stop, StopKind, Trace};
use crate::math::whole_quads;
use crate::{low_bits, ones};
use amdgcn::ir::{Block, Convention, Edges, FunctionId, Gpu, Intrinsic, Op, Pointee, Value, space};
use smallvec::SmallVec;
use std::collections::BTreeMap;

pub type Result<T = ()> = std::result::Result<T, Stop>;

pub struct Wave {
    pub index: u32,
    /// The lanes that have not left the program.
    running: u64,
    /// The lanes at the current instruction.
    pub active: u64,
    /// The lanes that compute it: more than the active ones in the strict modes.
    pub mask: u64,
    pub needs: Needs,
    pub helpers: u64,
    pub ending: Ending,
    columns: Vec<Column>,
    frames: Vec<Frame>,
}

#[derive(Default)]
struct Frame {
    /// The call that made it, and its callee.
    call: Option<(Value, FunctionId)>,
    /// The lanes that wait at each place.
    waiting: BTreeMap<u32, u64>,
    /// Where a call or a barrier interrupted a block: the next step, and the lanes.
    resume: Option<(Block, usize, u64)>,
}

impl Wave {
    pub fn new(plan: &Plan, launch: &Launch, index: usize) -> Self {
        let start = &launch.waves[index];
        let running = if plan.entry.convention == Convention::Ps { whole_quads(start.lanes) } else { start.lanes };
        let mut columns = plan.initial.clone();
        let slots = plan.entry.params.iter().flat_map(|param| plan.parts(param.value));
        slots.zip(&start.arguments).for_each(|(slot, column)| columns[slot.as_u32() as usize] = column.clone());
        Self {
            index: index as u32,
            running,
            active: running,
            mask: running,
            needs: Needs::empty(),
            helpers: running & !start.lanes,
            ending: Ending::default(),
            columns,
            frames: vec![Frame { waiting: [(0, running)].into(), ..Frame::default() }],
        }
    }

    pub fn has_ended(&self) -> bool {
        self.frames.is_empty()
    }

    /// The active lanes whose stores and exports count.
    pub fn live(&self) -> u64 {
        self.active & !self.helpers
    }

    pub fn thread(&self, lane: usize) -> u16 {
        (64 * self.index as usize + lane) as u16
    }

    pub fn remove(&mut self, lanes: u64) {
        self.running &= !lanes;
        self.active &= !lanes;
        self.mask &= !lanes;
    }
}

/// One wave's turn.
pub struct Run<'a> {
    pub plan: &'a Plan<'a>,
    pub launch: &'a Launch,
    pub inputs: &'a mut dyn Inputs,
    pub trace: &'a mut Trace,
    /// A lost lane may have written anywhere in LDS.
    pub lds_is_unknown: &'a mut bool,
    pub step_limit: u64,
    pub wave: &'a mut Wave,
}

impl Run<'_> {
    pub fn up_to_barrier(mut self) -> Result {
        self.synchronize();
        if self.wave.frames.first().is_some_and(|frame| frame.resume.is_none()) {
            self.plan.prologue.iter().try_for_each(|&value| self.execute(value))?;
        }
        while let Some(frame) = self.wave.frames.last_mut() {
            let (block, first, lanes) = match frame.resume.take() {
                Some(position) => position,
                None => match frame.waiting.pop_first().map(|(place, lanes)| (self.plan.places[place as usize], lanes))
                {
                    Some((Place::Block(block) | Place::Repeat(block), lanes)) => (block, 0, lanes),
                    None => {
                        self.wave.frames.pop();
                        continue;
                    }
                },
            };
            self.wave.active = lanes & self.wave.running;
            if self.run_block(block, first)? {
                return Ok(());
            }
        }
        self.wave.columns = Vec::new();
        Ok(())
    }

    /// Says whether the wave came to a barrier.
    fn run_block(&mut self, block: Block, first: usize) -> Result<bool> {
        let plan = self.plan;
        for (index, step) in plan.blocks[block].steps.iter().enumerate().skip(first) {
            if self.wave.active == 0 {
                break;
            }
            if self.trace.memory.cells.len() + self.trace.exports.len() > MOST_RECORDS {
                return Err(Stop { at: step.value, kind: StopKind::StepLimit });
            }
            self.trace.steps += 1;
            self.wave.needs = plan.needs[step.value];
            self.wave.mask = match self.wave.needs {
                needs if needs.contains(Needs::WHOLE_WAVE) => self.all_lanes(),
                needs if needs.contains(Needs::WHOLE_QUADS) => whole_quads(self.wave.active),
                _ => self.wave.active,
            };
            match plan.module[step.value].op {
                op @ (Op::Call(..) | Op::Intrinsic(Intrinsic::Gpu(Gpu::SBarrier | Gpu::SBarrierWait), _)) => {
                    self.frame().resume = Some((block, index + 1, self.wave.active));
                    let Op::Call(callee, arguments) = op else { return Ok(true) };
                    return self.call(step.value, callee, plan.module.operands(arguments)).map(|()| false);
                }
                op if op.is_terminator() => self.leave(block, step.value)?,
                _ => self.execute(step.value)?,
            }
            step.last_reads.iter().for_each(|slot| self.wave.columns[slot.as_u32() as usize] = Column::Unset);
        }
        Ok(false)
    }

    fn frame(&mut self) -> &mut Frame {
        self.wave.frames.last_mut().expect("a running wave has a frame")
    }

    fn call(&mut self, call: Value, callee: FunctionId, arguments: &[Value]) -> Result {
        let plan = self.plan;
        if self.wave.frames.iter().any(|frame| frame.call.is_some_and(|(_, running)| running == callee)) {
            return Err(unsupported(call, "recursion"));
        }
        let function = &plan.module.functions[callee];
        for (param, &argument) in function.params.iter().zip(arguments) {
            match param.pointee {
                Pointee::ByValue(ty) => {
                    let is_generic = plan.module[param.value].ty.address_space() == Some(space::GENERIC);
                    let aperture = if is_generic { PRIVATE_APERTURE << 32 } else { 0 };
                    self.set(plan.parts(param.value)[0], Column::exact(aperture | plan.pointees[param.value]));
                    self.copy_bytes(call, param.value, argument, &Column::exact(plan.module.layout(ty).size.into()))?;
                }
                _ => self.copy(param.value, argument),
            }
        }
        let waiting = [(plan.blocks[function.blocks[0]].place, self.wave.active)].into();
        self.wave.frames.push(Frame { call: Some((call, callee)), waiting, resume: None });
        Ok(())
    }

    fn leave(&mut self, block: Block, terminator: Value) -> Result {
        if self.trace.steps > self.step_limit {
            return Err(Stop { at: terminator, kind: StopKind::StepLimit });
        }
        self.note_ran(terminator);
        let active = self.wave.active;
        match self.plan.module[terminator].op {
            Op::Jump(target) => self.take_edge(block, target, active),
            Op::Branch(condition, yes, no) => {
                let taken = self.decide(terminator, condition);
                let others = self.wave.active & !taken;
                if !self.first(condition).is_uniform() {
                    self.trace.varied.insert(terminator);
                }
                if taken & self.wave.live() != 0 && others & self.wave.live() != 0 {
                    self.trace.split.insert(terminator);
                }
                self.take_edge(block, yes, taken);
                self.take_edge(block, no, others);
            }
            Op::Switch(edges) => self.switch(block, terminator, edges),
            Op::Return(result) => match (self.frame().call, result.expand()) {
                (Some((call, _)), Some(result)) => self.copy(call, result),
                (Some(_), None) => {}
                (None, result) => self.finish(result),
            },
            _ if self.wave.live() == 0 => self.lose(terminator, active),
            _ => return Err(Stop { at: terminator, kind: StopKind::Undefined("it reaches `unreachable`") }),
        }
        Ok(())
    }

    fn finish(&mut self, result: Option<Value>) {
        let active = self.wave.active;
        for (index, &slot) in result.map_or(&[][..], |result| self.plan.parts(result)).iter().enumerate() {
            let (column, columns) = (self.column(slot), &mut self.wave.ending.returned.1);
            match columns.get_mut(index) {
                Some(earlier) => *earlier = column.over(earlier, active, u64::MAX),
                None => columns.push(column),
            }
        }
        self.wave.ending.returned.0 |= self.wave.live();
        self.wave.remove(active);
    }

    fn switch(&mut self, block: Block, terminator: Value, edges: Edges) {
        let plan = self.plan;
        let Some((&(default, selector), cases)) = plan.module.edges(edges).split_first() else { return };
        let selector = self.columns(selector);
        let unknown = selector.iter().fold(0, |lanes, part| lanes | part.truth(self.wave.active).1);
        self.lose(terminator, unknown);
        let mut rest = self.wave.active;
        for &(target, case) in cases {
            let differs = |lane: usize| {
                selector.iter().zip(plan.parts(case)).any(|(part, &case)| part.at(lane).known() != plan.constant(case))
            };
            let taken = ones(rest).filter(|&lane| !differs(lane)).fold(0, |lanes, lane| lanes | 1 << lane);
            self.take_edge(block, target, taken);
            rest &= !taken;
        }
        self.take_edge(block, default, rest);
    }

    fn take_edge(&mut self, from: Block, to: Block, lanes: u64) {
        if lanes == 0 {
            return;
        }
        let (module, target) = (self.plan.module, &self.plan.blocks[to]);
        let mut moves: SmallVec<[(Slot, Column); 16]> = SmallVec::new();
        for &phi in &target.phis {
            let Op::Phi(edges) = module[phi].op else { continue };
            if let Some(&(_, source)) = module.edges(edges).iter().find(|edge| edge.0 == from) {
                moves.extend(self.plan.parts(phi).iter().copied().zip(self.columns(source)));
            }
        }
        self.wave.mask = lanes;
        self.trace.steps += moves.len() as u64 / 4;
        moves.into_iter().for_each(|(slot, column)| self.set(slot, column));
        let place = if target.place <= self.plan.blocks[from].place { target.repeat } else { target.place };
        *self.frame().waiting.entry(place).or_default() |= lanes;
    }

    /// The active lanes in which a condition holds. Those in which it is unknown are lost.
    pub fn decide(&mut self, user: Value, condition: Value) -> u64 {
        let (holds, unknown) = self.first(condition).truth(self.wave.active);
        self.lose(user, unknown);
        holds
    }

    pub fn lose(&mut self, at: Value, lanes: u64) {
        if lanes != 0 {
            self.trace.first_doubt.get_or_insert(at);
            *self.lds_is_unknown |= self.plan.writes_lds;
            self.wave.ending.lost |= lanes;
            self.wave.remove(lanes);
        }
    }

    /// `init.exec`.
    pub fn restart_with(&mut self, lanes: u64) {
        self.wave.running = lanes & self.all_lanes();
        self.wave.active = self.wave.running;
    }

    /// What each lane did before this point comes before what any lane does after it.
    pub fn synchronize(&mut self) {
        self.trace.memory.epoch += 1;
    }

    pub fn note_ran(&mut self, value: Value) {
        if self.wave.live() != 0 {
            self.trace.ran.insert(value);
        }
    }

    pub fn all_lanes(&self) -> u64 {
        low_bits(self.plan.wave.lanes())
    }

    /// In the strict modes, what was computed outside them is unknown in the inactive lanes.
    #[inline]
    pub fn column(&self, slot: Slot) -> Column {
        let (wave, column) = (&self.wave, &self.wave.columns[slot.as_u32() as usize]);
        let strict = Needs::WHOLE_WAVE | Needs::WHOLE_QUADS;
        if wave.needs.intersects(strict)
            && !column.is_uniform()
            && !self.plan.needs[self.plan.slots[slot].producer].intersects(strict)
        {
            return Column::from_fn(wave.active, |lane| column.at(lane));
        }
        column.clone()
    }

    /// The column of a scalar in all lanes that computed it, active or not.
    pub fn stored(&self, value: Value) -> Column {
        self.wave.columns[self.plan.parts(value)[0].as_u32() as usize].clone()
    }

    pub fn columns(&self, value: Value) -> SmallVec<[Column; 4]> {
        self.plan.parts(value).iter().map(|&slot| self.column(slot)).collect()
    }

    /// The column of a scalar.
    pub fn first(&self, value: Value) -> Column {
        self.column(self.plan.parts(value)[0])
    }

    /// An operand that the IR requires to be a constant.
    pub fn immediate(&self, value: Value) -> u32 {
        self.plan.module.constant_bits(value).unwrap_or(0) as u32
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, column: Column) {
        let Wave { mask, running, columns, .. } = &mut self.wave;
        let old = &mut columns[slot.as_u32() as usize];
        let keeps_lanes = self.plan.slots[slot].escapes && *running & !*mask != 0;
        *old = if keeps_lanes { column.over(old, *mask, *running | *mask) } else { column };
    }

    pub fn set_first(&mut self, value: Value, column: Column) {
        self.set(self.plan.parts(value)[0], column);
    }

    pub fn copy(&mut self, to: Value, from: Value) {
        for (&slot, column) in self.plan.parts(to).iter().zip(self.columns(from)) {
            self.set(slot, column);
        }
    }

    /// A boolean that holds in the lanes of a mask, and is unknown in others.
    pub fn set_lanes(&mut self, value: Value, holds: u64, unknown: u64) {
        let truth = |lane| Scalar::boolean((!has_lane(unknown, lane)).then_some(has_lane(holds, lane)));
        self.set_first(value, Column::from_fn(self.wave.mask, truth));
    }
}
