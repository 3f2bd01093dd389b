//! Each fault gets its class, its cause and its place, which `§` marks.

use crate::{padded, read};
use amdgcn::ErrorKind::{self, Invalid, Limit, Unsupported};

#[track_caller]
fn assert_fault(marked: &str, kind: ErrorKind, cause: &str) {
    let text = marked.replace('§', "");
    for text in [padded(&text), text] {
        let error = read(&text).map(drop).expect_err(marked);
        assert!(error.message().contains(cause), "{marked}\n{error}");
        assert_eq!((error.kind(), error.origin()), (kind, marked.find('§').map(|at| at as u32)), "{marked}\n{error}");
    }
}

#[rustfmt::skip]
const IN_A_BODY: &[(&str, ErrorKind, &str)] = &[
    ("%4 = add i32 §%1, 1", Invalid, "has the type float, but is used as i32"),
    ("§%4 = fadd i32 %0, %0", Invalid, "an operand of fadd must be a float"),
    ("%4 = add i32 %0, §%nothing", Invalid, "%nothing is not defined"),
    ("%4 = add i32 %0 §%0", Invalid, "expected ','"),
    ("%4 = add i32 %0, §1.5", Invalid, "expected a value of type i32"),
    ("%4 = fadd float %1, §0x3FB999999999999A", Invalid, "cannot hold exactly"),
    ("§%4 = bitcast i32 %0 to i64", Invalid, "bitcast cannot turn i32 into i64"),
    ("§%4 = zext i32 %0 to i16", Invalid, "zext cannot"),
    ("%4 = zext i32 %0 to §i256", Limit, "at most 128 bits"),
    ("%4 = fpext float %1 to §fp128", Unsupported, "fp128"),
    ("%4 = load §<256 x i8>, ptr %2", Limit, "at most 255 elements"),
    ("§%4 = load [5000 x i8], ptr %2", Limit, "at most 4096 scalars"),
    ("%4 = addrspacecast ptr %2 to ptr addrspace(§7)", Unsupported, "address space 7"),
    ("§%4 = insertelement <2 x i8> undef, i32 0, i32 1", Invalid, "must be i8, but is i32"),
    ("§%4 = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>", Invalid, "name lanes"),
    ("§%4 = getelementptr { i32 }, ptr %2, i32 0, i32 %0", Invalid, "names no member"),
    ("§%4 = extractvalue { i32 } undef, 1", Invalid, "no member 1"),
    ("%4 = load i32, ptr %2, align §3", Invalid, "a power of two"),
    ("§store atomic i32 0, ptr %2 acquire, align 4", Invalid, "store cannot be acquire"),
    ("§%4 = atomicrmw add ptr %2, float %1 monotonic", Invalid, "must be an integer"),
    ("§%4 = store i32 0, ptr %2", Invalid, "cannot have a name"),
    ("§%2 = add i32 %0, 1", Invalid, "out of order"),
    ("%x = add i32 %0, 1\n  §%x = add i32 %0, 1", Invalid, "%x is defined twice"),
    ("%4 = §frobnicate i32 %0", Invalid, "expected an instruction, found 'frobnicate'"),
    ("§%4 = add i32 %4, 1", Invalid, "must dominate"),
    ("§%4 = add i32 %5, 1\n  %5 = add i32 %0, 1", Invalid, "must dominate"),
    ("br i1 true, label %a, label %b\na:\n  %x = add i32 %0, 1\n  br label %b\nb:\n  §%y = add i32 %x, 1", Invalid, "must dominate"),
    ("br label %b\na:\n  %x = add i32 %0, 1\n  br label %b\nb:\n  §%y = add i32 %x, 1", Invalid, "must dominate"),
    ("br i1 true, label %a, label %b\na:\n  %x = add i32 %0, 1\n  br label %b\nb:\n  §%y = phi i32 [ %x, %3 ], [ %x, %a ]", Invalid, "must dominate"),
    ("br label %a\na:\n  §%x = phi i32 [ 0, %3 ], [ 0, %a ]", Invalid, "2 incoming values, but 1 edges"),
    ("br label %a\na:\n  §%x = phi i32 [ 0, %a ]", Invalid, "not the predecessors"),
    ("br i1 true, label %a, label %a\na:\n  §%x = phi i32 [ 0, %3 ], [ 1, %3 ]", Invalid, "two different values"),
    ("br label %a\na:\n  %x = add i32 %0, 1\n  §%y = phi i32 [ 0, %3 ]", Invalid, "a phi must come before"),
    ("br label §%nowhere", Invalid, "the block %nowhere is not defined"),
    ("§br label %3", Invalid, "entry block"),
    ("%4 = add i32 %0, 1\n§next:", Invalid, "no terminator"),
    ("§switch i32 %0, label %a [ i32 1, label %a i32 1, label %a ]\na:", Invalid, "two cases for 1"),
    ("§ret i32 %0", Invalid, "must be void, but is i32"),
    ("call void §@llvm.amdgcn.frobnicate()", Unsupported, "llvm.amdgcn.frobnicate is not supported"),
    ("§%4 = call float @llvm.fabs.f32(i32 %0)", Invalid, "operand 1 of llvm.fabs must be a float"),
    ("§%4 = call i32 @llvm.fabs.f32(float %1)", Invalid, "cannot give i32"),
    ("§call void @llvm.amdgcn.s.waitcnt(i32 %0)", Invalid, "must be a constant"),
    ("§%4 = call i32 @llvm.amdgcn.ds.swizzle(i32 %0, i32 65536)", Invalid, "a constant below 65536"),
    ("§%4 = call i32 asm \"\", \"=v,v\"()", Invalid, "takes 1 operands"),
    ("call void §%2()", Unsupported, "\"f\" makes an indirect call"),
    ("call i32 (ptr, §...) @printf(ptr %2)", Unsupported, "variable arguments"),
    ("§call void @g()", Invalid, "@g is not defined"),
    ("store ptr §@f, ptr %2", Unsupported, "the address of the function @f"),
    ("%4 = load i32, ptr %2, !range §!9", Invalid, "!9 is not defined"),
];

