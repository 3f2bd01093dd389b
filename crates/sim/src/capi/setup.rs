//! What comes before a run: code, memory, waves and their inputs.

use std::ffi::{c_char, c_void};

use amdgcn::target::{Features, WaveSize};

use super::loaded::{Loaded, nth};
use super::{amdgcn_sim, amdgcn_sim_status, change, give, inspect, null, slice, text};
use crate::emulator::{Code, Config, Group, Wave};
use crate::image::{Image, Parameters, Position};
use crate::loader::{Object, check_address};
use crate::memory::Bytes;
use crate::{Fault, Result, Stage, Strictness, Word, r600};

const MOST_MAPPED_BYTES: usize = 1 << 30;
/// 1,024 work-items in waves of 32.
const MOST_WAVES: usize = 32;

/// How a wave must end.
#[repr(C)]
pub enum amdgcn_sim_stage {
    /// With s_endpgm; if it exports a position, one such export is marked done. For compute, LS, HS, ES, GS and NGG.
    AMDGCN_SIM_STAGE_GENERAL = 0,
    /// Every wave exports a position that is marked done; on a VLIW chip, a parameter too.
    AMDGCN_SIM_STAGE_VERTEX = 1,
    /// The last export is marked done, and one has the valid mask. From gfx10 on there may be none.
    AMDGCN_SIM_STAGE_PIXEL = 2,
    /// A pixel shader that can discard, and so always needs its export.
    AMDGCN_SIM_STAGE_PIXEL_DISCARDING = 3,
    /// A prolog or a main part, which may run into the end of its code.
    AMDGCN_SIM_STAGE_PART = 4,
}

#[repr(C)]
pub enum amdgcn_sim_flags {
    /// The code is not libamdgcn's: rules on which LLVM and ACO disagree give warnings.
    AMDGCN_SIM_FOREIGN_CODE = 1,
}

/// Zero it, then set `size` and what you need.
#[repr(C)]
pub struct amdgcn_sim_config {
    /// sizeof(amdgcn_sim_config).
    pub size: u32,
    /// 32 or 64. An HSA kernel's descriptor overrides it, and a VLIW chip has its own 16, 32 or 64.
    pub wave_size: u32,
    /// An amdgcn_sim_stage.
    pub stage: u32,
    /// Any amdgcn_sim_flags.
    pub flags: u32,
    /// The register counts and float modes; for a VLIW chip, SQ_PGM_RESOURCES. An ELF object brings its own.
    pub rsrc1: u32,
    /// Bytes of LDS. For an ELF object, at least what it asks for.
    pub lds_size: u32,
    /// For raw code that is followed by data or padding, the bytes of the code alone; else 0.
    pub code_size: u64,
    /// The most instructions that all waves together may run; 0 for 100 million.
    pub step_limit: u64,
}

impl amdgcn_sim_config {
    unsafe fn read<'a>(config: *const Self) -> Result<&'a Self> {
        match unsafe { config.cast::<u32>().as_ref() }.ok_or_else(|| null("config"))? {
            &size if size as usize == size_of::<Self>() => Ok(unsafe { &*config }),
            size => Err(Fault::invalid(format!("`config->size` is {size}, not {}", size_of::<Self>()))),
        }
    }

    fn wave(&self, sim: &amdgcn_sim) -> Result<WaveSize> {
        match self.wave_size {
            32 if sim.chip()?.has(Features::WAVE32) => Ok(WaveSize::Wave32),
            64 => Ok(WaveSize::Wave64),
            lanes => Err(Fault::invalid(format!("{} has no waves of {lanes} lanes", sim.chip()?.name))),
        }
    }

