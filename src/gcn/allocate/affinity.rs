//! Which register a value would like: one that saves a copy into a tuple or a phi, or that shortens an encoding.

use super::file::Set;
use super::{Allocator, alignment};
use crate::gcn::machine::{Arg, ArgFlags, Function, Instr, Kind, Role, Traits, operand_len};
use crate::isa::Operand;
use crate::recycled::refill;
use std::ops::Range;

const NONE: u32 = u32::MAX;
/// How many phis and copies ahead a value looks.
const FORESIGHT: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Affinities(Vec<Affinity>);

#[derive(Clone, Copy, Debug)]
struct Affinity {
    /// The register that it has had, or has been promised.
    wish: u16,
    /// Its place among the arguments, in the first tuple that reads it.
    tuple: u32,
    /// The phi, copy or accumulation that takes it over.
    heir: u32,
    /// Of a phi, its first and its last source.
    sources: [u32; 2],
    /// Its place among the arguments, if it is a word of a wide result.
    made_in: u32,
}

impl Affinity {
    #[inline]
    fn is_indifferent(&self) -> bool {
        (self.wish, self.tuple & self.heir & self.sources[0]) == (Arg::NOWHERE, NONE)
    }
}

impl Affinities {
    #[inline(never)]
    pub(super) fn collect(&mut self, function: &Function) {
        let indifferent = Affinity { wish: Arg::NOWHERE, tuple: NONE, heir: NONE, sources: [NONE; 2], made_in: NONE };
        refill(&mut self.0, function.files.len(), indifferent);
        for block in &function.blocks {
            // In a simple instruction, only an accumulator can matter.
            for instr in function.instrs_of(block).iter().filter(|instr| !instr.has(Traits::SIMPLE) | (instr.uses > 2))
            {
                self.note_operands(function, instr);
            }
            for (phi, arg) in function.phis_after(block).filter(|(phi, arg)| phi.kind == arg.kind) {
                // The phi's other sources should leave room for the rest of a wide result.
                self.0[phi.index()].tuple = self.0[phi.index()].tuple.min(self.0[arg.index()].made_in);
                let sources = &mut self.0[phi.index()].sources;
                sources[usize::from(sources[0] != NONE)] = arg.value;
                if arg.value != phi.value && (arg.has(ArgFlags::LAST) || self.0[arg.index()].heir == NONE) {
                    self.0[arg.index()].heir = phi.value;
                }
            }
        }
    }

    #[inline]
    fn note_operands(&mut self, function: &Function, instr: &Instr) {
        const MATTERS: ArgFlags =
            ArgFlags::CONTINUES.union(ArgFlags::PINNED).union(ArgFlags::TIED).union(ArgFlags::SHORTENS);
        if instr.defs > 1 && function.args[instr.first as usize + 1].has(ArgFlags::CONTINUES) {
            let defs = function.defs(instr);
            for (place, def) in
                (instr.first..).zip(&defs[..operand_len(defs)]).filter(|(_, def)| def.kind == Kind::Vector)
            {
                self.0[def.index()].made_in = place;
            }
        }
        let skipped = 2 * u16::from(instr.has(Traits::SIMPLE));
        let (uses, start) =
            (&function.uses(instr)[skipped.into()..], instr.use_range().start as u32 + u32::from(skipped));
        for (index, arg) in (start..).zip(uses).filter(|(_, arg)| arg.has(MATTERS) && arg.is_virtual()) {
            if arg.has(ArgFlags::PINNED) {
                self.0[arg.index()].wish = arg.reg;
            } else if arg.has(ArgFlags::CONTINUES) {
                for place in [index - 1, index] {
                    let tuple = &mut self.0[function.args[place as usize].index()].tuple;
                    *tuple = place.min(*tuple);
                }
            } else if arg.has(ArgFlags::LAST) && function.defs(instr)[0].kind == arg.kind {
                self.0[arg.index()].heir = function.defs(instr)[0].value;
            }
        }
    }

    pub(super) fn has_heir(&self, value: u32) -> bool {
        self.0[value as usize].heir != NONE
    }

    /// The value and those that take it over in turn.
    #[inline]
    fn line(&self, value: u32) -> impl Iterator<Item = &Affinity> {
        std::iter::successors(self.0.get(value as usize), |affinity| self.0.get(affinity.heir as usize)).take(FORESIGHT)
    }

    /// Notes where a value went, so that its heirs follow.
    #[inline]
    pub(super) fn settle(&mut self, value: u32, reg: u16) {
        self.0[value as usize].wish = reg;
        let heir = self.0[value as usize].heir;
        if let Some(heir) = self.0.get_mut(heir as usize).filter(|heir| heir.wish == Arg::NOWHERE) {
            heir.wish = reg;
        }
    }

    /// Its own wish, and then where its sources are.
    #[inline]
    fn wishes(&self, affinity: &Affinity) -> [u16; 3] {
        let of = |source: u32| self.0.get(source as usize).map_or(Arg::NOWHERE, |source| source.wish);
        [affinity.wish, of(affinity.sources[0]), of(affinity.sources[1])]
    }

    pub(super) fn wish_of_phi(&self, phi: u32, free: Set) -> Option<u16> {
        let [own, first, last] = self.wishes(&self.0[phi as usize]);
        let agreed = if first == last { first } else { own };
        [agreed, own, first, last].into_iter().find(|&reg| free.contains(reg))
    }
}

