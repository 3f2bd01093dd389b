//! The memory side of kernels, in every combination, and what only a real launch can show.

mod common;

use common::{CHIPS, Folder, check_everywhere};
use std::fmt::Write;

const SPACES: [u32; 4] = [0, 1, 3, 5];
const LANES: u32 = 6;

/// A kernel in which `%p0`, `%p1`, `%p3` and `%p5` lead to `size` bytes of each address space that the lane has to
/// itself. `%p0` is any of the others, by lane. They start as copies of `%in`, and end up in `%out`.
fn kernel_with_memory(size: u32, body: &str) -> String {
    let ty = format!("<{} x i32>", size / 4);
    format!(
        "@shared = internal addrspace(3) global [{LANES} x {ty}] poison
        define amdgpu_kernel void @main(ptr addrspace(1) %ins, ptr addrspace(1) %outs, i32 %seed) !reqd_work_group_size !0 {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %in = getelementptr {ty}, ptr addrspace(1) %ins, i32 %id
          %p1 = getelementptr [4 x {ty}], ptr addrspace(1) %outs, i32 %id
          %p3 = getelementptr {ty}, ptr addrspace(3) @shared, i32 %id
          %p5 = alloca {ty}, addrspace(5)
          %initial = load {ty}, ptr addrspace(1) %in, align 16
          store {ty} %initial, ptr addrspace(1) %p1, align 16
          store {ty} %initial, ptr addrspace(3) %p3, align 16
          store volatile {ty} %initial, ptr addrspace(5) %p5, align 16
          %g1 = addrspacecast ptr addrspace(1) %p1 to ptr
          %g3 = addrspacecast ptr addrspace(3) %p3 to ptr
          %g5 = addrspacecast ptr addrspace(5) %p5 to ptr
          %odd = trunc i32 %id to i1
          %low = icmp ult i32 %id, 3
          %g35 = select i1 %odd, ptr %g3, ptr %g5
          %p0 = select i1 %low, ptr %g1, ptr %g35
          %out = getelementptr {ty}, ptr addrspace(1) %p1, i32 3
          {body}
          %final3 = load {ty}, ptr addrspace(3) %p3, align 16
          %final5 = load volatile {ty}, ptr addrspace(5) %p5, align 16
          %out3 = getelementptr {ty}, ptr addrspace(1) %p1, i32 1
          %out5 = getelementptr {ty}, ptr addrspace(1) %p1, i32 2
          store {ty} %final3, ptr addrspace(1) %out3, align 16
          store {ty} %final5, ptr addrspace(1) %out5, align 16
          ret void
        }}
        !0 = !{{i32 {LANES}, i32 1, i32 1}}"
    )
}

/// One update in each address space, at an offset that differs between lanes, and one on which all lanes contend.
fn atomic_kernel(op: &str, ty: &str, size: u32) -> String {
    let mut body = format!(
        "%index = and i32 %id, 1
        %second = getelementptr {ty}, ptr addrspace(1) %in, i32 1
        %data = load {ty}, ptr addrspace(1) %second
        %guess = load {ty}, ptr addrspace(1) %in
        %common = getelementptr i8, ptr addrspace(1) %outs, i32 4096\n"
    );
    let places = SPACES.map(|space| (space, format!("%p{space}"))).into_iter().chain([(1, "%common".into())]);
    for (n, (space, base)) in places.enumerate() {
        let (pointer, order) = (format!("ptr addrspace({space})"), "syncscope(\"agent\") acq_rel");
        writeln!(body, "%at{n} = getelementptr {ty}, {pointer} {base}, i32 %index").unwrap();
        if op == "cmpxchg" {
            writeln!(body, "%pair{n} = cmpxchg {pointer} %at{n}, {ty} %guess, {ty} %data {order} acquire").unwrap();
            writeln!(body, "%old{n} = extractvalue {{{ty}, i1}} %pair{n}, 0").unwrap();
        } else {
            writeln!(body, "%old{n} = atomicrmw {op} {pointer} %at{n}, {ty} %data {order}").unwrap();
        }
        writeln!(body, "%to{n} = getelementptr i8, ptr addrspace(1) %out, i32 {}", n as u32 * size).unwrap();
        writeln!(body, "store {ty} %old{n}, ptr addrspace(1) %to{n}").unwrap();
    }
    kernel_with_memory(64, &body)
}

