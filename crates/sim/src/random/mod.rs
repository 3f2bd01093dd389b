//! Random shaders for the check to run, and a reducer for those that fail.
//!
//! A shader is a tree of statements over a few typed variables, put into SSA form as it is made. It ends, has no
//! undefined behaviour and no races, and stores or exports what it computes. A result that the IR leaves open, such
//! as an approximation, goes straight to an output, so that no branch or address depends on it.

mod control;
mod expressions;
mod graphics;
mod lanes;
mod memory;
mod products;
mod reduce;
mod shader;

pub use reduce::reduce;

use amdgcn::ir::{BinaryOp, Builder, Convention, IntPredicate, Module, Type, Value};
use amdgcn::target::{Chip, Features, Quirks};
use amdgcn::{Error, Result};
use control::{Flow, Target};
use fastrand::Rng;
use shader::Resources;

bitflags::bitflags! {
    /// What a shader may contain, beyond arithmetic on `i32` and stores of its results.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Classes: u32 {
        const COMPUTE = 1 << 0;
        const PIXEL = 1 << 1;
        const VERTEX = 1 << 2;
        const IFS = 1 << 3;
        const LOOPS = 1 << 4;
        /// Breaks, continues and returns, out of any number of levels.
        const EXITS = 1 << 5;
        const SWITCHES = 1 << 6;
        const IRREDUCIBLE = 1 << 7;
        /// Branches on which lanes disagree.
        const DIVERGENCE = 1 << 8;
        /// Variables of type `i1`, and so phis of it.
        const BOOLEANS = 1 << 9;
        /// `i8` and `i16`.
        const NARROW = 1 << 10;
        /// `i64`.
        const WIDE = 1 << 11;
        const HALF = 1 << 12;
        const FLOAT = 1 << 13;
        const DOUBLE = 1 << 14;
        const VECTORS = 1 << 15;
        const DIVISION = 1 << 16;
        /// Bit counts, bit fields, saturation, roots and the like.
        const INTRINSICS = 1 << 17;
        const CROSS_LANE = 1 << 18;
        const WHOLE_WAVE = 1 << 19;
        const IMAGES = 1 << 20;
        /// Samples with implicit derivatives.
        const DERIVATIVES = 1 << 21;
        /// Kill and demote.
        const DISCARD = 1 << 22;
        const BUFFERS = 1 << 23;
        const GLOBAL = 1 << 24;
        const LDS = 1 << 25;
        const ATOMICS = 1 << 26;
        const PRIVATE = 1 << 27;
        /// Many values that live at once, in SGPRs or in VGPRs.
        const PRESSURE = 1 << 28;
        /// Stores through pointers beside implicit derivatives. LLVM lets helper lanes run these; we do not.
        const HELPER_STORES = 1 << 29;
        /// Dot products and matrix products.
        const PRODUCTS = 1 << 30;
        const KERNEL = 1 << 31;

        const STAGES = Self::COMPUTE.bits() | Self::PIXEL.bits() | Self::VERTEX.bits() | Self::KERNEL.bits();
    }
}

/// What the VLIW chips lack, or what their kernels cannot reach.
const NOT_ON_VLIW: Classes = Classes::STAGES
    .difference(Classes::KERNEL)
    .union(Classes::DOUBLE)
    .union(Classes::CROSS_LANE)
    .union(Classes::WHOLE_WAVE)
    .union(Classes::IMAGES)
    .union(Classes::DERIVATIVES)
    .union(Classes::DISCARD)
    .union(Classes::BUFFERS)
    .union(Classes::PRODUCTS);

