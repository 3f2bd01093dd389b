//! A compiled module: its code, its files, and what a driver must know to run it.

use super::boundary::{CText, array, attempt, bytes_mut, catch, output, required, status, text};
use super::{amdgcn_error, amdgcn_status};
use crate::object::{self, Config, Entry, Place, Program, RelocationKind};
use crate::{Error, Result};
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

/// The outcome of a compile. It owns all that its functions return, outlives its compiler and its builder, and may be
/// read by several threads at once.
pub struct amdgcn_result {
    program: Program,
    listing: Option<CText>,
    // Most callers want one of these forms, so each is made when it is first asked for.
    code: OnceLock<Vec<u8>>,
    elf: OnceLock<Vec<u8>>,
    hsaco: OnceLock<Result<Vec<u8>>>,
    entry_names: OnceLock<Vec<CText>>,
    symbol_names: OnceLock<Vec<CText>>,
}

impl amdgcn_result {
    pub(super) fn new(mut program: Program) -> Box<Self> {
        Box::new(Self {
            listing: program.listing.take().map(CText::new),
            program,
            code: OnceLock::new(),
            elf: OnceLock::new(),
            hsaco: OnceLock::new(),
            entry_names: OnceLock::new(),
            symbol_names: OnceLock::new(),
        })
    }

    fn code(&self) -> &[u8] {
        self.code.get_or_init(|| object::raw(&self.program))
    }

    fn entry(&self, index: u32) -> Result<&Entry> {
        nth(&self.program.entries, index, "entry points")
    }
}

fn nth<'a, T>(items: &'a [T], index: u32, what: &str) -> Result<&'a T> {
    items
        .get(index as usize)
        .ok_or_else(|| Error::invalid(format!("index is {index}, but there are {} {what}", items.len())))
}

fn hand_out(bytes: Option<&[u8]>, size: Option<&mut MaybeUninit<usize>>) -> *const c_void {
    if let Some(size) = size {
        size.write(bytes.map_or(0, <[u8]>::len));
    }
    bytes.map_or(std::ptr::null(), |bytes| bytes.as_ptr().cast())
}

/// What the hardware needs to start an entry point.
#[repr(C)]
pub struct amdgcn_config {
    /// Where its code lies in `amdgcn_result_code`, in bytes.
    pub code_offset: u32,
    pub code_size: u32,
    /// `SPI_SHADER_PGM_RSRC1` to 3, or `COMPUTE_PGM_RSRC1` to 3, with every field that follows from the code.
    /// The driver adds the system values that a shader is to receive, and any LDS that it lays out itself.
    /// `USER_SGPR` is the layout's count for a shader that has one, and otherwise counts every SGPR argument.
    pub rsrc1: u32,
    pub rsrc2: u32,
    pub rsrc3: u32,
    /// `SPI_TMPRING_SIZE` or `COMPUTE_TMPRING_SIZE`, less the number of waves.
    pub tmpring_size: u32,
    /// `SPI_PS_INPUT_ENA` and `SPI_PS_INPUT_ADDR`.
    pub ps_input_ena: u32,
    pub ps_input_addr: u32,
    pub wave_size: u32,
    /// The registers to allocate. Shader parts that run as one need the greatest of their counts.
    pub vgprs: u32,
    pub sgprs: u32,
    /// In bytes, rounded up as the hardware allocates it.
    pub scratch_per_wave: u32,
    /// In bytes, without the LDS symbols among the relocations.
    pub lds_size: u32,
    /// The bytes of a kernel's argument segment; 0 for a shader.
    pub kernarg_size: u32,
    /// It may kill or demote pixels.
    pub discards: bool,
    /// Only on a VLIW chip, where `rsrc1` is `SQ_PGM_RESOURCES` and `vgprs` counts GPRs: that word's `STACK_SIZE`, a
    /// pixel shader's attributes up to the last that it reads, and a bit for each of those that must be flat.
    pub stack_size: u32,
    pub attributes: u32,
    pub flat_attributes: u32,
}

