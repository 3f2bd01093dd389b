%pair = type { i8, i64 }

@tile = internal addrspace(3) global [300 x i32] undef, align 4
@table = protected addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@counter = protected addrspace(1) global i64 0
@pointers = protected addrspace(1) global { i32, ptr addrspace(4), ptr addrspace(1) } {
  i32 7, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 -4), ptr addrspace(1) @counter }

define protected amdgpu_kernel void @everything(ptr addrspace(1) noalias readonly, i8, <3 x i32>,
    ptr addrspace(3) align 16, ptr addrspace(4) byref(%pair) align 32, %pair, ptr, ptr addrspace(4), i32, i1, half,
    ptr addrspace(1) readonly, i24, ptr addrspace(3), ptr addrspace(4) byref(%pair)) #0 !reqd_work_group_size !1 {
entry:
  %array = alloca [100 x i32], addrspace(5)
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %8
  %row = getelementptr i32, ptr addrspace(4) @table, i32 %8
  %value = load i32, ptr addrspace(4) %row
  store volatile i32 %value, ptr addrspace(5) %element
  store volatile i32 %value, ptr addrspace(3) @tile
  store volatile i32 %value, ptr addrspace(1) @counter
  store volatile i32 %value, ptr addrspace(1) @pointers
  ; llc would round small counts up to what the LDS lets a wave have.
  call void asm sideeffect "", "~{v100},~{s72}"()
  ret void
}

define protected amdgpu_kernel void @byte(i8) #1 { ret void }
define protected amdgpu_kernel void @nothing() #1 { ret void }

attributes #0 = { "amdgpu-flat-work-group-size"="32,32" }
attributes #1 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr"
  "amdgpu-no-workgroup-id-y" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-lds-kernel-id"
  "amdgpu-no-flat-scratch-init" "denormal-fp-math-f32"="preserve-sign" "target-features"="+cumode,+wavefrontsize64" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 8, i32 4, i32 1}
