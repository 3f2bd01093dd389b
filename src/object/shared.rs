//! The HSA code object that a runtime loads, with the segments that `ld.lld -shared` would give it.

use super::container::{File, FileType, HEADER_SIZE, SEGMENT_HEADER_SIZE, Section, SectionType, flag, put_words};
use super::image::{Parts, overwrite, resolve_self_contained};
use super::relocatable::RelocationType;
use super::symbols::{self, Scope, SymbolTable};
use super::{Program, hsa};
use crate::ir::Triple;
use crate::{Error, Result};

const PAGE: u32 = 0x1000;

/// `PT_*`.
#[derive(Clone, Copy)]
enum SegmentType {
    Load = 1,
    Dynamic = 2,
    Note = 4,
    Headers = 6,
    Stack = 0x6474_e551,
    ReadOnlyOnceRelocated = 0x6474_e552,
}

// `PF_*`.
const R: u32 = 4;
const RW: u32 = 6;
const RX: u32 = 5;

/// `DT_*`.
#[derive(Clone, Copy)]
enum Tag {
    End = 0,
    Hash = 4,
    Strtab = 5,
    Symtab = 6,
    Rela = 7,
    RelaSize = 8,
    RelaEntrySize = 9,
    StrtabSize = 10,
    SymtabEntrySize = 11,
}

/// The loadable shared object of a program for [`Triple::Hsa`] that needs nothing from other objects.
pub fn hsaco(program: &Program) -> Result<Vec<u8>> {
    if program.triple != Triple::Hsa {
        return Err(Error::unsupported("a loadable code object needs the triple amdgcn-amd-amdhsa"));
    }
    let in_code = program.relocations.iter().filter(|relocation| !relocation.is_self_contained(program));
    let in_data = program.data.pointers.iter().map(|pointer| &program.symbols[pointer.symbol as usize]);
    let outside = in_data.filter(|symbol| Parts::<u64>::default().address_of(symbol).is_none());
    if let Some(symbol) = in_code.map(|relocation| &program.symbols[relocation.symbol as usize]).chain(outside).next() {
        let name = &symbol.name;
        return Err(Error::unsupported(format!("'{name}' has no address here; link the relocatable object instead")));
    }
    // The tables at the front name addresses further on. No size depends on an address, so a draft finds them all.
    let metadata = hsa::metadata(program);
    let (_, sections) = link(program, &metadata, &Parts::default());
    Ok(link(program, &metadata, &sections).0)
}

/// Writes the file on the assumption that the parts will lie in `planned`, and says where they do lie.
fn link(program: &Program, metadata: &[u8], planned: &Parts<Section>) -> (Vec<u8>, Parts<Section>) {
    let has_variables = symbols::has_data(program) || symbols::has_zeros(program);
    let segments = 8 + usize::from(has_variables);
    let page = u64::from(PAGE.max(program.constants_align).max(program.data.align));
    let mut file = File::new(program, segments);

    // Each segment starts a page further on, so that no two share one in memory while the file has no gaps.
    file.bias = Some(0);
    let note = hsa::add_note(&mut file, metadata);
    let tags = add_dynamic_tables(&mut file, program, planned);
    let constants = symbols::add_rodata(&mut file, program);
    file.bias = Some(page);
    let code = symbols::add_text(&mut file, program);
    file.bias = Some(2 * page);
    let header = Section::new(".dynamic", SectionType::Dynamic, flag::ALLOC | flag::WRITE, 8).linked(tags.names, 0);
    let dynamic = file.add_bytes(header, &tags.bytes);
    file.bias = Some(3 * page);
    let (data, zeros) = (symbols::add_data(&mut file, program), symbols::add_bss(&mut file, program));
    file.bias = None;
    let sections = Parts { code, constants, data, zeros };
    SymbolTable::new(program, &sections, Scope::All).add_to(&mut file, Scope::All);

    resolve_self_contained(program, &sections.addresses(program), file.contents(&code));
    for kernel in hsa::kernels(program) {
        let distance = code.address + u64::from(kernel.entry.offset) - constants.address - u64::from(kernel.descriptor);
        overwrite(file.contents(&constants), kernel.descriptor + hsa::CODE_OFFSET_FIELD, &distance.to_le_bytes());
    }

    let mut headers = Vec::new();
    let mut segment = |ty: SegmentType, flags: u32, span: Section, zeros: u64, align: u64| {
        put!(headers, ty as u32, flags, span.offset, span.address, span.address, span.size, span.size + zeros, align);
    };
    let front = |start: u64, size: u64| Section { offset: start, address: start, size, ..Section::default() };
    segment(SegmentType::Headers, R, front(HEADER_SIZE, segments as u64 * SEGMENT_HEADER_SIZE), 0, 8);
    segment(SegmentType::Load, R, front(0, tags.end.max(constants.offset + constants.size)), 0, page);
    segment(SegmentType::Load, RX, code, 0, page);
    segment(SegmentType::Load, RW, dynamic, 0, page);
    if has_variables {
        let stored = if data.index == 0 { Section { size: 0, ..zeros } } else { data };
        let unstored = (zeros.address + zeros.size).saturating_sub(stored.address + stored.size);
        segment(SegmentType::Load, RW, stored, unstored, page);
    }
    segment(SegmentType::Dynamic, RW, dynamic, 0, 8);
    segment(SegmentType::ReadOnlyOnceRelocated, R, dynamic, 0, 1);
    segment(SegmentType::Stack, RW, Section::default(), 0, 0);
    segment(SegmentType::Note, R, note, 0, 4);
    (file.finish(FileType::Shared, &headers), sections)
}

