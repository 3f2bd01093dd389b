; radeonsi expects an input that the IR names to be enabled, and so to move the later ones, even if its use folds away.
target triple = "amdgcn--"

define amdgpu_ps <{ float }> @main(<2 x i32> %sample, <2 x i32> %centre, <2 x i32> %centroid) {
  %i = extractelement <2 x i32> %centre, i32 0
  %high = shl i32 %i, 8
  %nothing = and i32 %high, 255
  %j = extractelement <2 x i32> %centroid, i32 1
  %sum = add i32 %j, %nothing
  %value = bitcast i32 %sum to float
  %result = insertvalue <{ float }> undef, float %value, 0
  ret <{ float }> %result
}
