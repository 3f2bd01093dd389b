; One of each thing that the walk takes apart, in syntax that LLVM 15 to 22 all read.
target triple = "amdgcn-amd-amdhsa"

%inner = type <{ i8, float }>
%outer = type { %inner, [2 x %inner], i32 }

@pointers = addrspace(1) global [2 x ptr addrspace(4)] [ptr addrspace(4) @text, ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @0, i64 2)]
@0 = internal addrspace(4) constant [3 x i16] [i16 1, i16 -2, i16 3], align 2
@text = linkonce_odr hidden addrspace(4) constant [5 x i8] c"a\22\\\00\FF"
@"名前" = addrspace(1) global { i128, half, float, double, <2 x i32> } { i128 -2, half 1.5, float 0x7FF4000000000000, double 1.0e-300, <2 x i32> <i32 7, i32 undef> }
@shared = internal addrspace(3) global [64 x i32] undef, align 16
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @helper], section "llvm.metadata"

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fmuladd.f32(float, float, float)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
declare void @llvm.assume(i1)
declare void @llvm.memcpy.p1.p4.i64(ptr addrspace(1), ptr addrspace(4), i64, i1)

define amdgpu_kernel void @tour(ptr addrspace(1) noalias align 16 %out, ptr addrspace(4) byref(%outer) align 4 %in, ptr addrspace(1) noalias readonly %table, i32 %n, <4 x float> %v) #0 !reqd_work_group_size !0 !kernel_arg_name !5 {
  %slots = alloca i32, i32 4, align 8, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !range !1
  br label %later

use:
  %sum = add nuw nsw i32 %defined.later, 4
  %quarter = udiv exact i32 %sum, 4
  %wide = zext i32 %quarter to i64
  %small = icmp ult i32 %quarter, %n
  call void @llvm.assume(i1 true)
  %more = fadd nnan ninf <4 x float> %v, <float 1.0, float 2.0, float 3.0, float 4.0>
  %two = shufflevector <4 x float> %more, <4 x float> poison, <2 x i32> <i32 3, i32 undef>
  %one = extractelement <2 x float> %two, i64 0
  %field = getelementptr inbounds %outer, ptr addrspace(4) %in, i64 0, i32 1, i64 1, i32 1
  %given = load float, ptr addrspace(4) %field, align 1, !invariant.load !3
  %ratio = fdiv float %one, %given, !fpmath !2
  %product = fmul contract float %ratio, %one
  %fused = fadd contract float %product, %given
  %either = call nsz float @llvm.fmuladd.f32(float %fused, float %one, float 5.0e-1)
  %negated = fneg float %either
  %differs = fcmp une float %negated, -0.0
  %chosen = select i1 %differs, <4 x float> %more, <4 x float> zeroinitializer
  %changed = insertelement <4 x float> %chosen, float %negated, i32 1
  %frozen = freeze <4 x float> %changed
  %words = bitcast <4 x float> %frozen to <4 x i32>
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %words)
  %own = getelementptr [64 x i32], ptr addrspace(3) @shared, i32 0, i32 %id
  store atomic i32 %total, ptr addrspace(3) %own syncscope("workgroup") release, align 4
  fence syncscope("agent-one-as") acq_rel
  %back = load atomic i32, ptr addrspace(3) %own syncscope("wavefront") acquire, align 4
  %place = getelementptr inbounds [8 x i32], ptr addrspace(1) %out, i32 %id
  %old = atomicrmw volatile umax ptr addrspace(1) %place, i32 %back syncscope("agent") monotonic, align 4
  %pair = cmpxchg ptr addrspace(1) %place, i32 %old, i32 9 release acquire, align 4
  %seen = extractvalue { i32, i1 } %pair, 0
  %packed = insertvalue { i8, { i32, i32 } } zeroinitializer, i32 %seen, 1, 1
  store volatile i32 %n, ptr addrspace(5) %slots, align 4
  %helped = call fastcc i32 @helper({ i8, { i32, i32 } } %packed, ptr addrspace(5) byval(i32) %slots)
  %hidden = call i32 asm sideeffect "; barrier", "=v,0"(i32 %helped)
  %second = getelementptr inbounds i32, ptr addrspace(1) %place, i64 1
  store i32 %hidden, ptr addrspace(1) %second, align 4, !nontemporal !4
  %third = getelementptr inbounds i32, ptr addrspace(1) %place, i64 2
  call void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) align 4 %third, ptr addrspace(4) align 4 %in, i64 8, i1 false)
  br i1 %small, label %end, label %end

later:
  %round = phi i32 [ 0, %0 ], [ %next, %again ]
  %uniform = load i32, ptr addrspace(1) %table, align 4
  %defined.later = shl i32 %id, 2
  %selector = add i32 %round, %uniform
  switch i32 %selector, label %use [ i32 1, label %again
                                     i32 2, label %end ]

again:
  %next = add i32 %round, 2
  br label %later

never:
  unreachable

end:
  ret void
}

define internal fastcc i32 @helper({ i8, { i32, i32 } } %packed, ptr addrspace(5) byval(i32) %copy) {
  %inner = extractvalue { i8, { i32, i32 } } %packed, 1, 1
  %value = load i32, ptr addrspace(5) %copy, align 4
  %result = xor i32 %inner, %value
  ret i32 %result
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!llvm.module.flags = !{!6}
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 0, i32 64}
!2 = !{float 2.5}
!3 = !{}
!4 = !{i32 1}
!5 = !{!"results", !"settings"}
!6 = !{i32 1, !"amdgpu_code_object_version", i32 500}
