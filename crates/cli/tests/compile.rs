//! `amdgcn compile` as a user meets it: files, messages and exit statuses.

mod common;

use common::{Folder, SHADER};

use std::io::Write;
use std::process::Stdio;

const BAD: &str = "define amdgpu_vs float @main(float %x) {\n  %y = frob float %x, 1.0\n  ret float %y\n}\n";

#[test]
fn an_error_shows_its_place_however_the_file_was_saved() {
    for text in [BAD.to_owned(), format!("\u{feff}{}", BAD.replace('\n', "\r\n")), BAD.replace('\n', "\r")] {
        let messages = Folder::with(&[("bad.ll", &text)]).expect(1, "compile bad.ll --mcpu gfx1030");
        assert!(messages.starts_with("error: ") && messages.lines().next().unwrap().contains("frob"), "{messages}");
        assert!(messages.contains("bad.ll:2:8\n") && messages.contains("%y = frob float %x, 1.0\n"), "{messages}");
    }
}

#[test]
fn a_bad_file_stops_no_other_and_spoils_no_output() {
    let folder =
        Folder::with(&[("a.ll", BAD), ("b.ll", BAD), ("c.frag.ll", SHADER), ("d.txt", SHADER), ("out/a.ll", "old")]);
    let messages =
        folder.expect(1, "compile a.ll b.ll missing.ll c.frag.ll d.txt -mcpu=NAVI21 --emit llvm --out-dir out");
    assert_eq!(messages.matches("error: ").count(), 3, "{messages}");
    assert!(messages.contains("cannot read missing.ll"), "{messages}");
    assert_eq!(folder.list("out"), ["a.ll", "c.frag.ll", "d.txt.ll"]);
    assert_eq!(folder.read("out/a.ll"), b"old");

    folder.expect(0, "compile d.txt --mcpu gfx600 --emit llvm -o out/a.ll");
    assert_eq!(folder.list("out").len(), 3);
    assert_eq!(folder.read("out/a.ll"), folder.read("out/d.txt.ll"));
}

#[test]
fn wrong_usage_is_refused_before_anything_is_written() {
    let folder = Folder::with(&[("a.ll", SHADER), ("other/a.ll", SHADER)]);
    for (arguments, cause) in [
        ("a.ll other/a.ll --mcpu gfx600 --out-dir out", "a.ll and other/a.ll would both write out/a.o"),
        ("a.ll --mcpu gfx600 --stats other/../a.o", "a.ll and --stats would both write"),
        ("./a.ll --mcpu gfx600 --emit llvm", "would overwrite an input"),
        ("a.ll other/a.ll --mcpu gfx600 -o a.o", "--out-dir"),
        ("- - --mcpu gfx600", "would both write"),
        ("a.ll --mcpu gfx42", "gfx1030"),
        ("a.ll --mcpu gfx600 --jobs 0", "--jobs"),
        ("a.ll", "--mcpu"),
    ] {
        let messages = folder.expect(2, &format!("compile {arguments}"));
        assert!(messages.contains(cause), "{arguments}: {messages}");
    }
    assert_eq!(folder.list("."), ["a.ll", "other"]);
    assert_eq!(folder.read("a.ll"), SHADER.as_bytes());
}

#[test]
#[cfg(unix)]
fn a_link_to_the_input_is_no_output() {
    let folder = Folder::with(&[("a.ll", SHADER)]);
    std::os::unix::fs::symlink("a.ll", folder.0.path().join("link")).unwrap();
    for files in ["a.ll -o link", "link -o a.ll"] {
        assert!(folder.expect(2, &format!("compile {files} --mcpu gfx600")).contains("overwrite an input"));
    }
    assert_eq!(folder.read("a.ll"), SHADER.as_bytes());
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::with(&[("a.ll", SHADER)]);
    folder.expect(0, "compile a.ll --mcpu gfx600 --emit llvm -o b.ll");
    let mut command = folder.command("compile - --mcpu gfx600 --emit llvm");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(SHADER.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, folder.read("b.ll"));
}

#[test]
fn a_closed_pipe_is_a_quiet_failure() {
    let folder = Folder::with(&[("a.ll", SHADER)]);
    for line in ["compile a.ll --mcpu gfx600 --emit llvm -o -", "targets", "--help"] {
        let (_, closed) = std::io::pipe().unwrap();
        let done = folder.command(line).stdout(closed).output().unwrap();
        assert_eq!((done.status.code(), done.stderr), (Some(1), Vec::new()), "{line}");
    }
}

#[test]
fn names_stay_names_in_the_statistics() {
    let folder = Folder::with(&[("=1+1.ll", SHADER), ("tab\t\"é\".ll", SHADER)]);
    folder
        .expect(0, "compile =1+1.ll tab\t\"é\".ll --mcpu gfx600 --emit llvm --out-dir out --stats stats.tsv --jobs 2");
    let table = folder.read("stats.tsv");
    let rows = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(&table[..]).into_records();
    let names: Vec<_> = rows.map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(names, ["./=1+1.ll", "tab\t\"é\".ll"]);
}

#[test]
fn every_form_holds_the_same_code_whatever_the_number_of_jobs() {
    let folder = Folder::with(&[("a.ll", SHADER), ("b.ll", &SHADER.replace("fadd", "fmul").replace("1.0", "3.0"))]);
    folder.expect(0, "compile a.ll b.ll --mcpu gfx1030 --jobs 1 --stats stats.tsv");
    folder.expect(0, "compile b.ll a.ll --mcpu gfx1030 --jobs 2 --out-dir parallel --verify");
    assert_eq!(folder.read("b.o"), folder.read("parallel/b.o"));

    folder.expect(0, "compile b.ll --mcpu gfx1030 --emit raw");
    folder.expect(0, "compile b.ll --mcpu gfx1030 --emit asm");
    folder.expect(0, "asm b.s --mcpu gfx1030 -o assembled.bin");
    let code = folder.read("b.bin");
    assert_eq!(code, folder.read("assembled.bin"));
    assert!(folder.read("b.o").windows(code.len()).any(|bytes| bytes == code));

    let table = String::from_utf8(folder.read("stats.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split('\t').collect()).collect();
    let column = |name| rows[2][rows[0].iter().position(|&heading| heading == name).unwrap()];
    assert_eq!([column("file"), column("bytes"), column("waves")], ["b.ll", &code.len().to_string(), "16"]);
}

#[test]
fn raw_code_names_the_symbols_that_it_lacks() {
    let source = "@ring = external addrspace(3) global i32
        define amdgpu_cs void @main(i32 %x) {
          store i32 %x, ptr addrspace(3) @ring
          ret void
        }";
    let messages = Folder::with(&[("a.ll", source)]).expect(0, "compile a.ll --mcpu gfx600 --emit raw");
    assert!(messages.starts_with("warning: a.ll: ") && messages.contains("ring"), "{messages}");
}