    fn stage(&self) -> Result<Stage> {
        use amdgcn_sim_stage::*;
        let stages = [
            (AMDGCN_SIM_STAGE_GENERAL, Stage::General),
            (AMDGCN_SIM_STAGE_VERTEX, Stage::Vertex),
            (AMDGCN_SIM_STAGE_PIXEL, Stage::Pixel { discards: false }),
            (AMDGCN_SIM_STAGE_PIXEL_DISCARDING, Stage::Pixel { discards: true }),
            (AMDGCN_SIM_STAGE_PART, Stage::Part),
        ];
        let found = stages.into_iter().find_map(|(number, stage)| (number as u32 == self.stage).then_some(stage));
        found.ok_or_else(|| Fault::invalid(format!("{} is no stage", self.stage)))
    }

    /// Makes the group, with this laid over what the code itself asks for.
    fn install(&self, sim: &mut amdgcn_sim, code: &Code, image: Vec<u8>, own: Config) -> Result<()> {
        let (strictness, step_limit) = self.admit(sim, code.address(), image)?;
        let config = Config { stage: self.stage()?, strictness, lds: own.lds.max(self.lds_size), step_limit, ..own };
        sim.loaded = Some(Loaded::Gcn(Group::new(code, config)?.into()));
        Ok(())
    }

    fn install_vliw(
        &self,
        sim: &mut amdgcn_sim,
        address: u64,
        object: r600::Object,
        entry: &r600::Entry,
    ) -> Result<()> {
        let (code, own) = (object.code(entry)?, entry.config());
        let (strictness, step_limit) = self.admit(sim, address, object.text)?;
        let config =
            r600::Config { stage: self.stage()?, strictness, lds: own.lds.max(self.lds_size), step_limit, ..own };
        sim.loaded = Some(Loaded::Vliw(r600::Group::new(&code, config)?.into(), address + entry.bytes.start as u64));
        Ok(())
    }

    /// Maps the image, and gives the strictness and the step limit.
    fn admit(&self, sim: &mut amdgcn_sim, address: u64, image: Vec<u8>) -> Result<(Strictness, u64)> {
        check_address(address)?;
        let strictness = match self.flags {
            0 => Strictness::Own,
            flags if flags == amdgcn_sim_flags::AMDGCN_SIM_FOREIGN_CODE as u32 => Strictness::Foreign,
            flags => return Err(Fault::invalid(format!("the flags {flags:#x} are unknown"))),
        };
        if sim.loaded.is_some() {
            return Err(Fault::invalid("code was loaded already"));
        }
        sim.memory.regions.map(address, image)?;
        Ok((strictness, if self.step_limit == 0 { crate::DEFAULT_STEP_LIMIT } else { self.step_limit }))
    }
}

/// Copies raw code, with any data after it, to the GPU address `address`, a multiple of 256. Waves start there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_load_code(
    sim: *mut amdgcn_sim,
    address: u64,
    bytes: *const c_void,
    size: usize,
    config: *const amdgcn_sim_config,
) -> amdgcn_sim_status {
    unsafe {
        change(sim, "load_code", |sim| {
            let (bytes, config) = (slice(bytes.cast::<u8>(), size, "bytes")?, amdgcn_sim_config::read(config)?);
            if sim.chip()?.vliw.is_some() {
                let entry = r600::Entry { name: String::new(), bytes: 0..size, resources: config.rsrc1, lds: 0 };
                let object = r600::Object { chip: sim.chip()?, text: bytes.into(), entries: Vec::new() };
                return config.install_vliw(sim, address, object, &entry);
            }
            let code = Code::new(sim.chip()?, config.wave(sim)?, address, bytes);
            let end = (config.code_size != 0).then_some(address.saturating_add(config.code_size));
            config.install(sim, &code, bytes.to_vec(), Config { end, ..Config::from_rsrc1(&code, config.rsrc1) })
        })
    }
}

/// Gives a value to a symbol, such as SCRATCH_RSRC_DWORD0, that an object loaded later leaves undefined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_define_symbol(
    sim: *mut amdgcn_sim,
    name: *const c_char,
    value: u64,
) -> amdgcn_sim_status {
    unsafe { change(sim, "define_symbol", |sim| text(name, "name").map(|name| sim.symbols.push((name.into(), value)))) }
}