/// The shader of this seed. It has about half of the allowed classes: leaving some out lets the others be met in depth.
pub fn generate(chip: &'static Chip, seed: u64, allowed: Classes) -> Result<Module> {
    let mut dice = crate::dice(seed);
    if chip.vliw.is_some_and(|vliw| !vliw.has(Quirks::COMPUTE)) {
        return Err(chip.lacks("kernels, and random programs for the VLIW chips are kernels"));
    }
    let allowed = if chip.vliw.is_some() { allowed - NOT_ON_VLIW } else { allowed };
    let stages = [
        (Classes::COMPUTE, Convention::Cs),
        (Classes::COMPUTE, Convention::Cs),
        (Classes::PIXEL, Convention::Ps),
        (Classes::VERTEX, if chip.has(Features::NGG_ONLY) { Convention::Gs } else { Convention::Vs }),
        // HSA needs flat addresses.
        (
            if chip.has(Features::FLAT) || chip.vliw.is_some() { Classes::KERNEL } else { Classes::empty() },
            Convention::Kernel,
        ),
    ];
    let stages: Vec<_> = stages.into_iter().filter(|stage| allowed.intersects(stage.0)).collect();
    let (_, stage) = dice.choice(stages).ok_or_else(|| Error::invalid("every stage has been switched off"))?;
    let favoured = Classes::IFS | Classes::LOOPS | Classes::DIVERGENCE | Classes::FLOAT | Classes::DERIVATIVES;
    let [any, second_chance] = [(); 2].map(|()| Classes::from_bits_truncate(dice.u32(..)));
    let classes = allowed & (any | favoured & second_chance);
    let mut b = Builder::new();
    let resources = shader::begin(&mut b, &mut dice, chip, stage, classes)?;
    let statements = dice.u32(3..24);
    let generator = Generator {
        b,
        dice,
        chip,
        stage,
        classes,
        resources,
        variables: Vec::new(),
        targets: Vec::new(),
        flow: Flow::START,
        statements,
    };
    generator.run()
}

/// How far the lanes of a wave are meant to agree on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    /// Made of constants and SGPR arguments alone, so the whole group surely agrees.
    Invariant,
    /// Made of other such variables. A divergent branch may yet set its lanes apart.
    Uniform,
    Divergent,
}

#[derive(Clone, Copy)]
struct Variable {
    value: Value,
    spread: Spread,
    /// Inside a loop, only those that have a phi in its header.
    writable: bool,
}

struct Generator {
    b: Builder,
    dice: Rng,
    chip: &'static Chip,
    stage: Convention,
    classes: Classes,
    resources: Resources,
    variables: Vec<Variable>,
    /// Where an exit can lead, from the outermost place in.
    targets: Vec<Target>,
    flow: Flow,
    /// How many may still be made.
    statements: u32,
}

type Statement = fn(&mut Generator) -> Result<()>;

/// Each with its weight, and the classes of which it needs one. One that does not suit its place makes nothing.
#[rustfmt::skip]
const STATEMENTS: &[(u32, Classes, Statement)] = &[
    (10, Classes::empty(), Generator::assignment),
    (2, Classes::empty(), Generator::output_expression),
    (5, Classes::IFS, Generator::conditional),
    (4, Classes::LOOPS, Generator::counted_loop),
    (6, Classes::EXITS, Generator::exit),
    (2, Classes::SWITCHES, Generator::switch),
    (1, Classes::IRREDUCIBLE, Generator::tangle),
    (1, Classes::INTRINSICS, Generator::approximation),
    (3, Classes::CROSS_LANE, Generator::cross_lane),
    (2, Classes::WHOLE_WAVE, Generator::reduction),
    (2, Classes::IMAGES, Generator::image_access),
    (5, Classes::DERIVATIVES, Generator::derivatives),
    (3, Classes::DISCARD, Generator::discard),
    (2, Classes::GLOBAL, Generator::constant_load),
    (2, Classes::BUFFERS, Generator::buffer_load),
    (5, memory::ARENAS, Generator::arena_access),
    (2, Classes::ATOMICS, Generator::atomic),
    (2, Classes::LDS, Generator::exchange),
    (1, Classes::ATOMICS, Generator::streamout_counter),
    (2, Classes::PRODUCTS, Generator::dot_product),
    (2, Classes::PRODUCTS, Generator::matrix_product),
    (1, Classes::PRESSURE, Generator::pressure),
];

impl Generator {
    fn run(mut self) -> Result<Module> {
        self.declare_variables()?;
        self.open_arenas()?;
        self.with_target(|this| {
            while this.statements > 0 {
                this.statement()?;
            }
            Ok(())
        })?;
        self.end()?;
        self.b.finish()
    }

    fn statement(&mut self) -> Result<()> {
        self.statements = self.statements.saturating_sub(1);
        let classes = self.classes;
        let allowed = || STATEMENTS.iter().filter(|row| row.1.is_empty() || classes.intersects(row.1));
        let mut lot = self.dice.u32(..allowed().map(|row| row.0).sum::<u32>());
        let chosen = allowed().find(|row| lot.checked_sub(row.0).map(|rest| lot = rest).is_none());
        chosen.map_or(Ok(()), |row| row.2(self))
    }

