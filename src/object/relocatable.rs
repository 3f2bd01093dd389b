//! The relocatable object: Mesa's ELF, or an HSA code object that is still to be linked.

use super::container::{File, FileType, Section, SectionType, flag};
use super::image::{Parts, overwrite};
use super::symbols::{self, Scope, SymbolTable};
use super::{Program, RelocationKind, config, hsa, r600};
use crate::ir::Triple;

/// `R_AMDGPU_*`.
#[derive(Clone, Copy, PartialEq)]
pub enum RelocationType {
    Abs32Lo = 1,
    Abs32Hi = 2,
    Abs64 = 3,
    Rel64 = 5,
    Abs32 = 6,
    Rel32Lo = 10,
    Rel32Hi = 11,
    Relative64 = 13,
}

impl From<RelocationKind> for RelocationType {
    fn from(kind: RelocationKind) -> Self {
        match kind {
            RelocationKind::Abs32 => Self::Abs32,
            RelocationKind::Abs32Lo => Self::Abs32Lo,
            RelocationKind::Abs32Hi => Self::Abs32Hi,
            RelocationKind::Rel32Lo => Self::Rel32Lo,
            RelocationKind::Rel32Hi => Self::Rel32Hi,
        }
    }
}

struct Record {
    offset: u32,
    ty: RelocationType,
    symbol: u32,
    addend: i64,
}

/// The object that llc would write for the program's triple.
pub fn elf(program: &Program) -> Vec<u8> {
    if let Some(vliw) = &program.chip.vliw {
        return r600::elf(vliw, program);
    }
    let mut file = File::new(program, 0);
    let sections = Parts {
        code: symbols::add_text(&mut file, program),
        constants: symbols::add_rodata(&mut file, program),
        data: symbols::add_data(&mut file, program),
        zeros: symbols::add_bss(&mut file, program),
    };
    if program.triple == Triple::Hsa {
        hsa::add_note(&mut file, &hsa::metadata(program));
    } else {
        add_mesa_sections(&mut file, program);
    }
    let table = SymbolTable::new(program, &sections, Scope::All);
    let (_, symtab) = table.add_to(&mut file, Scope::All);

    let mut relocations = Relocations { file, symtab, explicit_addends: program.triple == Triple::Hsa };
    let in_code = program.relocations.iter().map(|relocation| Record {
        offset: relocation.offset,
        ty: relocation.kind.into(),
        symbol: table.variable(relocation.symbol),
        addend: relocation.addend(program),
    });
    relocations.add([".rel.text", ".rela.text"], &sections.code, in_code.collect());
    let in_descriptors = hsa::kernels(program).map(|kernel| Record {
        offset: kernel.descriptor + hsa::CODE_OFFSET_FIELD,
        ty: RelocationType::Rel64,
        symbol: table.function(kernel.index),
        // The field counts from the start of the descriptor, not from itself.
        addend: hsa::CODE_OFFSET_FIELD.into(),
    });
    relocations.add([".rel.rodata", ".rela.rodata"], &sections.constants, in_descriptors.collect());
    let in_data = program.data.pointers.iter().map(|pointer| Record {
        offset: pointer.offset,
        ty: RelocationType::Abs64,
        symbol: table.variable(pointer.symbol),
        addend: pointer.addend,
    });
    relocations.add([".rel.data", ".rela.data"], &sections.data, in_data.collect());
    relocations.file.finish(FileType::Relocatable, &[])
}

fn add_mesa_sections(file: &mut File, program: &Program) {
    file.add(Section::new(".AMDGPU.config", SectionType::Progbits, 0, 4), |out| {
        program.entries.iter().for_each(|entry| config::write_pairs(program.chip, program.triple, entry, out));
    });
    // RADV needs the section even when it is empty.
    let listing = program.listing.as_deref().unwrap_or_default();
    file.add_bytes(Section::new(".AMDGPU.disasm", SectionType::Progbits, 0, 1), listing.as_bytes());
}

struct Relocations<'a> {
    file: File<'a>,
    symtab: Section,
    /// RELA, which HSA wants and Mesa rejects. Otherwise an addend lies in the place that it is for.
    explicit_addends: bool,
}

impl Relocations<'_> {
    fn add(&mut self, [rel, rela]: [&'static str; 2], target: &Section, records: Vec<Record>) {
        if records.is_empty() {
            return;
        }
        let explicit = self.explicit_addends;
        for record in &records {
            let width = if matches!(record.ty, RelocationType::Abs64 | RelocationType::Rel64) { 8 } else { 4 };
            let in_place = if explicit { 0 } else { record.addend };
            overwrite(self.file.contents(target), record.offset, &in_place.to_le_bytes()[..width]);
        }
        let (name, ty) = if explicit { (rela, SectionType::Rela) } else { (rel, SectionType::Rel) };
        let header = Section::new(name, ty, flag::INFO_LINK, 8).linked(self.symtab.index, target.index.into());
        self.file.add(header, |out| {
            for record in &records {
                put!(out, u64::from(record.offset), record.ty as u32, record.symbol);
                if explicit {
                    put!(out, record.addend);
                }
            }
        });
    }
}