/// Loads and relocates an ELF object at `address`, a multiple of 256. Waves start at the function `entry`, or at the
/// first if that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_load_elf(
    sim: *mut amdgcn_sim,
    address: u64,
    bytes: *const c_void,
    size: usize,
    entry: *const c_char,
    config: *const amdgcn_sim_config,
) -> amdgcn_sim_status {
    unsafe {
        change(sim, "load_elf", |sim| {
            let (bytes, config) = (slice(bytes.cast::<u8>(), size, "bytes")?, amdgcn_sim_config::read(config)?);
            let name = (!entry.is_null()).then(|| text(entry, "entry")).transpose()?;
            let no_entry = || Fault::invalid("the object has no entry point");
            if sim.chip()?.vliw.is_some() {
                let object = r600::Object::load(bytes, sim.chip()?)?;
                let entry =
                    name.map_or(object.entries.first().ok_or_else(no_entry), |name| object.entry(&name))?.clone();
                return config.install_vliw(sim, address, object, &entry);
            }
            let external = |name: &str| sim.symbols.iter().rfind(|symbol| symbol.0 == name).map(|symbol| symbol.1);
            let object = Object::load(bytes, sim.chip()?, address, &external)?;
            let entry = name.map_or(object.entries.first().ok_or_else(no_entry), |name| object.entry(&name))?;
            let code = object.code(entry.kernel.as_ref().map_or_else(|| config.wave(sim), |kernel| Ok(kernel.wave))?);
            config.install(sim, &code, object.image.clone(), entry.config(&code))
        })
    }
}

/// Makes `size` bytes of the caller's memory, at most 1 GiB, appear at the GPU address `address`. Runs read and write
/// them in place, so they must stay valid until the last run. If `host` is null the simulator supplies the bytes, and
/// they start undefined, as suits scratch. Regions must not overlap, and an access that leaves its region is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_map(
    sim: *mut amdgcn_sim,
    address: u64,
    host: *mut c_void,
    size: usize,
) -> amdgcn_sim_status {
    unsafe {
        change(sim, "map", |sim| match size {
            0 => Err(Fault::invalid("`size` is 0")),
            _ if size > MOST_MAPPED_BYTES => Err(Fault::invalid("`size` is over the limit of 1 GiB")),
            _ if host.is_null() => sim.memory.regions.map(address, Bytes::undefined(size)),
            _ => sim.memory.map(address, host.cast(), size),
        })
    }
}

/// Gives the GPU address of a texel of the image that the eight words of `descriptor` describe. Images are linear
/// whatever their tiling mode. `z` is the slice of a 3D image, or else the layer, with six to a cube; it and `level`
/// count from the start of the resource. Before Evergreen the descriptor has seven words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_locate_texel(
    sim: *mut amdgcn_sim,
    descriptor: *const u32,
    x: u32,
    y: u32,
    z: u32,
    level: u32,
    sample: u32,
    out: *mut u64,
) -> amdgcn_sim_status {
    unsafe {
        inspect(sim, "locate_texel", |sim| {
            let words = &sim.descriptor(descriptor, "descriptor")?;
            let address = Image::decode(sim.chip()?, words)?.and_then(|image| {
                let (z, layer) = if image.dim == amdgcn::ir::Dim::D3 { (z, 0) } else { (0, z) };
                image.locate(Position { xyz: [x, y, z], layer, level, sample })
            });
            give(out, address.ok_or_else(|| Fault::invalid("the image has no such texel"))?)
        })
    }
}

/// Adds a wave, up to 32 of them; they are numbered from 0. Its EXEC is set, and all else is undefined. In a VLIW
/// chip's pixel shader, the other lanes of its quads run as helpers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_add_wave(sim: *mut amdgcn_sim, exec: u64) -> amdgcn_sim_status {
    unsafe {
        change(sim, "add_wave", |sim| {
            if sim.loaded()?.wave_count() == MOST_WAVES {
                return Err(Fault::invalid(format!("a group has at most {MOST_WAVES} waves")));
            }
            sim.loaded()?.add_wave(exec)
        })
    }
}

