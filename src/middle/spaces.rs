//! Infers the address spaces of generic pointers.
//!
//! Each generic pointer that can come from one space only gets a twin in that space, and accesses go through the
//! twin. The generic one stays for any other user, or else is swept away.

use super::editor::{Editor, Outcome};
use super::pointers::{Tracer, Transfer, is_instruction};
use crate::Result;
use crate::ir::{CastOp, Contents, Convention, Flags, Gpu, IntPredicate, Intrinsic, Op, Type, Value, space};
use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use smallvec::SmallVec;

const GENERIC: Type = Type::pointer(space::GENERIC);

#[derive(Debug, Default)]
pub struct Spaces {
    /// A fact for each address space.
    tracer: Tracer,
    twins: SecondaryMap<Value, PackedOption<Value>>,
    phis: Vec<Value>,
}

impl Spaces {
    pub fn infer(&mut self, e: &mut Editor) -> Result<()> {
        if !e.module().contents.contains(Contents::GENERIC_ACCESSES) {
            return Ok(());
        }
        self.tracer.trace(e, |ty| ty == GENERIC, |pointer| source(e, pointer));
        self.phis.clear();
        for position in 0..e.function().params.len() {
            let param = e.function().params[position].value;
            if let Some(ty) = self.twin_type(e, param) {
                let twin = e.create(Op::Cast(CastOp::AddrSpaceCast, param), ty);
                e.prepend(e.block(0), twin);
                self.twins[param] = twin.into();
            }
        }
        for rank in 0..e.preorder.len() {
            e.rewrite(e.preorder[rank], |e, value| match self.twin_type(e, value) {
                Some(ty) => self.make_twin(e, value, ty),
                None => self.use_twins(e, value),
            })?;
        }
        e.mend_phis();
        for index in 0..self.phis.len() {
            let phi = self.phis[index];
            let twin = self.twins[phi].expect("the walk has made it");
            for edge in 0..e.incoming(phi).len() {
                let (from, value) = e.incoming(phi)[edge];
                let value = self.twin(e, value, e[twin].ty)?;
                e.b.add_incoming(twin, from, value)?;
            }
        }
        Ok(())
    }

    /// The specific type of a generic pointer, if it has one.
    fn twin_type(&self, e: &Editor, pointer: Value) -> Option<Type> {
        if e[pointer].ty != GENERIC {
            return None;
        }
        let spaces = if is_instruction(&e[pointer]) { self.tracer.facts(pointer) } else { source(e, pointer) };
        spaces.is_power_of_two().then(|| Type::pointer(spaces.ilog2() as u16))
    }

    fn make_twin(&mut self, e: &mut Editor, pointer: Value, ty: Type) -> Result<Outcome> {
        let op = match e[pointer].op {
            Op::Cast(_, source) if e[source].ty == ty => {
                self.twins[pointer] = source.into();
                return Ok(Outcome::Keep);
            }
            Op::Gep(indexed, list) => {
                let mut operands = SmallVec::<[Value; 4]>::from_slice(e.module().operands(list));
                operands[0] = self.twin(e, operands[0], ty)?;
                Op::Gep(indexed, e.b.module_mut().push_operands(&operands))
            }
            Op::Select(condition, yes, no) => Op::Select(condition, self.twin(e, yes, ty)?, self.twin(e, no, ty)?),
            Op::Phi(_) => {
                self.phis.push(pointer);
                Op::Phi(Default::default())
            }
            _ => Op::Cast(CastOp::AddrSpaceCast, pointer),
        };
        let twin = e.create(op, ty);
        e[twin].flags = e[pointer].flags & (Flags::INBOUNDS | Flags::NUW | Flags::NSW | Flags::UNIFORM);
        self.twins[pointer] = twin.into();
        Ok(Outcome::Follow(twin))
    }

    /// A generic pointer, which is free or known to fit, as one of this type.
    fn twin(&mut self, e: &mut Editor, pointer: Value, ty: Type) -> Result<Value> {
        if !e[pointer].flags.contains(Flags::CONSTANT) {
            return Ok(self.twins[pointer].expect("a pointer gets its twin before its users do"));
        }
        let mut steps: SmallVec<[Value; 4]> = constant_steps(e, pointer).collect();
        let root = steps.pop().unwrap_or(pointer);
        let mut twin = match e[root].op {
            _ if e[root].ty == ty => root,
            Op::Undef | Op::Poison => e.b.undef(ty)?,
            _ if is_null(e, root) => null(e, ty)?,
            _ => e.b.constant_cast(CastOp::AddrSpaceCast, root, ty)?,
        };
        for &step in steps.iter().rev() {
            if let Op::Gep(indexed, list) = e[step].op {
                let mut operands = SmallVec::<[Value; 4]>::from_slice(e.module().operands(list));
                operands[0] = twin;
                twin = e.b.constant_gep(indexed, &operands)?;
            }
        }
        Ok(twin)
    }

