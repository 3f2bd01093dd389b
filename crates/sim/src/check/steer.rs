//! Changes a genome so that a value is likelier to come out as wanted.
//!
//! It walks back from the value to the inputs, and undoes each operation roughly and at random. It need not be right:
//! the interpreter shows what the new inputs really reach.

use super::roles::{Role, Roles, is_setting};
use super::world::{Gene, Genome, LARGE, MOODS, Style, TINY, ZERO};
use crate::interpreter::{Format, Plan, Slot};
use crate::low_bits;
use amdgcn::ir::*;
use cranelift_entity::EntitySet;
use fastrand::Rng;
use std::collections::VecDeque;

/// The most operations that one wish is followed through.
const LONGEST_WALK: usize = 100;
/// The most inputs that count as the causes of a value.
const MOST_CAUSES: usize = 48;

/// The bits in `mask` should be those of `value`.
#[derive(Clone, Copy)]
struct Wish {
    slot: Slot,
    value: u64,
    mask: u64,
}

pub struct Steering<'a> {
    pub plan: &'a Plan<'a>,
    pub roles: &'a Roles,
    pub genome: &'a mut Genome,
    pub dice: &'a mut Rng,
    /// The wishes are for only some of the lanes.
    pub partly: bool,
}

impl Steering<'_> {
    /// Tries to make a terminator go to `target`.
    pub fn toward(&mut self, terminator: Value, target: Block) {
        let module = self.plan.module;
        let (selector, value) = match module[terminator].op {
            Op::Branch(condition, yes, _) => (condition, u64::from(yes == target)),
            Op::Switch(edges) => {
                let edges = module.edges(edges);
                let case =
                    edges[1..].iter().find(|edge| edge.0 == target).and_then(|edge| module.constant_bits(edge.1));
                (edges[0].1, case.unwrap_or_else(|| self.dice.u64(..64)))
            }
            _ => return,
        };
        match self.dice.u32(..8) {
            0 | 1 => self.vary(&[terminator]),
            _ => self.follow(Wish { slot: self.plan.parts(selector)[0], value, mask: u64::MAX }),
        }
    }

    /// Makes some of the integers that these instructions depend on small, for shorter loops and nearer addresses.
    pub fn shrink(&mut self, instructions: &[Value]) {
        let style = if self.dice.bool() { ZERO } else { TINY };
        self.redraw(instructions, Some(style));
    }

    /// Draws again some of the inputs that these instructions depend on.
    pub fn vary(&mut self, instructions: &[Value]) {
        self.redraw(instructions, None);
    }

    fn redraw(&mut self, instructions: &[Value], style: Option<Style>) {
        let odds = self.dice.u32(1..4);
        for site in self.causes(instructions).into_iter().map(|slot| slot.site(0)) {
            let role = self.roles[site];
            if self.dice.u32(..odds) == 0 {
                let gene = self.genome.draw(role, self.dice.usize(..MOODS), self.dice);
                let style =
                    style.filter(|_| matches!(role, Role::Integer | Role::Fields | Role::Offset | Role::Number));
                // Bits that were steered mostly stay, since the path may depend on them.
                let base = if style.is_none() && self.dice.u32(..4) != 0 { self.genome.gene(site, role) } else { gene };
                self.genome.genes.insert(site, Gene { style: style.unwrap_or(gene.style), salt: gene.salt, ..base });
            }
        }
    }

    fn is_input(&self, value: Value) -> bool {
        match self.plan.module[value].op {
            Op::Load(_, pointer) => {
                !matches!(self.plan.module[pointer].ty.address_space(), Some(space::LDS | space::PRIVATE))
            }
            Op::Intrinsic(Intrinsic::Gpu(gpu), _) => matches!(gpu, Gpu::SBufferLoad | Gpu::InterpMov | Gpu::InterpP1),
            Op::Intrinsic(intrinsic, _) => !matches!(intrinsic, Intrinsic::Math(_)),
            op => matches!(op, Op::Param(_) | Op::AtomicRmw(..) | Op::CmpXchg(..)),
        }
    }

    /// The nearest inputs that these instructions depend on.
    fn causes(&self, instructions: &[Value]) -> Vec<Slot> {
        let (mut seen, mut queue, mut causes) =
            (EntitySet::new(), VecDeque::from_iter(instructions.iter().copied()), Vec::new());
        while let Some(value) = queue.pop_front().filter(|_| causes.len() < MOST_CAUSES) {
            self.plan.for_each_read(value, |slot| {
                let producer = self.plan.slots[slot].producer;
                match (seen.insert(slot), self.is_input(producer)) {
                    (true, true) => causes.push(slot),
                    (true, false) => queue.push_back(producer),
                    (false, _) => {}
                }
            });
        }
        causes
    }

    fn follow(&mut self, first: Wish) {
        let mut wishes = vec![first];
        for _ in 0..LONGEST_WALK {
            let Some(wish) = wishes.pop() else { break };
            let data = self.plan.slots[wish.slot];
            let mask = wish.mask & low_bits(data.part.bits);
            let wish = Wish { value: wish.value & mask, mask, ..wish };
            if self.is_input(data.producer) {
                self.grant(wish);
            } else if self.plan.constant(wish.slot).is_none() {
                self.undo(wish, &mut wishes);
            }
        }
    }

    fn grant(&mut self, wish: Wish) {
        let data = self.plan.slots[wish.slot];
        let is_shared = is_setting(self.plan, data.producer);
        for half in 0..data.part.bits.div_ceil(32) {
            let (site, [value, mask]) =
                (wish.slot.site(half), [wish.value, wish.mask].map(|bits| (bits >> (32 * half)) as u32));
            let old = self.genome.gene(site, self.roles[site]);
            let gene = match self.roles[site] {
                Role::Divisor if value == 0 && mask == u32::MAX => Gene { mask, value: 1, ..old },
                // An offset keeps its alignment.
                Role::Offset if value != 0 => {
                    Gene { style: if value > 999 { LARGE } else { old.style }, mask: 0, ..old }
                }
                _ => {
                    let sometimes = !is_shared && (self.partly || self.dice.u32(..4) == 0);
                    Gene { mask: old.mask | mask, value: old.value & !mask | value, sometimes, ..old }
                }
            };
            self.genome.genes.insert(site, gene);
        }
    }

    /// Turns a wish for a result into wishes for operands.
    fn undo(&mut self, wish: Wish, wishes: &mut Vec<Wish>) {
        let (plan, Wish { value, mask, .. }) = (self.plan, wish);
        let (data, module) = (plan.slots[wish.slot], plan.module);
        let (inst, count) = (&module[data.producer], plan.parts(data.producer).len());
        let part = |operand: Value| plan.matching_part(operand, data.index as usize, count);
        let mut want = |operand: Value, value: u64, mask: u64| wishes.push(Wish { slot: part(operand), value, mask });
        let real = |value: Value, x: f64| Format::of(module[value].ty).encode(x);
        let wanted_real = Format::of(inst.ty).decode(value);
        match inst.op {
            Op::ICmp(_, a, b) | Op::FCmp(_, a, b) => {
                let pair = self.satisfying(inst.op, [a, b].map(|operand| plan.constant(part(operand))), value == 1);
                [a, b].into_iter().zip(pair.into_iter().flatten()).for_each(|(x, value)| want(x, value, u64::MAX));
            }
            Op::Binary(op, a, b) => {
                let commutes =
                    matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
                        || matches!(op, BinaryOp::FAdd | BinaryOp::FMul);
                let swaps = plan.constant(part(a)).is_some() || plan.constant(part(b)).is_none() && self.dice.bool();
                let (a, b) = if commutes && swaps { (b, a) } else { (a, b) };
                let (left, right) = inverse(op, inst.ty, (value, mask), plan.constant(part(b)));
                want(a, left.0, left.1);
                right.into_iter().for_each(|(value, mask)| want(b, value, mask));
            }
            Op::Select(condition, yes, no) => {
                let fits = |arm: Value| plan.constant(part(arm)).map(|bits| bits & mask == value);
                let takes_yes = fits(yes).or(fits(no).map(|fits| !fits)).unwrap_or_else(|| self.dice.bool());
                want(if takes_yes { yes } else { no }, value, mask);
                want(condition, takes_yes.into(), 1);
            }
            Op::Cast(CastOp::FpToSi | CastOp::FpToUi, x) => want(x, real(x, f64::from(value as i32)), u64::MAX),
            Op::Cast(CastOp::SiToFp | CastOp::UiToFp, x) => want(x, wanted_real as i64 as u64, u64::MAX),
            Op::Cast(CastOp::FpExt | CastOp::FpTrunc, x) => want(x, real(x, wanted_real), u64::MAX),
            Op::Cast(CastOp::Bitcast, x) => {
                let slot = plan.parts(x)
                    [(data.part.offset / module[x].ty.element_bits().min(64)) as usize % plan.parts(x).len()];
                let shift = data.part.offset % plan.slots[slot].part.bits;
                wishes.push(Wish { slot, value: value << shift, mask: mask << shift });
            }
            Op::FNeg(x) => want(x, real(x, -wanted_real), mask),
            Op::Intrinsic(Intrinsic::Gpu(Gpu::UBfe | Gpu::SBfe), operands) => {
                let operands = module.operands(operands);
                let [offset, count] =
                    [1, 2].map(|index| module.constant_bits(operands[index]).unwrap_or(0) as u32 % 64);
                want(operands[0], value << offset, (mask & low_bits(count)) << offset);
            }
            Op::Intrinsic(Intrinsic::Gpu(Gpu::InterpP2), operands) => want(module.operands(operands)[0], value, mask),
            _ => {
                let mut operands = Vec::new();
                module.for_each_operand(data.producer, |operand| operands.push(operand));
                operands.retain(|&x| !plan.parts(x).is_empty() && plan.constant(part(x)).is_none());
                self.dice.choice(operands).into_iter().for_each(|operand| want(operand, value, mask));
            }
        }
    }

    /// Operands that make a comparison come out as wanted. Those that are constants stay so.
    fn satisfying(&mut self, comparison: Op, constants: [Option<u64>; 2], wanted: bool) -> Option<[u64; 2]> {
        const INTEGERS: [i64; 16] = [0, 0, 0, 0, 1, 1, 2, 5, 16, 16, 70, 70, 300, 300, 3000, -1];
        const REALS: [f64; 10] = [0.0, 0.0, 1.0, 0.5, -1.0, 0.01, 3.0, 100.0, -100.0, 1e-9];
        (0..16).find_map(|_| {
            let mut near = constants[0].or(constants[1]);
            let (Op::ICmp(_, a, _) | Op::FCmp(_, a, _)) = comparison else { return None };
            let (ty, step) = (self.plan.module[a].ty, self.dice.i64(-1..=1));
            let format = Format::of(ty);
            let operands = constants.map(|constant| {
                let bits = match (
                    constant,
                    near.filter(|_| self.dice.u32(..4) >= if constants == [None; 2] { 3 } else { 1 }),
                    ty.is_float(),
                ) {
                    (Some(bits), ..) => bits,
                    (None, Some(bits), false) => bits.wrapping_add_signed(step),
                    (None, Some(bits), true) => format.encode(format.decode(bits) + 0.25 * step as f64),
                    (None, None, false) => INTEGERS[self.dice.usize(..INTEGERS.len())] as u64,
                    (None, None, true) => format.encode(REALS[self.dice.usize(..REALS.len())]),
                };
                near.get_or_insert(bits);
                bits & low_bits(ty.element_bits())
            });
            (self.plan.compares(comparison, operands) == Some(wanted)).then_some(operands)
        })
    }
}