#[test]
fn faults_in_a_body() {
    for &(lines, kind, cause) in IN_A_BODY {
        assert_fault(&format!("define void @f(i32 %0, float %1, ptr %2) {{\n  {lines}\n  ret void\n}}"), kind, cause);
    }
}

#[rustfmt::skip]
const IN_A_MODULE: &[(&str, ErrorKind, &str)] = &[
    ("§target triple = \"x86_64-pc-linux-gnu\"", Unsupported, "is for \"x86_64-pc-linux-gnu\"; make it for amdgcn"),
    ("§#version 450\nvoid main() {}", Unsupported, "this is GLSL"),
    ("§__kernel void f() {}", Unsupported, "OpenCL C"),
    ("define amdgpu_ps void @f(i32 §inrge %0) {\n  ret void\n}", Invalid, "found 'inrge'"),
    ("§define amdgpu_kernel i32 @f() {\n  ret i32 0\n}", Invalid, "a kernel must return void"),
    ("define §amdgpu_cs_chain void @f() {\n  ret void\n}", Unsupported, "calling convention"),
    ("define void @f() §\"denormal-fp-math\"=\"odd\" {\n  ret void\n}", Invalid, "cannot be \"odd\""),
    ("define void @f() {\n  §call void @g(i32 0)\n  ret void\n}\ndefine void @g() {\n  ret void\n}", Invalid, "not those of @g"),
    ("define amdgpu_cs void @f() {\n  §call void @f()\n  ret void\n}", Invalid, "a shader cannot be called"),
    ("@a = global i32 0\n§@a = global i32 0", Invalid, "@a is defined twice"),
    ("@a = global ptr @b\n§@b = addrspace(1) global i32 0", Invalid, "is in address space 1, but is used in 0"),
    ("@a = global [2 x i8] §[i8 1]", Invalid, "has 2 elements, but 1 are given"),
    ("@a = global §[4294967295 x i64] zeroinitializer", Limit, "smaller than 4 GiB"),
    ("%t = type { §%t }\n@a = global %t undef", Invalid, "contains itself"),
    ("source_filename = §\"open", Invalid, "no closing quote"),
];

#[test]
fn faults_in_a_module() {
    IN_A_MODULE.iter().for_each(|&(text, kind, cause)| assert_fault(text, kind, cause));
}

#[test]
fn other_kinds_of_file_are_named() {
    let files: [(&[u8], &str); 4] = [
        (b"BC\xc0\xde\x35", "llvm-dis"),
        (b"\x03\x02\x23\x07", "SPIR-V"),
        (b"\x7fELF", "ELF"),
        (b"\xff\xfe;\0", "UTF-16"),
    ];
    for (bytes, cause) in files {
        let error = read(bytes).unwrap_err();
        assert!(error.kind() == Unsupported && error.message().contains(cause), "{error}");
    }
}
