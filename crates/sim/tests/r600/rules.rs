//! Each rule stops a program that breaks it, and lets the nearest right one run.

use super::*;
use AluOp::*;
use Rule::IllegalInstruction as ILLEGAL;

fn add(channel: u8, a: Source, b: Source) -> Alu {
    alu(ADD_INT, 4, channel, &[a, b])
}

#[test]
fn a_channel_gives_one_register_in_each_cycle() {
    let (first, second) = (add(X, r(0, X), r(1, X)), add(Y, r(2, X), r(0, X)));
    for chip in CHIPS {
        Test::on(chip).alu(&[&[first, second]]).breaks(ILLEGAL, "channel x's read port in cycle 0");
        assert!(Test::on(chip).alu(&[&[first, Alu { bank_swizzle: 4, ..second }]]).run().is_ok());
    }
}

#[test]
fn the_transcendental_slot_takes_its_constants_first() {
    let product = alu(MULLO_INT, 1, X, &[ONE, r(0, X)]);
    assert_eq!(Test::on("redwood").alu(&[&[product]]).result(1, X), [0, 1, 2, 3]);
    let with = |sources: &[Source]| [alu(MOV, 2, X, &[ONE]), alu(CNDE_INT, 1, X, sources)];
    Test::on("redwood").alu(&[&with(&[ONE, ONE, r(0, X)])]).breaks(ILLEGAL, "twice in a cycle");
    Test::on("redwood").alu(&[&with(&[ONE; 3])]).breaks(ILLEGAL, "three constants");
}

#[test]
fn constants_need_a_port_and_a_lock() {
    let constant = |index, channel| Source::new(Operand::constant(0, index), channel);
    let test = |chip, bundle: &[Alu]| {
        let mut test = Test::on(chip);
        test.locks[0] = Lock { mode: LockMode::OneLine, buffer: 2, line: 1 };
        test.bindings.constants.insert(2, amdgcn_sim::r600::Buffer { address: 0x1000, size: 512 });
        test.map(0x1000, &Vec::from_iter(0..128)).alu(&[bundle]);
        test
    };
    let three_pairs = [add(X, constant(0, X), constant(0, Z)), add(Y, constant(1, Y), constant(0, Y))];
    assert_eq!(test("r600", &three_pairs).result(4, Y), [69 + 65; 4]);
    test("rv770", &three_pairs).breaks(ILLEGAL, "more constants");
    test("rv770", &[add(X, constant(16, X), ONE)]).breaks(ILLEGAL, "has not locked");
}

#[test]
fn instructions_keep_to_their_slots() {
    let mov = |channel| alu(MOV, 1, channel, &[ONE]);
    let root = |channel| alu(SQRT_IEEE, 2, channel, &[ZERO]);
    Test::on("redwood").alu(&[&[mov(Y), mov(X)]]).breaks(ILLEGAL, "in order");
    Test::on("redwood").alu(&[&[root(X), root(Y)]]).breaks(ILLEGAL, "in order");
    Test::on("redwood").alu(&[&[mov(X), mov(X)]]).breaks(ILLEGAL, "the same channel");
    Test::on("redwood").alu(&[&[mov(X), alu(BCNT_INT, 2, X, &[ONE])]]).breaks(ILLEGAL, "a vector slot");
    Test::on("redwood").alu(&[&[alu(FMA, 2, X, &[ZERO; 3])]]).breaks(ILLEGAL, "does not work on redwood");
    Test::on("cayman").alu(&[&[root(X)]]).breaks(ILLEGAL, "x, y and z");
    assert_eq!(Test::on("cayman").alu(&[&[root(X), root(Y), root(Z), mov(W)]]).result(2, Y), [0; 4]);
}

#[test]
fn a_bundle_reads_before_it_writes_and_forwards_to_the_next() {
    let previous = Source::new(Operand::PREVIOUS_VECTOR, Y);
    let first = [alu(MOV, 0, X, &[ONE]), Alu { write: false, ..add(Y, r(0, X), r(0, X)) }];
    assert_eq!(Test::on("cayman").alu(&[&first, &[add(X, previous, r(0, X))]]).result(4, X), [1, 3, 5, 7]);
    Test::on("cayman").alu(&[&first]).alu(&[&[add(X, previous, ONE)]]).breaks(ILLEGAL, "PV");
}

#[test]
fn temporaries_last_for_a_clause_and_other_registers_are_declared() {
    let (write, read) = ([alu(MOV, 125, X, &[r(0, X)])], [alu(MOV, 1, X, &[r(125, X)])]);
    assert_eq!(Test::on("redwood").alu(&[&write, &read]).result(1, X), [0, 1, 2, 3]);
    assert!(!Test::on("redwood").alu(&[&write]).alu(&[&read]).run().unwrap().waves()[0].gpr(1, 0, 0).is_defined());
    Test::on("redwood").alu(&[&[alu(MOV, 8, X, &[ONE])]]).breaks(Rule::RegisterCount, "R8");
}

#[test]
fn relative_addresses_need_the_address_register() {
    let load = [Alu { write: false, ..alu(MOVA_INT, 0, X, &[r(0, X)]) }];
    let write = |base| [Alu { relative: true, ..alu(MOV, base, Y, &[r(0, X)]) }];
    let read = [alu(MOV, 1, X, &[Source { relative: true, ..r(4, Y) }])];
    assert_eq!(Test::on("redwood").alu(&[&load, &write(4), &read]).result(1, X), [0, 1, 2, 3]);
    Test::on("rv770").alu(&[&load, &write(4), &read]).breaks(Rule::Hazard, "after a relative write");
    Test::on("redwood").alu(&[&load, &write(5)]).breaks(Rule::StrayAddress, "R8");
    Test::on("redwood").alu(&[&load, &write(4)]).alu(&[&read]).breaks(ILLEGAL, "has not loaded");
    Test::on("redwood").alu(&[&load]).breaks(ILLEGAL, "ends by loading");
}

#[test]
fn fetch_clauses_are_short_and_of_one_kind() {
    let fetch = |from, to| Fetch::Vertex(Vertex::new(Destination::new(to, Select::XYZW), from, X, 0));
    Test::on("redwood").fetches(ControlOp::TEX, &[fetch(0, 1); 17]).breaks(ILLEGAL, "17 instructions");
    Test::on("rv770").fetches(ControlOp::TEX, &[fetch(0, 1)]).breaks(ILLEGAL, "cannot stand in a TEX clause");
}

#[test]
fn any_clause_runs_or_is_stopped() {
    let (mut dice, mut ran) = (fastrand::Rng::with_seed(1), 0);
    for chip in CHIPS.repeat(500) {
        let mut test = Test::on(chip);
        test.config.gprs = 124;
        test.alu(&[&[add(X, r(0, X), LITERAL), add(Y, ONE, ONE)], &[add(Z, r(4, X), r(4, Y))]]);
        for _ in 0..dice.u32(1..8) {
            let word = dice.usize(..test.clauses.len());
            test.clauses[word] ^= 1 << dice.u32(..32);
        }
        ran += u32::from(test.run().is_ok());
    }
    assert!((200..1800).contains(&ran), "{ran}");
}

#[test]
fn a_fault_names_its_bundle() {
    let fault = Test::on("r600").alu(&[&[add(X, ONE, ONE)], &[add(Z, r(9, X), ONE)]]).run().err().unwrap();
    assert_eq!(fault.place().map(|place| (place.offset, &*place.instruction)), Some((8 * 33, "ADD_INT R4.z, R9.x, 1")));
}
