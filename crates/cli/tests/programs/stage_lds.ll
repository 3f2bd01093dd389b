; chips: gfx900 gfx1010 gfx1030 gfx1100 gfx1200
; As radeonsi's NGG shaders: the loader must place @scratch clear of the ring, although the module defines it.
target triple = "amdgcn--"

@ring = external addrspace(3) global [0 x i32], align 65536
@scratch = addrspace(3) global [2 x i32] undef, align 8

define amdgpu_gs void @main(i32 inreg %first, i32 inreg %second, i32 inreg %group, i32 inreg %wave, i32 %vertices) {
  %vertex = and i32 %vertices, 65535
  %slot = getelementptr i32, ptr addrspace(3) @ring, i32 %vertex
  %input = load i32, ptr addrspace(3) %slot
  %some = call i32 @llvm.amdgcn.readfirstlane(i32 %input)
  %sum = add i32 %some, %first
  store i32 %sum, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @ring, i32 ptrtoint (ptr addrspace(3) @scratch to i32))
  ret void
}
