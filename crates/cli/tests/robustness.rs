//! What a driver relies on: a small stack is enough, the limits are where the manual says, and the same module always
//! gives the same bytes.

mod common;

use amdgcn::ir::{Module, limits};
use amdgcn::target::Chip;
use amdgcn::{Compiler, ErrorKind, Options, Result, object, text};
use amdgcn_sim::random::{self, Classes};
use common::Folder;

const DRIVER_STACK: usize = 256 << 10;

/// A reader and a compiler, with whatever they keep from one module to the next.
struct Driver(text::Reader, Module, Compiler);

impl Driver {
    fn new(chip: &str) -> Self {
        let chip = Chip::named(chip).unwrap();
        Self(text::Reader::for_chip(chip), Module::default(), Compiler::new(chip))
    }

    fn compile(&mut self, source: &str) -> Result<Vec<u8>> {
        let Self(reader, module, compiler) = self;
        reader.read(source.as_bytes(), module)?;
        compiler.compile(module, &Options::default()).map(|program| object::elf(&program))
    }
}

/// An overflow ends the whole test program, with a message that has `name` in it.
fn on_a_small_stack(name: &str, chip: &'static str, source: String) -> Result<Vec<u8>> {
    let thread = std::thread::Builder::new().name(format!("{name} on {chip}")).stack_size(DRIVER_STACK);
    thread.spawn(move || Driver::new(chip).compile(&source)).unwrap().join().unwrap()
}

/// `pattern` for each of `0..count`, with `#` as the number and `^` as the next.
fn lines(count: usize, pattern: &str) -> String {
    (0..count).map(|n| pattern.replace('#', &n.to_string()).replace('^', &(n + 1).to_string()) + "\n").collect()
}

/// A kernel whose body has a pointer `%p0`, a divergent integer `%v0` and a divergent condition `%c`.
fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @main(ptr addrspace(1) %p0) {{
           %v0 = load volatile i32, ptr addrspace(1) %p0
           %c = icmp eq i32 %v0, 7
           {body}
           ret void
         }}\n"
    )
}

fn store(value: &str) -> String {
    format!("store volatile i32 {value}, ptr addrspace(1) %p0\n")
}

/// Modules in which a pass that recursed would go `n` calls deep.
fn deep_modules(n: usize) -> Vec<(&'static str, String)> {
    let chain = |link: &str| kernel(&(lines(n, link) + &store(&format!("%v{n}"))));
    let nest = |open: &str, close: &str| {
        let (opens, closes, core) = (lines(n, open), lines(n, close), store("1"));
        kernel(&format!("br label %in0\n{opens}in{n}:\n{core}br label %out{n}\n{closes}out0:"))
    };
    let calls = lines(n, "define i32 @f#(i32 %x) {\n%y = call i32 @f^(i32 %x)\nret i32 %y\n}");
    let addresses = lines(n, "%p^ = getelementptr i32, ptr addrspace(1) %p#, i32 1");
    let generic = lines(n, "%g^ = getelementptr i32, ptr %g#, i32 1");
    let diamonds = lines(n, "b#:\nbr i1 %c, label %s#, label %b^\ns#:\nstore i32 #, ptr addrspace(5) %a\nbr label %b^");
    vec![
        ("arithmetic", chain("%w# = mul i32 %v#, %v#\n%v^ = xor i32 %w#, %v0")),
        ("negations", chain("%f# = bitcast i32 %v# to float\n%g# = fneg float %f#\n%v^ = bitcast float %g# to i32")),
        ("sums", chain("%v^ = add nsw i32 %v#, 3")),
        ("selects", chain("%v^ = select i1 %c, i32 %v#, i32 #")),
        ("addresses", kernel(&format!("{addresses}store i32 1, ptr addrspace(1) %p{n}"))),
        (
            "generic",
            kernel(&format!("%g0 = addrspacecast ptr addrspace(1) %p0 to ptr\n{generic}store i32 1, ptr %g{n}")),
        ),
        ("branches", nest("in#:\nbr i1 %c, label %in^, label %out#", "out^:\nbr label %out#")),
        ("loops", nest("in#:\nbr label %in^", "out^:\nbr i1 %c, label %in#, label %out#")),
        (
            "variable",
            kernel(&format!(
                "%a = alloca i32, addrspace(5)\nbr label %b0\n{diamonds}b{n}:\n%x = load i32, ptr addrspace(5) %a\n{}",
                store("%x")
            )),
        ),
        (
            "calls",
            kernel(&format!("%y = call i32 @f0(i32 %v0)\n{}", store("%y")))
                + &format!("{calls}define i32 @f{n}(i32 %x) {{\nret i32 %x\n}}"),
        ),
    ]
}

