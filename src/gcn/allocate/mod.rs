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

use super::liveness::Liveness;
use super::machine::{Arg, ArgFlags, FILES, Function, Instr, Kind, Move, Role, Traits, Unit, operand_len};
use super::pressure::Pressure;
use crate::isa::Operand;
use crate::recycled::{Thrift, refill};
use affinity::{Affinities, inheritance};
use file::{File, Set};

/// Where a block finds the registers of its live-in values of one file.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    edges: u32,
    /// Their place among the snapshots. A block that only the one before it leads to needs none.
    snapshot: Option<u32>,
}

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
    entries: Vec<[Entry; 3]>,
    snapshots: Vec<u16>,
    placement: place::Placement,
    /// The instruction's number in the whole function.
    position: u32,
}

impl Allocator {
    /// Sets the register of every operand, and adds the moves.
    pub fn allocate(&mut self, function: &mut Function, liveness: &Liveness, budget: &Budget) -> Result<(), Overflow> {
        for (index, file) in self.files.iter_mut().enumerate() {
            (file.touched, file.taken, file.promised, file.loaded) = Default::default();
            file.capacity = budget.capacity[index] as u16;
            file.set_limit(budget.wanted[index].min(256) as u16);
        }
        refill(&mut self.locations, function.files.len(), Arg::NOWHERE);
        refill(&mut self.entries, function.blocks.len(), Default::default());
        for edge in function.blocks.iter().flat_map(|block| &block.edges) {
            let entries = self.entries[edge.target as usize].iter_mut();
            entries.zip(FILES).for_each(|(entry, file)| entry.edges += u32::from(edge.carries(file)));
        }
        self.snapshots.clear();
        function.moves.clear();
        self.affinities.collect(function);
        self.spills.start(function, budget.may_spill.contains(&true));
        for &value in &liveness.stowed {
            let file = function.files[value as usize];
            budget.may_spill[file as usize].then(|| self.spills.mark(value)).ok_or(Overflow(file))?;
        }
        (self.may_spill, self.position) = (budget.may_spill, 0);
        let mut instrs = std::mem::take(&mut function.instrs);
        let outcome = (0..function.blocks.len() as u32).try_for_each(|block| {
            self.enter(function, liveness, block);
            self.assign_all(function, &mut instrs[function.blocks[block as usize].instrs()])?;
            self.leave(function, liveness, block);
            Ok(())
        });
        function.instrs = instrs;
        outcome?;
        self.spills.assign_slots(function);
        Ok(())
    }

    pub fn release_all_but_spills(&mut self, thrift: Thrift) {
        thrift.release(&mut self.affinities);
        thrift.release(&mut self.entries);
        thrift.release(&mut self.snapshots);
    }

    /// One more than the highest register of each file that was used, VCC aside.
    pub fn used(&self) -> Pressure {
        let in_file = |file: usize| Set::below(if FILES[file] == Kind::Scalar { Operand::VCC } else { 256 });
        std::array::from_fn(|file| (self.files[file].touched & in_file(file)).end().into())
    }

    #[inline(never)]
    fn enter(&mut self, function: &mut Function, liveness: &Liveness, block: u32) {
        function.blocks[block as usize].first_move = function.moves.len() as u32;
        for (index, (file, entry)) in self.files.iter_mut().zip(self.entries[block as usize]).enumerate() {
            if file.touched == Set::EMPTY {
                continue;
            }
            let values = liveness.live_in(block, index);
            // A stowed value may come back to life, and must then be found in its slot.
            let held = if liveness.stowed.is_empty() { Set::EMPTY } else { file.taken };
            if let Some(start) = entry.snapshot {
                held.iter().for_each(|reg| self.locations[file.owners[reg as usize] as usize] = Arg::NOWHERE);
                values
                    .iter()
                    .zip(&self.snapshots[start as usize..])
                    .for_each(|(&value, &reg)| self.locations[value as usize] = reg);
            } else if values.len() as u32 == file.taken.count() && !self.may_spill[index] {
                continue;
            }
            let before = std::mem::take(&mut file.taken);
            for &value in values.iter().filter(|&&value| self.locations[value as usize] != Arg::NOWHERE) {
                file.take(self.locations[value as usize], value);
            }
            if entry.snapshot.is_none() {
                (held & !file.taken)
                    .iter()
                    .for_each(|reg| self.locations[file.owners[reg as usize] as usize] = Arg::NOWHERE);
            }
            // What the other side of a branch keeps for a phi is where this side's value for it should go.
            let follows = entry.snapshot.is_none() && entry.edges == 1;
            let is_kept = |&reg: &u16| self.affinities.has_heir(file.owners[reg as usize]);
            let (mut promised, left) = if follows { (file.promised, before & !file.taken) } else { Default::default() };
            left.iter().filter(is_kept).for_each(|reg| promised.insert(reg));
            file.promised = promised;
        }
        if self.may_spill.contains(&true) {
            self.spill_at_entry(function, liveness, block);
        }
    }

