//! The vector ALU: fetch the operands, run a kernel over the lanes, and place its results.
//!
//! The float operations with scalar results run here too, in one lane.

mod compare;
mod dual;
mod fetch;
mod float;
mod integer;
mod kernel;
mod matrix;
mod moves;

use amdgcn::isa::{Field, Form, Format, Op, Operand};
use amdgcn::target::Generation;

pub use kernel::Bench;
pub use moves::run_indexed;

use super::machine::Machine;
use super::step::{Action, Facts};
use crate::math::{Float, Mode, f16};
use crate::{Result, bits, signed_bits};
use fetch::Source;
use kernel::{Kernel, Lane, words};

/// What becomes of the bits of a register outside a narrow result.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Zero,
    Sign,
    Kept,
}

struct Vector {
    kernel: Kernel,
    /// For packed math, two lists: those of the low half and those of the high half.
    passes: Vec<Vec<Source>>,
    shuffles: bool,
    /// Bits of the MODE register that count as set.
    forced_mode: u32,
    /// The first bit and the width of the result in its register.
    field: (u32, u32),
    rest: Rest,
    /// Where the flags go, and whether to EXEC as well.
    mask: Operand,
    sets_exec: bool,
    flags_are_unusable: bool,
    /// The result goes to an SGPR or to SCC, whatever EXEC is.
    is_scalar: bool,
}

pub fn prepare(facts: &Facts) -> Option<Action> {
    if facts.is_matrix_product() {
        return matrix::prepare(facts);
    }
    moves::prepare(facts).or_else(|| dual::prepare(facts)).or_else(|| {
        let vector = Vector::new(facts)?;
        Some(Box::new(move |machine, facts| vector.run(machine, facts)))
    })
}

impl Vector {
    fn new(facts: &Facts) -> Option<Self> {
        let packed = facts.name.strip_prefix("v_pk_");
        let scalar = facts.name.strip_prefix("v_s_").or(facts.name.strip_prefix("s_"));
        let name = packed.or(scalar).or(facts.name.strip_prefix("v_"))?;
        let kernel = match facts.format {
            Format::Vopc | Format::Sopc => compare::find(name),
            _ => integer::find(name, facts).or_else(|| float::find(name, facts.chip.generation)),
        }?;
        let pass = |half| {
            let present = kernel.sources.into_iter().take_while(|ty| ty.bits != 0);
            present.enumerate().map(|(at, ty)| Source::new(facts, at, ty, half)).collect()
        };
        let (field, rest) = placement(facts, if packed.is_some() { 32 } else { kernel.result.bits });
        let ignores_denormal_mode =
            facts.is_before(Generation::Gfx9) && ["min", "max", "med"].iter().any(|stem| name.starts_with(stem));
        let rounds_toward_zero = facts.format == Format::Vinterp && name.contains("_rtz");
        Some(Self {
            passes: if packed.is_some() { vec![pass(Some(0)), pass(Some(1))] } else { vec![pass(None)] },
            shuffles: facts.inst.form.is_dpp() || name.starts_with("permlane"),
            forced_mode: u32::from(ignores_denormal_mode) * 0xf0 + u32::from(rounds_toward_zero) * 0xf,
            field,
            rest,
            mask: facts.inst.dst[usize::from(facts.format != Format::Vopc)],
            sets_exec: name.starts_with("cmpx") || name.starts_with("cmpsx"),
            flags_are_unusable: facts.inst.op == Op::v_div_scale_f64 && facts.is_before(Generation::Gfx7),
            is_scalar: scalar.is_some(),
            kernel,
        })
    }

    fn run(&self, machine: &mut Machine, facts: &Facts) -> Result<()> {
        let mut bench = machine.shared.bench.take().unwrap_or_else(Bench::new);
        let outcome =
            self.compute(machine, facts, &mut bench).map(|lanes| self.write(machine, facts, &mut bench, lanes));
        machine.shared.bench = Some(bench);
        outcome
    }

    /// Returns the lanes that write.
    fn compute(&self, machine: &mut Machine, facts: &Facts, bench: &mut Bench) -> Result<u64> {
        let exec = if self.is_scalar { 1 } else { machine.exec()? };
        bench.count = (u64::BITS - exec.leading_zeros()) as usize;
        let lanes = self.pass(machine, facts, bench, &self.passes[0], exec)?;
        if let Some(sources) = self.passes.get(1) {
            let low = bench.result[0];
            self.pass(machine, facts, bench, sources, exec)?;
            bench.result[0].rearrange(|high| high << 16);
            bench.result[0].merge(&low, 0xffff, lanes);
        }
        Ok(lanes)
    }