/// Figures about an entry point, for reports.
#[repr(C)]
pub struct amdgcn_statistics {
    pub name: *const c_char,
    pub instructions: u32,
    pub spilled_vgprs: u32,
    pub spilled_sgprs: u32,
    /// The waves that fit on a SIMD, as far as registers decide.
    pub waves: u32,
}

/// What goes into a relocated word, from the symbol's value plus the addend.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum amdgcn_relocation_kind {
    Abs32 = 0,
    Abs32Lo = 1,
    Abs32Hi = 2,
    /// Half of the distance from the word's own address.
    Rel32Lo = 3,
    Rel32Hi = 4,
}

convert!(RelocationKind => amdgcn_relocation_kind: Abs32, Abs32Lo, Abs32Hi, Rel32Lo, Rel32Hi);

/// Who gives a symbol its value.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum amdgcn_symbol_kind {
    /// The library: it is data that follows the code.
    Data = 0,
    /// The driver, which chooses an LDS address.
    Lds = 1,
    /// The driver, as for `SCRATCH_RSRC_DWORD0`.
    External = 2,
}

/// A word of code that depends on a symbol.
#[repr(C)]
pub struct amdgcn_relocation {
    pub symbol: *const c_char,
    pub symbol_kind: amdgcn_symbol_kind,
    /// Of an LDS symbol, in bytes.
    pub lds_size: u32,
    pub lds_align: u32,
    pub kind: amdgcn_relocation_kind,
    /// In bytes from the start of the code.
    pub offset: u32,
    pub addend: i32,
}

/// The value that the driver gives a symbol.
#[repr(C)]
pub struct amdgcn_symbol_value {
    pub name: *const c_char,
    pub value: u64,
}

/// Frees a result, and all that its functions returned.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_result_destroy(result: Option<Box<amdgcn_result>>) {
    drop(result);
}

/// The machine code, followed by any constant data, to be loaded at a multiple of 256 bytes.
///
/// A shader is ready to run unless it has relocations for LDS or external symbols. Shader parts can be pasted end to
/// end. For the instruction prefetch, the driver must keep 192 bytes after the last cache line of code mapped on gfx10,
/// and 384 from gfx11 on.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_result_code(
    result: Option<&amdgcn_result>,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const c_void {
    hand_out(catch(|| Ok(required(result, "result")?.code())).ok(), size)
}

/// The relocatable ELF object, as Mesa's loader and ld.lld take it.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_result_elf(
    result: Option<&amdgcn_result>,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const c_void {
    let elf =
        catch(|| required(result, "result").map(|result| result.elf.get_or_init(|| object::elf(&result.program))));
    hand_out(elf.ok().map(Vec::as_slice), size)
}

/// The code object that an HSA runtime loads, for kernels of `AMDGCN_ABI_HSA`.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_result_hsaco(
    result: Option<&amdgcn_result>,
    size: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> *const c_void {
    let hsaco = attempt(error, || {
        let result = required(result, "result")?;
        result.hsaco.get_or_init(|| object::hsaco(&result.program)).as_deref().map_err(Error::clone)
    });
    hand_out(hsaco.ok(), size)
}

/// The assembly listing, or null if `AMDGCN_OPTION_LISTING` was off.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_result_listing(result: Option<&amdgcn_result>) -> *const c_char {
    result.and_then(|result| result.listing.as_ref()).map_or(std::ptr::null(), CText::as_ptr)
}

/// How many shaders and kernels there are. They are numbered in the order in which they were begun.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_result_entry_count(result: Option<&amdgcn_result>) -> u32 {
    result.map_or(0, |result| result.program.entries.len() as u32)
}

