//! Inline assembly: its constraints, and the operands in its text. The back end assembles it once registers are known.

use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::ir::{Gpu, InlineAsm, Type, Value};
use crate::opt::expand::words_for;
use crate::opt::{Assembly, Format, Home, Id, Location, Marks, Node, Op, Piece};
use crate::target::VGPRS;
use crate::{Error, Result};

const MOST_OPERANDS: usize = 64;
const MOST_WORDS: usize = 32;
/// The constraints that take a number.
const IMMEDIATES: [char; 8] = ['i', 'n', 'I', 'J', 'A', 'B', 'C', 'D'];

impl Lowerer<'_> {
    pub(super) fn inline_assembly(&mut self, index: u32, operands: &[Value], ty: Type) -> Result<Slot> {
        let asm = &self.module.asms[index as usize];
        let is_blank = asm.text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with(';'));
        match (asm.constraints.as_str(), operands) {
            ("", []) if is_blank => Ok(self.effect(Gpu::WaveBarrier, &[], ty)),
            // Mesa's optimisation barrier.
            ("=v,0" | "=s,0", &[operand]) if is_blank && self.type_of(operand).bits() == ty.bits() => {
                let mut words = self.lane_words(operand)?;
                words.iter_mut().for_each(|word| *word = self.b.append(Node::new(Op::Opaque, Format::B32, &[*word])));
                let lanes = self.unpack(&words, ty);
                Ok(self.keep(&lanes))
            }
            _ => self.assembly_block(asm, operands, ty),
        }
    }

    fn assembly_block(&mut self, asm: &InlineAsm, operands: &[Value], ty: Type) -> Result<Slot> {
        let constraints = |mark: char| asm.constraints.split(',').filter_map(move |text| text.strip_prefix(mark));
        let (types, mut assembly) =
            (self.leaves(ty)?, Assembly { has_effects: asm.side_effects, ..Assembly::default() });
        if types.len() + operands.len() > MOST_OPERANDS {
            return Err(Error::limit(format!("inline assembly may have at most {MOST_OPERANDS} operands")));
        }
        for (constraint, &(ty, _)) in constraints('=').zip(&types) {
            let early = constraint.strip_prefix('&');
            match self.location(early.unwrap_or(constraint), ty)? {
                Location::M0 | Location::Tied(_) => return Err(unknown(constraint)),
                location => assembly.outputs.push((Id::UNDEF, location, early.is_some())),
            }
        }
        let (mut names, mut args): (Vec<_>, _) = ((0..types.len()).map(Piece::Operand).collect(), Lanes::new());
        let inputs = asm.constraints.split(',').filter(|text| !text.is_empty() && !text.starts_with(['=', '~']));
        for (constraint, &operand) in inputs.zip(operands) {
            names.push(self.assembly_input(constraint, operand, &types, &mut assembly, &mut args)?);
        }
        constraints('~').try_for_each(|clobber| self.clobber(clobber, &mut assembly))?;
        assembly.template.pieces = cut_template(&asm.text, &names, self.b.assemblies.len())?;
        (assembly.template.outputs, assembly.template.origin) = (types.len(), self.b.origin);
        if assembly.has_effects || assembly.writes_memory {
            self.note_write();
        }
        let node = self.b.node_with(Op::Assembly, Format::Bool, &args).imm(self.b.assemblies.len() as u32);
        let (block, mut lanes) = (self.b.append(node.marks(Marks::KEEP)), Lanes::new());
        for ((id, location, _), &(ty, _)) in assembly.outputs.iter_mut().zip(&types) {
            let home = if let Location::Vector(_) = location { Home::Divergent } else { Home::Scalar };
            let output = Node::new(Op::Output, Format::B32, &[block]).words(self.registers_for(ty, *location) as u8);
            *id = self.b.append(Node { home, ..output.marks(Marks::KEEP) });
            match is_lane_mask(ty, *location) {
                true => lanes.push(self.b.intern(Node::new(Op::Gpu(Gpu::InverseBallot), Format::Bool, &[*id]))),
                false => lanes.extend(self.unpack(&self.words_of(*id), ty)),
            }
        }
        self.b.assemblies.push(assembly);
        Ok(self.keep(&lanes))
    }

    /// Adds an input, and returns what stands for it in the text.
    fn assembly_input(
        &mut self,
        constraint: &str,
        operand: Value,
        output_types: &[(Type, u32)],
        assembly: &mut Assembly,
        args: &mut Lanes,
    ) -> Result<Piece> {
        let (ty, mut id) = (self.type_of(operand), self.packed(operand));
        if !constraint.starts_with('{') && constraint.contains(IMMEDIATES) {
            match self.b.wide_constant(id) {
                Some(bits) => return Ok(Piece::Text(spell_number(bits, ty.bits()))),
                None if constraint.contains(['v', 's', 'r']) => {}
                None => return Err(Error::invalid(format!("the operand for {constraint:?} must be a constant"))),
            }
        }
        let location = self.location(constraint, ty)?;
        let actual = match location {
            Location::Tied(output) => {
                let is_free = !assembly.inputs.contains(&location);
                let fits =
                    |&(_, at, _): &_| self.registers_for(ty, at) == self.registers_for(output_types[output].0, at);
                let tied = assembly.outputs.get(output).copied().filter(|output| is_free && fits(output));
                tied.ok_or_else(|| {
                    Error::invalid(format!("the input {constraint:?} needs an output of its size to itself"))
                })?
                .1
            }
            _ => location,
        };
        if is_lane_mask(ty, actual) {
            id = self
                .b
                .append(Node::new(Op::Gpu(Gpu::Ballot), Format::B32, &[id]).words(self.source.wave.mask_words() as u8));
        } else if ty == Type::I1 {
            id = self.b.resize(id, 1, 32, false);
        }
        let position =
            assembly.inputs.iter().filter(|other| !matches!(other, Location::M0 | Location::Tied(_))).count();
        assembly.inputs.push(location);
        args.push(id);
        Ok(match location {
            Location::M0 => Piece::Text("m0".into()),
            Location::Tied(output) => Piece::Operand(output),
            _ => Piece::Operand(output_types.len() + position),
        })
    }

    fn registers_for(&self, ty: Type, location: Location) -> usize {
        if is_lane_mask(ty, location) { self.source.wave.mask_words() as usize } else { words_for(ty.bits()) }
    }

    /// What a constraint asks for. Of several letters, the first that names a register file counts.
    fn location(&self, constraint: &str, ty: Type) -> Result<Location> {
        let (location, count) = match (constraint.parse(), constraint.chars().find(|letter| "vsr{".contains(*letter))) {
            (Ok(output), _) => (Location::Tied(output), None),
            (_, Some('{')) => named_registers(constraint).ok_or_else(|| unknown(constraint))?,
            (_, Some('v')) => (Location::Vector(None), None),
            (_, Some(_)) => (Location::Scalar(None), None),
            _ => return Err(unknown(constraint)),
        };
        let words = self.registers_for(ty, location);
        let is_aligned = !matches!(location, Location::Scalar(Some(first)) if usize::from(first) % words.next_power_of_two().min(4) != 0);
        if words > MOST_WORDS
            || count.is_some_and(|count| usize::from(count) != words)
            || !is_aligned
            || !self.has_registers(location, words)
        {
            let ty = self.module.type_name(ty);
            return Err(Error::invalid(format!("{} cannot hold {ty} in {constraint:?}", self.b.chip.name)));
        }
        Ok(location)
    }

    fn has_registers(&self, location: Location, count: usize) -> bool {
        let (first, limit) = match location {
            Location::Vector(Some(first)) => (first, VGPRS),
            Location::Scalar(Some(first)) => (first, self.b.chip.limits.sgprs),
            Location::Vcc(first) => (first, 2),
            Location::M0 => (0, 1),
            _ => return true,
        };
        usize::from(first) + count <= limit as usize
    }

    /// M0 and SCC are taken to be lost in any case, and EXEC must be restored. Other names mean nothing here.
    fn clobber(&self, name: &str, assembly: &mut Assembly) -> Result<()> {
        assembly.writes_memory |= name == "{memory}";
        let Some((first, count)) = named_registers(name) else { return Ok(()) };
        let count = count.unwrap_or(if name == "{vcc}" { 2 } else { 1 });
        if !self.has_registers(first, count.into()) {
            return Err(Error::invalid(format!("{} has no {name}", self.b.chip.name)));
        }
        for word in 0..count {
            let register = match first {
                Location::Vector(Some(first)) => Location::Vector(Some(first + word)),
                Location::Scalar(Some(first)) => Location::Scalar(Some(first + word)),
                Location::Vcc(first) => Location::Vcc(first + word),
                _ => continue,
            };
            assembly.clobbers.extend(Some(register).filter(|register| !assembly.clobbers.contains(register)));
        }
        Ok(())
    }
}

