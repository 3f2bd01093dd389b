use super::header::{Family, Header, long_base};
use super::*;
use crate::target::{CHIPS, Chip, WaveSize};

fn chip(name: &str) -> &'static Chip {
    Chip::named(name).unwrap()
}

fn assembled(name: &str, text: &str) -> crate::Result<Vec<u32>> {
    assemble(chip(name), chip(name).default_wave(), text)
}

fn sparse(random: &mut fastrand::Rng) -> u64 {
    (0..random.u8(..6)).fold(random.u64(..), |bits, _| bits & random.u64(..))
}

/// Words with the header of `op`. VGPR sources, and the flags that some operations insist on, are made likely.
fn random_words(chip: &Chip, op: Op, form: Form, random: &mut fastrand::Rng) -> [u32; 5] {
    let (format, number) = op.opcode(chip, form).unwrap();
    let (header, number) = match form {
        Form::Long => (Header::of(chip, Format::Vop3), number + long_base(format, Family::of(chip))),
        _ => (Header::of(chip, format), number),
    };
    let likely =
        [0, 0x100, 0x0402_0100 << 32, 0x100 << 32, 0x0402_0000 << 32, 0x9f00, 0x130, 0x300, 0x3_0000, 0x600 << 32];
    let mut bits = sparse(random) | likely[random.usize(..likely.len())];
    if let Some(source) = [None, None, Some(layout::SDWA), Some(layout::DPP16), Some(layout::DPP8)][form as usize] {
        bits = bits & !0x1ff | u64::from(source);
    }
    let exact = header.pack(number);
    let differs = |bit: &u32| header.unpack(exact ^ 1 << bit) != Some(number);
    bits = (0..64).filter(differs).fold(bits, |bits, bit| bits & !(1 << bit)) | exact;
    [bits as u32, (bits >> 32) as u32, sparse(random) as u32 & 0xffff, random.u32(..), random.u32(..)]
}

#[test]
fn every_form_of_every_operation_survives_encoding_and_text() {
    let mut random = fastrand::Rng::with_seed(1);
    for chip in ["gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx1010", "gfx1030"].map(chip) {
        for (op, form) in Op::ALL.iter().flat_map(|op| Form::ALL.map(|form| (*op, form))) {
            if !op.has_form(chip, form) {
                assert!(encode(chip, WaveSize::Wave64, &Inst { form, ..Inst::new(op) }, &mut vec![]).is_err());
                continue;
            }
            let wave = if random.bool() { chip.default_wave() } else { WaveSize::Wave64 };
            let decoded = (0..5000).filter_map(|_| decode(chip, wave, &random_words(chip, op, form, &mut random)).ok());
            let legal =
                decoded.map(|(inst, _)| inst).filter(|inst| inst.form == form && validate(chip, wave, inst).is_ok());
            let samples: Vec<_> = legal.take(4).collect();
            assert!(!samples.is_empty(), "no legal {op} in {form:?} on {}", chip.name);
            for inst in samples {
                assert_eq!(inst.op, op, "two operations share a number on {}", chip.name);
                let mut code = vec![];
                encode(chip, wave, &inst, &mut code).unwrap();
                assert_eq!(decode(chip, wave, &code), Ok((inst, code.len())), "{}", chip.name);
                let text = disassemble(chip, wave, &code);
                assert_eq!(assemble(chip, wave, &text), Ok(code), "{}: {text}", chip.name);
            }
        }
    }
}

#[test]
fn any_words_come_back_from_their_listing() {
    let mut random = fastrand::Rng::with_seed(2);
    for chip in CHIPS {
        let code: Vec<_> = (0..2000).map(|_| random.u32(..) & (0xffff_0000 | sparse(&mut random) as u32)).collect();
        let symbols = [(0, "main"), (7, "main"), (7, "two\nlines"), (1999, "last"), (2000, "past")];
        let text = disassemble_with_symbols(chip, chip.default_wave(), &code, &symbols);
        assert!(text.contains("\nlast:\n") && text.matches(".long").count() < text.lines().count() * 2 / 3);
        assert_eq!(assemble(chip, chip.default_wave(), &text), Ok(code), "{}", chip.name);
    }
}

