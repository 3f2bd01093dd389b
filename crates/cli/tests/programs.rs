//! Runs every module in `programs/` as IR and as machine code, on a chip of each generation, plain and under stress.
//!
//! A line `; chips: gfx900 gfx1030` in a module limits it to those chips.

mod common;

use common::{Folder, check_everywhere};
use std::fs;

#[test]
fn every_program_gives_the_interpreters_results() {
    let paths = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths
        .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap()))
        .collect();
    check_everywhere(&programs, &["", " --stress"]);
}

#[test]
fn registers_are_not_released_between_an_export_and_its_pause() {
    let shader = r#"define amdgpu_ps void @main(ptr addrspace(1) inreg %out, float %x) {
      call void asm sideeffect "", "~{v200}"()
      store float 1.0, ptr addrspace(1) %out
      call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
      ret void
    }"#;
    let folder = Folder::with(&[("a.ll", shader)]);
    for (chip, releases) in [("gfx1100", true), ("gfx1151", false)] {
        assert_eq!(folder.print(&format!("compile a.ll --mcpu {chip} --emit asm -o -")).contains("DEALLOC"), releases);
        assert_eq!(folder.check(&["a.ll"], chip, "").0, 1, "{chip}");
    }
}

#[test]
fn a_geometry_shader_waits_for_its_stores_once_before_it_is_done() {
    let vertex = "call void @llvm.amdgcn.raw.buffer.store(i32 %x, <4 x i32> %ring, i32 %x, i32 0, i32 3)
      call void @llvm.amdgcn.s.sendmsg(i32 34, i32 %wave)\n";
    let shader = format!(
        "define amdgpu_gs void @main(<4 x i32> inreg %ring, i32 inreg %wave, i32 %x) {{
          {vertex} {vertex} call void @llvm.amdgcn.s.sendmsg(i32 3, i32 %wave)
          ret void
        }}"
    );
    let listing = Folder::with(&[("a.ll", &shader)]).print("compile a.ll --mcpu gfx803 --emit asm -o -");
    let (emits, end) = listing.split_at(listing.rfind("GS_OP_EMIT").unwrap());
    assert!(!emits.contains("vmcnt") && end[..end.find("MSG_GS_DONE").unwrap()].contains("vmcnt(0)"), "{listing}");
}

#[test]
fn a_load_passes_a_store_only_if_they_share_no_byte() {
    for (offset, passes) in [(16, true), (6, false)] {
        let shader = format!(
            "define amdgpu_cs void @main(ptr addrspace(1) %first) {{
              %second = getelementptr inbounds i8, ptr addrspace(1) %first, i64 {offset}
              %a = load i64, ptr addrspace(1) %first
              %square = mul i64 %a, %a
              store i64 %square, ptr addrspace(1) %first
              %b = load i16, ptr addrspace(1) %second
              %sum = add i16 %b, 1
              store i16 %sum, ptr addrspace(1) %second
              ret void
            }}"
        );
        let listing = Folder::with(&[("a.ll", &shader)]).print("compile a.ll --mcpu gfx1030 --emit asm -o -");
        assert_eq!(listing.rfind("global_load") < listing.find("global_store"), passes, "{listing}");
    }
}

#[test]
fn of_two_shader_parts_the_one_that_starts_with_dpp_waits() {
    let listing = |value: &str| {
        let part = format!(
            r#"target triple = "amdgcn--"
            define amdgpu_ps float @main(i32 %x) {{
              %y = {value}
              %z = bitcast i32 %y to float
              ret float %z
            }}"#
        );
        Folder::with(&[("a.ll", &part)]).print("compile a.ll --mcpu gfx803 --emit asm -o -")
    };
    let plain = listing("xor i32 %x, 1");
    assert!(!plain.contains("s_nop"), "{plain}");
    let shuffled = listing("call i32 @llvm.amdgcn.mov.dpp.i32(i32 %x, i32 1, i32 15, i32 15, i1 true)");
    assert!(shuffled[..shuffled.find("quad_perm").unwrap()].contains("s_nop 1"), "{shuffled}");
}
