//! ELF64 as a container. Sections go straight into one buffer, and the headers that describe them follow.

use super::Program;
use crate::ir::Triple;
use crate::target::Features;
use smallvec::SmallVec;

/// Appends integers in little-endian order, each as wide as its type. They are joined first, to grow the buffer once.
macro_rules! put {
    ($out:expr, $($value:expr),+) => {{
        let (mut record, mut end) = ([0; 64], 0);
        $(
            let bytes = $value.to_le_bytes();
            record[end..][..bytes.len()].copy_from_slice(&bytes);
            end += bytes.len();
        )+
        $out.extend_from_slice(&record[..end]);
    }};
}

pub const HEADER_SIZE: u64 = 64;
pub const SEGMENT_HEADER_SIZE: u64 = 56;
const SECTION_HEADER_SIZE: u16 = 64;
pub const EM_AMDGPU: u16 = 224;

#[derive(Clone, Copy)]
pub enum FileType {
    Relocatable = 1,
    Shared = 3,
}

#[derive(Clone, Copy, Default)]
pub enum SectionType {
    #[default]
    Null = 0,
    Progbits = 1,
    Symtab = 2,
    Strtab = 3,
    Rela = 4,
    Hash = 5,
    Dynamic = 6,
    Note = 7,
    Nobits = 8,
    Rel = 9,
    Dynsym = 11,
}

/// `SHF_*`.
pub mod flag {
    pub const WRITE: u64 = 0x1;
    pub const ALLOC: u64 = 0x2;
    pub const EXECUTE: u64 = 0x4;
    pub const MERGE_STRINGS: u64 = 0x30;
    pub const INFO_LINK: u64 = 0x40;
}

/// A section's header. [`File::add`] fills in where it lies.
#[derive(Clone, Copy, Default)]
pub struct Section {
    pub name: &'static str,
    pub ty: SectionType,
    pub flags: u64,
    pub align: u32,
    pub link: u16,
    pub info: u32,
    pub index: u16,
    pub offset: u64,
    pub address: u64,
    pub size: u64,
}

impl Section {
    pub fn new(name: &'static str, ty: SectionType, flags: u64, align: u32) -> Self {
        Self { name, ty, flags, align: align.max(1), ..Self::default() }
    }

    pub fn linked(self, link: u16, info: u32) -> Self {
        Self { link, info, ..self }
    }

    pub fn entry_size(&self) -> u64 {
        match self.ty {
            SectionType::Symtab | SectionType::Dynsym | SectionType::Rela => 24,
            SectionType::Rel | SectionType::Dynamic => 16,
            SectionType::Hash => 4,
            _ => u64::from(self.flags == flag::MERGE_STRINGS),
        }
    }
}

pub struct File<'a> {
    program: &'a Program,
    bytes: Vec<u8>,
    sections: SmallVec<[Section; 16]>,
    /// What is added to a section's offset to give its address; `None` for sections that have no address.
    pub bias: Option<u64>,
}

impl<'a> File<'a> {
    /// Leaves room for the headers of that many segments.
    pub fn new(program: &'a Program, segments: usize) -> Self {
        let listing = program.listing.as_ref().map_or(0, String::len);
        let contents = 4 * program.code.len() + program.constants.len() + program.data.bytes.len() + listing;
        let mut bytes = Vec::with_capacity(contents + 2048);
        bytes.resize(HEADER_SIZE as usize + segments * SEGMENT_HEADER_SIZE as usize, 0);
        Self { program, bytes, sections: SmallVec::from_elem(Section::default(), 1), bias: None }
    }

    /// Adds a section, whose contents `fill` appends to the file.
    pub fn add(&mut self, header: Section, fill: impl FnOnce(&mut Vec<u8>)) -> Section {
        pad(&mut self.bytes, header.align);
        let offset = self.bytes.len() as u64;
        fill(&mut self.bytes);
        let section = Section {
            index: self.sections.len() as u16,
            offset,
            address: self.bias.map_or(0, |bias| bias + offset),
            // A section of zeros has a size and no contents.
            size: header.size + self.bytes.len() as u64 - offset,
            ..header
        };
        self.sections.push(section);
        section
    }

