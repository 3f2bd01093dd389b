//! What the program tells its user: help, the table of chips, progress, the head of a listing and the manual.

mod common;

use amdgcn::target::Chip;
use common::{Folder, SHADER};
use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

/// A kernel that keeps `values` floats in registers, in groups of 64 that share `lds` bytes.
fn kernel(values: u32, lds: u32) -> String {
    let each = |line: fn(u32) -> String| (0..values).map(line).collect::<String>();
    let loads = each(|n| format!("  %v{n} = load volatile float, ptr addrspace(1) %p\n"));
    let stores = each(|n| format!("  store volatile float %v{n}, ptr addrspace(1) %p\n"));
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"
@shared = internal addrspace(3) global [{lds} x i8] undef, align 4
define amdgpu_kernel void @scale(ptr addrspace(1) %data, float %factor) \"amdgpu-flat-work-group-size\"=\"64,64\" {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %data, i32 %id
  store volatile float %factor, ptr addrspace(3) @shared
{loads}{stores}  ret void
}}"
    )
}

fn subcommands(folder: &Folder) -> Vec<String> {
    let help = folder.print("--help");
    let rows = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = rows.map_while(|row| row.split_whitespace().next()).filter(|&name| name != "help");
    names.map(String::from).collect()
}

/// Runs a line of shell with the program on the PATH.
fn shell(folder: &Folder, line: &str) -> Command {
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_amdgcn"));
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.args(["-ec", line]).current_dir(&folder.0).env("PATH", path).env("TERM", "xterm");
    command
}

#[test]
fn every_subcommand_has_examples_and_they_run() {
    let (kernel, data) = (kernel(1, 4), "\0".repeat(1024));
    let shader = format!("target triple = \"amdgcn--\"\n{SHADER}");
    let files = [("shader.ll", &shader[..]), ("shaders/a.ll", SHADER), ("kernel.ll", &kernel), ("in.bin", &data)];
    let folder = Folder::with(&files);
    folder.expect(0, "compile shader.ll --mcpu gfx1030 --emit asm");
    let mut ran = 0;
    for name in subcommands(&folder) {
        let help = folder.print(&format!("{name} --help")).replace("\\\n", "");
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("{name} has no examples"));
        // tools/test-docs runs `exec`, which needs the plugins.
        let is_at_hand = |line: &&str| !["exec", "man -l"].iter().any(|word| line.contains(word));
        for line in examples.lines().filter(is_at_hand) {
            let line = match line.split_once(" --count ") {
                _ if !line.contains("fuzz") => line.to_owned(),
                Some((head, rest)) => format!("{head} --count 2{}", rest.trim_start_matches(char::is_numeric)),
                None => format!("{line} --count 2"),
            };
            let done = shell(&folder, &line).output().unwrap();
            assert!(done.status.success(), "{line}: {}", String::from_utf8_lossy(&done.stderr));
            ran += 1;
        }
    }
    assert!(ran >= 16, "{ran}");
}

#[test]
fn the_table_has_every_chip_with_its_family_and_products() {
    let table = Folder::with(&[]).print("targets");
    let rows: Vec<Vec<_>> =
        table.lines().map(|line| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect()).collect();
    assert!(rows[1..].iter().map(|row| row[0]).eq(Chip::all().map(|chip| chip.name)));
    assert!(rows.contains(&vec!["gfx1030", "RDNA 2", "32, 64", "navi21", "RX 6800, RX 6900 XT"]), "{table}");
    assert!(rows.contains(&vec!["cedar", "Evergreen", "32", "palm", "HD 5450, HD 6310"]), "{table}");
}

#[test]
fn the_manual_has_every_subcommand_and_option() {
    let folder = Folder::with(&[]);
    let page = folder.print("manual").replace("\\-", "-");
    for name in subcommands(&folder) {
        let section = page.split(".SH ").find(|part| part.starts_with(&format!("\"AMDGCN {}\"", name.to_uppercase())));
        let (section, help) = (section.unwrap(), folder.print(&format!("{name} -h")));
        let is_option =
            |word: &&str| word.starts_with("--") && word.bytes().all(|b| b == b'-' || b.is_ascii_lowercase());
        help.split_whitespace().filter(is_option).for_each(|option| assert!(section.contains(option), "{option}"));
    }
}

