//! Operations across the lanes of a wave, built from the lane moves that the chip has.
//!
//! Reductions and scans run in whole-wave mode, with the operation's identity in the lanes that are off.

use super::{BinaryOp, Builder, CastOp, Gpu, IntPredicate, Math, Type, TypeKind, Value};
use crate::target::{Chip, Features, Hazards, WaveSize};
use crate::{Error, Result};

/// How a reduction or a scan combines two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Add,
    Mul,
    SMin,
    SMax,
    UMin,
    UMax,
    And,
    Or,
    Xor,
    FAdd,
    FMul,
    FMin,
    FMax,
}

impl Combine {
    fn apply(self, builder: &mut Builder, left: Value, right: Value) -> Result<Value> {
        match self {
            Self::Add => builder.binary(BinaryOp::Add, left, right),
            Self::Mul => builder.binary(BinaryOp::Mul, left, right),
            Self::And => builder.binary(BinaryOp::And, left, right),
            Self::Or => builder.binary(BinaryOp::Or, left, right),
            Self::Xor => builder.binary(BinaryOp::Xor, left, right),
            Self::FAdd => builder.binary(BinaryOp::FAdd, left, right),
            Self::FMul => builder.binary(BinaryOp::FMul, left, right),
            Self::SMin => builder.intrinsic(Math::SMin, &[left, right]),
            Self::SMax => builder.intrinsic(Math::SMax, &[left, right]),
            Self::UMin => builder.intrinsic(Math::UMin, &[left, right]),
            Self::UMax => builder.intrinsic(Math::UMax, &[left, right]),
            Self::FMin => builder.intrinsic(Math::MinNum, &[left, right]),
            Self::FMax => builder.intrinsic(Math::MaxNum, &[left, right]),
        }
    }

    fn identity(self, builder: &mut Builder, ty: Type) -> Result<Value> {
        let is_float = matches!(self, Self::FAdd | Self::FMul | Self::FMin | Self::FMax);
        if is_float != ty.is_float() {
            let (expected, found) = (if is_float { "a float" } else { "an integer" }, builder.module().type_name(ty));
            return Err(Error::invalid(format!("value must be {expected} for this operation, but is {found}")));
        }
        let sign = 1 << (ty.bits() - 1);
        match self {
            Self::Add | Self::UMax | Self::Or | Self::Xor | Self::FAdd => builder.constant(ty, 0),
            Self::Mul => builder.constant(ty, 1),
            Self::And | Self::UMin => builder.constant(ty, u64::MAX),
            Self::SMin => builder.constant(ty, sign - 1),
            Self::SMax => builder.constant(ty, sign),
            Self::FMul => builder.float(ty, 1.0),
            Self::FMin => builder.float(ty, f64::INFINITY),
            Self::FMax => builder.float(ty, f64::NEG_INFINITY),
        }
    }
}

/// Controls of a DPP move. Those below 0x100 permute each quad.
mod dpp {
    pub const ROW_SHIFT_RIGHT: u32 = 0x110;
    pub const ROW_MIRROR: u32 = 0x140;
    pub const ROW_HALF_MIRROR: u32 = 0x141;
    pub const BROADCAST_15: u32 = 0x142;
    pub const BROADCAST_31: u32 = 0x143;
}

const ROW: u32 = 16;
const HALF: u32 = 32;
const ALL_ROWS: u32 = 0xf;

/// In a `ds_swizzle` pattern: the low byte permutes each quad.
const SWIZZLE_QUADS: u32 = 0x8000;

/// A way to fetch a value from another lane.
#[derive(Clone, Copy)]
enum Move {
    /// Lanes outside `rows`, or with no source, get `fallback`.
    Dpp {
        control: u32,
        rows: u32,
        fallback: Value,
    },
    Swizzle(u32),
    /// From the other row of each 32 lanes; a nibble of the selectors names each lane's source there.
    OtherRow([u32; 2]),
    Lane(Value),
    /// From the lane whose number times 4 this is.
    Permute(Value),
}