/// The contents of `.dynamic`, which lists the tables.
struct Tags {
    bytes: Vec<u8>,
    /// The section of the symbols' names.
    names: u16,
    /// The offset at which the tables end.
    end: u64,
}

fn add_dynamic_tables(file: &mut File, program: &Program, planned: &Parts<Section>) -> Tags {
    let table = SymbolTable::new(program, planned, Scope::Exported);
    let (names, entries) = table.add_to(file, Scope::Exported);
    let header = |name, ty, align| Section::new(name, ty, flag::ALLOC, align).linked(entries.index, 0);
    let hash = file.add(header(".hash", SectionType::Hash, 4), |out| write_hash_table(&table, out));
    let mut tags = vec![
        (Tag::Symtab, entries.address),
        (Tag::SymtabEntrySize, entries.entry_size()),
        (Tag::Strtab, names.address),
        (Tag::StrtabSize, names.size),
        (Tag::Hash, hash.address),
    ];
    let mut last = hash;
    if !program.data.pointers.is_empty() {
        let addresses = planned.addresses(program);
        last = file.add(header(".rela.dyn", SectionType::Rela, 8), |out| {
            for pointer in &program.data.pointers {
                let target = addresses.address_of(&program.symbols[pointer.symbol as usize]).unwrap_or_default();
                let place = addresses.data + u64::from(pointer.offset);
                put!(out, place, RelocationType::Relative64 as u64, target.wrapping_add_signed(pointer.addend));
            }
        });
        tags.extend([(Tag::Rela, last.address), (Tag::RelaSize, last.size), (Tag::RelaEntrySize, last.entry_size())]);
    }
    tags.push((Tag::End, 0));
    let bytes = tags.into_iter().flat_map(|(tag, value)| [tag as u64, value]).flat_map(u64::to_le_bytes).collect();
    Tags { bytes, names: names.index, end: last.offset + last.size }
}

/// System V's table, with a bucket for each symbol.
fn write_hash_table(table: &SymbolTable, out: &mut Vec<u8>) {
    let count = table.count as usize;
    let (mut buckets, mut chains) = (vec![0; count], vec![0; count]);
    for (index, name) in table.names.split(|&byte| byte == 0).enumerate().take(count).skip(1) {
        chains[index] = std::mem::replace(&mut buckets[hash(name) as usize % count], index as u32);
    }
    put!(out, table.count, table.count);
    put_words(out, &buckets);
    put_words(out, &chains);
}

fn hash(name: &[u8]) -> u32 {
    name.iter().fold(0, |hash: u32, &byte| {
        let hash = (hash << 4).wrapping_add(byte.into());
        (hash ^ (hash >> 24 & 0xf0)) & 0x0fff_ffff
    })
}
