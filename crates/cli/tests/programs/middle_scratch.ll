; Allocas that must stay in memory: a volatile one, two that one pointer may lead to, and a callee's large array.
; optimised: 4 = alloca

define internal i32 @look_up(i32 %index, i32 %x) {
  %large = alloca [64 x i32], addrspace(5)
  %masked = and i32 %index, 63
  %at = getelementptr inbounds i32, ptr addrspace(5) %large, i32 %masked
  store i32 5, ptr addrspace(5) %large
  store i32 %x, ptr addrspace(5) %at
  %first = load i32, ptr addrspace(5) %large
  ret i32 %first
}

define amdgpu_kernel void @stay(ptr addrspace(1) %out, i32 %n) {
entry:
  %watched = alloca i32, addrspace(5)
  %a = alloca i32, addrspace(5)
  %b = alloca i32, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 %n, ptr addrspace(5) %watched
  store i32 1, ptr addrspace(5) %a
  store i32 2, ptr addrspace(5) %b
  %odd = trunc i32 %id to i1
  %either = select i1 %odd, ptr addrspace(5) %a, ptr addrspace(5) %b
  store i32 %id, ptr addrspace(5) %either
  %trips = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr addrspace(5) %a
  %found = call i32 @look_up(i32 %i, i32 %x)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %trips
  br i1 %again, label %loop, label %done
done:
  %seen = load i32, ptr addrspace(5) %watched
  %result = add i32 %found, %seen
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %mine
  ret void
}