impl amdgcn_sim {
    pub(super) fn wave(&mut self, index: u32) -> Result<&mut Wave> {
        nth(self.group()?.waves_mut(), index)
    }
}

/// Sets `count` SGPRs from `first` on. Numbers are the operand codes of gfx10, on every chip: 106 is VCC, 108 is
/// TTMP0, 124 is M0 and 126 is EXEC.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_set_sgprs(
    sim: *mut amdgcn_sim,
    wave: u32,
    first: u32,
    values: *const u32,
    count: usize,
) -> amdgcn_sim_status {
    unsafe {
        change(sim, "set_sgprs", |sim| {
            let (wave, values) = (sim.wave(wave)?, slice(values, count, "values")?);
            (first..=u32::MAX).zip(values).try_for_each(|(number, &value)| wave.set_sgpr(number, value))
        })
    }
}

/// Sets the address of a wave's scratch memory, as the hardware does from gfx11 on. The caller maps the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_set_scratch(sim: *mut amdgcn_sim, wave: u32, address: u64) -> amdgcn_sim_status {
    unsafe { change(sim, "set_scratch", |sim| sim.wave(wave).map(|wave| wave.set_scratch(address))) }
}

/// Sets the first `count` lanes of a VGPR. On a VLIW chip, `number` is four times the register plus the channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_set_vgpr(
    sim: *mut amdgcn_sim,
    wave: u32,
    number: u32,
    lanes: *const u32,
    count: usize,
) -> amdgcn_sim_status {
    unsafe { change(sim, "set_vgpr", |sim| sim.loaded()?.set_vgpr(wave, number, slice(lanes, count, "lanes")?)) }
}

/// Sets `count` dwords of LDS from the byte `offset` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_set_lds(
    sim: *mut amdgcn_sim,
    offset: u32,
    values: *const u32,
    count: usize,
) -> amdgcn_sim_status {
    unsafe {
        change(sim, "set_lds", |sim| {
            let (lds, values) = (sim.loaded()?.lds(), slice(values, count, "values")?);
            let stored = (u64::from(offset)..)
                .step_by(4)
                .zip(values)
                .try_for_each(|(at, &value)| lds.store(at, 4, value.into()));
            stored.ok_or_else(|| Fault::invalid("the dwords reach past the end of LDS"))
        })
    }
}

/// Sets one channel of an interpolation attribute from its values at a triangle's three vertices. Primitives count
/// from 0 in each wave, and the upper half of M0 says where each next one begins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_set_attribute(
    sim: *mut amdgcn_sim,
    primitive: u32,
    attribute: u32,
    channel: u32,
    v0: f32,
    v1: f32,
    v2: f32,
) -> amdgcn_sim_status {
    let words = [v0, v1 - v0, v2 - v0].map(Word::from);
    unsafe { change(sim, "set_attribute", |sim| sim.set_attribute(primitive, attribute, channel, words)) }
}

/// The same from the words that the hardware keeps, for flat integers and pairs of f16: the first vertex's value, and
/// the other two's differences from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sim_set_attribute_words(
    sim: *mut amdgcn_sim,
    primitive: u32,
    attribute: u32,
    channel: u32,
    p0: u32,
    p10: u32,
    p20: u32,
) -> amdgcn_sim_status {
    let words = [p0, p10, p20].map(Word::new);
    unsafe { change(sim, "set_attribute_words", |sim| sim.set_attribute(primitive, attribute, channel, words)) }
}

impl amdgcn_sim {
    fn set_attribute(&mut self, primitive: u32, attribute: u32, channel: u32, [p0, p10, p20]: [Word; 3]) -> Result<()> {
        if primitive >= 16 || attribute > 32 || channel >= 4 {
            return Err(Fault::invalid("primitives go up to 15, attributes to 32 and channels to 3"));
        }
        self.attributes.set(primitive, attribute, channel, Parameters { p0, p10, p20 });
        Ok(())
    }
}