#[test]
fn every_atomic_works_at_every_width_in_every_space() {
    let integers = "cmpxchg xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
    let families = [
        (integers, &[("i8", 1), ("i16", 2), ("i32", 4), ("i64", 8)][..]),
        ("fadd fsub fmax fmin fmaximum fminimum", &[("half", 2), ("float", 4), ("double", 8)]),
    ];
    let mut programs = Vec::new();
    for (ops, types) in families {
        for (op, (n, &(ty, size))) in ops.split(' ').flat_map(|op| types.iter().enumerate().map(move |ty| (op, ty))) {
            programs.push((format!("{op}-{n}.ll"), atomic_kernel(op, ty, size)));
        }
    }
    check_everywhere(&programs, &[""]);
}

#[test]
fn runs_of_bytes_are_copied_moved_and_set() {
    let mut programs = Vec::new();
    for (to, from) in [(1, 1), (3, 3), (5, 5), (0, 3)] {
        for (length, align) in [("13", 1), ("%length", 1), ("131", 4), ("%length", 4)] {
            let (target, source) = (format!("ptr addrspace({to})"), format!("ptr addrspace({from})"));
            let body = format!(
                "%mixed = add i32 %seed, %id
                %many = mul i32 %mixed, 37
                %short = and i32 %many, 31
                %length = zext i32 %short to i64
                %step = and i32 %mixed, 3
                %shift = mul i32 %step, {align}
                %to = getelementptr i8, {target} %p{to}, i32 %shift
                %from = getelementptr i8, {source} %p{from}, i32 {align}
                call void @llvm.memmove({target} align {align} %to, {source} align {align} %from, i64 {length}, i1 false)
                call void @llvm.memcpy(ptr addrspace(1) align 4 %out, {target} align {align} %to, i64 {length}, i1 false)
                %later = getelementptr i8, {target} %to, i32 100
                %byte = trunc i32 %many to i8
                call void @llvm.memset({target} align {align} %later, i8 %byte, i64 {length}, i1 false)"
            );
            programs.push((format!("{to}-{from}-{}-{align}.ll", &length[1..]), kernel_with_memory(256, &body)));
        }
    }
    check_everywhere(&programs, &[""]);
}

