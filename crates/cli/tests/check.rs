//! `amdgcn check` accepts what llc makes, and catches single wrong instructions in it.

mod common;

use common::Folder;

/// Samples with implicit derivatives, and demotes some pixels.
const PIXEL: &str = r#"target triple = "amdgcn-mesa-mesa3d"
define amdgpu_ps void @main(ptr addrspace(6) inreg %set, i32 inreg %mask, <2 x float> %ij) {
entry:
  %constants = load <4 x i32>, ptr addrspace(6) %set
  %at = getelementptr inbounds i8, ptr addrspace(6) %set, i32 32
  %image = load <8 x i32>, ptr addrspace(6) %at
  %next = getelementptr inbounds i8, ptr addrspace(6) %set, i32 64
  %sampler = load <4 x i32>, ptr addrspace(6) %next
  %scale = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %constants, i32 8, i32 0)
  %i = extractelement <2 x float> %ij, i32 0
  %j = extractelement <2 x float> %ij, i32 1
  %step = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %mask)
  %u = call float @llvm.amdgcn.interp.p2(float %step, float %j, i32 0, i32 0, i32 %mask)
  %texel = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float %u, float %j, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %red = fmul float %texel, %scale
  %keep = fcmp ogt float %texel, 0.25
  call void @llvm.amdgcn.wqm.demote(i1 %keep)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 3, float %red, float %u, float undef, float undef, i1 true, i1 true)
  ret void
}
"#;

/// Passes values between waves through LDS, and stores in a branch that random inputs would never take.
const COMPUTE: &str = r#"target triple = "amdgcn-mesa-mesa3d"
@lds = external addrspace(3) global [128 x i32], align 65536
define amdgpu_cs void @main(<4 x i32> inreg %buffer, i32 inreg %key, i32 %id) "amdgpu-flat-work-group-size"="128,128" {
entry:
  %offset = shl i32 %id, 2
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  %in = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  store i32 %in, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %field = lshr i32 %key, 12
  %rare = icmp eq i32 %field, 4660
  br i1 %rare, label %store, label %end
store:
  %mirror = xor i32 %id, 127
  %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %mirror
  %out = load i32, ptr addrspace(3) %theirs
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %out, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  br label %end
end:
  ret void
}
"#;

const KERNEL: &str = r#"target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @scale(ptr addrspace(1) %data, i8 %pad, float %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %data, i32 %id
  %x = load float, ptr addrspace(1) %at
  %y = call float @llvm.fmuladd.f32(float %x, float %factor, float 1.0)
  %z = fmul float %y, %x
  store float %z, ptr addrspace(1) %at
  ret void
}
"#;

