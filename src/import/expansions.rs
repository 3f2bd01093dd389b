//! Intrinsics that the IR has no row for: hints are dropped, and the others are built from what it has.

use super::{legacy, r600};
use crate::ir::{
    Access, BinaryOp, Builder, CastOp, Gpu, IntPredicate, Math, Ordering, RmwOp, Scope, Type, Value, find_named, space,
};
use crate::target::{Chip, Features};
use crate::{Error, Result, isa};

/// A call whose operands have been read.
pub struct Call<'a> {
    pub builder: &'a mut Builder,
    pub chip: Option<&'static Chip>,
    /// The result type.
    pub ty: Type,
    pub operands: &'a [Value],
}

impl Call<'_> {
    pub fn operands<const N: usize>(&self) -> Result<[Value; N]> {
        let found = self.operands.len();
        self.operands.try_into().map_err(|_| Error::invalid(format!("this takes {N} operands, but is given {found}")))
    }

    pub fn immediate(&self, role: &str, value: Value) -> Result<u32> {
        let bits = self.builder.module().constant_bits(value).and_then(|bits| u32::try_from(bits).ok());
        bits.ok_or_else(|| Error::invalid(format!("{role} must be a constant")))
    }

    pub fn flag(&self, role: &str, value: Value) -> Result<bool> {
        Ok(self.immediate(role, value)? != 0)
    }
}

