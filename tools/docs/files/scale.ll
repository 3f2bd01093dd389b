target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scale(ptr addrspace(1) %data, float %factor) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr [64 x float], ptr addrspace(1) %data, i32 %group, i32 %item
  %x = load float, ptr addrspace(1) %at
  %y = fmul float %x, %factor
  store float %y, ptr addrspace(1) %at
  ret void
}
