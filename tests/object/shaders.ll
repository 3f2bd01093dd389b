@ring = external addrspace(3) global [16 x i32], align 256
@tile = internal addrspace(3) global [300 x i32] undef, align 4
@table = hidden addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]

define amdgpu_ps float @pixel(i32 inreg %unused, <2 x float> %sample, i32 %index) #0 {
  %array = alloca [100 x float], addrspace(5)
  %element = getelementptr float, ptr addrspace(5) %array, i32 %index
  %value = load volatile float, ptr addrspace(5) %element
  store volatile i32 %index, ptr addrspace(3) @tile
  ret float %value
}

define amdgpu_cs void @compute(i32 inreg %unused, i32 %index) #1 {
  %array = alloca [33 x i32], addrspace(5)
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %row = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %value = load i32, ptr addrspace(4) %row
  store volatile i32 %value, ptr addrspace(5) %element
  store volatile i32 %value, ptr addrspace(3) @ring
  store volatile i32 %value, ptr addrspace(3) @tile
  call void asm sideeffect "", "~{v32},~{s40}"()
  ret void
}

define amdgpu_vs void @vertex() #0 {
  call void asm sideeffect "", "~{v255},~{s70}"()
  ret void
}

define amdgpu_gs void @geometry() #1 {
  call void asm sideeffect "", "~{v7},~{s13}"()
  ret void
}

define amdgpu_hs void @hull() {
  call void asm sideeffect "", "~{v8},~{s16}"()
  ret void
}

define amdgpu_ls void @local() { ret void }
define amdgpu_es void @export() { ret void }

attributes #0 = { "denormal-fp-math-f32"="preserve-sign" "target-features"="+cumode,+wavefrontsize64" }
attributes #1 = { "denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee" }
