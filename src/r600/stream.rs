//! The finished code: clauses, the control-flow program that runs them, and the stack that it needs.

use super::bundle::{Bundle, Request, SLOTS};
use super::isa::{self, AluClause, Control, ControlOp, Fetch, FetchClause, Flow, Operands};
use super::machine::Value;
use crate::target::{Quirks, Vliw};
use crate::{Error, Result};
use smallvec::SmallVec;

/// The 64-bit units of an ALU clause, and of the largest bundle with its literals.
const CLAUSE_UNITS: usize = 128;
const BUNDLE_UNITS: usize = SLOTS + 2;
/// An `if` around an ALU clause of up to this many units costs less to run with no lanes than to jump over.
const SHORT_CLAUSE: u8 = 24;
/// The stack's size is counted in this many elements, up to [`MOST_STACK`].
const STACK_UNIT: u32 = 4;
const MOST_STACK: u32 = 255;

/// An `if` that has not ended.
#[derive(Clone, Copy, Debug)]
struct Branch {
    /// Where the `JUMP` is, or the `ELSE` that has taken over from it.
    jump: usize,
    /// The `JUMP` that leads to that `ELSE`.
    first_jump: Option<usize>,
}

#[derive(Debug)]
pub struct Stream {
    vliw: Vliw,
    /// Addresses of clauses count from the start of their own kind of code, until the end.
    controls: Vec<Control>,
    alu_code: Vec<u32>,
    fetch_code: Vec<u32>,
    /// The words of `alu_code` that hold the number of a symbol.
    symbols: Vec<u32>,
    pub bundle: Bundle,
    /// The value in the address register, which lasts for a clause.
    pub address: Option<Value>,
    clause_start: usize,
    /// The open clause, and the last one, must not run without lanes: they kill, wait at a barrier or use LDS.
    is_delicate: bool,
    was_delicate: bool,
    /// The open clause has a `MOVA_INT`.
    loads_address: bool,
    branches: Vec<Branch>,
    /// For each open loop, where it starts and how many breaks there were by then.
    loops: Vec<(usize, usize)>,
    breaks: Vec<usize>,
    stack_elements: u32,
    pub instructions: u32,
}

impl Stream {
    pub fn new(vliw: Vliw) -> Self {
        let (controls, alu_code, fetch_code, symbols, bundle, branches, loops, breaks) = Default::default();
        let (address, clause_start, is_delicate, was_delicate, stack_elements, instructions) = Default::default();
        Self {
            vliw,
            controls,
            alu_code,
            fetch_code,
            symbols,
            bundle,
            address,
            clause_start,
            is_delicate,
            was_delicate,
            loads_address: false,
            branches,
            loops,
            breaks,
            stack_elements,
            instructions,
        }
    }

    pub fn clear(&mut self) {
        self.controls.clear();
        self.alu_code.clear();
        self.fetch_code.clear();
        self.symbols.clear();
        self.branches.clear();
        self.loops.clear();
        self.breaks.clear();
        self.loads_address = false;
        (self.bundle, self.address, self.clause_start, self.is_delicate, self.stack_elements, self.instructions) =
            Default::default();
    }

    fn clause_units(&self) -> usize {
        (self.alu_code.len() - self.clause_start) / 2
    }

    pub fn is_in_clause(&self) -> bool {
        self.clause_units() > 0 || !self.bundle.is_empty()
    }

    /// Whether the bundle after the open one is sure to be in the same clause.
    pub fn has_room_for_next(&self) -> bool {
        self.clause_units() + 2 * BUNDLE_UNITS <= CLAUSE_UNITS
    }

    pub fn end_bundle(&mut self) -> Result<()> {
        self.write_bundle()?;
        if self.clause_units() + BUNDLE_UNITS > CLAUSE_UNITS { self.end_clause() } else { Ok(()) }
    }

    fn write_bundle(&mut self) -> Result<()> {
        if self.bundle.is_empty() {
            return Ok(());
        }
        let alus: SmallVec<[isa::Alu; SLOTS]> = self.bundle.slots.into_iter().flatten().collect();
        let literals: SmallVec<[u32; 4]> = self.bundle.literals().iter().map(|literal| literal.bits).collect();
        let places = (self.alu_code.len() + 2 * alus.len()..).zip(self.bundle.literals());
        self.symbols.extend(places.filter(|(_, literal)| literal.is_symbol).map(|(place, _)| place as u32));
        self.is_delicate |= alus.iter().any(|alu| alu.op == isa::AluOp::LDS);
        self.loads_address |= alus.iter().any(|alu| alu.op == isa::AluOp::MOVA_INT);
        self.instructions += alus.len() as u32;
        self.bundle = self.bundle.next();
        isa::encode_bundle(self.vliw.family, &alus, &literals, &mut self.alu_code)
    }

