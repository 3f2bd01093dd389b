; radeonsi's main part enables no barycentrics if it uses none: the driver adds a pair.
target triple = "amdgcn--"

define amdgpu_ps <{ i32, float }> @main(i32 inreg %scalar, <2 x i32> %sample, <2 x i32> %centre) "InitialPSInputAddr"="0xf077" {
  %value = uitofp i32 %scalar to float
  %result = insertvalue <{ i32, float }> undef, float %value, 1
  ret <{ i32, float }> %result
}
