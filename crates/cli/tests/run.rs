//! `amdgcn run`, on a kernel that LLVM compiled.

mod common;

use common::Folder;

const KERNEL: &str = r#"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @scale(ptr addrspace(1) %data, float %factor, i8 %addend) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i8, ptr addrspace(1) %data, i32 %id
  %old = load i8, ptr addrspace(1) %place
  %times = fptoui float %factor to i8
  %product = mul i8 %old, %times
  %new = add i8 %product, %addend
  store i8 %new, ptr addrspace(1) %place
  ret void
}"#;

#[test]
fn runs_a_kernel_and_names_what_is_wrong() {
    let folder = Folder::with(&[("k.ll", KERNEL), ("in", "123")]);
    folder.tool("llc-22 -mcpu=gfx600 -filetype=obj k.ll");
    let line = "run k.o --mcpu tahiti --kernel scale --grid 3 --group 4 --arg buffer:in:out --arg f32:2 --arg i8:-1";
    let cases = [
        ("--grid 3", "--grid 4", 1, "stray address"),
        ("--grid 3", "--grid 3 --strict", 1, "needs glc"),
        ("--grid 3", "--grid 3 --step-limit 2", 1, "step limit"),
        ("--grid 3", "--grid 1,1,1,1", 2, "at most three"),
        ("--group 4", "--group 0", 1, "at least one"),
        ("scale", "other", 1, "[\"scale\"]"),
        ("k.o", "k.ll", 1, "ELF"),
        (" --arg i8:-1", "", 1, "takes 3 arguments, not 2"),
        ("f32:2", "hex:00", 1, "argument 2 of \"scale\" must be a value of 4 bytes"),
        ("i8:-1", "u8:256", 2, "does not fit"),
    ];
    for (from, to, status, words) in cases {
        let messages = folder.expect(status, &line.replace(from, to));
        assert!(messages.contains(words), "{to}: {messages}");
    }
    assert_eq!(folder.list(""), ["in", "k.ll", "k.o"]);
    assert!(folder.expect(0, line).starts_with("warning: k.o: hazard"));
    assert_eq!(folder.read("out"), b"ace");
}