    pub fn end_clause(&mut self) -> Result<()> {
        self.write_bundle()?;
        if self.clause_units() > 0 {
            let (address, count) = (self.clause_start as u32 / 2, self.clause_units() as u8);
            let alternate = std::mem::take(&mut self.loads_address) && self.vliw.has(Quirks::WATERFALL_BIT);
            let clause = AluClause { address, count, locks: self.bundle.locks, alternate };
            self.controls.push(Control::new(ControlOp::ALU, clause));
            self.was_delicate = std::mem::take(&mut self.is_delicate);
        }
        (self.bundle, self.address, self.clause_start) = (Bundle::default(), None, self.alu_code.len());
        Ok(())
    }

    /// Adds an instruction to the open bundle, or else to the next, or else to a new clause. Without a result it may
    /// take any slot.
    pub fn issue(&mut self, mut request: Request) -> Result<()> {
        for make_room in [|_: &mut Self| Ok(()), Self::end_bundle, Self::end_clause] {
            make_room(self)?;
            if !request.alu.write {
                let [best, _] = self.bundle.channels_for(&self.vliw, request.alu.op);
                request.alu.channel = best.trailing_zeros() as u8 % 4;
            }
            if self.bundle.add(&self.vliw, request) {
                return Ok(());
            }
        }
        Err(Error::internal(format!("{} fits in no bundle", request.alu.op.name())))
    }

    /// Adds an instruction in a bundle of its own, which ends the clause.
    pub fn issue_last(&mut self, request: Request) -> Result<()> {
        self.end_bundle()?;
        self.issue(request)?;
        self.is_delicate = true;
        self.end_clause()
    }

    pub fn control(&mut self, control: Control) -> Result<()> {
        self.end_clause().map(|()| self.controls.push(control))
    }

    /// Adds an instruction that leads to the next one, until it is given another address. Returns its own.
    pub fn flow(&mut self, op: ControlOp, pop_count: u8) -> Result<usize> {
        self.end_clause()?;
        let index = self.controls.len();
        self.controls.push(Control::new(op, Flow { address: index as u32 + 1, pop_count, ..Flow::default() }));
        Ok(index)
    }

    fn aim(&mut self, index: usize, target: usize, pop_count: u8) {
        self.controls[index].operands = Flow { address: target as u32, pop_count, ..Flow::default() }.into();
    }

    pub fn fetch_clause(&mut self, op: ControlOp, fetches: &[Fetch]) -> Result<()> {
        let clause = FetchClause { address: self.fetch_code.len() as u32 / 2, count: fetches.len() as u8 };
        for fetch in fetches {
            self.fetch_code.extend(fetch.encode(self.vliw.family)?);
        }
        self.instructions += fetches.len() as u32;
        self.control(Control::new(op, clause))
    }

    /// The elements on the stack now, with those that the hardware takes for itself.
    fn note_depth(&mut self) -> u32 {
        let Self { vliw, branches, loops, .. } = self;
        let elements = loops.len() as u32 * vliw.stack_entry() + branches.len() as u32 + vliw.stack_reserve;
        self.stack_elements = self.stack_elements.max(elements);
        elements
    }

    /// Starts an `if` for the lanes in which a `PRED_SET` operation holds.
    pub fn begin_if(&mut self, mut test: Request) -> Result<()> {
        (test.alu.update_exec, test.alu.update_predicate) = (true, true);
        self.issue(test)?;
        self.end_clause()?;
        self.branches.push(Branch { jump: 0, first_jump: None });
        let (elements, clause) = (self.note_depth(), self.controls.len() - 1);
        let is_at_boundary = elements % self.vliw.stack_entry() <= 1;
        if self.vliw.has(Quirks::PUSH_AT_BOUNDARY) && is_at_boundary
            || self.vliw.has(Quirks::PUSH_IN_NESTED_LOOPS) && self.loops.len() > 1
        {
            self.flow(ControlOp::PUSH, 0)?;
            self.controls.swap(clause, clause + 1);
            self.aim(clause, clause + 1, 0);
        } else {
            self.controls[clause].op = ControlOp::ALU_PUSH_BEFORE;
        }
        let (jump, innermost) = (self.flow(ControlOp::JUMP, 0)?, self.branches.len() - 1);
        self.branches[innermost].jump = jump;
        Ok(())
    }

    /// The size of the last instruction, if it is a plain ALU clause that comes after `start`.
    fn plain_clause_after(&self, start: usize) -> Option<u8> {
        match self.controls[start + 1..].last()? {
            Control { op: ControlOp::ALU, operands: Operands::AluClause(clause), .. } if !self.was_delicate => {
                Some(clause.count)
            }
            _ => None,
        }
    }