    /// A pointer's twin if it has one, or else itself.
    fn best(&mut self, e: &mut Editor, pointer: Value) -> Result<Value> {
        self.twin_type(e, pointer).map_or(Ok(pointer), |ty| self.twin(e, pointer, ty))
    }

    fn use_twins(&mut self, e: &mut Editor, value: Value) -> Result<Outcome> {
        e[value].op = match e[value].op {
            Op::Load(access, pointer) => Op::Load(access, self.best(e, pointer)?),
            Op::Store(access, pointer, data) => Op::Store(access, self.best(e, pointer)?, data),
            Op::AtomicRmw(op, access, pointer, data) => Op::AtomicRmw(op, access, self.best(e, pointer)?, data),
            Op::CmpXchg(access, pointer, old, new) => Op::CmpXchg(access, self.best(e, pointer)?, old, new),
            Op::Intrinsic(transfer, list) if Transfer::of(e.module(), value).is_some() => {
                let mut operands = SmallVec::<[Value; 6]>::from_slice(e.module().operands(list));
                (operands[0], operands[1]) = (self.best(e, operands[0])?, self.best(e, operands[1])?);
                Op::Intrinsic(transfer, e.b.module_mut().push_operands(&operands))
            }
            Op::Intrinsic(Intrinsic::Gpu(test @ (Gpu::IsShared | Gpu::IsPrivate)), list) => {
                let pointer = e.module().operands(list)[0];
                let (twin, asked) =
                    (self.best(e, pointer)?, if test == Gpu::IsShared { space::LDS } else { space::PRIVATE });
                match e[twin].ty {
                    GENERIC => return Ok(Outcome::Keep),
                    ty if ty == Type::pointer(asked) => Op::ICmp(IntPredicate::Ne, twin, null(e, ty)?),
                    _ => return Ok(Outcome::Replace(e.b.bool(false))),
                }
            }
            Op::ICmp(predicate, a, b) => {
                let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
                let ty = match (self.twin_type(e, a), self.twin_type(e, b)) {
                    (Some(ty), Some(other)) if ty == other => ty,
                    (Some(ty), None) | (None, Some(ty)) if is_equality && (is_null(e, a) || is_null(e, b)) => ty,
                    _ => return Ok(Outcome::Keep),
                };
                Op::ICmp(predicate, self.twin(e, a, ty)?, self.twin(e, b, ty)?)
            }
            Op::Cast(CastOp::AddrSpaceCast, pointer) if self.is_round_trip(e, pointer, value) => {
                return self.best(e, pointer).map(Outcome::Replace);
            }
            _ => return Ok(Outcome::Keep),
        };
        Ok(Outcome::Keep)
    }

    /// Whether a cast gives what its operand's twin is. A parameter's twin is such a cast itself.
    fn is_round_trip(&self, e: &Editor, pointer: Value, cast: Value) -> bool {
        self.twin_type(e, pointer) == Some(e[cast].ty) && !matches!(e[pointer].op, Op::Param(_))
    }
}

/// A constant generic pointer and what it is made from, back to the first pointer that is not generic.
fn constant_steps(e: &Editor, pointer: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(pointer), |&step| e.module().parent_pointer(step).filter(|_| e[step].ty == GENERIC))
}

/// The spaces that a pointer can lead to, judged without the instructions that it is derived from.
fn source(e: &Editor, pointer: Value) -> u64 {
    const GLOBAL: u64 = 1 << space::GLOBAL;
    let root = constant_steps(e, pointer).last().unwrap_or(pointer);
    match (e[root].ty.address_space(), e[root].op) {
        (Some(space @ (space::LDS | space::PRIVATE)), _) => 1 << space,
        (Some(space::GLOBAL | space::CONSTANT), _) | (Some(space::GENERIC), Op::Global(_)) => GLOBAL,
        (_, Op::Undef | Op::Poison) => Tracer::FREE,
        _ if is_null(e, pointer) => Tracer::FREE,
        // The host supplies these, and it has no address of LDS or of private memory.
        (_, Op::Param(_)) if e.function().convention == Convention::Kernel => GLOBAL,
        (_, Op::Load(_, from)) if e[from].ty == Type::pointer(space::CONSTANT) => GLOBAL,
        _ => Tracer::UNKNOWN,
    }
}

fn is_null(e: &Editor, pointer: Value) -> bool {
    e[pointer].ty == GENERIC && e.module().constant_bits(pointer) == Some(0)
}

/// What the generic null pointer is cast to.
fn null(e: &mut Editor, ty: Type) -> Result<Value> {
    e.b.constant(ty, if ty == Type::pointer(space::GLOBAL) { 0 } else { !0 })
}