    /// The first edge to a block decides where its values are. Later ones get the copies that bring them there.
    #[inline(never)]
    fn leave(&mut self, function: &mut Function, liveness: &Liveness, block: u32) {
        for edge in &mut function.blocks[block as usize].edges {
            let first_move = function.moves.len() as u32;
            for (file, entry) in
                FILES.into_iter().zip(&mut self.entries[edge.target as usize]).filter(|(file, _)| edge.carries(*file))
            {
                let values = liveness.live_in(edge.target, file as usize);
                let places =
                    values.iter().map(|&value| Arg { reg: self.locations[value as usize], ..Arg::new(file, value) });
                if let Some(start) = entry.snapshot {
                    let pairs = places
                        .zip(&self.snapshots[start as usize..])
                        .filter(|(from, to)| **to != from.reg && **to != Arg::NOWHERE);
                    function.moves.extend(pairs.map(|(from, &reg)| Move { to: Arg { reg, ..from }, from }));
                } else if entry.edges > 1 || edge.target != block + 1 {
                    entry.snapshot = Some(self.snapshots.len() as u32);
                    self.snapshots.extend(places.map(|place| place.reg));
                }
            }
            edge.moves = first_move..function.moves.len() as u32;
        }
    }

    #[inline]
    fn occupy(&mut self, value: u32, file: Kind, reg: u16) {
        self.files[file as usize].claim(reg, value);
        self.locations[value as usize] = reg;
    }

    #[inline]
    fn release(&mut self, arg: Arg) {
        let reg = std::mem::replace(&mut self.locations[arg.index()], Arg::NOWHERE);
        if reg != Arg::NOWHERE {
            self.files[arg.file()].taken.remove(reg);
        }
    }

    #[inline(never)]
    fn assign_all(&mut self, function: &mut Function, instrs: &mut [Instr]) -> Result<(), Overflow> {
        for instr in instrs {
            (self.position, instr.moves) = (self.position + 1, 0);
            if !(instr.has(Traits::SIMPLE) && self.assign_simple(&mut function.args, instr)) {
                self.assign(function, instr)?;
            }
            if instr.has(Traits::DROPS_CARRY) {
                instr.imm = (!self.files[Kind::Scalar as usize].taken).has_run(Operand::VCC, 2).into();
            }
            if matches!(instr.unit, Unit::ScalarMemory | Unit::VectorMemory | Unit::Other) {
                self.note_held_registers(function, instr);
            }
        }
        Ok(())
    }

    /// [`Self::assign_in_place`] for the usual instruction, which has no constraints.
    #[inline(always)]
    fn assign_simple(&mut self, args: &mut [Arg], instr: &Instr) -> bool {
        let start = instr.first as usize;
        let [def, uses @ ..] = &mut args[start..=start + usize::from(instr.uses)] else { return false };
        for index in 0..uses.len() {
            if uses[index].is_virtual() && !self.read_and_free(&mut uses[index]) {
                self.take_back(&[], &uses[..index]);
                return false;
            }
        }
        let (def_now, inherited) = (*def, inheritance(def, instr, uses));
        let reg = match self.choose_at_once(def_now, inherited) {
            Some(reg) => reg,
            None => {
                let available = !self.files[def_now.file()].taken;
                let Some(reg) = self.choose(args, instr, start..start + 1, available) else {
                    self.take_back(&[], &args[instr.use_range()]);
                    return false;
                };
                reg
            }
        };
        args[start].reg = reg;
        self.occupy(def_now.value, def_now.kind, reg);
        self.settle(Arg { reg, ..def_now });
        true
    }

    /// Notes where an operand is, and frees its register if it dies. False if it is in none.
    #[inline(always)]
    fn read_and_free(&mut self, arg: &mut Arg) -> bool {
        let (location, dies) = (&mut self.locations[arg.index()], arg.has(ArgFlags::LAST));
        if *location == Arg::NOWHERE {
            return false;
        }
        // Which operands die is beyond a branch predictor, so this has no branch on it.
        arg.reg = *location;
        *location |= u16::from(dies) * Arg::NOWHERE;
        self.files[arg.file()].taken.remove_if(dies, arg.reg);
        true
    }