#[test]
fn deep_programs_compile_on_a_small_stack() {
    for (name, source) in deep_modules(2000) {
        for chip in ["gfx1030", "cypress"] {
            // The VLIW chips have no generic pointers, and their hardware's stack of branches is short.
            let may_refuse = chip == "cypress" && ["generic", "branches", "loops"].contains(&name);
            if let Err(error) = on_a_small_stack(name, chip, source.clone()) {
                assert!(may_refuse && error.kind() != ErrorKind::Internal, "{name} on {chip}: {error}");
            }
        }
    }
}

/// Makes a module that has so much of something.
type OfSize = fn(u64) -> String;

fn copy(ty: &str) -> String {
    kernel(&format!("%x = load {ty}, ptr addrspace(1) %p0\nstore volatile {ty} %x, ptr addrspace(1) %p0"))
}

fn nested_constant(depth: u64) -> String {
    let ty = |depth: u64| format!("{}i32{}", "[1 x ".repeat(depth as usize), "]".repeat(depth as usize));
    let value = (0..depth).fold("7".to_owned(), |inner, level| format!("[{} {inner}]", ty(level)));
    kernel(&format!("store {} {value}, ptr addrspace(1) %p0", ty(depth)))
}

#[test]
fn the_last_size_within_a_limit_compiles_and_the_next_is_refused() {
    let cases: [(&str, u64, OfSize); 7] = [
        ("Nesting of types, and of constants", limits::NESTING.into(), nested_constant),
        ("Bits of an integer", limits::INT_BITS.into(), |bits| copy(&format!("i{bits}"))),
        ("Elements of a vector", limits::VECTOR_LANES.into(), |lanes| copy(&format!("<{lanes} x i8>"))),
        ("Scalars in a struct or array held as a value", limits::AGGREGATE_SCALARS.into(), |scalars| {
            kernel(&format!("%x = insertvalue [{scalars} x i32] zeroinitializer, i32 %v0, 0"))
        }),
        ("Struct and array types in a module", limits::AGGREGATE_TYPES as u64, |types| {
            kernel(&lines(types as usize, "%g# = getelementptr [^ x i8], ptr addrspace(1) %p0, i32 0"))
        }),
        ("Size of a type", u32::MAX.into(), |bytes| {
            kernel(&format!("%g = getelementptr [{bytes} x i8], ptr addrspace(1) %p0, i32 %v0"))
        }),
        ("Alignment", limits::ALIGN_LOG2.into(), |log2| {
            kernel(&format!("store i32 1, ptr addrspace(1) %p0, align {}", 1u64 << log2))
        }),
    ];
    for (what, most, module) in cases {
        on_a_small_stack(what, "gfx1030", module(most)).unwrap_or_else(|error| panic!("{what}: {error}"));
        let error = on_a_small_stack(what, "gfx1030", module(most + 1)).expect_err(what);
        assert_eq!(error.kind(), ErrorKind::Limit, "{what}: {error}");
    }
}

#[test]
fn the_manual_has_the_limits_of_the_code() {
    let manual = include_str!("../../../docs/llvm-ir.md").replace(',', "");
    for (what, most) in [
        ("Text of a module", format!("{} MiB", limits::TEXT_BYTES >> 20)),
        ("Instructions and constants in a module", limits::VALUES.to_string()),
        ("Instructions that inlining adds to a module", limits::INLINED.to_string()),
        ("Nesting of types and of constants", limits::NESTING.to_string()),
        ("Bits of an integer", limits::INT_BITS.to_string()),
        ("Elements of a vector", limits::VECTOR_LANES.to_string()),
        ("Scalars in a struct or array held as a value", limits::AGGREGATE_SCALARS.to_string()),
        ("Struct and array types in a module", limits::AGGREGATE_TYPES.to_string()),
        ("Alignment", format!("{} GiB", 1 << (limits::ALIGN_LOG2 - 30))),
    ] {
        assert!(manual.contains(&format!("| {what} | {most} |")), "{what}: {most}");
    }
}

