//! Runs an HSA kernel over a grid, as a runtime would set it up.

use amdgcn::target::{Chip, Generation, WaveSize};

use super::hazards::least_initial_sgprs;
use super::{Code, Config, Group, Wave};
use crate::dispatch::LINE;
use crate::image::{AttributeTable, TextureUnit};
use crate::loader::{Entry, Kernel, Object, Parameter};
use crate::memory::{Bytes, Regions, dwords};
use crate::{Argument, Devices, Dispatch, Fault, Result, Rule, Summary, Word, bits, low_bits};

// Everything lies far apart, so that a stray address finds nothing, and above 4 GiB, so that a lost high word does not.
const PACKET: u64 = 0x12_0000_0000;
const QUEUE: u64 = 0x14_0000_0000;
const ARGUMENTS: u64 = 0x16_0000_0000;
const SCRATCH: u64 = 0x18_0000_0000;
const BUFFERS: u64 = 0x20_0000_0000;
const BUFFER_SPACING: u64 = 0x2_0000_0000;

pub const MOST_ARGUMENT_BYTES: u32 = 1 << 20;
/// Bytes for each lane: what the hardware's field can hold, and what is added for a stack of unknown depth.
const MOST_PRIVATE_BYTES: u32 = 1 << 18;
const DYNAMIC_STACK_BYTES: u32 = 1 << 14;

/// What all groups of a dispatch have in common.
struct Launch<'a> {
    dispatch: &'a Dispatch,
    entry: &'a Entry,
    kernel: &'a Kernel,
    code: Code,
    config: Config,
    /// For each lane.
    private_bytes: u32,
}

impl Dispatch {
    /// Runs the groups one after another, with x changing fastest.
    pub fn run(&self, object: &Object, kernel: &str, arguments: &mut [Argument]) -> Result<Summary> {
        let (launch, mut memory) = self.prepare(object, kernel, arguments)?;
        let mut summary = Summary::default();
        self.groups().try_for_each(|id| launch.run_group(id, &mut memory, &mut summary))?;
        for (index, argument) in arguments.iter_mut().enumerate() {
            if let (Argument::Buffer(data), Some(region)) = (argument, memory.region(buffer_address(index))) {
                let size = data.len();
                data.copy_from_slice(&region.data()[..size]);
            }
        }
        Ok(summary)
    }

    /// One group, ready to run on memory that the caller may add to.
    pub(crate) fn start(
        &self,
        object: &Object,
        kernel: &str,
        arguments: &[Argument],
        id: [u32; 3],
    ) -> Result<(Group, Regions)> {
        let (launch, mut memory) = self.prepare(object, kernel, arguments)?;
        Ok((launch.start_group(id, &mut memory, 0)?, memory))
    }

