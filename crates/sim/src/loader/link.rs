//! Places an object's sections and LDS variables, and applies its relocations.

use std::collections::HashMap;

use object::read::elf::{ElfSymbol64, Sym};
use object::{
    LittleEndian, Object as _, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation, RelocationFlags,
    RelocationTarget, SectionFlags, SectionIndex, SymbolIndex, elf,
};

use super::{Elf, Variable};
use crate::memory::little_endian;
use crate::{Fault, Result};

/// The section index of a symbol in LDS, whose value is its alignment.
const SHN_AMDGPU_LDS: u16 = 0xff00;
const MOST_IMAGE_BYTES: u64 = 1 << 28;
const MOST_LDS_BYTES: u64 = 1 << 16;

type Symbol<'a, 'file> = ElfSymbol64<'a, 'file, LittleEndian>;

pub(super) struct Layout<'a> {
    file: &'a Elf<'a>,
    address: u64,
    external: &'a dyn Fn(&str) -> Option<u64>,
    image: Vec<u8>,
    /// The offset of each loaded section in the image.
    sections: HashMap<SectionIndex, u64>,
    /// The place of each symbol in LDS.
    lds: HashMap<SymbolIndex, u64>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a Elf<'a>, address: u64, external: &'a dyn Fn(&str) -> Option<u64>) -> Result<Self> {
        let mut layout =
            Self { file, address, external, image: Vec::new(), sections: HashMap::new(), lds: HashMap::new() };
        let is_loaded =
            |flags| matches!(flags, SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(elf::SHF_ALLOC));
        for section in file.sections().filter(|section| is_loaded(section.flags())) {
            let offset = match file.kind() {
                ObjectKind::Relocatable => (layout.image.len() as u64).checked_next_multiple_of(section.align().max(4)),
                _ => Some(section.address()),
            };
            let offset = offset.unwrap_or(u64::MAX);
            layout.put(offset, section.size(), section.data()?)?;
            layout.sections.insert(section.index(), offset);
        }
        Ok(layout)
    }

    /// Makes room for `size` bytes, which start with `data`.
    fn put(&mut self, offset: u64, size: u64, data: &[u8]) -> Result<()> {
        let end = offset.saturating_add(size.max(data.len() as u64));
        if end > MOST_IMAGE_BYTES {
            return Err(Fault::invalid("the object is over the limit of 256 MiB in memory"));
        }
        self.image.resize(self.image.len().max(end as usize), 0);
        self.image[offset as usize..][..data.len()].copy_from_slice(data);
        Ok(())
    }

    /// Lays out the LDS symbols after the `reserved` bytes that the compiler placed itself, and returns their end.
    pub fn place_lds(&mut self, reserved: u32) -> Result<u32> {
        let in_lds = |symbol: &Symbol| symbol.elf_symbol().st_shndx(LittleEndian).0 == SHN_AMDGPU_LDS;
        let mut symbols: Vec<_> = self.file.symbols().filter(in_lds).collect();
        // Mesa asks for offset 0 by an alignment of 64 KiB.
        symbols.sort_by_key(|symbol| std::cmp::Reverse(symbol.address()));
        let (mut next, mut end) = (u64::from(reserved), u64::from(reserved));
        for symbol in symbols {
            let free = next.checked_next_multiple_of(symbol.address().max(1)).unwrap_or(u64::MAX) % MOST_LDS_BYTES;
            let address = (self.external)(symbol.name()?).unwrap_or(free);
            next = next.max(address.saturating_add(symbol.size()));
            end = end.max(next);
            if end > MOST_LDS_BYTES {
                return Err(Fault::invalid("the object's LDS variables take more than 64 KiB"));
            }
            self.lds.insert(symbol.index(), address);
        }
        Ok(end as u32)
    }

    pub fn variable(&self, symbol: &Symbol) -> Result<Variable> {
        Ok(Variable { name: symbol.name()?.into(), address: self.value(symbol)?, size: symbol.size() })
    }

    fn value(&self, symbol: &Symbol) -> Result<u64> {
        let name = symbol.name()?;
        if let Some(&address) = self.lds.get(&symbol.index()) {
            return Ok(address);
        }
        let base = match symbol.section_index() {
            Some(_) if self.file.kind() != ObjectKind::Relocatable => Some(self.address),
            Some(section) => self.sections.get(&section).map(|offset| self.address + offset),
            None if symbol.is_undefined() => (self.external)(name),
            None => Some(0),
        };
        let base = base.ok_or_else(|| Fault::invalid(format!("the symbol {name:?} has no value")))?;
        Ok(base.wrapping_add(symbol.address()))
    }

    pub fn relocate(&mut self) -> Result<()> {
        let file = self.file;
        if file.kind() != ObjectKind::Relocatable {
            let mut relocations = file.dynamic_relocations().into_iter().flatten();
            return relocations.try_for_each(|(offset, relocation)| self.apply(offset, &relocation));
        }
        for section in file.sections() {
            let Some(&start) = self.sections.get(&section.index()) else { continue };
            section
                .relocations()
                .try_for_each(|(offset, relocation)| self.apply(start.saturating_add(offset), &relocation))?;
        }
        Ok(())
    }

    fn target(&self, relocation: &Relocation) -> Result<u64> {
        let RelocationTarget::Symbol(index) = relocation.target() else { return Ok(0) };
        match self.file.dynamic_symbol_table().filter(|_| self.file.kind() != ObjectKind::Relocatable) {
            Some(table) => self.value(&table.symbol_by_index(index)?),
            None => self.value(&self.file.symbol_by_index(index)?),
        }
    }

    /// The address of a new entry of the global offset table.
    fn table_entry(&mut self, value: u64) -> Result<u64> {
        let offset = self.image.len().next_multiple_of(8) as u64;
        self.put(offset, 8, &value.to_le_bytes()).map(|()| self.address + offset)
    }

    fn apply(&mut self, offset: u64, relocation: &Relocation) -> Result<()> {
        let RelocationFlags::Elf { r_type: elf::RelocationType(r_type) } = relocation.flags() else { return Ok(()) };
        // The types are those of LLVM's AMDGPUUsage: what the value is measured from, and which bytes of it are kept.
        let (relative, kept) = match r_type {
            0 => return Ok(()),
            1 | 6 => (false, 0..4),
            2 => (false, 4..8),
            3 | 13 => (false, 0..8),
            4 | 7 | 8 | 10 => (true, 0..4),
            9 | 11 => (true, 4..8),
            5 => (true, 0..8),
            _ => return Err(Fault::unsupported(format!("relocation type {r_type}"))),
        };
        let target = match (r_type, self.target(relocation)?) {
            (7..=9, target) => self.table_entry(target)?,
            (13, _) => self.address,
            (_, target) => target,
        };
        let place = usize::try_from(offset).ok().and_then(|at| self.image.get_mut(at..)?.get_mut(..kept.len()));
        let place = place.ok_or_else(|| Fault::invalid("a relocation lies outside the image"))?;
        let addend = match relocation.has_implicit_addend() {
            true => (little_endian(&place[..4]) as i32).into(),
            false => relocation.addend(),
        };
        let origin = if relative { self.address + offset } else { 0 };
        place.copy_from_slice(&target.wrapping_add_signed(addend).wrapping_sub(origin).to_le_bytes()[kept]);
        Ok(())
    }

    pub fn into_image(self) -> Vec<u8> {
        self.image
    }
}
