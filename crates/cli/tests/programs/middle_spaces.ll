; Generic pointers whose spaces can all be inferred, so that this runs on gfx6 too.
; optimised: 2 addrspacecast

@shared = internal addrspace(3) global [130 x i32] undef, align 4

define amdgpu_kernel void @spaces(ptr %a, ptr %b, i32 %n) "amdgpu-flat-work-group-size"="1,64" {
entry:
  %large = alloca [64 x i32]
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %either = select i1 %odd, ptr %a, ptr %b
  %global = getelementptr i32, ptr %either, i32 %id
  %x = load i32, ptr %global
  %lds = getelementptr [2 x i32], ptr getelementptr (i32, ptr addrspacecast (ptr addrspace(3) @shared to ptr), i32 2), i32 %id
  %private = getelementptr i32, ptr %large, i32 %id
  store i32 %n, ptr %large
  store i32 %x, ptr %private
  %extra = and i32 %n, 1
  %last = getelementptr i32, ptr %lds, i32 %extra
  br label %loop
loop:
  %at = phi ptr [ %lds, %entry ], [ %next, %loop ]
  %previous = phi ptr [ null, %entry ], [ %at, %loop ]
  %first = load i32, ptr %large
  store i32 %first, ptr %at
  %next = getelementptr i32, ptr %at, i32 1
  %again = icmp ult ptr %at, %last
  br i1 %again, label %loop, label %done
done:
  %old = atomicrmw add ptr %lds, i32 3 syncscope("workgroup") monotonic
  %once = icmp eq ptr %previous, null
  %is_shared = call i1 @llvm.amdgcn.is.shared(ptr %previous)
  %is_private = call i1 @llvm.amdgcn.is.private(ptr %global)
  %one = select i1 %once, i32 1, i32 0
  %two = select i1 %is_shared, i32 2, i32 %one
  %four = select i1 %is_private, i32 4, i32 %two
  %result = add i32 %old, %four
  store i32 %result, ptr %global
  ret void
}
