; Each lane reaches global memory, LDS or private memory through the same generic pointer.
@shared = internal addrspace(3) global [64 x <4 x i32>] poison

define amdgpu_kernel void @main(ptr addrspace(1) align 16 %memory, i32 %seed) !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = alloca [2 x <4 x i32>], align 16, addrspace(5)
  %odd = and i32 %id, 1
  %private = getelementptr <4 x i32>, ptr addrspace(5) %own, i32 %odd
  %lds = getelementptr <4 x i32>, ptr addrspace(3) @shared, i32 %id
  %global = getelementptr [4 x <4 x i32>], ptr addrspace(1) %memory, i32 %id
  %a = addrspacecast ptr addrspace(5) %private to ptr
  %b = addrspacecast ptr addrspace(3) %lds to ptr
  %c = addrspacecast ptr addrspace(1) %global to ptr
  %mixed = add i32 %id, %seed
  %kind = and i32 %mixed, 3
  %is0 = icmp eq i32 %kind, 0
  %is1 = icmp eq i32 %kind, 1
  %bc = select i1 %is1, ptr %b, ptr %c
  %p = select i1 %is0, ptr %a, ptr %bc
  %data = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 %mixed, i32 2
  store <4 x i32> %data, ptr %p
  %byte = getelementptr i8, ptr %p, i32 5
  store i8 77, ptr %byte
  %old = atomicrmw add ptr %p, i64 4294967299 monotonic
  %back = load volatile <4 x i32>, ptr %p
  %out1 = getelementptr <4 x i32>, ptr addrspace(1) %global, i32 1
  store <4 x i32> %back, ptr addrspace(1) %out1

  %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  %is.private = call i1 @llvm.amdgcn.is.private(ptr %p)
  %maybe = select i1 %is1, ptr %b, ptr null
  %narrow = addrspacecast ptr %maybe to ptr addrspace(3)
  %number = ptrtoint ptr addrspace(3) %narrow to i32
  %is.none = icmp eq i32 %number, -1
  %wide = addrspacecast ptr addrspace(3) %narrow to ptr
  %is.null = icmp eq ptr %wide, null
  %f0 = insertelement <4 x i1> poison, i1 %shared, i32 0
  %f1 = insertelement <4 x i1> %f0, i1 %is.private, i32 1
  %f2 = insertelement <4 x i1> %f1, i1 %is.none, i32 2
  %f3 = insertelement <4 x i1> %f2, i1 %is.null, i32 3
  %flags = zext <4 x i1> %f3 to <4 x i32>
  %out2 = getelementptr <4 x i32>, ptr addrspace(1) %global, i32 2
  store <4 x i32> %flags, ptr addrspace(1) %out2
  %inside = getelementptr i8, ptr addrspace(1) %global, i32 55
  %out3 = call ptr addrspace(1) @llvm.ptrmask(ptr addrspace(1) %inside, i64 -16)
  store i64 %old, ptr addrspace(1) %out3
  ret void
}

!0 = !{i32 64, i32 1, i32 1}
