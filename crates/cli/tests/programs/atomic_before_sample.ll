; The only code that needs the live pixels' mask is an atomic that helper lanes must skip.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(1) inreg %0, ptr addrspace(1) inreg %1, ptr addrspace(6) inreg %2, i32 inreg %3, i32 inreg %4, i32 inreg %5, i32 inreg %6, <2 x float> %7) "amdgpu-32bit-address-high-bits"="0x8000" {
b0:
  %8 = call i32 @llvm.amdgcn.raw.buffer.atomic.xor.i32(i32 0, <4 x i32> zeroinitializer, i32 0, i32 0, i32 0)
  %9 = load <8 x i32>, ptr addrspace(6) %2, align 32, !invariant.load !0
  %10 = call <4 x float> @llvm.amdgcn.image.sample.b.3d.v4f32.f32.f32.v8i32.v4i32(i32 15, float 0.0, float 0.0, float 0.0, float 0.0, <8 x i32> %9, <4 x i32> zeroinitializer, i1 false, i32 0, i32 0)
  %11 = extractelement <4 x float> %10, i32 1
  %12 = fcmp ogt float %11, 0.0
  %13 = zext i1 %12 to i32
  %14 = bitcast i32 %13 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float 0.0, float %14, i1 true, i1 true)
  ret void
}

declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare <4 x float> @llvm.amdgcn.image.sample.b.3d.v4f32.f32.f32.v8i32.v4i32(i32, float, float, float, float, <8 x i32>, <4 x i32>, i1, i32, i32)
declare i32 @llvm.amdgcn.raw.buffer.atomic.xor.i32(i32, <4 x i32>, i32, i32, i32)
!0 = !{}