    fn prepare<'a>(
        &'a self,
        object: &'a Object,
        kernel: &str,
        arguments: &[Argument],
    ) -> Result<(Launch<'a>, Regions)> {
        self.check()?;
        let entry = object.entry(kernel)?;
        let kernel = entry.kernel.as_ref().ok_or_else(|| Fault::invalid(format!("{kernel:?} is not an HSA kernel")))?;
        let private_bytes =
            kernel.private_size.saturating_add(u32::from(kernel.has_dynamic_stack()) * DYNAMIC_STACK_BYTES);
        if private_bytes > MOST_PRIVATE_BYTES || kernel.argument_size > MOST_ARGUMENT_BYTES {
            return Err(Fault::invalid(
                "the kernel asks for over 256 KiB of scratch for each lane, or over 1 MiB of arguments",
            ));
        }
        let code = object.code(kernel.wave);
        let mut config = Config { strictness: self.strictness, private_base: SCRATCH, ..entry.config(&code) };
        config.mode.approximation = self.approximation;
        let mut launch =
            Launch { dispatch: self, entry, kernel, code, config, private_bytes: private_bytes.next_multiple_of(4) };
        let memory = launch.map(object, arguments)?;
        Ok((launch, memory))
    }

    /// The first words of the dispatch packet.
    pub(crate) fn packet_sizes(&self) -> [u32; 6] {
        let Self { dimensions, grid, group, .. } = *self;
        [dimensions << 16, group[0] | group[1] << 16, group[2], grid[0], grid[1], grid[2]]
    }

    /// The value of the hidden argument with this `.value_kind`.
    pub(crate) fn hidden_value(&self, kind: &str, dynamic_lds: u32) -> u64 {
        let Dispatch { dimensions, grid, group, offset, .. } = *self;
        let kind = kind.trim_start_matches("hidden_");
        let along = |axis| ["_x", "_y", "_z"][axis];
        match (0..3).find_map(|axis| Some((kind.strip_suffix(along(axis))?, axis))).unwrap_or((kind, 0)) {
            ("block_count", axis) => (grid[axis] / group[axis]).into(),
            ("group_size", axis) => group[axis].into(),
            ("remainder", axis) => (grid[axis] % group[axis]).into(),
            ("global_offset", axis) => offset[axis],
            ("grid_dims", _) => dimensions.into(),
            ("dynamic_lds_size", _) => dynamic_lds.into(),
            ("private_base", _) => Config::PRIVATE_APERTURE.into(),
            ("shared_base", _) => Config::SHARED_APERTURE.into(),
            ("queue_ptr", _) => QUEUE,
            // There is no heap, no host call and no printf.
            _ => 0,
        }
    }
}

fn buffer_address(argument: usize) -> u64 {
    BUFFERS + argument as u64 * BUFFER_SPACING
}

fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

