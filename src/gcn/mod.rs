//! The back end for GCN and RDNA. [`Backend::compile`] is the pipeline.

mod abi;
mod allocate;
mod budget;
mod emit;
mod finish;
mod home;
mod linearise;
mod liveness;
mod machine;
mod pressure;
mod schedule;
mod select;

use crate::ir::{self, Convention, Module, Triple};
use crate::object::{CODE_ALIGN, Entry, Kernel, Program, Usage};
use crate::opt::{self, Builder};
use crate::recycled::Thrift;
use crate::target::{Chip, Features, VGPRS, WaveSize};
use crate::{Error, Options, Result};
use allocate::Overflow;
use budget::Registers;
use machine::{Kind, Special};

/// `s_nop 0`, on every chip.
const PADDING: u32 = 0xbf80_0000;

/// The passes, each with the buffers that it keeps between functions.
#[derive(Debug)]
pub struct Backend {
    builder: Builder,
    lowering: opt::Lowering,
    pruner: opt::Pruner,
    uniformity: opt::Uniformity,
    merger: opt::Merger,
    abi: abi::Abi,
    plan: linearise::Plan,
    selection: select::Selection,
    function: machine::Function,
    liveness: liveness::Liveness,
    scheduler: schedule::Scheduler,
    allocator: allocate::Allocator,
    emission: emit::Emission,
    stream: finish::Stream,
    finisher: finish::Finisher,
    thrift: Thrift,
}

impl Backend {
    pub fn new(chip: &'static Chip) -> Self {
        let (lowering, pruner, uniformity, merger, abi, plan, selection) = Default::default();
        let (function, liveness, scheduler, allocator, emission, stream, finisher) = Default::default();
        let builder = Builder::new(chip);
        Self {
            builder,
            lowering,
            pruner,
            uniformity,
            merger,
            abi,
            plan,
            selection,
            function,
            liveness,
            scheduler,
            allocator,
            emission,
            stream,
            finisher,
            thrift: Thrift::default(),
        }
    }

    /// Call once for each module, before its functions.
    pub fn start(&mut self, module: &Module) {
        self.lowering.start(module);
    }

    /// Appends one entry point to the program.
    pub fn compile(
        &mut self,
        module: &Module,
        source: &ir::Function,
        options: &Options,
        program: &mut Program,
    ) -> Result<()> {
        let (chip, wave) = (self.builder.chip, wave_size(self.builder.chip, source)?);
        let mut kernel = (source.convention == Convention::Kernel).then(|| Kernel::new(module, source)).transpose()?;
        let least_waves = least_waves(chip, wave, &source.attributes, kernel.as_ref());
        let mut registers = Registers::new(chip, wave, least_waves, options.stress.few_registers);

        // Spilling VGPRs takes a scratch descriptor, which can change where the inputs arrive. Then all starts again.
        loop {
            let relaxed_float = options.relaxed_float;
            self.simplify(
                opt::Source { module, function: source, kernel: kernel.as_ref(), wave, relaxed_float },
                program,
            )?;
            self.select(module, source, kernel.as_mut(), &mut registers)?;
            self.liveness.analyse(&mut self.function, registers.is_stressed, self.thrift);
            registers.may_spill[Kind::Vector as usize] |= self.liveness.pressure[Kind::Vector as usize] > VGPRS;
            if !self.lacks_scratch(&registers) {
                self.schedule(&registers);
                self.allocate(&mut registers)?;
            }
            if !self.lacks_scratch(&registers) {
                break;
            }
        }
        self.thrift.release(&mut self.liveness);
        self.allocator.release_all_but_spills(self.thrift);
        if options.verify {
            allocate::check(&self.function, &self.allocator.spills)?;
        }

        let (layout, vgprs) = registers.lay_out(&self.function, &self.allocator, &self.abi, self.builder.frame);
        let (function, spills) = (&self.function, &self.allocator.spills);
        self.emission.emit(
            emit::Subject { chip, wave, function, spills, abi: &self.abi, layout, source },
            program,
            &mut self.stream,
        )?;
        self.thrift.release(&mut self.function);
        // Only radeonsi's triple has shader parts that others may come before.
        self.stream.follows_part =
            module.triple == Triple::Bare && !matches!(source.convention, Convention::Cs | Convention::Kernel);
        self.stream.lacks_vgprs = self.abi.scratch.is_none() && chip.occupancy(wave, vgprs, 0) < chip.limits.waves;
        program.code.resize(program.code.len().next_multiple_of(CODE_ALIGN as usize / 4), PADDING);
        let offset = 4 * program.code.len() as u32;
        let instructions = self.finisher.finish(chip, wave, &mut self.stream, options, program)?;
        self.thrift.release(&mut self.stream.lines);

        let usage = Usage { instructions, ..self.usage(source, &registers, &layout, vgprs)? };
        let (name, size) = (source.name.clone(), 4 * program.code.len() as u32 - offset);
        program.entries.push(Entry { name, convention: source.convention, offset, size, usage, kernel });
        Ok(())
    }

    /// The passes on the scalar IR.
    fn simplify(&mut self, input: opt::Source<'_>, program: &mut Program) -> Result<()> {
        self.lowering.lower(input, &mut self.builder, program)?;
        self.thrift = Thrift::for_size(self.builder.nodes.len() + self.builder.blocks.len());
        self.lowering.finish(self.thrift);
        self.builder.finish(self.thrift);
        let (chip, body) = (self.builder.chip, &mut self.builder.body);
        opt::structure(body);
        self.pruner.prune(body);
        abi::set_input_homes(body, input.function);
        self.uniformity.analyse(body, |body, node, operands| home::home(chip, body, node, operands));
        self.merger.merge(body, chip);
        self.thrift.release(&mut self.merger);
        Ok(())
    }

