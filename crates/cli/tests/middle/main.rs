//! The middle end. `programs.rs` runs `programs/middle_*.ll`; here they are held to what the passes should make of them.

mod random;

use amdgcn::ir::Module;
use amdgcn::target::Chip;
use amdgcn::{Compiler, ErrorKind, Options, Result, text};
use amdgcn_sim::check::{self, Effort, Settings, Verdict};
use std::fs;

fn compiler(chip: &str) -> Compiler {
    Compiler::new(Chip::named(chip).unwrap())
}

fn read(source: &str) -> Module {
    let mut module = Module::default();
    text::Reader::new().read(source.as_bytes(), &mut module).unwrap_or_else(|error| panic!("{error}:\n{source}"));
    module
}

fn optimised(source: &str) -> Result<String> {
    compiler("gfx1030").optimise(&read(source), &Options { verify: true, ..Options::default() }).map(text::print)
}

/// A line `; optimised: 2 load i32` counts the lines with that text, and `... before phi` those before the first `phi`.
#[test]
fn programs_come_out_as_their_comments_say() {
    let mut expectations = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap() {
        let source = fs::read_to_string(entry.unwrap().path()).unwrap();
        for expectation in source.lines().filter_map(|line| line.strip_prefix("; optimised: ")) {
            let (count, pattern) = expectation.split_once(' ').unwrap();
            let (pattern, end) = pattern.split_once(" before ").unwrap_or((pattern, "\0"));
            let result = optimised(&source).unwrap();
            let found = result.lines().take_while(|line| !line.contains(end)).filter(|line| line.contains(pattern));
            assert_eq!(found.count().to_string(), count, "{expectation}:\n{result}");
            expectations += 1;
        }
    }
    assert!(expectations > 0);
}

#[test]
fn a_module_with_nothing_to_do_is_not_copied() {
    let module =
        read("define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n store i32 0, ptr addrspace(1) %p\n ret void\n}");
    assert!(std::ptr::eq(compiler("gfx1030").optimise(&module, &Options::default()).unwrap(), &module));
}

#[test]
fn a_constant_argument_is_read_by_the_scalar_unit_even_after_a_store() {
    for (qualities, vector_loads) in [("noalias readonly", 0), ("readonly", 1)] {
        let module = read(&format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) {qualities} %in) {{
               store volatile i32 0, ptr addrspace(1) %out
               %at = getelementptr i32, ptr addrspace(1) %in, i32 5
               %x = load i32, ptr addrspace(1) %at
               store i32 %x, ptr addrspace(1) %out
               ret void
             }}"
        ));
        let program = compiler("gfx1030").compile(&module, &Options { listing: true, ..Options::default() }).unwrap();
        assert_eq!(program.listing.unwrap().matches("global_load").count(), vector_loads, "{qualities}");
    }
}

#[test]
fn what_cannot_be_inlined_is_refused_by_name() {
    for (functions, message) in [
        ("declare void @f(i32)", "'f' is called, but the module does not define it"),
        ("define void @f(i32 %n) {\n call void @f(i32 %n)\n ret void\n}", "'f' is recursive"),
        ("define void @f(i32 %n) {\n call amdgpu_kernel void @k(i32 %n)\n ret void\n}", "'k' is recursive"),
        (
            "define void @f(i32 %n) {\n %a = alloca i32, i32 %n\n ret void\n}",
            "'f' allocates private memory dynamically",
        ),
    ] {
        let source =
            format!("{functions}\ndefine amdgpu_kernel void @k(i32 %n) {{\n call void @f(i32 %n)\n ret void\n}}");
        let error = optimised(&source).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(message), "{error}");
    }
}

/// Functions that each call the next so many times.
fn call_chain(depth: usize, calls: usize) -> String {
    let function = |level: usize| {
        let body = format!(" call void @f{}()\n", level + 1).repeat(if level < depth { calls } else { 0 });
        format!("define {} void @f{level}() {{\n{body} ret void\n}}\n", if level == 0 { "amdgpu_kernel" } else { "" })
    };
    (0..=depth).map(function).collect()
}

#[test]
fn growth_is_bounded_but_depth_is_not() {
    let error = optimised(&call_chain(100, 2)).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.message().contains("'f0'"), "{error}");
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let result = small_stack.spawn(|| optimised(&call_chain(20_000, 1))).unwrap().join().unwrap();
    assert!(!result.unwrap().contains("call "));
}

/// `AMDGCN_SEEDS` asks for a longer run.
#[test]
fn random_programs_give_the_interpreters_results() {
    let seeds = std::env::var("AMDGCN_SEEDS").map_or(30, |count| count.parse().unwrap());
    let (mut warm, mut passes) = ([compiler("gfx1030"), compiler("gfx600")], 0);
    for seed in 0..seeds {
        let has_flat = seed % 3 != 0;
        let (source, warm) = (random::program(seed, has_flat), &mut warm[usize::from(!has_flat)]);
        let (module, options) = (read(&source), Options::default());
        let report = check::compiled(warm, &module, &options, Settings { seed, effort: Effort::QUICK });
        match report.map(|report| report.verdict) {
            Ok(Verdict::Pass) => passes += 1,
            Ok(Verdict::Inconclusive(_)) => {}
            failure => panic!("seed {seed}: {failure:?}\n{source}"),
        }
        let cold = Compiler::new(warm.chip()).compile(&module, &options).unwrap();
        assert_eq!(warm.compile(&module, &options).unwrap().code, cold.code, "seed {seed} depends on earlier modules");
    }
    assert!(10 * passes >= 9 * seeds, "only {passes} of {seeds} were conclusive");
}