impl Launch<'_> {
    fn chip(&self) -> &'static Chip {
        self.code.chip()
    }

    fn map(&mut self, object: &Object, arguments: &[Argument]) -> Result<Regions> {
        let mut memory = Regions::default();
        memory.map(object.address, object.image.clone())?;
        memory.allow_reads_past(object.address, LINE);
        let segment = self.argument_segment(arguments, &mut memory)?;
        memory.map(ARGUMENTS, segment)?;
        memory.allow_reads_past(ARGUMENTS, LINE);
        let sizes = self.dispatch.packet_sizes().into_iter().chain([self.private_bytes, self.config.lds]);
        memory.map(PACKET, dwords(sizes.chain([0, 0]).chain(halves(ARGUMENTS)).chain([0; 4])))?;
        memory.map(
            QUEUE,
            dwords([0; 16].into_iter().chain([Config::SHARED_APERTURE, Config::PRIVATE_APERTURE]).chain([0; 46])),
        )?;
        Ok(memory)
    }

    /// Also maps the buffers, and adds the LDS arguments to the group's size.
    fn argument_segment(&mut self, arguments: &[Argument], memory: &mut Regions) -> Result<Bytes> {
        let (hidden, explicit): (Vec<_>, Vec<_>) =
            self.kernel.parameters.iter().partition(|at| at.kind.starts_with("hidden_"));
        if explicit.len() != arguments.len() {
            let (name, wanted, given) = (&self.entry.name, explicit.len(), arguments.len());
            return Err(Fault::invalid(format!("{name:?} takes {wanted} arguments, not {given}")));
        }
        let mut segment = Bytes::undefined(self.kernel.argument_size as usize);
        let mut put = |parameter: &Parameter, bytes: &[u8]| {
            let mut bytes = (u64::from(parameter.offset)..).zip(bytes.iter().take(parameter.size as usize));
            let stored = bytes.try_for_each(|(at, &byte)| segment.store(at, 1, Word::new(byte.into())));
            stored.ok_or_else(|| Fault::invalid("the metadata places an argument outside the kernel's segment"))
        };
        let fixed_lds = self.config.lds;
        for (index, (parameter, argument)) in explicit.into_iter().zip(arguments).enumerate() {
            put(parameter, &self.argument_bytes(index, parameter, argument, memory)?)?;
        }
        for parameter in hidden {
            put(parameter, &self.dispatch.hidden_value(&parameter.kind, self.config.lds - fixed_lds).to_le_bytes())?;
        }
        Ok(segment)
    }

    fn argument_bytes(
        &mut self,
        index: usize,
        parameter: &Parameter,
        argument: &Argument,
        memory: &mut Regions,
    ) -> Result<Vec<u8>> {
        let (kind, size) = (parameter.kind.as_str(), parameter.size as usize);
        let wanted = match (argument, kind) {
            (Argument::Buffer(data), "global_buffer") => {
                memory.map(buffer_address(index), data.clone())?;
                memory.allow_reads_past(buffer_address(index), LINE);
                return Ok(buffer_address(index).to_le_bytes().into());
            }
            (Argument::Lds(bytes), "dynamic_shared_pointer") => {
                let start =
                    self.config.lds.checked_next_multiple_of(parameter.pointee_align.max(4)).unwrap_or(u32::MAX);
                self.config.lds = start.saturating_add(*bytes);
                return Ok(start.to_le_bytes().into());
            }
            // A pointer may be given as a number, such as null.
            (Argument::Value(bytes), _) if bytes.len() == size => return Ok(bytes.clone()),
            (_, "global_buffer") => "a buffer".into(),
            (_, "dynamic_shared_pointer") => "a size of LDS".into(),
            _ => format!("a value of {size} bytes"),
        };
        Err(Fault::invalid(format!("argument {} of {:?} must be {wanted}", index + 1, self.entry.name)))
    }

    fn start_group(&self, id: [u32; 3], memory: &mut Regions, steps: u64) -> Result<Group> {
        let Dispatch { grid, group: full, step_limit, .. } = *self.dispatch;
        let size = [0, 1, 2].map(|axis| full[axis].min(grid[axis] - id[axis] * full[axis]));
        let (items, lanes) = (size.iter().product::<u32>(), self.kernel.wave.lanes());
        let waves = items.div_ceil(lanes);
        let mut group = Group::new(&self.code, self.config)?;
        group.count_steps_from(steps, step_limit);
        for index in 0..waves {
            let active = lanes.min(items - index * lanes);
            let wave = group.add_wave(low_bits(active));
            self.set_scalars(wave, id, index, waves)?;
            (0..active).try_for_each(|lane| self.set_item(wave, lane, index * lanes + lane, size))?;
        }
        memory.unmap(SCRATCH);
        memory.map(SCRATCH, Bytes::undefined((waves * self.wave_scratch()) as usize))?;
        Ok(group)
    }

    fn run_group(&self, id: [u32; 3], memory: &mut Regions, summary: &mut Summary) -> Result<()> {
        let mut group = self.start_group(id, memory, summary.steps)?;
        group.run(&mut Devices {
            memory,
            images: &mut TextureUnit(self.chip()),
            attributes: &mut AttributeTable::default(),
        })?;
        summary.add(group.steps(), group.warnings());
        Ok(())
    }

    fn is_from(&self, generation: Generation) -> bool {
        self.chip().generation >= generation
    }

    /// A bit of RSRC2.
    fn enables(&self, bit: u32) -> bool {
        bits(self.entry.rsrc2, bit, 1) != 0
    }

    fn wave_scratch(&self) -> u32 {
        let unit = if self.is_from(Generation::Gfx11) { 256 } else { 1024 };
        (self.private_bytes * self.kernel.wave.lanes()).next_multiple_of(unit)
    }

    fn set_scalars(&self, wave: &mut Wave, id: [u32; 3], index: u32, waves: u32) -> Result<()> {
        let sgprs = self.sgprs(id, index, waves);
        if sgprs.len() < least_initial_sgprs(self.chip(), self.kernel.wave) {
            let detail = format!("{} needs 16 SGPRs set up in a wave32, not {}", self.chip().name, sgprs.len());
            return Err(Fault::new(Rule::Hazard, detail));
        }
        if self.is_from(Generation::Gfx11) {
            wave.set_scratch(if self.enables(0) { SCRATCH + u64::from(index * self.wave_scratch()) } else { 0 });
        }
        if self.is_from(Generation::Gfx12) {
            let y_and_z = [id[1], if self.enables(9) { id[2] } else { 0 }];
            wave.set_group_ids(id[0], (self.enables(8) || self.enables(9)).then_some(y_and_z), index);
        }
        (0..).zip(sgprs).try_for_each(|(number, value)| wave.set_sgpr(number, value))
    }

    fn set_item(&self, wave: &mut Wave, lane: u32, item: u32, size: [u32; 3]) -> Result<()> {
        let ids = [item % size[0], item / size[0] % size[1], item / size[0] / size[1]];
        let mut enabled = (0..=bits(self.entry.rsrc2, 11, 2)).zip(ids);
        if self.is_from(Generation::Gfx11) {
            return wave.set_vgpr(0, lane, enabled.map(|(axis, id)| id << (10 * axis)).sum::<u32>());
        }
        enabled.try_for_each(|(number, id)| wave.set_vgpr(number, lane, id))
    }

    /// The user SGPRs that the descriptor enables, and then the system's.
    fn sgprs(&self, id: [u32; 3], wave: u32, waves: u32) -> Vec<Word> {
        let flat_scratch =
            if self.chip().generation < Generation::Gfx9 { [0, self.private_bytes] } else { halves(SCRATCH) };
        let user: [&[u32]; 7] = [
            &self.scratch_descriptor(),
            &halves(PACKET),
            &halves(QUEUE),
            &halves(ARGUMENTS),
            &[0, 0],
            &flat_scratch,
            &[self.private_bytes],
        ];
        let enabled = (0..).zip(user).filter(|&(bit, _)| bits(self.kernel.properties, bit, 1) != 0);
        let mut sgprs: Vec<Word> = enabled.flat_map(|(_, words)| words).map(|&word| word.into()).collect();
        sgprs.resize(bits(self.entry.rsrc2, 1, 5) as usize, Word::UNDEFINED);
        let numbers = if self.is_from(Generation::Gfx12) { 0 } else { u32::from(wave == 0) << 31 | wave << 20 };
        let info = numbers | wave << 6 | waves;
        let system = [(7, id[0]), (8, id[1]), (9, id[2]), (10, info), (0, wave * self.wave_scratch())];
        let system = match self.chip().generation {
            Generation::Gfx12 => &system[3..4],
            Generation::Gfx11 | Generation::Gfx11_5 => &system[..4],
            _ => &system[..],
        };
        sgprs.extend(system.iter().filter(|&&(bit, _)| self.enables(bit)).map(|&(_, word)| Word::new(word)));
        sgprs
    }

    /// Swizzled by dwords, with the lane as the index and no bounds.
    fn scratch_descriptor(&self) -> [u32; 4] {
        const SWIZZLED: u32 = 1 << 31;
        const ADDS_LANE: u32 = 1 << 23;
        const DWORD_ELEMENTS: u32 = 1 << 19;
        let lanes = if self.kernel.wave == WaveSize::Wave32 { 2 << 21 } else { 3 << 21 };
        let rest = match self.chip().generation {
            Generation::Gfx6 | Generation::Gfx7 => DWORD_ELEMENTS | 4 << 15 | 4 << 12,
            Generation::Gfx8 => DWORD_ELEMENTS,
            Generation::Gfx9 => 0,
            _ => 2 << 28 | 1 << 24 | 20 << 12,
        };
        [halves(SCRATCH)[0], halves(SCRATCH)[1] | SWIZZLED, u32::MAX, ADDS_LANE | lanes | rest]
    }
}
