//! Looks for inputs that reach every block of an entry point and part the lanes at every branch that can part them,
//! and compares the two sides on each that reaches more.
//!
//! The first genomes are fresh. Later ones are bred from a genome that came to the branch before a block which has not
//! run, or from one whose run had to be given up.

use super::compare::{Comparison, telling, vague_output};
use super::frozen::Frozen;
use super::launch::Profile;
use super::roles::{Roles, roles};
use super::runner::{Finished, Runner};
use super::steer::Steering;
use super::world::{Genome, MOODS, World};
use super::{Effort, Failure, Figures, Report, Share, Verdict};
use crate::emulator::Group;
use crate::interpreter::{Launch, Plan, Races, Site, StopKind, Trace};
use crate::{Fault, Rule, dice};
use amdgcn::ir::{Block, Effects, Gpu, Intrinsic, Op, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use fastrand::Rng;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// How often a run is repeated because it found races or words to plant.
const RESTARTS: usize = 3;
/// What it costs to set up a run, in steps.
const RUN_COST: u64 = 100;
/// A larger entry point gets this many more steps for each of its instructions.
const STEPS_PER_INSTRUCTION: u64 = 100;
/// How many times in a row the inputs of a run that was given up are mended before others are tried.
const MENDINGS: u32 = 3;

pub struct Search<'a> {
    plan: &'a Plan<'a>,
    profile: &'a Profile,
    machine: &'a dyn Runner,
    roles: Roles,
    effort: Effort,
    dice: Rng,
    /// What ran in the runs that were compared.
    ran: EntitySet<Value>,
    varied: EntitySet<Value>,
    split: EntitySet<Value>,
    /// For each block, the last such run's genome that came to its end.
    reached_by: SecondaryMap<Block, Option<Rc<Genome>>>,
    figures: Figures,
    /// The runs in which most outputs were telling.
    good_runs: u32,
    /// The most telling outputs that a run had.
    most_telling: u64,
    /// The genomes of all compared runs that had outputs.
    parents: Vec<Rc<Genome>>,
    /// How often the search has aimed at each goal.
    tries: FxHashMap<Goal, u32>,
    fresh_genomes: usize,
    first_mood: usize,
    steps: u64,
    /// The steps taken when a block last ran for the first time.
    last_gain: u64,
    step_limit: u64,
    /// Why the last run proved nothing.
    obstacle: Failure,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    /// To go from a block that has run to one that has not.
    Edge(Block, Block),
    /// To send a wave's lanes both ways at the end of a block.
    Split(Block),
}

/// What might make a run tell more.
enum Remedy {
    /// Smaller inputs to these instructions.
    Shrink(Vec<Value>),
    /// Other inputs to this one.
    Vary(Value),
}