    /// Takes out a `JUMP` that passes only one short clause. Returns where it is if it stays.
    fn drop_short_jump(&mut self, jump: usize) -> Option<usize> {
        let is_short =
            self.controls.len() == jump + 2 && self.plain_clause_after(jump).is_some_and(|units| units <= SHORT_CLAUSE);
        if is_short && self.controls[jump].op == ControlOp::JUMP {
            self.controls.remove(jump);
            return None;
        }
        Some(jump)
    }

    fn innermost_branch(&mut self) -> Result<Branch> {
        self.end_clause()?;
        self.branches.pop().ok_or_else(|| Error::internal("no `if` is open"))
    }

    pub fn begin_else(&mut self) -> Result<()> {
        let Branch { jump, .. } = self.innermost_branch()?;
        let (first_jump, jump) = (self.drop_short_jump(jump), self.flow(ControlOp::ELSE, 1)?);
        first_jump.into_iter().for_each(|first| self.aim(first, jump, 0));
        self.branches.push(Branch { jump, first_jump });
        Ok(())
    }

    pub fn end_if(&mut self) -> Result<()> {
        let Branch { jump: start, first_jump } = self.innermost_branch()?;
        let (jump, pops_in_clause) = if self.controls.pop_if(|last| last.op == ControlOp::ELSE).is_some() {
            (first_jump, self.plain_clause_after(first_jump.unwrap_or(start - 2)).is_some())
        } else {
            let pops_in_clause = self.plain_clause_after(start).is_some();
            (self.drop_short_jump(start), pops_in_clause)
        };
        match self.controls.last_mut() {
            Some(clause) if pops_in_clause => clause.op = ControlOp::ALU_POP_AFTER,
            _ => drop(self.flow(ControlOp::POP, 1)?),
        }
        jump.into_iter().for_each(|jump| self.aim(jump, self.controls.len(), 1));
        Ok(())
    }

    pub fn begin_loop(&mut self) -> Result<()> {
        let start = self.flow(ControlOp::LOOP_START_DX10, 0)?;
        self.loops.push((start, self.breaks.len()));
        self.note_depth();
        Ok(())
    }

    pub fn break_loop(&mut self) -> Result<()> {
        self.flow(ControlOp::LOOP_BREAK, 0).map(|index| self.breaks.push(index))
    }

    pub fn end_loop(&mut self) -> Result<()> {
        let (start, outer_breaks) = self.loops.pop().ok_or_else(|| Error::internal("no loop is open"))?;
        let end = self.flow(ControlOp::LOOP_END, 0)?;
        self.aim(start, end + 1, 0);
        self.aim(end, start + 1, 0);
        (outer_breaks..self.breaks.len()).for_each(|index| self.aim(self.breaks[index], end, 0));
        self.breaks.truncate(outer_breaks);
        Ok(())
    }

    /// The value for the `STACK_SIZE` field.
    pub fn stack_size(&self) -> Result<u32> {
        let size = Some(self.stack_elements.div_ceil(STACK_UNIT)).filter(|&size| size <= MOST_STACK);
        size.ok_or_else(|| Error::limit("the function's branches and loops nest deeper than the chip's stack"))
    }

    /// Appends the program to `code`, and to `symbols` the words of `code` that hold the number of a symbol.
    pub fn finish(&mut self, code: &mut Vec<u32>, symbols: &mut Vec<usize>) -> Result<()> {
        self.end_clause()?;
        let can_end =
            |last: &Control| matches!(last.operands, Operands::Export(_) | Operands::Rat(_) | Operands::MemoryWrite(_));
        if ControlOp::CF_END.exists(self.vliw.family) {
            self.controls.push(Control::new(ControlOp::CF_END, Flow::default()));
        } else if let Some(last) = self.controls.last_mut().filter(|last| can_end(last)) {
            last.end_of_program = true;
        } else {
            self.controls.push(Control { end_of_program: true, ..Control::new(ControlOp::NOP, Flow::default()) });
        }
        self.instructions += self.controls.len() as u32;
        let (start, align) = (code.len(), if self.fetch_code.is_empty() { 1 } else { 2 });
        let fetches = self.controls.len().next_multiple_of(align);
        let alus = fetches + self.fetch_code.len() / 2;
        for control in &mut self.controls {
            match &mut control.operands {
                Operands::FetchClause(clause) => clause.address += fetches as u32,
                Operands::AluClause(clause) => clause.address += alus as u32,
                _ => {}
            }
            code.extend(control.encode(self.vliw.family)?);
        }
        code.resize(start + 2 * fetches, 0);
        code.extend(&self.fetch_code);
        symbols.extend(self.symbols.iter().map(|&word| code.len() + word as usize));
        code.extend(&self.alu_code);
        Ok(())
    }
}
