//! Control flow: ifs and loops with variables, or blocks and phis by hand. The two mix freely.

use super::boundary::array;
use super::builder::{act, amdgcn_block, amdgcn_builder, amdgcn_value, amdgcn_variable, build};
use super::types::amdgcn_type;
use crate::Result;

/// Begins the code that runs where the i1 `condition` is true.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_if(builder: Option<&mut amdgcn_builder>, condition: amdgcn_value) {
    act(builder, |b| b.value(condition, "condition").and_then(|condition| b.nesting.begin_if(&mut b.ir, condition)));
}

/// Begins the code that runs where it is false.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_else(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.nesting.begin_else(&mut b.ir));
}

/// Ends the innermost if.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_endif(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.nesting.end_if(&mut b.ir));
}

/// Begins a loop, which only a break or a return leaves.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_loop(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.nesting.begin_loop(&mut b.ir));
}

/// Ends the block by leaving the innermost loop. An else, an endif or an endloop comes next.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_break(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.nesting.break_loop(&mut b.ir));
}

/// Ends the block by going to the start of the innermost loop.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_continue(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.nesting.continue_loop(&mut b.ir));
}

/// Ends the body of the innermost loop.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_endloop(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.nesting.end_loop(&mut b.ir));
}

/// A variable of a scalar or vector type. It is undefined until it is set, and it takes no memory.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_add_variable(builder: Option<&mut amdgcn_builder>, r#type: amdgcn_type) -> amdgcn_variable {
    build(builder, |b| b.variables.add(b.ty(r#type, "type")?))
}

/// Gives a variable a value.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_set(
    builder: Option<&mut amdgcn_builder>,
    variable: amdgcn_variable,
    value: amdgcn_value,
) {
    act(builder, |b| b.variables.set(&b.ir, b.entity(variable, "variable")?, b.value(value, "value")?));
}

/// The value that a variable has here.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_get(builder: Option<&mut amdgcn_builder>, variable: amdgcn_variable) -> amdgcn_value {
    build(builder, |b| b.entity(variable, "variable").and_then(|variable| b.variables.get(&mut b.ir, variable)))
}

/// A new block, for branches to name.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_add_block(builder: Option<&mut amdgcn_builder>) -> amdgcn_block {
    build(builder, |b| b.open_function().map(|_| b.ir.create_block()))
}

/// Goes on building at the end of a block.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_set_block(builder: Option<&mut amdgcn_builder>, block: amdgcn_block) {
    act(builder, |b| b.ir.position_at_end(b.entity(block, "block")?));
}

/// The block that is being built. Ask just before a jump, an else or an endif, to learn what a phi must name.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_current_block(builder: Option<&mut amdgcn_builder>) -> amdgcn_block {
    build(builder, |b| b.open_function().map(|open| b.ir.current_block().unwrap_or(open.entry)))
}

/// Ends the block with a jump.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_jump(builder: Option<&mut amdgcn_builder>, target: amdgcn_block) {
    act(builder, |b| b.ir.jump(b.entity(target, "target")?));
}

/// Ends the block with a branch on an i1.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_branch(
    builder: Option<&mut amdgcn_builder>,
    condition: amdgcn_value,
    if_true: amdgcn_block,
    if_false: amdgcn_block,
) {
    act(builder, |b| {
        b.ir.branch(b.value(condition, "condition")?, b.entity(if_true, "if_true")?, b.entity(if_false, "if_false")?)
    });
}

/// Ends the block with a jump to `targets[i]` where `selector` equals `cases[i]`, and to `otherwise` where none does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_build_switch(
    builder: Option<&mut amdgcn_builder>,
    selector: amdgcn_value,
    otherwise: amdgcn_block,
    cases: *const u64,
    targets: *const amdgcn_block,
    count: usize,
) {
    act(builder, |b| {
        let selector = b.value(selector, "selector")?;
        let pairs = array(targets, count, "targets")?.iter().zip(array(cases, count, "cases")?);
        let edges = pairs
            .map(|(&target, &case)| Ok((b.entity(target, "a target")?, b.ir.constant(b.ir.type_of(selector), case)?)));
        let edges = edges.collect::<Result<Vec<_>>>()?;
        b.ir.switch(selector, b.entity(otherwise, "otherwise")?, &edges)
    });
}

/// Ends a block that no lane can reach.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_unreachable(builder: Option<&mut amdgcn_builder>) {
    act(builder, |b| b.ir.unreachable());
}

/// A phi at the start of the current block. Its incoming values can be added at any time before the function ends.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_build_phi(builder: Option<&mut amdgcn_builder>, r#type: amdgcn_type) -> amdgcn_value {
    build(builder, |b| b.open_function().and_then(|_| b.ir.phi(b.ty(r#type, "type")?)))
}

/// Gives a phi its value for one edge into its block. It needs one for each edge.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_add_incoming(
    builder: Option<&mut amdgcn_builder>,
    phi: amdgcn_value,
    from: amdgcn_block,
    value: amdgcn_value,
) {
    act(builder, |b| b.ir.add_incoming(b.value(phi, "phi")?, b.entity(from, "from")?, b.value(value, "value")?));
}