/// A chip, the words that llvm-mc-22 gives, and the text.
fn known_lines() -> impl Iterator<Item = (&'static str, Vec<u32>, &'static str)> {
    include_str!("known.txt").lines().filter(|line| !line.starts_with('#')).map(|line| {
        let [chip, words, text] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        (chip, words.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect(), text)
    })
}

#[test]
fn known_lines_have_llvms_words() {
    for (name, code, text) in known_lines() {
        assert_eq!(disassemble(chip(name), chip(name).default_wave(), &code).trim(), text);
        assert_eq!(assembled(name, text), Ok(code), "{text}");
    }
}

#[test]
fn damaged_text_is_refused_at_a_place_or_makes_legal_instructions() {
    let mut random = fastrand::Rng::with_seed(3);
    let scraps =
        ["", "-", "|", "[", "]", "(", ":", ",", "9999999999", "1e99", "é", "\"", "/*", "v", "0x", "off", "null"];
    for (name, _, text) in known_lines() {
        for _ in 0..1000 {
            let start = random.usize(..text.len());
            let end = text.len().min(start + random.usize(..4));
            let text = [&text[..start], scraps[random.usize(..scraps.len())], &text[end..]].concat();
            let (chip, wave) = (chip(name), chip(name).default_wave());
            match parse(chip, wave, &text) {
                Ok(insts) => assert!(insts.iter().all(|inst| validate(chip, wave, inst).is_ok()), "{text}"),
                Err(error) => assert!(text.is_char_boundary(error.origin().unwrap() as usize), "{text}"),
            }
        }
    }
    assert!(assembled("gfx900", &format!("s_mov_b32 s0, {}", "-[".repeat(100_000))).is_err());
}

