//! A compiled module, before it takes the form of any file.

use super::{Kernel, hsa};
use crate::ir::{CodeObjectVersion, Convention, FloatMode, Triple};
use crate::target::{Chip, WaveSize};
use crate::{Error, Result, isa};
use rustc_hash::FxHashSet;

/// Entry points start at multiples of this many bytes.
pub(crate) const CODE_ALIGN: u32 = 256;

#[derive(Clone, Debug)]
pub struct Program {
    pub chip: &'static Chip,
    pub triple: Triple,
    pub code_object: CodeObjectVersion,
    /// The code of all entry points, each aligned to 256 bytes.
    pub code: Vec<u32>,
    pub entries: Vec<Entry>,
    /// Read-only data, which a loader places after the code.
    pub constants: Vec<u8>,
    pub constants_align: u32,
    pub data: Data,
    pub symbols: Vec<Symbol>,
    pub relocations: Vec<Relocation>,
    /// Assembly text, if it was asked for.
    pub listing: Option<String>,
}

impl Program {
    /// A program with nothing in it yet.
    pub fn new(chip: &'static Chip, triple: Triple) -> Self {
        Self {
            chip,
            triple,
            code_object: CodeObjectVersion::default(),
            code: Vec::new(),
            entries: Vec::new(),
            constants: Vec::new(),
            constants_align: 1,
            data: Data::default(),
            symbols: Vec::new(),
            relocations: Vec::new(),
            listing: None,
        }
    }

    /// Refuses the names that a symbol table could not tell apart.
    pub(crate) fn check_names(&self) -> Result<()> {
        let names =
            || self.entries.iter().map(|entry| &entry.name).chain(self.symbols.iter().map(|symbol| &symbol.name));
        if let Some(name) = names().find(|name| name.contains('\0')) {
            return Err(Error::invalid(format!("the name {name:?} has a NUL, which no symbol can")));
        }
        let stems: FxHashSet<_> = names().filter_map(|name| name.strip_suffix(hsa::DESCRIPTOR_SUFFIX)).collect();
        if let Some(kernel) = hsa::kernels(self).find(|kernel| stems.contains(kernel.entry.name.as_str())) {
            let name = kernel.descriptor_name().concat();
            return Err(Error::invalid(format!("the name {name:?} belongs to a kernel's descriptor")));
        }
        Ok(())
    }

    /// The code for a GCN or RDNA chip as text, with each entry point in its own wave size.
    pub(crate) fn disassemble(&self) -> String {
        let symbols = self.entries.iter().map(|entry| isa::Symbol {
            word: entry.offset as usize / 4,
            name: &entry.name,
            wave: entry.usage.wave,
        });
        isa::disassemble_with_symbols(self.chip, self.chip.default_wave(), &self.code, &symbols.collect::<Vec<_>>())
    }
}

/// Variables, and constants that hold addresses, since the loader must write to those.
#[derive(Clone, Debug, Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    pub pointers: Vec<Pointer>,
    /// The size of the variables that start as zero, which take no room in an object file.
    pub zeros: u32,
    /// Of both the bytes and the zeros.
    pub align: u32,
}

/// A 64-bit address in an initialiser.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    /// Where it lies in [`Data::bytes`].
    pub offset: u32,
    /// An index into [`Program::symbols`].
    pub symbol: u32,
    pub addend: i64,
}

/// One shader or kernel.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub convention: Convention,
    /// Where its code lies in [`Program::code`], in bytes.
    pub offset: u32,
    pub size: u32,
    pub usage: Usage,
    /// Present for [`Convention::Kernel`].
    pub kernel: Option<Kernel>,
}

/// What an entry point needs of the hardware. The register words are made from this.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub wave: WaveSize,
    pub float_mode: FloatMode,
    /// A workgroup stays on one compute unit.
    pub cu_mode: bool,
    pub instructions: u32,
    /// Registers used, with the inputs that the hardware loads. `sgprs` counts VCC and its like where the chip wants that.
    pub vgprs: u32,
    pub sgprs: u32,
    /// A shader's; a kernel's follow from [`Kernel::inputs`].
    pub user_sgprs: u32,
    pub spilled_vgprs: u32,
    pub spilled_sgprs: u32,
    /// Bytes for each lane.
    pub scratch: u32,
    /// Bytes that the compiler laid out itself; the loader adds those of [`Place::Lds`] symbols.
    pub lds: u32,
    /// Waves that fit on a SIMD, as far as registers decide.
    pub waves: u32,
    pub ps_input_ena: u32,
    pub ps_input_addr: u32,
    /// The shader may kill or demote pixels.
    pub discards: bool,
    /// On a VLIW chip, whose GPRs `vgprs` counts: the `STACK_SIZE` field, how many attributes a pixel shader has up to
    /// the last that it reads, and a bit for each that is flat.
    pub stack: u32,
    pub attributes: u32,
    pub flat_attributes: u32,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub place: Place,
    /// Other objects and the host cannot name it.
    pub local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In [`Program::constants`].
    Constants { offset: u32, size: u32 },
    /// In [`Data::bytes`].
    Data { offset: u32, size: u32 },
    /// In [`Data::zeros`].
    Zeros { offset: u32, size: u32 },
    /// In LDS, at an address that the loader chooses.
    Lds { size: u32, align: u32 },
    /// The loader supplies the value, as radeonsi does for `SCRATCH_RSRC_DWORD0`.
    External,
}

/// A word of code that the loader completes. The word holds the addend, which is signed.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// In bytes from the start of the code.
    pub offset: u32,
    pub kind: RelocationKind,
    /// An index into [`Program::symbols`].
    pub symbol: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    Abs32,
    Abs32Lo,
    Abs32Hi,
    Rel32Lo,
    Rel32Hi,
}
