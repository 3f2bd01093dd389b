//! Proves an allocation by running the function on names instead of values, as regalloc2's checker does.
//!
//! It knows nothing of liveness or of how the allocator decides: it follows what each register and slot holds along
//! every path, and asks that each operand finds its own name there, in a shape that the hardware can address.

use super::{Backing, Spills, alignment};
use crate::gcn::machine::{Arg, ArgFlags, Edge, FILES, Function, Instr, Kind, Move, Role, operands};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// A file, whether it is a spill slot, and the number.
type Location = (usize, bool, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Value(u32),
    Constant(Kind, u32),
}

type State = FxHashMap<Location, Content>;

struct Checker<'a> {
    function: &'a Function,
    spills: &'a Spills,
    /// What is known on entry to each block, for each file that some edge has brought there.
    entries: Vec<[Option<State>; 3]>,
}

pub fn check(function: &Function, spills: &Spills) -> Result<()> {
    let mut checker = Checker { function, spills, entries: vec![Default::default(); function.blocks.len()] };
    // Knowledge only shrinks from round to round, so a fault seen early is a fault.
    while (0..function.blocks.len())
        .try_fold(false, |again, block| checker.block(block).map(|changed| again | changed))?
    {}
    Ok(())
}

impl Checker<'_> {
    fn location(&self, arg: Arg) -> Option<Location> {
        match (arg.reg, self.spills.backing(arg.value)) {
            _ if !arg.is_virtual() => None,
            (Arg::NOWHERE, Backing::Slot(slot)) => Some((arg.file(), true, slot)),
            (Arg::NOWHERE, _) => None,
            (reg, _) => Some((arg.file(), false, reg.into())),
        }
    }

    /// What an operand should find.
    fn expected(&self, arg: Arg) -> Content {
        match self.spills.backing(arg.value) {
            _ if !arg.is_virtual() => Content::Constant(arg.kind, arg.value),
            Backing::Constant(constant) => Content::Constant(constant.kind, constant.value),
            _ => Content::Value(arg.value),
        }
    }

    fn read(&self, state: &State, arg: Arg) -> Result<()> {
        let expected = self.expected(arg);
        match self.location(arg).map(|location| state.get(&location)) {
            Some(Some(&found)) if found == expected => Ok(()),
            None if matches!(expected, Content::Constant(..)) => Ok(()),
            found => Err(Error::internal(format!("the register allocation is wrong: {arg:?} finds {found:?}"))),
        }
    }

    fn write(&self, state: &mut State, arg: Arg) {
        state.extend(self.location(arg).map(|location| (location, self.expected(arg))));
    }

    /// A new definition makes every older copy stale, and a spilled value is stored at once.
    fn define(&self, state: &mut State, defs: &[Arg]) {
        let defs = || defs.iter().copied().filter(|def| def.is_virtual());
        state.retain(|_, content| defs().all(|def| *content != Content::Value(def.value)));
        for def in defs() {
            self.write(state, def);
            self.write(state, Arg { reg: Arg::NOWHERE, ..def });
        }
    }

    fn copy(&self, state: &mut State, moves: &[Move]) -> Result<()> {
        moves.iter().try_for_each(|copy| self.read(state, copy.from))?;
        let mut targets: Vec<_> = moves.iter().map(|copy| self.location(copy.to)).collect();
        targets.sort_unstable();
        if targets.windows(2).any(|pair| pair[0] == pair[1]) || targets.contains(&None) {
            return Err(Error::internal("the register allocation is wrong: a parallel copy has a bad target"));
        }
        moves.iter().for_each(|copy| self.write(state, copy.to));
        Ok(())
    }

    /// True if a loop's header learnt something.
    fn block(&mut self, index: usize) -> Result<bool> {
        let (function, block) = (self.function, &self.function.blocks[index]);
        let mut state: State =
            self.entries[index].iter().flatten().flatten().map(|(&at, &content)| (at, content)).collect();
        let mut moves = &function.moves[block.first_move as usize..];
        for instr in function.instrs_of(block) {
            self.copy(&mut state, moves.split_off(..instr.moves as usize).unwrap_or_default())?;
            function.uses(instr).iter().try_for_each(|&arg| self.read(&state, arg))?;
            if instr.role != Role::Phis && instr.role != Role::PhiArgs && !is_addressable(function, instr) {
                return Err(Error::internal(format!("the register allocation breaks a constraint of {:?}", instr.op)));
            }
            if instr.role == Role::Phis {
                function.defs(instr).iter().try_for_each(|&phi| self.read(&state, phi))?;
            }
            self.define(&mut state, function.defs(instr));
        }
        block.edges.iter().try_fold(false, |again, edge| {
            Ok(again | (self.follow(index, edge, state.clone())? && edge.target as usize <= index))
        })
    }

    fn follow(&mut self, block: usize, edge: &Edge, mut state: State) -> Result<bool> {
        let function = self.function;
        self.copy(&mut state, &function.copies_on(&function.blocks[block], edge).collect::<Vec<_>>())?;
        // An undefined phi holds whatever is there.
        let phis = &function.args[function.blocks[edge.target as usize].phis()];
        for (&phi, _) in phis
            .iter()
            .zip(&function.args[function.blocks[block].phi_args()])
            .filter(|(_, arg)| edge.lanes && arg.kind == Kind::Absent)
        {
            self.write(&mut state, phi);
        }
        let mut changed = false;
        for (file, entry) in
            self.entries[edge.target as usize].iter_mut().enumerate().filter(|&(file, _)| edge.carries(FILES[file]))
        {
            let known = entry.get_or_insert_with(|| {
                state.iter().filter(|(at, _)| at.0 == file).map(|(&at, &content)| (at, content)).collect()
            });
            let before = known.len();
            known.retain(|location, content| state.get(location) == Some(content));
            changed |= known.len() < before;
        }
        Ok(changed)
    }
}

fn is_addressable(function: &Function, instr: &Instr) -> bool {
    let (defs, uses) = (function.defs(instr), function.uses(instr));
    let is_run = |words: &[Arg]| {
        let is_contiguous =
            || words.iter().zip(words[0].reg..).all(|(word, reg)| word.reg == reg && word.kind == words[0].kind);
        !words[0].is_virtual()
            || words.iter().all(|word| word.reg != Arg::NOWHERE)
                && (words[0].has(ArgFlags::SCATTERED)
                    || is_contiguous() && words[0].reg.is_multiple_of(alignment(words[0].kind, words.len())))
    };
    let overlaps =
        |def: &Arg, others: &[Arg]| others.iter().any(|other| (other.kind, other.reg) == (def.kind, def.reg));
    let tied = |args: &[Arg]| args.iter().filter(|arg| arg.has(ArgFlags::TIED)).map(|arg| arg.reg).collect::<Vec<_>>();
    operands(defs).chain(operands(uses)).all(is_run)
        && tied(defs) == tied(uses)
        && defs
            .iter()
            .enumerate()
            .filter(|(_, def)| def.is_virtual())
            .all(|(index, def)| !(overlaps(def, &defs[..index]) || def.has(ArgFlags::EARLY) && overlaps(def, uses)))
}
