//! The VLIW back end: small programs against the interpreter, arithmetic against the host, objects and refusals.

mod arithmetic;
#[path = "../common/mod.rs"]
mod common;

use common::Folder;
use std::fmt::Write;

const PROGRAMS: [(&str, &str); 3] = [
    ("flags.ll", include_str!("flags.ll")),
    ("test_after_lds.ll", include_str!("test_after_lds.ll")),
    ("wide_frame.ll", include_str!("wide_frame.ll")),
];

/// With each kind of stack and each erratum of pushing.
const CHIPS: [&str; 4] = ["cedar", "redwood", "cypress", "cayman"];

fn kernel(body: &str) -> String {
    let head = "define amdgpu_kernel void @main(ptr addrspace(1) %p, i32 %n) {\nentry:";
    format!("target triple = \"r600--\"\n{head}\n%lane = call i32 @llvm.r600.read.tidig.x()\n{body}\nret void\n}}\n")
}

fn check_on_every_chip(programs: &[(&str, &str)]) {
    let (folder, names) = (Folder::with(programs), programs.iter().map(|program| program.0).collect::<Vec<_>>());
    for chip in CHIPS {
        for flags in ["", " --stress"] {
            let (passed, others) = folder.check(&names, chip, flags);
            assert_eq!(passed, names.len(), "{chip}{flags}:\n{others}");
        }
    }
}

#[test]
fn every_program_gives_the_interpreters_results() {
    check_on_every_chip(&PROGRAMS);
}

/// Each level stores and then lets fewer lanes on.
fn nested_ifs(depth: u32) -> String {
    let mut body = String::from("%place = getelementptr i32, ptr addrspace(1) %p, i32 %lane\n");
    for level in 0..depth {
        writeln!(body, "store volatile i32 {level}, ptr addrspace(1) %place\n%c{level} = icmp ne i32 %lane, {level}")
            .unwrap();
        writeln!(body, "br i1 %c{level}, label %in{level}, label %done\nin{level}:").unwrap();
    }
    kernel(&(body + "br label %done\ndone:"))
}

#[test]
fn the_stack_is_large_enough_at_every_depth() {
    let programs: Vec<_> = (1..12).map(|depth| (format!("{depth}.ll"), nested_ifs(depth))).collect();
    check_on_every_chip(&programs.iter().map(|(name, text)| (&name[..], &text[..])).collect::<Vec<_>>());
}

/// In the order of the source, 40 vectors of 16 would be alive at once.
#[test]
fn long_vectors_are_computed_an_element_at_a_time() {
    const TYPE: &str = "<16 x i32>";
    let mut body = format!("%place = getelementptr {TYPE}, ptr addrspace(1) %p, i32 %lane\n");
    writeln!(body, "%v0 = load {TYPE}, ptr addrspace(1) %place\n%s0 = add {TYPE} %v0, %v0").unwrap();
    (0..40).for_each(|i| writeln!(body, "%v{} = mul {TYPE} %v{i}, %s0", i + 1).unwrap());
    (0..40).for_each(|i| writeln!(body, "%s{} = xor {TYPE} %s{i}, %v{}", i + 1, 40 - i).unwrap());
    check_on_every_chip(&[("long.ll", &kernel(&format!("{body}store {TYPE} %s40, ptr addrspace(1) %place")))]);
}

#[test]
fn the_object_is_elf32_with_llvms_config_section() {
    use object::{Object, ObjectSection, ObjectSymbol};
    let folder = Folder::with(&PROGRAMS);
    folder.expect(0, "compile test_after_lds.ll --mcpu redwood -o a.o");
    let bytes = folder.read("a.o");
    let file = object::File::parse(&bytes[..]).unwrap();
    assert!(!file.is_64() && matches!(file.flags(), object::FileFlags::Elf { e_flags, .. } if e_flags.0 == 0xb));
    let text = file.section_by_name(".text").unwrap();
    assert_eq!(file.symbol_by_name("main").unwrap().size(), text.size());
    let config = file.section_by_name(".AMDGPU.config").unwrap().data().unwrap();
    let words: Vec<_> = config.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    // Two GPRs, a stack of one entry and DX10_CLAMP; no kill; 256 words of LDS.
    assert_eq!(words, [0x288d4, 0x20_0102, 0x2880c, 0, 0x288e8, 256]);
}

#[test]
fn printed_modules_keep_the_r600_names() {
    let folder = Folder::with(&PROGRAMS);
    folder.expect(0, "compile flags.ll --mcpu cayman --emit llvm -o printed.ll");
    let printed = String::from_utf8(folder.read("printed.ll")).unwrap();
    assert!(printed.contains("\"r600--\"") && printed.contains("call i32 @llvm.r600.read.tidig.x()"), "{printed}");
}

#[test]
fn what_a_chip_cannot_do_is_named() {
    let double = "%x = load double, ptr addrspace(1) %p\n%y = fadd double %x, %x\nstore double %y, ptr addrspace(1) %p";
    let frame = "%a = alloca [999 x i32], addrspace(5)\n%e = getelementptr i32, ptr addrspace(5) %a, i32 %n\n\
        store volatile i32 1, ptr addrspace(5) %e";
    let cases = [
        ("cayman", kernel(double), "cayman has no double precision"),
        (
            "barts",
            kernel("%old = atomicrmw add ptr addrspace(1) %p, i64 1 monotonic"),
            "barts has no atomics of 64 bits",
        ),
        ("sumo", kernel("%q = inttoptr i32 %n to ptr\nstore i32 1, ptr %q"), "sumo has no address space 0"),
        ("rv770", kernel(""), "rv770 has no compute kernels"),
        ("gfx900", kernel(""), "gfx900 needs a module with an amdgcn triple"),
        (
            "redwood",
            "target triple = \"amdgcn--\"\ndefine amdgpu_ps void @main() { ret void }".into(),
            "with an r600 triple",
        ),
        ("redwood", kernel(frame), "do not fit in the chip's 124 GPRs"),
        ("redwood", nested_ifs(1100), "nest deeper than the chip's stack"),
    ];
    for (chip, module, message) in cases {
        let messages = Folder::with(&[("a.ll", &module)]).expect(1, &format!("compile a.ll --mcpu {chip} -o a.o"));
        assert!(messages.contains(message), "{messages}");
    }
}
