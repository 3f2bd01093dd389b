//! Our files against those that llc and ld.lld make of the same code.

mod llvm;
mod programs;
mod twin;

use amdgcn::ErrorKind;
use amdgcn::ir::{Convention, Triple};
use amdgcn::object::{self, Config, HIDDEN_SIZE, Hidden, Inputs, Place, Program, Relocation, RelocationKind, Symbol};
use amdgcn::target::{CHIPS, Chip, Features};
use llvm::Elf;
use twin::Twin;

const SHADERS: &str = include_str!("shaders.ll");
const KERNELS: &str = include_str!("kernels.ll");
const HSA: &str = "amdgcn-amd-amdhsa";

fn chip(name: &str) -> &'static Chip {
    Chip::named(name).unwrap()
}

fn some_chips() -> [&'static Chip; 6] {
    ["gfx600", "gfx803", "gfx906", "gfx1030", "gfx1100", "gfx1200"].map(chip)
}

fn kernels(chip: &'static Chip) -> Twin {
    let mut twin = Twin::new(chip, HSA, KERNELS);
    // llc asks for all that the attributes do not rule out and that the module and the chip can need.
    let kernel = twin.program.entries[0].kernel.as_mut().unwrap();
    kernel.use_hidden(0..HIDDEN_SIZE);
    kernel.hidden.remove(Hidden::PRINTF);
    kernel.hidden.set(Hidden::APERTURES, !chip.has(Features::GLOBAL));
    twin
}

/// Our relocatable object, once it has been found to be the same as llc's.
fn same_object(twin: &Twin) -> Elf {
    let (ours, llc, chip) = (Elf::new(object::elf(&twin.program)), &twin.llc, twin.program.chip.name);
    assert_eq!(ours.identity(), llc.identity(), "{chip}");
    assert_eq!(ours.symbols(".symtab"), llc.symbols(".symtab"), "{chip}");
    for section in [".text", ".rodata", ".data", ".AMDGPU.config"] {
        assert_eq!(ours.contents(section), llc.contents(section), "{chip} {section}");
        assert_eq!(ours.relocations(section), llc.relocations(section), "{chip} {section}");
    }
    assert_eq!(ours.section(".bss").size, llc.section(".bss").size);
    ours
}

/// Has ld.lld link an object with its sections at the given addresses.
fn link_at(object: &[u8], addresses: [(&str, u64); 4], options: &str) -> Vec<u8> {
    let sections = addresses.map(|(name, address)| format!("{name} {address} : {{ *({name}) }}")).join("\n");
    let script = llvm::temporary(format!("SECTIONS {{ {sections} .rest 0x900000000 : {{ *(.note) }} }}"));
    llvm::run(&format!("ld.lld-22 --no-check-sections -T {} {options} -o -", script.path().display()), object)
}

#[test]
fn mesa_objects_are_the_same_as_llcs() {
    for (chip, triple) in some_chips().into_iter().flat_map(|chip| [(chip, "amdgcn--"), (chip, "amdgcn-mesa-mesa3d")]) {
        let twin = Twin::new(chip, triple, SHADERS);
        assert!(twin.program.relocations.len() >= 3 && twin.program.entries[0].usage.lds > 0);
        let ours = same_object(&twin);
        assert_eq!(ours.sections()[".AMDGPU.disasm"].size, 0);
        assert_eq!(ours.contents(".comment"), concat!("libamdgcn ", env!("CARGO_PKG_VERSION"), "\0").as_bytes());
    }
}

#[test]
fn a_listing_goes_into_the_object() {
    let program = Program { listing: Some("\ts_endpgm\n".into()), ..Program::new(chip("gfx600"), Triple::Bare) };
    assert_eq!(Elf::new(object::elf(&program)).contents(".AMDGPU.disasm"), b"\ts_endpgm\n");
}

/// For PAL, llc writes the fields that it leaves out for Mesa.
#[test]
fn register_words_are_those_that_llc_gives_pal() {
    // PAL cannot link LDS, and adds code of its own for scratch and constants.
    let stages = &SHADERS[SHADERS.find("define amdgpu_vs").unwrap()..];
    let source = format!("define amdgpu_ps void @pixel() #0 {{ ret void }}\n{stages}");
    for chip in some_chips() {
        let pal = llvm::run_text(&twin::llc(chip, "-mtriple=amdgcn--amdpal"), &source);
        for entry in Twin::new(chip, "amdgcn--", &source).program.entries {
            let (config, stage) = (Config::new(chip, &entry), format!("{:?}", entry.convention).to_uppercase());
            for (register, ours) in [("RSRC1", config.rsrc1), ("RSRC2", config.rsrc2)] {
                let (_, rest) = pal.split_once(&format!("{register}_{stage})': ")).unwrap();
                // llc sets MEM_ORDERED for graphics on gfx12 too, where Mesa's register database has no such bit.
                let is_gone = chip.has(Features::SPLIT_COUNTERS) && register == "RSRC1";
                let ordering = match entry.convention {
                    Convention::Ps | Convention::Gs if is_gone => 1 << 25,
                    Convention::Hs if is_gone => 1 << 24,
                    Convention::Vs if is_gone => 1 << 27,
                    _ => 0,
                };
                assert_eq!(
                    u64::from(ours),
                    llvm::hex(rest.lines().next().unwrap()) & !ordering,
                    "{} {register} {stage}",
                    chip.name
                );
            }
        }
    }
}

