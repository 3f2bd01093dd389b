; A prolog may have nothing to do but pass its registers on.
target triple = "amdgcn--"

define amdgpu_ps <{ i32, float }> @ps_prolog(i32 inreg %scalar, float %vector) "InitialPSInputAddr"="0xffffff" {
  %first = insertvalue <{ i32, float }> undef, i32 %scalar, 0
  %both = insertvalue <{ i32, float }> %first, float %vector, 1
  ret <{ i32, float }> %both
}
