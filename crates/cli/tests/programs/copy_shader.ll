; chips: gfx600 gfx700 gfx803 gfx900 gfx1010 gfx1030
; A geometry shader's copy shader exports a position only for the stream that is drawn.
define amdgpu_vs void @main(<4 x i32> inreg %buffer, i32 inreg %stream, i32 %vertex, float %x) {
entry:
  %is_drawn = icmp eq i32 %stream, 0
  br i1 %is_drawn, label %draw, label %capture
draw:
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %x, float %x, float 0.0, float 1.0, i1 true, i1 false)
  ret void
capture:
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 %vertex, i32 0, i32 0)
  ret void
}
