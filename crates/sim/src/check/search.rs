//! Looks for inputs that reach every block of an entry point, and compares the two sides on each that reaches more.
//!
//! The first genomes are fresh. Later ones are bred from a genome that came to the branch before a block which has not
//! run, or from one whose run had to be given up.

use super::compare::Comparison;
use super::devices::Frozen;
use super::launch::Profile;
use super::machine::Machine;
use super::roles::{Roles, roles};
use super::steer::Steering;
use super::world::{Genome, World, dice};
use super::{Effort, Failure, Figures, Report, Share, Verdict};
use crate::emulator::Devices;
use crate::interpreter::{Launch, Plan, Races, StopKind, Trace};
use crate::{Fault, Rule};
use amdgcn::ir::{Block, Effects, Gpu, Intrinsic, Op, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use fastrand::Rng;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// How often a run is repeated because it found races or words to plant.
const RESTARTS: usize = 3;
/// What it costs to set up a run, in steps.
const RUN_COST: u64 = 100;
/// How many times in a row the inputs of a run that was given up are mended before others are tried.
const MENDINGS: u32 = 6;

pub struct Search<'a> {
    plan: &'a Plan<'a>,
    profile: &'a Profile,
    machine: &'a Machine<'a>,
    roles: Roles,
    effort: Effort,
    dice: Rng,
    /// What ran in the runs that were compared.
    ran: EntitySet<Value>,
    /// For each block, the last such run's genome that came to its end.
    reached_by: SecondaryMap<Block, Option<Rc<Genome>>>,
    figures: Figures,
    /// The runs in which most outputs were telling.
    good_runs: u32,
    fresh_genomes: usize,
    steps: u64,
    step_limit: u64,
    /// Why the last run proved nothing.
    obstacle: Failure,
}

/// How one genome fared.
enum Trial {
    Compared,
    /// It reached nothing new.
    Idle,
    /// Other inputs to this instruction may help.
    Blocked(Option<Value>),
}

impl<'a> Search<'a> {
    pub fn new(plan: &'a Plan, profile: &'a Profile, machine: &'a Machine, seed: u64, effort: Effort) -> Self {
        Self {
            plan,
            profile,
            machine,
            roles: roles(plan),
            effort,
            dice: dice(seed),
            ran: EntitySet::new(),
            reached_by: SecondaryMap::new(),
            figures: Figures::default(),
            good_runs: 0,
            fresh_genomes: 0,
            steps: 0,
            step_limit: effort.steps / 8,
            obstacle: Failure::new("it has no outputs that are defined"),
        }
    }

    pub fn run(mut self) -> Report {
        let verdict = self.explore().err().unwrap_or_else(|| match self.figures.telling.part {
            0 => Verdict::Inconclusive(self.obstacle.clone()),
            _ => Verdict::Pass,
        });
        self.count_coverage();
        Report { verdict, figures: self.figures }
    }

    fn explore(&mut self) -> Result<(), Verdict> {
        let (mut blocked, mut idle_trials): (Option<(Genome, Value, u32)>, u32) = (None, 0);
        while idle_trials < self.effort.patience && self.steps < self.budget() {
            let (genome, mendings) = match blocked.take() {
                Some((mut genome, at, mendings)) => {
                    self.steering(&mut genome).shrink(at);
                    (genome, mendings + 1)
                }
                None => match self.next_genome() {
                    Some(genome) => (genome, 0),
                    None => break,
                },
            };
            idle_trials += 1;
            match self.try_genome(&genome)? {
                Trial::Compared => idle_trials = 0,
                Trial::Blocked(Some(at)) if mendings < MENDINGS => blocked = Some((genome, at, mendings)),
                Trial::Blocked(_) | Trial::Idle => {}
            }
        }
        Ok(())
    }

    /// An entry point gets more time while there is nothing to show for it.
    fn budget(&self) -> u64 {
        self.effort.steps * if self.figures.telling.part == 0 { 8 } else { 1 }
    }

    fn steering<'s>(&'s mut self, genome: &'s mut Genome) -> Steering<'s> {
        Steering { plan: self.plan, roles: &self.roles, genome, dice: &mut self.dice }
    }

    fn terminator(&self, block: Block) -> Option<Value> {
        self.plan.module.blocks[block].last.expand()
    }

    fn has_run(&self, block: Block) -> bool {
        self.terminator(block).is_some_and(|last| self.ran.contains(last))
    }

    /// Blocks that end in `unreachable` are not meant to run.
    fn blocks(&self) -> impl Iterator<Item = Block> {
        let can_run =
            |&block: &Block| self.terminator(block).is_some_and(|last| self.plan.module[last].op != Op::Unreachable);
        self.plan.block_order().filter(can_run)
    }

    fn next_genome(&mut self) -> Option<Genome> {
        let module = self.plan.module;
        let edges = self
            .blocks()
            .filter(|&block| self.has_run(block))
            .flat_map(|from| module.successors(from).map(move |to| (from, to)));
        let frontier: Vec<_> = edges.filter(|&(_, to)| !self.has_run(to)).collect();
        let wants_fresh = self.good_runs < self.effort.runs;
        let is_fresh_turn = self.fresh_genomes < 2 || self.dice.u32(..8) < if wants_fresh { 3 } else { 1 };
        match self.dice.choice(frontier) {
            Some((from, to)) if !is_fresh_turn => {
                let (mut genome, terminator) = (Genome::clone(self.reached_by[from].as_ref()?), self.terminator(from)?);
                self.steering(&mut genome).toward(terminator, to);
                Some(genome)
            }
            None if !wants_fresh => None,
            _ => {
                self.fresh_genomes += 1;
                Some(Genome { seed: self.dice.u64(..), mood: self.fresh_genomes - 1, genes: FxHashMap::default() })
            }
        }
    }

