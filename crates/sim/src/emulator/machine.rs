//! One wave at work, with all that an instruction can reach.

use amdgcn::isa::{Field, Format, Inst, Operand};
use amdgcn::target::Generation;

use super::group::Shared;
use super::registers::Type;
use super::step::{Facts, Step};
use super::waits::Counter;
use super::{Code, Config, Wave, vector};
use crate::definedness::Wide;
use crate::memory::Origin;
use crate::{Devices, Fault, Place, Result, Rule, Strictness, Word};

pub struct Machine<'a, 'd> {
    pub code: &'a Code,
    pub config: &'a Config,
    pub wave: &'a mut Wave,
    pub index: u32,
    /// The group has no other wave.
    pub is_alone: bool,
    pub shared: &'a mut Shared,
    pub devices: &'a mut Devices<'d>,
    /// The running instruction, in bytes from the start of the code. The wave's PC is past it already.
    pub offset: u64,
}

impl Machine<'_, '_> {
    pub fn step(&mut self) -> Result<()> {
        self.offset = self.wave.pc.wrapping_sub(self.code.address());
        self.advance().map_err(|fault| fault.at(self.place()))
    }

    #[inline]
    fn advance(&mut self) -> Result<()> {
        if Some(self.wave.pc) == self.config.end && self.reach_end()? {
            return Ok(());
        }
        if self.shared.steps == self.config.step_limit {
            return Err(Fault::new(Rule::StepLimit, format!("still running after {} instructions", self.shared.steps)));
        }
        self.shared.steps += 1;
        let step = self.code.step(self.offset)?;
        self.shared.mix += step.mix;
        self.wave.pc += step.facts.bytes;
        self.watch_hazards(step)?;
        if self.wave.indexes_vgprs() && step.facts.is_valu() {
            return vector::run_indexed(self, &step.facts);
        }
        self.execute(step)
    }

    #[inline]
    fn execute(&mut self, step: &Step) -> Result<()> {
        self.check_counts(step)?;
        if step.facts.format == Format::Vinterp {
            self.wave.waits.wait(Counter::Export, step.facts.get(Field::WAIT_EXP));
        }
        let lanes = if step.crosses_lanes { u64::MAX } else { self.wave.exec() };
        self.wave.waits.check(step.facts.reads, step.facts.writes, lanes, step.returns_in)?;
        (step.action)(self, &step.facts)
    }

    /// Runs what an instruction with relative operands comes to.
    pub fn execute_instead(&mut self, facts: &Facts, inst: Inst) -> Result<()> {
        self.execute(&Step::new(facts.chip, facts.wave, inst, facts.bytes)?)
    }

    #[inline]
    fn check_counts(&mut self, step: &Step) -> Result<()> {
        self.check_vgprs(step.vgprs)?;
        let (named, extra) = &mut self.wave.sgprs_used;
        (*named, *extra) = (step.sgprs.max(*named), step.extra_sgprs.max(*extra));
        if *named + *extra > self.config.sgprs && step.facts.is_before(Generation::Gfx10) {
            let declared = self.config.sgprs;
            let detail =
                format!("{named} SGPRs and {extra} for VCC and its like are in use, but {declared} are declared");
            return Err(Fault::new(Rule::RegisterCount, detail));
        }
        Ok(())
    }

    #[inline]
    pub fn check_vgprs(&self, count: u32) -> Result<()> {
        match self.wave.vgprs.len() as u32 {
            _ if self.wave.has_released_vgprs && count != 0 => {
                Err(Fault::new(Rule::RegisterCount, "a VGPR is used after the message that hands them back"))
            }
            declared if count <= declared => Ok(()),
            declared => Err(Fault::new(
                Rule::RegisterCount,
                format!("v{} is used, but {declared} VGPRs are declared", count - 1),
            )),
        }
    }

    fn place(&self) -> Place {
        Place { wave: self.index, offset: self.offset, instruction: self.code.text(self.offset) }
    }

    pub fn origin(&self, lane: usize) -> Origin {
        Origin { instruction: self.offset, wave: self.index, lane: lane as u32 }
    }

    /// Reports a hazard. One that LLVM or ACO does not heed is `disputed`, and lets foreign code go on.
    #[cold]
    pub fn hazard(&mut self, disputed: bool, detail: impl Into<String>) -> Result<()> {
        let fault = Fault::new(Rule::Hazard, detail);
        if !disputed || self.config.strictness == Strictness::Own {
            return Err(fault);
        }
        if self.shared.warned.insert(self.offset) {
            self.shared.warnings.push(fault.at(self.place()));
        }
        Ok(())
    }

    /// The active lanes. An undefined bit among them is a branch on an undefined value.
    #[inline]
    pub fn exec(&self) -> Result<u64> {
        self.wave.mask(Operand::EXEC).defined("EXEC")
    }

    pub fn m0(&self) -> Word {
        self.wave.sgprs[usize::from(Operand::M0)]
    }

    /// An operand that is not a VGPR; zero if it is absent.
    #[inline]
    pub fn scalar(&self, operand: Operand, ty: Type, literal: u32) -> Result<Wide> {
        let aperture =
            |high: u32, low: u32| Wide::join(low.into(), if ty.bits == 64 { high.into() } else { Word::ZERO });
        Ok(match operand.code {
            _ if operand.is_none() => Wide::default(),
            0..Operand::ZERO => self.wave.read(operand),
            235 => aperture(Config::SHARED_APERTURE, 0),
            236 => aperture(Config::SHARED_APERTURE, u32::MAX),
            237 => aperture(Config::PRIVATE_APERTURE, 0),
            238 => aperture(Config::PRIVATE_APERTURE, u32::MAX),
            Operand::VCCZ => self.wave.mask(Operand::VCC).is_zero().into(),
            Operand::EXECZ => self.wave.mask(Operand::EXEC).is_zero().into(),
            Operand::SCC => self.wave.scc.into(),
            code => Wide::new(ty.constant(code, literal).ok_or_else(|| Fault::unsupported(format!("operand {code}")))?),
        })
    }

    /// A scalar source as an unsigned integer of its own width.
    pub fn source(&self, facts: &Facts, slot: usize) -> Result<Wide> {
        let operand = facts.inst.src[slot];
        self.scalar(operand, Type::integer(32 * u32::from(operand.words), false), facts.inst.literal)
    }

    /// The words of a descriptor.
    pub fn descriptor<const N: usize>(&self, operand: Operand) -> Result<[u32; N]> {
        let mut words = [0; N];
        for (word, code) in words.iter_mut().zip(operand.code..) {
            *word = self.wave.sgpr(code.into()).defined("a descriptor")?;
        }
        Ok(words)
    }
}