/// Runs `body`, which makes the word `%result` from `%id`, `%n` (which is 5) and `%local`, in one group of four.
fn launch(chip: &str, prelude: &str, body: &str) -> Result<Vec<u32>, String> {
    let text = format!(
        "{prelude}
        define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %n, ptr addrspace(3) %local) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
          {body}
          store i32 %result, ptr addrspace(1) %to
          ret void
        }}"
    );
    let folder = Folder::with(&[("k.ll", &text), ("in", "AAAABBBBCCCCDDDD")]);
    let arguments = "--grid 4 --group 4 --arg buffer:in:out --arg u32:5 --arg lds:64 --strict";
    for line in ["compile k.ll --emit hsaco -o k".to_owned(), format!("run k --kernel main {arguments}")] {
        let output = folder.command(&format!("{line} --mcpu {chip}")).output().unwrap();
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr).unwrap());
        }
    }
    Ok(folder.read("out").as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

#[track_caller]
fn expect(prelude: &str, body: &str, wanted: [u32; 4]) {
    for chip in CHIPS {
        assert_eq!(launch(chip, prelude, body), Ok(wanted.to_vec()), "{chip}");
    }
}

#[test]
fn initialisers_hold_numbers_and_addresses() {
    let variables = r#"%node = type { i8, ptr addrspace(1), i16 }
        @words = private addrspace(4) constant [4 x i32] [i32 11, i32 0, i32 33, i32 44]
        @text = private addrspace(4) constant [5 x i8] c"hello"
        @bits = internal addrspace(4) constant <8 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 1, i1 0>
        @table = internal addrspace(4) constant [2 x ptr addrspace(4)] [ptr addrspace(4) @text, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @words, i32 2)]
        @first = addrspace(1) global %node { i8 5, ptr addrspace(1) @second, i16 -3 }
        @second = addrspace(1) global %node { i8 6, ptr addrspace(1) @first, i16 9 }
        @counts = addrspace(1) global [64 x i32] zeroinitializer
        @generic = addrspace(1) global ptr addrspacecast (ptr addrspace(1) @counts to ptr)
        @unused = addrspace(1) global i64 7"#;
    let body = "%odd = and i32 %id, 1
        %slot = getelementptr ptr addrspace(4), ptr addrspace(4) @table, i32 %odd
        %target = load ptr addrspace(4), ptr addrspace(4) %slot
        %a = load i32, ptr addrspace(4) %target, align 1
        %link = getelementptr %node, ptr addrspace(1) @first, i32 0, i32 1
        %next = load ptr addrspace(1), ptr addrspace(1) %link
        %field = getelementptr %node, ptr addrspace(1) %next, i32 0, i32 2
        %short = load i16, ptr addrspace(1) %field
        %b = sext i16 %short to i32
        %counts = load ptr, ptr addrspace(1) @generic
        %mine = getelementptr i32, ptr %counts, i32 %id
        %zero = atomicrmw add ptr %mine, i32 %id monotonic
        %direct = getelementptr i32, ptr addrspace(1) @counts, i32 %id
        %c = load atomic i32, ptr addrspace(1) %direct monotonic, align 4
        %byte = load i8, ptr addrspace(4) @bits
        %wide = zext i8 %byte to i32
        %d = add i32 %wide, %zero
        %ab = add i32 %a, %b
        %cd = add i32 %c, %d
        %result = add i32 %ab, %cd";
    let (text, rest) = (u32::from_le_bytes(*b"hell"), 9 + 0b0100_1101);
    expect(variables, body, [text + rest, 33 + rest + 1, text + rest + 2, 33 + rest + 3]);
}

#[test]
fn a_pair_of_halves_is_added_at_once() {
    let body = "%one = insertelement <2 x half> <half 1.0, half poison>, half 2.0, i32 1
        store <2 x half> zeroinitializer, ptr addrspace(3) %local
        %old = atomicrmw fadd ptr addrspace(3) %local, <2 x half> %one monotonic
        %result = bitcast <2 x half> %old to i32";
    expect("", body, [0, 0x4000_3c00, 0x4400_4000, 0x4600_4200]);
}

#[test]
fn only_the_hidden_arguments_that_are_read_are_listed() {
    let listed = |body: &str| {
        let text = format!(
            "define amdgpu_kernel void @main(ptr addrspace(1) %result_buffer) {{
              %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
              %at = getelementptr i8, ptr addrspace(4) %hidden, i64 80
              %word = load i32, ptr addrspace(4) %at
              {body}
              ret void
            }}"
        );
        let folder = Folder::with(&[("k.ll", &text)]);
        folder.expect(0, "compile k.ll --mcpu gfx900 -o k.o");
        let object = String::from_utf8_lossy(&folder.read("k.o")).into_owned();
        ["result_buffer", "hidden_block_count_x", "hidden_hostcall_buffer", "hidden_heap_v1"]
            .map(|name| object.contains(name))
    };
    assert_eq!(listed(""), [true, false, false, false]);
    assert_eq!(listed("store i32 %word, ptr addrspace(1) %result_buffer"), [true, true, true, false]);
    assert_eq!(listed("store ptr addrspace(4) %hidden, ptr addrspace(1) %result_buffer"), [true; 4]);
}

