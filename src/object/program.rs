//! A compiled module, before it takes the form of any file.

use crate::ir::{Convention, FloatMode, Triple};
use crate::target::{Chip, WaveSize};

#[derive(Clone, Debug)]
pub struct Program {
    pub chip: &'static Chip,
    pub triple: Triple,
    /// The code of all entry points, each aligned to 256 bytes.
    pub code: Vec<u32>,
    pub entries: Vec<Entry>,
    /// Read-only data, which a loader places after the code.
    pub constants: Vec<u8>,
    pub constants_align: u32,
    pub symbols: Vec<Symbol>,
    pub relocations: Vec<Relocation>,
    /// Assembly text, if it was asked for.
    pub listing: Option<String>,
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
}

/// What an entry point needs of the hardware. The register words are made from this.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub wave: WaveSize,
    pub float_mode: FloatMode,
    pub instructions: u32,
    /// Registers used, with the inputs that the hardware loads. `sgprs` counts VCC and its like where the chip wants that.
    pub vgprs: u32,
    pub sgprs: u32,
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
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In [`Program::constants`].
    Constants { offset: u32, size: u32 },
    /// In LDS, at an address that the loader chooses.
    Lds { size: u32, align: u32 },
    /// The loader supplies the value, as radeonsi does for `SCRATCH_RSRC_DWORD0`.
    External,
}

/// A word of code that the loader completes. The word holds the addend.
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
