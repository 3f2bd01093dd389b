; Calls: several returns, a call in a loop, byval, sret, a struct as a value, and a kernel that calls a kernel.
; optimised: 0 call i32 @clamp
; optimised: 0 = alloca

%pair = type { i32, [2 x i16] }

define internal i32 @clamp(i32 %x, i32 %most) {
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %low, label %rest
low:
  ret i32 0
rest:
  %large = icmp sgt i32 %x, %most
  br i1 %large, label %high, label %same
high:
  ret i32 %most
same:
  ret i32 %x
never:
  ret i32 -1
}

; It changes its copy, which the caller must not see.
define internal i32 @consume(ptr addrspace(5) byval(%pair) align 4 %p) {
  %local = alloca i32, addrspace(5)
  %old = load i32, ptr addrspace(5) %p
  %new = call i32 @clamp(i32 %old, i32 9)
  store i32 %new, ptr addrspace(5) %p
  %halves = getelementptr %pair, ptr addrspace(5) %p, i32 0, i32 1
  %both = load i32, ptr addrspace(5) %halves, align 2
  store i32 %both, ptr addrspace(5) %local
  %first = load i32, ptr addrspace(5) %p
  %second = load i32, ptr addrspace(5) %local
  %sum = add i32 %first, %second
  ret i32 %sum
}

define internal %pair @build(i32 %x) {
  %low = trunc i32 %x to i16
  %a = insertvalue %pair poison, i32 %x, 0
  %b = insertvalue %pair %a, i16 %low, 1, 0
  %c = insertvalue %pair %b, i16 77, 1, 1
  ret %pair %c
}

define internal void @produce(ptr addrspace(5) sret(%pair) %result, i32 %x) {
  %built = call %pair @build(i32 %x)
  store %pair %built, ptr addrspace(5) %result
  ret void
}

define amdgpu_kernel void @outer(ptr addrspace(1) %data, i32 %n) {
  %further = getelementptr i32, ptr addrspace(1) %data, i32 4096
  call amdgpu_kernel void @inner(ptr addrspace(1) %data, i32 %n)
  call amdgpu_kernel void @inner(ptr addrspace(1) %further, i32 2)
  ret void
}

define amdgpu_kernel void @inner(ptr addrspace(1) %data, i32 %n) {
entry:
  %pair = alloca %pair, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x = load i32, ptr addrspace(1) %mine
  %trips = call i32 @clamp(i32 %n, i32 5)
  call void @produce(ptr addrspace(5) sret(%pair) %pair, i32 %x)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %trips, %entry ], [ %total, %loop ]
  %part = call i32 @consume(ptr addrspace(5) byval(%pair) align 4 %pair)
  %total = add i32 %sum, %part
  %next = add i32 %i, 1
  %again = icmp slt i32 %i, %trips
  br i1 %again, label %loop, label %done
done:
  %kept = load i32, ptr addrspace(5) %pair
  %result = xor i32 %total, %kept
  store i32 %result, ptr addrspace(1) %mine
  ret void
}
