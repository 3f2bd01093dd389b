; A clamp reads its operand twice. Both must be the same SGPR pair, although the pair has to be put together first.
define amdgpu_cs void @main(<4 x i32> inreg %buffer, i32 inreg %unused, i32 inreg %word) {
  %wide = sext i32 %word to i64
  %value = bitcast i64 %wide to double
  %low = call double @llvm.maxnum.f64(double %value, double 0.0)
  %clamped = call double @llvm.minnum.f64(double %low, double 1.0)
  %words = bitcast double %clamped to <2 x i32>
  call void @llvm.amdgcn.raw.buffer.store.v2i32(<2 x i32> %words, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}