    #[inline(never)]
    pub fn add_bytes(&mut self, header: Section, bytes: &[u8]) -> Section {
        self.add(header, |out| out.extend_from_slice(bytes))
    }

    pub fn contents(&mut self, section: &Section) -> &mut [u8] {
        &mut self.bytes[section.offset as usize..][..section.size as usize]
    }

    /// Adds the sections that every file has, then all the headers.
    pub fn finish(mut self, ty: FileType, segment_headers: &[u8]) -> Vec<u8> {
        self.bias = None;
        let comment = concat!("libamdgcn ", env!("CARGO_PKG_VERSION"), "\0");
        self.add_bytes(Section::new(".comment", SectionType::Progbits, flag::MERGE_STRINGS, 1), comment.as_bytes());
        let table_offset = self.write_section_table();

        let (os_abi, abi_version) = match self.program.triple {
            Triple::Bare | Triple::R600 => (0, 0),
            Triple::Mesa3d => (66, 0),
            // Code object version 5 is ABI version 3.
            Triple::Hsa => (64, 3 + self.program.code_object as u8),
        };
        let segments = (segment_headers.len() as u64 / SEGMENT_HEADER_SIZE) as u16;
        let (segments_offset, segment_size) = if segments == 0 { (0, 0) } else { (HEADER_SIZE, SEGMENT_HEADER_SIZE) };
        let sections = self.sections.len() as u16;
        let mut header = SmallVec::<[u8; HEADER_SIZE as usize]>::new();
        // 64 bits, little-endian, version 1.
        header.extend_from_slice(&[0x7f, b'E', b'L', b'F', 2, 1, 1, os_abi, abi_version, 0, 0, 0, 0, 0, 0, 0]);
        put!(header, ty as u16, EM_AMDGPU, 1u32, 0u64, segments_offset, table_offset, machine_flags(self.program));
        put!(header, HEADER_SIZE as u16, segment_size as u16, segments, SECTION_HEADER_SIZE, sections, sections - 1);
        header.extend_from_slice(segment_headers);
        self.bytes[..header.len()].copy_from_slice(&header);
        self.bytes
    }

    /// Writes the sections' names, as the last section, and their headers. Returns the offset of those.
    fn write_section_table(&mut self) -> u64 {
        let header = Section::new(".shstrtab", SectionType::Strtab, 0, 1);
        let names: SmallVec<[_; 16]> = self.sections.iter().chain([&header]).map(|section| section.name).collect();
        self.add(header, |out| names.iter().for_each(|name| put_string(out, &[name])));
        pad(&mut self.bytes, 8);
        let (offset, mut name) = (self.bytes.len() as u64, 0u32);
        for section in &self.sections {
            let Section { flags, address, offset, size, link, info, align, .. } = *section;
            put!(self.bytes, name, section.ty as u32, flags, address, offset, size);
            put!(self.bytes, u32::from(link), info, u64::from(align), section.entry_size());
            name += section.name.len() as u32 + 1;
        }
        offset
    }
}

/// The chip, and the system settings that the code can run under.
fn machine_flags(program: &Program) -> u32 {
    let chip = program.chip;
    let (xnack_any, xnack_off, ecc_any) =
        if program.triple == Triple::Hsa { (0x100, 0x200, 0x400) } else { (0x100, 0, 0x200) };
    let xnack = match (chip.has(Features::XNACK_SETTING), chip.has(Features::XNACK)) {
        (false, _) => 0,
        (true, true) => xnack_any,
        (true, false) => xnack_off,
    };
    u32::from(chip.elf_machine) | xnack | if chip.has(Features::SRAM_ECC_SETTING) { ecc_any } else { 0 }
}

/// Appends zeros up to a multiple of `align`.
#[inline(never)]
pub fn pad(out: &mut Vec<u8>, align: u32) {
    out.resize(out.len().next_multiple_of(align.max(1) as usize), 0);
}

pub fn put_words(out: &mut Vec<u8>, words: &[u32]) {
    out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

/// Appends the pieces as one C string.
pub fn put_string(out: &mut Vec<u8>, pieces: &[&str]) {
    pieces.iter().for_each(|piece| out.extend_from_slice(piece.as_bytes()));
    out.push(0);
}
