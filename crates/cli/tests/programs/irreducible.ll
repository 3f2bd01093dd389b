; A cycle with two entries. Its phis change places on the way round, while one of them is undefined.
@bytes = addrspace(3) global [64 x i8] undef

define amdgpu_cs void @main(<4 x i32> inreg %buffer, i32 %lane) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %bit = trunc i32 %lane to i1
  br i1 %bit, label %second, label %first
first:
  %i = phi i32 [ 0, %entry ], [ %next, %second ]
  %more = icmp ult i32 %i, %lane
  br i1 %more, label %second, label %done
second:
  %j = phi i32 [ 1, %entry ], [ %i, %first ]
  %next = add i32 %j, 5
  br label %first
done:
  %place = getelementptr i8, ptr addrspace(3) @bytes, i32 %lane
  %byte = trunc i32 %i to i8
  store i8 %byte, ptr addrspace(3) %place
  %back = load i8, ptr addrspace(3) %place
  call void @llvm.amdgcn.raw.buffer.store.i8(i8 %back, <4 x i32> %buffer, i32 %lane, i32 0, i32 0)
  ret void
}
