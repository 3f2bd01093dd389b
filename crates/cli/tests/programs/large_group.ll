; All waves of a group of 1024 must fit on one unit, so these values do not all stay in registers.
define amdgpu_cs void @main(ptr addrspace(1) inreg %from, ptr addrspace(1) inreg %to, i32 %lane) "amdgpu-flat-work-group-size"="1,1024" {
  %source = getelementptr [256 x i32], ptr addrspace(1) %from, i32 %lane
  %target = getelementptr [256 x i32], ptr addrspace(1) %to, i32 %lane
  %words = load <200 x i32>, ptr addrspace(1) %source, align 4
  fence syncscope("workgroup") acq_rel
  store <200 x i32> %words, ptr addrspace(1) %target, align 4
  ret void
}
