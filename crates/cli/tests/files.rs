//! Input as people really have it gives the same code as a clean file, or a message with the cause and a way forward.

mod common;

use common::{Folder, SHADER};
use object::{Object, ObjectSymbol, SymbolKind};
use std::fs;

const MODULE: &str = "; A loop and a call.
target triple = \"amdgcn-mesa-mesa3d\"

define float @twice(float %x) {
  %y = fadd float %x, %x ; the sum
  ret float %y
}

define amdgpu_vs float @main(float %x, i32 inreg %count) #0 {
entry:
  br label %again
again:
  %round = phi i32 [ 0, %entry ], [ %next, %again ]
  %value = phi float [ %x, %entry ], [ %doubled, %again ]
  %doubled = call float @twice(float %value)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %again, label %done
done:
  ret float %doubled
}

attributes #0 = { \"target-features\"=\"+wavefrontsize64\" }
";

fn renamed(names: &[(&str, &str)]) -> String {
    names.iter().fold(MODULE.into(), |text, (old, new)| text.replace(old, new))
}

/// The same text as other editors and systems save it.
fn as_saved(text: &str) -> Vec<(&'static str, String)> {
    vec![
        ("crlf", text.replace('\n', "\r\n")),
        ("cr", text.replace('\n', "\r")),
        ("bom", format!("\u{feff}{text}")),
        ("no-final-newline", text.trim_end().into()),
        ("final-comment", format!("{text}; the end")),
        ("tabs", text.replace(' ', "\t")),
        ("trailing-space", text.replace('\n', " \t\n\n")),
        ("comments", text.replace('\n', " ; комментарий 注释 تعليق \"🙂\n")),
    ]
}

#[test]
fn a_module_gives_the_same_object_however_it_is_spelled() {
    let mut forms = as_saved(MODULE);
    let quoted = [("%again", "%\"a ; b\""), ("again:", "\"a ; b\":"), ("%next", "%\"\\22\""), ("@twice", "@\"2 x\"")];
    let scripts = [("%done", "%\"終\""), ("done:", "\"終\":"), ("%value", "%\"значение\""), ("@twice", "@\"διπλό\"")];
    let numbers = [("%entry", "%1"), ("entry:", "1:"), ("%count", "%0"), ("%round", "%2"), ("@twice", "@0")];
    forms.extend([
        ("quoted", renamed(&quoted)),
        ("scripts", renamed(&scripts)),
        ("numbered", renamed(&numbers)),
        ("quoted-once", MODULE.replace("%next =", "%\"n\\65xt\" =").replace("@main", "@\"main\"")),
    ]);
    let folder = Folder::with(&[("clean.ll", MODULE)]);
    folder.expect(0, "compile clean.ll --mcpu gfx1030");
    for (form, text) in forms {
        folder.write(form, text);
        folder.expect(0, &format!("compile {form} --mcpu gfx1030"));
        assert!(folder.read(&format!("{form}.o")) == folder.read("clean.o"), "{form}");
    }
    for chip in ["GFX1030", "Gfx1030", "Navi21"] {
        let piped = fs::File::open(folder.0.path().join("crlf")).unwrap();
        let done = folder.command(&format!("compile - --mcpu {chip}")).stdin(piped).output().unwrap();
        assert!(done.stdout == folder.read("clean.o"), "{chip}");
    }
}

#[test]
fn assembly_gives_the_same_code_however_it_was_saved() {
    let folder = Folder::with(&[("a.ll", MODULE)]);
    folder.expect(0, "compile a.ll --mcpu gfx900 --emit raw");
    for (form, text) in as_saved(&folder.print("compile a.ll --mcpu gfx900 --emit asm -o -")) {
        folder.write(form, text);
        folder.expect(0, &format!("asm {form} --mcpu gfx900 -o again.bin"));
        assert_eq!(folder.read("again.bin"), folder.read("a.bin"), "{form}");
    }
}

