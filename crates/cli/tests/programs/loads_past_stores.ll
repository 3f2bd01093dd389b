; A load may pass stores to other bytes from its address, but none that touch its own, whatever their sizes.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(ptr addrspace(1) inreg %memory, i32 inreg %signed, <3 x i32> %ids) {
  %id = extractelement <3 x i32> %ids, i32 0
  %lane = and i32 %id, 63
  %index = zext i32 %lane to i64
  %at0 = getelementptr inbounds [64 x i8], ptr addrspace(1) %memory, i64 %index
  %at6 = getelementptr inbounds i8, ptr addrspace(1) %at0, i64 6
  %at16 = getelementptr inbounds i8, ptr addrspace(1) %at0, i64 16
  %at24 = getelementptr inbounds i8, ptr addrspace(1) %at0, i64 24
  %at28 = getelementptr inbounds i8, ptr addrspace(1) %at0, i64 28
  %at40 = getelementptr inbounds i8, ptr addrspace(1) %at0, i64 40
  %at48 = getelementptr inbounds i8, ptr addrspace(1) %at0, i64 48
  %at56 = getelementptr inbounds i8, ptr addrspace(1) %at0, i64 56
  %size = call i32 @llvm.abs.i32(i32 %signed, i1 false)
  %first = load <2 x i32>, ptr addrspace(1) %at56
  %squares = mul <2 x i32> %first, %first
  store <2 x i32> %squares, ptr addrspace(1) %at0
  %apart = load i32, ptr addrspace(1) %at40
  %last_half = load i16, ptr addrspace(1) %at6
  %byte = trunc i32 %apart to i8
  store i8 %byte, ptr addrspace(1) %at28
  %ends_in_byte = load <4 x i32>, ptr addrspace(1) %at16
  %word = extractelement <4 x i32> %ends_in_byte, i32 3
  %choice = and i32 %word, 8
  %some = getelementptr inbounds i8, ptr addrspace(1) %at16, i32 %choice
  store i32 %size, ptr addrspace(1) %some
  store i16 %last_half, ptr addrspace(1) %at40
  %behind_both = load i32, ptr addrspace(1) %at24
  store i32 %behind_both, ptr addrspace(1) %at48
  store <4 x i32> %ends_in_byte, ptr addrspace(1) %at0
  ret void
}
