//! What an atomic operation leaves in memory.

use amdgcn::ir::AtomicOp;

use super::{Float, Mode};

/// The new value, for operands of `width` bits (32 or 64). Only `CmpSwap` looks at `expected`.
pub fn atomic(op: AtomicOp, width: u32, old: u64, data: u64, expected: u64) -> u64 {
    let signed = |value: &u64| (value << (64 - width)) as i64;
    let new = match op {
        AtomicOp::Swap => data,
        AtomicOp::CmpSwap if old == expected => data,
        AtomicOp::CmpSwap => old,
        AtomicOp::Add => old.wrapping_add(data),
        AtomicOp::Sub => old.wrapping_sub(data),
        AtomicOp::SMin => std::cmp::min_by_key(old, data, signed),
        AtomicOp::UMin => old.min(data),
        AtomicOp::SMax => std::cmp::max_by_key(old, data, signed),
        AtomicOp::UMax => old.max(data),
        AtomicOp::And => old & data,
        AtomicOp::Or => old | data,
        AtomicOp::Xor => old ^ data,
        AtomicOp::Inc if old >= data => 0,
        AtomicOp::Inc => old + 1,
        AtomicOp::Dec if old == 0 || old > data => data,
        AtomicOp::Dec => old - 1,
        _ if width == 32 => float::<f32>(op, old, data),
        _ => float::<f64>(op, old, data),
    };
    new & crate::low_bits(width)
}

fn float<F: Float>(op: AtomicOp, old: u64, data: u64) -> u64 {
    let function = match op {
        AtomicOp::FMin => Mode::min,
        AtomicOp::FMax => Mode::max,
        _ => Mode::add,
    };
    function(Mode::EXACT, F::from_raw(old), F::from_raw(data)).raw()
}

/// `global_atomic_ordered_add_b64`: the low words are a wave's turn, which counts in 12 bits, and the high words add.
pub fn ordered_add(old: u64, data: u64) -> u64 {
    if old as u32 != data as u32 {
        return old;
    }
    (old >> 32).wrapping_add(data >> 32) << 32 | old.wrapping_add(1) & 0xfff
}