/// The register of the operand that a result had best overwrite: a dying accumulator, or the source of a copy.
#[inline(always)]
pub(super) fn inheritance(def: &Arg, instr: &Instr, uses: &[Arg]) -> u16 {
    let wanted = if instr.role == Role::Copy { ArgFlags::LAST } else { ArgFlags::LAST | ArgFlags::SHORTENS };
    uses.last().filter(|arg| arg.flags.contains(wanted) & (arg.kind == def.kind)).map_or(Arg::NOWHERE, |arg| arg.reg)
}

impl Allocator {
    /// The register for a one-word result that has no wishes, if one is at hand.
    #[inline(always)]
    pub(super) fn choose_at_once(&self, def: Arg, inherited: u16) -> Option<u16> {
        let file = &self.files[def.file()];
        let is_plain = !def.has(ArgFlags::SHORTENS) && self.affinities.0[def.index()].is_indifferent();
        is_plain.then(|| if inherited < file.limit { Some(inherited) } else { file.lowest_at_hand() })?
    }

    /// The first register for a result, among those that are `available` without a move.
    #[inline(never)]
    pub(super) fn choose(&mut self, args: &[Arg], instr: &Instr, range: Range<usize>, available: Set) -> Option<u16> {
        let (defs, uses) = (&args[range.clone()], &args[instr.use_range()]);
        let (def, len) = (defs[0], defs.len() as u16);
        if def.has(ArgFlags::PINNED | ArgFlags::TIED) {
            let is_tied = |arg: &&Arg| arg.has(ArgFlags::TIED);
            let earlier = args[instr.first as usize..range.start].iter().filter(is_tied).count();
            let tied = || uses.iter().filter(is_tied).nth(earlier).map(|arg| arg.reg);
            return if def.has(ArgFlags::PINNED) { Some(def.reg) } else { tied() }
                .filter(|&reg| available.has_run(reg, len));
        }
        let file = &self.files[def.file()];
        let allowed = available & file.allowed;
        if def.has(ArgFlags::SHORTENS) && !self.affinities.has_heir(def.value) && available.has_run(Operand::VCC, len) {
            return Some(Operand::VCC);
        }
        let inherited = Some(inheritance(&def, instr, uses)).filter(|&reg| len == 1 && allowed.contains(reg));
        if len == 1 && self.affinities.0[def.index()].is_indifferent() {
            return inherited.or_else(|| file.lowest(allowed, 1, 1));
        }
        self.follow_wishes(args, defs, allowed, inherited)
    }

    #[inline]
    fn follow_wishes(&mut self, args: &[Arg], defs: &[Arg], allowed: Set, inherited: Option<u16>) -> Option<u16> {
        let (def, len, align) = (defs[0], defs.len() as u16, alignment(defs[0].kind, defs.len()));
        let fits = |base: u16| allowed.contains(base) && base & (align - 1) == 0 && allowed.has_run(base, len);
        for (offset, def) in (0..).zip(defs) {
            for affinity in self.affinities.line(def.value) {
                if let Some(base) = self
                    .affinities
                    .wishes(affinity)
                    .map(|reg| reg.wrapping_sub(offset))
                    .into_iter()
                    .find(|&base| fits(base))
                {
                    return Some(base);
                }
            }
        }
        let in_tuple = self.join_tuple(args, defs, allowed, inherited);
        in_tuple.or(inherited).or_else(|| self.files[def.file()].lowest(allowed, len, align))
    }

    /// Finds room for the tuple that a result will be part of, and promises the other words their registers.
    #[inline]
    fn join_tuple(&mut self, args: &[Arg], defs: &[Arg], allowed: Set, inherited: Option<u16>) -> Option<u16> {
        let in_tuple = |(offset, def): (u16, &Arg)| {
            self.affinities
                .line(def.value)
                .find(|affinity| affinity.tuple != NONE)
                .map(|affinity| (offset, affinity.tuple as usize))
        };
        let (offset, place) = (0..).zip(defs).find_map(in_tuple)?;
        let start = (0..=place).rfind(|&index| !args[index].has(ArgFlags::CONTINUES))?;
        let words = &args[start..][..operand_len(&args[start..])];
        let (kind, len, position) = (defs[0].kind, words.len() as u16, ((place - start) as u16).checked_sub(offset)?);
        let (align, file) = (alignment(kind, words.len().max(defs.len())), &self.files[defs[0].file()]);
        if words[0].kind != kind || position % alignment(kind, defs.len()) != 0 {
            return None;
        }
        let location = |word: &Arg| self.locations[word.index()];
        let suits = |base: u16| {
            let is_usable = |(reg, word): (u16, &Arg)| allowed.contains(reg) || location(word) == reg;
            base < 256
                && base.is_multiple_of(align)
                && (base..).zip(words).all(is_usable)
                && allowed.has_run(base + position, defs.len() as u16)
        };
        let beside = (0..)
            .zip(words)
            .map(|(index, word)| location(word).wrapping_sub(index))
            .chain(inherited.map(|reg| reg.wrapping_sub(position)))
            .find(|&base| suits(base));
        let is_scattered = words[1].has(ArgFlags::SCATTERED) && kind != Kind::Scalar;
        let fresh = || (allowed & !file.promised).run_starts(len.max(position + defs.len() as u16), align).first();
        let base = beside
            .or_else(|| fresh().filter(|_| !is_scattered || words.iter().all(|word| location(word) == Arg::NOWHERE)))?;
        for (reg, word) in (base..).zip(words) {
            let affinity = &mut self.affinities.0[word.index()];
            if affinity.wish == Arg::NOWHERE {
                affinity.wish = reg;
                self.files[kind as usize].promised.insert(reg);
            }
        }
        Some(base + position)
    }
}
