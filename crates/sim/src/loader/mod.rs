//! Loads ELF objects, ours or LLVM's: Mesa's form, and HSA code objects whether linked or not.

mod kernel;
mod link;

use amdgcn::target::{Chip, Generation};
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object as _, ObjectSection, ObjectSymbol, SymbolKind, elf};

pub use kernel::{Kernel, Parameter};

use crate::memory::little_endian;
use crate::{Fault, Result, bits};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// An object with its sections placed and its relocations applied.
#[derive(Clone, Debug)]
pub struct Object {
    pub chip: &'static Chip,
    /// Where the image belongs. The caller maps it there, since code reads its constants.
    pub address: u64,
    pub image: Vec<u8>,
    /// In the order of their code.
    pub entries: Vec<Entry>,
    /// The variables in the image, with their addresses.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub address: u64,
    pub size: u64,
}

/// A shader or a kernel.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub rsrc1: u32,
    pub rsrc2: u32,
    pub ps_input_ena: u32,
    pub ps_input_addr: u32,
    /// Bytes for each wave.
    pub scratch: u32,
    /// Bytes, with those of the variables that the loader laid out.
    pub lds: u32,
    /// Only HSA code objects have it.
    pub kernel: Option<Kernel>,
}

impl From<object::Error> for Fault {
    fn from(error: object::Error) -> Self {
        Self::invalid(format!("not a sound 64-bit ELF object: {error}"))
    }
}

impl Object {
    /// `address` is aligned to 256 bytes. `external` gives the value of a symbol that the object does not define,
    /// such as `SCRATCH_RSRC_DWORD0`, and may give the place of an LDS symbol.
    pub fn load(
        bytes: &[u8],
        chip: &'static Chip,
        address: u64,
        external: &dyn Fn(&str) -> Option<u64>,
    ) -> Result<Self> {
        let file = parse(bytes, chip)?;
        check_address(address)?;
        let mut layout = link::Layout::new(&file, address, external)?;
        let symbols = |kind| {
            let defined =
                file.symbols().filter(move |symbol| symbol.kind() == kind && symbol.section_index().is_some());
            let mut all = defined.map(|symbol| layout.variable(&symbol)).collect::<Result<Vec<_>>>()?;
            all.sort_by_key(|variable| variable.address);
            Ok::<_, Fault>(all)
        };
        let (functions, variables) = (symbols(SymbolKind::Text)?, symbols(SymbolKind::Data)?);
        let mut entries = shaders(&file, chip, &functions)?;
        let lds_end = layout.place_lds(entries.iter().map(|entry| entry.lds).max().unwrap_or(0))?;
        layout.relocate()?;

        let object = Self { chip, address, image: layout.into_image(), entries: Vec::new(), variables };
        entries.extend(kernel::kernels(&file, &object, &functions)?);
        entries.iter_mut().for_each(|entry| entry.lds = entry.lds.max(lds_end));
        entries.sort_by_key(|entry| entry.address);
        Ok(Self { entries, ..object })
    }

    pub fn entry(&self, name: &str) -> Result<&Entry> {
        let names = self.entries.iter().map(|entry| entry.name.as_str());
        self.entries.iter().find(|entry| entry.name == name).ok_or_else(|| no_entry(name, names))
    }
}

impl Entry {
    fn of(function: &Variable) -> Self {
        Self { name: function.name.clone(), address: function.address, size: function.size, ..Self::default() }
    }
}

pub(crate) fn check_address(address: u64) -> Result<()> {
    if address.is_multiple_of(256) && address >> 48 == 0 {
        return Ok(());
    }
    Err(Fault::invalid(format!("code needs a 48-bit address aligned to 256 bytes, not {address:#x}")))
}

pub(crate) fn no_entry<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Fault {
    Fault::invalid(format!("no entry point is called {name:?}; the object has {:?}", names.collect::<Vec<_>>()))
}

/// Opens an object that must be for `chip`.
pub fn parse<'a>(bytes: &'a [u8], chip: &Chip) -> Result<Elf<'a>> {
    let file = Elf::parse(bytes)?;
    check_machine(file.elf_header(), chip).map(|()| file)
}

pub(crate) fn check_machine(header: &impl FileHeader<Endian = LittleEndian>, chip: &Chip) -> Result<()> {
    if header.e_machine(LittleEndian) != elf::EM_AMDGPU {
        return Err(Fault::invalid("the object is not for an AMD GPU"));
    }
    match header.e_flags(LittleEndian).0 as u8 {
        machine if machine == chip.elf_machine || machine == 0 => Ok(()),
        machine => {
            let other = Chip::all().find(|other| other.elf_machine == machine);
            let other = other.map_or("another chip", |other| other.name);
            Err(Fault::invalid(format!("the object is for {other}, not for {}", chip.name)))
        }
    }
}

/// The entries of Mesa's form. `.AMDGPU.config` holds pairs of a register and its value, for one function after
/// another, and each function's begin with its RSRC1.
fn shaders(file: &Elf, chip: &Chip, functions: &[Variable]) -> Result<Vec<Entry>> {
    let Some(section) = file.section_by_name(".AMDGPU.config") else { return Ok(Vec::new()) };
    let (pixel_lds_unit, scratch_unit, scratch_bits) = match chip.generation {
        Generation::Gfx12 => (1024, 256, 18),
        Generation::Gfx11 | Generation::Gfx11_5 => (1024, 256, 15),
        _ => (chip.limits.lds_unit, 1024, 13),
    };
    let mut functions = functions.iter();
    let mut entries: Vec<Entry> = Vec::new();
    for pair in section.data()?.chunks_exact(8) {
        let (register, value) = (little_endian(&pair[..4]), little_endian(&pair[4..]));
        if matches!(register, 0xb028 | 0xb128 | 0xb228 | 0xb328 | 0xb428 | 0xb528 | 0xb848) {
            let function =
                functions.next().ok_or_else(|| Fault::invalid(".AMDGPU.config describes too many functions"))?;
            entries.push(Entry { rsrc1: value, ..Entry::of(function) });
        }
        let Some(entry) = entries.last_mut() else { continue };
        match register {
            0xb84c => (entry.rsrc2, entry.lds) = (value, bits(value, 15, 9) * chip.limits.lds_unit),
            0xb02c => (entry.rsrc2, entry.lds) = (value, bits(value, 8, 8) * pixel_lds_unit),
            0xb12c | 0xb22c | 0xb32c | 0xb42c | 0xb52c => entry.rsrc2 = value,
            0xb860 | 0x286e8 => entry.scratch = bits(value, 12, scratch_bits) * scratch_unit,
            0x286cc => entry.ps_input_ena = value,
            0x286d0 => entry.ps_input_addr = value,
            _ => {}
        }
    }
    Ok(entries)
}