/// Fills in `config` for one entry point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_result_get_config(
    result: Option<&amdgcn_result>,
    index: u32,
    config: *mut amdgcn_config,
    size: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        let result = required(result, "result")?;
        let entry = result.entry(index)?;
        let (words, usage) = (Config::new(result.program.chip, entry), &entry.usage);
        let value = amdgcn_config {
            code_offset: entry.offset,
            code_size: entry.size,
            rsrc1: words.rsrc1,
            rsrc2: words.rsrc2,
            rsrc3: words.rsrc3,
            tmpring_size: words.tmpring_size,
            ps_input_ena: usage.ps_input_ena,
            ps_input_addr: usage.ps_input_addr,
            wave_size: result.program.chip.vliw.map_or(usage.wave.lanes(), |vliw| vliw.lanes),
            vgprs: usage.vgprs,
            sgprs: usage.sgprs,
            scratch_per_wave: words.scratch_per_wave,
            lds_size: usage.lds,
            kernarg_size: entry.kernel.as_ref().map_or(0, object::Kernel::kernarg_size),
            discards: usage.discards,
            stack_size: usage.stack,
            attributes: usage.attributes,
            flat_attributes: usage.flat_attributes,
        };
        output(config, size, "config", value)
    })
}

/// Fills in `statistics` for one entry point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_result_get_statistics(
    result: Option<&amdgcn_result>,
    index: u32,
    statistics: *mut amdgcn_statistics,
    size: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        let result = required(result, "result")?;
        let usage = &result.entry(index)?.usage;
        let entries = &result.program.entries;
        let names = result.entry_names.get_or_init(|| entries.iter().map(|entry| CText::new(&entry.name)).collect());
        let value = amdgcn_statistics {
            name: names[index as usize].as_ptr(),
            instructions: usage.instructions,
            spilled_vgprs: usage.spilled_vgprs,
            spilled_sgprs: usage.spilled_sgprs,
            waves: usage.waves,
        };
        output(statistics, size, "statistics", value)
    })
}

/// How many words of code depend on a symbol.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_result_relocation_count(result: Option<&amdgcn_result>) -> u32 {
    result.map_or(0, |result| result.program.relocations.len() as u32)
}

/// Fills in `relocation` for one of those words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_result_get_relocation(
    result: Option<&amdgcn_result>,
    index: u32,
    relocation: *mut amdgcn_relocation,
    size: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        let amdgcn_result { program, symbol_names, .. } = required(result, "result")?;
        let word = nth(&program.relocations, index, "relocations")?;
        let names =
            symbol_names.get_or_init(|| program.symbols.iter().map(|symbol| CText::new(&symbol.name)).collect());
        let (symbol_kind, lds_size, lds_align) = match program.symbols[word.symbol as usize].place {
            Place::Lds { size, align } => (amdgcn_symbol_kind::Lds, size, align),
            Place::External => (amdgcn_symbol_kind::External, 0, 0),
            _ => (amdgcn_symbol_kind::Data, 0, 0),
        };
        let value = amdgcn_relocation {
            symbol: names[word.symbol as usize].as_ptr(),
            symbol_kind,
            lds_size,
            lds_align,
            kind: word.kind.into(),
            offset: word.offset,
            addend: program.code[word.offset as usize / 4] as i32,
        };
        output(relocation, size, "relocation", value)
    })
}

/// Copies `amdgcn_result_code` to `destination`, which has room for `size` bytes, and applies every relocation for code
/// that will run at the GPU address `address`. `symbols` must have each LDS and external symbol, and may have others.
///
/// `destination` is never read, so it may be write-combined memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_result_relocate(
    result: Option<&amdgcn_result>,
    destination: *mut c_void,
    size: usize,
    address: u64,
    symbols: *const amdgcn_symbol_value,
    count: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        let result = required(result, "result")?;
        let given = array(symbols, count, "symbols")?.iter();
        let values = given.map(|symbol| Ok((text(symbol.name, "a symbol's name")?, symbol.value)));
        let values = values.collect::<Result<rustc_hash::FxHashMap<_, _>>>()?;
        let (destination, code) = (bytes_mut(destination.cast(), size, "destination")?, result.code());
        if let Some(room) = destination.get_mut(..code.len()) {
            room.copy_from_slice(code);
        }
        object::relocate(&result.program, destination, address, |symbol| values.get(symbol.name.as_str()).copied())
    })
}
