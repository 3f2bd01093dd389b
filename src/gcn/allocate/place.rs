//! The slow path: makes room for an instruction's operands and results by one parallel copy before it.
//!
//! Each operand with a constraint gets the window of registers that takes the fewest copies, and then each result
//! does. Whatever was in a window is homeless until the end, when it takes a free register or is spilled.

use super::file::Set;
use super::{Allocator, Overflow, alignment};
use crate::gcn::machine::{Arg, ArgFlags, Function, Instr, Kind, Move, operand_len};
use std::ops::Range;

/// The owner of a register that holds a copy for just this instruction.
const COPY: u32 = u32::MAX;
/// How many other moves are better than one of a value that may still be on its way from memory.
const LOADED_COST: u32 = 3;
const MATRIX_WORDS: u16 = 8;

#[derive(Debug, Default)]
pub(super) struct Placement {
    /// The values that may have moved, each as it was before.
    origins: Vec<Arg>,
    homeless: Vec<Arg>,
    /// Copies of values that also stay where they are.
    copies: Vec<Arg>,
    /// The windows of operands, and those of results.
    read: [Set; 3],
    written: [Set; 3],
    /// Windows of operands that are still occupied after the instruction.
    lasting: [Set; 3],
}

/// The ranges of the operands among some arguments.
fn operand_ranges(args: &[Arg], mut range: Range<usize>) -> smallvec::SmallVec<[Range<usize>; 8]> {
    let mut ranges = smallvec::SmallVec::new();
    while !range.is_empty() {
        let is_scattered = args[range.start].has(ArgFlags::SCATTERED);
        let len = if is_scattered { 1 } else { operand_len(&args[range.clone()]) };
        ranges.extend(args[range.start].is_virtual().then_some(range.start..range.start + len));
        range.start += len;
    }
    ranges
}

fn is_constrained(words: &[Arg]) -> bool {
    words.len() > 1 || words[0].has(ArgFlags::PINNED | ArgFlags::TIED)
}

impl Allocator {
    #[inline(never)]
    pub(super) fn place(&mut self, function: &mut Function, instr: &mut Instr) -> Result<(), Overflow> {
        let placement = &mut self.placement;
        (placement.read, placement.written, placement.lasting) = Default::default();
        placement.origins.clear();
        placement.homeless.clear();
        placement.copies.clear();
        let mut uses = operand_ranges(&function.args, instr.use_range());
        let mut defs = operand_ranges(&function.args, instr.def_range());
        for list in [&mut uses, &mut defs] {
            list.sort_by_key(|range| {
                (!function.args[range.start].has(ArgFlags::PINNED), std::cmp::Reverse(range.len()))
            });
        }
        // No operand may take registers that a result is pinned to, unless it dies there.
        for def in function.defs(instr).iter().filter(|def| def.has(ArgFlags::PINNED)) {
            self.placement.written[def.file()].insert(def.reg);
        }
        for (index, range) in uses.iter().enumerate() {
            let words = &function.args[range.clone()];
            // The constant bus counts an operand that comes twice as one only if it is in the same registers.
            let name = |arg: &Arg| (arg.value, arg.has(ArgFlags::PINNED | ArgFlags::TIED).then_some(arg.flags));
            let is_twin =
                |other: &&Range<usize>| function.args[(*other).clone()].iter().map(name).eq(words.iter().map(name));
            if let Some(twin) = uses[..index].iter().find(is_twin).filter(|_| words.len() > 1) {
                range
                    .clone()
                    .zip(twin.clone())
                    .for_each(|(word, other)| function.args[word].reg = function.args[other].reg);
            } else if is_constrained(words) {
                self.place_operand(function, range.clone())?;
            } else if self.locations[words[0].index()] == Arg::NOWHERE {
                self.make_homeless(words[0]);
            }
        }
        self.house_the_homeless(function, instr)?;
        for range in defs {
            self.place_result(function, instr, range)?;
        }
        self.house_the_homeless(function, instr)?;
        for range in uses {
            if !is_constrained(&function.args[range.clone()]) {
                function.args[range.start].reg = self.locations[function.args[range.start].index()];
            }
        }
        instr.moves = self.write_moves(function);
        self.release_operands(function, instr);
        function
            .defs(instr)
            .iter()
            .filter(|def| def.is_virtual())
            .for_each(|def| self.occupy(def.value, def.kind, def.reg));
        self.settle_results(function, instr);
        Ok(())
    }

