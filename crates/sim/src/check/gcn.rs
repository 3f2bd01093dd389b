//! Starts an object's entry point on the emulator as a driver and the hardware would, from the interpreter's launch.

use super::frozen::Frozen;
use super::kernel;
use super::launch::{MERGED_SCRATCH_OFFSET, Profile, RINGS, SCRATCH, SCRATCH_PER_WAVE};
use super::runner::{Finished, Runner};
use crate::dispatch::MOST_WORK_ITEMS;
use crate::emulator::{Code, Config, Group, Wave};
use crate::interpreter::{Column, Launch, Plan, Scalar, shared_places, shares_lds};
use crate::loader::{Entry, Object};
use crate::math::Mode;
use crate::memory::{Bytes, Regions, dwords};
use crate::{Devices, Dispatch, Fault, Result, Rule, Stage, Strictness, Word, bits};
use amdgcn::ir::{Convention, Gpu, Intrinsic, Module, Op, Type, space};
use amdgcn::target::{Chip, Features};

/// The VGPRs of the sixteen inputs that a pixel shader may have.
const PIXEL_INPUTS: [usize; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];
/// The first two words of the scratch descriptor: its address, and the bit that interleaves the lanes.
const SCRATCH_WORDS: [u32; 2] = [SCRATCH as u32, (SCRATCH >> 32) as u32 | 1 << 31];

pub fn load(bytes: &[u8], chip: &'static Chip, module: &Module) -> Result<Object> {
    let places: Vec<_> = shared_places(module, chip.limits.lds).filter(|_| shares_lds(module)).collect();
    let external = |name: &str| {
        if let Some(&(_, place)) = places.iter().find(|(global, _)| global.name == name) {
            return Some(place.into());
        }
        let word = name.strip_prefix("SCRATCH_RSRC_DWORD")?.parse::<usize>().ok()?;
        SCRATCH_WORDS.get(word).map(|&word| word.into())
    };
    Object::load(bytes, chip, Dispatch::CODE, &external)
}

/// The registers that hold a parameter or a result, each as a column of 32 bits.
pub fn registers(plan: &Plan, ty: Type, columns: &[Column]) -> Vec<Column> {
    let (width, lanes) = (ty.element_bits().min(64), crate::low_bits(plan.wave.lanes()));
    let unwritten = Scalar::undefined(32);
    if width == 16 && plan.chip.has(Features::ALU16) {
        let pair = |pair: &[Column]| [pair[0].clone(), pair.get(1).cloned().unwrap_or(Column::POISON)];
        let pack = |[low, high]: [Scalar; 2]| unwritten.with_field(0, 16, low).with_field(16, 16, high);
        return columns.chunks(2).map(|halves| Column::map(lanes, &pair(halves), pack)).collect();
    }
    if plan.entry.attributes.is_byte_descriptor(ty) {
        let pack = |bytes: [Scalar; 4]| (0..).zip(bytes).fold(unwritten, |word, (n, x)| word.with_field(8 * n, 8, x));
        return columns.as_chunks().0.iter().map(|bytes| Column::map(lanes, bytes, pack)).collect();
    }
    let word = |column: &Column, start: u32| {
        Column::map(lanes, std::array::from_ref(column), |[x]| match (width - start).min(32) {
            32 => x.field(start, 32),
            rest => unwritten.with_field(0, rest, x.field(start, rest)),
        })
    };
    columns.iter().flat_map(|column| (0..width).step_by(32).map(move |start| word(column, start))).collect()
}

pub struct Machine<'a> {
    plan: &'a Plan<'a>,
    profile: &'a Profile,
    object: &'a Object,
    entry: &'a Entry,
    code: Code,
    config: Config,
}

