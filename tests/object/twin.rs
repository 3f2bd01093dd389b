//! A program that holds llc's own code and figures, so that any difference between the files is the writer's.

use crate::llvm::{self, Elf, Section};
use amdgcn::ir::{Convention, Function, Module, Triple};
use amdgcn::object::*;
use amdgcn::target::{Chip, Features};
use amdgcn::text::Reader;

pub struct Twin {
    pub program: Program,
    pub llc: Elf,
}

pub fn llc(chip: &Chip, options: &str) -> String {
    let replay = if chip.has(Features::XNACK_SETTING) && !chip.has(Features::XNACK) { "-mattr=-xnack" } else { "" };
    format!("llc-22 -mcpu={} {replay} {options} -o -", chip.name)
}

impl Twin {
    pub fn new(chip: &'static Chip, triple: &str, source: &str) -> Self {
        let source = format!("target triple = \"{triple}\"\n{source}");
        let mut module = Module::default();
        Reader::default().read(source.as_bytes(), &mut module).unwrap();
        let listing = llvm::run_text(&llc(chip, ""), &source);
        let llc = Elf::new(llvm::run(&llc(chip, "-filetype=obj"), &source));

        let mut program = Program::new(chip, module.triple);
        let symbols = llc.symbols(".symtab");
        let functions = module.functions.values().filter(|function| !function.blocks.is_empty());
        for (function, listing) in functions.zip(listing.split("; -- Begin function").skip(1)) {
            let symbol = &symbols[function.name.as_str()];
            program.entries.push(Entry {
                name: function.name.clone(),
                convention: function.convention,
                offset: symbol.value as u32,
                size: symbol.size,
                usage: usage(chip, function, listing),
                kernel: (function.convention == Convention::Kernel).then(|| kernel(&module, function, listing)),
            });
        }
        let mut twin = Self { program, llc };
        twin.take_contents();
        twin.take_relocations();
        twin
    }

    fn take_contents(&mut self) {
        let (program, llc) = (&mut self.program, &self.llc);
        let end = program.entries.last().map_or(0, |entry| entry.offset + entry.size);
        let words = llc.contents(".text")[..end as usize].as_chunks().0;
        program.code = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let descriptors = if program.triple == Triple::Hsa { 64 * program.entries.len() } else { 0 };
        program.constants = llc.contents(".rodata")[descriptors..].to_vec();
        program.constants_align = llc.section(".rodata").align;
        let Section { size, align, .. } = llc.section(".bss");
        let align = align.max(llc.section(".data").align);
        program.data = Data { bytes: llc.contents(".data").to_vec(), pointers: Vec::new(), zeros: size as u32, align };

        for (name, symbol) in llc.symbols(".symtab") {
            let (offset, size) = (symbol.value as u32, symbol.size);
            let place = match symbol.section.as_str() {
                ".rodata" if !name.ends_with(".kd") => Place::Constants { offset: offset - descriptors as u32, size },
                ".data" => Place::Data { offset, size },
                ".bss" => Place::Zeros { offset, size },
                "PRC[0xff00]" => Place::Lds { size, align: offset },
                "UND" => Place::External,
                _ => continue,
            };
            program.symbols.push(Symbol { name: name.into(), place, local: symbol.local });
        }
    }

    fn take_relocations(&mut self) {
        let program = &mut self.program;
        let index = |name: &str| program.symbols.iter().position(|symbol| symbol.name == name).unwrap() as u32;
        for relocation in self.llc.relocations(".text") {
            let kind = match relocation.kind.trim_start_matches("R_AMDGPU_") {
                "ABS32_LO" => RelocationKind::Abs32Lo,
                "ABS32_HI" => RelocationKind::Abs32Hi,
                "REL32_LO" => RelocationKind::Rel32Lo,
                "REL32_HI" => RelocationKind::Rel32Hi,
                other => panic!("{other}"),
            };
            let offset = relocation.offset as u32;
            program.code[offset as usize / 4] += relocation.addend.unwrap_or(0) as u32;
            program.relocations.push(Relocation { offset, kind, symbol: index(&relocation.symbol) });
        }
        for relocation in self.llc.relocations(".data") {
            let in_place = *program.data.bytes[relocation.offset as usize..].first_chunk().unwrap();
            let addend = relocation.addend.unwrap_or(i64::from_le_bytes(in_place));
            let pointer = Pointer { offset: relocation.offset as u32, symbol: index(&relocation.symbol), addend };
            program.data.pointers.push(pointer);
        }
    }
}

/// The number after a label in llc's listing; 0 if the chip has no such thing.
fn figure(listing: &str, label: &str) -> u32 {
    listing.split_once(label).map_or(0, |(_, rest)| rest.split_whitespace().next().unwrap().parse().unwrap())
}

fn usage(chip: &Chip, function: &Function, listing: &str) -> Usage {
    let attributes = &function.attributes;
    Usage {
        wave: attributes.wave.unwrap_or(chip.default_wave()),
        float_mode: attributes.float_mode,
        cu_mode: attributes.cu_mode,
        vgprs: figure(listing, "; NumVgprs:"),
        sgprs: figure(listing, "; TotalNumSgprs:"),
        scratch: figure(listing, "; ScratchSize:"),
        lds: figure(listing, "; LDSByteSize:"),
        // The pixel shaders here use only their second input.
        ps_input_ena: 2,
        ps_input_addr: 2,
        ..Usage::default()
    }
}

fn kernel(module: &Module, function: &Function, listing: &str) -> Kernel {
    let mut kernel = Kernel::new(module, function).unwrap();
    for (input, label) in [
        (Inputs::SCRATCH_DESCRIPTOR, "user_sgpr_private_segment_buffer "),
        (Inputs::DISPATCH_POINTER, "user_sgpr_dispatch_ptr "),
        (Inputs::QUEUE_POINTER, "user_sgpr_queue_ptr "),
        (Inputs::KERNARG_POINTER, "user_sgpr_kernarg_segment_ptr "),
        (Inputs::DISPATCH_ID, "user_sgpr_dispatch_id "),
        (Inputs::FLAT_SCRATCH_INIT, "user_sgpr_flat_scratch_init "),
        (Inputs::GROUP_ID_X, "TGID_X_EN:"),
        (Inputs::GROUP_ID_Y, "TGID_Y_EN:"),
        (Inputs::GROUP_ID_Z, "TGID_Z_EN:"),
    ] {
        kernel.inputs.set(input, figure(listing, label) == 1);
    }
    kernel.inputs |= Inputs::ITEM_IDS.iter().nth(figure(listing, "TIDIG_COMP_CNT:") as usize).unwrap();
    kernel.padding = figure(listing, "user_sgpr_count ").saturating_sub(kernel.inputs.user_sgprs());
    kernel
}
