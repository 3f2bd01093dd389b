; Lanes leave two loops at once for either of two blocks, which others pass by, while the inner phis change places.
target triple = "r600--"

define amdgpu_kernel void @main(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.r600.read.tidig.x()
  %limit = and i32 %lane, 7
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner.latch ]
  %a = phi i32 [ %i, %outer ], [ %b, %inner.latch ]
  %b = phi i32 [ %lane, %outer ], [ %a, %inner.latch ]
  %sum = add i32 %i, %j
  %is_found = icmp eq i32 %sum, %lane
  br i1 %is_found, label %found, label %inner.latch
inner.latch:
  %j.next = add i32 %j, 3
  %more = icmp ult i32 %j.next, %limit
  br i1 %more, label %inner, label %outer.latch
outer.latch:
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i.next, 20
  br i1 %again, label %outer, label %missed
found:
  %is_odd = trunc i32 %a to i1
  br i1 %is_odd, label %mark, label %done
missed:
  %is_far = icmp ugt i32 %lane, 40
  br i1 %is_far, label %mark, label %done
mark:
  %how = phi i32 [ %j, %found ], [ -1, %missed ]
  %marked = mul i32 %how, %b
  br label %done
done:
  %result = phi i32 [ %a, %found ], [ 7, %missed ], [ %marked, %mark ]
  store i32 %result, ptr addrspace(1) %place
  ret void
}
