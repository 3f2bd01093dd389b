target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(<4 x i32> inreg %buffer, float inreg %factor, i32 %id) {
  %offset = shl i32 %id, 2
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %y = fmul float %x, %factor
  call void @llvm.amdgcn.raw.buffer.store.f32(float %y, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret void
}