/// The bits to want of a binary operation's first operand, and of its second unless that is a constant.
fn inverse(
    op: BinaryOp,
    ty: Type,
    (value, mask): (u64, u64),
    constant: Option<u64>,
) -> ((u64, u64), Option<(u64, u64)>) {
    use BinaryOp::*;
    let format = Format::of(ty);
    let neutral = match op {
        Mul | UDiv | SDiv => 1,
        URem | SRem => value.wrapping_add(1),
        And => u64::MAX,
        FMul | FDiv | FRem => format.encode(1.0),
        _ => 0,
    };
    let other = constant.unwrap_or(neutral);
    let real = |undo: fn(f64, f64) -> f64| (format.encode(undo(format.decode(value), format.decode(other))), u64::MAX);
    let first = match op {
        Add => (value.wrapping_sub(other), mask),
        Sub => (value.wrapping_add(other), mask),
        Mul => (value.div_ceil(other.max(1)), mask),
        UDiv | SDiv => (value.wrapping_mul(other), mask),
        Shl => (value.div_ceil(1 << (other % 64)), mask),
        LShr | AShr => (value << (other % 64), mask << (other % 64)),
        And if value & other == 0 && value != 0 => (other & other.wrapping_neg(), other),
        And => (value, mask & other),
        Xor => (value ^ other, mask),
        Or | URem | SRem | FRem => (value, mask),
        FAdd => real(|sum, other| sum - other),
        FSub => real(|difference, other| difference + other),
        FMul => real(|product, other| product / other),
        FDiv => real(|quotient, other| quotient * other),
    };
    // One operand can decide these alone.
    let suffices = matches!((op, value), (And | Mul, 0)) || op == Or && ty.element() == Type::I1 && value == 1;
    (first, (constant.is_none() && !suffices).then_some((neutral, if op == And { value } else { u64::MAX })))
}