#[test]
fn bash_completes_the_names_of_chips() {
    let line = "source <(amdgcn manual --completions bash)
        COMP_WORDS=(amdgcn compile --mcpu navi3) COMP_CWORD=3
        _amdgcn amdgcn navi3 --mcpu
        echo ${COMPREPLY[*]}";
    let done = shell(&Folder::with(&[]), line).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&done.stdout), "navi31 navi32 navi33\n");
}

/// The batch is long because its first file is a pipe that we are slow to fill. `script` stands for a terminal.
#[test]
#[cfg(target_os = "linux")]
fn a_long_batch_shows_progress_only_at_a_terminal() {
    let batch = "amdgcn compile slow.ll a.ll b.ll --mcpu gfx1030 --jobs 1";
    for (line, has_bar) in [(format!("script -qec '{batch}' /dev/null"), true), (format!("{batch} 2>&1"), false)] {
        let folder = Folder::with(&[("a.ll", SHADER), ("b.ll", SHADER)]);
        assert!(shell(&folder, "mkfifo slow.ll").status().unwrap().success());
        let child = shell(&folder, &line).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let mut pipe = File::options().write(true).open(folder.0.path().join("slow.ll")).unwrap();
        std::thread::sleep(Duration::from_millis(600));
        pipe.write_all(SHADER.as_bytes()).unwrap();
        drop(pipe);
        let shown = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert!(if has_bar { shown.contains("1/3 files") } else { shown.is_empty() }, "{shown:?}");
        assert!(fs::exists(folder.0.path().join("b.o")).unwrap());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_run_of_the_fuzzer_shows_progress() {
    let folder = Folder::with(&[("slow-llc", "#!/bin/sh\nsleep 0.3\nexec llc-22 \"$@\"\n")]);
    let line = "chmod +x slow-llc; script -qec 'amdgcn fuzz --mcpu gfx1030 --count 3 --llc ./slow-llc' /dev/null";
    let shown = String::from_utf8(shell(&folder, line).stdin(Stdio::null()).output().unwrap().stdout).unwrap();
    assert!(shown.contains("/3 shaders") && shown.contains("total: 3 passed"), "{shown:?}");
}

#[test]
fn a_listing_says_what_limits_occupancy_and_llvm_agrees() {
    for (chip, attribute, values, lds, occupancy) in [
        ("gfx900", "", 1, 4, "10 of 10 waves, the most that a SIMD holds"),
        ("gfx900", "", 70, 4, "3 of 10 waves, limited by VGPRs (more waves need at most 64)"),
        ("gfx900", "", 1, 8192, "2 of 10 waves, limited by LDS"),
        ("gfx1030", "", 1, 8192, "8 of 16 waves, limited by LDS"),
        ("gfx1030", "\"target-features\"=\"+cumode\"", 1, 20000, "3 of 16 waves, limited by LDS"),
    ] {
        let folder = Folder::with(&[("k.ll", &kernel(values, lds).replace(" {\n", &format!(" {attribute} {{\n")))]);
        let listing = folder.print(&format!("compile k.ll --mcpu {chip} --emit asm -o -"));
        assert!(listing.starts_with(&format!("; scale for {chip}, wave")), "{listing}");
        assert!(listing.contains(&format!("{lds} of LDS for each group\n;   occupancy  {occupancy}\n")), "{listing}");

        let theirs = shell(&folder, &format!("llc-22 -mcpu={chip} k.ll -o -")).output().unwrap().stdout;
        let (theirs, waves) = (String::from_utf8(theirs).unwrap(), occupancy.split(' ').next().unwrap());
        assert!(theirs.contains(&format!("; Occupancy: {waves}\n")), "{occupancy}\n{theirs}");
    }
}
