//! Turns a parallel copy into a sequence: first what overwrites nothing that is still needed, then the cycles.

use super::{Emitter, Mode};
use crate::gcn::allocate::Backing;
use crate::gcn::machine::{Arg, Kind, Move, Special};
use crate::isa::{Inst, Op, Operand};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Location {
    /// By its operand code.
    Register(u16),
    Slot {
        is_vector: bool,
        slot: u32,
    },
    Literal(u32),
}

#[derive(Clone, Copy, Debug)]
struct Copy {
    to: Location,
    from: Location,
    file: Kind,
    /// The copies still to be made that read its target; `u32::MAX` once it is made.
    readers: u32,
}

const MADE: u32 = u32::MAX;

impl Emitter<'_> {
    fn location(&self, arg: Arg) -> Location {
        match (arg.reg, arg.kind) {
            (_, Kind::Literal) => Location::Literal(arg.value),
            (Arg::NOWHERE, Kind::Scalar | Kind::Vector) => match self.spills.backing(arg.value) {
                Backing::Slot(slot) => Location::Slot { is_vector: arg.kind == Kind::Vector, slot },
                Backing::Constant(constant) => self.location(constant),
                Backing::None => Location::Register(Operand::ZERO),
            },
            _ => Location::Register(self.code(arg)),
        }
    }

    pub(super) fn is_idle(&self, copy: &Move) -> bool {
        self.location(copy.to) == self.location(copy.from)
    }

    pub(super) fn parallel_copy(&mut self, moves: &[Move]) {
        let copy = |copy: &Move| Copy {
            to: self.location(copy.to),
            from: self.location(copy.from),
            file: copy.to.kind,
            readers: 0,
        };
        let mut copies: SmallVec<[Copy; 8]> = moves.iter().map(copy).filter(|copy| copy.to != copy.from).collect();
        copies.sort_unstable_by_key(|copy| copy.to);
        let writer = |copies: &[Copy], location| copies.binary_search_by_key(&location, |copy| copy.to).ok();
        for index in 0..copies.len() {
            writer(&copies, copies[index].from).inspect(|&source| copies[source].readers += 1);
        }
        let mut ready: SmallVec<[usize; 8]> =
            (0..copies.len()).rev().filter(|&index| copies[index].readers == 0).collect();
        while let Some(index) = ready.pop() {
            let pairs = ready.last() == Some(&(index + 1)) && self.copy_pair(copies[index], copies[index + 1]);
            if pairs {
                ready.pop();
            } else {
                self.copy(copies[index]);
            }
            for index in index..=index + usize::from(pairs) {
                copies[index].readers = MADE;
                if let Some(source) = writer(&copies, copies[index].from) {
                    copies[source].readers -= 1;
                    ready.extend((copies[source].readers == 0).then_some(source));
                }
            }
        }
        for start in 0..copies.len() {
            let (mut cycle, mut next) = (SmallVec::<[Copy; 4]>::new(), Some(start));
            while let Some(index) = next.filter(|&index| copies[index].readers != MADE) {
                cycle.push(copies[index]);
                (copies[index].readers, next) = (MADE, writer(&copies, copies[index].from));
            }
            self.rotate(&cycle);
        }
    }

    /// Each copy of a cycle reads the next one's target.
    fn rotate(&mut self, cycle: &[Copy]) {
        let [first, .., last] = *cycle else { return };
        let (all_but_last, is_vector) = (&cycle[..cycle.len() - 1], first.file != Kind::Scalar);
        let in_registers = cycle.iter().all(|copy| matches!(copy.to, Location::Register(_)));
        if is_vector && in_registers && Op::v_swap_b32.exists_on(self.chip) {
            return all_but_last.iter().for_each(|&copy| self.swap(copy));
        }
        let spare =
            if is_vector { Operand::FIRST_VGPR + self.layout.temporaries } else { self.special(Special::Temporary, 0) };
        self.stream.uses_temporary[usize::from(is_vector)] = true;
        self.copy(Copy { to: Location::Register(spare), from: first.to, ..first });
        all_but_last.iter().for_each(|&copy| self.copy(copy));
        self.copy(Copy { from: Location::Register(spare), ..last });
    }

    fn enter_mode_of(&mut self, file: Kind) {
        match file {
            Kind::Vector => self.set_mode(Mode::Normal),
            Kind::WholeWave => self.set_mode(Mode::WholeWave),
            _ => {}
        }
    }

    fn swap(&mut self, copy: Copy) {
        let (Location::Register(a), Location::Register(b)) = (copy.to, copy.from) else { return };
        self.enter_mode_of(copy.file);
        self.push(Inst::with(Op::v_swap_b32, Operand::new(a, 1), &[Operand::new(b, 1)]));
    }

    /// Two SGPRs that move together, or get the same inline constant, take one instruction.
    fn copy_pair(&mut self, low: Copy, high: Copy) -> bool {
        let [
            Location::Register(to),
            Location::Register(to_high),
            Location::Register(from),
            Location::Register(from_high),
        ] = [low.to, high.to, low.from, high.from]
        else {
            return false;
        };
        let is_pair = |low: u16, high| low < Operand::ZERO && low.is_multiple_of(2) && high == low + 1;
        let is_filler = from == from_high && [Arg::ZERO, Arg::ALL_ONES].contains(&Arg::fixed(from));
        let pairs = is_pair(to, to_high) && (is_pair(from, from_high) || is_filler);
        if pairs {
            self.push(Inst::with(Op::s_mov_b64, Operand::new(to, 2), &[Operand::new(from, 2)]));
        }
        pairs
    }

    fn copy(&mut self, copy: Copy) {
        self.enter_mode_of(copy.file);
        match (copy.to, copy.from) {
            (Location::Slot { slot, .. }, Location::Register(from))
                if Operand::new(from, 1).is_vgpr() == (copy.file == Kind::Vector) =>
            {
                self.spill(copy.file, slot, from)
            }
            (Location::Slot { slot, .. }, _) => {
                let through = self.go_between(copy.file);
                self.copy(Copy { to: Location::Register(through), ..copy });
                self.spill(copy.file, slot, through);
            }
            (Location::Register(to), Location::Slot { is_vector: false, slot }) if copy.file != Kind::Scalar => {
                let through = self.go_between(Kind::Scalar);
                self.reload(Kind::Scalar, slot, through);
                self.move_word(to, Arg::fixed(through));
            }
            (Location::Register(to), Location::Slot { slot, .. }) => self.reload(copy.file, slot, to),
            (Location::Register(to), Location::Register(from)) => self.move_word(to, Arg::fixed(from)),
            (Location::Register(to), Location::Literal(bits)) => self.move_word(to, Arg::new(Kind::Literal, bits)),
            (Location::Literal(_), _) => {}
        }
    }

    /// The register through which a value goes to or from a spill slot.
    fn go_between(&self, file: Kind) -> u16 {
        if file == Kind::Vector {
            Operand::FIRST_VGPR + self.layout.temporaries + 1
        } else {
            self.special(Special::Temporary, 1)
        }
    }

    pub(super) fn move_word(&mut self, to: u16, from: Arg) {
        let op = if to >= Operand::FIRST_VGPR { Op::v_mov_b32 } else { Op::s_mov_b32 };
        let mut inst = Inst::with(op, Operand::new(to, 1), &[Operand::new(self.code(from), 1)]);
        inst.literal = if from.kind == Kind::Literal { from.value } else { 0 };
        self.push(inst);
        self.stream.lines.last_mut().into_iter().for_each(|line| super::encoding::shorten(self.chip, line));
    }
}
