//! Runs a module twice, as IR in the interpreter and as machine code in the emulator, and compares the two.
//!
//! The module needs no resources: the check makes up a world in which it can run.

mod compare;
mod frozen;
mod gcn;
mod kernel;
mod launch;

mod r600;
mod roles;
mod runner;
mod search;
mod steer;
mod world;

use crate::Strictness;
use crate::emulator::Mix;
use crate::interpreter::{Plan, Stop, StopKind};
use amdgcn::ir::{Convention, Module};
use amdgcn::target::Chip;
use amdgcn::{Compiler, Error, Options, Result};
use launch::Profile;
use runner::Runner;
use std::fmt;
use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The same seed gives the same inputs and the same report.
    pub seed: u64,
    pub effort: Effort,
}

/// How long to look for inputs, for each entry point.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The runs to compare even if they reach no new block.
    pub runs: u32,
    /// Up to this many more, as long as they take little time.
    pub spare_runs: u32,
    /// How often the search aims at a block before it gives that one up.
    pub patience: u32,
    /// About how many wave instructions both sides together may run; more for a large entry point.
    pub steps: u64,
    /// The machine is taken to run as many as the interpreter, so that any code of a module gets the same inputs.
    pub ignores_code: bool,
}

impl Effort {
    /// For a fuzzer, which gains more from another program than from other inputs.
    pub const QUICK: Self = Self { runs: 2, spare_runs: 0, patience: 2, steps: 40_000, ignores_code: false };
}

impl Default for Effort {
    fn default() -> Self {
        Self { runs: 4, spare_runs: 16, patience: 40, steps: 200_000, ignores_code: false }
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub verdict: Verdict,
    pub figures: Figures,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Defined outputs were compared, and all agreed.
    Pass,
    Inconclusive(Failure),
    Fail(Failure),
}

/// What went wrong, or what stood in the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub message: String,
    /// The origin of the IR's instruction, as in [`Error::origin`].
    pub origin: Option<u32>,
    /// The machine's instruction, with its offset.
    pub instruction: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub part: u64,
    pub whole: u64,
}

/// How much a verdict rests on. They add up over modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    /// Those that ran on both sides.
    pub runs: u64,
    /// The IR's blocks, stores and exports that ran in them.
    pub blocks: Share,
    pub stores: Share,
    pub exports: Share,
    /// The words of output that the IR defines closely enough for a wrong one to show.
    pub telling: Share,
    /// The wave instructions that the machine ran, and their kinds where the chip is no VLIW one.
    pub executed: u64,
    pub mix: Mix,
}

/// Compiles the module, with the compiler's own checks on, and checks the object that comes out.
pub fn compiled(compiler: &mut Compiler, module: &Module, options: &Options, settings: Settings) -> Result<Report> {
    let program = compiler.compile(module, &Options { verify: true, ..*options })?;
    let bytes = amdgcn::object::elf(&program);
    check(module, compiler.chip(), &bytes, options.relaxed_float, Strictness::Own, settings)
}

/// Checks an ELF object that any compiler made of the module. `relaxed_float` is as in [`Options`].
pub fn object(
    module: &Module,
    chip: &'static Chip,
    bytes: &[u8],
    relaxed_float: bool,
    settings: Settings,
) -> Result<Report> {
    check(module, chip, bytes, relaxed_float, Strictness::Foreign, settings)
}

/// The verdict is the worst of those on the module's entry points.
fn check(
    module: &Module,
    chip: &'static Chip,
    bytes: &[u8],
    relaxed_float: bool,
    strictness: Strictness,
    settings: Settings,
) -> Result<Report> {
    let unusable = |fault: crate::Fault| Error::invalid(fault.detail());
    let object = Loaded::new(bytes, chip, module).map_err(unusable)?;
    let (mut verdicts, mut figures) = (Vec::new(), Figures::default());
    for (id, function) in &module.functions {
        if function.convention == Convention::Callable || function.blocks.is_empty() {
            continue;
        }
        let plan = match Plan::new(module, id, chip, relaxed_float) {
            Ok(plan) => plan,
            Err(stop) => {
                verdicts.push(Verdict::Inconclusive(Failure::of(module, &stop)));
                continue;
            }
        };
        let profile = Profile::new(&plan).map_err(|error| error.at(function.origin))?;
        let machine = object.runner(&plan, &profile, strictness).map_err(unusable)?;
        let report = search::Search::new(&plan, &profile, &*machine, settings.seed, settings.effort).run();
        verdicts.push(report.verdict);
        figures += report.figures;
    }
    let worst = verdicts.into_iter().min_by_key(|verdict| match verdict {
        Verdict::Fail(_) => 0,
        Verdict::Inconclusive(_) => 1,
        Verdict::Pass => 2,
    });
    Ok(Report {
        verdict: worst.unwrap_or_else(|| Verdict::Inconclusive(Failure::new("it has no entry point"))),
        figures,
    })
}

/// An object, for the emulator of its chip.
enum Loaded {
    Gcn(crate::loader::Object),
    Vliw(crate::r600::Object),
}

impl Loaded {
    fn new(bytes: &[u8], chip: &'static Chip, module: &Module) -> crate::Result<Self> {
        if chip.vliw.is_some() {
            crate::r600::Object::load(bytes, chip).map(Self::Vliw)
        } else {
            gcn::load(bytes, chip, module).map(Self::Gcn)
        }
    }

    fn runner<'a>(
        &'a self,
        plan: &'a Plan,
        profile: &'a Profile,
        strictness: Strictness,
    ) -> crate::Result<Box<dyn Runner + 'a>> {
        Ok(match self {
            Self::Gcn(object) => Box::new(gcn::Machine::new(plan, profile, object, strictness)?),
            Self::Vliw(object) => Box::new(r600::Machine::new(plan, object, strictness)?),
        })
    }
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), origin: None, instruction: None }
    }

    fn of(module: &Module, stop: &Stop) -> Self {
        let message = match &stop.kind {
            StopKind::Unsupported(what) => format!("the interpreter cannot run {what}"),
            StopKind::Undefined(why) => format!("with the inputs that were tried, {why}"),
            StopKind::StepLimit => "the IR reaches the step limit".into(),
        };
        Self { origin: Some(module[stop.at].origin), ..Self::new(message) }
    }
}

impl Share {
    fn count(&mut self, is_part: bool) {
        *self += Self { part: is_part.into(), whole: 1 };
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        (self.part, self.whole) = (self.part + other.part, self.whole + other.whole);
    }
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        self.runs += other.runs;
        self.blocks += other.blocks;
        self.stores += other.stores;
        self.exports += other.exports;
        self.telling += other.telling;
        self.executed += other.executed;
        self.mix += other.mix;
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} runs", self.runs)?;
        let unknown = Share { part: self.telling.whole - self.telling.part, ..self.telling };
        for (name, Share { part, whole }) in
            [("blocks", self.blocks), ("stores", self.stores), ("exports", self.exports), ("outputs unknown", unknown)]
        {
            if let Some(percent) = (100 * part).checked_div(whole) {
                write!(out, ", {name} {part}/{whole} ({percent}%)")?;
            }
        }
        Ok(())
    }
}
