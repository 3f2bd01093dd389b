//! Starts a kernel on the emulator of the VLIW chips, from the interpreter's launch.

use super::frozen::Frozen;
use super::kernel;
use super::runner::{Finished, Runner};
use crate::interpreter::{Launch, Plan};
use crate::memory::Regions;
use crate::r600::{Code, Entry, Kernel, Object};
use crate::{Argument, Devices, Fault, Result, Strictness};
use amdgcn::ir::Convention;
use amdgcn::object::CLASSIC_HEADER_SIZE;

pub struct Machine<'a> {
    plan: &'a Plan<'a>,
    object: &'a Object,
    entry: &'a Entry,
    code: Code,
    strictness: Strictness,
}

impl<'a> Machine<'a> {
    pub fn new(plan: &'a Plan, object: &'a Object, strictness: Strictness) -> Result<Self> {
        let entry = object.entry(&plan.entry.name)?;
        Ok(Self { plan, object, entry, code: object.code(entry)?, strictness })
    }

    /// The kernel's own arguments in their places. Those in LDS are added to `lds`.
    fn arguments(&self, frozen: &Frozen, lds: &mut u32) -> Vec<u8> {
        let (values, mut segment) = (kernel::machine_arguments(self.plan, |word| frozen.initial(word)), Vec::new());
        for (offset, value) in kernel::offsets(self.plan).zip(values) {
            segment.resize(offset.saturating_sub(CLASSIC_HEADER_SIZE) as usize, 0);
            segment.extend(match value {
                Argument::Lds(bytes) => Kernel::add_lds(lds, bytes).to_le_bytes().into(),
                Argument::Value(bytes) | Argument::Buffer(bytes) => bytes,
            });
        }
        segment
    }
}

impl Runner for Machine<'_> {
    fn run(&self, launch: &Launch, frozen: &Frozen, step_limit: u64) -> Result<Finished> {
        if self.plan.entry.convention != Convention::Kernel {
            return Err(Fault::unsupported("the check of a graphics shader on a VLIW chip"));
        }
        let (mut config, mut own) = (self.entry.config(), Regions::default());
        let arguments = self.arguments(frozen, &mut config.lds);
        let dispatch = kernel::dispatch(launch, self.strictness, step_limit);
        let kernel = Kernel::new(&dispatch, self.object, self.code.clone(), config, &arguments, &mut own)?;
        let mut group = kernel.start(launch.group_id)?;
        frozen.own.replace(own);
        let mut devices = Devices { memory: &mut { frozen }, images: &mut { frozen }, attributes: &mut { frozen } };
        Ok(Finished { outcome: group.run(&kernel.bindings, &mut devices), steps: group.steps(), group: None })
    }

    fn text(&self, offset: u64) -> String {
        self.code.text(offset)
    }
}
