//! Branches, loops and the stack.

use super::*;
use AluOp::*;
use ControlOp::*;

fn only_if(op: AluOp, a: Source, b: Source) -> Alu {
    Alu { write: false, update_exec: true, update_predicate: true, ..alu(op, 0, X, &[a, b]) }
}

#[test]
fn lanes_take_their_own_side_of_a_branch() {
    for (lanes, expected) in [(0b1111, [1, 1, 2, 3]), (0b0011, [1, 1, 0, 0]), (0b1100, [0, 0, 2, 3])] {
        let mut test = Test::on("rv770");
        test.waves = vec![lanes];
        test.clause(ALU_PUSH_BEFORE, &[&[only_if(PRED_SETGT_INT, r(0, X), ONE)]]).flow(JUMP, 3, 0);
        test.alu(&[&[alu(MOV, 1, X, &[r(0, X)])]]).flow(ELSE, 5, 1).clause(ALU_POP_AFTER, &[&[alu(MOV, 1, X, &[ONE])]]);
        let group = test.run().unwrap();
        assert_eq!([0, 1, 2, 3].map(|lane| group.waves()[0].gpr(1, 0, lane).bits), expected);
        assert_eq!(group.waves()[0].active(), lanes);
    }
}

#[test]
fn lanes_leave_a_loop_at_different_times() {
    for chip in CHIPS {
        let mut test = Test::on(chip);
        test.alu(&[&[alu(MOV, 1, X, &[ZERO])]]).flow(LOOP_START_DX10, 8, 0);
        test.clause(ALU_PUSH_BEFORE, &[&[only_if(PRED_SETE_INT, r(0, X), r(1, X))]]);
        test.flow(JUMP, 6, 1).flow(LOOP_BREAK, 7, 0).flow(POP, 6, 1);
        test.alu(&[&[alu(ADD_INT, 1, X, &[r(1, X), ONE])]]).flow(LOOP_END, 2, 0);
        assert_eq!(test.alu(&[&[alu(ADD_INT, 1, X, &[r(1, X), ONE])]]).result(1, X), [1, 2, 3, 4]);
    }
}

#[test]
fn the_stack_holds_what_is_declared_less_what_the_hardware_takes() {
    let pushes = |chip, count| {
        let mut test = Test::on(chip);
        test.config.stack = 1;
        (1..=count).for_each(|next| _ = test.flow(PUSH, next, 0));
        test
    };
    for (chip, most) in CHIPS.into_iter().zip([2, 2, 3, 2]) {
        assert!(pushes(chip, most).run().is_ok());
        pushes(chip, most + 1).is_disputed(Rule::Stack, "needs 2 entries, but 1");
        let mut foreign = pushes(chip, 5);
        foreign.config.strictness = Strictness::Foreign;
        foreign.breaks(Rule::Stack, "needs 2 entries");
    }
    Test::on("redwood").flow(POP, 1, 1).breaks(Rule::Stack, "no branch");
}

#[test]
fn a_push_before_a_clause_fails_where_mesa_avoids_it() {
    let branch = [only_if(PRED_SETE_INT, ZERO, ZERO)];
    let third = |chip| {
        let mut test = Test::on(chip);
        test.flow(PUSH, 1, 0).flow(PUSH, 2, 0).clause(ALU_PUSH_BEFORE, &[&branch]);
        test
    };
    assert!(third("cypress").run().is_ok());
    third("redwood").is_disputed(Rule::Hazard, "boundary");
    let mut nested = Test::on("cayman");
    nested.flow(LOOP_START_DX10, 3, 0).flow(LOOP_START_DX10, 3, 0).clause(ALU_PUSH_BEFORE, &[&branch]);
    nested.breaks(Rule::Hazard, "nested loops");
}

#[test]
fn a_branch_needs_a_defined_condition_and_a_loop_must_end() {
    Test::on("redwood").alu(&[&[only_if(PRED_SETE_INT, r(1, X), ONE)]]).breaks(Rule::Undefined, "a branch");
    Test::on("redwood").flow(LOOP_START_DX10, 2, 0).flow(LOOP_END, 1, 0).breaks(Rule::StepLimit, "1000");
}
