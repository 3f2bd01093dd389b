target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps half @main(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %product = fmul float %a, %b
  %half = fptrunc float %product to half
  ret half %half
}
