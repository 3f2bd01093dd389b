//! The launch of an HSA kernel: one group of a small grid, and what the runtime puts in memory for it.

use super::world::World;
use crate::dispatch::MOST_WORK_ITEMS;
use crate::interpreter::{ARGUMENTS, Address, Column, Launch, Plan, Pointers};
use crate::math::Rounding;
use crate::memory::dwords;
use crate::{Argument, Dispatch, Strictness};
use amdgcn::ir::{Gpu, Intrinsic, Op, Param, Pointee, Triple, space};
use amdgcn::object::{HIDDEN_ARGUMENTS, Kernel};
use fastrand::Rng;

/// Where the interpreter finds what the runtime supplies. The emulator's runtime has places of its own.
const POINTERS: Pointers = Pointers {
    implicit_buffer: 0,
    kernarg_segment: ARGUMENTS,
    implicit_arguments: 0x7d01_0000_0000,
    dispatch: 0x7d02_0000_0000,
};

/// Small, with a last wave that is partial where the kernel allows that.
pub fn group_size(plan: &Plan, dice: &mut Rng) -> [u32; 3] {
    let uses = |id: Gpu| {
        plan.steps().any(|value| matches!(plan.module[value].op, Op::Intrinsic(Intrinsic::Gpu(gpu), _) if gpu == id))
    };
    let (least, most) = plan.entry.attributes.group_size.unwrap_or((1, MOST_WORK_ITEMS));
    let wave = plan.wave.lanes();
    let shapes = match (uses(Gpu::WorkitemIdY), uses(Gpu::WorkitemIdZ)) {
        (_, true) => [[4, 3, wave / 8], [2, 2, 2], [4, 4, 2]],
        (true, _) => [[wave / 4, 5, 1], [4, 4, 1], [8, 4, 1]],
        _ => [[wave + wave / 4, 1, 1], [wave, 1, 1], [wave * 3 / 4, 1, 1]],
    };
    let allowed = |shape: &[u32; 3]| (least..=most).contains(&shape.iter().product());
    let chosen = Some(shapes[dice.usize(..shapes.len())]).filter(allowed);
    plan.entry.attributes.required_group_size.or(chosen).unwrap_or([
        wave.min(most).max(least).clamp(1, MOST_WORK_ITEMS),
        1,
        1,
    ])
}

/// The grid in which the launch's group lies.
pub fn dispatch(launch: &Launch, strictness: Strictness, step_limit: u64) -> Dispatch {
    Dispatch {
        dimensions: 3,
        grid: [0, 1, 2].map(|axis| launch.group_size[axis] * (launch.group_id[axis] + 2 - axis as u32 / 2)),
        group: launch.group_size,
        offset: [0; 3],
        strictness,
        step_limit,
        approximation: Rounding::NearestEven,
    }
}

/// Each parameter, with its place in the argument segment.
fn parameters<'p>(plan: &'p Plan) -> impl Iterator<Item = (&'p Param, Address, u32)> {
    let arguments = Kernel::new(plan.module, plan.entry).map(|kernel| kernel.arguments).unwrap_or_default();
    let start = Address::global(POINTERS.kernarg_segment);
    plan.entry
        .params
        .iter()
        .zip(arguments)
        .map(move |(param, argument)| (param, start.plus(argument.offset), argument.size))
}

/// Up to the hidden arguments.
pub fn argument_bytes(plan: &Plan) -> amdgcn::Result<u32> {
    Ok(Kernel::new(plan.module, plan.entry)?.hidden_offset())
}

/// Where each parameter lies in the argument segment.
pub fn offsets(plan: &Plan) -> impl Iterator<Item = u32> {
    parameters(plan).map(|(_, address, _)| (address.offset() - ARGUMENTS) as u32)
}

/// On the r600 triple the hidden arguments follow the others, and a pointer to them is an offset.
pub fn pointers(plan: &Plan) -> Pointers {
    if plan.module.triple != Triple::R600 {
        return POINTERS;
    }
    let offset = Kernel::new(plan.module, plan.entry).map_or(0, |kernel| kernel.hidden_offset());
    Pointers { implicit_arguments: offset.into(), ..POINTERS }
}

/// Draws the arguments, and puts them in the world's memory.
pub fn arguments(plan: &Plan, world: &mut World) -> Vec<Column> {
    let mut columns = Vec::new();
    for (param, address, _) in parameters(plan) {
        match (param.pointee, plan.module[param.value].ty.address_space()) {
            (Pointee::ByReference(_), Some(space::ARGUMENTS)) if plan.module.triple == Triple::R600 => {
                columns.push(Column::exact(address.offset() - ARGUMENTS))
            }
            (Pointee::ByReference(_), _) => columns.push(Column::exact(address.offset())),
            (_, Some(space::LDS)) => columns.push(Column::exact(plan.pointees[param.value])),
            _ => {
                // The elements of a vector may share a byte.
                let mut last_byte = 0;
                for &slot in plan.parts(param.value) {
                    let (part, bits) = (plan.slots[slot].part, world.argument(slot, 0));
                    let shift = part.offset % 8;
                    let bytes = (u128::from(bits) << shift | u128::from(last_byte) & ((1 << shift) - 1)).to_le_bytes();
                    let bytes = &bytes[..(shift + part.bits).div_ceil(8) as usize];
                    world.fix(address.plus(part.offset / 8), bytes);
                    last_byte = bytes[bytes.len() - 1];
                    columns.push(Column::exact(bits));
                }
            }
        }
    }
    columns
}

/// Puts the dispatch packet and the hidden arguments of code object version 5, or what the r600 triple has for them,
/// in the world's memory.
pub fn supply(plan: &Plan, launch: &Launch, world: &mut World) {
    let dispatch = dispatch(launch, Strictness::Own, 0);
    if plan.module.triple == Triple::R600 {
        let (before, after) = crate::r600::runtime_words(&dispatch);
        world.fix(Address::global(ARGUMENTS), &before);
        return world.fix(Address::global(ARGUMENTS + launch.pointers.implicit_arguments), &after);
    }
    world.fix(Address::global(POINTERS.dispatch), &dwords(dispatch.packet_sizes()));
    for hidden in HIDDEN_ARGUMENTS {
        let value = dispatch.hidden_value(hidden.name, 0).to_le_bytes();
        world.fix(Address::global(POINTERS.implicit_arguments).plus(hidden.offset), &value[..hidden.size as usize]);
    }
}

/// The same arguments for the emulator's runtime, which places them as the object's metadata says.
pub fn machine_arguments(plan: &Plan, word_at: impl Fn(Address) -> u32) -> Vec<Argument> {
    let byte_at =
        |address: Address| address.pieces(1).map(|piece| (word_at(piece.word) >> (8 * piece.first)) as u8).sum();
    let argument = |(param, address, size): (&Param, Address, u32)| match plan.module[param.value].ty.address_space() {
        Some(space::LDS) => Argument::Lds(plan.lds_argument_size()),
        _ => Argument::Value((0..size).map(|offset| byte_at(address.plus(offset))).collect()),
    };
    parameters(plan).map(argument).collect()
}
