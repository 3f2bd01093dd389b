; Each work-item gives table[id % 4] * scale plus the id of its mirror image in a group of 100, by way of a call,
; private memory and LDS.
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(4) constant [4 x i32] [i32 1, i32 10, i32 100, i32 1000]

define internal i32 @scaled(ptr addrspace(5) %cell, i32 %scale) noinline {
  %value = load i32, ptr addrspace(5) %cell
  %product = mul i32 %value, %scale
  ret i32 %product
}

define amdgpu_kernel void @mirror(ptr addrspace(1) %out, i32 %scale, ptr addrspace(3) align 4 %shared) {
  %cell = alloca i32, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 100
  %id = add i32 %first, %item
  %index = and i32 %id, 3
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %constant = load i32, ptr addrspace(4) %entry
  store i32 %constant, ptr addrspace(5) %cell
  %product = call i32 @scaled(ptr addrspace(5) %cell, i32 %scale)
  %mine = getelementptr i32, ptr addrspace(3) %shared, i32 %item
  store i32 %id, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = sub i32 99, %item
  %theirs = getelementptr i32, ptr addrspace(3) %shared, i32 %other
  %mirrored = load i32, ptr addrspace(3) %theirs
  %sum = add i32 %product, %mirrored
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
