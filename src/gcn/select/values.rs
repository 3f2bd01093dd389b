//! From values of the scalar IR to operands, with a copy wherever one is in the wrong kind of register.

use super::Selector;
use super::stage::row;
use crate::gcn::machine::{Arg, Kind, Role, Traits};
use crate::isa::{self, OperandType};
use crate::object::RelocationKind;
use crate::opt::{Home, Id, Node, Op};
use crate::target::Hazards;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::ops::Range;

pub(super) type Words = SmallVec<[Arg; 4]>;

const NONE: u32 = u32::MAX;
/// The operands that give the generic addresses of private memory and of LDS.
const APERTURE_BASES: [u16; 2] = [237, 235];
/// A copy serves users up to this many instructions apart; beyond that its register is worth more.
const COPY_REACH: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Vgpr,
    Sgpr,
    Descriptor,
    Biased,
    /// An address plus so many bytes.
    Moved(i64),
}

/// Registers that are made from a value, just before the earliest user selected so far.
#[derive(Clone, Debug)]
pub(super) struct Copy {
    id: Id,
    purpose: Purpose,
    first: Arg,
    code: Range<u32>,
    previous: u32,
}

impl Selector<'_> {
    pub(super) fn is_scalar(&self, id: Id) -> bool {
        self.body[id].home == Home::Scalar
    }

    /// A node that the current one may take over, because nothing else needs it.
    #[inline]
    pub(super) fn sole(&self, id: Id) -> Option<&Node> {
        Some(&self.body[id]).filter(|node| node.uses == 1 && self.is_near(node))
    }

    /// Looking into a node from elsewhere would keep its operands alive for long.
    #[inline]
    pub(super) fn is_near(&self, node: &Node) -> bool {
        node.block == self.block && node.is_whole_wave() == self.mode.contains(Traits::WHOLE_WAVE)
    }

    /// A word wherever it is.
    #[inline]
    pub(super) fn any(&mut self, id: Id, ty: OperandType) -> Arg {
        self.take(id, self.peek(id, ty))
    }

    #[inline]
    pub(super) fn word(&mut self, id: Id) -> Arg {
        self.any(id, OperandType::B32)
    }

    /// A boolean as a lane mask. The bits of inactive lanes mean nothing.
    pub(super) fn mask(&mut self, id: Id) -> Words {
        match id {
            Id::FALSE | Id::UNDEF => self.mask_at(Arg::ZERO),
            Id::TRUE => self.mask_at(Arg::ALL_ONES),
            _ => self.result(id),
        }
    }

    /// Makes `words` registers from a value with `make`, or has an earlier request's code move up to here.
    pub(super) fn shared(
        &mut self,
        id: Id,
        purpose: Purpose,
        (file, words): (Kind, u32),
        make: impl FnOnce(&mut Self, Arg),
    ) -> Arg {
        let (here, node_start) = (self.function.instrs.len() as u32, self.state.starts.last().copied().unwrap_or(0));
        let copies = &self.state.copies;
        let at = |index: u32| copies.get(index as usize).filter(|copy| copy.id == id).map(|copy| (index, copy));
        let latest = at(self.state.values[id.index()].copy);
        let known = std::iter::successors(latest, |(_, copy)| at(copy.previous))
            .take(3)
            .find(|(_, copy)| (copy.purpose, copy.first.kind) == (purpose, file));
        let previous = latest.map_or(NONE, |(index, _)| index);
        let first = match known.map(|(_, copy)| copy.clone()).filter(|copy| here - copy.code.start < COPY_REACH) {
            Some(copy) if copy.code.start >= node_start => return copy.first,
            Some(copy) => {
                self.function.instrs[copy.code.start as usize..copy.code.end as usize]
                    .iter_mut()
                    .for_each(|instr| instr.role = Role::Withdrawn);
                self.state.has_withdrawn = true;
                copy.first
            }
            None => self.function.new_registers(file, words),
        };
        make(self, first);
        self.state.values[id.index()].copy = self.state.copies.len() as u32;
        self.state.copies.push(Copy { id, purpose, first, code: here..self.function.instrs.len() as u32, previous });
        first
    }

    /// A word in a VGPR.
    #[inline]
    pub(super) fn vgpr(&mut self, id: Id) -> Arg {
        let word = self.word(id);
        if word.is_vgpr() {
            return word;
        }
        self.shared(id, Purpose::Vgpr, (self.vector_file(), 1), |this, to| {
            this.copy(to, word);
        })
    }

    /// A uniform word in an SGPR. Of a divergent one, that is the first active lane's.
    pub(super) fn sgpr(&mut self, id: Id) -> Arg {
        let mode = std::mem::take(&mut self.mode);
        let word = self.word(id);
        let word = match word.kind {
            Kind::Scalar => word,
            _ => self.shared(id, Purpose::Sgpr, (Kind::Scalar, 1), |this, to| this.copy_to_sgpr(to, word)),
        };
        self.mode = mode;
        word
    }

    pub(super) fn copy_to_sgpr(&mut self, to: Arg, from: Arg) {
        if from.is_vgpr() {
            self.emit(isa::Op::v_readfirstlane_b32, &[&[to]], &[&[from]]);
        } else {
            self.copy(to, from);
        }
    }

    /// A uniform word as a scalar instruction takes it: in an SGPR, or a constant.
    pub(super) fn scalar(&mut self, id: Id) -> Arg {
        if self.peek(id, OperandType::B32).is_constant() { self.word(id) } else { self.sgpr(id) }
    }

    /// The same, where there is no room for a literal.
    pub(super) fn short_scalar(&mut self, id: Id) -> Arg {
        if self.peek(id, OperandType::B32).is_inline() { self.word(id) } else { self.sgpr(id) }
    }

    pub(super) fn word_ids(&self, id: Id) -> SmallVec<[Id; 16]> {
        (0..self.body[id].words.into()).map(|index| self.body.word(id, index)).collect()
    }

    /// Some words as one operand in VGPRs. Copies are private to it, since each has one place in one tuple.
    pub(super) fn vgprs(&mut self, ids: &[Id]) -> Words {
        if let [only] = ids {
            return row(self.vgpr(*only), 1);
        }
        let file = self.vector_file();
        let word = |&id: &Id| {
            let word = self.word(id);
            if word.kind == file {
                return word;
            }
            let copy = self.function.new_registers(file, 1);
            if id == Id::UNDEF {
                self.pseudo(Role::Defines, &[copy], &[]);
            } else {
                self.copy(copy, word);
            }
            copy
        };
        ids.iter().map(word).collect()
    }

    /// A value of any size in VGPRs.
    pub(super) fn wide_vgprs(&mut self, id: Id) -> Words {
        let ids = self.word_ids(id);
        self.vgprs(&ids)
    }

    /// A 64-bit source in VGPRs. Its users share the copy, if both words need one.
    pub(super) fn vgpr_pair(&mut self, id: Id) -> Words {
        let halves = [0, 1].map(|index| self.body.word(id, index));
        if halves.iter().any(|&half| half == Id::UNDEF || self.peek(half, OperandType::B32).is_vgpr()) {
            return self.wide_vgprs(id);
        }
        let [low, high] = halves.map(|half| self.word(half));
        let first = self.shared(id, Purpose::Vgpr, (self.vector_file(), 2), |this, first| {
            this.copy(first, low);
            this.copy(first.next(1), high);
        });
        row(first, 2)
    }

    /// A uniform value of any size in SGPRs.
    pub(super) fn wide_sgprs(&mut self, id: Id) -> Words {
        let node = &self.body[id];
        // A tuple with words from elsewhere is put together once, where it is made.
        let words = self.body.args(id);
        if node.op == Op::Tuple && (!words.iter().all(|&word| self.is_in_sgpr(word)) || self.is_misplaced(words)) {
            return self.result(id);
        }
        if node.op != Op::Tuple && node.words > 1 && node.home == Home::Scalar {
            return self.result(id);
        }
        (0..node.words.into()).map(|index| self.sgpr(self.body.word(id, index))).collect()
    }

    /// Whether a tuple starts with an input that arrives in a register where no such tuple can start.
    fn is_misplaced(&self, words: &[Id]) -> bool {
        let is_odd = |&(id, _, first): &(Id, Kind, u16)| id == words[0] && usize::from(first) % words.len().min(4) != 0;
        self.body[words[0]].op == Op::Input && self.abi.registers.iter().any(is_odd)
    }

    fn is_in_sgpr(&self, id: Id) -> bool {
        let word = self.peek(id, OperandType::B32);
        word.kind == Kind::Scalar && word.flags.is_empty()
    }

    pub(super) fn complete_tuple(&mut self, id: Id) {
        self.mode = Traits::empty();
        let targets = self.result(id);
        if let Some(inline) = self.inline_pair(id, OperandType::B64) {
            self.emit(isa::Op::s_mov_b64, &[&targets], &[&inline]);
            return;
        }
        for (&to, &word) in targets.iter().zip(self.body.args(id)) {
            let from = self.word(word);
            self.copy_to_sgpr(to, from);
        }
    }

    pub(super) fn inline_pair(&self, id: Id, ty: OperandType) -> Option<Words> {
        let bits = self.body.wide_constant(id).filter(|_| self.body[id].words == 2)?;
        isa::inline_constant(self.chip, bits, ty).map(|code| row(Arg::fixed(code), 2))
    }

    /// A uniform 64-bit value as a scalar instruction takes it.
    pub(super) fn scalar_pair(&mut self, id: Id) -> Words {
        self.inline_pair(id, OperandType::B64).unwrap_or_else(|| self.wide_sgprs(id))
    }

    pub(super) fn escape(&mut self, id: Id, node: &Node) {
        let (targets, source) = (self.result(id), node.args[0]);
        if self.body[source].is_bool() {
            let mask = self.mask(source);
            self.emit(isa::Op::v_cndmask_b32, &[&targets], &[&[Arg::ZERO], &[self.number(1)], &mask]);
            return;
        }
        for (to, word) in targets.into_iter().zip(self.word_ids(source)) {
            let from = self.word(word);
            self.copy(to, from);
        }
    }

    pub(super) fn aperture(&mut self, id: Id, node: &Node) {
        let (result, base) = (self.result(id), Arg::fixed(APERTURE_BASES[node.imm as usize]));
        self.emit(isa::Op::s_mov_b64, &[&result], &[&[base; 2]]);
    }

    pub(super) fn symbol(&mut self, id: Id, node: &Node) {
        let result = self.result(id);
        let mut relocated = |kind| {
            self.function.relocations.push((kind, node.imm));
            Arg::new(Kind::Relocated, self.function.relocations.len() as u32 - 1)
        };
        if node.words == 1 {
            let address = relocated(RelocationKind::Abs32);
            self.emit(isa::Op::s_mov_b32, &[&result], &[&[address]]);
            return;
        }
        // The addends lead back to the PC; the encoder fills them in.
        let (low, high) = (relocated(RelocationKind::Rel32Lo), relocated(RelocationKind::Rel32Hi));
        let mut pc = self.temporary(Kind::Scalar, 2);
        self.emit(isa::Op::s_getpc_b64, &[&pc], &[]).add(Traits::GLUED);
        if self.chip.suffers(Hazards::PC_ZERO_EXTENDED) {
            let high = std::mem::replace(&mut pc[1], self.function.new_registers(Kind::Scalar, 1));
            self.emit(isa::Op::s_sext_i32_i16, &[&pc[1..]], &[&[high]]).add(Traits::GLUED);
        }
        self.emit(isa::Op::s_add_u32, &[&result[..1]], &[&pc[..1], &[low]]).add(Traits::GLUED);
        self.emit(isa::Op::s_addc_u32, &[&result[1..]], &[&pc[1..], &[high]]);
    }
}
