//! Register allocation on SSA form, in one walk over the blocks (Hack's tree scan).
//!
//! A value gets a register where it is defined, guided by its [`affinity`]. Where an operand is out of place or a
//! tuple does not fit, values move by a parallel copy ([`place`]). Only when a file is full is the value with the
//! furthest next use dropped, to be reloaded later ([`spill`]). Each block starts as its first predecessor ended, and
//! the other edges get copies to match.

mod affinity;
mod check;
mod file;
mod place;
mod spill;

pub use check::check;
pub use spill::{Backing, Spills};

use super::liveness::{Liveness, Pressure};
use super::machine::{Arg, ArgFlags, FILES, Function, Instr, Kind, Move, Role};
use crate::isa::Operand;
use crate::recycled::refill;
use affinity::Affinities;
use file::{File, Set};

/// An entry register that no predecessor has set yet.
const UNSET: u16 = Arg::NOWHERE - 1;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What the wanted occupancy allows.
    pub wanted: Pressure,
    pub capacity: Pressure,
    pub may_spill: [bool; 3],
}

/// The file that needed a spill although none was allowed, or had no room for a single instruction.
#[derive(Clone, Copy, Debug)]
pub struct Overflow(pub Kind);

#[derive(Debug, Default)]
pub struct Allocator {
    files: [File; 3],
    /// The register of each value at the current point.
    locations: Vec<u16>,
    affinities: Affinities,
    pub spills: Spills,
    may_spill: [bool; 3],
    /// The registers of each block's live-in values, laid out as those are.
    entries: Vec<u16>,
    /// For each edge in turn, the registers that its target's live-in values had when it was left.
    exits: Vec<u16>,
    placement: place::Placement,
    /// The instruction's number in the whole function.
    position: u32,
}

impl Allocator {
    /// Sets the register of every operand, and adds the moves.
    pub fn allocate(&mut self, function: &mut Function, liveness: &Liveness, budget: &Budget) -> Result<(), Overflow> {
        for (index, file) in self.files.iter_mut().enumerate() {
            (file.capacity, file.touched, file.taken) = (budget.capacity[index] as u16, Set::EMPTY, Set::EMPTY);
            file.set_limit(budget.wanted[index].min(256) as u16);
        }
        refill(&mut self.locations, function.files.len(), Arg::NOWHERE);
        refill(&mut self.entries, liveness.total_span(), UNSET);
        self.exits.clear();
        function.moves.clear();
        self.affinities.collect(function);
        self.spills.start(function, budget.may_spill.contains(&true));
        (self.may_spill, self.position) = (budget.may_spill, 0);
        for block in 0..function.blocks.len() as u32 {
            self.enter(function, liveness, block);
            let mut instrs = std::mem::take(&mut function.blocks[block as usize].instrs);
            let outcome = instrs.iter_mut().try_for_each(|instr| self.assign(function, instr));
            function.blocks[block as usize].instrs = instrs;
            outcome?;
            self.leave(function, liveness, block);
        }
        self.reconcile(function, liveness);
        self.spills.assign_slots(function, liveness);
        Ok(())
    }

    /// One more than the highest register of each file that was used, VCC aside.
    pub fn used(&self) -> Pressure {
        let in_file = |file: usize| Set::below(if FILES[file] == Kind::Scalar { Operand::VCC } else { 256 });
        std::array::from_fn(|file| (self.files[file].touched & in_file(file)).end().into())
    }

    fn enter(&mut self, function: &mut Function, liveness: &Liveness, block: u32) {
        function.blocks[block as usize].first_move = function.moves.len() as u32;
        for file in &mut self.files {
            file.taken.iter().for_each(|reg| self.locations[file.owners[reg as usize] as usize] = Arg::NOWHERE);
            (file.taken, file.promised) = (Set::EMPTY, Set::EMPTY);
        }
        for (&value, entry) in liveness.live_in(block).iter().zip(liveness.span(block)) {
            if self.entries[entry] < UNSET {
                self.occupy(value, function.files[value as usize], self.entries[entry]);
            }
        }
        if self.may_spill.contains(&true) {
            self.spill_at_entry(function, liveness, block);
        }
    }

