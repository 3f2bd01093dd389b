//! Random unoptimised programs that move bytes between small objects in every address space, through generic pointers.

use fastrand::Rng;
use std::fmt::Write;

/// The bytes of an object. Each lane has its own.
const SIZE: u32 = 32;
const TYPES: [(&str, u32); 8] =
    [("i8", 1), ("i16", 2), ("i32", 4), ("i32", 4), ("i64", 8), ("<2 x i16>", 4), ("<4 x i8>", 4), ("<2 x i32>", 8)];
const PRIVATE: [&str; 3] = ["%p0", "%p1", "%p2"];
const SHARED: [&str; 5] = ["%g0", "%g1", "%g2", "%l0", "%l1"];

struct Generator {
    rng: Rng,
    text: String,
    names: u32,
    objects: Vec<&'static str>,
    /// Those that `%slot` may point to.
    pointees: Vec<&'static str>,
    /// The allocas that hold the counters of the enclosing loops.
    counters: Vec<String>,
    may_call: bool,
}

/// Without `has_flat`, no pointer can lead to two address spaces.
pub fn program(seed: u64, has_flat: bool) -> String {
    let (rng, objects) = (Rng::with_seed(seed), vec!["%shared", "%copy", "%own"]);
    let mut g =
        Generator { rng, text: String::new(), names: 0, objects, pointees: vec![], counters: vec![], may_call: false };
    for name in ["lds0", "lds1"] {
        g.line(format!("@{name} = internal addrspace(3) global [64 x [{SIZE} x i8]] undef, align 16"));
    }
    g.line(format!("define void @helper(ptr %state, ptr %shared, ptr byval([{SIZE} x i8]) align 16 %copy) {{"));
    g.line(format!("%own = alloca [{SIZE} x i8], align 16\n%slot = alloca ptr\nstore ptr %shared, ptr %slot"));
    g.copy("%own", "%shared", SIZE);
    g.pointees = if has_flat { g.objects.clone() } else { vec!["%shared"] };
    g.statements(1);
    g.line("ret void\n}");

    g.line("define amdgpu_kernel void @random(ptr noalias %a, ptr %b, ptr %out) \"amdgpu-flat-work-group-size\"=\"1,64\" {");
    g.line("%id = call i32 @llvm.amdgcn.workitem.id.x()\n%state = alloca i32\n%slot = alloca ptr\nstore i32 %id, ptr %state");
    g.line(format!("%b1 = getelementptr [64 x [{SIZE} x i8]], ptr %b, i32 1"));
    let cast = |name| format!("addrspacecast (ptr addrspace(3) @{name} to ptr)");
    for (name, base) in SHARED.iter().zip(["%a", "%b", "%b1", &cast("lds0"), &cast("lds1")]) {
        g.line(format!("{name} = getelementptr [{SIZE} x i8], ptr {base}, i32 %id"));
    }
    PRIVATE.iter().for_each(|name| g.line(format!("{name} = alloca [{SIZE} x i8], align 16")));
    for (index, name) in PRIVATE.iter().chain(&SHARED[3..]).enumerate() {
        g.copy(name, SHARED[index % 3], SIZE);
    }
    g.objects = [&PRIVATE[..], &SHARED[..g.rng.usize(0..=5)]].concat();
    let choices = [&PRIVATE[..1], &PRIVATE[..2], &SHARED[..3], &SHARED[3..], &g.objects[2..]];
    g.pointees = choices[g.rng.usize(..4 + usize::from(has_flat))].to_vec();
    g.line(format!("store ptr {}, ptr %slot", g.pointees[0]));
    g.may_call = true;
    g.statements(3);
    for (index, name) in PRIVATE.iter().chain(&SHARED[3..]).enumerate() {
        let target = g.value(format!("getelementptr [6 x [{SIZE} x i8]], ptr %out, i32 %id, i32 {index}"));
        g.copy(&target, name, SIZE);
    }
    let target = g.value(format!("getelementptr [6 x [{SIZE} x i8]], ptr %out, i32 %id, i32 5"));
    g.copy(&target, "%state", 4);
    g.line("ret void\n}");
    g.text
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn value(&mut self, instruction: impl AsRef<str>) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {}", instruction.as_ref()));
        name
    }

    fn copy(&mut self, target: &str, source: &str, size: u32) {
        self.line(format!("call void @llvm.memcpy(ptr align 4 {target}, ptr align 4 {source}, i32 {size}, i1 false)"));
    }

    /// A number below a power of two that differs between lanes.
    fn unknown_below(&mut self, bound: u32) -> String {
        let state = self.value("load i32, ptr %state");
        self.value(format!("and i32 {state}, {}", bound - 1))
    }

    fn object(&mut self) -> String {
        match self.rng.u32(..6) {
            0 => self.value("load ptr, ptr %slot"),
            _ => self.objects[self.rng.usize(..self.objects.len())].into(),
        }
    }

    /// A pointer to `size` bytes, at a multiple of `align`.
    fn address(&mut self, size: u32, align: u32) -> String {
        let (object, places) = (self.object(), (SIZE - size) / align + 1);
        let index = match (self.rng.u32(..8), self.rng.choice(&self.counters).cloned()) {
            (0, _) => self.unknown_below(1 << places.ilog2()),
            (1..4, Some(counter)) => {
                let count = self.value(format!("load i32, ptr {counter}"));
                self.value(format!("urem i32 {count}, {places}"))
            }
            // Small indices make accesses meet.
            (4..6, _) => self.rng.u32(..places.min(2)).to_string(),
            _ => self.rng.u32(..places).to_string(),
        };
        self.value(format!("getelementptr inbounds [{align} x i8], ptr {object}, i32 {index}"))
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(2..7) {
            match self.rng.u32(..if depth == 0 { 10 } else { 14 }) {
                0..4 => self.load(),
                4..7 => self.store(),
                7 => self.transfer(),
                8 if self.may_call => {
                    let (shared, copied) = (self.object(), self.object());
                    self.line(format!(
                        "call void @helper(ptr %state, ptr {shared}, ptr byval([{SIZE} x i8]) align 16 {copied})"
                    ));
                }
                8 | 9 => {
                    let pointee = self.pointees[self.rng.usize(..self.pointees.len())];
                    self.line(format!("store ptr {pointee}, ptr %slot"));
                }
                10 | 11 => self.branch(depth - 1),
                _ => self.repeat(depth - 1),
            }
        }
    }

    /// A type, its bits, and a place for it.
    fn access(&mut self) -> (&'static str, u32, String) {
        let (ty, size) = TYPES[self.rng.usize(..TYPES.len())];
        let align = if self.rng.u32(..6) == 0 { 1 } else { size };
        (ty, 8 * size, format!("ptr {}, align {align}", self.address(size, align)))
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        if from == to {
            value
        } else {
            self.value(format!("{} i{from} {value} to i{to}", if from < to { "sext" } else { "trunc" }))
        }
    }

    fn load(&mut self) {
        let (ty, bits, place) = self.access();
        let loaded = self.value(format!("load {ty}, {place}"));
        let number = self.value(format!("bitcast {ty} {loaded} to i{bits}"));
        let middle = self.value(format!("lshr i{bits} {number}, {}", bits.saturating_sub(48)));
        let (word, state) = (self.resize(middle, bits, 32), self.value("load i32, ptr %state"));
        let scaled = self.value(format!("mul i32 {state}, 31"));
        let mixed = self.value(format!("add i32 {scaled}, {word}"));
        self.line(format!("store i32 {mixed}, ptr %state"));
    }

    fn store(&mut self) {
        let ((ty, bits, place), state) = (self.access(), self.value("load i32, ptr %state"));
        let (number, noise) = (self.resize(state, 32, bits), self.rng.u64(..) >> (65 - bits));
        let number = self.value(format!("xor i{bits} {number}, {noise}"));
        let data = self.value(format!("bitcast i{bits} {number} to {ty}"));
        self.line(format!("store {ty} {data}, {place}"));
    }

    fn transfer(&mut self) {
        let (size, align) = (self.rng.u32(0..=20), 1 << self.rng.u32(..3));
        let target = format!("ptr align {align} {}", self.address(size.max(1), align));
        let call = match self.rng.u32(..3) {
            0 => format!("memset({target}, i8 {}", self.rng.choice([0, 0x5a]).unwrap()),
            _ => format!("memmove({target}, ptr align {align} {}", self.address(size.max(1), align)),
        };
        self.line(format!("call void @llvm.{call}, i32 {size}, i1 false)"));
    }

    fn branch(&mut self, depth: u32) {
        let ([yes, no, join], number) = ([(); 3].map(|()| self.name()), self.unknown_below(4));
        let condition = self.value(format!("icmp ult i32 {number}, 2"));
        self.line(format!("br i1 {condition}, label %{yes}, label %{no}"));
        for side in [yes, no] {
            self.line(format!("{side}:"));
            if self.rng.u32(..4) != 0 {
                self.statements(depth);
            }
            self.line(format!("br label %{join}"));
        }
        self.line(format!("{join}:"));
    }

    /// A loop that tests at its top or at its bottom.
    fn repeat(&mut self, depth: u32) {
        let ([test, body, done], counter) = ([(); 3].map(|()| self.name()), self.value("alloca i32"));
        let trips = if self.rng.bool() { self.rng.u32(..5).to_string() } else { self.unknown_below(4) };
        let first = if self.rng.bool() { &test } else { &body };
        self.line(format!("store i32 0, ptr {counter}\nbr label %{first}\n{test}:"));
        let count = self.value(format!("load i32, ptr {counter}"));
        let more = self.value(format!("icmp ult i32 {count}, {trips}"));
        self.line(format!("br i1 {more}, label %{body}, label %{done}\n{body}:"));
        self.counters.push(counter.clone());
        self.statements(depth);
        self.counters.pop();
        let count = self.value(format!("load i32, ptr {counter}"));
        let next = self.value(format!("add i32 {count}, 1"));
        self.line(format!("store i32 {next}, ptr {counter}\nbr label %{test}\n{done}:"));
    }
}
