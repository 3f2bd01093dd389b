//! Turns the scalar IR into machine code, in one walk forwards.
//!
//! Every node gets its instructions. A user looks through the nodes that it can absorb, such as a negation, a product
//! or a comparison, and what that leaves unused is never scheduled. A boolean is a word of all ones or all zeros.

mod arithmetic;
mod compare;
mod control;
mod memory;
mod stage;
mod texture;

use super::flow::Plan;
use super::isa::{AluOp, CHANNELS};
use super::machine::{Arg, Chains, Function, Inst, Kind, Source, Value, ValueData};
use crate::ir;
use crate::object::Usage;
use crate::opt::{Body, Format, Id, Node, Op};
use crate::recycled::refill;
use crate::target::{Chip, Vliw};
use crate::{Error, Result};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

/// The buffers of the pass.
#[derive(Debug, Default)]
pub struct Selection {
    /// For each node of one word, where its value is.
    words: Vec<Arg>,
    /// The results of the current block's wide instructions, by their operands.
    wide: FxHashMap<(AluOp, [Id; 3]), [Option<Value>; CHANNELS]>,
    /// The indices that the current block has put in registers for fetches, each as a node and what is added to it.
    indices: FxHashMap<(Id, u32), Arg>,
    /// For each base of the current block's global loads, the least offset from it.
    least_offsets: FxHashMap<Id, i32>,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub chip: &'a Chip,
    pub vliw: &'a Vliw,
    pub source: &'a ir::Function,
    pub body: &'a Body,
    pub plan: &'a Plan,
}

struct Selector<'a> {
    state: &'a mut Selection,
    subject: Subject<'a>,
    body: &'a Body,
    function: &'a mut Function,
    usage: &'a mut Usage,
    block: u32,
    /// The last export of each kind.
    exports: [Option<usize>; 3],
    prepared: control::Prepared,
}

impl Selection {
    /// Fills in the function, and what `usage` says of a pixel shader.
    pub fn select(&mut self, subject: Subject<'_>, function: &mut Function, usage: &mut Usage) -> Result<()> {
        let body = subject.body;
        refill(&mut self.words, body.nodes.len(), Arg::default());
        function.clear(body.blocks.len());
        let (block, exports, prepared) = Default::default();
        let mut selector = Selector { state: self, subject, body, function, usage, block, exports, prepared };
        selector.place_inputs()?;
        selector.place_frame()?;
        selector.declare_phis_and_flags();
        body.nest.order.iter().try_for_each(|&block| selector.select_block(block))
    }
}