    fn leave(&mut self, function: &Function, liveness: &Liveness, block: u32) {
        for edge in &function.blocks[block as usize].edges {
            for (&value, entry) in
                liveness.live_in(edge.target).iter().zip(&mut self.entries[liveness.span(edge.target)])
            {
                let reg =
                    if edge.carries(function.files[value as usize]) { self.locations[value as usize] } else { UNSET };
                self.exits.push(reg);
                if *entry == UNSET {
                    *entry = reg;
                }
            }
        }
    }

    /// Puts on each edge the copies that bring values to where its target expects them.
    fn reconcile(&mut self, function: &mut Function, liveness: &Liveness) {
        let mut exits = self.exits.iter();
        for block in 0..function.blocks.len() {
            for index in 0..function.blocks[block].edges.len() {
                let (edge, start) = (&function.blocks[block].edges[index], function.moves.len() as u32);
                let entries = liveness.live_in(edge.target).iter().zip(&self.entries[liveness.span(edge.target)]);
                for ((&value, &to), &from) in entries.zip(exits.by_ref()) {
                    if from != to && from != UNSET && to != Arg::NOWHERE {
                        let at = |reg| Arg { reg, ..Arg::new(function.files[value as usize], value) };
                        function.moves.push(Move { to: at(to), from: at(from) });
                    }
                }
                if edge.lanes {
                    let (phis, args) =
                        (function.blocks[edge.target as usize].phis(), function.blocks[block].phi_args());
                    let copies =
                        function.args[phis].iter().zip(&function.args[args]).map(|(&to, &from)| Move { to, from });
                    function.moves.extend(copies.filter(|copy| copy.from.kind != Kind::Absent));
                }
                function.blocks[block].edges[index].moves = start..function.moves.len() as u32;
            }
        }
    }

    #[inline]
    fn occupy(&mut self, value: u32, file: Kind, reg: u16) {
        self.files[file as usize].take(reg, value);
        self.locations[value as usize] = reg;
    }

    #[inline]
    fn release(&mut self, arg: Arg) {
        let reg = std::mem::replace(&mut self.locations[arg.index()], Arg::NOWHERE);
        if reg != Arg::NOWHERE {
            self.files[arg.file()].taken.remove(reg);
        }
    }

    #[inline]
    fn assign(&mut self, function: &mut Function, instr: &mut Instr) -> Result<(), Overflow> {
        self.position += 1;
        instr.moves = 0;
        match instr.role {
            Role::Phis => return self.assign_phis(function, instr),
            Role::PhiArgs => {
                self.read_operands(&mut function.args[instr.use_range()]);
            }
            _ => {
                if !(self.read_operands(&mut function.args[instr.use_range()]) && self.define_in_place(function, instr))
                {
                    self.place(function, instr)?;
                }
            }
        }
        Ok(())
    }

    /// Notes where the operands are. False if any is not where the instruction needs it.
    #[inline]
    fn read_operands(&mut self, uses: &mut [Arg]) -> bool {
        let (mut in_place, mut previous) = (true, 0);
        for index in 0..uses.len() {
            let arg = uses[index];
            if !arg.is_virtual() {
                continue;
            }
            let reg = self.locations[arg.index()];
            in_place &= reg != Arg::NOWHERE;
            if arg.has(ArgFlags::CONTINUES | ArgFlags::PINNED | ArgFlags::TIED) {
                let follows = arg.has(ArgFlags::CONTINUES) && !arg.has(ArgFlags::SCATTERED);
                let is_second = follows && !uses[index - 1].has(ArgFlags::CONTINUES);
                in_place &= !follows || reg == previous + 1;
                in_place &=
                    !is_second || previous % alignment(arg.kind, super::machine::operand_len(&uses[index - 1..])) == 0;
                in_place &= !arg.has(ArgFlags::PINNED) || reg == arg.reg;
                in_place &= !arg.has(ArgFlags::TIED) || arg.has(ArgFlags::LAST);
            }
            if !arg.has(ArgFlags::PINNED) {
                uses[index].reg = reg;
            }
            previous = reg & 0x7fff;
        }
        in_place
    }