    fn note_origin(&mut self, value: Arg) {
        if !self.placement.origins.iter().any(|origin| origin.value == value.value) {
            self.placement
                .origins
                .push(Arg { reg: self.locations[value.index()], ..Arg::new(value.kind, value.value) });
        }
    }

    fn make_homeless(&mut self, value: Arg) {
        self.note_origin(value);
        self.release(value);
        if !self.placement.homeless.iter().any(|other| other.value == value.value) {
            self.placement.homeless.push(value);
        }
    }

    fn owner(&self, file: Kind, reg: u16) -> Option<u32> {
        let file = &self.files[file as usize];
        file.taken.contains(reg).then(|| file.owners[reg as usize])
    }

    /// The window outside `barred` that costs least, raising the file's limit if there is none.
    fn cheapest_window(
        &mut self,
        kind: Kind,
        len: u16,
        barred: Set,
        cost: impl Fn(&Self, u16) -> u32,
    ) -> Result<u16, Overflow> {
        loop {
            let starts = (self.files[kind as usize].allowed & !barred).run_starts(len, alignment(kind, len.into()));
            if let Some(base) = starts.iter().min_by_key(|&base| cost(self, base)) {
                return Ok(base);
            }
            if !self.files[kind as usize].grow() {
                return Err(Overflow(kind));
            }
        }
    }

    fn place_operand(&mut self, function: &mut Function, range: Range<usize>) -> Result<(), Overflow> {
        let words = &function.args[range.clone()];
        let (kind, file, len) = (words[0].kind, words[0].file(), words.len() as u16);
        // A tied operand is overwritten, so a value that lives on must leave it.
        let must_copy = |word: &Arg| word.has(ArgFlags::TIED) && !word.has(ArgFlags::LAST);
        let cost = |this: &Self, base: u16| -> u32 {
            let copies = |(reg, word): (u16, &Arg)| match this.owner(kind, reg) {
                Some(owner) if owner == word.value && !must_copy(word) => 0,
                // Taking a value away from its register may break up another tuple.
                Some(_) if this.files[file].loaded.contains(reg) => 5 * LOADED_COST,
                Some(_) => 5,
                None => 2 + u32::from(this.files[file].promised.contains(reg)),
            };
            (base..).zip(words).map(copies).sum()
        };
        let barred = self.placement.read[file] | self.placement.written[file];
        let base =
            if words[0].has(ArgFlags::PINNED) { words[0].reg } else { self.cheapest_window(kind, len, barred, cost)? };
        for (reg, word) in (base..).zip(words) {
            match self.owner(kind, reg) {
                Some(owner) if owner != word.value || must_copy(word) => self.make_homeless(Arg::new(kind, owner)),
                _ => {}
            }
        }
        for (reg, index) in (base..).zip(range) {
            let word = function.args[index];
            let location = self.locations[word.index()];
            let is_settled = self.placement.read[file].contains(location);
            let is_overwritten = self.placement.written[file].contains(reg) && !word.has(ArgFlags::LAST);
            // A matrix is likely to be read again as it stands.
            let is_matrix = kind == Kind::Vector && len >= MATRIX_WORDS;
            let stays = !word.has(ArgFlags::LAST) && location != Arg::NOWHERE && location != reg && !is_matrix;
            self.note_origin(word);
            if must_copy(&word) || is_settled || is_overwritten || stays {
                if location == reg {
                    self.make_homeless(word);
                }
                self.files[file].claim(reg, COPY);
                self.placement.copies.push(Arg { reg, ..word });
            } else {
                self.release(word);
                self.placement.homeless.retain(|other| other.value != word.value);
                self.occupy(word.value, kind, reg);
                if !word.has(ArgFlags::LAST) {
                    self.placement.lasting[file].insert(reg);
                }
            }
            self.placement.read[file].insert(reg);
            function.args[index].reg = reg;
        }
        Ok(())
    }

