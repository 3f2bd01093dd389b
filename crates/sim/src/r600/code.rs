//! Machine code. A clause is decoded and checked when it first runs.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use amdgcn::r600::isa::{AluText, Bundle, Control, Fetch, Operands, control_flow};
use amdgcn::target::{Chip, Family};

use super::rules::{self, AluRules, Dispute, illegal};
use crate::memory::little_endian;
use crate::{Fault, Place, Result, Rule};

/// The bytes in a unit of the addresses in code.
pub const UNIT: u64 = 8;

/// One program. Cheap to clone, and the clones share what has been decoded.
#[derive(Clone)]
pub struct Code(Rc<Program>);

struct Program {
    chip: &'static Chip,
    family: Family,
    lanes: u32,
    words: Vec<u32>,
    /// For each address, the control-flow instruction there.
    steps: Vec<OnceCell<Rc<Step>>>,
    /// What each address that was decoded turned out to hold.
    kinds: RefCell<BTreeMap<u32, Kind>>,
}

#[derive(Clone, Copy)]
enum Kind {
    Bundle,
    Fetch,
}

/// A control-flow instruction, and its clause if it has one.
pub(super) struct Step {
    pub control: Control,
    pub bundles: Vec<Checked<Bundle>>,
    pub fetches: Vec<Checked<Fetch>>,
}

pub(super) struct Checked<T> {
    pub address: u32,
    pub instruction: T,
    pub dispute: Dispute,
}

impl Code {
    /// `bytes` start with the program's first instruction, and may go on with anything.
    pub fn new(chip: &'static Chip, bytes: &[u8]) -> Result<Self> {
        let vliw = chip.vliw.ok_or_else(|| Fault::invalid(format!("{} is no VLIW chip", chip.name)))?;
        let words: Vec<u32> = bytes.chunks_exact(4).map(little_endian).collect();
        let steps = vec![OnceCell::new(); words.len() / 2];
        let (family, lanes) = (vliw.family, vliw.lanes);
        Ok(Self(Rc::new(Program { chip, family, lanes, words, steps, kinds: RefCell::default() })))
    }

    pub fn chip(&self) -> &'static Chip {
        self.0.chip
    }

    pub fn family(&self) -> Family {
        self.0.family
    }

    /// The lanes of a wave.
    pub fn lanes(&self) -> u32 {
        self.0.lanes
    }

    /// The instruction or the bundle `offset` bytes from the start, as in a listing.
    pub fn text(&self, offset: u64) -> String {
        let (family, address) = (self.family(), (offset / UNIT) as u32);
        let rest = self.0.words.get(2 * address as usize..).unwrap_or_default();
        let text = match self.0.kinds.borrow().get(&address) {
            Some(Kind::Bundle) => Bundle::decode(family, rest).ok().map(|bundle| {
                let text = |&(_, alu): &_| AluText { alu, literals: &bundle.literals }.to_string();
                bundle.instructions.iter().map(text).collect::<Vec<_>>().join("; ")
            }),
            Some(Kind::Fetch) => rest.first_chunk().and_then(|&at| Some(Fetch::decode(family, at).ok()?.to_string())),
            None => rest.first_chunk().and_then(|&at| Some(Control::decode(family, at).ok()?.to_string())),
        };
        text.map_or_else(|| "no instruction".into(), |text| text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// What is wrong with the clauses whatever their data, disputed rules included.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (mut at, _) in (0..).zip(control_flow(self.family(), &self.0.words)) {
            match self.step(&mut at) {
                Err(fault) => faults.push(fault.at(self.place(0, at))),
                Ok(step) => {
                    let bundles = step.bundles.iter().map(|bundle| (bundle.address, bundle.dispute));
                    let all = bundles.chain(step.fetches.iter().map(|fetch| (fetch.address, fetch.dispute)));
                    faults.extend(
                        all.filter_map(|(at, rule)| Some(Fault::new(Rule::Hazard, rule?).at(self.place(0, at)))),
                    );
                }
            }
        }
        faults
    }

    pub(super) fn place(&self, wave: u32, address: u32) -> Place {
        let offset = u64::from(address) * UNIT;
        Place { wave, offset, instruction: self.text(offset) }
    }

    fn units(&self, address: u32, count: usize) -> Result<&[u32]> {
        let words = self.0.words.get((address as usize).saturating_mul(2)..).and_then(|rest| rest.get(..2 * count));
        words.ok_or_else(|| illegal("the program leaves its code"))
    }

    /// After a fault, `at` is the address of the instruction that caused it.
    pub(super) fn step(&self, at: &mut u32) -> Result<Rc<Step>> {
        let (words, cell) = (self.units(*at, 1)?, &self.0.steps[*at as usize]);
        if let Some(step) = cell.get() {
            return Ok(step.clone());
        }
        let (start, control) = (*at, Control::decode(self.family(), [words[0], words[1]]).map_err(undecodable)?);
        let mut step = Step { control, bundles: Vec::new(), fetches: Vec::new() };
        match control.operands {
            Operands::AluClause(clause) => step.bundles = self.bundles(clause.address, clause.count, at)?,
            Operands::FetchClause(clause) => step.fetches = self.fetches(&control, clause.address, clause.count, at)?,
            _ => {}
        }
        *at = start;
        Ok(cell.get_or_init(|| Rc::new(step)).clone())
    }

    fn bundles(&self, first: u32, count: u8, at: &mut u32) -> Result<Vec<Checked<Bundle>>> {
        let (mut rest, mut rules) = (self.units(first, count.into())?, AluRules::new(self.chip(), self.family()));
        let mut bundles = Vec::new();
        *at = first;
        while !rest.is_empty() {
            self.0.kinds.borrow_mut().insert(*at, Kind::Bundle);
            let instruction = Bundle::decode(self.family(), rest).map_err(undecodable)?;
            let size = instruction.size();
            rest = &rest[2 * size..];
            bundles.push(Checked { address: *at, dispute: rules.bundle(&instruction, rest.is_empty())?, instruction });
            *at += size as u32;
        }
        Ok(bundles)
    }

    fn fetches(&self, control: &Control, first: u32, count: u8, at: &mut u32) -> Result<Vec<Checked<Fetch>>> {
        rules::fetch_clause(self.family(), count, first)?;
        let (mut checked, mut earlier) = (Vec::new(), Vec::new());
        for (index, &words) in (0..).zip(self.units(first, 2 * usize::from(count))?.as_chunks().0) {
            *at = first + 2 * index;
            self.0.kinds.borrow_mut().insert(*at, Kind::Fetch);
            let instruction = Fetch::decode(self.family(), words).map_err(undecodable)?;
            let dispute = rules::fetch(self.family(), control.op, &earlier, &instruction)?;
            checked.push(Checked { address: *at, instruction, dispute });
            earlier.push(instruction);
        }
        Ok(checked)
    }
}

fn undecodable(error: amdgcn::Error) -> Fault {
    illegal(error.message())
}
