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
    let (header, number) = match form.is_long() {
        true => (Header::of(chip, Format::Vop3), number + long_base(format, Family::of(chip))),
        false => (Header::of(chip, format), number),
    };
    let (two_vgprs, three_vgprs) = (0x0002_0100 << 32, 0x0402_0100 << 32);
    let for_alu = [
        0,
        0x100,
        0x100 << 32,
        0x600 << 32,
        0x0402_0000 << 32,
        two_vgprs,
        three_vgprs,
        three_vgprs | 3 << 59 | 1 << 14,
    ];
    let for_memory = [0, 0x100, 0x9f00, 0x8f80, 0x130, 0x118, 0x300, 0x3_0000, 0x40_0006, 0xc0_0000, 0x3c0_0010];
    let likely: &[u64] = if format.is_vector_alu() { &for_alu } else { &for_memory };
    let mut bits = sparse(random) | likely[random.usize(..likely.len())];
    let source = match form {
        Form::Native | Form::Long => None,
        Form::Sdwa => Some(layout::SDWA),
        Form::Dpp16 | Form::LongDpp16 => Some(layout::DPP16),
        Form::Dpp8 | Form::LongDpp8 => Some(layout::DPP8),
    };
    if let Some(source) = source {
        let at = 32 * (header.words - 1);
        bits = bits & !(0x1ff << at) | u64::from(source) << at;
    } else if form == Form::Native && format == Format::Vopd {
        bits |= 0x100 | 0x101 << 32 | 1 << 41;
    }
    let exact = header.pack(number);
    let differs = |bit: &u32| header.unpack(exact ^ 1 << bit) != Some(number);
    bits = (0..64).filter(differs).fold(bits, |bits, bit| bits & !(1 << bit)) | exact;
    [bits as u32, (bits >> 32) as u32, sparse(random) as u32 & 0xffff, random.u32(..), random.u32(..)]
}