#[test]
fn too_much_text_is_refused() {
    let error = text::Reader::new().read(&vec![0; limits::TEXT_BYTES + 1], &mut Module::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

/// Each of these is a few lines that stand for gigabytes, and the program has 2 GB of address space and 20 s of CPU.
#[test]
#[cfg(target_os = "linux")]
fn small_inputs_that_would_grow_without_bound_end_within_caps() {
    let doubling = lines(100, "define void @f#() {\ncall void @f^()\ncall void @f^()\nret void\n}");
    let huge = |variable: &str, space: u32| {
        format!("@g = addrspace({space}) {variable}\n")
            + &kernel(&format!(
                "%g = getelementptr i8, ptr addrspace({space}) @g, i32 %v0
                %x = load volatile i32, ptr addrspace({space}) %g"
            ))
    };
    let empty_types = lines(60, "%t^ = type { %t#, %t# }");
    let cases = [
        (
            "calls",
            format!("{doubling}define void @f100() {{\nfence seq_cst\nret void\n}}\n{}", kernel("call void @f0()")),
        ),
        ("constant", huge("constant [4000000000 x i8] zeroinitializer", 4)),
        ("variable", huge("global { i8, [4000000000 x i8] } { i8 1, [4000000000 x i8] zeroinitializer }", 1)),
        ("aligned", huge("constant i32 1, align 2147483648", 4)),
        ("lds", huge("global [4000000000 x i8] undef", 3)),
        ("private", kernel("%a = alloca [4000000000 x i8], addrspace(5)\nstore volatile i8 1, ptr addrspace(5) %a")),
        ("memset", kernel("call void @llvm.memset.p1.i64(ptr addrspace(1) %p0, i8 0, i64 4000000000, i1 false)")),
        ("empty-array", copy("[4000000000 x [4000000000 x {}]]")),
        ("empty-structs", format!("%t0 = type {{}}\n{empty_types}{}", copy("%t60"))),
        ("number", kernel("%4000000000 = add i32 %v0, 1")),
    ];
    let mut faults = Vec::new();
    for (name, source) in cases {
        let folder = Folder::with(&[("a.ll", &source)]);
        let line = "ulimit -v 2000000 -t 20; \"$0\" compile a.ll --mcpu gfx1030 --emit hsaco";
        let mut shell = std::process::Command::new("bash");
        let done = shell.args(["-c", line, env!("CARGO_BIN_EXE_amdgcn")]).current_dir(&folder.0).output().unwrap();
        let messages = String::from_utf8_lossy(&done.stderr);
        if !(done.status.success() || done.status.code() == Some(1) && !messages.contains("a bug in amdgcn")) {
            faults.push(format!("{name}: {}: {messages}", done.status));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn random_modules(chip: &str) -> Vec<String> {
    let chip = Chip::named(chip).unwrap();
    (0..12).map(|seed| text::print(&random::generate(chip, seed, Classes::all()).unwrap())).collect()
}

#[test]
fn the_bytes_do_not_depend_on_what_was_compiled_before() {
    // They fail in the reader, in the middle end and late in the back end, and so leave each half done.
    let failures = [
        kernel("%x = add i32 %v0, %nothing"),
        kernel("call void @f()") + "define void @f() {\ncall void @f()\nret void\n}",
        kernel("%a = alloca [400000000 x i8], addrspace(5)\nstore volatile i8 1, ptr addrspace(5) %a"),
    ];
    for chip in ["gfx600", "gfx1030", "gfx1200", "cypress"] {
        let modules = random_modules(chip);
        let fresh: Vec<_> = modules.iter().map(|source| Driver::new(chip).compile(source).unwrap()).collect();
        let mut driver = Driver::new(chip);
        for index in (0..modules.len()).chain((0..modules.len()).rev()) {
            assert!(driver.compile(&modules[index]).unwrap() == fresh[index], "seed {index} on {chip}");
            if let Some(failure) = failures.get(index % 4) {
                driver.compile(failure).expect_err(failure);
            }
        }
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_run_or_the_threads() {
    let modules = random_modules("gfx1100");
    let names: Vec<_> = (0..modules.len()).map(|seed| format!("{seed}.ll")).collect();
    let folder =
        Folder::with(&names.iter().zip(&modules).map(|(name, text)| (&name[..], &text[..])).collect::<Vec<_>>());
    for jobs in [1, 2, 7] {
        folder.expect(0, &format!("compile {} --mcpu gfx1100 --jobs {jobs} --out-dir {jobs}", names.join(" ")));
    }
    for (seed, source) in modules.iter().enumerate() {
        let here = Driver::new("gfx1100").compile(source).unwrap();
        assert!([1, 2, 7].iter().all(|jobs| folder.read(&format!("{jobs}/{seed}.o")) == here), "seed {seed}");
    }
}
