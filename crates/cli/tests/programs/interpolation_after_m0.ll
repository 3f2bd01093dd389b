; The 16-bit interpolations are ordinary vector instructions that read M0, here just after it is written.
; chips: gfx803 gfx900 gfx1030

define amdgpu_ps void @main(ptr addrspace(4) inreg %masks, float %i) {
  %mask = load i32, ptr addrspace(4) %masks
  %first = call float @llvm.amdgcn.interp.p1.f16(float %i, i32 1, i32 1, i1 false, i32 %mask)
  %second = call half @llvm.amdgcn.interp.p2.f16(float %first, float %i, i32 1, i32 1, i1 false, i32 %mask)
  %wide = fpext half %second to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %wide, float undef, float undef, float undef, i1 true, i1 true)
  ret void
}