    #[inline(never)]
    fn assign(&mut self, function: &mut Function, instr: &mut Instr) -> Result<(), Overflow> {
        match instr.role {
            Role::Phis => return self.assign_phis(function, instr),
            Role::PhiArgs => {
                self.read_operands(&mut function.args[instr.use_range()]);
            }
            _ => {
                if !self.assign_in_place(function, instr) {
                    self.place(function, instr)?;
                }
            }
        }
        Ok(())
    }

    /// An export reads its registers, and a load writes them, long after it is issued. Reusing one would wait for that.
    /// A store's are spared so that it can form a clause with the next.
    fn note_held_registers(&mut self, function: &Function, instr: &Instr) {
        let held = match instr.role {
            Role::Plain if instr.defs == 0 => function.uses(instr),
            Role::Plain => function.defs(instr),
            _ => &[],
        };
        for arg in held.iter().filter(|arg| arg.is_virtual()) {
            let file = &mut self.files[arg.file()];
            if arg.has(ArgFlags::LAST) {
                file.promised.insert(arg.reg)
            } else if instr.defs > 0 {
                file.loaded.insert(arg.reg)
            }
        }
    }

    /// Notes where the operands are. False if any is not where the instruction needs it.
    #[inline(always)]
    fn read_operands(&mut self, uses: &mut [Arg]) -> bool {
        let (mut in_place, mut previous) = (true, 0);
        for index in 0..uses.len() {
            let arg = uses[index];
            if !arg.is_virtual() {
                continue;
            }
            let reg = self.locations[arg.index()];
            in_place &= reg != Arg::NOWHERE;
            if arg.has(ArgFlags::CONSTRAINED) {
                let follows = arg.has(ArgFlags::CONTINUES) && !arg.has(ArgFlags::SCATTERED);
                let is_second = follows && !uses[index - 1].has(ArgFlags::CONTINUES);
                in_place &= !follows || reg == previous + 1;
                in_place &= !is_second || previous % alignment(arg.kind, operand_len(&uses[index - 1..])) == 0;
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

    /// Gives the results free registers. False, with nothing changed, if the instruction needs moves.
    #[inline(always)]
    fn assign_in_place(&mut self, function: &mut Function, instr: &Instr) -> bool {
        if !self.read_operands(&mut function.args[instr.use_range()]) {
            return false;
        }
        for arg in function.args[instr.use_range()].iter_mut().filter(|arg| arg.is_virtual()) {
            self.read_and_free(arg);
        }
        let (mut start, end) = (instr.first as usize, instr.def_range().end);
        while start < end {
            let (def, len) = (function.args[start], operand_len(&function.args[start..end]));
            if def.is_virtual() {
                let mut available = !self.files[def.file()].taken;
                if def.has(ArgFlags::EARLY) {
                    function
                        .uses(instr)
                        .iter()
                        .filter(|arg| arg.kind == def.kind)
                        .for_each(|arg| available.remove(arg.reg));
                }
                let Some(base) = self.choose(&function.args, instr, start..start + len, available) else {
                    self.take_back(&function.args[instr.first as usize..start], function.uses(instr));
                    return false;
                };
                for (def, reg) in function.args[start..start + len].iter_mut().zip(base..) {
                    def.reg = reg;
                    self.occupy(def.value, def.kind, reg);
                }
            }
            start += len;
        }
        self.settle_results(function, instr);
        true
    }

    /// Undoes the work on an instruction whose operands have been freed, and that has got registers for `defs`.
    #[cold]
    fn take_back(&mut self, defs: &[Arg], uses: &[Arg]) {
        defs.iter().filter(|def| def.is_virtual()).for_each(|&def| self.release(def));
        uses.iter().filter(|arg| arg.has(ArgFlags::LAST)).for_each(|arg| self.occupy(arg.value, arg.kind, arg.reg));
    }

    fn release_operands(&mut self, function: &Function, instr: &Instr) {
        function.uses(instr).iter().filter(|arg| arg.has(ArgFlags::LAST)).for_each(|&arg| self.release(arg));
    }

    #[inline]
    fn settle_results(&mut self, function: &Function, instr: &Instr) {
        function.defs(instr).iter().filter(|def| def.is_virtual()).for_each(|&def| self.settle(def));
    }

    /// Tells a result's heirs where it is, and frees it if nothing reads it.
    #[inline(always)]
    fn settle(&mut self, def: Arg) {
        self.affinities.settle(def.value, def.reg);
        if def.has(ArgFlags::LAST) {
            self.release(def);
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
                match wished.or_else(|| is_final.then(|| self.choose(&function.args, instr, index..index + 1, free))?) {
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