#[test]
fn assembly_of_mesa_converts_halves_and_loads_with_a_status() {
    let convert = r#"%x = uitofp i32 %id to half
        %result = call i32 asm "v_cvt_pknorm_u16_f16 $0, $1, $2", "=v,v,v"(half %x, half 1.0)"#;
    assert_eq!(launch("gfx900", "", convert), Ok(vec![0xffff_0000, !0, !0, !0]));
    let load = r#"store i32 %id, ptr addrspace(1) %to
        %address = ptrtoint ptr addrspace(1) %out to i64
        %halves = insertelement <2 x i64> <i64 poison, i64 u0x27fac00000010>, i64 %address, i32 0
        %descriptor = bitcast <2 x i64> %halves to <4 x i32>
        %offset = shl i32 %id, 2
        %where = insertelement <2 x i32> zeroinitializer, i32 %offset, i32 1
        %texel = call <5 x i32> asm "v_mov_b32 v0, 0\0Av_mov_b32 v1, 0\0Av_mov_b32 v2, 0\0Av_mov_b32 v3, 0\0Av_mov_b32 v4, 0\0Abuffer_load_format_xyzw v[0:3], $1, $2, 0, idxen offen glc  tfe \0As_waitcnt vmcnt(0)",
            "=&{v[0:4]},v,s"(<2 x i32> %where, <4 x i32> %descriptor)
        %x = extractelement <5 x i32> %texel, i32 0
        %status = extractelement <5 x i32> %texel, i32 4
        %sum = add i32 %x, %status
        %result = add i32 %sum, %n"#;
    for chip in ["gfx600", "gfx900"] {
        assert_eq!(launch(chip, "", load), Ok(vec![5, 6, 7, 8]), "{chip}");
    }
}

#[test]
fn gds_is_reached_within_its_size() {
    let body = "%counter = inttoptr i32 8 to ptr addrspace(2)
        store i32 %n, ptr addrspace(2) %counter
        %result = atomicrmw add ptr addrspace(2) %counter, i32 %id syncscope(\"workgroup-one-as\") seq_cst";
    for chip in CHIPS {
        match launch(chip, "", body) {
            Err(error) => assert!(error.starts_with("error: gfx1200 has no GDS"), "{chip}: {error}"),
            Ok(found) => assert_eq!(found, [5, 5, 6, 8], "{chip}"),
        }
    }
}

#[test]
fn dynamic_lds_starts_where_the_variables_end() {
    let variables = "@dynamic = external addrspace(3) global [0 x i32], align 16
        @fixed = internal addrspace(3) global [5 x i32] poison";
    let body = "%mine = getelementptr i32, ptr addrspace(3) @dynamic, i32 %id
        store volatile i32 %id, ptr addrspace(3) %mine
        store volatile i32 9, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @fixed, i32 4)
        %same = getelementptr i32, ptr addrspace(3) %local, i32 %id
        %back = load volatile i32, ptr addrspace(3) %same
        %size = call i32 @llvm.amdgcn.groupstaticsize()
        %result = add i32 %back, %size";
    expect(variables, body, [32, 33, 34, 35]);
}

#[test]
fn a_trap_stops_the_launch_only_if_a_lane_reaches_it() {
    for chip in CHIPS {
        let trap_in = |lane: u32| {
            let body = format!(
                "%result = add i32 %id, %n
                %bad = icmp eq i32 %id, {lane}
                br i1 %bad, label %stop, label %go
                stop: call void @llvm.trap()
                unreachable
                go:"
            );
            launch(chip, "", &body)
        };
        assert_eq!(trap_in(4), Ok(vec![5, 6, 7, 8]), "{chip}");
        assert!(trap_in(2).unwrap_err().contains("trap"), "{chip}");
    }
}

#[test]
fn assembly_takes_registers_and_numbers() {
    let body = r#"%a = call i32 asm "v_mad_u32_u24 $0, $1, $2, ${3}", "=v,v,s,i"(i32 %id, i32 %n, i32 7)
        %b = call i32 asm "s_mov_b32 $0, $1 ; costs $$1", "=s,n"(i32 -1000)
        %wide = zext i32 %a to i64
        %c = call i64 asm "v_mov_b32 v41, v10\0Av_mov_b32 v40, m0", "=&{v[40:41]},{v[10:11]},{m0}"(i64 %wide, i32 %b)
        %halves = bitcast i64 %c to <2 x i32>
        %low = extractelement <2 x i32> %halves, i32 0
        %high = extractelement <2 x i32> %halves, i32 1
        %result = sub i32 %high, %low"#;
    expect("", body, [1007, 1012, 1017, 1022]);
}

