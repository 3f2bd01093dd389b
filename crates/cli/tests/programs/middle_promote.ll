; Allocas that all become values.
; optimised: 0 = alloca
; optimised: 0 @llvm.mem

@table = internal addrspace(4) constant [3 x float] [float 1.0, float 2.0, float 4.0], align 4

define amdgpu_kernel void @differing_types(ptr addrspace(1) %out, i64 %x, i8 %byte, i1 %flag) {
  %union = alloca { i64, <2 x float> }, addrspace(5)
  %truth = alloca i1, addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 8 %union, i8 %byte, i32 16, i1 false)
  store i1 %flag, ptr addrspace(5) %truth
  %middle = getelementptr i8, ptr addrspace(5) %union, i32 3
  %taken = load i1, ptr addrspace(5) %truth
  br i1 %taken, label %write, label %read
write:
  store i64 %x, ptr addrspace(5) %middle, align 1
  br label %read
read:
  %shifted = getelementptr i8, ptr addrspace(5) %union, i32 2
  call void @llvm.memmove.p5.p5.i32(ptr addrspace(5) %shifted, ptr addrspace(5) %union, i32 9, i1 false)
  %all = load { <2 x i32>, i16, i8, i8, i32 }, ptr addrspace(5) %union
  store { <2 x i32>, i16, i8, i8, i32 } %all, ptr addrspace(1) %out
  ret void
}

; As clang writes `int x = n, *p = &x, **q = &p; **q += 1;` at -O0, with a copy of the pointer between.
define amdgpu_kernel void @pointers_in_allocas(ptr addrspace(1) %out, i32 %n) {
  %x = alloca i32, addrspace(5)
  %p = alloca ptr addrspace(5), addrspace(5)
  %copy = alloca ptr addrspace(5), addrspace(5)
  %q = alloca ptr addrspace(5), addrspace(5)
  store i32 %n, ptr addrspace(5) %x
  store ptr addrspace(5) %x, ptr addrspace(5) %p
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %copy, ptr addrspace(5) %p, i32 4, i1 false)
  store ptr addrspace(5) %copy, ptr addrspace(5) %q
  %outer = load ptr addrspace(5), ptr addrspace(5) %q
  %inner = load ptr addrspace(5), ptr addrspace(5) %outer
  %old = load i32, ptr addrspace(5) %inner
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(5) %inner
  %result = load i32, ptr addrspace(5) %x
  store i32 %result, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @variable_indices(ptr addrspace(1) %out, i32 %n) {
  %weights = alloca [3 x float], addrspace(5)
  %records = alloca [4 x { i16, i32, i32 }], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) align 4 %weights, ptr addrspace(4) align 4 @table, i64 12, i1 false)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %records, i8 0, i32 48, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %third = urem i32 %id, 3
  %weight = getelementptr inbounds [3 x float], ptr addrspace(5) %weights, i32 0, i32 %third
  %bits = load i32, ptr addrspace(5) %weight
  %sum = add i32 %id, %n
  %quarter = and i32 %sum, 3
  %field = getelementptr inbounds [4 x { i16, i32, i32 }], ptr addrspace(5) %records, i32 0, i32 %quarter, i32 2
  store i32 %bits, ptr addrspace(5) %field
  %mine = getelementptr [48 x i8], ptr addrspace(1) %out, i32 %id
  call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) align 4 %mine, ptr addrspace(5) align 4 %records, i32 48, i1 false)
  ret void
}

; The pointer ends up just below the array.
define amdgpu_kernel void @walking_pointer(ptr addrspace(1) %out, <4 x i32> %values, i32 %n) {
entry:
  %array = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %values, ptr addrspace(5) %array
  %count = and i32 %n, 3
  %last = getelementptr i32, ptr addrspace(5) %array, i32 %count
  br label %loop
loop:
  %at = phi ptr addrspace(5) [ %last, %entry ], [ %below, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %value = load i32, ptr addrspace(5) %at
  %total = add i32 %sum, %value
  %below = getelementptr i32, ptr addrspace(5) %at, i32 -1
  %first = getelementptr i32, ptr addrspace(5) %array, i32 -1
  %again = icmp ne ptr addrspace(5) %below, %first
  br i1 %again, label %loop, label %done
done:
  store i32 %total, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @two_ways_into_a_loop(ptr addrspace(1) %out, i32 %n) {
  %x = alloca i32, addrspace(5)
  %small = and i32 %n, 15
  store i32 %small, ptr addrspace(5) %x
  %odd = trunc i32 %n to i1
  br i1 %odd, label %double, label %add
double:
  %a = load i32, ptr addrspace(5) %x
  %twice = shl i32 %a, 1
  store i32 %twice, ptr addrspace(5) %x
  br label %add
add:
  %b = load i32, ptr addrspace(5) %x
  %more = add i32 %b, 3
  store i32 %more, ptr addrspace(5) %x
  %again = icmp ult i32 %more, 100
  br i1 %again, label %double, label %done
done:
  %result = load i32, ptr addrspace(5) %x
  store i32 %result, ptr addrspace(1) %out
  ret void
}
