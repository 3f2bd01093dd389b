//! LDS, barriers and random access targets.

use super::*;
use AluOp::*;
use amdgcn_sim::r600::{Buffer, Target};

const POP: Source = Source::new(Operand::POP_A, 0);
const WORDS: u64 = 0x1000;
const RETURNS: u64 = 0x2000;

/// Four words, as target 0 and resource 0, and their return buffer as resource 1.
fn with_words() -> Test {
    let mut test = Test::on("redwood");
    test.map(WORDS, &[10, 20, 30, 40]).map(RETURNS, &[0; 4]);
    test.bindings.targets.insert(0, Target { buffer: Buffer { address: WORDS, size: 16 }, returns: RETURNS });
    let resource = |address: u64| [address as u32, 15, 4 << 8, 0, 0, 0, 0, 3 << 30];
    test.bindings.resources.extend([(0, resource(WORDS)), (1, resource(RETURNS))]);
    test
}

fn word(resource: u8, from: u8, to: u8) -> Fetch {
    let format = DataFormat { layout: 13, number: NumberFormat::Integer, ..Default::default() };
    Fetch::Vertex(Vertex { format, ..Vertex::new(Destination::new(to, Select::XYZW), from, X, resource) })
}

impl Test {
    /// With the data in R1 and the index in R0.
    fn target(&mut self, op: RatOp, acknowledged: bool) -> &mut Self {
        let write = MemoryWrite { gpr: 1, mask: 1, acknowledged, ..Rat::default().write };
        self.control.push(Control {
            mark: acknowledged,
            ..Control::new(ControlOp::MEM_RAT, Rat { op, write, ..Rat::default() })
        });
        self
    }
}

#[test]
fn waves_meet_at_a_barrier() {
    let mut test = Test::on("cayman");
    (test.config.lds, test.waves, test.literal) = (32, vec![0xf; 2], 4);
    let address = |gpr| [alu(MUL_UINT24, 1, X, &[r(gpr, X), LITERAL])];
    let (write, read) = (Alu::lds(LdsOp::WRITE, [r(1, X), r(0, X), ZERO]), Alu::lds(LdsOp::READ_RET, [r(1, X); 3]));
    let (barrier, other) = (alu(GROUP_BARRIER, 0, X, &[]), alu(XOR_INT, 2, X, &[r(0, X), LITERAL]));
    test.alu(&[&address(0), &[write], &[barrier], &[other], &address(2), &[read], &[alu(MOV, 3, X, &[POP])]]);
    assert_eq!(test.result(3, X), [4, 5, 6, 7]);
    test.config.lds = 28;
    test.breaks(Rule::StrayAddress, "0x1c");
    Test::on("cayman").alu(&[&[read]]).breaks(Rule::IllegalInstruction, "words on an LDS queue");
    Test::on("cayman").alu(&[&[alu(MOV, 3, X, &[POP])]]).breaks(Rule::IllegalInstruction, "while empty");
}

#[test]
fn a_fetch_sees_a_write_after_its_acknowledgement() {
    let program = |acknowledged, wait| {
        let mut test = with_words();
        test.alu(&[&[alu(MOV, 1, X, &[ONE])]]).target(RatOp::ADD, acknowledged).flow(wait, 0, 0);
        test.fetches(ControlOp::TEX, &[word(0, 0, 2)]);
        test
    };
    assert_eq!(program(true, ControlOp::WAIT_ACK).result(2, X), [11, 21, 31, 41]);
    program(true, ControlOp::NOP).is_disputed(Rule::MissingWait, "WAIT_ACK");
    program(false, ControlOp::WAIT_ACK).is_disputed(Rule::MissingWait, "WAIT_ACK");
}

#[test]
fn an_atomic_leaves_the_old_word_in_the_return_buffer() {
    let mut test = with_words();
    test.literal = 30;
    test.alu(&[&[alu(MOV, 1, X, &[ONE]), alu(MOV, 1, Y, &[r(0, X)]), alu(MOV, 1, W, &[LITERAL])]]);
    test.target(RatOp::CMPXCHG_INT_RTN, true).flow(ControlOp::WAIT_ACK, 0, 0).fetches(ControlOp::TEX, &[word(1, 0, 2)]);
    assert_eq!(test.result(2, X), [10, 20, 30, 40]);
    assert_eq!(test.words_at(WORDS), [10, 20, 1, 40]);
}

#[test]
fn a_fetch_reads_zero_past_its_buffer_and_waits_for_no_other_of_its_clause() {
    let mut test = with_words();
    test.alu(&[&[alu(ADD_INT, 1, X, &[r(0, X), ONE])]]).fetches(ControlOp::VTX, &[word(0, 1, 2)]);
    assert_eq!(test.result(2, X), [20, 30, 40, 0]);
    with_words().fetches(ControlOp::VTX, &[word(0, 0, 1), word(0, 1, 2)]).is_disputed(Rule::Hazard, "same clause");
}