#[test]
fn user_sgprs_spill_into_their_top_bit() {
    let mut entry =
        Twin::new(chip("gfx1030"), "amdgcn--", "define amdgpu_gs void @f() { ret void }").program.entries.remove(0);
    assert_eq!(entry.convention, Convention::Gs);
    let mut rsrc2 = |name, user_sgprs| {
        entry.usage.user_sgprs = user_sgprs;
        Config::new(chip(name), &entry).rsrc2
    };
    assert_eq!([rsrc2("gfx900", 31), rsrc2("gfx900", 32), rsrc2("gfx1030", 32)], [31 << 1, 1 << 28, 1 << 27]);
}

#[test]
fn code_objects_are_the_same_as_llcs() {
    for chip in some_chips() {
        let twin = kernels(chip);
        assert_eq!(twin.program.data.pointers.len(), 2);
        assert_eq!(same_object(&twin).metadata(), twin.llc.metadata(), "{}", chip.name);
    }
}

#[test]
fn every_chip_has_llcs_header_flags() {
    for (chip, (triple, name)) in
        CHIPS.iter().flat_map(|chip| [(chip, (Triple::Bare, "amdgcn--")), (chip, (Triple::Hsa, HSA))])
    {
        let llc = llvm::run(&twin::llc(chip, &format!("-filetype=obj -mtriple={name}")), "");
        assert_eq!(object::elf(&Program::new(chip, triple))[48..52], llc[48..52], "{} {name}", chip.name);
    }
}

#[test]
fn a_loadable_object_is_what_lld_links() {
    let twin = kernels(chip("gfx1030"));
    let ours = Elf::new(object::hsaco(&twin.program).unwrap());
    let addresses = [".rodata", ".text", ".data", ".bss"].map(|name| (name, ours.section(name).address));
    let lld = Elf::new(link_at(&twin.llc.bytes, addresses, "-shared"));
    assert_eq!(ours.identity(), lld.identity());
    assert_eq!(ours.metadata(), lld.metadata());
    assert_eq!(ours.symbols(".dynsym"), lld.symbols(".dynsym"));
    assert_eq!(ours.relocations(".dyn"), lld.relocations(".dyn"));
    for section in [".text", ".rodata", ".data"] {
        assert_eq!(ours.contents(section), lld.contents(section), "{section}");
    }

    let lld = Elf::new(llvm::run("ld.lld-22 -shared -o -", object::elf(&twin.program)));
    let segments = |elf: &Elf| -> Vec<String> {
        elf.table("Program Headers").skip(1).map(|row| format!("{} {:?}", row[0], &row[6..])).collect()
    };
    assert_eq!(segments(&ours), segments(&lld));
    let mapping: Vec<_> = ours.table("Segment Sections").skip(1).take(4).map(|row| row[1..].join(" ")).collect();
    assert_eq!(mapping, [".note .dynstr .dynsym .hash .rela.dyn .rodata", ".text", ".dynamic", ".data .bss"]);

    // lld gives each symbol a bucket too, so equal hashes mean equal buckets.
    let buckets = |elf: &Elf| -> Vec<String> {
        let rows = elf.table("Symbol table of .hash").skip(1);
        let mut buckets: Vec<_> = rows.map(|row| format!("{} {}", row[1], row[8])).collect();
        buckets.sort();
        buckets
    };
    assert_eq!(buckets(&ours).len(), ours.symbols(".dynsym").len());
    assert_eq!(buckets(&ours), buckets(&lld));
}

#[test]
fn local_symbols_come_first_and_are_not_exported() {
    let mut program = kernels(chip("gfx1030")).program;
    program.symbols.iter_mut().find(|symbol| symbol.name == "table").unwrap().local = true;
    let linked = Elf::new(llvm::run("ld.lld-22 -shared -o -", object::elf(&program)));
    for elf in [linked, Elf::new(object::hsaco(&program).unwrap())] {
        assert!(elf.symbols(".symtab")["table"].local);
        assert!(!elf.symbols(".dynsym").contains_key("table") && elf.symbols(".dynsym").contains_key("counter"));
    }
}