    fn pass(
        &self,
        machine: &mut Machine,
        facts: &Facts,
        bench: &mut Bench,
        sources: &[Source],
        exec: u64,
    ) -> Result<u64> {
        let mut lanes = exec;
        for (at, (source, rows)) in sources.iter().zip(&mut bench.sources).enumerate() {
            if at == 0 && self.shuffles {
                lanes = fetch::shuffle(machine, facts, exec, &mut rows[0])?;
            } else {
                source.gather(machine, facts, lanes, rows)?;
            }
            source.modify(facts, rows);
        }
        bench.mode = Mode { register: machine.wave.mode.register | self.forced_mode, ..machine.wave.mode };
        self.kernel.apply(bench);
        if self.kernel.result.is_float && (facts.has(Field::CLAMP) || facts.has(Field::OMOD)) {
            let finish = [finish::<f16>, finish::<f32>, finish::<f64>][self.kernel.result.bits as usize / 32];
            finish(bench, machine.wave.mode, facts);
        }
        Ok(lanes)
    }

    fn write(&self, machine: &mut Machine, facts: &Facts, bench: &mut Bench, lanes: u64) {
        match self.is_scalar {
            true if self.kernel.has_flag => machine.wave.scc = bench.flags.get(0),
            true => machine.wave.write(facts.inst.dst[0], bench.result[0].get(0).into()),
            false => self.write_lanes(machine, facts, bench, lanes),
        }
    }

    fn write_lanes(&self, machine: &mut Machine, facts: &Facts, bench: &mut Bench, lanes: u64) {
        let (first, width) = self.field;
        let written = if self.rest == Rest::Kept { bits(u32::MAX, 0, width) << first } else { u32::MAX };
        match self.rest {
            _ if width == 32 => {}
            Rest::Sign => bench.result[0].rearrange(|word| (signed_bits(word, 0, width) << first) as u32),
            Rest::Zero | Rest::Kept => bench.result[0].rearrange(|word| bits(word, 0, width) << first),
        }
        for (word, row) in bench.result[..words(self.kernel.result)].iter().enumerate() {
            machine.wave.row_mut(facts.inst.dst[0], word).merge(row, written, lanes);
        }
        if self.kernel.has_flag {
            bench.flags.tainted |= if self.flags_are_unusable { lanes } else { 0 };
            let flags = bench.flags.collect().masked(lanes);
            machine.wave.write(self.mask, flags);
            if self.sets_exec {
                machine.wave.write(facts.mask(Operand::EXEC), flags);
            }
        }
    }
}

/// Where a result of `width` bits goes in its register.
fn placement(facts: &Facts, width: u32) -> ((u32, u32), Rest) {
    if facts.inst.form == Form::Sdwa && facts.format != Format::Vopc {
        let rest = [Rest::Zero, Rest::Sign, Rest::Kept, Rest::Kept][facts.get(Field::DST_UNUSED) as usize];
        return (fetch::sdwa_field(facts.get(Field::DST_SEL)), rest);
    }
    if width != 16 {
        return ((0, 32), Rest::Zero);
    }
    let is_high = facts.name.contains("mixhi") || facts.format != Format::Vop3p && facts.get(Field::OP_SEL) & 8 != 0;
    // gfx9 keeps the other half only in its multiply-adds and in the operations that came with `op_sel`.
    let is_new = matches!(facts.format, Format::Vop3 | Format::Vop3p)
        || facts.name.starts_with("v_mac")
        || facts.name.starts_with("v_mad");
    let keeps = match facts.chip.generation {
        Generation::Gfx9 => is_new && !facts.name.contains("legacy"),
        generation => generation >= Generation::Gfx10,
    };
    ((16 * u32::from(is_high), 16), if keeps { Rest::Kept } else { Rest::Zero })
}

/// Applies the output multiplier and the clamp.
fn finish<F: Float + Lane>(bench: &mut Bench, mode: Mode, facts: &Facts) {
    let is_allowed = mode.register & Mode::IEEE == 0 && mode.flushes_results::<F>();
    let multiplies = facts.has(Field::OMOD) && (is_allowed || !facts.is_before(Generation::Gfx12));
    let factor = F::nearest([1.0, 2.0, 4.0, 0.5][facts.get(Field::OMOD) as usize]);
    for lane in 0..bench.count {
        let mut value = F::get(&bench.result, lane);
        if multiplies {
            value = if value.flushed().is_zero() { F::from_raw(0) } else { mode.mul(value, factor).flushed() };
        }
        if facts.has(Field::CLAMP) { mode.clamp(value) } else { value }.put(&mut bench.result, lane);
    }
}