    /// A few statements, and at least an assignment most of the time.
    fn body(&mut self) -> Result<()> {
        if !self.one_in(5) {
            self.assignment()?;
        }
        (0..self.dice.u32(..4)).try_for_each(|_| if self.statements > 0 { self.statement() } else { Ok(()) })
    }

    fn assignment(&mut self) -> Result<()> {
        let Some(index) = self.writable(Spread::Uniform) else { return Ok(()) };
        let Variable { value, spread, .. } = self.variables[index];
        // Most uniform variables should stay uniform.
        if spread == Spread::Divergent || self.flow.is_whole || self.one_in(2) {
            self.variables[index].value = self.expression(self.b.type_of(value), spread)?;
        }
        Ok(())
    }

    fn writable(&mut self, least: Spread) -> Option<usize> {
        let fits = |&index: &usize| self.variables[index].writable && self.variables[index].spread >= least;
        let candidates: Vec<_> = (0..self.variables.len()).filter(fits).collect();
        self.dice.choice(candidates)
    }

    /// Lets a result of any type flow into a variable, or else into an output.
    fn keep(&mut self, value: Value, spread: Spread) -> Result<()> {
        let Some(index) = self.writable(spread).filter(|_| !self.one_in(4)) else { return self.output(value) };
        let old = self.variables[index].value;
        let (ty, new) = (self.b.type_of(old), self.convert(value, self.b.type_of(old))?);
        let mix = if ty.is_float() { BinaryOp::FAdd } else { BinaryOp::Xor };
        self.variables[index].value = if self.dice.bool() { new } else { self.b.binary(mix, old, new)? };
        Ok(())
    }

    /// [`Self::keep`] for a result that has no meaning in a pixel shader's helper lanes.
    fn keep_without_helpers(&mut self, value: Value, spread: Spread) -> Result<()> {
        if self.stage == Convention::Ps { self.output(value) } else { self.keep(value, spread) }
    }

    fn output_expression(&mut self) -> Result<()> {
        let (ty, spread) = (self.any_type(), self.any_spread());
        let value = self.expression(ty, spread)?;
        self.output(value)
    }

    fn allows(&self, classes: Classes) -> bool {
        self.classes.contains(classes)
    }

    fn is_compute(&self) -> bool {
        self.resources.threads.is_some()
    }

    /// Whether every lane of the wave is sure to be here.
    fn has_all_lanes(&self) -> bool {
        let fills_waves = self.resources.threads.is_some_and(|threads| threads % self.resources.wave.lanes() == 0);
        self.flow.is_converged && self.flow.is_whole && fills_waves
    }

    fn may_store_through_pointers(&self) -> bool {
        self.stage != Convention::Ps || !self.allows(Classes::DERIVATIVES) || self.allows(Classes::HELPER_STORES)
    }

    fn chip_has(&self, features: Features) -> bool {
        self.chip.has(features)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.dice.u32(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.usize(..choices.len())]
    }

    fn any_spread(&mut self) -> Spread {
        self.pick(&[Spread::Invariant, Spread::Uniform, Spread::Divergent, Spread::Divergent])
    }

    /// The same bits in every element.
    fn splat(&mut self, ty: Type, bits: u64) -> Result<Value> {
        let element = self.b.constant(ty.element(), bits)?;
        self.b.constant_splat(ty.lanes(), element)
    }

    fn with_constant(&mut self, op: BinaryOp, value: Value, bits: u64) -> Result<Value> {
        let constant = self.splat(self.b.type_of(value), bits)?;
        self.b.binary(op, value, constant)
    }

    fn compare_with(&mut self, predicate: IntPredicate, value: Value, bits: u64) -> Result<Value> {
        let constant = self.splat(self.b.type_of(value), bits)?;
        self.b.icmp(predicate, value, constant)
    }

    /// An `i32` that has no bits outside `mask`.
    fn masked(&mut self, spread: Spread, mask: u32) -> Result<Value> {
        let value = self.operand(Type::I32, spread, 1)?;
        self.with_constant(BinaryOp::And, value, mask.into())
    }
}
