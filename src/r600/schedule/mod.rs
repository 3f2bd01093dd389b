//! Schedules and allocates in one walk, since a result's channel decides its slot and its readers' ports.
//!
//! Each block is scheduled from its top, out of a window on its next instructions, which keeps both the time and the
//! pressure bounded. ALU work goes on for as long as there is any, so that fetches gather into few clauses. A value
//! gets its register when it is made and never moves; the blocks come in an order of dominance, so each starts from the
//! registers of the values that live into it. Phis are copies at the ends of their edges, which hints mostly avoid.

mod alu;
mod edges;
mod memory;
mod order;

use super::bundle::Request;
use super::flow::{Plan, Shape};
use super::isa::{AluOp, CHANNELS};
use super::liveness::Liveness;
use super::machine::{Arg, Function, Register, Source, Value};
use super::registers::{Registers, out_of_registers};
use super::stream::Stream;
use crate::Result;
use crate::opt::{Body, Exit};
use crate::recycled::refill;
use crate::target::Vliw;
use cranelift_entity::SecondaryMap;

/// How many instructions the window holds while registers are plenty, and below how many free ones it narrows.
const WINDOW: usize = 64;
const PLENTY: u32 = 192;

#[derive(Clone, Copy, Debug, Default)]
struct ValueState {
    /// Its uses in the current block that are still to be scheduled.
    remaining: u32,
    /// The last block that it was found to live out of, plus one.
    outlives: u32,
    /// The longest path from it to the end of its block.
    height: u32,
    /// The current block is to make it, and no finished bundle or clause has yet.
    is_awaited: bool,
    /// For the value that stands for a web, the register that its members should take.
    hint: Option<Register>,
}

/// An instruction of the current block that is still to be scheduled.
#[derive(Clone, Copy, Debug)]
struct Task {
    inst: u32,
    height: u32,
    /// How many instructions of each chain must be done before it.
    after: [u32; 2],
    is_done: bool,
}

/// The buffers of the pass.
#[derive(Debug, Default)]
pub struct Scheduler {
    values: SecondaryMap<Value, ValueState>,
    /// Those that have not entered the window, the last first.
    tasks: Vec<Task>,
    window: Vec<Task>,
    orders: order::Orders,
    /// The instructions of the open bundle, whose results nothing can read yet.
    in_flight: Vec<u32>,
    /// For each register, the value in it, and how many phis are yet to be written there.
    owners: Vec<Option<Value>>,
    promises: Vec<u32>,
    copies: Vec<(Register, Arg<Register>)>,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub vliw: &'a Vliw,
    pub body: &'a Body,
    pub plan: &'a Plan,
    pub liveness: &'a Liveness,
    /// Takes every block depth first, to try that order on small programs.
    pub is_stressed: bool,
}

struct Walk<'a> {
    state: &'a mut Scheduler,
    subject: Subject<'a>,
    function: &'a mut Function,
    stream: &'a mut Stream,
    block: u32,
    free: Registers,
    /// Private memory, and the flags that are in use.
    reserved: Registers,
    /// The registers of phis that more edges will lead to.
    promised: Registers,
    rows: u32,
    /// How many instructions of each chain are done.
    done: [u32; 2],
    /// What must stand in the next bundle.
    sequel: Option<alu::Sequel>,
    /// The open bundle reads or writes the address register, and writes a GPR through it.
    uses_address: bool,
    writes_relative: bool,
    writes: memory::Writes,
}

impl Scheduler {
    /// Writes the function to the stream, and returns how many GPRs it takes.
    pub fn schedule(&mut self, subject: Subject<'_>, function: &mut Function, stream: &mut Stream) -> Result<u32> {
        self.values.clear();
        self.window.clear();
        self.in_flight.clear();
        refill(&mut self.owners, CHANNELS * Vliw::GPRS as usize, None);
        refill(&mut self.promises, CHANNELS * Vliw::GPRS as usize, 0);
        let (mut reserved, rows) = (Registers::default(), function.frame_rows.end.max(1));
        for row in function.frame_rows.clone() {
            (0..function.frame_channels as u8)
                .for_each(|channel| reserved.insert(Register { row: row as u8, channel }));
        }
        let (block, free, promised, done, sequel, uses_address, writes_relative) = Default::default();
        let writes = memory::Writes::new(function);
        let mut walk = Walk {
            state: self,
            subject,
            function,
            stream,
            block,
            free,
            reserved,
            promised,
            rows,
            done,
            sequel,
            uses_address,
            writes_relative,
            writes,
        };
        subject.plan.shapes.iter().try_for_each(|&shape| walk.shape(shape))?;
        Ok(walk.rows)
    }
}