    fn select(
        &mut self,
        module: &Module,
        source: &ir::Function,
        kernel: Option<&mut Kernel>,
        registers: &mut Registers,
    ) -> Result<()> {
        let (Registers { chip, wave, may_spill, .. }, body) = (*registers, &self.builder.body);
        registers.flat_scratch = if body.has_flat_frame { chip.flat_scratch_sgprs() } else { 0 };
        let has_scratch = may_spill[Kind::Vector as usize]
            || body.has_flat_frame
            || body.accesses.iter().any(|access| access.storage == opt::Storage::Private);
        match kernel {
            Some(kernel) => self.abi.lay_out_kernel((chip, wave), module.triple, kernel, body, has_scratch),
            None => self.abi.lay_out_shader(chip, module, source, body, has_scratch)?,
        }
        self.function.clear();
        self.function.special(
            Special::ScratchDescriptor,
            if has_scratch && !chip.has(Features::ARCHITECTED_SCRATCH) { 4 } else { 0 },
        );
        self.plan.make(body, source, wave, &mut self.function);
        self.selection.select(
            select::Subject { chip, wave, source, triple: module.triple, body, plan: &self.plan, abi: &self.abi },
            &mut self.function,
        )?;
        self.thrift.release(&mut self.selection);
        self.thrift.release(&mut self.plan.steps);
        self.builder.release_code(self.thrift);
        Ok(())
    }

    fn schedule(&mut self, registers: &Registers) {
        let allowance = registers.allowance(&self.function, self.liveness.pressure);
        self.liveness.pressure = self.scheduler.schedule(&mut self.function, &self.liveness, registers.chip, allowance);
        self.thrift.release(&mut self.scheduler);
    }

    fn lacks_scratch(&self, registers: &Registers) -> bool {
        registers.may_spill[Kind::Vector as usize] && self.abi.scratch.is_none()
    }

    /// Tries with no spills first. It gives up as soon as it [lacks scratch](Self::lacks_scratch).
    fn allocate(&mut self, registers: &mut Registers) -> Result<()> {
        while !self.lacks_scratch(registers) {
            let budget = registers.final_budget(&self.function, self.liveness.pressure);
            match self.allocator.allocate(&mut self.function, &self.liveness, &budget) {
                Ok(()) if registers.fit(&self.function, &self.allocator) => break,
                Ok(()) if registers.needed_aside(&self.allocator) > registers.set_aside => {
                    registers.set_aside = registers.needed_aside(&self.allocator)
                }
                Err(Overflow(file)) if file != Kind::WholeWave && !registers.may_spill[file as usize] => {
                    registers.may_spill[file as usize] = true
                }
                _ => return Err(too_many_registers()),
            }
        }
        Ok(())
    }

    fn usage(&self, source: &ir::Function, registers: &Registers, layout: &emit::Layout, vgprs: u32) -> Result<Usage> {
        let (Registers { chip, wave, .. }, body) = (*registers, &self.builder.body);
        let [spilled_sgprs, spilled_vgprs, _] = self.allocator.spills.slots;
        let named = registers.named_sgprs(layout, &self.abi, self.stream.uses_temporary[0]);
        let vgprs = vgprs.max(if self.stream.uses_temporary[1] { u32::from(layout.temporaries) + 1 } else { 0 });
        let scratch =
            if self.abi.scratch.is_some() { layout.spill_area.saturating_add(4 * spilled_vgprs).max(4) } else { 0 };
        if named > chip.sgprs_for(registers.least_waves) || vgprs > chip.vgprs_for(wave, registers.least_waves) {
            return Err(too_many_registers());
        }
        let (unit, bits) = chip.limits.scratch_size;
        let most_scratch = opt::low_mask(bits) * unit / wave.lanes();
        if scratch > most_scratch {
            return Err(Error::limit(format!("a lane may have at most {most_scratch} bytes of private memory")));
        }
        let sgprs = chip.declared_sgprs(named);
        Ok(Usage {
            wave,
            float_mode: source.attributes.float_mode,
            cu_mode: source.attributes.cu_mode,
            instructions: 0,
            vgprs,
            sgprs,
            user_sgprs: self.abi.user_sgprs,
            spilled_vgprs,
            spilled_sgprs,
            scratch,
            lds: body.lds,
            waves: chip.occupancy(wave, vgprs, sgprs),
            ps_input_ena: self.abi.ps_input_ena,
            ps_input_addr: self.abi.ps_input_addr,
            discards: self.plan.kills || self.plan.demotes,
            ..Usage::default()
        })
    }
}

/// All waves of the largest group that the function allows run at once, on the SIMDs of one unit.
fn least_waves(chip: &Chip, wave: WaveSize, attributes: &ir::Attributes, kernel: Option<&Kernel>) -> u32 {
    let required = attributes.required_group_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
    let most = kernel.map(|kernel| kernel.max_group_size).or(attributes.group_size.map(|(_, most)| most));
    let simds = if chip.has(Features::WGP) && attributes.cu_mode { 2 } else { 4 };
    required.or(most).unwrap_or(1).clamp(1, ir::limits::GROUP_ITEMS).div_ceil(simds * wave.lanes())
}

fn too_many_registers() -> Error {
    Error::limit("the function needs more registers at once than the chip has")
}

fn wave_size(chip: &Chip, source: &ir::Function) -> Result<WaveSize> {
    match source.attributes.wave {
        Some(WaveSize::Wave32) if !chip.has(Features::WAVE32) => {
            Err(Error::unsupported(format!("{} has no wave32", chip.name)))
        }
        wave => Ok(wave.unwrap_or(chip.default_wave())),
    }
}