impl<'a> Search<'a> {
    pub fn new(plan: &'a Plan, profile: &'a Profile, machine: &'a dyn Runner, seed: u64, effort: Effort) -> Self {
        let size = plan.steps().count() as u64;
        let step_limit = effort.steps / 8 + 4 * size;
        let effort = Effort { steps: effort.steps + STEPS_PER_INSTRUCTION * size, ..effort };
        Self {
            plan,
            profile,
            machine,
            roles: roles(plan),
            effort,
            dice: dice(seed),
            ran: EntitySet::new(),
            varied: EntitySet::new(),
            split: EntitySet::new(),
            reached_by: SecondaryMap::new(),
            figures: Figures::default(),
            good_runs: 0,
            most_telling: 0,
            parents: Vec::new(),
            tries: FxHashMap::default(),
            fresh_genomes: 0,
            first_mood: (seed % MOODS as u64) as usize,
            steps: 0,
            last_gain: 0,
            step_limit,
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
        while let Some(mut genome) = self.next_genome() {
            for _ in 0..=MENDINGS {
                match self.try_genome(&genome)?.filter(|_| self.steps < self.budget()) {
                    Some(Remedy::Shrink(instructions)) => self.steering(&mut genome).shrink(&instructions),
                    Some(Remedy::Vary(instruction)) => self.steering(&mut genome).vary(&[instruction]),
                    None => break,
                }
            }
        }
        Ok(())
    }

    /// An entry point gets more time while there is nothing to show for it, and less once no new block turns up.
    fn budget(&self) -> u64 {
        let steps = self.effort.steps;
        if self.figures.telling.part == 0 { 8 * steps } else { (2 * steps).min(self.last_gain + steps / 3) }
    }

    fn steering<'s>(&'s mut self, genome: &'s mut Genome) -> Steering<'s> {
        Steering { plan: self.plan, roles: &self.roles, genome, dice: &mut self.dice, partly: false }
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

    /// The goals that have not been given up. Splits wait until no block is left to aim at.
    fn goals(&self) -> Vec<Goal> {
        let (module, patience) = (self.plan.module, self.effort.patience);
        let reached = || self.blocks().filter(|&block| self.has_run(block));
        let edges = reached().flat_map(|from| {
            module.successors(from).filter(|&to| !self.has_run(to)).map(move |to| Goal::Edge(from, to))
        });
        let edges: Vec<Goal> = edges.filter(|&goal| self.tries(goal) < patience).collect();
        if !edges.is_empty() {
            return edges;
        }
        let could_split = |&block: &Block| {
            self.terminator(block).is_some_and(|last| self.varied.contains(last) && !self.split.contains(last))
        };
        reached().filter(could_split).map(Goal::Split).filter(|&goal| self.tries(goal) < patience / 4).collect()
    }

    fn tries(&self, goal: Goal) -> u32 {
        self.tries.get(&goal).copied().unwrap_or(0)
    }

    fn wants_more_runs(&self) -> bool {
        let Effort { runs, spare_runs, steps, .. } = self.effort;
        self.good_runs < runs || self.good_runs < runs + spare_runs && self.steps < steps / 8
    }

    fn next_genome(&mut self) -> Option<Genome> {
        let goals = self.goals();
        let wants_fresh = self.wants_more_runs() && self.fresh_genomes < 2 * self.effort.patience as usize;
        if self.steps >= self.budget() || goals.is_empty() && !wants_fresh {
            return None;
        }
        let candidates = [(); 2].map(|()| self.dice.choice(&goals).copied());
        let is_fresh_turn = self.fresh_genomes < 2 || self.dice.u32(..8) <= u32::from(wants_fresh);
        match candidates.into_iter().flatten().min_by_key(|&goal| self.tries(goal)) {
            Some(goal) if !is_fresh_turn => self.bred_genome(goal),
            _ => Some(self.fresh_genome()),
        }
    }

    fn bred_genome(&mut self, goal: Goal) -> Option<Genome> {
        *self.tries.entry(goal).or_default() += 1;
        let (from, to, partly) = match goal {
            Goal::Edge(from, to) => (from, to, false),
            Goal::Split(from) => (from, self.plan.module.successors(from).nth(self.dice.usize(..2))?, true),
        };
        let (mut genome, terminator) = (Genome::clone(self.reached_by[from].as_ref()?), self.terminator(from)?);
        Steering { partly, ..self.steering(&mut genome) }.toward(terminator, to);
        Some(genome)
    }

    /// It may inherit some genes, since those can be all that gets past an early exit.
    fn fresh_genome(&mut self) -> Genome {
        let parent = self.dice.choice(&self.parents).filter(|_| self.dice.u32(..3) != 0);
        let mut genes = parent.map(|parent| parent.genes.clone()).unwrap_or_default();
        let is_argument =
            |site: &Site| matches!(self.plan.module[self.plan.slots[site.slot()].producer].op, Op::Param(_));
        genes.retain(|site, _| is_argument(site) || self.dice.bool());
        self.fresh_genomes += 1;
        Genome { seed: self.dice.u64(..), mood: self.first_mood + self.fresh_genomes - 1, genes }
    }

    fn try_genome(&mut self, genome: &Genome) -> Result<Option<Remedy>, Verdict> {
        let (plan, roles) = (self.plan, std::mem::take(&mut self.roles));
        let (mut planted, mut races) = (FxHashMap::default(), Races::default());
        let mut result = Ok(None);
        for _ in 0..=RESTARTS {
            let (known_plants, known_races) = (planted.len(), races.len());
            let mut world = World::new(plan, &roles, genome, planted);
            let launch = self.profile.launch(plan, &mut world);
            let trace = plan.run(&launch, &mut world, races, self.step_limit);
            let tables = launch.waves.len() * plan.slots.len() / 64 + trace.memory.cells.len() / 8;
            self.steps += trace.steps + RUN_COST + tables as u64;
            let is_settled = world.planted.len() == known_plants;
            if is_settled
                && (trace.stop.is_some() || trace.memory.races.len() == known_races || !self.is_wanted(&launch, &trace))
            {
                result = self.judge(&world, &launch, &trace);
                break;
            }
            (planted, races) = (world.planted, trace.memory.races);
        }
        self.roles = roles;
        result
    }

    fn is_new(&self, trace: &Trace) -> bool {
        trace.ran.iter().any(|value| !self.ran.contains(value))
            || trace.split.iter().any(|value| !self.split.contains(value))
    }

    /// Whether a run is worth the emulator's time. One whose outputs are all unknown is not, wherever it went.
    fn is_wanted(&self, launch: &Launch, trace: &Trace) -> bool {
        let is_new = self.is_new(trace);
        (is_new || self.wants_more_runs()) && {
            let Share { part, whole } = telling(self.plan, launch, trace);
            if is_new { part != 0 || whole == 0 } else { 2 * part > whole || part > self.most_telling }
        }
    }

    fn judge(&mut self, world: &World, launch: &Launch, trace: &Trace) -> Result<Option<Remedy>, Verdict> {
        if let Some(stop) = &trace.stop {
            self.obstacle = Failure::of(self.plan.module, stop);
            return match stop.kind {
                StopKind::Unsupported(_) => Err(Verdict::Inconclusive(self.obstacle.clone())),
                StopKind::Undefined(_) => Ok(Some(Remedy::Shrink(vec![stop.at]))),
                StopKind::StepLimit => {
                    // The shader may simply be long.
                    self.step_limit += if self.figures.telling.part == 0 { self.step_limit / 2 } else { 0 };
                    let branches = trace.ran.iter().filter(|&value| self.plan.module[value].op.is_terminator());
                    Ok(Some(Remedy::Shrink(branches.collect())))
                }
            };
        }
        let telling = telling(self.plan, launch, trace);
        let is_good = 2 * telling.part > telling.whole;
        let blame = if is_good { None } else { trace.first_doubt.or_else(|| vague_output(trace)) };
        if let Some(blame) = blame {
            let origin = Some(self.plan.module[blame].origin);
            self.obstacle = Failure { origin, ..Failure::new("its outputs depend on what the IR leaves open") };
        }
        if !self.is_wanted(launch, trace) {
            return Ok(blame.filter(|_| self.good_runs == 0 || self.is_new(trace)).map(Remedy::Vary));
        }
        if !self.compare(world, launch, trace)? {
            return Ok(trace.first_doubt.map(Remedy::Vary));
        }
        if self.figures.telling.part == 0 || trace.ran.iter().any(|value| !self.ran.contains(value)) {
            self.last_gain = self.steps;
        }
        self.ran.extend(trace.ran.iter());
        self.varied.extend(trace.varied.iter());
        self.split.extend(trace.split.iter());
        let genome = Rc::new(world.genome.clone());
        for block in self.plan.block_order() {
            if self.terminator(block).is_some_and(|last| trace.ran.contains(last)) {
                self.reached_by[block] = Some(genome.clone());
            }
        }
        self.figures.runs += 1;
        self.figures.telling += telling;
        self.good_runs += u32::from(is_good);
        self.most_telling = self.most_telling.max(telling.part);
        self.parents.extend((telling.part != 0).then_some(genome));
        Ok(blame.map(Remedy::Vary))
    }

    /// Runs the machine code. False if what the interpreter did not know leaves nothing to compare.
    fn compare(&mut self, world: &World, launch: &Launch, trace: &Trace) -> Result<bool, Verdict> {
        // No instruction of the IR becomes so many of the machine's.
        let step_limit = if trace.first_doubt.is_some() { 4 * self.step_limit } else { 200 * trace.steps + 100_000 };
        let frozen = Frozen::new(world, trace);
        let Finished { outcome, steps, group } =
            self.machine.run(launch, &frozen, step_limit).map_err(|fault| verdict_on(&fault))?;
        self.steps += if self.effort.ignores_code { trace.steps } else { steps };
        let comparison = Comparison { plan: self.plan, launch, trace, frozen: &frozen, code: self.machine };
        match outcome {
            Err(fault) if trace.first_doubt.is_some() && fault.depends_on_data() => Ok(false),
            Err(fault) => Err(verdict_on(&fault)),
            Ok(()) if comparison.is_tainted() => Ok(false),
            Ok(()) => {
                self.figures.executed += steps;
                self.figures.mix += group.as_ref().map(Group::mix).unwrap_or_default();
                comparison.run(group.as_ref()).map(|()| true).map_err(|failure| Verdict::Fail(*failure))
            }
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