impl<'a> Machine<'a> {
    pub fn new(plan: &'a Plan, profile: &'a Profile, object: &'a Object, strictness: Strictness) -> Result<Self> {
        let (module, entry, code) = (plan.module, object.entry(&plan.entry.name)?, object.code(plan.wave));
        let discards = |value| matches!(module[value].op, Op::Intrinsic(Intrinsic::Gpu(Gpu::Kill | Gpu::WqmDemote), _));
        let exports =
            |value| matches!(module[value].op, Op::Intrinsic(Intrinsic::Gpu(Gpu::Export | Gpu::ExportCompressed), _));
        let stage = match plan.entry.convention {
            _ if plan.entry.result != Type::VOID => Stage::Part,
            // A driver's shaders export what their stage demands; a test's need not.
            Convention::Ps if plan.steps().any(exports) => Stage::Pixel { discards: plan.steps().any(discards) },
            // A copy shader exports no position for a stream that is not drawn. Where the IR has one, it is compared.
            _ => Stage::General,
        };
        let mut config = Config { stage, strictness, ..entry.config(&code) };
        if stage == Stage::Part {
            // One that only passes its registers on has no code at all.
            config.end = Some(entry.address.saturating_add(entry.size));
        }
        // For a graphics stage LLVM writes only the register counts, and the driver sets the mode.
        if !matches!(plan.entry.convention, Convention::Cs | Convention::Kernel) && entry.rsrc1 >> 10 == 0 {
            config.mode = Mode::new(plan.entry.attributes.float_mode, false);
        }
        // Where the module does not say how much LDS it needs, the driver does.
        let mut lds_sizes = module
            .globals
            .values()
            .filter(|global| global.space == space::LDS)
            .map(|global| module.layout(global.ty).size);
        let declared: u64 = lds_sizes.clone().map(|size| u64::from(size).next_multiple_of(16)).sum();
        if shares_lds(module) || lds_sizes.clone().next().is_none() || lds_sizes.any(|size| size == 0) {
            config.lds = plan.chip.limits.lds;
        } else if !matches!(plan.entry.convention, Convention::Cs | Convention::Kernel | Convention::Ps) {
            // The objects of these stages have no field for it.
            let allocated = declared.next_multiple_of(plan.chip.limits.lds_unit.into());
            config.lds = config.lds.max(allocated.try_into().unwrap_or(u32::MAX));
        }
        Ok(Self { plan, profile, object, entry, code, config })
    }

    /// The check runs small groups, but the largest that the module allows must fit in the registers of one unit too.
    fn check_room(&self) -> Result<()> {
        let (attributes, lanes) = (&self.plan.entry.attributes, self.plan.wave.lanes());
        let required = attributes.required_group_size.map(|size| size.iter().product());
        let items = required.or(attributes.group_size.map(|(_, most)| most)).unwrap_or(1).min(MOST_WORK_ITEMS);
        let simds = if self.plan.chip.has(Features::WGP) && attributes.cu_mode { 2 } else { 4 };
        let (waves, file) = (items.div_ceil(lanes).div_ceil(simds), self.plan.chip.limits.vgpr_file.0 * 64 / lanes);
        if waves * self.config.vgprs > file {
            let detail = format!("a group of {items} cannot start with {} VGPRs for each wave", self.config.vgprs);
            return Err(Fault::new(Rule::Hazard, detail));
        }
        Ok(())
    }

    /// The group, ready to run, and the memory that is the machine's own.
    fn start(&self, launch: &Launch, frozen: &Frozen, step_limit: u64) -> Result<(Group, Regions)> {
        if self.plan.entry.convention == Convention::Kernel {
            if self.entry.kernel.is_none() {
                return Err(Fault::unsupported("a kernel outside an HSA code object"));
            }
            let arguments = kernel::machine_arguments(self.plan, |word| frozen.initial(word));
            let dispatch = kernel::dispatch(launch, self.config.strictness, step_limit);
            return dispatch.start(self.object, &self.entry.name, &arguments, launch.group_id);
        }
        let mut memory = Regions::default();
        memory.map(Dispatch::CODE, self.object.image.clone())?;
        memory.map(RINGS, dwords(SCRATCH_WORDS))?;
        let mut group = Group::new(&self.code, Config { step_limit, ..self.config })?;
        for word in frozen.stage_lds() {
            group.lds_mut().store(word.offset(), 4, frozen.initial(word).into());
        }
        for (index, start) in (0..).zip(&launch.waves) {
            let offset = index * SCRATCH_PER_WAVE;
            memory.map(SCRATCH + u64::from(offset), Bytes::undefined(self.entry.scratch as usize))?;
            let (wave, [x, y, z]) = (group.add_wave(start.lanes), launch.group_id);
            self.set_registers(wave, &start.arguments, offset)?;
            if self.plan.chip.has(Features::ARCHITECTED_GROUP_IDS) && self.plan.entry.convention == Convention::Cs {
                wave.set_group_ids(x, Some([y, z]), index);
            }
        }
        Ok((group, memory))
    }

