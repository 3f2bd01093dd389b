//! The register words and the ELF32 object of a program for a VLIW chip, as LLVM's R600 target writes them.

use super::container::{EM_AMDGPU, FileType, SectionType, flag, pad, put_string};
use super::{CODE_ALIGN, Entry, Place, Program, raw};
use crate::ir::Convention;
use crate::target::{Family, Vliw};

const HEADER_SIZE: u16 = 52;
const SECTION_HEADER_SIZE: u16 = 40;
const SYMBOL_SIZE: u32 = 16;

// Fields of `SQ_PGM_RESOURCES`, after the number of GPRs.
const STACK_SIZE_SHIFT: u32 = 8;
const DX10_CLAMP: u32 = 1 << 21;

const DB_SHADER_CONTROL: u32 = 0x2880c;
const KILL_ENABLE_SHIFT: u32 = 6;
const SQ_LDS_ALLOC: u32 = 0x288e8;

/// The value of the stage's `SQ_PGM_RESOURCES`.
pub(super) fn program_resources(entry: &Entry) -> u32 {
    entry.usage.vgprs | entry.usage.stack << STACK_SIZE_SHIFT | DX10_CLAMP
}

/// That register's address. A kernel runs as the LS stage.
fn resources_register(vliw: &Vliw, convention: Convention) -> u32 {
    match (convention, vliw.family >= Family::Evergreen) {
        (Convention::Ps, false) => 0x28850,
        (Convention::Ps, true) => 0x28844,
        (_, false) => 0x28868,
        (Convention::Vs, true) => 0x28860,
        (_, true) => 0x288d4,
    }
}

fn config(vliw: &Vliw, program: &Program) -> Vec<u8> {
    let mut out = Vec::new();
    for entry in &program.entries {
        put!(out, resources_register(vliw, entry.convention), program_resources(entry));
        put!(out, DB_SHADER_CONTROL, u32::from(entry.usage.discards) << KILL_ENABLE_SHIFT);
        if entry.kernel.is_some() {
            put!(out, SQ_LDS_ALLOC, entry.usage.lds.div_ceil(4));
        }
    }
    out
}

/// The symbols, which all lie in section 1, the local ones first. Returns them and how many are local.
fn symbols(program: &Program, text_size: usize, names: &mut Vec<u8>) -> (Vec<u8>, u32) {
    const OBJECT: u8 = 0x01;
    const GLOBAL_FUNCTION: u8 = 0x12;
    let (mut table, constants) = (vec![0; SYMBOL_SIZE as usize], (text_size - program.constants.len()) as u32);
    let mut add = |name: &str, value: u32, size: u32, info: u8| {
        put!(table, names.len() as u32, value, size, info, 0u8, 1u16);
        put_string(names, &[name]);
    };
    for symbol in &program.symbols {
        if let Place::Constants { offset, size } = symbol.place {
            add(&symbol.name, constants + offset, size, OBJECT);
        }
    }
    program.entries.iter().for_each(|entry| add(&entry.name, entry.offset, entry.size, GLOBAL_FUNCTION));
    let locals = table.len() as u32 / SYMBOL_SIZE - program.entries.len() as u32;
    (table, locals)
}

/// The constants follow the code in `.text`, and the code holds their offsets, so nothing is left to relocate.
pub(super) fn elf(vliw: &Vliw, program: &Program) -> Vec<u8> {
    const NAMES: [&str; 5] = ["", ".text", ".AMDGPU.config", ".symtab", ".strtab"];
    let (text, mut names) = (raw(program), Vec::new());
    NAMES.iter().for_each(|name| put_string(&mut names, &[name]));
    let ((symbols, locals), last) = (symbols(program, text.len(), &mut names), NAMES.len() as u16 - 1);
    // Contents, type, flags, alignment, and then link, info and entry size.
    let sections = [
        (text, SectionType::Progbits, flag::ALLOC | flag::EXECUTE, CODE_ALIGN, [0; 3]),
        (config(vliw, program), SectionType::Progbits, 0, 4, [0; 3]),
        (symbols, SectionType::Symtab, 0, 4, [last.into(), locals, SYMBOL_SIZE]),
        (names, SectionType::Strtab, 0, 1, [0; 3]),
    ];
    let (mut file, mut headers, mut name) = (vec![0; HEADER_SIZE.into()], vec![0; SECTION_HEADER_SIZE.into()], 0);
    for ((contents, ty, flags, align, [link, info, entry_size]), before) in sections.into_iter().zip(NAMES) {
        pad(&mut file, align);
        name += before.len() as u32 + 1;
        put!(headers, name, ty as u32, flags as u32, 0u32, file.len() as u32, contents.len() as u32);
        put!(headers, link, info, align, entry_size);
        file.extend(contents);
    }
    pad(&mut file, 4);
    // 32 bits, little-endian, version 1; a relocatable file for EM_AMDGPU.
    let mut header = vec![0x7f, b'E', b'L', b'F', 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    put!(
        header,
        FileType::Relocatable as u16,
        EM_AMDGPU,
        1u32,
        0u32,
        0u32,
        file.len() as u32,
        u32::from(program.chip.elf_machine)
    );
    put!(header, HEADER_SIZE, 0u16, 0u16, SECTION_HEADER_SIZE, last + 1, last);
    file[..header.len()].copy_from_slice(&header);
    file.extend(headers);
    file
}
