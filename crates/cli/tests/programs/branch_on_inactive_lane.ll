; chips: gfx1100 gfx1200
; Lanes that branch on an undefined value go on to a descriptor that the interpreter never saw.
target triple = "amdgcn--"

define amdgpu_ps void @main(ptr addrspace(1) inreg %0, ptr addrspace(4) inreg %1, ptr addrspace(4) inreg %2, i32 inreg %3, i32 inreg %4, i32 inreg %5, i32 inreg %6, <2 x float> %7) "target-features"="+wavefrontsize32,-wavefrontsize64" "amdgpu-32bit-address-high-bits"="0x8000" {
b0:
  %8 = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %9 = mul i32 %8, 826339155
  %10 = icmp sge i32 %9, 0
  br i1 %10, label %b1, label %b2

b1:
  br label %b6

b2:
  store <2 x i32> zeroinitializer, ptr addrspace(1) %0, align 16
  %11 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %3, i32 0, i32 15, i32 15, i1 true)
  %12 = bitcast i32 %11 to float
  %13 = fcmp olt float %12, 0.5
  br i1 %13, label %b3, label %b4

b3:
  %14 = load <4 x i32>, ptr addrspace(4) %1, align 16, !invariant.load !0
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 0, <4 x i32> %14, i32 0, i32 0, i32 0)
  br label %b5

b4:
  br label %b5

b5:
  br label %b6

b6:
  ret void
}

declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
declare i32 @llvm.amdgcn.mov.dpp.i32(i32, i32, i32, i32, i1)
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
!0 = !{}
