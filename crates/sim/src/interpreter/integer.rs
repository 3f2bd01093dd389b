//! Integer arithmetic of up to 128 bits, on values of which only some bits may be known.

use super::scalar::Scalar;
use amdgcn::ir::{BinaryOp, CastOp, Flags, IntPredicate, Math};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Int {
    /// As in [`Scalar::Bits`].
    Bits {
        value: u128,
        unknown: u128,
    },
    Poison,
}

#[inline]
fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

#[inline]
pub fn signed(value: u128, width: u32) -> i128 {
    (value as i128) << (128 - width) >> (128 - width)
}

impl From<Scalar> for Int {
    #[inline(always)]
    fn from(scalar: Scalar) -> Self {
        let (value, unknown) = scalar.bits();
        if matches!(scalar, Scalar::Poison) {
            Self::Poison
        } else {
            Self::Bits { value: value.into(), unknown: unknown.into() }
        }
    }
}

impl Int {
    #[inline]
    pub const fn exact(value: u128) -> Self {
        Self::Bits { value, unknown: 0 }
    }

    #[inline]
    fn partial(value: u128, unknown: u128, width: u32) -> Self {
        Self::Bits { value: value & !unknown & mask(width), unknown: unknown & mask(width) }
    }

    /// What all values from `low` to `high` have in common.
    pub fn between(low: u128, high: u128, width: u32) -> Self {
        Self::partial(low, u128::MAX.checked_shr((low ^ high).leading_zeros()).unwrap_or(0), width)
    }

    pub fn from_halves(low: Scalar, high: Scalar) -> Self {
        match (low.into(), high.into()) {
            (Self::Bits { value, unknown }, Self::Bits { value: upper, unknown: upper_unknown }) => {
                Self::Bits { value: value | upper << 64, unknown: unknown | upper_unknown << 64 }
            }
            _ => Self::Poison,
        }
    }

    #[inline(always)]
    pub fn half(self, index: usize) -> Scalar {
        match self {
            Self::Bits { value, unknown } => {
                Scalar::Bits { value: (value >> (64 * index)) as u64, unknown: (unknown >> (64 * index)) as u64 }
            }
            Self::Poison => Scalar::Poison,
        }
    }

    #[inline(always)]
    pub fn known(self) -> Option<u128> {
        match self {
            Self::Bits { value, unknown: 0 } => Some(value),
            _ => None,
        }
    }

    #[inline]
    fn bits(self) -> Option<(u128, u128)> {
        match self {
            Self::Bits { value, unknown } => Some((value, unknown)),
            Self::Poison => None,
        }
    }

    pub fn bounds(self) -> Option<[u128; 2]> {
        self.bits().map(|(value, unknown)| [value, value | unknown])
    }

    pub fn signed_bounds(self, width: u32) -> Option<[i128; 2]> {
        let sign = 1 << (width - 1);
        self.bits().map(|(value, unknown)| [value | unknown & sign, value | unknown & !sign].map(|x| signed(x, width)))
    }
}

#[inline(always)]
pub fn binary(op: BinaryOp, flags: Flags, width: u32, [a, b]: [Int; 2]) -> Int {
    let result = match (a.known(), b.known()) {
        (Some(a), Some(b)) => exact_binary(op, flags, width, a, b).map(|result| Int::exact(result & mask(width))),
        _ => partial_binary(op, width, a, b),
    };
    result.unwrap_or(Int::Poison)
}

/// Whether an add, a subtraction or a multiplication leaves the signed or the unsigned range.
fn overflows(op: BinaryOp, is_signed: bool, width: u32, a: u128, b: u128) -> bool {
    let (x, y) = (signed(a, width), signed(b, width));
    let (with_sign, without) = match op {
        BinaryOp::Add => (x.checked_add(y), a.checked_add(b)),
        BinaryOp::Sub => (x.checked_sub(y), a.checked_sub(b)),
        _ => (x.checked_mul(y), a.checked_mul(b)),
    };
    if is_signed {
        with_sign.is_none_or(|result| signed(result as u128, width) != result)
    } else {
        without.is_none_or(|result| result > mask(width))
    }
}

