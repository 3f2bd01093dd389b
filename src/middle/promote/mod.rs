//! Splits allocas and turns them into values.
//!
//! An alloca qualifies if its address goes only into plain loads, stores, copies and fills. It is cut into cells, each
//! of which becomes a variable. Its address becomes 0, so that a pointer into it is an offset: an access with a
//! variable index compares that with each offset that it can have, and selects.

pub mod bytes;
mod cells;
mod ssa;
mod survey;

use super::editor::{Editor, Outcome};
use super::pointers::Transfer;
use crate::Result;
use crate::ir::{self, BinaryOp, CastOp, Contents, Flags, IntPredicate, Op, Type, Value, space};
use bytes::Piece;
use smallvec::SmallVec;
use survey::{Access, Survey};

/// Placing phis can take quadratic time. Beyond these steps, and these for each instruction, the allocas stay.
const STEPS: usize = 1 << 18;
const STEPS_FOR_EACH_INSTRUCTION: usize = 32;

/// Which indices an alloca may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indices {
    Constant,
    Any,
}

#[derive(Debug, Default)]
pub struct Promoter {
    survey: Survey,
    cells: cells::Cells,
    variables: ssa::Variables,
}

/// One end of a load, a store or a copy, in a promoted alloca.
#[derive(Clone, Copy)]
struct End {
    access: Access,
    /// As a private pointer, if there are several offsets to choose from.
    pointer: Option<Value>,
}

impl Promoter {
    /// One round. False if it changed nothing.
    pub fn promote(&mut self, e: &mut Editor, indices: Indices) -> Result<bool> {
        if !e.module().contents.contains(Contents::ALLOCAS) || !self.survey.survey(e, indices) {
            return Ok(false);
        }
        self.cells.cut(e, &self.survey, &mut self.variables);
        self.announce_accesses(e);
        if self.variables.place_phis(e, STEPS + STEPS_FOR_EACH_INSTRUCTION * self.survey.instructions).is_none() {
            return Ok(false);
        }
        let mut next_access = 0;
        for rank in 0..e.preorder.len() {
            let node = e.preorder[rank];
            self.variables.enter(node);
            e.rewrite(node, |e, value| self.visit(e, value, &mut next_access))?;
            self.variables.leave(e, node)?;
        }
        e.mend_phis();
        self.variables.insert_phis(e);
        Ok(true)
    }

    fn announce_accesses(&mut self, e: &Editor) {
        for access in &self.survey.accesses {
            // A store of a struct skips its padding, and one with a variable index keeps all but one element.
            let is_partial = access.count > 1 || access.ty.is_some_and(|ty| e.module().aggregate(ty).is_some());
            for offset in access.offsets() {
                for cell in self.cells.overlapping(access.object, offset, access.size) {
                    self.variables.note(&e.graph, cell, access.node, !access.writes || is_partial, access.writes);
                }
            }
        }
    }

    fn visit(&mut self, e: &mut Editor, value: Value, next_access: &mut usize) -> Result<Outcome> {
        let mut take = |e: &mut Editor, pointer: Value, writes: bool| -> Result<Option<End>> {
            let accesses = &self.survey.accesses;
            let found = accesses.get(*next_access).filter(|next| next.instruction == value && next.writes == writes);
            *next_access += usize::from(found.is_some());
            found.map(|&access| End::new(e, access, pointer)).transpose()
        };
        match (e[value].op, Transfer::of(e.module(), value)) {
            (Op::Load(_, pointer), _) => {
                if let Some(end) = take(e, pointer, false)? {
                    return self.load(e, end, e[value].ty).map(Outcome::Replace);
                }
            }
            (Op::Store(_, pointer, data), _) => {
                if let Some(end) = take(e, pointer, true)? {
                    return self.store(e, end, data).map(|()| Outcome::Remove);
                }
            }
            (_, Some(transfer)) => {
                let (source, target) = (take(e, transfer.source, false)?, take(e, transfer.target, true)?);
                if source.is_some() || target.is_some() {
                    return self.transfer(e, transfer, source, target).map(|()| Outcome::Remove);
                }
            }
            (Op::Alloca(..), _) if self.survey.is_promoted(e, value) => {
                return e.b.zero(Type::pointer(space::PRIVATE)).map(Outcome::Replace);
            }
            // These were promises about the object, which is gone.
            (Op::Gep(..), _) if self.survey.is_promoted(e, value) => e[value].flags = Flags::empty(),
            // A pointer may step below the object, and so below 0.
            (Op::ICmp(predicate, a, b), _) if [a, b].iter().any(|&pointer| self.survey.is_promoted(e, pointer)) => {
                e[value].op = Op::ICmp(as_signed(predicate), a, b);
            }
            _ => {}
        }
        Ok(Outcome::Keep)
    }

    fn load(&mut self, e: &mut Editor, end: End, ty: Type) -> Result<Value> {
        // The aggregates that are being filled, each with its offset and the index of the member at hand.
        let mut open = SmallVec::<[(Value, u32, u32); 4]>::new();
        let (mut ty, mut offset) = (ty, 0);
        loop {
            if let Some((first, _)) = e.module().member(ty, 0) {
                open.push((e.b.undef(ty)?, offset, 0));
                ty = first;
                continue;
            }
            let mut done = if bytes::is_bytes(ty) { self.read(e, end, offset, ty)? } else { e.b.undef(ty)? };
            loop {
                let Some((aggregate, start, index)) = open.pop() else { return Ok(done) };
                done = e.b.insert_value(aggregate, done, index)?;
                if let Some((next, within)) = e.module().member(e[done].ty, index + 1) {
                    open.push((done, start, index + 1));
                    (ty, offset) = (next, start + within);
                    break;
                }
            }
        }
    }