fn unknown(constraint: &str) -> Error {
    Error::unsupported(format!("the constraint {constraint:?} is not supported here"))
}

/// A boolean in SGPRs has a bit for each lane.
fn is_lane_mask(ty: Type, location: Location) -> bool {
    ty == Type::I1 && matches!(location, Location::Scalar(_) | Location::Vcc(_))
}

/// The first register of `{v7}`, `{s[4:5]}` or `{vcc}`, and how many if it says so.
fn named_registers(constraint: &str) -> Option<(Location, Option<u16>)> {
    let name = constraint.strip_prefix('{')?.strip_suffix('}')?;
    let (file, numbers): (fn(_) -> _, _) = match (name, name.split_at_checked(1)?) {
        ("vcc" | "vcc_lo", _) => return Some((Location::Vcc(0), None)),
        ("vcc_hi", _) => return Some((Location::Vcc(1), None)),
        ("m0", _) => return Some((Location::M0, None)),
        (_, ("v", numbers)) => (Location::Vector, numbers),
        (_, ("s", numbers)) => (Location::Scalar, numbers),
        _ => return None,
    };
    let Some(range) = numbers.strip_prefix('[') else { return Some((file(Some(numbers.parse().ok()?)), None)) };
    let range = range.strip_suffix(']')?;
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let (first, last) = (first.parse().ok()?, last.parse::<u16>().ok()?);
    Some((file(Some(first)), Some(last.checked_sub(first)?.checked_add(1)?)))
}

