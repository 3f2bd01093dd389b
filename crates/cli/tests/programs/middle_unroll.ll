; An array too large to index in registers, in loops with constant counts: nested, triangular, and tested at the top.
; Only the loop whose count is an argument stays.
; optimised: 0 = alloca
; optimised: 1 br i1

define amdgpu_kernel void @accumulate(ptr noalias %out, i32 %n) {
entry:
  %sums = alloca [6 x [6 x i32]]
  %i = alloca i32
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %trips = and i32 %n, 3
  store i32 0, ptr %i
  br label %test
test:
  %at = load i32, ptr %i
  %more = icmp slt i32 %at, 36
  br i1 %more, label %clear, label %outer
clear:
  %wide = sext i32 %at to i64
  %cell = getelementptr inbounds i32, ptr %sums, i64 %wide
  store i32 %at, ptr %cell
  %after = add nsw i32 %at, 1
  store i32 %after, ptr %i
  br label %test
outer:
  %k = phi i32 [ 0, %test ], [ %k.next, %outer.end ]
  br label %rows
rows:
  %row = phi i32 [ 5, %outer ], [ %row.next, %rows.end ]
  br label %columns
columns:
  %column = phi i32 [ 0, %rows ], [ %column.next, %columns ]
  %sum = getelementptr inbounds [6 x i32], ptr %sums, i32 %row, i32 %column
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = add i32 %scaled, %id
  store i32 %new, ptr %sum
  %column.next = add i32 %column, 1
  %column.done = icmp eq i32 %column, %row
  br i1 %column.done, label %rows.end, label %columns
rows.end:
  %row.next = sub i32 %row, 1
  %row.more = icmp sge i32 %row.next, 0
  br i1 %row.more, label %rows, label %outer.end
outer.end:
  %k.next = add i32 %k, 1
  %again = icmp ult i32 %k, %trips
  br i1 %again, label %outer, label %done
done:
  %mine = getelementptr [37 x i32], ptr %out, i32 %id
  %all = load [36 x i32], ptr %sums
  store [36 x i32] %all, ptr %mine
  %last = getelementptr i32, ptr %mine, i32 36
  store i32 %new, ptr %last
  ret void
}
