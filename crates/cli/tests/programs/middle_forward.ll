; Loads that are forwarded, each of a type of its own, and `i32` loads that must stay.
; optimised: 0 load i16
; optimised: 1 load i8
; optimised: 1 load i64
; optimised: 5 load i32
; optimised: 2 !invariant.load

@first = internal addrspace(3) global [64 x i32] undef, align 4
@second = internal addrspace(3) global [64 x i16] undef, align 4

define amdgpu_kernel void @forward(ptr noalias %out, ptr noalias readonly %in, ptr noalias %unwritten, ptr %other, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %short = trunc i32 %id to i16
  %row = getelementptr [8 x i32], ptr %out, i32 %id
  %word = getelementptr i32, ptr addrspace(3) @first, i32 %id
  %half = getelementptr i16, ptr addrspace(3) @second, i32 %id
  %byte = load i8, ptr %in
  %long = load i64, ptr %unwritten
  store i16 %short, ptr %row
  store i16 7, ptr addrspace(3) %half
  ; None of these can touch the four above.
  store i32 %id, ptr addrspace(3) %word
  %beside = getelementptr [8 x i32], ptr %out, i32 %id, i32 1
  store i32 %n, ptr %beside
  %elsewhere = getelementptr i32, ptr %other, i32 %id
  store i32 %n, ptr %elsewhere
  %same_row = getelementptr [8 x i32], ptr %out, i32 %id
  %a = load i16, ptr %same_row
  %b = load i16, ptr addrspace(3) %half
  %ab = add i16 %a, %b

  ; A store that overlaps.
  %top = getelementptr i8, ptr %beside, i32 3
  store i8 %byte, ptr %top
  %overlapped = load i32, ptr %beside
  ; A store at an index that may be the same.
  %bit = and i32 %n, 1
  %unknown = getelementptr i32, ptr %row, i32 %bit
  store i32 9, ptr %unknown
  %maybe = load i32, ptr %beside
  ; A store on one side of a branch.
  %odd = trunc i32 %id to i1
  br i1 %odd, label %side, label %join
side:
  store i32 11, ptr %beside
  br label %join
join:
  %joined = load i32, ptr %beside
  br label %loop
loop:
  ; A store later in a loop.
  %i = phi i32 [ 0, %join ], [ %next, %loop ]
  %carried = load i32, ptr %beside
  %more = add i32 %carried, 5
  store i32 %more, ptr %beside
  %next = add i32 %i, 1
  %again = icmp ule i32 %i, %bit
  br i1 %again, label %loop, label %done
done:
  ; Another lane's store, behind a barrier.
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %id, 1
  %theirs = getelementptr i32, ptr addrspace(3) @first, i32 %partner
  store i32 %more, ptr addrspace(3) %theirs
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %given = load i32, ptr addrspace(3) %word
  %byte_again = load i8, ptr %in
  %long_again = load i64, ptr %unwritten

  %v0 = insertvalue { i32, i32, i32, i32, i16, i8, i8 } zeroinitializer, i32 %overlapped, 0
  %v1 = insertvalue { i32, i32, i32, i32, i16, i8, i8 } %v0, i32 %maybe, 1
  %v2 = insertvalue { i32, i32, i32, i32, i16, i8, i8 } %v1, i32 %joined, 2
  %v3 = insertvalue { i32, i32, i32, i32, i16, i8, i8 } %v2, i32 %given, 3
  %v4 = insertvalue { i32, i32, i32, i32, i16, i8, i8 } %v3, i16 %ab, 4
  %v5 = insertvalue { i32, i32, i32, i32, i16, i8, i8 } %v4, i8 %byte_again, 5
  %rest = getelementptr i32, ptr %row, i32 2
  store { i32, i32, i32, i32, i16, i8, i8 } %v5, ptr %rest
  %sum = add i64 %long, %long_again
  store i64 %sum, ptr %row, align 4
  ret void
}
