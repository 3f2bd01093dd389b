; Vectors whose elements do not fill their registers, as arguments and as results.

define amdgpu_vs {<3 x i8>, <2 x i24>, <3 x half>, float} @main(<3 x i8> inreg %bytes, <2 x i24> inreg %wide, <3 x half> %halves, <2 x i24> %odd) {
  %last = extractelement <2 x i24> %odd, i32 1
  %number = uitofp i24 %last to float
  %swapped = shufflevector <3 x i8> %bytes, <3 x i8> poison, <3 x i32> <i32 2, i32 0, i32 1>
  %a = insertvalue {<3 x i8>, <2 x i24>, <3 x half>, float} poison, <3 x i8> %swapped, 0
  %b = insertvalue {<3 x i8>, <2 x i24>, <3 x half>, float} %a, <2 x i24> %wide, 1
  %c = insertvalue {<3 x i8>, <2 x i24>, <3 x half>, float} %b, <3 x half> %halves, 2
  %d = insertvalue {<3 x i8>, <2 x i24>, <3 x half>, float} %c, float %number, 3
  ret {<3 x i8>, <2 x i24>, <3 x half>, float} %d
}