    /// Gives the results free registers. False, with nothing changed, if that takes moves.
    #[inline]
    fn define_in_place(&mut self, function: &mut Function, instr: &Instr) -> bool {
        let mut vacated = [Set::EMPTY; 3];
        for arg in function.uses(instr).iter().filter(|arg| arg.has(ArgFlags::LAST)) {
            vacated[arg.file()].insert(arg.reg);
        }
        let mut claimed = [Set::EMPTY; 3];
        let mut start = instr.first as usize;
        while start < instr.def_range().end {
            let len = super::machine::operand_len(&function.args[start..instr.def_range().end]);
            let def = function.args[start];
            if def.is_virtual() {
                let reusable = if def.has(ArgFlags::EARLY) { Set::EMPTY } else { vacated[def.file()] };
                let available = (!self.files[def.file()].taken | reusable) & !claimed[def.file()];
                let Some(base) = self.choose(function, instr, start..start + len, available) else { return false };
                for (def, reg) in function.args[start..start + len].iter_mut().zip(base..) {
                    def.reg = reg;
                    claimed[def.file()].insert(reg);
                }
            }
            start += len;
        }
        self.commit(function, instr);
        true
    }

    /// Lets the operands die and the results come to life.
    #[inline]
    fn commit(&mut self, function: &Function, instr: &Instr) {
        function.uses(instr).iter().filter(|arg| arg.has(ArgFlags::LAST)).for_each(|&arg| self.release(arg));
        for &def in function.defs(instr).iter().filter(|def| def.is_virtual()) {
            self.affinities.settle(def.value, def.reg);
            if def.has(ArgFlags::LAST) {
                self.files[def.file()].touched.insert(def.reg);
            } else {
                self.occupy(def.value, def.kind, def.reg);
            }
        }
    }

    /// Phis whose wish can be met go first. One that finds no register lives in its spill slot.
    fn assign_phis(&mut self, function: &mut Function, instr: &Instr) -> Result<(), Overflow> {
        function.args[instr.def_range()].iter_mut().for_each(|phi| phi.reg = Arg::NOWHERE);
        for is_final in [false, true] {
            for index in instr.def_range() {
                let phi = function.args[index];
                if phi.reg != Arg::NOWHERE {
                    continue;
                }
                let file = &mut self.files[phi.file()];
                while is_final && file.free() == Set::EMPTY && file.grow() {}
                let free = file.free();
                let wished = self.affinities.wish_of_phi(phi.value, free);
                match wished.or_else(|| is_final.then(|| self.choose(function, instr, index..index + 1, free))?) {
                    Some(reg) => {
                        function.args[index].reg = reg;
                        self.occupy(phi.value, phi.kind, reg);
                        self.affinities.settle(phi.value, reg);
                    }
                    None if !is_final => {}
                    None if self.may_spill[phi.file()] => self.spills.mark(phi.value),
                    None => return Err(Overflow(phi.kind)),
                }
            }
        }
        function.defs(instr).iter().filter(|phi| phi.has(ArgFlags::LAST)).for_each(|&phi| self.release(phi));
        Ok(())
    }
}

/// What the number of an operand's first register must be a multiple of.
#[inline]
fn alignment(file: Kind, words: usize) -> u16 {
    match (file, words) {
        (Kind::Scalar, 2) => 2,
        (Kind::Scalar, 3..) => 4,
        _ => 1,
    }
}
