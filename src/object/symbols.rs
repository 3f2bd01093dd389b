//! The sections that hold a program's parts, and the symbol table that names what lies in them.

use super::container::{File, Section, SectionType, flag, pad, put_string, put_words};
use super::image::Parts;
use super::{CODE_ALIGN, Place, Program, Symbol, hsa};
use crate::ir::Triple;
use smallvec::SmallVec;

/// `SHN_AMDGPU_LDS`. Such a symbol has its alignment for a value.
const IN_LDS: u16 = 0xff00;

// `st_info`.
const GLOBAL: u8 = 0x10;
const OBJECT: u8 = 1;
const FUNCTION: u8 = 2;
// `st_other`.
const PROTECTED: u8 = 3;

pub fn add_text(file: &mut File, program: &Program) -> Section {
    file.add(Section::new(".text", SectionType::Progbits, flag::ALLOC | flag::EXECUTE, CODE_ALIGN), |out| {
        put_words(out, &program.code);
        // Mesa pastes the parts of a shader end to end, and pads the whole itself.
        if program.triple == Triple::Hsa {
            hsa::pad_code(program.chip, out);
        }
    })
}

/// The kernel descriptors, then the constants. Like the next two, it gives the null section where there is nothing to add.
pub fn add_rodata(file: &mut File, program: &Program) -> Section {
    let has_descriptors = hsa::kernels(program).next().is_some();
    if !has_descriptors && !is_used(program, &program.constants, |place| matches!(place, Place::Constants { .. })) {
        return Section::default();
    }
    let align = program.constants_align.max(if has_descriptors { hsa::DESCRIPTOR_SIZE } else { 1 });
    file.add(Section::new(".rodata", SectionType::Progbits, flag::ALLOC, align), |out| {
        hsa::write_descriptors(program, out);
        pad(out, program.constants_align);
        out.extend_from_slice(&program.constants);
    })
}

pub fn add_data(file: &mut File, program: &Program) -> Section {
    if !has_data(program) {
        return Section::default();
    }
    let header = Section::new(".data", SectionType::Progbits, flag::ALLOC | flag::WRITE, program.data.align);
    file.add_bytes(header, &program.data.bytes)
}

pub fn add_bss(file: &mut File, program: &Program) -> Section {
    if !has_zeros(program) {
        return Section::default();
    }
    let header = Section::new(".bss", SectionType::Nobits, flag::ALLOC | flag::WRITE, program.data.align);
    file.add_bytes(Section { size: program.data.zeros.into(), ..header }, &[])
}

pub fn has_data(program: &Program) -> bool {
    is_used(program, &program.data.bytes, |place| matches!(place, Place::Data { .. }))
}

pub fn has_zeros(program: &Program) -> bool {
    program.data.zeros > 0 || is_used(program, &[], |place| matches!(place, Place::Zeros { .. }))
}

/// A variable of no size needs its section too.
fn is_used(program: &Program, bytes: &[u8], lies_there: impl Fn(Place) -> bool) -> bool {
    !bytes.is_empty() || program.symbols.iter().any(|symbol| lies_there(symbol.place))
}

impl Parts<Section> {
    pub fn addresses(&self, program: &Program) -> Parts<u64> {
        // The constants end .rodata.
        let before_constants = self.constants.size.saturating_sub(program.constants.len() as u64);
        Parts {
            code: self.code.address,
            constants: self.constants.address + before_constants,
            data: self.data.address,
            zeros: self.zeros.address,
        }
    }
}

pub struct SymbolTable {
    entries: Vec<u8>,
    /// In the order of the entries.
    pub names: Vec<u8>,
    pub count: u32,
    first_global: u32,
    first_function: u32,
    /// For each of [`Program::symbols`].
    indices: SmallVec<[u32; 8]>,
}

/// Which of an object's two tables to make.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// What a loader looks up.
    Exported,
}

impl SymbolTable {
    pub fn new(program: &Program, sections: &Parts<Section>, scope: Scope) -> Self {
        let mut table = Self {
            entries: Vec::with_capacity(128),
            names: Vec::with_capacity(64),
            count: 0,
            first_global: 0,
            first_function: 0,
            indices: SmallVec::from_elem(0, program.symbols.len()),
        };
        table.push(&[], [0, 0], 0, 0, 0);
        // Protected symbols cannot be interposed, which lets a linker resolve PC-relative references to them.
        let visibility = if program.triple == Triple::Hsa { PROTECTED } else { 0 };
        if scope == Scope::All {
            table.push_variables(program, sections, true, [OBJECT, 0]);
        }
        table.first_global = table.count;
        table.push_variables(program, sections, false, [GLOBAL | OBJECT, visibility]);
        table.first_function = table.count;
        let (text, rodata) = (&sections.code, &sections.constants);
        for entry in &program.entries {
            let address = text.address + u64::from(entry.offset);
            table.push(&[&entry.name], [GLOBAL | FUNCTION, visibility], text.index, address, entry.size);
        }
        for kernel in hsa::kernels(program) {
            let (name, address) = (kernel.descriptor_name(), rodata.address + u64::from(kernel.descriptor));
            table.push(&name, [GLOBAL | OBJECT, visibility], rodata.index, address, hsa::DESCRIPTOR_SIZE);
        }
        table
    }

    fn push_variables(&mut self, program: &Program, sections: &Parts<Section>, local: bool, kind: [u8; 2]) {
        let addresses = sections.addresses(program);
        // What the loader places, it must be able to see.
        let is_local = |symbol: &Symbol| symbol.local && sections.holding(symbol.place).is_some();
        for (index, symbol) in program.symbols.iter().enumerate().filter(|(_, symbol)| is_local(symbol) == local) {
            self.indices[index] = self.count;
            let name = &[symbol.name.as_str()];
            match (symbol.place, sections.holding(symbol.place).zip(addresses.address_of(symbol))) {
                (_, Some(((section, _, size), address))) => self.push(name, kind, section.index, address, size),
                (Place::Lds { size, align }, _) => self.push(name, [GLOBAL | OBJECT, 0], IN_LDS, align.into(), size),
                _ => self.push(name, [GLOBAL, 0], 0, 0, 0),
            }
        }
    }

    #[inline(never)]
    fn push(&mut self, name: &[&str], [info, other]: [u8; 2], section: u16, value: u64, size: u32) {
        put!(self.entries, self.names.len() as u32, info, other, section, value, u64::from(size));
        put_string(&mut self.names, name);
        self.count += 1;
    }

    /// The index in this table of one of [`Program::symbols`].
    pub fn variable(&self, symbol: u32) -> u32 {
        self.indices[symbol as usize]
    }

    /// The index in this table of one of [`Program::entries`].
    pub fn function(&self, entry: usize) -> u32 {
        self.first_function + entry as u32
    }

    /// Adds the names and the entries as sections, and returns them in that order.
    pub fn add_to(&self, file: &mut File, scope: Scope) -> (Section, Section) {
        let (names, entries, ty, flags) = match scope {
            Scope::All => (".strtab", ".symtab", SectionType::Symtab, 0),
            Scope::Exported => (".dynstr", ".dynsym", SectionType::Dynsym, flag::ALLOC),
        };
        let names = file.add_bytes(Section::new(names, SectionType::Strtab, flags, 1), &self.names);
        let header = Section::new(entries, ty, flags, 8).linked(names.index, self.first_global);
        (names, file.add_bytes(header, &self.entries))
    }
}