#[test]
fn assembly_ties_several_operands_and_spares_what_it_clobbers() {
    let body = r#"%all = call {i32, i32, i32, i32} asm "v_mov_b32 v0, 0\0As_mov_b32 s0, 0\0As_mov_b32 vcc_lo, 0\0Av_mov_b32 $3, $2\0Av_lshlrev_b32 $0, 4, $0\0As_lshl_b32 $1, $1, 8\0Av_lshlrev_b32 $2, 12, $2",
            "=v,=s,=v,=v,2,1,0,~{v[0:3]},~{s0},~{s1},~{s2},~{vcc},~{scc}"(i32 %id, i32 %n, i32 %id)
        %a = extractvalue {i32, i32, i32, i32} %all, 0
        %b = extractvalue {i32, i32, i32, i32} %all, 1
        %c = extractvalue {i32, i32, i32, i32} %all, 2
        %d = extractvalue {i32, i32, i32, i32} %all, 3
        %ab = add i32 %a, %b
        %cd = add i32 %c, %d
        %sum = add i32 %ab, %cd
        %more = add i32 %sum, %id
        %result = add i32 %more, %n"#;
    expect("", body, [0x505, 0x1517, 0x2529, 0x353b]);
}

#[test]
fn assembly_branches_by_label_and_by_number() {
    let body = r#"%count = call {i32, i32} asm sideeffect "again${:uid}:\0Av_lshlrev_b32 $0, 1, $0\0As_sub_u32 $1, $1, 1\0As_cmp_lg_u32 $1, 0\0As_cbranch_scc1 again${:uid}\0As_branch 2\0Av_mov_b32 $0, 1234\0A1: s_cbranch_scc1 1b\0As_branch 1f\0Av_mov_b32 $0, 0\0A1:",
            "=v,=s,0,1,~{scc}"(i32 %id, i32 %n)
        %result = extractvalue {i32, i32} %count, 0"#;
    expect("", body, [0, 32, 64, 96]);
}

#[test]
fn waits_and_hazards_are_settled_around_assembly() {
    let body = r#"%loaded = load i32, ptr addrspace(1) %to
        %mine = getelementptr i32, ptr addrspace(3) %local, i32 %id
        %lane = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
        %picked = call i32 asm "v_readlane_b32 $0, $1, $2", "=s,v,s"(i32 %loaded, i32 %lane)
        %sum = add i32 %picked, %id
        store i32 %sum, ptr addrspace(3) %mine
        %again = call i32 asm "ds_read_b32 $0, $1", "=v,v,{m0},~{memory}"(ptr addrspace(3) %mine, i32 -1)
        %odd = call i1 asm "v_cmp_eq_u32_e64 $0, 1, $1", "=s,v"(i32 %id)
        %result = select i1 %odd, i32 0, i32 %again"#;
    expect("", body, [0x4141_4141, 0, 0x4141_4143, 0x4141_4144]);
}

#[test]
fn faults_in_assembly_are_named() {
    for (call, message) in [
        (r#""s_nop 0\0Av_frob $0", "=v"()"#, "in the inline assembly \"v_frob v"),
        (r#""v_mov_b32 $0, $1", "=v"()"#, "no operand \"1\""),
        (r#""s_branch 9", "=v"()"#, "must go to one of its instructions"),
        (r#""s_nop 0", "=a"()"#, "constraint \"a\""),
        (r#""s_nop 0", "={v[0:1]}"()"#, "cannot hold i32"),
        (r#""s_nop 0", "=v,i"(i32 %n)"#, "must be a constant"),
        (r#""s_nop 0", "=v,3"(i32 %n)"#, "needs an output"),
        (r#""s_nop 0", "=v,{v1},{v1}"(i32 %n, i32 %id)"#, "name one register"),
    ] {
        let found = launch("gfx900", "", &format!("%result = call i32 asm {call}")).unwrap_err();
        assert!(found.contains(message), "{call}: {found}");
    }
}
