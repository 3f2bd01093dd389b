//! LLVM IR text, through the reader, the printer, the compiler with its verifiers, and the writers of objects.

#![no_main]

use amdgcn::ir::Module;
use amdgcn::target::Chip;
use amdgcn::{Compiler, Options, object, text};
use amdgcn_fuzz::accepted;

libfuzzer_sys::fuzz_target!(|input: &[u8]| amdgcn_fuzz::run(input, test));

fn test(chip: &'static Chip, source: &[u8]) {
    let (mut reader, mut module) = (text::Reader::for_chip(chip), Module::default());
    let Some(()) = accepted(reader.read(source, &mut module)) else { return };
    let printed = text::print(&module);
    reader.read(printed.as_bytes(), &mut Module::default()).unwrap_or_else(|error| panic!("{error} in\n{printed}"));

    let options = Options { verify: true, ..Options::default() };
    let Some(program) = accepted(Compiler::new(chip).compile(&module, &options)) else { return };
    object::raw(&program);
    object::elf(&program);
    accepted(object::hsaco(&program));
}
