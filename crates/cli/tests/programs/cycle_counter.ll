; The clock comes from a scalar load up to gfx10.3, and from registers afterwards. Only the other store can be compared.
define amdgpu_cs void @main(ptr addrspace(1) inreg %times, ptr addrspace(1) inreg %out, i32 inreg %word) {
  %time = call i64 @llvm.readcyclecounter()
  store i64 %time, ptr addrspace(1) %times
  store i32 %word, ptr addrspace(1) %out
  ret void
}
