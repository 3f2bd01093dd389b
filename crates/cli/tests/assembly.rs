//! `amdgcn asm` and `amdgcn disasm` as a user meets them, with llvm-mc as the witness.

mod common;

use common::Folder;

const LOOP: &str = "main:
\ts_mov_b32 s0, 10
.L4:
\tv_add_f32_e32 v0, 0x40490fdb, v0
\ts_sub_u32 s0, s0, 1
\ts_cbranch_scc0 .L4
\ts_endpgm
";

#[test]
fn our_code_and_llvms_object_give_the_text_back() {
    let folder = Folder::with(&[("a.s", LOOP), ("typed.s", &format!(".type main,@function\n{LOOP}"))]);
    for chip in ["gfx600", "gfx803", "gfx1030"] {
        folder.tool(&format!("llvm-mc-22 -triple=amdgcn-mesa-mesa3d -mcpu={chip} -filetype=obj typed.s -o a.o"));
        folder.expect(0, &format!("disasm a.o --mcpu {chip} -o object.s"));
        assert_eq!(folder.read("object.s"), LOOP.as_bytes());
        folder.expect(0, &format!("asm a.s --mcpu {chip} -o a.bin"));
        folder.expect(0, &format!("disasm a.bin --mcpu {chip} -o raw.s"));
        assert_eq!(folder.read("raw.s"), LOOP.replace("main:\n", "").as_bytes());
    }
    assert!(folder.expect(1, "disasm a.o --mcpu gfx900").contains("the object is for gfx1030"));
}

#[test]
fn an_error_shows_its_place_however_the_file_was_saved() {
    let text = "s_nop 0 ; größer\n  v_mov_b32 v0, s104";
    for text in [text.to_owned(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
        let folder = Folder::with(&[("bad.s", &text)]);
        let messages = folder.expect(1, "asm bad.s --mcpu gfx600 -o out");
        assert!(messages.contains("no register past s103") && messages.contains("bad.s:2:17\n"), "{messages}");
        assert_eq!(folder.list(""), ["bad.s"]);
        folder.expect(0, "asm bad.s --mcpu gfx1030 -o out");
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::with(&[("a.s", LOOP)]);
    for command in ["asm", "disasm"] {
        assert!(folder.expect(2, &format!("{command} a.s --mcpu gfx900 -o ./a.s")).contains("overwrite an input"));
    }
    assert_eq!(folder.read("a.s"), LOOP.as_bytes());
}

#[test]
fn what_is_not_code_is_refused() {
    let folder = Folder::with(&[("odd", "12345"), ("cut", "\x7fELF\x02\x01\x01\0")]);
    assert!(folder.expect(1, "disasm odd --mcpu gfx900").contains("5 bytes"));
    assert!(folder.expect(1, "disasm cut --mcpu gfx900").contains("ELF"));
    folder.expect(2, "disasm odd --mcpu gfx900 --wave 32");
    folder.write("wide.s", b"\xff\xfes\0");
    assert!(folder.expect(1, "asm wide.s --mcpu gfx900 -o out").contains("save it as UTF-8"));
}