#[inline(always)]
fn exact_binary(op: BinaryOp, flags: Flags, width: u32, a: u128, b: u128) -> Option<u128> {
    let (x, y) = (signed(a, width), signed(b, width));
    let amount = || (b < width.into()).then_some(b as u32);
    let divides = || y != 0 && !(y == -1 && a == 1 << (width - 1));
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv => divides().then(|| x / y)? as u128,
        BinaryOp::SRem => divides().then(|| x % y)? as u128,
        BinaryOp::Shl => a << amount()?,
        BinaryOp::LShr => a >> amount()?,
        BinaryOp::AShr => (x >> amount()?) as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => return None,
    };
    let promises = Flags::NUW | Flags::NSW | Flags::EXACT | Flags::DISJOINT;
    (!flags.intersects(promises) || keeps_promises(op, flags, width, [a, b], result)).then_some(result)
}

fn keeps_promises(op: BinaryOp, flags: Flags, width: u32, [a, b]: [u128; 2], result: u128) -> bool {
    let broken = |flag: Flags, condition: bool| flags.contains(flag) && condition;
    !match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => {
            broken(Flags::NUW, overflows(op, false, width, a, b))
                || broken(Flags::NSW, overflows(op, true, width, a, b))
        }
        BinaryOp::Shl => {
            broken(Flags::NUW, (result & mask(width)) >> b != a)
                || broken(Flags::NSW, signed(result, width) >> b != signed(a, width))
        }
        BinaryOp::LShr | BinaryOp::AShr => broken(Flags::EXACT, u128::from(a.trailing_zeros()) < b),
        BinaryOp::UDiv | BinaryOp::SDiv => broken(Flags::EXACT, result.wrapping_mul(b) & mask(width) != a),
        BinaryOp::Or => broken(Flags::DISJOINT, a & b != 0),
        _ => false,
    }
}

fn partial_binary(op: BinaryOp, width: u32, a: Int, b: Int) -> Option<Int> {
    let ((x, x_unknown), (y, y_unknown)) = (a.bits()?, b.bits()?);
    let either = x_unknown | y_unknown;
    let amount = || b.known().filter(|&amount| amount < width.into());
    // A carry is unknown where it differs between the least and the greatest result.
    let carried = |least: u128, most: u128| (least, least ^ most | either);
    let (value, unknown) = match op {
        BinaryOp::Add => carried(x.wrapping_add(y), (x | x_unknown).wrapping_add(y | y_unknown)),
        BinaryOp::Sub => carried(x.wrapping_sub(y | y_unknown), (x | x_unknown).wrapping_sub(y)),
        BinaryOp::And => (x & y, (x | x_unknown) & (y | y_unknown) & either),
        BinaryOp::Or => (x | y, either & !(x | y)),
        BinaryOp::Xor => (x ^ y, either),
        BinaryOp::Shl => (x << amount()?, x_unknown << amount()?),
        BinaryOp::LShr => (x >> amount()?, x_unknown >> amount()?),
        BinaryOp::AShr => ((signed(x, width) >> amount()?) as u128, (signed(x_unknown, width) >> amount()?) as u128),
        _ => return None,
    };
    Some(Int::partial(value, unknown, width))
}

/// `trunc`, `zext`, `sext`, and the casts between pointers and integers.
#[inline(always)]
pub fn resize(op: CastOp, flags: Flags, from: u32, to: u32, x: Int) -> Int {
    let Some((value, unknown)) = x.bits() else { return Int::Poison };
    let broken = flags.contains(Flags::NNEG) && signed(value, from) < 0
        || flags.contains(Flags::NUW) && value > mask(to)
        || flags.contains(Flags::NSW) && unknown == 0 && signed(value, from) != signed(value, to);
    match op {
        _ if broken => Int::Poison,
        CastOp::SExt => Int::partial(signed(value, from) as u128, signed(unknown, from) as u128, to),
        _ => Int::partial(value, unknown, to),
    }
}

