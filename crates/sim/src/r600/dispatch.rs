//! Runs a kernel over a grid, as Mesa's r600 driver sets it up for OpenCL.

use amdgcn::target::Family;

use super::alu::ENGINE;
use super::{Bindings, Buffer, Code, Config, Group, Object, Target};
use crate::dispatch::LINE;
use crate::image::{AttributeTable, TextureUnit};
use crate::memory::{Bytes, Regions, dwords};
use crate::{Argument, Devices, Dispatch, Fault, Result, Summary, low_bits};

// Global memory is the first 4 GiB, and all else lies above it.
const GLOBAL: Buffer = Buffer { address: 0, size: 1 << 32 };
const ARGUMENTS: u64 = 0x16_0000_0000;
const RETURNS: Buffer = Buffer { address: 0x18_0000_0000, size: 1 << 20 };
/// Lies before each buffer, so that a stray address finds nothing.
const GAP: u64 = 1 << 24;

const GLOBAL_RESOURCE: u8 = 1;
const TEXT_RESOURCE: u8 = 2;
const ARGUMENT_RESOURCE: u8 = 3;
const RETURN_RESOURCE: u8 = 160;
/// The return buffer has a word for each of 64 lanes of 256 waves of each shader engine.
const RETURNS_PER_ENGINE: u64 = 4 * 64 * 256;
const RETURNS_PER_GROUP: usize = 4 * 64 * 32;

const MOST_ARGUMENT_BYTES: usize = 1 << 16;

/// The words before a kernel's own arguments, and those after them.
pub fn runtime_words(dispatch: &Dispatch) -> (Vec<u8>, Vec<u8>) {
    let Dispatch { dimensions, grid, group, offset, .. } = *dispatch;
    let counts = [0, 1, 2].map(|axis| grid[axis].div_ceil(group[axis]));
    let after = [dimensions].into_iter().chain(offset.map(|offset| offset as u32));
    (dwords([counts, grid, group].concat()), dwords(after))
}

/// What all groups of a dispatch have in common.
pub struct Kernel {
    pub code: Code,
    pub config: Config,
    pub bindings: Bindings,
    group_size: [u32; 3],
}

impl Kernel {
    /// `arguments` are the kernel's own, in their places. This adds to `memory` all that is not global memory.
    pub fn new(
        dispatch: &Dispatch,
        object: &Object,
        code: Code,
        config: Config,
        arguments: &[u8],
        memory: &mut Regions,
    ) -> Result<Self> {
        dispatch.check()?;
        if code.family() < Family::Evergreen {
            return Err(Fault::unsupported(format!("a kernel on {}", object.chip.name)));
        }
        if (0..3).any(|axis| !dispatch.grid[axis].is_multiple_of(dispatch.group[axis])) {
            return Err(Fault::invalid(format!("on {} a grid is made of whole groups", object.chip.name)));
        }
        let (before, after) = runtime_words(dispatch);
        let segment = [&before[..], arguments, &[0; 3][..arguments.len().wrapping_neg() % 4], &after].concat();
        if segment.len() > MOST_ARGUMENT_BYTES {
            return Err(Fault::invalid("the arguments do not fit in a constant buffer"));
        }
        let mut bindings = Bindings::default();
        bindings.constants.insert(0, Buffer { address: ARGUMENTS, size: segment.len() as u64 });
        for (slot, address, bytes) in
            [(ARGUMENT_RESOURCE, ARGUMENTS, segment), (TEXT_RESOURCE, Dispatch::CODE, object.text.clone())]
        {
            bindings.bind_buffer(slot, Buffer { address, size: bytes.len().max(1).next_multiple_of(LINE) as u64 }, 1);
            memory.map(address, bytes)?;
            memory.allow_reads_past(address, LINE);
        }
        bindings.bind_buffer(GLOBAL_RESOURCE, GLOBAL, 1);
        bindings.bind_buffer(RETURN_RESOURCE, RETURNS, 4);
        bindings.targets.insert(0, Target { buffer: GLOBAL, returns: RETURNS.address });
        memory.map(RETURNS.address + u64::from(ENGINE) * RETURNS_PER_ENGINE, Bytes::undefined(RETURNS_PER_GROUP))?;
        let mut config = Config { strictness: dispatch.strictness, step_limit: dispatch.step_limit, ..config };
        config.mode.approximation = dispatch.approximation;
        Ok(Self { code, config, bindings, group_size: dispatch.group })
    }

    /// Takes LDS behind all that the kernel has so far, and returns its address.
    pub fn add_lds(lds: &mut u32, bytes: u32) -> u32 {
        let start = lds.checked_next_multiple_of(16).unwrap_or(u32::MAX);
        *lds = start.saturating_add(bytes);
        start
    }

    /// R0 holds the item's ids and R1 the group's, as far as the kernel declares these registers.
    pub fn start(&self, id: [u32; 3]) -> Result<Group> {
        let (mut group, [x, y, z], lanes) = (Group::new(&self.code, self.config)?, self.group_size, self.code.lanes());
        for first in (0..x * y * z).step_by(lanes as usize) {
            let count = lanes.min(x * y * z - first);
            let wave = group.add_wave(low_bits(count))?;
            for (lane, item) in (0..count).zip(first..) {
                for (gpr, ids) in (0..self.config.gprs).zip([[item % x, item / x % y, item / x / y], id]) {
                    (0..).zip(ids).try_for_each(|(channel, id)| wave.set_gpr(gpr, channel, lane, id))?;
                }
            }
        }
        Ok(group)
    }
}

impl Dispatch {
    /// As [`Dispatch::run`]. The object does not describe its arguments, so each is aligned to the greatest power of two
    /// that divides its size.
    pub fn run_r600(&self, object: &Object, kernel: &str, arguments: &mut [Argument]) -> Result<Summary> {
        let (entry, mut memory) = (object.entry(kernel)?, Regions::default());
        let (code, mut config) = (object.code(entry)?, entry.config());
        let (mut segment, mut addresses, mut end) = (Vec::new(), Vec::new(), 0);
        for argument in &*arguments {
            let bytes = match argument {
                Argument::Value(bytes) => bytes.clone(),
                Argument::Lds(bytes) => Kernel::add_lds(&mut config.lds, *bytes).to_le_bytes().into(),
                Argument::Buffer(data) => {
                    let address = (end + GAP).next_multiple_of(GAP);
                    end = address + data.len() as u64;
                    u32::try_from(end).map_err(|_| Fault::invalid("the buffers do not fit in 32-bit addresses"))?;
                    memory.map(address, data.clone())?;
                    memory.allow_reads_past(address, LINE);
                    addresses.push(address);
                    (address as u32).to_le_bytes().into()
                }
            };
            segment.resize(segment.len().next_multiple_of(1 << bytes.len().max(1).trailing_zeros()), 0);
            segment.extend(bytes);
        }
        let (kernel, mut summary) =
            (Kernel::new(self, object, code, config, &segment, &mut memory)?, Summary::default());
        let (images, attributes) = (&mut TextureUnit(object.chip), &mut AttributeTable::default());
        for id in self.groups() {
            let mut group = kernel.start(id)?;
            group.count_steps_from(summary.steps);
            group.run(&kernel.bindings, &mut Devices { memory: &mut memory, images, attributes })?;
            summary.add(group.steps(), group.warnings());
        }
        let buffers =
            arguments.iter_mut().filter_map(|at| if let Argument::Buffer(data) = at { Some(data) } else { None });
        for (data, region) in buffers.zip(addresses.iter().filter_map(|&address| memory.region(address))) {
            data.copy_from_slice(region.data());
        }
        Ok(summary)
    }
}
