; Neighbouring stores and relaxed loads merge, but never across an access that may touch the same words.
target triple = "amdgcn-mesa-mesa3d"

@shared = addrspace(3) global [1024 x i32] undef, align 4

define amdgpu_cs void @main(ptr addrspace(1) inreg %memory, <3 x i32> %ids) {
  %id = extractelement <3 x i32> %ids, i32 0
  %lane = and i32 %id, 63
  %index = zext i32 %lane to i64
  %at0 = getelementptr inbounds [8 x i32], ptr addrspace(1) %memory, i64 %index
  %at1 = getelementptr inbounds i32, ptr addrspace(1) %at0, i64 1
  %at2 = getelementptr inbounds i32, ptr addrspace(1) %at0, i64 2
  %at3 = getelementptr inbounds i32, ptr addrspace(1) %at0, i64 3
  %at4 = getelementptr inbounds i32, ptr addrspace(1) %at0, i64 4
  %at5 = getelementptr inbounds i32, ptr addrspace(1) %at0, i64 5
  %a = load atomic i32, ptr addrspace(1) %at0 syncscope("agent") monotonic, align 4
  %b = load atomic i32, ptr addrspace(1) %at1 syncscope("agent") monotonic, align 4
  %c = load atomic i32, ptr addrspace(1) %at2 syncscope("agent") monotonic, align 4
  store i32 %c, ptr addrspace(1) %at0
  store i32 %c, ptr addrspace(1) %at1
  %choice = and i32 %a, 3
  %some = getelementptr inbounds i32, ptr addrspace(1) %at0, i32 %choice
  %d = load i32, ptr addrspace(1) %some
  store i32 %b, ptr addrspace(1) %at2
  store i32 7, ptr addrspace(1) %some
  store i32 %d, ptr addrspace(1) %at3
  store i32 %a, ptr addrspace(1) %at4
  store i32 %b, ptr addrspace(1) %at4
  %own0 = getelementptr inbounds [4 x i32], ptr addrspace(3) @shared, i32 %lane
  %own1 = getelementptr inbounds i32, ptr addrspace(3) %own0, i32 1
  %own2 = getelementptr inbounds i32, ptr addrspace(3) %own0, i32 2
  %own3 = getelementptr inbounds i32, ptr addrspace(3) %own0, i32 3
  store i32 %a, ptr addrspace(3) %own0
  store i32 %b, ptr addrspace(3) %own1
  store i32 %c, ptr addrspace(3) %own2
  store i32 %d, ptr addrspace(3) %own3
  %chosen = getelementptr inbounds i32, ptr addrspace(3) %own0, i32 %choice
  %e = load i32, ptr addrspace(3) %chosen
  store i32 %e, ptr addrspace(1) %at5
  ret void
}