    fn try_genome(&mut self, genome: &Genome) -> Result<Trial, Verdict> {
        let (plan, roles) = (self.plan, std::mem::take(&mut self.roles));
        let (mut planted, mut races) = (FxHashMap::default(), Races::default());
        let mut result = Ok(Trial::Blocked(None));
        for _ in 0..=RESTARTS {
            let (known_plants, known_races) = (planted.len(), races.len());
            let mut world = World::new(plan, &roles, genome, planted);
            let launch = self.profile.launch(plan, &mut world);
            let trace = plan.run(&launch, &mut world, races, self.step_limit);
            self.steps += trace.steps + RUN_COST;
            let is_settled = world.planted.len() == known_plants;
            if is_settled
                && (trace.stop.is_some() || trace.memory.races.len() == known_races || !self.is_wanted(&trace))
            {
                result = self.judge(&world, &launch, &trace);
                break;
            }
            (planted, races) = (world.planted, trace.memory.races);
        }
        self.roles = roles;
        result
    }

    fn is_wanted(&self, trace: &Trace) -> bool {
        self.good_runs < self.effort.runs || trace.ran.iter().any(|value| !self.ran.contains(value))
    }

    fn judge(&mut self, world: &World, launch: &Launch, trace: &Trace) -> Result<Trial, Verdict> {
        if let Some(stop) = &trace.stop {
            self.obstacle = Failure::of(self.plan.module, stop);
            match stop.kind {
                StopKind::Unsupported(_) => return Err(Verdict::Inconclusive(self.obstacle.clone())),
                // The shader may simply be long.
                StopKind::StepLimit if self.figures.runs == 0 => self.step_limit *= 2,
                _ => {}
            }
            return Ok(Trial::Blocked(Some(stop.at)));
        }
        if !self.is_wanted(trace) {
            return Ok(Trial::Idle);
        }
        if let Some(doubt) = trace.first_doubt {
            let origin = Some(self.plan.module[doubt].origin);
            self.obstacle = Failure { origin, ..Failure::new("lanes depend on a choice that the IR leaves open") };
        }
        let Some(telling) = self.compare(world, launch, trace)? else { return Ok(Trial::Blocked(trace.first_doubt)) };
        let is_new = trace.ran.iter().fold(false, |is_new, value| self.ran.insert(value) | is_new);
        let genome = Rc::new(world.genome.clone());
        for block in self.plan.block_order() {
            if self.terminator(block).is_some_and(|last| trace.ran.contains(last)) {
                self.reached_by[block] = Some(genome.clone());
            }
        }
        self.figures.runs += 1;
        self.figures.telling += telling;
        let is_good = 2 * telling.part > telling.whole;
        self.good_runs += u32::from(is_good);
        Ok(if is_good || is_new { Trial::Compared } else { Trial::Idle })
    }

    /// Runs the machine code. `None` if what the interpreter did not know leaves nothing to compare.
    fn compare(&mut self, world: &World, launch: &Launch, trace: &Trace) -> Result<Option<Share>, Verdict> {
        // No instruction of the IR becomes so many of the machine's.
        let step_limit = if trace.first_doubt.is_some() { 4 * self.step_limit } else { 200 * trace.steps + 100_000 };
        let (mut group, own) = self.machine.start(launch, step_limit).map_err(|fault| verdict_on(&fault))?;
        let frozen = Frozen::new(world, trace, own);
        let result = group.run(&mut Devices { memory: &mut &frozen, images: &mut &frozen, attributes: &mut &frozen });
        self.steps += group.steps();
        let (plan, code) = (self.plan, &self.machine.code);
        let comparison =
            Comparison { plan, launch, trace, frozen: &frozen, group: &group, code, telling: Share::default() };
        let depends_on_data =
            |rule| matches!(rule, Rule::StrayAddress | Rule::Undefined | Rule::StepLimit | Rule::Trap);
        match result {
            Err(fault) if trace.first_doubt.is_some() && depends_on_data(fault.rule()) => Ok(None),
            Err(fault) => Err(verdict_on(&fault)),
            Ok(()) if comparison.is_tainted() => Ok(None),
            Ok(()) => comparison.run().map(Some).map_err(|failure| Verdict::Fail(*failure)),
        }
    }

    fn count_coverage(&mut self) {
        let mut figures = self.figures;
        self.blocks().for_each(|block| figures.blocks.count(self.has_run(block)));
        for value in self.plan.steps() {
            let share = match self.plan.module[value].op {
                Op::Intrinsic(Intrinsic::Gpu(Gpu::Export | Gpu::ExportCompressed), _) => &mut figures.exports,
                Op::Intrinsic(Intrinsic::Gpu(_), _) => continue,
                Op::Intrinsic(intrinsic, _) if intrinsic.effects().contains(Effects::WRITES) => &mut figures.stores,
                Op::Store(..) | Op::AtomicRmw(..) | Op::CmpXchg(..) => &mut figures.stores,
                _ => continue,
            };
            share.count(self.ran.contains(value));
        }
        self.figures = figures;
    }
}

fn verdict_on(fault: &Fault) -> Verdict {
    let failure = Failure {
        instruction: fault.place().map(|place| format!("{:#x}: {}", place.offset, place.instruction)),
        ..Failure::new(match fault.place() {
            Some(place) => format!("wave {}: {}: {}", place.wave, fault.rule(), fault.detail()),
            None => fault.to_string(),
        })
    };
    if fault.rule() == Rule::Unsupported { Verdict::Inconclusive(failure) } else { Verdict::Fail(failure) }
}
