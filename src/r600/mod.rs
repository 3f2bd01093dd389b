//! The back end for the VLIW chips: R600, R700, Evergreen and Cayman. [`Backend::compile`] is the pipeline.

mod bundle;
mod flow;
pub mod isa;
mod liveness;
mod machine;
mod registers;
mod schedule;
mod select;
pub(crate) mod slots;
mod stream;

use crate::ir::{self, Convention, Module, Rounding, Type};
use crate::object::{CODE_ALIGN, Entry, Kernel, Place, Program, Usage};
use crate::opt::{self, Builder, Home};
use crate::target::{Chip, Quirks, Vliw, WaveSize};
use crate::{Options, Result};

/// The GPRs that the waves of a SIMD share, less the clause temporaries of the two that run.
const GPR_FILE: u32 = 248;

/// The passes, each with the buffers that it keeps between functions.
#[derive(Debug)]
pub(crate) struct Backend {
    vliw: Vliw,
    builder: Builder,
    lowering: opt::Lowering,
    pruner: opt::Pruner,
    merger: opt::Merger,
    plan: flow::Plan,
    selection: select::Selection,
    function: machine::Function,
    liveness: liveness::Liveness,
    scheduler: schedule::Scheduler,
    stream: stream::Stream,
    /// The words of the program's code that hold the number of a symbol, until [`Self::finish`].
    symbols: Vec<usize>,
}

impl Backend {
    pub fn new(chip: &'static Chip, vliw: Vliw) -> Self {
        let (lowering, pruner, merger, plan, selection, function, liveness, scheduler, symbols) = Default::default();
        let (builder, stream) = (Builder::new(chip), stream::Stream::new(vliw));
        Self {
            vliw,
            builder,
            lowering,
            pruner,
            merger,
            plan,
            selection,
            function,
            liveness,
            scheduler,
            stream,
            symbols,
        }
    }

    /// Call once for each module, before its functions.
    pub fn start(&mut self, module: &Module) {
        self.lowering.start(module);
        self.symbols.clear();
    }

    /// Appends one entry point to the program.
    pub fn compile(
        &mut self,
        module: &Module,
        source: &ir::Function,
        options: &Options,
        program: &mut Program,
    ) -> Result<()> {
        let (chip, vliw) = (self.builder.chip, &self.vliw);
        check_entry(chip, vliw, source)?;
        let kernel = (source.convention == Convention::Kernel).then(|| Kernel::new(module, source)).transpose()?;
        let (wave, relaxed_float) = (WaveSize::Wave64, options.relaxed_float);
        let input = opt::Source { module, function: source, kernel: kernel.as_ref(), wave, relaxed_float };
        self.lowering.lower(input, &mut self.builder, program)?;
        let body = &mut self.builder.body;
        opt::structure(body);
        self.pruner.prune(body);
        // There is no scalar unit, whose loads would merge further.
        body.nodes.values_mut().for_each(|node| node.home = Home::Divergent);
        self.merger.merge(body, chip);

        let mut usage = Usage { float_mode: self.builder.float_mode, lds: self.builder.lds, ..Usage::default() };
        let (body, plan) = (&self.builder.body, &mut self.plan);
        plan.make(body);
        self.selection.select(select::Subject { chip, vliw, source, body, plan }, &mut self.function, &mut usage)?;
        self.liveness.analyse(body, &mut self.function)?;
        self.stream.clear();
        let (liveness, is_stressed) = (&self.liveness, options.stress.few_registers);
        let subject = schedule::Subject { vliw, body, plan, liveness, is_stressed };
        let gprs = self.scheduler.schedule(subject, &mut self.function, &mut self.stream)?;

        program.code.resize(program.code.len().next_multiple_of(CODE_ALIGN as usize / 4), 0);
        let offset = 4 * program.code.len() as u32;
        self.stream.finish(&mut program.code, &mut self.symbols)?;
        let (instructions, stack) = (self.stream.instructions, self.stream.stack_size()?);
        let usage = Usage { instructions, vgprs: gprs, stack, waves: GPR_FILE / gprs, ..usage };
        let (name, size) = (source.name.clone(), 4 * program.code.len() as u32 - offset);
        program.entries.push(Entry { name, convention: source.convention, offset, size, usage, kernel });
        Ok(())
    }

    /// Call after the last entry point. The constants follow the code, so only now do they have their offsets.
    pub fn finish(&self, options: &Options, program: &mut Program) -> Result<()> {
        if !program.data.bytes.is_empty() {
            return Err(program.chip.lacks("constants that hold addresses"));
        }
        let constants = (4 * program.code.len() as u32).next_multiple_of(program.constants_align);
        for &word in &self.symbols {
            if let Place::Constants { offset, .. } = program.symbols[program.code[word] as usize].place {
                program.code[word] = constants + offset;
            }
        }
        let list = |entry: &Entry| {
            let code = &program.code[entry.offset as usize / 4..][..entry.size as usize / 4];
            format!("{}:\n{}", entry.name.escape_debug(), isa::disassemble(self.vliw.family, code))
        };
        program.listing = options.listing.then(|| program.entries.iter().map(list).collect());
        Ok(())
    }
}

fn check_entry(chip: &Chip, vliw: &Vliw, source: &ir::Function) -> Result<()> {
    let mode = source.attributes.float_mode;
    Err(chip.lacks(match source.convention {
        Convention::Kernel if !vliw.has(Quirks::COMPUTE) => "compute kernels",
        Convention::Ls | Convention::Hs | Convention::Es | Convention::Gs | Convention::Cs => {
            "stages here but vertex shaders, pixel shaders and kernels"
        }
        _ if source.result != Type::VOID => "shader parts that return values",
        _ if [mode.round_f32, mode.round_f16_f64] != [Rounding::NearestEven; 2] => "rounding but to nearest",
        _ => return Ok(()),
    }))
}