/// Small numbers are signed, so that they are inline constants at any width.
fn spell_number(bits: u64, width: u32) -> String {
    let unused = 64 - width.clamp(2, 64);
    match (bits << unused) as i64 >> unused {
        small @ -16..=64 => small.to_string(),
        _ => format!("{:#x}", bits << unused >> unused),
    }
}

/// Cuts the text at `$0`, `${0}`, `${0:modifier}`, `$$` and `${:uid}`.
fn cut_template(mut text: &str, names: &[Piece], unique: usize) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once('$') {
        let digits = rest.len() - rest.trim_start_matches(|letter: char| letter.is_ascii_digit()).len();
        let braced = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let reference;
        (reference, text) = braced.unwrap_or(rest.split_at(if rest.starts_with('$') { 1 } else { digits }));
        let piece = match reference.split_once(':').unwrap_or((reference, "")) {
            ("$", _) => Some(Piece::Text("$".into())),
            ("", "uid") => Some(Piece::Text(unique.to_string())),
            ("", "comment") => Some(Piece::Text(";".into())),
            ("", "private") => Some(Piece::Text(".L".into())),
            (number, "" | "r" | "c") => number.parse().ok().and_then(|number: usize| names.get(number).cloned()),
            _ => None,
        };
        let piece = piece.ok_or_else(|| Error::invalid(format!("the inline assembly has no operand {reference:?}")))?;
        pieces.extend([Piece::Text(before.into()), piece]);
    }
    pieces.push(Piece::Text(text.into()));
    Ok(pieces)
}