impl Walk<'_> {
    fn shape(&mut self, shape: Shape) -> Result<()> {
        match shape {
            Shape::Block(block) => {
                self.enter(block)?;
                self.list_tasks();
                self.run_tasks()?;
                self.leave()
            }
            Shape::IfFlag(block) => {
                let flag = self.function.blocks[block as usize].flag.map(Arg::of).unwrap_or_default();
                let flag = self.locate(flag);
                flag.value().into_iter().for_each(|register| self.reserved.remove(register));
                self.stream.begin_if(Request::new(AluOp::PRED_SETNE_INT, None, &[flag, Arg::literal(0)]))
            }
            Shape::Else => self.stream.begin_else(),
            Shape::EndIf => self.stream.end_if(),
            Shape::Loop => self.stream.begin_loop(),
            Shape::EndLoop(header) => {
                self.release_phis(header);
                self.stream.end_loop()
            }
            Shape::Break => self.stream.break_loop(),
        }
    }

    fn enter(&mut self, block: u32) -> Result<()> {
        let Subject { body, liveness, plan, .. } = self.subject;
        self.stream.end_bundle()?;
        (self.block, self.done, self.free) = (block, [0; 2], Registers::ALL - self.reserved);
        (self.uses_address, self.stream.address) = (false, None);
        self.writes.enter(body, block);
        for &value in body.block(block).exit.targets().flat_map(|target| liveness.live_in(target)) {
            self.state.values[value].outlives = block + 1;
        }
        for value in self.function.reads(&self.function.blocks[block as usize].args) {
            self.state.values[value].remaining += 1;
        }
        liveness.live_in(block).iter().for_each(|&value| self.occupy(value));
        for index in 0..if block == 0 { self.function.inputs.len() } else { 0 } {
            self.occupy_if_used(self.function.inputs[index]);
        }
        self.function.phis(block).for_each(|phi| self.occupy_if_used(phi));
        if body.nest.loops[body.nest.loop_of(block) as usize].header != block {
            self.release_phis(block);
        }
        plan.flags_of(block).try_for_each(|flagged| self.reserve_flag(flagged))
    }

    /// A flag stays clear of phis, since lanes that are on their way to one still test it.
    fn reserve_flag(&mut self, block: u32) -> Result<()> {
        let register = (self.free - self.promised).first(!0).ok_or_else(out_of_registers)?;
        self.reserved.insert(register);
        self.function.blocks[block as usize].flag.into_iter().for_each(|flag| self.assign(flag, register));
        Ok(())
    }

    /// Leaves the last bundle open, for the block's copies or its test.
    fn run_tasks(&mut self) -> Result<()> {
        let mut is_patient = true;
        while self.refill_window() {
            if self.fill_bundle(is_patient)? {
                is_patient = true;
                if self.refill_window() || self.writes_relative {
                    self.end_bundle()?;
                }
            } else if self.run_outputs()? || self.run_fetches()? {
                is_patient = true;
            } else if is_patient {
                is_patient = false;
            } else if self.stream.is_in_clause() {
                self.stream.end_clause()?;
            } else {
                return Err(out_of_registers());
            }
        }
        self.retire();
        Ok(())
    }

    /// False if nothing is left to schedule.
    fn refill_window(&mut self) -> bool {
        let Scheduler { window, tasks, .. } = &mut *self.state;
        window.retain(|task| !task.is_done);
        let size = (WINDOW * self.free.count().saturating_sub(PLENTY / 4) as usize / PLENTY as usize).clamp(1, WINDOW);
        tasks.extend(window.drain(size.min(window.len())..).rev());
        window.extend(tasks.drain(tasks.len().saturating_sub(size - window.len())..).rev());
        !window.is_empty() || self.sequel.is_some()
    }

    fn is_ready(&self, task: &Task) -> bool {
        !task.is_done
            && task.after[0] <= self.done[0]
            && task.after[1] <= self.done[1]
            && self
                .function
                .reads(&self.function.insts[task.inst as usize].args)
                .all(|value| !self.state.values[value].is_awaited)
    }

    /// Lets other instructions build on those that were in flight.
    fn retire(&mut self) {
        for index in self.state.in_flight.drain(..) {
            let inst = &self.function.insts[index as usize];
            inst.results.iter().flatten().for_each(|&result| self.state.values[result].is_awaited = false);
            (0..2).for_each(|chain| self.done[chain] += u32::from(inst.chains.bits() >> chain & 1));
        }
    }

    fn leave(&mut self) -> Result<()> {
        let block = self.function.blocks[self.block as usize].clone();
        for value in self.function.reads(&block.args) {
            self.state.values[value].remaining = 0;
        }
        match (block.test, self.subject.body.block(self.block).exit) {
            (Some(op), _) => {
                // A side that needs no copies needs no `else`.
                block.bare_side.into_iter().for_each(|(side, target)| _ = self.settle_in_place(side, target));
                self.stream.begin_if(Request::new(op, None, &self.locate_all::<2>(self.function.args(&block.args))))
            }
            (_, Exit::Jump(target)) => self.pass_phis(target),
            _ => Ok(()),
        }
    }

    fn locate(&self, arg: Arg) -> Arg<Register> {
        let source = match arg.source {
            Source::Value(value) => self.function.values[value].register.map_or(Source::Undefined, Source::Value),
            Source::Undefined => Source::Undefined,
            Source::Literal(bits) => Source::Literal(bits),
            Source::Symbol(symbol) => Source::Symbol(symbol),
            Source::Constant { buffer, word } => Source::Constant { buffer, word },
            Source::Special(operand, channel) => Source::Special(operand, channel),
        };
        Arg { source, negate: arg.negate, absolute: arg.absolute }
    }

    fn locate_all<const N: usize>(&self, args: &[Arg]) -> [Arg<Register>; N] {
        std::array::from_fn(|index| args.get(index).map_or(Arg::default(), |&arg| self.locate(arg)))
    }

    fn occupy(&mut self, value: Value) {
        if let Some(register) = self.function.values[value].register {
            self.free.remove(register);
            self.state.owners[register.index()] = Some(value);
            self.rows = self.rows.max(u32::from(register.row) + 1);
        }
    }

    fn occupy_if_used(&mut self, value: Value) {
        if self.function.values[value].uses > 0 {
            self.occupy(value);
            self.hint_from(value);
        }
    }

    fn hint_from(&mut self, value: Value) {
        let data = &self.function.values[value];
        if let Some(web) = data.web {
            self.state.values[web].hint = self.state.values[web].hint.or(data.register);
        }
    }

    fn assign(&mut self, value: Value, register: Register) {
        self.function.values[value].register = Some(register);
        self.occupy(value);
        self.hint_from(value);
    }

    /// Gives a result its register, and the rest of its group theirs.
    fn define(&mut self, value: Value, register: Register) {
        let data = self.function.values[value];
        match data.group {
            _ if data.register.is_some() => {}
            Some(group) => {
                for (channel, member) in self.members(group).collect::<smallvec::SmallVec<[_; CHANNELS]>>() {
                    self.assign(member, Register { channel, ..register });
                }
            }
            None => self.assign(value, register),
        }
    }

    /// The members of a group that anything uses, with their channels.
    fn members(&self, group: u32) -> impl Iterator<Item = (u8, Value)> {
        let all = (0..).zip(self.function.groups[group as usize]);
        all.filter_map(|(channel, member)| {
            Some((channel, member.filter(|&value| self.function.values[value].uses > 0)?))
        })
    }

    fn ends_here(&self, value: Value) -> bool {
        self.state.values[value].outlives != self.block + 1
    }

    /// The registers that are free once an instruction has read its arguments.
    fn free_after(&self, inst: u32) -> Registers {
        let (args, mut free) = (&self.function.insts[inst as usize].args, self.free);
        for value in self.function.reads(args).filter(|&value| self.ends_here(value)) {
            let reads = self.function.reads(args).filter(|&other| other == value).count() as u32;
            let register = self.function.values[value].register;
            register
                .filter(|_| self.state.values[value].remaining == reads)
                .into_iter()
                .for_each(|dying| free.insert(dying));
        }
        free
    }

    /// Notes that an instruction has read its arguments.
    fn consume(&mut self, inst: u32) {
        self.free = self.free_after(inst);
        for value in self.function.reads(&self.function.insts[inst as usize].args) {
            self.state.values[value].remaining -= 1;
        }
    }

    /// A register for a result among `free`, in one of the best channels or else in any that is allowed.
    fn choose(&self, value: Value, free: Registers, [best, allowed]: [u8; 2]) -> Option<Register> {
        let data = &self.function.values[value];
        let own = data.register.map(|register| register.channel).or(data.channel).map_or(!0, |channel| 1 << channel);
        let (best, allowed) = (best & own, allowed & own);
        if allowed == 0 || data.register.is_some() {
            return data.register.filter(|_| allowed != 0);
        }
        let unpromised = free - self.promised;
        if let Some((group, channel)) = data.group.zip(data.channel) {
            let row =
                [unpromised, free].iter().find_map(|set| set.first_row(self.members(group).map(|member| member.0)))?;
            return Some(Register { row, channel });
        }
        match self.hint(value).filter(|&hint| free.contains(hint)) {
            Some(hint) => Some(hint).filter(|hint| allowed >> hint.channel & 1 != 0),
            None => unpromised.first(best).or_else(|| unpromised.first(allowed)).or_else(|| free.first(allowed)),
        }
    }

    fn hint(&self, value: Value) -> Option<Register> {
        let data = &self.function.values[value];
        let hint = self.state.values[data.web?].hint?;
        (data.group.is_none() && data.channel.is_none_or(|channel| channel == hint.channel)).then_some(hint)
    }
}
