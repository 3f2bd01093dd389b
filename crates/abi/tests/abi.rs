//! Holds each header to a record of all that a compiled caller depends on: constants, enum values, signatures, and the
//! types, sizes and offsets of fields on 64-bit and 32-bit x86. bindgen finds them, so they are what clang sees.
//!
//! `AMDGCN_RECORD=1` writes the records again. A line that then goes, other than the size of a struct that is passed
//! with its size, breaks callers and needs a new soname.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

/// Rust declarations, with a space after each token.
fn bindings(header: &str, target: &str) -> String {
    // libclang may be installed without its own stddef.h.
    let compiler_headers = Command::new("cc").arg("-print-file-name=include").output().unwrap().stdout;
    let compiler_headers = String::from_utf8(compiler_headers).unwrap();
    let builder = bindgen::builder()
        .header(header)
        .clang_args(["-target", target, "-ffreestanding", "-nostdinc", "-isystem", compiler_headers.trim()])
        .detect_include_paths(false)
        .allowlist_file(header)
        .size_t_is_usize(true)
        .prepend_enum_name(false)
        .generate_comments(false)
        .formatter(bindgen::Formatter::None);
    builder.generate().unwrap().to_string().replace(":: std :: os :: raw :: ", "")
}

/// What stands between each `open` and the next `close`.
fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).map(move |rest| rest.split_once(close).unwrap().0.trim())
}

/// Such as `Size of amdgcn_error` with `512`, from bindgen's own assertions.
fn layout(bindings: &str) -> impl Iterator<Item = (&str, &str)> {
    between(bindings, "[\"", "usize]")
        .map(|check| (check.split_once('"').unwrap().0, check.rsplit_once("- ").unwrap().1))
}

fn facts(header: &str) -> BTreeSet<String> {
    let [wide, narrow] = ["x86_64", "i686"].map(|machine| bindings(header, &format!("{machine}-unknown-linux-gnu")));
    let mut facts = BTreeSet::new();
    for kind in ["const", "type", "fn"] {
        facts.extend(between(&wide, &format!("pub {kind} "), " ;").map(|item| format!("{kind} {item}")));
    }
    for (name, fields) in between(&wide, "pub struct ", "}").map(|item| item.split_once(" {").unwrap()) {
        let fields = fields.split(" pub ").skip(1);
        facts.extend(fields.map(|field| format!("field {name}::{}", field.trim_end_matches([' ', ',']))));
    }
    for ((what, on_wide), (same, on_narrow)) in layout(&wide).zip(layout(&narrow)) {
        assert_eq!(what, same);
        facts.insert(format!("{what}: {on_wide}, and {on_narrow} on i686"));
    }
    facts
}

#[test]
fn the_headers_have_the_recorded_abi() {
    for library in ["amdgcn", "amdgcn-sim"] {
        let (found, record) = (facts(&format!("../../include/{library}.h")), format!("{library}.txt"));
        if std::env::var_os("AMDGCN_RECORD").is_some() {
            fs::write(&record, found.iter().map(|fact| format!("{fact}\n")).collect::<String>()).unwrap();
        }
        let recorded: BTreeSet<_> = fs::read_to_string(&record).unwrap().lines().map(String::from).collect();
        let (lost, new): (Vec<_>, Vec<_>) =
            (recorded.difference(&found).collect(), found.difference(&recorded).collect());
        assert!(found == recorded, "{library}.h has lost {lost:#?} and gained {new:#?}; AMDGCN_RECORD=1 accepts that");
    }
}