    fn store(&mut self, e: &mut Editor, end: End, data: Value) -> Result<()> {
        let mut stack = SmallVec::<[Piece; 4]>::from_slice(&[(data, 0)]);
        while let Some((value, offset)) = stack.pop() {
            let ty = e[value].ty;
            if bytes::is_bytes(ty) {
                self.write(e, end, (value, offset))?;
            }
            for index in 0.. {
                let Some((_, within)) = e.module().member(ty, index) else { break };
                let member = e.b.extract_value(value, index)?;
                stack.push((super::fold::fold(e, member).unwrap_or(member), offset + within));
            }
        }
        Ok(())
    }

    /// Copies or fills cell by cell. All is read before anything is written, since the two ends may overlap.
    fn transfer(&mut self, e: &mut Editor, transfer: Transfer, source: Option<End>, target: Option<End>) -> Result<()> {
        let Some(End { access, .. }) = target.or(source) else { return Ok(()) };
        let Some(start) = access.offsets().next() else { return Ok(()) };
        let mut pieces = SmallVec::<[Piece; 8]>::new();
        for cell in self.cells.overlapping(access.object, start, access.size) {
            let (ty, offset) = (self.variables.ty(cell), self.cells.offset(cell) - start);
            let value = match source {
                Some(end) => self.read(e, end, offset, ty)?,
                None if e[transfer.source].ty == Type::I8 => filled(e, transfer.source, ty)?,
                None => {
                    let (pointer, access) = advance(e, transfer.source, transfer.align_log2, offset)?;
                    e.b.load(ty, pointer, access)?
                }
            };
            pieces.push((value, offset));
        }
        pieces.into_iter().try_for_each(|(value, offset)| match target {
            Some(end) => self.write(e, end, (value, offset)),
            None => {
                let (pointer, access) = advance(e, transfer.target, transfer.align_log2, offset)?;
                e.b.store(pointer, value, access).map(drop)
            }
        })
    }

    /// A scalar or a vector that lies `within` bytes into an access.
    fn read(&mut self, e: &mut Editor, end: End, within: u32, ty: Type) -> Result<Value> {
        let mut chosen = None;
        for offset in end.access.offsets() {
            let mut pieces = SmallVec::<[Piece; 4]>::new();
            for cell in self.cells.overlapping(end.access.object, offset + within, bytes::size(ty)) {
                pieces.push((self.variables.read(e, cell, end.access.node)?, self.cells.offset(cell)));
            }
            let value = bytes::splice(&mut e.b, ty, offset + within, &pieces)?;
            chosen = Some(chosen.map_or(Ok(value), |other| end.select(e, offset, value, other))?);
        }
        chosen.map_or_else(|| e.b.undef(ty), Ok)
    }

    fn write(&mut self, e: &mut Editor, end: End, (value, within): Piece) -> Result<()> {
        let (size, node) = (bytes::size(e[value].ty), end.access.node);
        for offset in end.access.offsets() {
            let at = offset + within;
            for cell in self.cells.overlapping(end.access.object, at, size) {
                let (ty, start, old) =
                    (self.variables.ty(cell), self.cells.offset(cell), self.variables.read(e, cell, node)?);
                let is_covered = at <= start && start + bytes::size(ty) <= at + size;
                let new = bytes::splice(&mut e.b, ty, start, &[(old, start), (value, at)][usize::from(is_covered)..])?;
                self.variables.write(cell, node, end.select(e, offset, new, old)?);
            }
        }
        Ok(())
    }
}

impl End {
    fn new(e: &mut Editor, access: Access, pointer: Value) -> Result<Self> {
        let private = Type::pointer(space::PRIVATE);
        let pointer = match e[pointer].ty {
            _ if access.count <= 1 => None,
            ty if ty == private => Some(pointer),
            _ => Some(e.b.cast(CastOp::AddrSpaceCast, pointer, private)?),
        };
        Ok(Self { access, pointer })
    }

    /// `hit` if the access is at this offset, or else `miss`.
    fn select(&self, e: &mut Editor, offset: u32, hit: Value, miss: Value) -> Result<Value> {
        let Some(pointer) = self.pointer.filter(|_| e[miss].op != Op::Undef) else { return Ok(hit) };
        let offset = e.b.constant(e[pointer].ty, offset.into())?;
        let is_here = e.b.icmp(IntPredicate::Eq, pointer, offset)?;
        e.b.select(is_here, hit, miss)
    }
}

fn as_signed(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    match predicate {
        Ugt => Sgt,
        Uge => Sge,
        Ult => Slt,
        Ule => Sle,
        other => other,
    }
}

/// A value all of whose bytes are `byte`.
fn filled(e: &mut Editor, byte: Value, ty: Type) -> Result<Value> {
    if e.module().constant_bits(byte) == Some(0) {
        return e.b.zero(ty);
    }
    let (wide, ones) = (e.b.cast(CastOp::ZExt, byte, Type::I32)?, e.b.i32(0x0101_0101));
    let word = e.b.binary(BinaryOp::Mul, wide, ones)?;
    let words: SmallVec<[Piece; 4]> = (0..bytes::size(ty)).step_by(4).map(|offset| (word, offset)).collect();
    bytes::splice(&mut e.b, ty, 0, &words)
}

/// The pointer and the access for what lies `offset` bytes into one end of a copy.
fn advance(e: &mut Editor, pointer: Value, align_log2: u8, offset: u32) -> Result<(Value, ir::Access)> {
    let bytes = e.b.i32(offset);
    let moved = e.b.gep(Type::I8, &[pointer, bytes])?;
    e.b.add_flags(moved, Flags::INBOUNDS);
    Ok((moved, ir::Access { align_log2: align_log2.min(offset.trailing_zeros() as u8), ..Default::default() }))
}
