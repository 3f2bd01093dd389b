//! Runs every module in `programs/` as IR and as machine code, on a chip of each generation, plain and under stress.
//!
//! A line `; chips: gfx900 gfx1030` in a module limits it to those chips.

mod common;

use common::check_everywhere;
use std::fs;

#[test]
fn every_program_gives_the_interpreters_results() {
    let paths = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths
        .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap()))
        .collect();
    check_everywhere(&programs, &["", " --stress"]);
}