#[test]
fn illegal_lines_are_refused_with_their_cause() {
    for (name, text, cause) in [
        ("gfx600", "buffer_load_dwordx3 v[0:2], off, s[0:3], 0", "gfx600 has no buffer_load_dwordx3"),
        ("gfx900", "v_fmac_f32 v0, v1, v2", "gfx900 has no v_fmac_f32"),
        ("gfx1030", "v_mad_f32 v0, v1, v2, v3", "gfx1030 has no v_mad_f32"),
        ("gfx600", "buffer_load_dword v0, off, s[0:3], 0 offset:4096", "offset 4096"),
        ("gfx600", "s_load_dword s0, s[0:1], 0x100", "offset 1024"),
        ("gfx803", "s_load_dword s0, s[0:1], s2 offset:4", "offset 4"),
        ("gfx900", "s_buffer_load_dword s0, s[0:3], -4", "offset -4"),
        ("gfx1030", "global_load_dword v0, v[0:1], off offset:2048", "offset 2048"),
        ("gfx900", "buffer_load_dword v0, off, s[0:3], 0 dlc", "modifiers"),
        ("gfx900", "buffer_load_dword v0, v1, s[0:3], 0", "address must be absent"),
        ("gfx900", "v_fma_f32 v0, s0, s1, v0", "constant bus"),
        ("gfx900", "v_cndmask_b32 v0, s0, v1, vcc", "constant bus"),
        ("gfx1030", "v_lshlrev_b64 v[0:1], s0, s[2:3]", "constant bus"),
        ("gfx900", "v_fma_f32 v0, 1.5, v0, v0", "cannot have a literal"),
        ("gfx1030", "v_fma_f32 v0, 1.5, 2.5, v0", "only one literal"),
        ("gfx900", "s_mov_b64 s[1:2], 0", "misaligned"),
        ("gfx1030", "v_cmp_eq_u32 s[0:1], v0, v1", "must span 1"),
        ("gfx900", "v_add_f64 v[0:1], v[255:256], v[0:1]", "past v255"),
        ("gfx900", "v_fract_f64 v[0:1], 0.1", "does not fit"),
        ("gfx900", "v_add_f16 v0, 1e6, v0", "out of the operand's range"),
        ("gfx900", "v_and_b32 v0, -v1, v2", "neg is not allowed"),
        ("gfx600", "v_mad_u32_u24 v0, v0, v0, v0 clamp", "clamp is not allowed"),
        ("gfx1030", "v_mov_b32 v0, v1 row_bcast:15", "no such DPP control"),
        ("gfx1030", "image_load v0, v0, s[0:7] dmask:1 dim:2D", "must span 2"),
        ("gfx803", "s_waitcnt vmcnt(16)", "from 0 to 15"),
        ("gfx900", "s_branch nowhere", "not defined"),
        ("gfx900", "a:\na:", "defined twice"),
    ] {
        let error = assembled(name, text).expect_err(text);
        assert!(error.message().contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_branch_reaches_as_far_as_its_field() {
    let forward = |words: usize| assembled("gfx600", &format!("s_branch end\n{}end:", "s_nop 0\n".repeat(words)));
    assert_eq!(forward(32767).unwrap()[0], 0xbf82_7fff);
    assert_eq!(forward(32768).unwrap_err().origin(), Some(9));
    let insts = parse(chip("gfx600"), WaveSize::Wave64, "top: s_mov_b32 s0, 1000\ns_branch top").unwrap();
    assert_eq!((insts[0].literal, insts[1].imm), (1000, -3));
}

#[test]
fn names_find_their_operations() {
    for &op in Op::ALL {
        assert_eq!(Op::named(op.name()), Some(op));
        for chip in CHIPS.iter().filter(|chip| op.exists_on(chip)) {
            assert_eq!(Op::from_mnemonic(chip, op.mnemonic(chip)), Some(op));
        }
    }
    assert_eq!(Op::named("v_add"), None);
}

#[test]
fn inline_constants_read_back_as_their_values() {
    use OperandType::{B16, B32, B64, F16, F32, F64, PackedF16};
    for (name, ty, count) in
        [("gfx600", F32, 89), ("gfx600", B64, 89), ("gfx803", B32, 90), ("gfx803", F16, 90), ("gfx900", F64, 90)]
    {
        let values: Vec<_> = (0..512).filter_map(|code| Some((code, inline_value(chip(name), code, ty)?))).collect();
        assert_eq!(values.len(), count);
        assert!(values.iter().all(|(code, bits)| inline_constant(chip(name), *bits, ty) == Some(*code)));
    }
    let code = |bits, ty| inline_constant(chip("gfx900"), bits, ty);
    assert_eq!([code(0xfff0, B16), code(0xfff0, B32), code(0xffff_fff0, B64)], [Some(208), None, None]);
    assert_eq!([code(0x3c00, F16), code(0x3c00, B16), code(0x3c00_3c00, PackedF16)], [Some(242), None, None]);
}

#[test]
fn counts_are_clamped_to_their_fields() {
    let counts = Waitcnt { vm: 40, lgkm: 20, export: 200 };
    assert_eq!(["gfx803", "gfx900", "gfx1010"].map(|name| counts.encode(chip(name))), [0x0f7f, 0x8f78, 0x9478]);
    assert_eq!(Waitcnt::decode(chip("gfx1010"), 0x9478), Waitcnt { export: 7, ..counts });
}

#[test]
fn unified_formats_are_numbered_without_gaps() {
    let format = |dfmt, nfmt| buffer_format(chip("gfx1030"), dfmt, nfmt);
    assert_eq!([format(4, 7), format(10, 0), format(14, 7), format(4, 0)], [Some(22), Some(56), Some(77), None]);
    for unified in 0..128 {
        let again = split_buffer_format(chip("gfx1030"), unified).and_then(|(dfmt, nfmt)| format(dfmt, nfmt));
        assert_eq!(again, (unified <= 77).then_some(unified));
    }
}