/// Checks llc's code for a module, with the first `from` in its listing changed. Gives the status and the report.
fn check(module: &str, chip: &str, from: &str, to: &str) -> (i32, String) {
    let folder = Folder::with(&[("a.ll", module)]);
    folder.tool(&format!("llc-22 -mcpu={chip} a.ll -o a.s"));
    let listing = String::from_utf8(folder.read("a.s")).unwrap();
    assert!(listing.contains(from), "no {from} in {listing}");
    folder.write("a.s", listing.replacen(from, to, 1));
    let triple = module.split('"').nth(1).unwrap();
    folder.tool(&format!("llvm-mc-22 -triple={triple} -mcpu={chip} -filetype=obj a.s -o a.o"));
    let output = folder.command(&format!("check a.ll --mcpu {chip} --object a.o")).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn right_code_passes_with_every_block_run() {
    for chip in ["gfx600", "gfx1030"] {
        for (module, figures) in
            [(PIXEL, "exports 1/1"), (COMPUTE, "blocks 3/3 (100%), stores 2/2"), (KERNEL, "stores 1/1")]
        {
            let (status, report) = check(module, chip, "", "");
            assert!(status == 0 && report.starts_with("pass a.ll: ") && report.contains(figures), "{chip}: {report}");
        }
    }
}

#[test]
fn llcs_code_for_gfx11_and_gfx12_passes_only_with_its_waits() {
    for (chip, wait) in [("gfx1100", "s_waitcnt vmcnt(0)"), ("gfx1200", "s_wait_loadcnt 0x0")] {
        for module in [COMPUTE, KERNEL] {
            let (status, report) = check(module, chip, "", "");
            assert!(status == 0 && report.starts_with("pass a.ll: "), "{chip}: {report}");
            assert!(check(module, chip, wait, "").1.contains("missing wait"), "{chip}");
        }
    }
}

#[test]
fn counts_are_of_the_same_runs_for_any_code() {
    let folder = Folder::with(&[("a.ll", KERNEL)]);
    folder.tool("llc-22 -mcpu=gfx1100 -filetype=obj a.ll -o a.o");
    let [ours, theirs] = ["", " --object a.o"].map(|object| {
        let output = folder.command(&format!("check a.ll --mcpu gfx1100 --count{object}")).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        let (runs, counts) = report.split_once("; ran ").expect(&report);
        let counts: Vec<u64> = counts.split(' ').filter_map(|word| word.parse().ok()).collect();
        assert!(
            counts.len() == 4 && counts[1] > 0 && counts[3] > 0 && counts[0] > counts[1..].iter().sum(),
            "{report}"
        );
        runs.to_owned()
    });
    assert_eq!(ours, theirs);
}

#[test]
fn a_wrong_instruction_fails_and_is_explained() {
    for (module, from, to, explanations) in [
        (
            PIXEL,
            "v_mul_f32",
            "v_add_f32",
            &["channel 0 of mrt0 should be 0x", "line 18: call void @llvm.amdgcn.exp", ": exp mrt0"][..],
        ),
        (PIXEL, "s_wqm_b32 exec_lo, exec_lo", "", &["lane"]),
        (PIXEL, "s_waitcnt vmcnt(0)", "", &["missing wait"]),
        (COMPUTE, "v_xor_b32", "v_or_b32", &["wave 0 lane 1: the word at 0x", "line 19:", ": buffer_store_dword"]),
        (COMPUTE, "s_barrier", "", &["wave 0 lane 0: the word at 0x"]),
        (COMPUTE, "buffer_store_dword", "; ", &["which the machine code does not write"]),
        (KERNEL, "v_mul_f32", "v_sub_f32", &[" should be 0x", "line 8: store float %z"]),
    ] {
        let (status, report) = check(module, "gfx1030", from, to);
        assert!(status == 1 && report.starts_with("FAIL a.ll: "), "{from}: {report}");
        assert!(explanations.iter().all(|part| report.contains(part)), "{from}: {report}");
    }
}

#[test]
fn nothing_compared_is_no_pass() {
    let (status, report) = check(&KERNEL.replace("store float %z", "store volatile float undef"), "gfx900", "", "");
    assert!(status == 0 && report.starts_with("inconclusive a.ll: its outputs depend on"), "{report}");
}

#[test]
fn bad_inputs_are_errors() {
    let folder = Folder::with(&[("a.ll", KERNEL), ("b.ll", "define"), ("a.o", "no object")]);
    assert!(folder.expect(1, "check a.ll --mcpu gfx900 --object a.o").contains("ELF"));
    assert!(folder.expect(1, "check b.ll --mcpu gfx900").contains("b.ll:1:"));
    assert!(folder.expect(2, "check a.ll b.ll --mcpu gfx900 --object a.o").contains("must be a folder"));
}

#[test]
fn a_channel_that_the_ir_does_not_export_fails() {
    let (status, report) = check(PIXEL, "gfx1030", "off, off done", "v0, off done");
    assert!(status == 1 && report.contains("channel 2 of mrt0 is exported, but not by the IR"), "{report}");
}

#[test]
fn a_folder_of_objects_has_the_names_that_compile_gives() {
    let folder = Folder::with(&[("it's.frag", KERNEL), ("\x1b.ll", KERNEL)]);
    folder.expect(0, "compile it's.frag \x1b.ll --mcpu gfx900 --out-dir out");
    let report = folder.print("check it's.frag \x1b.ll --mcpu gfx900 --object out");
    assert!(report.starts_with("pass it's.frag: ") && report.contains("\npass \\u{1b}.ll: "), "{report}");
}

#[test]
fn a_launch_that_cannot_start_is_an_error() {
    let folder = Folder::with(&[("a.ll", KERNEL)]);
    folder.expect(0, "compile a.ll --mcpu gfx900");
    let required = |size: u32| {
        KERNEL.replace(") {", ") !reqd_work_group_size !0 {") + &format!("!0 = !{{i32 {size}, i32 {size}, i32 1}}")
    };
    let large = KERNEL.replace("i8 %pad", "ptr addrspace(4) byref([900000000 x i8]) %pad");
    for (module, cause) in [(required(0), "work-items"), (required(65536), "work-items"), (large, "arguments")] {
        folder.write("a.ll", module);
        assert!(folder.expect(1, "check a.ll --mcpu gfx900 --object a.o").contains(cause));
    }
}

/// The right code leaves its loop at once. The wrong code stores on and on, to new addresses.
#[test]
fn code_that_fills_memory_is_stopped() {
    let module = r#"target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @fill(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %id
  store <4 x i32> zeroinitializer, ptr addrspace(1) %at
  ret void
}"#;
    let endless = "again: global_store_dwordx4 v0, v[0:3], s[0:1]\nv_add_nc_u32 v0, 4096, v0\ns_branch again";
    let (status, report) = check(module, "gfx1030", "s_endpgm", endless);
    assert!(status == 1 && report.contains("still running after stores to"), "{report}");
}
