//! `amdgcn fuzz`, and the generator and the reducer behind it.

mod common;

use amdgcn::ir::{Gpu, Intrinsic, Module, Op};
use amdgcn::target::{CHIPS, Chip};
use amdgcn::text::print;
use amdgcn_sim::random::{Classes, generate, reduce};
use common::Folder;

fn chip() -> &'static Chip {
    Chip::named("gfx1030").unwrap()
}

#[test]
fn every_chip_gets_sound_shaders_that_depend_only_on_the_seed() {
    for (seed, chip) in (0..400).zip(CHIPS.iter().cycle()) {
        let [first, second] = [(); 2].map(|()| print(&generate(chip, seed, Classes::all()).unwrap()));
        assert_eq!(first, second);
    }
}

#[test]
fn a_class_appears_unless_it_is_switched_off() {
    for (class, mark) in [
        (Classes::PIXEL, "amdgpu_ps"),
        (Classes::KERNEL, "amdgpu_kernel"),
        (Classes::PRODUCTS, "dot"),
        (Classes::SWITCHES, "switch"),
        (Classes::DOUBLE, "double"),
        (Classes::DIVISION, "div "),
        (Classes::WHOLE_WAVE, "strict.wwm"),
        (Classes::DISCARD, "wqm.demote"),
        (Classes::LDS, "addrspace(3)"),
        (Classes::ATOMICS, "atomicrmw"),
        (Classes::PRIVATE, "alloca"),
    ] {
        let appears = |classes| (0..100).any(|seed| print(&generate(chip(), seed, classes).unwrap()).contains(mark));
        assert!(appears(Classes::all()) && !appears(Classes::all() - class), "{class:?}");
    }
}

#[test]
fn the_reducer_keeps_little_more_than_the_cause() {
    let is_ballot = |op| matches!(op, Op::Intrinsic(Intrinsic::Gpu(Gpu::Ballot), _));
    let has_ballot = |module: &Module| print(module).contains("= call i64 @llvm.amdgcn.ballot");
    let lines = |module: &Module| print(module).lines().filter(|line| line.starts_with("  ")).count();
    // Any edit also drops what nothing uses.
    let uses_ballot = |module: &Module| {
        let mut is_kept = false;
        reduce(module, |edited| {
            is_kept = is_kept || has_ballot(edited);
            false
        });
        is_kept
    };
    let modules = (0..).map(|seed| generate(chip(), seed, Classes::all()).unwrap());
    for module in modules.filter(|module| has_ballot(module) && module.blocks.len() > 8 && uses_ballot(module)).take(3)
    {
        let reduced = reduce(&module, has_ballot);
        assert!(lines(&module) > 60 && lines(&reduced) < 16, "{}", print(&reduced));
        assert!(reduced.values.values().any(|inst| is_ballot(inst.op)));
    }
}

#[test]
fn our_code_of_random_shaders_passes() {
    for chip in ["gfx600", "gfx1030", "gfx1200"] {
        let text = Folder::with(&[]).print(&format!("fuzz --mcpu {chip} --count 100"));
        assert!(text.starts_with("total: 100 passed"), "{text}");
    }
}

#[test]
fn the_check_passes_llvms_code_of_random_shaders() {
    for (chip, count) in [("gfx1030", 12), ("gfx1100", 20), ("gfx1151", 20), ("gfx1200", 20)] {
        let text = Folder::with(&[]).print(&format!("fuzz --mcpu {chip} --count {count} --llc llc-22"));
        assert!(text.starts_with(&format!("total: {count} passed")), "{text}");
    }
}

#[test]
fn a_failure_is_reduced_and_written() {
    let folder = Folder::with(&[]);
    folder.expect(1, "fuzz --mcpu gfx600 --seed 5 --count 1 --llc false --out-dir found");
    let reduced = String::from_utf8(folder.read("found/gfx600-5.ll")).unwrap();
    assert!(reduced.contains("; amdgcn check FILE --mcpu gfx600 --seed 5") && reduced.contains("b0:\n  ret void"));
}
