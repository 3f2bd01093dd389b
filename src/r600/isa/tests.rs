use super::Generation::{Cayman, Evergreen, R600, R700};
use super::*;
use std::fmt::Debug;

/// What random words decode to must encode to no bit that they lack, and decode again to the same.
fn round_trip<T: Debug + PartialEq, const N: usize>(
    decode: fn(Generation, [u32; N]) -> crate::Result<T>,
    encode: fn(&T, Generation) -> crate::Result<[u32; N]>,
) {
    let mut dice = fastrand::Rng::with_seed(600);
    for generation in Generation::ALL {
        let mut decoded = 0;
        for _ in 0..4000 {
            let words = [(); N].map(|()| dice.u32(..) & dice.u32(..));
            let Ok(instruction) = decode(generation, words) else { continue };
            let again = encode(&instruction, generation).unwrap();
            assert_eq!(again, std::array::from_fn(|at| again[at] & words[at]), "{instruction:?}");
            assert_eq!(decode(generation, again).unwrap(), instruction);
            decoded += 1;
        }
        assert!(decoded > 500, "{generation:?} has {decoded}");
    }
}

#[test]
fn what_is_decoded_encodes_to_its_words() {
    round_trip(Alu::decode, Alu::encode);
    round_trip(Control::decode, Control::encode);
    round_trip(Fetch::decode, Fetch::encode);
}

#[test]
fn each_alu_operation_has_an_opcode_of_its_own_wherever_it_has_a_slot() {
    for (generation, &op) in Generation::ALL.into_iter().flat_map(|at| AluOp::ALL.iter().map(move |op| (at, op))) {
        let alu = Alu { write: op != AluOp::LDS, ..Alu::new(op, 0, 0, Default::default()) };
        let again = alu.encode(generation).and_then(|words| Alu::decode(generation, words));
        assert_eq!(again.ok(), op.slots(generation).map(|_| alu), "{generation:?}");
    }
}

#[test]
fn what_has_no_bits_is_refused() {
    let sources = [Source::gpr(1, 0); 3];
    let absolute = [Source { absolute: true, ..sources[0] }; 3];
    assert!(Alu::new(AluOp::ADD, 127, 3, absolute).encode(R600).is_ok());
    for alu in [
        Alu::new(AluOp::ADD, 128, 0, sources),
        Alu::new(AluOp::MULADD, 0, 0, absolute),
        Alu { write: false, ..Alu::new(AluOp::CNDE, 0, 0, sources) },
        Alu { lds_offset: 64, ..Alu::lds(LdsOp::WRITE_REL, sources) },
    ] {
        assert!(alu.encode(Evergreen).is_err(), "{alu:?}");
    }
    let clause = |count| Control::new(ControlOp::TEX, FetchClause { address: 2, count });
    assert_eq!(
        [(R600, 0), (R600, 8), (R600, 9), (R700, 16)].map(|(at, count)| clause(count).encode(at).is_ok()),
        [false, true, false, true]
    );
    assert!(Control { end_of_program: true, ..clause(1) }.encode(Cayman).is_err());
    assert!(Control::new(ControlOp::JUMP, FetchClause::default()).encode(R700).is_err());
    let sample = Texture::new(FetchOp::SAMPLE, Destination::default(), 0, Select::XYZW);
    assert_eq!(
        [-17, -16, 15, 16].map(|x| Fetch::Texture(Texture { offsets: [x, 0, 0], ..sample }).encode(R700).is_ok()),
        [false, true, true, false]
    );
}

#[test]
fn a_listing_has_each_clause_under_its_instruction() {
    // A vertex fetch as Mesa's driver encodes it.
    let fetch = [0x7c00_0000, 0x08cd_1002, 0x0008_0010, 0];
    let mut code = vec![4, 0x8080_0000];
    let locks = [Lock { mode: LockMode::OneLine, buffer: 3, line: 1 }, Lock::default()];
    let export =
        Export { kind: ExportKind::Position, base: 60, gpr: 2, selects: Select::XYZW, burst: 1, ..Default::default() };
    code.extend(
        Control::new(ControlOp::ALU, AluClause { address: 6, count: 3, locks, alternate: false })
            .encode(Evergreen)
            .unwrap(),
    );
    code.extend(
        Control { end_of_program: true, ..Control::new(ControlOp::EXPORT_DONE, export) }.encode(Evergreen).unwrap(),
    );
    code.extend([0, 0].into_iter().chain(fetch));
    let constant = Source { negate: true, absolute: true, ..Source::new(Operand::constant(0, 5), 2) };
    let sources = [constant, Source::new(Operand::LITERAL, 0), Source::default()];
    let bundle = [Alu { clamp: true, ..Alu::new(AluOp::ADD, 2, 1, sources) }, Alu::new(AluOp::MOV, 3, 1, sources)];
    encode_bundle(Evergreen, &bundle, &[7], &mut code).unwrap();
    let expected = "    0  VTX @4 count:1
    4      VFETCH              R2.xyzw, R0.x, resource0 format:35 offset:16 by_vertex mega mega_count:31
    1  ALU @6 count:3 KC0:CB3[16..32]
    6    > y: ADD              R2.y, -|KC0[5].z|, 0x00000007 clamp
    7      t: MOV              R3.y, -|KC0[5].z|
    2  EXPORT_DONE position60, R2.xyzw end
";
    assert_eq!(disassemble(Evergreen, &code), expected);
    assert!(disassemble(Evergreen, &code[..code.len() - 1]).contains("runs past the end"));
}

#[test]
fn any_words_can_be_listed() {
    let mut dice = fastrand::Rng::with_seed(700);
    for generation in Generation::ALL.repeat(200) {
        let mut code: Vec<u32> = (0..64).map(|_| dice.u32(..) & dice.u32(..)).collect();
        code[0] &= 15;
        assert!(!disassemble(generation, &code).is_empty());
    }
}