pub type Expansion = fn(&mut Call<'_>) -> Result<Value>;

/// Each starts the names of intrinsics that change nothing that a program computes.
const HINTS: [&str; 14] = [
    "llvm.lifetime.",
    "llvm.dbg.",
    "llvm.assume",
    "llvm.experimental.noalias.scope.decl",
    "llvm.donothing",
    "llvm.sideeffect",
    "llvm.invariant.",
    "llvm.fake.use",
    "llvm.var.annotation",
    "llvm.prefetch",
    "llvm.debugtrap",
    "llvm.amdgcn.sched.",
    "llvm.amdgcn.iglp.opt",
    "llvm.amdgcn.s.setprio",
];

pub(super) fn is_hint(name: &str) -> bool {
    HINTS.iter().any(|start| name.starts_with(start))
}

const EXPANSIONS: &[(&str, Expansion)] = &[
    ("expect", first_operand),
    ("expect.with.probability", first_operand),
    ("launder.invariant.group", first_operand),
    ("strip.invariant.group", first_operand),
    ("ssa.copy", first_operand),
    ("annotation", first_operand),
    ("ptr.annotation", first_operand),
    ("is.constant", |call| Ok(call.builder.bool(false))),
    ("arithmetic.fence", |call| first_operand(call).and_then(|value| call.builder.freeze(value))),
    ("readcyclecounter", cycle_counter),
    ("readsteadycounter", |call| call.builder.intrinsic(Gpu::SMemRealTime, call.operands)),
    ("vector.reduce.add", |call| reduce(call, |b, x, y| b.binary(BinaryOp::Add, x, y))),
    ("vector.reduce.mul", |call| reduce(call, |b, x, y| b.binary(BinaryOp::Mul, x, y))),
    ("vector.reduce.and", |call| reduce(call, |b, x, y| b.binary(BinaryOp::And, x, y))),
    ("vector.reduce.or", |call| reduce(call, |b, x, y| b.binary(BinaryOp::Or, x, y))),
    ("vector.reduce.xor", |call| reduce(call, |b, x, y| b.binary(BinaryOp::Xor, x, y))),
    ("vector.reduce.fadd", |call| reduce(call, |b, x, y| b.binary(BinaryOp::FAdd, x, y))),
    ("vector.reduce.fmul", |call| reduce(call, |b, x, y| b.binary(BinaryOp::FMul, x, y))),
    ("vector.reduce.smin", |call| reduce(call, |b, x, y| b.intrinsic(Math::SMin, &[x, y]))),
    ("vector.reduce.smax", |call| reduce(call, |b, x, y| b.intrinsic(Math::SMax, &[x, y]))),
    ("vector.reduce.umin", |call| reduce(call, |b, x, y| b.intrinsic(Math::UMin, &[x, y]))),
    ("vector.reduce.umax", |call| reduce(call, |b, x, y| b.intrinsic(Math::UMax, &[x, y]))),
    ("vector.reduce.fmin", |call| reduce(call, |b, x, y| b.intrinsic(Math::MinNum, &[x, y]))),
    ("vector.reduce.fmax", |call| reduce(call, |b, x, y| b.intrinsic(Math::MaxNum, &[x, y]))),
    ("amdgcn.atomic.inc", |call| atomic(call, RmwOp::UIncWrap)),
    ("amdgcn.atomic.dec", |call| atomic(call, RmwOp::UDecWrap)),
    ("amdgcn.ds.fadd", |call| atomic(call, RmwOp::FAdd)),
    ("amdgcn.ds.fmin", |call| atomic(call, RmwOp::FMin)),
    ("amdgcn.ds.fmax", |call| atomic(call, RmwOp::FMax)),
    ("amdgcn.global.atomic.fadd", |call| atomic(call, RmwOp::FAdd)),
    ("amdgcn.global.atomic.fmin", |call| atomic(call, RmwOp::FMin)),
    ("amdgcn.global.atomic.fmax", |call| atomic(call, RmwOp::FMax)),
    ("amdgcn.flat.atomic.fadd", |call| atomic(call, RmwOp::FAdd)),
    ("amdgcn.flat.atomic.fmin", |call| atomic(call, RmwOp::FMin)),
    ("amdgcn.flat.atomic.fmax", |call| atomic(call, RmwOp::FMax)),
    ("amdgcn.mqsad.u32.u8", quad_sad),
    ("amdgcn.make.buffer.rsrc", buffer_resource),
];

pub(super) fn named(name: &str) -> Option<Expansion> {
    find_named(
        name.strip_prefix("llvm.")?,
        EXPANSIONS.iter().chain(legacy::EXPANSIONS).chain(r600::EXPANSIONS).copied(),
    )
}

fn first_operand(call: &mut Call<'_>) -> Result<Value> {
    call.operands.first().copied().ok_or_else(|| Error::invalid("this takes an operand"))
}

/// Where no scalar load reads the clock, a register holds it: 20 bits of it, or from gfx12 on both its halves.
fn cycle_counter(call: &mut Call<'_>) -> Result<Value> {
    const WHOLE: &str = "HW_REG_SHADER_CYCLES";
    const LOW: &str = "HW_REG_SHADER_CYCLES_LO";
    const HIGH: &str = "HW_REG_SHADER_CYCLES_HI";
    let ([], b) = (call.operands()?, &mut *call.builder);
    let Some(chip) = call.chip.filter(|chip| !chip.has(Features::MEMORY_CLOCKS) && chip.vliw.is_none()) else {
        return b.intrinsic(Gpu::SMemTime, &[]);
    };
    let read = |b: &mut Builder, name: &str, bits: u32| {
        let register = isa::hardware_register(chip, name).ok_or_else(|| chip.lacks("cycle counter"))?;
        let field = b.i32(register | (bits - 1) << 11);
        b.intrinsic(Gpu::SGetReg, &[field])
    };
    if isa::hardware_register(chip, WHOLE).is_some() {
        return read(b, WHOLE, 20).and_then(|cycles| b.cast(CastOp::ZExt, cycles, Type::I64));
    }
    // If the high half moves on between its two reads, the low one was zero at that moment.
    let (before, low, high, zero) = (read(b, HIGH, 32)?, read(b, LOW, 32)?, read(b, HIGH, 32)?, b.i32(0));
    let is_steady = b.icmp(IntPredicate::Eq, before, high)?;
    let low = b.select(is_steady, low, zero)?;
    b.gather(&[low, high]).and_then(|halves| b.bitcast(halves, Type::I64))
}

/// Combines the elements of all operands from left to right; the float forms have a start value before the vector.
fn reduce(call: &mut Call<'_>, combine: fn(&mut Builder, Value, Value) -> Result<Value>) -> Result<Value> {
    let mut total = None;
    for &operand in call.operands.get(..2).unwrap_or(call.operands) {
        for lane in 0..call.builder.type_of(operand).element_count() as u32 {
            let element = call.builder.element(operand, lane)?;
            total = Some(total.map_or(Ok(element), |total| combine(call.builder, total, element))?);
        }
    }
    total.map_or_else(|| first_operand(call), Ok)
}

/// The intrinsics that `atomicrmw` has replaced. Like LLVM, this takes the scope to be the agent.
fn atomic(call: &mut Call<'_>, op: RmwOp) -> Result<Value> {
    let (pointer, value, ordering) = match *call.operands {
        [pointer, value] => (pointer, value, Ordering::SeqCst),
        _ => {
            let [pointer, value, ordering, _scope, _volatile] = call.operands()?;
            let ordering = match call.immediate("the ordering", ordering)? {
                2 => Ordering::Monotonic,
                4 => Ordering::Acquire,
                5 => Ordering::Release,
                6 => Ordering::AcqRel,
                _ => Ordering::SeqCst,
            };
            (pointer, value, ordering)
        }
    };
    let access = Access { ordering, scope: Scope::Agent, ..call.builder.natural_access(call.ty) };
    call.builder.atomic_rmw(op, pointer, value, access)
}

/// The masked sums of differences between a reference word and four windows, a byte apart.
fn quad_sad(call: &mut Call<'_>) -> Result<Value> {
    let [source, reference, totals] = call.operands()?;
    let b = &mut *call.builder;
    let sums = (0..4).map(|lane| {
        let shift = b.i64(8 * u64::from(lane));
        let window = b.binary(BinaryOp::LShr, source, shift)?;
        let operands = [b.cast(CastOp::Trunc, window, Type::I32)?, reference, b.element(totals, lane)?];
        b.intrinsic(Gpu::MsadU8, &operands)
    });
    let sums = sums.collect::<Result<Vec<_>>>()?;
    b.gather(&sums)
}

/// A descriptor from its base, stride, size and last word.
fn buffer_resource(call: &mut Call<'_>) -> Result<Value> {
    let [base, stride, records, last] = call.operands()?;
    let b = &mut *call.builder;
    let base = b.cast(CastOp::PtrToInt, base, Type::I64)?;
    let base = b.bitcast(base, Type::I32.with_lanes(2))?;
    let (low, high) = (b.element(base, 0)?, b.element(base, 1)?);
    let high = b.cast(CastOp::Trunc, high, Type::I16)?;
    let second = b.gather(&[high, stride])?;
    let second = b.bitcast(second, Type::I32)?;
    let records = if b.type_of(records) == Type::I64 { b.cast(CastOp::Trunc, records, Type::I32)? } else { records };
    let words = b.gather(&[low, second, records, last])?;
    let bits = b.bitcast(words, Type::int(128))?;
    b.cast(CastOp::IntToPtr, bits, Type::pointer(space::BUFFER_RESOURCE))
}
