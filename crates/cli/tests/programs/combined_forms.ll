; Runs of operations that one instruction stands for: dot products of bytes, rotations, bounds, ranges and loads of halves.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @forms(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %lane
  %to = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %lane
  %loaded = load <4 x i32>, ptr addrspace(1) %from, align 4
  %words = mul <4 x i32> %loaded, <i32 -1640531535, i32 -2048144789, i32 -1028477387, i32 668265263>
  %bytes = bitcast <4 x i32> %words to <16 x i8>
  %row = shufflevector <16 x i8> %bytes, <16 x i8> poison, <4 x i32> <i32 2, i32 0, i32 3, i32 1>
  %column = shufflevector <16 x i8> %bytes, <16 x i8> poison, <4 x i32> <i32 5, i32 8, i32 15, i32 6>

  %signed_row = sext <4 x i8> %row to <4 x i32>
  %signed_column = sext <4 x i8> %column to <4 x i32>
  %s = mul <4 x i32> %signed_row, %signed_column
  %signed = call i32 @sum(<4 x i32> %s, i32 %lane)
  %unsigned_row = zext <4 x i8> %row to <4 x i32>
  %unsigned_column = zext <4 x i8> %column to <4 x i32>
  %u = mul <4 x i32> %unsigned_row, %unsigned_column
  %unsigned = call i32 @sum(<4 x i32> %u, i32 0)

  %left = shl i32 %signed, 13
  %right = lshr i32 %signed, 19
  %rotated = or i32 %left, %right
  %negated = sub i32 7, %rotated
  %moved = add i32 %negated, 256

  %number = sitofp i32 %signed to float
  %scaled = fmul float %number, -0.125
  %is_positive = fcmp olt float 0.0, %scaled
  %rectified = select i1 %is_positive, float %scaled, float 0.0
  %bits = bitcast float %rectified to i32

  %far = getelementptr i8, ptr addrspace(1) %from, i32 9000
  %further = getelementptr i8, ptr addrspace(1) %from, i32 9070
  %low = load i16, ptr addrspace(1) %far
  %high = load i16, ptr addrspace(1) %further
  %started = insertelement <2 x i16> poison, i16 %low, i32 0
  %pair = insertelement <2 x i16> %started, i16 %high, i32 1
  %packed = bitcast <2 x i16> %pair to i32

  %r0 = insertelement <8 x i32> zeroinitializer, i32 %signed, i32 0
  %r1 = insertelement <8 x i32> %r0, i32 %unsigned, i32 1
  %r2 = insertelement <8 x i32> %r1, i32 %moved, i32 2
  %r3 = insertelement <8 x i32> %r2, i32 %bits, i32 3
  %r4 = insertelement <8 x i32> %r3, i32 %packed, i32 4
  %byte = ashr i32 %rotated, 28
  %above = icmp sgt i32 %byte, -3
  %below = icmp sle i32 %byte, 4
  %inside = and i1 %above, %below
  %early = icmp ult i32 %lane, 3
  %late = icmp uge i32 %lane, 9
  %outside = or i1 %early, %late
  %first = zext i1 %inside to i32
  %second = zext i1 %outside to i32
  %total = add i32 %unsigned, %packed
  %r5 = insertelement <8 x i32> %r4, i32 %first, i32 5
  %r6 = insertelement <8 x i32> %r5, i32 %second, i32 6
  %r7 = insertelement <8 x i32> %r6, i32 %total, i32 7
  store <8 x i32> %r7, ptr addrspace(1) %to, align 4
  ret void
}

define internal i32 @sum(<4 x i32> %terms, i32 %start) {
  %a = extractelement <4 x i32> %terms, i32 0
  %b = extractelement <4 x i32> %terms, i32 1
  %c = extractelement <4 x i32> %terms, i32 2
  %d = extractelement <4 x i32> %terms, i32 3
  %one = add i32 %start, %a
  %two = add i32 %one, %b
  %three = add i32 %two, %c
  %four = add i32 %three, %d
  ret i32 %four
}

declare i32 @llvm.amdgcn.workitem.id.x()
