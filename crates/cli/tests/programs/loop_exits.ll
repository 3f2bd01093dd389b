; Lanes leave two nested loops at different times, taking a uniform counter and a boolean with them.
define amdgpu_cs void @main(<4 x i32> inreg %buffer, i32 %lane) {
entry:
  %limit = and i32 %lane, 7
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  %odd = trunc i32 %i to i1
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner.latch ]
  %sum = add i32 %i, %j
  %found = icmp eq i32 %sum, %lane
  br i1 %found, label %done, label %inner.latch
inner.latch:
  %j.next = add i32 %j, 3
  %more = icmp ult i32 %j.next, %limit
  br i1 %more, label %inner, label %outer.latch
outer.latch:
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i.next, 20
  br i1 %again, label %outer, label %done
done:
  %how = phi i32 [ %j, %inner ], [ -1, %outer.latch ]
  %scaled = shl i32 %i, 8
  %picked = select i1 %odd, i32 %how, i32 %scaled
  %offset = shl i32 %lane, 2
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %picked, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret void
}
