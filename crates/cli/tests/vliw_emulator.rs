//! `amdgcn run`, `check` and `disasm` on the VLIW chips, with a kernel that LLVM compiled.

mod common;

use common::Folder;
use std::fs;
use std::process::Command;

/// Adds `(table[id % 4] + bias) / divisor` to the odd words.
const KERNEL: &str = r#"
target triple = "r600--"
@table = addrspace(4) constant [4 x i32] [i32 100, i32 200, i32 300, i32 400]
define amdgpu_kernel void @main(ptr addrspace(1) %data, i8 %bias, i32 %divisor) {
  %item = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %size = call i32 @llvm.r600.read.local.size.x()
  %first = mul i32 %group, %size
  %id = add i32 %first, %item
  %odd = trunc i32 %id to i1
  br i1 %odd, label %work, label %end
work:
  %index = and i32 %id, 3
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %base = load i32, ptr addrspace(4) %entry
  %wide = sext i8 %bias to i32
  %sum = add i32 %base, %wide
  %safe = or i32 %divisor, 1
  %share = udiv i32 %sum, %safe
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %old = load i32, ptr addrspace(1) %place
  %new = add i32 %old, %share
  store i32 %new, ptr addrspace(1) %place
  br label %end
end:
  ret void
}"#;

fn compiled(chip: &str) -> Folder {
    let folder = Folder::with(&[("k.ll", KERNEL), ("in", &"\x01\0\0\0".repeat(4))]);
    let options = [&format!("-mcpu={chip}"), "-filetype=obj", "k.ll"];
    assert!(
        Command::new("llc-19").current_dir(&folder.0).args(options).status().expect("llc-19 is installed").success()
    );
    folder
}

/// Replaces the first of these words in the object.
fn plant(folder: &Folder, from: [u32; 2], to: [u32; 2]) {
    let ([from, to], mut bytes) = ([from, to].map(|words| words.map(u32::to_le_bytes).concat()), folder.read("k.o"));
    let at = bytes.windows(8).position(|window| window == from).expect("the object has these words");
    bytes[at..at + 8].copy_from_slice(&to);
    fs::write(folder.0.path().join("k.o"), bytes).unwrap();
}

#[test]
fn runs_a_kernel_and_names_what_is_wrong() {
    for chip in ["cedar", "redwood", "cayman"] {
        let folder = compiled(chip);
        let line = format!(
            "run k.o --mcpu {chip} --kernel main --grid 4 --group 2 --arg buffer:in:out --arg i8:-2 --arg u32:3"
        );
        for (from, to, words) in [
            ("--grid 4", "--grid 6", "stray address"),
            ("--grid 4", "--grid 3", "whole groups"),
            (chip, "turks", &format!("is for {chip}")),
            ("main", "other", "[\"main\"]"),
            ("k.o", "k.ll", "ELF"),
        ] {
            let messages = folder.expect(1, &line.replace(from, to));
            assert!(messages.contains(words), "{to}: {messages}");
        }
        folder.expect(0, &line);
        assert_eq!(folder.read("out"), [1u32, 67, 1, 133].map(u32::to_le_bytes).concat());
    }
}

#[test]
fn the_check_accepts_llvms_code_and_finds_a_wrong_constant() {
    for chip in ["cedar", "cayman"] {
        let folder = compiled(chip);
        assert_eq!(folder.check(&["k.ll"], chip, " --object k.o").0, 1, "{chip}");
        plant(&folder, [300, 400], [300, 500]);
        let (_, report) = folder.check(&["k.ll"], chip, " --object k.o");
        assert!(report.starts_with("FAIL") && report.contains("should be"), "{report}");
    }
}

#[test]
fn lists_an_object_and_has_no_assembler() {
    let folder = compiled("redwood");
    folder.expect(0, "disasm k.o --mcpu redwood -o k.s");
    let listing = String::from_utf8(folder.read("k.s")).unwrap();
    assert!(listing.starts_with("main: ; ") && listing.contains("MEM_RAT_NOCACHE STORE_RAW RAT0"), "{listing}");
    assert!(folder.expect(1, "asm k.s --mcpu redwood -o k.bin").contains("redwood has no assembler"));
}