impl Selector<'_> {
    fn select_block(&mut self, block: u32) -> Result<()> {
        let (body, start) = (self.body, self.function.insts.len() as u32);
        self.block = block;
        self.state.wide.clear();
        self.survey_loads();
        for &id in &body.block(block).nodes {
            self.node(id).map_err(|error| error.at(body.origin(id)))?;
        }
        if Some(&block) == body.nest.order.last() {
            self.finish_exports()?;
        }
        self.leave();
        self.function.blocks[block as usize].insts = start..self.function.insts.len() as u32;
        Ok(())
    }

    fn node(&mut self, id: Id) -> Result<()> {
        let node = &self.body[id];
        let result = match node.op {
            _ if node.format == Format::F64
                || matches!((node.op, node.format), (Op::Widen | Op::Narrow, Format::F32)) =>
            {
                return Err(self.lacks("double precision, which double and frem need"));
            }
            Op::Part | Op::Tuple | Op::Opaque | Op::Symbol => return Ok(()),
            Op::Load | Op::Store | Op::Atomic | Op::Fence => return self.access(id),
            Op::Image => return self.image(id),
            Op::Assembly | Op::Output => return Err(self.lacks("inline assembly")),
            Op::ICmp(_) | Op::FCmp(_) => self.condition(id, true, None),
            Op::Select => self.choose(node.args),
            Op::Gpu(op) => self.intrinsic(op, node)?,
            _ => self.arithmetic(node).ok_or_else(|| Error::internal(format!("{:?} was not expanded", node.op)))?,
        };
        self.state.words[id.index()] = result;
        Ok(())
    }

    fn lacks(&self, what: impl std::fmt::Display) -> Error {
        self.subject.chip.lacks(what)
    }

    fn has(&self, op: AluOp) -> bool {
        op.slots(self.subject.vliw.family).is_some()
    }

    /// Where a word or a boolean is.
    fn arg(&self, mut id: Id) -> Arg {
        let mut word = 0;
        loop {
            match self.body[id] {
                Node { op: Op::Const, .. } if id == Id::TRUE => return Arg::literal(!0),
                Node { op: Op::Const, imm, .. } => return Arg::literal(imm),
                Node { op: Op::Symbol, imm, .. } => return Source::Symbol(imm).into(),
                Node { op: Op::Opaque, args, .. } => id = args[0],
                Node { op: Op::Part, args, imm, .. } => (id, word) = (args[0], word + imm as usize),
                _ => return self.state.words[self.body.word(id, word).index()],
            }
        }
    }

    /// The words of a value, up to a vector's worth.
    fn vector_of(&self, id: Id) -> [Arg; CHANNELS] {
        let count = if id == Id::UNDEF { 0 } else { self.body[id].words.into() };
        std::array::from_fn(|word| if word < count { self.arg(self.body.word(id, word)) } else { Arg::default() })
    }

    fn set_word(&mut self, id: Id, word: usize, arg: Arg) {
        self.state.words[self.body.word(id, word).index()] = arg;
    }

    fn new_value(&mut self) -> Value {
        self.function.values.push(ValueData { block: self.block, ..ValueData::default() })
    }

    /// The result of the next instruction, which may go in any register.
    fn new_result(&mut self) -> Value {
        let value = self.new_value();
        self.function.values[value].maker = Some(self.function.insts.len() as u32);
        value
    }

    fn push(&mut self, kind: Kind, args: &[Arg], results: [Option<Value>; CHANNELS]) -> &mut Inst {
        let (args, index) = (self.function.push_args(args.iter().copied()), self.function.insts.len());
        self.function.insts.push(Inst { kind, args, results, chains: Chains::empty(), has_effect: false });
        &mut self.function.insts[index]
    }

    fn push_effect(&mut self, kind: Kind, args: &[Arg], result: Option<Value>, chains: Chains) {
        let inst = self.push(kind, args, [result, None, None, None]);
        (inst.chains, inst.has_effect) = (chains, true);
    }

    fn alu(&mut self, op: AluOp, args: &[Arg]) -> Arg {
        self.alu_into(None, op, args)
    }

    fn alu_into(&mut self, result: Option<Value>, op: AluOp, args: &[Arg]) -> Arg {
        let args = self.within_constant_ports(args);
        let result = result.unwrap_or_else(|| self.new_result());
        self.push(Kind::Alu { op, clamp: false }, &args[..op.sources()], [Some(result), None, None, None]);
        Arg::of(result)
    }

    /// Any bundle can read two constants, but not every bundle three.
    fn within_constant_ports(&mut self, args: &[Arg]) -> [Arg; 3] {
        let mut all = std::array::from_fn(|index| args.get(index).copied().unwrap_or_default());
        if all.iter().all(|arg: &Arg| matches!(arg.source, Source::Constant { .. })) {
            all[0] = self.in_register(all[0]);
        }
        all
    }

    fn in_register(&mut self, arg: Arg) -> Arg {
        if arg.value().is_some() { arg } else { self.alu(AluOp::MOV, &[arg]) }
    }

    /// Brings arguments into one GPR, by binding their makers to it where that can be. A reader that `swizzles` takes
    /// them from any channel, and has zeros and ones of its own.
    fn vector(&mut self, mut args: [Arg; CHANNELS], swizzles: bool) -> [Arg; CHANNELS] {
        let is_free = |arg: &Arg| match arg.source {
            Source::Literal(bits) => swizzles && (bits == 0 || bits == 1f32.to_bits()),
            source => source == Source::Undefined,
        };
        let needed = || (0..).zip(&args).filter(|(_, arg)| !is_free(arg));
        let first = needed().next().and_then(|(_, arg)| arg.value());
        let is_in_place = |(channel, arg): (u8, &Arg)| {
            arg.value().zip(first).is_some_and(|(value, first)| {
                let data = &self.function.values[value];
                let is_beside =
                    value == first || data.group.is_some() && data.group == self.function.values[first].group;
                is_beside && (swizzles || data.channel == Some(channel))
            })
        };
        if needed().all(is_in_place) {
            return args;
        }
        let mut members = [None; CHANNELS];
        for (channel, arg) in args.iter_mut().enumerate().filter(|(_, arg)| !is_free(arg)) {
            let can_join = arg.value().is_some_and(|value| {
                let data = &self.function.values[value];
                let is_unbound = data.group.is_none() && data.channel.is_none_or(|own| usize::from(own) == channel);
                data.maker.is_some() && data.block == self.block && is_unbound && !members.contains(&Some(value))
            });
            if !(can_join || swizzles && arg.value().is_some() && members.contains(&arg.value())) {
                *arg = self.alu(AluOp::MOV, &[*arg]);
            }
            members[channel] = arg.value().filter(|&value| !members.contains(&Some(value)));
        }
        self.function.group(members);
        args
    }
}
