//! Runs every module in `programs/` as IR and as machine code, on a chip of each generation, plain and under stress.
//!
//! A line `; chips: gfx900 gfx1030` in a module limits it to those chips.

mod common;

use common::Folder;
use std::fs;

const CHIPS: [&str; 6] = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030"];

#[test]
fn every_program_gives_the_interpreters_results() {
    let paths = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths
        .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap()))
        .collect();
    let folder = Folder::with(&programs.iter().map(|(name, text)| (&name[..], &text[..])).collect::<Vec<_>>());
    for chip in CHIPS {
        let suits =
            |text: &str| text.lines().find(|line| line.starts_with("; chips:")).is_none_or(|line| line.contains(chip));
        let names: Vec<_> = programs.iter().filter(|(_, text)| suits(text)).map(|(name, _)| &name[..]).collect();
        for flags in ["", " --stress"] {
            let output = folder.command(&format!("check {} --mcpu {chip}{flags}", names.join(" "))).output().unwrap();
            let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
            assert_eq!(
                report.lines().filter(|line| line.starts_with("pass ")).count(),
                names.len(),
                "{chip}{flags}:\n{report}"
            );
        }
    }
}
