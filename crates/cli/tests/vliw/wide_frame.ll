; Private memory that takes all four channels, reached by bytes, halves and words at unknown places.
target triple = "r600--"
@steps = addrspace(4) constant [4 x i16] [i16 3, i16 500, i16 77, i16 1001]

define amdgpu_kernel void @main(ptr addrspace(1) %out) {
entry:
  %frame = alloca [1024 x i8], align 4, addrspace(5)
  %lane = call i32 @llvm.r600.read.tidig.x()
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %i.next, %fill ]
  %word = getelementptr i32, ptr addrspace(5) %frame, i32 %i
  %value = mul i32 %i, 16843009
  store i32 %value, ptr addrspace(5) %word
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 256
  br i1 %more, label %fill, label %poke
poke:
  %which = and i32 %lane, 3
  %entry.at = getelementptr i16, ptr addrspace(4) @steps, i32 %which
  %step = load i16, ptr addrspace(4) %entry.at
  %step.wide = zext i16 %step to i32
  %far = add i32 %step.wide, %lane
  %at = and i32 %far, 1023
  %byte = getelementptr i8, ptr addrspace(5) %frame, i32 %at
  store i8 -1, ptr addrspace(5) %byte
  %even = and i32 %far, 1022
  %half.at = getelementptr i8, ptr addrspace(5) %frame, i32 %even
  %half = load i16, ptr addrspace(5) %half.at
  %place = getelementptr i16, ptr addrspace(1) %out, i32 %lane
  store i16 %half, ptr addrspace(1) %place
  ret void
}
