; As tinygrad writes it: the test at the top, the sum in an alloca, and indices that hide the counter in nested sums.
; Each round of 16 iterations has one address, and the 5 iterations that are left over come first.
; optimised: 1 br i1
; optimised: 2 load <8 x i16>
; optimised: 1 load <4 x i16>
; optimised: 1 load <4 x i8>
; optimised: 1 call i8 @llvm.smax

define amdgpu_kernel void @sum(ptr noalias align 32 %out, ptr noalias align 32 %in, ptr noalias align 32 %bytes) {
entry:
  %sum = alloca i16
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %id, 8
  store i16 0, ptr %sum
  br label %test
test:
  %i = phi i32 [ 3, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 200
  br i1 %more, label %body, label %done
body:
  %twice = shl i32 %row, 1
  %inner = add nsw i32 %twice, %i
  %index = add nsw i32 %inner, %row
  %cell = getelementptr inbounds i16, ptr %in, i32 %index
  %term = load i16, ptr %cell
  %old = load i16, ptr %sum
  %scaled = mul i16 %old, 3
  %new = add i16 %scaled, %term
  store i16 %new, ptr %sum
  br label %test
done:
  ; Out of order, and with a store between that cannot touch them.
  %at = getelementptr inbounds i8, ptr %bytes, i32 %row
  %at1 = getelementptr inbounds i8, ptr %at, i32 1
  %at2 = getelementptr inbounds i8, ptr %at, i32 2
  %at3 = getelementptr inbounds i8, ptr %at, i32 3
  %c = load i8, ptr %at2
  %a = load i8, ptr %at
  %total = load i16, ptr %sum
  %place = getelementptr inbounds <2 x i16>, ptr %out, i32 %id
  store i16 %total, ptr %place
  %d = load i8, ptr %at3
  %b = load i8, ptr %at1
  %is_less = icmp slt i8 %a, %b
  %ab = select i1 %is_less, i8 %b, i8 %a
  %cd = sub i8 %d, %c
  %mixed = mul i8 %ab, %cd
  %after = getelementptr inbounds i8, ptr %place, i32 2
  store i8 %mixed, ptr %after
  ret void
}