    fn place_result(&mut self, function: &mut Function, instr: &Instr, range: Range<usize>) -> Result<(), Overflow> {
        let (def, len) = (function.args[range.start], range.len() as u16);
        let file = def.file();
        let mut vacated = self.placement.read[file] & !self.placement.lasting[file];
        for arg in function.uses(instr).iter().filter(|arg| arg.kind == def.kind && arg.has(ArgFlags::LAST)) {
            if self.locations[arg.index()] != Arg::NOWHERE {
                vacated.insert(self.locations[arg.index()]);
            }
        }
        let (reusable, kept) = if def.has(ArgFlags::EARLY) {
            (Set::EMPTY, self.placement.read[file])
        } else {
            (vacated, self.placement.lasting[file])
        };
        let available = !self.files[file].taken | reusable;
        let barred = self.placement.written[file];
        let base = match self.choose(&function.args, instr, range.clone(), available & !barred) {
            Some(base) => base,
            None if def.has(ArgFlags::PINNED) => def.reg,
            None => {
                let cost = |this: &Self, base: u16| {
                    let evicted = Set::run(base, len) & !available;
                    evicted.count() + LOADED_COST * (evicted & this.files[file].loaded).count()
                };
                self.cheapest_window(def.kind, len, barred | kept, cost)?
            }
        };
        for (reg, index) in (base..).zip(range) {
            if let Some(owner) = self.owner(def.kind, reg).filter(|_| !available.contains(reg)) {
                self.make_homeless(Arg::new(def.kind, owner));
            }
            self.placement.written[file].insert(reg);
            function.args[index].reg = reg;
        }
        Ok(())
    }

    fn house_the_homeless(&mut self, function: &Function, instr: &Instr) -> Result<(), Overflow> {
        let is_operand = |value: u32| function.uses(instr).iter().any(|arg| arg.is_virtual() && arg.value == value);
        while let Some(value) = self.placement.homeless.pop() {
            let (file, barred) = (value.file(), self.placement.written[value.file()]);
            let mut reg = self.files[file].spare(barred);
            if reg.is_none() {
                let residents =
                    self.files[file].taken & self.files[file].allowed & !barred & !self.placement.read[file];
                let candidates = residents.iter().map(|reg| self.files[file].owners[reg as usize]).chain([value.value]);
                let victim = candidates
                    .filter(|&value| !is_operand(value))
                    .max_by_key(|&value| self.spills.next_use(value, self.position));
                let victim = victim.filter(|_| self.may_spill[file]).ok_or(Overflow(value.kind))?;
                reg = Some(self.locations[victim as usize]).filter(|_| victim != value.value);
                self.release(Arg::new(value.kind, victim));
                self.spills.mark(victim);
            }
            if let Some(reg) = reg {
                self.occupy(value.value, value.kind, reg);
            }
        }
        Ok(())
    }

    fn write_moves(&mut self, function: &mut Function) -> u16 {
        let (start, Placement { origins, copies, .. }) = (function.moves.len(), &self.placement);
        for &from in origins {
            let own = Arg { reg: self.locations[from.index()], ..from };
            let targets = copies.iter().filter(|copy| copy.value == from.value).chain([&own]);
            function
                .moves
                .extend(targets.filter(|to| to.reg != from.reg && to.reg != Arg::NOWHERE).map(|&to| Move { to, from }));
            if own.reg != Arg::NOWHERE {
                self.affinities.settle(own.value, own.reg);
            }
        }
        copies.iter().for_each(|copy| self.files[copy.file()].taken.remove(copy.reg));
        (function.moves.len() - start) as u16
    }
}
