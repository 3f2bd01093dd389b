//! Loads the 32-bit ELF objects of these chips, ours or LLVM's.

use amdgcn::target::Chip;
use object::read::elf::ElfFile32;
use object::{
    LittleEndian, Object as _, ObjectSection, ObjectSymbol, Relocation, RelocationFlags, RelocationTarget, SymbolKind,
};

use super::{Code, Config};
use crate::loader::check_machine;
use crate::memory::little_endian;
use crate::{Fault, Result};

type Elf<'a> = ElfFile32<'a, LittleEndian>;

/// SQ_PGM_RESOURCES of each stage, before Evergreen and from it on. Kernels run as LS.
const RESOURCES: [u32; 6] = [0x28850, 0x28868, 0x28844, 0x28860, 0x28878, 0x288d4];
/// SQ_LDS_ALLOC, which counts words.
const LDS_WORDS: u32 = 0x288e8;
const R_AMDGPU_ABS32: u32 = 6;

#[derive(Clone, Debug)]
pub struct Object {
    pub chip: &'static Chip,
    /// The code of all entries and the constants that they read, whose addresses count from its start.
    pub text: Vec<u8>,
    /// In the order of their code.
    pub entries: Vec<Entry>,
}

/// A shader or a kernel.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// Where it lies in [`Object::text`].
    pub bytes: std::ops::Range<usize>,
    /// Its SQ_PGM_RESOURCES word.
    pub resources: u32,
    /// Bytes.
    pub lds: u32,
}

impl Object {
    pub fn load(bytes: &[u8], chip: &'static Chip) -> Result<Self> {
        let unsound = |error| Fault::invalid(format!("not a sound 32-bit ELF object: {error}"));
        let file = Elf::parse(bytes).map_err(unsound)?;
        check_machine(file.elf_header(), chip)?;
        let section = file.section_by_name(".text").ok_or_else(|| Fault::invalid("the object has no .text"))?;
        let mut text = section.data().map_err(unsound)?.to_vec();
        for (offset, relocation) in section.relocations() {
            let applied = relocate(&file, &mut text, offset, &relocation, section.index());
            applied.ok_or_else(|| Fault::unsupported(format!("the relocation at {offset:#x}")))?;
        }
        let config = file.section_by_name(".AMDGPU.config").map_or(Ok(&[][..]), |config| config.data());
        let mut entries = functions(&file, text.len())?;
        if !entries.is_sorted_by(|entry, next| entry.bytes.end <= next.bytes.start) {
            return Err(Fault::invalid("the object's functions overlap"));
        }
        configure(&mut entries, config.map_err(unsound)?)?;
        Ok(Self { chip, text, entries })
    }

    pub fn entry(&self, name: &str) -> Result<&Entry> {
        let names = self.entries.iter().map(|entry| entry.name.as_str());
        self.entries.iter().find(|entry| entry.name == name).ok_or_else(|| crate::loader::no_entry(name, names))
    }

    pub fn code(&self, entry: &Entry) -> Result<Code> {
        Code::new(self.chip, &self.text[entry.bytes.clone()])
    }
}

impl Entry {
    /// What the object says about running this entry; the stage and the strictness are left for the caller.
    pub fn config(&self) -> Config {
        Config { lds: self.lds, ..Config::from_resources(self.resources) }
    }
}

/// LLVM leaves the offsets of constants in `.text` to the loader.
fn relocate(file: &Elf, text: &mut [u8], at: u64, relocation: &Relocation, own: object::SectionIndex) -> Option<()> {
    let (RelocationTarget::Symbol(index), RelocationFlags::Elf { r_type }) = (relocation.target(), relocation.flags())
    else {
        return None;
    };
    let symbol = file.symbol_by_index(index).ok().filter(|symbol| symbol.section_index() == Some(own))?;
    let word = text.get_mut(usize::try_from(at).ok()?..)?.first_chunk_mut().filter(|_| r_type.0 == R_AMDGPU_ABS32)?;
    let addend = if relocation.has_implicit_addend() { u32::from_le_bytes(*word) } else { relocation.addend() as u32 };
    *word = addend.wrapping_add(symbol.address() as u32).to_le_bytes();
    Some(())
}

fn functions(file: &Elf, text_size: usize) -> Result<Vec<Entry>> {
    let mut symbols: Vec<_> = file.symbols().filter(|at| at.kind() == SymbolKind::Text && at.is_definition()).collect();
    // LLVM gives a function a second, local name.
    symbols.sort_by_key(|symbol| (symbol.address(), symbol.is_local()));
    symbols.dedup_by_key(|symbol| symbol.address());
    let entry = |symbol: &object::read::elf::ElfSymbol32<LittleEndian>| {
        let (start, name) = (symbol.address() as usize, symbol.name().ok()?.into());
        let end = start.checked_add(symbol.size() as usize).filter(|&end| end <= text_size)?;
        Some(Entry { name, bytes: start..end, resources: 0, lds: 0 })
    };
    symbols
        .iter()
        .map(|symbol| entry(symbol).ok_or_else(|| Fault::invalid("a function's symbol is malformed")))
        .collect()
}

/// `.AMDGPU.config` holds pairs of a register and its value, for one function after another.
fn configure(entries: &mut [Entry], config: &[u8]) -> Result<()> {
    let pairs: Vec<_> =
        config.chunks_exact(8).map(|pair| (little_endian(&pair[..4]), little_endian(&pair[4..]))).collect();
    let groups: Vec<_> = pairs.chunk_by(|_, next| !RESOURCES.contains(&next.0)).collect();
    if groups.len() != entries.len() || groups.iter().any(|group| !RESOURCES.contains(&group[0].0)) {
        return Err(Fault::invalid(".AMDGPU.config does not describe each function once"));
    }
    for (entry, group) in entries.iter_mut().zip(groups) {
        entry.resources = group[0].1;
        entry.lds = group.iter().find(|pair| pair.0 == LDS_WORDS).map_or(0, |pair| pair.1.saturating_mul(4));
    }
    Ok(())
}