#[test]
fn every_form_of_every_operation_survives_encoding_and_text() {
    let mut random = fastrand::Rng::with_seed(1);
    for chip in
        ["gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200"]
            .map(chip)
    {
        for (op, form) in Op::ALL.iter().flat_map(|op| Form::ALL.map(|form| (*op, form))) {
            if !op.has_form(chip, form) {
                assert!(encode(chip, WaveSize::Wave64, &Inst { form, ..Inst::new(op) }, &mut vec![]).is_err());
                continue;
            }
            let wave = if random.bool() || op == Op::v_dual { chip.default_wave() } else { WaveSize::Wave64 };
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
        let symbols = [(0, "main"), (7, "main"), (7, "two\nlines"), (5, "late"), (1999, "last"), (2000, "past")];
        let symbols = symbols.map(|(word, name)| Symbol { word, name, wave: chip.default_wave() });
        let text = disassemble_with_symbols(chip, chip.default_wave(), &code, &symbols);
        assert!(text.contains("\nlast:\n") && text.matches(".long").count() < text.lines().count() * 2 / 3);
        assert_eq!(assemble(chip, chip.default_wave(), &text), Ok(code), "{}", chip.name);
    }
}

/// A chip, the words that llvm-mc-22 gives, and the text.
fn known_lines() -> impl Iterator<Item = (&'static str, Vec<u32>, &'static str)> {
    include_str!("known.txt").lines().filter(|line| !line.starts_with('#')).map(|line| {
        let [chip, words, text] = line.splitn(3, " | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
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
        for _ in 0..500 {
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
        ("gfx1100", "v_mov_b32_sdwa v0, v1", "gfx1100 has no v_mov_b32_sdwa"),
        ("gfx1100", "v_add_f16_e32 v128, v0, v0", "cannot encode this destination"),
        ("gfx1100", "v_add_f32 v0, v1.h, v0", "cannot have that modifier"),
        ("gfx1030", "v_add_f16 v0, v1.h, v0", "cannot have that modifier"),
        ("gfx1100", "v_add3_u32 v0, v1, s2, v3 row_shl:1", "must be a VGPR"),
        ("gfx1100", "exp param0 v0, v0, v0, v0", "no such target"),
        ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2", "even and the other odd"),
        ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v5", "different VGPR banks"),
        ("gfx1100", "v_dual_and_b32 v0, v1, v2 :: v_dual_mov_b32 v3, v4", "only come second"),
        ("gfx1030", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v4", "no dual instructions"),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], 0", "must span 8"),
        ("gfx1200", "buffer_load_b32 v0, off, s[0:3], 4", "scalar offset"),
        ("gfx1200", "ds_add_u32 v0, v1 gds", "modifiers"),
        ("gfx1200", "image_sample_l v0, [v0, v2, v4, v6, v8], s[0:7], s[0:3] dmask:1 dim:3D a16", "must have 2"),
        ("gfx1200", "image_sample_c_l v0, [v0, v2, v4, v6, v8], s[0:7], s[0:3] dmask:1 dim:3D", "must fit 4"),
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
            assert_eq!(Op::from_mnemonic(chip, &op.mnemonic(chip)), Some(op));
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
fn bfloat_operands_have_constants_of_their_own() {
    let second = |number| {
        let text = format!("v_dot2_bf16_bf16 v0, v1, {number}, v2");
        let inst = parse(chip("gfx1100"), WaveSize::Wave32, &text).unwrap()[0];
        (inst.src[1].code, inst.literal)
    };
    assert_eq!(
        ["1.0", "0x3f80", "0x3f800000", "100.0"].map(second),
        [(242, 0), (242, 0), (255, 0x3f80_0000), (255, 0x42c8)]
    );
}

#[test]
fn counts_are_clamped_to_their_fields() {
    let counts = Waitcnt { vm: 40, lgkm: 20, export: 200 };
    assert_eq!(["gfx803", "gfx900", "gfx1010"].map(|name| counts.encode(chip(name))), [0x0f7f, 0x8f78, 0x9478]);
    assert_eq!(Waitcnt::decode(chip("gfx1100"), counts.encode(chip("gfx1100"))), Waitcnt { export: 7, ..counts });
    assert_eq!(Dependency::VaVdst.wait(0) & Dependency::VmVsrc.wait(6), 0x0ffb);
    assert_eq!(Dependency::SaSdst.wait(9), 0xffff);
    assert_eq!(Waitcnt::decode(chip("gfx1010"), 0x9478), Waitcnt { export: 7, ..counts });
}

#[test]
fn unified_formats_are_numbered_without_gaps() {
    let format = |dfmt, nfmt| buffer_format(chip("gfx1030"), dfmt, nfmt);
    assert_eq!([format(4, 7), format(10, 0), format(14, 7), format(4, 0)], [Some(22), Some(56), Some(77), None]);
    assert_eq!(
        [(6, 7), (8, 4), (14, 7), (6, 0)].map(|(d, n)| buffer_format(chip("gfx1100"), d, n)),
        [Some(30), Some(34), Some(63), None]
    );
    for unified in 0..128 {
        let again = split_buffer_format(chip("gfx1030"), unified).and_then(|(dfmt, nfmt)| format(dfmt, nfmt));
        assert_eq!(again, (unified <= 77).then_some(unified));
    }
}

#[test]
fn a_renamed_operation_is_the_same_instruction_on_every_chip() {
    for (old, new) in [
        ("ds_cmpst_rtn_b32 v0, v1, v2, v3", "ds_cmpstore_rtn_b32 v0, v1, v3, v2"),
        ("s_andn2_b32 m0, s1, null", "s_and_not1_b32 m0, s1, null"),
        ("global_atomic_smin_x2 v0, v[2:3], s[4:5]", "global_atomic_min_i64 v0, v[2:3], s[4:5]"),
        ("v_max_f32 v0, v1, v2", "v_max_num_f32 v0, v1, v2"),
        (
            "image_sample_c_l v0, [v9, v7, v5, v2, v3], s[0:7], s[8:11] dmask:1 dim:3D",
            "image_sample_c_l v0, [v9, v7, v5, v[2:3]], s[0:7], s[8:11] dmask:1 dim:3D",
        ),
    ] {
        let decoded = |name, text| decode(chip(name), WaveSize::Wave32, &assembled(name, text).unwrap()).unwrap().0;
        assert_eq!(decoded("gfx1030", old), decoded("gfx1200", new));
    }
}

#[test]
fn instructions_pair_only_if_the_pair_does_the_same() {
    let paired = |name, wave, text: &str| {
        let insts = parse(chip(name), wave, &text.replace(" / ", "\n")).unwrap();
        let mut listing = String::new();
        if let Some(dual) = pair(chip(name), wave, &insts[0], &insts[1]) {
            validate(chip(name), wave, &dual).unwrap();
            print(chip(name), wave, &dual, &mut listing);
        }
        listing.replace("v_dual_", "")
    };
    for (name, text, expected) in [
        (
            "gfx1100",
            "v_mul_f32 v0, v1, v2 / v_fmaak_f32 v3, v4, v5, 1.5",
            "mul_f32 v0, v1, v2 :: fmaak_f32 v3, v4, v5, 0x3fc00000",
        ),
        ("gfx1100", "v_and_b32 v0, v1, v2 / v_mov_b32 v1, s4", "mov_b32 v1, s4 :: and_b32 v0, v1, v2"),
        ("gfx1200", "v_and_b32 v0, v1, v2 / v_mov_b32 v1, s4", ""),
        ("gfx1100", "v_add_f32 v0, v1, v2 / v_sub_f32 v3, v5, v6", "add_f32 v0, v1, v2 :: subrev_f32 v3, v6, v5"),
        ("gfx1100", "v_add_f32_e64 v0, v1, s2 / v_mov_b32 v3, 0", "add_f32 v0, s2, v1 :: mov_b32 v3, 0"),
        ("gfx1200", "v_mov_b32 v0, v4 / v_mov_b32 v1, v8", "mov_b32 v0, v4 :: mov_b32 v1, v8"),
        ("gfx1100", "v_mov_b32 v0, v4 / v_mov_b32 v1, v8", ""),
        ("gfx1100", "v_mov_b32 v0, v1 / v_mov_b32 v3, v0", ""),
        ("gfx1100", "v_mov_b32 v0, v1 / v_mov_b32 v2, v4", ""),
        ("gfx1100", "v_mov_b32 v0, 100 / v_mov_b32 v1, 200", ""),
        ("gfx1100", "v_add_f32 v0, -v1, v2 / v_mov_b32 v3, 0", ""),
        ("gfx1100", "v_cndmask_b32 v0, v1, v2, s0 / v_mov_b32 v3, 0", ""),
        ("gfx1100", "v_cndmask_b32 v0, s1, v2, vcc_lo / v_mov_b32 v3, s2", ""),
        ("gfx1100", "v_fmac_f32 v0, v1, v2 / v_fmamk_f32 v3, v4, 1.5, v6", ""),
        ("gfx1030", "v_mov_b32 v0, 0 / v_mov_b32 v1, 0", ""),
    ] {
        assert_eq!(paired(name, WaveSize::Wave32, text), expected, "{name}: {text}");
    }
    assert_eq!(paired("gfx1100", WaveSize::Wave64, "v_mov_b32 v0, 0 / v_mov_b32 v1, 0"), "");
}