/// Kernels that refer to their own data, and with their last two words to an external symbol.
fn program_to_load() -> Program {
    let mut program = kernels(chip("gfx600")).program;
    add_references(&mut program, Place::External, [RelocationKind::Abs32, RelocationKind::Rel32Hi]);
    program
}

/// Appends words that refer to 12 bytes before a new symbol.
fn add_references(program: &mut Program, place: Place, kinds: [RelocationKind; 2]) {
    let symbol = program.symbols.len() as u32;
    program.symbols.push(Symbol { name: "outside".into(), place, local: false });
    for kind in kinds {
        program.relocations.push(Relocation { offset: 4 * program.code.len() as u32, kind, symbol });
        program.code.push(-12i32 as u32);
    }
}

/// ld.lld knows neither of these kinds.
#[test]
fn the_halves_of_an_address_carry() {
    let mut program = Program { constants: vec![0; 4], ..Program::new(chip("gfx600"), Triple::Bare) };
    let place = Place::Constants { offset: 0, size: 4 };
    add_references(&mut program, place, [RelocationKind::Abs32Lo, RelocationKind::Abs32Hi]);
    let mut image = object::raw(&program);
    object::relocate(&program, &mut image, 0x5_0000_0000, |_| None).unwrap();
    assert_eq!(image[..8], (0x5_0000_0000u64 + 8 - 12).to_le_bytes());
}

#[test]
fn a_raw_image_is_relocated_as_lld_would() {
    // With no descriptors, .rodata is just the constants.
    let mut program = program_to_load();
    program.entries.clear();
    let (raw, base) = (object::raw(&program), 0x7_ffff_ff00);
    let mut image = raw.clone();
    for address in [0x100, base] {
        object::relocate(&program, &mut image, address, |_| Some(0x1234)).unwrap();
    }

    // 16 bytes of constants and 24 of data, which llc aligns to 64 and to 16.
    let constants = (4 * program.code.len() as u64).next_multiple_of(64);
    let (data, zeros) = (constants + 16, constants + 48);
    let offsets = [(".text", 0), (".rodata", constants), (".data", data), (".bss", zeros)];
    let addresses = offsets.map(|(name, offset)| (name, base + offset));
    let lld = Elf::new(link_at(&object::elf(&program), addresses, "-e 0 --defsym outside=0x1234"));
    for (name, offset) in &offsets[..3] {
        assert!(image[*offset as usize..].starts_with(lld.contents(name)), "{name}");
    }
    assert_eq!(image[zeros as usize..], [0; 8]);
    // All of llc's own relocations are PC-relative.
    let llc_code = 4 * (program.code.len() - 2);
    assert_eq!(raw[..llc_code], image[..llc_code]);
}

#[test]
fn what_cannot_be_resolved_is_named() {
    let program = program_to_load();
    let unresolved: Vec<_> = object::unresolved(&program).map(|symbol| symbol.name.as_str()).collect();
    assert_eq!(unresolved, ["outside", "outside", "table", "counter"]);
    let error = object::relocate(&program, &mut object::raw(&program), 0, |_| None).unwrap_err();
    assert!(error.message().contains("'outside'"), "{error}");
    assert_eq!(object::relocate(&program, &mut [0; 8], 0, |_| Some(0)).unwrap_err().kind(), ErrorKind::Invalid);
    assert!(object::hsaco(&program).unwrap_err().message().contains("'outside'"));
    assert_eq!(object::hsaco(&Program::new(program.chip, Triple::Bare)).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn classic_arguments_follow_the_launch_sizes() {
    let source = "define amdgpu_kernel void @k(i8 %small, ptr addrspace(1) %out) {
        store i8 %small, ptr addrspace(1) %out
        ret void
    }";
    let listing = llvm::run_text("llc-22 -mtriple=amdgcn-- -mcpu=gfx803 -o -", source);
    let kernel = Twin::new(chip("gfx803"), "amdgcn--", source).program.entries.remove(0).kernel.unwrap();
    for (argument, load) in kernel.arguments.iter().zip(["s_load_dword ", "s_load_dwordx2 "]) {
        let line = listing.lines().find(|line| line.contains(load)).unwrap();
        assert!(line.ends_with(&format!("{:#x}", argument.offset)), "{line}: {argument:?}");
    }
}

#[test]
fn enabled_inputs_are_packed_in_order() {
    let inputs = Inputs::CLASSIC | Inputs::GROUP_ID_X | Inputs::GROUP_ID_Z | Inputs::SCRATCH_OFFSET | Inputs::ITEM_ID_Z;
    let registers: Vec<_> = inputs.iter().filter_map(|input| inputs.register(input)).collect();
    assert_eq!(registers, [0, 2, 4, 5, 6, 2]);
    assert_eq!((inputs.user_sgprs(), inputs.sgprs(), inputs.vgprs()), (4, 7, 3));
    assert_eq!(inputs.register(Inputs::GROUP_ID_Y), None);
}
