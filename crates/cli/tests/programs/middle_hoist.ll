; The product and the `i16` load leave both loops. One load stays since the loop writes it, and one since it may not run.
; optimised: 1 mul i32 before phi
; optimised: 1 load i16 before phi
; optimised: 0 load i32 before phi
; optimised: 0 load i8 before phi

define amdgpu_kernel void @hoist(ptr noalias %out, ptr %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %trips = and i32 %n, 3
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.end ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner.end ]
  %product = mul i32 %id, %n
  %short = load i16, ptr %in
  %wide = zext i16 %short to i32
  %mine = getelementptr i32, ptr %out, i32 %id
  %old = load i32, ptr %mine
  %rare = icmp eq i32 %j, 2
  br i1 %rare, label %guarded, label %inner.end
guarded:
  %byte = load i8, ptr %in
  %extended = sext i8 %byte to i32
  br label %inner.end
inner.end:
  %extra = phi i32 [ %i, %inner ], [ %extended, %guarded ]
  %a = add i32 %old, %product
  %b = xor i32 %a, %wide
  %new = add i32 %b, %extra
  store i32 %new, ptr %mine
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j, %trips
  br i1 %j.more, label %inner, label %outer.end
outer.end:
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i, %trips
  br i1 %i.more, label %outer, label %done
done:
  ret void
}
