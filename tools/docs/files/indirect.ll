target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @caller(ptr %callee) {
  call void %callee()
  ret void
}
