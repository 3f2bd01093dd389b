//! A program as it lies in memory, and the arithmetic of relocations.

use super::container::put_words;
use super::{Place, Pointer, Program, Relocation, RelocationKind, Symbol};
use crate::{Error, Result};

/// Something known of each part of a program, such as its address or its section.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts<T> {
    pub code: T,
    pub constants: T,
    pub data: T,
    pub zeros: T,
}

impl<T: Copy> Parts<T> {
    /// The part that a symbol lies in, with its offset and size there. `None` if the loader decides.
    pub fn holding(&self, place: Place) -> Option<(T, u32, u32)> {
        match place {
            Place::Constants { offset, size } => Some((self.constants, offset, size)),
            Place::Data { offset, size } => Some((self.data, offset, size)),
            Place::Zeros { offset, size } => Some((self.zeros, offset, size)),
            Place::Lds { .. } | Place::External => None,
        }
    }
}

impl Parts<u64> {
    pub fn address_of(&self, symbol: &Symbol) -> Option<u64> {
        self.holding(symbol.place).map(|(start, offset, _)| start.wrapping_add(offset.into()))
    }

    /// The addresses in a raw image that starts at `code`, and the image's size.
    fn raw(program: &Program, code: u64) -> (Self, u64) {
        let mut end = 4 * program.code.len() as u64;
        let mut append = |size: u64, align: u32| {
            let start = if size == 0 { end } else { end.next_multiple_of(align.max(1).into()) };
            end = start + size;
            code.wrapping_add(start)
        };
        let constants = append(program.constants.len() as u64, program.constants_align);
        let data = append(program.data.bytes.len() as u64, program.data.align);
        let zeros = append(program.data.zeros.into(), program.data.align);
        (Self { code, constants, data, zeros }, end)
    }
}

impl Relocation {
    pub(super) fn addend(&self, program: &Program) -> i64 {
        (program.code[self.offset as usize / 4] as i32).into()
    }

    /// Whether its word is the same wherever the program is loaded.
    pub(super) fn is_self_contained(&self, program: &Program) -> bool {
        matches!(self.kind, RelocationKind::Rel32Lo | RelocationKind::Rel32Hi)
            && !matches!(program.symbols[self.symbol as usize].place, Place::Lds { .. } | Place::External)
    }

    /// Completes the word in `code`, a copy of the program's that will lie at `code_address`.
    pub(super) fn apply(&self, program: &Program, code: &mut [u8], code_address: u64, symbol_value: u64) {
        let target = symbol_value.wrapping_add_signed(self.addend(program));
        let distance = target.wrapping_sub(code_address.wrapping_add(self.offset.into()));
        let word = match self.kind {
            RelocationKind::Abs32 | RelocationKind::Abs32Lo => target,
            RelocationKind::Abs32Hi => target >> 32,
            RelocationKind::Rel32Lo => distance,
            RelocationKind::Rel32Hi => distance >> 32,
        };
        overwrite(code, self.offset, &(word as u32).to_le_bytes());
    }
}

impl Pointer {
    pub(super) fn apply(&self, data: &mut [u8], symbol_value: u64) {
        overwrite(data, self.offset, &symbol_value.wrapping_add_signed(self.addend).to_le_bytes());
    }
}

pub(super) fn overwrite(bytes: &mut [u8], offset: u32, with: &[u8]) {
    bytes[offset as usize..][..with.len()].copy_from_slice(with);
}

/// Completes every word of `code` that is the same wherever the program is loaded.
pub(super) fn resolve_self_contained(program: &Program, addresses: &Parts<u64>, code: &mut [u8]) {
    for relocation in program.relocations.iter().filter(|relocation| relocation.is_self_contained(program)) {
        let value = addresses.address_of(&program.symbols[relocation.symbol as usize]);
        relocation.apply(program, code, addresses.code, value.unwrap_or_default());
    }
}

/// The code, then any constants and variables, with PC-relative references to those resolved.
///
/// It is ready to run unless it has [`unresolved`] symbols, which [`relocate`] fills in. It must be loaded at a
/// multiple of 256 bytes and of its data's alignment.
pub fn raw(program: &Program) -> Vec<u8> {
    let (offsets, size) = Parts::raw(program, 0);
    let mut image = Vec::with_capacity(size as usize);
    put_words(&mut image, &program.code);
    for (offset, bytes) in [(offsets.constants, &program.constants), (offsets.data, &program.data.bytes)] {
        image.resize(offset as usize, 0);
        image.extend_from_slice(bytes);
    }
    image.resize(size as usize, 0);
    resolve_self_contained(program, &offsets, &mut image);
    image
}

/// The symbols whose values a [`raw`] image still lacks, once for each use.
pub fn unresolved(program: &Program) -> impl Iterator<Item = &Symbol> {
    let in_code = program.relocations.iter().filter(|relocation| !relocation.is_self_contained(program));
    let in_data = program.data.pointers.iter().map(|pointer| pointer.symbol);
    in_code.map(|relocation| relocation.symbol).chain(in_data).map(|index| &program.symbols[index as usize])
}

/// Applies all relocations to a [`raw`] image that will lie at `address`. It may be applied again for another address.
///
/// `value_of` is asked for the LDS and external symbols. After an error the image is only partly relocated.
pub fn relocate(
    program: &Program,
    image: &mut [u8],
    address: u64,
    mut value_of: impl FnMut(&Symbol) -> Option<u64>,
) -> Result<()> {
    let (addresses, size) = Parts::raw(program, address);
    if (image.len() as u64) < size {
        return Err(Error::invalid(format!("the program takes {size} bytes, but there are only {}", image.len())));
    }
    let mut value = |index: u32| {
        let symbol = &program.symbols[index as usize];
        let value = addresses.address_of(symbol).or_else(|| value_of(symbol));
        value.ok_or_else(|| Error::invalid(format!("no value was given for the symbol '{}'", symbol.name)))
    };
    for relocation in &program.relocations {
        relocation.apply(program, image, address, value(relocation.symbol)?);
    }
    let data = &mut image[addresses.data.wrapping_sub(address) as usize..];
    for pointer in &program.data.pointers {
        pointer.apply(data, value(pointer.symbol)?);
    }
    Ok(())
}