#[inline(always)]
pub fn compare(predicate: IntPredicate, width: u32, [a, b]: [Int; 2]) -> Int {
    use IntPredicate::*;
    let (Some((x, x_unknown)), Some((y, y_unknown))) = (a.bits(), b.bits()) else { return Int::Poison };
    // With its sign bit inverted, a signed number compares as an unsigned one.
    let bias = if matches!(predicate, Sgt | Sge | Slt | Sle) { 1 << (width - 1) } else { 0 };
    let (x, y) = ((x ^ bias) & !x_unknown, (y ^ bias) & !y_unknown);
    let less = |x: u128, x_unknown: u128, y: u128, y_unknown: u128| {
        if x | x_unknown < y { Some(true) } else { (x >= y | y_unknown).then_some(false) }
    };
    let either = x_unknown | y_unknown;
    let truth = match predicate {
        Eq | Ne if (x ^ y) & !either != 0 => Some(false),
        Eq | Ne => (either == 0).then_some(true),
        Ult | Slt | Uge | Sge => less(x, x_unknown, y, y_unknown),
        Ugt | Sgt | Ule | Sle => less(y, y_unknown, x, x_unknown),
    };
    Scalar::boolean(truth.map(|truth| truth != matches!(predicate, Ne | Uge | Sge | Ule | Sle))).into()
}

/// The arithmetic within an intrinsic that saturates or reports overflow, and whether it is signed.
fn checked_op(math: Math) -> Option<(BinaryOp, bool)> {
    Some(match math {
        Math::SAddSat | Math::SAddOverflow => (BinaryOp::Add, true),
        Math::UAddSat | Math::UAddOverflow => (BinaryOp::Add, false),
        Math::SSubSat | Math::SSubOverflow => (BinaryOp::Sub, true),
        Math::USubSat | Math::USubOverflow => (BinaryOp::Sub, false),
        Math::SMulOverflow => (BinaryOp::Mul, true),
        Math::UMulOverflow => (BinaryOp::Mul, false),
        _ => return None,
    })
}

/// The wrapped result of such an intrinsic, and whether it overflowed.
pub fn with_overflow(math: Math, width: u32, a: u128, b: u128) -> Option<(u128, bool)> {
    let (op, is_signed) = checked_op(math)?;
    Some((exact_binary(op, Flags::empty(), width, a, b)? & mask(width), overflows(op, is_signed, width, a, b)))
}

/// The other generic intrinsics on integers. `width` is that of the first operand.
pub fn intrinsic(math: Math, width: u32, [a, b, c]: [u128; 3]) -> Option<u128> {
    let (x, y) = (signed(a, width), signed(b, width));
    let sign = 1 << (width - 1);
    let rotation = || (c % u128::from(width)) as u32;
    let saturated = |limit: u128| with_overflow(math, width, a, b).map(|(sum, over)| if over { limit } else { sum });
    Some(match math {
        Math::Abs if b == 1 && a == sign => return None,
        Math::Ctlz | Math::Cttz if b == 1 && a == 0 => return None,
        Math::Abs => x.unsigned_abs(),
        Math::SMin => x.min(y) as u128,
        Math::SMax => x.max(y) as u128,
        Math::UMin => a.min(b),
        Math::UMax => a.max(b),
        Math::SCmp => x.cmp(&y) as i128 as u128,
        Math::UCmp => a.cmp(&b) as i128 as u128,
        Math::Ctpop => a.count_ones().into(),
        Math::Ctlz => (a.leading_zeros() - (128 - width)).into(),
        Math::Cttz => a.trailing_zeros().min(width).into(),
        Math::BitReverse => a.reverse_bits() >> (128 - width),
        Math::Bswap => a.swap_bytes() >> (128 - width),
        Math::Fshl => a << rotation() | b.checked_shr(width - rotation()).unwrap_or(0),
        Math::Fshr => a.checked_shl(width - rotation()).unwrap_or(0) | b >> rotation(),
        Math::SAddSat | Math::SSubSat => saturated(if x < 0 { sign } else { sign - 1 })?,
        Math::UAddSat => saturated(u128::MAX)?,
        Math::USubSat => saturated(0)?,
        Math::PtrMask => a & b,
        _ => return None,
    })
}

/// A result of `width` bits, or poison.
pub fn truncated(result: Option<u128>, width: u32) -> Int {
    result.map_or(Int::Poison, |value| Int::exact(value & mask(width)))
}
