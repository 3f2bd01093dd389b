; The ranges make this a 24-bit product, which is right only for inputs that keep them. The LDS of a hull shader is in
; no field of its object.
@table = internal addrspace(3) global [256 x i32] poison

define amdgpu_hs void @main(i32 inreg %a, i32 inreg %b, i32 inreg %c, i32 inreg %d, i32 inreg %e, i32 inreg %f, i32 inreg %g, i32 inreg %h, <4 x i32> inreg %out, i32 range(i32 0, 256) %x, i32 range(i32 3, 1000) %y) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %product = mul i32 %x, %y
  %cell = getelementptr i32, ptr addrspace(3) @table, i32 %lane
  store volatile i32 %product, ptr addrspace(3) %cell
  %back = load volatile i32, ptr addrspace(3) %cell
  %offset = shl i32 %lane, 2
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %back, <4 x i32> %out, i32 %offset, i32 0, i32 0)
  ret void
}
