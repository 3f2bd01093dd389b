; The branch's test is ready together with the store to LDS, and may not share its bundle.
target triple = "r600--"
@cells = addrspace(3) global [256 x i32] undef

define amdgpu_kernel void @main(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,256" {
entry:
  %lane = call i32 @llvm.r600.read.tidig.x()
  %offset = shl i32 %lane, 2
  %cell = getelementptr i8, ptr addrspace(3) @cells, i32 %offset
  store i32 %lane, ptr addrspace(3) %cell
  %is_late = icmp ugt i32 %lane, 9
  br i1 %is_late, label %late, label %done
late:
  %back = load volatile i32, ptr addrspace(3) %cell
  %place = getelementptr i8, ptr addrspace(1) %out, i32 %offset
  store i32 %back, ptr addrspace(1) %place
  br label %done
done:
  ret void
}
