; One of each thing that the reader knows. LLVM 22 takes this file as it stands.
source_filename = "tour; with a semicolon"
target triple = "amdgcn-amd-amdhsa"

%outer = type { %inner, [2 x %inner], i8 }
%inner = type <{ i8, float }>
%"名前" = type { i32, ptr addrspace(1) }
%handle = type opaque
$helper = comdat any

@table = internal unnamed_addr addrspace(4) constant [3 x i16] [i16 1, i16 -2, i16 u0xfffd], align 2
@pointers = addrspace(1) global [2 x ptr addrspace(4)] [ptr addrspace(4) @text, ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @table, i64 2)]
@text = private addrspace(4) constant [5 x i8] c"a\22\\\00\FF", section ".rodata"
@"a name" = addrspace(1) global %inner <{ i8 1, float 0x7FF4000000000000 }>
@wide = addrspace(1) global { i128, i65, bfloat, half, double } { i128 -2, i65 18446744073709551616, bfloat 0xR3F80, half 1.5, double 1.0e-300 }
@lds = external addrspace(3) global [0 x i32], align 16
@llvm.used = appending addrspace(1) global [1 x ptr] [
  ptr @helper
], section "llvm.metadata"

declare void @llvm.lifetime.start.p5(ptr addrspace(5) captures(none)) nounwind
declare i32 @elsewhere(i32) #1

define protected amdgpu_kernel void @"tour ✓"(ptr addrspace(1) noalias noundef align 16 %out, ptr addrspace(4) byref(%outer) align 4 %in, i32 %n, <4 x float> %v) #0 !reqd_work_group_size !2 {
  %slot = alloca %outer, align 4, addrspace(5)
  %1 = alloca i32, i32 4, align 8, addrspace(5)
  %id = tail call noundef range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  br label %later

use:                                              ; preds = %later
  %2 = add nuw nsw i32 %defined.later, -1
  %3 = udiv exact i32 %2, 4
  %4 = or disjoint i32 %3, 1
  %5 = zext nneg i32 %4 to i64
  %6 = trunc nuw i64 %5 to i8
  %7 = icmp samesign ult i32 %4, %n
  %8 = fadd nnan ninf <4 x float> %v, splat (float 1.0)
  %9 = shufflevector <4 x float> %8, <4 x float> poison, <2 x i32> <i32 3, i32 poison>
  %10 = extractelement <2 x float> %9, i64 0
  %11 = fdiv fast float %10, 0x3FB99999A0000000, !fpmath !1
  %12 = fneg nsz float %11
  %13 = fcmp nnan une float %12, -0.000000e+00
  %14 = select i1 %13, <4 x float> %8, <4 x float> zeroinitializer
  %15 = insertelement <4 x float> %14, float %12, i32 %id
  %16 = freeze <4 x float> %15
  %17 = bitcast <4 x float> %16 to i128
  %18 = getelementptr nusw nuw %outer, ptr addrspace(4) %in, i64 0, i32 1, i64 %5, i32 1
  %19 = load float, ptr addrspace(4) %18, align 1, !invariant.load !0
  %20 = load atomic volatile i32, ptr addrspace(1) %out syncscope("agent-one-as") acquire, align 4, !range !3
  store atomic i32 %20, ptr addrspace(3) @lds syncscope("workgroup") release, align 4
  store i128 %17, ptr addrspace(1) %out, align 16, !nontemporal !4
  %21 = atomicrmw volatile uinc_wrap ptr addrspace(1) %out, i32 7 syncscope("one-as") seq_cst, align 4
  %22 = cmpxchg ptr addrspace(1) %out, i32 %21, i32 0 acq_rel acquire, align 4
  %23 = extractvalue { i32, i1 } %22, 0
  fence syncscope("wavefront") acq_rel
  %24 = insertvalue %"名前" undef, i32 %23, 0
  %25 = call fastcc i32 @helper(%"名前" %24, ptr addrspace(5) byval(%outer) %slot)
  %26 = call i32 asm sideeffect "; \22barrier\22", "=v,0"(i32 %25)
  %27 = addrspacecast ptr addrspace(5) %1 to ptr
  %28 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %26, i32 ptrtoint (ptr addrspace(3) @lds to i32))
  switch i8 %6, label %done [
    i8 0, label %loop
    i8 -1, label %loop
  ]

loop:
  %i = phi i32 [ 0, %use ], [ 0, %use ], [ %next, %loop ]
  %next = call i32 @elsewhere(i32 %i)
  br i1 %7, label %loop, label %done, !llvm.loop !5

later:
  %defined.later = shl i32 %id, 2
  br label %use

never:
  unreachable

done:
  ret void
}

define internal fastcc i32 @helper(%"名前" %pair, ptr addrspace(5) byval(%outer) %copy) comdat {
  %first = extractvalue %"名前" %pair, 0
  ret i32 %first
}

attributes #0 = { convergent memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+cumode,+wavefrontsize64" }
attributes #1 = { nounwind "key" }

!0 = !{}
!1 = !{float 2.500000e+00}
!2 = !{i32 64, i32 1, i32 1}
!3 = !{i32 -4, i32 10}
!4 = !{i32 1}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.unroll.disable"}
