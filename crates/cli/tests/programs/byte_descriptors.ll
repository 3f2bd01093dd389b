; Descriptors as in 2013. One arrives in four registers, so the arguments behind it start at the fifth.

define amdgpu_cs void @main(<16 x i8> inreg %out, ptr addrspace(4) inreg %table, i32 %id) {
  %constants = load <16 x i8>, ptr addrspace(4) %table, align 16
  %value = call float @llvm.SI.load.const(<16 x i8> %constants, i32 8)
  %bits = bitcast float %value to i32
  %offset = shl i32 %id, 2
  call void @llvm.SI.tbuffer.store.i32(<16 x i8> %out, i32 %bits, i32 1, i32 %offset, i32 0, i32 0, i32 4, i32 4, i32 1, i32 0, i32 0, i32 0, i32 0)
  ret void
}