/// Within each 32 lanes, from lane `(own & and | or) ^ xor`.
fn swizzle_by_masks(and: u32, or: u32, xor: u32) -> Move {
    Move::Swizzle(and & (HALF - 1) | or << 5 | xor << 10)
}

/// The lanes whose number has the bit `step` set.
fn upper_lanes(step: u32) -> u64 {
    (0..u64::BITS).filter(|lane| lane & step != 0).map(|lane| 1 << lane).sum()
}

fn doublings(below: u32) -> impl Iterator<Item = u32> {
    (0..below.ilog2()).map(|shift| 1 << shift)
}

/// Builds subgroup operations for one chip and wave size. Values are scalars of up to 64 bits.
pub struct Subgroup<'a> {
    pub builder: &'a mut Builder,
    pub chip: &'a Chip,
    pub wave: WaveSize,
}

impl Subgroup<'_> {
    fn mask_type(&self) -> Type {
        Type::int(self.wave.lanes() as u16)
    }

    pub fn ballot(&mut self, condition: Value) -> Result<Value> {
        self.builder.typed_intrinsic(Gpu::Ballot, self.mask_type(), &[condition])
    }

    /// How many bits of a lane mask lie below the lane's own.
    pub fn count_below(&mut self, mask: Value) -> Result<Value> {
        let (expected, found) = (self.mask_type(), self.builder.type_of(mask));
        if found != expected {
            let (expected, found) = (self.builder.module().type_name(expected), self.builder.module().type_name(found));
            return Err(Error::invalid(format!("mask must be {expected}, but is {found}")));
        }
        let words = self.split_into_words(mask)?;
        let low = self.builder.element(words, 0)?;
        let high = self.builder.element(words, self.wave.mask_words() - 1)?;
        self.count_in_words([low, high])
    }

    fn count_in_words(&mut self, words: [Value; 2]) -> Result<Value> {
        let mut count = self.builder.i32(0);
        for (word, op) in words.into_iter().zip([Gpu::MbcntLo, Gpu::MbcntHi]).take(self.wave.mask_words() as usize) {
            count = self.builder.intrinsic(op, &[word, count])?;
        }
        self.builder.set_range(count, 0, self.wave.lanes().into());
        Ok(count)
    }

    pub fn lane_id(&mut self) -> Result<Value> {
        let all = self.builder.i32(u32::MAX);
        self.count_in_words([all; 2])
    }

    /// Each lane of a quad takes the value of the lane that `sources` names for it.
    pub fn quad_swizzle(&mut self, value: Value, sources: [u32; 4]) -> Result<Value> {
        if sources.iter().any(|&source| source > 3) {
            return Err(Error::invalid("a lane of a quad must be from 0 to 3"));
        }
        let control = sources.iter().rev().fold(0, |control, source| control << 2 | source);
        if self.chip.has(Features::DPP) {
            return self.permute_rows(value, control);
        }
        self.fetch(value, Move::Swizzle(SWIZZLE_QUADS | control))
    }

    /// Each lane takes the value of any active lane.
    pub fn shuffle(&mut self, value: Value, lane: Value) -> Result<Value> {
        // `ds_bpermute` came with DPP. On some chips it cannot cross the halves of a wave.
        let runs_in_halves = self.wave == WaveSize::Wave64 && self.chip.suffers(Hazards::PERMUTE_IN_HALVES);
        if !self.chip.has(Features::DPP) || runs_in_halves && !self.chip.has(Features::SWAP_HALVES) {
            return self.shuffle_by_loop(value, lane);
        }
        let two = self.builder.i32(2);
        let address = self.builder.binary(BinaryOp::Shl, lane, two)?;
        let near = self.fetch(value, Move::Permute(address))?;
        if !runs_in_halves {
            return Ok(near);
        }
        let (far, own) = (self.permute_other_half(value, address)?, self.lane_id()?);
        let half = self.builder.i32(WaveSize::Wave32.lanes());
        let distance = self.builder.binary(BinaryOp::Xor, lane, own)?;
        let is_near = self.builder.icmp(IntPredicate::Ult, distance, half)?;
        self.builder.select(is_near, near, far)
    }

    /// Like [`Move::Permute`], from the other half of the wave. The value passes through a lane that may be inactive.
    fn permute_other_half(&mut self, value: Value, address: Value) -> Result<Value> {
        let zero = self.builder.i32(0);
        let address = self.builder.intrinsic(Gpu::SetInactive, &[address, zero])?;
        self.by_words([value], |builder, [word]| {
            let filled = builder.intrinsic(Gpu::SetInactive, &[word, zero])?;
            let swapped = builder.intrinsic(Gpu::Permlane64, &[filled])?;
            let fetched = builder.intrinsic(Gpu::DsBPermute, &[address, swapped])?;
            builder.intrinsic(Gpu::StrictWwm, &[fetched])
        })
    }

    /// A uniform loop offers each active lane's value in turn.
    fn shuffle_by_loop(&mut self, value: Value, lane: Value) -> Result<Value> {
        let (mask, yes) = (self.mask_type(), self.builder.bool(true));
        let active = self.ballot(yes)?;
        let (before, body, after) =
            (self.builder.current_block(), self.builder.create_block(), self.builder.create_block());
        self.builder.jump(body)?;
        self.builder.position_at_end(body)?;
        let (waiting, so_far) = (self.builder.phi(mask)?, self.builder.phi(self.builder.type_of(value))?);
        let source = self.builder.intrinsic(Math::Cttz, &[waiting, yes])?;
        let source = if mask == Type::I32 { source } else { self.builder.cast(CastOp::Trunc, source, Type::I32)? };
        let offered = self.fetch(value, Move::Lane(source))?;

        let builder = &mut *self.builder;
        let is_wanted = builder.icmp(IntPredicate::Eq, source, lane)?;
        let result = builder.select(is_wanted, offered, so_far)?;
        let (zero, one) = (builder.constant(mask, 0)?, builder.constant(mask, 1)?);
        let less_one = builder.binary(BinaryOp::Sub, waiting, one)?;
        let rest = builder.binary(BinaryOp::And, waiting, less_one)?;
        let is_done = builder.icmp(IntPredicate::Eq, rest, zero)?;
        builder.branch(is_done, after, body)?;
        for (from, still_waiting, taken) in [(before.unwrap_or(body), active, value), (body, rest, result)] {
            builder.add_incoming(waiting, from, still_waiting)?;
            builder.add_incoming(so_far, from, taken)?;
        }
        builder.position_at_end(after).map(|()| result)
    }

    /// Combines the active lanes of each cluster: a power of two of lanes, or the whole wave for 0.
    pub fn reduce(&mut self, op: Combine, value: Value, cluster: u32) -> Result<Value> {
        let lanes = self.wave.lanes();
        let cluster = if cluster == 0 { lanes } else { cluster };
        if !cluster.is_power_of_two() || cluster > lanes {
            return Err(Error::invalid(format!("cluster is {cluster}, and must be a power of two up to {lanes}")));
        }
        self.in_whole_wave(op, value, |this, mut total, _| {
            for step in doublings(cluster.min(HALF)) {
                let other = this.exchange(total, step)?;
                total = op.apply(this.builder, total, other)?;
            }
            if cluster < lanes {
                return Ok(total);
            }
            let lower = this.read_lane(total, 0)?;
            if lanes == HALF {
                return Ok(lower);
            }
            let upper = this.read_lane(total, HALF)?;
            op.apply(this.builder, lower, upper)
        })
    }

    /// Combines the active lanes below each lane, and the lane itself if `inclusive`.
    pub fn scan(&mut self, op: Combine, value: Value, inclusive: bool) -> Result<Value> {
        self.in_whole_wave(op, value, |this, mut with_own, identity| {
            // Rows are scanned by shifts where there is DPP. Then blocks double, the upper half taking in the lower.
            let (mut without_own, mut block) = (identity, 1);
            if this.chip.has(Features::DPP) {
                let shift = |by| Move::Dpp { control: dpp::ROW_SHIFT_RIGHT + by, rows: ALL_ROWS, fallback: identity };
                for step in doublings(ROW) {
                    let earlier = this.fetch(with_own, shift(step))?;
                    with_own = op.apply(this.builder, with_own, earlier)?;
                }
                if !inclusive {
                    without_own = this.fetch(with_own, shift(1))?;
                }
                block = ROW;
            }
            for step in doublings(this.wave.lanes()).filter(|&step| step >= block) {
                let carry = this.carry(with_own, step, identity)?;
                with_own = op.apply(this.builder, with_own, carry)?;
                if !inclusive {
                    without_own = op.apply(this.builder, without_own, carry)?;
                }
            }
            Ok(if inclusive { with_own } else { without_own })
        })
    }

    /// Runs `body` on the value and the identity, with every lane on.
    fn in_whole_wave(
        &mut self,
        op: Combine,
        value: Value,
        body: impl FnOnce(&mut Self, Value, Value) -> Result<Value>,
    ) -> Result<Value> {
        let ty = self.scalar_type(value)?;
        let mut operands = [value, op.identity(self.builder, ty)?];
        // A boolean is a lane mask, which has no room for the inactive lanes. Sign extension keeps both orders.
        if ty == Type::I1 {
            for operand in &mut operands {
                *operand = self.builder.cast(CastOp::SExt, *operand, Type::I32)?;
            }
        }
        let filled = self.by_words(operands, |builder, words| builder.intrinsic(Gpu::SetInactive, &words))?;
        let result = body(self, filled, operands[1])?;
        let result = self.by_words([result], |builder, word| builder.intrinsic(Gpu::StrictWwm, &word))?;
        if ty == Type::I1 { self.builder.cast(CastOp::Trunc, result, ty) } else { Ok(result) }
    }

    /// The value of the neighbouring block of `step` lanes, given that the lanes of each block agree.
    fn exchange(&mut self, value: Value, step: u32) -> Result<Value> {
        let has_dpp = self.chip.has(Features::DPP);
        match step {
            1 | 2 => self.quad_swizzle(value, [0, 1, 2, 3].map(|lane| lane ^ step)),
            4 if has_dpp => self.permute_rows(value, dpp::ROW_HALF_MIRROR),
            8 if has_dpp => self.permute_rows(value, dpp::ROW_MIRROR),
            ROW if self.has_permlane() => self.fetch(value, Move::OtherRow([0, 0])),
            _ => self.fetch(value, swizzle_by_masks(u32::MAX, 0, step)),
        }
    }

    /// For the upper of each two blocks of `step` lanes, the last value of the lower one; for the lower, the identity.
    fn carry(&mut self, value: Value, step: u32, identity: Value) -> Result<Value> {
        if self.chip.has(Features::DPP_BROADCASTS) {
            let (control, rows) = if step == ROW { (dpp::BROADCAST_15, 0b1010) } else { (dpp::BROADCAST_31, 0b1100) };
            return self.fetch(value, Move::Dpp { control, rows, fallback: identity });
        }
        let last = match step {
            HALF => self.read_lane(value, HALF - 1)?,
            ROW if self.has_permlane() => self.fetch(value, Move::OtherRow([u32::MAX; 2]))?,
            _ => self.fetch(value, swizzle_by_masks(!(2 * step - 1), step - 1, 0))?,
        };
        let mask = self.builder.constant(self.mask_type(), upper_lanes(step))?;
        let is_upper = self.builder.intrinsic(Gpu::InverseBallot, &[mask])?;
        self.builder.select(is_upper, last, identity)
    }

    /// `v_permlanex16` took the place of DPP's broadcasts.
    fn has_permlane(&self) -> bool {
        self.chip.has(Features::DPP) && !self.chip.has(Features::DPP_BROADCASTS)
    }

    fn read_lane(&mut self, value: Value, lane: u32) -> Result<Value> {
        let lane = self.builder.i32(lane);
        self.fetch(value, Move::Lane(lane))
    }

    /// A DPP move in which every lane has a source.
    fn permute_rows(&mut self, value: Value, control: u32) -> Result<Value> {
        let fallback = self.builder.undef(self.scalar_type(value)?)?;
        self.fetch(value, Move::Dpp { control, rows: ALL_ROWS, fallback })
    }

    fn fetch(&mut self, value: Value, how: Move) -> Result<Value> {
        let fallback = if let Move::Dpp { fallback, .. } = how { fallback } else { value };
        self.by_words([value, fallback], |builder, [word, fallback]| {
            let no = builder.bool(false);
            match how {
                Move::Dpp { control, rows, .. } => {
                    let [control, rows, banks] = [control, rows, 0xf].map(|field| builder.i32(field));
                    builder.intrinsic(Gpu::UpdateDpp, &[fallback, word, control, rows, banks, no])
                }
                Move::Swizzle(pattern) => {
                    let pattern = builder.i32(pattern);
                    builder.intrinsic(Gpu::DsSwizzle, &[word, pattern])
                }
                Move::OtherRow(selectors) => {
                    let [low, high] = selectors.map(|selector| builder.i32(selector));
                    builder.intrinsic(Gpu::PermlaneX16, &[fallback, word, low, high, no, no])
                }
                Move::Lane(lane) => builder.intrinsic(Gpu::ReadLane, &[word, lane]),
                Move::Permute(address) => builder.intrinsic(Gpu::DsBPermute, &[address, word]),
            }
        })
    }

    /// Applies an operation on `i32` to each word of some values of one type.
    fn by_words<const N: usize>(
        &mut self,
        mut values: [Value; N],
        mut op: impl FnMut(&mut Builder, [Value; N]) -> Result<Value>,
    ) -> Result<Value> {
        let ty = self.scalar_type(values[0])?;
        for value in &mut values {
            *value = self.split_into_words(*value)?;
        }
        let mut results = [values[0]; 2];
        let results = &mut results[..ty.bits().div_ceil(32) as usize];
        for (index, result) in (0..).zip(results.iter_mut()) {
            let mut words = values;
            for word in &mut words {
                *word = self.builder.element(*word, index)?;
            }
            *result = op(self.builder, words)?;
        }
        let mut whole = self.builder.gather(results)?;
        if ty.bits() < 32 {
            whole = self.builder.cast(CastOp::Trunc, whole, Type::int(ty.bits() as u16))?;
        }
        self.builder.bitcast(whole, ty)
    }

    /// As `i32` or `<2 x i32>`.
    fn split_into_words(&mut self, value: Value) -> Result<Value> {
        match self.builder.type_of(value).bits() {
            32 => self.builder.bitcast(value, Type::I32),
            64 => self.builder.bitcast(value, Type::I32.with_lanes(2)),
            narrow => {
                let bits = self.builder.bitcast(value, Type::int(narrow as u16))?;
                self.builder.cast(CastOp::ZExt, bits, Type::I32)
            }
        }
    }

    fn scalar_type(&self, value: Value) -> Result<Type> {
        let ty = self.builder.type_of(value);
        if !ty.is_vector() && ty.kind() != TypeKind::Pointer && matches!(ty.bits(), 1 | 8 | 16 | 32 | 64) {
            return Ok(ty);
        }
        let found = self.builder.module().type_name(ty);
        Err(Error::invalid(format!("value must be a number of 1, 8, 16, 32 or 64 bits, but is {found}")))
    }
}