    fn set_registers(&self, wave: &mut Wave, mut arguments: &[Column], scratch_offset: u32) -> Result<()> {
        let (plan, convention) = (self.plan, self.plan.entry.convention);
        // On the mesa3d triple a compute shader has the scratch descriptor's words, and other stages point at them.
        let rings = if convention == Convention::Cs { SCRATCH_WORDS } else { [RINGS as u32, (RINGS >> 32) as u32] };
        let mut sgprs: Vec<Word> = rings.map(Word::new)[..self.profile.first_sgpr as usize].into();
        let mut inputs = Vec::new();
        for param in &plan.entry.params {
            let columns = arguments.split_off(..plan.parts(param.value).len()).unwrap_or_default();
            let words = registers(plan, plan.module[param.value].ty, columns);
            if param.in_sgprs {
                sgprs.extend(words.iter().map(|word| Word::from(word.at(0))));
            } else {
                inputs.push(words);
            }
        }
        if plan.chip.has(Features::ARCHITECTED_SCRATCH) {
            wave.set_scratch(SCRATCH + u64::from(scratch_offset));
        } else {
            let place = if self.profile.merged { MERGED_SCRATCH_OFFSET as usize } else { sgprs.len() };
            sgprs.resize(sgprs.len().max(place + 1), Word::UNDEFINED);
            sgprs[place] = scratch_offset.into();
        }
        (0..).zip(sgprs).try_for_each(|(number, word)| wave.set_sgpr(number, word))?;
        if convention == Convention::Ps {
            self.select_pixel_inputs(&mut inputs)?;
        }
        // The hardware loads no more VGPRs than a shader declares; inputs that it does not use may lie past them.
        for (number, column) in (0..self.config.vgprs).zip(inputs.iter().flatten()) {
            (0..plan.wave.lanes()).try_for_each(|lane| wave.set_vgpr(number, lane, column.at(lane as usize)))?;
        }
        Ok(())
    }

    /// INPUT_ADDR says which inputs have registers, and INPUT_ENA which of those are loaded.
    fn select_pixel_inputs(&self, inputs: &mut Vec<Vec<Column>>) -> Result<()> {
        let Entry { ps_input_addr: addr, ps_input_ena: ena, .. } = *self.entry;
        // The driver enables more for a part, from among the inputs that have registers.
        let loaded = if self.config.stage == Stage::Part { addr } else { ena };
        if ena & !addr != 0 || loaded & 0x7f == 0 || bits(ena, 11, 1) != 0 && loaded & 0xf == 0 {
            let detail = format!("the hardware hangs with INPUT_ENA {ena:#x} and INPUT_ADDR {addr:#x}");
            return Err(Fault::new(Rule::Hazard, detail));
        }
        inputs.extend(PIXEL_INPUTS.iter().skip(inputs.len()).map(|&count| vec![Column::POISON; count]));
        for (index, input) in (0..16).zip(inputs) {
            match (bits(addr, index, 1), bits(ena, index, 1)) {
                (0, _) => input.clear(),
                (_, 0) => input.fill(Column::POISON),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Runner for Machine<'_> {
    fn run(&self, launch: &Launch, frozen: &Frozen, step_limit: u64) -> Result<Finished> {
        self.check_room()?;
        let (mut group, own) = self.start(launch, frozen, step_limit)?;
        frozen.own.replace(own);
        let mut devices = Devices { memory: &mut { frozen }, images: &mut { frozen }, attributes: &mut { frozen } };
        Ok(Finished { outcome: group.run(&mut devices), steps: group.steps(), group: Some(group) })
    }

    fn text(&self, offset: u64) -> String {
        self.code.text(offset)
    }
}