#[test]
fn what_cannot_be_compiled_is_named_with_a_way_forward() {
    let foreign = format!("target triple = \"nvptx64-nvidia-cuda\"\n{SHADER}");
    let inputs: [(&[u8], _); 9] = [
        (b"BC\xc0\xde\x35\x14\0\0", ["LLVM bitcode", "llvm-dis"]),
        (b"\x03\x02\x23\x07\0\0\x01\0", ["SPIR-V", "RADV_DEBUG"]),
        (b"; SPIR-V\n; Version: 1.0\nOpCapability Shader\n", ["SPIR-V", "RADV_DEBUG"]),
        (b"\xef\xbb\xbf#version 450\r\nvoid main() {}\r\n", ["GLSL", "RADV_DEBUG"]),
        (b"/* A licence. */\n#version 450\nvoid main() {}\n", ["GLSL", "RADV_DEBUG"]),
        (b"// A kernel.\nkernel void f() {}\n", ["OpenCL C", "clang -S -emit-llvm"]),
        (foreign.as_bytes(), ["nvptx64-nvidia-cuda", "make it for amdgcn"]),
        (b"\x1b[34mdefine\x1b[0m void @f() {", ["colour codes", "without them"]),
        (b"", ["input: ", "no shader and no kernel"]),
    ];
    let folder = Folder::with(&[("a.ll", SHADER), ("old.o", "old")]);
    for (bytes, wanted) in inputs {
        folder.write("input", bytes);
        for output in ["old.o", "new.o"] {
            let messages = folder.expect(1, &format!("compile input --mcpu gfx1030 -o {output}"));
            assert!(wanted.iter().all(|part| messages.contains(part)), "{messages}");
        }
    }
    for (chip, wanted) in [
        ("gfx9000", ["unknown chip 'gfx9000'", "gfx900, "]),
        ("gfx90a", ["CDNA", "llc"]),
        ("GFX942:sramecc+:xnack-", ["CDNA", "llc"]),
        ("gfx906:xnack-", ["settings", "give 'gfx906' alone"]),
    ] {
        let messages = folder.expect(2, &format!("compile a.ll --mcpu {chip} -o old.o"));
        assert!(wanted.iter().all(|part| messages.contains(part)), "{messages}");
    }
    assert_eq!(folder.list("."), ["a.ll", "input", "old.o"]);
    assert_eq!(folder.read("old.o"), b"old");
}

/// A limit on the size of files stands for a full disk.
#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_no_part_of_a_file() {
    let folder = Folder::with(&[("a.ll", SHADER), ("old.o", "old")]);
    for output in ["old.o", "new.o"] {
        let line = format!("trap '' XFSZ; ulimit -f 0; \"$0\" compile a.ll --mcpu gfx1030 -o {output}");
        let mut shell = std::process::Command::new("sh");
        let done = shell.args(["-c", &line, env!("CARGO_BIN_EXE_amdgcn")]).current_dir(&folder.0).output().unwrap();
        assert!(done.status.code() == Some(1) && String::from_utf8_lossy(&done.stderr).contains("cannot write"));
    }
    assert_eq!(folder.list("."), ["a.ll", "old.o"]);
    assert_eq!(folder.read("old.o"), b"old");
}

#[test]
fn the_names_of_several_functions_stay_names() {
    let names = ["plain", "ядро", "a b", "x\ns_endpgm", "x\rs_endpgm", "s_endpgm", "v0", "1", ".L4", "\x1b[2J", "\"\\"];
    let define = |name: &str| {
        let escaped: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
        format!("define amdgpu_kernel void @\"{escaped}\"() {{\n  ret void\n}}\n")
    };
    let folder = Folder::with(&[("a.ll", &names.map(define).concat())]);
    for form in ["hsaco", "raw", "asm"] {
        folder.expect(0, &format!("compile a.ll --mcpu gfx900 --emit {form}"));
    }
    let bytes = folder.read("a.hsaco");
    let file = object::File::parse(&bytes[..]).unwrap();
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let found: std::collections::BTreeSet<_> = functions.map(|symbol| symbol.name().unwrap()).collect();
    assert_eq!(found, names.into());
    // The emulator finds a kernel by its name in the metadata.
    for name in names {
        let mut command = folder.command("run a.hsaco --mcpu gfx900 --grid 1 --group 1 --kernel");
        assert!(command.arg(name).status().unwrap().success(), "{name:?}");
    }

    let listing = String::from_utf8(folder.read("a.s")).unwrap();
    assert!(listing.contains("; ядро for gfx900") && !listing.contains(['\x1b', '\r']), "{listing}");
    folder.expect(0, "asm a.s --mcpu gfx900 -o again.bin");
    assert_eq!(folder.read("again.bin"), folder.read("a.bin"));
}
