; The elements of a vector lie bit by bit in a kernel's arguments.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @main(ptr addrspace(1) %out, <3 x i1> %flags, <3 x i12> %fields) {
  %wide = sext <3 x i12> %fields to <3 x i32>
  %chosen = select <3 x i1> %flags, <3 x i32> %wide, <3 x i32> zeroinitializer
  store <3 x i32> %chosen, ptr addrspace(1) %out
  ret void
}
